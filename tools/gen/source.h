/* source.h: the generator's files: tables read line by line, and the C that it writes.
 *
 * In a table, `#` starts a comment, and blank lines do not count.
 */
#ifndef GCNC_TOOLS_GEN_SOURCE_H
#define GCNC_TOOLS_GEN_SOURCE_H

#include "support/text.h"

struct source {
    struct arena *arena;
    const char *path;
    unsigned line_number;
    const char *cursor; /* what is left of the current line, terminated */
    char *unread;       /* the lines after it */
};

struct source source_open(struct arena *arena, const char *path);

/* Moves to the next line that holds anything. False at the end of the file. */
bool source_next_line(struct source *source);

/* Takes the characters up to the next space. NULL at the end of the line. */
const char *source_next_word(struct source *source);

/* The same where there must be one; `what` names it for the error. */
const char *source_expect_word(struct source *source, const char *what);

/* Takes the next word if it is `word`. */
bool source_accept_word(struct source *source, const char *word);

/* Fails with "FILE:LINE: error: ...". A copy of a source remembers its place for later. */
_Noreturn void source_fail(const struct source *source, const char *format, ...) PRINTF_LIKE(2, 3);

/* An upper-case copy, with `_` for all that a C name cannot hold. */
const char *source_constant_name(struct arena *arena, const char *name);

/* Leaves a file alone that already holds this text, so that nothing is rebuilt for it. */
void source_write(const char *path, struct text *text);

#endif
