#include "machine/liveness.h"
#include "support/graph.h"

/* The most values in a block's list: well over the registers of any processor. */
static const uint32_t longest_list[MIR_BANK_COUNT] = {[MIR_SGPR] = 128, [MIR_VGPR] = 320};

/* ---- Live-in lists: from each use, back along the edges to the definition ---- */

struct finder {
    struct mir_program *program;
    struct mir_liveness *live;
    uint32_t *home;                 /* the block that first defines each value */
    VEC(struct graph_edge) uses;    /* from a value to a block that it is live into */
    struct graph_adjacency uses_of; /* the same, by value */
    u32_vec stack;
};

static void note_use(struct finder *f, const struct mir_operand *use, uint32_t block)
{
    if (use->kind != MIR_VALUE || f->home[use->value] == block)
        return;
    if (f->live->stamps[use->value] != block + 1)
        VEC_PUSH(f->program->scratch, &f->uses, (struct graph_edge){use->value, block});
    f->live->stamps[use->value] = block + 1;
    f->live->crosses_blocks[use->value] = true;
}

static void note_phi_uses(struct finder *f, const struct mir_block *block)
{
    VEC_EACH(struct mir_inst, phi, &block->insts) {
        if (phi->op != P_PHI)
            break;
        for (uint32_t i = 0; i < phi->use_count; i++) {
            note_use(f, &mir_uses(phi)[i], block->lane.preds.items[i]);
            f->live->crosses_blocks[mir_uses(phi)[i].value] = true;
        }
    }
}

static void find_uses(struct finder *f)
{
    for (uint32_t index = 0; index < f->program->blocks.count; index++) {
        VEC_EACH(struct mir_inst, inst, &mir_block_at(f->program, index)->insts) {
            const struct mir_operand *uses = mir_uses(inst),
                                     *end = inst->op == P_PHI ? uses : uses + inst->use_count;
            for (const struct mir_operand *use = uses; index && use < end; use++)
                note_use(f, use, index);
            for (const struct mir_operand *def = mir_defs(inst); def < uses; def++)
                if (def->kind == MIR_VALUE)
                    f->home[def->value] = min_u32(f->home[def->value], index);
        }
    }
    VEC_EACH(struct mir_block, block, &f->program->blocks)
        note_phi_uses(f, block);
}

/* Returns false if it meets a list that is full. */
static bool spread(struct finder *f, mir_value value, uint32_t index, uint32_t longest)
{
    enum mir_bank bank = mir_class_of(f->program, value).bank;
    uint32_t home = f->home[value];

    for (f->stack.count = 0;;) {
        u32_vec *live_in = &f->live->blocks[index].live_in[bank];
        const u32_vec *preds = &mir_edges_of(mir_block_at(f->program, index), bank)->preds;

        if (index != home && !(live_in->count && VEC_LAST(live_in) == value)) {
            if (UNLIKELY(live_in->count == longest))
                return false;
            if (UNLIKELY(live_in->count == live_in->capacity))
                VEC_RESERVE(f->program->arena, live_in, max_u32(live_in->count, 16));
            live_in->items[live_in->count++] = value;
            for (uint32_t i = 1; i < preds->count; i++)
                VEC_PUSH(f->program->scratch, &f->stack, preds->items[i]);
            if (preds->count) {
                index = preds->items[0];
                continue;
            }
        }
        if (!f->stack.count)
            return true;
        index = VEC_POP(&f->stack);
    }
}

static bool spread_from_uses(struct finder *f, mir_value value, uint32_t longest)
{
    for (uint32_t i = f->uses_of.start[value]; i < f->uses_of.start[value + 1]; i++)
        if (!spread(f, value, f->uses_of.nodes[i], longest))
            return false;
    return true;
}

static void reverse(u32_vec *list)
{
    for (uint32_t low = 0, high = list->count; low + 1 < high--; low++) {
        uint32_t item = list->items[low];
        list->items[low] = list->items[high];
        list->items[high] = item;
    }
}

/* Much will be spilled anyway, so where blocks are small, few values are carried through them. */
static void make_short_lists(struct finder *f, enum mir_bank bank)
{
    enum { ENTRIES_PER_INST = 2, SHORTEST = 16 };
    uint64_t entries = 0;

    for (uint32_t index = 0; index < f->program->blocks.count; index++) {
        entries += (uint64_t)ENTRIES_PER_INST * mir_block_at(f->program, index)->insts.count;
        f->live->blocks[index].live_in[bank].count = 0;
    }
    uint32_t longest = min_u32(max_u32((uint32_t)(entries / f->program->blocks.count), SHORTEST),
                               longest_list[bank]);
    for (mir_value value = f->program->values.count; value-- > 1;)
        if (mir_class_of(f->program, value).bank == bank)
            f->live->crowded_out[value] = !spread_from_uses(f, value, longest);
}

/* The latest values take their places first: an overflow then shows before the long-lived ones are
 * spread, and those are the ones to be crowded out. */
static void find_live_in(struct mir_program *program, struct mir_liveness *live)
{
    uint32_t count = program->values.count;
    struct finder f = {program, live, .home = ARENA_NEW(program->scratch, uint32_t, count)};

    memset(f.home, 0xff, count * sizeof *f.home);
    find_uses(&f);
    f.uses_of = graph_group(program->scratch, count, f.uses.items, f.uses.count, false);
    for (mir_value value = count; value-- > 1;) {
        if (!live->crosses_blocks[value])
            continue;
        enum mir_bank bank = mir_class_of(program, value).bank;
        if (!live->overflows[bank] && !spread_from_uses(&f, value, longest_list[bank]))
            live->overflows[bank] = true;
    }
    for (enum mir_bank bank = 0; bank < MIR_BANK_COUNT; bank++) {
        if (live->overflows[bank])
            make_short_lists(&f, bank);
        for (uint32_t index = 0; index < program->blocks.count; index++)
            reverse(&live->blocks[index].live_in[bank]);
    }
    live->stamp = program->blocks.count;
}

/* ---- Within a block, backwards ---- */

/* A pressure as one number, with a bank in each half, so that it stays in one register. */
typedef uint64_t both_banks;

struct walk {
    const struct mir_class *classes;
    uint32_t *stamps;
    uint32_t stamp;
    both_banks now;
};

static inline both_banks weight_of(const struct walk *w, mir_value value)
{
    return (both_banks)w->classes[value].dwords << 32 * w->classes[value].bank;
}

static inline struct pressure unpack(both_banks both)
{
    return (struct pressure){{(uint32_t)both, (uint32_t)(both >> 32)}};
}

static inline void make_live(struct walk *w, mir_value value)
{
    w->now += w->stamps[value] != w->stamp ? weight_of(w, value) : 0;
    w->stamps[value] = w->stamp;
}

static inline void start_at_end(struct walk *w, const struct mir_program *program, uint32_t index)
{
    const struct mir_block *block = mir_block_at(program, index);

    for (enum mir_bank bank = 0; bank < MIR_BANK_COUNT; bank++) {
        const struct mir_edges *edges = mir_edges_of(block, bank);
        for (uint32_t i = 0; i < edges->succ_count; i++)
            VEC_EACH(mir_value, value, &program->liveness->blocks[edges->succ[i]].live_in[bank])
                make_live(w, *value);
    }
    if (block->lane.succ_count != 1)
        return;
    const struct mir_block *succ = mir_block_at(program, block->lane.succ[0]);
    uint32_t pred = sorted_lower_bound(&succ->lane.preds, index);
    VEC_EACH(struct mir_inst, phi, &succ->insts) {
        if (phi->op != P_PHI)
            break;
        if (mir_uses(phi)[pred].kind == MIR_VALUE)
            make_live(w, mir_uses(phi)[pred].value);
    }
}

/* Returns the registers that are taken while the instruction runs. */
static inline struct pressure step_back(struct walk *w, const struct mir_inst *inst,
                                        bool clobbers_early)
{
    struct mir_operand *uses = mir_uses(inst),
                       *end = inst->op == P_PHI ? uses : uses + inst->use_count;
    both_banks defined = 0;

    for (struct mir_operand *def = mir_defs(inst); def < uses; def++) {
        if (def->kind != MIR_VALUE)
            continue;
        bool dead = w->stamps[def->value] != w->stamp;
        def->last = dead;
        defined += weight_of(w, def->value);
        w->now -= dead ? 0 : weight_of(w, def->value);
        w->stamps[def->value] = 0;
    }
    both_banks through = w->now;
    for (struct mir_operand *use = uses; use < end; use++)
        if (use->kind == MIR_VALUE)
            use->last = w->stamps[use->value] != w->stamp;
    for (struct mir_operand *use = uses; use < end; use++)
        if (use->last)
            make_live(w, use->value);
    return mir_higher_pressure(unpack(w->now),
                               unpack((clobbers_early ? w->now : through) + defined));
}

void mir_measure_block(struct mir_program *program, uint32_t index)
{
    struct mir_liveness *live = program->liveness;
    struct walk w = {program->values.items, live->stamps, ++live->stamp, 0};
    const mir_inst_vec *insts = &mir_block_at(program, index)->insts;
    struct pressure *during = live->blocks[index].during;

    start_at_end(&w, program, index);
    struct pressure peak = unpack(w.now);
    /* Phis are defined all at once, so one that is dead counts beside all the others. */
    both_banks dead_phis = 0;
    for (uint32_t i = insts->count; i--;) {
        const struct mir_inst *inst = &insts->items[i];
        struct pressure here = step_back(&w, inst, mir_clobbers_early(program, inst));
        if (UNLIKELY(inst->op == P_PHI) && mir_defs(inst)->last)
            dead_phis += weight_of(&w, mir_defs(inst)->value);
        during[i] = here;
        peak = mir_higher_pressure(peak, here);
    }
    live->blocks[index].peak =
        unpack(((both_banks)peak.of[MIR_VGPR] << 32 | peak.of[MIR_SGPR]) + dead_phis);
}

struct mir_liveness *mir_liveness_of(struct mir_program *program)
{
    if (program->liveness)
        return program->liveness;

    struct mir_liveness *live = program->liveness =
        ARENA_ZEROED(program->arena, struct mir_liveness, 1);
    live->blocks = ARENA_ZEROED(program->arena, struct block_liveness, program->blocks.count);
    live->crosses_blocks = ARENA_ZEROED(program->arena, bool, program->values.count + 1);
    live->crowded_out = ARENA_ZEROED(program->arena, bool, program->values.count + 1);
    live->stamps = ARENA_ZEROED(program->arena, uint32_t, program->values.count);
    find_live_in(program, live);
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        live->blocks[index].during =
            ARENA_NEW(program->arena, struct pressure, mir_block_at(program, index)->insts.count);
        mir_measure_block(program, index);
    }
    return live;
}

/* ---- Peaks ---- */

struct pressure mir_peak_pressure(struct mir_program *program)
{
    const struct mir_liveness *live = mir_liveness_of(program);
    struct pressure peak;

    for (enum mir_bank bank = 0; bank < MIR_BANK_COUNT; bank++)
        peak.of[bank] = live->overflows[bank] ? longest_list[bank] : 0;
    for (uint32_t index = 0; index < program->blocks.count; index++)
        peak = mir_higher_pressure(peak, live->blocks[index].peak);
    return peak;
}

origin_id mir_origin_of_peak(struct mir_program *program, enum mir_bank bank)
{
    const struct mir_liveness *live = mir_liveness_of(program);
    uint32_t peak = 0;
    origin_id place = 0;

    for (uint32_t index = 0; index < program->blocks.count; index++) {
        const mir_inst_vec *insts = &mir_block_at(program, index)->insts;
        for (uint32_t i = 0; i < insts->count; i++) {
            uint32_t here = live->blocks[index].during[i].of[bank];
            place = here > peak ? insts->items[i].origin : place;
            peak = max_u32(peak, here);
        }
    }
    return place;
}

void mir_print_liveness(struct text *out, struct mir_program *program)
{
    const struct mir_liveness *live = mir_liveness_of(program);

    for (uint32_t index = 0; index < program->blocks.count; index++) {
        const struct block_liveness *block = &live->blocks[index];
        text_printf(out, "b%u: peak %u SGPRs, %u VGPRs; live in:", index, block->peak.of[MIR_SGPR],
                    block->peak.of[MIR_VGPR]);
        for (enum mir_bank bank = 0; bank < MIR_BANK_COUNT; bank++)
            VEC_EACH(mir_value, value, &block->live_in[bank])
                text_printf(out, " %%%u", *value);
        text_putc(out, '\n');
    }
}
