/* lower_stage.c: the registers that a vertex or a pixel wave starts with. Part of lower-abi. */
#include "passes/lower_stage.h"

static bool uses(const struct stage_abi *abi, enum ir_stage_value value)
{
    return abi->values >> value & 1;
}

static void note_varying(struct stage_abi *abi, const struct ir_inst *inst, uint32_t *smooth)
{
    struct graphics_info *g = &abi->module->info->graphics;
    uint32_t vector = inst->imm / IO_COMPONENTS;

    if (vector >= IO_LOCATIONS) {
        g->builtin_varyings |= 1U << (vector - IO_LOCATIONS);
        return;
    }
    g->varyings |= 1U << vector;
    *(inst->op == IR_FLAT ? &g->flat_varyings : smooth) |= 1U << vector;
    if (g->flat_varyings & *smooth)
        diag_fail(abi->module->diag, GCNC_ERROR_INVALID_INPUT,
                  "the input at location %u has both flat and interpolated components", vector);
}

static void note_uses(struct stage_abi *abi)
{
    uint32_t smooth = 0;

    VEC_EACH(const struct ir_inst, inst, &ir_current(abi->module)->insts) {
        if (inst->op == IR_STAGE_VALUE)
            abi->values |= UINT64_C(1) << inst->imm;
        else if (inst->op == IR_ATTRIBUTE)
            abi->components[inst->imm / IO_COMPONENTS] |= 1U << inst->imm % IO_COMPONENTS;
        else if (inst->op == IR_INTERPOLATE || inst->op == IR_FLAT)
            note_varying(abi, inst, &smooth);
    }
}

/* The one that holds a value, or that a slope is taken from. */
static enum pixel_input pixel_input_of(enum ir_stage_value value)
{
    if (value < IR_PERSPECTIVE_WEIGHTS)
        return PIXEL_X + (value - IR_PIXEL_X);
    uint32_t at = (value - IR_PERSPECTIVE_WEIGHTS) / 2 % IR_WEIGHTS_COUNT;
    return (value < IR_LINEAR_WEIGHTS ? PIXEL_PERSPECTIVE_SAMPLE : PIXEL_LINEAR_SAMPLE) +
           (ir_is_slope(value) ? IR_AT_CENTRE : at);
}

/* The hardware hangs without a pair of weights, and for w that must be one with perspective. */
static void lay_out_pixel_inputs(const struct stage_abi *abi)
{
    struct shader_info *info = abi->module->info;
    uint32_t inputs = 0;

    for (uint64_t left = abi->values & ~low_mask(IR_PIXEL_X); left; left &= left - 1)
        inputs |= 1U << pixel_input_of(lowest_bit(left));
    if (!(inputs & low_mask(uses(abi, IR_PIXEL_W) ? PIXEL_LINEAR_SAMPLE : PIXEL_STIPPLE)))
        inputs |= 1U << PIXEL_PERSPECTIVE_CENTRE;
    info->graphics.pixel_inputs = inputs;
    info->system_sgprs = SYSTEM_SGPR_PRIMITIVE_MASK;
    if (count_bits(graphics_varyings(&info->graphics)) > MAX_PARAMETERS)
        diag_fail(abi->module->diag, GCNC_ERROR_LIMIT, "the shader reads over %d varyings",
                  MAX_PARAMETERS);
}

/* Of one of a vertex wave's ids. */
static uint32_t vgpr_of(const struct stage_abi *abi, enum ir_stage_value id)
{
    return id == IR_INSTANCE_ID ? abi->target->processor->instance_id_vgpr : id - IR_VERTEX_ID;
}

void stage_lay_out(struct stage_abi *abi)
{
    struct ir_module *module = abi->module;

    note_uses(abi);
    uint32_t buffers = stage_plan_fetches(abi);
    if (buffers)
        shader_add_user_sgprs(module->arena, module->info, GCNC_USER_SGPR_VERTEX_BUFFERS,
                              buffers - 1);
    for (uint32_t value = IR_BASE_VERTEX; ir_is_user_value(value); value++)
        if (uses(abi, value))
            shader_add_user_sgprs(module->arena, module->info, GCNC_USER_SGPR_BASE_VERTEX + value,
                                  0);
    module->info->local_id_vgprs = 1;
    for (uint32_t id = IR_INSTANCE_ID; id <= IR_PRIMITIVE_ID; id++)
        if (uses(abi, id))
            module->info->local_id_vgprs =
                max_u32(module->info->local_id_vgprs, vgpr_of(abi, id) + 1);
    if (module->info->stage == STAGE_FRAGMENT)
        lay_out_pixel_inputs(abi);
}

/* Slopes are taken here since all lanes are still together. */
static ir_ref read_input(const struct stage_abi *abi, struct ir_builder *b,
                         enum ir_stage_value value)
{
    if (ir_is_user_value(value))
        return stage_user_sgpr(b, GCNC_USER_SGPR_BASE_VERTEX + value);
    if (value <= IR_PRIMITIVE_ID)
        return ir_leaf(b, IR_VGPR_INPUT, IR_I32, vgpr_of(abi, value));

    uint32_t before = b->module->info->graphics.pixel_inputs & low_mask(pixel_input_of(value));
    uint32_t weight = value < IR_PERSPECTIVE_WEIGHTS ? 0 : value - IR_PERSPECTIVE_WEIGHTS;
    ir_ref input = ir_leaf(b, IR_VGPR_INPUT, IR_I32, pixel_input_vgprs(before) + weight % 2);
    if (!ir_is_slope(value))
        return input;
    return ir_derivative(b, input, weight / 2 % IR_WEIGHTS_COUNT == IR_SLOPE_DOWN, true);
}

void stage_read_inputs(struct stage_abi *abi, struct ir_builder *b)
{
    for (uint64_t left = abi->values; left; left &= left - 1)
        abi->inputs[lowest_bit(left)] = read_input(abi, b, lowest_bit(left));
    stage_fetch_attributes(abi, b);
}

bool stage_expand(struct stage_abi *abi, struct ir_builder *b, const struct ir_inst *inst,
                  ir_ref *result)
{
    switch (inst->op) {
    case IR_STAGE_VALUE: *result = abi->inputs[inst->imm]; return true;
    case IR_ATTRIBUTE: *result = abi->attributes[inst->imm]; return true;
    case IR_IS_LIVE:
    case IR_QUAD_IS_NEEDED:
        *result = ir_const(b, IR_I1, true);
        return !graphics_has_helpers(&abi->module->info->graphics);
    case IR_OUTPUT:
        *result = 0;
        if (inst->imm / IO_COMPONENTS == IO_END)
            stage_export(abi, b);
        else if (ir_peek(b, inst->arg[0])->op != IR_UNDEF)
            abi->outputs[inst->imm] = inst->arg[0];
        return true;
    default: return false;
    }
}
