#include "tools/run/amber_scanner.h"

#include <ctype.h>
#include <stdarg.h>

#define SPACES " \t\r\f\v,"

static void start_next_line(struct scanner *scanner)
{
    scanner->next += strcspn(scanner->next, "\n");
    if (*scanner->next) {
        scanner->line_start = ++scanner->next;
        scanner->line++;
    }
}

static bool at_line_join(const struct scanner *scanner)
{
    return *scanner->next == '\\' && scanner->next[1 + strspn(scanner->next + 1, SPACES)] == '\n';
}

void scanner_advance(struct scanner *scanner)
{
    for (scanner->next += strspn(scanner->next, SPACES); at_line_join(scanner);
         scanner->next += strspn(scanner->next, SPACES))
        start_next_line(scanner);
    scanner->column = (uint32_t)(scanner->next - scanner->line_start) + 1;

    bool quoted = *scanner->next == '"';
    const char *start = scanner->next + quoted;
    size_t length = strcspn(start, quoted ? "\"\n" : SPACES "#\n");
    if (quoted && (start[length] != '"' || !length))
        scanner_fail(scanner, "a quoted name is empty or has no closing quote");

    scanner->next = start + length + quoted;
    scanner->storage.chars.count = 0;
    text_append(&scanner->storage, start, length);
    scanner->word = text_string(&scanner->storage);
}

void scanner_start(struct scanner *scanner, struct arena *arena, const char *text)
{
    *scanner = (struct scanner){arena, text, text, .line = 1, .storage = {.arena = arena}};
    scanner_advance(scanner);
}

void scanner_fail(const struct scanner *scanner, const char *format, ...)
{
    char message[DIAG_MESSAGE_BYTES];
    va_list values;

    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    diag_fail(scanner->arena->diag, GCNC_ERROR_INVALID_INPUT, "%u:%u: %s", scanner->line,
              scanner->column, message);
}

void scanner_expected(const struct scanner *scanner, const char *what)
{
    if (scanner_at_line_end(scanner))
        scanner_fail(scanner, "expected %s before the end of the %s", what,
                     *scanner->next ? "line" : "file");
    scanner_fail(scanner, "expected %s, not '%s'", what, scanner->word);
}

void scanner_unsupported(const struct scanner *scanner, const char *what)
{
    diag_fail(scanner->arena->diag, GCNC_ERROR_UNSUPPORTED, "%u:%u: %s: %s are not supported",
              scanner->line, scanner->column, scanner->word, what);
}

bool scanner_at_number(const struct scanner *scanner)
{
    char first = scanner->word[0];
    return isdigit((unsigned char)first) || first == '-' || first == '.';
}

bool scanner_find_word(struct scanner *scanner)
{
    while (scanner_at_line_end(scanner) && *scanner->next) {
        start_next_line(scanner);
        scanner_advance(scanner);
    }
    return !scanner_at_line_end(scanner);
}

bool scanner_continue_block(struct scanner *scanner)
{
    if (!scanner_find_word(scanner))
        scanner_expected(scanner, "END");
    return !scanner_take(scanner, "END");
}

void scanner_expect_line_end(const struct scanner *scanner)
{
    if (!scanner_at_line_end(scanner))
        scanner_expected(scanner, "the end of the line");
}

bool scanner_take(struct scanner *scanner, const char *word)
{
    if (!scanner_at(scanner, word))
        return false;
    scanner_advance(scanner);
    return true;
}

void scanner_expect(struct scanner *scanner, const char *word)
{
    if (!scanner_take(scanner, word))
        scanner_expected(scanner, word);
}

size_t scanner_choose(struct scanner *scanner, const char *const *words, size_t count,
                      const char *what)
{
    for (size_t i = 0; i < count; i++)
        if (scanner_take(scanner, words[i]))
            return i;
    scanner_expected(scanner, what);
}

const char *scanner_name(struct scanner *scanner, const char *what)
{
    if (scanner_at_line_end(scanner))
        scanner_expected(scanner, what);
    const char *name = arena_string(scanner->arena, scanner->word, strlen(scanner->word));
    scanner_advance(scanner);
    return name;
}

uint32_t scanner_u32(struct scanner *scanner)
{
    uint64_t value;

    if (!parse_unsigned(scanner->word, &value) || value > UINT32_MAX)
        scanner_expected(scanner, "an unsigned 32-bit number");
    scanner_advance(scanner);
    return (uint32_t)value;
}

union amber_number scanner_number(struct scanner *scanner, const struct amber_type *type)
{
    union amber_number number;

    if (!amber_number_parse(type, scanner->word, &number))
        scanner_expected(scanner,
                         type->kind == AMBER_FLOAT ? "a number" : "an integer that fits the type");
    scanner_advance(scanner);
    return number;
}

static bool line_is_end(const char *line)
{
    line += strspn(line, SPACES);
    return strcspn(line, SPACES "#\n") == strlen("END") && strncmp(line, "END", strlen("END")) == 0;
}

struct bytes scanner_raw_lines(struct scanner *scanner)
{
    struct scanner opening = *scanner;

    scanner_expect_line_end(scanner);
    start_next_line(scanner);
    const char *start = scanner->next;
    while (!line_is_end(scanner->next)) {
        if (!*scanner->next)
            scanner_fail(&opening, "the text that starts here has no END");
        start_next_line(scanner);
    }
    size_t size = (size_t)(scanner->next - start);
    scanner_advance(scanner);
    scanner_expect(scanner, "END");
    return (struct bytes){arena_string(scanner->arena, start, size), size};
}

float scanner_float(struct scanner *scanner)
{
    struct amber_type type;

    amber_type_parse("float", false, &type);
    return (float)scanner_number(scanner, &type).real;
}
