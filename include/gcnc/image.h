/* image.h: what a driver does for images: their formats, their place in memory, and descriptors.
 *
 *     gcnc_image image = {sizeof image, GCNC_IMAGE_2D, VK_FORMAT_R8G8B8A8_UNORM,
 *                         {640, 480, 1}, 1, 1};
 *     gcnc_image_layout layout = {sizeof layout};
 *     gcnc_image_lay_out("gfx900", &image, 0, &layout); // then map layout.image_bytes
 *     gcnc_image_view view = {sizeof view, address, GCNC_IMAGE_2D};
 *     gcnc_describe_image("gfx900", &image, &view, words);
 *
 * These are part of libgcnc-sim, but need no device, and any thread may call them. Enumerations
 * have Vulkan's values. `processor` is as -mcpu, or NULL for the default. A call fails with
 * GCNC_ERROR_UNSUPPORTED for a format that cannot serve, GCNC_ERROR_LIMIT for too large a size, and
 * otherwise GCNC_ERROR_INVALID_ARGUMENT; it then writes nothing.
 */
#ifndef GCNC_IMAGE_H
#define GCNC_IMAGE_H

#include "gcnc/status.h"

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Formats ---- */

/* What a shader sees of a texel. */
typedef enum gcnc_texel_kind {
    GCNC_TEXEL_FLOAT = 0, /* only these can be filtered */
    GCNC_TEXEL_UINT = 1,
    GCNC_TEXEL_SINT = 2
} gcnc_texel_kind;

typedef enum gcnc_format_use {
    GCNC_FORMAT_IMAGE = 1,
    GCNC_FORMAT_BUFFER = 2, /* texel buffers and vertex attributes */
    GCNC_FORMAT_STORE = 4   /* shaders may write it, in whichever of those it serves */
} gcnc_format_use;

typedef struct gcnc_format {
    const char *name; /* "R8G8B8A8_UNORM" */
    uint32_t format;  /* a VkFormat */
    uint32_t texel_bytes;
    uint32_t kind; /* a gcnc_texel_kind */
    uint32_t uses; /* a set of gcnc_format_use */
} gcnc_format;

/* NULL past the last, or for a format that the hardware lacks. */
GCNC_API const gcnc_format *gcnc_format_at(size_t index);
GCNC_API const gcnc_format *gcnc_format_find(uint32_t format);

/* Convert between a texel in memory and its red, green, blue and alpha, which are integers or the
 * bits of floats, as in a VkClearColorValue. Depth is red. 64-bit red takes two words. */
GCNC_API gcnc_status gcnc_texel_unpack(uint32_t format, const void *texel, uint32_t colour[4]);
GCNC_API gcnc_status gcnc_texel_pack(uint32_t format, const uint32_t colour[4], void *texel);

/* ---- Images, all with linear tiling ---- */

enum {
    GCNC_IMAGE_ALIGNMENT = 256,
    GCNC_IMAGE_MAX_SIZE = 16384, /* of width and height */
    GCNC_IMAGE_MAX_SLICES = 8192 /* of depth, or layers */
};

/* VkImageViewType, whose first three are VkImageType. */
typedef enum gcnc_image_type {
    GCNC_IMAGE_1D = 0,
    GCNC_IMAGE_2D = 1,
    GCNC_IMAGE_3D = 2,
    GCNC_IMAGE_CUBE = 3,
    GCNC_IMAGE_1D_ARRAY = 4,
    GCNC_IMAGE_2D_ARRAY = 5,
    GCNC_IMAGE_CUBE_ARRAY = 6
} gcnc_image_type;

typedef struct gcnc_image {
    size_t struct_bytes;
    uint32_t type; /* GCNC_IMAGE_1D, 2D or 3D */
    uint32_t format;
    uint32_t size[3];
    uint32_t levels;
    uint32_t layers;  /* six for each cube */
    uint32_t samples; /* 2, 4, 8 or 16 for a 2D image of one level; 0 counts as 1 */
} gcnc_image;

/* Texel (x, y) of slice z, which is a layer or a place in depth, is at
 * offset_bytes + z * slice_pitch_bytes + y * row_pitch_bytes + x * texel_bytes. */
typedef struct gcnc_image_layout {
    size_t struct_bytes;  /* set by the caller */
    uint64_t image_bytes; /* of all levels and layers */
    uint64_t offset_bytes;
    uint64_t row_pitch_bytes;
    uint64_t slice_pitch_bytes;
    uint32_t size[3];
} gcnc_image_layout;

/* Where one mip level is, from the start of the image. For a multisampled image, `level` is the
 * number of a sample; the hardware would want such an image tiled, and this layout is the
 * simulator's own. */
GCNC_API gcnc_status gcnc_image_lay_out(const char *processor, const gcnc_image *image,
                                        uint32_t level, gcnc_image_layout *layout);

/* ---- Descriptors ---- */

/* Members that are 0 give the whole image as it is. */
typedef struct gcnc_image_view {
    size_t struct_bytes;
    uint64_t address; /* of the image: a multiple of GCNC_IMAGE_ALIGNMENT */
    uint32_t type;    /* a gcnc_image_type */
    uint32_t format;  /* one with texels of the image's size */
    uint32_t first_level, levels;
    uint32_t first_layer, layers;
    uint32_t swizzle[4]; /* each a VkComponentSwizzle */
} gcnc_image_view;

/* As in VkSamplerCreateInfo. */
typedef struct gcnc_sampler {
    size_t struct_bytes;
    uint32_t mag_filter, min_filter; /* VkFilter */
    uint32_t mipmap_mode;            /* VkSamplerMipmapMode */
    uint32_t address_modes[3];       /* VkSamplerAddressMode */
    float lod_bias, min_lod, max_lod;
    uint32_t compare_op;     /* VkCompareOp; it is the shader that asks for a comparison */
    uint32_t border_colour;  /* VkBorderColor */
    uint32_t reduction_mode; /* VkSamplerReductionMode */
    uint32_t unnormalized;
} gcnc_sampler;

/* In a descriptor set, a combined image and sampler is 64 bytes, with the sampler at byte 32.
 * Words that are all 0 are a null descriptor: loads give 0, and stores are dropped. */
GCNC_API gcnc_status gcnc_describe_image(const char *processor, const gcnc_image *image,
                                         const gcnc_image_view *view, uint32_t words[8]);
GCNC_API gcnc_status gcnc_describe_sampler(const char *processor, const gcnc_sampler *sampler,
                                           uint32_t words[4]);
GCNC_API gcnc_status gcnc_describe_buffer(const char *processor, uint64_t address, uint64_t bytes,
                                          uint32_t words[4]); /* uniform or storage */
GCNC_API gcnc_status gcnc_describe_texel_buffer(const char *processor, uint32_t format,
                                                uint64_t address, uint64_t bytes,
                                                uint32_t words[4]);

#ifdef __cplusplus
}
#endif

#endif
