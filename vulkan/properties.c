/* properties.c: the device's identity and limits. Those that concern only graphics are 0. */
#include "gcnc/gcnc.h"
#include "gcnc/image.h"
#include "vulkan/physical_device.h"

#include <stdio.h>

struct properties {
    VkPhysicalDeviceProperties core;
    VkPhysicalDeviceVulkan11Properties v11;
    VkPhysicalDeviceVulkan12Properties v12;
    VkPhysicalDeviceVulkan13Properties v13;
    VkPhysicalDeviceMaintenance3Properties maintenance3; /* padded otherwise than in v11 */
    VkPhysicalDeviceRobustness2PropertiesEXT robustness2;
    VkPhysicalDeviceShaderCorePropertiesAMD shader_core;
};

#define RUN(type, first, last) EXCERPT(struct properties, type, first, last)
#define ONE(type, member) RUN(type, member, member)

static const struct excerpt excerpts[] = {
    ONE(PROPERTIES_2, core),
    RUN(VULKAN_1_1_PROPERTIES, v11.deviceUUID, v11.maxMemoryAllocationSize),
    RUN(ID_PROPERTIES, v11.deviceUUID, v11.deviceLUIDValid),
    RUN(SUBGROUP_PROPERTIES, v11.subgroupSize, v11.subgroupQuadOperationsInAllStages),
    ONE(POINT_CLIPPING_PROPERTIES, v11.pointClippingBehavior),
    RUN(MULTIVIEW_PROPERTIES, v11.maxMultiviewViewCount, v11.maxMultiviewInstanceIndex),
    ONE(PROTECTED_MEMORY_PROPERTIES, v11.protectedNoFault),
    RUN(MAINTENANCE_3_PROPERTIES, maintenance3.maxPerSetDescriptors,
        maintenance3.maxMemoryAllocationSize),
    RUN(VULKAN_1_2_PROPERTIES, v12.driverID, v12.framebufferIntegerColorSampleCounts),
    RUN(DRIVER_PROPERTIES, v12.driverID, v12.conformanceVersion),
    RUN(FLOAT_CONTROLS_PROPERTIES, v12.denormBehaviorIndependence,
        v12.shaderRoundingModeRTZFloat64),
    RUN(DESCRIPTOR_INDEXING_PROPERTIES, v12.maxUpdateAfterBindDescriptorsInAllPools,
        v12.maxDescriptorSetUpdateAfterBindInputAttachments),
    RUN(DEPTH_STENCIL_RESOLVE_PROPERTIES, v12.supportedDepthResolveModes, v12.independentResolve),
    RUN(SAMPLER_FILTER_MINMAX_PROPERTIES, v12.filterMinmaxSingleComponentFormats,
        v12.filterMinmaxImageComponentMapping),
    ONE(TIMELINE_SEMAPHORE_PROPERTIES, v12.maxTimelineSemaphoreValueDifference),
    RUN(SUBGROUP_SIZE_CONTROL_PROPERTIES, v13.minSubgroupSize, v13.requiredSubgroupSizeStages),
    RUN(INLINE_UNIFORM_BLOCK_PROPERTIES, v13.maxInlineUniformBlockSize,
        v13.maxDescriptorSetUpdateAfterBindInlineUniformBlocks),
    RUN(SHADER_INTEGER_DOT_PRODUCT_PROPERTIES, v13.integerDotProduct8BitUnsignedAccelerated,
        v13.integerDotProductAccumulatingSaturating64BitMixedSignednessAccelerated),
    ONE(MAINTENANCE_4_PROPERTIES, v13.maxBufferSize),
    RUN(ROBUSTNESS_2_PROPERTIES_EXT, robustness2.robustStorageBufferAccessSizeAlignment,
        robustness2.robustUniformBufferAccessSizeAlignment),
    RUN(SHADER_CORE_PROPERTIES_AMD, shader_core.shaderEngineCount,
        shader_core.vgprAllocationGranularity),
};

static VkPhysicalDeviceLimits get_limits(void)
{
    return (VkPhysicalDeviceLimits){
        .maxImageDimension1D = GCNC_IMAGE_MAX_SIZE,
        .maxImageDimension2D = GCNC_IMAGE_MAX_SIZE,
        .maxImageDimensionCube = GCNC_IMAGE_MAX_SIZE,
        .maxImageDimension3D = GCNC_IMAGE_MAX_SLICES,
        .maxImageArrayLayers = GCNC_IMAGE_MAX_SLICES,
        .maxTexelBufferElements = 1 << 27,
        .maxUniformBufferRange = MAX_ALLOCATION_BYTES,
        .maxStorageBufferRange = MAX_ALLOCATION_BYTES,
        .maxPushConstantsSize = MAX_PUSH_CONSTANT_BYTES,
        .maxMemoryAllocationCount = 1 << 16,
        .maxSamplerAllocationCount = MAX_DESCRIPTORS,
        .bufferImageGranularity = 1,
        .maxBoundDescriptorSets = MAX_SETS,
        .maxPerStageDescriptorSamplers = MAX_DESCRIPTORS,
        .maxPerStageDescriptorUniformBuffers = MAX_DESCRIPTORS,
        .maxPerStageDescriptorStorageBuffers = MAX_DESCRIPTORS,
        .maxPerStageDescriptorSampledImages = MAX_DESCRIPTORS,
        .maxPerStageDescriptorStorageImages = MAX_DESCRIPTORS,
        .maxPerStageResources = MAX_DESCRIPTORS,
        .maxDescriptorSetSamplers = MAX_DESCRIPTORS,
        .maxDescriptorSetUniformBuffers = MAX_DESCRIPTORS,
        .maxDescriptorSetStorageBuffers = MAX_DESCRIPTORS,
        .maxDescriptorSetSampledImages = MAX_DESCRIPTORS,
        .maxDescriptorSetStorageImages = MAX_DESCRIPTORS,
        .maxDescriptorSetUniformBuffersDynamic = MAX_DYNAMIC_BUFFERS / 2,
        .maxDescriptorSetStorageBuffersDynamic = MAX_DYNAMIC_BUFFERS / 2,
        .maxComputeSharedMemorySize = MAX_LDS_BYTES,
        .maxComputeWorkGroupCount = {INT32_MAX, UINT16_MAX, UINT16_MAX},
        .maxComputeWorkGroupInvocations = MAX_WORKGROUP_INVOCATIONS,
        .maxComputeWorkGroupSize = {MAX_WORKGROUP_INVOCATIONS, MAX_WORKGROUP_INVOCATIONS,
                                    MAX_WORKGROUP_INVOCATIONS},
        .subTexelPrecisionBits = 8,
        .mipmapPrecisionBits = 8,
        .maxSamplerLodBias = 15,
        .maxSamplerAnisotropy = 1,
        .minMemoryMapAlignment = MAP_ALIGNMENT,
        .minTexelBufferOffsetAlignment = 4,
        .minUniformBufferOffsetAlignment = 4,
        .minStorageBufferOffsetAlignment = 4,
        .minTexelOffset = -32,
        .maxTexelOffset = 31,
        .minTexelGatherOffset = -32,
        .maxTexelGatherOffset = 31,
        .sampledImageColorSampleCounts = VK_SAMPLE_COUNT_1_BIT,
        .sampledImageIntegerSampleCounts = VK_SAMPLE_COUNT_1_BIT,
        .sampledImageDepthSampleCounts = VK_SAMPLE_COUNT_1_BIT,
        .sampledImageStencilSampleCounts = VK_SAMPLE_COUNT_1_BIT,
        .storageImageSampleCounts = VK_SAMPLE_COUNT_1_BIT,
        .timestampComputeAndGraphics = true,
        .timestampPeriod = 1,
        .discreteQueuePriorities = 2,
        .optimalBufferCopyOffsetAlignment = 1,
        .optimalBufferCopyRowPitchAlignment = 1,
        .nonCoherentAtomSize = MAP_ALIGNMENT,
    };
}

void get_cache_uuid(uint8_t uuid[VK_UUID_SIZE])
{
    uint8_t build[GCNC_CACHE_KEY_BYTES];

    gcnc_cache_key(NULL, NULL, 0, build);
    memcpy(uuid, build, VK_UUID_SIZE);
}

void vkGetPhysicalDeviceProperties(VkPhysicalDevice physical, VkPhysicalDeviceProperties *core)
{
    const struct processor *processor = physical->processor;

    *core = (VkPhysicalDeviceProperties){
        .apiVersion = API_VERSION,
        .driverVersion = VK_MAKE_API_VERSION(0, VERSION_MAJOR, VERSION_MINOR, VERSION_PATCH),
        .vendorID = AMD_VENDOR_ID,
        .deviceID = processor->chip->pci_id,
        .deviceType = VK_PHYSICAL_DEVICE_TYPE_CPU,
        .limits = get_limits(),
    };
    snprintf(core->deviceName, sizeof core->deviceName, "gcnc simulator (%s)", processor->name);
    get_cache_uuid(core->pipelineCacheUUID);
}

static VkPhysicalDeviceVulkan11Properties get_vulkan11(const struct processor *processor)
{
    VkPhysicalDeviceVulkan11Properties v11 = {
        .subgroupSize = processor->wave_size,
        .subgroupSupportedStages = VK_SHADER_STAGE_COMPUTE_BIT,
        .subgroupSupportedOperations =
            VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT |
            VK_SUBGROUP_FEATURE_ARITHMETIC_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT |
            VK_SUBGROUP_FEATURE_SHUFFLE_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT |
            VK_SUBGROUP_FEATURE_CLUSTERED_BIT | VK_SUBGROUP_FEATURE_QUAD_BIT,
        .maxPerSetDescriptors = MAX_DESCRIPTORS,
        .maxMemoryAllocationSize = MAX_ALLOCATION_BYTES,
    };

    snprintf((char *)v11.deviceUUID, VK_UUID_SIZE, "gcnc %s", processor->name);
    snprintf((char *)v11.driverUUID, VK_UUID_SIZE, "gcnc %s", gcnc_version());
    return v11;
}

/* Khronos has given this driver no VkDriverId, and a conformance version of 0 claims nothing. */
static const VkPhysicalDeviceVulkan12Properties vulkan12 = {
    .driverName = "gcnc",
    .driverInfo = "a simulator, and not a conformant implementation",
    .denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY,
    .roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY,
    .shaderSignedZeroInfNanPreserveFloat16 = true,
    .shaderSignedZeroInfNanPreserveFloat32 = true,
    .shaderSignedZeroInfNanPreserveFloat64 = true,
    .shaderDenormPreserveFloat16 = true,
    .shaderDenormPreserveFloat32 = true,
    .shaderDenormPreserveFloat64 = true,
    .shaderDenormFlushToZeroFloat16 = true,
    .shaderDenormFlushToZeroFloat32 = true,
    .shaderDenormFlushToZeroFloat64 = true,
    .shaderRoundingModeRTEFloat16 = true,
    .shaderRoundingModeRTEFloat32 = true,
    .shaderRoundingModeRTEFloat64 = true,
    .shaderRoundingModeRTZFloat16 = true,
    .shaderRoundingModeRTZFloat32 = true,
    .shaderRoundingModeRTZFloat64 = true,
    .maxUpdateAfterBindDescriptorsInAllPools = UINT32_MAX,
    .robustBufferAccessUpdateAfterBind = true,
    .maxPerStageDescriptorUpdateAfterBindSamplers = MAX_DESCRIPTORS,
    .maxPerStageDescriptorUpdateAfterBindUniformBuffers = MAX_DESCRIPTORS,
    .maxPerStageDescriptorUpdateAfterBindStorageBuffers = MAX_DESCRIPTORS,
    .maxPerStageDescriptorUpdateAfterBindSampledImages = MAX_DESCRIPTORS,
    .maxPerStageDescriptorUpdateAfterBindStorageImages = MAX_DESCRIPTORS,
    .maxPerStageUpdateAfterBindResources = MAX_DESCRIPTORS,
    .maxDescriptorSetUpdateAfterBindSamplers = MAX_DESCRIPTORS,
    .maxDescriptorSetUpdateAfterBindUniformBuffers = MAX_DESCRIPTORS,
    .maxDescriptorSetUpdateAfterBindStorageBuffers = MAX_DESCRIPTORS,
    .maxDescriptorSetUpdateAfterBindSampledImages = MAX_DESCRIPTORS,
    .maxDescriptorSetUpdateAfterBindStorageImages = MAX_DESCRIPTORS,
    .maxDescriptorSetUpdateAfterBindUniformBuffersDynamic = MAX_DYNAMIC_BUFFERS / 2,
    .maxDescriptorSetUpdateAfterBindStorageBuffersDynamic = MAX_DYNAMIC_BUFFERS / 2,
    .filterMinmaxSingleComponentFormats = true,
    .maxTimelineSemaphoreValueDifference = UINT64_MAX,
};

static VkPhysicalDeviceVulkan13Properties get_vulkan13(const struct processor *processor)
{
    return (VkPhysicalDeviceVulkan13Properties){
        .minSubgroupSize = processor->chip->unit->least_wave_size,
        .maxSubgroupSize = MAX_WAVE_SIZE,
        .maxComputeWorkgroupSubgroups =
            MAX_WORKGROUP_INVOCATIONS / processor->chip->unit->least_wave_size,
        .requiredSubgroupSizeStages = VK_SHADER_STAGE_COMPUTE_BIT,
        .maxInlineUniformBlockSize = MAX_INLINE_BLOCK_BYTES,
        .maxPerStageDescriptorInlineUniformBlocks = MAX_INLINE_BLOCKS,
        .maxPerStageDescriptorUpdateAfterBindInlineUniformBlocks = MAX_INLINE_BLOCKS,
        .maxDescriptorSetInlineUniformBlocks = MAX_INLINE_BLOCKS,
        .maxDescriptorSetUpdateAfterBindInlineUniformBlocks = MAX_INLINE_BLOCKS,
        .maxBufferSize = MAX_ALLOCATION_BYTES,
    };
}

static VkPhysicalDeviceShaderCorePropertiesAMD get_shader_core(const struct processor *processor)
{
    const struct compute_unit *unit = processor->chip->unit;

    return (VkPhysicalDeviceShaderCorePropertiesAMD){
        .shaderEngineCount = processor->chip->shader_engines,
        .shaderArraysPerEngineCount = 1,
        .computeUnitsPerShaderArray = processor->chip->compute_units_per_engine,
        .simdPerComputeUnit = unit->simds,
        .wavefrontsPerSimd = unit->waves_per_simd,
        .wavefrontSize = MAX_WAVE_SIZE,
        .sgprsPerSimd = unit->sgprs_per_simd,
        .minSgprAllocation = unit->sgpr_granule,
        .maxSgprAllocation = unit->max_sgprs,
        .sgprAllocationGranularity = unit->sgpr_granule,
        .vgprsPerSimd = unit->vgprs_per_simd,
        .minVgprAllocation = unit->vgpr_granule,
        .maxVgprAllocation = MAX_VGPRS,
        .vgprAllocationGranularity = unit->vgpr_granule,
    };
}

void vkGetPhysicalDeviceProperties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *chain)
{
    struct properties properties = {
        .v11 = get_vulkan11(physical->processor),
        .v12 = vulkan12,
        .v13 = get_vulkan13(physical->processor),
        .maintenance3 = {.maxPerSetDescriptors = MAX_DESCRIPTORS,
                         .maxMemoryAllocationSize = MAX_ALLOCATION_BYTES},
        .robustness2 = {.robustStorageBufferAccessSizeAlignment = 1,
                        .robustUniformBufferAccessSizeAlignment = 1},
        .shader_core = get_shader_core(physical->processor),
    };

    vkGetPhysicalDeviceProperties(physical, &properties.core);
    fill_excerpts(excerpts, COUNT_OF(excerpts), &properties, chain);
}
