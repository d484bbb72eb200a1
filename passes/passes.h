/* passes.h: the passes over SSA IR. Each one's file opens with its contract. */
#ifndef GCNC_PASSES_PASSES_H
#define GCNC_PASSES_PASSES_H

#include "ir/ir.h"
#include "target/target.h"

typedef void ir_pass(struct ir_module *module, const struct target *target);

/* In the order of the pipeline. */
ir_pass pass_unify_exits;
ir_pass pass_fix_irreducible;
ir_pass pass_structurize;
ir_pass pass_inline;
ir_pass pass_lower_calls;
ir_pass pass_lower_intrinsics;
ir_pass pass_infer_address_spaces;
ir_pass pass_sroa;
ir_pass pass_lower_printf;
ir_pass pass_lcssa;
ir_pass pass_dce;
ir_pass pass_if_convert;
ir_pass pass_unroll;
ir_pass pass_promote_alloca;
ir_pass pass_gvn;
ir_pass pass_helper_lanes;
ir_pass pass_combine_atomics;
ir_pass pass_narrow_division;
ir_pass pass_split_addresses;
ir_pass pass_expand_atomics;
ir_pass pass_scale_floats;
ir_pass pass_uniformity;
ir_pass pass_reassociate;
ir_pass pass_lower_abi;
ir_pass pass_simplify_cfg;
ir_pass pass_split_offsets;
ir_pass pass_vectorize_memory;
ir_pass pass_pair_halves;
ir_pass pass_lower_images;
ir_pass pass_legalize;
ir_pass pass_lower_shuffles;
ir_pass pass_sink;
ir_pass pass_licm;
ir_pass pass_regbank;

/* Outside it: other passes run these, and gcnc-opt. */
ir_pass pass_fold;
ir_pass pass_kernel_features;
ir_pass pass_waterfall;

/* Adds a remark for each divergent branch of the current function. */
void explain_divergence(struct ir_module *module);

/* The line that a remark on a loop names. */
origin_id origin_of_loop(const struct ir_function *function, uint32_t header);

#endif
