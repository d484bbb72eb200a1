/* amber_parse.c: a script's top level, its names and its shaders. */
#include "tools/run/amber_parser.h"

static const char *const name_kinds[] = {[NAME_SHADER] = "shader",
                                         [NAME_BUFFER] = "buffer",
                                         [NAME_SAMPLER] = "sampler",
                                         [NAME_PIPELINE] = "pipeline",
                                         [NAME_STRUCT] = "structure"};

static const char *const languages[] = {
    [AMBER_GLSL] = "GLSL",
    [AMBER_HLSL] = "HLSL",
    [AMBER_SPIRV_ASSEMBLY] = "SPIRV-ASM",
    [AMBER_SPIRV_HEX] = "SPIRV-HEX",
    [AMBER_SPIRV_BINARY] = "SPIRV-BIN",
};

static const struct {
    const char *feature;
    const char *words; /* each between spaces */
} unsupported_features[] = {
    {"PNG files", " PNG "},
    {"geometry shaders", " geometry "},
    {"tessellation shaders",
     " tessellation_control tessellation_evaluation PATCH_LIST PATCH_CONTROL_POINTS "},
    {"lines and adjacency", " LINE_LIST LINE_STRIP LINE_LIST_WITH_ADJACENCY "
                            "LINE_STRIP_WITH_ADJACENCY TRIANGLE_LIST_WITH_ADJACENCY "
                            "TRIANGLE_STRIP_WITH_ADJACENCY "},
    {"blending and stencil tests", " BLEND STENCIL "},
    {"depth bounds and depth bias", " BOUNDS BIAS "},
    {"multisampled attachments", " resolve "},
    {"ray tracing pipelines", " ray_tracing ray_generation any_hit closest_hit miss intersection "
                              "callable ACCELERATION_STRUCTURE "},
    {"OpenCL C shaders", " OPENCL-C COMPILE_OPTIONS KERNEL "},
};

void parser_reject(const struct parser *parser, const char *expected)
{
    struct text word = {.arena = parser->arena};

    text_printf(&word, " %s ", parser->scanner->word);
    for (size_t i = 0; i < COUNT_OF(unsupported_features); i++)
        if (strstr(unsupported_features[i].words, text_string(&word)))
            scanner_unsupported(parser->scanner, unsupported_features[i].feature);
    scanner_expected(parser->scanner, expected);
}

static uint32_t find_name(const struct parser *parser, enum name_kind kind)
{
    for (uint32_t i = 0; i < parser->names[kind].count; i++)
        if (scanner_at(parser->scanner, parser->names[kind].items[i]))
            return i;
    return AMBER_NONE;
}

const char *parser_declare(struct parser *parser, enum name_kind kind)
{
    if (find_name(parser, kind) != AMBER_NONE)
        scanner_fail(parser->scanner, "there is already a %s named '%s'", name_kinds[kind],
                     parser->scanner->word);
    const char *name = scanner_name(parser->scanner, "a name");
    VEC_PUSH(parser->arena, &parser->names[kind], name);
    return name;
}

uint32_t parser_refer(struct parser *parser, enum name_kind kind)
{
    uint32_t index = find_name(parser, kind);

    if (index == AMBER_NONE)
        scanner_fail(parser->scanner, "there is no %s named '%s'", name_kinds[kind],
                     parser->scanner->word);
    scanner_advance(parser->scanner);
    return index;
}

uint32_t parser_declare_hidden(struct parser *parser, enum name_kind kind)
{
    VEC_PUSH(parser->arena, &parser->names[kind], "\n"); /* which no word has */
    return parser->names[kind].count - 1;
}

struct virtual_file parser_read_file(struct parser *parser)
{
    const char *path =
        path_beside(parser->arena, parser->script->path, scanner_name(parser->scanner, "a path"));
    return (struct virtual_file){path, file_read_data(parser->arena, path)};
}

static struct glsl_source parse_shader_source(struct parser *parser, enum amber_language language)
{
    struct scanner *scanner = parser->scanner;
    struct glsl_source source = {.path = path_display_name(parser->script->path), .first_line = 1};

    if (scanner_take(scanner, "FILE")) {
        struct virtual_file file = parser_read_file(parser);
        source.path = file.path;
        source.text =
            language == AMBER_SPIRV_BINARY ? file.text : file_as_text(parser->arena, file.text);
    } else if (scanner_take(scanner, "VIRTUAL_FILE")) {
        const struct virtual_file *file =
            virtual_file_find(&parser->script->virtual_files, scanner->word);
        if (!file)
            scanner_expected(scanner, "the path of a virtual file");
        scanner_advance(scanner);
        source.path = file->path;
        source.text = file->text;
    } else {
        source.first_line = scanner->line + 1;
        source.text = scanner_raw_lines(scanner);
    }
    return source;
}

gcnc_stage parse_stage(struct parser *parser)
{
    if (scanner_take(parser->scanner, "vertex"))
        return GCNC_STAGE_VERTEX;
    if (scanner_take(parser->scanner, "fragment"))
        return GCNC_STAGE_FRAGMENT;
    if (!scanner_take(parser->scanner, "compute"))
        parser_reject(parser, "a shader type");
    return GCNC_STAGE_COMPUTE;
}

static void add_built_in(struct parser *parser, struct amber_shader shader, const char *glsl)
{
    shader.source = (struct glsl_source){shader.name, {glsl, strlen(glsl)}, .first_line = 1};
    VEC_PUSH(parser->arena, &parser->script->shaders, shader);
}

uint32_t parser_add_empty_shader(struct parser *parser)
{
    add_built_in(parser, (struct amber_shader){"(empty)", .stage = GCNC_STAGE_FRAGMENT},
                 "#version 450\nvoid main() {}\n");
    return parser_declare_hidden(parser, NAME_SHADER);
}

static void parse_shader(struct parser *parser)
{
    struct scanner *scanner = parser->scanner;
    struct amber_shader shader = {0};

    shader.stage = scanner_take(scanner, "multi") ? GCNC_STAGE_ANY : parse_stage(parser);
    shader.name = parser_declare(parser, NAME_SHADER);
    if (shader.stage == GCNC_STAGE_VERTEX && scanner_take(scanner, "PASSTHROUGH")) {
        add_built_in(parser, shader,
                     "#version 450\nlayout(location = 0) in vec4 position;\n"
                     "void main() { gl_Position = position; }\n");
        return;
    }
    if (scanner_at(scanner, "OPENCL-C"))
        parser_reject(parser, "a shader format");
    shader.language = scanner_choose(scanner, languages, COUNT_OF(languages), "a shader format");
    shader.has_environment = scanner_take(scanner, "TARGET_ENV");
    if (shader.has_environment) {
        if (!spirv_environment_parse(scanner->word, &shader.environment))
            scanner_expected(scanner, "an environment such as spv1.3 or vulkan1.1");
        scanner_advance(scanner);
    }
    shader.source = parse_shader_source(parser, shader.language);
    VEC_PUSH(parser->arena, &parser->script->shaders, shader);
}

static void parse_virtual_file(struct parser *parser)
{
    struct virtual_file file;

    if (virtual_file_find(&parser->script->virtual_files, parser->scanner->word))
        scanner_fail(parser->scanner, "there is already a virtual file '%s'",
                     parser->scanner->word);
    file.path = scanner_name(parser->scanner, "a path");
    file.text = scanner_raw_lines(parser->scanner);
    VEC_PUSH(parser->arena, &parser->script->virtual_files, file);
}

static void parse_requirement(struct parser *parser, enum amber_requirement_kind kind)
{
    struct amber_requirement requirement = {kind, .name = scanner_name(parser->scanner, "a name")};
    VEC_PUSH(parser->arena, &parser->script->requirements, requirement);
}

/* The only setting is a time limit, which devices here do not need. */
static void parse_setting(struct parser *parser)
{
    scanner_expect(parser->scanner, "ENGINE_DATA");
    scanner_expect(parser->scanner, "fence_timeout_ms");
    scanner_u32(parser->scanner);
}

static void parse_statement(struct parser *parser)
{
    struct scanner *scanner = parser->scanner;

    if (scanner_take(scanner, "DEVICE_FEATURE") || scanner_take(scanner, "DEVICE_PROPERTY"))
        parse_requirement(parser, AMBER_REQUIRE_FEATURE);
    else if (scanner_take(scanner, "DEVICE_EXTENSION"))
        parse_requirement(parser, AMBER_REQUIRE_DEVICE_EXTENSION);
    else if (scanner_take(scanner, "INSTANCE_EXTENSION"))
        parse_requirement(parser, AMBER_REQUIRE_INSTANCE_EXTENSION);
    else if (scanner_take(scanner, "SET"))
        parse_setting(parser);
    else if (scanner_take(scanner, "VIRTUAL_FILE"))
        parse_virtual_file(parser);
    else if (scanner_take(scanner, "SHADER"))
        parse_shader(parser);
    else if (scanner_take(scanner, "STRUCT"))
        parse_struct(parser);
    else if (scanner_take(scanner, "BUFFER"))
        parse_buffer(parser);
    else if (scanner_take(scanner, "IMAGE"))
        parse_image(parser);
    else if (scanner_take(scanner, "SAMPLER"))
        parse_sampler(parser);
    else if (scanner_take(scanner, "PIPELINE"))
        parse_pipeline(parser);
    else if (scanner_take(scanner, "DERIVE_PIPELINE"))
        parse_derived_pipeline(parser);
    else
        parse_command(parser);
    scanner_expect_line_end(scanner);
}

static void parse_statements(void *data)
{
    struct parser *parser = data;

    while (scanner_find_word(parser->scanner))
        parse_statement(parser);
}

struct amber_script *amber_parse(struct arena *arena, const char *path, struct bytes text)
{
    static const char signature[] = "#!amber";
    struct diag *diag = arena->diag;
    struct scanner scanner;
    struct parser parser = {&scanner, arena, .script = ARENA_ZEROED(arena, struct amber_script, 1)};

    if (strncmp(text.data, signature, strlen(signature)) != 0)
        diag_fail(diag, GCNC_ERROR_INVALID_INPUT, "1:1: not AmberScript: it does not start with %s",
                  signature);
    parser.script->path = path;
    scanner_start(&scanner, arena, text.data);

    gcnc_status status = diag_try(diag, parse_statements, &parser);
    if (status == GCNC_ERROR_UNSUPPORTED)
        parser.script->unsupported = arena_string(arena, diag->message, strlen(diag->message));
    else if (status != GCNC_OK)
        diag_fail(diag, status, "%s", diag->message);
    return parser.script;
}
