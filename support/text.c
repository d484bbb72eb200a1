#include "support/text.h"

#include <stdarg.h>
#include <stdio.h>

enum { TYPICAL_PRINTF_BYTES = 64 };

void text_append(struct text *text, const void *bytes, size_t length)
{
    if (!length)
        return;
    VEC_RESERVE(text->arena, &text->chars, length);
    memcpy(text->chars.items + text->chars.count, bytes, length);
    text->chars.count += (uint32_t)length;
}

void text_puts(struct text *text, const char *string)
{
    text_append(text, string, strlen(string));
}

void text_putc(struct text *text, char c)
{
    VEC_PUSH(text->arena, &text->chars, c);
}

void text_printf(struct text *text, const char *format, ...)
{
    for (size_t wanted = TYPICAL_PRINTF_BYTES;;) {
        VEC_RESERVE(text->arena, &text->chars, wanted);
        size_t room = text->chars.capacity - text->chars.count;
        va_list args;

        va_start(args, format);
        int length = vsnprintf(text->chars.items + text->chars.count, room, format, args);
        va_end(args);
        DIAG_ASSERT(text->arena->diag, length >= 0);
        if ((size_t)length < room) {
            text->chars.count += (uint32_t)length;
            return;
        }
        wanted = (size_t)length + 1;
    }
}

void text_quote(struct text *text, const char *string)
{
    text_putc(text, '"');
    for (const unsigned char *c = (const unsigned char *)string; *c; c++) {
        if (*c < ' ' || *c > '~' || *c == '"' || *c == '\\')
            text_printf(text, "\\%03o", *c);
        else
            text_putc(text, (char)*c);
    }
    text_putc(text, '"');
}

void text_pad_to(struct text *text, unsigned column)
{
    uint32_t line_start = text->chars.count;
    while (line_start && text->chars.items[line_start - 1] != '\n')
        line_start--;
    do
        text_putc(text, ' ');
    while (text->chars.count - line_start < column);
}

const char *text_string(struct text *text)
{
    VEC_RESERVE(text->arena, &text->chars, 1);
    text->chars.items[text->chars.count] = '\0';
    return text->chars.items;
}
