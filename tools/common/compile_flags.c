#include "tools/common/compile_flags.h"

#include "support/text.h"

#include <stdlib.h>

const char compile_flags_help[] =
    "Target and optimisation:\n"
    "  -mcpu=NAME            the processor (default gfx900); -mcpu=help lists them\n"
    "  -march=amdgcn  -mtriple=TRIPLE  -mwavefrontsize64\n"
    "  -mattr=+A,-B          turn features on and off; -mattr=help lists them\n"
    "  -O0 -O1 -O2 -Os       the level (default -O2, which -O also means)\n"
    "  --robust-buffer-access=N   1 or 2: as Vulkan's robustBufferAccess or robustBufferAccess2\n"
    "  --keep-calls[=all]    never inline a function that is marked DontInline; or any function\n"
    "  --library=FILE        resolve a kernel's imports from this SPIR-V module, and then libclc\n"
    "  -g                    keep source lines, for assembly, dumps and the simulator's "
    "complaints\n"
    "  --remarks             say why arrays are in scratch, loops stay rolled, branches diverge\n"
    "                        and registers are spilled\n"
    "  --version             the version, and the targets that this build has\n"
    "\n"
    "Looking into the compiler (PASS:N is the Nth run of a pass; dumps go to standard error):\n"
    "  --list-passes         the passes, in order\n"
    "  -print-before=PASS  -print-after=PASS  -print-after-all\n"
    "  -print-changed        dump after each pass that changed something\n"
    "  -print-graph          dump as Graphviz\n"
    "  -stop-after=PASS      output a dump instead of code\n"
    "  -start-after=PASS     go on from such a dump\n"
    "  -disable-pass=PASS    leave out an optional pass\n"
    "  -verify-each          check the program after every pass\n"
    "  -time-passes          report each pass's time\n"
    "  -debug-isel           trace instruction selection\n"
    "  -no-fold              build instructions as written, with no folding\n"
    "  -max-sgprs=N  -max-vgprs=N   lower the register budget, to force spills\n";

static const char *const plain_switches[] = {
    "print-after-all", "print-changed", "print-graph", "verify-each",
    "time-passes",     "debug-isel",    "no-fold",     "remarks",
};

static const char *const valued_switches[] = {
    "print-before", "print-after", "stop-after", "start-after",
    "disable-pass", "max-sgprs",   "max-vgprs",
};

static const struct {
    const char *flag;
    gcnc_level level;
} levels[] = {
    {"O0", GCNC_LEVEL_O0}, {"O1", GCNC_LEVEL_O1}, {"O2", GCNC_LEVEL_O2},
    {"O", GCNC_LEVEL_O2},  {"Os", GCNC_LEVEL_OS},
};

static void print_names(const char *heading, const gcnc_name *(*name_at)(size_t index))
{
    if (heading)
        printf("%s:\n", heading);
    for (size_t i = 0; name_at(i); i++)
        printf("%s%-20s %s\n", heading ? "  " : "", name_at(i)->name, name_at(i)->description);
}

static bool is_help(const char *value)
{
    return value && strcmp(value, "help") == 0;
}

static void answer_query(struct args *args)
{
    if (args_take(args, "version")) {
        printf("%s %s\n", args->program, gcnc_version());
        print_names("Registered targets", gcnc_target_at);
        print_names("Processors", gcnc_processor_at);
        exit(EXIT_DONE);
    }
    if (args_take(args, "list-passes")) {
        print_names(NULL, gcnc_pass_at);
        exit(EXIT_DONE);
    }
}

/* Features add up over several flags. */
static void add_features(struct compile_flags *flags, struct arena *arena, const char *features)
{
    struct text all = {.arena = arena};

    if (flags->features)
        text_printf(&all, "%s,", flags->features);
    text_puts(&all, features);
    flags->features = text_string(&all);
}

bool compile_flags_take_target(struct compile_flags *flags, struct args *args)
{
    const char *features = NULL;

    if (args_take(args, "mwavefrontsize64"))
        features = "+wavefrontsize64";
    else if (!args_take_value(args, "mattr", &features) &&
             !args_take_value(args, "march", &flags->arch) &&
             !args_take_value(args, "mtriple", &flags->triple) &&
             !args_take_value(args, "mcpu", &flags->processor))
        return false;

    if (is_help(features) || is_help(flags->processor)) {
        print_names("Processors", gcnc_processor_at);
        print_names("Features", gcnc_feature_at);
        exit(EXIT_DONE);
    }
    if (features)
        add_features(flags, args->arena, features);
    return true;
}

static bool take_level(struct compile_flags *flags, struct args *args)
{
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        if (args_take(args, levels[i].flag)) {
            flags->level = levels[i].level;
            return true;
        }
    }
    return false;
}

static bool take_keep_calls(struct compile_flags *flags, struct args *args)
{
    static const char *const choices[] = {"large", "marked", "all"};
    const char *value = choices[GCNC_KEEP_MARKED_CALLS];

    if (!args_take(args, "keep-calls") && !args_take_value(args, "keep-calls", &value))
        return false;
    flags->keep_calls = args_choose(args, "--keep-calls", value, choices, COUNT_OF(choices));
    return true;
}

static bool take_switch(struct compile_flags *flags, struct args *args)
{
    const char *name = NULL, *value = NULL;

    for (size_t i = 0; i < COUNT_OF(plain_switches) && !name; i++)
        if (args_take(args, plain_switches[i]))
            name = plain_switches[i];
    for (size_t i = 0; i < COUNT_OF(valued_switches) && !name; i++)
        if (args_take_value(args, valued_switches[i], &value))
            name = valued_switches[i];
    if (name)
        compile_flags_add_switch(flags, args->arena, name, value);
    return name != NULL;
}

bool compile_flags_take(struct compile_flags *flags, struct args *args)
{
    const char *library;

    answer_query(args);
    if (args_take_value(args, "library", &library)) {
        flags->libraries.capacity = flags->libraries.count; /* as for the switches */
        VEC_PUSH(args->arena, &flags->libraries, library);
        return true;
    }
    return compile_flags_take_target(flags, args) || take_level(flags, args) ||
           take_keep_calls(flags, args) || take_switch(flags, args) ||
           args_take_boolean(args, "g", &flags->keeps_lines) ||
           args_take_number(args, "robust-buffer-access", GCNC_ROBUSTNESS_NONE,
                            GCNC_ROBUSTNESS_BUFFERS_2, &flags->robustness);
}

void compile_flags_note_build_option(struct compile_flags *flags, const char *option)
{
    if (!strcmp(option, "-cl-denorms-are-zero"))
        flags->kernel_maths |= GCNC_KERNEL_DENORMALS_ARE_ZERO;
    else if (!strcmp(option, "-cl-fp32-correctly-rounded-divide-sqrt"))
        flags->kernel_maths |= GCNC_KERNEL_ROUNDED_DIVIDE_SQRT;
}

void compile_flags_add_switch(struct compile_flags *flags, struct arena *arena, const char *name,
                              const char *value)
{
    /* With no room to spare the list moves, and so parts from any copy of these flags. */
    flags->switches.capacity = flags->switches.count;
    VEC_PUSH(arena, &flags->switches, (struct debug_switch){name, value});
}

bool compile_flags_have_switch(const struct compile_flags *flags, const char *name)
{
    VEC_EACH(const struct debug_switch, debug, &flags->switches)
        if (strcmp(debug->name, name) == 0)
            return true;
    return false;
}

bool compile_flags_need_lines(const struct compile_flags *flags)
{
    return flags->keeps_lines || compile_flags_have_switch(flags, "remarks");
}

static gcnc_status apply(const struct compile_flags *flags, gcnc_options *options)
{
    gcnc_status status = gcnc_options_set_target(options, flags->arch, flags->triple,
                                                 flags->processor, flags->features);
    if (status == GCNC_OK)
        status = gcnc_options_set_level(options, flags->level);
    if (status == GCNC_OK)
        status = gcnc_options_set_robustness(options, flags->robustness);
    if (status == GCNC_OK)
        status = gcnc_options_set_keep_calls(options, flags->keep_calls);
    if (status == GCNC_OK)
        status = gcnc_options_set_kernel_maths(options, flags->kernel_maths);
    if (status == GCNC_OK)
        status = gcnc_options_set_lines(options, flags->keeps_lines);
    VEC_EACH(const struct debug_switch, debug, &flags->switches)
        if (status == GCNC_OK)
            status = gcnc_options_set_debug(options, debug->name, debug->value);
    return status;
}

static gcnc_options *new_options(struct diag *diag)
{
    gcnc_options *options = gcnc_options_create();
    if (!options)
        diag_fail(diag, GCNC_ERROR_OUT_OF_MEMORY, "out of memory");
    return options;
}

void compile_flags_check(const struct compile_flags *flags, const struct args *args)
{
    gcnc_options *options = new_options(args->arena->diag);
    bool refused = apply(flags, options) != GCNC_OK;
    char message[DIAG_MESSAGE_BYTES];

    snprintf(message, sizeof message, "%s", gcnc_options_message(options));
    gcnc_options_destroy(options);
    if (refused)
        args_usage_error(args, "%s", message);
}

static void log_to_stream(void *stream, const char *text, size_t length)
{
    fwrite(text, 1, length, stream);
}

void compile_flags_create_options(const struct compile_flags *flags, struct diag *diag, FILE *log,
                                  gcnc_options **options)
{
    *options = new_options(diag);
    gcnc_options_set_log(*options, log_to_stream, log);
    options_check(diag, *options, apply(flags, *options));
}

void options_check(struct diag *diag, const gcnc_options *options, gcnc_status status)
{
    if (status != GCNC_OK)
        diag_fail(diag, status, "%s", gcnc_options_message(options));
}
