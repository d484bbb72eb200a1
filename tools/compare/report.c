#include "tools/compare/report.h"

#include "tools/common/file.h"

#include <math.h>
#include <stdlib.h>

enum { WORSE, BETTER, DIRECTION_COUNT };

struct pair {
    const struct shader *in[RUN_COUNT]; /* one may be NULL */
};

struct change {
    const struct shader *shader;
    double values[RUN_COUNT];
};

typedef VEC(struct pair) pair_vec;
typedef VEC(struct change) change_vec;

/* Over the shaders that have the figure in both runs. */
struct figure {
    const char *name;
    uint32_t shader_count;
    double totals[RUN_COUNT];
    change_vec changes[DIRECTION_COUNT]; /* the largest first */
};

/* ---- Comparing ---- */

/* Time is noise, and the size of a wave is a setting. */
static bool is_judged(const char *figure)
{
    return strcmp(figure, "compile_us") != 0 && strcmp(figure, "wave_size") != 0;
}

static bool more_is_better(const char *figure)
{
    return strcmp(figure, "waves_per_simd") == 0;
}

/* A shader that a run lists several times is matched in the order of the lines. */
static pair_vec match_shaders(struct arena *arena, const struct run runs[RUN_COUNT])
{
    const struct shader *was = runs[OLD].shaders.items, *was_end = was + runs[OLD].shaders.count;
    const struct shader *now = runs[NEW].shaders.items, *now_end = now + runs[NEW].shaders.count;
    pair_vec pairs = {0};

    while (was < was_end || now < now_end) {
        int order = was == was_end ? 1 : now == now_end ? -1 : shader_order(was, now);
        VEC_PUSH(arena, &pairs,
                 (struct pair){{order <= 0 ? was++ : NULL, order >= 0 ? now++ : NULL}});
    }
    return pairs;
}

static int largest_first(const void *first, const void *second)
{
    const struct change *a = first, *b = second;
    double a_size = fabs(a->values[NEW] - a->values[OLD]);
    double b_size = fabs(b->values[NEW] - b->values[OLD]);

    if (a_size != b_size)
        return a_size > b_size ? -1 : 1;
    return (a->shader > b->shader) - (a->shader < b->shader);
}

static struct figure compare_figure(struct arena *arena, const pair_vec *pairs, const char *name,
                                    uint32_t index)
{
    struct figure figure = {.name = name};

    VEC_EACH(const struct pair, pair, pairs) {
        double before = pair->in[OLD] ? shader_value(pair->in[OLD], index) : NAN;
        double after = pair->in[NEW] ? shader_value(pair->in[NEW], index) : NAN;
        if (isnan(before) || isnan(after))
            continue;
        figure.shader_count++;
        figure.totals[OLD] += before;
        figure.totals[NEW] += after;

        int direction = (after > before) == more_is_better(name) ? BETTER : WORSE;
        if (after != before && is_judged(name))
            VEC_PUSH(arena, &figure.changes[direction],
                     (struct change){pair->in[NEW], {before, after}});
    }
    for (change_vec *list = figure.changes; list < figure.changes + DIRECTION_COUNT; list++)
        if (list->count)
            qsort(list->items, list->count, sizeof *list->items, largest_first);
    return figure;
}

/* ---- Printing ---- */

/* A name cannot start a line of its own, or steer the terminal. */
static void print_name(const char *name, int width)
{
    for (const unsigned char *c = (const unsigned char *)name; *c; c++)
        width -= printf(*c < ' ' || *c == '\x7f' ? "\\%03o" : "%c", *c);
    printf("%*s", width > 0 ? width : 0, "");
}

static void print_shader(const struct shader *shader)
{
    fputs("  ", stdout);
    print_name(shader->file, 0);
    fputs(": ", stdout);
    print_name(shader->entry, 0);
    fputs(" (", stdout);
    print_name(shader->stage, 0);
    puts(")");
}

static void print_values(const double values[RUN_COUNT])
{
    printf(" %11.10g %11.10g", values[OLD], values[NEW]);
    if (values[OLD] != values[NEW] && values[OLD] > 0)
        printf(" %+8.2f%%", (values[NEW] / values[OLD] - 1) * 100);
    else
        printf(" %9s", values[OLD] == values[NEW] ? "=" : "-");
}

enum { NAME_COLUMNS = 16 };

static void print_totals(const struct figure *figures, uint32_t count, bool judged)
{
    printf("\n%-*s %11s %11s %9s%s\n", NAME_COLUMNS, judged ? "total" : "not judged", "old", "new",
           "change", judged ? "  better   worse" : "");
    for (const struct figure *figure = figures; figure < figures + count; figure++) {
        if (!figure->shader_count || is_judged(figure->name) != judged)
            continue;
        print_name(figure->name, NAME_COLUMNS);
        print_values(figure->totals);
        if (judged)
            printf(" %7u %7u", figure->changes[BETTER].count, figure->changes[WORSE].count);
        putchar('\n');
    }
}

static void print_unmatched_figures(const struct figure *figures, uint32_t count,
                                    uint32_t shader_count)
{
    bool has_any = false;

    for (const struct figure *figure = figures; figure < figures + count; figure++) {
        if (figure->shader_count == shader_count)
            continue;
        fputs(has_any ? ", " : "\nleft out where a run lacks them: ", stdout);
        print_name(figure->name, 0);
        has_any = true;
    }
    if (has_any)
        putchar('\n');
}

static void print_changes(const struct figure *figure, int direction, uint32_t top)
{
    const change_vec *changes = &figure->changes[direction];

    if (!changes->count || !top)
        return;
    printf("\n%s: ", direction == BETTER ? "better" : "worse");
    print_name(figure->name, 0);
    putchar('\n');
    for (uint32_t i = 0; i < min_u32(changes->count, top); i++) {
        print_values(changes->items[i].values);
        print_shader(changes->items[i].shader);
    }
    if (changes->count > top)
        printf("  and %u more\n", changes->count - top);
}

static uint32_t count_lacking(const pair_vec *pairs, int run)
{
    uint32_t count = 0;

    VEC_EACH(const struct pair, pair, pairs)
        count += !pair->in[run];
    return count;
}

static void print_only_in(const pair_vec *pairs, const struct run runs[RUN_COUNT], int run)
{
    int other = run == OLD ? NEW : OLD;

    if (count_lacking(pairs, other))
        printf("\nonly in %s\n", path_display_name(runs[run].path));
    VEC_EACH(const struct pair, pair, pairs)
        if (!pair->in[other])
            print_shader(pair->in[run]);
}

bool report_print(struct arena *arena, const struct run runs[RUN_COUNT], const string_vec *figures,
                  uint32_t top)
{
    pair_vec pairs = match_shaders(arena, runs);
    struct figure *compared = ARENA_NEW(arena, struct figure, figures->count);
    uint32_t lost = count_lacking(&pairs, NEW), gained = count_lacking(&pairs, OLD);
    uint32_t common = pairs.count - lost - gained;
    bool is_worse = lost != 0;

    for (uint32_t i = 0; i < figures->count; i++) {
        compared[i] = compare_figure(arena, &pairs, figures->items[i], i);
        is_worse |= compared[i].changes[WORSE].count != 0;
    }
    printf("shaders: %u in both runs, %u only in the old, %u only in the new\n", common, lost,
           gained);
    if (common) {
        print_totals(compared, figures->count, true);
        print_totals(compared, figures->count, false);
        print_unmatched_figures(compared, figures->count, common);
    }
    for (int direction = 0; direction < DIRECTION_COUNT; direction++)
        for (uint32_t i = 0; i < figures->count; i++)
            print_changes(&compared[i], direction, top);
    for (int run = 0; run < RUN_COUNT; run++)
        print_only_in(&pairs, runs, run);
    return is_worse;
}
