/* rewrite.h: one walk over a block that keeps, drops and adds instructions.
 *
 * The result overwrites what has been read, and moves to a new vector only once it would overtake
 * the reading. The block shows its old count until the walk ends.
 *
 *     struct mir_rewrite rewrite = mir_rewrite_of(program, block);
 *     for (const struct mir_inst *inst; (inst = mir_rewrite_next(&rewrite));)
 *         mir_rewrite_put(&rewrite, inst);
 */
#ifndef GCNC_MACHINE_REWRITE_H
#define GCNC_MACHINE_REWRITE_H

#include "machine/mir.h"

struct mir_rewrite {
    struct arena *arena;
    struct mir_block *block;
    uint32_t read;
    mir_inst_vec out;
};

static inline struct mir_rewrite mir_rewrite_of(const struct mir_program *program,
                                                struct mir_block *block)
{
    return (struct mir_rewrite){
        program->arena, block, 0, {block->insts.items, 0, block->insts.capacity}};
}

/* The next instruction, or NULL when the block has been given its new ones. */
static inline const struct mir_inst *mir_rewrite_next(struct mir_rewrite *rewrite)
{
    if (LIKELY(rewrite->read < rewrite->block->insts.count))
        return &rewrite->block->insts.items[rewrite->read++];
    rewrite->block->insts = rewrite->out;
    return NULL;
}

/* Adds a new instruction. The one last read stays as it is, so it may still be put. */
static inline void mir_rewrite_add(struct mir_rewrite *rewrite, struct mir_inst inst)
{
    mir_inst_vec *out = &rewrite->out;
    const mir_inst_vec *in = &rewrite->block->insts;

    if (out->items == in->items && out->count + 1 >= rewrite->read)
        out->items = vec_grow(rewrite->arena, out->items, out->count, &out->capacity,
                              in->count - out->count + in->count / 2 + 1, sizeof inst);
    VEC_PUSH(rewrite->arena, out, inst);
}

/* Keeps the instruction last read. */
static inline void mir_rewrite_put(struct mir_rewrite *rewrite, const struct mir_inst *inst)
{
    struct mir_inst *place = VEC_ADD(rewrite->arena, &rewrite->out);
    if (place != inst)
        *place = *inst;
}

#endif
