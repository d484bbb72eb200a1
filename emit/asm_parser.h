/* asm_parser.h: what the files of the assembler share. */
#ifndef GCNC_EMIT_ASM_PARSER_H
#define GCNC_EMIT_ASM_PARSER_H

#include "support/lexer.h"
#include "target/isa_syntax.h"

/* ---- Tokens that the lexer does not know: asm_tokens.c ---- */

/* Whether only a comment is left on the line. If so, skips to the line's end. */
bool asm_at_line_end(struct lexer *lexer);

/* The name that comes next, which may hold dots and be empty, without taking it. */
struct token asm_peek_name(const struct lexer *lexer);

/* Takes what asm_peek_name saw, or any other run of characters from the next token on. */
void asm_skip(struct lexer *lexer, const struct token *token);

struct token asm_expect_name(struct lexer *lexer, const char *what);

/* Takes one of the names, if it comes next. */
bool asm_accept_value(struct lexer *lexer, const struct isa_name *names, uint32_t *value);
uint32_t asm_expect_value(struct lexer *lexer, const struct isa_name *names, const char *what);

/* Takes `name(`. */
bool asm_accept_call(struct lexer *lexer, const char *name);

int64_t asm_signed(struct lexer *lexer, int64_t least, int64_t most);

/* ---- Instructions: asm_inst.c ---- */

/* An instruction, and the labels that it names: a branch's, or two whose distance is its literal.
 * An absent label has no length. */
struct asm_inst {
    struct isa_inst inst;
    struct token label, base;
};

/* Reads to the end of the line. Without a suffix, the shortest encoding that fits is chosen. */
struct asm_inst asm_parse_inst(struct lexer *lexer, const struct target *target);

/* ---- Immediates and modifiers: asm_modifiers.c ---- */

void asm_parse_immediate(struct lexer *lexer, const struct target *target, struct asm_inst *parsed);

/* Gives those that are not written their implied values. The first `skipped` do not apply. */
void asm_parse_modifiers(struct lexer *lexer, const struct target *target, struct isa_inst *inst,
                         unsigned skipped);

#endif
