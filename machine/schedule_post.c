/* schedule_post.c: put useful instructions where hazards would put nops.
 *
 * Assumes:    MIR_FORM_HARDWARE, before waitcnt and hazards.
 * Guarantees: the same instructions in each block. Between a vector instruction and one that has to
 *             keep its distance from it, come later ALU instructions that depend on nothing
 *             between.
 * Cost:       one walk, and a bounded look ahead at each such place.
 */
#include "machine/passes.h"

enum { WINDOW = 12, DPP_DISTANCE = 2, VMEM_DISTANCE = 5 };

static bool is_valu(const struct mir_inst *inst)
{
    return !mir_is_pseudo(inst) && isa_is_valu(isa_ops[inst->op].format);
}

static bool overlap(const struct mir_operand *x, const struct mir_operand *y)
{
    return x->kind == MIR_REG && y->kind == MIR_REG && x->reg < y->reg + y->dwords &&
           y->reg < x->reg + x->dwords;
}

/* Whether `writer` writes a register that `other` names. */
static bool writes_operand_of(const struct mir_inst *writer, const struct mir_inst *other)
{
    for (uint32_t i = 0; i < writer->def_count; i++)
        for (uint32_t j = 0; j < mir_operand_count(other); j++)
            if (overlap(&mir_defs(writer)[i], &other->operands[j]))
                return true;
    return false;
}

/* How many instructions are wanted between two neighbours. */
static uint32_t wanted_distance(const struct mir_inst *first, const struct mir_inst *then)
{
    if (then->encoding == ISA_AS_DPP)
        return is_valu(first) && writes_operand_of(first, then) ? DPP_DISTANCE : 0;
    bool crosses = first->op == V_READFIRSTLANE_B32 || first->op == V_READLANE_B32;
    return crosses && !mir_is_pseudo(then) && isa_is_vmem(isa_ops[then->op].format) &&
                   writes_operand_of(first, then)
               ? VMEM_DISTANCE
               : 0;
}

/* ALU work whose registers say all that it depends on, apart from exec and scc. */
static bool is_plain_alu(const struct mir_inst *inst)
{
    if (mir_is_pseudo(inst) || (inst->flags & MIR_TAIL) || isa_ops[inst->op].format == ISA_SOPP ||
        (mir_implicit(inst) & ~(unsigned)(ISA_USES_EXEC | ISA_USES_SCC | ISA_DEFS_SCC)))
        return false;
    for (uint32_t i = 0; i < inst->def_count; i++)
        if (mir_defs(inst)[i].reg >= ISA_REG_M0 && mir_defs(inst)[i].reg <= ISA_REG_EXEC_HI)
            return false;
    return isa_is_salu(isa_ops[inst->op].format) || is_valu(inst);
}

static bool may_pass(const struct mir_inst *later, const struct mir_inst *earlier)
{
    const unsigned scc = ISA_USES_SCC | ISA_DEFS_SCC;

    return !writes_operand_of(later, earlier) && !writes_operand_of(earlier, later) &&
           !((mir_implicit(later) & scc) && (mir_implicit(earlier) & scc));
}

static bool may_move(const struct mir_inst *insts, uint32_t from, uint32_t to)
{
    for (uint32_t at = to; at < from; at++)
        if (!may_pass(&insts[from], &insts[at]))
            return false;
    return true;
}

/* Returns the new place of the instruction that was at `gap`. */
static uint32_t fill_gap(const mir_inst_vec *code, uint32_t gap, uint32_t wanted)
{
    struct mir_inst *insts = code->items;
    uint32_t end = min_u32(gap + WINDOW, code->count);

    for (uint32_t from = gap + 1; wanted && from < end && is_plain_alu(&insts[from]); from++) {
        if (!may_move(insts, from, gap) || wanted_distance(&insts[gap - 1], &insts[from]))
            continue;
        struct mir_inst moved = insts[from];
        memmove(&insts[gap + 1], &insts[gap], (from - gap) * sizeof moved);
        insts[gap++] = moved;
        wanted--;
    }
    return gap;
}

void pass_schedule_post(struct mir_program *program)
{
    if (!target_has_quirk(program->target, QUIRK_WAIT_STATES))
        return;
    VEC_EACH(struct mir_block, block, &program->blocks) {
        for (uint32_t at = 1; at < block->insts.count; at++) {
            uint32_t wanted = wanted_distance(&block->insts.items[at - 1], &block->insts.items[at]);
            if (UNLIKELY(wanted))
                at = fill_gap(&block->insts, at, wanted);
        }
    }
}
