/* args.h: walking a command line.
 *
 * Each args_take function looks at the next argument, and consumes it only if it matches. As in
 * LLVM's tools, a flag of several letters may be written with one dash or two.
 */
#ifndef GCNC_TOOLS_COMMON_ARGS_H
#define GCNC_TOOLS_COMMON_ARGS_H

#include "support/vec.h"

enum exit_status { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2 };

typedef const char *c_string; /* VEC_EACH needs a type of one word */
typedef VEC(c_string) string_vec;

struct args {
    const char *program; /* its name in messages */
    char **next;         /* ends in NULL */
    struct arena *arena; /* for the lists that flags build; lasts as long as the program */
    struct {
        const char *argument, *name; /* of the flags tried on an argument, the most like it */
        size_t distance;
    } nearest;
};

/* A whole program: calls `run` with the arguments, and returns the exit status. That is `run`'s,
 * unless it fails through the arena's diag or standard output cannot be written. */
int args_main(const char *program, char **argv, enum exit_status (*run)(struct args *args));

/* Prints the message and exits with EXIT_USAGE. */
_Noreturn void args_usage_error(const struct args *args, const char *format, ...) PRINTF_LIKE(2, 3);

/* `-name` */
bool args_take(struct args *args, const char *name);

/* The same, and sets *value. */
bool args_take_boolean(struct args *args, const char *name, bool *value);

/* `-h` or `-help`, for which it prints the two texts. */
bool args_take_help(struct args *args, const char *own, const char *shared);

/* `-name=VALUE` or `-name VALUE`; for a name of one letter, `-nVALUE` or `-n VALUE`. */
bool args_take_value(struct args *args, const char *name, const char **value);

/* The same, for a flag that may be repeated. */
bool args_take_list(struct args *args, const char *name, string_vec *values);

/* The same, for a number from `min` to `max`. */
bool args_take_number(struct args *args, const char *name, uint32_t min, uint32_t max,
                      uint32_t *value);

/* What remains when no flag matched: a file, `-`, or `--` and all that follows it. Anything else
 * is an unknown flag, and a usage error that suggests a flag like it. */
void args_take_files(struct args *args, string_vec *files);

/* The index of `value` in `choices`. A usage error that lists them if it is not there. */
size_t args_choose(const struct args *args, const char *flag, const char *value,
                   const char *const *choices, size_t count);

/* Reads a whole string as a decimal or 0x number. */
bool parse_unsigned(const char *text, uint64_t *value);

#endif
