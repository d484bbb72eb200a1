/* scale_floats.c: keep division and the transcendental unit precise in every float mode.
 *
 * Assumes:    IR_FORM_STRUCTURED and IR_FORM_INLINED.
 * Guarantees: where 32-bit denormals are kept, no rcp, rsq, sqrt, exp2 or log2 of that width takes
 *             or gives one, since the hardware flushes those in any mode. Where a width rounds
 *             towards zero, its division still stays within 2.5 ULP. In a kernel this holds of
 *             exact operations only; there any divisor will do, and the quotients and roots of
 *             doubles are correctly rounded.
 *             The target's quirks in sines, minima and maxima are made up for.
 * Cost:       nothing in the default mode and without quirks; else a rewrite.
 *
 * Operands are scaled by a power of two into the normal range, and results are scaled back.
 */
#include "ir/rewrite.h"
#include "passes/legalize.h"
#include "passes/passes.h"

#include <float.h>

/* Even, so that a root halves it, and enough to make the least denormal normal. */
enum { SCALE_LOG2 = 32 };

static ir_ref scale_where(struct ir_builder *b, ir_ref condition, ir_ref x, int32_t exponent)
{
    ir_ref chosen = ir_i32(b, (uint32_t)exponent);
    return ir_op2(b, IR_LDEXP, x, ir_op3(b, IR_SELECT, condition, chosen, ir_i32(b, 0)));
}

static ir_ref add_where(struct ir_builder *b, ir_ref condition, ir_ref x, double addend)
{
    ir_ref chosen = ir_float(b, IR_I32, addend);
    return ir_op2(b, IR_FADD, x, ir_op3(b, IR_SELECT, condition, chosen, ir_i32(b, 0)));
}

static ir_ref is_below(struct ir_builder *b, ir_ref x, double limit)
{
    return ir_op2(b, IR_FLT, x, ir_float(b, IR_I32, limit));
}

/* rsq, sqrt and log2, whose results are never denormal. */
static ir_ref with_scaled_operand(struct ir_builder *b, enum ir_op op, ir_ref x)
{
    ir_ref tiny = is_below(b, x, FLT_MIN);
    ir_ref result = ir_op1(b, op, scale_where(b, tiny, x, SCALE_LOG2));

    if (op == IR_FLOG2)
        return add_where(b, tiny, result, -SCALE_LOG2);
    return scale_where(b, tiny, result, op == IR_FRSQ ? SCALE_LOG2 / 2 : -SCALE_LOG2 / 2);
}

static ir_ref scaled_exp2(struct ir_builder *b, ir_ref x)
{
    ir_ref tiny = is_below(b, x, FLT_MIN_EXP - 1);
    ir_ref result = ir_op1(b, IR_FEXP2, add_where(b, tiny, x, SCALE_LOG2));
    return scale_where(b, tiny, result, -SCALE_LOG2);
}

/* The quotient of the mantissas is near 1, so only the last step can leave the normal range.
 * Truncating the product would add half an ULP too many, so `refines` corrects it first. */
static ir_ref divide_mantissas(struct ir_builder *b, ir_ref n, ir_ref d, bool refines)
{
    ir_ref above = ir_op1(b, IR_FREXP_MANT, n), below = ir_op1(b, IR_FREXP_MANT, d);
    ir_ref reciprocal = ir_op1(b, IR_FRCP, below), q = ir_op2(b, IR_FMUL, above, reciprocal);
    ir_ref exponent = ir_op1(b, IR_FREXP_EXP, n);

    if (refines)
        q = unless_nan(b, ir_op3(b, IR_FMA, residual(b, below, q, above), reciprocal, q), q);
    return ir_op2(b, IR_LDEXP, q, ir_op2(b, IR_ISUB, exponent, ir_op1(b, IR_FREXP_EXP, d)));
}

/* ---- Kernels ---- */

/* A denormal quotient is rounded twice. That only matters where the first time makes a tie, and
 * then `q` steps towards the exact quotient. */
static ir_ref break_tie(struct ir_builder *b, const ir_ref mantissas[2], ir_ref q, ir_ref exponent)
{
    enum { HALF_OF_LEAST_LOG2 = DBL_MIN_EXP - DBL_MANT_DIG - 1 };
    ir_ref down = ir_op2(b, IR_ISUB, ir_i32(b, 0), exponent);
    ir_ref back = ir_op2(b, IR_LDEXP, ir_op2(b, IR_LDEXP, q, exponent), down);
    ir_ref lost = ir_op1(b, IR_FABS, ir_op2(b, IR_FADD, q, ir_op1(b, IR_FNEG, back)));
    lost = ir_op2(b, IR_LDEXP, lost, ir_op_imm(b, IR_IADD, exponent, -HALF_OF_LEAST_LOG2));
    ir_ref is_tie = ir_op2(b, IR_FEQ, lost, ir_float(b, IR_I64, 1));
    ir_ref left = residual(b, mantissas[1], q, mantissas[0]);
    ir_ref steps = ir_op2(b, IR_AND, is_tie, ir_op_imm(b, IR_FNE, left, 0));
    ir_ref step = ir_op_imm(b, IR_OR, sign_of(b, ir_op2(b, IR_XOR, left, mantissas[0])), 1);

    return ir_op2(b, IR_LDEXP, ir_op3(b, IR_SELECT, steps, ir_op2(b, IR_IADD, q, step), q),
                  exponent);
}

static ir_ref divide_doubles(struct ir_builder *b, ir_ref n, ir_ref d)
{
    struct ir_target tiny = {.label = ir_new_label(b)}, done = {.label = ir_new_label(b)};
    ir_variable result = ir_new_variable(b, IR_I64);
    ir_ref mantissas[2] = {ir_op1(b, IR_FREXP_MANT, n)};

    mantissas[1] = ir_op1(b, IR_FREXP_MANT, d);
    ir_ref q = ir_op2(b, IR_FDIV, mantissas[0], mantissas[1]);
    /* The iteration loses the sign of a zero. */
    ir_ref sign = ir_op_imm(b, IR_AND, high_half(b, ir_op2(b, IR_XOR, n, d)), UINT32_C(1) << 31);
    ir_ref low = low_half(b, q);
    q = ir_pair(b, low, ir_op2(b, IR_OR, high_half(b, q), sign));
    ir_ref exponent = ir_op1(b, IR_FREXP_EXP, n);
    exponent = ir_op2(b, IR_ISUB, exponent, ir_op1(b, IR_FREXP_EXP, d));
    ir_write_variable(b, result, ir_op2(b, IR_LDEXP, q, exponent));
    ir_branch(b, ir_op_imm(b, IR_SLT, exponent, (uint64_t)DBL_MIN_EXP), tiny, done);
    if (ir_begin_block(b, tiny.label)) {
        ir_write_variable(b, result, break_tie(b, mantissas, q, exponent));
        ir_jump(b, done);
    }
    ir_begin_block(b, done.label);
    return ir_read_variable(b, result);
}

/* The iteration's residuals must not be denormal. */
static ir_ref root_of_double(struct ir_builder *b, enum ir_op op, ir_ref x)
{
    enum { ROOT_SCALE_LOG2 = 128 };
    ir_ref tiny = ir_op2(b, IR_FLT, x, ir_float(b, IR_I64, 0x1p-767));
    ir_ref root = ir_op1(b, op, scale_where(b, tiny, x, 2 * ROOT_SCALE_LOG2));
    return scale_where(b, tiny, root, op == IR_FRSQ ? ROOT_SCALE_LOG2 : -ROOT_SCALE_LOG2);
}

static ir_ref divide_halves(struct ir_builder *b, ir_ref n, ir_ref d)
{
    n = ir_convert(b, IR_FTOF, IR_I32, n);
    d = ir_convert(b, IR_FTOF, IR_I32, d);
    ir_ref reciprocal = ir_op1(b, IR_FRCP, d), q = ir_op2(b, IR_FMUL, n, reciprocal);
    ir_ref refined = ir_op3(b, IR_FMA, residual(b, d, q, n), reciprocal, q);
    return ir_convert(b, IR_FTOF, IR_I16,
                      ir_op3(b, IR_SELECT, ir_op_imm(b, IR_FNE, refined, 0), refined, q));
}

static ir_ref scaled_in_kernel(struct ir_builder *b, const struct ir_inst *inst)
{
    if (inst->op == IR_FDIV)
        return (inst->type == IR_I64 ? divide_doubles : divide_halves)(b, inst->arg[0],
                                                                       inst->arg[1]);
    if (inst->type == IR_I64 && (inst->op == IR_FSQRT || inst->op == IR_FRSQ))
        return root_of_double(b, inst->op, inst->arg[0]);
    return 0;
}

/* ---- The pass ---- */

/* Returns 0 for an instruction that is right as it is. */
static ir_ref scaled(struct ir_builder *b, const struct ir_inst *inst)
{
    uint32_t mode = b->module->info->float_mode;
    bool truncates = inst->type < IR_I64 && float_mode_truncates(mode, ir_type_bits(inst->type));
    bool has_denormals = inst->type == IR_I32 && (mode & FLOAT_MODE_DENORMALS_32);
    ir_ref x = inst->arg[0];

    if (b->module->info->is_kernel && !(inst->flags & IR_EXACT))
        return 0;
    if (b->module->info->is_kernel && inst->type != IR_I32)
        return scaled_in_kernel(b, inst);
    if (inst->op == IR_FDIV && (truncates || has_denormals || b->module->info->is_kernel))
        return divide_mantissas(b, x, inst->arg[1], truncates);
    if (!has_denormals)
        return 0;
    switch (inst->op) {
    case IR_FRCP: return divide_mantissas(b, ir_float(b, IR_I32, 1), x, false);
    case IR_FRSQ:
    case IR_FSQRT:
    case IR_FLOG2: return with_scaled_operand(b, inst->op, x);
    case IR_FEXP2: return scaled_exp2(b, x);
    default: return 0;
    }
}

/* Returns 0 for an instruction that the target has no quirk in. Only the shaders that ask for
 * flushing are exact throughout. */
static ir_ref without_quirks(struct ir_builder *b, const struct target *target,
                             const struct ir_inst *inst)
{
    if ((inst->op == IR_FSIN || inst->op == IR_FCOS) && target_has_quirk(target, QUIRK_NARROW_TRIG))
        return ir_op1(b, inst->op, ir_op1(b, IR_FFRACT, inst->arg[0]));
    if (inst->op >= IR_FMIN && inst->op <= IR_FSAT && (inst->flags & IR_EXACT) &&
        target_has_quirk(target, QUIRK_MIN_MAX_KEEP_DENORMALS) &&
        float_mode_flushes(b->module->info->float_mode, ir_type_bits(inst->type))) {
        ir_ref unflushed = ir_emit(b, inst);
        return ir_op2(b, IR_FMUL, unflushed, ir_float(b, inst->type, 1));
    }
    return 0;
}

static ir_ref visit(struct ir_rewrite *r, ir_ref old, struct ir_inst *inst)
{
    (void)old;
    r->b->exact = true;
    ir_ref result = without_quirks(r->b, r->pass, inst);
    result = result ? result : scaled(r->b, inst);
    r->b->exact = false;
    return result ? result : ir_rewrite_keep(r, inst);
}

static bool may_have_any(const struct ir_module *module, enum ir_op first, enum ir_op last)
{
    for (enum ir_op op = first; op <= last; op++)
        if (ir_may_have(ir_current(module), op))
            return true;
    return false;
}

static bool has_work(const struct ir_module *module, const struct target *target)
{
    bool scales = module->info->float_mode != FLOAT_MODE_DENORMALS_16_64 || module->info->is_kernel;

    return (scales && may_have_any(module, IR_FDIV, IR_FLOG2)) ||
           (target_has_quirk(target, QUIRK_NARROW_TRIG) &&
            may_have_any(module, IR_FSIN, IR_FCOS)) ||
           (target_has_quirk(target, QUIRK_MIN_MAX_KEEP_DENORMALS) &&
            may_have_any(module, IR_FMIN, IR_FSAT));
}

void pass_scale_floats(struct ir_module *module, const struct target *target)
{
    if (has_work(module, target))
        ir_rewrite_current(module, visit, (void *)target);
}
