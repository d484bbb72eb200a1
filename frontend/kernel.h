/* kernel.h: what is particular to OpenCL's kernels, whose pointers are addresses.
 *
 * As a value, a global, constant or generic pointer is its 64-bit address. A local or private one
 * is two dwords: its address, and 1 unless it is null. The second is dead in most code, and lets
 * such a pointer fill its eight bytes, and differ from null at address 0.
 */
#ifndef GCNC_FRONTEND_KERNEL_H
#define GCNC_FRONTEND_KERNEL_H

#include "frontend/pointers.h"

enum { ADDRESS_BYTES = 8 };

/* ---- addresses.c ---- */

/* A pointer into a storage class, with no address yet. */
struct pointer spv_kernel_pointer(struct reader *r, uint32_t storage, const struct type *pointee);

/* From a pointer's scalars, and back. */
struct pointer spv_pointer_at(struct reader *r, struct value address);
void spv_address_of(struct reader *r, const struct pointer *pointer, ir_ref *scalars);

/* An operand that must point into memory. */
struct pointer spv_address_operand(struct reader *r, uint32_t index);

/* Moves a pointer on by index * stride. The index is signed. */
void spv_step_address(struct reader *r, struct pointer *pointer, ir_ref index, uint32_t stride);

ir_ref spv_generic_address(struct reader *r, const struct pointer *pointer);
void spv_copy_bytes(struct reader *r, const struct pointer *target, const struct pointer *source,
                    ir_ref bytes, uint32_t align_bytes);

/* For the instruction in hand, which has an address as its operand or its result. */
handler spv_offset_address, spv_convert_address;

/* ---- kernel_variables.c ---- */

/* For the variable in hand: one of the module's, or of a function. */
struct pointer spv_place_in_kernel(struct reader *r, const struct type *type);

/* A new variable in private memory. */
struct pointer spv_new_slot(struct reader *r, const struct type *type, uint32_t align_bytes);

/* Returns where some new bytes of LDS start. */
uint32_t spv_reserve_local(struct reader *r, uint32_t bytes, uint32_t align_bytes);

/* Notes which variables of the function in hand are more than loaded and stored. */
void spv_survey_kernel_function(struct reader *r);

/* ---- kernel_constants.c ---- */

/* For the variable in hand. Once that is defined, spv_write_addresses completes its data. */
struct pointer spv_place_constant(struct reader *r, const struct type *type);
handler spv_write_addresses;

/* The address of a copy of these bytes in the module's data. */
ir_ref spv_constant_address(struct reader *r, const void *bytes, uint32_t count);

/* The same place as that of a pointer into a constant, in a new private copy of the constant. */
struct pointer spv_private_copy(struct reader *r, const struct pointer *constant);

/* The string that is known to be at an address, or NULL. That may be from a block that does not
 * dominate this one, so *here is the address made anew. */
const char *spv_string_at(struct reader *r, ir_ref address, ir_ref *here);

/* The value of an OpSpecConstantOp that gives a pointer. */
struct value spv_computed_address(struct reader *r, struct definition *constant);

/* A pointer's first scalar as an address, in case it has come from the data. */
ir_ref spv_real_address(struct reader *r, ir_ref address);
bool spv_has_addresses_in_data(const struct reader *r);

/* ---- arguments.c ---- */

/* Defines the parameter in hand as an argument of the kernel. */
handler spv_kernel_argument;

/* Gives the parameter in hand a copy of what it points to, if it is passed by value. */
handler spv_copy_parameter;

/* ---- work_items.c ---- */

void spv_check_work_item(struct reader *r, uint32_t builtin, const struct type *type);
ir_ref spv_work_item(struct reader *r, uint32_t builtin, uint32_t axis);

/* What OpenCL gives for an axis past z, if the vector is a built-in's value; else 0. */
ir_ref spv_beyond_last_axis(struct reader *r, uint32_t vector_id);

/* ---- rounding.c ---- */

enum { ROUNDING_NOT_GIVEN = SpvFPRoundingModeRTN + 1 };

/* A conversion between numbers that may saturate, and round in any direction. */
ir_ref spv_convert_in_kernel(struct reader *r, enum ir_op op, enum ir_type type, ir_ref x);
ir_ref spv_narrow_float(struct reader *r, enum ir_type type, ir_ref x, uint32_t rounding);

/* Division and sqrt of the instruction in hand, as precise as the options ask. */
handler spv_divide_in_kernel, spv_root_in_kernel;

/* ---- kernel_images.c ---- */

/* What an image or a sampler points to. */
ir_ref spv_load_descriptor(struct reader *r, enum ir_type type, ir_ref address);
struct value spv_literal_sampler(struct reader *r, const struct definition *sampler);

#endif
