#include "tests/unit/mir_fixture.h"

static void verify(struct mir_program *program, void *data)
{
    (void)data;
    mir_verify(program);
}

#define EXPECT_VERDICTS(cases) expect_mir_cases(cases, COUNT_OF(cases), GCNC_ERROR_INTERNAL, verify)

#define START "fixed %1:s1@s0, fixed %2:s1@s1, fixed %3:v1@v0, fixed %4:mask@s[2:3] = p_start\n"
#define IN_SELECTED(insts) SELECTED "b0:\n" START insts "\np_return\n"
#define IN_ALLOCATED(insts) ALLOCATED "b0:\n" START insts "\ns_endpgm\n"
#define IN_HARDWARE(insts) HARDWARE "b0:\n" insts "\ns_endpgm\n"

TEST(mir_verify, operands)
{
    static const struct mir_case cases[] = {
        {"", IN_SELECTED("%5:v1 = v_add_f32_e64 %1, %1")},
        {"constant bus\n    %5:v1 = v_add_f32_e64 %1, %2",
         IN_SELECTED("%5:v1 = v_add_f32_e64 %1, %2")},
        {"constant bus", IN_SELECTED("%5:v1 = v_cndmask_b32_e64 %1, %3, %4")},
        {"constant bus", IN_HARDWARE("v0 = v_madak_f32 s0, v1, 0x1234")},
        {"an operand is missing", IN_SELECTED("%5:v1 = v_add_f32 %1")},
        {"must be a VGPR in this encoding", IN_SELECTED("%5:v1 = v_add_f32 %3, %1")},
        {"must be scalar is a VGPR", IN_SELECTED("%5:s1 = s_mov_b32 %3")},
        {"no room for a literal", IN_SELECTED("%5:v1 = v_add_f32_e64 0x1234, %3")},
        {"only one literal", IN_SELECTED("%5:s1 = s_add_u32 0x1234, 0x1235")},
        {"reads other bits", IN_SELECTED("%5:v1 = v_add_f16 1.0, %3")},
        {"no such encoding", IN_SELECTED("%5:s1 = s_mov_b32_e64 0")},
        {"must be vcc", IN_SELECTED("%5:mask = v_cmp_eq_u32 0, %3")},
        {"destination 0 must have 1 dwords", IN_SELECTED("%5:v2 = v_mov_b32 0")},
        {"source 0 must have 2 dwords", IN_SELECTED("%5:s2 = s_mov_b64 %1")},
        {"offset is out of range", IN_SELECTED("%5:v1 = ds_read_b32 %3 offset:65536")},
        {"must be a tied use", IN_SELECTED("%5:v1 = v_mac_f32 %1, %3")},
        {"must be fixed or tied", IN_SELECTED("%5:v1 = v_mov_b32 0, %3")},
        {"a first definition of its bank", IN_SELECTED("%5:v1 = v_mac_f32 %1, %3, tied %1")},
        {"impossible class", IN_SELECTED("%5:s3 = p_collect %1, %1, %1")},
        {"only a value or a register can be defined", IN_SELECTED("1 = s_mov_b32 0")},
        {"undef is only for", IN_SELECTED("%5:v1 = v_mov_b32 undef")},
        {"an operand has no register", IN_SELECTED("fixed %5:v1 = v_mov_b32 0")},
    };
    EXPECT_VERDICTS(cases);
}

TEST(mir_verify, pseudo_instructions)
{
    static const struct mir_case cases[] = {
        {"", IN_SELECTED("%5:v1, %6:s2 = p_copy %1, 1.0:2")},
        {"a use for each definition", IN_SELECTED("%5:s2 = p_copy %1, %2")},
        {"a definition and its use differ", IN_SELECTED("%5:s1, %6:s2 = p_copy %4, %1")},
        {"the uses differ in size", IN_SELECTED("%5:v3 = p_collect %3, %3")},
        {"cannot be copied to an SGPR", IN_SELECTED("%5:s2 = p_collect %1, %3")},
        {"wrong number of operands", IN_SELECTED("%5:s1, %6:s1 = p_split %1, %2")},
        {"this form has no such instruction", IN_SELECTED("p_spill %1, 0 slot:0")},
        {"this form has no such instruction", IN_HARDWARE("s0 = p_copy s1")},
        {"has no data", IN_SELECTED("%5:s2 = p_data_address")},
        {"first instruction of all", IN_SELECTED("p_start")},
        {"in fixed registers", SELECTED "b0:\n%1:s1 = p_start\np_return\n"},
        {"slot is out of range", IN_ALLOCATED("p_spill %1@s0, 0 slot:-1")},
        {"a tag is a constant", IN_ALLOCATED("p_spill %1@s0, %2@s1 slot:0")},
        {"only a value can be spilled", IN_ALLOCATED("p_spill 1, 0 slot:0")},
    };
    EXPECT_VERDICTS(cases);
}

TEST(mir_verify, registers)
{
    static const struct mir_case cases[] = {
        {"", IN_ALLOCATED("%5:v1@v0 = v_mac_f32 %1@s0, %3@v0, tied %3@v0")},
        {"not in its definition's register",
         IN_ALLOCATED("%5:v1@v1 = v_mac_f32 %1@s0, %3@v0, tied %3@v0")},
        {"an operand has no register", IN_ALLOCATED("%5:v1 = v_mov_b32 0")},
        {"other bank", IN_ALLOCATED("%5:v1@s9 = p_copy 0")},
        {"not of its class's size", IN_ALLOCATED("%5:v2@v1 = p_copy 0")},
        {"not aligned", IN_ALLOCATED("%5:s2@s[5:6] = p_copy 0:2")},
        {"no such SGPRs", IN_ALLOCATED("%5:s4@s[100:103] = p_collect 0:2, 0:2")},
        {"two definitions overlap", IN_ALLOCATED("%5:s2@s[4:5], %6:s1@s5 = p_copy 0:2, 0")},
        {"has no values", IN_HARDWARE("%1:v1@v0 = v_mov_b32 0")},
        {"must be vcc", IN_HARDWARE("s[0:1] = v_cmp_eq_u32 0, v0")},
    };
    EXPECT_VERDICTS(cases);
}

#define DIAMOND(then, other, join)                                                      \
    SELECTED "b0: -> b1, b2\n" START "p_branch_lanes %4\nb1: -> b3\n" then "\np_jump\n" \
             "b2: -> b3\n" other "\np_jump\nb3:\n" join "\np_return\n"

TEST(mir_verify, blocks)
{
    static const struct mir_case cases[] = {
        {"suits its successors", SELECTED "b0:\ns_nop\n"},
        {"suits its successors", SELECTED "b0:\np_jump\n"},
        {"comes last", IN_SELECTED("p_return")},
        {"come from lower-exec", IN_SELECTED("s_nop tail")},
        {"comes last", IN_HARDWARE("s_branch b0")},
        {"runs off the end", HARDWARE "b0:\ns_nop\n"},
        {"has no lane edges", HARDWARE "b0: -> b1\nb1:\ns_endpgm\n"},
        {"a tail runs to the end", EXEC "b0:\ns_nop tail\ns_nop\ns_endpgm\n"},
        {"first block has a lane predecessor", SELECTED "b0: -> b0\np_jump\n"},
        {"they differ", SELECTED "b0: -> b1, b1\n" START "p_branch_lanes %4\nb1:\np_return\n"},
        {"to b2 is critical",
         SELECTED "b0: -> b1, b2\n" START "p_branch_lanes %4\nb1: -> b2\np_jump\nb2:\np_return\n"},
        {"one back edge", SELECTED "b0: -> b1\n" START "p_jump\nb1: -> b2, b3\np_branch_lanes %4\n"
                                   "b2: -> b1\np_jump\nb3: -> b1\np_jump\n"},
        {"b1: scc is read before", DIAMOND("%5:s1 = s_cselect_b32 0, 1", "", "")},
        {"a use for each lane predecessor", DIAMOND("", "", "%5:v1 = p_phi %3")},
        {"of its bank and size", DIAMOND("", "", "%5:v1 = p_phi %3, %1")},
        {"phis come first", DIAMOND("", "", "s_nop\n%5:v1 = p_phi %3, %3")},
    };
    EXPECT_VERDICTS(cases);
}

/* Lanes take b1 or b2, and the wave takes both. */
#define DIVERGENT(then, other, join)                                                          \
    EXEC "b0: -> b1, b2\n" START "b1: -> b3\n" then "\nb2: -> b3\n" other "\nb3:\n" join "\n" \
         "s_endpgm\n"

TEST(mir_verify, values)
{
    static const struct mir_case cases[] = {
        {"%3 is defined twice", IN_SELECTED("%3 = v_mov_b32 0")},
        {"%3 is defined twice", IN_SELECTED("%3 = p_copy %3")},
        {"", IN_ALLOCATED("%3@v1 = p_copy %3@v0")},
        {"", IN_SELECTED("%5:accumulator = s_mov_b64 0\n%5 = s_or_b64 tied %5, %4")},
        {"%5 is defined twice", IN_SELECTED("%5:accumulator = s_mov_b64 0\n%5 = s_or_b64 %5, %4")},
        {"%5 does not dominate", IN_SELECTED("%5:v1 = v_mov_b32 %5")},
        {"%5 does not dominate", DIAMOND("%5:s1 = p_copy 0", "%6:s1 = p_copy %5", "")},
        {"", DIAMOND("%5:v1 = p_copy 0", "", "%6:v1 = p_phi %5, undef")},
        {"%5 does not dominate", DIAMOND("%5:v1 = p_copy 0", "", "%6:v1 = p_phi undef, %5")},
        {"", DIVERGENT("%5:s1 = p_copy 0", "%6:s1 = p_copy %5", "")},
        {"along lane edges", DIVERGENT("%5:v1 = p_copy 0", "%6:v1 = p_copy %5", "")},
        {"same lane and wave predecessors", DIVERGENT("", "", "%5:s1 = p_phi %1, %2")},
        {"along wave edges", EXEC "b0: -> b1\ns_cbranch_execz b2\nb1: -> b2\n%1:s1 = p_copy 0\n"
                                  "b2:\n%2:s1 = p_copy %1\ns_endpgm\n"},
    };
    EXPECT_VERDICTS(cases);
}

static void verify_with_stale_edges(struct mir_program *program, void *data)
{
    (void)data;
    mir_block_at(program, 0)->insts.count = 0;
    mir_verify(program);
}

TEST(mir_verify, stale_wave_edges)
{
    static const struct mir_case cases[] = {
        {"not those of the code", HARDWARE "b0:\ns_branch b2\nb1:\nb2:\ns_endpgm\n"},
    };
    expect_mir_cases(cases, COUNT_OF(cases), GCNC_ERROR_INTERNAL, verify_with_stale_edges);
}
