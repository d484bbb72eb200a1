/* driver_test.h: a test with a device of its own, which the validation layer must not fault. */
#ifndef GCNC_TESTS_VULKAN_DRIVER_TEST_H
#define GCNC_TESTS_VULKAN_DRIVER_TEST_H

#include "tests/unit/harness.h"
#include "tests/vulkan/fixture.h"

#include <string.h>

#define TEST_ON_DEVICE(suite, name, validates) \
    static void name##_body(struct gpu *gpu);  \
    TEST(suite, name)                          \
    {                                          \
        struct gpu *gpu = gpu_open(validates); \
        name##_body(gpu);                      \
        EXPECT(gpu_close(gpu));                \
    }                                          \
    static void name##_body(struct gpu *gpu)

#define DRIVER_TEST(suite, name) TEST_ON_DEVICE(suite, name, true)

/* For a program that is wrong on purpose, or that the layer would get in the way of. */
#define UNVALIDATED_TEST(suite, name) TEST_ON_DEVICE(suite, name, false)

#define PRIMARY VK_COMMAND_BUFFER_LEVEL_PRIMARY
#define COMPUTE VK_SHADER_STAGE_COMPUTE_BIT
#define STORAGE VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
#define RESULTS "layout(binding = 0) buffer Results { uint results[]; };\n"

#define EXPECT_WORDS(actual, ...)                                \
    do {                                                         \
        const uint32_t expected[] = {__VA_ARGS__};               \
        for (size_t word = 0; word < COUNT_OF(expected); word++) \
            EXPECT_EQ((actual)[word], expected[word]);           \
    } while (0)

static inline VkResult run_once(struct gpu *gpu, const struct kernel *kernel)
{
    VkCommandBuffer commands = begin_commands(gpu, PRIMARY);

    bind_kernel(commands, kernel);
    vkCmdDispatch(commands, 1, 1, 1);
    return run(gpu, commands);
}

#endif
