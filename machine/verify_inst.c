/* verify_inst.c: the rules that one instruction of machine IR must keep.
 *
 * The hardware's rules are those of isa_check. Before allocation it is asked about the instruction
 * with stand-ins: a register of the right bank for each distinct value.
 */
#include "machine/verify.h"

enum {
    MAX_OPERANDS = ISA_MAX_DSTS + ISA_MAX_SRCS + ISA_MAX_ADDRESSES,
    MAX_SGPR_TUPLE = 16,
    MAX_SLOT = 1 << 20,
    DESCRIPTOR_DWORDS = 4,
    ANY_COUNT = -1,
};

static bool is_register(const struct mir_operand *operand)
{
    return operand->kind == MIR_VALUE || operand->kind == MIR_REG || operand->kind == MIR_WAVE_VGPR;
}

static bool has_register(const struct mir_program *program, const struct mir_operand *operand)
{
    return operand->kind == MIR_REG ||
           (operand->kind == MIR_VALUE && (operand->fixed || program->form >= MIR_FORM_ALLOCATED));
}

/* ---- Operands ---- */

static void verify_register(const struct mir_place *at, const struct mir_operand *operand)
{
    const struct processor *processor = at->program->target->processor;
    unsigned reg = operand->reg;
    unsigned end = reg + operand->dwords;

    MIR_REQUIRE(at, reg < ISA_REG_COUNT && operand->dwords, "an operand has no register");
    MIR_REQUIRE(at, mir_bank_of_reg(reg) == mir_bank_of(at->program, operand),
                "a value is in a register of the other bank");
    if (reg >= ISA_REG_VGPR0) {
        MIR_REQUIRE(at, end - ISA_REG_VGPR0 <= processor->addressable_vgprs,
                    "a tuple runs past the last VGPR");
        return;
    }
    bool is_flag = reg >= ISA_REG_VCCZ && reg <= ISA_REG_SCC && !mir_is_pseudo(at->inst);
    bool is_special = reg >= processor->addressable_sgprs && reg < ISA_REG_ZERO;
    unsigned most = is_flag || reg == ISA_REG_M0 ? 1 : is_special ? 2 : 0;
    MIR_REQUIRE(at, end <= processor->addressable_sgprs || operand->dwords <= most,
                "there are no such SGPRs");
    MIR_REQUIRE(at, reg % (operand->dwords > 2 ? 4 : operand->dwords) == 0,
                "a tuple of SGPRs is not aligned");
}

static void verify_value(const struct mir_place *at, const struct mir_operand *operand)
{
    const struct mir_program *program = at->program;

    MIR_REQUIRE(at, program->form < MIR_FORM_HARDWARE, "the hardware form has no values");
    MIR_REQUIRE(at, operand->value && operand->value < program->values.count,
                "there is no value %%%u", operand->value);
    struct mir_class class_ = mir_class_of(program, operand->value);
    bool fits_sgprs = is_power_of_two(class_.dwords) && class_.dwords <= MAX_SGPR_TUPLE;
    bool fits_mask = class_.bank == MIR_SGPR && class_.dwords == mir_mask_dwords(program);
    MIR_REQUIRE(at,
                (class_.bank == MIR_SGPR ? fits_sgprs : class_.bank == MIR_VGPR && class_.dwords) &&
                    (class_.is_mask ? fits_mask : !class_.accumulates),
                "%%%u has an impossible class", operand->value);
    MIR_REQUIRE(at, operand->dwords == class_.dwords, "%%%u is not of its class's size",
                operand->value);
}

static void verify_tie(const struct mir_place *at, const struct mir_operand *use)
{
    const struct mir_program *program = at->program;
    const struct mir_operand *def = mir_defs(at->inst);

    MIR_REQUIRE(at,
                at->inst->def_count && is_register(def) && is_register(use) &&
                    mir_bank_of(program, def) == mir_bank_of(program, use),
                "a tied use needs a first definition of its bank");
    if (has_register(program, def) && has_register(program, use))
        MIR_REQUIRE(at, use->reg == def->reg, "a tied use is not in its definition's register");
}

static void verify_operand(const struct mir_place *at, const struct mir_operand *operand,
                           bool is_def)
{
    MIR_REQUIRE(at, !is_def || is_register(operand) || operand->kind == MIR_NONE,
                "only a value or a register can be defined");
    MIR_REQUIRE(at, !is_def || !operand->tied, "only a use can be tied");
    MIR_REQUIRE(at, !operand->fixed || is_register(operand), "only a value can be fixed");
    switch (operand->kind) {
    case MIR_NONE:
        MIR_REQUIRE(at, operand->reg == ISA_REG_NONE && !operand->dwords,
                    "an operand that is off has a register");
        break;
    case MIR_VALUE: verify_value(at, operand); break;
    case MIR_REG: break;
    case MIR_CONSTANT:
        MIR_REQUIRE(at, isa_is_inline_constant(operand->reg) || operand->reg == ISA_REG_LITERAL,
                    "a constant is neither inline nor a literal");
        MIR_REQUIRE(at, operand->dwords == 1 || operand->dwords == 2,
                    "a constant has one or two dwords");
        break;
    case MIR_UNDEF:
        MIR_REQUIRE(at, mir_is_pseudo(at->inst) && operand->dwords,
                    "undef is only for phis, copies and collects");
        break;
    case MIR_WAVE_VGPR:
    case MIR_SCRATCH:
        MIR_REQUIRE(at, at->program->form < MIR_FORM_HARDWARE && !mir_is_pseudo(at->inst),
                    "%s cannot be here",
                    operand->kind == MIR_SCRATCH ? "the scratch descriptor" : "the wave's VGPR");
        break;
    default: mir_fail(at, "an operand is of no kind");
    }
    if (has_register(at->program, operand))
        verify_register(at, operand);
    if (operand->tied)
        verify_tie(at, operand);
}

/* ---- Real instructions ---- */

/* The register of an earlier operand that is the same value, or else the next free one. */
static uint16_t stand_in(const struct mir_program *program, const struct mir_operand *operands,
                         uint32_t index, unsigned next[MIR_BANK_COUNT])
{
    const struct mir_operand *operand = &operands[index];

    if (operand->tied)
        return operands[0].reg;
    for (uint32_t i = 0; i < index; i++)
        if (operand->kind == MIR_VALUE && operands[i].kind == MIR_VALUE &&
            operands[i].value == operand->value)
            return operands[i].reg;

    enum mir_bank bank = mir_bank_of(program, operand);
    unsigned reg = next[bank];
    next[bank] += align_up(operand->dwords, 4);
    return (uint16_t)reg;
}

static struct isa_inst with_stand_ins(const struct mir_program *program, struct mir_inst inst)
{
    struct mir_operand operands[MAX_OPERANDS];
    unsigned next[MIR_BANK_COUNT] = {ISA_REG_SGPR0, ISA_REG_VGPR0};

    for (uint32_t i = 0; i < mir_operand_count(&inst); i++) {
        struct mir_operand *operand = &operands[i];
        *operand = inst.operands[i];
        if (operand->kind == MIR_SCRATCH)
            operand->dwords = DESCRIPTOR_DWORDS;
        if (operand->kind == MIR_SCRATCH ||
            (is_register(operand) && !has_register(program, operand)))
            operand->reg = stand_in(program, operands, i, next);
    }
    inst.operands = operands;
    if (mir_is_branch(&inst))
        inst.mods.offset = 0;
    return mir_to_isa(&inst);
}

/* isa_inst has room for one literal, and no place for what an inline constant stands for. */
static void verify_constant(const struct mir_place *at, const struct isa_inst *isa, unsigned index)
{
    const struct mir_operand *constant = &mir_uses(at->inst)[index];
    struct isa_operand_info place = isa_ops[isa->op].src[index];

    if (constant->reg == ISA_REG_LITERAL) {
        MIR_REQUIRE(at, constant->value == isa->literal, "there is room for only one literal");
        return;
    }
    uint64_t differing = isa_inline_value(constant->reg, place) ^ constant->value;
    MIR_REQUIRE(at, !(differing & low_mask(isa_is_16_bit(place.type) ? 16 : 32)),
                "source %u reads other bits from its inline constant", index);
}

static void verify_sizes(const struct mir_place *at, const struct isa_inst *isa)
{
    const struct mir_inst *inst = at->inst;
    const struct isa_op_info *info = &isa_ops[inst->op];

    for (unsigned i = 0; i < min_u32(inst->def_count, info->dst_count); i++)
        MIR_REQUIRE(at, mir_defs(inst)[i].dwords == isa_dst_dwords(at->program->target, isa, i),
                    "destination %u must have %u dwords", i,
                    isa_dst_dwords(at->program->target, isa, i));
    for (unsigned i = 0; i < min_u32(inst->use_count, info->src_count); i++) {
        const struct mir_operand *use = &mir_uses(inst)[i];
        if (use->kind == MIR_CONSTANT)
            verify_constant(at, isa, i);
        else
            MIR_REQUIRE(at,
                        (use->kind == MIR_SCRATCH ? DESCRIPTOR_DWORDS : use->dwords) ==
                            isa_src_dwords(at->program->target, isa, i),
                        "source %u must have %u dwords", i,
                        isa_src_dwords(at->program->target, isa, i));
    }
}

/* Operands past the hardware's have no field, so their registers must follow from something. */
static void verify_implicit_operands(const struct mir_place *at)
{
    const struct mir_inst *inst = at->inst;
    const struct isa_op_info *info = &isa_ops[inst->op];
    bool has_tie = false;

    for (uint32_t i = info->dst_count; i < inst->def_count; i++)
        MIR_REQUIRE(at, mir_defs(inst)[i].kind == MIR_REG || mir_defs(inst)[i].fixed,
                    "a definition past the hardware's must be fixed");
    for (uint32_t i = 0; i < inst->use_count; i++) {
        const struct mir_operand *use = &mir_uses(inst)[i];
        has_tie |= use->tied;
        if (i >= info->src_count && inst->encoding == ISA_AS_NSA)
            MIR_REQUIRE(
                at,
                is_register(use) && mir_bank_of(at->program, use) == MIR_VGPR && use->dwords == 1 &&
                    inst->use_count - info->src_count + 1U == inst->mods.image.address_dwords,
                "a listed address has one VGPR for each of its dwords");
        else
            MIR_REQUIRE(at, i < info->src_count || use->kind == MIR_REG || use->fixed || use->tied,
                        "a use past the hardware's must be fixed or tied");
    }
    if ((info->flags & ISA_READS_DST) && at->program->form < MIR_FORM_ALLOCATED)
        MIR_REQUIRE(at, has_tie || mir_defs(inst)[0].kind == MIR_REG,
                    "the old destination is read, and must be a tied use");
}

static void verify_real(const struct mir_place *at)
{
    const struct mir_inst *inst = at->inst;

    MIR_REQUIRE(at, mir_operand_count(inst) <= MAX_OPERANDS, "too many operands");
    struct isa_inst isa = with_stand_ins(at->program, *inst);
    const char *fault = isa_check(at->program->target, &isa);
    MIR_REQUIRE(at, !fault, "%s", fault);
    verify_sizes(at, &isa);
    verify_implicit_operands(at);
}

/* ---- Pseudo-instructions ---- */

static const struct shape {
    int defs, uses;
    enum mir_form first, last;
} shapes[MIR_OP_COUNT - P_START] = {
#define SHAPE(op, defs, uses, first, last) \
    [op - P_START] = {defs, uses, MIR_FORM_##first, MIR_FORM_##last}
    SHAPE(P_START, ANY_COUNT, 0, SELECTED, ALLOCATED),
    SHAPE(P_PHI, 1, ANY_COUNT, SELECTED, ALLOCATED),
    SHAPE(P_COPY, ANY_COUNT, ANY_COUNT, SELECTED, ALLOCATED),
    SHAPE(P_COLLECT, 1, ANY_COUNT, SELECTED, ALLOCATED),
    SHAPE(P_SPLIT, ANY_COUNT, 1, SELECTED, ALLOCATED),
    SHAPE(P_SPILL, 0, 2, EXEC, ALLOCATED),
    SHAPE(P_RELOAD, 1, 1, EXEC, ALLOCATED),
    SHAPE(P_DATA_ADDRESS, 1, 0, SELECTED, HARDWARE),
    SHAPE(P_CALL, ANY_COUNT, ANY_COUNT, SELECTED, ALLOCATED),
    SHAPE(P_JUMP, 0, 0, SELECTED, SELECTED),
    SHAPE(P_BRANCH_SCC, 0, 0, SELECTED, SELECTED),
    SHAPE(P_BRANCH_VCC, 0, 1, SELECTED, SELECTED),
    SHAPE(P_BRANCH_LANES, 0, 1, SELECTED, SELECTED),
    SHAPE(P_RETURN, 0, ANY_COUNT, SELECTED, HARDWARE),
    SHAPE(P_LONG_JUMP, 1, 0, HARDWARE, HARDWARE),
    SHAPE(P_LONG_CALL, 2, 0, ALLOCATED, HARDWARE),
#undef SHAPE
};

static uint32_t total_dwords(const struct mir_operand *operands, uint32_t count)
{
    uint32_t dwords = 0;
    for (uint32_t i = 0; i < count; i++)
        dwords += operands[i].dwords;
    return dwords;
}

static void verify_distinct_defs(const struct mir_place *at)
{
    bool taken[ISA_REG_COUNT] = {false};

    for (uint32_t i = 0; i < at->inst->def_count; i++) {
        const struct mir_operand *def = &mir_defs(at->inst)[i];
        for (unsigned dword = 0; has_register(at->program, def) && dword < def->dwords; dword++) {
            MIR_REQUIRE(at, !taken[def->reg + dword], "two definitions overlap");
            taken[def->reg + dword] = true;
        }
    }
}

static void verify_copy(const struct mir_place *at)
{
    const struct mir_inst *inst = at->inst;

    MIR_REQUIRE(at, inst->op != P_COPY || inst->def_count == inst->use_count,
                "a copy has a use for each definition");
    MIR_REQUIRE(at, inst->op != P_SPLIT || mir_uses(inst)->kind == MIR_VALUE,
                "only a value can be split");
    MIR_REQUIRE(at,
                total_dwords(mir_defs(inst), inst->def_count) ==
                    total_dwords(mir_uses(inst), inst->use_count),
                "the definitions and the uses differ in size");
    for (uint32_t i = 0; i < max_u32(inst->def_count, inst->use_count); i++) {
        const struct mir_operand *def = &mir_defs(inst)[inst->op == P_COLLECT ? 0 : i];
        const struct mir_operand *use = &mir_uses(inst)[inst->op == P_SPLIT ? 0 : i];

        MIR_REQUIRE(at, inst->op != P_COPY || def->dwords == use->dwords,
                    "a definition and its use differ in size");
        MIR_REQUIRE(at, mir_bank_of(at->program, def) >= mir_bank_of(at->program, use),
                    "a VGPR cannot be copied to an SGPR");
    }
}

static void verify_phi(const struct mir_place *at)
{
    const struct mir_operand *def = mir_defs(at->inst);

    MIR_REQUIRE(at, def->kind == MIR_VALUE, "a phi defines a value");
    for (uint32_t i = 0; i < at->inst->use_count; i++) {
        const struct mir_operand *use = &mir_uses(at->inst)[i];
        MIR_REQUIRE(at,
                    use->kind == MIR_UNDEF ||
                        (use->kind == MIR_VALUE && use->dwords == def->dwords &&
                         mir_bank_of(at->program, use) == mir_bank_of(at->program, def)),
                    "a phi's uses are undef or values of its bank and size");
    }
}

static void verify_sgprs(const struct mir_place *at, const struct mir_operand *operand,
                         unsigned dwords)
{
    MIR_REQUIRE(at,
                is_register(operand) && mir_bank_of(at->program, operand) == MIR_SGPR &&
                    operand->dwords == dwords,
                "the operand must be %u SGPRs", dwords);
}

static void verify_pseudo(const struct mir_place *at)
{
    const struct mir_inst *inst = at->inst;
    const struct shape *shape = &shapes[inst->op - P_START];

    MIR_REQUIRE(at, at->program->form >= shape->first && at->program->form <= shape->last,
                "this form has no such instruction");
    MIR_REQUIRE(at,
                (shape->defs == ANY_COUNT || shape->defs == inst->def_count) &&
                    (shape->uses == ANY_COUNT || shape->uses == inst->use_count),
                "the wrong number of operands");
    MIR_REQUIRE(at, inst->encoding == ISA_NATIVE, "a pseudo-instruction has no encodings");
    for (uint32_t i = 0; i < mir_operand_count(inst); i++)
        MIR_REQUIRE(at, inst->operands[i].kind != MIR_NONE && !inst->operands[i].tied,
                    "a pseudo-instruction has no operand that is off or tied");
    verify_distinct_defs(at);

    switch (inst->op) {
    case P_START:
        for (uint32_t i = 0; i < inst->def_count; i++)
            MIR_REQUIRE(at, has_register(at->program, &mir_defs(inst)[i]),
                        "a wave starts with values in fixed registers");
        break;
    case P_PHI: verify_phi(at); break;
    case P_COPY:
    case P_COLLECT:
    case P_SPLIT: verify_copy(at); break;
    case P_SPILL:
    case P_RELOAD:
        MIR_REQUIRE(at, is_register(inst->operands), "only a value can be spilled");
        MIR_REQUIRE(at, inst->operands[1].kind == MIR_CONSTANT, "a tag is a constant");
        MIR_REQUIRE(at, (uint32_t)inst->mods.offset < MAX_SLOT, "the slot is out of range");
        break;
    case P_DATA_ADDRESS:
        MIR_REQUIRE(at, at->program->data.count, "the program has no data");
        verify_sgprs(at, mir_defs(inst), 2);
        break;
    case P_RETURN:
        MIR_REQUIRE(at,
                    at->program->entry ? inst->use_count != 0
                                       : !inst->use_count && at->program->form == MIR_FORM_SELECTED,
                    "a callee returns to an address, and the entry point only until lower-exec");
        if (inst->use_count)
            verify_sgprs(at, mir_uses(inst), 2);
        break;
    case P_LONG_CALL:
        verify_sgprs(at, &mir_defs(inst)[0], 2);
        verify_sgprs(at, &mir_defs(inst)[1], 2);
        break;
    case P_LONG_JUMP: verify_sgprs(at, mir_defs(inst), 2); break;
    case P_BRANCH_VCC:
    case P_BRANCH_LANES: verify_sgprs(at, mir_uses(inst), mir_mask_dwords(at->program)); break;
    default: break;
    }
}

void mir_verify_inst(const struct mir_place *at)
{
    const struct mir_inst *inst = at->inst;

    MIR_REQUIRE(at, inst->op < MIR_OP_COUNT, "there is no such instruction");
    for (uint32_t i = 0; i < mir_operand_count(inst); i++)
        verify_operand(at, &inst->operands[i], i < inst->def_count);
    if (mir_is_pseudo(inst))
        verify_pseudo(at);
    else
        verify_real(at);
}
