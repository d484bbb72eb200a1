/* vec.h: growable arrays in an arena. A zeroed VEC is empty.
 *
 * The macros evaluate `vec` more than once. Growth moves the items, so hold indices across a push,
 * not pointers, and do not push a value whose evaluation pushes to the same vector.
 */
#ifndef GCNC_SUPPORT_VEC_H
#define GCNC_SUPPORT_VEC_H

#include "support/arena.h"

#define VEC(type)          \
    struct {               \
        type *items;       \
        uint32_t count;    \
        uint32_t capacity; \
    }

typedef VEC(uint32_t) u32_vec;

void *vec_grow(struct arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t extra,
               size_t item_bytes);

/* Makes room for `extra` more items. */
#define VEC_RESERVE(arena, vec, extra)                                                         \
    (UNLIKELY((vec)->capacity - (vec)->count < (size_t)(extra))                                \
         ? (void)((vec)->items = vec_grow(arena, (vec)->items, (vec)->count, &(vec)->capacity, \
                                          extra, sizeof *(vec)->items))                        \
         : (void)0)

/* Adds one item, not initialised, and yields its address. */
#define VEC_ADD(arena, vec) (VEC_RESERVE(arena, vec, 1), &(vec)->items[(vec)->count++])

#define VEC_PUSH(arena, vec, ...)                   \
    do {                                            \
        VEC_RESERVE(arena, vec, 1);                 \
        (vec)->items[(vec)->count] = (__VA_ARGS__); \
        (vec)->count++;                             \
    } while (0)

#define VEC_POP(vec) ((vec)->items[--(vec)->count])
#define VEC_LAST(vec) ((vec)->items[(vec)->count - 1])

/* VEC_EACH(struct thing, thing, &things) visits each item by pointer. */
#define VEC_EACH(type, item, vec)                                                    \
    for (type *item = (vec)->items, *item##_end = item ? item + (vec)->count : item; \
         item != item##_end; item++)

/* The index of the first item of an ascending vector that is not below `value`. */
uint32_t sorted_lower_bound(const u32_vec *sorted, uint32_t value);

#endif
