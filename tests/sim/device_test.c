/* The device as a whole: its API, its threads and seeds, and any bytes at all as code. */
#include "tests/sim/rig.h"

#include "emit/encode.h"
#include "sim/wave.h"

#include <fenv.h>

#define S_ENDPGM_WORD 0xbf810000u

TEST(sim_device, refuses_bad_calls)
{
    gcnc_sim *sim;
    gcnc_sim_program *program;
    char memory[16] = "\177ELF";
    EXPECT_EQ(gcnc_sim_create("gfx1", &sim), GCNC_ERROR_INVALID_ARGUMENT);
    REQUIRE(gcnc_sim_create("gfx900", &sim) == GCNC_OK);

    EXPECT_EQ(gcnc_sim_map(sim, 0xffff800000001000, memory, 16, 0), GCNC_OK);
    EXPECT_EQ(gcnc_sim_map(sim, 0x80000000100f, memory, 16, 0), GCNC_ERROR_INVALID_ARGUMENT);
    EXPECT_CONTAINS(gcnc_sim_message(sim), "overlaps");
    EXPECT_EQ(gcnc_sim_map(sim, GCNC_SIM_RESERVED_ADDRESS - 8, memory, 16, 0),
              GCNC_ERROR_INVALID_ARGUMENT);
    EXPECT_EQ(gcnc_sim_set_poison(sim, 0x800000001000, 1, true), GCNC_ERROR_INVALID_ARGUMENT);
    EXPECT_EQ(gcnc_sim_unmap(sim, 0x800000001001), GCNC_ERROR_INVALID_ARGUMENT);
    EXPECT_EQ(gcnc_sim_unmap(sim, 0x800000001000), GCNC_OK);
    EXPECT_EQ(gcnc_sim_dispatch(sim, &(gcnc_sim_grid){0}), GCNC_ERROR_INVALID_ARGUMENT);
    EXPECT_EQ(gcnc_sim_load(sim, memory, sizeof memory, &program), GCNC_ERROR_INVALID_INPUT);
    gcnc_sim_destroy(sim);
}

TEST(sim_device, counts_instructions_and_active_lanes)
{
    struct rig rig = {.lanes = 70};
    rig_run(&rig, "s_mov_b32 s10, 0 | v_mov_b32 v1, 0");
    EXPECT_EQ(rig.instructions, 2 * 4);
    EXPECT_EQ(rig.lane_operations, 70 * 2);
}

TEST(sim_device, threads_share_atomics)
{
    struct rig rig = {.workgroups = 500, .threads = 4};
    rig_run(&rig, "v_mov_b32 v1, s8 | buffer_atomic_add v1, off, s[0:3], 0");
    EXPECT_EQ(rig.buffer[0], 1000 + 64 * (499 * 500 / 2));
}

TEST(sim_device, threads_report_the_first_workgroup_that_fails)
{
    struct rig rig = {.workgroups = 500, .threads = 4};
    rig_run(&rig, "s_cmp_lt_u32 s8, 60 | s_cbranch_scc1 1 | s_trap 2");
    EXPECT_CONTAINS(rig.message, "workgroup 60,0,0");
}

TEST(sim_device, the_seed_decides_which_wave_is_last)
{
    const char *code = "buffer_store_dword v0, off, s[0:3], 0";
    unsigned last_waves = 0;
    for (uint32_t seed = 0; seed < 32; seed++) {
        struct rig rig = {.lanes = 192, .seed = seed}, again = rig;
        rig_run(&rig, code);
        rig_run(&again, code);
        EXPECT_EQ(rig.buffer[0], again.buffer[0]);
        last_waves |= 1u << rig.buffer[0] / 64;
    }
    EXPECT_EQ(last_waves, 7);
}

TEST(sim_device, ignores_and_keeps_the_callers_rounding)
{
    struct rig rig = {0};
    fesetround(FE_UPWARD);
    rig_run(&rig, "v_mov_b32 v1, 0x20000000 | v_add_f32 v1, 1.0, v1" STORE_V1);
    EXPECT_EQ(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
    EXPECT_EQ(rig.buffer[0], 0x3f800000);
}

/* ---- Every row of the instruction table ---- */

/* A register that suits an operand. */
static uint16_t register_for(struct isa_operand_info operand, uint16_t number)
{
    switch (operand.kind) {
    case ISA_KIND_SGPR:
    case ISA_KIND_SCALAR: return number;
    case ISA_KIND_MASK: return ISA_REG_VCC;
    case ISA_KIND_LITERAL: return ISA_REG_LITERAL;
    default: return ISA_REG_VGPR0 + number;
    }
}

/* Runs an instruction, with some bits of its encoding flipped. */
static struct rig run_op(struct rig_target named, enum isa_op op, uint64_t flipped)
{
    struct target target = rig_look_up(named);
    const struct isa_op_info *info = &isa_ops[op];
    if (!isa_has(&target, op))
        return (struct rig){.status = GCNC_ERROR_INVALID_INPUT,
                            .complaint = GCNC_SIM_BAD_INSTRUCTION};
    struct isa_inst inst = {
        .op = op, .encoding = isa_has_encoding(&target, op, ISA_NATIVE) ? ISA_NATIVE : ISA_AS_VOP3};
    if (info->format == ISA_MIMG)
        inst.mods.image.dmask = op == IMAGE_ATOMIC_CMPSWAP ? 3 : 1;
    if (info->format == ISA_MIMG && target_has(&target, FEATURE_IMAGE_DIM))
        inst.mods.image.address_dwords = (uint8_t)isa_image_address_dwords(&inst);
    if (info->format == ISA_MTBUF)
        inst.mods.tbuffer.dfmt = 1;
    for (unsigned i = 0; i < ISA_MAX_SRCS; i++)
        inst.src[i] =
            isa_src_dwords(&target, &inst, i) ? register_for(info->src[i], 0) : ISA_REG_NONE;
    for (unsigned i = 0; i < ISA_MAX_DSTS; i++)
        inst.dst[i] =
            isa_dst_dwords(&target, &inst, i) ? register_for(info->dst[i], 8) : ISA_REG_NONE;
    if (info->immediate == ISA_IMMEDIATE_HWREG)
        inst.mods.offset = HWREG_MODE;

    uint32_t words[64] = {0}; /* with room for what the hardware fetches ahead */
    unsigned count = isa_encode(&target, &inst, words);
    words[0] ^= (uint32_t)flipped;
    words[1] ^= (uint32_t)(flipped >> 32);
    words[count] = S_ENDPGM_WORD;
    struct rig rig = {.target = named};
    rig_run_words(&rig, words, COUNT_OF(words));
    return rig;
}

static const struct rig_target instruction_sets[] = {
    {"gfx900", NULL}, {"gfx803", NULL}, {"gfx906", NULL}, {"gfx1030", NULL}};

static void expect_every_instruction(struct rig_target target)
{
    static const char *const left_out[] = {"_pck",          "_cd",       "s_sethalt",
                                           "s_sendmsghalt", "ds_append", "ds_consume"};
    for (enum isa_op op = 0; op < ISA_OP_COUNT; op++) {
        struct target found = rig_look_up(target);
        if (!isa_has(&found, op))
            continue;
        if (op == EXP || isa_ops[op].immediate == ISA_IMMEDIATE_ATTRIBUTE)
            continue; /* these are for draws */
        bool is_left_out = op == V_MQSAD_U32_U8;
        for (size_t i = 0; i < COUNT_OF(left_out); i++)
            is_left_out |= strstr(isa_ops[op].name, left_out[i]) != NULL;
        struct rig rig = run_op(target, op, 0);
        bool jumps_to_data = op == S_SETPC_B64 || op == S_SWAPPC_B64;
        if ((rig.complaint == GCNC_SIM_UNSUPPORTED) != is_left_out ||
            (rig.complaint == GCNC_SIM_BAD_INSTRUCTION && !jumps_to_data))
            EXPECT_STREQ(rig.message, isa_ops[op].name);
    }
}

TEST(sim_device, knows_every_compute_instruction)
{
    for (size_t i = 0; i < COUNT_OF(instruction_sets); i++)
        expect_every_instruction(instruction_sets[i]);
}

TEST(sim_device, survives_damaged_code)
{
    enum { PROGRAMS = 4000 };
    unsigned ran = 0;
    for (uint64_t i = 0; i < PROGRAMS; i++) {
        uint64_t flipped = scramble(3 * i + 1) & scramble(3 * i + 2) & scramble(3 * i + 3);
        struct rig rig =
            run_op(instruction_sets[i % COUNT_OF(instruction_sets)], i % ISA_OP_COUNT, flipped);
        EXPECT_EQ(rig.status == GCNC_OK, rig.complaint == GCNC_SIM_NO_COMPLAINT);
        ran += rig.status == GCNC_OK;
    }
    EXPECT(ran > PROGRAMS / 20);
}
