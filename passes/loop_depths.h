/* loop_depths.h: how deep in loops a block is, and how far out a value could be computed. */
#ifndef GCNC_PASSES_LOOP_DEPTHS_H
#define GCNC_PASSES_LOOP_DEPTHS_H

#include "ir/ir.h"

struct loop_depths {
    uint16_t *of_block;
    uint16_t *of_value; /* of the innermost loop in which it changes */
};

/* Whether an instruction may run earlier, and for lanes that would not have reached it. */
static inline bool may_speculate(const struct ir_function *function, const struct ir_inst *inst)
{
    if (inst->op == IR_LOAD && inst->space == IR_SPACE_PUSH)
        return ir_at(function, inst->arg[1])->op == IR_CONST;
    /* A constant place in a buffer is range-checked. Other addresses may be valid only here. */
    if (inst->op == IR_LOAD)
        return (inst->flags & IR_INVARIANT) && inst->space == IR_SPACE_BUFFER &&
               ir_at(function, inst->arg[1])->op == IR_CONST &&
               !ir_at(function, inst->arg[0])->block && !inst->divergent;
    return ir_has_trait(inst, IR_TRAIT_PURE) && inst->op != IR_DESCRIPTOR &&
           inst->op != IR_TO_SCALAR;
}

/* In the scratch arena, for a function in IR_FORM_LCSSA. */
struct loop_depths find_loop_depths(const struct ir_module *module);

#endif
