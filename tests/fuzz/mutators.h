/* mutators.h: changes that know an input's form, and so get further than changes of bytes. */
#ifndef GCNC_TESTS_FUZZ_MUTATORS_H
#define GCNC_TESTS_FUZZ_MUTATORS_H

#include "tests/common/prng.h"
#include "tools/common/file.h"

/* Each takes input that is aligned and terminated, and fails through the diag if it is too damaged.
 * They borrow from `donor`, which may be the input itself. */
typedef struct bytes mutator(struct arena *arena, struct prng *prng, struct bytes input,
                             struct bytes donor);

mutator mutate_text, mutate_spirv, mutate_bytes;

#endif
