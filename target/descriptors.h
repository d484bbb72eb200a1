/* descriptors.h: the last words of the buffer descriptors that compiled code makes for itself. */
#ifndef GCNC_TARGET_DESCRIPTORS_H
#define GCNC_TARGET_DESCRIPTORS_H

#include "target/target.h"

enum {
    BUFFER_ADDRESS_HIGH_MASK = 0xffff, /* of word 1 */
    BUFFER_STRIDE_SHIFT = 16,
    BUFFER_STRIDE_BITS = 14,
};

/* With unified formats: 32_FLOAT, a bit that must be set, and a range that counts bytes. */
#define UNIFIED_RAW_WORD3 (22U << 12 | 1U << 24 | 3U << 28)

/* Plain dwords: channels in their order, and the format 32_FLOAT. */
static inline uint32_t raw_buffer_word3(const struct target *target)
{
    const uint32_t channels = 0xfac;
    return channels |
           (target_has(target, FEATURE_UNIFIED_FORMATS) ? UNIFIED_RAW_WORD3 : 7U << 12 | 4U << 15);
}

/* Adds the lane's number to the index, and interleaves the wave's lanes by dwords. */
static inline uint32_t scratch_word3(const struct target *target)
{
    const uint32_t add_lane = 1U << 23, dword_elements = 1U << 19;
    uint32_t index_stride = (lowest_bit(target->wave_size) - 3) << 21;

    return add_lane | index_stride |
           (target_has(target, FEATURE_UNIFIED_FORMATS) ? UNIFIED_RAW_WORD3 : 0) |
           (target_has_quirk(target, QUIRK_SWIZZLE_HAS_SIZE) ? dword_elements : 0);
}

#endif
