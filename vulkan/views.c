/* views.c: image views, buffer views and samplers. Each is its hardware descriptor, ready made. */
#include "vulkan/image.h"

/* Gives the object memory of its own, if its descriptor could be made. */
static VkResult keep(VkDevice device, const VkAllocationCallbacks *given, gcnc_status status,
                     const char *what, const void *object, size_t bytes, void *handle)
{
    if (status != GCNC_OK) {
        report("the hardware cannot describe this %s", what);
        return VK_ERROR_UNKNOWN;
    }
    void *copy = object_alloc(device, given, bytes);
    if (!copy)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    memcpy(copy, object, bytes);
    memcpy(handle, &copy, sizeof copy);
    return VK_SUCCESS;
}

VkResult vkCreateImageView(VkDevice device, const VkImageViewCreateInfo *info,
                           const VkAllocationCallbacks *given, VkImageView *created)
{
    VkImageSubresourceRange range = image_range(info->image, info->subresourceRange);
    VkComponentMapping swizzle = info->components;
    struct VkImageView_T view = {
        .image = *info->image,
        .view = {sizeof view.view, info->image->start.address, info->viewType, info->format,
                 range.baseMipLevel, range.levelCount, range.baseArrayLayer, range.layerCount,
                 .swizzle = {swizzle.r, swizzle.g, swizzle.b, swizzle.a}},
    };
    gcnc_status status =
        gcnc_describe_image(device->processor->name, &view.image.shape, &view.view, view.words);

    return keep(device, given, status, "image view", &view, sizeof view, created);
}

void vkDestroyImageView(VkDevice device, VkImageView view, const VkAllocationCallbacks *given)
{
    object_free(device, given, view);
}

VkResult vkCreateBufferView(VkDevice device, const VkBufferViewCreateInfo *info,
                            const VkAllocationCallbacks *given, VkBufferView *created)
{
    struct VkBufferView_T view = {
        .address = info->buffer->start.address + info->offset,
        .size_bytes = buffer_range(info->buffer, info->offset, info->range),
        .format = info->format,
    };
    const gcnc_format *format = gcnc_format_find(view.format);

    if (format)
        view.size_bytes -= view.size_bytes % format->texel_bytes;
    gcnc_status status = gcnc_describe_texel_buffer(device->processor->name, view.format,
                                                    view.address, view.size_bytes, view.words);
    return keep(device, given, status, "buffer view", &view, sizeof view, created);
}

void vkDestroyBufferView(VkDevice device, VkBufferView view, const VkAllocationCallbacks *given)
{
    object_free(device, given, view);
}

VkResult vkCreateSampler(VkDevice device, const VkSamplerCreateInfo *info,
                         const VkAllocationCallbacks *given, VkSampler *created)
{
    const VkSamplerReductionModeCreateInfo *reduction =
        FIND_NEXT(info, SAMPLER_REDUCTION_MODE_CREATE_INFO);
    gcnc_sampler state = {
        .struct_bytes = sizeof state,
        .mag_filter = info->magFilter,
        .min_filter = info->minFilter,
        .mipmap_mode = info->mipmapMode,
        .address_modes = {info->addressModeU, info->addressModeV, info->addressModeW},
        .lod_bias = info->mipLodBias,
        .min_lod = info->minLod,
        .max_lod = info->maxLod,
        .compare_op = info->compareEnable ? info->compareOp : VK_COMPARE_OP_NEVER,
        .reduction_mode = reduction ? reduction->reductionMode : 0,
        .unnormalized = info->unnormalizedCoordinates,
    };

    /* Without such a mode, the colour may be anything. */
    for (size_t axis = 0; axis < COUNT_OF(state.address_modes); axis++)
        if (state.address_modes[axis] == VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER)
            state.border_colour = info->borderColor;

    struct VkSampler_T sampler = {.state = state};
    gcnc_status status = gcnc_describe_sampler(device->processor->name, &state, sampler.words);
    return keep(device, given, status, "sampler", &sampler, sizeof sampler, created);
}

void vkDestroySampler(VkDevice device, VkSampler sampler, const VkAllocationCallbacks *given)
{
    object_free(device, given, sampler);
}
