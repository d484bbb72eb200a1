/* descriptors.h: the hardware's descriptors of buffers (V#), images (T#) and samplers (S#), apart
 * from where each generation keeps their fields; and where an image keeps its texels.
 */
#ifndef GCNC_SIM_DESCRIPTORS_H
#define GCNC_SIM_DESCRIPTORS_H

#include "sim/texel.h"
#include "target/target.h"

enum { BUFFER_WORDS = 4, IMAGE_WORDS = 8, SAMPLER_WORDS = 4, AXES = 3, CUBE_FACES = 6 };

/* Levels of detail, and places within a texel, are in these steps. */
enum { FRACTION_STEPS = 256 };

/* ---- Buffers ---- */

/* The first four are the values of gfx10's OOB_SELECT. */
enum range_check {
    RANGE_OF_FIELDS, /* the index against the records, and the offset against the stride */
    RANGE_OF_RECORDS,
    RANGE_UNCHECKED,
    RANGE_OF_BYTES,
    RANGE_OF_INDEXED_BYTES, /* the index times the stride, plus the offset */
    RANGE_BY_STRIDE, /* before gfx10, the stride and the instruction choose one of the others */
};

struct buffer {
    uint32_t address_low, address_high;
    uint32_t stride, records;
    struct texel_format format;
    uint32_t is_swizzled;
    uint32_t index_stride; /* 8 << this many records are then interleaved */
    uint32_t adds_lane;
    uint32_t range_check;  /* enum range_check */
    uint32_t element_size; /* 2 << this many bytes are interleaved at a time */
    uint32_t is_marked;    /* RESOURCE_LEVEL, which gfx10 wants set */
};

/* ---- Images ---- */

enum image_type {
    IMAGE_NULL, /* only in a descriptor that is all 0 */
    IMAGE_1D = 8,
    IMAGE_2D,
    IMAGE_3D,
    IMAGE_CUBE,
    IMAGE_1D_ARRAY,
    IMAGE_2D_ARRAY,
    IMAGE_2D_MSAA,
    IMAGE_2D_MSAA_ARRAY,
};

/* Where the alpha of a border colour goes: in W, or with this in X. */
enum { BORDER_SWIZZLE_WZYX = 2 };

struct image {
    uint32_t address_low, address_high; /* in units of 256 bytes */
    uint32_t type;                      /* enum image_type */
    struct texel_format format;
    uint32_t last_x, last_y; /* of level 0 */
    uint32_t first_slice, last_slice;
    uint32_t first_level, last_level; /* of the view */
    uint32_t max_level;               /* of the image */
    uint32_t last_in_pitch;           /* the last texel of a row; with mip levels, the last row */
    uint32_t min_lod;
    uint32_t border_swizzle;
    uint32_t tiling, is_compressed;
    uint32_t last_image_slice; /* of the whole image, where levels do not lie within slices */
    uint32_t is_marked;
    uint32_t generation; /* enum isa_generation, which decides where the texels are */
};

/* ---- Samplers ---- */

/* Each odd one is the one before it, mirrored. */
enum wrap {
    WRAP_REPEAT,
    WRAP_MIRROR,
    WRAP_EDGE,
    WRAP_MIRROR_ONCE_EDGE,
    WRAP_HALF_BORDER,
    WRAP_MIRROR_ONCE_HALF_BORDER,
    WRAP_BORDER,
    WRAP_MIRROR_ONCE_BORDER,
};

enum { XY_FILTER_LINEAR = 1 }; /* bit 1 asks for anisotropy */
enum filter { FILTER_NONE, FILTER_POINT, FILTER_LINEAR };
enum reduction { REDUCE_AVERAGE, REDUCE_MIN, REDUCE_MAX };
enum border { BORDER_TRANSPARENT, BORDER_BLACK, BORDER_WHITE, BORDER_FROM_TABLE };

enum { LOD_BIAS_BITS = 14 };

struct sampler {
    uint32_t wraps[AXES]; /* enum wrap */
    uint32_t relations;   /* those of the reference to the texel, for which a comparison gives 1 */
    uint32_t is_unnormalized;
    uint32_t truncates; /* whether the nearest texel is found without first rounding to a step */
    uint32_t has_cube_seams;
    uint32_t reduction; /* enum reduction */
    uint32_t min_lod, max_lod;
    uint32_t lod_bias; /* signed */
    uint32_t mag_filter, min_filter;
    uint32_t z_filter, mip_filter; /* enum filter; with none, z goes as x and y do */
    uint32_t border;               /* enum border */
};

/* ---- Words ---- */

struct buffer buffer_from_words(enum isa_generation generation, const uint32_t *words);
struct image image_from_words(enum isa_generation generation, const uint32_t *words);
struct sampler sampler_from_words(const uint32_t *words);

void buffer_to_words(enum isa_generation generation, struct buffer buffer, uint32_t *words);
void image_to_words(struct image image, uint32_t *words);
void sampler_to_words(const struct sampler *sampler, uint32_t *words);

/* What is wrong with a descriptor, or beyond the simulator: "has no data format". NULL if nothing
 * is. All that takes an image or a sampler needs one without fault. */
const char *buffer_fault(const struct buffer *buffer);
const char *image_fault(const struct image *image);
const char *sampler_fault(const struct sampler *sampler);

/* ---- Where texels are ---- */

static inline unsigned image_axes(const struct image *image)
{
    return image->type == IMAGE_1D || image->type == IMAGE_1D_ARRAY ? 1
           : image->type == IMAGE_3D                                ? 3
                                                                    : 2;
}

/* Its fields of levels then hold the base-2 logarithm of its samples. */
static inline bool image_is_multisampled(const struct image *image)
{
    return image->type >= IMAGE_2D_MSAA;
}

/* How many levels, or samples, the view has. */
static inline uint32_t image_view_levels(const struct image *image)
{
    return image_is_multisampled(image) ? 1u << image->last_level
                                        : image->last_level - image->first_level + 1;
}

struct level {
    uint32_t size[AXES]; /* the last is the depth, or the number of the view's slices */
    uint64_t address;    /* of the view's first slice */
    uint64_t row_bytes, slice_bytes;
};

/* `level` counts from the image's first, not the view's. It may also be a sample. */
struct level image_level(const struct image *image, unsigned level);

/* Of all its levels and slices. */
uint64_t image_bytes(const struct image *image);

/* What last_in_pitch is for an image without spare texels. */
uint32_t image_least_pitch(const struct image *image);

#endif
