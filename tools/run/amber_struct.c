/* amber_struct.c: the STRUCT statement. A structure becomes a flat list of numbers and their
 * places, once under each layout.
 */
#include "tools/run/amber_parser.h"

enum { MAX_NUMBERS = 1 << 16, MAX_NUMBERS_IN_ALL = 1 << 20 };

struct layout {
    VEC(struct amber_member) members;
    uint32_t end_bytes, alignment;
};

const struct parser_struct *parser_find_struct(const struct parser *parser)
{
    for (uint32_t i = 0; i < parser->structs.count; i++)
        if (scanner_at(parser->scanner, parser->names[NAME_STRUCT].items[i]))
            return &parser->structs.items[i];
    return NULL;
}

/* `offset_bytes` is AMBER_NONE where the layout decides. */
static void add_member(struct parser *parser, struct layout *layout, const struct amber_type *type,
                       uint32_t alignment, uint32_t offset_bytes)
{
    uint32_t count = type->rows * type->columns;
    bool is_vector = !type->members && type->columns == 1;

    if (offset_bytes == AMBER_NONE)
        offset_bytes = align_up(layout->end_bytes, alignment);
    if (offset_bytes < layout->end_bytes || offset_bytes > AMBER_MAX_BUFFER_BYTES)
        scanner_fail(parser->scanner, "members overlap, or the structure is too large");
    if (layout->members.count + count > MAX_NUMBERS)
        scanner_fail(parser->scanner, "the structure has over %d numbers", MAX_NUMBERS);
    for (uint32_t i = 0; i < count; i++)
        VEC_PUSH(parser->arena, &layout->members,
                 (struct amber_member){offset_bytes + (uint32_t)amber_component_offset(type, i),
                                       *amber_component_type(type, i)});
    layout->end_bytes =
        offset_bytes + (is_vector ? count * type->component_bytes : amber_element_bytes(type));
    layout->alignment = max_u32(layout->alignment, alignment);
}

static void parse_member(struct parser *parser, struct layout layouts[2])
{
    struct scanner *scanner = parser->scanner;
    const struct parser_struct *inner = parser_find_struct(parser);
    struct parser_struct member;

    for (unsigned std140 = 0; !inner && std140 < 2; std140++) {
        if (strpbrk(scanner->word, "_[") ||
            !amber_type_parse(scanner->word, std140, &member.types[std140]))
            scanner_expected(scanner, "a scalar, vector, matrix or structure");
        member.alignments[std140] = member.types[std140].column_stride_bytes;
    }
    if (inner)
        member = *inner;
    scanner_advance(scanner);
    scanner_name(scanner, "the member's name");
    uint32_t offset_bytes = scanner_take(scanner, "OFFSET") ? scanner_u32(scanner) : AMBER_NONE;
    if (scanner_at(scanner, "ARRAY_STRIDE") || scanner_at(scanner, "MATRIX_STRIDE"))
        scanner_unsupported(scanner, "strides of members");
    scanner_expect_line_end(scanner);
    for (unsigned std140 = 0; std140 < 2; std140++)
        add_member(parser, &layouts[std140], &member.types[std140], member.alignments[std140],
                   offset_bytes);
}

void parse_struct(struct parser *parser)
{
    struct scanner *scanner = parser->scanner;
    struct layout layouts[2] = {{.alignment = 1}, {.alignment = STD140_ALIGNMENT}};
    struct parser_struct parsed;

    parser_declare(parser, NAME_STRUCT);
    uint32_t stride_bytes = scanner_take(scanner, "STRIDE") ? scanner_u32(scanner) : 0;
    while (scanner_continue_block(scanner))
        parse_member(parser, layouts);
    for (unsigned std140 = 0; std140 < 2; std140++) {
        const struct layout *layout = &layouts[std140];
        uint32_t bytes =
            stride_bytes ? stride_bytes : align_up(layout->end_bytes, layout->alignment);
        if (!layout->members.count || bytes < layout->end_bytes || bytes > AMBER_MAX_BUFFER_BYTES)
            scanner_fail(scanner, "the structure is empty, too large, or longer than its STRIDE");
        parsed.types[std140] = (struct amber_type){.rows = layout->members.count,
                                                   .columns = 1,
                                                   .column_stride_bytes = bytes,
                                                   .members = layout->members.items};
        parsed.alignments[std140] = layout->alignment;
    }
    /* A short line can make a copy of the largest structure. */
    parser->struct_numbers += layouts->members.count;
    if (parser->struct_numbers > MAX_NUMBERS_IN_ALL)
        scanner_fail(scanner, "the structures have over %d numbers in all", MAX_NUMBERS_IN_ALL);
    VEC_PUSH(parser->arena, &parser->structs, parsed);
}
