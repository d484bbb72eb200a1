/* executables.c: VK_KHR_pipeline_executable_properties. A pipeline has one executable. */
#include "vulkan/pipeline.h"

#include <stdio.h>

static const struct statistic {
    gcnc_property property;
    const char *name, *description;
} statistics[] = {
    {GCNC_PROPERTY_INSTRUCTIONS, "Instructions", "Waits and nops included"},
    {GCNC_PROPERTY_CODE_BYTES, "Code size", "In bytes"},
    {GCNC_PROPERTY_SGPRS, "SGPRs", "Not rounded to the allocation granule"},
    {GCNC_PROPERTY_VGPRS, "VGPRs", "Not rounded to the allocation granule"},
    {GCNC_PROPERTY_SPILLED_SGPRS, "Spilled SGPRs", "Scalar registers that did not fit"},
    {GCNC_PROPERTY_SPILLED_VGPRS, "Spilled VGPRs", "Vector registers that did not fit"},
    {GCNC_PROPERTY_SCRATCH_BYTES, "Scratch size", "In bytes, for each lane"},
    {GCNC_PROPERTY_LDS_BYTES, "LDS size", "In bytes, for each workgroup"},
    {GCNC_PROPERTY_WAVES_PER_SIMD, "Subgroups per SIMD", "The most that can run at once"},
};

#define SET_TEXT(field, text) snprintf(field, sizeof(field), "%s", text)

/* As enumerate, but it leaves the caller to fill *count items, which have their own chains. */
static VkResult count_items(uint32_t item_count, uint32_t *count, const void *array)
{
    if (!array || *count > item_count)
        *count = item_count;
    return *count < item_count ? VK_INCOMPLETE : VK_SUCCESS;
}

VkResult vkGetPipelineExecutablePropertiesKHR(UNUSED VkDevice device, const VkPipelineInfoKHR *info,
                                              uint32_t *count,
                                              VkPipelineExecutablePropertiesKHR *executable)
{
    VkResult result = count_items(1, count, executable);

    if (executable && *count) {
        executable->stages = VK_SHADER_STAGE_COMPUTE_BIT;
        executable->subgroupSize = pipeline_property(info->pipeline, GCNC_PROPERTY_WAVE_SIZE);
        SET_TEXT(executable->name, "Compute shader");
        SET_TEXT(executable->description, info->pipeline->name);
    }
    return result;
}

VkResult vkGetPipelineExecutableStatisticsKHR(UNUSED VkDevice device,
                                              const VkPipelineExecutableInfoKHR *info,
                                              uint32_t *count,
                                              VkPipelineExecutableStatisticKHR *array)
{
    VkResult result = count_items(COUNT_OF(statistics), count, array);

    for (uint32_t i = 0; array && i < *count; i++) {
        SET_TEXT(array[i].name, statistics[i].name);
        SET_TEXT(array[i].description, statistics[i].description);
        array[i].format = VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR;
        array[i].value.u64 = pipeline_property(info->pipeline, statistics[i].property);
    }
    return result;
}

static VkResult give_text(VkPipelineExecutableInternalRepresentationKHR *listing, const char *text)
{
    size_t bytes = strlen(text) + 1;

    SET_TEXT(listing->name, "Assembly");
    SET_TEXT(listing->description, "The machine code, with the offsets that complaints give");
    listing->isText = true;
    if (!listing->pData || listing->dataSize > bytes)
        listing->dataSize = bytes;
    if (listing->pData)
        snprintf(listing->pData, listing->dataSize, "%s", text);
    return listing->dataSize < bytes ? VK_INCOMPLETE : VK_SUCCESS;
}

VkResult vkGetPipelineExecutableInternalRepresentationsKHR(
    VkDevice device, const VkPipelineExecutableInfoKHR *info, uint32_t *count,
    VkPipelineExecutableInternalRepresentationKHR *listing)
{
    VkResult result = count_items(1, count, listing);
    const char *text;

    if (!listing || !*count)
        return result;
    gcnc_allocator allocator = compiler_allocator(&device->allocator);
    gcnc_context *context = gcnc_context_create_with(&allocator);
    result = context && gcnc_shader_disassemble(context, info->pipeline->shader, &text) == GCNC_OK
                 ? give_text(listing, text)
                 : VK_ERROR_OUT_OF_HOST_MEMORY;
    gcnc_context_destroy(context);
    return result;
}
