/* verify_blocks.c: checks a function's arrays, edges, loops and region tree.
 *
 * Until the arrays are known to be sound, instructions cannot be printed, so these checks report
 * only a block.
 */
#include "ir/syntax.h"
#include "ir/verify_parts.h"

static void check_each_block(struct verifier *v,
                             void (*check)(struct verifier *v, const struct ir_block *block))
{
    for (uint32_t index = 0; index < v->function->blocks.count; index++)
        check(v, verify_enter(v, index));
}

static const struct ir_block *block_at(const struct verifier *v, uint32_t index)
{
    return ir_block_at(v->function, index);
}

/* ---- The arrays ---- */

static void check_literal(const struct verifier *v, const struct ir_inst *literal)
{
    VERIFY(v, literal->type != IR_VOID, "a constant or undef must have a type");
    VERIFY(v, !literal->block, "a constant or undef belongs to the first block");
    if (literal->op == IR_CONST)
        VERIFY(v,
               literal->type <= IR_I64 &&
                   ir_const_bits(literal) <= low_mask(ir_type_bits(literal->type)),
               "a constant must fit its type, and 64 bits");
}

static void check_record(struct verifier *v, ir_ref ref)
{
    const struct ir_function *function = v->function;
    const struct ir_inst *inst = ir_at(function, ref);

    VERIFY(v, inst->op < IR_OP_COUNT && inst->type < IR_TYPE_COUNT,
           "an instruction has no known operation or type");
    VERIFY(v, inst->block < function->blocks.count, "a %s is in no block", ir_ops[inst->op].name);
    const struct ir_block *block = verify_enter(v, inst->block);

    VERIFY(v, ir_may_have(function, inst->op), "ops_present lacks %s", ir_ops[inst->op].name);
    VERIFY(v, !ir_is_ordered(inst) || (block->first <= ref && ref < block->end),
           "a %s lies outside the range of its block", ir_ops[inst->op].name);
    if (ir_has_list(inst))
        VERIFY(v, (uint64_t)inst->list.first + inst->list.count <= function->lists.count,
               "the operands of a %s lie outside the function's lists", ir_ops[inst->op].name);
    if (ir_is_literal(inst))
        check_literal(v, inst);
}

static void check_range(struct verifier *v, const struct ir_block *block)
{
    ir_ref earliest = v->block ? block_at(v, v->block - 1)->end : 1;

    VERIFY(v,
           earliest <= block->first && block->first < block->end &&
               block->end <= v->function->insts.count,
           "the ranges of blocks must ascend, and none be empty");
    for (ir_ref ref = block->first; ref < block->end; ref++)
        VERIFY(v, ir_is_terminator(ir_at(v->function, ref)->op) == (ref == block->end - 1),
               "a block must have one terminator, at its end");
}

/* Each phi is listed once, by its own block. */
static void check_phi_lists(struct verifier *v)
{
    const struct ir_function *function = v->function;
    bool *listed = ARENA_ZEROED(v->module->scratch, bool, function->insts.count);

    for (uint32_t index = 0; index < function->blocks.count; index++) {
        const struct ir_block *block = verify_enter(v, index);
        VEC_EACH(const uint32_t, phi, &block->phis) {
            VERIFY(v,
                   *phi < function->insts.count && ir_at(function, *phi)->op == IR_PHI &&
                       ir_at(function, *phi)->block == index && !listed[*phi],
                   "a block's list must hold only its own phis, each once");
            listed[*phi] = true;
        }
    }
    for (ir_ref ref = 0; ref < function->insts.count; ref++) {
        if (ir_at(function, ref)->op == IR_PHI && !listed[ref]) {
            verify_enter(v, ir_at(function, ref)->block);
            verify_fail(v, "a phi is missing from its block's list");
        }
    }
}

static void check_arrays(struct verifier *v)
{
    const struct ir_function *function = v->function;

    VERIFY(v, function->blocks.count, "a function must have a block");
    VERIFY(v, function->insts.count && ir_at(function, 0)->op == IR_NOP,
           "instruction 0 must be a nop");
    check_each_block(v, check_range);
    for (ir_ref ref = 1; ref < function->insts.count; ref++)
        if (ir_at(function, ref)->op != IR_NOP)
            check_record(v, ref);
    check_phi_lists(v);
}

/* ---- Edges ---- */

static void check_successors(struct verifier *v, const struct ir_block *block)
{
    VERIFY(v, block->succ_count == ir_target_count(ir_terminator(v->function, v->block)->op),
           "the number of successors does not suit the terminator");
    for (unsigned i = 0; i < block->succ_count; i++) {
        VERIFY(v, block->succ[i] < v->function->blocks.count, "a successor does not exist");
        VERIFY(v, block->succ[i], "no edge may lead to the first block");
    }
    VERIFY(v, block->succ_count < 2 || block->succ[0] != block->succ[1],
           "a branch must have two different targets");
}

static void check_edges(struct verifier *v)
{
    check_each_block(v, check_successors);

    struct graph cfg = ir_cfg(v->module->scratch, v->function);
    for (uint32_t index = 0; index < cfg.node_count; index++) {
        const u32_vec *preds = &verify_enter(v, index)->preds;
        const uint32_t *expected = &cfg.preds.nodes[cfg.preds.start[index]];

        VERIFY(v, cfg.rank[index] != GRAPH_NO_NODE, "no path leads to the block");
        VERIFY(v,
               preds->count == cfg.preds.start[index + 1] - cfg.preds.start[index] &&
                   (!index || !memcmp(preds->items, expected, preds->count * sizeof *expected)),
               "the predecessors must be the blocks that lead here, ascending");
    }
    v->dominators = graph_dominators(v->module->scratch, &cfg);
}

/* ---- Loops ---- */

static bool loop_holds(const struct verifier *v, uint32_t header, uint32_t index)
{
    return header == IR_NO_LOOP || (header <= index && index < block_at(v, header)->loop_end);
}

static void check_loops_nest(struct verifier *v)
{
    uint32_t count = v->function->blocks.count, loop = IR_NO_LOOP, depth = 0;

    v->outer_loop = ARENA_ZEROED(v->module->scratch, uint32_t, count);
    for (uint32_t index = 0; index < count; index++) {
        const struct ir_block *block = verify_enter(v, index);

        for (; !loop_holds(v, loop, index); depth--)
            loop = v->outer_loop[loop];
        if (block->loop_end) {
            VERIFY(v, index && index < block->loop_end && block->loop_end <= count,
                   "a loop must be a run of blocks after the first");
            VERIFY(v, loop_holds(v, loop, block->loop_end - 1), "loops must nest");
            VERIFY(v, ++depth <= IR_MAX_LOOP_DEPTH, "loops nest more than %d deep",
                   IR_MAX_LOOP_DEPTH);
            v->outer_loop[index] = loop;
            loop = index;
        }
        VERIFY(v, block->loop == loop, "`loop` must name the innermost loop around the block");
    }
}

/* The innermost loop that an edge to the block must start in. */
static uint32_t loop_around(const struct verifier *v, uint32_t index)
{
    return block_at(v, index)->loop_end ? v->outer_loop[index] : block_at(v, index)->loop;
}

static bool only_jumps_to(const struct verifier *v, uint32_t from, uint32_t to)
{
    return block_at(v, from)->succ_count == 1 && block_at(v, from)->succ[0] == to;
}

static void check_structure(struct verifier *v, const struct ir_block *block)
{
    for (unsigned i = 0; i < block->succ_count; i++) {
        uint32_t to = block->succ[i];
        VERIFY(v, to > v->block || block_at(v, to)->loop_end == v->block + 1,
               "structured: only a loop's last block may go back, to its header");
        VERIFY(v, loop_holds(v, loop_around(v, to), v->block),
               "structured: a loop may be entered only at its header");
    }
    if (!block->loop_end)
        return;
    VERIFY(v, only_jumps_to(v, block->loop_end - 1, v->block),
           "structured: a loop's last block must jump to its header");
    VERIFY(v, only_jumps_to(v, v->block - 1, v->block) && block->preds.count == 2,
           "structured: a loop must be entered only by a jump from the block before it");
}

/* ---- The region tree ---- */

static void check_regions(struct verifier *v)
{
    uint32_t count = v->function->blocks.count, open = 0;

    VERIFY(v, verify_enter(v, 0)->scope_end == count, "the first block must enclose all others");
    for (uint32_t index = 1; index < count; index++) {
        const struct ir_block *block = verify_enter(v, index);

        while (!ir_encloses(v->function, open, index))
            open = block_at(v, open)->parent;
        VERIFY(v,
               block->parent == open && index < block->scope_end &&
                   block->scope_end <= block_at(v, open)->scope_end,
               "`parent` and `scope_end` must describe one tree");
        VERIFY(v, graph_dominates(&v->dominators, open, index),
               "a block's parent must dominate it");
        VERIFY(v, loop_holds(v, block_at(v, open)->loop, index),
               "a block's parent must be in no loop that the block is outside of");
        open = index;
    }
}

void verify_blocks(struct verifier *v)
{
    check_arrays(v);
    check_edges(v);
    check_loops_nest(v);
    if (v->module->form & IR_FORM_STRUCTURED)
        check_each_block(v, check_structure);
    if (v->module->form & (IR_FORM_STRUCTURED | IR_FORM_LCSSA))
        check_regions(v);
}
