/* arithmetic.h: GLSL's operations on single components, in plain C. */
#ifndef GCNC_TESTS_RANDOM_ARITHMETIC_H
#define GCNC_TESTS_RANDOM_ARITHMETIC_H

#include "tests/random/program.h"

/* `type` is the first operand's. An integer result may have bits set above its width. */
uint64_t arithmetic(enum op op, struct type type, const uint64_t *args);

uint64_t arithmetic_convert(struct type to, struct type from, uint64_t value);

/* The value that leaves any other integer as it is, when combined with it. */
uint64_t arithmetic_identity(enum op op, struct type type);

#endif
