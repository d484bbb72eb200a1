/* isa_read_layouts.c: reads target/tables/layouts.isa, which describes its own notation. */
#include "tools/gen/isa_table.h"

#include <stdlib.h>

static const struct {
    const char *word;
    enum field_role role;
} role_prefixes[] = {
    {"vgpr", FIELD_VGPR},         {"optional", FIELD_OPTIONAL}, {"present", FIELD_PRESENT},
    {"not", FIELD_NOT},           {"flag", FIELD_FLAG},         {"signed", FIELD_SIGNED},
    {"nullable", FIELD_NULLABLE},
};

/* Reads "7" or "7:4", and returns what follows. */
static const char *read_range(struct source *source, const char *text, struct bit_range *range)
{
    char *end;
    unsigned long high = strtoul(text, &end, 10);
    unsigned long low = *end == ':' ? strtoul(end + 1, &end, 10) : high;
    if (end == text || low > high || high >= 64)
        source_fail(source, "'%s' is not a range of bits", text);
    range->low = (unsigned)low;
    range->width = (unsigned)(high - low + 1);
    return end;
}

static struct bit_range read_column(struct source *source, const struct table_layout *layout)
{
    struct bit_range range = {0};
    if (source_accept_word(source, "-"))
        return range;
    const char *rest = read_range(source, source_expect_word(source, "bits"), &range);
    if (*rest == '+')
        range.bias = (unsigned)strtoul(rest + 1, NULL, 10);
    else if (*rest)
        source_fail(source, "unexpected '%s' after the bits", rest);
    if (layout->words && range.low + range.width > layout->words * 32)
        source_fail(source, "the field lies outside layout %s", layout->name);
    return range;
}

/* Reads "src0[6:2]" or "sdwa.src_sel1". A digit at the end of a name is an index. */
static void read_member(struct source *source, const char *word, struct table_field *field)
{
    size_t length = strcspn(word, "[");
    if (word[length]) {
        struct bit_range slice;
        read_range(source, word + length + 1, &slice);
        field->from_bit = slice.low;
    }
    size_t stem = strcspn(word, "012345[");
    bool is_operand = strncmp(word, "src", stem) == 0 || strncmp(word, "dst", stem) == 0;
    struct text member = {.arena = source->arena};
    text_puts(&member, is_operand ? "" : "mods.");
    if (stem + 1 == length)
        text_printf(&member, "%.*s[%c]", (int)stem, word, word[stem]);
    else
        text_append(&member, word, length);
    field->member = text_string(&member);
    if (field->role == FIELD_MODIFIER && is_operand)
        field->role = FIELD_OPERAND;
}

static bool at_column(const struct source *source)
{
    struct source ahead = *source;
    const char *word = source_next_word(&ahead);
    return word && strchr("-0123456789", word[0]) && strncmp(word, "0b", 2) != 0;
}

static struct table_field read_field(const struct isa_table *table, struct source *source,
                                     const struct table_layout *layout)
{
    struct table_field field = {.role = FIELD_MODIFIER};
    field.bits[0] = read_column(source, layout);
    bool has_columns = at_column(source);
    for (unsigned g = 1; g < table->generations.count; g++)
        field.bits[g] = has_columns ? read_column(source, layout) : field.bits[0];
    for (size_t i = 0; i < COUNT_OF(role_prefixes); i++)
        if (source_accept_word(source, role_prefixes[i].word))
            field.role = role_prefixes[i].role;

    const char *word = source_expect_word(source, "the field's value");
    if (strncmp(word, "0b", 2) == 0) {
        field.role = FIELD_CONSTANT;
        field.constant = strtoull(word + 2, NULL, 2);
        for (unsigned g = 0; g < table->generations.count; g++)
            if (field.bits[g].width && field.bits[g].width != strlen(word + 2))
                source_fail(source, "%s does not have %u bits", word, field.bits[g].width);
    } else if (strcmp(word, "opcode") == 0) {
        field.role = FIELD_OPCODE;
    } else if (strcmp(word, "ones") == 0) {
        field.role = FIELD_ONES;
    } else if (strcmp(word, "unified") == 0) {
        field.role = FIELD_UNIFIED;
    } else if (field.role == FIELD_FLAG) {
        field.member = source_constant_name(source->arena, word);
    } else {
        read_member(source, word, &field);
    }
    return field;
}

static void use_part(const struct isa_table *table, struct source *source,
                     struct table_layout *layout, const char *name)
{
    VEC_EACH(const struct table_layout, part, &table->parts) {
        if (strcmp(part->name, name) != 0 || part == layout)
            continue;
        VEC_EACH(const struct table_field, field, &part->fields)
            VEC_PUSH(table->arena, &layout->fields, *field);
        layout->literal_generations |= part->literal_generations;
        return;
    }
    source_fail(source, "unknown part '%s'", name);
}

/* Takes the rest of the line, and returns a bit for each generation on it. */
static uint32_t read_generations(const struct isa_table *table, struct source *source)
{
    uint32_t named = 0;
    for (unsigned g = 0; g < table->generations.count; g++)
        named |= (uint32_t)source_accept_word(source, table->generations.items[g]) << g;
    const char *word = source_next_word(source);
    if (word)
        source_fail(source, "'%s' is no generation, or is out of order", word);
    return named;
}

static void read_set(struct isa_table *table, struct source *source)
{
    const char *name = source_expect_word(source, "a name");
    uint32_t generation = read_generations(table, source);
    if (!is_power_of_two(generation))
        source_fail(source, "expected one generation");
    if (table->sets.count == TABLE_MAX_SETS)
        source_fail(source, "expected at most %d sets", TABLE_MAX_SETS);
    VEC_PUSH(table->arena, &table->sets, (struct table_set){name, lowest_bit(generation)});
}

static struct table_layout *open_layout(struct isa_table *table, struct source *source)
{
    struct table_layout layout = {.name = source_expect_word(source, "a name")};
    if (isa_table_find_layout(table, layout.name))
        source_fail(source, "layout %s is defined twice", layout.name);
    layout.words = source_accept_word(source, "32") ? 1 : 2;
    if (layout.words == 2 && !source_accept_word(source, "64"))
        source_fail(source, "expected 32 or 64");
    uint32_t only = read_generations(table, source);
    layout.generations = only ? only : UINT32_MAX;
    layout.literal_generations = layout.words == 1 ? UINT32_MAX : 0;
    VEC_PUSH(table->arena, &table->layouts, layout);
    return &VEC_LAST(&table->layouts);
}

void isa_table_read_layouts(struct isa_table *table, const char *path)
{
    struct source source = isa_table_open(table, path);
    struct table_layout *open = NULL;
    while (source_next_line(&source)) {
        if (source_accept_word(&source, "set")) {
            read_set(table, &source);
        } else if (source_accept_word(&source, "layout")) {
            open = open_layout(table, &source);
        } else if (source_accept_word(&source, "part")) {
            open = VEC_ADD(table->arena, &table->parts);
            *open = (struct table_layout){.name = source_expect_word(&source, "a name")};
        } else if (!open) {
            source_fail(&source, "expected 'layout' or 'part'");
        } else if (source_accept_word(&source, "literal")) {
            open->literal_generations = read_generations(table, &source);
        } else if (source_accept_word(&source, "use")) {
            for (const char *name; (name = source_next_word(&source));)
                use_part(table, &source, open, name);
        } else {
            VEC_PUSH(table->arena, &open->fields, read_field(table, &source, open));
        }
    }
}

const struct table_layout *isa_table_find_layout(const struct isa_table *table, const char *name)
{
    VEC_EACH(const struct table_layout, layout, &table->layouts)
        if (strcmp(layout->name, name) == 0)
            return layout;
    return NULL;
}
