/* streamer.c: encodes a program, resolves its labels, and keeps its assembly text in step. */
#include "emit/streamer.h"

#include "emit/encode.h"
#include "emit/kernel.h"
#include "emit/object.h"
#include "target/shader_note.h"

#include <stdarg.h>
#include <stdio.h>

enum { WORD_BYTES = 4, NAME_BYTES = 32 };

#define UNPLACED UINT32_MAX
#define NO_BASE UINT32_MAX

/* A branch's 16 bits, or with a base a literal, that waits for its labels. */
struct fixup {
    uint32_t offset;
    uint32_t label, base;
    struct text_place place;
};

struct streamer streamer_new(struct arena *arena, const struct target *target, gcnc_output output)
{
    struct text empty = {.arena = arena};
    struct streamer out = {.arena = arena,
                           .target = *target,
                           .output = output,
                           .code = empty,
                           .note = empty,
                           .assembly = empty};
    if (streamer_is_text(&out) && target->abi == ABI_AMDHSA)
        text_printf(&out.assembly, "\t.amdhsa_code_object_version %d\n\t.amdgcn_target \"%s\"\n",
                    HSA_CODE_OBJECT_VERSION, kernel_target_id(arena, target));
    if (streamer_is_text(&out))
        text_puts(&out.assembly, KERNEL_TEXT_START);
    return out;
}

/* Ends a line of assembly with a comment. */
static void print_annotation(struct streamer *out, const char *words)
{
    text_pad_to(&out->assembly, STREAMER_COMMENT_COLUMN);
    text_printf(&out->assembly, "; %s", words);
}

void streamer_comment(struct streamer *out, const char *format, ...)
{
    if (!streamer_is_text(out))
        return;
    char line[DIAG_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    text_puts(&out->assembly, "\t; ");
    text_put_line(&out->assembly, line);
    text_putc(&out->assembly, '\n');
}

void streamer_annotate(struct streamer *out, const char *words)
{
    if (!streamer_is_text(out))
        return;
    out->assembly.chars.count--;
    print_annotation(out, words);
    text_putc(&out->assembly, '\n');
}

/* ---- Labels and symbols ---- */

uint32_t streamer_new_labels(struct streamer *out, uint32_t count)
{
    uint32_t first = out->label_offsets.count;
    VEC_RESERVE(out->arena, &out->label_offsets, count);
    while (count--)
        out->label_offsets.items[out->label_offsets.count++] = UNPLACED;
    return first;
}

void streamer_label(struct streamer *out, uint32_t label)
{
    DIAG_ASSERT(out->arena->diag, out->label_offsets.items[label] == UNPLACED);
    out->label_offsets.items[label] = out->code.chars.count;
    if (streamer_is_text(out))
        text_printf(&out->assembly, ".L%u:\n", label);
}

/* Assemblers differ on quoted names, so a symbol gets one that needs no quotes. llvm-mc has
 * symbols of its own that start with a dot or with UC_VERSION. */
const char *streamer_plain_name(struct arena *arena, const char *name)
{
    static const char allowed[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.";
    static const char reserved[] = "UC_VERSION";
    struct text plain = {.arena = arena};
    if (strchr("0123456789.", name[0]) || strncmp(name, reserved, strlen(reserved)) == 0)
        text_putc(&plain, '_');
    for (; *name; name++)
        text_putc(&plain, strchr(allowed, *name) ? *name : '_');
    return text_string(&plain);
}

const char *descriptor_symbol(struct arena *arena, const char *symbol)
{
    struct text name = {.arena = arena};
    text_printf(&name, "%s" HSA_DESCRIPTOR_SUFFIX, symbol);
    return text_string(&name);
}

static void begin_symbol(struct streamer *out, const char *name, enum elf_symbol_type type,
                         bool is_global)
{
    bool is_function = type == ELF_FUNCTION;
    if (out->output != GCNC_OUTPUT_CODE)
        name = streamer_plain_name(out->arena, name);
    if (is_function && !out->code.chars.count)
        streamer_align(out, STREAMER_CODE_ALIGNMENT);
    VEC_PUSH(out->arena, &out->symbols,
             (struct elf_symbol){name, out->code.chars.count, 0, type, is_global});
    if (!streamer_is_text(out))
        return;
    if (is_global)
        text_printf(&out->assembly, "\t.globl %s\n", name);
    if (type != ELF_NO_TYPE)
        text_printf(&out->assembly, "\t.type %s,@%s\n", name, is_function ? "function" : "object");
    text_printf(&out->assembly, "%s:\n", name);
}

void streamer_begin_symbol(struct streamer *out, const char *name, enum elf_symbol_type type)
{
    begin_symbol(out, name, type, type == ELF_FUNCTION);
}

void streamer_begin_callee(struct streamer *out, const char *name)
{
    begin_symbol(out, name, ELF_FUNCTION, false);
}

void streamer_end_symbol(struct streamer *out)
{
    struct elf_symbol *symbol = &VEC_LAST(&out->symbols);
    symbol->bytes = out->code.chars.count - symbol->offset;
    if (streamer_is_text(out))
        text_printf(&out->assembly, "\t.size %s, .-%s\n", symbol->name, symbol->name);
}

/* ---- Instructions ---- */

static void print_inst(struct streamer *out, const struct isa_inst *inst, const char *label,
                       uint32_t bytes)
{
    text_putc(&out->assembly, '\t');
    isa_print(&out->assembly, &out->target, inst, label);
    if (out->show_encoding) {
        const char *code = out->code.chars.items + out->code.chars.count - bytes;
        print_annotation(out, "encoding: ");
        for (uint32_t i = 0; i < bytes; i++)
            text_printf(&out->assembly, "%c0x%02x", i ? ',' : '[', (unsigned char)code[i]);
        text_putc(&out->assembly, ']');
    }
    text_putc(&out->assembly, '\n');
}

static inline void put_inst(struct streamer *out, const struct isa_inst *inst, const char *label)
{
    uint32_t words[ISA_MAX_WORDS];
    uint32_t bytes = isa_encode(&out->target, inst, words) * WORD_BYTES;
    VEC_RESERVE(out->arena, &out->code.chars, sizeof words);
    memcpy(out->code.chars.items + out->code.chars.count, words, sizeof words);
    out->code.chars.count += bytes;
    out->class_counts[isa_class_of(inst->op)]++;
    out->instruction_bytes += bytes;
    if (UNLIKELY(streamer_is_text(out)))
        print_inst(out, inst, label, bytes);
}

void streamer_inst(struct streamer *out, const struct isa_inst *inst)
{
    put_inst(out, inst, NULL);
}

/* Both kinds of fixup are in an instruction's last word. */
static void put_with_fixup(struct streamer *out, const struct isa_inst *inst, uint32_t label,
                           uint32_t base)
{
    char name[NAME_BYTES] = "";
    if (streamer_is_text(out) && base == NO_BASE)
        (void)snprintf(name, sizeof name, ".L%u", label);
    else if (streamer_is_text(out))
        (void)snprintf(name, sizeof name, ".L%u-.L%u", label, base);
    put_inst(out, inst, name);
    VEC_PUSH(out->arena, &out->fixups,
             (struct fixup){out->code.chars.count - WORD_BYTES, label, base, out->place});
}

void streamer_branch(struct streamer *out, const struct isa_inst *inst, uint32_t label)
{
    put_with_fixup(out, inst, label, NO_BASE);
}

void streamer_distance(struct streamer *out, const struct isa_inst *inst, uint32_t label,
                       uint32_t base)
{
    put_with_fixup(out, inst, label, base);
}

void streamer_address(struct streamer *out, uint16_t sgpr, uint32_t label)
{
    uint16_t high = (uint16_t)(sgpr + 1);
    uint16_t sign = out->label_offsets.items[label] == UNPLACED ? ISA_REG_ZERO : ISA_REG_MINUS_ONE;
    uint32_t pc = streamer_new_labels(out, 1);
    streamer_inst(out, &(struct isa_inst){.op = S_GETPC_B64, .dst = {sgpr}});
    streamer_label(out, pc);
    streamer_distance(
        out, &(struct isa_inst){.op = S_ADD_U32, .dst = {sgpr}, .src = {sgpr, ISA_REG_LITERAL}},
        label, pc);
    streamer_inst(out, &(struct isa_inst){.op = S_ADDC_U32, .dst = {high}, .src = {high, sign}});
}

void streamer_long_jump(struct streamer *out, uint16_t sgpr, uint32_t label)
{
    streamer_address(out, sgpr, label);
    streamer_inst(out, &(struct isa_inst){.op = S_SETPC_B64, .src = {sgpr}});
}

/* ---- Data ---- */

static struct text *current_section(struct streamer *out)
{
    return out->section == IN_NOTE ? &out->note : &out->code;
}

/* One line of numbers, each of `size` bytes, without its newline. */
static void print_numbers(struct streamer *out, const char *data, uint32_t count, uint32_t size)
{
    enum { LARGEST_DECIMAL = 1 << 16 };
    text_puts(&out->assembly, size == 1 ? "\t.byte " : "\t.long ");
    for (uint32_t i = 0; i < count; i++) {
        uint32_t value = 0;
        memcpy(&value, data + i * size, size);
        text_puts(&out->assembly, i ? ", " : "");
        text_printf(&out->assembly, value > LARGEST_DECIMAL ? "0x%08x" : "%u", value);
    }
}

void streamer_bytes(struct streamer *out, const void *data, uint32_t bytes)
{
    enum { NUMBERS_PER_LINE = 4 };
    text_append(current_section(out), data, bytes);
    for (uint32_t at = 0; streamer_is_text(out) && at < bytes;) {
        uint32_t size = bytes - at < WORD_BYTES ? 1 : WORD_BYTES;
        uint32_t count = min_u32((bytes - at) / size, NUMBERS_PER_LINE);
        print_numbers(out, (const char *)data + at, count, size);
        text_putc(&out->assembly, '\n');
        at += count * size;
    }
}

void streamer_align(struct streamer *out, uint32_t alignment)
{
    struct text *section = current_section(out);
    uint32_t end = align_up(section->chars.count, alignment);
    uint32_t padding[ISA_MAX_WORDS] = {0};
    while ((end - section->chars.count) % WORD_BYTES)
        text_putc(section, '\0');
    if (out->section != IN_NOTE)
        isa_encode(&out->target, &(struct isa_inst){.op = S_NOP}, padding);
    while (section->chars.count < end)
        text_append(section, padding, WORD_BYTES);
    if (streamer_is_text(out))
        text_printf(&out->assembly, "\t.p2align %u\n", lowest_bit(alignment));
}

void streamer_end_code(struct streamer *out)
{
    uint32_t count = out->target.processor->prefetch_bytes / WORD_BYTES;

    if (!count)
        return;
    uint32_t *words = ARENA_NEW(out->arena, uint32_t, count + ISA_MAX_WORDS);
    for (uint32_t i = 0; i < count; i++)
        isa_encode(&out->target, &(struct isa_inst){.op = S_CODE_END}, words + i);
    streamer_align(out, CACHE_LINE_BYTES);
    streamer_comment(out, "s_code_end, as far as the processor prefetches");
    streamer_bytes(out, words, count * WORD_BYTES);
}

void streamer_function_data(struct streamer *out, uint32_t label, const void *data, uint32_t bytes)
{
    struct text name = {.arena = out->arena};
    text_puts(&name, VEC_LAST(&out->symbols).name);
    text_puts(&name, ".data");
    streamer_align(out, STREAMER_DATA_ALIGNMENT);
    streamer_begin_symbol(out, text_string(&name), ELF_OBJECT);
    streamer_label(out, label);
    streamer_bytes(out, data, bytes);
    streamer_end_symbol(out);
}

static void print_note_row(struct streamer *out, const struct shader_note_row *row)
{
    if (row->is_string) {
        text_puts(&out->assembly, "\t.asciz ");
        text_quote(&out->assembly, row->data);
    } else {
        print_numbers(out, row->data, row->bytes / WORD_BYTES, WORD_BYTES);
    }
    print_annotation(out, row->name);
    text_putc(&out->assembly, '\n');
}

/* The note is plain data in assembly, so that any assembler carries it into its object. */
void streamer_metadata(struct streamer *out, const struct shader_info *info)
{
    if (out->output == GCNC_OUTPUT_CODE)
        return;
    if (out->target.abi == ABI_AMDHSA) {
        streamer_descriptor(out, info, 0);
        streamer_kernel_metadata(out, info, 1);
        return;
    }
    out->section = IN_NOTE;
    if (streamer_is_text(out))
        text_puts(&out->assembly, "\n\t.section " SHADER_NOTE_SECTION ",\"a\",@note\n");
    streamer_align(out, WORD_BYTES);
    shader_note_rows rows = shader_note_write(out->arena, &out->target, info);
    VEC_EACH(const struct shader_note_row, row, &rows) {
        text_append(&out->note, row->data, row->bytes);
        if (streamer_is_text(out))
            print_note_row(out, row);
        if (row->bytes % WORD_BYTES)
            streamer_align(out, WORD_BYTES);
    }
}

/* ---- Finishing ---- */

static int64_t label_offset(const struct streamer *out, uint32_t label)
{
    DIAG_ASSERT(out->arena->diag, out->label_offsets.items[label] != UNPLACED);
    return out->label_offsets.items[label];
}

_Noreturn static void fail_branch(const struct streamer *out, const struct fixup *fixup,
                                  int64_t distance)
{
    char place[NAME_BYTES] = "";
    if (fixup->place.line)
        (void)snprintf(place, sizeof place, "%u:%u: ", fixup->place.line, fixup->place.column);
    diag_fail(out->arena->diag, GCNC_ERROR_LIMIT,
              "%sthe branch at offset 0x%x cannot reach its target, %lld bytes away", place,
              fixup->offset, (long long)distance);
}

static void apply_fixup(struct streamer *out, const struct fixup *fixup)
{
    char *word = out->code.chars.items + fixup->offset;
    if (fixup->base != NO_BASE) {
        uint32_t literal =
            (uint32_t)(label_offset(out, fixup->label) - label_offset(out, fixup->base));
        memcpy(word, &literal, sizeof literal);
        return;
    }
    int64_t distance = label_offset(out, fixup->label) - (fixup->offset + WORD_BYTES);
    int16_t dwords = (int16_t)sign_extend((uint64_t)(distance / WORD_BYTES), 16);
    if (dwords * WORD_BYTES != distance)
        fail_branch(out, fixup, distance);
    memcpy(word, &dwords, sizeof dwords);
}

struct text streamer_finish(struct streamer *out)
{
    VEC_EACH(const struct fixup, fixup, &out->fixups)
        apply_fixup(out, fixup);
    if (out->output == GCNC_OUTPUT_OBJECT)
        return out->target.abi == ABI_AMDHSA ? code_object_write(out) : object_write(out);
    return streamer_is_text(out) ? out->assembly : out->code;
}
