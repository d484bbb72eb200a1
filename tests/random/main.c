/* gcnc-random: writes random compute shaders, with their expected results, as AmberScript. */
#include "tests/random/program.h"
#include "tools/common/args.h"
#include "tools/common/file.h"

static const char usage[] =
    "usage: gcnc-random [options]\n"
    "  --first=SEED       the first program (default 1)\n"
    "  --count=N          how many (default 1)\n"
    "  -o FOLDER          write FOLDER/SEED.amber, not standard output\n"
    "  --max-size=N       at most about N statements\n"
    "  --feature=NAME     also use int8, int16, int64, float16, float64, subgroups, or all\n"
    "  --subgroup-size=N  the device's lanes to a subgroup (default 64)\n";

struct command {
    struct generate_options options;
    uint32_t first, count;
    const char *folder;
};

static unsigned feature_bits(const struct args *args, const char *name)
{
    static const char *const names[FEATURE_COUNT + 1] = {"int8",    "int16",     "int64", "float16",
                                                         "float64", "subgroups", "all"};
    size_t feature = args_choose(args, "feature", name, names, COUNT_OF(names));
    return feature == FEATURE_COUNT ? (unsigned)low_mask(FEATURE_COUNT) : 1U << feature;
}

static bool take_flag(struct args *args, struct command *command)
{
    const char *feature;
    if (args_take_value(args, "feature", &feature)) {
        command->options.features |= feature_bits(args, feature);
        return true;
    }
    return args_take_number(args, "first", 0, INT32_MAX, &command->first) ||
           args_take_number(args, "count", 1, INT32_MAX, &command->count) ||
           args_take_number(args, "max-size", 1, INT32_MAX, &command->options.max_size) ||
           args_take_number(args, "subgroup-size", 4, 64, &command->options.subgroup_size) ||
           args_take_value(args, "o", &command->folder);
}

static void write_program(struct arena *arena, const struct command *command, uint32_t seed)
{
    struct program *program = program_generate(arena, &command->options, seed);
    program_evaluate(arena, program);

    struct text script = {.arena = arena}, path = {.arena = arena};
    program_print_script(&script, program);
    if (command->folder)
        text_printf(&path, "%s/%u.amber", command->folder, seed);
    else
        text_puts(&path, "-");
    file_write(arena, text_string(&path), stdout,
               (struct bytes){script.chars.items, script.chars.count});
}

static enum exit_status run(struct args *args)
{
    struct command command = {
        {.max_size = UINT32_MAX, .subgroup_size = 64}, .first = 1, .count = 1};
    while (*args->next) {
        if (args_take(args, "help")) {
            fputs(usage, stdout);
            return EXIT_DONE;
        }
        if (!take_flag(args, &command))
            args_usage_error(args, "unknown argument '%s'", *args->next);
    }
    if (!is_power_of_two(command.options.subgroup_size))
        args_usage_error(args, "the subgroup size must be a power of two");

    for (uint32_t i = 0; i < command.count; i++) {
        struct arena_mark mark = arena_mark(args->arena);
        write_program(args->arena, &command, command.first + i);
        arena_release(args->arena, mark);
    }
    return EXIT_DONE;
}

int main(int argc, char **argv)
{
    (void)argc;
    return args_main("gcnc-random", argv, run);
}
