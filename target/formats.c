#include "target/formats.h"

enum { PACKING_10_11_11 = 6, PACKING_2_10_10_10 = 9 };

/* A run of VkFormats that differ only in their kind of number. Vulkan lists those in one order. */
static const struct run {
    uint32_t first;
    uint8_t count;
    struct format_facts facts; /* of the first */
} runs[] = {
    /* clang-format off */
    {1,          1, {2, 0, NUMBER_UNORM, 0, false}}, /* R4G4 */
    {2,          1, {4, 0, NUMBER_UNORM, 0, false}}, /* R4G4B4A4 */
    {3,          1, {4, 0, NUMBER_UNORM, 0, true}},
    {4,          1, {3, 0, NUMBER_UNORM, 0, false}}, /* R5G6B5 */
    {5,          1, {3, 0, NUMBER_UNORM, 0, true}},
    {6,          1, {4, 0, NUMBER_UNORM, 0, false}}, /* R5G5B5A1 */
    {7,          1, {4, 0, NUMBER_UNORM, 0, true}},
    {8,          1, {4, 0, NUMBER_UNORM, 0, true}},  /* A1R5G5B5 */
    {9,          7, {1, 1, NUMBER_UNORM, 0, false}}, /* R8 */
    {16,         7, {2, 1, NUMBER_UNORM, 0, false}},
    {23,         7, {3, 1, NUMBER_UNORM, 0, false}},
    {30,         7, {3, 1, NUMBER_UNORM, 0, true}},
    {37,         7, {4, 1, NUMBER_UNORM, 0, false}},
    {44,         7, {4, 1, NUMBER_UNORM, 0, true}},
    {51,         7, {4, 1, NUMBER_UNORM, 0, false}}, /* A8B8G8R8 */
    {58,         6, {4, 0, NUMBER_UNORM, PACKING_2_10_10_10, true}},
    {64,         6, {4, 0, NUMBER_UNORM, PACKING_2_10_10_10, false}},
    {70,         7, {1, 2, NUMBER_UNORM, 0, false}}, /* R16 */
    {77,         7, {2, 2, NUMBER_UNORM, 0, false}},
    {84,         7, {3, 2, NUMBER_UNORM, 0, false}},
    {91,         7, {4, 2, NUMBER_UNORM, 0, false}},
    {98,         3, {1, 4, NUMBER_UINT,  0, false}}, /* R32 */
    {101,        3, {2, 4, NUMBER_UINT,  0, false}},
    {104,        3, {3, 4, NUMBER_UINT,  0, false}},
    {107,        3, {4, 4, NUMBER_UINT,  0, false}},
    {110,        3, {1, 8, NUMBER_UINT,  0, false}}, /* R64 */
    {113,        3, {2, 8, NUMBER_UINT,  0, false}},
    {116,        3, {3, 8, NUMBER_UINT,  0, false}},
    {119,        3, {4, 8, NUMBER_UINT,  0, false}},
    {122,        1, {3, 0, NUMBER_FLOAT, PACKING_10_11_11, false}},
    {1000340000, 1, {4, 0, NUMBER_UNORM, 0, true}},  /* A4R4G4B4 */
    {1000340001, 1, {4, 0, NUMBER_UNORM, 0, false}},
    /* clang-format on */
};

struct format_facts format_facts_of(uint32_t vk_format)
{
    for (const struct run *run = runs; run < runs + COUNT_OF(runs); run++) {
        if (vk_format - run->first >= run->count)
            continue;
        struct format_facts facts = run->facts;
        facts.number += (uint8_t)(vk_format - run->first);
        if (facts.number == NUMBER_SRGB && facts.component_bytes > 1)
            facts.number = NUMBER_FLOAT;
        return facts;
    }
    return (struct format_facts){0};
}

bool format_can_be_fetched(struct format_facts format)
{
    return (format.component_bytes || format.packing) && format.number != NUMBER_SRGB;
}

uint32_t format_of_fetch(struct format_facts format, uint32_t components)
{
    static const uint8_t data_formats[][IO_COMPONENTS] = {
        {1, 3, 0, 10}, {2, 5, 0, 12}, {4, 11, 13, 14}};

    if (!format.component_bytes)
        return format.packing;
    return data_formats[lowest_bit(format.component_bytes)][components - 1];
}

static enum export_format whole_dwords(uint32_t components, bool needs_alpha)
{
    if (components == 1)
        return needs_alpha ? EXPORT_32_AR : EXPORT_32_R;
    return components == 2 && !needs_alpha ? EXPORT_32_GR : EXPORT_32_ABGR;
}

enum export_format format_of_export(struct format_facts format, bool blends, bool needs_alpha)
{
    if (!format.components || format.component_bytes == 8 || format.number == NUMBER_USCALED ||
        format.number == NUMBER_SSCALED)
        return EXPORT_NOTHING;
    if (format.component_bytes == 4)
        return whole_dwords(format.components, needs_alpha);
    if (format.number == NUMBER_UINT || format.number == NUMBER_SINT)
        return format.number == NUMBER_UINT ? EXPORT_UINT16 : EXPORT_SINT16;
    if (format.component_bytes != 2 || format.number == NUMBER_FLOAT)
        return EXPORT_FP16;
    /* A half is too coarse for 16 normalised bits, and the blender takes those only as floats. */
    if (blends)
        return whole_dwords(format.components, needs_alpha);
    return format.number == NUMBER_UNORM ? EXPORT_UNORM16 : EXPORT_SNORM16;
}

bool format_has_signed_packed_alpha(struct format_facts format)
{
    return format.packing == PACKING_2_10_10_10 &&
           (format.number == NUMBER_SNORM || format.number == NUMBER_SSCALED ||
            format.number == NUMBER_SINT);
}
