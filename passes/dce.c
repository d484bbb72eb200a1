/* dce.c: delete what no effect depends on.
 *
 * Assumes:    nothing.
 * Guarantees: every instruction and phi that is left has an effect or feeds one. Cycles of phis
 *             go too. Control flow is as it was.
 * Cost:       one walk backwards, in place.
 */
#include "passes/passes.h"

struct marker {
    struct arena *scratch;
    const struct ir_function *function;
    bool *live;
    ir_ref reached; /* the walk has been at this instruction and all after it */
    u32_vec missed; /* values found live after the walk passed them, which only phis cause */
};

static void mark_operands(struct marker *m, ir_ref ref)
{
    struct ir_args args = ir_args(m->function, ir_at(m->function, ref));

    for (uint32_t i = 0; i < args.count; i++) {
        ir_ref arg = args.items[i];
        if (UNLIKELY(arg >= m->reached) && !m->live[arg])
            VEC_PUSH(m->scratch, &m->missed, arg);
        m->live[arg] = true;
    }
}

static bool is_after_its_operands(const struct ir_inst *inst, ir_ref ref)
{
    return max_u32(max_u32(inst->arg[0], inst->arg[1]), inst->arg[2]) < ref;
}

static void sweep(struct ir_function *function, const bool *live)
{
    uint64_t present[COUNT_OF(function->ops_present)] = {0};

    for (ir_ref ref = 1, count = function->insts.count; ref < count; ref++) {
        struct ir_inst *inst = ir_at(function, ref);
        if (!live[ref] && !ir_is_literal(inst))
            inst->op = IR_NOP;
        present[inst->op / 64] |= UINT64_C(1) << inst->op % 64;
    }
    memcpy(function->ops_present, present, sizeof present);
    VEC_EACH(struct ir_block, block, &function->blocks)
        ir_drop_deleted_phis(function, block);
}

static void eliminate(struct arena *scratch, struct ir_function *function)
{
    bool *live = ARENA_ZEROED(scratch, bool, function->insts.count);
    struct marker m = {scratch, function, live, 0, {0}};

    for (ir_ref ref = function->insts.count - 1; ref > 0; ref--) {
        const struct ir_inst *inst = ir_at(function, ref);
        if (!live[ref] && !ir_has_effect(inst))
            continue;
        live[ref] = true;
        if (LIKELY(ir_has_plain_args(inst)) && is_after_its_operands(inst, ref)) {
            live[inst->arg[0]] = live[inst->arg[1]] = live[inst->arg[2]] = true;
            continue;
        }
        m.reached = ref;
        mark_operands(&m, ref);
        while (m.missed.count)
            mark_operands(&m, VEC_POP(&m.missed));
    }
    sweep(function, live);
    function->is_swept = true;
}

void pass_dce(struct ir_module *module, const struct target *target)
{
    (void)target;
    VEC_EACH(struct ir_function, function, &module->functions)
        if (!function->is_swept)
            eliminate(module->scratch, function);
}
