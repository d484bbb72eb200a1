/* if_convert.c: run both sides of a small if, and select.
 *
 * Assumes:    IR_FORM_STRUCTURED, IR_FORM_INLINED and IR_FORM_LCSSA.
 * Guarantees: an if whose sides are cheap and safe for any lane to run is straight-line code, and
 *             the phis of its join are selects. Ifs nested in such sides go with it.
 * Cost:       one walk backwards, and a rewrite if there is such an if.
 */
#include "ir/rewrite.h"
#include "passes/passes.h"

/* A divergent if costs about four scalar instructions, and splits what the scheduler can see. */
enum { MAX_COST = 8, TOO_COSTLY = MAX_COST + 1 };

/* The straight line that a block would start: the blocks up to `last`. */
struct run {
    uint32_t last;
    uint32_t cost;
};

struct plan {
    const struct ir_function *function;
    struct run *runs;
    uint32_t *branch_of; /* of the join of each if that goes, its branching block plus one */
};

static uint32_t cost_of(const struct ir_function *function, const struct ir_inst *inst)
{
    switch (inst->op) {
    case IR_JUMP:
    case IR_BRANCH:
    case IR_FNEG:
    case IR_FABS:
    case IR_PACK:
    case IR_EXTRACT:
    case IR_BUILTIN: return 0;
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM: return ir_at(function, inst->arg[1])->op == IR_CONST ? 4 : TOO_COSTLY;
    /* Its index need only be uniform, and in range, for the lanes that get there. */
    case IR_DESCRIPTOR: return TOO_COSTLY;
    case IR_LOAD:
        return inst->space == IR_SPACE_PUSH && ir_at(function, inst->arg[1])->op == IR_CONST
                   ? 0
                   : TOO_COSTLY;
    default:
        if (!ir_has_trait(inst, IR_TRAIT_PURE))
            return TOO_COSTLY;
        return inst->type == IR_I64 || (inst->op >= IR_FDIV && inst->op <= IR_FCOS) ? 3 : 1;
    }
}

static uint32_t cost_of_block(const struct ir_function *function, const struct ir_block *block)
{
    uint32_t cost = 0;

    IR_EACH_INST(function, block, ref) {
        cost += cost_of(function, ir_at(function, ref));
        if (cost > MAX_COST)
            break;
    }
    return cost;
}

/* Where a side that starts at `first` leads, if it can be flattened; 0 if not. */
static uint32_t side_exit(const struct plan *plan, uint32_t branch, uint32_t first)
{
    const struct ir_block *side = ir_block_at(plan->function, first);
    const struct ir_block *last = ir_block_at(plan->function, plan->runs[first].last);

    if (side->preds.count != 1 || side->phis.count || last->succ_count != 1 ||
        side->loop != ir_block_at(plan->function, branch)->loop)
        return 0;
    return last->succ[0];
}

/* The join of the if that a block starts, or 0. Gives the cost of its sides. */
static uint32_t find_join(const struct plan *plan, uint32_t index, uint32_t *cost)
{
    const struct ir_block *block = ir_block_at(plan->function, index);
    uint32_t near = min_u32(block->succ[0], block->succ[1]);
    uint32_t far = max_u32(block->succ[0], block->succ[1]);

    if (near != index + 1 || far != plan->runs[near].last + 1)
        return 0;
    uint32_t join = side_exit(plan, index, near);
    *cost = plan->runs[near].cost;
    if (join != far) {
        if (join != plan->runs[far].last + 1 || side_exit(plan, index, far) != join)
            return 0;
        *cost += plan->runs[far].cost;
    }
    const struct ir_block *joined = ir_block_at(plan->function, join);
    *cost += joined->phis.count / 2;
    return joined->preds.count == 2 && !joined->loop_end && joined->loop == block->loop ? join : 0;
}

static bool make_plan(struct plan *plan)
{
    bool any = false;

    for (uint32_t index = plan->function->blocks.count; index--;) {
        const struct ir_block *block = ir_block_at(plan->function, index);
        struct run run = {index, cost_of_block(plan->function, block)};
        uint32_t sides = 0;
        uint32_t join = block->succ_count == 2 ? find_join(plan, index, &sides) : 0;

        if (join && sides <= MAX_COST) {
            plan->branch_of[join] = index + 1;
            run.last = plan->runs[join].last;
            run.cost = min_u32(run.cost + sides + plan->runs[join].cost, TOO_COSTLY);
            any = true;
        }
        plan->runs[index] = run;
    }
    return any;
}

static void select_phis(struct ir_rewrite *r, uint32_t branch, const struct ir_block *join)
{
    const struct ir_block *from = ir_block_at(r->from, branch);
    ir_ref condition = ir_rewritten(r, ir_terminator(r->from, branch)->arg[0]);
    /* The side that comes first is the first predecessor, unless the branch itself is. */
    uint32_t if_true = (from->succ[0] == branch + 1) == (join->preds.items[0] == branch);

    r->b->origin = ir_terminator(r->from, branch)->origin;
    VEC_EACH(ir_ref, phi, &join->phis) {
        const ir_ref *values = ir_args(r->from, ir_at(r->from, *phi)).items;
        ir_ref chosen = ir_rewritten(r, values[if_true]);
        r->map[*phi] =
            ir_op3(r->b, IR_SELECT, condition, chosen, ir_rewritten(r, values[!if_true]));
    }
}

static uint32_t copy_run(struct ir_rewrite *r, uint32_t first)
{
    const struct plan *plan = r->pass;
    uint32_t last = plan->runs[first].last;

    for (uint32_t block = first; block <= last; block++) {
        if (block != first && plan->branch_of[block])
            select_phis(r, plan->branch_of[block] - 1, ir_block_at(r->from, block));
        ir_rewrite_body(r, block);
    }
    ir_rewrite_terminator(r, last);
    return last + 1;
}

void pass_if_convert(struct ir_module *module, const struct target *target)
{
    struct ir_function *function = ir_current(module);
    uint32_t count = function->blocks.count;
    struct plan plan = {function, ARENA_NEW(module->scratch, struct run, count),
                        ARENA_ZEROED(module->scratch, uint32_t, count)};
    struct ir_builder b;
    struct ir_rewrite r;

    (void)target;
    if (!make_plan(&plan))
        return;
    ir_rewrite_start(&r, &b, module, function);
    r.pass = &plan;
    r.contents = copy_run;
    ir_rewrite_blocks(&r, 0, count);
    ir_rewrite_finish(&r, function);
}
