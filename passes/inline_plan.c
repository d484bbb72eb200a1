/* inline_plan.c: decides for each function, callees first, whether it stays one.
 *
 * A call costs moves, sends the variables that it is passed to memory, and hides what is uniform.
 * So a mere hint is followed only where the copies would make the code far larger.
 */
#include "passes/inline_plan.h"
#include "support/graph.h"

enum { MAX_HINTED_GROWTH = 1 << 13 }; /* in instructions, by the copies of one function */

struct node {
    uint32_t insts;     /* with all that is inlined into it */
    bool needs_binding; /* it is passed an image, and only a caller knows of which binding */
};

static struct graph call_graph(const struct ir_module *module)
{
    VEC(struct graph_edge) calls = {0};

    for (uint32_t caller = 0; caller < module->functions.count; caller++)
        VEC_EACH(const struct ir_inst, inst, &module->functions.items[caller].insts)
            if (inst->op == IR_CALL)
                VEC_PUSH(module->scratch, &calls, (struct graph_edge){caller, inst->imm});
    return graph_from_edges(module->scratch, module->functions.count, calls.items, calls.count);
}

static bool passes_a_parameter(const struct ir_function *function, struct ir_inst *call)
{
    struct ir_args args = ir_args(function, call);

    for (uint32_t i = 0; i < args.count; i++)
        if (ir_at(function, args.items[i])->op == IR_PARAM)
            return true;
    return false;
}

static struct node measure(const struct ir_function *function, const struct node *nodes,
                           const bool *kept)
{
    struct node node = {function->insts.count, ir_may_have(function, IR_PASSED_DESCRIPTOR)};

    VEC_EACH(struct ir_inst, inst, &function->insts) {
        if (inst->op != IR_CALL || kept[inst->imm])
            continue;
        node.insts += nodes[inst->imm].insts;
        node.insts = min_u32(node.insts, IR_MAX_INSTS);
        node.needs_binding |= nodes[inst->imm].needs_binding && passes_a_parameter(function, inst);
    }
    return node;
}

static bool may_keep_any(const struct ir_module *module)
{
    for (uint32_t index = 1; index < module->functions.count; index++)
        if (ir_may_stay_a_function(module, &module->functions.items[index]))
            return true;
    return false;
}

struct inline_plan plan_inlining(const struct ir_module *module)
{
    bool is_hint = module->keep_calls == GCNC_KEEP_LARGE_CALLS;

    if (!may_keep_any(module) || module->info->stage != STAGE_COMPUTE)
        return (struct inline_plan){0};

    struct graph graph = call_graph(module);
    struct node *nodes = ARENA_NEW(module->scratch, struct node, graph.node_count);
    bool *kept = ARENA_ZEROED(module->scratch, bool, graph.node_count), any = false;

    for (uint32_t rank = graph.reached_count; --rank;) {
        uint32_t index = graph.order[rank];
        const struct ir_function *function = &module->functions.items[index];
        uint32_t calls = graph.preds.start[index + 1] - graph.preds.start[index];

        nodes[index] = measure(function, nodes, kept);
        kept[index] = ir_may_stay_a_function(module, function) && !nodes[index].needs_binding &&
                      (!is_hint || (uint64_t)(calls - 1) * nodes[index].insts > MAX_HINTED_GROWTH);
        any |= kept[index];
    }
    return (struct inline_plan){any ? kept : NULL, graph.order, graph.reached_count};
}
