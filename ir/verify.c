/* verify.c: the order of the checks, dominance, calls, and what each form rules out.
 *
 * Cost: linear, but for dominators and a walk up the loops that an edge leaves.
 */
#include "ir/verify.h"

#include "ir/syntax.h"
#include "ir/text.h"
#include "ir/verify_parts.h"

#include <stdarg.h>
#include <stdio.h>

void verify_fail(const struct verifier *v, const char *format, ...)
{
    const struct ir_module *module = v->module;
    struct text place = {.arena = module->scratch};
    char rule[DIAG_MESSAGE_BYTES];
    va_list args;

    va_start(args, format);
    vsnprintf(rule, sizeof rule, format, args);
    va_end(args);
    if (v->function)
        text_printf(&place, ", in @%td b%u", v->function - module->functions.items, v->block);
    if (v->ref) {
        text_puts(&place, ": ");
        ir_print_inst(&place, module, v->function, ir_number_values(place.arena, v->function),
                      v->ref);
    }
    diag_fail(module->diag, GCNC_ERROR_INTERNAL, "%s%s", rule, text_string(&place));
}

void verify_each_inst(struct verifier *v, void (*check)(struct verifier *v))
{
    for (uint32_t index = 0; index < v->function->blocks.count; index++) {
        const struct ir_block *block = verify_enter(v, index);

        VEC_EACH(const uint32_t, phi, &block->phis) {
            v->ref = *phi;
            check(v);
        }
        IR_EACH_INST(v->function, block, ref) {
            v->ref = ref;
            check(v);
        }
    }
}

/* ---- Instructions in their places ---- */

static void check_dominance(struct verifier *v)
{
    struct ir_inst *user = verify_current(v);
    struct ir_args args = ir_args(v->function, user);
    const u32_vec *preds = &ir_block_at(v->function, v->block)->preds;

    for (uint32_t i = 0; i < args.count; i++) {
        const struct ir_inst *operand = ir_at(v->function, args.items[i]);
        uint32_t used_in = user->op == IR_PHI ? preds->items[i] : v->block;
        bool comes_later = operand->block == used_in && ir_is_ordered(user) &&
                           ir_is_ordered(operand) && args.items[i] >= v->ref;

        VERIFY(v, graph_dominates(&v->dominators, operand->block, used_in) && !comes_later,
               "the definition of operand %u does not dominate its use", i + 1);
        if (v->module->form & IR_FORM_LCSSA)
            VERIFY(v, ir_encloses(v->function, operand->block, used_in),
                   "lcssa: operand %u is used outside the region of its block", i + 1);
    }
}

static void check_allowed_by_form(struct verifier *v)
{
    const struct ir_inst *inst = verify_current(v);
    enum ir_op op = inst->op;
    uint32_t form = v->module->form;

    if (form & IR_FORM_STRUCTURED) {
        VERIFY(v, op != IR_UNREACHABLE, "structured: no block may end in unreachable");
        VERIFY(v, op != IR_RETURN || v->block == v->function->blocks.count - 1,
               "structured: only the last block may return");
    }
    VERIFY(v, op != IR_PASSED_DESCRIPTOR || !(form & IR_FORM_INLINED),
           "inlined: no passed_descriptor may be left");
    if (form & IR_FORM_ABI) {
        VERIFY(v, op != IR_BUILTIN && op != IR_DESCRIPTOR && op != IR_SLOT,
               "abi: no %s may be left", ir_ops[op].name);
        VERIFY(v, inst->space != IR_SPACE_PUSH, "abi: no push constant may be left");
    } else {
        VERIFY(v, op != IR_SGPR_INPUT && op != IR_VGPR_INPUT, "%s needs the form abi",
               ir_ops[op].name);
    }
}

/* ---- Calls ---- */

/* Unused parameters and results may have been deleted, so a function has no list of its own: the
 * first call to it and its first return set the types, and everything else must agree. */
struct type_list {
    const struct ir_function *function; /* NULL while nothing has set it */
    struct ir_args values;
};

struct call_verifier {
    struct verifier base;
    struct type_list *parameters, *results; /* of each function */
    VEC(struct graph_edge) calls;
};

static uint32_t current_function(const struct verifier *v)
{
    return (uint32_t)(v->function - v->module->functions.items);
}

static bool has_type_at(const struct type_list *list, uint32_t index, enum ir_type type)
{
    return !list->function || (index < list->values.count &&
                               ir_at(list->function, list->values.items[index])->type == type);
}

static void agree_on_list(const struct verifier *v, struct type_list *list, const char *others)
{
    struct ir_args args = ir_args(v->function, verify_current(v));

    if (!list->function)
        *list = (struct type_list){v->function, args};
    VERIFY(v, args.count == list->values.count, "%s has another number of operands", others);
    for (uint32_t i = 0; i < args.count; i++)
        VERIFY(v, has_type_at(list, i, ir_at(v->function, args.items[i])->type),
               "%s has another type as operand %u", others, i + 1);
}

static void collect_signatures(struct verifier *v)
{
    struct call_verifier *c = (struct call_verifier *)v;
    const struct ir_inst *inst = verify_current(v);

    if (inst->op == IR_CALL) {
        VERIFY(v, inst->imm, "the entry point cannot be called");
        VERIFY(v, !(v->module->form & IR_FORM_INLINED) || inst->imm > current_function(v),
               "inlined: a function must come after those that call it");
        agree_on_list(v, &c->parameters[inst->imm], "an earlier call of this function");
        VEC_PUSH(v->module->scratch, &c->calls,
                 (struct graph_edge){current_function(v), inst->imm});
    } else if (inst->op == IR_RETURN) {
        VERIFY(v, current_function(v) || !inst->list.count, "the entry point returns no value");
        agree_on_list(v, &c->results[current_function(v)], "an earlier return");
    }
}

static void check_signatures(struct verifier *v)
{
    struct call_verifier *c = (struct call_verifier *)v;
    const struct ir_inst *inst = verify_current(v);

    if (inst->op == IR_PARAM) {
        VERIFY(v, current_function(v), "the entry point has no parameters");
        VERIFY(v, !v->block, "a parameter must be in the first block");
        VERIFY(v, has_type_at(&c->parameters[current_function(v)], inst->imm, inst->type),
               "the calls of this function pass no such parameter");
    } else if (inst->op == IR_RESULT) {
        const struct ir_inst *call = ir_at(v->function, inst->arg[0]);
        VERIFY(v, has_type_at(&c->results[call->imm], inst->imm, inst->type),
               "the function that is called returns no such value");
    }
}

static void check_each_function(struct verifier *v, void (*check)(struct verifier *v))
{
    VEC_EACH(const struct ir_function, function, &v->module->functions) {
        v->function = function;
        verify_each_inst(v, check);
    }
}

/* Takes away functions that nothing calls, until only cycles could be left. */
static void check_no_recursion(const struct call_verifier *c)
{
    const struct ir_module *module = c->base.module;
    uint32_t count = module->functions.count;
    struct graph_adjacency callees =
        graph_group(module->scratch, count, c->calls.items, c->calls.count, false);
    uint32_t *callers = ARENA_ZEROED(module->scratch, uint32_t, count);
    u32_vec uncalled = {0};

    VEC_EACH(const struct graph_edge, call, &c->calls)
        callers[call->to]++;
    for (uint32_t function = 0; function < count; function++)
        if (!callers[function])
            VEC_PUSH(module->scratch, &uncalled, function);
    for (uint32_t next = 0; next < uncalled.count; next++) {
        uint32_t caller = uncalled.items[next];
        for (uint32_t i = callees.start[caller]; i < callees.start[caller + 1]; i++)
            if (!--callers[callees.nodes[i]])
                VEC_PUSH(module->scratch, &uncalled, callees.nodes[i]);
    }
    VERIFY(&(struct verifier){.module = module}, uncalled.count == count,
           "a function calls itself, directly or through others");
}

static void check_calls(const struct ir_module *module)
{
    struct call_verifier c = {
        .base.module = module,
        .parameters = ARENA_ZEROED(module->scratch, struct type_list, module->functions.count),
        .results = ARENA_ZEROED(module->scratch, struct type_list, module->functions.count),
    };

    check_each_function(&c.base, collect_signatures);
    check_each_function(&c.base, check_signatures);
    check_no_recursion(&c);
}

/* ---- The module ---- */

static void check_form_needs(const struct verifier *v, enum ir_form form, enum ir_form needed)
{
    VERIFY(v, !(v->module->form & form) || v->module->form & needed,
           "the form %s needs the form %s", ir_form_names[lowest_bit(form)],
           ir_form_names[lowest_bit(needed)]);
}

static void check_module(const struct verifier *v)
{
    const struct ir_module *module = v->module;

    VERIFY(v, module->functions.count, "there is no entry point");
    VERIFY(v,
           !(module->form & IR_FORM_INLINED) || module->functions.count == 1 ||
               module->info->stage == STAGE_COMPUTE,
           "inlined: only a compute shader or a kernel may have several functions");
    check_form_needs(v, IR_FORM_DIVERGENCE, IR_FORM_STRUCTURED);
    check_form_needs(v, IR_FORM_DIVERGENCE, IR_FORM_LCSSA);
    check_form_needs(v, IR_FORM_BANKS, IR_FORM_DIVERGENCE);
    VEC_EACH(const struct ir_slot, slot, &module->slots)
        VERIFY(v, is_power_of_two(slot->align_bytes), "a slot's alignment must be a power of two");
}

static void check_function(struct verifier *v)
{
    verify_blocks(v);
    VEC_EACH(const struct ir_block, block, &v->function->blocks)
        v->exits += !block->succ_count;
    verify_each_inst(v, verify_types);
    verify_each_inst(v, check_dominance);
    verify_each_inst(v, check_allowed_by_form);
    if (v->module->form & IR_FORM_DIVERGENCE)
        verify_divergence(v);
    if (v->module->form & IR_FORM_BANKS)
        verify_banks(v);
}

void ir_verify(const struct ir_module *module)
{
    struct arena_mark mark = arena_mark(module->scratch);

    check_module(&(struct verifier){.module = module});
    VEC_EACH(const struct ir_function, function, &module->functions)
        check_function(&(struct verifier){.module = module, .function = function});
    check_calls(module);
    arena_release(module->scratch, mark);
}
