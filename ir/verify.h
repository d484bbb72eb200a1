/* verify.h: checks every rule that ir.h and ops.def state, and all that a module's form claims. */
#ifndef GCNC_IR_VERIFY_H
#define GCNC_IR_VERIFY_H

#include "ir/ir.h"

/* Fails with GCNC_ERROR_INTERNAL, naming the rule and showing the block or the instruction as
 * ir_print would. IR_FORM_LEGAL is left to isel, which refuses what it cannot select. */
void ir_verify(const struct ir_module *module);

#endif
