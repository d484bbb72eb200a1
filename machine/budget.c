/* budget.c: how many registers a function's values may take, for a given occupancy. */
#include "machine/liveness.h"

/* The SGPRs above are for the scratch descriptor, and for temporaries of the last passes. */
enum { RESERVED_SGPRS = 10 };

static struct pressure registers_for(const struct mir_program *program, uint32_t waves)
{
    const struct target *target = program->target;
    uint32_t sgprs = min_u32(target_max_sgprs(target, waves),
                             target->processor->addressable_sgprs - RESERVED_SGPRS);
    /* SGPRs that are spilled, or saved around a call, take a lane each of VGPRs that come after all
     * others. */
    uint32_t saved = program->has_calls ? target->processor->addressable_sgprs : 0;
    uint32_t lane_vgprs =
        div_round_up(program->info->spilled_sgprs + saved, target->wave_size) + program->wave_vgprs;
    uint32_t vgprs = target_max_vgprs(target, waves);
    struct pressure most = {{sgprs & ~3U, vgprs - min_u32(lane_vgprs, vgprs)}};

    for (enum mir_bank bank = 0; bank < MIR_BANK_COUNT; bank++)
        if (program->register_cap[bank])
            most.of[bank] = min_u32(most.of[bank], program->register_cap[bank]);
    return most;
}

struct pressure mir_registers_for_waves(const struct mir_program *program, uint32_t waves)
{
    uint32_t lanes = shader_workgroup_lanes(program->info);
    uint32_t most = target_occupancy(program->target, 1, 1, program->info->lds_bytes, lanes);

    return registers_for(program,
                         max_u32(min_u32(waves, most), target_min_waves(program->target, lanes)));
}

struct pressure mir_register_limit(const struct mir_program *program)
{
    return registers_for(program,
                         target_min_waves(program->target, shader_workgroup_lanes(program->info)));
}

struct pressure mir_register_budget(struct mir_program *program)
{
    const struct shader_info *info = program->info;
    struct pressure peak = mir_peak_pressure(program);
    uint32_t lanes = shader_workgroup_lanes(info),
             fewest = target_min_waves(program->target, lanes);

    for (uint32_t waves = target_occupancy(program->target, 1, 1, info->lds_bytes, lanes);;
         waves--) {
        struct pressure budget = registers_for(program, max_u32(waves, fewest));
        if (waves <= fewest ||
            (peak.of[MIR_SGPR] <= budget.of[MIR_SGPR] && peak.of[MIR_VGPR] <= budget.of[MIR_VGPR]))
            return budget;
    }
}
