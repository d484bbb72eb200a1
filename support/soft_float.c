/* soft_float.c: each operation unpacks its operands, finds the exact result or enough of it, and
 * leaves all rounding to soft_make. */
#include "support/soft_float.h"

#include "support/wide.h"

enum kind { ZERO, FINITE, INFINITE, NOT_A_NUMBER };

/* A finite number is significand * 2^exponent, with the significand's highest bit at LEAD_BIT. */
struct number {
    enum kind kind;
    bool negative;
    int exponent;
    uint64_t significand;
};

enum {
    LEAD_BIT = 61,
    EXPONENT_LIMIT = 1 << 12, /* scaling by more overflows or underflows every float */
};

static int fraction_bits(struct soft_format format)
{
    if (format.bits == 16)
        return 10;
    return format.bits == 32 ? 23 : 52;
}

static int bias(struct soft_format format)
{
    return (1 << (format.bits - fraction_bits(format) - 2)) - 1;
}

static uint64_t smallest_normal(struct soft_format format)
{
    return UINT64_C(1) << fraction_bits(format);
}

static uint64_t zero(struct soft_format format, bool negative)
{
    return negative ? soft_sign_bit(format) : 0;
}

static uint64_t infinity(struct soft_format format, bool negative)
{
    return zero(format, negative) | (soft_sign_bit(format) - smallest_normal(format));
}

static uint64_t quiet_nan(struct soft_format format)
{
    return infinity(format, false) | smallest_normal(format) >> 1;
}

uint64_t soft_one(struct soft_format format)
{
    return (uint64_t)bias(format) << fraction_bits(format);
}

static bool is_nan(struct soft_format format, uint64_t a)
{
    return (a & ~soft_sign_bit(format)) > infinity(format, false);
}

static uint64_t flushed(struct soft_format format, uint64_t a)
{
    uint64_t sign = a & soft_sign_bit(format);
    return format.flush && a - sign < smallest_normal(format) ? sign : a;
}

static struct number unpack(struct soft_format format, uint64_t a)
{
    struct number number = {.negative = (a & soft_sign_bit(format)) != 0};
    uint64_t magnitude = flushed(format, a) & ~soft_sign_bit(format);
    if (!magnitude)
        return number;
    if (magnitude >= infinity(format, false)) {
        number.kind = is_nan(format, a) ? NOT_A_NUMBER : INFINITE;
        return number;
    }

    int field = (int)(magnitude >> fraction_bits(format));
    uint64_t significand = magnitude & (smallest_normal(format) - 1);
    if (field)
        significand |= smallest_normal(format);
    int shift = LEAD_BIT - (int)highest_bit(significand);
    number.kind = FINITE;
    number.significand = significand << shift;
    number.exponent = (field ? field : 1) - bias(format) - fraction_bits(format) - shift;
    return number;
}

/* The magnitude over 2^count, rounded to an integer. */
static uint64_t shift_and_round(uint64_t magnitude, int count, bool negative,
                                enum soft_direction direction)
{
    /* Keep two bits below the point: the half, and whether anything lies under it. */
    struct wide quarters = wide_shift_left((struct wide){0, magnitude}, 2);
    quarters = wide_shift_right_sticky(quarters, (unsigned)count);
    uint64_t whole = quarters.high << 62 | quarters.low >> 2;
    uint64_t rest = quarters.low & 3;

    if (direction == SOFT_NEAREST_EVEN)
        return whole + (rest + (whole & 1) > 2);
    return whole + (rest && direction == (negative ? SOFT_DOWN : SOFT_UP));
}

uint64_t soft_make(struct soft_format format, bool negative, uint64_t significand, int exponent)
{
    if (!significand)
        return zero(format, negative);

    int field = exponent + (int)highest_bit(significand) + bias(format);
    if (field > 2 * bias(format))
        return infinity(format, negative) - format.toward_zero;
    if (field < 1)
        field = 1;

    int excess = field - bias(format) - fraction_bits(format) - exponent;
    if (excess <= 0)
        significand <<= -excess;
    else
        significand = shift_and_round(significand, excess, negative,
                                      format.toward_zero ? SOFT_TOWARD_ZERO : SOFT_NEAREST_EVEN);

    /* The leading bit, which a denormal lacks, and any carry from rounding add to the field. */
    uint64_t magnitude = ((uint64_t)(field - 1) << fraction_bits(format)) + significand;
    return flushed(format, zero(format, negative) | magnitude);
}

static uint64_t pack(struct soft_format format, struct number number)
{
    if (number.kind == NOT_A_NUMBER)
        return quiet_nan(format);
    if (number.kind == INFINITE)
        return infinity(format, number.negative);
    return soft_make(format, number.negative, number.significand, number.exponent);
}

/* An integer in the order of the floats, with -0 just below +0. */
static int64_t rank(struct soft_format format, uint64_t a)
{
    int64_t magnitude = (int64_t)(flushed(format, a) & ~soft_sign_bit(format));
    return a & soft_sign_bit(format) ? -magnitude - 1 : magnitude;
}

enum soft_order soft_compare(struct soft_format format, uint64_t a, uint64_t b)
{
    if (is_nan(format, a) || is_nan(format, b))
        return SOFT_UNORDERED;
    if (a == b || !((flushed(format, a) | flushed(format, b)) & ~soft_sign_bit(format)))
        return SOFT_EQUAL;
    return rank(format, a) < rank(format, b) ? SOFT_LESS : SOFT_GREATER;
}

static uint64_t extreme(struct soft_format format, uint64_t a, uint64_t b, bool least)
{
    bool take_a =
        is_nan(format, b) || (!is_nan(format, a) && (rank(format, a) < rank(format, b)) == least);
    return pack(format, unpack(format, take_a ? a : b));
}

uint64_t soft_min(struct soft_format format, uint64_t a, uint64_t b)
{
    return extreme(format, a, b, true);
}

uint64_t soft_max(struct soft_format format, uint64_t a, uint64_t b)
{
    return extreme(format, a, b, false);
}

/* A product or an addend, not yet rounded. */
struct term {
    bool negative;
    int exponent;
    struct wide significand;
};

static uint64_t round_term(struct soft_format format, struct term term)
{
    unsigned length = wide_length(term.significand);
    unsigned excess = length > 64 ? length - 64 : 0;
    return soft_make(format, term.negative, wide_shift_right_sticky(term.significand, excess).low,
                     term.exponent + (int)excess);
}

/* Both terms lead at bit 122 or 123 and end in many zeros, so alignment loses bits only when they
 * are too far apart to cancel. */
static struct term add_terms(struct term a, struct term b)
{
    struct term sum = a.exponent >= b.exponent ? a : b;
    struct term other = a.exponent >= b.exponent ? b : a;
    struct wide aligned =
        wide_shift_right_sticky(other.significand, (unsigned)(sum.exponent - other.exponent));

    if (sum.negative == other.negative) {
        sum.significand = wide_add(sum.significand, aligned);
    } else if (wide_less(aligned, sum.significand)) {
        sum.significand = wide_subtract(sum.significand, aligned);
    } else {
        sum.significand = wide_subtract(aligned, sum.significand);
        sum.negative = other.negative && wide_length(sum.significand);
    }
    return sum;
}

uint64_t soft_fma(struct soft_format format, uint64_t a, uint64_t b, uint64_t c)
{
    struct number x = unpack(format, a), y = unpack(format, b), z = unpack(format, c);
    bool negative = x.negative != y.negative;
    bool product_is_zero = x.kind == ZERO || y.kind == ZERO;

    if (x.kind == NOT_A_NUMBER || y.kind == NOT_A_NUMBER || z.kind == NOT_A_NUMBER)
        return quiet_nan(format);
    if (x.kind == INFINITE || y.kind == INFINITE) {
        bool invalid = product_is_zero || (z.kind == INFINITE && z.negative != negative);
        return invalid ? quiet_nan(format) : infinity(format, negative);
    }
    if (product_is_zero && z.kind == ZERO)
        return zero(format, negative && z.negative);
    if (product_is_zero || z.kind == INFINITE)
        return c;

    struct term product = {negative, x.exponent + y.exponent,
                           wide_multiply(x.significand, y.significand)};
    if (z.kind == ZERO)
        return round_term(format, product);
    struct term addend = {z.negative, z.exponent - LEAD_BIT,
                          wide_shift_left((struct wide){0, z.significand}, LEAD_BIT)};
    return round_term(format, add_terms(product, addend));
}

uint64_t soft_add(struct soft_format format, uint64_t a, uint64_t b)
{
    return soft_fma(format, a, soft_one(format), b);
}

uint64_t soft_multiply(struct soft_format format, uint64_t a, uint64_t b)
{
    /* Only -0 leaves the sign of both zeros as it is. */
    return soft_fma(format, a, b, zero(format, true));
}

uint64_t soft_divide(struct soft_format format, uint64_t a, uint64_t b)
{
    struct number x = unpack(format, a), y = unpack(format, b);
    bool negative = x.negative != y.negative;

    if (x.kind == NOT_A_NUMBER || y.kind == NOT_A_NUMBER || (x.kind == y.kind && x.kind != FINITE))
        return quiet_nan(format);
    if (x.kind == INFINITE || y.kind == ZERO)
        return infinity(format, negative);
    if (x.kind == ZERO || y.kind == INFINITE)
        return zero(format, negative);

    uint64_t quotient = 0, remainder = x.significand;
    for (int bit = LEAD_BIT; bit >= 0; bit--) {
        if (remainder >= y.significand) {
            remainder -= y.significand;
            quotient |= UINT64_C(1) << bit;
        }
        remainder <<= 1;
    }
    return soft_make(format, negative, quotient | (remainder != 0),
                     x.exponent - y.exponent - LEAD_BIT);
}

uint64_t soft_sqrt(struct soft_format format, uint64_t a)
{
    struct number x = unpack(format, a);
    if (x.negative && x.kind != ZERO)
        return quiet_nan(format);
    if (x.kind != FINITE)
        return pack(format, x);

    int shift = 62 + (x.exponent % 2 != 0); /* leaves an even exponent */
    struct wide square = wide_shift_left((struct wide){0, x.significand}, (unsigned)shift);
    uint64_t root = 0;
    for (uint64_t bit = UINT64_C(1) << 62; bit; bit >>= 1)
        if (!wide_less(square, wide_multiply(root | bit, root | bit)))
            root |= bit;
    bool inexact = wide_less(wide_multiply(root, root), square);
    return soft_make(format, false, root | inexact, (x.exponent - shift) / 2);
}

uint64_t soft_round(struct soft_format format, uint64_t a, enum soft_direction direction)
{
    struct number x = unpack(format, a);
    if (x.kind == FINITE && x.exponent < 0) {
        x.significand = shift_and_round(x.significand, -x.exponent, x.negative, direction);
        x.exponent = 0;
    }
    return pack(format, x);
}

uint64_t soft_ldexp(struct soft_format format, uint64_t a, int32_t exponent)
{
    struct number x = unpack(format, a);
    if (exponent > EXPONENT_LIMIT || exponent < -EXPONENT_LIMIT)
        exponent = exponent > 0 ? EXPONENT_LIMIT : -EXPONENT_LIMIT;
    x.exponent += exponent;
    return pack(format, x);
}

uint64_t soft_frexp(struct soft_format format, uint64_t a, int32_t *exponent)
{
    struct number x = unpack(format, a);
    *exponent = x.kind == FINITE ? x.exponent + LEAD_BIT + 1 : 0;
    x.exponent = -LEAD_BIT - 1;
    return pack(format, x);
}

uint64_t soft_convert(struct soft_format to, struct soft_format from, uint64_t a)
{
    return pack(to, unpack(from, a));
}

uint64_t soft_to_integer(struct soft_format format, uint64_t a, unsigned bits, bool is_signed)
{
    struct number x = unpack(format, a);
    if (x.kind == NOT_A_NUMBER || (x.negative && !is_signed))
        return 0;

    uint64_t magnitude;
    if (x.kind == INFINITE || x.exponent + LEAD_BIT >= 64)
        magnitude = UINT64_MAX;
    else if (x.exponent >= 0)
        magnitude = x.significand << x.exponent;
    else
        magnitude = shift_and_round(x.significand, -x.exponent, x.negative, SOFT_TOWARD_ZERO);

    uint64_t limit = low_mask(bits - is_signed) + x.negative;
    if (magnitude > limit)
        magnitude = limit;
    return (x.negative ? -magnitude : magnitude) & low_mask(bits);
}
