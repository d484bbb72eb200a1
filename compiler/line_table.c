#include "compiler/line_table.h"
#include "compiler/shader.h"
#include "support/map.h"

/* Holds up to the next row's offset. A string's offset is 0 where there is none. */
struct row {
    uint32_t offset_bytes;
    uint32_t line;
    uint32_t file, text;
};

enum { COUNT_BYTES = sizeof(uint32_t) };

struct strings {
    struct text text;
    struct map offsets; /* by address */
};

static uint32_t add_string(struct strings *strings, const char *string)
{
    uint32_t offset = string ? map_get(&strings->offsets, (uintptr_t)string) : 0;

    if (offset || !string)
        return offset;
    offset = strings->text.chars.count;
    text_append(&strings->text, string, strlen(string) + 1);
    map_set(strings->text.arena, &strings->offsets, (uintptr_t)string, offset);
    return offset;
}

struct line_table line_table_make(struct arena *arena, const struct shader_info *info)
{
    struct text table = {.arena = arena};
    struct strings strings = {.text.arena = arena};

    if (!info->code_origins.count)
        return (struct line_table){0};
    text_append(&table, &info->code_origins.count, COUNT_BYTES);
    text_putc(&strings.text, '\0');
    VEC_EACH(const struct code_origin, code, &info->code_origins) {
        struct row row = {.offset_bytes = code->offset_bytes, .line = origin_line(code->origin)};
        row.file = add_string(&strings, origin_file_name(&info->sources, code->origin));
        row.text = add_string(&strings, origin_text(&info->sources, code->origin));
        text_append(&table, &row, sizeof row);
    }
    text_append(&table, strings.text.chars.items, strings.text.chars.count);
    return (struct line_table){table.chars.items, table.chars.count};
}

static uint32_t row_count(struct line_table table)
{
    uint32_t count = 0;

    if (table.size >= COUNT_BYTES)
        memcpy(&count, table.bytes, COUNT_BYTES);
    return count;
}

static uint64_t start_of_row(uint32_t index)
{
    return COUNT_BYTES + (uint64_t)index * sizeof(struct row);
}

static struct row row_at(struct line_table table, uint32_t index)
{
    struct row row;

    memcpy(&row, table.bytes + start_of_row(index), sizeof row);
    return row;
}

bool line_table_is_sound(struct line_table table)
{
    uint64_t strings = start_of_row(row_count(table));

    if (table.size && (strings >= table.size || table.bytes[table.size - 1]))
        return false;
    for (uint32_t i = 0; i < row_count(table); i++)
        if (strings + max_u32(row_at(table, i).file, row_at(table, i).text) >= table.size)
            return false;
    return true;
}

uint32_t gcnc_shader_line(const gcnc_shader *shader, uint64_t offset_bytes, const char **file,
                          const char **text)
{
    struct line_table table = shader->lines;
    uint32_t low = 0, high = offset_bytes < shader->info.code_bytes ? row_count(table) : 0;

    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (row_at(table, middle).offset_bytes <= offset_bytes)
            low = middle + 1;
        else
            high = middle;
    }
    struct row row = low ? row_at(table, low - 1) : (struct row){0};
    if (file)
        *file = row.file ? table.bytes + start_of_row(row_count(table)) + row.file : NULL;
    if (text)
        *text = row.text ? table.bytes + start_of_row(row_count(table)) + row.text : NULL;
    return row.line;
}
