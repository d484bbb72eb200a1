/* unit_linked.c: --link, which compiles a vertex and a fragment shader together. */
#include "tools/gcnc/unit.h"

struct pair {
    struct job jobs[2];
    struct command commands[2];
    struct unit units[2];
    const char *at_fault; /* the path that an error is reported for */
};

static gcnc_source prepare_stage(struct pair *pair, struct unit *unit, struct report *report)
{
    struct diag *diag = unit->job->arena->diag;

    pair->at_fault = unit->job->path;
    if (!unit->input.module.words)
        diag_fail(diag, GCNC_ERROR_INVALID_INPUT, "a dump cannot be linked");
    unit_direct_to_report(unit, report);
    unit_create_options(unit);
    options_check(diag, unit->options,
                  gcnc_options_set_entry_point(unit->options, unit->command->entry_point));
    return (gcnc_source){unit->options, unit->input.module.words, unit->input.module.word_count};
}

static void compile_pair(struct pair *pair, struct report *report)
{
    gcnc_context *compiler = pair->jobs[0].compiler;
    gcnc_source sources[2];
    gcnc_shader *shaders[2];

    for (size_t i = 0; i < 2; i++)
        sources[i] = prepare_stage(pair, &pair->units[i], report);
    double start = thread_microseconds();
    gcnc_status status = gcnc_compile_linked(compiler, sources, 2, shaders);
    double microseconds = thread_microseconds() - start;

    for (size_t i = 0; i < 2; i++)
        pair->units[i].shader = shaders[i];
    for (struct unit *unit = pair->units; unit < pair->units + 2; unit++) {
        pair->at_fault = unit->job->path;
        unit_validate(unit, status);
    }
    if (status != GCNC_OK) {
        pair->at_fault =
            pair->jobs[!strncmp(gcnc_context_message(compiler), "fragment", strlen("fragment"))]
                .path;
        diag_fail(pair->jobs[0].arena->diag, status, "%s", gcnc_context_message(compiler));
    }
    pair->units[1].linked_vertex = shaders[0];
    for (size_t i = 0; i < 2; i++)
        unit_describe_shader(&pair->units[i], microseconds / 2);
}

static void process_pair(void *data)
{
    struct pair *pair = data;
    struct report report = {.shaders.arena = pair->jobs[0].arena};

    for (struct unit *unit = pair->units; unit < pair->units + 2; unit++) {
        pair->at_fault = unit->job->path;
        unit_load(unit);
    }
    if (pair->commands[0].report_file)
        compile_pair(pair, &report);
    compile_pair(pair, NULL);
    for (struct unit *unit = pair->units; unit < pair->units + 2; unit++) {
        struct bytes code;
        pair->at_fault = unit->job->path;
        code.data = gcnc_shader_output(unit->shader, &code.size);
        unit_deliver(unit, code);
    }
    unit_write_report(pair->units, &report);
}

bool unit_run_linked(const struct job *job, const struct command *command,
                     const struct pipeline *pipeline)
{
    struct pair pair = {.jobs = {*job, *job}};

    for (uint32_t i = 0; i < 2; i++) {
        pair.commands[i] = command_for_input(command, i);
        pair.jobs[i].path = command->inputs.items[i];
        pair.units[i] = (struct unit){&pair.jobs[i], &pair.commands[i], pipeline,
                                      .stats = {.arena = job->arena}};
    }
    bool worked = job_try(job, process_pair, &pair) == GCNC_OK;
    if (!worked)
        file_report_error(job->err, pair.at_fault, job->arena->diag->message);
    for (size_t i = 0; i < 2; i++)
        unit_release(&pair.units[i]);
    return worked;
}
