#include "emit/elf_writer.h"

struct elf_writer elf_writer_new(struct arena *arena, uint32_t segments)
{
    struct elf_writer writer = {.file.arena = arena, .strings.arena = arena};
    size_t bytes = sizeof(struct elf_header) + segments * sizeof(struct elf_segment);

    text_append(&writer.file, arena_alloc_zeroed(arena, bytes), bytes);
    elf_add_string(&writer.strings, "");
    return writer;
}

uint32_t elf_add_string(struct text *strings, const char *string)
{
    uint32_t offset = strings->chars.count;
    text_append(strings, string, strlen(string) + 1);
    return offset;
}

static uint32_t align_file(struct elf_writer *writer, uint64_t alignment)
{
    while (writer->file.chars.count % alignment)
        text_putc(&writer->file, '\0');
    return writer->file.chars.count;
}

struct elf_section_header *elf_add_section(struct elf_writer *writer, uint32_t index,
                                           const char *name, const struct text *content,
                                           struct elf_section_header header)
{
    header.name = elf_add_string(&writer->strings, name);
    header.offset = align_file(writer, header.alignment);
    header.bytes = content->chars.count;
    text_append(&writer->file, content->chars.items, content->chars.count);
    writer->sections[index] = header;
    return &writer->sections[index];
}

void elf_list_symbols(struct text *table, struct text *strings, const elf_symbol_vec *symbols,
                      bool global, struct elf_symbol_entry section)
{
    static const struct elf_symbol_entry empty = {0};

    if (!table->chars.count)
        text_append(table, &empty, sizeof empty);
    VEC_EACH(const struct elf_symbol, symbol, symbols) {
        if (symbol->global != global)
            continue;
        struct elf_symbol_entry entry = section;
        entry.name = elf_add_string(strings, symbol->name);
        entry.info = (uint8_t)(symbol->type | (global ? ELF_SYMBOL_GLOBAL : 0));
        entry.value += symbol->offset;
        entry.bytes = symbol->bytes;
        text_append(table, &entry, sizeof entry);
    }
}

struct text elf_writer_finish(struct elf_writer *writer, struct elf_header header)
{
    elf_add_section(writer, header.names_section, ".strtab", &writer->strings,
                    (struct elf_section_header){.type = ELF_STRTAB, .alignment = 1});
    memcpy(header.identity, ELF_IDENTITY, sizeof header.identity);
    header.machine = ELF_MACHINE_AMDGPU;
    header.version = 1;
    header.header_bytes = sizeof header;
    header.section_bytes = sizeof *writer->sections;
    header.sections_offset = align_file(writer, sizeof(uint64_t));
    text_append(&writer->file, writer->sections, header.section_count * sizeof *writer->sections);
    memcpy(writer->file.chars.items, &header, sizeof header);
    return writer->file;
}
