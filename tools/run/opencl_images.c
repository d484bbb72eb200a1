/* opencl_images.c: images and samplers as ROCm passes them: a pointer to a descriptor.
 *
 * An image's descriptor is followed by three words that its device library reads: the type and the
 * order of the channels, as HSA numbers them, and the width. Here the texels come after those.
 */
#include "tools/run/opencl.h"

enum { TYPE_WORD = 8, ORDER_WORD, WIDTH_WORD, RECORD_WORDS, HSA_ORDER_RGBA = 8 };

static const struct channel_type {
    const char *name;
    const char *format;
    uint32_t hsa_number;
} channel_types[] = {
    {"SNORM_INT8", "R8G8B8A8_SNORM", 0},         {"SNORM_INT16", "R16G16B16A16_SNORM", 1},
    {"UNORM_INT8", "R8G8B8A8_UNORM", 2},         {"UNORM_INT16", "R16G16B16A16_UNORM", 3},
    {"SIGNED_INT8", "R8G8B8A8_SINT", 8},         {"SIGNED_INT16", "R16G16B16A16_SINT", 9},
    {"SIGNED_INT32", "R32G32B32A32_SINT", 10},   {"UNSIGNED_INT8", "R8G8B8A8_UINT", 11},
    {"UNSIGNED_INT16", "R16G16B16A16_UINT", 12}, {"UNSIGNED_INT32", "R32G32B32A32_UINT", 13},
    {"HALF_FLOAT", "R16G16B16A16_SFLOAT", 14},   {"FLOAT", "R32G32B32A32_SFLOAT", 15},
};

static const struct channel_type *find_channel_type(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(channel_types); i++)
        if (strcmp(channel_types[i].name, name) == 0)
            return &channel_types[i];
    return NULL;
}

bool opencl_shape_image(struct opencl_value *value, uint32_t width, uint32_t height,
                        const char *channel_type)
{
    const struct channel_type *type = find_channel_type(channel_type);
    const gcnc_format *format = type ? amber_format_named(type->format) : NULL;
    gcnc_image_layout layout = {.struct_bytes = sizeof layout};

    if (!format || format->texel_bytes != amber_element_bytes(&value->type))
        return false;
    value->hsa_channel_type = type->hsa_number;
    value->image = (gcnc_image){sizeof value->image, GCNC_IMAGE_2D, format->format,
                                {width, height, 1},  .levels = 1,   .layers = 1};
    if (gcnc_image_lay_out(NULL, &value->image, 0, &layout) != GCNC_OK ||
        (uint64_t)width * height * format->texel_bytes != value->size_bytes)
        return false;
    value->row_pitch_bytes = (uint32_t)layout.row_pitch_bytes;
    return true;
}

size_t opencl_place_of(const struct opencl_value *value, size_t offset_bytes)
{
    if (!value->image.struct_bytes)
        return offset_bytes;
    size_t row_bytes = value->size_bytes / value->image.size[1];
    return GCNC_IMAGE_ALIGNMENT + offset_bytes / row_bytes * value->row_pitch_bytes +
           offset_bytes % row_bytes;
}

size_t opencl_describe(const char *processor, const struct opencl_value *value, uint64_t address,
                       uint8_t *memory)
{
    uint32_t words[RECORD_WORDS] = {[TYPE_WORD] = value->hsa_channel_type,
                                    [ORDER_WORD] = HSA_ORDER_RGBA,
                                    [WIDTH_WORD] = value->image.size[0]};
    gcnc_image_view view = {sizeof view, address + GCNC_IMAGE_ALIGNMENT, .type = GCNC_IMAGE_2D};

    if (value->sampler.struct_bytes)
        gcnc_describe_sampler(processor, &value->sampler, words);
    else if (value->image.struct_bytes)
        gcnc_describe_image(processor, &value->image, &view, words);
    else
        return 0;
    memcpy(memory, words, sizeof words);
    return sizeof words;
}
