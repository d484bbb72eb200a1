/* pointers.c: access chains, and pointers as values.
 *
 * While a pointer is only indexed, loaded and stored it keeps its shape, its alignment and the
 * constant part of its offset. To be passed, selected or merged it becomes plain scalars, and
 * what comes out the other side is known only by its type.
 */
#include "frontend/pointers.h"
#include "frontend/handlers.h"
#include "frontend/kernel.h"
#include "frontend/maths.h"

static enum ir_space space_of(struct reader *r, uint32_t storage)
{
    switch (storage) {
    case SpvStorageClassUniformConstant: /* which likewise has no variable pointers */
    case SpvStorageClassOutput:
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate: return IR_SPACE_PRIVATE;
    case SpvStorageClassWorkgroup: return IR_SPACE_SHARED;
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer: return IR_SPACE_BUFFER;
    case SpvStorageClassPhysicalStorageBuffer: return IR_SPACE_GLOBAL;
    case SpvStorageClassPushConstant: return IR_SPACE_PUSH;
    default: UNSUPPORTED(r, "unsupported storage class %u for a pointer that is a value", storage);
    }
}

struct pointer spv_memory_pointer(struct reader *r, uint32_t storage, const struct type *pointee)
{
    enum ir_space space = space_of(r, storage);
    bool to_handles = storage == SpvStorageClassUniformConstant;
    bool natural =
        space == IR_SPACE_PRIVATE || (space == IR_SPACE_SHARED && !r->shared_is_explicit);
    return (struct pointer){.to = {.type = pointee,
                                   .layout = natural ? LAYOUT_NATURAL : LAYOUT_EXPLICIT,
                                   .flags = space == IR_SPACE_PUSH ? IR_INVARIANT : 0,
                                   .may_be_written = true},
                            .storage = storage,
                            .kind = to_handles ? POINTER_HANDLES : POINTER_MEMORY,
                            .space = space,
                            .writable = space != IR_SPACE_PUSH && !to_handles};
}

void spv_define_pointer(struct reader *r, const struct pointer *pointer)
{
    r->inst.result->pointer = arena_copy(r->arena, pointer, sizeof *pointer);
}

/* ---- Pointers as values ---- */

static struct pointer value_as_pointer(struct reader *r, const struct definition *def, uint32_t id)
{
    struct value value = value_by_id(r, id);
    CHECK(r, value.type->kind == TYPE_POINTER, "%%%u is not a pointer", id);
    if (r->is_kernel)
        return spv_pointer_at(r, value);
    struct pointer pointer =
        spv_memory_pointer(r, value.type->storage, type_by_id(r, value.type->pointee_id));

    /* After inlining, these must come straight from their variable. */
    CHECK(r,
          def->opcode == SpvOpFunctionParameter ||
              (pointer.space != IR_SPACE_PRIVATE && pointer.space != IR_SPACE_PUSH),
          "%%%u is a variable pointer, in a storage class that has none", id);
    pointer.base = value.refs[0];
    pointer.offset = is_physical_pointer(value.type) ? 0 : value.refs[1];
    pointer.align_log2 = lowest_bit(pointer.to.type->align_bytes);
    pointer.to.flags |= access_flags(def->decorations);
    if (pointer.space == IR_SPACE_BUFFER)
        pointer.to.flags |= r->decorated_access_flags; /* its variable may have asked for any */
    return pointer;
}

struct pointer spv_pointer_by_id(struct reader *r, uint32_t id)
{
    const struct definition *def = definition_of(r, id);
    if (def->opcode == SpvOpVariable && def->word < r->first_function_word)
        return *spv_global_pointer(r, id);
    if (def->refs || def->role == ROLE_CONSTANT)
        return value_as_pointer(r, def, id);
    spv_check_visible(r, def, id);
    CHECK(r, def->pointer, "%%%u is not a value", id);
    return *def->pointer;
}

static ir_ref whole_offset(struct ir_builder *b, const struct pointer *pointer)
{
    if (!pointer->offset)
        return ir_i32(b, pointer->imm);
    return pointer->imm ? ir_op_imm(b, IR_IADD, pointer->offset, pointer->imm) : pointer->offset;
}

/* Where it points, as one number. */
static ir_ref flat_address(struct ir_builder *b, const struct pointer *pointer)
{
    ir_ref base = pointer->base;
    if (pointer->space == IR_SPACE_BUFFER)
        base = ir_extract(b, IR_I64, base, 0);
    if (!pointer->offset && !pointer->imm)
        return base;
    ir_ref offset = whole_offset(b, pointer);
    return ir_op2(b, IR_IADD, base, ir_resize(b, ir_type_of(b, base), offset, false));
}

static struct pointer addressed_pointer(struct reader *r, uint32_t id)
{
    struct pointer pointer = spv_pointer_by_id(r, id);
    CHECK(r,
          (pointer.kind == POINTER_MEMORY || pointer.kind == POINTER_HANDLES) &&
              !is_constant_table(&pointer),
          "pointer %%%u can only be indexed, loaded or stored", id);
    return pointer;
}

struct value spv_pointer_as_value(struct reader *r, uint32_t id)
{
    struct pointer pointer = addressed_pointer(r, id);
    if (pointer.to.matrix_stride && pointer.to.type->kind != pointer.to.type->component)
        UNSUPPORTED(r, "pointer %%%u, to a matrix or a column in a buffer, is used as a value", id);

    const struct type *type = definition_of(r, id)->type;
    ir_ref *refs = new_scalars(r, type->scalars);
    if (r->is_kernel) {
        spv_address_of(r, &pointer, refs);
    } else if (is_physical_pointer(type)) {
        refs[0] = flat_address(r->b, &pointer);
    } else {
        refs[0] = pointer.base;
        refs[1] = whole_offset(r->b, &pointer);
    }
    return (struct value){type, refs};
}

void spv_compare_pointers(struct reader *r)
{
    struct ir_builder *b = r->b;
    struct pointer left = addressed_pointer(r, literal(r, 0));
    struct pointer right = addressed_pointer(r, literal(r, 1));
    CHECK(r, left.storage == right.storage, "the storage classes differ");
    CHECK(r, r->is_kernel || left.space != IR_SPACE_PRIVATE, "private pointers cannot be compared");
    ir_ref x = r->is_kernel ? spv_generic_address(r, &left) : flat_address(b, &left);
    ir_ref y = r->is_kernel ? spv_generic_address(r, &right) : flat_address(b, &right);

    if (r->inst.opcode != SpvOpPtrDiff) {
        expect_result(r, r->inst.type->kind == TYPE_BOOL);
        *new_result(r) = ir_op2(b, r->inst.opcode == SpvOpPtrEqual ? IR_IEQ : IR_INE, x, y);
        return;
    }
    expect_result(r, r->inst.type->kind == TYPE_INT);
    uint32_t stride = spv_difference_stride(r, spv_declared_type(r, literal(r, 0)), &left.to);
    ir_ref bytes = ir_op2(b, IR_ISUB, x, y);
    if (left.space == IR_SPACE_BUFFER)
        bytes = ir_resize(b, IR_I32, bytes, true);
    *new_result(r) = ir_resize(b, r->inst.type->scalar, ir_op_imm(b, IR_SDIV, bytes, stride), true);
}

/* ---- Access chains ---- */

/* Indices are signed. */
struct index {
    ir_ref ref; /* 0 for a constant */
    int64_t constant;
};

static struct index index_operand(struct reader *r, uint32_t operand_index)
{
    uint32_t id = literal(r, operand_index);
    if (definition_of(r, id)->role == ROLE_CONSTANT)
        return (struct index){0, spv_constant_integer(r, id)};

    ir_ref ref = spv_scalar_operand(r, operand_index, TYPE_INT);
    const struct ir_inst *inst = ir_peek(r->b, ref);
    if (inst->op == IR_CONST)
        return (struct index){0, sign_extend(ir_const_bits(inst), ir_type_bits(inst->type))};
    return (struct index){ref, 0};
}

static ir_ref scaled_index(struct ir_builder *b, enum ir_type type, struct index index,
                           uint32_t stride)
{
    if (!index.ref)
        return ir_const(b, type, (uint64_t)index.constant * stride);
    ir_ref ref = ir_resize(b, type, index.ref, true);
    return stride == 1 ? ref : ir_op_imm(b, IR_IMUL, ref, stride);
}

/* Moves a pointer on by index * stride. With `far`, by a 64-bit sum on its base. */
static void advance(struct ir_builder *b, struct pointer *pointer, struct index index,
                    uint32_t stride, bool far)
{
    if (!stride)
        return;
    if (!index.ref && index.constant >= 0 && index.constant <= INT32_MAX &&
        pointer->imm + (uint64_t)index.constant * stride <= INT32_MAX) {
        pointer->imm += (uint32_t)index.constant * stride;
        return;
    }
    ir_ref *sum = far ? &pointer->base : &pointer->offset;
    ir_ref term = scaled_index(b, far ? IR_I64 : IR_I32, index, stride);
    *sum = *sum ? ir_op2(b, IR_IADD, *sum, term) : term;
    pointer->align_log2 = (uint8_t)min_u32(pointer->align_log2, lowest_bit(stride));
}

/* The first index of OpPtrAccessChain, which may go backwards. */
static void step_element(struct reader *r, struct pointer *pointer)
{
    if (pointer->kind == POINTER_BUILTIN && r->is_kernel && !spv_constant_integer(r, literal(r, 1)))
        return;
    CHECK(r,
          pointer->kind == POINTER_MEMORY && !is_private_storage(pointer->storage) &&
              pointer->space != IR_SPACE_PUSH,
          "%%%u is not a variable pointer", literal(r, 0));
    struct index index = index_operand(r, 1);
    if (!index.ref && !index.constant)
        return;

    /* The offset alone must not end up negative, as adding `imm` to it does not wrap. */
    bool far = pointer->space == IR_SPACE_GLOBAL;
    if (!far && pointer->imm) {
        pointer->align_log2 = (uint8_t)min_u32(pointer->align_log2, lowest_bit(pointer->imm));
        pointer->offset = whole_offset(r->b, pointer);
        pointer->imm = 0;
    }
    uint32_t stride = spv_pointer_stride(r, spv_declared_type(r, literal(r, 0)), &pointer->to);
    advance(r->b, pointer, index, stride, far);
}

static void step_into(struct reader *r, struct pointer *pointer, uint32_t operand_index)
{
    const struct type *type = pointer->to.type;
    bool physical = pointer->storage == SpvStorageClassPhysicalStorageBuffer;

    CHECK(r, is_composite(type), "index %u goes into something that has no parts", operand_index);
    if (type->kind == TYPE_STRUCT) {
        uint32_t member = spv_constant_operand(r, operand_index);
        CHECK(r, member < type->length, "the structure has no member %u", member);
        uint32_t offset = spv_enter_member(r, &pointer->to, member);
        advance(r->b, pointer, (struct index){0, 1}, offset, physical);
        return;
    }

    struct index index = index_operand(r, operand_index);
    if (pointer->kind == POINTER_HANDLES) {
        pointer->to.type = type->element;
        pointer->offset = scaled_index(r->b, IR_I32, index, 1);
        return;
    }
    if (pointer->kind == POINTER_DESCRIPTORS) {
        pointer->to.type = type->element;
        pointer->kind = POINTER_MEMORY;
        pointer->base =
            spv_descriptor(r, IR_I128, pointer->home, scaled_index(r->b, IR_I32, index, 1));
        return;
    }
    /* A constant index past the end is valid in code that never runs. Keep it inside whatever may
     * end up in registers. */
    bool may_be_registers =
        is_private_storage(pointer->storage) || pointer->storage == SpvStorageClassInput ||
        pointer->storage == SpvStorageClassOutput || pointer->space == IR_SPACE_PUSH;
    if (may_be_registers && (uint64_t)index.constant >= type->length)
        index.constant = 0;

    uint32_t stride = spv_enter_element(r, &pointer->to);
    bool unbounded =
        type->kind == TYPE_RUNTIME_ARRAY || (uint64_t)type->length * stride > INT32_MAX;
    advance(r->b, pointer, index, stride, physical && unbounded);
}

void spv_access_chain(struct reader *r)
{
    struct pointer pointer = spv_pointer_operand(r, 0);
    uint32_t next = 1;

    if (r->is_kernel && pointer.kind != POINTER_BUILTIN) {
        spv_offset_address(r);
        return;
    }
    if (r->inst.opcode == SpvOpPtrAccessChain || r->inst.opcode == SpvOpInBoundsPtrAccessChain) {
        step_element(r, &pointer);
        next++;
    }
    while (next < r->inst.count)
        step_into(r, &pointer, next++);

    const struct type *type = r->inst.type;
    expect_result(r, type->kind == TYPE_POINTER && type->storage == pointer.storage &&
                         spv_same_type(type_by_id(r, type->pointee_id), pointer.to.type));
    spv_define_pointer(r, &pointer);
}

void spv_array_length(struct reader *r)
{
    enum { DESCRIPTOR_SIZE_DWORD = 2 };
    struct ir_builder *b = r->b;
    struct pointer pointer = addressed_pointer(r, literal(r, 0));
    const struct type *block = pointer.to.type;
    uint32_t member = literal(r, 1);

    CHECK(r,
          pointer.space == IR_SPACE_BUFFER && block->kind == TYPE_STRUCT &&
              member < block->length && block->members[member].type->kind == TYPE_RUNTIME_ARRAY,
          "member %u is not a buffer's run-time array", member);
    expect_result(r, r->inst.type->kind == TYPE_INT);
    advance(b, &pointer, (struct index){0, 1}, spv_enter_member(r, &pointer.to, member), false);

    ir_ref start = whole_offset(b, &pointer);
    ir_ref end = ir_extract(b, IR_I32, pointer.base, DESCRIPTOR_SIZE_DWORD);
    ir_ref bytes = ir_op2(b, IR_ISUB, ir_op2(b, IR_UMAX, end, start), start);
    ir_ref length = ir_op_imm(b, IR_UDIV, bytes, spv_enter_element(r, &pointer.to));
    *new_result(r) = ir_resize(b, r->inst.type->scalar, length, false);
}
