/* helper_lanes.c: decide whether a fragment shader runs in whole quads, and keep helpers harmless.
 *
 * Assumes:    IR_FORM_STRUCTURED and IR_FORM_INLINED. Dead code asks for whole quads too.
 * Guarantees: the shader's traits say whether it needs whole quads, demotes, and writes memory.
 *             If it may have helper lanes, only live ones get to a write that others can see.
 * Cost:       nothing in other stages; else one walk, and a rewrite if there is such a write.
 *
 * A wave that needs whole quads anywhere has them from its start to its exports. Helpers cost no
 * time in the ALU, and no value can then be missing from a lane that a derivative reads.
 */
#include "ir/graphics.h"
#include "ir/image.h"
#include "ir/rewrite.h"
#include "passes/passes.h"

/* A shuffle may be a derivative or an operation on a quad. */
static bool needs_whole_quads(const struct ir_inst *inst)
{
    if (inst->op == IR_IMAGE_READ)
        return ir_action_needs_quads(ir_image_of(inst, NULL).action);
    return inst->op == IR_SHUFFLE || (inst->op == IR_STAGE_VALUE && ir_is_slope(inst->imm));
}

static bool is_visible_write(const struct ir_inst *inst)
{
    return ir_has_trait(inst, IR_TRAIT_EFFECT) && inst->space != IR_SPACE_PRIVATE &&
           ir_has_trait(inst, IR_TRAIT_MEMORY | IR_TRAIT_IMAGE);
}

static uint32_t traits_of(const struct ir_function *function)
{
    uint32_t traits = 0;

    VEC_EACH(const struct ir_inst, inst, &function->insts)
        traits |= (needs_whole_quads(inst) ? GRAPHICS_WHOLE_QUADS : 0) |
                  (inst->op == IR_DEMOTE ? GRAPHICS_DEMOTES : 0) |
                  (is_visible_write(inst) ? GRAPHICS_WRITES_MEMORY : 0);
    return traits;
}

/* ---- Guards ---- */

struct guard {
    VEC(struct ir_inst) waiting; /* stores that share the guard of a later one */
};

static bool store_follows(const struct ir_function *function, ir_ref ref)
{
    const struct ir_inst *next = ir_at(function, ref + 1);

    while (!ir_is_ordered(next) || ir_has_trait(next, IR_TRAIT_PURE))
        next++;
    return next->op == IR_STORE && is_visible_write(next);
}

/* What a helper gets from an atomic is undefined, but a loop may wait for it. So every lock is
 * free, and every compare-exchange succeeds. */
static ir_ref result_for_helpers(const struct ir_rewrite *r, const struct ir_inst *atomic)
{
    if (atomic->mode != IR_COMBINE_COMPARE_EXCHANGE)
        return ir_const(r->b, atomic->type, 0);
    ir_ref data = atomic->op == IR_ATOMIC
                      ? atomic->arg[2]
                      : ir_image_of(atomic, r->list.items).operands[IR_IMAGE_DATA];
    return ir_extract(r->b, atomic->type, data, 1);
}

static ir_ref visit(struct ir_rewrite *r, ir_ref old, struct ir_inst *inst)
{
    struct guard *guard = r->pass;
    struct ir_builder *b = r->b;

    if (!is_visible_write(inst))
        return ir_rewrite_keep(r, inst);
    if (inst->op == IR_STORE && store_follows(r->from, old)) {
        VEC_PUSH(b->module->scratch, &guard->waiting, *inst);
        return 0;
    }
    struct ir_target live = {ir_new_label(b), 0}, after = {ir_new_label(b), 0};
    ir_ref otherwise = inst->type == IR_VOID ? 0 : result_for_helpers(r, inst);
    ir_branch(b, ir_leaf(b, IR_IS_LIVE, IR_I1, 0), live, after);
    ir_begin_block(b, live.label);
    VEC_EACH(const struct ir_inst, store, &guard->waiting)
        ir_emit(b, store);
    guard->waiting.count = 0;
    ir_ref result = ir_rewrite_keep(r, inst);
    ir_jump(b, after);
    ir_begin_block(b, after.label);
    return otherwise ? ir_phi(b, (const ir_ref[]){otherwise, result}, 2) : 0;
}

void pass_helper_lanes(struct ir_module *module, const struct target *target)
{
    struct graphics_info *info = &module->info->graphics;

    (void)target;
    if (module->info->stage != STAGE_FRAGMENT)
        return;
    info->traits |= traits_of(ir_current(module));
    if (graphics_has_helpers(info) && (info->traits & GRAPHICS_WRITES_MEMORY))
        ir_rewrite_current(module, visit, &(struct guard){0});
}
