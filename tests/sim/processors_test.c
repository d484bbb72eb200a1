/* Where the other processors differ from gfx900: what they give, and what they complain of. */
#include "gcnc/image.h"
#include "tests/sim/rig.h"

#include <stdio.h>

static const struct rig_target polaris = {"gfx803", NULL}, vega = {"gfx900", NULL},
                               vega20 = {"gfx906", NULL}, renoir = {"gfx90c", NULL},
                               wave32 = {"gfx1030", NULL}, wave64 = {"gfx1030", "+wavefrontsize64"},
                               one_cu = {"gfx1030", "+cumode"};

static void check(struct rig_target target, unsigned lane, uint32_t expected, const char *code,
                  struct test_place at)
{
    char whole[1024];
    struct rig rig = {.target = target};
    snprintf(whole, sizeof whole, "v_mov_b32 v1, 0xaaaabbbb | %s" STORE_V1, code);
    rig_run(&rig, whole);
    test_same_string(rig.message, "", at);
    test_equal(rig.buffer[lane], expected, "v1", at);
    test_equal(rig.poison_bytes[lane], 0, "its poison", at);
}

/* The value of v1, which starts as 0xaaaabbbb. */
#define IN_LANE(target, lane, expected, code) check(target, lane, expected, code, TEST_HERE)
#define GIVES(target, expected, code) IN_LANE(target, 0, expected, code)

#define DRAWS_IN(lanes_, target_, complaint, message, diff)                                    \
    rig_check_diff((struct rig){.target = (target_), .lanes = (lanes_)}, GCNC_SIM_##complaint, \
                   message, diff, TEST_HERE)
#define DRAWS(target, complaint, message, diff) DRAWS_IN(0, target, complaint, message, diff)

#define V23(a, b) "v_mov_b32 v2, " #a " | v_mov_b32 v3, " #b " |"
#define LOAD_V1 "buffer_load_dword v1, v7, s[0:3], 0 offen |"
#define STORE_V0 "buffer_store_dword v0, v7, s[0:3], 0 offen |"

/* clang-format off */
TEST(sim_processors, high_halves)
{
    GIVES(polaris, 7, "v_mad_u16 v1, 2, 3, 1");
    GIVES(vega, 0xaaaa0007, "v_mad_u16 v1, 2, 3, 1");
    GIVES(vega, 0x4000, "v_add_f16 v1, 1.0, 1.0");
    GIVES(wave32, 0xaaaa4000, "v_add_f16 v1, 1.0, 1.0");
    GIVES(wave32, 0x0005bbbb, "v_add_nc_u16 v1, 2, 3 op_sel:[0,0,1]");
    GIVES(vega, 0xaaaa03e8, "buffer_load_short_d16 v1, off, s[0:3], 0");
    DRAWS(vega20, POISON, "the address",
          "v_mov_b32 v1, 0 | buffer_load_short_d16 v1, off, s[0:3], 0 | s_waitcnt 0 |"
          "+v_and_b32 v1, 0xffff, v1 | ds_read_b32 v2, v1");
}

TEST(sim_processors, dot_products_and_fused_forms)
{
    GIVES(vega20, 0xfffffffe, V23(0x01ff0203, 0x0209fe01) "v_dot4_i32_i8 v1, v2, v3, 6");
    GIVES(vega20, 0xffffffff, V23(0xffffffff, 0xffffffff) "v_dot4_u32_u8 v1, v2, v3, -1 clamp");
    GIVES(vega20, 0xfffffff8, V23(0xffffffff, 0x11111111) "v_dot8_i32_i4 v1, v2, v3, 0");
    GIVES(vega20, 24, V23(0x00020003, 0x00040005) "v_dot2_u32_u16 v1, v2, v3, 1");
    GIVES(vega20, 23, V23(0x00020003, 0x00040005)
          "v_dot2_u32_u16 v1, v2, v3, 1 op_sel:[1,0,0] op_sel_hi:[0,1,1]");
    GIVES(vega20, 0x40e00000, V23(0x40003c00, 0x44004000) /* -1 * 2 + 2 * 4 + 1 */
          "v_dot2_f32_f16 v1, v2, v3, 1.0 neg_lo:[1,0,0]");
    GIVES(wave32, 0x41300000, V23(0x40003c00, 0x44004000) "v_mov_b32 v1, 1.0 | v_dot2c_f32_f16 v1, v2, v3");
    GIVES(wave32, 0x48804000, V23(0x40003c00, 0x44004000) "v_mov_b32 v1, 0x3c000000 | v_pk_fmac_f16 v1, v2, v3");
    /* (1 + 2^-12)^2 - 1 keeps its last term only if it is fused. */
    GIVES(vega, 0x3a000000, V23(0x3f800800, 0) "v_mad_mix_f32 v1, v2, v2, -1.0");
    GIVES(vega20, 0x3a000400, V23(0x3f800800, 0) "v_fma_mix_f32 v1, v2, v2, -1.0");
    GIVES(wave32, 0x3a000400, V23(0x3f800800, 0) "v_fmaak_f32 v1, v2, v2, -1.0");
}

TEST(sim_processors, polaris)
{
    GIVES(polaris, 1, "v_max_f32 v1, 1, 0");
    GIVES(vega, 0, "v_max_f32 v1, 1, 0");
    GIVES(polaris, 0, "v_sin_f32 v1, 300.25");
    GIVES(vega, 0x3f800000, "v_sin_f32 v1, 300.25");
    GIVES(polaris, 9, V23(8, 9) "s_mov_b32 m0, 1 | v_movrels_b32 v1, v2");
    DRAWS(polaris, POISON, "the limit of LDS in m0", "+s_mov_b32 m0, -1 | ds_write_b32 v7, v0");
    DRAWS(polaris, OUT_OF_BOUNDS, "beyond the limit of 252",
          "-s_mov_b32 m0, 252 | +s_mov_b32 m0, 256 | ds_write_b32 v7, v0");
    DRAWS(polaris, MISSING_WAIT, "lgkmcnt",
          "v_mov_b32 v2, s4 | +v_mov_b32 v3, s5 | -v_mov_b32 v2, 0 | -v_mov_b32 v3, 0x10000000 |"
          "flat_load_dword v1, v[2:3] | s_waitcnt vmcnt(0) | v_mov_b32 v4, v1");
}

TEST(sim_processors, hazards_differ)
{
    DRAWS(vega, HAZARD, "m0", "s_mov_b32 m0, 0 | +s_nop 0 | s_movrels_b32 s10, s0");
    GIVES(polaris, 5, "s_mov_b32 s11, 5 | s_mov_b32 m0, 1 | s_movrels_b32 s12, s10 | v_mov_b32 v1, s12");
    IN_LANE(wave32, 1, 0, "v_mov_b32 v2, v0 | v_mov_b32_dpp v1, v2 row_shr:1");
    DRAWS(renoir, HAZARD, "XNACK", LOAD_V1 "+s_nop 0 | buffer_load_dword v7, off, s[0:3], 0");
    DRAWS(wave32, HAZARD, "a float atomic",
          "buffer_atomic_fmax v0, off, s[0:3], 0 | s_nop 1 | +s_nop 0 | s_denorm_mode 15");
    DRAWS(wave32, HAZARD, "s_clause", "s_clause 1 |" LOAD_V1 "+" LOAD_V1 "s_mov_b32 s10, 0");
    DRAWS(wave32, BAD_INSTRUCTION, "dlc", "-buffer_store_dword v0, off, s[0:3], 0 dlc");
}

TEST(sim_processors, waves_of_32)
{
    GIVES(wave32, 77, "s_mov_b32 vcc_hi, 77 | v_cmp_eq_u32 vcc_lo, 0, v0 | v_mov_b32 v1, vcc_hi");
    GIVES(wave32, 1, "s_mov_b32 vcc_hi, 1 | s_mov_b32 vcc_lo, 0 | v_mov_b32 v1, src_vccz");
    GIVES(wave32, 7, "s_mov_b32 vcc_lo, 7 | v_cmpx_gt_u32 2, v0 | v_mov_b32 v1, vcc_lo");
    GIVES(wave32, 0xffffffff, "s_and_saveexec_b32 s10, 1 | v_mov_b32 v1, s10");
    GIVES(wave32, 3, "v_readlane_b32 s105, v0, 35 | v_mov_b32 v1, s105");
    GIVES(wave64, 0, "v_add_co_u32 v1, null, -1, 1 | s_mov_b64 s[10:11], null | v_or3_b32 v1, v1, s10, s11");
    IN_LANE(wave32, 32, 1032, "");
}

TEST(sim_processors, lanes_in_rdna)
{
    IN_LANE(wave64, 37, 35, "v_mov_b32_dpp v1, v0 row_share:3");
    IN_LANE(wave64, 37, 38, "v_mov_b32_dpp v1, v0 row_xmask:3");
    IN_LANE(wave64, 41, 46, "v_mov_b32_dpp v1, v0 dpp8:[7,6,5,4,3,2,1,0]");
    GIVES(wave32, 0xaaaabbbb, "s_mov_b32 exec_lo, 1 | v_mov_b32_dpp v1, v0 row_share:3");
    GIVES(wave32, 3, "s_mov_b32 exec_lo, 1 | v_mov_b32_dpp v1, v0 row_share:3 fi:1");
    IN_LANE(wave64, 41, 34, "v_permlane16_b32 v1, v0, 0, 0x21");
    IN_LANE(wave64, 41, 50, "v_permlanex16_b32 v1, v0, 0, 0x21");
    GIVES(wave32, 0xaaaabbbb, "s_mov_b32 exec_lo, 1 | v_permlanex16_b32 v1, v0, 0, 0");
    GIVES(wave32, 0, "s_mov_b32 exec_lo, 1 | v_permlanex16_b32 v1, v0, 0, 0 op_sel:[0,1]");
    GIVES(wave32, 16, "s_mov_b32 exec_lo, 1 | v_permlanex16_b32 v1, v0, 0, 0 op_sel:[1,0]");
    IN_LANE(vega, 40, 1, "v_mov_b32 v2, 4 | ds_bpermute_b32 v1, v2, v0");
    IN_LANE(wave64, 40, 33, "v_mov_b32 v2, 4 | ds_bpermute_b32 v1, v2, v0");
}

#define LOAD_OTHERS "v_xor_b32 v2, 128, v7 | buffer_load_dword v1, v2, s[0:3], 0 offen"
#define WAIT_FOR_STORES "s_waitcnt_vscnt null, 0 |"

TEST(sim_processors, stores_and_caches_in_rdna)
{
    DRAWS(wave32, MISSING_WAIT, "v1 is read",
          LOAD_V1 STORE_V0 "-s_waitcnt vmcnt(1) | +s_waitcnt vmcnt(0) | v_mov_b32 v2, v1");
    DRAWS_IN(64, wave32, RACE, "did not wait",
             STORE_V0 "s_waitcnt 0 | +" WAIT_FOR_STORES "s_barrier | buffer_gl0_inv |" LOAD_OTHERS);
    DRAWS_IN(64, wave32, RACE, "buffer_gl0_inv",
             STORE_V0 WAIT_FOR_STORES "s_barrier | +buffer_gl0_inv |" LOAD_OTHERS);
    DRAWS_IN(64, wave32, RACE, "no glc",
             STORE_V0 WAIT_FOR_STORES "s_barrier | v_xor_b32 v2, 128, v7 |"
             "-buffer_load_dword v1, v2, s[0:3], 0 offen | +buffer_load_dword v1, v2, s[0:3], 0 offen glc");

    struct rig rig = {.target = one_cu, .lanes = 64};
    rig_run(&rig, STORE_V0 "s_barrier |" LOAD_OTHERS);
    EXPECT_STREQ(rig.message, "");
}

TEST(sim_processors, descriptors_and_scratch)
{
    DRAWS(wave32, BAD_ADDRESS, "RESOURCE_LEVEL", "-s_bitset0_b32 s3, 24 |" LOAD_V1);
    IN_LANE(wave32, 5, 5,
            "s_add_u32 s10, s6, s9 | s_and_b32 s11, s7, 0xffff |"
            "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s10 | s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s11 |"
            "v_mov_b32 v2, 12 | scratch_store_dword v2, v0, off | scratch_load_dword v1, v2, off");
    IN_LANE(polaris, 5, 5,
            "s_mov_b32 flat_scratch_lo, 16 | s_lshr_b32 flat_scratch_hi, s9, 8 |" V23(12, 0x20000000)
            "flat_store_dword v[2:3], v0 | flat_load_dword v1, v[2:3]");
}
/* clang-format on */

TEST(sim_processors, code_needs_its_padding)
{
    uint32_t words[RIG_CODE_DWORDS];
    struct rig rig = {.target = wave32};
    rig_run_words(&rig, words, rig_assemble(wave32, "", false, words) - 1);
    EXPECT_EQ(rig.complaint, GCNC_SIM_BAD_ADDRESS);
}

TEST(sim_processors, levels_are_laid_out_by_generation)
{
    enum { RGBA8_UNORM = 37 };
    gcnc_image image = {sizeof image, GCNC_IMAGE_2D, RGBA8_UNORM, {128, 4, 1}, 2, .layers = 3};
    gcnc_image_layout layout = {.struct_bytes = sizeof layout};
    REQUIRE(gcnc_image_lay_out("gfx803", &image, 1, &layout) == GCNC_OK);
    EXPECT_EQ(layout.offset_bytes, 3 * 4 * 512);
    EXPECT_EQ(layout.slice_pitch_bytes, 2 * 256);
    REQUIRE(gcnc_image_lay_out("gfx1030", &image, 0, &layout) == GCNC_OK);
    EXPECT_EQ(layout.offset_bytes, 2 * 256);
    EXPECT_EQ(layout.image_bytes, 3 * (4 * 512 + 2 * 256));
}

static uint64_t cycles(struct rig_target target, const char *line)
{
    char code[4096] = "";
    struct rig rig = {.target = target, .lanes = 64, .estimate = true};
    for (size_t used = 0, i = 0; i < 64; i++)
        used += (size_t)snprintf(code + used, sizeof code - used, "%s |", line);
    rig_run(&rig, code);
    EXPECT_STREQ(rig.message, "");
    return rig.cycles;
}

TEST(sim_processors, rates_differ)
{
    const char *single = "v_add_f32 v1, 0, 0", *double_ = "v_add_f64 v[2:3], 0, 0";
    EXPECT(cycles(vega, double_) > 3 * cycles(vega20, double_));
    /* A WGP has 128 lanes, where a CU has 64. */
    EXPECT(10 * cycles(wave32, single) < 6 * cycles(vega, single));
    EXPECT(10 * cycles(one_cu, single) > 9 * cycles(vega, single));
}
