#include "tools/gcnc/command.h"

#include "tools/common/jobs.h"

#include <stdlib.h>

static const char help[] =
    "usage: gcnc [options] FILE...\n"
    "\n"
    "Compiles shaders to AMD GCN machine code. A FILE is SPIR-V (.spv, .spvasm), GLSL (.comp,\n"
    ".vert, .frag, .glsl), HLSL (.hlsl), OpenCL C (.cl), a dump (.ir, .mir), or - for standard\n"
    "input. Exit status: 0 done, 1 bad input, 2 bad usage. `man gcnc` says more.\n"
    "\n"
    "  gcnc blur.comp                         writes blur.o\n"
    "  gcnc kernels.cl                        writes kernels.hsaco, a code object for ROCm\n"
    "  gcnc -fentry-point=PS sky.frag.hlsl    writes sky.frag.o\n"
    "  gcnc -S -o - blur.spv                  shows the assembly\n"
    "  gcnc --stats -filetype=null *.spv      shows only the cost\n"
    "\n"
    "Output:\n"
    "  -o FILE               for one input; - is standard output\n"
    "  -c  -S  -E            an ELF object (the default), assembly, or preprocessed source\n"
    "  -filetype=TYPE        obj, asm, bin (raw code), spv, or null\n"
    "  --stats[=json]        print a line of statistics for each entry point\n"
    "  --report=FILE         write a page of HTML: source beside ISA, registers, occupancy, "
    "passes\n"
    "  --reflect             print what a driver needs to know, as a line of JSON\n"
    "  -M  -MD               a make rule instead of, or as well as, the output\n"
    "  -MF FILE  -MT TARGET  the rule's file and its target\n"
    "  -j N                  compile N files at a time; 0 is one for each processor\n"
    "\n"
    "Input:\n"
    "  -x LANGUAGE           glsl, hlsl, cl, spv, spvasm or ir, whatever the file's name\n"
    "  -fshader-stage=STAGE  comp, vert or frag; default: by #pragma shader_stage, name, or comp\n"
    "  -fentry-point=NAME    default: the only one, or main; for amdhsa, all\n"
    "                        (these three hold for the files after them; at the end, for the "
    "rest)\n"
    "  --spec ID=VALUE       set a specialization constant: 64, -1, 0x10, 0.5, true\n"
    "  --pipeline=FILE       the driver's layout, and the state of a graphics pipeline\n"
    "  --link                compile a vertex and a fragment shader, in that order, together\n"
    "  --no-validate         do not run the SPIR-V validator first\n"
    "  -D NAME[=VALUE]       define a macro\n"
    "  -I FOLDER             look there for #include\n"
    "  -w  -Werror           no warnings; warnings are errors\n"
    "  -std=VERSION          GLSL's version, such as 450core, in place of #version\n"
    "  -cl-OPTION            OpenCL's build options, such as -cl-std=CL2.0\n"
    "  --target-env=ENV      what source becomes: vulkan1.0 to vulkan1.3 (the default)\n"
    "  --target-spv=VERSION  spv1.0 to spv1.6, if not the newest that ENV allows\n"
    "\n";

static const char *const language_names[] = {
    [LANGUAGE_GLSL] = "glsl", [LANGUAGE_HLSL] = "hlsl",
    [LANGUAGE_SPIRV] = "spv", [LANGUAGE_SPIRV_ASSEMBLY] = "spvasm",
    [LANGUAGE_DUMP] = "ir",   [LANGUAGE_OPENCL] = "cl",
};

static const char *const file_type_names[] = {
    [PRODUCT_OBJECT] = "obj", [PRODUCT_ASSEMBLY] = "asm", [PRODUCT_CODE] = "bin",
    [PRODUCT_SPIRV] = "spv",  [PRODUCT_NOTHING] = "null",
};

static const char *const stats_names[] = {[STATS_TEXT] = "text", [STATS_JSON] = "json"};

/* Flags that count only once all are known, since their order does not matter. */
struct pending {
    bool assembly, preprocess, only_dependencies;
    const char *file_type, *stats, *target_env, *target_spv;
    struct input_flags latest;
    struct input_flags trailing; /* of those, the ones that no input has followed */
    string_vec specializations;
};

static bool take_output_flag(struct args *args, struct command *command, struct pending *pending)
{
    if (args_take(args, "stats")) {
        pending->stats = stats_names[STATS_TEXT];
        return true;
    }
    return args_take(args, "c") || args_take_boolean(args, "S", &pending->assembly) ||
           args_take_boolean(args, "E", &pending->preprocess) ||
           args_take_boolean(args, "M", &pending->only_dependencies) ||
           args_take_boolean(args, "MM", &pending->only_dependencies) ||
           args_take_boolean(args, "MD", &command->write_dependencies) ||
           args_take_boolean(args, "reflect", &command->reflect) ||
           args_take_value(args, "report", &command->report_file) ||
           args_take_value(args, "MF", &command->dependency_file) ||
           args_take_value(args, "MT", &command->dependency_target) ||
           args_take_value(args, "filetype", &pending->file_type) ||
           args_take_value(args, "stats", &pending->stats) ||
           args_take_value(args, "o", &command->output) ||
           args_take_number(args, "j", 0, JOBS_MAX_WORKERS, &command->workers);
}

static bool take_positional_flag(struct args *args, struct input_flags *flags)
{
    const char *language;

    if (args_take_value(args, "x", &language)) {
        flags->language =
            args_choose(args, "language", language, language_names, COUNT_OF(language_names));
        return true;
    }
    if (args_take_value(args, "fshader-stage", &flags->stage)) {
        if (!glsl_is_stage(flags->stage))
            args_usage_error(args, "unknown shader stage '%s': expected comp, vert or frag",
                             flags->stage);
        return true;
    }
    return args_take_value(args, "fentry-point", &flags->entry_point);
}

static struct input_flags with_defaults(struct input_flags own, struct input_flags defaults)
{
    return (struct input_flags){own.language ? own.language : defaults.language,
                                own.stage ? own.stage : defaults.stage,
                                own.entry_point ? own.entry_point : defaults.entry_point};
}

static void take_inputs(struct args *args, struct command *command, struct pending *pending)
{
    args_take_files(args, &command->inputs);
    while (command->input_flags.count < command->inputs.count) {
        pending->latest = with_defaults(pending->trailing, pending->latest);
        pending->trailing = (struct input_flags){0};
        VEC_PUSH(args->arena, &command->input_flags, pending->latest);
    }
}

static bool take_input_flag(struct args *args, struct command *command, struct pending *pending)
{
    struct glsl_options *glsl = &command->glsl;

    if (strncmp(*args->next, "-cl-", strlen("-cl-")) == 0) {
        compile_flags_note_build_option(&command->flags, *args->next);
        VEC_PUSH(args->arena, &command->opencl_options, *args->next++);
        return true;
    }
    return take_positional_flag(args, &pending->trailing) || glsl_flags_take(&glsl->flags, args) ||
           args_take_list(args, "spec", &pending->specializations) ||
           args_take_value(args, "pipeline", &command->pipeline_file) ||
           args_take_boolean(args, "link", &command->link) ||
           args_take_boolean(args, "no-validate", &command->no_validate) ||
           args_take_list(args, "D", &glsl->macros) ||
           args_take_list(args, "I", &glsl->include_folders) ||
           args_take_value(args, "std", &glsl->standard) ||
           args_take_boolean(args, "w", &glsl->no_warnings) ||
           args_take_boolean(args, "Werror", &glsl->warnings_are_errors) ||
           args_take_value(args, "target-env", &pending->target_env) ||
           args_take_value(args, "target-spv", &pending->target_spv);
}

static struct given_constant parse_specialization(const struct args *args, const char *text)
{
    size_t id_length = strcspn(text, "=");
    uint64_t id;

    if (!text[id_length] || !text[id_length + 1] ||
        !parse_unsigned(arena_string(args->arena, text, id_length), &id) || id > UINT32_MAX)
        args_usage_error(args, "--spec takes ID=VALUE with a numeric ID, not '%s'", text);
    return (struct given_constant){(uint32_t)id, text + id_length + 1};
}

static struct spirv_environment parse_environment(const struct args *args, const char *name)
{
    struct spirv_environment environment = SPIRV_ENVIRONMENT_DEFAULT;

    if (name && !spirv_environment_parse(name, &environment))
        args_usage_error(args,
                         "unknown environment '%s': expected vulkan1.0 to vulkan1.3, "
                         "or spv1.0 to spv1.6",
                         name);
    return environment;
}

static void settle_input(const struct args *args, struct command *command,
                         const struct pending *pending)
{
    struct glsl_options *glsl = &command->glsl;

    VEC_EACH(struct input_flags, flags, &command->input_flags)
        *flags = with_defaults(*flags, pending->trailing);
    if (glsl->standard && !glsl_is_standard(glsl->standard))
        args_usage_error(args, "-std takes a version such as 450core, not '%s'", glsl->standard);
    glsl->environment = parse_environment(args, pending->target_env);
    glsl->debug_info = compile_flags_need_lines(&command->flags) || command->report_file;
    command->names_environment = pending->target_env || pending->target_spv;
    if (pending->target_spv)
        glsl->environment.spirv_minor = parse_environment(args, pending->target_spv).spirv_minor;
    VEC_EACH(c_string, text, &pending->specializations)
        VEC_PUSH(args->arena, &command->specializations, parse_specialization(args, *text));
}

/* As in a C compiler, the flag that stops earliest wins. */
static enum product choose_product(const struct args *args, const struct command *command,
                                   const struct pending *pending)
{
    enum product product = pending->assembly ? PRODUCT_ASSEMBLY : PRODUCT_OBJECT;

    if (pending->file_type)
        product = args_choose(args, "file type", pending->file_type, file_type_names,
                              COUNT_OF(file_type_names));
    if (pending->only_dependencies)
        return PRODUCT_DEPENDENCIES;
    if (pending->preprocess)
        return PRODUCT_PREPROCESSED;
    if (product != PRODUCT_SPIRV && product != PRODUCT_NOTHING &&
        compile_flags_have_switch(&command->flags, "stop-after"))
        return PRODUCT_DUMP;
    return product;
}

static void settle_output(const struct args *args, struct command *command,
                          const struct pending *pending)
{
    bool wants_rule = pending->only_dependencies || command->write_dependencies;

    command->product = choose_product(args, command, pending);
    if (pending->stats)
        command->stats = args_choose(args, "statistics format", pending->stats, stats_names,
                                     COUNT_OF(stats_names));
    if ((command->stats || command->reflect || command->report_file) &&
        (command->product == PRODUCT_SPIRV || command->product > PRODUCT_NOTHING ||
         compile_flags_have_switch(&command->flags, "stop-after")))
        args_usage_error(args, "%s needs a compile that goes as far as machine code",
                         command->stats     ? "--stats"
                         : command->reflect ? "--reflect"
                                            : "--report");
    if (command->report_file && command->inputs.count > 1 && !command->link)
        args_usage_error(args, "--report takes one input, or two with --link");
    if (!wants_rule && (command->dependency_file || command->dependency_target))
        args_usage_error(args, "-MF and -MT need -M or -MD");
    if (command->inputs.count > 1 && command->dependency_file)
        args_usage_error(args, "-MF cannot be used with several inputs");
}

struct command command_parse(struct args *args)
{
    struct command command = {.flags = COMPILE_FLAGS_DEFAULT, .workers = 1};
    struct pending pending = {0};

    while (*args->next) {
        if (args_take_help(args, help, glsl_flags_help)) {
            fputs(compile_flags_help, stdout);
            exit(EXIT_DONE);
        }
        if (!compile_flags_take(&command.flags, args) &&
            !take_output_flag(args, &command, &pending) &&
            !take_input_flag(args, &command, &pending))
            take_inputs(args, &command, &pending);
    }
    compile_flags_check(&command.flags, args);
    settle_input(args, &command, &pending);
    settle_output(args, &command, &pending);
    if (!command.inputs.count)
        args_usage_error(args, "no input files");
    if (command.link && command.inputs.count != 2)
        args_usage_error(args, "--link compiles two inputs: a vertex and a fragment shader");
    if (command.link && (command.product == PRODUCT_SPIRV || command.product > PRODUCT_DUMP))
        args_usage_error(args, "--link does not go with -E, -M or -filetype=spv");
    return command;
}

struct command command_for_input(const struct command *command, uint32_t index)
{
    struct input_flags flags = command->input_flags.items[index];
    struct command own = *command;

    own.language = flags.language;
    own.glsl.stage = flags.stage;
    own.glsl.entry_point = own.entry_point = flags.entry_point;
    if (command->link && strcmp(command->inputs.items[0], command->inputs.items[1]) == 0) {
        own.stage_suffix = index ? ".frag" : ".vert";
        own.glsl.stage = flags.stage ? flags.stage : own.stage_suffix + 1;
    }
    return own;
}
