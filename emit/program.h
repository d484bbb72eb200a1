/* program.h: machine IR to raw code, an ELF object or assembly. */
#ifndef GCNC_EMIT_PROGRAM_H
#define GCNC_EMIT_PROGRAM_H

#include "machine/mir.h"

/* Writes a program in MIR_FORM_HARDWARE to its arena, and completes its info: registers,
 * instructions and code bytes. With `verify`, an instruction that the hardware cannot run is an
 * internal error. */
struct text emit_program(const struct mir_program *program, gcnc_output output, bool verify);

#endif
