/* pipeline_cache.c: serialized shaders, by the compiler's cache key.
 *
 * The saved form is Vulkan's header, and then for each shader its key, its size in four bytes, and
 * its bytes. The header names the build, so there is no other version. A shader has a checksum of
 * its own, and one that fails it is dropped on loading. A damaged key only matches nothing.
 */
#include "vulkan/pipeline.h"

enum { BUCKETS = 1 << 10 };

struct entry_head {
    uint8_t key[GCNC_CACHE_KEY_BYTES];
    uint32_t size_bytes;
};

/* It does not change or move until the cache goes. */
struct entry {
    struct entry *next;
    struct entry_head head;
    uint8_t bytes[];
};

struct VkPipelineCache_T {
    VkAllocationCallbacks allocator;
    pthread_mutex_t lock;
    struct entry *buckets[BUCKETS];
};

/* Where the entry with this key is, or would go. */
static struct entry **place_of(VkPipelineCache cache, const uint8_t *key)
{
    struct entry **place = &cache->buckets[(key[0] | key[1] << 8) % BUCKETS];

    while (*place && memcmp((*place)->head.key, key, GCNC_CACHE_KEY_BYTES) != 0)
        place = &(*place)->next;
    return place;
}

static bool insert(VkPipelineCache cache, struct entry_head head, const void *bytes)
{
    pthread_mutex_lock(&cache->lock);
    struct entry **place = place_of(cache, head.key);
    if (!*place && (*place = host_alloc(&cache->allocator, sizeof **place + head.size_bytes,
                                        VK_SYSTEM_ALLOCATION_SCOPE_CACHE))) {
        (*place)->head = head;
        memcpy((*place)->bytes, bytes, head.size_bytes);
    }
    bool is_there = *place != NULL;
    pthread_mutex_unlock(&cache->lock);
    return is_there;
}

gcnc_shader *cache_find(VkPipelineCache cache, gcnc_context *context,
                        const uint8_t key[GCNC_CACHE_KEY_BYTES])
{
    gcnc_shader *shader = NULL;

    if (!cache)
        return NULL;
    pthread_mutex_lock(&cache->lock);
    const struct entry *entry = *place_of(cache, key);
    pthread_mutex_unlock(&cache->lock);
    if (entry)
        gcnc_shader_deserialize(context, entry->bytes, entry->head.size_bytes, &shader);
    return shader;
}

void cache_add(VkPipelineCache cache, gcnc_context *context,
               const uint8_t key[GCNC_CACHE_KEY_BYTES], const gcnc_shader *shader)
{
    const void *bytes;
    size_t size_bytes;

    if (!cache || gcnc_shader_serialize(context, shader, &bytes, &size_bytes) != GCNC_OK)
        return;
    struct entry_head head = {.size_bytes = (uint32_t)size_bytes};
    memcpy(head.key, key, sizeof head.key);
    insert(cache, head, bytes);
}

/* ---- Loading and saving ---- */

static VkPipelineCacheHeaderVersionOne header_of(VkDevice device)
{
    VkPipelineCacheHeaderVersionOne header = {sizeof header, VK_PIPELINE_CACHE_HEADER_VERSION_ONE,
                                              AMD_VENDOR_ID,
                                              .deviceID = device->processor->chip->pci_id};
    get_cache_uuid(header.pipelineCacheUUID);
    return header;
}

/* False when out of memory. */
static bool load_entries(VkPipelineCache cache, gcnc_context *context, const uint8_t *at,
                         const uint8_t *end)
{
    struct entry_head head;

    for (; (size_t)(end - at) >= sizeof head; at += head.size_bytes) {
        gcnc_shader *shader = NULL;

        memcpy(&head, at, sizeof head);
        at += sizeof head;
        if (head.size_bytes > (size_t)(end - at))
            break;
        gcnc_status status = gcnc_shader_deserialize(context, at, head.size_bytes, &shader);
        gcnc_shader_destroy(shader);
        if (status == GCNC_ERROR_OUT_OF_MEMORY || (status == GCNC_OK && !insert(cache, head, at)))
            return false;
    }
    return true;
}

static bool load(VkDevice device, VkPipelineCache cache, const uint8_t *data, size_t bytes)
{
    VkPipelineCacheHeaderVersionOne header = header_of(device);

    if (bytes < sizeof header || memcmp(data, &header, sizeof header) != 0)
        return true;
    gcnc_allocator allocator = compiler_allocator(&cache->allocator);
    gcnc_context *context = gcnc_context_create_with(&allocator);
    bool is_loaded = context && load_entries(cache, context, data + sizeof header, data + bytes);
    gcnc_context_destroy(context);
    return is_loaded;
}

struct output {
    uint8_t *data; /* NULL to count */
    size_t used_bytes, room_bytes;
};

static bool put(struct output *output, const void *data, size_t bytes)
{
    if (bytes > output->room_bytes - output->used_bytes)
        return false;
    if (output->data)
        memcpy(output->data + output->used_bytes, data, bytes);
    output->used_bytes += bytes;
    return true;
}

VkResult vkGetPipelineCacheData(VkDevice device, VkPipelineCache cache, size_t *size, void *data)
{
    VkPipelineCacheHeaderVersionOne header = header_of(device);
    struct output output = {data, .room_bytes = data ? *size : SIZE_MAX};
    bool is_whole = put(&output, &header, sizeof header);

    pthread_mutex_lock(&cache->lock);
    for (size_t i = 0; i < BUCKETS; i++)
        for (const struct entry *entry = cache->buckets[i]; entry && is_whole; entry = entry->next)
            is_whole = put(&output, (const char *)entry + offsetof(struct entry, head),
                           sizeof entry->head + entry->head.size_bytes);
    pthread_mutex_unlock(&cache->lock);
    *size = output.used_bytes;
    return is_whole ? VK_SUCCESS : VK_INCOMPLETE;
}

/* ---- Caches ---- */

VkResult vkCreatePipelineCache(VkDevice device, const VkPipelineCacheCreateInfo *info,
                               const VkAllocationCallbacks *given, VkPipelineCache *created)
{
    VkPipelineCache cache = object_alloc(device, given, sizeof *cache);

    if (!cache)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    cache->allocator = *choose_allocator(given, &device->allocator);
    pthread_mutex_init(&cache->lock, NULL);
    if (!load(device, cache, info->pInitialData, info->initialDataSize)) {
        vkDestroyPipelineCache(device, cache, given);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    *created = cache;
    return VK_SUCCESS;
}

void vkDestroyPipelineCache(VkDevice device, VkPipelineCache cache,
                            const VkAllocationCallbacks *given)
{
    if (!cache)
        return;
    for (size_t i = 0; i < BUCKETS; i++) {
        for (struct entry *entry = cache->buckets[i], *next; entry; entry = next) {
            next = entry->next;
            object_free(device, given, entry);
        }
    }
    pthread_mutex_destroy(&cache->lock);
    object_free(device, given, cache);
}

/* Holding one cache's lock while taking another's could deadlock. */
static const struct entry *follow(VkPipelineCache cache, struct entry *const *link)
{
    pthread_mutex_lock(&cache->lock);
    const struct entry *entry = *link;
    pthread_mutex_unlock(&cache->lock);
    return entry;
}

VkResult vkMergePipelineCaches(UNUSED VkDevice device, VkPipelineCache cache, uint32_t count,
                               const VkPipelineCache *sources)
{
    for (const VkPipelineCache *source = sources; source < sources + count; source++)
        for (size_t i = 0; i < BUCKETS; i++)
            for (const struct entry *entry = follow(*source, &(*source)->buckets[i]); entry;
                 entry = follow(*source, &entry->next))
                if (!insert(cache, entry->head, entry->bytes))
                    return VK_ERROR_OUT_OF_HOST_MEMORY;
    return VK_SUCCESS;
}
