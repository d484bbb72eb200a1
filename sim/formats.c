#include "sim/formats.h"

struct row {
    gcnc_format format; /* first, so that its address is the row's */
    uint8_t data, number;
    char selects[CHANNELS + 1]; /* for red, green, blue and alpha */
};

/* clang-format off */
#define KIND(number) \
    ((number) == NUMBER_UINT ? GCNC_TEXEL_UINT : (number) == NUMBER_SINT ? GCNC_TEXEL_SINT : 0)

/* A V# has room for fewer formats than a T#, and nothing encodes sRGB or a shared exponent. */
#define USES(data, number)                                                             \
    (GCNC_FORMAT_IMAGE |                                                               \
     ((data) <= DATA_32_32_32_32 && (number) != NUMBER_SRGB ? GCNC_FORMAT_BUFFER : 0) | \
     ((data) != DATA_5_9_9_9 && (number) != NUMBER_SRGB ? GCNC_FORMAT_STORE : 0))

#define ROW(name, value, bytes, data, number, selects)                            \
    {{name, value, bytes, KIND(NUMBER_##number), USES(DATA_##data, NUMBER_##number)}, \
     DATA_##data, NUMBER_##number, selects}

/* Vulkan numbers these families of formats in a row. */
#define INTEGERS(name, suffix, first, bytes, data, selects)          \
    ROW(name "_UINT" suffix, first, bytes, data, UINT, selects),     \
    ROW(name "_SINT" suffix, (first) + 1, bytes, data, SINT, selects)

#define FIXED(name, suffix, first, bytes, data, selects)                     \
    ROW(name "_UNORM" suffix, first, bytes, data, UNORM, selects),           \
    ROW(name "_SNORM" suffix, (first) + 1, bytes, data, SNORM, selects),     \
    ROW(name "_USCALED" suffix, (first) + 2, bytes, data, USCALED, selects), \
    ROW(name "_SSCALED" suffix, (first) + 3, bytes, data, SSCALED, selects), \
    INTEGERS(name, suffix, (first) + 4, bytes, data, selects)

#define OF_8_BITS(name, suffix, first, bytes, data, selects) \
    FIXED(name, suffix, first, bytes, data, selects),        \
    ROW(name "_SRGB" suffix, (first) + 6, bytes, data, SRGB, selects)

#define OF_16_BITS(name, first, bytes, data, selects) \
    FIXED(name, "", first, bytes, data, selects),     \
    ROW(name "_SFLOAT", (first) + 6, bytes, data, FLOAT, selects)

#define OF_32_BITS(name, first, bytes, data, selects) \
    INTEGERS(name, "", first, bytes, data, selects),  \
    ROW(name "_SFLOAT", (first) + 2, bytes, data, FLOAT, selects)

static const struct row rows[] = {
    ROW("R4G4B4A4_UNORM_PACK16",      2,   2,  4_4_4_4, UNORM,  "WZYX"),
    ROW("B4G4R4A4_UNORM_PACK16",      3,   2,  4_4_4_4, UNORM,  "YZWX"),
    ROW("R5G6B5_UNORM_PACK16",        4,   2,  5_6_5, UNORM,    "ZYX1"),
    ROW("B5G6R5_UNORM_PACK16",        5,   2,  5_6_5, UNORM,    "XYZ1"),
    ROW("R5G5B5A1_UNORM_PACK16",      6,   2,  5_5_5_1, UNORM,  "WZYX"),
    ROW("B5G5R5A1_UNORM_PACK16",      7,   2,  5_5_5_1, UNORM,  "YZWX"),
    ROW("A1R5G5B5_UNORM_PACK16",      8,   2,  1_5_5_5, UNORM,  "ZYXW"),
    OF_8_BITS("R8", "",               9,   1,  8,               "X001"),
    OF_8_BITS("R8G8", "",             16,  2,  8_8,             "XY01"),
    OF_8_BITS("R8G8B8A8", "",         37,  4,  8_8_8_8,         "XYZW"),
    OF_8_BITS("B8G8R8A8", "",         44,  4,  8_8_8_8,         "ZYXW"),
    OF_8_BITS("A8B8G8R8", "_PACK32",  51,  4,  8_8_8_8,         "XYZW"),
    FIXED("A2R10G10B10", "_PACK32",   58,  4,  2_10_10_10,      "ZYXW"),
    FIXED("A2B10G10R10", "_PACK32",   64,  4,  2_10_10_10,      "XYZW"),
    OF_16_BITS("R16",                 70,  2,  16,              "X001"),
    OF_16_BITS("R16G16",              77,  4,  16_16,           "XY01"),
    OF_16_BITS("R16G16B16A16",        91,  8,  16_16_16_16,     "XYZW"),
    OF_32_BITS("R32",                 98,  4,  32,              "X001"),
    OF_32_BITS("R32G32",              101, 8,  32_32,           "XY01"),
    OF_32_BITS("R32G32B32",           104, 12, 32_32_32,        "XYZ1"),
    OF_32_BITS("R32G32B32A32",        107, 16, 32_32_32_32,     "XYZW"),
    INTEGERS("R64", "",               110, 8,  32_32,           "XY10"), /* red, then alpha */
    ROW("B10G11R11_UFLOAT_PACK32",    122, 4,  10_11_11, FLOAT, "XYZ1"),
    ROW("E5B9G9R9_UFLOAT_PACK32",     123, 4,  5_9_9_9, FLOAT,  "XYZ1"),
    ROW("D16_UNORM",                  124, 2,  16, UNORM,       "X001"),
    ROW("D32_SFLOAT",                 126, 4,  32, FLOAT,       "X001"),
    ROW("S8_UINT",                    127, 1,  8, UINT,         "X001"),
    ROW("A4R4G4B4_UNORM_PACK16", 1000340000, 2, 4_4_4_4, UNORM, "ZYXW"),
    ROW("A4B4G4R4_UNORM_PACK16", 1000340001, 2, 4_4_4_4, UNORM, "XYZW"),
};
/* clang-format on */

struct texel_format hardware_format(const gcnc_format *format)
{
    static const char letters[] = "01..XYZW"; /* by enum select */
    const struct row *row = (const struct row *)format;
    struct texel_format found = {.data = row->data, .number = row->number};
    for (unsigned i = 0; i < CHANNELS; i++)
        found.selects[i] = (uint32_t)(strchr(letters, row->selects[i]) - letters);
    return found;
}

const gcnc_format *gcnc_format_at(size_t index)
{
    return index < COUNT_OF(rows) ? &rows[index].format : NULL;
}

const gcnc_format *gcnc_format_find(uint32_t format)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i].format.format == format)
            return &rows[i].format;
    }
    return NULL;
}

gcnc_status gcnc_texel_unpack(uint32_t format, const void *texel, uint32_t colour[4])
{
    const gcnc_format *found = gcnc_format_find(format);
    if (!found)
        return GCNC_ERROR_UNSUPPORTED;
    struct texel_format hardware = hardware_format(found);
    struct packed_texel packed = {0};
    memcpy(packed.bytes, texel, found->texel_bytes);
    struct texel unpacked = texel_select(&hardware, texel_unpack(&hardware, &packed));
    memcpy(colour, unpacked.channels, sizeof unpacked.channels);
    return GCNC_OK;
}

gcnc_status gcnc_texel_pack(uint32_t format, const uint32_t colour[4], void *texel)
{
    const gcnc_format *found = gcnc_format_find(format);
    if (!found)
        return GCNC_ERROR_UNSUPPORTED;
    struct texel_format hardware = hardware_format(found);
    struct texel unpacked = {0};
    memcpy(unpacked.channels, colour, sizeof unpacked.channels);
    struct packed_texel packed = texel_pack(&hardware, texel_deselect(&hardware, unpacked));
    memcpy(texel, packed.bytes, found->texel_bytes);
    return GCNC_OK;
}
