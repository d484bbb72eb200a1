#include "tools/gcnc/pipeline.h"

#include "support/shader_info_text.h"
#include "tools/common/compile_flags.h"
#include "tools/common/file.h"
#include "tools/gcnc/format_names.h"

enum { FORMAT_VERSION = 1 };

struct reader {
    struct arena *arena;
    const char *path;
    struct pipeline *pipeline;
    struct lexer lexer;
    VEC(gcnc_layout_binding) bindings;
    VEC(gcnc_vertex_attribute) attributes;
    gcnc_options *trial; /* so that the library's objections name this file, and come once */
};

static void read_version(struct lexer *lexer)
{
    lexer_expect(lexer, "gcnc-pipeline");
    struct token token = lexer->token;
    uint32_t version = lexer_u32(lexer);
    if (version != FORMAT_VERSION)
        lexer_fail_at(lexer, &token, "unsupported version %u", version);
    lexer_end_line(lexer);
}

/* The line of a binding, and those of its immutable samplers. */
static gcnc_layout_binding read_binding(struct lexer *lexer)
{
    struct token start = lexer_next(lexer);
    gcnc_binding line = binding_parse(lexer);
    u32_vec words = {0};

    for (lexer_end_line(lexer); lexer_accept(lexer, "immutable_sampler"); lexer_end_line(lexer))
        for (unsigned i = 0; i < SAMPLER_DWORDS; i++)
            VEC_PUSH(lexer->arena, &words, lexer_u32(lexer));
    if (words.count && line.type > GCNC_DESCRIPTOR_COMBINED_IMAGE_SAMPLER)
        lexer_fail_at(lexer, &start, "a binding of this type has no samplers");
    if (words.count && words.count / SAMPLER_DWORDS != line.count)
        lexer_fail_at(lexer, &start, "the binding has %u descriptors, but %u immutable samplers",
                      line.count, words.count / SAMPLER_DWORDS);
    return (gcnc_layout_binding){line.set,
                                 line.binding,
                                 line.type,
                                 line.count,
                                 line.offset_bytes,
                                 line.stride_bytes,
                                 line.sampler_offset_bytes,
                                 line.flags,
                                 words.items};
}

static void read_setting(struct lexer *lexer, struct pipeline *pipeline)
{
    if (lexer_accept(lexer, "address_high"))
        pipeline->layout.address_high = lexer_u32(lexer);
    else if (lexer_accept(lexer, "push_constant_bytes"))
        pipeline->layout.push_constant_bytes = lexer_u32(lexer);
    else if (lexer_accept(lexer, "null_descriptors"))
        pipeline->layout.flags |= GCNC_LAYOUT_NULL_DESCRIPTORS;
    else
        lexer_expected(lexer, "a binding or a setting");
    lexer_end_line(lexer);
}

/* ---- The state of a graphics pipeline ---- */

static gcnc_vertex_attribute read_attribute(struct lexer *lexer)
{
    gcnc_vertex_attribute attribute = {.location = lexer_u32(lexer)};

    attribute.format = format_parse(lexer);
    attribute_parse_source(lexer, &attribute);
    return attribute;
}

static void read_colour(struct lexer *lexer, gcnc_graphics *graphics)
{
    enum { ALL_COMPONENTS = 0xf };
    gcnc_colour_target *target =
        &graphics->targets[lexer_unsigned(lexer, 0, GCNC_MAX_COLOUR_TARGETS - 1)];

    target->format = format_parse(lexer);
    target->write_mask = lexer_accept(lexer, "write_mask") ? lexer_u32(lexer) : ALL_COMPONENTS;
    target->flags = lexer_accept(lexer, "blends") ? GCNC_COLOUR_BLENDS : 0;
    graphics->flags |= GCNC_GRAPHICS_TARGETS;
}

/* False for a line that is about the layout. */
static bool read_state(struct reader *r)
{
    struct lexer *lexer = &r->lexer;
    gcnc_graphics *graphics = &r->pipeline->graphics;
    uint32_t flags = graphics_state_parse(lexer);

    if (flags)
        graphics->flags |= flags;
    else if (lexer_accept(lexer, "attribute"))
        VEC_PUSH(r->arena, &r->attributes, read_attribute(lexer));
    else if (lexer_accept(lexer, "colour"))
        read_colour(lexer, graphics);
    else if (lexer_accept(lexer, "samples"))
        graphics->samples = lexer_u32(lexer);
    else if (lexer_accept(lexer, "subgroup_size"))
        r->pipeline->subgroup_size = lexer_u32(lexer);
    else
        return false;
    lexer_end_line(lexer);
    return true;
}

/* ---- The file ---- */

static void read_file(void *data)
{
    struct reader *r = data;
    struct bytes text = file_as_text(r->arena, file_read(r->arena, r->path));
    gcnc_layout *layout = &r->pipeline->layout;

    *layout = (gcnc_layout){sizeof *layout, .binding_bytes = sizeof *layout->bindings,
                            .address_high = DEFAULT_ADDRESS_HIGH};
    lexer_init(&r->lexer, r->arena, text.data, text.size);
    read_version(&r->lexer);
    while (r->lexer.token.kind != TOKEN_END) {
        if (read_state(r))
            continue;
        r->pipeline->has_layout = true;
        if (token_is(&r->lexer.token, "binding"))
            VEC_PUSH(r->arena, &r->bindings, read_binding(&r->lexer));
        else
            read_setting(&r->lexer, r->pipeline);
    }
    layout->bindings = r->bindings.items;
    layout->binding_count = r->bindings.count;

    gcnc_graphics *graphics = &r->pipeline->graphics;
    graphics->struct_bytes = sizeof *graphics;
    graphics->attributes = r->attributes.items;
    graphics->attribute_count = r->attributes.count;
    graphics->attribute_bytes = sizeof *graphics->attributes;
    graphics->flags |= r->attributes.count ? GCNC_GRAPHICS_ATTRIBUTES : 0;

    compile_flags_create_options(&COMPILE_FLAGS_DEFAULT, r->arena->diag, stderr, &r->trial);
    options_check(r->arena->diag, r->trial, pipeline_apply(r->pipeline, r->trial));
}

bool pipeline_read(struct arena *arena, const char *path, struct pipeline *pipeline)
{
    struct reader reader = {arena, path, .pipeline = pipeline};
    gcnc_status status = diag_try(arena->diag, read_file, &reader);

    if (status != GCNC_OK)
        file_report_error(stderr, path, arena->diag->message);
    gcnc_options_destroy(reader.trial);
    return status == GCNC_OK;
}

gcnc_status pipeline_apply(const struct pipeline *pipeline, gcnc_options *options)
{
    gcnc_status status =
        gcnc_options_set_layout(options, pipeline->has_layout ? &pipeline->layout : NULL);

    if (status == GCNC_OK)
        status = gcnc_options_set_graphics(options, &pipeline->graphics);
    return status == GCNC_OK ? gcnc_options_set_subgroup_size(options, pipeline->subgroup_size)
                             : status;
}
