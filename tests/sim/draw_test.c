/* The rasteriser, on short programs. As in complaint_test.c, lines are separated by `|`; only the
 * faulty program has those that start with `-`, and only the mended one those with `+`.
 */
#include "tests/sim/draw_rig.h"
#include "tests/sim/rig.h"

#include <math.h>

/* A vertex is a position in v[4:7] and a parameter in v[8:11]. */
struct vertex {
    float position[4], parameter[4];
};

#define FETCH                                                            \
    "v_lshlrev_b32 v1, 5, v0 | global_load_dwordx4 v[4:7], v1, s[0:1] |" \
    "global_load_dwordx4 v[8:11], v1, s[0:1] offset:16 | s_waitcnt 0 |"
#define POSITION "exp pos0 v4, v5, v6, v7 done |"
#define PARAMETER "exp param0 v8, v9, v10, v11 |"
#define VERTEX FETCH POSITION PARAMETER

#define M0 "s_mov_b32 m0, s2 | s_nop 0 |"
#define INTERPOLATE M0 "v_interp_p1_f32 v20, v0, attr0.x | v_interp_p2_f32 v20, v1, attr0.x |"
#define COLOUR "exp mrt0 v20, v20, v20, v20 done vm |"
#define PIXEL INTERPOLATE COLOUR

/* Adds 1 to the last channel of the first vertex's parameter, for each active lane. */
#define COUNT "v_mov_b32 v21, 0 | v_mov_b32 v22, 1 | global_atomic_add v21, v22, s[0:1] offset:28 |"

enum { MAX_VERTICES = 6, KILLS = 1 << 6, UNTOUCHED = -1 };

struct scene {
    const char *vertex, *pixel;           /* VERTEX and PIXEL by default */
    struct vertex vertices[MAX_VERTICES]; /* by default, a triangle over the top left half */
    struct draw_rig rig;
};

static void draw_side(struct scene *scene, bool is_faulty)
{
    static const struct vertex triangle[] = {
        {{-1, -1, 0.25f, 1}, {0}}, {{-1, 1, 0.25f, 1}, {0}}, {{1, -1, 0.25f, 1}, {16}}};
    struct draw_rig *rig = &scene->rig;
    uint32_t code[2][RIG_CODE_DWORDS];

    if (!rig->vertex_count) {
        memcpy(scene->vertices, triangle, sizeof triangle);
        rig->vertex_count = 3;
        rig->topology = rig->topology ? rig->topology : GCNC_SIM_TRIANGLES;
    }
    rig->data = (struct rig_memory){scene->vertices, sizeof scene->vertices};
    rig->vertex_code = (struct rig_memory){
        code[0],
        4 * rig_assemble(rig->target, scene->vertex ? scene->vertex : VERTEX, is_faulty, code[0])};
    rig->pixel_code = (struct rig_memory){
        code[1],
        4 * rig_assemble(rig->target, scene->pixel ? scene->pixel : PIXEL, is_faulty, code[1])};
    draw_rig_run(rig);
}

static void draw(struct scene *scene)
{
    draw_side(scene, false);
    EXPECT_STREQ(scene->rig.message, "");
}

static float red(const struct scene *scene, unsigned x, unsigned y)
{
    return scene->rig.colours[0][y][x][0];
}

static unsigned painted(const struct scene *scene)
{
    unsigned count = 0;
    for (unsigned i = 0; i < DRAW_RIG_SIZE * DRAW_RIG_SIZE; i++)
        count += red(scene, i % DRAW_RIG_SIZE, i / DRAW_RIG_SIZE) != UNTOUCHED;
    return count;
}

static uint32_t counted(const struct scene *scene)
{
    return float_to_bits(scene->vertices[0].parameter[3]);
}

/* ---- Pictures ---- */

/* clang-format off */
TEST(sim_draw, interpolates_at_the_centres_of_pixels)
{
    struct scene scene = {0};
    draw(&scene);
    EXPECT_EQ(painted(&scene), 15 * 16 / 2); /* the diagonal is a right edge */
    EXPECT(red(&scene, 0, 0) == 0.5f && red(&scene, 9, 5) == 9.5f && red(&scene, 10, 5) == UNTOUCHED);
    EXPECT(!scene.rig.has_poison);
}

TEST(sim_draw, shades_each_pixel_of_a_mesh_once)
{
    /* The fan's edges go through the centres of pixels, and its corners are far outside. */
    struct scene fan = {
        .pixel = COUNT PIXEL,
        .vertices = {{{0.0625f, 0.0625f, 0, 1}, {0}}, {{-99, -99, 0, 1}, {0}}, {{0.0625f, 999, 0, 1}, {0}},
                     {{70, 0.0625f, 0, 1}, {0}}, {{0.125f, -9, 0, 2}, {0}}, {{-99, -99, 0, 1}, {0}}},
        .rig = {.topology = GCNC_SIM_TRIANGLE_FAN, .vertex_count = 6}};
    draw(&fan);
    EXPECT_EQ(painted(&fan), 256);
    EXPECT_EQ(counted(&fan), 256);
}

TEST(sim_draw, clips_what_is_behind_the_eye)
{
    /* A floor one unit below the eye, whose parameter is the distance, with the near plane at 2. */
    struct scene floor = {
        .vertices = {{{-900, 1, -12, -10}, {-10}}, {{900, 1, -12, -10}, {-10}}, {{0, 1, 998, 1000}, {1000}}},
        .rig = {.topology = GCNC_SIM_TRIANGLES, .vertex_count = 3}};
    draw(&floor);
    EXPECT_EQ(painted(&floor), 4 * 16);
    EXPECT(fabsf(red(&floor, 3, 8) - 16) < 0.1f && fabsf(red(&floor, 12, 11) - 16.0f / 7) < 0.01f);
}

TEST(sim_draw, culls_by_facing)
{
    struct scene front = {.rig.flags = GCNC_SIM_CULL_FRONT}, back = {.rig.flags = GCNC_SIM_CULL_BACK};
    struct scene turned = {.rig.flags = GCNC_SIM_CULL_BACK | GCNC_SIM_FRONT_IS_CLOCKWISE};
    draw(&front);
    draw(&back);
    draw(&turned);
    EXPECT(!painted(&front) && painted(&back) && !painted(&turned));
}

TEST(sim_draw, only_flat_shade_gives_the_provoking_vertex)
{
    for (uint32_t is_flat = 0; is_flat < 2; is_flat++) {
        struct scene scene = {
            .vertex = FETCH POSITION "v_cvt_f32_u32 v8, v0 |" PARAMETER,
            .pixel = M0 "v_interp_mov_f32 v20, p0, attr0.x |" COLOUR,
            .rig.registers = {{SPI_PS_INPUT_CNTL_0, is_flat << 10}}};
        draw(&scene);
        EXPECT_EQ(red(&scene, 1, 1) == 0, is_flat);
    }
}

TEST(sim_draw, what_was_not_exported_or_loaded_is_poison)
{
    struct scene scenes[] = {
        {.vertex = FETCH POSITION},
        {.pixel = INTERPOLATE "exp mrt0 v20, v20, off, v20 done vm"},
        {.pixel = "exp mrt0 v2, v2, v2, v2 done vm", .rig.registers = {{SPI_PS_INPUT_ADDR, 0x102}}},
        {.rig.registers = {{SPI_SHADER_COL_FORMAT, 2}}},
        /* The centroid, which needs BC_OPTIMIZE_DISABLE. */
        {.pixel = "exp mrt0 v2, v2, v2, v2 done vm", .rig.registers = {{SPI_PS_INPUT_ENA, 6}, {SPI_PS_INPUT_ADDR, 6}}},
    };
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        draw(&scenes[i]);
        EXPECT(scenes[i].rig.has_poison);
    }
}

TEST(sim_draw, exports_go_to_the_targets_of_the_shader_mask)
{
    struct scene scene = {.rig.registers = {{CB_SHADER_MASK, 0x50}}};
    draw(&scene);
    const float *colour = scene.rig.colours[1][0][2];
    EXPECT(!painted(&scene) && colour[0] == 2.5f && colour[1] == UNTOUCHED && colour[2] == 2.5f);
}

TEST(sim_draw, hidden_pixels_run_only_if_asked_to)
{
    enum { EARLY = 1 << 4, ON_HIER_FAIL = 1 << 9, ON_NOOP = 1 << 10, BEFORE_SHADER = 1 << 12 };
    static const struct { uint32_t control, shader_mask; float z; uint32_t runs; } cases[] = {
        {0, 0xf, 0.75f, 0}, {ON_HIER_FAIL, 0xf, 0.75f, 120}, {ON_HIER_FAIL | EARLY, 0xf, 0.75f, 0},
        {ON_HIER_FAIL | BEFORE_SHADER, 0xf, 0.75f, 0}, {0, 0, 0.25f, 0}, {ON_NOOP, 0, 0.25f, 120}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        float z = cases[i].z;
        struct scene scene = {
            .pixel = COUNT PIXEL,
            .vertices = {{{-1, -1, z, 1}, {0}}, {{-1, 1, z, 1}, {0}}, {{1, -1, z, 1}, {0}}},
            .rig = {.registers = {{DB_SHADER_CONTROL, cases[i].control}, {CB_SHADER_MASK, cases[i].shader_mask}},
                    .topology = GCNC_SIM_TRIANGLES, .vertex_count = 3, .tests_depth = true}};
        draw(&scene);
        EXPECT_EQ(counted(&scene), cases[i].runs);
        EXPECT_EQ(painted(&scene), 0);
    }
}

/* ---- Faulty code ---- */

static void check(struct scene scene, gcnc_sim_complaint complaint, const char *message, struct test_place at)
{
    draw_side(&scene, true);
    test_equal(scene.rig.complaint, complaint, "the complaint", at);
    test_contains(scene.rig.message, message, at);
    test_true(scene.rig.status != GCNC_OK, "the draw fails", at);
    draw_side(&scene, false);
    test_same_string(scene.rig.message, "", at);
}

#define DRAWS(complaint, message, ...) check((struct scene){__VA_ARGS__}, GCNC_SIM_##complaint, message, TEST_HERE)
#define TWO_POSITIONS .rig.registers = {{SPI_SHADER_POS_FORMAT, 0x44}, {PA_CL_VS_OUT_CNTL, 1 << 21}}

TEST(sim_draw, a_vertex_wave_must_export_its_positions)
{
    DRAWS(BAD_EXPORT, "ends without exporting pos0 (vertex wave 0)", .vertex = FETCH "+" POSITION PARAMETER);
    DRAWS(BAD_EXPORT, "ends without exporting pos1", TWO_POSITIONS,
          .vertex = FETCH "-" POSITION "+exp pos0 v4, v5, v6, v7 | +exp pos1 v4, off, off, off done");
    DRAWS(BAD_EXPORT, "without done on its last position",
          .vertex = FETCH "+" POSITION "-exp pos0 v4, v5, v6, v7 | exp param0 v8, v9, v10, v11 done");
    DRAWS(BAD_EXPORT, "a position follows the one with done", TWO_POSITIONS,
          .vertex = FETCH "-" POSITION "+exp pos0 v4, v5, v6, v7 | exp pos1 v4, off, off, off done");
    DRAWS(BAD_EXPORT, "beyond those of SPI_SHADER_POS_FORMAT", .vertex = FETCH "-exp pos1 v4, v5, v6, v7 |" POSITION);
    DRAWS(BAD_EXPORT, "beyond those of SPI_VS_OUT_CONFIG", .vertex = VERTEX "-exp param1 v4, v5, v6, v7");
    DRAWS(BAD_EXPORT, "exported to this target already", .vertex = VERTEX "-" PARAMETER);
    DRAWS(BAD_EXPORT, "only positions and parameters", .vertex = VERTEX "-exp mrt0 v4, v5, v6, v7");
    DRAWS(POISON, "the position in pos0.x is poison (vertex wave 0, lane 1)", .vertex = FETCH "-s_mov_b64 exec, 5 |" POSITION);
    DRAWS(BAD_INSTRUCTION, "only a pixel wave", .vertex = VERTEX "-v_interp_p1_f32 v1, v0, attr0.x");
}

TEST(sim_draw, what_the_rasteriser_uses_may_not_be_poison)
{
#define USES(control) .registers = {{SPI_SHADER_POS_FORMAT, 0x44}, {PA_CL_VS_OUT_CNTL, control}}
#define SECOND_POSITION FETCH PARAMETER "exp pos0 v4, v5, v6, v7 | -exp pos1 v30, v30, v30, v30 done | +exp pos1 v7, v7, v7, v7 done"
    DRAWS(POISON, "the distance in pos1.y", .vertex = SECOND_POSITION, .rig = {USES(1 << 22 | 2)});
    DRAWS(POISON, "the layer in pos1.z", .vertex = SECOND_POSITION, .rig = {USES(1 << 21 | 1 << 18)});
    DRAWS(POISON, "the viewport in pos1.z", .vertex = SECOND_POSITION, .rig = {USES(1 << 21 | 1 << 19)});
    DRAWS(POISON, "the size in pos1.x", .vertex = SECOND_POSITION, .vertices = {{{0, 0, 0, 1}, {0}}},
          .rig = {USES(1 << 21 | 1 << 16), .topology = GCNC_SIM_POINTS, .vertex_count = 1});
    DRAWS(POISON, "the sample mask is poison", .pixel = INTERPOLATE "+exp mrtz off, off, v20, off |" COLOUR,
          .rig.registers = {{SPI_SHADER_Z_FORMAT, 9}, {DB_SHADER_CONTROL, 1 << 8}});
}

TEST(sim_draw, names_the_instructions_that_it_lacks)
{
    DRAWS(UNSUPPORTED, "compr in a vertex wave", .vertex = FETCH POSITION "-exp param0 v8, v8, v9, v9 compr");
    DRAWS(UNSUPPORTED, "v_interp_p1lv_f16", .pixel = INTERPOLATE "-v_interp_p1lv_f16 v21, v0, attr0.x, v1 |" COLOUR);
}

TEST(sim_draw, a_pixel_wave_must_end_with_done_and_vm)
{
    DRAWS(BAD_EXPORT, "without an export that has done", .pixel = "+exp null off, off, off, off done vm");
    DRAWS(BAD_EXPORT, "without an export that has done", .rig.registers = {{DB_SHADER_CONTROL, KILLS}},
          .pixel = INTERPOLATE "s_mov_b64 exec, 0 | -s_cbranch_execz end |" COLOUR "end:");
    DRAWS(BAD_EXPORT, "without an export that has vm", .pixel = INTERPOLATE "+" COLOUR "-exp mrt0 v20, v20, v20, v20 done");
    DRAWS(BAD_EXPORT, "an export follows the one with done", .pixel = PIXEL "-exp null off, off, off, off done vm");
    DRAWS(BAD_EXPORT, "has no export format", .pixel = INTERPOLATE "-exp mrt1 v20, v20, v20, v20 |" COLOUR);
    DRAWS(BAD_EXPORT, "has no export format", .pixel = INTERPOLATE "-exp mrtz v20, off, off, off |" COLOUR);
    DRAWS(BAD_EXPORT, "only colours, depth and null", .pixel = INTERPOLATE "-exp param0 v20, v20, v20, v20 |" COLOUR);
    DRAWS(BAD_EXPORT, "compr does not suit", .pixel = INTERPOLATE "+" COLOUR "-exp mrt0 v20, v20, v20, v20 done compr vm");
    DRAWS(BAD_EXPORT, "compr does not suit", .rig.registers = {{SPI_SHADER_COL_FORMAT, 4}},
          .pixel = INTERPOLATE "-" COLOUR "+exp mrt0 v20, v20, v20, v20 done compr vm");
    DRAWS(BAD_EXPORT, "lacks KILL_ENABLE (pixel wave 0, lane 5, at 3,0)", .pixel = INTERPOLATE "-s_bitset0_b64 exec, 5 |" COLOUR);
    DRAWS(POISON, "the depth is poison, or was not exported", .pixel = INTERPOLATE "+exp mrtz v20, off, off, off |" COLOUR,
          .rig = {.registers = {{SPI_SHADER_Z_FORMAT, 1}, {DB_SHADER_CONTROL, 1}}, .tests_depth = true});
}

TEST(sim_draw, exports_hold_their_registers)
{
    DRAWS(MISSING_WAIT, "v20 is written before the wait on expcnt", .pixel = PIXEL "+s_waitcnt expcnt(0) | v_mov_b32 v20, 0");
    DRAWS(MISSING_WAIT, "exec is written before", .pixel = PIXEL "+s_waitcnt expcnt(0) | v_cmpx_eq_u32 vcc, 0, v20");
    DRAWS(MISSING_WAIT, "v4 is written before", /* positions and parameters overtake each other */
          .vertex = VERTEX "-s_waitcnt expcnt(1) | +s_waitcnt expcnt(0) | v_mov_b32 v4, 0");
}

TEST(sim_draw, interpolation_needs_m0)
{
#define P1 "v_interp_p1_f32 v20, v0, attr0.x |" COLOUR
    DRAWS(POISON, "m0 is poison", .pixel = "+s_mov_b32 m0, s2 | s_nop 0 |" P1);
    DRAWS(BAD_ADDRESS, "not the wave's primitive mask", .pixel = "s_mov_b32 m0, s2 | -s_mov_b32 m0, 0 | s_nop 0 |" P1);
    DRAWS(HAZARD, "a SALU write of m0", .pixel = "s_mov_b32 m0, s2 | +s_nop 0 |" P1);
    DRAWS(OUT_OF_BOUNDS, "beyond the 1 of SPI_PS_IN_CONTROL", .pixel = M0 "-v_interp_p1_f32 v20, v0, attr1.x |" P1);
}

TEST(sim_draw, helper_lanes_may_not_store)
{
    DRAWS(HELPER_STORE, "a helper lane is active",
          .pixel = "s_mov_b64 s[4:5], exec | s_wqm_b64 exec, exec | +s_mov_b64 exec, s[4:5] |" COUNT PIXEL);
}

/* ---- Faulty registers ---- */

static void refuse(struct scene scene, gcnc_sim_complaint complaint, const char *message, struct test_place at)
{
    draw_side(&scene, false);
    test_equal(scene.rig.complaint, complaint, "the complaint", at);
    test_contains(scene.rig.message, message, at);
    test_equal(painted(&scene), 0, "the pixels drawn", at);
}

#define REFUSES(complaint, message, ...) refuse((struct scene){.rig = {__VA_ARGS__}}, GCNC_SIM_##complaint, message, TEST_HERE)
#define HANGS(message, ...) REFUSES(CANNOT_LAUNCH, message, .registers = {__VA_ARGS__})

TEST(sim_draw, refuses_registers_that_would_hang)
{
    HANGS("no barycentric weights", {SPI_PS_INPUT_ENA, 0x100}, {SPI_PS_INPUT_ADDR, 0x100});
    HANGS("POS_W without perspective", {SPI_PS_INPUT_ENA, 0x820}, {SPI_PS_INPUT_ADDR, 0x820});
    HANGS("SPI_PS_INPUT_ADDR has no room", {SPI_PS_INPUT_ENA, 3});
    HANGS("more VGPRs than RSRC1", {RSRC1_PS, 0}, {SPI_PS_INPUT_ADDR, 0x107});
    HANGS("too many user SGPRs", {RSRC2_VS, 1 << 27 | 2});
    HANGS("more than 32 attributes", {SPI_PS_IN_CONTROL, 33});
    HANGS("an attribute's SPI_PS_INPUT_CNTL is not written", {SPI_PS_IN_CONTROL, 2});
    HANGS("a parameter beyond those", {SPI_PS_INPUT_CNTL_0, 1});
    HANGS("disagree on the positions", {SPI_SHADER_POS_FORMAT, 0x44});
    HANGS("a vector that it does not enable", {PA_CL_VS_OUT_CNTL, 1 << 16});
    HANGS("a vector that it does not enable", {PA_CL_VS_OUT_CNTL, 1 << 12});
    HANGS("has a hole", {SPI_SHADER_COL_FORMAT, 0x909});
    HANGS("a reserved format", {SPI_SHADER_COL_FORMAT, 10});
    HANGS("only for colours", {SPI_SHADER_Z_FORMAT, 4});
    HANGS("SPI_SHADER_Z_FORMAT has no room", {SPI_SHADER_Z_FORMAT, 1}, {DB_SHADER_CONTROL, 1 << 8});
    HANGS("cannot kill", {SPI_SHADER_COL_FORMAT, 0}, {CB_SHADER_MASK, 0}, {DB_SHADER_CONTROL, KILLS});
    HANGS("more targets than SPI_SHADER_COL_FORMAT", {CB_SHADER_MASK, 0xff});
    HANGS("does not suit the kind of number", {SPI_SHADER_COL_FORMAT, 7});
    REFUSES(UNSUPPORTED, "the register at 0x28000", .registers = {{0x28000, 0}});
    REFUSES(UNSUPPORTED, "pass-through", .registers = {{SPI_PS_INPUT_CNTL_0, 0x420}});
    REFUSES(UNSUPPORTED, "edge flags", .registers = {{PA_CL_VS_OUT_CNTL, 1 << 17}});
    REFUSES(UNSUPPORTED, "PARAM_GEN", .registers = {{SPI_PS_IN_CONTROL, 1 << 6 | 1}});
    REFUSES(UNSUPPORTED, "stream output", .registers = {{RSRC2_VS, 1 << 12}});
    REFUSES(UNSUPPORTED, "lines", .topology = 1);
}

/* The first target's descriptor, with one word changed. */
static const uint32_t *altered(const gcnc_sim_draw_call *call, unsigned word, uint32_t kept, uint32_t added)
{
    static uint32_t words[8];
    memcpy(words, call->colour_targets[0], sizeof words);
    words[word] = (words[word] & kept) | added;
    return words;
}

#define ADJUSTMENT(name, change) static void name(gcnc_sim_draw_call *call) { change; }
ADJUSTMENT(drop_a_register, call->register_count--)
ADJUSTMENT(widen, call->width++)
ADJUSTMENT(null_target, call->colour_targets[0] = altered(call, 3, 0, 0))
ADJUSTMENT(unmapped_target, call->colour_targets[0] = altered(call, 0, 0, 0x900))
ADJUSTMENT(multisample, call->colour_targets[0] = altered(call, 3, 0x0fffffff, 14u << 28))
ADJUSTMENT(integer_depth, call->depth_target = altered(call, 1, ~(15u << 26), 4 << 26))
ADJUSTMENT(index_nothing, call->index_bytes = 2)
ADJUSTMENT(index_data, call->index_bytes = 2; call->index_address = DRAW_RIG_DATA_ADDRESS)
ADJUSTMENT(index_oddly, index_data(call); call->index_address++)

TEST(sim_draw, refuses_faulty_state)
{
    REFUSES(CANNOT_LAUNCH, "DB_SHADER_CONTROL is not written", .adjust = drop_a_register);
    REFUSES(CANNOT_LAUNCH, "a target is smaller", .adjust = widen);
    REFUSES(CANNOT_LAUNCH, "descriptor is null or faulty", .adjust = null_target);
    REFUSES(CANNOT_LAUNCH, "not within one writable mapping", .adjust = unmapped_target);
    REFUSES(UNSUPPORTED, "multisampled targets", .adjust = multisample);
    REFUSES(CANNOT_LAUNCH, "the depth target has integers", .adjust = integer_depth);
    REFUSES(CANNOT_LAUNCH, "the indices are not within one mapping", .adjust = index_nothing);
    REFUSES(CANNOT_LAUNCH, "the indices are misaligned", .adjust = index_oddly);
    REFUSES(CANNOT_LAUNCH, "an index is poison", .adjust = index_data, .data_is_poison = true);
}

ADJUSTMENT(shorten, call->struct_bytes--)
ADJUSTMENT(drop_a_stage, call->pixel = NULL)
ADJUSTMENT(drop_registers, call->registers = NULL)
ADJUSTMENT(index_by_three, call->index_bytes = 3)
ADJUSTMENT(compare_oddly, call->depth_compare_op = 8)
ADJUSTMENT(heighten, call->height = 1 << 20)
ADJUSTMENT(drop_viewports, call->viewport_count = 0)
ADJUSTMENT(spoil_viewport, static const gcnc_sim_viewport bad = {.x = NAN}; call->viewports = &bad)

TEST(sim_draw, refuses_faulty_arguments)
{
    REFUSES(NO_COMPLAINT, "struct_bytes is too small", .adjust = shorten);
    REFUSES(NO_COMPLAINT, "a stage is missing", .adjust = drop_a_stage);
    REFUSES(NO_COMPLAINT, "the registers are missing", .adjust = drop_registers);
    REFUSES(NO_COMPLAINT, "1, 2 or 4 bytes", .adjust = index_by_three);
    REFUSES(NO_COMPLAINT, "no such depth comparison", .adjust = compare_oddly);
    REFUSES(NO_COMPLAINT, "no such flag", .flags = 32);
    REFUSES(NO_COMPLAINT, "larger than any image", .adjust = heighten);
    REFUSES(NO_COMPLAINT, "1 to 16 viewports", .adjust = drop_viewports);
    REFUSES(NO_COMPLAINT, "a viewport is out of range", .adjust = spoil_viewport);
}
/* clang-format on */

/* clang-format off */
#define FLAT_FETCH                                                                               \
    "v_lshlrev_b32 v12, 5, v0 | v_or_b32 v12, s0, v12 | v_mov_b32 v13, s1 |"                     \
    "flat_load_dwordx4 v[4:7], v[12:13] | v_or_b32 v12, 16, v12 | flat_load_dwordx4 v[8:11], v[12:13] |" \
    "s_waitcnt 0 |"
/* clang-format on */

TEST(sim_draw, every_processor_paints_the_same)
{
    static const struct rig_target targets[] = {
        {"gfx803", NULL}, {"gfx1030", NULL}, {"gfx1030", "+wavefrontsize64"}};
    struct scene reference = {0};
    draw(&reference);
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        struct scene scene = {FLAT_FETCH POSITION PARAMETER, .rig.target = targets[i]};
        draw(&scene);
        EXPECT(painted(&scene) > 0);
        for (unsigned at = 0; at < DRAW_RIG_SIZE * DRAW_RIG_SIZE; at++)
            EXPECT(red(&scene, at % DRAW_RIG_SIZE, at / DRAW_RIG_SIZE) ==
                   red(&reference, at % DRAW_RIG_SIZE, at / DRAW_RIG_SIZE));
    }
}

TEST(sim_draw, rdna_has_the_instance_in_v3_and_needs_no_null_export)
{
    struct scene scene = {"-v_add_nc_u32 v0, v0, v1 | +v_add_nc_u32 v0, v0, v3 |" VERTEX, "s_nop 0",
                          .rig = {{"gfx1030", NULL},
                                  .registers = {{RSRC1_VS, 7 | 3 << 24},
                                                {SPI_SHADER_COL_FORMAT, 0},
                                                {CB_SHADER_MASK, 0},
                                                {DB_SHADER_CONTROL, 1 << 10 /* EXEC_ON_NOOP */}}}};
    draw(&scene);
    draw_side(&scene, true);
    EXPECT_EQ(scene.rig.complaint, GCNC_SIM_POISON);

    scene.rig.registers[4] = (gcnc_sim_register){SPI_SHADER_COL_FORMAT, 9};
    draw_side(&scene, false);
    EXPECT_EQ(scene.rig.complaint, GCNC_SIM_BAD_EXPORT);
}
