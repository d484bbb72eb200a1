/* file_text.c: text as editors save it, to the one form that the readers take. */
#include "tools/common/file.h"

#include <iconv.h>

/* UTF-32LE's mark starts with UTF-16LE's. */
static const struct encoding {
    const char *name, *mark;
    size_t mark_bytes;
} encodings[] = {
    {"UTF-32LE", "\xff\xfe\0\0", 4}, {"UTF-32BE", "\0\0\xfe\xff", 4}, {"UTF-16LE", "\xff\xfe", 2},
    {"UTF-16BE", "\xfe\xff", 2},     {NULL, "\xef\xbb\xbf", 3},
};

static const struct encoding *marked_encoding(struct bytes file)
{
    for (const struct encoding *e = encodings; e < encodings + COUNT_OF(encodings); e++)
        if (file.size >= e->mark_bytes && memcmp(file.data, e->mark, e->mark_bytes) == 0)
            return e;
    return NULL;
}

static struct bytes decode(struct arena *arena, struct bytes file, const struct encoding *encoding)
{
    char *in = (char *)file.data + encoding->mark_bytes;
    size_t left = file.size - encoding->mark_bytes;

    if (!encoding->name)
        return (struct bytes){in, left};

    size_t room = left + left / 2; /* two bytes become at most three */
    char *text = ARENA_NEW(arena, char, room + 1), *out = text;
    iconv_t converter = iconv_open("UTF-8", encoding->name);
    if ((intptr_t)converter == -1)
        diag_fail(arena->diag, GCNC_ERROR_UNSUPPORTED, "this system's iconv cannot read %s",
                  encoding->name);
    iconv(converter, &in, &left, &out, &room);
    iconv_close(converter);
    if (left)
        diag_fail(arena->diag, GCNC_ERROR_INVALID_INPUT, "invalid %s at byte %zu", encoding->name,
                  file.size - left);
    *out = '\0';
    return (struct bytes){text, (size_t)(out - text)};
}

static struct bytes with_line_feeds(struct arena *arena, struct bytes text)
{
    char *start = ARENA_NEW(arena, char, text.size + 1), *out = start;

    for (const char *in = text.data; *in; in++)
        if (in[0] != '\r' || in[1] != '\n')
            *out++ = *in == '\r' ? '\n' : *in;
    *out = '\0';
    return (struct bytes){start, (size_t)(out - start)};
}

struct bytes file_as_text(struct arena *arena, struct bytes file)
{
    const struct encoding *encoding = marked_encoding(file);
    struct bytes text = encoding ? decode(arena, file, encoding) : file;
    const char *zero = memchr(text.data, 0, text.size);

    if (zero)
        diag_fail(arena->diag, GCNC_ERROR_INVALID_INPUT, "not UTF-8 text: byte %td is zero%s",
                  zero - text.data,
                  zero - text.data < 2 ? " (UTF-16 needs a byte-order mark)" : "");
    return memchr(text.data, '\r', text.size) ? with_line_feeds(arena, text) : text;
}

struct attempt {
    struct arena *arena;
    struct bytes file, text;
};

static void attempt_text(void *data)
{
    struct attempt *attempt = data;
    attempt->text = file_as_text(attempt->arena, attempt->file);
}

struct bytes file_text_if_any(struct arena *arena, struct bytes file)
{
    struct attempt attempt = {arena, file, {"", 0}};

    diag_try(arena->diag, attempt_text, &attempt);
    return attempt.text;
}
