#include "bench/aco_pair.h"

/* What the parts of a pipeline point to. */
struct arrays {
    VkVertexInputBindingDescription buffer;
    VkVertexInputAttributeDescription attributes[GCNC_MAX_VERTEX_ATTRIBUTES];
    uint32_t target_count;
    VkFormat formats[GCNC_MAX_COLOUR_TARGETS];
    VkPipelineColorBlendAttachmentState blends[GCNC_MAX_COLOUR_TARGETS];
};

static struct arrays arrays_of(const gcnc_graphics *state)
{
    struct arrays arrays = {0};

    for (size_t i = 0; i < state->attribute_count; i++) {
        const gcnc_vertex_attribute *given = &state->attributes[i];
        arrays.buffer.stride = given->stride_bytes;
        arrays.attributes[i] = (VkVertexInputAttributeDescription){
            given->location, 0, (VkFormat)given->format, given->offset_bytes};
    }
    for (uint32_t i = 0; i < GCNC_MAX_COLOUR_TARGETS; i++) {
        arrays.formats[i] = (VkFormat)state->targets[i].format;
        arrays.blends[i].colorWriteMask = state->targets[i].write_mask;
        arrays.target_count = arrays.formats[i] ? i + 1 : arrays.target_count;
    }
    return arrays;
}

static VkPipelineShaderStageCreateInfo stage_of(struct diag *diag, VkDevice device,
                                                const struct aco_input *input,
                                                VkShaderStageFlagBits stage)
{
    VkShaderModuleCreateInfo code = {VK_TYPE(SHADER_MODULE_CREATE_INFO),
                                     .codeSize = input->module.word_count * sizeof(uint32_t),
                                     .pCode = input->module.words};
    VkPipelineShaderStageCreateInfo info = {VK_TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
                                            .stage = stage, .pName = input->entry_point};

    VK_CHECK(diag, vkCreateShaderModule(device, &code, NULL, &info.module));
    return info;
}

/* Triangles, with a depth test. */
static void set_fixed_state(VkGraphicsPipelineCreateInfo *info)
{
    static const VkDynamicState changing[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    static const VkPipelineDynamicStateCreateInfo dynamic = {
        VK_TYPE(PIPELINE_DYNAMIC_STATE_CREATE_INFO), .dynamicStateCount = COUNT_OF(changing),
        .pDynamicStates = changing};
    static const VkPipelineInputAssemblyStateCreateInfo assembly = {
        VK_TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    static const VkPipelineViewportStateCreateInfo viewport = {
        VK_TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO), .viewportCount = 1, .scissorCount = 1};
    static const VkPipelineRasterizationStateCreateInfo rasterization = {
        VK_TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1};
    static const VkPipelineMultisampleStateCreateInfo samples = {
        VK_TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    static const VkPipelineDepthStencilStateCreateInfo depth = {
        VK_TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO), .depthTestEnable = VK_TRUE,
        .depthWriteEnable = VK_TRUE, .depthCompareOp = VK_COMPARE_OP_LESS};

    info->pDynamicState = &dynamic;
    info->pInputAssemblyState = &assembly;
    info->pViewportState = &viewport;
    info->pRasterizationState = &rasterization;
    info->pMultisampleState = &samples;
    info->pDepthStencilState = &depth;
}

VkPipeline aco_create_pair(struct diag *diag, VkDevice device, VkPipelineLayout layout,
                           const struct aco_input stages[2], const gcnc_graphics *state,
                           VkPipelineCreateFlags flags)
{
    struct arrays arrays = arrays_of(state);
    VkPipelineShaderStageCreateInfo shaders[] = {
        stage_of(diag, device, &stages[0], VK_SHADER_STAGE_VERTEX_BIT),
        stage_of(diag, device, &stages[1], VK_SHADER_STAGE_FRAGMENT_BIT)};
    VkPipelineRenderingCreateInfo targets = {
        VK_TYPE(PIPELINE_RENDERING_CREATE_INFO), .colorAttachmentCount = arrays.target_count,
        .pColorAttachmentFormats = arrays.formats, .depthAttachmentFormat = VK_FORMAT_D32_SFLOAT};
    VkPipelineVertexInputStateCreateInfo vertices = {
        VK_TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO), .vertexBindingDescriptionCount = 1,
        .pVertexBindingDescriptions = &arrays.buffer,
        .vertexAttributeDescriptionCount = (uint32_t)state->attribute_count,
        .pVertexAttributeDescriptions = arrays.attributes};
    VkPipelineColorBlendStateCreateInfo blend = {VK_TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO),
                                                 .attachmentCount = arrays.target_count,
                                                 .pAttachments = arrays.blends};
    VkGraphicsPipelineCreateInfo info = {VK_TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
                                         .pNext = &targets,
                                         .flags = flags,
                                         .stageCount = COUNT_OF(shaders),
                                         .pStages = shaders,
                                         .pVertexInputState = &vertices,
                                         .pColorBlendState = &blend,
                                         .layout = layout};
    VkPipeline pipeline;

    set_fixed_state(&info);
    VkResult result = vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
    for (size_t i = 0; i < COUNT_OF(shaders); i++)
        vkDestroyShaderModule(device, shaders[i].module, NULL);
    vulkan_check(diag, result, "vkCreateGraphicsPipelines");
    return pipeline;
}
