/* reals.c: float operations that take more than a line, after the pseudocode in AMD's manuals. */
#include "sim/reals.h"

#include <float.h>

#define TWO_PI 6.283185307179586476925

const struct real_format *real_format(enum isa_operand_type type)
{
    static const struct real_format f16 = {16, 10, 15, 0x1p-14};
    static const struct real_format f32 = {32, 23, 127, FLT_MIN};
    static const struct real_format f64 = {64, 52, 1023, DBL_MIN};
    return type == ISA_TYPE_F16 ? &f16 : type == ISA_TYPE_F64 ? &f64 : &f32;
}

/* ---- Halves ---- */

/* The power of two of a half's last place, at the magnitude of `value`. */
static double half_ulp(double value)
{
    double power = double_from_bits(double_to_bits(value) & UINT64_C(0x7ff) << 52);
    return (power < 0x1p-14 ? 0x1p-14 : power > 0x1p16 ? 0x1p16 : power) * 0x1p-10;
}

/* `value` has no more precision than a half. Overflow goes by the host's rounding mode. */
static uint16_t encode_half(double value)
{
    uint32_t scaled = float_to_bits((float)(value * HALF_TO_FLOAT_SCALE));
    uint32_t magnitude = scaled & INT32_MAX;
    if (isnan(value))
        magnitude = 0x7c00 | (magnitude >> 13 & 0x3ff);
    else if (fabs(value) >= 0x1p16)
        magnitude = isinf(float_from_bits(magnitude)) ? 0x7c00 : 0x7bff;
    else
        magnitude = float_to_bits((float)fabs(value) / HALF_TO_FLOAT_SCALE) >> 13;
    return (uint16_t)((scaled >> 16 & 0x8000) | magnitude);
}

uint16_t half_from_real(double value)
{
    /* A sum with this has a half's last place as its own. */
    double shifter = copysign(half_ulp(value) * 0x1p52, value);
    return encode_half(copysign(value + shifter - shifter, value));
}

uint16_t half_toward_zero(double value)
{
    double ulp = half_ulp(value), truncated = trunc(value / ulp) * ulp;
    return encode_half(isfinite(value) && fabs(value) > 65504 ? copysign(65504, value) : truncated);
}

/* ---- Classes and approximations ---- */

uint32_t real_class(uint64_t bits, const struct real_format *format)
{
    /* Negative classes run down from bit 5, and positive ones up from bit 6. */
    enum { ZERO, DENORMAL, NORMAL, INFINITE };
    uint64_t fraction = bits & low_mask(format->fraction_bits);
    uint64_t exponent = (bits & low_mask(format->bits - 1u)) >> format->fraction_bits;
    bool is_special = exponent == 2u * (unsigned)format->bias + 1;
    if (is_special && fraction)
        return CLASS_SIGNALLING_NAN << (fraction >> (format->fraction_bits - 1));
    unsigned size = is_special ? INFINITE : exponent ? NORMAL : fraction ? DENORMAL : ZERO;
    return 1u << (bits >> (format->bits - 1) & 1 ? 5 - size : 6 + size);
}

/* Drops the bits that a float lacks, and then rounds up or not by the toss of a coin. */
double rough(double exact, uint64_t seed)
{
    uint64_t bits = double_to_bits(exact), dropped = low_mask(DBL_MANT_DIG - FLT_MANT_DIG);
    if (!isnormal(exact) || !(bits & dropped))
        return exact;
    return double_from_bits((bits | dropped) + (scramble(bits ^ seed) & 1 ? 1 : -dropped));
}

double either_neighbour(double exact, uint64_t seed)
{
    return fabs(exact) > FLT_MAX ? exact : rough(exact, seed);
}

double sine_of_turns(double turns)
{
    double reduced = remainder(turns, 1);
    if (fabs(reduced) > 0.25)
        reduced = copysign(0.5, reduced) - reduced;
    return sin(TWO_PI * reduced);
}

double cosine_of_turns(double turns)
{
    return sin(TWO_PI * (0.25 - fabs(remainder(turns, 1))));
}

/* ---- Division ---- */

static int biased_exponent(const struct real_format *format, double value)
{
    if (!isfinite(value))
        return 2 * format->bias + 1;
    return fabs(value) < format->least_normal ? 0 : ilogb(value) + format->bias;
}

static bool is_denormal(const struct real_format *format, double value)
{
    return fabs(value) < format->least_normal;
}

static int division_scale(const struct real_format *format)
{
    return format->bits == 64 ? 128 : 64;
}

double div_scale(const struct real_format *format, double value, double denominator,
                 double numerator, uint32_t *is_scaled)
{
    int scale = division_scale(format), huge_ratio = (format->bias + 1) * 3 / 4;
    int numerator_exponent = biased_exponent(format, numerator);
    bool tiny_reciprocal = is_denormal(format, 1 / denominator);
    bool tiny_quotient = is_denormal(format, numerator / denominator);

    *is_scaled = false;
    if (numerator == 0 || denominator == 0)
        return NAN;
    if (numerator_exponent - biased_exponent(format, denominator) >= huge_ratio) {
        *is_scaled = true;
        return value == denominator ? ldexp(value, scale) : value;
    }
    if (is_denormal(format, denominator))
        return ldexp(value, scale);
    *is_scaled = tiny_quotient;
    /* The manual scales up where both are tiny, which would overflow the denominator. */
    if (tiny_reciprocal)
        return !tiny_quotient || value == denominator ? ldexp(value, -scale) : value;
    if (tiny_quotient)
        return value == numerator ? ldexp(value, scale) : value;
    return numerator_exponent <= format->fraction_bits + 1 ? ldexp(value, scale) : value;
}

/* `c` is the scaled quotient, whose size shows which way v_div_scale went. */
double div_fmas(const struct real_format *format, double a, double b, double c, bool is_scaled)
{
    if (!is_scaled)
        return format->bits == 64 ? fma(a, b, c) : fmaf((float)a, (float)b, (float)c);
    int scale = fabs(c) >= 1 ? division_scale(format) : -division_scale(format);
    return (double)ldexpl(fmal(a, b, c), scale);
}

double div_fixup(const struct real_format *format, double quotient, double denominator,
                 double numerator)
{
    double ordinary = numerator / denominator;
    if (!isfinite(numerator) || !isfinite(denominator) || numerator == 0 || denominator == 0)
        return ordinary;
    int exponent = biased_exponent(format, numerator) - biased_exponent(format, denominator);
    if (exponent < -(format->bias + format->fraction_bits))
        return copysign(0, ordinary);
    return copysign(isfinite(quotient) ? quotient : INFINITY, ordinary);
}

/* ---- Others ---- */

double trig_preop(double angle, uint32_t segment)
{
    enum { KNOWN_BITS = 1201, SMALL_ANGLE_EXPONENT = 1077, HUGE_ANGLE_EXPONENT = 1968 };
    static const uint64_t two_over_pi[] = {
        0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
        0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
        0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
        0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
        0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
    };
    int exponent = biased_exponent(real_format(ISA_TYPE_F64), angle);
    int first = (int)(segment & 31) * DBL_MANT_DIG;
    if (exponent > SMALL_ANGLE_EXPONENT)
        first += exponent - SMALL_ANGLE_EXPONENT;

    uint64_t digits = 0;
    for (int bit = first; bit < first + DBL_MANT_DIG; bit++)
        digits = digits << 1 | (bit < KNOWN_BITS && two_over_pi[bit / 64] >> (63 - bit % 64) & 1);
    return ldexp((double)digits,
                 (exponent >= HUGE_ANGLE_EXPONENT ? 128 : 0) - DBL_MANT_DIG - first);
}

struct cube_point cube_point(double x, double y, double z)
{
    if (fabs(z) >= fabs(x) && fabs(z) >= fabs(y))
        return (struct cube_point){z < 0 ? 5 : 4, z < 0 ? -x : x, -y, 2 * z};
    if (fabs(y) >= fabs(x))
        return (struct cube_point){y < 0 ? 3 : 2, x, y < 0 ? -z : z, 2 * y};
    return (struct cube_point){x < 0 ? 1 : 0, x < 0 ? z : -z, -y, 2 * x};
}
