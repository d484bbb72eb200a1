/* shader_info.c: the register values that launch a shader. */
#include "target/shader_info.h"

enum {
    RSRC1_VGPR_GRANULE = 4,
    RSRC1_SGPR_GRANULE = 8,
    RSRC1_SGPRS_SHIFT = 6,
    RSRC1_FLOAT_MODE_SHIFT = 12,
    RSRC1_DX10_CLAMP = 1 << 21,
    RSRC1_WGP_MODE = 1 << 29,

    RSRC2_SCRATCH = 1 << 0,
    RSRC2_USER_SGPRS_SHIFT = 1,
    RSRC2_SYSTEM_SGPRS_SHIFT = 7,
    RSRC2_LOCAL_IDS_SHIFT = 11,
    RSRC2_LDS_SHIFT = 15,
    RSRC2_LDS_GRANULE_BYTES = 512,

    RESOURCE_LIMITS_SIMD_DEST_CNTL = 1 << 22,
    WAVE_SCRATCH_GRANULE_BYTES = 1024,
};

/* Counts are stored as one less than their number of granules, and there is always one. */
static uint32_t granules_field(uint32_t count, uint32_t granule)
{
    return div_round_up(max_u32(count, 1), granule) - 1;
}

/* Where stores have a counter of their own, this bit keeps samples and loads in one order. */
static uint32_t memory_ordered(const struct target *target, enum shader_stage stage)
{
    static const uint8_t bits[STAGE_COUNT] = {
        [STAGE_COMPUTE] = 30, [STAGE_VERTEX] = 27, [STAGE_FRAGMENT] = 25};
    return (uint32_t)target_has(target, FEATURE_STORE_COUNTER) << bits[stage];
}

uint32_t shader_rsrc1(const struct target *target, const struct shader_info *info)
{
    uint32_t vgpr_granule = RSRC1_VGPR_GRANULE * 64 / target->wave_size;
    uint32_t sgprs = target_has(target, FEATURE_FIXED_SGPRS) ? 0 : info->sgprs;
    bool spans_cus = info->stage == STAGE_COMPUTE && !target_has(target, FEATURE_CU_MODE);

    return granules_field(info->vgprs, vgpr_granule) |
           granules_field(sgprs, RSRC1_SGPR_GRANULE) << RSRC1_SGPRS_SHIFT |
           info->float_mode << RSRC1_FLOAT_MODE_SHIFT | RSRC1_DX10_CLAMP |
           (spans_cus ? RSRC1_WGP_MODE : 0) | memory_ordered(target, info->stage);
}

uint32_t shader_rsrc2(const struct target *target, const struct shader_info *info)
{
    /* ROCm takes the size of LDS from the dispatch instead. */
    uint32_t lds_bytes = target->abi == ABI_AMDHSA ? 0 : info->lds_bytes;
    uint32_t of_any_stage = (info->scratch_bytes ? RSRC2_SCRATCH : 0) |
                            shader_user_sgpr_count(info) << RSRC2_USER_SGPRS_SHIFT;

    if (info->stage != STAGE_COMPUTE)
        return of_any_stage;
    return of_any_stage | info->system_sgprs << RSRC2_SYSTEM_SGPRS_SHIFT |
           granules_field(info->local_id_vgprs, 1) << RSRC2_LOCAL_IDS_SHIFT |
           div_round_up(lds_bytes, RSRC2_LDS_GRANULE_BYTES) << RSRC2_LDS_SHIFT;
}

/* A workgroup whose waves divide among the SIMDs asks to be spread evenly over them. */
static uint32_t resource_limits(const struct target *target, const struct shader_info *info)
{
    uint32_t waves = div_round_up(shader_workgroup_lanes(info), target->wave_size);
    return waves % target->simds_per_cu ? 0 : RESOURCE_LIMITS_SIMD_DEST_CNTL;
}

uint32_t shader_registers(const struct target *target, const struct shader_info *info,
                          gcnc_register registers[MAX_SHADER_REGISTERS])
{
    if (info->stage != STAGE_COMPUTE)
        return shader_graphics_registers(target, info, registers);

    const gcnc_register all[] = {
        {"COMPUTE_NUM_THREAD_X", 0xb81c, info->workgroup_size[0]},
        {"COMPUTE_NUM_THREAD_Y", 0xb820, info->workgroup_size[1]},
        {"COMPUTE_NUM_THREAD_Z", 0xb824, info->workgroup_size[2]},
        {"COMPUTE_PGM_RSRC1", 0xb848, shader_rsrc1(target, info)},
        {"COMPUTE_PGM_RSRC2", 0xb84c, shader_rsrc2(target, info)},
        {"COMPUTE_RESOURCE_LIMITS", 0xb854, resource_limits(target, info)},
    };
    memcpy(registers, all, sizeof all);
    return COUNT_OF(all);
}

uint32_t shader_wave_scratch_bytes(const struct target *target, const struct shader_info *info)
{
    return align_up(info->scratch_bytes * target->wave_size, WAVE_SCRATCH_GRANULE_BYTES);
}
