/* agreement.h: whether two compilers' code left the same result in a buffer. */
#ifndef GCNC_BENCH_AGREEMENT_H
#define GCNC_BENCH_AGREEMENT_H

#include "tools/run/amber.h"

/* Compilers may round differently, so floats need only come this close. */
#define AGREEMENT_LIMIT 1e-5

/* 0 if the bytes are equal. Otherwise, for floats, the sum of squared errors over the sum of
 * squared values, of those that either changed; and for any other type, infinity. */
double disagreement(const struct amber_buffer *buffer, const uint8_t *ours, const uint8_t *theirs);

#endif
