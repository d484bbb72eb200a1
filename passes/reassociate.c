/* reassociate.c: regroup sums and products, so that less is left for each lane to do.
 *
 * Assumes:    IR_FORM_STRUCTURED, IR_FORM_INLINED and IR_FORM_DIVERGENCE.
 * Guarantees: in a sum or product whose parts nothing else uses, the terms that change least often
 *             meet first, and of those the uniform ones. The scalar unit and licm then take them.
 *             It also reduces the strength of products, and does the job of split-offsets.
 * Cost:       two walks, and a rewrite if there is something to gain. In the pipeline that
 *             rewrite also does the work of lower-abi.
 *
 *     (lane * s) * t        =>   lane * (s * t)
 *     (lane + i) * s        =>   lane * s + i * s      in a loop over i
 *     (lane + 1) * s        =>   p + s                 after p = lane * s
 *     c + fma(x, y, u * v)  =>   fma(x, y, fma(u, v, c))
 */
#include "passes/loop_depths.h"
#include "passes/lower_abi.h"
#include "passes/passes.h"
#include "passes/split_offsets.h"
#include "support/map.h"

enum { MAX_TERMS = 12 };

enum { NEITHER = 2 }; /* in place of the index of one of two operands */

struct product {
    ir_ref value;
    uint32_t constant; /* that is added inside its varying factor */
};

struct reassociation {
    struct ir_module *module;
    const struct ir_function *function;
    struct loop_depths depths;
    uint8_t *uses;    /* up to 2 */
    uint8_t *terms;   /* of the tree below a value */
    bool *absorbed;   /* it is inside a tree that is to be regrouped */
    bool *regrouped;  /* it is the root of one */
    struct map bases; /* (varying factor without its constant, uniform factor) to a product */
    VEC(struct product) products;
};

struct term {
    ir_ref value; /* of the old function */
    uint32_t rank;
    bool negated;
};

struct tree {
    struct term terms[MAX_TERMS];
    uint32_t count;
};

static bool is_sum(const struct ir_inst *inst)
{
    return inst->type == IR_I32 && (inst->op == IR_IADD || inst->op == IR_ISUB);
}

static bool is_product(const struct ir_inst *inst)
{
    return inst->type == IR_I32 && inst->op == IR_IMUL;
}

/* Lower for what changes less often: by loop, then uniform before divergent. */
static uint32_t rank_of(const struct reassociation *a, ir_ref value)
{
    return 2U * a->depths.of_value[value] + ir_at(a->function, value)->divergent;
}

static bool continues_tree(const struct reassociation *a, const struct ir_inst *user,
                           ir_ref operand)
{
    const struct ir_inst *inst = ir_at(a->function, operand);

    return a->uses[operand] == 1 && inst->block == user->block &&
           (is_sum(user) ? is_sum(inst) : is_product(inst));
}

/* ---- Finding trees ---- */

static void add_term(const struct reassociation *a, struct tree *tree, ir_ref value, bool negated)
{
    struct term term = {value, rank_of(a, value), negated};
    uint32_t at = tree->count++;

    for (; at && tree->terms[at - 1].rank > term.rank; at--)
        tree->terms[at] = tree->terms[at - 1];
    tree->terms[at] = term;
}

/* Gathers the terms by rank. Returns the sum of the ranks of the operations, as they stand. */
static uint32_t gather(const struct reassociation *a, struct tree *tree, ir_ref node, bool negated)
{
    const struct ir_inst *inst = ir_at(a->function, node);
    uint32_t cost = rank_of(a, node);

    for (unsigned i = 0; i < 2; i++) {
        bool minus = negated ^ (i == 1 && inst->op == IR_ISUB);
        if (a->absorbed[inst->arg[i]])
            cost += gather(a, tree, inst->arg[i], minus);
        else
            add_term(a, tree, inst->arg[i], minus);
    }
    return cost;
}

static uint32_t rank_of_both(uint32_t x, uint32_t y)
{
    return max_u32(x, y) | ((x | y) & 1);
}

static uint32_t cost_in_order(const struct tree *tree)
{
    uint32_t cost = 0, rank = tree->terms[0].rank;

    for (uint32_t i = 1; i < tree->count; i++) {
        uint32_t own = tree->terms[i].rank;
        bool joins_next = own % 2 == 0 && i + 1 < tree->count && tree->terms[i + 1].rank == own;
        cost += joins_next ? own : (rank = rank_of_both(rank, own));
    }
    return cost;
}

static void release(const struct reassociation *a, ir_ref node)
{
    for (unsigned i = 0; i < 2; i++) {
        ir_ref operand = ir_at(a->function, node)->arg[i];
        if (a->absorbed[operand]) {
            a->absorbed[operand] = false;
            release(a, operand);
        }
    }
}

static void grow_tree(const struct reassociation *a, ir_ref ref)
{
    const struct ir_inst *inst = ir_at(a->function, ref);

    a->terms[ref] = 2;
    for (unsigned i = 0; i < 2; i++) {
        ir_ref operand = inst->arg[i];
        if (continues_tree(a, inst, operand) && a->terms[ref] + a->terms[operand] <= MAX_TERMS) {
            a->absorbed[operand] = true;
            a->terms[ref] += a->terms[operand] - 1;
        }
    }
}

static bool gains_by_regrouping(const struct reassociation *a, ir_ref root)
{
    struct tree tree = {.count = 0};
    uint32_t cost = gather(a, &tree, root, false);

    a->regrouped[root] = cost_in_order(&tree) < cost;
    if (!a->regrouped[root])
        release(a, root);
    return a->regrouped[root];
}

/* ---- Products of a sum ---- */

/* Which operand is divergent, where the other is a uniform variable; else NEITHER. */
static unsigned varying_factor(const struct reassociation *a, const struct ir_inst *product)
{
    const struct ir_inst *x = ir_at(a->function, product->arg[0]);
    const struct ir_inst *y = ir_at(a->function, product->arg[1]);

    return x->divergent == y->divergent || y->op == IR_CONST ? NEITHER : y->divergent;
}

/* Which term of the varying factor is divergent, if it and the uniform factor are the same in every
 * iteration and the other term is uniform; else NEITHER. */
static unsigned fixed_term(const struct reassociation *a, const struct ir_inst *product,
                           unsigned varying)
{
    const struct ir_inst *sum = ir_at(a->function, product->arg[varying]);
    const uint16_t *depth = a->depths.of_value, whole = depth[product->arg[varying]];

    if (sum->op != IR_IADD || depth[product->arg[!varying]] >= whole)
        return NEITHER;
    for (unsigned i = 0; i < 2; i++)
        if (depth[sum->arg[i]] < whole && !ir_at(a->function, sum->arg[!i])->divergent)
            return i;
    return NEITHER;
}

static bool may_reduce(const struct reassociation *a, const struct ir_inst *product)
{
    unsigned varying = varying_factor(a, product);

    return varying != NEITHER && (fixed_term(a, product, varying) != NEITHER ||
                                  hides_constant(a->function, product->arg[varying], 0));
}

/* x * factor, from an earlier product whose x differs by a constant, if there is one in sight. */
static ir_ref reduced_product(struct reassociation *a, struct ir_builder *b, ir_ref x,
                              ir_ref factor)
{
    struct sum sum = split_constant(b, x, 0);
    uint64_t key = map_key(sum.rest, factor);
    uint32_t found = map_get(&a->bases, key);

    if (found && ir_in_sight(b, a->products.items[found - 1].value)) {
        struct product base = a->products.items[found - 1];
        return ir_op2(b, IR_IADD, base.value,
                      ir_op_imm(b, IR_IMUL, factor, sum.constant - base.constant));
    }
    ir_ref value = ir_op2(b, IR_IMUL, x, factor);
    VEC_PUSH(a->module->scratch, &a->products, (struct product){value, sum.constant});
    map_set(a->module->scratch, &a->bases, key, a->products.count);
    return value;
}

static ir_ref rewrite_product(struct ir_rewrite *r, const struct ir_inst *old,
                              const struct ir_inst *inst)
{
    struct reassociation *a = r->pass;
    unsigned varying = varying_factor(a, old);

    if (varying == NEITHER)
        return ir_emit(r->b, inst);
    ir_ref factor = inst->arg[!varying];
    unsigned fixed = fixed_term(a, old, varying);
    if (fixed == NEITHER || a->regrouped[old->arg[varying]])
        return reduced_product(a, r->b, inst->arg[varying], factor);

    const struct ir_inst *sum = ir_at(r->from, old->arg[varying]);
    ir_ref hoistable = reduced_product(a, r->b, ir_rewritten(r, sum->arg[fixed]), factor);
    return ir_op2(r->b, IR_IADD, hoistable,
                  ir_op2(r->b, IR_IMUL, ir_rewritten(r, sum->arg[!fixed]), factor));
}

/* ---- Dot products ---- */

static bool is_own_part(const struct reassociation *a, const struct ir_inst *user, ir_ref part,
                        enum ir_op op)
{
    const struct ir_inst *inst = ir_at(a->function, part);
    return inst->op == op && a->uses[part] == 1 && inst->block == user->block &&
           !(inst->flags & IR_EXACT);
}

/* Whether a value is multiply-adds that start from a plain product. */
static bool is_dot_product(const struct reassociation *a, const struct ir_inst *user, ir_ref value)
{
    unsigned length = 0;

    for (; length < MAX_TERMS && is_own_part(a, user, value, IR_FMA); length++)
        value = ir_at(a->function, value)->arg[2];
    return length && is_own_part(a, user, value, IR_FMUL);
}

/* Which operand of a float addition is a dot product that the other can start; else NEITHER. Sums
 * of 16 bits lose too much by growing a term at a time. */
static unsigned dot_product_in(const struct reassociation *a, const struct ir_inst *sum)
{
    if (sum->op != IR_FADD || sum->type != IR_I32 || (sum->flags & IR_EXACT))
        return NEITHER;
    if (is_dot_product(a, sum, sum->arg[1]))
        return 1;
    return is_dot_product(a, sum, sum->arg[0]) ? 0 : NEITHER;
}

static ir_ref dot_product_from(struct ir_rewrite *r, ir_ref old, ir_ref start)
{
    const struct ir_inst *inst = ir_at(r->from, old);
    ir_ref sum = inst->op == IR_FMA ? dot_product_from(r, inst->arg[2], start) : start;
    ir_ref x = ir_rewritten(r, inst->arg[0]);

    return ir_op3(r->b, IR_FMA, x, ir_rewritten(r, inst->arg[1]), sum);
}

/* ---- Rewriting ---- */

/* A part of a sum may be negative as a whole, which saves negating it. */
static struct term join(struct ir_builder *b, enum ir_op op, struct term x, struct term y)
{
    if (!x.value || !y.value)
        return x.value ? x : y;
    if (x.negated == y.negated)
        return (struct term){ir_op2(b, op, x.value, y.value), 0, x.negated};
    return (struct term){x.negated ? ir_op2(b, IR_ISUB, y.value, x.value)
                                   : ir_op2(b, IR_ISUB, x.value, y.value),
                         0, false};
}

static ir_ref regroup(struct ir_rewrite *r, ir_ref root)
{
    enum ir_op op = is_sum(ir_at(r->from, root)) ? IR_IADD : IR_IMUL;
    struct tree tree = {.count = 0};
    struct term total = {0}, uniform = {0};

    gather(r->pass, &tree, root, false);
    for (uint32_t i = 0; i < tree.count; i++) {
        struct term term = tree.terms[i];
        term.value = ir_rewritten(r, term.value);
        uniform = join(r->b, op, uniform, term);
        if (term.rank % 2 == 0 && i + 1 < tree.count && tree.terms[i + 1].rank == term.rank)
            continue;
        total = join(r->b, op, total, uniform);
        uniform.value = 0;
    }
    return total.value; /* the leftmost term is never negated, so neither is the whole */
}

static ir_ref visit(struct ir_rewrite *r, ir_ref old, struct ir_inst *inst)
{
    const struct reassociation *a = r->pass;

    if (a->absorbed[old])
        return 0;
    if (a->regrouped[old])
        return regroup(r, old);
    unsigned dot = dot_product_in(a, ir_at(r->from, old));
    if (dot != NEITHER)
        return dot_product_from(r, ir_at(r->from, old)->arg[dot], inst->arg[!dot]);
    if (is_product(inst))
        return rewrite_product(r, ir_at(r->from, old), inst);
    return ir_has_trait(inst, IR_TRAIT_MEMORY) ? emit_with_split_offset(r->b, inst)
                                               : ir_rewrite_keep(r, inst);
}

static bool plan(struct reassociation *a)
{
    const struct ir_function *function = a->function;
    bool gains = false;

    VEC_EACH(struct ir_inst, inst, &function->insts) {
        struct ir_args args = ir_args(function, inst);
        for (uint32_t i = 0; i < args.count; i++)
            a->uses[args.items[i]] += a->uses[args.items[i]] < 2;
    }
    for (ir_ref ref = 0; ref < function->insts.count; ref++)
        if (is_sum(ir_at(function, ref)) || is_product(ir_at(function, ref)))
            grow_tree(a, ref);
    for (ir_ref ref = 0; ref < function->insts.count; ref++) {
        const struct ir_inst *inst = ir_at(function, ref);
        if (a->terms[ref] > 2 && !a->absorbed[ref])
            gains |= gains_by_regrouping(a, ref);
        if (!gains && is_product(inst))
            gains = may_reduce(a, inst);
        else if (!gains)
            gains = address_hides_constant(function, inst) || dot_product_in(a, inst) != NEITHER;
    }
    return gains;
}

void pass_reassociate(struct ir_module *module, const struct target *target)
{
    uint32_t count = ir_current(module)->insts.count;
    struct reassociation a = {module, ir_current(module), .depths = find_loop_depths(module)};

    a.uses = ARENA_ZEROED(module->scratch, uint8_t, count);
    a.terms = ARENA_ZEROED(module->scratch, uint8_t, count);
    a.absorbed = ARENA_ZEROED(module->scratch, bool, count);
    a.regrouped = ARENA_ZEROED(module->scratch, bool, count);
    if (!plan(&a))
        return;
    if (module->in_pipeline && module->functions.count == 1 && !(module->form & IR_FORM_ABI))
        lower_abi_while_rewriting(module, target, visit, &a);
    else
        ir_rewrite_current(module, visit, &a);
}
