/* heap.h: a vector kept as a binary heap, with its least item first. */
#ifndef GCNC_SUPPORT_HEAP_H
#define GCNC_SUPPORT_HEAP_H

#include "support/vec.h"

/* Empty when zeroed. */
struct heap {
    uint64_t *items;
    uint32_t count, capacity;
};

void heap_push(struct arena *arena, struct heap *heap, uint64_t item);

/* Takes out the least item. The heap must not be empty. */
uint64_t heap_pop(struct heap *heap);

/* Of items of 32 bits: drops all up to `floor`, and gives the least of the rest, or UINT32_MAX. */
uint32_t heap_least_above(struct heap *heap, uint32_t floor);

#endif
