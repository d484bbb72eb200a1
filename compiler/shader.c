/* shader.c: what a driver reads from a shader. */
#include "compiler/shader.h"
#include "support/shader_info_text.h"

static size_t room_for(size_t bytes)
{
    return (bytes + ARENA_ALIGNMENT) & ~(size_t)(ARENA_ALIGNMENT - 1); /* with a terminator */
}

static void *take_copy(char **free_space, const void *data, size_t bytes)
{
    char *copy = *free_space;

    if (bytes)
        memcpy(copy, data, bytes);
    copy[bytes] = '\0';
    *free_space += room_for(bytes);
    return copy;
}

static size_t room_for_kernel(const struct shader_info *info)
{
    size_t bytes = room_for(info->arguments.count * sizeof(gcnc_argument)) +
                   room_for(info->printf_formats.count * sizeof(struct printf_format));

    VEC_EACH(const gcnc_argument, argument, &info->arguments)
        bytes += room_for(strlen(argument->name));
    VEC_EACH(const struct printf_format, format, &info->printf_formats)
        bytes += room_for(strlen(format->text));
    return bytes;
}

/* Makes the lists and their strings the shader's own. */
static void take_kernel(char **free_space, struct shader_info *info)
{
    info->arguments.items =
        take_copy(free_space, info->arguments.items, info->arguments.count * sizeof(gcnc_argument));
    info->printf_formats.items =
        take_copy(free_space, info->printf_formats.items,
                  info->printf_formats.count * sizeof(struct printf_format));
    VEC_EACH(gcnc_argument, argument, &info->arguments)
        argument->name = take_copy(free_space, argument->name, strlen(argument->name));
    VEC_EACH(struct printf_format, format, &info->printf_formats)
        format->text = take_copy(free_space, format->text, strlen(format->text));
}

gcnc_shader *shader_new(const struct arena *arena, const struct target *target,
                        const struct shader_info *info, gcnc_output output_kind, const void *output,
                        size_t output_bytes, struct line_table lines)
{
    size_t name_bytes = strlen(info->entry_point);
    size_t binding_bytes = info->bindings.count * sizeof(gcnc_binding);
    size_t sgpr_bytes = info->user_sgprs.count * sizeof(gcnc_user_sgpr);
    gcnc_shader *shader = allocator_take(
        &arena->allocator, sizeof *shader + room_for(name_bytes) + room_for(output_bytes) +
                               room_for(binding_bytes) + room_for(sgpr_bytes) +
                               room_for(lines.size) + room_for_kernel(info));

    if (!shader)
        diag_fail(arena->diag, GCNC_ERROR_OUT_OF_MEMORY, "out of memory");
    char *free_space = (char *)(shader + 1);
    *shader =
        (gcnc_shader){arena->allocator, *target, *info, output_kind, .output_bytes = output_bytes};
    shader->register_count = shader_registers(target, info, shader->registers);
    shader->info.samplers.count = shader->info.attributes.count = 0;
    shader->info.sources.count = shader->info.code_origins.count = 0;
    shader->lines =
        (struct line_table){take_copy(&free_space, lines.bytes, lines.size), lines.size};
    shader->output = take_copy(&free_space, output, output_bytes);
    shader->info.entry_point = take_copy(&free_space, info->entry_point, name_bytes);
    shader->info.bindings.items = take_copy(&free_space, info->bindings.items, binding_bytes);
    shader->info.user_sgprs.items = take_copy(&free_space, info->user_sgprs.items, sgpr_bytes);
    take_kernel(&free_space, &shader->info);
    return shader;
}

void gcnc_shader_destroy(gcnc_shader *shader)
{
    if (shader)
        allocator_give_back(&shader->allocator, shader);
}

const void *gcnc_shader_output(const gcnc_shader *shader, size_t *bytes)
{
    if (bytes)
        *bytes = shader->output_bytes;
    return shader->output;
}

gcnc_output gcnc_shader_output_kind(const gcnc_shader *shader)
{
    return shader->output_kind;
}

const char *gcnc_shader_entry_point(const gcnc_shader *shader)
{
    return shader->info.entry_point;
}

const char *gcnc_shader_stage(const gcnc_shader *shader)
{
    return shader_stage_name(shader->info.stage);
}

const char *gcnc_shader_processor(const gcnc_shader *shader)
{
    return shader->target.processor->id.name;
}

const char *gcnc_shader_triple(const gcnc_shader *shader)
{
    return target_triple(&shader->target);
}

uint64_t gcnc_shader_property(const gcnc_shader *shader, gcnc_property property)
{
    const struct shader_info *info = &shader->info;

    switch (property) {
    case GCNC_PROPERTY_INSTRUCTIONS: return info->instructions;
    case GCNC_PROPERTY_CODE_BYTES: return info->code_bytes;
    case GCNC_PROPERTY_SGPRS: return info->sgprs;
    case GCNC_PROPERTY_VGPRS: return info->vgprs;
    case GCNC_PROPERTY_SPILLED_SGPRS: return info->spilled_sgprs;
    case GCNC_PROPERTY_SPILLED_VGPRS: return info->spilled_vgprs;
    case GCNC_PROPERTY_SCRATCH_BYTES: return info->scratch_bytes;
    case GCNC_PROPERTY_LDS_BYTES: return info->lds_bytes;
    case GCNC_PROPERTY_WAVES_PER_SIMD: return shader_occupancy(&shader->target, info);
    case GCNC_PROPERTY_WAVE_SIZE: return shader->target.wave_size;
    case GCNC_PROPERTY_WORKGROUP_SIZE_X:
    case GCNC_PROPERTY_WORKGROUP_SIZE_Y:
    case GCNC_PROPERTY_WORKGROUP_SIZE_Z:
        return info->max_workgroup_lanes
                   ? 0
                   : info->workgroup_size[property - GCNC_PROPERTY_WORKGROUP_SIZE_X];
    case GCNC_PROPERTY_PUSH_CONSTANT_BYTES: return info->push_constant_bytes;
    case GCNC_PROPERTY_ADDRESS_HIGH: return info->address_high;
    case GCNC_PROPERTY_COMPUTE_PGM_RSRC1: return shader_rsrc1(&shader->target, info);
    case GCNC_PROPERTY_COMPUTE_PGM_RSRC2: return shader_rsrc2(&shader->target, info);
    case GCNC_PROPERTY_CODE_ALIGNMENT: return SHADER_ALIGNMENT;
    case GCNC_PROPERTY_CODE_PADDING_BYTES:
        return CACHE_LINE_BYTES + shader->target.processor->prefetch_bytes;
    case GCNC_PROPERTY_DATA_OFFSET:
        return shader->output_kind == GCNC_OUTPUT_CODE ? shader_data_offset(info) : 0;
    case GCNC_PROPERTY_MAX_WORKGROUP_LANES: return info->max_workgroup_lanes;
    case GCNC_PROPERTY_DATA_BYTES: return info->data_bytes;
    case GCNC_PROPERTY_SCRATCH_BYTES_PER_WAVE:
        return shader_wave_scratch_bytes(&shader->target, info);
    case GCNC_PROPERTY_SAMPLE_SHADING: return (info->graphics.traits & GRAPHICS_PER_SAMPLE) != 0;
    case GCNC_PROPERTY_EXCESS_VGPRS:
    case GCNC_PROPERTY_EXCESS_SGPRS:
    case GCNC_PROPERTY_EXCESS_LDS_BYTES:
        return shader_excess(&shader->target, info, property - GCNC_PROPERTY_EXCESS_VGPRS);
    case GCNC_PROPERTY_MAX_WAVES_PER_SIMD: return shader->target.processor->max_waves_per_simd;
    case GCNC_PROPERTY_VALU:
    case GCNC_PROPERTY_SALU:
    case GCNC_PROPERTY_VMEM:
    case GCNC_PROPERTY_SMEM:
    case GCNC_PROPERTY_LDS_INSTRUCTIONS:
    case GCNC_PROPERTY_EXPORTS:
    case GCNC_PROPERTY_BRANCHES:
    case GCNC_PROPERTY_WAITS:
    case GCNC_PROPERTY_NOPS: return info->class_counts[property - GCNC_PROPERTY_VALU];
    }
    return 0;
}

const gcnc_user_sgpr *gcnc_shader_user_sgpr_at(const gcnc_shader *shader, size_t index)
{
    return index < shader->info.user_sgprs.count ? &shader->info.user_sgprs.items[index] : NULL;
}

const gcnc_binding *gcnc_shader_binding_at(const gcnc_shader *shader, size_t index)
{
    return index < shader->info.bindings.count ? &shader->info.bindings.items[index] : NULL;
}

const gcnc_register *gcnc_shader_register_at(const gcnc_shader *shader, size_t index)
{
    return index < shader->register_count ? &shader->registers[index] : NULL;
}

int gcnc_pair_register(const gcnc_shader *vertex, const gcnc_shader *fragment, size_t index,
                       gcnc_register *result)
{
    if (vertex->info.stage != STAGE_VERTEX || fragment->info.stage != STAGE_FRAGMENT ||
        index >= count_bits(graphics_varyings(&fragment->info.graphics)))
        return 0;
    *result =
        shader_input_register(&vertex->info.graphics, &fragment->info.graphics, (uint32_t)index);
    return 1;
}

const gcnc_argument *gcnc_shader_argument_at(const gcnc_shader *shader, size_t index)
{
    return index < shader->info.arguments.count ? &shader->info.arguments.items[index] : NULL;
}

const char *gcnc_shader_printf_format_at(const gcnc_shader *shader, size_t index)
{
    const struct shader_info *info = &shader->info;
    return index < info->printf_formats.count ? info->printf_formats.items[index].text : NULL;
}
