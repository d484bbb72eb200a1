/* main.c: gcnc-gen, which turns declarative tables into C when gcnc is built. */
#include "tools/gen/commands.h"

#include <stdio.h>

static const struct command {
    const char *name;
    const char *usage;
    unsigned least_paths;
    void (*run)(struct arena *arena, char **paths, unsigned path_count);
} commands[] = {
    {"isa", "OUT.h OUT.inc LAYOUTS TABLE...", 4, generate_isa},
    {"rules", "OUT.inc RULES", 2, generate_rules},
    {"rule-table", "OUT.inc RULES", 2, generate_rule_table},
    {"patterns", "OUT.inc PATTERNS", 2, generate_patterns},
};

struct job {
    const struct command *command;
    char **paths;
    unsigned path_count;
    struct arena arena;
};

static void run_job(void *data)
{
    struct job *job = data;
    job->command->run(&job->arena, job->paths, job->path_count);
}

static int run(const struct command *command, char **paths, unsigned path_count)
{
    struct diag diag = {0};
    struct job job = {command, paths, path_count, {.diag = &diag}};
    gcnc_status status = diag_try(&diag, run_job, &job);
    arena_free(&job.arena);
    if (status != GCNC_OK)
        (void)fprintf(stderr, "%s\n", diag.message);
    return status != GCNC_OK;
}

int main(int argc, char **argv)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (argc >= 2 + (int)commands[i].least_paths && strcmp(argv[1], commands[i].name) == 0)
            return run(&commands[i], argv + 2, (unsigned)argc - 2);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        (void)fprintf(stderr, "usage: gcnc-gen %s %s\n", commands[i].name, commands[i].usage);
    return 2;
}
