/* split_offsets.c: bring the constant part of each address to the outside.
 *
 * Assumes:    IR_FORM_STRUCTURED and IR_FORM_INLINED.
 * Guarantees: the constants added inside an offset, under sums, shifts and multiplications, are in
 *             the access's immediate where that cannot wrap, and else in one last addition.
 *             Accesses that differ by a constant then share the rest of their address.
 * Cost:       a bounded look at each offset, and a rewrite if one hides a constant.
 *
 *     (i + 1) << 2   =>   i << 2, imm 4   if i << 2 is known to stay below 2^32 - 4
 *                    =>   (i << 2) + 4    if not: i may be -1, and the hardware's sum does not wrap
 */
#include "passes/split_offsets.h"
#include "ir/rewrite.h"
#include "passes/passes.h"

enum { MAX_DEPTH = 6, MAX_SHARED_IMM = 1 << 16, MAX_GLOBAL_IMM = 1 << 12 };

static bool scales_by_constant(const struct ir_function *function, const struct ir_inst *inst)
{
    return (inst->op == IR_SHL || inst->op == IR_IMUL) &&
           ir_at(function, inst->arg[1])->op == IR_CONST;
}

bool hides_constant(const struct ir_function *function, ir_ref value, unsigned depth)
{
    const struct ir_inst *inst = ir_at(function, value);

    if (depth == MAX_DEPTH)
        return false;
    if (scales_by_constant(function, inst))
        return hides_constant(function, inst->arg[0], depth + 1);
    return inst->op == IR_IADD && (ir_at(function, inst->arg[1])->op == IR_CONST ||
                                   hides_constant(function, inst->arg[0], depth + 1) ||
                                   hides_constant(function, inst->arg[1], depth + 1));
}

struct sum split_constant(struct ir_builder *b, ir_ref value, unsigned depth)
{
    struct ir_inst inst = *ir_peek(b, value);

    if (depth == MAX_DEPTH || (inst.op != IR_IADD && !scales_by_constant(&b->function, &inst)))
        return (struct sum){value, 0};

    struct sum x = split_constant(b, inst.arg[0], depth + 1);
    uint32_t constant = ir_peek(b, inst.arg[1])->bits.low;
    if (inst.op != IR_IADD) {
        uint32_t scaled = inst.op == IR_SHL ? x.constant << constant % 32 : x.constant * constant;
        return (struct sum){x.rest == inst.arg[0] ? value : ir_op2(b, inst.op, x.rest, inst.arg[1]),
                            scaled};
    }
    if (ir_peek(b, inst.arg[1])->op == IR_CONST)
        return (struct sum){x.rest, x.constant + constant};

    struct sum y = split_constant(b, inst.arg[1], depth + 1);
    if (x.rest != inst.arg[0] || y.rest != inst.arg[1])
        value = ir_op2(b, IR_IADD, x.rest, y.rest);
    return (struct sum){value, x.constant + y.constant};
}

/* LDS adds its immediate modulo 2^32, like the IR's own additions. */
static bool fits_immediate(const struct ir_builder *b, const struct ir_inst *access, struct sum sum)
{
    if (access->space == IR_SPACE_SHARED)
        return sum.constant + access->imm < MAX_SHARED_IMM;
    return (uint64_t)b->bounds.items[sum.rest].max + sum.constant <= UINT32_MAX &&
           (uint64_t)access->imm + sum.constant <= INT32_MAX;
}

static bool base_has_constant(const struct ir_function *function, const struct ir_inst *access)
{
    const struct ir_inst *base = ir_at(function, access->arg[0]);

    if (access->space != IR_SPACE_GLOBAL || base->op != IR_IADD)
        return false;
    const struct ir_inst *added = ir_at(function, base->arg[1]);
    return added->op == IR_CONST && ir_const_bits(added) < MAX_GLOBAL_IMM &&
           access->imm <= INT32_MAX;
}

bool address_hides_constant(const struct ir_function *function, const struct ir_inst *access)
{
    return ir_has_trait(access, IR_TRAIT_MEMORY) &&
           (hides_constant(function, access->arg[1], 0) || base_has_constant(function, access));
}

ir_ref emit_with_split_offset(struct ir_builder *b, struct ir_inst *inst)
{
    if (base_has_constant(&b->function, inst)) {
        const struct ir_inst *base = ir_peek(b, inst->arg[0]);
        inst->imm += ir_peek(b, base->arg[1])->bits.low;
        inst->arg[0] = base->arg[0];
    }
    struct sum sum = split_constant(b, inst->arg[1], 0);
    if (fits_immediate(b, inst, sum)) {
        inst->arg[1] = sum.rest;
        inst->imm += sum.constant;
    } else {
        inst->arg[1] = ir_op_imm(b, IR_IADD, sum.rest, sum.constant);
    }
    return ir_emit(b, inst);
}

static ir_ref visit(struct ir_rewrite *r, ir_ref old, struct ir_inst *inst)
{
    (void)old;
    return ir_has_trait(inst, IR_TRAIT_MEMORY) ? emit_with_split_offset(r->b, inst)
                                               : ir_rewrite_keep(r, inst);
}

void pass_split_offsets(struct ir_module *module, const struct target *target)
{
    const struct ir_function *function = ir_current(module);

    (void)target;
    VEC_EACH(struct ir_inst, inst, &function->insts) {
        if (address_hides_constant(function, inst)) {
            ir_rewrite_current(module, visit, NULL);
            return;
        }
    }
}
