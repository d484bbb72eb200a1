#include "tools/run/vulkan_images.h"

#define CHECK(call) VK_CHECK(images->session->diag, call)

enum { MAX_LEVELS = 15 };

static const struct amber_buffer *buffer_at(const struct vulkan_images *images, uint32_t index)
{
    return &images->session->script->buffers.items[index];
}

static VkImageSubresourceRange levels_from(const struct amber_buffer *buffer, uint32_t level)
{
    VkImageAspectFlags aspect = buffer->format->name[0] == 'D'   ? VK_IMAGE_ASPECT_DEPTH_BIT
                                : buffer->format->name[0] == 'S' ? VK_IMAGE_ASPECT_STENCIL_BIT
                                                                 : VK_IMAGE_ASPECT_COLOR_BIT;
    return (VkImageSubresourceRange){aspect, level, buffer->image.levels - level, 0,
                                     buffer->image.layers};
}

static void require(const struct vulkan_images *images, bool is_supported,
                    const struct amber_buffer *buffer)
{
    if (!is_supported)
        diag_fail(images->session->diag, GCNC_ERROR_UNSUPPORTED,
                  "Vulkan: the device cannot bind '%s' in this way, with its size and format %s",
                  buffer->name, buffer->format->name);
}

/* ---- Images ---- */

static VkImageUsageFlags image_usage(const struct amber_script *script, uint32_t buffer)
{
    VkImageUsageFlags usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;

    VEC_EACH(const struct amber_pipeline, pipeline, &script->pipelines) {
        VEC_EACH(const struct amber_descriptor, descriptor, &pipeline->descriptors)
            if (descriptor->buffer == buffer && amber_is_image(descriptor->type))
                usage |= amber_is_writable(descriptor->type) ? VK_IMAGE_USAGE_STORAGE_BIT
                         : descriptor->type == GCNC_DESCRIPTOR_INPUT_ATTACHMENT
                             ? VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT
                             : VK_IMAGE_USAGE_SAMPLED_BIT;
        for (unsigned i = 0; pipeline->graphics && i < AMBER_ATTACHMENTS; i++)
            if (pipeline->graphics->attachments[i].buffer == buffer)
                usage |= i == AMBER_DEPTH ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                          : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    }
    return usage;
}

static bool can_create(const struct gpu *gpu, const VkImageCreateInfo *info)
{
    VkImageFormatProperties most;

    return vkGetPhysicalDeviceImageFormatProperties(gpu->physical, info->format, info->imageType,
                                                    info->tiling, info->usage, info->flags,
                                                    &most) == VK_SUCCESS &&
           info->extent.width <= most.maxExtent.width &&
           info->extent.height <= most.maxExtent.height &&
           info->extent.depth <= most.maxExtent.depth && info->mipLevels <= most.maxMipLevels &&
           info->arrayLayers <= most.maxArrayLayers;
}

static void create_image(struct vulkan_images *images, uint32_t index)
{
    const struct amber_buffer *buffer = buffer_at(images, index);
    const gcnc_image *shape = &buffer->image;
    struct device_image *image = &images->images[index];
    bool is_cube =
        buffer->view_type == GCNC_IMAGE_CUBE || buffer->view_type == GCNC_IMAGE_CUBE_ARRAY;
    VkImageCreateInfo info = {VK_TYPE(IMAGE_CREATE_INFO),
                              .flags = is_cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
                              .imageType = (VkImageType)shape->type,
                              .format = (VkFormat)shape->format,
                              .extent = {shape->size[0], shape->size[1], shape->size[2]},
                              .mipLevels = shape->levels,
                              .arrayLayers = shape->layers,
                              .samples = VK_SAMPLE_COUNT_1_BIT,
                              .usage = image_usage(images->session->script, index)};
    VkMemoryRequirements needs;

    if (shape->samples > 1)
        diag_fail(images->session->diag, GCNC_ERROR_UNSUPPORTED,
                  "Vulkan: nothing can be copied into the multisampled image '%s'", buffer->name);
    require(images, can_create(images->gpu, &info), buffer);
    CHECK(vkCreateImage(images->device, &info, NULL, &image->image));
    vkGetImageMemoryRequirements(images->device, image->image, &needs);
    VkMemoryAllocateInfo allocation = {VK_TYPE(MEMORY_ALLOCATE_INFO), .allocationSize = needs.size,
                                       .memoryTypeIndex = lowest_bit(needs.memoryTypeBits)};
    CHECK(vkAllocateMemory(images->device, &allocation, NULL, &image->memory));
    CHECK(vkBindImageMemory(images->device, image->image, image->memory, 0));
}

static VkImageView view_image(struct vulkan_images *images, uint32_t index, gcnc_image_type type,
                              VkImageSubresourceRange range)
{
    VkImageView view;

    if (!images->images[index].image)
        create_image(images, index);
    VkImageViewCreateInfo info = {
        VK_TYPE(IMAGE_VIEW_CREATE_INFO), .image = images->images[index].image,
        .viewType = (VkImageViewType)type,
        .format = (VkFormat)buffer_at(images, index)->image.format, .subresourceRange = range};
    CHECK(vkCreateImageView(images->device, &info, NULL, &view));
    VEC_PUSH(images->session->arena, &images->image_views, view);
    return view;
}

VkImageView vulkan_images_view_level(struct vulkan_images *images, uint32_t buffer, uint32_t level)
{
    VkImageSubresourceRange range = levels_from(buffer_at(images, buffer), level);

    range.levelCount = 1;
    return view_image(images, buffer, range.layerCount > 1 ? GCNC_IMAGE_2D_ARRAY : GCNC_IMAGE_2D,
                      range);
}

/* ---- Descriptors ---- */

static VkSampler create_sampler(struct vulkan_images *images, const struct amber_sampler *described)
{
    const gcnc_sampler *state = &described->state;
    VkSamplerCreateInfo info = {VK_TYPE(SAMPLER_CREATE_INFO),
                                .magFilter = (VkFilter)state->mag_filter,
                                .minFilter = (VkFilter)state->min_filter,
                                .mipmapMode = (VkSamplerMipmapMode)state->mipmap_mode,
                                .addressModeU = (VkSamplerAddressMode)state->address_modes[0],
                                .addressModeV = (VkSamplerAddressMode)state->address_modes[1],
                                .addressModeW = (VkSamplerAddressMode)state->address_modes[2],
                                .mipLodBias = state->lod_bias,
                                .compareEnable = described->compares,
                                .compareOp = (VkCompareOp)state->compare_op,
                                .minLod = state->min_lod,
                                .maxLod = state->max_lod,
                                .borderColor = (VkBorderColor)state->border_colour,
                                .unnormalizedCoordinates = state->unnormalized};
    VkSampler sampler;

    CHECK(vkCreateSampler(images->device, &info, NULL, &sampler));
    VEC_PUSH(images->session->arena, &images->samplers, sampler);
    return sampler;
}

VkDescriptorImageInfo vulkan_images_describe(struct vulkan_images *images,
                                             const struct amber_descriptor *descriptor)
{
    VkDescriptorImageInfo info = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};

    if (descriptor->sampler != AMBER_NONE)
        info.sampler =
            create_sampler(images, &images->session->script->samplers.items[descriptor->sampler]);
    if (descriptor->buffer != AMBER_NONE) {
        const struct amber_buffer *buffer = buffer_at(images, descriptor->buffer);
        info.imageView = view_image(images, descriptor->buffer, buffer->view_type,
                                    levels_from(buffer, descriptor->first_level));
    }
    return info;
}

VkBufferView vulkan_images_view_texels(struct vulkan_images *images,
                                       const struct amber_descriptor *descriptor, VkBuffer texels)
{
    const struct amber_buffer *buffer = buffer_at(images, descriptor->buffer);
    VkBufferViewCreateInfo info = {VK_TYPE(BUFFER_VIEW_CREATE_INFO), .buffer = texels,
                                   .format = (VkFormat)buffer->format->format,
                                   .offset = descriptor->offset_bytes,
                                   .range = descriptor->range_bytes};
    VkFormatProperties properties;
    VkBufferView view;

    vkGetPhysicalDeviceFormatProperties(images->gpu->physical, info.format, &properties);
    require(images,
            properties.bufferFeatures &
                (amber_is_writable(descriptor->type) ? VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT
                                                     : VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT),
            buffer);
    CHECK(vkCreateBufferView(images->device, &info, NULL, &view));
    VEC_PUSH(images->session->arena, &images->buffer_views, view);
    return view;
}

/* ---- Copies ---- */

static void list_levels(const struct amber_buffer *buffer, VkBufferImageCopy levels[MAX_LEVELS])
{
    const gcnc_image *image = &buffer->image;

    for (uint32_t level = 0; level < image->levels; level++)
        levels[level] = (VkBufferImageCopy){
            .bufferOffset = amber_texels_before(image, level) * buffer->format->texel_bytes,
            .imageSubresource = {levels_from(buffer, 0).aspectMask, level, 0, image->layers},
            .imageExtent = {amber_level_size(image, level, 0), amber_level_size(image, level, 1),
                            amber_level_size(image, level, 2)}};
}

/* Waits for everything, and leaves the image in the general layout. */
static void settle(const struct vulkan_images *images, VkCommandBuffer commands, uint32_t buffer,
                   VkImageLayout layout)
{
    VkImageMemoryBarrier barrier = {VK_TYPE(IMAGE_MEMORY_BARRIER),
                                    .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                    .dstAccessMask =
                                        VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                    .oldLayout = layout,
                                    .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                    .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .image = images->images[buffer].image,
                                    .subresourceRange = levels_from(buffer_at(images, buffer), 0)};

    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}

void vulkan_images_upload(const struct vulkan_images *images, VkCommandBuffer commands,
                          uint32_t buffer, VkBuffer texels)
{
    VkBufferImageCopy levels[MAX_LEVELS];

    list_levels(buffer_at(images, buffer), levels);
    settle(images, commands, buffer, VK_IMAGE_LAYOUT_UNDEFINED);
    vkCmdCopyBufferToImage(commands, texels, images->images[buffer].image, VK_IMAGE_LAYOUT_GENERAL,
                           buffer_at(images, buffer)->image.levels, levels);
    settle(images, commands, buffer, VK_IMAGE_LAYOUT_GENERAL);
}

void vulkan_images_download(const struct vulkan_images *images, VkCommandBuffer commands,
                            uint32_t buffer, VkBuffer texels)
{
    VkBufferImageCopy levels[MAX_LEVELS];

    list_levels(buffer_at(images, buffer), levels);
    settle(images, commands, buffer, VK_IMAGE_LAYOUT_GENERAL);
    vkCmdCopyImageToBuffer(commands, images->images[buffer].image, VK_IMAGE_LAYOUT_GENERAL, texels,
                           buffer_at(images, buffer)->image.levels, levels);
}

/* ---- Lifetime ---- */

struct vulkan_images vulkan_images_open(struct session *session, const struct gpu *gpu,
                                        VkDevice device)
{
    return (struct vulkan_images){session, gpu, device,
                                  .images = ARENA_ZEROED(session->arena, struct device_image,
                                                         session->script->buffers.count)};
}

void vulkan_images_close(const struct vulkan_images *images)
{
    for (uint32_t i = 0; i < images->samplers.count; i++)
        vkDestroySampler(images->device, images->samplers.items[i], NULL);
    for (uint32_t i = 0; i < images->buffer_views.count; i++)
        vkDestroyBufferView(images->device, images->buffer_views.items[i], NULL);
    for (uint32_t i = 0; i < images->image_views.count; i++)
        vkDestroyImageView(images->device, images->image_views.items[i], NULL);
    for (uint32_t i = 0; images->images && i < images->session->script->buffers.count; i++) {
        vkDestroyImage(images->device, images->images[i].image, NULL);
        vkFreeMemory(images->device, images->images[i].memory, NULL);
    }
}
