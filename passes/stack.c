#include "passes/stack.h"
#include "target/target.h"

static uint32_t place(const struct ir_module *module, const struct ir_slot *slot,
                      uint32_t *end_bytes)
{
    uint32_t address = align_up(*end_bytes, max_u32(slot->align_bytes, 4));

    if ((uint64_t)address + slot->bytes > TARGET_MAX_SCRATCH_BYTES)
        diag_fail(module->diag, GCNC_ERROR_LIMIT, "private variables take more than %d bytes",
                  TARGET_MAX_SCRATCH_BYTES);
    *end_bytes = align_up(address + slot->bytes, 4);
    module->info->scratch_bytes = max_u32(module->info->scratch_bytes, *end_bytes);
    return address;
}

struct stack stack_new(const struct ir_module *module)
{
    struct stack stack = {
        module, ARENA_ZEROED(module->scratch, struct stack_place, module->slots.count),
        ARENA_NEW(module->scratch, uint32_t, module->functions.count), module->info->scratch_bytes};

    for (uint32_t slot = 0; slot < module->slots.count; slot++)
        if (module->slots.items[slot].is_global)
            stack.places[slot].address =
                place(module, &module->slots.items[slot], &stack.globals_end_bytes);
    return stack;
}

void stack_begin_function(const struct stack *stack)
{
    const struct ir_function *function = ir_current(stack->module);
    uint32_t *end_bytes = &stack->end_bytes[stack->module->current];

    *end_bytes = stack->globals_end_bytes;
    if (ir_may_have(function, IR_CALL))
        VEC_EACH(const struct ir_inst, inst, &function->insts)
            if (inst->op == IR_CALL)
                *end_bytes = max_u32(*end_bytes, stack->end_bytes[inst->imm]);
}

uint32_t stack_address_of(const struct stack *stack, uint32_t slot)
{
    const struct ir_module *module = stack->module;
    struct stack_place *known = &stack->places[slot];

    if (!module->slots.items[slot].is_global && known->function != module->current + 1)
        *known = (struct stack_place){
            place(module, &module->slots.items[slot], &stack->end_bytes[module->current]),
            module->current + 1};
    return known->address;
}
