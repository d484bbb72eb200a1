#include "tools/run/launch.h"

#include "sim/descriptors.h"
#include "target/descriptors.h"

#include "gcnc/sim.h"

enum {
    PUSH_CONSTANT_GRANULE_BYTES = 16, /* a driver's allocation, which a wide load may reach into */
    TABLE_SPACING_BYTES = 1 << 26,
};

#define ADDRESS_BITS 48
#define GRID_SIZE_ADDRESS UINT64_C(0x100001000)

/* ---- Buffers ---- */

/* Each lies across a multiple of 4 GiB, where a lost carry in an address shows. */
uint64_t launch_buffer_address(uint32_t buffer)
{
    return ((uint64_t)(buffer + 2) << 33) - 256;
}

static void map_buffer(struct launch *launch, uint32_t buffer, bool is_image, bool is_writable)
{
    struct arena *arena = launch->session->arena;
    struct memory memory =
        is_image ? launch_pad_image(launch, buffer) : launch->session->memory[buffer];

    VEC_PUSH(arena, &launch->mappings,
             (struct mapping){launch_buffer_address(buffer), memory, !is_writable});
    if (is_image && is_writable)
        VEC_PUSH(arena, &launch->written_images, (struct padded_image){buffer, memory});
}

struct use {
    bool is_bound, is_image, is_writable;
};

static void find_graphics_uses(const struct amber_graphics *graphics, struct use *uses)
{
    for (unsigned i = 0; i < AMBER_ATTACHMENTS; i++)
        if (graphics->attachments[i].buffer != AMBER_NONE)
            uses[graphics->attachments[i].buffer] = (struct use){true, true, true};
    for (unsigned i = 0; i < GCNC_MAX_VERTEX_ATTRIBUTES; i++)
        if (graphics->attributes[i].buffer != AMBER_NONE)
            uses[graphics->attributes[i].buffer].is_bound = true;
    if (graphics->indices != AMBER_NONE)
        uses[graphics->indices].is_bound = true;
}

static void map_buffers(struct launch *launch)
{
    uint32_t count = launch->session->script->buffers.count;
    struct use *uses = ARENA_ZEROED(launch->session->arena, struct use, count);

    VEC_EACH(const struct amber_descriptor, descriptor, &launch->pipeline->descriptors) {
        if (descriptor->buffer == AMBER_NONE)
            continue;
        bool has_stand_in = descriptor->stand_in != AMBER_NONE;
        struct use *use = &uses[has_stand_in ? descriptor->stand_in : descriptor->buffer];
        if (has_stand_in)
            launch_fill_stand_in(launch, descriptor);
        use->is_bound = true;
        use->is_image = amber_is_image(descriptor->type);
        use->is_writable |= amber_is_writable(descriptor->type);
    }
    VEC_EACH(const struct amber_address, address, &launch->pipeline->addresses) {
        uses[address->buffer].is_bound = uses[address->buffer].is_writable = true;
        session_write_address(launch->session, address, launch_buffer_address(address->buffer));
    }
    if (launch->pipeline->graphics)
        find_graphics_uses(launch->pipeline->graphics, uses);
    for (uint32_t i = 0; i < count; i++)
        if (uses[i].is_bound)
            map_buffer(launch, i, uses[i].is_image, uses[i].is_writable);
}

/* ---- Descriptors ---- */

static struct amber_descriptor of_stand_in(const struct amber_script *script,
                                           struct amber_descriptor bound)
{
    uint32_t from_bytes = script->buffers.items[bound.buffer].format->texel_bytes;
    uint32_t to_bytes = script->buffers.items[bound.stand_in].format->texel_bytes;

    bound.buffer = bound.stand_in;
    bound.offset_bytes = bound.offset_bytes / from_bytes * to_bytes;
    bound.range_bytes = bound.range_bytes / from_bytes * to_bytes;
    return bound;
}

static gcnc_status describe_memory(const struct launch *launch,
                                   const struct amber_descriptor *bound, uint32_t *words)
{
    const struct amber_buffer *buffer = &launch->session->script->buffers.items[bound->buffer];
    const char *processor = gcnc_shader_processor(launch->shader);
    uint64_t base =
        (launch_buffer_address(bound->buffer) + bound->offset_bytes) & low_mask(ADDRESS_BITS);

    if (amber_is_image(bound->type)) {
        gcnc_image_view view = {sizeof view, base, buffer->view_type,
                                .first_level = bound->first_level};
        return gcnc_describe_image(processor, &buffer->image, &view, words);
    }
    if (amber_is_texel_buffer(bound->type))
        return gcnc_describe_texel_buffer(processor, buffer->format->format, base,
                                          bound->range_bytes, words);
    return gcnc_describe_buffer(processor, base, bound->range_bytes, words);
}

struct launch_descriptor launch_describe(const struct launch *launch, const gcnc_binding *binding,
                                         const struct amber_descriptor *bound)
{
    const struct amber_script *script = launch->session->script;
    struct launch_descriptor descriptor = {0};
    uint32_t *end = descriptor.words;
    gcnc_status status = GCNC_OK;

    if (binding->type != GCNC_DESCRIPTOR_SAMPLER) {
        struct amber_descriptor used =
            bound->stand_in == AMBER_NONE ? *bound : of_stand_in(script, *bound);
        status = describe_memory(launch, &used, end);
        end += amber_is_image(bound->type) ? IMAGE_DWORDS : OTHER_DWORDS;
    }
    if (status == GCNC_OK && binding->type <= GCNC_DESCRIPTOR_COMBINED_IMAGE_SAMPLER) {
        status = gcnc_describe_sampler(gcnc_shader_processor(launch->shader),
                                       &script->samplers.items[bound->sampler].state, end);
        end += OTHER_DWORDS;
    }
    DIAG_ASSERT(launch->session->diag, status == GCNC_OK);
    descriptor.size_bytes = (size_t)(end - descriptor.words) * sizeof *end;
    return descriptor;
}

/* ---- What user SGPRs point to ---- */

struct memory launch_poisoned_memory(const struct launch *launch, size_t size_bytes)
{
    struct arena *arena = launch->session->arena;
    struct memory memory = {.bytes = ARENA_ZEROED(arena, uint8_t, size_bytes),
                            .poison = ARENA_NEW(arena, uint8_t, size_bytes),
                            .size_bytes = (uint32_t)size_bytes};

    memset(memory.poison, UINT8_MAX, size_bytes);
    return memory;
}

/* It is poison until written. */
static struct mapping map_constants(struct launch *launch, uint64_t address, size_t size_bytes)
{
    struct mapping mapping = {address, launch_poisoned_memory(launch, size_bytes),
                              .read_only = true};

    if (size_bytes)
        VEC_PUSH(launch->session->arena, &launch->mappings, mapping);
    return mapping;
}

/* Memory that a 32-bit pointer reaches. */
static struct mapping map_table(struct launch *launch, size_t size_bytes)
{
    uint64_t high = launch_property(launch, GCNC_PROPERTY_ADDRESS_HIGH);

    if (size_bytes > TABLE_SPACING_BYTES)
        diag_fail(launch->session->diag, GCNC_ERROR_LIMIT,
                  "%zu bytes of descriptors or push constants are too many", size_bytes);
    return map_constants(launch, high << 32 | (uint64_t)++launch->table_count * TABLE_SPACING_BYTES,
                         size_bytes);
}

static void write_table(const struct mapping *table, size_t offset, const void *data, size_t bytes)
{
    memcpy(table->memory.bytes + offset, data, bytes);
    memset(table->memory.poison + offset, 0, bytes);
}

struct placed_descriptor {
    size_t offset_bytes;
    struct launch_descriptor contents;
};

static struct placed_descriptor place_descriptor(const struct launch *launch,
                                                 const gcnc_binding *binding,
                                                 const struct amber_descriptor *bound)
{
    return (struct placed_descriptor){binding->offset_bytes +
                                          (size_t)bound->element * binding->stride_bytes,
                                      launch_describe(launch, binding, bound)};
}

static uint32_t map_descriptor_set(struct launch *launch, uint32_t set)
{
    VEC(struct placed_descriptor) placed = {0};
    const gcnc_binding *binding;
    size_t size_bytes = 0;

    for (size_t i = 0; (binding = gcnc_shader_binding_at(launch->shader, i)); i++) {
        if (binding->set != set || (binding->flags & GCNC_BINDING_UNUSED))
            continue;
        uint32_t count;
        const struct amber_descriptor *bound =
            session_bound(launch->session, launch->pipeline, binding, &count);
        for (uint32_t element = 0; element < (binding->count ? binding->count : count); element++)
            VEC_PUSH(launch->session->arena, &placed,
                     place_descriptor(launch, binding, &bound[element]));
    }
    VEC_EACH(struct placed_descriptor, descriptor, &placed)
        if (size_bytes < descriptor->offset_bytes + descriptor->contents.size_bytes)
            size_bytes = descriptor->offset_bytes + descriptor->contents.size_bytes;

    struct mapping table = map_table(launch, size_bytes);
    VEC_EACH(struct placed_descriptor, descriptor, &placed)
        write_table(&table, descriptor->offset_bytes, descriptor->contents.words,
                    descriptor->contents.size_bytes);
    return (uint32_t)table.address;
}

static uint32_t map_set_table(struct launch *launch, uint32_t last_set)
{
    uint32_t *pointers = ARENA_NEW(launch->session->arena, uint32_t, last_set + 1);
    size_t bytes = (last_set + 1) * sizeof *pointers;

    for (uint32_t set = 0; set <= last_set; set++)
        pointers[set] = map_descriptor_set(launch, set);
    struct mapping table = map_table(launch, bytes);
    write_table(&table, 0, pointers, bytes);
    return (uint32_t)table.address;
}

/* Fails unless the pipeline has push constants that reach past `offset_bytes`. */
static const struct memory *push_constants(const struct launch *launch, uint32_t offset_bytes)
{
    uint32_t buffer = launch->pipeline->push_constants;

    if (buffer == AMBER_NONE || launch->session->memory[buffer].size_bytes <= offset_bytes)
        diag_fail(launch->session->diag, GCNC_ERROR_INVALID_INPUT,
                  "the shader reads push constants that pipeline '%s' does not bind",
                  launch->pipeline->name);
    return &launch->session->memory[buffer];
}

struct mapping launch_map_push_constants(struct launch *launch)
{
    const struct memory *given = push_constants(launch, 0);
    uint32_t size_bytes =
        max_u32(given->size_bytes, launch_property(launch, GCNC_PROPERTY_PUSH_CONSTANT_BYTES));
    struct mapping table = map_table(launch, align_up(size_bytes, PUSH_CONSTANT_GRANULE_BYTES));

    write_table(&table, 0, given->bytes, given->size_bytes);
    return table;
}

static uint32_t push_dword(const struct launch *launch, uint32_t index)
{
    uint32_t dword = 0, offset_bytes = index * sizeof dword;
    const struct memory *given = push_constants(launch, offset_bytes);

    memcpy(&dword, given->bytes + offset_bytes,
           min_u32(sizeof dword, given->size_bytes - offset_bytes));
    return dword;
}

static uint64_t map_grid_size(struct launch *launch)
{
    size_t bytes = 3 * sizeof *launch->workgroups;
    struct mapping table = map_constants(launch, GRID_SIZE_ADDRESS, bytes);

    write_table(&table, 0, launch->workgroups, bytes);
    return table.address;
}

/* From the descriptor's address to the end of the attribute in its last record. */
static uint32_t attribute_span_bytes(const struct amber_attribute *attribute, uint32_t records,
                                     uint64_t address)
{
    bool has_offset = address != launch_buffer_address(attribute->buffer);
    uint32_t within = has_offset ? 0 : attribute->offset_bytes % attribute->stride_bytes;
    return records
               ? (records - 1) * attribute->stride_bytes + within + attribute->format->texel_bytes
               : 0;
}

static struct launch_descriptor describe_attribute(const struct launch *launch, uint32_t location)
{
    const struct session *session = launch->session;
    const struct amber_graphics *graphics = launch->pipeline->graphics;
    const struct amber_attribute *attribute = &graphics->attributes[location];
    uint64_t address = launch_buffer_address(attribute->buffer);
    const char *name = gcnc_shader_processor(launch->shader);
    const struct target target = target_lookup(session->diag, NULL, NULL, name, NULL);
    const struct processor *processor = target.processor;
    struct launch_descriptor descriptor = {.words[3] = raw_buffer_word3(&target),
                                           OTHER_DWORDS * sizeof(uint32_t)};

    uint32_t records = amber_attribute_count(session->script, attribute);

    if (!session_hides_attributes(session, graphics)) {
        /* The shader adds the whole strides in an offset to its index. */
        records += attribute->stride_bytes ? attribute->offset_bytes / attribute->stride_bytes : 0;
    } else {
        address += attribute->offset_bytes;
        if (gcnc_describe_texel_buffer(name, attribute->format->format, address, 0,
                                       descriptor.words) != GCNC_OK)
            diag_fail(session->diag, GCNC_ERROR_INVALID_INPUT, "location %u is misaligned",
                      location);
    }
    struct buffer buffer = buffer_from_words(processor->generation, descriptor.words);
    bool counts_bytes = attribute->stride_bytes && processor->quirks & QUIRK_TYPED_RANGE_IN_BYTES;
    buffer.address_low = (uint32_t)address;
    buffer.address_high = (uint32_t)(address >> 32);
    buffer.stride = attribute->stride_bytes;
    buffer.records = counts_bytes ? attribute_span_bytes(attribute, records, address) : records;
    buffer.range_check = buffer.stride ? RANGE_OF_RECORDS : RANGE_OF_BYTES;
    buffer_to_words(processor->generation, buffer, descriptor.words);
    return descriptor;
}

/* A location without data keeps poison for its descriptor. */
static uint32_t map_vertex_buffers(struct launch *launch, uint32_t last)
{
    size_t bytes = OTHER_DWORDS * sizeof(uint32_t);
    struct mapping table = map_table(launch, (last + 1) * bytes);

    for (uint32_t i = 0; i <= last; i++)
        if (launch->pipeline->graphics->attributes[i].buffer != AMBER_NONE)
            write_table(&table, i * bytes, describe_attribute(launch, i).words, bytes);
    return (uint32_t)table.address;
}

static uint64_t user_sgpr_value(struct launch *launch, const gcnc_user_sgpr *user)
{
    switch (user->kind) {
    case GCNC_USER_SGPR_SCRATCH:
        return (uint64_t)GCNC_SIM_SCRATCH_WORD1 << 32 | GCNC_SIM_SCRATCH_WORD0;
    case GCNC_USER_SGPR_DESCRIPTOR_SET: return map_descriptor_set(launch, user->index);
    case GCNC_USER_SGPR_PUSH_CONSTANTS: return (uint32_t)launch_map_push_constants(launch).address;
    case GCNC_USER_SGPR_PUSH_DWORD: return push_dword(launch, user->index);
    case GCNC_USER_SGPR_SET_TABLE: return map_set_table(launch, user->index);
    case GCNC_USER_SGPR_GRID_SIZE: return map_grid_size(launch);
    case GCNC_USER_SGPR_VERTEX_BUFFERS: return map_vertex_buffers(launch, user->index);
    case GCNC_USER_SGPR_BASE_VERTEX:
        return launch->draw->is_indexed ? launch->draw->base_vertex : launch->draw->first;
    case GCNC_USER_SGPR_BASE_INSTANCE: return launch->draw->first_instance;
    case GCNC_USER_SGPR_DRAW_INDEX: return launch->draw->draw_index;
    case GCNC_USER_SGPR_VIEW_INDEX: return launch->view;
    case GCNC_USER_SGPR_SAMPLE_COUNT: return 1;
    default:
        diag_fail(launch->session->diag, GCNC_ERROR_UNSUPPORTED, "unknown kind of user SGPR: %u",
                  user->kind);
    }
}

void launch_set_shader(struct launch *launch, const gcnc_shader *shader)
{
    const gcnc_user_sgpr *user;

    launch->shader = shader;
    for (size_t i = 0; (user = gcnc_shader_user_sgpr_at(launch->shader, i)); i++) {
        uint64_t value = user_sgpr_value(launch, user);
        DIAG_ASSERT(launch->session->diag, user->sgpr + user->count <= MAX_USER_SGPRS);
        for (uint32_t dword = 0; dword < user->count; dword++, value >>= 32)
            launch->user_sgprs[user->sgpr + dword] = (uint32_t)value;
    }
}

uint64_t launch_map_code(struct launch *launch)
{
    size_t bytes;
    const void *code = gcnc_shader_output(launch->shader, &bytes);
    struct mapping mapping =
        map_table(launch, bytes + launch_property(launch, GCNC_PROPERTY_CODE_PADDING_BYTES));

    write_table(&mapping, 0, code, bytes);
    return mapping.address;
}

struct launch launch_prepare_draw(struct session *session, const struct amber_draw *draw)
{
    struct launch launch = {.session = session,
                            .pipeline = &session->script->pipelines.items[draw->pipeline],
                            .shader = session->compiled[draw->pipeline][0],
                            .draw = draw};

    map_buffers(&launch);
    return launch;
}

struct launch launch_prepare(struct session *session, uint32_t pipeline,
                             const uint32_t workgroups[3])
{
    struct launch launch = {.session = session,
                            .pipeline = &session->script->pipelines.items[pipeline],
                            .shader = session->compiled[pipeline][0],
                            .workgroups = workgroups};

    map_buffers(&launch);
    if (strstr(gcnc_shader_triple(launch.shader), "amdhsa"))
        launch_prepare_kernel(&launch);
    else
        launch_set_shader(&launch, launch.shader);
    return launch;
}
