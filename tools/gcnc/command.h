/* command.h: what gcnc's command line asks for. */
#ifndef GCNC_TOOLS_GCNC_COMMAND_H
#define GCNC_TOOLS_GCNC_COMMAND_H

#include "tools/common/compile_flags.h"
#include "tools/common/glsl.h"

enum language {
    LANGUAGE_UNKNOWN,
    LANGUAGE_GLSL,
    LANGUAGE_HLSL,
    LANGUAGE_SPIRV,
    LANGUAGE_SPIRV_ASSEMBLY,
    LANGUAGE_DUMP,
    LANGUAGE_OPENCL,
};

enum product {
    PRODUCT_OBJECT,
    PRODUCT_ASSEMBLY,
    PRODUCT_CODE,
    PRODUCT_SPIRV,
    PRODUCT_NOTHING,
    PRODUCT_DUMP,         /* -stop-after */
    PRODUCT_PREPROCESSED, /* -E */
    PRODUCT_DEPENDENCIES, /* -M */
};

enum stats_format { STATS_NONE, STATS_TEXT, STATS_JSON };

struct given_constant {
    uint32_t id;
    const char *value;
};

/* What -x, -fshader-stage and -fentry-point say of an input. Zero where they say nothing. */
struct input_flags {
    enum language language;
    const char *stage, *entry_point;
};

struct command {
    string_vec inputs;
    VEC(struct input_flags) input_flags; /* for each; they count only through command_for_input */
    enum language language;              /* unknown unless -x gave it */
    struct glsl_options glsl;
    bool names_environment;    /* with --target-env or --target-spv */
    string_vec opencl_options; /* those that start with -cl- */
    const char *entry_point;
    VEC(struct given_constant) specializations;
    const char *pipeline_file;
    bool link; /* the two inputs are a vertex and a fragment shader */
    bool no_validate;
    struct compile_flags flags;
    uint32_t workers;

    enum product product;
    const char *output;       /* NULL for the default */
    const char *stage_suffix; /* for the default, if one file is both inputs of --link */
    enum stats_format stats;
    bool reflect;
    const char *report_file;
    bool write_dependencies; /* -MD */
    const char *dependency_file, *dependency_target;
};

/* Exits after --help and its like, and on bad usage. */
struct command command_parse(struct args *args);

/* The command, with the language, stage and entry point of one of its inputs. */
struct command command_for_input(const struct command *command, uint32_t index);

#endif
