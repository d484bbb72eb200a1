/* disassemble.h: machine code back to text that assembles to the same bytes. */
#ifndef GCNC_TOOLS_MC_DISASSEMBLE_H
#define GCNC_TOOLS_MC_DISASSEMBLE_H

#include "target/isa.h"
#include "tools/common/file.h"

struct listing {
    struct text text;
    uint32_t unknown_words; /* that are no valid instruction, and show as data */
    uint32_t first_unknown_offset;
};

/* `input` is an ELF file, which names its own processor, or raw code for `target`. */
struct listing disassemble(struct arena *arena, const struct target *target, struct bytes input,
                           bool show_encoding);

#endif
