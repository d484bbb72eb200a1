#include "ir/edit.h"

static void check_size(const struct ir_function *function, uint64_t count)
{
    if (count > IR_MAX_INSTS)
        diag_fail(function->arena->diag, GCNC_ERROR_LIMIT,
                  "control flow needs more than %d instructions or operands of phis", IR_MAX_INSTS);
}

uint32_t ir_add_block(struct ir_function *function)
{
    ir_ref next = function->insts.count;

    VEC_PUSH(function->arena, &function->blocks, (struct ir_block){.first = next, .end = next});
    return function->blocks.count - 1;
}

ir_ref ir_add_inst(struct ir_function *function, struct ir_inst inst)
{
    check_size(function, function->insts.count + 1);
    inst.block = ir_is_literal(&inst) ? 0 : function->blocks.count - 1;
    ir_note_op(function, inst.op);
    VEC_PUSH(function->arena, &function->insts, inst);
    if (ir_is_ordered(&inst))
        VEC_LAST(&function->blocks).end = function->insts.count;
    return function->insts.count - 1;
}

ir_ref ir_add_i32(struct ir_function *function, uint32_t bits)
{
    return ir_add_inst(function,
                       (struct ir_inst){.op = IR_CONST, .type = IR_I32, .bits.low = bits});
}

void ir_fill_list(struct ir_function *function, ir_ref ref, uint32_t count, ir_ref value)
{
    check_size(function, (uint64_t)function->lists.count + count);
    ir_at(function, ref)->list.first = function->lists.count;
    ir_at(function, ref)->list.count = count;
    while (count--)
        VEC_PUSH(function->arena, &function->lists, value);
}

ir_ref ir_add_phi(struct ir_function *function, enum ir_type type)
{
    struct ir_block *block = &VEC_LAST(&function->blocks);
    ir_ref undef = ir_add_inst(function, (struct ir_inst){.op = IR_UNDEF, .type = (uint8_t)type});
    ir_ref phi = ir_add_inst(function, (struct ir_inst){.op = IR_PHI, .type = (uint8_t)type});

    ir_fill_list(function, phi, block->preds.count, undef);
    VEC_PUSH(function->arena, &block->phis, phi);
    return phi;
}

void ir_add_edge(struct ir_function *function, uint32_t from, uint32_t to)
{
    struct ir_block *block = ir_block_at(function, from);

    block->succ[block->succ_count++] = to;
    VEC_PUSH(function->arena, &ir_block_at(function, to)->preds, from);
}
