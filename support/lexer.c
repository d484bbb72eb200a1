#include "support/lexer.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static const char byte_order_mark[] = "\xef\xbb\xbf";

enum { NOT_A_DIGIT = 16, OCTAL_ESCAPE_DIGITS = 3 };

/* <ctype.h> would make the format depend on the host program's locale. */
static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static unsigned digit_value(char c)
{
    char lower = (char)(c | ('a' - 'A'));

    if (is_digit(c))
        return (unsigned)(c - '0');
    return lower >= 'a' && lower <= 'f' ? (unsigned)(lower - 'a') + 10 : NOT_A_DIGIT;
}

/* ---- Errors ---- */

void lexer_fail_at(const struct lexer *lexer, const struct token *at, const char *format, ...)
{
    char what[DIAG_MESSAGE_BYTES];
    va_list args;

    va_start(args, format);
    vsnprintf(what, sizeof what, format, args);
    va_end(args);
    diag_fail(lexer->arena->diag, GCNC_ERROR_INVALID_INPUT, "%u:%u: %s", at->line, at->column,
              what);
}

void lexer_expected(const struct lexer *lexer, const char *what)
{
    const struct token *token = &lexer->token;

    if (token->kind == TOKEN_END || token->kind == TOKEN_NEWLINE)
        lexer_fail_at(lexer, token, "expected %s before the end of the %s", what,
                      token->kind == TOKEN_END ? "text" : "line");
    lexer_fail_at(lexer, token, "expected %s, not '%.*s'", what, TOKEN_TEXT(token));
}

/* ---- Scanning ---- */

/* Past the end, every line looks ended. */
static char peek(const struct lexer *lexer, ptrdiff_t ahead)
{
    return ahead < lexer->end - lexer->next ? lexer->next[ahead] : '\n';
}

static void skip_blanks(struct lexer *lexer)
{
    while (peek(lexer, 0) == ' ' || peek(lexer, 0) == '\t' || peek(lexer, 0) == '\r')
        lexer->next++;
    if (peek(lexer, 0) == ';')
        while (peek(lexer, 0) != '\n')
            lexer->next++;
}

static void skip_empty_lines(struct lexer *lexer)
{
    for (skip_blanks(lexer); lexer->next < lexer->end && *lexer->next == '\n'; skip_blanks(lexer)) {
        lexer->line_start = ++lexer->next;
        lexer->line++;
    }
}

/* Skips letters and digits, and `joint` where what follows it passes the test. */
static void skip_name(struct lexer *lexer, char joint, bool (*may_follow_joint)(char))
{
    do
        lexer->next++;
    while (is_letter(peek(lexer, 0)) || is_digit(peek(lexer, 0)) ||
           (peek(lexer, 0) == joint && may_follow_joint(peek(lexer, 1))));
}

static void skip_string(struct lexer *lexer)
{
    for (lexer->next++; peek(lexer, 0) != '"'; lexer->next++)
        if (peek(lexer, 0) == '\n')
            lexer_fail_at(lexer, &lexer->token, "the string is not closed");
    lexer->next++;
}

static enum token_kind skip_token(struct lexer *lexer)
{
    char c = peek(lexer, 0);

    if (c == '\n')
        return lexer->token.kind == TOKEN_NEWLINE || lexer->token.kind == TOKEN_END ? TOKEN_END
                                                                                    : TOKEN_NEWLINE;
    if (is_digit(c)) {
        skip_name(lexer, '.', is_digit);
        return TOKEN_NUMBER;
    }
    if (is_letter(c) || (c == '%' && (is_letter(peek(lexer, 1)) || is_digit(peek(lexer, 1))))) {
        skip_name(lexer, '-', is_letter);
        return c == '%' ? TOKEN_VALUE : TOKEN_WORD;
    }
    if (c == '"') {
        skip_string(lexer);
        return TOKEN_STRING;
    }
    if (c < '!' || c > '~')
        lexer_fail_at(lexer, &lexer->token, "unexpected byte 0x%02x", (unsigned char)c);
    lexer->next++;
    return TOKEN_SYMBOL;
}

struct token lexer_next(struct lexer *lexer)
{
    struct token taken = lexer->token, *token = &lexer->token;

    if (taken.kind == TOKEN_NEWLINE)
        skip_empty_lines(lexer);
    skip_blanks(lexer);
    token->chars = lexer->next;
    token->line = lexer->line;
    token->column = (uint32_t)(lexer->next - lexer->line_start) + 1;
    token->kind = skip_token(lexer);
    token->length = (uint32_t)(lexer->next - token->chars);
    return taken;
}

void lexer_init(struct lexer *lexer, struct arena *arena, const char *text, size_t length)
{
    size_t mark_bytes = strlen(byte_order_mark);

    if (length > INT32_MAX)
        diag_fail(arena->diag, GCNC_ERROR_LIMIT, "the text is longer than 2 GiB");
    if (!length)
        text = "";
    *lexer = (struct lexer){
        .token.kind = TOKEN_NEWLINE, .arena = arena, .next = text, .end = text + length, .line = 1};
    if (length >= mark_bytes && !memcmp(text, byte_order_mark, mark_bytes))
        lexer->next += mark_bytes;
    lexer->line_start = lexer->next;
    lexer_next(lexer);
}

/* ---- Taking tokens ---- */

bool token_is(const struct token *token, const char *spelling)
{
    return strlen(spelling) == token->length && !memcmp(token->chars, spelling, token->length);
}

bool lexer_accept(struct lexer *lexer, const char *spelling)
{
    if (!token_is(&lexer->token, spelling))
        return false;
    lexer_next(lexer);
    return true;
}

void lexer_expect(struct lexer *lexer, const char *spelling)
{
    char quoted[DIAG_MESSAGE_BYTES];

    if (lexer_accept(lexer, spelling))
        return;
    snprintf(quoted, sizeof quoted, "'%s'", spelling);
    lexer_expected(lexer, quoted);
}

int lexer_accept_name(struct lexer *lexer, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (names[i] && lexer_accept(lexer, names[i]))
            return (int)i;
    return -1;
}

unsigned lexer_expect_name(struct lexer *lexer, const char *const *names, size_t count,
                           const char *what)
{
    int index = lexer_accept_name(lexer, names, count);

    if (index < 0)
        lexer_expected(lexer, what);
    return (unsigned)index;
}

uint32_t lexer_flags(struct lexer *lexer, const char *const *names, size_t count)
{
    uint32_t flags = 0;

    for (int bit; (bit = lexer_accept_name(lexer, names, count)) >= 0;)
        flags |= 1u << bit;
    return flags;
}

struct token lexer_expect_kind(struct lexer *lexer, enum token_kind kind, const char *what)
{
    if (lexer->token.kind != kind)
        lexer_expected(lexer, what);
    return lexer_next(lexer);
}

static uint64_t number_of(const struct lexer *lexer, const struct token *token)
{
    bool is_hex = token->length > 2 && !memcmp(token->chars, "0x", 2);
    unsigned base = is_hex ? 16 : 10;
    uint64_t number = 0;

    for (uint32_t i = is_hex ? 2 : 0; i < token->length; i++) {
        unsigned digit = digit_value(token->chars[i]);
        if (digit >= base)
            lexer_fail_at(lexer, token, "expected an integer, not '%.*s'", TOKEN_TEXT(token));
        if (number > (UINT64_MAX - digit) / base)
            lexer_fail_at(lexer, token, "%.*s does not fit 64 bits", TOKEN_TEXT(token));
        number = number * base + digit;
    }
    return number;
}

uint64_t lexer_unsigned(struct lexer *lexer, uint64_t least, uint64_t most)
{
    struct token token = lexer_expect_kind(lexer, TOKEN_NUMBER, "a number");
    uint64_t number = number_of(lexer, &token);

    if (number < least || number > most)
        lexer_fail_at(lexer, &token, "expected a number from %" PRIu64 " to %" PRIu64 ", not %.*s",
                      least, most, TOKEN_TEXT(&token));
    return number;
}

uint64_t lexer_integer(struct lexer *lexer, unsigned bits)
{
    bool negative = lexer_accept(lexer, "-");
    struct token token = lexer_expect_kind(lexer, TOKEN_NUMBER, "a number");
    uint64_t magnitude = number_of(lexer, &token);

    if (magnitude > (negative ? UINT64_C(1) << (bits - 1) : low_mask(bits)))
        lexer_fail_at(lexer, &token, "%s%.*s does not fit %u bits", negative ? "-" : "",
                      TOKEN_TEXT(&token), bits);
    return (negative ? -magnitude : magnitude) & low_mask(bits);
}

/* The closing quote is no digit, so this never reads past it. */
static char escaped_byte(const struct lexer *lexer, const struct token *token, const char *digits)
{
    unsigned byte = 0, count = 0;

    while (count < OCTAL_ESCAPE_DIGITS && digit_value(digits[count]) < 8)
        byte = byte * 8 + digit_value(digits[count++]);
    if (count < OCTAL_ESCAPE_DIGITS || !byte || byte > UINT8_MAX)
        lexer_fail_at(lexer, token, "an escape must be three octal digits, from \\001 to \\377");
    return (char)byte;
}

const char *lexer_string(struct lexer *lexer)
{
    struct token token = lexer_expect_kind(lexer, TOKEN_STRING, "a string");
    char *string = ARENA_ZEROED(lexer->arena, char, token.length), *out = string;

    for (const char *c = token.chars + 1; *c != '"'; c++) {
        if (*c == '\\') {
            *out++ = escaped_byte(lexer, &token, c + 1);
            c += OCTAL_ESCAPE_DIGITS;
        } else {
            *out++ = *c;
        }
    }
    return string;
}
