/* framebuffer.c: what the host does to attachments, the same for every device: clear and save. */
#include "support/text.h"
#include "tools/run/png.h"
#include "tools/run/session.h"

enum { COLOUR_MAX = 255, MAX_TEXEL_BYTES = 16 };

/* Where a row of an attachment starts in its buffer. */
static size_t row_offset(const struct amber_buffer *buffer, uint32_t level, uint32_t layer,
                         uint32_t y)
{
    const gcnc_image *image = &buffer->image;
    uint64_t row = (uint64_t)layer * amber_level_size(image, level, 1) + y;

    return (amber_texels_before(image, level) + row * amber_level_size(image, level, 0)) *
           buffer->format->texel_bytes;
}

static void pack_clear_value(const struct amber_clear *clear, const gcnc_format *format,
                             uint8_t *texel)
{
    bool is_float = format->kind == GCNC_TEXEL_FLOAT;
    uint32_t colour[4] = {is_float ? float_to_bits(clear->depth) : clear->stencil};

    for (size_t i = 0; amber_has_colour(format) && i < COUNT_OF(colour); i++)
        colour[i] =
            is_float ? float_to_bits((float)clear->colour[i] / COLOUR_MAX) : clear->colour[i];
    gcnc_texel_pack(format->format, colour, texel);
}

static void clear_attachment(const struct session *session, const struct amber_clear *clear,
                             const struct amber_graphics *graphics,
                             const struct amber_attachment *attachment)
{
    const struct amber_buffer *buffer = &session->script->buffers.items[attachment->buffer];
    const struct memory *memory = &session->memory[attachment->buffer];
    size_t bytes = buffer->format->texel_bytes;
    uint8_t texel[MAX_TEXEL_BYTES];

    pack_clear_value(clear, buffer->format, texel);
    for (uint32_t row = 0; row < graphics->layers * graphics->size[1]; row++) {
        size_t offset =
            row_offset(buffer, attachment->level, row / graphics->size[1], row % graphics->size[1]);
        for (uint32_t x = 0; x < graphics->size[0]; x++)
            memcpy(memory->bytes + offset + x * bytes, texel, bytes);
        memset(memory->poison + offset, 0, graphics->size[0] * bytes);
    }
}

void session_clear(const struct session *session, const struct amber_clear *clear)
{
    const struct amber_graphics *graphics =
        session->script->pipelines.items[clear->pipeline].graphics;

    for (unsigned i = 0; i < AMBER_ATTACHMENTS; i++)
        if (graphics->attachments[i].buffer != AMBER_NONE)
            clear_attachment(session, clear, graphics, &graphics->attachments[i]);
}

/* ---- Pictures ---- */

static const struct amber_attachment *last_drawn(const struct session *session)
{
    const struct amber_script *script = session->script;

    for (uint32_t at = script->commands.count; at--;) {
        const struct amber_command *command = &script->commands.items[at];
        for (unsigned i = 0; command->kind == AMBER_DRAW && i < AMBER_ATTACHMENTS; i++) {
            const struct amber_attachment *attachment =
                &script->pipelines.items[command->draw.pipeline].graphics->attachments[i];
            if (attachment->buffer != AMBER_NONE)
                return attachment;
        }
    }
    diag_fail(session->diag, GCNC_ERROR_INVALID_ARGUMENT, "--png: the script draws no picture");
}

/* The one in which a picture's texels keep their meaning. */
static uint32_t format_of_bytes(const gcnc_format *format)
{
    return amber_format_named(format->kind == GCNC_TEXEL_UINT   ? "R8G8B8A8_UINT"
                              : format->kind == GCNC_TEXEL_SINT ? "R8G8B8A8_SINT"
                              : strstr(format->name, "SRGB")    ? "R8G8B8A8_SRGB"
                                                                : "R8G8B8A8_UNORM")
        ->format;
}

static const char *picture_path(const struct session *session, const char *given)
{
    const char *name = path_base_name(session->script->path);
    struct text path = {.arena = session->arena};

    if (*path_base_name(given))
        return given;
    text_printf(&path, "%s%.*s.png", given, (int)(path_extension(name) - name), name);
    return text_string(&path);
}

void session_save_picture(const struct session *session, const char *path)
{
    const struct amber_attachment *attachment = last_drawn(session);
    const struct amber_buffer *buffer = &session->script->buffers.items[attachment->buffer];
    const struct memory *memory = &session->memory[attachment->buffer];
    uint32_t width = amber_level_size(&buffer->image, attachment->level, 0);
    uint32_t height = amber_level_size(&buffer->image, attachment->level, 1);
    uint32_t format = format_of_bytes(buffer->format), bytes = buffer->format->texel_bytes;
    uint32_t *pixels = ARENA_NEW(session->arena, uint32_t, (size_t)width * height);
    size_t offset = row_offset(buffer, attachment->level, 0, 0);

    for (uint32_t i = 0; i < width * height; i++, offset += bytes) {
        uint32_t colour[4];
        if (memory_has_poison(memory, offset, bytes))
            diag_fail(session->diag, GCNC_ERROR_INVALID_INPUT,
                      "--png: '%s' at %u, %u is poison: it comes from something that the shader "
                      "never wrote",
                      buffer->name, i % width, i / width);
        gcnc_texel_unpack(buffer->format->format, memory->bytes + offset, colour);
        gcnc_texel_pack(format, colour, &pixels[i]);
    }
    file_write(session->arena, picture_path(session, path), session->job->out,
               png_encode(session->arena, (const uint8_t *)pixels, width, height));
}
