#include "bench/aco.h"

#include "bench/aco_pair.h"
#include "bench/interface.h"
#include "support/text.h"
#include "tools/common/jobs.h"
#include "tools/common/vulkan.h"

#include <math.h>
#include <stdlib.h>

enum {
    AMD_VENDOR_ID = 0x1002,
    MAX_DEVICES = 16,
    MAX_SETS = 32,
    MAX_STATISTICS = 64,
    MAX_FORMS = 8
};

struct aco {
    VkInstance instance;
    VkDevice device;
    uint32_t max_push_constant_bytes;
    const char *description;
};

/* ---- The device ---- */

/* RADV knows a processor by the first of its other names. */
static void select_null_device(struct arena *arena, const struct target *target, bool llvm)
{
    const char *names = target->processor->aliases;

    setenv("RADV_FORCE_FAMILY", arena_string(arena, names, strcspn(names, " ")), true);
    setenv("RADV_DEBUG", llvm ? "nocache,nongg,llvm" : "nocache,nongg", true);
    setenv("RADV_PERFTEST", target->wave_size == 32 ? "cswave32,pswave32,gewave32" : "", true);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", true);
    setenv("NODEVICE_SELECT", "1", true);
    setenv("VK_LOADER_DRIVERS_SELECT", "radeon*", true);
}

static VkPhysicalDevice find_radv(struct arena *arena, struct aco *aco)
{
    VkPhysicalDevice devices[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;

    VK_CHECK(arena->diag, vkEnumeratePhysicalDevices(aco->instance, &count, devices));
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        struct text description = {.arena = arena};

        vkGetPhysicalDeviceProperties(devices[i], &properties);
        if (properties.vendorID != AMD_VENDOR_ID)
            continue;
        text_printf(&description, "%s, Mesa %u.%u.%u", properties.deviceName,
                    VK_API_VERSION_MAJOR(properties.driverVersion),
                    VK_API_VERSION_MINOR(properties.driverVersion),
                    VK_API_VERSION_PATCH(properties.driverVersion));
        aco->description = text_string(&description);
        aco->max_push_constant_bytes = properties.limits.maxPushConstantsSize;
        return devices[i];
    }
    diag_fail(arena->diag, GCNC_ERROR_UNSUPPORTED, "RADV is not installed (mesa-vulkan-drivers)");
}

static void create_device(struct diag *diag, struct aco *aco, VkPhysicalDevice physical,
                          bool robust)
{
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics = {
        VK_TYPE(PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR)};
    VkPhysicalDeviceVulkan13Features v13 = {VK_TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES),
                                            .pNext = &statistics};
    VkPhysicalDeviceVulkan12Features v12 = {VK_TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
                                            .pNext = &v13};
    VkPhysicalDeviceVulkan11Features v11 = {VK_TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES),
                                            .pNext = &v12};
    VkPhysicalDeviceFeatures2 features = {VK_TYPE(PHYSICAL_DEVICE_FEATURES_2), .pNext = &v11};
    const char *extension = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;

    vkGetPhysicalDeviceFeatures2(physical, &features);
    features.features.robustBufferAccess = robust;
    v13.robustImageAccess = VK_FALSE;

    VkDeviceQueueCreateInfo queue = {VK_TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {VK_TYPE(DEVICE_CREATE_INFO), .pNext = &features,
                               .queueCreateInfoCount = 1,   .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = 1,  .ppEnabledExtensionNames = &extension};
    VK_CHECK(diag, vkCreateDevice(physical, &info, NULL, &aco->device));
}

struct aco *aco_open(struct arena *arena, const struct target *target, struct aco_choices choices)
{
    struct aco *aco = ARENA_ZEROED(arena, struct aco, 1);

    select_null_device(arena, target, choices.llvm);
    aco->instance = vulkan_create_instance(arena->diag);
    create_device(arena->diag, aco, find_radv(arena, aco), choices.robust);
    return aco;
}

void aco_close(struct aco *aco)
{
    vkDestroyDevice(aco->device, NULL);
    vkDestroyInstance(aco->instance, NULL);
}

const char *aco_description(const struct aco *aco)
{
    return aco->description;
}

/* ---- Compiling ---- */

struct compile {
    VkDevice device;
    struct arena *arena;
    const struct aco_input *input;
    uint32_t stage_count;
    const gcnc_graphics *state; /* of a pair */
    uint32_t set_count;
    VkDescriptorSetLayout sets[MAX_SETS];
    VkPipelineLayout layout;
};

static void create_layout(struct compile *compile, uint32_t push_constant_bytes)
{
    struct arena *arena = compile->arena;
    binding_vec bindings = {0};

    for (uint32_t stage = 0; stage < compile->stage_count; stage++)
        interface_add_bindings(arena, compile->input[stage].module, &bindings);
    VEC_EACH(gcnc_binding, binding, &bindings) {
        if (binding->set >= MAX_SETS)
            diag_fail(arena->diag, GCNC_ERROR_LIMIT, "RADV has only %d descriptor sets", MAX_SETS);
        compile->set_count = max_u32(compile->set_count, binding->set + 1);
    }
    for (uint32_t set = 0; set < compile->set_count; set++)
        compile->sets[set] = vulkan_create_set_layout(arena, compile->device, &bindings, set);
    compile->layout = vulkan_create_pipeline_layout(arena->diag, compile->device, compile->sets,
                                                    compile->set_count, push_constant_bytes);
}

static VkPipeline create_pipeline(const struct compile *compile, VkPipelineCreateFlags flags)
{
    if (compile->state)
        return aco_create_pair(compile->arena->diag, compile->device, compile->layout,
                               compile->input, compile->state, flags);

    VkComputePipelineCreateInfo info = {.flags = flags,
                                        .layout = compile->layout,
                                        .stage.pName = compile->input->entry_point,
                                        .stage.pSpecializationInfo =
                                            compile->input->specialization};
    return vulkan_create_pipeline(compile->arena->diag, compile->device, compile->input->module,
                                  info);
}

static double best_time(const struct compile *compile, uint32_t repeats)
{
    double best = INFINITY;

    for (uint32_t i = 0; i < repeats; i++) {
        double start = thread_microseconds();
        VkPipeline pipeline = create_pipeline(compile, 0);
        best = fmin(best, thread_microseconds() - start);
        vkDestroyPipeline(compile->device, pipeline, NULL);
    }
    return best;
}

/* ---- Reading the result ---- */

#define LOAD(device, name) ((PFN_##name)vkGetDeviceProcAddr(device, #name))

static uint32_t statistic(const struct compile *compile, const VkPipelineExecutableInfoKHR *shader,
                          const char *name)
{
    PFN_vkGetPipelineExecutableStatisticsKHR get_statistics =
        LOAD(compile->device, vkGetPipelineExecutableStatisticsKHR);
    VkPipelineExecutableStatisticKHR found[MAX_STATISTICS];
    uint32_t count = MAX_STATISTICS;

    for (uint32_t i = 0; i < count; i++)
        found[i] = (VkPipelineExecutableStatisticKHR){VK_TYPE(PIPELINE_EXECUTABLE_STATISTIC_KHR)};
    VK_CHECK(compile->arena->diag, get_statistics(compile->device, shader, &count, found));
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(found[i].name, name) == 0)
            return (uint32_t)found[i].value.u64;
    diag_fail(compile->arena->diag, GCNC_ERROR_UNSUPPORTED, "RADV does not report '%s'", name);
}

static void read_listings(const struct compile *compile, const VkPipelineExecutableInfoKHR *shader,
                          struct aco_result *result)
{
    PFN_vkGetPipelineExecutableInternalRepresentationsKHR get_forms =
        LOAD(compile->device, vkGetPipelineExecutableInternalRepresentationsKHR);
    VkPipelineExecutableInternalRepresentationKHR forms[MAX_FORMS];
    uint32_t count = MAX_FORMS;

    for (uint32_t i = 0; i < count; i++)
        forms[i] = (VkPipelineExecutableInternalRepresentationKHR){
            VK_TYPE(PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR)};
    VK_CHECK(compile->arena->diag, get_forms(compile->device, shader, &count, forms));
    for (uint32_t i = 0; i < count; i++)
        forms[i].pData = arena_alloc_zeroed(compile->arena, forms[i].dataSize + 1);
    VK_CHECK(compile->arena->diag, get_forms(compile->device, shader, &count, forms));
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(forms[i].name, "Assembly") == 0)
            result->assembly = forms[i].pData;
        else if (strcmp(forms[i].name, "ACO IR") == 0 || strcmp(forms[i].name, "LLVM IR") == 0)
            result->aco_ir = forms[i].pData;
        else if (strstr(forms[i].name, "NIR"))
            result->nir = forms[i].pData;
    }
    if (!result->assembly || !result->aco_ir || !result->nir)
        diag_fail(compile->arena->diag, GCNC_ERROR_UNSUPPORTED, "RADV does not give its listings");
}

/* RADV gives its code only as a listing: "s_endpgm ; bf810000", and after an instruction that
 * comes several times in a row, "(then repeated 3 times)". */
static u32_vec words_of_listing(struct arena *arena, const char *listing)
{
    static const char repetition[] = "\t(then repeated ";
    u32_vec words = {0};
    uint32_t length = 0; /* of the last instruction */

    for (const char *end; *listing; listing = end + (*end == '\n')) {
        end = listing + strcspn(listing, "\n");
        const char *comment = memchr(listing, ';', (size_t)(end - listing));

        if (strncmp(listing, repetition, strlen(repetition)) == 0) {
            for (size_t n = length * strtoul(listing + strlen(repetition), NULL, 10); n; n--)
                VEC_PUSH(arena, &words, words.items[words.count - length]);
        } else if (*listing == '\t' && comment) {
            length = 0;
            for (const char *at = comment + 1; at < end; at += strlen(" bf810000"), length++)
                VEC_PUSH(arena, &words, (uint32_t)strtoul(at, NULL, 16));
        }
    }
    return words;
}

static struct aco_result read_result(const struct compile *compile, VkPipeline pipeline,
                                     uint32_t stage)
{
    VkPipelineExecutableInfoKHR shader = {VK_TYPE(PIPELINE_EXECUTABLE_INFO_KHR),
                                          .pipeline = pipeline, .executableIndex = stage};
    uint32_t code_bytes = statistic(compile, &shader, "Code size");
    struct aco_result result = {0};

    result.code.lds_bytes = statistic(compile, &shader, "LDS size");
    result.sgprs = statistic(compile, &shader, "SGPRs");
    result.vgprs = statistic(compile, &shader, "VGPRs");
    result.wave_scratch_bytes = statistic(compile, &shader, "Scratch size");
    read_listings(compile, &shader, &result);

    u32_vec words = words_of_listing(compile->arena, result.assembly);
    /* LLVM aligns its loops, with nops that it does not list. */
    if (words.count * sizeof *words.items != code_bytes && !strstr(result.aco_ir, "target triple"))
        diag_fail(compile->arena->diag, GCNC_ERROR_UNSUPPORTED,
                  "RADV lists %u words of its %u bytes of code", words.count, code_bytes);
    result.code.words = words.items;
    result.code.word_count = words.count;
    return result;
}

static void compile_stages(const struct aco *aco, struct compile compile, uint32_t repeats,
                           struct aco_result *results)
{
    /* RADV places push constants by what the shader reads, so the widest range costs nothing. */
    create_layout(&compile, aco->max_push_constant_bytes);
    double microseconds = best_time(&compile, repeats);
    VkPipeline pipeline =
        create_pipeline(&compile, VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |
                                      VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR);

    for (uint32_t stage = 0; stage < compile.stage_count; stage++) {
        results[stage] = read_result(&compile, pipeline, stage);
        results[stage].code.microseconds = microseconds;
    }
    vkDestroyPipeline(aco->device, pipeline, NULL);
    vkDestroyPipelineLayout(aco->device, compile.layout, NULL);
    for (uint32_t set = 0; set < compile.set_count; set++)
        vkDestroyDescriptorSetLayout(aco->device, compile.sets[set], NULL);
}

struct aco_result aco_compile(const struct aco *aco, struct arena *arena,
                              const struct aco_input *input, uint32_t repeats)
{
    struct aco_result result;

    compile_stages(aco, (struct compile){aco->device, arena, input, .stage_count = 1}, repeats,
                   &result);
    return result;
}

void aco_compile_pair(const struct aco *aco, struct arena *arena, const struct aco_input stages[2],
                      const gcnc_graphics *state, uint32_t repeats, struct aco_result results[2])
{
    compile_stages(aco, (struct compile){aco->device, arena, stages, 2, .state = state}, repeats,
                   results);
}
