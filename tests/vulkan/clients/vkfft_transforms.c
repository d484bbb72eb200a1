/* vkfft_transforms.c: VkFFT's forward and inverse transforms on the driver, against a plain DFT. */
#include "tests/vulkan/clients/vkfft_plan.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* No size has a prime factor above 13. For those, VkFFT 1.2.26 binds null buffers, and is as wrong
 * on lavapipe. */
static const struct transform {
    uint32_t size[3];
    bool is_double;
} transforms[] = {
    {{8, 1, 1}, false},     {{256, 1, 1}, false},  {{4096, 1, 1}, false},
    {{16384, 1, 1}, false}, /* in two passes */
    {{1001, 1, 1}, false},  /* radices 7, 11 and 13 */
    {{360, 1, 1}, false},   {{2187, 1, 1}, false}, {{64, 48, 1}, false},
    {{16, 10, 12}, false},  {{1024, 1, 1}, true},  {{30, 21, 1}, true},
};

static void transform_axis(double complex *values, size_t count, size_t stride, size_t length,
                           int sign)
{
    double complex *line = malloc(2 * length * sizeof *line), *roots = line + length;

    for (size_t i = 0; i < length; i++)
        roots[i] = cexp(I * sign * 2 * acos(-1) * (double)i / (double)length);
    for (size_t first = 0; first < count; first++) {
        if (first / stride % length)
            continue;
        for (size_t i = 0; i < length; i++)
            line[i] = values[first + i * stride];
        for (size_t k = 0; k < length; k++) {
            double complex sum = 0;
            for (size_t i = 0, turn = 0; i < length;
                 i++, turn += turn + k < length ? k : k - length)
                sum += line[i] * roots[turn];
            values[first + k * stride] = sum;
        }
    }
    free(line);
}

/* Of the root mean square. `sign` is that of the exponent, as VkFFT takes it: -1 is forward. */
static double relative_error(struct gpu *gpu, struct plan *plan, struct buffer buffer,
                             const struct transform *transform, size_t count, int sign)
{
    double complex *expected = malloc(count * sizeof *expected);
    double complex *doubles = (void *)buffer.words;
    float complex *floats = (void *)buffer.words;
    VkCommandBuffer commands = begin_commands(gpu, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    double error = 0, size = 0;

    for (size_t i = 0; i < count; i++) {
        expected[i] = (rand() % 2001 - 1000 + I * (rand() % 2001 - 1000)) / 1024;
        if (transform->is_double)
            doubles[i] = expected[i];
        else
            floats[i] = (float complex)expected[i];
    }
    for (size_t axis = 0, stride = 1; axis < 3; stride *= transform->size[axis++])
        transform_axis(expected, count, stride, transform->size[axis], sign);
    plan_append(plan, sign, commands);
    MUST(run(gpu, commands));

    for (size_t i = 0; i < count; i++) {
        error += pow(cabs((transform->is_double ? doubles[i] : floats[i]) - expected[i]), 2);
        size += pow(cabs(expected[i]), 2);
    }
    free(expected);
    return sqrt(error / size);
}

static bool check(struct gpu *gpu, const struct transform *transform)
{
    const uint32_t *size = transform->size;
    size_t count = (size_t)size[0] * size[1] * size[2];
    uint64_t bytes =
        count * (transform->is_double ? sizeof(double complex) : sizeof(float complex));
    struct buffer buffer = make_buffer(gpu, bytes / sizeof *buffer.words);
    struct plan *plan = plan_create(gpu, size, transform->is_double, buffer.handle, bytes);
    double forward = relative_error(gpu, plan, buffer, transform, count, -1);
    double inverse = relative_error(gpu, plan, buffer, transform, count, 1);
    double tolerance = transform->is_double ? 1e-14 : 5e-6;
    bool passes = forward < tolerance && inverse < tolerance;

    printf("%s %s %u x %u x %u: error %.1e forward, %.1e inverse\n", passes ? "PASS" : "FAIL",
           transform->is_double ? "f64" : "f32", size[0], size[1], size[2], forward, inverse);
    plan_destroy(plan);
    return passes;
}

int main(void)
{
    struct gpu *gpu = gpu_open(true);
    size_t passed = 0;

    for (size_t i = 0; i < COUNT_OF(transforms); i++)
        passed += check(gpu, &transforms[i]);
    printf("%zu passed, %zu failed\n", passed, COUNT_OF(transforms) - passed);
    return !gpu_close(gpu) || passed < COUNT_OF(transforms);
}
