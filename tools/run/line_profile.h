/* line_profile.h: the simulator's counts and complaints, by source line. */
#ifndef GCNC_TOOLS_RUN_LINE_PROFILE_H
#define GCNC_TOOLS_RUN_LINE_PROFILE_H

#include "gcnc/gcnc.h"
#include "gcnc/sim.h"
#include "support/text.h"

#include <stdio.h>

/* The shaders of a dispatch or a draw. A kernel's address is the simulator's secret, and is 0. */
struct running_code {
    struct {
        const gcnc_shader *shader; /* or NULL */
        uint64_t address;
    } stages[2];
};

/* The simulator's last message, after the source line at fault if that is known. */
const char *complaint_with_line(struct arena *arena, const gcnc_sim *sim,
                                const struct running_code *code);

struct profile_row;

/* Starts zeroed but for `arena.diag`. It has its own memory, since it outlasts shaders and
 * launches. */
struct line_profile {
    struct arena arena;
    VEC(struct profile_row) rows;
};

/* Adds the dispatch or draw that has just run under GCNC_SIM_ESTIMATE. */
void line_profile_add(struct line_profile *profile, const gcnc_sim *sim,
                      const struct running_code *code);

void line_profile_print(struct line_profile *profile, const char *path, FILE *out);

#endif
