/* memory.c: device memory is host memory that the simulator has mapped.
 *
 * Each allocation is mapped at its exact size and far from the others, so that a pointer that
 * strays from one draws a complaint. A freed address is given out again only after all the others.
 */
#include "vulkan/memory.h"

#include <stdlib.h>

/* Far above any number that a buffer is likely to hold, so that the recorder can tell addresses. */
#define FIRST_ADDRESS UINT64_C(0x5a0000000000)
#define SPACING_BYTES (UINT64_C(1) << 28)

static VkDeviceMemory memory_of(const struct link *link)
{
    return LINK_OWNER(link, struct VkDeviceMemory_T);
}

VkDeviceMemory memory_find(VkDevice device, uint64_t address)
{
    if (address < FIRST_ADDRESS || address >= GCNC_SIM_RESERVED_ADDRESS)
        return NULL;
    for (struct link *at = device->allocations.next; at != &device->allocations; at = at->next)
        if (address - memory_of(at)->start.address < memory_of(at)->size_bytes)
            return memory_of(at);
    return NULL;
}

/* The simulator refuses a place that is taken. */
static bool map_at_next_address(VkDevice device, VkDeviceMemory memory)
{
    uint64_t span_bytes = GCNC_SIM_RESERVED_ADDRESS - FIRST_ADDRESS;

    for (uint64_t tried = 0; tried < span_bytes; tried += SPACING_BYTES) {
        memory->start.address = FIRST_ADDRESS + device->next_address % span_bytes;
        gcnc_status status = gcnc_sim_map(device->sim, memory->start.address, memory->start.bytes,
                                          memory->size_bytes, 0);
        device->next_address += SPACING_BYTES;
        if (status == GCNC_OK)
            device->next_address +=
                memory->size_bytes / SPACING_BYTES * SPACING_BYTES + SPACING_BYTES;
        if (status != GCNC_ERROR_INVALID_ARGUMENT)
            return status == GCNC_OK;
    }
    return false;
}

static bool map_for_shaders(VkDevice device, VkDeviceMemory memory)
{
    pthread_mutex_lock(&device->sim_lock);
    bool is_mapped = memory->size_bytes <= HEAP_BYTES - device->allocated_bytes &&
                     map_at_next_address(device, memory);
    if (is_mapped) {
        device->allocated_bytes += memory->size_bytes;
        list_append(&device->allocations, &memory->link);
    }
    pthread_mutex_unlock(&device->sim_lock);
    return is_mapped;
}

VkResult vkAllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                          const VkAllocationCallbacks *given, VkDeviceMemory *allocated)
{
    if (!info->allocationSize || info->allocationSize > MAX_ALLOCATION_BYTES)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    VkDeviceMemory memory = object_alloc(device, given, sizeof *memory);
    if (!memory)
        return VK_ERROR_OUT_OF_HOST_MEMORY;

    memory->size_bytes = info->allocationSize;
    memory->block = calloc(1, memory->size_bytes + MAP_ALIGNMENT);
    if (memory->block)
        memory->start.bytes = (uint8_t *)memory->block + -(uintptr_t)memory->block % MAP_ALIGNMENT;
    if (!memory->block || !map_for_shaders(device, memory)) {
        free(memory->block);
        object_free(device, given, memory);
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    *allocated = memory;
    return VK_SUCCESS;
}

void vkFreeMemory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks *given)
{
    if (!memory)
        return;
    pthread_mutex_lock(&device->sim_lock);
    gcnc_sim_unmap(device->sim, memory->start.address);
    device->allocated_bytes -= memory->size_bytes;
    list_remove(&memory->link);
    pthread_mutex_unlock(&device->sim_lock);
    free(memory->block);
    object_free(device, given, memory);
}

void vkGetDeviceMemoryCommitment(UNUSED VkDevice device, VkDeviceMemory memory, VkDeviceSize *bytes)
{
    *bytes = memory->size_bytes;
}

void fill_requirements(VkMemoryRequirements2 *requirements, uint64_t size_bytes, uint64_t alignment)
{
    VkMemoryDedicatedRequirements *dedicated =
        FIND_NEXT(requirements, MEMORY_DEDICATED_REQUIREMENTS);

    requirements->memoryRequirements =
        (VkMemoryRequirements){align_up(size_bytes, alignment), alignment, .memoryTypeBits = 1};
    if (dedicated)
        dedicated->prefersDedicatedAllocation = dedicated->requiresDedicatedAllocation = false;
}

/* ---- The host sees all memory, always and coherently. ---- */

VkResult vkMapMemory(UNUSED VkDevice device, VkDeviceMemory memory, VkDeviceSize offset,
                     UNUSED VkDeviceSize size, UNUSED VkMemoryMapFlags flags, void **mapped)
{
    *mapped = memory_at(memory, offset).bytes;
    return VK_SUCCESS;
}

void vkUnmapMemory(UNUSED VkDevice device, UNUSED VkDeviceMemory memory)
{
}

VkResult vkFlushMappedMemoryRanges(UNUSED VkDevice device, UNUSED uint32_t count,
                                   UNUSED const VkMappedMemoryRange *ranges)
{
    return VK_SUCCESS;
}

VkResult vkInvalidateMappedMemoryRanges(VkDevice device, uint32_t count,
                                        const VkMappedMemoryRange *ranges)
{
    return vkFlushMappedMemoryRanges(device, count, ranges);
}
