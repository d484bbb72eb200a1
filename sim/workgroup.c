/* workgroup.c: start a workgroup's waves, interleave them, and hold them at barriers. */
#include "sim/trace.h"

#include <inttypes.h>

enum {
    RSRC1_FLOAT_MODE_SHIFT = 12,
    RSRC1_DX10_CLAMP = 1 << 21,
    RSRC1_IEEE = 1 << 23,
    LONGEST_TURN_LOG2 = 10,
};

/* ---- Starting ---- */

static void *allocate_aligned(struct arena *arena, size_t bytes, size_t alignment)
{
    char *memory = arena_alloc_zeroed(arena, bytes + alignment);
    return memory + -(uintptr_t)memory % alignment;
}

/* Gives a region its storage on first use, and makes all of it poison. */
static void reset_region(struct arena *arena, struct region *region, uint64_t address,
                         uint64_t bytes)
{
    if (!region->data)
        *region = (struct region){.address = address,
                                  .bytes = bytes,
                                  .data = arena_alloc(arena, bytes + 1),
                                  .poison = arena_alloc(arena, bytes + 1)};
    memset(region->data, GARBAGE_BYTE, bytes);
    memset(region->poison, UINT8_MAX, bytes);
}

static void reset_registers(struct wave *wave, uint32_t vgprs)
{
    for (enum plane plane = VALUES; plane <= POISON; plane++) {
        struct registers *registers = &wave->planes[plane];
        int byte = plane == VALUES ? GARBAGE_BYTE : UINT8_MAX;
        memset(registers->vgpr, byte, vgprs * sizeof registers->vgpr[0]);
        memset(registers->sgpr, byte, sizeof registers->sgpr);
        registers->scc = 1;
    }
    memset(wave->poisoned_lanes, UINT8_MAX, vgprs * sizeof wave->poisoned_lanes[0]);
}

void wave_preload(struct wave *wave, unsigned *sgpr, uint32_t value)
{
    scalar_write(wave, (*sgpr)++, 1, (struct bits){value, 0});
}

static void preload_sgprs(struct wave *wave)
{
    const struct worker *worker = wave->worker;
    const gcnc_sim_grid *grid = &worker->launch->grid;
    unsigned sgpr = 0;
    while (sgpr < rsrc2_user_sgprs(grid->rsrc2))
        wave_preload(wave, &sgpr, grid->user_sgprs[sgpr]);
    for (unsigned axis = 0; axis < 3; axis++) {
        if (grid->rsrc2 & RSRC2_WORKGROUP_X << axis)
            wave_preload(wave, &sgpr, worker->workgroup_id[axis]);
    }
    uint32_t wave_id = target_has(wave_target(wave), FEATURE_WAVE_ID) ? wave->index : 0;
    if (grid->rsrc2 & RSRC2_WORKGROUP_INFO)
        wave_preload(wave, &sgpr,
                     (uint32_t)!wave->index << 31 | wave_id << 20 | wave->index << 6 |
                         worker->wave_count);
    if (grid->rsrc2 & RSRC2_SCRATCH)
        wave_preload(wave, &sgpr, wave_scratch_offset(wave));
}

static void preload_local_ids(struct wave *wave, const uint32_t size[3])
{
    uint32_t first = wave->index * wave_target(wave)->wave_size;
    uint32_t id[3] = {first % size[0], first / size[0] % size[1], first / size[0] / size[1]};
    uint32_t rows[3][LANES];
    EACH_LANE(lane) {
        for (unsigned axis = 0; axis < 3; axis++)
            rows[axis][lane] = id[axis];
        for (unsigned axis = 0; axis < 3 && ++id[axis] == size[axis]; axis++)
            id[axis] = 0;
    }
    uint64_t exec = low_mask(size[0] * size[1] * size[2] - first) & wave->lanes;
    scalar_write(wave, ISA_REG_EXEC, 2, (struct bits){exec, 0});
    for (unsigned axis = 0; axis < rsrc2_id_vgprs(wave->worker->launch->grid.rsrc2); axis++)
        vgpr_write(wave, ISA_REG_VGPR0 + axis, rows[axis], NULL, exec, UINT32_MAX);
}

struct wave *wave_reset(struct worker *worker, uint32_t index)
{
    const gcnc_sim_grid *grid = &worker->launch->grid;
    if (!worker->waves[index])
        worker->waves[index] =
            allocate_aligned(&worker->arena, sizeof(struct wave), _Alignof(struct wave));
    struct wave *wave = worker->waves[index];
    wave->worker = worker;
    wave->index = index;
    wave->lanes = low_mask(wave_target(wave)->wave_size);
    wave->state = WAVE_RUNNING;
    wave->pc = grid->code_address;
    wave->step = NULL;
    wave->mode = (grid->rsrc1 >> RSRC1_FLOAT_MODE_SHIFT & UINT8_MAX) |
                 (grid->rsrc1 & RSRC1_DX10_CLAMP ? MODE_DX10_CLAMP : 0) |
                 (grid->rsrc1 & RSRC1_IEEE ? MODE_IEEE : 0);
    waits_wait(wave, (struct isa_wait){0});
    waits_wait_for_stores(wave, 0);
    hazards_reset(wave);
    races_reset(wave);

    /* No wave's scratch is at offset 0, so that code which forgets the offset is caught. */
    uint64_t scratch_bytes =
        (uint64_t)align_up(grid->scratch_bytes, 4) * wave_target(wave)->wave_size;
    reset_region(&worker->arena, &wave->scratch, SCRATCH_ADDRESS + (index + 1) * scratch_bytes,
                 scratch_bytes);
    reset_registers(wave, worker->launch->vgprs);
    return wave;
}

static void start_workgroup(struct worker *worker)
{
    const struct launch *launch = worker->launch;
    uint64_t rest = worker->workgroup;
    uint32_t size[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t count = launch->grid.workgroup_count[axis], id = (uint32_t)(rest % count);
        bool is_partial = id == count - 1 && launch->last_workgroup_size[axis];
        size[axis] = (is_partial ? launch->last_workgroup_size : launch->grid.workgroup_size)[axis];
        worker->workgroup_id[axis] = launch->grid.first_workgroup[axis] + id;
        rest /= count;
    }
    reset_region(&worker->arena, &worker->lds, 0, launch->lds_bytes);
    worker->unsettled.count = 0;
    worker->wave_count = div_round_up(size[0] * size[1] * size[2], launch->target.wave_size);
    for (uint32_t i = 0; i < worker->wave_count; i++) {
        struct wave *wave = wave_reset(worker, i);
        preload_sgprs(wave);
        preload_local_ids(wave, size);
    }
    worker->counters[GCNC_SIM_WAVES] += worker->wave_count;
    if (worker->trace)
        trace_workgroup(worker);
}

/* ---- One wave's turn ---- */

static struct step *next_step(struct wave *wave)
{
    struct step *last = (struct step *)wave->step;
    if (!last)
        return step_fetch(wave);
    struct step **link = &last->successors[wave->pc != last->pc + last->bytes];
    if (UNLIKELY(!*link || (*link)->pc != wave->pc))
        *link = step_fetch(wave);
    return *link;
}

__attribute__((always_inline)) static inline void execute(struct wave *wave,
                                                          const struct step *step)
{
    waits_check(wave, step);
    hazards_step(wave, step);
    if (step->info->implicit & ISA_USES_EXEC && !isa_is_salu(step->info->format))
        wave->worker->counters[GCNC_SIM_LANE_OPERATIONS] += count_bits(wave_exec(wave));
    if (step->queues)
        waits_issue(wave, step);
    step->execute(wave, step);
}

/* After s_set_gpr_idx_on, m0 has an index, and a bit for each operand to which it is added. */
static void execute_indexed(struct wave *wave, const struct step *step)
{
    enum { SOURCE_BITS_SHIFT = 12, DESTINATION_BIT = 1 << 15 };
    uint32_t m0 = wave->planes[VALUES].sgpr[ISA_REG_M0];
    if (wave->planes[POISON].sgpr[ISA_REG_M0] & UINT8_MAX)
        complain(wave, GCNC_SIM_POISON, NO_LANE, "the register index in m0 is poison");
    struct isa_inst inst = step->inst;
    for (unsigned i = 0; i < 3; i++) {
        if (m0 >> (SOURCE_BITS_SHIFT + i) & 1 && operand_is_vgpr(&step->src[i]))
            inst.src[i] += m0 & UINT8_MAX;
    }
    if (m0 & DESTINATION_BIT && operand_is_vgpr(&step->dst[0]))
        inst.dst[0] += m0 & UINT8_MAX;

    struct step indexed;
    step_rebuild(wave, step, &inst, &indexed);
    execute(wave, &indexed);
    wave->step = step;
}

static void execute_in_mode(struct wave *wave, const struct step *step)
{
    enum isa_format format = step->info->format;
    if (wave->mode & MODE_SKIP_VECTORS && !isa_is_salu(format) && format != ISA_SMEM)
        wave->hazards.now++;
    else if (wave->mode & MODE_GPR_INDEX && isa_is_valu(format))
        execute_indexed(wave, step);
    else
        execute(wave, step);
}

/* Returns how many of the allowed instructions the wave ran. */
static uint64_t take_turn(struct wave *wave, uint64_t allowed)
{
    uint64_t count = 0;
    for (; count < allowed && wave->state == WAVE_RUNNING; count++) {
        struct step *step = next_step(wave);
        wave->step = step;
        if (UNLIKELY(step->info->format == ISA_MIMG) &&
            !target_has(wave_target(wave), FEATURE_IMAGE_DIM))
            image_size_address(wave, step);
        wave->pc += step->bytes;
        execute_in_mode(wave, step);
        if (UNLIKELY(wave->worker->trace))
            trace_step(wave, step);
    }
    wave->worker->counters[GCNC_SIM_INSTRUCTIONS] += count;
    return count;
}

/* ---- Interleaving ---- */

static uint32_t find_waves(const struct worker *worker, enum wave_state state, struct wave **found)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < worker->wave_count; i++) {
        if (worker->waves[i]->state == state)
            found[count++] = worker->waves[i];
    }
    return count;
}

/* As in hardware, a barrier does not wait for waves that have ended. Returns whether any wave was
 * waiting. */
static bool release_barrier(struct worker *worker)
{
    struct wave *waiting[MAX_WORKGROUP_WAVES];
    uint32_t count = find_waves(worker, WAVE_AT_BARRIER, waiting);
    for (uint32_t i = 0; i < count; i++) {
        if (waiting[i]->step != waiting[0]->step)
            complain(waiting[i], GCNC_SIM_BAD_BARRIER, NO_LANE,
                     "wave %u will not come: it waits at another barrier, at %s", waiting[0]->index,
                     place_name(waiting[0], waiting[0]->step->pc));
        waiting[i]->state = WAVE_RUNNING;
    }
    races_pass_barrier(worker);
    return count != 0;
}

_Noreturn static void complain_of_limit(const struct wave *wave, uint64_t steps_since_barrier)
{
    uint64_t limit = wave->worker->launch->sim->step_limit;
    struct wave *waiting[MAX_WORKGROUP_WAVES];
    if (find_waves(wave->worker, WAVE_AT_BARRIER, waiting) && steps_since_barrier > limit / 2)
        complain(waiting[0], GCNC_SIM_BAD_BARRIER, NO_LANE,
                 "wave %u has not come within the step limit: it is at %s", wave->index,
                 place_name(wave, wave->pc));
    complain(wave, GCNC_SIM_TOO_MANY_STEPS, NO_LANE,
             "the workgroup has not ended after %" PRIu64 " instructions", limit);
}

void waves_run(struct worker *worker)
{
    const gcnc_sim *sim = worker->launch->sim;
    uint64_t random = scramble(scramble(sim->seed) + worker->workgroup);
    uint64_t steps = 0;
    do {
        uint64_t steps_at_barrier = steps;
        struct wave *running[MAX_WORKGROUP_WAVES];
        for (uint32_t count; (count = find_waves(worker, WAVE_RUNNING, running));) {
            random = scramble(random + 1);
            struct wave *wave = running[(uint32_t)random % count];
            uint64_t left = sim->step_limit - steps;
            uint64_t turn = UINT64_C(1) << (random >> 32) % (LONGEST_TURN_LOG2 + 1);
            if (!left)
                complain_of_limit(wave, steps - steps_at_barrier);
            steps += take_turn(wave, turn < left ? turn : left);
        }
    } while (release_barrier(worker));
}

void workgroup_run(struct worker *worker)
{
    start_workgroup(worker);
    waves_run(worker);
}
