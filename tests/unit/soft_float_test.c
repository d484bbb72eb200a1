/* The soft floats against the host's own arithmetic, in both rounding modes. */
#include "support/soft_float.h"
#include "tests/common/prng.h"
#include "tests/unit/harness.h"

#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 40000 };

static const struct soft_format half = {.bits = 16}, single = {.bits = 32}, dual = {.bits = 64};

/* Favours extreme and neighbouring exponents, and fractions that make ties and carries. */
static uint64_t awkward_float(struct prng *prng, unsigned bits)
{
    unsigned fraction_bits = bits == 32 ? 23 : 52;
    uint64_t top = low_mask(bits - fraction_bits - 1), near = prng_below(prng, 3);
    uint64_t run = low_mask(prng_below(prng, fraction_bits + 1));
    uint64_t any = prng_next(prng);
    uint64_t fields[] = {near, top - near, top / 2 + near, top / 2 + prng_below(prng, 66),
                         prng_next(prng) & top};
    uint64_t fractions[] = {0, run, ~run, any & ~run, any, any};
    uint64_t value = PRNG_PICK(prng, fields) << fraction_bits;
    value |= PRNG_PICK(prng, fractions) & low_mask(fraction_bits);
    return value | (uint64_t)prng_below(prng, 2) << (bits - 1);
}

static uint64_t bits_of_float(float value)
{
    return isnan(value) ? 0x7fc00000 : float_to_bits(value);
}

static uint64_t bits_of_double(double value)
{
    return isnan(value) ? 0x7ff8000000000000 : double_to_bits(value);
}

/* The volatile variables keep the host's operations between the changes of rounding mode. */
#define DEFINE_COMPARISON(type, suffix)                                                          \
    static bool agrees_with_##type(struct soft_format format, struct prng *prng)                 \
    {                                                                                            \
        uint64_t a = awkward_float(prng, format.bits), b = awkward_float(prng, format.bits);     \
        uint64_t c = awkward_float(prng, format.bits), whole = awkward_float(prng, 64) << 11;    \
        uint64_t other = awkward_float(prng, 64);                                                \
        int scale = (int)prng_below(prng, 600) - 300;                                            \
        if (prng_one_in(prng, 4)) /* cancellation */                                             \
            c = soft_multiply(format, a, b) ^ soft_sign_bit(format);                             \
        volatile type x = type##_from_bits(a), y = type##_from_bits(b), z = type##_from_bits(c); \
        volatile double wide = double_from_bits(other);                                          \
        volatile uint64_t integer = whole;                                                       \
                                                                                                 \
        fesetround(format.toward_zero ? FE_TOWARDZERO : FE_TONEAREST);                           \
        volatile type host[] = {x + y,                                                           \
                                x * y,                                                           \
                                fma##suffix(x, y, z),                                            \
                                x / y,                                                           \
                                sqrt##suffix(x),                                                 \
                                ldexp##suffix(x, scale),                                         \
                                floor##suffix(x),                                                \
                                ceil##suffix(x),                                                 \
                                nearbyint##suffix(x),                                            \
                                (type)wide,                                                      \
                                (type)integer};                                                  \
        fesetround(FE_TONEAREST);                                                                \
        uint64_t ours[] = {                                                                      \
            soft_add(format, a, b),                                                              \
            soft_multiply(format, a, b),                                                         \
            soft_fma(format, a, b, c),                                                           \
            soft_divide(format, a, b),                                                           \
            soft_sqrt(format, a),                                                                \
            soft_ldexp(format, a, scale),                                                        \
            soft_round(format, a, SOFT_DOWN),                                                    \
            soft_round(format, a, SOFT_UP),                                                      \
            soft_round(format, a, format.toward_zero ? SOFT_TOWARD_ZERO : SOFT_NEAREST_EVEN),    \
            soft_convert(format, dual, other),                                                   \
            soft_make(format, false, whole, 0),                                                  \
        };                                                                                       \
        bool agrees = EXPECT_EQ(soft_compare(format, a, b) == SOFT_LESS, x < y);                 \
        agrees &= EXPECT_EQ(soft_compare(format, a, b) == SOFT_EQUAL, x == y);                   \
        if (x > -0x1p63 && x < 0x1p63)                                                           \
            agrees &= EXPECT_EQ(soft_to_integer(format, a, 64, true), (int64_t)x);               \
        for (size_t i = 0; i < COUNT_OF(ours); i++)                                              \
            agrees &= EXPECT_EQ(ours[i], bits_of_##type(host[i]));                               \
        return agrees;                                                                           \
    }

DEFINE_COMPARISON(float, f)
DEFINE_COMPARISON(double, )

TEST(soft_float, agrees_with_the_host)
{
    struct prng prng = {1};
    for (int i = 0; i < ROUNDS; i++) {
        REQUIRE(agrees_with_float((struct soft_format){32, i % 2, false}, &prng));
        REQUIRE(agrees_with_double((struct soft_format){64, i % 2, false}, &prng));
    }
}

static double half_value(uint64_t bits)
{
    int field = (int)(bits >> 10), fraction = bits & 0x3ff;
    return field ? ldexp(0x400 + fraction, field - 25) : ldexp(fraction, -24);
}

TEST(soft_float, rounds_around_every_half)
{
    for (uint64_t bits = 0; bits < 0x7c00; bits++) {
        uint64_t exact = double_to_bits(half_value(bits));
        uint64_t tie = double_to_bits((half_value(bits) + half_value(bits + 1)) / 2);
        REQUIRE(soft_convert(dual, half, bits) == exact);
        REQUIRE(soft_convert(half, dual, tie - 1) == bits);
        REQUIRE(soft_convert(half, dual, tie) == bits + bits % 2);
        REQUIRE(soft_convert(half, dual, tie + 1) == bits + 1);
    }
}

TEST(soft_float, flushes_operands_and_results)
{
    struct soft_format flushing = {.bits = 32, .flush = true};
    EXPECT_EQ(soft_multiply(flushing, 0x00400000, float_to_bits(4)), 0);
    EXPECT_EQ(soft_multiply(flushing, 0x80800000, float_to_bits(0.5F)), 0x80000000);
    EXPECT_EQ(soft_compare(flushing, 1, 0x80000002), SOFT_EQUAL);
    EXPECT_EQ(soft_max(flushing, 1, 0x80000000), 0);
}

static bool parses_as_the_host_does(const char *text)
{
    uint64_t narrow = 1, wide = 1;
    return EXPECT(soft_parse(single, text, &narrow) && soft_parse(dual, text, &wide)) &&
           EXPECT_EQ(narrow, bits_of_float(strtof(text, NULL))) &&
           EXPECT_EQ(wide, bits_of_double(strtod(text, NULL)));
}

TEST(soft_float, parses_decimals)
{
    static const char *const fixed[] = {"0",     "-0.0",   ".5",       "5.",
                                        "+1E+2", "-inf",   "nan",      "0e999",
                                        "1e999", "1e-999", "16777217", "1e99999999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        parses_as_the_host_does(fixed[i]);

    /* Midpoints between neighbours, cut short or in full, and with a late digit to tip them. */
    struct prng prng = {2};
    for (int i = 0; i < 400; i++) {
        uint64_t bits = awkward_float(&prng, i % 2 ? 32 : 64);
        long double low = i % 2 ? float_from_bits(bits) : double_from_bits(bits);
        long double high = i % 2 ? float_from_bits(bits + 1) : double_from_bits(bits + 1);
        if (!isfinite(low + high))
            continue;
        char text[1000];
        int digits = 1 + (int)prng_below(&prng, i % 3 ? 20 : 900);
        snprintf(text, sizeof text, "%.*Le", digits, (low + high) / 2);
        REQUIRE(parses_as_the_host_does(text));
        strchr(text, 'e')[-1] = '1';
        REQUIRE(parses_as_the_host_does(text));
    }
}

TEST(soft_float, refuses_other_text)
{
    static const char *const bad[] = {"", "-", ".", "e5", "1e", "1e+", "1.2.3", "1,5", " 1", "0x1"};
    uint64_t bits;
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        EXPECT(!soft_parse(single, bad[i], &bits));
}
