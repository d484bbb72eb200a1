/* schedule_delay.c: makes values just before their first use, where that frees VGPRs meanwhile. */
#include "machine/scheduler.h"

enum { WINDOW = 1024 };

struct delay {
    const struct scheduler *s;
    uint32_t *first_use; /* by instruction: the place of the first to read its results */
    uint32_t next_store[PATH_COUNT], next_stop;
};

/* Whether the results take more VGPRs than the operands that would have to wait in their stead. */
static bool frees_registers(const struct delay *d, const struct mir_inst *inst, uint32_t place)
{
    const struct scheduler *s = d->s;
    int32_t freed = 0;

    for (uint32_t i = 0; i < mir_operand_count(inst); i++) {
        const struct mir_operand *operand = &inst->operands[i];
        if (operand->kind != MIR_VALUE || mir_class_of(s->program, operand->value).bank != MIR_VGPR)
            continue;
        uint32_t last = s->last_used_at[operand->value] - s->first_position;
        if (i < inst->def_count)
            freed += operand->dwords;
        else if (last < place || (operand->last && last >= s->count))
            freed -= operand->dwords;
    }
    /* An even trade lets what it depends on follow. */
    return freed >= 0 && mir_class_of(s->program, mir_defs(inst)->value).bank == MIR_VGPR;
}

static void choose_place(const struct delay *d, uint32_t index)
{
    const struct mir_inst *inst = &d->s->insts[index];
    uint32_t place = min_u32(d->first_use[index], d->next_stop);

    if (is_load(inst))
        place = min_u32(place, d->next_store[path_of(inst)]);
    if (place > index + 1 && place < min_u32(d->s->count, index + WINDOW) &&
        is_movable(d->s, index) && mir_defs(inst)->kind == MIR_VALUE &&
        frees_registers(d, inst, place))
        d->s->place[index] = place;
}

static void note_uses(struct delay *d, uint32_t index)
{
    const struct scheduler *s = d->s;
    const struct mir_inst *inst = &s->insts[index];

    for (const struct mir_operand *use = mir_uses(inst); use < mir_uses(inst) + inst->use_count;
         use++) {
        uint32_t definition = definition_of(s, use);
        d->first_use[definition] = min_u32(d->first_use[definition], s->place[index]);
        if (use->kind == MIR_VALUE &&
            (use->last || s->last_used_at[use->value] >= s->first_position))
            s->last_used_at[use->value] =
                max_u32(s->last_used_at[use->value], s->first_position + s->place[index]);
    }
}

bool delay_until_used(const struct scheduler *s)
{
    struct delay d = {s,
                      ARENA_NEW(s->program->scratch, uint32_t, s->count + 1),
                      {s->count, s->count, s->count},
                      s->count};
    bool moved = false;

    memset(d.first_use, 0xff, (s->count + 1) * sizeof *d.first_use);
    for (uint32_t index = s->count; index-- && s->insts[index].op != P_PHI;) {
        const struct mir_inst *inst = &s->insts[index];
        choose_place(&d, index);
        moved |= s->place[index] != index;
        note_uses(&d, index);
        if ((inst->flags & (MIR_TAIL | MIR_ORDERED)) || switches_lanes(inst))
            d.next_stop = index;
        else if (is_store(inst))
            d.next_store[path_of(inst)] = index;
    }
    return moved;
}
