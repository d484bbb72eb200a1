#include "machine/usage.h"
#include "machine/verify.h"

uint32_t mir_preloaded_sgprs(const struct shader_info *info)
{
    return shader_user_sgpr_count(info) + count_bits(info->system_sgprs) +
           (info->scratch_bytes != 0);
}

struct mir_usage mir_usage_of(const struct mir_program *program)
{
    uint32_t sgpr_limit = program->target->processor->addressable_sgprs;
    uint32_t sgpr_end = program->entry ? 0 : mir_preloaded_sgprs(program->info);
    uint32_t vgpr_end = ISA_REG_VGPR0 + (program->entry ? 0 : shader_input_vgprs(program->info));
    bool vcc = false;

    VEC_EACH(const struct mir_block, block, &program->blocks) {
        VEC_EACH(const struct mir_inst, inst, &block->insts) {
            for (uint32_t i = 0, count = mir_operand_count(inst); i < count; i++) {
                uint32_t reg = inst->operands[i].reg;
                uint32_t end = reg + inst->operands[i].dwords;

                /* Without branches: which bank comes next is anyone's guess. */
                sgpr_end = max_u32(sgpr_end, reg < sgpr_limit ? end : 0);
                vgpr_end = max_u32(vgpr_end, reg < ISA_REG_COUNT ? end : 0);
                vcc |= reg == ISA_REG_VCC || reg == ISA_REG_VCC_HI;
            }
            vcc |= !mir_is_pseudo(inst) && (isa_ops[inst->op].implicit & ISA_USES_VCC);
        }
    }
    return (struct mir_usage){sgpr_end, vgpr_end - ISA_REG_VGPR0, vcc};
}

struct mir_operand mir_spare_sgprs(const struct mir_program *program, struct mir_usage usage,
                                   unsigned dwords)
{
    uint32_t shared = (program->entry ? program->entry : program)->spare_sgprs;
    uint32_t first = shared ? shared : align_up(usage.sgprs, dwords);

    MIR_ASSUME(program, first + dwords <= program->target->processor->addressable_sgprs,
               "a pair of SGPRs must be free above those in use");
    return mir_reg(ISA_REG_SGPR0 + first, dwords);
}
