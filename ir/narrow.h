/* narrow.h: the low half of a 64-bit value, computed in 32 bits where that is possible. */
#ifndef GCNC_IR_NARROW_H
#define GCNC_IR_NARROW_H

#include "ir/builder.h"

/* Equal to extract 0. It looks a few operations deep, through sums, products and generic. */
ir_ref ir_low_dword(struct ir_builder *b, ir_ref x);

/* LLVM extends the low half of a 64-bit value by shifting it up and down, or by a mask. For such an
 * `ashr` or `and`, the same with an extension; else 0. */
ir_ref ir_fold_extension(struct ir_builder *b, const struct ir_inst *inst);

#endif
