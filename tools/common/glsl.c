#include "tools/common/glsl.h"

#include "support/text.h"
#include "tools/common/crash.h"
#include "tools/common/filter.h"
#include "tools/common/glsl_mend.h"

#include <shaderc/shaderc.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_INCLUDE_DEPTH = 100,
    MAX_INCLUDES = 10000, /* two #includes of a file by itself would otherwise never end */
    MAX_INCLUDED_BYTES = 32 << 20,
    MIN_VERSION = 100,
    MAX_VERSION = 460,
    VULKAN_MINOR_SHIFT = 12,
    SPIRV_MINOR_SHIFT = 8,
    HLSL_MAX_SPIRV_MINOR = 3, /* glslang gives HLSL buffers BufferBlock, which 1.4 removed */
};

/* Those that gcnc lacks are here so that they are refused by name, and not taken for compute. */
static const struct stage {
    const char *name, *extension;
    shaderc_shader_kind kind, unless_pragma;
} stages[] = {
    {"compute", "comp", shaderc_compute_shader, shaderc_glsl_default_compute_shader},
    {"vertex", "vert", shaderc_vertex_shader, shaderc_glsl_default_vertex_shader},
    {"fragment", "frag", shaderc_fragment_shader, shaderc_glsl_default_fragment_shader},
    {"geometry", "geom", shaderc_geometry_shader, shaderc_glsl_default_geometry_shader},
    {"tesscontrol", "tesc", shaderc_tess_control_shader, shaderc_glsl_default_tess_control_shader},
    {"tesseval", "tese", shaderc_tess_evaluation_shader,
     shaderc_glsl_default_tess_evaluation_shader},
    {"task", "task", shaderc_task_shader, shaderc_glsl_default_task_shader},
    {"mesh", "mesh", shaderc_mesh_shader, shaderc_glsl_default_mesh_shader},
    {"raygen", "rgen", shaderc_raygen_shader, shaderc_glsl_default_raygen_shader},
    {"intersect", "rint", shaderc_intersection_shader, shaderc_glsl_default_intersection_shader},
    {"anyhit", "rahit", shaderc_anyhit_shader, shaderc_glsl_default_anyhit_shader},
    {"closest", "rchit", shaderc_closesthit_shader, shaderc_glsl_default_closesthit_shader},
    {"miss", "rmiss", shaderc_miss_shader, shaderc_glsl_default_miss_shader},
    {"callable", "rcall", shaderc_callable_shader, shaderc_glsl_default_callable_shader},
};

static const struct stage *find_stage(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        if (strcmp(name, stages[i].name) == 0 || strcmp(name, stages[i].extension) == 0)
            return &stages[i];
    return NULL;
}

bool glsl_is_stage(const char *name)
{
    return find_stage(name) != NULL;
}

int glsl_stage_kind(const char *name)
{
    return (int)find_stage(name)->kind;
}

const char *glsl_stage_extension(const char *name)
{
    return find_stage(name)->extension;
}

static bool parse_standard(const char *name, int *version, shaderc_profile *profile)
{
    char *rest;
    long number = strtol(name, &rest, 10);

    *version = (int)number;
    *profile = strcmp(rest, "core") == 0 ? shaderc_profile_core
               : strcmp(rest, "es") == 0 ? shaderc_profile_es
                                         : shaderc_profile_none;
    return number >= MIN_VERSION && number <= MAX_VERSION &&
           (*profile != shaderc_profile_none || !*rest);
}

bool glsl_is_standard(const char *name)
{
    int version;
    shaderc_profile profile;
    return parse_standard(name, &version, &profile);
}

const struct virtual_file *virtual_file_find(const virtual_file_vec *files, const char *path)
{
    VEC_EACH(const struct virtual_file, file, files)
        if (strcmp(file->path, path) == 0)
            return file;
    return NULL;
}

/* ---- #include ---- */

struct includer {
    struct arena *arena;
    const struct glsl_options *options;
    struct glsl_source *source;
    uint32_t request_count;
    size_t included_bytes;
    virtual_file_vec files; /* all that glslang has been given */
    shaderc_include_result failure;

    /* The request in hand. */
    const char *name, *requester;
    bool quoted;
    size_t depth;
    shaderc_include_result *found;
};

static const char *search_include(const struct includer *includer)
{
    if (includer->quoted || includer->name[0] == '/') {
        const char *path = path_beside(includer->arena, includer->requester, includer->name);
        if (access(path, F_OK) == 0)
            return path;
    }
    VEC_EACH(c_string, folder, &includer->options->include_folders) {
        struct text path = {.arena = includer->arena};
        text_printf(&path, "%s/%s", *folder, includer->name);
        if (access(text_string(&path), F_OK) == 0)
            return text_string(&path);
    }
    diag_fail(includer->arena->diag, GCNC_ERROR_INVALID_INPUT, "cannot find %s", includer->name);
}

static struct virtual_file read_include(const struct includer *includer)
{
    struct arena *arena = includer->arena;
    string_vec *included = &includer->source->included;
    const char *path = search_include(includer);
    bool is_new = true;

    VEC_EACH(c_string, earlier, included)
        is_new &= strcmp(*earlier, path) != 0;
    if (is_new)
        VEC_PUSH(arena, included, path);
    return (struct virtual_file){path, file_as_text(arena, file_read_referenced(arena, path))};
}

static void find_include(void *data)
{
    struct includer *includer = data;
    struct diag *diag = includer->arena->diag;

    if (includer->depth > MAX_INCLUDE_DEPTH)
        diag_fail(diag, GCNC_ERROR_LIMIT, "includes nest over %d deep", MAX_INCLUDE_DEPTH);
    if (++includer->request_count > MAX_INCLUDES)
        diag_fail(diag, GCNC_ERROR_LIMIT, "there are over %d includes", MAX_INCLUDES);

    const struct virtual_file *known =
        virtual_file_find(&includer->options->virtual_files, includer->name);
    struct virtual_file file = known ? *known : read_include(includer);
    includer->included_bytes += file.text.size;
    if (includer->included_bytes > MAX_INCLUDED_BYTES)
        diag_fail(diag, GCNC_ERROR_LIMIT, "the includes come to over %d MiB",
                  MAX_INCLUDED_BYTES >> 20);
    VEC_PUSH(includer->arena, &includer->files, file);
    includer->found = ARENA_NEW(includer->arena, shaderc_include_result, 1);
    *includer->found = (shaderc_include_result){file.path, strlen(file.path), file.text.data,
                                                file.text.size, NULL};
}

static shaderc_include_result *resolve_include(void *data, const char *name, int type,
                                               const char *requester, size_t depth)
{
    struct includer *includer = data;
    struct diag *diag = includer->arena->diag;

    /* glslang tries "name" again as <name>, whose failure would hide the cause of the first. */
    if (includer->quoted && !includer->found && type != shaderc_include_type_relative) {
        includer->quoted = false;
        return &includer->failure;
    }
    includer->found = NULL;
    includer->name = name;
    includer->requester = requester;
    includer->quoted = type == shaderc_include_type_relative;
    includer->depth = depth;
    /* A failure must not jump across shaderc's frames. It reports one by a result with no name. */
    if (diag_try(diag, find_include, includer) == GCNC_OK)
        return includer->found;
    includer->failure = (shaderc_include_result){"", 0, diag->message, strlen(diag->message), NULL};
    return &includer->failure;
}

static void keep_include(void *data, shaderc_include_result *in_arena)
{
    (void)data;
    (void)in_arena;
}

/* ---- Compiling ---- */

/* One for the process, and never released: building its tables of built-in functions takes as long
 * as compiling a hundred small shaders. */
static shaderc_compiler_t compiler;

static void define_macro(shaderc_compile_options_t settings, const char *macro)
{
    size_t name_length = strcspn(macro, "=");
    const char *value = macro + name_length + (macro[name_length] == '=');

    shaderc_compile_options_add_macro_definition(settings, macro, name_length, value,
                                                 strlen(value));
}

static shaderc_compile_options_t create_settings(struct includer *includer)
{
    const struct glsl_options *options = includer->options;
    shaderc_compile_options_t settings = shaderc_compile_options_initialize();
    int version;
    shaderc_profile profile;
    uint32_t spirv_minor = options->environment.spirv_minor;

    if (options->hlsl)
        spirv_minor = min_u32(spirv_minor, HLSL_MAX_SPIRV_MINOR);
    shaderc_compile_options_set_target_env(
        settings, shaderc_target_env_vulkan,
        shaderc_env_version_vulkan_1_0 | options->environment.vulkan_minor << VULKAN_MINOR_SHIFT);
    shaderc_compile_options_set_target_spirv(settings, shaderc_spirv_version_1_0 |
                                                           spirv_minor << SPIRV_MINOR_SHIFT);
    shaderc_compile_options_set_include_callbacks(settings, resolve_include, keep_include,
                                                  includer);
    VEC_EACH(c_string, macro, &options->macros)
        define_macro(settings, *macro);
    if (options->hlsl)
        shaderc_compile_options_set_source_language(settings, shaderc_source_language_hlsl);
    if (options->standard && parse_standard(options->standard, &version, &profile))
        shaderc_compile_options_set_forced_version_profile(settings, version, profile);
    glsl_flags_apply(&options->flags, settings);
    if (options->debug_info)
        shaderc_compile_options_set_generate_debug_info(settings);
    if (options->no_warnings && !options->hlsl) /* HLSL's missing entry point is a warning */
        shaderc_compile_options_set_suppress_warnings(settings);
    if (options->warnings_are_errors && !options->no_warnings)
        shaderc_compile_options_set_warnings_as_errors(settings);
    return settings;
}

/* Prints shaderc's messages, with "path:line:" counted from the source's first line. */
static void print_messages(const struct glsl_source *source, const char *messages)
{
    size_t path_length = strlen(source->path);

    while (*messages) {
        if (strncmp(messages, source->path, path_length) == 0 && messages[path_length] == ':') {
            char *rest;
            unsigned long line = strtoul(messages + path_length + 1, &rest, 10);
            if (*rest == ':') {
                fprintf(source->messages, "%s:%lu", source->path, line + source->first_line - 1);
                messages = rest;
            }
        }
        size_t length = strcspn(messages, "\n");
        fprintf(source->messages, "%.*s\n", (int)length, messages);
        messages += length + (messages[length] == '\n');
    }
}

/* ---- Extensions that are newer than shaderc ---- */

struct second_try {
    struct arena *arena;
    const struct glsl_options *options;
    const struct glsl_source *source;
    struct bytes output;
};

static void add_argument(struct arena *arena, string_vec *command, const char *flag,
                         const char *value)
{
    struct text argument = {.arena = arena};

    text_printf(&argument, "%s%s", flag, value);
    VEC_PUSH(arena, command, text_string(&argument));
}

static const char *default_stage(const struct glsl_options *options)
{
    return options->default_stage ? options->default_stage : "compute";
}

/* The pragma is shaderc's, and the glslang program passes over it. */
static const char *stage_of_source(struct arena *arena, const struct glsl_options *options,
                                   const struct glsl_source *source)
{
    static const char start[] = "#pragma shader_stage(";
    const char *name = strstr(source->text.data, start);

    if (options->stage || !name)
        return options->stage ? options->stage : default_stage(options);
    name += strlen(start);
    name = arena_string(arena, name, strcspn(name, ")"));
    return glsl_is_stage(name) ? name : default_stage(options);
}

static void run_glslang(void *data)
{
    struct second_try *attempt = data;
    struct arena *arena = attempt->arena;
    const struct glsl_options *options = attempt->options;
    const char *stage = stage_of_source(arena, options, attempt->source);
    char vulkan[] = "vulkan1.0", spirv[] = "spirv1.0";
    const char *start[] = {"glslang",      "--stdin",
                           "--quiet",      "-o",
                           "/dev/stdout",  "-P#extension GL_GOOGLE_include_directive : enable",
                           "-S",           glsl_stage_extension(stage),
                           "--target-env", vulkan,
                           "--target-env", spirv};
    string_vec command = {0};

    vulkan[strlen(vulkan) - 1] = (char)('0' + options->environment.vulkan_minor);
    spirv[strlen(spirv) - 1] = (char)('0' + options->environment.spirv_minor);
    for (size_t i = 0; i < COUNT_OF(start); i++)
        VEC_PUSH(arena, &command, start[i]);
    add_argument(arena, &command, "-I", path_beside(arena, attempt->source->path, "."));
    VEC_EACH(c_string, folder, &options->include_folders)
        add_argument(arena, &command, "-I", *folder);
    VEC_EACH(c_string, macro, &options->macros)
        add_argument(arena, &command, "-D", *macro);
    if (options->debug_info)
        VEC_PUSH(arena, &command, "-g");
    glsl_flags_for_glslang(&options->flags, arena, &command);
    VEC_PUSH(arena, &command, NULL);
    attempt->output = filter_through(arena, command.items, attempt->source->text);
}

/* Returns nothing unless there is a glslang program, and it compiles the source. */
static struct bytes try_glslang(struct arena *arena, const struct glsl_options *options,
                                const struct glsl_source *source)
{
    struct second_try attempt = {arena, options, source, {"", 0}};

    diag_try(arena->diag, run_glslang, &attempt);
    return attempt.output;
}

/* ---- Either compiler ---- */

/* glslang's messages do not hint that the stage may be the mistake. */
static const char *stage_advice(const struct glsl_options *options,
                                const struct glsl_source *source)
{
    const char *text = source->text.data;

    if (options->stage || options->default_stage || strstr(text, "shader_stage") ||
        strstr(text, options->hlsl ? "numthreads" : "local_size"))
        return "";
    return " as a compute shader: if it is not one, name its stage with -fshader-stage=";
}

typedef shaderc_compilation_result_t shaderc_step(shaderc_compiler_t, const char *, size_t,
                                                  shaderc_shader_kind, const char *, const char *,
                                                  shaderc_compile_options_t);

static struct bytes run_shaderc(struct arena *arena, const struct glsl_options *options,
                                struct glsl_source *source, shaderc_step *step)
{
    struct includer includer = {.arena = arena, .options = options, .source = source};
    const struct stage *stage =
        find_stage(options->stage ? options->stage : default_stage(options));
    /* To look for the pragma, shaderc preprocesses the source a second time. */
    bool is_settled =
        options->stage || (options->default_stage && !strstr(source->text.data, "shader_stage"));
    const char *entry_point = options->entry_point ? options->entry_point : "main";

    VEC_PUSH(arena, &includer.files, (struct virtual_file){source->path, source->text});
    if (!compiler)
        compiler = shaderc_compiler_initialize();
    shaderc_compile_options_t settings = create_settings(&includer);
    crash_enter_glslang(source->path);
    shaderc_compilation_result_t result =
        step(compiler, source->text.data, source->text.size,
             is_settled ? stage->kind : stage->unless_pragma, source->path, entry_point, settings);
    crash_leave_glslang();
    shaderc_compile_options_release(settings);
    if (!result)
        diag_fail(arena->diag, GCNC_ERROR_OUT_OF_MEMORY, "out of memory");

    bool done = shaderc_result_get_compilation_status(result) == shaderc_compilation_status_success;
    struct bytes output = {"", done ? shaderc_result_get_length(result) : 0};
    if (output.size)
        output.data = arena_string(arena, shaderc_result_get_bytes(result), output.size);
    if (options->debug_info && step == shaderc_compile_into_spv)
        glsl_mend_strings((uint32_t *)output.data, output.size / sizeof(uint32_t), &includer.files);
    const char *said = shaderc_result_get_error_message(result);
    said = arena_string(arena, said, strlen(said));
    shaderc_result_release(result);

    /* A warning that has become an error reads the same, and must stand. */
    bool is_too_old = !options->warnings_are_errors && !done && step == shaderc_compile_into_spv &&
                      strstr(said, "extension not supported");
    if (is_too_old && (output = try_glslang(arena, options, source)).size)
        return output;
    /* glslang only warns, and gives an empty shader. */
    if (done && step == shaderc_compile_into_spv && strstr(said, "Entry point not found"))
        diag_fail(
            arena->diag, GCNC_ERROR_INVALID_INPUT,
            "no function is named \"%s\": name the entry point with -fentry-point=", entry_point);
    /* shaderc suppresses only the first line of a warning. */
    if (!done || !options->no_warnings)
        print_messages(source, said);
    if (!done)
        diag_fail(arena->diag, GCNC_ERROR_INVALID_INPUT, "the %s source does not compile%s",
                  options->hlsl ? "HLSL" : "GLSL",
                  is_too_old ? ", and no glslang in PATH does better"
                             : stage_advice(options, source));
    return output;
}

static bool is_wave_prefix(SpvOp opcode)
{
    return opcode == SpvOpGroupNonUniformBallotBitCount ||
           (opcode >= SpvOpGroupNonUniformIAdd && opcode <= SpvOpGroupNonUniformFMul);
}

/* WavePrefixSum and its like leave out a lane's own value, but glslang counts it. HLSL has no
 * inclusive scan, so each one is that mistake. */
static struct spirv_module with_exclusive_scans(struct arena *arena, struct spirv_module module)
{
    enum { OPERATION_WORD = 4 };
    uint32_t *words = arena_copy(arena, module.words, module.word_count * sizeof *words);

    for (size_t at = SPIRV_MODULE_HEADER_WORDS; at < module.word_count;
         at += words[at] >> SpvWordCountShift)
        if (is_wave_prefix(words[at] & SpvOpCodeMask) &&
            words[at + OPERATION_WORD] == SpvGroupOperationInclusiveScan)
            words[at + OPERATION_WORD] = SpvGroupOperationExclusiveScan;
    return (struct spirv_module){words, module.word_count};
}

struct spirv_module glsl_compile(struct arena *arena, const struct glsl_options *options,
                                 struct glsl_source *source)
{
    struct spirv_module module =
        spirv_from_bytes(arena, run_shaderc(arena, options, source, shaderc_compile_into_spv));
    return options->hlsl ? with_exclusive_scans(arena, module) : module;
}

struct bytes glsl_preprocess(struct arena *arena, const struct glsl_options *options,
                             struct glsl_source *source)
{
    return run_shaderc(arena, options, source, shaderc_compile_into_preprocessed_text);
}
