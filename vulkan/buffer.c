/* buffer.c: buffers, and the commands that copy and fill them. */
#include "vulkan/command_buffer.h"
#include "vulkan/memory.h"

VkResult vkCreateBuffer(VkDevice device, const VkBufferCreateInfo *info,
                        const VkAllocationCallbacks *given, VkBuffer *buffer)
{
    if (info->size > MAX_ALLOCATION_BYTES)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    if (!(*buffer = object_alloc(device, given, sizeof **buffer)))
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    (*buffer)->size_bytes = info->size;
    return VK_SUCCESS;
}

void vkDestroyBuffer(VkDevice device, VkBuffer buffer, const VkAllocationCallbacks *given)
{
    object_free(device, given, buffer);
}

void vkGetDeviceBufferMemoryRequirements(UNUSED VkDevice device,
                                         const VkDeviceBufferMemoryRequirements *info,
                                         VkMemoryRequirements2 *requirements)
{
    fill_requirements(requirements, info->pCreateInfo->size, BUFFER_ALIGNMENT);
}

void vkGetBufferMemoryRequirements2(UNUSED VkDevice device,
                                    const VkBufferMemoryRequirementsInfo2 *info,
                                    VkMemoryRequirements2 *requirements)
{
    fill_requirements(requirements, info->buffer->size_bytes, BUFFER_ALIGNMENT);
}

void vkGetBufferMemoryRequirements(UNUSED VkDevice device, VkBuffer buffer,
                                   VkMemoryRequirements *requirements)
{
    VkMemoryRequirements2 chain = {0};

    fill_requirements(&chain, buffer->size_bytes, BUFFER_ALIGNMENT);
    *requirements = chain.memoryRequirements;
}

VkResult vkBindBufferMemory(UNUSED VkDevice device, VkBuffer buffer, VkDeviceMemory memory,
                            VkDeviceSize offset)
{
    buffer->start = memory_at(memory, offset);
    return VK_SUCCESS;
}

VkResult vkBindBufferMemory2(VkDevice device, uint32_t count, const VkBindBufferMemoryInfo *infos)
{
    for (uint32_t i = 0; i < count; i++)
        vkBindBufferMemory(device, infos[i].buffer, infos[i].memory, infos[i].memoryOffset);
    return VK_SUCCESS;
}

VkDeviceAddress vkGetBufferDeviceAddress(UNUSED VkDevice device,
                                         const VkBufferDeviceAddressInfo *info)
{
    return info->buffer->start.address;
}

/* ---- Commands ---- */

struct copy {
    uint8_t *to;
    const uint8_t *from;
    size_t bytes;
};

static void run_copy(UNUSED struct execution *execution, const void *data)
{
    const struct copy *copy = data;
    memmove(copy->to, copy->from, copy->bytes);
}

void vkCmdCopyBuffer(VkCommandBuffer commands, VkBuffer from, VkBuffer to, uint32_t count,
                     const VkBufferCopy *regions)
{
    for (const VkBufferCopy *region = regions; region < regions + count; region++)
        ADD_COMMAND(commands, run_copy,
                    (struct copy){to->start.bytes + region->dstOffset,
                                  from->start.bytes + region->srcOffset, region->size});
}

void vkCmdUpdateBuffer(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                       VkDeviceSize size, const void *data)
{
    struct copy *copy = command_reserve(commands, run_copy, sizeof *copy + size);

    if (copy)
        *copy = (struct copy){buffer->start.bytes + offset, memcpy(copy + 1, data, size), size};
}

struct fill {
    uint8_t *to;
    size_t words;
    uint32_t value;
};

static void run_fill(UNUSED struct execution *execution, const void *data)
{
    const struct fill *fill = data;

    for (size_t i = 0; i < fill->words; i++)
        memcpy(fill->to + i * sizeof fill->value, &fill->value, sizeof fill->value);
}

void vkCmdFillBuffer(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                     VkDeviceSize size, uint32_t value)
{
    size_t words = buffer_range(buffer, offset, size) / sizeof value;
    ADD_COMMAND(commands, run_fill, (struct fill){buffer->start.bytes + offset, words, value});
}
