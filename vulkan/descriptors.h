/* descriptors.h: descriptor sets and their layouts.
 *
 * A set remembers what was written to it, by value. The table that the hardware reads is built from
 * that for each dispatch, so a set needs no device memory, and may change after it is bound.
 */
#ifndef GCNC_VULKAN_DESCRIPTORS_H
#define GCNC_VULKAN_DESCRIPTORS_H

#include "vulkan/image.h"

struct set_binding {
    uint32_t binding;
    VkDescriptorType type;
    uint32_t count; /* of an inline uniform block: its bytes */
    bool has_variable_count, has_immutable_samplers;
    uint32_t offset_bytes;  /* in the hardware's table, or among the set's dynamic buffers */
    uint32_t first;         /* of the set's descriptors, or of its inline bytes */
    uint32_t first_sampler; /* of the layout's immutable ones */
};

/* It holds no pointers, so that whatever may outlive it can take a copy. */
struct VkDescriptorSetLayout_T {
    size_t struct_bytes;
    uint32_t binding_count, dynamic_count;
    struct set_binding bindings[]; /* in order, none empty; then the immutable samplers */
};

struct descriptor {
    bool has_resource, has_sampler; /* whether each has been written; it may have been with null */
    union {
        struct VkBufferView_T buffer; /* of a plain buffer, only the address and the size */
        struct VkImageView_T image;
    };
    struct VkSampler_T sampler;
};

struct VkDescriptorSet_T {
    struct link link;
    VkDescriptorSetLayout layout; /* a copy, in which a variable count is this set's */
    struct descriptor *descriptors;
    uint8_t *inline_bytes;
};

static inline bool is_dynamic(uint32_t type)
{
    return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
           type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

static inline bool is_inline(uint32_t type)
{
    return type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
}

static inline bool takes_sampler(uint32_t type)
{
    return type == VK_DESCRIPTOR_TYPE_SAMPLER || type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
}

static inline bool takes_image(uint32_t type)
{
    return type >= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER &&
           type <= VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
}

static inline bool takes_buffer_view(uint32_t type)
{
    return type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER ||
           type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
}

/* What one of a binding's `count` takes in the hardware's table. */
uint32_t descriptor_stride_bytes(uint32_t type);

/* NULL if there is none. */
const struct set_binding *find_binding(VkDescriptorSetLayout layout, uint32_t binding);

const struct VkSampler_T *immutable_samplers(VkDescriptorSetLayout layout,
                                             const struct set_binding *binding);

#endif
