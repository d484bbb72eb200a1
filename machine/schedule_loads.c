/* schedule_loads.c: moves each load up, with the arithmetic for its address, as far as it has to be
 * ahead of its use and registers allow. Loads that meet in one place form a clause. */
#include "machine/scheduler.h"

enum {
    MAX_SLICE = 24,
    MAX_SLACK = 7,
    SAME_BATCH = 8, /* loads that start within so many instructions arrive together */
};

/* In instructions: about the latency, and as much again for the batch that is being used. */
static const uint32_t windows[PATH_COUNT] = {
    [PATH_LDS] = 48, [PATH_VECTOR] = 224, [PATH_SCALAR] = 96};

struct hoist {
    const struct scheduler *s;
    struct pressure *during;
    uint32_t *arrival; /* of a load: where the wave first waits for it or for its batch */
    uint32_t after_store[PATH_COUNT], after_stop;
    uint32_t previous[PATH_COUNT]; /* load, plus one */
    /* Results come in order, so a load overtakes only those that wait for another. */
    uint32_t after_load[PATH_COUNT];
};

/* A load and what has to move with it, by descending position. */
struct slice {
    uint32_t members[MAX_SLICE];
    uint32_t count;
    uint32_t place;
    bool waits; /* for another load */
};

/* The first place at which an instruction's results exist. */
static uint32_t ready_at(const struct scheduler *s, uint32_t index)
{
    return s->place[index] < index ? s->place[index] : index + 1;
}

static bool add_to_slice(struct slice *slice, uint32_t index)
{
    uint32_t at = 0;

    while (at < slice->count && slice->members[at] > index)
        at++;
    if (at < slice->count && slice->members[at] == index)
        return true;
    if (slice->count == MAX_SLICE)
        return false;
    memmove(&slice->members[at + 1], &slice->members[at], (slice->count++ - at) * sizeof index);
    slice->members[at] = index;
    return true;
}

static bool is_member(const struct slice *slice, uint32_t index)
{
    for (uint32_t at = 0; at < slice->count; at++)
        if (slice->members[at] == index)
            return true;
    return false;
}

static void depend_on(const struct hoist *h, struct slice *slice, uint32_t index)
{
    const struct scheduler *s = h->s;

    if (is_load(&s->insts[index]) && path_of(&s->insts[index]) != PATH_SCALAR) {
        slice->waits = true;
        slice->place = max_u32(slice->place, max_u32(h->arrival[index], ready_at(s, index)));
    } else if (ready_at(s, index) > slice->place &&
               (is_load(&s->insts[index]) || !is_movable(s, index) ||
                !add_to_slice(slice, index))) {
        slice->place = ready_at(s, index);
    }
}

/* Gathers the members, and lowers the place to below whatever cannot come along. */
static void grow_slice(const struct hoist *h, struct slice *slice)
{
    const struct scheduler *s = h->s;

    for (uint32_t at = 0; at < slice->count && slice->members[at] >= slice->place; at++) {
        const struct mir_inst *inst = &s->insts[slice->members[at]];
        for (uint32_t i = 0; i < inst->use_count; i++)
            if (definition_of(s, &mir_uses(inst)[i]) < s->count)
                depend_on(h, slice, definition_of(s, &mir_uses(inst)[i]));
    }
}

static bool dies_in_slice(const struct scheduler *s, const struct slice *slice, uint32_t member,
                          mir_value value)
{
    for (uint32_t at = 0; at < member; at++) {
        const struct mir_inst *inst = &s->insts[slice->members[at]];
        for (uint32_t i = 0; i < inst->use_count; i++)
            if (mir_uses(inst)[i].last && mir_uses(inst)[i].value == value)
                return true;
    }
    return false;
}

/* What the slice leaves in registers is live across all that it passes. */
static struct pressure added_by(const struct scheduler *s, const struct slice *slice)
{
    struct pressure added = {{0}};

    for (uint32_t at = 0; at < slice->count && slice->members[at] >= slice->place; at++) {
        const struct mir_inst *inst = &s->insts[slice->members[at]];
        for (const struct mir_operand *def = mir_defs(inst); def < mir_uses(inst); def++)
            if (def->kind == MIR_VALUE && !def->last && !dies_in_slice(s, slice, at, def->value))
                added.of[mir_class_of(s->program, def->value).bank] += def->dwords;
    }
    return added;
}

static void fit_registers(const struct hoist *h, struct slice *slice, struct pressure added)
{
    /* Left free, so that regalloc finds a gap for the tuple. */
    uint32_t slack = min_u32(2 * mir_defs(&h->s->insts[slice->members[0]])->dwords - 1, MAX_SLACK);

    for (enum mir_bank bank = 0; bank < MIR_BANK_COUNT; bank++) {
        uint32_t index = slice->members[0];
        while (added.of[bank] && index > slice->place &&
               h->during[index - 1].of[bank] + added.of[bank] + slack <= h->s->budget.of[bank])
            index--;
        slice->place = added.of[bank] ? max_u32(index, slice->place) : slice->place;
    }
}

static bool move_up(const struct hoist *h, struct slice *slice)
{
    const struct scheduler *s = h->s;
    uint32_t load = slice->members[0];
    struct pressure added = added_by(s, slice);

    fit_registers(h, slice, added);
    while (slice->place < load && (s->scc_live[slice->place] || is_member(slice, slice->place)))
        slice->place++;
    if (slice->place >= load)
        return false;
    for (uint32_t at = 0; at < slice->count && slice->members[at] >= slice->place; at++)
        s->place[slice->members[at]] = min_u32(s->place[slice->members[at]], slice->place);
    for (uint32_t index = slice->place; index < load; index++)
        for (enum mir_bank bank = 0; bank < MIR_BANK_COUNT; bank++)
            h->during[index].of[bank] += added.of[bank];
    return true;
}

static bool start_early(struct hoist *h, uint32_t load)
{
    const struct mir_inst *inst = &h->s->insts[load];
    enum memory_path path = path_of(inst);
    struct slice slice;

    slice.members[0] = load;
    slice.count = 1;
    slice.waits = false;
    slice.place =
        max_u32(load - min_u32(load, windows[path]), max_u32(h->after_stop, h->after_load[path]));
    if (!(inst->flags & MIR_INVARIANT))
        slice.place = max_u32(slice.place, h->after_store[path]);
    grow_slice(h, &slice);

    bool moved = move_up(h, &slice);
    if (!slice.waits)
        h->after_load[path] = ready_at(h->s, load);
    return moved;
}

/* A split costs nothing and waits for nothing, so it hands on the first use of its pieces. */
static void find_first_uses(const struct hoist *h)
{
    const struct scheduler *s = h->s;

    memset(h->arrival, 0xff, (s->count + 1) * sizeof *h->arrival);
    for (uint32_t index = s->count; index-- && s->insts[index].op != P_PHI;) {
        const struct mir_inst *inst = &s->insts[index];
        uint32_t use = inst->op == P_SPLIT ? h->arrival[index] : index;
        for (uint32_t i = 0; i < inst->use_count; i++) {
            uint32_t *first = &h->arrival[definition_of(s, &mir_uses(inst)[i])];
            *first = min_u32(*first, use);
        }
    }
}

static void join_batch(struct hoist *h, uint32_t load)
{
    uint32_t *previous = &h->previous[path_of(&h->s->insts[load])];

    if (*previous && h->s->place[load] <= h->s->place[*previous - 1] + SAME_BATCH)
        h->arrival[load] = min_u32(h->arrival[load], h->arrival[*previous - 1]);
    *previous = load + 1;
}

bool start_loads_early(const struct scheduler *s, struct pressure *during)
{
    struct hoist h = {s, during, .arrival = ARENA_NEW(s->program->scratch, uint32_t, s->count + 1)};
    bool moved = false;

    find_first_uses(&h);
    for (uint32_t index = 0; index < s->count; index++) {
        const struct mir_inst *inst = &s->insts[index];
        if (inst->op == P_PHI || inst->op == P_START || switches_lanes(inst)) {
            h.after_stop = index + 1;
        } else if (inst->flags & MIR_ORDERED) {
            h.after_store[PATH_LDS] = h.after_store[PATH_VECTOR] = index + 1;
        } else if (is_store(inst)) {
            h.after_store[path_of(inst)] = index + 1;
        } else if (is_load(inst) && is_movable(s, index)) {
            moved |= start_early(&h, index);
            join_batch(&h, index);
        }
    }
    return moved;
}
