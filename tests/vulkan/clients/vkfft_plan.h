/* vkfft_plan.h: VkFFT for C. Debian's version of its header compiles only as C++. */
#ifndef GCNC_TESTS_VULKAN_CLIENTS_VKFFT_PLAN_H
#define GCNC_TESTS_VULKAN_CLIENTS_VKFFT_PLAN_H

#ifdef __cplusplus
extern "C" {
#endif

#include "tests/vulkan/fixture.h"

/* For complex numbers in one buffer, in place. */
struct plan *plan_create(struct gpu *gpu, const uint32_t size[3], bool is_double, VkBuffer buffer,
                         uint64_t bytes);
void plan_append(struct plan *plan, int sign, VkCommandBuffer commands);
void plan_destroy(struct plan *plan);

#ifdef __cplusplus
}
#endif

#endif
