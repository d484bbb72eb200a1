#include "tests/vulkan/clients/vkfft_plan.h"

#include <cstddef>
#include <cstring>
#include <glslang/Include/glslang_c_interface.h>

/* Debian 12's VkFFT lists glslang's limits in the order of an older glslang, which had none for
 * EXT_mesh_shader. It fills this instead, and gets today's structure when it takes the address. */
struct older_resource {
    int unmoved[offsetof(glslang_resource_t, max_mesh_output_vertices_ext) / sizeof(int)];
    int dual_source_draw_buffers;
    glslang_limits_t limits;

    const glslang_resource_t *operator&() const
    {
        static glslang_resource_t resource;

        std::memcpy(&resource, unmoved, sizeof unmoved);
        resource.limits = limits;
        return &resource;
    }
};

#define glslang_resource_t older_resource
#define VKFFT_BACKEND 0
#include <vkFFT.h>

/* VkFFT keeps pointers to the last two. */
struct plan {
    VkFFTApplication application;
    VkBuffer buffer;
    uint64_t bytes;
};

plan *plan_create(struct gpu *gpu, const uint32_t size[3], bool is_double, VkBuffer buffer,
                  uint64_t bytes)
{
    plan *created = new plan{{}, buffer, bytes};
    VkFFTConfiguration configuration = {};

    configuration.FFTdim = 1 + (size[1] > 1) + (size[2] > 1);
    for (unsigned axis = 0; axis < configuration.FFTdim; axis++)
        configuration.size[axis] = size[axis];
    configuration.doublePrecision = is_double;
    configuration.physicalDevice = &gpu->physical;
    configuration.device = &gpu->device;
    configuration.queue = &gpu->queue;
    configuration.commandPool = &gpu->command_pool;
    configuration.fence = &gpu->fence;
    configuration.buffer = &created->buffer;
    configuration.bufferSize = &created->bytes;
    MUST(VkResult(initializeVkFFT(&created->application, configuration)));
    return created;
}

void plan_append(struct plan *plan, int sign, VkCommandBuffer commands)
{
    VkFFTLaunchParams launch = {};

    launch.commandBuffer = &commands;
    MUST(VkResult(VkFFTAppend(&plan->application, sign, &launch)));
}

void plan_destroy(struct plan *plan)
{
    deleteVkFFT(&plan->application);
    delete plan;
}
