/* edit.h: adds to the end of a function in place, for passes that run before its blocks are in an
 * order that the builder takes. Nothing is folded, and the region tree is the caller's business. */
#ifndef GCNC_IR_EDIT_H
#define GCNC_IR_EDIT_H

#include "ir/ir.h"

/* A block outside every loop. Instructions go to the block that was added last. */
uint32_t ir_add_block(struct ir_function *function);
ir_ref ir_add_inst(struct ir_function *function, struct ir_inst inst);

ir_ref ir_add_i32(struct ir_function *function, uint32_t bits);

/* Gives an instruction a new list of `count` operands, each of them `value`. */
void ir_fill_list(struct ir_function *function, ir_ref ref, uint32_t count, ir_ref value);

/* A phi that is undef for each predecessor that the last block has so far. */
ir_ref ir_add_phi(struct ir_function *function, enum ir_type type);

/* Gives `from` its next successor. Edges to one block must be added in ascending order. */
void ir_add_edge(struct ir_function *function, uint32_t from, uint32_t to);

#endif
