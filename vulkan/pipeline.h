/* pipeline.h: shader modules, pipeline layouts, pipelines and their caches. */
#ifndef GCNC_VULKAN_PIPELINE_H
#define GCNC_VULKAN_PIPELINE_H

#include "gcnc/gcnc.h"
#include "vulkan/device.h"

#define TABLE_ADDRESS_HIGH UINT32_C(0xffff8000)

enum { MAX_NAME_BYTES = 128 };

struct VkShaderModule_T {
    char name[MAX_NAME_BYTES]; /* from VK_EXT_debug_utils */
    size_t word_count;
    uint32_t words[];
};

struct VkPipelineLayout_T {
    gcnc_layout layout;
    uint32_t push_table_bytes;      /* the push constants, and then the dynamic buffers */
    gcnc_layout_binding bindings[]; /* then the words of the immutable samplers */
};

struct constant {
    uint32_t id, size_bytes;
    uint64_t bits;
};

struct VkPipeline_T {
    VkAllocationCallbacks callbacks; /* which the shader's allocator points to */
    char name[MAX_NAME_BYTES];
    gcnc_shader *shader;
    uint32_t push_constant_bytes, push_table_bytes;

    /* What it was made from, if there is a recorder. */
    uint32_t *words;
    size_t word_count;
    struct constant *constants;
    uint32_t constant_count;
};

static inline uint32_t pipeline_property(VkPipeline pipeline, gcnc_property which)
{
    return (uint32_t)gcnc_shader_property(pipeline->shader, which);
}

/* `callbacks` must outlive all that the allocator is given to. */
gcnc_allocator compiler_allocator(const VkAllocationCallbacks *callbacks);

gcnc_robustness device_robustness(VkDevice device);

/* These do nothing without a cache. A shader that cannot be added is left out. */
gcnc_shader *cache_find(VkPipelineCache cache, gcnc_context *context,
                        const uint8_t key[GCNC_CACHE_KEY_BYTES]);
void cache_add(VkPipelineCache cache, gcnc_context *context,
               const uint8_t key[GCNC_CACHE_KEY_BYTES], const gcnc_shader *shader);

#endif
