/* occupancy.c: how many waves fit a compute unit, and how many registers each may then have. */
#include "target/target.h"

uint32_t target_extra_sgprs(const struct target *target, bool uses_vcc)
{
    if (target_has(target, FEATURE_FIXED_SGPRS))
        return 0;
    /* They sit above the numbered ones: vcc, the XNACK mask, flat_scratch. Each takes the places of
     * those before it as well. */
    if (target->abi == ABI_AMDHSA)
        return 6;
    if (target_has(target, FEATURE_XNACK))
        return 4;
    return uses_vcc ? 2 : 0;
}

static uint32_t workgroup_waves(const struct target *target, uint32_t workgroup_lanes)
{
    return max_u32(div_round_up(workgroup_lanes, target->wave_size), 1);
}

uint32_t target_min_waves(const struct target *target, uint32_t workgroup_lanes)
{
    return div_round_up(workgroup_waves(target, workgroup_lanes), target->simds_per_cu);
}

/* How many times an allocation, rounded up to its granule, fits into `capacity`. */
static uint32_t times_fitting(uint32_t capacity, uint32_t size, uint32_t granule)
{
    return capacity / granule / max_u32(div_round_up(size, granule), 1);
}

uint32_t target_resident_workgroups(const struct target *target, uint32_t sgprs, uint32_t vgprs,
                                    uint32_t lds_bytes, uint32_t workgroup_lanes)
{
    /* A workgroup of several waves needs a barrier. */
    uint32_t barriers = target_has(target, FEATURE_CU_MODE) ? 16 : 32;
    const struct processor *processor = target->processor;
    if (lds_bytes > processor->max_lds_bytes || workgroup_lanes > processor->max_workgroup_lanes)
        return 0;
    uint32_t waves = processor->max_waves_per_simd;
    waves =
        min_u32(waves, times_fitting(processor->sgprs_per_simd, sgprs, processor->sgpr_granule));
    waves = min_u32(waves, times_fitting(target->vgprs_per_simd, vgprs, target->vgpr_granule));

    /* Only whole workgroups are resident. */
    uint32_t group_waves = workgroup_waves(target, workgroup_lanes);
    uint32_t groups = waves * target->simds_per_cu / group_waves;
    groups = min_u32(
        groups, times_fitting(target->lds_bytes_per_cu, lds_bytes, processor->lds_granule_bytes));
    return group_waves > 1 ? min_u32(groups, barriers) : groups;
}

uint32_t target_occupancy(const struct target *target, uint32_t sgprs, uint32_t vgprs,
                          uint32_t lds_bytes, uint32_t workgroup_lanes)
{
    uint32_t groups = target_resident_workgroups(target, sgprs, vgprs, lds_bytes, workgroup_lanes);
    return div_round_up(groups * workgroup_waves(target, workgroup_lanes), target->simds_per_cu);
}

static uint32_t share_of(uint32_t capacity, uint32_t waves, uint32_t granule)
{
    return capacity / max_u32(waves, 1) / granule * granule;
}

uint32_t target_max_sgprs(const struct target *target, uint32_t waves)
{
    const struct processor *processor = target->processor;
    uint32_t share = share_of(processor->sgprs_per_simd, waves, processor->sgpr_granule);
    return min_u32(share - target_extra_sgprs(target, true), processor->addressable_sgprs);
}

uint32_t target_max_vgprs(const struct target *target, uint32_t waves)
{
    return min_u32(share_of(target->vgprs_per_simd, waves, target->vgpr_granule),
                   target->processor->addressable_vgprs);
}
