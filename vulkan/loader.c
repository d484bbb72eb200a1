/* loader.c: the three functions that Vulkan's loader looks for, and the table behind them. */
#include "gcnc/status.h"
#include "vulkan/base.h"

/* From 5 on, the loader vouches for the API version that the program asked for. */
enum { LOADER_INTERFACE_VERSION = 5 };

enum level { GLOBAL = 1, INSTANCE = 2, PHYSICAL = 4, DEVICE = 8, ANY_LEVEL = 15 };

/* These stand in for functions of any parameters, which the host's calling convention allows. */
static VkResult refuse(void)
{
    report("the device is for compute alone: it has no render passes, graphics pipelines, sparse "
           "resources or YCbCr conversions");
    return VK_ERROR_FEATURE_NOT_PRESENT;
}

static uint64_t ignore(void)
{
    return 0;
}

#define ENTRY(level, name, function) {"vk" name, level, (PFN_vkVoidFunction)function},
#define COMMAND(level, name) ENTRY(level, #name, vk##name)
#define PROMOTED(level, name, suffix) COMMAND(level, name) ENTRY(level, #name #suffix, vk##name)
#define REFUSED(name) ENTRY(DEVICE, #name, refuse)
#define IGNORED(name) ENTRY(DEVICE, #name, ignore)

static const struct entry_point {
    const char *name;
    enum level level;
    PFN_vkVoidFunction function;
} entry_points[] = {
#include "vulkan/entry_points.def"
};

static PFN_vkVoidFunction look_up(const char *name, enum level levels)
{
    for (size_t i = 0; name && i < COUNT_OF(entry_points); i++)
        if (entry_points[i].level & levels && strcmp(entry_points[i].name, name) == 0)
            return entry_points[i].function;
    return NULL;
}

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name)
{
    return look_up(name, instance ? ANY_LEVEL : GLOBAL);
}

PFN_vkVoidFunction vkGetDeviceProcAddr(UNUSED VkDevice device, const char *name)
{
    return look_up(name, DEVICE);
}

GCNC_API VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version)
{
    *version = (uint32_t)min_u64(*version, LOADER_INTERFACE_VERSION);
    return VK_SUCCESS;
}

GCNC_API PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name)
{
    return vkGetInstanceProcAddr(instance, name);
}

GCNC_API PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(UNUSED VkInstance instance,
                                                            const char *name)
{
    return look_up(name, PHYSICAL);
}
