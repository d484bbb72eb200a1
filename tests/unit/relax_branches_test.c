/* Programs too long for dump tests: `s_nop imm:N` in the text stands for N words of padding. */
#include "emit/program.h"
#include "machine/passes.h"
#include "tests/unit/mir_fixture.h"

#include <stdio.h>

static void expand_padding(struct mir_program *program)
{
    VEC_EACH(struct mir_block, block, &program->blocks) {
        mir_inst_vec written = block->insts;
        block->insts = (mir_inst_vec){0};
        VEC_EACH(const struct mir_inst, inst, &written)
            for (int32_t copies = inst->op == S_NOP ? inst->mods.offset : 1; copies--;)
                VEC_PUSH(program->arena, &block->insts,
                         inst->op == S_NOP ? mir_new_inst(program, S_NOP, 0, 0) : *inst);
    }
}

/* Emitting fails if a branch does not reach. `expected` is the result without its padding. */
static void relax(struct mir_program *program, void *expected)
{
    struct text outline = {.arena = program->arena};

    expand_padding(program);
    pass_relax_branches(program);
    mir_verify(program);
    emit_program(program, GCNC_OUTPUT_CODE, true);

    VEC_EACH(const struct mir_block, block, &program->blocks) {
        VEC_EACH(const struct mir_inst, inst, &block->insts)
            if (inst->op != S_NOP)
                mir_print_inst(&outline, program, inst);
        text_putc(&outline, '|');
    }
    text_printf(&outline, " %u SGPRs", program->info->sgprs);
    EXPECT_STREQ(text_string(&outline), expected);
}

static void expect_relaxed(const char *before, unsigned words, const char *after, char *expected)
{
    char text[256];
    (void)snprintf(text, sizeof text, HARDWARE "%s\ns_nop imm:%u\n%s\n", before, words, after);
    expect_with_mir(text, relax, expected);
}

TEST(relax_branches, forward_at_the_limit)
{
    const char *before = "b0:\ns_cbranch_execz b2\nb1:";
    const char *after = "b2:\ns_endpgm";

    expect_relaxed(before, 32767, after, "s_cbranch_execz b2||s_endpgm| 0 SGPRs");
    expect_relaxed(before, 32768, after,
                   "s_cbranch_execnz b2|s[0:1] = p_long_jump b3||s_endpgm| 2 SGPRs");
}

TEST(relax_branches, backward_at_the_limit)
{
    const char *before = "b0:\ns2 = s_mov_b32 0\nb1:";

    expect_relaxed(before, 32767, "s_branch b1", "s2 = s_mov_b32 0|s_branch b1| 3 SGPRs");
    expect_relaxed(before, 32768, "s_branch b1",
                   "s2 = s_mov_b32 0|s[4:5] = p_long_jump b1| 6 SGPRs");
}

TEST(relax_branches, one_pushes_another_out_of_reach)
{
    expect_relaxed("b0:\ns_cbranch_vccz b3\nb1:\ns_cbranch_execnz b4\nb2:", 32765,
                   "b3:\ns_nop imm:100\nb4:\ns_endpgm",
                   "s_cbranch_vccnz b2|s[0:1] = p_long_jump b5|s_cbranch_execz b4|"
                   "s[0:1] = p_long_jump b6|||s_endpgm| 4 SGPRs");
}
