/* rules.h: files of rewrite rules and of selection patterns, as the generator holds them.
 *
 * ir/fold.rules describes the syntax.
 */
#ifndef GCNC_TOOLS_GEN_RULES_H
#define GCNC_TOOLS_GEN_RULES_H

#include "tools/gen/source.h"

enum { RULE_MAX_OPERANDS = 6 };

enum term_kind {
    TERM_OPERATION,
    TERM_VALUE,    /* a */
    TERM_CONSTANT, /* $c */
    TERM_INTEGER,
    TERM_FLOAT,
    TERM_CODE, /* {C} */
};

/* A row of ir/ops.def. */
struct rule_op {
    const char *id;
    const char *name;
    const char *operands;
    char result;
    const char *traits;
};

struct term {
    enum term_kind kind;
    const char *text;
    const char *type; /* "i32", or NULL for any */
    bool shared;      /* an operation that may have other users */
    const struct rule_op *op;
    struct term *operands[RULE_MAX_OPERANDS];
    unsigned operand_count;
};

struct rule {
    struct source place;
    const char *name;
    const char *bank; /* of a selection pattern */
    bool inexact;
    struct term *match;
    const char *condition; /* or NULL */
    /* A rewrite has one. A selection has an instruction's name, then its sources. */
    struct term *results[RULE_MAX_OPERANDS];
    unsigned result_count;
};

typedef VEC(struct rule) rule_vec;

rule_vec rules_read(struct arena *arena, const char *path, bool selects);

#endif
