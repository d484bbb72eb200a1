/* layout.h: a driver's pipeline layout, checked, and matched with a shader's bindings. */
#ifndef GCNC_COMPILER_LAYOUT_H
#define GCNC_COMPILER_LAYOUT_H

#include "ir/ir.h"

/* One allocation: the samplers follow the bindings. */
struct layout {
    uint32_t push_constant_bytes, address_high, flags;
    uint32_t binding_count;
    gcnc_layout_binding bindings[]; /* ascending, with their defaults filled in */
};

/* Fails with GCNC_ERROR_INVALID_ARGUMENT if the layout makes no sense. */
struct layout *layout_copy(struct diag *diag, const gcnc_allocator *allocator,
                           const gcnc_layout *given);
void layout_free(const gcnc_allocator *allocator, struct layout *layout);

/* Puts in module->info all that later passes need of the layout, so that dumps carry it. Fails with
 * GCNC_ERROR_INVALID_ARGUMENT if the layout lacks something that the shader uses. */
void layout_apply(const struct layout *layout, struct ir_module *module);

#endif
