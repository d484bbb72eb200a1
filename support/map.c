#include "support/map.h"

enum { FIRST_CAPACITY = 32 };

static uint32_t hash(uint64_t key)
{
    return (uint32_t)((key ^ key >> 29) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static struct map_entry *find(const struct map *map, uint64_t key)
{
    for (uint32_t at = hash(key);; at++) {
        struct map_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->value || entry->key == key)
            return entry;
    }
}

static void grow(struct arena *arena, struct map *map)
{
    struct map old = *map;

    map->capacity = max_u32(4 * old.capacity, FIRST_CAPACITY);
    map->entries = ARENA_ZEROED(arena, struct map_entry, map->capacity);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value)
            *find(map, old.entries[i].key) = old.entries[i];
}

uint32_t map_get(const struct map *map, uint64_t key)
{
    return map->count ? find(map, key)->value : 0;
}

void map_set(struct arena *arena, struct map *map, uint64_t key, uint32_t value)
{
    if (2 * map->count >= map->capacity)
        grow(arena, map);
    struct map_entry *entry = find(map, key);
    map->count += !entry->value;
    *entry = (struct map_entry){key, value};
}
