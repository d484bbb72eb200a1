/* elf_writer.h: what both kinds of object are written with. Sections come in the file's order. */
#ifndef GCNC_EMIT_ELF_WRITER_H
#define GCNC_EMIT_ELF_WRITER_H

#include "support/text.h"
#include "target/elf.h"

enum { ELF_MOST_SECTIONS = 10 };

struct elf_writer {
    struct text file;
    struct text strings; /* the names of both sections and symbols */
    struct elf_section_header sections[ELF_MOST_SECTIONS];
};

/* Leaves room for the file's header, and for `segments` headers after it. */
struct elf_writer elf_writer_new(struct arena *arena, uint32_t segments);

/* Returns where in a table of strings it was put. */
uint32_t elf_add_string(struct text *strings, const char *string);

/* Fills in the header's name, offset and size, and returns it in its place. */
struct elf_section_header *elf_add_section(struct elf_writer *writer, uint32_t index,
                                           const char *name, const struct text *content,
                                           struct elf_section_header header);

/* Adds those symbols that are global, or the others. `section` has what their entries share. */
void elf_list_symbols(struct text *table, struct text *strings, const elf_symbol_vec *symbols,
                      bool global, struct elf_symbol_entry section);

static inline struct elf_section_header elf_symbol_table(enum elf_section_type type,
                                                         uint32_t strings, uint32_t first_global)
{
    return (struct elf_section_header){.type = type,
                                       .link = strings,
                                       .info = first_global,
                                       .alignment = sizeof(uint64_t),
                                       .entry_bytes = sizeof(struct elf_symbol_entry)};
}

/* Adds .strtab, and completes `header`, which says what kind of file it is and what sections. */
struct text elf_writer_finish(struct elf_writer *writer, struct elf_header header);

#endif
