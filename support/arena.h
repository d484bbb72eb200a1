/* arena.h: bump allocation. Memory goes back all at once, or down to a mark.
 *
 * Allocation never returns NULL: running out fails through the arena's diag.
 */
#ifndef GCNC_SUPPORT_ARENA_H
#define GCNC_SUPPORT_ARENA_H

#include "gcnc/gcnc.h"
#include "support/diag.h"

#if defined(__SANITIZE_ADDRESS__)
#define ARENA_SANITIZED 1
#elif defined(__has_feature)
#define ARENA_SANITIZED __has_feature(address_sanitizer)
#else
#define ARENA_SANITIZED 0
#endif

enum { ARENA_ALIGNMENT = 8 };

struct arena_chunk;

/* A bound on what several arenas hold together. To go past it fails with GCNC_ERROR_LIMIT. */
struct arena_budget {
    size_t held_bytes, most_bytes;
};

/* Ready for use when zeroed and given a diag. */
struct arena {
    char *next;
    size_t room;               /* bytes left at `next` */
    struct arena_chunk *used;  /* newest first */
    struct arena_chunk *spare; /* released, and kept for the next compile */
    size_t merged_bytes;       /* the size of the next new chunk, after a reset freed several */
    struct diag *diag;
    struct arena_budget *budget; /* or NULL */
    gcnc_allocator allocator;
};

/* A zeroed allocator stands for malloc and free. The first returns NULL when out of memory. */
void *allocator_take(const gcnc_allocator *allocator, size_t bytes);
void allocator_give_back(const gcnc_allocator *allocator, void *memory);

struct arena_mark {
    char *next;
    size_t room;
    struct arena_chunk *used;
};

void *arena_alloc_in_new_chunk(struct arena *arena, size_t bytes);

static inline void *arena_alloc(struct arena *arena, size_t bytes)
{
    /* Under AddressSanitizer each allocation is a chunk of its own, so that overruns show. */
    if (ARENA_SANITIZED || UNLIKELY(bytes >= arena->room))
        return arena_alloc_in_new_chunk(arena, bytes);
    char *memory = arena->next;
    bytes = (bytes + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
    arena->next += bytes;
    arena->room -= bytes;
    return memory;
}

static inline void *arena_alloc_zeroed(struct arena *arena, size_t bytes)
{
    return memset(arena_alloc(arena, bytes), 0, bytes);
}

#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (size_t)(count)))
#define ARENA_ZEROED(arena, type, count) \
    ((type *)arena_alloc_zeroed(arena, sizeof(type) * (size_t)(count)))

void *arena_copy(struct arena *arena, const void *data, size_t bytes);

/* A terminated copy of `length` characters. */
char *arena_string(struct arena *arena, const char *chars, size_t length);

static inline struct arena_mark arena_mark(const struct arena *arena)
{
    return (struct arena_mark){arena->next, arena->room, arena->used};
}

/* Takes back everything allocated since the mark. */
void arena_release(struct arena *arena, struct arena_mark mark);

/* Takes back everything, and keeps as much room for reuse. */
void arena_reset(struct arena *arena);

/* Returns the chunks to the allocator. */
void arena_free(struct arena *arena);

#endif
