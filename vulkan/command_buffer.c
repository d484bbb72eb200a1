#include "vulkan/command_buffer.h"

struct command {
    struct command *next;
    command_function *run;
    max_align_t arguments[];
};

struct VkCommandPool_T {
    VkAllocationCallbacks allocator;
    struct link buffers;
};

struct VkCommandBuffer_T {
    VK_LOADER_DATA loader;
    struct link link;
    VkDevice device;
    VkCommandPool pool;
    struct command *first, *last;
    VkResult result; /* of recording so far */
};

/* ---- Recording and running ---- */

void *command_reserve(VkCommandBuffer commands, command_function *run, size_t bytes)
{
    struct command *command =
        object_alloc(commands->device, &commands->pool->allocator, sizeof *command + bytes);

    if (!command) {
        commands->result = VK_ERROR_OUT_OF_HOST_MEMORY;
        return NULL;
    }
    command->run = run;
    *(commands->last ? &commands->last->next : &commands->first) = command;
    commands->last = command;
    return command->arguments;
}

void command_add(VkCommandBuffer commands, command_function *run, const void *arguments,
                 size_t bytes)
{
    void *room = command_reserve(commands, run, bytes);

    if (room)
        memcpy(room, arguments, bytes);
}

/* After the device is lost, the program may destroy the buffer at once. So nothing of it is read
 * from then on. */
static void run_commands(struct execution *execution, const void *data)
{
    const VkCommandBuffer *commands = data;

    for (const struct command *command = (*commands)->first; command; command = command->next) {
        command->run(execution, command->arguments);
        if (device_is_lost(execution->device))
            return;
    }
}

void command_buffer_run(VkCommandBuffer commands)
{
    run_commands(&(struct execution){.device = commands->device}, &commands);
}

/* A secondary buffer may count on no state, and leaves it undefined, so it can share it. */
void vkCmdExecuteCommands(VkCommandBuffer commands, uint32_t count,
                          const VkCommandBuffer *secondaries)
{
    for (uint32_t i = 0; i < count; i++)
        ADD_COMMAND(commands, run_commands, secondaries[i]);
}

void vkCmdSetDeviceMask(UNUSED VkCommandBuffer commands, UNUSED uint32_t mask)
{
}

/* ---- Buffers ---- */

VkResult vkResetCommandBuffer(VkCommandBuffer commands, UNUSED VkCommandBufferResetFlags flags)
{
    while (commands->first) {
        struct command *command = commands->first;
        commands->first = command->next;
        host_free(&commands->pool->allocator, command);
    }
    commands->last = NULL;
    return commands->result = VK_SUCCESS;
}

VkResult vkBeginCommandBuffer(VkCommandBuffer commands, UNUSED const VkCommandBufferBeginInfo *info)
{
    return vkResetCommandBuffer(commands, 0);
}

VkResult vkEndCommandBuffer(VkCommandBuffer commands)
{
    return commands->result;
}

static void free_buffer(VkCommandBuffer commands)
{
    vkResetCommandBuffer(commands, 0);
    list_remove(&commands->link);
    host_free(&commands->pool->allocator, commands);
}

void vkFreeCommandBuffers(UNUSED VkDevice device, UNUSED VkCommandPool pool, uint32_t count,
                          const VkCommandBuffer *buffers)
{
    for (uint32_t i = 0; i < count; i++)
        if (buffers[i])
            free_buffer(buffers[i]);
}

VkResult vkAllocateCommandBuffers(VkDevice device, const VkCommandBufferAllocateInfo *info,
                                  VkCommandBuffer *buffers)
{
    VkCommandPool pool = info->commandPool;

    for (uint32_t i = 0; i < info->commandBufferCount; i++) {
        if (!(buffers[i] = object_alloc(device, &pool->allocator, sizeof **buffers))) {
            vkFreeCommandBuffers(device, pool, i, buffers);
            memset(buffers, 0, info->commandBufferCount * sizeof *buffers);
            return VK_ERROR_OUT_OF_HOST_MEMORY;
        }
        *buffers[i] =
            (struct VkCommandBuffer_T){{ICD_LOADER_MAGIC}, .device = device, .pool = pool};
        list_append(&pool->buffers, &buffers[i]->link);
    }
    return VK_SUCCESS;
}

/* ---- Pools ---- */

VkResult vkCreateCommandPool(VkDevice device, UNUSED const VkCommandPoolCreateInfo *info,
                             const VkAllocationCallbacks *given, VkCommandPool *pool)
{
    if (!(*pool = object_alloc(device, given, sizeof **pool)))
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    (*pool)->allocator = *choose_allocator(given, &device->allocator);
    list_init(&(*pool)->buffers);
    return VK_SUCCESS;
}

void vkDestroyCommandPool(VkDevice device, VkCommandPool pool, const VkAllocationCallbacks *given)
{
    while (pool && !list_is_empty(&pool->buffers))
        free_buffer(LINK_OWNER(pool->buffers.next, struct VkCommandBuffer_T));
    object_free(device, given, pool);
}

VkResult vkResetCommandPool(UNUSED VkDevice device, VkCommandPool pool,
                            UNUSED VkCommandPoolResetFlags flags)
{
    for (struct link *link = pool->buffers.next; link != &pool->buffers; link = link->next)
        vkResetCommandBuffer(LINK_OWNER(link, struct VkCommandBuffer_T), 0);
    return VK_SUCCESS;
}

/* A pool keeps no spare memory. */
void vkTrimCommandPool(UNUSED VkDevice device, UNUSED VkCommandPool pool,
                       UNUSED VkCommandPoolTrimFlags flags)
{
}
