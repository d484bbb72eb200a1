/* evaluate.h: the value of an operation on constants.
 *
 * Integer arithmetic only, so the result depends on neither the host's libm nor its float mode.
 */
#ifndef GCNC_IR_EVALUATE_H
#define GCNC_IR_EVALUATE_H

#include "ir/ir.h"

struct ir_constant {
    enum ir_type type; /* at most 64 bits */
    uint64_t bits;     /* zero-extended */
};

/* `inst` gives the operation, result type, flags and immediate; its `arg` is not read. Returns
 * false for what it leaves to run time: an operation that is not pure arithmetic, a division by
 * zero, or a transcendental function whose result is not exact. */
bool ir_evaluate(const struct ir_inst *inst, const struct ir_constant *args, uint32_t float_mode,
                 uint64_t *result);

/* The float of the given type that is nearest to a double, for writing constants in lowerings. */
uint64_t ir_float_bits(enum ir_type type, double value);

/* Whether an instruction is that constant, as its own type holds it. */
static inline bool ir_is_integer(const struct ir_inst *inst, uint64_t value)
{
    return inst->op == IR_CONST &&
           ir_const_bits(inst) == (value & low_mask(ir_type_bits(inst->type)));
}

static inline bool ir_is_float(const struct ir_inst *inst, double value)
{
    return inst->op == IR_CONST && inst->type >= IR_I16 &&
           ir_const_bits(inst) == ir_float_bits(inst->type, value);
}

#endif
