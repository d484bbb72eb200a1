/* report.h: the benchmark's figures, as text on standard output. */
#ifndef GCNC_BENCH_REPORT_H
#define GCNC_BENCH_REPORT_H

#include "bench/code_cost.h"
#include "support/vec.h"

struct comparison {
    const char *name;
    struct cost gcnc, aco;
};

typedef VEC(struct comparison) comparison_vec;

/* A line for each shader, with tabs between columns. */
void report_table(const comparison_vec *comparisons);

/* For each metric the shaders where gcnc does worst, and then the geometric means. */
void report_summary(struct arena *arena, const comparison_vec *comparisons);

/* What one compile costs gcnc. */
struct footprint {
    const char *name;
    double microseconds;
    size_t heap_bytes;
};

typedef VEC(struct footprint) footprint_vec;

/* A line for each shader, with tabs between columns. */
void report_footprints(const footprint_vec *footprints);

/* The median and the largest. It sorts them. */
void report_heap(footprint_vec *footprints);

#endif
