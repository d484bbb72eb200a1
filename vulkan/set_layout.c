/* set_layout.c: where each binding goes. They follow one another in the order of their numbers. */
#include "vulkan/descriptors.h"

#include <stdlib.h>

enum { BINDING_ALIGNMENT = 16 };

uint32_t descriptor_stride_bytes(uint32_t type)
{
    if (is_inline(type))
        return 1;
    if (type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER)
        return 2 * IMAGE_WORDS * sizeof(uint32_t);
    return (takes_image(type) ? IMAGE_WORDS : BUFFER_WORDS) * sizeof(uint32_t);
}

static int compare_bindings(const void *left, const void *right)
{
    const struct set_binding *a = left, *b = right;
    return (a->binding > b->binding) - (a->binding < b->binding);
}

const struct set_binding *find_binding(VkDescriptorSetLayout layout, uint32_t binding)
{
    return bsearch(&(struct set_binding){.binding = binding}, layout->bindings,
                   layout->binding_count, sizeof *layout->bindings, compare_bindings);
}

static size_t samplers_offset(uint32_t binding_count)
{
    return align_up(sizeof(struct VkDescriptorSetLayout_T) +
                        binding_count * sizeof(struct set_binding),
                    _Alignof(struct VkSampler_T));
}

static struct VkSampler_T *samplers_of(VkDescriptorSetLayout layout)
{
    return (void *)((char *)layout + samplers_offset(layout->binding_count));
}

const struct VkSampler_T *immutable_samplers(VkDescriptorSetLayout layout,
                                             const struct set_binding *binding)
{
    return binding->has_immutable_samplers ? samplers_of(layout) + binding->first_sampler : NULL;
}

static uint32_t count_samplers(const VkDescriptorSetLayoutBinding *binding)
{
    return takes_sampler(binding->descriptorType) && binding->pImmutableSamplers
               ? binding->descriptorCount
               : 0;
}

struct totals {
    uint32_t bindings;
    uint64_t descriptors, dynamic_buffers, samplers, inline_bytes;
};

static struct totals count_up(const VkDescriptorSetLayoutCreateInfo *info)
{
    struct totals totals = {0};

    for (uint32_t i = 0; i < info->bindingCount; i++) {
        const VkDescriptorSetLayoutBinding *binding = &info->pBindings[i];
        uint32_t count = binding->descriptorCount;

        totals.bindings += count != 0;
        *(is_inline(binding->descriptorType) ? &totals.inline_bytes : &totals.descriptors) += count;
        totals.dynamic_buffers += is_dynamic(binding->descriptorType) ? count : 0;
        totals.samplers += count_samplers(binding);
    }
    return totals;
}

static bool fits(struct totals totals)
{
    return totals.descriptors <= MAX_DESCRIPTORS && totals.dynamic_buffers <= MAX_DYNAMIC_BUFFERS &&
           totals.inline_bytes <= (uint64_t)MAX_INLINE_BLOCKS * MAX_INLINE_BLOCK_BYTES;
}

static bool has_variable_count(const VkDescriptorSetLayoutCreateInfo *info, uint32_t index)
{
    const VkDescriptorSetLayoutBindingFlagsCreateInfo *flags =
        FIND_NEXT(info, DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);

    return flags && index < flags->bindingCount &&
           flags->pBindingFlags[index] & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT;
}

static void copy_bindings(VkDescriptorSetLayout layout, const VkDescriptorSetLayoutCreateInfo *info)
{
    struct set_binding *next = layout->bindings;
    uint32_t samplers = 0;

    for (uint32_t i = 0; i < info->bindingCount; i++) {
        const VkDescriptorSetLayoutBinding *given = &info->pBindings[i];

        if (given->descriptorCount)
            *next++ = (struct set_binding){given->binding,
                                           given->descriptorType,
                                           given->descriptorCount,
                                           has_variable_count(info, i),
                                           count_samplers(given) != 0,
                                           .first_sampler = samplers};
        for (uint32_t element = 0; element < count_samplers(given); element++)
            samplers_of(layout)[samplers++] = *given->pImmutableSamplers[element];
    }
    qsort(layout->bindings, layout->binding_count, sizeof *next, compare_bindings);
}

static void place_bindings(VkDescriptorSetLayout layout)
{
    uint32_t table_bytes = 0, dynamic_bytes = 0, descriptors = 0, inline_bytes = 0;

    for (uint32_t i = 0; i < layout->binding_count; i++) {
        struct set_binding *binding = &layout->bindings[i];
        uint32_t *end_bytes = is_dynamic(binding->type) ? &dynamic_bytes : &table_bytes;
        uint32_t *stored = is_inline(binding->type) ? &inline_bytes : &descriptors;

        binding->offset_bytes = (uint32_t)align_up(*end_bytes, BINDING_ALIGNMENT);
        *end_bytes =
            binding->offset_bytes + binding->count * descriptor_stride_bytes(binding->type);
        binding->first = *stored;
        *stored += binding->count;
    }
}

VkResult vkCreateDescriptorSetLayout(VkDevice device, const VkDescriptorSetLayoutCreateInfo *info,
                                     const VkAllocationCallbacks *given,
                                     VkDescriptorSetLayout *created)
{
    struct totals totals = count_up(info);
    size_t bytes = samplers_offset(totals.bindings) + totals.samplers * sizeof(struct VkSampler_T);

    if (!fits(totals)) {
        report("a descriptor set layout is past the device's limits");
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    VkDescriptorSetLayout layout = object_alloc(device, given, bytes);
    if (!layout)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    layout->struct_bytes = bytes;
    layout->binding_count = totals.bindings;
    layout->dynamic_count = (uint32_t)totals.dynamic_buffers;
    copy_bindings(layout, info);
    place_bindings(layout);
    *created = layout;
    return VK_SUCCESS;
}

void vkDestroyDescriptorSetLayout(VkDevice device, VkDescriptorSetLayout layout,
                                  const VkAllocationCallbacks *given)
{
    object_free(device, given, layout);
}

void vkGetDescriptorSetLayoutSupport(UNUSED VkDevice device,
                                     const VkDescriptorSetLayoutCreateInfo *info,
                                     VkDescriptorSetLayoutSupport *support)
{
    VkDescriptorSetVariableDescriptorCountLayoutSupport *variable =
        FIND_NEXT(support, DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_LAYOUT_SUPPORT);
    struct totals totals = count_up(info);

    support->supported = fits(totals);
    if (!variable)
        return;
    variable->maxVariableDescriptorCount = 0;
    for (uint32_t i = 0; support->supported && i < info->bindingCount; i++)
        if (has_variable_count(info, i))
            variable->maxVariableDescriptorCount = is_inline(info->pBindings[i].descriptorType)
                                                       ? MAX_INLINE_BLOCK_BYTES
                                                       : MAX_DESCRIPTORS -
                                                             (uint32_t)totals.descriptors +
                                                             info->pBindings[i].descriptorCount;
}
