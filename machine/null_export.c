/* null_export.c: a pixel wave whose lanes are all killed ends with an export to the null target.
 *
 * Assumes:    MIR_FORM_HARDWARE, with all exports in the last block that has any code, and exec
 *             down to the live lanes before the first.
 * Guarantees: no colour or depth is exported with an empty exec, which may hang the GPU.
 * Cost:       nothing unless the shader demotes; else a copy of that block's end.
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

static void split_before(struct mir_program *program, struct mir_block *block, uint32_t first)
{
    struct mir_inst skip = mir_new_inst(program, S_CBRANCH_EXECZ, 0, 0);
    struct mir_block exports = {0};

    for (uint32_t i = first; i < block->insts.count; i++)
        append(program, &exports, block->insts.items[i], 0);
    block->insts.count = first;
    skip.mods.offset = (int32_t)program->blocks.count + 1;
    append(program, block, skip, MIR_TAIL);
    VEC_PUSH(program->arena, &program->blocks, exports);
    VEC_PUSH(program->arena, &program->blocks, dead_end(program));
    mir_link_wave_edges(program);
}

void pass_null_export(struct mir_program *program)
{
    if (!(program->info->graphics.traits & GRAPHICS_DEMOTES))
        return;

    struct mir_block *last = &VEC_LAST(&program->blocks);
    while (last > program->blocks.items && !last->insts.count)
        last--;
    for (uint32_t i = 0; i < last->insts.count; i++) {
        if (last->insts.items[i].op != EXP)
            continue;
        if (last->insts.items[i].mods.export_.target != EXPORT_TO_NULL)
            split_before(program, last, i);
        return;
    }
}
