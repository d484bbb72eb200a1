/* handlers.h: the functions that opcodes.c leads to. Each translates the instruction in hand. */
#ifndef GCNC_FRONTEND_HANDLERS_H
#define GCNC_FRONTEND_HANDLERS_H

#include "frontend/reader.h"

/* capabilities.c, entry_point.c, decorations.c */
handler spv_capability, spv_memory_model, spv_entry_point, spv_execution_mode;
handler spv_decorate, spv_member_decorate, spv_group_decorate, spv_group_member_decorate;

/* types.c */
handler spv_type_void, spv_type_bool, spv_type_number, spv_type_vector, spv_type_matrix;
handler spv_type_array, spv_type_struct, spv_type_pointer, spv_type_forward_pointer;
handler spv_type_function, spv_type_handle, spv_type_opaque;

/* arithmetic.c, convert.c, linear_algebra.c */
handler spv_arithmetic, spv_extended_arithmetic, spv_any_or_all, spv_integer_dot;
handler spv_convert, spv_bitcast;
handler spv_times_scalar, spv_product, spv_outer_product, spv_transpose;

/* instruction_sets.c, which hands on to glsl.c, opencl.c and printf.c */
handler spv_import_set, spv_extended_instruction;
handler spv_glsl_instruction, spv_opencl_instruction, spv_printf;

/* composites.c */
handler spv_construct, spv_replicate, spv_extract, spv_insert, spv_shuffle_vectors;
handler spv_extract_dynamic, spv_insert_dynamic, spv_select, spv_copy, spv_copy_logical;

/* variables.c, pointers.c, memory.c, atomics.c */
handler spv_local_variable;
handler spv_access_chain, spv_array_length, spv_compare_pointers;
handler spv_load, spv_store, spv_copy_memory;
handler spv_atomic, spv_atomic_load, spv_atomic_store, spv_control_barrier, spv_memory_barrier;

/* handles.c, images.c */
handler spv_sampled_image, spv_image_of_sampled, spv_texel_pointer;
handler spv_image_read, spv_image_write, spv_image_sample, spv_image_gather;
handler spv_image_size, spv_image_lod, spv_image_levels, spv_image_samples;

/* fragment.c */
handler spv_derivative, spv_kill, spv_demote, spv_is_helper;

/* Only in kernels: addresses.c, atomics.c, kernel_images.c, rounding.c, work_items.c */
handler spv_cast_to_generic, spv_cast_from_generic, spv_generic_semantics, spv_copy_sized;
handler spv_atomic_flag, spv_image_channels, spv_change_signedness;
handler spv_source, spv_async_copy, spv_wait_events;

/* groups.c */
handler spv_group_vote, spv_group_broadcast, spv_group_combine;

/* subgroups.c */
handler spv_elect, spv_vote, spv_ballot, spv_query_ballot, spv_read_lane, spv_combine_lanes;

/* functions.c, branches.c */
handler spv_call, spv_return, spv_unreachable, spv_branch, spv_branch_conditional, spv_switch;

#endif
