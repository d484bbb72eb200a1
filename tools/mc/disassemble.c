/* disassemble.c: decodes machine code and streams it out again as assembly. */
#include "tools/mc/disassemble.h"

#include "emit/encode.h"
#include "emit/streamer.h"
#include "target/hsa.h"
#include "target/shader_note.h"

#include <stdlib.h>

enum { WORD_BYTES = 4 };

struct disassembler {
    struct streamer out;
    struct bytes code;
    elf_symbol_vec symbols; /* by offset */
    uint32_t *labels;       /* by word: one more than its label, or 0 */
    struct listing listing;
};

/* A stretch of the code: a symbol's, or what lies between two. */
struct range {
    uint32_t start, end;
    const struct elf_symbol *symbol;
};

typedef VEC(struct range) range_vec;

static int compare_symbols(const void *a, const void *b)
{
    const struct elf_symbol *first = a, *second = b;
    if (first->offset != second->offset)
        return first->offset < second->offset ? -1 : 1;
    return strcmp(first->name, second->name);
}

/* A symbol within another's range is left out. */
static range_vec split_at_symbols(struct disassembler *dis)
{
    range_vec ranges = {0};
    uint32_t done = 0;
    if (dis->symbols.count)
        qsort(dis->symbols.items, dis->symbols.count, sizeof *dis->symbols.items, compare_symbols);
    VEC_EACH(const struct elf_symbol, symbol, &dis->symbols) {
        if (symbol->offset < done)
            continue;
        VEC_PUSH(dis->out.arena, &ranges, (struct range){done, symbol->offset, NULL});
        done = symbol->offset + symbol->bytes;
        VEC_PUSH(dis->out.arena, &ranges, (struct range){symbol->offset, done, symbol});
    }
    VEC_PUSH(dis->out.arena, &ranges, (struct range){done, (uint32_t)dis->code.size, NULL});
    return ranges;
}

static bool is_code(const struct range *range)
{
    return range->start % WORD_BYTES == 0 && !(range->symbol && range->symbol->type == ELF_OBJECT);
}

/* What is at an offset: an instruction, or a word (at the end, less) that is none. */
struct item {
    uint32_t bytes;
    bool is_inst;
    bool is_exact; /* its text stands for these very bytes */
    struct isa_inst inst;
};

static struct item item_at(const struct disassembler *dis, uint32_t offset, uint32_t end)
{
    const struct target *target = &dis->out.target;
    uint32_t words[ISA_MAX_WORDS] = {0}, again[ISA_MAX_WORDS];
    uint32_t bytes = min_u32(end - offset, sizeof words);
    memcpy(words, dis->code.data + offset, bytes);

    struct item item = {0};
    item.bytes = isa_decode(target, words, bytes / WORD_BYTES, &item.inst) * WORD_BYTES;
    item.is_inst = item.bytes && !isa_check(target, &item.inst);
    item.is_exact = item.is_inst &&
                    isa_encode(target, &item.inst, again) * WORD_BYTES == item.bytes &&
                    memcmp(words, again, item.bytes) == 0;
    if (!item.bytes)
        item.bytes = min_u32(bytes, WORD_BYTES);
    return item;
}

/* The word that an item branches to, or UINT32_MAX. */
static uint32_t branch_target(const struct disassembler *dis, const struct item *item,
                              uint32_t offset)
{
    if (!item->is_exact || !(isa_ops[item->inst.op].flags & ISA_BRANCHES))
        return UINT32_MAX;
    uint32_t word = offset / WORD_BYTES + 1 + (uint32_t)item->inst.mods.offset;
    return word < dis->code.size / WORD_BYTES ? word : UINT32_MAX;
}

/* A label goes where a branch lands on the start of an item. */
static void find_labels(struct disassembler *dis, const range_vec *ranges)
{
    enum { STARTS_ITEM = 1, IS_TARGET = 2 };
    uint32_t word_count = div_round_up((uint32_t)dis->code.size, WORD_BYTES);
    uint32_t *marks = ARENA_ZEROED(dis->out.arena, uint32_t, word_count);
    VEC_EACH(const struct range, range, ranges) {
        for (uint32_t offset = range->start; is_code(range) && offset < range->end;) {
            struct item item = item_at(dis, offset, range->end);
            uint32_t target = branch_target(dis, &item, offset);
            marks[offset / WORD_BYTES] |= STARTS_ITEM;
            if (target != UINT32_MAX)
                marks[target] |= IS_TARGET;
            offset += item.bytes;
        }
    }
    for (uint32_t i = 0; i < word_count; i++)
        marks[i] =
            marks[i] == (STARTS_ITEM | IS_TARGET) ? streamer_new_labels(&dis->out, 1) + 1 : 0;
    dis->labels = marks;
}

static void put_as_data(struct disassembler *dis, struct item *item, uint32_t offset)
{
    struct text text = {.arena = dis->out.arena};
    if (item->is_inst) {
        isa_print(&text, &dis->out.target, &item->inst, NULL);
        streamer_comment(&dis->out, "%s, with other bits set", text_string(&text));
    } else {
        streamer_comment(&dis->out, "not a valid instruction");
        if (!dis->listing.unknown_words)
            dis->listing.first_unknown_offset = offset;
        dis->listing.unknown_words += div_round_up(item->bytes, WORD_BYTES);
    }
    streamer_bytes(&dis->out, dis->code.data + offset, item->bytes);
}

static void put_code(struct disassembler *dis, const struct range *range)
{
    for (uint32_t offset = range->start; offset < range->end;) {
        struct item item = item_at(dis, offset, range->end);
        uint32_t target = branch_target(dis, &item, offset);
        if (dis->labels[offset / WORD_BYTES])
            streamer_label(&dis->out, dis->labels[offset / WORD_BYTES] - 1);
        if (target != UINT32_MAX && dis->labels[target])
            streamer_branch(&dis->out, &item.inst, dis->labels[target] - 1);
        else if (item.is_exact)
            streamer_inst(&dis->out, &item.inst);
        else
            put_as_data(dis, &item, offset);
        offset += item.bytes;
    }
}

static void put_range(struct disassembler *dis, const struct range *range)
{
    if (range->symbol)
        streamer_begin_symbol(&dis->out, range->symbol->name, range->symbol->type);
    if (is_code(range))
        put_code(dis, range);
    else
        streamer_bytes(&dis->out, dis->code.data + range->start, range->end - range->start);
    if (range->symbol && range->symbol->bytes)
        streamer_end_symbol(&dis->out);
}

/* The header does not give the size of a wave, so that is as it was given. */
static struct target target_of_file(const struct elf_file *file, const struct target *given)
{
    struct diag *diag = file->arena->diag;
    uint32_t machine = file->header.flags & ELF_FLAG_MACHINE;
    for (size_t i = 0; target_processor_at(i); i++) {
        struct target target = target_lookup(diag, NULL, NULL, target_processor_at(i)->name, NULL);
        if (given->processor->optional_features & FEATURE_WAVE64)
            target_set_wave_size(&target, given->wave_size);
        if (target.processor->elf_machine == machine)
            return target;
    }
    diag_fail(diag, GCNC_ERROR_UNSUPPORTED, "unsupported processor: e_flags has machine 0x%x",
              machine);
}

/* From the first kernel's descriptor, if there is one. */
static void take_wave_size(struct target *target, struct elf_section data,
                           const struct elf_file *file)
{
    struct kernel_descriptor descriptor;
    elf_symbol_vec symbols = data.data ? elf_symbols_in(file, &data) : (elf_symbol_vec){0};
    VEC_EACH(const struct elf_symbol, symbol, &symbols) {
        const char *suffix = strrchr(symbol->name, '.');
        if (symbol->bytes != sizeof descriptor || !suffix ||
            strcmp(suffix, HSA_DESCRIPTOR_SUFFIX) != 0)
            continue;
        memcpy(&descriptor, data.data + symbol->offset, sizeof descriptor);
        target_set_wave_size(target, descriptor.user_sgprs & KERNEL_WAVE32 ? 32 : 64);
        return;
    }
}

/* Finds the code and its symbols, and returns the note if there is one. */
static const struct shader_info *open_object(struct disassembler *dis)
{
    struct arena *arena = dis->out.arena;
    struct elf_file file = elf_open(arena, dis->code.data, dis->code.size);
    struct elf_section text = elf_find_section(&file, ".text");
    struct elf_section note_section = elf_find_section(&file, SHADER_NOTE_SECTION);
    if (!text.data)
        diag_fail(arena->diag, GCNC_ERROR_INVALID_INPUT, "the file has no .text section");
    dis->code = (struct bytes){text.data, text.bytes};
    dis->symbols = elf_symbols_in(&file, &text);
    dis->out.target = target_of_file(&file, &dis->out.target);
    take_wave_size(&dis->out.target, elf_find_section(&file, ".rodata"), &file);
    if (!note_section.data)
        return NULL;
    struct shader_note note = shader_note_read(arena, note_section.data, note_section.bytes);
    dis->out.target = note.target;
    return arena_copy(arena, &note.info, sizeof note.info);
}

struct listing disassemble(struct arena *arena, const struct target *target, struct bytes input,
                           bool show_encoding)
{
    if (input.size > INT32_MAX)
        diag_fail(arena->diag, GCNC_ERROR_LIMIT, "the file is longer than 2 GiB");
    struct disassembler dis = {.out = streamer_new(arena, target, GCNC_OUTPUT_ASSEMBLY),
                               .code = input};
    dis.out.show_encoding = show_encoding;
    const struct shader_info *info =
        elf_has_magic(input.data, input.size) ? open_object(&dis) : NULL;
    range_vec ranges = split_at_symbols(&dis);
    find_labels(&dis, &ranges);
    VEC_EACH(const struct range, range, &ranges)
        put_range(&dis, range);
    if (info)
        streamer_metadata(&dis.out, info);
    dis.listing.text = streamer_finish(&dis.out);
    return dis.listing;
}
