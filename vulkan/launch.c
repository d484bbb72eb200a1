/* launch.c: the tables and user SGPRs that a shader asks for.
 *
 * Each table is mapped for one dispatch, at its exact size, and is poison wherever nothing was
 * written. So the simulator complains of an index past the end of a set, and of the use of a
 * descriptor that the program never wrote.
 */
#include "vulkan/launch.h"

#include <stdlib.h>

#define CODE_ADDRESS UINT64_C(0x10000)

enum {
    MAX_USER_SGPRS = 32,
    MAX_TABLES = MAX_SETS + MAX_USER_SGPRS + 1, /* and the code */
    TABLE_GAP_BYTES = 1 << 24,
    TABLE_GRANULE_BYTES = 16, /* which a wide load from an inline uniform block may reach into */
};

struct table {
    uint64_t address;
    uint8_t *bytes; /* NULL if it is empty, or could not be mapped */
    size_t size_bytes;
};

struct launch {
    const struct execution *execution;
    const struct grid *grid;
    VkPipeline pipeline;
    gcnc_sim *sim;
    struct table tables[MAX_TABLES];
    uint32_t table_count;
    uint32_t table_bytes; /* of the addresses that 32-bit pointers reach, those given out */
    bool has_failed;
};

const struct set_binding *bound_binding(const struct execution *execution,
                                        const gcnc_binding *binding)
{
    VkDescriptorSet set = execution->sets[binding->set].set;

    if (!set)
        return NULL;
    const struct set_binding *bound = find_binding(set->layout, binding->binding);
    return bound && is_inline(bound->type) == is_inline(binding->type) ? bound : NULL;
}

struct descriptor bound_descriptor(const struct execution *execution, const gcnc_binding *binding,
                                   uint32_t element)
{
    const struct bound_set *set = &execution->sets[binding->set];
    const struct set_binding *bound = bound_binding(execution, binding);
    struct descriptor descriptor = set->set->descriptors[bound->first + element];

    if (is_dynamic(bound->type) && descriptor.buffer.address)
        descriptor.buffer.address +=
            set->dynamic_offsets[bound->offset_bytes / descriptor_stride_bytes(bound->type) +
                                 element];
    return descriptor;
}

/* ---- Tables ---- */

static struct table map_at(struct launch *launch, uint64_t address, size_t bytes)
{
    struct table table = {address, bytes ? calloc(1, bytes) : NULL, bytes};

    if (table.bytes &&
        gcnc_sim_map(launch->sim, address, table.bytes, bytes,
                     GCNC_SIM_MAP_READ_ONLY | GCNC_SIM_MAP_TRACK_POISON) == GCNC_OK) {
        gcnc_sim_set_poison(launch->sim, address, bytes, true);
        return launch->tables[launch->table_count++] = table;
    }
    free(table.bytes);
    launch->has_failed |= bytes != 0;
    return (struct table){.address = address};
}

static struct table map_table(struct launch *launch, size_t bytes)
{
    uint32_t low = launch->table_bytes + TABLE_GAP_BYTES;

    launch->table_bytes = (uint32_t)align_up(low + bytes, TABLE_GAP_BYTES);
    return map_at(launch, (uint64_t)TABLE_ADDRESS_HIGH << 32 | low, bytes);
}

/* What lies outside the table is left out. That takes a set that does not suit the pipeline. */
static void write_table(const struct launch *launch, struct table table, size_t offset_bytes,
                        const void *data, size_t bytes)
{
    if (table.bytes && offset_bytes + bytes <= table.size_bytes) {
        memcpy(table.bytes + offset_bytes, data, bytes);
        gcnc_sim_set_poison(launch->sim, table.address + offset_bytes, bytes, false);
    }
}

static void unmap_tables(const struct launch *launch)
{
    for (uint32_t i = 0; i < launch->table_count; i++) {
        gcnc_sim_unmap(launch->sim, launch->tables[i].address);
        free(launch->tables[i].bytes);
    }
}

/* ---- Descriptors ---- */

static void describe_buffer(const struct processor *processor, struct VkBufferView_T *buffer)
{
    gcnc_describe_buffer(processor->name, buffer->address, buffer->size_bytes, buffer->words);
}

static void write_descriptor(const struct launch *launch, struct table table, size_t offset_bytes,
                             VkDescriptorType type, struct descriptor *descriptor)
{
    size_t sampler_bytes = offset_bytes + (takes_image(type) ? sizeof descriptor->image.words : 0);

    if (descriptor->has_sampler)
        write_table(launch, table, sampler_bytes, descriptor->sampler.words,
                    sizeof descriptor->sampler.words);
    if (!descriptor->has_resource || type == VK_DESCRIPTOR_TYPE_SAMPLER)
        return;
    if (takes_image(type)) {
        write_table(launch, table, offset_bytes, descriptor->image.words,
                    sizeof descriptor->image.words);
        return;
    }
    if (!takes_buffer_view(type))
        describe_buffer(launch->execution->device->processor, &descriptor->buffer);
    write_table(launch, table, offset_bytes, descriptor->buffer.words,
                sizeof descriptor->buffer.words);
}

static const struct set_binding *used_binding(const struct launch *launch,
                                              const gcnc_binding *binding)
{
    return binding->flags & GCNC_BINDING_UNUSED ? NULL : bound_binding(launch->execution, binding);
}

static void write_binding(const struct launch *launch, struct table table,
                          const gcnc_binding *binding)
{
    const struct set_binding *bound = used_binding(launch, binding);

    if (!bound)
        return;
    size_t start_bytes = is_dynamic(bound->type) ? binding->offset_bytes : bound->offset_bytes;
    if (is_inline(bound->type)) {
        VkDescriptorSet set = launch->execution->sets[binding->set].set;
        write_table(launch, table, start_bytes, set->inline_bytes + bound->first, bound->count);
        return;
    }
    for (uint32_t i = 0; i < bound->count; i++) {
        struct descriptor descriptor = bound_descriptor(launch->execution, binding, i);
        write_descriptor(launch, table,
                         start_bytes + (size_t)i * descriptor_stride_bytes(bound->type),
                         bound->type, &descriptor);
    }
}

/* The table ends with the last binding that the shader uses. */
static uint32_t map_set(struct launch *launch, uint32_t set)
{
    const gcnc_shader *shader = launch->pipeline->shader;
    const gcnc_binding *binding;
    uint64_t bytes = 0;

    for (size_t i = 0; (binding = gcnc_shader_binding_at(shader, i)); i++) {
        const struct set_binding *bound = used_binding(launch, binding);
        if (binding->set == set && bound && !is_dynamic(bound->type))
            bytes = max_u64(bytes, bound->offset_bytes +
                                       bound->count * descriptor_stride_bytes(bound->type));
    }
    struct table table = map_table(launch, align_up(bytes, TABLE_GRANULE_BYTES));
    for (size_t i = 0; (binding = gcnc_shader_binding_at(shader, i)); i++)
        if (binding->set == set && !is_dynamic(binding->type))
            write_binding(launch, table, binding);
    return (uint32_t)table.address;
}

static uint32_t map_pointers_to_sets(struct launch *launch, uint32_t last_set)
{
    struct table table = map_table(launch, (last_set + 1) * sizeof(uint32_t));

    for (uint32_t set = 0; set <= last_set; set++) {
        uint32_t pointer = map_set(launch, set);
        write_table(launch, table, set * sizeof pointer, &pointer, sizeof pointer);
    }
    return (uint32_t)table.address;
}

static uint32_t map_push_constants(struct launch *launch)
{
    struct table table = map_table(launch, launch->pipeline->push_table_bytes);
    const gcnc_binding *binding;

    write_table(launch, table, 0, launch->execution->push_constants,
                launch->pipeline->push_constant_bytes);
    for (size_t i = 0; (binding = gcnc_shader_binding_at(launch->pipeline->shader, i)); i++)
        if (is_dynamic(binding->type))
            write_binding(launch, table, binding);
    return (uint32_t)table.address;
}

/* ---- Registers ---- */

static uint64_t map_grid_size(struct launch *launch)
{
    struct table table = map_table(launch, sizeof launch->grid->count);

    write_table(launch, table, 0, launch->grid->count, sizeof launch->grid->count);
    return table.address;
}

static uint32_t push_dword(const struct launch *launch, uint32_t index)
{
    uint32_t dword = 0;

    if (index < MAX_PUSH_CONSTANT_BYTES / sizeof dword)
        memcpy(&dword, launch->execution->push_constants + index * sizeof dword, sizeof dword);
    return dword;
}

static uint64_t user_sgpr_value(struct launch *launch, const gcnc_user_sgpr *user)
{
    switch (user->kind) {
    case GCNC_USER_SGPR_SCRATCH:
        return (uint64_t)GCNC_SIM_SCRATCH_WORD1 << 32 | GCNC_SIM_SCRATCH_WORD0;
    case GCNC_USER_SGPR_DESCRIPTOR_SET: return map_set(launch, user->index);
    case GCNC_USER_SGPR_SET_TABLE: return map_pointers_to_sets(launch, user->index);
    case GCNC_USER_SGPR_PUSH_CONSTANTS: return map_push_constants(launch);
    case GCNC_USER_SGPR_PUSH_DWORD: return push_dword(launch, user->index);
    case GCNC_USER_SGPR_GRID_SIZE: return map_grid_size(launch);
    default: launch->has_failed = true; return 0;
    }
}

static void fill_user_sgprs(struct launch *launch, uint32_t sgprs[MAX_USER_SGPRS])
{
    const gcnc_user_sgpr *user;

    for (size_t i = 0; (user = gcnc_shader_user_sgpr_at(launch->pipeline->shader, i)); i++) {
        uint64_t value = user_sgpr_value(launch, user);
        for (uint32_t dword = 0; dword < user->count; dword++, value >>= 32)
            sgprs[user->sgpr + dword] = (uint32_t)value;
    }
}

static void map_code(struct launch *launch)
{
    size_t bytes, padding = pipeline_property(launch->pipeline, GCNC_PROPERTY_CODE_PADDING_BYTES);
    const void *code = gcnc_shader_output(launch->pipeline->shader, &bytes);

    write_table(launch, map_at(launch, CODE_ADDRESS, bytes + padding), 0, code, bytes);
}

static void report_loss(const struct launch *launch)
{
    const gcnc_sim_place *place = launch->has_failed ? NULL : gcnc_sim_last_place(launch->sim);
    const char *why =
        launch->has_failed ? "cannot set up its tables" : gcnc_sim_message(launch->sim);
    const char *name = launch->pipeline->name, *file = NULL;
    uint32_t line = place ? gcnc_shader_line(launch->pipeline->shader,
                                             (uint64_t)place->offset_bytes, &file, NULL)
                          : 0;

    if (line)
        report("device lost in shader '%s': %s%s%u: %s", name, file ? file : "",
               file ? ":" : "word ", line, why);
    else
        report("device lost in shader '%s': %s", name, why);
}

bool launch(const struct execution *execution, const struct grid *grid)
{
    VkPipeline pipeline = execution->pipeline;
    struct launch launch = {execution, grid, pipeline, .sim = execution->device->sim};
    uint32_t user_sgprs[MAX_USER_SGPRS] = {0};
    gcnc_sim_grid registers = {
        .struct_bytes = sizeof registers,
        .code_address = CODE_ADDRESS,
        .rsrc1 = pipeline_property(pipeline, GCNC_PROPERTY_COMPUTE_PGM_RSRC1),
        .rsrc2 = pipeline_property(pipeline, GCNC_PROPERTY_COMPUTE_PGM_RSRC2),
        .user_sgprs = user_sgprs,
        .scratch_bytes = pipeline_property(pipeline, GCNC_PROPERTY_SCRATCH_BYTES),
    };

    for (uint32_t axis = 0; axis < COUNT_OF(grid->count); axis++) {
        registers.workgroup_size[axis] =
            pipeline_property(pipeline, GCNC_PROPERTY_WORKGROUP_SIZE_X + axis);
        registers.workgroup_count[axis] = grid->count[axis];
        registers.first_workgroup[axis] = grid->first[axis];
    }
    gcnc_sim_set(launch.sim, GCNC_SIM_WAVE_SIZE,
                 pipeline_property(pipeline, GCNC_PROPERTY_WAVE_SIZE));
    map_code(&launch);
    fill_user_sgprs(&launch, user_sgprs);

    bool has_run = !launch.has_failed && gcnc_sim_dispatch(launch.sim, &registers) == GCNC_OK;
    if (!has_run)
        report_loss(&launch);
    unmap_tables(&launch);
    return has_run;
}
