/* capture.h: all that one dispatch can reach, before and after it, in the terms of AmberScript. */
#ifndef GCNC_VULKAN_CAPTURE_H
#define GCNC_VULKAN_CAPTURE_H

#include "vulkan/launch.h"
#include "vulkan/module_facts.h"

/* A buffer or an image of the script. Ranges of device memory that overlap become one. */
struct resource {
    struct location start; /* with an address of 0 for push constants and inline blocks */
    uint64_t size_bytes;
    enum element element;
    const gcnc_format *format;  /* of an image or a texel buffer, or NULL */
    struct VkImageView_T image; /* all 0 for a buffer */
    uint8_t *before;            /* an image's without the padding of its rows */
    uint8_t *after;             /* NULL if the dispatch changed nothing */
};

/* One element of one binding. They are in the order of the shader's bindings. */
struct slot {
    const gcnc_binding *binding;
    VkDescriptorType type;
    uint32_t element;
    struct descriptor descriptor;
    const uint8_t *first_byte; /* NULL for a sampler */
    uint64_t size_bytes;
};

struct capture {
    const struct execution *execution;
    struct module_facts facts;
    struct slot *slots;
    struct resource *resources; /* the first is the push constants, and may be empty */
    size_t slot_count, resource_count;
    const char *obstacle; /* what makes it impossible to save, or NULL */
};

static inline bool is_image(const struct resource *resource)
{
    return resource->image.view.struct_bytes != 0;
}

struct capture capture_before(const struct execution *execution);
void capture_after(struct capture *capture);
void capture_free(struct capture *capture);

/* Each gives an index into `resources`, or SIZE_MAX. */
size_t resource_of_slot(const struct capture *capture, const struct slot *slot);
size_t resource_at_address(const struct capture *capture, uint64_t address);

/* The first offset from `from` at which a buffer's contents hold the address of device memory,
 * or its size. Any number that looks like one is taken to be one. */
size_t next_pointer(const struct capture *capture, const uint8_t *bytes, size_t size_bytes,
                    size_t from, uint64_t *address);

#endif
