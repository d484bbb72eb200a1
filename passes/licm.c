/* licm.c: compute before a loop what does not change in it, as far as registers are free.
 *
 * Assumes:    IR_FORM_STRUCTURED, IR_FORM_INLINED and IR_FORM_DIVERGENCE, which it keeps.
 * Guarantees: by an estimate of the registers in use, it costs no wave. What an instruction does
 *             for free as it reads an operand stays with that instruction.
 * Cost:       nothing without loops; else three walks, and a copy if anything moves.
 *
 * A hoisted value takes a register through its whole loop. What only it uses takes none. Equal
 * values in different branches of the loop become one, so they count together.
 */
#include "ir/reorder.h"
#include "passes/loop_depths.h"
#include "passes/passes.h"
#include "passes/pressure.h"
#include "support/map.h"

/* The loops around a value that it may leave at once, from the innermost. */
enum { MAX_LOOPS_LEFT = 4 };

/* The last few free registers are kept for values that save at least so many instructions. */
enum { LAST_REGISTERS = 8, GOOD_SAVING = 3, SLOW_OPERATION = 4 };

struct invariant {
    ir_ref first;      /* of all the values equal to it; 0 if it is no invariant */
    uint32_t deadline; /* the earliest block of a hoisted user, plus one */
    uint32_t used_in;  /* the innermost loop of any user */
    uint32_t cost;     /* with the invariants that it needs */

    /* Of the first. */
    uint32_t saving;
    uint32_t hoisted_from; /* a header */
    ir_ref kept;
};

struct hoisting {
    const struct ir_function *function;
    struct loop_depths depths;
    struct registers *room; /* by header: free throughout the loop, with what was hoisted from it */
    struct registers *carried; /* by header: hoisted out of it, so live through its inner loops */
    struct invariant *values;
};

static uint32_t outer_loop(const struct ir_function *function, uint32_t header)
{
    return ir_block_at(function, header - 1)->loop;
}

/* isel folds these into their users, or makes them again for each. */
static bool is_free(const struct ir_function *function, const struct ir_inst *inst)
{
    switch (inst->op) {
    case IR_FNEG:
    case IR_FABS:
    case IR_EXTRACT:
    case IR_SGPR_INPUT:
    case IR_VGPR_INPUT: return true;
    case IR_PACK: return inst->type == IR_I32;
    case IR_NOT: return inst->type == IR_I1;
    default:
        return inst->type == IR_I1 && !inst->divergent && ir_ops[inst->op].operands[0] == 'T' &&
               ir_at(function, inst->arg[0])->type != IR_I1;
    }
}

/* ---- Equal values ---- */

static ir_ref first_equal(const struct hoisting *h, ir_ref ref)
{
    return h->values[ref].first ? h->values[ref].first : ref;
}

/* The record with the first of the equal values for each operand, and no place. */
static struct ir_inst shape_of(const struct hoisting *h, ir_ref ref)
{
    struct ir_inst shape = *ir_at(h->function, ref);

    for (unsigned i = 0; shape.op != IR_PACK && i < ir_ops[shape.op].arg_count; i++)
        shape.arg[i] = first_equal(h, shape.arg[i]);
    shape.block = shape.origin = 0;
    return shape;
}

static void note_invariant(const struct hoisting *h, struct arena *scratch, struct map *seen,
                           ir_ref ref)
{
    struct ir_inst shape = shape_of(h, ref), *inst = ir_at(h->function, ref);
    uint64_t key =
        map_key(shape.arg[0] << 8 ^ shape.op, shape.arg[1] + (shape.arg[2] << 16) + shape.imm);
    struct invariant *value = &h->values[ref];
    struct ir_args args = ir_args(h->function, inst);

    value->first = map_get(seen, key);
    struct ir_inst other = shape_of(h, value->first);
    if (memcmp(&shape, &other, sizeof shape) != 0)
        map_set(scratch, seen, key, value->first = ref);

    bool slow = inst->op == IR_IMUL || inst->op == IR_UMULHI ||
                (inst->op >= IR_FRCP && inst->op <= IR_FCOS);
    value->cost = slow ? SLOW_OPERATION : !is_free(h->function, inst);
    for (uint32_t i = 0; i < args.count; i++)
        value->cost = min_u32(value->cost + h->values[args.items[i]].cost, GOOD_SAVING);
    h->values[value->first].saving += value->cost;
}

static void merge_equal_values(const struct hoisting *h)
{
    for (ir_ref ref = 0; ref < h->function->insts.count; ref++) {
        if (!h->values[ref].first)
            continue;
        struct ir_inst *inst = ir_at(h->function, ref);
        ir_ref *kept = &h->values[h->values[ref].first].kept;
        if (*kept && ir_encloses(h->function, ir_at(h->function, *kept)->block, inst->block))
            *inst = (struct ir_inst){.op = IR_NOP, .arg = {*kept}};
        else
            *kept = ref;
    }
}

/* ---- Placing ---- */

static bool claim_room(const struct hoisting *h, uint32_t loop, const struct ir_inst *inst,
                       uint32_t saving)
{
    enum register_kind kind = register_kind_of(inst);
    int32_t size = register_count_of(inst), room = h->room[loop].of[kind];
    uint32_t outer = outer_loop(h->function, loop);

    for (unsigned i = 0; outer && i < MAX_LOOPS_LEFT; i++, outer = outer_loop(h->function, outer))
        room -= h->carried[outer].of[kind];
    if (room < size + (saving < GOOD_SAVING ? LAST_REGISTERS : 0))
        return false;
    h->carried[loop].of[kind] += size;
    for (unsigned i = 0; loop && i < MAX_LOOPS_LEFT; i++, loop = outer_loop(h->function, loop))
        h->room[loop].of[kind] -= size;
    return true;
}

/* The block before the outermost loop that has room for it, or its own. */
static uint32_t best_block(const struct hoisting *h, ir_ref ref)
{
    const struct ir_inst *inst = ir_at(h->function, ref);
    struct invariant *first = &h->values[h->values[ref].first];
    uint32_t loops[MAX_LOOPS_LEFT], count = 0;

    if (first->hoisted_from && first->hoisted_from <= inst->block)
        return first->hoisted_from - 1;
    for (uint32_t loop =
             min_u32(ir_block_at(h->function, inst->block)->loop, h->values[ref].used_in);
         count < MAX_LOOPS_LEFT && h->depths.of_block[loop] > h->depths.of_value[ref];
         loop = outer_loop(h->function, loop))
        loops[count++] = loop;
    while (count--) {
        if (claim_room(h, loops[count], inst, first->saving)) {
            first->hoisted_from = loops[count];
            return loops[count] - 1;
        }
    }
    return inst->block;
}

static bool place(const struct hoisting *h, ir_ref ref)
{
    struct ir_inst *inst = ir_at(h->function, ref);
    const struct invariant *own = &h->values[ref];
    struct ir_args args = ir_args(h->function, inst);
    uint32_t home = inst->block, block = home;

    if (own->first && !is_free(h->function, inst))
        block = best_block(h, ref);
    if (own->deadline)
        block = min_u32(block, own->deadline - 1);
    inst->block = block;
    for (uint32_t i = 0; i < args.count; i++) {
        struct invariant *operand = &h->values[args.items[i]];
        if (block != home && (!operand->deadline || block < operand->deadline))
            operand->deadline = block + 1;
        operand->used_in = max_u32(operand->used_in, ir_block_at(h->function, block)->loop);
    }
    return block != home;
}

static bool is_invariant(const struct hoisting *h, ir_ref ref)
{
    const struct ir_inst *inst = ir_at(h->function, ref);
    return h->depths.of_value[ref] < h->depths.of_block[inst->block] && ir_is_ordered(inst);
}

static bool has_invariants(const struct hoisting *h)
{
    for (ir_ref ref = 0; ref < h->function->insts.count; ref++)
        if (is_invariant(h, ref) && !is_free(h->function, ir_at(h->function, ref)))
            return true;
    return false;
}

void pass_licm(struct ir_module *module, const struct target *target)
{
    const struct ir_function *function = ir_current(module);
    struct hoisting h = {.function = function};
    struct map seen = {0};
    bool moved = false;

    if (!ir_has_loops(function))
        return;
    h.depths = find_loop_depths(module);
    if (!has_invariants(&h))
        return;
    h.room = find_room_in_loops(module, target);
    h.carried = ARENA_ZEROED(module->scratch, struct registers, function->blocks.count);
    h.values = ARENA_ZEROED(module->scratch, struct invariant, function->insts.count);
    for (ir_ref ref = 0; ref < function->insts.count; ref++)
        if (is_invariant(&h, ref))
            note_invariant(&h, module->scratch, &seen, ref);
    for (uint32_t index = function->blocks.count; --index;) {
        const struct ir_block *block = ir_block_at(function, index);
        for (ir_ref ref = block->end; block->loop != IR_NO_LOOP && ref-- > block->first;)
            if (ir_is_ordered(ir_at(function, ref)))
                moved |= place(&h, ref);
        for (uint32_t i = 0; block->loop != IR_NO_LOOP && i < block->phis.count; i++)
            place(&h, block->phis.items[i]);
    }
    if (!moved)
        return;
    merge_equal_values(&h);
    ir_reorder(module);
}
