/* device.h: the logical device, and the thread that is its queue.
 *
 * There are two locks. `sim_lock` guards the simulator and the list of allocations, and is held for
 * a whole dispatch. `lock` guards all that a thread can wait for, and is never held for long. The
 * second may be taken while holding the first.
 */
#ifndef GCNC_VULKAN_DEVICE_H
#define GCNC_VULKAN_DEVICE_H

#include "gcnc/sim.h"
#include "vulkan/physical_device.h"

#include <pthread.h>

struct VkQueue_T {
    VK_LOADER_DATA loader;
    VkDevice device;
    pthread_t thread;
    struct link batches; /* the first is running */
    struct link finished;
    bool is_closing;
};

struct VkDevice_T {
    VK_LOADER_DATA loader;
    VkAllocationCallbacks allocator;
    const struct processor *processor;
    struct features features;
    struct recorder *recorder; /* NULL unless dispatches are being saved */

    pthread_mutex_t sim_lock;
    gcnc_sim *sim;
    struct link allocations;
    uint64_t allocated_bytes;
    uint64_t next_address; /* counted from the first */

    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct VkQueue_T queue;
    bool is_lost;
};

/* Zeroed, or NULL when out of memory. `given` is what the program passed, if anything. */
static inline void *object_alloc(VkDevice device, const VkAllocationCallbacks *given, size_t bytes)
{
    return host_alloc(choose_allocator(given, &device->allocator), bytes,
                      VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
}

static inline void object_free(VkDevice device, const VkAllocationCallbacks *given, void *object)
{
    host_free(choose_allocator(given, &device->allocator), object);
}

static inline void device_lock(VkDevice device)
{
    pthread_mutex_lock(&device->lock);
}

/* Also wakes the threads that wait, to look again. */
static inline void device_unlock(VkDevice device)
{
    pthread_cond_broadcast(&device->changed);
    pthread_mutex_unlock(&device->lock);
}

/* It is called with the lock held. */
typedef bool condition_function(const void *data);

/* Gives VK_SUCCESS once the condition holds, VK_TIMEOUT, or VK_ERROR_DEVICE_LOST. */
VkResult device_wait(VkDevice device, condition_function *holds, const void *data,
                     uint64_t timeout_nanoseconds);

void device_lose(VkDevice device);
bool device_is_lost(VkDevice device);

uint64_t monotonic_nanoseconds(void);

bool queue_start(VkDevice device);
void queue_stop(VkDevice device);

#endif
