/* structurize.c: put each function's blocks in the order in which a wave will run them.
 *
 * Assumes:    any reducible control-flow graph, in any order.
 * Guarantees: IR_FORM_STRUCTURED, with the blocks in preorder of the dominator tree, except that
 *             all of a loop comes before what it leads out to. No block is copied and no flag is
 *             added: a branch may leave any number of ifs and loops at once, and lower-exec parks
 *             its lanes until the wave comes to their target.
 * Cost:       dominators, one walk of each loop's own blocks, and a rewrite; or a look at each
 *             block, where the front end has left them in order.
 *
 * A loop is its natural loop, plus the blocks that the source declared to be in it. A block that
 * breaks out runs with the lanes of its own iteration only, as SPIR-V demands of cross-lane work.
 */
#include "ir/rewrite.h"
#include "passes/passes.h"
#include "support/graph.h"

#define NONE GRAPH_NO_NODE

/* A block's children in the region tree, in the order in which they are placed. */
enum placing {
    PLACE_BREAK, /* on the way out of a loop; first, so that the loop ends with its back edge */
    PLACE_PLAIN,
    PLACE_AFTER_LOOP,
    PLACING_COUNT
};

struct node {
    uint32_t outer;     /* the header of the innermost loop around it; never itself */
    uint32_t outermost; /* towards the outermost such header found so far, or itself */
    bool is_header;
    bool only_declared; /* no path leads from it back to that loop's header */
};

struct structurizer {
    struct ir_module *module;
    const struct ir_function *function;
    struct graph graph;
    struct dominators dominators;
    struct node *nodes;
    u32_vec stack;
};

static struct graph graph_of(struct arena *scratch, const struct ir_function *function)
{
    struct graph_edge *edges = ARENA_NEW(scratch, struct graph_edge, 2 * function->blocks.count);
    uint32_t count = 0;

    for (uint32_t index = 0; index < function->blocks.count; index++) {
        const struct ir_block *block = ir_block_at(function, index);
        bool later_first = block->succ_count == 2 && block->succ[1] < block->succ[0];
        for (uint32_t i = 0; i < block->succ_count; i++)
            edges[count++] = (struct graph_edge){index, block->succ[i ^ later_first]};
    }
    return graph_from_edges(scratch, function->blocks.count, edges, count);
}

static uint32_t outermost(struct node *nodes, uint32_t block)
{
    while (nodes[block].outermost != block) {
        nodes[block].outermost = nodes[nodes[block].outermost].outermost;
        block = nodes[block].outermost;
    }
    return block;
}

/* Adds to a loop the blocks on the stack, and all on the way from its header to them. */
static void absorb(struct structurizer *s, uint32_t header, bool only_declared)
{
    while (s->stack.count) {
        uint32_t block = outermost(s->nodes, VEC_POP(&s->stack));
        if (block == header || s->graph.rank[block] == NONE)
            continue;
        s->nodes[block].outer = s->nodes[block].outermost = header;
        s->nodes[block].only_declared = only_declared;
        VEC_EACH(uint32_t, pred, &ir_block_at(s->function, block)->preds)
            VEC_PUSH(s->module->scratch, &s->stack, *pred);
    }
}

static bool dominates(const struct structurizer *s, uint32_t above, uint32_t below)
{
    return s->graph.rank[below] != NONE && graph_dominates(&s->dominators, above, below);
}

static void find_loop(struct structurizer *s, uint32_t header)
{
    const struct ir_block *block = ir_block_at(s->function, header);

    VEC_EACH(uint32_t, pred, &block->preds) {
        if (s->graph.rank[*pred] == NONE || s->graph.rank[*pred] < s->graph.rank[header])
            continue;
        if (!dominates(s, header, *pred))
            diag_fail(s->module->diag, GCNC_ERROR_INVALID_INPUT,
                      "a loop has two entries: it must not be declared, and needs fix-irreducible");
        VEC_PUSH(s->module->scratch, &s->stack, *pred);
    }
    if (!s->stack.count)
        return;
    s->nodes[header].is_header = true;
    absorb(s, header, false);

    for (uint32_t member = header + 1; member < block->loop_end;) {
        if (dominates(s, header, member))
            VEC_PUSH(s->module->scratch, &s->stack, member);
        uint32_t inner_end =
            s->nodes[member].is_header ? ir_block_at(s->function, member)->loop_end : 0;
        member = max_u32(member + 1, inner_end);
    }
    absorb(s, header, true);
}

/* The list of children that a block belongs in: PLACING_COUNT of them for each parent. */
static uint32_t place_of(const struct structurizer *s, uint32_t block)
{
    const struct node *node = &s->nodes[block];
    uint32_t idom = s->dominators.idom[block], left = NONE;

    for (uint32_t loop = s->nodes[idom].is_header ? idom : s->nodes[idom].outer;
         loop != node->outer; loop = s->nodes[loop].outer)
        left = loop;
    if (left != NONE)
        return left * PLACING_COUNT + PLACE_AFTER_LOOP;

    bool breaks = node->only_declared && ir_block_at(s->function, block)->preds.count == 1;
    return idom * PLACING_COUNT + (breaks ? PLACE_BREAK : PLACE_PLAIN);
}

static struct graph_adjacency region_tree(const struct structurizer *s)
{
    uint32_t count = s->graph.reached_count - 1;
    struct graph_edge *edges = ARENA_NEW(s->module->scratch, struct graph_edge, count);

    for (uint32_t i = 0; i < count; i++)
        edges[i] = (struct graph_edge){place_of(s, s->graph.order[i + 1]), s->graph.order[i + 1]};
    return graph_group(s->module->scratch, s->graph.node_count * PLACING_COUNT, edges, count,
                       false);
}

static void push_children(struct structurizer *s, const struct graph_adjacency *tree,
                          uint32_t block, enum placing first, enum placing last)
{
    const uint32_t *start = tree->start + (size_t)block * PLACING_COUNT;

    for (uint32_t i = start[last + 1]; i-- > start[first];)
        VEC_PUSH(s->module->scratch, &s->stack, tree->nodes[i]);
}

/* The last block stays last if it returns, even after a loop that never ends: outputs are there. */
static bool is_kept_last(const struct structurizer *s, uint32_t block)
{
    return block + 1 == s->function->blocks.count && s->nodes[block].outer == NONE &&
           !ir_block_at(s->function, block)->succ_count;
}

/* The stack holds the blocks yet to be copied, and NONE where a loop is to end. */
static void copy_in_order(struct structurizer *s, struct ir_rewrite *r)
{
    struct graph_adjacency tree = region_tree(s);
    VEC(struct ir_rewrite_loop) loops = {0};
    uint32_t waiting = NONE;

    VEC_PUSH(s->module->scratch, &s->stack, 0);
    while (s->stack.count) {
        uint32_t block = VEC_POP(&s->stack);
        struct ir_rewrite_loop loop;

        if (block == NONE) {
            ir_rewrite_end_loop(r, &VEC_POP(&loops));
            continue;
        }
        if (s->stack.count && is_kept_last(s, block)) {
            waiting = block;
            continue;
        }
        bool is_header = s->nodes[block].is_header;
        bool reached =
            is_header ? ir_rewrite_begin_loop(r, block, &loop) : ir_rewrite_begin_block(r, block);
        if (reached)
            ir_rewrite_contents(r, block);
        if (reached && is_header) {
            push_children(s, &tree, block, PLACE_AFTER_LOOP, PLACE_AFTER_LOOP);
            VEC_PUSH(s->module->scratch, &s->stack, NONE);
            VEC_PUSH(s->module->scratch, &loops, loop);
        }
        /* A block that edges now pass over is not reached, though its children are. */
        if (reached || !is_header)
            push_children(s, &tree, block, PLACE_BREAK, PLACE_PLAIN);
    }
    if (waiting != NONE && ir_rewrite_begin_block(r, waiting))
        ir_rewrite_contents(r, waiting);
}

static void structurize(struct ir_module *module, struct ir_function *function)
{
    struct structurizer s = {
        .module = module, .function = function, .graph = graph_of(module->scratch, function)};
    struct ir_builder b;
    struct ir_rewrite r;

    s.dominators = graph_dominators(module->scratch, &s.graph);
    s.nodes = ARENA_NEW(module->scratch, struct node, function->blocks.count);
    for (uint32_t block = 0; block < function->blocks.count; block++)
        s.nodes[block] = (struct node){.outer = NONE, .outermost = block};
    for (uint32_t rank = s.graph.reached_count; rank--;)
        find_loop(&s, s.graph.order[rank]);

    ir_rewrite_start(&r, &b, module, function);
    copy_in_order(&s, &r);
    ir_rewrite_finish(&r, function);
}

static bool only_goes_to(const struct ir_block *block, uint32_t target)
{
    return block->succ_count == 1 && block->succ[0] == target;
}

static bool block_is_in_order(const struct ir_function *function, uint32_t index)
{
    const struct ir_block *block = ir_block_at(function, index);

    if (!block->succ_count)
        return index + 1 == function->blocks.count &&
               ir_terminator(function, index)->op == IR_RETURN;
    if (block->loop_end && (block->preds.count != 2 || !only_goes_to(block - 1, index) ||
                            !only_goes_to(ir_block_at(function, block->loop_end - 1), index)))
        return false;
    for (uint32_t i = 0; i < block->succ_count; i++) {
        const struct ir_block *target = ir_block_at(function, block->succ[i]);
        if (!target->loop_end && (block->succ[i] <= index || target->loop > index))
            return false;
    }
    return block->succ_count == 1 || min_u32(block->succ[0], block->succ[1]) == index + 1;
}

static bool is_in_order(const struct ir_function *function)
{
    for (uint32_t index = 0; index < function->blocks.count; index++)
        if (!block_is_in_order(function, index))
            return false;
    return true;
}

void pass_structurize(struct ir_module *module, const struct target *target)
{
    if (module->form & IR_FORM_STRUCTURED)
        return;
    /* Only that pass can tell what a callee that never returns gives. It has mostly run. */
    if (module->functions.count > 1)
        pass_unify_exits(module, target);
    VEC_EACH(struct ir_function, function, &module->functions) {
        struct arena_mark mark = arena_mark(module->scratch);
        if (!is_in_order(function))
            structurize(module, function);
        arena_release(module->scratch, mark);
    }
    module->form = (module->form & ~(uint32_t)IR_FORM_LCSSA) | IR_FORM_STRUCTURED;
}
