#include "vulkan/image.h"

static gcnc_image_layout lay_out(const struct VkImage_T *image, uint32_t level)
{
    gcnc_image_layout layout = {.struct_bytes = sizeof layout};

    gcnc_image_lay_out(image->processor->name, &image->shape, level, &layout);
    return layout;
}

/* Its size is 0 if there can be no such image. */
static struct VkImage_T describe(VkDevice device, const VkImageCreateInfo *info)
{
    struct VkImage_T image = {
        device->processor,
        .shape = {sizeof image.shape, info->imageType, info->format,
                  .size = {info->extent.width, info->extent.height, info->extent.depth},
                  .levels = info->mipLevels, .layers = info->arrayLayers}};

    if (info->samples == VK_SAMPLE_COUNT_1_BIT)
        image.size_bytes = lay_out(&image, 0).image_bytes;
    return image;
}

VkResult vkCreateImage(VkDevice device, const VkImageCreateInfo *info,
                       const VkAllocationCallbacks *given, VkImage *created)
{
    struct VkImage_T image = describe(device, info);

    if (!image.size_bytes) {
        report("vkCreateImage: the device has no image of this format, size and sample count");
        return VK_ERROR_FORMAT_NOT_SUPPORTED;
    }
    if (image.size_bytes > MAX_ALLOCATION_BYTES)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    if (!(*created = object_alloc(device, given, sizeof image)))
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    **created = image;
    return VK_SUCCESS;
}

void vkDestroyImage(VkDevice device, VkImage image, const VkAllocationCallbacks *given)
{
    object_free(device, given, image);
}

void vkGetDeviceImageMemoryRequirements(VkDevice device,
                                        const VkDeviceImageMemoryRequirements *info,
                                        VkMemoryRequirements2 *requirements)
{
    fill_requirements(requirements, describe(device, info->pCreateInfo).size_bytes,
                      GCNC_IMAGE_ALIGNMENT);
}

void vkGetImageMemoryRequirements2(UNUSED VkDevice device,
                                   const VkImageMemoryRequirementsInfo2 *info,
                                   VkMemoryRequirements2 *requirements)
{
    fill_requirements(requirements, info->image->size_bytes, GCNC_IMAGE_ALIGNMENT);
}

void vkGetImageMemoryRequirements(UNUSED VkDevice device, VkImage image,
                                  VkMemoryRequirements *requirements)
{
    VkMemoryRequirements2 chain = {0};

    fill_requirements(&chain, image->size_bytes, GCNC_IMAGE_ALIGNMENT);
    *requirements = chain.memoryRequirements;
}

VkResult vkBindImageMemory(UNUSED VkDevice device, VkImage image, VkDeviceMemory memory,
                           VkDeviceSize offset)
{
    image->start = memory_at(memory, offset);
    return VK_SUCCESS;
}

VkResult vkBindImageMemory2(VkDevice device, uint32_t count, const VkBindImageMemoryInfo *infos)
{
    for (uint32_t i = 0; i < count; i++)
        vkBindImageMemory(device, infos[i].image, infos[i].memory, infos[i].memoryOffset);
    return VK_SUCCESS;
}

void vkGetImageSubresourceLayout(UNUSED VkDevice device, VkImage image,
                                 const VkImageSubresource *part, VkSubresourceLayout *found)
{
    gcnc_image_layout layout = lay_out(image, part->mipLevel);

    *found = (VkSubresourceLayout){
        .offset = layout.offset_bytes + part->arrayLayer * layout.slice_pitch_bytes,
        .size = (layout.size[2] - 1) * layout.slice_pitch_bytes +
                layout.size[1] * layout.row_pitch_bytes,
        .rowPitch = layout.row_pitch_bytes,
        .arrayPitch = layout.slice_pitch_bytes,
        .depthPitch = layout.slice_pitch_bytes,
    };
}

struct texels image_texels(const struct VkImage_T *image, uint32_t level, uint32_t first_layer,
                           uint32_t layers)
{
    gcnc_image_layout layout = lay_out(image, level);

    return (struct texels){
        .first = image->start.bytes + layout.offset_bytes + first_layer * layout.slice_pitch_bytes,
        .row_pitch_bytes = layout.row_pitch_bytes,
        .slice_pitch_bytes = layout.slice_pitch_bytes,
        .row_bytes = (size_t)layout.size[0] * gcnc_format_find(image->shape.format)->texel_bytes,
        .rows = layout.size[1],
        .slices = layout.size[2] * layers,
    };
}

VkImageSubresourceRange image_range(VkImage image, VkImageSubresourceRange range)
{
    if (range.levelCount == VK_REMAINING_MIP_LEVELS)
        range.levelCount = image->shape.levels - range.baseMipLevel;
    if (range.layerCount == VK_REMAINING_ARRAY_LAYERS)
        range.layerCount = image->shape.layers - range.baseArrayLayer;
    return range;
}

/* ---- No image is sparse. ---- */

void vkGetImageSparseMemoryRequirements(UNUSED VkDevice device, UNUSED VkImage image,
                                        uint32_t *count,
                                        UNUSED VkSparseImageMemoryRequirements *array)
{
    *count = 0;
}

void vkGetImageSparseMemoryRequirements2(UNUSED VkDevice device,
                                         UNUSED const VkImageSparseMemoryRequirementsInfo2 *info,
                                         uint32_t *count,
                                         UNUSED VkSparseImageMemoryRequirements2 *array)
{
    *count = 0;
}

void vkGetDeviceImageSparseMemoryRequirements(UNUSED VkDevice device,
                                              UNUSED const VkDeviceImageMemoryRequirements *info,
                                              uint32_t *count,
                                              UNUSED VkSparseImageMemoryRequirements2 *array)
{
    *count = 0;
}
