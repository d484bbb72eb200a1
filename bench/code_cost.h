/* code_cost.h: the cost of a compiled shader, read from its bytes.
 *
 * Compilers count in their own ways: ACO, for one, reports as many registers as its number of waves
 * allows, not as many as it uses. So the figures of both come from decoding their code.
 */
#ifndef GCNC_BENCH_CODE_COST_H
#define GCNC_BENCH_CODE_COST_H

#include "target/target.h"

enum metric {
    METRIC_TIME,         /* microseconds to compile */
    METRIC_INSTRUCTIONS, /* waits and nops included */
    METRIC_CODE_BYTES,
    METRIC_VGPRS, /* up to the highest that an instruction names */
    METRIC_WAVES, /* for each SIMD, as registers and LDS allow */
    METRIC_COUNT
};

struct cost {
    double of[METRIC_COUNT];
};

/* Instructions alone, without padding or constant data. */
struct compiled_code {
    const uint32_t *words;
    size_t word_count;
    uint32_t lds_bytes;
    double microseconds;
};

struct cost code_cost(struct diag *diag, const struct target *target, struct compiled_code code,
                      uint32_t workgroup_lanes);

#endif
