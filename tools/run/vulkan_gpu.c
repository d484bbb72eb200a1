#include "tools/run/vulkan_gpu.h"

/* A row for a member of struct gpu that says, in the bits of `mask`, whether there is a feature. */
#define FEATURE(name, member, mask)              \
    {                                            \
        name, offsetof(struct gpu, member), mask \
    }
#define CORE(name) FEATURE(#name, features.features.name, VK_TRUE)
#define VULKAN11(name) FEATURE(#name, features11.name, VK_TRUE)
#define VULKAN12(name) FEATURE(#name, features12.name, VK_TRUE)
#define IN(structure, name) FEATURE(#name, structure.name, VK_TRUE)
#define PROPERTY(name) FEATURE(#name, properties12.name, VK_TRUE)
#define FLOAT_CONTROL(name)                                           \
    PROPERTY(shader##name##Float16), PROPERTY(shader##name##Float32), \
        PROPERTY(shader##name##Float64)
#define OPERATION(name, bit) \
    FEATURE(name, subgroups.supportedOperations, VK_SUBGROUP_FEATURE_##bit##_BIT)
#define STAGE(name, bit) FEATURE(name, subgroups.supportedStages, VK_SHADER_STAGE_##bit##_BIT)

/* By the part of AmberScript's name that follows the dot. */
static const struct {
    const char *name;
    size_t offset;
    uint32_t mask;
} features[] = {
    CORE(robustBufferAccess),
    CORE(fullDrawIndexUint32),
    CORE(imageCubeArray),
    CORE(independentBlend),
    CORE(geometryShader),
    CORE(tessellationShader),
    CORE(sampleRateShading),
    CORE(dualSrcBlend),
    CORE(logicOp),
    CORE(multiDrawIndirect),
    CORE(drawIndirectFirstInstance),
    CORE(depthClamp),
    CORE(depthBiasClamp),
    CORE(fillModeNonSolid),
    CORE(depthBounds),
    CORE(wideLines),
    CORE(largePoints),
    CORE(alphaToOne),
    CORE(multiViewport),
    CORE(samplerAnisotropy),
    CORE(textureCompressionETC2),
    CORE(textureCompressionASTC_LDR),
    CORE(textureCompressionBC),
    CORE(occlusionQueryPrecise),
    CORE(pipelineStatisticsQuery),
    CORE(vertexPipelineStoresAndAtomics),
    CORE(fragmentStoresAndAtomics),
    CORE(shaderTessellationAndGeometryPointSize),
    CORE(shaderImageGatherExtended),
    CORE(shaderStorageImageExtendedFormats),
    CORE(shaderStorageImageMultisample),
    CORE(shaderStorageImageReadWithoutFormat),
    CORE(shaderStorageImageWriteWithoutFormat),
    CORE(shaderUniformBufferArrayDynamicIndexing),
    CORE(shaderSampledImageArrayDynamicIndexing),
    CORE(shaderStorageBufferArrayDynamicIndexing),
    CORE(shaderStorageImageArrayDynamicIndexing),
    CORE(shaderClipDistance),
    CORE(shaderCullDistance),
    CORE(shaderFloat64),
    CORE(shaderInt64),
    CORE(shaderInt16),
    CORE(shaderResourceResidency),
    CORE(shaderResourceMinLod),
    CORE(sparseBinding),
    CORE(sparseResidencyBuffer),
    CORE(sparseResidencyImage2D),
    CORE(sparseResidencyImage3D),
    CORE(sparseResidency2Samples),
    CORE(sparseResidency4Samples),
    CORE(sparseResidency8Samples),
    CORE(sparseResidency16Samples),
    CORE(sparseResidencyAliased),
    CORE(variableMultisampleRate),
    CORE(inheritedQueries),
    VULKAN11(storageBuffer16BitAccess),
    VULKAN11(uniformAndStorageBuffer16BitAccess),
    VULKAN11(storagePushConstant16),
    VULKAN11(storageInputOutput16),
    VULKAN11(variablePointers),
    VULKAN11(variablePointersStorageBuffer),
    VULKAN12(storageBuffer8BitAccess),
    VULKAN12(uniformAndStorageBuffer8BitAccess),
    VULKAN12(storagePushConstant8),
    VULKAN12(shaderFloat16),
    VULKAN12(shaderInt8),
    VULKAN12(shaderSubgroupExtendedTypes),
    VULKAN12(bufferDeviceAddress),
    VULKAN12(vulkanMemoryModel),
    VULKAN12(vulkanMemoryModelDeviceScope),
    IN(size_control, subgroupSizeControl),
    IN(size_control, computeFullSubgroups),
    IN(zeroing, shaderZeroInitializeWorkgroupMemory),
    IN(explicit_layout, workgroupMemoryExplicitLayout),
    IN(robustness2, robustBufferAccess2),
    FLOAT_CONTROL(SignedZeroInfNanPreserve),
    FLOAT_CONTROL(DenormPreserve),
    FLOAT_CONTROL(DenormFlushToZero),
    FLOAT_CONTROL(RoundingModeRTE),
    FLOAT_CONTROL(RoundingModeRTZ),
    OPERATION("basic", BASIC),
    OPERATION("vote", VOTE),
    OPERATION("arithmetic", ARITHMETIC),
    OPERATION("ballot", BALLOT),
    OPERATION("shuffle", SHUFFLE),
    OPERATION("shuffleRelative", SHUFFLE_RELATIVE),
    OPERATION("clustered", CLUSTERED),
    OPERATION("quad", QUAD),
    STAGE("vertex", VERTEX),
    STAGE("tessellationControl", TESSELLATION_CONTROL),
    STAGE("tessellationEvaluation", TESSELLATION_EVALUATION),
    STAGE("geometry", GEOMETRY),
    STAGE("fragment", FRAGMENT),
    STAGE("compute", COMPUTE),
};

#define WITH_FEATURES(name, type, member)                                                  \
    {                                                                                      \
        "VK_" name, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type, offsetof(struct gpu, member) \
    }

/* Vulkan 1.3's features are taken through their extensions too, which a 1.2 device may have. */
static const struct shader_extension {
    const char *name;
    VkStructureType type;
    size_t offset; /* of its features in struct gpu, or 0 if it has none */
} shader_extensions[] = {
    WITH_FEATURES("EXT_subgroup_size_control", SUBGROUP_SIZE_CONTROL_FEATURES, size_control),
    WITH_FEATURES("KHR_zero_initialize_workgroup_memory", ZERO_INITIALIZE_WORKGROUP_MEMORY_FEATURES,
                  zeroing),
    WITH_FEATURES("KHR_shader_integer_dot_product", SHADER_INTEGER_DOT_PRODUCT_FEATURES,
                  dot_products),
    WITH_FEATURES("KHR_maintenance4", MAINTENANCE_4_FEATURES, maintenance4),
    WITH_FEATURES("KHR_workgroup_memory_explicit_layout",
                  WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR, explicit_layout),
    WITH_FEATURES("KHR_shader_subgroup_uniform_control_flow",
                  SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR, uniform_flow),
    WITH_FEATURES("EXT_robustness2", ROBUSTNESS_2_FEATURES_EXT, robustness2),
    WITH_FEATURES("EXT_shader_atomic_float", SHADER_ATOMIC_FLOAT_FEATURES_EXT, atomic_float),
    WITH_FEATURES("EXT_shader_atomic_float2", SHADER_ATOMIC_FLOAT_2_FEATURES_EXT, atomic_float2),
    WITH_FEATURES("EXT_shader_image_atomic_int64", SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT,
                  image_int64),
    WITH_FEATURES("EXT_shader_demote_to_helper_invocation",
                  SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES, demote),
    WITH_FEATURES("KHR_shader_terminate_invocation", SHADER_TERMINATE_INVOCATION_FEATURES,
                  terminate),
    WITH_FEATURES("EXT_index_type_uint8", INDEX_TYPE_UINT8_FEATURES_EXT, byte_indices),
    WITH_FEATURES("EXT_vertex_attribute_divisor", VERTEX_ATTRIBUTE_DIVISOR_FEATURES_EXT, divisors),
    {.name = "VK_EXT_shader_stencil_export"},
    {.name = "VK_KHR_shader_non_semantic_info"},
    {.name = "VK_EXT_shader_subgroup_ballot"},
    {.name = "VK_EXT_shader_subgroup_vote"},
    {.name = "VK_AMD_shader_image_load_store_lod"},
};

static VkResult list_extensions(const struct gpu *gpu, bool of_device, uint32_t *count,
                                VkExtensionProperties *extensions)
{
    return of_device ? vkEnumerateDeviceExtensionProperties(gpu->physical, NULL, count, extensions)
                     : vkEnumerateInstanceExtensionProperties(NULL, count, extensions);
}

static bool has_extension(const struct gpu *gpu, struct arena *arena, bool of_device,
                          const char *name)
{
    uint32_t count;

    VK_CHECK(arena->diag, list_extensions(gpu, of_device, &count, NULL));
    VkExtensionProperties *extensions = ARENA_NEW(arena, VkExtensionProperties, count);
    VK_CHECK(arena->diag, list_extensions(gpu, of_device, &count, extensions));
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(name, extensions[i].extensionName) == 0)
            return true;
    return false;
}

static VkPhysicalDevice choose_physical_device(struct arena *arena, VkInstance instance)
{
    uint32_t count;

    VK_CHECK(arena->diag, vkEnumeratePhysicalDevices(instance, &count, NULL));
    VkPhysicalDevice *devices = ARENA_NEW(arena, VkPhysicalDevice, count);
    VK_CHECK(arena->diag, vkEnumeratePhysicalDevices(instance, &count, devices));
    if (!count)
        diag_fail(arena->diag, GCNC_ERROR_UNSUPPORTED, "Vulkan: there is no device");
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(devices[i], &properties);
        if (properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU)
            return devices[i];
    }
    return devices[0];
}

static void choose_queue_family(struct gpu *gpu, struct arena *arena)
{
    VkPhysicalDevice physical = gpu->physical;
    uint32_t count;

    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, NULL);
    VkQueueFamilyProperties *families = ARENA_NEW(arena, VkQueueFamilyProperties, count);
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    for (uint32_t i = 0; i < count; i++)
        if (families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) {
            gpu->queue_family = i;
            gpu->can_draw = families[i].queueFlags & VK_QUEUE_GRAPHICS_BIT;
            return;
        }
    diag_fail(arena->diag, GCNC_ERROR_UNSUPPORTED, "Vulkan: the device has no compute queue");
}

static void add_extension(struct gpu *gpu, const struct shader_extension *extension)
{
    VkBaseOutStructure *structure = (void *)((char *)gpu + extension->offset);

    gpu->extensions[gpu->extension_count++] = extension->name;
    if (extension->offset) {
        *structure = (VkBaseOutStructure){extension->type, gpu->features.pNext};
        gpu->features.pNext = structure;
    }
}

static void query(struct gpu *gpu, struct arena *arena)
{
    vkGetPhysicalDeviceProperties(gpu->physical, &gpu->properties.properties);
    uint32_t version = gpu->properties.properties.apiVersion;

    gpu->features.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
    gpu->features11.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES;
    gpu->features12.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES;
    gpu->properties.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2;
    gpu->subgroups.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES;
    gpu->properties12.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES;
    gpu->subgroup_sizes.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES;
    if (version >= VK_API_VERSION_1_1)
        gpu->properties.pNext = &gpu->subgroups;
    if (version >= VK_API_VERSION_1_2) {
        gpu->features.pNext = &gpu->features11;
        gpu->features11.pNext = &gpu->features12;
        gpu->subgroups.pNext = &gpu->properties12;
    }
    for (size_t i = 0; version >= VK_API_VERSION_1_2 && i < COUNT_OF(shader_extensions); i++)
        if (has_extension(gpu, arena, true, shader_extensions[i].name))
            add_extension(gpu, &shader_extensions[i]);
    if (gpu->size_control.sType)
        gpu->properties12.pNext = &gpu->subgroup_sizes;
    vkGetPhysicalDeviceFeatures2(gpu->physical, &gpu->features);
    vkGetPhysicalDeviceProperties2(gpu->physical, &gpu->properties);
    vkGetPhysicalDeviceMemoryProperties(gpu->physical, &gpu->memory);
}

/* Loading the drivers takes longer than most scripts, so a process does it once. */
const struct gpu *gpu_get(struct arena *arena)
{
    static struct gpu gpu;
    static bool is_ready;
    if (is_ready)
        return &gpu;
    if (!gpu.instance)
        gpu.instance = vulkan_create_instance(arena->diag);
    gpu.physical = choose_physical_device(arena, gpu.instance);
    choose_queue_family(&gpu, arena);
    query(&gpu, arena);
    is_ready = true;
    return &gpu;
}

static bool has_feature(const struct gpu *gpu, const char *name)
{
    const char *dot = strchr(name, '.');

    for (size_t i = 0; i < COUNT_OF(features); i++) {
        if (strcmp(dot ? dot + 1 : name, features[i].name) == 0) {
            uint32_t bits;
            memcpy(&bits, (const char *)gpu + features[i].offset, sizeof bits);
            return bits & features[i].mask;
        }
    }
    return false;
}

bool gpu_meets(const struct gpu *gpu, struct arena *arena,
               const struct amber_requirement *requirement)
{
    if (requirement->kind == AMBER_REQUIRE_FEATURE)
        return has_feature(gpu, requirement->name);
    if (requirement->kind == AMBER_REQUIRE_SUBGROUP_SIZE)
        return requirement->subgroup_size >= gpu->subgroup_sizes.minSubgroupSize &&
               requirement->subgroup_size <= gpu->subgroup_sizes.maxSubgroupSize;
    return has_extension(gpu, arena, requirement->kind == AMBER_REQUIRE_DEVICE_EXTENSION,
                         requirement->name);
}
