/* elf.h: the parts of ELF that AMDGPU objects use, and a reader that trusts none of them. */
#ifndef GCNC_TARGET_ELF_H
#define GCNC_TARGET_ELF_H

#include "support/vec.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files and code are in the host's order");

/* The magic number, 64 bits, little-endian, version 1. */
#define ELF_IDENTITY "\177ELF\2\1\1"

enum {
    ELF_OS_ABI_AMDHSA = 64,
    ELF_OS_ABI_MESA3D = 66,
    ELF_TYPE_RELOCATABLE = 1,
    ELF_TYPE_SHARED = 3,
    ELF_MACHINE_AMDGPU = 224,
    ELF_FLAG_MACHINE = 0xff,
    ELF_FLAG_XNACK = 0x100,
    ELF_FLAG_SRAMECC = 0x200,
};

enum elf_section_type {
    ELF_PROGBITS = 1,
    ELF_SYMTAB = 2,
    ELF_STRTAB = 3,
    ELF_HASH = 5,
    ELF_DYNAMIC = 6,
    ELF_NOTE = 7,
    ELF_DYNSYM = 11
};
enum elf_segment_type {
    ELF_SEGMENT_LOAD = 1,
    ELF_SEGMENT_DYNAMIC = 2,
    ELF_SEGMENT_NOTE = 4,
    ELF_SEGMENT_HEADERS = 6
};
enum elf_section_flag { ELF_WRITABLE = 1, ELF_ALLOCATED = 2, ELF_EXECUTABLE = 4 };
enum elf_symbol_type { ELF_NO_TYPE, ELF_OBJECT, ELF_FUNCTION };
enum { ELF_SYMBOL_TYPE_MASK = 0xf, ELF_SYMBOL_GLOBAL = 0x10 };

struct elf_header {
    char identity[7];
    uint8_t os_abi, abi_version, padding[7];
    uint16_t type, machine;
    uint32_t version;
    uint64_t entry, segments_offset, sections_offset;
    uint32_t flags;
    uint16_t header_bytes, segment_bytes, segment_count;
    uint16_t section_bytes, section_count, names_section;
};

struct elf_section_header {
    uint32_t name, type;
    uint64_t flags, address, offset, bytes;
    uint32_t link, info;
    uint64_t alignment, entry_bytes;
};

struct elf_segment {
    uint32_t type, flags;
    uint64_t offset, address, physical_address, file_bytes, memory_bytes, alignment;
};

struct elf_symbol_entry {
    uint32_t name;
    uint8_t info, other;
    uint16_t section;
    uint64_t value, bytes;
};

/* A named range of a section. */
struct elf_symbol {
    const char *name;
    uint32_t offset, bytes;
    enum elf_symbol_type type;
    bool global;
};

typedef VEC(struct elf_symbol) elf_symbol_vec;

/* ---- Reading. A damaged file fails with GCNC_ERROR_INVALID_INPUT. ---- */

struct elf_file {
    struct arena *arena;
    const char *data;
    size_t bytes;
    struct elf_header header;
};

struct elf_section {
    const char *data; /* NULL if there is no such section; may not be aligned */
    uint32_t bytes;
    uint32_t index;
    struct elf_section_header header;
};

bool elf_has_magic(const void *data, size_t bytes);

/* The file must be for an AMD GPU. Its bytes are not copied. */
struct elf_file elf_open(struct arena *arena, const void *data, size_t bytes);

struct elf_section elf_find_section(const struct elf_file *file, const char *name);

/* The symbols that lie in a section, in the file's order. */
elf_symbol_vec elf_symbols_in(const struct elf_file *file, const struct elf_section *section);

#endif
