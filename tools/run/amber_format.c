/* amber_format.c: Vulkan's formats by name, and a way round those that the hardware lacks. */
#include "tools/run/amber_parser.h"

const gcnc_format *amber_format_named(const char *name)
{
    const gcnc_format *format;

    for (size_t i = 0; (format = gcnc_format_at(i)) && strcmp(format->name, name) != 0; i++)
        continue;
    return format;
}

/* Formats of three 8- or 16-bit channels. Vulkan numbers each so far before the one with alpha. */
static const struct {
    const char *channels, *alpha;
    uint32_t distance;
} without_alpha[] = {{"R8G8B8_", "A8", 14}, {"B8G8R8_", "A8", 14}, {"R16G16B16_", "A16", 7}};

static const gcnc_format *with_alpha(const char *name, uint32_t *distance)
{
    for (size_t i = 0; i < COUNT_OF(without_alpha); i++) {
        size_t length = strlen(without_alpha[i].channels);
        char longer[sizeof "R16G16B16A16_USCALED"];
        if (strncmp(name, without_alpha[i].channels, length) != 0 ||
            snprintf(longer, sizeof longer, "%.*s%s_%s", (int)length - 1, name,
                     without_alpha[i].alpha, name + length) >= (int)sizeof longer)
            continue;
        *distance = without_alpha[i].distance;
        return amber_format_named(longer);
    }
    return NULL;
}

const gcnc_format *amber_format_with_alpha(const gcnc_format *format)
{
    return format->uses ? format : with_alpha(format->name, &(uint32_t){0});
}

const gcnc_format *parser_format_named(const struct parser *parser, const char *name)
{
    uint32_t distance;
    const gcnc_format *wider = with_alpha(name, &distance);

    if (!wider)
        return amber_format_named(name);
    gcnc_format format = {arena_string(parser->arena, name, strlen(name)), wider->format - distance,
                          wider->texel_bytes / 4 * 3, wider->kind, .uses = 0};
    return arena_copy(parser->arena, &format, sizeof format);
}

const gcnc_format *parser_format_of(const struct parser *parser, const struct amber_type *type)
{
    static const char *const suffixes[] = {
        [AMBER_UNSIGNED] = "_UINT", [AMBER_SIGNED] = "_SINT", [AMBER_FLOAT] = "_SFLOAT"};
    struct text name = {.arena = parser->arena};

    if (type->members || type->columns != 1 || type->channels[0])
        return NULL;
    for (uint32_t i = 0; i < type->rows; i++)
        text_printf(&name, "%c%u", "RGBA"[i], 8 * type -> component_bytes);
    text_puts(&name, suffixes[type->kind]);
    return parser_format_named(parser, text_string(&name));
}

uint32_t parser_add_stand_in(struct parser *parser, const struct amber_descriptor *descriptor)
{
    static const char *const names[] = {[GCNC_TEXEL_FLOAT] = "R32G32B32A32_SFLOAT",
                                        [GCNC_TEXEL_UINT] = "R32G32B32A32_UINT",
                                        [GCNC_TEXEL_SINT] = "R32G32B32A32_SINT"};
    struct amber_buffer buffer = *parser_buffer(parser, descriptor->buffer);
    uint64_t texels = buffer.size_bytes / buffer.format->texel_bytes;

    buffer.format = amber_format_named(names[buffer.format->kind]);
    buffer.image.format = buffer.format->format;
    amber_type_parse(buffer.format->name, false, &buffer.type);
    parser_allocate(parser, &buffer, texels);
    return parser_add_hidden_buffer(parser, buffer);
}
