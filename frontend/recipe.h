/* recipe.h: operations that treat each component alike, as rows of a table. */
#ifndef GCNC_FRONTEND_RECIPE_H
#define GCNC_FRONTEND_RECIPE_H

#include "frontend/reader.h"

/* Computes one component of the result, from that component of each operand. */
typedef ir_ref formula(struct ir_builder *b, const ir_ref *x);

enum { MAX_RECIPE_OPERANDS = 4 };

/* `operands` has a letter for each:
 *
 *   B I F  booleans, integers or floats, of the first operand's width and length
 *   H      the same as F, but at most 32 bits wide
 *   W      the same as H, but the formula works in 32 bits whatever the width
 *   u s    integers of any width, made 32 bits wide as unsigned or as signed
 *   c      the same as u, but one scalar for all components
 *
 * `result` is T for the first operand's type, b for booleans, or s for signed integers of any
 * width, which the formula gives in 32 bits.
 */
struct recipe {
    char operands[MAX_RECIPE_OPERANDS + 1];
    char result;
    uint8_t op;   /* the IR operation, if there is no formula */
    bool swapped; /* it takes the first two operands the other way round */
    formula *compute;
};

/* Translates the instruction in hand, whose operands start at `first`. */
void spv_follow_recipe(struct reader *r, const struct recipe *recipe, uint32_t first);

/* For a result that may be an operand's bits: flushes a denormal, if an execution mode demands it.
 */
ir_ref spv_flush(struct reader *r, ir_ref x);

/* arithmetic.c */
ir_ref spv_add_saturated(struct ir_builder *b, ir_ref x, ir_ref y, bool is_signed);

/* glsl.c: those that OpenCL has too. */
formula spv_signed_abs, spv_float_clamp, spv_unsigned_clamp, spv_signed_clamp;
formula spv_step, spv_smooth_step;

/* transcendental.c */
formula spv_sin, spv_cos, spv_tan, spv_asin, spv_acos, spv_atan, spv_atan2;
formula spv_sinh, spv_cosh, spv_tanh, spv_asinh, spv_acosh, spv_atanh;
formula spv_pow, spv_exp, spv_log, spv_radians, spv_degrees;

/* linear_algebra.c: these take their operands from after an extended instruction's number. */
enum { FIRST_EXTENDED_OPERAND = 2 };
handler spv_determinant, spv_inverse, spv_length, spv_distance, spv_normalize, spv_cross;
handler spv_face_forward, spv_reflect, spv_refract;

/* convert.c: gives the bits of some scalars as the result, whatever its components. */
void spv_reinterpret(struct reader *r, const ir_ref *refs, uint32_t count);

/* convert.c: to a narrower float, with ties to even whatever the float mode. */
ir_ref spv_narrow_to_nearest(struct ir_builder *b, enum ir_type type, ir_ref x);

#endif
