#include "tools/run/session.h"

struct run {
    struct session session;
    const struct amber_requirement *unmet;
    uint32_t line; /* of the command in hand, or 0 */
};

static void create_memory(struct session *session)
{
    const struct amber_script *script = session->script;

    session->memory = ARENA_NEW(session->arena, struct memory, script->buffers.count);
    for (uint32_t i = 0; i < script->buffers.count; i++) {
        const struct amber_buffer *buffer = &script->buffers.items[i];
        session->memory[i] = (struct memory){
            .bytes = arena_copy(session->arena, buffer->initial, buffer->size_bytes),
            .poison = ARENA_ZEROED(session->arena, uint8_t, buffer->size_bytes),
            .size_bytes = buffer->size_bytes,
        };
    }
}

static void copy_memory(struct memory *to, const struct memory *from)
{
    memmove(to->bytes, from->bytes, from->size_bytes);
    memmove(to->poison, from->poison, from->size_bytes);
}

static void execute(struct run *run, const struct amber_command *command)
{
    struct session *session = &run->session;
    const struct device *device = session->settings->device;

    run->line = command->line;
    if (command->kind == AMBER_RUN)
        device->dispatch(session, command->run.pipeline, command->run.workgroups);
    else if (command->kind == AMBER_DRAW && !device->draw)
        diag_fail(session->diag, GCNC_ERROR_UNSUPPORTED, "the device '%s' cannot draw",
                  device->name);
    else if (command->kind == AMBER_DRAW)
        device->draw(session, &command->draw);
    else if (command->kind == AMBER_CLEAR)
        session_clear(session, &command->clear);
    else if (command->kind == AMBER_COPY)
        copy_memory(&session->memory[command->copy.to], &session->memory[command->copy.from]);
    else
        session_expect(session, &command->expect);
}

static void execute_all(struct run *run)
{
    const struct amber_script *script = run->session.script;

    for (uint32_t at = 0; at < script->commands.count; at++) {
        const struct amber_command *command = &script->commands.items[at];
        if (command->kind != AMBER_REPEAT) {
            execute(run, command);
            continue;
        }
        for (uint32_t time = 0; time < command->repeat.times; time++)
            for (uint32_t i = 1; i <= command->repeat.length; i++)
                execute(run, command + i);
        at += command->repeat.length;
    }
}

static void run_script(void *data)
{
    struct run *run = data;
    struct session *session = &run->session;
    const struct amber_script *script = session->script;

    session->compiled =
        arena_alloc_zeroed(session->arena, script->pipelines.count * sizeof *session->compiled);
    session->settings->device->open(session);
    VEC_EACH(const struct amber_requirement, requirement, &script->requirements) {
        if (!session->settings->device->meets(session, requirement)) {
            run->unmet = requirement;
            return;
        }
    }
    if (script->unsupported)
        diag_fail(session->diag, GCNC_ERROR_UNSUPPORTED, "%s", script->unsupported);
    if (!script->commands.count)
        diag_fail(session->diag, GCNC_ERROR_INVALID_INPUT, "the script runs and checks nothing");
    create_memory(session);
    execute_all(run);
    run->line = 0;
    if (session->settings->show_profile)
        line_profile_print(&session->profile, session->job->path, session->job->out);
    if (session->settings->dumped_buffer)
        session_dump(session, session->settings->dumped_buffer);
    if (session->settings->picture_path)
        session_save_picture(session, session->settings->picture_path);
}

static void end_session(struct session *session)
{
    if (session->device_state)
        session->settings->device->close(session);
    arena_free(&session->profile.arena);
    for (unsigned stage = 0; stage < AMBER_STAGES; stage++) {
        for (uint32_t i = 0; session->compiled && i < session->script->pipelines.count; i++)
            gcnc_shader_destroy(session->compiled[i][stage]);
        gcnc_options_destroy(session->options[stage]);
    }
}

struct outcome session_run(const struct job *job, struct amber_script *script,
                           const struct run_settings *settings)
{
    struct diag *diag = job->arena->diag;
    struct run run = {
        .session = {job, job->arena, diag, settings, .script = script, .profile.arena.diag = diag}};
    struct outcome outcome = {.verdict = VERDICT_PASSED};
    size_t room = sizeof outcome.reason;

    if (diag_try(diag, run_script, &run) != GCNC_OK) {
        int used = run.line ? snprintf(outcome.reason, room, "%u: ", run.line) : 0;
        outcome.verdict = VERDICT_FAILED;
        outcome.status = diag->status;
        snprintf(outcome.reason + used, room - (size_t)used, "%.*s", (int)room - used - 1,
                 diag->message);
    } else if (run.unmet) {
        outcome.verdict = VERDICT_SKIPPED;
        snprintf(outcome.reason, room, "the device lacks %s", run.unmet->name);
    }
    end_session(&run.session);
    outcome.broken_pass = run.session.broken_pass;
    return outcome;
}

const struct run_settings *settings_with(struct arena *arena, const struct run_settings *settings,
                                         const char *name, const char *value)
{
    struct run_settings *copy = arena_copy(arena, settings, sizeof *settings);

    compile_flags_add_switch(&copy->flags, arena, name, value);
    return copy;
}

const struct amber_descriptor *session_bound(const struct session *session,
                                             const struct amber_pipeline *pipeline,
                                             const gcnc_binding *binding, uint32_t *count)
{
    const struct amber_descriptor *first = NULL;

    *count = 0;
    VEC_EACH(const struct amber_descriptor, descriptor, &pipeline->descriptors)
        if (descriptor->set == binding->set && descriptor->binding == binding->binding &&
            !(*count)++)
            first = descriptor;
    if (!first || *count < binding->count)
        diag_fail(session->diag, GCNC_ERROR_INVALID_INPUT,
                  "set %u, binding %u: the shader has %u descriptors, and pipeline '%s' binds %u",
                  binding->set, binding->binding, max_u32(binding->count, 1), pipeline->name,
                  *count);
    bool is_part = first->type == GCNC_DESCRIPTOR_COMBINED_IMAGE_SAMPLER &&
                   (binding->type == GCNC_DESCRIPTOR_SAMPLER ||
                    binding->type == GCNC_DESCRIPTOR_SAMPLED_IMAGE);
    if (first->type != binding->type && !is_part)
        diag_fail(session->diag, GCNC_ERROR_INVALID_INPUT,
                  "set %u, binding %u: pipeline '%s' binds another type than the shader has",
                  binding->set, binding->binding, pipeline->name);
    return first;
}

void session_write_address(const struct session *session, const struct amber_address *where,
                           uint64_t address)
{
    const struct memory *holder = &session->memory[where->holder];

    address += where->plus_bytes;
    memcpy(holder->bytes + where->offset_bytes, &address, sizeof address);
    memset(holder->poison + where->offset_bytes, 0, sizeof address);
}

bool hardware_meets(const struct amber_requirement *requirement, uint32_t wave_size)
{
    /* Parts of the names of features and extensions that need other hardware. */
    static const char *const absent[] = {
        "RayTracing",
        "ray_tracing",
        "ray_query",
        "AccelerationStructure",
        "acceleration_structure",
        "Cooperative",
        "cooperative_",
        "MeshShader",
        "mesh_shader",
        "VK_NV",
    };

    if (requirement->kind == AMBER_REQUIRE_SUBGROUP_SIZE)
        return requirement->subgroup_size == wave_size;
    for (size_t i = 0; i < COUNT_OF(absent); i++)
        if (strstr(requirement->name, absent[i]))
            return false;
    return true;
}
