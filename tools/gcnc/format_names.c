#include "tools/gcnc/format_names.h"

#include <stdio.h>

static const char *const bytes[] = {"UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "SRGB"};
static const char *const halves[] = {"UNORM", "SNORM", "USCALED", "SSCALED",
                                     "UINT",  "SINT",  "SFLOAT"};
static const char *const ufloat[] = {"UFLOAT"};

/* From VkFormat 1 on, each layout has a run of formats. */
static const struct layout {
    const char *components;
    const char *const *numbers;
    uint32_t count;
    const char *suffix;
} layouts[] = {
#define SHORT(components)               \
    {                                   \
        components, bytes, 1, "_PACK16" \
    }
#define NARROW(components, numbers) \
    {                               \
        components, numbers, 7, ""  \
    }
#define WIDE(components)              \
    {                                 \
        components, halves + 4, 3, "" \
    }
    /* clang-format off */
    {"R4G4", bytes, 1, "_PACK8"},
    SHORT("R4G4B4A4"), SHORT("B4G4R4A4"), SHORT("R5G6B5"), SHORT("B5G6R5"),
    SHORT("R5G5B5A1"), SHORT("B5G5R5A1"), SHORT("A1R5G5B5"),
    NARROW("R8", bytes), NARROW("R8G8", bytes), NARROW("R8G8B8", bytes), NARROW("B8G8R8", bytes),
    NARROW("R8G8B8A8", bytes), NARROW("B8G8R8A8", bytes),
    {"A8B8G8R8", bytes, 7, "_PACK32"},
    {"A2R10G10B10", bytes, 6, "_PACK32"},
    {"A2B10G10R10", bytes, 6, "_PACK32"},
    NARROW("R16", halves), NARROW("R16G16", halves),
    NARROW("R16G16B16", halves), NARROW("R16G16B16A16", halves),
    WIDE("R32"), WIDE("R32G32"), WIDE("R32G32B32"), WIDE("R32G32B32A32"),
    WIDE("R64"), WIDE("R64G64"), WIDE("R64G64B64"), WIDE("R64G64B64A64"),
    {"B10G11R11", ufloat, 1, "_PACK32"},
    /* clang-format on */
};

uint32_t format_parse(struct lexer *lexer)
{
    uint32_t format = 1;
    char name[sizeof "A2R10G10B10_USCALED_PACK32"];

    if (lexer->token.kind == TOKEN_NUMBER)
        return lexer_u32(lexer);
    for (const struct layout *layout = layouts; layout < layouts + COUNT_OF(layouts); layout++) {
        for (uint32_t i = 0; i < layout->count; i++, format++) {
            snprintf(name, sizeof name, "%s_%s%s", layout->components, layout->numbers[i],
                     layout->suffix);
            if (lexer_accept(lexer, name))
                return format;
        }
    }
    lexer_expected(lexer, "a format, such as R8G8B8A8_UNORM");
}
