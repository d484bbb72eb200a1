#include "tools/gcnc/input.h"

#include "support/text.h"
#include "tools/common/opencl_c.h"

static const struct {
    const char *extension;
    enum language language;
} extensions[] = {
    {".spv", LANGUAGE_SPIRV}, {".spvasm", LANGUAGE_SPIRV_ASSEMBLY},
    {".glsl", LANGUAGE_GLSL}, {".hlsl", LANGUAGE_HLSL},
    {".ir", LANGUAGE_DUMP},   {".mir", LANGUAGE_DUMP},
    {".cl", LANGUAGE_OPENCL},
};

static const char *stage_of_extension(const char *extension)
{
    return *extension && glsl_is_stage(extension + 1) ? extension + 1 : NULL;
}

/* "comp" for blur.comp and for blur.comp.glsl. */
static const char *stage_of_path(struct arena *arena, const char *path)
{
    const char *last = path_extension(path);
    const char *stage = stage_of_extension(last);

    if (stage)
        return stage;
    return stage_of_extension(path_extension(arena_string(arena, path, (size_t)(last - path))));
}

static enum language language_of_path(const char *path)
{
    const char *extension = path_extension(path);

    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (strcmp(extension, extensions[i].extension) == 0)
            return extensions[i].language;
    return stage_of_extension(extension) ? LANGUAGE_GLSL : LANGUAGE_UNKNOWN;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* For standard input and for names that say nothing. */
static enum language language_of_content(struct arena *arena, struct bytes file)
{
    const char *text = file_text_if_any(arena, file).data;

    if (!*text)
        return LANGUAGE_SPIRV;
    /* Dumps and SPIR-V assembly both take `;` comments. */
    for (text += strspn(text, " \t\r\n"); *text == ';'; text += strspn(text, " \t\r\n"))
        text += strcspn(text, "\n");

    if (starts_with(text, "gcnc-ir") || starts_with(text, "gcnc-mir"))
        return LANGUAGE_DUMP;
    if (starts_with(text, "OpCapability"))
        return LANGUAGE_SPIRV_ASSEMBLY;
    if (strstr(text, "#version"))
        return LANGUAGE_GLSL;
    return LANGUAGE_UNKNOWN;
}

static enum language choose_language(struct arena *arena, const struct command *command,
                                     const char *path, struct bytes file)
{
    enum language language = command->language;

    if (!language)
        language = spirv_has_magic(file) ? LANGUAGE_SPIRV : language_of_path(path);
    if (!language)
        language = language_of_content(arena, file);
    if (!language && (command->glsl.stage || command->glsl.standard))
        language = LANGUAGE_GLSL;
    if (!language)
        diag_fail(arena->diag, GCNC_ERROR_INVALID_INPUT,
                  "not SPIR-V, and not source that gcnc recognises: name its language with -x");
    return language;
}

static struct input load_source(const struct job *job, const struct command *command,
                                enum language language, struct bytes text)
{
    struct glsl_options options = command->glsl;
    struct glsl_source source = {path_display_name(job->path), text, 1, .messages = job->err};
    struct input input = {0};

    options.hlsl = language == LANGUAGE_HLSL;
    if (!options.stage)
        options.stage = stage_of_path(job->arena, job->path);
    if (command->product == PRODUCT_PREPROCESSED || command->product == PRODUCT_DEPENDENCIES)
        input.text = glsl_preprocess(job->arena, &options, &source);
    else
        input.module = glsl_compile(job->arena, &options, &source);
    input.included = source.included;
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
    struct opencl_source source = {
        job->path, text, .optimizes = command->flags.level != GCNC_LEVEL_O0, .messages = job->err};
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
    if (language == LANGUAGE_SPIRV)
        return (struct input){.module = spirv_from_bytes(job->arena, file)};

    struct bytes text = file_as_text(job->arena, file);
    if (language == LANGUAGE_SPIRV_ASSEMBLY) {
        struct spirv_environment environment =
            command->names_environment ? command->glsl.environment : spirv_environment_of(text);
        return (struct input){.module = spirv_assemble(job->arena, text, 1, environment)};
    }
    if (language == LANGUAGE_DUMP)
        return (struct input){.text = text};
    if (language == LANGUAGE_OPENCL)
        return load_opencl(job, command, text);
    return load_source(job, command, language, text);
}

struct input input_load(const struct job *job, const struct command *command)
{
    struct diag *diag = job->arena->diag;
    struct bytes file = file_read(job->arena, job->path);
    enum language language = choose_language(job->arena, command, job->path, file);

    if (command->product == PRODUCT_PREPROCESSED && language != LANGUAGE_GLSL &&
        language != LANGUAGE_HLSL && language != LANGUAGE_OPENCL)
        diag_fail(diag, GCNC_ERROR_INVALID_INPUT, "-E needs GLSL or HLSL source, or OpenCL C");
    if (command->product == PRODUCT_SPIRV && language == LANGUAGE_DUMP)
        diag_fail(diag, GCNC_ERROR_INVALID_INPUT, "a dump cannot be turned back into SPIR-V");

    struct input input = load_as(job, command, language, file);
    const char *triple = command->flags.triple;
    input.is_for_hsa = triple ? strstr(triple, "-amdhsa") != NULL
                              : language == LANGUAGE_OPENCL ||
                                    (input.module.words && spirv_is_kernel(input.module));
    if (input.module.words && !command->no_validate)
        spirv_validate(job->arena, input.module);
    return input;
}
