/* special.c: operations that are no instruction at all, or more than one. */
#include "isel/selector.h"

static void cover_extract(struct selector *s, const struct ir_inst *inst)
{
    const struct ir_inst *whole = inst_at(s, inst->arg[0]);
    unsigned dwords = dwords_of(s, inst->type);

    if (whole->type <= IR_I32)
        need(s, inst->arg[0], NEED_VALUE);
    else
        need_pieces(s, inst->arg[0], dwords_of(s, whole->type) % dwords ? 1 : dwords);
}

void cover_special(struct selector *s, struct ir_inst *inst)
{
    struct ir_args args = ir_args(s->function, inst);

    switch (inst->op) {
    case IR_EXTRACT: cover_extract(s, inst); return;
    case IR_IADD:
    case IR_ISUB:
    case IR_FNEG:
    case IR_FABS:
    case IR_LANES_BELOW:
        for (uint32_t i = 0; i < args.count; i++)
            need_pieces(s, args.items[i], 1);
        return;
    case IR_PACK:
        if (inst->type != IR_I32)
            break;
        cover_halves(s, inst);
        return;
    case IR_IMAGE_READ:
    case IR_IMAGE_WRITE:
    case IR_IMAGE_ATOMIC: cover_image(s, inst); return;
    case IR_SGPR_INPUT:
    case IR_VGPR_INPUT:
    case IR_PARAM:
    case IR_CALL:
    case IR_RESULT:
    case IR_RETURN: cover_call(s, inst); return;
    case IR_SHUFFLE: cover_shuffle(s, inst); return;
    case IR_SEXT: s->nodes[inst->arg[0]].sign_extends = true; break;
    case IR_TO_SCALAR:
        if (inst->type <= IR_I32)
            break;
        need_pieces(s, inst->arg[0], 1);
        return;
    default: break;
    }
    for (uint32_t i = 0; i < args.count; i++)
        need(s, args.items[i], NEED_VALUE);
}

static void emit_pack(struct selector *s, struct ir_inst *inst)
{
    struct ir_args args = ir_args(s->function, inst);
    ir_ref ref = ref_of(s, inst);

    if (inst->type == IR_I32) {
        emit_halves(s, inst);
        return;
    }
    struct mir_inst collect = mir_new_inst(s->program, P_COLLECT, 1, args.count);
    for (uint32_t i = 0; i < args.count; i++)
        mir_uses(&collect)[i] = operand_of(s, args.items[i]);
    mir_defs(&collect)[0] = define(s, ref);
    emit_inst(s, collect);
}

static void emit_narrow_extract(struct selector *s, const struct ir_inst *inst)
{
    struct mir_operand value = operand_of(s, inst->arg[0]);
    struct mir_operand shift = mir_constant((uint64_t)inst->imm * ir_type_bits(inst->type), 1);

    if (inst->imm && bank_of(inst) == MIR_SGPR)
        value = emit_op2(s, S_LSHR_B32, value, shift);
    else if (inst->imm)
        value = emit_op2(s, V_LSHRREV_B32, shift, value);
    define_as(s, ref_of(s, inst), value);
}

static void emit_extract(struct selector *s, const struct ir_inst *inst)
{
    const struct node *whole = &s->nodes[inst->arg[0]];
    unsigned count = dwords_of(s, inst->type);
    struct mir_operand dwords[ISA_MAX_TUPLE_DWORDS];

    if (inst_at(s, inst->arg[0])->type <= IR_I32) {
        emit_narrow_extract(s, inst);
    } else if (count == 1) {
        define_as(s, ref_of(s, inst), dword_of(s, inst->arg[0], inst->imm));
    } else if (whole->pieces && whole->piece_dwords == count) {
        define_as(s, ref_of(s, inst), mir_operand_of(s->program, whole->pieces + inst->imm));
    } else {
        for (unsigned i = 0; i < count; i++)
            dwords[i] = dword_of(s, inst->arg[0], inst->imm * count + i);
        define_dwords(s, ref_of(s, inst), dwords);
    }
}

static void emit_sum_64(struct selector *s, const struct ir_inst *inst)
{
    struct mir_operand x[2], y[2], sum[2];

    for (unsigned i = 0; i < 2; i++) {
        x[i] = dword_of(s, inst->arg[0], i);
        y[i] = dword_of(s, inst->arg[1], i);
    }
    emit_add_64(s, bank_of(inst), inst->op == IR_ISUB, x, y, sum);
    define_dwords(s, ref_of(s, inst), sum);
}

static void emit_sign_64(struct selector *s, const struct ir_inst *inst)
{
    static const enum isa_op ops[MIR_BANK_COUNT][2] = {{S_AND_B32, S_XOR_B32},
                                                       {V_AND_B32, V_XOR_B32}};
    bool negates = inst->op == IR_FNEG;
    struct mir_operand halves[2] = {dword_of(s, inst->arg[0], 0)};

    halves[1] =
        emit_op2(s, ops[bank_of(inst)][negates], mir_constant((uint32_t)INT32_MAX + negates, 1),
                 dword_of(s, inst->arg[0], 1));
    define_dwords(s, ref_of(s, inst), halves);
}

/* The scalar unit takes offset and width in one operand, and reads seven bits of the width. */
static void emit_scalar_field(struct selector *s, const struct ir_inst *inst)
{
    struct mir_operand width =
        emit_op2(s, S_AND_B32, operand_of(s, inst->arg[2]), mir_constant(31, 1));
    struct mir_operand field = emit_scalar_pair(s, operand_of(s, inst->arg[1]), width, false);

    define_as(s, ref_of(s, inst),
              emit_op2(s, inst->op == IR_UBFE ? S_BFE_U32 : S_BFE_I32, operand_of(s, inst->arg[0]),
                       field));
}

static void emit_two_shifts(struct selector *s, const struct ir_inst *product)
{
    uint32_t factor = inst_at(s, product->arg[1])->bits.low;
    struct mir_operand x = operand_of(s, product->arg[0]), low = x;

    if (product->type != IR_I32)
        cannot_select(s, product);
    if (lowest_bit(factor))
        low = emit_op2(s, V_LSHLREV_B32, mir_constant(lowest_bit(factor), 1), x);
    emit_valu(s, &(struct alu){V_LSHL_ADD_U32,
                               {define(s, ref_of(s, product))},
                               .sources = {x, mir_constant(highest_bit(factor), 1), low}});
}

static void emit_half_exponent(struct selector *s, const struct ir_inst *inst)
{
    struct mir_operand half = operand_as(s, inst->arg[0], isa_ops[V_FREXP_EXP_I16_F16].src[0]);
    struct mir_operand exponent = emit_op2(s, V_FREXP_EXP_I16_F16, half, mir_none());

    emit_valu(s, &(struct alu){V_BFE_I32,
                               {define(s, ref_of(s, inst))},
                               .sources = {exponent, mir_constant(0, 1), mir_constant(16, 1)}});
}

void emit_special(struct selector *s, struct ir_inst *inst)
{
    ir_ref ref = ref_of(s, inst);

    switch (inst->op) {
    case IR_PACK: emit_pack(s, inst); break;
    case IR_EXTRACT: emit_extract(s, inst); break;
    case IR_IADD:
    case IR_ISUB: emit_sum_64(s, inst); break;
    case IR_FNEG:
    case IR_FABS: emit_sign_64(s, inst); break;
    case IR_UBFE:
    case IR_SBFE: emit_scalar_field(s, inst); break;
    case IR_IMUL: emit_two_shifts(s, inst); break;
    case IR_FREXP_EXP: emit_half_exponent(s, inst); break;
    case IR_ZEXT:
    case IR_SEXT: define_as(s, ref, operand_of(s, inst->arg[0])); break; /* the load has done it */
    case IR_SGPR_INPUT:
    case IR_VGPR_INPUT: s->nodes[ref].value = s->inputs[bank_of(inst)][inst->imm]; break;
    case IR_PARAM: s->nodes[ref].value = s->parameters[inst->imm]; break;
    case IR_CALL: emit_call(s, inst); break;
    case IR_RESULT: emit_result(s, inst); break;
    case IR_DATA: EMIT(s, P_DATA_ADDRESS, 1, define(s, ref)); break;
    case IR_IMAGE_READ:
    case IR_IMAGE_WRITE:
    case IR_IMAGE_ATOMIC: emit_image(s, inst); break;
    case IR_INTERPOLATE:
    case IR_FLAT:
    case IR_FETCH:
    case IR_EXPORT:
    case IR_DEMOTE:
    case IR_IS_LIVE:
    case IR_QUAD_IS_NEEDED: emit_graphics(s, inst); break;
    case IR_FENCE:
    case IR_BARRIER: emit_fence(s, inst); break;
    default: emit_cross_lane(s, inst); break;
    }
}
