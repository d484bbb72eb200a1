/* compile_flags.h: the flags of every program that compiles: target, level and debug switches. */
#ifndef GCNC_TOOLS_COMMON_COMPILE_FLAGS_H
#define GCNC_TOOLS_COMMON_COMPILE_FLAGS_H

#include "gcnc/gcnc.h"
#include "tools/common/args.h"

#include <stdio.h>

struct debug_switch {
    const char *name;
    const char *value; /* NULL for a switch that takes none */
};

struct compile_flags {
    const char *arch, *triple, *processor, *features; /* NULL for the default */
    gcnc_level level;
    gcnc_keep_calls keep_calls;
    uint32_t robustness; /* a gcnc_robustness */
    uint32_t kernel_maths;
    bool keeps_lines;
    string_vec libraries;
    VEC(struct debug_switch) switches;
};

#define COMPILE_FLAGS_DEFAULT ((struct compile_flags){.level = GCNC_LEVEL_O2})

/* Their part of --help. */
extern const char compile_flags_help[];

/* Consumes the next argument if it is one of these flags. Those that only ask what this build
 * offers (--version, --list-passes, -mcpu=help, -mattr=help) print the answer and exit. */
bool compile_flags_take(struct compile_flags *flags, struct args *args);

/* The same, for only those that name the target. */
bool compile_flags_take_target(struct compile_flags *flags, struct args *args);

/* Notes what one of OpenCL's build options means to the library, if anything. */
void compile_flags_note_build_option(struct compile_flags *flags, const char *option);

void compile_flags_add_switch(struct compile_flags *flags, struct arena *arena, const char *name,
                              const char *value);
bool compile_flags_have_switch(const struct compile_flags *flags, const char *name);

/* Whether source should be compiled with its lines. */
bool compile_flags_need_lines(const struct compile_flags *flags);

/* A usage error if the library refuses them: an unknown processor or pass, for example. */
void compile_flags_check(const struct compile_flags *flags, const struct args *args);

/* Sets *options to new options that log to `log`. The caller destroys them, after a failure too. */
void compile_flags_create_options(const struct compile_flags *flags, struct diag *diag, FILE *log,
                                  gcnc_options **options);

/* Fails through `diag` unless `status`, which a setter of `options` returned, is GCNC_OK. */
void options_check(struct diag *diag, const gcnc_options *options, gcnc_status status);

#endif
