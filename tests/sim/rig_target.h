/* rig_target.h: the processor that a rig simulates. */
#ifndef GCNC_TESTS_SIM_RIG_TARGET_H
#define GCNC_TESTS_SIM_RIG_TARGET_H

#include "target/target.h"

/* As -mcpu and -mattr; NULL for the default. */
struct rig_target {
    const char *processor, *features;
};

static inline struct target rig_look_up(struct rig_target target)
{
    struct diag diag = {0};
    return target_lookup(&diag, NULL, NULL, target.processor, target.features);
}

#endif
