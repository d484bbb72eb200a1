/* legalize_integers.c: integers of 8, 16 and 64 bits, in terms of those of 32. */
#include "passes/legalize.h"

enum { MAX_DWORDS = 16 };

static bool reads_signed(enum ir_op op)
{
    return op == IR_SMULHI || op == IR_SDIV || op == IR_SREM || op == IR_SMIN || op == IR_SMAX ||
           op == IR_ASHR || op == IR_SLT || op == IR_SLE;
}

ir_ref expand_narrow(struct ir_builder *b, const struct ir_inst *inst)
{
    unsigned bits = ir_type_bits(ir_type_of(b, inst->arg[0]));
    ir_ref x = ir_resize(b, IR_I32, inst->arg[0], reads_signed(inst->op)), y = 0, result;

    if (ir_ops[inst->op].operands[1] == 'w')
        y = ir_op_imm(b, IR_AND, inst->arg[1], bits - 1);
    else if (inst->arg[1])
        y = ir_resize(b, IR_I32, inst->arg[1], reads_signed(inst->op));

    switch (inst->op) {
    case IR_UMULHI:
    case IR_SMULHI: result = ir_op_imm(b, IR_LSHR, ir_op2(b, IR_IMUL, x, y), bits); break;
    case IR_BITREV: result = ir_op_imm(b, IR_LSHR, ir_op1(b, IR_BITREV, x), 32 - bits); break;
    case IR_CLZ: result = ir_op1(b, IR_CLZ, ir_op_imm(b, IR_SHL, x, 32 - bits)); break;
    default: result = ir_op2(b, inst->op, x, y); break;
    }
    return ir_extract(b, inst->type, result, 0);
}

/* For an operation that treats each bit of its T operands by itself. */
ir_ref expand_by_dwords(struct ir_builder *b, const struct ir_inst *inst)
{
    const char *letters = ir_ops[inst->op].operands;
    uint32_t count = ir_type_bits(inst->type) / 32;
    ir_ref dwords[MAX_DWORDS];

    for (uint32_t dword = 0; dword < count; dword++) {
        struct ir_inst part = *inst;
        part.type = IR_I32;
        for (unsigned i = 0; letters[i]; i++)
            if (letters[i] == 'T')
                part.arg[i] = ir_extract(b, IR_I32, inst->arg[i], dword);
        dwords[dword] = ir_emit(b, &part);
    }
    return ir_pack(b, dwords, count);
}

static ir_ref full_product(struct ir_builder *b, ir_ref x, ir_ref y)
{
    ir_ref low = ir_op2(b, IR_IMUL, x, y);
    return ir_pair(b, low, ir_op2(b, IR_UMULHI, x, y));
}

struct halves {
    ir_ref low, high;
};

static struct halves halves_of(struct ir_builder *b, ir_ref x)
{
    ir_ref low = low_half(b, x);
    return (struct halves){low, high_half(b, x)};
}

ir_ref expand_multiply_64(struct ir_builder *b, const struct ir_inst *inst)
{
    struct halves x = halves_of(b, inst->arg[0]), y = halves_of(b, inst->arg[1]);
    ir_ref low = ir_op2(b, IR_IMUL, x.low, y.low), high = ir_op2(b, IR_UMULHI, x.low, y.low);

    high = ir_op2(b, IR_IADD, high, ir_op2(b, IR_IMUL, x.low, y.high));
    high = ir_op2(b, IR_IADD, high, ir_op2(b, IR_IMUL, x.high, y.low));
    return ir_pair(b, low, high);
}

/* x * y + addend, which cannot overflow 64 bits. */
static struct halves multiply_add(struct ir_builder *b, ir_ref x, ir_ref y, ir_ref addend)
{
    ir_ref product = full_product(b, x, y);
    return halves_of(b, ir_op2(b, IR_IADD, product, ir_resize(b, IR_I64, addend, false)));
}

ir_ref expand_multiply_high_64(struct ir_builder *b, const struct ir_inst *inst)
{
    struct halves x = halves_of(b, inst->arg[0]), y = halves_of(b, inst->arg[1]);
    struct halves first = multiply_add(b, x.high, y.low, ir_op2(b, IR_UMULHI, x.low, y.low));
    struct halves second = multiply_add(b, x.low, y.high, first.low);
    struct halves top = multiply_add(b, x.high, y.high, first.high);
    ir_ref high = ir_pair(b, top.low, top.high);

    high = ir_op2(b, IR_IADD, high, ir_resize(b, IR_I64, second.high, false));
    /* Read as unsigned, a negative factor is 2^64 too large, which adds the other factor here. */
    for (unsigned i = 0; inst->op == IR_SMULHI && i < 2; i++)
        high = ir_op2(b, IR_ISUB, high, ir_op2(b, IR_AND, sign_of(b, inst->arg[i]), inst->arg[!i]));
    return high;
}

ir_ref expand_min_max_64(struct ir_builder *b, const struct ir_inst *inst)
{
    bool is_max = inst->op == IR_UMAX || inst->op == IR_SMAX;
    ir_ref less = ir_op2(b, reads_signed(inst->op) ? IR_SLT : IR_ULT, inst->arg[0], inst->arg[1]);

    return ir_op3(b, IR_SELECT, less, inst->arg[is_max], inst->arg[!is_max]);
}

/* A search that finds nothing gives -1, which survives the `or` and loses the minimum. */
ir_ref expand_bit_search_64(struct ir_builder *b, const struct ir_inst *inst)
{
    struct halves x = halves_of(b, inst->arg[0]);
    ir_ref low = ir_op1(b, inst->op, x.low), high = ir_op1(b, inst->op, x.high);

    switch (inst->op) {
    case IR_BITREV: return ir_pair(b, high, low);
    case IR_POPCOUNT: return ir_op2(b, IR_IADD, low, high);
    case IR_CTZ: return ir_op2(b, IR_UMIN, low, ir_op_imm(b, IR_OR, high, 32));
    default: return ir_op2(b, IR_UMIN, high, ir_op_imm(b, IR_OR, low, 32));
    }
}

ir_ref expand_extension_64(struct ir_builder *b, const struct ir_inst *inst)
{
    ir_ref low = ir_resize(b, IR_I32, inst->arg[0], inst->op == IR_SEXT);
    return ir_pair(b, low, inst->op == IR_SEXT ? sign_of(b, low) : ir_i32(b, 0));
}

ir_ref expand_narrow_pack(struct ir_builder *b, const struct ir_inst *inst)
{
    enum ir_type word = inst->type < IR_I32 ? inst->type : IR_I32;
    uint32_t count = ir_type_bits(inst->type) / ir_type_bits(word);
    uint32_t pieces_per_word = inst->list.count / count;
    ir_ref words[MAX_DWORDS];

    for (uint32_t i = 0; i < count; i++) {
        ir_ref pieces[4], bits = ir_i32(b, 0);
        memcpy(pieces, b->function.lists.items + inst->list.first + (size_t)i * pieces_per_word,
               pieces_per_word * sizeof *pieces);
        if (ir_type_of(b, pieces[0]) == IR_I16) {
            words[i] = ir_pack(b, pieces, 2);
            continue;
        }
        for (uint32_t byte = 0; byte < pieces_per_word; byte++) {
            ir_ref piece = ir_resize(b, IR_I32, pieces[byte], false);
            bits = ir_op2(b, IR_OR, bits, ir_op_imm(b, IR_SHL, piece, 8 * (uint64_t)byte));
        }
        words[i] = ir_extract(b, word, bits, 0);
    }
    return ir_pack(b, words, count);
}

ir_ref expand_narrow_extract(struct ir_builder *b, const struct ir_inst *inst)
{
    uint32_t per_dword = 32 / ir_type_bits(inst->type);
    ir_ref dword = ir_extract(b, IR_I32, inst->arg[0], inst->imm / per_dword);

    return ir_extract(b, inst->type, dword, inst->imm % per_dword);
}
