/* encode.c: instructions to machine words, by the layouts of target/tables. */
#include "emit/encode.h"

#include "target/isa_layout.h"

static unsigned append_addresses(const struct isa_inst *inst, uint32_t *words)
{
    unsigned more = isa_address_words(inst);
    words[0] |= more << ISA_ADDRESS_WORDS_SHIFT;
    memset(words + 2, 0, more * sizeof *words);
    memcpy(words + 2, inst->addresses, inst->mods.image.address_dwords - 1U);
    return 2 + more;
}

unsigned isa_encode(const struct target *target, const struct isa_inst *inst,
                    uint32_t words[ISA_MAX_WORDS])
{
    const struct isa_layout_info *layout = isa_layout_of(target, inst);
    uint64_t opcode = target->isa->opcodes[inst->op];
    uint64_t bits =
        layout->match | (opcode + layout->opcode_bias) << layout->opcode_shift | layout->pack(inst);
    words[0] = (uint32_t)bits;
    words[1] = (uint32_t)(bits >> 32);
    if (!layout->takes_literal)
        return UNLIKELY(inst->encoding == ISA_AS_NSA) ? append_addresses(inst, words) : 2;
    words[layout->words] = inst->literal;
    return layout->words + (unsigned)isa_has_literal(inst);
}
