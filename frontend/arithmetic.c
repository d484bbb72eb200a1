/* arithmetic.c: the core instructions on numbers and booleans, for scalars of any width. */
#include "frontend/handlers.h"
#include "frontend/kernel.h"
#include "frontend/maths.h"
#include "frontend/recipe.h"

#include <math.h>

/* ---- Integers ---- */

static ir_ref negate(struct ir_builder *b, const ir_ref *x)
{
    return negate_int(b, x[0]);
}

static ir_ref is_negative(struct ir_builder *b, ir_ref x)
{
    return ir_op_imm(b, IR_SLT, x, 0);
}

/* The remainder that has the sign of the divisor. */
static ir_ref signed_modulo(struct ir_builder *b, const ir_ref *x)
{
    const struct ir_inst *divisor = ir_peek(b, x[1]);
    uint64_t bits = divisor->op == IR_CONST ? ir_const_bits(divisor) : 0;
    bool positive = bits && bits < sign_bit_of(b, x[1]);
    if (positive && is_power_of_two(bits))
        return ir_op_imm(b, IR_AND, x[0], bits - 1);

    ir_ref remainder = ir_op2(b, IR_SREM, x[0], x[1]);
    ir_ref wrong_sign = is_negative(b, positive ? remainder : ir_op2(b, IR_XOR, remainder, x[1]));
    if (!positive)
        wrong_sign = ir_op2(b, IR_AND, wrong_sign, ir_op_imm(b, IR_INE, remainder, 0));
    return choose(b, wrong_sign, ir_op2(b, IR_IADD, remainder, x[1]), remainder);
}

/* Shifts wrap, so a field as wide as its value is a case apart. */
static ir_ref is_whole(struct ir_builder *b, ir_ref value, ir_ref count)
{
    return ir_op_imm(b, IR_IEQ, count, width_of(b, value));
}

static ir_ref insert_field(struct ir_builder *b, const ir_ref *x)
{
    ir_ref base = x[0], inserted = x[1], offset = x[2], count = x[3];
    ir_ref ones = ir_op_imm(b, IR_ISUB, ir_op2(b, IR_SHL, int_like(b, base, 1), count), 1);
    ir_ref mask = ir_op2(b, IR_SHL, ones, offset);
    ir_ref field = ir_op2(b, IR_AND, ir_op2(b, IR_SHL, inserted, offset), mask);
    ir_ref rest = ir_op2(b, IR_AND, base, ir_op1(b, IR_NOT, mask));
    ir_ref merged = ir_op2(b, IR_OR, field, rest);
    return choose(b, is_whole(b, base, count), inserted, merged);
}

static ir_ref extract_field(struct ir_builder *b, const ir_ref *x, bool is_signed)
{
    ir_ref value = x[0], offset = x[1], count = x[2];
    enum ir_type type = ir_type_of(b, value);

    if (type == IR_I64) {
        ir_ref unused = ir_op2(b, IR_ISUB, ir_i32(b, 64), count);
        ir_ref top = ir_op2(b, IR_SHL, value, ir_op2(b, IR_ISUB, unused, offset));
        ir_ref field = ir_op2(b, is_signed ? IR_ASHR : IR_LSHR, top, unused);
        return choose_int(b, ir_op_imm(b, IR_IEQ, count, 0), 0, field);
    }
    ir_ref wide = ir_resize(b, IR_I32, value, is_signed);
    ir_ref field = ir_op3(b, is_signed ? IR_SBFE : IR_UBFE, wide, offset, count);
    if (type != IR_I32)
        return ir_resize(b, type, field, false);
    return choose(b, is_whole(b, value, count), value, field);
}

static ir_ref extract_signed_field(struct ir_builder *b, const ir_ref *x)
{
    return extract_field(b, x, true);
}

static ir_ref extract_unsigned_field(struct ir_builder *b, const ir_ref *x)
{
    return extract_field(b, x, false);
}

static ir_ref logical_equal(struct ir_builder *b, const ir_ref *x)
{
    return ir_op1(b, IR_NOT, ir_op2(b, IR_XOR, x[0], x[1]));
}

/* ---- Floats ---- */

static ir_ref subtract(struct ir_builder *b, const ir_ref *x)
{
    return subtract_floats(b, x[0], x[1]);
}

static ir_ref remainder_after(struct ir_builder *b, const ir_ref *x, enum ir_op rounding)
{
    ir_ref quotient = ir_op1(b, rounding, ir_op2(b, IR_FDIV, x[0], x[1]));
    return subtract_floats(b, x[0], multiply_floats(b, x[1], quotient));
}

static ir_ref float_remainder(struct ir_builder *b, const ir_ref *x)
{
    return remainder_after(b, x, IR_FTRUNC);
}

static ir_ref float_modulo(struct ir_builder *b, const ir_ref *x)
{
    return remainder_after(b, x, IR_FFLOOR);
}

/* What would be a denormal half becomes a zero. */
static ir_ref quantize(struct ir_builder *b, const ir_ref *x)
{
    const double least_normal_half = 0x1p-14;
    ir_ref rounded = ir_convert(b, IR_FTOF, IR_I32, spv_narrow_to_nearest(b, IR_I16, x[0]));
    ir_ref tiny = op_float(b, IR_FLT, ir_op1(b, IR_FABS, rounded), least_normal_half);
    return choose(b, tiny, ir_op_imm(b, IR_AND, x[0], sign_bit_of(b, x[0])), rounded);
}

static ir_ref is_nan(struct ir_builder *b, const ir_ref *x)
{
    b->exact = true;
    return ir_op2(b, IR_FUNE, x[0], x[0]);
}

static ir_ref is_infinite(struct ir_builder *b, const ir_ref *x)
{
    b->exact = true;
    return op_float(b, IR_FEQ, ir_op1(b, IR_FABS, x[0]), INFINITY);
}

static ir_ref is_finite(struct ir_builder *b, const ir_ref *x)
{
    return op_float(b, IR_FLT, ir_op1(b, IR_FABS, x[0]), INFINITY);
}

/* Some bit of the exponent is set, and not all. */
static ir_ref is_normal(struct ir_builder *b, const ir_ref *x)
{
    ir_ref has_exponent = ir_op_imm(b, IR_INE, op_float(b, IR_AND, x[0], INFINITY), 0);
    return ir_op2(b, IR_AND, has_exponent, is_finite(b, x));
}

static ir_ref has_sign_bit(struct ir_builder *b, const ir_ref *x)
{
    return is_negative(b, x[0]);
}

static ir_ref are_unordered(struct ir_builder *b, const ir_ref *x)
{
    ir_ref first = is_nan(b, x);
    return ir_op2(b, IR_OR, first, is_nan(b, x + 1));
}

static ir_ref are_ordered(struct ir_builder *b, const ir_ref *x)
{
    return ir_op1(b, IR_NOT, are_unordered(b, x));
}

/* ---- Handlers ---- */

void spv_arithmetic(struct reader *r)
{
    enum { FIRST = SpvOpQuantizeToF16 };
    static const struct recipe recipes[] = {
#define ARITHMETIC(name, ...) [SpvOp##name - FIRST] = {__VA_ARGS__},
#include "frontend/arithmetic.def"
#undef ARITHMETIC
    };
    if (UNLIKELY(r->is_kernel) && r->inst.opcode == SpvOpFDiv)
        spv_divide_in_kernel(r);
    else
        spv_follow_recipe(r, &recipes[r->inst.opcode - FIRST], 0);
}

/* The low and the high half of a result that is twice as wide as its operands. */
static void compute_halves(struct reader *r, ir_ref x, ir_ref y, ir_ref *low, ir_ref *high)
{
    struct ir_builder *b = r->b;
    switch (r->inst.opcode) {
    case SpvOpIAddCarry:
        *low = ir_op2(b, IR_IADD, x, y);
        *high = bool_to_int(b, ir_type_of(b, x), ir_op2(b, IR_ULT, *low, x));
        break;
    case SpvOpISubBorrow:
        *low = ir_op2(b, IR_ISUB, x, y);
        *high = bool_to_int(b, ir_type_of(b, x), ir_op2(b, IR_ULT, x, y));
        break;
    default:
        *low = ir_op2(b, IR_IMUL, x, y);
        *high = ir_op2(b, r->inst.opcode == SpvOpUMulExtended ? IR_UMULHI : IR_SMULHI, x, y);
    }
}

void spv_extended_arithmetic(struct reader *r)
{
    const struct type *pair = r->inst.type;
    struct value x = spv_numeric_operand(r, 0, TYPE_INT);
    const ir_ref *y = spv_operand_of(r, 1, x.type);
    expect_result(r, is_pair(pair) && spv_same_type(pair->members[0].type, x.type) &&
                         spv_same_type(pair->members[1].type, x.type));

    ir_ref *result = new_result(r);
    for (uint32_t i = 0; i < x.type->length; i++)
        compute_halves(r, x.refs[i], y[i], &result[i], &result[x.type->length + i]);
}

void spv_any_or_all(struct reader *r)
{
    struct value x = spv_numeric_operand(r, 0, TYPE_BOOL);
    expect_result(r, r->inst.type->kind == TYPE_BOOL);
    ir_ref value = x.refs[0];
    for (uint32_t i = 1; i < x.type->length; i++)
        value = ir_op2(r->b, r->inst.opcode == SpvOpAny ? IR_OR : IR_AND, value, x.refs[i]);
    *new_result(r) = value;
}

/* ---- Integer dot products ---- */

ir_ref spv_add_saturated(struct ir_builder *b, ir_ref x, ir_ref y, bool is_signed)
{
    if (!is_signed)
        return ir_op2(b, IR_IADD, ir_op2(b, IR_UMIN, x, ir_op1(b, IR_NOT, y)), y);

    /* Adding a negative number must make the sum smaller, and adding any other must not. */
    ir_ref sum = ir_op2(b, IR_IADD, x, y);
    ir_ref smaller = ir_op2(b, IR_SLT, sum, x);
    ir_ref overflowed = ir_op2(b, IR_XOR, smaller, is_negative(b, y));
    ir_ref sign = ir_op_imm(b, IR_ASHR, sum, width_of(b, sum) - 1);
    return choose(b, overflowed, ir_op_imm(b, IR_XOR, sign, sign_bit_of(b, sum)), sum);
}

/* A scalar stands for a vector of its four bytes. */
static ir_ref dot_factor(struct reader *r, struct value x, uint32_t index, bool is_signed)
{
    bool packed = x.type->kind == TYPE_INT;
    ir_ref component = packed ? ir_extract(r->b, IR_I8, x.refs[0], index) : x.refs[index];
    return ir_resize(r->b, r->inst.type->scalar, component, is_signed);
}

static ir_ref sum_of_products(struct reader *r, uint32_t opcode, struct value x, struct value y)
{
    ir_ref sum = 0;

    for (uint32_t i = 0; i < (x.type->kind == TYPE_INT ? DWORD_BYTES : x.type->length); i++) {
        ir_ref left = dot_factor(r, x, i, opcode != SpvOpUDot);
        ir_ref product = ir_op2(r->b, IR_IMUL, left, dot_factor(r, y, i, opcode == SpvOpSDot));
        sum = sum ? ir_op2(r->b, IR_IADD, product, sum) : product;
    }
    return sum;
}

static bool has_dot_instruction(const struct reader *r, const struct type *factor)
{
    return r->root->input->target.has_dot_products && r->inst.type->scalar == IR_I32 &&
           (factor->kind == TYPE_INT || (factor->scalar == IR_I8 && factor->length == DWORD_BYTES));
}

static ir_ref as_dword(struct ir_builder *b, struct value x)
{
    return x.type->kind == TYPE_INT ? x.refs[0] : ir_pack(b, x.refs, DWORD_BYTES);
}

static ir_ref dot_of_bytes(struct ir_builder *b, enum ir_op op, struct value x, struct value y)
{
    ir_ref first = as_dword(b, x);
    return ir_op2(b, op, first, as_dword(b, y));
}

void spv_integer_dot(struct reader *r)
{
    struct ir_builder *b = r->b;
    bool accumulates = r->inst.opcode >= SpvOpSDotAccSat;
    uint32_t plain = r->inst.opcode - (accumulates ? SpvOpSDotAccSat - SpvOpSDot : 0);
    struct value x = spv_numeric_operand(r, 0, TYPE_INT);
    struct value y = {x.type, spv_operand_of(r, 1, x.type)};
    bool packed = x.type->kind == TYPE_INT;
    CHECK(r, !packed || x.type->scalar == IR_I32, "a packed vector must have 32 bits");
    expect_result(r, r->inst.type->kind == TYPE_INT);

    ir_ref sum = plain != SpvOpSUDot && has_dot_instruction(r, x.type)
                     ? dot_of_bytes(b, plain == SpvOpSDot ? IR_SDOT4 : IR_UDOT4, x, y)
                     : sum_of_products(r, plain, x, y);
    if (accumulates)
        sum = spv_add_saturated(b, sum, *spv_operand_of(r, 2, r->inst.type), plain != SpvOpUDot);
    *new_result(r) = sum;
}
