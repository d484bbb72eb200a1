/* graphics.h: what vertex and fragment shaders add to gcnc.h.
 *
 *     gcnc_options_set_graphics(options, &state);
 *     gcnc_source sources[] = {{options, vertex, vertex_words},
 *                              {options, fragment, fragment_words}};
 *     gcnc_shader *shaders[2];
 *     gcnc_compile_linked(context, sources, 2, shaders);
 *
 * gcnc_compile takes either stage alone. A driver writes the registers of each shader, and then
 * those of gcnc_pair_register. docs/graphics.md is the guide.
 */
#ifndef GCNC_GRAPHICS_H
#define GCNC_GRAPHICS_H

#include "gcnc/gcnc.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The state of a pipeline that changes code ---- */

enum {
    GCNC_MAX_VERTEX_ATTRIBUTES = 32, /* locations and bindings are below this too */
    GCNC_MAX_COLOUR_TARGETS = 8
};

/* A VkVertexInputAttributeDescription, followed by what Vulkan says of its binding. */
typedef struct gcnc_vertex_attribute {
    uint32_t location;
    uint32_t binding;
    uint32_t format; /* a VkFormat */
    uint32_t offset_bytes;
    uint32_t stride_bytes; /* 0 also if it is dynamic: the binding's descriptor has it too */
    uint32_t per_instance; /* a VkVertexInputRate */
    uint32_t divisor;      /* if per instance: as in Vulkan, where the default is 1 */
} gcnc_vertex_attribute;

typedef enum gcnc_colour_flag {
    GCNC_COLOUR_BLENDS = 1 /* blending is on, and may read the source's alpha */
} gcnc_colour_flag;

typedef struct gcnc_colour_target {
    uint32_t format;     /* a VkFormat; 0 for no attachment */
    uint32_t write_mask; /* VkColorComponentFlags */
    uint32_t flags;      /* gcnc_colour_flag */
} gcnc_colour_target;

typedef enum gcnc_graphics_flag {
    /* Without the first of these, `attributes` is ignored, and each location has a descriptor of
     * its own that holds its format. Without the second, `targets` is ignored, and each colour is
     * exported whole in 32 bits, which suits every format. */
    GCNC_GRAPHICS_ATTRIBUTES = 1,
    GCNC_GRAPHICS_TARGETS = 2,
    GCNC_GRAPHICS_SAMPLE_SHADING = 4, /* every sample has its own invocation */
    GCNC_GRAPHICS_ALPHA_TO_COVERAGE = 8,
    GCNC_GRAPHICS_DUAL_SOURCE = 16, /* blending reads the output of Index 1 */
    GCNC_GRAPHICS_MULTIVIEW = 32,   /* the driver draws once for each view, to that layer */
    GCNC_GRAPHICS_PRIMITIVE_ID = 64 /* a vertex shader compiled alone passes PrimitiveId on */
} gcnc_graphics_flag;

typedef struct gcnc_graphics {
    size_t struct_bytes;
    const gcnc_vertex_attribute *attributes; /* in any order */
    size_t attribute_count;
    size_t attribute_bytes; /* sizeof(gcnc_vertex_attribute) */
    gcnc_colour_target targets[GCNC_MAX_COLOUR_TARGETS];
    uint32_t samples; /* 1, 2, 4, 8 or 16, in their standard places; 0 if it is not known */
    uint32_t flags;   /* gcnc_graphics_flag */
} gcnc_graphics;

/* Copies the state. The default, NULL, is as if all of it were 0. */
GCNC_API gcnc_status gcnc_options_set_graphics(gcnc_options *options, const gcnc_graphics *state);

/* The values are those of VkShaderStageFlagBits. */
typedef enum gcnc_stage {
    GCNC_STAGE_ANY = 0, /* the default */
    GCNC_STAGE_VERTEX = 0x01,
    GCNC_STAGE_FRAGMENT = 0x10,
    GCNC_STAGE_COMPUTE = 0x20
} gcnc_stage;

/* Looks only at entry points of one stage, since several may share a name. */
GCNC_API gcnc_status gcnc_options_set_stage(gcnc_options *options, gcnc_stage stage);

/* ---- Stages compiled together ---- */

typedef struct gcnc_source {
    const gcnc_options *options; /* may be NULL */
    const uint32_t *words;
    size_t word_count;
} gcnc_source;

/* Compiles a vertex and a fragment shader, given in that order, for use only with each other: what
 * one writes and the other never reads is dropped, and constants are passed on at compile time.
 * `count` must be 2. On failure all of `shaders` are NULL, and the message starts with the stage.
 */
GCNC_API gcnc_status gcnc_compile_linked(gcnc_context *context, const gcnc_source *sources,
                                         size_t count, gcnc_shader **shaders);

/* As gcnc_cache_key, for all the shaders of one gcnc_compile_linked. */
GCNC_API void gcnc_cache_key_linked(const gcnc_source *sources, size_t count,
                                    uint8_t key[GCNC_CACHE_KEY_BYTES]);

/* The registers that depend on both shaders, linked or not: SPI_PS_INPUT_CNTL_0 and up. Returns 0
 * past the last, and otherwise fills *result, whose name is static. */
GCNC_API int gcnc_pair_register(const gcnc_shader *vertex, const gcnc_shader *fragment,
                                size_t index, gcnc_register *result);

#ifdef __cplusplus
}
#endif

#endif
