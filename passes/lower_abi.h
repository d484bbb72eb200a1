/* lower_abi.h: what the files of lower-abi share. */
#ifndef GCNC_PASSES_LOWER_ABI_H
#define GCNC_PASSES_LOWER_ABI_H

#include "ir/rewrite.h"
#include "target/descriptors.h"
#include "target/target.h"

/* As ir_rewrite_current, and then as lower-abi: the pass before it saves a rewrite so. */
void lower_abi_while_rewriting(struct ir_module *module, const struct target *target,
                               ir_visitor *visit, void *pass);

/* ---- For both ABIs: lower_abi.c. A set of built-ins has a bit for each. ---- */

enum { PRELOAD_BUDGET_DWORDS = 48 };

void lay_out_system_registers(struct shader_info *info, uint64_t builtins);

/* Whether a load reads, at a constant offset, one or two of the first 64 dwords or part of one. */
bool abi_is_fixed_push_load(const struct ir_function *function, const struct ir_inst *load,
                            uint32_t *offset);

static inline ir_ref abi_sgpr(struct ir_builder *b, uint32_t index)
{
    return ir_leaf(b, IR_SGPR_INPUT, IR_I32, index);
}

/* The address whose high half the driver has fixed. */
static inline ir_ref abi_short_pointer(struct ir_builder *b, ir_ref low)
{
    return ir_pair(b, low, ir_i32(b, b->module->info->address_high));
}

/* A local id or a workgroup id. */
ir_ref abi_system_register(struct ir_builder *b, enum ir_builtin builtin);

ir_ref abi_load_constant(struct ir_builder *b, enum ir_type type, ir_ref pointer, ir_ref offset,
                         uint32_t imm);
ir_ref abi_offset_of_element(struct ir_builder *b, const gcnc_binding *binding,
                             const struct ir_inst *descriptor, ir_ref index);

/* ---- For amdhsa: kernel_features.c and lower_abi_hsa.c ---- */

/* The pass kernel-features. Returns the built-ins that are used. */
uint64_t find_kernel_features(struct ir_module *module);

/* Value numbering makes every later load of the same thing use these. */
void preload_for_kernel(struct ir_builder *b, const struct ir_function *function,
                        uint64_t builtins);

/* A built-in other than the wave's id, a descriptor or an argument; 0 for anything else. */
ir_ref lower_for_kernel(struct ir_builder *b, const struct target *target, struct ir_inst *inst);

#endif
