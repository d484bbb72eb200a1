/* launch.h: one dispatch, from a command buffer's state to the simulator. */
#ifndef GCNC_VULKAN_LAUNCH_H
#define GCNC_VULKAN_LAUNCH_H

#include "vulkan/command_buffer.h"
#include "vulkan/descriptors.h"
#include "vulkan/pipeline.h"

struct grid {
    uint32_t first[3], count[3]; /* in workgroups */
};

/* What is bound where a shader has `binding`. NULL if nothing is. */
const struct set_binding *bound_binding(const struct execution *execution,
                                        const gcnc_binding *binding);

/* One element of a binding that is bound, with any dynamic offset added. */
struct descriptor bound_descriptor(const struct execution *execution, const gcnc_binding *binding,
                                   uint32_t element);

/* Runs the grid, or reports why not and returns false. The caller has the simulator's lock. */
bool launch(const struct execution *execution, const struct grid *grid);

#endif
