/* wave.c: reading and writing a wave's registers, and complaining. */
#include "sim/draw.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

/* ---- Complaints ---- */

const char *place_name(const struct wave *wave, uint64_t pc)
{
    struct text text = {.arena = &wave->worker->arena};
    uint64_t entry = wave->worker->launch->grid.code_address;
    text_printf(&text, "%s0x%" PRIx64, pc < entry ? "-" : "", pc < entry ? entry - pc : pc - entry);
    return text_string(&text);
}

const char *register_name(const struct wave *wave, unsigned reg)
{
    switch (reg < wave_target(wave)->processor->addressable_sgprs ? 0 : reg & ~1u) {
    case ISA_REG_FLAT_SCRATCH: return "flat_scratch";
    case ISA_REG_XNACK_MASK: return "xnack_mask";
    case ISA_REG_VCC: return "vcc";
    case ISA_REG_M0: return "m0";
    case ISA_REG_EXEC: return "exec";
    default: break;
    }
    struct text text = {.arena = &wave->worker->arena};
    text_printf(&text, "%c%u", reg >= ISA_REG_VGPR0 ? 'v' : 's', reg % ISA_REG_VGPR0);
    return text_string(&text);
}

static void name_wave(struct text *text, const struct wave *wave, int lane)
{
    const struct worker *worker = wave->worker;
    const struct stage *stage = worker->launch->stage;
    if (stage)
        text_printf(text, "%s wave %" PRIu64, stage->is_pixel ? "pixel" : "vertex",
                    worker->workgroup);
    else
        text_printf(text, "workgroup %u,%u,%u, wave %u", worker->workgroup_id[0],
                    worker->workgroup_id[1], worker->workgroup_id[2], wave->index);
    if (lane == NO_LANE)
        return;
    text_printf(text, ", lane %d", lane);
    if (stage && stage->is_pixel && (unsigned)lane / QUAD_LANES < stage->draw->batch.quad_count) {
        const struct quad *quad = &stage->draw->batch.quads[lane / QUAD_LANES];
        text_printf(text, ", at %u,%u", quad->x + (lane & 1), quad->y + (lane >> 1 & 1));
    }
}

void complain(const struct wave *wave, gcnc_sim_complaint complaint, int lane, const char *format,
              ...)
{
    struct worker *worker = wave->worker;
    char reason[DIAG_MESSAGE_BYTES / 2];
    va_list args;
    va_start(args, format);
    vsnprintf(reason, sizeof reason, format, args);
    va_end(args);

    struct text text = {.arena = &worker->arena};
    uint64_t entry = worker->launch->grid.code_address, pc = wave->step ? wave->step->pc : wave->pc;
    text_printf(&text, "%s: ", place_name(wave, pc));
    if (wave->step) {
        isa_print(&text, &worker->launch->target, &wave->step->inst, NULL);
        text_puts(&text, ": ");
    }
    text_printf(&text, "%s (", reason);
    name_wave(&text, wave, lane);

    worker->complaint = complaint;
    worker->place = (gcnc_sim_place){entry, (int64_t)(pc - entry)};
    gcnc_status status = complaint == GCNC_SIM_UNSUPPORTED      ? GCNC_ERROR_UNSUPPORTED
                         : complaint == GCNC_SIM_TOO_MANY_STEPS ? GCNC_ERROR_LIMIT
                                                                : GCNC_ERROR_INVALID_INPUT;
    diag_fail(&worker->diag, status, "%s)", text_string(&text));
}

void worker_pass_on_complaint(const struct worker *worker)
{
    gcnc_sim *sim = worker->launch->sim;

    sim->complaint = worker->complaint;
    sim->place = worker->place;
    sim->has_place = worker->complaint != GCNC_SIM_NO_COMPLAINT;
}

void complain_unsupported(const struct wave *wave)
{
    const char *what = isa_mnemonic(wave_target(wave), wave->step->inst.op);
    uint16_t flags = wave->step->inst.mods.flags;
    if (flags & ISA_MOD_GDS)
        what = "the global data share";
    else if (flags & (ISA_MOD_LDS | ISA_MOD_TFE | ISA_MOD_A16) ||
             (wave->step->info->format == ISA_MIMG && wave->step->inst.mods.image.lwe))
        what = "the lds, tfe, lwe and a16 modifiers";
    complain(wave, GCNC_SIM_UNSUPPORTED, NO_LANE, "the simulator does not support %s", what);
}

/* ---- Scalar registers ---- */

static struct bits read_sgprs(const struct wave *wave, unsigned reg, unsigned dwords)
{
    if (dwords == 1)
        return (struct bits){wave->planes[VALUES].sgpr[reg], wave->planes[POISON].sgpr[reg]};
    return (struct bits){wave_pair(wave, VALUES, reg), wave_pair(wave, POISON, reg)};
}

struct bits scalar_read(const struct wave *wave, const struct operand *operand)
{
    if (operand_is_sgpr(operand))
        return read_sgprs(wave, operand->reg, operand->dwords);
    switch (operand->reg) {
    case ISA_REG_SCC: return (struct bits){wave->planes[VALUES].scc, wave->planes[POISON].scc};
    case ISA_REG_EXECZ: return (struct bits){!wave_exec(wave), 0};
    case ISA_REG_VCCZ: {
        struct bits any = bits_any(read_sgprs(wave, ISA_REG_VCC, wave_mask_dwords(wave)));
        return (struct bits){!any.value, any.poison};
    }
    default: return (struct bits){operand->constant, 0};
    }
}

void scalar_write(struct wave *wave, unsigned reg, unsigned dwords, struct bits bits)
{
    bits.poison &= low_mask(32 * dwords);
    if (UNLIKELY(bits.poison) && reg >= ISA_REG_EXEC)
        complain(wave, GCNC_SIM_POISON, (int)(lowest_bit(bits.poison) + 32 * (reg - ISA_REG_EXEC)),
                 "exec becomes poison");
    for (unsigned i = 0; i < dwords; i++) {
        wave->planes[VALUES].sgpr[reg + i] = (uint32_t)(bits.value >> 32 * i);
        wave->planes[POISON].sgpr[reg + i] = (uint32_t)(bits.poison >> 32 * i);
    }
}

uint64_t sgprs_defined(const struct wave *wave, unsigned reg, unsigned dwords, const char *role)
{
    return scalar_defined(wave, &(struct operand){.reg = (uint16_t)reg, .dwords = (uint8_t)dwords},
                          role);
}

uint64_t scalar_defined(const struct wave *wave, const struct operand *operand, const char *role)
{
    struct bits bits = scalar_read(wave, operand);
    if (UNLIKELY(bits.poison))
        complain(wave, GCNC_SIM_POISON, NO_LANE, "%s is poison", role);
    return bits.value;
}

/* ---- Vector registers ---- */

const uint32_t *vgpr_defined(const struct wave *wave, unsigned reg, const char *role)
{
    uint64_t poisoned = wave_poisoned_lanes(wave, reg) & wave_exec(wave);
    if (UNLIKELY(poisoned))
        complain(wave, GCNC_SIM_POISON, (int)lowest_bit(poisoned), "%s in %s is poison", role,
                 register_name(wave, reg));
    return wave_row(wave, VALUES, reg);
}

VECTORIZED static void blend(struct wave *wave, unsigned vgpr, const uint32_t *restrict value,
                             const uint32_t *restrict poison, uint64_t lanes, uint32_t field)
{
    uint32_t *restrict values = wave->planes[VALUES].vgpr[vgpr];
    uint32_t *restrict poisons = wave->planes[POISON].vgpr[vgpr];
    bool stays_clean = !poison && !(wave->poisoned_lanes[vgpr] & lanes);
    if (stays_clean && lanes == ALL_LANES && field == UINT32_MAX) {
        EACH_LANE(lane)
            values[lane] = value[lane];
        return;
    }

    uint32_t written[LANES];
    row_from_mask(written, lanes, field);
    EACH_LANE(lane)
        values[lane] = (values[lane] & ~written[lane]) | (value[lane] & written[lane]);
    if (stays_clean)
        return;
    EACH_LANE(lane)
        poisons[lane] =
            (poisons[lane] & ~written[lane]) | (poison ? poison[lane] & written[lane] : 0);
    wave->poisoned_lanes[vgpr] = mask_from_row(poisons);
}

void vgpr_write(struct wave *wave, unsigned reg, const uint32_t *value, const uint32_t *poison,
                uint64_t lanes, uint32_t field)
{
    blend(wave, reg - ISA_REG_VGPR0, value, poison, lanes, field);
}
