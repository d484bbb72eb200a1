/* processors.c: a row for each processor. docs/adding-a-target.md tells how to add one. */
#include "target/isa.h"

/* clang-format off */
#define COMMON_LIMITS                                                                   \
    .addressable_vgprs = 256, .max_user_sgprs = 16, .max_workgroup_lanes = 1024,        \
    .lds_bytes_per_cu = 65536, .max_lds_bytes = 65536

/* ---- GCN ---- */

#define GCN_LIMITS                                                                      \
    COMMON_LIMITS,                                                                      \
    .addressable_sgprs = 102, .sgprs_per_simd = 800, .sgpr_granule = 16,                \
    .vgprs_per_simd = 256, .vgpr_granule = 4, .simds_per_cu = 4,                        \
    .constant_bus_slots = 1, .lds_granule_bytes = 512, .instance_id_vgpr = 1,           \
    .simd_lanes = 16, .cache_line_bytes = 64

enum {
    GCN_FEATURES = FEATURE_WAVE64 | FEATURE_CU_MODE | FEATURE_MAD_F32 | FEATURE_FLOORED_LAYERS |
                   FEATURE_DPP_ACROSS_ROWS,
    GCN_QUIRKS = QUIRK_WAIT_STATES | QUIRK_STALE_VCCZ | QUIRK_UNORDERED_FLAT |
                 QUIRK_PIXELS_MUST_EXPORT,
    SINCE_GFX9 = FEATURE_PACKED_MATH | FEATURE_SDWA_SCALARS | FEATURE_APERTURE_REGISTERS |
                 FEATURE_SMEM_TWO_OFFSETS | FEATURE_PACKED_D16 | FEATURE_MAD_KEEPS_HIGH_HALF,
};

/* Fiji has room for 10 waves, and Polaris for 8. */
#define GFX8(set)                                                                       \
    GCN_LIMITS, .isa = &(set), .generation = ISA_GFX8, .features = GCN_FEATURES,        \
    .quirks = GCN_QUIRKS | QUIRK_LDS_NEEDS_M0 | QUIRK_MIN_MAX_KEEP_DENORMALS |          \
              QUIRK_NARROW_TRIG | QUIRK_TYPED_RANGE_IN_BYTES | QUIRK_SWIZZLE_HAS_SIZE | \
              QUIRK_CLAMPS_CUBE_FACES | QUIRK_SKEWED_INTEGER_GATHER |                   \
              QUIRK_UNSIGNED_PACKED_ALPHA | QUIRK_VIEWPORT_IN_W |                       \
              QUIRK_NARROW_FLAT_SCRATCH,                                                \
    .double_slowdown = 16,                                                              \
    .max_waves_per_simd = 8, .max_counts = {.vm = 15, .exp = 7, .lgkm = 15},            \
    .smem_offsets = {0, 0xfffff}, .flat_scratch = FLAT_SCRATCH_SIZE_AND_OFFSET

#define GFX9(set, on, optional, slowdown)                                               \
    GCN_LIMITS, .isa = &(set), .generation = ISA_GFX9, .double_slowdown = (slowdown),   \
    .features = GCN_FEATURES | SINCE_GFX9 | FEATURE_1D_AS_2D | (on),                    \
    .optional_features = FEATURE_XNACK | (optional),                                    \
    .quirks = GCN_QUIRKS | QUIRK_M0_WAIT_STATE,                                         \
    .max_waves_per_simd = 10, .max_counts = {.vm = 63, .exp = 7, .lgkm = 15},           \
    .smem_offsets = {-0x100000, 0xfffff}, .flat_offsets = {0, 4095},                    \
    .global_offsets = {-4096, 4095}, .flat_scratch = FLAT_SCRATCH_ADDRESS

/* An APU shares the host's page tables, so its loads may be replayed. */
#define GFX9_APU GFX9(isa_gfx900, FEATURE_XNACK, 0, 16)

/* ---- RDNA ---- */

#define GFX10_3                                                                         \
    COMMON_LIMITS, .isa = &isa_gfx1030, .generation = ISA_GFX10,                        \
    .features = SINCE_GFX9 | FEATURE_FLOORED_LAYERS | FEATURE_VOP3_LITERAL |            \
                FEATURE_NULL_REGISTER | FEATURE_CMPX_ONLY_EXEC | FEATURE_IMAGE_DIM |    \
                FEATURE_UNIFIED_FORMATS | FEATURE_STORE_COUNTER | FEATURE_GL1_CACHE |   \
                FEATURE_FIXED_SGPRS | FEATURE_KEEPS_HIGH_HALF | FEATURE_WAVE_ID,        \
    .optional_features = FEATURE_WAVE64 | FEATURE_CU_MODE,                              \
    .quirks = QUIRK_DENORM_MODE_WAIT_STATES | QUIRK_HALF_WAVE_PERMUTE |                 \
              QUIRK_ALIGNED_FETCH | QUIRK_POSITIONS_ON_SIDE_BUS,                        \
    .addressable_sgprs = 106, .sgprs_per_simd = 16 * 128, .sgpr_granule = 128,          \
    .vgprs_per_simd = 512, .vgpr_granule = 8, .simds_per_cu = 2,                        \
    .constant_bus_slots = 2, .lds_granule_bytes = 1024, .prefetch_bytes = 192,          \
    .max_waves_per_simd = 16, .max_counts = {.vm = 63, .exp = 7, .lgkm = 63, .vs = 63}, \
    .smem_offsets = {-0x100000, 0xfffff}, .flat_offsets = {0, 2047},                    \
    .global_offsets = {-2048, 2047}, .flat_scratch = FLAT_SCRATCH_BY_SETREG,            \
    .instance_id_vgpr = 3, .simd_lanes = 32, .double_slowdown = 16, .cache_line_bytes = 128

#define ROW(name, machine, names, products, facts) \
    {{name, products " (" names ")"}, names, facts, .elf_machine = (machine)}

static const struct processor processors[] = {
    ROW("gfx900",  0x2c, "vega10",    "Radeon RX Vega 56 and 64, Instinct MI25",
        GFX9(isa_gfx900, 0, 0, 16)),
    ROW("gfx803",  0x2a, "polaris10 polaris11 polaris12 fiji vegam", "Radeon RX 400 and 500",
        GFX8(isa_gfx803)),
    ROW("gfx902",  0x2d, "raven",     "Ryzen 2000 and 3000 APUs",   GFX9_APU),
    ROW("gfx906",  0x2f, "vega20",    "Radeon VII, Instinct MI50 and MI60",
        GFX9(isa_gfx906, FEATURE_SRAMECC, FEATURE_SRAMECC, 4)),
    ROW("gfx909",  0x31, "raven2",    "Athlon 3000 APUs",           GFX9_APU),
    ROW("gfx90c",  0x32, "renoir",    "Ryzen 4000 and 5000 APUs",   GFX9_APU),
    ROW("gfx1030", 0x36, "navi21",    "Radeon RX 6800 and 6900",    GFX10_3),
    ROW("gfx1031", 0x37, "navi22",    "Radeon RX 6700",             GFX10_3),
    ROW("gfx1032", 0x38, "navi23",    "Radeon RX 6600",             GFX10_3),
    ROW("gfx1033", 0x39, "vangogh",   "Steam Deck",                 GFX10_3),
    ROW("gfx1034", 0x3e, "navi24",    "Radeon RX 6400 and 6500",    GFX10_3),
    ROW("gfx1035", 0x3d, "rembrandt", "Ryzen 6000 APUs",            GFX10_3),
    ROW("gfx1036", 0x45, "raphael",   "Ryzen 7000 desktop parts",   GFX10_3),
};
/* clang-format on */

const struct processor *processor_at(size_t index)
{
    return index < COUNT_OF(processors) ? &processors[index] : NULL;
}
