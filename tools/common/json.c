#include "tools/common/json.h"

void json_put_string(struct text *text, const char *string)
{
    text_putc(text, '"');
    for (size_t length; *string; string += length ? length : 1) {
        unsigned char c = (unsigned char)*string;
        length = c > '~' ? utf8_length(string) : 0;
        if (length)
            text_append(text, string, length);
        else if (c == '\n')
            text_puts(text, "\\n");
        else if (c < ' ' || c > '~' || c == '<')
            text_printf(text, "\\u%04x", c);
        else if (c == '"' || c == '\\')
            text_printf(text, "\\%c", c);
        else
            text_putc(text, (char)c);
    }
    text_putc(text, '"');
}
