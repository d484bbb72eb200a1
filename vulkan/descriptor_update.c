/* descriptor_update.c: writing and copying descriptors, directly or by a template. */
#include "vulkan/descriptors.h"

struct VkDescriptorUpdateTemplate_T {
    uint32_t entry_count;
    VkDescriptorUpdateTemplateEntry entries[];
};

/* An element of a set. An update that runs past the end of one binding goes on in the next. */
struct cursor {
    VkDescriptorSet set;
    const struct set_binding *binding;
    uint32_t element;
};

static struct cursor cursor_at(VkDescriptorSet set, uint32_t binding, uint32_t element)
{
    return (struct cursor){set, find_binding(set->layout, binding), element};
}

/* Gives the element's index among the set's descriptors or inline bytes, and steps past it. */
static uint32_t take(struct cursor *cursor)
{
    while (cursor->element >= cursor->binding->count)
        cursor->element -= cursor->binding++->count;
    return cursor->binding->first + cursor->element++;
}

static void write_image(struct descriptor *descriptor, const struct set_binding *binding,
                        const void *data)
{
    VkDescriptorImageInfo info;

    memcpy(&info, data, sizeof info);
    if (takes_image(binding->type))
        descriptor->image = info.imageView ? *info.imageView : (struct VkImageView_T){0};
    if (takes_sampler(binding->type) && !binding->has_immutable_samplers) {
        descriptor->sampler = *info.sampler;
        descriptor->has_sampler = true;
    }
}

static void write_buffer_view(struct descriptor *descriptor, const void *data)
{
    VkBufferView view;

    memcpy(&view, data, sizeof view);
    descriptor->buffer = view ? *view : (struct VkBufferView_T){0};
}

static void write_buffer(struct descriptor *descriptor, const void *data)
{
    VkDescriptorBufferInfo info;

    memcpy(&info, data, sizeof info);
    descriptor->buffer = (struct VkBufferView_T){0};
    if (info.buffer) {
        descriptor->buffer.address = info.buffer->start.address + info.offset;
        descriptor->buffer.size_bytes = buffer_range(info.buffer, info.offset, info.range);
    }
}

static void write_element(struct cursor *cursor, const uint8_t *data)
{
    uint32_t index = take(cursor);
    VkDescriptorType type = cursor->binding->type;

    if (is_inline(type)) {
        cursor->set->inline_bytes[index] = *data;
        return;
    }
    struct descriptor *descriptor = &cursor->set->descriptors[index];
    descriptor->has_resource = true;
    if (takes_image(type) || takes_sampler(type))
        write_image(descriptor, cursor->binding, data);
    else if (takes_buffer_view(type))
        write_buffer_view(descriptor, data);
    else
        write_buffer(descriptor, data);
}

static void write_elements(struct cursor cursor, uint32_t count, const void *data,
                           size_t stride_bytes)
{
    for (uint32_t i = 0; i < count; i++)
        write_element(&cursor, (const uint8_t *)data + i * stride_bytes);
}

static void apply_write(const VkWriteDescriptorSet *write)
{
    const VkWriteDescriptorSetInlineUniformBlock *block =
        FIND_NEXT(write, WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK);
    struct cursor cursor = cursor_at(write->dstSet, write->dstBinding, write->dstArrayElement);
    VkDescriptorType type = write->descriptorType;
    uint32_t count = write->descriptorCount;

    if (is_inline(type))
        write_elements(cursor, count, block->pData, 1);
    else if (takes_image(type) || takes_sampler(type))
        write_elements(cursor, count, write->pImageInfo, sizeof *write->pImageInfo);
    else if (takes_buffer_view(type))
        write_elements(cursor, count, write->pTexelBufferView, sizeof *write->pTexelBufferView);
    else
        write_elements(cursor, count, write->pBufferInfo, sizeof *write->pBufferInfo);
}

static void apply_copy(const VkCopyDescriptorSet *copy)
{
    struct cursor from = cursor_at(copy->srcSet, copy->srcBinding, copy->srcArrayElement);
    struct cursor to = cursor_at(copy->dstSet, copy->dstBinding, copy->dstArrayElement);

    for (uint32_t i = 0; i < copy->descriptorCount; i++) {
        uint32_t source = take(&from), target = take(&to);

        if (is_inline(to.binding->type)) {
            to.set->inline_bytes[target] = from.set->inline_bytes[source];
            continue;
        }
        struct descriptor copied = from.set->descriptors[source];
        if (to.binding->has_immutable_samplers) {
            copied.sampler = to.set->descriptors[target].sampler;
            copied.has_sampler = true;
        }
        to.set->descriptors[target] = copied;
    }
}

void vkUpdateDescriptorSets(UNUSED VkDevice device, uint32_t write_count,
                            const VkWriteDescriptorSet *writes, uint32_t copy_count,
                            const VkCopyDescriptorSet *copies)
{
    for (uint32_t i = 0; i < write_count; i++)
        apply_write(&writes[i]);
    for (uint32_t i = 0; i < copy_count; i++)
        apply_copy(&copies[i]);
}

/* ---- Templates ---- */

VkResult vkCreateDescriptorUpdateTemplate(VkDevice device,
                                          const VkDescriptorUpdateTemplateCreateInfo *info,
                                          const VkAllocationCallbacks *given,
                                          VkDescriptorUpdateTemplate *created)
{
    size_t bytes = info->descriptorUpdateEntryCount * sizeof *info->pDescriptorUpdateEntries;

    if (!(*created = object_alloc(device, given, sizeof **created + bytes)))
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    (*created)->entry_count = info->descriptorUpdateEntryCount;
    memcpy((*created)->entries, info->pDescriptorUpdateEntries, bytes);
    return VK_SUCCESS;
}

void vkDestroyDescriptorUpdateTemplate(VkDevice device, VkDescriptorUpdateTemplate update,
                                       const VkAllocationCallbacks *given)
{
    object_free(device, given, update);
}

void vkUpdateDescriptorSetWithTemplate(UNUSED VkDevice device, VkDescriptorSet set,
                                       VkDescriptorUpdateTemplate update, const void *data)
{
    for (uint32_t i = 0; i < update->entry_count; i++) {
        const VkDescriptorUpdateTemplateEntry *entry = &update->entries[i];
        write_elements(cursor_at(set, entry->dstBinding, entry->dstArrayElement),
                       entry->descriptorCount, (const uint8_t *)data + entry->offset,
                       is_inline(entry->descriptorType) ? 1 : entry->stride);
    }
}
