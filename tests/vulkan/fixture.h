/* fixture.h: the driver, through Vulkan's loader, with the few things that each test needs.
 *
 * A helper that fails ends the program. The validation layer watches, where it is installed.
 */
#ifndef GCNC_TESTS_VULKAN_FIXTURE_H
#define GCNC_TESTS_VULKAN_FIXTURE_H

#include <stdbool.h>
#include <vulkan/vulkan.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define MUST(call) must_succeed(call, #call)

/* A function of an extension, which the loader does not export. */
#define EXTENSION(gpu, name) ((PFN_##name)vkGetDeviceProcAddr((gpu)->device, #name))

enum { MAX_OWNED = 64, PUSH_BYTES = 16 };

struct gpu {
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    VkCommandPool command_pool;
    VkDescriptorPool descriptor_pool;
    VkFence fence;
    unsigned validation_errors;

    struct owned {
        VkObjectType type;
        void *handle;
    } owned[MAX_OWNED];
    unsigned owned_count;
};

struct buffer {
    VkBuffer handle;
    VkDeviceAddress address;
    uint32_t *words;
};

struct kernel {
    VkDescriptorSetLayout set_layout;
    VkComputePipelineCreateInfo info;
    VkPipeline pipeline;
    VkDescriptorSet set;
};

void must_succeed(VkResult result, const char *call);

/* With every feature but robustness. */
struct gpu *gpu_open(bool validates);

/* Destroys all that the gpu owns. False if the validation layer found an error. */
bool gpu_close(struct gpu *gpu);

/* Hands over a buffer, image, view, sampler, semaphore, event, query pool or the like. */
void gpu_own(struct gpu *gpu, VkObjectType type, void *handle);

/* Word i holds i. */
struct buffer make_buffer(struct gpu *gpu, size_t words);

/* With memory, and in the general layout. */
VkImage make_image(struct gpu *gpu, VkImageCreateInfo info);

/* With one set, and PUSH_BYTES of push constants. `source` is GLSL without its #version. */
struct kernel make_kernel(struct gpu *gpu, const char *source, VkDescriptorSetLayoutCreateInfo set,
                          uint32_t variable_count);

/* The same with one storage buffer, which it binds. */
struct kernel make_simple_kernel(struct gpu *gpu, const char *source, struct buffer buffer);

void write_buffer(struct gpu *gpu, VkDescriptorSet set, uint32_t binding, uint32_t element,
                  VkDescriptorType type, VkDescriptorBufferInfo range);

VkCommandBuffer begin_commands(struct gpu *gpu, VkCommandBufferLevel level);
void bind_kernel(VkCommandBuffer commands, const struct kernel *kernel);
void add_barrier(VkCommandBuffer commands);

/* Ends the commands and submits them, with the gpu's fence. `info` may add semaphores. */
void submit(struct gpu *gpu, VkCommandBuffer commands, VkSubmitInfo info);

/* Waits for that fence, and resets it. */
VkResult finish(struct gpu *gpu);

/* Both of those. */
VkResult run(struct gpu *gpu, VkCommandBuffer commands);

#endif
