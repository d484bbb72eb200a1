/* amber_pipeline.c: the PIPELINE and DERIVE_PIPELINE statements. */
#include "tools/run/amber_parser.h"

enum { MAX_SUBGROUP_SIZE = 128 };

#define WHOLE_RANGE UINT32_MAX

static const struct buffer_use {
    const char *name;
    gcnc_descriptor_type type;
    bool dynamic;
} buffer_uses[] = {
    {"uniform", GCNC_DESCRIPTOR_UNIFORM_BUFFER, false},
    {"storage", GCNC_DESCRIPTOR_STORAGE_BUFFER, false},
    {"uniform_dynamic", GCNC_DESCRIPTOR_UNIFORM_BUFFER, true},
    {"storage_dynamic", GCNC_DESCRIPTOR_STORAGE_BUFFER, true},
    {"uniform_texel_buffer", GCNC_DESCRIPTOR_UNIFORM_TEXEL_BUFFER, false},
    {"storage_texel_buffer", GCNC_DESCRIPTOR_STORAGE_TEXEL_BUFFER, false},
    {"sampled_image", GCNC_DESCRIPTOR_SAMPLED_IMAGE, false},
    {"storage_image", GCNC_DESCRIPTOR_STORAGE_IMAGE, false},
    {"input_attachment", GCNC_DESCRIPTOR_INPUT_ATTACHMENT, false},
    {"combined_image_sampler", GCNC_DESCRIPTOR_COMBINED_IMAGE_SAMPLER, false},
};

static struct amber_specialization parse_specialization(struct scanner *scanner)
{
    struct amber_specialization constant = {.id = scanner_u32(scanner)};
    struct amber_type type;

    scanner_expect(scanner, "AS");
    if (!amber_type_parse(scanner->word, false, &type) || type.rows != 1)
        scanner_expected(scanner, "a scalar type");
    scanner_advance(scanner);
    constant.size_bytes = type.component_bytes;
    constant.bits = amber_number_bits(&type, scanner_number(scanner, &type));
    return constant;
}

static void parse_attach(struct parser *parser, struct amber_pipeline *pipeline)
{
    struct scanner *scanner = parser->scanner;
    struct amber_stage stage = {.shader = parser_refer(parser, NAME_SHADER)};
    const struct amber_shader *shader = &parser->script->shaders.items[stage.shader];

    stage.kind = scanner_take(scanner, "TYPE") ? parse_stage(parser)
                 : shader->stage               ? shader->stage
                                               : GCNC_STAGE_COMPUTE;
    if ((shader->stage && stage.kind != shader->stage) ||
        (stage.kind == GCNC_STAGE_COMPUTE) != !pipeline->graphics)
        scanner_fail(scanner, "'%s' is not of a type that can go here", shader->name);
    stage.entry_point =
        scanner_take(scanner, "ENTRY_POINT") ? scanner_name(scanner, "a name") : "main";
    while (scanner_take(scanner, "SPECIALIZE"))
        VEC_PUSH(parser->arena, &stage.specializations, parse_specialization(scanner));
    pipeline->stages[stage.kind == GCNC_STAGE_FRAGMENT] = stage;
}

static const struct buffer_use *parse_buffer_use(struct parser *parser)
{
    for (size_t i = 0; i < COUNT_OF(buffer_uses); i++)
        if (scanner_take(parser->scanner, buffer_uses[i].name))
            return &buffer_uses[i];
    parser_reject(parser, "a buffer type");
}

/* A derived pipeline may bind again what its parent bound. */
static void drop_binding(struct amber_pipeline *pipeline, uint32_t set, uint32_t binding)
{
    uint32_t kept = 0;

    VEC_EACH(struct amber_descriptor, descriptor, &pipeline->descriptors)
        if (descriptor->set != set || descriptor->binding != binding)
            pipeline->descriptors.items[kept++] = *descriptor;
    pipeline->descriptors.count = kept;
}

static void add_offsets(struct scanner *scanner, struct amber_descriptor *elements, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (__builtin_add_overflow(elements[i].offset_bytes, scanner_u32(scanner),
                                   &elements[i].offset_bytes))
            scanner_fail(scanner, "the offsets add up to more than 32 bits hold");
}

static void parse_extents(struct parser *parser, bool dynamic, struct amber_descriptor *elements,
                          uint32_t count)
{
    struct scanner *scanner = parser->scanner;

    if (dynamic) {
        scanner_expect(scanner, "OFFSET");
        add_offsets(scanner, elements, count);
    }
    if (scanner_take(scanner, "DESCRIPTOR_OFFSET"))
        add_offsets(scanner, elements, count);

    bool has_ranges = scanner_take(scanner, "DESCRIPTOR_RANGE");
    for (struct amber_descriptor *element = elements; element < elements + count; element++) {
        const struct amber_buffer *buffer = parser_buffer(parser, element->buffer);
        uint32_t range =
            has_ranges && !scanner_take(scanner, "-1") ? scanner_u32(scanner) : WHOLE_RANGE;
        uint32_t room = buffer->size_bytes - min_u32(element->offset_bytes, buffer->size_bytes);

        element->range_bytes = range == WHOLE_RANGE ? room : range;
        if (!element->range_bytes || element->range_bytes > room)
            scanner_fail(scanner, "the bound range is not within the %u bytes of '%s'",
                         buffer->size_bytes, buffer->name);
    }
}

static void parse_first_level(struct parser *parser, struct amber_descriptor *elements,
                              uint32_t count)
{
    struct scanner *scanner = parser->scanner;
    uint32_t level = scanner_take(scanner, "BASE_MIP_LEVEL") ? scanner_u32(scanner) : 0;

    for (struct amber_descriptor *element = elements; element < elements + count; element++) {
        const struct amber_buffer *buffer = parser_buffer(parser, element->buffer);

        parser_check_image(parser, buffer);
        if (level >= buffer->image.levels)
            scanner_fail(scanner, "'%s' has no level %u", buffer->name, level);
        element->first_level = level;
    }
}

static void check_format(struct parser *parser, struct amber_descriptor *element)
{
    struct amber_buffer *buffer = parser_buffer(parser, element->buffer);
    uint32_t uses = amber_is_image(element->type) ? GCNC_FORMAT_IMAGE : GCNC_FORMAT_BUFFER;

    uses |= amber_is_writable(element->type) ? GCNC_FORMAT_STORE : 0;
    bool is_direct = buffer->format && (buffer->format->uses & uses) == uses;
    if (!is_direct && (!buffer->format || uses & GCNC_FORMAT_STORE))
        scanner_fail(parser->scanner, "the hardware cannot use the format of '%s' in this way",
                     buffer->name);
    if (element->offset_bytes % buffer->format->texel_bytes ||
        element->range_bytes % buffer->format->texel_bytes)
        scanner_fail(parser->scanner, "the bound range is not of whole texels of '%s'",
                     buffer->name);
    if (!is_direct || !amber_is_image(element->type))
        buffer->takes_size = false;
    if (!is_direct)
        element->stand_in = parser_add_stand_in(parser, element);
}

/* Adds copies of `descriptor` at the set and binding that follow, and returns the first. */
static struct amber_descriptor *parse_binding(struct parser *parser,
                                              struct amber_pipeline *pipeline,
                                              struct amber_descriptor descriptor, uint32_t count)
{
    struct scanner *scanner = parser->scanner;

    scanner_expect(scanner, "DESCRIPTOR_SET");
    descriptor.set = scanner_u32(scanner);
    if (descriptor.set >= AMBER_MAX_SETS)
        scanner_fail(scanner, "descriptor sets go up to %d", AMBER_MAX_SETS - 1);
    scanner_expect(scanner, "BINDING");
    descriptor.binding = scanner_u32(scanner);

    descriptor.stand_in = AMBER_NONE;
    drop_binding(pipeline, descriptor.set, descriptor.binding);
    for (; descriptor.element < count; descriptor.element++)
        VEC_PUSH(parser->arena, &pipeline->descriptors, descriptor);
    return pipeline->descriptors.items + pipeline->descriptors.count - count;
}

static void parse_descriptors(struct parser *parser, struct amber_pipeline *pipeline,
                              const u32_vec *buffers)
{
    const struct buffer_use *use = parse_buffer_use(parser);
    struct amber_descriptor descriptor = {.type = use->type, .sampler = AMBER_NONE};

    if (use->type == GCNC_DESCRIPTOR_COMBINED_IMAGE_SAMPLER) {
        scanner_expect(parser->scanner, "SAMPLER");
        descriptor.sampler = parser_refer(parser, NAME_SAMPLER);
    }
    struct amber_descriptor *elements = parse_binding(parser, pipeline, descriptor, buffers->count);
    for (uint32_t i = 0; i < buffers->count; i++)
        elements[i].buffer = buffers->items[i];
    if (amber_is_image(use->type))
        parse_first_level(parser, elements, buffers->count);
    else
        parse_extents(parser, use->dynamic, elements, buffers->count);
    if (amber_is_image(use->type) || amber_is_texel_buffer(use->type))
        for (uint32_t i = 0; i < buffers->count; i++)
            check_format(parser, &elements[i]);
}

/* One name, or with `is_array` those up to the word `end`. */
static u32_vec parse_names(struct parser *parser, enum name_kind kind, bool is_array,
                           const char *end)
{
    u32_vec indices = {0};

    do
        VEC_PUSH(parser->arena, &indices, parser_refer(parser, kind));
    while (is_array && !scanner_at(parser->scanner, end));
    return indices;
}

static void parse_bind_samplers(struct parser *parser, struct amber_pipeline *pipeline,
                                bool is_array)
{
    u32_vec samplers = parse_names(parser, NAME_SAMPLER, is_array, "DESCRIPTOR_SET");
    struct amber_descriptor descriptor = {.type = GCNC_DESCRIPTOR_SAMPLER, .buffer = AMBER_NONE};
    struct amber_descriptor *elements = parse_binding(parser, pipeline, descriptor, samplers.count);

    for (uint32_t i = 0; i < samplers.count; i++)
        elements[i].sampler = samplers.items[i];
}

/* Amber itself has no way to give a shader a buffer's address. */
static void parse_address(struct parser *parser, struct amber_pipeline *pipeline, uint32_t buffer)
{
    struct scanner *scanner = parser->scanner;
    struct amber_address address = {.buffer = buffer};

    if (parser_buffer(parser, buffer)->image.levels)
        scanner_fail(scanner, "an image has no device address");
    scanner_expect(scanner, "IN");
    address.holder = parser_refer(parser, NAME_BUFFER);
    scanner_expect(scanner, "OFFSET");
    address.offset_bytes = scanner_u32(scanner);
    address.plus_bytes = scanner_take(scanner, "PLUS") ? scanner_u32(scanner) : 0;

    const struct amber_buffer *holder = parser_buffer(parser, address.holder);
    if ((uint64_t)address.offset_bytes + sizeof(uint64_t) > holder->size_bytes)
        scanner_fail(scanner, "the address is not within the %u bytes of '%s'", holder->size_bytes,
                     holder->name);
    VEC_PUSH(parser->arena, &pipeline->addresses, address);
    VEC_PUSH(
        parser->arena, &parser->script->requirements,
        (struct amber_requirement){.kind = AMBER_REQUIRE_FEATURE, .name = "bufferDeviceAddress"});
}

static void parse_bind_buffers(struct parser *parser, struct amber_pipeline *pipeline,
                               bool is_array)
{
    u32_vec buffers = parse_names(parser, NAME_BUFFER, is_array, "AS");

    if (!scanner_take(parser->scanner, "AS"))
        parser_reject(parser, "AS");
    if (!is_array && scanner_take(parser->scanner, "push_constant"))
        pipeline->push_constants = buffers.items[0];
    else if (!is_array && scanner_take(parser->scanner, "device_address"))
        parse_address(parser, pipeline, buffers.items[0]);
    else if (is_array || !pipeline->graphics ||
             !parse_attachment(parser, pipeline->graphics, buffers.items[0]))
        parse_descriptors(parser, pipeline, &buffers);
}

static void parse_bind(struct parser *parser, struct amber_pipeline *pipeline)
{
    struct scanner *scanner = parser->scanner;
    bool is_array = scanner_at(scanner, "BUFFER_ARRAY") || scanner_at(scanner, "SAMPLER_ARRAY");

    if (scanner_take(scanner, "BUFFER") || scanner_take(scanner, "BUFFER_ARRAY"))
        parse_bind_buffers(parser, pipeline, is_array);
    else if (scanner_take(scanner, "SAMPLER") || scanner_take(scanner, "SAMPLER_ARRAY"))
        parse_bind_samplers(parser, pipeline, is_array);
    else
        parser_reject(parser, "BUFFER, BUFFER_ARRAY, SAMPLER or SAMPLER_ARRAY");
}

static int32_t parse_subgroup_size(struct parser *parser)
{
    if (scanner_take(parser->scanner, "MIN"))
        return AMBER_SUBGROUP_MIN;
    if (scanner_take(parser->scanner, "MAX"))
        return AMBER_SUBGROUP_MAX;

    uint32_t size = scanner_u32(parser->scanner);
    if (!is_power_of_two(size) || size > MAX_SUBGROUP_SIZE)
        scanner_fail(parser->scanner, "a subgroup size is a power of two up to %d",
                     MAX_SUBGROUP_SIZE);
    VEC_PUSH(parser->arena, &parser->script->requirements,
             (struct amber_requirement){AMBER_REQUIRE_SUBGROUP_SIZE, "the subgroup size", size});
    return (int32_t)size;
}

static void parse_subgroup(struct parser *parser, struct amber_pipeline *pipeline)
{
    struct scanner *scanner = parser->scanner;

    parser_refer(parser, NAME_SHADER);
    while (scanner_continue_block(scanner)) {
        if (scanner_take(scanner, "FULLY_POPULATED"))
            pipeline->full_subgroups = parse_on_or_off(scanner);
        else if (scanner_take(scanner, "VARYING_SIZE"))
            pipeline->varying_subgroup_size = parse_on_or_off(scanner);
        else if (scanner_take(scanner, "REQUIRED_SIZE"))
            pipeline->subgroup_size = parse_subgroup_size(parser);
        else
            scanner_expected(scanner, "FULLY_POPULATED, VARYING_SIZE or REQUIRED_SIZE");
    }
}

/* spirv-opt's passes keep a shader's meaning, so all the pipelines that use it share them. */
static void parse_optimizations(struct parser *parser)
{
    struct amber_shader *shader = &parser->script->shaders.items[parser_refer(parser, NAME_SHADER)];

    while (scanner_continue_block(parser->scanner))
        VEC_PUSH(parser->arena, &shader->optimizer_flags, scanner_name(parser->scanner, "a flag"));
}

/* Devices give an image memory of its own, so the two would not see each other's stores. */
static void check_images_apart(const struct parser *parser, const struct amber_pipeline *pipeline)
{
    bool *is_image = ARENA_ZEROED(parser->arena, bool, parser->script->buffers.count);

    VEC_EACH(const struct amber_descriptor, descriptor, &pipeline->descriptors)
        if (amber_is_image(descriptor->type))
            is_image[descriptor->buffer] = true;
    for (unsigned i = 0; pipeline->graphics && i < AMBER_ATTACHMENTS; i++)
        if (pipeline->graphics->attachments[i].buffer != AMBER_NONE)
            is_image[pipeline->graphics->attachments[i].buffer] = true;
    VEC_EACH(const struct amber_descriptor, descriptor, &pipeline->descriptors)
        if (descriptor->buffer != AMBER_NONE && is_image[descriptor->buffer] &&
            !amber_is_image(descriptor->type))
            scanner_fail(parser->scanner, "pipeline '%s' binds '%s' as an image and as a buffer",
                         pipeline->name, parser_buffer(parser, descriptor->buffer)->name);
}

static void parse_body(struct parser *parser, struct amber_pipeline *pipeline)
{
    struct scanner *scanner = parser->scanner;

    for (scanner_expect_line_end(scanner); scanner_continue_block(scanner);
         scanner_expect_line_end(scanner)) {
        if (scanner_take(scanner, "ATTACH"))
            parse_attach(parser, pipeline);
        else if (scanner_take(scanner, "BIND"))
            parse_bind(parser, pipeline);
        else if (scanner_take(scanner, "SUBGROUP"))
            parse_subgroup(parser, pipeline);
        else if (scanner_take(scanner, "SHADER_OPTIMIZATION"))
            parse_optimizations(parser);
        else if (!pipeline->graphics || !parse_graphics_setting(parser, pipeline->graphics))
            parser_reject(parser, "ATTACH, BIND, SUBGROUP or END");
    }
    if (!pipeline->stages[0].kind)
        scanner_fail(scanner, "pipeline '%s' has no %sshader", pipeline->name,
                     pipeline->graphics ? "vertex " : "");
    if (pipeline->graphics && !pipeline->stages[1].kind)
        pipeline->stages[1] = (struct amber_stage){
            GCNC_STAGE_FRAGMENT, parser_add_empty_shader(parser), .entry_point = "main"};
    if (pipeline->graphics)
        parser_finish_graphics(parser, pipeline->graphics);
    check_images_apart(parser, pipeline);
    VEC_PUSH(parser->arena, &parser->script->pipelines, *pipeline);
}

void parse_pipeline(struct parser *parser)
{
    struct amber_pipeline pipeline = {.push_constants = AMBER_NONE};
    struct amber_graphics graphics = parser_default_graphics();

    if (scanner_take(parser->scanner, "graphics"))
        pipeline.graphics = arena_copy(parser->arena, &graphics, sizeof graphics);
    else if (!scanner_take(parser->scanner, "compute"))
        parser_reject(parser, "a pipeline type");
    pipeline.name = parser_declare(parser, NAME_PIPELINE);
    parse_body(parser, &pipeline);
}

void parse_derived_pipeline(struct parser *parser)
{
    const char *name = parser_declare(parser, NAME_PIPELINE);

    scanner_expect(parser->scanner, "FROM");
    if (scanner_at(parser->scanner, name))
        scanner_fail(parser->scanner, "a pipeline cannot derive from itself");
    uint32_t parent_index = parser_refer(parser, NAME_PIPELINE);
    const struct amber_pipeline *parent = &parser->script->pipelines.items[parent_index];
    struct amber_pipeline pipeline = *parent;

    pipeline.name = name;
    if (parent->graphics)
        pipeline.graphics = arena_copy(parser->arena, parent->graphics, sizeof *parent->graphics);
    pipeline.addresses.capacity = pipeline.addresses.count; /* so that adding to it makes a copy */
    memset(&pipeline.descriptors, 0, sizeof pipeline.descriptors);
    VEC_EACH(const struct amber_descriptor, descriptor, &parent->descriptors)
        VEC_PUSH(parser->arena, &pipeline.descriptors, *descriptor);
    parse_body(parser, &pipeline);
}
