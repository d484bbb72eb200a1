/* uniformity.c: find the values that are the same in all active lanes.
 *
 * Assumes:    IR_FORM_STRUCTURED, IR_FORM_INLINED and IR_FORM_LCSSA.
 * Guarantees: IR_FORM_DIVERGENCE. A block that does not reconverge is entered by the whole wave
 *             along one edge at a time, so its phis may be scalar.
 * Cost:       one sweep in place; a loop is swept again while that changes something, unless many
 *             levels of loops are inside it.
 *
 * The wave runs blocks in order. At a divergent branch it goes on with the lanes for the earlier
 * target, and the others wait at the later one, which therefore reconverges. So does any block that
 * an edge reaches by passing over waiting lanes: the wave must see to those first. Lanes that wait
 * beyond a loop stay there for all its iterations, and that is how time makes values divergent.
 */
#include "ir/graphics.h"
#include "passes/passes.h"
#include "support/heap.h"

/* A chain of phis passes divergence on by one link a sweep. Past this many, assume the worst. */
enum { MAX_SWEEPS = 8 };

/* Each level of a nest sweeps again all that is inside it. So of a loop with more levels than this,
 * assume the worst from the start: its phis diverge, and lanes wait wherever they leave it for. */
enum { MAX_LEVELS = 8 };

struct open_loop {
    uint32_t tall_end; /* of the innermost such loop, this one included; or UINT32_MAX */
    uint32_t sweeps;
    uint32_t furthest_before;
};

struct analysis {
    struct ir_module *module;
    const struct ir_function *function;
    struct heap waiting; /* the blocks where lanes may be waiting */
    uint32_t furthest;   /* of the blocks found to reconverge in this sweep of the innermost loop */
    VEC(struct open_loop) loops;
    const uint16_t *levels; /* by header: of loops inside it. NULL if there are too few blocks */
};

static const uint16_t *count_levels(struct arena *scratch, const struct ir_function *function)
{
    if (function->blocks.count <= 2 * MAX_LEVELS)
        return NULL;

    uint16_t *levels = ARENA_ZEROED(scratch, uint16_t, function->blocks.count);
    for (uint32_t index = function->blocks.count; --index;) {
        const struct ir_block *block = ir_block_at(function, index);
        if (block->loop_end && levels[block[-1].loop] <= levels[index])
            levels[block[-1].loop] = levels[index] + 1;
    }
    return levels;
}

static bool is_tall(const struct analysis *a, uint32_t header)
{
    return a->levels && a->levels[header] >= MAX_LEVELS;
}

static uint32_t end_of_tall_loop(const struct analysis *a)
{
    return a->loops.count ? VEC_LAST(&a->loops).tall_end : UINT32_MAX;
}

static inline bool any_operand_diverges(const struct ir_function *function, struct ir_inst *inst)
{
    const struct ir_inst *insts = function->insts.items;

    if (LIKELY(ir_has_plain_args(inst)))
        return insts[inst->arg[0]].divergent | insts[inst->arg[1]].divergent |
               insts[inst->arg[2]].divergent;

    struct ir_args args = ir_args(function, inst);
    bool divergent = false;
    for (uint32_t i = 0; i < args.count; i++)
        divergent |= ir_at(function, args.items[i])->divergent;
    return divergent;
}

static bool diverges(const struct analysis *a, struct ir_inst *inst)
{
    switch (inst->op) {
    case IR_STAGE_VALUE: return !ir_is_user_value(inst->imm);
    case IR_PARAM:
    case IR_RESULT:
    case IR_ATTRIBUTE:
    case IR_INTERPOLATE:
    case IR_FLAT:
    case IR_IS_LIVE:
    case IR_QUAD_IS_NEEDED:
    case IR_VGPR_INPUT:
    case IR_LANES_BELOW:
    case IR_SCAN:
    case IR_SCAN_BELOW:
    case IR_IMAGE_ATOMIC:
    case IR_ATOMIC: return true;
    case IR_BALLOT:
    case IR_READ_FIRST:
    case IR_TO_SCALAR: return false;
    case IR_BUILTIN: return inst->imm <= IR_LOCAL_ID_Z;
    case IR_REDUCE: return inst->imm < a->module->wave_size;
    case IR_SHUFFLE: return ir_at(a->function, inst->arg[1])->divergent;
    case IR_DESCRIPTOR:
        return (inst->flags & IR_NONUNIFORM) && any_operand_diverges(a->function, inst);
    case IR_LOAD: return ir_may_be_private(inst) || any_operand_diverges(a->function, inst);
    default: return any_operand_diverges(a->function, inst);
    }
}

static bool update_phis(const struct analysis *a, const struct ir_block *block, bool all_diverge)
{
    bool changed = false;

    VEC_EACH(ir_ref, ref, &block->phis) {
        struct ir_inst *phi = ir_at(a->function, *ref);
        if (!phi->divergent && (all_diverge || any_operand_diverges(a->function, phi)))
            changed = phi->divergent = true;
    }
    return changed;
}

static void wait_at(struct analysis *a, uint32_t index)
{
    struct ir_block *block = ir_block_at(a->function, index);

    if (!block->reconverges)
        a->furthest = max_u32(a->furthest, index);
    block->reconverges = true;
    heap_push(a->module->scratch, &a->waiting, index);
}

static void follow_edges(struct analysis *a, uint32_t index)
{
    const struct ir_block *block = ir_block_at(a->function, index);
    uint32_t next_waiting = heap_least_above(&a->waiting, index);

    if (block->succ_count == 2 && ir_terminator(a->function, index)->divergent)
        wait_at(a, max_u32(block->succ[0], block->succ[1]));
    for (uint32_t i = 0; i < block->succ_count; i++)
        if (block->succ[i] > next_waiting || block->succ[i] >= end_of_tall_loop(a))
            wait_at(a, block->succ[i]);
}

static void sweep_block(struct analysis *a, uint32_t index)
{
    const struct ir_block *block = ir_block_at(a->function, index);

    update_phis(a, block, block->reconverges);
    IR_EACH_INST(a->function, block, ref)
        ir_at(a->function, ref)->divergent = diverges(a, ir_at(a->function, ref));
    follow_edges(a, index);
}

static void enter_loop(struct analysis *a, uint32_t index)
{
    const struct ir_block *header = ir_block_at(a->function, index);
    struct open_loop loop = {end_of_tall_loop(a), 0, a->furthest};

    if (is_tall(a, index)) {
        loop.tall_end = header->loop_end;
        update_phis(a, header, true);
    }
    VEC_PUSH(a->module->scratch, &a->loops, loop);
    a->furthest = 0;
}

/* At the end of a loop: whether it is to be swept again. The lanes waiting beyond it stay put. */
static bool repeat_loop(struct analysis *a, const struct ir_block *header)
{
    struct open_loop *loop = &VEC_LAST(&a->loops);
    bool changed = update_phis(a, header, ++loop->sweeps > MAX_SWEEPS);

    changed |= a->furthest >= header->loop_end && !is_tall(a, header->loop);
    loop->furthest_before = max_u32(loop->furthest_before, a->furthest);
    a->furthest = changed ? 0 : VEC_POP(&a->loops).furthest_before;
    return changed;
}

void pass_uniformity(struct ir_module *module, const struct target *target)
{
    struct analysis a = {.module = module, .function = ir_current(module)};
    bool repeating = false;

    (void)target;
    if (module->form & IR_FORM_DIVERGENCE)
        return;
    a.levels = count_levels(module->scratch, a.function);
    for (uint32_t index = 0; index < a.function->blocks.count;) {
        const struct ir_block *block = ir_block_at(a.function, index);

        if (block->loop_end && !repeating)
            enter_loop(&a, index);
        sweep_block(&a, index++);
        const struct ir_block *header = ir_block_at(a.function, block->loop);
        repeating = header->loop_end == index && repeat_loop(&a, header);
        if (repeating)
            index = block->loop;
    }
    module->form |= IR_FORM_DIVERGENCE;
}
