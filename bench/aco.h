/* aco.h: Mesa's ACO compiler, through the RADV driver's null device, which needs no GPU. */
#ifndef GCNC_BENCH_ACO_H
#define GCNC_BENCH_ACO_H

#include "bench/code_cost.h"
#include "gcnc/graphics.h"
#include "tools/common/vulkan.h"

struct aco;

struct aco_choices {
    bool robust; /* robustBufferAccess */
    bool llvm;   /* RADV's other compiler takes ACO's place */
};

/* Sets RADV up through the environment, with its caches off. */
struct aco *aco_open(struct arena *arena, const struct target *target, struct aco_choices choices);
void aco_close(struct aco *aco);

/* Such as "Null hardware (RADV VEGA10), Mesa 22.3.6". */
const char *aco_description(const struct aco *aco);

struct aco_input {
    struct spirv_module module;
    const char *entry_point;
    const VkSpecializationInfo *specialization; /* or NULL */
};

struct aco_result {
    struct compiled_code code;
    uint32_t sgprs, vgprs; /* as allocated, which may be more than are used */
    uint32_t wave_scratch_bytes;
    const char *nir, *aco_ir, *assembly;
};

/* The time is the best of `repeats`, from SPIR-V to a pipeline, with nothing captured. */
struct aco_result aco_compile(const struct aco *aco, struct arena *arena,
                              const struct aco_input *input, uint32_t repeats);

/* The same for a vertex and a fragment shader. Each result has the time of both. */
void aco_compile_pair(const struct aco *aco, struct arena *arena, const struct aco_input stages[2],
                      const gcnc_graphics *state, uint32_t repeats, struct aco_result results[2]);

#endif
