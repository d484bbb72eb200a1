/* wide.h: unsigned 128-bit integers, which C lacks on 32-bit hosts. */
#ifndef GCNC_SUPPORT_WIDE_H
#define GCNC_SUPPORT_WIDE_H

#include "support/base.h"

struct wide {
    uint64_t high, low;
};

static inline struct wide wide_multiply(uint64_t a, uint64_t b)
{
    uint64_t low = (a & UINT32_MAX) * (b & UINT32_MAX);
    uint64_t cross = (a >> 32) * (b & UINT32_MAX) + (low >> 32);
    uint64_t middle = (a & UINT32_MAX) * (b >> 32) + (cross & UINT32_MAX);
    return (struct wide){(a >> 32) * (b >> 32) + (cross >> 32) + (middle >> 32), a * b};
}

static inline struct wide wide_add(struct wide a, struct wide b)
{
    uint64_t low = a.low + b.low;
    return (struct wide){a.high + b.high + (low < a.low), low};
}

static inline struct wide wide_subtract(struct wide a, struct wide b)
{
    return (struct wide){a.high - b.high - (a.low < b.low), a.low - b.low};
}

static inline bool wide_less(struct wide a, struct wide b)
{
    return a.high != b.high ? a.high < b.high : a.low < b.low;
}

/* How many bits the value needs: 0 for zero. */
static inline unsigned wide_length(struct wide value)
{
    if (value.high)
        return highest_bit(value.high) + 65;
    return value.low ? highest_bit(value.low) + 1 : 0;
}

/* `count` is below 128. */
static inline struct wide wide_shift_left(struct wide value, unsigned count)
{
    if (count >= 64)
        return (struct wide){value.low << (count - 64), 0};
    return (struct wide){value.high << count | value.low >> 1 >> (63 - count), value.low << count};
}

/* Shifts by any count, and sets the lowest bit if a set bit fell off. */
static inline struct wide wide_shift_right_sticky(struct wide value, unsigned count)
{
    for (int words = 0; words < 2 && count >= 64; words++, count -= 64)
        value = (struct wide){0, value.high | (value.low != 0)};
    if (count >= 64)
        return value;
    bool lost = (value.low & low_mask(count)) != 0;
    return (struct wide){value.high >> count,
                         value.high << 1 << (63 - count) | value.low >> count | lost};
}

#endif
