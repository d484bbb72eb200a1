/* assemble.h: the assembler. docs/assembly.md describes what it reads. */
#ifndef GCNC_EMIT_ASSEMBLE_H
#define GCNC_EMIT_ASSEMBLE_H

#include "target/isa.h"

/* Returns raw code or an object, as `output` says. Where the text has a note, that names the
 * target. The message of a failure starts with "line:column: ". */
struct text assemble(struct arena *arena, const struct target *target, gcnc_output output,
                     const char *text, size_t length);

#endif
