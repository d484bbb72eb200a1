/* vulkan.h: the steps towards a compute pipeline that every user of a Vulkan driver takes. */
#ifndef GCNC_TOOLS_COMMON_VULKAN_H
#define GCNC_TOOLS_COMMON_VULKAN_H

#include "gcnc/gcnc.h"
#include "tools/common/spirv.h"

#include <vulkan/vulkan.h>

#define VK_TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define VK_CHECK(diag, call) vulkan_check(diag, call, #call)

typedef VEC(gcnc_binding) binding_vec;

void vulkan_check(struct diag *diag, VkResult result, const char *call);

VkInstance vulkan_create_instance(struct diag *diag);

/* From those of `bindings` that are in `set`. */
VkDescriptorSetLayout vulkan_create_set_layout(struct arena *arena, VkDevice device,
                                               const binding_vec *bindings, uint32_t set);

VkPipelineLayout vulkan_create_pipeline_layout(struct diag *diag, VkDevice device,
                                               const VkDescriptorSetLayout *sets,
                                               uint32_t set_count, uint32_t push_constant_bytes);

/* `info` may leave out its structure types, its stage and its module. */
VkPipeline vulkan_create_pipeline(struct diag *diag, VkDevice device, struct spirv_module module,
                                  VkComputePipelineCreateInfo info);

#endif
