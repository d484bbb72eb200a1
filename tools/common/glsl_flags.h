/* glsl_flags.h: glslc's -f flags for bindings, HLSL and limits, which shaderc carries out. */
#ifndef GCNC_TOOLS_COMMON_GLSL_FLAGS_H
#define GCNC_TOOLS_COMMON_GLSL_FLAGS_H

#include "tools/common/args.h"

struct glsl_setting;
struct shaderc_compile_options;

/* Zeroed, it has none. */
struct glsl_flags {
    VEC(struct glsl_setting) settings; /* in the order given */
    string_vec files;                  /* those that were read for them */
};

/* Their part of --help. */
extern const char glsl_flags_help[];

/* Consumes the next argument, and its operands, if it is one of these flags. */
bool glsl_flags_take(struct glsl_flags *flags, struct args *args);

void glsl_flags_apply(const struct glsl_flags *flags, struct shaderc_compile_options *options);

/* Adds the flags that tell the same to the glslang program, for GLSL. It keeps its own limits. */
void glsl_flags_for_glslang(const struct glsl_flags *flags, struct arena *arena,
                            string_vec *command);

#endif
