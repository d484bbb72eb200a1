/* descriptors_test.c: the kinds of binding and update that AmberScript does not reach, and the
 * faults that the simulator finds in them. test_driver.py also records and replays these. */
#include "tests/vulkan/driver_test.h"

#include <stdio.h>
#include <unistd.h>

#define SET_OF(bindings)                                            \
    (VkDescriptorSetLayoutCreateInfo)                               \
    {                                                               \
        .bindingCount = COUNT_OF(bindings), .pBindings = (bindings) \
    }

static VkDescriptorBufferInfo word_of(struct buffer buffer, uint32_t word)
{
    return (VkDescriptorBufferInfo){buffer.handle, word * sizeof word, sizeof word};
}

static VkDescriptorBufferInfo whole(struct buffer buffer)
{
    return (VkDescriptorBufferInfo){buffer.handle, 0, VK_WHOLE_SIZE};
}

DRIVER_TEST(descriptors, dynamic_offsets_go_by_binding_number)
{
    VkDescriptorType uniform = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
    VkDescriptorType storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
    VkDescriptorSetLayoutBinding bindings[] = {{7, uniform, 2, COMPUTE, NULL},
                                               {0, storage, 1, COMPUTE, NULL}};
    struct buffer results = make_buffer(gpu, 4), inputs = make_buffer(gpu, 32);
    struct kernel kernel =
        make_kernel(gpu,
                    RESULTS "layout(binding = 7) uniform In { uint value; } inputs[2];\n"
                            "void main() { results[0] = inputs[0].value * 100 + inputs[1].value; }",
                    SET_OF(bindings), 0);
    VkCommandBuffer commands = begin_commands(gpu, PRIMARY);

    write_buffer(gpu, kernel.set, 0, 0, storage, word_of(results, 0));
    write_buffer(gpu, kernel.set, 7, 0, uniform, word_of(inputs, 1));
    write_buffer(gpu, kernel.set, 7, 1, uniform, word_of(inputs, 2));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel.pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel.info.layout, 0, 1,
                            &kernel.set, 3, (uint32_t[]){8, 16, 80});
    vkCmdDispatch(commands, 1, 1, 1);
    MUST(run(gpu, commands));
    EXPECT_WORDS(results.words, 0, 1, 522, 3);
}

DRIVER_TEST(descriptors, templates_copies_and_inline_blocks)
{
    VkDescriptorType block = VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
    VkDescriptorSetLayoutBinding bindings[] = {{0, STORAGE, 1, COMPUTE, NULL},
                                               {1, STORAGE, 2, COMPUTE, NULL},
                                               {2, block, 12, COMPUTE, NULL}};
    struct buffer results = make_buffer(gpu, 5), inputs = make_buffer(gpu, 32);
    struct kernel kernel =
        make_kernel(gpu,
                    RESULTS "layout(binding = 1) buffer In { uint value; } inputs[2];\n"
                            "layout(binding = 2) uniform Block { uvec3 block; };\n"
                            "void main() { for (int i = 0; i < 3; i++) results[i] = block[i];\n"
                            "  results[3] = inputs[0].value; results[4] = inputs[1].value; }",
                    SET_OF(bindings), 0);
    struct data {
        VkDescriptorBufferInfo buffers[2];
        uint32_t block[2];
    } data = {{whole(results), word_of(inputs, 20)}, {70, 80}};

    /* The first entry runs on from one binding into the next. */
    VkDescriptorUpdateTemplateEntry entries[] = {
        {0, 0, 2, STORAGE, 0, sizeof *data.buffers},
        {2, 4, sizeof data.block, block, offsetof(struct data, block), 0}};
    VkDescriptorUpdateTemplateCreateInfo info = {
        TYPE(DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO), .descriptorUpdateEntryCount = 2,
        .pDescriptorUpdateEntries = entries, .descriptorSetLayout = kernel.set_layout};
    VkCopyDescriptorSet copies[] = {
        {TYPE(COPY_DESCRIPTOR_SET), NULL, kernel.set, 1, 0, kernel.set, 1, 1, 1},
        {TYPE(COPY_DESCRIPTOR_SET), NULL, kernel.set, 2, 8, kernel.set, 2, 0, 4}};
    VkDescriptorUpdateTemplate update;

    MUST(vkCreateDescriptorUpdateTemplate(gpu->device, &info, NULL, &update));
    gpu_own(gpu, VK_OBJECT_TYPE_DESCRIPTOR_UPDATE_TEMPLATE, update);
    vkUpdateDescriptorSetWithTemplate(gpu->device, kernel.set, update, &data);
    vkUpdateDescriptorSets(gpu->device, 0, NULL, COUNT_OF(copies), copies);
    MUST(run_once(gpu, &kernel));
    EXPECT_WORDS(results.words, 80, 70, 80, 20, 20);
}

/* A recording needs the first for Vulkan's sake, and must do without the second. */
DRIVER_TEST(descriptors, dead_and_unused_bindings)
{
    VkDescriptorSetLayoutBinding bindings[] = {{0, STORAGE, 1, COMPUTE, NULL},
                                               {1, STORAGE, 1, COMPUTE, NULL},
                                               {2, STORAGE, 1, COMPUTE, NULL}};
    struct buffer results = make_buffer(gpu, 1);
    struct kernel kernel =
        make_kernel(gpu,
                    RESULTS "layout(binding = 1) buffer Dead { uint dead; };\n"
                            "layout(binding = 2) buffer Unused { uint unused; };\n"
                            "layout(constant_id = 0) const bool live = false;\n"
                            "void main() { results[0] = 5; if (live) dead = 1; }",
                    SET_OF(bindings), 0);

    write_buffer(gpu, kernel.set, 0, 0, STORAGE, whole(results));
    write_buffer(gpu, kernel.set, 1, 0, STORAGE, whole(make_buffer(gpu, 1)));
    MUST(run_once(gpu, &kernel));
    EXPECT_EQ(results.words[0], 5);
}

DRIVER_TEST(descriptors, immutable_sampler)
{
    VkDescriptorType combined = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    VkSamplerCreateInfo state = {TYPE(SAMPLER_CREATE_INFO),
                                 .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
                                 .borderColor = VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE};
    VkImageViewCreateInfo view = {TYPE(IMAGE_VIEW_CREATE_INFO), .viewType = VK_IMAGE_VIEW_TYPE_1D,
                                  .format = VK_FORMAT_R8_UNORM,
                                  .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    VkDescriptorImageInfo image = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkSampler sampler;

    view.image = make_image(
        gpu, (VkImageCreateInfo){
                 .format = view.format, .extent = {4, 1, 1}, .mipLevels = 1, .arrayLayers = 1});
    MUST(vkCreateImageView(gpu->device, &view, NULL, &image.imageView));
    MUST(vkCreateSampler(gpu->device, &state, NULL, &sampler));
    gpu_own(gpu, VK_OBJECT_TYPE_IMAGE_VIEW, image.imageView);
    gpu_own(gpu, VK_OBJECT_TYPE_SAMPLER, sampler);

    VkDescriptorSetLayoutBinding bindings[] = {{0, STORAGE, 1, COMPUTE, NULL},
                                               {1, combined, 1, COMPUTE, &sampler}};
    struct buffer results = make_buffer(gpu, 1);
    struct kernel kernel =
        make_kernel(gpu,
                    RESULTS "layout(binding = 1) uniform sampler1D line;\n"
                            "void main() { results[0] = uint(textureLod(line, 2, 0).r * 9); }",
                    SET_OF(bindings), 0);
    VkWriteDescriptorSet write = {
        TYPE(WRITE_DESCRIPTOR_SET), .dstSet = kernel.set,       .dstBinding = 1,
        .descriptorCount = 1,       .descriptorType = combined, .pImageInfo = &image};

    write_buffer(gpu, kernel.set, 0, 0, STORAGE, whole(results));
    vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
    MUST(run_once(gpu, &kernel));
    EXPECT_EQ(results.words[0], 9);
}

/* ---- Descriptor indexing: each of two lanes replaces an index by what that buffer holds. ---- */

static struct kernel make_indexing_kernel(struct gpu *gpu, struct buffer indices)
{
    VkDescriptorSetLayoutBinding bindings[] = {{0, STORAGE, 1, COMPUTE, NULL},
                                               {1, STORAGE, 100, COMPUTE, NULL}};
    VkDescriptorBindingFlags flags[] = {0, VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT |
                                               VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT |
                                               VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT};
    VkDescriptorSetLayoutBindingFlagsCreateInfo flagged = {
        TYPE(DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO), .bindingCount = COUNT_OF(flags),
        .pBindingFlags = flags};
    VkDescriptorSetLayoutCreateInfo set = SET_OF(bindings);

    set.pNext = &flagged;
    set.flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT;
    struct kernel kernel = make_kernel(gpu,
                                       "#extension GL_EXT_nonuniform_qualifier : require\n" RESULTS
                                       "layout(local_size_x = 2) in;\n"
                                       "layout(binding = 1) buffer In { uint value; } inputs[];\n"
                                       "void main() { uint i = gl_LocalInvocationIndex;\n"
                                       "  results[i] = inputs[nonuniformEXT(results[i])].value; }",
                                       set, 6);
    write_buffer(gpu, kernel.set, 0, 0, STORAGE, whole(indices));
    return kernel;
}

DRIVER_TEST(descriptors, sparse_array_written_after_binding)
{
    struct buffer results = make_buffer(gpu, 2), inputs = make_buffer(gpu, 32);
    struct kernel kernel = make_indexing_kernel(gpu, results);
    VkCommandBuffer commands = begin_commands(gpu, PRIMARY);

    bind_kernel(commands, &kernel);
    vkCmdDispatch(commands, 1, 1, 1);
    write_buffer(gpu, kernel.set, 1, 1, STORAGE, word_of(inputs, 11));
    write_buffer(gpu, kernel.set, 1, 4, STORAGE, word_of(inputs, 30));
    results.words[0] = 4;
    MUST(run(gpu, commands));
    EXPECT_WORDS(results.words, 30, 11);
}

DRIVER_TEST(null_descriptors, read_as_zero)
{
    struct buffer results = make_buffer(gpu, 2), inputs = make_buffer(gpu, 32);
    struct kernel kernel = make_indexing_kernel(gpu, results);

    write_buffer(gpu, kernel.set, 1, 0, STORAGE, word_of(inputs, 11));
    write_buffer(gpu, kernel.set, 1, 1, STORAGE, whole((struct buffer){0}));
    MUST(run_once(gpu, &kernel));
    EXPECT_WORDS(results.words, 11, 0);
}

/* ---- Addresses: each of two lanes stores through a pointer that it finds in a buffer. ---- */

static struct kernel make_pointer_kernel(struct gpu *gpu, uint64_t first, uint64_t second)
{
    struct buffer pointers = make_buffer(gpu, 4);

    memcpy(pointers.words, (uint64_t[]){first, second}, 2 * sizeof first);
    return make_simple_kernel(
        gpu,
        "#extension GL_EXT_buffer_reference : require\n"
        "layout(local_size_x = 2) in;\n"
        "layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint value; };\n"
        "layout(binding = 0) buffer Pointers { Word pointers[]; };\n"
        "void main() { pointers[gl_LocalInvocationIndex].value += 100; }",
        pointers);
}

DRIVER_TEST(descriptors, device_addresses)
{
    struct buffer one = make_buffer(gpu, 4), other = make_buffer(gpu, 4);
    struct kernel kernel = make_pointer_kernel(gpu, one.address + 4, other.address + 12);

    MUST(run_once(gpu, &kernel));
    EXPECT_WORDS(one.words, 0, 101, 2, 3);
    EXPECT_WORDS(other.words, 0, 1, 2, 103);
}

/* ---- Faults ---- */

/* Returns what the driver printed. */
static const char *run_to_loss(struct gpu *gpu, const struct kernel *kernel)
{
    static char message[1024];
    FILE *capture = tmpfile();
    int original = dup(STDERR_FILENO);
    VkDebugUtilsObjectNameInfoEXT name = {
        TYPE(DEBUG_UTILS_OBJECT_NAME_INFO_EXT), .objectType = VK_OBJECT_TYPE_PIPELINE,
        .objectHandle = (uintptr_t)kernel->pipeline, .pObjectName = "suspect"};

    MUST(EXTENSION(gpu, vkSetDebugUtilsObjectNameEXT)(gpu->device, &name));
    dup2(fileno(capture), STDERR_FILENO);
    VkResult result = run_once(gpu, kernel);
    dup2(original, STDERR_FILENO);
    close(original);
    rewind(capture);
    message[fread(message, 1, sizeof message - 1, capture)] = '\0';
    fclose(capture);

    EXPECT_EQ(result, VK_ERROR_DEVICE_LOST);
    EXPECT_EQ(vkQueueSubmit(gpu->queue, 0, NULL, NULL), VK_ERROR_DEVICE_LOST);
    EXPECT_EQ(vkDeviceWaitIdle(gpu->device), VK_ERROR_DEVICE_LOST);
    EXPECT_CONTAINS(message, "device lost in shader 'suspect': word ");
    EXPECT_CONTAINS(message, ": 0x");
    return message;
}

UNVALIDATED_TEST(faults, pointer_past_an_allocation)
{
    struct buffer target = make_buffer(gpu, 4);
    struct kernel kernel = make_pointer_kernel(gpu, target.address, target.address + 16);
    const char *message = run_to_loss(gpu, &kernel);

    EXPECT_CONTAINS(message, "_load_dword");
    EXPECT_CONTAINS(message, "lane 1");
}

UNVALIDATED_TEST(faults, descriptor_never_written)
{
    struct buffer results = make_buffer(gpu, 2);
    struct kernel kernel = make_indexing_kernel(gpu, results);

    write_buffer(gpu, kernel.set, 1, 0, STORAGE, whole(results));
    EXPECT_CONTAINS(run_to_loss(gpu, &kernel), "poison");
}

UNVALIDATED_TEST(faults, index_past_a_variable_count)
{
    struct buffer results = make_buffer(gpu, 2);
    struct kernel kernel = make_indexing_kernel(gpu, results);

    results.words[0] = results.words[1] = 6;
    EXPECT_CONTAINS(run_to_loss(gpu, &kernel), "s_load_dwordx4");
}
