/* bounds.h: what is known of an integer without running the program. */
#ifndef GCNC_IR_BOUNDS_H
#define GCNC_IR_BOUNDS_H

#include "ir/ir.h"

/* Of a value of more than 32 bits, nothing is known. */
struct ir_bounds {
    uint32_t max;      /* as an unsigned number */
    uint32_t may_have; /* the bits that may be set */
};

static inline struct ir_bounds ir_bounds_of_type(enum ir_type type)
{
    static const uint32_t limits[] = {0, 1, UINT8_MAX, UINT16_MAX};
    uint32_t limit = type < IR_I32 ? limits[type] : UINT32_MAX;

    return (struct ir_bounds){limit, limit};
}

struct ir_bounds ir_bounds_of_integer(const struct ir_module *module,
                                      const struct ir_function *function, struct ir_inst *inst,
                                      const struct ir_bounds *known);

/* The bounds of one instruction, from those of the values before it. A loop's phi has none. */
static inline struct ir_bounds ir_bounds_of(const struct ir_module *module,
                                            const struct ir_function *function,
                                            struct ir_inst *inst, const struct ir_bounds *known)
{
    if (inst->type <= IR_I32 && inst->op == IR_CONST)
        return (struct ir_bounds){inst->bits.low, inst->bits.low};
    if (inst->type <= IR_I1 || inst->type > IR_I32 ||
        (inst->op >= IR_FNEG && inst->op <= IR_FCOS) || inst->op == IR_LOAD)
        return ir_bounds_of_type(inst->type);
    return ir_bounds_of_integer(module, function, inst, known);
}

/* The bounds of an i32 phi in the header of a structured loop, from those of its first value. */
struct ir_bounds ir_bounds_of_counter(const struct ir_function *function, struct ir_inst *phi,
                                      struct ir_bounds start);

/* The bounds of every value, in the scratch arena. */
const struct ir_bounds *ir_find_bounds(const struct ir_module *module,
                                       const struct ir_function *function);

#endif
