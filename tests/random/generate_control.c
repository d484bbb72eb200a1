/* generate_control.c: branches, loops, calls and barriers.
 *
 * Each construct decides on entry whether lanes may part in it. One that says no gets only uniform
 * conditions and jumps, so that at level 0 the whole workgroup is sure to be present.
 */
#include "tests/random/generator.h"

enum {
    MAX_DEPTH = 6,
    MAX_ITERATIONS = 5,
    MAX_TRIPS = 100, /* through all enclosing loops and calls */
    MAX_CASES = 5,
    MAX_PARAMETERS = 4,
};

void close_scope(struct generator *g, stmt_vec *block, uint32_t mark)
{
    for (uint32_t i = mark; i < g->scope.count; i++) {
        struct variable *variable = g->scope.items[i];
        if (!variable->was_read || variable->length || prng_one_in(g->prng, 2))
            add_to_sum(g, block, variable);
    }
    g->scope.count = mark;
}

/* At least one statement, and about as many as a share of the budget allows. */
static void emit_block(struct generator *g, stmt_vec *block)
{
    uint32_t mark = g->scope.count;
    int left_over = g->budget - (int)prng_below(g->prng, g->budget > 0 ? g->budget * 2 / 3 + 1 : 1);
    do
        emit_statement(g, block);
    while (g->budget > left_over);
    close_scope(g, block, mark);
}

/* Returns the context to restore afterwards. */
static struct context enter(struct generator *g, bool divergent)
{
    struct context outer = g->context;
    g->context.depth++;
    g->context.level += divergent;
    return outer;
}

static struct exit exit_here(const struct generator *g, bool divergent)
{
    return (struct exit){true, divergent, g->context.level};
}

static bool may_take(const struct generator *g, struct exit exit)
{
    return exit.exists && (exit.divergent || exit.level == g->context.level);
}

void emit_early_return(struct generator *g, stmt_vec *block)
{
    struct stmt stmt = {.kind = STMT_RETURN};
    if (g->context.function)
        stmt.value = random_value(g, g->context.function->result, random_uniformity(g));
    else
        assign(g, block, load(g, g->result, value_of(g, g->thread), NULL), value_of(g, g->sum));
    VEC_PUSH(g->arena, block, stmt);
}

/* Ends a block with a jump, if the one that it picks is allowed. */
static void emit_jump(struct generator *g, stmt_vec *block)
{
    const struct context *context = &g->context;
    bool may_skip_barrier = g->has_barriers && (context->level || context->published);
    uint32_t choice = prng_below(g->prng, 8);

    if (choice < 3 && may_take(g, context->on_break))
        VEC_PUSH(g->arena, block, (struct stmt){.kind = STMT_BREAK});
    else if (choice < 6 && may_take(g, context->on_continue))
        VEC_PUSH(g->arena, block, (struct stmt){.kind = STMT_CONTINUE});
    else if (context->function ? choice >= 4 : choice == 7 && !may_skip_barrier && context->level)
        emit_early_return(g, block);
}

/* A uint whose low bits change with the lane or workgroup, and with the iteration. A plain random
 * expression is too often the same everywhere to send lanes different ways. */
static const struct expr *lively_value(struct generator *g, bool uniform)
{
    const struct expr *shift = constant(g, TYPE_UINT, prng_below(g->prng, 24));
    if (g->context.counter && !prng_one_in(g->prng, 4))
        shift = binary(g, OP_ADD, value_of(g, g->context.counter), shift);
    struct variable *noise = uniform ? g->group_noise : g->thread_noise;
    const struct expr *value = binary(g, OP_SHR, value_of(g, noise), shift);
    if (prng_one_in(g->prng, 2))
        value = binary(g, OP_ADD, value, random_expr(g, TYPE_UINT, uniform, 0));
    return value;
}

static const struct expr *lively_below(struct generator *g, uint32_t limit, bool uniform)
{
    if (prng_one_in(g->prng, 4))
        return random_below(g, limit, uniform, 1);
    return with_constant(g, OP_MOD, lively_value(g, uniform), limit);
}

/* Leans towards `likely`, so that most of the program runs. */
static const struct expr *random_condition(struct generator *g, bool uniform, bool likely)
{
    static const enum op joins[] = {OP_BOOL_AND, OP_BOOL_OR, OP_BOOL_XOR};
    int depth = (int)prng_below(g->prng, g->max_expr_depth);
    if (prng_one_in(g->prng, 5))
        return random_expr(g, TYPE_BOOL, uniform, depth);

    const struct expr *bits = with_constant(g, OP_AND, lively_value(g, uniform), 3);
    const struct expr *test = with_constant(g, likely ? OP_NE : OP_EQ, bits, 0);
    if (prng_one_in(g->prng, 2))
        return test;
    enum op join = PRNG_PICK(g->prng, joins);
    return binary(g, join, random_expr(g, TYPE_BOOL, uniform, depth), test);
}

static const char *random_attribute(struct generator *g, const char *one, const char *other)
{
    if (!prng_one_in(g->prng, 6))
        return NULL;
    return prng_one_in(g->prng, 2) ? one : other;
}

static void emit_if(struct generator *g, stmt_vec *block)
{
    bool uniform = random_uniformity(g), jumps = prng_one_in(g->prng, 2);
    struct stmt stmt = {STMT_IF, .value = random_condition(g, uniform, !jumps)};
    stmt.attribute = random_attribute(g, "flatten", "dont_flatten");

    struct context outer = enter(g, !uniform);
    if (!jumps || !outer.on_continue.exists || !prng_one_in(g->prng, 3))
        emit_block(g, &stmt.body);
    if (jumps)
        emit_jump(g, &stmt.body);
    if (prng_one_in(g->prng, 2)) {
        emit_block(g, &stmt.other);
        if (prng_one_in(g->prng, jumps ? 10 : 3))
            emit_jump(g, &stmt.other);
    }
    g->context = outer;
    VEC_PUSH(g->arena, block, stmt);
}

/* Whatever else it tests, it is false once the counter reaches MAX_ITERATIONS. */
static const struct expr *loop_condition(struct generator *g, struct variable *counter,
                                         bool uniform)
{
    static const uint32_t least_bounds[] = {0, 1, 1, 2, 2, 2};
    const struct expr *bound = lively_below(g, MAX_ITERATIONS - 1, uniform);
    bound = with_constant(g, OP_ADD, bound, PRNG_PICK(g->prng, least_bounds));
    const struct expr *condition = binary(g, OP_LT, value_of(g, counter), bound);
    if (prng_one_in(g->prng, 8))
        condition = binary(g, OP_BOOL_AND, condition, random_condition(g, uniform, true));
    return condition;
}

static void emit_loop(struct generator *g, stmt_vec *block)
{
    static const enum stmt_kind kinds[] = {STMT_FOR, STMT_FOR, STMT_WHILE, STMT_WHILE, STMT_DO};
    if (g->context.trips * MAX_ITERATIONS > MAX_TRIPS)
        return;

    bool divergent = !random_uniformity(g);
    struct variable *counter = declare(g, block, constant(g, TYPE_UINT, 0), true);
    counter->access = ACCESS_READ;
    struct stmt stmt = {.kind = PRNG_PICK(g->prng, kinds)};
    stmt.value = loop_condition(g, counter, !divergent || prng_one_in(g->prng, 2));
    stmt.attribute = random_attribute(g, "unroll", "dont_unroll");

    if (stmt.kind == STMT_WHILE && prng_one_in(g->prng, 3)) {
        struct stmt test = {STMT_IF, .value = unary(g, OP_BOOL_NOT, stmt.value)};
        VEC_PUSH(g->arena, &test.body, (struct stmt){.kind = STMT_BREAK});
        VEC_PUSH(g->arena, &stmt.body, test);
        stmt.value = constant(g, TYPE_BOOL, true);
    }
    const struct expr *count = value_of(g, counter);
    assign(g, stmt.kind == STMT_FOR ? &stmt.other : &stmt.body, count,
           with_constant(g, OP_ADD, count, 1));

    struct context outer = enter(g, divergent);
    g->context.trips *= MAX_ITERATIONS - 1;
    g->context.counter = counter;
    g->context.on_break = g->context.on_continue = exit_here(g, divergent);
    uint32_t mark = g->scope.count;
    for (uint32_t parts = prng_between(g->prng, 1, 3); parts--;)
        (parts % 2 ? emit_if : emit_statement)(g, &stmt.body);
    if (g->budget > 0)
        emit_block(g, &stmt.body);
    close_scope(g, &stmt.body, mark);
    if (prng_one_in(g->prng, 16))
        emit_jump(g, &stmt.body);
    g->context = outer;

    /* The counter outlives the loop, and then tells when each lane left. */
    counter->uniform = !divergent;
    VEC_PUSH(g->arena, block, stmt);
}

static void emit_switch(struct generator *g, stmt_vec *block)
{
    static const uint32_t strides[] = {1, 1, 1, 2, 1000, -1U};
    bool divergent = !random_uniformity(g);
    uint32_t count = prng_between(g->prng, 1, MAX_CASES), values = count + 1;
    uint32_t stride = PRNG_PICK(g->prng, strides), rotation = prng_below(g->prng, values);
    uint32_t default_at = prng_below(g->prng, values);
    struct type type = prng_one_in(g->prng, 2) ? TYPE_UINT : TYPE_SINT;

    const struct expr *selector = lively_below(g, values, !divergent || prng_one_in(g->prng, 4));
    if (stride != 1)
        selector = with_constant(g, OP_MUL, selector, stride);
    struct stmt stmt = {STMT_SWITCH, .value = convert(g, selector, type)};

    struct context outer = enter(g, divergent);
    g->context.on_break = exit_here(g, divergent);
    g->context.lanes_unknown |= g->context.level > 0;
    for (uint32_t i = 0; i < count; i++) {
        struct stmt arm = {.kind = STMT_CASE};
        if (i != default_at)
            arm.value = constant(g, type, (i + rotation) % values * stride);
        if (i + 1 == count || !prng_one_in(g->prng, 5)) {
            emit_block(g, &arm.body);
            if (prng_one_in(g->prng, 2))
                VEC_PUSH(g->arena, &arm.body, (struct stmt){.kind = STMT_BREAK});
            else if (prng_one_in(g->prng, 3))
                emit_jump(g, &arm.body);
        }
        VEC_PUSH(g->arena, &stmt.body, arm);
    }
    g->context = outer;
    VEC_PUSH(g->arena, block, stmt);
}

static void add_parameter(struct generator *g, struct function *function)
{
    static const enum direction directions[] = {PASS_IN, PASS_IN, PASS_OUT, PASS_INOUT};
    enum direction direction = PRNG_PICK(g->prng, directions);
    struct type type = random_type(g, NUMBERS | BOOL);
    const struct expr *first_value = direction == PASS_OUT ? random_value(g, type, false) : NULL;

    struct variable *parameter = new_variable(g, "p", type);
    parameter->direction = direction;
    parameter->uniform = direction == PASS_IN && random_uniformity(g);
    if (first_value)
        assign(g, &function->body, value_of(g, parameter), first_value);
    VEC_PUSH(g->arena, &function->parameters, parameter);
}

static const struct function *new_function(struct generator *g)
{
    struct function *function = ARENA_NEW(g->arena, struct function, 1);
    *function = (struct function){.result = random_type(g, NUMBERS | BOOL),
                                  .size = g->budget,
                                  .max_trips = g->context.trips,
                                  .needs_known_lanes = !g->context.lanes_unknown};

    variable_vec caller_scope = g->scope;
    g->scope = (variable_vec){0};
    for (uint32_t i = 0; i < g->global_count; i++)
        VEC_PUSH(g->arena, &g->scope, caller_scope.items[i]);
    struct context outer = enter(g, true);
    g->context.function = function;
    g->context.counter = NULL;
    g->context.on_break.exists = g->context.on_continue.exists = false;

    for (uint32_t count = prng_below(g->prng, MAX_PARAMETERS + 1); count--;)
        add_parameter(g, function);
    emit_block(g, &function->body);
    emit_early_return(g, &function->body);
    g->context = outer;
    g->scope = caller_scope;

    struct text name = {.arena = g->arena};
    text_printf(&name, "f%u", g->program->functions.count);
    function->name = text_string(&name);
    function->size -= g->budget;
    VEC_PUSH(g->arena, &g->program->functions, function);
    return function;
}

/* Only finished functions are listed, so there is no recursion. */
static const struct function *random_function(struct generator *g)
{
    VEC_EACH(function_ref, each, &g->program->functions) {
        const struct function *function = *each;
        if (function->max_trips >= g->context.trips && prng_one_in(g->prng, 2) &&
            !(function->needs_known_lanes && g->context.lanes_unknown)) {
            g->budget -= function->size;
            return function;
        }
    }
    return new_function(g);
}

static void emit_call(struct generator *g, stmt_vec *block)
{
    struct stmt stmt = {STMT_CALL, .function = random_function(g)};
    VEC_EACH(variable_ref, parameter, &stmt.function->parameters) {
        bool uniform = (*parameter)->uniform || random_uniformity(g);
        const struct expr *argument = random_value(g, (*parameter)->type, uniform);
        if ((*parameter)->direction != PASS_IN)
            argument = value_of(g, declare(g, block, argument, false));
        VEC_PUSH(g->arena, &stmt.args, argument);
    }
    stmt.variable = new_variable(g, "v", stmt.function->result);
    VEC_PUSH(g->arena, block, stmt);
}

/* Between two barriers nobody writes the exchanged variables, and so anybody may read them. */
void emit_exchange(struct generator *g, stmt_vec *block)
{
    if (!g->has_barriers || g->context.level || g->context.published)
        return;

    struct context outer = enter(g, false);
    g->context.published = true;
    g->context.on_break.exists = g->context.on_continue.exists = false;
    VEC_PUSH(g->arena, block, (struct stmt){.kind = STMT_BARRIER});
    VEC_EACH(variable_ref, variable, &g->scope)
        if ((*variable)->exchanged)
            add_to_sum(g, block, *variable);
    emit_block(g, block);
    VEC_PUSH(g->arena, block, (struct stmt){.kind = STMT_BARRIER});
    g->context = outer;
}

/* Many values that all stay live across a loop, or across other statements. */
static void emit_pressure(struct generator *g, stmt_vec *block)
{
    if (g->budget < 8)
        return;
    uint32_t mark = g->scope.count, count = prng_between(g->prng, 8, (uint32_t)g->budget * 2);
    bool uniform = prng_one_in(g->prng, 2);
    struct type type = random_type(g, NUMBERS | BOOL | SCALAR);
    for (uint32_t i = 0; i < count; i++)
        declare(g, block, fit(g, random_expr(g, type, uniform, 1), variable_range(type)), uniform);
    g->budget -= (int)count / 4;

    emit_loop(g, block);
    emit_statement(g, block);
    for (uint32_t i = mark; i < g->scope.count; i++)
        g->scope.items[i]->was_read = false;
    close_scope(g, block, mark);
}

static const struct statement_choice {
    void (*emit)(struct generator *g, stmt_vec *block);
    unsigned weight;
    bool nests, optional;
} choices[] = {
    {emit_declaration, 8, false, false},
    {emit_assignment, 12, false, false},
    {emit_subgroup, 8, false, false},
    {emit_array, 2, false, true},
    {emit_adjacent_accesses, 2, false, true},
    {emit_atomic, 3, false, true},
    {emit_if, 14, true, false},
    {emit_loop, 9, true, true},
    {emit_switch, 3, true, true},
    {emit_call, 4, true, true},
    {emit_exchange, 4, true, false},
    {emit_pressure, 1, true, true},
};

void emit_statement(struct generator *g, stmt_vec *block)
{
    bool may_nest = g->budget > 0 && g->context.depth < MAX_DEPTH;
    g->budget--;
    for (uint32_t count = block->count; block->count == count;) {
        const struct statement_choice *choice = choices;
        uint32_t total = 0;
        for (size_t i = 0; i < COUNT_OF(choices); i++) {
            if ((choices[i].nests && !may_nest) ||
                (choices[i].optional && g->disabled_statements >> i & 1))
                continue;
            total += choices[i].weight;
            if (prng_below(g->prng, total) < choices[i].weight)
                choice = &choices[i];
        }
        choice->emit(g, block);
    }
}
