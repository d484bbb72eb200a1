/* timing.c: replay traced workgroups on a compute unit that is kept full.
 *
 * Whenever a workgroup ends, the next of the sample starts, round and round. The first ones to fill
 * the unit only warm it up. Then the lifetimes of whole rounds of the sample are counted; by
 * Little's law, their sum over the number that are resident is the time that they cost the unit. So
 * neither the start nor the tail of a dispatch shows, and its size does not matter.
 */
#include "sim/timing.h"

enum { SIMDS = 4, MAX_SIMD_WAVES = 32, COUNTER_DEPTH = 64 };

#define NEVER UINT64_MAX

/* The times at which a counter will go down, in ascending order. */
struct counter {
    uint64_t ends[COUNTER_DEPTH]; /* a ring */
    uint32_t issued;
};

struct resident_wave {
    const struct timed_event *next;
    uint64_t free_at;  /* when its last instruction let go of it */
    uint64_t ready_at; /* when all that the next one waits for has come */
    uint8_t port;      /* of the next one */
    bool at_barrier;
    struct resident_group *group;
    struct counter vm, lgkm, vs;
};

struct resident_group {
    uint64_t started_at;
    bool is_counted;
    uint32_t wave_count, running, at_barrier;
    struct resident_wave waves[MAX_WORKGROUP_WAVES];
};

struct simd {
    struct resident_wave *waves[MAX_SIMD_WAVES]; /* oldest first */
    uint32_t wave_count;
    uint64_t valu_free_at;
};

struct unit {
    struct timed_program *program;
    uint64_t now;
    struct simd simds[SIMDS];
    uint64_t vector_cache_free_at[SIMDS / 2], scalar_cache_free_at, banks_free_at[SIMDS / 2],
        lds_port_free_at[SIMDS / 2];
    uint64_t started, counted_end, counted_left;
    uint64_t counted_lifetimes, counted_instructions;
};

static uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* ---- Counters ---- */

/* When it will be down to `count`. */
static uint64_t counter_time(const struct counter *counter, unsigned count)
{
    return counter->issued > count ? counter->ends[(counter->issued - count - 1) % COUNTER_DEPTH]
                                   : 0;
}

/* Scalar loads may overtake others, so the new time is sorted in. */
static void counter_add(struct counter *counter, uint64_t end)
{
    unsigned place = 0;

    for (; place < COUNTER_DEPTH - 1 && counter_time(counter, place) > end; place++)
        counter->ends[(counter->issued - place) % COUNTER_DEPTH] = counter_time(counter, place);
    counter->ends[(counter->issued++ - place) % COUNTER_DEPTH] = end;
}

/* ---- Waves and workgroups ---- */

static void prepare_next(const struct unit *unit, struct resident_wave *wave)
{
    const struct timed_op *op = &unit->program->ops.items[wave->next->op];

    wave->port = op->port;
    wave->ready_at = wave->free_at;
    if (op->kind == TIMED_WAIT || op->kind == TIMED_END)
        wave->ready_at = later(wave->ready_at, counter_time(&wave->vs, op->wait.vs));
    if (op->kind != TIMED_PLAIN)
        wave->ready_at = later(wave->ready_at, later(counter_time(&wave->vm, op->wait.vm),
                                                     counter_time(&wave->lgkm, op->wait.lgkm)));
}

static struct simd *emptiest_simd(struct unit *unit)
{
    struct simd *best = unit->simds;

    for (struct simd *simd = best + 1; simd < unit->simds + unit->program->simds; simd++)
        if (simd->wave_count < best->wave_count)
            best = simd;
    return best;
}

static void start_group(struct unit *unit, struct resident_group *group)
{
    const struct timed_program *program = unit->program;
    const struct timed_workgroup *traced =
        &program->workgroups.items[unit->started % program->workgroups.count];

    group->started_at = unit->now;
    group->is_counted =
        unit->started >= program->resident_workgroups && unit->started < unit->counted_end;
    group->running = group->wave_count = traced->wave_count;
    unit->started++;
    for (uint32_t i = 0; i < traced->wave_count; i++) {
        struct resident_wave *wave = &group->waves[i];
        struct simd *simd = emptiest_simd(unit);
        wave->next = traced->waves[i].items;
        wave->free_at = unit->now;
        wave->group = group;
        wave->vm.issued = wave->lgkm.issued = wave->vs.issued = 0;
        prepare_next(unit, wave);
        simd->waves[simd->wave_count++] = wave;
        unit->counted_instructions += group->is_counted ? traced->waves[i].count : 0;
    }
}

static void end_group(struct unit *unit, struct resident_group *group)
{
    if (group->is_counted) {
        unit->counted_lifetimes += unit->now - group->started_at;
        unit->counted_left--;
    }
    start_group(unit, group);
}

/* A barrier does not wait for waves that have ended. */
static void try_barrier(struct unit *unit, struct resident_group *group)
{
    if (group->at_barrier < group->running)
        return;
    group->at_barrier = 0;
    for (struct resident_wave *wave = group->waves; wave < group->waves + group->wave_count;
         wave++) {
        if (!wave->at_barrier)
            continue;
        uint64_t released_at = later(wave->free_at, unit->now + unit->program->turn_clocks);
        if (group->is_counted)
            unit->program->ops.items[wave->next[-1].op].row.stall_cycles +=
                released_at - wave->free_at;
        wave->at_barrier = false;
        wave->free_at = released_at;
        prepare_next(unit, wave);
    }
}

/* ---- Issuing ---- */

/* Queues for something that all waves share, and returns when it is done. */
static uint64_t occupy(uint64_t *free_at, uint64_t now, unsigned clocks)
{
    return *free_at = later(*free_at, now) + clocks;
}

static void access_memory(struct unit *unit, unsigned simd, struct resident_wave *wave,
                          const struct timed_op *op, struct timed_event event)
{
    uint64_t now = unit->now, done;
    unsigned side = simd / unit->program->simds_per_cache;

    if (op->kind == TIMED_LDS)
        done = later(occupy(&unit->lds_port_free_at[simd / 2], now, op->transfer_clocks),
                     occupy(&unit->banks_free_at[side], now, event.memory_clocks));
    else
        done = occupy(op->kind >= TIMED_VMEM ? &unit->vector_cache_free_at[side]
                                             : &unit->scalar_cache_free_at,
                      now, event.memory_clocks);
    counter_add(op->kind == TIMED_STORE  ? &wave->vs
                : op->kind == TIMED_VMEM ? &wave->vm
                                         : &wave->lgkm,
                done + event.latency_clocks);
}

static void count_event(const struct unit *unit, const struct resident_wave *wave,
                        gcnc_sim_profile_row *row, struct timed_event event)
{
    uint64_t delay = unit->now - wave->free_at;
    uint64_t contention =
        (unit->now - wave->ready_at) / unit->program->turn_clocks * unit->program->turn_clocks;

    row->issue_cycles += event.issue_clocks;
    row->memory_cycles += event.memory_clocks;
    row->contention_cycles += contention;
    row->stall_cycles += delay - contention;
}

/* Returns whether the wave goes on. */
static bool issue(struct unit *unit, unsigned simd, struct resident_wave *wave)
{
    struct timed_event event = *wave->next++;
    struct timed_op *op = &unit->program->ops.items[event.op];

    if (wave->group->is_counted)
        count_event(unit, wave, &op->row, event);
    wave->free_at = unit->now + event.issue_clocks;
    if (op->port == PORT_VALU)
        unit->simds[simd].valu_free_at = wave->free_at;
    else if (op->kind >= TIMED_SMEM)
        access_memory(unit, simd, wave, op, event);

    if (op->kind == TIMED_BARRIER) {
        wave->ready_at = NEVER;
        wave->at_barrier = true;
        wave->group->at_barrier++;
        try_barrier(unit, wave->group);
    } else if (op->kind != TIMED_END) {
        prepare_next(unit, wave);
    }
    return op->kind != TIMED_END;
}

static void take_turn(struct unit *unit, unsigned index)
{
    struct simd *simd = &unit->simds[index];
    struct resident_group *ended[MAX_SIMD_WAVES];
    uint32_t ended_count = 0, kept = 0;
    unsigned taken = (simd->valu_free_at > unit->now) << PORT_VALU;

    for (uint32_t i = 0; i < simd->wave_count; i++) {
        struct resident_wave *wave = simd->waves[kept++] = simd->waves[i];
        if (wave->ready_at > unit->now || taken >> wave->port & 1)
            continue;
        taken |= (unsigned)(wave->port != PORT_NONE) << wave->port;
        if (issue(unit, index, wave))
            continue;
        kept--;
        if (--wave->group->running)
            try_barrier(unit, wave->group);
        else
            ended[ended_count++] = wave->group;
    }
    simd->wave_count = kept;
    for (uint32_t i = 0; i < ended_count; i++)
        end_group(unit, ended[i]);
}

struct timed_replay timing_replay(struct arena *arena, struct timed_program *program)
{
    uint32_t resident = program->resident_workgroups, sampled = program->workgroups.count;
    struct resident_group *groups = ARENA_ZEROED(arena, struct resident_group, resident);
    struct unit unit = {program,
                        .counted_left = (uint64_t)div_round_up(resident, sampled) * sampled};

    unit.counted_end = resident + unit.counted_left;
    for (uint32_t i = 0; i < resident; i++)
        start_group(&unit, &groups[i]);
    for (; unit.counted_left; unit.now += program->turn_clocks)
        for (unsigned simd = 0; simd < program->simds; simd++)
            take_turn(&unit, simd);
    return (struct timed_replay){unit.counted_instructions,
                                 (double)unit.counted_lifetimes / resident};
}
