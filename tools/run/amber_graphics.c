/* amber_graphics.c: what only a graphics pipeline has, and the commands that take one. */
#include "tools/run/amber_parser.h"

enum { DEFAULT_FRAMEBUFFER_SIZE = 250, COMPARE_ALWAYS = 7, ALL_COLOURS = 0xf };
enum { MAX_VIEWS = 32, MAX_VERTEX_STRIDE = 2048, MAX_GRID_CELLS = 1 << 20 };

/* ---- Settings ---- */

struct amber_graphics parser_default_graphics(void)
{
    struct amber_graphics graphics = {.size = {DEFAULT_FRAMEBUFFER_SIZE, DEFAULT_FRAMEBUFFER_SIZE},
                                      .indices = AMBER_NONE,
                                      .depth_compare_op = COMPARE_ALWAYS,
                                      .clear.depth = 1};

    for (unsigned i = 0; i < AMBER_ATTACHMENTS; i++)
        graphics.attachments[i] = (struct amber_attachment){AMBER_NONE, .write_mask = ALL_COLOURS};
    for (unsigned i = 0; i < GCNC_MAX_VERTEX_ATTRIBUTES; i++)
        graphics.attributes[i].buffer = AMBER_NONE;
    return graphics;
}

static uint32_t parse_below(struct scanner *scanner, const char *keyword, uint32_t limit)
{
    scanner_expect(scanner, keyword);
    uint32_t value = scanner_u32(scanner);
    if (value >= limit)
        scanner_fail(scanner, "%s goes up to %u", keyword, limit - 1);
    return value;
}

static uint32_t parse_option(struct scanner *scanner, const char *keyword, uint32_t otherwise)
{
    return scanner_take(scanner, keyword) ? scanner_u32(scanner) : otherwise;
}

bool parse_attachment(struct parser *parser, struct amber_graphics *graphics, uint32_t buffer)
{
    struct scanner *scanner = parser->scanner;
    const gcnc_format *format = parser_buffer(parser, buffer)->format;
    bool is_colour = scanner_take(scanner, "color");

    if (!is_colour && !scanner_take(scanner, "depth_stencil"))
        return false;
    if (!format || !(format->uses & GCNC_FORMAT_IMAGE) || is_colour != amber_has_colour(format))
        scanner_fail(scanner, "the hardware cannot draw to the format of '%s' in this way",
                     parser_buffer(parser, buffer)->name);
    struct amber_attachment *attachment =
        &graphics->attachments[is_colour ? parse_below(scanner, "LOCATION", GCNC_MAX_COLOUR_TARGETS)
                                         : AMBER_DEPTH];
    attachment->buffer = buffer;
    attachment->level = parse_option(scanner, "BASE_MIP_LEVEL", 0);
    attachment->write_mask = scanner_at(scanner, "WRITE_MASK")
                                 ? parse_below(scanner, "WRITE_MASK", ALL_COLOURS + 1)
                                 : ALL_COLOURS;
    return true;
}

static void parse_vertex_data(struct parser *parser, struct amber_graphics *graphics)
{
    static const char *const rates[] = {"vertex", "instance"};
    struct scanner *scanner = parser->scanner;
    struct amber_attribute attribute = {.buffer = parser_refer(parser, NAME_BUFFER), .divisor = 1};
    const struct amber_buffer *buffer = parser_buffer(parser, attribute.buffer);
    uint32_t location = parse_below(scanner, "LOCATION", GCNC_MAX_VERTEX_ATTRIBUTES);

    attribute.format = buffer->format ? buffer->format : parser_format_of(parser, &buffer->type);
    attribute.stride_bytes = amber_element_bytes(&buffer->type);
    while (!scanner_at_line_end(scanner)) {
        if (scanner_take(scanner, "RATE"))
            attribute.per_instance = scanner_choose(scanner, rates, 2, "vertex or instance");
        else if (scanner_take(scanner, "FORMAT"))
            attribute.format = parser_format_named(parser, scanner_name(scanner, "a format"));
        else if (scanner_take(scanner, "OFFSET"))
            attribute.offset_bytes = scanner_u32(scanner);
        else if (scanner_take(scanner, "STRIDE"))
            attribute.stride_bytes = scanner_u32(scanner);
        else if (scanner_take(scanner, "DIVISOR"))
            attribute.divisor = scanner_u32(scanner);
        else
            scanner_expected(scanner, "RATE, FORMAT, OFFSET, STRIDE or DIVISOR");
    }
    if (!attribute.format || buffer->image.levels)
        scanner_fail(scanner, "'%s' is an image, or has no format for a vertex", buffer->name);
    if (attribute.stride_bytes > MAX_VERTEX_STRIDE)
        scanner_fail(scanner, "STRIDE goes up to %d", MAX_VERTEX_STRIDE);
    if ((uint64_t)attribute.offset_bytes + attribute.format->texel_bytes > buffer->size_bytes)
        scanner_fail(scanner, "the first vertex is not within '%s'", buffer->name);
    graphics->attributes[location] = attribute;
}

static void parse_index_data(struct parser *parser, struct amber_graphics *graphics)
{
    graphics->indices = parser_refer(parser, NAME_BUFFER);
    const struct amber_buffer *buffer = parser_buffer(parser, graphics->indices);
    if (buffer->type.kind == AMBER_FLOAT || buffer->type.rows != 1 || buffer->type.members ||
        buffer->type.component_bytes > sizeof(uint32_t) || buffer->image.levels)
        scanner_fail(parser->scanner, "indices are integers of 8, 16 or 32 bits");
}

static void parse_framebuffer_size(struct scanner *scanner, struct amber_graphics *graphics)
{
    for (unsigned axis = 0; axis < COUNT_OF(graphics->size); axis++) {
        graphics->size[axis] = scanner_u32(scanner);
        if (graphics->size[axis] - 1 >= GCNC_IMAGE_MAX_SIZE)
            scanner_fail(scanner, "a framebuffer has 1 to %d pixels a side", GCNC_IMAGE_MAX_SIZE);
    }
}

struct rectangle {
    float x, y, width, height;
};

static struct rectangle parse_rectangle(struct scanner *scanner)
{
    struct rectangle rectangle = {.x = scanner_float(scanner)};

    rectangle.y = scanner_float(scanner);
    scanner_expect(scanner, "SIZE");
    rectangle.width = scanner_float(scanner);
    rectangle.height = scanner_float(scanner);
    return rectangle;
}

static void parse_viewport(struct scanner *scanner, struct amber_graphics *graphics)
{
    struct rectangle area = parse_rectangle(scanner);
    gcnc_sim_viewport viewport = {area.x, area.y, area.width, area.height, 0, 1};

    if (scanner_take(scanner, "MIN_DEPTH"))
        viewport.min_depth = scanner_float(scanner);
    if (scanner_take(scanner, "MAX_DEPTH"))
        viewport.max_depth = scanner_float(scanner);
    uint32_t limit = min_u32(graphics->viewport_count + 1, GCNC_SIM_VIEWPORTS);
    uint32_t index = scanner_at(scanner, "INDEX") ? parse_below(scanner, "INDEX", limit) : 0;
    graphics->viewports[index] = viewport;
    graphics->viewport_count = max_u32(graphics->viewport_count, index + 1);
}

static void parse_depth(struct parser *parser, struct amber_graphics *graphics)
{
    struct scanner *scanner = parser->scanner;

    while (scanner_continue_block(scanner)) {
        if (scanner_take(scanner, "TEST"))
            graphics->tests_depth = parse_on_or_off(scanner);
        else if (scanner_take(scanner, "WRITE"))
            graphics->writes_depth = parse_on_or_off(scanner);
        else if (scanner_take(scanner, "CLAMP"))
            graphics->clamps_depth = parse_on_or_off(scanner);
        else if (scanner_take(scanner, "COMPARE_OP"))
            graphics->depth_compare_op = parse_compare_op(scanner);
        else
            parser_reject(parser, "TEST, WRITE, CLAMP, COMPARE_OP or END");
    }
}

bool parse_graphics_setting(struct parser *parser, struct amber_graphics *graphics)
{
    struct scanner *scanner = parser->scanner;

    if (scanner_take(scanner, "VERTEX_DATA"))
        parse_vertex_data(parser, graphics);
    else if (scanner_take(scanner, "INDEX_DATA"))
        parse_index_data(parser, graphics);
    else if (scanner_take(scanner, "FRAMEBUFFER_SIZE"))
        parse_framebuffer_size(scanner, graphics);
    else if (scanner_take(scanner, "VIEWPORT"))
        parse_viewport(scanner, graphics);
    else if (scanner_take(scanner, "DEPTH"))
        parse_depth(parser, graphics);
    else if (scanner_at(scanner, "VIEWS"))
        graphics->views = parse_below(scanner, "VIEWS", MAX_VIEWS + 1);
    else if (!scanner_take(scanner, "POLYGON_MODE"))
        return false;
    else if (!scanner_take(scanner, "fill"))
        scanner_unsupported(scanner, "polygon modes other than fill");
    return true;
}

/* ---- Attachments ---- */

static void fit_attachment(struct parser *parser, struct amber_graphics *graphics,
                           const struct amber_attachment *attachment)
{
    struct amber_buffer *buffer = parser_buffer(parser, attachment->buffer);
    const gcnc_image *image = &buffer->image;

    if (!image->levels && buffer->size_bytes == (uint64_t)graphics->size[0] * graphics->size[1] *
                                                    buffer->format->texel_bytes)
        parser_shape_buffer(buffer, graphics->size);
    if (attachment->level >= image->levels)
        scanner_fail(parser->scanner, "'%s' is no image with a level %u", buffer->name,
                     attachment->level);
    if (buffer->takes_size)
        parser_grow_image(parser, buffer, graphics->size, attachment->level);
    if (image->samples > 1)
        scanner_unsupported(parser->scanner, "multisampled attachments");
    if (image->type != GCNC_IMAGE_2D ||
        amber_level_size(image, attachment->level, 0) < graphics->size[0] ||
        amber_level_size(image, attachment->level, 1) < graphics->size[1] ||
        image->layers < graphics->views)
        scanner_fail(parser->scanner, "'%s' is no 2D image with room for the framebuffer",
                     buffer->name);
    graphics->layers = min_u32(graphics->layers, image->layers);
}

void parser_finish_graphics(struct parser *parser, struct amber_graphics *graphics)
{
    graphics->layers = UINT32_MAX;
    for (unsigned i = 0; i < AMBER_ATTACHMENTS; i++)
        if (graphics->attachments[i].buffer != AMBER_NONE)
            fit_attachment(parser, graphics, &graphics->attachments[i]);
    if (graphics->layers == UINT32_MAX)
        graphics->layers = 1;
}

/* ---- Commands ---- */

static struct amber_pipeline *graphics_pipeline(const struct parser *parser, uint32_t index)
{
    struct amber_pipeline *pipeline = &parser->script->pipelines.items[index];

    if (!pipeline->graphics)
        scanner_fail(parser->scanner, "'%s' is no graphics pipeline", pipeline->name);
    return pipeline;
}

bool parse_clear_value(struct parser *parser)
{
    struct scanner *scanner = parser->scanner;
    bool is_colour = scanner_take(scanner, "CLEAR_COLOR");
    bool is_depth = !is_colour && scanner_take(scanner, "CLEAR_DEPTH");

    if (!is_colour && !is_depth && !scanner_take(scanner, "CLEAR_STENCIL"))
        return false;
    struct amber_clear *clear =
        &graphics_pipeline(parser, parser_refer(parser, NAME_PIPELINE))->graphics->clear;
    for (unsigned i = 0; is_colour && i < COUNT_OF(clear->colour); i++)
        clear->colour[i] = scanner_u32(scanner);
    if (is_depth)
        clear->depth = scanner_float(scanner);
    else if (!is_colour)
        clear->stencil = scanner_u32(scanner);
    return true;
}

struct amber_clear parse_clear(struct parser *parser)
{
    uint32_t pipeline = parser_refer(parser, NAME_PIPELINE);
    struct amber_clear clear = graphics_pipeline(parser, pipeline)->graphics->clear;

    clear.pipeline = pipeline;
    return clear;
}

/* Scripts see the order of the corners, through VertexIndex and flat inputs, so it is Amber's. */
struct cell_shape {
    uint32_t topology, count;
    uint8_t corners[6][2];
};

static const struct cell_shape rectangle_shape = {
    GCNC_SIM_TRIANGLE_STRIP, 4, {{0, 1}, {0, 0}, {1, 1}, {1, 0}}};
static const struct cell_shape grid_shape = {
    GCNC_SIM_TRIANGLES, 6, {{1, 1}, {0, 1}, {0, 0}, {1, 1}, {0, 0}, {1, 0}}};

/* The draw gets a buffer and a pipeline of its own. */
static void draw_grid(struct parser *parser, struct amber_draw *draw, struct rectangle area,
                      const struct cell_shape *shape, uint32_t columns, uint32_t rows)
{
    struct amber_pipeline pipeline = *graphics_pipeline(parser, draw->pipeline);
    const uint32_t *size = pipeline.graphics->size;

    if (!columns || !rows || (uint64_t)columns * rows > MAX_GRID_CELLS)
        scanner_fail(parser->scanner, "a grid has 1 to %d cells", MAX_GRID_CELLS);
    draw->topology = shape->topology;
    draw->count = columns * rows * shape->count;
    float *places = ARENA_NEW(parser->arena, float, 2 * draw->count);
    for (size_t i = 0; i < draw->count; i++) {
        size_t cell = i / shape->count;
        const uint8_t *corner = shape->corners[i % shape->count];
        size_t column = cell % columns + corner[0], row = cell / columns + corner[1];
        places[2 * i] = (float)((area.x + area.width * (double)column / columns) / size[0] * 2 - 1);
        places[2 * i + 1] = (float)((area.y + area.height * (double)row / rows) / size[1] * 2 - 1);
    }

    struct amber_buffer buffer = {.format = amber_format_named("R32G32_SFLOAT"),
                                  .size_bytes = 2 * draw->count * sizeof *places,
                                  .initial = (uint8_t *)places};
    pipeline.graphics = arena_copy(parser->arena, pipeline.graphics, sizeof *pipeline.graphics);
    for (unsigned i = 1; i < GCNC_MAX_VERTEX_ATTRIBUTES; i++)
        pipeline.graphics->attributes[i].buffer = AMBER_NONE;
    pipeline.graphics->attributes[0] =
        (struct amber_attribute){parser_add_hidden_buffer(parser, buffer), buffer.format,
                                 .stride_bytes = buffer.format->texel_bytes};
    draw->pipeline = parser_declare_hidden(parser, NAME_PIPELINE);
    VEC_PUSH(parser->arena, &parser->script->pipelines, pipeline);
}

static uint32_t parse_topology(struct parser *parser)
{
    /* By VkPrimitiveTopology. */
    static const char *const names[] = {"POINT_LIST",     NULL,          NULL, "TRIANGLE_LIST",
                                        "TRIANGLE_STRIP", "TRIANGLE_FAN"};

    scanner_expect(parser->scanner, "AS");
    for (uint32_t i = 0; i < COUNT_OF(names); i++)
        if (names[i] && scanner_take(parser->scanner, names[i]))
            return i;
    parser_reject(parser, "a topology");
}

/* How many indices there are, or how many vertices have all their attributes. */
static uint32_t elements_available(const struct parser *parser,
                                   const struct amber_graphics *graphics, bool is_indexed)
{
    uint32_t count = UINT32_MAX;

    if (is_indexed) {
        if (graphics->indices == AMBER_NONE)
            scanner_fail(parser->scanner, "an INDEXED draw needs INDEX_DATA");
        const struct amber_buffer *indices = parser_buffer(parser, graphics->indices);
        return indices->size_bytes / indices->type.component_bytes;
    }
    for (unsigned i = 0; i < GCNC_MAX_VERTEX_ATTRIBUTES; i++) {
        const struct amber_attribute *attribute = &graphics->attributes[i];
        if (attribute->buffer != AMBER_NONE && !attribute->per_instance)
            count = min_u32(count, amber_attribute_count(parser->script, attribute));
    }
    return count;
}

static void parse_draw_array(struct parser *parser, struct amber_draw *draw)
{
    struct scanner *scanner = parser->scanner;
    bool has_count = false;

    draw->topology = parse_topology(parser);
    draw->is_indexed = scanner_take(scanner, "INDEXED");
    while (!scanner_at_line_end(scanner)) {
        has_count |= scanner_at(scanner, "COUNT");
        uint32_t *value = scanner_take(scanner, "START_IDX")        ? &draw->first
                          : scanner_take(scanner, "COUNT")          ? &draw->count
                          : scanner_take(scanner, "START_INSTANCE") ? &draw->first_instance
                          : scanner_take(scanner, "INSTANCE_COUNT") ? &draw->instance_count
                          : scanner_take(scanner, "DRAW_INDEX")     ? &draw->draw_index
                          : draw->is_indexed && scanner_take(scanner, "BASE_VERTEX")
                              ? &draw->base_vertex
                              : NULL;
        if (!value)
            scanner_expected(scanner, "START_IDX, COUNT, START_INSTANCE or INSTANCE_COUNT");
        *value = scanner_u32(scanner);
    }

    uint32_t available = elements_available(
        parser, graphics_pipeline(parser, draw->pipeline)->graphics, draw->is_indexed);
    if (!has_count && available == UINT32_MAX)
        scanner_fail(scanner, "a draw without VERTEX_DATA needs a COUNT");
    if (!has_count)
        draw->count = available - min_u32(draw->first, available);
    if (!draw->count || (uint64_t)draw->first + draw->count > available)
        scanner_fail(scanner, "the draw is empty, or goes past the %u elements of its data",
                     available);
}

struct amber_draw parse_draw(struct parser *parser, uint32_t pipeline)
{
    enum { ARRAY, RECTANGLE, GRID };
    static const char *const kinds[] = {"DRAW_ARRAY", "DRAW_RECT", "DRAW_GRID"};
    struct scanner *scanner = parser->scanner;
    struct amber_draw draw = {pipeline, .instance_count = 1};
    uint32_t cells[2] = {1, 1};
    size_t kind =
        scanner_choose(scanner, kinds, COUNT_OF(kinds), "DRAW_ARRAY, DRAW_RECT or DRAW_GRID");

    if (kind == ARRAY) {
        parse_draw_array(parser, &draw);
        return draw;
    }
    scanner_expect(scanner, "POS");
    struct rectangle area = parse_rectangle(scanner);
    if (kind == GRID) {
        scanner_expect(scanner, "CELLS");
        cells[0] = scanner_u32(scanner);
        cells[1] = scanner_u32(scanner);
    }
    draw_grid(parser, &draw, area, kind == GRID ? &grid_shape : &rectangle_shape, cells[0],
              cells[1]);
    return draw;
}
