/* pressure.c: a value counts from its definition to its last use in the order of the blocks, or to
 * the end of a loop that it is used in and comes from outside of. */
#include "passes/pressure.h"

/* Left for what selection adds, and for the scheduler to start loads early. */
enum { SPARE_SGPRS = 22, SPARE_VGPRS = 3, SPARE_VGPR_SHARE = 8 };

struct lifetimes {
    const struct ir_function *function;
    ir_ref *end;
    struct registers *change; /* by position */
};

static void note_use(const struct lifetimes *l, ir_ref value, uint32_t block, ir_ref at)
{
    enum { MAX_LOOPS = 8 };
    uint32_t home = ir_at(l->function, value)->block, loop = ir_block_at(l->function, block)->loop;

    for (unsigned i = 0; loop > home && i < MAX_LOOPS; i++) {
        at = ir_block_at(l->function, ir_block_at(l->function, loop)->loop_end - 1)->end - 1;
        loop = ir_block_at(l->function, loop - 1)->loop;
    }
    l->end[value] = max_u32(l->end[value], at);
}

/* A piece takes its part of the whole's registers, from the start. */
static bool is_piece(const struct ir_inst *inst)
{
    return inst->op == IR_EXTRACT && inst->type >= IR_I32;
}

/* Users read these straight from their operand's register. */
static bool is_view(const struct ir_function *function, const struct ir_inst *inst)
{
    return inst->op == IR_FNEG || inst->op == IR_FABS ||
           (inst->op == IR_EXTRACT && inst->type < IR_I32) ||
           (inst->op == IR_PACK && inst->type == IR_I32 &&
            ir_at(function, function->lists.items[inst->list.first])->op == IR_EXTRACT);
}

static void note_uses(const struct lifetimes *l, ir_ref ref)
{
    struct ir_inst *inst = ir_at(l->function, ref);
    struct ir_args args = ir_args(l->function, inst);

    if (is_piece(inst))
        return;
    for (uint32_t i = 0; i < args.count; i++) {
        if (inst->op != IR_PHI) {
            note_use(l, args.items[i], inst->block,
                     is_view(l->function, inst) ? max_u32(l->end[ref], ref) : ref);
            continue;
        }
        uint32_t pred = ir_block_at(l->function, inst->block)->preds.items[i];
        note_use(l, args.items[i], pred, ir_block_at(l->function, pred)->end - 1);
    }
}

static void add_lifetime(const struct lifetimes *l, ir_ref ref)
{
    const struct ir_inst *inst = ir_at(l->function, ref);
    ir_ref start = inst->op == IR_PHI ? ir_block_at(l->function, inst->block)->first : ref;
    enum register_kind kind = register_kind_of(inst);

    if (is_piece(inst))
        start = inst->arg[0];
    if (ir_is_literal(inst) || is_view(l->function, inst) || l->end[ref] <= start)
        return;
    l->change[start].of[kind] += register_count_of(inst);
    l->change[l->end[ref]].of[kind] -= register_count_of(inst);
}

static void raise_to(struct registers *peak, struct registers now)
{
    for (enum register_kind kind = 0; kind < REGISTER_KINDS; kind++)
        peak->of[kind] = peak->of[kind] > now.of[kind] ? peak->of[kind] : now.of[kind];
}

/* Item 0 is that of the whole function. */
static struct registers *find_peaks(const struct ir_module *module)
{
    const struct ir_function *function = ir_current(module);
    struct lifetimes l = {function, ARENA_ZEROED(module->scratch, ir_ref, function->insts.count),
                          ARENA_ZEROED(module->scratch, struct registers, function->insts.count)};
    struct registers *peaks =
        ARENA_ZEROED(module->scratch, struct registers, function->blocks.count);
    struct registers now = {{0}};
    ir_ref at = 0;

    for (ir_ref ref = function->insts.count; ref--;)
        note_uses(&l, ref);
    for (ir_ref ref = 0; ref < function->insts.count; ref++)
        add_lifetime(&l, ref);
    VEC_EACH(struct ir_block, block, &function->blocks) {
        for (; at < block->end; at++) {
            for (enum register_kind kind = 0; kind < REGISTER_KINDS; kind++)
                now.of[kind] += l.change[at].of[kind];
            raise_to(&peaks[block->loop], now);
        }
    }
    for (uint32_t index = function->blocks.count; --index;)
        if (ir_block_at(function, index)->loop_end)
            raise_to(&peaks[ir_block_at(function, index - 1)->loop], peaks[index]);
    return peaks;
}

struct registers *find_room_in_loops(const struct ir_module *module, const struct target *target)
{
    struct registers *room = find_peaks(module);
    uint32_t lanes = shader_workgroup_lanes(module->info);
    uint32_t vgprs =
        min_u32((uint32_t)room[0].of[VECTOR_REGISTERS] + 1, target->processor->addressable_vgprs);
    uint32_t waves = max_u32(target_occupancy(target, 1, vgprs, module->info->lds_bytes, lanes),
                             target_min_waves(target, lanes));
    int32_t vector = (int32_t)target_max_vgprs(target, waves);
    struct registers budget = {{(int32_t)target_max_sgprs(target, waves) - SPARE_SGPRS,
                                vector - SPARE_VGPRS - vector / SPARE_VGPR_SHARE}};

    for (uint32_t index = 0; index < ir_current(module)->blocks.count; index++)
        for (enum register_kind kind = 0; kind < REGISTER_KINDS; kind++)
            room[index].of[kind] = budget.of[kind] - room[index].of[kind];
    return room;
}
