/* run.h: what one run of gcnc --stats=json has printed. */
#ifndef GCNC_TOOLS_COMPARE_RUN_H
#define GCNC_TOOLS_COMPARE_RUN_H

#include "tools/common/args.h"

struct shader {
    const char *file, *entry, *stage;
    uint32_t line;
    VEC(double) values; /* by figure */
};

struct run {
    const char *path;
    VEC(struct shader) shaders; /* sorted by shader_order, and then by line */
};

/* Every key with a number is a figure: those that `figures` lacks are added to it. Reports what is
 * wrong with the file on standard error, and then returns false. */
bool run_read(struct arena *arena, struct run *run, string_vec *figures);

/* Zero if they are the same shader, whatever they were compiled for. */
int shader_order(const struct shader *a, const struct shader *b);

/* NAN if the shader lacks the figure. */
double shader_value(const struct shader *shader, uint32_t figure);

#endif
