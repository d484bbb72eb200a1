/* context.h: the working memory of the calls that take a context. */
#ifndef GCNC_COMPILER_CONTEXT_H
#define GCNC_COMPILER_CONTEXT_H

#include "support/arena.h"

struct gcnc_context {
    struct arena arena, scratch;
    struct arena ir_halves[2];
    struct arena_budget budget; /* of all four */
    struct diag diag;
};

/* Runs work(data) with empty arenas. What it leaves in them lasts until the next call. */
gcnc_status context_run(gcnc_context *context, void (*work)(void *data), void *data);

#endif
