/* amber.h: a parsed AmberScript. Running it changes nothing here but the shaders' cached modules.
 *
 * The language is specified in docs/amber_script.md of github.com/google/amber. Buffers, shaders
 * and pipelines refer to one another by their index in the script.
 */
#ifndef GCNC_TOOLS_RUN_AMBER_H
#define GCNC_TOOLS_RUN_AMBER_H

#include "gcnc/draw.h"
#include "gcnc/graphics.h"
#include "gcnc/image.h"
#include "tools/common/glsl.h"
#include "tools/run/amber_value.h"

#define AMBER_NONE UINT32_MAX

enum { AMBER_MAX_SETS = 32, AMBER_MAX_TOLERANCES = 4, AMBER_MAX_BUFFER_BYTES = 1 << 30 };

enum amber_requirement_kind {
    AMBER_REQUIRE_FEATURE, /* DEVICE_FEATURE and DEVICE_PROPERTY */
    AMBER_REQUIRE_DEVICE_EXTENSION,
    AMBER_REQUIRE_INSTANCE_EXTENSION,
    AMBER_REQUIRE_SUBGROUP_SIZE,
};

struct amber_requirement {
    enum amber_requirement_kind kind;
    const char *name;
    uint32_t subgroup_size;
};

enum amber_language {
    AMBER_GLSL,
    AMBER_HLSL,
    AMBER_SPIRV_ASSEMBLY,
    AMBER_SPIRV_HEX,
    AMBER_SPIRV_BINARY,
};

struct amber_shader {
    const char *name;
    gcnc_stage stage; /* GCNC_STAGE_ANY for a `multi` shader */
    enum amber_language language;
    bool has_environment;
    struct spirv_environment environment;
    struct glsl_source source;
    string_vec optimizer_flags;
    struct spirv_module module; /* see shader_module */
};

/* An image is a buffer with a shape. Its levels, or samples, follow one another, each with all its
 * layers. */
struct amber_buffer {
    const char *name;
    struct amber_type type;
    const gcnc_format
        *format;      /* NULL if its elements have none; with no `uses` if the hardware lacks it */
    gcnc_image image; /* all 0 if it has no shape */
    gcnc_image_type view_type;
    bool takes_size; /* from the pipelines that draw to it */
    uint32_t size_bytes;
    uint8_t *initial;
};

static inline uint32_t amber_level_size(const gcnc_image *image, uint32_t level, unsigned axis)
{
    return max_u32(image->size[axis] >> (image->samples > 1 ? 0 : level), 1);
}

static inline uint32_t amber_levels_or_samples(const gcnc_image *image)
{
    return max_u32(image->levels, image->samples);
}

uint64_t amber_texels_before(const gcnc_image *image, uint32_t level);

/* NULL if the hardware has none. */
const gcnc_format *amber_format_named(const char *name);

/* The format itself or, if the hardware lacks it, the one that has alpha too. */
const gcnc_format *amber_format_with_alpha(const gcnc_format *format);

static inline bool amber_has_colour(const gcnc_format *format)
{
    return format->name[0] != 'D' && format->name[0] != 'S';
}

struct amber_sampler {
    gcnc_sampler state;
    bool compares;
};

/* One element of one binding. A dynamic offset is already part of `offset_bytes`. */
struct amber_descriptor {
    uint32_t set, binding, element;
    gcnc_descriptor_type type;
    uint32_t buffer, sampler; /* either may be AMBER_NONE */
    uint32_t offset_bytes, range_bytes;
    uint32_t first_level;
    uint32_t stand_in; /* a buffer for its texels in a format that the hardware can read, or
                          AMBER_NONE */
};

static inline bool amber_is_image(gcnc_descriptor_type type)
{
    return (type >= GCNC_DESCRIPTOR_COMBINED_IMAGE_SAMPLER &&
            type <= GCNC_DESCRIPTOR_STORAGE_IMAGE) ||
           type == GCNC_DESCRIPTOR_INPUT_ATTACHMENT;
}

static inline bool amber_is_texel_buffer(gcnc_descriptor_type type)
{
    return type == GCNC_DESCRIPTOR_UNIFORM_TEXEL_BUFFER ||
           type == GCNC_DESCRIPTOR_STORAGE_TEXEL_BUFFER;
}

static inline bool amber_is_writable(gcnc_descriptor_type type)
{
    return type == GCNC_DESCRIPTOR_STORAGE_BUFFER || type == GCNC_DESCRIPTOR_STORAGE_IMAGE ||
           type == GCNC_DESCRIPTOR_STORAGE_TEXEL_BUFFER;
}

/* Before each dispatch, the device address of `buffer` is written into `holder`. */
struct amber_address {
    uint32_t buffer, holder;
    uint32_t offset_bytes; /* in the holder */
    uint32_t plus_bytes;   /* added to the address */
};

struct amber_specialization {
    uint32_t id;
    uint32_t size_bytes;
    uint64_t bits;
};

/* Values of `subgroup_size` besides sizes. */
enum { AMBER_SUBGROUP_ANY = 0, AMBER_SUBGROUP_MIN = -1, AMBER_SUBGROUP_MAX = -2 };

struct amber_stage {
    gcnc_stage kind;
    uint32_t shader;
    const char *entry_point;
    VEC(struct amber_specialization) specializations;
};

/* The colour attachments come first, by location. */
enum { AMBER_DEPTH = GCNC_MAX_COLOUR_TARGETS, AMBER_ATTACHMENTS };

struct amber_attachment {
    uint32_t buffer; /* or AMBER_NONE */
    uint32_t level, write_mask;
};

struct amber_attribute {
    uint32_t buffer; /* or AMBER_NONE */
    const gcnc_format *format;
    uint32_t offset_bytes, stride_bytes;
    bool per_instance;
    uint32_t divisor;
};

struct amber_clear {
    uint32_t pipeline;
    uint32_t colour[4], stencil;
    float depth;
};

struct amber_graphics {
    uint32_t size[2], layers;
    uint32_t views; /* 0 without multiview */
    struct amber_attachment attachments[AMBER_ATTACHMENTS];
    struct amber_attribute attributes[GCNC_MAX_VERTEX_ATTRIBUTES]; /* by location */
    uint32_t indices;                                              /* a buffer, or AMBER_NONE */
    gcnc_sim_viewport viewports[GCNC_SIM_VIEWPORTS];               /* see amber_viewports */
    uint32_t viewport_count;
    bool tests_depth, writes_depth, clamps_depth;
    uint32_t depth_compare_op;
    struct amber_clear clear; /* as the parser last saw it */
};

enum { AMBER_STAGES = 2 };

struct amber_pipeline {
    const char *name;
    struct amber_stage stages[AMBER_STAGES];  /* compute alone, or vertex and fragment */
    struct amber_graphics *graphics;          /* NULL for compute */
    VEC(struct amber_descriptor) descriptors; /* a binding's elements are together, in order */
    VEC(struct amber_address) addresses;
    uint32_t push_constants; /* a buffer, or AMBER_NONE */
    bool full_subgroups, varying_subgroup_size;
    int32_t subgroup_size;
};

enum amber_comparison {
    AMBER_EQ,
    AMBER_NE,
    AMBER_LT,
    AMBER_LE,
    AMBER_GT,
    AMBER_GE,
    AMBER_EQ_RGB,
    AMBER_EQ_RGBA,
    AMBER_EQ_BUFFER,
    AMBER_RMSE_BUFFER,
    AMBER_EQ_HISTOGRAM_EMD_BUFFER,
    AMBER_COMPARISON_COUNT
};

extern const char *const amber_comparison_names[AMBER_COMPARISON_COUNT];

struct amber_tolerance {
    double amount;
    bool percent;
};

struct amber_expectation {
    enum amber_comparison comparison;
    uint32_t buffer;
    uint32_t other_buffer;        /* for the _BUFFER comparisons */
    uint32_t offset_bytes;        /* for EQ to GE */
    uint32_t x, y, width, height; /* for colours */
    VEC(union amber_number) values;
    struct amber_tolerance tolerances[AMBER_MAX_TOLERANCES];
    uint32_t tolerance_count;
};

struct amber_draw {
    uint32_t pipeline;
    uint32_t topology;
    bool is_indexed;
    uint32_t first, count; /* of vertices, or of indices */
    uint32_t first_instance, instance_count;
    uint32_t base_vertex; /* if indexed */
    uint32_t draw_index;
};

enum amber_command_kind {
    AMBER_RUN,
    AMBER_DRAW,
    AMBER_CLEAR,
    AMBER_COPY,
    AMBER_EXPECT,
    AMBER_REPEAT
};

struct amber_command {
    enum amber_command_kind kind;
    uint32_t line;
    union {
        struct {
            uint32_t pipeline;
            uint32_t workgroups[3];
        } run;
        struct amber_draw draw;
        struct amber_clear clear;
        struct {
            uint32_t from, to;
        } copy;
        struct amber_expectation expect;
        struct {
            uint32_t times;
            uint32_t length; /* its body is the commands that follow it */
        } repeat;
    };
};

struct amber_script {
    const char *path;
    VEC(struct amber_requirement) requirements;
    virtual_file_vec virtual_files;
    VEC(struct amber_shader) shaders;
    VEC(struct amber_buffer) buffers;
    VEC(struct amber_sampler) samplers;
    VEC(struct amber_pipeline) pipelines;
    VEC(struct amber_command) commands;

    /* If parsing stopped at something that is not implemented: its place and name. That makes a
     * failure, unless a requirement read by then makes the script a skip. */
    const char *unsupported;
};

/* Fills in a pipeline's viewports, or the default one, and returns their number. */
static inline uint32_t amber_viewports(const struct amber_graphics *graphics,
                                       gcnc_sim_viewport *viewports)
{
    viewports[0] =
        (gcnc_sim_viewport){0, 0, (float)graphics->size[0], (float)graphics->size[1], 0, 1};
    memcpy(viewports, graphics->viewports, graphics->viewport_count * sizeof *viewports);
    return max_u32(graphics->viewport_count, 1);
}

/* One more than the last location with a colour attachment. */
static inline uint32_t amber_colour_count(const struct amber_graphics *graphics)
{
    uint32_t count = GCNC_MAX_COLOUR_TARGETS;
    while (count && graphics->attachments[count - 1].buffer == AMBER_NONE)
        count--;
    return count;
}

static inline bool amber_has_stencil(const struct amber_script *script,
                                     const struct amber_graphics *graphics)
{
    uint32_t buffer = graphics->attachments[AMBER_DEPTH].buffer;
    return buffer != AMBER_NONE && script->buffers.items[buffer].format->kind == GCNC_TEXEL_UINT;
}

/* How many elements lie wholly within the attribute's buffer. */
static inline uint32_t amber_attribute_count(const struct amber_script *script,
                                             const struct amber_attribute *attribute)
{
    uint32_t spare_bytes = script->buffers.items[attribute->buffer].size_bytes -
                           attribute->offset_bytes - attribute->format->texel_bytes;
    return attribute->stride_bytes ? spare_bytes / attribute->stride_bytes + 1 : UINT32_MAX;
}

/* Fails with "line:column: message". */
struct amber_script *amber_parse(struct arena *arena, const char *path, struct bytes text);

#endif
