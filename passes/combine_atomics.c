/* combine_atomics.c: let one lane do the atomics that a whole wave aims at one address.
 *
 * Assumes:    IR_FORM_STRUCTURED, IR_FORM_INLINED and IR_FORM_LCSSA, which it keeps. helper-lanes
 *             has run, so no helper comes to an atomic.
 * Guarantees: an integer atomic whose address is uniform, and whose operation commutes, runs once
 *             for the wave. Each lane gets the old value that it would have, had they taken turns.
 * Cost:       nothing without atomics; else uniformity, two walks, and a rewrite if any combines.
 *
 *     total = reduce(data)
 *     if (this is the first lane) first = atomic(total)
 *     old = read_first(first) + scan_below(data)
 *
 * Uniform data needs no reduction or scan, only a count of the lanes. Floats stay, since regrouping
 * would change their rounding, and so do volatile atomics and those that one lane runs already.
 */
#include "ir/combine.h"
#include "ir/evaluate.h"
#include "ir/rewrite.h"
#include "passes/passes.h"

struct combiner {
    const struct ir_module *module;
    const struct ir_function *function;
    bool *has_one_lane; /* by block */
    bool *used;         /* by value */
};

/* ---- Choosing ---- */

/* Whether no two lanes of a wave have the same value: a lane's number, give or take a uniform. */
static bool is_distinct(const struct combiner *c, ir_ref ref)
{
    const struct ir_inst *inst = ir_at(c->function, ref);
    const uint32_t *size = c->module->info->workgroup_size;

    if (inst->op == IR_IADD && !ir_at(c->function, inst->arg[0])->divergent)
        inst = ir_at(c->function, inst->arg[1]);
    else if (inst->op == IR_IADD && !ir_at(c->function, inst->arg[1])->divergent)
        inst = ir_at(c->function, inst->arg[0]);
    if (inst->op == IR_BUILTIN)
        return inst->imm == IR_LOCAL_ID_X &&
               (size[0] >= c->module->wave_size || size[1] * size[2] == 1);
    if (inst->op != IR_LANES_BELOW)
        return false;

    const struct ir_inst *lanes = ir_at(c->function, inst->arg[0]);
    if (lanes->op == IR_BALLOT)
        return ir_is_integer(ir_at(c->function, lanes->arg[0]), 1);
    return ir_is_integer(lanes, UINT64_MAX);
}

/* Whether a branch sends at most one lane to `target`, as `if (subgroupElect())` does. */
static bool elects(const struct combiner *c, uint32_t from, uint32_t target)
{
    const struct ir_block *block = ir_block_at(c->function, from);

    if (block->succ_count != 2)
        return false;
    const struct ir_inst *test = ir_at(c->function, ir_terminator(c->function, from)->arg[0]);
    if (test->op != (block->succ[0] == target ? IR_IEQ : IR_INE))
        return false;
    for (unsigned i = 0; i < 2; i++)
        if (is_distinct(c, test->arg[i]) && !ir_at(c->function, test->arg[!i])->divergent)
            return true;
    return false;
}

static void find_lone_lanes(const struct combiner *c)
{
    c->has_one_lane[0] =
        c->module->info->stage == STAGE_COMPUTE && shader_workgroup_lanes(c->module->info) == 1;
    for (uint32_t index = 1; index < c->function->blocks.count; index++) {
        const struct ir_block *block = ir_block_at(c->function, index);
        c->has_one_lane[index] =
            c->has_one_lane[block->parent] ||
            (block->preds.count == 1 && elects(c, block->preds.items[0], index));
    }
}

static enum ir_combine among_lanes(const struct ir_inst *atomic)
{
    return atomic->mode == IR_COMBINE_ISUB ? IR_COMBINE_IADD : atomic->mode;
}

/* Out of a robust buffer's range every lane must get zero, which a scan would spoil. */
static bool result_can_be_rebuilt(const struct combiner *c, const struct ir_inst *atomic)
{
    return atomic->space != IR_SPACE_BUFFER || !c->module->info->robust_buffer_access;
}

/* A scan of 64 bits takes a dozen trips through LDS, and so saves nothing. */
static bool is_worth_combining(const struct combiner *c, ir_ref ref)
{
    const struct ir_inst *inst = ir_at(c->function, ref);

    if (inst->op != IR_ATOMIC || among_lanes(inst) > IR_COMBINE_XOR ||
        (inst->flags & IR_VOLATILE) || c->has_one_lane[inst->block] ||
        (c->used[ref] && !result_can_be_rebuilt(c, inst)))
        return false;
    return !ir_at(c->function, inst->arg[0])->divergent &&
           !ir_at(c->function, inst->arg[1])->divergent &&
           (inst->type == IR_I32 || !ir_at(c->function, inst->arg[2])->divergent);
}

static void find_used_values(const struct combiner *c)
{
    VEC_EACH(struct ir_inst, inst, &c->function->insts) {
        struct ir_args args = ir_args(c->function, inst);
        for (uint32_t i = 0; i < args.count; i++)
            c->used[args.items[i]] = true;
    }
}

/* ---- Combining ---- */

/* The data of `count` lanes, which all have the same, put together. The count may be zero. */
static ir_ref repeated(struct ir_builder *b, enum ir_combine combine, ir_ref data, ir_ref count)
{
    enum ir_type type = ir_type_of(b, data);

    if (combine == IR_COMBINE_IADD)
        return ir_op2(b, IR_IMUL, data, ir_resize(b, type, count, false));
    if (combine == IR_COMBINE_XOR)
        count = ir_op_imm(b, IR_AND, count, 1);

    ir_ref none = ir_op_imm(b, IR_IEQ, count, 0);
    return ir_op3(b, IR_SELECT, none, ir_const(b, type, ir_combine_identity(combine, type)), data);
}

static ir_ref uniform_total(struct ir_builder *b, enum ir_combine combine, ir_ref data,
                            ir_ref active)
{
    if (combine != IR_COMBINE_IADD && combine != IR_COMBINE_XOR)
        return data;
    return repeated(b, combine, data, ir_op1(b, IR_POPCOUNT, active));
}

static ir_ref across_lanes(struct ir_builder *b, enum ir_op op, enum ir_combine combine,
                           ir_ref data)
{
    return ir_emit(b, &(struct ir_inst){.op = (uint8_t)op,
                                        .type = (uint8_t)ir_type_of(b, data),
                                        .mode = (uint8_t)combine,
                                        .arg = {data},
                                        .imm = op == IR_REDUCE ? b->module->wave_size : 0});
}

/* Runs the atomic in the lane of rank 0. Returns its result in that lane, if that is wanted. */
static ir_ref run_once(struct ir_builder *b, const struct ir_inst *atomic, ir_ref rank, bool wanted)
{
    struct ir_target first = {.label = ir_new_label(b)}, all = {.label = ir_new_label(b)};
    ir_ref results[2] = {ir_undef(b, atomic->type)};

    ir_branch(b, ir_op_imm(b, IR_IEQ, rank, 0), first, all);
    ir_begin_block(b, first.label);
    results[1] = ir_emit(b, atomic);
    ir_jump(b, all);
    ir_begin_block(b, all.label);
    return wanted ? ir_phi(b, results, 2) : results[0];
}

static ir_ref visit(struct ir_rewrite *r, ir_ref old, struct ir_inst *inst)
{
    const struct combiner *c = r->pass;
    struct ir_builder *b = r->b;

    if (!is_worth_combining(c, old))
        return ir_rewrite_keep(r, inst);

    enum ir_combine combine = among_lanes(inst);
    bool same_data = !ir_at(r->from, ir_at(r->from, old)->arg[2])->divergent;
    ir_ref data = inst->arg[2], active = ir_op1(b, IR_BALLOT, ir_const(b, IR_I1, true));
    ir_ref rank = ir_op1(b, IR_LANES_BELOW, active);

    inst->arg[2] = same_data ? uniform_total(b, combine, data, active)
                             : across_lanes(b, IR_REDUCE, combine, data);
    ir_ref result = run_once(b, inst, rank, c->used[old]);
    if (!c->used[old])
        return result;

    ir_ref below = same_data ? repeated(b, combine, data, rank)
                             : across_lanes(b, IR_SCAN_BELOW, combine, data);
    return ir_op2(b, ir_combine_op(inst->mode), ir_op1(b, IR_READ_FIRST, result), below);
}

void pass_combine_atomics(struct ir_module *module, const struct target *target)
{
    const struct ir_function *function = ir_current(module);

    if (!ir_may_have(function, IR_ATOMIC))
        return;

    struct combiner c = {module, function, ARENA_NEW(module->scratch, bool, function->blocks.count),
                         ARENA_ZEROED(module->scratch, bool, function->insts.count)};
    pass_uniformity(module, target);
    find_lone_lanes(&c);
    find_used_values(&c);
    for (ir_ref ref = 1; ref < function->insts.count; ref++) {
        if (is_worth_combining(&c, ref)) {
            ir_rewrite_current(module, visit, &c);
            return;
        }
    }
}
