/* features.c: the device's extensions and features. */
#include "vulkan/physical_device.h"

/* clang-format off */
#define EXTENSION(name) {VK_##name##_EXTENSION_NAME, VK_##name##_SPEC_VERSION}
/* clang-format on */

static const VkExtensionProperties extensions[] = {
    EXTENSION(AMD_SHADER_CORE_PROPERTIES),
    EXTENSION(AMD_SHADER_IMAGE_LOAD_STORE_LOD),
    EXTENSION(EXT_DESCRIPTOR_INDEXING),
    EXTENSION(EXT_HOST_QUERY_RESET),
    EXTENSION(EXT_INLINE_UNIFORM_BLOCK),
    EXTENSION(EXT_PIPELINE_CREATION_CACHE_CONTROL),
    EXTENSION(EXT_ROBUSTNESS_2),
    EXTENSION(EXT_SAMPLER_FILTER_MINMAX),
    EXTENSION(EXT_SCALAR_BLOCK_LAYOUT),
    EXTENSION(EXT_SHADER_ATOMIC_FLOAT),
    EXTENSION(EXT_SHADER_ATOMIC_FLOAT_2),
    EXTENSION(EXT_SHADER_IMAGE_ATOMIC_INT64),
    EXTENSION(EXT_SHADER_SUBGROUP_BALLOT),
    EXTENSION(EXT_SHADER_SUBGROUP_VOTE),
    EXTENSION(EXT_SUBGROUP_SIZE_CONTROL),
    EXTENSION(KHR_16BIT_STORAGE),
    EXTENSION(KHR_8BIT_STORAGE),
    EXTENSION(KHR_BIND_MEMORY_2),
    EXTENSION(KHR_BUFFER_DEVICE_ADDRESS),
    EXTENSION(KHR_DEDICATED_ALLOCATION),
    EXTENSION(KHR_DESCRIPTOR_UPDATE_TEMPLATE),
    EXTENSION(KHR_DEVICE_GROUP),
    EXTENSION(KHR_DRIVER_PROPERTIES),
    EXTENSION(KHR_GET_MEMORY_REQUIREMENTS_2),
    EXTENSION(KHR_MAINTENANCE_1),
    EXTENSION(KHR_MAINTENANCE_3),
    EXTENSION(KHR_MAINTENANCE_4),
    EXTENSION(KHR_PIPELINE_EXECUTABLE_PROPERTIES),
    EXTENSION(KHR_RELAXED_BLOCK_LAYOUT),
    EXTENSION(KHR_SAMPLER_MIRROR_CLAMP_TO_EDGE),
    EXTENSION(KHR_SHADER_ATOMIC_INT64),
    EXTENSION(KHR_SHADER_FLOAT16_INT8),
    EXTENSION(KHR_SHADER_FLOAT_CONTROLS),
    EXTENSION(KHR_SHADER_INTEGER_DOT_PRODUCT),
    EXTENSION(KHR_SHADER_NON_SEMANTIC_INFO),
    EXTENSION(KHR_SHADER_SUBGROUP_EXTENDED_TYPES),
    EXTENSION(KHR_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW),
    EXTENSION(KHR_SPIRV_1_4),
    EXTENSION(KHR_STORAGE_BUFFER_STORAGE_CLASS),
    EXTENSION(KHR_TIMELINE_SEMAPHORE),
    EXTENSION(KHR_UNIFORM_BUFFER_STANDARD_LAYOUT),
    EXTENSION(KHR_VARIABLE_POINTERS),
    EXTENSION(KHR_VULKAN_MEMORY_MODEL),
    EXTENSION(KHR_WORKGROUP_MEMORY_EXPLICIT_LAYOUT),
    EXTENSION(KHR_ZERO_INITIALIZE_WORKGROUP_MEMORY),
};

static const struct features offered = {
    .core.robustBufferAccess = true,
    .core.imageCubeArray = true,
    .core.pipelineStatisticsQuery = true,
    .core.shaderImageGatherExtended = true,
    .core.shaderStorageImageExtendedFormats = true,
    .core.shaderStorageImageReadWithoutFormat = true,
    .core.shaderStorageImageWriteWithoutFormat = true,
    .core.shaderUniformBufferArrayDynamicIndexing = true,
    .core.shaderSampledImageArrayDynamicIndexing = true,
    .core.shaderStorageBufferArrayDynamicIndexing = true,
    .core.shaderStorageImageArrayDynamicIndexing = true,
    .core.shaderFloat64 = true,
    .core.shaderInt64 = true,
    .core.shaderInt16 = true,
    .core.shaderResourceMinLod = true,
    .v11.storageBuffer16BitAccess = true,
    .v11.uniformAndStorageBuffer16BitAccess = true,
    .v11.storagePushConstant16 = true,
    .v11.variablePointersStorageBuffer = true,
    .v11.variablePointers = true,
    .v12.samplerMirrorClampToEdge = true,
    .v12.storageBuffer8BitAccess = true,
    .v12.uniformAndStorageBuffer8BitAccess = true,
    .v12.storagePushConstant8 = true,
    .v12.shaderBufferInt64Atomics = true,
    .v12.shaderSharedInt64Atomics = true,
    .v12.shaderFloat16 = true,
    .v12.shaderInt8 = true,
    .v12.descriptorIndexing = true,
    .v12.shaderUniformTexelBufferArrayDynamicIndexing = true,
    .v12.shaderStorageTexelBufferArrayDynamicIndexing = true,
    .v12.shaderUniformBufferArrayNonUniformIndexing = true,
    .v12.shaderSampledImageArrayNonUniformIndexing = true,
    .v12.shaderStorageBufferArrayNonUniformIndexing = true,
    .v12.shaderStorageImageArrayNonUniformIndexing = true,
    .v12.shaderUniformTexelBufferArrayNonUniformIndexing = true,
    .v12.shaderStorageTexelBufferArrayNonUniformIndexing = true,
    .v12.descriptorBindingUniformBufferUpdateAfterBind = true,
    .v12.descriptorBindingSampledImageUpdateAfterBind = true,
    .v12.descriptorBindingStorageImageUpdateAfterBind = true,
    .v12.descriptorBindingStorageBufferUpdateAfterBind = true,
    .v12.descriptorBindingUniformTexelBufferUpdateAfterBind = true,
    .v12.descriptorBindingStorageTexelBufferUpdateAfterBind = true,
    .v12.descriptorBindingUpdateUnusedWhilePending = true,
    .v12.descriptorBindingPartiallyBound = true,
    .v12.descriptorBindingVariableDescriptorCount = true,
    .v12.runtimeDescriptorArray = true,
    .v12.samplerFilterMinmax = true,
    .v12.scalarBlockLayout = true,
    .v12.uniformBufferStandardLayout = true,
    .v12.shaderSubgroupExtendedTypes = true,
    .v12.hostQueryReset = true,
    .v12.timelineSemaphore = true,
    .v12.bufferDeviceAddress = true,
    .v12.vulkanMemoryModel = true,
    .v12.vulkanMemoryModelDeviceScope = true,
    .v12.vulkanMemoryModelAvailabilityVisibilityChains = true,
    .v12.subgroupBroadcastDynamicId = true,
    .v13.inlineUniformBlock = true,
    .v13.descriptorBindingInlineUniformBlockUpdateAfterBind = true,
    .v13.pipelineCreationCacheControl = true,
    .v13.subgroupSizeControl = true,
    .v13.computeFullSubgroups = true,
    .v13.shaderZeroInitializeWorkgroupMemory = true,
    .v13.shaderIntegerDotProduct = true,
    .v13.maintenance4 = true,
    .executables.pipelineExecutableInfo = true,
    .robustness2.robustBufferAccess2 = true,
    .robustness2.nullDescriptor = true,
    .atomic_float.shaderBufferFloat32Atomics = true,
    .atomic_float.shaderBufferFloat32AtomicAdd = true,
    .atomic_float.shaderBufferFloat64Atomics = true,
    .atomic_float.shaderBufferFloat64AtomicAdd = true,
    .atomic_float.shaderSharedFloat32Atomics = true,
    .atomic_float.shaderSharedFloat32AtomicAdd = true,
    .atomic_float.shaderSharedFloat64Atomics = true,
    .atomic_float.shaderSharedFloat64AtomicAdd = true,
    .atomic_float.shaderImageFloat32Atomics = true,
    .atomic_float.shaderImageFloat32AtomicAdd = true,
    .atomic_float2.shaderImageFloat32AtomicMinMax = true,
    .atomic_float2.shaderBufferFloat32AtomicMinMax = true,
    .atomic_float2.shaderBufferFloat64AtomicMinMax = true,
    .atomic_float2.shaderSharedFloat32AtomicMinMax = true,
    .atomic_float2.shaderSharedFloat64AtomicMinMax = true,
    .image_int64.shaderImageInt64Atomics = true,
    .uniform_control_flow.shaderSubgroupUniformControlFlow = true,
    .explicit_layout.workgroupMemoryExplicitLayout = true,
    .explicit_layout.workgroupMemoryExplicitLayoutScalarBlockLayout = true,
    .explicit_layout.workgroupMemoryExplicitLayout8BitAccess = true,
    .explicit_layout.workgroupMemoryExplicitLayout16BitAccess = true,
};

#define RUN(type, first, last) EXCERPT(struct features, type, first, last)
#define ONE(type, member) RUN(type, member, member)

static const struct excerpt excerpts[] = {
    RUN(FEATURES_2, core.robustBufferAccess, core.inheritedQueries),
    RUN(VULKAN_1_1_FEATURES, v11.storageBuffer16BitAccess, v11.shaderDrawParameters),
    RUN(16BIT_STORAGE_FEATURES, v11.storageBuffer16BitAccess, v11.storageInputOutput16),
    RUN(MULTIVIEW_FEATURES, v11.multiview, v11.multiviewTessellationShader),
    RUN(VARIABLE_POINTERS_FEATURES, v11.variablePointersStorageBuffer, v11.variablePointers),
    ONE(PROTECTED_MEMORY_FEATURES, v11.protectedMemory),
    ONE(SAMPLER_YCBCR_CONVERSION_FEATURES, v11.samplerYcbcrConversion),
    ONE(SHADER_DRAW_PARAMETERS_FEATURES, v11.shaderDrawParameters),
    RUN(VULKAN_1_2_FEATURES, v12.samplerMirrorClampToEdge, v12.subgroupBroadcastDynamicId),
    RUN(8BIT_STORAGE_FEATURES, v12.storageBuffer8BitAccess, v12.storagePushConstant8),
    RUN(SHADER_ATOMIC_INT64_FEATURES, v12.shaderBufferInt64Atomics, v12.shaderSharedInt64Atomics),
    RUN(SHADER_FLOAT16_INT8_FEATURES, v12.shaderFloat16, v12.shaderInt8),
    RUN(DESCRIPTOR_INDEXING_FEATURES, v12.shaderInputAttachmentArrayDynamicIndexing,
        v12.runtimeDescriptorArray),
    ONE(SCALAR_BLOCK_LAYOUT_FEATURES, v12.scalarBlockLayout),
    ONE(IMAGELESS_FRAMEBUFFER_FEATURES, v12.imagelessFramebuffer),
    ONE(UNIFORM_BUFFER_STANDARD_LAYOUT_FEATURES, v12.uniformBufferStandardLayout),
    ONE(SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES, v12.shaderSubgroupExtendedTypes),
    ONE(SEPARATE_DEPTH_STENCIL_LAYOUTS_FEATURES, v12.separateDepthStencilLayouts),
    ONE(HOST_QUERY_RESET_FEATURES, v12.hostQueryReset),
    ONE(TIMELINE_SEMAPHORE_FEATURES, v12.timelineSemaphore),
    RUN(BUFFER_DEVICE_ADDRESS_FEATURES, v12.bufferDeviceAddress,
        v12.bufferDeviceAddressMultiDevice),
    RUN(VULKAN_MEMORY_MODEL_FEATURES, v12.vulkanMemoryModel,
        v12.vulkanMemoryModelAvailabilityVisibilityChains),
    RUN(INLINE_UNIFORM_BLOCK_FEATURES, v13.inlineUniformBlock,
        v13.descriptorBindingInlineUniformBlockUpdateAfterBind),
    ONE(PIPELINE_CREATION_CACHE_CONTROL_FEATURES, v13.pipelineCreationCacheControl),
    RUN(SUBGROUP_SIZE_CONTROL_FEATURES, v13.subgroupSizeControl, v13.computeFullSubgroups),
    ONE(ZERO_INITIALIZE_WORKGROUP_MEMORY_FEATURES, v13.shaderZeroInitializeWorkgroupMemory),
    ONE(SHADER_INTEGER_DOT_PRODUCT_FEATURES, v13.shaderIntegerDotProduct),
    ONE(MAINTENANCE_4_FEATURES, v13.maintenance4),
    ONE(PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR, executables.pipelineExecutableInfo),
    RUN(ROBUSTNESS_2_FEATURES_EXT, robustness2.robustBufferAccess2, robustness2.nullDescriptor),
    RUN(SHADER_ATOMIC_FLOAT_FEATURES_EXT, atomic_float.shaderBufferFloat32Atomics,
        atomic_float.sparseImageFloat32AtomicAdd),
    RUN(SHADER_ATOMIC_FLOAT_2_FEATURES_EXT, atomic_float2.shaderBufferFloat16Atomics,
        atomic_float2.sparseImageFloat32AtomicMinMax),
    RUN(SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT, image_int64.shaderImageInt64Atomics,
        image_int64.sparseImageInt64Atomics),
    ONE(SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR,
        uniform_control_flow.shaderSubgroupUniformControlFlow),
    RUN(WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR,
        explicit_layout.workgroupMemoryExplicitLayout,
        explicit_layout.workgroupMemoryExplicitLayout16BitAccess),
};

VkResult vkEnumerateDeviceExtensionProperties(UNUSED VkPhysicalDevice physical, const char *layer,
                                              uint32_t *count, VkExtensionProperties *array)
{
    if (layer)
        return VK_ERROR_LAYER_NOT_PRESENT;
    return enumerate(extensions, COUNT_OF(extensions), sizeof *array, count, array);
}

void vkGetPhysicalDeviceFeatures(UNUSED VkPhysicalDevice physical,
                                 VkPhysicalDeviceFeatures *features)
{
    *features = offered.core;
}

void vkGetPhysicalDeviceFeatures2(UNUSED VkPhysicalDevice physical,
                                  VkPhysicalDeviceFeatures2 *features)
{
    fill_excerpts(excerpts, COUNT_OF(excerpts), &offered, features);
}

static bool enable_run(const struct excerpt *run, const void *members, struct features *enabled)
{
    const VkBool32 *wanted = members;
    const VkBool32 *is_offered = (const void *)((const char *)&offered + run->offset_bytes);
    VkBool32 *is_enabled = (void *)((char *)enabled + run->offset_bytes);

    for (size_t i = 0; i < run->size_bytes / sizeof *wanted; i++) {
        if (wanted[i] && !is_offered[i])
            return false;
        is_enabled[i] |= wanted[i];
    }
    return true;
}

VkResult enable_features(const VkDeviceCreateInfo *info, struct features *enabled)
{
    const struct excerpt *core = &excerpts[0];

    *enabled = (struct features){0};
    if (!has_extensions(extensions, COUNT_OF(extensions), info->ppEnabledExtensionNames,
                        info->enabledExtensionCount))
        return VK_ERROR_EXTENSION_NOT_PRESENT;
    if (info->pEnabledFeatures && !enable_run(core, info->pEnabledFeatures, enabled))
        return VK_ERROR_FEATURE_NOT_PRESENT;
    for (size_t i = 0; i < COUNT_OF(excerpts); i++) {
        const VkBaseInStructure *wanted = find_structure(info->pNext, excerpts[i].type);
        if (wanted && !enable_run(&excerpts[i], wanted + 1, enabled))
            return VK_ERROR_FEATURE_NOT_PRESENT;
    }
    return VK_SUCCESS;
}
