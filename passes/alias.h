/* alias.h: whether two accesses to memory may touch the same bytes. */
#ifndef GCNC_PASSES_ALIAS_H
#define GCNC_PASSES_ALIAS_H

#include "ir/ir.h"

/* An access's address, as base + variable + constant. */
struct address {
    ir_ref base;
    ir_ref variable; /* 0 if the offset is constant */
    int64_t constant;
};

static inline struct address address_of(const struct ir_function *function,
                                        const struct ir_inst *access)
{
    const struct ir_inst *offset = ir_at(function, access->arg[1]);
    struct address address = {access->arg[0], access->arg[1], access->imm};

    if (offset->op == IR_CONST) {
        address.variable = 0;
        address.constant += offset->bits.low;
    } else if (offset->op == IR_IADD && ir_at(function, offset->arg[1])->op == IR_CONST) {
        address.variable = offset->arg[0];
        address.constant += (int32_t)ir_at(function, offset->arg[1])->bits.low;
    }
    return address;
}

static inline bool is_device_memory(enum ir_space space)
{
    return space == IR_SPACE_BUFFER || space == IR_SPACE_GLOBAL;
}

/* Whether two buffers come from different bindings, before lower-abi or after it. */
static inline bool are_other_bindings(const struct ir_inst *x, const struct ir_inst *y)
{
    return x->op == y->op && x->imm != y->imm &&
           (x->op == IR_DESCRIPTOR ||
            (x->op == IR_LOAD && x->arg[0] == y->arg[0] && x->arg[1] == y->arg[1]));
}

/* Whether two accesses may be to one variable or buffer. Any two buffers may be the same memory,
 * unless one is invariant or restricted. Shared and private variables are told apart by their
 * addresses. */
static inline bool may_share_object(const struct ir_function *function, const struct ir_inst *x,
                                    const struct ir_inst *y)
{
    if ((x->flags | y->flags) & IR_INVARIANT)
        return false;
    if (x->space == IR_SPACE_FLAT || y->space == IR_SPACE_FLAT)
        return true;
    const struct ir_inst *x_base = ir_at(function, x->arg[0]), *y_base = ir_at(function, y->arg[0]);
    if (((x->flags | y->flags) & IR_RESTRICT) && x->space == IR_SPACE_BUFFER &&
        y->space == IR_SPACE_BUFFER)
        return !are_other_bindings(x_base, y_base);
    if (is_device_memory(x->space) || x->space != y->space)
        return is_device_memory(x->space) && is_device_memory(y->space);

    bool both_known = !((x->flags | y->flags) & IR_INTERIOR) && x_base->op == y_base->op &&
                      (x_base->op == IR_CONST || x_base->op == IR_SLOT);
    return !both_known || (x_base->imm == y_base->imm && x_base->bits.low == y_base->bits.low);
}

static inline bool may_overlap(const struct ir_function *function, const struct ir_inst *x,
                               const struct ir_inst *y)
{
    struct address p = address_of(function, x), q = address_of(function, y);

    if (x->space != y->space || p.base != q.base || p.variable != q.variable)
        return may_share_object(function, x, y);
    /* Offsets wrap, so only their distance modulo 2^32 tells. */
    uint32_t distance = (uint32_t)(q.constant - p.constant);
    return distance < ir_type_bytes(ir_access_type(function, x)) ||
           0 - distance < ir_type_bytes(ir_access_type(function, y));
}

#endif
