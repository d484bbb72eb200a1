/* encode.h: instructions to machine words. */
#ifndef GCNC_EMIT_ENCODE_H
#define GCNC_EMIT_ENCODE_H

#include "target/isa.h"

/* Returns the number of words in the instruction; any after them are garbage. Nothing is checked:
 * the instruction must be one that isa_check accepts. */
unsigned isa_encode(const struct target *target, const struct isa_inst *inst,
                    uint32_t words[ISA_MAX_WORDS]);

#endif
