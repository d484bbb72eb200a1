/* lower_calls.c: fit arguments and results to the calling convention (docs/calls.md).
 *
 * Assumes:    IR_FORM_STRUCTURED and IR_FORM_INLINED, before lower-abi.
 * Guarantees: no call passes or returns an i1, or more than IR_MAX_PASSED_DWORDS. What does not fit
 *             goes through private memory.
 * Cost:       nothing without calls; else a rewrite of each function.
 *
 * One slot serves all calls: whoever receives values takes them out of it before anything else.
 */
#include "ir/rewrite.h"
#include "passes/passes.h"

/* A list of values, as some function has them. */
struct passed {
    const struct ir_function *function;
    struct ir_args values;
};

struct lowering {
    struct ir_module *module;
    const struct ir_function *old;
    struct passed *parameters; /* by function: the arguments of one of its calls */
    uint32_t slot;             /* plus one; 0 until it is needed */
    u32_vec received; /* the parameters first; a call maps to where its results start, plus one */
    u32_vec sent;
};

static enum ir_type passed_type(enum ir_type type)
{
    return type == IR_I1 ? IR_I32 : type;
}

/* The access to a value's place in memory, which has no operation if it is passed in registers.
 * `dwords` counts all values so far. */
static struct ir_inst place_next(struct lowering *l, struct ir_builder *b, enum ir_op op,
                                 enum ir_type type, uint32_t *dwords)
{
    struct ir_module *module = l->module;
    uint32_t offset_bytes = 4 * *dwords;

    *dwords += div_round_up(ir_type_bits(type), 32);
    if (*dwords <= IR_MAX_PASSED_DWORDS)
        return (struct ir_inst){.op = IR_NOP};
    if (!l->slot) {
        VEC_PUSH(module->arena, &module->slots, (struct ir_slot){0, 4, .is_global = true});
        l->slot = module->slots.count;
    }
    struct ir_slot *slot = &module->slots.items[l->slot - 1];
    slot->bytes = max_u32(slot->bytes, 4 * *dwords);
    return (struct ir_inst){.op = (uint8_t)op,
                            .type = op == IR_LOAD ? (uint8_t)type : IR_VOID,
                            .space = IR_SPACE_PRIVATE,
                            .align_log2 = 2,
                            .arg = {ir_leaf(b, IR_SLOT, IR_I32, l->slot - 1), ir_i32(b, 0)},
                            .imm = offset_bytes};
}

/* Stores what does not fit, and leaves the rest in l->sent. */
static void send(struct ir_rewrite *r, struct ir_args values)
{
    struct lowering *l = r->pass;
    struct ir_builder *b = r->b;

    l->sent.count = 0;
    for (uint32_t i = 0, dwords = 0; i < values.count; i++) {
        ir_ref value = ir_rewritten(r, values.items[i]);
        if (ir_type_of(b, value) == IR_I1) {
            ir_ref one = ir_i32(b, 1);
            value = ir_op3(b, IR_SELECT, value, one, ir_i32(b, 0));
        }
        struct ir_inst store = place_next(l, b, IR_STORE, ir_type_of(b, value), &dwords);
        store.arg[2] = value;
        if (store.op == IR_STORE)
            ir_emit(b, &store);
        else
            VEC_PUSH(l->module->scratch, &l->sent, value);
    }
}

/* Adds the values to l->received. `receiver` is the `param` or `result` for those in registers. */
static void receive(struct lowering *l, struct ir_builder *b, struct passed list,
                    struct ir_inst receiver)
{
    for (uint32_t dwords = 0; receiver.imm < list.values.count; receiver.imm++) {
        enum ir_type type = ir_at(list.function, list.values.items[receiver.imm])->type;
        receiver.type = (uint8_t)passed_type(type);
        struct ir_inst load = place_next(l, b, IR_LOAD, receiver.type, &dwords);
        ir_ref value = ir_emit(b, load.op == IR_LOAD ? &load : &receiver);
        VEC_PUSH(l->module->scratch, &l->received,
                 type == IR_I1 ? ir_op_imm(b, IR_INE, value, 0) : value);
    }
}

static ir_ref lower_call(struct ir_rewrite *r, struct ir_inst *call)
{
    struct lowering *l = r->pass;
    const struct ir_function *callee = &l->old[call->imm];
    struct ir_inst *last = ir_terminator(callee, callee->blocks.count - 1);
    uint32_t first = l->received.count;

    l->parameters[call->imm] = (struct passed){r->from, ir_args(r->from, call)};
    send(r, ir_args(r->from, call));
    ir_ref lowered = ir_emit_list(r->b, &(struct ir_inst){.op = IR_CALL, .imm = call->imm},
                                  l->sent.items, l->sent.count);
    if (last->op != IR_RETURN)
        return 0;
    receive(l, r->b, (struct passed){callee, ir_args(callee, last)},
            (struct ir_inst){.op = IR_RESULT, .arg = {lowered}});
    return first + 1;
}

static ir_ref visit(struct ir_rewrite *r, ir_ref old, struct ir_inst *inst)
{
    const struct lowering *l = r->pass;
    uint32_t first = 0;

    switch (inst->op) {
    case IR_CALL: return lower_call(r, ir_at(r->from, old));
    case IR_PARAM: first = l->parameters[r->from - l->old].function != NULL; break;
    case IR_RESULT: first = r->map[ir_at(r->from, old)->arg[0]]; break;
    default: return ir_rewrite_keep(r, inst);
    }
    /* A function may never be called, or never return. */
    return first ? l->received.items[first - 1 + inst->imm] : ir_undef(r->b, inst->type);
}

static uint32_t lower_block(struct ir_rewrite *r, uint32_t block)
{
    const struct lowering *l = r->pass;
    struct ir_inst *last = ir_terminator(r->from, block);

    if (last->op != IR_RETURN)
        return ir_rewrite_contents(r, block);
    ir_rewrite_body(r, block);
    send(r, ir_args(r->from, last));
    ir_rewrite_return(r, l->sent.items, l->sent.count);
    return block + 1;
}

void pass_lower_calls(struct ir_module *module, const struct target *target)
{
    uint32_t count = module->functions.count;

    (void)target;
    if (count == 1)
        return;
    struct lowering l = {
        module, arena_copy(module->scratch, module->functions.items, count * sizeof *l.old),
        .parameters = ARENA_ZEROED(module->scratch, struct passed, count)};
    for (uint32_t index = 0; index < count; index++) {
        struct ir_builder b;
        struct ir_rewrite r;

        ir_rewrite_start(&r, &b, module, &l.old[index]);
        r.pass = &l;
        r.visit = visit;
        r.contents = lower_block;
        l.received.count = 0;
        receive(&l, &b, l.parameters[index], (struct ir_inst){.op = IR_PARAM});
        ir_rewrite_blocks(&r, 0, r.from->blocks.count);
        ir_rewrite_finish(&r, &module->functions.items[index]);
    }
}
