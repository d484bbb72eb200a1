/* profile.h: a shader's listing, with what the last dispatch spent on each instruction. */
#ifndef GCNC_BENCH_PROFILE_H
#define GCNC_BENCH_PROFILE_H

#include "tools/run/session.h"

/* The session's simulator has just run `shader`, with GCNC_SIM_ESTIMATE set. */
void profile_print(const struct session *session, const char *compiler, const gcnc_shader *shader);

#endif
