/* verify_parts.h: what the verifier's files share. Each check may rely on those declared above it.
 */
#ifndef GCNC_IR_VERIFY_PARTS_H
#define GCNC_IR_VERIFY_PARTS_H

#include "ir/cfg.h"

struct verifier {
    const struct ir_module *module;
    const struct ir_function *function;
    uint32_t block; /* where a failure is reported, */
    ir_ref ref;     /* with the instruction, unless this is 0 */

    uint32_t exits; /* the function's blocks that have no successor */
    struct dominators dominators;
    uint32_t *outer_loop; /* for each header, that of the loop around its own */
};

_Noreturn void verify_fail(const struct verifier *v, const char *format, ...) PRINTF_LIKE(2, 3);

#define VERIFY(v, condition, ...) (LIKELY(condition) ? (void)0 : verify_fail(v, __VA_ARGS__))

/* Moves the verifier to a block, and yields it. */
static inline const struct ir_block *verify_enter(struct verifier *v, uint32_t block)
{
    v->block = block;
    v->ref = 0;
    return ir_block_at(v->function, block);
}

static inline struct ir_inst *verify_current(const struct verifier *v)
{
    return ir_at(v->function, v->ref);
}

/* Moves the verifier to each phi and instruction of its function in turn. */
void verify_each_inst(struct verifier *v, void (*check)(struct verifier *v));

/* verify_blocks.c: the arrays, edges, loops and region tree of a function. */
void verify_blocks(struct verifier *v);

/* verify_types.c: the operands and fields of one instruction. */
void verify_types(struct verifier *v);

/* verify_lanes.c: IR_FORM_DIVERGENCE and IR_FORM_BANKS, of a function. */
void verify_divergence(struct verifier *v);
void verify_banks(struct verifier *v);

/* verify_images.c and verify_graphics.c: one such instruction, whose operands exist. */
void verify_image(const struct verifier *v, struct ir_inst *inst);
void verify_graphics(const struct verifier *v, struct ir_inst *inst);

#endif
