/* graph.h: orders and dominators of a directed graph whose entry is node 0. Nothing recurses. */
#ifndef GCNC_SUPPORT_GRAPH_H
#define GCNC_SUPPORT_GRAPH_H

#include "support/vec.h"

#define GRAPH_NO_NODE UINT32_MAX

struct graph_edge {
    uint32_t from, to;
};

/* The neighbours of node n are nodes[start[n]] up to just before nodes[start[n + 1]]. */
struct graph_adjacency {
    uint32_t *start;
    uint32_t *nodes;
};

struct graph {
    uint32_t node_count;
    struct graph_adjacency succs, preds; /* each node's in the order of the edge list */

    /* The nodes that the entry reaches, in reverse postorder. Of a node's successors the first
     * comes first, where edges leave a choice. */
    uint32_t *order;
    uint32_t reached_count;
    uint32_t *rank; /* each node's place in `order`, or GRAPH_NO_NODE */
};

/* Groups the `to` of each edge by its `from`, or the reverse. */
struct graph_adjacency graph_group(struct arena *arena, uint32_t node_count,
                                   const struct graph_edge *edges, uint32_t edge_count,
                                   bool reversed);

struct graph graph_from_edges(struct arena *arena, uint32_t node_count,
                              const struct graph_edge *edges, uint32_t edge_count);

struct dominators {
    uint32_t *idom;  /* the entry's is itself; an unreached node's is GRAPH_NO_NODE */
    uint32_t *first; /* a node dominates those whose `first` lies in its [first, first + size) */
    uint32_t *size;
};

struct dominators graph_dominators(struct arena *arena, const struct graph *graph);

/* Both nodes must be reached. A node dominates itself. */
static inline bool graph_dominates(const struct dominators *tree, uint32_t above, uint32_t below)
{
    return tree->first[below] - tree->first[above] < tree->size[above];
}

#endif
