/* form.c: what a comparison or a memory instruction does, from the words of its mnemonic.
 *
 * buffer_load_sbyte_d16_hi is the sum of "buffer", "load", "sbyte", "d16" and "hi". A name with a
 * word that is not listed here has no form.
 */
#include "sim/step.h"

static const struct word {
    const char *text;
    struct form adds;
} words[] = {
    {"s", {0}},
    {"v", {0}},
    {"ds", {0}},
    {"flat", {0}},
    {"global", {0}},
    {"scratch", {0}},
    {"rtn", {0}},
    {"buffer", {.flags = FORM_BUFFER}},
    {"tbuffer", {.flags = FORM_BUFFER}},

    {"cmp", {.flags = FORM_COMPARE}},
    {"cmpx", {.flags = FORM_COMPARE}},
    {"cmpk", {.flags = FORM_COMPARE}},
    {"f", {.relations = 0}},
    {"lt", {.relations = LESS}},
    {"eq", {.relations = EQUAL}},
    {"le", {.relations = LESS | EQUAL}},
    {"gt", {.relations = GREATER}},
    {"lg", {.relations = LESS | GREATER}},
    {"ne", {.relations = LESS | GREATER}},
    {"ge", {.relations = GREATER | EQUAL}},
    {"o", {.relations = LESS | EQUAL | GREATER}},
    {"t", {.relations = LESS | EQUAL | GREATER}},
    {"u", {.relations = UNORDERED}},
    {"nge", {.relations = UNORDERED | LESS}},
    {"nlg", {.relations = UNORDERED | EQUAL}},
    {"ngt", {.relations = UNORDERED | LESS | EQUAL}},
    {"nle", {.relations = UNORDERED | GREATER}},
    {"neq", {.relations = UNORDERED | LESS | GREATER}},
    {"nlt", {.relations = UNORDERED | GREATER | EQUAL}},
    {"tru", {.relations = UNORDERED | LESS | EQUAL | GREATER}},

    {"load", {.action = ACTION_LOAD}},
    {"read", {.action = ACTION_LOAD}},
    {"read2", {.action = ACTION_LOAD, .flags = FORM_TWO_ADDRESSES}},
    {"read2st64", {.action = ACTION_LOAD, .flags = FORM_TWO_ADDRESSES | FORM_STRIDE_64}},
    {"store", {.action = ACTION_STORE}},
    {"write", {.action = ACTION_STORE}},
    {"write2", {.action = ACTION_STORE, .flags = FORM_TWO_ADDRESSES}},
    {"write2st64", {.action = ACTION_STORE, .flags = FORM_TWO_ADDRESSES | FORM_STRIDE_64}},
    {"addtid", {.flags = FORM_ADD_LANE}},
    {"d16", {.flags = FORM_D16}},
    {"hi", {.flags = FORM_HIGH}},

    {"atomic", {.bytes = 4}},
    {"x2", {.bytes = 8}},
    {"swap", {.action = ATOMIC_SWAP}},
    {"wrxchg", {.action = ATOMIC_SWAP}},
    {"wrxchg2", {.action = ATOMIC_SWAP, .flags = FORM_TWO_ADDRESSES}},
    {"wrxchg2st64", {.action = ATOMIC_SWAP, .flags = FORM_TWO_ADDRESSES | FORM_STRIDE_64}},
    {"cmpswap", {.action = ATOMIC_COMPARE_SWAP}},
    {"cmpst", {.action = ATOMIC_COMPARE_SWAP}},
    {"fcmpswap", {.action = ATOMIC_COMPARE_SWAP, .flags = FORM_FLOAT}},
    {"fmin", {.action = ATOMIC_MIN, .flags = FORM_FLOAT}},
    {"fmax", {.action = ATOMIC_MAX, .flags = FORM_FLOAT}},
    {"add", {.action = ATOMIC_ADD}},
    {"sub", {.action = ATOMIC_SUB}},
    {"rsub", {.action = ATOMIC_REVERSE_SUB}},
    {"min", {.action = ATOMIC_MIN}},
    {"umin", {.action = ATOMIC_MIN}},
    {"smin", {.action = ATOMIC_MIN, .flags = FORM_SIGNED}},
    {"max", {.action = ATOMIC_MAX}},
    {"umax", {.action = ATOMIC_MAX}},
    {"smax", {.action = ATOMIC_MAX, .flags = FORM_SIGNED}},
    {"and", {.action = ATOMIC_AND}},
    {"or", {.action = ATOMIC_OR}},
    {"xor", {.action = ATOMIC_XOR}},
    {"mskor", {.action = ATOMIC_MASKED_OR}},
    {"inc", {.action = ATOMIC_INCREMENT}},
    {"dec", {.action = ATOMIC_DECREMENT}},
    {"wrap", {.action = ATOMIC_WRAP}},

    {"byte", {.bytes = 1}},
    {"ubyte", {.bytes = 1}},
    {"sbyte", {.bytes = 1, .flags = FORM_SIGNED}},
    {"short", {.bytes = 2}},
    {"ushort", {.bytes = 2}},
    {"sshort", {.bytes = 2, .flags = FORM_SIGNED}},
    {"dword", {.bytes = 4}},
    {"dwordx2", {.bytes = 8}},
    {"dwordx3", {.bytes = 12}},
    {"dwordx4", {.bytes = 16}},
    {"dwordx8", {.bytes = 32}},
    {"dwordx16", {.bytes = 64}},

    {"format", {.flags = FORM_FORMATTED}},
    {"x", {.bytes = 4}},
    {"xy", {.bytes = 8}},
    {"xyz", {.bytes = 12}},
    {"xyzw", {.bytes = 16}},
    {NULL, {0}},
};

/* In the name of an image instruction, these come before the others. */
static const struct word image_words[] = {
    {"image", {0}},
    {"sample", {.action = ACTION_LOAD}},
    {"gather4", {.action = ACTION_LOAD, .flags = FORM_GATHER}},
    {"get", {.action = ACTION_LOAD}},
    {"resinfo", {.flags = FORM_SIZE}},
    {"lod", {.flags = FORM_LOD}},
    {"o", {.flags = FORM_OFFSETS}},
    {"b", {.flags = FORM_BIAS}},
    {"c", {.flags = FORM_REFERENCE}},
    {"d", {.flags = FORM_GRADIENTS}},
    {"l", {.flags = FORM_LEVEL}},
    {"mip", {.flags = FORM_LEVEL}},
    {"lz", {.flags = FORM_LEVEL_ZERO}},
    {"cl", {.flags = FORM_MIN_LOD}},
    {NULL, {0}},
};

/* Reads a word such as b96, u8, i32 or f64. */
static bool read_type(const char *text, size_t length, struct form *adds)
{
    if (length < 2 || !strchr("buif", text[0]) || strspn(text + 1, "0123456789") != length - 1)
        return false;
    unsigned bits = 0;
    for (size_t i = 1; i < length; i++)
        bits = 10 * bits + (unsigned)(text[i] - '0');
    adds->bytes = (uint8_t)(bits / 8);
    adds->flags = text[0] == 'i' ? FORM_SIGNED : text[0] == 'f' ? FORM_FLOAT : 0;
    return true;
}

static bool read_word(const struct word *list, const char *text, size_t length, struct form *adds)
{
    for (const struct word *word = list; word->text; word++) {
        if (word->text[0] == text[0] && !strncmp(word->text, text, length) && !word->text[length]) {
            *adds = word->adds;
            return true;
        }
    }
    return false;
}

struct form form_from_name(const char *name)
{
    struct form form = {0};
    bool is_image = !strncmp(name, "image_", strlen("image_"));
    while (*name) {
        size_t length = strcspn(name, "_");
        struct form adds = {0};
        if (!(is_image && read_word(image_words, name, length, &adds)) &&
            !read_word(words, name, length, &adds) && !read_type(name, length, &adds))
            return (struct form){0};
        form.action |= adds.action;
        form.relations |= adds.relations;
        form.flags |= adds.flags;
        form.bytes = adds.bytes ? adds.bytes : form.bytes;
        name += length + (name[length] == '_');
    }
    return form;
}
