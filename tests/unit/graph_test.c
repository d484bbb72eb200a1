#include "support/graph.h"
#include "tests/common/prng.h"
#include "tests/unit/harness.h"

TEST(graph, orders_what_the_entry_reaches)
{
    static const struct graph_edge edges[] = {{0, 3}, {0, 1}, {1, 2}, {3, 2}, {2, 0}, {4, 2}};
    static const uint32_t order[] = {0, 3, 1, 2}, preds_of_2[] = {1, 3, 4};
    struct diag diag = {0};
    struct arena arena = {.diag = &diag};
    struct graph graph = graph_from_edges(&arena, 5, edges, COUNT_OF(edges));

    EXPECT_EQ(graph.reached_count, COUNT_OF(order));
    for (uint32_t i = 0; i < COUNT_OF(order); i++) {
        EXPECT_EQ(graph.order[i], order[i]);
        EXPECT_EQ(graph.rank[order[i]], i);
    }
    EXPECT_EQ(graph.rank[4], GRAPH_NO_NODE);
    EXPECT_EQ(graph.preds.start[3] - graph.preds.start[2], COUNT_OF(preds_of_2));
    for (uint32_t i = 0; i < COUNT_OF(preds_of_2); i++)
        EXPECT_EQ(graph.preds.nodes[graph.preds.start[2] + i], preds_of_2[i]);
    EXPECT_EQ(graph_dominators(&arena, &graph).idom[4], GRAPH_NO_NODE);
    arena_free(&arena);
}

enum { NODES = 12, EDGES = 22 };

/* A bit for each node that the entry reaches without passing `avoided`. */
static uint32_t reached_without(const struct graph_edge *edges, uint32_t avoided)
{
    uint32_t reached = avoided != 0;

    for (uint32_t round = 0; round < NODES; round++)
        for (const struct graph_edge *edge = edges; edge != edges + EDGES; edge++)
            if ((reached >> edge->from & 1) && edge->to != avoided)
                reached |= 1U << edge->to;
    return reached;
}

static void expect_dominators(struct arena *arena, const struct graph_edge *edges)
{
    struct graph graph = graph_from_edges(arena, NODES, edges, EDGES);
    struct dominators tree = graph_dominators(arena, &graph);

    EXPECT_EQ(graph.reached_count, count_bits(reached_without(edges, NODES)));
    for (uint32_t i = 0; i < graph.reached_count; i++) {
        uint32_t above = graph.order[i], reached = reached_without(edges, above);
        for (uint32_t j = 0; j < graph.reached_count; j++) {
            uint32_t below = graph.order[j];
            bool dominates = !(reached >> below & 1);
            EXPECT_EQ(graph_dominates(&tree, above, below), dominates);
            if (above != below)
                EXPECT_EQ(graph_dominates(&tree, above, tree.idom[below]), dominates);
        }
    }
}

TEST(graph, dominators_of_random_graphs_meet_the_definition)
{
    struct diag diag = {0};
    struct arena arena = {.diag = &diag};
    struct prng prng = {1};

    for (int round = 0; round < 500; round++) {
        struct graph_edge edges[EDGES];
        for (uint32_t i = 0; i < EDGES; i++) {
            edges[i].from = prng_below(&prng, NODES);
            edges[i].to = prng_below(&prng, NODES);
        }
        expect_dominators(&arena, edges);
    }
    arena_free(&arena);
}

TEST(graph, takes_a_chain_too_long_for_the_stack)
{
    enum { LENGTH = 500000 };
    struct diag diag = {0};
    struct arena arena = {.diag = &diag};
    struct graph_edge *edges = ARENA_NEW(&arena, struct graph_edge, LENGTH);

    for (uint32_t i = 0; i < LENGTH; i++)
        edges[i] = (struct graph_edge){i, i + 1};
    struct graph graph = graph_from_edges(&arena, LENGTH + 1, edges, LENGTH);
    EXPECT_EQ(graph_dominators(&arena, &graph).idom[LENGTH], LENGTH - 1);
    arena_free(&arena);
}
