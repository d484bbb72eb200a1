/* command_buffer.h: a command buffer is a list of functions, each with a copy of its arguments.
 *
 * A vkCmd entry point and the function that later runs it stand side by side, in the file of the
 * object that they concern.
 */
#ifndef GCNC_VULKAN_COMMAND_BUFFER_H
#define GCNC_VULKAN_COMMAND_BUFFER_H

#include "vulkan/device.h"

struct bound_set {
    VkDescriptorSet set;
    uint32_t dynamic_offsets[MAX_DYNAMIC_BUFFERS];
};

/* The state of a command buffer while the queue runs it. */
struct execution {
    VkDevice device;
    VkPipeline pipeline;
    struct bound_set sets[MAX_SETS];
    uint8_t push_constants[MAX_PUSH_CONSTANT_BYTES];
    uint64_t invocations; /* of compute shaders so far, for queries */
};

typedef void command_function(struct execution *execution, const void *arguments);

/* Returns the room for the arguments, zeroed. When out of memory it returns NULL, and
 * vkEndCommandBuffer will fail. */
void *command_reserve(VkCommandBuffer commands, command_function *run, size_t bytes);

void command_add(VkCommandBuffer commands, command_function *run, const void *arguments,
                 size_t bytes);

/* The last argument is a structure. */
#define ADD_COMMAND(commands, run, ...) \
    command_add(commands, run, &(__VA_ARGS__), sizeof(__VA_ARGS__))

void command_buffer_run(VkCommandBuffer commands);

#endif
