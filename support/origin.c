#include "support/origin.h"

#include <stdlib.h>

const char *const code_mark_names[] = {NULL, "spill", "reload", "divergent", "waterfall"};
const char *const remark_kind_names[] = {"scratch", "lds", "loop", "divergence", "spill"};

const char *origin_file_name(const source_file_vec *files, origin_id place)
{
    return origin_file(place) ? files->items[origin_file(place) - 1].name : NULL;
}

const char *origin_text(const source_file_vec *files, origin_id place)
{
    if (!origin_file(place))
        return NULL;
    const struct source_file *file = &files->items[origin_file(place) - 1];
    if (origin_line(place) > file->lines.count)
        return NULL;
    const char *line = file->lines.items[origin_line(place) - 1];
    return line + strspn(line, " \t");
}

void origin_describe(struct text *out, const source_file_vec *files, origin_id place)
{
    if (origin_file(place))
        text_put_line(out, origin_file_name(files, place));
    text_printf(out, origin_file(place) ? ":%u" : "word %u", origin_line(place));
}

void origin_print(struct text *out, origin_id place)
{
    if (origin_file(place) > 1)
        text_printf(out, " line %u:%u", origin_file(place), origin_line(place));
    else if (place)
        text_printf(out, origin_file(place) ? " line %u" : " word %u", origin_line(place));
}

static uint32_t parse_line(struct lexer *lexer)
{
    return (uint32_t)lexer_unsigned(lexer, 1, MAX_ORIGIN_LINE);
}

bool origin_is_next(const struct lexer *lexer)
{
    return token_is(&lexer->token, "line") || token_is(&lexer->token, "word");
}

origin_id origin_parse(struct lexer *lexer, const source_file_vec *files)
{
    struct token start = lexer->token;

    if (lexer_accept(lexer, "word"))
        return origin_at(0, parse_line(lexer));
    if (!lexer_accept(lexer, "line"))
        return 0;
    uint32_t file = 1, line = parse_line(lexer);
    if (lexer_accept(lexer, ":")) {
        file = line;
        line = parse_line(lexer);
    }
    if (file > files->count)
        lexer_fail_at(lexer, &start, "there is no source %u", file);
    return origin_at(file, line);
}

static int compare_remarks(const void *left, const void *right)
{
    const struct remark *a = left, *b = right;
    return a->origin != b->origin ? (a->origin > b->origin ? 1 : -1)
                                  : strcmp(a->message, b->message);
}

void remarks_tidy(remark_vec *remarks)
{
    uint32_t kept = 0;

    if (remarks->count)
        qsort(remarks->items, remarks->count, sizeof *remarks->items, compare_remarks);
    VEC_EACH(const struct remark, remark, remarks)
        if (!kept || compare_remarks(remark, &remarks->items[kept - 1]))
            remarks->items[kept++] = *remark;
    remarks->count = kept;
}
