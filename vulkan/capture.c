#include "vulkan/capture.h"

#include <stdlib.h>

static const char no_memory[] = "there is not enough memory";

/* Arrays have room for the next power of two of items. */
static void *grow(struct capture *capture, void *items, size_t count, size_t item_bytes)
{
    void *grown = count & (count - 1) ? items : realloc(items, (2 * count + 1) * item_bytes);

    if (!grown)
        capture->obstacle = no_memory;
    return grown;
}

static void add_resource(struct capture *capture, struct resource resource)
{
    struct resource *grown =
        grow(capture, capture->resources, capture->resource_count, sizeof resource);

    if (grown)
        (capture->resources = grown)[capture->resource_count++] = resource;
}

static void add_slot(struct capture *capture, struct slot slot)
{
    struct slot *grown = grow(capture, capture->slots, capture->slot_count, sizeof slot);

    if (grown)
        (capture->slots = grown)[capture->slot_count++] = slot;
}

size_t resource_at_address(const struct capture *capture, uint64_t address)
{
    for (size_t i = 0; i < capture->resource_count; i++) {
        const struct resource *resource = &capture->resources[i];
        if (resource->start.address && address - resource->start.address < resource->size_bytes)
            return i;
    }
    return SIZE_MAX;
}

size_t resource_of_slot(const struct capture *capture, const struct slot *slot)
{
    const struct VkImageView_T *view = &slot->descriptor.image;

    for (size_t i = 1; i < capture->resource_count; i++) {
        const struct resource *resource = &capture->resources[i];
        uintptr_t offset = (uintptr_t)slot->first_byte - (uintptr_t)resource->start.bytes;

        if (takes_image(slot->type)
                ? !memcmp(resource->image.words, view->words, sizeof view->words) &&
                      resource->image.view.type == view->view.type
                : !is_image(resource) && offset < resource->size_bytes)
            return i;
    }
    return SIZE_MAX;
}

/* ---- Buffers ---- */

static bool overlap(const struct resource *a, const struct resource *b)
{
    return a->start.address < b->start.address + b->size_bytes &&
           b->start.address < a->start.address + a->size_bytes && a->start.address;
}

static void absorb(struct capture *capture, struct resource *range, const struct resource *other)
{
    uint64_t end =
        max_u64(range->start.address + range->size_bytes, other->start.address + other->size_bytes);

    if (range->format && other->format && range->format != other->format)
        capture->obstacle = "it has texel buffers of two formats in the same memory";
    if (other->start.address < range->start.address)
        range->start = other->start;
    range->size_bytes = end - range->start.address;
    range->element = common_element(range->element, other->element);
    range->format = range->format ? range->format : other->format;
}

static void add_range(struct capture *capture, struct resource range)
{
    size_t kept = 0;

    for (size_t i = 0; i < capture->resource_count; i++) {
        if (overlap(&capture->resources[i], &range))
            absorb(capture, &range, &capture->resources[i]);
        else
            capture->resources[kept++] = capture->resources[i];
    }
    capture->resource_count = kept;
    add_resource(capture, range);
}

/* NULL if the range is not, or is no longer, all in device memory. */
static uint8_t *host_bytes(const struct capture *capture, uint64_t address, uint64_t size_bytes)
{
    VkDeviceMemory memory = memory_find(capture->execution->device, address);

    if (!memory || size_bytes > memory->start.address + memory->size_bytes - address)
        return NULL;
    return memory_at(memory, address - memory->start.address).bytes;
}

size_t next_pointer(const struct capture *capture, const uint8_t *bytes, size_t size_bytes,
                    size_t from, uint64_t *address)
{
    for (; capture->facts.has_addresses && from + sizeof *address <= size_bytes;
         from += sizeof(uint32_t)) {
        memcpy(address, bytes + from, sizeof *address);
        if (memory_find(capture->execution->device, *address))
            return from;
    }
    return size_bytes;
}

/* Adds the whole of an allocation that some resource points into. False if there is none left. */
static bool follow_a_pointer(struct capture *capture)
{
    for (size_t i = 0; i < capture->resource_count; i++) {
        const struct resource *holder = &capture->resources[i];
        size_t bytes = is_image(holder) ? 0 : holder->size_bytes;
        uint64_t address;

        for (size_t at = 0;
             (at = next_pointer(capture, holder->start.bytes, bytes, at, &address)) < bytes;
             at += sizeof address) {
            VkDeviceMemory memory = memory_find(capture->execution->device, address);
            size_t known = resource_at_address(capture, address);

            if (known == SIZE_MAX || capture->resources[known].size_bytes < memory->size_bytes) {
                add_range(capture, (struct resource){memory->start, memory->size_bytes,
                                                     .element = ELEMENT_BITS});
                return true;
            }
        }
    }
    return false;
}

/* ---- Images ---- */

/* Returns how many bytes the view's texels take, and copies them if there is somewhere to. */
static size_t pack_texels(const struct VkImageView_T *view, uint8_t *to)
{
    size_t bytes = 0;

    for (uint32_t level = 0; level < view->view.levels; level++) {
        struct texels box = image_texels(&view->image, view->view.first_level + level,
                                         view->view.first_layer, view->view.layers);

        for (uint32_t slice = 0; slice < box.slices; slice++)
            for (uint32_t row = 0; row < box.rows; row++, bytes += box.row_bytes)
                if (to)
                    memcpy(to + bytes, texel_row(&box, slice, row), box.row_bytes);
    }
    return bytes;
}

static void add_image(struct capture *capture, const struct slot *slot)
{
    const struct VkImageView_T *view = &slot->descriptor.image;

    for (uint32_t i = 0; i < COUNT_OF(view->view.swizzle); i++)
        if (view->view.swizzle[i] && view->view.swizzle[i] != VK_COMPONENT_SWIZZLE_R + i)
            capture->obstacle = "an image view has a swizzle";
    if (resource_of_slot(capture, slot) == SIZE_MAX)
        add_resource(capture, (struct resource){.size_bytes = pack_texels(view, NULL),
                                                .format = gcnc_format_find(view->view.format),
                                                .image = *view});
}

/* ---- Bindings ---- */

/* Finds the memory of a slot. False if it was never written, or what it names is gone. */
static bool resolve(struct capture *capture, struct slot *slot)
{
    const struct descriptor *descriptor = &slot->descriptor;
    bool has_image = takes_image(slot->type);
    uint64_t address = has_image ? descriptor->image.view.address : descriptor->buffer.address;

    if (takes_sampler(slot->type) && descriptor->sampler.state.reduction_mode)
        capture->obstacle = "a sampler has a reduction mode";
    if (slot->type == VK_DESCRIPTOR_TYPE_SAMPLER)
        return descriptor->has_sampler;
    if (descriptor->has_resource && !address)
        capture->obstacle = "it has a null descriptor";
    slot->size_bytes =
        has_image ? descriptor->image.image.size_bytes : descriptor->buffer.size_bytes;
    slot->first_byte = host_bytes(capture, address, slot->size_bytes);
    return slot->first_byte != NULL;
}

static void add_memory_of(struct capture *capture, const struct slot *slot, enum element element)
{
    const struct VkBufferView_T *buffer = &slot->descriptor.buffer;

    if (takes_image(slot->type))
        add_image(capture, slot);
    else if (slot->first_byte)
        add_range(capture, (struct resource){{(uint8_t *)slot->first_byte, buffer->address},
                                             slot->size_bytes,
                                             element,
                                             .format = gcnc_format_find(buffer->format)});
}

/* A script's arrays have no holes. The shader cannot have used one, so any element fills it. */
static void add_array(struct capture *capture, const gcnc_binding *binding,
                      const struct set_binding *bound)
{
    enum element element = element_of_binding(&capture->facts, binding->set, binding->binding);
    struct slot filler = {0};
    uint32_t filled = 0;

    for (uint32_t i = 0; i < bound->count; i++) {
        struct slot slot = {binding, bound->type,
                            .descriptor = bound_descriptor(capture->execution, binding, i)};
        if (!resolve(capture, &slot))
            continue;
        if (filled && takes_image(slot.type) &&
            memcmp(slot.descriptor.sampler.words, filler.descriptor.sampler.words,
                   sizeof slot.descriptor.sampler.words) != 0)
            capture->obstacle = "the images of an array have different samplers";
        add_memory_of(capture, &slot, element);
        for (filler = slot; filled <= i; add_slot(capture, filler))
            filler.element = filled++;
    }
    for (; filled && filled < bound->count; add_slot(capture, filler))
        filler.element = filled++;
    if (!filled)
        capture->obstacle = "the shader uses a binding that holds nothing";
}

static void add_binding(struct capture *capture, const gcnc_binding *binding)
{
    const struct set_binding *bound = bound_binding(capture->execution, binding);

    if (!bound) {
        capture->obstacle = "the shader uses a set that is not bound";
    } else if (is_inline(bound->type)) {
        uint8_t *bytes = capture->execution->sets[binding->set].set->inline_bytes + bound->first;
        add_resource(capture, (struct resource){{.bytes = bytes}, .size_bytes = bound->count});
        add_slot(capture, (struct slot){binding, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                                        .first_byte = bytes, .size_bytes = bound->count});
    } else {
        add_array(capture, binding, bound);
    }
}

/* The compiler finds some bindings unused that Vulkan still counts as used, such as those behind a
 * specialization constant. A replay on another driver needs them, so they are kept if they can be.
 */
static void add_unused_binding(struct capture *capture, const gcnc_binding *binding)
{
    size_t slot_count = capture->slot_count;

    add_binding(capture, binding);
    if (capture->obstacle && capture->obstacle != no_memory) {
        capture->obstacle = NULL;
        capture->slot_count = slot_count;
    }
}

/* ---- Contents ---- */

static uint8_t *copy_contents(struct capture *capture, const struct resource *resource)
{
    uint8_t *copy = malloc(resource->size_bytes + 1);

    if (!copy)
        capture->obstacle = no_memory;
    else if (is_image(resource))
        pack_texels(&resource->image, copy);
    else
        memcpy(copy, resource->start.bytes, resource->size_bytes);
    return copy;
}

struct capture capture_before(const struct execution *execution)
{
    VkPipeline pipeline = execution->pipeline;
    struct capture capture = {execution,
                              .facts = read_module_facts(pipeline->words, pipeline->word_count)};
    const gcnc_binding *binding;

    if (!capture.facts.ids)
        capture.obstacle = no_memory;
    add_resource(&capture, (struct resource){{.bytes = (uint8_t *)execution->push_constants},
                                             .size_bytes = pipeline->push_constant_bytes});
    for (size_t i = 0; !capture.obstacle && (binding = gcnc_shader_binding_at(pipeline->shader, i));
         i++)
        if (binding->flags & GCNC_BINDING_UNUSED)
            add_unused_binding(&capture, binding);
        else
            add_binding(&capture, binding);
    while (!capture.obstacle && follow_a_pointer(&capture))
        continue;
    for (size_t i = 0; !capture.obstacle && i < capture.resource_count; i++) {
        struct resource *resource = &capture.resources[i];
        if (resource->format && resource->size_bytes % resource->format->texel_bytes)
            capture.obstacle = "a texel buffer overlaps memory that is not of whole texels";
        resource->before = copy_contents(&capture, resource);
    }
    return capture;
}

void capture_after(struct capture *capture)
{
    for (size_t i = 0; !capture->obstacle && i < capture->resource_count; i++) {
        struct resource *resource = &capture->resources[i];

        resource->after = copy_contents(capture, resource);
        if (resource->after && !memcmp(resource->before, resource->after, resource->size_bytes)) {
            free(resource->after);
            resource->after = NULL;
        }
    }
}

void capture_free(struct capture *capture)
{
    for (size_t i = 0; i < capture->resource_count; i++) {
        free(capture->resources[i].before);
        free(capture->resources[i].after);
    }
    free(capture->resources);
    free(capture->slots);
    free(capture->facts.ids);
}
