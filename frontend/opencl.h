/* opencl.h: the parts of OpenCL.std, which opencl.c lists. */
#ifndef GCNC_FRONTEND_OPENCL_H
#define GCNC_FRONTEND_OPENCL_H

#include "frontend/kernel.h"
#include "frontend/maths.h"
#include "frontend/recipe.h"

#include <spirv/unified1/OpenCL.std.h>

static inline uint32_t extended_number(struct reader *r)
{
    return literal(r, 1);
}

/* opencl_integers.c */
formula cl_same, cl_signed_difference, cl_unsigned_difference;
formula cl_signed_add_sat, cl_unsigned_add_sat, cl_signed_sub_sat, cl_unsigned_sub_sat;
formula cl_signed_hadd, cl_unsigned_hadd, cl_signed_rhadd, cl_unsigned_rhadd;
formula cl_signed_mad_hi, cl_unsigned_mad_hi, cl_signed_mad_sat, cl_unsigned_mad_sat;
formula cl_signed_mul24, cl_unsigned_mul24, cl_signed_mad24, cl_unsigned_mad24;
formula cl_clz, cl_ctz, cl_rotate;
handler cl_upsample, cl_select, cl_shuffle;

/* opencl_floats.c */
formula cl_copysign, cl_fdim, cl_maxmag, cl_minmag, cl_nextafter, cl_round, cl_ilogb, cl_logb;
formula cl_hypot, cl_sign, cl_mix;
formula cl_exp, cl_exp2, cl_exp10, cl_log, cl_log2, cl_log10, cl_native_exp10, cl_native_log10;
handler cl_nan, cl_split, cl_length, cl_normalize, cl_cross;

/* opencl_elementary.c: of floats only. */
typedef ir_ref formula_of_two(struct ir_builder *b, const ir_ref *x, ir_ref *second);
formula cl_asin, cl_acos, cl_atan, cl_atan2, cl_asinpi, cl_acospi, cl_atanpi, cl_atan2pi;
formula cl_sin, cl_cos, cl_tan, cl_cbrt, cl_fmod, cl_remainder;
formula_of_two cl_sincos, cl_remquo;

/* opencl_library.c */

/* The sign to give a result of zero, where libclc's is wrong. x is the first operand. */
enum zero_sign { ZERO_AS_GIVEN, ZERO_AS_X, ZERO_OF_DOUBLE_AS_X, ZERO_POSITIVE, ZERO_ALTERNATES };

struct libclc_function {
    const char *name;
    /* F for a float, i for an int; last, f or j for a pointer to one that gets a second result. */
    char parameters[4];
    uint8_t zero_sign;
    bool needs_doubles; /* its form for floats is not precise enough */
    formula *own;       /* these two take its place for floats and halves */
    formula_of_two *own_two;
};

void cl_call_libclc(struct reader *r, const struct libclc_function *function);

/* opencl_memory.c */
handler cl_load_vector, cl_store_vector;

/* Stores a second result through the last operand. */
void cl_store_output(struct reader *r, const ir_ref *refs, uint32_t length, enum ir_type scalar);

#endif
