/* draw.h: one draw, on its way through the pipeline.
 *
 *     draw.c  ->  draw_vertices.c  ->  draw_clip.c  ->  draw_cover.c  ->  draw_pixels.c
 *     state       vertex waves         polygons         quads             pixel waves
 *
 * Waves reach it through export.c and interpolate.c; pixels leave it through draw_targets.c.
 */
#ifndef GCNC_SIM_DRAW_H
#define GCNC_SIM_DRAW_H

#include "gcnc/draw.h"
#include "sim/descriptors.h"
#include "sim/wave.h"

enum { QUAD_LANES = 4, WAVE_QUADS = LANES / QUAD_LANES, CORNERS = 3 };
enum { MAX_POSITIONS = 4, MAX_PARAMETERS = 32, MAX_DISTANCES = 8 };

enum export_target {
    EXPORT_MRT0 = 0,
    EXPORT_Z = 8,
    EXPORT_NULL = 9,
    EXPORT_POS0 = 12,
    EXPORT_PARAM0 = 32,
    EXPORT_TARGET_COUNT = EXPORT_PARAM0 + MAX_PARAMETERS
};

/* ---- Registers, by AMD's names. They check the compiler's, and so are not shared with it. ---- */

struct draw_registers {
    uint32_t rsrc1_vs, rsrc2_vs, rsrc1_ps, rsrc2_ps;
    uint32_t vs_out_config, pos_format, vs_out_cntl, primitiveid_en;
    uint32_t input_ena, input_addr, in_control, baryc_cntl, input_cntl[MAX_PARAMETERS];
    uint32_t z_format, col_format, cb_shader_mask, db_shader_control;
};

/* PA_CL_VS_OUT_CNTL. Its low bytes enable clip distances, and then cull distances. */
enum {
    USE_VTX_POINT_SIZE = 1 << 16,
    USE_VTX_EDGE_FLAG = 1 << 17,
    USE_VTX_RENDER_TARGET_INDX = 1 << 18,
    USE_VTX_VIEWPORT_INDX = 1 << 19,
    USE_VTX_KILL_FLAG = 1 << 20,
    VS_OUT_MISC_VEC_ENA = 1 << 21,
    VS_OUT_CCDIST0_VEC_ENA = 1 << 22,
    VS_OUT_CCDIST1_VEC_ENA = 1 << 23,
};

/* The bits of SPI_PS_INPUT_ENA and SPI_PS_INPUT_ADDR. */
enum pixel_input {
    PERSP_SAMPLE,
    PERSP_CENTER,
    PERSP_CENTROID,
    PERSP_PULL_MODEL,
    LINEAR_SAMPLE,
    LINEAR_CENTER,
    LINEAR_CENTROID,
    LINE_STIPPLE,
    POS_X_FLOAT,
    POS_Y_FLOAT,
    POS_Z_FLOAT,
    POS_W_FLOAT,
    FRONT_FACE,
    ANCILLARY,
    SAMPLE_COVERAGE,
    POS_FIXED_PT,
    PIXEL_INPUT_COUNT
};

static inline unsigned pixel_input_vgprs(enum pixel_input input)
{
    return input == PERSP_PULL_MODEL ? 3 : input < LINE_STIPPLE ? 2 : 1;
}

/* SPI_PS_INPUT_CNTL_n. */
enum {
    INPUT_OFFSET_MASK = 31,
    INPUT_USE_DEFAULT = 1 << 5,
    INPUT_DEFAULT_VAL_SHIFT = 8,
    INPUT_FLAT_SHADE = 1 << 10,
    INPUT_PT_SPRITE_TEX = 1 << 17,
    INPUT_FP16_INTERP_MODE = 1 << 19,
};

/* SPI_PS_IN_CONTROL, and SPI_BARYC_CNTL. */
enum { PARAM_GEN = 1 << 6, BC_OPTIMIZE_DISABLE = 1 << 14 };
enum { POS_FLOAT_ULC = 1 << 20, FRONT_FACE_ALL_BITS = 1 << 24 };

/* DB_SHADER_CONTROL. */
enum {
    Z_EXPORT_ENABLE = 1 << 0,
    STENCIL_TEST_VAL_EXPORT_ENABLE = 1 << 1,
    Z_ORDER_EARLY = 1 << 4, /* set in both orders that begin with an early test */
    KILL_ENABLE = 1 << 6,
    MASK_EXPORT_ENABLE = 1 << 8,
    EXEC_ON_HIER_FAIL = 1 << 9,
    EXEC_ON_NOOP = 1 << 10,
    DEPTH_BEFORE_SHADER = 1 << 12,
};

/* SPI_SHADER_Z_FORMAT, and each nibble of SPI_SHADER_COL_FORMAT. */
enum export_format {
    EXPORT_ZERO,
    EXPORT_32_R,
    EXPORT_32_GR,
    EXPORT_32_AR,
    EXPORT_FP16_ABGR,
    EXPORT_UNORM16_ABGR,
    EXPORT_SNORM16_ABGR,
    EXPORT_UINT16_ABGR,
    EXPORT_SINT16_ABGR,
    EXPORT_32_ABGR,
};

static inline bool export_is_compressed(enum export_format format)
{
    return format >= EXPORT_FP16_ABGR && format <= EXPORT_SINT16_ABGR;
}

static inline unsigned nibble(uint32_t word, unsigned index)
{
    return word >> 4 * index & 15;
}

/* For a colour or EXPORT_Z. */
static inline enum export_format export_format_of(const struct draw_registers *registers,
                                                  unsigned target)
{
    return target == EXPORT_Z ? nibble(registers->z_format, 0)
                              : nibble(registers->col_format, target);
}

static inline unsigned position_count(const struct draw_registers *registers)
{
    return 1 + count_bits(registers->vs_out_cntl & 7 * VS_OUT_MISC_VEC_ENA);
}

static inline unsigned parameter_count(const struct draw_registers *registers)
{
    return (registers->vs_out_config >> 1 & 31) + 1;
}

static inline unsigned attribute_count(const struct draw_registers *registers)
{
    return registers->in_control & 63;
}

/* ---- Stages ---- */

/* A stage runs one wave at a time, as a workgroup of its own. */
struct stage {
    struct launch launch;
    struct worker worker;
    struct draw *draw;
    bool is_pixel;
    uint32_t user_sgpr_count;

    /* What that wave has exported. */
    uint64_t targets;    /* a bit for each enum export_target */
    bool is_done;        /* after an export with `done` */
    bool has_valid_mask; /* after one with `vm`, whose exec is `valid_lanes` */
    uint64_t valid_lanes;
    struct texel exports[EXPORT_TARGET_COUNT][LANES]; /* see stage_exported */
};

/* Gives the stage's next wave its user SGPRs, `system_sgprs`, its scratch offset, and `exec`. */
struct wave *stage_start_wave(struct stage *stage, uint64_t exec, const uint32_t *system_sgprs,
                              unsigned count);

/* Runs that wave to its end, and checks that it exported what the hardware waits for. */
void stage_run_wave(struct stage *stage);

/* Poison where the wave did not export. */
static inline struct texel stage_exported(const struct stage *stage, unsigned target, unsigned lane)
{
    return stage->targets >> target & 1 ? stage->exports[target][lane]
                                        : (struct texel){.poison = ALL_CHANNELS};
}

void exports_check_end(const struct wave *wave);

/* ---- Primitives ---- */

struct vertex {
    unsigned lane; /* of the vertex wave */
    double position[CHANNELS];
    double distances[MAX_DISTANCES];
};

/* A point has one corner. The first corner of a triangle is its provoking vertex. */
struct primitive {
    uint64_t serial; /* from 1 */
    bool is_point, is_front;
    struct vertex corners[CORNERS];
    double point_size;
    uint32_t layer;
    const gcnc_sim_viewport *viewport;
};

/* A corner of what clipping leaves of a primitive. */
struct polygon_corner {
    double position[CHANNELS];
    double weights[CORNERS]; /* of the primitive's corners */
};

/* What the rasteriser works out for the centre of a pixel, whether it is covered or not. */
struct fragment {
    float perspective[2], linear[2]; /* the weights I and J */
    float z, w;
};

struct quad {
    uint32_t x, y;    /* of its top left pixel */
    unsigned covered; /* a bit for each pixel, row by row */
    struct fragment fragments[QUAD_LANES];
};

/* The attributes that a pixel wave has of one primitive: at the corner where I and J are 0, and how
 * they change with each. Indexed as v_interp_mov_f32 names them. */
enum parameter { P10, P20, P0, PARAMETER_COUNT };

struct wave_primitive {
    uint64_t serial;
    bool is_front;
    uint32_t layer;
    struct texel attributes[MAX_PARAMETERS][PARAMETER_COUNT];
};

/* The quads that wait for a pixel wave, or are in the one that runs. */
struct pixel_batch {
    uint32_t quad_count, primitive_count;
    struct quad quads[WAVE_QUADS];
    const struct wave_primitive *primitive_of[WAVE_QUADS];
    struct wave_primitive primitives[WAVE_QUADS];
    uint32_t primitive_mask; /* what m0 must hold */
    uint64_t covered;
};

/* The bit of the primitive mask that is not for m0: the centroids were left out. */
#define CENTROIDS_OMITTED (UINT32_C(1) << 31)

/* ---- Targets ---- */

struct render_target {
    const struct region *memory; /* NULL if there is no target */
    struct texel_format format;
    struct level level;
    unsigned source;   /* the enum export_target that it takes */
    unsigned channels; /* a bit for each that is written */
};

struct pixel {
    uint32_t x, y, layer;
};

struct draw {
    gcnc_sim *sim;
    gcnc_sim_draw_call call;
    struct draw_registers registers;
    struct stage vertex, pixel;
    struct pixel_batch batch;
    struct render_target colours[GCNC_SIM_COLOUR_TARGETS], depth, stencil;
    uint32_t layers; /* that every target has */
};

/* Fails with GCNC_SIM_CANNOT_LAUNCH, or with GCNC_SIM_UNSUPPORTED. */
void draw_require(const struct draw *draw, bool condition, const char *fault);
void draw_support(const struct draw *draw, bool condition, const char *feature);

/* Reads the call's registers, and refuses values on which the hardware would hang. */
void draw_read_registers(struct draw *draw);
void draw_bind_targets(struct draw *draw);

void draw_vertices(struct draw *draw);
void draw_primitive(struct draw *draw, struct primitive *primitive);

/* For a convex polygon within the guard band, and for a point within the view volume. */
void draw_polygon(struct draw *draw, struct primitive *primitive,
                  const struct polygon_corner *corners, unsigned count);
void draw_point(struct draw *draw, const struct primitive *primitive);

/* The primitive's vertex wave must be the last that ran. */
void draw_quad(struct draw *draw, const struct primitive *primitive, struct quad *quad);
void draw_flush_quads(struct draw *draw);

/* Whether a covered pixel is shaded, after the tests that may come first. */
bool targets_admit(const struct draw *draw, struct pixel pixel, float z);

/* Takes what a live lane of the pixel wave exported through the remaining tests. */
void targets_write(const struct draw *draw, struct pixel pixel, float z, unsigned lane);

#endif
