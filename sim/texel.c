/* texel.c: conversions of texels, by the formulas of the Vulkan specification. */
#include "sim/texel.h"

#include "sim/reals.h"

/* From X to W. */
static const uint8_t channel_bits[DATA_FORMAT_COUNT][CHANNELS] = {
    [DATA_8] = {8},
    [DATA_16] = {16},
    [DATA_8_8] = {8, 8},
    [DATA_32] = {32},
    [DATA_16_16] = {16, 16},
    [DATA_10_11_11] = {11, 11, 10},
    [DATA_11_11_10] = {10, 11, 11},
    [DATA_10_10_10_2] = {2, 10, 10, 10},
    [DATA_2_10_10_10] = {10, 10, 10, 2},
    [DATA_8_8_8_8] = {8, 8, 8, 8},
    [DATA_32_32] = {32, 32},
    [DATA_16_16_16_16] = {16, 16, 16, 16},
    [DATA_32_32_32] = {32, 32, 32},
    [DATA_32_32_32_32] = {32, 32, 32, 32},
    [DATA_5_6_5] = {5, 6, 5},
    [DATA_1_5_5_5] = {5, 5, 5, 1},
    [DATA_5_5_5_1] = {1, 5, 5, 5},
    [DATA_4_4_4_4] = {4, 4, 4, 4},
    [DATA_5_9_9_9] = {9, 9, 9, 5},
};

enum { ALPHA = 3, HALF_MAGNITUDE_BITS = 15, HALF_NAN = 0x7e00 };

/* DATA_5_9_9_9 has three significands, and in W the exponent that they share. */
enum { SHARED_SIGNIFICAND_BITS = 9, SHARED_BIAS = 15, SHARED_MAX = 65408 };

/* ---- Formats ---- */

static bool number_suits(enum data_format data, enum number_format number)
{
    unsigned bits = channel_bits[data][0];
    bool is_tiny_float = data == DATA_10_11_11 || data == DATA_11_11_10 || data == DATA_5_9_9_9;
    switch (number) {
    case NUMBER_FLOAT: return is_tiny_float || bits >= 16;
    case NUMBER_SRGB: return bits == 8;
    case NUMBER_UINT:
    case NUMBER_SINT: return !is_tiny_float;
    default: return number <= NUMBER_SSCALED && !is_tiny_float && bits <= 16;
    }
}

const char *format_fault(const struct texel_format *format)
{
    if (!format->data)
        return "has no data format";
    if (format->data >= DATA_FORMAT_COUNT || !channel_bits[format->data][0])
        return "has a compressed, depth and stencil or unknown data format" NOT_SIMULATED;
    if (!number_suits(format->data, format->number))
        return "has a number format that does not suit its data format";
    for (unsigned i = 0; i < CHANNELS; i++) {
        if (format->selects[i] > SELECT_1 && format->selects[i] < SELECT_X)
            return "has a reserved channel select";
    }
    return NULL;
}

unsigned format_bytes(const struct texel_format *format)
{
    const uint8_t *bits = channel_bits[format->data];
    return (bits[0] + bits[1] + bits[2] + bits[3]) / 8u;
}

unsigned format_channels(const struct texel_format *format)
{
    const uint8_t *bits = channel_bits[format->data];
    return 1u + !!bits[1] + !!bits[2] + !!bits[3];
}

unsigned format_alignment(const struct texel_format *format)
{
    unsigned bits = channel_bits[format->data][0];
    return bits % 8 ? format_bytes(format) : bits / 8;
}

/* ---- Channels ---- */

/* No channel lies across two dwords. */
static uint32_t get_field(const uint8_t *bytes, unsigned first_bit, unsigned bits)
{
    uint32_t dword;
    memcpy(&dword, bytes + first_bit / 32 * sizeof dword, sizeof dword);
    return (uint32_t)(dword >> first_bit % 32 & low_mask(bits));
}

static void set_field(uint8_t *bytes, unsigned first_bit, unsigned bits, uint32_t value)
{
    uint32_t dword = get_field(bytes, first_bit & ~31u, 32);
    dword |= (uint32_t)(value & low_mask(bits)) << first_bit % 32;
    memcpy(bytes + first_bit / 32 * sizeof dword, &dword, sizeof dword);
}

static double linear_from_srgb(double value)
{
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static double srgb_from_linear(double value)
{
    return value <= 0.0031308 ? value * 12.92 : 1.055 * pow(value, 1 / 2.4) - 0.055;
}

/* NaN gives 0. */
static double saturate(double value, double least, double most)
{
    return isnan(value) ? 0 : fmin(fmax(value, least), most);
}

static enum number_format number_of(const struct texel_format *format, unsigned channel)
{
    return format->number == NUMBER_SRGB && channel == ALPHA ? NUMBER_UNORM : format->number;
}

/* Floats of 10 and 11 bits are the top of a half, without its sign. */
static uint32_t widen_float(uint32_t field, unsigned bits)
{
    if (bits == 32)
        return field;
    return float_to_bits(half_to_float(bits == 16 ? field : field << (HALF_MAGNITUDE_BITS - bits)));
}

static uint32_t narrow_float(uint32_t word, unsigned bits)
{
    float value = float_from_bits(word);
    if (bits >= 16)
        return bits == 32 ? word : half_from_real(value);
    uint32_t half = isnan(value) ? HALF_NAN : value > 0 ? half_toward_zero(value) : 0;
    return half >> (HALF_MAGNITUDE_BITS - bits);
}

static uint32_t widen(enum number_format number, uint32_t field, unsigned bits)
{
    double most = (double)low_mask(bits), most_signed = (double)low_mask(bits - 1);
    int64_t signed_field = sign_extend(field, bits);
    switch (number) {
    case NUMBER_UINT: return field;
    case NUMBER_SINT: return (uint32_t)signed_field;
    case NUMBER_FLOAT: return widen_float(field, bits);
    case NUMBER_USCALED: return float_to_bits((float)field);
    case NUMBER_SSCALED: return float_to_bits((float)signed_field);
    case NUMBER_SNORM: return float_to_bits((float)fmax((double)signed_field / most_signed, -1));
    case NUMBER_SRGB: return float_to_bits((float)linear_from_srgb(field / most));
    default: return float_to_bits((float)(field / most));
    }
}

static uint32_t narrow(enum number_format number, uint32_t word, unsigned bits)
{
    double most = (double)low_mask(bits), most_signed = (double)low_mask(bits - 1);
    double real = float_from_bits(word);
    switch (number) {
    case NUMBER_FLOAT: return narrow_float(word, bits);
    case NUMBER_UINT: real = fmin(word, most); break;
    case NUMBER_SINT: real = saturate((int32_t)word, -most_signed - 1, most_signed); break;
    case NUMBER_USCALED: real = saturate(real, 0, most); break;
    case NUMBER_SSCALED: real = saturate(real, -most_signed - 1, most_signed); break;
    case NUMBER_SNORM: real = saturate(real, -1, 1) * most_signed; break;
    case NUMBER_SRGB: real = srgb_from_linear(saturate(real, 0, 1)) * most; break;
    default: real = saturate(real, 0, 1) * most; break;
    }
    return (uint32_t)llrint(real);
}

/* ---- Texels ---- */

static struct texel apply_shared_exponent(struct texel fields)
{
    int exponent = (int)fields.channels[ALPHA] - SHARED_BIAS - SHARED_SIGNIFICAND_BITS;
    struct texel texel = {.poison = fields.poison ? ALL_CHANNELS : 1 << ALPHA};
    for (unsigned i = 0; i < ALPHA; i++)
        texel.channels[i] = float_to_bits(ldexpf((float)fields.channels[i], exponent));
    return texel;
}

static struct texel share_exponent(struct texel texel)
{
    double colour[ALPHA], largest = ldexp(1, -SHARED_BIAS - 1);
    for (unsigned i = 0; i < ALPHA; i++) {
        colour[i] = saturate(float_from_bits(texel.channels[i]), 0, SHARED_MAX);
        largest = fmax(largest, colour[i]);
    }
    int exponent = ilogb(largest) + 1 - SHARED_SIGNIFICAND_BITS;
    exponent += round(ldexp(largest, -exponent)) == 1 << SHARED_SIGNIFICAND_BITS;
    for (unsigned i = 0; i < ALPHA; i++)
        texel.channels[i] = (uint32_t)round(ldexp(colour[i], -exponent));
    texel.channels[ALPHA] = (uint32_t)(exponent + SHARED_BIAS + SHARED_SIGNIFICAND_BITS);
    return texel;
}

struct texel texel_unpack(const struct texel_format *format, const struct packed_texel *packed)
{
    const uint8_t *bits = channel_bits[format->data];
    bool is_shared = format->data == DATA_5_9_9_9;
    struct texel texel = {.poison = ALL_CHANNELS};
    for (unsigned i = 0, at = 0; i < CHANNELS && bits[i]; at += bits[i++]) {
        uint32_t field = get_field(packed->bytes, at, bits[i]);
        texel.channels[i] = is_shared ? field : widen(number_of(format, i), field, bits[i]);
        if (!get_field(packed->poison, at, bits[i]))
            texel.poison &= ~(1u << i);
    }
    return is_shared ? apply_shared_exponent(texel) : texel;
}

struct packed_texel texel_pack(const struct texel_format *format, struct texel texel)
{
    const uint8_t *bits = channel_bits[format->data];
    bool is_shared = format->data == DATA_5_9_9_9;
    struct packed_texel packed = {0};
    if (is_shared)
        texel = share_exponent(texel);
    for (unsigned i = 0, at = 0; i < CHANNELS && bits[i]; at += bits[i++]) {
        uint32_t word = texel.channels[i];
        set_field(packed.bytes, at, bits[i],
                  is_shared ? word : narrow(number_of(format, i), word, bits[i]));
        set_field(packed.poison, at, bits[i], -(texel.poison >> i & 1));
    }
    return packed;
}

static void move_channel(struct texel *to, unsigned to_channel, const struct texel *from,
                         unsigned from_channel)
{
    to->channels[to_channel] = from->channels[from_channel];
    to->poison &= ~(1u << to_channel);
    to->poison |= (from->poison >> from_channel & 1) << to_channel;
}

struct texel texel_select(const struct texel_format *format, struct texel texel)
{
    struct texel selected = {0};
    for (unsigned i = 0; i < CHANNELS; i++) {
        if (format->selects[i] >= SELECT_X)
            move_channel(&selected, i, &texel, format->selects[i] - SELECT_X);
        else if (format->selects[i] == SELECT_1)
            selected.channels[i] = format_one(format);
    }
    return selected;
}

/* A channel that nothing selects is poison. Of several that select one, the first counts. */
struct texel texel_deselect(const struct texel_format *format, struct texel texel)
{
    struct texel stored = {.poison = ALL_CHANNELS};
    for (unsigned i = CHANNELS; i--;) {
        if (format->selects[i] >= SELECT_X)
            move_channel(&stored, format->selects[i] - SELECT_X, &texel, i);
    }
    return stored;
}
