/* legalize.h: the expansions that the legalize pass chooses from. */
#ifndef GCNC_PASSES_LEGALIZE_H
#define GCNC_PASSES_LEGALIZE_H

#include "ir/builder.h"

/* Builds the value of `inst` from other operations. They go through legalize in their turn. */
typedef ir_ref expansion(struct ir_builder *b, const struct ir_inst *inst);

/* For an earlier pass to do this one's job in its own rewrite, on a function in IR_FORM_ABI. */
ir_expander legalize_as_built;

/* legalize_division.c */
expansion expand_unsigned_division, expand_signed_division;

/* legalize_integers.c */
expansion expand_narrow, expand_by_dwords, expand_multiply_64, expand_multiply_high_64;
expansion expand_min_max_64, expand_bit_search_64, expand_extension_64;
expansion expand_narrow_pack, expand_narrow_extract;

/* legalize_floats.c */
expansion expand_float_division, expand_root_64, expand_ldexp_16;
expansion expand_to_float, expand_from_float, expand_float_resize;

/* legalize_scans.c */
expansion expand_scan;

static inline ir_ref low_half(struct ir_builder *b, ir_ref x)
{
    return ir_extract(b, IR_I32, x, 0);
}

static inline ir_ref high_half(struct ir_builder *b, ir_ref x)
{
    return ir_extract(b, IR_I32, x, 1);
}

/* 1 where a condition holds, else 0. */
static inline ir_ref count_of(struct ir_builder *b, enum ir_type type, ir_ref condition)
{
    ir_ref one = ir_const(b, type, 1);
    return ir_op3(b, IR_SELECT, condition, one, ir_const(b, type, 0));
}

/* -x where `sign` is all ones, and x where it is zero. */
static inline ir_ref apply_sign(struct ir_builder *b, ir_ref x, ir_ref sign)
{
    return ir_op2(b, IR_ISUB, ir_op2(b, IR_XOR, x, sign), sign);
}

static inline ir_ref sign_of(struct ir_builder *b, ir_ref x)
{
    return ir_op_imm(b, IR_ASHR, x, ir_type_bits(ir_type_of(b, x)) - 1);
}

/* c - x * y, rounded once. */
static inline ir_ref residual(struct ir_builder *b, ir_ref x, ir_ref y, ir_ref c)
{
    return ir_op3(b, IR_FMA, ir_op1(b, IR_FNEG, x), y, c);
}

/* Newton's steps turn a zero or an infinity into NaN. For those the estimate was already right. */
static inline ir_ref unless_nan(struct ir_builder *b, ir_ref refined, ir_ref estimate)
{
    return ir_op3(b, IR_SELECT, ir_op2(b, IR_FEQ, refined, refined), refined, estimate);
}

#endif
