#include "bench/code_cost.h"

#include "target/isa.h"

struct registers {
    uint32_t sgprs, vgprs;
    bool vcc;
};

static void note_operand(struct registers *used, uint16_t reg, unsigned dwords)
{
    if (reg < ISA_REG_FLAT_SCRATCH)
        used->sgprs = max_u32(used->sgprs, reg + dwords);
    else if (reg >= ISA_REG_VGPR0 && reg < ISA_REG_COUNT)
        used->vgprs = max_u32(used->vgprs, reg - ISA_REG_VGPR0 + dwords);
    used->vcc |= reg == ISA_REG_VCC || reg == ISA_REG_VCC_HI;
}

struct cost code_cost(struct diag *diag, const struct target *target, struct compiled_code code,
                      uint32_t workgroup_lanes)
{
    struct registers used = {.vgprs = 1}; /* the hardware always fills v0 */
    uint32_t instructions = 0;

    for (size_t at = 0, length; at < code.word_count; at += length, instructions++) {
        struct isa_inst inst;
        length = isa_decode(target, code.words + at, code.word_count - at, &inst);
        if (!length)
            diag_fail(diag, GCNC_ERROR_INVALID_INPUT, "word %zu of the code, %08x, does not decode",
                      at, code.words[at]);
        for (unsigned i = 0; i < isa_ops[inst.op].dst_count; i++)
            note_operand(&used, inst.dst[i], isa_dst_dwords(target, &inst, i));
        for (unsigned i = 0; i < isa_ops[inst.op].src_count; i++)
            note_operand(&used, inst.src[i], isa_src_dwords(target, &inst, i));
        for (unsigned i = 1; inst.encoding == ISA_AS_NSA && i < inst.mods.image.address_dwords; i++)
            note_operand(&used, ISA_REG_VGPR0 + inst.addresses[i - 1], 1);
    }

    uint32_t sgprs = used.sgprs + target_extra_sgprs(target, used.vcc);
    return (struct cost){{
        [METRIC_TIME] = code.microseconds,
        [METRIC_INSTRUCTIONS] = instructions,
        [METRIC_CODE_BYTES] = (double)(code.word_count * sizeof *code.words),
        [METRIC_VGPRS] = used.vgprs,
        [METRIC_WAVES] =
            target_occupancy(target, sgprs, used.vgprs, code.lds_bytes, workgroup_lanes),
    }};
}
