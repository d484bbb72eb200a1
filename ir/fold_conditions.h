/* fold_conditions.h: what the C in fold.rules may call. The test of the rules includes it too. */
#ifndef GCNC_IR_FOLD_CONDITIONS_H
#define GCNC_IR_FOLD_CONDITIONS_H

#include "ir/builder.h"
#include "ir/evaluate.h"

typedef struct ir_builder rule_context;
#define rule_inst ir_peek

static inline unsigned width(const struct ir_inst *inst)
{
    return ir_type_bits(inst->type);
}

static inline uint64_t may_have(const struct ir_builder *b, ir_ref value)
{
    return ir_type_of(b, value) <= IR_I32 ? b->bounds.items[value].may_have : UINT64_MAX;
}

static inline bool below(const struct ir_builder *b, ir_ref value, uint64_t limit)
{
    return ir_type_of(b, value) <= IR_I32 && b->bounds.items[value].max < limit;
}

static inline bool not_negative(const struct ir_builder *b, ir_ref value)
{
    const struct ir_inst *inst = ir_peek(b, value);
    uint64_t bits = inst->op == IR_CONST ? ir_const_bits(inst) : may_have(b, value);

    return !(bits >> (width(inst) - 1) & 1);
}

/* Whether a 32-bit float is so near to 1 that the product of two such is far from overflowing. */
static inline bool is_moderate(uint64_t bits)
{
    enum { BIAS = 127, RANGE = 24 };
    return (bits >> 23 & 0xff) - (BIAS - RANGE) <= UINT64_C(2) * RANGE;
}

#endif
