/* schedule.c: order each block for few registers, and then for latency within the registers.
 *
 * Assumes:    MIR_FORM_EXEC.
 * Guarantees: the same instructions in each block. The occupancy is no lower than before, unless
 *             it stays high and starting loads early gains more.
 * Cost:       linear: an instruction moves a bounded way. The first step runs only on blocks whose
 *             registers cost a wave, and the second on those with loads.
 *
 * A wave issues at most every fourth clock, by when any ALU result is ready. So only memory has a
 * latency to hide, and ALU work is not moved for its own sake.
 */
#include "machine/passes.h"
#include "machine/scheduler.h"

/* More waves than this hide less than the loads that their registers could hold. */
enum { ENOUGH_WAVES = 8 };

bool switches_lanes(const struct mir_inst *inst)
{
    return (mir_implicit(inst) & ISA_DEFS_EXEC) || inst->op == P_CALL ||
           (inst->def_count && mir_defs(inst)->kind == MIR_REG);
}

bool is_movable(const struct scheduler *s, uint32_t index)
{
    const struct mir_inst *inst = &s->insts[index];
    unsigned implicit = mir_implicit(inst);

    if ((inst->flags & (MIR_TAIL | MIR_ORDERED)) || !inst->def_count || is_store(inst) ||
        inst->op == P_PHI || inst->op == P_START || inst->op == P_CALL ||
        (implicit & (ISA_USES_SCC | ISA_DEFS_EXEC)) ||
        ((implicit & ISA_DEFS_SCC) && s->scc_live[index + 1]))
        return false;
    for (const struct mir_operand *operand = inst->operands;
         operand < inst->operands + mir_operand_count(inst); operand++)
        if (operand->fixed || operand->tied || operand->kind == MIR_WAVE_VGPR ||
            operand->kind == MIR_REG ||
            (operand->kind == MIR_VALUE && mir_class_of(s->program, operand->value).accumulates))
            return false;
    return true;
}

static void begin_step(struct scheduler *s, uint32_t block)
{
    const mir_inst_vec *insts = &mir_block_at(s->program, block)->insts;

    s->first_position += s->count;
    s->insts = insts->items;
    s->count = insts->count;
    s->place = ARENA_NEW(s->program->scratch, uint32_t, s->count);
    s->scc_live = ARENA_NEW(s->program->scratch, bool, s->count + 1);
    s->scc_live[s->count] = false;
    for (uint32_t index = s->count; index--;) {
        const struct mir_inst *inst = &s->insts[index];
        unsigned implicit = mir_implicit(inst);
        s->place[index] = index;
        s->scc_live[index] =
            (implicit & ISA_USES_SCC) || (s->scc_live[index + 1] && !(implicit & ISA_DEFS_SCC));
        for (const struct mir_operand *def = mir_defs(inst); def < mir_uses(inst); def++)
            if (def->kind == MIR_VALUE)
                s->defined_at[def->value] = s->first_position + index;
    }
}

/* Those that go before an instruction keep their order. */
static struct mir_inst *sorted_by_place(const struct scheduler *s)
{
    uint32_t *next = ARENA_ZEROED(s->program->scratch, uint32_t, s->count + 1);
    struct mir_inst *sorted = ARENA_NEW(s->program->scratch, struct mir_inst, s->count);

    for (uint32_t index = 0; index < s->count; index++)
        next[s->place[index] + 1]++;
    for (uint32_t index = 0; index < s->count; index++) {
        next[index + 1] += next[index];
        if (s->place[index] == index)
            sorted[next[index + 1] - 1] = s->insts[index];
    }
    for (uint32_t index = 0; index < s->count; index++)
        if (s->place[index] != index)
            sorted[next[s->place[index]]++] = s->insts[index];
    return sorted;
}

/* The steps only estimate registers, so the new order stays only if it is within `most`. */
static void finish_step(const struct scheduler *s, uint32_t block, struct pressure most)
{
    const struct pressure *peak = &s->program->liveness->blocks[block].peak;
    struct mir_inst *insts = mir_block_at(s->program, block)->insts.items,
                    *other = sorted_by_place(s);

    for (enum mir_bank bank = 0; bank < MIR_BANK_COUNT; bank++)
        most.of[bank] = max_u32(most.of[bank], peak->of[bank]);
    for (uint32_t i = 0; i < s->count; i++) {
        struct mir_inst old = insts[i];
        insts[i] = other[i];
        other[i] = old;
    }
    mir_measure_block(s->program, block);
    if (peak->of[MIR_SGPR] > most.of[MIR_SGPR] || peak->of[MIR_VGPR] > most.of[MIR_VGPR]) {
        memcpy(insts, other, s->count * sizeof *insts);
        mir_measure_block(s->program, block);
    }
}

static void lower_pressure(struct scheduler *s)
{
    const struct mir_liveness *live = mir_liveness_of(s->program);
    struct pressure plenty = mir_registers_for_waves(s->program, ENOUGH_WAVES);

    for (uint32_t block = 0; block < s->program->blocks.count; block++) {
        if (live->blocks[block].peak.of[MIR_VGPR] <= plenty.of[MIR_VGPR] ||
            mir_block_at(s->program, block)->insts.count < plenty.of[MIR_VGPR])
            continue;
        struct arena_mark mark = arena_mark(s->program->scratch);
        begin_step(s, block);
        if (delay_until_used(s))
            finish_step(s, block, (struct pressure){{plenty.of[MIR_SGPR], 0}});
        arena_release(s->program->scratch, mark);
    }
}

/* A first load has only arithmetic before it, which it mostly needs. */
static bool has_several_loads(const mir_inst_vec *insts)
{
    uint32_t loads = 0;

    VEC_EACH(struct mir_inst, inst, insts)
        if (is_load(inst) && ++loads > 1)
            return true;
    return false;
}

static void hide_latency(struct scheduler *s)
{
    struct pressure enough = mir_registers_for_waves(s->program, ENOUGH_WAVES);

    s->budget = mir_register_budget(s->program);
    for (uint32_t block = 0; block < s->program->blocks.count; block++) {
        const struct mir_block *at = mir_block_at(s->program, block);
        if (!has_several_loads(&at->insts))
            continue;
        if (at->loop_depth)
            s->budget.of[MIR_VGPR] = max_u32(s->budget.of[MIR_VGPR], enough.of[MIR_VGPR]);
        struct arena_mark mark = arena_mark(s->program->scratch);
        begin_step(s, block);
        if (start_loads_early(s, s->program->liveness->blocks[block].during))
            finish_step(s, block, s->budget);
        arena_release(s->program->scratch, mark);
    }
}

void pass_schedule(struct mir_program *program)
{
    struct scheduler s = {.program = program, .first_position = 1};

    s.defined_at = ARENA_ZEROED(program->scratch, uint32_t, program->values.count);
    s.last_used_at = ARENA_ZEROED(program->scratch, uint32_t, program->values.count);
    lower_pressure(&s);
    hide_latency(&s);
}
