#include "support/heap.h"

void heap_push(struct arena *arena, struct heap *heap, uint64_t item)
{
    uint32_t at = heap->count;

    VEC_PUSH(arena, heap, item);
    for (; at && heap->items[(at - 1) / 2] > item; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = item;
}

uint64_t heap_pop(struct heap *heap)
{
    uint64_t least = heap->items[0], item = VEC_POP(heap);
    uint32_t at = 0;

    for (uint32_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count && heap->items[child + 1] < heap->items[child];
        if (item <= heap->items[child])
            break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = item;
    return least;
}

uint32_t heap_least_above(struct heap *heap, uint32_t floor)
{
    while (heap->count && heap->items[0] <= floor)
        heap_pop(heap);
    return heap->count ? (uint32_t)heap->items[0] : UINT32_MAX;
}
