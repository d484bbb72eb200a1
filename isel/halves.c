/* halves.c: puts two 16-bit values side by side in a dword. */
#include "isel/selector.h"

/* Whether the high half can be written into the register of the low one, which then ends. */
static bool may_overwrite(const struct selector *s, ir_ref low)
{
    const struct node *node = &s->nodes[low];
    const struct ir_inst *inst = inst_at(s, low);

    /* What changes no bits might be another name for a value that lives on. */
    return s->program->optimize && node->uses == 1 && inst->bank == IR_BANK_VGPR &&
           (inst->op == IR_LOAD || (ir_has_trait(inst, IR_TRAIT_PURE) && inst->op != IR_EXTRACT &&
                                    inst->op != IR_ZEXT && inst->op != IR_SEXT));
}

static bool is_made_in_place(const struct selector *s, const ir_ref *halves)
{
    return s->nodes[halves[1]].match && !s->nodes[halves[1]].needs;
}

static struct source source_of_half(const struct selector *s, ir_ref half)
{
    if (!s->program->optimize || ir_is_literal(inst_at(s, half)))
        return (struct source){half, .select = ISA_WORD_0};
    return half_source(s, half);
}

void cover_halves(struct selector *s, struct ir_inst *pack)
{
    const ir_ref *halves = ir_args(s->function, pack).items;
    const struct ir_inst *high = inst_at(s, halves[1]);

    need(s, source_of_half(s, halves[0]).ref, NEED_VALUE);
    if (may_overwrite(s, halves[0]) && s->nodes[halves[1]].uses == 1 &&
        high->bank == IR_BANK_VGPR && high->block == pack->block &&
        inst_at(s, halves[0])->block == pack->block && match_pattern(s, high) &&
        allows_fields(s, match_of(s, halves[1])))
        return;
    need(s, source_of_half(s, halves[1]).ref, NEED_VALUE);
}

/* v_perm_b32 numbers the bytes of its second source from 0, and those of its first from 4. */
static uint32_t byte_selector(struct source low, struct source high)
{
    uint32_t from_low = low.select == ISA_WORD_1 ? 0x0302 : 0x0100;
    return from_low | (high.select == ISA_WORD_1 ? 0x0706U : 0x0504U) << 16;
}

static void emit_scalar_halves(struct selector *s, ir_ref ref, struct source low,
                               struct source high)
{
    struct mir_operand x = operand_of(s, low.ref), y = operand_of(s, high.ref);

    if (low.select == ISA_WORD_1)
        x = emit_op2(s, S_LSHR_B32, x, mir_constant(16, 1));
    define_as(s, ref, emit_scalar_pair(s, x, y, high.select == ISA_WORD_1));
}

void emit_halves(struct selector *s, struct ir_inst *pack)
{
    const ir_ref *halves = ir_args(s->function, pack).items;
    struct source low = source_of_half(s, halves[0]), high = source_of_half(s, halves[1]);
    ir_ref ref = ref_of(s, pack);

    if (bank_of(pack) == MIR_SGPR) {
        emit_scalar_halves(s, ref, low, high);
    } else if (is_made_in_place(s, halves)) {
        struct alu alu;
        fill_alu(s, &alu, match_of(s, halves[1]));
        alu.defs[0] = define(s, ref);
        emit_into_high_half(s, &alu, operand_of(s, halves[0]));
    } else {
        struct mir_operand x = operand_of(s, low.ref), y = operand_of(s, high.ref);
        emit_valu(s, &(struct alu){V_PERM_B32,
                                   {define(s, ref)},
                                   .sources = {y, x, mir_constant(byte_selector(low, high), 1)}});
    }
}
