/* inline_plan.h: which calls `inline` leaves as they are. */
#ifndef GCNC_PASSES_INLINE_PLAN_H
#define GCNC_PASSES_INLINE_PLAN_H

#include "ir/ir.h"

struct inline_plan {
    bool *kept;            /* by function: none of its calls is inlined. NULL if all calls are */
    const uint32_t *order; /* those that the entry point reaches, each after its callers */
    uint32_t count;
};

struct inline_plan plan_inlining(const struct ir_module *module);

#endif
