/* kernel_metadata.c: the MessagePack note that tells ROCm how to call a code object's kernels.
 *
 * In assembly the note is plain data, so that any assembler gives the same bytes whatever the names
 * and formats in it. A comment says what each line is.
 */
#include "emit/kernel.h"

#include <stdlib.h>

enum { SHORT_MAP = 0x80, SHORT_ARRAY = 0x90, SHORT_STRING = 0xa0, TRUE_VALUE = 0xc3 };
enum { LONG_NUMBER = 0xce, LONG_STRING = 0xdb, LONG_ARRAY = 0xdd };

/* A line of assembly. */
struct row {
    uint32_t start;
    uint32_t depth;
    const char *key, *string; /* either may be NULL */
    int64_t number;           /* or -1 */
};

struct packer {
    struct text bytes;
    VEC(struct row) rows;
    uint32_t depth;
    uint32_t map_start; /* of the innermost map, which counts its entries as they come */
};

/* ---- MessagePack ---- */

static void put_header(struct packer *p, uint32_t value, uint32_t short_values, uint8_t short_tag,
                       uint8_t long_tag)
{
    const uint8_t bytes[] = {long_tag, (uint8_t)(value >> 24), (uint8_t)(value >> 16),
                             (uint8_t)(value >> 8), (uint8_t)value};

    if (value < short_values)
        text_putc(&p->bytes, (char)(short_tag | value));
    else
        text_append(&p->bytes, bytes, sizeof bytes);
}

static void put_string(struct packer *p, const char *string)
{
    put_header(p, (uint32_t)strlen(string), 32, SHORT_STRING, LONG_STRING);
    text_puts(&p->bytes, string);
}

/* Starts an entry of a map or, with no key, an item of an array. */
static void begin_row(struct packer *p, const char *key, const char *string, int64_t number)
{
    VEC_PUSH(p->bytes.arena, &p->rows,
             (struct row){p->bytes.chars.count, p->depth, key, string, number});
    if (!key)
        return;
    p->bytes.chars.items[p->map_start]++;
    put_string(p, key);
}

static void add_string(struct packer *p, const char *key, const char *string)
{
    begin_row(p, key, string, -1);
    put_string(p, string);
}

static void add_number(struct packer *p, const char *key, uint32_t number)
{
    begin_row(p, key, NULL, number);
    put_header(p, number, 128, 0, LONG_NUMBER);
}

static void add_flag(struct packer *p, const char *key, bool is_set)
{
    if (!is_set)
        return;
    begin_row(p, key, NULL, -1);
    text_putc(&p->bytes, (char)TRUE_VALUE);
}

static void begin_array(struct packer *p, const char *key, uint32_t count)
{
    begin_row(p, key, NULL, -1);
    put_header(p, count, 16, SHORT_ARRAY, LONG_ARRAY);
    p->depth++;
}

static void add_numbers(struct packer *p, const char *key, const uint32_t *numbers, uint32_t count)
{
    begin_array(p, key, count);
    for (uint32_t i = 0; i < count; i++)
        add_number(p, NULL, numbers[i]);
    p->depth--;
}

/* Of at most 15 entries. Returns what end_map needs. */
static uint32_t begin_map(struct packer *p)
{
    uint32_t outer = p->map_start;

    begin_row(p, NULL, NULL, -1);
    p->map_start = p->bytes.chars.count;
    text_putc(&p->bytes, (char)SHORT_MAP);
    p->depth++;
    return outer;
}

static void end_map(struct packer *p, uint32_t outer)
{
    DIAG_ASSERT(p->bytes.arena->diag, (uint8_t)p->bytes.chars.items[p->map_start] < SHORT_ARRAY);
    p->map_start = outer;
    p->depth--;
}

/* ---- The metadata ---- */

static const struct {
    const char *value_kind, *address_space;
} kinds[] = {
    [GCNC_ARGUMENT_VALUE] = {"by_value", NULL},
    [GCNC_ARGUMENT_GLOBAL_POINTER] = {"global_buffer", "global"},
    [GCNC_ARGUMENT_CONSTANT_POINTER] = {"global_buffer", "constant"},
    [GCNC_ARGUMENT_LOCAL_POINTER] = {"dynamic_shared_pointer", "local"},
    [GCNC_ARGUMENT_IMAGE] = {"image", "constant"},
    [GCNC_ARGUMENT_SAMPLER] = {"sampler", "constant"},
    [GCNC_ARGUMENT_GLOBAL_OFFSET_X] = {"hidden_global_offset_x", NULL},
    [GCNC_ARGUMENT_GLOBAL_OFFSET_Y] = {"hidden_global_offset_y", NULL},
    [GCNC_ARGUMENT_GLOBAL_OFFSET_Z] = {"hidden_global_offset_z", NULL},
    [GCNC_ARGUMENT_PRINTF_BUFFER] = {"hidden_printf_buffer", "global"},
};

static const char *access_of(uint32_t flags)
{
    if (flags & GCNC_ARGUMENT_READ_ONLY)
        return "read_only";
    return flags & GCNC_ARGUMENT_WRITE_ONLY ? "write_only" : "read_write";
}

static void add_argument(struct packer *p, const gcnc_argument *argument)
{
    uint32_t outer = begin_map(p);

    if (*argument->name)
        add_string(p, ".name", argument->name);
    add_string(p, ".value_kind", kinds[argument->kind].value_kind);
    add_number(p, ".offset", argument->offset_bytes);
    add_number(p, ".size", argument->size_bytes);
    if (kinds[argument->kind].address_space)
        add_string(p, ".address_space", kinds[argument->kind].address_space);
    if (argument->kind == GCNC_ARGUMENT_LOCAL_POINTER)
        add_number(p, ".pointee_align", max_u32(argument->pointee_align_bytes, 1));
    if (argument->kind == GCNC_ARGUMENT_IMAGE)
        add_string(p, ".access", access_of(argument->flags));
    add_flag(p, ".is_const", argument->flags & GCNC_ARGUMENT_CONST);
    add_flag(p, ".is_restrict", argument->flags & GCNC_ARGUMENT_RESTRICT);
    add_flag(p, ".is_volatile", argument->flags & GCNC_ARGUMENT_VOLATILE);
    end_map(p, outer);
}

static void add_kernel(struct packer *p, const struct target *target,
                       const struct shader_info *info)
{
    struct arena *arena = p->bytes.arena;
    uint32_t outer = begin_map(p);

    add_string(p, ".name", info->entry_point);
    add_string(p, ".symbol",
               descriptor_symbol(arena, streamer_plain_name(arena, info->entry_point)));
    if (info->is_kernel)
        add_string(p, ".language", "OpenCL C");
    begin_array(p, ".args", info->arguments.count);
    VEC_EACH(const gcnc_argument, argument, &info->arguments)
        add_argument(p, argument);
    p->depth--;
    add_number(p, ".kernarg_segment_size", shader_argument_bytes(info));
    add_number(p, ".kernarg_segment_align", max_u32(info->argument_align_bytes, sizeof(uint32_t)));
    add_number(p, ".group_segment_fixed_size", info->lds_bytes);
    add_number(p, ".private_segment_fixed_size", info->scratch_bytes);
    add_number(p, ".max_flat_workgroup_size", shader_workgroup_lanes(info));
    if (!info->max_workgroup_lanes)
        add_numbers(p, ".reqd_workgroup_size", info->workgroup_size,
                    COUNT_OF(info->workgroup_size));
    add_number(p, ".wavefront_size", target->wave_size);
    add_number(p, ".sgpr_count", info->sgprs);
    add_number(p, ".vgpr_count", info->vgprs);
    add_number(p, ".sgpr_spill_count", info->spilled_sgprs);
    add_number(p, ".vgpr_spill_count", info->spilled_vgprs);
    end_map(p, outer);
}

static int compare_formats(const void *x, const void *y)
{
    return strcmp(((const struct printf_format *)x)->text, ((const struct printf_format *)y)->text);
}

/* Kernels that call one function share its formats. Sorting brings equal ids together. */
static void add_formats(struct packer *p, const struct shader_info *kernels, uint32_t count)
{
    VEC(struct printf_format) all = {0};
    uint32_t kept = 0;

    for (uint32_t i = 0; i < count; i++)
        VEC_EACH(const struct printf_format, format, &kernels[i].printf_formats)
            VEC_PUSH(p->bytes.arena, &all, *format);
    if (!all.count)
        return;
    qsort(all.items, all.count, sizeof *all.items, compare_formats);
    VEC_EACH(const struct printf_format, format, &all) {
        size_t id_length = strcspn(format->text, ":");
        if (!kept || strncmp(all.items[kept - 1].text, format->text, id_length + 1) != 0)
            all.items[kept++] = *format;
        else if (compare_formats(&all.items[kept - 1], format))
            diag_fail(p->bytes.arena->diag, GCNC_ERROR_INVALID_ARGUMENT,
                      "two printf formats have the id %.*s: the kernels are not of one module",
                      (int)id_length, format->text);
    }
    begin_array(p, "amdhsa.printf", kept);
    for (uint32_t i = 0; i < kept; i++)
        add_string(p, NULL, all.items[i].text);
    p->depth--;
}

static void pack(struct packer *p, const struct target *target, const struct shader_info *kernels,
                 uint32_t count)
{
    static const uint32_t version[] = {1, 1};
    uint32_t outer = begin_map(p);

    add_numbers(p, "amdhsa.version", version, COUNT_OF(version));
    add_string(p, "amdhsa.target", kernel_target_id(p->bytes.arena, target));
    begin_array(p, "amdhsa.kernels", count);
    for (uint32_t i = 0; i < count; i++)
        add_kernel(p, target, &kernels[i]);
    p->depth--;
    add_formats(p, kernels, count);
    end_map(p, outer);
}

/* ---- The note ---- */

static void print_row(struct text *out, const struct row *row, const char *bytes, uint32_t count)
{
    for (uint32_t at = 0, length; at < count; at += length + 1) {
        const char *piece = arena_string(out->arena, bytes + at, count - at);
        length = (uint32_t)strlen(piece);
        text_printf(out, "%s\t.%s ", at ? "\n" : "", at + length < count ? "asciz" : "ascii");
        text_quote(out, piece);
    }
    text_pad_to(out, STREAMER_COMMENT_COLUMN);
    text_printf(out, ";%*s%s", (int)row->depth, "", row->key ? row->key : "-");
    if (row->number >= 0)
        text_printf(out, " %u", (uint32_t)row->number);
    if (row->string) {
        text_putc(out, ' ');
        text_quote(out, row->string);
    }
    text_putc(out, '\n');
}

void streamer_kernel_metadata(struct streamer *out, const struct shader_info *kernels,
                              uint32_t count)
{
    struct packer p = {.bytes.arena = out->arena};

    pack(&p, &out->target, kernels, count);
    const uint32_t header[] = {sizeof HSA_NOTE_OWNER, p.bytes.chars.count, HSA_NOTE_METADATA};
    out->section = IN_NOTE;
    if (streamer_is_text(out))
        text_puts(&out->assembly, KERNEL_NOTE_START);
    streamer_align(out, sizeof(uint32_t));
    streamer_bytes(out, header, sizeof header);
    streamer_bytes(out, HSA_NOTE_OWNER "\0", sizeof HSA_NOTE_OWNER + 1);
    text_append(&out->note, p.bytes.chars.items, p.bytes.chars.count);
    for (uint32_t i = 0; streamer_is_text(out) && i < p.rows.count; i++) {
        const struct row *row = &p.rows.items[i];
        uint32_t end = i + 1 < p.rows.count ? row[1].start : p.bytes.chars.count;
        print_row(&out->assembly, row, p.bytes.chars.items + row->start, end - row->start);
    }
    streamer_align(out, sizeof(uint32_t));
}
