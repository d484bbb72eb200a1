#include "regalloc/passes.h"
#include "tests/unit/mir_fixture.h"

static void check(struct mir_program *program, void *data)
{
    (void)data;
    mir_verify(program);
    regalloc_check(program);
}

#define EXPECT_VERDICTS(cases) expect_mir_cases(cases, COUNT_OF(cases), GCNC_ERROR_INTERNAL, check)

#define START "fixed %1:s1@s0, fixed %2:v1@v0, fixed %3:v1@v1 = p_start\n"
#define STRAIGHT(insts) ALLOCATED "b0:\n" START insts "\ns_endpgm\n"

TEST(regalloc_check, straight_code)
{
    static const struct mir_case cases[] = {
        {"", STRAIGHT("%4:v1@v0 = v_or_b32 %1@s0, %2@v0")},
        {"dword 0 of %2 is not in v1\n    %4:v1@v0 = v_or_b32",
         STRAIGHT("%4:v1@v0 = v_or_b32 %1@s0, %2@v1")},
        {"%2 is not in v0", STRAIGHT("%4:v1@v0 = v_mov_b32 0\n%5:v1@v2 = v_mov_b32 %2@v0")},
        {"%1 is not in s0", STRAIGHT("s0 = s_mov_b32 0\n%5:v1@v2 = v_mov_b32 %1@s0")},
        {"%2 is not in v0", STRAIGHT("%4:v1@v0 = v_mac_f32 1.0, %3@v1, tied %2@v0\n"
                                     "%5:v1@v2 = v_mov_b32 %2@v0")},
        {"overlaps a source",
         STRAIGHT("%4:v2@v[2:3] = ds_read_b64 %2@v0\n"
                  "%5:v2@v[2:3] = v_qsad_pk_u16_u8 %4@v[2:3], %2@v0, %4@v[2:3]")},
        {"a definition overlaps another",
         STRAIGHT("fixed %4:v1@v2, fixed %5:v1@v2 = v_swap_b32 %2@v0")},
    };
    EXPECT_VERDICTS(cases);
}

TEST(regalloc_check, copies)
{
    static const struct mir_case cases[] = {
        {"", STRAIGHT("%2@v5 = p_copy %2@v0\n%4:v1@v2 = v_or_b32 %2@v0, %2@v5")},
        {"", STRAIGHT("%4:v1@v0 = p_copy %2@v0\n%5:v1@v2 = v_or_b32 %2@v0, %4@v0")},
        {"", STRAIGHT("%2@v1, %3@v0 = p_copy %2@v0, %3@v1\n%4:v1@v2 = v_or_b32 %2@v1, %3@v0")},
        {"%2 is not in v0",
         STRAIGHT("%2@v1, %3@v0 = p_copy %2@v0, %3@v1\n%4:v1@v2 = v_mov_b32 %2@v0")},
        {"", STRAIGHT("%4:v2@v[0:1] = p_collect %2@v0, %3@v1\n%5:v1@v2 = v_mov_b32 %3@v1")},
        {"%3 is not in v1",
         STRAIGHT("%4:v2@v[0:1] = p_collect %3@v1, %2@v0\n%5:v1@v2 = v_mov_b32 %3@v1")},
        {"dword 1 of %4 is not in v3",
         STRAIGHT("%4:v2@v[2:3] = ds_read_b64 %2@v0\n%5:v1@v3, %6:v1@v4 = p_split %4@v[2:3]\n"
                  "ds_write_b64 %2@v0, %4@v[2:3]")},
    };
    EXPECT_VERDICTS(cases);
}

TEST(regalloc_check, accumulators)
{
#define MOVED_AND_CHANGED                                                 \
    "%4:accumulator@s[2:3] = s_mov_b64 0\n%4@s[4:5] = p_copy %4@s[2:3]\n" \
    "%4@s[4:5] = s_or_b64 tied %4@s[4:5], exec\n"
    static const struct mir_case cases[] = {
        {"", STRAIGHT(MOVED_AND_CHANGED "exec = s_mov_b64 %4@s[4:5]")},
        {"%4 is not in s2", STRAIGHT(MOVED_AND_CHANGED "exec = s_mov_b64 %4@s[2:3]")},
    };
    EXPECT_VERDICTS(cases);
}

/* Lanes take b1 or b3; the wave takes both, by way of b2. */
#define DIVERGENT(then, between, other, join)                                                    \
    ALLOCATED "b0: -> b1, b3\n" START "b1: -> b4\n" then "\nb2:\n" between "\nb3: -> b4\n" other \
              "\nb4:\n" join "\ns_endpgm\n"

TEST(regalloc_check, each_bank_follows_its_edges)
{
    static const struct mir_case cases[] = {
        {"", DIVERGENT("%4:v1@v0 = p_copy 0", "", "%5:v1@v2 = v_mov_b32 %2@v0", "")},
        {"b3: dword 0 of %1 is not in s0",
         DIVERGENT("%4:s1@s0 = p_copy 0", "", "%5:v1@v2 = v_mov_b32 %1@s0", "")},
        {"b4: dword 0 of %2 is not in v0",
         DIVERGENT("%4:v1@v0 = p_copy 0", "", "", "%5:v1@v2 = v_mov_b32 %2@v0")},
        {"written in a block without lane edges", DIVERGENT("", "%4:v1@v2 = p_copy 0", "", "")},
        {"written in a tail", DIVERGENT("%4:v1@v2 = p_copy 0 tail", "", "", "")},
        {"", DIVERGENT("", "", "%3@v0 = p_copy %3@v1", "%4:v1@v0 = p_phi %2@v0, %3@v0")},
        {"%3 is not in v0 at the end", DIVERGENT("", "", "", "%4:v1@v0 = p_phi %2@v0, %3@v1")},
        {"two phis share a register",
         DIVERGENT("", "", "", "%4:v1@v0 = p_phi %2@v0, undef\n%5:v1@v0 = p_phi undef, %2@v0")},
    };
    EXPECT_VERDICTS(cases);
}

#define LOOP(body)                                                                \
    ALLOCATED "b0: -> b1\n" START "b1: -> b2, b3\n" body "\ns_cbranch_execz b3\n" \
              "b2: -> b1\ns_branch b1\nb3:\ns_endpgm\n"

TEST(regalloc_check, loops)
{
    static const struct mir_case cases[] = {
        {"", LOOP("%4:v1@v2 = v_mov_b32 %2@v0")},
        {"%2 is not in v0", LOOP("%4:v1@v0 = v_mov_b32 %2@v0")},
        {"", LOOP("%4:v1@v0 = p_phi %2@v0, %5@v0\n%5:v1@v0 = v_not_b32 %4@v0")},
        {"%5 is not in v0", LOOP("%4:v1@v0 = p_phi %2@v0, %5@v0\n%5:v1@v2 = v_not_b32 %4@v0")},
    };
    EXPECT_VERDICTS(cases);
}

TEST(regalloc_check, spill_slots)
{
#define SPILL_FIRST "p_spill %2@v0, 1 slot:3\n"
#define SPILL_SECOND "p_spill %3@v1, 2 slot:3\n"
#define RELOAD_FIRST "%9:v1@v2 = p_reload 1 slot:3\n"
#define SPILL_PAIR "%4:v2@v[2:3] = ds_read_b64 %2@v0\np_spill %4@v[2:3], 1 slot:2\n"
#define LOST "slot 3 does not hold dword 0 of tag 1"
    static const struct mir_case cases[] = {
        {"", STRAIGHT(SPILL_FIRST RELOAD_FIRST SPILL_SECOND "%5:v1@v2 = p_reload 2 slot:3")},
        {"", STRAIGHT(SPILL_FIRST "p_spill %1@s0, 2 slot:3\n" RELOAD_FIRST)},
        {LOST, STRAIGHT(RELOAD_FIRST)},
        {LOST, STRAIGHT(SPILL_FIRST SPILL_SECOND RELOAD_FIRST)},
        {LOST, STRAIGHT(SPILL_PAIR RELOAD_FIRST)},
        {"slot 3 does not hold dword 1",
         STRAIGHT(SPILL_PAIR SPILL_SECOND "%5:v2@v[2:3] = p_reload 1 slot:2")},
        {"", DIVERGENT(SPILL_FIRST, "", "p_spill %3@v1, 1 slot:3", RELOAD_FIRST)},
        {LOST, DIVERGENT(SPILL_FIRST, "", "", RELOAD_FIRST)},
        {LOST, DIVERGENT(SPILL_FIRST, "", SPILL_SECOND, RELOAD_FIRST)},
        /* The wave runs both arms, so they cannot share a slot for SGPRs. */
        {LOST, DIVERGENT("p_spill %1@s0, 1 slot:3", "", "p_spill %1@s0, 2 slot:3",
                         "%4:s1@s1 = p_reload 1 slot:3")},
        /* The slot is taken after the last reload in the code, but before the next iteration's. */
        {LOST, ALLOCATED "b0: -> b1\n" START SPILL_FIRST "b1: -> b1\n" RELOAD_FIRST SPILL_SECOND
                         "s_branch b1\n"},
        {LOST, EXEC "b0:\n" START "p_spill %2, 1 slot:3\np_spill %3, 2 slot:3\n"
                    "%4:v1 = p_reload 1 slot:3\ns_endpgm\n"},
    };
    EXPECT_VERDICTS(cases);
}
