/* vulkan_images.h: a script's images, texel buffers and samplers on a Vulkan device.
 *
 * Each image has its texels in a buffer as well, which is what the host reads and writes.
 */
#ifndef GCNC_TOOLS_RUN_VULKAN_IMAGES_H
#define GCNC_TOOLS_RUN_VULKAN_IMAGES_H

#include "tools/run/session.h"
#include "tools/run/vulkan_gpu.h"

struct device_image {
    VkImage image;
    VkDeviceMemory memory;
};

/* All is made when first needed. */
struct vulkan_images {
    struct session *session;
    const struct gpu *gpu;
    VkDevice device;
    struct device_image *images; /* for each of the script's buffers */
    VEC(VkImageView) image_views;
    VEC(VkBufferView) buffer_views;
    VEC(VkSampler) samplers;
};

struct vulkan_images vulkan_images_open(struct session *session, const struct gpu *gpu,
                                        VkDevice device);
void vulkan_images_close(const struct vulkan_images *images);

/* For a descriptor of an image, a sampler or both. */
VkDescriptorImageInfo vulkan_images_describe(struct vulkan_images *images,
                                             const struct amber_descriptor *descriptor);

/* For an attachment. */
VkImageView vulkan_images_view_level(struct vulkan_images *images, uint32_t buffer, uint32_t level);

VkBufferView vulkan_images_view_texels(struct vulkan_images *images,
                                       const struct amber_descriptor *descriptor, VkBuffer texels);

/* Record the copies that come before and after a dispatch or a draw, for an image that has been
 * described. */
void vulkan_images_upload(const struct vulkan_images *images, VkCommandBuffer commands,
                          uint32_t buffer, VkBuffer texels);
void vulkan_images_download(const struct vulkan_images *images, VkCommandBuffer commands,
                            uint32_t buffer, VkBuffer texels);

#endif
