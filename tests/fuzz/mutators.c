#include "tests/fuzz/mutators.h"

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

/* Another run, which starts as `like` does if a few tries find one. */
static struct bytes any_relative(struct prng *prng, struct bytes text, int (*belongs)(int c),
                                 struct span like)
{
    struct span other = any_run(prng, text, belongs);

    for (uint32_t tries = prng_below(prng, 32);
         tries && text.data[other.start] != text.data[like.start]; tries--)
        other = any_run(prng, text, belongs);
    return (struct bytes){text.data + other.start, other.end - other.start};
}

static uint64_t any_number(struct prng *prng)
{
    unsigned bits = prng_one_in(prng, 4) ? prng_below(prng, 64) : prng_below(prng, 33);
    return prng_one_in(prng, 2) ? prng_below(prng, 9)
                                : ((uint64_t)1 << bits) - prng_below(prng, 3) + 1;
}

struct bytes mutate_text(struct arena *arena, struct prng *prng, struct bytes input)
{
    static int (*const classes[])(int c) = {is_in_word, is_in_word, is_in_operand, is_in_line};
    int (*belongs)(int c) = PRNG_PICK(prng, classes);
    struct span old = any_run(prng, input, belongs);
    struct bytes other = any_relative(prng, input, belongs, old);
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

/* ---- SPIR-V ---- */

struct bytes mutate_spirv(struct arena *arena, struct prng *prng, struct bytes input)
{
    const uint32_t *words = (const uint32_t *)input.data;
    size_t count = input.size / sizeof *words, first = first_module_words(words, count);

    if (first > SETTINGS_WORD && prng_one_in(prng, 8)) {
        uint32_t settings = settings_changed(words[SETTINGS_WORD], prng);
        struct span word = {SETTINGS_WORD * sizeof *words, (SETTINGS_WORD + 1) * sizeof *words};
        return replaced(arena, input, word, (struct bytes){(char *)&settings, sizeof settings});
    }
    struct span module = first < count && prng_one_in(prng, 2) ? (struct span){first, count}
                                                               : (struct span){0, first};
    struct spirv_module mutant =
        mutate(arena, prng, (struct spirv_module){words + module.start, module.end - module.start});
    return replaced(arena, input,
                    (struct span){module.start * sizeof *words, module.end * sizeof *words},
                    (struct bytes){(const char *)mutant.words, mutant.word_count * sizeof *words});
}
