/* interpolate.c: the v_interp instructions, after "LDS Parameter Reads" in AMD's gfx9 ISA manual.
 *
 *     p1:   D = P10 * I + P0
 *     p2:   D = P20 * J + D
 *     mov:  D = P10, P20 or P0
 *
 * The hardware finds a lane's parameters in LDS through m0. Here m0 only has to be right.
 */
#include "sim/draw.h"
#include "sim/reals.h"

struct real {
    float value;
    bool is_poison;
};

static const struct pixel_batch *find_parameters(const struct wave *wave, const struct step *step)
{
    const struct stage *stage = wave->worker->launch->stage;
    if (!stage || !stage->is_pixel)
        complain(wave, GCNC_SIM_BAD_INSTRUCTION, NO_LANE, "only a pixel wave has attributes");
    const struct draw *draw = stage->draw;
    unsigned count = attribute_count(&draw->registers);

    if (step->inst.mods.interp.attribute >= count)
        complain(wave, GCNC_SIM_OUT_OF_BOUNDS, NO_LANE,
                 "the attribute is beyond the %u of SPI_PS_IN_CONTROL", count);
    if ((sgprs_defined(wave, ISA_REG_M0, 1, "m0") ^ draw->batch.primitive_mask) &
        ~CENTROIDS_OMITTED)
        complain(wave, GCNC_SIM_BAD_ADDRESS, NO_LANE, "m0 is not the wave's primitive mask");
    return &draw->batch;
}

static struct real register_at(const struct wave *wave, unsigned reg, unsigned lane)
{
    return (struct real){float_from_bits(wave_row(wave, VALUES, reg)[lane]),
                         wave_row(wave, POISON, reg)[lane] != 0};
}

static struct real parameter_of(const struct step *step, const struct texel *parameter)
{
    const struct isa_mods *mods = &step->inst.mods;
    uint32_t word = parameter->channels[mods->interp.channel];
    return (struct real){step->info->format == ISA_VINTRP
                             ? float_from_bits(word)
                             : half_to_float(word >> 16 * mods->interp.high),
                         parameter->poison >> mods->interp.channel & 1};
}

static struct real multiply_add(struct real a, struct real b, struct real c)
{
    return (struct real){fmaf(a.value, b.value, c.value),
                         a.is_poison || b.is_poison || c.is_poison};
}

static struct bits interpolate_lane(const struct wave *wave, const struct step *step,
                                    const struct texel *parameters, unsigned lane)
{
    enum isa_op op = step->inst.op;
    if (op == V_INTERP_MOV_F32) {
        const struct texel *moved = &parameters[step->inst.mods.offset];
        unsigned channel = step->inst.mods.interp.channel;
        return (struct bits){moved->channels[channel], -(uint64_t)(moved->poison >> channel & 1)};
    }
    bool is_first = op == V_INTERP_P1_F32 || op == V_INTERP_P1LL_F16;
    const struct operand *partial = op == V_INTERP_P2_F32 ? &step->dst[0] : &step->src[1];
    struct real result = multiply_add(parameter_of(step, &parameters[is_first ? P10 : P20]),
                                      register_at(wave, step->src[0].reg, lane),
                                      is_first ? parameter_of(step, &parameters[P0])
                                               : register_at(wave, partial->reg, lane));
    bool is_half = step->dst[0].type == ISA_TYPE_F16;
    return (struct bits){is_half ? half_from_real(result.value) : float_to_bits(result.value),
                         result.is_poison ? low_mask(is_half ? 16 : 32) : 0};
}

void execute_interpolation(struct wave *wave, const struct step *step)
{
    const struct isa_mods *mods = &step->inst.mods;
    const struct pixel_batch *batch = find_parameters(wave, step);
    uint32_t values[LANES] = {0}, poison[LANES] = {0};

    if (step->inst.op == V_INTERP_P1LV_F16 || mods->neg || mods->abs || mods->omod ||
        mods->flags & ISA_MOD_CLAMP)
        complain(wave, GCNC_SIM_UNSUPPORTED, NO_LANE,
                 "the simulator does not support v_interp_p1lv_f16, or modifiers on interpolation");
    EACH_LANE_OF(lane, wave_exec(wave)) {
        struct bits result = {0, UINT32_MAX};
        if (lane / QUAD_LANES < batch->quad_count)
            result = interpolate_lane(
                wave, step,
                batch->primitive_of[lane / QUAD_LANES]->attributes[mods->interp.attribute],
                (unsigned)lane);
        values[lane] = (uint32_t)result.value;
        poison[lane] = (uint32_t)result.poison;
    }
    vgpr_write(wave, step->dst[0].reg, values, poison, wave_exec(wave),
               step->inst.op == V_INTERP_P2_F16 ? UINT16_MAX : UINT32_MAX);
}
