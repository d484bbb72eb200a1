/* lower_attributes.c: fetches the attributes of a vertex from its buffers. Part of lower-abi. */
#include "passes/lower_stage.h"
#include "target/formats.h"

enum { DESCRIPTOR_BYTES = 16, BLUE = 2, ALPHA = 3 };

/* Where a location comes from. With no layout its `format` is 0, for that of its descriptor. */
struct source {
    gcnc_vertex_attribute attribute;
    struct format_facts format;
    bool exists;
};

/* 64-bit components are pairs of dwords, and the third and fourth spill into the next location. */
static struct source source_of(const struct shader_info *info, uint32_t location)
{
    if (!(info->graphics.state & GCNC_GRAPHICS_ATTRIBUTES))
        return (struct source){{.binding = location}, {.components = IO_COMPONENTS}, true};

    VEC_EACH(const gcnc_vertex_attribute, attribute, &info->attributes) {
        uint32_t skipped = IO_COMPONENTS * (location - attribute->location);
        if (skipped > IO_COMPONENTS)
            continue;
        struct source source = {*attribute, format_facts_of(attribute->format), true};
        uint32_t dwords = 2U * source.format.components;
        if (source.format.component_bytes == 8 && dwords > skipped) {
            source.format = (struct format_facts){(uint8_t)min_u32(dwords - skipped, IO_COMPONENTS),
                                                  sizeof(uint32_t), NUMBER_UINT, 0, false};
            source.attribute.offset_bytes += skipped * sizeof(uint32_t);
            return source;
        }
        if (!skipped && format_can_be_fetched(source.format))
            return source;
    }
    return (struct source){0};
}

uint32_t stage_plan_fetches(struct stage_abi *abi)
{
    uint32_t buffers = 0;

    for (uint32_t location = 0; location < IO_LOCATIONS; location++) {
        if (!abi->components[location])
            continue;
        struct source source = source_of(abi->module->info, location);
        if (!source.exists)
            continue;
        buffers = max_u32(buffers, source.attribute.binding + 1);
        if (!source.attribute.per_instance)
            abi->values |= 1 << IR_VERTEX_ID | 1 << IR_BASE_VERTEX;
        else
            abi->values |=
                (source.attribute.divisor ? 1 << IR_INSTANCE_ID : 0) | 1 << IR_BASE_INSTANCE;
    }
    return buffers;
}

static ir_ref index_of(const struct stage_abi *abi, struct ir_builder *b,
                       const gcnc_vertex_attribute *attribute)
{
    const ir_ref *inputs = abi->inputs;

    if (!attribute->per_instance)
        return ir_op2(b, IR_IADD, inputs[IR_VERTEX_ID], inputs[IR_BASE_VERTEX]);
    if (!attribute->divisor)
        return inputs[IR_BASE_INSTANCE];
    return ir_op2(b, IR_IADD, ir_op_imm(b, IR_UDIV, inputs[IR_INSTANCE_ID], attribute->divisor),
                  inputs[IR_BASE_INSTANCE]);
}

static ir_ref descriptor_of(struct ir_builder *b, uint32_t binding)
{
    ir_ref table = abi_short_pointer(b, stage_user_sgpr(b, GCNC_USER_SGPR_VERTEX_BUFFERS));

    return abi_load_constant(b, IR_I128, table, ir_i32(b, 0), DESCRIPTOR_BYTES * binding);
}

/* Fetches `count` components, from `first` on, with one load. */
static void fetch(const struct stage_abi *abi, struct ir_builder *b, const struct source *source,
                  uint32_t first, uint32_t count, ir_ref *components)
{
    const gcnc_vertex_attribute *attribute = &source->attribute;
    struct ir_inst inst = {.op = IR_FETCH, .type = (uint8_t)ir_type_of_bits(32 * count)};
    uint32_t offset = attribute->offset_bytes;

    inst.arg[0] = descriptor_of(b, attribute->binding);
    inst.arg[1] = index_of(abi, b, attribute);
    /* The hardware checks only the index, so that must be of the element which is really read. */
    if (attribute->stride_bytes && offset >= attribute->stride_bytes) {
        inst.arg[1] = ir_op_imm(b, IR_IADD, inst.arg[1], offset / attribute->stride_bytes);
        offset %= attribute->stride_bytes;
    }
    if (attribute->format)
        inst.imm = (offset + first * source->format.component_bytes) |
                   format_of_fetch(source->format, count) << IR_FETCH_DATA_SHIFT |
                   (uint32_t)source->format.number << IR_FETCH_NUMBER_SHIFT;
    ir_ref fetched = ir_emit(b, &inst);
    for (uint32_t i = 0; i < count; i++)
        components[first + i] = ir_extract(b, IR_I32, fetched, i);
}

/* Vulkan aligns an attribute only to its component, and a buffer may be bound at any offset. So a
 * wider alignment is known only from another attribute of the same buffer. */
static bool is_aligned(const struct shader_info *info, const struct source *source, uint32_t bytes)
{
    VEC_EACH(const gcnc_vertex_attribute, other, &info->attributes) {
        struct format_facts format = format_facts_of(other->format);
        if (other->binding == source->attribute.binding && format.component_bytes >= bytes &&
            (other->offset_bytes - source->attribute.offset_bytes) % bytes == 0)
            return true;
    }
    return false;
}

static bool must_fetch_singly(const struct stage_abi *abi, const struct source *source,
                              uint32_t count)
{
    uint32_t bytes = source->format.component_bytes;

    return target_has_quirk(abi->target, QUIRK_ALIGNED_FETCH) && bytes &&
           !is_aligned(abi->module->info, source,
                       count * bytes > 2 ? sizeof(uint32_t) : count * bytes);
}

/* `wanted` has a bit for each component, in their order in memory. */
static void fetch_components(const struct stage_abi *abi, struct ir_builder *b,
                             const struct source *source, uint32_t wanted, ir_ref *components)
{
    uint32_t end = highest_bit(wanted) + 1, bytes = source->format.component_bytes;
    uint32_t first = bytes == sizeof(uint32_t) ? lowest_bit(wanted) : 0;

    if (must_fetch_singly(abi, source, end)) {
        for (; wanted; wanted &= wanted - 1)
            fetch(abi, b, source, lowest_bit(wanted), 1, components);
        return;
    }
    /* No load takes three narrow components. */
    if (end == 3 && bytes && bytes < sizeof(uint32_t)) {
        if (source->format.components == IO_COMPONENTS)
            end++;
        else
            fetch(abi, b, source, --end, 1, components);
    }
    fetch(abi, b, source, first, end - first, components);
}

static uint32_t place_in_memory(const struct source *source, uint32_t component)
{
    return source->format.blue_first && component != ALPHA ? BLUE - component : component;
}

static void fetch_location(struct stage_abi *abi, struct ir_builder *b, uint32_t location)
{
    struct source source = source_of(abi->module->info, location);
    bool is_integer = source.format.number == NUMBER_UINT || source.format.number == NUMBER_SINT;
    ir_ref zero = ir_i32(b, 0), components[IO_COMPONENTS] = {zero, zero, zero, zero};
    uint32_t wanted = 0;

    if (source.exists)
        components[ALPHA] = is_integer ? ir_i32(b, 1) : ir_float(b, IR_I32, 1);
    for (uint32_t i = 0; i < source.format.components; i++)
        wanted |= (abi->components[location] >> i & 1U) << place_in_memory(&source, i);
    if ((wanted >> ALPHA) && format_has_signed_packed_alpha(source.format) &&
        target_has_quirk(abi->target, QUIRK_UNSIGNED_PACKED_ALPHA))
        diag_fail(abi->module->diag, GCNC_ERROR_UNSUPPORTED,
                  "unsupported signed 2-bit alpha in the attribute at location %u on %s", location,
                  abi->target->processor->id.name);
    if (wanted)
        fetch_components(abi, b, &source, wanted, components);
    for (uint32_t i = 0; i < IO_COMPONENTS; i++)
        abi->attributes[IO_COMPONENTS * location + i] = components[place_in_memory(&source, i)];
}

void stage_fetch_attributes(struct stage_abi *abi, struct ir_builder *b)
{
    for (uint32_t location = 0; location < IO_LOCATIONS; location++)
        if (abi->components[location])
            fetch_location(abi, b, location);
}
