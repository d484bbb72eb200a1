/* timing_test.c: the cycle model gives what its rules (docs/cycle-model.md) say that it should. */
#include "support/text.h"
#include "tests/sim/rig.h"

enum { REPEATS = 200 };

#define VALU "v_add_u32 v1, v0, v0 |"
#define SALU "s_add_u32 s10, s8, s8 |"
#define LOAD "buffer_load_dword v1, v7, s[0:3], 0 offen |"

/* With 256 VGPRs, a SIMD holds one wave. */
static void one_wave_each(gcnc_sim_grid *grid)
{
    grid->rsrc1 |= 63;
}

static void half_of_lds(gcnc_sim_grid *grid)
{
    grid->rsrc2 = (grid->rsrc2 & ~(511U << 15)) | 64 << 15;
}

/* The unit's clocks for each time that a workgroup runs `body`, to the nearest. */
static uint64_t clocks_each(struct rig rig, const char *start, const char *body)
{
    struct diag diag = {0};
    struct arena arena = {.diag = &diag};
    struct text code = {.arena = &arena};

    text_puts(&code, start);
    for (unsigned i = 0; i < REPEATS; i++)
        text_puts(&code, body);
    rig.estimate = true;
    rig_run(&rig, text_string(&code));
    arena_free(&arena);
    EXPECT_STREQ(rig.message, "");
    return (rig.cycles + REPEATS / 2) / REPEATS;
}

#define FULL ((struct rig){0})
#define ALONE ((struct rig){.adjust = one_wave_each})

/* Four SIMDs take four clocks each. */
TEST(sim_timing, the_vector_unit_has_three_rates)
{
    EXPECT_EQ(clocks_each(FULL, "", VALU), 1);
    EXPECT_EQ(clocks_each(FULL, "", "v_mul_lo_u32 v1, v0, v0 |"), 4);
    EXPECT_EQ(clocks_each(FULL, "", "v_mul_f64 v[2:3], 1.0, 1.0 |"), 16);
}

TEST(sim_timing, units_overlap_only_between_waves)
{
    EXPECT_EQ(clocks_each(FULL, "", VALU SALU VALU SALU), 2);
    EXPECT_EQ(clocks_each(ALONE, "", VALU SALU VALU SALU), 4);
}

TEST(sim_timing, taken_branches_and_nops_hold_their_wave)
{
    EXPECT_EQ(clocks_each(ALONE, "", "s_cbranch_execz 1 |" VALU), 2);
    EXPECT_EQ(clocks_each(ALONE, "", "s_cbranch_execnz 1 |" VALU), 5);
    EXPECT_EQ(clocks_each(ALONE, "", "s_nop 6 |"), 7);
}

/* A round trip is 4 clocks in the cache, 320 of latency and 4 for the wait. */
TEST(sim_timing, resident_waves_and_early_loads_hide_latency)
{
    EXPECT_EQ(clocks_each(ALONE, "", LOAD "s_waitcnt vmcnt(0) |"), 328 / 4);
    EXPECT_EQ(clocks_each(FULL, "", LOAD "s_waitcnt vmcnt(0) |"), 328 / 40);
    EXPECT_EQ(clocks_each((struct rig){.adjust = half_of_lds}, "", LOAD "s_waitcnt vmcnt(0) |"),
              328 / 2);
    EXPECT_EQ(clocks_each(ALONE, "", LOAD "s_waitcnt vmcnt(1) |"), 328 / 8);
}

TEST(sim_timing, the_vector_cache_serves_a_line_or_a_quad_in_a_clock)
{
    EXPECT_EQ(clocks_each(FULL, "", LOAD), 4);
    EXPECT_EQ(clocks_each(FULL, "v_lshlrev_b32 v7, 3, v0 |", LOAD), 16);
    EXPECT_EQ(clocks_each(FULL, "v_lshlrev_b32 v7, 6, v0 |", LOAD), 64);
}

TEST(sim_timing, lds_has_ports_and_banks)
{
    EXPECT_EQ(clocks_each(FULL, "", "ds_read_b32 v1, v7 |"), 2);
    EXPECT_EQ(clocks_each(FULL, "", "ds_write_b32 v7, v0 |"), 4);
    EXPECT_EQ(clocks_each(FULL, "v_mov_b32 v7, 0 |", "ds_read_b32 v1, v7 |"), 2);
    EXPECT_EQ(clocks_each(FULL, "v_mov_b32 v7, 0 |", "ds_add_u32 v7, v0 |"), 64);
    EXPECT_EQ(clocks_each(FULL, "v_lshlrev_b32 v7, 4, v0 |", "ds_read_b32 v1, v7 |"), 8);
}

TEST(sim_timing, the_profile_shows_where_waves_wait)
{
    enum { LOAD_ROW = 5, WAIT_ROW, BARRIER_ROW, END_ROW };
    struct rig rig = {.lanes = 256, .workgroups = 100, .estimate = true, .adjust = one_wave_each};

    /* Only the first of four waves loads. */
    rig_run(&rig,
            "v_readfirstlane_b32 s10, v0 | s_cmp_eq_u32 s10, 0 | s_cbranch_scc0 join |" VALU LOAD
            "s_waitcnt vmcnt(0) | join: | s_barrier");
    EXPECT_EQ(rig.profile[LOAD_ROW].offset_bytes, 20);
    EXPECT_EQ(rig.profile[LOAD_ROW].executions, 100);
    EXPECT_EQ(rig.profile[LOAD_ROW].memory_cycles, 100 * 4);
    EXPECT_EQ(rig.profile[WAIT_ROW].stall_cycles, 100 * 320);
    EXPECT(rig.profile[BARRIER_ROW].stall_cycles > UINT64_C(100) * 3 * 300);
    EXPECT_EQ(rig.profile[END_ROW].executions, 400);
    EXPECT(rig.cycles > UINT64_C(100) * 348 && rig.cycles < UINT64_C(100) * 360);
}
