/* export.c: the exp instruction, and the rules whose breach leaves the hardware waiting for ever.
 *
 * They are in "Exporting Pixel Color and Vertex Shader Parameters" of AMD's gfx9 ISA manual.
 */
#include "sim/draw.h"

static void require(const struct wave *wave, bool condition, const char *fault)
{
    if (!condition)
        complain(wave, GCNC_SIM_BAD_EXPORT, NO_LANE, "%s", fault);
}

static void check_vertex_export(const struct wave *wave, const struct stage *stage, unsigned target,
                                uint16_t flags)
{
    const struct draw_registers *registers = &stage->draw->registers;
    require(wave, target >= EXPORT_POS0, "a vertex wave exports only positions and parameters");
    if (flags & ISA_MOD_COMPR)
        complain(wave, GCNC_SIM_UNSUPPORTED, NO_LANE,
                 "the simulator does not support compr in a vertex wave");
    if (target >= EXPORT_PARAM0) {
        require(wave, target - EXPORT_PARAM0 < parameter_count(registers),
                "the parameter is beyond those of SPI_VS_OUT_CONFIG");
        return;
    }
    require(wave, target - EXPORT_POS0 < position_count(registers),
            "the position is beyond those of SPI_SHADER_POS_FORMAT");
    require(wave, !stage->is_done, "a position follows the one with done");
}

static void check_pixel_export(const struct wave *wave, const struct stage *stage, unsigned target,
                               uint16_t flags)
{
    require(wave, target <= EXPORT_NULL, "a pixel wave exports only colours, depth and null");
    require(wave, !stage->is_done, "an export follows the one with done");
    if (target == EXPORT_NULL)
        return;
    enum export_format format = export_format_of(&stage->draw->registers, target);
    require(wave, format != EXPORT_ZERO, "the target has no export format");
    require(wave, export_is_compressed(format) == !!(flags & ISA_MOD_COMPR),
            "compr does not suit the target's export format");
}

/* Under compr, each channel is one half of its register. */
static struct texel read_sources(const struct wave *wave, const struct step *step, unsigned lane)
{
    bool is_compressed = step->inst.mods.flags & ISA_MOD_COMPR;
    uint32_t mask = is_compressed ? UINT16_MAX : UINT32_MAX;
    struct texel texel = {.poison = ALL_CHANNELS};

    for (unsigned i = 0; i < CHANNELS; i++) {
        const struct operand *source = &step->src[i];
        unsigned shift = is_compressed ? 16 * (i & 1) : 0;
        if (!source->dwords)
            continue;
        texel.channels[i] = wave_row(wave, VALUES, source->reg)[lane] >> shift & mask;
        if (!(wave_row(wave, POISON, source->reg)[lane] >> shift & mask))
            texel.poison &= ~(1u << i);
    }
    return texel;
}

void execute_export(struct wave *wave, const struct step *step)
{
    struct stage *stage = wave->worker->launch->stage;
    unsigned target = step->inst.mods.export_.target;
    uint16_t flags = step->inst.mods.flags;
    uint64_t exec = wave_exec(wave);

    if (!stage)
        complain(wave, GCNC_SIM_BAD_EXPORT, NO_LANE, "a compute wave has nowhere to export to");
    if (!exec && !(flags & (ISA_MOD_DONE | ISA_MOD_VM)))
        return; /* the hardware skips it */
    if (stage->is_pixel)
        check_pixel_export(wave, stage, target, flags);
    else
        check_vertex_export(wave, stage, target, flags);
    require(wave, target == EXPORT_NULL || !(stage->targets >> target & 1),
            "the wave has exported to this target already");

    EACH_LANE(lane)
        stage->exports[target][lane] = exec & lane_bit(lane)
                                           ? read_sources(wave, step, lane)
                                           : (struct texel){.poison = ALL_CHANNELS};
    stage->targets |= UINT64_C(1) << target;
    stage->is_done |= flags & ISA_MOD_DONE && target < EXPORT_PARAM0;
    if (flags & ISA_MOD_VM) {
        stage->has_valid_mask = true;
        stage->valid_lanes = exec;
    }
}

void exports_check_end(const struct wave *wave)
{
    const struct stage *stage = wave->worker->launch->stage;
    const struct draw_registers *registers = &stage->draw->registers;

    if (!stage->is_pixel) {
        uint64_t missing = ~(stage->targets >> EXPORT_POS0) & low_mask(position_count(registers));
        if (missing)
            complain(wave, GCNC_SIM_BAD_EXPORT, NO_LANE, "the wave ends without exporting pos%u",
                     lowest_bit(missing));
        require(wave, stage->is_done, "the wave ends without done on its last position");
        return;
    }
    bool needs_export = target_has_quirk(wave_target(wave), QUIRK_PIXELS_MUST_EXPORT) ||
                        stage->targets || registers->col_format || registers->z_format ||
                        registers->db_shader_control & KILL_ENABLE;
    if (!needs_export) {
        wave->worker->launch->stage->valid_lanes = stage->draw->batch.covered;
        return;
    }
    require(wave, stage->is_done, "the wave ends without an export that has done");
    require(wave, stage->has_valid_mask, "the wave ends without an export that has vm");
    uint64_t killed = stage->draw->batch.covered & ~stage->valid_lanes;
    if (killed && !(registers->db_shader_control & KILL_ENABLE))
        complain(wave, GCNC_SIM_BAD_EXPORT, (int)lowest_bit(killed),
                 "the valid mask kills a pixel, but DB_SHADER_CONTROL lacks KILL_ENABLE");
}
