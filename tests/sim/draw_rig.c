#include "tests/sim/draw_rig.h"

#include "gcnc/image.h"

#include <stdio.h>

enum { VERTEX_CODE = 0x10000, PIXEL_CODE = 0x20000, COLOURS = 0x30000, DEPTHS = 0x40000 };
enum { R32G32B32A32_SFLOAT = 109, D32_SFLOAT = 126, COMPARE_LESS = 1 };
enum { RSRC1 = (64 / 4 - 1) | (64 / 8 - 1) << 6 | 3 << 18 | 1 << 21, RSRC2 = 2 << 1 };

static const gcnc_sim_register defaults[] = {
    {RSRC1_VS, RSRC1},      {RSRC2_VS, RSRC2},        {RSRC1_PS, RSRC1},
    {RSRC2_PS, RSRC2},      {SPI_VS_OUT_CONFIG, 0},   {SPI_SHADER_POS_FORMAT, 4},
    {PA_CL_VS_OUT_CNTL, 0}, {VGT_PRIMITIVEID_EN, 0},  {SPI_PS_INPUT_ENA, 2},
    {SPI_PS_INPUT_ADDR, 2}, {SPI_PS_IN_CONTROL, 1},   {SPI_PS_INPUT_CNTL_0, 0},
    {SPI_BARYC_CNTL, 0},    {SPI_SHADER_Z_FORMAT, 0}, {SPI_SHADER_COL_FORMAT, 9},
    {CB_SHADER_MASK, 0xf},  {DB_SHADER_CONTROL, 0},
};

static const uint32_t *describe(const struct draw_rig *rig, uint32_t format, uint64_t address,
                                uint32_t words[8])
{
    gcnc_image image = {sizeof image, GCNC_IMAGE_2D, format, {DRAW_RIG_SIZE, DRAW_RIG_SIZE, 1},
                        .levels = 1,  .layers = 1};
    gcnc_image_view view = {sizeof view, address, .type = GCNC_IMAGE_2D};
    return gcnc_describe_image(rig->target.processor, &image, &view, words) == GCNC_OK ? words
                                                                                       : NULL;
}

static void map_memory(struct draw_rig *rig, gcnc_sim *sim)
{
    float *colours = (float *)rig->colours, *depths = (float *)rig->depths;
    for (size_t i = 0; i < sizeof rig->colours / sizeof *colours; i++)
        colours[i] = -1;
    for (size_t i = 0; i < sizeof rig->depths / sizeof *depths; i++)
        depths[i] = 0.5f;
    gcnc_sim_map(sim, VERTEX_CODE, rig->vertex_code.data, rig->vertex_code.bytes, 0);
    gcnc_sim_map(sim, PIXEL_CODE, rig->pixel_code.data, rig->pixel_code.bytes, 0);
    gcnc_sim_map(sim, DRAW_RIG_DATA_ADDRESS, rig->data.data, rig->data.bytes,
                 GCNC_SIM_MAP_TRACK_POISON);
    gcnc_sim_set_poison(sim, DRAW_RIG_DATA_ADDRESS, rig->data.bytes, rig->data_is_poison);
    gcnc_sim_map(sim, COLOURS, colours, sizeof rig->colours, GCNC_SIM_MAP_TRACK_POISON);
    gcnc_sim_map(sim, DEPTHS, depths, sizeof rig->depths, 0);
}

void draw_rig_run(struct draw_rig *rig)
{
    const uint32_t sgprs[] = {(uint32_t)DRAW_RIG_DATA_ADDRESS, DRAW_RIG_DATA_ADDRESS >> 32};
    gcnc_sim_register registers[COUNT_OF(defaults) + DRAW_RIG_REGISTERS];
    uint32_t targets[DRAW_RIG_TARGETS + 1][8];
    gcnc_sim_draw_call call = {
        .struct_bytes = sizeof call,
        .vertex = &(gcnc_sim_stage){sizeof(gcnc_sim_stage), VERTEX_CODE, sgprs, 0},
        .pixel = &(gcnc_sim_stage){sizeof(gcnc_sim_stage), PIXEL_CODE, sgprs, 0},
        .registers = memcpy(registers, defaults, sizeof defaults),
        .register_count = COUNT_OF(defaults),
        .topology = rig->topology,
        .vertex_count = rig->vertex_count,
        .instance_count = 1,
        .viewports = &(gcnc_sim_viewport){0, 0, DRAW_RIG_SIZE, DRAW_RIG_SIZE, 0, 1},
        .viewport_count = 1,
        .width = DRAW_RIG_SIZE,
        .height = DRAW_RIG_SIZE,
        .flags = rig->flags,
        .depth_target =
            rig->tests_depth ? describe(rig, D32_SFLOAT, DEPTHS, targets[DRAW_RIG_TARGETS]) : NULL,
        .write_masks = UINT32_MAX,
        .depth_compare_op = COMPARE_LESS,
    };
    for (size_t i = 0; i < DRAW_RIG_REGISTERS && rig->registers[i].offset_bytes; i++)
        registers[call.register_count++] = rig->registers[i];
    for (size_t i = 0; i < DRAW_RIG_TARGETS; i++)
        call.colour_targets[i] =
            describe(rig, R32G32B32A32_SFLOAT, COLOURS + i * sizeof rig->colours[0], targets[i]);
    if (rig->adjust)
        rig->adjust(&call);

    gcnc_sim *sim;
    rig->status = gcnc_sim_create(rig->target.processor, &sim);
    if (rig->status != GCNC_OK)
        return;
    gcnc_sim_set(sim, GCNC_SIM_STEP_LIMIT, 100000);
    gcnc_sim_set(sim, GCNC_SIM_WAVE_SIZE, rig_look_up(rig->target).wave_size);
    map_memory(rig, sim);
    rig->status = gcnc_sim_draw(sim, &call);
    rig->complaint = gcnc_sim_last_complaint(sim);
    snprintf(rig->message, sizeof rig->message, "%s", gcnc_sim_message(sim));
    rig->has_poison = gcnc_sim_find_poison(sim, COLOURS, sizeof rig->colours) < sizeof rig->colours;
    gcnc_sim_destroy(sim);
}
