/* mutations.h: random damage to a SPIR-V module. */
#ifndef GCNC_TESTS_MUTATE_MUTATIONS_H
#define GCNC_TESTS_MUTATE_MUTATIONS_H

#include "tests/common/prng.h"
#include "tools/common/spirv.h"

/* A copy of a well-formed module with a few changes, allocated at just its size. */
struct spirv_module mutate(struct arena *arena, struct prng *prng, struct spirv_module original);

#endif
