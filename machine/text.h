/* text.h: machine IR as text. docs/machine-ir.md gives the syntax. */
#ifndef GCNC_MACHINE_TEXT_H
#define GCNC_MACHINE_TEXT_H

#include "machine/mir.h"

/* Fills a program that has only its arenas, diag, target and room for its info. A `target` line
 * replaces the target. The result is yet to be verified. */
void mir_parse(struct mir_program *empty, const char *text, size_t length);

/* The first word of the text. */
#define MIR_TEXT_MAGIC "gcnc-mir"

/* All of these cope with a program that breaks the verifier's rules. */
void mir_print(struct text *out, const struct mir_program *program);

/* One instruction, with no indentation or newline. */
void mir_print_inst(struct text *out, const struct mir_program *program,
                    const struct mir_inst *inst);

/* For Graphviz: lane edges are solid, and wave edges dashed. */
void mir_print_graph(struct text *out, const struct mir_program *program);

#endif
