#include "tools/common/vulkan.h"

void vulkan_check(struct diag *diag, VkResult result, const char *call)
{
    if (result < VK_SUCCESS)
        diag_fail(diag, GCNC_ERROR_UNSUPPORTED, "Vulkan: %.*s failed with error %d",
                  (int)strcspn(call, "("), call, result);
}

VkInstance vulkan_create_instance(struct diag *diag)
{
    VkApplicationInfo application = {VK_TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {VK_TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application};
    VkInstance instance;

    VK_CHECK(diag, vkCreateInstance(&info, NULL, &instance));
    return instance;
}

VkDescriptorSetLayout vulkan_create_set_layout(struct arena *arena, VkDevice device,
                                               const binding_vec *bindings, uint32_t set)
{
    VEC(VkDescriptorSetLayoutBinding) members = {0};
    VkDescriptorSetLayout layout;

    VEC_EACH(const gcnc_binding, binding, bindings)
        if (binding->set == set)
            VEC_PUSH(arena, &members,
                     (VkDescriptorSetLayoutBinding){
                         binding->binding, (VkDescriptorType)binding->type, binding->count,
                         binding->type == GCNC_DESCRIPTOR_INPUT_ATTACHMENT
                             ? VK_SHADER_STAGE_FRAGMENT_BIT
                             : VK_SHADER_STAGE_ALL,
                         NULL});
    VkDescriptorSetLayoutCreateInfo info = {VK_TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                            .bindingCount = members.count,
                                            .pBindings = members.items};
    VK_CHECK(arena->diag, vkCreateDescriptorSetLayout(device, &info, NULL, &layout));
    return layout;
}

VkPipelineLayout vulkan_create_pipeline_layout(struct diag *diag, VkDevice device,
                                               const VkDescriptorSetLayout *sets,
                                               uint32_t set_count, uint32_t push_constant_bytes)
{
    VkPushConstantRange range = {VK_SHADER_STAGE_ALL, 0, push_constant_bytes};
    VkPipelineLayoutCreateInfo info = {
        VK_TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = set_count, .pSetLayouts = sets,
        .pushConstantRangeCount = push_constant_bytes != 0, .pPushConstantRanges = &range};
    VkPipelineLayout layout;

    VK_CHECK(diag, vkCreatePipelineLayout(device, &info, NULL, &layout));
    return layout;
}

VkPipeline vulkan_create_pipeline(struct diag *diag, VkDevice device, struct spirv_module module,
                                  VkComputePipelineCreateInfo info)
{
    VkShaderModuleCreateInfo code = {VK_TYPE(SHADER_MODULE_CREATE_INFO),
                                     .codeSize = module.word_count * sizeof *module.words,
                                     .pCode = module.words};
    VkPipeline pipeline;

    info.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO;
    info.stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
    info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
    VK_CHECK(diag, vkCreateShaderModule(device, &code, NULL, &info.stage.module));
    VkResult result = vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
    vkDestroyShaderModule(device, info.stage.module, NULL);
    vulkan_check(diag, result, "vkCreateComputePipelines");
    return pipeline;
}
