/* lower_shuffles.c: let a shuffle reach the other half of a wave, where the hardware does not.
 *
 * Assumes:    IR_FORM_LEGAL and IR_FORM_LCSSA.
 * Guarantees: with QUIRK_HALF_WAVE_PERMUTE and 64 lanes, the result of a shuffle by a divergent
 *             lane is used only by lanes that read from their own half. Both forms are kept.
 * Cost:       nothing on other targets, or without shuffles; else uniformity, and a rewrite.
 *
 *     result = shuffle(value, from)
 *     while some lane still wants the other half:
 *         wanted = the `from` of the first such lane
 *         if from == wanted: result = shuffle(value, wanted)
 *
 * The loop is uniform, so every lane stays active, and its shuffles are v_readlane.
 */
#include "ir/bounds.h"
#include "ir/rewrite.h"
#include "passes/legalize.h"
#include "passes/passes.h"

enum { HALF = 32, LANES = 64, MAX_DEPTH = 4 };

/* Whether a lane's number is sure to be in the half of the lane that computes it. */
static bool is_in_own_half(const struct ir_function *function, const struct ir_bounds *bounds,
                           ir_ref lane, unsigned depth)
{
    const struct ir_inst *inst = ir_at(function, lane);

    if (inst->op == IR_LANES_BELOW) {
        const struct ir_inst *counted = ir_at(function, inst->arg[0]);
        return counted->op == IR_CONST && ir_const_bits(counted) == UINT64_MAX;
    }
    if (depth == MAX_DEPTH || (inst->op != IR_AND && inst->op != IR_OR && inst->op != IR_XOR))
        return false;
    for (unsigned i = 0; i < 2; i++) {
        const struct ir_inst *other = ir_at(function, inst->arg[!i]);
        bool keeps_half = inst->op == IR_AND ? other->op == IR_CONST && (other->bits.low & HALF)
                                             : !(bounds[inst->arg[!i]].may_have & HALF);
        if (keeps_half && is_in_own_half(function, bounds, inst->arg[i], depth + 1))
            return true;
    }
    return false;
}

static ir_ref lanes_that_cross(struct ir_builder *b, ir_ref from)
{
    ir_ref differs = ir_op_imm(b, IR_AND, ir_op2(b, IR_XOR, from, ir_lane(b)), HALF);

    return ir_op1(b, IR_BALLOT, ir_op_imm(b, IR_INE, differs, 0));
}

static ir_ref visit(struct ir_rewrite *r, ir_ref old, struct ir_inst *inst)
{
    struct ir_builder *b = r->b;
    struct ir_target header = {.label = ir_new_label(b)}, body = {.label = ir_new_label(b)};
    struct ir_target done = {.label = ir_new_label(b)};
    ir_variable result = ir_new_variable(b, inst->type), left = ir_new_variable(b, IR_I64);
    ir_ref from = ir_op_imm(b, IR_AND, inst->arg[1], LANES - 1);

    (void)old;
    ir_write_variable(b, result, ir_rewrite_keep(r, inst));
    ir_write_variable(b, left, lanes_that_cross(b, from));
    ir_jump(b, header);
    ir_begin_loop(b, header.label, IR_LOOP_DONT_UNROLL);
    ir_branch(b, ir_op_imm(b, IR_IEQ, ir_read_variable(b, left), 0), done, body);
    if (ir_begin_block(b, body.label)) {
        ir_ref lanes = ir_read_variable(b, left);
        ir_ref wanted = ir_op2(b, IR_SHUFFLE, from, ir_op1(b, IR_CTZ, lanes));
        ir_ref is_served = ir_op2(b, IR_IEQ, from, wanted);
        ir_ref value = ir_op2(b, IR_SHUFFLE, inst->arg[0], wanted);
        ir_write_variable(b, result,
                          ir_op3(b, IR_SELECT, is_served, value, ir_read_variable(b, result)));
        ir_write_variable(
            b, left, ir_op2(b, IR_AND, lanes, ir_op1(b, IR_NOT, ir_op1(b, IR_BALLOT, is_served))));
        ir_jump(b, header);
    }
    ir_end_loop(b);
    ir_begin_block(b, done.label);
    return ir_read_variable(b, result);
}

/* By instruction, or NULL if there is none. */
static bool *find_far_shuffles(const struct ir_module *module, const struct ir_function *function)
{
    const struct ir_bounds *bounds = ir_find_bounds(module, function);
    bool *is_far = ARENA_ZEROED(module->scratch, bool, function->insts.count), any = false;

    for (ir_ref ref = 0; ref < function->insts.count; ref++) {
        const struct ir_inst *inst = ir_at(function, ref);
        is_far[ref] = inst->op == IR_SHUFFLE && inst->divergent &&
                      !is_in_own_half(function, bounds, inst->arg[1], 0);
        any |= is_far[ref];
    }
    return any ? is_far : NULL;
}

void pass_lower_shuffles(struct ir_module *module, const struct target *target)
{
    struct ir_function *function = ir_current(module);
    struct ir_builder b;
    struct ir_rewrite r;

    if (!target_has_quirk(target, QUIRK_HALF_WAVE_PERMUTE) || target->wave_size != LANES ||
        !ir_may_have(function, IR_SHUFFLE))
        return;
    pass_uniformity(module, target);
    const bool *is_far = find_far_shuffles(module, function);
    if (!is_far)
        return;
    ir_rewrite_start(&r, &b, module, function);
    r.visit = visit;
    r.wanted = is_far;
    b.expand = legalize_as_built;
    ir_rewrite_blocks(&r, 0, function->blocks.count);
    ir_rewrite_finish(&r, function);
    module->form |= IR_FORM_LEGAL;
}
