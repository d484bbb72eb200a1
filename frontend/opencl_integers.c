/* opencl_integers.c: OpenCL.std's functions of integers, and those that only move bits. */
#include "frontend/opencl.h"

ir_ref cl_same(struct ir_builder *b, const ir_ref *x)
{
    (void)b;
    return *x;
}

static ir_ref difference(struct ir_builder *b, const ir_ref *x, bool is_signed)
{
    ir_ref greater = ir_op2(b, is_signed ? IR_SMAX : IR_UMAX, x[0], x[1]);
    return ir_op2(b, IR_ISUB, greater, ir_op2(b, is_signed ? IR_SMIN : IR_UMIN, x[0], x[1]));
}

static ir_ref add_sat(struct ir_builder *b, const ir_ref *x, bool is_signed)
{
    return spv_add_saturated(b, x[0], x[1], is_signed);
}

/* Complementing turns the order round: x - y is ~(~x + y). */
static ir_ref sub_sat(struct ir_builder *b, const ir_ref *x, bool is_signed)
{
    return ir_op1(b, IR_NOT, spv_add_saturated(b, ir_op1(b, IR_NOT, x[0]), x[1], is_signed));
}

static ir_ref half_of_differing(struct ir_builder *b, const ir_ref *x, bool is_signed)
{
    return ir_op_imm(b, is_signed ? IR_ASHR : IR_LSHR, ir_op2(b, IR_XOR, x[0], x[1]), 1);
}

static ir_ref hadd(struct ir_builder *b, const ir_ref *x, bool is_signed)
{
    ir_ref common = ir_op2(b, IR_AND, x[0], x[1]);
    return ir_op2(b, IR_IADD, common, half_of_differing(b, x, is_signed));
}

static ir_ref rhadd(struct ir_builder *b, const ir_ref *x, bool is_signed)
{
    ir_ref either = ir_op2(b, IR_OR, x[0], x[1]);
    return ir_op2(b, IR_ISUB, either, half_of_differing(b, x, is_signed));
}

static ir_ref mad_hi(struct ir_builder *b, const ir_ref *x, bool is_signed)
{
    return ir_op2(b, IR_IADD, ir_op2(b, is_signed ? IR_SMULHI : IR_UMULHI, x[0], x[1]), x[2]);
}

/* The sum is made in two halves. It fits if the high one only extends the low one. */
static ir_ref mad_sat(struct ir_builder *b, const ir_ref *x, bool is_signed)
{
    unsigned top = width_of(b, *x) - 1;
    ir_ref low = ir_op2(b, IR_IADD, ir_op2(b, IR_IMUL, x[0], x[1]), x[2]);
    ir_ref carry = bool_to_int(b, ir_type_of(b, low), ir_op2(b, IR_ULT, low, x[2]));
    ir_ref high = mad_hi(b, (const ir_ref[]){x[0], x[1], carry}, is_signed);

    if (!is_signed)
        return choose_int(b, ir_op_imm(b, IR_INE, high, 0), UINT64_MAX, low);
    high = ir_op2(b, IR_IADD, high, ir_op_imm(b, IR_ASHR, x[2], top));
    ir_ref fits = ir_op2(b, IR_IEQ, high, ir_op_imm(b, IR_ASHR, low, top));
    return choose(b, fits, low,
                  ir_op_imm(b, IR_XOR, ir_op_imm(b, IR_ASHR, high, top), low_mask(top)));
}

static ir_ref low_24_bits(struct ir_builder *b, ir_ref x, bool is_signed)
{
    enum { BITS = 24 };

    if (!is_signed || ir_type_of(b, x) != IR_I32)
        return ir_op_imm(b, IR_AND, x, low_mask(BITS));
    ir_ref offset = ir_i32(b, 0);
    return ir_op3(b, IR_SBFE, x, offset, ir_i32(b, BITS));
}

static ir_ref mul24(struct ir_builder *b, const ir_ref *x, bool is_signed)
{
    ir_ref first = low_24_bits(b, x[0], is_signed);
    return ir_op2(b, IR_IMUL, first, low_24_bits(b, x[1], is_signed));
}

static ir_ref mad24(struct ir_builder *b, const ir_ref *x, bool is_signed)
{
    return ir_op2(b, IR_IADD, mul24(b, x, is_signed), x[2]);
}

#define BOTH_SIGNS(name)                                             \
    ir_ref cl_signed_##name(struct ir_builder *b, const ir_ref *x)   \
    {                                                                \
        return name(b, x, true);                                     \
    }                                                                \
    ir_ref cl_unsigned_##name(struct ir_builder *b, const ir_ref *x) \
    {                                                                \
        return name(b, x, false);                                    \
    }

BOTH_SIGNS(difference)
BOTH_SIGNS(add_sat)
BOTH_SIGNS(sub_sat)
BOTH_SIGNS(hadd)
BOTH_SIGNS(rhadd)
BOTH_SIGNS(mad_hi)
BOTH_SIGNS(mad_sat)
BOTH_SIGNS(mul24)
BOTH_SIGNS(mad24)

/* ---- Bits ---- */

ir_ref cl_clz(struct ir_builder *b, const ir_ref *x)
{
    return ir_op_imm(b, IR_UMIN, ir_op1(b, IR_CLZ, *x), width_of(b, *x));
}

ir_ref cl_ctz(struct ir_builder *b, const ir_ref *x)
{
    return ir_op_imm(b, IR_UMIN, ir_op1(b, IR_CTZ, *x), width_of(b, *x));
}

/* Shift counts wrap. */
ir_ref cl_rotate(struct ir_builder *b, const ir_ref *x)
{
    ir_ref left = ir_op2(b, IR_SHL, x[0], x[1]);
    return ir_op2(b, IR_OR, left, ir_op2(b, IR_LSHR, x[0], negate_int(b, x[1])));
}

void cl_upsample(struct reader *r)
{
    const struct type *type = r->inst.type;
    struct value high = spv_numeric_operand(r, FIRST_EXTENDED_OPERAND, TYPE_INT);
    const ir_ref *low = spv_operand_of(r, FIRST_EXTENDED_OPERAND + 1, high.type);

    expect_result(r, type->component == TYPE_INT && type->length == high.type->length &&
                         type->scalar == high.type->scalar + 1);
    ir_ref *result = new_result(r);
    for (uint32_t i = 0; i < type->length; i++)
        result[i] = ir_pair(r->b, low[i], high.refs[i]);
}

static void expect_numbers(struct reader *r)
{
    expect_result(r, r->inst.type->component == TYPE_INT || r->inst.type->component == TYPE_FLOAT);
}

/* select and bitselect. A vector's condition is the top bit of each component. */
void cl_select(struct reader *r)
{
    struct ir_builder *b = r->b;
    const struct type *type = r->inst.type;
    const ir_ref *x = spv_operand_of(r, FIRST_EXTENDED_OPERAND, type);
    const ir_ref *y = spv_operand_of(r, FIRST_EXTENDED_OPERAND + 1, type);
    bool by_bit = extended_number(r) == OpenCLstd_Bitselect;
    struct value mask =
        spv_numeric_operand(r, FIRST_EXTENDED_OPERAND + 2, by_bit ? type->component : TYPE_INT);

    expect_numbers(r);
    expect_result(r, type->length == mask.type->length && type->scalar == mask.type->scalar);
    ir_ref *result = new_result(r);
    for (uint32_t i = 0; i < type->length; i++) {
        if (by_bit) {
            ir_ref taken = ir_op2(b, IR_AND, y[i], mask.refs[i]);
            ir_ref kept = ir_op2(b, IR_AND, x[i], ir_op1(b, IR_NOT, mask.refs[i]));
            result[i] = ir_op2(b, IR_OR, taken, kept);
        } else {
            ir_ref set = ir_op_imm(b, type->length > 1 ? IR_SLT : IR_INE, mask.refs[i], 0);
            result[i] = choose(b, set, y[i], x[i]);
        }
    }
}

/* Each bit of an index halves the candidates. */
static ir_ref pick(struct ir_builder *b, const ir_ref *candidates, uint32_t count, ir_ref index)
{
    if (count == 1)
        return *candidates;
    ir_ref upper = ir_op_imm(b, IR_INE, ir_op_imm(b, IR_AND, index, count / 2), 0);
    if (ir_peek(b, upper)->op == IR_CONST)
        return pick(b, candidates + ir_peek(b, upper)->bits.low * count / 2, count / 2, index);
    ir_ref low = pick(b, candidates, count / 2, index);
    return choose(b, upper, pick(b, candidates + count / 2, count / 2, index), low);
}

/* shuffle and shuffle2. */
void cl_shuffle(struct reader *r)
{
    const struct type *type = r->inst.type;
    uint32_t sources = extended_number(r) == OpenCLstd_Shuffle ? 1 : 2;
    struct value mask = spv_numeric_operand(r, FIRST_EXTENDED_OPERAND + sources, TYPE_INT);

    expect_numbers(r);
    const struct type *source =
        spv_numeric_operand(r, FIRST_EXTENDED_OPERAND, type->component).type;
    expect_result(r, type->length == mask.type->length && type->scalar == source->scalar &&
                         is_power_of_two(source->length));

    ir_ref *candidates = new_scalars(r, sources * source->length), *result = new_result(r);
    for (uint32_t i = 0; i < sources; i++)
        memcpy(candidates + i * source->length,
               spv_operand_of(r, FIRST_EXTENDED_OPERAND + i, source),
               source->length * sizeof *candidates);
    for (uint32_t i = 0; i < type->length; i++)
        result[i] = pick(r->b, candidates, sources * source->length,
                         ir_resize(r->b, IR_I32, mask.refs[i], false));
}
