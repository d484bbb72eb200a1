/* shader.c: a script's shaders, from source to SPIR-V and on to machine code. */
#include "tools/run/session.h"

#include <stdlib.h>

/* Published scripts leave out a TARGET_ENV that their requirements imply. */
static struct spirv_environment environment_of(const struct amber_script *script,
                                               const struct amber_shader *shader)
{
    const char *implied = NULL;
    struct spirv_environment environment = shader->environment;

    VEC_EACH(const struct amber_requirement, requirement, &script->requirements) {
        if (strcmp(requirement->name, "VK_KHR_spirv_1_4") == 0)
            implied = "spv1.4";
        else if (!implied && strstr(requirement->name, "SubgroupSupported"))
            implied = "spv1.3";
    }
    if (implied && !shader->has_environment)
        spirv_environment_parse(implied, &environment);
    return environment;
}

/* SPIRV-HEX lists bytes: "0x03 0x02 0x23 0x07 ...". */
static struct bytes decode_hex(struct arena *arena, struct bytes text)
{
    char *bytes = ARENA_NEW(arena, char, text.size);
    size_t size = 0;

    for (const char *at = text.data; *(at += strspn(at, " \t\r\n"));) {
        char *end;
        unsigned long byte = strtoul(at, &end, 16);
        if (end == at || byte > UINT8_MAX)
            diag_fail(arena->diag, GCNC_ERROR_INVALID_INPUT, "item %zu is not a hexadecimal byte",
                      size + 1);
        bytes[size++] = (char)byte;
        at = end;
    }
    return (struct bytes){bytes, size};
}

/* Adds a #line, so that the module has the lines of the script. It must not precede #version. */
static void number_as_in_script(struct arena *arena, struct glsl_source *source)
{
    const char *start = arena_string(arena, source->text.data, source->text.size);
    const char *version = strstr(start, "#version"), *end = version ? strchr(version, '\n') : NULL;
    const char *rest = end ? end + 1 : start;
    struct text text = {.arena = arena};

    for (const char *c = start; c < rest; c++)
        source->first_line += *c == '\n';
    text_append(&text, start, (size_t)(rest - start));
    text_printf(&text, "#line %u\n%s", source->first_line, rest);
    source->text = (struct bytes){text_string(&text), strlen(text_string(&text))};
    source->first_line = 1;
}

static struct spirv_module build_module(struct session *session, struct amber_shader *shader,
                                        const struct amber_stage *stage)
{
    struct arena *arena = session->arena;
    struct glsl_source source = shader->source;
    struct glsl_options options = {
        .hlsl = shader->language == AMBER_HLSL,
        .stage = stage->kind == GCNC_STAGE_VERTEX     ? "vertex"
                 : stage->kind == GCNC_STAGE_FRAGMENT ? "fragment"
                                                      : "compute",
        .entry_point = stage->entry_point,
        .environment = environment_of(session->script, shader),
        .virtual_files = session->script->virtual_files,
        .debug_info = compile_flags_need_lines(&session->settings->flags),
        .no_warnings = true,
    };
    struct spirv_module module;

    switch (shader->language) {
    case AMBER_SPIRV_ASSEMBLY:
        module = spirv_assemble(arena, source.text, source.first_line, options.environment);
        break;
    case AMBER_SPIRV_HEX: module = spirv_from_bytes(arena, decode_hex(arena, source.text)); break;
    case AMBER_SPIRV_BINARY: module = spirv_from_bytes(arena, source.text); break;
    default:
        source.messages = session->job->err;
        if (options.debug_info && source.first_line > 1)
            number_as_in_script(arena, &source);
        return glsl_compile(arena, &options, &source);
    }
    spirv_validate(arena, module);
    return module;
}

struct module_request {
    struct session *session;
    struct amber_shader *shader;
    const struct amber_stage *stage;
};

static void fill_module(void *data)
{
    struct module_request *request = data;
    struct amber_shader *shader = request->shader;
    struct spirv_module module = build_module(request->session, shader, request->stage);

    if (shader->optimizer_flags.count)
        module = spirv_optimize(request->session->arena, module, shader->optimizer_flags.items,
                                shader->optimizer_flags.count);
    shader->module = module;
}

struct spirv_module session_module(struct session *session, const struct amber_stage *stage)
{
    struct amber_shader *shader = &session->script->shaders.items[stage->shader];
    struct module_request request = {session, shader, stage};
    struct diag *diag = session->diag;

    /* An HLSL module holds only the entry point that it was built for. */
    bool usable = shader->module.words &&
                  (shader->language != AMBER_HLSL ||
                   strcmp(gcnc_entry_point_at(shader->module.words, shader->module.word_count, 0),
                          stage->entry_point) == 0);
    if (!usable && diag_try(diag, fill_module, &request) != GCNC_OK)
        diag_fail(diag, diag->status, "shader '%s': %s", shader->name, diag->message);
    return shader->module;
}

gcnc_robustness session_robustness(const struct session *session)
{
    uint32_t level = session->settings->flags.robustness;

    VEC_EACH(const struct amber_requirement, requirement, &session->script->requirements) {
        if (strstr(requirement->name, "robustBufferAccess2"))
            level = GCNC_ROBUSTNESS_BUFFERS_2;
        else if (strstr(requirement->name, "robustBufferAccess"))
            level = max_u32(level, GCNC_ROBUSTNESS_BUFFERS);
    }
    return level;
}

bool session_hides_attributes(const struct session *session, const struct amber_graphics *graphics)
{
    for (unsigned i = 0; i < GCNC_MAX_VERTEX_ATTRIBUTES; i++) {
        const struct amber_attribute *attribute = &graphics->attributes[i];
        if (attribute->buffer != AMBER_NONE &&
            (attribute->per_instance || !(attribute->format->uses & GCNC_FORMAT_BUFFER)))
            return false;
    }
    return session->settings->stage_mode == STAGES_STATELESS;
}

/* Each location has a binding of its own, with the same number. */
static void set_graphics(const struct session *session, gcnc_options *options,
                         const struct amber_graphics *graphics)
{
    gcnc_vertex_attribute attributes[GCNC_MAX_VERTEX_ATTRIBUTES];
    gcnc_graphics state = {sizeof state, attributes, .attribute_bytes = sizeof *attributes};
    enum stage_mode mode = session->settings->stage_mode;

    state.flags = (session_hides_attributes(session, graphics) ? 0 : GCNC_GRAPHICS_ATTRIBUTES) |
                  (mode == STAGES_STATELESS ? 0 : GCNC_GRAPHICS_TARGETS) |
                  (mode == STAGES_LINKED ? 0 : GCNC_GRAPHICS_PRIMITIVE_ID) |
                  (graphics->views ? GCNC_GRAPHICS_MULTIVIEW : 0);
    for (uint32_t i = 0; i < GCNC_MAX_VERTEX_ATTRIBUTES; i++) {
        const struct amber_attribute *given = &graphics->attributes[i];
        if (given->buffer != AMBER_NONE)
            attributes[state.attribute_count++] = (gcnc_vertex_attribute){i,
                                                                          i,
                                                                          given->format->format,
                                                                          given->offset_bytes,
                                                                          given->stride_bytes,
                                                                          given->per_instance,
                                                                          given->divisor};
    }
    for (unsigned i = 0; i < GCNC_MAX_COLOUR_TARGETS; i++) {
        const struct amber_attachment *given = &graphics->attachments[i];
        if (given->buffer != AMBER_NONE)
            state.targets[i] = (gcnc_colour_target){
                session->script->buffers.items[given->buffer].format->format, given->write_mask, 0};
    }
    options_check(session->diag, options, gcnc_options_set_graphics(options, &state));
}

static gcnc_source source_of(struct session *session, const struct amber_pipeline *pipeline,
                             unsigned index)
{
    const struct amber_stage *stage = &pipeline->stages[index];
    struct spirv_module module = session_module(session, stage);
    struct diag *diag = session->diag;

    gcnc_options_destroy(session->options[index]);
    session->options[index] = NULL;
    struct compile_flags flags = session->settings->flags;
    if (!flags.triple && !pipeline->graphics && spirv_has_debug_printf(module))
        flags.triple = "amdgcn-amd-amdhsa"; /* the only ABI with a place for the buffer */
    compile_flags_create_options(&flags, diag, session->job->err, &session->options[index]);

    gcnc_options *options = session->options[index];
    options_check(diag, options, gcnc_options_set_entry_point(options, stage->entry_point));
    options_check(diag, options, gcnc_options_set_stage(options, stage->kind));
    options_check(diag, options, gcnc_options_set_robustness(options, session_robustness(session)));
    VEC_EACH(const struct amber_specialization, constant, &stage->specializations)
        options_check(diag, options,
                      gcnc_options_specialize(options, constant->id, constant->bits));
    if (pipeline->graphics)
        set_graphics(session, options, pipeline->graphics);
    return (gcnc_source){options, module.words, module.word_count};
}

static void compile_alone(struct session *session, uint32_t pipeline, unsigned index)
{
    const struct amber_pipeline *described = &session->script->pipelines.items[pipeline];
    gcnc_context *compiler = session->job->compiler;
    gcnc_source source = source_of(session, described, index);
    gcnc_status status = gcnc_compile(compiler, source.options, source.words, source.word_count,
                                      &session->compiled[pipeline][index]);

    if (status != GCNC_OK)
        diag_fail(session->diag, status, "shader '%s': %s",
                  session->script->shaders.items[described->stages[index].shader].name,
                  gcnc_context_message(compiler));
}

static void compile_linked(struct session *session, uint32_t pipeline)
{
    const struct amber_pipeline *described = &session->script->pipelines.items[pipeline];
    gcnc_context *compiler = session->job->compiler;
    gcnc_source sources[AMBER_STAGES];

    for (unsigned i = 0; i < AMBER_STAGES; i++)
        sources[i] = source_of(session, described, i);
    gcnc_status status =
        gcnc_compile_linked(compiler, sources, AMBER_STAGES, session->compiled[pipeline]);
    if (status != GCNC_OK)
        diag_fail(session->diag, status, "pipeline '%s': %s", described->name,
                  gcnc_context_message(compiler));
}

const gcnc_shader *session_compile(struct session *session, uint32_t pipeline)
{
    bool is_graphics = session->script->pipelines.items[pipeline].graphics;

    if (session->compiled[pipeline][0])
        return session->compiled[pipeline][0];
    if (is_graphics && session->settings->stage_mode == STAGES_LINKED)
        compile_linked(session, pipeline);
    else
        for (unsigned i = 0; i < (is_graphics ? AMBER_STAGES : 1); i++)
            compile_alone(session, pipeline, i);
    return session->compiled[pipeline][0];
}
