/* lower_stage.h: the part of lower-abi for vertex and fragment shaders. */
#ifndef GCNC_PASSES_LOWER_STAGE_H
#define GCNC_PASSES_LOWER_STAGE_H

#include "ir/graphics.h"
#include "passes/lower_abi.h"

struct stage_abi {
    struct ir_module *module;
    const struct target *target;
    uint64_t values;                  /* a bit for each ir_stage_value that is used */
    uint8_t components[IO_LOCATIONS]; /* of each attribute: a bit for each that is used */
    ir_ref inputs[IR_STAGE_VALUE_COUNT];
    ir_ref attributes[IO_COMPONENTS * IO_LOCATIONS];
    ir_ref outputs[IO_PORTS]; /* 0 for one that is undefined */
};

/* ---- lower_stage.c: the steps, in order ---- */

/* Finds what the shader reads, and adds the user SGPRs that only its stage has. */
void stage_lay_out(struct stage_abi *abi);

/* Makes the inputs, at the start of the copy. All user SGPRs must have their places. */
void stage_read_inputs(struct stage_abi *abi, struct ir_builder *b);

bool stage_expand(struct stage_abi *abi, struct ir_builder *b, const struct ir_inst *inst,
                  ir_ref *result);

/* ---- lower_attributes.c ---- */

/* Notes the values that the fetches need. Returns how many descriptors the table must have. */
uint32_t stage_plan_fetches(struct stage_abi *abi);
void stage_fetch_attributes(struct stage_abi *abi, struct ir_builder *b);

/* ---- lower_exports.c ---- */

void stage_export(struct stage_abi *abi, struct ir_builder *b);

static inline ir_ref stage_user_sgpr(struct ir_builder *b, gcnc_user_sgpr_kind kind)
{
    return abi_sgpr(b, shader_find_user_sgpr(b->module->info, kind)->sgpr);
}

#endif
