#include "support/symbols.h"

enum { FEWEST_BUCKETS = 16 };

/* FNV-1a. */
static uint32_t hash_name(const struct token *name)
{
    uint32_t hash = 2166136261u;

    for (uint32_t i = 0; i < name->length; i++)
        hash = (hash ^ (uint8_t)name->chars[i]) * 16777619u;
    return hash ^ hash >> 16;
}

/* The bucket that holds a name, or the empty one where it belongs. */
static uint32_t *find_bucket(const struct symbols *symbols, const struct token *name)
{
    for (uint32_t probe = hash_name(name);; probe++) {
        uint32_t *bucket = &symbols->buckets[probe & (symbols->bucket_count - 1)];
        if (!*bucket)
            return bucket;
        const struct token *held = &symbols->all.items[*bucket - 1].name;
        if (held->length == name->length && !memcmp(held->chars, name->chars, name->length))
            return bucket;
    }
}

static void grow(struct symbols *symbols)
{
    symbols->bucket_count = max_u32(2 * symbols->bucket_count, FEWEST_BUCKETS);
    symbols->buckets = ARENA_ZEROED(symbols->arena, uint32_t, symbols->bucket_count);
    for (uint32_t i = 0; i < symbols->all.count; i++)
        *find_bucket(symbols, &symbols->all.items[i].name) = i + 1;
}

uint32_t symbols_use(struct symbols *symbols, const struct token *name)
{
    if (symbols->all.count >= symbols->bucket_count / 2)
        grow(symbols);

    uint32_t *bucket = find_bucket(symbols, name);
    if (!*bucket) {
        VEC_PUSH(symbols->arena, &symbols->all, (struct symbol){.name = *name});
        *bucket = symbols->all.count;
    }
    return *bucket - 1;
}

void symbols_define(struct symbols *symbols, const struct token *name, uint32_t value)
{
    uint32_t index = symbols_use(symbols, name);
    struct symbol *symbol = &symbols->all.items[index];

    if (symbol->defined)
        lexer_fail_at(symbols->lexer, name, "%s '%.*s' is defined twice", symbols->kind,
                      TOKEN_TEXT(name));
    symbol->value = value;
    symbol->defined = true;
}

uint32_t symbols_value(const struct symbols *symbols, uint32_t symbol)
{
    const struct symbol *found = &symbols->all.items[symbol];

    if (!found->defined)
        lexer_fail_at(symbols->lexer, &found->name, "%s '%.*s' is never defined", symbols->kind,
                      TOKEN_TEXT(&found->name));
    return found->value;
}
