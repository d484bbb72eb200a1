/* regbank.c: decide which values live in SGPRs and which in VGPRs.
 *
 * Assumes:    IR_FORM_LEGAL and IR_FORM_DIVERGENCE.
 * Guarantees: IR_FORM_BANKS. Whatever the scalar unit reads is scalar, through a to_scalar where it
 *             was made in a VGPR. The other way needs nothing: vector instructions read SGPRs.
 *             Descriptors that are divergent get a loop from waterfall.c.
 * Cost:       two sweeps in place, and a copy of the function if something has to cross.
 *
 * Divergent values are vector, and so are uniform ones that only the vector unit can make, floats
 * above all. Crossing back costs an instruction. Integer arithmetic pays it, since that usually
 * starts a chain of address arithmetic; an operation that only moves bits follows its operands.
 */
#include "passes/passes.h"
#include "target/isa.h"

enum unit {
    UNIT_VECTOR,       /* the scalar unit has no such instruction */
    UNIT_AS_OPERANDS,  /* scalar if they all are */
    UNIT_SCALAR,       /* its operands cross over */
    UNIT_FROM_VECTORS, /* a vector instruction whose result is scalar */
};

static bool is_vector(const struct ir_inst *inst)
{
    return inst->bank == IR_BANK_VGPR || inst->bank == IR_BANK_MASK;
}

/* Whether it may write global memory, or wait for someone who does. */
static bool may_change_memory(const struct ir_inst *inst)
{
    if (ir_has_trait(inst, IR_TRAIT_MEMORY))
        return inst->space != IR_SPACE_SHARED && inst->space != IR_SPACE_PRIVATE &&
               (inst->op != IR_LOAD || (inst->flags & (IR_COHERENT | IR_VOLATILE)));
    return inst->op == IR_CALL || (inst->op == IR_FENCE && (inst->imm & IR_FENCE_DEVICE)) ||
           (ir_has_trait(inst, IR_TRAIT_IMAGE) && ir_has_effect(inst));
}

/* Up to this instruction, a kernel finds global memory as it was launched with. Another wave's
 * store can only be waited for at a barrier, and then comes before that barrier in the code too. */
static ir_ref end_of_unchanged_memory(const struct ir_module *module)
{
    const struct ir_function *function = ir_current(module);
    const struct ir_block *outermost_loop = NULL;

    if (!module->info->is_kernel || module->current)
        return 0;
    for (uint32_t index = 0; index < function->blocks.count; index++) {
        const struct ir_block *block = ir_block_at(function, index);
        if (!outermost_loop || index >= outermost_loop->loop_end)
            outermost_loop = block->loop_end ? block : NULL;
        IR_EACH_INST(function, block, ref)
            if (may_change_memory(ir_at(function, ref)))
                return outermost_loop ? outermost_loop->first : ref;
    }
    return function->insts.count;
}

/* The scalar cache sees no stores, and reads whole aligned dwords. */
static bool is_scalar_load(const struct ir_inst *load, bool is_unchanged)
{
    return (is_unchanged || (load->flags & IR_INVARIANT)) && load->type >= IR_I32 &&
           load->align_log2 >= 2 &&
           (load->space == IR_SPACE_BUFFER || load->space == IR_SPACE_GLOBAL);
}

/* Of the scalar unit. */
struct abilities {
    ir_ref unchanged_end; /* loads before this instruction find memory as it was at the launch */
    bool multiplies_high;
};

/* Where a uniform instruction can run. */
static enum unit unit_of(const struct ir_function *function, const struct ir_inst *inst,
                         struct abilities scalar)
{
    switch (inst->op) {
    case IR_UMULHI:
    case IR_SMULHI: return scalar.multiplies_high ? UNIT_SCALAR : UNIT_VECTOR;
    case IR_SGPR_INPUT:
    case IR_DATA:
    case IR_IADD:
    case IR_ISUB:
    case IR_IMUL:
    case IR_UMIN:
    case IR_UMAX:
    case IR_SMIN:
    case IR_SMAX:
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return UNIT_SCALAR;
    case IR_PHI:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_NOT:
    case IR_UBFE:
    case IR_SBFE:
    case IR_BITREV:
    case IR_POPCOUNT:
    case IR_CTZ:
    case IR_CLZ:
    case IR_IEQ:
    case IR_INE:
    case IR_SELECT:
    case IR_FNEG:
    case IR_FABS:
    case IR_ZEXT:
    case IR_SEXT:
    case IR_PACK:
    case IR_EXTRACT: return UNIT_AS_OPERANDS;
    case IR_ULT:
    case IR_ULE:
    case IR_SLT:
    case IR_SLE:
        return ir_at(function, inst->arg[0])->type == IR_I64 ? UNIT_VECTOR : UNIT_AS_OPERANDS;
    case IR_LOAD:
        return is_scalar_load(inst, inst < ir_at(function, scalar.unchanged_end)) ? UNIT_SCALAR
                                                                                  : UNIT_VECTOR;
    case IR_BALLOT:
    case IR_READ_FIRST:
    case IR_SHUFFLE:
    case IR_REDUCE:
    case IR_TO_SCALAR: return UNIT_FROM_VECTORS;
    default: return UNIT_VECTOR;
    }
}

static bool any_operand_is_vector(const struct ir_function *function, struct ir_inst *inst)
{
    struct ir_args args = ir_args(function, inst);

    for (uint32_t i = 0; i < args.count; i++)
        if (is_vector(ir_at(function, args.items[i])))
            return true;
    return false;
}

static void choose_bank(const struct ir_function *function, struct ir_inst *inst,
                        struct abilities scalar)
{
    /* SGPRs come in no tuple of three. */
    enum unit unit =
        inst->divergent || inst->type == IR_I96 ? UNIT_VECTOR : unit_of(function, inst, scalar);
    bool vector =
        unit == UNIT_VECTOR || (unit == UNIT_AS_OPERANDS && any_operand_is_vector(function, inst));

    if (inst->type == IR_I1)
        inst->bank = vector ? IR_BANK_MASK : IR_BANK_SCC;
    else if (inst->type != IR_VOID)
        inst->bank = vector ? IR_BANK_VGPR : IR_BANK_SGPR;
}

/* Returns whether some loop's scalar phi is fed by a vector value. */
static bool sweep(const struct ir_function *function, struct abilities scalar)
{
    bool mismatch = false;

    VEC_EACH(struct ir_block, block, &function->blocks) {
        VEC_EACH(ir_ref, phi, &block->phis)
            choose_bank(function, ir_at(function, *phi), scalar);
        IR_EACH_INST(function, block, ref)
            choose_bank(function, ir_at(function, ref), scalar);
    }
    VEC_EACH(struct ir_block, block, &function->blocks)
        VEC_EACH(ir_ref, phi, &block->phis)
            mismatch |= !is_vector(ir_at(function, *phi)) &&
                        any_operand_is_vector(function, ir_at(function, *phi));
    return mismatch;
}

/* ---- Crossings ---- */

static bool reads_scalars(const struct ir_inst *inst)
{
    return inst->bank == IR_BANK_SGPR || inst->bank == IR_BANK_SCC ||
           ir_needs_scalar_operand(inst, 0);
}

static bool must_cross(const struct ir_function *function, const struct ir_inst *user,
                       uint32_t index, ir_ref operand)
{
    if (!is_vector(ir_at(function, operand)))
        return false;
    if (ir_needs_scalar_operand(user, index))
        return true;
    if (user->bank != IR_BANK_SGPR && user->bank != IR_BANK_SCC)
        return false;
    return unit_of(function, user, (struct abilities){0}) != UNIT_FROM_VECTORS ||
           (user->op == IR_SHUFFLE && index == 1);
}

enum { NEEDS_WATERFALL = INT32_MAX };

/* Returns how many values cross, or NEEDS_WATERFALL. */
static uint32_t mark_crossings(const struct ir_module *module, bool *crosses)
{
    const struct ir_function *function = ir_current(module);
    uint32_t count = 0;

    VEC_EACH(struct ir_inst, inst, &function->insts) {
        if (UNLIKELY(inst->type == IR_I256) && inst->op == IR_LOAD && inst->divergent)
            return NEEDS_WATERFALL;
        if (!reads_scalars(inst))
            continue;
        struct ir_args args = ir_args(function, inst);
        for (uint32_t i = 0; i < args.count; i++) {
            if (!must_cross(function, inst, i, args.items[i]))
                continue;
            if (ir_at(function, args.items[i])->divergent) {
                DIAG_ASSERT(module->diag, ir_needs_scalar_operand(inst, i));
                return NEEDS_WATERFALL;
            }
            count += !crosses[args.items[i]];
            crosses[args.items[i]] = true;
        }
    }
    return count;
}

struct copy {
    struct ir_function *function;
    const struct ir_inst *old;
    const bool *crosses;
    ir_ref *moved, *scalar; /* by old reference, and by new */
};

static void move_inst(struct copy *c, ir_ref old)
{
    c->moved[old] = c->function->insts.count;
    c->function->insts.items[c->function->insts.count++] = c->old[old];
}

static void add_crossing(struct copy *c, ir_ref old)
{
    const struct ir_inst *value = &c->old[old];

    if (!c->crosses[old])
        return;
    c->scalar[c->moved[old]] = c->function->insts.count;
    c->function->insts.items[c->function->insts.count++] =
        (struct ir_inst){.op = IR_TO_SCALAR,
                         .type = value->type,
                         .arg = {old},
                         .block = value->block,
                         .origin = value->op == IR_PHI ? 0 : value->origin,
                         .bank = value->type == IR_I1 ? IR_BANK_SCC : IR_BANK_SGPR};
}

static void copy_block(struct copy *c, struct ir_block *block)
{
    ir_ref first = block->first;

    block->first = c->function->insts.count;
    VEC_EACH(ir_ref, phi, &block->phis) {
        move_inst(c, *phi);
        add_crossing(c, *phi);
        *phi = c->moved[*phi];
    }
    for (ir_ref old = first; old < block->end; old++) {
        if (ir_is_ordered(&c->old[old])) {
            move_inst(c, old);
            add_crossing(c, old);
        }
    }
    block->end = c->function->insts.count;
}

/* Each goes right after its value. The builder would do, but may change the blocks, which the
 * divergence of branches and phis depends on. */
static void insert_crossings(struct ir_module *module, const bool *crosses, uint32_t count)
{
    struct ir_function *function = ir_current(module);
    uint32_t old_count = function->insts.count;
    struct copy c = {function, function->insts.items, crosses,
                     ARENA_NEW(module->scratch, ir_ref, old_count),
                     ARENA_NEW(module->scratch, ir_ref, old_count + count)};

    memset(&function->insts, 0, sizeof function->insts);
    VEC_RESERVE(function->arena, &function->insts, old_count + count);
    for (ir_ref old = 0; old < old_count; old++)
        if (!old || ir_is_literal(&c.old[old]))
            move_inst(&c, old);
    VEC_EACH(struct ir_block, block, &function->blocks)
        copy_block(&c, block);

    VEC_EACH(struct ir_inst, inst, &function->insts) {
        struct ir_args args = ir_args(function, inst);
        for (uint32_t i = 0; i < args.count; i++) {
            ir_ref operand = c.moved[args.items[i]];
            args.items[i] = must_cross(function, inst, i, operand) ? c.scalar[operand] : operand;
        }
    }
    ir_note_op(function, IR_TO_SCALAR);
}

void pass_regbank(struct ir_module *module, const struct target *target)
{
    const struct ir_function *function = ir_current(module);

    while (!(module->form & IR_FORM_BANKS)) {
        bool *crosses = ARENA_ZEROED(module->scratch, bool, function->insts.count);
        struct abilities scalar = {end_of_unchanged_memory(module), isa_has(target, S_MUL_HI_U32)};

        /* The second sweep sees the back edges. A phi still at odds with one gets a crossing. */
        if (sweep(function, scalar))
            sweep(function, scalar);
        uint32_t count = mark_crossings(module, crosses);
        if (count == NEEDS_WATERFALL) {
            pass_waterfall(module, target);
            continue;
        }
        if (count)
            insert_crossings(module, crosses, count);
        module->form |= IR_FORM_BANKS;
    }
}
