/* addresses.c: the pointers of kernels, and their arithmetic, casts and copies.
 *
 * A pointer that is only indexed or cast keeps its variable as its base. One that has been a value
 * is `interior`: in local or private memory its base is 0, and its offset is all of the address.
 */
#include "frontend/handlers.h"
#include "frontend/kernel.h"
#include "frontend/maths.h"
#include "ir/narrow.h"

static enum ir_space space_of(struct reader *r, uint32_t storage)
{
    switch (storage) {
    case SpvStorageClassFunction: return IR_SPACE_PRIVATE;
    case SpvStorageClassWorkgroup: return IR_SPACE_SHARED;
    case SpvStorageClassUniformConstant:
    case SpvStorageClassCrossWorkgroup: return IR_SPACE_GLOBAL;
    case SpvStorageClassGeneric: return IR_SPACE_FLAT;
    default: UNSUPPORTED(r, "unsupported storage class %u in a kernel", storage);
    }
}

static bool is_short(const struct pointer *pointer)
{
    return pointer->space == IR_SPACE_PRIVATE || pointer->space == IR_SPACE_SHARED;
}

struct pointer spv_kernel_pointer(struct reader *r, uint32_t storage, const struct type *pointee)
{
    bool is_constant = storage == SpvStorageClassUniformConstant;

    return (struct pointer){
        .to = {pointee, LAYOUT_NATURAL, .flags = is_constant ? IR_INVARIANT : 0},
        .storage = storage,
        .kind = POINTER_MEMORY,
        .space = space_of(r, storage),
        .writable = !is_constant};
}

/* ---- As values ---- */

struct pointer spv_pointer_at(struct reader *r, struct value address)
{
    struct pointer pointer =
        spv_kernel_pointer(r, address.type->storage, type_by_id(r, address.type->pointee_id));

    pointer.base = spv_real_address(r, address.refs[0]);
    if (is_short(&pointer)) {
        pointer.to.flags |= IR_INTERIOR;
        pointer.base = r->zero;
        pointer.offset = address.refs[0];
        pointer.not_null = address.refs[1];
    }
    return pointer;
}

static void sum_address(struct reader *r, const struct pointer *pointer, ir_ref *scalars)
{
    ir_ref address = pointer->base;

    if (pointer->offset)
        address = ir_op2(r->b, IR_IADD, address, pointer->offset);
    scalars[0] = pointer->imm ? ir_op_imm(r->b, IR_IADD, address, pointer->imm) : address;
    if (is_short(pointer))
        scalars[1] = pointer->not_null ? pointer->not_null : ir_i32(r->b, 1);
}

void spv_address_of(struct reader *r, const struct pointer *pointer, ir_ref *scalars)
{
    struct pointer copy;

    if (pointer->storage == SpvStorageClassFunction && !is_short(pointer)) {
        copy = spv_private_copy(r, pointer);
        pointer = &copy;
    }
    sum_address(r, pointer, scalars);
}

struct pointer spv_address_operand(struct reader *r, uint32_t index)
{
    struct pointer pointer = spv_pointer_operand(r, index);

    CHECK(r, r->is_kernel && pointer.kind == POINTER_MEMORY, "%%%u is not a kernel's address",
          literal(r, index));
    return pointer;
}

/* ---- Arithmetic ---- */

static void add_bytes(struct reader *r, struct pointer *pointer, ir_ref bytes)
{
    ir_ref *sum = is_short(pointer) ? &pointer->offset : &pointer->base;
    *sum = *sum ? ir_op2(r->b, IR_IADD, *sum, bytes) : bytes;
}

/* A private address that varies may be negative on the way, and adding `imm` does not wrap. Nor
 * does it count when the hardware finds which aperture a flat address is in. */
static void settle_constant(struct reader *r, struct pointer *pointer)
{
    if (!pointer->imm || (pointer->space != IR_SPACE_FLAT &&
                          (pointer->space != IR_SPACE_PRIVATE || !pointer->offset)))
        return;
    pointer->align_log2 = (uint8_t)min_u32(pointer->align_log2, lowest_bit(pointer->imm));
    add_bytes(r, pointer, ir_const(r->b, is_short(pointer) ? IR_I32 : IR_I64, pointer->imm));
    pointer->imm = 0;
}

void spv_step_address(struct reader *r, struct pointer *pointer, ir_ref index, uint32_t stride)
{
    struct ir_builder *b = r->b;
    const struct ir_inst *given = ir_peek(b, index);
    uint64_t steps = (uint64_t)sign_extend(ir_const_bits(given), ir_type_bits(given->type));

    CHECK_LIMIT(r, stride <= INT32_MAX, "an element has no size, or takes over 2 GiB");
    if (given->op == IR_CONST && steps <= INT32_MAX && pointer->imm + steps * stride <= INT32_MAX) {
        pointer->imm += (uint32_t)steps * stride;
    } else if (stride) {
        index = is_short(pointer) && given->type == IR_I64
                    ? ir_low_dword(b, index)
                    : ir_resize(b, is_short(pointer) ? IR_I32 : IR_I64, index, true);
        add_bytes(r, pointer, ir_op_imm(b, IR_IMUL, index, stride));
        pointer->align_log2 = (uint8_t)min_u32(pointer->align_log2, lowest_bit(stride));
    }
    settle_constant(r, pointer);
}

static void step_into(struct reader *r, struct pointer *pointer, uint32_t index)
{
    const struct type *type = pointer->to.type;

    CHECK(r, is_composite(type), "index %u goes into something that has no parts", index);
    if (type->kind != TYPE_STRUCT) {
        ir_ref element = spv_scalar_operand(r, index, TYPE_INT);
        spv_step_address(r, pointer, element, spv_enter_element(r, &pointer->to));
        return;
    }
    uint32_t member = spv_constant_operand(r, index);
    CHECK(r, member < type->length, "the structure has no member %u", member);
    spv_step_address(r, pointer, ir_i32(r->b, 1), spv_enter_member(r, &pointer->to, member));
}

void spv_offset_address(struct reader *r)
{
    struct pointer pointer = spv_address_operand(r, 0);
    const struct type *type = r->inst.type;
    uint32_t next = 1;

    if (r->inst.opcode == SpvOpPtrAccessChain || r->inst.opcode == SpvOpInBoundsPtrAccessChain)
        spv_step_address(r, &pointer, spv_scalar_operand(r, next++, TYPE_INT),
                         pointer.to.type->bytes);
    while (next < r->inst.count)
        step_into(r, &pointer, next++);
    expect_result(r, type->is_address && type->storage == pointer.storage &&
                         spv_same_type(type_by_id(r, type->pointee_id), pointer.to.type));
    spv_define_pointer(r, &pointer);
}

/* ---- Casts ---- */

static ir_ref mark_generic(struct ir_builder *b, ir_ref address, enum ir_space origin)
{
    return ir_emit(
        b, &(struct ir_inst){.op = IR_GENERIC, .type = IR_I64, .arg = {address}, .imm = origin});
}

static ir_ref aperture_of(struct ir_builder *b, enum ir_space space)
{
    return ir_leaf(b, IR_BUILTIN, IR_I32,
                   space == IR_SPACE_SHARED ? IR_SHARED_APERTURE : IR_PRIVATE_APERTURE);
}

ir_ref spv_generic_address(struct reader *r, const struct pointer *pointer)
{
    struct ir_builder *b = r->b;
    ir_ref scalars[2];

    sum_address(r, pointer, scalars);
    if (pointer->space == IR_SPACE_FLAT)
        return scalars[0];
    if (!is_short(pointer))
        return mark_generic(b, scalars[0], pointer->space);
    ir_ref address = ir_pair(b, scalars[0], aperture_of(b, pointer->space));
    address = mark_generic(b, address, pointer->space);
    return choose_int(b, ir_op_imm(b, IR_IEQ, scalars[1], 0), 0, address);
}

void spv_cast_to_generic(struct reader *r)
{
    struct pointer pointer = spv_address_operand(r, 0);

    expect_result(r, r->inst.type->is_address && r->inst.type->storage == SpvStorageClassGeneric);
    *new_result(r) = spv_generic_address(r, &pointer);
}

static ir_ref generic_operand(struct reader *r)
{
    struct value pointer = operand(r, 0);

    CHECK(r, pointer.type->is_address && pointer.type->storage == SpvStorageClassGeneric,
          "%%%u is not a generic pointer", literal(r, 0));
    return pointer.refs[0];
}

static ir_ref lies_in_aperture(struct ir_builder *b, ir_ref address, enum ir_space space)
{
    ir_ref high = ir_extract(b, IR_I32, address, 1);
    return ir_op2(b, IR_IEQ, high, aperture_of(b, space));
}

static ir_ref lies_in(struct ir_builder *b, ir_ref address, enum ir_space space)
{
    if (space != IR_SPACE_GLOBAL)
        return lies_in_aperture(b, address, space);
    ir_ref shared = lies_in_aperture(b, address, IR_SPACE_SHARED);
    return ir_op1(b, IR_NOT,
                  ir_op2(b, IR_OR, shared, lies_in_aperture(b, address, IR_SPACE_PRIVATE)));
}

void spv_cast_from_generic(struct reader *r)
{
    struct ir_builder *b = r->b;
    ir_ref address = generic_operand(r);

    expect_result(r, r->inst.type->is_address && r->inst.type->storage != SpvStorageClassGeneric);
    enum ir_space space = space_of(r, r->inst.type->storage);
    if (r->inst.opcode == SpvOpGenericCastToPtrExplicit) {
        ir_ref belongs = lies_in(b, address, space);
        address = choose(b, belongs, address, ir_const(b, IR_I64, 0));
    }
    ir_ref *result = new_result(r);
    result[0] = space == IR_SPACE_GLOBAL ? address : ir_low_dword(b, address);
    if (space != IR_SPACE_GLOBAL)
        result[1] = bool_to_int(b, IR_I32, ir_op_imm(b, IR_INE, address, 0));
}

void spv_generic_semantics(struct reader *r)
{
    ir_ref is_shared = lies_in(r->b, generic_operand(r), IR_SPACE_SHARED);

    expect_result(r, r->inst.type->kind == TYPE_INT && r->inst.type->scalar == IR_I32);
    *new_result(r) = choose_int(r->b, is_shared, SpvMemorySemanticsWorkgroupMemoryMask,
                                ir_i32(r->b, SpvMemorySemanticsCrossWorkgroupMemoryMask));
}

static void retype(struct reader *r)
{
    struct pointer pointer = spv_pointer_operand(r, 0);
    const struct type *pointee = type_by_id(r, r->inst.type->pointee_id);

    expect_result(r, pointer.storage == r->inst.type->storage);
    /* Some translators reach a built-in's first component so. */
    CHECK(r,
          pointer.kind == POINTER_MEMORY ||
              (pointer.kind == POINTER_BUILTIN && pointee == pointer.to.type->element),
          "%%%u has no address", literal(r, 0));
    pointer.to.type = pointee;
    spv_define_pointer(r, &pointer);
}

static bool holds_bits(const struct type *type)
{
    return type->is_address || type->component == TYPE_INT;
}

/* Programs compare and subtract pointers that have stepped below their array, which may be at 0.
 * So as a number, a negative local or private address borrows from its second dword. */
static ir_ref borrow_of(struct ir_builder *b, ir_ref address)
{
    return ir_op_imm(b, IR_LSHR, address, 31);
}

static ir_ref as_number(struct reader *r, struct value x)
{
    struct ir_builder *b = r->b;

    if (!x.type->is_address)
        return ir_pack(b, x.refs, x.type->scalars);
    if (x.type->scalars == 1)
        return spv_real_address(r, x.refs[0]);
    return ir_pair(b, x.refs[0], ir_op2(b, IR_ISUB, x.refs[1], borrow_of(b, x.refs[0])));
}

/* OpBitcast, OpConvertPtrToU and OpConvertUToPtr. */
void spv_convert_address(struct reader *r)
{
    const struct type *to = r->inst.type, *from = spv_declared_type(r, literal(r, 0));

    if (to->kind == TYPE_POINTER && from->kind == TYPE_POINTER) {
        retype(r);
        return;
    }
    CHECK(r, holds_bits(from) && from->scalars <= 2, "%%%u has the wrong type", literal(r, 0));
    expect_result(r, holds_bits(to) && to->scalars <= 2);
    ir_ref bits = as_number(r, operand(r, 0));
    bits = ir_resize(r->b, ir_type_of_bits(to->scalars * ir_type_bits(to->scalar)), bits, false);
    if (to->is_address && to->storage == SpvStorageClassGeneric)
        bits = mark_generic(r->b, bits, IR_SPACE_FLAT);

    ir_ref *result = new_result(r);
    for (uint32_t i = 0; i < to->scalars; i++)
        result[i] = ir_extract(r->b, to->scalar, bits, i);
    if (to->is_address && to->scalars == 2)
        result[1] = ir_op2(r->b, IR_IADD, result[1], borrow_of(r->b, result[0]));
}

/* ---- Copies ---- */

void spv_copy_bytes(struct reader *r, const struct pointer *target, const struct pointer *source,
                    ir_ref bytes, uint32_t align_bytes)
{
    struct ir_inst copy = {.op = IR_COPY,
                           .flags = (target->to.flags | source->to.flags) & IR_VOLATILE,
                           .imm = min_u32(align_bytes, WIDEST_ACCESS_BYTES)};

    CHECK(r, target->writable, "the memory is read-only");
    copy.arg[0] = spv_generic_address(r, target);
    copy.arg[1] = spv_generic_address(r, source);
    copy.arg[2] = ir_resize(r->b, IR_I64, bytes, false);
    ir_emit(r->b, &copy);
}

static uint32_t alignment_of(const struct pointer *pointer)
{
    uint32_t known = lowest_bit(pointer->imm | UINT64_C(1) << pointer->align_log2);
    return 1U << max_u32(known, pointer->promised_align_log2);
}

void spv_copy_sized(struct reader *r)
{
    enum { SIZE_OPERAND = 2 };
    struct pointer target = spv_address_operand(r, 0), source = spv_address_operand(r, 1);
    ir_ref bytes = spv_scalar_operand(r, SIZE_OPERAND, TYPE_INT);

    spv_read_copy_operands(r, SIZE_OPERAND + 1, &target, &source);
    spv_copy_bytes(r, &target, &source, bytes,
                   min_u32(alignment_of(&target), alignment_of(&source)));
}
