/* What instructions give, worked out from the manuals. LLVM's code for piglit's tests covers the
 * common ones, so these are the corners, and the instructions that LLVM does not use there. */
#include "tests/sim/rig.h"

#include <stdio.h>

static void check(unsigned lane, uint32_t expected, const char *code, struct test_place at)
{
    struct rig rig = {0};
    rig_run(&rig, code);
    test_same_string(rig.message, "", at);
    test_equal(rig.buffer[lane], expected, "v1", at);
    test_equal(rig.poison_bytes[lane], 0, "its poison", at);
}

static void check_with(uint32_t expected, const char *code, const uint32_t inputs[3],
                       struct test_place at)
{
    char whole[1024];
    snprintf(
        whole, sizeof whole,
        "v_mov_b32 v1, 0xaaaabbbb | v_mov_b32 v2, %#x | v_mov_b32 v3, %#x | v_mov_b32 v4, %#x |"
        "%s" STORE_V1,
        inputs[0], inputs[1], inputs[2], code);
    check(0, expected, whole, at);
}

/* The value of v1 in one lane. */
#define IN_LANE(lane, expected, code) check(lane, expected, code STORE_V1, TEST_HERE)

/* The same, from inputs in v2, v3 and v4, and 0xaaaabbbb in v1. */
#define GIVES(expected, code, ...) check_with(expected, code, (uint32_t[3]){__VA_ARGS__}, TEST_HERE)

#define SCALAR(expected, code) IN_LANE(0, expected, code "| v_mov_b32 v1, s10")
#define SCC(expected, code) IN_LANE(0, expected, code "| v_mov_b32 v1, src_scc")
#define SET_MODE(field, value) "s_setreg_imm32_b32 hwreg(HW_REG_MODE, " field "), " value " |"

/* clang-format off */
TEST(sim_instruction, scalar)
{
    SCC(1, "s_add_i32 s10, 0x7fffffff, 1");
    SCC(0, "s_add_u32 s10, 0x7fffffff, 1");
    SCC(1, "s_sub_u32 s10, 0, 1");
    SCC(0, "s_lshl_b32 s10, 2, 31");
    SCC(1, "s_movk_i32 s10, -1 | s_cmpk_gt_u32 s10, 0xffff");
    SCC(1, "s_movk_i32 s10, -1 | s_cmpk_eq_i32 s10, -1");
    SCALAR(0xfffffffe, "s_bfe_i32 s10, 32, 0x20004");
    SCALAR(0x00000f0f, "s_wqm_b32 s10, 0x402");
    SCALAR(0x00000005, "s_quadmask_b32 s10, 0x402");
    SCALAR(0x000000cc, "s_bitreplicate_b64_b32 s[10:11], 10");
    SCALAR(0xffffffff, "s_flbit_i32 s10, -1");
    SCALAR(61, "s_flbit_i32_b64 s10, 4");
    SCALAR(7, "s_absdiff_i32 s10, -2, 5");
    SCALAR(0xfffffffc, "s_andn1_saveexec_b64 s[12:13], 3 | s_mov_b32 s10, exec_lo | s_mov_b64 exec, -1");
    SCALAR(1024, "s_mov_b32 m0, 2 | s_nop 0 | s_movrels_b32 s10, s0");
    SCALAR(9, "s_mov_b32 s10, 4 | s_call_b64 s[12:13], callee | s_branch end | callee: |"
              "s_add_u32 s10, s10, 5 | s_setpc_b64 s[12:13] | end:");
}

TEST(sim_instruction, integers)
{
    GIVES(0xffffffff, "v_add_u32_e64 v1, v2, v3 clamp", 0xfffffff0, 0x20);
    GIVES(0x00000000, "v_sub_u32_e64 v1, v2, v3 clamp", 1, 2);
    GIVES(0x80000000, "v_sub_i32 v1, v2, v3 clamp", 0x80000001, 2);
    GIVES(0x00000000, "v_bfe_u32 v1, v2, 0, 32", 0xffffffff);
    GIVES(0x00000002, "v_lshlrev_b32 v1, 33, v2", 1);
    GIVES(0x44aabbcc, "v_alignbyte_b32 v1, v2, v3, 5", 0x11223344, 0xaabbccdd);
    GIVES(0xff00ff44, "v_perm_b32 v1, v2, v3, v4", 0x11223344, 0xaabbccdd, 0x0d0c0804);
    GIVES(0xfffffffe, "v_mul_i32_i24 v1, v2, v3", 0x00ffffff, 0x55000002);
    GIVES(0x00000067, "v_bcnt_u32_b32 v1, v2, v3", 7, 100);
    GIVES(0x0000006b, "v_sad_u8 v1, v2, v3, v4", 0x0501, 0x0104, 100);
    GIVES(0x00000002, "v_swap_b32 v2, v3 | v_sub_u32 v1, v2, v3", 3, 5);
    GIVES(0x00000007, "s_set_gpr_idx_on 2, gpr_idx(SRC0) | v_mov_b32 v1, v2 | s_set_gpr_idx_off", 3, 5, 7);
    IN_LANE(40, 40, "v_mbcnt_lo_u32_b32 v1, -1, 0 | v_mbcnt_hi_u32_b32 v1, -1, v1");
    IN_LANE(0, 6, "s_mov_b64 exec, 6 | v_cmp_eq_u32 vcc, v0, v0 | s_mov_b64 exec, -1 | v_mov_b32 v1, vcc_lo");
}

TEST(sim_instruction, parts_of_registers)
{
    GIVES(0x00000003, "v_add_u16 v1, v2, v3", 0x70001, 2);
    GIVES(0xaaaa0007, "v_mad_u16 v1, v2, v3, v4", 2, 3, 1);
    GIVES(0x00000007, "v_mad_legacy_u16 v1, v2, v3, v4", 2, 3, 1);
    GIVES(0x000dbbbb, "v_mad_u16 v1, v2, v3, v4 op_sel:[1,0,0,1]", 0x40002, 3, 1);
    GIVES(0xffffff81, "v_add_u32_sdwa v1, sext(v2), v3 src0_sel:BYTE_1 src1_sel:WORD_1", 0x8000, 0x10000);
    GIVES(0xaa80bbbb, "v_mov_b32_sdwa v1, v2 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE", 0x180);
    GIVES(0xff800000, "v_mov_b32_sdwa v1, v2 dst_sel:BYTE_2 dst_unused:UNUSED_SEXT", 0x180);
    GIVES(0x00110022, "v_pk_add_u16 v2, v2, v3 op_sel:[1,0] op_sel_hi:[0,1] | v_mov_b32 v1, v2",
          0x20001, 0x100020);
    GIVES(0xbc004200, "v_pk_add_f16 v1, v2, 1.0 op_sel_hi:[1,0] neg_hi:[1,0]", 0x40004000);
    GIVES(0x40e00000, "v_mad_mix_f32 v1, v2, v3, 1.0 op_sel:[1,0,0] op_sel_hi:[1,0,1]", 0x40000000, 0x40400000);
}

TEST(sim_instruction, floats)
{
    GIVES(0x00000000, "v_mad_f32 v1, v2, v2, v3", 0x3f800800, 0xbf801000);
    GIVES(0x33800000, "v_fma_f32 v1, v2, v2, v3", 0x3f800800, 0xbf801000);
    GIVES(0x00000000, "v_mul_legacy_f32 v1, 0, v2", 0x7f800000);
    GIVES(0x80000000, "v_min_f32 v1, v2, v3", 0, 0x80000000);
    GIVES(0x3f800000, "v_max_f32 v1, v2, 1.0", 0x7f800001);
    GIVES(0x7fc00001, SET_MODE("9, 1", "1") "v_max_f32 v1, v2, 1.0", 0x7f800001);
    GIVES(0x00000000, "v_add_f32_e64 v1, v2, v2 clamp", 0x7fc00000);
    GIVES(0xc1000000, "v_add_f32_e64 v1, -abs(v2), -1.0 mul:4", 0x3f800000);
    GIVES(0x3f7fffff, "v_fract_f32 v1, v2", 0xa0000000);
    GIVES(0x40000000, "v_rndne_f32 v1, v2", 0x40200000);
    GIVES(0x7fffffff, "v_cvt_i32_f32 v1, v2", 0x50000000);
    GIVES(0x00000000, "v_cvt_u32_f32 v1, v2", 0xffc00000);
    GIVES(0x00007c00, "v_cvt_f16_f32 v1, v2", 0x477ff000);
    GIVES(0x00000002, "v_cvt_f16_f32 v1, v2", 0x33c00000);
    GIVES(0x3c007bff, "v_cvt_pkrtz_f16_f32 v1, v2, v3", 0x48000000, 0x3f801fff);
    GIVES(0x3f800000, "v_sin_f32 v1, v2", 0x3e800000);
    GIVES(0x00000001, "v_cmp_class_f32 vcc, v2, v3 | v_cndmask_b32 v1, 0, 1, vcc", 0x80000001, 1 << 4);
}

TEST(sim_instruction, float_modes)
{
    GIVES(0x00000000, "v_add_f32 v1, v2, v2", 1);
    GIVES(0x00000002, SET_MODE("4, 2", "3") "v_add_f32 v1, v2, v2", 1);
    GIVES(0x00000000, SET_MODE("4, 2", "3") "v_mad_f32 v1, v2, 1.0, v2", 1);
    GIVES(0x00000002, "v_add_f16 v1, v2, v2", 1);
    GIVES(0x00000000, SET_MODE("6, 2", "0") "v_add_f16 v1, v2, v2", 1);
    GIVES(0x3f800001, SET_MODE("0, 2", "1") "v_add_f32 v1, 1.0, v2", 0x20000000);
    GIVES(0x3f7fffff, SET_MODE("0, 2", "3") "v_sub_f32 v1, 1.0, v2", 0x20000000);
    GIVES(0x00007bff, SET_MODE("2, 2", "3") "v_cvt_f16_f32 v1, v2", 0x48000000);
}

#define OLD_V1 "v_mov_b32 v1, 99 | s_nop 1 |"

TEST(sim_instruction, across_lanes)
{
    IN_LANE(21, 22, OLD_V1 "v_mov_b32_dpp v1, v0 quad_perm:[3,2,1,0]");
    IN_LANE(21, 24, OLD_V1 "v_mov_b32_dpp v1, v0 row_shl:3");
    IN_LANE(17, 99, OLD_V1 "v_mov_b32_dpp v1, v0 row_shr:2");
    IN_LANE(17, 17, OLD_V1 "v_add_u32_dpp v1, v0, v0 row_shr:2 bound_ctrl:0");
    IN_LANE(17, 31, OLD_V1 "v_mov_b32_dpp v1, v0 row_ror:2");
    IN_LANE(32, 31, OLD_V1 "v_mov_b32_dpp v1, v0 wave_shr:1");
    IN_LANE(17, 22, OLD_V1 "v_mov_b32_dpp v1, v0 row_half_mirror");
    IN_LANE(50, 47, OLD_V1 "v_mov_b32_dpp v1, v0 row_bcast:15 row_mask:0xa");
    IN_LANE(40, 99, OLD_V1 "v_mov_b32_dpp v1, v0 row_bcast:15 row_mask:0xa");
    IN_LANE(50, 31, OLD_V1 "v_mov_b32_dpp v1, v0 row_bcast:31");
    IN_LANE(5, 99, OLD_V1 "v_mov_b32_dpp v1, v0 row_mirror bank_mask:0xd");
    IN_LANE(5, 99, OLD_V1 "s_mov_b64 exec, 32 | v_mov_b32_dpp v1, v0 row_shr:1");
    IN_LANE(37, 53, "ds_swizzle_b32 v1, v0 offset:0x401f");
    IN_LANE(62, 1, "ds_bpermute_b32 v1, v7, v0 offset:12");
    IN_LANE(1, 62, "ds_permute_b32 v1, v7, v0 offset:12");
    IN_LANE(1, 0, "s_mov_b64 exec, 2 | ds_bpermute_b32 v1, v7, v0 offset:12");
    SCALAR(4, "s_mov_b64 exec, 48 | v_readfirstlane_b32 s10, v0 | s_mov_b64 exec, -1");
}

TEST(sim_instruction, buffers_check_their_range)
{
    IN_LANE(5, 1255, "buffer_load_dword v1, v7, s[0:3], 0 offen offset:1000");
    IN_LANE(6, 0, "buffer_load_dword v1, v7, s[0:3], 0 offen offset:1000");
    IN_LANE(5, 1255, "buffer_load_dwordx2 v[1:2], v7, s[0:3], 0 offen offset:1000");
    IN_LANE(5, 0, "buffer_load_dwordx2 v[0:1], v7, s[0:3], 0 offen offset:1000");
    IN_LANE(0, 0, "v_mov_b32 v2, -4 | buffer_load_dword v1, v2, s[0:3], 0 offen offset:8");
    IN_LANE(3, 1007, "s_or_b32 s1, s1, 0x80000 | buffer_load_dword v1, v0, s[0:3], 0 idxen offset:4");
    SCALAR(0, "s_buffer_load_dword s10, s[0:3], 1024 | s_waitcnt 0");
    SCALAR(1001, "s_load_dword s10, s[4:5], 7 | s_waitcnt 0");
}

TEST(sim_instruction, narrow_and_private_memory)
{
    GIVES(0xffe8bbbb, "buffer_load_sbyte_d16_hi v1, off, s[0:3], 0", 0);
    GIVES(0xaaaa1122, "ds_write_b16_d16_hi v7, v2 | ds_read_u16_d16 v1, v7", 0x11223344);
    GIVES(0x77881122, SCRATCH_IN_S12 "buffer_store_dwordx2 v[2:3], off, s[12:15], 0 |"
          "buffer_load_dword v1, off, s[12:15], 0 offset:2", 0x11223344, 0x55667788);
    IN_LANE(9, 9, SCRATCH_IN_S12 "buffer_store_dword v0, off, s[12:15], 0 offset:8 |"
            "s_add_u32 flat_scratch_lo, s6, s9 | s_and_b32 flat_scratch_hi, s7, 0xffff |"
            "v_mov_b32 v2, 4 | scratch_load_dword v1, v2, off offset:4");
    IN_LANE(9, 9, "ds_write_b32 v7, v0 | s_mov_b64 s[10:11], src_shared_base | v_mov_b32 v8, s11 |"
            "flat_load_dword v1, v[7:8]");
    IN_LANE(9, 36, "ds_write2st64_b32 v7, v0, v7 offset0:1 offset1:2 | ds_read_b32 v1, v7 offset:512");
}

TEST(sim_instruction, atomics)
{
    IN_LANE(4, 1006, "v_mov_b32 v1, v0 | buffer_atomic_add v1, off, s[0:3], 0 glc");
    GIVES(7, "buffer_atomic_cmpswap v[2:3], v7, s[0:3], 0 offen | buffer_load_dword v1, off, s[0:3], 0", 7, 1000);
    GIVES(7, "ds_write_b32 v7, v2 | ds_cmpst_b32 v7, v2, v3 | ds_read_b32 v1, v7", 5, 7);
    GIVES(0, "ds_write_b32 v7, v2 | ds_inc_u32 v7, v2 | ds_read_b32 v1, v7", 5);
    GIVES(9, "ds_write_b32 v7, v2 | ds_dec_u32 v7, v3 | ds_read_b32 v1, v7", 0, 9);
    GIVES(0x40400000, "ds_write_b32 v7, v2 | ds_add_f32 v7, v3 | ds_read_b32 v1, v7", 0x3f800000, 0x40000000);
}

#define NULL_IMAGE "s_mov_b64 s[12:13], 0 | s_mov_b64 s[14:15], 0 | s_mov_b32 s16, 0 |"

TEST(sim_instruction, images_end_at_their_edges)
{
    GIVES(1000 + 3 * 64 + 63, IMAGE_IN_S12 "image_load v1, v[2:3], s[12:19] dmask:1", 63, 3);
    GIVES(0, IMAGE_IN_S12 "image_load v1, v[2:3], s[12:19] dmask:1", 64, 0);
    GIVES(1, IMAGE_IN_S12 "image_load v1, v[2:3], s[12:19] dmask:8", 0, UINT32_MAX);
    GIVES(0, IMAGE_IN_S12 "image_load_mip v1, v[2:4], s[12:19] dmask:1", 0, 0, 1);
    GIVES(0, IMAGE_IN_S12 "image_atomic_add v1, v[2:3], s[12:19] dmask:1 unorm glc", 0, 4);
    GIVES(1064, IMAGE_IN_S12 "image_store v1, v[2:3], s[12:19] dmask:1 unorm |"
                "buffer_load_dword v1, off, s[0:3], 0 offset:256", 64, 0);
    GIVES(0, IMAGE_IN_S12 NULL_IMAGE "image_load v1, v[2:3], s[12:19] dmask:8", 0, 0);
}

TEST(sim_instruction, formats_convert)
{
    GIVES(0x63d0bbbb, "tbuffer_load_format_x v2, off, s[0:3], 0 format:[BUF_DATA_FORMAT_16,BUF_NUM_FORMAT_USCALED] |"
                      "s_waitcnt 0 | buffer_store_dword v2, off, s[0:3], 0 | buffer_load_format_d16_hi_x v1, off, s[0:3], 0", 0);
    GIVES(0xff807f, "tbuffer_store_format_d16_xyz v[2:3], off, s[0:3], 0 format:[BUF_DATA_FORMAT_8_8_8_8,BUF_NUM_FORMAT_SINT] |"
                    "buffer_load_dword v1, off, s[0:3], 0", 0xfe000200, 0xffff);
    GIVES(0x40000000, IMAGE_IN_S12 "v_cvt_f32_u32 v2, v0 | v_mul_f32 v2, 0x3d000000, v2 | v_mov_b32 v3, 0 |"
                      "image_get_lod v1, v[2:3], s[12:19], s[20:23] dmask:2", 0);
}
/* clang-format on */

TEST(sim_instruction, approximations_give_either_neighbour)
{
    enum { BELOW_ONE_THIRD = 0x3eaaaaaa, SEEDS = 16 };
    unsigned times_above = 0;
    for (struct rig rig = {0}; rig.seed < SEEDS; rig.seed++) {
        rig_run(&rig, "v_cvt_f32_u32 v1, v0 | v_rcp_f32 v1, v1" STORE_V1);
        EXPECT(rig.buffer[3] == BELOW_ONE_THIRD || rig.buffer[3] == BELOW_ONE_THIRD + 1);
        EXPECT_EQ(rig.buffer[4], float_to_bits(0.25f));
        times_above += rig.buffer[3] - BELOW_ONE_THIRD;
    }
    EXPECT(times_above > 0 && times_above < SEEDS);
}
