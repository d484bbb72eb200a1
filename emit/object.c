/* object.c: lays out a relocatable ELF object for the mesa3d ABI. */
#include "emit/object.h"

#include "emit/elf_writer.h"
#include "target/shader_note.h"

/* The note is last, since there may be none. */
enum section { NO_SECTION, TEXT, SYMBOLS, STRINGS, NOTE, SECTION_COUNT };

/* ELF wants the local ones first. */
static void add_symbols(struct elf_writer *writer, const elf_symbol_vec *symbols)
{
    const struct elf_symbol_entry in_text = {.section = TEXT};
    struct text table = {.arena = writer->file.arena};

    elf_list_symbols(&table, &writer->strings, symbols, false, in_text);
    uint32_t first_global = table.chars.count / sizeof in_text;
    elf_list_symbols(&table, &writer->strings, symbols, true, in_text);
    elf_add_section(writer, SYMBOLS, ".symtab", &table,
                    elf_symbol_table(ELF_SYMTAB, STRINGS, first_global));
}

struct text object_write(const struct streamer *program)
{
    const struct target *target = &program->target;
    struct elf_writer writer = elf_writer_new(program->arena, 0);

    elf_add_section(&writer, TEXT, ".text", &program->code,
                    (struct elf_section_header){.type = ELF_PROGBITS,
                                                .flags = ELF_ALLOCATED | ELF_EXECUTABLE,
                                                .alignment = STREAMER_CODE_ALIGNMENT});
    if (program->note.chars.count)
        elf_add_section(&writer, NOTE, SHADER_NOTE_SECTION, &program->note,
                        (struct elf_section_header){.type = ELF_NOTE,
                                                    .flags = ELF_ALLOCATED,
                                                    .alignment = sizeof(uint32_t)});
    add_symbols(&writer, &program->symbols);
    return elf_writer_finish(
        &writer, (struct elf_header){
                     .os_abi = ELF_OS_ABI_MESA3D,
                     .type = ELF_TYPE_RELOCATABLE,
                     .flags = target->processor->elf_machine |
                              (target_has(target, FEATURE_XNACK) ? ELF_FLAG_XNACK : 0) |
                              (target_has(target, FEATURE_SRAMECC) ? ELF_FLAG_SRAMECC : 0),
                     .section_count = program->note.chars.count ? SECTION_COUNT : NOTE,
                     .names_section = STRINGS,
                 });
}
