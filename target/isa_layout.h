/* isa_layout.h: the bit layouts of tables/layouts.isa, for the encoder and the decoder. */
#ifndef GCNC_TARGET_ISA_LAYOUT_H
#define GCNC_TARGET_ISA_LAYOUT_H

#include "target/isa.h"

struct isa_layout_info {
    uint64_t mask; /* the bits that identify the layout */
    uint64_t match;
    uint16_t opcode_bias;
    uint8_t opcode_shift;
    uint8_t opcode_width;
    uint8_t words; /* without a literal or further addresses */
    bool takes_literal;
    uint8_t encoding; /* enum isa_encoding */
    uint16_t opcode_count;
    const uint16_t *ops; /* by opcode: one more than the enum isa_op, or 0 */

    /* Operands and modifiers to bits, and back into a zeroed instruction. */
    uint64_t (*pack)(const struct isa_inst *inst);
    void (*unpack)(uint64_t bits, struct isa_inst *inst);
};

/* An op that an instruction set calls otherwise. */
struct isa_rename {
    const char *mnemonic;
    uint16_t op;
};

/* Every enum isa_op, in the order of the mnemonics. */
extern const uint16_t isa_ops_by_name[ISA_OP_COUNT];

/* Whether the encoding has no field for the instruction's lane masks. */
static inline bool isa_masks_are_vcc(const struct isa_inst *inst)
{
    enum isa_format format = isa_ops[inst->op].format;
    return (format == ISA_VOP2 && inst->encoding != ISA_AS_VOP3) ||
           (format == ISA_VOPC && inst->encoding == ISA_NATIVE);
}

/* Whether the destination is exec, which the syntax does not show. */
static inline bool isa_writes_only_exec(const struct target *target, const struct isa_op_info *info)
{
    return info->format == ISA_VOPC && (info->implicit & ISA_DEFS_EXEC) &&
           target_has(target, FEATURE_CMPX_ONLY_EXEC);
}

/* Whether an operand code means nothing, or only marks an encoding. */
static inline bool isa_is_reserved(const struct target *target, uint16_t reg)
{
    if (reg < ISA_REG_NULL || reg >= ISA_REG_LITERAL)
        return false;
    if (reg == ISA_REG_NULL)
        return !target_has(target, FEATURE_NULL_REGISTER);
    if (reg >= ISA_REG_SHARED_BASE && reg < ISA_REG_HALF - 1)
        return !target_has(target, FEATURE_APERTURE_REGISTERS);
    return (reg > ISA_REG_MINUS_16 && reg < ISA_REG_HALF) ||
           (reg > ISA_REG_INV_2PI && reg < ISA_REG_VCCZ) || reg == ISA_REG_SCC + 1;
}

/* The words that hold inst->addresses. Their number is also a field of the first word. */
enum { ISA_ADDRESS_WORDS_SHIFT = 1, ISA_ADDRESS_WORDS_MASK = 3 };

static inline unsigned isa_address_words(const struct isa_inst *inst)
{
    return inst->encoding == ISA_AS_NSA ? (inst->mods.image.address_dwords + 2U) / 4 : 0;
}

/* The layout of an instruction that has its encoding, with the variant that its operands need. */
static inline const struct isa_layout_info *isa_layout_of(const struct target *target,
                                                          const struct isa_inst *inst)
{
    enum isa_layout layout = isa_shapes[target->isa->shapes[inst->op]].layout[inst->encoding];
    if (layout == ISA_LAYOUT_SMEM && inst->src[1] != ISA_REG_NONE)
        layout = inst->mods.offset ? ISA_LAYOUT_SMEM_BOTH : ISA_LAYOUT_SMEM_SGPR;
    else if (layout == ISA_LAYOUT_EXP && (inst->mods.flags & ISA_MOD_COMPR))
        layout = ISA_LAYOUT_EXP_PACKED;
    else if (inst->encoding < ISA_AS_SDWA)
        return &target->isa->layouts[layout];
    else if (layout == ISA_LAYOUT_VOPC_SDWA && inst->dst[0] != ISA_REG_VCC &&
             !isa_writes_only_exec(target, &isa_ops[inst->op]))
        layout = ISA_LAYOUT_VOPC_SDWA_SGPR;
    else if (inst->encoding == ISA_AS_DPP8 && inst->mods.dpp8.fetch_inactive)
        layout++; /* the variant follows its layout */
    return &target->isa->layouts[layout];
}

#endif
