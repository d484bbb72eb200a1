/* texture.h: what the texture unit gives one lane: operands in, a texel out.
 *
 * It knows nothing of waves, so the IR interpreter uses it too. Descriptors must be without fault.
 * Results are in the order of the registers: red, green, blue, alpha.
 */
#ifndef GCNC_SIM_TEXTURE_H
#define GCNC_SIM_TEXTURE_H

#include "sim/descriptors.h"

struct texture {
    struct image image;
    struct sampler sampler; /* only samples and gathers need one */

    /* Fills in `bytes` of a texel that is all 0 at first. It need not return. */
    void (*read)(void *context, uint64_t address, unsigned bytes, struct packed_texel *texel);
    void *context;
};

/* ---- By integer coordinates ---- */

struct texel_place {
    uint32_t at[AXES]; /* x, y, and z or the slice; 0 for those that the image lacks */
    uint32_t level;    /* from the view's first; or the sample */
};

/* False if the texel is outside the view: loads then give 0, and stores are dropped. */
bool texture_locate(const struct image *image, struct texel_place place, uint64_t *address);

/* Width, height, depth or slices, and levels. A 1D array has its slices second; the slices of cubes
 * are their faces. Sizes that an image does not have are poison. */
struct texel texture_size(const struct image *image, uint32_t level);

/* ---- Through a sampler ---- */

/* The slice is not rounded, but cut down. For a cube it is 8 * layer + face, and s and t go from 1
 * to 2 across the face: see cube_point. */
struct sample_point {
    float at[AXES]; /* s, t, and r or the slice */
    int32_t offset[AXES];
    float lod;     /* before the sampler's bias and limits */
    float min_lod; /* one more limit; 0 is none */
    bool compares;
    float reference;
};

/* The level of detail where s, t and r change so much from one pixel to the next. */
float texture_lod(const struct texture *texture, const float across[AXES], const float down[AXES]);

/* The change between the places of two pixels, which may be on different faces of a cube. */
void texture_gradient(const struct texture *texture, const float from[AXES], const float to[AXES],
                      float gradient[AXES]);

/* False if a sample is the same at every level of detail. */
bool texture_needs_lod(const struct texture *texture);

/* The level that a sample would use, from the view's first, and its level of detail unlimited. */
struct texel texture_query_lod(const struct texture *texture, float lod);

struct texel texture_sample(const struct texture *texture, const struct sample_point *point);

/* One channel of the four texels that a linear filter would use, in Vulkan's order. */
struct texel texture_gather(const struct texture *texture, const struct sample_point *point,
                            unsigned channel);

#endif
