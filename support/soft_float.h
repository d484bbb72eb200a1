/* soft_float.h: IEEE 754 arithmetic in 16, 32 and 64 bits, made of integer operations.
 *
 * Values are bit patterns, zero-extended. Every result is correctly rounded, and is the same on
 * every host and in every float mode of the caller's. A NaN result is the positive quiet NaN.
 */
#ifndef GCNC_SUPPORT_SOFT_FLOAT_H
#define GCNC_SUPPORT_SOFT_FLOAT_H

#include "support/base.h"

/* `(struct soft_format){.bits = 32}` is IEEE's default: to nearest even, with denormals. */
struct soft_format {
    uint8_t bits;
    bool toward_zero;
    bool flush; /* denormal operands, and results that are denormal once rounded, become zeros */
};

enum soft_order { SOFT_LESS, SOFT_EQUAL, SOFT_GREATER, SOFT_UNORDERED };

enum soft_direction { SOFT_DOWN, SOFT_UP, SOFT_TOWARD_ZERO, SOFT_NEAREST_EVEN };

static inline uint64_t soft_sign_bit(struct soft_format format)
{
    return UINT64_C(1) << (format.bits - 1);
}

uint64_t soft_one(struct soft_format format);
enum soft_order soft_compare(struct soft_format format, uint64_t a, uint64_t b);

/* The float for significand * 2^exponent. A significand that was cut short has its lowest bit set
 * and at least 55 bits, and so rounds as the whole would. */
uint64_t soft_make(struct soft_format format, bool negative, uint64_t significand, int exponent);

uint64_t soft_add(struct soft_format format, uint64_t a, uint64_t b);
uint64_t soft_multiply(struct soft_format format, uint64_t a, uint64_t b);
uint64_t soft_fma(struct soft_format format, uint64_t a, uint64_t b, uint64_t c);
uint64_t soft_divide(struct soft_format format, uint64_t a, uint64_t b);
uint64_t soft_sqrt(struct soft_format format, uint64_t a);

/* Of a number and a NaN, these give the number. They order -0 below +0. */
uint64_t soft_min(struct soft_format format, uint64_t a, uint64_t b);
uint64_t soft_max(struct soft_format format, uint64_t a, uint64_t b);

uint64_t soft_round(struct soft_format format, uint64_t a, enum soft_direction direction);
uint64_t soft_ldexp(struct soft_format format, uint64_t a, int32_t exponent);

/* As C's frexp. The exponent of a zero, an infinity or a NaN is 0. */
uint64_t soft_frexp(struct soft_format format, uint64_t a, int32_t *exponent);

uint64_t soft_convert(struct soft_format to, struct soft_format from, uint64_t a);

/* Truncates and saturates to an integer of `bits` bits, zero-extended. NaN gives 0. */
uint64_t soft_to_integer(struct soft_format format, uint64_t a, unsigned bits, bool is_signed);

/* Reads a whole string such as "-1.5e-3", "inf" or "nan", in any locale. False if it is none. */
bool soft_parse(struct soft_format format, const char *text, uint64_t *result);

#endif
