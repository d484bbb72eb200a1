/* glsl.h: GLSL and HLSL to SPIR-V, by shaderc. */
#ifndef GCNC_TOOLS_COMMON_GLSL_H
#define GCNC_TOOLS_COMMON_GLSL_H

#include "tools/common/glsl_flags.h"
#include "tools/common/spirv.h"

/* A file that #include finds without looking at the file system. */
struct virtual_file {
    const char *path;
    struct bytes text;
};

typedef VEC(struct virtual_file) virtual_file_vec;

struct glsl_options {
    bool hlsl;
    const char *stage;         /* NULL to follow #pragma shader_stage, or else default_stage */
    const char *default_stage; /* NULL for compute */
    const char *entry_point;   /* HLSL only; NULL for "main" */
    const char *standard;      /* such as "450core"; NULL to follow #version */
    struct spirv_environment environment;
    string_vec macros; /* NAME or NAME=VALUE */
    string_vec include_folders;
    virtual_file_vec virtual_files;
    bool debug_info, no_warnings, warnings_are_errors;
    struct glsl_flags flags;
};

struct glsl_source {
    const char *path;
    struct bytes text;
    uint32_t first_line; /* the number that messages give the text's first line */
    FILE *messages;      /* receives warnings and errors */
    string_vec included; /* a result: the files that #include read */
};

/* Whether `name` is a stage ("compute") or a stage's file extension without the dot ("comp"). */
bool glsl_is_stage(const char *name);

/* For such a name: its shaderc_shader_kind, and its extension. */
int glsl_stage_kind(const char *name);
const char *glsl_stage_extension(const char *name);

/* Whether `name` is a version with an optional profile: "450", "450core", "310es". */
bool glsl_is_standard(const char *name);

const struct virtual_file *virtual_file_find(const virtual_file_vec *files, const char *path);

struct spirv_module glsl_compile(struct arena *arena, const struct glsl_options *options,
                                 struct glsl_source *source);
struct bytes glsl_preprocess(struct arena *arena, const struct glsl_options *options,
                             struct glsl_source *source);

#endif
