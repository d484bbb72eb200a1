/* amber_sampler.c: the SAMPLER statement. Each list of words is in the order of Vulkan's values. */
#include "tools/run/amber_parser.h"

#define CHOOSE(words, what) (uint32_t) scanner_choose(scanner, words, COUNT_OF(words), what)

static const char *const filters[] = {"nearest", "linear"};
static const char *const switches[] = {"off", "on"};
static const char *const address_keywords[] = {"ADDRESS_MODE_U", "ADDRESS_MODE_V",
                                               "ADDRESS_MODE_W"};
static const char *const address_modes[] = {"repeat", "mirrored_repeat", "clamp_to_edge",
                                            "clamp_to_border", "mirrored_clamp_to_edge"};
static const char *const border_colours[] = {"float_transparent_black", "int_transparent_black",
                                             "float_opaque_black",      "int_opaque_black",
                                             "float_opaque_white",      "int_opaque_white"};
static const char *const compare_ops[] = {
    "never", "less", "equal", "less_or_equal", "greater", "not_equal", "greater_or_equal",
    "always"};

bool parse_on_or_off(struct scanner *scanner)
{
    return CHOOSE(switches, "on or off");
}

uint32_t parse_compare_op(struct scanner *scanner)
{
    return CHOOSE(compare_ops, "a comparison such as less");
}

static void parse_setting(struct scanner *scanner, struct amber_sampler *sampler)
{
    gcnc_sampler *state = &sampler->state;

    for (size_t axis = 0; axis < COUNT_OF(address_keywords); axis++) {
        if (scanner_take(scanner, address_keywords[axis])) {
            state->address_modes[axis] = CHOOSE(address_modes, "an address mode");
            return;
        }
    }
    if (scanner_take(scanner, "MAG_FILTER"))
        state->mag_filter = CHOOSE(filters, "nearest or linear");
    else if (scanner_take(scanner, "MIN_FILTER"))
        state->min_filter = CHOOSE(filters, "nearest or linear");
    else if (scanner_take(scanner, "MIPMAP_MODE"))
        state->mipmap_mode = CHOOSE(filters, "nearest or linear");
    else if (scanner_take(scanner, "BORDER_COLOR"))
        state->border_colour = CHOOSE(border_colours, "a border colour");
    else if (scanner_take(scanner, "MIN_LOD"))
        state->min_lod = scanner_float(scanner);
    else if (scanner_take(scanner, "MAX_LOD"))
        state->max_lod = scanner_float(scanner);
    else if (scanner_take(scanner, "LOD_BIAS"))
        state->lod_bias = scanner_float(scanner);
    else if (scanner_take(scanner, "COMPARE"))
        sampler->compares = parse_on_or_off(scanner);
    else if (scanner_take(scanner, "COMPARE_OP"))
        state->compare_op = parse_compare_op(scanner);
    else if (scanner_take(scanner, "UNNORMALIZED_COORDS"))
        state->unnormalized = true;
    else if (scanner_take(scanner, "NORMALIZED_COORDS"))
        state->unnormalized = false;
    else
        scanner_expected(scanner, "a setting of a sampler");
}

void parse_sampler(struct parser *parser)
{
    struct amber_sampler sampler = {.state = {sizeof sampler.state, .max_lod = 1}};

    parser_declare(parser, NAME_SAMPLER);
    while (!scanner_at_line_end(parser->scanner))
        parse_setting(parser->scanner, &sampler);
    if (sampler.state.unnormalized)
        sampler.state.min_lod = sampler.state.max_lod = 0;
    if (!(sampler.state.min_lod <= sampler.state.max_lod))
        scanner_fail(parser->scanner, "MIN_LOD is more than MAX_LOD");
    if (!sampler.compares)
        sampler.state.compare_op = 0;
    VEC_PUSH(parser->arena, &parser->script->samplers, sampler);
}
