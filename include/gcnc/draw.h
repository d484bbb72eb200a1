/* draw.h: draw on the simulator, with a reference rasteriser between vertex and pixel waves.
 *
 * What depends on the shaders is given as the hardware's registers. The rest of the pipeline's
 * state is in Vulkan's terms. There is one sample to a pixel, and no blending or stencil test.
 * This is part of libgcnc-sim; examples/draw_triangle.c shows its use.
 */
#ifndef GCNC_DRAW_H
#define GCNC_DRAW_H

#include "gcnc/sim.h"

#ifdef __cplusplus
extern "C" {
#endif

/* docs/rasteriser.md lists those that a draw needs. Of two writes to one, the later counts. */
typedef struct gcnc_sim_register {
    uint32_t offset_bytes; /* 0xb128 for SPI_SHADER_PGM_RSRC1_VS */
    uint32_t value;
} gcnc_sim_register;

typedef struct gcnc_sim_stage {
    size_t struct_bytes;
    uint64_t code_address;      /* mapped, and a multiple of 256 */
    const uint32_t *user_sgprs; /* as many as its RSRC2 says */
    uint32_t scratch_bytes;     /* for each lane */
} gcnc_sim_stage;

/* The values of VkPrimitiveTopology that can be drawn. */
typedef enum gcnc_sim_topology {
    GCNC_SIM_POINTS = 0,
    GCNC_SIM_TRIANGLES = 3,
    GCNC_SIM_TRIANGLE_STRIP = 4,
    GCNC_SIM_TRIANGLE_FAN = 5
} gcnc_sim_topology;

/* A VkViewport. */
typedef struct gcnc_sim_viewport {
    float x, y, width, height, min_depth, max_depth;
} gcnc_sim_viewport;

typedef enum gcnc_sim_draw_flag {
    GCNC_SIM_CULL_FRONT = 1,
    GCNC_SIM_CULL_BACK = 2,
    GCNC_SIM_FRONT_IS_CLOCKWISE = 4,
    GCNC_SIM_DEPTH_WRITE = 8,
    GCNC_SIM_DEPTH_CLAMP = 16 /* in place of clipping to the near and far planes */
} gcnc_sim_draw_flag;

enum { GCNC_SIM_COLOUR_TARGETS = 8, GCNC_SIM_VIEWPORTS = 16 };

typedef struct gcnc_sim_draw_call {
    size_t struct_bytes;
    const gcnc_sim_stage *vertex, *pixel;
    const gcnc_sim_register *registers;
    size_t register_count;

    /* Vertices and instances count from 0, as in the hardware: the shader adds their bases. */
    uint32_t topology; /* a gcnc_sim_topology */
    uint32_t vertex_count, instance_count;
    uint32_t index_bytes;   /* 1, 2 or 4; 0 to draw without indices */
    uint64_t index_address; /* of the first index */

    const gcnc_sim_viewport *viewports;
    uint32_t viewport_count;
    uint32_t width, height; /* of the area to draw in, which every target must have */
    uint32_t flags;         /* gcnc_sim_draw_flag */

    /* Each target is NULL, or the words of gcnc_describe_image. A draw goes to the view's first
     * level. With a depth target, the depth test is on. The stencil target, which is S8_UINT, only
     * receives the references that the pixel shader exports. */
    const uint32_t *colour_targets[GCNC_SIM_COLOUR_TARGETS];
    const uint32_t *depth_target, *stencil_target;
    uint32_t write_masks;      /* a VkColorComponentFlags for each target, the first lowest */
    uint32_t depth_compare_op; /* a VkCompareOp */
} gcnc_sim_draw_call;

/* Draws every primitive in order, on the caller's thread, or stops at a complaint. */
GCNC_API gcnc_status gcnc_sim_draw(gcnc_sim *sim, const gcnc_sim_draw_call *call);

#ifdef __cplusplus
}
#endif

#endif
