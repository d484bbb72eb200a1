/* isa_check.c: the rules that an instruction must meet on its own to be encoded and run. */
#include "target/isa_layout.h"
#include "target/isa_syntax.h"

/* ---- Operands ---- */

static bool is_vgpr(uint16_t reg)
{
    return reg >= ISA_REG_VGPR0 && reg < ISA_REG_COUNT;
}

static bool is_exec(uint16_t reg)
{
    return reg == ISA_REG_EXEC || reg == ISA_REG_EXEC_HI;
}

static const char *check_scalar_register(const struct target *target, uint16_t reg, unsigned dwords)
{
    if (reg == ISA_REG_NULL)
        return dwords > 2 ? "null stands for one register or two" : NULL;
    unsigned end = reg + min_u32(dwords, reg == ISA_REG_M0 ? 1 : 2); /* of its group of registers */
    if (reg < target->processor->addressable_sgprs)
        end = target->processor->addressable_sgprs;
    else if (reg >= isa_dialect_of(target)->first_ttmp && reg < ISA_REG_M0)
        end = ISA_REG_M0;
    else if (!isa_name_of(isa_dialect_of(target)->registers, reg))
        return "the processor has no such register";
    if (reg % min_u32(dwords, 4))
        return "a tuple of scalar registers is not aligned";
    return reg + dwords > end ? "a tuple runs past the last scalar register" : NULL;
}

static const char *check_operand(const struct target *target, uint16_t reg,
                                 enum isa_operand_kind kind, unsigned dwords)
{
    if (!dwords)
        return reg == ISA_REG_NONE ? NULL : "an operand that must be off is present";
    if (reg >= ISA_REG_COUNT)
        return "an operand is missing";
    if (isa_is_reserved(target, reg))
        return "an operand has a reserved code";
    if (kind == ISA_KIND_LITERAL)
        return reg == ISA_REG_LITERAL ? NULL : "an operand must be a literal";
    if (is_vgpr(reg)) {
        if (kind != ISA_KIND_VGPR && kind != ISA_KIND_ANY)
            return "an operand that must be scalar is a VGPR";
        return reg - ISA_REG_VGPR0 + dwords > target->processor->addressable_vgprs
                   ? "a tuple runs past the last VGPR"
                   : NULL;
    }
    if (kind == ISA_KIND_VGPR)
        return "an operand must be a VGPR in this encoding";
    if (reg < ISA_REG_ZERO)
        return check_scalar_register(target, reg, dwords);
    return kind == ISA_KIND_SCALAR || kind == ISA_KIND_ANY ? NULL : "an operand must be a register";
}

/* The short encodings have room only for a VGPR as the second source, and DPP as the first too. */
static enum isa_operand_kind source_kind(const struct target *target, const struct isa_inst *inst,
                                         unsigned index)
{
    enum isa_operand_kind kind = isa_ops[inst->op].src[index].kind;
    bool is_short = inst->encoding == ISA_NATIVE && isa_ops[inst->op].format < ISA_VOP3;
    bool takes_no_scalar =
        inst->encoding > ISA_AS_SDWA ||
        (inst->encoding == ISA_AS_SDWA && !target_has(target, FEATURE_SDWA_SCALARS));
    if (kind == ISA_KIND_ANY && (takes_no_scalar || (is_short && index == 1)))
        return ISA_KIND_VGPR;
    return kind;
}

static const char *check_mask(const struct target *target, const struct isa_inst *inst,
                              uint16_t reg, struct isa_operand_info operand)
{
    if (operand.kind != ISA_KIND_MASK)
        return NULL;
    if (isa_writes_only_exec(target, &isa_ops[inst->op]))
        return reg == ISA_REG_EXEC ? NULL : "the destination of v_cmpx must be exec";
    bool has_no_field = isa_masks_are_vcc(inst) || (inst->encoding == ISA_AS_SDWA &&
                                                    !target_has(target, FEATURE_SDWA_SCALARS));
    if (has_no_field && reg != ISA_REG_VCC)
        return "a lane mask must be vcc in this encoding";
    return NULL;
}

static const char *check_operands(const struct target *target, const struct isa_inst *inst)
{
    const struct isa_op_info *info = &isa_ops[inst->op];
    const char *fault = NULL;
    for (unsigned i = 0; i < info->dst_count && !fault; i++) {
        fault =
            check_operand(target, inst->dst[i], info->dst[i].kind, isa_dst_dwords(target, inst, i));
        fault = fault ? fault : check_mask(target, inst, inst->dst[i], info->dst[i]);
    }
    for (unsigned i = 0; i < info->src_count && !fault; i++) {
        fault = check_operand(target, inst->src[i], source_kind(target, inst, i),
                              isa_src_dwords(target, inst, i));
        fault = fault ? fault : check_mask(target, inst, inst->src[i], info->src[i]);
    }
    return fault;
}

static const char *check_literal(const struct target *target, const struct isa_inst *inst)
{
    const struct isa_op_info *info = &isa_ops[inst->op];
    if (!isa_has_literal(inst))
        return NULL;
    if (!isa_layout_of(target, inst)->takes_literal)
        return "this encoding has no room for a literal";
    for (unsigned i = 0; i < info->src_count; i++) {
        bool is_negative =
            info->src[i].type == ISA_TYPE_B16 && inst->literal >= (uint32_t)INT16_MIN;
        if (inst->src[i] == ISA_REG_LITERAL && isa_is_16_bit(info->src[i].type) &&
            inst->literal > UINT16_MAX && !is_negative)
            return "the literal does not fit in 16 bits";
    }
    /* llvm-mc has no text for these. */
    if (info->format == ISA_VOP2 && info->src[0].type == ISA_TYPE_PACKED_F16 &&
        isa_inline_constant(inst->literal, info->src[0]) != ISA_REG_LITERAL)
        return "this literal must be an inline constant";
    for (unsigned i = 0; i < info->src_count; i++)
        if (inst->src[i] == ISA_REG_LITERAL && ((inst->mods.neg | inst->mods.abs) >> i & 1) &&
            !isa_is_packed(info) &&
            (info->src[i].type == ISA_TYPE_F64 ||
             isa_inline_constant(inst->literal, info->src[i]) != ISA_REG_LITERAL))
            return "a literal that is a double, or could be inline, cannot take neg or abs";
    return NULL;
}

/* Adds a scalar value to those that the instruction reads, unless it is among them. */
static unsigned add_bus_value(uint32_t *values, unsigned count, uint16_t reg, unsigned dwords)
{
    uint32_t value = reg | dwords << 16;
    for (unsigned i = 0; i < count; i++)
        if (values[i] == value)
            return count;
    values[count] = value;
    return count + 1;
}

static const char *check_constant_bus(const struct target *target, const struct isa_inst *inst)
{
    const struct isa_op_info *info = &isa_ops[inst->op];
    if (!isa_is_valu(info->format))
        return NULL;
    bool is_wide_shift =
        inst->op == V_LSHLREV_B64 || inst->op == V_LSHRREV_B64 || inst->op == V_ASHRREV_I64;
    uint32_t values[ISA_MAX_SRCS + 1];
    unsigned count = 0;
    if (info->implicit & ISA_USES_VCC)
        count = add_bus_value(values, count, ISA_REG_VCC, 2);
    else if ((info->implicit & ISA_USES_M0) && info->format == ISA_VOP1)
        count = add_bus_value(values, count, ISA_REG_M0, 1);
    for (unsigned i = 0; i < info->src_count; i++) {
        uint16_t reg = inst->src[i];
        bool is_lane_in_m0 = inst->op == V_WRITELANE_B32 && i == 1 && reg == ISA_REG_M0;
        if (is_vgpr(reg) || isa_is_inline_constant(reg) || is_lane_in_m0 || reg == ISA_REG_NULL)
            continue;
        /* An implicit vcc is a whole pair, even in wave32. */
        unsigned dwords =
            isa_masks_are_vcc(inst) ? info->src[i].dwords : isa_src_dwords(target, inst, i);
        count = add_bus_value(values, count, reg, dwords);
    }
    return count > (is_wide_shift ? 1 : target->processor->constant_bus_slots)
               ? "too many scalar values for the constant bus"
               : NULL;
}

static const char *check_overlap(const struct isa_inst *inst)
{
    const struct isa_op_info *info = &isa_ops[inst->op];
    if (!(info->flags & ISA_EARLY_CLOBBER))
        return NULL;
    for (unsigned i = 0; i < info->src_count; i++)
        if (inst->dst[0] < inst->src[i] + info->src[i].dwords &&
            inst->src[i] < inst->dst[0] + info->dst[0].dwords)
            return "the destination overlaps a source";
    return NULL;
}

/* ---- Modifiers ---- */

static bool is_vop3(const struct isa_inst *inst)
{
    return inst->encoding == ISA_AS_VOP3 || isa_ops[inst->op].format == ISA_VOP3 ||
           isa_ops[inst->op].format == ISA_VOP3P;
}

static const char *check_source_modifiers(const struct isa_inst *inst)
{
    const struct isa_op_info *info = &isa_ops[inst->op];
    unsigned floats = 0;
    for (unsigned i = 0; i < info->src_count; i++)
        floats |= (unsigned)isa_is_float(info->src[i].type) << i;
    bool has_fields =
        is_vop3(inst) || inst->encoding == ISA_AS_SDWA || inst->encoding == ISA_AS_DPP;
    unsigned negatable = has_fields && (info->flags & ISA_HAS_INPUT_MODS) ? floats : 0;
    if ((inst->mods.neg | inst->mods.abs) & ~negatable)
        return "a source cannot take neg or abs";
    if (inst->mods.abs && info->dst_count == 2)
        return "an instruction with two destinations cannot take abs";
    unsigned integers = ~floats & (unsigned)low_mask(min_u32(info->src_count, 2));
    if (inst->encoding == ISA_AS_SDWA && (inst->mods.sdwa.sext & ~integers))
        return "a source cannot take sext";
    return NULL;
}

/* Takes away each modifier that the instruction has, and looks at what is left. */
static const char *check_modifiers(const struct target *target, const struct isa_inst *inst)
{
    const struct isa_op_info *info = &isa_ops[inst->op];
    const struct isa_modifier *modifiers[ISA_MAX_MODIFIERS];
    unsigned count = isa_modifiers_of(target, inst, modifiers);
    struct isa_mods rest = inst->mods;
    for (unsigned i = 0; i < count; i++) {
        const struct isa_modifier *modifier = modifiers[i];
        uint32_t value = (uint32_t)isa_modifier_get(&inst->mods, modifier);
        if (!value)
            continue;
        bool needs_name = modifier->notation == ISA_NOTATION_DPP ? value >= ISA_DPP_QUAD_PERM_END
                                                                 : modifier->names != NULL;
        if (needs_name && !isa_name_of(modifier->names, value))
            return "a modifier has a reserved value";
        isa_modifier_set(&rest, modifier, 0);
    }
    if (rest.flags || rest.omod || (inst->encoding == ISA_AS_DPP && rest.dpp.fetch_inactive) ||
        (info->format == ISA_MIMG && rest.image.dim))
        return "the instruction does not take this modifier";
    if (is_vop3(inst) && !info->immediate &&
        (rest.vop3.op_sel || (inst->mods.vop3.op_sel & ~isa_list_bits(info))))
        return "the instruction does not take this op_sel";
    return NULL;
}

/* ---- Formats ---- */

static const char *check_offset(const struct isa_inst *inst, struct offset_range range)
{
    return offset_is_in(range, inst->mods.offset) ? NULL : "the offset is out of range";
}

static const char *check_immediate(const struct isa_inst *inst)
{
    const struct isa_mods *mods = &inst->mods;
    enum { LAST_ATTRIBUTE = 32, LAST_CHANNEL = 3, ALL_GPR_IDX_MODES = 15 };
    bool valid = mods->offset >= INT16_MIN && mods->offset <= UINT16_MAX;
    switch (isa_ops[inst->op].immediate) {
    case ISA_IMMEDIATE_NONE: return NULL;
    case ISA_IMMEDIATE_GPR_IDX: valid = (uint32_t)mods->offset <= ALL_GPR_IDX_MODES; break;
    case ISA_IMMEDIATE_ATTRIBUTE:
        valid = mods->interp.attribute <= LAST_ATTRIBUTE && mods->interp.channel <= LAST_CHANNEL &&
                isa_name_of(isa_interp_parameter_names, (uint32_t)mods->offset);
        break;
    default: break;
    }
    return valid ? NULL : "the immediate is out of range";
}

static const char *check_scalar_memory(const struct target *target, const struct isa_inst *inst)
{
    enum { DESCRIPTOR_DWORDS = 4 };
    const struct isa_op_info *info = &isa_ops[inst->op];
    uint16_t data = info->dst_count ? inst->dst[0] : info->src_count ? inst->src[2] : 0;
    if (data == ISA_REG_M0 || is_exec(data))
        return "scalar memory cannot reach m0 or exec";
    if (info->src_count && (inst->src[0] == ISA_REG_NULL || inst->src[1] == ISA_REG_NULL))
        return "null cannot be a part of a scalar address";
    if (inst->mods.offset && inst->src[1] != ISA_REG_NONE &&
        !target_has(target, FEATURE_SMEM_TWO_OFFSETS))
        return "the offset is either a register or a number";
    struct offset_range range = target->processor->smem_offsets;
    range.least = info->src[0].dwords == DESCRIPTOR_DWORDS ? 0 : range.least;
    return check_offset(inst, range);
}

/* Buffers and images have one field for the data that goes out and that comes back. */
static const char *check_shared_data(const struct isa_inst *inst)
{
    const struct isa_op_info *info = &isa_ops[inst->op];
    if (isa_is_atomic(info) && inst->dst[0] != ISA_REG_NONE && inst->dst[0] != inst->src[3])
        return "an atomic returns its value in the registers of its data";
    bool has_result = !(info->flags & ISA_STORES) && !(inst->mods.flags & ISA_MOD_LDS);
    if ((inst->mods.flags & ISA_MOD_TFE) && !has_result)
        return "only a load into registers takes tfe";
    return NULL;
}

static const char *check_dmask(const struct isa_inst *inst)
{
    const struct isa_op_info *info = &isa_ops[inst->op];
    unsigned dmask = inst->mods.image.dmask;
    bool is_gather = info->dst[0].dwords;
    if (is_gather && !is_power_of_two(dmask))
        return "a gather reads exactly one channel";
    unsigned other_size = inst->op == IMAGE_ATOMIC_CMPSWAP ? 0xf : 0x1;
    if (dmask > 0xf || (isa_is_atomic(info) && dmask != 0x3 && dmask != other_size))
        return "dmask does not suit the instruction";
    return NULL;
}

static const char *check_image(const struct target *target, const struct isa_inst *inst)
{
    unsigned dwords = inst->mods.image.address_dwords;
    if (target_has(target, FEATURE_IMAGE_DIM) && dwords != isa_image_address_dwords(inst))
        return "the size of the address does not suit dim and a16";
    if (inst->mods.image.dim >= ISA_DIM_2D_MSAA &&
        (inst->src[2] != ISA_REG_NONE || strstr(isa_ops[inst->op].name, "_mip")))
        return "a multisampled image has no levels and takes no sampler";
    if (inst->encoding == ISA_AS_NSA && dwords < 2)
        return "a list of addresses has at least two";
    const char *fault = check_shared_data(inst);
    return fault ? fault : check_dmask(inst);
}

static const char *check_buffer(const struct target *target, const struct isa_inst *inst)
{
    static const struct offset_range offsets = {0, 4095};
    if (isa_ops[inst->op].format == ISA_MTBUF && target_has(target, FEATURE_UNIFIED_FORMATS) &&
        !isa_unified_format(inst->mods.tbuffer.dfmt, inst->mods.tbuffer.nfmt))
        return "the processor has no such format";
    const char *fault = check_shared_data(inst);
    return fault ? fault : check_offset(inst, offsets);
}

static const char *check_export(const struct target *target, const struct isa_inst *inst)
{
    if (!isa_name_of(isa_dialect_of(target)->export_targets, inst->mods.export_.target))
        return "there is no such export target";
    if ((inst->mods.flags & ISA_MOD_COMPR) &&
        (inst->src[0] != inst->src[1] || inst->src[2] != inst->src[3]))
        return "a compressed export names each register twice";
    return NULL;
}

static const char *check_format(const struct target *target, const struct isa_inst *inst)
{
    const struct isa_op_info *info = &isa_ops[inst->op];
    switch (info->format) {
    case ISA_SMEM: return check_scalar_memory(target, inst);
    case ISA_DS: return check_offset(inst, (struct offset_range){0, UINT16_MAX});
    case ISA_MUBUF:
    case ISA_MTBUF: return check_buffer(target, inst);
    case ISA_MIMG: return check_image(target, inst);
    case ISA_FLAT: return check_offset(inst, target->processor->flat_offsets);
    case ISA_GLOBAL:
    case ISA_SCRATCH:
        return is_exec(inst->src[1]) || inst->src[1] == ISA_REG_NULL
                   ? "exec and null cannot be a base address"
                   : check_offset(inst, target->processor->global_offsets);
    case ISA_EXP: return check_export(target, inst);
    default:
        if (isa_is_valu(info->format) && info->dst_count && inst->dst[0] == ISA_REG_M0)
            return "a vector instruction cannot write m0";
        return check_immediate(inst);
    }
}

/* The hardware may run these, but llvm-mc has no text for them, so nothing vouches for them. */
static const char *check_expressible(const struct isa_inst *inst)
{
    const struct isa_op_info *info = &isa_ops[inst->op];
    uint16_t both = ISA_MOD_TFE | ISA_MOD_D16;
    if (info->format == ISA_MIMG && info->dst[0].dwords && (inst->mods.flags & both) == both)
        return "a gather cannot take both tfe and d16";
    if ((inst->op == V_READLANE_B32 || inst->op == V_WRITELANE_B32) &&
        inst->src[1] == ISA_REG_LITERAL)
        return "a lane's number cannot be a literal";
    if (isa_is_atomic(info) && (inst->mods.flags & ISA_MOD_DLC))
        return "an atomic cannot take dlc";
    if (inst->op == V_LDEXP_F16 && inst->encoding == ISA_AS_SDWA && inst->mods.sdwa.sext &&
        isa_is_inline_constant(inst->src[1]))
        return "a constant exponent cannot take sext";
    for (unsigned i = 0; i < info->src_count; i++)
        if (info->src[i].type == ISA_TYPE_B16 && inst->src[i] >= ISA_REG_HALF &&
            inst->src[i] <= ISA_REG_INV_2PI)
            return "a 16-bit integer operand cannot be a float constant";
    return NULL;
}

const char *isa_check(const struct target *target, const struct isa_inst *inst)
{
    if (inst->op >= ISA_OP_COUNT || !isa_has(target, inst->op))
        return "the processor has no such instruction";
    if (inst->encoding >= ISA_ENCODING_COUNT || !isa_has_encoding(target, inst->op, inst->encoding))
        return "the instruction has no such encoding";

    const char *fault = check_modifiers(target, inst);
    if (inst->mods.neg || inst->mods.abs || inst->encoding == ISA_AS_SDWA)
        fault = fault ? fault : check_source_modifiers(inst);
    fault = fault ? fault : check_operands(target, inst);
    fault = fault ? fault : check_literal(target, inst);
    fault = fault ? fault : check_constant_bus(target, inst);
    fault = fault ? fault : check_overlap(inst);
    fault = fault ? fault : check_format(target, inst);
    return fault ? fault : check_expressible(inst);
}
