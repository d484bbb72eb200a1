/* dispatch.c: the commands that bind state and dispatch. */
#include "vulkan/launch.h"
#include "vulkan/record.h"

static void run_bind_pipeline(struct execution *execution, const void *pipeline)
{
    execution->pipeline = *(const VkPipeline *)pipeline;
}

void vkCmdBindPipeline(VkCommandBuffer commands, UNUSED VkPipelineBindPoint point,
                       VkPipeline pipeline)
{
    ADD_COMMAND(commands, run_bind_pipeline, pipeline);
}

struct bind_set {
    uint32_t index;
    struct bound_set bound;
};

static void run_bind_set(struct execution *execution, const void *data)
{
    const struct bind_set *bind = data;
    execution->sets[bind->index] = bind->bound;
}

void vkCmdBindDescriptorSets(VkCommandBuffer commands, UNUSED VkPipelineBindPoint point,
                             UNUSED VkPipelineLayout layout, uint32_t first, uint32_t count,
                             const VkDescriptorSet *sets, uint32_t offset_count,
                             const uint32_t *offsets)
{
    for (uint32_t i = 0, taken = 0; i < count && first + i < MAX_SETS; i++) {
        struct bind_set bind = {first + i, {.set = sets[i]}};

        for (uint32_t at = 0; at < sets[i]->layout->dynamic_count && taken < offset_count; at++)
            bind.bound.dynamic_offsets[at] = offsets[taken++];
        ADD_COMMAND(commands, run_bind_set, bind);
    }
}

struct push {
    uint32_t offset_bytes, size_bytes;
    uint8_t bytes[];
};

static void run_push(struct execution *execution, const void *data)
{
    const struct push *push = data;
    memcpy(execution->push_constants + push->offset_bytes, push->bytes, push->size_bytes);
}

void vkCmdPushConstants(VkCommandBuffer commands, UNUSED VkPipelineLayout layout,
                        VkShaderStageFlags stages, uint32_t offset, uint32_t size, const void *data)
{
    if (!(stages & VK_SHADER_STAGE_COMPUTE_BIT) ||
        (uint64_t)offset + size > MAX_PUSH_CONSTANT_BYTES)
        return;
    struct push *push = command_reserve(commands, run_push, sizeof *push + size);
    if (push) {
        *push = (struct push){offset, size};
        memcpy(push->bytes, data, size);
    }
}

/* ---- Dispatching ---- */

static uint64_t count_invocations(VkPipeline pipeline, const struct grid *grid)
{
    uint64_t invocations = 1;

    for (uint32_t axis = 0; axis < COUNT_OF(grid->count); axis++)
        invocations *= (uint64_t)grid->count[axis] *
                       pipeline_property(pipeline, GCNC_PROPERTY_WORKGROUP_SIZE_X + axis);
    return invocations;
}

static void run_dispatch(struct execution *execution, const void *data)
{
    const struct grid *grid = data;
    VkDevice device = execution->device;

    if (!execution->pipeline) {
        report("device lost: a dispatch has no pipeline");
        device_lose(device);
        return;
    }
    if (!grid->count[0] || !grid->count[1] || !grid->count[2])
        return;
    execution->invocations += count_invocations(execution->pipeline, grid);

    pthread_mutex_lock(&device->sim_lock);
    bool has_run = device->recorder ? launch_and_record(execution, grid) : launch(execution, grid);
    pthread_mutex_unlock(&device->sim_lock);
    if (!has_run)
        device_lose(device);
}

void vkCmdDispatchBase(VkCommandBuffer commands, uint32_t first_x, uint32_t first_y,
                       uint32_t first_z, uint32_t x, uint32_t y, uint32_t z)
{
    ADD_COMMAND(commands, run_dispatch, (struct grid){{first_x, first_y, first_z}, {x, y, z}});
}

void vkCmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z)
{
    vkCmdDispatchBase(commands, 0, 0, 0, x, y, z);
}

static void run_indirect(struct execution *execution, const void *data)
{
    struct grid grid = {0};

    memcpy(grid.count, *(const uint8_t *const *)data, sizeof grid.count);
    run_dispatch(execution, &grid);
}

void vkCmdDispatchIndirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset)
{
    const uint8_t *counts = buffer->start.bytes + offset;
    ADD_COMMAND(commands, run_indirect, counts);
}
