/* gcnc-compare: what got better and worse between two runs of gcnc --stats=json. */
#include "tools/compare/report.h"

#include <stdio.h>

static const char help[] =
    "usage: gcnc-compare [options] OLD NEW\n"
    "\n"
    "Compares two runs of gcnc --stats=json, and lists what got better and worse: more waves are\n"
    "better, and less of all else.\n"
    "Exit status: 0 done, 1 bad input or a failed check, 2 bad usage.\n"
    "\n"
    "  --top=N               list each figure's N largest changes either way (default 5)\n"
    "  --check               fail if a shader got worse in any figure, or is missing from NEW\n"
    "  --version\n";

enum { DEFAULT_TOP = 5 };

static enum exit_status run(struct args *args)
{
    string_vec files = {0}, figures = {0};
    struct run runs[RUN_COUNT];
    uint32_t top = DEFAULT_TOP;
    bool checks = false;

    while (*args->next) {
        if (args_take_help(args, help, ""))
            return EXIT_DONE;
        if (args_take(args, "version")) {
            printf("%s %s\n", args->program, gcnc_version());
            return EXIT_DONE;
        }
        if (!args_take_number(args, "top", 0, UINT32_MAX, &top) &&
            !args_take_boolean(args, "check", &checks))
            args_take_files(args, &files);
    }
    if (files.count != RUN_COUNT)
        args_usage_error(args, "expected two files, OLD and NEW, not %u", files.count);
    for (int i = 0; i < RUN_COUNT; i++) {
        runs[i] = (struct run){.path = files.items[i]};
        if (!run_read(args->arena, &runs[i], &figures))
            return EXIT_FAILED;
    }
    if (!report_print(args->arena, runs, &figures, top) || !checks)
        return EXIT_DONE;
    fflush(stdout);
    fputs("gcnc-compare: error: a shader got worse, or is missing\n", stderr);
    return EXIT_FAILED;
}

int main(int argc, char **argv)
{
    (void)argc;
    return args_main("gcnc-compare", argv, run);
}
