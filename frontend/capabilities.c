/* capabilities.c: which capabilities a module may declare. docs/spirv.md has the same list.
 *
 * The numbers are written out, since many are newer than the oldest headers that we build with.
 */
#include "frontend/handlers.h"

struct capability {
    uint32_t number;
    const char *name;
};

static const struct capability supported[] = {
    {0, "Matrix"},
    {1, "Shader"},
    {2, "Geometry"},
    {3, "Tessellation"},
    {4, "Addresses"},
    {5, "Linkage"},
    {6, "Kernel"},
    {7, "Vector16"},
    {8, "Float16Buffer"},
    {9, "Float16"},
    {10, "Float64"},
    {11, "Int64"},
    {12, "Int64Atomics"},
    {13, "ImageBasic"},
    {14, "ImageReadWrite"},
    {15, "ImageMipmap"},
    {18, "Groups"},
    {20, "LiteralSampler"},
    {22, "Int16"},
    {25, "ImageGatherExtended"},
    {27, "StorageImageMultisample"},
    {28, "UniformBufferArrayDynamicIndexing"},
    {29, "SampledImageArrayDynamicIndexing"},
    {30, "StorageBufferArrayDynamicIndexing"},
    {31, "StorageImageArrayDynamicIndexing"},
    {32, "ClipDistance"},
    {33, "CullDistance"},
    {34, "ImageCubeArray"},
    {35, "SampleRateShading"},
    {38, "GenericPointer"},
    {39, "Int8"},
    {40, "InputAttachment"},
    {42, "MinLod"},
    {43, "Sampled1D"},
    {44, "Image1D"},
    {45, "SampledCubeArray"},
    {46, "SampledBuffer"},
    {47, "ImageBuffer"},
    {48, "ImageMSArray"},
    {49, "StorageImageExtendedFormats"},
    {50, "ImageQuery"},
    {51, "DerivativeControl"},
    {52, "InterpolationFunction"},
    {55, "StorageImageReadWithoutFormat"},
    {56, "StorageImageWriteWithoutFormat"},
    {57, "MultiViewport"},
    {58, "SubgroupDispatch"},
    {61, "GroupNonUniform"},
    {62, "GroupNonUniformVote"},
    {63, "GroupNonUniformArithmetic"},
    {64, "GroupNonUniformBallot"},
    {65, "GroupNonUniformShuffle"},
    {66, "GroupNonUniformShuffleRelative"},
    {67, "GroupNonUniformClustered"},
    {68, "GroupNonUniformQuad"},
    {69, "ShaderLayer"},
    {70, "ShaderViewportIndex"},
    {71, "UniformDecoration"},
    {4423, "SubgroupBallotKHR"},
    {4427, "DrawParameters"},
    {4428, "WorkgroupMemoryExplicitLayoutKHR"},
    {4429, "WorkgroupMemoryExplicitLayout8BitAccessKHR"},
    {4430, "WorkgroupMemoryExplicitLayout16BitAccessKHR"},
    {4431, "SubgroupVoteKHR"},
    {4433, "StorageBuffer16BitAccess"},
    {4434, "UniformAndStorageBuffer16BitAccess"},
    {4435, "StoragePushConstant16"},
    {4436, "StorageInputOutput16"},
    {4437, "DeviceGroup"},
    {4439, "MultiView"},
    {4441, "VariablePointersStorageBuffer"},
    {4442, "VariablePointers"},
    {4447, "SampleMaskPostDepthCoverage"},
    {4448, "StorageBuffer8BitAccess"},
    {4449, "UniformAndStorageBuffer8BitAccess"},
    {4450, "StoragePushConstant8"},
    {4464, "DenormPreserve"},
    {4465, "DenormFlushToZero"},
    {4466, "SignedZeroInfNanPreserve"},
    {4467, "RoundingModeRTE"},
    {4468, "RoundingModeRTZ"},
    {5013, "StencilExportEXT"},
    {5015, "ImageReadWriteLodAMD"},
    {5016, "Int64ImageEXT"},
    {5254, "ShaderViewportIndexLayerEXT"},
    {5301, "ShaderNonUniform"},
    {5302, "RuntimeDescriptorArray"},
    {5303, "InputAttachmentArrayDynamicIndexing"},
    {5304, "UniformTexelBufferArrayDynamicIndexing"},
    {5305, "StorageTexelBufferArrayDynamicIndexing"},
    {5306, "UniformBufferArrayNonUniformIndexing"},
    {5307, "SampledImageArrayNonUniformIndexing"},
    {5308, "StorageBufferArrayNonUniformIndexing"},
    {5309, "StorageImageArrayNonUniformIndexing"},
    {5310, "InputAttachmentArrayNonUniformIndexing"},
    {5311, "UniformTexelBufferArrayNonUniformIndexing"},
    {5312, "StorageTexelBufferArrayNonUniformIndexing"},
    {5345, "VulkanMemoryModel"},
    {5346, "VulkanMemoryModelDeviceScope"},
    {5347, "PhysicalStorageBufferAddresses"},
    {5379, "DemoteToHelperInvocation"},
    {5612, "AtomicFloat32MinMaxEXT"},
    {5613, "AtomicFloat64MinMaxEXT"},
    {5629, "ExpectAssumeKHR"},
    {6016, "DotProductInputAll"},
    {6017, "DotProductInput4x8Bit"},
    {6018, "DotProductInput4x8BitPacked"},
    {6019, "DotProduct"},
    {6024, "ReplicatedCompositesEXT"},
    {6025, "BitInstructions"},
    {6026, "GroupNonUniformRotateKHR"},
    {6029, "FloatControls2"},
    {6033, "AtomicFloat32AddEXT"},
    {6034, "AtomicFloat64AddEXT"},
};

/* Here only so that a refusal can name them. */
static const struct capability refused[] = {
    {17, "Pipes"},
    {19, "DeviceEnqueue"},
    {21, "AtomicStorage"},
    {23, "TessellationPointSize"},
    {24, "GeometryPointSize"},
    {36, "ImageRect"},
    {37, "SampledRect"},
    {41, "SparseResidency"},
    {53, "TransformFeedback"},
    {54, "GeometryStreams"},
    {59, "NamedBarrier"},
    {60, "PipeStorage"},
    {4165, "CoreBuiltinsARM"},
    {4166, "TileImageColorReadAccessEXT"},
    {4174, "TensorsARM"},
    {4212, "Float8EXT"},
    {4213, "Float8CooperativeMatrixEXT"},
    {4422, "FragmentShadingRateKHR"},
    {4445, "AtomicStorageOps"},
    {4471, "RayQueryProvisionalKHR"},
    {4472, "RayQueryKHR"},
    {4473, "UntypedPointersKHR"},
    {4478, "RayTraversalPrimitiveCullingKHR"},
    {4479, "RayTracingKHR"},
    {5008, "Float16ImageAMD"},
    {5009, "ImageGatherBiasLodAMD"},
    {5010, "FragmentMaskAMD"},
    {5055, "ShaderClockKHR"},
    {5067, "ShaderEnqueueAMDX"},
    {5087, "QuadControlKHR"},
    {5116, "BFloat16TypeKHR"},
    {5117, "BFloat16DotProductKHR"},
    {5118, "BFloat16CooperativeMatrixKHR"},
    {5128, "DescriptorHeapEXT"},
    {5249, "SampleMaskOverrideCoverageNV"},
    {5251, "GeometryShaderPassthroughNV"},
    {5255, "ShaderViewportMaskNV"},
    {5259, "ShaderStereoViewNV"},
    {5260, "PerViewAttributesNV"},
    {5265, "FragmentFullyCoveredEXT"},
    {5266, "MeshShadingNV"},
    {5282, "ImageFootprintNV"},
    {5283, "MeshShadingEXT"},
    {5284, "FragmentBarycentricKHR"},
    {5288, "ComputeDerivativeGroupQuadsNV"},
    {5291, "FragmentDensityEXT"},
    {5297, "GroupNonUniformPartitionedNV"},
    {5336, "RayTracingPositionFetchKHR"},
    {5340, "RayTracingNV"},
    {5341, "RayTracingMotionBlurNV"},
    {5350, "ComputeDerivativeGroupLinearNV"},
    {5353, "RayTracingProvisionalKHR"},
    {5357, "CooperativeMatrixNV"},
    {5363, "FragmentShaderSampleInterlockEXT"},
    {5372, "FragmentShaderShadingRateInterlockEXT"},
    {5373, "ShaderSMBuiltinsNV"},
    {5378, "FragmentShaderPixelInterlockEXT"},
    {5381, "RayTracingOpacityMicromapEXT"},
    {5383, "ShaderInvocationReorderNV"},
    {5390, "BindlessTextureNV"},
    {5391, "RayQueryPositionFetchKHR"},
    {5394, "CooperativeVectorNV"},
    {5404, "AtomicFloat16VectorNV"},
    {5414, "RawAccessChainsNV"},
    {5425, "LongVectorEXT"},
    {5430, "CooperativeMatrixReductionsNV"},
    {5431, "CooperativeMatrixConversionsNV"},
    {5432, "CooperativeMatrixPerElementOperationsNV"},
    {5433, "CooperativeMatrixTensorAddressingNV"},
    {5434, "CooperativeMatrixBlockLoadsNV"},
    {5439, "TensorAddressingNV"},
    {5568, "SubgroupShuffleINTEL"},
    {5569, "SubgroupBufferBlockIOINTEL"},
    {5570, "SubgroupImageBlockIOINTEL"},
    {5579, "SubgroupImageMediaBlockIOINTEL"},
    {5582, "RoundToInfinityINTEL"},
    {5583, "FloatingPointModeINTEL"},
    {5584, "IntegerFunctions2INTEL"},
    {5603, "FunctionPointersINTEL"},
    {5604, "IndirectReferencesINTEL"},
    {5606, "AsmINTEL"},
    {5616, "AtomicFloat16MinMaxEXT"},
    {5617, "VectorComputeINTEL"},
    {5619, "VectorAnyINTEL"},
    {5696, "SubgroupAvcMotionEstimationINTEL"},
    {5697, "SubgroupAvcMotionEstimationIntraINTEL"},
    {5698, "SubgroupAvcMotionEstimationChromaINTEL"},
    {5817, "VariableLengthArrayINTEL"},
    {5821, "FunctionFloatControlINTEL"},
    {5824, "FPGAMemoryAttributesINTEL"},
    {5837, "FPFastMathModeINTEL"},
    {5844, "ArbitraryPrecisionIntegersINTEL"},
    {5845, "ArbitraryPrecisionFloatingPointINTEL"},
    {5886, "UnstructuredLoopControlsINTEL"},
    {5888, "FPGALoopControlsINTEL"},
    {5892, "KernelAttributesINTEL"},
    {5897, "FPGAKernelAttributesINTEL"},
    {5898, "FPGAMemoryAccessesINTEL"},
    {5904, "FPGAClusterAttributesINTEL"},
    {5906, "LoopFuseINTEL"},
    {5908, "FPGADSPControlINTEL"},
    {5910, "MemoryAccessAliasingINTEL"},
    {5916, "FPGAInvocationPipeliningAttributesINTEL"},
    {5920, "FPGABufferLocationINTEL"},
    {5922, "ArbitraryPrecisionFixedPointINTEL"},
    {5935, "USMStorageClassesINTEL"},
    {5939, "RuntimeAlignedAttributeINTEL"},
    {5943, "IOPipesINTEL"},
    {5945, "BlockingPipesINTEL"},
    {5948, "FPGARegINTEL"},
    {6020, "RayCullMaskKHR"},
    {6022, "CooperativeMatrixKHR"},
    {6030, "FMAKHR"},
    {6089, "LongConstantCompositeINTEL"},
    {6094, "OptNoneINTEL"},
    {6095, "AtomicFloat16AddEXT"},
    {6114, "DebugInfoModuleINTEL"},
    {6141, "SplitBarrierINTEL"},
    {6400, "GroupUniformArithmeticKHR"},
};

static const char *find_name(const struct capability *table, size_t count, uint32_t number)
{
    for (size_t i = 0; i < count; i++)
        if (table[i].number == number)
            return table[i].name;
    return NULL;
}

/* Descriptor heaps build on untyped pointers, and so come second, but are the better name. */
static uint32_t cause_of_refusal(const struct reader *r, uint32_t number)
{
    enum { UNTYPED_POINTERS = 4473, DESCRIPTOR_HEAP = 5128 };
    const uint32_t capability = 2U << SpvWordCountShift | SpvOpCapability;

    for (size_t word = r->inst.word;
         number == UNTYPED_POINTERS && word + 1 < r->input->word_count &&
         r->words[word] == capability;
         word += 2)
        if (r->words[word + 1] == DESCRIPTOR_HEAP)
            return DESCRIPTOR_HEAP;
    return number;
}

void spv_capability(struct reader *r)
{
    uint32_t number = literal(r, 0);
    if (!find_name(supported, COUNT_OF(supported), number)) {
        const char *name = find_name(refused, COUNT_OF(refused), cause_of_refusal(r, number));
        spv_refuse_other_stages(r);
        if (name)
            UNSUPPORTED(r, "unsupported capability %s", name);
        UNSUPPORTED(r, "unsupported capability %u", number);
    }
    r->killed_lanes_must_stop |=
        (number >= SpvCapabilityGroupNonUniform && number <= SpvCapabilityGroupNonUniformQuad) ||
        number == SpvCapabilitySubgroupBallotKHR || number == SpvCapabilitySubgroupVoteKHR ||
        number == SpvCapabilityGroupNonUniformRotateKHR ||
        number == SpvCapabilityPhysicalStorageBufferAddresses;
    /* Each of these implies ShaderNonUniform. */
    r->nonuniform_descriptors |= number == SpvCapabilityShaderNonUniform ||
                                 (number >= SpvCapabilityUniformBufferArrayNonUniformIndexing &&
                                  number <= SpvCapabilityStorageTexelBufferArrayNonUniformIndexing);
}
