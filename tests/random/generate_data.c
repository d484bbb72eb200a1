/* generate_data.c: statements that declare, assign and touch memory.
 *
 * An emit function that finds nothing in scope to work on adds nothing.
 */
#include "tests/random/generator.h"

struct variable *new_variable(struct generator *g, const char *prefix, struct type type)
{
    struct text name = {.arena = g->arena};
    text_printf(&name, "%s%u", prefix, g->program->variables.count);

    struct variable *variable = ARENA_NEW(g->arena, struct variable, 1);
    *variable = (struct variable){
        .name = text_string(&name), .type = type, .access = ACCESS_FREE, .level = g->context.level};
    VEC_PUSH(g->arena, &g->program->variables, variable);
    VEC_PUSH(g->arena, &g->scope, variable);
    return variable;
}

struct variable *declare(struct generator *g, stmt_vec *block, const struct expr *value,
                         bool uniform)
{
    struct stmt stmt = {STMT_DECLARE, .variable = new_variable(g, "v", value->type)};
    stmt.variable->uniform = uniform;
    VEC_PUSH(g->arena, &stmt.args, value);
    VEC_PUSH(g->arena, block, stmt);
    return stmt.variable;
}

void assign(struct generator *g, stmt_vec *block, const struct expr *target,
            const struct expr *value)
{
    VEC_PUSH(g->arena, block, (struct stmt){STMT_ASSIGN, .target = target, .value = value});
}

void add_to_sum(struct generator *g, stmt_vec *block, struct variable *variable)
{
    const struct expr *sum = value_of(g, g->sum);
    const struct expr *value = variable->length ? random_place(g, variable, random_uniformity(g), 0)
                                                : value_of(g, variable);
    assign(g, block, sum, binary(g, OP_ADD, with_constant(g, OP_MUL, sum, 31), digest(g, value)));
}

void emit_declaration(struct generator *g, stmt_vec *block)
{
    struct type type = random_type(g, NUMBERS | BOOL);
    bool uniform = random_uniformity(g);
    const struct expr *value = random_value(g, type, uniform);

    /* Some start uniform, and are left free to diverge through control flow. */
    declare(g, block, value, uniform && !prng_one_in(g->prng, 3));
}

void emit_array(struct generator *g, stmt_vec *block)
{
    struct type type = random_type(g, NUMBERS | BOOL);
    bool uniform = random_uniformity(g);
    uint32_t length = prng_between(g->prng, 2, g->budget > 20 && prng_one_in(g->prng, 4) ? 40 : 6);
    bool is_table = prng_one_in(g->prng, 3);

    struct stmt stmt = {.kind = STMT_DECLARE};
    for (uint32_t i = 0; i < length; i++) {
        const struct expr *element = is_table || i % 8 > 3 ? constant(g, type, random_bits(g, type))
                                                           : random_expr(g, type, uniform, -1);
        VEC_PUSH(g->arena, &stmt.args, fit(g, element, variable_range(type)));
    }
    stmt.variable = new_variable(g, "a", type);
    stmt.variable->length = length;
    stmt.variable->uniform = uniform && prng_one_in(g->prng, 2);
    VEC_PUSH(g->arena, block, stmt);
}

static void assign_to(struct generator *g, stmt_vec *block, const struct expr *target)
{
    static const enum op updates[] = {OP_ADD, OP_ADD, OP_SUB, OP_XOR};
    bool uniform = target->variable->uniform || random_uniformity(g);
    const struct expr *value = random_value(g, target->type, uniform);

    /* An update keeps the earlier assignments alive, and carries a value around a loop. */
    if (target->type.kind & INTEGERS && !prng_one_in(g->prng, 3))
        value = binary(g, PRNG_PICK(g->prng, updates), target, value);
    else if (target->type.kind == BOOL && prng_one_in(g->prng, 2))
        value = binary(g, OP_BOOL_XOR, target, value);
    assign(g, block, target, value);
}

void emit_assignment(struct generator *g, stmt_vec *block)
{
    struct variable *variable = random_variable(g, is_writable);
    if (variable)
        assign_to(g, block, random_place(g, variable, variable->uniform, 1));
}

static bool has_neighbours(const struct generator *g, const struct variable *variable)
{
    return is_readable(g, variable) && reach(g, variable) > 1;
}

/* Accesses at constant distances from one index: the kind that is merged, or told apart. */
void emit_adjacent_accesses(struct generator *g, stmt_vec *block)
{
    /* The bias leaves the index outside the array, so that each constant must wrap it back. */
    static const uint32_t biases[] = {0, 0, 0, 0, 0, 3, -3U, -1000U, 0x40000000};
    struct variable *array = random_variable(g, has_neighbours);
    if (!array)
        return;

    uint32_t span = prng_between(g->prng, 2, min_u32(reach(g, array), 8));
    uint32_t bias = PRNG_PICK(g->prng, biases);
    bool writable = is_writable(g, array);
    bool uniform = (writable && array->uniform) || random_uniformity(g);
    const struct expr *start =
        index_within_reach(g, array, random_below(g, reach(g, array) - span + 1, uniform, 1));
    struct variable *base =
        declare(g, block, bias ? with_constant(g, OP_ADD, start, bias) : start, false);
    base->access = ACCESS_READ;
    base->was_read = true;

    uint32_t stores_in_four = writable ? prng_below(g->prng, 5) : 0;
    bool in_order = prng_one_in(g->prng, 2);
    for (uint32_t i = 0; i < span; i++) {
        uint32_t distance = in_order ? i : prng_below(g->prng, span);
        const struct expr *index = with_constant(g, OP_ADD, value_of(g, base), distance - bias);
        const struct expr *element = load(g, array, index, NULL);
        if (prng_below(g->prng, 4) < stores_in_four)
            assign_to(g, block, element);
        else
            declare(g, block, element, false);
        if (writable && prng_one_in(g->prng, 6))
            assign_to(g, block, random_place(g, array, array->uniform, 0));
    }
    g->budget -= (int)span / 2;
}

static bool takes_atomics(const struct generator *g, const struct variable *variable)
{
    struct type type = variable->type;
    if (variable->access == ACCESS_TALLY)
        return !is_readable(g, variable);
    return variable->access == ACCESS_OWNED && is_writable(g, variable) && type.kind & INTEGERS &&
           type.bits == 32 && type.components == 1;
}

void emit_atomic(struct generator *g, stmt_vec *block)
{
    static const enum op combines[] = {OP_ADD, OP_MIN, OP_MAX,      OP_AND,
                                       OP_OR,  OP_XOR, OP_EXCHANGE, OP_COMP_SWAP};
    struct variable *variable = random_variable(g, takes_atomics);
    if (!variable)
        return;

    bool is_tally = variable->access == ACCESS_TALLY;
    struct stmt stmt = {.kind = STMT_ATOMIC};
    stmt.combine = is_tally ? variable->tally : PRNG_PICK(g->prng, combines);
    stmt.target = random_place(g, variable, random_uniformity(g), 0);
    if (stmt.combine == OP_COMP_SWAP) {
        /* An expected value that is right in some lanes. */
        const struct expr *error = convert(g, random_below(g, 2, false, 0), variable->type);
        VEC_PUSH(g->arena, &stmt.args, binary(g, OP_XOR, stmt.target, error));
    }
    const struct expr *value = random_value(g, variable->type, random_uniformity(g));
    VEC_PUSH(g->arena, &stmt.args, value);
    if (!is_tally && !prng_one_in(g->prng, 4))
        stmt.variable = new_variable(g, "v", variable->type);
    VEC_PUSH(g->arena, block, stmt);
}

void emit_subgroup(struct generator *g, stmt_vec *block)
{
    if (program_has(g->program, FEATURE_SUBGROUPS) && !g->context.lanes_unknown)
        declare(g, block, random_subgroup_expr(g, random_type(g, NUMBERS | BOOL)), false);
}
