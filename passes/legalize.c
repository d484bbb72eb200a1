/* legalize.c: expand the operations that the hardware has no instruction for.
 *
 * Assumes:    IR_FORM_STRUCTURED, IR_FORM_INLINED and IR_FORM_ABI.
 * Guarantees: IR_FORM_LEGAL: isel has a pattern for everything, in either bank that regbank may
 *             choose. Values of 8 and 16 bits are left only in operations that their registers'
 *             other bits cannot disturb.
 * Cost:       one walk, and a rewrite if anything is to be expanded.
 *
 * The builder shows this pass every instruction that it is about to add, so expansions may use any
 * operation, and what the algebraic rules make of them is expanded too.
 */
#include "passes/legalize.h"
#include "ir/combine.h"
#include "ir/rewrite.h"
#include "passes/passes.h"

static ir_ref expand_bool_select(struct ir_builder *b, const struct ir_inst *inst)
{
    ir_ref if_true = ir_op2(b, IR_AND, inst->arg[0], inst->arg[1]);
    return ir_op2(b, IR_OR, if_true,
                  ir_op2(b, IR_AND, ir_op1(b, IR_NOT, inst->arg[0]), inst->arg[2]));
}

static ir_ref expand_bool_compare(struct ir_builder *b, const struct ir_inst *inst)
{
    ir_ref differ = ir_op2(b, IR_XOR, inst->arg[0], inst->arg[1]);
    return inst->op == IR_INE ? differ : ir_op1(b, IR_NOT, differ);
}

/* Shared and private memory have one address register, so a base must be a constant. */
static ir_ref expand_variable_base(struct ir_builder *b, const struct ir_inst *inst)
{
    struct ir_inst access = *inst;

    access.arg[1] = ir_op2(b, IR_IADD, inst->arg[0], inst->arg[1]);
    access.arg[0] = ir_i32(b, 0);
    return ir_emit(b, &access);
}

static expansion *by_width(enum ir_type type, expansion *narrow, expansion *word, expansion *wide)
{
    return type < IR_I32 ? narrow : type == IR_I32 ? word : wide;
}

static expansion *integer_expansion(const struct ir_inst *inst, enum ir_type operand)
{
    switch (inst->op) {
    case IR_IMUL: return by_width(operand, NULL, NULL, expand_multiply_64);
    case IR_UMULHI:
    case IR_SMULHI: return by_width(operand, expand_narrow, NULL, expand_multiply_high_64);
    case IR_UDIV:
    case IR_UREM: return operand < IR_I32 ? expand_narrow : expand_unsigned_division;
    case IR_SDIV:
    case IR_SREM: return operand < IR_I32 ? expand_narrow : expand_signed_division;
    case IR_UMIN:
    case IR_UMAX:
    case IR_SMIN:
    case IR_SMAX: return by_width(operand, expand_narrow, NULL, expand_min_max_64);
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_NOT: return by_width(operand, NULL, NULL, expand_by_dwords);
    case IR_BITREV:
    case IR_POPCOUNT:
    case IR_CTZ:
    case IR_CLZ: return by_width(operand, expand_narrow, NULL, expand_bit_search_64);
    case IR_IEQ:
    case IR_INE:
        return operand == IR_I1 ? expand_bool_compare
                                : by_width(operand, expand_narrow, NULL, NULL);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
    case IR_ULT:
    case IR_ULE:
    case IR_SLT:
    case IR_SLE: return by_width(operand, expand_narrow, NULL, NULL);
    case IR_ZEXT:
    case IR_SEXT: return by_width(inst->type, NULL, NULL, expand_extension_64);
    default: return NULL;
    }
}

static expansion *float_expansion(const struct ir_inst *inst, enum ir_type operand)
{
    switch (inst->op) {
    case IR_FDIV: return expand_float_division;
    case IR_FRCP: return operand == IR_I64 ? expand_float_division : NULL;
    case IR_FRSQ:
    case IR_FSQRT: return operand == IR_I64 ? expand_root_64 : NULL;
    case IR_LDEXP: return operand == IR_I16 ? expand_ldexp_16 : NULL;
    case IR_UTOF:
    case IR_STOF: return operand == IR_I32 && inst->type >= IR_I32 ? NULL : expand_to_float;
    case IR_FTOU:
    case IR_FTOS: return inst->type == IR_I32 && operand >= IR_I32 ? NULL : expand_from_float;
    case IR_FTOF: return operand != IR_I32 && inst->type != IR_I32 ? expand_float_resize : NULL;
    default: return integer_expansion(inst, operand);
    }
}

static expansion *expansion_of(const struct ir_function *function, struct ir_inst *inst)
{
    struct ir_args args = ir_args(function, inst);

    if (!args.count || inst->op == IR_PHI)
        return NULL;
    const struct ir_inst *first = ir_at(function, args.items[0]);
    switch (inst->op) {
    case IR_SELECT:
        return inst->type == IR_I1 ? expand_bool_select
                                   : by_width(inst->type, NULL, NULL, expand_by_dwords);
    case IR_READ_FIRST:
    case IR_SHUFFLE: return by_width(inst->type, NULL, NULL, expand_by_dwords);
    case IR_REDUCE:
    case IR_SCAN:
    case IR_SCAN_BELOW: return ir_combines_in_one_step(inst) ? NULL : expand_scan;
    case IR_PACK:
        return first->type == IR_I8 || (first->type == IR_I16 && args.count > 2)
                   ? expand_narrow_pack
                   : NULL;
    case IR_EXTRACT:
        return inst->type < IR_I32 && first->type > IR_I32 ? expand_narrow_extract : NULL;
    case IR_LOAD:
    case IR_STORE:
    case IR_ATOMIC:
        return first->type == IR_I32 && first->op != IR_CONST ? expand_variable_base : NULL;
    default: return float_expansion(inst, first->type);
    }
}

/* Most of what there is, and quicker to tell. */
static bool is_plainly_legal(const struct ir_inst *inst)
{
    static const bool in_32_bits[IR_OP_COUNT] = {
        [IR_NOP] = true,  [IR_CONST] = true,  [IR_IADD] = true,   [IR_ISUB] = true,
        [IR_IMUL] = true, [IR_UMULHI] = true, [IR_AND] = true,    [IR_OR] = true,
        [IR_SHL] = true,  [IR_LSHR] = true,   [IR_SELECT] = true, [IR_EXTRACT] = true,
        [IR_FADD] = true, [IR_FMUL] = true,   [IR_FMA] = true};

    return inst->type == IR_I32 && in_32_bits[inst->op];
}

static bool expand(struct ir_builder *b, struct ir_inst *inst, ir_ref *result)
{
    expansion *chosen = expansion_of(&b->function, inst);
    bool was_exact = b->exact;

    if (!chosen)
        return false;
    b->exact = inst->flags & IR_EXACT;
    *result = chosen(b, inst);
    b->exact = was_exact;
    return true;
}

/* pair-halves may yet find a partner for a 16-bit minimum or maximum. */
bool legalize_as_built(struct ir_builder *b, struct ir_inst *inst, ir_ref *result)
{
    return !is_plainly_legal(inst) &&
           (inst->type != IR_I16 || inst->op < IR_UMIN || inst->op > IR_SMAX) &&
           expand(b, inst, result);
}

static bool is_legal(const struct ir_function *function)
{
    VEC_EACH(struct ir_inst, inst, &function->insts)
        if (!is_plainly_legal(inst) && expansion_of(function, inst))
            return false;
    return true;
}

void pass_legalize(struct ir_module *module, const struct target *target)
{
    struct ir_function *function = ir_current(module);
    struct ir_builder b;
    struct ir_rewrite r;

    (void)target;
    if (!(module->form & IR_FORM_LEGAL) && !is_legal(function)) {
        ir_rewrite_start(&r, &b, module, function);
        b.expand = expand;
        ir_rewrite_blocks(&r, 0, function->blocks.count);
        ir_rewrite_finish(&r, function);
    }
    module->form |= IR_FORM_LEGAL;
}
