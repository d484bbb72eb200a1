/* origins.c: give a source line to the instructions that a pass has added.
 *
 * Waits, copies, reloads and nops are there for the instruction after them, and so take its line.
 * A spill takes that of the one before, as does whatever ends a block. So only passes that
 * replace an instruction need to know about lines.
 */
#include "machine/mir.h"

static void fill_block(const mir_inst_vec *insts, origin_id *last)
{
    origin_id next = 0;

    for (uint32_t i = insts->count; i--;) {
        struct mir_inst *inst = &insts->items[i];
        if (inst->origin)
            next = inst->origin;
        else if (inst->op != P_SPILL)
            inst->origin = next;
    }
    VEC_EACH(struct mir_inst, inst, insts)
        *last = inst->origin = inst->origin ? inst->origin : *last;
}

void mir_fill_origins(struct mir_program *entry)
{
    for (uint32_t index = 0; index < mir_function_count(entry); index++) {
        origin_id last = 0;
        VEC_EACH(const struct mir_block, block, &mir_function_at(entry, index)->blocks)
            fill_block(&block->insts, &last);
    }
}
