/* trace.c: prices instructions as they execute, when their addresses and branches are known.
 * docs/cycle-model.md has the source of each figure. */
#include "sim/trace.h"
#include "sim/timing.h"

#include <stdlib.h>

enum {
    QUARTER_RATE = 4,
    TAKEN_BRANCH_CLOCKS = 20,

    VMEM_LATENCY_CLOCKS = 320,
    LDS_LATENCY_CLOCKS = 20,
    SMEM_HIT_CLOCKS = 30,
    SMEM_MISS_CLOCKS = 200,

    SCALAR_LINE_BYTES = 64,
    SCALAR_CACHE_LINES = 256,
    SCALAR_DWORDS_PER_CLOCK = 4,
    QUAD_LANES = 4, /* the vector cache takes a quad's addresses in a clock */
    ROW_LANES = 16, /* or a row's, if they coalesce */
    LDS_BANKS = 32,
    LDS_PORT_CLOCKS = 4, /* for a dword of every lane */
};

/* The sample that is replayed. Tracing stops between workgroups once it has enough events. */
enum { SAMPLED_WORKGROUPS = 64, ENOUGH_EVENTS = 1 << 22, MAX_EVENTS = 1 << 26 };

struct trace {
    struct timed_program program;
    struct timed_workgroup *sampled; /* the running workgroup, or NULL if it is left out */
    uint64_t stride, event_count;

    uint32_t memory_clocks; /* of the instruction in hand */
    bool missed;
    uint64_t scalar_lines[SCALAR_CACHE_LINES];
};

struct trace *trace_new(struct worker *worker)
{
    struct trace *trace = ARENA_ZEROED(&worker->arena, struct trace, 1);

    const struct target *target = &worker->launch->target;

    trace->program.simds = target->simds_per_cu;
    trace->program.simds_per_cache = target->processor->simds_per_cu;
    /* The smallest wave that a SIMD can run takes one turn. */
    trace->program.turn_clocks = (target->processor->optional_features & FEATURE_WAVE64 ? 32 : 64) /
                                 target->processor->simd_lanes;
    /* Odd, so as not to keep to one column of a grid whose width is a power of two. A draw's waves
     * cannot be counted beforehand, and each is a workgroup here. */
    trace->stride = worker->launch->stage
                        ? 1
                        : ((worker->launch->end_workgroup - 1) / SAMPLED_WORKGROUPS + 1) | 1;
    return trace;
}

void trace_workgroup(struct worker *worker)
{
    struct trace *trace = worker->trace;

    trace->sampled = NULL;
    if (worker->workgroup % trace->stride == 0 && trace->event_count < ENOUGH_EVENTS) {
        trace->sampled = VEC_ADD(&worker->arena, &trace->program.workgroups);
        *trace->sampled = (struct timed_workgroup){.wave_count = worker->wave_count};
    }
}

/* ---- Addresses ---- */

/* Adds a value to a short list, and returns whether it was new. */
static bool add_distinct(uint64_t *list, unsigned *count, uint64_t value)
{
    for (unsigned i = *count; i--;)
        if (list[i] == value)
            return false;
    list[(*count)++] = value;
    return true;
}

/* Each bank serves one dword in a clock, to any number of lanes unless they are atomics. Lanes
 * come in groups that fill the banks once. */
static unsigned bank_clocks(const struct request *request, struct form form)
{
    unsigned dwords = div_round_up(form.bytes, DWORD_BYTES), clocks = 0;
    unsigned group_lanes = LDS_BANKS >> highest_bit(2 * dwords - 1);
    bool shares = form.action == ACTION_LOAD || form.action == ACTION_STORE;

    for (unsigned first = 0; first < LANES; first += group_lanes) {
        uint64_t wanted[LDS_BANKS][LDS_BANKS];
        unsigned depth[LDS_BANKS] = {0}, deepest = 0;
        EACH_LANE_OF(lane, request->lanes & low_mask(group_lanes) << first) {
            for (uint64_t dword = request->address[lane] / DWORD_BYTES, i = 0; i < dwords;
                 i++, dword++) {
                unsigned bank = dword % LDS_BANKS;
                add_distinct(wanted[bank], &depth[bank], shares ? dword : lane);
                deepest = max_u32(deepest, depth[bank]);
            }
        }
        clocks += deepest;
    }
    return clocks;
}

/* Whether each quad of some lanes stays within four neighbouring elements. */
static bool coalesces(const struct request *request, uint64_t lanes, unsigned bytes)
{
    for (; lanes; lanes &= ~(low_mask(QUAD_LANES) << lowest_bit(lanes) / QUAD_LANES * QUAD_LANES)) {
        uint64_t least = UINT64_MAX, most = 0;
        EACH_LANE_OF(lane, lanes & low_mask(QUAD_LANES)
                                       << lowest_bit(lanes) / QUAD_LANES * QUAD_LANES) {
            least = request->address[lane] < least ? request->address[lane] : least;
            most = request->address[lane] > most ? request->address[lane] : most;
        }
        if (most - least >= (uint64_t)QUAD_LANES * bytes)
            return false;
    }
    return bytes <= DWORD_BYTES;
}

/* A row takes as long as its addresses, or as the lines that they touch. */
static unsigned cache_clocks(const struct target *target, const struct request *request,
                             struct form form)
{
    unsigned clocks = 0;

    for (unsigned first = 0; first < target->wave_size; first += ROW_LANES) {
        uint64_t lanes = request->lanes & low_mask(ROW_LANES) << first,
                 lines[ROW_LANES * MAX_LANE_DWORDS];
        unsigned line_count = 0;
        EACH_LANE_OF(lane, lanes)
            for (uint64_t i = 0; i * DWORD_BYTES < form.bytes; i++)
                add_distinct(lines, &line_count,
                             (request->address[lane] + i * request->pitch) /
                                 target->processor->cache_line_bytes);
        clocks +=
            max_u32(line_count, coalesces(request, lanes, form.bytes) ? 1 : ROW_LANES / QUAD_LANES);
    }
    return clocks;
}

void trace_request(const struct wave *wave, const struct request *request)
{
    struct trace *trace = wave->worker->trace;

    if (trace->sampled)
        trace->memory_clocks += request->in_lds
                                    ? bank_clocks(request, wave->step->form)
                                    : cache_clocks(wave_target(wave), request, wave->step->form);
}

/* Only a buffer's data can miss: descriptors and push constants serve every wave. */
void trace_scalar_buffer_load(const struct wave *wave, uint64_t address)
{
    struct trace *trace = wave->worker->trace;
    uint64_t line = address / SCALAR_LINE_BYTES,
             *held = &trace->scalar_lines[line % SCALAR_CACHE_LINES];

    trace->missed = *held != line;
    *held = line;
}

/* ---- Instructions ---- */

static uint8_t lds_transfer_clocks(const struct target *target, const struct step *step)
{
    unsigned sent = step->src[0].dwords + step->src[1].dwords + step->src[2].dwords;
    return (uint8_t)(LDS_PORT_CLOCKS * max_u32(sent, step->dst[0].dwords) * target->wave_size /
                     LANES);
}

/* A memory instruction waits while its counter is full, and the end of a wave for everything. */
static struct timed_op classify(const struct target *target, const struct step *step)
{
    const struct isa_wait none = isa_wait_none(target), all = {0};
    const struct isa_wait vm_room = {.vm = none.vm - 1, .lgkm = none.lgkm};
    const struct isa_wait lgkm_room = {.vm = none.vm, .lgkm = none.lgkm - 1};

    switch (step->inst.op) {
    case S_WAITCNT:
        return (struct timed_op){TIMED_WAIT, PORT_NONE,
                                 .wait = isa_wait_unpack(target, (uint16_t)step->inst.mods.offset)};
    case S_WAITCNT_VSCNT:
        return (struct timed_op){
            TIMED_WAIT, PORT_NONE,
            .wait = {none.vm, none.exp, none.lgkm, (uint8_t)step->inst.mods.offset}};
    case S_BARRIER: return (struct timed_op){TIMED_BARRIER, PORT_NONE, .wait = none};
    case S_ENDPGM: return (struct timed_op){TIMED_END, PORT_NONE, .wait = all};
    case S_NOP: return (struct timed_op){TIMED_PLAIN, .port = PORT_NONE};
    default: break;
    }
    switch (step->info->cost) {
    case ISA_COST_SALU: return (struct timed_op){TIMED_PLAIN, .port = PORT_SCALAR};
    case ISA_COST_BRANCH: return (struct timed_op){TIMED_PLAIN, .port = PORT_BRANCH};
    case ISA_COST_SMEM: return (struct timed_op){TIMED_SMEM, PORT_SCALAR, .wait = lgkm_room};
    case ISA_COST_VMEM:
        return (struct timed_op){step->queues >> QUEUE_STORES & 1 ? TIMED_STORE : TIMED_VMEM,
                                 PORT_VMEM, .wait = vm_room};
    case ISA_COST_LDS:
        return (struct timed_op){TIMED_LDS, PORT_LDS, lgkm_room,
                                 .transfer_clocks = lds_transfer_clocks(target, step)};
    default: return (struct timed_op){TIMED_PLAIN, .port = PORT_VALU};
    }
}

static unsigned issue_clocks(const struct wave *wave, const struct step *step)
{
    enum { NOP_COUNT_MASK = 15 };
    const struct processor *processor = wave_target(wave)->processor;
    unsigned turn = wave->worker->trace->program.turn_clocks;
    unsigned full_rate = wave_target(wave)->wave_size / processor->simd_lanes;

    if (step->inst.op == S_NOP)
        return turn * (1 + (step->inst.mods.offset & NOP_COUNT_MASK));
    if (wave->pc != step->pc + step->bytes)
        return TAKEN_BRANCH_CLOCKS;
    switch (step->info->cost) {
    case ISA_COST_VALU: return full_rate;
    case ISA_COST_VALU_QUARTER: return full_rate * QUARTER_RATE;
    case ISA_COST_VALU_DOUBLE: return full_rate * processor->double_slowdown;
    default: return turn;
    }
}

static struct timed_event price(const struct wave *wave, const struct step *step,
                                enum timed_kind kind)
{
    const struct trace *trace = wave->worker->trace;
    unsigned clocks = trace->memory_clocks, latency = 0, lanes = wave_target(wave)->wave_size;

    if (kind == TIMED_SMEM) {
        clocks = div_round_up(step->dst[0].dwords, SCALAR_DWORDS_PER_CLOCK);
        latency = trace->missed ? SMEM_MISS_CLOCKS : SMEM_HIT_CLOCKS;
    } else if (kind == TIMED_LDS) {
        clocks = step->form.action ? clocks : lanes / LDS_BANKS; /* a permutation has no address */
        latency = LDS_LATENCY_CLOCKS;
    } else if (kind >= TIMED_VMEM) {
        bool converts = step->info->format == ISA_MIMG || (step->form.flags & FORM_FORMATTED);
        clocks = max_u32(clocks, lanes / (converts ? QUAD_LANES : ROW_LANES));
        latency = VMEM_LATENCY_CLOCKS;
    }
    return (struct timed_event){step->traced - 1, (uint8_t)issue_clocks(wave, step),
                                (uint8_t)min_u32(clocks, UINT8_MAX), (uint16_t)latency};
}

void trace_step(const struct wave *wave, struct step *step)
{
    struct worker *worker = wave->worker;
    struct trace *trace = worker->trace;

    if (!step->traced) {
        struct timed_op op = classify(&worker->launch->target, step);
        op.row.code_address = worker->launch->grid.code_address;
        op.row.offset_bytes = (int64_t)(step->pc - op.row.code_address);
        VEC_PUSH(&worker->arena, &trace->program.ops, op);
        step->traced = trace->program.ops.count;
    }
    struct timed_op *op = &trace->program.ops.items[step->traced - 1];
    op->row.executions++;
    if (op->port == PORT_VALU || op->port == PORT_VMEM || op->port == PORT_LDS) {
        op->row.active_lanes += count_bits(wave_exec(wave));
        op->row.lane_slots += wave_target(wave)->wave_size;
    }
    if (trace->sampled) {
        if (++trace->event_count > MAX_EVENTS)
            complain(wave, GCNC_SIM_TOO_MANY_STEPS, NO_LANE,
                     "cycles cannot be estimated for a workgroup of over %d instructions",
                     MAX_EVENTS - ENOUGH_EVENTS);
        VEC_PUSH(&worker->arena, &trace->sampled->waves[wave->index], price(wave, step, op->kind));
    }
    trace->memory_clocks = 0;
    trace->missed = false;
}

/* ---- The estimate ---- */

static int compare_rows(const void *left, const void *right)
{
    const gcnc_sim_profile_row *a = left, *b = right;
    if (a->code_address != b->code_address)
        return a->code_address > b->code_address ? 1 : -1;
    return (a->offset_bytes > b->offset_bytes) - (a->offset_bytes < b->offset_bytes);
}

static void keep_profile(struct worker *worker)
{
    const struct timed_program *program = &worker->trace->program;
    gcnc_sim *sim = worker->launch->sim;
    void *rows =
        realloc(sim->profile, (sim->profile_rows + program->ops.count) * sizeof *sim->profile);

    if (!rows)
        diag_fail(&worker->diag, GCNC_ERROR_OUT_OF_MEMORY, "out of memory");
    sim->profile = rows;
    VEC_EACH(const struct timed_op, op, &program->ops)
        sim->profile[sim->profile_rows++] = op->row;
    qsort(sim->profile, sim->profile_rows, sizeof *sim->profile, compare_rows);
}

static uint64_t scaled(double cycles, double scale)
{
    return (uint64_t)(cycles * scale + 0.5);
}

void trace_finish(struct worker *worker)
{
    struct timed_program *program = &worker->trace->program;
    const struct launch *launch = worker->launch;

    if (!program->workgroups.count)
        return;
    /* The first workgroup is never a partial one, unless all are. */
    program->resident_workgroups = target_resident_workgroups(
        &launch->target, launch->sgprs, launch->vgprs, launch->lds_bytes,
        program->workgroups.items[0].wave_count * launch->target.wave_size);
    DIAG_ASSERT(&worker->diag, program->resident_workgroups);
    struct timed_replay replay = timing_replay(&worker->arena, program);
    double scale = (double)worker->counters[GCNC_SIM_INSTRUCTIONS] / (double)replay.instructions;

    worker->counters[GCNC_SIM_ESTIMATED_CYCLES] = scaled(replay.clocks, scale);
    VEC_EACH(struct timed_op, op, &program->ops) {
        uint64_t *const cycles[] = {&op->row.issue_cycles, &op->row.stall_cycles,
                                    &op->row.contention_cycles, &op->row.memory_cycles};
        for (size_t i = 0; i < COUNT_OF(cycles); i++)
            *cycles[i] = scaled((double)*cycles[i], scale);
    }
    keep_profile(worker);
}
