/* timing.h: a model of one compute unit, which replays what waves executed and counts the clocks.
 * docs/cycle-model.md gives its rules, and the source of each figure. */
#ifndef GCNC_SIM_TIMING_H
#define GCNC_SIM_TIMING_H

#include "sim/wave.h"

/* In a turn, one wave may issue to each of these. Waits, nops and barriers need none. */
enum issue_port { PORT_VALU, PORT_SCALAR, PORT_VMEM, PORT_LDS, PORT_BRANCH, PORT_NONE };

enum timed_kind {
    TIMED_PLAIN,
    TIMED_WAIT,
    TIMED_BARRIER,
    TIMED_END,
    TIMED_SMEM,
    TIMED_LDS,
    TIMED_VMEM,
    TIMED_STORE /* where vmcnt does not count it */
};

/* An instruction of the program. */
struct timed_op {
    uint8_t kind;            /* enum timed_kind */
    uint8_t port;            /* enum issue_port */
    struct isa_wait wait;    /* it cannot issue while more than this is outstanding */
    uint8_t transfer_clocks; /* between a pair of SIMDs and LDS */
    gcnc_sim_profile_row row;
};

/* One execution of it. */
struct timed_event {
    uint32_t op;
    uint8_t issue_clocks;
    uint8_t memory_clocks; /* of LDS or a cache */
    uint16_t latency_clocks;
};

typedef VEC(struct timed_event) timed_event_vec;

struct timed_workgroup {
    uint32_t wave_count;
    timed_event_vec waves[MAX_WORKGROUP_WAVES];
};

struct timed_program {
    VEC(struct timed_op) ops;
    VEC(struct timed_workgroup) workgroups; /* a sample of the dispatch's; at least one */
    uint32_t resident_workgroups;
    uint32_t turn_clocks;            /* a SIMD has its turn once in this many */
    uint32_t simds, simds_per_cache; /* a WGP has two vector caches, and two sets of banks */
};

struct timed_replay {
    uint64_t instructions;
    double clocks; /* the unit's, for that many instructions */
};

/* Adds the cycles of the instructions that it counts to their rows. */
struct timed_replay timing_replay(struct arena *arena, struct timed_program *program);

#endif
