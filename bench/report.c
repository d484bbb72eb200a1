#include "bench/report.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { WORST_COUNT = 10 };

static const struct {
    const char *name;
    bool more_is_better;
} metrics[METRIC_COUNT] = {
    [METRIC_TIME] = {"compile_us", false},
    [METRIC_INSTRUCTIONS] = {"instructions", false},
    [METRIC_CODE_BYTES] = {"code_bytes", false},
    [METRIC_VGPRS] = {"vgprs", false},
    [METRIC_WAVES] = {"waves", true},
};

void report_table(const comparison_vec *comparisons)
{
    printf("shader");
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        printf("\tgcnc_%s\taco_%s", metrics[metric].name, metrics[metric].name);
    VEC_EACH(const struct comparison, shader, comparisons) {
        printf("\n%s", shader->name);
        for (int metric = 0; metric < METRIC_COUNT; metric++)
            printf("\t%g\t%g", shader->gcnc.of[metric], shader->aco.of[metric]);
    }
    putchar('\n');
}

static void print_heading(const char *title, const char *subject)
{
    printf("\n%-15s%-29s %10s %10s %9s\n", title, subject, "gcnc", "peer", "gcnc/peer");
}

static void print_row(const char *name, double gcnc, double aco)
{
    printf("  %-42s %10.1f %10.1f %9.3f\n", name, gcnc, aco, gcnc / aco);
}

struct ranked {
    double badness;
    const struct comparison *shader;
};

static int worst_first(const void *a, const void *b)
{
    const struct ranked *first = a, *second = b;

    if (first->badness != second->badness)
        return first->badness > second->badness ? -1 : 1;
    return strcmp(first->shader->name, second->shader->name);
}

static void print_worst(struct arena *arena, const comparison_vec *comparisons, enum metric metric)
{
    struct ranked *ranking = ARENA_NEW(arena, struct ranked, comparisons->count);

    for (uint32_t i = 0; i < comparisons->count; i++) {
        const struct comparison *shader = &comparisons->items[i];
        double ratio = shader->gcnc.of[metric] / shader->aco.of[metric];
        ranking[i] = (struct ranked){metrics[metric].more_is_better ? -ratio : ratio, shader};
    }
    qsort(ranking, comparisons->count, sizeof *ranking, worst_first);

    print_heading("Worst shaders:", metrics[metric].name);
    for (uint32_t i = 0; i < min_u32(comparisons->count, WORST_COUNT); i++)
        print_row(ranking[i].shader->name, ranking[i].shader->gcnc.of[metric],
                  ranking[i].shader->aco.of[metric]);
}

static struct comparison geometric_means(const comparison_vec *comparisons)
{
    struct comparison means = {0};

    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        double gcnc_logs = 0, aco_logs = 0;
        VEC_EACH(const struct comparison, shader, comparisons) {
            gcnc_logs += log(shader->gcnc.of[metric]);
            aco_logs += log(shader->aco.of[metric]);
        }
        means.gcnc.of[metric] = exp(gcnc_logs / comparisons->count);
        means.aco.of[metric] = exp(aco_logs / comparisons->count);
    }
    return means;
}

void report_summary(struct arena *arena, const comparison_vec *comparisons)
{
    struct comparison means = geometric_means(comparisons);

    for (int metric = 0; metric < METRIC_COUNT; metric++)
        print_worst(arena, comparisons, metric);
    print_heading("Geometric means", "");
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        print_row(metrics[metric].name, means.gcnc.of[metric], means.aco.of[metric]);
    printf("\nOver %u shaders, gcnc compiles %.1f times as fast as its peer.\n", comparisons->count,
           means.aco.of[METRIC_TIME] / means.gcnc.of[METRIC_TIME]);
}

void report_footprints(const footprint_vec *footprints)
{
    puts("shader\tcompile_us\tpeak_heap_bytes");
    VEC_EACH(const struct footprint, shader, footprints)
        printf("%s\t%.1f\t%zu\n", shader->name, shader->microseconds, shader->heap_bytes);
}

static int least_heap_first(const void *a, const void *b)
{
    const struct footprint *first = a, *second = b;

    if (first->heap_bytes != second->heap_bytes)
        return first->heap_bytes < second->heap_bytes ? -1 : 1;
    return strcmp(first->name, second->name);
}

void report_heap(footprint_vec *footprints)
{
    qsort(footprints->items, footprints->count, sizeof *footprints->items, least_heap_first);

    const struct footprint *median = &footprints->items[footprints->count / 2];
    printf("Peak heap of a compile: %.2f MB at the median, and at most %.2f MB (%s).\n",
           (double)median->heap_bytes / 1e6, (double)VEC_LAST(footprints).heap_bytes / 1e6,
           VEC_LAST(footprints).name);
}
