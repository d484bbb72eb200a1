#include "ir/narrow.h"

enum { MAX_DEPTH = 6 };

static ir_ref low_dword(struct ir_builder *b, ir_ref x, unsigned depth)
{
    struct ir_inst inst = *ir_peek(b, x);

    switch (depth < MAX_DEPTH ? inst.op : IR_NOP) {
    case IR_GENERIC: return low_dword(b, inst.arg[0], depth + 1);
    case IR_IADD:
    case IR_ISUB:
    case IR_IMUL: {
        ir_ref first = low_dword(b, inst.arg[0], depth + 1);
        return ir_op2(b, inst.op, first, low_dword(b, inst.arg[1], depth + 1));
    }
    case IR_SHL:
        if (ir_peek(b, inst.arg[1])->op == IR_CONST && ir_peek(b, inst.arg[1])->bits.low < 32)
            return ir_op2(b, IR_SHL, low_dword(b, inst.arg[0], depth + 1), inst.arg[1]);
        break;
    case IR_PACK:
        if (inst.list.count == 2)
            return b->function.lists.items[inst.list.first];
        break;
    default: break;
    }
    return ir_extract(b, IR_I32, x, 0);
}

ir_ref ir_low_dword(struct ir_builder *b, ir_ref x)
{
    return low_dword(b, x, 0);
}

/* The high half of a value whose low half is plainly zero; else 0. */
static ir_ref shifted_up(struct ir_builder *b, ir_ref x, unsigned depth)
{
    struct ir_inst inst = *ir_peek(b, x);

    if (inst.op == IR_CONST)
        return inst.bits.low ? 0 : ir_i32(b, inst.bits.high);
    if (inst.op == IR_IADD && depth < MAX_DEPTH) {
        ir_ref first = shifted_up(b, inst.arg[0], depth + 1);
        ir_ref second = first ? shifted_up(b, inst.arg[1], depth + 1) : 0;
        return second ? ir_op2(b, IR_IADD, first, second) : 0;
    }
    if ((inst.op != IR_SHL && inst.op != IR_IMUL) || ir_peek(b, inst.arg[1])->op != IR_CONST)
        return 0;
    uint64_t factor = ir_const_bits(ir_peek(b, inst.arg[1]));
    factor = inst.op == IR_SHL ? UINT64_C(1) << factor % 64 : factor;
    return (uint32_t)factor ? 0 : ir_op_imm(b, IR_IMUL, ir_low_dword(b, inst.arg[0]), factor >> 32);
}

ir_ref ir_fold_extension(struct ir_builder *b, const struct ir_inst *inst)
{
    struct ir_inst constant = *ir_peek(b, inst->arg[1]);
    uint32_t bits = constant.bits.low;

    if (constant.op != IR_CONST || constant.bits.high)
        return 0;
    if (inst->op == IR_AND)
        return ir_resize(b, IR_I64, ir_op_imm(b, IR_AND, ir_low_dword(b, inst->arg[0]), bits),
                         false);

    ir_ref high = bits < 64 ? shifted_up(b, inst->arg[0], 0) : 0;
    if (!high)
        return 0;
    high = ir_op_imm(b, IR_ASHR, high, max_u32(bits, 32) - 32);
    return ir_op_imm(b, IR_SHL, ir_resize(b, IR_I64, high, true), 32 - min_u32(bits, 32));
}
