/* opencl_floats.c: those of OpenCL.std's float functions that need no library. */
#include "frontend/opencl.h"

#include <math.h>

static ir_ref magnitude(struct ir_builder *b, ir_ref x)
{
    return ir_op1(b, IR_FABS, x);
}

static ir_ref is_nan(struct ir_builder *b, ir_ref x)
{
    return ir_op2(b, IR_FUNE, x, x);
}

static ir_ref is_infinite(struct ir_builder *b, ir_ref x)
{
    return op_float(b, IR_FEQ, magnitude(b, x), INFINITY);
}

static ir_ref is_zero(struct ir_builder *b, ir_ref x)
{
    return op_float(b, IR_FEQ, x, 0);
}

static ir_ref choose_float(struct ir_builder *b, ir_ref condition, double x, ir_ref y)
{
    return choose(b, condition, float_like(b, y, x), y);
}

static ir_ref fused(struct ir_builder *b, ir_ref x, double factor, ir_ref addend)
{
    return ir_op3(b, IR_FMA, x, float_like(b, x, factor), addend);
}

/* ---- Signs, neighbours and exponents ---- */

ir_ref cl_copysign(struct ir_builder *b, const ir_ref *x)
{
    return with_sign_of(b, ir_op_imm(b, IR_AND, x[0], sign_bit_of(b, x[0]) - 1), x[1]);
}

ir_ref cl_sign(struct ir_builder *b, const ir_ref *x)
{
    ir_ref unit = with_sign_of(b, float_like(b, *x, 1), *x);
    ir_ref other = choose_float(b, is_nan(b, *x), 0, *x);
    return choose(b, op_float(b, IR_FNE, *x, 0), unit, other);
}

ir_ref cl_fdim(struct ir_builder *b, const ir_ref *x)
{
    ir_ref excess = subtract_floats(b, x[0], x[1]);
    return choose_float(b, ir_op2(b, IR_FLE, x[0], x[1]), 0, excess);
}

static ir_ref by_magnitude(struct ir_builder *b, const ir_ref *x, enum ir_op on_a_tie)
{
    bool greater = on_a_tie == IR_FMAX;
    ir_ref first = magnitude(b, x[0]), second = magnitude(b, x[1]);
    ir_ref result = ir_op2(b, on_a_tie, x[0], x[1]);

    result = choose(b, ir_op2(b, IR_FLT, first, second), x[greater], result);
    return choose(b, ir_op2(b, IR_FLT, second, first), x[!greater], result);
}

ir_ref cl_maxmag(struct ir_builder *b, const ir_ref *x)
{
    return by_magnitude(b, x, IR_FMAX);
}

ir_ref cl_minmag(struct ir_builder *b, const ir_ref *x)
{
    return by_magnitude(b, x, IR_FMIN);
}

ir_ref cl_nextafter(struct ir_builder *b, const ir_ref *x)
{
    ir_ref rises = ir_op2(b, IR_FLT, x[0], x[1]);
    ir_ref grows = ir_op2(b, IR_XOR, rises, ir_op_imm(b, IR_SLT, x[0], 0));
    ir_ref step = choose_int(b, grows, 1, int_like(b, x[0], UINT64_MAX));
    ir_ref least = with_sign_of(b, int_like(b, x[0], 1), x[1]);
    ir_ref next = ir_op2(b, IR_IADD, x[0], step);

    next = choose(b, is_zero(b, x[0]), least, next);
    next = choose(b, ir_op2(b, IR_FUEQ, x[0], x[1]), x[1], next);
    return choose(b, is_nan(b, x[0]), x[0], next);
}

/* Ties go away from zero. */
ir_ref cl_round(struct ir_builder *b, const ir_ref *x)
{
    ir_ref whole = ir_op1(b, IR_FTRUNC, *x), rest = magnitude(b, subtract_floats(b, *x, whole));
    ir_ref goes_on = ir_op2(b, IR_FLE, float_like(b, *x, 0.5), rest);
    ir_ref step = choose_float(b, goes_on, 1, float_like(b, *x, 0));
    return add_floats(b, whole, with_sign_of(b, step, *x));
}

static ir_ref exponent_of(struct ir_builder *b, ir_ref x)
{
    return ir_op_imm(b, IR_ISUB, ir_op1(b, IR_FREXP_EXP, x), 1);
}

static ir_ref is_not_finite(struct ir_builder *b, ir_ref x)
{
    return op_float(b, IR_FUEQ, magnitude(b, x), INFINITY);
}

/* clang's FP_ILOGB0 is INT_MIN, and its FP_ILOGBNAN is INT_MAX. */
ir_ref cl_ilogb(struct ir_builder *b, const ir_ref *x)
{
    ir_ref result = exponent_of(b, *x);

    result = choose_int(b, is_zero(b, *x), (uint32_t)INT32_MIN, result);
    return choose_int(b, is_not_finite(b, *x), INT32_MAX, result);
}

ir_ref cl_logb(struct ir_builder *b, const ir_ref *x)
{
    ir_ref result = ir_convert(b, IR_STOF, ir_type_of(b, *x), exponent_of(b, *x));
    ir_ref size = magnitude(b, *x);

    result = choose_float(b, is_zero(b, *x), -INFINITY, result);
    return choose(b, is_not_finite(b, *x), size, result);
}

void cl_nan(struct reader *r)
{
    const struct type *type = r->inst.type;
    struct value code = spv_numeric_operand(r, FIRST_EXTENDED_OPERAND, TYPE_INT);

    expect_result(r, type->component == TYPE_FLOAT && type->length == code.type->length);
    ir_ref *result = new_result(r);
    for (uint32_t i = 0; i < type->length; i++) {
        ir_ref payload = ir_resize(r->b, type->scalar, code.refs[i], false);
        result[i] = magnitude(r->b, op_float(r->b, IR_OR, payload, NAN));
    }
}

/* Returns the fraction, and sets the other part. */
static ir_ref split(struct ir_builder *b, uint32_t number, ir_ref x, ir_ref *other)
{
    if (number == OpenCLstd_Frexp) {
        *other = ir_op1(b, IR_FREXP_EXP, x);
        return ir_op1(b, IR_FREXP_MANT, x);
    }
    *other = ir_op1(b, number == OpenCLstd_Fract ? IR_FFLOOR : IR_FTRUNC, x);
    ir_ref zero = with_sign_of(b, float_like(b, x, 0), x), infinite = is_infinite(b, x);
    if (number == OpenCLstd_Modf)
        return choose(b, infinite, zero,
                      with_sign_of(b, magnitude(b, subtract_floats(b, x, *other)), x));
    ir_ref is_special = ir_op2(b, IR_OR, infinite, is_zero(b, x));
    return choose(b, is_special, zero, ir_op1(b, IR_FFRACT, x));
}

/* fract, frexp and modf. */
void cl_split(struct reader *r)
{
    const struct type *type = r->inst.type;
    uint32_t number = extended_number(r);

    expect_result(r, type->component == TYPE_FLOAT);
    const ir_ref *x = spv_operand_of(r, FIRST_EXTENDED_OPERAND, type);
    ir_ref *fractions = new_result(r), *others = new_scalars(r, type->length);
    for (uint32_t i = 0; i < type->length; i++)
        fractions[i] = split(r->b, number, x[i], &others[i]);
    cl_store_output(r, others, type->length, number == OpenCLstd_Frexp ? IR_I32 : type->scalar);
}

/* ---- Exponentials and logarithms of floats and halves, from the hardware's in base 2 ---- */

/* The exponent x * (high + low) is kept in two floats, and its whole part goes to ldexp. */
static ir_ref exponential(struct ir_builder *b, ir_ref x, double high, double low)
{
    const double far_out = 200; /* the result is 0 or infinite well before */
    ir_ref near = op_float(b, IR_FMIN, op_float(b, IR_FMAX, x, -far_out), far_out);
    ir_ref whole = ir_op1(b, IR_FROUND, op_float(b, IR_FMUL, near, high));
    ir_ref rest = fused(b, near, low, fused(b, near, high, ir_op1(b, IR_FNEG, whole)));

    b->exact = false; /* it is far from the denormals, and needs no scaling */
    ir_ref power = ir_op1(b, IR_FEXP2, rest);
    b->exact = true;
    power = ir_op2(b, IR_LDEXP, power, ir_convert(b, IR_FTOS, IR_I32, whole));
    return choose(b, is_nan(b, x), x, power);
}

ir_ref cl_exp(struct ir_builder *b, const ir_ref *x)
{
    return exponential(b, *x, 0x1.715476p0, 0x1.4ae0cp-26);
}

ir_ref cl_exp2(struct ir_builder *b, const ir_ref *x)
{
    return ir_op1(b, IR_FEXP2, *x);
}

ir_ref cl_exp10(struct ir_builder *b, const ir_ref *x)
{
    return exponential(b, *x, 0x1.a934fp1, 0x1.2f346ep-24);
}

/* Both parts of the factor are positive, so that an infinity stays one. */
static ir_ref logarithm(struct ir_builder *b, ir_ref x, double high, double low)
{
    ir_ref binary = ir_op1(b, IR_FLOG2, x);
    return fused(b, binary, high, op_float(b, IR_FMUL, binary, low));
}

ir_ref cl_log(struct ir_builder *b, const ir_ref *x)
{
    return logarithm(b, *x, 0x1.62e42ep-1, 0x1.efa39ep-25);
}

ir_ref cl_log2(struct ir_builder *b, const ir_ref *x)
{
    return ir_op1(b, IR_FLOG2, *x);
}

ir_ref cl_log10(struct ir_builder *b, const ir_ref *x)
{
    return logarithm(b, *x, 0x1.344134p-2, 0x1.09f79ep-26);
}

ir_ref cl_native_exp10(struct ir_builder *b, const ir_ref *x)
{
    return ir_op1(b, IR_FEXP2, op_float(b, IR_FMUL, *x, 0x1.a934fp1));
}

ir_ref cl_native_log10(struct ir_builder *b, const ir_ref *x)
{
    return op_float(b, IR_FMUL, ir_op1(b, IR_FLOG2, *x), 0x1.344136p-2);
}

/* ---- Common functions ---- */

ir_ref cl_mix(struct ir_builder *b, const ir_ref *x)
{
    return ir_op3(b, IR_FMA, subtract_floats(b, x[1], x[0]), x[2], x[0]);
}

/* ---- Geometry: the largest component is scaled to near 1, so that its square fits ---- */

static ir_ref largest_of(struct ir_builder *b, const ir_ref *x, uint32_t count)
{
    ir_ref largest = magnitude(b, x[0]);

    for (uint32_t i = 1; i < count; i++)
        largest = ir_op2(b, IR_FMAX, largest, magnitude(b, x[i]));
    return largest;
}

/* Returns the exponent that the components have lost. */
static ir_ref scale_down(struct ir_builder *b, ir_ref *x, uint32_t count, ir_ref largest)
{
    ir_ref exponent = ir_op1(b, IR_FREXP_EXP, largest), down = negate_int(b, exponent);

    for (uint32_t i = 0; i < count; i++)
        x[i] = ir_op2(b, IR_LDEXP, x[i], down);
    return exponent;
}

static ir_ref sum_of_squares(struct ir_builder *b, const ir_ref *x, uint32_t count)
{
    ir_ref sum = multiply_floats(b, x[0], x[0]);

    for (uint32_t i = 1; i < count; i++)
        sum = ir_op3(b, IR_FMA, x[i], x[i], sum);
    return sum;
}

static ir_ref length_of(struct ir_builder *b, ir_ref *x, uint32_t count)
{
    ir_ref largest = largest_of(b, x, count);

    if (count == 1)
        return largest;
    ir_ref exponent = scale_down(b, x, count, largest);
    ir_ref root = ir_op1(b, IR_FSQRT, sum_of_squares(b, x, count));
    ir_ref length = ir_op2(b, IR_LDEXP, root, exponent);
    return choose(b, is_infinite(b, largest), largest, length);
}

ir_ref cl_hypot(struct ir_builder *b, const ir_ref *x)
{
    return length_of(b, (ir_ref[]){x[0], x[1]}, 2);
}

/* A copy of the first operand, or its difference from the second. */
static ir_ref *read_vector(struct reader *r, const struct type **type, bool subtracts)
{
    struct value x = spv_numeric_operand(r, FIRST_EXTENDED_OPERAND, TYPE_FLOAT);
    const ir_ref *y = subtracts ? spv_operand_of(r, FIRST_EXTENDED_OPERAND + 1, x.type) : NULL;
    ir_ref *vector = new_scalars(r, x.type->length);

    for (uint32_t i = 0; i < x.type->length; i++)
        vector[i] = y ? subtract_floats(r->b, x.refs[i], y[i]) : x.refs[i];
    *type = x.type;
    return vector;
}

/* length, distance and their fast forms. */
void cl_length(struct reader *r)
{
    uint32_t number = extended_number(r);
    const struct type *type;
    ir_ref *x =
        read_vector(r, &type, number == OpenCLstd_Distance || number == OpenCLstd_Fast_distance);

    expect_result(r, r->inst.type->kind == TYPE_FLOAT && r->inst.type->scalar == type->scalar);
    *new_result(r) = number >= OpenCLstd_Fast_distance
                         ? ir_op1(r->b, IR_FSQRT, sum_of_squares(r->b, x, type->length))
                         : length_of(r->b, x, type->length);
}

/* If any component is infinite, those count as 1 and the others as 0. */
static void tame(struct ir_builder *b, ir_ref *x, uint32_t count)
{
    ir_ref largest = largest_of(b, x, count), any_infinite = is_infinite(b, largest);

    for (uint32_t i = 0; i < count; i++) {
        ir_ref unit = with_sign_of(b, float_like(b, x[i], 1), x[i]);
        ir_ref nothing = op_float(b, IR_FMUL, x[i], 0);
        x[i] = choose(b, any_infinite, choose(b, is_infinite(b, x[i]), unit, nothing), x[i]);
    }
    scale_down(b, x, count, largest);
}

void cl_normalize(struct reader *r)
{
    struct ir_builder *b = r->b;
    const struct type *type;
    ir_ref *x = read_vector(r, &type, false);

    expect_result(r, spv_same_type(r->inst.type, type));
    if (extended_number(r) == OpenCLstd_Normalize)
        tame(b, x, type->length);
    ir_ref squares = sum_of_squares(b, x, type->length), scale = ir_op1(b, IR_FRSQ, squares);
    scale = choose_float(b, is_zero(b, squares), 1, scale);
    for (uint32_t i = 0; i < type->length; i++)
        x[i] = multiply_floats(b, x[i], scale);
    r->inst.result->refs = x;
}

void cl_cross(struct reader *r)
{
    enum { AXES = 3 };
    struct ir_builder *b = r->b;
    const struct type *type = r->inst.type;

    expect_result(r, type->component == TYPE_FLOAT && (type->length == AXES || type->length == 4));
    const ir_ref *x = spv_operand_of(r, FIRST_EXTENDED_OPERAND, type);
    const ir_ref *y = spv_operand_of(r, FIRST_EXTENDED_OPERAND + 1, type);
    ir_ref *result = new_result(r);
    result[type->length - 1] = float_like(b, *x, 0);
    for (uint32_t i = 0; i < AXES; i++) {
        uint32_t next = (i + 1) % AXES, last = (i + 2) % AXES;
        ir_ref forward = multiply_floats(b, x[next], y[last]);
        result[i] = subtract_floats(b, forward, multiply_floats(b, x[last], y[next]));
    }
}
