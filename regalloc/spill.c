/* spill.c: keep some values in memory, where more are live than there are registers.
 *
 * Assumes:    MIR_FORM_EXEC.
 * Guarantees: at no point are more values live than a workgroup can launch with. Still SSA.
 * Cost:       nothing if that holds already; else two walks for each bank that is over.
 *
 * A spilled value is stored once, where it is defined, and is in a register only for stretches
 * within a block. A constant is made again instead. The first walk chooses the values: whenever too
 * many are resident, the one whose next use is furthest off goes (Belady's rule). The second walk
 * writes the code, and needs to evict only among the chosen. What liveness has crowded out of its
 * lists is chosen from the start.
 */
#include "machine/liveness.h"
#include "machine/verify.h"
#include "regalloc/passes.h"
#include "regalloc/spill_slots.h"
#include "support/heap.h"

#define NEVER UINT32_MAX

/* A rank has a value in its low bits, below how much it deserves to stay. */
enum { RANK_VALUE_BITS = 30 };

/* A cap from the command line leaves at least what the widest instructions need. */
enum { FEWEST_SGPRS = 24, FEWEST_VGPRS = 8 };

struct value_state {
    bool spilled;
    bool two_slots; /* a phi that its own block's phis read: edges write the slot after its own */
    uint32_t slot;  /* an index into the spiller's slots */
    mir_value name; /* while it is resident, what it is called; else 0 */
    uint32_t place; /* while it is resident, its index in `resident` */
    uint32_t next_use; /* in the current block, or NEVER */
    uint32_t weight;   /* how often it is used, loops considered */
    const struct mir_operand *constant;
};

struct spiller {
    struct mir_program *program;
    const struct mir_liveness *live;
    enum mir_bank bank;
    uint32_t limit;
    bool writing;
    struct value_state *values;
    uint32_t value_count, slot_count;

    u32_vec resident;
    uint32_t resident_dwords;
    struct heap ranks; /* of all that may be evicted, and some stale ones; only if `ranked` */
    bool ranked;       /* from a block's first eviction on */
    uint32_t position; /* of the instruction at hand; what it reads cannot be evicted */
    mir_inst_vec code;
    enum mir_flag flags; /* for new instructions */
};

static bool is_ours(const struct spiller *s, const struct mir_operand *operand)
{
    return operand->kind == MIR_VALUE && operand->value < s->value_count &&
           mir_class_of(s->program, operand->value).bank == s->bank;
}

static bool is_spilled(const struct spiller *s, const struct mir_operand *operand)
{
    return is_ours(s, operand) && s->values[operand->value].spilled;
}

static unsigned dwords_of(const struct spiller *s, mir_value value)
{
    return mir_class_of(s->program, value).dwords;
}

/* ---- Residence ---- */

/* Values that the block does not use again go first, the rarely used before the others. */
static uint64_t rank_of(const struct spiller *s, mir_value value)
{
    const struct value_state *state = &s->values[value];
    uint64_t distance =
        state->next_use == NEVER ? 2 * (uint64_t)NEVER - state->weight : state->next_use;

    return ~(state->spilled || state->constant ? 2 * distance : distance) << RANK_VALUE_BITS |
           value;
}

/* For a resident value that is new, or has a new next use. */
static inline void rank(struct spiller *s, mir_value value)
{
    if (s->ranked && (s->values[value].spilled || !s->writing))
        heap_push(s->program->scratch, &s->ranks, rank_of(s, value));
}

static inline void admit(struct spiller *s, mir_value value, mir_value name)
{
    if (!s->values[value].name) {
        s->values[value].place = s->resident.count;
        VEC_PUSH(s->program->scratch, &s->resident, value);
        s->resident_dwords += dwords_of(s, value);
    }
    s->values[value].name = name;
    rank(s, value);
}

static void release(struct spiller *s, mir_value value)
{
    if (!s->values[value].name)
        return;
    mir_value moved = VEC_POP(&s->resident);
    s->values[moved].place = s->values[value].place;
    s->resident.items[s->values[moved].place] = moved;
    s->resident_dwords -= dwords_of(s, value);
    s->values[value].name = 0;
}

static void start_ranking(struct spiller *s)
{
    s->ranked = true;
    s->ranks.count = 0;
    VEC_EACH(mir_value, value, &s->resident)
        rank(s, *value);
}

/* It falls short only where the instruction alone is over a debugging cap. What the instruction
 * reads is passed over, and ranked again afterwards. */
static void make_room(struct spiller *s, uint32_t dwords)
{
    if (s->resident_dwords + dwords > s->limit && !s->ranked)
        start_ranking(s);
    while (s->resident_dwords + dwords > s->limit && s->ranks.count) {
        uint64_t least = heap_pop(&s->ranks);
        mir_value value = (mir_value)(least & low_mask(RANK_VALUE_BITS));
        struct value_state *state = &s->values[value];
        if (state->name && state->next_use != s->position && least == rank_of(s, value)) {
            state->spilled = true;
            release(s, value);
        }
    }
}

/* ---- Code ---- */

static void add_inst(struct spiller *s, struct mir_inst inst, uint32_t slot)
{
    inst.flags = (uint8_t)s->flags;
    inst.mods.offset = (int32_t)slot;
    VEC_PUSH(s->program->arena, &s->code, inst);
}

static void store(struct spiller *s, mir_value name, uint32_t slot)
{
    struct mir_operand value = mir_operand_of(s->program, name);

    add_inst(s, MIR_INST(s->program, P_SPILL, 0, value, mir_constant(slot, 1)), slot);
}

static struct mir_operand new_name(struct spiller *s, mir_value like)
{
    return mir_operand_of(s->program, mir_new_value(s->program, mir_class_of(s->program, like)));
}

static mir_value load(struct spiller *s, mir_value value, uint32_t slot)
{
    add_inst(s, MIR_INST(s->program, P_RELOAD, 1, new_name(s, value), mir_constant(slot, 1)), slot);
    return VEC_LAST(&s->code).operands->value;
}

static mir_value copy_of(struct spiller *s, mir_value like, struct mir_operand source)
{
    add_inst(s, MIR_INST(s->program, P_COPY, 1, new_name(s, like), source), 0);
    return VEC_LAST(&s->code).operands->value;
}

static mir_value reloaded(struct spiller *s, mir_value value)
{
    const struct value_state *state = &s->values[value];

    if (state->name)
        return state->name;
    return state->constant ? copy_of(s, value, *state->constant) : load(s, value, state->slot);
}

/* ---- Instructions ---- */

/* For each operand of a block, the next instruction that uses its value. */
static uint32_t *find_next_uses(struct spiller *s, const mir_inst_vec *insts)
{
    uint32_t count = 0;

    VEC_EACH(struct mir_inst, inst, insts)
        count += inst->op == P_PHI ? 0 : mir_operand_count(inst);
    uint32_t *next_uses = ARENA_NEW(s->program->scratch, uint32_t, count);

    for (uint32_t index = insts->count; index-- && insts->items[index].op != P_PHI;) {
        const struct mir_inst *inst = &insts->items[index];
        count -= mir_operand_count(inst);
        for (uint32_t i = 0; i < mir_operand_count(inst); i++)
            if (is_ours(s, &inst->operands[i]))
                next_uses[count + i] = s->values[inst->operands[i].value].next_use;
        for (uint32_t i = 0; i < mir_operand_count(inst); i++)
            if (is_ours(s, &inst->operands[i]))
                s->values[inst->operands[i].value].next_use = i < inst->def_count ? NEVER : index;
    }
    return next_uses;
}

static bool is_done_with(const struct spiller *s, const struct mir_operand *operand,
                         uint32_t next_use)
{
    return operand->last || (next_use == NEVER && s->values[operand->value].spilled);
}

static void bring_in_uses(struct spiller *s, const struct mir_inst *inst)
{
    for (const struct mir_operand *use = mir_uses(inst); use < mir_uses(inst) + inst->use_count;
         use++) {
        if (!is_ours(s, use) || s->values[use->value].name)
            continue;
        make_room(s, dwords_of(s, use->value));
        admit(s, use->value, s->writing ? reloaded(s, use->value) : use->value);
    }
}

static void make_room_for_results(struct spiller *s, const struct mir_inst *inst,
                                  const uint32_t *next_uses)
{
    bool clobbers_early = mir_clobbers_early(s->program, inst);
    uint32_t defined = 0;

    for (const struct mir_operand *def = mir_defs(inst); def < mir_uses(inst); def++)
        defined += is_ours(s, def) ? def->dwords : 0;
    /* While its operands still count as needed now: evicting one would free nothing. */
    if (clobbers_early)
        make_room(s, defined);
    for (uint32_t i = inst->def_count; i < mir_operand_count(inst); i++) {
        const struct mir_operand *use = &inst->operands[i];
        if (!is_ours(s, use))
            continue;
        s->values[use->value].next_use = next_uses[i];
        if (!s->values[use->value].name)
            continue;
        if (is_done_with(s, use, next_uses[i]))
            release(s, use->value);
        else
            rank(s, use->value);
    }
    if (!clobbers_early)
        make_room(s, defined);
}

static bool has_spilled(const struct spiller *s, const struct mir_inst *inst)
{
    for (uint32_t i = 0; i < mir_operand_count(inst); i++)
        if (is_spilled(s, &inst->operands[i]))
            return true;
    return false;
}

static void visit_inst(struct spiller *s, const struct mir_inst *inst, const uint32_t *next_uses)
{
    struct mir_inst renamed = *inst;

    bring_in_uses(s, inst);
    if (s->writing && has_spilled(s, inst)) {
        renamed.operands = arena_copy(s->program->arena, inst->operands,
                                      mir_operand_count(inst) * sizeof *inst->operands);
        /* An accumulator goes on under the name that it was reloaded as. */
        for (struct mir_operand *operand = renamed.operands;
             operand < mir_uses(&renamed) + inst->use_count; operand++)
            if (is_ours(s, operand) && s->values[operand->value].name)
                operand->value = s->values[operand->value].name;
    }
    if (s->writing)
        VEC_PUSH(s->program->arena, &s->code, renamed);
    make_room_for_results(s, inst, next_uses);
    for (uint32_t i = 0; i < inst->def_count; i++) {
        const struct mir_operand *def = &mir_defs(inst)[i];
        if (!is_ours(s, def))
            continue;
        struct value_state *state = &s->values[def->value];
        state->next_use = next_uses[i];
        if (s->writing && state->spilled && !state->constant &&
            (!def->last || s->live->crowded_out[def->value]))
            store(s, mir_defs(&renamed)[i].value, state->slot);
        if (!is_done_with(s, def, next_uses[i]))
            admit(s, def->value, mir_defs(&renamed)[i].value);
    }
}

/* ---- Phis. One that is spilled is in memory only: its edges store to its slot. ---- */

#define EACH_PHI(block, phi)                          \
    for (struct mir_inst *phi = (block)->insts.items; \
         phi && phi < (block)->insts.items + (block)->insts.count && phi->op == P_PHI; phi++)

/* What moving a phi from memory to memory takes. */
static uint32_t widest_phi(const struct spiller *s, const struct mir_block *block)
{
    uint32_t widest = 0;

    EACH_PHI(block, phi)
        if (is_ours(s, mir_defs(phi)))
            widest = max_u32(widest, mir_defs(phi)->dwords);
    return widest;
}

static void feed_phis(struct spiller *s, uint32_t index)
{
    const struct mir_edges *edges = &mir_block_at(s->program, index)->lane;

    if (edges->succ_count != 1)
        return;
    const struct mir_block *succ = mir_block_at(s->program, edges->succ[0]);
    uint32_t pred = sorted_lower_bound(&succ->lane.preds, index);
    s->position = NEVER - 1;
    make_room(s, widest_phi(s, succ));

    for (int spilled = 1; s->writing && spilled >= 0; spilled--) {
        EACH_PHI(succ, phi) {
            struct mir_operand *use = &mir_uses(phi)[pred];
            if (!is_ours(s, mir_defs(phi)) || s->values[mir_defs(phi)->value].spilled != spilled)
                continue;
            const struct value_state *state = &s->values[mir_defs(phi)->value];
            if (spilled)
                store(s,
                      use->kind == MIR_VALUE ? reloaded(s, use->value)
                                             : copy_of(s, mir_defs(phi)->value, *use),
                      state->slot + state->two_slots);
            else if (use->kind == MIR_VALUE)
                use->value = reloaded(s, use->value);
        }
    }
}

static void enter_block(struct spiller *s, uint32_t index)
{
    const struct mir_block *block = mir_block_at(s->program, index);

    s->position = NEVER - 1;
    VEC_EACH(mir_value, value, &s->live->blocks[index].live_in[s->bank])
        if (!s->values[*value].spilled)
            admit(s, *value, *value);
    EACH_PHI(block, phi) {
        bool ours = is_ours(s, mir_defs(phi));
        if (ours && !s->values[mir_defs(phi)->value].spilled) {
            admit(s, mir_defs(phi)->value, mir_defs(phi)->value);
            make_room(s, 0);
        }
        if (s->writing && (!ours || !s->values[mir_defs(phi)->value].spilled))
            VEC_PUSH(s->program->arena, &s->code, *phi);
    }
    make_room(s, widest_phi(s, block));
    EACH_PHI(block, phi) {
        mir_value value = mir_defs(phi)->value;
        if (!is_ours(s, mir_defs(phi)))
            continue;
        if (s->writing && s->values[value].spilled && s->values[value].two_slots)
            store(s, load(s, value, s->values[value].slot + 1), s->values[value].slot);
        if (mir_defs(phi)->last)
            release(s, value);
    }
}

static void visit_block(struct spiller *s, uint32_t index)
{
    const mir_inst_vec *insts = &mir_block_at(s->program, index)->insts;
    const uint32_t *next_uses = find_next_uses(s, insts);

    s->code = (mir_inst_vec){0};
    if (s->writing)
        VEC_RESERVE(s->program->arena, &s->code, insts->count + 4);
    s->flags = 0;
    s->ranked = false;
    enter_block(s, index);
    for (uint32_t at = 0; at < insts->count; at++) {
        const struct mir_inst *inst = &insts->items[at];
        if (inst->op == P_PHI)
            continue;
        if ((inst->flags & MIR_TAIL) && !s->flags) {
            feed_phis(s, index);
            s->flags = MIR_TAIL;
        }
        s->position = at;
        visit_inst(s, inst, next_uses);
        next_uses += mir_operand_count(inst);
    }
    if (!s->flags)
        feed_phis(s, index);
    VEC_EACH(mir_value, value, &s->resident)
        s->values[*value].name = 0;
    s->resident.count = s->resident_dwords = 0;
}

/* ---- The whole program ---- */

/* With room for any phi on top, the first walk has nothing to choose. */
static bool surely_fits(const struct spiller *s, uint32_t index)
{
    return s->live->blocks[index].peak.of[s->bank] + ISA_MAX_TUPLE_DWORDS <= s->limit;
}

/* Whether the second walk has anything to write in a block, its edge to phis included. */
static bool touches_spilled(const struct spiller *s, uint32_t index)
{
    const struct mir_block *block = mir_block_at(s->program, index);

    VEC_EACH(struct mir_inst, inst, &block->insts)
        if (has_spilled(s, inst))
            return true;
    if (block->lane.succ_count != 1)
        return false;

    const struct mir_block *succ = mir_block_at(s->program, block->lane.succ[0]);
    uint32_t pred = sorted_lower_bound(&succ->lane.preds, index);
    EACH_PHI(succ, phi)
        if (is_spilled(s, mir_defs(phi)) || is_spilled(s, &mir_uses(phi)[pred]))
            return true;
    return false;
}

static void survey_inst(struct spiller *s, const struct mir_block *block,
                        const struct mir_inst *inst)
{
    enum { LOOP_WEIGHT_LOG2 = 3, DEEPEST = 6, HEAVIEST = 1 << 30 };

    for (uint32_t i = 0; i < mir_operand_count(inst); i++) {
        if (!is_ours(s, &inst->operands[i]))
            continue;
        uint32_t *weight = &s->values[inst->operands[i].value].weight;
        *weight = min_u32(*weight + (1U << LOOP_WEIGHT_LOG2 * min_u32(block->loop_depth, DEEPEST)),
                          HEAVIEST);
    }
    if (inst->op == P_COPY && inst->def_count == 1 && is_ours(s, mir_defs(inst)) &&
        mir_uses(inst)->kind == MIR_CONSTANT &&
        !mir_class_of(s->program, mir_defs(inst)->value).accumulates)
        s->values[mir_defs(inst)->value].constant = mir_uses(inst);
}

static void survey(struct spiller *s)
{
    uint32_t *phi_block = ARENA_ZEROED(s->program->scratch, uint32_t, s->value_count);

    for (mir_value value = 0; value < s->value_count; value++)
        s->values[value] =
            (struct value_state){.spilled = s->live->crowded_out[value], .next_use = NEVER};
    for (uint32_t index = 0; index < s->program->blocks.count; index++) {
        const struct mir_block *block = mir_block_at(s->program, index);
        VEC_EACH(struct mir_inst, inst, &block->insts)
            survey_inst(s, block, inst);
        EACH_PHI(block, phi)
            phi_block[mir_defs(phi)->value] = index;
        EACH_PHI(block, phi)
            for (const struct mir_operand *use = mir_uses(phi);
                 use < mir_uses(phi) + phi->use_count; use++)
                if (is_ours(s, use) && phi_block[use->value] == index)
                    s->values[use->value].two_slots = true;
    }
}

/* Returns the dwords of memory that the bank needs. */
static uint32_t spill_bank(struct mir_program *program, uint32_t value_count, enum mir_bank bank,
                           uint32_t limit)
{
    struct spiller s = {.program = program,
                        .live = mir_liveness_of(program),
                        .bank = bank,
                        .limit = limit,
                        .value_count = value_count};
    mir_inst_vec *written = ARENA_NEW(program->scratch, mir_inst_vec, program->blocks.count);

    MIR_ASSUME(program,
               !(bank == MIR_SGPR ? program->info->spilled_sgprs : program->info->spilled_vgprs),
               "it was spilled already, for more registers than there are now");
    s.values = ARENA_NEW(program->scratch, struct value_state, s.value_count);
    survey(&s);
    for (uint32_t index = 0; index < program->blocks.count; index++)
        if (!surely_fits(&s, index))
            visit_block(&s, index);
    for (mir_value value = 0; value < s.value_count; value++) {
        s.values[value].slot = s.slot_count;
        s.slot_count += s.values[value].spilled ? 1 + s.values[value].two_slots : 0;
    }
    s.writing = true;
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        s.code = mir_block_at(program, index)->insts;
        if (touches_spilled(&s, index))
            visit_block(&s, index);
        written[index] = s.code;
    }
    for (uint32_t index = 0; index < program->blocks.count; index++)
        mir_block_at(program, index)->insts = written[index];
    return assign_spill_slots(program, bank, s.slot_count);
}

/* SGPRs first, since they are spilled into VGPRs. That leaves the liveness of VGPRs as it was. */
void pass_spill(struct mir_program *program)
{
    struct pressure peak = mir_peak_pressure(program);
    uint32_t value_count = program->values.count;
    uint32_t sgprs = max_u32(mir_register_limit(program).of[MIR_SGPR], FEWEST_SGPRS);

    if (peak.of[MIR_SGPR] > sgprs)
        program->info->spilled_sgprs = spill_bank(program, value_count, MIR_SGPR, sgprs & ~3U);

    uint32_t vgprs = mir_register_limit(program).of[MIR_VGPR];
    if (vgprs < FEWEST_VGPRS && !program->register_cap[MIR_VGPR])
        diag_fail(program->diag, GCNC_ERROR_LIMIT, "%u spilled SGPRs leave no VGPRs",
                  program->info->spilled_sgprs);
    vgprs = max_u32(vgprs, FEWEST_VGPRS);
    if (peak.of[MIR_VGPR] > vgprs)
        program->info->spilled_vgprs = spill_bank(program, value_count, MIR_VGPR, vgprs);
    if (peak.of[MIR_SGPR] > sgprs || peak.of[MIR_VGPR] > vgprs)
        program->liveness = NULL;
}
