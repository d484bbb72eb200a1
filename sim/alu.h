/* alu.h: the arithmetic of vector instructions, apart from registers, encodings and poison.
 *
 * An instruction is computed for all 64 lanes, active or not, so that each is one plain loop.
 */
#ifndef GCNC_SIM_ALU_H
#define GCNC_SIM_ALU_H

#include "sim/step.h"

/* A value of up to 64 bits in each lane. */
struct wide_row {
    _Alignas(32) uint32_t low[LANES];
    uint32_t high[LANES];
};

struct alu_in {
    const struct step *step;
    uint32_t mode;
    uint64_t seed;
    /* After their modifiers: a 16-bit source is in the low bits, and a lane mask is 0 or 1. What
     * the instruction does not have is a row of zeros. */
    const uint32_t *low[ISA_MAX_SRCS], *high[ISA_MAX_SRCS];
};

struct alu_out {
    struct wide_row result; /* bits beyond the destination's do not matter */
    uint32_t flag[LANES];   /* not 0 for a carry, or a comparison that holds */
};

/* Each returns false for an instruction that is not its own. */
bool alu_integer(const struct alu_in *in, struct alu_out *out);
bool alu_float(const struct alu_in *in, struct alu_out *out);

#endif
