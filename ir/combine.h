/* combine.h: what an enum ir_combine means, in terms of ordinary operations. */
#ifndef GCNC_IR_COMBINE_H
#define GCNC_IR_COMBINE_H

#include "ir/ir.h"

/* IR_NOP for the exchanges. */
enum ir_op ir_combine_op(enum ir_combine combine);

/* The bits that leave the other value as it is. Not for those that only atomics have. */
uint64_t ir_combine_identity(enum ir_combine combine, enum ir_type type);

/* Whether one instruction can read a neighbouring lane and do a step of this reduction or scan. */
bool ir_combines_in_one_step(const struct ir_inst *inst);

#endif
