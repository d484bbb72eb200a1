/* launch_images.c: a script's images, as the hardware wants them. A script keeps its texels close
 * together, so each dispatch works on a copy with padded rows. The padding is poison.
 */
#include "tools/run/launch.h"

static gcnc_image_layout lay_out(const struct launch *launch, const gcnc_image *image,
                                 uint32_t level)
{
    gcnc_image_layout layout = {.struct_bytes = sizeof layout};
    gcnc_status status =
        gcnc_image_lay_out(gcnc_shader_processor(launch->shader), image, level, &layout);

    DIAG_ASSERT(launch->session->diag, status == GCNC_OK);
    return layout;
}

static void copy_bytes(const struct memory *to, size_t to_offset, const struct memory *from,
                       size_t from_offset, size_t bytes)
{
    memcpy(to->bytes + to_offset, from->bytes + from_offset, bytes);
    memcpy(to->poison + to_offset, from->poison + from_offset, bytes);
}

static void copy_rows(const struct launch *launch, uint32_t index, const struct memory *padded,
                      bool to_padded)
{
    const struct amber_buffer *buffer = &launch->session->script->buffers.items[index];
    const struct memory *tight = &launch->session->memory[index];
    size_t tight_offset = 0;

    for (uint32_t level = 0; level < amber_levels_or_samples(&buffer->image); level++) {
        gcnc_image_layout layout = lay_out(launch, &buffer->image, level);
        size_t row_bytes = (size_t)layout.size[0] * buffer->format->texel_bytes;
        uint32_t rows = layout.size[1] * layout.size[2] * buffer->image.layers;

        for (uint32_t row = 0; row < rows; row++, tight_offset += row_bytes) {
            size_t offset = layout.offset_bytes + row / layout.size[1] * layout.slice_pitch_bytes +
                            row % layout.size[1] * layout.row_pitch_bytes;
            if (to_padded)
                copy_bytes(padded, offset, tight, tight_offset, row_bytes);
            else
                copy_bytes(tight, tight_offset, padded, offset, row_bytes);
        }
    }
}

struct memory launch_pad_image(const struct launch *launch, uint32_t buffer)
{
    const struct amber_buffer *described = &launch->session->script->buffers.items[buffer];
    uint64_t bytes = lay_out(launch, &described->image, 0).image_bytes;

    if (bytes > AMBER_MAX_BUFFER_BYTES)
        diag_fail(launch->session->diag, GCNC_ERROR_LIMIT,
                  "with its rows padded, '%s' has more than %d bytes", described->name,
                  AMBER_MAX_BUFFER_BYTES);
    struct memory padded = launch_poisoned_memory(launch, bytes);
    copy_rows(launch, buffer, &padded, true);
    return padded;
}

void launch_fill_stand_in(const struct launch *launch, const struct amber_descriptor *descriptor)
{
    const gcnc_format *format = launch->session->script->buffers.items[descriptor->buffer].format;
    const gcnc_format *readable = amber_format_with_alpha(format);
    const struct memory *from = &launch->session->memory[descriptor->buffer];
    const struct memory *to = &launch->session->memory[descriptor->stand_in];
    uint32_t colour[4];

    for (size_t i = 0; i < to->size_bytes / sizeof colour; i++) {
        uint8_t texel[sizeof colour] = {0};
        size_t offset = i * format->texel_bytes;
        gcnc_texel_unpack(readable->format,
                          memcpy(texel, from->bytes + offset, format->texel_bytes), colour);
        if (readable != format)
            colour[3] = format->kind == GCNC_TEXEL_FLOAT ? float_to_bits(1) : 1;
        memcpy(to->bytes + i * sizeof colour, colour, sizeof colour);
        memset(to->poison + i * sizeof colour,
               memory_has_poison(from, offset, format->texel_bytes) ? UINT8_MAX : 0, sizeof colour);
    }
}

void launch_finish(const struct launch *launch)
{
    VEC_EACH(const struct padded_image, image, &launch->written_images)
        copy_rows(launch, image->buffer, &image->memory, false);
}
