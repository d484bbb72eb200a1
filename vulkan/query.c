/* query.c: timestamps, which are the host's time, and counts of compute shader invocations. */
#include "vulkan/command_buffer.h"
#include "vulkan/memory.h"
#include "vulkan/sync.h"

/* Under the device's lock. */
struct query {
    uint64_t is_available;
    uint64_t value;
    uint64_t invocations_before;
};

struct VkQueryPool_T {
    uint32_t values;  /* that each query gives */
    uint32_t counted; /* the one of those that is `value`; the rest count graphics, and are 0 */
    struct query queries[];
};

struct queries {
    VkQueryPool pool;
    uint32_t first, count;
};

VkResult vkCreateQueryPool(VkDevice device, const VkQueryPoolCreateInfo *info,
                           const VkAllocationCallbacks *given, VkQueryPool *created)
{
    VkQueryPool pool =
        object_alloc(device, given, sizeof *pool + info->queryCount * sizeof *pool->queries);

    if (!pool)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    pool->values = 1;
    if (info->queryType == VK_QUERY_TYPE_PIPELINE_STATISTICS) {
        uint32_t earlier = VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT - 1;
        pool->values = (uint32_t)__builtin_popcount(info->pipelineStatistics);
        pool->counted = (uint32_t)__builtin_popcount(info->pipelineStatistics & earlier);
    }
    *created = pool;
    return VK_SUCCESS;
}

void vkDestroyQueryPool(VkDevice device, VkQueryPool pool, const VkAllocationCallbacks *given)
{
    object_free(device, given, pool);
}

/* ---- Resetting ---- */

void vkResetQueryPool(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count)
{
    device_lock(device);
    memset(&pool->queries[first], 0, count * sizeof *pool->queries);
    device_unlock(device);
}

static void run_reset(struct execution *execution, const void *data)
{
    const struct queries *range = data;
    vkResetQueryPool(execution->device, range->pool, range->first, range->count);
}

void vkCmdResetQueryPool(VkCommandBuffer commands, VkQueryPool pool, uint32_t first, uint32_t count)
{
    ADD_COMMAND(commands, run_reset, (struct queries){pool, first, count});
}

/* ---- Measuring ---- */

static struct query *query_of(const void *data)
{
    const struct queries *range = data;
    return &range->pool->queries[range->first];
}

static void finish(VkDevice device, struct query *query, uint64_t value)
{
    device_lock(device);
    *query = (struct query){.is_available = true, .value = value};
    device_unlock(device);
}

static void run_begin(struct execution *execution, const void *data)
{
    sync_store(execution->device, &query_of(data)->invocations_before, execution->invocations);
}

static void run_end(struct execution *execution, const void *data)
{
    struct query *query = query_of(data);
    finish(execution->device, query, execution->invocations - query->invocations_before);
}

static void run_timestamp(struct execution *execution, const void *data)
{
    finish(execution->device, query_of(data), monotonic_nanoseconds());
}

void vkCmdBeginQuery(VkCommandBuffer commands, VkQueryPool pool, uint32_t query,
                     UNUSED VkQueryControlFlags flags)
{
    ADD_COMMAND(commands, run_begin, (struct queries){pool, query, 1});
}

void vkCmdEndQuery(VkCommandBuffer commands, VkQueryPool pool, uint32_t query)
{
    ADD_COMMAND(commands, run_end, (struct queries){pool, query, 1});
}

void vkCmdWriteTimestamp(VkCommandBuffer commands, UNUSED VkPipelineStageFlagBits stage,
                         VkQueryPool pool, uint32_t query)
{
    ADD_COMMAND(commands, run_timestamp, (struct queries){pool, query, 1});
}

/* ---- Results ---- */

static void write_number(uint8_t *results, uint32_t index, uint64_t value, VkQueryResultFlags flags)
{
    uint32_t narrow = (uint32_t)value;

    if (flags & VK_QUERY_RESULT_64_BIT)
        memcpy(results + index * sizeof value, &value, sizeof value);
    else
        memcpy(results + index * sizeof narrow, &narrow, sizeof narrow);
}

static void write_query(VkQueryPool pool, const struct query *query, uint8_t *results,
                        VkQueryResultFlags flags)
{
    if (query->is_available || flags & VK_QUERY_RESULT_PARTIAL_BIT)
        for (uint32_t i = 0; i < pool->values; i++)
            write_number(results, i, i == pool->counted ? query->value : 0, flags);
    if (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)
        write_number(results, pool->values, query->is_available, flags);
}

VkResult vkGetQueryPoolResults(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
                               UNUSED size_t size, void *results, VkDeviceSize stride,
                               VkQueryResultFlags flags)
{
    uint64_t timeout = flags & VK_QUERY_RESULT_WAIT_BIT ? UINT64_MAX : 0;
    VkResult result = VK_SUCCESS;

    for (uint32_t i = 0; i < count; i++) {
        const struct query *query = &pool->queries[first + i];

        if (sync_wait(device, &query->is_available, 1, timeout) == VK_ERROR_DEVICE_LOST)
            return VK_ERROR_DEVICE_LOST;
        device_lock(device);
        write_query(pool, query, (uint8_t *)results + i * stride, flags);
        if (!query->is_available)
            result = VK_NOT_READY;
        device_unlock(device);
    }
    return result;
}

struct copy {
    struct queries range;
    uint8_t *to;
    uint64_t stride_bytes;
    VkQueryResultFlags flags;
};

/* Only this queue finishes queries, so waiting could change nothing. */
static void run_copy(struct execution *execution, const void *data)
{
    const struct copy *copy = data;

    vkGetQueryPoolResults(execution->device, copy->range.pool, copy->range.first, copy->range.count,
                          SIZE_MAX, copy->to, copy->stride_bytes,
                          copy->flags & ~(VkQueryResultFlags)VK_QUERY_RESULT_WAIT_BIT);
}

void vkCmdCopyQueryPoolResults(VkCommandBuffer commands, VkQueryPool pool, uint32_t first,
                               uint32_t count, VkBuffer buffer, VkDeviceSize offset,
                               VkDeviceSize stride, VkQueryResultFlags flags)
{
    ADD_COMMAND(commands, run_copy,
                (struct copy){{pool, first, count}, buffer->start.bytes + offset, stride, flags});
}
