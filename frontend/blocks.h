/* blocks.h: the control flow of the function in hand. */
#ifndef GCNC_FRONTEND_BLOCKS_H
#define GCNC_FRONTEND_BLOCKS_H

#include "frontend/reader.h"

/* ---- order.c ---- */

typedef VEC(struct block *) block_vec;

/* The blocks that the first one leads to, in an order that the builder takes. Sets each one's
 * `position` and `loop_blocks`. */
block_vec spv_order_blocks(struct reader *r);

/* Takes a block's terminator in hand, and lists which of its operands are targets. */
void spv_find_successors(struct reader *r, const struct block *block, u32_vec *operands);

/* How many words each case's value takes in the OpSwitch in hand. */
uint32_t spv_case_words(struct reader *r);

/* ---- dominance.c ---- */

/* Adds the current block to the dominator tree, given the edges that lead to it so far. */
void spv_find_dominator(struct reader *r);

/* The whole tree at once, for a function with undeclared loops. */
void spv_find_all_dominators(struct reader *r, const block_vec *order);

bool spv_dominates(struct block *dominator, const struct block *block);

/* Edges are tagged with the index of the block that they leave. */
static inline struct block *edge_source(const struct reader *r, const struct ir_edge *edge)
{
    return &r->blocks.items[edge->tag];
}

/* ---- phis.c ---- */

/* Tells each predecessor what the block's phis want of it. */
void spv_link_phis(struct reader *r, const struct block *block);

/* Works out those values, at the end of the current block. */
void spv_supply_phis(struct reader *r);

/* The phis of a block just begun. A loop header's stay open until its back edges are known. */
void spv_begin_phis(struct reader *r, const struct block *block);
void spv_close_phis(struct reader *r, const struct block *header);

#endif
