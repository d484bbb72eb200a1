#include "tools/run/printf_buffer.h"

#include "support/printf_format.h"
#include "support/text.h"
#include "target/hsa.h"
#include "tools/run/amber_value.h"

#include <stdlib.h>

enum { MOST_DIGITS = 4 }; /* of a width or a precision */

struct decoder {
    struct text text;
    const uint8_t *next, *end;
};

uint8_t *printf_buffer_new(struct arena *arena)
{
    struct printf_header header = {0, PRINTF_BUFFER_BYTES - sizeof header};
    return memcpy(arena_alloc_zeroed(arena, PRINTF_BUFFER_BYTES), &header, sizeof header);
}

static void require(const struct decoder *d, bool holds, const char *otherwise)
{
    if (!holds)
        diag_fail(d->text.arena->diag, GCNC_ERROR_INVALID_INPUT, "printf: %s", otherwise);
}

static const uint8_t *take(struct decoder *d, size_t bytes)
{
    require(d, bytes <= (size_t)(d->end - d->next), "a record is cut short");
    d->next += bytes;
    return d->next - bytes;
}

/* ---- One conversion ---- */

/* C's format for one component, with `length` before the letter. */
static const char *host_format(const struct decoder *d, const struct printf_conversion *c,
                               const char *length)
{
    struct text format = {.arena = d->text.arena};
    size_t digits = 0;

    for (uint32_t i = 0; i < c->prefix_length; i++) {
        digits =
            c->start[i] >= '0' && c->start[i] <= '9' ? digits + (digits || c->start[i] != '0') : 0;
        require(d, digits <= MOST_DIGITS, "a width or a precision is over 9999");
    }
    text_printf(&format, "%.*s%s%c", (int)c->prefix_length, c->start, length, c->letter);
    return text_string(&format);
}

static void print_number(struct decoder *d, const struct printf_conversion *c, const uint8_t *bytes,
                         uint32_t size)
{
    uint64_t bits = 0;

    require(d, size == 2 || size == 4 || size == 8 || (size == 1 && !printf_is_float(c)),
            "an argument has no number's size");
    if (printf_is_float(c)) {
        struct amber_type type = {.kind = AMBER_FLOAT, .component_bytes = size};
        text_printf(&d->text, host_format(d, c, ""), amber_number_load(&type, bytes).real);
        return;
    }
    size = c->length_bytes ? min_u32(size, c->length_bytes) : size;
    memcpy(&bits, bytes, size);
    if (c->letter == 'p')
        text_printf(&d->text, "0x%llx", (unsigned long long)bits);
    else if (c->letter == 'c')
        text_printf(&d->text, host_format(d, c, ""), (int)(uint8_t)bits);
    else if (c->letter == 'd' || c->letter == 'i')
        text_printf(&d->text, host_format(d, c, "ll"), (long long)sign_extend(bits, 8 * size));
    else
        text_printf(&d->text, host_format(d, c, "ll"), (unsigned long long)bits);
}

static void print_argument(struct decoder *d, const struct printf_conversion *c, uint32_t size)
{
    const uint8_t *bytes = take(d, size);
    uint32_t each = size / (c->components == 3 ? 4 : c->components);

    if (c->letter == 's') {
        text_printf(&d->text, host_format(d, c, ""),
                    arena_string(d->text.arena, (const char *)bytes, size));
        return;
    }
    for (uint32_t i = 0; i < c->components; i++) {
        text_puts(&d->text, i ? "," : "");
        print_number(d, c, bytes + i * each, each);
    }
}

/* ---- Records ---- */

/* Reads the "NUMBER:" at the cursor. */
static uint32_t take_number(const struct decoder *d, const char **cursor)
{
    char *end;
    unsigned long number = strtoul(*cursor, &end, 10);

    require(d, end != *cursor && *end == ':' && number <= UINT32_MAX, "a format is damaged");
    *cursor = end + 1;
    return (uint32_t)number;
}

static const char *find_format(const struct decoder *d, const string_vec *formats, uint32_t id)
{
    const char *found = NULL;

    VEC_EACH(c_string, format, formats) {
        const char *rest = *format;
        found = take_number(d, &rest) == id ? rest : found;
    }
    require(d, found, "a record has an id that no format has");
    return found;
}

static void print_record(struct decoder *d, const string_vec *formats)
{
    uint32_t id;

    memcpy(&id, take(d, sizeof id), sizeof id);
    const char *sizes = find_format(d, formats, id);
    uint32_t left = take_number(d, &sizes);
    const char *at = sizes;
    for (uint32_t i = 0; i < left; i++)
        take_number(d, &at);

    for (at = printf_unescape(d->text.arena, at); *at;) {
        struct printf_conversion conversion = printf_conversion_at(at);
        if (conversion.letter && left) {
            print_argument(d, &conversion, take_number(d, &sizes));
            at += conversion.length;
            left--;
        } else {
            text_putc(&d->text, *at);
            at += at[0] == '%' && at[1] == '%' ? 2 : 1;
        }
    }
    for (; left; left--)
        take(d, take_number(d, &sizes));
}

void printf_buffer_print(struct arena *arena, const uint8_t *buffer, const string_vec *formats,
                         FILE *out)
{
    struct printf_header header;
    struct decoder d = {{.arena = arena}, buffer + sizeof header, NULL};

    memcpy(&header, buffer, sizeof header);
    require(&d, header.used_bytes <= PRINTF_BUFFER_BYTES - sizeof header,
            "the buffer has overflowed");
    for (d.end = d.next + header.used_bytes; d.next < d.end;) {
        struct arena_mark mark = arena_mark(arena);
        d.text = (struct text){.arena = arena};
        print_record(&d, formats);
        if (out && d.text.chars.count)
            fwrite(d.text.chars.items, 1, d.text.chars.count, out);
        arena_release(arena, mark);
    }
}
