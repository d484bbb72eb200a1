/* base.h: what every file of the driver uses: host memory, structure chains, lists and messages.
 *
 * Entry points have Vulkan's own names and prototypes, and are hidden from the dynamic linker. A
 * handle is a pointer to the structure that vulkan_core.h leaves incomplete, so none needs a cast.
 */
#ifndef GCNC_VULKAN_BASE_H
#define GCNC_VULKAN_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <vulkan/vk_icd.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define UNUSED __attribute__((unused))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, format_index + 1)))

static inline uint64_t align_up(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) / alignment * alignment;
}

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* ---- Host memory. Callbacks that are all NULL stand for the C library's. ---- */

static inline const VkAllocationCallbacks *choose_allocator(const VkAllocationCallbacks *given,
                                                            const VkAllocationCallbacks *parent)
{
    return given ? given : parent;
}

/* Zeroed, or NULL when out of memory. */
void *host_alloc(const VkAllocationCallbacks *allocator, size_t bytes,
                 VkSystemAllocationScope scope);
void *host_alloc_unzeroed(const VkAllocationCallbacks *allocator, size_t bytes,
                          VkSystemAllocationScope scope);
void host_free(const VkAllocationCallbacks *allocator, void *memory);

/* ---- pNext chains ---- */

#define STRUCTURE(name) VK_STRUCTURE_TYPE_##name
#define FIND_NEXT(head, name) find_structure((head)->pNext, STRUCTURE(name))

/* Like strchr, it gives back whatever constness the caller had. */
void *find_structure(const void *chain, VkStructureType type);

/* Vulkan's two-call enumeration: with no array it counts, and otherwise it fills what fits. */
VkResult enumerate(const void *items, uint32_t item_count, size_t item_bytes, uint32_t *count,
                   void *array);

/* ---- Circular lists, for objects that go with their pool. A link is its object's first member,
 * unless the loader needs that place. ---- */

struct link {
    struct link *previous, *next;
};

#define LINK_OWNER(pointer, type) ((type *)(void *)((char *)(pointer)-offsetof(type, link)))

static inline void list_init(struct link *head)
{
    head->previous = head->next = head;
}

static inline bool list_is_empty(const struct link *head)
{
    return head->next == head;
}

static inline void list_append(struct link *head, struct link *link)
{
    *link = (struct link){head->previous, head};
    head->previous->next = link;
    head->previous = link;
}

static inline void list_remove(struct link *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
}

/* ---- Messages ---- */

/* One line on standard error. A VkResult has no room to say what went wrong. */
PRINTF_LIKE(1) void report(const char *format, ...);

#endif
