/* heap.h: the memory that a compile takes, as the caller's allocator sees it. */
#ifndef GCNC_BENCH_HEAP_H
#define GCNC_BENCH_HEAP_H

#include "bench/subject.h"

/* The most bytes held at once by a new context that compiles one subject, its result included. */
size_t peak_heap_bytes(struct diag *diag, const gcnc_options *options,
                       const struct subject *subject);

#endif
