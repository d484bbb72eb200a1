/* tensors.h: random tensors, and a measure of how far two results differ. */
#ifndef GCNC_TESTS_VULKAN_CLIENTS_TENSORS_H
#define GCNC_TESTS_VULKAN_CLIENTS_TENSORS_H

#include <ggml-backend.h>
#include <ggml.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DRIVER_BACKEND "Vulkan0"

/* From -1 to 1. */
static inline float random_real(void)
{
    static uint64_t state = 1;

    state = state * 6364136223846793005u + 1442695040888963407u;
    return (float)(state >> 40) / (1 << 23) - 1;
}

/* Values within `spread` of `middle`, in the tensor's own type. */
static inline void random_data(const struct ggml_tensor *tensor, float middle, float spread,
                               void *data)
{
    int64_t count = ggml_nelements(tensor);
    float *values = malloc((size_t)(count + tensor->ne[0]) * sizeof *values);
    float *importance = values + count;

    for (int64_t i = 0; i < count; i++)
        values[i] = middle + spread * random_real();
    for (int64_t i = 0; i < tensor->ne[0]; i++)
        importance[i] = 1;
    ggml_quantize_chunk(tensor->type, values, data, 0, ggml_nrows(tensor), tensor->ne[0],
                        ggml_quantize_requires_imatrix(tensor->type) ? importance : NULL);
    free(values);
}

/* The squared error as a share of the expected values' squares. NaN if either has one. */
static inline double normalised_error(const float *actual, const float *expected, size_t count)
{
    double error = 0, size = 0;

    for (size_t i = 0; i < count; i++) {
        error += ((double)actual[i] - expected[i]) * ((double)actual[i] - expected[i]);
        size += (double)expected[i] * expected[i];
    }
    return error / size;
}

/* Exits unless it is gcnc's, so that no other driver can pass in its place. */
static inline ggml_backend_dev_t find_driver(void)
{
    ggml_backend_dev_t device = ggml_backend_dev_by_name(DRIVER_BACKEND);

    if (!device || !strstr(ggml_backend_dev_description(device), "gcnc")) {
        fputs("ggml does not find the gcnc driver\n", stderr);
        exit(EXIT_FAILURE);
    }
    return device;
}

static inline void log_only_errors(enum ggml_log_level level, const char *text, void *user)
{
    (void)user;
    if (level == GGML_LOG_LEVEL_ERROR)
        fputs(text, stderr);
}

#endif
