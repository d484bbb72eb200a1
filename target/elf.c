/* elf.c: reading sections and symbols from an ELF file, with every offset checked. */
#include "target/elf.h"

/* Linkers let a name end another, but if all shared a long one, their text would be quadratic. */
enum { MOST_NAME_SHARING = 4 };

_Noreturn static void damaged(const struct elf_file *file, const char *how)
{
    diag_fail(file->arena->diag, GCNC_ERROR_INVALID_INPUT, "damaged ELF file: %s", how);
}

static const char *bytes_at(const struct elf_file *file, uint64_t offset, uint64_t bytes)
{
    if (offset > file->bytes || bytes > file->bytes - offset || bytes > INT32_MAX)
        damaged(file, "a part of it lies past its end");
    return file->data + offset;
}

static struct elf_section_header section_header(const struct elf_file *file, uint32_t index)
{
    struct elf_section_header header;
    if (index >= file->header.section_count)
        damaged(file, "it refers to a section that it does not have");
    const char *table =
        bytes_at(file, file->header.sections_offset, file->header.section_count * sizeof header);
    memcpy(&header, table + index * sizeof header, sizeof header);
    return header;
}

static const char *string_at(const struct elf_file *file, uint32_t table_index, uint32_t offset)
{
    struct elf_section_header table = section_header(file, table_index);
    const char *strings = bytes_at(file, table.offset, table.bytes);
    if (offset >= table.bytes || strings[table.bytes - 1])
        damaged(file, "a name lies outside its table");
    return strings + offset;
}

bool elf_has_magic(const void *data, size_t bytes)
{
    enum { MAGIC_BYTES = 4 };
    return bytes >= MAGIC_BYTES && memcmp(data, ELF_IDENTITY, MAGIC_BYTES) == 0;
}

struct elf_file elf_open(struct arena *arena, const void *data, size_t bytes)
{
    struct elf_file file = {.arena = arena, .data = data, .bytes = bytes};
    memcpy(&file.header, bytes_at(&file, 0, sizeof file.header), sizeof file.header);
    if (memcmp(file.header.identity, ELF_IDENTITY, sizeof file.header.identity) != 0 ||
        file.header.machine != ELF_MACHINE_AMDGPU)
        diag_fail(arena->diag, GCNC_ERROR_INVALID_INPUT, "not an ELF file for an AMD GPU");
    if (file.header.section_count && file.header.section_bytes != sizeof(struct elf_section_header))
        damaged(&file, "its section headers have the wrong size");
    return file;
}

struct elf_section elf_find_section(const struct elf_file *file, const char *name)
{
    for (uint32_t i = 1; i < file->header.section_count; i++) {
        struct elf_section_header header = section_header(file, i);
        if (strcmp(string_at(file, file->header.names_section, header.name), name) == 0)
            return (struct elf_section){bytes_at(file, header.offset, header.bytes),
                                        (uint32_t)header.bytes, i, header};
    }
    return (struct elf_section){0};
}

elf_symbol_vec elf_symbols_in(const struct elf_file *file, const struct elf_section *section)
{
    elf_symbol_vec symbols = {0};
    struct elf_section table = elf_find_section(file, ".symtab");
    struct elf_symbol_entry entry;
    uint64_t name_bytes = 0;
    for (uint32_t at = 0; table.bytes - at >= sizeof entry; at += sizeof entry) {
        memcpy(&entry, table.data + at, sizeof entry);
        unsigned type = entry.info & ELF_SYMBOL_TYPE_MASK;
        if (entry.section != section->index || type > ELF_FUNCTION)
            continue;
        uint64_t offset = entry.value - section->header.address;
        if (offset > section->bytes || entry.bytes > section->bytes - offset)
            damaged(file, "a symbol lies outside its section");
        VEC_PUSH(file->arena, &symbols,
                 (struct elf_symbol){string_at(file, table.header.link, entry.name),
                                     (uint32_t)offset, (uint32_t)entry.bytes, type,
                                     entry.info >= ELF_SYMBOL_GLOBAL});
        name_bytes += strlen(VEC_LAST(&symbols).name);
        if (name_bytes > MOST_NAME_SHARING * (uint64_t)file->bytes)
            damaged(file, "its symbols' names overlap too much");
    }
    return symbols;
}
