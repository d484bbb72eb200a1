/* validator_cost.h: foresees which modules SPIRV-Tools' validator would take very long over. */
#ifndef GCNC_TOOLS_COMMON_VALIDATOR_COST_H
#define GCNC_TOOLS_COMMON_VALIDATOR_COST_H

#include "tools/common/spirv.h"

/* Whether it should be done in a few seconds. Each instruction must lie within the module. */
bool validator_is_affordable(struct arena *arena, struct spirv_module module);

#endif
