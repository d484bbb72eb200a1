#include "support/arena.h"

#include <stdlib.h>

enum { CHUNK_BYTES = 64 * 1024 };

struct arena_chunk {
    struct arena_chunk *next;
    size_t bytes;
    char data[];
};

void *allocator_take(const gcnc_allocator *allocator, size_t bytes)
{
    return allocator->allocate ? allocator->allocate(allocator->user, bytes) : malloc(bytes);
}

void allocator_give_back(const gcnc_allocator *allocator, void *memory)
{
    if (allocator->allocate)
        allocator->release(allocator->user, memory);
    else
        free(memory);
}

static _Noreturn void out_of_memory(struct arena *arena)
{
    diag_fail(arena->diag, GCNC_ERROR_OUT_OF_MEMORY, "out of memory");
}

static bool can_afford(const struct arena *arena, size_t bytes)
{
    return !arena->budget || bytes <= arena->budget->most_bytes - arena->budget->held_bytes;
}

static struct arena_chunk *new_chunk(struct arena *arena, size_t bytes)
{
    if (!can_afford(arena, bytes))
        diag_fail(arena->diag, GCNC_ERROR_LIMIT, "the shader needs over %zu MiB of working memory",
                  arena->budget->most_bytes >> 20);

    struct arena_chunk *chunk = allocator_take(&arena->allocator, sizeof *chunk + bytes);
    if (!chunk)
        out_of_memory(arena);
    chunk->bytes = bytes;
    if (arena->budget)
        arena->budget->held_bytes += bytes;
    return chunk;
}

static void free_chunk(struct arena *arena, struct arena_chunk *chunk)
{
    if (arena->budget)
        arena->budget->held_bytes -= chunk->bytes;
    allocator_give_back(&arena->allocator, chunk);
}

/* Reuses the next spare chunk if it fits. One that does not is freed, which bounds what is kept. */
static struct arena_chunk *take_chunk(struct arena *arena, size_t bytes)
{
    struct arena_chunk *chunk = arena->spare;
    if (chunk) {
        arena->spare = chunk->next;
        if (!ARENA_SANITIZED && chunk->bytes >= bytes)
            return chunk;
        free_chunk(arena, chunk);
    }
    if (bytes < arena->merged_bytes && can_afford(arena, arena->merged_bytes))
        bytes = arena->merged_bytes;
    arena->merged_bytes = 0;
    return new_chunk(arena, bytes);
}

void *arena_alloc_in_new_chunk(struct arena *arena, size_t bytes)
{
    if (bytes > SIZE_MAX / 2)
        out_of_memory(arena);
    if (!ARENA_SANITIZED)
        bytes = (bytes + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);

    struct arena_chunk *chunk =
        take_chunk(arena, ARENA_SANITIZED || bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES);
    chunk->next = arena->used;
    arena->used = chunk;
    /* A large allocation leaves the rest of the current chunk in use. */
    if (chunk->bytes - bytes > arena->room) {
        arena->next = chunk->data + bytes;
        arena->room = chunk->bytes - bytes;
    }
    return chunk->data;
}

void *arena_copy(struct arena *arena, const void *data, size_t bytes)
{
    void *copy = arena_alloc(arena, bytes);
    return bytes ? memcpy(copy, data, bytes) : copy;
}

char *arena_string(struct arena *arena, const char *chars, size_t length)
{
    char *copy = arena_alloc(arena, length + 1);
    if (length)
        memcpy(copy, chars, length);
    copy[length] = '\0';
    return copy;
}

void arena_release(struct arena *arena, struct arena_mark mark)
{
    while (arena->used != mark.used) {
        struct arena_chunk *chunk = arena->used;
        arena->used = chunk->next;
        if (ARENA_SANITIZED) {
            free_chunk(arena, chunk);
        } else {
            chunk->next = arena->spare;
            arena->spare = chunk;
        }
    }
    arena->next = mark.next;
    arena->room = mark.room;
}

/* Returns how many bytes they had. */
static size_t free_spare_chunks(struct arena *arena)
{
    size_t bytes = 0;

    while (arena->spare) {
        struct arena_chunk *chunk = arena->spare;
        arena->spare = chunk->next;
        bytes += chunk->bytes;
        free_chunk(arena, chunk);
    }
    return bytes;
}

/* Several chunks are traded for one as large as all, which fits whatever sizes are asked next. So
 * an arena soon stops calling the allocator, and touching fresh pages. */
void arena_reset(struct arena *arena)
{
    arena_release(arena, (struct arena_mark){0});
    if (UNLIKELY(arena->spare && arena->spare->next))
        arena->merged_bytes = free_spare_chunks(arena);
}

void arena_free(struct arena *arena)
{
    arena_release(arena, (struct arena_mark){0});
    free_spare_chunks(arena);
    arena->merged_bytes = 0;
}
