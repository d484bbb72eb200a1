/* print_analyses.c: dominators, loops, uniformity and the control-flow graph, for people to read.
 */
#include "ir/cfg.h"
#include "ir/syntax.h"
#include "ir/text.h"

enum { DEEPEST_INDENT = 32 };

struct report {
    struct text *out;
    const struct ir_module *module;
    const struct ir_function *function;
    uint32_t function_index;
    const uint32_t *numbers;
};

static void for_each_function(struct text *out, const struct ir_module *module,
                              void (*print)(const struct report *r))
{
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const struct ir_function *function = &module->functions.items[i];
        print(&(struct report){out, module, function, i,
                               ir_number_values(module->scratch, function)});
    }
}

static void print_title(const struct report *r, const char *analysis)
{
    text_printf(r->out, "%s of @%u ", analysis, r->function_index);
    text_quote(r->out, r->function->name ? r->function->name : "");
    text_putc(r->out, '\n');
}

static void indent(struct text *out, uint32_t depth)
{
    text_printf(out, "%*s", 2 * (int)min_u32(depth, DEEPEST_INDENT), "");
}

/* ---- Dominators ---- */

static void print_dominator_tree(const struct report *r)
{
    struct arena *arena = r->module->scratch;
    struct graph cfg = ir_cfg(arena, r->function);
    struct dominators tree = graph_dominators(arena, &cfg);
    uint32_t *preorder = ARENA_NEW(arena, uint32_t, cfg.node_count);
    uint32_t *depth = ARENA_ZEROED(arena, uint32_t, cfg.node_count);

    print_title(r, "dominators");
    for (uint32_t block = 0; block < cfg.node_count; block++)
        preorder[tree.first[block]] = block;
    for (uint32_t i = 0; i < cfg.node_count; i++) {
        uint32_t block = preorder[i];
        depth[block] = depth[tree.idom[block]] + 1;
        indent(r->out, depth[block]);
        text_printf(r->out, "b%u\n", block);
    }
}

void ir_print_dominators(struct text *out, const struct ir_module *module)
{
    for_each_function(out, module, print_dominator_tree);
}

/* ---- Loops ---- */

static void print_exits(const struct report *r, uint32_t header, uint32_t end)
{
    const char *separator = "; exits";

    for (uint32_t from = header; from < end; from++) {
        const struct ir_block *block = ir_block_at(r->function, from);
        for (unsigned i = 0; i < block->succ_count; i++) {
            if (block->succ[i] >= header && block->succ[i] < end)
                continue;
            text_printf(r->out, "%s b%u -> b%u", separator, from, block->succ[i]);
            separator = ",";
        }
    }
}

static void print_loop_tree(const struct report *r)
{
    u32_vec ends = {0};

    print_title(r, "loops");
    for (uint32_t index = 0; index < r->function->blocks.count; index++) {
        const struct ir_block *block = ir_block_at(r->function, index);

        ir_track_loops(r->module->scratch, &ends, block, index);
        if (!block->loop_end)
            continue;
        indent(r->out, ends.count);
        text_printf(r->out, "b%u to b%u", index, block->loop_end - 1);
        if (block->loop_hint != IR_LOOP_PLAIN)
            text_printf(r->out, " %s", ir_loop_hint_names[block->loop_hint]);
        print_exits(r, index, block->loop_end);
        text_putc(r->out, '\n');
    }
}

void ir_print_loops(struct text *out, const struct ir_module *module)
{
    for_each_function(out, module, print_loop_tree);
}

/* ---- Uniformity ---- */

static void print_verdict(const struct report *r, ir_ref ref)
{
    const struct ir_inst *inst = ir_at(r->function, ref);
    struct ir_module unmarked = *r->module;

    if (inst->type == IR_VOID && inst->op != IR_BRANCH)
        return;
    unmarked.form &= ~(uint32_t)IR_FORM_DIVERGENCE;
    text_puts(r->out, inst->divergent ? "    divergent  " : "    uniform    ");
    ir_print_inst(r->out, &unmarked, r->function, r->numbers, ref);
    text_putc(r->out, '\n');
}

static void print_verdicts(const struct report *r)
{
    print_title(r, "uniformity");
    for (uint32_t index = 0; index < r->function->blocks.count; index++) {
        const struct ir_block *block = ir_block_at(r->function, index);

        text_printf(r->out, "  b%u%s\n", index, block->reconverges ? " reconverges" : "");
        VEC_EACH(const uint32_t, phi, &block->phis)
            print_verdict(r, *phi);
        IR_EACH_INST(r->function, block, ref)
            print_verdict(r, ref);
    }
}

void ir_print_uniformity(struct text *out, const struct ir_module *module)
{
    for_each_function(out, module, print_verdicts);
}

/* ---- Graphviz. Instructions hold no quotes or backslashes, so they need no escapes. ---- */

static void print_label_line(const struct report *r, ir_ref ref)
{
    ir_print_inst(r->out, r->module, r->function, r->numbers, ref);
    text_puts(r->out, "\\l");
}

static void print_node(const struct report *r, uint32_t index)
{
    const struct ir_block *block = ir_block_at(r->function, index);

    text_printf(r->out, "    f%ub%u [label=\"b%u:\\l", r->function_index, index, index);
    VEC_EACH(const uint32_t, phi, &block->phis)
        print_label_line(r, *phi);
    IR_EACH_INST(r->function, block, ref)
        print_label_line(r, ref);
    text_puts(r->out, "\"]\n");
}

static void print_edges(const struct report *r, uint32_t from)
{
    const struct ir_block *block = ir_block_at(r->function, from);
    bool divergent =
        r->module->form & IR_FORM_DIVERGENCE && ir_terminator(r->function, from)->divergent;

    for (unsigned i = 0; i < block->succ_count; i++) {
        text_printf(r->out, "    f%ub%u -> f%ub%u", r->function_index, from, r->function_index,
                    block->succ[i]);
        if (block->succ_count == 2)
            text_printf(r->out, " [label=%s%s]", i ? "false" : "true",
                        divergent ? ", color=red" : "");
        text_putc(r->out, '\n');
    }
}

static void print_cluster(const struct report *r)
{
    u32_vec ends = {0};

    text_printf(r->out, "  subgraph cluster_f%u {\n    label=\"@%u\"\n", r->function_index,
                r->function_index);
    for (uint32_t index = 0; index < r->function->blocks.count; index++) {
        uint32_t loop_end = ir_block_at(r->function, index)->loop_end;

        if (loop_end) {
            VEC_PUSH(r->module->scratch, &ends, loop_end);
            text_printf(r->out, "    subgraph cluster_f%ub%u { label=loop\n", r->function_index,
                        index);
        }
        print_node(r, index);
        for (; ends.count && VEC_LAST(&ends) == index + 1; ends.count--)
            text_puts(r->out, "    }\n");
    }
    for (uint32_t index = 0; index < r->function->blocks.count; index++)
        print_edges(r, index);
    text_puts(r->out, "  }\n");
}

void ir_print_graph(struct text *out, const struct ir_module *module)
{
    text_puts(out, "digraph ir {\n  node [shape=box, fontname=monospace]\n");
    for_each_function(out, module, print_cluster);
    text_puts(out, "}\n");
}
