/* shader_note.c: writing and reading the note, from one list of its fields. */
#include "target/shader_note.h"

enum { NOTE_TYPE = 1, NOTE_VERSION = 1, DWORD_BYTES = 4 };

static const char owner[] = "gcnc";

struct note_header {
    uint32_t owner_bytes, description_bytes, type;
};

/* What follows the version. A change here needs a new version. */
static const struct field {
    const char *name;
    uint32_t offset, bytes;
} fields[] = {
#define FIELD(name, member)                                                                   \
    {                                                                                         \
        name, offsetof(struct shader_note, member), sizeof(((struct shader_note *)0)->member) \
    }
#define INFO(member) FIELD(#member, info.member)
    FIELD("features", target.features),
    FIELD("COMPUTE_PGM_RSRC1", rsrc1),
    FIELD("COMPUTE_PGM_RSRC2", rsrc2),
    INFO(stage),
    INFO(workgroup_size),
    INFO(float_mode),
    INFO(lds_bytes),
    INFO(push_constant_bytes),
    INFO(address_high),
    INFO(system_sgprs),
    INFO(local_id_vgprs),
    INFO(scratch_bytes),
    INFO(sgprs),
    INFO(vgprs),
    INFO(spilled_sgprs),
    INFO(spilled_vgprs),
    INFO(instructions),
    INFO(code_bytes),
    INFO(data_bytes),
    FIELD("instructions by class", info.class_counts),
    FIELD("bindings", info.bindings.count),
    FIELD("user_sgprs", info.user_sgprs.count),
};

_Static_assert(sizeof(enum shader_stage) == DWORD_BYTES, "every field is whole dwords");
_Static_assert(sizeof(gcnc_binding) == 32 && sizeof(gcnc_user_sgpr) == 16, "a new version is due");

/* Under amdhsa, where only a stored shader has this note, more follows the entry point's name. */
static const struct field kernel_fields[] = {
    INFO(is_kernel),
    INFO(max_workgroup_lanes),
    INFO(argument_align_bytes),
    FIELD("arguments", info.arguments.count),
    FIELD("printf_formats", info.printf_formats.count),
};

/* An argument's numbers, from its kind on. */
enum { ARGUMENT_NUMBER_BYTES = 5 * DWORD_BYTES };

/* ---- Writing ---- */

struct writer {
    struct arena *arena;
    shader_note_rows rows;
    uint32_t bytes;
};

static void put(struct writer *writer, const char *name, const void *data, size_t bytes)
{
    VEC_PUSH(writer->arena, &writer->rows,
             (struct shader_note_row){name, data, (uint32_t)bytes, false});
    writer->bytes += align_up((uint32_t)bytes, DWORD_BYTES);
}

static void put_string(struct writer *writer, const char *name, const char *string)
{
    put(writer, name, string, strlen(string) + 1);
    VEC_LAST(&writer->rows).is_string = true;
}

static void put_kernel(struct writer *writer, const struct shader_note *note)
{
    for (const struct field *field = kernel_fields; field < kernel_fields + COUNT_OF(kernel_fields);
         field++)
        put(writer, field->name, (const char *)note + field->offset, field->bytes);
    VEC_EACH(const gcnc_argument, argument, &note->info.arguments) {
        put_string(writer, "name", argument->name);
        put(writer, "kind, flags, offset, size, pointee alignment",
            (const char *)argument + offsetof(gcnc_argument, kind), ARGUMENT_NUMBER_BYTES);
    }
    VEC_EACH(const struct printf_format, format, &note->info.printf_formats)
        put_string(writer, "printf format", format->text);
}

/* A loader needs no gcnc to launch the shader, since its registers are listed. */
static void put_graphics(struct writer *writer, const struct shader_note *note)
{
    gcnc_register registers[MAX_SHADER_REGISTERS];
    uint32_t count = shader_registers(&note->target, &note->info, registers);

    put(writer, "state, samples, colour formats, traits, distances, varyings, pixel inputs",
        &note->info.graphics, sizeof note->info.graphics);
    put(writer, "registers", arena_copy(writer->arena, &count, sizeof count), sizeof count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t pair[] = {registers[i].offset_bytes, registers[i].value};
        put(writer, registers[i].name, arena_copy(writer->arena, pair, sizeof pair), sizeof pair);
    }
}

shader_note_rows shader_note_write(struct arena *arena, const struct target *target,
                                   const struct shader_info *info)
{
    static const uint32_t version = NOTE_VERSION;
    struct shader_note *note = ARENA_NEW(arena, struct shader_note, 1);
    *note = (struct shader_note){*target, *info, shader_rsrc1(target, info),
                                 shader_rsrc2(target, info)};
    note->target.features &= SETTABLE_FEATURES; /* the rest follow from the processor */
    struct note_header *header = ARENA_NEW(arena, struct note_header, 1);
    struct writer writer = {.arena = arena};
    put(&writer, "owner size, description size, type", header, sizeof *header);
    put_string(&writer, "owner", owner);

    writer.bytes = 0;
    put(&writer, "version", &version, sizeof version);
    for (const struct field *field = fields; field < fields + COUNT_OF(fields); field++)
        put(&writer, field->name, (const char *)note + field->offset, field->bytes);
    VEC_EACH(const gcnc_binding, binding, &info->bindings)
        put(&writer, "set, binding, type, count, offset, stride, sampler offset, flags", binding,
            sizeof *binding);
    VEC_EACH(const gcnc_user_sgpr, user, &info->user_sgprs)
        put(&writer, "kind, index, sgpr, count", user, sizeof *user);
    put_string(&writer, "processor", target->processor->id.name);
    put_string(&writer, "entry_point", info->entry_point);
    if (target->abi == ABI_AMDHSA)
        put_kernel(&writer, note);
    if (info->stage != STAGE_COMPUTE)
        put_graphics(&writer, note);
    *header = (struct note_header){sizeof owner, writer.bytes, NOTE_TYPE};
    return writer.rows;
}

/* ---- Reading ---- */

struct reader {
    struct arena *arena;
    const char *next;
    size_t bytes_left;
};

static void require(const struct reader *reader, bool holds, const char *otherwise)
{
    if (!holds)
        diag_fail(reader->arena->diag, GCNC_ERROR_INVALID_INPUT, "%s: %s", SHADER_NOTE_SECTION,
                  otherwise);
}

/* An aligned copy of the next bytes. */
static void *take(struct reader *reader, uint64_t bytes)
{
    uint64_t padded = (bytes + DWORD_BYTES - 1) / DWORD_BYTES * DWORD_BYTES;
    require(reader, padded <= reader->bytes_left, "the note is cut short");
    void *copy = arena_copy(reader->arena, reader->next, (size_t)bytes);
    reader->next += padded;
    reader->bytes_left -= (size_t)padded;
    return copy;
}

static const char *take_string(struct reader *reader)
{
    const char *end = memchr(reader->next, '\0', reader->bytes_left);
    require(reader, end, "a string has no end");
    return take(reader, (uint64_t)(end - reader->next) + 1);
}

static void read_header(struct reader *reader)
{
    const struct note_header *header = take(reader, sizeof *header);
    require(reader, strcmp(take_string(reader), owner) == 0 && header->type == NOTE_TYPE,
            "the note is not gcnc's");
    require(reader, header->description_bytes <= reader->bytes_left, "the note is cut short");
    reader->bytes_left = header->description_bytes;
    const uint32_t *version = take(reader, sizeof *version);
    if (*version != NOTE_VERSION)
        diag_fail(reader->arena->diag, GCNC_ERROR_UNSUPPORTED, "%s: unsupported version %u",
                  SHADER_NOTE_SECTION, *version);
}

/* The values that others use as indices. */
static void check_enumerations(const struct reader *reader, const struct shader_info *info)
{
    require(reader, info->stage < STAGE_COUNT, "unknown stage");
    VEC_EACH(const gcnc_binding, binding, &info->bindings) {
        require(reader, is_descriptor_type(binding->type), "unknown descriptor type");
        require(reader, binding->flags < 2 * GCNC_BINDING_UNUSED, "unknown flag of a binding");
    }
    VEC_EACH(const gcnc_user_sgpr, user, &info->user_sgprs)
        require(reader, user->kind <= GCNC_USER_SGPR_FLAT_SCRATCH, "unknown kind of user SGPR");
}

static void read_kernel(struct reader *reader, struct shader_note *note)
{
    struct shader_info *info = &note->info;

    note->target.abi = ABI_AMDHSA;
    for (const struct field *field = kernel_fields; field < kernel_fields + COUNT_OF(kernel_fields);
         field++)
        memcpy((char *)note + field->offset, take(reader, field->bytes), field->bytes);
    uint32_t arguments = info->arguments.count, formats = info->printf_formats.count;
    for (info->arguments.count = 0; arguments; arguments--) {
        gcnc_argument argument = {.name = take_string(reader)};
        memcpy((char *)&argument + offsetof(gcnc_argument, kind),
               take(reader, ARGUMENT_NUMBER_BYTES), ARGUMENT_NUMBER_BYTES);
        require(reader, argument.kind <= GCNC_ARGUMENT_PRINTF_BUFFER, "unknown kind of argument");
        VEC_PUSH(reader->arena, &info->arguments, argument);
    }
    for (info->printf_formats.count = 0; formats; formats--)
        VEC_PUSH(reader->arena, &info->printf_formats, (struct printf_format){take_string(reader)});
}

struct shader_note shader_note_read(struct arena *arena, const void *data, size_t bytes)
{
    struct reader reader = {arena, data, bytes};
    struct shader_note note = {0};
    struct shader_info *info = &note.info;
    read_header(&reader);
    for (const struct field *field = fields; field < fields + COUNT_OF(fields); field++)
        memcpy((char *)&note + field->offset, take(&reader, field->bytes), field->bytes);
    info->bindings.items = take(&reader, (uint64_t)info->bindings.count * sizeof(gcnc_binding));
    info->bindings.capacity = info->bindings.count;
    info->user_sgprs.items =
        take(&reader, (uint64_t)info->user_sgprs.count * sizeof(gcnc_user_sgpr));
    info->user_sgprs.capacity = info->user_sgprs.count;
    check_enumerations(&reader, info);

    uint32_t features = note.target.features;
    note.target = target_lookup(arena->diag, NULL, NULL, take_string(&reader), NULL);
    require(&reader,
            features <= SETTABLE_FEATURES &&
                target_set_features(
                    &note.target, features | (note.target.features & ~(uint32_t)SETTABLE_FEATURES)),
            "impossible features");
    info->entry_point = take_string(&reader);
    if (info->stage != STAGE_COMPUTE)
        memcpy(&info->graphics, take(&reader, sizeof info->graphics), sizeof info->graphics);
    require(&reader, graphics_info_is_possible(&info->graphics), "impossible facts of its stage");
    if (info->stage == STAGE_COMPUTE && reader.bytes_left)
        read_kernel(&reader, &note);
    return note;
}
