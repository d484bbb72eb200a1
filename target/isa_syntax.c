/* isa_syntax.c: the names, the order of operands and the modifiers of LLVM's assembly syntax. */
#include "target/isa_syntax.h"

#include "target/isa_layout.h"

/* ---- Names ---- */

/* clang-format off */
#define ONE(name, value) {name, value, 0, 0}
#define END {NULL, 0, 0, 0}

#define HALVES(name, reg) ONE(name "_lo", reg), ONE(name "_hi", (reg) + 1)
#define REGISTERS HALVES("vcc", ISA_REG_VCC), HALVES("exec", ISA_REG_EXEC), ONE("m0", ISA_REG_M0)
#define PAIRS ONE("vcc", ISA_REG_VCC), ONE("exec", ISA_REG_EXEC)
enum { GFX8_TBA = ISA_REG_TTMP0, GFX8_TMA = GFX8_TBA + 2, GFX8_TTMP0 = GFX8_TMA + 2 };

static const struct isa_name gfx8_registers[] = {
    REGISTERS, HALVES("flat_scratch", ISA_REG_FLAT_SCRATCH), HALVES("tba", GFX8_TBA),
    HALVES("tma", GFX8_TMA), END,
};
static const struct isa_name gfx8_pairs[] = {
    PAIRS, ONE("flat_scratch", ISA_REG_FLAT_SCRATCH), ONE("tba", GFX8_TBA), ONE("tma", GFX8_TMA),
    END,
};
static const struct isa_name gfx9_registers[] = {
    REGISTERS, HALVES("flat_scratch", ISA_REG_FLAT_SCRATCH),
    HALVES("xnack_mask", ISA_REG_XNACK_MASK), END,
};
static const struct isa_name gfx9_pairs[] = {
    PAIRS, ONE("flat_scratch", ISA_REG_FLAT_SCRATCH), ONE("xnack_mask", ISA_REG_XNACK_MASK), END,
};
static const struct isa_name gfx10_registers[] = {REGISTERS, END};
static const struct isa_name gfx10_pairs[] = {PAIRS, END};

const struct isa_name isa_source_names[] = {
    ONE("null", ISA_REG_NULL),
    ONE("src_shared_base", ISA_REG_SHARED_BASE),
    ONE("src_shared_limit", ISA_REG_SHARED_BASE + 1),
    ONE("src_private_base", ISA_REG_SHARED_BASE + 2),
    ONE("src_private_limit", ISA_REG_SHARED_BASE + 3),
    ONE("src_vccz", ISA_REG_VCCZ), ONE("src_execz", ISA_REG_EXECZ), ONE("src_scc", ISA_REG_SCC),
    ONE("vccz", ISA_REG_VCCZ),     ONE("execz", ISA_REG_EXECZ),     ONE("scc", ISA_REG_SCC), END,
};
const struct isa_name isa_encoding_suffixes[] = {
    ONE("_e32", ISA_NATIVE), ONE("_e64", ISA_AS_VOP3), ONE("_sdwa", ISA_AS_SDWA),
    ONE("_dpp", ISA_AS_DPP), ONE("_dpp", ISA_AS_DPP8), END,
};
const struct isa_name isa_omod_names[] = {ONE("mul:2", 1), ONE("mul:4", 2), ONE("div:2", 3), END};
#define WITHIN_ROWS                                                           \
    {"row_shl:", 0x101, 15, 1}, {"row_shr:", ISA_DPP_ROW_SHR + 1, 15, 1},     \
    {"row_ror:", 0x121, 15, 1}, ONE("row_mirror", ISA_DPP_ROW_MIRROR),        \
    ONE("row_half_mirror", ISA_DPP_ROW_HALF_MIRROR)
static const struct isa_name gcn_dpp_names[] = {
    WITHIN_ROWS, ONE("wave_shl:1", 0x130),     ONE("wave_rol:1", 0x134),
    ONE("wave_shr:1", ISA_DPP_WAVE_SHR_1),     ONE("wave_ror:1", 0x13c),
    ONE("row_bcast:15", ISA_DPP_ROW_BCAST_15), ONE("row_bcast:31", ISA_DPP_ROW_BCAST_31), END,
};
static const struct isa_name rdna_dpp_names[] = {
    WITHIN_ROWS, {"row_share:", ISA_DPP_ROW_SHARE, 16, 0}, {"row_xmask:", ISA_DPP_ROW_XMASK, 16, 0},
    END,
};
#define DIM(name) ONE("SQ_RSRC_IMG_" #name, ISA_DIM_##name)
static const struct isa_name dim_names[] = {
    DIM(1D), DIM(2D), DIM(3D), DIM(CUBE), DIM(1D_ARRAY), DIM(2D_ARRAY), DIM(2D_MSAA),
    DIM(2D_MSAA_ARRAY), END,
};
static const struct isa_name select_names[] = {
    {"BYTE_", ISA_BYTE_0, 4, 0}, {"WORD_", ISA_WORD_0, 2, 0}, ONE("DWORD", ISA_DWORD), END,
};
enum { UNUSED_PRESERVE = 2 };
static const struct isa_name unused_names[] = {
    ONE("UNUSED_PAD", 0), ONE("UNUSED_SEXT", 1), ONE("UNUSED_PRESERVE", UNUSED_PRESERVE), END,
};

#define DATA_PREFIX "BUF_DATA_FORMAT_"
#define NUMBER_PREFIX "BUF_NUM_FORMAT_"
#define DATA(name, value) ONE(DATA_PREFIX name, value)
const struct isa_name isa_data_format_names[] = {
    DATA("INVALID", 0),      DATA("8", 1),          DATA("16", 2),           DATA("8_8", 3),
    DATA("32", 4),           DATA("16_16", 5),      DATA("10_11_11", 6),     DATA("11_11_10", 7),
    DATA("10_10_10_2", 8),   DATA("2_10_10_10", 9), DATA("8_8_8_8", 10),     DATA("32_32", 11),
    DATA("16_16_16_16", 12), DATA("32_32_32", 13),  DATA("32_32_32_32", 14),
    DATA("RESERVED_15", 15), END,
};
#define NUMBER(name, value) ONE(NUMBER_PREFIX name, value)
const struct isa_name isa_number_format_names[] = {
    NUMBER("UNORM", 0), NUMBER("SNORM", 1), NUMBER("USCALED", 2),    NUMBER("SSCALED", 3),
    NUMBER("UINT", 4),  NUMBER("SINT", 5),  NUMBER("RESERVED_6", 6), NUMBER("FLOAT", 7), END,
};
#define EXPORT_TARGETS {"mrt", 0, 8, 0}, ONE("mrtz", 8), ONE("null", 9), {"param", 32, 32, 0}
static const struct isa_name gcn_exports[] = {EXPORT_TARGETS, {"pos", 12, 4, 0}, END};
static const struct isa_name rdna_exports[] = {
    EXPORT_TARGETS, {"pos", 12, 5, 0}, ONE("prim", 20), END,
};
const struct isa_name isa_interp_parameter_names[] = {
    ONE("p10", 0), ONE("p20", 1), ONE("p0", 2), END,
};

#define HWREG(name, id) ONE("HW_REG_" #name, id)
#define GFX8_HWREGS                                                                         \
    HWREG(MODE, ISA_HWREG_MODE), HWREG(STATUS, 2), HWREG(TRAPSTS, 3), HWREG(GPR_ALLOC, 5),  \
    HWREG(LDS_ALLOC, 6), HWREG(IB_STS, 7)
#define GFX9_HWREGS                                                                         \
    GFX8_HWREGS, HWREG(SH_MEM_BASES, 15), HWREG(TBA_LO, 16), HWREG(TBA_HI, 17),             \
    HWREG(TMA_LO, 18), HWREG(TMA_HI, 19)
static const struct isa_name gfx8_hwregs[] = {GFX8_HWREGS, HWREG(HW_ID, 4), END};
static const struct isa_name gfx9_hwregs[] = {GFX9_HWREGS, HWREG(HW_ID, 4), END};
static const struct isa_name gfx10_hwregs[] = {
    GFX9_HWREGS, HWREG(FLAT_SCR_LO, ISA_HWREG_FLAT_SCRATCH),
    HWREG(FLAT_SCR_HI, ISA_HWREG_FLAT_SCRATCH + 1), HWREG(HW_ID1, 23), HWREG(HW_ID2, 24),
    HWREG(POPS_PACKER, 25), HWREG(SHADER_CYCLES, 29), END,
};

#define MESSAGE(name, id) ONE("MSG_" #name, id)
#define GFX8_MESSAGES                                                                       \
    MESSAGE(INTERRUPT, 1), MESSAGE(GS, ISA_MESSAGE_GS), MESSAGE(GS_DONE, ISA_MESSAGE_GS_DONE), \
    MESSAGE(SAVEWAVE, 4)
#define GFX9_MESSAGES                                                                       \
    GFX8_MESSAGES, MESSAGE(STALL_WAVE_GEN, 5), MESSAGE(HALT_WAVES, 6),                      \
    MESSAGE(ORDERED_PS_DONE, 7), MESSAGE(EARLY_PRIM_DEALLOC, 8), MESSAGE(GS_ALLOC_REQ, 9),  \
    MESSAGE(GET_DOORBELL, 10)
static const struct isa_name gfx8_messages[] = {GFX8_MESSAGES, END};
static const struct isa_name gfx9_messages[] = {GFX9_MESSAGES, END};
static const struct isa_name gfx10_messages[] = {GFX9_MESSAGES, MESSAGE(GET_DDID, 11), END};

const struct isa_name isa_gs_operation_names[] = {
    ONE("GS_OP_NOP", 0), ONE("GS_OP_CUT", 1), ONE("GS_OP_EMIT", 2), ONE("GS_OP_EMIT_CUT", 3), END,
};
const struct isa_name isa_gpr_idx_names[] = {{"SRC", 0, 3, 0}, ONE("DST", 3), END};

static const struct isa_dialect dialects[ISA_GENERATION_COUNT] = {
    {gfx8_registers, gfx8_pairs, gcn_exports, gfx8_hwregs, gfx8_messages, GFX8_TTMP0},
    {gfx9_registers, gfx9_pairs, gcn_exports, gfx9_hwregs, gfx9_messages, ISA_REG_TTMP0},
    {gfx10_registers, gfx10_pairs, rdna_exports, gfx10_hwregs, gfx10_messages, ISA_REG_TTMP0},
};
/* clang-format on */

const struct isa_dialect *isa_dialect_of(const struct target *target)
{
    return &dialects[target->processor->generation];
}

void isa_print_unified_format(struct text *out, unsigned data_format, unsigned number_format)
{
    text_printf(out, "BUF_FMT_%s_%s",
                isa_data_format_names[data_format & 15].name + strlen(DATA_PREFIX),
                isa_number_format_names[number_format & 7].name + strlen(NUMBER_PREFIX));
}

const struct isa_name *isa_name_of(const struct isa_name *names, uint32_t value)
{
    for (; names->name; names++)
        if (value - names->value < max_u32(names->count, 1))
            return names;
    return NULL;
}

/* ---- Operands ---- */

#define ORDER(...) ((const uint8_t[]){__VA_ARGS__, ISA_SLOT_COUNT})

static const uint8_t *const plain_order = ORDER(ISA_SLOT_DST0, ISA_SLOT_DST1, ISA_SLOT_SRC0,
                                                ISA_SLOT_SRC1, ISA_SLOT_SRC2, ISA_SLOT_IMMEDIATE);
static const uint8_t *const immediate_first_order =
    ORDER(ISA_SLOT_IMMEDIATE, ISA_SLOT_SRC0, ISA_SLOT_SRC1, ISA_SLOT_SRC2, ISA_SLOT_SRC3);
static const uint8_t *const interp_order =
    ORDER(ISA_SLOT_DST0, ISA_SLOT_PARAMETER, ISA_SLOT_SRC0, ISA_SLOT_IMMEDIATE, ISA_SLOT_SRC1);
static const uint8_t *const smem_order =
    ORDER(ISA_SLOT_DST0, ISA_SLOT_SRC2, ISA_SLOT_SRC0, ISA_SLOT_SRC1);
static const uint8_t *const flat_order =
    ORDER(ISA_SLOT_DST0, ISA_SLOT_SRC0, ISA_SLOT_SRC2, ISA_SLOT_SRC1);
/* An atomic names its data once. */
static const uint8_t *const store_order =
    ORDER(ISA_SLOT_SRC3, ISA_SLOT_SRC0, ISA_SLOT_SRC1, ISA_SLOT_SRC2);

static const uint8_t *slot_order(const struct isa_op_info *info)
{
    switch (info->format) {
    case ISA_SMEM: return smem_order;
    case ISA_MUBUF:
    case ISA_MTBUF:
    case ISA_MIMG: return info->flags & ISA_STORES ? store_order : plain_order;
    case ISA_FLAT:
    case ISA_GLOBAL:
    case ISA_SCRATCH: return flat_order;
    case ISA_EXP: return immediate_first_order;
    default: break;
    }
    if (info->immediate == ISA_IMMEDIATE_HWREG && !info->dst_count)
        return immediate_first_order;
    return info->immediate == ISA_IMMEDIATE_ATTRIBUTE ? interp_order : plain_order;
}

static bool has_slot(const struct target *target, const struct isa_inst *inst, enum isa_slot slot)
{
    const struct isa_op_info *info = &isa_ops[inst->op];
    if (slot == ISA_SLOT_PARAMETER)
        return !info->src_count;
    if (slot == ISA_SLOT_IMMEDIATE)
        return info->immediate != ISA_IMMEDIATE_NONE && info->format != ISA_DS;
    if (slot < ISA_SLOT_SRC0)
        return isa_dst_dwords(target, inst, slot) && !isa_writes_only_exec(target, info);
    return info->src[slot - ISA_SLOT_SRC0].kind != ISA_KIND_NONE;
}

unsigned isa_slots_of(const struct target *target, const struct isa_inst *inst,
                      uint8_t slots[ISA_SLOT_COUNT])
{
    unsigned count = 0;
    for (const uint8_t *slot = slot_order(&isa_ops[inst->op]); *slot != ISA_SLOT_COUNT; slot++)
        if (has_slot(target, inst, *slot))
            slots[count++] = *slot;
    return count;
}

uint64_t isa_literal_value(uint32_t literal, struct isa_operand_info operand)
{
    return operand.type == ISA_TYPE_F64 ? (uint64_t)literal << 32 : literal;
}

/* ---- Modifiers ---- */

#define MEMBER(member)                                  \
    .member_offset = offsetof(struct isa_mods, member), \
    .member_bytes = sizeof(((struct isa_mods *)0)->member)
#define MODIFIER(name, notation, member, ...)                      \
    &(const struct isa_modifier)                                   \
    {                                                              \
        name, ISA_NOTATION_##notation, MEMBER(member), __VA_ARGS__ \
    }
#define FLAG_WITH(name, mod, ...) \
    MODIFIER(name, FLAG, flags, .shift = __builtin_ctz(ISA_MOD_##mod), .width = 1, __VA_ARGS__)
#define FLAG_IF(name, mod, flag) FLAG_WITH(name, mod, .needs = (flag))
#define FLAG(name, mod) FLAG_IF(name, mod, 0)
#define SINCE(generation) .lacking = ((1 << ISA_##generation) - 1)
#define BEFORE(generation) .lacking = (uint8_t)(UINT8_MAX << ISA_##generation)
#define SELECT(name, member)                                                              \
    MODIFIER(name, NAMED, member, .width = 3, .implied = ISA_DWORD, .always_shown = true, \
             .names = select_names)
#define LANE_MASK(name, member) \
    MODIFIER(name, HEX, member, .width = 4, .implied = 0xf, .always_shown = true)

#define CLAMP FLAG_IF("clamp", CLAMP, ISA_HAS_CLAMP)
#define OMOD_SINCE(generation)                                                           \
    MODIFIER("omod", CHOICE, omod, .width = 2, SINCE(generation), .needs = ISA_HAS_OMOD, \
             .names = isa_omod_names)
#define OMOD OMOD_SINCE(GFX8)
#define OP_SEL MODIFIER("op_sel", LIST, vop3.op_sel, .width = 4, .needs = ISA_HAS_OP_SEL)
#define OP_SEL_HI(usual)                                                        \
    MODIFIER("op_sel_hi", LIST, vop3.op_sel_hi, .width = 3, .implied = (usual), \
             .needs = ISA_HAS_OP_SEL)
#define SRC_SELECTS SELECT("src0_sel", sdwa.src_sel[0]), SELECT("src1_sel", sdwa.src_sel[1])
#define OFFSET MODIFIER("offset", DECIMAL, offset, .width = 32)
#define DLC_FLAG FLAG_WITH("dlc", DLC, SINCE(GFX10))
#define CACHING FLAG("glc", GLC), FLAG("slc", SLC), DLC_FLAG
#define DPP_CONTROL(list, generations)                                                      \
    MODIFIER("quad_perm", DPP, dpp.ctrl, .width = 9, .implied = 0xe4, .always_shown = true, \
             generations, .names = (list))
#define BUFFER_FORMAT(notation, generations)                                                   \
    MODIFIER("format", notation, tbuffer.dfmt, .width = 4, .implied = ISA_IMPLIED_DATA_FORMAT, \
             generations)
#define BUFFER_ADDRESS FLAG("idxen", IDXEN), FLAG("offen", OFFEN), OFFSET

typedef const struct isa_modifier *const modifier_list[ISA_MAX_MODIFIERS];

static modifier_list no_modifiers = {NULL};
static modifier_list vop3_modifiers = {OP_SEL, CLAMP, OMOD};
static modifier_list interp_modifiers = {MODIFIER("high", FLAG, interp.high, .width = 1), CLAMP,
                                         OMOD};
static modifier_list mix_modifiers = {OP_SEL, OP_SEL_HI(0), CLAMP};
static modifier_list packed_modifiers = {
    OP_SEL,
    OP_SEL_HI(7),
    MODIFIER("neg_lo", LIST, neg, .width = 3, .needs = ISA_HAS_INPUT_MODS),
    MODIFIER("neg_hi", LIST, abs, .width = 3, .needs = ISA_HAS_INPUT_MODS),
    CLAMP,
};
static modifier_list sdwa_modifiers = {
    CLAMP,
    OMOD_SINCE(GFX9),
    SELECT("dst_sel", sdwa.dst_sel),
    MODIFIER("dst_unused", NAMED, sdwa.dst_unused, .width = 2, .implied = UNUSED_PRESERVE,
             .always_shown = true, .names = unused_names),
    SRC_SELECTS,
};
static modifier_list sdwa_compare_modifiers = {SRC_SELECTS};
static modifier_list dpp_modifiers = {
    DPP_CONTROL(gcn_dpp_names, BEFORE(GFX10)),
    DPP_CONTROL(rdna_dpp_names, SINCE(GFX10)),
    LANE_MASK("row_mask", dpp.row_mask),
    LANE_MASK("bank_mask", dpp.bank_mask),
    MODIFIER("bound_ctrl", DECIMAL, dpp.bound_ctrl, .width = 1),
    MODIFIER("fi", DECIMAL, dpp.fetch_inactive, .width = 1, SINCE(GFX10)),
};
static modifier_list dpp8_modifiers = {
    MODIFIER("dpp8", DPP8, dpp8.lanes, .width = 24, .always_shown = true),
    MODIFIER("fi", DECIMAL, dpp8.fetch_inactive, .width = 1),
};
static modifier_list smem_modifiers = {MODIFIER("offset", HEX, offset, .width = 32),
                                       FLAG("glc", GLC), DLC_FLAG};
static modifier_list ds_modifiers = {OFFSET, FLAG_IF("gds", GDS, ISA_LOADS | ISA_STORES)};
static modifier_list ds_pair_modifiers = {
    MODIFIER("offset0", DECIMAL, offset, .width = 8),
    MODIFIER("offset1", DECIMAL, offset, .shift = 8, .width = 8),
    FLAG("gds", GDS),
};
static modifier_list swizzle_modifiers = {MODIFIER("offset", SWIZZLE, offset, .width = 16)};
static modifier_list mubuf_modifiers = {BUFFER_ADDRESS, CACHING, FLAG_IF("lds", LDS, ISA_HAS_LDS),
                                        FLAG("tfe", TFE)};
static modifier_list mtbuf_modifiers = {
    BUFFER_FORMAT(FORMAT, BEFORE(GFX10)),
    BUFFER_FORMAT(UNIFIED, SINCE(GFX10)),
    BUFFER_ADDRESS,
    CACHING,
};
static modifier_list mimg_modifiers = {
    MODIFIER("dmask", HEX, image.dmask, .width = 4),
    MODIFIER("dim", NAMED, image.dim, .width = 3, .always_shown = true, SINCE(GFX10),
             .names = dim_names),
    FLAG("unorm", UNORM),
    CACHING,
    FLAG_WITH("a16", A16, SINCE(GFX9)),
    FLAG("tfe", TFE),
    MODIFIER("lwe", FLAG, image.lwe, .width = 1),
    FLAG_WITH("da", DA, BEFORE(GFX10)),
    FLAG_IF("d16", D16, ISA_HAS_D16),
};
static modifier_list flat_modifiers = {OFFSET, CACHING};
static modifier_list export_modifiers = {FLAG("done", DONE), FLAG("compr", COMPR), FLAG("vm", VM)};

static const struct isa_modifier *const *candidate_modifiers(const struct isa_inst *inst)
{
    const struct isa_op_info *info = &isa_ops[inst->op];
    if (!info->src_count)
        return no_modifiers;
    if (inst->encoding == ISA_AS_SDWA)
        return info->format == ISA_VOPC ? sdwa_compare_modifiers : sdwa_modifiers;
    if (inst->encoding == ISA_AS_DPP || inst->encoding == ISA_AS_DPP8)
        return inst->encoding == ISA_AS_DPP ? dpp_modifiers : dpp8_modifiers;
    if (inst->encoding == ISA_AS_VOP3)
        return vop3_modifiers;
    if (info->immediate == ISA_IMMEDIATE_OFFSET_PAIR)
        return ds_pair_modifiers;
    switch (info->format) {
    case ISA_VOP3: return info->immediate ? interp_modifiers : vop3_modifiers;
    case ISA_VOP3P: return isa_is_packed(info) ? packed_modifiers : mix_modifiers;
    case ISA_SMEM: return smem_modifiers;
    case ISA_DS: return info->immediate ? swizzle_modifiers : ds_modifiers;
    case ISA_MUBUF: return mubuf_modifiers;
    case ISA_MTBUF: return mtbuf_modifiers;
    case ISA_MIMG: return mimg_modifiers;
    case ISA_FLAT:
    case ISA_GLOBAL:
    case ISA_SCRATCH: return flat_modifiers;
    case ISA_EXP: return export_modifiers;
    default: return no_modifiers;
    }
}

unsigned isa_modifiers_of(const struct target *target, const struct isa_inst *inst,
                          const struct isa_modifier *modifiers[ISA_MAX_MODIFIERS])
{
    const struct isa_op_info *info = &isa_ops[inst->op];
    const struct isa_modifier *const *candidates = candidate_modifiers(inst);
    uint32_t flags = isa_flags(target, inst->op);
    if (inst->encoding == ISA_AS_SDWA) {
        /* SDWA can clamp any result, and scales only a float. */
        flags |= ISA_HAS_CLAMP;
        if (!isa_is_float(info->dst[0].type))
            flags &= ~(uint32_t)ISA_HAS_OMOD;
    }
    unsigned count = 0;
    for (unsigned i = 0; i < ISA_MAX_MODIFIERS && candidates[i]; i++)
        if ((!candidates[i]->needs || (candidates[i]->needs & flags)) &&
            !(candidates[i]->lacking >> target->processor->generation & 1))
            modifiers[count++] = candidates[i];
    bool lacks_src1_sel = inst->encoding == ISA_AS_SDWA && info->src_count == 1;
    return count - lacks_src1_sel;
}

static uint32_t load_member(const struct isa_mods *mods, const struct isa_modifier *modifier)
{
    const uint8_t *bytes = (const uint8_t *)mods + modifier->member_offset;
    uint32_t member = 0;
    for (unsigned i = modifier->member_bytes; i--;)
        member = member << 8 | bytes[i];
    return member;
}

int32_t isa_modifier_get(const struct isa_mods *mods, const struct isa_modifier *modifier)
{
    return (int32_t)(load_member(mods, modifier) >> modifier->shift & low_mask(modifier->width));
}

void isa_modifier_set(struct isa_mods *mods, const struct isa_modifier *modifier, int32_t value)
{
    uint32_t mask = (uint32_t)low_mask(modifier->width) << modifier->shift;
    uint32_t member =
        (load_member(mods, modifier) & ~mask) | ((uint32_t)value << modifier->shift & mask);
    memcpy((char *)mods + modifier->member_offset, &member, modifier->member_bytes);
}

uint32_t isa_list_bits(const struct isa_op_info *info)
{
    enum { DESTINATION = 1 << 3, PERMLANE_BITS = 3 };
    if (info == &isa_ops[V_PERMLANE16_B32] || info == &isa_ops[V_PERMLANEX16_B32])
        return PERMLANE_BITS;
    return (uint32_t)low_mask(info->src_count) | (info->format == ISA_VOP3P ? 0 : DESTINATION);
}
