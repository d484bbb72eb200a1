/* target.h: the processors that gcnc knows, and what it needs to know of each.
 *
 * Passes ask about named features and limits, never about a processor's name or generation.
 */
#ifndef GCNC_TARGET_TARGET_H
#define GCNC_TARGET_TARGET_H

#include "gcnc/gcnc.h"
#include "support/diag.h"

/* A column of the tables of instructions, of their syntax and of descriptors. */
enum isa_generation { ISA_GFX8, ISA_GFX9, ISA_GFX10, ISA_GENERATION_COUNT };

enum target_abi { ABI_MESA3D, ABI_AMDHSA };

#define KERNEL_TRIPLE "amdgcn-amd-amdhsa"

/* What a processor has. For an instruction, ask isa_has instead. -mattr names the first four. */
enum target_feature {
    FEATURE_XNACK = 1 << 0,   /* loads may be replayed, so must not overwrite their addresses */
    FEATURE_SRAMECC = 1 << 1, /* 16-bit loads may clear the other half of their register */
    FEATURE_WAVE64 = 1 << 2,
    FEATURE_CU_MODE = 1 << 3, /* a workgroup runs on one compute unit, so behind one vector cache */
    SETTABLE_FEATURES = (1 << 4) - 1,
    FEATURE_MAD_F32 = 1 << 4,        /* v_mad_f32 and its kin: unfused, and they flush denormals */
    FEATURE_PACKED_MATH = 1 << 5,    /* v_pk_*: two 16-bit operations at once */
    FEATURE_1D_AS_2D = 1 << 6,       /* a 1D image is described, and addressed, as one row in 2D */
    FEATURE_FLOORED_LAYERS = 1 << 7, /* a sampler does not round the layer of an array */
    FEATURE_VOP3_LITERAL = 1 << 8,
    FEATURE_SDWA_SCALARS = 1 << 9,     /* SDWA takes scalars and omod, and compares to any SGPR */
    FEATURE_DPP_ACROSS_ROWS = 1 << 10, /* row_bcast and the wave shifts */
    FEATURE_NULL_REGISTER = 1 << 11,
    FEATURE_APERTURE_REGISTERS = 1 << 12, /* src_shared_base and its kin */
    FEATURE_CMPX_ONLY_EXEC = 1 << 13,     /* the destination of v_cmpx is exec itself */
    FEATURE_SMEM_TWO_OFFSETS = 1 << 14,   /* an SGPR and an immediate at once */
    FEATURE_PACKED_D16 = 1 << 15,         /* formatted 16-bit data has two channels in a register */
    FEATURE_UNIFIED_FORMATS = 1 << 16,    /* one number stands for a data and a number format */
    FEATURE_IMAGE_DIM = 1 << 17,          /* image instructions have dim, and no da */
    FEATURE_STORE_COUNTER = 1 << 18, /* what returns no data counts in vscnt, and not in vmcnt */
    FEATURE_GL1_CACHE = 1 << 19,   /* a second level of vector cache: dlc, buffer_gl0_inv and gl1 */
    FEATURE_FIXED_SGPRS = 1 << 20, /* each wave has them all, and RSRC1 does not count them */
    FEATURE_KEEPS_HIGH_HALF = 1 << 21, /* 16-bit results leave the rest of their register alone */
    FEATURE_MAD_KEEPS_HIGH_HALF = 1 << 22, /* at least those of mad, mac, fma and div_fixup do */
    FEATURE_WAVE_ID = 1 << 23,             /* it is in bits 24:20 of the workgroup's information */
};

/* What a processor needs done for it, or does otherwise than one would expect. */
enum target_quirk {
    QUIRK_WAIT_STATES = 1 << 0,   /* the hardware does not check some dependencies */
    QUIRK_M0_WAIT_STATE = 1 << 1, /* among them, that of v_interp, s_movrel and addtid on m0 */
    QUIRK_DENORM_MODE_WAIT_STATES = 1 << 2, /* s_denorm_mode after a float atomic */
    QUIRK_STALE_VCCZ = 1 << 3,              /* after vcc is written by halves */
    QUIRK_UNORDERED_FLAT = 1 << 4,          /* a flat access needs both of its counters at 0 */
    QUIRK_LDS_NEEDS_M0 = 1 << 5,            /* m0 limits the addresses of LDS */
    QUIRK_MIN_MAX_KEEP_DENORMALS = 1 << 6,  /* whatever the float mode */
    QUIRK_NARROW_TRIG = 1 << 7,             /* v_sin and v_cos take at most 256 turns */
    QUIRK_HALF_WAVE_PERMUTE = 1 << 8,       /* ds_permute and ds_bpermute stay within 32 lanes */
    QUIRK_TYPED_RANGE_IN_BYTES = 1 << 9,    /* a V# counts bytes even where it has a stride */
    QUIRK_SWIZZLE_HAS_SIZE = 1 << 10,       /* a V# says how many bytes of a lane stay together */
    QUIRK_CLAMPS_CUBE_FACES = 1 << 11,      /* a negative cube of an array gives face 0 */
    QUIRK_SKEWED_INTEGER_GATHER = 1 << 12,  /* half a texel off, as if it did not filter */
    QUIRK_UNSIGNED_PACKED_ALPHA = 1 << 13,  /* the 2 bits of a fetched 2_10_10_10 have no sign */
    QUIRK_PIXELS_MUST_EXPORT = 1 << 14,     /* even with no output, and no discard */
    QUIRK_VIEWPORT_IN_W = 1 << 15, /* of the miscellaneous position, not above the layer in z */
    QUIRK_NARROW_FLAT_SCRATCH = 1 << 16, /* a flat access to scratch moves one dword at most */
    QUIRK_ALIGNED_FETCH = 1 << 17, /* a typed load must be aligned to its size, or to a dword */
    QUIRK_POSITIONS_ON_SIDE_BUS = 1 << 18, /* any after the first need it, not only the misc one */
};

/* How a kernel tells the hardware where its scratch is, for flat accesses. */
enum flat_scratch_setup {
    FLAT_SCRATCH_SIZE_AND_OFFSET, /* flat_scratch: a lane's bytes, and the offset in 256 bytes */
    FLAT_SCRATCH_ADDRESS,         /* flat_scratch: the wave's address */
    FLAT_SCRATCH_BY_SETREG,       /* that address, in two hardware registers */
};

/* The most scratch for each lane: a wave's share is counted in 13 bits of KiB. */
enum { TARGET_MAX_SCRATCH_BYTES = 8191 * 1024 / 64 };

/* How many operations may be outstanding, by counter. 0 for a counter that there is not. */
struct isa_wait {
    uint8_t vm, exp, lgkm, vs;
};

struct offset_range {
    int32_t least, most;
};

/* Registers are counted for waves of 64, and the rest for one compute unit. struct target has the
 * same for its wave size and mode. */
struct processor {
    gcnc_name id;
    const char *aliases; /* with spaces between them */
    const struct isa_set *isa;
    enum isa_generation generation;
    uint32_t features;          /* on by default */
    uint32_t optional_features; /* those that -mattr may change */
    uint32_t quirks;
    uint32_t elf_machine; /* the low byte of e_flags */
    uint16_t addressable_sgprs;
    uint16_t addressable_vgprs;
    uint16_t sgprs_per_simd;
    uint16_t vgprs_per_simd;
    uint8_t sgpr_granule;
    uint8_t vgpr_granule;
    uint8_t max_waves_per_simd;
    uint8_t simds_per_cu;
    uint8_t constant_bus_slots;
    uint8_t max_user_sgprs;
    uint8_t instance_id_vgpr; /* of a vertex wave */
    uint16_t lds_granule_bytes;
    uint32_t lds_bytes_per_cu;
    uint32_t max_lds_bytes; /* for one workgroup */
    uint32_t max_workgroup_lanes;
    struct isa_wait max_counts;
    struct offset_range smem_offsets; /* those of s_buffer_load are never negative */
    struct offset_range flat_offsets;
    struct offset_range global_offsets; /* and of scratch */
    enum flat_scratch_setup flat_scratch;
    uint16_t prefetch_bytes; /* past the end of code, that the hardware may read */

    /* For the cycle model. */
    uint8_t simd_lanes;      /* that a SIMD computes in a clock */
    uint8_t double_slowdown; /* against single precision */
    uint8_t cache_line_bytes;
};

struct target {
    const struct processor *processor;
    const struct isa_set *isa; /* the processor's */
    enum target_abi abi;
    uint32_t features;
    uint32_t wave_size;
    uint16_t vgprs_per_simd;
    uint8_t vgpr_granule;
    /* Here a "CU" is what a workgroup runs on: two, without FEATURE_CU_MODE. */
    uint8_t simds_per_cu;
    uint32_t lds_bytes_per_cu;
};

static inline bool target_has(const struct target *target, enum target_feature feature)
{
    return (target->features & feature) != 0;
}

static inline bool target_has_quirk(const struct target *target, enum target_quirk quirk)
{
    return (target->processor->quirks & quirk) != 0;
}

static inline bool offset_is_in(struct offset_range range, int64_t offset)
{
    return offset >= range.least && offset <= range.most;
}

/* The rows of processors.c. The first is the default; NULL past the end. */
const struct processor *processor_at(size_t index);

/* Resolves -march, -mtriple, -mcpu and -mattr; NULL stands for the default. Fails with
 * GCNC_ERROR_INVALID_ARGUMENT where no target matches, or several do. */
struct target target_lookup(struct diag *diag, const char *arch, const char *triple,
                            const char *processor, const char *features);

/* False, with nothing changed, if the processor cannot have exactly these features. */
bool target_set_features(struct target *target, uint32_t features);

/* The same for one feature, and for waves of this many lanes. */
bool target_turn(struct target *target, uint32_t feature, bool on);
bool target_set_wave_size(struct target *target, uint32_t lanes);

/* The usual spelling of the target's triple. */
const char *target_triple(const struct target *target);

/* The registry's lists, for --version and -mattr=help. NULL past the end. */
const gcnc_name *target_at(size_t index);
const gcnc_name *target_processor_at(size_t index);
const gcnc_name *target_feature_at(size_t index);

/* ---- occupancy.c ---- */

/* SGPRs that the hardware takes from a wave's allocation, beyond the numbered ones. */
uint32_t target_extra_sgprs(const struct target *target, bool uses_vcc);

/* Resident waves per SIMD. `sgprs` includes the extra ones. 0 if a workgroup cannot launch. */
uint32_t target_occupancy(const struct target *target, uint32_t sgprs, uint32_t vgprs,
                          uint32_t lds_bytes, uint32_t workgroup_lanes);

/* The same as workgroups, for a whole compute unit. */
uint32_t target_resident_workgroups(const struct target *target, uint32_t sgprs, uint32_t vgprs,
                                    uint32_t lds_bytes, uint32_t workgroup_lanes);

/* The fewest waves per SIMD with which a workgroup still fits one compute unit. */
uint32_t target_min_waves(const struct target *target, uint32_t workgroup_lanes);

/* The most numbered registers that a wave may use if `waves` are to be resident. */
uint32_t target_max_sgprs(const struct target *target, uint32_t waves);
uint32_t target_max_vgprs(const struct target *target, uint32_t waves);

#endif
