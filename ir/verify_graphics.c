/* verify_graphics.c: checks the operations that only vertex and fragment shaders have. */
#include "ir/graphics.h"
#include "ir/verify_parts.h"

static bool suits_stage(const struct ir_inst *inst, enum shader_stage stage)
{
    if (inst->op == IR_OUTPUT || inst->op == IR_EXPORT ||
        (inst->op == IR_STAGE_VALUE && inst->imm == IR_VIEW_INDEX))
        return stage != STAGE_COMPUTE;
    bool of_vertices =
        inst->op == IR_ATTRIBUTE || inst->op == IR_FETCH ||
        (inst->op == IR_STAGE_VALUE && inst->imm < IR_PIXEL_X && inst->imm != IR_SAMPLE_COUNT);
    return stage == (of_vertices ? STAGE_VERTEX : STAGE_FRAGMENT);
}

static uint32_t imm_limit(enum ir_op op)
{
    switch (op) {
    case IR_STAGE_VALUE: return IR_STAGE_VALUE_COUNT;
    case IR_ATTRIBUTE: return IO_COMPONENTS * IO_LOCATIONS;
    case IR_OUTPUT: return IO_PORTS;
    case IR_FETCH: return 1 << IR_FETCH_BITS;
    case IR_EXPORT: return EXPORT_FORMAT_COUNT << IR_EXPORT_FORMAT_SHIFT;
    default: return IO_COMPONENTS * IO_VARYINGS;
    }
}

static void check_export(const struct verifier *v, struct ir_inst *inst)
{
    struct ir_args args = ir_args(v->function, inst);

    VERIFY(v, args.count == IO_COMPONENTS, "an export has four operands");
    for (uint32_t i = 0; i < args.count; i++)
        VERIFY(v, ir_at(v->function, args.items[i])->type == IR_I32, "operand %u must be i32",
               i + 1);
}

/* What lower-abi has told the driver must cover what the code does. */
static void check_lowered(const struct verifier *v, const struct ir_inst *inst)
{
    const struct graphics_info *info = &v->module->info->graphics;

    VERIFY(v, inst->op > IR_OUTPUT, "abi: no %s may be left", ir_ops[inst->op].name);
    if (inst->op == IR_INTERPOLATE || inst->op == IR_FLAT)
        VERIFY(v, graphics_varyings(info) >> inst->imm / IO_COMPONENTS & 1,
               "abi: the shader's varyings lack this one");
    VERIFY(v, inst->op != IR_DEMOTE || (info->traits & GRAPHICS_DEMOTES),
           "abi: the shader's traits lack `demotes`");
}

static void check_at_end(const struct verifier *v)
{
    VERIFY(v, v->block + 1 == v->function->blocks.count, "only the last block has outputs");
    VERIFY(v,
           v->function == v->module->functions.items && v->exits == 1 &&
               !ir_block_at(v->function, v->block)->succ_count,
           "a block with outputs must be the entry point's only way out");
}

void verify_graphics(const struct verifier *v, struct ir_inst *inst)
{
    VERIFY(v, suits_stage(inst, v->module->info->stage), "this stage has no such operation");
    VERIFY(v, inst->imm < imm_limit(inst->op), "`imm` is wrong");
    if (inst->op == IR_OUTPUT || inst->op == IR_EXPORT)
        check_at_end(v);
    if (inst->op == IR_EXPORT)
        check_export(v, inst);
    if (inst->op == IR_FETCH)
        VERIFY(v,
               inst->type >= IR_I32 && inst->type <= IR_I128 &&
                   ir_at(v->function, inst->arg[0])->type == IR_I128,
               "a fetch takes an i128, and gives one to four dwords");
    if (v->module->form & IR_FORM_ABI)
        check_lowered(v, inst);
    else
        VERIFY(v, inst->op != IR_FETCH && inst->op != IR_EXPORT, "%s needs the form abi",
               ir_ops[inst->op].name);
}
