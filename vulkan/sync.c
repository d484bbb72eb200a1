#include "vulkan/sync.h"

#include "vulkan/command_buffer.h"

void sync_store(VkDevice device, uint64_t *number, uint64_t value)
{
    device_lock(device);
    *number = value;
    device_unlock(device);
}

struct goal {
    const uint64_t *number;
    uint64_t value;
};

static bool is_reached(const void *data)
{
    const struct goal *goal = data;
    return *goal->number >= goal->value;
}

VkResult sync_wait(VkDevice device, const uint64_t *number, uint64_t value,
                   uint64_t timeout_nanoseconds)
{
    return device_wait(device, is_reached, &(struct goal){number, value}, timeout_nanoseconds);
}

/* ---- Fences ---- */

VkResult vkCreateFence(VkDevice device, const VkFenceCreateInfo *info,
                       const VkAllocationCallbacks *given, VkFence *fence)
{
    if (!(*fence = object_alloc(device, given, sizeof **fence)))
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    (*fence)->value = (info->flags & VK_FENCE_CREATE_SIGNALED_BIT) != 0;
    return VK_SUCCESS;
}

void vkDestroyFence(VkDevice device, VkFence fence, const VkAllocationCallbacks *given)
{
    object_free(device, given, fence);
}

VkResult vkResetFences(VkDevice device, uint32_t count, const VkFence *fences)
{
    for (uint32_t i = 0; i < count; i++)
        sync_store(device, &fences[i]->value, 0);
    return VK_SUCCESS;
}

VkResult vkGetFenceStatus(VkDevice device, VkFence fence)
{
    VkResult result = sync_wait(device, &fence->value, 1, 0);
    return result == VK_TIMEOUT ? VK_NOT_READY : result;
}

struct fence_wait {
    const VkFence *fences;
    uint32_t count, needed;
};

static bool enough_fences(const void *data)
{
    const struct fence_wait *wait = data;
    uint64_t signalled = 0;

    for (uint32_t i = 0; i < wait->count; i++)
        signalled += wait->fences[i]->value;
    return signalled >= wait->needed;
}

VkResult vkWaitForFences(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all,
                         uint64_t timeout)
{
    struct fence_wait wait = {fences, count, all ? count : 1};
    return device_wait(device, enough_fences, &wait, timeout);
}

/* ---- Semaphores ---- */

VkResult vkCreateSemaphore(VkDevice device, const VkSemaphoreCreateInfo *info,
                           const VkAllocationCallbacks *given, VkSemaphore *semaphore)
{
    const VkSemaphoreTypeCreateInfo *type = FIND_NEXT(info, SEMAPHORE_TYPE_CREATE_INFO);

    if (!(*semaphore = object_alloc(device, given, sizeof **semaphore)))
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    if (type && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE)
        **semaphore = (struct VkSemaphore_T){type->initialValue, .is_timeline = true};
    return VK_SUCCESS;
}

void vkDestroySemaphore(VkDevice device, VkSemaphore semaphore, const VkAllocationCallbacks *given)
{
    object_free(device, given, semaphore);
}

VkResult vkGetSemaphoreCounterValue(VkDevice device, VkSemaphore semaphore, uint64_t *value)
{
    device_lock(device);
    *value = semaphore->value;
    device_unlock(device);
    return device_is_lost(device) ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
}

VkResult vkSignalSemaphore(VkDevice device, const VkSemaphoreSignalInfo *info)
{
    sync_store(device, &info->semaphore->value, info->value);
    return VK_SUCCESS;
}

static bool enough_semaphores(const void *data)
{
    const VkSemaphoreWaitInfo *info = data;
    uint32_t reached = 0;

    for (uint32_t i = 0; i < info->semaphoreCount; i++)
        reached += info->pSemaphores[i]->value >= info->pValues[i];
    return reached >= (info->flags & VK_SEMAPHORE_WAIT_ANY_BIT ? 1 : info->semaphoreCount);
}

VkResult vkWaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout)
{
    return device_wait(device, enough_semaphores, info, timeout);
}

/* ---- Events ---- */

VkResult vkCreateEvent(VkDevice device, UNUSED const VkEventCreateInfo *info,
                       const VkAllocationCallbacks *given, VkEvent *event)
{
    *event = object_alloc(device, given, sizeof **event);
    return *event ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

void vkDestroyEvent(VkDevice device, VkEvent event, const VkAllocationCallbacks *given)
{
    object_free(device, given, event);
}

VkResult vkGetEventStatus(VkDevice device, VkEvent event)
{
    VkResult result = sync_wait(device, &event->value, 1, 0);
    return result == VK_SUCCESS ? VK_EVENT_SET : result == VK_TIMEOUT ? VK_EVENT_RESET : result;
}

VkResult vkSetEvent(VkDevice device, VkEvent event)
{
    sync_store(device, &event->value, 1);
    return VK_SUCCESS;
}

VkResult vkResetEvent(VkDevice device, VkEvent event)
{
    sync_store(device, &event->value, 0);
    return VK_SUCCESS;
}

struct event_command {
    VkEvent event;
    uint64_t value;
};

static void run_store_event(struct execution *execution, const void *data)
{
    const struct event_command *command = data;
    sync_store(execution->device, &command->event->value, command->value);
}

static void run_wait_event(struct execution *execution, const void *data)
{
    const struct event_command *command = data;
    sync_wait(execution->device, &command->event->value, command->value, UINT64_MAX);
}

void vkCmdSetEvent(VkCommandBuffer commands, VkEvent event, UNUSED VkPipelineStageFlags stages)
{
    ADD_COMMAND(commands, run_store_event, (struct event_command){event, 1});
}

void vkCmdResetEvent(VkCommandBuffer commands, VkEvent event, UNUSED VkPipelineStageFlags stages)
{
    ADD_COMMAND(commands, run_store_event, (struct event_command){event, 0});
}

/* Each command ends before the next begins, there are no caches, and an image has one layout. So
 * barriers have nothing to do. */
#define BARRIERS                                                                   \
    UNUSED uint32_t memory_count, UNUSED const VkMemoryBarrier *memory,            \
        UNUSED uint32_t buffer_count, UNUSED const VkBufferMemoryBarrier *buffers, \
        UNUSED uint32_t image_count, UNUSED const VkImageMemoryBarrier *images

void vkCmdWaitEvents(VkCommandBuffer commands, uint32_t count, const VkEvent *events,
                     UNUSED VkPipelineStageFlags before, UNUSED VkPipelineStageFlags after,
                     BARRIERS)
{
    for (uint32_t i = 0; i < count; i++)
        ADD_COMMAND(commands, run_wait_event, (struct event_command){events[i], 1});
}

void vkCmdPipelineBarrier(UNUSED VkCommandBuffer commands, UNUSED VkPipelineStageFlags before,
                          UNUSED VkPipelineStageFlags after, UNUSED VkDependencyFlags flags,
                          BARRIERS)
{
}
