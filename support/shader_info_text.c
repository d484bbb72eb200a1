#include "support/shader_info_text.h"

/* No processor goes beyond these, and sums of such numbers stay far from overflow. */
enum {
    MOST_LANES = 1024,
    MOST_LDS_BYTES = 1 << 16,
    MOST_PUSH_CONSTANT_BYTES = 1 << 16,
    MOST_SCRATCH_BYTES = 1 << 24,
    MOST_REGISTERS = 256,
    MOST_USER_SGPRS = 16,
};

enum { DATA_BYTES_PER_LINE = 32 };

static const char default_entry_point[] = "main";

static const char *const float_mode_names[] = {"round_to_zero_32", "round_to_zero_16_64",
                                               "denormals_32", "denormals_16_64"};
static const char *const system_sgpr_names[] = {"workgroup_x", "workgroup_y", "workgroup_z",
                                                "workgroup_info", "primitive_mask"};
static const char *const descriptor_type_names[] = {
    "sampler",
    "combined_image_sampler",
    "sampled_image",
    "storage_image",
    "uniform_texel_buffer",
    "storage_texel_buffer",
    "uniform_buffer",
    "storage_buffer",
    "uniform_buffer_dynamic",
    "storage_buffer_dynamic",
    "input_attachment",
    "inline_uniform_block",
};
static const char *const stage_names[STAGE_COUNT] = {"compute", "vertex", "fragment"};
static const char *const graphics_trait_names[GRAPHICS_TRAIT_COUNT] = {
    "early_tests",       "post_depth_coverage", "depth_less",      "depth_greater",
    "per_sample",        "whole_quads",         "demotes",         "writes_memory",
    "writes_point_size", "writes_layer",        "writes_viewport", "writes_depth",
    "writes_stencil",    "writes_mask"};
static const char *const graphics_state_names[] = {
    "attributes",  "targets",   "sample_shading", "alpha_to_coverage",
    "dual_source", "multiview", "primitive_id"};
static const char *const binding_flag_names[] = {"variable_count", "unused"};
static const char *const user_sgpr_names[] = {
    "scratch",    "descriptor_set", "push_constants",     "push_dword",      "grid_size",
    "set_table",  "vertex_buffers", "base_vertex",        "base_instance",   "draw_index",
    "view_index", "sample_count",   "scratch_descriptor", "dispatch_packet", "queue",
    "arguments",  "flat_scratch"};
static const char *const argument_kind_names[] = {
    "value",   "global_pointer",  "constant_pointer", "local_pointer",   "image",
    "sampler", "global_offset_x", "global_offset_y",  "global_offset_z", "printf_buffer"};
static const char *const argument_flag_names[] = {"const",     "restrict",   "volatile",
                                                  "read_only", "write_only", "hidden"};

enum { INLINE_BLOCK_NAME = COUNT_OF(descriptor_type_names) - 1 };

/* The members that are one number each. The least value is the default. */
static const struct number {
    const char *name;
    size_t offset;
    uint32_t least, most;
    bool is_hexadecimal;
} numbers[] = {
#define MEMBER(name) #name, offsetof(struct shader_info, name)
    {MEMBER(robust_buffer_access), 0, GCNC_ROBUSTNESS_BUFFERS_2, false},
    {MEMBER(lds_bytes), 0, MOST_LDS_BYTES, false},
    {MEMBER(push_constant_bytes), 0, MOST_PUSH_CONSTANT_BYTES, false},
    {MEMBER(is_kernel), 0, 1, false},
    {MEMBER(argument_align_bytes), 0, MAX_ARGUMENT_BYTES, false},
    {MEMBER(keeps_lines), 0, 1, false},
    {MEMBER(has_layout), 0, 1, false},
    {MEMBER(address_high), 0, UINT32_MAX, true},
    {MEMBER(local_id_vgprs), 1, 4, false},
    {MEMBER(scratch_bytes), 0, MOST_SCRATCH_BYTES, false},
    {MEMBER(sgprs), 0, MOST_REGISTERS, false},
    {MEMBER(vgprs), 0, MOST_REGISTERS, false},
    {MEMBER(spilled_sgprs), 0, INT32_MAX, false},
    {MEMBER(spilled_vgprs), 0, INT32_MAX, false},
    {MEMBER(instructions), 0, INT32_MAX, false},
    {MEMBER(code_bytes), 0, INT32_MAX, false},
#define GRAPHICS(name) #name, offsetof(struct shader_info, graphics.name)
    {GRAPHICS(samples), 0, MAX_SAMPLES, false},
    {GRAPHICS(colour_formats), 0, UINT32_MAX, true},
    {GRAPHICS(clip_distances), 0, MAX_DISTANCES, false},
    {GRAPHICS(cull_distances), 0, MAX_DISTANCES, false},
    {GRAPHICS(varyings), 0, UINT32_MAX, true},
    {GRAPHICS(builtin_varyings), 0, UINT32_MAX, true},
    {GRAPHICS(flat_varyings), 0, UINT32_MAX, true},
    {GRAPHICS(pixel_inputs), 0, UINT32_MAX, true},
#undef GRAPHICS
#undef MEMBER
};

/* Each part of the float mode is a field of two bits, both set or both clear. */
static uint32_t float_mode_field(unsigned index)
{
    return 3u << 2 * index;
}

static bool user_sgpr_has_index(uint32_t kind)
{
    return kind == GCNC_USER_SGPR_DESCRIPTOR_SET || kind == GCNC_USER_SGPR_PUSH_DWORD ||
           kind == GCNC_USER_SGPR_SET_TABLE || kind == GCNC_USER_SGPR_VERTEX_BUFFERS;
}

const char *descriptor_type_name(uint32_t type)
{
    return descriptor_type_names[min_u32(type, INLINE_BLOCK_NAME)];
}

const char *shader_stage_name(enum shader_stage stage)
{
    return stage_names[stage];
}

const char *user_sgpr_name(uint32_t kind)
{
    return user_sgpr_names[kind];
}

const char *argument_kind_name(uint32_t kind)
{
    return argument_kind_names[kind];
}

/* ---- Printing ---- */

static void print_flags_line(struct text *out, const char *key, const char *const *names,
                             uint32_t flags)
{
    if (!flags)
        return;
    text_puts(out, key);
    for (; flags; flags &= flags - 1)
        text_printf(out, " %s", names[lowest_bit(flags)]);
    text_putc(out, '\n');
}

static void print_float_mode(struct text *out, uint32_t mode)
{
    uint32_t fields = 0;

    for (unsigned i = 0; i < COUNT_OF(float_mode_names); i++)
        if (mode & float_mode_field(i))
            fields |= 1u << i;
    print_flags_line(out, "float_mode", float_mode_names, fields);
}

static void print_binding(struct text *out, const gcnc_binding *binding)
{
    text_printf(out, "binding %u:%u %s", binding->set, binding->binding,
                descriptor_type_name(binding->type));
    if (binding->count != 1)
        text_printf(out, " count %u", binding->count);
    if (binding->offset_bytes)
        text_printf(out, " offset %u", binding->offset_bytes);
    if (binding->stride_bytes)
        text_printf(out, " stride %u", binding->stride_bytes);
    if (binding->sampler_offset_bytes)
        text_printf(out, " sampler_offset %u", binding->sampler_offset_bytes);
    for (uint32_t flags = binding->flags; flags; flags &= flags - 1)
        text_printf(out, " %s", binding_flag_names[lowest_bit(flags)]);
    text_putc(out, '\n');
}

static void print_sampler(struct text *out, const struct immutable_sampler *sampler)
{
    text_printf(out, "immutable_sampler %u", sampler->binding);
    if (sampler->element != EVERY_ELEMENT)
        text_printf(out, " element %u", sampler->element);
    for (unsigned i = 0; i < SAMPLER_DWORDS; i++)
        text_printf(out, " 0x%x", sampler->words[i]);
    text_putc(out, '\n');
}

static void print_user_sgpr(struct text *out, const gcnc_user_sgpr *user)
{
    text_printf(out, "user_sgpr %u %s", user->sgpr, user_sgpr_names[user->kind]);
    if (user_sgpr_has_index(user->kind))
        text_printf(out, " %u", user->index);
    text_putc(out, '\n');
}

static void print_kernel_facts(struct text *out, const struct shader_info *info)
{
    VEC_EACH(const gcnc_argument, argument, &info->arguments) {
        text_puts(out, "argument ");
        text_quote(out, argument->name);
        text_printf(out, " %s offset %u size %u", argument_kind_names[argument->kind],
                    argument->offset_bytes, argument->size_bytes);
        if (argument->pointee_align_bytes)
            text_printf(out, " pointee_align %u", argument->pointee_align_bytes);
        for (uint32_t flags = argument->flags; flags; flags &= flags - 1)
            text_printf(out, " %s", argument_flag_names[lowest_bit(flags)]);
        text_putc(out, '\n');
    }
    VEC_EACH(const struct printf_format, format, &info->printf_formats) {
        text_puts(out, "printf_format ");
        text_quote(out, format->text);
        text_putc(out, '\n');
    }
}

static void print_graphics_facts(struct text *out, const struct shader_info *info)
{
    text_printf(out, "stage %s\n", stage_names[info->stage]);
    print_flags_line(out, "state", graphics_state_names, info->graphics.state);
    print_flags_line(out, "traits", graphics_trait_names, info->graphics.traits);
    VEC_EACH(const gcnc_vertex_attribute, attribute, &info->attributes) {
        text_printf(out, "vertex_attribute %u format %u binding %u offset %u stride %u",
                    attribute->location, attribute->format, attribute->binding,
                    attribute->offset_bytes, attribute->stride_bytes);
        if (attribute->per_instance)
            text_printf(out, " divisor %u", attribute->divisor);
        text_putc(out, '\n');
    }
}

void shader_info_print(struct text *out, const struct shader_info *info)
{
    const uint32_t *size = info->workgroup_size;

    if (info->entry_point && strcmp(info->entry_point, default_entry_point) != 0) {
        text_puts(out, "entry_point ");
        text_quote(out, info->entry_point);
        text_putc(out, '\n');
    }
    if (info->max_workgroup_lanes)
        text_printf(out, "max_workgroup_lanes %u\n", info->max_workgroup_lanes);
    else if (shader_workgroup_lanes(info) > 1)
        text_printf(out, "workgroup_size %u, %u, %u\n", size[0], size[1], size[2]);
    if (info->stage != STAGE_COMPUTE)
        print_graphics_facts(out, info);
    print_float_mode(out, info->float_mode);
    VEC_EACH(const gcnc_binding, binding, &info->bindings)
        print_binding(out, binding);
    VEC_EACH(const struct immutable_sampler, sampler, &info->samplers)
        print_sampler(out, sampler);
    print_kernel_facts(out, info);
    VEC_EACH(const struct source_file, file, &info->sources) {
        text_puts(out, "source ");
        text_quote(out, file->name);
        text_putc(out, '\n');
    }
    VEC_EACH(const gcnc_user_sgpr, user, &info->user_sgprs)
        print_user_sgpr(out, user);
    print_flags_line(out, "system_sgprs", system_sgpr_names, info->system_sgprs);
    for (const struct number *number = numbers; number < numbers + COUNT_OF(numbers); number++) {
        uint32_t value;
        memcpy(&value, (const char *)info + number->offset, sizeof value);
        if (value > number->least)
            text_printf(out, number->is_hexadecimal ? "%s 0x%x\n" : "%s %u\n", number->name, value);
    }
}

void shader_data_print(struct text *out, const uint8_t *bytes, uint32_t count)
{
    for (uint32_t at = 0; at < count; at += 4) {
        text_puts(out, at % DATA_BYTES_PER_LINE ? " 0x" : at ? "\ndata 0x" : "data 0x");
        for (uint32_t i = min_u32(at + 4, count); i-- > at;)
            text_printf(out, "%02x", bytes[i]);
    }
    if (count)
        text_putc(out, '\n');
}

/* ---- Parsing ---- */

static void parse_workgroup_size(struct lexer *lexer, struct shader_info *info)
{
    struct token start = lexer->token;

    info->max_workgroup_lanes = 0;
    for (unsigned axis = 0; axis < COUNT_OF(info->workgroup_size); axis++) {
        bool given = !axis || lexer_accept(lexer, ",");
        info->workgroup_size[axis] = given ? (uint32_t)lexer_unsigned(lexer, 1, MOST_LANES) : 1;
    }
    if (shader_workgroup_lanes(info) > MOST_LANES)
        lexer_fail_at(lexer, &start, "a workgroup has at most %d lanes", MOST_LANES);
}

static uint32_t parse_float_mode(struct lexer *lexer)
{
    uint32_t fields = lexer_flags(lexer, float_mode_names, COUNT_OF(float_mode_names)), mode = 0;

    for (; fields; fields &= fields - 1)
        mode |= float_mode_field(lowest_bit(fields));
    return mode;
}

gcnc_binding binding_parse(struct lexer *lexer)
{
    gcnc_binding binding = {.set = lexer_u32(lexer)};

    lexer_expect(lexer, ":");
    binding.binding = lexer_u32(lexer);
    binding.type = lexer_expect_name(lexer, descriptor_type_names, COUNT_OF(descriptor_type_names),
                                     "a descriptor type");
    if (binding.type == INLINE_BLOCK_NAME)
        binding.type = GCNC_DESCRIPTOR_INLINE_UNIFORM_BLOCK;
    binding.count = lexer_accept(lexer, "count") ? lexer_u32(lexer) : 1;
    binding.offset_bytes = lexer_accept(lexer, "offset") ? lexer_u32(lexer) : 0;
    binding.stride_bytes = lexer_accept(lexer, "stride") ? lexer_u32(lexer) : 0;
    binding.sampler_offset_bytes = lexer_accept(lexer, "sampler_offset") ? lexer_u32(lexer) : 0;
    binding.flags = lexer_flags(lexer, binding_flag_names, COUNT_OF(binding_flag_names));
    return binding;
}

static struct immutable_sampler parse_sampler(struct lexer *lexer)
{
    struct immutable_sampler sampler = {.binding = lexer_u32(lexer)};

    sampler.element = lexer_accept(lexer, "element") ? lexer_u32(lexer) : EVERY_ELEMENT;
    for (unsigned i = 0; i < SAMPLER_DWORDS; i++)
        sampler.words[i] = lexer_u32(lexer);
    return sampler;
}

static gcnc_user_sgpr parse_user_sgpr(struct lexer *lexer, uint32_t first_free)
{
    struct token start = lexer->token;
    gcnc_user_sgpr user = {.sgpr = lexer_u32(lexer)};

    user.kind =
        lexer_expect_name(lexer, user_sgpr_names, COUNT_OF(user_sgpr_names), "a kind of user SGPR");
    user.index = user_sgpr_has_index(user.kind) ? lexer_u32(lexer) : 0;
    user.count = user_sgpr_dwords(user.kind);
    if (user.sgpr < first_free)
        lexer_fail_at(lexer, &start, "user SGPRs must ascend without overlap");
    if (user.sgpr > MOST_USER_SGPRS - user.count)
        lexer_fail_at(lexer, &start, "there are only %d user SGPRs", MOST_USER_SGPRS);
    return user;
}

static gcnc_argument parse_argument(struct lexer *lexer, uint32_t first_free)
{
    gcnc_argument argument = {.name = lexer_string(lexer)};

    argument.kind = lexer_expect_name(lexer, argument_kind_names, COUNT_OF(argument_kind_names),
                                      "a kind of argument");
    lexer_expect(lexer, "offset");
    argument.offset_bytes = (uint32_t)lexer_unsigned(lexer, first_free, MAX_ARGUMENT_BYTES);
    lexer_expect(lexer, "size");
    argument.size_bytes =
        (uint32_t)lexer_unsigned(lexer, 0, MAX_ARGUMENT_BYTES - argument.offset_bytes);
    argument.pointee_align_bytes = lexer_accept(lexer, "pointee_align") ? lexer_u32(lexer) : 0;
    argument.flags = lexer_flags(lexer, argument_flag_names, COUNT_OF(argument_flag_names));
    return argument;
}

uint32_t graphics_state_parse(struct lexer *lexer)
{
    return lexer_flags(lexer, graphics_state_names, COUNT_OF(graphics_state_names));
}

void attribute_parse_source(struct lexer *lexer, gcnc_vertex_attribute *attribute)
{
    if (lexer_accept(lexer, "binding"))
        attribute->binding = (uint32_t)lexer_unsigned(lexer, 0, GCNC_MAX_VERTEX_ATTRIBUTES - 1);
    if (lexer_accept(lexer, "offset"))
        attribute->offset_bytes = (uint32_t)lexer_unsigned(lexer, 0, MAX_ATTRIBUTE_OFFSET);
    attribute->stride_bytes = lexer_accept(lexer, "stride") ? lexer_u32(lexer) : 0;
    attribute->per_instance = lexer_accept(lexer, "divisor");
    attribute->divisor = attribute->per_instance ? lexer_u32(lexer) : 0;
}

static gcnc_vertex_attribute parse_attribute(struct lexer *lexer)
{
    gcnc_vertex_attribute attribute = {
        .location = (uint32_t)lexer_unsigned(lexer, 0, GCNC_MAX_VERTEX_ATTRIBUTES - 1)};

    lexer_expect(lexer, "format");
    attribute.format = lexer_u32(lexer);
    attribute_parse_source(lexer, &attribute);
    return attribute;
}

static void set_number(struct shader_info *info, const struct number *number, uint32_t value)
{
    memcpy((char *)info + number->offset, &value, sizeof value);
}

static bool parse_number(struct lexer *lexer, struct shader_info *info)
{
    for (const struct number *number = numbers; number < numbers + COUNT_OF(numbers); number++) {
        if (lexer_accept(lexer, number->name)) {
            set_number(info, number, (uint32_t)lexer_unsigned(lexer, number->least, number->most));
            return true;
        }
    }
    return false;
}

static bool parse_fact(struct lexer *lexer, struct shader_info *info)
{
    if (lexer_accept(lexer, "entry_point"))
        info->entry_point = lexer_string(lexer);
    else if (lexer_accept(lexer, "workgroup_size"))
        parse_workgroup_size(lexer, info);
    else if (lexer_accept(lexer, "max_workgroup_lanes"))
        shader_set_variable_workgroup(info, (uint32_t)lexer_unsigned(lexer, 1, MOST_LANES));
    else if (lexer_accept(lexer, "argument"))
        VEC_PUSH(lexer->arena, &info->arguments,
                 parse_argument(lexer, shader_argument_bytes(info)));
    else if (lexer_accept(lexer, "printf_format"))
        VEC_PUSH(lexer->arena, &info->printf_formats, (struct printf_format){lexer_string(lexer)});
    else if (info->sources.count < MAX_SOURCE_FILES && lexer_accept(lexer, "source"))
        VEC_PUSH(lexer->arena, &info->sources, (struct source_file){.name = lexer_string(lexer)});
    else if (lexer_accept(lexer, "stage"))
        info->stage = lexer_expect_name(lexer, stage_names, STAGE_COUNT, "a stage");
    else if (lexer_accept(lexer, "state"))
        info->graphics.state = graphics_state_parse(lexer);
    else if (lexer_accept(lexer, "traits"))
        info->graphics.traits = lexer_flags(lexer, graphics_trait_names, GRAPHICS_TRAIT_COUNT);
    else if (lexer_accept(lexer, "vertex_attribute"))
        VEC_PUSH(lexer->arena, &info->attributes, parse_attribute(lexer));
    else if (lexer_accept(lexer, "float_mode"))
        info->float_mode = parse_float_mode(lexer);
    else if (lexer_accept(lexer, "binding"))
        VEC_PUSH(lexer->arena, &info->bindings, binding_parse(lexer));
    else if (lexer_accept(lexer, "immutable_sampler"))
        VEC_PUSH(lexer->arena, &info->samplers, parse_sampler(lexer));
    else if (lexer_accept(lexer, "user_sgpr"))
        VEC_PUSH(lexer->arena, &info->user_sgprs,
                 parse_user_sgpr(lexer, shader_user_sgpr_count(info)));
    else if (lexer_accept(lexer, "system_sgprs"))
        info->system_sgprs = lexer_flags(lexer, system_sgpr_names, COUNT_OF(system_sgpr_names));
    else
        return parse_number(lexer, info);
    return true;
}

void shader_info_parse(struct lexer *lexer, struct shader_info *info)
{
    *info = (struct shader_info){
        .entry_point = default_entry_point, .stage = STAGE_COMPUTE, .workgroup_size = {1, 1, 1}};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        set_number(info, &numbers[i], numbers[i].least);
    while (parse_fact(lexer, info))
        lexer_end_line(lexer);
    if (info->stage != STAGE_VERTEX && info->local_id_vgprs > COUNT_OF(info->workgroup_size))
        lexer_fail_at(lexer, &lexer->token, "only a vertex shader starts with four VGPRs");
    if (!graphics_info_is_possible(&info->graphics))
        lexer_fail_at(lexer, &lexer->token, "no vertex or fragment shader has the facts above");
}

static void parse_data_item(struct lexer *lexer, struct text *bytes)
{
    struct token token = lexer->token;
    uint32_t value = lexer_u32(lexer);

    if (token.length < 4 || token.length > 10 || token.length % 2 || token.chars[1] != 'x')
        lexer_fail_at(lexer, &token, "expected 0x and two digits for each of one to four bytes");
    for (uint32_t digits = token.length - 2; digits; digits -= 2, value >>= 8)
        text_putc(bytes, (char)value);
}

void shader_data_parse(struct lexer *lexer, struct text *bytes)
{
    for (; lexer_accept(lexer, "data"); lexer_end_line(lexer))
        while (!lexer_at_line_end(lexer))
            parse_data_item(lexer, bytes);
}
