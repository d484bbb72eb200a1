/* poison.h: how poison passes through arithmetic.
 *
 * By default, any poison in a source makes the whole result poison. That is too coarse for code
 * that masks, shifts or selects the poison away, as correct code does with lane masks and with the
 * high halves of 16-bit values. Such instructions are run again with each source's poison bits all
 * clear and all set, in every combination: the result bits that change are poison.
 */
#ifndef GCNC_SIM_POISON_H
#define GCNC_SIM_POISON_H

#include "target/isa.h"

enum poison_spread {
    SPREAD_ALWAYS,  /* the default: no trials */
    SPREAD_NOWHERE, /* only the bits that change */
    SPREAD_UPWARD,  /* and all above them, as carries do */
    SPREAD_WHOLE,   /* all bits, if any changes */
};

struct poison_rule {
    uint8_t spread;       /* enum poison_spread */
    uint32_t steering[3]; /* bits of each source, such as a shift count, that trials cannot cover */
};

extern const struct poison_rule poison_rules[ISA_OP_COUNT];

/* Whether a source's poison makes the whole result poison. */
static inline bool poison_swamps(const struct poison_rule *rule, unsigned source, uint64_t poison)
{
    if (rule->spread == SPREAD_ALWAYS)
        return poison != 0;
    return source < COUNT_OF(rule->steering) && poison & rule->steering[source];
}

/* The poison of a result, from the bits that changed between trials. */
static inline uint64_t poison_spread(const struct poison_rule *rule, uint64_t changed)
{
    switch (rule->spread) {
    case SPREAD_NOWHERE: return changed;
    case SPREAD_UPWARD: return changed | -changed;
    default: return changed ? UINT64_MAX : 0;
    }
}

#endif
