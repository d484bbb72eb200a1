/* code_object.c: lays out an AMDHSA code object of version 4: a shared object, as ROCm loads it.
 *
 * Code is position-independent and a descriptor holds only its distance from it, so there are no
 * relocations. Each of the three segments is loaded a page further from its place in the file.
 */
#include "emit/elf_writer.h"
#include "emit/object.h"

/* In the order of the file. */
enum section {
    NO_SECTION,
    NOTE,
    DYNAMIC_SYMBOLS,
    HASH,
    DYNAMIC_STRINGS,
    DESCRIPTORS,
    TEXT,
    DYNAMIC,
    SYMBOLS,
    STRINGS,
    SECTION_COUNT
};

enum { SEGMENT_COUNT = 6, PAGE_BYTES = 4096, ABI_VERSION_4 = 2, SYMBOL_PROTECTED = 3 };
enum segment_flag { EXECUTABLE = 1, WRITABLE = 2, READABLE = 4 };
enum dynamic_tag {
    TAG_END,
    TAG_HASH = 4,
    TAG_STRINGS,
    TAG_SYMBOLS,
    TAG_STRING_BYTES = 10,
    TAG_SYMBOL_BYTES
};

struct code_object {
    const struct streamer *program;
    struct elf_writer writer;
    elf_symbol_vec descriptor_symbols;
};

static void add_loaded(struct code_object *object, enum section index, const char *name,
                       const struct text *content, struct elf_section_header header)
{
    uint64_t pages = (index >= TEXT) + (index >= DYNAMIC);

    header.flags |= ELF_ALLOCATED;
    struct elf_section_header *added =
        elf_add_section(&object->writer, index, name, content, header);
    added->address = added->offset + pages * PAGE_BYTES;
}

static void overwrite(struct code_object *object, enum section index, uint32_t offset,
                      const void *data, size_t bytes)
{
    memcpy(object->writer.file.chars.items + object->writer.sections[index].offset + offset, data,
           bytes);
}

/* ---- Symbols ---- */

static void list_globals(const struct code_object *object, struct text *table, struct text *strings)
{
    const struct elf_section_header *sections = object->writer.sections;

    elf_list_symbols(
        table, strings, &object->program->symbols, true,
        (struct elf_symbol_entry){.other = SYMBOL_PROTECTED, TEXT, sections[TEXT].address});
    elf_list_symbols(table, strings, &object->descriptor_symbols, true,
                     (struct elf_symbol_entry){
                         .other = SYMBOL_PROTECTED, DESCRIPTORS, sections[DESCRIPTORS].address});
}

/* With one bucket, whose chain holds every symbol. Loaders list symbols, and look none up. */
static struct text hash_table(struct arena *arena, uint32_t symbol_count)
{
    const uint32_t start[] = {1, symbol_count, symbol_count - 1, 0};
    struct text table = {.arena = arena};

    text_append(&table, start, sizeof start);
    for (uint32_t previous = 0; previous + 1 < symbol_count; previous++)
        text_append(&table, &previous, sizeof previous);
    return table;
}

struct dynamic_symbols {
    struct text table, strings;
};

static struct dynamic_symbols dynamic_symbols(const struct code_object *object)
{
    struct dynamic_symbols symbols = {{object->program->arena, {0}}, {object->program->arena, {0}}};

    elf_add_string(&symbols.strings, "");
    list_globals(object, &symbols.table, &symbols.strings);
    return symbols;
}

/* Their addresses are not known yet: fill_in_addresses writes the table again. */
static void add_dynamic_symbols(struct code_object *object)
{
    struct dynamic_symbols symbols = dynamic_symbols(object);
    struct text hash = hash_table(object->program->arena,
                                  symbols.table.chars.count / sizeof(struct elf_symbol_entry));

    add_loaded(object, DYNAMIC_SYMBOLS, ".dynsym", &symbols.table,
               elf_symbol_table(ELF_DYNSYM, DYNAMIC_STRINGS, 1));
    add_loaded(object, HASH, ".hash", &hash,
               (struct elf_section_header){.type = ELF_HASH,
                                           .link = DYNAMIC_SYMBOLS,
                                           .alignment = sizeof(uint32_t),
                                           .entry_bytes = sizeof(uint32_t)});
    add_loaded(object, DYNAMIC_STRINGS, ".dynstr", &symbols.strings,
               (struct elf_section_header){.type = ELF_STRTAB, .alignment = 1});
}

static void add_symbols(struct code_object *object)
{
    struct elf_writer *writer = &object->writer;
    struct text table = {.arena = object->program->arena};

    elf_list_symbols(&table, &writer->strings, &object->program->symbols, false,
                     (struct elf_symbol_entry){.section = TEXT, writer->sections[TEXT].address});
    uint32_t first_global = table.chars.count / sizeof(struct elf_symbol_entry);
    list_globals(object, &table, &writer->strings);
    elf_add_section(writer, SYMBOLS, ".symtab", &table,
                    elf_symbol_table(ELF_SYMTAB, STRINGS, first_global));
}

/* ---- Descriptors ---- */

static struct text list_descriptors(struct code_object *object)
{
    struct arena *arena = object->program->arena;
    struct text descriptors = {.arena = arena};

    VEC_EACH(const struct streamed_kernel, kernel, &object->program->kernels) {
        VEC_PUSH(arena, &object->descriptor_symbols,
                 (struct elf_symbol){descriptor_symbol(arena, kernel->symbol),
                                     descriptors.chars.count, sizeof kernel->descriptor, ELF_OBJECT,
                                     true});
        text_append(&descriptors, &kernel->descriptor, sizeof kernel->descriptor);
    }
    return descriptors;
}

static void fill_in_addresses(struct code_object *object)
{
    const struct elf_section_header *sections = object->writer.sections;
    struct text symbols = dynamic_symbols(object).table;
    uint32_t offset = 0;

    overwrite(object, DYNAMIC_SYMBOLS, 0, symbols.chars.items, symbols.chars.count);
    VEC_EACH(const struct streamed_kernel, kernel, &object->program->kernels) {
        uint64_t distance =
            sections[TEXT].address + kernel->code_offset - (sections[DESCRIPTORS].address + offset);
        overwrite(object, DESCRIPTORS, offset + offsetof(struct kernel_descriptor, entry_offset),
                  &distance, sizeof distance);
        offset += sizeof kernel->descriptor;
    }
}

/* ---- What the loader reads first ---- */

static void add_dynamic_section(struct code_object *object)
{
    const struct elf_section_header *sections = object->writer.sections;
    const uint64_t entries[][2] = {
        {TAG_SYMBOLS, sections[DYNAMIC_SYMBOLS].address},
        {TAG_SYMBOL_BYTES, sizeof(struct elf_symbol_entry)},
        {TAG_STRINGS, sections[DYNAMIC_STRINGS].address},
        {TAG_STRING_BYTES, sections[DYNAMIC_STRINGS].bytes},
        {TAG_HASH, sections[HASH].address},
        {TAG_END, 0},
    };
    struct text content = {.arena = object->program->arena};

    text_append(&content, entries, sizeof entries);
    add_loaded(object, DYNAMIC, ".dynamic", &content,
               (struct elf_section_header){.type = ELF_DYNAMIC,
                                           .flags = ELF_WRITABLE,
                                           .link = DYNAMIC_STRINGS,
                                           .alignment = sizeof(uint64_t),
                                           .entry_bytes = sizeof *entries});
}

static struct elf_segment segment_of(enum elf_segment_type type, uint32_t flags,
                                     struct elf_section_header range)
{
    return (struct elf_segment){
        type,          flags,
        range.offset,  range.address,
        range.address, range.bytes,
        range.bytes,   type == ELF_SEGMENT_LOAD ? PAGE_BYTES : range.alignment};
}

static void write_segments(struct code_object *object)
{
    const struct elf_section_header *sections = object->writer.sections;
    const struct elf_section_header headers = {.address = sizeof(struct elf_header),
                                               .offset = sizeof(struct elf_header),
                                               .bytes = SEGMENT_COUNT * sizeof(struct elf_segment),
                                               .alignment = sizeof(uint64_t)};
    const struct elf_section_header constants = {.bytes = sections[DESCRIPTORS].offset +
                                                          sections[DESCRIPTORS].bytes};
    const struct elf_segment segments[SEGMENT_COUNT] = {
        segment_of(ELF_SEGMENT_HEADERS, READABLE, headers),
        segment_of(ELF_SEGMENT_LOAD, READABLE, constants),
        segment_of(ELF_SEGMENT_LOAD, READABLE | EXECUTABLE, sections[TEXT]),
        segment_of(ELF_SEGMENT_LOAD, READABLE | WRITABLE, sections[DYNAMIC]),
        segment_of(ELF_SEGMENT_DYNAMIC, READABLE | WRITABLE, sections[DYNAMIC]),
        segment_of(ELF_SEGMENT_NOTE, READABLE, sections[NOTE]),
    };

    overwrite(object, NO_SECTION, sizeof(struct elf_header), segments, sizeof segments);
}

/* Two bits: code that is safe with the feature on runs in "any" mode, and other code needs it
 * "off". */
static uint32_t feature_flags(const struct target *target, enum target_feature feature,
                              uint32_t any)
{
    if (!(target->processor->optional_features & feature))
        return 0;
    return target_has(target, feature) ? any : 2 * any;
}

struct text code_object_write(const struct streamer *program)
{
    enum { XNACK_ANY = 0x100, SRAMECC_ANY = 0x400 };
    const struct target *target = &program->target;
    struct code_object object = {program, elf_writer_new(program->arena, SEGMENT_COUNT), {0}};
    struct text descriptors = list_descriptors(&object);

    add_loaded(&object, NOTE, HSA_NOTE_SECTION, &program->note,
               (struct elf_section_header){.type = ELF_NOTE, .alignment = sizeof(uint32_t)});
    add_dynamic_symbols(&object);
    add_loaded(&object, DESCRIPTORS, ".rodata", &descriptors,
               (struct elf_section_header){.type = ELF_PROGBITS,
                                           .alignment = sizeof(struct kernel_descriptor)});
    add_loaded(&object, TEXT, ".text", &program->code,
               (struct elf_section_header){.type = ELF_PROGBITS,
                                           .flags = ELF_EXECUTABLE,
                                           .alignment = STREAMER_CODE_ALIGNMENT});
    add_dynamic_section(&object);
    add_symbols(&object);
    fill_in_addresses(&object);
    write_segments(&object);
    return elf_writer_finish(&object.writer,
                             (struct elf_header){
                                 .os_abi = ELF_OS_ABI_AMDHSA,
                                 .abi_version = ABI_VERSION_4,
                                 .type = ELF_TYPE_SHARED,
                                 .segments_offset = sizeof(struct elf_header),
                                 .flags = target->processor->elf_machine |
                                          feature_flags(target, FEATURE_XNACK, XNACK_ANY) |
                                          feature_flags(target, FEATURE_SRAMECC, SRAMECC_ANY),
                                 .segment_bytes = sizeof(struct elf_segment),
                                 .segment_count = SEGMENT_COUNT,
                                 .section_count = SECTION_COUNT,
                                 .names_section = STRINGS,
                             });
}
