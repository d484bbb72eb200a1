#include "tools/gcnc/input.h"

#include "support/text.h"
#include "tools/common/opencl_c.h"
#include "tools/gcnc/hlsl_registers.h"
#include "tools/gcnc/language.h"

static void check_registers(const struct job *job, const struct glsl_options *options,
                            const struct glsl_source *source, struct spirv_module module)
{
    bool is_error = options->warnings_are_errors;

    if (hlsl_report_collisions(job->arena, source, module, is_error ? "error" : "warning") &&
        is_error)
        diag_fail(job->arena->diag, GCNC_ERROR_INVALID_INPUT, "registers collide, under -Werror");
}

static struct input load_source(const struct job *job, const struct command *command,
                                enum language language, struct bytes text)
{
    struct glsl_options options = command->glsl;
    struct glsl_source source = {path_display_name(job->path), text, 1, .messages = job->err};
    struct input input = {0};

    options.hlsl = language == LANGUAGE_HLSL;
    options.default_stage = stage_of_path(job->arena, job->path);
    if (command->product == PRODUCT_PREPROCESSED || command->product == PRODUCT_DEPENDENCIES)
        input.text = glsl_preprocess(job->arena, &options, &source);
    else
        input.module = glsl_compile(job->arena, &options, &source);
    if (input.module.words && options.hlsl && !options.no_warnings)
        check_registers(job, &options, &source, input.module);
    input.included = source.included;
    VEC_EACH(c_string, path, &options.flags.files)
        VEC_PUSH(job->arena, &input.included, *path);
    return input;
}

static void add_options(struct arena *arena, string_vec *options, const char *flag,
                        const string_vec *values)
{
    VEC_EACH(c_string, value, values) {
        struct text option = {.arena = arena};
        text_printf(&option, "%s%s", flag, *value);
        VEC_PUSH(arena, options, text_string(&option));
    }
}

static struct input load_opencl(const struct job *job, const struct command *command,
                                struct bytes text)
{
    struct arena *arena = job->arena;
    const struct glsl_options *shared = &command->glsl;
    struct opencl_source source = {job->path, text,
                                   .optimizes = command->flags.level != GCNC_LEVEL_O0,
                                   .keeps_lines = shared->debug_info, .messages = job->err};
    struct input input = {0};

    add_options(arena, &source.options, "-D", &shared->macros);
    add_options(arena, &source.options, "-I", &shared->include_folders);
    add_options(arena, &source.options, "", &command->opencl_options);
    if (shared->no_warnings || shared->warnings_are_errors)
        VEC_PUSH(arena, &source.options, shared->no_warnings ? "-w" : "-Werror");
    if (command->product != PRODUCT_PREPROCESSED && command->product != PRODUCT_DEPENDENCIES)
        input.module = opencl_compile(arena, &source);
    if (input.module.words && !command->write_dependencies)
        return input;

    struct bytes preprocessed = opencl_preprocess(arena, &source);
    input.included = opencl_included_files(arena, preprocessed);
    input.text = input.module.words ? input.text : preprocessed;
    return input;
}

static struct input load_as(const struct job *job, const struct command *command,
                            enum language language, struct bytes file)
{
    if (language == LANGUAGE_SPIRV || (!language && !file_text_if_any(job->arena, file).size))
        return (struct input){.module = spirv_from_bytes(job->arena, file)};

    struct bytes text = file_as_text(job->arena, file);
    if (!text.size)
        diag_fail(job->arena->diag, GCNC_ERROR_INVALID_INPUT, "the file is empty");
    if (!language)
        diag_fail(job->arena->diag, GCNC_ERROR_INVALID_INPUT,
                  "not SPIR-V, and not source that gcnc recognises: name its language with -x");
    if (language == LANGUAGE_SPIRV_ASSEMBLY) {
        struct spirv_environment environment =
            command->names_environment ? command->glsl.environment : spirv_environment_of(text);
        return (struct input){.module = spirv_assemble(job->arena, text, 1, environment)};
    }
    if (language == LANGUAGE_DUMP)
        return (struct input){.text = text};
    /* clang reads the file itself, unless it would find a drained pipe or another encoding. */
    if (language == LANGUAGE_OPENCL && text.data == file.data && path_is_regular_file(job->path))
        text.size = 0;
    if (language == LANGUAGE_OPENCL)
        return load_opencl(job, command, text);
    return load_source(job, command, language, text);
}

static bool is_for_hsa(const struct command *command, enum language language,
                       struct spirv_module module)
{
    if (command->flags.triple)
        return strstr(command->flags.triple, "-amdhsa") != NULL;
    return language == LANGUAGE_OPENCL || (module.words && spirv_is_kernel(module));
}

struct glance {
    struct job job;
    const struct command *command;
    bool is_for_hsa;
};

static void take_glance(void *data)
{
    struct glance *glance = data;
    const struct job *job = &glance->job;
    struct bytes file = file_read(job->arena, job->path);
    enum language language = language_of(job->arena, glance->command, job->path, file);
    struct input input = {0};

    if (language == LANGUAGE_SPIRV || language == LANGUAGE_SPIRV_ASSEMBLY)
        input = load_as(job, glance->command, language, file);
    glance->is_for_hsa = is_for_hsa(glance->command, language, input.module);
}

bool input_is_for_hsa(struct arena *arena, const struct command *command, const char *path)
{
    struct glance glance = {{path, .arena = arena}, .command = command};
    struct arena_mark mark = arena_mark(arena);

    diag_try(arena->diag, take_glance, &glance);
    arena_release(arena, mark);
    return glance.is_for_hsa;
}

struct input input_load(const struct job *job, const struct command *command)
{
    struct diag *diag = job->arena->diag;
    struct bytes file = file_read(job->arena, job->path);
    enum language language = language_of(job->arena, command, job->path, file);

    if (command->product == PRODUCT_PREPROCESSED && language != LANGUAGE_GLSL &&
        language != LANGUAGE_HLSL && language != LANGUAGE_OPENCL)
        diag_fail(diag, GCNC_ERROR_INVALID_INPUT, "-E needs GLSL or HLSL source, or OpenCL C");
    if (command->product == PRODUCT_SPIRV && language == LANGUAGE_DUMP)
        diag_fail(diag, GCNC_ERROR_INVALID_INPUT, "a dump cannot be turned back into SPIR-V");

    struct input input = load_as(job, command, language, file);
    if (language == LANGUAGE_OPENCL)
        input.source = file_as_text(job->arena, file);
    input.is_for_hsa = is_for_hsa(command, language, input.module);
    return input;
}
