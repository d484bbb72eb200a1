/* graphics.h: a pipeline's state, checked. */
#ifndef GCNC_COMPILER_GRAPHICS_H
#define GCNC_COMPILER_GRAPHICS_H

#include "support/diag.h"
#include "support/graphics_info.h"

/* Fails with GCNC_ERROR_INVALID_ARGUMENT if the state makes no sense. `given` may be NULL. */
struct graphics_state graphics_state_of(struct diag *diag, const gcnc_graphics *given);

#endif
