/* export_waits.c: holds back what would change the data of an export before it has been read.
 *
 * Assumes:    MIR_FORM_HARDWARE, with no path from an export to an earlier block.
 * Guarantees: neither exec nor a VGPR is written while an export that reads it is outstanding.
 * Cost:       nothing in a compute shader; else one walk. Only spills bring such writes about.
 */
#include "machine/passes.h"
#include "machine/rewrite.h"

struct outstanding {
    bool any;
    bool reads[ISA_REG_COUNT];
};

static bool disturbs(const struct outstanding *exports, const struct mir_inst *inst)
{
    for (const struct mir_operand *def = mir_defs(inst); def < mir_uses(inst); def++)
        for (unsigned dword = 0; dword < def->dwords; dword++)
            if (exports->reads[def->reg + dword])
                return true;
    return mir_implicit(inst) & ISA_DEFS_EXEC;
}

static void note_export(struct outstanding *exports, const struct mir_inst *inst)
{
    exports->any = exports->reads[ISA_REG_EXEC] = true;
    for (uint32_t i = 0; i < inst->use_count; i++)
        if (mir_uses(inst)[i].kind == MIR_REG)
            exports->reads[mir_uses(inst)[i].reg] = true;
}

static struct mir_inst wait_for_exports(struct mir_program *program)
{
    struct mir_inst inst = mir_new_inst(program, S_WAITCNT, 0, 0);
    struct isa_wait counts = isa_wait_none(program->target);

    counts.exp = 0;
    inst.mods.offset = isa_wait_pack(program->target, counts);
    return inst;
}

/* Mostly the exports come straight before the end. */
static bool has_work_after_export(const struct mir_block *block)
{
    bool has_work = false;

    for (uint32_t i = block->insts.count; i--;) {
        enum isa_op op = block->insts.items[i].op;
        if (op == EXP && (has_work || VEC_LAST(&block->insts).op != S_ENDPGM))
            return true;
        has_work |= op != EXP && op != S_ENDPGM;
    }
    return false;
}

void pass_export_waits(struct mir_program *program)
{
    if (program->info->stage == STAGE_COMPUTE)
        return;
    struct outstanding exports = {0};
    VEC_EACH(struct mir_block, block, &program->blocks) {
        if (!exports.any && !has_work_after_export(block))
            continue;
        struct mir_rewrite rewrite = mir_rewrite_of(program, block);
        for (const struct mir_inst *inst; (inst = mir_rewrite_next(&rewrite));) {
            if (exports.any && disturbs(&exports, inst)) {
                mir_rewrite_add(&rewrite, wait_for_exports(program));
                exports = (struct outstanding){0};
            }
            if (inst->op == EXP)
                note_export(&exports, inst);
            mir_rewrite_put(&rewrite, inst);
        }
    }
}
