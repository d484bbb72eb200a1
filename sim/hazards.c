/* hazards.c: catch dependencies that the hardware does not interlock.
 *
 * The rules are those of "Manually Inserted Wait States" in AMD's gfx8 and gfx9 ISA manuals. Each
 * instruction is one wait state, and s_nop N is N + 1. RDNA 2 interlocks all of those, and has two
 * rules of its own.
 */
#include "sim/wave.h"

enum {
    SGPR_TO_VMEM = 5,
    EXEC_TO_DPP = 5,
    MASK_TO_ZERO_FLAG = 5,
    SGPR_TO_LANE_SELECT = 4,
    VCC_TO_DIV_FMAS = 4,
    VGPR_TO_DPP = 2,
    SETREG_TO_USE = 2,
    WIDE_STORE_TO_OVERWRITE = 1,
    M0_TO_USE = 1,
    FLOAT_ATOMIC_TO_DENORM_MODE = 3,
    VMEM_CLAUSE_REACH = 5,
    LONG_AGO = 16,
};

enum clause_kind { NO_CLAUSE, SMEM_CLAUSE, VMEM_CLAUSE };

void hazards_reset(struct wave *wave)
{
    /* The clock never goes back, so that what an earlier wave did is simply long ago. */
    wave->hazards.now += LONG_AGO;
    wave->hazards.vccz_is_stale = false;
    wave->hazards.clause_kind = NO_CLAUSE;
    wave->hazards.hard_clause_left = 0;
}

static unsigned states_missing(const struct wave *wave, uint64_t since, unsigned needed)
{
    uint64_t between = wave->hazards.now - since - 1;
    return between < needed ? needed - (unsigned)between : 0;
}

static void need(const struct wave *wave, uint64_t since, unsigned needed, const char *event)
{
    unsigned missing = states_missing(wave, since, needed);
    if (UNLIKELY(missing))
        complain(wave, GCNC_SIM_HAZARD, NO_LANE, "has %u of the %u wait states that must follow %s",
                 needed - missing, needed, event);
}

static void need_after_valu(const struct wave *wave, unsigned first, unsigned count,
                            unsigned needed)
{
    for (unsigned reg = first; reg < first + count; reg++) {
        if (UNLIKELY(states_missing(wave, wave->hazards.valu_wrote[reg], needed))) {
            struct text event = {.arena = &wave->worker->arena};
            text_printf(&event, "a VALU write of %s", register_name(wave, reg));
            need(wave, wave->hazards.valu_wrote[reg], needed, text_string(&event));
        }
    }
}

static void need_after_m0(const struct wave *wave)
{
    bool is_message = wave->step->info->format == ISA_SOPP;
    if (is_message || wave->step->quirks & QUIRK_M0_WAIT_STATE)
        need(wave, wave->hazards.salu_wrote_m0, M0_TO_USE, "a SALU write of m0");
}

static bool overlap(const struct operand *a, const struct operand *b)
{
    return a->dwords && a->reg < b->reg + b->dwords && b->reg < a->reg + a->dwords;
}

static void step_valu(struct wave *wave, const struct step *step)
{
    struct hazards *hazards = &wave->hazards;
    enum isa_op op = step->inst.op;
    for (const struct operand *source = step->src;
         source != step->src + ISA_MAX_SRCS && source->dwords; source++) {
        if (UNLIKELY(source->reg == ISA_REG_VCCZ || source->reg == ISA_REG_EXECZ))
            need_after_valu(wave, source->reg == ISA_REG_VCCZ ? ISA_REG_VCC : ISA_REG_EXEC, 2,
                            MASK_TO_ZERO_FLAG);
        if (step->inst.encoding == ISA_AS_DPP && operand_is_vgpr(source))
            need_after_valu(wave, source->reg, source->dwords, VGPR_TO_DPP);
    }
    if (step->inst.encoding == ISA_AS_DPP)
        need_after_valu(wave, ISA_REG_EXEC, 2, EXEC_TO_DPP);
    if ((op == V_READLANE_B32 || op == V_WRITELANE_B32) && operand_is_sgpr(&step->src[1]))
        need_after_valu(wave, step->src[1].reg, 1, SGPR_TO_LANE_SELECT);
    if (step->info->immediate == ISA_IMMEDIATE_ATTRIBUTE)
        need_after_m0(wave);
    if (op == V_DIV_FMAS_F32 || op == V_DIV_FMAS_F64)
        need_after_valu(wave, ISA_REG_VCC, 2, VCC_TO_DIV_FMAS);

    for (const struct operand *result = step->dst; result != step->dst + ISA_MAX_DSTS; result++) {
        if (overlap(result, &hazards->wide_store_data))
            need(wave, hazards->wide_store_ran, WIDE_STORE_TO_OVERWRITE,
                 "a store of more than 64 bits from its destination");
        for (unsigned i = 0; i < result->dwords; i++)
            hazards->valu_wrote[result->reg + i] = hazards->now;
    }
    if (op == V_SWAP_B32)
        hazards->valu_wrote[step->src[0].reg] = hazards->now;
    if (step->info->implicit & ISA_DEFS_EXEC)
        hazards->valu_wrote[ISA_REG_EXEC] = hazards->now;
}

static void step_vmem(struct wave *wave, const struct step *step)
{
    bool is_buffer = step->form.flags & FORM_BUFFER;
    for (const struct operand *source = step->src; source != step->src + ISA_MAX_SRCS; source++) {
        if (operand_is_sgpr(source))
            need_after_valu(wave, source->reg, source->dwords, SGPR_TO_VMEM);
    }
    const struct operand *data = &step->src[is_buffer ? 3 : 2];
    bool is_exempt = is_buffer ? operand_is_sgpr(&step->src[2]) : step->info->format == ISA_MIMG;
    if (data->dwords > 2 && !is_exempt) {
        wave->hazards.wide_store_ran = wave->hazards.now;
        wave->hazards.wide_store_data = *data;
    }
}

static void step_hardware_register(struct wave *wave, const struct step *step)
{
    struct hazards *hazards = &wave->hazards;
    struct hwreg_field field = hwreg_field(step);
    need(wave, hazards->setreg_wrote[field.id], SETREG_TO_USE, "s_setreg of the same register");
    if (step->inst.op == S_GETREG_B32) {
        if (field.id == HWREG_MODE)
            need(wave, hazards->setvskip_ran, SETREG_TO_USE, "s_setvskip");
        return;
    }
    hazards->setreg_wrote[field.id] = hazards->now;
    if (field.id == HWREG_MODE && field.mask & MODE_SKIP_VECTORS)
        hazards->setreg_wrote_vskip = hazards->now;
}

static void step_salu(struct wave *wave, const struct step *step)
{
    struct hazards *hazards = &wave->hazards;
    switch (step->inst.op) {
    case S_NOP: hazards->now += step->inst.mods.offset & 15; break;
    case S_GETREG_B32:
    case S_SETREG_B32:
    case S_SETREG_IMM32_B32: step_hardware_register(wave, step); break;
    case S_SETVSKIP: hazards->setvskip_ran = hazards->now; break;
    case S_SENDMSG:
    case S_TTRACEDATA:
    case S_MOVRELS_B32:
    case S_MOVRELS_B64:
    case S_MOVRELD_B32:
    case S_MOVRELD_B64: need_after_m0(wave); break;
    case S_CBRANCH_VCCZ:
    case S_CBRANCH_VCCNZ:
        if (hazards->vccz_is_stale)
            complain(wave, GCNC_SIM_HAZARD, NO_LANE, "vccz is stale after a write to half of vcc");
        break;
    default: break;
    }
    if (reg_set_has(&step->writes, ISA_REG_M0) || step->info->implicit & ISA_DEFS_M0)
        hazards->salu_wrote_m0 = hazards->now;
}

/* With XNACK, a run of memory instructions of one kind may be replayed. The manuals give the rule
 * for SMEM; for VMEM it is LLVM's, which holds an instruction to the five before it. */
static void step_clause(struct wave *wave, const struct step *step)
{
    struct hazards *hazards = &wave->hazards;
    enum isa_format format = step->info->format;
    uint8_t kind = format == ISA_SMEM ? SMEM_CLAUSE : isa_is_vmem(format) ? VMEM_CLAUSE : NO_CLAUSE;
    if (kind != hazards->clause_kind)
        hazards->clause_length = 0;
    hazards->clause_kind = kind;
    if (kind == NO_CLAUSE)
        return;

    struct reg_set reads = step->reads, writes = step->writes;
    bool follows_load = false;
    uint64_t reach = kind == SMEM_CLAUSE ? LONGEST_CLAUSE : VMEM_CLAUSE_REACH;
    for (uint64_t back = 1; back <= reach && back <= hazards->clause_length; back++) {
        const struct step *earlier =
            hazards->clause[(hazards->clause_length - back) % LONGEST_CLAUSE];
        reg_set_unite(&reads, &earlier->reads);
        reg_set_unite(&writes, &earlier->writes);
        follows_load |= earlier->dst[0].dwords != 0;
    }
    if (follows_load && step->info->flags & ISA_STORES)
        complain(wave, GCNC_SIM_HAZARD, NO_LANE, "with XNACK, a store may not join a run of loads");
    if (follows_load && reg_sets_meet(&reads, &writes))
        complain(wave, GCNC_SIM_HAZARD, NO_LANE,
                 "with XNACK, a run of loads may not write a register that it reads");
    hazards->clause[hazards->clause_length++ % LONGEST_CLAUSE] = step;
}

/* After s_clause, instructions of one kind follow, with only s_nop among them. */
static void step_hard_clause(struct wave *wave, const struct step *step)
{
    struct hazards *hazards = &wave->hazards;
    enum isa_format format = step->info->format;
    uint8_t kind = isa_is_valu(format)                         ? ISA_VOP1
                   : isa_is_vmem(format) && format != ISA_FLAT ? ISA_MUBUF
                                                               : format;
    hazards->hard_clause_left--;
    if (step->inst.op == S_NOP)
        return;
    if (isa_is_salu(format) || format == ISA_EXP ||
        (hazards->hard_clause_kind && hazards->hard_clause_kind != kind))
        complain(wave, GCNC_SIM_HAZARD, NO_LANE,
                 "this cannot be in the clause that s_clause began");
    hazards->hard_clause_kind = kind;
}

static void step_interlocked(struct wave *wave, const struct step *step)
{
    struct hazards *hazards = &wave->hazards;
    enum isa_op op = step->inst.op;
    if (hazards->hard_clause_left)
        step_hard_clause(wave, step);
    if (op == S_CLAUSE) {
        hazards->hard_clause_left = (uint8_t)((step->inst.mods.offset & 63) + 1);
        hazards->hard_clause_kind = 0;
    } else if (op == S_NOP) {
        hazards->now += step->inst.mods.offset & 15;
    } else if (op == S_DENORM_MODE && step->quirks & QUIRK_DENORM_MODE_WAIT_STATES) {
        need(wave, hazards->float_atomic_ran, FLOAT_ATOMIC_TO_DENORM_MODE, "a float atomic");
    } else if (isa_is_valu(step->info->format) || op == S_WAITCNT || op == S_WAITCNT_VSCNT) {
        hazards->float_atomic_ran = 0;
    } else if (isa_is_vmem(step->info->format) && step->form.flags & FORM_FLOAT) {
        hazards->float_atomic_ran = hazards->now;
    }
}

void hazards_step(struct wave *wave, const struct step *step)
{
    struct hazards *hazards = &wave->hazards;
    enum isa_format format = step->info->format;
    hazards->now++;
    if (!(step->quirks & QUIRK_WAIT_STATES)) {
        step_interlocked(wave, step);
        return;
    }
    if (isa_is_salu(format))
        step_salu(wave, step);
    else if (format != ISA_SMEM)
        need(wave, hazards->setreg_wrote_vskip, SETREG_TO_USE, "s_setreg of vskip");

    if (isa_is_valu(format))
        step_valu(wave, step);
    else if (isa_is_vmem(format))
        step_vmem(wave, step);
    else if (step->form.flags & FORM_ADD_LANE)
        need_after_m0(wave);

    bool writes_low = reg_set_has(&step->writes, ISA_REG_VCC);
    bool writes_high = reg_set_has(&step->writes, ISA_REG_VCC_HI);
    if (writes_low || writes_high)
        hazards->vccz_is_stale = writes_low != writes_high && step->quirks & QUIRK_STALE_VCCZ;
    if (wave->worker->launch->xnack != XNACK_OFF)
        step_clause(wave, step);
}
