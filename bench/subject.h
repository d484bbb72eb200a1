/* subject.h: what the benchmark compiles at once: a compute shader, or two linked stages. */
#ifndef GCNC_BENCH_SUBJECT_H
#define GCNC_BENCH_SUBJECT_H

#include "gcnc/graphics.h"
#include "tools/common/spirv.h"

enum { MAX_STAGES = 2 };

struct subject {
    uint32_t stage_count;
    const char *names[MAX_STAGES];
    struct spirv_module modules[MAX_STAGES];
    gcnc_graphics state; /* of a pair */
};

/* The files STEM.vert.spv among `paths` that have a STEM.frag.spv beside them. */
string_vec subject_pairs(struct arena *arena, const string_vec *paths);

/* A pair is known by the path that subject_pairs gives. */
struct subject subject_read(struct arena *arena, const char *path, bool is_pair);

/* `options` must have the subject's state. */
gcnc_status subject_compile(const struct subject *subject, gcnc_context *context,
                            const gcnc_options *options, gcnc_shader *shaders[MAX_STAGES]);

#endif
