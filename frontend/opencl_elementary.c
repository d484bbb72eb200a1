/* opencl_elementary.c: the commonest hard functions of floats, which libclc makes long.
 *
 * The polynomials are least-squares fits for relative error at Chebyshev nodes, each coefficient
 * rounded to a float before the next was fitted. tests/opencl/maths.py holds all to their bounds.
 */
#include "frontend/opencl.h"

#include <math.h>

#define PI 3.14159265358979323846

/* lead + lead * square * P(square), with P's highest coefficient first. */
#define SERIES(b, lead, square, terms) series(b, lead, square, terms, COUNT_OF(terms))

static ir_ref series(struct ir_builder *b, ir_ref lead, ir_ref square, const double *terms,
                     size_t count)
{
    ir_ref sum = float_like(b, lead, terms[0]);

    for (size_t i = 1; i < count; i++)
        sum = ir_op3(b, IR_FMA, sum, square, float_like(b, lead, terms[i]));
    return ir_op3(b, IR_FMA, multiply_floats(b, sum, square), lead, lead);
}

/* For where neither the operand nor the result can be denormal, and matter. */
static ir_ref unscaled(struct ir_builder *b, enum ir_op op, ir_ref x)
{
    b->exact = false;
    ir_ref result = ir_op1(b, op, x);
    b->exact = true;
    return result;
}

static ir_ref exceeds(struct ir_builder *b, ir_ref x, double limit)
{
    return ir_op2(b, IR_FLT, float_like(b, x, limit), x);
}

static ir_ref over_pi(struct ir_builder *b, ir_ref angle)
{
    return op_float(b, IR_FMUL, angle, 1 / PI);
}

/* ---- Inverse circular functions ---- */

/* The arctangent of t, from 0 to 1; or that of 1 / t. */
static ir_ref arctangent(struct ir_builder *b, ir_ref t, ir_ref is_inverted)
{
    static const double terms[] = {0x1.747062p-9, -0x1.06f59p-6,  0x1.5dbd24p-5, -0x1.338896p-4,
                                   0x1.b40856p-4, -0x1.22ef6ap-3, 0x1.99759cp-3, -0x1.5554cap-2};
    ir_ref angle = SERIES(b, t, multiply_floats(b, t, t), terms);
    return choose(b, is_inverted, subtract_from(b, PI / 2, angle), angle);
}

ir_ref cl_atan(struct ir_builder *b, const ir_ref *x)
{
    ir_ref size = ir_op1(b, IR_FABS, *x), is_steep = exceeds(b, size, 1);
    ir_ref t = choose(b, is_steep, unscaled(b, IR_FRCP, size), size);
    return with_sign_of(b, arctangent(b, t, is_steep), *x);
}

ir_ref cl_atan2(struct ir_builder *b, const ir_ref *x)
{
    ir_ref rise = ir_op1(b, IR_FABS, x[0]), run = ir_op1(b, IR_FABS, x[1]);
    ir_ref is_steep = ir_op2(b, IR_FLT, run, rise), less = choose(b, is_steep, run, rise);
    ir_ref t = ir_op2(b, IR_FDIV, less, choose(b, is_steep, rise, run));
    ir_ref is_origin = op_float(b, IR_FEQ, run, 0);
    ir_ref if_equal = choose_int(b, is_origin, 0, float_like(b, t, 1));
    ir_ref angle = arctangent(b, choose(b, ir_op2(b, IR_FEQ, rise, run), if_equal, t), is_steep);
    ir_ref is_left = ir_op_imm(b, IR_SLT, x[1], 0);

    return with_sign_of(b, choose(b, is_left, subtract_from(b, PI, angle), angle), x[0]);
}

/* asin |x| up to a half; past that, acos |x|, by the half angle. */
static ir_ref arcsine_or_cosine(struct ir_builder *b, ir_ref x, ir_ref *is_cosine)
{
    static const double terms[] = {0x1.58f46p-5, 0x1.8caecep-6, 0x1.747212p-5, 0x1.330246p-4,
                                   0x1.5555c8p-3};
    ir_ref size = ir_op1(b, IR_FABS, x), half = float_like(b, x, 0.5);
    ir_ref rest = ir_op3(b, IR_FMA, ir_op1(b, IR_FNEG, size), half, half);

    *is_cosine = exceeds(b, size, 0.5);
    ir_ref square = choose(b, *is_cosine, rest, multiply_floats(b, x, x));
    ir_ref chord = op_float(b, IR_FMUL, unscaled(b, IR_FSQRT, rest), 2);
    return SERIES(b, choose(b, *is_cosine, chord, size), square, terms);
}

ir_ref cl_asin(struct ir_builder *b, const ir_ref *x)
{
    ir_ref is_cosine, angle = arcsine_or_cosine(b, *x, &is_cosine);
    return with_sign_of(b, choose(b, is_cosine, subtract_from(b, PI / 2, angle), angle), *x);
}

ir_ref cl_acos(struct ir_builder *b, const ir_ref *x)
{
    ir_ref is_cosine, angle = arcsine_or_cosine(b, *x, &is_cosine);
    ir_ref is_left = ir_op_imm(b, IR_SLT, *x, 0);
    ir_ref far = choose(b, is_left, subtract_from(b, PI, angle), angle);
    return choose(b, is_cosine, far, subtract_from(b, PI / 2, with_sign_of(b, angle, *x)));
}

#define IN_HALF_TURNS(name)                                     \
    ir_ref cl_##name##pi(struct ir_builder *b, const ir_ref *x) \
    {                                                           \
        return over_pi(b, cl_##name(b, x));                     \
    }

IN_HALF_TURNS(atan)
IN_HALF_TURNS(atan2)
IN_HALF_TURNS(asin)
IN_HALF_TURNS(acos)

/* ---- Circular functions ---- */

/* A whole number of right angles, and what is left: half of one at most, either way. */
struct angle {
    ir_ref quadrants, rest;
};

/* In doubles, by pieces of 2 / pi so short that each product is exact. Whole turns go at once. */
static struct angle reduce_large(struct ir_builder *b, ir_ref size)
{
    static const double pieces[] = {0x1.45f306cp-1,  0x1.c9c882ap-29,  0x1.4fe13a8p-59,
                                    0x1.f47d4dp-86,  0x1.bb81b6cp-113, 0x1.4acc9ep-143,
                                    0x1.0e4107cp-170};
    ir_ref x = resize_float(b, IR_I64, size), rest = float_like(b, x, 0), quadrants = rest;

    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        ir_ref part = op_float(b, IR_FMUL, x, pieces[i]);
        ir_ref turns = ir_op1(b, IR_FROUND, op_float(b, IR_FMUL, x, pieces[i] / 4));
        part = ir_op3(b, IR_FMA, turns, float_like(b, x, -4), part);
        ir_ref whole = ir_op1(b, IR_FROUND, add_floats(b, rest, part));
        rest = add_floats(b, subtract_floats(b, rest, whole), part);
        quadrants = add_floats(b, quadrants, whole);
    }
    rest = resize_float(b, IR_I32, op_float(b, IR_FMUL, rest, PI / 2));
    return (struct angle){ir_convert(b, IR_FTOS, IR_I32, quadrants), rest};
}

static struct angle reduce_small(struct ir_builder *b, ir_ref size)
{
    static const double right_angle[] = {0x1.921fb6p+0, -0x1.777a5cp-25, -0x1.ee59dap-50};
    ir_ref whole = ir_op1(b, IR_FROUND, op_float(b, IR_FMUL, size, 2 / PI));

    for (size_t i = 0; i < COUNT_OF(right_angle); i++)
        size = ir_op3(b, IR_FMA, whole, float_like(b, size, -right_angle[i]), size);
    return (struct angle){ir_convert(b, IR_FTOS, IR_I32, whole), size};
}

/* Of |x|. */
static struct angle reduce(struct ir_builder *b, ir_ref x)
{
    struct ir_target large = {.label = ir_new_label(b)}, done = {.label = ir_new_label(b)};
    ir_variable quadrants = ir_new_variable(b, IR_I32), rest = ir_new_variable(b, IR_I32);
    ir_ref size = ir_op1(b, IR_FABS, x);
    struct angle angle = reduce_small(b, size);

    ir_write_variable(b, quadrants, angle.quadrants);
    ir_write_variable(b, rest, angle.rest);
    ir_branch(b, exceeds(b, size, 0x1p16), large, done);
    if (ir_begin_block(b, large.label)) {
        angle = reduce_large(b, size);
        ir_write_variable(b, quadrants, angle.quadrants);
        ir_write_variable(b, rest, angle.rest);
        ir_jump(b, done);
    }
    ir_begin_block(b, done.label);
    angle.quadrants = ir_read_variable(b, quadrants);
    angle.rest = ir_read_variable(b, rest);
    return angle;
}

static ir_ref is_odd(struct ir_builder *b, ir_ref number)
{
    return ir_op_imm(b, IR_INE, ir_op_imm(b, IR_AND, number, 1), 0);
}

/* x, negated if the top bit of `sign` is set. */
static ir_ref flipped(struct ir_builder *b, ir_ref x, ir_ref sign)
{
    return ir_op2(b, IR_XOR, x, ir_op_imm(b, IR_AND, sign, sign_bit_of(b, x)));
}

static ir_ref sine(struct ir_builder *b, struct angle angle, uint32_t more_quadrants)
{
    static const double odd_terms[] = {-0x1.98eb98p-13, 0x1.110622p-7, -0x1.555542p-3};
    static const double even_terms[] = {0x1.999a6cp-16, -0x1.6c0b08p-10, 0x1.555548p-5, -0x1.p-1};
    ir_ref square = multiply_floats(b, angle.rest, angle.rest);
    ir_ref odd = SERIES(b, angle.rest, square, odd_terms);
    ir_ref even = SERIES(b, float_like(b, square, 1), square, even_terms);
    ir_ref quadrants = ir_op_imm(b, IR_IADD, angle.quadrants, more_quadrants);
    ir_ref value = choose(b, is_odd(b, quadrants), even, odd);

    return flipped(b, value, ir_op_imm(b, IR_SHL, quadrants, 30));
}

ir_ref cl_sin(struct ir_builder *b, const ir_ref *x)
{
    return flipped(b, sine(b, reduce(b, *x), 0), *x);
}

ir_ref cl_cos(struct ir_builder *b, const ir_ref *x)
{
    return sine(b, reduce(b, *x), 1);
}

ir_ref cl_sincos(struct ir_builder *b, const ir_ref *x, ir_ref *cosine)
{
    struct angle angle = reduce(b, *x);

    *cosine = sine(b, angle, 1);
    return flipped(b, sine(b, angle, 0), *x);
}

ir_ref cl_tan(struct ir_builder *b, const ir_ref *x)
{
    static const double terms[] = {0x1.2b47eap-8, -0x1.30f9b8p-12, 0x1.6cbe84p-7, 0x1.5ada26p-6,
                                   0x1.bb089ep-5, 0x1.110c94p-3,   0x1.555564p-2};
    struct angle angle = reduce(b, *x);
    ir_ref slope = SERIES(b, angle.rest, multiply_floats(b, angle.rest, angle.rest), terms);
    ir_ref across = unscaled(b, IR_FRCP, ir_op1(b, IR_FNEG, slope));

    return flipped(b, choose(b, is_odd(b, angle.quadrants), across, slope), *x);
}

/* ---- Roots and remainders ---- */

/* An estimate, and one Newton step, which makes NaN of what was right already: 0 and infinity. */
ir_ref cl_cbrt(struct ir_builder *b, const ir_ref *x)
{
    ir_ref size = ir_op1(b, IR_FABS, *x);
    ir_ref rough = unscaled(b, IR_FEXP2, op_float(b, IR_FMUL, ir_op1(b, IR_FLOG2, size), 1. / 3));
    ir_ref inverse = unscaled(b, IR_FRCP, multiply_floats(b, rough, rough));
    ir_ref short_by = ir_op3(b, IR_FMA, size, inverse, ir_op1(b, IR_FNEG, rough));
    ir_ref root = ir_op3(b, IR_FMA, short_by, float_like(b, *x, 1. / 3), rough);

    return with_sign_of(b, choose(b, ir_op2(b, IR_FEQ, root, root), root, rough), *x);
}

/* The low bits of a quotient, and what is left over. */
struct division {
    ir_ref quotient, rest;
};

/* Long division of dividend * 2^shift, by a mantissa. Each step is exact, and leaves less than the
 * divisor either way. A negative shift gives no digit. */
static struct division divide_long(struct ir_builder *b, ir_ref dividend, ir_ref shift,
                                   ir_ref divisor)
{
    enum { DIGIT_BITS = 20 };
    struct ir_target top = {.label = ir_new_label(b)}, again = {.label = ir_new_label(b)};
    struct ir_target done = {.label = ir_new_label(b)};
    ir_variable rest = ir_new_variable(b, IR_I32), quotient = ir_new_variable(b, IR_I32);
    ir_variable left = ir_new_variable(b, IR_I32);
    ir_ref inverse = unscaled(b, IR_FRCP, divisor), negated = ir_op1(b, IR_FNEG, divisor);

    inverse = choose_int(b, ir_op_imm(b, IR_SLT, shift, 0), 0, inverse);
    ir_write_variable(b, rest, dividend);
    ir_write_variable(b, quotient, ir_i32(b, 0));
    ir_write_variable(b, left, shift);
    ir_jump(b, top);
    ir_begin_loop(b, top.label, IR_LOOP_DONT_UNROLL);
    ir_ref step = ir_op_imm(b, IR_SMIN, ir_read_variable(b, left), DIGIT_BITS);
    ir_ref scaled = ir_op2(b, IR_LDEXP, ir_read_variable(b, rest), step);
    ir_ref digit = ir_op1(b, IR_FROUND, multiply_floats(b, scaled, inverse));
    ir_ref shifted = ir_op2(b, IR_SHL, ir_read_variable(b, quotient), step);
    ir_write_variable(b, rest, ir_op3(b, IR_FMA, digit, negated, scaled));
    ir_write_variable(b, quotient,
                      ir_op2(b, IR_IADD, shifted, ir_convert(b, IR_FTOS, IR_I32, digit)));
    ir_write_variable(b, left, ir_op2(b, IR_ISUB, ir_read_variable(b, left), step));
    ir_branch(b, ir_op_imm(b, IR_IEQ, ir_read_variable(b, left), 0), done, again);
    if (ir_begin_block(b, again.label))
        ir_jump(b, top);
    ir_end_loop(b);
    ir_begin_block(b, done.label);

    ir_ref bits = ir_read_variable(b, quotient);
    return (struct division){bits, ir_read_variable(b, rest)};
}

static void adjust(struct ir_builder *b, struct division *d, ir_ref where, int32_t by,
                   ir_ref divisor)
{
    ir_ref rest = ir_op3(b, IR_FMA, divisor, float_like(b, divisor, -by), d->rest);

    d->rest = choose(b, where, rest, d->rest);
    d->quotient = choose(b, where, ir_op_imm(b, IR_IADD, d->quotient, (uint32_t)by), d->quotient);
}

/* The quotient is that of the magnitudes. */
static struct division divide(struct ir_builder *b, const ir_ref *x, bool to_nearest)
{
    ir_ref size = ir_op1(b, IR_FABS, x[0]), unit = ir_op1(b, IR_FABS, x[1]);
    ir_ref exponent = ir_op1(b, IR_FREXP_EXP, unit), divisor = ir_op1(b, IR_FREXP_MANT, unit);
    ir_ref shift = ir_op2(b, IR_ISUB, ir_op1(b, IR_FREXP_EXP, size), exponent);
    struct division d = divide_long(b, ir_op1(b, IR_FREXP_MANT, size), shift, divisor);

    adjust(b, &d, op_float(b, IR_FLT, d.rest, 0), -1, divisor);
    if (to_nearest) {
        /* At a tie, an odd quotient makes the rest seem one ULP more. */
        ir_ref twice = add_floats(b, d.rest, d.rest);
        twice = ir_op2(b, IR_IADD, twice, ir_op_imm(b, IR_AND, d.quotient, 1));
        adjust(b, &d, ir_op2(b, IR_FLT, divisor, twice), 1, divisor);
    }
    ir_ref is_small = ir_op_imm(b, IR_SLT, shift, (uint32_t)-1);
    is_small = ir_op2(b, IR_OR, is_small, op_float(b, IR_FEQ, unit, INFINITY));
    ir_ref is_invalid = op_float(b, IR_FUEQ, size, INFINITY);
    is_invalid = ir_op2(b, IR_OR, is_invalid, op_float(b, IR_FUEQ, unit, 0));

    d.rest = flipped(b, choose(b, is_small, size, ir_op2(b, IR_LDEXP, d.rest, exponent)), x[0]);
    d.rest = choose(b, is_invalid, float_like(b, size, NAN), d.rest);
    d.quotient = choose_int(b, ir_op2(b, IR_OR, is_invalid, is_small), 0, d.quotient);
    return d;
}

ir_ref cl_fmod(struct ir_builder *b, const ir_ref *x)
{
    return divide(b, x, false).rest;
}

ir_ref cl_remainder(struct ir_builder *b, const ir_ref *x)
{
    return divide(b, x, true).rest;
}

ir_ref cl_remquo(struct ir_builder *b, const ir_ref *x, ir_ref *quotient)
{
    enum { QUOTIENT_BITS = 7 };
    struct division d = divide(b, x, true);
    ir_ref bits = ir_op_imm(b, IR_AND, d.quotient, low_mask(QUOTIENT_BITS));
    ir_ref is_negative = ir_op_imm(b, IR_SLT, ir_op2(b, IR_XOR, x[0], x[1]), 0);

    *quotient = choose(b, is_negative, negate_int(b, bits), bits);
    return d.rest;
}
