/* reorder.h: moves instructions between blocks, and changes nothing else. */
#ifndef GCNC_IR_REORDER_H
#define GCNC_IR_REORDER_H

#include "ir/ir.h"

/* Puts each instruction of the current function in the block that its `block` field now names,
 * keeping their order, with the terminator last. Nops are dropped, and a use of one becomes a use
 * of the earlier value in its arg[0]. References change. */
void ir_reorder(struct ir_module *module);

#endif
