/* Which bytes of v1 are poison after some code. v2, v3 and s[10:11] start as poison. */
#include "tests/sim/rig.h"

static void check(unsigned lane, uint32_t bytes, const char *code, struct test_place at)
{
    struct rig rig = {0};
    rig_run(&rig, code);
    test_same_string(rig.message, "", at);
    test_equal(rig.poison_bytes[lane], bytes, "the poison bytes", at);
}

#define IN_LANE(lane, bytes, code) check(lane, bytes, code STORE_V1, TEST_HERE)
#define POISONS(bytes, code) IN_LANE(5, bytes, code)

/* Leaves the high half of v2 poison. */
#define HALF_V2 "v_mov_b32_sdwa v2, v0 dst_sel:WORD_0 dst_unused:UNUSED_PRESERVE |"

/* clang-format off */
TEST(sim_poison, spreads_through_arithmetic)
{
    POISONS(0x0, "v_add_u32 v1, v0, v0");
    POISONS(0xf, "v_add_u32 v1, v0, v2");
    POISONS(0xf, "v_add_u32 v1, s10, v0");
    POISONS(0xf, "v_mul_f32 v1, 0, v2");
    POISONS(0xf, HALF_V2 "v_cvt_f32_u32 v1, v2");
    POISONS(0xf, "v_lshlrev_b32 v1, v2, v0");
    POISONS(0xf, "v_xor_b32 v1, v2, v3");
    POISONS(0xf, "v_and_b32 v1, v2, v3");
    POISONS(0xf, "v_add_co_u32 v4, vcc, v0, v2 | v_addc_co_u32 v1, vcc, 0, v0, vcc");
    POISONS(0x3, "v_add_f16 v1, v2, v0");
}

TEST(sim_poison, is_masked_shifted_and_selected_away)
{
    POISONS(0x0, "v_and_b32 v1, 0, v2");
    POISONS(0x0, "v_or_b32 v1, -1, v2");
    POISONS(0x0, "v_mul_lo_u32 v1, 0, v2");
    POISONS(0x2, "v_and_b32 v1, 0x100, v2");
    POISONS(0xc, HALF_V2 "v_add_u32 v1, 1, v2");
    POISONS(0x6, HALF_V2 "v_lshrrev_b32 v1, 8, v2");
    POISONS(0x0, HALF_V2 "v_lshl_add_u32 v1, v2, 16, v0");
    POISONS(0x0, HALF_V2 "v_bfe_i32 v1, v2, 0, 16");
    POISONS(0x0, HALF_V2 "v_cvt_f32_f16 v1, v2");
    POISONS(0x0, HALF_V2 "v_cvt_f32_ubyte1 v1, v2");
    POISONS(0xf, HALF_V2 "v_cvt_f32_ubyte2 v1, v2");
    POISONS(0xc, HALF_V2 "v_pk_add_f16 v1, v2, v2");
    POISONS(0x0, "s_lshl_b32 s12, s10, 16 | s_sext_i32_i16 s12, s12 | v_mov_b32 v1, s12");
    POISONS(0x0, "s_cmp_eq_u32 0, 0 | s_cselect_b32 s12, 7, s10 | v_mov_b32 v1, s12");
    IN_LANE(5, 0x0, "v_cmp_eq_u32 vcc, 5, v0 | v_cndmask_b32 v1, v2, v0, vcc");
    IN_LANE(6, 0xf, "v_cmp_eq_u32 vcc, 5, v0 | v_cndmask_b32 v1, v2, v0, vcc");
}

#define MERGE_MASK \
    "s_mov_b64 exec, 32 | v_cmp_ne_u32 vcc, 0, v0 | s_andn2_b64 s[10:11], s[10:11], exec |" \
    "s_and_b64 vcc, vcc, exec | s_or_b64 s[10:11], s[10:11], vcc | s_mov_b64 exec, -1 |" \
    "v_cndmask_b32 v1, 0, -1, s[10:11]"

TEST(sim_poison, is_exact_for_each_lane)
{
    IN_LANE(5, 0x0, "s_mov_b64 exec, 32 | v_mov_b32 v1, 0");
    IN_LANE(6, 0xf, "s_mov_b64 exec, 32 | v_mov_b32 v1, 0");
    IN_LANE(5, 0x0, MERGE_MASK);
    IN_LANE(6, 0xf, MERGE_MASK);
    POISONS(0x0, "v_writelane_b32 v2, 1, 9 | v_readlane_b32 s12, v2, 9 | v_mov_b32 v1, s12");
    POISONS(0xf, "v_writelane_b32 v2, 1, 9 | v_readlane_b32 s12, v2, 8 | v_mov_b32 v1, s12");
    IN_LANE(10, 0x0, "v_writelane_b32 v2, 1, 9 | s_nop 1 | v_mov_b32_dpp v1, v2 row_shr:1");
    IN_LANE(9, 0xf, "v_writelane_b32 v2, 1, 9 | s_nop 1 | v_mov_b32_dpp v1, v2 row_shr:1");
    POISONS(0x0, "s_or_b64 s[10:11], s[10:11], 1 | s_cselect_b32 s12, 1, 2 | v_mov_b32 v1, s12");
}

TEST(sim_poison, passes_through_memory)
{
    POISONS(0xf, "ds_read_b32 v1, v7");
    POISONS(0xd, "ds_write_b8 v7, v0 offset:1 | ds_read_b32 v1, v7");
    POISONS(0xc, HALF_V2 "ds_write_b32 v7, v2 | ds_read_b32 v1, v7");
    POISONS(0xf, "ds_read_i8 v1, v7");
    POISONS(0x1, "ds_read_u8 v1, v7");
    POISONS(0xf, "ds_add_u32 v7, v0 | ds_read_b32 v1, v7");
    POISONS(0x3, SCRATCH_IN_S12 "buffer_store_short v0, off, s[12:15], 0 offset:6 |"
                 "buffer_load_dword v1, off, s[12:15], 0 offset:4");
    POISONS(0xc, HALF_V2 "global_store_dword v7, v2, s[4:5] | global_load_dword v1, v7, s[4:5]");
}

TEST(sim_poison, marks_what_the_hardware_leaves_open)
{
    /* The scalar cache does not see a vector store. */
    POISONS(0xf, "global_store_dword v7, v0, s[4:5] | s_waitcnt 0 | s_load_dword s12, s[4:5], 8 |"
                 "s_waitcnt 0 | v_mov_b32 v1, s12");
    POISONS(0x0, "global_store_dword v7, v0, s[4:5] | s_waitcnt 0 | s_load_dword s12, s[4:5], 256 |"
                 "s_waitcnt 0 | v_mov_b32 v1, s12");
    /* soffset may or may not count in the range check. */
    IN_LANE(6, 0xf, "s_movk_i32 s10, 1000 | buffer_load_dword v1, v7, s[0:3], s10 offen");
    IN_LANE(5, 0x0, "s_movk_i32 s10, 1000 | buffer_load_dword v1, v7, s[0:3], s10 offen");
}

#define AT_ROW_0 IMAGE_IN_S12 "v_mov_b32 v4, v0 | v_mov_b32 v5, 0 |"

TEST(sim_poison, passes_through_texels)
{
    /* As R8G8B8A8_UINT, with poison in green. */
    POISONS(0x2, AT_ROW_0 "s_mov_b32 s13, 0x10a00000 | s_mov_b32 s15, 0x90000fac | v_mov_b32 v1, 0 |"
                 "image_store v[1:2], v[4:5], s[12:19] dmask:3 unorm | buffer_load_dword v1, v7, s[0:3], 0 offen");
    POISONS(0xf, AT_ROW_0 "image_store v2, v[4:5], s[12:19] dmask:1 unorm | image_load v1, v[4:5], s[12:19] dmask:1");
    POISONS(0x0, AT_ROW_0 "image_store v2, v[4:5], s[12:19] dmask:1 unorm | image_load v1, v[4:5], s[12:19] dmask:8");
}

TEST(sim_poison, marks_what_the_texture_unit_leaves_open)
{
    POISONS(0xf, AT_ROW_0 "s_mov_b32 s22, 0x100000 | image_sample_lz v1, v[4:5], s[12:19], s[20:23] dmask:1");
    POISONS(0xf, AT_ROW_0 "image_get_resinfo v1, v5, s[12:19] dmask:4");
    POISONS(0xc, AT_ROW_0 "image_load v1, v[4:5], s[12:19] dmask:1 d16");
    POISONS(0xf, "buffer_load_format_xy v[0:1], v7, s[0:3], 0 offen");
}

TEST(sim_poison, the_rest_of_a_quad_counts_where_the_level_does)
{
#define LONE_LANE IMAGE_IN_S12 "s_mov_b64 exec, 32 | v_mov_b32 v2, 0 | v_mov_b32 v3, 0 | v_mov_b32 v1, 0 |"
#define SAMPLE "image_sample v1, v[2:3], s[12:19], s[20:23] dmask:1"
    POISONS(0, LONE_LANE SAMPLE);
    POISONS(0xf, LONE_LANE "s_mov_b32 s22, 0x400000 |" SAMPLE); /* the two filters differ */
    POISONS(0xf, LONE_LANE "s_bitset1_b32 s15, 16 | s_mov_b32 s16, 0xa000 | s_bitset1_b32 s17, 28 |" SAMPLE); /* two levels */
}
/* clang-format on */
