/* fold.c: finds a simpler value for an instruction that is about to be built.
 *
 * Constants are evaluated, and fold.rules has the algebra. What is left for C is whatever takes a
 * list or an immediate: pack, extract and the offsets of memory accesses.
 */
#include "ir/builder_parts.h"
#include "ir/fold_conditions.h"
#include "ir/narrow.h"

#include "ir/fold.rules.inc"

static ir_ref evaluate(struct ir_builder *b, const struct ir_inst *inst)
{
    struct ir_constant args[IR_MAX_ARGS] = {0};
    uint64_t result;

    for (unsigned i = 0; i < ir_ops[inst->op].arg_count; i++) {
        const struct ir_inst *arg = ir_peek(b, inst->arg[i]);
        if (arg->op != IR_CONST)
            return 0;
        args[i] = (struct ir_constant){arg->type, ir_const_bits(arg)};
    }
    if (!ir_evaluate(inst, args, b->module->info->float_mode, &result))
        return 0;
    return ir_const(b, inst->type, result);
}

static ir_ref extract_from_pack(struct ir_builder *b, const struct ir_inst *inst,
                                const struct ir_inst *pack)
{
    enum { MOST_PIECES = 8 };
    const ir_ref *pieces = b->function.lists.items + pack->list.first;
    unsigned piece_bits = width(pack) / pack->list.count, start = inst->imm * width(inst);
    ir_ref wanted[MOST_PIECES];

    if (piece_bits % width(inst) == 0)
        return ir_extract(b, inst->type, pieces[start / piece_bits],
                          start % piece_bits / width(inst));
    if (width(inst) % piece_bits || width(inst) / piece_bits > MOST_PIECES)
        return 0;
    memcpy(wanted, pieces + start / piece_bits, width(inst) / piece_bits * sizeof *wanted);
    return ir_pack(b, wanted, width(inst) / piece_bits);
}

static ir_ref fold_extract(struct ir_builder *b, const struct ir_inst *inst)
{
    struct ir_inst whole = *ir_peek(b, inst->arg[0]);

    switch (whole.op) {
    case IR_UNDEF: return ir_undef(b, inst->type);
    case IR_PACK: return extract_from_pack(b, inst, &whole);
    case IR_ZEXT:
    case IR_SEXT:
        if (!inst->imm)
            return ir_resize(b, inst->type, whole.arg[0], whole.op == IR_SEXT);
        if (whole.op == IR_ZEXT && inst->imm * width(inst) >= width(ir_peek(b, whole.arg[0])))
            return ir_const(b, inst->type, 0);
        return 0;
    default: return 0;
    }
}

/* A truncation that loses nothing need not be undone. */
static ir_ref fold_zext(struct ir_builder *b, const struct ir_inst *inst)
{
    const struct ir_inst *narrow = ir_peek(b, inst->arg[0]);

    if (narrow->op != IR_EXTRACT || narrow->imm ||
        !below(b, narrow->arg[0], UINT64_C(1) << width(narrow)))
        return 0;
    return ir_resize(b, inst->type, narrow->arg[0], false);
}

/* A constant offset belongs in the immediate. */
static ir_ref fold_access(struct ir_builder *b, const struct ir_inst *inst)
{
    const struct ir_inst *offset = ir_peek(b, inst->arg[1]);
    struct ir_inst simpler = *inst;

    if (offset->op != IR_CONST || !offset->bits.low)
        return 0;
    simpler.imm += offset->bits.low;
    simpler.arg[1] = ir_i32(b, 0);
    return ir_emit(b, &simpler);
}

static ir_ref fold_select(const struct ir_builder *b, const struct ir_inst *inst)
{
    if (ir_peek(b, inst->arg[1])->op == IR_UNDEF)
        return inst->arg[2];
    return ir_peek(b, inst->arg[2])->op == IR_UNDEF ? inst->arg[1] : 0;
}

ir_ref ir_fold(struct ir_builder *b, const struct ir_inst *inst)
{
    ir_ref simpler = 0;

    if (ir_has_trait(inst, IR_TRAIT_MEMORY))
        return fold_access(b, inst);
    if (ir_peek(b, inst->arg[0])->op == IR_CONST && ir_has_trait(inst, IR_TRAIT_PURE))
        simpler = evaluate(b, inst);
    else if (inst->op == IR_EXTRACT)
        simpler = fold_extract(b, inst);
    else if (inst->op == IR_ZEXT)
        simpler = fold_zext(b, inst);
    else if (inst->type == IR_I64 && (inst->op == IR_ASHR || inst->op == IR_AND))
        simpler = ir_fold_extension(b, inst);
    else if (inst->op == IR_SELECT)
        simpler = fold_select(b, inst);
    return simpler ? simpler : apply_rules(b, inst);
}

/* The value that the pieces were taken from, if they are all of it, in order. */
static ir_ref whole_of(const struct ir_builder *b, enum ir_type type, const ir_ref *pieces,
                       uint32_t count)
{
    ir_ref whole = ir_peek(b, pieces[0])->arg[0];

    for (uint32_t i = 0; i < count; i++) {
        const struct ir_inst *piece = ir_peek(b, pieces[i]);
        if (piece->op != IR_EXTRACT || piece->arg[0] != whole || piece->imm != i)
            return 0;
    }
    return ir_type_of(b, whole) == type ? whole : 0;
}

ir_ref ir_fold_pack(struct ir_builder *b, enum ir_type type, const ir_ref *pieces, uint32_t count)
{
    uint64_t bits = 0;

    for (uint32_t i = count; i--;) {
        const struct ir_inst *piece = ir_peek(b, pieces[i]);
        if (type > IR_I64 || !ir_is_literal(piece))
            return whole_of(b, type, pieces, count);
        bits = bits << width(piece) | ir_const_bits(piece);
    }
    return ir_const(b, type, bits);
}
