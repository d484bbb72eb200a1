/* opencl_c.h: OpenCL C to SPIR-V, by running clang and the LLVM SPIR-V translator. */
#ifndef GCNC_TOOLS_COMMON_OPENCL_C_H
#define GCNC_TOOLS_COMMON_OPENCL_C_H

#include "tools/common/spirv.h"

struct opencl_source {
    const char *path;
    struct bytes text;  /* if there is any, clang is given this and does not read the file */
    string_vec options; /* for clang: -D, -I, -cl-std and the like */
    bool optimizes, keeps_lines;
    FILE *messages; /* receives warnings and errors */
};

/* Whether OpenCL itself defines a build option. Others would let an input steer clang. */
bool opencl_is_build_option(const char *option);

struct spirv_module opencl_compile(struct arena *arena, const struct opencl_source *source);
struct bytes opencl_preprocess(struct arena *arena, const struct opencl_source *source);

/* The user's files that the line markers of preprocessed text name. */
string_vec opencl_included_files(struct arena *arena, struct bytes preprocessed);

#endif
