#include "machine/syntax.h"

#define NAMES(...)                                                                    \
    {                                                                                 \
        (const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})) \
    }

const struct mir_names mir_form_names = NAMES("selected", "exec", "allocated", "hardware");
const struct mir_names mir_abi_names = NAMES("mesa3d", "amdhsa");
const struct mir_names mir_pseudo_names =
    NAMES("p_start", "p_phi", "p_copy", "p_collect", "p_split", "p_spill", "p_reload",
          "p_data_address", "p_call", "p_jump", "p_branch_scc", "p_branch_vcc", "p_branch_lanes",
          "p_return", "p_long_jump", "p_long_call");
const struct mir_names mir_encoding_suffixes = NAMES("", "_e64", "_sdwa", "_dpp", "_dpp8", "_nsa");
const struct mir_names mir_flag_names = NAMES("tail", "invariant", "ordered", "global");
const struct mir_names mir_mod_names =
    NAMES("clamp", "glc", "slc", "offen", "idxen", "gds", "lds", "tfe", "dlc", "unorm", "da", "a16",
          "d16", "done", "compr", "vm");
const struct mir_names mir_float_names =
    NAMES("0.5", NULL, "1.0", NULL, "2.0", NULL, "4.0", NULL, "inv_2pi");

const struct mir_named_reg mir_named_regs[] = {
    {"vcc", ISA_REG_VCC, 2},
    {"vcc_lo", ISA_REG_VCC, 1},
    {"vcc_hi", ISA_REG_VCC_HI, 1},
    {"exec", ISA_REG_EXEC, 2},
    {"exec_lo", ISA_REG_EXEC, 1},
    {"exec_hi", ISA_REG_EXEC_HI, 1},
    {"null", ISA_REG_NULL, 1},
    {"null64", ISA_REG_NULL, 2},
    {"m0", ISA_REG_M0, 1},
    {"flat_scratch", ISA_REG_FLAT_SCRATCH, 2},
    {"flat_scratch_lo", ISA_REG_FLAT_SCRATCH, 1},
    {"flat_scratch_hi", ISA_REG_FLAT_SCRATCH + 1, 1},
    {"vccz", ISA_REG_VCCZ, 1},
    {"execz", ISA_REG_EXECZ, 1},
    {"scc", ISA_REG_SCC, 1},
    {NULL, 0, 0},
};

enum field_group { COMMON, VOP3, SDWA, DPP, DPP8, IMAGE, TBUFFER, INTERP, EXPORT };

#define FIELD(name, group, member)                                                          \
    {                                                                                       \
        name, group, offsetof(struct isa_mods, member), sizeof((struct isa_mods){0}.member) \
    }

const struct mir_field mir_fields[] = {
    FIELD("neg", COMMON, neg),
    FIELD("abs", COMMON, abs),
    FIELD("omod", COMMON, omod),
    FIELD("op_sel", VOP3, vop3.op_sel),
    FIELD("op_sel_hi", VOP3, vop3.op_sel_hi),
    FIELD("dst_sel", SDWA, sdwa.dst_sel),
    FIELD("dst_unused", SDWA, sdwa.dst_unused),
    FIELD("src0_sel", SDWA, sdwa.src_sel[0]),
    FIELD("src1_sel", SDWA, sdwa.src_sel[1]),
    FIELD("sext", SDWA, sdwa.sext),
    FIELD("dpp_ctrl", DPP, dpp.ctrl),
    FIELD("row_mask", DPP, dpp.row_mask),
    FIELD("bank_mask", DPP, dpp.bank_mask),
    FIELD("bound_ctrl", DPP, dpp.bound_ctrl),
    FIELD("fi", DPP, dpp.fetch_inactive),
    FIELD("lanes0", DPP8, dpp8.lanes[0]),
    FIELD("lanes1", DPP8, dpp8.lanes[1]),
    FIELD("lanes2", DPP8, dpp8.lanes[2]),
    FIELD("fi8", DPP8, dpp8.fetch_inactive),
    FIELD("dmask", IMAGE, image.dmask),
    FIELD("address_dwords", IMAGE, image.address_dwords),
    FIELD("dim", IMAGE, image.dim),
    FIELD("dfmt", TBUFFER, tbuffer.dfmt),
    FIELD("nfmt", TBUFFER, tbuffer.nfmt),
    FIELD("attribute", INTERP, interp.attribute),
    FIELD("channel", INTERP, interp.channel),
    FIELD("high", INTERP, interp.high),
    FIELD("target", EXPORT, export_.target),
    {NULL, 0, 0, 0},
};

static enum field_group group_of(const struct mir_inst *inst)
{
    if (mir_is_pseudo(inst))
        return COMMON;
    if (inst->encoding == ISA_AS_SDWA)
        return SDWA;
    if (inst->encoding == ISA_AS_DPP)
        return DPP;
    if (inst->encoding == ISA_AS_DPP8)
        return DPP8;
    if (isa_ops[inst->op].immediate == ISA_IMMEDIATE_ATTRIBUTE)
        return INTERP;
    switch (isa_ops[inst->op].format) {
    case ISA_MIMG: return IMAGE;
    case ISA_MTBUF: return TBUFFER;
    case ISA_EXP: return EXPORT;
    default: return isa_is_valu(isa_ops[inst->op].format) ? VOP3 : COMMON;
    }
}

bool mir_has_field(const struct mir_inst *inst, const struct mir_field *field)
{
    return field->group == COMMON || field->group == group_of(inst);
}

unsigned mir_get_field(const struct mir_inst *inst, const struct mir_field *field)
{
    const void *member = (const char *)&inst->mods + field->offset_bytes;
    return field->size_bytes == 1 ? *(const uint8_t *)member : *(const uint16_t *)member;
}

void mir_set_field(struct mir_inst *inst, const struct mir_field *field, unsigned value)
{
    void *member = (char *)&inst->mods + field->offset_bytes;
    if (field->size_bytes == 1)
        *(uint8_t *)member = (uint8_t)value;
    else
        *(uint16_t *)member = (uint16_t)value;
}

const char *mir_offset_name(const struct mir_inst *inst)
{
    if (inst->op == P_SPILL || inst->op == P_RELOAD)
        return "slot";
    if (inst->op == P_CALL || inst->op == P_LONG_CALL)
        return "function";
    return !mir_is_pseudo(inst) && isa_is_salu(isa_ops[inst->op].format) ? "imm" : "offset";
}

unsigned mir_usual_dwords(const struct mir_inst *inst, uint32_t use)
{
    if (mir_is_pseudo(inst) || use >= isa_ops[inst->op].src_count)
        return 1;
    return isa_ops[inst->op].src[use].dwords == 2 ? 2 : 1;
}

uint32_t mir_usual_bits(uint16_t reg, unsigned dwords)
{
    struct isa_operand_info read_as = {ISA_KIND_ANY, ISA_TYPE_BITS, (uint8_t)dwords};
    return (uint32_t)isa_inline_value(reg, read_as);
}
