/* report.h: what got better and worse between two runs. */
#ifndef GCNC_TOOLS_COMPARE_REPORT_H
#define GCNC_TOOLS_COMPARE_REPORT_H

#include "tools/compare/run.h"

enum { OLD, NEW, RUN_COUNT };

/* Prints the report, with at most `top` changes of a figure in each direction. Returns whether a
 * shader got worse in some figure, or is missing from the new run. */
bool report_print(struct arena *arena, const struct run runs[RUN_COUNT], const string_vec *figures,
                  uint32_t top);

#endif
