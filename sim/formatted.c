/* formatted.c: loads and stores that convert texels, for images and formatted buffers alike. */
#include "sim/memory.h"
#include "sim/reals.h"

#include <inttypes.h>

enum { HALF_BITS = 16 };

/* ---- Registers ---- */

static bool uses_halves(const struct step *step)
{
    return step->form.flags & FORM_D16 || step->inst.mods.flags & ISA_MOD_D16;
}

/* Where the `index`th of an instruction's channels is, from its first data register. */
struct slot {
    unsigned reg, shift;
    uint32_t mask;
};

static struct slot slot_of(const struct wave *wave, unsigned index)
{
    const struct step *step = wave->step;
    if (!uses_halves(step))
        return (struct slot){index, 0, UINT32_MAX};
    if (!target_has(wave_target(wave), FEATURE_PACKED_D16))
        return (struct slot){index, 0, UINT16_MAX};
    unsigned shift = index % 2 || step->form.flags & FORM_HIGH ? HALF_BITS : 0;
    return (struct slot){index / 2, shift, (uint32_t)UINT16_MAX << shift};
}

void texels_deliver(struct wave *wave, const struct texel_format *format,
                    const struct texel texels[LANES], unsigned channels)
{
    const struct step *step = wave->step;
    bool narrows = uses_halves(step) && !format_is_integer(format);
    uint32_t value[LANES] = {0}, poison[LANES] = {0};
    unsigned index = 0;
    for (; channels; channels &= channels - 1) {
        unsigned channel = lowest_bit(channels);
        struct slot slot = slot_of(wave, index++);
        EACH_LANE_OF(lane, wave_exec(wave)) {
            uint32_t word = texels[lane].channels[channel];
            value[lane] = (narrows ? half_from_real(float_from_bits(word)) : word) << slot.shift;
            poison[lane] = -(texels[lane].poison >> channel & 1);
        }
        /* The manuals do not say what becomes of a high half that no channel goes to. */
        if (slot.mask == UINT16_MAX ||
            (step->form.flags & FORM_HIGH && target_has(wave_target(wave), FEATURE_SRAMECC)))
            memory_spoil(wave, step->dst[0].reg + slot.reg, wave_exec(wave), ~slot.mask);
        vgpr_write(wave, step->dst[0].reg + slot.reg, value, poison, wave_exec(wave), slot.mask);
    }
}

static uint32_t widen_half(const struct texel_format *format, uint32_t half)
{
    return format->number == NUMBER_UINT   ? half
           : format->number == NUMBER_SINT ? (uint32_t)sign_extend(half, HALF_BITS)
                                           : float_to_bits(half_to_float(half));
}

/* The channels that a store leaves out are 0. */
static struct texel collect(const struct wave *wave, const struct texel_format *format,
                            unsigned first_reg, unsigned channels, uint64_t lane)
{
    struct texel texel = {0};
    for (unsigned index = 0; channels; channels &= channels - 1) {
        unsigned channel = lowest_bit(channels);
        struct slot slot = slot_of(wave, index++);
        uint32_t word = (wave_row(wave, VALUES, first_reg + slot.reg)[lane] & slot.mask);
        word >>= slot.shift;
        texel.channels[channel] = uses_halves(wave->step) ? widen_half(format, word) : word;
        if (wave_row(wave, POISON, first_reg + slot.reg)[lane] & slot.mask)
            texel.poison |= 1u << channel;
    }
    return texel;
}

/* ---- Memory ---- */

void texel_read(struct wave *wave, uint64_t address, unsigned bytes, int lane,
                struct packed_texel *texel)
{
    address &= ADDRESS_MASK;
    const struct region *region = memory_locate(wave, false, address, bytes, lane);
    memcpy(texel->bytes, region->data + (address - region->address), bytes);
    if (region->poison)
        memcpy(texel->poison, region->poison + (address - region->address), bytes);
}

static void texel_write(struct wave *wave, uint64_t address, unsigned bytes, int lane,
                        struct packed_texel texel)
{
    address &= ADDRESS_MASK;
    const struct region *region = memory_locate(wave, false, address, bytes, lane);
    uint64_t offset = address - region->address;
    memcpy(region->data + offset, texel.bytes, bytes);
    if (region->poison)
        memcpy(region->poison + offset, texel.poison, bytes);
    if (region->stored_in)
        memset(region->stored_in + offset, wave->worker->launch->sim->epoch, bytes);
}

static void load(struct wave *wave, const struct request *request,
                 const struct texel_format *format, unsigned channels)
{
    struct texel texels[LANES];
    EACH_LANE_OF(lane, request->lanes) {
        struct texel texel = {.poison = request->doubtful[0] >> lane & 1 ? ALL_CHANNELS : 0};
        if (!(request->out_of_range[0] >> lane & 1)) {
            struct packed_texel packed = {0};
            texel_read(wave, request->address[lane], format_bytes(format), (int)lane, &packed);
            texel = texel_unpack(format, &packed);
        }
        texels[lane] = texel_select(format, texel);
    }
    texels_deliver(wave, format, texels, channels);
}

static void store(struct wave *wave, const struct request *request,
                  const struct texel_format *format, unsigned channels)
{
    if (!format_is_writable(format))
        complain(wave, GCNC_SIM_BAD_ADDRESS, NO_LANE, "the hardware cannot store in this format");
    request_check_doubts(wave, request->doubtful[0]);
    EACH_LANE_OF(lane, request->lanes & ~request->out_of_range[0]) {
        struct texel texel = collect(wave, format, request->data[0], channels, lane);
        texel_write(wave, request->address[lane], format_bytes(format), (int)lane,
                    texel_pack(format, texel_deselect(format, texel)));
    }
}

void texels_access(struct wave *wave, const struct request *request,
                   const struct texel_format *format, unsigned channels)
{
    EACH_LANE_OF(lane, request->lanes & ~request->out_of_range[0]) {
        if (request->address[lane] % format_alignment(format))
            complain(wave, GCNC_SIM_BAD_ADDRESS, (int)lane,
                     "the texel at 0x%" PRIx64 " is not aligned to %u bytes",
                     request->address[lane], format_alignment(format));
    }
    if (wave->step->form.action == ACTION_LOAD)
        load(wave, request, format, channels);
    else
        store(wave, request, format, channels);
}
