/* graphics.c: fetches, interpolation, the mask of live lanes, and exports. */
#include "ir/graphics.h"
#include "isel/selector.h"

enum { INTERP_P0 = 2 }; /* the provoking vertex, as v_interp_mov_f32 names it */

static void emit_fetch(struct selector *s, const struct ir_inst *inst)
{
    static const uint16_t ops[2][IO_COMPONENTS] = {
        {BUFFER_LOAD_FORMAT_X, BUFFER_LOAD_FORMAT_XY, BUFFER_LOAD_FORMAT_XYZ,
         BUFFER_LOAD_FORMAT_XYZW},
        {TBUFFER_LOAD_FORMAT_X, TBUFFER_LOAD_FORMAT_XY, TBUFFER_LOAD_FORMAT_XYZ,
         TBUFFER_LOAD_FORMAT_XYZW}};
    uint8_t data_format = inst->imm >> IR_FETCH_DATA_SHIFT & 0xf;
    struct mir_operand uses[] = {mir_none(), mir_none(), mir_constant(0, 1), mir_none()};

    uses[0] = in_bank(s, operand_of(s, inst->arg[1]), MIR_VGPR);
    uses[1] = operand_of(s, inst->arg[0]);
    struct mir_inst *load =
        emit_access(s, inst, ops[data_format != 0][dwords_of(s, inst->type) - 1],
                    define(s, ref_of(s, inst)), uses, inst->imm & low_mask(IR_FETCH_DATA_SHIFT));
    load->flags = MIR_INVARIANT;
    load->mods.flags |= ISA_MOD_IDXEN;
    load->mods.tbuffer.dfmt = data_format;
    load->mods.tbuffer.nfmt = data_format ? (uint8_t)(inst->imm >> IR_FETCH_NUMBER_SHIFT) : 0;
}

/* ---- Varyings ---- */

static struct mir_inst *of_port(const struct selector *s, struct mir_inst *inst, uint32_t port)
{
    inst->mods.interp.attribute =
        (uint8_t)graphics_parameter_of(&s->module->info->graphics, port / IO_COMPONENTS);
    inst->mods.interp.channel = port % IO_COMPONENTS;
    return inst;
}

static void emit_interpolation(struct selector *s, const struct ir_inst *inst)
{
    struct mir_operand i = in_bank(s, operand_of(s, inst->arg[0]), MIR_VGPR);
    struct mir_operand j = in_bank(s, operand_of(s, inst->arg[1]), MIR_VGPR);
    struct mir_operand partial = new_temporary(s, MIR_VGPR, 1);

    of_port(s, EMIT(s, V_INTERP_P1_F32, 1, partial, i), inst->imm);
    partial.tied = true;
    of_port(s, EMIT(s, V_INTERP_P2_F32, 1, define(s, ref_of(s, inst)), j, partial), inst->imm);
}

/* ---- Live lanes ---- */

struct mir_operand define_live_lanes(struct selector *s)
{
    const struct shader_info *info = s->module->info;
    struct mir_operand live = new_mask(s);

    s->live_lanes = live.value;
    s->program->values.items[live.value].accumulates = info->graphics.traits & GRAPHICS_DEMOTES;
    return mir_fixed(live, mir_live_lanes_reg(s->program));
}

static struct mir_operand live_lanes(const struct selector *s, const struct ir_inst *user)
{
    if (!s->live_lanes)
        cannot_select(s, user);
    return mir_operand_of(s->program, s->live_lanes);
}

static void emit_demote(struct selector *s, const struct ir_inst *inst)
{
    const struct ir_inst *condition = inst_at(s, inst->arg[0]);
    struct mir_operand after = live_lanes(s, inst), before = after, lanes = mir_exec(s->program);

    if (!ir_is_literal(condition)) {
        lanes = operand_of(s, inst->arg[0]);
        if (!is_clean_mask(s, inst->arg[0], inst->block))
            lanes = emit_op2(s, MASK_OP(s->program, AND), lanes, mir_exec(s->program));
    } else if (!condition->bits.low) {
        return;
    }
    before.tied = true;
    EMIT(s, MASK_OP(s->program, ANDN2), 1, after, before, lanes);
}

/* Even a helper must not get garbage from its neighbours, since it may loop or index by that. */
static void emit_quad_is_needed(struct selector *s, const struct ir_inst *inst)
{
    struct mir_operand needed = live_lanes(s, inst);

    if (s->module->info->graphics.traits & GRAPHICS_WHOLE_QUADS)
        needed = emit_op2(s, MASK_OP(s->program, ORN2), needed, mir_exec(s->program));
    EMIT(s, MASK_OP(s->program, WQM), 1, define(s, ref_of(s, inst)), needed);
}

/* ---- Exports ---- */

static bool is_exported(const struct selector *s, struct ir_inst *inst, uint32_t component)
{
    return inst_at(s, ir_args(s->function, inst).items[component])->op != IR_UNDEF &&
           (export_components(inst->imm >> IR_EXPORT_FORMAT_SHIFT) >> component & 1);
}

static struct mir_operand pack_pair(struct selector *s, struct ir_inst *inst, uint32_t first)
{
    static const uint16_t ops[] = {V_CVT_PKRTZ_F16_F32, V_CVT_PKNORM_U16_F32, V_CVT_PKNORM_I16_F32,
                                   V_CVT_PK_U16_U32, V_CVT_PK_I16_I32};
    const ir_ref *pair = ir_args(s->function, inst).items + first;

    if (!is_exported(s, inst, first) && !is_exported(s, inst, first + 1))
        return mir_none();
    struct mir_operand low = operand_of(s, pair[0]);
    return emit_op2(s, ops[(inst->imm >> IR_EXPORT_FORMAT_SHIFT) - EXPORT_FP16], low,
                    operand_of(s, pair[1]));
}

static struct mir_inst prepare_export(struct selector *s, struct ir_inst *inst)
{
    struct mir_inst made = mir_new_inst(s->program, EXP, 0, IO_COMPONENTS);
    bool is_packed = export_is_packed(inst->imm >> IR_EXPORT_FORMAT_SHIFT);
    bool of_pixels = s->module->info->stage == STAGE_FRAGMENT;
    struct mir_operand *uses = mir_uses(&made);

    for (uint32_t i = 0; i < IO_COMPONENTS; i++) {
        if (is_packed)
            uses[i] = i % 2 ? uses[i - 1] : pack_pair(s, inst, i);
        else if (is_exported(s, inst, i))
            uses[i] = in_bank(s, operand_of(s, ir_args(s->function, inst).items[i]), MIR_VGPR);
    }
    made.mods.export_.target = inst->imm % EXPORT_TARGET_COUNT;
    made.mods.flags = is_packed ? ISA_MOD_COMPR : 0;
    if (inst->imm & IR_EXPORT_DONE)
        made.mods.flags |= ISA_MOD_DONE | (of_pixels ? ISA_MOD_VM : 0);
    return made;
}

/* An export reads its registers long after it is issued. So all are made ready before the first
 * goes, and none is overwritten. */
void emit_exports(struct selector *s)
{
    if (s->live_lanes)
        EMIT(s, MASK_OP(s->program, MOV), 1, mir_exec(s->program),
             mir_operand_of(s->program, s->live_lanes));
    VEC_EACH(const struct mir_inst, made, &s->exports)
        emit_inst(s, *made);
}

void emit_graphics(struct selector *s, struct ir_inst *inst)
{
    ir_ref ref = ref_of(s, inst);

    switch (inst->op) {
    case IR_FETCH: emit_fetch(s, inst); break;
    case IR_INTERPOLATE: emit_interpolation(s, inst); break;
    case IR_FLAT:
        of_port(s, EMIT(s, V_INTERP_MOV_F32, 1, define(s, ref)), inst->imm)->mods.offset =
            INTERP_P0;
        break;
    case IR_DEMOTE: emit_demote(s, inst); break;
    case IR_IS_LIVE:
        EMIT(s, MASK_OP(s->program, MOV), 1, define(s, ref), live_lanes(s, inst));
        break;
    case IR_QUAD_IS_NEEDED: emit_quad_is_needed(s, inst); break;
    default: {
        struct mir_inst made = prepare_export(s, inst);
        VEC_PUSH(s->module->scratch, &s->exports, made);
    }
    }
}
