#include "ir/combine.h"
#include "ir/evaluate.h"

#include <math.h>

enum ir_op ir_combine_op(enum ir_combine combine)
{
    static const uint8_t ops[IR_COMBINE_COUNT] = {
        [IR_COMBINE_IADD] = IR_IADD, [IR_COMBINE_ISUB] = IR_ISUB, [IR_COMBINE_IMUL] = IR_IMUL,
        [IR_COMBINE_UMIN] = IR_UMIN, [IR_COMBINE_UMAX] = IR_UMAX, [IR_COMBINE_SMIN] = IR_SMIN,
        [IR_COMBINE_SMAX] = IR_SMAX, [IR_COMBINE_AND] = IR_AND,   [IR_COMBINE_OR] = IR_OR,
        [IR_COMBINE_XOR] = IR_XOR,   [IR_COMBINE_FADD] = IR_FADD, [IR_COMBINE_FMUL] = IR_FMUL,
        [IR_COMBINE_FMIN] = IR_FMIN, [IR_COMBINE_FMAX] = IR_FMAX,
    };
    return ops[combine];
}

uint64_t ir_combine_identity(enum ir_combine combine, enum ir_type type)
{
    uint64_t ones = low_mask(ir_type_bits(type));

    switch (combine) {
    case IR_COMBINE_AND:
    case IR_COMBINE_UMIN: return ones;
    case IR_COMBINE_SMIN: return ones >> 1;
    case IR_COMBINE_SMAX: return ones ^ ones >> 1;
    case IR_COMBINE_IMUL: return 1;
    case IR_COMBINE_FMUL: return ir_float_bits(type, 1);
    case IR_COMBINE_FMIN: return ir_float_bits(type, INFINITY);
    case IR_COMBINE_FMAX: return ir_float_bits(type, -INFINITY);
    default: return 0;
    }
}

bool ir_combines_in_one_step(const struct ir_inst *inst)
{
    return inst->type == IR_I16 || (inst->type == IR_I32 && inst->mode != IR_COMBINE_IMUL);
}
