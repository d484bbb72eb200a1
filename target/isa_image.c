/* isa_image.c: the sizes of image addresses, and the numbers of formats, from gfx10 on. */
#include "target/isa.h"

/* Whether a mnemonic has `word` between underscores, or at its end. */
static bool has_word(const char *name, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = name; (at = strchr(at, '_'));)
        if (strncmp(++at, word, length) == 0 && (!at[length] || at[length] == '_'))
            return true;
    return false;
}

/* The words of the mnemonic tell the parts. a16 packs only the coordinates and the level. */
unsigned isa_image_address_dwords(const struct isa_inst *inst)
{
    static const struct {
        uint8_t coordinates, derivatives;
    } dims[] = {{1, 2}, {2, 4}, {3, 6}, {3, 4}, {2, 2}, {3, 4}, {3, 4}, {4, 4}};
    const char *name = isa_ops[inst->op].name;
    unsigned dim = inst->mods.image.dim % COUNT_OF(dims);
    if (inst->op == IMAGE_GET_RESINFO)
        return 1;
    unsigned packable = dims[dim].coordinates +
                        (has_word(name, "l") || has_word(name, "cl") || has_word(name, "mip"));
    unsigned dwords = inst->mods.flags & ISA_MOD_A16 ? div_round_up(packable, 2) : packable;
    if (has_word(name, "d") || has_word(name, "cd"))
        dwords += dims[dim].derivatives;
    return dwords + has_word(name, "o") + has_word(name, "b") + has_word(name, "c");
}

/* The number formats of each data format, as bits. The pairs are numbered in order, from 1. */
enum { NO_FLOAT = 0x3f, ALL_NUMBERS = 0xbf, ONLY_WHOLE = 0xb0 };
static const uint8_t number_formats[] = {
    0,        NO_FLOAT, ALL_NUMBERS, NO_FLOAT,   ONLY_WHOLE,  ALL_NUMBERS, ALL_NUMBERS, ALL_NUMBERS,
    NO_FLOAT, NO_FLOAT, NO_FLOAT,    ONLY_WHOLE, ALL_NUMBERS, ONLY_WHOLE,  ONLY_WHOLE,
};

unsigned isa_unified_format(unsigned data_format, unsigned number_format)
{
    if (data_format >= COUNT_OF(number_formats) || number_format > 7 ||
        !(number_formats[data_format] >> number_format & 1))
        return 0;
    unsigned unified = 1 + count_bits(number_formats[data_format] & low_mask(number_format));
    while (data_format--)
        unified += count_bits(number_formats[data_format]);
    return unified;
}

void isa_split_format(unsigned unified, uint8_t *data_format, uint8_t *number_format)
{
    *data_format = *number_format = 0;
    for (unsigned data = 0; data < COUNT_OF(number_formats); data++) {
        for (unsigned numbers = number_formats[data]; numbers; numbers &= numbers - 1) {
            if (--unified)
                continue;
            *data_format = (uint8_t)data;
            *number_format = (uint8_t)lowest_bit(numbers);
            return;
        }
    }
}
