/* legalize_division.c: integer division, which the hardware lacks, by multiplication. */
#include "passes/legalize.h"

static ir_ref remainder_from(struct ir_builder *b, ir_ref n, ir_ref d, ir_ref quotient)
{
    return ir_op2(b, IR_ISUB, n, ir_op2(b, IR_IMUL, quotient, d));
}

/* With m = ceil(2^p / d), n * m >> p is n / d for every n with n * (m * d - 2^p) < 2^p (Granlund
 * and Montgomery). The smaller the dividend is known to be, the smaller a p will do. */
static ir_ref quotient_by_constant(struct ir_builder *b, ir_ref n, uint32_t d)
{
    enum { FAST_MULTIPLY_LIMIT = 1 << 24 };
    uint64_t max = b->bounds.items[n].max;
    unsigned bits = highest_bit(d - 1) + 1;

    if (bits == 32)
        return count_of(b, IR_I32, ir_op2(b, IR_ULE, ir_i32(b, d), n));
    for (unsigned p = bits; p < 32 + bits; p++) {
        uint64_t power = UINT64_C(1) << p, m = (power + d - 1) / d;
        if (max * (m * d - power) >= power)
            continue;
        if (p < 32 && max * m <= UINT32_MAX && m < FAST_MULTIPLY_LIMIT)
            return ir_op_imm(b, IR_LSHR, ir_op_imm(b, IR_IMUL, n, m), p);
        if (p >= 32)
            return ir_op_imm(b, IR_LSHR, ir_op_imm(b, IR_UMULHI, n, m), p - 32);
    }
    /* The multiplier has 33 bits. Its top one adds n itself, halved first so as not to overflow. */
    ir_ref high = ir_op_imm(b, IR_UMULHI, n, ((UINT64_C(1) << (32 + bits)) + d - 1) / d);
    ir_ref half = ir_op_imm(b, IR_LSHR, ir_op2(b, IR_ISUB, n, high), 1);
    return ir_op_imm(b, IR_LSHR, ir_op2(b, IR_IADD, half, high), bits - 1);
}

/* A little under 2^32 / d: the float reciprocal, and one Newton step. The scale keeps the
 * estimate low for every d, even with a reciprocal that is a whole ULP too high. */
static ir_ref reciprocal_32(struct ir_builder *b, ir_ref d)
{
    b->exact = true;
    ir_ref rough = ir_op1(b, IR_FRCP, ir_convert(b, IR_UTOF, IR_I32, d));
    ir_ref scaled = ir_op2(b, IR_FMUL, rough, ir_float(b, IR_I32, 0x1p32 - 0x1p10));
    ir_ref z = ir_convert(b, IR_FTOU, IR_I32, scaled);
    ir_ref error = ir_op2(b, IR_IMUL, ir_op2(b, IR_ISUB, ir_i32(b, 0), d), z);
    return ir_op2(b, IR_IADD, z, ir_op2(b, IR_UMULHI, z, error));
}

/* Adds the one by which a quotient may be short. A remainder below d wraps when d is taken off, so
 * the minimum is the corrected one, with no need for the comparison. */
static void correct(struct ir_builder *b, ir_ref d, ir_ref *quotient, ir_ref *remainder)
{
    ir_ref short_by = count_of(b, ir_type_of(b, d), ir_op2(b, IR_ULE, d, *remainder));

    *quotient = ir_op2(b, IR_IADD, *quotient, short_by);
    *remainder = ir_op2(b, IR_UMIN, *remainder, ir_op2(b, IR_ISUB, *remainder, d));
}

static ir_ref divide_32(struct ir_builder *b, ir_ref n, ir_ref d, bool wants_remainder)
{
    ir_ref quotient = ir_op2(b, IR_UMULHI, n, reciprocal_32(b, d));
    ir_ref remainder = remainder_from(b, n, d, quotient);

    correct(b, d, &quotient, &remainder);
    /* The reciprocal is short by under 2, so the quotient by under 1 + 2n / 2^32. */
    if (b->bounds.items[n].max > INT32_MAX)
        correct(b, d, &quotient, &remainder);
    return wants_remainder ? remainder : quotient;
}

/* A double gives 48 bits of the quotient, never too much; the remainder then gives the rest. */
static ir_ref divide_64(struct ir_builder *b, ir_ref n, ir_ref d, bool wants_remainder)
{
    b->exact = true;
    ir_ref reciprocal = ir_op1(b, IR_FRCP, ir_convert(b, IR_UTOF, IR_I64, d));
    ir_ref quotient = ir_const(b, IR_I64, 0), remainder = n;

    reciprocal = ir_op2(b, IR_FMUL, reciprocal, ir_float(b, IR_I64, 1 - 0x1p-49));
    for (int step = 0; step < 2; step++) {
        ir_ref estimate = ir_op2(b, IR_FMUL, ir_convert(b, IR_UTOF, IR_I64, remainder), reciprocal);
        ir_ref part = ir_convert(b, IR_FTOU, IR_I64, estimate);
        quotient = ir_op2(b, IR_IADD, quotient, part);
        remainder = remainder_from(b, remainder, d, part);
    }
    correct(b, d, &quotient, &remainder);
    return wants_remainder ? remainder : quotient;
}

ir_ref expand_unsigned_division(struct ir_builder *b, const struct ir_inst *inst)
{
    ir_ref n = inst->arg[0], d = inst->arg[1];
    struct ir_inst divisor = *ir_peek(b, d);

    if (inst->type == IR_I64)
        return divide_64(b, n, d, inst->op == IR_UREM);
    if (divisor.op != IR_CONST || divisor.bits.low < 2)
        return divide_32(b, n, d, inst->op == IR_UREM);
    ir_ref quotient = quotient_by_constant(b, n, divisor.bits.low);
    return inst->op == IR_UREM ? remainder_from(b, n, d, quotient) : quotient;
}

/* A shift rounds down, so a negative dividend first gets what makes that round towards zero. */
static ir_ref quotient_by_power(struct ir_builder *b, ir_ref n, unsigned shift)
{
    unsigned bits = ir_type_bits(ir_type_of(b, n));
    ir_ref bias = ir_op_imm(b, IR_LSHR, shift == 1 ? n : sign_of(b, n), bits - shift);

    return ir_op_imm(b, IR_ASHR, ir_op2(b, IR_IADD, n, bias), shift);
}

/* The bounds cannot see that a magnitude is at most 2^31, which saves a constant its 33rd bit. */
static ir_ref magnitude(struct ir_builder *b, ir_ref x)
{
    if (ir_type_of(b, x) == IR_I64)
        return apply_sign(b, x, sign_of(b, x));
    ir_ref result = ir_op2(b, IR_SMAX, x, ir_op2(b, IR_ISUB, ir_i32(b, 0), x));
    b->bounds.items[result].max = min_u32(b->bounds.items[result].max, UINT32_C(1) << 31);
    return result;
}

ir_ref expand_signed_division(struct ir_builder *b, const struct ir_inst *inst)
{
    ir_ref n = inst->arg[0], d = inst->arg[1];
    const struct ir_inst *divisor = ir_peek(b, d);
    int64_t constant = sign_extend(ir_const_bits(divisor), ir_type_bits(inst->type));

    if (divisor->op == IR_CONST && constant > 1 && is_power_of_two((uint64_t)constant)) {
        ir_ref quotient = quotient_by_power(b, n, lowest_bit((uint64_t)constant));
        return inst->op == IR_SREM ? remainder_from(b, n, d, quotient) : quotient;
    }
    ir_ref sign = sign_of(b, inst->op == IR_SREM ? n : ir_op2(b, IR_XOR, n, d));
    ir_ref dividend = magnitude(b, n);
    return apply_sign(
        b, ir_op2(b, inst->op == IR_SREM ? IR_UREM : IR_UDIV, dividend, magnitude(b, d)), sign);
}
