/* rules_read.c: parses rules and patterns, and checks them against ir/ops.def. */
#include "tools/gen/rules.h"

#include <ctype.h>

static const struct rule_op ops[] = {
#define OP(id, name, operands, result, traits) {#id, name, operands, result, #traits},
#include "ir/ops.def"
#undef OP
};

static bool accept(struct source *source, const char *token)
{
    source->cursor += strspn(source->cursor, " \t");
    if (strncmp(source->cursor, token, strlen(token)) != 0)
        return false;
    source->cursor += strlen(token);
    return true;
}

static const char *take_until(struct source *source, const char *stops, const char *what)
{
    accept(source, "");
    size_t length = strcspn(source->cursor, stops);
    if (!length)
        source_fail(source, "expected %s at '%s'", what, source->cursor);
    source->cursor += length;
    return arena_string(source->arena, source->cursor - length, length);
}

static const char *take_code(struct source *source)
{
    const char *code = take_until(source, "}", "a C expression");
    if (!accept(source, "}"))
        source_fail(source, "expected '}'");
    return code;
}

static const struct rule_op *find_op(const struct source *source, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(ops); i++)
        if (strcmp(ops[i].name, name) == 0)
            return &ops[i];
    source_fail(source, "unknown operation '%s'", name);
}

static void read_type(struct source *source, struct term *term)
{
    if (*source->cursor == ':') {
        source->cursor++;
        term->type = take_until(source, " \t()*", "a type");
    }
}

static struct term *read_term(struct source *source);

static void read_operation(struct source *source, struct term *term)
{
    term->kind = TERM_OPERATION;
    term->op = find_op(source, take_until(source, " \t():*", "an operation"));
    read_type(source, term);
    term->shared = accept(source, "*");
    while (!accept(source, ")")) {
        if (term->operand_count == RULE_MAX_OPERANDS)
            source_fail(source, "expected ')'");
        term->operands[term->operand_count++] = read_term(source);
    }
    if (term->op->operands[0] == '*' || term->operand_count != strlen(term->op->operands))
        source_fail(source, "wrong number of operands for '%s'", term->op->name);
}

static struct term *read_term(struct source *source)
{
    struct term *term = ARENA_ZEROED(source->arena, struct term, 1);

    if (accept(source, "(")) {
        read_operation(source, term);
        return term;
    }
    if (accept(source, "{")) {
        term->kind = TERM_CODE;
        term->text = take_code(source);
    } else {
        term->kind = accept(source, "$") ? TERM_CONSTANT : TERM_VALUE;
        term->text = take_until(source, " \t():", "an operand");
        if (isdigit((unsigned char)term->text[0]) || term->text[0] == '-')
            term->kind = strchr(term->text, '.') ? TERM_FLOAT : TERM_INTEGER;
    }
    read_type(source, term);
    return term;
}

static struct rule read_rule(struct source source, bool selects)
{
    struct rule rule = {.place = source, .name = take_until(&source, ": \t", "a name")};

    if (!accept(&source, ":"))
        source_fail(&source, "expected ':' after the name");
    if (selects)
        rule.bank = take_until(&source, " \t(", "a bank");
    rule.inexact = accept(&source, "~");
    rule.match = read_term(&source);
    if (rule.match->kind != TERM_OPERATION)
        source_fail(&source, "expected an operation to match");
    if (accept(&source, "if {"))
        rule.condition = take_code(&source);
    if (!accept(&source, "=>"))
        source_fail(&source, "expected '=>' at '%s'", source.cursor);
    do {
        if (rule.result_count == (selects ? RULE_MAX_OPERANDS : 1))
            source_fail(&source, "unexpected '%s'", source.cursor);
        rule.results[rule.result_count++] = read_term(&source);
    } while (accept(&source, "") && *source.cursor);
    return rule;
}

/* The text with each [a|b|c] replaced by its choice `index`. NULL past the last choice. */
static const char *choose(const struct source *source, const char *text, unsigned index)
{
    struct text out = {.arena = source->arena};
    unsigned choices = 0;

    for (const char *open; (open = strchr(text, '[')); text++) {
        unsigned count = 0;
        text_append(&out, text, (size_t)(open - text));
        for (text = open; *text != ']'; count++) {
            size_t length = strcspn(++text, "|]");
            if (count == index)
                text_append(&out, text, length);
            text += length;
            if (!*text)
                source_fail(source, "expected ']'");
        }
        if (choices && count != choices)
            source_fail(source, "one list has %u choices and another %u", choices, count);
        choices = count;
    }
    text_puts(&out, text);
    return index < max_u32(choices, 1) ? text_string(&out) : NULL;
}

/* A rule runs on to the line that has its arrow. */
static const char *join_lines(struct source *source)
{
    struct source first = *source;
    struct text joined = {.arena = source->arena};

    text_puts(&joined, source->cursor);
    while (!strstr(source->cursor, "=>")) {
        if (!source_next_line(source))
            source_fail(&first, "expected '=>'");
        text_printf(&joined, " %s", source->cursor);
    }
    return text_string(&joined);
}

rule_vec rules_read(struct arena *arena, const char *path, bool selects)
{
    struct source source = source_open(arena, path);
    rule_vec rules = {0};

    while (source_next_line(&source)) {
        struct source one = source;
        const char *text = join_lines(&source);
        for (unsigned index = 0; (one.cursor = choose(&one, text, index)); index++)
            VEC_PUSH(arena, &rules, read_rule(one, selects));
    }
    return rules;
}
