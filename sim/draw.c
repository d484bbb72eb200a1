/* draw.c: a draw's arguments, and the waves of its two stages. */
#include "sim/draw.h"

#include "gcnc/image.h"
#include "sim/trace.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>

enum {
    RSRC2_USER_SGPR_MSB = 1 << 27,
    RSRC2_USER_SGPR_FIELD = 31 << 1,
    MAX_STAGE_USER_SGPRS = 32,
    VIEWPORT_REACH = 2 * GCNC_IMAGE_MAX_SIZE, /* as Vulkan's viewportBoundsRange */
    LAST_COMPARE_OP = 7,
    ALL_DRAW_FLAGS = 2 * GCNC_SIM_DEPTH_CLAMP - 1,
};

void draw_require(const struct draw *draw, bool condition, const char *fault)
{
    launch_require(&draw->vertex.launch, condition, fault);
}

void draw_support(const struct draw *draw, bool condition, const char *feature)
{
    if (condition)
        return;
    draw->sim->complaint = GCNC_SIM_UNSUPPORTED;
    diag_fail(&draw->sim->diag, GCNC_ERROR_UNSUPPORTED, "the simulator does not support %s",
              feature);
}

/* ---- Stages ---- */

static void open_stage(struct draw *draw, struct stage *stage, const gcnc_sim_stage *given,
                       uint32_t rsrc1, uint32_t rsrc2)
{
    struct launch *launch = &stage->launch;
    stage->is_pixel = stage == &draw->pixel;
    stage->user_sgpr_count = rsrc2_user_sgprs(rsrc2) + (rsrc2 & RSRC2_USER_SGPR_MSB ? 32 : 0);
    launch->stage = stage;
    launch->target = draw->sim->target;
    launch->xnack = target_has(&launch->target, FEATURE_XNACK) ? XNACK_ON : XNACK_OFF;
    launch->grid = (gcnc_sim_grid){.code_address = given->code_address,
                                   .rsrc1 = rsrc1,
                                   .rsrc2 = rsrc2,
                                   .user_sgprs = given->user_sgprs,
                                   .scratch_bytes = given->scratch_bytes};
    draw_support(draw, !(rsrc2 & ~(RSRC2_SCRATCH | RSRC2_USER_SGPR_FIELD | RSRC2_USER_SGPR_MSB)),
                 "traps, stream output, or the LDS of a graphics stage, which RSRC2 asks for");
    draw_require(draw, stage->user_sgpr_count <= MAX_STAGE_USER_SGPRS,
                 "it asks for too many user SGPRs");
    launch_check_code(launch, stage->user_sgpr_count, stage->is_pixel + (rsrc2 & RSRC2_SCRATCH));
    worker_init(&stage->worker, launch);
    if (draw->sim->estimates)
        stage->worker.trace = trace_new(&stage->worker);
}

struct wave *stage_start_wave(struct stage *stage, uint64_t exec, const uint32_t *system_sgprs,
                              unsigned count)
{
    const gcnc_sim_grid *grid = &stage->launch.grid;
    struct worker *worker = &stage->worker;
    struct wave *wave = wave_reset(worker, 0);
    unsigned sgpr = 0;

    while (sgpr < stage->user_sgpr_count)
        wave_preload(wave, &sgpr, grid->user_sgprs[sgpr]);
    for (unsigned i = 0; i < count; i++)
        wave_preload(wave, &sgpr, system_sgprs[i]);
    if (grid->rsrc2 & RSRC2_SCRATCH)
        wave_preload(wave, &sgpr, wave_scratch_offset(wave));
    scalar_write(wave, ISA_REG_EXEC, 2, (struct bits){exec, 0});
    worker->wave_count = 1;
    worker->workgroup = worker->counters[GCNC_SIM_WAVES]++;
    if (worker->trace)
        trace_workgroup(worker);
    stage->targets = 0;
    stage->is_done = stage->has_valid_mask = false;
    return wave;
}

void stage_run_wave(struct stage *stage)
{
    waves_run(&stage->worker);
    exports_check_end(stage->worker.waves[0]);
}

static void close_stage(struct stage *stage)
{
    gcnc_sim *sim = stage->launch.sim;
    for (size_t i = 0; i < COUNT_OF(sim->counters); i++)
        sim->counters[i] += stage->worker.counters[i];
    arena_free(&stage->worker.arena);
    pthread_mutex_destroy(&stage->launch.lock);
}

/* ---- The call ---- */

static void check_argument(gcnc_sim *sim, bool condition, const char *fault)
{
    if (!condition)
        diag_fail(&sim->diag, GCNC_ERROR_INVALID_ARGUMENT, "%s", fault);
}

static bool is_viewport(const gcnc_sim_viewport *viewport)
{
    const float edges[] = {viewport->x, viewport->x + viewport->width, viewport->y,
                           viewport->y + viewport->height};
    for (size_t i = 0; i < COUNT_OF(edges); i++) {
        if (!(fabsf(edges[i]) <= VIEWPORT_REACH))
            return false;
    }
    return isfinite(viewport->min_depth) && isfinite(viewport->max_depth);
}

static void check_call(gcnc_sim *sim, const gcnc_sim_draw_call *call)
{
    check_argument(sim, call->struct_bytes >= sizeof *call, "the call's struct_bytes is too small");
    check_argument(sim,
                   call->vertex && call->vertex->struct_bytes >= sizeof *call->vertex &&
                       call->pixel && call->pixel->struct_bytes >= sizeof *call->pixel,
                   "a stage is missing, or its struct_bytes is too small");
    check_argument(sim, call->registers || !call->register_count, "the registers are missing");
    check_argument(sim, call->index_bytes <= 4 && call->index_bytes != 3,
                   "an index has 1, 2 or 4 bytes");
    check_argument(sim, call->depth_compare_op <= LAST_COMPARE_OP, "no such depth comparison");
    check_argument(sim, call->flags <= ALL_DRAW_FLAGS, "no such flag");
    check_argument(sim, max_u32(call->width, call->height) <= GCNC_IMAGE_MAX_SIZE,
                   "the area to draw in is larger than any image");
    check_argument(sim, call->viewports && call->viewport_count - 1 < GCNC_SIM_VIEWPORTS,
                   "a draw has 1 to 16 viewports");
    for (uint32_t i = 0; i < call->viewport_count; i++)
        check_argument(sim, is_viewport(&call->viewports[i]), "a viewport is out of range");
}

static unsigned input_vgprs(const struct draw_registers *registers)
{
    unsigned count = 0;
    for (enum pixel_input input = 0; input < PIXEL_INPUT_COUNT; input++)
        count += registers->input_addr >> input & 1 ? pixel_input_vgprs(input) : 0;
    return count;
}

static void run_pipeline(void *data)
{
    struct draw *draw = data;
    const struct draw_registers *registers = &draw->registers;
    uint32_t topology = draw->call.topology;

    draw_support(draw,
                 topology == GCNC_SIM_POINTS ||
                     (topology >= GCNC_SIM_TRIANGLES && topology <= GCNC_SIM_TRIANGLE_FAN),
                 "lines, adjacency or patches");
    draw_read_registers(draw);
    open_stage(draw, &draw->vertex, draw->call.vertex, registers->rsrc1_vs, registers->rsrc2_vs);
    open_stage(draw, &draw->pixel, draw->call.pixel, registers->rsrc1_ps, registers->rsrc2_ps);
    draw_require(draw, input_vgprs(registers) <= draw->pixel.launch.vgprs,
                 "SPI_PS_INPUT_ADDR preloads more VGPRs than RSRC1 allocates");
    draw_bind_targets(draw);
    device_next_epoch(draw->sim);
    draw_vertices(draw);
    draw_flush_quads(draw);
    if (draw->sim->estimates) {
        trace_finish(&draw->vertex.worker);
        trace_finish(&draw->pixel.worker);
    }
}

/* A wave complains through its worker's diag, and all else through the device's. These catch the
 * first kind. */
static void catch_complaints(struct stage *stage, void (*work)(void *data))
{
    struct worker *worker = &stage->worker;
    gcnc_sim *sim = stage->launch.sim;
    if (diag_try(&worker->diag, work, stage->draw) == GCNC_OK)
        return;
    worker_pass_on_complaint(worker);
    diag_fail(&sim->diag, worker->diag.status, "%s", worker->diag.message);
}

static void catch_pixel_complaints(void *data)
{
    catch_complaints(&((struct draw *)data)->pixel, run_pipeline);
}

static void catch_all_complaints(void *data)
{
    catch_complaints(&((struct draw *)data)->vertex, catch_pixel_complaints);
}

struct draw_request {
    gcnc_sim *sim;
    const gcnc_sim_draw_call *call;
    struct draw *draw;
};

static void start_draw(void *data)
{
    struct draw_request *request = data;
    gcnc_sim *sim = request->sim;

    check_call(sim, request->call);
    struct draw *draw = request->draw = calloc(1, sizeof *draw);
    if (!draw)
        diag_fail(&sim->diag, GCNC_ERROR_OUT_OF_MEMORY, "out of memory");
    draw->sim = draw->vertex.launch.sim = draw->pixel.launch.sim = sim;
    draw->vertex.draw = draw->pixel.draw = draw;
    draw->call = *request->call;
    pthread_mutex_init(&draw->vertex.launch.lock, NULL);
    pthread_mutex_init(&draw->pixel.launch.lock, NULL);
    sim->profile_rows = 0;
    catch_all_complaints(draw);
}

gcnc_status gcnc_sim_draw(gcnc_sim *sim, const gcnc_sim_draw_call *call)
{
    struct draw_request request = {sim, call, NULL};
    fenv_t environment;

    /* The caller's rounding and flushing modes must not reach the simulated floats. */
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    gcnc_status status = device_try(sim, start_draw, &request);
    fesetenv(&environment);
    if (request.draw) {
        close_stage(&request.draw->vertex);
        close_stage(&request.draw->pixel);
    }
    free(request.draw);
    return status;
}
