/* stack.h: gives private variables their addresses, for lower-abi.
 *
 * Nothing recurses, so every address is a constant. Global variables come first. A function's own
 * lie just above those of all that it calls, so functions that are never active together overlap.
 */
#ifndef GCNC_PASSES_STACK_H
#define GCNC_PASSES_STACK_H

#include "ir/ir.h"

struct stack_place {
    uint32_t address;
    uint32_t function; /* that it was placed for, plus one; inlining may put a slot in several */
};

struct stack {
    const struct ir_module *module;
    struct stack_place *places; /* by slot */
    uint32_t *end_bytes;        /* by function */
    uint32_t globals_end_bytes;
};

struct stack stack_new(const struct ir_module *module);

/* Begins the module's current function, after all that it calls. */
void stack_begin_function(const struct stack *stack);

/* Places a slot when it is first asked for, and raises info->scratch_bytes to cover it. */
uint32_t stack_address_of(const struct stack *stack, uint32_t slot);

#endif
