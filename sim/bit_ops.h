/* bit_ops.h: integer operations that the scalar and the vector unit share. */
#ifndef GCNC_SIM_BIT_OPS_H
#define GCNC_SIM_BIT_OPS_H

#include "sim/step.h"

#define NOT_FOUND UINT32_MAX

static inline int64_t min_i64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max_i64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t saturate(int64_t value, int64_t least, int64_t most)
{
    return min_i64(max_i64(value, least), most);
}

static inline uint32_t first_one(uint64_t value)
{
    return value ? lowest_bit(value) : NOT_FOUND;
}

/* How many bits come before the first one, from the top of a value of `bits` bits. */
static inline uint32_t leading_zeros(uint64_t value, unsigned bits)
{
    return value ? bits - 1 - highest_bit(value) : NOT_FOUND;
}

static inline uint32_t leading_sign_bits(int64_t value, unsigned bits)
{
    return leading_zeros((uint64_t)(value < 0 ? ~value : value), bits);
}

static inline uint64_t reverse_bits(uint64_t value, unsigned bits)
{
    uint64_t reversed = 0;
    for (unsigned i = 0; i < bits; i++)
        reversed = reversed << 1 | (value >> i & 1);
    return reversed;
}

static inline uint64_t signed_field(int64_t value, unsigned offset, unsigned width)
{
    return width ? (uint64_t)sign_extend((uint64_t)(value >> offset), min_u32(width, 64)) : 0;
}

/* Flipping this bit of two integers lets them be compared as unsigned. */
static inline uint64_t order_bias(struct form form)
{
    return form.flags & FORM_SIGNED ? UINT64_C(1) << (8 * form.bytes - 1) : 0;
}

static inline unsigned relate(uint64_t a, uint64_t b)
{
    return a < b ? LESS : a == b ? EQUAL : GREATER;
}

#endif
