/* isa_decode.c: machine words to instructions.
 *
 * Like the hardware, the decoder ignores the bits that an instruction does not use. Whether what
 * it found may run is for isa_check to say.
 */
#include "target/isa_layout.h"

/* Layouts overlap: SDWA is VOP2 with one particular source. The one that fixes most bits wins. */
static const struct isa_layout_info *identify(const struct target *target, uint64_t bits,
                                              uint16_t *op)
{
    const struct isa_layout_info *best = NULL;
    const struct isa_layout_info *end = target->isa->layouts + target->isa->layout_count;
    for (const struct isa_layout_info *layout = target->isa->layouts; layout != end; layout++) {
        if ((bits & layout->mask) != layout->match)
            continue;
        uint64_t field = bits >> layout->opcode_shift & low_mask(layout->opcode_width);
        uint64_t opcode = field - layout->opcode_bias;
        if (opcode >= layout->opcode_count || !layout->ops[opcode])
            continue;
        if (!best || count_bits(layout->mask) > count_bits(best->mask)) {
            best = layout;
            *op = layout->ops[opcode] - 1;
        }
    }
    return best;
}

/* Fills in the operands that the bits leave unsaid, and drops those that are not used. */
static void complete_operands(const struct target *target, struct isa_inst *inst,
                              enum isa_layout layout)
{
    const struct isa_op_info *info = &isa_ops[inst->op];
    bool masks_are_vcc = isa_masks_are_vcc(inst) || layout == ISA_LAYOUT_VOPC_SDWA;
    if (layout == ISA_LAYOUT_SMEM)
        inst->src[1] = ISA_REG_NONE;
    for (unsigned i = 0; i < ISA_MAX_DSTS; i++) {
        if (i >= info->dst_count || !isa_dst_dwords(target, inst, i))
            inst->dst[i] = ISA_REG_NONE;
        else if (info->dst[i].kind == ISA_KIND_VGPR)
            inst->dst[i] |= ISA_REG_VGPR0;
        else if (isa_writes_only_exec(target, info))
            inst->dst[i] = ISA_REG_EXEC;
        else if (info->dst[i].kind == ISA_KIND_MASK && masks_are_vcc)
            inst->dst[i] = ISA_REG_VCC;
    }
    for (unsigned i = 0; i < ISA_MAX_SRCS; i++) {
        if (i >= info->src_count || !isa_src_dwords(target, inst, i))
            inst->src[i] = ISA_REG_NONE;
        else if (info->src[i].kind == ISA_KIND_LITERAL)
            inst->src[i] = ISA_REG_LITERAL;
        else if (info->src[i].kind == ISA_KIND_MASK && masks_are_vcc)
            inst->src[i] = ISA_REG_VCC;
    }
}

static bool has_reserved_operand(const struct target *target, const struct isa_inst *inst)
{
    for (unsigned i = 0; i < ISA_MAX_SRCS; i++)
        if (isa_is_reserved(target, inst->src[i]))
            return true;
    return isa_is_reserved(target, inst->dst[0]) || isa_is_reserved(target, inst->dst[1]);
}

/* Takes the addresses that follow, and returns the whole size: 0 if they do not suit the dim. */
static unsigned take_addresses(const uint32_t *words, size_t word_count, struct isa_inst *inst)
{
    unsigned more = words[0] >> ISA_ADDRESS_WORDS_SHIFT & ISA_ADDRESS_WORDS_MASK;
    if (more != isa_address_words(inst) || 2 + more > word_count)
        return 0;
    memcpy(inst->addresses, words + 2, inst->mods.image.address_dwords - 1U);
    return 2 + more;
}

unsigned isa_decode(const struct target *target, const uint32_t *words, size_t word_count,
                    struct isa_inst *inst)
{
    if (!word_count)
        return 0;
    uint64_t bits = words[0] | (word_count > 1 ? (uint64_t)words[1] << 32 : 0);
    memset(inst, 0, sizeof *inst);
    const struct isa_layout_info *layout = identify(target, bits, &inst->op);
    if (!layout)
        return 0;
    inst->encoding = layout->encoding;
    layout->unpack(bits, inst);
    if (isa_ops[inst->op].format == ISA_MIMG && target_has(target, FEATURE_IMAGE_DIM))
        inst->mods.image.address_dwords = (uint8_t)isa_image_address_dwords(inst);
    complete_operands(target, inst, (enum isa_layout)(layout - target->isa->layouts));
    if (inst->encoding == ISA_AS_NSA)
        return take_addresses(words, word_count, inst);

    enum isa_immediate immediate = isa_ops[inst->op].immediate;
    if (immediate == ISA_IMMEDIATE_SIGNED || immediate == ISA_IMMEDIATE_DISTANCE)
        inst->mods.offset = (int32_t)sign_extend((uint32_t)inst->mods.offset, 16);

    unsigned size = layout->words + (unsigned)isa_has_literal(inst);
    if (size > word_count || size > layout->words + (unsigned)layout->takes_literal ||
        has_reserved_operand(target, inst))
        return 0;
    if (size > layout->words)
        inst->literal = words[layout->words];
    return size;
}
