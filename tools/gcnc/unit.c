#include "tools/gcnc/unit.h"

#include "tools/common/libraries.h"
#include "tools/gcnc/output.h"
#include "tools/gcnc/stats.h"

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

void unit_create_options(struct unit *unit)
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

void unit_release(struct unit *unit)
{
    while (unit->kernels.count)
        gcnc_shader_destroy(VEC_POP(&unit->kernels));
    gcnc_shader_destroy(unit->shader);
    gcnc_options_destroy(unit->options);
    unit->shader = NULL;
    unit->options = NULL;
}

void unit_direct_to_report(struct unit *unit, struct report *report)
{
    unit_release(unit);
    unit->reported = (struct report_entry){report, unit->job->path, .source = unit->input.source,
                                           .module = unit->input.module};
}

void unit_write_report(const struct unit *unit, struct report *report)
{
    if (unit->command->report_file)
        file_write(unit->job->arena, unit->command->report_file, unit->job->out,
                   report_finish(report));
}

void unit_describe_shader(struct unit *unit, double microseconds)
{
    if (unit->reported.report) {
        struct text statistics = {.arena = unit->job->arena};
        stats_open_json(&statistics, unit->job->path, unit->shader);
        report_add(&unit->reported, text_string(&statistics));
        return;
    }
    stats_append(&unit->stats, unit->command->stats, unit->job->path, unit->shader, microseconds);
    if (unit->command->reflect)
        stats_append_reflection(&unit->stats, unit->job->path, unit->shader, unit->linked_vertex);
}

void unit_validate(struct unit *unit, gcnc_status compiled)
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

    unit_validate(unit, status);
    if (status != GCNC_OK)
        diag_fail(job->arena->diag, status, "%s", gcnc_context_message(job->compiler));
    unit_describe_shader(unit, microseconds);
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

    unit_create_options(unit);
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
        unit_validate(unit, GCNC_OK);
        return (struct bytes){(const char *)module->words, module->word_count * sizeof(uint32_t)};
    default: return compile(unit);
    }
}

void unit_load(struct unit *unit)
{
    unit->input = input_load(unit->job, unit->command);
    if (unit->command->pipeline_file)
        VEC_PUSH(unit->job->arena, &unit->input.included, unit->command->pipeline_file);
    VEC_EACH(c_string, library, &unit->command->flags.libraries)
        VEC_PUSH(unit->job->arena, &unit->input.included, *library);
}

void unit_deliver(struct unit *unit, struct bytes product)
{
    output_write(unit->job, unit->command, product, &unit->input);
    fputs(text_string(&unit->stats), unit->job->out);
}

static void process(void *data)
{
    struct unit *unit = data;
    struct report report = {.shaders.arena = unit->job->arena};

    unit_load(unit);
    if (unit->command->report_file) {
        unit_direct_to_report(unit, &report);
        compile(unit);
        unit_direct_to_report(unit, NULL);
    }
    unit_deliver(unit, make_product(unit));
    unit_write_report(unit, &report);
}

bool unit_run(const struct job *job, const struct command *command, const struct pipeline *pipeline)
{
    struct unit unit = {job, command, pipeline, .stats = {.arena = job->arena}};
    bool worked = job_try(job, process, &unit) == GCNC_OK;

    if (!worked)
        file_report_error(job->err, job->path, job->arena->diag->message);
    unit_release(&unit);
    return worked;
}
