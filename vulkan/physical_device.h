/* physical_device.h: the instance, its one physical device, and what that offers. */
#ifndef GCNC_VULKAN_PHYSICAL_DEVICE_H
#define GCNC_VULKAN_PHYSICAL_DEVICE_H

#include "vulkan/base.h"

#define API_VERSION VK_MAKE_API_VERSION(0, 1, 2, VK_HEADER_VERSION)
#define AMD_VENDOR_ID 0x1002
#define HEAP_BYTES (UINT64_C(8) << 30)
#define MAX_ALLOCATION_BYTES (UINT64_C(2) << 30)

enum {
    MAX_SETS = 32,
    MAX_PUSH_CONSTANT_BYTES = 256,
    MAX_DYNAMIC_BUFFERS = 32, /* half of them uniform buffers, and half storage buffers */
    MAX_DESCRIPTORS = 1 << 20,
    MAX_INLINE_BLOCKS = 64,
    MAX_INLINE_BLOCK_BYTES = 1 << 16,
    MAX_WORKGROUP_INVOCATIONS = 1024,
    MAX_WAVE_SIZE = 64,
    MAX_VGPRS = 256,
    MAX_LDS_BYTES = 1 << 16,
    BUFFER_ALIGNMENT = 16,
    MAP_ALIGNMENT = 64,
};

/* What programs may ask about the simulated chip. Some tune their shaders by it. */
struct compute_unit {
    uint32_t simds, waves_per_simd, least_wave_size;
    uint32_t sgprs_per_simd, max_sgprs, sgpr_granule;
    uint32_t vgprs_per_simd, vgpr_granule; /* in waves of 64 */
};

struct chip {
    const char *name;
    const struct compute_unit *unit;
    uint32_t pci_id;
    uint32_t shader_engines, compute_units_per_engine;
};

struct processor {
    const char *name; /* as -mcpu */
    const struct chip *chip;
    uint32_t wave_size; /* where a pipeline requires none */
};

/* By the environment. False, with a report, if that asks for what there is not. */
bool choose_processor(struct processor *processor);

struct VkPhysicalDevice_T {
    VK_LOADER_DATA loader;
    VkInstance instance;
    const struct processor *processor;
};

struct VkInstance_T {
    VK_LOADER_DATA loader;
    VkAllocationCallbacks allocator;
    struct processor processor;
    struct VkPhysicalDevice_T physical_device;
};

/* Features and properties are each kept once, in a structure of Vulkan's structures. Each
 * structure that a program may chain is a run of members of that one. */
struct excerpt {
    VkStructureType type;
    size_t offset_bytes, size_bytes;
};

#define EXCERPT(whole, type, first, last)                                               \
    {                                                                                   \
        STRUCTURE(PHYSICAL_DEVICE_##type), offsetof(whole, first),                      \
            offsetof(whole, last) + sizeof(((whole *)0)->last) - offsetof(whole, first) \
    }

/* Fills each structure of `chain` that is among the excerpts. */
void fill_excerpts(const struct excerpt *excerpts, size_t count, const void *whole, void *chain);

struct features {
    VkPhysicalDeviceFeatures core;
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceVulkan13Features v13; /* only through the extensions that became those */
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR executables;
    VkPhysicalDeviceRobustness2FeaturesEXT robustness2;
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomic_float;
    VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT atomic_float2;
    VkPhysicalDeviceShaderImageAtomicInt64FeaturesEXT image_int64;
    VkPhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR uniform_control_flow;
    VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR explicit_layout;
};

/* Gathers the features that `info` enables, or fails if it wants one, or an extension, that is
 * not offered. */
VkResult enable_features(const VkDeviceCreateInfo *info, struct features *enabled);

bool has_extensions(const VkExtensionProperties *offered, size_t offered_count,
                    const char *const *wanted, uint32_t wanted_count);

/* It identifies this build of the compiler. */
void get_cache_uuid(uint8_t uuid[VK_UUID_SIZE]);

#endif
