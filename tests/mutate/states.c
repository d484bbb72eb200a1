#include "tests/mutate/states.h"

enum { LAST_FORMAT = 122, ALL_FLAGS = 2 * GCNC_GRAPHICS_PRIMITIVE_ID - 1, ATTRIBUTES = 12 };

static gcnc_vertex_attribute random_attribute(struct prng *prng, uint32_t location)
{
    gcnc_vertex_attribute attribute = {.location = location};

    attribute.binding = prng_below(prng, GCNC_MAX_VERTEX_ATTRIBUTES);
    attribute.format = prng_between(prng, 1, LAST_FORMAT);
    attribute.offset_bytes = 4 * prng_below(prng, 512);
    attribute.stride_bytes = 4 * prng_below(prng, 64);
    attribute.per_instance = prng_one_in(prng, 3);
    attribute.divisor = prng_below(prng, 8);
    return attribute;
}

/* The state grows part by part, and a part that is refused is taken back. */
void set_random_state(gcnc_options *options, struct prng *prng)
{
    gcnc_vertex_attribute attributes[ATTRIBUTES];
    gcnc_graphics state = {sizeof state, attributes, .attribute_bytes = sizeof *attributes};

    state.flags = prng_below(prng, ALL_FLAGS + 1);
    state.samples = 1U << prng_below(prng, 6) >> 1;
    for (uint32_t location = 0; location < ATTRIBUTES; location++) {
        attributes[state.attribute_count++] = random_attribute(prng, location);
        if (gcnc_options_set_graphics(options, &state) != GCNC_OK)
            state.attribute_count--;
    }
    for (gcnc_colour_target *target = state.targets;
         target < state.targets + GCNC_MAX_COLOUR_TARGETS; target++) {
        target->format = prng_below(prng, LAST_FORMAT + 1);
        target->write_mask = prng_below(prng, 16);
        target->flags = prng_below(prng, GCNC_COLOUR_BLENDS + 1);
        if (gcnc_options_set_graphics(options, &state) != GCNC_OK)
            target->format = 0;
    }
    gcnc_options_set_graphics(options, &state);
}
