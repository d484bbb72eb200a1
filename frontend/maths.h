/* maths.h: shorthand for composing operations from the IR's. */
#ifndef GCNC_FRONTEND_MATHS_H
#define GCNC_FRONTEND_MATHS_H

#include "ir/builder.h"

/* Constants of the same type as `like`. */
static inline ir_ref int_like(struct ir_builder *b, ir_ref like, uint64_t bits)
{
    return ir_const(b, ir_type_of(b, like), bits);
}

static inline ir_ref float_like(struct ir_builder *b, ir_ref like, double value)
{
    return ir_float(b, ir_type_of(b, like), value);
}

static inline unsigned width_of(const struct ir_builder *b, ir_ref x)
{
    return ir_type_bits(ir_type_of(b, x));
}

/* Whether floats as wide as x round towards zero. */
static inline bool truncates(const struct ir_builder *b, ir_ref x)
{
    return float_mode_truncates(b->module->info->float_mode, width_of(b, x));
}

static inline uint64_t sign_bit_of(const struct ir_builder *b, ir_ref x)
{
    return UINT64_C(1) << (width_of(b, x) - 1);
}

/* C leaves open the order in which arguments are evaluated, and the IR must not depend on it. So
 * at most one argument of a call may emit anything, a constant included: hence these forms. */
static inline ir_ref op_float(struct ir_builder *b, enum ir_op op, ir_ref x, double y)
{
    return ir_op2(b, op, x, float_like(b, x, y));
}

static inline ir_ref choose(struct ir_builder *b, ir_ref condition, ir_ref x, ir_ref y)
{
    return ir_op3(b, IR_SELECT, condition, x, y);
}

static inline ir_ref choose_int(struct ir_builder *b, ir_ref condition, uint64_t x, ir_ref y)
{
    return choose(b, condition, int_like(b, y, x), y);
}

static inline ir_ref bool_to_int(struct ir_builder *b, enum ir_type type, ir_ref condition)
{
    return choose_int(b, condition, 1, ir_const(b, type, 0));
}

static inline ir_ref negate_int(struct ir_builder *b, ir_ref x)
{
    return ir_op2(b, IR_ISUB, int_like(b, x, 0), x);
}

static inline ir_ref resize_float(struct ir_builder *b, enum ir_type type, ir_ref x)
{
    return ir_type_of(b, x) == type ? x : ir_convert(b, IR_FTOF, type, x);
}

static inline ir_ref add_floats(struct ir_builder *b, ir_ref x, ir_ref y)
{
    return ir_op2(b, IR_FADD, x, y);
}

static inline ir_ref subtract_floats(struct ir_builder *b, ir_ref x, ir_ref y)
{
    return add_floats(b, x, ir_op1(b, IR_FNEG, y));
}

static inline ir_ref multiply_floats(struct ir_builder *b, ir_ref x, ir_ref y)
{
    return ir_op2(b, IR_FMUL, x, y);
}

/* constant - x */
static inline ir_ref subtract_from(struct ir_builder *b, double constant, ir_ref x)
{
    return op_float(b, IR_FADD, ir_op1(b, IR_FNEG, x), constant);
}

/* x * factor + addend */
static inline ir_ref scale_and_add(struct ir_builder *b, ir_ref x, double factor, double addend)
{
    return op_float(b, IR_FADD, op_float(b, IR_FMUL, x, factor), addend);
}

/* `magnitude` is not negative. */
static inline ir_ref with_sign_of(struct ir_builder *b, ir_ref magnitude, ir_ref x)
{
    return ir_op2(b, IR_OR, magnitude, ir_op_imm(b, IR_AND, x, sign_bit_of(b, x)));
}

/* The sum of x[i * x_step] * y[i], as a chain that selection can contract. */
static inline ir_ref dot_product(struct ir_builder *b, const ir_ref *x, uint32_t x_step,
                                 const ir_ref *y, uint32_t count)
{
    ir_ref sum = multiply_floats(b, x[0], y[0]);
    for (uint32_t i = 1; i < count; i++)
        sum = add_floats(b, multiply_floats(b, x[i * x_step], y[i]), sum);
    return sum;
}

#endif
