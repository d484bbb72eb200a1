/* rewrite.h: copies a function through the builder, which is how most passes change one.
 *
 * The copy is always in structured form: all entries to a loop are gathered in a block before it,
 * all back edges in one at its end, and all returns in one last block. The builder folds those
 * blocks away where there is nothing to gather. Edges pass over blocks that only jump.
 *
 * A pass sets `visit` to replace instructions. One that changes control flow drives the steps
 * below itself, block by block.
 */
#ifndef GCNC_IR_REWRITE_H
#define GCNC_IR_REWRITE_H

#include "ir/builder.h"

struct ir_rewrite;

/* Returns the new value of the instruction `old`. `inst` is a copy with new operands, which for a
 * list are in rewrite->list; ir_rewrite_keep emits it unchanged. Terminators are not visited. */
typedef ir_ref ir_visitor(struct ir_rewrite *rewrite, ir_ref old, struct ir_inst *inst);

/* The new value of an operand, as seen from the current block. */
typedef ir_ref ir_operand_hook(struct ir_rewrite *rewrite, ir_ref old);

/* Called for each phi and instruction, once it has its new value. */
typedef void ir_definition_hook(struct ir_rewrite *rewrite, ir_ref old);

/* The new value that a phi gets from its predecessor number `pred`. */
typedef ir_ref ir_carry_hook(struct ir_rewrite *rewrite, ir_ref phi, uint32_t pred);

/* How many iterations of the loop that is about to begin are to be copied ahead of it. */
typedef uint32_t ir_peel_hook(struct ir_rewrite *rewrite, uint32_t header);

/* Copies what a block holds, once it is begun. Returns the next block that is to be begun. */
typedef uint32_t ir_contents_hook(struct ir_rewrite *rewrite, uint32_t block);

struct ir_rewrite {
    struct ir_builder *b;
    const struct ir_function *from;
    void *pass;
    ir_visitor *visit;           /* or NULL */
    const bool *wanted;          /* by old value: whether to visit it. NULL for all */
    ir_operand_hook *operand;    /* or NULL */
    ir_definition_hook *defined; /* or NULL */
    ir_carry_hook *carry;        /* or NULL */
    ir_peel_hook *peel;          /* or NULL */
    ir_contents_hook *contents;  /* or NULL */

    ir_ref *map;      /* old value to new */
    ir_label *labels; /* where edges to each old block go now */
    ir_label exit;
    uint32_t result_count;
    u32_vec carried; /* the values that edges carry to phis; an edge's tag is where its own start */
    u32_vec list;
    u32_vec gathered;
};

/* A loop between ir_rewrite_begin_loop and ir_rewrite_end_loop. */
struct ir_rewrite_loop {
    uint32_t header;
    ir_label label;
    uint32_t phis; /* where its open phis are in `carried` */
};

/* Prepares to copy `from` at the builder's current place. */
void ir_rewrite_init(struct ir_rewrite *r, struct ir_builder *b, const struct ir_function *from);

/* Starts a builder too, for a function that is to replace `from`. */
void ir_rewrite_start(struct ir_rewrite *r, struct ir_builder *b, struct ir_module *module,
                      const struct ir_function *from);

/* Returns from the copy, which then replaces `function`. */
void ir_rewrite_finish(struct ir_rewrite *r, struct ir_function *function);

/* All of the above for the current function, which is structured. `visit` may be NULL. */
void ir_rewrite_current(struct ir_module *module, ir_visitor *visit, void *pass);

/* ---- Values ---- */

ir_ref ir_rewrite_literal(struct ir_rewrite *r, ir_ref old);

static ALWAYS_INLINE ir_ref ir_rewritten(struct ir_rewrite *r, ir_ref old)
{
    if (UNLIKELY(r->operand))
        return r->operand(r, old);
    return r->map[old] ? r->map[old] : ir_rewrite_literal(r, old);
}

static inline ir_ref ir_rewrite_keep(struct ir_rewrite *r, const struct ir_inst *inst)
{
    if (UNLIKELY(ir_has_list(inst)))
        return ir_emit_list(r->b, inst, r->list.items, r->list.count);
    return ir_emit(r->b, inst);
}

/* ---- Steps ---- */

/* Copies the blocks in [first, end) of a structured function: whole loops, or a loop's inside. */
void ir_rewrite_blocks(struct ir_rewrite *r, uint32_t first, uint32_t end);

/* These begin a block and make its phis. They return false if nothing reaches it. */
bool ir_rewrite_begin_block(struct ir_rewrite *r, uint32_t block);
bool ir_rewrite_begin_loop(struct ir_rewrite *r, uint32_t header, struct ir_rewrite_loop *loop);
void ir_rewrite_end_loop(struct ir_rewrite *r, const struct ir_rewrite_loop *loop);

/* A block's instructions but the last, its last, and both. */
void ir_rewrite_body(struct ir_rewrite *r, uint32_t index);
void ir_rewrite_terminator(struct ir_rewrite *r, uint32_t block);
ir_contents_hook ir_rewrite_contents;

/* In place of a block's `return`: one with these new values. */
void ir_rewrite_return(struct ir_rewrite *r, const ir_ref *values, uint32_t count);

/* Begins the block that returns lead to. Its `result_count` values are valid until the next step.
 * NULL if the function never returns. */
const ir_ref *ir_rewrite_begin_exit(struct ir_rewrite *r);

#endif
