/* legalize_floats.c: float operations that take more than one instruction. */
#include "passes/legalize.h"

static ir_ref f64(struct ir_builder *b, double value)
{
    return ir_float(b, IR_I64, value);
}

ir_ref expand_float_division(struct ir_builder *b, const struct ir_inst *inst)
{
    ir_ref n = inst->op == IR_FDIV ? inst->arg[0] : f64(b, 1), d = inst->arg[inst->op == IR_FDIV];

    if (inst->type != IR_I64)
        return ir_op2(b, IR_FMUL, n, ir_op1(b, IR_FRCP, d));

    b->exact = true;
    ir_ref seed = ir_op1(b, IR_FRCP_SEED, d), r = seed;
    for (int step = 0; step < 2; step++)
        r = ir_op3(b, IR_FMA, r, residual(b, d, r, f64(b, 1)), r);
    ir_ref q = ir_op2(b, IR_FMUL, n, r);
    q = ir_op3(b, IR_FMA, residual(b, d, q, n), r, q);
    return unless_nan(b, q, ir_op2(b, IR_FMUL, n, seed));
}

/* Goldschmidt's iteration: g goes to the root, and h to half its reciprocal. */
ir_ref expand_root_64(struct ir_builder *b, const struct ir_inst *inst)
{
    b->exact = true;
    ir_ref x = inst->arg[0], seed = ir_op1(b, IR_FRSQ_SEED, x), half = f64(b, 0.5);
    ir_ref g = ir_op2(b, IR_FMUL, x, seed), h = ir_op2(b, IR_FMUL, seed, half);

    for (int step = 0; step < 2; step++) {
        ir_ref error = residual(b, g, h, half);
        g = ir_op3(b, IR_FMA, g, error, g);
        h = ir_op3(b, IR_FMA, h, error, h);
    }
    if (inst->op == IR_FRSQ)
        return unless_nan(b, ir_op2(b, IR_FADD, h, h), seed);
    g = ir_op3(b, IR_FMA, residual(b, g, g, x), h, g);
    /* The root of a zero or of infinity is itself, and a negative number's seed is NaN already. */
    return unless_nan(b, g, ir_op3(b, IR_SELECT, ir_op2(b, IR_FEQ, seed, seed), x, seed));
}

static ir_ref with_float(struct ir_builder *b, enum ir_op op, ir_ref x, double value)
{
    return ir_op2(b, op, x, ir_float(b, ir_type_of(b, x), value));
}

static ir_ref to_float_from_64(struct ir_builder *b, enum ir_op op, enum ir_type type, ir_ref x)
{
    if (type == IR_I64) {
        ir_ref high = ir_convert(b, op, IR_I64, high_half(b, x));
        ir_ref low = ir_convert(b, IR_UTOF, IR_I64, low_half(b, x));
        return ir_op2(b, IR_FADD, ir_op_imm(b, IR_LDEXP, high, 32), low);
    }
    /* Bring the leading bits into one dword, with a last bit that says if any were lost. */
    ir_ref sign = op == IR_STOF ? sign_of(b, x) : ir_const(b, IR_I64, 0);
    x = apply_sign(b, x, sign);
    ir_ref shift = ir_op_imm(b, IR_UMIN, ir_op1(b, IR_CLZ, high_half(b, x)), 32);
    x = ir_op2(b, IR_SHL, x, shift);
    ir_ref lost = ir_op_imm(b, IR_UMIN, low_half(b, x), 1);
    ir_ref leading = ir_convert(b, IR_UTOF, IR_I32, ir_op2(b, IR_OR, high_half(b, x), lost));
    ir_ref result = ir_op2(b, IR_LDEXP, leading, ir_op2(b, IR_ISUB, ir_i32(b, 32), shift));
    return ir_op2(b, IR_OR, result, ir_op_imm(b, IR_AND, low_half(b, sign), UINT32_C(1) << 31));
}

/* An integer that a 32-bit float rounds is too large for a 16-bit one, so it rounds only once. */
ir_ref expand_to_float(struct ir_builder *b, const struct ir_inst *inst)
{
    ir_ref x = inst->arg[0];

    b->exact = true;
    if (inst->type == IR_I16)
        return ir_convert(b, IR_FTOF, IR_I16, ir_convert(b, inst->op, IR_I32, x));
    if (ir_type_of(b, x) == IR_I64)
        return to_float_from_64(b, inst->op, inst->type, x);
    return ir_convert(b, inst->op, inst->type, ir_resize(b, IR_I32, x, inst->op == IR_STOF));
}

ir_ref expand_from_float(struct ir_builder *b, const struct ir_inst *inst)
{
    ir_ref x = inst->arg[0];

    b->exact = true;
    if (ir_type_of(b, x) == IR_I16)
        x = ir_convert(b, IR_FTOF, IR_I32, x);
    if (inst->type <= IR_I32)
        return ir_extract(b, inst->type, ir_convert(b, inst->op, IR_I32, x), 0);

    x = ir_op1(b, IR_FTRUNC, ir_type_of(b, x) == IR_I64 ? x : ir_convert(b, IR_FTOF, IR_I64, x));
    ir_ref high = ir_op1(b, IR_FFLOOR, with_float(b, IR_FMUL, x, 0x1p-32));
    ir_ref low = ir_convert(b, IR_FTOU, IR_I32, residual(b, high, f64(b, 0x1p32), x));
    return ir_pair(b, low, ir_convert(b, inst->op, IR_I32, high));
}

/* Between 16 and 64 bits, by way of 32. On the way down, an inexact step must end odd: otherwise it
 * could land on a tie that the true value is not at. */
ir_ref expand_float_resize(struct ir_builder *b, const struct ir_inst *inst)
{
    b->exact = true;
    ir_ref x = inst->arg[0], middle = ir_convert(b, IR_FTOF, IR_I32, x);

    if (inst->type == IR_I16) {
        ir_ref back = ir_convert(b, IR_FTOF, IR_I64, middle), size = ir_op1(b, IR_FABS, x);
        ir_ref too_large = ir_op2(b, IR_FLT, size, ir_op1(b, IR_FABS, back));
        middle = ir_op2(b, IR_ISUB, middle, count_of(b, IR_I32, too_large));
        middle = ir_op2(b, IR_OR, middle, count_of(b, IR_I32, ir_op2(b, IR_FNE, x, back)));
    }
    return ir_convert(b, IR_FTOF, inst->type, middle);
}

/* v_ldexp_f16 reads only 16 bits of its exponent. */
ir_ref expand_ldexp_16(struct ir_builder *b, const struct ir_inst *inst)
{
    b->exact = true;
    ir_ref wide = ir_convert(b, IR_FTOF, IR_I32, inst->arg[0]);
    return ir_convert(b, IR_FTOF, IR_I16, ir_op2(b, IR_LDEXP, wide, inst->arg[1]));
}
