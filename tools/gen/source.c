/* source.c: reading tables and writing generated files. */
#include "tools/gen/source.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

static const char spaces[] = " \t\r";

static bool read_file(const char *path, struct text *text)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    char chunk[4096];
    while (!feof(file) && !ferror(file))
        text_append(text, chunk, fread(chunk, 1, sizeof chunk, file));
    bool whole = !ferror(file);
    return fclose(file) == 0 && whole;
}

struct source source_open(struct arena *arena, const char *path)
{
    struct text text = {.arena = arena};
    if (!read_file(path, &text))
        diag_fail(arena->diag, GCNC_ERROR_INVALID_ARGUMENT, "%s: error: cannot read it", path);
    text_putc(&text, '\0');
    return (struct source){.arena = arena, .path = path, .cursor = "", .unread = text.chars.items};
}

bool source_next_line(struct source *source)
{
    while (*source->unread) {
        char *line = source->unread;
        size_t length = strcspn(line, "\n");
        source->unread += length + (line[length] == '\n');
        source->line_number++;
        line[strcspn(line, "#\n")] = '\0';
        source->cursor = line + strspn(line, spaces);
        if (*source->cursor)
            return true;
    }
    return false;
}

const char *source_next_word(struct source *source)
{
    const char *start = source->cursor + strspn(source->cursor, spaces);
    size_t length = strcspn(start, spaces);
    source->cursor = start + length;
    return length ? arena_string(source->arena, start, length) : NULL;
}

const char *source_expect_word(struct source *source, const char *what)
{
    const char *word = source_next_word(source);
    if (!word)
        source_fail(source, "expected %s", what);
    return word;
}

bool source_accept_word(struct source *source, const char *word)
{
    const char *before = source->cursor;
    const char *next = source_next_word(source);
    if (next && strcmp(next, word) == 0)
        return true;
    source->cursor = before;
    return false;
}

void source_fail(const struct source *source, const char *format, ...)
{
    char message[DIAG_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    diag_fail(source->arena->diag, GCNC_ERROR_INVALID_INPUT, "%s:%u: error: %s", source->path,
              source->line_number, message);
}

const char *source_constant_name(struct arena *arena, const char *name)
{
    char *copy = arena_string(arena, name, strlen(name));
    for (char *c = copy; *c; c++)
        *c = isalnum((unsigned char)*c) ? (char)toupper((unsigned char)*c) : '_';
    return copy;
}

void source_write(const char *path, struct text *text)
{
    struct text old = {.arena = text->arena};
    if (read_file(path, &old) && strcmp(text_string(&old), text_string(text)) == 0)
        return;
    FILE *file = fopen(path, "wb");
    bool written = file && fputs(text_string(text), file) >= 0;
    if (!file || fclose(file) != 0 || !written)
        diag_fail(text->arena->diag, GCNC_ERROR_INVALID_ARGUMENT, "%s: error: cannot write it",
                  path);
}
