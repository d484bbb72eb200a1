/* asm_tokens.c: the names, numbers and comments of assembly, on top of the lexer of IR text. */
#include "emit/asm_parser.h"

#include <inttypes.h>

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_name_char(char c)
{
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
           c == '.' || c == '$';
}

/* The character at an offset from the next token. Past the end, a newline. */
static char char_at(const struct lexer *lexer, size_t offset)
{
    return offset < (size_t)(lexer->end - lexer->token.chars) ? lexer->token.chars[offset] : '\n';
}

static bool starts_with(const struct lexer *lexer, const char *prefix)
{
    for (size_t i = 0; prefix[i]; i++)
        if (char_at(lexer, i) != prefix[i])
            return false;
    return true;
}

void asm_skip(struct lexer *lexer, const struct token *token)
{
    lexer->next = token->chars + token->length;
    lexer_next(lexer);
}

bool asm_at_line_end(struct lexer *lexer)
{
    if (starts_with(lexer, "//")) {
        struct token comment = lexer->token;
        while (char_at(lexer, comment.length) != '\n')
            comment.length++;
        asm_skip(lexer, &comment);
    }
    return lexer_at_line_end(lexer);
}

struct token asm_peek_name(const struct lexer *lexer)
{
    struct token name = lexer->token;
    name.length = 0;
    while (name.kind != TOKEN_NUMBER && is_name_char(char_at(lexer, name.length)))
        name.length++;
    return name;
}

struct token asm_expect_name(struct lexer *lexer, const char *what)
{
    struct token name = asm_peek_name(lexer);
    if (!name.length)
        lexer_expected(lexer, what);
    asm_skip(lexer, &name);
    return name;
}

static bool accept_name(struct lexer *lexer, const struct isa_name *name, uint32_t *value)
{
    if (!starts_with(lexer, name->name))
        return false;
    struct token token = lexer->token;
    token.length = (uint32_t)strlen(name->name);
    uint32_t number = 0;
    if (name->count && !is_digit(char_at(lexer, token.length)))
        return false;
    while (name->count && is_digit(char_at(lexer, token.length)) && number <= UINT8_MAX)
        number = number * 10 + (uint32_t)(char_at(lexer, token.length++) - '0');
    char after = char_at(lexer, token.length);
    if (number - name->first >= max_u32(name->count, 1) || (is_name_char(after) && after != '.'))
        return false;
    *value = name->value + number - name->first;
    asm_skip(lexer, &token);
    return true;
}

bool asm_accept_value(struct lexer *lexer, const struct isa_name *names, uint32_t *value)
{
    for (; names->name; names++)
        if (accept_name(lexer, names, value))
            return true;
    return false;
}

uint32_t asm_expect_value(struct lexer *lexer, const struct isa_name *names, const char *what)
{
    uint32_t value;
    if (!asm_accept_value(lexer, names, &value))
        lexer_expected(lexer, what);
    return value;
}

bool asm_accept_call(struct lexer *lexer, const char *name)
{
    if (!lexer_accept(lexer, name))
        return false;
    lexer_expect(lexer, "(");
    return true;
}

int64_t asm_signed(struct lexer *lexer, int64_t least, int64_t most)
{
    struct token start = lexer->token;
    bool negative = lexer_accept(lexer, "-");
    int64_t magnitude = (int64_t)lexer_unsigned(lexer, 0, INT64_MAX);
    int64_t value = negative ? -magnitude : magnitude;
    if (value < least || value > most)
        lexer_fail_at(lexer, &start, "expected a number from %" PRId64 " to %" PRId64, least, most);
    return value;
}
