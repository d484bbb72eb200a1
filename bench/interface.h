/* interface.h: the resources that a module declares, which Vulkan needs for a pipeline's layout.
 *
 * gcnc's own list will not do, as it leaves out what the entry point does not reach.
 */
#ifndef GCNC_BENCH_INTERFACE_H
#define GCNC_BENCH_INTERFACE_H

#include "gcnc/graphics.h"
#include "tools/common/vulkan.h"

/* The module is valid. Adds the bindings that are not yet listed, without offset and stride. */
void interface_add_bindings(struct arena *arena, struct spirv_module module, binding_vec *bindings);

/* A state that suits two valid modules. Attributes are as they are declared, 16 bytes apart in one
 * buffer, and each colour target has four channels of 32 bits. */
gcnc_graphics interface_state(struct arena *arena, struct spirv_module vertex,
                              struct spirv_module fragment);

#endif
