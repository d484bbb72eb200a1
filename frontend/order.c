/* order.c: puts a function's blocks in an order where each loop's come together.
 *
 * It is the reverse of a depth-first walk's finishing order. The walk goes from a header first to
 * its merge block, then to its continue target, and only then along its branches. So everything
 * past a construct has finished before its body starts, and a loop's blocks are exactly those that
 * finish between its merge block and its header, whether or not they lead back to the header.
 *
 * Without merge instructions this is plain reverse postorder, and structurize finds the loops.
 */
#include "frontend/blocks.h"

enum step_kind { STEP_VISIT, STEP_MARK_LOOP, STEP_FINISH };

struct step {
    enum step_kind kind;
    struct block *block;
};

/* Steps are taken from the end, so they are pushed in the order that the blocks should have. */
typedef VEC(struct step) step_vec;

/* In a kernel they promise nothing, and only carry a loop's hint. */
static bool ignores_merges(const struct reader *r)
{
    return r->module->info->is_kernel;
}

uint32_t spv_case_words(struct reader *r)
{
    return spv_declared_type(r, literal(r, 0))->scalar == IR_I64 ? 2 : 1;
}

void spv_find_successors(struct reader *r, const struct block *block, u32_vec *operands)
{
    seek(r, block->terminator_word);
    operands->count = 0;
    if (r->inst.opcode == SpvOpBranch) {
        VEC_PUSH(r->arena, operands, 0);
    } else if (r->inst.opcode == SpvOpBranchConditional) {
        VEC_PUSH(r->arena, operands, 1);
        VEC_PUSH(r->arena, operands, 2);
    } else if (r->inst.opcode == SpvOpSwitch) {
        uint32_t value_words = spv_case_words(r);
        for (uint32_t i = 2; i < r->inst.count; i += value_words + 1)
            VEC_PUSH(r->arena, operands, i + value_words);
        VEC_PUSH(r->arena, operands, 1);
    }
}

static void push_visit(struct reader *r, step_vec *steps, uint32_t label_operand)
{
    struct block *block = spv_block_by_id(r, literal(r, label_operand));
    if (!block->visited)
        VEC_PUSH(r->arena, steps, (struct step){STEP_VISIT, block});
    else if (!block->finished)
        block->is_returned_to = true;
}

static void visit(struct reader *r, step_vec *steps, u32_vec *targets, struct block *block)
{
    enum { MERGE_OPERAND, CONTINUE_OPERAND };

    block->visited = true;
    VEC_PUSH(r->arena, steps, (struct step){STEP_FINISH, block});
    spv_find_successors(r, block, targets);
    VEC_EACH(uint32_t, operand, targets)
        push_visit(r, steps, *operand);
    if (!block->merge_word || ignores_merges(r))
        return;
    seek(r, block->merge_word);
    if (r->inst.opcode == SpvOpLoopMerge) {
        push_visit(r, steps, CONTINUE_OPERAND);
        VEC_PUSH(r->arena, steps, (struct step){STEP_MARK_LOOP, block});
    }
    push_visit(r, steps, MERGE_OPERAND);
}

block_vec spv_order_blocks(struct reader *r)
{
    /* Filled from the end. Blocks that nothing leads to leave a gap at the start. */
    uint32_t end = r->function->block_count, first = end;
    struct block **order = ARENA_NEW(r->arena, struct block *, end);
    step_vec steps = {0};
    u32_vec targets = {0};
    bool has_merges = false, has_cycles = false;

    visit(r, &steps, &targets, &r->blocks.items[r->function->first_block]);
    while (steps.count) {
        struct step step = VEC_POP(&steps);
        struct block *block = step.block;
        if (step.kind == STEP_MARK_LOOP) {
            block->loop_blocks = first; /* where the loop ends, for now */
        } else if (step.kind == STEP_FINISH) {
            order[block->position = --first] = block;
            block->finished = true;
            has_merges |= block->merge_word != 0;
            has_cycles |= block->is_returned_to;
            if (block->loop_blocks)
                block->loop_blocks -= first;
        } else if (!block->visited) {
            visit(r, &steps, &targets, block);
        }
    }
    r->has_undeclared_loops = has_cycles && (ignores_merges(r) || !has_merges);
    return (block_vec){order + first, end - first, end - first};
}
