#include "support/graph.h"

struct graph_adjacency graph_group(struct arena *arena, uint32_t node_count,
                                   const struct graph_edge *edges, uint32_t edge_count,
                                   bool reversed)
{
    struct graph_adjacency groups = {ARENA_ZEROED(arena, uint32_t, node_count + 1),
                                     ARENA_NEW(arena, uint32_t, edge_count)};

    for (uint32_t i = 0; i < edge_count; i++)
        groups.start[reversed ? edges[i].to : edges[i].from]++;
    for (uint32_t node = 0; node < node_count; node++)
        groups.start[node + 1] += groups.start[node];
    for (uint32_t i = edge_count; i--;) {
        struct graph_edge edge = edges[i];
        groups.nodes[--groups.start[reversed ? edge.to : edge.from]] =
            reversed ? edge.from : edge.to;
    }
    return groups;
}

static void order_nodes(struct arena *arena, struct graph *graph)
{
    uint32_t count = graph->node_count;
    uint32_t *order = ARENA_NEW(arena, uint32_t, count);
    uint32_t *stack = ARENA_NEW(arena, uint32_t, count);
    uint32_t *unvisited_end = ARENA_NEW(arena, uint32_t, count);
    uint32_t depth = 0, place = count;

    graph->rank = memset(ARENA_NEW(arena, uint32_t, count), 0xff, count * sizeof(uint32_t));
    memcpy(unvisited_end, graph->succs.start + 1, count * sizeof(uint32_t));
    graph->rank[0] = stack[depth++] = 0;
    while (depth) {
        uint32_t node = stack[depth - 1];
        if (unvisited_end[node] == graph->succs.start[node]) {
            order[--place] = stack[--depth];
            continue;
        }
        uint32_t succ = graph->succs.nodes[--unvisited_end[node]];
        if (graph->rank[succ] == GRAPH_NO_NODE) {
            graph->rank[succ] = 0;
            stack[depth++] = succ;
        }
    }
    graph->order = order + place;
    graph->reached_count = count - place;
    for (uint32_t i = 0; i < graph->reached_count; i++)
        graph->rank[graph->order[i]] = i;
}

struct graph graph_from_edges(struct arena *arena, uint32_t node_count,
                              const struct graph_edge *edges, uint32_t edge_count)
{
    struct graph graph = {.node_count = node_count};

    graph.succs = graph_group(arena, node_count, edges, edge_count, false);
    graph.preds = graph_group(arena, node_count, edges, edge_count, true);
    order_nodes(arena, &graph);
    return graph;
}

static uint32_t common_dominator(const struct graph *graph, const uint32_t *idom, uint32_t a,
                                 uint32_t b)
{
    while (a != b) {
        if (graph->rank[a] > graph->rank[b])
            a = idom[a];
        else
            b = idom[b];
    }
    return a;
}

/* Last predecessor first: along a chain of tests that all lead to one join, the answer then climbs
 * one step at a time, instead of each predecessor climbing the whole chain. */
static uint32_t dominator_of_preds(const struct graph *graph, const uint32_t *idom, uint32_t node)
{
    uint32_t common = GRAPH_NO_NODE;

    for (uint32_t i = graph->preds.start[node + 1]; i-- > graph->preds.start[node];) {
        uint32_t pred = graph->preds.nodes[i];
        if (idom[pred] != GRAPH_NO_NODE)
            common = common == GRAPH_NO_NODE ? pred : common_dominator(graph, idom, common, pred);
    }
    return common;
}

static void number_tree(struct arena *arena, const struct graph *graph, struct dominators *tree)
{
    uint32_t *next_child = ARENA_NEW(arena, uint32_t, graph->node_count);

    tree->first = ARENA_ZEROED(arena, uint32_t, graph->node_count);
    tree->size = ARENA_ZEROED(arena, uint32_t, graph->node_count);
    for (uint32_t i = graph->reached_count; i--;) {
        uint32_t node = graph->order[i];
        tree->size[node]++;
        if (i)
            tree->size[tree->idom[node]] += tree->size[node];
    }
    next_child[0] = 1;
    for (uint32_t i = 1; i < graph->reached_count; i++) {
        uint32_t node = graph->order[i];
        tree->first[node] = next_child[tree->idom[node]];
        next_child[tree->idom[node]] += tree->size[node];
        next_child[node] = tree->first[node] + 1;
    }
}

/* The iterative method of Cooper, Harvey and Kennedy. A reducible graph settles in one sweep. */
struct dominators graph_dominators(struct arena *arena, const struct graph *graph)
{
    struct dominators tree = {.idom = ARENA_NEW(arena, uint32_t, graph->node_count)};

    memset(tree.idom, 0xff, graph->node_count * sizeof(uint32_t));
    tree.idom[0] = 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 1; i < graph->reached_count; i++) {
            uint32_t node = graph->order[i];
            uint32_t idom = dominator_of_preds(graph, tree.idom, node);
            changed |= idom != tree.idom[node];
            tree.idom[node] = idom;
        }
    }
    number_tree(arena, graph, &tree);
    return tree;
}
