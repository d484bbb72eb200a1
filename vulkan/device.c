#include "vulkan/device.h"

#include "vulkan/record.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>

#define NANOSECONDS_PER_SECOND UINT64_C(1000000000)

static const struct setting {
    const char *variable;
    gcnc_sim_setting setting;
} settings[] = {
    {"GCNC_SIM_SEED", GCNC_SIM_SEED},
    {"GCNC_SIM_STEP_LIMIT", GCNC_SIM_STEP_LIMIT},
    {"GCNC_SIM_THREADS", GCNC_SIM_THREADS},
};

static bool apply_setting(gcnc_sim *sim, const struct setting *setting)
{
    const char *text = getenv(setting->variable);
    char *end;

    if (!text || !*text)
        return true;
    errno = 0;
    unsigned long long value = strtoull(text, &end, 10);
    if (*text >= '0' && *text <= '9' && !*end && !errno &&
        gcnc_sim_set(sim, setting->setting, value) == GCNC_OK)
        return true;
    report("%s is '%s', which is not a whole number", setting->variable, text);
    return false;
}

static VkResult start(VkDevice device)
{
    if (gcnc_sim_create(device->processor->name, &device->sim) != GCNC_OK)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    gcnc_sim_set(device->sim, GCNC_SIM_THREADS, 0);
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (!apply_setting(device->sim, &settings[i]))
            return VK_ERROR_INITIALIZATION_FAILED;

    VkResult result = recorder_create(device);
    if (result == VK_SUCCESS && !queue_start(device))
        return VK_ERROR_INITIALIZATION_FAILED;
    return result;
}

static void init_locks(VkDevice device)
{
    pthread_condattr_t attributes;

    pthread_mutex_init(&device->sim_lock, NULL);
    pthread_mutex_init(&device->lock, NULL);
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&device->changed, &attributes);
    pthread_condattr_destroy(&attributes);
}

static void release(VkDevice device)
{
    recorder_destroy(device);
    gcnc_sim_destroy(device->sim);
    pthread_cond_destroy(&device->changed);
    pthread_mutex_destroy(&device->lock);
    pthread_mutex_destroy(&device->sim_lock);
    object_free(device, NULL, device);
}

VkResult vkCreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                        const VkAllocationCallbacks *given, VkDevice *created)
{
    const VkAllocationCallbacks *allocator =
        choose_allocator(given, &physical->instance->allocator);
    struct features features;
    VkResult result = enable_features(info, &features);

    if (result != VK_SUCCESS)
        return result;
    VkDevice device = host_alloc(allocator, sizeof *device, VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
    if (!device)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    *device = (struct VkDevice_T){
        {ICD_LOADER_MAGIC}, *allocator, physical->processor, .features = features};
    list_init(&device->allocations);
    init_locks(device);

    result = start(device);
    if (result == VK_SUCCESS)
        *created = device;
    else
        release(device);
    return result;
}

void vkDestroyDevice(VkDevice device, UNUSED const VkAllocationCallbacks *given)
{
    if (!device)
        return;
    queue_stop(device);
    release(device);
}

void vkGetDeviceGroupPeerMemoryFeatures(UNUSED VkDevice device, UNUSED uint32_t heap,
                                        UNUSED uint32_t local, UNUSED uint32_t remote,
                                        VkPeerMemoryFeatureFlags *features)
{
    *features = 0;
}

/* ---- Waiting ---- */

uint64_t monotonic_nanoseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)now.tv_nsec;
}

VkResult device_wait(VkDevice device, condition_function *holds, const void *data,
                     uint64_t timeout_nanoseconds)
{
    uint64_t end = monotonic_nanoseconds() + min_u64(timeout_nanoseconds, INT64_MAX);
    struct timespec deadline = {(time_t)(end / NANOSECONDS_PER_SECOND),
                                (long)(end % NANOSECONDS_PER_SECOND)};
    bool is_late = timeout_nanoseconds == 0;

    device_lock(device);
    while (!device->is_lost && !holds(data) && !is_late)
        is_late = pthread_cond_timedwait(&device->changed, &device->lock, &deadline) == ETIMEDOUT;
    VkResult result = device->is_lost ? VK_ERROR_DEVICE_LOST
                      : holds(data)   ? VK_SUCCESS
                                      : VK_TIMEOUT;
    pthread_mutex_unlock(&device->lock);
    return result;
}

void device_lose(VkDevice device)
{
    device_lock(device);
    device->is_lost = true;
    device_unlock(device);
}

bool device_is_lost(VkDevice device)
{
    device_lock(device);
    bool is_lost = device->is_lost;
    pthread_mutex_unlock(&device->lock);
    return is_lost;
}
