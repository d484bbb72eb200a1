/* Control-flow graphs that no GLSL makes, in any block order, through the passes that reshape them.
 * Each lane hashes the path that it takes, and the interpreter says whether that has changed. */
#include "passes/passes.h"
#include "tests/common/prng.h"
#include "tests/unit/harness.h"
#include "tests/unit/ir_fixture.h"

#include <stdio.h>

enum { MOST_NODES = 14, MOST_STEPS = 30, GRAPHS = 1500 };

/* Lanes go to `onward`, which is later, unless a condition sends them to `aside`. Node 0 is never a
 * target, so it stands for none; a node with no targets returns. */
struct node {
    uint32_t onward, aside;
    uint32_t preds[MOST_NODES], pred_count;
};

struct graph_test {
    struct prng prng;
    struct node nodes[MOST_NODES];
    uint32_t count;
    struct ir_fixture fixture;
    const char *pass;
};

static void add_pred(struct graph_test *t, uint32_t to, uint32_t from)
{
    if (to)
        t->nodes[to].preds[t->nodes[to].pred_count++] = from;
}

static bool is_reached(const struct graph_test *t, uint32_t index)
{
    return !index || t->nodes[index].pred_count;
}

static void choose_edges(struct graph_test *t)
{
    uint32_t last = t->count - 1;

    for (uint32_t i = 0; i < last; i++) {
        struct node *node = &t->nodes[i];
        if (!is_reached(t, i) || (i && prng_one_in(&t->prng, 12)))
            continue;
        node->onward = prng_between(&t->prng, i + 1, min_u32(i + 2, last));
        node->aside = prng_between(&t->prng, 1, last);
        if (node->aside == node->onward || (node->aside < i && !is_reached(t, node->aside)))
            node->aside = 0;
        add_pred(t, node->onward, i);
        add_pred(t, node->aside, i);
    }
}

/* A sole predecessor's value is used directly, which may take it out of a loop. */
static void print_incoming(struct text *out, const struct node *node, uint32_t index,
                           const char *name)
{
    if (node->pred_count == 1) {
        text_printf(out, "%%%s_in%u = or.i32 %%%s%u, 0\n", name, index, name, node->preds[0]);
        return;
    }
    text_printf(out, "%%%s_in%u = phi.i32", name, index);
    for (uint32_t i = 0; i < node->pred_count; i++)
        text_printf(out, "%s [b%u: %%%s%u]", i ? "," : "", node->preds[i], name, node->preds[i]);
    text_putc(out, '\n');
}

/* The hash differs between lanes, and the count of steps only once they have parted. */
static void print_terminator(struct graph_test *t, struct text *out, uint32_t i)
{
    const struct node *node = &t->nodes[i];

    if (!node->onward) {
        text_printf(out, "%%sum%u = iadd.i32 %%hash%u, %%steps%u\n", i, i, i);
        text_printf(out, "store buffer[%%out, %%at], %%sum%u\nreturn\n", i);
    } else if (!node->aside) {
        text_printf(out, "jump b%u\n", node->onward);
    } else {
        text_printf(out, "%%bit%u = and.i32 %%%s%u, %u\n", i,
                    prng_one_in(&t->prng, 2) ? "hash" : "steps", i, 1U << prng_below(&t->prng, 3));
        text_printf(out, "%%set%u = ine.i32 %%bit%u, 0\n", i, i);
        text_printf(out, "%%early%u = ult.i32 %%steps%u, %d\n", i, i, MOST_STEPS);
        text_printf(out, "%%aside%u = and.i1 %%set%u, %%early%u\n", i, i, i);
        text_printf(out, "branch %%aside%u, b%u, b%u\n", i, node->aside, node->onward);
    }
}

static void print_node(struct graph_test *t, struct text *out, uint32_t i)
{
    text_printf(out, "b%u:\n", i);
    print_incoming(out, &t->nodes[i], i, "hash");
    print_incoming(out, &t->nodes[i], i, "steps");
    text_printf(out, "%%mixed%u = bitrev.i32 %%hash_in%u\n", i, i);
    text_printf(out, "%%hash%u = imul.i32 %%mixed%u, 0x%x\n", i, i,
                (uint32_t)prng_next(&t->prng) | 1);
    text_printf(out, "%%steps%u = iadd.i32 %%steps_in%u, 1\n", i, i);
    print_terminator(t, out, i);
}

static const char *print_graph(struct graph_test *t, struct text *out)
{
    uint32_t order[MOST_NODES] = {0};

    text_puts(out, "gcnc-ir 1\nworkgroup_size 8\nbinding 0:0 storage_buffer\nfunction @main\nb0:\n"
                   "%id = builtin local_id_x\n%at = shl.i32 %id, 2\n%out = descriptor.i128 0, #0\n"
                   "%hash0 = imul.i32 %id, 0x9e3779b9\n%steps0 = builtin workgroup_id_x\n");
    print_terminator(t, out, 0);
    for (uint32_t i = 1; i < t->count; i++) {
        uint32_t other = prng_between(&t->prng, 1, i);
        order[i] = order[other];
        order[other] = i;
    }
    for (uint32_t i = 1; i < t->count; i++)
        if (is_reached(t, order[i]))
            print_node(t, out, order[i]);
    return text_string(out);
}

static void run_passes(void *data)
{
    static const struct {
        const char *name;
        ir_pass *run;
    } passes[] = {
        {"unify-exits", pass_unify_exits},
        {"fix-irreducible", pass_fix_irreducible},
        {"structurize", pass_structurize},
        {"inline", pass_inline},
        {"lcssa", pass_lcssa},
        {"dce", pass_dce},
        {"if-convert", pass_if_convert},
        {"simplify-cfg", pass_simplify_cfg},
        {"uniformity", pass_uniformity},
    };
    struct graph_test *t = data;
    struct ir_module *module = &t->fixture.module;
    struct target target = target_lookup(module->diag, NULL, NULL, NULL, NULL);
    uint32_t expected[OUT_WORDS] = {0};

    interpret_one_workgroup(module, expected);
    module->fold = prng_one_in(&t->prng, 2);
    for (size_t i = 0; i < COUNT_OF(passes); i++) {
        uint32_t actual[OUT_WORDS] = {0};

        t->pass = passes[i].name;
        passes[i].run(module, &target);
        ir_verify(module);
        interpret_one_workgroup(module, actual);
        if (memcmp(actual, expected, sizeof actual) != 0)
            diag_fail(module->diag, GCNC_ERROR_INTERNAL, "the results changed");
    }
}

static void check_graph(uint64_t seed)
{
    struct diag diag = {0};
    struct arena arena = {.diag = &diag};
    struct graph_test t = {.prng = {seed}};

    t.count = prng_between(&t.prng, 3, MOST_NODES);
    choose_edges(&t);
    const char *text = print_graph(&t, &(struct text){.arena = &arena});
    bool passed =
        ir_fixture_open(&t.fixture, text) && diag_try(&t.fixture.diag, run_passes, &t) == GCNC_OK;

    if (!EXPECT(passed))
        printf("seed %u, after %s: %s\n%s", (unsigned)seed, t.pass ? t.pass : "parsing",
               t.fixture.diag.message, text);
    ir_fixture_close(&t.fixture);
    arena_free(&arena);
}

TEST(passes, keep_the_paths_through_any_graph)
{
    for (uint64_t seed = 0; seed < GRAPHS; seed++)
        check_graph(seed);
}
