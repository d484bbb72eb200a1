/* lexer.h: the tokens of IR and machine IR text.
 *
 * Spaces and `;` comments are skipped. Any run of line ends is one TOKEN_NEWLINE, none comes before
 * the first token, and one always comes after the last. Errors are GCNC_ERROR_INVALID_INPUT, with
 * the message "line:column: what". A lexer may be copied, to look ahead or to come back.
 */
#ifndef GCNC_SUPPORT_LEXER_H
#define GCNC_SUPPORT_LEXER_H

#include "support/arena.h"

enum token_kind {
    TOKEN_END,
    TOKEN_NEWLINE,
    TOKEN_WORD,   /* v_add_f32, b12, gcnc-ir: a hyphen joins two letters */
    TOKEN_VALUE,  /* %12, %sum */
    TOKEN_NUMBER, /* 12, 0xff, 0.5: a minus sign is a token of its own */
    TOKEN_STRING, /* as text_quote writes it */
    TOKEN_SYMBOL, /* any other printable character, alone */
};

struct token {
    enum token_kind kind;
    const char *chars; /* not terminated; with the % or the quotes */
    uint32_t length;
    uint32_t line, column;
};

/* The arguments for "%.*s". */
#define TOKEN_TEXT(token) (int)min_u32((token)->length, 64), (token)->chars

struct lexer {
    struct token token; /* the next one to be taken */
    struct arena *arena;
    const char *next, *end;
    const char *line_start;
    uint32_t line;
};

/* Strings go into the arena, and errors to its diag. */
void lexer_init(struct lexer *lexer, struct arena *arena, const char *text, size_t length);

_Noreturn void lexer_fail_at(const struct lexer *lexer, const struct token *at, const char *format,
                             ...) PRINTF_LIKE(3, 4);

/* Fails at the next token with "expected WHAT, not 'TOKEN'". */
_Noreturn void lexer_expected(const struct lexer *lexer, const char *what);

/* Whether a token is spelled so. */
bool token_is(const struct token *token, const char *spelling);

/* Takes the next token, whatever it is. */
struct token lexer_next(struct lexer *lexer);

/* These take the next token if it is the given word or symbol. */
bool lexer_accept(struct lexer *lexer, const char *spelling);
void lexer_expect(struct lexer *lexer, const char *spelling);

/* The same for any of `names`, in which NULL is a gap. The index, or -1 if it is none of them. */
int lexer_accept_name(struct lexer *lexer, const char *const *names, size_t count);
unsigned lexer_expect_name(struct lexer *lexer, const char *const *names, size_t count,
                           const char *what);

/* Takes any run of `names`, and returns a bit for each by its index. */
uint32_t lexer_flags(struct lexer *lexer, const char *const *names, size_t count);

struct token lexer_expect_kind(struct lexer *lexer, enum token_kind kind, const char *what);

static inline bool lexer_at_line_end(const struct lexer *lexer)
{
    return lexer->token.kind == TOKEN_NEWLINE;
}

static inline void lexer_end_line(struct lexer *lexer)
{
    lexer_expect_kind(lexer, TOKEN_NEWLINE, "the end of the line");
}

/* A decimal or hexadecimal number from `least` to `most`. */
uint64_t lexer_unsigned(struct lexer *lexer, uint64_t least, uint64_t most);

static inline uint32_t lexer_u32(struct lexer *lexer)
{
    return (uint32_t)lexer_unsigned(lexer, 0, UINT32_MAX);
}

/* A number, perhaps negative, that fits `bits` bits as signed or as unsigned. Zero-extended. */
uint64_t lexer_integer(struct lexer *lexer, unsigned bits);

/* The contents of a string, terminated. */
const char *lexer_string(struct lexer *lexer);

#endif
