/* builder_parts.h: what the files of the builder share, and no one else needs. */
#ifndef GCNC_IR_BUILDER_PARTS_H
#define GCNC_IR_BUILDER_PARTS_H

#include "ir/builder.h"

/* The `scope_end` of a block whose values are still in sight, and the `loop_end` of an open loop.
 */
#define IR_STILL_OPEN UINT32_MAX

/* Adds a record as it is. */
ir_ref ir_append(struct ir_builder *b, const struct ir_inst *inst);

/* Copies operands into the function, as the list of `inst`. */
void ir_set_list(struct ir_builder *b, struct ir_inst *inst, const ir_ref *args, uint32_t count);

/* A simpler value that equals the instruction, or 0. */
ir_ref ir_fold(struct ir_builder *b, const struct ir_inst *inst);
ir_ref ir_fold_pack(struct ir_builder *b, enum ir_type type, const ir_ref *pieces, uint32_t count);

/* As ir_phi and ir_open_phi, in any block that has been begun. */
ir_ref ir_phi_in(struct ir_builder *b, uint32_t block, const ir_ref *values, uint32_t count);
ir_ref ir_open_phi_in(struct ir_builder *b, uint32_t header, enum ir_type type);

/* Closes the phis that variables opened in the header of a loop that has just ended. */
void ir_close_variables(struct ir_builder *b);

/* Follows a chain of replaced phis, and points each straight at its end. */
ir_ref ir_resolve_chain(const struct ir_builder *b, ir_ref ref);

/* A phi that turns out trivial becomes a nop that points at its replacement. */
static inline ir_ref ir_resolve(const struct ir_builder *b, ir_ref ref)
{
    return UNLIKELY(ir_peek(b, ref)->op == IR_NOP) && ref ? ir_resolve_chain(b, ref) : ref;
}

static inline uint32_t ir_innermost_header(const struct ir_builder *b)
{
    return b->loops.count ? VEC_LAST(&b->loops).header : IR_NO_LOOP;
}

#endif
