/* gcnc: the compiler's command line. Only its report looks past the public API. */
#include "tools/common/libraries.h"
#include "tools/gcnc/input.h"
#include "tools/gcnc/output.h"
#include "tools/gcnc/pipeline.h"
#include "tools/gcnc/report.h"
#include "tools/gcnc/stats.h"

#include <stdatomic.h>

struct driver {
    struct command command;
    struct pipeline pipeline;
    atomic_bool *failed; /* shared by the workers */
};

/* The work on one file. */
struct unit {
    const struct job *job;
    const struct command *command;
    const struct pipeline *pipeline;
    struct input input;
    bool is_validated;
    struct text stats;
    gcnc_options *options;
    gcnc_shader *shader;
    VEC(gcnc_shader *) kernels;       /* of one code object */
    const gcnc_shader *linked_vertex; /* of a fragment shader under --link */
    struct report_entry reported;     /* has a report only while the compile is for that */
};

static gcnc_output library_output(const struct command *command)
{
    switch (command->product) {
    case PRODUCT_OBJECT: return GCNC_OUTPUT_OBJECT;
    case PRODUCT_ASSEMBLY: return GCNC_OUTPUT_ASSEMBLY;
    case PRODUCT_DUMP: return GCNC_OUTPUT_DUMP;
    default: return GCNC_OUTPUT_CODE;
    }
}

/* A remark on a module with no lines says only which word it is about. */
static void log_for_job(void *user, const char *text, size_t length)
{
    const struct job *job = user;

    if (length > strlen("word ") && memcmp(text, "word ", strlen("word ")) == 0)
        fprintf(job->err, "%s: ", path_display_name(job->path));
    fwrite(text, 1, length, job->err);
}

static void create_options(struct unit *unit)
{
    struct diag *diag = unit->job->arena->diag;

    compile_flags_create_options(&unit->command->flags, diag, unit->job->err, &unit->options);
    gcnc_options_set_log(unit->options, log_for_job, (void *)unit->job);
    options_check(diag, unit->options,
                  gcnc_options_set_output(unit->options, library_output(unit->command)));
    libraries_add(&unit->command->flags, unit->job->arena, unit->options, unit->input.module.words,
                  unit->input.module.word_count);
    if (unit->command->pipeline_file)
        options_check(diag, unit->options, pipeline_apply(unit->pipeline, unit->options));
    VEC_EACH(const struct given_constant, constant, &unit->command->specializations)
        options_check(diag, unit->options,
                      gcnc_options_specialize_text(unit->options, constant->id, constant->value));
    if (unit->reported.report)
        report_watch(&unit->reported, unit->options);
}

static void release(struct unit *unit)
{
    while (unit->kernels.count)
        gcnc_shader_destroy(VEC_POP(&unit->kernels));
    gcnc_shader_destroy(unit->shader);
    gcnc_options_destroy(unit->options);
    unit->shader = NULL;
    unit->options = NULL;
}

/* Compiles from here on are for a report, or with NULL for the output. They are separate, so that a
 * report changes neither the output nor compile_us. */
static void direct_to_report(struct unit *unit, struct report *report)
{
    release(unit);
    unit->reported = (struct report_entry){report, unit->job->path, .source = unit->input.source,
                                           .module = unit->input.module};
}

static void write_report(const struct unit *unit, struct report *report)
{
    if (unit->command->report_file)
        file_write(unit->job->arena, unit->command->report_file, unit->job->out,
                   report_finish(report));
}

static void describe_shader(struct unit *unit, double microseconds)
{
    if (unit->reported.report) {
        report_add(&unit->reported, unit->shader);
        return;
    }
    stats_append(&unit->stats, unit->command->stats, unit->job->path, unit->shader, microseconds);
    if (unit->command->reflect)
        stats_append_reflection(&unit->stats, unit->job->path, unit->shader, unit->linked_vertex);
}

/* The validator can take far longer than the compiler. So it comes second, and a module past a
 * limit is refused without it. Of other faults its account is preferred. */
static void validate(struct unit *unit, gcnc_status compiled)
{
    if (unit->input.module.words && !unit->command->no_validate && !unit->is_validated &&
        compiled != GCNC_ERROR_LIMIT)
        spirv_validate(unit->job->arena, unit->input.module);
    unit->is_validated = true;
}

/* Replaces unit->shader, and adds its statistics. */
static void compile_entry_point(struct unit *unit, const char *name)
{
    const struct job *job = unit->job;
    const struct input *input = &unit->input;

    gcnc_shader_destroy(unit->shader);
    unit->shader = NULL;
    options_check(job->arena->diag, unit->options,
                  gcnc_options_set_entry_point(unit->options, name));

    double start = thread_microseconds();
    gcnc_status status = input->module.words
                             ? gcnc_compile(job->compiler, unit->options, input->module.words,
                                            input->module.word_count, &unit->shader)
                             : gcnc_compile_dump(job->compiler, unit->options, input->text.data,
                                                 input->text.size, &unit->shader);
    double microseconds = thread_microseconds() - start;

    validate(unit, status);
    if (status != GCNC_OK)
        diag_fail(job->arena->diag, status, "%s", gcnc_context_message(job->compiler));
    describe_shader(unit, microseconds);
}

static const char *entry_point_at(const struct unit *unit, size_t index)
{
    const struct spirv_module *module = &unit->input.module;
    return module->words ? gcnc_entry_point_at(module->words, module->word_count, index) : NULL;
}

static struct bytes compile_all_kernels(struct unit *unit)
{
    const struct job *job = unit->job;
    const void *data;
    size_t bytes;

    if (unit->command->product == PRODUCT_OBJECT)
        gcnc_options_set_output(unit->options, GCNC_OUTPUT_CODE);
    for (size_t i = 0; entry_point_at(unit, i); i++) {
        compile_entry_point(unit, entry_point_at(unit, i));
        VEC_PUSH(job->arena, &unit->kernels, unit->shader);
        unit->shader = NULL;
    }
    gcnc_status status =
        gcnc_link_kernels(job->compiler, (const gcnc_shader *const *)unit->kernels.items,
                          unit->kernels.count, &data, &bytes);
    if (status != GCNC_OK)
        diag_fail(job->arena->diag, status, "%s", gcnc_context_message(job->compiler));
    return (struct bytes){data, bytes};
}

/* A code object holds all entry points, and any other output one. Where none is written and none is
 * named, all are compiled. */
static struct bytes compile(struct unit *unit)
{
    const struct command *command = unit->command;
    struct bytes code;

    create_options(unit);
    if (!command->entry_point && entry_point_at(unit, 1) && unit->input.is_for_hsa &&
        (command->product == PRODUCT_OBJECT || command->product == PRODUCT_ASSEMBLY))
        return compile_all_kernels(unit);
    if (!command->entry_point && entry_point_at(unit, 1) &&
        !output_path(unit->job->arena, command, unit->job->path, false)) {
        for (size_t i = 0; entry_point_at(unit, i); i++)
            compile_entry_point(unit, entry_point_at(unit, i));
    } else {
        compile_entry_point(unit, command->entry_point);
    }
    code.data = gcnc_shader_output(unit->shader, &code.size);
    return code;
}

static struct bytes make_product(struct unit *unit)
{
    const struct spirv_module *module = &unit->input.module;

    switch (unit->command->product) {
    case PRODUCT_PREPROCESSED:
    case PRODUCT_DEPENDENCIES: return unit->input.text;
    case PRODUCT_SPIRV:
        validate(unit, GCNC_OK);
        return (struct bytes){(const char *)module->words, module->word_count * sizeof(uint32_t)};
    default: return compile(unit);
    }
}

static void load(struct unit *unit)
{
    unit->input = input_load(unit->job, unit->command);
    if (unit->command->pipeline_file)
        VEC_PUSH(unit->job->arena, &unit->input.included, unit->command->pipeline_file);
    VEC_EACH(c_string, library, &unit->command->flags.libraries)
        VEC_PUSH(unit->job->arena, &unit->input.included, *library);
}

static void deliver(struct unit *unit, struct bytes product)
{
    output_write(unit->job, unit->command, product, &unit->input);
    fputs(text_string(&unit->stats), unit->job->out);
}

static void process(void *data)
{
    struct unit *unit = data;
    struct report report = {.shaders.arena = unit->job->arena};

    load(unit);
    if (unit->command->report_file) {
        direct_to_report(unit, &report);
        compile(unit);
        direct_to_report(unit, NULL);
    }
    deliver(unit, make_product(unit));
    write_report(unit, &report);
}

static void run_job(const struct job *job, void *data)
{
    struct driver *driver = data;
    struct command command = command_for_input(&driver->command, job->index);
    struct unit unit = {job, &command, &driver->pipeline, .stats = {.arena = job->arena}};

    if (job_try(job, process, &unit) != GCNC_OK) {
        file_report_error(job->err, job->path, job->arena->diag->message);
        *driver->failed = true;
    }
    release(&unit);
}

/* ---- --link ---- */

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
    direct_to_report(unit, report);
    create_options(unit);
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
        validate(unit, status);
    }
    if (status != GCNC_OK) {
        pair->at_fault =
            pair->jobs[!strncmp(gcnc_context_message(compiler), "fragment", strlen("fragment"))]
                .path;
        diag_fail(pair->jobs[0].arena->diag, status, "%s", gcnc_context_message(compiler));
    }
    pair->units[1].linked_vertex = shaders[0];
    for (size_t i = 0; i < 2; i++)
        describe_shader(&pair->units[i], microseconds / 2);
}

static void process_pair(void *data)
{
    struct pair *pair = data;
    struct report report = {.shaders.arena = pair->jobs[0].arena};

    for (struct unit *unit = pair->units; unit < pair->units + 2; unit++) {
        pair->at_fault = unit->job->path;
        load(unit);
    }
    if (pair->commands[0].report_file)
        compile_pair(pair, &report);
    compile_pair(pair, NULL);
    for (struct unit *unit = pair->units; unit < pair->units + 2; unit++) {
        struct bytes code;
        pair->at_fault = unit->job->path;
        code.data = gcnc_shader_output(unit->shader, &code.size);
        deliver(unit, code);
    }
    write_report(pair->units, &report);
}

/* One job does both inputs. */
static void run_linked_job(const struct job *job, void *data)
{
    struct driver *driver = data;
    struct pair pair = {.jobs = {*job, *job}};

    for (uint32_t i = 0; i < 2; i++) {
        pair.commands[i] = command_for_input(&driver->command, i);
        pair.jobs[i].path = driver->command.inputs.items[i];
        pair.units[i] = (struct unit){&pair.jobs[i], &pair.commands[i], &driver->pipeline,
                                      .stats = {.arena = job->arena}};
    }
    if (job_try(job, process_pair, &pair) != GCNC_OK) {
        file_report_error(job->err, pair.at_fault, job->arena->diag->message);
        *driver->failed = true;
    }
    for (size_t i = 0; i < 2; i++)
        release(&pair.units[i]);
}

static enum exit_status run(struct args *args)
{
    struct driver driver = {command_parse(args), .failed = jobs_shared(sizeof *driver.failed)};

    output_check_paths(args, &driver.command);
    if (driver.command.pipeline_file &&
        !pipeline_read(args->arena, driver.command.pipeline_file, &driver.pipeline))
        return EXIT_FAILED;

    string_vec paths = driver.command.inputs;
    paths.count = driver.command.link ? 1 : paths.count;
    jobs_run(args->arena, &paths, driver.command.workers,
             driver.command.link ? run_linked_job : run_job, &driver);
    return *driver.failed ? EXIT_FAILED : EXIT_DONE;
}

int main(int argc, char **argv)
{
    (void)argc;
    return args_main("gcnc", argv, run);
}
