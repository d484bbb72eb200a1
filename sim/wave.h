/* wave.h: the state of running code: a dispatch, the threads that work on it, and their waves.
 *
 * Every register has a shadow whose set bits are poison: they come from something never written.
 */
#ifndef GCNC_SIM_WAVE_H
#define GCNC_SIM_WAVE_H

#include "sim/device.h"
#include "sim/step.h"

#include <pthread.h>

/* What unwritten storage holds: huge in every float format, so that it shows in results. */
enum { GARBAGE_BYTE = 0x7b };

enum mode_bit {
    MODE_ROUND_32_SHIFT = 0,
    MODE_ROUND_16_64_SHIFT = 2,
    MODE_DENORMALS_32_SHIFT = 4,
    MODE_DENORMALS_16_64_SHIFT = 6,
    MODE_DX10_CLAMP = 1 << 8,
    MODE_IEEE = 1 << 9,
    MODE_GPR_INDEX = 1 << 27,
    MODE_SKIP_VECTORS = 1 << 28,
};

/* Up to 64 bits, and which of them are poison. */
struct bits {
    uint64_t value, poison;
};

/* ---- What waits.c remembers ---- */

/* A memory operation, by its place in a queue. */
struct ticket {
    uint64_t number;
    uint8_t queue;
};

/* A result on its way to some lanes of some registers, or a register that an export has yet to
 * read. */
struct flight {
    struct ticket ticket;
    uint64_t pc;
    uint64_t lanes;
    uint16_t reg, count;
};

enum { MAX_FLIGHTS = 128 }; /* more than the hardware's counters let a wave have */

struct waits {
    uint64_t issued[QUEUE_COUNT], complete[QUEUE_COUNT];
    struct reg_set pending;
    uint32_t flight_count;
    struct flight flights[MAX_FLIGHTS];
};

/* ---- What hazards.c remembers: times, in wait states, at which things last happened ---- */

enum { HARDWARE_REGISTERS = 64, LONGEST_CLAUSE = 16 };

struct hazards {
    uint64_t now;
    uint64_t valu_wrote[ISA_REG_COUNT];
    uint64_t setreg_wrote[HARDWARE_REGISTERS];
    uint64_t salu_wrote_m0;
    uint64_t setvskip_ran;
    uint64_t setreg_wrote_vskip;
    uint64_t wide_store_ran;
    uint64_t float_atomic_ran;
    uint8_t hard_clause_left, hard_clause_kind; /* after s_clause */
    struct operand wide_store_data;
    bool vccz_is_stale;
    uint8_t clause_kind;
    uint64_t clause_length;
    const struct step *clause[LONGEST_CLAUSE]; /* a ring */
};

/* ---- What races.c remembers ---- */

struct access_record {
    struct ticket ticket;
    uint64_t pc;
    uint64_t lanes;
    uint64_t address[LANES];
    uint8_t bytes;
    uint8_t wave;
    uint8_t action; /* enum memory_action */
    bool in_lds;
    bool has_landed; /* a store that only stale caches may yet hide */
};

enum { REMEMBERED_ACCESSES = 32 };

/* ---- Waves ---- */

enum plane { VALUES, POISON };

struct registers {
    _Alignas(32) uint32_t vgpr[VECTOR_REGISTERS][LANES];
    uint32_t sgpr[SCALAR_REGISTERS];
    uint32_t scc;
};

enum wave_state { WAVE_RUNNING, WAVE_AT_BARRIER, WAVE_ENDED };

struct wave {
    struct registers planes[2];                /* by enum plane */
    uint64_t poisoned_lanes[VECTOR_REGISTERS]; /* those in which a VGPR has any poison */
    uint64_t lanes;                            /* all that it has */
    uint32_t mode;
    uint64_t pc;             /* of the next instruction */
    const struct step *step; /* the one that is executing, or was last */
    enum wave_state state;
    uint32_t index; /* within its workgroup */
    struct worker *worker;
    struct region scratch;
    uint64_t barred_from_stores; /* the lanes of a pixel wave that have no pixel */
    struct waits waits;
    struct hazards hazards;
    bool cache_may_be_stale; /* it has passed a barrier since its last buffer_gl0_inv */
    uint32_t access_count;
    struct access_record accesses[REMEMBERED_ACCESSES]; /* a ring */
};

/* One dispatch, or one stage of a draw. Its workers share it. */
struct launch {
    gcnc_sim *sim;
    struct target target; /* the device's, with the wave size and the modes of this code */
    struct stage *stage;  /* NULL in a dispatch */
    gcnc_sim_grid grid;
    uint32_t last_workgroup_size[3]; /* 0 where the grid is a whole number of workgroups */
    uint32_t lds_bytes;
    enum xnack xnack;
    bool unaligned_lds; /* whether the driver is one that lets LDS accesses be misaligned */

    uint32_t sgprs, vgprs; /* as RSRC1 declares */
    bool orders_samples;   /* among other loads */
    pthread_mutex_t lock;  /* held for atomics on memory, and for what follows */
    uint64_t next_workgroup, end_workgroup;
};

enum { STEP_BUCKETS = 2048, MAX_WORKGROUP_WAVES = 32 };

/* No code may name the registers of a trap handler, so they hold what has no number of its own. */
enum { NULL_SINK = ISA_REG_TTMP0, HIDDEN_FLAT_SCRATCH = NULL_SINK + 2 };

/* A thread, and the workgroup that it is running. */
struct worker {
    struct launch *launch;
    pthread_t thread;
    struct diag diag;
    struct arena arena;
    gcnc_status status;
    gcnc_sim_complaint complaint;
    gcnc_sim_place place;
    uint64_t counters[COUNTER_COUNT];
    struct trace *trace; /* NULL unless cycles are estimated */

    struct step *steps[STEP_BUCKETS];  /* by pc */
    uint32_t numbered_sgprs;           /* how many those steps need */
    uint32_t extra_sgprs;              /* and how many for vcc and its kin */
    const struct region *last_mapping; /* the likeliest to be used next */

    uint64_t workgroup;
    uint32_t workgroup_id[3];
    struct region lds;
    uint32_t wave_count;
    struct wave *waves[MAX_WORKGROUP_WAVES];
    VEC(struct access_record) unsettled; /* those that passed the last barrier without a wait */
};

static inline const struct target *wave_target(const struct wave *wave)
{
    return &wave->worker->launch->target;
}

static inline enum isa_generation wave_generation(const struct wave *wave)
{
    return wave_target(wave)->processor->generation;
}

static inline unsigned wave_mask_dwords(const struct wave *wave)
{
    return wave_target(wave)->wave_size / 32;
}

static inline uint64_t wave_pair(const struct wave *wave, enum plane plane, unsigned reg)
{
    return join_dwords(wave->planes[plane].sgpr[reg], wave->planes[plane].sgpr[reg + 1]);
}

/* Exec is never poison: writing poison to it is a complaint. */
static inline uint64_t wave_exec(const struct wave *wave)
{
    return wave_pair(wave, VALUES, ISA_REG_EXEC) & wave->lanes;
}

static inline const uint32_t *wave_row(const struct wave *wave, enum plane plane, unsigned reg)
{
    return wave->planes[plane].vgpr[reg - ISA_REG_VGPR0];
}

static inline uint64_t wave_poisoned_lanes(const struct wave *wave, unsigned reg)
{
    return wave->poisoned_lanes[reg - ISA_REG_VGPR0];
}

/* Whether any bit is set: poison only if the answer depends on poison. */
static inline struct bits bits_any(struct bits bits)
{
    return (struct bits){bits.value != 0, bits.poison && !(bits.value & ~bits.poison)};
}

/* ---- wave.c ---- */

/* Makes a worker's complaint, if it has one, the device's last. */
void worker_pass_on_complaint(const struct worker *worker);

/* Stops the dispatch, naming the wave's instruction. `lane` may be NO_LANE. */
_Noreturn void complain(const struct wave *wave, gcnc_sim_complaint complaint, int lane,
                        const char *format, ...) PRINTF_LIKE(4, 5);

/* How messages name an instruction's place, and a register. */
const char *place_name(const struct wave *wave, uint64_t pc);
const char *register_name(const struct wave *wave, unsigned reg);

/* One or two dwords of an operand that is not a VGPR. */
struct bits scalar_read(const struct wave *wave, const struct operand *operand);
void scalar_write(struct wave *wave, unsigned reg, unsigned dwords, struct bits bits);

/* The value of scalar registers, or of an operand, that serve as `role` and must not be poison. */
uint64_t sgprs_defined(const struct wave *wave, unsigned reg, unsigned dwords, const char *role);
uint64_t scalar_defined(const struct wave *wave, const struct operand *operand, const char *role);

/* The same for the active lanes of a VGPR. */
const uint32_t *vgpr_defined(const struct wave *wave, unsigned reg, const char *role);

/* Sets the bits `field` in some lanes of a VGPR. `poison` is NULL where there is none. */
void vgpr_write(struct wave *wave, unsigned reg, const uint32_t *value, const uint32_t *poison,
                uint64_t lanes, uint32_t field);

/* ---- The checks that surround each instruction ---- */

void waits_check(const struct wave *wave, const struct step *step);
void waits_issue(struct wave *wave, const struct step *step);
void waits_wait_for_stores(struct wave *wave, unsigned count);
void waits_wait(struct wave *wave, struct isa_wait wait);

static inline bool ticket_is_complete(const struct wave *wave, struct ticket ticket)
{
    return ticket.number <= wave->waits.complete[ticket.queue];
}

void hazards_reset(struct wave *wave);
void hazards_step(struct wave *wave, const struct step *step);

/* The field of a hardware register that the immediate of s_getreg and s_setreg names. */
struct hwreg_field {
    unsigned id, shift;
    uint32_t mask; /* in place */
};

enum { HWREG_MODE = 1, HWREG_MEM_BASES = 15, HWREG_FLAT_SCRATCH = 20 };

static inline struct hwreg_field hwreg_field(const struct step *step)
{
    unsigned immediate = (uint16_t)step->inst.mods.offset, shift = immediate >> 6 & 31;
    return (struct hwreg_field){immediate & 63, shift,
                                (uint32_t)(low_mask((immediate >> 11) + 1) << shift)};
}

/* ---- What instructions do ---- */

void execute_scalar(struct wave *wave, const struct step *step);
void execute_control(struct wave *wave, const struct step *step);
void execute_vector(struct wave *wave, const struct step *step);
void execute_lane_move(struct wave *wave, const struct step *step);
void execute_row_permute(struct wave *wave, const struct step *step);
void execute_relative_move(struct wave *wave, const struct step *step);
void execute_smem(struct wave *wave, const struct step *step);
void execute_buffer(struct wave *wave, const struct step *step);
void execute_image(struct wave *wave, const struct step *step);
void execute_flat(struct wave *wave, const struct step *step);
void execute_lds(struct wave *wave, const struct step *step);
void execute_lds_permute(struct wave *wave, const struct step *step);
void execute_interpolation(struct wave *wave, const struct step *step);
void execute_export(struct wave *wave, const struct step *step);

/* Whether an active lane of a flat access has an address in LDS. */
bool flat_reaches_lds(const struct wave *wave, const struct step *step);

/* Before an image instruction is checked, tells its step which VGPRs its image has it read. */
void image_size_address(struct wave *wave, struct step *step);

_Noreturn void complain_unsupported(const struct wave *wave);

/* ---- workgroup.c and dispatch.c ---- */

/* Runs the workgroup that the worker has taken. */
void workgroup_run(struct worker *worker);

/* The parts of that: a wave at its first instruction, with nothing but poison in its registers; its
 * next SGPR; and the turns of all the worker's waves, until they end. */
struct wave *wave_reset(struct worker *worker, uint32_t index);
void wave_preload(struct wave *wave, unsigned *sgpr, uint32_t value);
void waves_run(struct worker *worker);

static inline uint32_t wave_scratch_offset(const struct wave *wave)
{
    return (uint32_t)(wave->scratch.address - SCRATCH_ADDRESS);
}

void worker_init(struct worker *worker, struct launch *launch);

/* Reads the numbers of registers and the modes from RSRC1, and makes the checks that suit every
 * stage. */
void launch_check_code(struct launch *launch, uint32_t user_sgprs, uint32_t system_sgprs);

/* Runs a launch whose first group of members is filled in. Fails through the device's diag. */
void launch_run(struct launch *launch);
void launch_require(const struct launch *launch, bool condition, const char *fault);

/* Fields of COMPUTE_PGM_RSRC2. */
enum {
    RSRC2_SCRATCH = 1 << 0,
    RSRC2_WORKGROUP_X = 1 << 7, /* y and z follow */
    RSRC2_WORKGROUP_INFO = 1 << 10,
};

static inline uint32_t rsrc2_user_sgprs(uint32_t rsrc2)
{
    return rsrc2 >> 1 & 31;
}

static inline uint32_t rsrc2_id_vgprs(uint32_t rsrc2)
{
    return min_u32(rsrc2 >> 11 & 3, 2) + 1;
}

#endif
