/* symbols.h: names in a text, which may be used before they are defined.
 *
 * A symbol is the index of a name. Its value can be asked for once all definitions have been read.
 */
#ifndef GCNC_SUPPORT_SYMBOLS_H
#define GCNC_SUPPORT_SYMBOLS_H

#include "support/lexer.h"
#include "support/vec.h"

struct symbol {
    struct token name; /* where it first appeared */
    uint32_t value;
    bool defined;
};

struct symbols {
    struct arena *arena;
    const struct lexer *lexer; /* for errors, */
    const char *kind;          /* which call a symbol this */
    VEC(struct symbol) all;
    uint32_t *buckets; /* a symbol plus one, or 0 */
    uint32_t bucket_count;
};

static inline struct symbols symbols_new(struct arena *arena, const struct lexer *lexer,
                                         const char *kind)
{
    return (struct symbols){.arena = arena, .lexer = lexer, .kind = kind};
}

/* The symbol for a name, whose characters must outlast the table. */
uint32_t symbols_use(struct symbols *symbols, const struct token *name);

/* Fails if the name has a value already. */
void symbols_define(struct symbols *symbols, const struct token *name, uint32_t value);

static inline bool symbols_is_defined(const struct symbols *symbols, uint32_t symbol)
{
    return symbols->all.items[symbol].defined;
}

/* Fails, at the first use, if it has none. */
uint32_t symbols_value(const struct symbols *symbols, uint32_t symbol);

#endif
