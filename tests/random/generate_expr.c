/* generate_expr.c: random types, values and places, with operands guarded so that all is defined.
 */
#include "tests/random/generator.h"

#include <math.h>

enum { TALLY_ELEMENTS = 4 }; /* few, so that lanes collide */

bool random_uniformity(struct generator *g)
{
    return prng_below(g->prng, 100) < g->uniform_percent;
}

static unsigned random_width(struct generator *g, enum kind kind)
{
    static const struct {
        enum feature feature;
        unsigned kinds, bits;
    } widths[] = {{FEATURE_INT8, INTEGERS, 8},
                  {FEATURE_INT16, INTEGERS, 16},
                  {FEATURE_INT64, INTEGERS, 64},
                  {FEATURE_FLOAT16, FLOAT, 16},
                  {FEATURE_FLOAT64, FLOAT, 64}};
    unsigned bits = kind == BOOL ? 1 : 32, choices = 1;
    for (size_t i = 0; i < COUNT_OF(widths); i++)
        if (widths[i].kinds & kind && program_has(g->program, widths[i].feature) &&
            prng_one_in(g->prng, ++choices))
            bits = widths[i].bits;
    return bits;
}

struct type random_type(struct generator *g, unsigned kinds)
{
    static const enum kind weighted[] = {UINT, UINT, UINT, SINT, SINT, FLOAT, FLOAT, BOOL, BOOL};
    enum kind kind;
    do
        kind = PRNG_PICK(g->prng, weighted);
    while (!(kind & kinds) || (kind == FLOAT && !g->has_floats));

    struct type type = {(uint8_t)kind, (uint8_t)random_width(g, kind), 1};
    if (!(kinds & SCALAR) && g->has_vectors && prng_one_in(g->prng, 4))
        type.components = (uint8_t)prng_between(g->prng, 2, MAX_COMPONENTS);
    if (kinds & WORD)
        type.bits = 32;
    return type;
}

uint64_t random_bits(struct generator *g, struct type type)
{
    if (type.kind == FLOAT) {
        struct range range = variable_range(type);
        int bits = range.fraction + (prng_one_in(g->prng, 2) ? 2 : range.magnitude);
        double steps = prng_below(g->prng, 2U << bits) - ldexp(1, bits);
        return double_to_bits(ldexp(steps, -range.fraction));
    }

    /* The edges of inline constants, of 24-bit multiplies and of the type itself. */
    uint64_t small = prng_below(g->prng, 9), any = prng_next(g->prng);
    uint64_t power = UINT64_C(1) << prng_below(g->prng, type.bits);
    uint64_t sign = UINT64_C(1) << (type.bits - 1);
    uint64_t choices[] = {small,     small, small + 1,       -small,          any % 70, -(any % 20),
                          any % 999, power, power - 1,       power + 1,       -power,   any,
                          any,       any,   any & 0x1ffffff, sign - small % 2};
    return PRNG_PICK(g->prng, choices) & low_mask(type.bits);
}

static const struct expr *random_constant(struct generator *g, struct type type)
{
    if (type.components == 1 || prng_one_in(g->prng, 2))
        return constant(g, type, random_bits(g, type));
    struct expr *vector = node(g, OP_CONSTANT, type, NULL);
    for (int i = 0; i < type.components; i++)
        vector->constant[i] = random_bits(g, type);
    vector->range = variable_range(type);
    return vector;
}

static bool is_published(const struct generator *g, const struct variable *variable)
{
    return variable->exchanged && g->context.published;
}

bool is_readable(const struct generator *g, const struct variable *variable)
{
    return variable->access != ACCESS_TALLY || is_published(g, variable);
}

static bool is_uniform(const struct generator *g, const struct variable *variable)
{
    return variable->uniform || is_published(g, variable);
}

bool is_writable(const struct generator *g, const struct variable *variable)
{
    if (variable->access == ACCESS_FREE)
        return !variable->uniform || variable->level == g->context.level;
    return variable->access == ACCESS_OWNED && !is_published(g, variable);
}

/* Favours what the program computed itself, and what differs between lanes. */
static uint32_t weight_of(const struct variable *variable)
{
    if (variable->storage == STORAGE_BUILTIN)
        return 1;
    return (variable->access == ACCESS_READ ? 3 : 6) * (variable->uniform ? 1 : 2);
}

struct variable *random_variable(struct generator *g, variable_filter *filter)
{
    struct variable *choice = NULL;
    uint32_t total = 0;
    VEC_EACH(variable_ref, each, &g->scope) {
        if (!filter(g, *each))
            continue;
        uint32_t weight = weight_of(*each);
        total += weight;
        if (prng_below(g->prng, total) < weight)
            choice = *each;
    }
    return choice;
}

uint32_t reach(const struct generator *g, const struct variable *variable)
{
    if (variable->access == ACCESS_TALLY)
        return min_u32(variable->length, TALLY_ELEMENTS);
    if (variable->access == ACCESS_OWNED)
        return variable->slice * (is_published(g, variable) ? g->program->lanes : 1);
    return variable->length;
}

const struct expr *index_within_reach(struct generator *g, const struct variable *variable,
                                      const struct expr *offset)
{
    bool is_shared = variable->storage == STORAGE_SHARED;
    if (variable->access != ACCESS_OWNED || (is_shared && is_published(g, variable)))
        return offset;

    struct variable *owner = is_shared ? g->local_index : g->thread;
    const struct expr *start = value_of(g, is_published(g, variable) ? g->group : owner);
    if (reach(g, variable) == 1)
        return start;
    return binary(g, OP_ADD, with_constant(g, OP_MUL, start, reach(g, variable)), offset);
}

const struct expr *random_below(struct generator *g, uint32_t limit, bool uniform, int depth)
{
    if (depth < 0 || limit == 1 || prng_one_in(g->prng, 3))
        return constant(g, TYPE_UINT, prng_below(g->prng, limit));
    const struct expr *any = random_expr(g, TYPE_UINT, uniform, depth - 1);
    if (is_power_of_two(limit))
        return with_constant(g, OP_AND, any, limit - 1);
    if (prng_one_in(g->prng, 2))
        return with_constant(g, OP_MOD, any, limit);
    any = with_constant(g, OP_AND, any, low_mask(highest_bit(limit) + 1));
    return with_constant(g, OP_MIN, any, limit - 1);
}

const struct expr *random_place(struct generator *g, struct variable *variable, bool uniform,
                                int depth)
{
    const struct expr *element = NULL, *component = NULL;
    if (variable->length)
        element =
            index_within_reach(g, variable, random_below(g, reach(g, variable), uniform, depth));
    if (variable->type.components > 1 && prng_one_in(g->prng, 5))
        component = random_below(g, variable->type.components, uniform, depth);
    return load(g, variable, element, component);
}

static const struct expr *random_leaf(struct generator *g, struct type type, bool uniform,
                                      int depth)
{
    /* A few tries for a variable that needs no conversion. */
    struct variable *variable;
    int tries = 3;
    do
        variable = random_variable(g, uniform ? is_uniform : is_readable);
    while (--tries && (variable->type.kind != type.kind || variable->type.bits != type.bits));
    variable->was_read = true;

    const struct expr *value = random_place(g, variable, uniform, depth);
    unsigned available = value->type.components;
    if (available > 1 && (available != type.components || prng_one_in(g->prng, 3))) {
        struct expr *swizzle = node(g, OP_SWIZZLE, with_components(value->type, type.components),
                                    (expr_ref[MAX_OPERANDS]){value});
        for (int i = 0; i < type.components; i++)
            swizzle->constant[i] = prng_below(g->prng, available);
        value = swizzle;
    }
    return convert(g, value, type);
}

static enum op random_op(struct generator *g, struct type type, unsigned across)
{
    unsigned excluded = (type.bits != 32 ? WORD : 0) | (type.components > 1 ? SCALAR : 0);
    enum op choice = OP_CONSTANT;
    uint32_t total = 0;
    for (enum op op = 0; op < OP_COUNT; op++) {
        unsigned results = operations[op].results;
        if (!(results & type.kind) || results & excluded || (results & ACROSS) != across)
            continue;
        total += operations[op].weight;
        if (prng_below(g->prng, total) < operations[op].weight)
            choice = op;
    }
    return choice;
}

/* What the operands of one operation have in common. */
struct operands {
    struct type result, compared;
    unsigned vector_length;
    bool uniform, compares_low_bits;
    int depth;
    const struct expr *previous;
};

static const struct expr *random_divisor(struct generator *g, const struct operands *of,
                                         bool positive)
{
    struct type type = of->result;
    uint64_t allowed = low_mask(type.bits - (positive && type.kind == SINT));
    /* spirv-opt folds a signed remainder as (x % y + y) % y, which overflows. */
    if (positive && type.kind == SINT && g->program->optimizer_flags)
        allowed >>= 1;
    if (prng_one_in(g->prng, 2)) {
        uint64_t bits = random_bits(g, type) & allowed;
        return constant(g, type, bits && bits != low_mask(type.bits) ? bits : 7);
    }

    /* With one bit set and another clear, it is neither 0 nor -1. */
    unsigned set = prng_below(g->prng, 3);
    if (type.kind == SINT)
        allowed &= ~(2U << set);
    if (prng_one_in(g->prng, 2))
        allowed &= low_mask(prng_between(g->prng, 3, type.bits));
    const struct expr *any = random_expr(g, type, of->uniform, of->depth);
    return with_constant(g, OP_OR, with_constant(g, OP_AND, any, allowed), 1U << set);
}

static const struct expr *random_masked(struct generator *g, const struct operands *of,
                                        struct type type, uint32_t mask)
{
    if (prng_one_in(g->prng, 2))
        return constant(g, type, prng_below(g->prng, mask + 1));
    return with_constant(g, OP_AND, random_expr(g, type, of->uniform, of->depth), mask);
}

static const struct expr *random_field_width(struct generator *g, const struct operands *of)
{
    const struct expr *offset = of->previous;
    const struct expr *room = offset->op == OP_CONSTANT
                                  ? constant(g, TYPE_SINT, 32 - offset->constant[0])
                                  : binary(g, OP_SUB, constant(g, TYPE_SINT, 32), offset);
    return binary(g, OP_MIN, random_masked(g, of, TYPE_SINT, prng_one_in(g->prng, 2) ? 15 : 63),
                  room);
}

/* Only a later operand may be a constant, or else glslang would fold the operation away. */
static const struct expr *random_plain(struct generator *g, const struct operands *of,
                                       struct type type)
{
    if (of->previous && type.kind != BOOL && prng_one_in(g->prng, 3))
        return random_constant(g, type);
    return random_expr(g, type, of->uniform, of->depth);
}

static const struct expr *random_operand(struct generator *g, char letter,
                                         const struct operands *of)
{
    struct type type = of->result;
    uint32_t subgroup_size = g->program->subgroup_size;
    switch (letter) {
    case 'C':
        if (of->compares_low_bits)
            return with_constant(g, OP_AND, random_plain(g, of, of->compared), 3);
        return random_plain(g, of, of->compared);
    case 'V': return random_plain(g, of, with_components(type, of->vector_length));
    case 'I': type.kind = prng_one_in(g->prng, 2) ? UINT : SINT; return random_plain(g, of, type);
    case 'b': return random_plain(g, of, TYPE_BOOL);
    case 'B': return random_plain(g, of, with_components(TYPE_BOOL, type.components));
    case 's': return random_masked(g, of, type, type.bits - 1U);
    case 'd': return random_divisor(g, of, false);
    case 'p': return random_divisor(g, of, true);
    case 'n':
        if (type.kind == SINT)
            return with_constant(g, OP_AND, random_plain(g, of, type), low_mask(type.bits - 1U));
        return random_plain(g, of, type);
    case 'o': return random_masked(g, of, TYPE_SINT, prng_one_in(g->prng, 3) ? 1 : 31);
    case 'w': return random_field_width(g, of);
    case 'l': return random_below(g, subgroup_size, of->uniform, 0);
    case 'k': return constant(g, TYPE_UINT, prng_below(g->prng, subgroup_size));
    case 'q': return constant(g, TYPE_UINT, prng_below(g->prng, 4));
    case 'z':
        return constant(g, TYPE_UINT, 1U << prng_between(g->prng, 0, lowest_bit(subgroup_size)));
    default: return random_plain(g, of, type);
    }
}

static struct expr *random_operation(struct generator *g, enum op op, struct type type,
                                     bool uniform, int depth)
{
    struct operands of = {.result = type, .depth = depth};
    of.compared = with_components(random_type(g, NUMBERS), type.components);
    of.compares_low_bits = of.compared.kind != FLOAT && prng_one_in(g->prng, 2);
    of.vector_length = prng_between(g->prng, 2, MAX_COMPONENTS);

    const struct expr *args[MAX_OPERANDS] = {0};
    const char *letters = operations[op].operands;
    for (int i = 0; letters[i]; i++) {
        of.uniform = uniform || (i && random_uniformity(g));
        of.previous = args[i] = random_operand(g, letters[i], &of);
    }
    if (letters[0] && letters[0] == letters[1] && prng_one_in(g->prng, 3)) {
        const struct expr *first = args[0];
        args[0] = args[1];
        args[1] = first;
    }

    struct expr *result = node(g, op, type, args);
    if (is_exact(result))
        return result;
    for (int i = 0; letters[i]; i++)
        args[i] = fit(g, args[i], variable_range(type));
    return node(g, op, type, args);
}

const struct expr *random_expr(struct generator *g, struct type type, bool uniform, int depth)
{
    if (depth <= 0 || prng_one_in(g->prng, 6))
        return random_leaf(g, type, uniform, depth);

    if (type.components > 1 && prng_one_in(g->prng, 4)) {
        const struct expr *parts[MAX_OPERANDS] = {0};
        for (int i = 0; i < type.components; i++)
            parts[i] = random_expr(g, with_components(type, 1), uniform, depth - 1);
        return node(g, OP_CONSTRUCT, type, parts);
    }
    if (type.kind != BOOL && prng_one_in(g->prng, 8)) {
        struct type from = with_components(random_type(g, NUMBERS | BOOL), type.components);
        return convert(g, random_expr(g, from, uniform, depth), type);
    }
    return random_operation(g, random_op(g, type, 0), type, uniform, depth - 1);
}

const struct expr *random_value(struct generator *g, struct type type, bool uniform)
{
    if (type.kind != BOOL && prng_one_in(g->prng, 16))
        return random_constant(g, type);
    int depth = (int)prng_between(g->prng, 1, g->max_expr_depth);
    return fit(g, random_expr(g, type, uniform, depth), variable_range(type));
}

const struct expr *random_subgroup_expr(struct generator *g, struct type type)
{
    static const enum op combines[] = {OP_ADD, OP_ADD, OP_MUL, OP_MIN,
                                       OP_MAX, OP_AND, OP_OR,  OP_XOR};
    enum op op = random_op(g, type, ACROSS);
    struct expr *expr = random_operation(g, op, type, prng_one_in(g->prng, 6), 0);
    expr->combine = PRNG_PICK(g->prng, combines);
    if (expr->arg[0])
        expr->arg[0] = fit(g, expr->arg[0], variable_range(expr->arg[0]->type));
    return expr;
}
