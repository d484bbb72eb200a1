/* vulkan_draw.c: each draw is a render pass of its own, which loads and stores every attachment. */
#include "tools/run/vulkan_draw.h"

#define CHECK(call) VK_CHECK(images->session->diag, call)

enum { MAX_INPUT_ATTACHMENTS = 8 };

static const struct amber_pipeline *pipeline_of(const struct vulkan_images *images,
                                                const struct amber_draw *draw)
{
    return &images->session->script->pipelines.items[draw->pipeline];
}

/* ---- Render passes ---- */

struct attachments {
    uint32_t count;
    VkAttachmentDescription descriptions[AMBER_ATTACHMENTS + MAX_INPUT_ATTACHMENTS];
    VkImageView views[AMBER_ATTACHMENTS + MAX_INPUT_ATTACHMENTS];
};

static VkAttachmentReference attach(struct vulkan_images *images, struct attachments *attachments,
                                    uint32_t buffer, uint32_t level)
{
    if (buffer == AMBER_NONE)
        return (VkAttachmentReference){VK_ATTACHMENT_UNUSED, VK_IMAGE_LAYOUT_GENERAL};
    attachments->descriptions[attachments->count] = (VkAttachmentDescription){
        .format = (VkFormat)images->session->script->buffers.items[buffer].image.format,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
        .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
    attachments->views[attachments->count] = vulkan_images_view_level(images, buffer, level);
    return (VkAttachmentReference){attachments->count++, VK_IMAGE_LAYOUT_GENERAL};
}

static void create_render_pass(struct vulkan_pass *pass, struct vulkan_images *images,
                               const struct amber_pipeline *pipeline)
{
    const struct amber_graphics *graphics = pipeline->graphics;
    struct attachments attachments = {0};
    VkAttachmentReference outputs[AMBER_ATTACHMENTS], inputs[MAX_INPUT_ATTACHMENTS];
    VkSubpassDescription subpass = {.pInputAttachments = inputs,
                                    .colorAttachmentCount = amber_colour_count(graphics),
                                    .pColorAttachments = outputs,
                                    .pDepthStencilAttachment = &outputs[AMBER_DEPTH]};

    for (unsigned i = 0; i < AMBER_ATTACHMENTS; i++)
        outputs[i] = attach(images, &attachments, graphics->attachments[i].buffer,
                            graphics->attachments[i].level);
    VEC_EACH(const struct amber_descriptor, descriptor, &pipeline->descriptors) {
        if (descriptor->type != GCNC_DESCRIPTOR_INPUT_ATTACHMENT)
            continue;
        if (subpass.inputAttachmentCount == MAX_INPUT_ATTACHMENTS)
            diag_fail(images->session->diag, GCNC_ERROR_LIMIT,
                      "Vulkan: more than %d input attachments", MAX_INPUT_ATTACHMENTS);
        inputs[subpass.inputAttachmentCount++] =
            attach(images, &attachments, descriptor->buffer, descriptor->first_level);
    }

    VkRenderPassMultiviewCreateInfo views = {
        VK_TYPE(RENDER_PASS_MULTIVIEW_CREATE_INFO), .subpassCount = 1,
        .pViewMasks = &(uint32_t){(uint32_t)low_mask(graphics->views)}};
    VkRenderPassCreateInfo info = {VK_TYPE(RENDER_PASS_CREATE_INFO),
                                   .pNext = graphics->views ? &views : NULL,
                                   .attachmentCount = attachments.count,
                                   .pAttachments = attachments.descriptions,
                                   .subpassCount = 1,
                                   .pSubpasses = &subpass};
    CHECK(vkCreateRenderPass(images->device, &info, NULL, &pass->render_pass));

    VkFramebufferCreateInfo framebuffer = {VK_TYPE(FRAMEBUFFER_CREATE_INFO),
                                           .renderPass = pass->render_pass,
                                           .attachmentCount = attachments.count,
                                           .pAttachments = attachments.views,
                                           .width = graphics->size[0],
                                           .height = graphics->size[1],
                                           .layers = graphics->views ? 1 : graphics->layers};
    CHECK(vkCreateFramebuffer(images->device, &framebuffer, NULL, &pass->framebuffer));
}

/* ---- Pipelines ---- */

/* Each location has a binding of its own, with the same number. */
struct vertex_input {
    VkPipelineVertexInputStateCreateInfo info;
    VkPipelineVertexInputDivisorStateCreateInfoEXT divisor_info;
    VkVertexInputBindingDescription bindings[GCNC_MAX_VERTEX_ATTRIBUTES];
    VkVertexInputAttributeDescription attributes[GCNC_MAX_VERTEX_ATTRIBUTES];
    VkVertexInputBindingDivisorDescriptionEXT divisors[GCNC_MAX_VERTEX_ATTRIBUTES];
};

static void describe_vertices(const struct amber_graphics *graphics, struct vertex_input *input)
{
    uint32_t count = 0, divided = 0;

    for (uint32_t i = 0; i < GCNC_MAX_VERTEX_ATTRIBUTES; i++) {
        const struct amber_attribute *attribute = &graphics->attributes[i];
        if (attribute->buffer == AMBER_NONE)
            continue;
        input->bindings[count] = (VkVertexInputBindingDescription){
            i, attribute->stride_bytes, (VkVertexInputRate)attribute->per_instance};
        input->attributes[count++] = (VkVertexInputAttributeDescription){
            i, i, (VkFormat)attribute->format->format, attribute->offset_bytes};
        if (attribute->per_instance && attribute->divisor != 1)
            input->divisors[divided++] =
                (VkVertexInputBindingDivisorDescriptionEXT){i, attribute->divisor};
    }
    input->divisor_info = (VkPipelineVertexInputDivisorStateCreateInfoEXT){
        VK_TYPE(PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT),
        .vertexBindingDivisorCount = divided, .pVertexBindingDivisors = input->divisors};
    input->info =
        (VkPipelineVertexInputStateCreateInfo){VK_TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO),
                                               .pNext = divided ? &input->divisor_info : NULL,
                                               .vertexBindingDescriptionCount = count,
                                               .pVertexBindingDescriptions = input->bindings,
                                               .vertexAttributeDescriptionCount = count,
                                               .pVertexAttributeDescriptions = input->attributes};
}

struct viewports {
    VkPipelineViewportStateCreateInfo info;
    VkViewport viewports[GCNC_SIM_VIEWPORTS];
    VkRect2D scissors[GCNC_SIM_VIEWPORTS];
};

static void describe_viewports(const struct amber_graphics *graphics, struct viewports *state)
{
    gcnc_sim_viewport given[GCNC_SIM_VIEWPORTS];
    uint32_t count = amber_viewports(graphics, given);

    memcpy(state->viewports, given, count * sizeof *given);
    for (uint32_t i = 0; i < count; i++)
        state->scissors[i] = (VkRect2D){.extent = {graphics->size[0], graphics->size[1]}};
    state->info = (VkPipelineViewportStateCreateInfo){
        VK_TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO), .viewportCount = count,
        .pViewports = state->viewports, .scissorCount = count, .pScissors = state->scissors};
}

static VkPipelineDepthStencilStateCreateInfo describe_tests(const struct amber_script *script,
                                                            const struct amber_graphics *graphics)
{
    VkStencilOpState replace = {
        .passOp = VK_STENCIL_OP_REPLACE, .compareOp = VK_COMPARE_OP_ALWAYS, .writeMask = UINT8_MAX};

    return (VkPipelineDepthStencilStateCreateInfo){
        VK_TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO),
        .depthTestEnable = graphics->tests_depth,
        .depthWriteEnable = graphics->writes_depth,
        .depthCompareOp = (VkCompareOp)graphics->depth_compare_op,
        .stencilTestEnable = amber_has_stencil(script, graphics),
        .front = replace,
        .back = replace};
}

/* `info` has its stages, layout and render pass. */
static VkResult create_pipeline(const struct vulkan_images *images, const struct amber_draw *draw,
                                VkGraphicsPipelineCreateInfo info, VkPipeline *pipeline)
{
    const struct amber_graphics *graphics = pipeline_of(images, draw)->graphics;
    VkPipelineDepthStencilStateCreateInfo tests = describe_tests(images->session->script, graphics);
    VkPipelineColorBlendAttachmentState colours[GCNC_MAX_COLOUR_TARGETS] = {0};
    struct vertex_input input;
    struct viewports viewports;

    describe_vertices(graphics, &input);
    describe_viewports(graphics, &viewports);
    for (unsigned i = 0; i < GCNC_MAX_COLOUR_TARGETS; i++)
        colours[i].colorWriteMask = graphics->attachments[i].write_mask;
    info.pVertexInputState = &input.info;
    info.pInputAssemblyState = &(VkPipelineInputAssemblyStateCreateInfo){
        VK_TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
        .topology = (VkPrimitiveTopology)draw->topology};
    info.pViewportState = &viewports.info;
    info.pRasterizationState = &(VkPipelineRasterizationStateCreateInfo){
        VK_TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO),
        .depthClampEnable = graphics->clamps_depth, .lineWidth = 1};
    info.pMultisampleState =
        &(VkPipelineMultisampleStateCreateInfo){VK_TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                                                .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    info.pDepthStencilState = &tests;
    info.pColorBlendState = &(VkPipelineColorBlendStateCreateInfo){
        VK_TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO),
        .attachmentCount = amber_colour_count(graphics), .pAttachments = colours};
    return vkCreateGraphicsPipelines(images->device, VK_NULL_HANDLE, 1, &info, NULL, pipeline);
}

void vulkan_pass_prepare(struct vulkan_pass *pass, struct vulkan_images *images,
                         const struct amber_draw *draw, VkPipelineLayout layout,
                         VkPipelineShaderStageCreateInfo stages[AMBER_STAGES])
{
    const struct amber_pipeline *pipeline = pipeline_of(images, draw);
    VkShaderModuleCreateInfo code[AMBER_STAGES];
    VkResult result = VK_SUCCESS;

    if (draw->draw_index)
        diag_fail(images->session->diag, GCNC_ERROR_UNSUPPORTED,
                  "Vulkan: DRAW_INDEX is only for the simulator");
    if (pass->pipelines[draw->topology])
        return;
    if (!pass->render_pass)
        create_render_pass(pass, images, pipeline);
    for (unsigned i = 0; i < AMBER_STAGES; i++) {
        struct spirv_module module = session_module(images->session, &pipeline->stages[i]);
        code[i] = (VkShaderModuleCreateInfo){VK_TYPE(SHADER_MODULE_CREATE_INFO),
                                             .codeSize = module.word_count * sizeof *module.words,
                                             .pCode = module.words};
        stages[i].sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
        stages[i].stage = (VkShaderStageFlagBits)pipeline->stages[i].kind;
    }
    for (unsigned i = 0; result == VK_SUCCESS && i < AMBER_STAGES; i++)
        result = vkCreateShaderModule(images->device, &code[i], NULL, &stages[i].module);
    if (result == VK_SUCCESS)
        result = create_pipeline(
            images, draw,
            (VkGraphicsPipelineCreateInfo){VK_TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
                                           .stageCount = AMBER_STAGES, .pStages = stages,
                                           .layout = layout, .renderPass = pass->render_pass},
            &pass->pipelines[draw->topology]);
    for (unsigned i = 0; i < AMBER_STAGES; i++)
        vkDestroyShaderModule(images->device, stages[i].module, NULL);
    vulkan_check(images->session->diag, result, "vkCreateGraphicsPipelines");
}

/* ---- Draws ---- */

static VkIndexType index_type(const struct amber_buffer *indices)
{
    switch (indices->type.component_bytes) {
    case 1: return VK_INDEX_TYPE_UINT8_EXT;
    case 2: return VK_INDEX_TYPE_UINT16;
    default: return VK_INDEX_TYPE_UINT32;
    }
}

void vulkan_pass_record(const struct vulkan_pass *pass, const struct vulkan_images *images,
                        VkCommandBuffer commands, const struct amber_draw *draw,
                        const VkBuffer *buffers)
{
    const struct amber_graphics *graphics = pipeline_of(images, draw)->graphics;
    VkRenderPassBeginInfo begin = {VK_TYPE(RENDER_PASS_BEGIN_INFO), .renderPass = pass->render_pass,
                                   .framebuffer = pass->framebuffer,
                                   .renderArea.extent = {graphics->size[0], graphics->size[1]}};

    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pass->pipelines[draw->topology]);
    for (uint32_t i = 0; i < GCNC_MAX_VERTEX_ATTRIBUTES; i++)
        if (graphics->attributes[i].buffer != AMBER_NONE)
            vkCmdBindVertexBuffers(commands, i, 1, &buffers[graphics->attributes[i].buffer],
                                   &(VkDeviceSize){0});
    if (draw->is_indexed) {
        vkCmdBindIndexBuffer(
            commands, buffers[graphics->indices], 0,
            index_type(&images->session->script->buffers.items[graphics->indices]));
        vkCmdDrawIndexed(commands, draw->count, draw->instance_count, draw->first,
                         (int32_t)draw->base_vertex, draw->first_instance);
    } else {
        vkCmdDraw(commands, draw->count, draw->instance_count, draw->first, draw->first_instance);
    }
    vkCmdEndRenderPass(commands);
}

void vulkan_pass_destroy(const struct vulkan_pass *pass, VkDevice device)
{
    for (size_t i = 0; i < COUNT_OF(pass->pipelines); i++)
        vkDestroyPipeline(device, pass->pipelines[i], NULL);
    vkDestroyFramebuffer(device, pass->framebuffer, NULL);
    vkDestroyRenderPass(device, pass->render_pass, NULL);
}
