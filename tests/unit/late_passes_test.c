/* Random programs through waitcnt and hazards, judged by the simulator: it must have no complaint,
 * and in straight code it must notice each wait or nop that is made one step weaker. */
#include "emit/program.h"
#include "gcnc/sim.h"
#include "machine/passes.h"
#include "target/shader_info.h"
#include "tests/common/prng.h"
#include "tests/unit/mir_fixture.h"

#include <stdio.h>

enum { PROGRAMS = 400, MAX_BLOCKS = 12, DATA_VGPRS = 8, CODE_ADDRESS = 0x10000 };

/* V is any data VGPR, S any data SGPR and P a pair of those. Addresses do not matter: the buffer in
 * s[8:11] is empty, and v8 is 0. Nothing here sets scc. */
static const char *const patterns[] = {
    "V = buffer_load_dword V, s[8:11], S, off offen",
    "v[4:7] = buffer_load_dwordx4 off, s[8:11], 0, off",
    "buffer_store_dword V, s[8:11], S, V offen",
    "buffer_store_dwordx4 off, s[8:11], 0, v[0:3]",
    "V = ds_read_b32 v8",
    "ds_write_b32 v8, V",
    "S = s_buffer_load_dword s[8:11], S",
    "P = s_buffer_load_dwordx2 s[8:11]",
    "V = v_or_b32 S, V",
    "V = v_mov_b32 0",
    "v3 = v_mov_b32_dpp v3 dpp_ctrl:27 row_mask:15 bank_mask:15",
    "P = v_cmp_ne_u32_e64 V, V",
    "vcc = v_cmp_ne_u32 V, V",
    "V = v_div_fmas_f32 V, V, V",
    "S = v_readfirstlane_b32 V",
    "S = v_readlane_b32 V, S",
    "S = s_mov_b32 S",
    "vcc_hi = s_mov_b32 S",
};

struct trial {
    struct prng prng;
    gcnc_sim *sim;
    bool xnack;
    unsigned weakened;
};

static void write_inst(struct text *out, struct prng *prng)
{
    for (const char *c = PRNG_PICK(prng, patterns); *c; c++) {
        uint32_t sgpr = prng_below(prng, 4);
        if (*c == 'V')
            text_printf(out, "v%u", prng_below(prng, DATA_VGPRS));
        else if (*c == 'S')
            text_printf(out, "s%u", sgpr);
        else if (*c == 'P')
            text_printf(out, "s[%u:%u]", sgpr & ~1u, sgpr | 1);
        else
            text_putc(out, *c);
    }
    text_putc(out, '\n');
}

/* Branches take the bits of s12 in turn, or follow vcc, which is always 0. So loops end. */
static void write_block(struct text *out, struct prng *prng, uint32_t index, uint32_t count)
{
    bool branches = count > 1 && !prng_one_in(prng, 3);
    uint32_t target = prng_between(prng, 1, count + 1);

    text_printf(out, "b%u:\n", index);
    if (branches)
        text_puts(out, "s12 = s_lshr_b32 s12, 1\ns_bitcmp1_b32 s12, 0\n");
    for (uint32_t left = prng_below(prng, count > 1 ? 6 : 40); left; left--)
        write_inst(out, prng);
    if (branches)
        text_printf(out, "%s b%u\n", prng_one_in(prng, 5) ? "s_cbranch_vccnz" : "s_cbranch_scc1",
                    target);
}

static const char *write_program(struct arena *arena, struct trial *trial, uint32_t count)
{
    struct text out = {.arena = arena};

    text_printf(&out, "gcnc-mir 1\ntarget gfx900 mesa3d %cxnack\nform hardware\nlds_bytes 4\nb0:\n",
                trial->xnack ? '+' : '-');
    text_printf(&out, "vcc = s_mov_b64 0\ns12 = s_mov_b32 0x%x\n",
                (uint32_t)prng_next(&trial->prng));
    for (unsigned reg = 0; reg < 12; reg++)
        text_printf(&out, "s%u = s_mov_b32 %s\nv%u = v_mov_b32 0\n", reg,
                    reg == 11 ? "0x27000" : "0", reg);
    text_puts(&out, "ds_write_b32 v8, v8\n");
    for (uint32_t index = 1; index <= count; index++)
        write_block(&out, &trial->prng, index, count);
    text_printf(&out, "b%u:\ns_endpgm\n", count + 1);
    return text_string(&out);
}

static gcnc_sim_complaint simulate(const struct mir_program *program, gcnc_sim *sim)
{
    struct text code = emit_program(program, GCNC_OUTPUT_CODE, true);
    gcnc_sim_grid grid = {.struct_bytes = sizeof grid,
                          .code_address = CODE_ADDRESS,
                          .rsrc1 = shader_rsrc1(program->target, program->info),
                          .rsrc2 = shader_rsrc2(program->target, program->info),
                          .workgroup_size = {64, 1, 1},
                          .workgroup_count = {1, 1, 1}};

    EXPECT_EQ(gcnc_sim_map(sim, CODE_ADDRESS, code.chars.items, code.chars.count, 0), GCNC_OK);
    gcnc_status status = gcnc_sim_dispatch(sim, &grid);
    gcnc_sim_complaint complaint = gcnc_sim_last_complaint(sim);
    EXPECT_EQ(status == GCNC_OK, complaint == GCNC_SIM_NO_COMPLAINT);
    if (complaint != GCNC_SIM_NO_COMPLAINT)
        (void)snprintf(program->diag->message, DIAG_MESSAGE_BYTES, "%s", gcnc_sim_message(sim));
    gcnc_sim_unmap(sim, CODE_ADDRESS);
    return complaint;
}

static void expect_no_complaint(struct mir_program *program, void *data)
{
    struct trial *trial = data;

    mir_verify(program);
    pass_waitcnt(program);
    pass_hazards(program);
    mir_verify(program);
    EXPECT_EQ(simulate(program, trial->sim), GCNC_SIM_NO_COMPLAINT);
}

/* One step weaker: a count more to leave outstanding, or a wait state less. False if none is. */
static bool weaken(const struct target *target, struct mir_inst *inst, bool other_counter)
{
    if (inst->op == S_NOP)
        return !other_counter && inst->mods.offset-- > 0;
    if (inst->op != S_WAITCNT)
        return false;
    struct isa_wait wait = isa_wait_unpack(target, (uint16_t)inst->mods.offset);
    int32_t before = inst->mods.offset;
    ++*(other_counter ? &wait.lgkm : &wait.vm);
    inst->mods.offset = isa_wait_pack(target, wait);
    return inst->mods.offset != before;
}

static void expect_nothing_to_spare(struct mir_program *program, void *data)
{
    struct trial *trial = data;

    expect_no_complaint(program, trial);
    VEC_EACH(struct mir_inst, inst, &mir_block_at(program, 1)->insts) {
        for (int other_counter = 0; other_counter <= 1; other_counter++) {
            struct mir_inst kept = *inst;
            if (weaken(program->target, inst, other_counter)) {
                EXPECT_EQ(simulate(program, trial->sim),
                          kept.op == S_NOP ? GCNC_SIM_HAZARD : GCNC_SIM_MISSING_WAIT);
                program->diag->message[0] = '\0';
                trial->weakened++;
            }
            *inst = kept;
        }
    }
}

static unsigned run_trials(bool is_straight, void (*test)(struct mir_program *program, void *data))
{
    struct diag diag;
    struct arena arena = {.diag = &diag};
    struct trial trial = {.prng = {1}};

    if (!EXPECT_EQ(gcnc_sim_create(NULL, &trial.sim), GCNC_OK))
        return 0;
    for (unsigned left = is_straight ? PROGRAMS / 8 : PROGRAMS; left; left--) {
        uint32_t blocks = is_straight ? 1 : prng_between(&trial.prng, 2, MAX_BLOCKS);

        trial.xnack = left % 2;
        gcnc_sim_set(trial.sim, GCNC_SIM_XNACK, trial.xnack);
        const char *text = write_program(&arena, &trial, blocks);
        if (!expect_with_mir(text, test, &trial)) {
            (void)fputs(text, stderr);
            break;
        }
        arena_reset(&arena);
    }
    gcnc_sim_destroy(trial.sim);
    arena_free(&arena);
    return trial.weakened;
}

TEST(late_passes, satisfy_the_simulator_on_any_graph)
{
    run_trials(false, expect_no_complaint);
}

TEST(late_passes, leave_nothing_to_spare_in_straight_code)
{
    EXPECT(run_trials(true, expect_nothing_to_spare) > 100);
}
