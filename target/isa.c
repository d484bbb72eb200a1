/* isa.c: facts about an instruction that its row alone does not give. */
#include "target/isa_layout.h"

enum isa_op isa_find_op(const char *name, size_t length)
{
    size_t low = 0;
    size_t high = ISA_OP_COUNT;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const char *candidate = isa_ops[isa_ops_by_name[middle]].name;
        int order = strncmp(candidate, name, length);
        if (order == 0 && strlen(candidate) == length)
            return isa_ops_by_name[middle];
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return ISA_OP_COUNT;
}

const char *isa_mnemonic(const struct target *target, enum isa_op op)
{
    for (const struct isa_rename *rename = target->isa->renames; rename->mnemonic; rename++)
        if (rename->op == op)
            return rename->mnemonic;
    return isa_ops[op].name;
}

enum isa_op isa_find_mnemonic(const struct target *target, const char *name, size_t length)
{
    for (const struct isa_rename *rename = target->isa->renames; rename->mnemonic; rename++)
        if (strlen(rename->mnemonic) == length && memcmp(rename->mnemonic, name, length) == 0)
            return rename->op;
    enum isa_op op = isa_find_op(name, length);
    return op == ISA_OP_COUNT || isa_mnemonic(target, op) == isa_ops[op].name ? op : ISA_OP_COUNT;
}

/* ---- Sizes ---- */

static bool has_mod(const struct isa_inst *inst, enum isa_mod mod)
{
    return (inst->mods.flags & mod) != 0;
}

/* `channels` is the table's size: 0 where dmask decides. */
static unsigned image_data_dwords(const struct target *target, const struct isa_inst *inst,
                                  unsigned channels)
{
    if (!channels)
        channels = max_u32(count_bits(inst->mods.image.dmask), 1);
    bool is_packed = has_mod(inst, ISA_MOD_D16) && target_has(target, FEATURE_PACKED_D16);
    return is_packed ? div_round_up(channels, 2) : channels;
}

/* The table gives formatted 16-bit data as packed. Its channels are in the opcode's lowest bits. */
static unsigned buffer_data_dwords(const struct target *target, enum isa_op op, unsigned dwords)
{
    if (target_has(target, FEATURE_PACKED_D16) || !strstr(isa_ops[op].name, "_format_d16_"))
        return dwords;
    return target->isa->opcodes[op] % 4U + 1;
}

static unsigned operand_dwords(const struct target *target, struct isa_operand_info operand)
{
    return operand.kind == ISA_KIND_MASK ? target->wave_size / 32 : operand.dwords;
}

unsigned isa_dst_dwords(const struct target *target, const struct isa_inst *inst, unsigned index)
{
    const struct isa_op_info *info = &isa_ops[inst->op];
    if (index >= info->dst_count)
        return 0;
    unsigned dwords = operand_dwords(target, info->dst[index]);
    if (!isa_is_vmem(info->format))
        return dwords;
    if (has_mod(inst, ISA_MOD_LDS) || (isa_is_atomic(info) && !has_mod(inst, ISA_MOD_GLC)))
        return 0;
    dwords = info->format == ISA_MIMG ? image_data_dwords(target, inst, dwords)
                                      : buffer_data_dwords(target, inst->op, dwords);
    if (inst->op == IMAGE_ATOMIC_CMPSWAP)
        dwords = div_round_up(dwords, 2);
    return dwords + has_mod(inst, ISA_MOD_TFE);
}

static unsigned address_dwords(const struct target *target, const struct isa_inst *inst,
                               const struct isa_op_info *info)
{
    bool has_scalar_base = inst->src[1] != ISA_REG_NONE;
    switch (info->format) {
    case ISA_MUBUF:
    case ISA_MTBUF: return (unsigned)has_mod(inst, ISA_MOD_OFFEN) + has_mod(inst, ISA_MOD_IDXEN);
    case ISA_MIMG:
        if (!target_has(target, FEATURE_IMAGE_DIM))
            return max_u32(info->src[0].dwords, inst->mods.image.address_dwords);
        return inst->encoding == ISA_AS_NSA ? 1 : inst->mods.image.address_dwords;
    case ISA_GLOBAL: return has_scalar_base ? 1 : 2;
    case ISA_SCRATCH: return has_scalar_base ? 0 : 1;
    default: return info->src[0].dwords;
    }
}

unsigned isa_src_dwords(const struct target *target, const struct isa_inst *inst, unsigned index)
{
    const struct isa_op_info *info = &isa_ops[inst->op];
    if (index >= info->src_count || info->src[index].kind == ISA_KIND_NONE)
        return 0;
    if (index == 0 && isa_is_vmem(info->format))
        return address_dwords(target, inst, info);
    if (!info->src[index].dwords)
        return image_data_dwords(target, inst, 0);
    if (index == 3 && isa_is_vmem(info->format))
        return buffer_data_dwords(target, inst->op, info->src[index].dwords);
    bool is_optional = info->format == ISA_EXP ||
                       (index == 1 && (info->format == ISA_SMEM || info->format == ISA_GLOBAL ||
                                       info->format == ISA_SCRATCH));
    return is_optional && inst->src[index] == ISA_REG_NONE
               ? 0
               : operand_dwords(target, info->src[index]);
}

bool isa_has_literal(const struct isa_inst *inst)
{
    for (unsigned i = 0; i < isa_ops[inst->op].src_count; i++)
        if (inst->src[i] == ISA_REG_LITERAL)
            return true;
    return false;
}

unsigned isa_inst_words(const struct target *target, const struct isa_inst *inst)
{
    return isa_layout_of(target, inst)->words + (unsigned)isa_has_literal(inst) +
           isa_address_words(inst);
}

/* ---- Inline constants ---- */

enum { FLOAT_CONSTANTS = ISA_REG_INV_2PI - ISA_REG_HALF + 1 };

static const uint64_t f16_constants[FLOAT_CONSTANTS] = {
    0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118,
};
static const uint64_t f32_constants[FLOAT_CONSTANTS] = {
    0x3f000000, 0xbf000000, 0x3f800000, 0xbf800000, 0x40000000,
    0xc0000000, 0x40800000, 0xc0800000, 0x3e22f983,
};
static const uint64_t f64_constants[FLOAT_CONSTANTS] = {
    0x3fe0000000000000, 0xbfe0000000000000, 0x3ff0000000000000,
    0xbff0000000000000, 0x4000000000000000, 0xc000000000000000,
    0x4010000000000000, 0xc010000000000000, 0x3fc45f306dc9c882,
};

static unsigned operand_bits(struct isa_operand_info operand)
{
    if (isa_is_16_bit(operand.type))
        return 16;
    return operand.dwords == 2 ? 64 : 32;
}

/* A packed operand reads a constant as 32 bits, so a float has 0 in its high half. A 16-bit
 * integer operand matches none of these. */
static const uint64_t *float_constants(struct isa_operand_info operand)
{
    if (operand.type == ISA_TYPE_F16 || operand.type == ISA_TYPE_PACKED_F16)
        return f16_constants;
    return operand.dwords == 2 ? f64_constants : f32_constants;
}

uint16_t isa_inline_constant(uint64_t bits, struct isa_operand_info operand)
{
    unsigned width = operand_bits(operand);
    int64_t value = sign_extend(bits, width);
    if (value >= 0 && value < ISA_REG_MINUS_ONE - ISA_REG_ZERO)
        return (uint16_t)(ISA_REG_ZERO + value);
    if (value < 0 && value >= -16)
        return (uint16_t)(ISA_REG_MINUS_ONE - 1 - value);
    const uint64_t *floats = float_constants(operand);
    for (unsigned i = 0; i < FLOAT_CONSTANTS; i++)
        if (floats[i] == (bits & low_mask(width)))
            return (uint16_t)(ISA_REG_HALF + i);
    return ISA_REG_LITERAL;
}

uint64_t isa_inline_value(uint16_t reg, struct isa_operand_info operand)
{
    uint64_t mask = low_mask(operand_bits(operand));
    if (reg >= ISA_REG_HALF)
        return float_constants(operand)[reg - ISA_REG_HALF] & mask;
    int64_t value = reg < ISA_REG_MINUS_ONE ? reg - ISA_REG_ZERO : ISA_REG_MINUS_ONE - 1 - reg;
    return (uint64_t)value & mask;
}

/* ---- s_waitcnt ---- */

/* vmcnt is in two pieces: its low four bits at 0, and the rest at 14. */
enum { WAIT_VM_LOW_BITS = 4, WAIT_EXP_SHIFT = 4, WAIT_LGKM_SHIFT = 8, WAIT_VM_HIGH_SHIFT = 14 };

uint16_t isa_wait_pack(const struct target *target, struct isa_wait wait)
{
    struct isa_wait limit = isa_wait_none(target);
    uint32_t vm = min_u32(wait.vm, limit.vm);
    return (uint16_t)((vm & low_mask(WAIT_VM_LOW_BITS)) |
                      vm >> WAIT_VM_LOW_BITS << WAIT_VM_HIGH_SHIFT |
                      min_u32(wait.exp, limit.exp) << WAIT_EXP_SHIFT |
                      min_u32(wait.lgkm, limit.lgkm) << WAIT_LGKM_SHIFT);
}

struct isa_wait isa_wait_unpack(const struct target *target, uint16_t immediate)
{
    struct isa_wait limit = isa_wait_none(target);
    uint32_t vm = (immediate & (uint32_t)low_mask(WAIT_VM_LOW_BITS)) |
                  (uint32_t)immediate >> WAIT_VM_HIGH_SHIFT << WAIT_VM_LOW_BITS;
    return (struct isa_wait){vm & limit.vm, immediate >> WAIT_EXP_SHIFT & limit.exp,
                             immediate >> WAIT_LGKM_SHIFT & limit.lgkm, limit.vs};
}
