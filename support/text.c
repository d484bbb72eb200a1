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

/* The well-formed UTF-8 sequences of several bytes: table 3-7 of the Unicode standard. */
static const struct {
    unsigned char first_min, first_max, second_min, second_max, length;
} utf8_forms[] = {
    {0xc2, 0xdf, 0x80, 0xbf, 2}, {0xe0, 0xe0, 0xa0, 0xbf, 3}, {0xe1, 0xec, 0x80, 0xbf, 3},
    {0xed, 0xed, 0x80, 0x9f, 3}, {0xee, 0xef, 0x80, 0xbf, 3}, {0xf0, 0xf0, 0x90, 0xbf, 4},
    {0xf1, 0xf3, 0x80, 0xbf, 4}, {0xf4, 0xf4, 0x80, 0x8f, 4},
};

size_t utf8_length(const char *text)
{
    const unsigned char *c = (const unsigned char *)text;

    for (size_t i = 0; i < COUNT_OF(utf8_forms); i++) {
        if (c[0] < utf8_forms[i].first_min || c[0] > utf8_forms[i].first_max ||
            c[1] < utf8_forms[i].second_min || c[1] > utf8_forms[i].second_max)
            continue;
        size_t length = 2;
        while (length < utf8_forms[i].length && (c[length] & 0xc0) == 0x80)
            length++;
        return length == utf8_forms[i].length ? length : 0;
    }
    return 0;
}

void text_put_line(struct text *text, const char *string)
{
    enum { C1_FIRST_BYTE = 0xc2, C1_END = 0xa0 };

    for (size_t length; *string; string += length ? length : 1) {
        const unsigned char *c = (const unsigned char *)string;
        length = *c >= ' ' && *c <= '~' ? 1 : utf8_length(string);
        if (length && (c[0] != C1_FIRST_BYTE || c[1] >= C1_END))
            text_append(text, string, length);
        else
            text_putc(text, *c == '\t' ? ' ' : '?');
    }
}
