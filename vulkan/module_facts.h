/* module_facts.h: what the recorder needs to know of a module, and the compiler does not report. */
#ifndef GCNC_VULKAN_MODULE_FACTS_H
#define GCNC_VULKAN_MODULE_FACTS_H

#include "vulkan/base.h"

/* What a buffer holds throughout. Floats are checked with a tolerance, and bits exactly. */
enum element { ELEMENT_UNKNOWN, ELEMENT_BITS, ELEMENT_HALF, ELEMENT_FLOAT, ELEMENT_DOUBLE };

static inline enum element common_element(enum element a, enum element b)
{
    return a == ELEMENT_UNKNOWN || a == b ? b : b == ELEMENT_UNKNOWN ? a : ELEMENT_BITS;
}

struct module_facts {
    uint32_t minor_version;
    bool has_addresses, has_half_arithmetic;
    uint32_t id_count;
    struct id_facts *ids; /* NULL if memory ran out */
};

/* For a module that has compiled. The caller frees `ids`. */
struct module_facts read_module_facts(const uint32_t *words, size_t word_count);

enum element element_of_binding(const struct module_facts *facts, uint32_t set, uint32_t binding);

#endif
