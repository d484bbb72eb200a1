/* amber_command.c: the statements that do something: RUN, CLEAR, COPY, EXPECT and REPEAT. */
#include "tools/run/amber_parser.h"

#include <stdlib.h>

const char *const amber_comparison_names[AMBER_COMPARISON_COUNT] = {
    [AMBER_EQ] = "EQ",
    [AMBER_NE] = "NE",
    [AMBER_LT] = "LT",
    [AMBER_LE] = "LE",
    [AMBER_GT] = "GT",
    [AMBER_GE] = "GE",
    [AMBER_EQ_RGB] = "EQ_RGB",
    [AMBER_EQ_RGBA] = "EQ_RGBA",
    [AMBER_EQ_BUFFER] = "EQ_BUFFER",
    [AMBER_RMSE_BUFFER] = "RMSE_BUFFER",
    [AMBER_EQ_HISTOGRAM_EMD_BUFFER] = "EQ_HISTOGRAM_EMD_BUFFER",
};

/* Returns `second`, if it has the type and size of `first`. From here on, they keep that size. */
static uint32_t check_match(struct parser *parser, uint32_t first, uint32_t second)
{
    struct amber_buffer *a = parser_buffer(parser, first);
    struct amber_buffer *b = parser_buffer(parser, second);

    a->takes_size = b->takes_size = false;
    if (a->size_bytes != b->size_bytes || !amber_types_equal(&a->type, &b->type))
        scanner_fail(parser->scanner, "'%s' and '%s' differ in type or size", a->name, b->name);
    return second;
}

/* A buffer that would take its size from a pipeline may take it from a copy instead. */
static uint32_t parse_copy_target(struct parser *parser, uint32_t from)
{
    uint32_t to = parser_refer(parser, NAME_BUFFER);
    struct amber_buffer *target = parser_buffer(parser, to);

    if (target->takes_size && parser_buffer(parser, from)->image.levels)
        parser_grow_image(parser, target, parser_buffer(parser, from)->image.size, 0);
    return check_match(parser, from, to);
}

static enum amber_comparison parse_comparison(struct scanner *scanner, enum amber_comparison first,
                                              enum amber_comparison last, const char *what)
{
    return first + scanner_choose(scanner, amber_comparison_names + first, last - first + 1, what);
}

static void parse_tolerances(struct scanner *scanner, struct amber_expectation *expect)
{
    if (!scanner_take(scanner, "TOLERANCE"))
        return;
    do {
        struct amber_tolerance *tolerance = &expect->tolerances[expect->tolerance_count++];
        char *rest;

        tolerance->amount = strtod(scanner->word, &rest);
        tolerance->percent = *rest == '%';
        if (rest == scanner->word || rest[tolerance->percent] || !(tolerance->amount >= 0))
            scanner_expected(scanner, "a tolerance such as 0.01 or 1%");
        scanner_advance(scanner);
        tolerance->percent |= scanner_take(scanner, "%");
    } while (scanner_at_number(scanner) && expect->tolerance_count < AMBER_MAX_TOLERANCES);
}

static void parse_expected_values(struct parser *parser, struct amber_expectation *expect)
{
    struct scanner *scanner = parser->scanner;
    const struct amber_buffer *buffer = parser_buffer(parser, expect->buffer);
    uint32_t element_bytes = amber_element_bytes(&buffer->type);

    if (expect->offset_bytes % element_bytes)
        scanner_fail(scanner, "byte %u is not at the start of an element of %u bytes",
                     expect->offset_bytes, element_bytes);
    parse_tolerances(scanner, expect);
    expect->comparison = expect->tolerance_count
                             ? parse_comparison(scanner, AMBER_EQ, AMBER_EQ, "EQ")
                             : parse_comparison(scanner, AMBER_EQ, AMBER_GE, "a comparison");
    size_t room = amber_component_count(
        &buffer->type, buffer->size_bytes - min_u32(expect->offset_bytes, buffer->size_bytes));
    do {
        if (expect->values.count == room)
            scanner_fail(scanner, "this value is past the %u bytes of '%s'", buffer->size_bytes,
                         buffer->name);
        union amber_number value =
            scanner_number(scanner, amber_component_type(&buffer->type, expect->values.count));
        VEC_PUSH(parser->arena, &expect->values, value);
    } while (!scanner_at_line_end(scanner));
}

static void parse_expected_colour(struct parser *parser, struct amber_expectation *expect)
{
    struct scanner *scanner = parser->scanner;
    const struct amber_buffer *buffer = parser_buffer(parser, expect->buffer);
    const uint32_t *size = buffer->image.size;

    if (!size[0] || !buffer->type.channels[0])
        scanner_fail(scanner, "a colour needs a buffer with an image format, WIDTH and HEIGHT");
    expect->y = scanner_u32(scanner);
    scanner_expect(scanner, "SIZE");
    expect->width = scanner_u32(scanner);
    expect->height = scanner_u32(scanner);
    if (!expect->width || !expect->height || (uint64_t)expect->x + expect->width > size[0] ||
        (uint64_t)expect->y + expect->height > size[1])
        scanner_fail(scanner, "the rectangle is empty or not within '%s'", buffer->name);
    expect->comparison =
        parse_comparison(scanner, AMBER_EQ_RGB, AMBER_EQ_RGBA, "EQ_RGB or EQ_RGBA");
    while (expect->values.count < strlen(expect->comparison == AMBER_EQ_RGB ? "RGB" : "RGBA"))
        VEC_PUSH(parser->arena, &expect->values,
                 (union amber_number){.integer = scanner_u32(scanner)});
    parse_tolerances(scanner, expect);
}

static void parse_expected_buffer(struct parser *parser, struct amber_expectation *expect)
{
    struct scanner *scanner = parser->scanner;
    const struct amber_type *type = &parser_buffer(parser, expect->buffer)->type;

    expect->comparison = parse_comparison(scanner, AMBER_EQ_BUFFER, AMBER_EQ_HISTOGRAM_EMD_BUFFER,
                                          "IDX or a comparison of buffers");
    expect->other_buffer = check_match(parser, expect->buffer, parser_refer(parser, NAME_BUFFER));
    if (expect->comparison == AMBER_EQ_BUFFER)
        return;
    if (expect->comparison == AMBER_EQ_HISTOGRAM_EMD_BUFFER && type->component_bytes != 1)
        scanner_fail(scanner, "histograms need buffers of 8-bit channels");
    if (!scanner_at(scanner, "TOLERANCE"))
        scanner_expected(scanner, "TOLERANCE");
    parse_tolerances(scanner, expect);
}

static struct amber_expectation parse_expectation(struct parser *parser)
{
    struct amber_expectation expect = {.buffer = parser_refer(parser, NAME_BUFFER)};

    if (!scanner_take(parser->scanner, "IDX")) {
        parse_expected_buffer(parser, &expect);
        return expect;
    }
    expect.x = expect.offset_bytes = scanner_u32(parser->scanner);
    if (scanner_at_number(parser->scanner))
        parse_expected_colour(parser, &expect);
    else
        parse_expected_values(parser, &expect);
    return expect;
}

static void parse_run(struct parser *parser, struct amber_command *command)
{
    scanner_take(parser->scanner, "TIMED_EXECUTION");
    uint32_t pipeline = parser_refer(parser, NAME_PIPELINE);

    if (parser->script->pipelines.items[pipeline].graphics) {
        command->kind = AMBER_DRAW;
        command->draw = parse_draw(parser, pipeline);
        return;
    }
    command->kind = AMBER_RUN;
    command->run.pipeline = pipeline;
    for (size_t i = 0; i < COUNT_OF(command->run.workgroups); i++)
        command->run.workgroups[i] = scanner_u32(parser->scanner);
}

static void parse_simple_command(struct parser *parser)
{
    struct scanner *scanner = parser->scanner;
    struct amber_command command = {.line = scanner->line};

    if (parse_clear_value(parser)) {
        scanner_expect_line_end(scanner);
        return;
    }
    if (scanner_take(scanner, "RUN")) {
        parse_run(parser, &command);
    } else if (scanner_take(scanner, "CLEAR")) {
        command.kind = AMBER_CLEAR;
        command.clear = parse_clear(parser);
    } else if (scanner_take(scanner, "COPY")) {
        command.kind = AMBER_COPY;
        command.copy.from = parser_refer(parser, NAME_BUFFER);
        scanner_expect(scanner, "TO");
        command.copy.to = parse_copy_target(parser, command.copy.from);
    } else if (scanner_take(scanner, "EXPECT")) {
        command.kind = AMBER_EXPECT;
        command.expect = parse_expectation(parser);
    } else {
        parser_reject(parser, "a command");
    }
    scanner_expect_line_end(scanner);
    VEC_PUSH(parser->arena, &parser->script->commands, command);
}

void parse_command(struct parser *parser)
{
    struct scanner *scanner = parser->scanner;
    struct amber_script *script = parser->script;
    struct amber_command repeat = {.kind = AMBER_REPEAT, .line = scanner->line};
    uint32_t index = script->commands.count;

    if (!scanner_take(scanner, "REPEAT")) {
        parse_simple_command(parser);
        return;
    }
    repeat.repeat.times = scanner_u32(scanner);
    if (!repeat.repeat.times)
        scanner_fail(scanner, "REPEAT needs a count of at least 1");
    VEC_PUSH(parser->arena, &script->commands, repeat);
    while (scanner_continue_block(scanner))
        parse_simple_command(parser);
    script->commands.items[index].repeat.length = script->commands.count - index - 1;
}
