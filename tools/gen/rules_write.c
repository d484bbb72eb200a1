/* rules_write.c: turns each rule into a C function, and a file of them into one switch.
 *
 * A function tests its pattern from the root down. An operation that commutes opens a loop of two
 * turns, so a failed test is `continue` from there on. The including file supplies `rule_context`,
 * and the functions that start with `rule_`. #line directives send C's own errors back to the rule.
 */
#include "tools/gen/commands.h"
#include "tools/gen/rules.h"

struct writer {
    struct text out;
    const struct rule *rule;
    bool selects;
    unsigned next_name;
    unsigned open_loops;
    VEC(const struct term *) captures;
};

static const char *upper(struct writer *w, const char *name)
{
    return source_constant_name(w->out.arena, name);
}

static const char *fail(const struct writer *w)
{
    return w->open_loops ? "continue;" : "return 0;";
}

/* The number of operations in a pattern. */
static unsigned rule_size(const struct term *term)
{
    unsigned size = term->kind == TERM_OPERATION;

    for (unsigned i = 0; i < term->operand_count; i++)
        size += rule_size(term->operands[i]);
    return size;
}

static const struct term *find_capture(const struct writer *w, const char *name)
{
    for (uint32_t i = 0; i < w->captures.count; i++)
        if (strcmp(w->captures.items[i]->text, name) == 0)
            return w->captures.items[i];
    return NULL;
}

/* A constant's name stands for its bits, so its reference goes by another. */
static void write_reference(struct writer *w, const struct term *use)
{
    const struct term *capture = find_capture(w, use->text);

    if (!capture)
        source_fail(&w->rule->place, "'%s' is not in the pattern", use->text);
    text_printf(&w->out, "%s%s", use->text, capture->kind == TERM_CONSTANT ? "_ref" : "");
}

static void match_capture(struct writer *w, const struct term *term, unsigned name)
{
    if (find_capture(w, term->text)) {
        text_printf(&w->out, " if (r%u != ", name);
        write_reference(w, term);
        text_printf(&w->out, ") %s", fail(w));
        return;
    }
    VEC_PUSH(w->out.arena, &w->captures, term);
    if (term->kind == TERM_CONSTANT)
        text_printf(
            &w->out,
            " if (n%u->op != IR_CONST) %s const uint64_t %s = ir_const_bits(n%u); (void)%s;", name,
            fail(w), term->text, name, term->text);
    text_puts(&w->out, " const ir_ref ");
    write_reference(w, term);
    text_printf(&w->out, " = r%u; (void)", name);
    write_reference(w, term);
    text_putc(&w->out, ';');
}

/* The builder puts a constant second, and two plain names match the same either way round. */
static bool order_matters(const struct writer *w, const struct term *term)
{
    if (!strstr(term->op->traits, "COMMUTES"))
        return false;
    const struct term *x = term->operands[0], *y = term->operands[1];
    if (y->kind != TERM_OPERATION && y->kind != TERM_VALUE)
        return false;
    return x->kind == TERM_OPERATION || y->kind == TERM_OPERATION || w->rule->condition ||
           term != w->rule->match;
}

static void match_term(struct writer *w, const struct term *term, unsigned name);

static void match_operation(struct writer *w, const struct term *term, unsigned name)
{
    bool turns = order_matters(w, term);

    if (name)
        text_printf(&w->out, " if (n%u->op != IR_%s) %s", name, term->op->id, fail(w));
    if (name && w->selects && !term->shared)
        text_printf(&w->out, " if (!rule_may_cover(cx, n0, r%u)) %s", name, fail(w));
    if (w->rule->inexact)
        text_printf(&w->out, " if (n%u->flags & IR_EXACT) %s", name, fail(w));
    if (turns)
        text_printf(&w->out, " for (unsigned t%u = 0; t%u < 2; t%u++) {", name, name, name);
    w->open_loops += turns;

    for (unsigned i = 0; i < term->operand_count; i++) {
        unsigned operand = ++w->next_name;
        text_printf(&w->out, " const ir_ref r%u = n%u->arg[%u", operand, name, i);
        if (turns && i < 2)
            text_printf(&w->out, " ^ t%u", name);
        text_printf(&w->out, "]; const struct ir_inst *n%u = rule_inst(cx, r%u); (void)n%u;",
                    operand, operand, operand);
        match_term(w, term->operands[i], operand);
    }
}

static void match_term(struct writer *w, const struct term *term, unsigned name)
{
    if (term->type && strcmp(term->type, "word") == 0)
        text_printf(&w->out, " if (n%u->type < IR_I8 || n%u->type > IR_I32) %s", name, name,
                    fail(w));
    else if (term->type)
        text_printf(&w->out, " if (n%u->type != IR_%s) %s", name, upper(w, term->type), fail(w));
    switch (term->kind) {
    case TERM_OPERATION: match_operation(w, term, name); break;
    case TERM_VALUE:
    case TERM_CONSTANT: match_capture(w, term, name); break;
    case TERM_INTEGER:
        text_printf(&w->out, " if (!ir_is_integer(n%u, (uint64_t)%s)) %s", name, term->text,
                    fail(w));
        break;
    case TERM_FLOAT:
        text_printf(&w->out, " if (!ir_is_float(n%u, %s)) %s", name, term->text, fail(w));
        break;
    case TERM_CODE: source_fail(&w->rule->place, "a pattern cannot hold C; use `if {...}`");
    }
}

static bool is_number(const struct term *term)
{
    return term->kind == TERM_INTEGER || term->kind == TERM_FLOAT || term->kind == TERM_CODE;
}

static unsigned build_term(struct writer *w, const struct term *term, const char *type);

/* The type of a number that is operand `index`: by ops.def, or as a sibling that was built. */
static const char *type_of_number(struct writer *w, const struct term *term, unsigned index,
                                  const unsigned *built)
{
    const char *letters = term->op->operands;
    struct text type = {.arena = w->out.arena};

    if (letters[index] == 'w' || letters[index] == 'b')
        return letters[index] == 'w' ? "IR_I32" : "IR_I1";
    for (unsigned i = 0; i < term->operand_count; i++) {
        if (letters[i] == letters[index] && !is_number(term->operands[i])) {
            text_printf(&type, "ir_type_of(cx, v%u)", built[i]);
            return text_string(&type);
        }
    }
    return "n0->type";
}

/* Each operand is a statement of its own: C leaves the order of a call's arguments open, and the
 * order of instructions must not depend on the compiler that built gcnc. */
static unsigned build_operation(struct writer *w, const struct term *term, const char *type)
{
    unsigned built[RULE_MAX_OPERANDS] = {0};

    for (unsigned i = 0; i < term->operand_count; i++)
        if (!is_number(term->operands[i]))
            built[i] = build_term(w, term->operands[i], "n0->type");
    for (unsigned i = 0; i < term->operand_count; i++)
        if (is_number(term->operands[i]))
            built[i] = build_term(w, term->operands[i], type_of_number(w, term, i, built));

    text_printf(&w->out, " const ir_ref v%u = ", ++w->next_name);
    if (term->op->result == 'x')
        text_printf(&w->out, "ir_convert(cx, IR_%s, %s", term->op->id, type);
    else
        text_printf(&w->out, "ir_op%u(cx, IR_%s", term->operand_count, term->op->id);
    for (unsigned i = 0; i < term->operand_count; i++)
        text_printf(&w->out, ", v%u", built[i]);
    text_puts(&w->out, ");");
    return w->next_name;
}

static unsigned build_term(struct writer *w, const struct term *term, const char *type)
{
    struct text stated = {.arena = w->out.arena};

    if (term->type) {
        text_printf(&stated, "IR_%s", upper(w, term->type));
        type = text_string(&stated);
    }
    if (term->kind == TERM_OPERATION)
        return build_operation(w, term, type);
    text_printf(&w->out, " const ir_ref v%u = ", ++w->next_name);
    if (term->kind == TERM_FLOAT)
        text_printf(&w->out, "ir_float(cx, %s, %s)", type, term->text);
    else if (is_number(term))
        text_printf(&w->out, "ir_const(cx, %s, (uint64_t)(%s))", type, term->text);
    else
        write_reference(w, term);
    text_putc(&w->out, ';');
    return w->next_name;
}

static void write_source(struct writer *w, const struct term *term)
{
    if (term->kind == TERM_INTEGER || term->kind == TERM_CODE) {
        text_printf(&w->out, "{.bits = (uint32_t)(%s)}, ", term->text);
        return;
    }
    bool negated = term->kind == TERM_OPERATION && strcmp(term->op->name, "fneg") == 0;
    if (negated)
        term = term->operands[0];
    if (term->kind != TERM_VALUE)
        source_fail(&w->rule->place, "a source is a name, its fneg, an integer or C");
    text_printf(&w->out, "{.neg = %d, .ref = ", negated);
    write_reference(w, term);
    text_puts(&w->out, "}, ");
}

/* The words after the sources that start with `+` are modifiers. */
static void write_selection(struct writer *w)
{
    const struct rule *rule = w->rule;
    unsigned end = rule->result_count;

    if (rule->results[0]->kind != TERM_VALUE)
        source_fail(&rule->place, "expected the name of an instruction");
    text_printf(&w->out, " *rule_proposal(cx) = (struct match){.name = \"%s\", .op = %s, ",
                rule->name, upper(w, rule->results[0]->text));
    if (rule->results[end - 1]->text && rule->results[end - 1]->text[0] == '+')
        text_printf(&w->out, ".modifier = MATCH_%s, ", upper(w, rule->results[--end]->text + 1));
    text_printf(&w->out, ".covers_several = %d, .source_count = %u, .sources = {",
                rule_size(rule->match) > 1, end - 1);
    for (unsigned i = 1; i < end; i++)
        write_source(w, rule->results[i]);
    text_puts(&w->out, "}}; if (rule_select(cx, n0)) return 1;");
}

static void write_rule(struct writer *w, const struct rule *rule, unsigned index)
{
    w->rule = rule;
    w->next_name = w->open_loops = w->captures.count = 0;
    text_printf(&w->out, "#line %u \"%s\"\n", rule->place.line_number, rule->place.path);
    text_printf(&w->out, "static ir_ref rule_%u(rule_context *cx, const struct ir_inst *n0) {",
                index);
    text_puts(&w->out, " const struct ir_inst *root = n0; (void)root;");
    if (rule->bank)
        text_printf(&w->out, " if (n0->bank != IR_BANK_%s) %s", upper(w, rule->bank), fail(w));
    match_term(w, rule->match, 0);
    if (rule->condition)
        text_printf(&w->out, " if (!(%s)) %s", rule->condition, fail(w));
    if (w->selects)
        write_selection(w);
    else
        text_printf(&w->out, " return v%u;", build_term(w, rule->results[0], "n0->type"));
    for (; w->open_loops; w->open_loops--)
        text_puts(&w->out, " }");
    text_puts(&w->out, " return 0; }\n");
}

/* Rewrites are tried in the order of the file. Patterns that cover more come first, since each
 * is one instruction whatever it covers. */
static void write_case(struct writer *w, const rule_vec *rules, const struct rule_op *op)
{
    enum { LARGEST_PATTERN = 16 };

    text_printf(&w->out, "    case IR_%s:", op->id);
    for (unsigned size = w->selects ? LARGEST_PATTERN : 1; size > 0; size--) {
        for (uint32_t i = 0; i < rules->count; i++) {
            const struct term *match = rules->items[i].match;
            if (match->op == op &&
                (!w->selects || min_u32(rule_size(match), LARGEST_PATTERN) == size))
                text_printf(&w->out, " if ((result = rule_%u(cx, root))) return result;", i);
        }
    }
    text_puts(&w->out, " return 0;\n");
}

static void write_switch(struct writer *w, const rule_vec *rules)
{
    text_puts(&w->out, "static ir_ref apply_rules(rule_context *cx, const struct ir_inst *root)\n"
                       "{\n    ir_ref result;\n    switch (root->op) {\n");
    for (uint32_t i = 0; i < rules->count; i++) {
        uint32_t first = 0;
        while (rules->items[first].match->op != rules->items[i].match->op)
            first++;
        if (first == i)
            write_case(w, rules, rules->items[i].match->op);
    }
    text_puts(&w->out, "    default: return 0;\n    }\n}\n");
}

static void generate(struct arena *arena, char **paths, bool selects)
{
    rule_vec rules = rules_read(arena, paths[1], selects);
    struct writer w = {.out.arena = arena, .selects = selects};

    for (uint32_t i = 0; i < rules.count; i++)
        write_rule(&w, &rules.items[i], i);
    write_switch(&w, &rules);
    source_write(paths[0], &w.out);
}

void generate_rules(struct arena *arena, char **paths, unsigned path_count)
{
    (void)path_count;
    generate(arena, paths, false);
}

void generate_patterns(struct arena *arena, char **paths, unsigned path_count)
{
    (void)path_count;
    generate(arena, paths, true);
}

/* ---- For the test of the rules: the same functions, and their patterns as data ---- */

/* Operations come before their operands. */
static void describe_term(struct writer *w, const struct term *term)
{
    bool is_word = term->type && strcmp(term->type, "word") == 0;

    if (term->kind == TERM_OPERATION)
        text_printf(&w->out, "{PART_OPERATION, .op = IR_%s", term->op->id);
    else if (term->kind == TERM_INTEGER)
        text_printf(&w->out, "{PART_INTEGER, .bits = (uint64_t)%s", term->text);
    else if (term->kind == TERM_FLOAT)
        text_printf(&w->out, "{PART_FLOAT, .number = %s", term->text);
    else
        text_printf(&w->out, "{PART_%s, .name = \"%s\"",
                    term->kind == TERM_VALUE ? "VALUE" : "CONSTANT", term->text);
    if (is_word)
        text_puts(&w->out, ", .narrowest = IR_I8, .widest = IR_I32");
    else if (term->type)
        text_printf(&w->out, ", .narrowest = IR_%s, .widest = IR_%s", upper(w, term->type),
                    upper(w, term->type));
    text_puts(&w->out, "}, ");
    for (unsigned i = 0; i < term->operand_count; i++)
        describe_term(w, term->operands[i]);
}

void generate_rule_table(struct arena *arena, char **paths, unsigned path_count)
{
    rule_vec rules = rules_read(arena, paths[1], false);
    struct writer w = {.out.arena = arena};

    (void)path_count;
    for (uint32_t i = 0; i < rules.count; i++)
        write_rule(&w, &rules.items[i], i);
    text_puts(&w.out, "static const struct tested_rule rules[] = {\n");
    for (uint32_t i = 0; i < rules.count; i++) {
        const struct rule *rule = &rules.items[i];
        text_printf(&w.out, "    {\"%s\", %u, %d, %d, rule_%u, (const struct part[]){", rule->name,
                    rule->place.line_number, rule->inexact, rule->condition != NULL, i);
        describe_term(&w, rule->match);
        text_puts(&w.out, "}},\n");
    }
    text_puts(&w.out, "};\n");
    source_write(paths[0], &w.out);
}
