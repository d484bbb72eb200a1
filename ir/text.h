/* text.h: the IR as text, both ways, and its analyses for people to read. See docs/ir.md. */
#ifndef GCNC_IR_TEXT_H
#define GCNC_IR_TEXT_H

#include "ir/ir.h"
#include "support/text.h"

/* The first word of the text. */
#define IR_TEXT_MAGIC "gcnc-ir"

void ir_print(struct text *out, const struct ir_module *module);

/* The number that ir_print gives each value of a function, by reference. */
const uint32_t *ir_number_values(struct arena *arena, const struct ir_function *function);

/* One instruction, with no line end. Its operands and fields may be wrong. */
void ir_print_inst(struct text *out, const struct ir_module *module,
                   const struct ir_function *function, const uint32_t *numbers, ir_ref ref);

/* Fills in a module that has only its arenas, diag, wave size and room for its info. What cannot be
 * read is GCNC_ERROR_INVALID_INPUT, with its line and column; the rest is ir_verify's to judge. */
void ir_parse(struct ir_module *empty, const char *text, size_t length);

/* ---- Analyses of a valid module. Blocks and values are named as by ir_print. ---- */

void ir_print_dominators(struct text *out, const struct ir_module *module);
void ir_print_loops(struct text *out, const struct ir_module *module);

/* Needs IR_FORM_DIVERGENCE. */
void ir_print_uniformity(struct text *out, const struct ir_module *module);

/* The blocks and their code for Graphviz, with a box around each function and each loop. */
void ir_print_graph(struct text *out, const struct ir_module *module);

#endif
