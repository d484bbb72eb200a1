#include "tests/vulkan/fixture.h"

#include <shaderc/shaderc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define VALIDATION_LAYER "VK_LAYER_KHRONOS_validation"
#define PATIENCE_NANOSECONDS UINT64_C(300000000000)

void must_succeed(VkResult result, const char *call)
{
    if (result != VK_SUCCESS) {
        printf("%s gave %d\n", call, result);
        exit(EXIT_FAILURE);
    }
}

/* ---- The device ---- */

static VkBool32 count_error(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                            VkDebugUtilsMessageTypeFlagsEXT types,
                            const VkDebugUtilsMessengerCallbackDataEXT *data, void *gpu)
{
    (void)severity, (void)types;
    puts(data->pMessage);
    ((struct gpu *)gpu)->validation_errors++;
    return VK_FALSE;
}

static void create_instance(struct gpu *gpu, bool validates)
{
    VkInstanceCreateInfo info = {
        TYPE(INSTANCE_CREATE_INFO),
        .pApplicationInfo =
            &(VkApplicationInfo){TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_2},
        .enabledLayerCount = validates,
        .ppEnabledLayerNames = &(const char *){VALIDATION_LAYER},
        .enabledExtensionCount = 1,
        .ppEnabledExtensionNames = &(const char *){VK_EXT_DEBUG_UTILS_EXTENSION_NAME}};
    VkDebugUtilsMessengerCreateInfoEXT messenger = {
        TYPE(DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT),
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = count_error, .pUserData = gpu};

    setenv("VK_ICD_FILENAMES", DRIVER_MANIFEST, true);
    setenv("VK_LOADER_LAYERS_DISABLE", "~implicit~", true);
    VkResult result = vkCreateInstance(&info, NULL, &gpu->instance);
    if (result == VK_ERROR_LAYER_NOT_PRESENT) {
        puts("left out: validation, for want of " VALIDATION_LAYER);
        info.enabledLayerCount = 0;
        result = vkCreateInstance(&info, NULL, &gpu->instance);
    }
    MUST(result);
    MUST(((PFN_vkCreateDebugUtilsMessengerEXT)vkGetInstanceProcAddr(
        gpu->instance, "vkCreateDebugUtilsMessengerEXT"))(gpu->instance, &messenger, NULL,
                                                          &gpu->messenger));
    MUST(vkEnumeratePhysicalDevices(gpu->instance, &(uint32_t){1}, &gpu->physical));
}

static void create_device(struct gpu *gpu)
{
    static const char *const extensions[] = {
        "VK_EXT_inline_uniform_block", "VK_EXT_pipeline_creation_cache_control",
        "VK_EXT_robustness2", "VK_KHR_pipeline_executable_properties"};
    VkPhysicalDeviceRobustness2FeaturesEXT robustness = {
        TYPE(PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT)};
    VkPhysicalDeviceInlineUniformBlockFeatures blocks = {
        TYPE(PHYSICAL_DEVICE_INLINE_UNIFORM_BLOCK_FEATURES), .pNext = &robustness};
    VkPhysicalDevicePipelineCreationCacheControlFeatures caches = {
        TYPE(PHYSICAL_DEVICE_PIPELINE_CREATION_CACHE_CONTROL_FEATURES), .pNext = &blocks};
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR executables = {
        TYPE(PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR), .pNext = &caches};
    VkPhysicalDeviceVulkan12Features v12 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
                                            .pNext = &executables};
    VkPhysicalDeviceFeatures2 features = {TYPE(PHYSICAL_DEVICE_FEATURES_2), .pNext = &v12};
    VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {TYPE(DEVICE_CREATE_INFO),
                               .pNext = &features,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = COUNT_OF(extensions),
                               .ppEnabledExtensionNames = extensions};

    vkGetPhysicalDeviceFeatures2(gpu->physical, &features);
    features.features.robustBufferAccess = robustness.robustBufferAccess2 = false;
    MUST(vkCreateDevice(gpu->physical, &info, NULL, &gpu->device));
    vkGetDeviceQueue(gpu->device, 0, 0, &gpu->queue);
}

static void create_pools(struct gpu *gpu)
{
    enum { TYPES = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC + 1, PLENTY = 256 };
    VkDescriptorPoolSize sizes[TYPES + 1] = {{VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK, PLENTY}};
    VkDescriptorPoolInlineUniformBlockCreateInfo blocks = {
        TYPE(DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO), .maxInlineUniformBlockBindings = 8};
    VkDescriptorPoolCreateInfo descriptors = {TYPE(DESCRIPTOR_POOL_CREATE_INFO),
                                              .pNext = &blocks,
                                              .flags =
                                                  VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT,
                                              .maxSets = PLENTY,
                                              .poolSizeCount = COUNT_OF(sizes),
                                              .pPoolSizes = sizes};

    for (unsigned type = 0; type < TYPES; type++)
        sizes[type + 1] = (VkDescriptorPoolSize){(VkDescriptorType)type, PLENTY};
    MUST(vkCreateDescriptorPool(gpu->device, &descriptors, NULL, &gpu->descriptor_pool));
    MUST(vkCreateCommandPool(gpu->device,
                             &(VkCommandPoolCreateInfo){TYPE(COMMAND_POOL_CREATE_INFO)}, NULL,
                             &gpu->command_pool));
    MUST(vkCreateFence(gpu->device, &(VkFenceCreateInfo){TYPE(FENCE_CREATE_INFO)}, NULL,
                       &gpu->fence));
}

struct gpu *gpu_open(bool validates)
{
    struct gpu *gpu = calloc(1, sizeof *gpu);

    create_instance(gpu, validates);
    create_device(gpu);
    create_pools(gpu);
    return gpu;
}

void gpu_own(struct gpu *gpu, VkObjectType type, void *handle)
{
    MUST(gpu->owned_count < MAX_OWNED ? VK_SUCCESS : VK_ERROR_TOO_MANY_OBJECTS);
    gpu->owned[gpu->owned_count++] = (struct owned){type, handle};
}

static void destroy(VkDevice device, struct owned object)
{
#define CASE(type, function) \
    case VK_OBJECT_TYPE_##type: function(device, object.handle, NULL); break

    switch (object.type) {
        CASE(BUFFER, vkDestroyBuffer);
        CASE(DESCRIPTOR_SET_LAYOUT, vkDestroyDescriptorSetLayout);
        CASE(DESCRIPTOR_UPDATE_TEMPLATE, vkDestroyDescriptorUpdateTemplate);
        CASE(DEVICE_MEMORY, vkFreeMemory);
        CASE(EVENT, vkDestroyEvent);
        CASE(IMAGE, vkDestroyImage);
        CASE(IMAGE_VIEW, vkDestroyImageView);
        CASE(PIPELINE, vkDestroyPipeline);
        CASE(PIPELINE_CACHE, vkDestroyPipelineCache);
        CASE(PIPELINE_LAYOUT, vkDestroyPipelineLayout);
        CASE(QUERY_POOL, vkDestroyQueryPool);
        CASE(SAMPLER, vkDestroySampler);
        CASE(SEMAPHORE, vkDestroySemaphore);
        CASE(SHADER_MODULE, vkDestroyShaderModule);
    default: MUST(VK_ERROR_UNKNOWN);
    }
}

bool gpu_close(struct gpu *gpu)
{
    vkDeviceWaitIdle(gpu->device);
    vkDestroyCommandPool(gpu->device, gpu->command_pool, NULL);
    vkDestroyDescriptorPool(gpu->device, gpu->descriptor_pool, NULL);
    vkDestroyFence(gpu->device, gpu->fence, NULL);
    while (gpu->owned_count)
        destroy(gpu->device, gpu->owned[--gpu->owned_count]);
    vkDestroyDevice(gpu->device, NULL);
    ((PFN_vkDestroyDebugUtilsMessengerEXT)vkGetInstanceProcAddr(
        gpu->instance, "vkDestroyDebugUtilsMessengerEXT"))(gpu->instance, gpu->messenger, NULL);
    vkDestroyInstance(gpu->instance, NULL);

    bool is_clean = !gpu->validation_errors;
    free(gpu);
    return is_clean;
}

/* ---- Memory ---- */

static VkDeviceMemory allocate(struct gpu *gpu, VkDeviceSize bytes)
{
    VkMemoryAllocateFlagsInfo flags = {TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {TYPE(MEMORY_ALLOCATE_INFO), .pNext = &flags,
                                 .allocationSize = bytes};
    VkDeviceMemory memory;

    MUST(vkAllocateMemory(gpu->device, &info, NULL, &memory));
    gpu_own(gpu, VK_OBJECT_TYPE_DEVICE_MEMORY, memory);
    return memory;
}

struct buffer make_buffer(struct gpu *gpu, size_t words)
{
    VkBufferCreateInfo info = {
        TYPE(BUFFER_CREATE_INFO), .size = words * sizeof(uint32_t),
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                 VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    struct buffer buffer;
    VkMemoryRequirements needs;
    void *mapped;

    MUST(vkCreateBuffer(gpu->device, &info, NULL, &buffer.handle));
    vkGetBufferMemoryRequirements(gpu->device, buffer.handle, &needs);
    VkDeviceMemory memory = allocate(gpu, needs.size);
    gpu_own(gpu, VK_OBJECT_TYPE_BUFFER, buffer.handle);
    MUST(vkBindBufferMemory(gpu->device, buffer.handle, memory, 0));
    MUST(vkMapMemory(gpu->device, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    buffer.words = mapped;
    buffer.address = vkGetBufferDeviceAddress(
        gpu->device,
        &(VkBufferDeviceAddressInfo){TYPE(BUFFER_DEVICE_ADDRESS_INFO), .buffer = buffer.handle});
    for (size_t i = 0; i < words; i++)
        buffer.words[i] = (uint32_t)i;
    return buffer;
}

VkImage make_image(struct gpu *gpu, VkImageCreateInfo info)
{
    VkMemoryRequirements needs;
    VkImage image;

    info.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO;
    info.samples = VK_SAMPLE_COUNT_1_BIT;
    info.usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                 VK_IMAGE_USAGE_SAMPLED_BIT;
    MUST(vkCreateImage(gpu->device, &info, NULL, &image));
    vkGetImageMemoryRequirements(gpu->device, image, &needs);
    MUST(vkBindImageMemory(gpu->device, image, allocate(gpu, needs.alignment + needs.size),
                           needs.alignment));
    gpu_own(gpu, VK_OBJECT_TYPE_IMAGE, image);

    VkCommandBuffer commands = begin_commands(gpu, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    VkImageMemoryBarrier barrier = {
        TYPE(IMAGE_MEMORY_BARRIER), .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = image,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, info.mipLevels, 0, info.arrayLayers}};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
    MUST(run(gpu, commands));
    return image;
}

/* ---- Pipelines ---- */

static VkShaderModule make_module(struct gpu *gpu, const char *source)
{
    shaderc_compiler_t compiler = shaderc_compiler_initialize();
    shaderc_compile_options_t options = shaderc_compile_options_initialize();
    VkShaderModule module;

    shaderc_compile_options_set_target_env(options, shaderc_target_env_vulkan,
                                           shaderc_env_version_vulkan_1_2);
    shaderc_compile_options_set_forced_version_profile(options, 460, shaderc_profile_none);
    shaderc_compilation_result_t result = shaderc_compile_into_spv(
        compiler, source, strlen(source), shaderc_compute_shader, "test", "main", options);
    fputs(shaderc_result_get_error_message(result), stdout);
    MUST(shaderc_result_get_length(result) ? VK_SUCCESS : VK_ERROR_UNKNOWN);

    VkShaderModuleCreateInfo info = {TYPE(SHADER_MODULE_CREATE_INFO),
                                     .codeSize = shaderc_result_get_length(result),
                                     .pCode = (const void *)shaderc_result_get_bytes(result)};
    MUST(vkCreateShaderModule(gpu->device, &info, NULL, &module));
    gpu_own(gpu, VK_OBJECT_TYPE_SHADER_MODULE, module);
    shaderc_result_release(result);
    shaderc_compile_options_release(options);
    shaderc_compiler_release(compiler);
    return module;
}

struct kernel make_kernel(struct gpu *gpu, const char *source, VkDescriptorSetLayoutCreateInfo set,
                          uint32_t variable_count)
{
    struct kernel kernel = {
        .info = {TYPE(COMPUTE_PIPELINE_CREATE_INFO), .flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT,
                 .stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
                           .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = make_module(gpu, source),
                           .pName = "main"}}};
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, PUSH_BYTES};
    VkPipelineLayoutCreateInfo layout = {
        TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 1, .pSetLayouts = &kernel.set_layout,
        .pushConstantRangeCount = 1, .pPushConstantRanges = &range};
    VkDescriptorSetVariableDescriptorCountAllocateInfo counts = {
        TYPE(DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO), .descriptorSetCount = 1,
        .pDescriptorCounts = &variable_count};
    VkDescriptorSetAllocateInfo sets = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .pNext = &counts,
                                        .descriptorPool = gpu->descriptor_pool,
                                        .descriptorSetCount = 1, .pSetLayouts = &kernel.set_layout};

    set.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO;
    MUST(vkCreateDescriptorSetLayout(gpu->device, &set, NULL, &kernel.set_layout));
    MUST(vkCreatePipelineLayout(gpu->device, &layout, NULL, &kernel.info.layout));
    MUST(vkCreateComputePipelines(gpu->device, NULL, 1, &kernel.info, NULL, &kernel.pipeline));
    MUST(vkAllocateDescriptorSets(gpu->device, &sets, &kernel.set));
    gpu_own(gpu, VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, kernel.set_layout);
    gpu_own(gpu, VK_OBJECT_TYPE_PIPELINE_LAYOUT, kernel.info.layout);
    gpu_own(gpu, VK_OBJECT_TYPE_PIPELINE, kernel.pipeline);
    return kernel;
}

struct kernel make_simple_kernel(struct gpu *gpu, const char *source, struct buffer buffer)
{
    VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                            VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    struct kernel kernel =
        make_kernel(gpu, source,
                    (VkDescriptorSetLayoutCreateInfo){.bindingCount = 1, .pBindings = &binding}, 0);

    write_buffer(gpu, kernel.set, 0, 0, binding.descriptorType,
                 (VkDescriptorBufferInfo){buffer.handle, 0, VK_WHOLE_SIZE});
    return kernel;
}

void write_buffer(struct gpu *gpu, VkDescriptorSet set, uint32_t binding, uint32_t element,
                  VkDescriptorType type, VkDescriptorBufferInfo range)
{
    VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET), .dstSet = set,
                                  .dstBinding = binding,      .dstArrayElement = element,
                                  .descriptorCount = 1,       .descriptorType = type,
                                  .pBufferInfo = &range};
    vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
}

/* ---- Commands ---- */

VkCommandBuffer begin_commands(struct gpu *gpu, VkCommandBufferLevel level)
{
    VkCommandBufferAllocateInfo info = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                        .commandPool = gpu->command_pool, .level = level,
                                        .commandBufferCount = 1};
    VkCommandBufferInheritanceInfo inherited = {TYPE(COMMAND_BUFFER_INHERITANCE_INFO)};
    VkCommandBufferBeginInfo begin = {TYPE(COMMAND_BUFFER_BEGIN_INFO),
                                      .pInheritanceInfo = &inherited};
    VkCommandBuffer commands;

    MUST(vkAllocateCommandBuffers(gpu->device, &info, &commands));
    MUST(vkBeginCommandBuffer(commands, &begin));
    return commands;
}

void bind_kernel(VkCommandBuffer commands, const struct kernel *kernel)
{
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->info.layout, 0, 1,
                            &kernel->set, 0, NULL);
}

void add_barrier(VkCommandBuffer commands)
{
    VkMemoryBarrier barrier = {TYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                               .dstAccessMask =
                                   VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
}

void submit(struct gpu *gpu, VkCommandBuffer commands, VkSubmitInfo info)
{
    add_barrier(commands);
    MUST(vkEndCommandBuffer(commands));
    info.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO;
    info.commandBufferCount = 1;
    info.pCommandBuffers = &commands;
    MUST(vkQueueSubmit(gpu->queue, 1, &info, gpu->fence));
}

VkResult finish(struct gpu *gpu)
{
    VkResult result = vkWaitForFences(gpu->device, 1, &gpu->fence, true, PATIENCE_NANOSECONDS);
    return result == VK_SUCCESS ? vkResetFences(gpu->device, 1, &gpu->fence) : result;
}

VkResult run(struct gpu *gpu, VkCommandBuffer commands)
{
    submit(gpu, commands, (VkSubmitInfo){0});
    return finish(gpu);
}
