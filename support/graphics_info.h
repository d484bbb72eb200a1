/* graphics_info.h: what is known of a vertex or fragment shader besides what any shader has. */
#ifndef GCNC_SUPPORT_GRAPHICS_INFO_H
#define GCNC_SUPPORT_GRAPHICS_INFO_H

#include "gcnc/graphics.h"
#include "support/base.h"

/* What passes into or out of a stage comes in vectors of four dwords. The first are those with a
 * Location: attributes, varyings or colours. A port is one dword: 4 * vector + component. */
enum io_vector {
    IO_LOCATIONS = 32,
    IO_CLIP_DISTANCES = IO_LOCATIONS, /* two vectors each, as a fragment shader reads them */
    IO_CULL_DISTANCES = IO_CLIP_DISTANCES + 2,
    IO_VIEWPORT = IO_CULL_DISTANCES + 2,
    IO_PRIMITIVE_ID,
    IO_POINT_COORD,
    IO_VARYINGS, /* the rest go to fixed-function hardware */
    IO_POSITION = IO_VARYINGS,
    IO_POINT_LAYER_VIEWPORT,
    IO_DISTANCES, /* two vectors: the clip distances, then the cull distances */
    IO_DEPTH_STENCIL_MASK = IO_DISTANCES + 2,
    IO_END, /* holds nothing, and is written last */
    IO_VECTORS
};

enum { IO_COMPONENTS = 4, IO_PORTS = IO_COMPONENTS * IO_VECTORS, MAX_DISTANCES = 8 };

/* How a colour, or depth, is exported. The values are those of SPI_SHADER_COL_FORMAT. */
enum export_format {
    EXPORT_NOTHING,
    EXPORT_32_R,
    EXPORT_32_GR,
    EXPORT_32_AR,
    EXPORT_FP16, /* these five have two components in a register */
    EXPORT_UNORM16,
    EXPORT_SNORM16,
    EXPORT_UINT16,
    EXPORT_SINT16,
    EXPORT_32_ABGR,
    EXPORT_FORMAT_COUNT
};

/* The hardware's targets. Colours come first. */
enum export_target {
    EXPORT_TO_DEPTH = 8,
    EXPORT_TO_NULL,
    EXPORT_TO_POSITION = 12,
    EXPORT_TO_PARAMETER = 32,
    EXPORT_TARGET_COUNT = 64
};

enum { MAX_PARAMETERS = EXPORT_TARGET_COUNT - EXPORT_TO_PARAMETER };

/* The bits of SPI_PS_INPUT_ENA: what a pixel wave may start with in its VGPRs, in their order. */
enum pixel_input {
    PIXEL_PERSPECTIVE_SAMPLE,
    PIXEL_PERSPECTIVE_CENTRE,
    PIXEL_PERSPECTIVE_CENTROID,
    PIXEL_PULL_MODEL,
    PIXEL_LINEAR_SAMPLE,
    PIXEL_LINEAR_CENTRE,
    PIXEL_LINEAR_CENTROID,
    PIXEL_STIPPLE,
    PIXEL_X,
    PIXEL_Y,
    PIXEL_Z,
    PIXEL_W,
    PIXEL_FACE,
    PIXEL_ANCILLARY,
    PIXEL_COVERAGE,
    PIXEL_INPUT_COUNT
};

enum graphics_trait {
    /* From the front end. */
    GRAPHICS_EARLY_TESTS = 1 << 0,
    GRAPHICS_POST_DEPTH_COVERAGE = 1 << 1,
    GRAPHICS_DEPTH_LESS = 1 << 2,
    GRAPHICS_DEPTH_GREATER = 1 << 3,
    GRAPHICS_PER_SAMPLE = 1 << 4,
    /* From helper-lanes. */
    GRAPHICS_WHOLE_QUADS = 1 << 5,
    GRAPHICS_DEMOTES = 1 << 6,
    GRAPHICS_WRITES_MEMORY = 1 << 7,
    /* From lower-abi. The first three, and the next three, are in the order of their components. */
    GRAPHICS_WRITES_POINT_SIZE = 1 << 8,
    GRAPHICS_WRITES_LAYER = 1 << 9,
    GRAPHICS_WRITES_VIEWPORT = 1 << 10,
    GRAPHICS_WRITES_DEPTH = 1 << 11,
    GRAPHICS_WRITES_STENCIL = 1 << 12,
    GRAPHICS_WRITES_MASK = 1 << 13,
    GRAPHICS_TRAIT_COUNT = 14
};

enum { MAX_ATTRIBUTE_OFFSET = 2047, MAX_SAMPLES = 16 };

/* What is kept of a gcnc_graphics. States that give the same code are mostly equal as bytes. */
struct graphics_state {
    uint32_t flags;
    uint32_t samples;
    uint32_t colour_formats;    /* an export_format for each target, four bits each */
    uint32_t colour_components; /* likewise, those that matter */
    uint32_t attribute_count;
    gcnc_vertex_attribute attributes[GCNC_MAX_VERTEX_ATTRIBUTES]; /* by ascending location */
};

/* Only dwords, so that a note can hold it as it is. */
struct graphics_info {
    /* From the options. */
    uint32_t state; /* gcnc_graphics_flag */
    uint32_t samples;
    /* An export_format for each colour, four bits each. lower-abi drops those never written. */
    uint32_t colour_formats;

    uint32_t traits; /* enum graphics_trait */
    uint32_t clip_distances, cull_distances;

    /* From lower-abi. Those that a vertex shader exports or a fragment shader reads, a bit for each
     * io_vector. Parameters are numbered in that order. */
    uint32_t varyings, builtin_varyings;
    uint32_t flat_varyings;
    uint32_t pixel_inputs; /* a bit for each enum pixel_input */
};

static inline uint64_t graphics_varyings(const struct graphics_info *info)
{
    return (uint64_t)info->builtin_varyings << IO_LOCATIONS | info->varyings;
}

static inline uint32_t graphics_parameter_of(const struct graphics_info *info, uint32_t vector)
{
    return count_bits(graphics_varyings(info) & low_mask(vector));
}

static inline enum export_format colour_format_at(uint32_t formats, uint32_t target)
{
    return formats >> 4 * target & 0xf;
}

static inline bool export_is_packed(enum export_format format)
{
    return format >= EXPORT_FP16 && format <= EXPORT_SINT16;
}

/* A bit for each component that a format carries. */
static inline uint32_t export_components(enum export_format format)
{
    static const uint8_t narrow[] = {0x0, 0x1, 0x3, 0x9};
    return format < COUNT_OF(narrow) ? narrow[format] : 0xf;
}

/* How many VGPRs a set of pixel inputs takes. Weights come in pairs, the pull model in three. */
static inline uint32_t pixel_input_vgprs(uint32_t inputs)
{
    return count_bits(inputs) + count_bits(inputs & low_mask(PIXEL_STIPPLE)) +
           (inputs >> PIXEL_PULL_MODEL & 1);
}

/* For facts that come from text or from a stored shader. */
static inline bool graphics_info_is_possible(const struct graphics_info *info)
{
    for (uint32_t target = 0; target < GCNC_MAX_COLOUR_TARGETS; target++)
        if (colour_format_at(info->colour_formats, target) >= EXPORT_FORMAT_COUNT)
            return false;
    return (uint64_t)info->clip_distances + info->cull_distances <= MAX_DISTANCES &&
           !(graphics_varyings(info) >> IO_VARYINGS) &&
           !(info->pixel_inputs >> PIXEL_INPUT_COUNT) &&
           count_bits(graphics_varyings(info)) <= MAX_PARAMETERS;
}

/* Whether a wave keeps a mask of the lanes that are neither helpers nor discarded. */
static inline bool graphics_has_helpers(const struct graphics_info *info)
{
    return info->traits & (GRAPHICS_WHOLE_QUADS | GRAPHICS_DEMOTES);
}

#endif
