/* text.h: a growing string in an arena. */
#ifndef GCNC_SUPPORT_TEXT_H
#define GCNC_SUPPORT_TEXT_H

#include "support/vec.h"

/* Ready for use when zeroed and given an arena. May hold any bytes. */
struct text {
    struct arena *arena;
    VEC(char) chars;
};

void text_append(struct text *text, const void *bytes, size_t length);
void text_puts(struct text *text, const char *string);
void text_putc(struct text *text, char c);
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);

/* Appends a user's string in double quotes, with `"`, `\` and every byte outside printable ASCII
 * as a three-digit octal escape, so that it stays one token in dumps and in assembly. */
void text_quote(struct text *text, const char *string);

/* Appends a user's string for people to read, with `?` for each control character and each byte
 * that is not UTF-8, so that it stays on its line. */
void text_put_line(struct text *text, const char *string);

/* The bytes of the well-formed UTF-8 sequence of several bytes that starts a string, or 0. */
size_t utf8_length(const char *text);

/* Appends spaces, at least one, up to a column of the current line. */
void text_pad_to(struct text *text, unsigned column);

/* The text so far, terminated. Valid until the next append. */
const char *text_string(struct text *text);

#endif
