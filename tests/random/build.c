/* build.c: expression nodes, and the bookkeeping that keeps floats exact.
 *
 * Vulkan lets a compiler fuse and reassociate, flush denormals and lose the sign of a zero. So
 * every float carries a range which proves that no step rounds in any order, and floats are
 * observed only through comparisons and conversions.
 */
#include "tests/random/generator.h"

#include <math.h>

const struct operation operations[OP_COUNT] = {
#define OP(id, weight, results, operands, text, vector_text) \
    {weight, results, operands, text, vector_text},
#include "tests/random/operations.def"
#undef OP
};

static int max_int(int a, int b)
{
    return a > b ? a : b;
}

struct range variable_range(struct type type)
{
    if (type.bits == 16)
        return (struct range){3, 1};
    return type.bits == 32 ? (struct range){8, 2} : (struct range){20, 4};
}

bool is_exact(const struct expr *expr)
{
    int precision = expr->type.bits == 16 ? 11 : expr->type.bits == 32 ? 24 : 53;
    return expr->type.kind != FLOAT || expr->range.magnitude + expr->range.fraction <= precision;
}

static struct range range_of_constant(double value)
{
    struct range range = {0, 0};
    while (fabs(value) > ldexp(1, range.magnitude))
        range.magnitude++;
    while (fmod(ldexp(value, range.fraction), 1) != 0)
        range.fraction++;
    return range;
}

static struct range range_of_either(struct range a, struct range b, int carries)
{
    return (struct range){max_int(a.magnitude, b.magnitude) + carries,
                          max_int(a.fraction, b.fraction)};
}

static struct range range_of_product(struct range a, struct range b, int carries)
{
    return (struct range){a.magnitude + b.magnitude + carries, a.fraction + b.fraction};
}

static struct range range_of_result(const struct expr *expr)
{
    struct range arg[MAX_OPERANDS] = {{0, 0}}, any = {0, 0};
    for (int i = 0; i < MAX_OPERANDS; i++) {
        if (expr->arg[i] && expr->arg[i]->type.kind == FLOAT)
            arg[i] = expr->arg[i]->range;
        any = range_of_either(any, arg[i], 0);
    }

    switch (expr->op) {
    case OP_ADD:
    case OP_SUB: return range_of_either(arg[0], arg[1], 1);
    case OP_MUL: return range_of_product(arg[0], arg[1], 0);
    case OP_DOT: return range_of_product(arg[0], arg[1], 2);
    case OP_FMA: return range_of_either(range_of_product(arg[0], arg[1], 0), arg[2], 1);
    case OP_CLAMP:
    case OP_WRAP: return (struct range){arg[2].magnitude, arg[0].fraction};
    case OP_SATURATE:
    case OP_FRACT: return (struct range){0, any.fraction};
    case OP_FLOOR:
    case OP_CEIL:
    case OP_TRUNC:
    case OP_ROUND: return (struct range){any.magnitude, 0};
    default: return any;
    }
}

struct expr *node(struct generator *g, enum op op, struct type type, const struct expr *const *args)
{
    struct expr *expr = ARENA_NEW(g->arena, struct expr, 1);
    *expr = (struct expr){.op = op, .type = type};
    if (args)
        memcpy(expr->arg, args, sizeof expr->arg);
    expr->range = range_of_result(expr);
    return expr;
}

const struct expr *constant(struct generator *g, struct type type, uint64_t bits)
{
    struct expr *expr = node(g, OP_CONSTANT, type, NULL);
    for (int i = 0; i < type.components; i++)
        expr->constant[i] = type.kind == FLOAT ? bits : bits & low_mask(type.bits);
    if (type.kind == FLOAT)
        expr->range = range_of_constant(double_from_bits(bits));
    return expr;
}

const struct expr *float_constant(struct generator *g, struct type type, double value)
{
    return constant(g, type, double_to_bits(value));
}

const struct expr *unary(struct generator *g, enum op op, const struct expr *a)
{
    return binary(g, op, a, NULL);
}

const struct expr *binary(struct generator *g, enum op op, const struct expr *a,
                          const struct expr *b)
{
    bool compares = operations[op].operands[0] == 'C';
    struct type type = compares ? with_components(TYPE_BOOL, a->type.components) : a->type;
    return node(g, op, type, (expr_ref[MAX_OPERANDS]){a, b});
}

const struct expr *with_constant(struct generator *g, enum op op, const struct expr *a, uint64_t b)
{
    return binary(g, op, a, constant(g, a->type, b));
}

const struct expr *load(struct generator *g, struct variable *variable, const struct expr *element,
                        const struct expr *component)
{
    struct type type = component ? with_components(variable->type, 1) : variable->type;
    struct expr *expr = node(g, OP_LOAD, type, (expr_ref[MAX_OPERANDS]){element, component});
    expr->variable = variable;
    expr->range = variable_range(type);
    return expr;
}

const struct expr *value_of(struct generator *g, struct variable *variable)
{
    return load(g, variable, NULL, NULL);
}

const struct expr *fit(struct generator *g, const struct expr *expr, struct range range)
{
    static const enum op roundings[] = {OP_FLOOR, OP_CEIL, OP_TRUNC, OP_ROUND};
    struct type type = expr->type;
    if (type.kind != FLOAT)
        return expr;
    if (expr->range.fraction > range.fraction)
        expr = unary(g, PRNG_PICK(g->prng, roundings), expr);
    if (expr->range.magnitude <= range.magnitude)
        return expr;

    double limit = ldexp(1, range.magnitude);
    bool clamps = prng_one_in(g->prng, 2);
    return node(g, clamps ? OP_CLAMP : OP_WRAP, type,
                (expr_ref[MAX_OPERANDS]){expr, float_constant(g, type, clamps ? -limit : 1 / limit),
                                         float_constant(g, type, limit)});
}

/* A test that is true about half the time. */
static const struct expr *to_bool(struct generator *g, const struct expr *expr)
{
    if (expr->type.kind == FLOAT)
        return binary(g, OP_GT, expr, float_constant(g, expr->type, 1));
    uint64_t bit = 1U << prng_below(g->prng, 3);
    return with_constant(g, OP_NE, with_constant(g, OP_AND, expr, bit), 0);
}

static const struct expr *narrow_integer(struct generator *g, const struct expr *expr, int bits)
{
    bits = (int)min_u32((uint32_t)bits, expr->type.bits - 1U);
    expr = with_constant(g, OP_AND, expr, low_mask((unsigned)bits));
    return expr->type.kind == SINT ? with_constant(g, OP_SUB, expr, 1U << (bits - 1)) : expr;
}

const struct expr *convert(struct generator *g, const struct expr *expr, struct type type)
{
    struct type from = expr->type;
    if (type.kind == BOOL && from.kind != BOOL) {
        expr = to_bool(g, expr);
    } else if (type.kind == FLOAT && from.kind & INTEGERS) {
        expr = narrow_integer(g, expr, variable_range(type).magnitude);
    } else if (type.kind == FLOAT && type.bits < from.bits) {
        expr = fit(g, expr, variable_range(type));
    } else if (type.kind & INTEGERS && from.kind == FLOAT) {
        expr = fit(g, expr, (struct range){type.bits - 2, expr->range.fraction});
        if (type.kind == UINT)
            expr = unary(g, OP_ABS, expr);
    }
    if (!memcmp(&expr->type, &type, sizeof type))
        return expr;

    struct expr *converted = node(g, OP_CONVERT, type, (expr_ref[MAX_OPERANDS]){expr});
    if (from.kind & INTEGERS)
        converted->range.magnitude = variable_range(type).magnitude;
    return converted;
}

static const struct expr *digest_scalar(struct generator *g, const struct expr *expr)
{
    if (expr->type.kind == FLOAT) {
        const struct expr *scale = float_constant(g, expr->type, ldexp(1, expr->range.fraction));
        expr = convert(g, binary(g, OP_MUL, expr, scale), TYPE_SINT);
    } else if (expr->type.bits == 64) {
        expr = binary(g, OP_ADD, expr, with_constant(g, OP_SHR, expr, 32));
    }
    return convert(g, expr, TYPE_UINT);
}

const struct expr *digest(struct generator *g, const struct expr *expr)
{
    if (expr->type.components == 1)
        return digest_scalar(g, expr);

    const struct expr *sum = NULL;
    for (unsigned i = 0; i < expr->type.components; i++) {
        struct expr *part =
            node(g, OP_SWIZZLE, with_components(expr->type, 1), (expr_ref[MAX_OPERANDS]){expr});
        part->constant[0] = i;
        const struct expr *word = digest_scalar(g, part);
        sum = sum ? binary(g, OP_ADD, with_constant(g, OP_MUL, sum, 3), word) : word;
    }
    return sum;
}
