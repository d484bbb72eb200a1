/* branches.c: the instructions that end a block by going to another. */
#include "frontend/blocks.h"
#include "frontend/handlers.h"
#include "frontend/maths.h"
#include "frontend/stage.h"

#include <stdlib.h>

static struct ir_target target_operand(struct reader *r, uint32_t index)
{
    const struct block *block = spv_block_by_id(r, literal(r, index));
    CHECK(r, block->position > r->block->position || block->loop_is_open || r->has_undeclared_loops,
          "branches back to %%%u, which is not the header of a loop around it", literal(r, index));
    return (struct ir_target){block->label, (uint32_t)(r->block - r->blocks.items)};
}

void spv_branch(struct reader *r)
{
    ir_jump(r->b, target_operand(r, 0));
}

void spv_branch_conditional(struct reader *r)
{
    ir_ref condition = spv_scalar_operand(r, 0, TYPE_BOOL);
    struct ir_target targets[2] = {target_operand(r, 1)};

    targets[1] = target_operand(r, 2);
    if (r->module->info->stage != STAGE_FRAGMENT || !spv_branch_to_kill(r, condition, targets))
        ir_branch(r->b, condition, targets[0], targets[1]);
}

/* ---- Switches ---- */

/* Consecutive values that go to one block. */
struct range {
    uint64_t first, last;
    struct ir_target target;
};

struct search {
    struct ir_builder *b;
    ir_ref selector;
    struct ir_target otherwise;
};

static int compare_ranges(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

/* Reads the cases in ascending order, leaves out those that go where the default does, and joins
 * neighbours. Returns how many ranges that makes. */
static uint32_t read_ranges(struct reader *r, const struct search *search, struct range *ranges)
{
    uint32_t value_words = spv_case_words(r), cases = 0, count = 0;
    for (uint32_t i = 2; i < r->inst.count; i += value_words + 1) {
        uint64_t value = (uint64_t)(value_words == 2 ? literal(r, i + 1) : 0) << 32 | literal(r, i);
        value &= low_mask(width_of(r->b, search->selector));
        ranges[cases++] = (struct range){value, value, target_operand(r, i + value_words)};
    }
    qsort(ranges, cases, sizeof *ranges, compare_ranges);

    for (uint32_t i = 0; i < cases; i++) {
        struct range next = ranges[i];
        CHECK(r, i + 1 == cases || ranges[i + 1].first != next.first, "two cases are %llu",
              (unsigned long long)next.first);
        if (next.target.label == search->otherwise.label)
            continue;
        if (count && ranges[count - 1].last + 1 == next.first &&
            ranges[count - 1].target.label == next.target.label)
            ranges[count - 1].last = next.first;
        else
            ranges[count++] = next;
    }
    return count;
}

static ir_ref in_range(const struct search *search, const struct range *range)
{
    if (range->first == range->last)
        return ir_op_imm(search->b, IR_IEQ, search->selector, range->first);
    ir_ref distance = ir_op_imm(search->b, IR_ISUB, search->selector, range->first);
    return ir_op_imm(search->b, IR_ULE, distance, range->last - range->first);
}

static struct ir_target new_step(const struct search *search)
{
    return (struct ir_target){ir_new_label(search->b), search->otherwise.tag};
}

/* Tests a few ranges in turn, and halves more. There is at least one. */
static void search_ranges(const struct search *search, const struct range *ranges, uint32_t count)
{
    enum { LONGEST_CHAIN = 6 };
    struct ir_builder *b = search->b;

    if (count == 1) {
        ir_branch(b, in_range(search, ranges), ranges->target, search->otherwise);
        return;
    }
    uint32_t split = count <= LONGEST_CHAIN ? 1 : count / 2;
    struct ir_target rest = new_step(search);
    if (split == 1) {
        ir_branch(b, in_range(search, ranges), ranges->target, rest);
    } else {
        struct ir_target lower = new_step(search);
        ir_branch(b, ir_op_imm(b, IR_ULT, search->selector, ranges[split].first), lower, rest);
        if (ir_begin_block(b, lower.label))
            search_ranges(search, ranges, split);
    }
    if (ir_begin_block(b, rest.label))
        search_ranges(search, ranges + split, count - split);
}

void spv_switch(struct reader *r)
{
    struct search search = {.b = r->b, .selector = spv_scalar_operand(r, 0, TYPE_INT)};
    search.otherwise = target_operand(r, 1);

    struct range *ranges = ARENA_NEW(r->arena, struct range, r->inst.count / 2);
    uint32_t count = read_ranges(r, &search, ranges);
    if (count)
        search_ranges(&search, ranges, count);
    else
        ir_jump(r->b, search.otherwise);
}
