/* opencl_parse.c: read the `key: value` lines of piglit's OpenCL program tests.
 *
 * A [config] section gives defaults, and each [test] section is one call of a kernel. Keys that
 * only describe the test are passed over.
 */
#include "tools/run/opencl.h"

#include <stdlib.h>

#define BLANKS " \t\r"

enum { MAX_BUFFER_BYTES = 1 << 28 };

struct parser {
    struct arena *arena;
    const char *next, *end;
    uint32_t line;
};

_Noreturn static void fail(const struct parser *parser, const char *what, const char *word)
{
    diag_fail(parser->arena->diag, GCNC_ERROR_INVALID_INPUT, "%u: %s '%.40s'", parser->line, what,
              word);
}

/* ---- Words ---- */

/* Passes over blanks, a comment, and line ends that follow a backslash. */
static void skip_space(struct parser *parser)
{
    for (;;) {
        parser->next += strspn(parser->next, BLANKS);
        bool continues = *parser->next == '\\';
        if (continues || *parser->next == '#')
            parser->next += strcspn(parser->next, "\n");
        if (!continues || !*parser->next)
            return;
        parser->next++;
        parser->line++;
    }
}

/* The line's next word, or "" at its end. A colon ends a word, and is dropped. */
static const char *next_word(struct parser *parser)
{
    skip_space(parser);
    const char *start = parser->next;
    size_t length = start < parser->end ? strcspn(start, BLANKS "\n#\\:") : 0;
    parser->next += length + (start[length] == ':');
    return arena_string(parser->arena, start, length);
}

static bool next_line(struct parser *parser)
{
    while (parser->next < parser->end && *parser->next != '\n')
        next_word(parser);
    if (parser->next >= parser->end)
        return false;
    parser->next++;
    parser->line++;
    return true;
}

static uint32_t to_count(const struct parser *parser, const char *word, const char *suffix)
{
    char *end;
    unsigned long long count = strtoull(word, &end, 0);
    if (end == word || strcmp(end, suffix) != 0 || count > UINT32_MAX)
        fail(parser, "expected a count, not", word);
    return (uint32_t)count;
}

/* ---- Arguments ---- */

/* Reads "uint", "float4" or "char16[8]". */
static void read_type(struct parser *parser, const char *word, struct opencl_value *value)
{
    static const struct {
        const char *name;
        enum amber_number_kind kind;
        uint32_t bytes;
    } scalars[] = {
        {"char", AMBER_SIGNED, 1},     {"uchar", AMBER_UNSIGNED, 1}, {"short", AMBER_SIGNED, 2},
        {"ushort", AMBER_UNSIGNED, 2}, {"int", AMBER_SIGNED, 4},     {"uint", AMBER_UNSIGNED, 4},
        {"long", AMBER_SIGNED, 8},     {"ulong", AMBER_UNSIGNED, 8}, {"half", AMBER_FLOAT, 2},
        {"float", AMBER_FLOAT, 4},     {"double", AMBER_FLOAT, 8},
    };
    for (size_t i = 0; i < COUNT_OF(scalars); i++) {
        if (strncmp(word, scalars[i].name, strlen(scalars[i].name)) != 0)
            continue;
        char *rest;
        unsigned long rows = strtoul(word + strlen(scalars[i].name), &rest, 10);
        rows += !rows;
        if (rows > 16 || *rest != (value->is_buffer ? '[' : '\0'))
            break;
        uint32_t stride = scalars[i].bytes * (rows == 3 ? 4 : (uint32_t)rows);
        uint32_t elements = value->is_buffer ? to_count(parser, rest + 1, "]") : 1;
        if (!elements || elements > MAX_BUFFER_BYTES / stride)
            fail(parser, "a buffer cannot have the size of", word);
        value->type = (struct amber_type){.kind = scalars[i].kind,
                                          .component_bytes = scalars[i].bytes,
                                          .rows = (uint32_t)rows,
                                          .columns = 1,
                                          .column_stride_bytes = stride};
        value->size_bytes = elements * stride;
        return;
    }
    fail(parser, "unknown type", word);
}

/* As in C, an integer that is too wide for its type loses its high bits. */
static union amber_number to_number(const struct parser *parser, enum amber_number_kind kind,
                                    const char *word)
{
    union amber_number number;
    char *end;
    if (kind == AMBER_FLOAT)
        number.real = strtod(word, &end);
    else
        number.integer = strtoull(word, &end, 0);
    if (end == word || *end)
        fail(parser, "expected a number, not", word);
    return number;
}

/* Returns the word after the numbers. */
static const char *read_numbers(struct parser *parser, const char *word, struct opencl_value *value)
{
    const struct amber_type *type = &value->type;
    size_t wanted = amber_component_count(type, value->size_bytes), count = 0;
    bool repeats = !strcmp(word, "repeat");
    value->bytes = arena_alloc_zeroed(parser->arena, value->size_bytes);
    for (word = repeats ? next_word(parser) : word; *word && strcmp(word, "tolerance") != 0;
         word = next_word(parser)) {
        if (count == wanted)
            fail(parser, "too many values, from", word);
        amber_number_store(type, to_number(parser, type->kind, word),
                           value->bytes + amber_component_offset(type, count++));
    }
    if (!count || (count < wanted && !repeats))
        fail(parser, "too few values before", *word ? word : "\\n");
    for (size_t i = count; i < wanted; i++)
        memcpy(value->bytes + amber_component_offset(type, i),
               value->bytes + amber_component_offset(type, i - count), type->component_bytes);
    return word;
}

static const char *read_field(struct parser *parser, const char *key)
{
    const char *word = next_word(parser);
    if (strcmp(word, key) != 0)
        diag_fail(parser->arena->diag, GCNC_ERROR_INVALID_INPUT, "%u: expected %s, not '%.40s'",
                  parser->line, key, word);
    return next_word(parser);
}

static uint32_t read_choice(struct parser *parser, const char *key, const char *const *choices)
{
    const char *word = read_field(parser, key);
    for (uint32_t i = 0; choices[i]; i++)
        if (!strcmp(word, choices[i]))
            return i;
    fail(parser, "this is not supported:", word);
}

#define READ_CHOICE(key, ...) read_choice(parser, key, (const char *const[]){__VA_ARGS__, NULL})

static void read_sampler(struct parser *parser, struct opencl_value *value)
{
    /* With NONE, coordinates are inside the image. The others are in the order of Vulkan's. */
    enum { CLAMP_TO_EDGE = 2, NONE = 4 };
    gcnc_sampler *sampler = &value->sampler;
    sampler->struct_bytes = sizeof *sampler;
    sampler->unnormalized = READ_CHOICE("normalized_coords", "1", "0");
    uint32_t mode = READ_CHOICE("addressing_mode", "REPEAT", "MIRRORED_REPEAT", "CLAMP_TO_EDGE",
                                "CLAMP", "NONE");
    for (size_t axis = 0; axis < COUNT_OF(sampler->address_modes); axis++)
        sampler->address_modes[axis] = mode == NONE ? CLAMP_TO_EDGE : mode;
    sampler->mag_filter = sampler->min_filter = READ_CHOICE("filter_mode", "NEAREST", "LINEAR");
    value->is_buffer = true;
}

/* The texels come before their shape, so they are counted first. */
static void read_image(struct parser *parser, struct opencl_value *value)
{
    read_type(parser, next_word(parser), value);
    struct parser ahead = *parser;
    size_t count = 0;
    for (const char *word; *(word = next_word(&ahead)) && strcmp(word, "image_type") != 0;)
        count++;
    if (!count || count % value->type.rows || count > MAX_BUFFER_BYTES / sizeof(double))
        fail(parser, "expected whole texels before", "image_type");
    value->size_bytes *= (uint32_t)count / value->type.rows;
    value->bytes = arena_alloc_zeroed(parser->arena, value->size_bytes);
    value->is_buffer = true;
    for (size_t i = 0; i < count; i++)
        amber_number_store(&value->type, to_number(parser, value->type.kind, next_word(parser)),
                           value->bytes + amber_component_offset(&value->type, i));

    READ_CHOICE("image_type", "2d");
    uint32_t width = to_count(parser, read_field(parser, "image_width"), "");
    uint32_t height = to_count(parser, read_field(parser, "image_height"), "");
    READ_CHOICE("image_channel_order", "RGBA");
    const char *channel_type = read_field(parser, "image_channel_data_type");
    if (!opencl_shape_image(value, width, height, channel_type))
        fail(parser, "the texels do not make an image of this size and of", channel_type);
}

static struct opencl_value read_value(struct parser *parser, bool is_result)
{
    struct opencl_value value = {.line = parser->line, .is_result = is_result};
    value.index = to_count(parser, next_word(parser), "");
    const char *word = next_word(parser);
    if (!strcmp(word, "image")) {
        read_image(parser, &value);
        return value;
    }
    if (!strcmp(word, "sampler") && !is_result) {
        read_sampler(parser, &value);
        return value;
    }
    value.is_buffer = !strcmp(word, "buffer");
    read_type(parser, value.is_buffer ? next_word(parser) : word, &value);
    if (is_result && !value.is_buffer)
        fail(parser, "a result must be a buffer, not", word);

    word = next_word(parser);
    if (value.is_buffer && !is_result && !strcmp(word, "NULL"))
        return value;
    if (*read_numbers(parser, word, &value)) {
        value.tolerance = to_number(parser, AMBER_FLOAT, next_word(parser)).real;
        value.tolerance_in_ulps = !strcmp(next_word(parser), "ulp");
    }
    return value;
}

/* ---- Sections ---- */

static void read_sizes(struct parser *parser, uint32_t sizes[3])
{
    for (unsigned axis = 0; axis < 3; axis++) {
        const char *word = next_word(parser);
        sizes[axis] = *word && strcmp(word, "NULL") != 0 ? to_count(parser, word, "") : 0;
    }
}

static void read_setting(struct parser *parser, const char *key, struct opencl_case *call)
{
    if (!strcmp(key, "kernel_name"))
        call->kernel = next_word(parser);
    else if (!strcmp(key, "dimensions"))
        call->dimensions = to_count(parser, next_word(parser), "");
    else if (!strcmp(key, "global_size"))
        read_sizes(parser, call->global_size);
    else if (!strcmp(key, "local_size"))
        read_sizes(parser, call->local_size);
    else if (!strcmp(key, "global_offset"))
        read_sizes(parser, call->global_offset);
    else if (!strcmp(key, "arg_in") || !strcmp(key, "arg_out"))
        VEC_PUSH(parser->arena, &call->values, read_value(parser, !strcmp(key, "arg_out")));
}

static void read_build_setting(struct parser *parser, const char *key, struct opencl_test *test)
{
    enum { OPENCL_2 = 20 };

    if (!strcmp(key, "program_source_file"))
        test->source_file = next_word(parser);
    else if (!strcmp(key, "clc_version_min"))
        test->needs_opencl_2 = to_count(parser, next_word(parser), "") >= OPENCL_2;
    else if (!strcmp(key, "build_options"))
        for (const char *word; *(word = next_word(parser));)
            VEC_PUSH(parser->arena, &test->build_options, word);
}

bool opencl_is_test(const char *path)
{
    return path_has_extension(path, ".cl") || path_has_extension(path, ".program_test");
}

struct opencl_test opencl_parse(struct arena *arena, const char *text)
{
    struct parser parser = {arena, text, text + strlen(text), 1};
    const char *start = strstr(text, "/*!"), *end = start ? strstr(start + 3, "!*/") : NULL;
    if (end) {
        parser.next = start + 3;
        parser.end = end;
    }
    for (; text < parser.next; text++)
        parser.line += *text == '\n';

    struct opencl_test test = {0};
    struct opencl_case defaults = {.kernel = "", .dimensions = 1, .global_size = {1, 1, 1}};
    do {
        const char *key = next_word(&parser);
        if (strcmp(key, "[test]") != 0) {
            read_build_setting(&parser, key, &test);
            read_setting(&parser, key, test.cases.count ? &VEC_LAST(&test.cases) : &defaults);
            continue;
        }
        /* With no room to spare, the first added value moves the list away from the defaults. */
        defaults.values.capacity = defaults.values.count;
        defaults.line = parser.line;
        VEC_PUSH(arena, &test.cases, defaults);
    } while (next_line(&parser));
    if (!test.cases.count)
        diag_fail(arena->diag, GCNC_ERROR_INVALID_INPUT, "there is no [test] section");
    return test;
}
