/* dominance.c: the dominator tree, grown as blocks are begun, to check each use of a value.
 *
 * A block comes after all its predecessors but those on back edges, which it dominates, so its
 * dominator is their common ancestor. Besides its parent each block keeps one far ancestor, at a
 * distance that follows the skew-binary numbers; then any ancestor is log n steps away.
 *
 * Where loops are not declared an edge back may come from anywhere, so the whole graph is needed.
 */
#include "frontend/blocks.h"
#include "support/graph.h"

static const struct block *ancestor_at(const struct block *block, uint32_t depth)
{
    while (block->depth > depth)
        block = block->far_dominator->depth >= depth ? block->far_dominator : block->dominator;
    return block;
}

static const struct block *common_ancestor(const struct block *a, const struct block *b)
{
    a = ancestor_at(a, b->depth);
    b = ancestor_at(b, a->depth);
    while (a != b) {
        bool go_far = a->far_dominator != b->far_dominator;
        a = go_far ? a->far_dominator : a->dominator;
        b = go_far ? b->far_dominator : b->dominator;
    }
    return a;
}

static void add_to_tree(struct block *block, const struct block *parent)
{
    block->dominated = block;
    if (!parent || parent == block) {
        block->dominator = block->far_dominator = block;
        return;
    }
    const struct block *far = parent->far_dominator;
    bool equal_jumps = parent->depth - far->depth == far->depth - far->far_dominator->depth;
    block->dominator = parent;
    block->far_dominator = equal_jumps ? far->far_dominator : parent;
    block->depth = parent->depth + 1;
}

/* The edge into a function's first block is tagged as its own. */
void spv_find_dominator(struct reader *r)
{
    const struct block *parent = NULL;

    VEC_EACH(const struct ir_edge, edge, &ir_label_at(r->b, r->block->label)->edges)
        parent = parent ? common_ancestor(parent, edge_source(r, edge)) : edge_source(r, edge);
    add_to_tree(r->block, parent);
}

void spv_find_all_dominators(struct reader *r, const block_vec *order)
{
    uint32_t first = order->items[0]->position;
    VEC(struct graph_edge) edges = {0};
    u32_vec targets = {0};

    for (uint32_t from = 0; from < order->count; from++) {
        spv_find_successors(r, order->items[from], &targets);
        VEC_EACH(uint32_t, operand, &targets) {
            uint32_t to = spv_block_by_id(r, literal(r, *operand))->position - first;
            CHECK(r, to, "branches to the function's first block");
            VEC_PUSH(r->arena, &edges, (struct graph_edge){from, to});
        }
    }
    struct graph graph = graph_from_edges(r->arena, order->count, edges.items, edges.count);
    const uint32_t *idom = graph_dominators(r->arena, &graph).idom;
    for (uint32_t i = 0; i < order->count; i++)
        add_to_tree(order->items[i], order->items[idom[i]]);
}

bool spv_dominates(struct block *dominator, const struct block *block)
{
    if (ancestor_at(block, dominator->depth) != dominator)
        return false;
    dominator->dominated = block;
    return true;
}
