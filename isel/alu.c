/* alu.c: emits ALU instructions within the hardware's limits on their operands.
 *
 * A vector instruction reads SGPRs and its literal over one narrow constant bus. Without
 * FEATURE_VOP3_LITERAL only its 32-bit encoding has room for a literal, as its first source, and
 * that takes only a VGPR as its second.
 */
#include "isel/selector.h"
#include "machine/multiply_add.h"

enum { SDWA_PRESERVE = 2 }; /* of dst_unused: the bits that are not written stay */

static bool is_literal(struct mir_operand operand)
{
    return operand.kind == MIR_CONSTANT && operand.reg == ISA_REG_LITERAL;
}

/* A 64-bit shift has one, however wide the bus is. */
static uint32_t bus_slots(const struct selector *s, enum isa_op op)
{
    if (op == V_LSHLREV_B64 || op == V_LSHRREV_B64 || op == V_ASHRREV_I64)
        return 1;
    return s->program->target->processor->constant_bus_slots;
}

static uint8_t swap_low_bits(uint8_t bits)
{
    return (uint8_t)((bits & ~3) | (bits & 1) << 1 | (bits >> 1 & 1));
}

static void swap_sources(struct alu *alu)
{
    struct mir_operand first = alu->sources[0];

    alu->op = isa_ops[alu->op].swapped;
    alu->sources[0] = alu->sources[1];
    alu->sources[1] = first;
    alu->mods.neg = swap_low_bits(alu->mods.neg);
    alu->mods.abs = swap_low_bits(alu->mods.abs);
}

static bool has_modifiers(const struct alu *alu)
{
    return alu->mods.neg || alu->mods.abs || alu->mods.flags || alu->mods.omod;
}

/* A subtraction has a short encoding, where an addition with a modifier has none. */
static void prefer_subtraction(struct alu *alu)
{
    if ((alu->op != V_ADD_F32 && alu->op != V_ADD_F16) ||
        (alu->mods.neg != 1 && alu->mods.neg != 2))
        return;
    if (alu->mods.neg == 1)
        swap_sources(alu);
    alu->op = alu->op == V_ADD_F32 ? V_SUB_F32 : V_SUB_F16;
    alu->mods.neg = 0;
}

/* Two short forms of a multiply-add take a literal: as the addend, or as the second factor. */
static bool use_literal_mad(const struct selector *s, struct alu *alu)
{
    const struct multiply_add *forms = multiply_add_forms(alu->op);

    if (!forms || has_modifiers(alu) || !has_op(s, forms->literal_addend))
        return false;
    if (is_literal(alu->sources[0]) ||
        (is_literal(alu->sources[2]) && !is_in(s, alu->sources[1], MIR_VGPR)))
        swap_sources(alu);
    if (is_literal(alu->sources[0]) ||
        (is_in(s, alu->sources[0], MIR_SGPR) && bus_slots(s, alu->op) == 1))
        return false;
    if (is_literal(alu->sources[2]) && is_in(s, alu->sources[1], MIR_VGPR))
        alu->op = forms->literal_addend;
    else if (is_literal(alu->sources[1]) && is_in(s, alu->sources[2], MIR_VGPR))
        alu->op = forms->literal_factor;
    return alu->op != forms->op;
}

/* Whether the short encoding could be used, given vcc for its masks. */
static bool could_be_short(const struct selector *s, const struct alu *alu)
{
    const struct isa_op_info *info = &isa_ops[alu->op];

    return info->format <= ISA_VOPC && has_encoding(s, alu->op, ISA_NATIVE) &&
           !has_modifiers(alu) && !alu->reads_fields &&
           (info->src_count < 2 || is_in(s, alu->sources[1], MIR_VGPR));
}

static bool has_room_for_literal(const struct selector *s, const struct alu *alu, unsigned index)
{
    if (has_feature(s, FEATURE_VOP3_LITERAL))
        return !alu->reads_fields;
    return index == 0 && isa_ops[alu->op].dst_count == 1 && could_be_short(s, alu);
}

static bool is_same(const struct mir_operand *x, const struct mir_operand *y)
{
    return x->kind == y->kind && x->value == y->value && x->reg == y->reg;
}

static void fit_constant_bus(struct selector *s, struct alu *alu)
{
    const struct isa_op_info *info = &isa_ops[alu->op];
    bool only_vgprs = alu->reads_fields && !has_feature(s, FEATURE_SDWA_SCALARS);
    uint32_t slots = bus_slots(s, alu->op);
    bool has_literal = false;

    /* From the last, since a mask is last and has no other way in. */
    for (unsigned i = info->src_count; i--;) {
        struct mir_operand *source = &alu->sources[i];
        if (is_in(s, *source, MIR_VGPR))
            continue;
        if (info->src[i].kind == ISA_KIND_VGPR || only_vgprs) {
            *source = in_bank(s, *source, MIR_VGPR);
            continue;
        }
        bool repeats = (i + 1 < info->src_count && is_same(source, source + 1)) ||
                       (i + 2 < info->src_count && is_same(source, source + 2));
        if (info->src[i].kind == ISA_KIND_MASK ||
            (is_literal(*source) && slots && !repeats &&
             (has_literal || !has_room_for_literal(s, alu, i))))
            *source = in_bank(s, *source, MIR_SGPR);
        if (repeats || (source->kind == MIR_CONSTANT && !is_literal(*source)))
            continue;
        if (slots) {
            slots--;
            has_literal |= is_literal(*source);
        } else {
            *source = in_bank(s, *source, MIR_VGPR);
        }
    }
}

static void emit_alu(struct selector *s, const struct alu *alu, enum isa_encoding encoding)
{
    const struct isa_op_info *info = &isa_ops[alu->op];
    struct mir_inst *inst = begin_inst(s, alu->op, info->dst_count, info->src_count);

    for (unsigned i = 0; i < info->dst_count; i++)
        mir_defs(inst)[i] = alu->defs[i].kind == MIR_NONE ? new_mask(s) : alu->defs[i];
    for (unsigned i = 0; i < info->src_count; i++)
        mir_uses(inst)[i] = alu->sources[i];
    inst->encoding = (uint8_t)encoding;
    if (has_modifiers(alu) || encoding == ISA_AS_SDWA || info->format == ISA_VOP3P)
        inst->mods = alu->mods;
}

void emit_with_neighbour(struct selector *s, const struct alu *alu, uint16_t control)
{
    emit_alu(s, alu, ISA_NATIVE);
    as_dpp(&VEC_LAST(s->code), control, DPP_ALL_ROWS)->mods.dpp.bound_ctrl = 1;
}

void emit_into_high_half(struct selector *s, struct alu *alu, struct mir_operand low)
{
    unsigned count = isa_ops[alu->op].src_count;

    for (unsigned i = 0; !alu->reads_fields && i < count; i++)
        alu->mods.sdwa.src_sel[i] = ISA_DWORD;
    alu->reads_fields = true;
    alu->mods.sdwa.dst_sel = ISA_WORD_1;
    alu->mods.sdwa.dst_unused = SDWA_PRESERVE;
    fit_constant_bus(s, alu);

    struct mir_operand operands[4] = {alu->defs[0], alu->sources[0], alu->sources[1]};
    operands[1 + count] = low;
    operands[1 + count].tied = true;
    struct mir_inst *inst = emit_inst(s, mir_inst_of(s->program, alu->op, 1, operands, count + 2));
    inst->encoding = ISA_AS_SDWA;
    inst->mods = alu->mods;
}

void emit_valu(struct selector *s, struct alu *alu)
{
    if (alu->reads_fields) {
        alu->mods.sdwa.dst_sel = isa_ops[alu->op].format == ISA_VOPC ? 0 : ISA_DWORD;
        fit_constant_bus(s, alu);
        if (isa_ops[alu->op].format == ISA_VOPC && !has_feature(s, FEATURE_SDWA_SCALARS))
            alu->defs[0] = mir_fixed(alu->defs[0], ISA_REG_VCC);
        emit_alu(s, alu, ISA_AS_SDWA);
        return;
    }
    prefer_subtraction(alu);
    if (use_literal_mad(s, alu)) {
        emit_alu(s, alu, ISA_NATIVE);
        return;
    }
    /* With two scalars, the second goes to a VGPR, so that a literal can stay where it is. */
    if (isa_ops[alu->op].format <= ISA_VOPC && isa_ops[alu->op].src_count == 2 &&
        isa_ops[alu->op].swapped != ISA_OP_COUNT && !is_in(s, alu->sources[1], MIR_VGPR) &&
        (is_in(s, alu->sources[0], MIR_VGPR) || is_literal(alu->sources[1])))
        swap_sources(alu);
    const struct isa_op_info *info = &isa_ops[alu->op];
    bool literal_needs_short = is_literal(alu->sources[0]) && !has_feature(s, FEATURE_VOP3_LITERAL);
    if (info->format <= ISA_VOPC && info->src_count == 2 && literal_needs_short &&
        info->dst_count == 1)
        alu->sources[1] = in_bank(s, alu->sources[1], MIR_VGPR);
    fit_constant_bus(s, alu);

    bool has_mask = info->format == ISA_VOPC || info->src_count == 3 || info->dst_count == 2;
    bool is_short = could_be_short(s, alu) &&
                    (!has_mask || (literal_needs_short && is_literal(alu->sources[0])));
    if (is_short && info->format == ISA_VOPC)
        alu->defs[0] = mir_fixed(alu->defs[0], ISA_REG_VCC);
    emit_alu(s, alu, is_short || info->format > ISA_VOPC ? ISA_NATIVE : ISA_AS_VOP3);
}

void emit_salu(struct selector *s, struct alu *alu)
{
    if (is_literal(alu->sources[0]) && is_literal(alu->sources[1]) &&
        alu->sources[0].value != alu->sources[1].value)
        alu->sources[0] = in_bank(s, alu->sources[0], MIR_SGPR);
    emit_alu(s, alu, ISA_NATIVE);
}

struct mir_operand emit_op2(struct selector *s, enum isa_op op, struct mir_operand x,
                            struct mir_operand y)
{
    const struct isa_op_info *info = &isa_ops[op];
    bool vector = isa_is_valu(info->format) && info->dst[0].kind != ISA_KIND_SGPR;
    struct alu alu = {op,
                      {new_temporary(s, vector ? MIR_VGPR : MIR_SGPR, info->dst[0].dwords)},
                      .sources = {x, y}};

    if (isa_is_valu(info->format))
        emit_valu(s, &alu);
    else
        emit_salu(s, &alu);
    return alu.defs[0];
}

struct mir_operand emit_scalar_pair(struct selector *s, struct mir_operand low,
                                    struct mir_operand high, bool high_stays)
{
    if (has_op(s, S_PACK_LL_B32_B16))
        return emit_op2(s, high_stays ? S_PACK_LH_B32_B16 : S_PACK_LL_B32_B16, low, high);
    low = emit_op2(s, S_AND_B32, low, mir_constant(UINT16_MAX, 1));
    high = high_stays ? emit_op2(s, S_AND_B32, high, mir_constant(~(uint32_t)UINT16_MAX, 1))
                      : emit_op2(s, S_LSHL_B32, high, mir_constant(16, 1));
    return emit_op2(s, S_OR_B32, low, high);
}

void emit_add_64(struct selector *s, enum mir_bank bank, bool subtract,
                 const struct mir_operand x[2], const struct mir_operand y[2],
                 struct mir_operand sum[2])
{
    sum[0] = new_temporary(s, bank, 1);
    sum[1] = new_temporary(s, bank, 1);
    if (bank == MIR_SGPR) {
        emit_salu(
            s, &(struct alu){subtract ? S_SUB_U32 : S_ADD_U32, {sum[0]}, .sources = {x[0], y[0]}});
        emit_salu(s, &(struct alu){
                         subtract ? S_SUBB_U32 : S_ADDC_U32, {sum[1]}, .sources = {x[1], y[1]}});
        return;
    }
    struct mir_operand carry = new_mask(s);
    emit_valu(s, &(struct alu){subtract ? V_SUB_CO_U32 : V_ADD_CO_U32,
                               {sum[0], carry},
                               .sources = {x[0], y[0]}});
    emit_valu(s, &(struct alu){subtract ? V_SUBB_CO_U32 : V_ADDC_CO_U32,
                               {sum[1]},
                               .sources = {x[1], y[1], carry}});
}
