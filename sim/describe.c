/* describe.c: the layouts and descriptors of gcnc/image.h. */
#include "sim/descriptors.h"
#include "sim/formats.h"
#include "target/descriptors.h"

#include <math.h>

/* VkComponentSwizzle, and the last value of some other enumerations of Vulkan. */
enum { SWIZZLE_IDENTITY, SWIZZLE_ZERO, SWIZZLE_ONE, SWIZZLE_R, SWIZZLE_A = SWIZZLE_R + 3 };
enum { LAST_FILTER = 1, LAST_COMPARE_OP = 7, LAST_BORDER_COLOUR = 5 };

enum { MAX_LOD = 15, MAX_SAMPLES = 16 };

/* ---- Processors ---- */

struct lookup {
    struct diag diag;
    const char *processor;
    struct target target;
};

static void look_up(void *data)
{
    struct lookup *lookup = data;
    lookup->target = target_lookup(&lookup->diag, NULL, NULL, lookup->processor, NULL);
}

static const struct processor *find_processor(const char *name)
{
    struct lookup lookup = {.processor = name};
    return diag_try(&lookup.diag, look_up, &lookup) == GCNC_OK ? lookup.target.processor : NULL;
}

/* ---- Images ---- */

static gcnc_status check_image(const gcnc_image *image)
{
    if (image->struct_bytes < sizeof *image || image->type > GCNC_IMAGE_3D)
        return GCNC_ERROR_INVALID_ARGUMENT;
    uint32_t largest = 0;
    for (unsigned axis = 0; axis < AXES; axis++) {
        if (!image->size[axis] || (axis > image->type && image->size[axis] != 1))
            return GCNC_ERROR_INVALID_ARGUMENT;
        largest = max_u32(largest, image->size[axis]);
    }
    if (image->levels - 1 > highest_bit(largest) || !image->layers ||
        (image->type == GCNC_IMAGE_3D && image->layers != 1))
        return GCNC_ERROR_INVALID_ARGUMENT;
    if (image->samples > 1 && (!is_power_of_two(image->samples) || image->samples > MAX_SAMPLES ||
                               image->type != GCNC_IMAGE_2D || image->levels > 1))
        return GCNC_ERROR_INVALID_ARGUMENT;
    if (largest > GCNC_IMAGE_MAX_SIZE ||
        max_u32(image->size[2], image->layers) > GCNC_IMAGE_MAX_SLICES)
        return GCNC_ERROR_LIMIT;
    return gcnc_format_find(image->format) ? GCNC_OK : GCNC_ERROR_UNSUPPORTED;
}

/* At address 0, with every level and layer. */
static struct image whole_image(const struct processor *processor, const gcnc_image *image)
{
    struct image whole = {
        .type = image->type == GCNC_IMAGE_3D ? IMAGE_3D : IMAGE_2D_ARRAY,
        .format = hardware_format(gcnc_format_find(image->format)),
        .last_x = image->size[0] - 1,
        .last_y = image->size[1] - 1,
        .last_slice = image->size[2] * image->layers - 1,
        .last_image_slice = image->size[2] * image->layers - 1,
        .is_marked = true,
        .generation = processor->generation,
        .last_level = image->levels - 1,
        .max_level = image->levels - 1,
    };
    if (image->samples > 1) {
        whole.type = IMAGE_2D_MSAA_ARRAY;
        whole.last_level = whole.max_level = highest_bit(image->samples);
    }
    whole.last_in_pitch = image_least_pitch(&whole);
    return whole;
}

gcnc_status gcnc_image_lay_out(const char *processor, const gcnc_image *image, uint32_t level,
                               gcnc_image_layout *layout)
{
    gcnc_status status = check_image(image);
    if (status != GCNC_OK)
        return status;
    const struct processor *known = find_processor(processor);
    if (!known || level >= max_u32(image->levels, image->samples) ||
        layout->struct_bytes < sizeof *layout)
        return GCNC_ERROR_INVALID_ARGUMENT;

    struct image whole = whole_image(known, image);
    struct level found = image_level(&whole, level);
    *layout = (gcnc_image_layout){
        .struct_bytes = layout->struct_bytes,
        .image_bytes = image_bytes(&whole),
        .offset_bytes = found.address,
        .row_pitch_bytes = found.row_bytes,
        .slice_pitch_bytes = found.slice_bytes,
        .size = {found.size[0], found.size[1], image->type == GCNC_IMAGE_3D ? found.size[2] : 1},
    };
    return GCNC_OK;
}

static const struct view_type {
    uint8_t image_type; /* gcnc_image_type */
    uint8_t type;       /* enum image_type */
    uint8_t slices;     /* of a view that is not an array; otherwise 0 */
} view_types[] = {
    [GCNC_IMAGE_1D] = {GCNC_IMAGE_1D, IMAGE_1D, 1},
    [GCNC_IMAGE_2D] = {GCNC_IMAGE_2D, IMAGE_2D, 1},
    [GCNC_IMAGE_3D] = {GCNC_IMAGE_3D, IMAGE_3D, 0},
    [GCNC_IMAGE_CUBE] = {GCNC_IMAGE_2D, IMAGE_CUBE, CUBE_FACES},
    [GCNC_IMAGE_1D_ARRAY] = {GCNC_IMAGE_1D, IMAGE_1D_ARRAY, 0},
    [GCNC_IMAGE_2D_ARRAY] = {GCNC_IMAGE_2D, IMAGE_2D_ARRAY, 0},
    [GCNC_IMAGE_CUBE_ARRAY] = {GCNC_IMAGE_2D, IMAGE_CUBE, 0},
};

/* Narrows a range from 0 to *last. A count of 0 takes all the rest. */
static bool take_range(uint32_t from, uint32_t count, uint32_t *first, uint32_t *last)
{
    if (from > *last || count > *last - from + 1)
        return false;
    *first = from;
    *last = count ? from + count - 1 : *last;
    return true;
}

static bool take_view(const gcnc_image *image, const gcnc_image_view *view, struct image *narrowed)
{
    if (view->type >= COUNT_OF(view_types) || view_types[view->type].image_type != image->type)
        return false;
    uint32_t slices = view_types[view->type].slices;
    narrowed->type = view_types[view->type].type;
    if (image->samples > 1) {
        if (narrowed->type == IMAGE_CUBE || view->first_level || view->levels > 1)
            return false;
        narrowed->type = slices ? IMAGE_2D_MSAA : IMAGE_2D_MSAA_ARRAY;
    } else if (!take_range(view->first_level, view->levels, &narrowed->first_level,
                           &narrowed->last_level)) {
        return false;
    }
    if (view->type == GCNC_IMAGE_3D)
        return !view->first_layer && view->layers <= 1;
    return (!slices || !view->layers || view->layers == slices) &&
           take_range(view->first_layer, slices ? slices : view->layers, &narrowed->first_slice,
                      &narrowed->last_slice);
}

static bool take_swizzle(const uint32_t swizzle[CHANNELS], struct texel_format *format)
{
    struct texel_format plain = *format;
    for (unsigned i = 0; i < CHANNELS; i++) {
        if (swizzle[i] > SWIZZLE_A)
            return false;
        if (swizzle[i] >= SWIZZLE_R)
            format->selects[i] = plain.selects[swizzle[i] - SWIZZLE_R];
        else if (swizzle[i] != SWIZZLE_IDENTITY)
            format->selects[i] = swizzle[i] == SWIZZLE_ONE ? SELECT_1 : SELECT_0;
    }
    return true;
}

gcnc_status gcnc_describe_image(const char *processor, const gcnc_image *image,
                                const gcnc_image_view *view, uint32_t words[8])
{
    const struct processor *found = find_processor(processor);
    gcnc_status status = check_image(image);
    if (status != GCNC_OK)
        return status;
    if (!found || view->struct_bytes < sizeof *view || view->address % GCNC_IMAGE_ALIGNMENT)
        return GCNC_ERROR_INVALID_ARGUMENT;
    const gcnc_format *format = gcnc_format_find(view->format ? view->format : image->format);
    if (!format)
        return GCNC_ERROR_UNSUPPORTED;

    struct image described = whole_image(found, image);
    if (format->texel_bytes != format_bytes(&described.format))
        return GCNC_ERROR_INVALID_ARGUMENT;
    described.address_low = (uint32_t)(view->address / GCNC_IMAGE_ALIGNMENT);
    described.address_high = (uint32_t)(view->address / GCNC_IMAGE_ALIGNMENT >> 32);
    described.format = hardware_format(format);
    described.border_swizzle = described.format.selects[3] == SELECT_X ? BORDER_SWIZZLE_WZYX : 0;
    if (!take_view(image, view, &described) || !take_swizzle(view->swizzle, &described.format) ||
        image_fault(&described))
        return GCNC_ERROR_INVALID_ARGUMENT;
    if (image_axes(&described) == 1 && found->features & FEATURE_1D_AS_2D)
        described.type += IMAGE_2D - IMAGE_1D;
    image_to_words(described, words);
    return GCNC_OK;
}

/* ---- Samplers ---- */

static uint32_t lod_steps(float lod, float least)
{
    return (uint32_t)lrintf(fminf(fmaxf(lod, least), MAX_LOD) * FRACTION_STEPS);
}

gcnc_status gcnc_describe_sampler(const char *processor, const gcnc_sampler *sampler,
                                  uint32_t words[4])
{
    /* By VkSamplerAddressMode. */
    static const uint8_t wraps[] = {WRAP_REPEAT, WRAP_MIRROR, WRAP_EDGE, WRAP_BORDER,
                                    WRAP_MIRROR_ONCE_EDGE};
    const struct processor *found = find_processor(processor);
    if (!found || sampler->struct_bytes < sizeof *sampler ||
        (sampler->mag_filter | sampler->min_filter | sampler->mipmap_mode) > LAST_FILTER ||
        sampler->compare_op > LAST_COMPARE_OP || sampler->border_colour > LAST_BORDER_COLOUR ||
        sampler->reduction_mode > REDUCE_MAX)
        return GCNC_ERROR_INVALID_ARGUMENT;

    struct sampler described = {
        .relations = sampler->compare_op,
        .is_unnormalized = sampler->unnormalized != 0,
        .truncates = !sampler->mag_filter && !sampler->min_filter,
        .reduction = sampler->reduction_mode,
        .min_lod = lod_steps(sampler->min_lod, 0),
        .max_lod = lod_steps(sampler->max_lod, 0),
        .lod_bias = lod_steps(sampler->lod_bias, -MAX_LOD),
        .mag_filter = sampler->mag_filter,
        .min_filter = sampler->min_filter,
        .mip_filter = sampler->mipmap_mode ? FILTER_LINEAR : FILTER_POINT,
        .border = sampler->border_colour / 2, /* Vulkan has each for floats, then for integers */
    };
    for (unsigned axis = 0; axis < AXES; axis++) {
        if (sampler->address_modes[axis] >= COUNT_OF(wraps))
            return GCNC_ERROR_INVALID_ARGUMENT;
        described.wraps[axis] = wraps[sampler->address_modes[axis]];
    }
    sampler_to_words(&described, words);
    return GCNC_OK;
}

/* ---- Buffers ---- */

gcnc_status gcnc_describe_buffer(const char *processor, uint64_t address, uint64_t bytes,
                                 uint32_t words[4])
{
    struct lookup lookup = {.processor = processor};
    if (diag_try(&lookup.diag, look_up, &lookup) != GCNC_OK)
        return GCNC_ERROR_INVALID_ARGUMENT;
    if (bytes > UINT32_MAX)
        return GCNC_ERROR_LIMIT;
    words[0] = (uint32_t)address;
    words[1] = (uint16_t)(address >> 32);
    words[2] = (uint32_t)bytes;
    words[3] = raw_buffer_word3(&lookup.target);
    return GCNC_OK;
}

gcnc_status gcnc_describe_texel_buffer(const char *processor, uint32_t format, uint64_t address,
                                       uint64_t bytes, uint32_t words[4])
{
    const struct processor *found = find_processor(processor);
    const gcnc_format *texels = gcnc_format_find(format);
    if (!texels || !(texels->uses & GCNC_FORMAT_BUFFER))
        return GCNC_ERROR_UNSUPPORTED;
    if (bytes > UINT32_MAX)
        return GCNC_ERROR_LIMIT;

    struct buffer described = {
        .address_low = (uint32_t)address,
        .address_high = (uint32_t)(address >> 32),
        .stride = texels->texel_bytes,
        .records = (uint32_t)bytes / texels->texel_bytes,
        .format = hardware_format(texels),
        .range_check = RANGE_OF_RECORDS,
    };
    if (!found || address % format_alignment(&described.format))
        return GCNC_ERROR_INVALID_ARGUMENT;
    if (found->quirks & QUIRK_TYPED_RANGE_IN_BYTES)
        described.records *= described.stride;
    buffer_to_words(found->generation, described, words);
    return GCNC_OK;
}
