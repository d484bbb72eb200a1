/* queue.c: a thread that runs batches in the order of their submission.
 *
 * vkQueueSubmit cannot run them itself, since a batch may wait for a semaphore or an event that the
 * same host thread signals later. Once the device is lost, batches are dropped unrun.
 */
#include "vulkan/command_buffer.h"
#include "vulkan/sync.h"

/* One of the things that a batch does, in order. */
struct step {
    enum { STEP_WAIT, STEP_RUN, STEP_STORE } kind;
    uint64_t *number; /* of a semaphore or a fence */
    uint64_t value;
    VkCommandBuffer commands;
};

struct batch {
    struct link link;
    size_t step_count;
    struct step steps[];
};

static void run_batch(VkDevice device, const struct batch *batch)
{
    for (size_t i = 0; i < batch->step_count && !device_is_lost(device); i++) {
        const struct step *step = &batch->steps[i];

        switch (step->kind) {
        case STEP_WAIT: sync_wait(device, step->number, step->value, UINT64_MAX); break;
        case STEP_RUN: command_buffer_run(step->commands); break;
        case STEP_STORE: sync_store(device, step->number, step->value); break;
        }
    }
}

/* NULL when the queue closes. */
static struct batch *next_batch(VkQueue queue)
{
    VkDevice device = queue->device;

    device_lock(device);
    while (list_is_empty(&queue->batches) && !queue->is_closing)
        pthread_cond_wait(&device->changed, &device->lock);
    struct link *first = queue->batches.next;
    device_unlock(device);
    return first == &queue->batches ? NULL : LINK_OWNER(first, struct batch);
}

static void *serve(void *data)
{
    VkQueue queue = data;

    for (struct batch *batch; (batch = next_batch(queue));) {
        run_batch(queue->device, batch);
        device_lock(queue->device);
        list_remove(&batch->link);
        list_append(&queue->finished, &batch->link);
        device_unlock(queue->device);
    }
    return NULL;
}

/* Vulkan lets a driver call a program's allocator only on the thread that called the driver. */
static void free_finished(VkQueue queue)
{
    device_lock(queue->device);
    while (!list_is_empty(&queue->finished)) {
        struct batch *batch = LINK_OWNER(queue->finished.next, struct batch);
        list_remove(&batch->link);
        host_free(&queue->device->allocator, batch);
    }
    device_unlock(queue->device);
}

bool queue_start(VkDevice device)
{
    VkQueue queue = &device->queue;

    *queue = (struct VkQueue_T){{ICD_LOADER_MAGIC}, .device = device};
    list_init(&queue->batches);
    list_init(&queue->finished);
    return pthread_create(&queue->thread, NULL, serve, queue) == 0;
}

void queue_stop(VkDevice device)
{
    device_lock(device);
    device->queue.is_closing = true;
    device->is_lost = true; /* which ends any wait that nothing will now satisfy */
    device_unlock(device);
    pthread_join(device->queue.thread, NULL);
    free_finished(&device->queue);
}

void vkGetDeviceQueue(VkDevice device, UNUSED uint32_t family, UNUSED uint32_t index,
                      VkQueue *queue)
{
    *queue = &device->queue;
}

void vkGetDeviceQueue2(VkDevice device, const VkDeviceQueueInfo2 *info, VkQueue *queue)
{
    *queue = info->flags ? NULL : &device->queue;
}

static void add_step(struct batch *batch, struct step step)
{
    batch->steps[batch->step_count++] = step;
}

static void add_submission(struct batch *batch, const VkSubmitInfo *info)
{
    const VkTimelineSemaphoreSubmitInfo *values = FIND_NEXT(info, TIMELINE_SEMAPHORE_SUBMIT_INFO);

    for (uint32_t i = 0; i < info->waitSemaphoreCount; i++) {
        VkSemaphore semaphore = info->pWaitSemaphores[i];
        uint64_t value = semaphore->is_timeline ? values->pWaitSemaphoreValues[i] : 1;
        add_step(batch, (struct step){STEP_WAIT, &semaphore->value, .value = value});
        if (!semaphore->is_timeline)
            add_step(batch, (struct step){STEP_STORE, &semaphore->value, .value = 0});
    }
    for (uint32_t i = 0; i < info->commandBufferCount; i++)
        add_step(batch, (struct step){STEP_RUN, .commands = info->pCommandBuffers[i]});
    for (uint32_t i = 0; i < info->signalSemaphoreCount; i++) {
        VkSemaphore semaphore = info->pSignalSemaphores[i];
        uint64_t value = semaphore->is_timeline ? values->pSignalSemaphoreValues[i] : 1;
        add_step(batch, (struct step){STEP_STORE, &semaphore->value, .value = value});
    }
}

VkResult vkQueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
    VkDevice device = queue->device;
    size_t most_steps = 1;

    if (device_is_lost(device))
        return VK_ERROR_DEVICE_LOST;
    free_finished(queue);
    for (const VkSubmitInfo *info = infos; count && info < infos + count; info++)
        most_steps += 2 * (size_t)info->waitSemaphoreCount + info->commandBufferCount +
                      info->signalSemaphoreCount;
    struct batch *batch =
        host_alloc(&device->allocator, sizeof *batch + most_steps * sizeof *batch->steps,
                   VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
    if (!batch)
        return VK_ERROR_OUT_OF_HOST_MEMORY;

    for (uint32_t i = 0; i < count; i++)
        add_submission(batch, &infos[i]);
    if (fence)
        add_step(batch, (struct step){STEP_STORE, &fence->value, .value = 1});
    device_lock(device);
    list_append(&queue->batches, &batch->link);
    device_unlock(device);
    return VK_SUCCESS;
}

static bool is_idle(const void *queue)
{
    return list_is_empty(&((const struct VkQueue_T *)queue)->batches);
}

VkResult vkQueueWaitIdle(VkQueue queue)
{
    return device_wait(queue->device, is_idle, queue, UINT64_MAX);
}

VkResult vkDeviceWaitIdle(VkDevice device)
{
    return vkQueueWaitIdle(&device->queue);
}
