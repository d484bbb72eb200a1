/* unify_exits.c: give each function one way out.
 *
 * Assumes:    nothing.
 * Guarantees: no `unreachable`, and at most one `return`. Where that takes a new block, it is the
 *             last, and `unreachable` gives it undefined results. A wave leaves a function only
 *             when all its lanes do, so they need a place to meet.
 * Cost:       a look at each block, in place; and one walk if some callee has to change.
 */
#include "ir/edit.h"
#include "passes/passes.h"

static bool has_one_exit(const struct ir_function *function)
{
    uint32_t returns = 0;

    for (uint32_t index = 0; index < function->blocks.count; index++)
        if (!ir_block_at(function, index)->succ_count &&
            (ir_terminator(function, index)->op != IR_RETURN || returns++))
            return false;
    return true;
}

/* Its parent is the deepest block outside loops that encloses all its predecessors and itself. */
static void place_in_region_tree(const struct ir_function *function, uint32_t exit)
{
    struct ir_block *block = ir_block_at(function, exit);
    uint32_t parent = exit - 1;

    while (parent > block->preds.items[0] || ir_block_at(function, parent)->loop)
        parent = ir_block_at(function, parent)->parent;
    block->parent = parent;
    for (uint32_t above = exit; above; above = ir_block_at(function, above)->parent)
        ir_block_at(function, above)->scope_end = exit + 1;
    ir_block_at(function, 0)->scope_end = exit + 1;
}

static struct ir_args results_of(const struct ir_function *function, uint32_t block)
{
    return ir_args(function, ir_terminator(function, block));
}

/* Adds phis, and hands them what one predecessor returns. */
static void gather_results(struct ir_function *function, uint32_t exit, uint32_t pred)
{
    const struct ir_block *block = ir_block_at(function, exit);
    uint32_t from = block->preds.items[pred];

    for (uint32_t i = 0; i < results_of(function, from).count; i++) {
        ir_ref value = results_of(function, from).items[i];
        if (i == block->phis.count)
            ir_add_phi(function, ir_at(function, value)->type);
        ir_args(function, ir_at(function, block->phis.items[i])).items[pred] = value;
    }
    *ir_terminator(function, from) = (struct ir_inst){.op = IR_JUMP, .block = from};
}

/* By function, the types of the results that its callers take; i32 for any that they skip. */
static u32_vec *find_taken_results(const struct ir_module *module)
{
    u32_vec *taken = ARENA_ZEROED(module->scratch, u32_vec, module->functions.count);

    VEC_EACH(const struct ir_function, function, &module->functions) {
        VEC_EACH(const struct ir_inst, inst, &function->insts) {
            if (inst->op != IR_RESULT)
                continue;
            if (inst->imm >= IR_MAX_INSTS)
                diag_fail(module->diag, GCNC_ERROR_LIMIT, "a function has more than %d results",
                          IR_MAX_INSTS);
            u32_vec *types = &taken[ir_at(function, inst->arg[0])->imm];
            while (types->count <= inst->imm)
                VEC_PUSH(module->scratch, types, IR_I32);
            types->items[inst->imm] = inst->type;
        }
    }
    return taken;
}

/* With no `return`, only its callers know what a function gives. */
static void unify(struct ir_function *function, const u32_vec *taken)
{
    uint32_t exit = ir_add_block(function);
    const struct ir_block *block = ir_block_at(function, exit);

    for (uint32_t index = 0; index < exit; index++)
        if (!ir_block_at(function, index)->succ_count)
            ir_add_edge(function, index, exit);
    for (uint32_t pred = 0; pred < block->preds.count; pred++)
        gather_results(function, exit, pred);
    while (block->phis.count < taken->count)
        ir_add_phi(function, taken->items[block->phis.count]);
    ir_note_op(function, IR_JUMP);

    ir_ref last = ir_add_inst(function, (struct ir_inst){.op = IR_RETURN});
    ir_fill_list(function, last, block->phis.count, 0);
    for (uint32_t i = 0; i < block->phis.count; i++)
        results_of(function, exit).items[i] = block->phis.items[i];
    place_in_region_tree(function, exit);
}

void pass_unify_exits(struct ir_module *module, const struct target *target)
{
    const u32_vec *taken = NULL;

    (void)target;
    for (uint32_t index = 0; index < module->functions.count; index++) {
        if (has_one_exit(&module->functions.items[index]))
            continue;
        if (index && !taken)
            taken = find_taken_results(module);
        unify(&module->functions.items[index], index ? &taken[index] : &(u32_vec){0});
    }
}
