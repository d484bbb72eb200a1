/* memory.c: loads and stores, a scalar at a time. vectorize-memory joins them again. */
#include "frontend/handlers.h"
#include "frontend/images.h"
#include "frontend/maths.h"
#include "frontend/stage.h"

/* The log of the alignment of something `offset` bytes past a multiple of 2^align_log2. */
static uint32_t alignment_past(uint32_t align_log2, uint32_t offset)
{
    return lowest_bit(offset | UINT64_C(1) << align_log2);
}

struct ir_inst spv_access(struct reader *r, enum ir_op op, const struct pointer *pointer,
                          const struct cell *cell)
{
    uint32_t imm = pointer->imm + cell->offset;
    uint32_t own_bytes = cell->type >= IR_I128 ? DWORD_BYTES /* a descriptor in a variable */
                                               : ir_type_bytes(type_in_memory(cell->type));
    uint32_t align_log2 = max_u32(alignment_past(pointer->align_log2, imm),
                                  alignment_past(pointer->promised_align_log2, cell->offset));
    uint8_t flags = cell->flags;
    if (!r->is_kernel)
        align_log2 = max_u32(align_log2, lowest_bit(own_bytes));
    if (op != IR_LOAD || flags & (IR_COHERENT | IR_VOLATILE))
        flags &= ~IR_INVARIANT;

    return (struct ir_inst){
        .op = op,
        .type = op == IR_STORE ? IR_VOID : type_in_memory(cell->type),
        .flags = flags,
        .space = pointer->space,
        .align_log2 = (uint8_t)align_log2,
        .arg = {pointer->base, pointer->offset ? pointer->offset : r->zero},
        .imm = imm,
    };
}

/* Applies the memory operands that start at `index`, if any, and returns the index after them. */
static uint32_t read_memory_operands(struct reader *r, uint32_t index, struct pointer *pointer)
{
    if (r->is_kernel && r->inst.opcode != SpvOpCopyMemorySized)
        spv_promise_alignment(pointer, pointer->to.type->align_bytes);
    if (index >= r->inst.count)
        return index;
    uint32_t mask = literal(r, index++);
    uint8_t flags = (mask & SpvMemoryAccessVolatileMask ? IR_VOLATILE : 0) |
                    (mask & SpvMemoryAccessNontemporalMask ? IR_NONTEMPORAL : 0);

    if (mask & SpvMemoryAccessAlignedMask) {
        uint32_t alignment = literal(r, index++);
        CHECK(r, is_power_of_two(alignment), "an alignment of %u is no power of two", alignment);
        if (r->is_kernel || pointer->storage == SpvStorageClassPhysicalStorageBuffer)
            spv_promise_alignment(pointer, alignment);
    }
    uint32_t scopes = count_bits(
        mask & (SpvMemoryAccessMakePointerAvailableMask | SpvMemoryAccessMakePointerVisibleMask));
    while (scopes--)
        flags |= spv_scope_coherence(r, index++);
    if (mask & SpvMemoryAccessNonPrivatePointerMask && pointer->writable) {
        pointer->to.may_be_written = true;
        pointer->to.flags &= ~IR_INVARIANT;
    }
    if (!is_private_storage(pointer->storage))
        pointer->to.flags |= flags;
    return index;
}

void spv_read_copy_operands(struct reader *r, uint32_t index, struct pointer *target,
                            struct pointer *source)
{
    /* One set of memory operands serves both. */
    uint32_t second = read_memory_operands(r, index, target);
    read_memory_operands(r, second < r->inst.count ? second : index, source);
}

/* ---- Scalars that lie across their natural places, as in a packed structure ---- */

/* A flat address may turn out to be in LDS, where a wide access must be aligned to its size. */
static bool is_misaligned(const struct ir_inst *access, enum ir_type type)
{
    uint32_t bytes = ir_type_bytes(type);
    return 1U << access->align_log2 <
           (access->space == IR_SPACE_FLAT ? bytes : min_u32(bytes, DWORD_BYTES));
}

static ir_ref access_in_pieces(struct ir_builder *b, struct ir_inst access, enum ir_type type)
{
    enum ir_type piece = ir_type_of_bits(8U << access.align_log2);
    uint32_t count = ir_type_bytes(type) >> access.align_log2;
    ir_ref data = access.arg[2], pieces[sizeof(uint64_t)] = {0};

    for (uint32_t i = 0; i < count; i++, access.imm += ir_type_bytes(piece)) {
        if (data)
            access.arg[2] = ir_extract(b, piece, data, i);
        else
            access.type = piece;
        pieces[i] = ir_emit(b, &access);
    }
    return data ? 0 : ir_pack(b, pieces, count);
}

static ir_ref emit_access(struct reader *r, const struct ir_inst *access, const struct cell *cell)
{
    if (LIKELY(!r->is_kernel))
        return ir_emit(r->b, access);

    enum ir_type type = type_in_memory(cell->type);
    struct ir_inst narrowed = *access;
    /* It may also turn out to be in scratch, which some processors reach only by dwords. */
    if (access->space == IR_SPACE_FLAT && r->root->input->target.has_narrow_flat_scratch)
        narrowed.align_log2 = (uint8_t)min_u32(access->align_log2, lowest_bit(DWORD_BYTES));
    return is_misaligned(&narrowed, type) ? access_in_pieces(r->b, narrowed, type)
                                          : ir_emit(r->b, access);
}

/* ---- Loads ---- */

static ir_ref read_scalar(struct reader *r, const struct pointer *pointer, uint32_t index,
                          enum ir_type type)
{
    if (pointer->kind == POINTER_VARIABLES)
        return ir_read_variable(r->b, pointer->variables[index]);
    if (pointer->kind == POINTER_CONSTANT)
        return ir_const(r->b, type, pointer->bits[index]);
    if (pointer->kind == POINTER_INPUT)
        return spv_read_input(r, pointer, index);
    return spv_builtin(r, pointer->home, index);
}

/* From a variable that is in no memory. A dynamic offset selects among all that it could reach. */
static ir_ref select_scalar(struct reader *r, const struct pointer *pointer,
                            const struct cell *cell)
{
    uint32_t first = pointer->imm + cell->offset, step = 1u << pointer->align_log2;
    ir_ref value = read_scalar(r, pointer, first, cell->type);
    if (!pointer->offset)
        return value;

    const struct cell *all = spv_value_cells(r, pointer->whole);
    for (uint32_t i = first + step; i < pointer->whole->scalars; i += step) {
        if (all[i].type != cell->type)
            continue;
        ir_ref here = ir_op_imm(r->b, IR_IEQ, pointer->offset, i - first);
        value = choose(r->b, here, read_scalar(r, pointer, i, cell->type), value);
    }
    return value;
}

ir_ref spv_load_scalar(struct reader *r, const struct pointer *pointer, const struct cell *cell)
{
    if (pointer->kind != POINTER_MEMORY)
        return select_scalar(r, pointer, cell);
    struct ir_inst load = spv_access(r, IR_LOAD, pointer, cell);
    ir_ref value = emit_access(r, &load, cell);
    return cell->type == IR_I1 ? ir_op_imm(r->b, IR_INE, value, 0) : value;
}

static const struct cell *accessed_cells(struct reader *r, const struct pointer *pointer)
{
    if (pointer->kind == POINTER_DESCRIPTORS)
        UNSUPPORTED(r, "an array of buffers is accessed as a whole");
    CHECK(r, pointer->kind != POINTER_TEXEL, "a pointer to a texel is only for atomics");
    return spv_cells(r, &pointer->to);
}

struct value spv_load_value(struct reader *r, const struct pointer *pointer)
{
    if (UNLIKELY(pointer->kind == POINTER_HANDLES))
        return spv_load_handles(r, pointer);
    const struct cell *cells = accessed_cells(r, pointer);
    const struct type *type = pointer->to.type;
    ir_ref *refs = new_scalars(r, type->scalars);
    for (uint32_t i = 0; i < type->scalars; i++)
        refs[i] = spv_load_scalar(r, pointer, &cells[i]);
    return (struct value){type, refs};
}

void spv_load(struct reader *r)
{
    struct pointer pointer = spv_pointer_operand(r, 0);
    expect_result(r, spv_same_type(r->inst.type, pointer.to.type));
    read_memory_operands(r, 1, &pointer);
    r->inst.result->refs = spv_load_value(r, &pointer).refs;
}

/* ---- Stores ---- */

void spv_store_scalar(struct reader *r, const struct pointer *pointer, const struct cell *cell,
                      ir_ref value)
{
    if (pointer->kind == POINTER_VARIABLES) {
        ir_write_variable(r->b, pointer->variables[pointer->imm + cell->offset], value);
        return;
    }
    struct ir_inst store = spv_access(r, IR_STORE, pointer, cell);
    store.arg[2] = cell->type == IR_I1 ? bool_to_int(r->b, IR_I32, value) : value;
    emit_access(r, &store, cell);
}

void spv_store_value(struct reader *r, const struct pointer *pointer, struct value value)
{
    CHECK(r, pointer->writable && !is_constant_table(pointer), "the memory is read-only");
    CHECK(r, spv_same_type(value.type, pointer->to.type), "the pointer is to another type");
    const struct cell *cells = accessed_cells(r, pointer);
    for (uint32_t i = 0; i < value.type->scalars; i++)
        spv_store_scalar(r, pointer, &cells[i], value.refs[i]);
}

void spv_store(struct reader *r)
{
    struct pointer pointer = spv_pointer_operand(r, 0);
    if (is_constant_table(&pointer))
        return;
    read_memory_operands(r, 2, &pointer);
    spv_store_value(r, &pointer, operand(r, 1));
}

void spv_copy_memory(struct reader *r)
{
    struct pointer target = spv_pointer_operand(r, 0);
    struct pointer source = spv_pointer_operand(r, 1);

    spv_read_copy_operands(r, 2, &target, &source);
    spv_store_value(r, &target, spv_load_value(r, &source));
}
