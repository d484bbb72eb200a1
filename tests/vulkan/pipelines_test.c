/* pipelines_test.c: caches, executable properties, refusals, and running out of memory. */
#include "tests/vulkan/driver_test.h"

#include <stdlib.h>

enum { MAX_CACHE_BYTES = 4096 };

static const char source[] = RESULTS "layout(constant_id = 3) const uint value = 7;\n"
                                     "void main() { results[0] = value; }";

static VkPipelineCache load_cache(struct gpu *gpu, const void *data, size_t bytes)
{
    VkPipelineCacheCreateInfo info = {TYPE(PIPELINE_CACHE_CREATE_INFO), .initialDataSize = bytes,
                                      .pInitialData = data};
    VkPipelineCache cache;

    MUST(vkCreatePipelineCache(gpu->device, &info, NULL, &cache));
    return cache;
}

/* Whether there is a pipeline with that constant. If so, it must work. */
static bool try_pipeline(struct gpu *gpu, VkPipelineCache cache, struct kernel kernel,
                         struct buffer results, uint32_t value, bool may_compile)
{
    VkSpecializationInfo constants = {1, &(VkSpecializationMapEntry){3, 0, sizeof value},
                                      sizeof value, &value};

    kernel.info.stage.pSpecializationInfo = &constants;
    kernel.info.flags |= may_compile ? 0 : VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    VkResult result =
        vkCreateComputePipelines(gpu->device, cache, 1, &kernel.info, NULL, &kernel.pipeline);
    if (result == VK_PIPELINE_COMPILE_REQUIRED && !kernel.pipeline)
        return false;
    MUST(result);
    results.words[0] = 0;
    MUST(run_once(gpu, &kernel));
    EXPECT_EQ(results.words[0], value);
    vkDestroyPipeline(gpu->device, kernel.pipeline, NULL);
    return true;
}

static size_t save_cache(struct gpu *gpu, struct kernel kernel, struct buffer results,
                         uint32_t value, uint8_t data[MAX_CACHE_BYTES])
{
    VkPipelineCache cache = load_cache(gpu, NULL, 0);
    size_t bytes = MAX_CACHE_BYTES, counted;

    EXPECT(!try_pipeline(gpu, cache, kernel, results, value, false));
    EXPECT(try_pipeline(gpu, cache, kernel, results, value, true));
    MUST(vkGetPipelineCacheData(gpu->device, cache, &counted, NULL));
    MUST(vkGetPipelineCacheData(gpu->device, cache, &bytes, data));
    EXPECT_EQ(bytes, counted--);
    EXPECT_EQ(vkGetPipelineCacheData(gpu->device, cache, &counted, data), VK_INCOMPLETE);
    EXPECT_EQ(counted, sizeof(VkPipelineCacheHeaderVersionOne));
    vkDestroyPipelineCache(gpu->device, cache, NULL);
    return bytes;
}

DRIVER_TEST(caches, save_load_and_merge)
{
    struct buffer results = make_buffer(gpu, 1);
    struct kernel kernel = make_simple_kernel(gpu, source, results);
    uint8_t data[MAX_CACHE_BYTES];
    VkPipelineCache caches[2];

    for (uint32_t i = 0; i < COUNT_OF(caches); i++) {
        caches[i] = load_cache(gpu, data, save_cache(gpu, kernel, results, 10 + i, data));
        gpu_own(gpu, VK_OBJECT_TYPE_PIPELINE_CACHE, caches[i]);
    }
    EXPECT(try_pipeline(gpu, caches[0], kernel, results, 10, false));
    EXPECT(!try_pipeline(gpu, caches[0], kernel, results, 11, false));
    MUST(vkMergePipelineCaches(gpu->device, caches[0], 1, &caches[1]));
    EXPECT(try_pipeline(gpu, caches[0], kernel, results, 11, false));
}

UNVALIDATED_TEST(caches, any_damage_is_a_miss)
{
    struct buffer results = make_buffer(gpu, 1);
    struct kernel kernel = make_simple_kernel(gpu, source, results);
    uint8_t data[MAX_CACHE_BYTES];
    size_t bytes = save_cache(gpu, kernel, results, 10, data);

    for (size_t at = 0; at < bytes; at++) {
        VkPipelineCache cut = load_cache(gpu, data, at);
        data[at] ^= 0x40;
        VkPipelineCache changed = load_cache(gpu, data, bytes);
        data[at] ^= 0x40;

        EXPECT(!try_pipeline(gpu, cut, kernel, results, 10, false));
        EXPECT(!try_pipeline(gpu, changed, kernel, results, 10, false));
        EXPECT(try_pipeline(gpu, changed, kernel, results, 10, true));
        vkDestroyPipelineCache(gpu->device, cut, NULL);
        vkDestroyPipelineCache(gpu->device, changed, NULL);
    }
}

DRIVER_TEST(executables, statistics_and_assembly)
{
    struct kernel kernel = make_simple_kernel(gpu, source, make_buffer(gpu, 1));
    VkPipelineExecutablePropertiesKHR properties = {TYPE(PIPELINE_EXECUTABLE_PROPERTIES_KHR)};
    VkPipelineExecutableStatisticKHR statistic = {TYPE(PIPELINE_EXECUTABLE_STATISTIC_KHR)};
    char text[1024];
    VkPipelineExecutableInternalRepresentationKHR listing = {
        TYPE(PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR), .dataSize = sizeof text,
        .pData = text};
    VkPipelineExecutableInfoKHR info = {TYPE(PIPELINE_EXECUTABLE_INFO_KHR)};
    uint32_t one = 1, lines = 0;

    kernel.info.flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |
                        VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
    MUST(vkCreateComputePipelines(gpu->device, NULL, 1, &kernel.info, NULL, &info.pipeline));
    gpu_own(gpu, VK_OBJECT_TYPE_PIPELINE, info.pipeline);

    MUST(EXTENSION(gpu, vkGetPipelineExecutablePropertiesKHR)(
        gpu->device, &(VkPipelineInfoKHR){TYPE(PIPELINE_INFO_KHR), .pipeline = info.pipeline}, &one,
        &properties));
    EXPECT_EQ(properties.subgroupSize, 64);
    MUST(EXTENSION(gpu, vkGetPipelineExecutableInternalRepresentationsKHR)(gpu->device, &info, &one,
                                                                           &listing));
    EXPECT_CONTAINS(text, "s_endpgm");
    for (const char *at = text; *at; at++)
        lines += *at == '\n';
    EXPECT_EQ(
        EXTENSION(gpu, vkGetPipelineExecutableStatisticsKHR)(gpu->device, &info, &one, &statistic),
        VK_INCOMPLETE);
    EXPECT_STREQ(statistic.name, "Instructions");
    EXPECT_EQ(statistic.value.u64, lines);
}

/* ---- Refusals ---- */

UNVALIDATED_TEST(refusals, one_bad_pipeline_among_good)
{
    struct kernel kernel = make_simple_kernel(gpu, source, make_buffer(gpu, 1));
    VkComputePipelineCreateInfo infos[] = {kernel.info, kernel.info};
    VkPipeline pipelines[2];

    infos[0].stage.pName = "absent";
    EXPECT_EQ(vkCreateComputePipelines(gpu->device, NULL, 2, infos, NULL, pipelines),
              VK_ERROR_UNKNOWN);
    EXPECT(!pipelines[0] && pipelines[1]);
    gpu_own(gpu, VK_OBJECT_TYPE_PIPELINE, pipelines[1]);
}

UNVALIDATED_TEST(refusals, graphics)
{
    VkDeviceCreateInfo info = {TYPE(DEVICE_CREATE_INFO),
                               .pEnabledFeatures =
                                   &(VkPhysicalDeviceFeatures){.geometryShader = 1}};
    VkRenderPassCreateInfo pass = {TYPE(RENDER_PASS_CREATE_INFO)};

    EXPECT_EQ(vkCreateDevice(gpu->physical, &info, NULL, &(VkDevice){0}),
              VK_ERROR_FEATURE_NOT_PRESENT);
    EXPECT_EQ(vkCreateRenderPass(gpu->device, &pass, NULL, &(VkRenderPass){0}),
              VK_ERROR_FEATURE_NOT_PRESENT);
}

/* ---- Allocation callbacks ---- */

struct budget {
    int allowed, live;
};

static void *allocate(void *user, size_t bytes, size_t alignment, VkSystemAllocationScope scope)
{
    struct budget *budget = user;

    (void)alignment, (void)scope;
    if (!budget->allowed--)
        return NULL;
    budget->live++;
    return malloc(bytes);
}

static void release(void *user, void *memory)
{
    ((struct budget *)user)->live -= memory != NULL;
    free(memory);
}

static VkResult record_commands(VkDevice device, const struct kernel *kernel, VkCommandPool pool)
{
    VkCommandBufferAllocateInfo info = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO), .commandPool = pool,
                                        .commandBufferCount = 2};
    VkCommandBuffer commands[2];
    VkResult result = vkAllocateCommandBuffers(device, &info, commands);

    if (result != VK_SUCCESS)
        return result;
    MUST(vkBeginCommandBuffer(*commands,
                              &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)}));
    bind_kernel(*commands, kernel);
    vkCmdDispatch(*commands, 1, 1, 1);
    return vkEndCommandBuffer(*commands);
}

static VkResult create_objects(VkDevice device, struct kernel kernel,
                               const VkPipelineCacheCreateInfo *saved,
                               const VkAllocationCallbacks *allocator)
{
    VkDescriptorPoolCreateInfo descriptors = {TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 2};
    VkDescriptorSetAllocateInfo sets = {
        TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorSetCount = 2,
        .pSetLayouts = (VkDescriptorSetLayout[]){kernel.set_layout, kernel.set_layout}};
    VkCommandPoolCreateInfo commands = {TYPE(COMMAND_POOL_CREATE_INFO)};
    VkCommandPool pool = NULL;
    VkPipelineCache cache = NULL;
    VkPipeline pipeline = NULL;
    VkResult result = vkCreatePipelineCache(device, saved, allocator, &cache);

    if (result == VK_SUCCESS)
        result = vkCreateComputePipelines(device, cache, 1, &kernel.info, allocator, &pipeline);
    if (result == VK_SUCCESS)
        result = vkCreateDescriptorPool(device, &descriptors, allocator, &sets.descriptorPool);
    if (result == VK_SUCCESS)
        result = vkAllocateDescriptorSets(device, &sets, (VkDescriptorSet[2]){0});
    if (result == VK_SUCCESS)
        result = vkCreateCommandPool(device, &commands, allocator, &pool);
    if (result == VK_SUCCESS)
        result = record_commands(device, &kernel, pool);
    vkDestroyCommandPool(device, pool, allocator);
    vkDestroyDescriptorPool(device, sets.descriptorPool, allocator);
    vkDestroyPipeline(device, pipeline, allocator);
    vkDestroyPipelineCache(device, cache, allocator);
    return result;
}

UNVALIDATED_TEST(allocator, each_allocation_may_fail)
{
    struct buffer results = make_buffer(gpu, 1);
    struct kernel kernel = make_simple_kernel(gpu, source, results);
    uint8_t data[MAX_CACHE_BYTES];
    VkPipelineCacheCreateInfo saved = {TYPE(PIPELINE_CACHE_CREATE_INFO), .pInitialData = data,
                                       .initialDataSize =
                                           save_cache(gpu, kernel, results, 1, data)};
    struct budget budget = {.allowed = -1};
    VkAllocationCallbacks allocator = {&budget, allocate, .pfnFree = release};
    int failures = 0;

    for (int allowed = 0; budget.allowed < 0; allowed++) {
        budget = (struct budget){.allowed = allowed};
        VkResult result = create_objects(gpu->device, kernel, &saved, &allocator);

        /* A cache that cannot grow is no failure. */
        EXPECT(result == VK_SUCCESS ||
               (result == VK_ERROR_OUT_OF_HOST_MEMORY && budget.allowed < 0));
        EXPECT_EQ(budget.live, 0);
        failures += result != VK_SUCCESS;
    }
    EXPECT(failures > 15);
}
