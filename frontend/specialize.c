/* specialize.c: the values that the caller gives to specialization constants. */
#include "frontend/reader.h"
#include "support/soft_float.h"

#include <errno.h>
#include <stdlib.h>

static const char digits[] = "0123456789";

static bool parse_boolean(const char *text, uint64_t *bits)
{
    *bits = !strcmp(text, "true") || !strcmp(text, "1");
    return *bits || !strcmp(text, "false") || !strcmp(text, "0");
}

/* Takes whatever fits the width, as a signed or as an unsigned number. */
static bool parse_integer(const char *text, unsigned width, uint64_t *bits)
{
    bool negative = *text == '-';
    text += negative || *text == '+';
    bool hexadecimal = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
    text += hexadecimal ? 2 : 0;
    if (!*text || text[strspn(text, hexadecimal ? "0123456789abcdefABCDEF" : digits)])
        return false;

    errno = 0;
    uint64_t magnitude = strtoull(text, NULL, hexadecimal ? 16 : 10);
    *bits = negative ? -magnitude : magnitude;
    return !errno && magnitude <= (negative ? UINT64_C(1) << (width - 1) : low_mask(width));
}

static uint64_t parse(struct reader *r, const struct specialization *given, const struct type *type)
{
    unsigned width = ir_type_bits(type->scalar);
    struct soft_format format = {.bits = (uint8_t)width};
    uint64_t bits = 0;
    bool parsed = type->kind == TYPE_BOOL  ? parse_boolean(given->text, &bits)
                  : type->kind == TYPE_INT ? parse_integer(given->text, width, &bits)
                                           : soft_parse(format, given->text, &bits);
    if (parsed)
        return bits;
    if (type->kind == TYPE_BOOL)
        spv_fail(r, GCNC_ERROR_INVALID_ARGUMENT, "specialization constant %u: %s is not a boolean",
                 given->id, spv_quote(r, given->text));
    spv_fail(r, GCNC_ERROR_INVALID_ARGUMENT, "specialization constant %u: %s is not %s of %u bits",
             given->id, spv_quote(r, given->text),
             type->kind == TYPE_INT ? "an integer" : "a float", width);
}

uint64_t spv_specialize(struct reader *r, uint32_t spec_id, const struct type *type, uint64_t bits)
{
    for (uint32_t i = r->input->specialization_count; i--;) {
        const struct specialization *given = &r->input->specializations[i];
        if (given->id != spec_id)
            continue;
        bits = given->text ? parse(r, given, type) : given->bits;
        /* A boolean comes as a VkBool32. */
        bits &= low_mask(ir_type_bits(type_in_memory(type->scalar)));
        return type->kind == TYPE_BOOL ? bits != 0 : bits;
    }
    return bits;
}
