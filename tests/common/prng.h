/* prng.h: seeded random numbers for tests (SplitMix64), the same on every host. */
#ifndef GCNC_TESTS_COMMON_PRNG_H
#define GCNC_TESTS_COMMON_PRNG_H

#include "support/base.h"

struct prng {
    uint64_t state; /* any seed */
};

static inline uint64_t prng_next(struct prng *prng)
{
    uint64_t bits = prng->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static inline uint32_t prng_below(struct prng *prng, uint32_t limit)
{
    return (uint32_t)((prng_next(prng) >> 32) * limit >> 32);
}

static inline uint32_t prng_between(struct prng *prng, uint32_t least, uint32_t most)
{
    return least + prng_below(prng, most - least + 1);
}

static inline bool prng_one_in(struct prng *prng, uint32_t count)
{
    return !prng_below(prng, count);
}

#define PRNG_PICK(prng, array) ((array)[prng_below(prng, COUNT_OF(array))])

#endif
