#include "ir/reorder.h"

/* Literals come first, then each block's phis and instructions. Returns how many there are. */
static uint32_t lay_out_blocks(const struct ir_function *function, uint32_t *next)
{
    uint32_t count = 1;

    VEC_EACH(struct ir_inst, inst, &function->insts) {
        count += ir_is_literal(inst);
        next[inst->block] += ir_is_ordered(inst);
    }
    for (uint32_t index = 0; index < function->blocks.count; index++) {
        struct ir_block *block = ir_block_at(function, index);
        block->first = count + block->phis.count;
        block->end = count = block->first + next[index];
        next[index] = block->first;
    }
    return count;
}

void ir_reorder(struct ir_module *module)
{
    struct ir_function *function = ir_current(module);
    uint32_t *next = ARENA_ZEROED(module->scratch, uint32_t, function->blocks.count);
    ir_ref *moved = ARENA_ZEROED(module->scratch, ir_ref, function->insts.count);
    uint32_t count = lay_out_blocks(function, next), literals = 0;
    struct ir_inst *insts = ARENA_NEW(function->arena, struct ir_inst, count);

    insts[0] = *ir_at(function, 0);
    VEC_EACH(struct ir_block, block, &function->blocks) {
        for (uint32_t i = 0; i < block->phis.count; i++) {
            ir_ref *phi = &block->phis.items[i], place = block->first - block->phis.count + i;
            insts[place] = *ir_at(function, *phi);
            *phi = moved[*phi] = place;
        }
    }
    for (ir_ref ref = 1; ref < function->insts.count; ref++) {
        const struct ir_inst *inst = ir_at(function, ref);
        if (inst->op == IR_NOP && inst->arg[0] < ref)
            moved[ref] = moved[inst->arg[0]];
        if (inst->op == IR_NOP || inst->op == IR_PHI)
            continue;
        moved[ref] = ir_is_literal(inst)          ? ++literals
                     : ir_is_terminator(inst->op) ? ir_block_at(function, inst->block)->end - 1
                                                  : next[inst->block]++;
        insts[moved[ref]] = *inst;
    }
    function->insts.items = insts;
    function->insts.count = function->insts.capacity = count;
    VEC_EACH(struct ir_inst, inst, &function->insts) {
        struct ir_args args = ir_args(function, inst);
        for (uint32_t i = 0; i < args.count; i++)
            args.items[i] = moved[args.items[i]];
    }
}
