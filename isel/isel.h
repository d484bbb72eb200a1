/* isel.h: SSA IR to machine IR. */
#ifndef GCNC_ISEL_ISEL_H
#define GCNC_ISEL_ISEL_H

#include "ir/ir.h"
#include "machine/mir.h"

/* Fills an empty program. Unless `trace` is NULL, it gets a line for each choice. */
void pass_isel(const struct ir_module *module, struct mir_program *program, struct text *trace);

#endif
