/* split_offsets.h: what reassociate uses of split-offsets, to do its job in the same walk. */
#ifndef GCNC_PASSES_SPLIT_OFFSETS_H
#define GCNC_PASSES_SPLIT_OFFSETS_H

#include "ir/builder.h"

struct sum {
    ir_ref rest;
    uint32_t constant;
};

/* Whether a constant is added somewhere inside a value, or inside the address of an access. */
bool hides_constant(const struct ir_function *function, ir_ref value, unsigned depth);
bool address_hides_constant(const struct ir_function *function, const struct ir_inst *access);

/* Builds the value without that constant. */
struct sum split_constant(struct ir_builder *b, ir_ref value, unsigned depth);

/* Emits an access with the constant in its immediate, or else in one last addition. */
ir_ref emit_with_split_offset(struct ir_builder *b, struct ir_inst *inst);

#endif
