/* simplify_cfg.c: remove blocks and branches that decide nothing.
 *
 * Assumes:    IR_FORM_STRUCTURED and IR_FORM_INLINED.
 * Guarantees: branches on constants are jumps, unreached blocks are gone, a block that only the one
 *             before jumps to is part of it, and branches pass over blocks that only jump.
 * Cost:       a look at each block, and a rewrite, which does all that, if one of them needs it.
 */
#include "ir/rewrite.h"
#include "passes/passes.h"

/* A loop keeps the blocks that lead to its header, and a phi one of two ways from one branch. */
static bool may_pass_over(const struct ir_function *function, uint32_t succ, uint32_t other)
{
    if (!ir_only_jumps(function, succ))
        return false;
    uint32_t next = ir_block_at(function, succ)->succ[0];
    const struct ir_block *target = ir_block_at(function, next);
    return !target->loop_end && !(next == other && target->phis.count);
}

static bool can_simplify(const struct ir_function *function, uint32_t index)
{
    const struct ir_block *block = ir_block_at(function, index);

    if (block->succ_count == 2)
        return ir_is_literal(ir_at(function, ir_terminator(function, index)->arg[0])) ||
               may_pass_over(function, block->succ[0], block->succ[1]) ||
               may_pass_over(function, block->succ[1], block->succ[0]);
    return block->succ_count == 1 && block->succ[0] == index + 1 && block[1].preds.count == 1 &&
           block[1].loop == block->loop;
}

void pass_simplify_cfg(struct ir_module *module, const struct target *target)
{
    const struct ir_function *function = ir_current(module);

    for (uint32_t block = 0; block < function->blocks.count; block++) {
        if (can_simplify(function, block)) {
            pass_fold(module, target);
            return;
        }
    }
}
