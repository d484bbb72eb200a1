/* images.h: images and samplers.
 *
 * As a value, each is its descriptor, and a sampled image is the two. A pointer to one is the
 * number of its binding and an element of that.
 */
#ifndef GCNC_FRONTEND_IMAGES_H
#define GCNC_FRONTEND_IMAGES_H

#include "frontend/pointers.h"
#include "ir/image.h"

/* Fills in what is particular to the image, sampler or sampled image type in hand. */
void spv_read_handle_type(struct reader *r, struct type *type);

/* For the UniformConstant variable in hand. */
struct pointer spv_place_handles(struct reader *r, const struct type *type);

struct value spv_load_handles(struct reader *r, const struct pointer *pointer);

/* The ir_flags for an access to the image that an id is, or points to. */
uint8_t spv_image_flags(struct reader *r, uint32_t id, const struct type *image);

#endif
