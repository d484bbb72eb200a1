/* shrink.c: use the short encodings that the registers now allow.
 *
 * Assumes:    MIR_FORM_HARDWARE.
 * Guarantees: the same results from the same number of instructions, in fewer bytes.
 * Cost:       one walk, in place.
 */
#include "machine/multiply_add.h"
#include "machine/passes.h"

static bool is_vgpr(const struct mir_operand *operand)
{
    return operand->kind == MIR_REG && operand->reg >= ISA_REG_VGPR0;
}

static bool has_modifiers(const struct mir_inst *inst)
{
    return inst->mods.neg || inst->mods.abs || inst->mods.omod || inst->mods.flags ||
           inst->mods.vop3.op_sel;
}

static void swap_sources(struct mir_inst *inst)
{
    struct mir_operand first = mir_uses(inst)[0];

    mir_uses(inst)[0] = mir_uses(inst)[1];
    mir_uses(inst)[1] = first;
    inst->op = isa_ops[inst->op].swapped;
}

static bool put_vgpr_second(struct mir_inst *inst)
{
    if (!is_vgpr(&mir_uses(inst)[1]) && is_vgpr(&mir_uses(inst)[0]) &&
        isa_ops[inst->op].swapped != ISA_OP_COUNT)
        swap_sources(inst);
    return is_vgpr(&mir_uses(inst)[1]);
}

static bool masks_are_vcc(const struct mir_inst *inst)
{
    const struct isa_op_info *info = &isa_ops[inst->op];

    for (unsigned i = 0; i < info->dst_count; i++)
        if (info->dst[i].kind == ISA_KIND_MASK && mir_defs(inst)[i].reg != ISA_REG_VCC)
            return false;
    for (unsigned i = 0; i < info->src_count; i++)
        if (info->src[i].kind == ISA_KIND_MASK && mir_uses(inst)[i].reg != ISA_REG_VCC)
            return false;
    return true;
}

/* The addend, if it is also the destination, becomes a tied operand. */
static void shrink_mad(const struct target *target, struct mir_inst *inst, enum isa_op accumulating)
{
    if (isa_has(target, accumulating) && !has_modifiers(inst) &&
        mir_uses(inst)[2].reg == mir_defs(inst)->reg && put_vgpr_second(inst)) {
        inst->op = (uint16_t)accumulating;
        mir_uses(inst)[2].tied = true;
    }
}

/* Addresses that have come to lie side by side need not be listed. */
static void shrink_addresses(struct mir_inst *inst)
{
    struct mir_operand *uses = mir_uses(inst);

    for (uint32_t i = ISA_MAX_SRCS; i < inst->use_count; i++)
        if (uses[i].reg != uses[0].reg + 1 + i - ISA_MAX_SRCS)
            return;
    uses[0].dwords = inst->mods.image.address_dwords;
    inst->use_count = ISA_MAX_SRCS;
    inst->encoding = ISA_NATIVE;
}

/* ---- A scalar literal that fits 16 bits goes in the instruction ---- */

static const struct short_form {
    uint16_t op, with_signed, with_unsigned;
} short_forms[] = {
    {S_ADD_I32, S_ADDK_I32, ISA_OP_COUNT},        {S_MUL_I32, S_MULK_I32, ISA_OP_COUNT},
    {S_CMP_EQ_U32, S_CMPK_EQ_I32, S_CMPK_EQ_U32}, {S_CMP_LG_U32, S_CMPK_LG_I32, S_CMPK_LG_U32},
    {S_CMP_LT_I32, S_CMPK_LT_I32, ISA_OP_COUNT},  {S_CMP_LE_I32, S_CMPK_LE_I32, ISA_OP_COUNT},
    {S_CMP_GT_I32, S_CMPK_GT_I32, ISA_OP_COUNT},  {S_CMP_GE_I32, S_CMPK_GE_I32, ISA_OP_COUNT},
    {S_CMP_LT_U32, ISA_OP_COUNT, S_CMPK_LT_U32},  {S_CMP_LE_U32, ISA_OP_COUNT, S_CMPK_LE_U32},
    {S_CMP_GT_U32, ISA_OP_COUNT, S_CMPK_GT_U32},  {S_CMP_GE_U32, ISA_OP_COUNT, S_CMPK_GE_U32},
};

static enum isa_op short_form_of(enum isa_op op, uint32_t literal)
{
    for (const struct short_form *form = short_forms; form < short_forms + COUNT_OF(short_forms);
         form++) {
        if (form->op != op)
            continue;
        if (sign_extend(literal, 16) == (int32_t)literal && form->with_signed != ISA_OP_COUNT)
            return form->with_signed;
        return literal <= UINT16_MAX ? form->with_unsigned : ISA_OP_COUNT;
    }
    return ISA_OP_COUNT;
}

static void shrink_scalar(struct mir_inst *inst)
{
    struct mir_operand *uses = mir_uses(inst);

    if (uses[0].reg == ISA_REG_LITERAL && isa_ops[inst->op].swapped != ISA_OP_COUNT)
        swap_sources(inst);
    if (uses[1].reg != ISA_REG_LITERAL || uses[0].kind != MIR_REG ||
        (inst->def_count && mir_defs(inst)->reg != uses[0].reg))
        return;
    enum isa_op op = short_form_of(inst->op, uses[1].value);
    if (op == ISA_OP_COUNT)
        return;
    inst->op = (uint16_t)op;
    inst->mods.offset = (int32_t)uses[1].value;
    inst->use_count = 1;
    uses[0].tied = inst->def_count;
}

static void shrink(const struct target *target, struct mir_inst *inst)
{
    enum isa_format format = isa_ops[inst->op].format;
    const struct multiply_add *forms = multiply_add_forms(inst->op);

    if (forms)
        shrink_mad(target, inst, forms->accumulating);
    else if (UNLIKELY(inst->encoding == ISA_AS_NSA))
        shrink_addresses(inst);
    else if (format == ISA_SOP2 || (format == ISA_SOPC && inst->use_count == 2))
        shrink_scalar(inst);
    else if (inst->encoding == ISA_AS_VOP3 && !has_modifiers(inst) && masks_are_vcc(inst) &&
             isa_has_encoding(target, inst->op, ISA_NATIVE) &&
             (format == ISA_VOP1 || put_vgpr_second(inst)))
        inst->encoding = ISA_NATIVE;
}

void pass_shrink(struct mir_program *program)
{
    VEC_EACH(struct mir_block, block, &program->blocks)
        VEC_EACH(struct mir_inst, inst, &block->insts)
            if (!mir_is_pseudo(inst))
                shrink(program->target, inst);
}
