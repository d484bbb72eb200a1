#include "emit/program.h"
#include "tests/unit/mir_fixture.h"

static const char looping[] = HARDWARE "system_sgprs workgroup_x\n"
                                       "local_id_vgprs 3\n"
                                       "data 0x11223344\n"
                                       "b0:\n"
                                       "s[2:3] = p_data_address\n"
                                       "b1: depth 1\n"
                                       "vcc = v_cmp_eq_u32 0x1234, v0\n"
                                       "s_cbranch_vccz b1\n"
                                       "b2:\n"
                                       "s_endpgm\n";

static void expect_assembly(struct mir_program *program, void *data)
{
    struct text assembly = emit_program(program, GCNC_OUTPUT_ASSEMBLY, true);
    const char *text = text_string(&assembly);

    (void)data;
    EXPECT_CONTAINS(text, ".L1:\n\t; block 1, head of a loop at depth 1\n");
    EXPECT_CONTAINS(text, "\ts_cbranch_vccz .L1\n\t; block 2\n");
    EXPECT_CONTAINS(text, "; registers: 6 SGPRs, 3 VGPRs\n");
    EXPECT_CONTAINS(text, "; occupancy: 10 waves per SIMD\n");
}

TEST(emit_program, comments_loops_and_resources)
{
    expect_with_mir(looping, expect_assembly, NULL);
}

static void expect_code(struct mir_program *program, void *data)
{
    struct text code = emit_program(program, GCNC_OUTPUT_CODE, true);
    uint32_t words[9];

    (void)data;
    EXPECT_EQ(program->info->instructions, 6);
    EXPECT_EQ(program->info->code_bytes, 32);
    REQUIRE(code.chars.count == sizeof words);
    memcpy(words, code.chars.items, sizeof words);
    EXPECT_EQ(words[2], 28); /* from the end of s_getpc_b64 to the data */
    EXPECT_EQ((int16_t)words[6], -3);
    EXPECT_EQ(words[8], 0x11223344);
}

TEST(emit_program, resolves_branches_and_data)
{
    expect_with_mir(looping, expect_code, NULL);
}

static void emit_checked(struct mir_program *program, void *data)
{
    (void)data;
    emit_program(program, GCNC_OUTPUT_CODE, true);
}

TEST(emit_program, refuses_what_the_hardware_cannot_run)
{
    static const struct mir_case cases[] = {
        {"constant bus\n    v0 = v_or_b32_e64 s0, s1",
         HARDWARE "b0:\nv0 = v_or_b32_e64 s0, s1\ns_endpgm\n"},
    };
    expect_mir_cases(cases, COUNT_OF(cases), GCNC_ERROR_INTERNAL, emit_checked);
}
