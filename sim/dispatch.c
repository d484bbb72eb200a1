/* dispatch.c: check that a grid can launch, and share its workgroups among threads. */
#include "sim/draw.h"
#include "sim/trace.h"

#include <fenv.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    CODE_ALIGNMENT = 256,
    SGPR_ENCODING_GRANULE = 8,
    XNACK_EXTRA_SGPRS = 4,
    VGPR_ENCODING_GRANULE = 4, /* in wave64 */
    LDS_ENCODING_GRANULE_BYTES = 512,
    RSRC1_WGP_MODE = 1 << 29,
    MAX_WAVE_SCRATCH_BYTES = 8191 * 1024, /* what the WAVESIZE field of TMPRING_SIZE can say */
};

/* ---- Checks ---- */

void launch_require(const struct launch *launch, bool condition, const char *fault)
{
    if (condition)
        return;
    launch->sim->complaint = GCNC_SIM_CANNOT_LAUNCH;
    diag_fail(&launch->sim->diag, GCNC_ERROR_INVALID_INPUT, "cannot launch: %s", fault);
}

static void read_rsrc1(struct launch *launch)
{
    struct target *target = &launch->target;
    uint32_t rsrc1 = launch->grid.rsrc1;
    unsigned ordered_bit = !launch->stage            ? 30
                           : launch->stage->is_pixel ? 25
                                                     : 27; /* MEM_ORDERED */

    launch->vgprs = ((rsrc1 & 63) + 1) * VGPR_ENCODING_GRANULE * LANES / target->wave_size;
    launch->sgprs = target_has(target, FEATURE_FIXED_SGPRS)
                        ? target->processor->addressable_sgprs
                        : ((rsrc1 >> 6 & 15) + 1) * SGPR_ENCODING_GRANULE;
    launch->orders_samples = !target_has(target, FEATURE_STORE_COUNTER) || rsrc1 >> ordered_bit & 1;
    target_turn(target, FEATURE_CU_MODE, launch->stage || !(rsrc1 & RSRC1_WGP_MODE));
    launch_require(launch, launch->vgprs <= target->processor->addressable_vgprs,
                   "RSRC1 asks for more VGPRs than a wave can have");
}

void launch_check_code(struct launch *launch, uint32_t user_sgprs, uint32_t system_sgprs)
{
    gcnc_sim_grid *grid = &launch->grid;
    const struct processor *processor = launch->target.processor;
    grid->code_address &= ADDRESS_MASK;
    read_rsrc1(launch);

    launch_require(launch, grid->code_address % CODE_ALIGNMENT == 0,
                   "the code is not 256-byte aligned");
    launch_require(launch, grid->scratch_bytes <= MAX_WAVE_SCRATCH_BYTES / launch->target.wave_size,
                   "it asks for too much scratch");
    launch_require(launch, !grid->scratch_bytes || grid->rsrc2 & RSRC2_SCRATCH,
                   "it has scratch, but RSRC2 does not enable it");
    launch_require(launch, grid->user_sgprs || !user_sgprs,
                   "RSRC2 asks for user SGPRs, and none are given");
    launch_require(launch,
                   user_sgprs + system_sgprs <= align_up(launch->sgprs, processor->sgpr_granule),
                   "RSRC2 preloads more SGPRs than RSRC1 allocates");
}

/* The product of three sizes, or UINT64_MAX if that is less. */
static uint64_t volume(const uint32_t size[3])
{
    uint64_t product;
    bool overflows = __builtin_mul_overflow((uint64_t)size[0] * size[1], size[2], &product);
    return overflows ? UINT64_MAX : product;
}

static void check_launch(struct launch *launch)
{
    const gcnc_sim_grid *grid = &launch->grid;
    const struct processor *processor = launch->target.processor;
    uint64_t lanes = volume(grid->workgroup_size);
    launch_require(launch, lanes, "the workgroup is empty");
    launch_require(launch, lanes <= processor->max_workgroup_lanes,
                   "the workgroup has too many lanes");
    launch_require(launch, launch->lds_bytes <= processor->max_lds_bytes,
                   "it asks for too much LDS");
    launch_require(launch, rsrc2_user_sgprs(grid->rsrc2) <= processor->max_user_sgprs,
                   "it asks for too many user SGPRs");
    uint32_t system = RSRC2_SCRATCH | 7 * RSRC2_WORKGROUP_X | RSRC2_WORKGROUP_INFO;
    launch_check_code(launch, rsrc2_user_sgprs(grid->rsrc2), count_bits(grid->rsrc2 & system));

    uint32_t allocated_sgprs = align_up(launch->sgprs, processor->sgpr_granule);
    uint32_t waves = div_round_up(div_round_up((uint32_t)lanes, launch->target.wave_size),
                                  launch->target.simds_per_cu);
    uint32_t allocated_vgprs = align_up(launch->vgprs, launch->target.vgpr_granule);
    launch_require(launch, waves * allocated_vgprs <= launch->target.vgprs_per_simd,
                   "the workgroup's VGPRs do not fit one compute unit");
    launch_require(launch, waves * allocated_sgprs <= processor->sgprs_per_simd,
                   "the workgroup's SGPRs do not fit one compute unit");
}

/* ---- Threads ---- */

void worker_init(struct worker *worker, struct launch *launch)
{
    worker->launch = launch;
    worker->arena.diag = &worker->diag;
    /* LLVM 15 leaves room for xnack_mask only where XNACK is known to be on. */
    worker->extra_sgprs = launch->xnack == XNACK_ON ? XNACK_EXTRA_SGPRS : 0;
}

static bool take_workgroup(struct worker *worker)
{
    struct launch *launch = worker->launch;
    pthread_mutex_lock(&launch->lock);
    bool is_left = launch->next_workgroup < launch->end_workgroup;
    worker->workgroup = launch->next_workgroup;
    launch->next_workgroup += is_left;
    pthread_mutex_unlock(&launch->lock);
    return is_left;
}

static void run_workgroups(void *data)
{
    struct worker *worker = data;
    if (worker->launch->sim->estimates)
        worker->trace = trace_new(worker);
    while (take_workgroup(worker))
        workgroup_run(worker);
    if (worker->trace)
        trace_finish(worker);
}

static void *work(void *data)
{
    struct worker *worker = data;
    struct launch *launch = worker->launch;

    /* The caller's rounding and flushing modes must not reach the simulated floats. */
    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    worker->status = diag_try(&worker->diag, run_workgroups, worker);
    fesetenv(&environment);

    pthread_mutex_lock(&launch->lock);
    launch->end_workgroup = 0;
    pthread_mutex_unlock(&launch->lock);
    arena_free(&worker->arena);
    return NULL;
}

static uint32_t thread_count(const struct launch *launch)
{
    long wanted = launch->sim->threads ? (long)launch->sim->threads : sysconf(_SC_NPROCESSORS_ONLN);
    uint64_t count = wanted > 1 && !launch->sim->estimates ? (uint64_t)wanted : 1;
    return (uint32_t)(count < launch->end_workgroup ? count : launch->end_workgroup);
}

/* Returns how many workers ran. The first is this thread, so there is always one. */
static uint32_t run_workers(struct launch *launch, struct worker *workers, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        worker_init(&workers[i], launch);
    uint32_t started = 1;
    pthread_mutex_init(&launch->lock, NULL);
    while (started < count &&
           !pthread_create(&workers[started].thread, NULL, work, &workers[started]))
        started++;
    work(&workers[0]);
    for (uint32_t i = 1; i < started; i++)
        pthread_join(workers[i].thread, NULL);
    pthread_mutex_destroy(&launch->lock);
    return started;
}

void launch_run(struct launch *launch)
{
    gcnc_sim *sim = launch->sim;
    sim->profile_rows = 0;
    check_launch(launch);
    launch->end_workgroup = volume(launch->grid.workgroup_count);
    if (!launch->end_workgroup)
        return;

    uint32_t count = thread_count(launch);
    struct worker *workers = calloc(count, sizeof *workers);
    if (!workers)
        diag_fail(&sim->diag, GCNC_ERROR_OUT_OF_MEMORY, "out of memory");
    device_next_epoch(sim);
    count = run_workers(launch, workers, count);

    /* Workgroups start in order, so the first that fails is the same on any number of threads. */
    struct diag failure = {.status = GCNC_OK};
    uint64_t failed_workgroup = UINT64_MAX;
    for (const struct worker *worker = workers; worker != workers + count; worker++) {
        for (size_t i = 0; i < COUNT_OF(sim->counters); i++)
            sim->counters[i] += worker->counters[i];
        if (worker->status != GCNC_OK && worker->workgroup < failed_workgroup) {
            failed_workgroup = worker->workgroup;
            failure = worker->diag;
            worker_pass_on_complaint(worker);
        }
    }
    free(workers);
    if (failure.status != GCNC_OK)
        diag_fail(&sim->diag, failure.status, "%s", failure.message);
}

struct dispatch_call {
    gcnc_sim *sim;
    const gcnc_sim_grid *grid;
};

static void dispatch(void *data)
{
    const struct dispatch_call *call = data;
    gcnc_sim *sim = call->sim;
    if (call->grid->struct_bytes < sizeof *call->grid)
        diag_fail(&sim->diag, GCNC_ERROR_INVALID_ARGUMENT, "the grid's struct_bytes is too small");
    uint32_t lds_granules = call->grid->rsrc2 >> 15 & 511;
    launch_run(&(struct launch){
        .sim = sim,
        .target = sim->target,
        .grid = *call->grid,
        .lds_bytes = lds_granules * LDS_ENCODING_GRANULE_BYTES,
        .xnack = target_has(&sim->target, FEATURE_XNACK) ? XNACK_ON : XNACK_OFF,
    });
}

gcnc_status gcnc_sim_dispatch(gcnc_sim *sim, const gcnc_sim_grid *grid)
{
    return device_try(sim, dispatch, &(struct dispatch_call){sim, grid});
}
