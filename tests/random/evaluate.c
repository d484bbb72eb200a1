/* evaluate.c: runs a program's tree, a workgroup at a time with all its lanes in lockstep.
 *
 * That is one of the orders that a program without races may run in, and its lanes are together
 * exactly where maximal reconvergence says. A lane that skips something holds the ticket of the
 * place where it will resume.
 */
#include "tests/random/arithmetic.h"

typedef uint32_t ticket;
enum { RUNNING = 0 };

struct workgroup {
    const struct program *program;
    struct diag *diag;
    ticket waits_for[MAX_LANES];
    ticket last_ticket;
};

/* Where jumps lead. */
struct exits {
    ticket on_break, on_continue, on_return;
    struct variable *result;
};

#define EACH_RUNNING_LANE(group, lane)                              \
    for (uint32_t lane = 0; lane < (group)->program->lanes; lane++) \
        if ((group)->waits_for[lane] == RUNNING)

static bool is_per_lane(const struct variable *variable)
{
    return variable->storage == STORAGE_PRIVATE || variable->storage == STORAGE_BUILTIN;
}

static uint64_t *cells_of(const struct variable *variable, uint32_t lane)
{
    return variable->cells + (is_per_lane(variable) ? lane * variable_cell_count(variable) : 0);
}

static uint64_t truncated(struct type type, uint64_t value)
{
    return type.kind == FLOAT ? value : value & low_mask(type.bits);
}

static uint64_t combined(enum op op, struct type type, uint64_t a, uint64_t b)
{
    return truncated(type, arithmetic(op, type, (uint64_t[MAX_OPERANDS]){a, b}));
}

static uint64_t evaluate(const struct workgroup *group, const struct expr *expr, uint32_t lane,
                         unsigned component);

static uint64_t *locate(const struct workgroup *group, const struct expr *place, uint32_t lane)
{
    const struct variable *variable = place->variable;
    uint64_t element = place->arg[0] ? evaluate(group, place->arg[0], lane, 0) : 0;
    uint64_t component = place->arg[1] ? evaluate(group, place->arg[1], lane, 0) : 0;
    DIAG_ASSERT(group->diag,
                element < max_u32(variable->length, 1) && component < variable->type.components);
    return cells_of(variable, lane) + element * variable->type.components + component;
}

/* dot, any and all. */
static uint64_t across_components(const struct workgroup *group, const struct expr *expr,
                                  uint32_t lane)
{
    enum op combine = expr->op == OP_DOT ? OP_ADD : expr->op == OP_ANY ? OP_OR : OP_AND;
    uint64_t result = expr->op == OP_ALL;
    for (unsigned i = 0; i < expr->arg[0]->type.components; i++) {
        uint64_t term = evaluate(group, expr->arg[0], lane, i);
        if (expr->op == OP_DOT)
            term = combined(OP_MUL, expr->type, term, evaluate(group, expr->arg[1], lane, i));
        result = combined(combine, expr->type, result, term);
    }
    return result;
}

/* The running lanes of a subgroup, and which of them is asking. */
struct subgroup {
    uint32_t first_lane, self;
    uint64_t running;
};

static struct subgroup subgroup_of(const struct workgroup *group, uint32_t lane)
{
    uint32_t size = group->program->subgroup_size;
    struct subgroup subgroup = {lane - lane % size, lane % size, 0};
    for (uint32_t i = 0; i < size && subgroup.first_lane + i < group->program->lanes; i++)
        subgroup.running |= (uint64_t)(group->waits_for[subgroup.first_lane + i] == RUNNING) << i;
    return subgroup;
}

/* The lanes whose first operands make up the result. `n` is the second operand. */
static uint64_t source_lanes(enum op op, struct subgroup subgroup, uint32_t n)
{
    uint32_t self = subgroup.self, source;
    switch (op) {
    case OP_INCLUSIVE: return subgroup.running & low_mask(self + 1);
    case OP_RANK:
    case OP_EXCLUSIVE: return subgroup.running & low_mask(self);
    case OP_CLUSTERED: return subgroup.running & low_mask(n) << (self & -n);
    case OP_FIRST: source = lowest_bit(subgroup.running); break;
    case OP_BROADCAST:
    case OP_SHUFFLE: source = n; break;
    case OP_SHUFFLE_XOR: source = self ^ n; break;
    case OP_UP: source = self - n; break;
    case OP_DOWN: source = self + n; break;
    case OP_QUAD_LANE: source = (self & ~3U) | n; break;
    case OP_QUAD_SWAP: source = self ^ 3; break;
    default: return subgroup.running;
    }
    return UINT64_C(1) << (source < 64 && subgroup.running >> source & 1 ? source : self);
}

static uint64_t across_lanes(const struct workgroup *group, const struct expr *expr, uint32_t lane,
                             unsigned component)
{
    struct subgroup subgroup = subgroup_of(group, lane);
    if (expr->op == OP_ELECT)
        return subgroup.self == lowest_bit(subgroup.running);

    struct type type = expr->arg[0]->type;
    uint32_t n = expr->arg[1] ? (uint32_t)evaluate(group, expr->arg[1], lane, 0) : 0;
    uint64_t own = evaluate(group, expr->arg[0], lane, component), last = own;
    uint64_t total = arithmetic_identity(expr->combine, type), ballot = 0;
    bool all_equal = true;
    for (uint64_t left = source_lanes(expr->op, subgroup, n); left; left &= left - 1) {
        last = evaluate(group, expr->arg[0], subgroup.first_lane + lowest_bit(left), component);
        total = type.kind & INTEGERS ? combined(expr->combine, type, total, last) : 0;
        ballot |= last ? left & -left : 0;
        all_equal &= combined(OP_EQ, type, own, last) != 0;
    }

    switch (expr->op) {
    case OP_REDUCE:
    case OP_INCLUSIVE:
    case OP_EXCLUSIVE:
    case OP_CLUSTERED: return total;
    case OP_BALLOT: return (uint32_t)(ballot + (ballot >> 32) * 3);
    case OP_RANK: return count_bits(ballot);
    case OP_VOTE_ANY: return ballot != 0;
    case OP_VOTE_ALL: return ballot == subgroup.running;
    case OP_VOTE_EQUAL: return all_equal;
    default: return last;
    }
}

static uint64_t evaluate(const struct workgroup *group, const struct expr *expr, uint32_t lane,
                         unsigned component)
{
    if (expr->type.components == 1)
        component = 0;
    switch (expr->op) {
    case OP_CONSTANT: return expr->constant[component];
    case OP_LOAD: return locate(group, expr, lane)[component];
    case OP_SWIZZLE:
        return evaluate(group, expr->arg[0], lane, (unsigned)expr->constant[component]);
    case OP_CONSTRUCT: return evaluate(group, expr->arg[component], lane, 0);
    case OP_DOT:
    case OP_ANY:
    case OP_ALL: return across_components(group, expr, lane);
    default: break;
    }
    if (operations[expr->op].results & ACROSS)
        return across_lanes(group, expr, lane, component);

    uint64_t args[MAX_OPERANDS] = {0};
    for (int i = 0; i < MAX_OPERANDS && expr->arg[i]; i++)
        args[i] = evaluate(group, expr->arg[i], lane, component);
    struct type from = expr->arg[0]->type;
    return truncated(expr->type, expr->op == OP_CONVERT
                                     ? arithmetic_convert(expr->type, from, args[0])
                                     : arithmetic(expr->op, from, args));
}

static void store(const struct workgroup *group, uint64_t *cells, const struct expr *value,
                  uint32_t lane)
{
    uint64_t components[MAX_COMPONENTS];
    for (unsigned i = 0; i < value->type.components; i++)
        components[i] = evaluate(group, value, lane, i);
    memcpy(cells, components, value->type.components * sizeof *cells);
}

static void run_atomic(const struct workgroup *group, const struct stmt *stmt, uint32_t lane)
{
    uint64_t *cell = locate(group, stmt->target, lane), args[MAX_OPERANDS] = {*cell};
    for (uint32_t i = 0; i < stmt->args.count; i++)
        args[i + 1] = evaluate(group, stmt->args.items[i], lane, 0);
    *cell = truncated(stmt->target->type, arithmetic(stmt->combine, stmt->target->type, args));
    if (stmt->variable)
        *cells_of(stmt->variable, lane) = args[0];
}

/* Gives the lanes that hold one ticket another. Returns whether there were any. */
static bool move_lanes(struct workgroup *group, ticket from, ticket to)
{
    bool any = false;
    for (uint32_t lane = 0; lane < group->program->lanes; lane++) {
        if (group->waits_for[lane] == from) {
            group->waits_for[lane] = to;
            any = true;
        }
    }
    return any;
}

static bool any_running(struct workgroup *group)
{
    return move_lanes(group, RUNNING, RUNNING);
}

static void stop_unless(struct workgroup *group, const struct expr *condition, ticket until)
{
    EACH_RUNNING_LANE(group, lane)
        if (!evaluate(group, condition, lane, 0))
            group->waits_for[lane] = until;
}

static void run_block(struct workgroup *group, const stmt_vec *block, struct exits exits);

static void run_if(struct workgroup *group, const struct stmt *stmt, struct exits exits)
{
    ticket otherwise = ++group->last_ticket, end = ++group->last_ticket;
    stop_unless(group, stmt->value, otherwise);
    run_block(group, &stmt->body, exits);
    move_lanes(group, RUNNING, end);
    move_lanes(group, otherwise, RUNNING);
    run_block(group, &stmt->other, exits);
    move_lanes(group, end, RUNNING);
}

static void run_loop(struct workgroup *group, const struct stmt *stmt, struct exits exits)
{
    exits.on_break = ++group->last_ticket;
    exits.on_continue = ++group->last_ticket;
    if (stmt->kind != STMT_DO)
        stop_unless(group, stmt->value, exits.on_break);
    while (any_running(group)) {
        run_block(group, &stmt->body, exits);
        move_lanes(group, exits.on_continue, RUNNING);
        run_block(group, &stmt->other, exits);
        stop_unless(group, stmt->value, exits.on_break);
    }
    move_lanes(group, exits.on_break, RUNNING);
}

static void run_switch(struct workgroup *group, const struct stmt *stmt, struct exits exits)
{
    const stmt_vec *cases = &stmt->body;
    ticket first_case = group->last_ticket + 1;
    exits.on_break = group->last_ticket = first_case + cases->count;

    EACH_RUNNING_LANE(group, lane) {
        uint64_t selector = evaluate(group, stmt->value, lane, 0);
        ticket chosen = exits.on_break;
        for (uint32_t i = 0; i < cases->count; i++) {
            const struct expr *label = cases->items[i].value;
            if (label ? label->constant[0] == selector : chosen == exits.on_break)
                chosen = first_case + i;
        }
        group->waits_for[lane] = chosen;
    }
    for (uint32_t i = 0; i < cases->count; i++) {
        move_lanes(group, first_case + i, RUNNING);
        run_block(group, &cases->items[i].body, exits);
    }
    move_lanes(group, exits.on_break, RUNNING);
}

/* Without recursion, each parameter and local needs only one set of cells. */
static void run_call(struct workgroup *group, const struct stmt *stmt)
{
    const variable_ref *parameters = stmt->function->parameters.items;
    EACH_RUNNING_LANE(group, lane)
        for (uint32_t i = 0; i < stmt->args.count; i++)
            store(group, cells_of(parameters[i], lane), stmt->args.items[i], lane);

    struct exits exits = {.on_return = ++group->last_ticket, .result = stmt->variable};
    run_block(group, &stmt->function->body, exits);
    move_lanes(group, exits.on_return, RUNNING);

    EACH_RUNNING_LANE(group, lane)
        for (uint32_t i = 0; i < stmt->args.count; i++)
            if (parameters[i]->direction != PASS_IN)
                memcpy(locate(group, stmt->args.items[i], lane), cells_of(parameters[i], lane),
                       parameters[i]->type.components * sizeof(uint64_t));
}

static void run_in_lane(struct workgroup *group, const struct stmt *stmt, struct exits exits,
                        uint32_t lane)
{
    switch (stmt->kind) {
    case STMT_DECLARE:
        for (uint32_t i = 0; i < stmt->args.count; i++)
            store(group, cells_of(stmt->variable, lane) + i * stmt->variable->type.components,
                  stmt->args.items[i], lane);
        break;
    case STMT_ASSIGN: store(group, locate(group, stmt->target, lane), stmt->value, lane); break;
    case STMT_ATOMIC: run_atomic(group, stmt, lane); break;
    case STMT_BREAK: group->waits_for[lane] = exits.on_break; break;
    case STMT_CONTINUE: group->waits_for[lane] = exits.on_continue; break;
    default: /* STMT_RETURN */
        if (stmt->value)
            store(group, cells_of(exits.result, lane), stmt->value, lane);
        group->waits_for[lane] = exits.on_return;
    }
}

static void run_block(struct workgroup *group, const stmt_vec *block, struct exits exits)
{
    for (uint32_t i = 0; i < block->count && any_running(group); i++) {
        const struct stmt *stmt = &block->items[i];
        switch (stmt->kind) {
        case STMT_IF: run_if(group, stmt, exits); break;
        case STMT_FOR:
        case STMT_WHILE:
        case STMT_DO: run_loop(group, stmt, exits); break;
        case STMT_SWITCH: run_switch(group, stmt, exits); break;
        case STMT_CALL: run_call(group, stmt); break;
        case STMT_BARRIER:
            for (uint32_t lane = 0; lane < group->program->lanes; lane++)
                DIAG_ASSERT(group->diag, group->waits_for[lane] == RUNNING);
            break;
        default: EACH_RUNNING_LANE(group, lane) run_in_lane(group, stmt, exits, lane);
        }
    }
}

static uint32_t coordinate(uint32_t index, const uint32_t *extent, unsigned axis)
{
    for (unsigned i = 0; i < axis; i++)
        index /= extent[i];
    return index % extent[axis];
}

static uint32_t builtin_value(const struct program *program, enum builtin builtin, uint32_t group,
                              uint32_t lane, unsigned axis)
{
    uint32_t local_id = coordinate(lane, program->local_size, axis);
    uint32_t group_id = coordinate(group, program->group_count, axis);
    switch (builtin) {
    case LOCAL_ID: return local_id;
    case GLOBAL_ID: return group_id * program->local_size[axis] + local_id;
    case WORKGROUP_ID: return group_id;
    case WORKGROUP_COUNT: return program->group_count[axis];
    case SUBGROUP_LANE: return lane % program->subgroup_size;
    case SUBGROUP_ID: return lane / program->subgroup_size;
    default: return lane;
    }
}

static void run_workgroup(const struct program *program, struct diag *diag, uint32_t number)
{
    VEC_EACH(variable_ref, each, &program->variables) {
        const struct variable *variable = *each;
        if (variable->storage != STORAGE_BUILTIN)
            continue;
        for (uint32_t lane = 0; lane < program->lanes; lane++)
            for (unsigned axis = 0; axis < variable->type.components; axis++)
                cells_of(variable, lane)[axis] =
                    builtin_value(program, variable->builtin, number, lane, axis);
    }

    struct workgroup group = {.program = program, .diag = diag};
    struct exits exits = {.on_return = ++group.last_ticket};
    run_block(&group, &program->globals, exits);
    run_block(&group, &program->main, exits);
}

void program_evaluate(struct arena *arena, const struct program *program)
{
    VEC_EACH(variable_ref, each, &program->variables) {
        struct variable *variable = *each;
        uint32_t count = variable_cell_count(variable);
        if (is_per_lane(variable))
            variable->cells = ARENA_NEW(arena, uint64_t, count * program->lanes);
        else
            variable->cells = arena_copy(arena, variable->initial, count * sizeof(uint64_t));
    }
    for (uint32_t number = 0; number < program->groups; number++)
        run_workgroup(program, arena->diag, number);
}
