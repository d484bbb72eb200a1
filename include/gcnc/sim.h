/* sim.h: run GCN machine code without a GPU, and stop at whatever silicon might not forgive.
 *
 *     gcnc_sim *sim;
 *     gcnc_sim_create("gfx900", &sim);
 *     gcnc_sim_map(sim, 0x10000, code, code_bytes, GCNC_SIM_MAP_READ_ONLY);
 *     gcnc_sim_grid grid = {.struct_bytes = sizeof grid, .code_address = 0x10000, ...};
 *     if (gcnc_sim_dispatch(sim, &grid) != GCNC_OK)
 *         puts(gcnc_sim_message(sim));
 *
 * The library is libgcnc-sim. It has no global state; one thread at a time may use a device.
 * Structures that the caller fills begin with their own size, so that they can grow.
 */
#ifndef GCNC_SIM_H
#define GCNC_SIM_H

#include "gcnc/status.h"

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Devices ---- */

typedef struct gcnc_sim gcnc_sim;

/* `processor` is as -mcpu, or NULL for the default. On failure *sim is NULL. */
GCNC_API gcnc_status gcnc_sim_create(const char *processor, gcnc_sim **sim);
GCNC_API void gcnc_sim_destroy(gcnc_sim *sim);

typedef enum gcnc_sim_setting {
    GCNC_SIM_SEED = 0,       /* how waves interleave and approximations round; default 0 */
    GCNC_SIM_THREADS = 1,    /* that run workgroups; default 1; 0 is one for each core */
    GCNC_SIM_STEP_LIMIT = 2, /* instructions of one workgroup; default 2^28 */
    GCNC_SIM_ESTIMATE = 4,   /* 1 to estimate cycles and keep a profile, on one thread; default 0 */

    /* These start as the processor has them by default, and are refused where it has no choice. A
     * code object has its own. */
    GCNC_SIM_XNACK = 3,    /* 1 if loads may be replayed */
    GCNC_SIM_SRAM_ECC = 5, /* 1 if a 16-bit load may clear the other half of its register */
    GCNC_SIM_WAVE_SIZE = 6 /* 32 or 64 */
} gcnc_sim_setting;

GCNC_API gcnc_status gcnc_sim_set(gcnc_sim *sim, gcnc_sim_setting setting, uint64_t value);

/* Totals since the device was created. */
typedef enum gcnc_sim_counter {
    GCNC_SIM_INSTRUCTIONS = 0,    /* each counts once for its wave */
    GCNC_SIM_LANE_OPERATIONS = 1, /* a vector instruction counts once for each active lane */
    GCNC_SIM_WAVES = 2,
    /* Under GCNC_SIM_ESTIMATE: the clocks that one compute unit would spend, if it were always as
     * full of such workgroups as it can be. It comes from a model: see docs/cycle-model.md. */
    GCNC_SIM_ESTIMATED_CYCLES = 3
} gcnc_sim_counter;

GCNC_API uint64_t gcnc_sim_count(const gcnc_sim *sim, gcnc_sim_counter counter);

/* One instruction's share of a dispatch or a draw. Cycles are estimates, summed over all waves. */
typedef struct gcnc_sim_profile_row {
    int64_t offset_bytes; /* from the first instruction */
    uint64_t executions;
    uint64_t issue_cycles;      /* for which it holds its wave */
    uint64_t stall_cycles;      /* for which it waits on memory or at a barrier */
    uint64_t contention_cycles; /* for which it is ready, but other waves have its unit */
    uint64_t memory_cycles;     /* for which it holds the LDS banks or a cache */
    uint64_t active_lanes; /* these two are summed over the executions of a vector instruction */
    uint64_t lane_slots;   /* active or not */
    uint64_t code_address; /* of the first instruction, which tells a draw's stages apart */
} gcnc_sim_profile_row;

/* The instructions that the last dispatch or draw executed under GCNC_SIM_ESTIMATE, by address.
 * NULL past the last. Rows last until the next dispatch, and may gain members at their end. */
GCNC_API const gcnc_sim_profile_row *gcnc_sim_profile_at(const gcnc_sim *sim, size_t index);

/* ---- Failures ---- */

/* What the code did wrong. A complaint comes with GCNC_ERROR_INVALID_INPUT, except where noted. */
typedef enum gcnc_sim_complaint {
    GCNC_SIM_NO_COMPLAINT = 0,
    GCNC_SIM_BAD_INSTRUCTION = 1,
    GCNC_SIM_UNSUPPORTED = 2,   /* with GCNC_ERROR_UNSUPPORTED */
    GCNC_SIM_MISSING_WAIT = 3,  /* a result used or overwritten before its s_waitcnt */
    GCNC_SIM_HAZARD = 4,        /* too few wait states, or a clause that cannot be replayed */
    GCNC_SIM_POISON = 5,        /* an address or a branch depends on something never written */
    GCNC_SIM_OUT_OF_BOUNDS = 6, /* a register, LDS or scratch beyond what was declared */
    GCNC_SIM_BAD_ADDRESS = 7,   /* unmapped, read-only or misaligned */
    GCNC_SIM_CANNOT_LAUNCH = 8,
    GCNC_SIM_BAD_BARRIER = 9,
    GCNC_SIM_RACE = 10, /* another wave passed a barrier without waiting for its access */
    GCNC_SIM_TRAP = 11,
    GCNC_SIM_TOO_MANY_STEPS = 12, /* with GCNC_ERROR_LIMIT */
    GCNC_SIM_BAD_EXPORT = 13,     /* one on which the hardware would hang, or the lack of one */
    GCNC_SIM_HELPER_STORE = 14    /* a lane with no pixel writes to memory */
} gcnc_sim_complaint;

/* Why the last call failed: "0x1c: v_add_f32_e32 v0, v1, v2: v1 is read before the wait for its
 * load at 0x14 (workgroup 3,0,0, wave 1)". Offsets count from the first instruction. */
GCNC_API const char *gcnc_sim_message(const gcnc_sim *sim);
GCNC_API gcnc_sim_complaint gcnc_sim_last_complaint(const gcnc_sim *sim);

/* An instruction. gcnc_shader_line gives its source. */
typedef struct gcnc_sim_place {
    uint64_t code_address; /* of the first instruction of its shader or kernel */
    int64_t offset_bytes;
} gcnc_sim_place;

/* Where a wave was when it drew the last complaint. NULL if no wave did. */
GCNC_API const gcnc_sim_place *gcnc_sim_last_place(const gcnc_sim *sim);

/* ---- Memory ----
 *
 * Addresses have 48 bits; the rest are ignored, so 0xffff8000'00000000 is 0x8000'00000000. The
 * device keeps the range below for scratch, kernel arguments and code objects.
 */

#define GCNC_SIM_RESERVED_ADDRESS UINT64_C(0x7f0000000000)
#define GCNC_SIM_RESERVED_BYTES UINT64_C(0x10000000000)

typedef enum gcnc_sim_map_flag {
    GCNC_SIM_MAP_READ_ONLY = 1,
    /* Remembers which bytes are poison: values that the code computed from registers, LDS or
     * scratch that it never wrote. None is at first. Without it, such bytes are only garbage. */
    GCNC_SIM_MAP_TRACK_POISON = 2
} gcnc_sim_map_flag;

/* Lets the code reach the caller's memory, which is not copied and must outlive the mapping.
 * Mappings may not overlap. `flags` is a set of gcnc_sim_map_flag. */
GCNC_API gcnc_status gcnc_sim_map(gcnc_sim *sim, uint64_t address, void *memory, size_t bytes,
                                  uint32_t flags);

/* `address` is the start of a mapping. */
GCNC_API gcnc_status gcnc_sim_unmap(gcnc_sim *sim, uint64_t address);

/* Marks bytes of one tracked mapping as poison or, after the caller wrote them, as not. */
GCNC_API gcnc_status gcnc_sim_set_poison(gcnc_sim *sim, uint64_t address, size_t bytes, int poison);

/* The offset from `address` of the first poison byte, or `bytes` if there is none. */
GCNC_API size_t gcnc_sim_find_poison(const gcnc_sim *sim, uint64_t address, size_t bytes);

/* A mask of the poison bits in each byte of the tracked mapping that starts at `address`, or NULL.
 * The caller may read and write it until that is unmapped, and so carry poison over exactly. */
GCNC_API uint8_t *gcnc_sim_poison_bits(gcnc_sim *sim, uint64_t address);

/* ---- Dispatching as the hardware does ---- */

/* The device provides the scratch memory. These are words 0 and 1 of its swizzled descriptor,
 * which the caller passes in user SGPRs (GCNC_USER_SGPR_SCRATCH). The shader supplies words 2 and
 * 3, and adds its wave's offset, which comes in the last system SGPR if RSRC2 enables scratch. */
#define GCNC_SIM_SCRATCH_WORD0 UINT32_C(0x00000000)
#define GCNC_SIM_SCRATCH_WORD1 UINT32_C(0x80007f00)

typedef struct gcnc_sim_grid {
    size_t struct_bytes;
    uint64_t code_address;      /* mapped, and a multiple of 256 */
    uint32_t rsrc1;             /* registers, float mode, and from gfx10 on the WGP mode */
    uint32_t rsrc2;             /* system SGPRs and VGPRs, the number of user SGPRs, LDS size */
    const uint32_t *user_sgprs; /* as many as RSRC2 says */
    uint32_t workgroup_size[3];
    uint32_t workgroup_count[3];
    uint32_t first_workgroup[3]; /* as vkCmdDispatchBase */
    uint32_t scratch_bytes;      /* for each lane */
} gcnc_sim_grid;

/* Runs every workgroup to its end, or stops at a complaint. */
GCNC_API gcnc_status gcnc_sim_dispatch(gcnc_sim *sim, const gcnc_sim_grid *grid);

/* ---- AMDHSA code objects ---- */

/* It belongs to its device, and goes with it unless unloaded earlier. */
typedef struct gcnc_sim_program gcnc_sim_program;

/* Copies a code object (version 3 to 5, linked) into the device's memory. */
GCNC_API gcnc_status gcnc_sim_load(gcnc_sim *sim, const void *elf, size_t bytes,
                                   gcnc_sim_program **program);
GCNC_API void gcnc_sim_unload(gcnc_sim *sim, gcnc_sim_program *program);

/* One of a kernel's own arguments, from the metadata. The device fills in the hidden ones. */
typedef struct gcnc_sim_parameter {
    const char *value_kind; /* "by_value", "global_buffer", "dynamic_shared_pointer", ... */
    uint32_t offset_bytes;
    uint32_t size_bytes;
} gcnc_sim_parameter;

/* NULL past the last, or where there is no such kernel. */
GCNC_API const char *gcnc_sim_kernel_at(const gcnc_sim_program *program, size_t index);
GCNC_API const gcnc_sim_parameter *gcnc_sim_parameter_at(const gcnc_sim_program *program,
                                                         const char *kernel, size_t index);

/* The size that a kernel's workgroups must have along an axis, or 0 for any. */
GCNC_API uint32_t gcnc_sim_required_size(const gcnc_sim_program *program, const char *kernel,
                                         uint32_t axis);

/* The strings of amdhsa.printf. NULL past the last. */
GCNC_API const char *gcnc_sim_printf_format_at(const gcnc_sim_program *program, size_t index);

/* As for clSetKernelArg: the bytes of a value, or of a buffer's 64-bit address; or for a pointer
 * to local memory NULL, and the size to set aside. */
typedef struct gcnc_sim_argument {
    const void *value;
    size_t bytes;
} gcnc_sim_argument;

typedef struct gcnc_sim_kernel_call {
    size_t struct_bytes;
    const gcnc_sim_program *program;
    const char *kernel;
    const gcnc_sim_argument *arguments;
    size_t argument_count;
    uint32_t dimensions; /* 1 to 3; the sizes of the others are ignored */
    uint32_t workgroup_size[3];
    uint32_t global_size[3]; /* in work-items; the last workgroups may be partial */
    uint64_t global_offset[3];
    uint64_t printf_buffer; /* its address, if the program has formats: see docs/opencl.md */
} gcnc_sim_kernel_call;

GCNC_API gcnc_status gcnc_sim_launch(gcnc_sim *sim, const gcnc_sim_kernel_call *call);

#ifdef __cplusplus
}
#endif

#endif
