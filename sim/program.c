/* program.c: load an AMDHSA code object: its segments, relocations, symbols and metadata. */
#include "sim/program.h"
#include "sim/msgpack.h"
#include "target/elf.h"

#include <stdlib.h>

enum {
    ABI_VERSION_3 = 1,
    RELOCATION_ABS64 = 3,
    RELOCATION_RELATIVE64 = 13,
    MAX_IMAGE_BYTES = 1 << 28,
    PAGE_BYTES = 4096,
};

struct relocation {
    uint64_t address;
    uint32_t type, symbol;
    uint64_t addend;
};

struct note_header {
    uint32_t name_bytes, body_bytes, type;
};

struct loader {
    gcnc_sim *sim;
    gcnc_sim_program *program;
    struct elf_file file;
    uint64_t address;
    char *image;
    uint32_t image_bytes;
};

static void require(const struct loader *loader, bool condition, const char *fault)
{
    if (!condition)
        diag_fail(&loader->sim->diag, GCNC_ERROR_INVALID_INPUT, "%s", fault);
}

/* Returns `offset`, if that many bytes and `bytes` more are within `size`. */
static uint64_t within(const struct loader *loader, uint64_t size, uint64_t offset, uint64_t bytes)
{
    require(loader, offset <= size && bytes <= size - offset,
            "damaged code object: an offset lies past the end of what it is in");
    return offset;
}

static char *in_image(const struct loader *loader, uint64_t offset, uint64_t bytes)
{
    return loader->image + within(loader, loader->image_bytes, offset, bytes);
}

/* Copies a structure, which need not be aligned, out of the file or a section. */
#define READ(loader, entry, from, offset)                                              \
    memcpy(entry, (from).data + within(loader, (from).bytes, offset, sizeof *(entry)), \
           sizeof *(entry))

/* ---- Metadata ---- */

static void read_parameter(struct msgpack *reader, struct kernel *kernel)
{
    struct parameter parameter = {.facts.value_kind = "", .pointee_alignment = 1};
    for (uint32_t entries = msgpack_map(reader); entries; entries--) {
        const char *key = msgpack_string(reader);
        if (!strcmp(key, ".value_kind"))
            parameter.facts.value_kind = msgpack_string(reader);
        else if (!strcmp(key, ".offset"))
            parameter.facts.offset_bytes = msgpack_u32(reader);
        else if (!strcmp(key, ".size"))
            parameter.facts.size_bytes = msgpack_u32(reader);
        else if (!strcmp(key, ".pointee_align"))
            parameter.pointee_alignment = msgpack_u32(reader);
        else
            msgpack_skip(reader);
    }
    if (!strncmp(parameter.facts.value_kind, "hidden_", strlen("hidden_")))
        VEC_PUSH(reader->arena, &kernel->hidden_parameters, parameter);
    else
        VEC_PUSH(reader->arena, &kernel->parameters, parameter);
}

static struct kernel read_kernel(struct msgpack *reader)
{
    struct kernel kernel = {.name = "", .symbol = ""};
    for (uint32_t entries = msgpack_map(reader); entries; entries--) {
        const char *key = msgpack_string(reader);
        if (!strcmp(key, ".name"))
            kernel.name = msgpack_string(reader);
        else if (!strcmp(key, ".symbol"))
            kernel.symbol = msgpack_string(reader);
        else if (!strcmp(key, ".kernarg_segment_size"))
            kernel.argument_bytes = msgpack_u32(reader);
        else if (!strcmp(key, ".max_flat_workgroup_size"))
            kernel.max_workgroup_lanes = msgpack_u32(reader);
        else if (!strcmp(key, ".reqd_workgroup_size"))
            for (uint32_t axis = 0, count = msgpack_array(reader); axis < count; axis++)
                kernel.required_size[axis % 3] = msgpack_u32(reader);
        else if (strcmp(key, ".args") != 0)
            msgpack_skip(reader);
        else
            for (uint32_t count = msgpack_array(reader); count; count--)
                read_parameter(reader, &kernel);
    }
    return kernel;
}

static void read_metadata(gcnc_sim_program *program, const uint8_t *bytes, size_t size)
{
    struct msgpack reader = {bytes, bytes + size, &program->arena};
    for (uint32_t entries = msgpack_map(&reader); entries; entries--) {
        const char *key = msgpack_string(&reader);
        if (!strcmp(key, "amdhsa.kernels"))
            for (uint32_t count = msgpack_array(&reader); count; count--)
                VEC_PUSH(&program->arena, &program->kernels, read_kernel(&reader));
        else if (!strcmp(key, "amdhsa.printf"))
            for (uint32_t count = msgpack_array(&reader); count; count--)
                VEC_PUSH(&program->arena, &program->printf_formats, msgpack_string(&reader));
        else
            msgpack_skip(&reader);
    }
}

static void read_notes(const struct loader *loader)
{
    struct elf_section notes = elf_find_section(&loader->file, HSA_NOTE_SECTION);
    struct note_header note;
    for (uint64_t at = 0; at < notes.bytes; at += align_up(note.body_bytes, 4)) {
        READ(loader, &note, notes, at);
        at = within(loader, notes.bytes, at + sizeof note + align_up(note.name_bytes, 4),
                    note.body_bytes);
        if (note.type == HSA_NOTE_METADATA)
            read_metadata(loader->program, (const uint8_t *)notes.data + at, note.body_bytes);
    }
}

/* ---- ELF ---- */

static void check_header(const struct loader *loader)
{
    const struct elf_header *header = &loader->file.header;
    require(loader, header->os_abi == ELF_OS_ABI_AMDHSA && header->abi_version >= ABI_VERSION_3,
            "not an AMDHSA code object of version 3 or later");
    require(loader, header->type == ELF_TYPE_SHARED, "the code object is not linked");
    require(loader,
            (header->flags & ELF_FLAG_MACHINE) == loader->sim->target.processor->elf_machine,
            "the code object is for another processor");
}

/* Version 3 has one bit, for "on". Later ones have two: 1 is "any", 2 "off" and 3 "on". */
static enum xnack xnack_of(const struct elf_header *header)
{
    if (!(header->flags & ELF_FLAG_XNACK))
        return XNACK_OFF;
    bool is_on = header->abi_version == ABI_VERSION_3 || header->flags & ELF_FLAG_XNACK << 1;
    return is_on ? XNACK_ON : XNACK_ANY;
}

/* The same, one bit further up in version 3 and two in later ones. */
static bool allows_sram_ecc(const struct elf_header *header)
{
    return header->flags & ELF_FLAG_XNACK << (header->abi_version == ABI_VERSION_3 ? 1 : 2);
}

static struct elf_segment segment_at(const struct loader *loader, unsigned index)
{
    struct elf_segment segment;
    READ(loader, &segment, loader->file,
         loader->file.header.segments_offset + index * sizeof segment);
    return segment.type == ELF_SEGMENT_LOAD ? segment : (struct elf_segment){0};
}

static void read_segments(struct loader *loader)
{
    const struct elf_file *file = &loader->file;
    for (unsigned i = 0; i < file->header.segment_count; i++) {
        struct elf_segment segment = segment_at(loader, i);
        uint64_t start = within(loader, MAX_IMAGE_BYTES, segment.address, segment.memory_bytes);
        uint32_t end = align_up((uint32_t)(start + segment.memory_bytes), PAGE_BYTES);
        loader->image_bytes = max_u32(loader->image_bytes, end);
    }
    require(loader, loader->image_bytes, "the code object has no segments");
    loader->image = arena_alloc_zeroed(file->arena, loader->image_bytes);

    uint64_t copied_bytes = 0;
    for (unsigned i = 0; i < file->header.segment_count; i++) {
        struct elf_segment segment = segment_at(loader, i);
        copied_bytes += segment.file_bytes;
        require(loader, copied_bytes <= loader->image_bytes,
                "damaged code object: its segments hold more than they span");
        memcpy(in_image(loader, segment.address, segment.file_bytes),
               file->data + within(loader, file->bytes, segment.offset, segment.file_bytes),
               segment.file_bytes);
    }
}

static void relocate(const struct loader *loader, struct elf_section symbols)
{
    struct elf_section table = elf_find_section(&loader->file, ".rela.dyn");
    for (uint32_t at = 0; at < table.bytes; at += sizeof(struct relocation)) {
        struct relocation relocation;
        struct elf_symbol_entry symbol = {0};
        READ(loader, &relocation, table, at);
        if (relocation.type == RELOCATION_ABS64)
            READ(loader, &symbol, symbols, relocation.symbol * sizeof symbol);
        else
            require(loader, relocation.type == RELOCATION_RELATIVE64,
                    "the code object has a relocation of an unknown type");
        uint64_t value = loader->address + symbol.value + relocation.addend;
        memcpy(in_image(loader, relocation.address, sizeof value), &value, sizeof value);
    }
}

static void find_descriptor(const struct loader *loader, struct elf_section symbols,
                            struct elf_section names, struct kernel *kernel)
{
    size_t name_bytes = strlen(kernel->symbol) + 1, bytes = sizeof kernel->descriptor;
    struct elf_symbol_entry symbol;
    uint32_t at = 0;
    do {
        require(loader, at < symbols.bytes, "a kernel's descriptor has no dynamic symbol");
        READ(loader, &symbol, symbols, at);
        at += sizeof symbol;
    } while (symbol.name + name_bytes > names.bytes ||
             memcmp(names.data + symbol.name, kernel->symbol, name_bytes) != 0);
    memcpy(&kernel->descriptor, in_image(loader, symbol.value, bytes), bytes);
    kernel->descriptor_address = loader->address + symbol.value;
}

static uint64_t free_address(const struct loader *loader)
{
    uint64_t address = PROGRAMS_ADDRESS;
    while (device_find(loader->sim, address))
        address += 2 * (uint64_t)MAX_IMAGE_BYTES;
    if (address >= GCNC_SIM_RESERVED_ADDRESS + GCNC_SIM_RESERVED_BYTES)
        diag_fail(&loader->sim->diag, GCNC_ERROR_LIMIT, "too many code objects are loaded");
    return address;
}

static void load(void *data)
{
    struct loader *loader = data;
    gcnc_sim_program *program = loader->program;
    loader->address = free_address(loader);
    loader->file = elf_open(&program->arena, loader->file.data, loader->file.bytes);
    check_header(loader);
    read_segments(loader);
    read_notes(loader);

    struct elf_section symbols = elf_find_section(&loader->file, ".dynsym");
    struct elf_section names = elf_find_section(&loader->file, ".dynstr");
    relocate(loader, symbols);
    VEC_EACH(struct kernel, kernel, &program->kernels)
        find_descriptor(loader, symbols, names, kernel);

    program->xnack = xnack_of(&loader->file.header);
    program->allows_sram_ecc = allows_sram_ecc(&loader->file.header);
    device_map(loader->sim, loader->address, loader->image, loader->image_bytes, 0);
    program->address = loader->address;
}

/* ---- The API ---- */

gcnc_status gcnc_sim_load(gcnc_sim *sim, const void *elf, size_t bytes, gcnc_sim_program **program)
{
    *program = calloc(1, sizeof **program);
    if (!*program)
        return GCNC_ERROR_OUT_OF_MEMORY;
    (*program)->arena.diag = &sim->diag;
    (*program)->next = sim->programs;
    sim->programs = *program;

    struct loader loader = {.sim = sim, .program = *program, .file = {.data = elf, .bytes = bytes}};
    gcnc_status status = device_try(sim, load, &loader);
    if (status != GCNC_OK) {
        gcnc_sim_unload(sim, *program);
        *program = NULL;
    }
    return status;
}

void gcnc_sim_unload(gcnc_sim *sim, gcnc_sim_program *program)
{
    gcnc_sim_program **link = &sim->programs;
    while (*link && *link != program)
        link = &(*link)->next;
    if (!*link)
        return;
    *link = program->next;
    if (program->address)
        device_unmap(sim, program->address);
    arena_free(&program->arena);
    free(program);
}

const struct kernel *program_kernel(const gcnc_sim_program *program, const char *name)
{
    VEC_EACH(const struct kernel, kernel, &program->kernels) {
        if (!strcmp(kernel->name, name))
            return kernel;
    }
    return NULL;
}

const char *gcnc_sim_kernel_at(const gcnc_sim_program *program, size_t index)
{
    return index < program->kernels.count ? program->kernels.items[index].name : NULL;
}

const gcnc_sim_parameter *gcnc_sim_parameter_at(const gcnc_sim_program *program, const char *kernel,
                                                size_t index)
{
    const struct kernel *found = program_kernel(program, kernel);
    return found && index < found->parameters.count ? &found->parameters.items[index].facts : NULL;
}

const char *gcnc_sim_printf_format_at(const gcnc_sim_program *program, size_t index)
{
    return index < program->printf_formats.count ? program->printf_formats.items[index] : NULL;
}

uint32_t gcnc_sim_required_size(const gcnc_sim_program *program, const char *kernel, uint32_t axis)
{
    const struct kernel *found = program_kernel(program, kernel);
    return found && axis < COUNT_OF(found->required_size) ? found->required_size[axis] : 0;
}
