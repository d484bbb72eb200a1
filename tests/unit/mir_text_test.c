#include "emit/program.h"
#include "machine/passes.h"
#include "machine/syntax.h"
#include "regalloc/passes.h"
#include "tests/common/prng.h"
#include "tests/unit/mir_fixture.h"

static const char selected[] =
    "gcnc-mir 1\n"
    "target gfx900 amdhsa +xnack\n"
    "form selected\n"
    "next_value %40\n"
    "data 0x00000001 0x0302\n"
    "\n"
    "b0: -> b1\n"
    "    fixed %1:s4@s[0:3], fixed %2:v1@v0 = p_start\n"
    "    %3:s2 = p_data_address\n"
    "    %4:v4 = p_collect %2, -0.5:2, undef\n"
    "    %5:v1 = v_add_f16_e64 %2, 1.0(0x3c00) neg:1 omod:2 clamp\n"
    "    %6:v1 = v_madak_f32 inv_2pi, %2, 0x1\n"
    "    %7:v1 = v_mac_f32 0x40490fdb, %2, tied %6\n"
    "    %8:v1 = v_mov_b32_sdwa %2 dst_sel:6 src0_sel:5\n"
    "    %9:v1 = v_mov_b32_dpp %2 dpp_ctrl:273 row_mask:15 bank_mask:15\n"
    "    %10:s2 = s_mov_b64 -16\n"
    "    %11:s1 = s_movk_i32 imm:-300\n"
    "    p_jump\n"
    "\n"
    "b1: depth 1 -> b2, b3           ; lanes from b0, b2\n"
    "    %12:v1 = p_phi undef, %13\n"
    "    %13:v1 = buffer_load_dword %12, %1, 0, off offset:16 glc offen invariant\n"
    "    buffer_store_dword off, scratch:4, 0, %13\n"
    "    s_waitcnt vmcnt(0) lgkmcnt(0) ordered\n"
    "    fixed %14:mask@vcc = v_cmp_lt_u32 64, %13\n"
    "    p_branch_lanes %14\n"
    "\n"
    "b2: depth 1 -> b1               ; lanes from b1\n"
    "    p_jump\n"
    "\n"
    "b3:                             ; lanes from b1\n"
    "    p_return\n";

static const char allocated[] =
    "gcnc-mir 1\n"
    "target gfx900 mesa3d\n"
    "form allocated\n"
    "next_value %8\n"
    "\n"
    "b0: -> b1\n"
    "    fixed %1:s2@s[0:1], fixed %2:v1@v0 = p_start\n"
    "    %3:accumulator@s[2:3] = s_mov_b64 0\n"
    "    %4:v2@v[2:3] = global_load_dwordx2 %2@v0, %1@s[0:1], off\n"
    "    %5:v1@v3, %6:v1@v2 = p_split %4@v[2:3]\n"
    "    exec = s_mov_b64 %3@s[2:3] tail\n"
    "\n"
    "b1: depth 1 -> b1               ; lanes from b0, b1; wave from b0, b1\n"
    "    %7:v1@v3 = p_phi %5@v3, %7@v3\n"
    "    %3:accumulator@s[2:3] = s_or_b64 tied %3@s[2:3], exec\n"
    "    s_cbranch_execnz b1\n"
    "\n"
    "b2:                             ; wave from b1\n"
    "    s_endpgm\n";

static void expect_printed_as(struct mir_program *program, void *expected)
{
    struct text printed = {.arena = program->arena};

    mir_verify(program);
    mir_print(&printed, program);
    EXPECT_STREQ(text_string(&printed), expected);
}

TEST(mir_text, round_trips)
{
    expect_with_mir(selected, expect_printed_as, (void *)selected);
    expect_with_mir(allocated, expect_printed_as, (void *)allocated);
}

TEST(mir_text, names_every_pseudo_instruction)
{
    EXPECT_EQ(mir_pseudo_names.count, MIR_OP_COUNT - P_START);
}

static void expect_graph(struct mir_program *program, void *data)
{
    struct text printed = {.arena = program->arena};

    (void)data;
    mir_print_graph(&printed, program);
    EXPECT_CONTAINS(text_string(&printed), "b0 -> b1;\n    b0 -> b1 [style=dashed");
    EXPECT_CONTAINS(text_string(&printed), "b2 [label=\"b2:\\ls_endpgm\\l\"];");
}

TEST(mir_text, draws_both_kinds_of_edges)
{
    expect_with_mir(allocated, expect_graph, NULL);
}

static void break_and_print(struct mir_program *program, void *data)
{
    struct text printed = {.arena = program->arena};
    struct mir_inst *inst = mir_block_at(program, 0)->insts.items;

    (void)data;
    inst->op = P_START + 99;
    inst->encoding = 9;
    inst->operands[0].value = 1000;
    inst->operands[1].kind = 7;
    mir_block_at(program, 0)->lane.succ_count = 5;
    mir_print(&printed, program);
    EXPECT_CONTAINS(text_string(&printed), "fixed %1000@s[0:3], fixed ?7 = ?99?9\n");
}

TEST(mir_text, prints_a_broken_program)
{
    expect_with_mir(selected, break_and_print, NULL);
}

static void only_parse(struct mir_program *program, void *data)
{
    (void)program;
    (void)data;
}

TEST(mir_text, gives_the_place_of_an_error)
{
    static const struct mir_case cases[] = {
        {"1:1: expected 'gcnc-mir'", "gcnc-ir 1\n"},
        {"2:8: expected a processor", "gcnc-mir 1\ntarget gfx1 mesa3d\n"},
        {"expected a block", SELECTED},
        {"3:1: the next block is b0", SELECTED "b1:\n"},
        {"3:8: there is no block b7", SELECTED "b0: -> b7\n"},
        {"4:10: there is no block b1", EXEC "b0:\ns_branch b1\n"},
        {"4:1: unknown instruction 'v_frob'", SELECTED "b0:\nv_frob\n"},
        {"4:4: expected ':' and the value's class", SELECTED "b0:\n%1 = p_copy 0\n"},
        {"4:4: expected a class", SELECTED "b0:\n%1:v0 = p_copy 0\n"},
        {"4:1: values are numbered from 1", SELECTED "b0:\n%0:v1 = p_copy 0\n"},
        {"4:1: expected a value's number", SELECTED "b0:\n%99999999:v1 = p_copy 0\n"},
        {"4:16: %2 is never defined", SELECTED "b0:\n%1:v1 = p_copy %2\n"},
        {"4:8: %1 already has another class", SELECTED "b0:\n%1:v1, %1:s1 = p_copy 0, 0\n"},
        {"4:7: expected a register", SELECTED "b0:\n%1:v1@v256 = p_copy 0\n"},
        {"4:18: expected an operand", HARDWARE "b0:\nv0 = v_or_b32 v0,\n"},
        {"4:19: expected a modifier", HARDWARE "b0:\nv0 = v_mov_b32 v1 dmask:1\n"},
    };
    expect_mir_cases(cases, COUNT_OF(cases), GCNC_ERROR_INVALID_INPUT, only_parse);
}

static void compile_what_verifies(struct mir_program *program, void *verified)
{
    mir_verify(program);
    ++*(unsigned *)verified;
    if (program->form != MIR_FORM_ALLOCATED)
        return;
    regalloc_check(program);
    pass_lower_copies(program);
    pass_waitcnt(program);
    pass_hazards(program);
    pass_relax_branches(program);
    emit_program(program, GCNC_OUTPUT_ASSEMBLY, true);
}

/* Under the sanitizers this shows that nothing that the verifier lets by can derail a pass. */
TEST(mir_text, survives_mutation)
{
    enum { MUTANTS = 4000 };
    static const char replacements[] = "0123456789 0123456789%,:@sv\n";
    struct prng prng = {1};
    unsigned verified = 0;

    for (unsigned mutant = 0; mutant < MUTANTS; mutant++) {
        char text[sizeof selected + sizeof allocated];
        const char *original = prng_one_in(&prng, 3) ? selected : allocated;
        uint32_t length = (uint32_t)strlen(original);

        memcpy(text, original, length + 1);
        for (unsigned edits = prng_between(&prng, 1, 2); edits;) {
            char *c = &text[prng_below(&prng, length)];
            if (strchr(replacements, *c)) {
                *c = replacements[prng_below(&prng, sizeof replacements - 1)];
                edits--;
            }
        }
        with_mir(text, compile_what_verifies, &verified);
    }
    EXPECT(verified > MUTANTS / 50 && verified < MUTANTS / 2);
}
