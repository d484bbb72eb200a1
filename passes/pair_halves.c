/* pair_halves.c: do two 16-bit operations in one packed instruction.
 *
 * Assumes:    IR_FORM_STRUCTURED and IR_FORM_INLINED.
 * Guarantees: two like operations of a block are one, if each operand of the first shares a dword
 *             with that of the second. Their phis are paired with them, so an accumulator stays
 *             packed through its loop. Only a factor of a multiply-add may have to be gathered,
 *             which costs what the pair saves, and less where other pairs share it.
 * Cost:       nothing without 16-bit arithmetic; else one walk, and a rewrite if there is a pair.
 *
 * A pair stands where its first member stood: the second reads the same dwords, so they are there.
 */
#include "ir/rewrite.h"
#include "passes/passes.h"
#include "support/map.h"

#define NONE_GATHERED UINT32_MAX

struct pairing {
    struct ir_module *module;
    const struct ir_function *function;
    ir_ref *partner;
    struct map waiting; /* a hash of what must match, to the last that is still single */
    u32_vec stack;
    bool any;
};

static enum ir_op packed_op(const struct ir_inst *inst)
{
    for (enum ir_op op = IR_IADD2; op <= IR_FMA2; op++)
        if (ir_op_of_halves(op) == inst->op)
            return op;
    return IR_NOP;
}

static bool is_single_phi(const struct pairing *p, ir_ref ref)
{
    return ir_at(p->function, ref)->op == IR_PHI && !p->partner[ref];
}

/* A number that is the same for two values if they are, or can be, in one dword. */
static uint64_t dword_of(const struct pairing *p, ir_ref ref, bool negates)
{
    const uint32_t any_phi_of_block = UINT32_MAX;
    const struct ir_inst *inst = ir_at(p->function, ref);

    if (negates && inst->op == IR_FNEG)
        inst = ir_at(p->function, ref = inst->arg[0]);
    if (ir_is_literal(inst))
        return 0;
    if (inst->op == IR_EXTRACT)
        return map_key(inst->arg[0], inst->imm / 2);
    if (is_single_phi(p, ref))
        return map_key(inst->block, any_phi_of_block);
    return map_key(p->partner[ref] ? min_u32(ref, p->partner[ref]) : ref, 0);
}

/* Operand `gathered` does not count. */
static uint64_t key_of(const struct pairing *p, struct ir_inst *inst, uint32_t gathered)
{
    struct ir_args args = ir_args(p->function, inst);
    uint64_t key = map_key(inst->block, (uint32_t)inst->op << 8 | inst->flags);

    for (uint32_t i = 0; i < args.count; i++)
        key = key * UINT64_C(0x9e3779b97f4a7c15) +
              (i == gathered ? 1 : dword_of(p, args.items[i], ir_ops[inst->op].operands[0] == 'F'));
    return key;
}

static bool exists_before(const struct pairing *p, ir_ref value, ir_ref place)
{
    enum { MAX_STEPS = 8 }; /* which bounds early_value's recursion */

    for (unsigned step = 0; step < MAX_STEPS && value >= place; step++) {
        const struct ir_inst *inst = ir_at(p->function, value);
        if (inst->op != IR_EXTRACT && inst->op != IR_FNEG)
            break;
        value = inst->arg[0];
    }
    return value < place;
}

static bool operands_match(const struct pairing *p, ir_ref first, ir_ref second, uint32_t gathered)
{
    struct ir_inst *x = ir_at(p->function, first), *y = ir_at(p->function, second);
    struct ir_args xs = ir_args(p->function, x), ys = ir_args(p->function, y);
    bool negates = ir_ops[x->op].operands[0] == 'F';

    if (x->op != y->op || x->block != y->block || x->flags != y->flags)
        return false;
    if (gathered != NONE_GATHERED &&
        (xs.items[2] == ys.items[2] || !exists_before(p, ys.items[gathered], first)))
        return false;
    for (uint32_t i = 0; i < xs.count; i++)
        if (i != gathered && dword_of(p, xs.items[i], negates) != dword_of(p, ys.items[i], negates))
            return false;
    return true;
}

/* The phis that a pair reads become a pair too, and so on backwards. */
static void pair(struct pairing *p, ir_ref first, ir_ref second)
{
    p->any = true;
    p->partner[first] = second;
    p->partner[second] = first;
    VEC_PUSH(p->module->scratch, &p->stack, first);
    while (p->stack.count) {
        ir_ref one = VEC_POP(&p->stack);
        struct ir_args xs = ir_args(p->function, ir_at(p->function, one));
        struct ir_args ys = ir_args(p->function, ir_at(p->function, p->partner[one]));
        for (uint32_t i = 0; i < xs.count; i++) {
            ir_ref x = xs.items[i], y = ys.items[i];
            if (x == y || !is_single_phi(p, x) || !is_single_phi(p, y) ||
                ir_at(p->function, x)->block != ir_at(p->function, y)->block)
                continue;
            p->partner[x] = y;
            p->partner[y] = x;
            VEC_PUSH(p->module->scratch, &p->stack, x);
        }
    }
}

static void consider(struct pairing *p, ir_ref ref)
{
    struct ir_inst *inst = ir_at(p->function, ref);

    if (inst->type != IR_I16 || p->partner[ref] ||
        (inst->op != IR_PHI && packed_op(inst) == IR_NOP))
        return;
    static const uint32_t ways[] = {NONE_GATHERED, 0, 1};
    unsigned count = inst->op == IR_FMA ? COUNT_OF(ways) : 1;
    uint64_t keys[COUNT_OF(ways)];

    for (unsigned i = 0; i < count; i++) {
        keys[i] = key_of(p, inst, ways[i]);
        ir_ref first = map_get(&p->waiting, keys[i]);
        if (first && !p->partner[first] && operands_match(p, first, ref, ways[i])) {
            pair(p, first, ref);
            return;
        }
    }
    for (unsigned i = 0; i < count; i++)
        map_set(p->module->scratch, &p->waiting, keys[i], ref);
}

/* ---- Rewriting ---- */

/* A half that is defined after the pair's place is made anew, from the dword that it is in. */
static ir_ref early_value(struct ir_rewrite *r, ir_ref old)
{
    struct ir_inst inst = *ir_at(r->from, old);

    if (r->map[old] || ir_is_literal(&inst))
        return ir_rewritten(r, old);
    inst.arg[0] = early_value(r, inst.arg[0]);
    inst.bank = inst.divergent = 0;
    return ir_emit(r->b, &inst);
}

static ir_ref both_halves(struct ir_rewrite *r, ir_ref low, ir_ref high)
{
    ir_ref first = early_value(r, low);
    return ir_pair(r->b, first, early_value(r, high));
}

static ir_ref split(struct ir_rewrite *r, ir_ref low, ir_ref whole)
{
    const struct pairing *p = r->pass;

    r->map[low] = ir_extract(r->b, IR_I16, whole, 0);
    r->map[p->partner[low]] = ir_extract(r->b, IR_I16, whole, 1);
    return r->map[low];
}

static ir_ref visit(struct ir_rewrite *r, ir_ref old, struct ir_inst *inst)
{
    const struct pairing *p = r->pass;

    if (!p->partner[old])
        return ir_rewrite_keep(r, inst);
    if (p->partner[old] < old)
        return r->map[old];

    struct ir_inst packed = {.op = (uint8_t)packed_op(inst), .type = IR_I32, .flags = inst->flags};
    for (unsigned i = 0; i < ir_ops[packed.op].arg_count; i++)
        packed.arg[i] =
            both_halves(r, ir_at(r->from, old)->arg[i], ir_at(r->from, p->partner[old])->arg[i]);
    return split(r, old, ir_emit(r->b, &packed));
}

static ir_ref carry(struct ir_rewrite *r, ir_ref phi, uint32_t pred)
{
    const struct pairing *p = r->pass;
    ir_ref own = ir_args(r->from, ir_at(r->from, phi)).items[pred];

    if (!p->partner[phi])
        return ir_rewritten(r, own);
    return both_halves(r, own, ir_args(r->from, ir_at(r->from, p->partner[phi])).items[pred]);
}

static void split_phi(struct ir_rewrite *r, ir_ref old)
{
    const struct pairing *p = r->pass;

    if (p->partner[old] && ir_at(r->from, old)->op == IR_PHI)
        split(r, old, r->map[old]);
}

/* The first phi of a pair is to stand for both. */
static void widen_phis(const struct pairing *p, struct ir_block *block)
{
    uint32_t kept = 0;

    VEC_EACH(ir_ref, phi, &block->phis) {
        ir_ref partner = p->partner[*phi];
        if (partner && ir_at(p->function, partner)->type == IR_I32)
            continue;
        if (partner)
            ir_at(p->function, *phi)->type = IR_I32;
        block->phis.items[kept++] = *phi;
    }
    block->phis.count = kept;
}

static bool has_half_arithmetic(const struct ir_function *function)
{
    VEC_EACH(struct ir_inst, inst, &function->insts)
        if (inst->type == IR_I16 && packed_op(inst) != IR_NOP)
            return true;
    return false;
}

void pass_pair_halves(struct ir_module *module, const struct target *target)
{
    struct ir_function *function = ir_current(module);
    struct pairing p = {.module = module, .function = function};
    struct ir_builder b;
    struct ir_rewrite r;

    if (!target_has(target, FEATURE_PACKED_MATH) || !has_half_arithmetic(function))
        return;
    p.partner = ARENA_ZEROED(module->scratch, ir_ref, function->insts.count);
    VEC_EACH(struct ir_block, block, &function->blocks) {
        for (uint32_t i = 0; !block->loop_end && i < block->phis.count; i++)
            consider(&p, block->phis.items[i]);
        IR_EACH_INST(function, block, ref)
            consider(&p, ref);
    }
    if (!p.any)
        return;
    VEC_EACH(struct ir_block, block, &function->blocks)
        widen_phis(&p, block);
    ir_rewrite_start(&r, &b, module, function);
    r.pass = &p;
    r.visit = visit;
    r.carry = carry;
    r.defined = split_phi;
    ir_rewrite_blocks(&r, 0, function->blocks.count);
    ir_rewrite_finish(&r, function);
}
