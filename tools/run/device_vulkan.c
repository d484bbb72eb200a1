/* device_vulkan.c: a script on a Vulkan driver, as a second opinion. gcnc compiles nothing here.
 *
 * Each script gets a logical device of its own, with every feature on. Buffers are host-visible,
 * and are copied in before each dispatch or draw and out after it.
 */
#include "tools/run/vulkan_draw.h"

#define CHECK(call) VK_CHECK(state->session->diag, call)
#define DISPATCH_TIMEOUT_NANOSECONDS UINT64_C(120000000000)

struct device_buffer {
    VkBuffer buffer;
    VkDeviceMemory memory;
    void *mapped;
};

struct device_pipeline {
    uint32_t set_count;
    VkDescriptorSetLayout set_layouts[AMBER_MAX_SETS];
    VkDescriptorSet sets[AMBER_MAX_SETS];
    VkDescriptorPool pool;
    uint32_t push_constant_bytes;
    VkPipelineLayout layout;
    VkPipeline pipeline; /* for compute */
    struct vulkan_pass pass;
};

/* Handles are null until created, so that closing can destroy them all. */
struct vulkan_state {
    struct session *session;
    const struct gpu *gpu;
    VkDevice device;
    VkQueue queue;
    VkCommandPool command_pool;
    VkCommandBuffer commands;
    VkFence fence;
    bool busy; /* a dispatch has not finished, so nothing may be destroyed */
    struct device_buffer *buffers;
    struct vulkan_images images;
    struct device_pipeline *pipelines;
};

static void create_buffer(struct vulkan_state *state, struct device_buffer *buffer, uint32_t bytes)
{
    const VkPhysicalDeviceMemoryProperties *memory = &state->gpu->memory;
    VkMemoryPropertyFlags wanted =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkBufferCreateInfo info = {
        VK_TYPE(BUFFER_CREATE_INFO), .size = bytes,
        .usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                 VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                 VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                 VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                 VK_BUFFER_USAGE_INDEX_BUFFER_BIT};
    VkMemoryAllocateFlagsInfo addressed = {VK_TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
                                           .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    bool has_address = state->gpu->features12.bufferDeviceAddress;
    VkMemoryRequirements needs;

    if (has_address)
        info.usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    CHECK(vkCreateBuffer(state->device, &info, NULL, &buffer->buffer));
    vkGetBufferMemoryRequirements(state->device, buffer->buffer, &needs);

    /* Vulkan promises such a type for every buffer. */
    uint32_t type = 0;
    while (type + 1 < memory->memoryTypeCount &&
           !(needs.memoryTypeBits >> type & 1 &&
             (memory->memoryTypes[type].propertyFlags & wanted) == wanted))
        type++;
    VkMemoryAllocateInfo allocation = {VK_TYPE(MEMORY_ALLOCATE_INFO),
                                       .pNext = has_address ? &addressed : NULL,
                                       .allocationSize = needs.size, .memoryTypeIndex = type};
    CHECK(vkAllocateMemory(state->device, &allocation, NULL, &buffer->memory));
    CHECK(vkBindBufferMemory(state->device, buffer->buffer, buffer->memory, 0));
    CHECK(vkMapMemory(state->device, buffer->memory, 0, VK_WHOLE_SIZE, 0, &buffer->mapped));
}

static void create_device(struct vulkan_state *state)
{
    const struct amber_script *script = state->session->script;
    string_vec extensions = {0};

    for (uint32_t i = 0; i < state->gpu->extension_count; i++)
        VEC_PUSH(state->session->arena, &extensions, state->gpu->extensions[i]);
    VEC_EACH(const struct amber_requirement, requirement, &script->requirements)
        if (requirement->kind == AMBER_REQUIRE_DEVICE_EXTENSION)
            VEC_PUSH(state->session->arena, &extensions, requirement->name);

    VkDeviceQueueCreateInfo queue = {VK_TYPE(DEVICE_QUEUE_CREATE_INFO),
                                     .queueFamilyIndex = state->gpu->queue_family, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {VK_TYPE(DEVICE_CREATE_INFO),
                               .pNext = &state->gpu->features,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = extensions.count,
                               .ppEnabledExtensionNames = extensions.items};
    CHECK(vkCreateDevice(state->gpu->physical, &info, NULL, &state->device));
    state->images = vulkan_images_open(state->session, state->gpu, state->device);
    vkGetDeviceQueue(state->device, state->gpu->queue_family, 0, &state->queue);

    VkCommandPoolCreateInfo pool = {VK_TYPE(COMMAND_POOL_CREATE_INFO),
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    .queueFamilyIndex = state->gpu->queue_family};
    CHECK(vkCreateCommandPool(state->device, &pool, NULL, &state->command_pool));
    VkCommandBufferAllocateInfo commands = {VK_TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                            .commandPool = state->command_pool,
                                            .commandBufferCount = 1};
    CHECK(vkAllocateCommandBuffers(state->device, &commands, &state->commands));
    VkFenceCreateInfo fence = {VK_TYPE(FENCE_CREATE_INFO)};
    CHECK(vkCreateFence(state->device, &fence, NULL, &state->fence));

    for (uint32_t i = 0; i < script->buffers.count; i++)
        create_buffer(state, &state->buffers[i], script->buffers.items[i].size_bytes);
}

static binding_vec list_bindings(struct arena *arena, const struct amber_pipeline *described)
{
    binding_vec bindings = {0};

    VEC_EACH(const struct amber_descriptor, descriptor, &described->descriptors) {
        if (!descriptor->element)
            VEC_PUSH(
                arena, &bindings,
                (gcnc_binding){descriptor->set, descriptor->binding, .type = descriptor->type});
        VEC_LAST(&bindings).count++;
    }
    return bindings;
}

static void create_layout(struct vulkan_state *state, const struct amber_pipeline *described,
                          struct device_pipeline *pipeline)
{
    const VkPhysicalDeviceLimits *limits = &state->gpu->properties.properties.limits;

    VEC_EACH(const struct amber_descriptor, descriptor, &described->descriptors)
        pipeline->set_count = max_u32(pipeline->set_count, descriptor->set + 1);
    if (described->push_constants != AMBER_NONE)
        pipeline->push_constant_bytes = align_up(
            state->session->memory[described->push_constants].size_bytes, sizeof(uint32_t));
    if (pipeline->set_count > limits->maxBoundDescriptorSets ||
        pipeline->push_constant_bytes > limits->maxPushConstantsSize)
        diag_fail(
            state->session->diag, GCNC_ERROR_LIMIT,
            "Vulkan: the device takes at most %u descriptor sets and %u bytes of push constants",
            limits->maxBoundDescriptorSets, limits->maxPushConstantsSize);

    struct arena *arena = state->session->arena;
    binding_vec bindings = list_bindings(arena, described);
    for (uint32_t set = 0; set < pipeline->set_count; set++)
        pipeline->set_layouts[set] = vulkan_create_set_layout(arena, state->device, &bindings, set);
    pipeline->layout =
        vulkan_create_pipeline_layout(arena->diag, state->device, pipeline->set_layouts,
                                      pipeline->set_count, pipeline->push_constant_bytes);
}

static void write_descriptor(struct vulkan_state *state, VkDescriptorSet set,
                             const struct amber_descriptor *descriptor)
{
    VkDescriptorBufferInfo range = {.offset = descriptor->offset_bytes,
                                    .range = descriptor->range_bytes};
    VkDescriptorImageInfo image = {0};
    VkBufferView view = VK_NULL_HANDLE;
    VkWriteDescriptorSet write = {VK_TYPE(WRITE_DESCRIPTOR_SET),
                                  .dstSet = set,
                                  .dstBinding = descriptor->binding,
                                  .dstArrayElement = descriptor->element,
                                  .descriptorCount = 1,
                                  .descriptorType = (VkDescriptorType)descriptor->type,
                                  .pImageInfo = &image,
                                  .pBufferInfo = &range,
                                  .pTexelBufferView = &view};

    if (descriptor->type == GCNC_DESCRIPTOR_SAMPLER || amber_is_image(descriptor->type))
        image = vulkan_images_describe(&state->images, descriptor);
    else
        range.buffer = state->buffers[descriptor->buffer].buffer;
    if (amber_is_texel_buffer(descriptor->type))
        view = vulkan_images_view_texels(&state->images, descriptor, range.buffer);
    vkUpdateDescriptorSets(state->device, 1, &write, 0, NULL);
}

static void create_sets(struct vulkan_state *state, const struct amber_pipeline *described,
                        struct device_pipeline *pipeline)
{
    VkDescriptorPoolSize sizes[VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT + 1];

    for (uint32_t type = 0; type < COUNT_OF(sizes); type++)
        sizes[type] = (VkDescriptorPoolSize){(VkDescriptorType)type, described->descriptors.count};
    VkDescriptorPoolCreateInfo pool = {VK_TYPE(DESCRIPTOR_POOL_CREATE_INFO),
                                       .maxSets = pipeline->set_count,
                                       .poolSizeCount = COUNT_OF(sizes), .pPoolSizes = sizes};
    CHECK(vkCreateDescriptorPool(state->device, &pool, NULL, &pipeline->pool));

    VkDescriptorSetAllocateInfo sets = {
        VK_TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorPool = pipeline->pool,
        .descriptorSetCount = pipeline->set_count, .pSetLayouts = pipeline->set_layouts};
    CHECK(vkAllocateDescriptorSets(state->device, &sets, pipeline->sets));

    VEC_EACH(const struct amber_descriptor, descriptor, &described->descriptors)
        write_descriptor(state, pipeline->sets[descriptor->set], descriptor);
}

/* The values are read where the script keeps them, as the low bytes of `bits`. */
static VkSpecializationInfo describe_specializations(struct arena *arena,
                                                     const struct amber_stage *stage)
{
    const struct amber_specialization *constants = stage->specializations.items;
    uint32_t count = stage->specializations.count;
    VkSpecializationMapEntry *entries = ARENA_NEW(arena, VkSpecializationMapEntry, count);

    for (uint32_t i = 0; i < count; i++)
        entries[i] = (VkSpecializationMapEntry){
            constants[i].id, i * sizeof *constants + offsetof(struct amber_specialization, bits),
            constants[i].size_bytes};
    return (VkSpecializationInfo){count, entries, count * sizeof *constants, constants};
}

static uint32_t required_subgroup_size(const struct gpu *gpu,
                                       const struct amber_pipeline *described)
{
    switch (described->subgroup_size) {
    case AMBER_SUBGROUP_MIN: return gpu->subgroup_sizes.minSubgroupSize;
    case AMBER_SUBGROUP_MAX: return gpu->subgroup_sizes.maxSubgroupSize;
    default: return (uint32_t)described->subgroup_size;
    }
}

static VkPipelineShaderStageCreateInfo describe_stage(struct arena *arena,
                                                      const struct amber_stage *stage)
{
    VkSpecializationInfo constants = describe_specializations(arena, stage);

    return (VkPipelineShaderStageCreateInfo){.pName = stage->entry_point,
                                             .pSpecializationInfo =
                                                 arena_copy(arena, &constants, sizeof constants)};
}

static void create_pipeline(struct vulkan_state *state, const struct amber_pipeline *described,
                            struct device_pipeline *pipeline)
{
    struct spirv_module module = session_module(state->session, described->stages);
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup = {
        VK_TYPE(PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO),
        .requiredSubgroupSize = required_subgroup_size(state->gpu, described)};
    VkPipelineShaderStageCreateInfo stage =
        describe_stage(state->session->arena, described->stages);

    stage.pNext = subgroup.requiredSubgroupSize ? &subgroup : NULL;
    if (described->full_subgroups)
        stage.flags |= VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    if (described->varying_subgroup_size)
        stage.flags |= VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT;
    pipeline->pipeline = vulkan_create_pipeline(
        state->session->diag, state->device, module,
        (VkComputePipelineCreateInfo){.stage = stage, .layout = pipeline->layout});
}

/* Creates the device, and the pipeline's layout and sets, if they are not there yet. */
static struct device_pipeline *prepare(struct vulkan_state *state, uint32_t index)
{
    const struct amber_pipeline *described = &state->session->script->pipelines.items[index];
    struct device_pipeline *pipeline = &state->pipelines[index];

    if (!state->device)
        create_device(state);
    if (pipeline->layout)
        return pipeline;
    create_layout(state, described, pipeline);
    if (pipeline->set_count)
        create_sets(state, described, pipeline);
    return pipeline;
}

/* Copies a pipeline's images in, or those that it may have written out. */
static void copy_images(const struct vulkan_state *state, const struct amber_pipeline *described,
                        bool is_inward)
{
    u32_vec buffers = {0};

    VEC_EACH(const struct amber_descriptor, descriptor, &described->descriptors)
        if (amber_is_image(descriptor->type) && (is_inward || amber_is_writable(descriptor->type)))
            VEC_PUSH(state->session->arena, &buffers, descriptor->buffer);
    for (unsigned i = 0; described->graphics && i < AMBER_ATTACHMENTS; i++)
        if (described->graphics->attachments[i].buffer != AMBER_NONE)
            VEC_PUSH(state->session->arena, &buffers, described->graphics->attachments[i].buffer);
    VEC_EACH(uint32_t, buffer, &buffers)
        (is_inward ? vulkan_images_upload : vulkan_images_download)(
            &state->images, state->commands, *buffer, state->buffers[*buffer].buffer);
}

/* All that comes before the dispatch or the draw itself. */
static void begin_commands(struct vulkan_state *state, const struct amber_pipeline *described,
                           const struct device_pipeline *pipeline)
{
    const struct session *session = state->session;
    VkCommandBuffer commands = state->commands;
    VkCommandBufferBeginInfo begin = {VK_TYPE(COMMAND_BUFFER_BEGIN_INFO)};

    VEC_EACH(const struct amber_address, address, &described->addresses) {
        VkBufferDeviceAddressInfo info = {VK_TYPE(BUFFER_DEVICE_ADDRESS_INFO),
                                          .buffer = state->buffers[address->buffer].buffer};
        session_write_address(session, address, vkGetBufferDeviceAddress(state->device, &info));
    }
    for (uint32_t i = 0; i < session->script->buffers.count; i++)
        memcpy(state->buffers[i].mapped, session->memory[i].bytes, session->memory[i].size_bytes);

    CHECK(vkBeginCommandBuffer(commands, &begin));
    if (pipeline->set_count)
        vkCmdBindDescriptorSets(commands,
                                described->graphics ? VK_PIPELINE_BIND_POINT_GRAPHICS
                                                    : VK_PIPELINE_BIND_POINT_COMPUTE,
                                pipeline->layout, 0, pipeline->set_count, pipeline->sets, 0, NULL);
    if (pipeline->push_constant_bytes) {
        const struct memory *given = &session->memory[described->push_constants];
        void *padded = arena_alloc_zeroed(session->arena, pipeline->push_constant_bytes);
        vkCmdPushConstants(commands, pipeline->layout, VK_SHADER_STAGE_ALL, 0,
                           pipeline->push_constant_bytes,
                           memcpy(padded, given->bytes, given->size_bytes));
    }
    copy_images(state, described, true);
}

static void submit_and_wait(struct vulkan_state *state)
{
    VkSubmitInfo submit = {VK_TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                           .pCommandBuffers = &state->commands};

    CHECK(vkQueueSubmit(state->queue, 1, &submit, state->fence));
    VkResult waited =
        vkWaitForFences(state->device, 1, &state->fence, VK_TRUE, DISPATCH_TIMEOUT_NANOSECONDS);
    state->busy = waited == VK_TIMEOUT;
    if (state->busy)
        diag_fail(state->session->diag, GCNC_ERROR_LIMIT, "Vulkan: the dispatch does not finish");
    vulkan_check(state->session->diag, waited, "the dispatch");
    CHECK(vkResetFences(state->device, 1, &state->fence));
}

static void finish_commands(struct vulkan_state *state, const struct amber_pipeline *described)
{
    const struct session *session = state->session;
    VkMemoryBarrier to_host = {VK_TYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_HOST_READ_BIT};

    copy_images(state, described, false);
    vkCmdPipelineBarrier(state->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0, NULL, 0, NULL);
    CHECK(vkEndCommandBuffer(state->commands));
    submit_and_wait(state);
    for (uint32_t i = 0; i < session->script->buffers.count; i++)
        memcpy(session->memory[i].bytes, state->buffers[i].mapped, session->memory[i].size_bytes);
}

static void vulkan_dispatch(struct session *session, uint32_t index, const uint32_t workgroups[3])
{
    struct vulkan_state *state = session->device_state;
    const struct amber_pipeline *described = &session->script->pipelines.items[index];
    struct device_pipeline *pipeline = prepare(state, index);

    if (!pipeline->pipeline)
        create_pipeline(state, described, pipeline);
    begin_commands(state, described, pipeline);
    vkCmdBindPipeline(state->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->pipeline);
    vkCmdDispatch(state->commands, workgroups[0], workgroups[1], workgroups[2]);
    finish_commands(state, described);
}

static void vulkan_draw(struct session *session, const struct amber_draw *draw)
{
    struct vulkan_state *state = session->device_state;
    const struct amber_pipeline *described = &session->script->pipelines.items[draw->pipeline];
    VkPipelineShaderStageCreateInfo stages[AMBER_STAGES];
    VkBuffer *buffers = ARENA_NEW(session->arena, VkBuffer, session->script->buffers.count);

    if (!state->gpu->can_draw)
        diag_fail(session->diag, GCNC_ERROR_UNSUPPORTED, "Vulkan: the device cannot draw");
    struct device_pipeline *pipeline = prepare(state, draw->pipeline);
    for (unsigned i = 0; i < AMBER_STAGES; i++)
        stages[i] = describe_stage(session->arena, &described->stages[i]);
    for (uint32_t i = 0; i < session->script->buffers.count; i++)
        buffers[i] = state->buffers[i].buffer;
    vulkan_pass_prepare(&pipeline->pass, &state->images, draw, pipeline->layout, stages);
    begin_commands(state, described, pipeline);
    vulkan_pass_record(&pipeline->pass, &state->images, state->commands, draw, buffers);
    finish_commands(state, described);
}

static void vulkan_open(struct session *session)
{
    struct vulkan_state *state = ARENA_ZEROED(session->arena, struct vulkan_state, 1);

    state->session = session;
    state->gpu = gpu_get(session->arena);
    state->buffers =
        ARENA_ZEROED(session->arena, struct device_buffer, session->script->buffers.count);
    state->pipelines =
        ARENA_ZEROED(session->arena, struct device_pipeline, session->script->pipelines.count);
    session->device_state = state;
}

static bool vulkan_meets(struct session *session, const struct amber_requirement *requirement)
{
    const struct vulkan_state *state = session->device_state;
    return gpu_meets(state->gpu, session->arena, requirement);
}

static void destroy_pipeline(VkDevice device, const struct device_pipeline *pipeline)
{
    vkDestroyPipeline(device, pipeline->pipeline, NULL);
    vulkan_pass_destroy(&pipeline->pass, device);
    vkDestroyPipelineLayout(device, pipeline->layout, NULL);
    vkDestroyDescriptorPool(device, pipeline->pool, NULL);
    for (uint32_t set = 0; set < pipeline->set_count; set++)
        vkDestroyDescriptorSetLayout(device, pipeline->set_layouts[set], NULL);
}

static void vulkan_close(struct session *session)
{
    struct vulkan_state *state = session->device_state;

    if (!state->device || state->busy)
        return;
    vkDestroyFence(state->device, state->fence, NULL);
    vkDestroyCommandPool(state->device, state->command_pool, NULL);
    for (uint32_t i = 0; i < session->script->pipelines.count; i++)
        destroy_pipeline(state->device, &state->pipelines[i]);
    vulkan_images_close(&state->images);
    for (uint32_t i = 0; i < session->script->buffers.count; i++) {
        vkDestroyBuffer(state->device, state->buffers[i].buffer, NULL);
        vkFreeMemory(state->device, state->buffers[i].memory, NULL);
    }
    vkDestroyDevice(state->device, NULL);
}

const struct device vulkan_device = {"vulkan",        vulkan_open, vulkan_meets,
                                     vulkan_dispatch, vulkan_draw, vulkan_close};
