/* pipeline.c: compiling. It takes no lock, so any number of threads may create pipelines. */
#include "vulkan/pipeline.h"

#include <stdio.h>

_Static_assert(sizeof(gcnc_specialization_entry) == sizeof(VkSpecializationMapEntry),
               "gcnc.h promises that they are alike");

static void *allocate_for_compiler(void *callbacks, size_t bytes)
{
    return host_alloc_unzeroed(callbacks, bytes, VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
}

static void release_for_compiler(void *callbacks, void *memory)
{
    host_free(callbacks, memory);
}

gcnc_allocator compiler_allocator(const VkAllocationCallbacks *callbacks)
{
    return (gcnc_allocator){allocate_for_compiler, release_for_compiler, (void *)callbacks};
}

/* ---- Modules and names ---- */

VkResult vkCreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *info,
                              const VkAllocationCallbacks *given, VkShaderModule *module)
{
    if (!(*module = object_alloc(device, given, sizeof **module + info->codeSize)))
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    (*module)->word_count = info->codeSize / sizeof *info->pCode;
    memcpy((*module)->words, info->pCode, info->codeSize);
    return VK_SUCCESS;
}

void vkDestroyShaderModule(VkDevice device, VkShaderModule module,
                           const VkAllocationCallbacks *given)
{
    object_free(device, given, module);
}

/* The loader implements VK_EXT_debug_utils, and passes this call on. */
VkResult vkSetDebugUtilsObjectNameEXT(UNUSED VkDevice device,
                                      const VkDebugUtilsObjectNameInfoEXT *info)
{
    void *object = (void *)(uintptr_t)info->objectHandle;
    const char *name = info->pObjectName ? info->pObjectName : "";

    if (info->objectType == VK_OBJECT_TYPE_SHADER_MODULE)
        snprintf(((VkShaderModule)object)->name, MAX_NAME_BYTES, "%s", name);
    else if (info->objectType == VK_OBJECT_TYPE_PIPELINE)
        snprintf(((VkPipeline)object)->name, MAX_NAME_BYTES, "%s", name);
    return VK_SUCCESS;
}

/* A module with no name of its own goes by its entry point and its size, which finds its file. */
static void name_pipeline(VkPipeline pipeline, const VkPipelineShaderStageCreateInfo *stage)
{
    if (*stage->module->name)
        memcpy(pipeline->name, stage->module->name, MAX_NAME_BYTES);
    else
        snprintf(pipeline->name, MAX_NAME_BYTES, "%.64s in a module of %zu bytes", stage->pName,
                 stage->module->word_count * sizeof *stage->module->words);
}

/* ---- Compiling ---- */

gcnc_robustness device_robustness(VkDevice device)
{
    return device->features.robustness2.robustBufferAccess2 ? GCNC_ROBUSTNESS_BUFFERS_2
           : device->features.core.robustBufferAccess       ? GCNC_ROBUSTNESS_BUFFERS
                                                            : GCNC_ROBUSTNESS_NONE;
}

static gcnc_status set_options(gcnc_options *options, VkDevice device,
                               const VkComputePipelineCreateInfo *info)
{
    const VkSpecializationInfo *constants = info->stage.pSpecializationInfo;
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *subgroup =
        FIND_NEXT(&info->stage, PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
    gcnc_status status =
        gcnc_options_set_target(options, NULL, NULL, device->processor->name, NULL);

    if (status == GCNC_OK)
        status = gcnc_options_set_entry_point(options, info->stage.pName);
    if (status == GCNC_OK)
        status = gcnc_options_set_lines(options, true);
    if (status == GCNC_OK)
        status = gcnc_options_set_layout(options, &info->layout->layout);
    if (status == GCNC_OK)
        status = gcnc_options_set_robustness(options, device_robustness(device));
    if (status == GCNC_OK)
        status = gcnc_options_set_subgroup_size(options, subgroup ? subgroup->requiredSubgroupSize
                                                                  : device->processor->wave_size);
    if (status == GCNC_OK && constants)
        status = gcnc_options_set_specialization(options, (const void *)constants->pMapEntries,
                                                 constants->mapEntryCount, constants->pData,
                                                 constants->dataSize);
    if (status == GCNC_OK && info->flags & VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT)
        status = gcnc_options_set_level(options, GCNC_LEVEL_O0);
    return status;
}

static VkResult refuse(VkPipeline pipeline, gcnc_status status, const char *message)
{
    if (status == GCNC_ERROR_OUT_OF_MEMORY)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    report("cannot compile shader '%s': %s", pipeline->name, message);
    return VK_ERROR_UNKNOWN;
}

struct compiler {
    VkDevice device;
    VkPipelineCache cache;
    gcnc_context *context;
    gcnc_options *options;
};

static VkResult find_or_compile(const struct compiler *compiler, VkPipeline pipeline,
                                const VkComputePipelineCreateInfo *info)
{
    VkShaderModule module = info->stage.module;
    gcnc_status status = set_options(compiler->options, compiler->device, info);
    uint8_t key[GCNC_CACHE_KEY_BYTES] = {0};

    if (status != GCNC_OK)
        return refuse(pipeline, status, gcnc_options_message(compiler->options));
    if (compiler->cache)
        gcnc_cache_key(compiler->options, module->words, module->word_count, key);
    if ((pipeline->shader = cache_find(compiler->cache, compiler->context, key)))
        return VK_SUCCESS;
    if (info->flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT)
        return VK_PIPELINE_COMPILE_REQUIRED;

    status = gcnc_compile(compiler->context, compiler->options, module->words, module->word_count,
                          &pipeline->shader);
    if (status != GCNC_OK)
        return refuse(pipeline, status, gcnc_context_message(compiler->context));
    cache_add(compiler->cache, compiler->context, key, pipeline->shader);
    return VK_SUCCESS;
}

static VkResult compile(VkDevice device, VkPipelineCache cache, VkPipeline pipeline,
                        const VkComputePipelineCreateInfo *info)
{
    gcnc_allocator allocator = compiler_allocator(&pipeline->callbacks);
    struct compiler compiler = {device, cache, gcnc_context_create_with(&allocator),
                                gcnc_options_create_with(&allocator)};
    VkResult result = compiler.context && compiler.options
                          ? find_or_compile(&compiler, pipeline, info)
                          : VK_ERROR_OUT_OF_HOST_MEMORY;

    gcnc_options_destroy(compiler.options);
    gcnc_context_destroy(compiler.context);
    return result;
}

/* ---- Pipelines ---- */

/* The compiler has checked the constants' places by now. */
static VkResult keep_source(VkDevice device, VkPipeline pipeline,
                            const VkPipelineShaderStageCreateInfo *stage)
{
    const VkSpecializationInfo *given = stage->pSpecializationInfo;
    size_t module_bytes = stage->module->word_count * sizeof *pipeline->words;

    pipeline->constant_count = given ? given->mapEntryCount : 0;
    pipeline->constants =
        object_alloc(device, &pipeline->callbacks,
                     pipeline->constant_count * sizeof *pipeline->constants + module_bytes);
    if (!pipeline->constants)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < pipeline->constant_count; i++) {
        const VkSpecializationMapEntry *entry = &given->pMapEntries[i];
        pipeline->constants[i] =
            (struct constant){entry->constantID, .size_bytes = (uint32_t)entry->size};
        memcpy(&pipeline->constants[i].bits, (const char *)given->pData + entry->offset,
               entry->size);
    }
    pipeline->words =
        memcpy(pipeline->constants + pipeline->constant_count, stage->module->words, module_bytes);
    pipeline->word_count = stage->module->word_count;
    return VK_SUCCESS;
}

void vkDestroyPipeline(VkDevice device, VkPipeline pipeline, const VkAllocationCallbacks *given)
{
    if (!pipeline)
        return;
    gcnc_shader_destroy(pipeline->shader);
    object_free(device, given, pipeline->constants);
    object_free(device, given, pipeline);
}

static VkResult create_pipeline(VkDevice device, VkPipelineCache cache,
                                const VkComputePipelineCreateInfo *info,
                                const VkAllocationCallbacks *given, VkPipeline *created)
{
    VkPipeline pipeline = object_alloc(device, given, sizeof *pipeline);

    if (!pipeline)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    pipeline->callbacks = *choose_allocator(given, &device->allocator);
    pipeline->push_constant_bytes = info->layout->layout.push_constant_bytes;
    pipeline->push_table_bytes = info->layout->push_table_bytes;
    name_pipeline(pipeline, &info->stage);

    VkResult result = compile(device, cache, pipeline, info);
    if (result == VK_SUCCESS && device->recorder)
        result = keep_source(device, pipeline, &info->stage);
    if (result == VK_SUCCESS)
        *created = pipeline;
    else
        vkDestroyPipeline(device, pipeline, given);
    return result;
}

VkResult vkCreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                  const VkComputePipelineCreateInfo *infos,
                                  const VkAllocationCallbacks *given, VkPipeline *pipelines)
{
    VkResult worst = VK_SUCCESS;

    memset(pipelines, 0, count * sizeof *pipelines);
    for (uint32_t i = 0; i < count; i++) {
        VkResult result = create_pipeline(device, cache, &infos[i], given, &pipelines[i]);

        if (result == VK_SUCCESS)
            continue;
        if (worst >= VK_SUCCESS)
            worst = result;
        if (infos[i].flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT)
            break;
    }
    return worst;
}
