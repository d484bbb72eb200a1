/* occupancy_limits.c: what keeps a shader from having more waves. */
#include "target/shader_info.h"

/* Occupancy is the least of what each resource allows by itself. */
static uint32_t waves_with(const struct target *target, const struct shader_info *info,
                           enum resource resource, uint32_t amount)
{
    return target_occupancy(target, resource == RESOURCE_SGPRS ? amount : 1,
                            resource == RESOURCE_VGPRS ? amount : 1,
                            resource == RESOURCE_LDS ? amount : 0, shader_workgroup_lanes(info));
}

uint32_t shader_occupancy(const struct target *target, const struct shader_info *info)
{
    return target_occupancy(target, info->sgprs, info->vgprs, info->lds_bytes,
                            shader_workgroup_lanes(info));
}

uint32_t shader_excess(const struct target *target, const struct shader_info *info,
                       enum resource resource)
{
    const uint32_t used[] = {info->vgprs, info->sgprs, info->lds_bytes};
    uint32_t waves = shader_occupancy(target, info), fits = 0, most = used[resource];

    if (waves_with(target, info, resource, 0) <= waves)
        return 0;
    while (fits < most) {
        uint32_t middle = most - (most - fits) / 2;
        if (waves_with(target, info, resource, middle) > waves)
            fits = middle;
        else
            most = middle - 1;
    }
    return used[resource] - fits;
}
