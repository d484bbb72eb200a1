/* Each complaint has code that draws it, and a sibling that does not. The two are written as one
 * diff: only the faulty code has the lines that start with `-`, and only the mended those with `+`.
 */
#include "tests/sim/rig.h"

#define DRAWS_WITH(settings, complaint, message, diff) \
    rig_check_diff((struct rig){settings}, GCNC_SIM_##complaint, message, diff, TEST_HERE)
#define DRAWS(complaint, message, diff) DRAWS_WITH(0, complaint, message, diff)

#define LOAD_V1 "buffer_load_dword v1, v7, s[0:3], 0 offen |"
#define LOAD_V2 "buffer_load_dword v2, v7, s[0:3], 0 offen |"
#define POINTER_IN_V2 "v_mov_b32 v2, s4 | v_mov_b32 v3, s5 |"

/* clang-format off */
TEST(sim_complaint, names_instruction_wave_and_lane)
{
    DRAWS_WITH(.lanes = 128, POISON,
               "0x10: ds_read_b32 v1, v2: the address in v2 is poison (workgroup 0,0,0, wave 1, lane 3)",
               "v_cmp_ne_u32 vcc, 0x43, v0 | -v_cndmask_b32 v2, v3, v7, vcc | +v_mov_b32 v2, v7 |"
               "ds_read_b32 v1, v2");
}

TEST(sim_complaint, results_need_their_wait)
{
    DRAWS(MISSING_WAIT, "v1 is read before the wait on vmcnt for its load at 0x4",
          LOAD_V1 "+s_waitcnt vmcnt(0) | v_mov_b32 v2, v1");
    DRAWS(MISSING_WAIT, "v1 is written before", LOAD_V1 "+s_waitcnt vmcnt(0) | v_mov_b32 v1, 0");
    DRAWS(MISSING_WAIT, "s10 is read before the wait on lgkmcnt",
          "s_load_dword s10, s[4:5], 0 | -s_waitcnt vmcnt(0) | +s_waitcnt lgkmcnt(0) | s_not_b32 s10, s10");
    DRAWS(MISSING_WAIT, "v1 is read",
          "ds_swizzle_b32 v1, v0 offset:31 | +s_waitcnt lgkmcnt(0) | v_readlane_b32 s10, v1, 5");
    DRAWS(MISSING_WAIT, "v1 is read",
          "s_mov_b32 s10, 2 | v_mov_b32 v1, 0 | again: | +s_waitcnt vmcnt(0) | v_mov_b32 v2, v1 |" LOAD_V1
          "s_sub_u32 s10, s10, 1 | s_cbranch_scc0 again");
}

TEST(sim_complaint, vector_memory_and_lds_return_in_order)
{
    DRAWS(MISSING_WAIT, "v2 is read",
          LOAD_V1 LOAD_V2 "s_waitcnt vmcnt(1) | -v_mov_b32 v3, v2 | +v_mov_b32 v3, v1");
    DRAWS(MISSING_WAIT, "v1 is read",
          LOAD_V1 "+buffer_store_dword v0, v7, s[0:3], 0 offen | s_waitcnt vmcnt(1) | v_mov_b32 v3, v1");
    DRAWS(MISSING_WAIT, "v1 is written", LOAD_V1 "-ds_read_b32 v1, v7 | +" LOAD_V1);
    DRAWS(MISSING_WAIT, "v1 is read",
          "ds_read_b32 v1, v7 | -s_load_dword s10, s[4:5], 0 | +ds_read_b32 v2, v7 |"
          "s_waitcnt lgkmcnt(1) | v_mov_b32 v3, v1");
}

TEST(sim_complaint, smem_and_flat_return_in_any_order)
{
    DRAWS(MISSING_WAIT, "s10 is read",
          "s_load_dword s10, s[4:5], 0 | s_load_dword s11, s[4:5], 4 |"
          "-s_waitcnt lgkmcnt(1) | +s_waitcnt lgkmcnt(0) | s_not_b32 s12, s10");
    DRAWS(MISSING_WAIT, "lgkmcnt",
          POINTER_IN_V2 "flat_load_dword v1, v[2:3] | s_waitcnt vmcnt(0) | +s_waitcnt lgkmcnt(0) |"
          "v_mov_b32 v4, v1");
}

TEST(sim_complaint, a_load_holds_only_its_own_lanes)
{
    DRAWS(MISSING_WAIT, "lane 1)",
          "s_mov_b64 exec, 3 |" LOAD_V1 "-s_mov_b64 exec, 6 | +s_mov_b64 exec, 12 | v_mov_b32 v1, 0");
}

TEST(sim_complaint, valu_writes_need_wait_states)
{
    DRAWS(HAZARD, "has 4 of the 5 wait states that must follow a VALU write of s10",
          "v_readfirstlane_b32 s10, v0 | -s_nop 3 | +s_nop 4 | buffer_load_dword v1, off, s[0:3], s10");
    DRAWS(HAZARD, "3 of the 4",
          "v_readfirstlane_b32 s10, v0 | s_nop 2 | +v_nop | v_readlane_b32 s11, v0, s10");
    DRAWS(HAZARD, "3 of the 4",
          "v_cmp_eq_u32 vcc, 0, v0 | -s_nop 2 | +s_nop 3 | v_div_fmas_f32 v1, v0, v0, v0");
    DRAWS(HAZARD, "1 of the 2", "v_mov_b32 v1, 0 | -s_nop 0 | +s_nop 1 | v_mov_b32_dpp v2, v1 row_shr:1");
    DRAWS(HAZARD, "write of exec",
          "v_cmpx_eq_u32 vcc, v0, v0 | -s_nop 3 | +s_nop 4 | v_mov_b32_dpp v2, v0 row_shr:1");
    DRAWS(HAZARD, "write of vcc", "v_cmp_eq_u32 vcc, 0, v0 | -s_nop 3 | +s_nop 4 | v_mov_b32 v1, src_vccz");
}

TEST(sim_complaint, other_hazards)
{
    DRAWS(HAZARD, "more than 64 bits", "buffer_store_dwordx3 v[1:3], off, s[0:3], 0 | +s_nop 0 | v_mov_b32 v3, 0");
    DRAWS(HAZARD, "SALU write of m0", "s_mov_b32 m0, 1 | +s_nop 0 | s_movrels_b32 s10, s0");
    DRAWS(HAZARD, "SALU write of m0", "s_mov_b32 m0, 0 | +s_nop 0 | ds_read_addtid_b32 v1");
    DRAWS(HAZARD, "s_setreg of the same register",
          "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 3 | -s_nop 0 | +s_nop 1 |"
          "s_getreg_b32 s10, hwreg(HW_REG_MODE)");
    DRAWS(HAZARD, "s_setvskip", "s_setvskip 0, 0 | +s_nop 1 | s_getreg_b32 s10, hwreg(HW_REG_MODE)");
    DRAWS(HAZARD, "vskip", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 28, 1), 0 | +s_nop 1 | v_mov_b32 v1, 0");
    DRAWS(HAZARD, "vccz is stale",
          "s_mov_b32 vcc_lo, 0 | s_mov_b32 vcc_hi, 0 | +s_mov_b64 vcc, vcc | s_cbranch_vccz 0");
}

TEST(sim_complaint, xnack_clauses_must_be_replayable)
{
    const char *overwrites = "s_load_dword s10, s[4:5], 0 | +s_nop 0 | s_load_dwordx2 s[4:5], s[4:5], 0";
    DRAWS_WITH(.xnack = true, HAZARD, "may not write a register that it reads", overwrites);
    DRAWS_WITH(.xnack = true, HAZARD, "may not write a register that it reads",
               LOAD_V1 "+s_nop 0 | buffer_load_dword v7, off, s[0:3], 0");
    DRAWS_WITH(.xnack = true, HAZARD, "a store may not join",
               LOAD_V1 "+s_nop 0 | buffer_store_dword v0, v7, s[0:3], 0 offen");

    struct rig without = {0};
    rig_run(&without, overwrites);
    EXPECT_STREQ(without.message, "");
}

TEST(sim_complaint, poison_may_not_steer)
{
    DRAWS(POISON, "the condition is poison", "+s_mov_b32 s10, 0 | s_cmp_eq_u32 s10, 1 | s_cbranch_scc1 0");
    DRAWS(POISON, "the condition is poison", "+v_mov_b32 v1, 0 | v_cmp_eq_u32 vcc, 0, v1 | s_cbranch_vccz 0");
    DRAWS(POISON, "exec becomes poison",
          "+v_mov_b32 v1, 0 | v_cmp_eq_u32 vcc, 0, v1 | s_and_saveexec_b64 s[10:11], vcc");
    DRAWS(POISON, "the address is poison", "+s_mov_b64 s[10:11], s[4:5] | s_load_dword s12, s[10:11], 0");
    DRAWS(POISON, "the descriptor is poison",
          "s_mov_b64 s[12:13], s[0:1] | +s_mov_b64 s[14:15], s[2:3] | buffer_load_dword v1, off, s[12:15], 0");
    DRAWS(POISON, "the lane's number is poison", "+s_mov_b32 s10, 3 | v_readlane_b32 s11, v0, s10");
}

TEST(sim_complaint, declared_sizes_are_limits)
{
    DRAWS(OUT_OF_BOUNDS, "v16 is beyond the 16 declared VGPRs", "-v_mov_b32 v16, 0 | +v_mov_b32 v15, 0");
    DRAWS(OUT_OF_BOUNDS, "uses 33 SGPRs", "-s_mov_b32 s32, 0 | +s_mov_b32 s31, 0");
    DRAWS(OUT_OF_BOUNDS, "31 SGPRs and 2 more", "-s_mov_b32 s30, 0 | +s_mov_b32 s29, 0 | s_mov_b64 vcc, 0");
    DRAWS_WITH(.xnack = true, OUT_OF_BOUNDS, "29 SGPRs and 4 more", "-s_mov_b32 s28, 0 | +s_mov_b32 s27, 0");
    DRAWS(OUT_OF_BOUNDS, "v16 is beyond",
          "-s_set_gpr_idx_on 15, gpr_idx(DST) | +s_set_gpr_idx_on 14, gpr_idx(DST) | v_mov_b32 v1, 0");
    DRAWS(OUT_OF_BOUNDS, "4 bytes at 1024 are beyond the 1024 declared bytes of LDS",
          "-ds_write_b32 v7, v0 offset:772 | +ds_write_b32 v7, v0 offset:768");
    DRAWS(OUT_OF_BOUNDS, "offset 16 is outside the 16 declared bytes of scratch",
          SCRATCH_IN_S12 "-buffer_store_dword v0, off, s[12:15], 0 offset:16 |"
          "+buffer_store_dword v0, off, s[12:15], 0 offset:12");
    DRAWS(OUT_OF_BOUNDS, "scratch", SCRATCH_IN_S12 "-s_mov_b32 s12, s6 | buffer_store_dword v0, off, s[12:15], 0");
}

TEST(sim_complaint, addresses_must_be_good)
{
    DRAWS(BAD_ADDRESS, "4 bytes at 0x500000400 are not mapped (workgroup 0,0,0, wave 0, lane 63)",
          "-global_load_dword v1, v7, s[4:5] offset:772 | +global_load_dword v1, v7, s[4:5] offset:768");
    DRAWS(BAD_ADDRESS, "not mapped", "-s_load_dwordx2 s[10:11], s[4:5], 1020 | +s_load_dword s10, s[4:5], 1020");
    DRAWS(BAD_ADDRESS, "read-only",
          "s_getpc_b64 s[10:11] | v_mov_b32 v2, 0 | -global_store_dword v2, v0, s[10:11] |"
          "+global_load_dword v1, v2, s[10:11]");
    DRAWS(BAD_ADDRESS, "there is no code", "-s_branch 1000 | +s_branch 0");
    DRAWS(BAD_ADDRESS, "LDS address 4 is not a multiple of 8", "-ds_read_b64 v[1:2], v7 | +ds_read2_b32 v[1:2], v7 offset1:1");
    DRAWS(BAD_ADDRESS, "atomic is not a multiple of 4",
          "-global_atomic_add v7, v0, s[4:5] offset:2 | +global_atomic_add v7, v0, s[4:5] offset:4");
    DRAWS(BAD_ADDRESS, "only soffset",
          "s_movk_i32 s10, 1000 | -buffer_store_dword v0, v7, s[0:3], s10 offen |"
          "+buffer_store_dword v0, v7, s[0:3], 0 offen offset:1000");
    DRAWS(BAD_ADDRESS, "no data format", "-s_mov_b32 s3, 0 |" LOAD_V1);
}

#define UNLESS_FIRST_WAVE(label) "v_cmp_eq_u32 vcc, 0, v0 | s_cbranch_vccz " label " |"

TEST(sim_complaint, barriers_must_complete)
{
    DRAWS_WITH(.lanes = 128, BAD_BARRIER, "it waits at another barrier",
               UNLESS_FIRST_WAVE("join") "-s_barrier | join: | s_barrier");
    DRAWS_WITH(.lanes = 128, BAD_BARRIER, "wave 0 has not come within the step limit",
               UNLESS_FIRST_WAVE("join") "-spin: | -s_branch spin | +s_endpgm | join: | s_barrier");
}

TEST(sim_complaint, a_barrier_does_not_order_lds)
{
    DRAWS_WITH(.lanes = 128, RACE, "did not wait for before the barrier",
               "ds_write_b32 v7, v0 | +s_waitcnt lgkmcnt(0) | s_barrier | v_xor_b32 v2, 256, v7 |"
               "ds_read_b32 v1, v2");
    DRAWS_WITH(.lanes = 128, RACE, "races with the access at 0x4",
               "ds_read_b32 v1, v7 | +s_waitcnt lgkmcnt(0) | s_barrier | v_xor_b32 v2, 256, v7 |"
               "ds_write_b32 v2, v0");
}

/* LLVM and ACO both leave out this wait on gfx9. */
TEST(sim_complaint, vector_memory_keeps_its_order_within_a_workgroup)
{
    struct rig rig = {.lanes = 128};

    rig_run(&rig, "buffer_store_dword v0, v7, s[0:3], 0 offen | s_barrier | v_xor_b32 v2, 256, v7 |"
                  "buffer_load_dword v1, v2, s[0:3], 0 offen | s_waitcnt 0 | s_barrier" STORE_V1);
    EXPECT_STREQ(rig.message, "");
    EXPECT(rig.buffer[1] == 65 && rig.buffer[65] == 1);
}

/* The address is v[2:3]. */
#define IMAGE IMAGE_IN_S12 "v_and_b32 v2, 63, v0 | v_mov_b32 v3, 1 |"
#define IMAGE_LOAD "image_load v1, v[2:3], s[12:19] dmask:1 unorm |"
#define IMAGE_STORE "image_store v0, v[2:3], s[12:19] dmask:1 unorm |"
#define IMAGE_SAMPLE "image_sample_lz v1, v[2:3], s[12:19], s[20:23] dmask:1 |"

TEST(sim_complaint, images_check_all_of_their_address)
{
    DRAWS(MISSING_WAIT, "v1 is read before", IMAGE IMAGE_SAMPLE "+s_waitcnt vmcnt(0) | v_mov_b32 v4, v1");
    DRAWS(MISSING_WAIT, "v3 is read before", IMAGE "ds_read_b32 v3, v7 | -" IMAGE_LOAD);
    DRAWS(POISON, "the address in v4 is poison", IMAGE "+v_mov_b32 v4, 0 | image_load v1, v[2:4], s[12:19] dmask:1 da");
    DRAWS(OUT_OF_BOUNDS, "v16 is beyond", IMAGE "-image_load v1, v15, s[12:19] dmask:1");
    DRAWS(HAZARD, "a VALU write of s23", IMAGE "v_mov_b32 v4, 0 | v_readfirstlane_b32 s23, v4 | +s_nop 4 |" IMAGE_SAMPLE);
    DRAWS_WITH(.xnack = true, HAZARD, "a run of loads", IMAGE IMAGE_LOAD "+s_nop 0 | image_load v3, v[2:3], s[12:19] dmask:1");
}

TEST(sim_complaint, descriptors_of_images_must_be_sound)
{
    DRAWS(POISON, "the image's descriptor is poison", IMAGE "-s_mov_b32 s19, s10 |" IMAGE_LOAD);
    DRAWS(POISON, "the sampler is poison", IMAGE "-s_mov_b32 s22, s10 |" IMAGE_SAMPLE);
    DRAWS(BAD_ADDRESS, "is not of an image", IMAGE "-s_mov_b32 s15, s3 |" IMAGE_LOAD);
    DRAWS(BAD_ADDRESS, "has no data format", IMAGE "-s_mov_b32 s13, 0 |" IMAGE_LOAD);
    DRAWS(BAD_ADDRESS, "number format", IMAGE "-s_mov_b32 s13, 0x400000 |" IMAGE_LOAD);
    DRAWS(BAD_ADDRESS, "pitch", IMAGE "-s_mov_b32 s16, 0 |" IMAGE_LOAD);
    DRAWS(BAD_ADDRESS, "range of levels", IMAGE "-s_bitset1_b32 s15, 16 |" IMAGE_LOAD);
    DRAWS(BAD_ADDRESS, "reserved filter", IMAGE "-s_mov_b32 s22, 0xc000000 |" IMAGE_SAMPLE);
    DRAWS(BAD_ADDRESS, "are not mapped", IMAGE "-s_add_u32 s12, s12, 3 |" IMAGE_LOAD);
    DRAWS(BAD_ADDRESS, "is read-only", IMAGE "-s_mov_b32 s12, 0xff |" IMAGE_STORE);
    DRAWS(BAD_ADDRESS, "cannot store in this format", IMAGE "-s_mov_b32 s13, 0x24a00000 |" IMAGE_STORE);
    DRAWS(BAD_ADDRESS, "8 bytes meets texels of 4", IMAGE "-image_atomic_add v[0:1], v[2:3], s[12:19] dmask:3 unorm");
    DRAWS(BAD_INSTRUCTION, "needs unorm", IMAGE "-image_store v0, v[2:3], s[12:19] dmask:1");
    DRAWS(UNSUPPORTED, "tiled", IMAGE "-s_bitset1_b32 s15, 20 |" IMAGE_LOAD);
    DRAWS(BAD_INSTRUCTION, "a multisampled image has no levels",
          IMAGE "-s_or_b32 s15, s15, 0xf0000000 | v_mov_b32 v4, 0 | image_load_mip v1, v[2:4], s[12:19] dmask:1");
    DRAWS(BAD_ADDRESS, "not aligned to 4", "-buffer_load_format_x v1, off, s[0:3], 0 offset:2");
    DRAWS(BAD_ADDRESS, "no data format", "-s_mov_b32 s3, 0 | buffer_load_format_x v1, off, s[0:3], 0");
}

TEST(sim_complaint, the_rest)
{
    DRAWS(TOO_MANY_STEPS, "after 100000 instructions", "spin: | -s_branch spin");
    DRAWS(TRAP, "trapped", "+s_branch 1 | s_trap 2");
    DRAWS(BAD_INSTRUCTION, "0xffffffff begins no instruction", "+s_branch 1 | .long 0xffffffff");
    /* v_add_f32_e64 v1, s0, s1, and then with s0 twice. */
    DRAWS(BAD_INSTRUCTION, "constant bus", "-.long 0xd1010001, 0x200 | +.long 0xd1010001, 0");
    DRAWS(UNSUPPORTED, "image_load_pck", "-image_load_pck v1, v0, s[0:7] dmask:1");
    DRAWS(UNSUPPORTED, "a16", "-image_load v1, v0, s[0:7] dmask:1 a16");
    DRAWS(BAD_INSTRUCTION, "only a pixel wave", "-v_interp_p1_f32 v1, v0, attr0.x");
    DRAWS(BAD_EXPORT, "nowhere to export to", "-exp null off, off, off, off done vm");
}
/* clang-format on */

static void declare_68_vgprs(gcnc_sim_grid *grid)
{
    grid->rsrc1 += (68 - 16) / 4;
}

static void declare_too_much_lds(gcnc_sim_grid *grid)
{
    grid->rsrc2 |= 65536 / 512 << 15;
}

TEST(sim_complaint, a_workgroup_must_fit_a_compute_unit)
{
    struct rig fits = {.lanes = 768, .adjust = declare_68_vgprs};
    rig_run(&fits, "");
    EXPECT_STREQ(fits.message, "");

    struct {
        struct rig rig;
        const char *message;
    } cases[] = {
        {{.lanes = 769, .adjust = declare_68_vgprs}, "VGPRs do not fit"},
        {{.lanes = 1025}, "too many lanes"},
        {{.adjust = declare_too_much_lds}, "too much LDS"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        rig_run(&cases[i].rig, "");
        EXPECT_EQ(cases[i].rig.complaint, GCNC_SIM_CANNOT_LAUNCH);
        EXPECT_CONTAINS(cases[i].rig.message, cases[i].message);
    }
}
