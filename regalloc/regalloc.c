/* regalloc.c: give every value a register.
 *
 * Assumes:    MIR_FORM_EXEC, with no more values live at once than there are registers.
 * Guarantees: MIR_FORM_ALLOCATED, within the registers that the peak's occupancy allows. A value
 *             may be in different registers at different places, with copies between them.
 * Cost:       one walk forwards, plus the values live into each block.
 *
 * In SSA form, taking definitions in dominance order never needs more registers than are live. The
 * first edge to reach a block settles where its values are, and every later edge gets the copies
 * that bring them there: lane edges for VGPRs, and wave edges for SGPRs.
 */
#include "machine/multiply_add.h"
#include "machine/verify.h"
#include "regalloc/allocator.h"
#include "regalloc/passes.h"

/* Where a block expects one bank's live-in values, in the order of their list. */
struct entry {
    uint16_t *regs[MIR_BANK_COUNT]; /* NULL until an edge has settled them */
};

/* ---- Instructions ---- */

static struct mir_class class_of(const struct allocator *a, const struct mir_operand *operand)
{
    return mir_class_of(a->program, operand->value);
}

static const struct mir_operand *tied_use(const struct mir_inst *inst)
{
    for (uint32_t i = 0; i < inst->use_count; i++)
        if (mir_uses(inst)[i].tied)
            return &mir_uses(inst)[i];
    return NULL;
}

/* Where a result would save a copy, or allow a shorter encoding. */
static unsigned suggestion(const struct allocator *a, const struct mir_inst *inst, uint32_t index)
{
    const struct mir_operand *def = &mir_defs(inst)[index], *uses = mir_uses(inst);

    if (!a->affinities)
        return ISA_REG_NONE;
    if (inst->op == P_COPY && uses[index].last)
        return a->home[uses[index].value];
    if (class_of(a, def).is_mask && !a->live->crosses_blocks[def->value] &&
        !(inst->flags & MIR_TAIL))
        return ISA_REG_VCC;
    if (multiply_add_forms(inst->op) && uses[2].last)
        return a->home[uses[2].value];
    if ((inst->op == S_ADD_I32 || inst->op == S_MUL_I32) && uses[0].last)
        return a->home[uses[0].value];
    return ISA_REG_NONE;
}

/* The one place where a result must or will go, whatever its affinities; or ISA_REG_NONE. */
static unsigned settled_register(const struct allocator *a, const struct mir_inst *inst,
                                 uint32_t index)
{
    const struct mir_operand *def = &mir_defs(inst)[index], *source = mir_uses(inst);
    const struct mir_operand *tied = index == 0 ? tied_use(inst) : NULL;

    if (def->fixed)
        return def->reg;
    if (tied) {
        MIR_ASSUME(a->program, tied->last, "a tied use must be the last of its value");
        return a->home[tied->value];
    }
    if (inst->op != P_SPLIT || !source->last || class_of(a, source).bank != class_of(a, def).bank)
        return ISA_REG_NONE;
    unsigned reg = a->home[source->value];
    for (uint32_t i = 0; i < index; i++)
        reg += mir_defs(inst)[i].dwords;
    return reg % alignment_of(class_of(a, def)) || reg_set_any(&a->taken, reg, def->dwords)
               ? ISA_REG_NONE
               : reg;
}

/* The registers that an instruction reads, and that are free after it. */
static struct reg_set still_read_by(const struct allocator *a, const struct mir_inst *inst)
{
    struct reg_set set = {0};

    for (const struct mir_operand *use = mir_uses(inst); use < mir_uses(inst) + inst->use_count;
         use++)
        if (use->last)
            reg_set_add(&set, a->home[use->value], use->dwords);
    return set;
}

static unsigned find_register_carefully(struct allocator *a, const struct mir_inst *inst,
                                        uint32_t index)
{
    const struct mir_operand *def = &mir_defs(inst)[index];
    struct reg_set still_read = still_read_by(a, inst), in_the_way = a->taken, pinned = {0};

    if (mir_clobbers_early(a->program, inst))
        pinned = still_read;
    for (const struct mir_operand *earlier = mir_defs(inst); earlier < def; earlier++)
        if (earlier->kind == MIR_VALUE)
            reg_set_add(&pinned, earlier->reg, earlier->dwords);
    for (unsigned i = 0; i < COUNT_OF(pinned.words); i++)
        in_the_way.words[i] |= pinned.words[i];
    unsigned reg = choose_register(a, &in_the_way, def->value, suggestion(a, inst, index));
    return reg != ISA_REG_NONE ? reg : clear_gap(a, class_of(a, def), &still_read, &pinned);
}

static unsigned find_register(struct allocator *a, const struct mir_inst *inst, uint32_t index)
{
    unsigned reg = settled_register(a, inst, index);

    if (reg == ISA_REG_NONE && !mir_clobbers_early(a->program, inst))
        reg =
            choose_register(a, &a->taken, mir_defs(inst)[index].value, suggestion(a, inst, index));
    return LIKELY(reg != ISA_REG_NONE) ? reg : find_register_carefully(a, inst, index);
}

static void start_bank_afresh(struct allocator *a, struct mir_inst *inst, uint32_t placed,
                              enum mir_bank bank)
{
    for (struct mir_operand *def = mir_defs(inst); def < mir_defs(inst) + placed; def++)
        if (def->kind == MIR_VALUE && class_of(a, def).bank == bank && !def->fixed)
            reg_set_remove(&a->taken, def->reg, def->dwords);
    repack_for(a, inst, bank);
}

/* Results take their registers here, but `home` and `owner` still describe the sources. */
static void place_results(struct allocator *a, struct mir_inst *inst)
{
    unsigned repacked = 0; /* a bit for each bank */

    for (uint32_t i = 0; i < inst->def_count; i++) {
        struct mir_operand *def = &mir_defs(inst)[i];
        if (def->kind != MIR_VALUE || (UNLIKELY(repacked) && repacked >> class_of(a, def).bank & 1))
            continue;
        def->reg = (uint16_t)find_register(a, inst, i);
        if (def->reg == ISA_REG_NONE) {
            start_bank_afresh(a, inst, i, class_of(a, def).bank);
            repacked |= 1U << class_of(a, def).bank;
        } else if (i + 1 < inst->def_count) {
            reg_set_add(&a->taken, def->reg, def->dwords);
        }
    }
}

static void allocate(struct allocator *a, struct mir_inst *inst);

static void move_value(struct allocator *a, mir_value value, unsigned to, enum mir_flag flags)
{
    struct mir_operand source = mir_operand_of(a->program, value), target = source;

    source.last = true;
    target.fixed = to != ISA_REG_NONE;
    target.reg = (uint16_t)to;
    struct mir_inst copy = MIR_INST(a->program, P_COPY, 1, target, source);
    copy.flags = (uint8_t)flags;
    allocate(a, &copy);
}

static bool ends_at(const struct mir_inst *inst, mir_value value)
{
    for (uint32_t i = 0; i < inst->use_count; i++)
        if (mir_uses(inst)[i].last && mir_uses(inst)[i].value == value)
            return true;
    return false;
}

/* The only fixed register, after the start, is vcc. */
static void prepare_vcc(struct allocator *a, const struct mir_inst *inst,
                        const struct mir_operand *fixed)
{
    bool is_use = fixed >= mir_uses(inst);
    mir_value there = reg_set_any(&a->taken, ISA_REG_VCC, 1) ? a->owner[ISA_REG_VCC] : 0;

    DIAG_ASSERT(a->program->diag, fixed->reg == ISA_REG_VCC);
    if (there == fixed->value || (there && !is_use && ends_at(inst, there)))
        return;
    if (there) {
        struct mir_class *class_ = &a->program->values.items[there];
        bool is_mask = class_->is_mask;
        class_->is_mask = false; /* so that it is not offered vcc again */
        move_value(a, there, ISA_REG_NONE, inst->flags & MIR_TAIL);
        class_->is_mask = is_mask;
    }
    if (is_use)
        move_value(a, fixed->value, ISA_REG_VCC, inst->flags & MIR_TAIL);
}

static void allocate(struct allocator *a, struct mir_inst *inst)
{
    struct mir_operand *uses = mir_uses(inst), *end = uses + inst->use_count;

    for (struct mir_operand *operand = inst->operands; operand < end; operand++)
        if (UNLIKELY(operand->fixed) && inst->op != P_START)
            prepare_vcc(a, inst, operand);
    for (struct mir_operand *use = uses; use < end; use++) {
        if (use->last) {
            vacate(a, use->value);
            note_dead(a, use->value);
        }
    }
    place_results(a, inst);
    if (UNLIKELY(a->moves.count))
        flush_moves(a, &a->code, inst->flags & MIR_TAIL);

    for (struct mir_operand *use = uses; use < end; use++)
        if (use->kind == MIR_VALUE)
            use->reg = a->home[use->value];
    for (struct mir_operand *def = mir_defs(inst); def < uses; def++) {
        if (def->kind != MIR_VALUE)
            continue;
        occupy(a, def->value, def->reg);
        note_placed(a, def->value, def->reg);
        if (def->last)
            vacate(a, def->value);
    }
    VEC_PUSH(a->program->arena, &a->code, *inst);
}

/* Dead copies are what lower-exec leaves of constant masks. */
static bool is_dead_copy(const struct mir_inst *inst)
{
    return inst->op == P_COPY && inst->def_count == 1 && mir_defs(inst)->last &&
           mir_uses(inst)->kind != MIR_VALUE;
}

/* Where a tuple lives on, the pieces that nothing uses stay in it, and so cost no copy. */
static void allocate_split(struct allocator *a, struct mir_inst *split)
{
    for (struct mir_operand *def = mir_defs(split); def < mir_uses(split); def++)
        if (def->last && !mir_uses(split)->last &&
            class_of(a, def).bank == class_of(a, mir_uses(split)).bank)
            def->kind = MIR_NONE;
    allocate(a, split);

    unsigned reg = mir_uses(split)->reg;
    for (struct mir_operand *def = mir_defs(split); def < mir_uses(split); reg += def++->dwords) {
        if (def->kind == MIR_NONE) {
            def->kind = MIR_VALUE;
            def->reg = (uint16_t)reg;
        }
    }
}

/* Tells frame-lowering what lives across a call: all that has a register, but for the results. */
static void allocate_call(struct allocator *a, struct mir_inst *inst)
{
    VEC(struct mir_operand) operands = {0};

    allocate(a, inst);
    struct reg_set across = a->taken;
    for (uint32_t i = 0; i < mir_operand_count(inst); i++) {
        VEC_PUSH(a->program->arena, &operands, inst->operands[i]);
        if (i < inst->def_count)
            reg_set_remove(&across, inst->operands[i].reg, inst->operands[i].dwords);
    }
    for (unsigned reg = 0; reg < ISA_REG_COUNT; reg++) {
        if (!reg_set_any(&across, reg, 1) || a->home[a->owner[reg]] != reg)
            continue;
        VEC_PUSH(a->program->arena, &operands,
                 mir_fixed(mir_operand_of(a->program, a->owner[reg]), reg));
    }
    if (operands.count) {
        VEC_LAST(&a->code).operands = operands.items;
        VEC_LAST(&a->code).use_count = operands.count - inst->def_count;
    }
}

/* ---- Edges ---- */

static uint32_t count_phis(const struct mir_block *block)
{
    uint32_t count = 0;

    while (count < block->insts.count && block->insts.items[count].op == P_PHI)
        count++;
    return count;
}

struct edge {
    enum mir_bank bank;
    const u32_vec *live_in;
    struct mir_inst *phis;
    uint32_t phi_count, pred;
};

static void repack_entry(struct allocator *a, const struct edge *edge, uint16_t *regs)
{
    u32_vec values = {0};

    VEC_EACH(mir_value, value, edge->live_in)
        VEC_PUSH(a->program->scratch, &values, *value);
    for (struct mir_inst *phi = edge->phis; phi < edge->phis + edge->phi_count; phi++)
        if (class_of(a, mir_defs(phi)).bank == edge->bank)
            VEC_PUSH(a->program->scratch, &values, mir_defs(phi)->value);

    uint16_t *packed = ARENA_NEW(a->program->scratch, uint16_t, values.count);
    pack_values(a, &values, edge->bank, packed);
    memcpy(regs, packed, edge->live_in->count * sizeof *regs);
    packed += edge->live_in->count;
    for (struct mir_inst *phi = edge->phis; phi < edge->phis + edge->phi_count; phi++)
        if (class_of(a, mir_defs(phi)).bank == edge->bank)
            mir_defs(phi)->reg = *packed++;
}

/* Phis stay where their operands are, if they can; the rest then take what is free. */
static bool place_phis(struct allocator *a, const struct edge *edge, struct reg_set *taken)
{
    for (int round = 0; round < 2; round++) {
        for (struct mir_inst *phi = edge->phis; phi < edge->phis + edge->phi_count; phi++) {
            struct mir_operand *def = mir_defs(phi), *use = &mir_uses(phi)[edge->pred];
            if (class_of(a, def).bank != edge->bank || def->reg != ISA_REG_NONE)
                continue;
            if (round == 1)
                def->reg = (uint16_t)choose_register(a, taken, def->value, ISA_REG_NONE);
            else if (a->affinities && use->kind == MIR_VALUE &&
                     a->home[use->value] != ISA_REG_VCC &&
                     fits_at(a, taken, class_of(a, def), a->home[use->value]))
                def->reg = a->home[use->value];
            else
                continue;
            if (def->reg == ISA_REG_NONE)
                return false;
            reg_set_add(taken, def->reg, def->dwords);
            note_phi_placed(a, def->value, def->reg);
        }
    }
    return true;
}

static uint16_t *settle_entry(struct allocator *a, const struct edge *edge)
{
    uint16_t *regs = ARENA_NEW(a->program->scratch, uint16_t, edge->live_in->count + 1);
    struct reg_set taken = {0};

    for (uint32_t i = 0; i < edge->live_in->count; i++)
        regs[i] = a->home[edge->live_in->items[i]];
    for (uint32_t i = 0; edge->phi_count && i < edge->live_in->count; i++)
        reg_set_add(&taken, regs[i], mir_class_of(a->program, edge->live_in->items[i]).dwords);
    if (!place_phis(a, edge, &taken))
        repack_entry(a, edge, regs);
    return regs;
}

static void move_on_edge(struct allocator *a, mir_value value, uint16_t to)
{
    if (a->home[value] != to)
        VEC_PUSH(a->program->scratch, &a->moves, (struct move){value, a->home[value], to});
}

/* Leaves in a->moves what the edge has to do. */
static void follow_edge(struct allocator *a, struct entry *entries, uint32_t from, uint32_t to,
                        enum mir_bank bank)
{
    const struct mir_block *target = mir_block_at(a->program, to);
    struct edge edge = {bank, &a->live->blocks[to].live_in[bank], target->insts.items,
                        count_phis(target), 0};

    if (edge.phi_count)
        edge.pred = sorted_lower_bound(&target->lane.preds, from);
    if (!entries[to].regs[bank]) {
        entries[to].regs[bank] = settle_entry(a, &edge);
        if (!edge.phi_count)
            return; /* everything was settled where it is */
    }
    for (uint32_t i = 0; i < edge.live_in->count; i++)
        move_on_edge(a, edge.live_in->items[i], entries[to].regs[bank][i]);
    for (struct mir_inst *phi = edge.phis; phi < edge.phis + edge.phi_count; phi++) {
        struct mir_operand *use = &mir_uses(phi)[edge.pred];
        if (class_of(a, mir_defs(phi)).bank == bank && use->kind == MIR_VALUE) {
            move_on_edge(a, use->value, mir_defs(phi)->reg);
            use->reg = mir_defs(phi)->reg;
        }
    }
}

static void leave_by_lanes(struct allocator *a, struct entry *entries, uint32_t index)
{
    const struct mir_edges *edges = &mir_block_at(a->program, index)->lane;

    for (uint32_t i = 0; i < edges->succ_count; i++) {
        follow_edge(a, entries, index, edges->succ[i], MIR_VGPR);
        DIAG_ASSERT(a->program->diag, !a->moves.count || edges->succ_count == 1);
        flush_moves(a, &a->code, 0);
    }
}

/* A skip that needs copies goes through a block of its own, after all others. It is rare. */
static void add_detour(struct allocator *a, struct mir_inst *branch, uint32_t loop_depth)
{
    struct mir_block detour = {.loop_depth = loop_depth};
    struct mir_inst onward = mir_new_inst(a->program, S_BRANCH, 0, 0);

    onward.flags = MIR_TAIL;
    onward.mods.offset = branch->mods.offset;
    flush_moves(a, &detour.insts, MIR_TAIL);
    VEC_PUSH(a->program->arena, &detour.insts, onward);
    branch->mods.offset = (int32_t)a->program->blocks.count;
    VEC_PUSH(a->program->arena, &a->program->blocks, detour);
}

static void leave_by_wave(struct allocator *a, struct entry *entries, uint32_t index)
{
    struct mir_block block = *mir_block_at(a->program, index);

    for (uint32_t i = 0; i < block.wave.succ_count; i++) {
        follow_edge(a, entries, index, block.wave.succ[i], MIR_SGPR);
        if (!a->moves.count)
            continue;
        if (block.wave.succ_count == 2) {
            MIR_ASSUME(a->program, i == 0, "the wave may not fall from a branch into a join");
            add_detour(a, &VEC_LAST(&a->code), block.loop_depth);
        } else if (a->code.count && mir_is_branch(&VEC_LAST(&a->code))) {
            struct mir_inst branch = VEC_POP(&a->code);
            flush_moves(a, &a->code, MIR_TAIL);
            VEC_PUSH(a->program->arena, &a->code, branch);
        } else {
            flush_moves(a, &a->code, MIR_TAIL);
        }
    }
}

/* ---- Blocks ---- */

static void enter_block(struct allocator *a, const struct entry *entry, uint32_t index)
{
    memset(&a->taken, 0, sizeof a->taken);
    for (enum mir_bank bank = 0; bank < MIR_BANK_COUNT; bank++) {
        const u32_vec *live_in = &a->live->blocks[index].live_in[bank];
        DIAG_ASSERT(a->program->diag, !live_in->count || entry->regs[bank]);
        for (uint32_t i = 0; i < live_in->count; i++)
            occupy(a, live_in->items[i], entry->regs[bank][i]);
    }
}

static void allocate_block(struct allocator *a, struct entry *entries, uint32_t index)
{
    mir_inst_vec insts = mir_block_at(a->program, index)->insts;
    bool in_tail = false;

    enter_block(a, &entries[index], index);
    a->code = (mir_inst_vec){0};
    VEC_RESERVE(a->program->arena, &a->code, insts.count + 1);
    VEC_EACH(struct mir_inst, inst, &insts) {
        if ((inst->flags & MIR_TAIL) && !in_tail)
            leave_by_lanes(a, entries, index);
        in_tail |= inst->flags & MIR_TAIL;
        if (inst->op == P_PHI && !mir_defs(inst)->last)
            occupy(a, mir_defs(inst)->value, mir_defs(inst)->reg);
        if (inst->op == P_PHI)
            VEC_PUSH(a->program->arena, &a->code, *inst);
        else if (inst->op == P_SPLIT)
            allocate_split(a, inst);
        else if (UNLIKELY(inst->op == P_CALL))
            allocate_call(a, inst);
        else if (!is_dead_copy(inst))
            allocate(a, inst);
    }
    if (!in_tail)
        leave_by_lanes(a, entries, index);
    leave_by_wave(a, entries, index);
    mir_block_at(a->program, index)->insts = a->code;
}

void pass_regalloc(struct mir_program *program)
{
    uint32_t count = program->blocks.count;
    struct entry *entries = ARENA_ZEROED(program->scratch, struct entry, count);
    struct allocator a = {.program = program, .live = mir_liveness_of(program)};

    a.peak = mir_peak_pressure(program);
    a.budget = mir_register_budget(program);
    /* A debugging cap gives way to an instruction that needs more by itself. */
    a.budget.of[MIR_SGPR] = align_up(max_u32(a.budget.of[MIR_SGPR], a.peak.of[MIR_SGPR]), 4);
    a.budget.of[MIR_VGPR] = max_u32(a.budget.of[MIR_VGPR], a.peak.of[MIR_VGPR]);
    if (a.budget.of[MIR_SGPR] > program->target->processor->addressable_sgprs ||
        a.budget.of[MIR_VGPR] > program->target->processor->addressable_vgprs)
        diag_fail(program->diag, GCNC_ERROR_LIMIT, "more values are live than there are registers");
    a.home = ARENA_NEW(program->scratch, uint16_t, program->values.count);
    if (program->optimize)
        find_affinities(&a);
    for (uint32_t index = 0; index < count; index++)
        allocate_block(&a, entries, index);
    if (program->blocks.count != count)
        mir_link_wave_edges(program);
    program->liveness = NULL;
    program->form = MIR_FORM_ALLOCATED;
}
