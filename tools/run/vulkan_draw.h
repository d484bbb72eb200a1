/* vulkan_draw.h: a script's graphics pipelines and draws on a Vulkan device. */
#ifndef GCNC_TOOLS_RUN_VULKAN_DRAW_H
#define GCNC_TOOLS_RUN_VULKAN_DRAW_H

#include "tools/run/vulkan_images.h"

/* Vulkan fixes the topology in a pipeline, and a script in a draw. Handles are null until made. */
struct vulkan_pass {
    VkRenderPass render_pass;
    VkFramebuffer framebuffer;
    VkPipeline pipelines[GCNC_SIM_TRIANGLE_FAN + 1]; /* by topology */
};

/* Makes what the draw still lacks. `stages` may leave out their structure types and modules. */
void vulkan_pass_prepare(struct vulkan_pass *pass, struct vulkan_images *images,
                         const struct amber_draw *draw, VkPipelineLayout layout,
                         VkPipelineShaderStageCreateInfo stages[AMBER_STAGES]);

/* `buffers` has one for each of the script's. */
void vulkan_pass_record(const struct vulkan_pass *pass, const struct vulkan_images *images,
                        VkCommandBuffer commands, const struct amber_draw *draw,
                        const VkBuffer *buffers);

void vulkan_pass_destroy(const struct vulkan_pass *pass, VkDevice device);

#endif
