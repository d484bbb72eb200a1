/* transcendental.c: GLSL.std.450's elementary functions, as precise as Vulkan asks.
 *
 * The polynomials are minimax fits for relative error on [0, 1], found by iteratively reweighted
 * least squares. Vulkan allows the inverse trigonometric functions 4,096 ULP, which is 2.4e-4.
 */
#include "frontend/maths.h"
#include "frontend/recipe.h"

#include <float.h>

#define PI 3.14159265358979323846
#define LN_2 0.69314718055994530942

ir_ref spv_radians(struct ir_builder *b, const ir_ref *x)
{
    return op_float(b, IR_FMUL, *x, PI / 180);
}

ir_ref spv_degrees(struct ir_builder *b, const ir_ref *x)
{
    return op_float(b, IR_FMUL, *x, 180 / PI);
}

/* ---- Exponentials ---- */

/* 2 to the power of x * factor. The factors round down in 16 and 32 bits. Where the product does
 * too, the errors would add up to more than is allowed, so the next constant up is taken. */
static ir_ref exponential(struct ir_builder *b, ir_ref x, double factor)
{
    ir_ref scale = float_like(b, x, factor);

    if (truncates(b, x))
        scale = int_like(b, x, ir_const_bits(ir_peek(b, scale)) + 1);
    return ir_op1(b, IR_FEXP2, multiply_floats(b, x, scale));
}

/* log2(x) * factor */
static ir_ref logarithm(struct ir_builder *b, ir_ref x, double factor)
{
    return op_float(b, IR_FMUL, ir_op1(b, IR_FLOG2, x), factor);
}

ir_ref spv_exp(struct ir_builder *b, const ir_ref *x)
{
    return exponential(b, *x, 1 / LN_2);
}

ir_ref spv_log(struct ir_builder *b, const ir_ref *x)
{
    return logarithm(b, *x, LN_2);
}

ir_ref spv_pow(struct ir_builder *b, const ir_ref *x)
{
    return ir_op1(b, IR_FEXP2, multiply_floats(b, ir_op1(b, IR_FLOG2, x[0]), x[1]));
}

/* ---- Circular functions ---- */

static ir_ref turns(struct ir_builder *b, ir_ref radians)
{
    return op_float(b, IR_FMUL, radians, 1 / (2 * PI));
}

ir_ref spv_sin(struct ir_builder *b, const ir_ref *x)
{
    return ir_op1(b, IR_FSIN, turns(b, *x));
}

ir_ref spv_cos(struct ir_builder *b, const ir_ref *x)
{
    return ir_op1(b, IR_FCOS, turns(b, *x));
}

ir_ref spv_tan(struct ir_builder *b, const ir_ref *x)
{
    ir_ref sine = spv_sin(b, x);
    return ir_op2(b, IR_FDIV, sine, spv_cos(b, x));
}

/* The constant term comes first. */
static ir_ref polynomial(struct ir_builder *b, ir_ref x, const double *terms, size_t count)
{
    ir_ref sum = scale_and_add(b, x, terms[count - 1], terms[count - 2]);
    for (size_t i = count - 2; i--;)
        sum = op_float(b, IR_FADD, multiply_floats(b, sum, x), terms[i]);
    return sum;
}

/* sqrt(1 - |x|). In terms of this, asin and acos are smooth up to 1. */
static ir_ref root_of_gap(struct ir_builder *b, ir_ref x)
{
    return ir_op1(b, IR_FSQRT, subtract_from(b, 1, ir_op1(b, IR_FABS, x)));
}

/* x * P(sqrt(1 - |x|)), within 3.8e-6. Unlike pi/2 - acos, it stays precise near zero. */
ir_ref spv_asin(struct ir_builder *b, const ir_ref *x)
{
    static const double terms[] = {1.57079784, -1.41384055,  1.56087792, -1.44558658,
                                   1.20424162, -0.670293725, 0.193799625};
    return multiply_floats(b, *x, polynomial(b, root_of_gap(b, *x), terms, COUNT_OF(terms)));
}

/* sqrt(1 - |x|) * P(|x|), within 5.7e-6. */
ir_ref spv_acos(struct ir_builder *b, const ir_ref *x)
{
    static const double terms[] = {1.57078744, -0.214110795, 0.0845964712, -0.0356432722,
                                   0.0085917228};
    ir_ref factor = polynomial(b, ir_op1(b, IR_FABS, *x), terms, COUNT_OF(terms));
    ir_ref angle = multiply_floats(b, factor, root_of_gap(b, *x));
    ir_ref negative = op_float(b, IR_FLT, *x, 0);
    return choose(b, negative, subtract_from(b, PI, angle), angle);
}

/* The angle in the first quadrant whose tangent is `ratio`, or if `steep` whose cotangent is. The
 * ratio is at most 1, and the angle t * P(t * t), within 4.4e-6. */
static ir_ref quadrant_angle(struct ir_builder *b, ir_ref ratio, ir_ref steep)
{
    static const double terms[] = {0.999995627,  -0.33299449,  0.195635098,
                                   -0.121236843, 0.0574748609, -0.0134795227};
    ir_ref factor = polynomial(b, multiply_floats(b, ratio, ratio), terms, COUNT_OF(terms));
    ir_ref angle = multiply_floats(b, factor, ratio);
    return choose(b, steep, subtract_from(b, PI / 2, angle), angle);
}

ir_ref spv_atan(struct ir_builder *b, const ir_ref *x)
{
    ir_ref size = ir_op1(b, IR_FABS, *x);
    ir_ref ratio = ir_op2(b, IR_FMIN, size, ir_op1(b, IR_FRCP, size));
    ir_ref steep = ir_op2(b, IR_FLT, float_like(b, size, 1), size);
    return with_sign_of(b, quadrant_angle(b, ratio, steep), *x);
}

ir_ref spv_atan2(struct ir_builder *b, const ir_ref *x)
{
    ir_ref rise = ir_op1(b, IR_FABS, x[0]), run = ir_op1(b, IR_FABS, x[1]);

    /* The angle of the origin is undefined, but shaders expect a number. */
    double least = float_mode_flushes(b->module->info->float_mode, 32) ? (double)FLT_MIN
                                                                       : (double)FLT_TRUE_MIN;
    ir_ref longer = op_float(b, IR_FMAX, ir_op2(b, IR_FMAX, rise, run), least);

    /* Division flushes the reciprocal of the greatest numbers, so they are made smaller first. */
    ir_ref huge = ir_op2(b, IR_FLT, float_like(b, longer, 1 / FLT_MIN), longer);
    ir_ref quarter = float_like(b, longer, 0.25);
    ir_ref scale = choose(b, huge, quarter, float_like(b, longer, 1));
    ir_ref shorter = multiply_floats(b, ir_op2(b, IR_FMIN, rise, run), scale);
    ir_ref ratio = ir_op2(b, IR_FDIV, shorter, multiply_floats(b, longer, scale));
    ir_ref angle = quadrant_angle(b, ratio, ir_op2(b, IR_FLT, run, rise));
    ir_ref backwards = op_float(b, IR_FLT, x[1], 0);
    return with_sign_of(b, choose(b, backwards, subtract_from(b, PI, angle), angle), x[0]);
}

/* ---- Hyperbolic functions ---- */

/* (e^x + sign * e^-x) / 2. Each term is halved in its exponent, so it does not overflow early. */
static ir_ref half_sum(struct ir_builder *b, ir_ref x, double sign)
{
    ir_ref rising = ir_op1(b, IR_FEXP2, scale_and_add(b, x, 1 / LN_2, -1));
    ir_ref falling = ir_op1(b, IR_FEXP2, scale_and_add(b, x, -1 / LN_2, -1));
    return sign < 0 ? subtract_floats(b, rising, falling) : add_floats(b, rising, falling);
}

ir_ref spv_sinh(struct ir_builder *b, const ir_ref *x)
{
    return half_sum(b, *x, -1);
}

ir_ref spv_cosh(struct ir_builder *b, const ir_ref *x)
{
    return half_sum(b, *x, 1);
}

/* 1 - 2 / (e^2x + 1), which goes to 1 where the exponential overflows. */
ir_ref spv_tanh(struct ir_builder *b, const ir_ref *x)
{
    ir_ref share = ir_op1(b, IR_FRCP, op_float(b, IR_FADD, exponential(b, *x, 2 / LN_2), 1));
    return scale_and_add(b, share, -2, 1);
}

/* ln(x + sqrt(x * x + addend)) */
static ir_ref log_of_hypotenuse(struct ir_builder *b, ir_ref x, double addend)
{
    ir_ref root = ir_op1(b, IR_FSQRT, op_float(b, IR_FADD, multiply_floats(b, x, x), addend));
    return logarithm(b, add_floats(b, x, root), LN_2);
}

ir_ref spv_asinh(struct ir_builder *b, const ir_ref *x)
{
    return with_sign_of(b, log_of_hypotenuse(b, ir_op1(b, IR_FABS, *x), 1), *x);
}

ir_ref spv_acosh(struct ir_builder *b, const ir_ref *x)
{
    return log_of_hypotenuse(b, *x, -1);
}

ir_ref spv_atanh(struct ir_builder *b, const ir_ref *x)
{
    ir_ref above = op_float(b, IR_FADD, *x, 1);
    return logarithm(b, ir_op2(b, IR_FDIV, above, subtract_from(b, 1, *x)), LN_2 / 2);
}
