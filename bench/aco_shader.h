/* aco_shader.h: ACO's code as a gcnc_shader, so that whatever can launch ours can launch it. */
#ifndef GCNC_BENCH_ACO_SHADER_H
#define GCNC_BENCH_ACO_SHADER_H

#include "bench/aco.h"
#include "tools/run/amber.h"

/* `ours` is from the same pipeline, and tells what SPIR-V alone decides: the workgroup's size and
 * the float mode. The caller destroys the result. */
gcnc_shader *aco_shader(const struct aco *aco, struct arena *arena, struct spirv_module module,
                        const struct amber_pipeline *pipeline, const gcnc_shader *ours);

#endif
