/* formats.c: what each format can be used for. Both tilings are linear, and so can do the same. */
#include "gcnc/image.h"
#include "vulkan/physical_device.h"

static bool is_depth(VkFormat format)
{
    return format >= VK_FORMAT_D16_UNORM && format <= VK_FORMAT_D32_SFLOAT_S8_UINT;
}

static bool has_atomics(VkFormat format)
{
    return format == VK_FORMAT_R32_UINT || format == VK_FORMAT_R32_SINT ||
           format == VK_FORMAT_R32_SFLOAT || format == VK_FORMAT_R64_UINT ||
           format == VK_FORMAT_R64_SINT;
}

/* The others belong to extensions that the device lacks. */
static const gcnc_format *find_core_format(VkFormat format)
{
    return format > VK_FORMAT_ASTC_12x12_SRGB_BLOCK ? NULL : gcnc_format_find(format);
}

static VkFormatFeatureFlags image_features(VkFormat id)
{
    const gcnc_format *format = find_core_format(id);
    VkFormatFeatureFlags features = VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT |
                                    VK_FORMAT_FEATURE_TRANSFER_SRC_BIT |
                                    VK_FORMAT_FEATURE_TRANSFER_DST_BIT;

    if (!format || !(format->uses & GCNC_FORMAT_IMAGE))
        return 0;
    if (format->kind == GCNC_TEXEL_FLOAT)
        features |= VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT |
                    VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_MINMAX_BIT;
    if (format->uses & GCNC_FORMAT_STORE && !is_depth(id))
        features |= VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT;
    /* Vulkan requires this of every device, and Amber will not run even a compute VkScript without
     * it. Such an image can be created, though no queue can draw to it. */
    if (id == VK_FORMAT_B8G8R8A8_UNORM)
        features |= VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT;
    return features | (has_atomics(id) ? VK_FORMAT_FEATURE_STORAGE_IMAGE_ATOMIC_BIT : 0);
}

static VkFormatFeatureFlags buffer_features(VkFormat id)
{
    const gcnc_format *format = find_core_format(id);

    if (!format || !(format->uses & GCNC_FORMAT_BUFFER) || is_depth(id))
        return 0;
    return VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT |
           (format->uses & GCNC_FORMAT_STORE ? VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT : 0) |
           (has_atomics(id) ? VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_ATOMIC_BIT : 0);
}

void vkGetPhysicalDeviceFormatProperties(UNUSED VkPhysicalDevice physical, VkFormat format,
                                         VkFormatProperties *properties)
{
    *properties = (VkFormatProperties){image_features(format), image_features(format),
                                       buffer_features(format)};
}

void vkGetPhysicalDeviceFormatProperties2(VkPhysicalDevice physical, VkFormat format,
                                          VkFormatProperties2 *properties)
{
    vkGetPhysicalDeviceFormatProperties(physical, format, &properties->formatProperties);
}

static bool can_serve(VkFormat format, VkImageUsageFlags usage, VkImageCreateFlags flags)
{
    VkFormatFeatureFlags features = image_features(format);
    VkImageCreateFlags known_flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT |
                                     VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT |
                                     VK_IMAGE_CREATE_ALIAS_BIT | VK_IMAGE_CREATE_EXTENDED_USAGE_BIT;
    VkImageUsageFlags uses = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                             VK_IMAGE_USAGE_SAMPLED_BIT;

    if (features & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT ||
        flags & VK_IMAGE_CREATE_EXTENDED_USAGE_BIT)
        uses |= VK_IMAGE_USAGE_STORAGE_BIT;
    if (features & VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT)
        uses |= VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    return features && !(usage & ~uses) && !(flags & ~known_flags);
}

VkResult vkGetPhysicalDeviceImageFormatProperties(UNUSED VkPhysicalDevice physical, VkFormat format,
                                                  VkImageType type, UNUSED VkImageTiling tiling,
                                                  VkImageUsageFlags usage, VkImageCreateFlags flags,
                                                  VkImageFormatProperties *properties)
{
    bool is_3d = type == VK_IMAGE_TYPE_3D;
    uint32_t side = is_3d ? GCNC_IMAGE_MAX_SLICES : GCNC_IMAGE_MAX_SIZE;

    *properties = (VkImageFormatProperties){0};
    if (!can_serve(format, usage, flags))
        return VK_ERROR_FORMAT_NOT_SUPPORTED;
    *properties = (VkImageFormatProperties){
        .maxExtent = {side, type == VK_IMAGE_TYPE_1D ? 1 : side, is_3d ? side : 1},
        .maxMipLevels = (uint32_t)__builtin_ctz(side) + 1,
        .maxArrayLayers = is_3d ? 1 : GCNC_IMAGE_MAX_SLICES,
        .sampleCounts = VK_SAMPLE_COUNT_1_BIT,
        .maxResourceSize = MAX_ALLOCATION_BYTES,
    };
    return VK_SUCCESS;
}

VkResult vkGetPhysicalDeviceImageFormatProperties2(VkPhysicalDevice physical,
                                                   const VkPhysicalDeviceImageFormatInfo2 *info,
                                                   VkImageFormatProperties2 *properties)
{
    const VkPhysicalDeviceExternalImageFormatInfo *external =
        FIND_NEXT(info, PHYSICAL_DEVICE_EXTERNAL_IMAGE_FORMAT_INFO);
    VkFormat format = external && external->handleType ? VK_FORMAT_UNDEFINED : info->format;

    return vkGetPhysicalDeviceImageFormatProperties(physical, format, info->type, info->tiling,
                                                    info->usage, info->flags,
                                                    &properties->imageFormatProperties);
}

void vkGetPhysicalDeviceSparseImageFormatProperties(UNUSED VkPhysicalDevice physical,
                                                    UNUSED VkFormat format, UNUSED VkImageType type,
                                                    UNUSED VkSampleCountFlagBits samples,
                                                    UNUSED VkImageUsageFlags usage,
                                                    UNUSED VkImageTiling tiling, uint32_t *count,
                                                    UNUSED VkSparseImageFormatProperties *array)
{
    *count = 0;
}

void vkGetPhysicalDeviceSparseImageFormatProperties2(
    UNUSED VkPhysicalDevice physical, UNUSED const VkPhysicalDeviceSparseImageFormatInfo2 *info,
    uint32_t *count, UNUSED VkSparseImageFormatProperties2 *array)
{
    *count = 0;
}
