/* aco_pair.h: the Vulkan pipeline that has RADV compile a vertex and a fragment shader. */
#ifndef GCNC_BENCH_ACO_PAIR_H
#define GCNC_BENCH_ACO_PAIR_H

#include "bench/aco.h"

/* `state` has one vertex buffer and one sample, and does not blend. */
VkPipeline aco_create_pair(struct diag *diag, VkDevice device, VkPipelineLayout layout,
                           const struct aco_input stages[2], const gcnc_graphics *state,
                           VkPipelineCreateFlags flags);

#endif
