/* amber_buffer.c: the BUFFER and IMAGE statements. */
#include "tools/run/amber_parser.h"

enum { CUBE_FACES = 6 };

static void parse_type(struct parser *parser, struct amber_buffer *buffer)
{
    struct scanner *scanner = parser->scanner;
    const struct parser_struct *structure = parser_find_struct(parser);
    struct amber_type types[2]; /* under STD430 and STD140 */
    bool names_format = !structure && strchr(scanner->word, '_');

    if (structure)
        memcpy(types, structure->types, sizeof types);
    else if (!amber_type_parse(scanner->word, false, &types[0]) ||
             !amber_type_parse(scanner->word, true, &types[1]))
        scanner_expected(scanner, "a data type");
    buffer->format = names_format ? parser_format_named(parser, scanner->word) : NULL;
    scanner_advance(scanner);
    buffer->type = types[!scanner_take(scanner, "STD430") && scanner_take(scanner, "STD140")];
    if (names_format)
        return;
    /* A vec2<float> is an R32G32_SFLOAT. A vec3 has padding, and so is no format. */
    const gcnc_format *format = parser_format_of(parser, &buffer->type);
    if (format && format->texel_bytes == amber_element_bytes(&buffer->type))
        buffer->format = format;
}

void parser_allocate(struct parser *parser, struct amber_buffer *buffer, uint64_t element_count)
{
    uint32_t element_bytes = amber_element_bytes(&buffer->type);

    if (!element_count || element_count > AMBER_MAX_BUFFER_BYTES / element_bytes)
        scanner_fail(parser->scanner, "a buffer must hold from 1 to %d bytes",
                     AMBER_MAX_BUFFER_BYTES);
    buffer->size_bytes = (uint32_t)element_count * element_bytes;
    buffer->initial = ARENA_ZEROED(parser->arena, uint8_t, buffer->size_bytes);
}

uint32_t parser_add_hidden_buffer(struct parser *parser, struct amber_buffer buffer)
{
    buffer.name = "(hidden)";
    VEC_PUSH(parser->arena, &parser->script->buffers, buffer);
    return parser_declare_hidden(parser, NAME_BUFFER);
}

static void store(struct amber_buffer *buffer, size_t index, union amber_number number)
{
    amber_number_store(amber_component_type(&buffer->type, index), number,
                       buffer->initial + amber_component_offset(&buffer->type, index));
}

/* Reads values up to END, or where `to_end` is false to the end of the text. They give the buffer
 * its size if it has none yet. */
static void parse_values(struct parser *parser, struct scanner *scanner,
                         struct amber_buffer *buffer, bool to_end)
{
    VEC(union amber_number) values = {0};

    while (to_end ? scanner_continue_block(scanner) : scanner_find_word(scanner)) {
        union amber_number value =
            scanner_number(scanner, amber_component_type(&buffer->type, values.count));
        VEC_PUSH(parser->arena, &values, value);
    }
    if (!buffer->initial)
        parser_allocate(parser, buffer,
                        div_round_up(values.count, buffer->type.rows * buffer->type.columns));
    if (values.count > amber_component_count(&buffer->type, buffer->size_bytes))
        scanner_fail(parser->scanner, "%u values are more than the buffer holds", values.count);
    for (uint32_t i = 0; i < values.count; i++)
        store(buffer, i, values.items[i]);
}

static void fill_series(struct amber_buffer *buffer, union amber_number value,
                        union amber_number step)
{
    size_t count = amber_component_count(&buffer->type, buffer->size_bytes);

    for (size_t i = 0; i < count; i++) {
        store(buffer, i, value);
        if (buffer->type.kind == AMBER_FLOAT)
            value.real += step.real;
        else
            value.integer += step.integer;
    }
}

/* The word is read once for each member of a structure, whose types may differ. */
static void parse_fill(struct scanner *scanner, struct amber_buffer *buffer)
{
    uint32_t period = buffer->type.members ? buffer->type.rows : 1;
    size_t count = amber_component_count(&buffer->type, buffer->size_bytes);

    for (uint32_t first = 0; first < period; first++) {
        union amber_number value;
        if (!amber_number_parse(amber_component_type(&buffer->type, first), scanner->word, &value))
            scanner_number(scanner, amber_component_type(&buffer->type, first)); /* fails */
        for (size_t i = first; i < count; i += period)
            store(buffer, i, value);
    }
    scanner_advance(scanner);
}

static void parse_series(struct scanner *scanner, struct amber_buffer *buffer)
{
    /* Floats add up in double precision, and are rounded only as they are stored. */
    struct amber_type wide = buffer->type;

    if (wide.members)
        scanner_fail(scanner, "a series cannot fill structures");
    if (wide.kind == AMBER_FLOAT)
        wide.component_bytes = sizeof(double);
    union amber_number start = scanner_number(scanner, &wide);
    scanner_expect(scanner, "INC_BY");
    union amber_number step = scanner_number(scanner, &wide);
    fill_series(buffer, start, step);
}

static void parse_file(struct parser *parser, struct amber_buffer *buffer)
{
    if (scanner_take(parser->scanner, "TEXT")) {
        struct scanner values;
        struct bytes text = file_as_text(parser->arena, parser_read_file(parser).text);
        scanner_start(&values, parser->arena, text.data);
        parse_values(parser, &values, buffer, false);
    } else if (scanner_take(parser->scanner, "BINARY")) {
        struct bytes file = parser_read_file(parser).text;
        if (file.size > buffer->size_bytes)
            scanner_fail(parser->scanner, "the file has %zu bytes, more than the buffer",
                         file.size);
        memcpy(buffer->initial, file.data, file.size);
    } else {
        parser_reject(parser, "TEXT or BINARY");
    }
}

static gcnc_image plain_image(const struct amber_buffer *buffer, gcnc_image_type type)
{
    return (gcnc_image){
        sizeof(gcnc_image), type,        buffer->format ? buffer->format->format : 0,
        .size = {1, 1, 1},  .levels = 1, .layers = 1};
}

void parser_shape_buffer(struct amber_buffer *buffer, const uint32_t size[2])
{
    buffer->image = plain_image(buffer, GCNC_IMAGE_2D);
    buffer->view_type = GCNC_IMAGE_2D;
    memcpy(buffer->image.size, size, 2 * sizeof *size);
}

static void parse_size(struct parser *parser, struct amber_buffer *buffer)
{
    struct scanner *scanner = parser->scanner;

    if (scanner_take(scanner, "SIZE")) {
        parser_allocate(parser, buffer, scanner_u32(scanner));
    } else if (scanner_take(scanner, "WIDTH")) {
        uint32_t width = scanner_u32(scanner);
        scanner_expect(scanner, "HEIGHT");
        parser_shape_buffer(buffer, (uint32_t[]){width, scanner_u32(scanner)});
        parser_allocate(parser, buffer, (uint64_t)buffer->image.size[0] * buffer->image.size[1]);
    }
}

static void parse_initializer(struct parser *parser, struct amber_buffer *buffer)
{
    struct scanner *scanner = parser->scanner;

    if (scanner_take(scanner, "DATA"))
        parse_values(parser, scanner, buffer, true);
    else if (!buffer->initial)
        scanner_expected(scanner, "DATA, SIZE or WIDTH");
    else if (scanner_take(scanner, "FILL"))
        parse_fill(scanner, buffer);
    else if (scanner_take(scanner, "SERIES_FROM"))
        parse_series(scanner, buffer);
    else if (scanner_take(scanner, "FILE"))
        parse_file(parser, buffer);
    else
        scanner_expected(scanner, "DATA, FILL, SERIES_FROM or FILE");
}

static void parse_levels(struct scanner *scanner, gcnc_image *image)
{
    image->levels = scanner_take(scanner, "MIP_LEVELS") ? scanner_u32(scanner) : 1;
    image->samples = scanner_take(scanner, "SAMPLES") ? scanner_u32(scanner) : 1;
}

/* Such a buffer has the least size for its levels, until a pipeline draws to it. */
static void parse_format_buffer(struct parser *parser, struct amber_buffer *buffer)
{
    parse_type(parser, buffer);
    parser_shape_buffer(buffer, (uint32_t[]){1, 1});
    buffer->takes_size = true;
    parse_levels(parser->scanner, &buffer->image);
    if (scanner_take(parser->scanner, "FILE"))
        scanner_unsupported(parser->scanner, "PNG files");
    parser_grow_image(parser, buffer, (uint32_t[]){1, 1}, buffer->image.levels - 1);
}

void parse_buffer(struct parser *parser)
{
    struct amber_buffer buffer = {.name = parser_declare(parser, NAME_BUFFER)};

    if (scanner_take(parser->scanner, "FORMAT")) {
        parse_format_buffer(parser, &buffer);
    } else {
        scanner_expect(parser->scanner, "DATA_TYPE");
        parse_type(parser, &buffer);
        parse_size(parser, &buffer);
        parse_initializer(parser, &buffer);
    }
    VEC_PUSH(parser->arena, &parser->script->buffers, buffer);
}

/* ---- Images ---- */

uint64_t amber_texels_before(const gcnc_image *image, uint32_t level)
{
    uint64_t texels = 0;

    for (uint32_t i = 0; i < level; i++)
        texels += (uint64_t)amber_level_size(image, i, 0) * amber_level_size(image, i, 1) *
                  amber_level_size(image, i, 2) * image->layers;
    return texels;
}

/* DIM_CUBE and LAYERS are gcnc's own. LAYERS makes an array, even of one, and counts whole cubes.
 */
static void parse_shape(struct parser *parser, struct amber_buffer *buffer)
{
    static const char *const dimensions[] = {"DIM_1D", "DIM_2D", "DIM_3D", "DIM_CUBE"};
    static const char *const axes[] = {"WIDTH", "HEIGHT", "DEPTH"};
    struct scanner *scanner = parser->scanner;
    gcnc_image *image = &buffer->image;

    buffer->view_type = scanner_choose(scanner, dimensions, COUNT_OF(dimensions),
                                       "DIM_1D, DIM_2D, DIM_3D or DIM_CUBE");
    bool is_cube = buffer->view_type == GCNC_IMAGE_CUBE;
    image->type = is_cube ? GCNC_IMAGE_2D : buffer->view_type;
    for (unsigned axis = 0; axis < COUNT_OF(axes); axis++) {
        if (axis > image->type && !scanner_at(scanner, axes[axis]))
            continue;
        scanner_expect(scanner, axes[axis]);
        image->size[axis] = scanner_u32(scanner);
    }
    if (is_cube && image->size[0] != image->size[1])
        scanner_fail(scanner, "the faces of a cube are square");
    if (image->type != GCNC_IMAGE_3D && scanner_take(scanner, "LAYERS")) {
        image->layers = min_u32(scanner_u32(scanner), GCNC_IMAGE_MAX_SLICES + 1);
        buffer->view_type = is_cube ? GCNC_IMAGE_CUBE_ARRAY : GCNC_IMAGE_1D_ARRAY + image->type;
    }
    image->layers *= is_cube ? CUBE_FACES : 1;
}

void parser_check_image(const struct parser *parser, const struct amber_buffer *buffer)
{
    gcnc_image_layout layout = {.struct_bytes = sizeof layout};

    if (!buffer->image.struct_bytes)
        scanner_fail(parser->scanner, "'%s' is no image: it has no WIDTH", buffer->name);
    if (!buffer->format)
        scanner_fail(parser->scanner, "the hardware has no format for the texels of '%s'",
                     buffer->name);
    gcnc_image image = buffer->image;
    image.format = amber_format_with_alpha(buffer->format)->format;
    gcnc_status status = gcnc_image_lay_out(NULL, &image, 0, &layout);
    if (status == GCNC_ERROR_LIMIT)
        scanner_fail(parser->scanner, "an image has at most %d texels a side, and %d slices",
                     GCNC_IMAGE_MAX_SIZE, GCNC_IMAGE_MAX_SLICES);
    if (status != GCNC_OK)
        scanner_fail(parser->scanner,
                     "the size of '%s' does not suit its dimensions, MIP_LEVELS or SAMPLES",
                     buffer->name);
}

static void allocate_image(struct parser *parser, struct amber_buffer *buffer)
{
    parser_check_image(parser, buffer);
    parser_allocate(parser, buffer,
                    amber_texels_before(&buffer->image, amber_levels_or_samples(&buffer->image)));
}

void parser_grow_image(struct parser *parser, struct amber_buffer *buffer, const uint32_t size[2],
                       uint32_t level)
{
    bool grows = !buffer->initial;

    for (unsigned axis = 0; axis < 2; axis++) {
        uint32_t wanted = size[axis] << min_u32(level, highest_bit(GCNC_IMAGE_MAX_SIZE) + 1);
        grows |= wanted > buffer->image.size[axis];
        buffer->image.size[axis] = max_u32(buffer->image.size[axis], wanted);
    }
    if (grows)
        allocate_image(parser, buffer);
}

void parse_image(struct parser *parser)
{
    struct scanner *scanner = parser->scanner;
    struct amber_buffer buffer = {.name = parser_declare(parser, NAME_BUFFER)};

    if (!scanner_take(scanner, "FORMAT") && !scanner_take(scanner, "DATA_TYPE"))
        scanner_expected(scanner, "FORMAT or DATA_TYPE");
    parse_type(parser, &buffer);
    buffer.image = plain_image(&buffer, GCNC_IMAGE_2D);
    parse_levels(scanner, &buffer.image);
    parse_shape(parser, &buffer);
    allocate_image(parser, &buffer);
    if (!scanner_at_line_end(scanner))
        parse_initializer(parser, &buffer);
    else
        buffer.takes_size = buffer.view_type == GCNC_IMAGE_2D;
    VEC_PUSH(parser->arena, &parser->script->buffers, buffer);
}
