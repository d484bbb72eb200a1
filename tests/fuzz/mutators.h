/* mutators.h: changes that know an input's form, and so get further than changes of bytes. */
#ifndef GCNC_TESTS_FUZZ_MUTATORS_H
#define GCNC_TESTS_FUZZ_MUTATORS_H

#include "tests/common/prng.h"
#include "tools/common/file.h"

/* Each takes aligned and terminated input, and fails through the diag if it is too damaged. */
struct bytes mutate_text(struct arena *arena, struct prng *prng, struct bytes input);
struct bytes mutate_spirv(struct arena *arena, struct prng *prng, struct bytes input);

#endif
