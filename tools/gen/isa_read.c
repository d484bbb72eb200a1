/* isa_read.c: reads the instruction tables. target/tables/scalar.isa describes the notation. */
#include "tools/gen/isa_table.h"

#include <stdlib.h>

const char *const table_attributes[] = {
    "uses_scc",      "defs_scc",  "uses_exec", "defs_exec",  "uses_vcc",
    "uses_m0",       "defs_m0",   "loads",     "stores",     "branches",
    "reads_dst",     "has_clamp", "has_omod",  "has_op_sel", "has_input_mods",
    "early_clobber", "has_lds",   "has_d16",   "has_vop3",   "has_sdwa",
    "has_dpp",       "has_dpp8",  "has_nsa",   "swaps",      "absent",
};

const char *const table_encoding_suffixes[] = {"", ".vop3", ".sdwa", ".dpp", ".dpp8", ".nsa"};
static const char *const encoding_attributes[] = {NULL,      "has_vop3", "has_sdwa",
                                                  "has_dpp", "has_dpp8", "has_nsa"};

/* What the rows of a format are unless they say otherwise. */
static const struct unit {
    const char *formats;
    const char *dst_kind;
    const char *src_kind;
    const char *attributes;
} units[] = {
    {" sop1 sop2 sopk sopc sopp ", "sgpr", "scalar", "cost=salu"},
    {" smem ", "sgpr", "sgpr", "cost=smem"},
    {" vop1 vop2 vopc vop3 vop3p vintrp ", "vgpr", "any", "cost=valu uses_exec"},
    {" ds ", "vgpr", "vgpr", "cost=lds uses_exec"},
    {" mubuf mtbuf mimg flat global scratch ", "vgpr", "vgpr", "cost=vmem uses_exec"},
    {" exp ", "vgpr", "vgpr", "cost=export uses_exec"},
};

static const struct {
    const char *word;
    struct table_operand operand;
} operand_types[] = {
    {"b32", {NULL, "bits", 1}},         {"b64", {NULL, "bits", 2}},
    {"b96", {NULL, "bits", 3}},         {"b128", {NULL, "bits", 4}},
    {"b256", {NULL, "bits", 8}},        {"b512", {NULL, "bits", 16}},
    {"b16", {NULL, "b16", 1}},          {"i64", {NULL, "i64", 2}},
    {"f16", {NULL, "f16", 1}},          {"f32", {NULL, "f32", 1}},
    {"f64", {NULL, "f64", 2}},          {"*", {NULL, "bits", 0}},
    {"pkb16", {NULL, "packed_b16", 1}}, {"pkf16", {NULL, "packed_f16", 1}},
    {"mask", {"mask", "bits", 2}},      {"-", {"none", "bits", 0}},
};

static const struct pair {
    const char *first;
    const char *second;
} operand_kinds[] = {{"s:", "sgpr"}, {"c:", "scalar"}, {"v:", "vgpr"}, {"k:", "literal"}};

struct reader {
    struct isa_table *table;
    struct source source;
    const struct unit *unit;
    struct table_op defaults; /* from the last `format` line */
    VEC(struct pair) aliases;
    VEC(struct pair) mirrors;
};

static const char *join(struct arena *arena, const char *a, size_t a_length, const char *b,
                        const char *c)
{
    struct text text = {.arena = arena};
    text_printf(&text, "%.*s%s%s", (int)a_length, a, b, c);
    return text_string(&text);
}

static const char *after_prefix(const char *word, const char *prefix)
{
    return strncmp(word, prefix, strlen(prefix)) == 0 ? word + strlen(prefix) : NULL;
}

static uint32_t attribute_bit(const struct source *source, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(table_attributes); i++)
        if (strcmp(table_attributes[i], name) == 0)
            return 1U << i;
    source_fail(source, "unknown attribute '%s'", name);
}

static void apply_to_form(const struct source *source, struct table_form *form, const char *word)
{
    if (after_prefix(word, "name="))
        form->name = after_prefix(word, "name=");
    else if (word[0] == '-')
        form->attributes &= ~attribute_bit(source, word + 1);
    else
        form->attributes |= attribute_bit(source, word);
}

/* To the sets that the word names before a colon, or to all. */
static void apply_to_forms(const struct reader *reader, struct table_op *op, const char *word)
{
    const struct isa_table *table = reader->table;
    const char *colon = strchr(word, ':');
    const char *scope = colon ? arena_string(table->arena, word, (size_t)(colon - word)) : NULL;
    bool applied = false;
    for (unsigned s = 0; s < table->sets.count; s++) {
        const struct table_set *set = &table->sets.items[s];
        if (scope && strcmp(scope, set->name) != 0 &&
            strcmp(scope, table->generations.items[set->generation]) != 0)
            continue;
        apply_to_form(&reader->source, &op->forms[s], colon ? colon + 1 : word);
        applied = true;
    }
    if (!applied)
        source_fail(&reader->source, "'%s' is for no instruction set", word);
}

static void apply_attribute(const struct reader *reader, struct table_op *op, const char *word)
{
    if (after_prefix(word, "cost="))
        op->cost = after_prefix(word, "cost=");
    else if (after_prefix(word, "immediate="))
        op->immediate = after_prefix(word, "immediate=");
    else if (after_prefix(word, "layout="))
        op->layout = after_prefix(word, "layout=");
    else
        apply_to_forms(reader, op, word);
}

static void apply_attributes(const struct reader *reader, struct table_op *op, const char *words)
{
    struct source list = reader->source;
    list.cursor = words;
    for (const char *word; (word = source_next_word(&list));)
        apply_attribute(reader, op, word);
}

/* Takes the rest of the line. */
static void read_attributes(struct reader *reader, struct table_op *op)
{
    for (const char *word; (word = source_next_word(&reader->source));) {
        VEC_EACH(const struct pair, alias, &reader->aliases)
            if (strcmp(alias->first, word) == 0)
                word = alias->second;
        apply_attributes(reader, op, word);
    }
}

static void read_format(struct reader *reader)
{
    const char *format = source_expect_word(&reader->source, "a format");
    reader->unit = NULL;
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strstr(units[i].formats, join(reader->table->arena, " ", 1, format, " ")))
            reader->unit = &units[i];
    if (!reader->unit)
        source_fail(&reader->source, "unknown format '%s'", format);
    reader->defaults = (struct table_op){.format = format, .layout = format, .immediate = "none"};
    apply_attributes(reader, &reader->defaults, reader->unit->attributes);
    read_attributes(reader, &reader->defaults);
}

static struct table_operand read_operand(const struct source *source, const char *word,
                                         const char *kind)
{
    for (size_t i = 0; i < COUNT_OF(operand_kinds); i++) {
        if (after_prefix(word, operand_kinds[i].first)) {
            word = after_prefix(word, operand_kinds[i].first);
            kind = operand_kinds[i].second;
        }
    }
    for (size_t i = 0; i < COUNT_OF(operand_types); i++) {
        if (strcmp(operand_types[i].word, word) == 0) {
            struct table_operand operand = operand_types[i].operand;
            operand.kind = operand.kind ? operand.kind : kind;
            return operand;
        }
    }
    source_fail(source, "unknown operand type '%s'", word);
}

static void read_operands(struct reader *reader, struct table_op *op)
{
    const char *kind = reader->unit->dst_kind;
    for (const char *word; (word = source_next_word(&reader->source)) && word[0] != ';';) {
        if (strcmp(word, "=") == 0) {
            op->dst_count = op->operands.count;
            kind = reader->unit->src_kind;
        } else {
            VEC_PUSH(reader->table->arena, &op->operands,
                     read_operand(&reader->source, word, kind));
        }
    }
}

static void find_layouts(const struct isa_table *table, const struct table_op *op,
                         struct table_form *form, unsigned generation)
{
    for (unsigned e = 0; e < TABLE_ENCODINGS; e++) {
        bool has_it = !e || (form->attributes & attribute_bit(&op->place, encoding_attributes[e]));
        if (form->only_vop3 ? e != TABLE_AS_VOP3 : !has_it)
            continue;
        const char *name = join(table->arena, "", 0, op->layout, table_encoding_suffixes[e]);
        form->layouts[e] = isa_table_find_layout(table, name);
        if (!form->layouts[e])
            source_fail(&op->place, "unknown layout '%s'", name);
        if (!(form->layouts[e]->generations >> generation & 1))
            source_fail(&op->place, "%s has no layout '%s'", table->generations.items[generation],
                        name);
    }
}

/* The mnemonics for each way to choose among the braces. */
static name_vec expand(const struct source *place, const char *pattern)
{
    struct arena *arena = place->arena;
    name_vec names = {0}, pending = {0};
    VEC_PUSH(arena, &pending, pattern);
    while (pending.count) {
        const char *name = VEC_POP(&pending);
        const char *open = strchr(name, '{');
        if (!open) {
            VEC_PUSH(arena, &names, name);
            continue;
        }
        const char *close = strchr(open, '}');
        if (!close)
            source_fail(place, "'{' is not closed");
        for (const char *end = close, *at = close - 1; at >= open; at--) {
            if (*at != ',' && at != open)
                continue;
            const char *choice = arena_string(arena, at + 1, (size_t)(end - at - 1));
            VEC_PUSH(arena, &pending, join(arena, name, (size_t)(open - name), choice, close + 1));
            end = at;
        }
    }
    return names;
}

/* Adds the instruction that is number `index` of its row. */
static void add_op(struct isa_table *table, struct table_op op, const name_vec *names,
                   unsigned index)
{
    op.name = names->items[index];
    if (isa_table_find_op(table, op.name))
        source_fail(&op.place, "%s is defined twice", op.name);
    for (struct table_form *form = op.forms; form < op.forms + table->sets.count; form++) {
        form->opcode += form->opcode == TABLE_ABSENT ? 0 : (int)index;
        if (!form->name)
            continue;
        name_vec own = expand(&op.place, form->name);
        if (own.count != names->count)
            source_fail(&op.place, "%s is not %u mnemonics", form->name, names->count);
        form->name = own.items[index];
    }
    VEC_PUSH(table->arena, &table->ops, op);
}

static struct table_form read_column(struct source *source)
{
    if (source_accept_word(source, "-"))
        return (struct table_form){.opcode = TABLE_ABSENT};
    const char *word = source_expect_word(source, "an opcode");
    bool only_vop3 = word[0] == '@';
    char *end;
    unsigned long opcode = strtoul(word + only_vop3, &end, 10);
    if (*end || opcode > INT16_MAX)
        source_fail(source, "'%s' is not an opcode", word);
    return (struct table_form){.opcode = (int)opcode, .only_vop3 = only_vop3};
}

static void place_forms(const struct isa_table *table, struct table_op *op,
                        const struct table_form *columns)
{
    for (unsigned s = 0; s < table->sets.count; s++) {
        unsigned generation = table->sets.items[s].generation;
        struct table_form *form = &op->forms[s];
        bool is_absent = form->attributes & attribute_bit(&op->place, "absent");
        form->opcode = is_absent ? TABLE_ABSENT : columns[generation].opcode;
        form->only_vop3 = columns[generation].only_vop3;
        if (form->opcode != TABLE_ABSENT)
            find_layouts(table, op, form, generation);
    }
}

static void read_row(struct reader *reader)
{
    if (!reader->unit)
        source_fail(&reader->source, "expected 'format'");
    struct table_op op = reader->defaults;
    struct table_form columns[TABLE_MAX_GENERATIONS] = {0};
    op.place = reader->source;
    for (unsigned g = 0; g < reader->table->generations.count; g++)
        columns[g] = read_column(&reader->source);
    name_vec names = expand(&op.place, source_expect_word(&reader->source, "a mnemonic"));
    read_operands(reader, &op);
    read_attributes(reader, &op);
    place_forms(reader->table, &op, columns);
    for (unsigned i = 0; i < names.count; i++)
        add_op(reader->table, op, &names, i);
}

static void read_line(struct reader *reader)
{
    struct source *source = &reader->source;
    struct arena *arena = source->arena;
    if (source_accept_word(source, "format")) {
        read_format(reader);
    } else if (source_accept_word(source, "alias")) {
        const char *name = source_expect_word(source, "a name");
        VEC_PUSH(arena, &reader->aliases, (struct pair){name, source->cursor});
    } else if (source_accept_word(source, "mirror")) {
        const char *a = join(arena, "_", 1, source_expect_word(source, "two words"), "_");
        const char *b = join(arena, "_", 1, source_expect_word(source, "two words"), "_");
        VEC_PUSH(arena, &reader->mirrors, (struct pair){a, b});
        VEC_PUSH(arena, &reader->mirrors, (struct pair){b, a});
    } else {
        read_row(reader);
    }
}

uint32_t isa_table_common_attributes(const struct isa_table *table, const struct table_op *op)
{
    uint32_t common = UINT32_MAX;
    for (unsigned s = 0; s < table->sets.count; s++)
        if (op->forms[s].opcode != TABLE_ABSENT)
            common &= op->forms[s].attributes;
    return common;
}

static void find_swapped(const struct reader *reader, struct table_op *op)
{
    if (!(isa_table_common_attributes(reader->table, op) & attribute_bit(&op->place, "swaps")))
        return;
    op->swapped = op->name;
    VEC_EACH(const struct pair, mirror, &reader->mirrors) {
        const char *at = strstr(op->name, mirror->first);
        if (at)
            op->swapped = join(reader->table->arena, op->name, (size_t)(at - op->name),
                               mirror->second, at + strlen(mirror->first));
    }
    if (!isa_table_find_op(reader->table, op->swapped))
        source_fail(&op->place, "%s swaps to %s, which does not exist", op->name, op->swapped);
}

struct source isa_table_open(struct isa_table *table, const char *path)
{
    struct source source = source_open(table->arena, path);
    if (!source_next_line(&source) || !source_accept_word(&source, "generations"))
        source_fail(&source, "expected 'generations'");
    if (table->generations.count) {
        VEC_EACH(table_name, name, &table->generations)
            if (!source_accept_word(&source, *name))
                source_fail(&source, "expected a column for %s, as in the layouts", *name);
        return source;
    }
    for (const char *name; (name = source_next_word(&source));)
        VEC_PUSH(table->arena, &table->generations, name);
    if (!table->generations.count || table->generations.count > TABLE_MAX_GENERATIONS)
        source_fail(&source, "expected 1 to %d generations", TABLE_MAX_GENERATIONS);
    return source;
}

struct isa_table isa_table_read(struct arena *arena, char **paths, unsigned path_count)
{
    struct isa_table table = {.arena = arena};
    isa_table_read_layouts(&table, paths[0]);
    struct reader reader = {.table = &table};
    for (unsigned i = 1; i < path_count; i++) {
        reader.source = isa_table_open(&table, paths[i]);
        while (source_next_line(&reader.source))
            read_line(&reader);
    }
    VEC_EACH(struct table_op, op, &table.ops)
        find_swapped(&reader, op);
    return table;
}

const struct table_op *isa_table_find_op(const struct isa_table *table, const char *name)
{
    VEC_EACH(const struct table_op, op, &table->ops)
        if (strcmp(op->name, name) == 0)
            return op;
    return NULL;
}
