/* frontend.h: SPIR-V to IR. */
#ifndef GCNC_FRONTEND_FRONTEND_H
#define GCNC_FRONTEND_FRONTEND_H

#include "ir/ir.h"

struct specialization {
    uint32_t id;
    uint64_t bits;
    const char *text; /* if not NULL: read by the constant's type, in place of `bits` */
};

/* What a fragment shader is linked to: by port, either a varying or a constant. */
struct linked_varyings {
    uint8_t source[IO_COMPONENTS * IO_VARYINGS]; /* the first port with the same value, plus one */
    uint32_t constant[IO_COMPONENTS * IO_VARYINGS]; /* where `source` is 0 */
};

/* What the front end must know of the target, since the IR no longer says it. */
struct frontend_target {
    bool has_dot_products;
    bool splits_workgroups; /* over compute units with a cache each */
    bool skews_integer_gathers;
    bool has_narrow_flat_scratch;
};

struct frontend_input {
    const uint32_t *words;
    size_t word_count;
    const char *entry_point;                      /* NULL for the only one, or else "main" */
    const struct specialization *specializations; /* a later one overrides an earlier one */
    uint32_t specialization_count;
    const struct frontend_library *const *libraries; /* an earlier one hides a later one */
    uint32_t library_count;
    uint32_t kernel_maths;
    struct frontend_target target;
    bool keeps_debug_printf; /* else it is dropped */
    bool keeps_lines;

    gcnc_stage stage;
    const struct graphics_state *graphics; /* or NULL */
    bool is_linked;
    const struct linked_varyings *varyings; /* or NULL */
};

/* Adds the entry point, and the functions that it reaches, to an empty module, and fills in the
 * front end's part of module->info. Needs no validated input. */
void frontend_translate(struct ir_module *module, const struct frontend_input *input);

/* Indexes a module whose exports others may import. The words must last as long as the arena. */
const struct frontend_library *frontend_index_library(struct arena *arena, const char *name,
                                                      const uint32_t *words, size_t word_count);

const struct frontend_input *frontend_library_input(const struct frontend_library *library);

/* As gcnc_may_need_libclc. */
bool frontend_may_need_libclc(const uint32_t *words, size_t word_count);

/* As gcnc_entry_point_at. */
const char *frontend_entry_point_at(const uint32_t *words, size_t word_count, size_t index);

#endif
