/* infer_address_spaces.c: find the memory, and the variable, that each address is in.
 *
 * Assumes:    IR_FORM_STRUCTURED and IR_FORM_INLINED, before lower-abi.
 * Guarantees: no `generic` is left. A flat access stays flat only if its address may come from more
 *             than one space, or from memory. A private access whose address is a slot plus
 *             something has that slot as its base, which is how sroa wants it. A load from a known
 *             place in the module's data is a constant.
 * Cost:       nothing for a shader; else a few walks, and a rewrite if there is something to find.
 *
 * A pointer that is kept in a variable shows its origin only once that variable is a value, and may
 * be all that holds another variable in memory. So this takes turns with sroa, a few times at most.
 */
#include "ir/narrow.h"
#include "ir/rewrite.h"
#include "passes/sroa.h"

enum { MAX_TURNS = 4, MAX_SWEEPS = 8, MAX_DEPTH = 6 };

/* An origin is an ir_space, with IR_SPACE_FLAT for any; or this, for null and for what has not been
 * reached yet. */
enum { NO_ORIGIN = IR_SPACE_COUNT };

struct inference {
    uint8_t *origins; /* by value */
    bool is_last;
};

/* ---- Spaces ---- */

static uint8_t meet(uint8_t x, uint8_t y)
{
    return x == NO_ORIGIN || x == y ? y : y == NO_ORIGIN ? x : IR_SPACE_FLAT;
}

static bool is_known(uint8_t origin)
{
    return origin != NO_ORIGIN && origin != IR_SPACE_FLAT;
}

static uint8_t origin_of(const struct ir_function *function, const uint8_t *origins,
                         struct ir_inst *inst)
{
    struct ir_args args = ir_args(function, inst);
    uint8_t origin = NO_ORIGIN;

    switch (inst->op) {
    case IR_GENERIC: return (uint8_t)inst->imm;
    case IR_UNDEF: return NO_ORIGIN;
    case IR_CONST: return ir_const_bits(inst) ? IR_SPACE_FLAT : NO_ORIGIN;
    case IR_IADD: {
        uint8_t x = origins[inst->arg[0]], y = origins[inst->arg[1]];
        return is_known(x) == is_known(y) ? IR_SPACE_FLAT : is_known(x) ? x : y;
    }
    case IR_SELECT: return meet(origins[inst->arg[1]], origins[inst->arg[2]]);
    case IR_PHI:
        for (uint32_t i = 0; i < args.count; i++)
            origin = meet(origin, origins[args.items[i]]);
        return origin;
    default: return IR_SPACE_FLAT;
    }
}

static bool update(const struct ir_function *function, uint8_t *origins, ir_ref ref)
{
    uint8_t old = origins[ref];

    if (ir_at(function, ref)->type == IR_I64)
        origins[ref] = meet(old, origin_of(function, origins, ir_at(function, ref)));
    return origins[ref] != old;
}

/* Phis start out hopeful. Where the sweeps do not settle, nothing is known. */
static uint8_t *find_origins(struct arena *scratch, const struct ir_function *function)
{
    uint8_t *origins =
        memset(arena_alloc(scratch, function->insts.count), NO_ORIGIN, function->insts.count);
    bool changed = true;

    for (ir_ref ref = 0; ref < function->insts.count; ref++)
        if (ir_is_literal(ir_at(function, ref)))
            update(function, origins, ref);
    for (unsigned sweep = 0; changed && sweep < MAX_SWEEPS; sweep++) {
        changed = false;
        VEC_EACH(const struct ir_block, block, &function->blocks) {
            VEC_EACH(const ir_ref, phi, &block->phis)
                changed |= update(function, origins, *phi);
            IR_EACH_INST(function, block, ref)
                changed |= update(function, origins, ref);
        }
    }
    return changed ? NULL : origins;
}

/* An aperture starts at a multiple of 2^32. */
static void leave_flat_space(struct ir_builder *b, struct ir_inst *access, enum ir_space space)
{
    if (space == IR_SPACE_PRIVATE && access->op == IR_ATOMIC)
        return;
    access->space = space;
    if (space == IR_SPACE_GLOBAL)
        return;
    access->flags |= IR_INTERIOR;
    if (space == IR_SPACE_PRIVATE)
        access->flags &= ~(IR_VOLATILE | IR_COHERENT);
    access->arg[1] = ir_op2(b, IR_IADD, ir_low_dword(b, access->arg[0]), access->arg[1]);
    access->arg[0] = ir_i32(b, 0);
}

/* ---- Variables ---- */

/* The term of a sum that is a `leaf`, or 0. */
static ir_ref term_of(const struct ir_function *function, ir_ref sum, enum ir_op leaf,
                      unsigned depth)
{
    const struct ir_inst *inst = ir_at(function, sum);

    if (inst->op == leaf)
        return sum;
    if (inst->op == IR_GENERIC)
        return depth < MAX_DEPTH ? term_of(function, inst->arg[0], leaf, depth + 1) : 0;
    if (depth == MAX_DEPTH || (inst->op != IR_IADD && inst->op != IR_ISUB))
        return 0;
    ir_ref term = term_of(function, inst->arg[0], leaf, depth + 1);
    return term || inst->op == IR_ISUB ? term : term_of(function, inst->arg[1], leaf, depth + 1);
}

/* The sum less the term that term_of found. */
static ir_ref rest_of(struct ir_builder *b, ir_ref sum, enum ir_op leaf, unsigned depth)
{
    struct ir_inst inst = *ir_peek(b, sum);

    if (inst.op == leaf)
        return ir_const(b, inst.type, 0);
    unsigned side = !term_of(&b->function, inst.arg[0], leaf, depth + 1);
    ir_ref rest = rest_of(b, inst.arg[side], leaf, depth + 1), other = inst.arg[!side];
    if (inst.op == IR_GENERIC)
        return rest;
    if (inst.op == IR_IADD && ir_peek(b, rest)->op == IR_CONST && !ir_const_bits(ir_peek(b, rest)))
        return other;
    return ir_op2(b, inst.op, rest, other);
}

static ir_ref hidden_slot(const struct ir_function *function, const struct ir_inst *inst)
{
    return inst->space == IR_SPACE_PRIVATE && (inst->flags & IR_INTERIOR)
               ? term_of(function, inst->arg[1], IR_SLOT, 0)
               : 0;
}

static bool reads_data(const struct ir_function *function, const struct ir_inst *inst)
{
    return inst->op == IR_LOAD && inst->space == IR_SPACE_GLOBAL &&
           term_of(function, inst->arg[0], IR_DATA, 0);
}

static bool reads_known_data(const struct ir_function *function, const struct ir_inst *inst)
{
    const struct ir_inst *base = ir_at(function, inst->arg[0]);

    return reads_data(function, inst) && ir_at(function, inst->arg[1])->op == IR_CONST &&
           (base->op == IR_DATA ||
            (base->op == IR_IADD && ir_at(function, base->arg[1])->op == IR_CONST));
}

static ir_ref emit_data_load(struct ir_builder *b, struct ir_inst *load)
{
    const struct ir_module *module = b->module;
    const struct ir_inst *rest = ir_peek(b, rest_of(b, load->arg[0], IR_DATA, 0));
    const struct ir_inst *offset = ir_peek(b, load->arg[1]);
    uint64_t start = ir_const_bits(rest) + offset->bits.low + load->imm, bits = 0;
    uint32_t bytes = ir_type_bytes(load->type);

    load->flags = IR_INVARIANT;
    if (rest->op != IR_CONST || offset->op != IR_CONST || load->type > IR_I64 ||
        start >= module->data.count || bytes > module->data.count - start)
        return ir_emit(b, load);
    while (bytes--)
        bits = bits << 8 | module->data.items[start + bytes];
    return ir_const(b, load->type, bits);
}

/* ---- The pass ---- */

static ir_ref visit(struct ir_rewrite *r, ir_ref old, struct ir_inst *inst)
{
    const struct inference *inference = r->pass;
    struct ir_builder *b = r->b;

    if (inst->op == IR_GENERIC && inference->is_last)
        return inst->arg[0];
    if (!ir_has_trait(inst, IR_TRAIT_MEMORY))
        return ir_rewrite_keep(r, inst);
    if (inst->space == IR_SPACE_FLAT && inference->origins &&
        is_known(inference->origins[ir_at(r->from, old)->arg[0]]))
        leave_flat_space(b, inst, inference->origins[ir_at(r->from, old)->arg[0]]);

    ir_ref slot = hidden_slot(&b->function, inst);
    if (slot) {
        inst->arg[1] = ir_op2(b, IR_IADD, rest_of(b, inst->arg[1], IR_SLOT, 0), inst->arg[0]);
        inst->arg[0] = slot;
        inst->flags &= ~IR_INTERIOR;
    }
    return reads_data(&b->function, inst) ? emit_data_load(b, inst) : ir_emit(b, inst);
}

static bool has_work(const struct ir_function *function)
{
    if (ir_may_have(function, IR_GENERIC))
        return true;
    VEC_EACH(const struct ir_inst, inst, &function->insts)
        if (ir_has_trait(inst, IR_TRAIT_MEMORY) &&
            (hidden_slot(function, inst) || reads_known_data(function, inst)))
            return true;
    return false;
}

/* Whether some private variable may hold a pointer whose origin matters. */
static bool may_hold_pointer(const struct ir_function *function)
{
    if (!ir_may_have(function, IR_SLOT))
        return false;
    VEC_EACH(const struct ir_inst, inst, &function->insts)
        if (ir_has_trait(inst, IR_TRAIT_MEMORY) && ir_may_be_private(inst) &&
            !ir_accessed_slot(function, inst))
            return true;
    return false;
}

static void infer(struct ir_module *module, const struct target *target, bool is_last)
{
    const struct ir_function *function = ir_current(module);
    struct inference inference = {.is_last = is_last};

    if (!has_work(function))
        return;
    if (ir_may_have(function, IR_GENERIC))
        inference.origins = find_origins(module->scratch, function);
    ir_rewrite_current(module, visit, &inference);
    pass_dce(module, target); /* sums that are no longer used would keep their slots in memory */
}

void pass_infer_address_spaces(struct ir_module *module, const struct target *target)
{
    if (!module->info->is_kernel && !ir_may_have(ir_current(module), IR_GENERIC))
        return;
    for (unsigned turn = 0; turn < MAX_TURNS && may_hold_pointer(ir_current(module)); turn++) {
        infer(module, target, false);
        if (!may_hold_pointer(ir_current(module)) || !promote_to_values(module, NULL, NULL))
            break;
    }
    infer(module, target, true);
}
