#include "tools/common/args.h"

#include "support/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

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
    struct program call = {{program, argv[0] ? argv + 1 : argv, &arena}, run, EXIT_FAILED};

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

/* What follows the flag's name in `argument`, or NULL if it does not start with that flag. */
static const char *after_name(const char *argument, const char *name)
{
    if (!argument || *argument++ != '-')
        return NULL;
    if (*argument == '-' && name[1])
        argument++;
    return strncmp(argument, name, strlen(name)) == 0 ? argument + strlen(name) : NULL;
}

bool args_take(struct args *args, const char *name)
{
    const char *rest = after_name(*args->next, name);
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
    const char *rest = after_name(*args->next, name);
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

void args_take_files(struct args *args, string_vec *files)
{
    const char *argument = *args->next++;

    if (strcmp(argument, "--") == 0) {
        for (; *args->next; args->next++)
            VEC_PUSH(args->arena, files, *args->next);
    } else if (argument[0] == '-' && argument[1]) {
        args_usage_error(args, "unknown option '%s'", argument);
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
