#include "tests/fuzz/mutators.h"

#include "frontend/spirv.h"
#include "support/text.h"
#include "tests/fuzz/readers.h"
#include "tests/fuzz/settings.h"
#include "tests/mutate/mutations.h"

#include <ctype.h>

struct span {
    size_t start, end;
};

static struct bytes replaced(struct arena *arena, struct bytes input, struct span old,
                             struct bytes fresh)
{
    struct text result = {.arena = arena};

    text_append(&result, input.data, old.start);
    text_append(&result, fresh.data, fresh.size);
    text_append(&result, input.data + old.end, input.size - old.end);
    return (struct bytes){text_string(&result), result.chars.count};
}

/* ---- Text ---- */

static int is_in_word(int c)
{
    return isalnum(c) || c == '_';
}

static int is_in_operand(int c)
{
    return isgraph(c) && c != ',';
}

static int is_in_line(int c)
{
    return c != '\n';
}

/* A whole run of such characters, which is empty if none follows a random place. */
static struct span any_run(struct prng *prng, struct bytes text, int (*belongs)(int c))
{
    const unsigned char *chars = (const unsigned char *)text.data;
    size_t start = prng_below(prng, (uint32_t)text.size);

    while (start < text.size && !belongs(chars[start]))
        start++;
    size_t end = start;
    while (start && belongs(chars[start - 1]))
        start--;
    while (end < text.size && belongs(chars[end]))
        end++;
    return (struct span){start, end};
}

/* A run that starts with the same characters as `like`, if a few tries find one. */
static struct bytes any_relative(struct prng *prng, struct bytes text, int (*belongs)(int c),
                                 const char *like)
{
    struct span other = any_run(prng, text, belongs);
    size_t length = prng_between(prng, 1, 2);

    for (uint32_t tries = prng_below(prng, 64);
         tries && strncmp(text.data + other.start, like, length) != 0; tries--)
        other = any_run(prng, text, belongs);
    return (struct bytes){text.data + other.start, other.end - other.start};
}

static uint64_t any_number(struct prng *prng)
{
    unsigned bits = prng_one_in(prng, 4) ? prng_below(prng, 64) : prng_below(prng, 33);
    return prng_one_in(prng, 2) ? prng_below(prng, 9)
                                : ((uint64_t)1 << bits) - prng_below(prng, 3) + 1;
}

struct bytes mutate_text(struct arena *arena, struct prng *prng, struct bytes input,
                         struct bytes donor)
{
    static int (*const classes[])(int c) = {is_in_word, is_in_word, is_in_operand, is_in_line};
    int (*belongs)(int c) = PRNG_PICK(prng, classes);
    struct span old = any_run(prng, input, belongs);
    struct bytes other = any_relative(prng, donor, belongs, input.data + old.start);
    struct text fresh = {.arena = arena};
    uint32_t choice = prng_below(prng, 16);

    if (choice == 0) {
        old.start = old.end = strcspn(input.data, "\n");
        text_printf(&fresh, " %s", settings_any_flag(prng));
    } else if (choice < 5) {
        old = any_run(prng, input, isdigit);
        text_printf(&fresh, "%llu", (unsigned long long)any_number(prng));
    } else if (choice < 7) {
        old.start = old.end;
        text_putc(&fresh, belongs == is_in_line ? '\n' : ' ');
        text_append(&fresh, other.data, other.size);
    } else if (choice > 8) {
        text_append(&fresh, other.data, other.size);
    }
    return replaced(arena, input, old, (struct bytes){text_string(&fresh), fresh.chars.count});
}

/* ---- Words ---- */

static struct bytes with_word(struct arena *arena, struct bytes input, size_t index, uint32_t word)
{
    return replaced(arena, input, (struct span){index * sizeof word, (index + 1) * sizeof word},
                    (struct bytes){(const char *)&word, sizeof word});
}

/* Binary formats are full of offsets and lengths, which a change of size would spoil. */
struct bytes mutate_bytes(struct arena *arena, struct prng *prng, struct bytes input,
                          struct bytes donor)
{
    uint32_t count = min_u32(input.size, donor.size) / sizeof(uint32_t);
    uint32_t index = prng_below(prng, count);
    uint32_t source = prng_one_in(prng, 2) ? index : prng_below(prng, count);

    if (!count)
        return input;
    return with_word(arena, input, index,
                     prng_one_in(prng, 2) ? (uint32_t)any_number(prng)
                                          : ((const uint32_t *)donor.data)[source]);
}

/* ---- SPIR-V ---- */

enum { LENGTH_SHIFT = 16 };

/* Where they start, as far as they are sound. */
static u32_vec instructions_of(struct arena *arena, struct bytes module)
{
    const uint32_t *words = (const uint32_t *)module.data;
    size_t count = module.size / sizeof *words;
    u32_vec starts = {0};

    for (uint32_t at = SPIRV_HEADER_WORDS, length;
         at < count && (length = words[at] >> LENGTH_SHIFT) && length <= count - at; at += length)
        VEC_PUSH(arena, &starts, at);
    if (!starts.count)
        diag_fail(arena->diag, GCNC_ERROR_INVALID_INPUT, "a module has no instructions");
    return starts;
}

/* Gives an instruction the opcode, or the last word, of one of the donor's of the same length. */
static struct bytes borrow_word(struct arena *arena, struct prng *prng, struct bytes input,
                                struct bytes donor)
{
    u32_vec own = instructions_of(arena, input), others = instructions_of(arena, donor);
    const uint32_t *words = (const uint32_t *)input.data, *from = (const uint32_t *)donor.data;
    uint32_t at = own.items[prng_below(prng, own.count)], length = words[at] >> LENGTH_SHIFT;
    bool of_opcode = prng_one_in(prng, 2);

    for (uint32_t tries = 0; tries < others.count; tries++) {
        uint32_t other = others.items[prng_below(prng, others.count)];
        uint32_t word = of_opcode ? 0 : length - 1;
        if (of_opcode ? from[other] >> LENGTH_SHIFT == length : from[other] == words[at])
            return with_word(arena, input, at + word, from[other + word]);
    }
    return input;
}

struct bytes mutate_spirv(struct arena *arena, struct prng *prng, struct bytes input,
                          struct bytes donor)
{
    const uint32_t *words = (const uint32_t *)input.data;
    size_t count = input.size / sizeof *words, first = first_module_words(words, count);

    if (first > SETTINGS_WORD && prng_one_in(prng, 8))
        return with_word(arena, input, SETTINGS_WORD, settings_changed(words[SETTINGS_WORD], prng));
    if (prng_one_in(prng, 3))
        return borrow_word(arena, prng, input, donor);
    struct span module = first < count && prng_one_in(prng, 2) ? (struct span){first, count}
                                                               : (struct span){0, first};
    struct spirv_module mutant =
        mutate(arena, prng, (struct spirv_module){words + module.start, module.end - module.start});
    return replaced(arena, input,
                    (struct span){module.start * sizeof *words, module.end * sizeof *words},
                    (struct bytes){(const char *)mutant.words, mutant.word_count * sizeof *words});
}
