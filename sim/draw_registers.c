/* draw_registers.c: the registers of a draw, and the values that they may not have together.
 *
 * Offsets and fields are those of AMD's register reference for gfx9.
 */
#include "sim/draw.h"

enum { SPI_SHADER_4COMP = 4 };

#define MEMBER(name) offsetof(struct draw_registers, name)

/* clang-format off */
static const struct register_row {
    const char *name;
    uint32_t offset_bytes;
    uint16_t member_offset;
    uint8_t count;
} rows[] = {
    {"SPI_SHADER_PGM_RSRC1_PS", 0x0b028, MEMBER(rsrc1_ps),          1},
    {"SPI_SHADER_PGM_RSRC2_PS", 0x0b02c, MEMBER(rsrc2_ps),          1},
    {"SPI_SHADER_PGM_RSRC1_VS", 0x0b128, MEMBER(rsrc1_vs),          1},
    {"SPI_SHADER_PGM_RSRC2_VS", 0x0b12c, MEMBER(rsrc2_vs),          1},
    {"CB_SHADER_MASK",          0x2823c, MEMBER(cb_shader_mask),    1},
    {"SPI_PS_INPUT_CNTL",       0x28644, MEMBER(input_cntl),        MAX_PARAMETERS},
    {"SPI_VS_OUT_CONFIG",       0x286c4, MEMBER(vs_out_config),     1},
    {"SPI_PS_INPUT_ENA",        0x286cc, MEMBER(input_ena),         1},
    {"SPI_PS_INPUT_ADDR",       0x286d0, MEMBER(input_addr),        1},
    {"SPI_PS_IN_CONTROL",       0x286d8, MEMBER(in_control),        1},
    {"SPI_BARYC_CNTL",          0x286e0, MEMBER(baryc_cntl),        1},
    {"SPI_SHADER_POS_FORMAT",   0x2870c, MEMBER(pos_format),        1},
    {"SPI_SHADER_Z_FORMAT",     0x28710, MEMBER(z_format),          1},
    {"SPI_SHADER_COL_FORMAT",   0x28714, MEMBER(col_format),        1},
    {"DB_SHADER_CONTROL",       0x2880c, MEMBER(db_shader_control), 1},
    {"PA_CL_VS_OUT_CNTL",       0x2881c, MEMBER(vs_out_cntl),       1},
    {"VGT_PRIMITIVEID_EN",      0x28a84, MEMBER(primitiveid_en),    1},
};
/* clang-format on */

/* `written` has a bit for each register of each row. */
static void write_register(struct draw *draw, gcnc_sim_register given, uint32_t *written)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        uint32_t within = given.offset_bytes - rows[i].offset_bytes;
        if (within % sizeof given.value || within >= rows[i].count * sizeof given.value)
            continue;
        memcpy((char *)&draw->registers + rows[i].member_offset + within, &given.value,
               sizeof given.value);
        written[i] |= 1u << within / sizeof given.value;
        return;
    }
    draw->sim->complaint = GCNC_SIM_UNSUPPORTED;
    diag_fail(&draw->sim->diag, GCNC_ERROR_UNSUPPORTED,
              "the simulator does not support the register at 0x%x", given.offset_bytes);
}

/* On a GPU, a register that is left out keeps what some other pipeline wrote. */
static void check_written(const struct draw *draw, const uint32_t *written)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        unsigned needed = rows[i].count > 1 ? attribute_count(&draw->registers) : 1;
        if (!(~written[i] & low_mask(needed)))
            continue;
        draw->sim->complaint = GCNC_SIM_CANNOT_LAUNCH;
        diag_fail(&draw->sim->diag, GCNC_ERROR_INVALID_INPUT, "cannot launch: %s%s is not written",
                  rows[i].count > 1 ? "an attribute's " : "", rows[i].name);
    }
}

static void check_vertex_outputs(const struct draw *draw)
{
    const struct draw_registers *registers = &draw->registers;
    uint32_t control = registers->vs_out_cntl, distances = control | control >> MAX_DISTANCES;
    uint32_t in_misc = USE_VTX_POINT_SIZE | USE_VTX_RENDER_TARGET_INDX | USE_VTX_VIEWPORT_INDX;

    for (unsigned i = 0; i < MAX_POSITIONS; i++)
        draw_require(draw,
                     nibble(registers->pos_format, i) ==
                         (i < position_count(registers) ? SPI_SHADER_4COMP : 0),
                     "SPI_SHADER_POS_FORMAT and PA_CL_VS_OUT_CNTL disagree on the positions");
    draw_require(draw,
                 (!(control & in_misc) || control & VS_OUT_MISC_VEC_ENA) &&
                     (!nibble(distances, 0) || control & VS_OUT_CCDIST0_VEC_ENA) &&
                     (!nibble(distances, 1) || control & VS_OUT_CCDIST1_VEC_ENA),
                 "PA_CL_VS_OUT_CNTL uses a vector that it does not enable");
    draw_support(draw, !(control & (USE_VTX_EDGE_FLAG | USE_VTX_KILL_FLAG)),
                 "edge flags or kill flags");
}

static void check_pixel_inputs(const struct draw *draw)
{
    const struct draw_registers *registers = &draw->registers;
    uint32_t enabled = registers->input_ena;

    draw_require(draw, enabled & low_mask(LINE_STIPPLE),
                 "SPI_PS_INPUT_ENA enables no barycentric weights");
    draw_require(draw, !(enabled >> POS_W_FLOAT & 1) || enabled & low_mask(LINEAR_SAMPLE),
                 "SPI_PS_INPUT_ENA enables POS_W without perspective weights");
    draw_require(draw, !(enabled & ~registers->input_addr),
                 "SPI_PS_INPUT_ENA enables what SPI_PS_INPUT_ADDR has no room for");
    draw_support(draw, !(registers->in_control & PARAM_GEN), "PARAM_GEN");
    for (unsigned i = 0; i < attribute_count(registers); i++) {
        uint32_t control = registers->input_cntl[i];
        draw_require(draw,
                     control & (INPUT_USE_DEFAULT | INPUT_PT_SPRITE_TEX) ||
                         (control & INPUT_OFFSET_MASK) < parameter_count(registers),
                     "SPI_PS_INPUT_CNTL names a parameter beyond those of SPI_VS_OUT_CONFIG");
        draw_support(draw, !(control & INPUT_USE_DEFAULT && control & INPUT_FLAT_SHADE),
                     "pass-through attributes, which FLAT_SHADE with an OFFSET of 32 selects");
    }
}

static void check_colour_formats(const struct draw *draw)
{
    uint32_t formats = draw->registers.col_format;
    for (; formats; formats >>= 4) {
        draw_require(draw, nibble(formats, 0), "SPI_SHADER_COL_FORMAT has a hole");
        draw_require(draw, nibble(formats, 0) <= EXPORT_32_ABGR,
                     "SPI_SHADER_COL_FORMAT has a reserved format");
    }
}

static void check_depth_format(const struct draw *draw)
{
    uint32_t format = draw->registers.z_format, control = draw->registers.db_shader_control;
    bool has_mask = format == EXPORT_32_ABGR || format == EXPORT_UINT16_ABGR;
    bool has_stencil = has_mask || format == EXPORT_32_GR;
    bool has_depth = format && !export_is_compressed(format);

    draw_require(draw, format <= EXPORT_32_AR || has_mask,
                 "SPI_SHADER_Z_FORMAT has a format that is only for colours");
    draw_require(draw,
                 (has_depth || !(control & Z_EXPORT_ENABLE)) &&
                     (has_stencil || !(control & STENCIL_TEST_VAL_EXPORT_ENABLE)) &&
                     (has_mask || !(control & MASK_EXPORT_ENABLE)),
                 "DB_SHADER_CONTROL expects an export that SPI_SHADER_Z_FORMAT has no room for");
    draw_require(draw, !(control & KILL_ENABLE) || format || draw->registers.col_format,
                 "with no export format, the hardware ignores the valid mask and cannot kill");
}

void draw_read_registers(struct draw *draw)
{
    uint32_t written[COUNT_OF(rows)] = {0};

    for (size_t i = 0; i < draw->call.register_count; i++)
        write_register(draw, draw->call.registers[i], written);
    draw_require(draw, attribute_count(&draw->registers) <= MAX_PARAMETERS,
                 "SPI_PS_IN_CONTROL has more than 32 attributes");
    check_written(draw, written);
    check_vertex_outputs(draw);
    check_pixel_inputs(draw);
    check_colour_formats(draw);
    check_depth_format(draw);
}
