/* lcssa.c: make every value leave its loop through a phi.
 *
 * Assumes:    IR_FORM_STRUCTURED and IR_FORM_INLINED.
 * Guarantees: IR_FORM_LCSSA. Lanes that leave a loop in different iterations then meet at a phi,
 *             which is how uniformity sees that a value uniform inside is divergent outside.
 * Cost:       one walk, and a rewrite if some value is used out of sight of its block.
 *
 * Such a value becomes a variable of the builder, which puts the phis where they are needed.
 */
#include "ir/rewrite.h"
#include "passes/passes.h"

struct lcssa {
    const struct ir_function *function;
    uint32_t *variable; /* of each value that escapes, plus one */
    u32_vec escaping;
};

static void note_use(struct lcssa *l, struct arena *scratch, ir_ref value, uint32_t block)
{
    if (LIKELY(ir_encloses(l->function, ir_at(l->function, value)->block, block)) ||
        l->variable[value])
        return;
    VEC_PUSH(scratch, &l->escaping, value);
    l->variable[value] = l->escaping.count;
}

static void find_escaping_values(struct lcssa *l, struct arena *scratch)
{
    VEC_EACH(struct ir_inst, inst, &l->function->insts) {
        if (inst->block == 0)
            continue;
        struct ir_args args = ir_args(l->function, inst);
        const uint32_t *preds = ir_block_at(l->function, inst->block)->preds.items;
        for (uint32_t i = 0; i < args.count; i++)
            note_use(l, scratch, args.items[i], inst->op == IR_PHI ? preds[i] : inst->block);
    }
}

static ir_ref read_operand(struct ir_rewrite *r, ir_ref old)
{
    const struct lcssa *l = r->pass;

    if (l->variable[old])
        return ir_read_variable(r->b, l->variable[old] - 1);
    return r->map[old] ? r->map[old] : ir_rewrite_literal(r, old);
}

static void write_definition(struct ir_rewrite *r, ir_ref old)
{
    const struct lcssa *l = r->pass;

    if (l->variable[old])
        ir_write_variable(r->b, l->variable[old] - 1, r->map[old]);
}

void pass_lcssa(struct ir_module *module, const struct target *target)
{
    struct ir_function *function = ir_current(module);
    struct lcssa l = {
        function, ARENA_ZEROED(module->scratch, uint32_t, function->insts.count), {0}};
    struct ir_builder b;
    struct ir_rewrite r;

    (void)target;
    module->form |= IR_FORM_LCSSA;
    find_escaping_values(&l, module->scratch);
    if (!l.escaping.count)
        return;

    ir_rewrite_start(&r, &b, module, function);
    r.pass = &l;
    r.operand = read_operand;
    r.defined = write_definition;
    VEC_EACH(ir_ref, value, &l.escaping)
        ir_new_variable(&b, ir_at(function, *value)->type);
    ir_rewrite_blocks(&r, 0, function->blocks.count);
    ir_rewrite_finish(&r, function);
}
