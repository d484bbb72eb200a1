/* input.h: one input file, taken as far as the form that the library reads. */
#ifndef GCNC_TOOLS_GCNC_INPUT_H
#define GCNC_TOOLS_GCNC_INPUT_H

#include "tools/common/jobs.h"
#include "tools/gcnc/command.h"

/* Holds a module or text, never both. */
struct input {
    struct spirv_module module;
    struct bytes text;   /* a dump, or after -E or -M the preprocessed source */
    struct bytes source; /* of OpenCL C, whose modules never hold it */
    string_vec included;
    bool is_for_hsa;
};

struct input input_load(const struct job *job, const struct command *command);

/* What input_load will say of a regular file, without compiling it. */
bool input_is_for_hsa(struct arena *arena, const struct command *command, const char *path);

#endif
