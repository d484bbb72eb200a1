/* split_addresses.c: take a kernel's 64-bit addresses apart, into what each unit adds best.
 *
 * Assumes:    IR_FORM_STRUCTURED and IR_FORM_LCSSA. It runs uniformity itself.
 * Guarantees: a global access has its constant in its immediate, and its uniform terms summed by
 *             themselves. Its divergent terms are its 32-bit offset where their bounds allow, and
 *             else take one wide multiply-add each, as do other divergent 64-bit products.
 * Cost:       nothing but for kernels; there, a rewrite with a bounded look at each address.
 *
 *     p + (start + zext(id) + 1) * 4   =>   [p + start * 4, id * 4, imm 4]
 *     p + sext(i) * 4                  =>   [smad_wide(i, 4, p), 0]
 *
 * Sums and products wrap at 64 bits on both sides, so all of this is exact.
 */
#include "ir/evaluate.h"
#include "ir/rewrite.h"
#include "passes/passes.h"

enum { MAX_DEPTH = 6, MAX_TERMS = 8, IMM_MASK = 4095 };

/* A divergent value of the new function, times a factor. */
struct term {
    ir_ref value;
    bool is_signed; /* how a value of 32 bits is extended */
    uint64_t factor;
};

struct address {
    struct ir_rewrite *r;
    uint64_t constant;
    struct term terms[MAX_TERMS];
    uint32_t term_count;
};

static bool is_constant(const struct ir_function *function, ir_ref value)
{
    return ir_at(function, value)->op == IR_CONST;
}

static ir_ref scaled(struct ir_builder *b, ir_ref value, uint64_t factor)
{
    return ir_op_imm(b, IR_IMUL, value, factor);
}

/* ---- Products ---- */

/* A 64-bit value of the new function as a 32-bit one that is extended, if it is one. */
static struct term narrowed(struct ir_builder *b, ir_ref value)
{
    const struct ir_inst *inst = ir_peek(b, value);
    bool is_signed = inst->op == IR_SEXT;

    if (inst->op == IR_ZEXT || is_signed)
        return (struct term){ir_resize(b, IR_I32, inst->arg[0], is_signed), is_signed, 1};
    if (inst->op == IR_CONST && inst->bits.high == 0)
        return (struct term){ir_i32(b, inst->bits.low), false, 1};
    if (inst->op == IR_CONST && (int64_t)ir_const_bits(inst) == (int32_t)inst->bits.low)
        return (struct term){ir_i32(b, inst->bits.low), true, 1};
    return (struct term){value, false, 1};
}

static ir_ref widened(struct ir_builder *b, struct term term)
{
    return ir_resize(b, IR_I64, term.value, term.is_signed);
}

static bool suits_signed(const struct ir_builder *b, struct term term)
{
    return ir_type_of(b, term.value) == IR_I32 &&
           (term.is_signed || b->bounds.items[term.value].max <= INT32_MAX);
}

/* x * y + addend: the product of the low halves, with the cross products added to its high half. */
static ir_ref multiply_add(struct ir_builder *b, struct term x, struct term y, ir_ref addend)
{
    if ((x.is_signed || y.is_signed) && suits_signed(b, x) && suits_signed(b, y))
        return ir_op3(b, IR_SMAD_WIDE, x.value, y.value, addend);

    ir_ref wide[] = {widened(b, x), widened(b, y)}, low[2];
    for (unsigned i = 0; i < 2; i++)
        low[i] = ir_extract(b, IR_I32, wide[i], 0);
    ir_ref sum = ir_op3(b, IR_UMAD_WIDE, low[0], low[1], addend);
    ir_ref high = ir_extract(b, IR_I32, sum, 1);
    for (unsigned i = 0; i < 2; i++)
        high = ir_op2(b, IR_IADD, high,
                      ir_op2(b, IR_IMUL, ir_extract(b, IR_I32, wide[i], 1), low[!i]));
    return ir_pair(b, ir_extract(b, IR_I32, sum, 0), high);
}

static ir_ref lower_product(struct ir_rewrite *r, const struct ir_inst *old, ir_ref addend)
{
    struct term x = narrowed(r->b, ir_rewritten(r, old->arg[0]));
    return multiply_add(r->b, x, narrowed(r->b, ir_rewritten(r, old->arg[1])), addend);
}

/* ---- Taking an address apart ---- */

/* An `or` of a constant into bits that are clear is a sum. LLVM writes 2 * i + 1 so. */
static bool is_sum(const struct ir_function *function, const struct ir_inst *inst)
{
    const struct ir_inst *x = ir_at(function, inst->arg[0]);

    if (inst->op != IR_OR)
        return inst->op == IR_IADD;
    return is_constant(function, inst->arg[1]) && x->op == IR_SHL &&
           is_constant(function, x->arg[1]) &&
           ir_const_bits(ir_at(function, inst->arg[1])) >>
                   ir_at(function, x->arg[1])->bits.low % 32 ==
               0;
}

/* 0 unless the instruction multiplies by a constant. */
static uint64_t factor_of(const struct ir_function *function, const struct ir_inst *inst)
{
    if ((inst->op != IR_SHL && inst->op != IR_IMUL) || !is_constant(function, inst->arg[1]))
        return 0;
    uint64_t bits = ir_const_bits(ir_at(function, inst->arg[1]));
    return inst->op == IR_SHL ? UINT64_C(1) << bits % 64 : bits;
}

/* Moves the constant out of what is extended, where that sum cannot have wrapped. */
static void add_term(struct address *a, struct term term)
{
    const struct ir_builder *b = a->r->b;
    const struct ir_inst *inst = ir_peek(b, term.value);

    if (inst->type == IR_I32 && (inst->op == IR_IADD || inst->op == IR_OR) &&
        is_constant(&b->function, inst->arg[1])) {
        struct ir_bounds rest = b->bounds.items[inst->arg[0]];
        uint32_t constant = ir_peek(b, inst->arg[1])->bits.low;
        bool carries = (rest.may_have & constant) != 0;
        bool fits = (uint64_t)rest.max + constant <= (term.is_signed ? INT32_MAX : UINT32_MAX);
        if (constant <= INT32_MAX && (!carries || (fits && inst->op == IR_IADD))) {
            a->constant += constant * term.factor;
            term.value = inst->arg[0];
        }
    }
    a->terms[a->term_count++] = term;
}

/* Adds what is constant or divergent in factor * value to the address, in at most `room` terms.
 * Returns the uniform rest of the value itself, which so keeps the shape that it had. */
static ir_ref take_apart(struct address *a, ir_ref value, uint64_t factor, unsigned depth,
                         uint32_t room)
{
    const struct ir_function *from = a->r->from;
    const struct ir_inst *inst = ir_at(from, value);
    struct ir_builder *b = a->r->b;
    uint64_t own_factor = depth < MAX_DEPTH ? factor_of(from, inst) : 0;

    if (own_factor)
        return scaled(b, take_apart(a, inst->arg[0], factor * own_factor, depth + 1, room),
                      own_factor);
    if (depth < MAX_DEPTH && room > 1 && is_sum(from, inst)) {
        uint32_t before = a->term_count;
        ir_ref first = take_apart(a, inst->arg[0], factor, depth + 1, room - 1);
        return ir_op2(
            b, IR_IADD, first,
            take_apart(a, inst->arg[1], factor, depth + 1, room - (a->term_count - before)));
    }
    if (inst->op == IR_CONST) {
        a->constant += ir_const_bits(inst) * factor;
    } else if (inst->divergent) {
        struct term term = narrowed(b, ir_rewritten(a->r, value));
        term.factor = factor;
        add_term(a, term);
    } else {
        return ir_rewritten(a->r, value);
    }
    return ir_const(b, IR_I64, 0);
}

/* ---- Putting it together ---- */

/* Later passes add immediates to an offset, so it keeps well clear of wrapping. */
static bool fit_an_offset(const struct address *a)
{
    const struct ir_builder *b = a->r->b;
    uint64_t most = 0;

    for (const struct term *term = a->terms; term < a->terms + a->term_count; term++) {
        if (ir_type_of(b, term->value) != IR_I32 || term->factor > INT32_MAX)
            return false;
        most += b->bounds.items[term->value].max * term->factor;
        if (most > INT32_MAX)
            return false;
    }
    return true;
}

static ir_ref add_wide_term(struct ir_builder *b, ir_ref sum, struct term term)
{
    if (term.factor == 1 && ir_type_of(b, term.value) == IR_I64)
        return ir_op2(b, IR_IADD, sum, term.value);
    return multiply_add(b, term, narrowed(b, ir_const(b, IR_I64, term.factor)), sum);
}

static ir_ref split_access(struct ir_rewrite *r, const struct ir_inst *old, struct ir_inst *inst)
{
    struct ir_builder *b = r->b;
    struct address a = {r, .constant = inst->imm};
    ir_ref base = take_apart(&a, old->arg[0], 1, 0, MAX_TERMS), offset = ir_i32(b, 0);
    bool are_short = fit_an_offset(&a);

    base = ir_op_imm(b, IR_IADD, base, a.constant & ~(uint64_t)IMM_MASK);
    for (const struct term *term = a.terms; term < a.terms + a.term_count; term++) {
        if (are_short)
            offset = ir_op2(b, IR_IADD, offset, scaled(b, term->value, term->factor));
        else
            base = add_wide_term(b, base, *term);
    }
    inst->arg[0] = base;
    inst->arg[1] = offset;
    inst->imm = a.constant & IMM_MASK;
    return ir_emit(b, inst);
}

static bool is_wide_product(const struct ir_inst *inst)
{
    return inst->op == IR_IMUL && inst->type == IR_I64 && inst->divergent;
}

static ir_ref visit(struct ir_rewrite *r, ir_ref ref, struct ir_inst *inst)
{
    const struct ir_inst *old = ir_at(r->from, ref);

    if (ir_has_trait(old, IR_TRAIT_MEMORY) && old->space == IR_SPACE_GLOBAL &&
        ir_is_integer(ir_at(r->from, old->arg[1]), 0))
        return split_access(r, old, inst);
    if (is_wide_product(old))
        return lower_product(r, old, ir_const(r->b, IR_I64, 0));
    return ir_rewrite_keep(r, inst);
}

void pass_split_addresses(struct ir_module *module, const struct target *target)
{
    if (!module->info->is_kernel)
        return;
    pass_uniformity(module, target);
    ir_rewrite_current(module, visit, NULL);
}
