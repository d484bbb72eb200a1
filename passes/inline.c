/* inline.c: replace calls by the bodies of their callees, but for those that inline_plan.c keeps.
 *
 * Assumes:    IR_FORM_STRUCTURED.
 * Guarantees: IR_FORM_INLINED. A callee is copied with its arguments in place, so what they make
 *             constant or dead is never built.
 * Cost:       linear in the result. Calls that multiply past IR_MAX_INSTS are refused.
 */
#include "ir/rewrite.h"
#include "passes/inline_plan.h"
#include "passes/passes.h"

struct inliner {
    struct inline_plan plan;
    bool *called; /* by function: a call of it has been kept */
    uint64_t copied;
    uint32_t depth;
    const ir_ref *arguments; /* of the call being copied */
    u32_vec results; /* a call is no value, so it maps to where its results start, plus one */
};

static ir_ref visit(struct ir_rewrite *r, ir_ref old, struct ir_inst *inst);

static void check_limits(const struct inliner *inliner, struct diag *diag)
{
    if (inliner->depth >= IR_MAX_CALL_DEPTH)
        diag_fail(diag, GCNC_ERROR_LIMIT, "calls nest over %d deep", IR_MAX_CALL_DEPTH - 1);
    if (inliner->copied > IR_MAX_INSTS)
        diag_fail(diag, GCNC_ERROR_LIMIT, "inlining makes more than %d instructions", IR_MAX_INSTS);
}

static ir_ref inline_call(struct ir_rewrite *caller, const struct ir_function *callee)
{
    struct inliner *inliner = caller->pass;
    struct ir_module *module = caller->b->module;
    const ir_ref *outer_arguments = inliner->arguments;
    struct ir_rewrite r;

    inliner->depth++;
    inliner->copied += callee->insts.count;
    check_limits(inliner, module->diag);
    inliner->arguments = caller->list.items;
    ir_rewrite_init(&r, caller->b, callee);
    r.visit = visit;
    r.pass = inliner;
    ir_rewrite_blocks(&r, 0, callee->blocks.count);
    inliner->arguments = outer_arguments;
    inliner->depth--;

    const ir_ref *results = ir_rewrite_begin_exit(&r);
    uint32_t first = inliner->results.count;
    for (uint32_t i = 0; results && i < r.result_count; i++)
        VEC_PUSH(module->scratch, &inliner->results, results[i]);
    return results && r.result_count ? first + 1 : 0;
}

static ir_ref resolve_descriptor(struct ir_builder *b, const struct ir_inst *passed)
{
    const struct ir_inst *binding = ir_peek(b, passed->arg[0]);

    if (binding->op != IR_CONST || binding->bits.low >= b->module->info->bindings.count)
        diag_fail(b->module->diag, GCNC_ERROR_INVALID_INPUT,
                  "a function is passed an image or a sampler that is not of one variable");
    return ir_emit(b, &(struct ir_inst){.op = IR_DESCRIPTOR,
                                        .type = passed->type,
                                        .flags = passed->flags,
                                        .arg = {passed->arg[1]},
                                        .imm = binding->bits.low});
}

static bool is_kept(const struct inliner *inliner, const struct ir_inst *call)
{
    return inliner->plan.kept && inliner->plan.kept[call->imm];
}

static ir_ref visit(struct ir_rewrite *r, ir_ref old, struct ir_inst *inst)
{
    struct inliner *inliner = r->pass;

    switch (inst->op) {
    case IR_CALL:
        if (!is_kept(inliner, inst))
            return inline_call(r, &r->b->module->functions.items[inst->imm]);
        inliner->called[inst->imm] = true;
        return ir_rewrite_keep(r, inst);
    case IR_PARAM: return inliner->depth ? inliner->arguments[inst->imm] : ir_rewrite_keep(r, inst);
    case IR_PASSED_DESCRIPTOR: return resolve_descriptor(r->b, inst);
    case IR_RESULT: {
        if (is_kept(inliner, ir_at(r->from, ir_at(r->from, old)->arg[0])))
            return ir_rewrite_keep(r, inst);
        uint32_t place = r->map[ir_at(r->from, old)->arg[0]];
        return place ? inliner->results.items[place - 1 + inst->imm] : ir_undef(r->b, inst->type);
    }
    default: return ir_rewrite_keep(r, inst);
    }
}

/* Rewrites the functions that are still called, and puts them in the plan's order. */
static void keep_functions(struct ir_module *module, struct inliner *inliner)
{
    uint32_t *renumbered = ARENA_NEW(module->scratch, uint32_t, module->functions.count), count = 0;
    struct ir_function *kept = ARENA_NEW(module->arena, struct ir_function, inliner->plan.count);

    inliner->called = ARENA_ZEROED(module->scratch, bool, module->functions.count);
    for (uint32_t rank = 0; rank < inliner->plan.count; rank++) {
        module->current = inliner->plan.order[rank];
        if (rank && !inliner->called[module->current])
            continue;
        ir_rewrite_current(module, visit, inliner);
        renumbered[module->current] = count;
        kept[count++] = *ir_current(module);
    }
    module->current = 0;
    module->functions.items = kept;
    module->functions.count = module->functions.capacity = count;
    VEC_EACH(struct ir_function, function, &module->functions)
        VEC_EACH(struct ir_inst, inst, &function->insts)
            if (inst->op == IR_CALL)
                inst->imm = renumbered[inst->imm];
    if (count > 1 && module->info->stage != STAGE_COMPUTE)
        diag_fail(module->diag, GCNC_ERROR_UNSUPPORTED,
                  "unsupported: calls that are kept, outside compute shaders and kernels");
}

/* A global variable that no callee names is as good as one of the entry point's own. */
static void localize_slots(struct ir_module *module)
{
    bool *named = ARENA_ZEROED(module->scratch, bool, module->slots.count);

    for (uint32_t index = 1; index < module->functions.count; index++)
        VEC_EACH(const struct ir_inst, inst, &module->functions.items[index].insts)
            if (inst->op == IR_SLOT)
                named[inst->imm] = true;
    for (uint32_t slot = 0; slot < module->slots.count; slot++)
        module->slots.items[slot].is_global &= named[slot];
}

void pass_inline(struct ir_module *module, const struct target *target)
{
    bool has_work = ir_may_have(ir_entry(module), IR_CALL) ||
                    ir_may_have(ir_entry(module), IR_PASSED_DESCRIPTOR);

    (void)target;
    if (module->form & IR_FORM_INLINED)
        return;
    struct inliner inliner = {.plan = plan_inlining(module)};
    if (inliner.plan.kept) {
        keep_functions(module, &inliner);
    } else {
        if (has_work)
            ir_rewrite_current(module, visit, &inliner);
        module->functions.count = 1;
    }
    localize_slots(module);
    module->form = (module->form & ~(uint32_t)(has_work ? IR_FORM_LCSSA : 0)) | IR_FORM_INLINED;
}
