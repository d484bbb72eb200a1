#include "support/vec.h"

enum { FIRST_CAPACITY = 4 };

void *vec_grow(struct arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t extra,
               size_t item_bytes)
{
    if (extra > UINT32_MAX / 4 || count > UINT32_MAX / 4)
        diag_fail(arena->diag, GCNC_ERROR_OUT_OF_MEMORY, "out of memory");

    uint32_t wanted = max_u32(max_u32(count + (uint32_t)extra, 2 * count), FIRST_CAPACITY);
    void *grown = arena_alloc(arena, wanted * item_bytes);
    if (count)
        memcpy(grown, items, count * item_bytes);
    *capacity = wanted;
    return grown;
}

uint32_t sorted_lower_bound(const u32_vec *sorted, uint32_t value)
{
    uint32_t low = 0;
    for (uint32_t high = sorted->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (sorted->items[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
