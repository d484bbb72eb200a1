/* image.h: images, and the views and samplers that descriptors are made from. */
#ifndef GCNC_VULKAN_IMAGE_H
#define GCNC_VULKAN_IMAGE_H

#include "gcnc/image.h"
#include "vulkan/memory.h"

enum { IMAGE_WORDS = 8, SAMPLER_WORDS = 4, BUFFER_WORDS = 4 };

struct VkImage_T {
    const struct processor *processor;
    gcnc_image shape;
    uint64_t size_bytes;
    struct location start;
};

/* Each of these has its descriptor, and for the recorder what that was made from. */

struct VkImageView_T {
    uint32_t words[IMAGE_WORDS];
    struct VkImage_T image;
    gcnc_image_view view; /* with its levels and layers counted */
};

struct VkBufferView_T {
    uint32_t words[BUFFER_WORDS];
    uint64_t address, size_bytes;
    uint32_t format;
};

struct VkSampler_T {
    uint32_t words[SAMPLER_WORDS];
    gcnc_sampler state;
};

/* A box of texels in host memory. A slice is a layer, or a place in depth. */
struct texels {
    uint8_t *first;
    size_t row_pitch_bytes, slice_pitch_bytes;
    size_t row_bytes;
    uint32_t rows, slices;
};

/* The whole of one level, in some layers. */
struct texels image_texels(const struct VkImage_T *image, uint32_t level, uint32_t first_layer,
                           uint32_t layers);

static inline uint8_t *texel_row(const struct texels *box, uint32_t slice, uint32_t row)
{
    return box->first + slice * box->slice_pitch_bytes + row * box->row_pitch_bytes;
}

/* Resolves VK_REMAINING_MIP_LEVELS and VK_REMAINING_ARRAY_LAYERS. */
VkImageSubresourceRange image_range(VkImage image, VkImageSubresourceRange range);

#endif
