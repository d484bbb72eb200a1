/* divergence_remarks.c: say why each divergent branch diverges.
 *
 * Assumes:    IR_FORM_DIVERGENCE and IR_FORM_ABI.
 * Guarantees: no change.
 * Cost:       two sweeps, and only where remarks are wanted.
 *
 * A divergent value has a cause: one that diverges though none of its operands does.
 */
#include "passes/passes.h"

struct cause {
    ir_ref root;
    bool through_memory; /* the root went into an address, and the value came from there */
};

/* Such a value diverges whatever its operands are. */
static bool is_own_cause(const struct ir_inst *inst)
{
    return inst->op == IR_ATOMIC || inst->op == IR_IMAGE_ATOMIC || inst->op == IR_SCAN ||
           inst->op == IR_SCAN_BELOW || inst->op == IR_INTERPOLATE || inst->op == IR_FETCH;
}

/* None, while all operands that diverge are yet to be traced. */
static struct cause trace(const struct ir_function *function, const struct cause *causes,
                          ir_ref ref)
{
    struct ir_inst *inst = ir_at(function, ref);
    struct ir_args args = ir_args(function, inst);
    struct cause cause = {ref, false};

    for (uint32_t i = 0; !is_own_cause(inst) && i < args.count; i++) {
        if (!ir_at(function, args.items[i])->divergent)
            continue;
        cause = causes[args.items[i]];
        cause.through_memory |= inst->op == IR_LOAD || inst->op == IR_IMAGE_READ;
        if (cause.root)
            break;
    }
    /* Lanes that come together by several ways differ even if a loop brings nothing new. */
    if (!cause.root && inst->op == IR_PHI && ir_block_at(function, inst->block)->reconverges)
        return (struct cause){ref, false};
    return cause;
}

static const char *describe(const struct ir_module *module, const struct ir_inst *root)
{
    switch (root->op) {
    case IR_VGPR_INPUT:
        return module->info->stage == STAGE_COMPUTE  ? "the invocation's id"
               : module->info->stage == STAGE_VERTEX ? "the index of the vertex or instance"
                                                     : "a built-in input of the pixel";
    case IR_FETCH: return "a vertex attribute";
    case IR_INTERPOLATE:
    case IR_FLAT: return "an input of the pixel";
    case IR_IS_LIVE:
    case IR_QUAD_IS_NEEDED: return "which lanes are helpers";
    case IR_LANES_BELOW: return "the lane's place in its subgroup";
    case IR_SCAN:
    case IR_SCAN_BELOW:
    case IR_REDUCE: return "a scan or a clustered reduction";
    case IR_ATOMIC:
    case IR_IMAGE_ATOMIC: return "the result of an atomic";
    case IR_LOAD: return "memory that may be private to a lane";
    case IR_PARAM:
    case IR_RESULT: return "what a call passes or returns, which may differ between lanes";
    case IR_PHI: return "a value that lanes bring from different paths or iterations";
    default: return "a value that is carried around a loop";
    }
}

static void explain_branch(struct ir_module *module, const struct ir_block *block,
                           const struct cause *causes)
{
    const struct ir_function *function = ir_current(module);
    const struct ir_inst *branch = ir_at(function, block->end - 1);
    struct cause cause = causes[branch->arg[0]];
    const struct ir_inst *root = ir_at(function, cause.root);
    struct text why = {.arena = module->arena};

    if (block->loop_hint == IR_LOOP_WATERFALL) {
        text_puts(&why, "waterfall loop: the descriptor differs between lanes, so the access is "
                        "repeated for each one in use; it depends on ");
    } else {
        text_puts(&why, "divergent branch: its condition depends on ");
    }
    if (cause.through_memory)
        text_puts(&why, "memory at an address that comes from ");
    text_puts(&why, describe(module, root));
    /* An input is read where the wave starts, and a phi is on no line. */
    if (root->origin && root->origin != branch->origin && root->op != IR_VGPR_INPUT &&
        root->op != IR_PHI) {
        text_puts(&why, ", at ");
        origin_describe(&why, &module->info->sources, root->origin);
    }
    ir_remark(module, REMARK_DIVERGENCE, branch->origin, &why);
}

void explain_divergence(struct ir_module *module)
{
    enum { SWEEPS = 2 }; /* the second sees what comes round a loop */
    const struct ir_function *function = ir_current(module);
    struct cause *causes = ARENA_ZEROED(module->scratch, struct cause, function->insts.count);

    for (unsigned sweep = 0; sweep < SWEEPS; sweep++)
        for (ir_ref ref = 1; ref < function->insts.count; ref++)
            if (ir_at(function, ref)->divergent && !causes[ref].root)
                causes[ref] = trace(function, causes, ref);
    VEC_EACH(const struct ir_block, block, &function->blocks)
        if (block->succ_count == 2 && ir_at(function, block->end - 1)->divergent)
            explain_branch(module, block, causes);
}
