#include "ir/ir.h"

#define PURE IR_TRAIT_PURE
#define COMMUTES IR_TRAIT_COMMUTES
#define EFFECT IR_TRAIT_EFFECT
#define CONVERGENT IR_TRAIT_CONVERGENT
#define MEMORY IR_TRAIT_MEMORY
#define HAS_IMM IR_TRAIT_HAS_IMM
#define IMAGE IR_TRAIT_IMAGE

#define TAKES_LIST(op, traits)                                                    \
    ((op) == IR_PHI || (op) == IR_PACK || (op) == IR_EXPORT || (op) == IR_CALL || \
     (op) == IR_PRINTF || (op) == IR_RETURN || (traits)&IMAGE)

const struct ir_op_info ir_ops[IR_OP_COUNT] = {
#define OP(id, name, operands, result, traits) \
    {name, operands, result, traits,           \
     TAKES_LIST(IR_##id, traits) ? IR_ARG_LIST : sizeof(operands) - 1},
#include "ir/ops.def"
#undef OP
};

enum ir_type ir_type_of_bits(unsigned bits)
{
    for (enum ir_type type = IR_I1; type < IR_TYPE_COUNT; type++)
        if (ir_type_bits(type) == bits)
            return type;
    return IR_VOID;
}

struct arena *ir_arena_for_copy(struct ir_module *module, const struct ir_function *from)
{
    if (!module->halves)
        return module->arena;
    if (!from || module->functions.count > 1)
        return &module->halves[0];

    struct arena *other = &module->halves[from->arena == &module->halves[0]];
    arena_reset(other);
    return other;
}

uint32_t ir_pred_index(const struct ir_block *block, uint32_t pred)
{
    return sorted_lower_bound(&block->preds, pred);
}

void ir_drop_deleted_phis(const struct ir_function *function, struct ir_block *block)
{
    uint32_t kept = 0;

    VEC_EACH(ir_ref, phi, &block->phis)
        if (ir_at(function, *phi)->op == IR_PHI)
            block->phis.items[kept++] = *phi;
    block->phis.count = kept;
}

bool ir_only_jumps(const struct ir_function *function, uint32_t index)
{
    const struct ir_block *block = ir_block_at(function, index);

    if (block->preds.count != 1 || block->phis.count || block->succ_count != 1)
        return false;
    IR_EACH_INST(function, block, ref)
        return ref + 1 == block->end;
    return false;
}

bool ir_has_loops(const struct ir_function *function)
{
    VEC_EACH(const struct ir_block, block, &function->blocks)
        if (block->loop_end)
            return true;
    return false;
}

void ir_remark(const struct ir_module *module, enum remark_kind kind, origin_id place,
               struct text *message)
{
    VEC_PUSH(module->arena, module->remarks, (struct remark){place, kind, text_string(message)});
}
