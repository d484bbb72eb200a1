/* sroa.h: what other passes use of sroa. */
#ifndef GCNC_PASSES_SROA_H
#define GCNC_PASSES_SROA_H

#include "ir/bounds.h"
#include "passes/passes.h"

/* The offsets within its slot that an indexed access may have. None if it may be misaligned. */
struct reach {
    uint32_t first, step, count;
};

struct reach reach_of(const struct ir_module *module, const struct ir_inst *access,
                      const struct ir_bounds *bounds);

/* `indexable` marks the slots that may go though their offsets vary, and then needs `bounds`.
 * Returns whether any slot went. */
bool promote_to_values(struct ir_module *module, const bool *indexable,
                       const struct ir_bounds *bounds);

/* split_overlaps.c: cuts accesses to slots until any two cover the same bytes or different ones. */
void split_overlaps(struct ir_module *module, const bool *chosen);

#endif
