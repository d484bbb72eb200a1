/* floats.c: float arithmetic at 16, 32 and 64 bits, in the shader's float mode.
 *
 * Everything is computed in doubles, then rounded to its width. That rounds twice, which does no
 * harm towards zero, nor to nearest, where a double has over twice the digits of the narrower
 * types. The exceptions, a 32-bit fma and conversions from long integers, are done otherwise.
 */
#include "tools/interp/arithmetic.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

static const double RADIANS_PER_TURN = 6.283185307179586476925;

struct format {
    unsigned width;
    int digits;         /* binary ones, the leading one included */
    int least_exponent; /* of a normal number, as frexp gives it */
    bool flushes, truncates;
};

static struct format format_of(unsigned width, uint32_t mode)
{
    bool single = width == 32;

    return (struct format){
        .width = width,
        .digits = width == 16 ? 11
                  : single    ? FLT_MANT_DIG
                              : DBL_MANT_DIG,
        .least_exponent = width == 16 ? -13
                          : single    ? FLT_MIN_EXP
                                      : DBL_MIN_EXP,
        .flushes = !(mode & (single ? FLOAT_MODE_DENORMALS_32 : FLOAT_MODE_DENORMALS_16_64)),
        .truncates = mode & (single ? FLOAT_MODE_ROUND_TO_ZERO_32 : FLOAT_MODE_ROUND_TO_ZERO_16_64),
    };
}

static uint64_t sign_bit(const struct format *format)
{
    return UINT64_C(1) << (format->width - 1);
}

static uint64_t least_normal(const struct format *format)
{
    return UINT64_C(1) << (format->digits - 1);
}

static uint64_t infinity(const struct format *format)
{
    return sign_bit(format) - least_normal(format);
}

static uint64_t flush(const struct format *format, uint64_t bits)
{
    return format->flushes && !(bits & infinity(format)) ? bits & sign_bit(format) : bits;
}

/* ---- Between bits and doubles ---- */

static double widen(const struct format *format, uint64_t bits)
{
    bits = flush(format, bits);
    if (format->width != 16)
        return format->width == 32 ? float_from_bits((uint32_t)bits) : double_from_bits(bits);

    uint64_t fraction = bits % least_normal(format);
    int field = (int)((bits & infinity(format)) / least_normal(format));
    double magnitude =
        (bits & infinity(format)) == infinity(format)
            ? fraction ? NAN : INFINITY
            : ldexp((double)(field ? fraction + least_normal(format) : fraction),
                    (field ? field - 1 : 0) + format->least_exponent - format->digits);
    return bits & sign_bit(format) ? -magnitude : magnitude;
}

/* For a finite number above zero. */
static uint64_t round_magnitude(const struct format *format, double magnitude)
{
    int exponent;

    frexp(magnitude, &exponent);
    exponent = exponent < format->least_exponent ? format->least_exponent : exponent;

    double units = ldexp(magnitude, format->digits - exponent);
    uint64_t bits = (uint64_t)(exponent - format->least_exponent) * least_normal(format) +
                    (uint64_t)(format->truncates ? trunc(units) : rint(units));
    return bits < infinity(format) ? bits : infinity(format) - format->truncates;
}

static uint64_t narrow(const struct format *format, double number)
{
    if (isnan(number))
        return infinity(format) | least_normal(format) >> 1;
    if (format->width == 64)
        return flush(format, double_to_bits(number));
    if (format->width == 32 && !format->truncates)
        return flush(format, float_to_bits((float)number));

    uint64_t magnitude = isinf(number) ? infinity(format)
                         : number != 0 ? round_magnitude(format, fabs(number))
                                       : 0;
    return flush(format, magnitude | (signbit(number) ? sign_bit(format) : 0));
}

uint64_t float_of(double number, unsigned width)
{
    struct format format = format_of(width, 0);
    return narrow(&format, number);
}

/* ---- Conversions ---- */

/* Digits that a double has no room for are dropped, but leave a mark in the last one kept. */
static double from_integer(const struct format *to, uint64_t magnitude)
{
    if (!(magnitude >> DBL_MANT_DIG) || (to->width == 64 && !to->truncates))
        return (double)magnitude;

    uint64_t dropped = low_mask(highest_bit(magnitude) + 1 - DBL_MANT_DIG);
    uint64_t mark = magnitude & dropped && !to->truncates ? dropped + 1 : 0;
    return (double)((magnitude & ~dropped) | mark);
}

static uint64_t to_integer(double number, unsigned width, bool is_signed)
{
    unsigned magnitude_bits = width - is_signed;
    double limit = ldexp(1, (int)magnitude_bits);

    if (isnan(number) || (number < 0 && !is_signed))
        return 0;
    if (fabs(number) >= limit)
        return number < 0 ? ~low_mask(magnitude_bits) : low_mask(magnitude_bits);
    return is_signed ? (uint64_t)(int64_t)number : (uint64_t)number;
}

/* ---- Operations that give a float ---- */

static double lesser(double a, double b)
{
    return isnan(a) || b < a || (a == b && signbit(b)) ? b : a;
}

static double fraction_of(const struct format *format, double a)
{
    double fraction = a - floor(a), below_one = 1 - ldexp(1, -format->digits);
    return fraction > below_one ? below_one : fraction;
}

/* Exponents are held where the result is still finite and nonzero in a double, unless it is one. */
static double scale(const struct format *format, double a, int64_t exponent)
{
    int most = format->width == 64 ? 4 * DBL_MAX_EXP : 4 * FLT_MAX_EXP;
    return ldexp(a, exponent > most ? most : exponent < -most ? -most : (int)exponent);
}

/* A seed has only the digits of a 32-bit float, so that a missing refinement shows. */
static double roughly(double exact)
{
    int exponent;
    float leading = (float)frexp(exact, &exponent);

    return isfinite(exact) ? ldexp(leading, exponent) : exact;
}

static double compute(enum ir_op op, const struct format *format, const uint64_t x[IR_MAX_ARGS])
{
    double a = widen(format, x[0]), b = widen(format, x[1]), c = widen(format, x[2]);
    int exponent;

    switch (op) {
    case IR_FADD: return a + b;
    case IR_FMUL: return a * b;
    case IR_FMA: return format->width == 32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
    case IR_FMIN: return lesser(a, b);
    case IR_FMAX: return -lesser(-a, -b);
    case IR_FSAT: return a > 1 ? 1 : a > 0 ? a : 0;
    case IR_FFLOOR: return floor(a);
    case IR_FCEIL: return ceil(a);
    case IR_FTRUNC: return trunc(a);
    case IR_FROUND: return isfinite(a) ? copysign(a - remainder(a, 1), a) : a;
    case IR_FFRACT: return fraction_of(format, a);
    case IR_LDEXP: return scale(format, a, sign_extend(x[1], 32));
    case IR_FREXP_MANT: return frexp(a, &exponent);
    case IR_FDIV: return a / b;
    case IR_FRCP: return 1 / a;
    case IR_FRSQ: return 1 / sqrt(a);
    case IR_FRCP_SEED: return roughly(1 / a);
    case IR_FRSQ_SEED: return roughly(1 / sqrt(a));
    case IR_FSQRT: return sqrt(a);
    case IR_FEXP2: return exp2(a);
    case IR_FLOG2: return log2(a);
    case IR_FSIN: return sin(RADIANS_PER_TURN * remainder(a, 1));
    case IR_FCOS: return cos(RADIANS_PER_TURN * remainder(a, 1));
    default: return NAN;
    }
}

static uint64_t compute_and_round(enum ir_op op, const struct format *format,
                                  const uint64_t x[IR_MAX_ARGS])
{
    if (format->truncates)
        fesetround(FE_TOWARDZERO);
    volatile double result = compute(op, format, x); /* or it may move past the next call */
    if (format->truncates)
        fesetround(FE_TONEAREST);
    return narrow(format, result);
}

static bool compare(enum ir_op op, double a, double b)
{
    if (isunordered(a, b))
        return op == IR_FUEQ || op == IR_FUNE || op == IR_FULT || op == IR_FULE;
    switch (op) {
    case IR_FEQ:
    case IR_FUEQ: return a == b;
    case IR_FNE:
    case IR_FUNE: return a != b;
    case IR_FLT:
    case IR_FULT: return a < b;
    default: return a <= b;
    }
}

static uint64_t exponent_of(double a)
{
    int exponent = 0;

    if (isfinite(a))
        frexp(a, &exponent);
    return (uint32_t)exponent;
}

uint64_t float_arithmetic(const struct operation *operation, const uint64_t x[IR_MAX_ARGS])
{
    enum ir_op op = operation->op;
    struct format from = format_of(operation->width, operation->float_mode);
    struct format to = format_of(operation->result_width, operation->float_mode);

    if (ir_ops[op].result == 'b')
        return compare(op, widen(&from, x[0]), widen(&from, x[1]));
    switch (op) {
    case IR_FNEG: return x[0] ^ sign_bit(&from);
    case IR_FABS: return x[0] & ~sign_bit(&from);
    case IR_FREXP_EXP: return exponent_of(widen(&from, x[0]));
    case IR_UTOF: return narrow(&to, from_integer(&to, x[0]));
    case IR_STOF:
        return narrow(&to, x[0] & sign_bit(&from) ? -from_integer(&to, -x[0] & low_mask(from.width))
                                                  : from_integer(&to, x[0]));
    case IR_FTOU:
    case IR_FTOS: return to_integer(widen(&from, x[0]), to.width, op == IR_FTOS);
    case IR_FTOF:
    case IR_FTOF_RTZ: to.truncates |= op == IR_FTOF_RTZ; return narrow(&to, widen(&from, x[0]));
    default: return compute_and_round(op, &from, x);
    }
}
