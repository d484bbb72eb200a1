/* map.h: a hash map from 64-bit keys to 32-bit values that are not zero. A zeroed map is empty. */
#ifndef GCNC_SUPPORT_MAP_H
#define GCNC_SUPPORT_MAP_H

#include "support/arena.h"

struct map_entry {
    uint64_t key;
    uint32_t value;
};

struct map {
    struct map_entry *entries;
    uint32_t count;
    uint32_t capacity;
};

static inline uint64_t map_key(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* 0 if the key is absent. */
uint32_t map_get(const struct map *map, uint64_t key);
void map_set(struct arena *arena, struct map *map, uint64_t key, uint32_t value);

#endif
