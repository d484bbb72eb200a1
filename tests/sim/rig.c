#include "tests/sim/rig.h"

#include "emit/assemble.h"
#include "target/descriptors.h"

#include <stdio.h>

enum {
    VGPRS = 16,
    RSRC1_WGP_MODE = 1 << 29,
    RSRC1 = (32 / 8 - 1) << 6 | 3 << 18 | 1 << 21,
    RSRC2 = 1 | 8 << 1 | 1 << 7 | 1024 / 512 << 15,
    STEP_LIMIT = 100000,
};

static void read_poison(struct rig *rig, const gcnc_sim *sim)
{
    memset(rig->poison_bytes, 0, sizeof rig->poison_bytes);
    for (size_t byte = 0; byte < sizeof rig->buffer; byte++) {
        if (gcnc_sim_find_poison(sim, RIG_BUFFER_ADDRESS + byte, 1) == 0)
            rig->poison_bytes[byte / 4] |= 1u << byte % 4;
    }
}

void rig_run_words(struct rig *rig, uint32_t *words, size_t count)
{
    struct target target = rig_look_up(rig->target);
    uint32_t low = (uint32_t)RIG_BUFFER_ADDRESS, high = RIG_BUFFER_ADDRESS >> 32;
    const uint32_t user_sgprs[] = {low, high, sizeof rig->buffer,     raw_buffer_word3(&target),
                                   low, high, GCNC_SIM_SCRATCH_WORD0, GCNC_SIM_SCRATCH_WORD1};
    gcnc_sim_grid grid = {
        .struct_bytes = sizeof grid,
        .code_address = RIG_CODE_ADDRESS,
        .rsrc1 = RSRC1 | (VGPRS * target.wave_size / 256 - 1) |
                 (target_has(&target, FEATURE_CU_MODE) ? 0 : RSRC1_WGP_MODE),
        .rsrc2 = RSRC2,
        .user_sgprs = user_sgprs,
        .workgroup_size = {rig->lanes ? rig->lanes : target.wave_size, 1, 1},
        .workgroup_count = {rig->workgroups ? rig->workgroups : 1, 1, 1},
        .scratch_bytes = 16,
    };
    if (rig->adjust)
        rig->adjust(&grid);
    for (uint32_t i = 0; i < RIG_DWORDS; i++)
        rig->buffer[i] = 1000 + i;

    gcnc_sim *sim;
    REQUIRE(gcnc_sim_create(rig->target.processor, &sim) == GCNC_OK);
    gcnc_sim_set(sim, GCNC_SIM_SEED, rig->seed);
    gcnc_sim_set(sim, GCNC_SIM_THREADS, rig->threads ? rig->threads : 1);
    gcnc_sim_set(sim, GCNC_SIM_WAVE_SIZE, target.wave_size);
    gcnc_sim_set(sim, GCNC_SIM_SRAM_ECC, target_has(&target, FEATURE_SRAMECC));
    if (rig->xnack)
        gcnc_sim_set(sim, GCNC_SIM_XNACK, true);
    gcnc_sim_set(sim, GCNC_SIM_ESTIMATE, rig->estimate);
    gcnc_sim_set(sim, GCNC_SIM_STEP_LIMIT, STEP_LIMIT);
    gcnc_sim_map(sim, RIG_CODE_ADDRESS, words, count * sizeof *words, GCNC_SIM_MAP_READ_ONLY);
    gcnc_sim_map(sim, RIG_BUFFER_ADDRESS, rig->buffer, sizeof rig->buffer,
                 GCNC_SIM_MAP_TRACK_POISON);

    rig->status = gcnc_sim_dispatch(sim, &grid);
    rig->complaint = gcnc_sim_last_complaint(sim);
    snprintf(rig->message, sizeof rig->message, "%s", gcnc_sim_message(sim));
    rig->instructions = gcnc_sim_count(sim, GCNC_SIM_INSTRUCTIONS);
    rig->lane_operations = gcnc_sim_count(sim, GCNC_SIM_LANE_OPERATIONS);
    rig->cycles = gcnc_sim_count(sim, GCNC_SIM_ESTIMATED_CYCLES);
    for (size_t i = 0; i < RIG_PROFILE_ROWS && gcnc_sim_profile_at(sim, i); i++)
        rig->profile[i] = *gcnc_sim_profile_at(sim, i);
    read_poison(rig, sim);
    gcnc_sim_destroy(sim);
}

struct assembly {
    struct rig_target target;
    const char *code;
    bool is_faulty;
    uint32_t *words;
    size_t count;
    struct arena arena;
};

static void assemble_lines(void *data)
{
    struct assembly *job = data;
    struct target target = rig_look_up(job->target);
    struct text source = {.arena = &job->arena};
    char kept = job->is_faulty ? '-' : '+', dropped = job->is_faulty ? '+' : '-';
    size_t length;

    for (const char *line = job->code; *(line += strspn(line, "| ")); line += length) {
        length = strcspn(line, "|");
        if (*line != dropped)
            text_printf(&source, "%.*s\n", (int)length - (*line == kept), line + (*line == kept));
    }
    text_puts(&source, "s_endpgm\n");
    for (unsigned bytes = 0; bytes < target.processor->prefetch_bytes; bytes += sizeof *job->words)
        text_puts(&source, "s_code_end\n");

    struct text code =
        assemble(&job->arena, &target, GCNC_OUTPUT_CODE, text_string(&source), source.chars.count);
    DIAG_ASSERT(job->arena.diag, code.chars.count <= RIG_CODE_DWORDS * sizeof *job->words);
    memcpy(job->words, code.chars.items, code.chars.count);
    job->count = code.chars.count / sizeof *job->words;
}

size_t rig_assemble(struct rig_target target, const char *code, bool is_faulty,
                    uint32_t words[RIG_CODE_DWORDS])
{
    struct diag diag = {0};
    struct assembly job = {target, code, is_faulty, words, .arena.diag = &diag};
    if (diag_try(&diag, assemble_lines, &job) != GCNC_OK)
        EXPECT_STREQ(diag.message, code);
    arena_free(&job.arena);
    return job.count;
}

void rig_run(struct rig *rig, const char *code)
{
    char whole[1 << 17];
    uint32_t words[RIG_CODE_DWORDS];
    REQUIRE(snprintf(whole, sizeof whole, "v_lshlrev_b32 v7, 2, v0 | %s", code) <
            (int)sizeof whole);
    rig_run_words(rig, words, rig_assemble(rig->target, whole, rig->is_faulty, words));
}

void rig_check_diff(struct rig rig, gcnc_sim_complaint complaint, const char *message,
                    const char *diff, struct test_place at)
{
    rig.is_faulty = true;
    rig_run(&rig, diff);
    test_equal(rig.complaint, complaint, "the complaint", at);
    test_contains(rig.message, message, at);
    test_true(rig.status != GCNC_OK, "the dispatch fails", at);
    rig.is_faulty = false;
    rig_run(&rig, diff);
    test_same_string(rig.message, "", at);
}
