/* pipeline_layout.c: a pipeline layout is the gcnc_layout that its shaders are compiled for. */
#include "vulkan/descriptors.h"
#include "vulkan/pipeline.h"

enum { DESCRIPTOR_BYTES = BUFFER_WORDS * sizeof(uint32_t) };

static size_t count_bindings(const VkPipelineLayoutCreateInfo *info, size_t *samplers)
{
    size_t bindings = 0;

    *samplers = 0;
    for (uint32_t set = 0; set < info->setLayoutCount; set++) {
        VkDescriptorSetLayout layout = info->pSetLayouts[set];

        bindings += layout->binding_count;
        for (uint32_t i = 0; i < layout->binding_count; i++)
            *samplers += layout->bindings[i].has_immutable_samplers ? layout->bindings[i].count : 0;
    }
    return bindings;
}

static uint32_t push_constant_bytes(const VkPipelineLayoutCreateInfo *info)
{
    uint64_t end_bytes = 0;

    for (uint32_t i = 0; i < info->pushConstantRangeCount; i++)
        end_bytes = max_u64(end_bytes, (uint64_t)info->pPushConstantRanges[i].offset +
                                           info->pPushConstantRanges[i].size);
    return (uint32_t)min_u64(end_bytes, MAX_PUSH_CONSTANT_BYTES);
}

/* Returns the end of the samplers' words that it wrote. */
static uint32_t *add_set(VkPipelineLayout layout, uint32_t set, VkDescriptorSetLayout set_layout,
                         uint32_t *sampler_words)
{
    for (uint32_t i = 0; i < set_layout->binding_count; i++) {
        const struct set_binding *binding = &set_layout->bindings[i];
        const struct VkSampler_T *samplers = immutable_samplers(set_layout, binding);
        uint32_t start_bytes = is_dynamic(binding->type) ? layout->push_table_bytes : 0;

        layout->bindings[layout->layout.binding_count++] = (gcnc_layout_binding){
            .set = set,
            .binding = binding->binding,
            .type = binding->type,
            .count = binding->count,
            .offset_bytes = start_bytes + binding->offset_bytes,
            .stride_bytes = is_inline(binding->type) ? 0 : descriptor_stride_bytes(binding->type),
            .flags = binding->has_variable_count ? GCNC_BINDING_VARIABLE_COUNT : 0,
            .immutable_samplers = samplers ? sampler_words : NULL,
        };
        for (uint32_t at = 0; samplers && at < binding->count; at++, sampler_words += SAMPLER_WORDS)
            memcpy(sampler_words, samplers[at].words, sizeof samplers->words);
    }
    layout->push_table_bytes += set_layout->dynamic_count * DESCRIPTOR_BYTES;
    return sampler_words;
}

VkResult vkCreatePipelineLayout(VkDevice device, const VkPipelineLayoutCreateInfo *info,
                                const VkAllocationCallbacks *given, VkPipelineLayout *created)
{
    size_t samplers, bindings = count_bindings(info, &samplers);
    VkPipelineLayout layout = object_alloc(device, given,
                                           sizeof *layout + bindings * sizeof *layout->bindings +
                                               samplers * DESCRIPTOR_BYTES);

    if (!layout)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    layout->layout = (gcnc_layout){
        .struct_bytes = sizeof layout->layout,
        .bindings = layout->bindings,
        .binding_bytes = sizeof *layout->bindings,
        .push_constant_bytes = push_constant_bytes(info),
        .address_high = TABLE_ADDRESS_HIGH,
        .flags = device->features.robustness2.nullDescriptor ? GCNC_LAYOUT_NULL_DESCRIPTORS : 0,
    };
    layout->push_table_bytes =
        (uint32_t)align_up(layout->layout.push_constant_bytes, DESCRIPTOR_BYTES);

    uint32_t *sampler_words = (void *)(layout->bindings + bindings);
    for (uint32_t set = 0; set < info->setLayoutCount; set++)
        sampler_words = add_set(layout, set, info->pSetLayouts[set], sampler_words);
    *created = layout;
    return VK_SUCCESS;
}

void vkDestroyPipelineLayout(VkDevice device, VkPipelineLayout layout,
                             const VkAllocationCallbacks *given)
{
    object_free(device, given, layout);
}
