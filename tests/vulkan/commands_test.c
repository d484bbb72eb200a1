/* commands_test.c: dispatches, transfers, queries and synchronisation. */
#include "tests/vulkan/driver_test.h"

#define MOMENT_NANOSECONDS 20000000
#define GENERAL VK_IMAGE_LAYOUT_GENERAL
#define COLOUR VK_IMAGE_ASPECT_COLOR_BIT

static const char grid_source[] =
    RESULTS "layout(local_size_x = 3) in;\n"
            "layout(push_constant) uniform Push { uint unused, scale; };\n"
            "void main() { results[gl_WorkGroupID.x] = gl_NumWorkGroups.x * scale; }";

static void push_scale(VkCommandBuffer commands, const struct kernel *kernel, uint32_t scale)
{
    bind_kernel(commands, kernel);
    vkCmdPushConstants(commands, kernel->info.layout, COMPUTE, sizeof scale, sizeof scale, &scale);
}

DRIVER_TEST(dispatch, base_indirect_and_secondary)
{
    struct buffer results = make_buffer(gpu, 8), counts = make_buffer(gpu, 4);
    struct kernel kernel = make_simple_kernel(gpu, grid_source, results);
    VkCommandBuffer commands = begin_commands(gpu, PRIMARY);
    VkCommandBuffer inner = begin_commands(gpu, VK_COMMAND_BUFFER_LEVEL_SECONDARY);

    push_scale(inner, &kernel, 10);
    vkCmdDispatchBase(inner, 4, 0, 0, 3, 1, 1);
    MUST(vkEndCommandBuffer(inner));
    vkCmdExecuteCommands(commands, 1, &inner);

    /* The counts are read when the dispatch runs, not when it is recorded. */
    vkCmdUpdateBuffer(commands, counts.handle, 4, 12, (uint32_t[]){2, 1, 1});
    add_barrier(commands);
    push_scale(commands, &kernel, 100);
    vkCmdDispatchIndirect(commands, counts.handle, 4);
    vkCmdDispatch(commands, 8, 0, 1);
    MUST(run(gpu, commands));
    EXPECT_WORDS(results.words, 200, 200, 2, 3, 30, 30, 30, 7);
}

DRIVER_TEST(transfer, buffers)
{
    struct buffer from = make_buffer(gpu, 4), to = make_buffer(gpu, 8);
    VkCommandBuffer commands = begin_commands(gpu, PRIMARY);

    vkCmdFillBuffer(commands, to.handle, 24, VK_WHOLE_SIZE, 9);
    vkCmdCopyBuffer(commands, from.handle, to.handle, 2, (VkBufferCopy[]){{8, 0, 8}, {0, 12, 4}});
    MUST(run(gpu, commands));
    EXPECT_WORDS(to.words, 2, 3, 2, 0, 4, 5, 9, 9);
}

/* From a buffer with gaps to the layers of a level, and from those into a cleared volume. */
DRIVER_TEST(transfer, images)
{
    struct buffer from = make_buffer(gpu, 32), to = make_buffer(gpu, 12);
    VkImageCreateInfo info = {.imageType = VK_IMAGE_TYPE_2D,
                              .format = VK_FORMAT_R32_UINT,
                              .extent = {8, 6, 1},
                              .mipLevels = 2,
                              .arrayLayers = 3};
    VkImage layers = make_image(gpu, info);
    VkImage volume = make_image(gpu, (VkImageCreateInfo){.imageType = VK_IMAGE_TYPE_3D,
                                                         .format = VK_FORMAT_R8G8B8A8_UNORM,
                                                         .extent = {2, 2, 3},
                                                         .mipLevels = 1,
                                                         .arrayLayers = 1});
    VkBufferImageCopy upload = {4, 4, 3, {COLOUR, 1, 1, 2}, {1, 1, 0}, {2, 2, 1}};
    VkImageCopy copy = {{COLOUR, 1, 1, 2}, {2, 1, 0}, {COLOUR, 0, 0, 1}, {1, 0, 1}, {1, 2, 2}};
    VkBufferImageCopy download = {0, 0, 0, {COLOUR, 0, 0, 1}, {0, 0, 0}, {2, 2, 3}};
    VkImageSubresourceRange all = {COLOUR, 0, VK_REMAINING_MIP_LEVELS, 0,
                                   VK_REMAINING_ARRAY_LAYERS};
    VkCommandBuffer commands = begin_commands(gpu, PRIMARY);

    vkCmdCopyBufferToImage(commands, from.handle, layers, GENERAL, 1, &upload);
    vkCmdClearColorImage(commands, volume, GENERAL, &(VkClearColorValue){{1, 0, 0, 0}}, 1, &all);
    add_barrier(commands);
    vkCmdCopyImage(commands, layers, GENERAL, volume, GENERAL, 1, &copy);
    add_barrier(commands);
    vkCmdCopyImageToBuffer(commands, volume, GENERAL, to.handle, 1, &download);
    MUST(run(gpu, commands));
    EXPECT_WORDS(to.words, 255, 255, 255, 255, 255, 2, 255, 6, 255, 14, 255, 18);
}

static VkQueryPool make_queries(struct gpu *gpu, VkQueryType type)
{
    VkQueryPoolCreateInfo info = {TYPE(QUERY_POOL_CREATE_INFO), .queryType = type, .queryCount = 3,
                                  .pipelineStatistics =
                                      VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT};
    VkQueryPool pool;

    MUST(vkCreateQueryPool(gpu->device, &info, NULL, &pool));
    gpu_own(gpu, VK_OBJECT_TYPE_QUERY_POOL, pool);
    vkResetQueryPool(gpu->device, pool, 0, info.queryCount);
    return pool;
}

DRIVER_TEST(queries, time_and_invocations)
{
    struct buffer results = make_buffer(gpu, 8), counted = make_buffer(gpu, 4);
    struct kernel kernel = make_simple_kernel(gpu, grid_source, results);
    VkQueryPool times = make_queries(gpu, VK_QUERY_TYPE_TIMESTAMP);
    VkQueryPool statistics = make_queries(gpu, VK_QUERY_TYPE_PIPELINE_STATISTICS);
    VkCommandBuffer commands = begin_commands(gpu, PRIMARY);
    uint64_t stamps[3][2] = {{0, 0}, {0, 0}, {7, 7}};

    push_scale(commands, &kernel, 1);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, times, 0);
    vkCmdDispatch(commands, 1, 1, 1);
    vkCmdBeginQuery(commands, statistics, 1, 0);
    vkCmdDispatch(commands, 5, 2, 1);
    vkCmdEndQuery(commands, statistics, 1);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, times, 1);
    vkCmdCopyQueryPoolResults(commands, statistics, 1, 1, counted.handle, 4, 8,
                              VK_QUERY_RESULT_WAIT_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
    MUST(run(gpu, commands));
    EXPECT_WORDS(counted.words, 0, 3 * 5 * 2, 1, 3);

    EXPECT_EQ(vkGetQueryPoolResults(gpu->device, times, 0, 3, sizeof stamps, stamps, sizeof *stamps,
                                    VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT),
              VK_NOT_READY);
    EXPECT(stamps[0][1] && stamps[1][1] && stamps[0][0] < stamps[1][0]);
    EXPECT(stamps[2][0] == 7 && !stamps[2][1]);
}

static VkSemaphore make_semaphore(struct gpu *gpu, VkSemaphoreType type)
{
    VkSemaphoreTypeCreateInfo kind = {TYPE(SEMAPHORE_TYPE_CREATE_INFO), .semaphoreType = type};
    VkSemaphoreCreateInfo info = {TYPE(SEMAPHORE_CREATE_INFO), .pNext = &kind};
    VkSemaphore semaphore;

    MUST(vkCreateSemaphore(gpu->device, &info, NULL, &semaphore));
    gpu_own(gpu, VK_OBJECT_TYPE_SEMAPHORE, semaphore);
    return semaphore;
}

static void signal_timeline(struct gpu *gpu, VkSemaphore semaphore, uint64_t value)
{
    MUST(vkSignalSemaphore(gpu->device,
                           &(VkSemaphoreSignalInfo){TYPE(SEMAPHORE_SIGNAL_INFO),
                                                    .semaphore = semaphore, .value = value}));
}

DRIVER_TEST(sync, timeline_waits_for_a_later_signal)
{
    struct buffer buffer = make_buffer(gpu, 1);
    VkSemaphore timeline = make_semaphore(gpu, VK_SEMAPHORE_TYPE_TIMELINE);
    VkCommandBuffer commands = begin_commands(gpu, PRIMARY);
    uint64_t start = 5, end = 9, value;
    VkTimelineSemaphoreSubmitInfo values = {
        TYPE(TIMELINE_SEMAPHORE_SUBMIT_INFO), .waitSemaphoreValueCount = 1,
        .pWaitSemaphoreValues = &start, .signalSemaphoreValueCount = 1,
        .pSignalSemaphoreValues = &end};
    VkSemaphoreWaitInfo wait = {TYPE(SEMAPHORE_WAIT_INFO), .semaphoreCount = 1,
                                .pSemaphores = &timeline, .pValues = &end};

    vkCmdFillBuffer(commands, buffer.handle, 0, 4, 42);
    submit(gpu, commands,
           (VkSubmitInfo){.pNext = &values,
                          .waitSemaphoreCount = 1,
                          .pWaitSemaphores = &timeline,
                          .pWaitDstStageMask = &(uint32_t){VK_PIPELINE_STAGE_TRANSFER_BIT},
                          .signalSemaphoreCount = 1,
                          .pSignalSemaphores = &timeline});
    signal_timeline(gpu, timeline, start - 1);
    EXPECT_EQ(vkWaitSemaphores(gpu->device, &wait, MOMENT_NANOSECONDS), VK_TIMEOUT);
    EXPECT_EQ(vkGetFenceStatus(gpu->device, gpu->fence), VK_NOT_READY);
    EXPECT_EQ(buffer.words[0], 0);

    signal_timeline(gpu, timeline, start);
    MUST(vkWaitSemaphores(gpu->device, &wait, UINT64_MAX));
    EXPECT_EQ(buffer.words[0], 42);
    MUST(vkGetSemaphoreCounterValue(gpu->device, timeline, &value));
    EXPECT_EQ(value, end);
    MUST(finish(gpu));
}

DRIVER_TEST(sync, binary_semaphore_serves_again)
{
    VkSemaphore binary = make_semaphore(gpu, VK_SEMAPHORE_TYPE_BINARY);
    VkSubmitInfo pair[] = {
        {TYPE(SUBMIT_INFO), .signalSemaphoreCount = 1, .pSignalSemaphores = &binary},
        {TYPE(SUBMIT_INFO), .waitSemaphoreCount = 1, .pWaitSemaphores = &binary,
         .pWaitDstStageMask = &(uint32_t){VK_PIPELINE_STAGE_TRANSFER_BIT}}};

    for (int round = 0; round < 2; round++) {
        MUST(vkQueueSubmit(gpu->queue, COUNT_OF(pair), pair, gpu->fence));
        EXPECT_EQ(finish(gpu), VK_SUCCESS);
    }
}

UNVALIDATED_TEST(sync, events_go_both_ways)
{
    VkEvent events[2];
    VkCommandBuffer commands = begin_commands(gpu, PRIMARY);

    for (size_t i = 0; i < COUNT_OF(events); i++) {
        MUST(vkCreateEvent(gpu->device, &(VkEventCreateInfo){TYPE(EVENT_CREATE_INFO)}, NULL,
                           &events[i]));
        gpu_own(gpu, VK_OBJECT_TYPE_EVENT, events[i]);
    }
    vkCmdWaitEvents(commands, 1, &events[0], VK_PIPELINE_STAGE_HOST_BIT,
                    VK_PIPELINE_STAGE_TRANSFER_BIT, 0, NULL, 0, NULL, 0, NULL);
    vkCmdResetEvent(commands, events[0], VK_PIPELINE_STAGE_TRANSFER_BIT);
    vkCmdSetEvent(commands, events[1], VK_PIPELINE_STAGE_TRANSFER_BIT);
    submit(gpu, commands, (VkSubmitInfo){0});
    EXPECT_EQ(vkWaitForFences(gpu->device, 1, &gpu->fence, true, MOMENT_NANOSECONDS), VK_TIMEOUT);
    EXPECT_EQ(vkGetEventStatus(gpu->device, events[1]), VK_EVENT_RESET);

    MUST(vkSetEvent(gpu->device, events[0]));
    MUST(finish(gpu));
    EXPECT_EQ(vkGetEventStatus(gpu->device, events[0]), VK_EVENT_RESET);
    EXPECT_EQ(vkGetEventStatus(gpu->device, events[1]), VK_EVENT_SET);
}
