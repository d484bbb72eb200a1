/* control.c: branches, waits, barriers, hardware registers and register indexing. */
#include "sim/wave.h"

static bool condition(const struct wave *wave, uint16_t flag)
{
    return scalar_defined(wave, &(struct operand){.reg = flag, .dwords = 1}, "the condition");
}

static void branch_if(struct wave *wave, const struct step *step, bool is_taken)
{
    if (is_taken)
        wave->pc += (uint64_t)sign_extend((uint64_t)step->inst.mods.offset, 16) * 4;
}

static void jump(struct wave *wave, const struct step *step)
{
    uint64_t next = wave->pc;
    if (step->src[0].dwords)
        wave->pc = scalar_defined(wave, &step->src[0], "the target") & ADDRESS_MASK;
    else
        branch_if(wave, step, step->inst.op == S_CALL_B64);
    scalar_write(wave, step->dst[0].reg, step->dst[0].dwords, (struct bits){next, 0});
}

static void get_hardware_register(struct wave *wave, const struct step *step)
{
    struct hwreg_field field = hwreg_field(step);
    uint32_t value = wave->mode;
    if (field.id == HWREG_MEM_BASES)
        value = (uint32_t)(SHARED_APERTURE >> 32 | PRIVATE_APERTURE >> 48);
    else if (field.id != HWREG_MODE)
        complain(wave, GCNC_SIM_UNSUPPORTED, NO_LANE,
                 "the simulator does not support hardware register %u", field.id);
    scalar_write(wave, step->dst[0].reg, 1, (struct bits){(value & field.mask) >> field.shift, 0});
}

static void set_mode(struct wave *wave, uint32_t mask, uint32_t value)
{
    wave->mode = (wave->mode & ~mask) | (value & mask);
}

static void set_hardware_register(struct wave *wave, const struct step *step)
{
    struct hwreg_field field = hwreg_field(step);
    if (field.id - HWREG_FLAT_SCRATCH < 2 && field.mask == UINT32_MAX &&
        wave_target(wave)->processor->flat_scratch == FLAT_SCRATCH_BY_SETREG) {
        scalar_write(wave, HIDDEN_FLAT_SCRATCH + field.id - HWREG_FLAT_SCRATCH, 1,
                     scalar_read(wave, &step->src[0]));
        return;
    }
    if (field.id != HWREG_MODE)
        complain(wave, GCNC_SIM_UNSUPPORTED, NO_LANE,
                 "the simulator does not support writing hardware register %u", field.id);
    set_mode(wave, field.mask,
             (uint32_t)scalar_defined(wave, &step->src[0], "the mode") << field.shift);
}

static void set_vskip(struct wave *wave, const struct step *step)
{
    uint64_t bits = scalar_defined(wave, &step->src[0], "the condition");
    uint64_t index = scalar_defined(wave, &step->src[1], "the bit's number") & 31;
    set_mode(wave, MODE_SKIP_VECTORS, bits >> index & 1 ? MODE_SKIP_VECTORS : 0);
}

static void set_m0_field(struct wave *wave, unsigned shift, unsigned width, struct bits bits)
{
    uint32_t mask = (uint32_t)low_mask(width) << shift;
    uint32_t *value = &wave->planes[VALUES].sgpr[ISA_REG_M0];
    uint32_t *poison = &wave->planes[POISON].sgpr[ISA_REG_M0];
    *value = (*value & ~mask) | ((uint32_t)bits.value << shift & mask);
    *poison = (*poison & ~mask) | ((uint32_t)bits.poison << shift & mask);
}

static void set_gpr_index(struct wave *wave, const struct step *step)
{
    if (step->inst.op != S_SET_GPR_IDX_MODE)
        set_m0_field(wave, 0, 8, scalar_read(wave, &step->src[0]));
    if (step->inst.op != S_SET_GPR_IDX_IDX)
        set_m0_field(wave, 12, 4, (struct bits){(uint64_t)step->inst.mods.offset, 0});
    if (step->inst.op == S_SET_GPR_IDX_ON)
        wave->mode |= MODE_GPR_INDEX;
}

/* s_movrels and s_movreld are s_mov with m0 added to one register's number. */
static void move_relative(struct wave *wave, const struct step *step, bool indexes_source)
{
    struct isa_inst inst = step->inst;
    unsigned dwords = step->dst[0].dwords;
    uint16_t *reg = indexes_source ? &inst.src[0] : &inst.dst[0];
    uint64_t indexed = *reg + sgprs_defined(wave, ISA_REG_M0, 1, "the register index in m0");
    if (indexed + dwords > wave_target(wave)->processor->addressable_sgprs || indexed % dwords)
        complain(wave, GCNC_SIM_OUT_OF_BOUNDS, NO_LANE, "the index in m0 selects no SGPR");
    *reg = (uint16_t)indexed;
    inst.op = dwords == 2 ? S_MOV_B64 : S_MOV_B32;

    struct step move;
    step_rebuild(wave, step, &inst, &move);
    waits_check(wave, &move);
    execute_scalar(wave, &move);
    wave->step = step;
}

/* The same for VGPRs. */
void execute_relative_move(struct wave *wave, const struct step *step)
{
    struct isa_inst inst = step->inst;
    uint64_t index = sgprs_defined(wave, ISA_REG_M0, 1, "the register index in m0");
    if (index >= VECTOR_REGISTERS)
        complain(wave, GCNC_SIM_OUT_OF_BOUNDS, NO_LANE, "the index in m0 selects no VGPR");
    inst.src[0] += inst.op == V_MOVRELD_B32 ? 0 : (uint16_t)index;
    inst.dst[0] += inst.op == V_MOVRELS_B32 ? 0 : (uint16_t)index;
    inst.op = V_MOV_B32;

    struct step move;
    step_rebuild(wave, step, &inst, &move);
    waits_check(wave, &move);
    execute_vector(wave, &move);
    wave->step = step;
}

static void set_mode_nibble(struct wave *wave, const struct step *step, unsigned shift)
{
    set_mode(wave, 15u << shift, (uint32_t)step->inst.mods.offset << shift);
}

void execute_control(struct wave *wave, const struct step *step)
{
    const struct target *target = wave_target(wave);
    switch (step->inst.op) {
    case S_BRANCH: branch_if(wave, step, true); break;
    case S_CBRANCH_SCC0: branch_if(wave, step, !condition(wave, ISA_REG_SCC)); break;
    case S_CBRANCH_SCC1: branch_if(wave, step, condition(wave, ISA_REG_SCC)); break;
    case S_CBRANCH_VCCZ: branch_if(wave, step, condition(wave, ISA_REG_VCCZ)); break;
    case S_CBRANCH_VCCNZ: branch_if(wave, step, !condition(wave, ISA_REG_VCCZ)); break;
    case S_CBRANCH_EXECZ: branch_if(wave, step, !wave_exec(wave)); break;
    case S_CBRANCH_EXECNZ: branch_if(wave, step, wave_exec(wave)); break;
    case S_GETPC_B64:
    case S_SETPC_B64:
    case S_SWAPPC_B64:
    case S_CALL_B64: jump(wave, step); break;

    case S_WAITCNT:
        waits_wait(wave, isa_wait_unpack(target, (uint16_t)step->inst.mods.offset));
        break;
    case S_WAITCNT_VSCNT:
        waits_wait_for_stores(wave, (unsigned)scalar_defined(wave, &step->src[0], "the count") +
                                        (uint16_t)step->inst.mods.offset);
        break;
    case S_CODE_END:
        complain(wave, GCNC_SIM_TRAP, NO_LANE, "the wave ran past the end of its code");
    case S_BARRIER: wave->state = WAVE_AT_BARRIER; break;
    case S_ENDPGM: wave->state = WAVE_ENDED; break;
    case S_TRAP: complain(wave, GCNC_SIM_TRAP, NO_LANE, "the code trapped");

    case S_GETREG_B32: get_hardware_register(wave, step); break;
    case S_SETREG_B32:
    case S_SETREG_IMM32_B32: set_hardware_register(wave, step); break;
    case S_ROUND_MODE: set_mode_nibble(wave, step, MODE_ROUND_32_SHIFT); break;
    case S_DENORM_MODE: set_mode_nibble(wave, step, MODE_DENORMALS_32_SHIFT); break;
    case S_SETVSKIP: set_vskip(wave, step); break;

    case S_SET_GPR_IDX_ON:
    case S_SET_GPR_IDX_IDX:
    case S_SET_GPR_IDX_MODE: set_gpr_index(wave, step); break;
    case S_SET_GPR_IDX_OFF: set_mode(wave, MODE_GPR_INDEX, 0); break;
    case S_MOVRELS_B32:
    case S_MOVRELS_B64: move_relative(wave, step, true); break;
    case S_MOVRELD_B32:
    case S_MOVRELD_B64: move_relative(wave, step, false); break;

    /* These change only timing, or speak to a debugger or profiler, of which there is none. */
    case S_NOP:
    case V_NOP:
    case S_CLAUSE:
    case S_INST_PREFETCH:
    case S_SLEEP:
    case S_WAKEUP:
    case S_SETPRIO:
    case S_ICACHE_INV:
    case S_INCPERFLEVEL:
    case S_DECPERFLEVEL:
    case S_TTRACEDATA:
    case S_SENDMSG: break;
    default: complain_unsupported(wave);
    }
}
