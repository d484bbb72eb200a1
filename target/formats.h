/* formats.h: Vulkan's formats, as far as they change the code of a vertex or fragment shader. */
#ifndef GCNC_TARGET_FORMATS_H
#define GCNC_TARGET_FORMATS_H

#include "support/graphics_info.h"

/* The values are those of a typed load's number format, where it has one. */
enum number_kind {
    NUMBER_UNORM,
    NUMBER_SNORM,
    NUMBER_USCALED,
    NUMBER_SSCALED,
    NUMBER_UINT,
    NUMBER_SINT,
    NUMBER_SRGB,
    NUMBER_FLOAT
};

struct format_facts {
    uint8_t components;      /* 0 for a format that is neither an attribute's nor a colour's */
    uint8_t component_bytes; /* 0 if they are packed together */
    uint8_t number;          /* enum number_kind */
    uint8_t packing;         /* of packed components: a typed load's data format, if there is one */
    bool blue_first;
};

struct format_facts format_facts_of(uint32_t vk_format);

bool format_can_be_fetched(struct format_facts format);
bool format_has_signed_packed_alpha(struct format_facts format);

/* The data format of a typed load of so many components, or 0 if there is none. */
uint32_t format_of_fetch(struct format_facts format, uint32_t components);

/* The narrowest export that loses nothing which the target keeps; EXPORT_NOTHING if it is no
 * colour's format. */
enum export_format format_of_export(struct format_facts format, bool blends, bool needs_alpha);

#endif
