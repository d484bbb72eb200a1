#include "bench/heap.h"

#include <stdlib.h>

struct meter {
    size_t held_bytes, peak_bytes;
};

/* Goes before each allocation, since a release is not told the size. */
union header {
    size_t bytes;
    max_align_t alignment;
};

static void *allocate(void *user, size_t bytes)
{
    struct meter *meter = user;
    union header *header = malloc(sizeof *header + bytes);

    if (!header)
        return NULL;
    header->bytes = bytes;
    meter->held_bytes += bytes;
    if (meter->held_bytes > meter->peak_bytes)
        meter->peak_bytes = meter->held_bytes;
    return header + 1;
}

static void release(void *user, void *memory)
{
    struct meter *meter = user;
    union header *header = (union header *)memory - 1;

    meter->held_bytes -= header->bytes;
    free(header);
}

size_t peak_heap_bytes(struct diag *diag, const gcnc_options *options,
                       const struct subject *subject)
{
    struct meter meter = {0};
    gcnc_context *context = gcnc_context_create_with(&(gcnc_allocator){allocate, release, &meter});
    gcnc_shader *shaders[MAX_STAGES] = {NULL};
    gcnc_status status =
        context ? subject_compile(subject, context, options, shaders) : GCNC_ERROR_OUT_OF_MEMORY;

    for (size_t i = 0; i < MAX_STAGES; i++)
        gcnc_shader_destroy(shaders[i]);
    gcnc_context_destroy(context);
    if (status != GCNC_OK)
        diag_fail(diag, status, "the compile failed while its heap was measured");
    return meter.peak_bytes;
}
