#include "tools/compare/run.h"

#include "tools/common/file.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

struct reader {
    struct arena *arena;
    struct run *run;
    string_vec *figures;
    uint32_t line;
    json_t *object; /* of that line */
};

int shader_order(const struct shader *a, const struct shader *b)
{
    int order = strcmp(a->file, b->file);

    order = order ? order : strcmp(a->entry, b->entry);
    return order ? order : strcmp(a->stage, b->stage);
}

double shader_value(const struct shader *shader, uint32_t figure)
{
    return figure < shader->values.count ? shader->values.items[figure] : NAN;
}

static int compare_shaders(const void *first, const void *second)
{
    const struct shader *a = first, *b = second;
    return shader_order(a, b) ? shader_order(a, b) : (a->line > b->line) - (a->line < b->line);
}

static uint32_t figure_named(struct reader *r, const char *name)
{
    for (uint32_t i = 0; i < r->figures->count; i++)
        if (strcmp(r->figures->items[i], name) == 0)
            return i;
    VEC_PUSH(r->arena, r->figures, arena_string(r->arena, name, strlen(name)));
    return r->figures->count - 1;
}

static const char *read_name(struct reader *r, const char *key)
{
    const char *name = json_string_value(json_object_get(r->object, key));

    if (!name)
        diag_fail(r->arena->diag, GCNC_ERROR_INVALID_INPUT,
                  "%u: not a line of gcnc --stats=json: it has no string \"%s\"", r->line, key);
    return arena_string(r->arena, name, strlen(name));
}

static struct shader read_shader(struct reader *r)
{
    struct shader shader = {.file = read_name(r, "file"), .line = r->line};
    const char *key;
    json_t *value;

    shader.entry = read_name(r, "entry");
    shader.stage = read_name(r, "stage");
    json_object_foreach(r->object, key, value) {
        if (!json_is_number(value))
            continue;
        uint32_t figure = figure_named(r, key);
        while (shader.values.count <= figure)
            VEC_PUSH(r->arena, &shader.values, NAN);
        shader.values.items[figure] = json_number_value(value);
    }
    return shader;
}

static void read_line(struct reader *r, const char *text, size_t length)
{
    json_error_t error;

    json_decref(r->object);
    r->object = json_loadb(text, length, JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, &error);
    if (!r->object)
        diag_fail(r->arena->diag, GCNC_ERROR_INVALID_INPUT,
                  "%u:%d: not a line of gcnc --stats=json: %s", r->line, error.column, error.text);
    if (json_is_array(json_object_get(r->object, "bindings"))) /* from --reflect */
        return;
    struct shader shader = read_shader(r);
    VEC_PUSH(r->arena, &r->run->shaders, shader);
}

static void read_file(void *data)
{
    struct reader *r = data;
    struct run *run = r->run;
    const char *text = file_as_text(r->arena, file_read(r->arena, run->path)).data;

    for (size_t length; *text; text += length + (text[length] == '\n')) {
        length = strcspn(text, "\n");
        r->line++;
        if (strspn(text, " \t") < length)
            read_line(r, text, length);
    }
    if (!run->shaders.count)
        diag_fail(r->arena->diag, GCNC_ERROR_INVALID_INPUT, "the file holds no statistics");
    qsort(run->shaders.items, run->shaders.count, sizeof *run->shaders.items, compare_shaders);
}

bool run_read(struct arena *arena, struct run *run, string_vec *figures)
{
    struct reader reader = {arena, run, .figures = figures};
    gcnc_status status = diag_try(arena->diag, read_file, &reader);

    json_decref(reader.object);
    if (status != GCNC_OK)
        file_report_error(stderr, run->path, arena->diag->message);
    return status == GCNC_OK;
}
