/* texel.h: the hardware's formats of texels, and conversion between memory and registers. */
#ifndef GCNC_SIM_TEXEL_H
#define GCNC_SIM_TEXEL_H

#include "support/base.h"

enum { CHANNELS = 4, MAX_TEXEL_BYTES = 16, ALL_CHANNELS = 0xf };

/* The widths of the channels, named from the top bit down, and numbered as on gfx9. */
enum data_format {
    DATA_8 = 1,
    DATA_16,
    DATA_8_8,
    DATA_32,
    DATA_16_16,
    DATA_10_11_11,
    DATA_11_11_10,
    DATA_10_10_10_2,
    DATA_2_10_10_10,
    DATA_8_8_8_8,
    DATA_32_32,
    DATA_16_16_16_16,
    DATA_32_32_32,
    DATA_32_32_32_32, /* the last that a buffer can have */
    DATA_5_6_5 = 16,
    DATA_1_5_5_5,
    DATA_5_5_5_1,
    DATA_4_4_4_4,
    DATA_5_9_9_9 = 34,
    DATA_FORMAT_COUNT
};

enum number_format {
    NUMBER_UNORM,
    NUMBER_SNORM,
    NUMBER_USCALED,
    NUMBER_SSCALED,
    NUMBER_UINT,
    NUMBER_SINT,
    NUMBER_FLOAT = 7,
    NUMBER_SRGB = 9,
};

/* What a register gets: a constant, or a channel, with X in the lowest bits of the texel. */
enum select { SELECT_0, SELECT_1, SELECT_X = 4, SELECT_Y, SELECT_Z, SELECT_W };

struct texel_format {
    uint32_t data;              /* enum data_format */
    uint32_t number;            /* enum number_format */
    uint32_t selects[CHANNELS]; /* enum select */
};

/* Integers, or the bits of floats. */
struct texel {
    uint32_t channels[CHANNELS];
    unsigned poison; /* a bit for each channel */
};

/* A texel as it is in memory, and which of its bits are poison. */
struct packed_texel {
    uint8_t bytes[MAX_TEXEL_BYTES], poison[MAX_TEXEL_BYTES];
};

/* Ends a fault that is the simulator's, not the code's. */
#define NOT_SIMULATED ", which the simulator does not support"

/* Why the hardware has no such format, or NULL. The other functions need one that it has. */
const char *format_fault(const struct texel_format *format);

unsigned format_bytes(const struct texel_format *format);
unsigned format_channels(const struct texel_format *format);

/* What a texel's address must be a multiple of. */
unsigned format_alignment(const struct texel_format *format);

static inline bool format_is_integer(const struct texel_format *format)
{
    return format->number == NUMBER_UINT || format->number == NUMBER_SINT;
}

static inline uint32_t format_one(const struct texel_format *format)
{
    return format_is_integer(format) ? 1 : float_to_bits(1);
}

static inline bool format_is_writable(const struct texel_format *format)
{
    return format->number != NUMBER_SRGB && format->data != DATA_5_9_9_9;
}

/* These have the channels in the order of memory. Those that the format lacks are poison. */
struct texel texel_unpack(const struct texel_format *format, const struct packed_texel *packed);
struct packed_texel texel_pack(const struct texel_format *format, struct texel texel);

/* From the order of memory to that of the registers, and back. */
struct texel texel_select(const struct texel_format *format, struct texel texel);
struct texel texel_deselect(const struct texel_format *format, struct texel texel);

#endif
