/* graphics.c: takes in the state of a graphics pipeline. */
#include "compiler/graphics.h"
#include "compiler/given.h"
#include "target/formats.h"

enum { ALPHA = 1 << 3, ALL_FLAGS = 2 * GCNC_GRAPHICS_PRIMITIVE_ID - 1 };

/* ---- Attributes ---- */

/* What is wrong with it, or NULL. */
static const char *fault_of(const gcnc_vertex_attribute *attribute)
{
    struct format_facts format = format_facts_of(attribute->format);
    uint32_t alignment = format.packing ? 4 : min_u32(format.component_bytes, 4);

    if (attribute->location >= GCNC_MAX_VERTEX_ATTRIBUTES)
        return "is past the last location";
    if (attribute->binding >= GCNC_MAX_VERTEX_ATTRIBUTES)
        return "is past the last binding";
    if (!format_can_be_fetched(format))
        return "has a format that cannot be fetched";
    if (attribute->offset_bytes > MAX_ATTRIBUTE_OFFSET)
        return "has an offset above 2047";
    if ((attribute->offset_bytes | attribute->stride_bytes) % alignment)
        return "has an offset or a stride that its format is not aligned to";
    return attribute->per_instance > 1 ? "has an unknown input rate" : NULL;
}

static void take_attributes(struct diag *diag, const gcnc_graphics *given,
                            struct graphics_state *state)
{
    gcnc_vertex_attribute by_location[GCNC_MAX_VERTEX_ATTRIBUTES] = {{0}};

    if (given->attribute_count &&
        (!given->attributes || given->attribute_bytes < END_OF(gcnc_vertex_attribute, divisor)))
        REFUSE_ARGUMENT(diag, "the state's attributes or attribute_bytes is not set");
    for (size_t i = 0; i < given->attribute_count; i++) {
        gcnc_vertex_attribute attribute;
        copy_sized(&attribute, sizeof attribute,
                   (const char *)given->attributes + i * given->attribute_bytes,
                   given->attribute_bytes);
        if (fault_of(&attribute))
            REFUSE_ARGUMENT(diag, "the attribute at location %u %s", attribute.location,
                            fault_of(&attribute));
        if (by_location[attribute.location].format)
            REFUSE_ARGUMENT(diag, "two attributes are at location %u", attribute.location);
        attribute.divisor = attribute.per_instance ? attribute.divisor : 0;
        by_location[attribute.location] = attribute;
    }
    for (uint32_t location = 0; location < GCNC_MAX_VERTEX_ATTRIBUTES; location++)
        if (by_location[location].format)
            state->attributes[state->attribute_count++] = by_location[location];
}

/* ---- Colours ---- */

static void take_target(struct diag *diag, const gcnc_graphics *given, uint32_t index,
                        struct graphics_state *state)
{
    bool is_second_source = index == 1 && (given->flags & GCNC_GRAPHICS_DUAL_SOURCE);
    const gcnc_colour_target *target = &given->targets[is_second_source ? 0 : index];
    struct format_facts facts = format_facts_of(target->format);
    bool blends =
        (target->flags & GCNC_COLOUR_BLENDS) || (given->flags & GCNC_GRAPHICS_DUAL_SOURCE);
    bool covers = target == given->targets && (given->flags & GCNC_GRAPHICS_ALPHA_TO_COVERAGE);
    enum export_format format = format_of_export(facts, blends, blends || covers);
    uint32_t components = target->write_mask & (uint32_t)low_mask(facts.components);

    if (target->format && !format)
        REFUSE_ARGUMENT(diag, "colour target %u has format %u, which cannot be drawn to", index,
                        target->format);
    if (target->write_mask > 0xf || target->flags > GCNC_COLOUR_BLENDS)
        REFUSE_ARGUMENT(diag, "colour target %u has an unknown flag, or bit in its write mask",
                        index);
    if (covers || (components && blends))
        components |= ALPHA;
    if (components && !format)
        format = EXPORT_32_AR;
    state->colour_formats |= (components ? (uint32_t)format : 0) << 4 * index;
    state->colour_components |= components << 4 * index;
}

struct graphics_state graphics_state_of(struct diag *diag, const gcnc_graphics *given)
{
    struct graphics_state state = {0};
    gcnc_graphics whole;

    if (!given)
        return state;
    if (given->struct_bytes < END_OF(gcnc_graphics, flags))
        REFUSE_ARGUMENT(diag, "the state's struct_bytes is not set");
    copy_sized(&whole, sizeof whole, given, given->struct_bytes);
    if (whole.flags & ~(uint32_t)ALL_FLAGS)
        REFUSE_ARGUMENT(diag, "the state has an unknown flag");
    if (whole.samples > MAX_SAMPLES || (whole.samples && !is_power_of_two(whole.samples)))
        REFUSE_ARGUMENT(diag, "a pixel cannot have %u samples", whole.samples);

    state.flags = whole.flags;
    state.samples = whole.samples;
    if (whole.flags & GCNC_GRAPHICS_ATTRIBUTES)
        take_attributes(diag, &whole, &state);
    for (uint32_t i = 0; i < GCNC_MAX_COLOUR_TARGETS && (whole.flags & GCNC_GRAPHICS_TARGETS); i++)
        take_target(diag, &whole, i, &state);
    return state;
}
