/* shader_info_text.h: the lines that IR and machine IR text share. docs/ir.md lists them. */
#ifndef GCNC_SUPPORT_SHADER_INFO_TEXT_H
#define GCNC_SUPPORT_SHADER_INFO_TEXT_H

#include "support/lexer.h"
#include "support/shader_info.h"
#include "support/text.h"

/* A line for each fact that differs from its default. */
void shader_info_print(struct text *out, const struct shader_info *info);

/* Sets all of `info`, from the defaults and as many such lines as follow. Allocates from the
 * lexer's arena. */
void shader_info_parse(struct lexer *lexer, struct shader_info *info);

/* Read-only data, as `data` lines of little-endian dwords in hexadecimal. */
void shader_data_print(struct text *out, const uint8_t *bytes, uint32_t count);

/* Appends the bytes of as many `data` lines as follow. */
void shader_data_parse(struct lexer *lexer, struct text *bytes);

/* What follows the word `binding`. */
gcnc_binding binding_parse(struct lexer *lexer);

/* As many names of gcnc_graphics_flag as follow. */
uint32_t graphics_state_parse(struct lexer *lexer);

/* Any of `binding`, `offset`, `stride` and `divisor`, in that order, each with its number. */
void attribute_parse_source(struct lexer *lexer, gcnc_vertex_attribute *attribute);

const char *shader_stage_name(enum shader_stage stage);
const char *descriptor_type_name(uint32_t type);
const char *user_sgpr_name(uint32_t kind);
const char *argument_kind_name(uint32_t kind);

#endif
