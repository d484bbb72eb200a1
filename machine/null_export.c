/* null_export.c: a pixel wave whose lanes are all killed ends with an export to the null target.
 *
 * Assumes:    MIR_FORM_HARDWARE, with all exports in one block, and exec down to the live lanes
 *             before the first.
 * Guarantees: no colour or depth is exported with an empty exec, which may hang the GPU.
 * Cost:       nothing unless the shader demotes; else a walk over the blocks.
 *
 *     exp mrt0 ... done vm              s_cbranch_execz dead
 *     s_endpgm                   =>     exp mrt0 ... done vm;    s_endpgm
 *                                 dead: exp null done vm;        s_endpgm
 */
#include "machine/passes.h"

static void append(struct mir_program *program, struct mir_block *block, struct mir_inst inst,
                   enum mir_flag flags)
{
    inst.flags |= (uint8_t)flags;
    VEC_PUSH(program->arena, &block->insts, inst);
}

static struct mir_block dead_end(struct mir_program *program)
{
    struct mir_inst nothing = mir_new_inst(program, EXP, 0, IO_COMPONENTS);
    struct mir_block block = {0};

    nothing.mods.export_.target = EXPORT_TO_NULL;
    nothing.mods.flags = ISA_MOD_DONE | ISA_MOD_VM;
    append(program, &block, nothing, 0);
    append(program, &block, mir_new_inst(program, S_ENDPGM, 0, 0), MIR_TAIL);
    return block;
}

/* Only the detours of regalloc lie beyond the exports, so few blocks move, if any. */
static void insert_block(struct mir_program *program, uint32_t index, struct mir_block inserted)
{
    VEC_PUSH(program->arena, &program->blocks, inserted);
    memmove(mir_block_at(program, index + 1), mir_block_at(program, index),
            (program->blocks.count - 1 - index) * sizeof inserted);
    *mir_block_at(program, index) = inserted;
    VEC_EACH(struct mir_block, block, &program->blocks) {
        struct mir_inst *last = block->insts.count ? &VEC_LAST(&block->insts) : NULL;

        if (last && mir_is_branch(last) && (uint32_t)last->mods.offset >= index)
            last->mods.offset++;
    }
}

static void split_before(struct mir_program *program, uint32_t index, uint32_t first)
{
    struct mir_inst skip = mir_new_inst(program, S_CBRANCH_EXECZ, 0, 0);
    mir_inst_vec *insts = &mir_block_at(program, index)->insts;
    struct mir_block exports = {0};

    for (uint32_t i = first; i < insts->count; i++)
        append(program, &exports, insts->items[i], 0);
    insts->count = first;
    insert_block(program, index + 1, exports);
    skip.mods.offset = (int32_t)program->blocks.count;
    append(program, mir_block_at(program, index), skip, MIR_TAIL);
    VEC_PUSH(program->arena, &program->blocks, dead_end(program));
    mir_link_wave_edges(program);
}

void pass_null_export(struct mir_program *program)
{
    if (!(program->info->graphics.traits & GRAPHICS_DEMOTES))
        return;

    for (uint32_t index = program->blocks.count; index--;) {
        const mir_inst_vec *insts = &mir_block_at(program, index)->insts;

        for (uint32_t i = 0; i < insts->count; i++) {
            if (insts->items[i].op != EXP)
                continue;
            if (insts->items[i].mods.export_.target != EXPORT_TO_NULL)
                split_before(program, index, i);
            return;
        }
    }
}
