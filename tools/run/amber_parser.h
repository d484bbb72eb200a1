/* amber_parser.h: what the parts of the AmberScript parser share.
 *
 * A function that parses a statement starts after the statement's keyword.
 */
#ifndef GCNC_TOOLS_RUN_AMBER_PARSER_H
#define GCNC_TOOLS_RUN_AMBER_PARSER_H

#include "tools/run/amber.h"
#include "tools/run/amber_scanner.h"

enum name_kind {
    NAME_SHADER,
    NAME_BUFFER,
    NAME_SAMPLER,
    NAME_PIPELINE,
    NAME_STRUCT,
    NAME_KIND_COUNT
};

/* Under STD430, and under STD140. */
struct parser_struct {
    struct amber_type types[2];
    uint32_t alignments[2];
};

struct parser {
    struct scanner *scanner;
    struct arena *arena;
    struct amber_script *script;
    string_vec names[NAME_KIND_COUNT]; /* each parallel to its list in the script */
    VEC(struct parser_struct) structs;
    uint32_t struct_numbers; /* in all of those */
};

/* Valid until another buffer is added. */
static inline struct amber_buffer *parser_buffer(const struct parser *parser, uint32_t index)
{
    return &parser->script->buffers.items[index];
}

/* Consume a name: a new one, or one declared earlier, whose index is returned. */
const char *parser_declare(struct parser *parser, enum name_kind kind);
uint32_t parser_refer(struct parser *parser, enum name_kind kind);

/* For what the parser adds itself, and no name refers to. These return its index. */
uint32_t parser_declare_hidden(struct parser *parser, enum name_kind kind);
uint32_t parser_add_hidden_buffer(struct parser *parser, struct amber_buffer buffer);
uint32_t parser_add_empty_shader(struct parser *parser);
uint32_t parser_add_stand_in(struct parser *parser, const struct amber_descriptor *descriptor);

/* The structure that the word in hand names, or NULL. */
const struct parser_struct *parser_find_struct(const struct parser *parser);

/* NULL if there is none. A vec3<float> has one, although that leaves out its padding. */
const gcnc_format *parser_format_named(const struct parser *parser, const char *name);
const gcnc_format *parser_format_of(const struct parser *parser, const struct amber_type *type);

/* These fill the buffer with zeros. */
void parser_allocate(struct parser *parser, struct amber_buffer *buffer, uint64_t element_count);
void parser_grow_image(struct parser *parser, struct amber_buffer *buffer, const uint32_t size[2],
                       uint32_t level);

/* Makes it a 2D image, and leaves its contents alone. */
void parser_shape_buffer(struct amber_buffer *buffer, const uint32_t size[2]);

/* Consumes a path, and reads that file relative to the script. */
struct virtual_file parser_read_file(struct parser *parser);

/* Fails at a word that cannot be here, naming the feature if it belongs to an unsupported one. */
_Noreturn void parser_reject(const struct parser *parser, const char *expected);

/* Fails unless the hardware can have a buffer as an image. */
void parser_check_image(const struct parser *parser, const struct amber_buffer *buffer);

bool parse_on_or_off(struct scanner *scanner);
uint32_t parse_compare_op(struct scanner *scanner);
gcnc_stage parse_stage(struct parser *parser);

void parse_struct(struct parser *parser);
void parse_buffer(struct parser *parser);
void parse_image(struct parser *parser);
void parse_sampler(struct parser *parser);
void parse_pipeline(struct parser *parser);
void parse_derived_pipeline(struct parser *parser);

/* A command, keyword included. */
void parse_command(struct parser *parser);

/* ---- Graphics. Those that may return false start at a keyword, and then consume nothing ---- */

struct amber_graphics parser_default_graphics(void);
bool parse_attachment(struct parser *parser, struct amber_graphics *graphics, uint32_t buffer);
bool parse_graphics_setting(struct parser *parser, struct amber_graphics *graphics);
void parser_finish_graphics(struct parser *parser, struct amber_graphics *graphics);

bool parse_clear_value(struct parser *parser);
struct amber_clear parse_clear(struct parser *parser);
struct amber_draw parse_draw(struct parser *parser, uint32_t pipeline);

#endif
