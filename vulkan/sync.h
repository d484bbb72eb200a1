/* sync.h: fences, semaphores and events. Each is a number under the device's lock. */
#ifndef GCNC_VULKAN_SYNC_H
#define GCNC_VULKAN_SYNC_H

#include "vulkan/device.h"

struct VkFence_T {
    uint64_t value; /* 1 when signalled */
};

struct VkSemaphore_T {
    uint64_t value; /* a binary one has 1 from a signal until its wait */
    bool is_timeline;
};

struct VkEvent_T {
    uint64_t value; /* 1 when set */
};

void sync_store(VkDevice device, uint64_t *number, uint64_t value);

/* As device_wait, until a number is at least `value`. */
VkResult sync_wait(VkDevice device, const uint64_t *number, uint64_t value,
                   uint64_t timeout_nanoseconds);

#endif
