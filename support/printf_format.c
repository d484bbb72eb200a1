#include "support/printf_format.h"

static const char controls[] = "\a\b\f\n\r\v", control_letters[] = "abfnrv", colon[] = "\\72";

static bool skip(const char **at, const char *word)
{
    bool found = strncmp(*at, word, strlen(word)) == 0;

    *at += found ? strlen(word) : 0;
    return found;
}

static uint32_t skip_vector(const char **at)
{
    static const struct {
        char word[4];
        uint8_t components;
    } vectors[] = {{"v2", 2}, {"v3", 3}, {"v4", 4}, {"v8", 8}, {"v16", 16}};

    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        if (skip(at, vectors[i].word))
            return vectors[i].components;
    return 1;
}

static uint32_t skip_length(const char **at)
{
    if (skip(at, "hh"))
        return 1;
    if (skip(at, "hl"))
        return 4;
    if (skip(at, "h"))
        return 2;
    return skip(at, "ll") || skip(at, "l") ? 8 : 0;
}

struct printf_conversion printf_conversion_at(const char *text)
{
    static const char digits[] = "0123456789";
    struct printf_conversion conversion = {.start = text};
    const char *at = text;

    if (!skip(&at, "%"))
        return conversion;
    at += strspn(at, "-+ #0");
    at += strspn(at, digits);
    if (skip(&at, "."))
        at += strspn(at, digits);
    conversion.prefix_length = (uint32_t)(at - text);
    conversion.components = skip_vector(&at);
    conversion.length_bytes = skip_length(&at);
    if (strchr("diouxXaAeEfFgGcsp", *at))
        conversion.letter = *at;
    conversion.length = (uint32_t)(at + 1 - text);
    return conversion;
}

void printf_escape(struct text *out, char c)
{
    const char *control = strchr(controls, c);

    if (c == ':')
        text_puts(out, colon);
    else if (control)
        text_printf(out, "\\%c", control_letters[control - controls]);
    else
        text_putc(out, c);
}

bool printf_is_escape(const char *text)
{
    return skip(&text, colon) || (text[0] == '\\' && text[1] && strchr(control_letters, text[1]));
}

const char *printf_unescape(struct arena *arena, const char *text)
{
    struct text plain = {.arena = arena};

    while (*text) {
        if (!printf_is_escape(text)) {
            text_putc(&plain, *text++);
        } else if (skip(&text, colon)) {
            text_putc(&plain, ':');
        } else {
            text_putc(&plain, controls[strchr(control_letters, text[1]) - control_letters]);
            text += 2;
        }
    }
    return text_string(&plain);
}
