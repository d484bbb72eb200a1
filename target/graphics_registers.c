/* graphics_registers.c: the register values that launch a vertex or a fragment shader. */
#include "target/shader_info.h"

#define BIT_IF(condition, bit) ((condition) ? UINT32_C(1) << (bit) : 0)

/* ---- Vertex shaders ---- */

enum { RSRC1_VGPR_COMP_CNT_SHIFT = 24, POSITION_OF_FOUR = 4 };

/* The fields of PA_CL_VS_OUT_CNTL. */
enum {
    CULL_DIST_ENA = 8,
    USE_VTX_POINT_SIZE = 16,
    USE_VTX_RENDER_TARGET_INDX = 18,
    USE_VTX_VIEWPORT_INDX = 19,
    VS_OUT_MISC_VEC_ENA = 21,
    VS_OUT_CCDIST0_VEC_ENA = 22,
    VS_OUT_CCDIST1_VEC_ENA = 23,
    VS_OUT_MISC_SIDE_BUS_ENA = 24,
};

static bool has_misc_vector(const struct graphics_info *g)
{
    return g->traits &
           (GRAPHICS_WRITES_POINT_SIZE | GRAPHICS_WRITES_LAYER | GRAPHICS_WRITES_VIEWPORT);
}

static uint32_t position_formats(const struct graphics_info *g)
{
    uint32_t vectors =
        1 + has_misc_vector(g) + div_round_up(g->clip_distances + g->cull_distances, IO_COMPONENTS);
    return POSITION_OF_FOUR * 0x1111 & (uint32_t)low_mask(4 * vectors);
}

/* A primitive that is wholly outside a clip plane is culled too. */
static uint32_t vertex_output_control(const struct target *target, const struct graphics_info *g)
{
    uint32_t distances = g->clip_distances + g->cull_distances;
    bool uses_side_bus =
        has_misc_vector(g) || (distances && target_has_quirk(target, QUIRK_POSITIONS_ON_SIDE_BUS));

    return (uint32_t)low_mask(g->clip_distances) | (uint32_t)low_mask(distances) << CULL_DIST_ENA |
           BIT_IF(g->traits & GRAPHICS_WRITES_POINT_SIZE, USE_VTX_POINT_SIZE) |
           BIT_IF(g->traits & GRAPHICS_WRITES_LAYER, USE_VTX_RENDER_TARGET_INDX) |
           BIT_IF(g->traits & GRAPHICS_WRITES_VIEWPORT, USE_VTX_VIEWPORT_INDX) |
           BIT_IF(has_misc_vector(g), VS_OUT_MISC_VEC_ENA) |
           BIT_IF(uses_side_bus, VS_OUT_MISC_SIDE_BUS_ENA) |
           BIT_IF(distances, VS_OUT_CCDIST0_VEC_ENA) |
           BIT_IF(distances > IO_COMPONENTS, VS_OUT_CCDIST1_VEC_ENA);
}

static uint32_t vertex_registers(const struct target *target, const struct shader_info *info,
                                 gcnc_register *registers)
{
    const struct graphics_info *g = &info->graphics;
    uint32_t parameters = count_bits(graphics_varyings(g));
    const gcnc_register all[] = {
        {"SPI_SHADER_PGM_RSRC1_VS", 0xb128,
         shader_rsrc1(target, info) | (info->local_id_vgprs - 1) << RSRC1_VGPR_COMP_CNT_SHIFT},
        {"SPI_SHADER_PGM_RSRC2_VS", 0xb12c, shader_rsrc2(target, info)},
        {"SPI_VS_OUT_CONFIG", 0x286c4, (max_u32(parameters, 1) - 1) << 1},
        {"SPI_SHADER_POS_FORMAT", 0x2870c, position_formats(g)},
        {"PA_CL_VS_OUT_CNTL", 0x2881c, vertex_output_control(target, g)},
        {"VGT_PRIMITIVEID_EN", 0x28a84, graphics_varyings(g) >> IO_PRIMITIVE_ID & 1},
    };
    memcpy(registers, all, sizeof all);
    return COUNT_OF(all);
}

/* ---- Fragment shaders ---- */

/* The fields of DB_SHADER_CONTROL. */
enum {
    Z_EXPORT_ENABLE = 0,
    STENCIL_TEST_VAL_EXPORT_ENABLE = 1,
    EARLY_Z_THEN_LATE_Z = 4,
    KILL_ENABLE = 6,
    MASK_EXPORT_ENABLE = 8,
    EXEC_ON_HIER_FAIL = 9,
    EXEC_ON_NOOP = 10,
    DEPTH_BEFORE_SHADER = 12,
    EXPORT_LESS_THAN_Z = 13,
    EXPORT_GREATER_THAN_Z = 14,
    PRE_SHADER_DEPTH_COVERAGE_ENABLE = 23,
};

enum { BC_OPTIMIZE_DISABLE = 14, PS_W32_EN = 15 };           /* of SPI_PS_IN_CONTROL */
enum { POS_FLOAT_AT_SAMPLE = 17, FRONT_FACE_ALL_BITS = 24 }; /* of SPI_BARYC_CNTL */

/* A shader that writes memory must run for pixels that will turn out to be hidden. */
static uint32_t depth_control(uint32_t traits)
{
    bool early = traits & GRAPHICS_EARLY_TESTS, stores = traits & GRAPHICS_WRITES_MEMORY;

    return BIT_IF(traits & GRAPHICS_WRITES_DEPTH, Z_EXPORT_ENABLE) |
           BIT_IF(traits & GRAPHICS_WRITES_STENCIL, STENCIL_TEST_VAL_EXPORT_ENABLE) |
           BIT_IF(traits & GRAPHICS_WRITES_MASK, MASK_EXPORT_ENABLE) |
           BIT_IF(traits & GRAPHICS_DEMOTES, KILL_ENABLE) |
           BIT_IF(early || !stores, EARLY_Z_THEN_LATE_Z) | BIT_IF(early, DEPTH_BEFORE_SHADER) |
           BIT_IF(stores, EXEC_ON_HIER_FAIL) | BIT_IF(stores, EXEC_ON_NOOP) |
           BIT_IF(traits & GRAPHICS_DEPTH_LESS, EXPORT_LESS_THAN_Z) |
           BIT_IF(traits & GRAPHICS_DEPTH_GREATER, EXPORT_GREATER_THAN_Z) |
           BIT_IF(traits & GRAPHICS_POST_DEPTH_COVERAGE, PRE_SHADER_DEPTH_COVERAGE_ENABLE);
}

enum export_format shader_depth_format(const struct graphics_info *g)
{
    return g->traits & GRAPHICS_WRITES_MASK      ? EXPORT_32_ABGR
           : g->traits & GRAPHICS_WRITES_STENCIL ? EXPORT_32_GR
           : g->traits & GRAPHICS_WRITES_DEPTH   ? EXPORT_32_R
                                                 : EXPORT_NOTHING;
}

/* The hardware hangs on a target without a format below one that has one. */
static uint32_t formats_without_gaps(uint32_t formats)
{
    for (uint32_t target = 0; (uint64_t)formats >> 4 * target; target++)
        if (!colour_format_at(formats, target))
            formats |= (uint32_t)EXPORT_32_R << 4 * target;
    return formats;
}

static uint32_t shader_mask(uint32_t formats)
{
    uint32_t mask = 0;

    for (uint32_t target = 0; target < GCNC_MAX_COLOUR_TARGETS; target++)
        mask |= export_components(colour_format_at(formats, target)) << 4 * target;
    return mask;
}

/* Otherwise the hardware leaves it to the shader to use the centre for a pixel that is covered. */
static bool has_centre_and_centroid(uint32_t inputs)
{
    return (inputs & inputs >> 1) & (1 << PIXEL_PERSPECTIVE_CENTRE | 1 << PIXEL_LINEAR_CENTRE);
}

static uint32_t fragment_registers(const struct target *target, const struct shader_info *info,
                                   gcnc_register *registers)
{
    const struct graphics_info *g = &info->graphics;
    uint32_t colours = formats_without_gaps(g->colour_formats), depth = shader_depth_format(g);
    const gcnc_register all[] = {
        {"SPI_SHADER_PGM_RSRC1_PS", 0xb028, shader_rsrc1(target, info)},
        {"SPI_SHADER_PGM_RSRC2_PS", 0xb02c, shader_rsrc2(target, info)},
        {"CB_SHADER_MASK", 0x2823c, shader_mask(colours)},
        {"SPI_PS_INPUT_ENA", 0x286cc, g->pixel_inputs},
        {"SPI_PS_INPUT_ADDR", 0x286d0, g->pixel_inputs},
        {"SPI_PS_IN_CONTROL", 0x286d8,
         count_bits(graphics_varyings(g)) | BIT_IF(target->wave_size == 32, PS_W32_EN) |
             BIT_IF(has_centre_and_centroid(g->pixel_inputs), BC_OPTIMIZE_DISABLE)},
        {"SPI_BARYC_CNTL", 0x286e0,
         1 << FRONT_FACE_ALL_BITS | BIT_IF(g->traits & GRAPHICS_PER_SAMPLE, POS_FLOAT_AT_SAMPLE)},
        {"SPI_SHADER_Z_FORMAT", 0x28710, depth},
        /* With no room set aside for exports, the hardware would not see which lanes are killed. */
        {"SPI_SHADER_COL_FORMAT", 0x28714, colours || depth ? colours : EXPORT_32_R},
        {"DB_SHADER_CONTROL", 0x2880c, depth_control(g->traits)},
    };
    _Static_assert(COUNT_OF(all) <= MAX_SHADER_REGISTERS, "a shader has room for them");
    memcpy(registers, all, sizeof all);
    return COUNT_OF(all);
}

uint32_t shader_graphics_registers(const struct target *target, const struct shader_info *info,
                                   gcnc_register *registers)
{
    return (info->stage == STAGE_VERTEX ? vertex_registers : fragment_registers)(target, info,
                                                                                 registers);
}

/* ---- Both together ---- */

enum { NO_PARAMETER = 0x20, FLAT_SHADE = 10, PT_SPRITE_TEX = 17 }; /* of SPI_PS_INPUT_CNTL */

#define NAME(n) "SPI_PS_INPUT_CNTL_" #n
#define TEN_NAMES(n)                                                                    \
    NAME(n##0), NAME(n##1), NAME(n##2), NAME(n##3), NAME(n##4), NAME(n##5), NAME(n##6), \
        NAME(n##7), NAME(n##8), NAME(n##9)

gcnc_register shader_input_register(const struct graphics_info *vertex,
                                    const struct graphics_info *fragment, uint32_t index)
{
    static const char names[MAX_PARAMETERS][sizeof NAME(31)] = {TEN_NAMES(), TEN_NAMES(1),
                                                                TEN_NAMES(2), NAME(30), NAME(31)};
    uint64_t inputs = graphics_varyings(fragment);
    uint64_t flat =
        fragment->flat_varyings | UINT64_C(1) << IO_VIEWPORT | UINT64_C(1) << IO_PRIMITIVE_ID;

    for (uint32_t skipped = 0; skipped < index; skipped++)
        inputs &= inputs - 1;
    uint32_t vector = lowest_bit(inputs);
    uint32_t value =
        graphics_varyings(vertex) >> vector & 1
            ? graphics_parameter_of(vertex, vector) | BIT_IF(flat >> vector & 1, FLAT_SHADE)
            : NO_PARAMETER | BIT_IF(vector == IO_POINT_COORD, PT_SPRITE_TEX);
    return (gcnc_register){names[index], 0x28644 + 4 * index, value};
}
