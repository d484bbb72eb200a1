/* passes.h: the passes that put values in registers. Each one's file opens with its contract. */
#ifndef GCNC_REGALLOC_PASSES_H
#define GCNC_REGALLOC_PASSES_H

#include "machine/mir.h"

void pass_spill(struct mir_program *program);
void pass_regalloc(struct mir_program *program);
void pass_lower_copies(struct mir_program *program);

/* Fails with GCNC_ERROR_INTERNAL unless every reload finds its value in its slot and, once the
 * program is allocated, every use finds its value in its register. */
void regalloc_check(const struct mir_program *program);

#endif
