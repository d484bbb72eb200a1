#include "tools/common/args.h"

#include "support/text.h"

#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_FLAG_LENGTH = 48 };

struct program {
    struct args args;
    enum exit_status (*run)(struct args *args);
    enum exit_status status;
};

static void run_program(void *data)
{
    struct program *program = data;
    program->status = program->run(&program->args);
}

int args_main(const char *program, char **argv, enum exit_status (*run)(struct args *args))
{
    struct diag diag = {0};
    struct arena arena = {.diag = &diag};
    struct program call = {{program, argv[0] ? argv + 1 : argv, .arena = &arena}, run, EXIT_FAILED};

    signal(SIGXFSZ, SIG_IGN); /* the write fails instead, and is reported */
    if (diag_try(&diag, run_program, &call) != GCNC_OK)
        fprintf(stderr, "%s: error: %s\n", program, diag.message);
    arena_free(&arena);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "%s: error: cannot write to standard output\n", program);
        return EXIT_FAILED;
    }
    return (int)call.status;
}

void args_usage_error(const struct args *args, const char *format, ...)
{
    va_list values;

    fprintf(stderr, "%s: error: ", args->program);
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    fprintf(stderr, "\nRun '%s --help' for usage.\n", args->program);
    exit(EXIT_USAGE);
}

/* How many letters must be added, dropped, changed or swapped to make one of the other. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    uint32_t costs[MAX_FLAG_LENGTH + 1][MAX_FLAG_LENGTH + 1];

    for (uint32_t i = 0; i <= a_length; i++) {
        for (uint32_t j = 0; j <= b_length; j++) {
            uint32_t cost = i + j;
            if (i && j)
                cost = min_u32(min_u32(costs[i - 1][j], costs[i][j - 1]) + 1,
                               costs[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost = min_u32(cost, costs[i - 2][j - 2] + 1);
            costs[i][j] = cost;
        }
    }
    return costs[a_length][b_length];
}

/* An unknown flag has been tried against all that the program knows, so no list is needed. */
static void note_if_nearest(struct args *args, const char *name)
{
    const char *argument = *args->next, *given = argument + strspn(argument, "-");
    size_t given_length = strcspn(given, "="), length = strlen(name);

    if (given_length > MAX_FLAG_LENGTH || length > MAX_FLAG_LENGTH)
        return;
    size_t distance = edit_distance(given, given_length, name, length);
    if (distance > (length + 1) / 4 ||
        (args->nearest.argument == argument && args->nearest.distance <= distance))
        return;
    args->nearest.argument = argument;
    args->nearest.name = name;
    args->nearest.distance = distance;
}

/* What follows the flag's name in the next argument, or NULL if that is another flag or none. */
static const char *after_name(struct args *args, const char *name)
{
    const char *argument = *args->next;

    if (!argument || *argument++ != '-')
        return NULL;
    note_if_nearest(args, name);
    if (*argument == '-' && name[1])
        argument++;
    return strncmp(argument, name, strlen(name)) == 0 ? argument + strlen(name) : NULL;
}

bool args_take(struct args *args, const char *name)
{
    const char *rest = after_name(args, name);
    if (!rest || *rest)
        return false;
    args->next++;
    return true;
}

bool args_take_boolean(struct args *args, const char *name, bool *value)
{
    bool taken = args_take(args, name);
    *value |= taken;
    return taken;
}

bool args_take_help(struct args *args, const char *own, const char *shared)
{
    bool taken = args_take(args, "help") || args_take(args, "h");
    if (taken)
        printf("%s%s", own, shared);
    return taken;
}

bool args_take_value(struct args *args, const char *name, const char **value)
{
    const char *rest = after_name(args, name);
    bool one_letter = !name[1];

    if (!rest || (*rest && *rest != '=' && !one_letter))
        return false;
    if (*rest)
        *value = one_letter ? rest : rest + 1;
    else if (args->next[1])
        *value = *++args->next;
    else
        args_usage_error(args, "'%s' needs a value", *args->next);
    args->next++;
    return true;
}

bool args_take_list(struct args *args, const char *name, string_vec *values)
{
    const char *value;
    if (!args_take_value(args, name, &value))
        return false;
    VEC_PUSH(args->arena, values, value);
    return true;
}

bool args_take_number(struct args *args, const char *name, uint32_t min, uint32_t max,
                      uint32_t *value)
{
    const char *text;
    uint64_t number;

    if (!args_take_value(args, name, &text))
        return false;
    if (!parse_unsigned(text, &number) || number < min || number > max)
        args_usage_error(args, "-%s takes a number from %u to %u, not '%s'", name, min, max, text);
    *value = (uint32_t)number;
    return true;
}

static _Noreturn void refuse_option(const struct args *args, const char *argument)
{
    const char *name = args->nearest.name;

    if (args->nearest.argument != argument)
        args_usage_error(args, "unknown option '%s'", argument);
    args_usage_error(args, "unknown option '%s'; did you mean '%s%s'?", argument,
                     argument[1] == '-' && name[1] ? "--" : "-", name);
}

void args_take_files(struct args *args, string_vec *files)
{
    const char *argument = *args->next++;

    if (strcmp(argument, "--") == 0) {
        for (; *args->next; args->next++)
            VEC_PUSH(args->arena, files, *args->next);
    } else if (argument[0] == '-' && argument[1]) {
        refuse_option(args, argument);
    } else {
        VEC_PUSH(args->arena, files, argument);
    }
}

size_t args_choose(const struct args *args, const char *flag, const char *value,
                   const char *const *choices, size_t count)
{
    struct text list = {.arena = args->arena};

    for (size_t i = 0; i < count; i++) {
        if (!choices[i])
            continue;
        if (strcmp(value, choices[i]) == 0)
            return i;
        text_printf(&list, "%s%s", list.chars.count ? ", " : "", choices[i]);
    }
    args_usage_error(args, "unknown %s '%s': expected one of %s", flag, value, text_string(&list));
}

bool parse_unsigned(const char *text, uint64_t *value)
{
    bool hex = text[0] == '0' && tolower((unsigned char)text[1]) == 'x';
    char *end;

    errno = 0;
    *value = strtoull(text, &end, hex ? 16 : 10);
    return isdigit((unsigned char)text[0]) && !*end && !errno;
}
