/* serialize.c: a shader as bytes, and back. docs/abi.md has the format: a header, the note that an
 * ELF object would hold, the output, the line table, and a hash of all those. */
#include "compiler/context.h"
#include "compiler/shader.h"
#include "support/sha256.h"
#include "support/text.h"
#include "target/shader_note.h"

enum { FORMAT_VERSION = 1 };

#define MAGIC "gcncshdr"

struct header {
    char magic[sizeof MAGIC - 1];
    uint32_t version;
    uint32_t output_kind;
    uint32_t note_bytes, output_bytes, line_bytes;
};

struct writing {
    const gcnc_shader *shader;
    struct text bytes;
};

static void write_shader(void *data)
{
    struct writing *writing = data;
    const gcnc_shader *shader = writing->shader;
    struct text *out = &writing->bytes, note = {.arena = out->arena};
    shader_note_rows rows = shader_note_write(out->arena, &shader->target, &shader->info);

    VEC_EACH(const struct shader_note_row, row, &rows) {
        text_append(&note, row->data, row->bytes);
        while (note.chars.count % sizeof(uint32_t))
            text_putc(&note, '\0');
    }
    struct header header = {"",
                            FORMAT_VERSION,
                            shader->output_kind,
                            note.chars.count,
                            (uint32_t)shader->output_bytes,
                            shader->lines.size};
    memcpy(header.magic, MAGIC, sizeof header.magic);
    text_append(out, &header, sizeof header);
    text_append(out, note.chars.items, note.chars.count);
    text_append(out, shader->output, shader->output_bytes);
    text_append(out, shader->lines.bytes, shader->lines.size);

    uint8_t digest[SHA256_BYTES];
    sha256_of(out->chars.items, out->chars.count, digest);
    text_append(out, digest, sizeof digest);
}

gcnc_status gcnc_shader_serialize(gcnc_context *context, const gcnc_shader *shader,
                                  const void **data, size_t *bytes)
{
    struct writing writing = {shader, {.arena = &context->arena}};
    gcnc_status status = context_run(context, write_shader, &writing);

    *data = status == GCNC_OK ? writing.bytes.chars.items : NULL;
    *bytes = status == GCNC_OK ? writing.bytes.chars.count : 0;
    return status;
}

struct reading {
    struct arena *arena;
    const char *data;
    size_t bytes;
    gcnc_shader *shader;
};

static void require(const struct reading *reading, bool holds, const char *otherwise)
{
    if (!holds)
        diag_fail(reading->arena->diag, GCNC_ERROR_INVALID_INPUT, "stored shader: %s", otherwise);
}

static struct header read_header(const struct reading *reading)
{
    struct header header;
    uint8_t digest[SHA256_BYTES];

    require(reading, reading->bytes >= sizeof header + sizeof digest, "it is cut short");
    memcpy(&header, reading->data, sizeof header);
    require(reading, memcmp(header.magic, MAGIC, sizeof header.magic) == 0, "it is not gcnc's");
    if (header.version != FORMAT_VERSION)
        diag_fail(reading->arena->diag, GCNC_ERROR_UNSUPPORTED,
                  "stored shader: unsupported version %u", header.version);

    size_t hashed_bytes = reading->bytes - sizeof digest;
    require(reading,
            (uint64_t)header.note_bytes + header.output_bytes + header.line_bytes + sizeof header ==
                hashed_bytes,
            "its length is wrong");
    sha256_of(reading->data, hashed_bytes, digest);
    require(reading, memcmp(digest, reading->data + hashed_bytes, sizeof digest) == 0,
            "it is damaged");
    require(reading, header.output_kind <= GCNC_OUTPUT_DUMP, "unknown kind of output");
    return header;
}

static void read_shader(void *data)
{
    struct reading *reading = data;
    struct header header = read_header(reading);
    const char *note_bytes = reading->data + sizeof header;
    struct shader_note note = shader_note_read(reading->arena, note_bytes, header.note_bytes);

    require(reading,
            header.output_kind != GCNC_OUTPUT_CODE ||
                (note.info.code_bytes <= header.output_bytes &&
                 shader_data_offset(&note.info) + note.info.data_bytes <= header.output_bytes),
            "its code is cut short");
    const char *output = note_bytes + header.note_bytes;
    struct line_table lines = {output + header.output_bytes, header.line_bytes};
    require(reading, line_table_is_sound(lines), "its line table is damaged");
    reading->shader = shader_new(reading->arena, &note.target, &note.info, header.output_kind,
                                 output, header.output_bytes, lines);
}

gcnc_status gcnc_shader_deserialize(gcnc_context *context, const void *data, size_t bytes,
                                    gcnc_shader **shader)
{
    /* The other arena stays, since `data` may be what gcnc_shader_serialize left there. */
    struct reading reading = {&context->scratch, data, bytes, NULL};
    arena_reset(reading.arena);
    gcnc_status status = diag_try(&context->diag, read_shader, &reading);

    *shader = reading.shader;
    return status;
}
