/* vulkan_gpu.h: the Vulkan device that scripts run on, and what it offers. */
#ifndef GCNC_TOOLS_RUN_VULKAN_GPU_H
#define GCNC_TOOLS_RUN_VULKAN_GPU_H

#include "tools/common/vulkan.h"
#include "tools/run/amber.h"

enum { GPU_MAX_EXTENSIONS = 32 };

struct gpu {
    VkInstance instance;
    VkPhysicalDevice physical;
    uint32_t queue_family;
    bool can_draw; /* whether that family takes graphics too */
    VkPhysicalDeviceMemoryProperties memory;

    /* Two chains. The structures of what the device lacks stay zero. */
    VkPhysicalDeviceFeatures2 features;
    VkPhysicalDeviceVulkan11Features features11;
    VkPhysicalDeviceVulkan12Features features12;
    VkPhysicalDeviceSubgroupSizeControlFeatures size_control;
    VkPhysicalDeviceZeroInitializeWorkgroupMemoryFeatures zeroing;
    VkPhysicalDeviceShaderIntegerDotProductFeatures dot_products;
    VkPhysicalDeviceMaintenance4Features maintenance4;
    VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR explicit_layout;
    VkPhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR uniform_flow;
    VkPhysicalDeviceRobustness2FeaturesEXT robustness2;
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomic_float;
    VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT atomic_float2;
    VkPhysicalDeviceShaderImageAtomicInt64FeaturesEXT image_int64;
    VkPhysicalDeviceShaderDemoteToHelperInvocationFeatures demote;
    VkPhysicalDeviceShaderTerminateInvocationFeatures terminate;
    VkPhysicalDeviceIndexTypeUint8FeaturesEXT byte_indices;
    VkPhysicalDeviceVertexAttributeDivisorFeaturesEXT divisors;
    VkPhysicalDeviceProperties2 properties;
    VkPhysicalDeviceSubgroupProperties subgroups;
    VkPhysicalDeviceVulkan12Properties properties12;
    VkPhysicalDeviceSubgroupSizeControlProperties subgroup_sizes;

    /* Those that the device has, of the extensions that a shader may need. */
    const char *extensions[GPU_MAX_EXTENSIONS];
    uint32_t extension_count;
};

/* The first device that is not a CPU, or else the first. It lasts as long as the process. */
const struct gpu *gpu_get(struct arena *arena);

bool gpu_meets(const struct gpu *gpu, struct arena *arena,
               const struct amber_requirement *requirement);

#endif
