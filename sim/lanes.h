/* lanes.h: rows of one value for each lane, and loops over them that a compiler can vectorise. */
#ifndef GCNC_SIM_LANES_H
#define GCNC_SIM_LANES_H

#include "support/arena.h"

enum { LANES = 64, NO_LANE = -1 };

#define ALL_LANES UINT64_MAX

/* Also compiles a function for AVX2 and FMA; the loader picks the version that the host can run. */
#if defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 12 && !ARENA_SANITIZED && \
    !defined(__SANITIZE_THREAD__)
#define VECTORIZED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define VECTORIZED
#endif

#define EACH_LANE(lane) for (unsigned lane = 0; (lane) < LANES; (lane)++)

/* Visits the lanes of a mask, lowest first. */
#define EACH_LANE_OF(lane, mask)              \
    for (uint64_t lane##_rest = (mask), lane; \
         lane##_rest && ((lane) = lowest_bit(lane##_rest), true); lane##_rest &= lane##_rest - 1)

static inline uint64_t lane_bit(uint64_t lane)
{
    return UINT64_C(1) << lane;
}

/* A row that is `value` in the lanes of the mask, and 0 elsewhere. */
static inline void row_from_mask(uint32_t *restrict row, uint64_t mask, uint32_t value)
{
    for (unsigned half = 0; half < LANES; half += 32, row += 32) {
        uint32_t bits = (uint32_t)(mask >> half);
        for (unsigned lane = 0; lane < 32; lane++)
            row[lane] = -(bits >> lane & 1) & value;
    }
}

/* The lanes in which a row is not 0. */
static inline uint64_t mask_from_row(const uint32_t *row)
{
    uint64_t mask = 0;
    for (unsigned half = 0; half < LANES; half += 32, row += 32) {
        uint32_t bits = 0;
        for (unsigned lane = 0; lane < 32; lane++)
            bits |= (uint32_t)(row[lane] != 0) << lane;
        mask |= (uint64_t)bits << half;
    }
    return mask;
}

static inline uint64_t join_dwords(uint32_t low, uint32_t high)
{
    return (uint64_t)high << 32 | low;
}

/* Scrambles a number, for choices that must look random and yet repeat. This is SplitMix64's. */
static inline uint64_t scramble(uint64_t x)
{
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

#endif
