/* rig.h: run a few lines of assembly on a fresh simulator.
 *
 * Lines are separated by `|`. The code starts with:
 *
 *   s[0:3]  a descriptor of the buffer     s[6:7]  words 0 and 1 of the scratch descriptor
 *   s[4:5]  the buffer's address           s8, s9  the workgroup's number, the scratch offset
 *   v0      the work-item's number         v7      four times that
 *
 * It has 32 SGPRs, 16 VGPRs, 1,024 bytes of LDS and 16 of scratch. At first, dword i of the buffer
 * holds 1000 + i. Denormals are flushed in f32, and kept in f16 and f64.
 */
#ifndef GCNC_TESTS_SIM_RIG_H
#define GCNC_TESTS_SIM_RIG_H

#include "gcnc/sim.h"
#include "tests/sim/rig_target.h"
#include "tests/unit/harness.h"

#define RIG_BUFFER_ADDRESS UINT64_C(0x500000000)
#define RIG_CODE_ADDRESS UINT64_C(0x10000)

/* Ends the code by storing v1 to the work-item's dword of the buffer. */
#define STORE_V1 \
    "| s_waitcnt 0 | s_mov_b64 exec, -1 | s_nop 4 | buffer_store_dword v1, v7, s[0:3], 0 offen"

/* Makes s[12:15] the wave's scratch descriptor. */
#define SCRATCH_IN_S12                                                                             \
    "s_add_u32 s12, s6, s9 | s_addc_u32 s13, s7, 0 | s_mov_b32 s14, -1 | s_mov_b32 s15, 0xe00000 " \
    "|"

/* Makes s[12:19] describe the buffer as an image of 64 x 4 R32_UINT, and s[20:23] a sampler. */
#define IMAGE_IN_S12                                                                       \
    "s_lshr_b64 s[12:13], s[4:5], 8 | s_mov_b32 s13, 0x10400000 | s_mov_b32 s14, 0xc03f |" \
    "s_mov_b32 s15, 0x90000204 | s_mov_b32 s16, 0x7e000 | s_mov_b32 s17, 0 |"              \
    "s_mov_b64 s[18:19], 0 | s_mov_b64 s[20:21], 0 | s_mov_b64 s[22:23], 0 |"

enum { RIG_DWORDS = 256, RIG_PROFILE_ROWS = 16, RIG_CODE_DWORDS = 8192 };

struct rig {
    /* Settings, for which 0 is the default. */
    struct rig_target target;
    uint32_t lanes;      /* one wave's */
    uint32_t workgroups; /* 1 */
    uint32_t threads;
    uint32_t seed;
    bool xnack, estimate, is_faulty;
    void (*adjust)(gcnc_sim_grid *grid);

    /* Results. */
    gcnc_status status;
    gcnc_sim_complaint complaint;
    char message[DIAG_MESSAGE_BYTES];
    uint32_t buffer[RIG_DWORDS];
    uint32_t poison_bytes[RIG_DWORDS]; /* a bit for each byte of a dword */
    uint64_t instructions, lane_operations, cycles;
    gcnc_sim_profile_row profile[RIG_PROFILE_ROWS];
};

/* Only faulty code has the lines that start with `-`, and only other code those with `+`. Adds
 * s_endpgm and any padding, and returns the number of words. Fails the test if the code does not
 * assemble. */
size_t rig_assemble(struct rig_target target, const char *code, bool is_faulty,
                    uint32_t words[RIG_CODE_DWORDS]);

/* Runs both sides of a diff: the faulty one must draw the complaint, and the other none. */
void rig_check_diff(struct rig rig, gcnc_sim_complaint complaint, const char *message,
                    const char *diff, struct test_place at);

void rig_run(struct rig *rig, const char *code);
void rig_run_words(struct rig *rig, uint32_t *words, size_t count);

#endif
