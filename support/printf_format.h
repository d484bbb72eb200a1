/* printf_format.h: the formats of OpenCL's printf, and their spelling in a code object. */
#ifndef GCNC_SUPPORT_PRINTF_FORMAT_H
#define GCNC_SUPPORT_PRINTF_FORMAT_H

#include "support/text.h"

/* %[flags][width][.precision][vector][length]letter */
struct printf_conversion {
    const char *start;
    uint32_t length;
    uint32_t prefix_length; /* up to the end of the precision */
    uint32_t components;    /* 1 for a scalar */
    uint32_t length_bytes;  /* of hh, h, hl or l; 0 for none */
    char letter;            /* 0 if no conversion starts here: "%%" is none */
};

struct printf_conversion printf_conversion_at(const char *text);

static inline bool printf_is_float(const struct printf_conversion *conversion)
{
    return strchr("aAeEfFgG", conversion->letter) != NULL;
}

/* A code object escapes line ends, a few other controls and the colon, but not the backslash. */
void printf_escape(struct text *out, char c);
const char *printf_unescape(struct arena *arena, const char *text);

/* Whether text starts with what would be read as an escape. */
bool printf_is_escape(const char *text);

#endif
