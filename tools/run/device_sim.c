/* device_sim.c: gcnc's code on the simulator. */
#include "gcnc/sim.h"
#include "target/target.h"
#include "tools/run/launch.h"

struct sim_state {
    gcnc_sim *sim;
    struct target target;
};

static void check(const struct session *session, gcnc_status status)
{
    const struct sim_state *state = session->device_state;

    if (status != GCNC_OK)
        diag_fail(session->diag, status, "simulator: %s", gcnc_sim_message(state->sim));
}

/* After a dispatch or a draw. */
static void check_run(struct session *session, const struct running_code *code, gcnc_status status)
{
    if (status != GCNC_OK)
        diag_fail(session->diag, status, "simulator: %s",
                  complaint_with_line(session->arena, sim_of(session), code));
    line_profile_add(&session->profile, sim_of(session), code);
}

void settings_apply(const struct run_settings *settings, gcnc_sim *sim)
{
    gcnc_sim_set(sim, GCNC_SIM_SEED, settings->seed);
    gcnc_sim_set(sim, GCNC_SIM_THREADS, settings->device_threads);
    gcnc_sim_set(sim, GCNC_SIM_ESTIMATE, settings->show_profile);
    if (settings->step_limit)
        gcnc_sim_set(sim, GCNC_SIM_STEP_LIMIT, settings->step_limit);
}

static void sim_open(struct session *session)
{
    const struct run_settings *settings = session->settings;
    const struct compile_flags *flags = &settings->flags;
    struct sim_state *state = ARENA_NEW(session->arena, struct sim_state, 1);

    state->target =
        target_lookup(session->diag, flags->arch, flags->triple, flags->processor, flags->features);
    gcnc_status status = gcnc_sim_create(state->target.processor->id.name, &state->sim);
    if (status != GCNC_OK)
        diag_fail(session->diag, status, "cannot simulate %s", state->target.processor->id.name);
    session->device_state = state;

    settings_apply(settings, state->sim);
    check(session,
          gcnc_sim_set(state->sim, GCNC_SIM_XNACK, target_has(&state->target, FEATURE_XNACK)));
    check(session,
          gcnc_sim_set(state->sim, GCNC_SIM_SRAM_ECC, target_has(&state->target, FEATURE_SRAMECC)));
}

const char *pass_to_blame(const gcnc_sim *sim)
{
    gcnc_sim_complaint complaint = gcnc_sim_last_complaint(sim);

    if (complaint == GCNC_SIM_MISSING_WAIT)
        return "waitcnt";
    return complaint == GCNC_SIM_HAZARD ? "hazards" : NULL;
}

static void sim_close(struct session *session)
{
    struct sim_state *state = session->device_state;

    session->broken_pass = pass_to_blame(state->sim);
    gcnc_sim_destroy(state->sim);
}

static bool sim_meets(struct session *session, const struct amber_requirement *requirement)
{
    const struct sim_state *state = session->device_state;
    return hardware_meets(requirement, state->target.wave_size);
}

/* ---- Memory ---- */

gcnc_sim *sim_of(const struct session *session)
{
    return ((const struct sim_state *)session->device_state)->sim;
}

static void map(const struct session *session, const struct mapping *mapping)
{
    const struct memory *memory = &mapping->memory;
    uint32_t flags = GCNC_SIM_MAP_TRACK_POISON | (mapping->read_only ? GCNC_SIM_MAP_READ_ONLY : 0);

    check(session, gcnc_sim_map(sim_of(session), mapping->address, memory->bytes,
                                memory->size_bytes, flags));
    memcpy(gcnc_sim_poison_bits(sim_of(session), mapping->address), memory->poison,
           memory->size_bytes);
}

/* Keeps the poison for the commands that follow. */
static void unmap(const struct session *session, const struct mapping *mapping)
{
    const struct memory *memory = &mapping->memory;

    memcpy(memory->poison, gcnc_sim_poison_bits(sim_of(session), mapping->address),
           memory->size_bytes);
    check(session, gcnc_sim_unmap(sim_of(session), mapping->address));
}

/* ---- Dispatching ---- */

static void dispatch_grid(const struct launch *launch, const gcnc_sim_grid *grid)
{
    struct session *session = launch->session;
    struct running_code code = {{{launch->shader, grid->code_address}}};
    uint64_t before = gcnc_sim_count(sim_of(session), GCNC_SIM_LANE_OPERATIONS);
    double start = thread_microseconds();
    check_run(session, &code, gcnc_sim_dispatch(sim_of(session), grid));
    double microseconds = thread_microseconds() - start;
    double count = (double)(gcnc_sim_count(sim_of(session), GCNC_SIM_LANE_OPERATIONS) - before);

    if (session->settings->show_speed)
        fprintf(session->job->out,
                "%.0f lane operations in %.3f s of CPU time: %.0f million a second\n", count,
                microseconds / 1e6, count / microseconds);
}

static void run_code(const struct launch *launch, uint64_t address)
{
    const struct session *session = launch->session;
    gcnc_sim_grid grid = {
        .struct_bytes = sizeof grid,
        .code_address = address,
        .rsrc1 = launch_property(launch, GCNC_PROPERTY_COMPUTE_PGM_RSRC1),
        .rsrc2 = launch_property(launch, GCNC_PROPERTY_COMPUTE_PGM_RSRC2),
        .user_sgprs = launch->user_sgprs,
        .workgroup_size = {launch_property(launch, GCNC_PROPERTY_WORKGROUP_SIZE_X),
                           launch_property(launch, GCNC_PROPERTY_WORKGROUP_SIZE_Y),
                           launch_property(launch, GCNC_PROPERTY_WORKGROUP_SIZE_Z)},
        .scratch_bytes = launch_property(launch, GCNC_PROPERTY_SCRATCH_BYTES),
    };

    check(session, gcnc_sim_set(sim_of(session), GCNC_SIM_WAVE_SIZE,
                                launch_property(launch, GCNC_PROPERTY_WAVE_SIZE)));
    memcpy(grid.workgroup_count, launch->workgroups, sizeof grid.workgroup_count);
    dispatch_grid(launch, &grid);
}

static void run_kernel(struct launch *launch)
{
    struct session *session = launch->session;
    struct running_code code = {{{launch->shader, 0}}};
    gcnc_sim_program *program;
    const void *object;
    size_t bytes;
    gcnc_status status =
        gcnc_link_kernels(session->job->compiler, &launch->shader, 1, &object, &bytes);

    if (status != GCNC_OK)
        diag_fail(session->diag, status, "%s", gcnc_context_message(session->job->compiler));
    check(session, gcnc_sim_load(sim_of(session), object, bytes, &program));
    launch->call.program = program;
    check_run(session, &code, gcnc_sim_launch(sim_of(session), &launch->call));
    gcnc_sim_unload(sim_of(session), program);
    launch_print(launch);
}

static void compile_to_code(struct session *session, uint32_t pipeline)
{
    if (gcnc_shader_output_kind(session_compile(session, pipeline)) != GCNC_OUTPUT_CODE)
        diag_fail(session->diag, GCNC_ERROR_INVALID_ARGUMENT,
                  "the simulator needs machine code, and the compile stopped before it");
}

static void sim_dispatch(struct session *session, uint32_t pipeline, const uint32_t workgroups[3])
{
    compile_to_code(session, pipeline);

    struct arena_mark mark = arena_mark(session->arena);
    struct launch launch = launch_prepare(session, pipeline, workgroups);
    uint64_t code_address = launch.call.kernel ? 0 : launch_map_code(&launch);

    VEC_EACH(const struct mapping, mapping, &launch.mappings)
        map(session, mapping);
    if (launch.call.kernel)
        run_kernel(&launch);
    else
        run_code(&launch, code_address);
    VEC_EACH(const struct mapping, mapping, &launch.mappings)
        unmap(session, mapping);
    launch_finish(&launch);
    arena_release(session->arena, mark);
}

static void sim_draw(struct session *session, const struct amber_draw *draw)
{
    compile_to_code(session, draw->pipeline);

    struct arena_mark mark = arena_mark(session->arena);
    struct launch launch = launch_prepare_draw(session, draw);
    gcnc_shader *const *shaders = session->compiled[draw->pipeline];
    uint32_t mapped = 0;

    check(session, gcnc_sim_set(sim_of(session), GCNC_SIM_WAVE_SIZE,
                                launch_property(&launch, GCNC_PROPERTY_WAVE_SIZE)));
    do {
        gcnc_sim_draw_call call = launch_describe_draw(&launch);
        while (mapped < launch.mappings.count)
            map(session, &launch.mappings.items[mapped++]);
        struct running_code code = {
            {{shaders[0], call.vertex->code_address}, {shaders[1], call.pixel->code_address}}};
        check_run(session, &code, gcnc_sim_draw(sim_of(session), &call));
    } while (++launch.view < launch.pipeline->graphics->views);
    VEC_EACH(const struct mapping, mapping, &launch.mappings)
        unmap(session, mapping);
    launch_finish(&launch);
    arena_release(session->arena, mark);
}

const struct device sim_device = {"sim", sim_open, sim_meets, sim_dispatch, sim_draw, sim_close};
