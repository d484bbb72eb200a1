#include "passes/loop_depths.h"

/* Whether an instruction may run earlier, and for lanes that would not have reached it. */
static bool may_speculate(const struct ir_function *function, const struct ir_inst *inst)
{
    if (inst->op == IR_LOAD && inst->space == IR_SPACE_PUSH)
        return ir_at(function, inst->arg[1])->op == IR_CONST;
    /* A constant place in a buffer is range-checked. Other addresses may be valid only here. */
    if (inst->op == IR_LOAD)
        return (inst->flags & IR_INVARIANT) && inst->space == IR_SPACE_BUFFER &&
               ir_at(function, inst->arg[1])->op == IR_CONST &&
               !ir_at(function, inst->arg[0])->block && !inst->divergent;
    return ir_has_trait(inst, IR_TRAIT_PURE) && inst->op != IR_DESCRIPTOR &&
           inst->op != IR_TO_SCALAR;
}

static void find_value_depths(const struct ir_function *function, const struct ir_block *block,
                              uint16_t depth, uint16_t *of_value)
{
    VEC_EACH(ir_ref, phi, &block->phis)
        of_value[*phi] = depth;
    IR_EACH_INST(function, block, ref) {
        struct ir_inst *inst = ir_at(function, ref);
        struct ir_args args = ir_args(function, inst);
        uint32_t deepest = may_speculate(function, inst) ? 0 : depth;

        for (uint32_t i = 0; i < args.count; i++)
            deepest = max_u32(deepest, of_value[args.items[i]]);
        of_value[ref] = (uint16_t)deepest;
    }
}

struct loop_depths find_loop_depths(const struct ir_module *module)
{
    const struct ir_function *function = ir_current(module);
    struct loop_depths depths = {ARENA_ZEROED(module->scratch, uint16_t, function->blocks.count),
                                 ARENA_ZEROED(module->scratch, uint16_t, function->insts.count)};

    for (uint32_t index = 1; index < function->blocks.count; index++) {
        const struct ir_block *block = ir_block_at(function, index);
        if (block->loop == IR_NO_LOOP)
            continue;
        depths.of_block[index] = depths.of_block[block->parent] + (block->loop_end != 0);
        find_value_depths(function, block, depths.of_block[index], depths.of_value);
    }
    return depths;
}
