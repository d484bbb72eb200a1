/* states.h: random states of a graphics pipeline. */
#ifndef GCNC_TESTS_MUTATE_STATES_H
#define GCNC_TESTS_MUTATE_STATES_H

#include "gcnc/graphics.h"
#include "tests/common/prng.h"

/* Any that the library accepts, whether or not it suits the shaders. */
void set_random_state(gcnc_options *options, struct prng *prng);

#endif
