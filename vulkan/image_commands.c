/* image_commands.c: copying and clearing images. Blits and depth clears need a graphics queue. */
#include "vulkan/command_buffer.h"
#include "vulkan/image.h"

enum { MAX_TEXEL_BYTES = 16 };

static size_t texel_bytes(VkImage image)
{
    return gcnc_format_find(image->shape.format)->texel_bytes;
}

static struct texels image_box(VkImage image, VkImageSubresourceLayers part, VkOffset3D offset,
                               VkExtent3D extent)
{
    struct texels box = image_texels(image, part.mipLevel, part.baseArrayLayer, part.layerCount);

    box.first = texel_row(&box, (uint32_t)offset.z, (uint32_t)offset.y) +
                (size_t)offset.x * texel_bytes(image);
    box.row_bytes = extent.width * texel_bytes(image);
    box.rows = extent.height;
    if (image->shape.type == GCNC_IMAGE_3D)
        box.slices = extent.depth;
    return box;
}

struct copy {
    struct texels to, from;
};

static void run_copy(UNUSED struct execution *execution, const void *data)
{
    const struct copy *copy = data;

    for (uint32_t slice = 0; slice < copy->to.slices; slice++)
        for (uint32_t row = 0; row < copy->to.rows; row++)
            memmove(texel_row(&copy->to, slice, row), texel_row(&copy->from, slice, row),
                    copy->to.row_bytes);
}

void vkCmdCopyImage(VkCommandBuffer commands, VkImage from, UNUSED VkImageLayout from_layout,
                    VkImage to, UNUSED VkImageLayout to_layout, uint32_t count,
                    const VkImageCopy *regions)
{
    for (const VkImageCopy *region = regions; region < regions + count; region++) {
        struct copy copy = {
            image_box(to, region->dstSubresource, region->dstOffset, region->extent),
            image_box(from, region->srcSubresource, region->srcOffset, region->extent)};
        ADD_COMMAND(commands, run_copy, copy);
    }
}

static struct copy describe_upload(VkImage image, VkBuffer buffer, const VkBufferImageCopy *region)
{
    struct texels in_image =
        image_box(image, region->imageSubresource, region->imageOffset, region->imageExtent);
    struct texels in_buffer = in_image;

    in_buffer.first = buffer->start.bytes + region->bufferOffset;
    in_buffer.row_pitch_bytes =
        max_u64(region->bufferRowLength, region->imageExtent.width) * texel_bytes(image);
    in_buffer.slice_pitch_bytes =
        max_u64(region->bufferImageHeight, in_image.rows) * in_buffer.row_pitch_bytes;
    return (struct copy){.to = in_image, .from = in_buffer};
}

void vkCmdCopyBufferToImage(VkCommandBuffer commands, VkBuffer buffer, VkImage image,
                            UNUSED VkImageLayout layout, uint32_t count,
                            const VkBufferImageCopy *regions)
{
    for (uint32_t i = 0; i < count; i++) {
        struct copy upload = describe_upload(image, buffer, &regions[i]);
        ADD_COMMAND(commands, run_copy, upload);
    }
}

void vkCmdCopyImageToBuffer(VkCommandBuffer commands, VkImage image, UNUSED VkImageLayout layout,
                            VkBuffer buffer, uint32_t count, const VkBufferImageCopy *regions)
{
    for (uint32_t i = 0; i < count; i++) {
        struct copy upload = describe_upload(image, buffer, &regions[i]);
        ADD_COMMAND(commands, run_copy, (struct copy){.to = upload.from, .from = upload.to});
    }
}

struct clear {
    struct texels box;
    uint8_t texel[MAX_TEXEL_BYTES];
    size_t texel_bytes;
};

static void run_clear(UNUSED struct execution *execution, const void *data)
{
    const struct clear *clear = data;

    for (uint32_t slice = 0; slice < clear->box.slices; slice++)
        for (uint32_t row = 0; row < clear->box.rows; row++)
            for (size_t at = 0; at < clear->box.row_bytes; at += clear->texel_bytes)
                memcpy(texel_row(&clear->box, slice, row) + at, clear->texel, clear->texel_bytes);
}

void vkCmdClearColorImage(VkCommandBuffer commands, VkImage image, UNUSED VkImageLayout layout,
                          const VkClearColorValue *colour, uint32_t count,
                          const VkImageSubresourceRange *ranges)
{
    struct clear clear = {.texel_bytes = texel_bytes(image)};

    gcnc_texel_pack(image->shape.format, colour->uint32, clear.texel);
    for (uint32_t i = 0; i < count; i++) {
        VkImageSubresourceRange range = image_range(image, ranges[i]);
        for (uint32_t level = 0; level < range.levelCount; level++) {
            clear.box = image_texels(image, range.baseMipLevel + level, range.baseArrayLayer,
                                     range.layerCount);
            ADD_COMMAND(commands, run_clear, clear);
        }
    }
}
