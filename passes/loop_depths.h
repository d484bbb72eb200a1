/* loop_depths.h: how deep in loops a block is, and how far out a value could be computed. */
#ifndef GCNC_PASSES_LOOP_DEPTHS_H
#define GCNC_PASSES_LOOP_DEPTHS_H

#include "ir/ir.h"

struct loop_depths {
    uint16_t *of_block;
    uint16_t *of_value; /* of the innermost loop in which it changes */
};

/* In the scratch arena, for a function in IR_FORM_LCSSA. */
struct loop_depths find_loop_depths(const struct ir_module *module);

#endif
