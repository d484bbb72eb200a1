#include "vulkan/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void *host_alloc_unzeroed(const VkAllocationCallbacks *allocator, size_t bytes,
                          VkSystemAllocationScope scope)
{
    if (!allocator->pfnAllocation)
        return malloc(bytes);
    return allocator->pfnAllocation(allocator->pUserData, bytes, _Alignof(max_align_t), scope);
}

void *host_alloc(const VkAllocationCallbacks *allocator, size_t bytes,
                 VkSystemAllocationScope scope)
{
    void *memory = host_alloc_unzeroed(allocator, bytes, scope);
    return memory ? memset(memory, 0, bytes) : NULL;
}

void host_free(const VkAllocationCallbacks *allocator, void *memory)
{
    if (!allocator->pfnFree)
        free(memory);
    else if (memory)
        allocator->pfnFree(allocator->pUserData, memory);
}

void *find_structure(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *structure = chain;

    while (structure && structure->sType != type)
        structure = structure->pNext;
    return (void *)structure;
}

VkResult enumerate(const void *items, uint32_t item_count, size_t item_bytes, uint32_t *count,
                   void *array)
{
    if (!array || *count > item_count)
        *count = item_count;
    if (array && *count)
        memcpy(array, items, *count * item_bytes);
    return *count < item_count ? VK_INCOMPLETE : VK_SUCCESS;
}

void report(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    flockfile(stderr);
    fputs("gcnc driver: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
    va_end(arguments);
}
