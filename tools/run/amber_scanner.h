/* amber_scanner.h: AmberScript as lines of words, with one word of look-ahead.
 *
 * `#` starts a comment, a backslash joins lines, commas count as spaces, and double quotes make
 * one word of anything. Failures carry the place of the word in hand.
 */
#ifndef GCNC_TOOLS_RUN_AMBER_SCANNER_H
#define GCNC_TOOLS_RUN_AMBER_SCANNER_H

#include "support/text.h"
#include "tools/common/file.h"
#include "tools/run/amber_value.h"

struct scanner {
    struct arena *arena;
    const char *next, *line_start;
    uint32_t line, column; /* of `word` */
    const char *word;      /* empty at the end of a line; valid until the scanner moves */
    struct text storage;
};

/* `text` is terminated. */
void scanner_start(struct scanner *scanner, struct arena *arena, const char *text);

_Noreturn void scanner_fail(const struct scanner *scanner, const char *format, ...)
    PRINTF_LIKE(2, 3);
_Noreturn void scanner_expected(const struct scanner *scanner, const char *what);

/* For valid AmberScript that is not implemented. `what` is plural: "images". */
_Noreturn void scanner_unsupported(const struct scanner *scanner, const char *what);

static inline bool scanner_at_line_end(const struct scanner *scanner)
{
    return !scanner->word[0];
}

static inline bool scanner_at(const struct scanner *scanner, const char *word)
{
    return strcmp(scanner->word, word) == 0;
}

bool scanner_at_number(const struct scanner *scanner);

/* Moves to the next word of the line. */
void scanner_advance(struct scanner *scanner);

/* Moves past line ends to a word. False at the end of the text. */
bool scanner_find_word(struct scanner *scanner);

/* The same inside a block. Consumes END and returns false there. */
bool scanner_continue_block(struct scanner *scanner);

void scanner_expect_line_end(const struct scanner *scanner);

/* These consume what they match. All but scanner_take fail where it is not there. */
bool scanner_take(struct scanner *scanner, const char *word);
void scanner_expect(struct scanner *scanner, const char *word);
size_t scanner_choose(struct scanner *scanner, const char *const *words, size_t count,
                      const char *what);
const char *scanner_name(struct scanner *scanner, const char *what);
uint32_t scanner_u32(struct scanner *scanner);
float scanner_float(struct scanner *scanner);
union amber_number scanner_number(struct scanner *scanner, const struct amber_type *type);

/* The lines after this one, as they are, up to one that starts with END. */
struct bytes scanner_raw_lines(struct scanner *scanner);

#endif
