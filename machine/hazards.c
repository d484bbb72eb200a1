/* hazards.c: separates instructions that the hardware does not keep apart by itself.
 *
 * The wait states are those of the CDNA2 ISA manual, section 4.5, which holds for gfx8 and gfx9.
 * Any instruction is one state. Each instruction looks back, along every path, as far as its
 * longest hazard reaches. The manual's rows on vskip, traps and vcc under its SGPR number concern
 * things that no pass emits.
 *
 * Assumes:    MIR_FORM_HARDWARE; later passes only lengthen paths, with scalar instructions.
 * Guarantees: enough wait states on every path; with XNACK, every clause of memory instructions
 *             can be replayed; vccz is up to date where it is read.
 * Cost:       one sweep. No look back goes further than five instructions.
 */
#include "machine/passes.h"
#include "machine/rewrite.h"

enum {
    VALU_SGPR_TO_VMEM = 5,
    VALU_EXEC_TO_DPP = 5,
    VALU_MASK_TO_ZERO_FLAG = 5,
    VALU_SGPR_TO_LANE_SELECT = 4,
    VALU_VCC_TO_DIV_FMAS = 4,
    VALU_VGPR_TO_DPP = 2,
    SETREG_TO_HWREG = 2,
    WIDE_STORE_TO_VALU = 1,
    SALU_M0_TO_USE = 1,
    LONGEST_HAZARD = 5,
};

enum { HWREG_ID_MASK = 0x3f, NOP_COUNT_MASK = 0x7 };

struct reg_set {
    uint64_t words[ISA_REG_COUNT / 64];
};

/* A run of scalar or of vector memory instructions, which a page fault replays from its start. */
struct clause {
    enum { NO_CLAUSE, SMEM_CLAUSE, VMEM_CLAUSE } kind;
    bool loads;
    struct reg_set reads, writes;
};

/* A block that a look back has reached, with the wait states from its end to the instruction. */
struct path {
    uint32_t block;
    unsigned states;
};

struct guard {
    struct mir_program *program;
    struct mir_rewrite rewrite;
    VEC(struct path) paths;
    struct clause clause;
    enum { NOT_KNOWN, NEVER, SOMEWHERE } splits_vcc;
};

/* ---- Questions about instructions ---- */

/* The pseudo-instructions that are left stand for scalar ones. */
static enum isa_format format_of(const struct mir_inst *inst)
{
    return mir_is_pseudo(inst) ? ISA_SOP1 : isa_ops[inst->op].format;
}

/* The code of a constant is that of no register that is written. */
static bool writes(const struct mir_inst *inst, struct mir_operand regs)
{
    for (uint32_t i = 0; i < inst->def_count; i++) {
        const struct mir_operand *def = &mir_defs(inst)[i];
        if (def->reg < regs.reg + regs.dwords && regs.reg < def->reg + def->dwords)
            return true;
    }
    return false;
}

static bool writes_any(const struct mir_inst *inst, const struct mir_operand *operands,
                       uint32_t count, enum mir_bank bank)
{
    for (uint32_t i = 0; i < count; i++)
        if ((operands[i].reg >= ISA_REG_VGPR0) == (bank == MIR_VGPR) && writes(inst, operands[i]))
            return true;
    return false;
}

static bool writes_vcc(const struct mir_inst *inst)
{
    return writes(inst, mir_reg(ISA_REG_VCC, 2));
}

static bool writes_exec(const struct mir_inst *inst)
{
    return (mir_implicit(inst) & ISA_DEFS_EXEC) || writes(inst, mir_reg(ISA_REG_EXEC, 2));
}

static bool reads(const struct mir_inst *inst, enum isa_reg reg)
{
    for (uint32_t i = 0; i < inst->use_count; i++)
        if (mir_uses(inst)[i].reg == reg)
            return true;
    return false;
}

/* The two flags have neighbouring codes. */
static bool reads_zero_flag(const struct mir_inst *inst)
{
    bool found = inst->op == S_CBRANCH_VCCZ || inst->op == S_CBRANCH_VCCNZ;

    for (uint32_t i = 0; i < inst->use_count; i++)
        found |= (unsigned)(mir_uses(inst)[i].reg - ISA_REG_VCCZ) <= ISA_REG_EXECZ - ISA_REG_VCCZ;
    return found;
}

static bool selects_lane(const struct mir_inst *inst)
{
    return inst->op == V_READLANE_B32 || inst->op == V_WRITELANE_B32;
}

static bool is_div_fmas(const struct mir_inst *inst)
{
    return inst->op == V_DIV_FMAS_F32 || inst->op == V_DIV_FMAS_F64;
}

static bool is_setreg(const struct mir_inst *inst)
{
    return inst->op == S_SETREG_B32 || inst->op == S_SETREG_IMM32_B32;
}

static bool names_hwreg(const struct mir_inst *inst)
{
    return is_setreg(inst) || inst->op == S_GETREG_B32;
}

static bool needs_m0_early(const struct mir_inst *inst)
{
    return (mir_implicit(inst) & ISA_USES_M0) || (inst->mods.flags & (ISA_MOD_GDS | ISA_MOD_LDS));
}

/* ---- The table ---- */

static unsigned states_after_valu(const struct mir_inst *first, const struct mir_inst *then)
{
    if (isa_is_vmem(format_of(then)))
        return writes_any(first, mir_uses(then), then->use_count, MIR_SGPR) ? VALU_SGPR_TO_VMEM : 0;
    if (!isa_is_valu(format_of(then)))
        return 0;

    bool is_dpp = then->encoding == ISA_AS_DPP;
    if (is_dpp && writes_exec(first))
        return VALU_EXEC_TO_DPP;
    if (reads_zero_flag(then) && (writes_vcc(first) || writes_exec(first)))
        return VALU_MASK_TO_ZERO_FLAG;
    if (selects_lane(then) && writes(first, mir_uses(then)[1]))
        return VALU_SGPR_TO_LANE_SELECT;
    if (is_div_fmas(then) && writes_vcc(first))
        return VALU_VCC_TO_DIV_FMAS;
    /* DPP reads its destination too, for the lanes that it leaves alone. */
    if (is_dpp && writes_any(first, then->operands, mir_operand_count(then), MIR_VGPR))
        return VALU_VGPR_TO_DPP;
    return 0;
}

/* A store reads data past 64 bits a cycle late. Images are exempt with a 256-bit descriptor, which
 * is the only kind there is here, and buffers with an SGPR for an offset. */
static unsigned states_after_vmem(const struct mir_inst *first, const struct mir_inst *then)
{
    const struct isa_op_info *info = &isa_ops[first->op];
    bool is_buffer = info->format == ISA_MUBUF || info->format == ISA_MTBUF;

    if (!(info->flags & ISA_STORES) || info->format == ISA_MIMG || !isa_is_valu(format_of(then)))
        return 0;
    if (is_buffer && mir_uses(first)[2].kind == MIR_REG)
        return 0;
    struct mir_operand data = mir_uses(first)[info->src_count - 1];
    return data.dwords > 2 && writes(then, data) ? WIDE_STORE_TO_VALU : 0;
}

static unsigned states_after_salu(const struct mir_inst *first, const struct mir_inst *then)
{
    if (is_setreg(first) && names_hwreg(then) &&
        !((first->mods.offset ^ then->mods.offset) & HWREG_ID_MASK))
        return SETREG_TO_HWREG;
    if (needs_m0_early(then) &&
        ((mir_implicit(first) & ISA_DEFS_M0) || writes(first, mir_reg(ISA_REG_M0, 1))))
        return SALU_M0_TO_USE;
    return 0;
}

/* The instructions that a call or a return stands for; 0 for any other. */
static unsigned states_in_leaving(const struct mir_inst *inst)
{
    return inst->op == P_LONG_CALL ? 4 : inst->op == P_RETURN;
}

/* Any instruction may come first in the other function. A DPP after a return looks after itself. */
static unsigned states_before_leaving(const struct mir_inst *first, const struct mir_inst *then)
{
    bool writes_scalar = writes_exec(first) || writes(first, mir_reg(ISA_REG_SGPR0, ISA_REG_ZERO));
    unsigned worst = isa_is_valu(format_of(first)) && writes_scalar ? LONGEST_HAZARD
                     : is_setreg(first)                             ? SETREG_TO_HWREG
                                                                    : 0;

    return worst - min_u32(worst, states_in_leaving(then));
}

/* The wait states that must lie between two instructions. */
static unsigned states_between(const struct mir_inst *first, const struct mir_inst *then)
{
    enum isa_format format = format_of(first);

    if (UNLIKELY(states_in_leaving(then)))
        return states_before_leaving(first, then);
    if (UNLIKELY(first->op == P_LONG_CALL))
        return then->encoding == ISA_AS_DPP ? VALU_VGPR_TO_DPP - 1 : 0;
    if (isa_is_valu(format))
        return states_after_valu(first, then);
    if (isa_is_vmem(format))
        return states_after_vmem(first, then);
    return isa_is_salu(format) ? states_after_salu(first, then) : 0;
}

/* A bound on states_between, whatever comes first. `previous` is NULL at the start of a block. */
static unsigned reach_of(const struct mir_inst *inst, const struct mir_inst *previous,
                         bool tests_mask)
{
    enum isa_format format = format_of(inst);

    if (isa_is_vmem(format) || states_in_leaving(inst))
        return LONGEST_HAZARD;
    if (!isa_is_valu(format))
        return names_hwreg(inst) ? SETREG_TO_HWREG : needs_m0_early(inst) ? SALU_M0_TO_USE : 0;
    if (inst->encoding == ISA_AS_DPP || selects_lane(inst) || is_div_fmas(inst) || tests_mask)
        return LONGEST_HAZARD;
    return previous && isa_is_valu(format_of(previous)) ? 0 : WIDE_STORE_TO_VALU;
}

/* ---- Looking back ---- */

static unsigned states_in(const struct mir_inst *inst)
{
    return inst->op == S_NOP ? (inst->mods.offset & NOP_COUNT_MASK) + 1 : 1;
}

/* The states that `then` lacks. Blocks that are yet to be visited may still gain some. */
static unsigned missing_states(struct guard *guard, const struct mir_inst *then, unsigned reach)
{
    const struct mir_block *block = guard->rewrite.block;
    const mir_inst_vec *insts = &guard->rewrite.out;
    unsigned missing = 0;

    for (unsigned states = 0;;) {
        for (uint32_t at = insts->count; at-- && states < reach;) {
            unsigned needed = states_between(&insts->items[at], then);
            if (needed > states)
                missing = max_u32(missing, needed - states);
            states += states_in(&insts->items[at]);
        }
        /* Paths fork only at a branch, which is a state, so few of them pass any block. */
        if (states < reach)
            VEC_EACH(const uint32_t, pred, &block->wave.preds)
                VEC_PUSH(guard->program->scratch, &guard->paths, (struct path){*pred, states});
        if (!guard->paths.count)
            return missing;

        struct path path = VEC_POP(&guard->paths);
        block = mir_block_at(guard->program, path.block);
        insts = &block->insts;
        states = path.states;
    }
}

/* ---- XNACK ---- */

static void add_regs(struct reg_set *set, const struct mir_operand *operands, uint32_t count)
{
    for (const struct mir_operand *operand = operands; operand < operands + count; operand++)
        for (unsigned reg = operand->reg; reg < operand->reg + (unsigned)operand->dwords; reg++)
            set->words[reg / 64] |= UINT64_C(1) << reg % 64;
}

static void add_to_clause(struct clause *clause, const struct mir_inst *inst)
{
    add_regs(&clause->writes, mir_defs(inst), inst->def_count);
    add_regs(&clause->reads, mir_uses(inst), inst->use_count);
    clause->loads |= inst->def_count && mir_defs(inst)[0].dwords;
}

static bool overwrites_its_inputs(const struct clause *clause)
{
    uint64_t both = 0;
    for (size_t i = 0; i < COUNT_OF(clause->reads.words); i++)
        both |= clause->reads.words[i] & clause->writes.words[i];
    return both != 0;
}

/* Follows the clauses in the order of the code, which is exact, since a branch ends one. Returns
 * whether `inst` has to be kept out of the current one. */
static bool breaks_clause(struct clause *clause, const struct mir_inst *inst, bool follows_nop)
{
    enum isa_format format = format_of(inst);
    unsigned kind = format == ISA_SMEM    ? SMEM_CLAUSE
                    : isa_is_vmem(format) ? VMEM_CLAUSE
                                          : NO_CLAUSE;

    if (kind == NO_CLAUSE) {
        clause->kind = NO_CLAUSE;
        return false;
    }
    bool continues = kind == clause->kind && !follows_nop;
    if (continues) {
        bool stores_after_load = clause->loads && (isa_ops[inst->op].flags & ISA_STORES);
        add_to_clause(clause, inst);
        if (!stores_after_load && !overwrites_its_inputs(clause))
            return false;
    }
    *clause = (struct clause){.kind = kind};
    add_to_clause(clause, inst);
    return continues;
}

/* ---- vccz ---- */

/* vccz follows vcc only when all of it is written at once. */
static bool splits_vcc(const struct mir_program *program, const struct mir_inst *inst)
{
    for (uint32_t i = 0; i < inst->def_count; i++) {
        const struct mir_operand *def = &mir_defs(inst)[i];
        if ((def->reg & ~1u) == ISA_REG_VCC && def->dwords < mir_mask_dwords(program))
            return true;
    }
    return false;
}

static bool splits_vcc_anywhere(struct guard *guard)
{
    if (guard->splits_vcc == NOT_KNOWN) {
        guard->splits_vcc = NEVER;
        VEC_EACH(const struct mir_block, block, &guard->program->blocks)
            VEC_EACH(const struct mir_inst, inst, &block->insts)
                if (splits_vcc(guard->program, inst))
                    guard->splits_vcc = SOMEWHERE;
    }
    return guard->splits_vcc == SOMEWHERE;
}

/* Only a block's last instruction tests vccz, so looking back costs one more walk at most. */
static bool reads_stale_vccz(struct guard *guard, const struct mir_inst *inst)
{
    const mir_inst_vec *before = &guard->rewrite.out;

    if (inst->op != S_CBRANCH_VCCZ && inst->op != S_CBRANCH_VCCNZ && !reads(inst, ISA_REG_VCCZ))
        return false;
    for (uint32_t at = before->count; at--;)
        if (writes_vcc(&before->items[at]))
            return splits_vcc(guard->program, &before->items[at]);
    return splits_vcc_anywhere(guard);
}

/* ---- The sweep ---- */

static void guard_block(struct guard *guard, struct mir_block *block)
{
    struct mir_rewrite *rewrite = &guard->rewrite;
    bool replays = target_has(guard->program->target, FEATURE_XNACK);

    *rewrite = mir_rewrite_of(guard->program, block);
    for (const struct mir_inst *inst; (inst = mir_rewrite_next(rewrite));) {
        bool tests_mask = reads_zero_flag(inst);
        if (UNLIKELY(tests_mask) && reads_stale_vccz(guard, inst)) {
            struct mir_operand vcc = mir_reg(ISA_REG_VCC, 2);
            mir_rewrite_add(rewrite, MIR_INST(guard->program, S_MOV_B64, 1, vcc, vcc));
        }
        unsigned reach =
            reach_of(inst, rewrite->out.count ? &VEC_LAST(&rewrite->out) : NULL, tests_mask);
        unsigned states = reach ? missing_states(guard, inst, reach) : 0;
        if (replays && breaks_clause(&guard->clause, inst, states != 0))
            states = 1;
        if (states) {
            struct mir_inst nop = mir_new_inst(guard->program, S_NOP, 0, 0);
            nop.mods.offset = (int32_t)states - 1;
            mir_rewrite_add(rewrite, nop);
        }
        mir_rewrite_put(rewrite, inst);
    }
}

void pass_hazards(struct mir_program *program)
{
    struct guard guard = {.program = program};

    if (!target_has_quirk(program->target, QUIRK_WAIT_STATES))
        return;
    VEC_EACH(struct mir_block, block, &program->blocks)
        guard_block(&guard, block);
}
