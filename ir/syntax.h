/* syntax.h: the names and shapes of things, for the printers, the parser and the verifier. */
#ifndef GCNC_IR_SYNTAX_H
#define GCNC_IR_SYNTAX_H

#include "ir/graphics.h"
#include "ir/image.h"

enum { IR_TEXT_VERSION = 1 };

/* Those of sets of flags go by bit number. */
extern const char *const ir_type_names[IR_TYPE_COUNT];
extern const char *const ir_space_names[IR_SPACE_COUNT];
extern const char *const ir_combine_names[IR_COMBINE_COUNT];
extern const char *const ir_builtin_names[IR_BUILTIN_COUNT];
extern const char *const ir_stage_value_names[IR_STAGE_VALUE_COUNT];
extern const char *const ir_export_format_names[EXPORT_FORMAT_COUNT];
extern const char *const ir_export_target_names[EXPORT_TARGET_COUNT];
extern const char *const ir_bank_names[IR_BANK_SCC + 1];
extern const char *const ir_loop_hint_names[IR_LOOP_WATERFALL + 1];
extern const char *const ir_flag_names[8];
extern const char *const ir_fence_names[6];
extern const char *const ir_form_names[7];
extern const char *const ir_image_action_names[IR_IMAGE_ACTION_COUNT];
extern const char *const ir_image_shape_names[IR_SHAPE_COUNT];
extern const char *const ir_image_channel_names[IR_ALL_CHANNELS + 1];
extern const char *const ir_image_operand_names[IR_IMAGE_OPERAND_COUNT];

static inline bool ir_has_combine(enum ir_op op)
{
    return op == IR_ATOMIC || op == IR_IMAGE_ATOMIC || op == IR_REDUCE || op == IR_SCAN ||
           op == IR_SCAN_BELOW;
}

static inline unsigned ir_target_count(enum ir_op op)
{
    return op == IR_BRANCH ? 2 : op == IR_JUMP ? 1 : 0;
}

/* Whether other instructions may name it. A call has no type, but its results refer to it. */
static inline bool ir_has_name(enum ir_op op)
{
    return ir_ops[op].result != 'v' || op == IR_CALL;
}

/* Whether an operation is written with a type: its T in ops.def, or else its stated result. */
bool ir_has_suffix(enum ir_op op);

/* The letter that ops.def gives an operand, with the space of an access and the type of a phi taken
 * into account; an i128 is 'd', and an i256 'D'. */
char ir_operand_letter(const struct ir_inst *inst, uint32_t index);

/* The type that a letter stands for, or IR_VOID if it leaves that open. */
enum ir_type ir_letter_type(char letter, enum ir_type own_type);

static inline bool ir_letter_is_float(char letter)
{
    return letter == 'F' || letter == 'f' || letter == 'g';
}

/* In a walk over the blocks, keeps the ends of the loops around the current one, outermost first.
 */
void ir_track_loops(struct arena *arena, u32_vec *ends, const struct ir_block *block,
                    uint32_t index);

#endif
