/* instance.c: the instance, and its physical device's queues and memory. */
#include "vulkan/physical_device.h"

static const VkExtensionProperties extensions[] = {
    {VK_KHR_DEVICE_GROUP_CREATION_EXTENSION_NAME, 1},
    {VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME, 2},
};

bool has_extensions(const VkExtensionProperties *offered, size_t offered_count,
                    const char *const *wanted, uint32_t wanted_count)
{
    for (uint32_t i = 0; i < wanted_count; i++) {
        size_t at = 0;
        while (at < offered_count && strcmp(offered[at].extensionName, wanted[i]) != 0)
            at++;
        if (at == offered_count)
            return false;
    }
    return true;
}

void fill_excerpts(const struct excerpt *excerpts, size_t count, const void *whole, void *chain)
{
    for (const struct excerpt *excerpt = excerpts; excerpt < excerpts + count; excerpt++) {
        VkBaseOutStructure *structure = find_structure(chain, excerpt->type);
        if (structure)
            memcpy(structure + 1, (const char *)whole + excerpt->offset_bytes, excerpt->size_bytes);
    }
}

VkResult vkEnumerateInstanceVersion(uint32_t *version)
{
    *version = API_VERSION;
    return VK_SUCCESS;
}

VkResult vkEnumerateInstanceExtensionProperties(const char *layer, uint32_t *count,
                                                VkExtensionProperties *array)
{
    if (layer)
        return VK_ERROR_LAYER_NOT_PRESENT;
    return enumerate(extensions, COUNT_OF(extensions), sizeof *array, count, array);
}

VkResult vkCreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *given,
                          VkInstance *created)
{
    VkAllocationCallbacks allocator = given ? *given : (VkAllocationCallbacks){0};

    if (!has_extensions(extensions, COUNT_OF(extensions), info->ppEnabledExtensionNames,
                        info->enabledExtensionCount))
        return VK_ERROR_EXTENSION_NOT_PRESENT;

    struct processor processor;
    if (!choose_processor(&processor))
        return VK_ERROR_INITIALIZATION_FAILED;

    VkInstance instance =
        host_alloc(&allocator, sizeof *instance, VK_SYSTEM_ALLOCATION_SCOPE_INSTANCE);
    if (!instance)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    *instance = (struct VkInstance_T){
        {ICD_LOADER_MAGIC},
        allocator,
        processor,
        .physical_device = {{ICD_LOADER_MAGIC}, instance, &instance->processor}};
    *created = instance;
    return VK_SUCCESS;
}

void vkDestroyInstance(VkInstance instance, const VkAllocationCallbacks *given)
{
    if (instance)
        host_free(choose_allocator(given, &instance->allocator), instance);
}

VkResult vkEnumeratePhysicalDevices(VkInstance instance, uint32_t *count, VkPhysicalDevice *array)
{
    VkPhysicalDevice only = &instance->physical_device;
    return enumerate(&only, 1, sizeof only, count, array);
}

VkResult vkEnumeratePhysicalDeviceGroups(VkInstance instance, uint32_t *count,
                                         VkPhysicalDeviceGroupProperties *groups)
{
    VkResult result =
        vkEnumeratePhysicalDevices(instance, count, groups ? groups->physicalDevices : NULL);

    if (groups && *count) {
        groups->physicalDeviceCount = 1;
        groups->subsetAllocation = VK_FALSE;
    }
    return result;
}

void vkGetPhysicalDeviceQueueFamilyProperties(UNUSED VkPhysicalDevice physical, uint32_t *count,
                                              VkQueueFamilyProperties *array)
{
    VkQueueFamilyProperties family = {.queueFlags = VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT,
                                      .queueCount = 1,
                                      .timestampValidBits = 64,
                                      .minImageTransferGranularity = {1, 1, 1}};
    enumerate(&family, 1, sizeof family, count, array);
}

void vkGetPhysicalDeviceQueueFamilyProperties2(VkPhysicalDevice physical, uint32_t *count,
                                               VkQueueFamilyProperties2 *array)
{
    vkGetPhysicalDeviceQueueFamilyProperties(physical, count,
                                             array ? &array->queueFamilyProperties : NULL);
}

void vkGetPhysicalDeviceMemoryProperties(UNUSED VkPhysicalDevice physical,
                                         VkPhysicalDeviceMemoryProperties *memory)
{
    *memory = (VkPhysicalDeviceMemoryProperties){
        .memoryTypeCount = 1,
        .memoryTypes = {{.propertyFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT |
                                          VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                          VK_MEMORY_PROPERTY_HOST_COHERENT_BIT |
                                          VK_MEMORY_PROPERTY_HOST_CACHED_BIT}},
        .memoryHeapCount = 1,
        .memoryHeaps = {{HEAP_BYTES, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}},
    };
}

void vkGetPhysicalDeviceMemoryProperties2(VkPhysicalDevice physical,
                                          VkPhysicalDeviceMemoryProperties2 *memory)
{
    vkGetPhysicalDeviceMemoryProperties(physical, &memory->memoryProperties);
}

/* ---- Nothing can be shared with another device or process. ---- */

void vkGetPhysicalDeviceExternalBufferProperties(UNUSED VkPhysicalDevice physical,
                                                 const VkPhysicalDeviceExternalBufferInfo *info,
                                                 VkExternalBufferProperties *properties)
{
    properties->externalMemoryProperties =
        (VkExternalMemoryProperties){.compatibleHandleTypes = info->handleType};
}

void vkGetPhysicalDeviceExternalFenceProperties(
    UNUSED VkPhysicalDevice physical, UNUSED const VkPhysicalDeviceExternalFenceInfo *info,
    VkExternalFenceProperties *properties)
{
    *properties = (VkExternalFenceProperties){properties->sType, .pNext = properties->pNext};
}

void vkGetPhysicalDeviceExternalSemaphoreProperties(
    UNUSED VkPhysicalDevice physical, UNUSED const VkPhysicalDeviceExternalSemaphoreInfo *info,
    VkExternalSemaphoreProperties *properties)
{
    *properties = (VkExternalSemaphoreProperties){properties->sType, .pNext = properties->pNext};
}
