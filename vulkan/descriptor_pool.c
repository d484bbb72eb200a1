/* descriptor_pool.c: each set is one block of host memory, and a pool is a list of them. */
#include "vulkan/descriptors.h"

struct VkDescriptorPool_T {
    VkAllocationCallbacks allocator;
    struct link sets;
    uint32_t spare_sets;
};

static uint32_t count_in_set(const struct set_binding *binding, uint32_t variable_count)
{
    return binding->has_variable_count ? variable_count : binding->count;
}

static void start_binding(VkDescriptorSet set, struct set_binding *binding, uint32_t variable_count)
{
    const struct VkSampler_T *samplers = immutable_samplers(set->layout, binding);

    binding->count = count_in_set(binding, variable_count);
    for (uint32_t i = 0; samplers && i < binding->count; i++)
        set->descriptors[binding->first + i] =
            (struct descriptor){.has_sampler = true, .sampler = samplers[i]};
}

static VkDescriptorSet create_set(VkDevice device, VkDescriptorPool pool,
                                  VkDescriptorSetLayout layout, uint32_t variable_count)
{
    size_t descriptors = 0, inline_bytes = 0;

    for (uint32_t i = 0; i < layout->binding_count; i++)
        *(is_inline(layout->bindings[i].type) ? &inline_bytes : &descriptors) +=
            count_in_set(&layout->bindings[i], variable_count);

    VkDescriptorSet set = object_alloc(device, &pool->allocator,
                                       sizeof *set + descriptors * sizeof *set->descriptors +
                                           layout->struct_bytes + inline_bytes);
    if (!set)
        return NULL;
    set->descriptors = (void *)(set + 1);
    set->layout = memcpy(set->descriptors + descriptors, layout, layout->struct_bytes);
    set->inline_bytes = (uint8_t *)set->layout + layout->struct_bytes;
    for (uint32_t i = 0; i < layout->binding_count; i++)
        start_binding(set, &set->layout->bindings[i], variable_count);
    list_append(&pool->sets, &set->link);
    pool->spare_sets--;
    return set;
}

static void free_set(VkDescriptorPool pool, VkDescriptorSet set)
{
    list_remove(&set->link);
    host_free(&pool->allocator, set);
    pool->spare_sets++;
}

VkResult vkFreeDescriptorSets(UNUSED VkDevice device, VkDescriptorPool pool, uint32_t count,
                              const VkDescriptorSet *sets)
{
    for (uint32_t i = 0; i < count; i++)
        if (sets[i])
            free_set(pool, sets[i]);
    return VK_SUCCESS;
}

VkResult vkAllocateDescriptorSets(VkDevice device, const VkDescriptorSetAllocateInfo *info,
                                  VkDescriptorSet *sets)
{
    const VkDescriptorSetVariableDescriptorCountAllocateInfo *counts =
        FIND_NEXT(info, DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO);
    size_t bytes = info->descriptorSetCount * sizeof *sets;

    memset(sets, 0, bytes);
    if (info->descriptorSetCount > info->descriptorPool->spare_sets)
        return VK_ERROR_OUT_OF_POOL_MEMORY;
    for (uint32_t i = 0; i < info->descriptorSetCount; i++) {
        uint32_t count = counts && counts->descriptorSetCount ? counts->pDescriptorCounts[i] : 0;

        if (!(sets[i] = create_set(device, info->descriptorPool, info->pSetLayouts[i], count))) {
            vkFreeDescriptorSets(device, info->descriptorPool, i, sets);
            memset(sets, 0, bytes);
            return VK_ERROR_OUT_OF_HOST_MEMORY;
        }
    }
    return VK_SUCCESS;
}

VkResult vkCreateDescriptorPool(VkDevice device, const VkDescriptorPoolCreateInfo *info,
                                const VkAllocationCallbacks *given, VkDescriptorPool *pool)
{
    if (!(*pool = object_alloc(device, given, sizeof **pool)))
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    (*pool)->allocator = *choose_allocator(given, &device->allocator);
    (*pool)->spare_sets = info->maxSets;
    list_init(&(*pool)->sets);
    return VK_SUCCESS;
}

VkResult vkResetDescriptorPool(UNUSED VkDevice device, VkDescriptorPool pool,
                               UNUSED VkDescriptorPoolResetFlags flags)
{
    while (!list_is_empty(&pool->sets))
        free_set(pool, LINK_OWNER(pool->sets.next, struct VkDescriptorSet_T));
    return VK_SUCCESS;
}

void vkDestroyDescriptorPool(VkDevice device, VkDescriptorPool pool,
                             const VkAllocationCallbacks *given)
{
    if (pool)
        vkResetDescriptorPool(device, pool, 0);
    object_free(device, given, pool);
}
