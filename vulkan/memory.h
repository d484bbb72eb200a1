/* memory.h: device memory, and the buffers that are bound to it. */
#ifndef GCNC_VULKAN_MEMORY_H
#define GCNC_VULKAN_MEMORY_H

#include "vulkan/device.h"

/* One place in device memory, as the host and the shaders each see it. */
struct location {
    uint8_t *bytes;
    uint64_t address;
};

struct VkDeviceMemory_T {
    struct link link;
    struct location start;
    uint64_t size_bytes;
    void *block; /* from calloc */
};

struct VkBuffer_T {
    struct location start;
    uint64_t size_bytes;
};

static inline struct location memory_at(VkDeviceMemory memory, uint64_t offset_bytes)
{
    return (struct location){memory->start.bytes + offset_bytes,
                             memory->start.address + offset_bytes};
}

/* Resolves VK_WHOLE_SIZE. */
static inline uint64_t buffer_range(VkBuffer buffer, uint64_t offset_bytes, uint64_t range_bytes)
{
    return range_bytes == VK_WHOLE_SIZE ? buffer->size_bytes - offset_bytes : range_bytes;
}

/* The allocation that holds an address, or NULL. The caller has the simulator's lock. */
VkDeviceMemory memory_find(VkDevice device, uint64_t address);

void fill_requirements(VkMemoryRequirements2 *requirements, uint64_t size_bytes,
                       uint64_t alignment);

#endif
