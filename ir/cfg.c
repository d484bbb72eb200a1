#include "ir/cfg.h"

struct graph ir_cfg(struct arena *arena, const struct ir_function *function)
{
    struct graph_edge *edges = ARENA_NEW(arena, struct graph_edge, 2 * function->blocks.count);
    uint32_t count = 0;

    for (uint32_t from = 0; from < function->blocks.count; from++) {
        const struct ir_block *block = ir_block_at(function, from);
        for (unsigned i = 0; i < block->succ_count; i++)
            edges[count++] = (struct graph_edge){from, block->succ[i]};
    }
    return graph_from_edges(arena, function->blocks.count, edges, count);
}
