/* narrow_division.c: divide in 32 bits where a kernel's 64-bit operands turn out to fit.
 *
 * Assumes:    IR_FORM_STRUCTURED and IR_FORM_INLINED.
 * Guarantees: a 64-bit division is reached only if the high half of an operand is not zero.
 * Cost:       nothing but for a kernel that divides; there, a rewrite.
 *
 * Ids and sizes are size_t, so kernels divide in 64 bits all the time, at five times the cost.
 */
#include "ir/narrow.h"
#include "ir/rewrite.h"
#include "passes/legalize.h"
#include "passes/passes.h"

static bool is_division(enum ir_op op)
{
    return op >= IR_UDIV && op <= IR_SREM;
}

/* A power of two takes only shifts. */
static bool is_slow(const struct ir_function *function, const struct ir_inst *inst)
{
    if (!is_division(inst->op) || inst->type != IR_I64)
        return false;
    const struct ir_inst *divisor = ir_at(function, inst->arg[1]);
    return divisor->op != IR_CONST || !is_power_of_two(ir_const_bits(divisor));
}

static ir_ref divide_low_halves(struct ir_builder *b, const struct ir_inst *inst)
{
    enum ir_op op = inst->op == IR_UDIV || inst->op == IR_SDIV ? IR_UDIV : IR_UREM;
    ir_ref dividend = ir_low_dword(b, inst->arg[0]);

    return ir_resize(b, IR_I64, ir_op2(b, op, dividend, ir_low_dword(b, inst->arg[1])), false);
}

static ir_ref visit(struct ir_rewrite *r, ir_ref old, struct ir_inst *inst)
{
    struct ir_builder *b = r->b;

    if (!is_slow(r->from, ir_at(r->from, old)))
        return ir_rewrite_keep(r, inst);

    struct ir_target narrow = {.label = ir_new_label(b)}, wide = {.label = ir_new_label(b)};
    struct ir_target done = {.label = ir_new_label(b)};
    ir_variable result = ir_new_variable(b, IR_I64);
    ir_ref high = high_half(b, inst->arg[0]);

    high = ir_op2(b, IR_OR, high, high_half(b, inst->arg[1]));
    ir_branch(b, ir_op_imm(b, IR_IEQ, high, 0), narrow, wide);
    if (ir_begin_block(b, narrow.label)) {
        ir_write_variable(b, result, divide_low_halves(b, inst));
        ir_jump(b, done);
    }
    if (ir_begin_block(b, wide.label)) {
        ir_write_variable(b, result, ir_emit(b, inst));
        ir_jump(b, done);
    }
    ir_begin_block(b, done.label);
    return ir_read_variable(b, result);
}

void pass_narrow_division(struct ir_module *module, const struct target *target)
{
    const struct ir_function *function = ir_current(module);

    (void)target;
    if (!module->info->is_kernel)
        return;
    VEC_EACH(const struct ir_inst, inst, &function->insts) {
        if (is_slow(function, inst)) {
            ir_rewrite_current(module, visit, NULL);
            return;
        }
    }
}
