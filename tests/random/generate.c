/* generate.c: a whole random program: its shape, its memory, and the frame of main.
 *
 * Each program has a taste of its own and leaves some constructs out, since a fault shows sooner
 * among many of a few things than among a few of everything.
 */
#include "tests/random/generator.h"

enum { MAX_SLICE = 8, MAX_THREADS = 400, MAX_PUSH_WORDS = 32 };

static void choose_dispatch(struct generator *g)
{
    static const uint32_t sizes[][3] = {
        {1, 1, 1},  {2, 1, 1},  {7, 1, 1},  {8, 1, 1},  {16, 1, 1},  {24, 1, 1},  {33, 1, 1},
        {63, 1, 1}, {64, 1, 1}, {64, 1, 1}, {65, 1, 1}, {100, 1, 1}, {128, 1, 1}, {MAX_LANES, 1, 1},
        {3, 5, 1},  {8, 8, 1},  {9, 10, 1}, {1, 6, 1},  {3, 2, 4},   {5, 3, 5},   {4, 1, 3},
    };
    static const uint32_t counts[][3] = {{1, 1, 1}, {1, 1, 1}, {2, 1, 1}, {3, 1, 1},
                                         {1, 2, 1}, {2, 2, 1}, {2, 1, 2}};
    struct program *program = g->program;
    const uint32_t *size, *count;
    do {
        size = PRNG_PICK(g->prng, sizes);
        count = PRNG_PICK(g->prng, counts);
        program->lanes = size[0] * size[1] * size[2];
        program->groups = count[0] * count[1] * count[2];
        /* Only in one dimension is it plain which lanes make a subgroup. */
    } while (program->lanes * program->groups > MAX_THREADS ||
             (program_has(program, FEATURE_SUBGROUPS) && size[0] != program->lanes));
    memcpy(program->local_size, size, sizeof program->local_size);
    memcpy(program->group_count, count, sizeof program->group_count);
}

/* glslang keeps every variable in memory, while most real modules have phis. */
static void choose_producer(struct generator *g)
{
    static const char *const recipes[] = {
        NULL, NULL, NULL, NULL, "--ssa-rewrite", "--ssa-rewrite", "--ssa-rewrite --merge-blocks",
        "-O"};
    struct program *program = g->program;
    program->vulkan_minor = prng_between(g->prng, program->features ? 1 : 0, 3);
    program->optimizer_flags = PRNG_PICK(g->prng, recipes);

    /* spirv-opt does not promise to keep the points where lanes reconverge. */
    if (program->optimizer_flags && program_has(program, FEATURE_SUBGROUPS))
        program->optimizer_flags = "--ssa-rewrite";
}

static void choose_taste(struct generator *g, const struct generate_options *options)
{
    static const uint32_t sizes[] = {2, 3, 4, 6, 6, 8, 8, 12, 12, 16, 16, 24, 24, 32, 48};
    static const uint32_t uniform_percents[] = {15, 30, 45, 70};
    uint32_t size = prng_one_in(g->prng, 50) ? 150 : PRNG_PICK(g->prng, sizes);
    g->budget = (int)min_u32(size, options->max_size);
    g->uniform_percent = PRNG_PICK(g->prng, uniform_percents);
    g->max_expr_depth = prng_between(g->prng, 1, g->budget > 4 ? 3 : 2);
    g->disabled_statements = (uint32_t)prng_next(g->prng);
    g->disabled_statements &= (uint32_t)prng_next(g->prng);

    g->program->features = options->features & (unsigned)prng_next(g->prng);
    g->has_barriers = g->budget > 4 && prng_one_in(g->prng, 3);
    g->has_vectors = prng_one_in(g->prng, 2);
    g->has_floats = prng_one_in(g->prng, 2) || program_has(g->program, FEATURE_FLOAT16) ||
                    program_has(g->program, FEATURE_FLOAT64);
}

static void add_builtins(struct generator *g, struct variable **builtins)
{
    static const struct {
        const char *name;
        unsigned components;
    } table[BUILTIN_COUNT] = {
        [LOCAL_INDEX] = {"gl_LocalInvocationIndex", 1},
        [LOCAL_ID] = {"gl_LocalInvocationID", 3},
        [GLOBAL_ID] = {"gl_GlobalInvocationID", 3},
        [WORKGROUP_ID] = {"gl_WorkGroupID", 3},
        [WORKGROUP_COUNT] = {"gl_NumWorkGroups", 3},
        [SUBGROUP_LANE] = {"gl_SubgroupInvocationID", 1},
        [SUBGROUP_ID] = {"gl_SubgroupID", 1},
    };
    enum builtin end = program_has(g->program, FEATURE_SUBGROUPS) ? BUILTIN_COUNT : SUBGROUP_LANE;
    for (enum builtin builtin = 0; builtin < end; builtin++) {
        struct variable *variable =
            new_variable(g, "", with_components(TYPE_UINT, table[builtin].components));
        variable->name = table[builtin].name;
        variable->storage = STORAGE_BUILTIN;
        variable->access = ACCESS_READ;
        variable->builtin = builtin;
        variable->uniform = builtin == WORKGROUP_ID || builtin == WORKGROUP_COUNT;
        builtins[builtin] = variable;
    }
}

static struct variable *add_global(struct generator *g, const char *name, const struct expr *value,
                                   enum access access)
{
    struct variable *variable = declare(g, &g->program->globals, value, false);
    variable->name = name;
    variable->access = access;
    return variable;
}

/* The workgroup's and the lane's numbers in the dispatch. */
static void add_numbering(struct generator *g, struct variable *workgroup_id)
{
    const struct program *program = g->program;
    const struct expr *group = load(g, workgroup_id, NULL, constant(g, TYPE_UINT, 0));
    uint32_t stride = program->group_count[0];
    for (unsigned axis = 1; axis < 3; stride *= program->group_count[axis++]) {
        const struct expr *id = load(g, workgroup_id, NULL, constant(g, TYPE_UINT, axis));
        if (program->group_count[axis] > 1)
            group = binary(g, OP_ADD, group, with_constant(g, OP_MUL, id, stride));
    }
    g->group = add_global(g, "group", group, ACCESS_READ);
    g->group->uniform = true;

    const struct expr *first = with_constant(g, OP_MUL, value_of(g, g->group), program->lanes);
    g->thread =
        add_global(g, "thread", binary(g, OP_ADD, first, value_of(g, g->local_index)), ACCESS_READ);
}

static struct variable *add_noise(struct generator *g, const char *name, struct variable *number)
{
    const struct expr *start = with_constant(g, OP_ADD, value_of(g, number), prng_next(g->prng));
    struct variable *noise =
        add_global(g, name, with_constant(g, OP_MUL, start, 0x9e3779b1), ACCESS_READ);
    noise->uniform = number->uniform;
    return noise;
}

static struct variable *add_memory(struct generator *g, const char *prefix, enum storage storage,
                                   enum access access, struct type type, uint32_t length)
{
    /* Arrays of three components would need padding. */
    struct variable *variable =
        new_variable(g, prefix, with_components(type, type.components + (type.components == 3)));
    variable->storage = storage;
    variable->access = access;
    variable->length = length;
    variable->uniform = access == ACCESS_READ;

    /* What lanes write is large, and starts as one repeated value to keep the script short. */
    uint64_t *initial = ARENA_NEW(g->arena, uint64_t, variable_cell_count(variable));
    for (uint32_t i = 0; i < variable_cell_count(variable); i++)
        initial[i] = i && access == ACCESS_OWNED ? initial[0] : random_bits(g, type);
    variable->initial = initial;
    return variable;
}

static void add_inputs(struct generator *g)
{
    uint32_t push_words = 0;
    for (uint32_t count = prng_between(g->prng, 1, 4); count--;) {
        struct type type = random_type(g, NUMBERS | WORD | SCALAR);
        uint32_t length = prng_one_in(g->prng, 6) ? prng_between(g->prng, 2, 14) : 0;
        push_words += max_u32(length, 1);
        if (push_words <= MAX_PUSH_WORDS)
            add_memory(g, "push", STORAGE_PUSH, ACCESS_READ, type, length);
    }
    if (prng_one_in(g->prng, 3)) {
        struct type type = with_components(random_type(g, NUMBERS | WORD), 4);
        add_memory(g, "ubo", STORAGE_UNIFORM, ACCESS_READ, type, prng_between(g->prng, 1, 5));
    }
    for (uint32_t count = prng_between(g->prng, 1, 2); count--;) {
        struct type type = random_type(g, NUMBERS);
        uint32_t length = prng_one_in(g->prng, 2) ? 16 : prng_between(g->prng, 3, 24);
        add_memory(g, "input", STORAGE_BUFFER, ACCESS_READ, type, length);
    }
}

/* A buffer holds integers, since the script could tell the two zeros of a float apart. */
static struct variable *add_owned(struct generator *g, enum storage storage)
{
    bool is_shared = storage == STORAGE_SHARED;
    uint32_t owners = g->program->lanes * (is_shared ? 1 : g->program->groups);
    struct type type = random_type(g, is_shared ? NUMBERS | BOOL : INTEGERS);
    uint32_t slice = prng_between(g->prng, 1, type.components > 1 || is_shared ? 3 : MAX_SLICE);
    if (is_shared && owners > 128)
        slice = 1;

    struct variable *variable =
        add_memory(g, is_shared ? "lds" : "owned", storage, ACCESS_OWNED, type, owners * slice);
    variable->slice = slice;
    return variable;
}

static struct variable *add_tally(struct generator *g, enum storage storage, uint32_t length)
{
    static const enum op combines[] = {OP_ADD, OP_ADD, OP_ADD, OP_XOR,
                                       OP_MIN, OP_MAX, OP_AND, OP_OR};
    struct type type = random_type(g, INTEGERS | WORD | SCALAR);
    struct variable *variable = add_memory(g, "tally", storage, ACCESS_TALLY, type, length);
    variable->tally = PRNG_PICK(g->prng, combines);
    return variable;
}

/* Only main sees these, since a function cannot know whether it runs between barriers. */
static void add_exchanged(struct generator *g)
{
    stmt_vec *block = &g->program->main;
    if (prng_one_in(g->prng, 3))
        add_owned(g, STORAGE_BUFFER)->exchanged = true;

    struct variable *slices = add_owned(g, STORAGE_SHARED);
    slices->exchanged = true;
    g->scope.count--; /* until it is initialised */
    for (uint32_t i = 0; i < slices->slice; i++) {
        const struct expr *index = index_within_reach(g, slices, constant(g, TYPE_UINT, i));
        assign(g, block, load(g, slices, index, NULL), random_value(g, slices->type, false));
    }
    g->scope.count++;

    if (prng_one_in(g->prng, 2)) {
        struct variable *tally = add_tally(g, STORAGE_SHARED, g->program->lanes);
        tally->exchanged = true;
        assign(g, block, load(g, tally, value_of(g, g->local_index), NULL),
               random_value(g, tally->type, false));
        VEC_PUSH(g->arena, block, (struct stmt){.kind = STMT_BARRIER});
    }
}

static void add_globals(struct generator *g)
{
    struct variable *builtins[BUILTIN_COUNT];
    add_builtins(g, builtins);
    g->local_index = builtins[LOCAL_INDEX];
    add_numbering(g, builtins[WORKGROUP_ID]);
    g->group_noise = add_noise(g, "group_noise", g->group);
    g->thread_noise = add_noise(g, "thread_noise", g->thread);
    add_inputs(g);

    /* The sum and the result stay out of scope, so that nothing overwrites them. */
    g->sum = add_global(g, "sum", constant(g, TYPE_UINT, 1), ACCESS_FREE);
    g->result = add_memory(g, "result", STORAGE_BUFFER, ACCESS_OWNED, TYPE_UINT,
                           g->program->lanes * g->program->groups);
    g->scope.count -= 2;

    if (g->budget > 3 && prng_one_in(g->prng, 2))
        add_owned(g, STORAGE_BUFFER);
    if (g->budget > 3 && prng_one_in(g->prng, 3))
        add_tally(g, STORAGE_BUFFER, 4);
    if (g->budget > 8 && prng_one_in(g->prng, 3))
        (prng_one_in(g->prng, 3) ? emit_array : emit_declaration)(g, &g->program->globals);
    g->global_count = g->scope.count;
}

static void add_main(struct generator *g)
{
    stmt_vec *block = &g->program->main;
    if (g->has_barriers)
        add_exchanged(g);

    uint32_t mark = g->scope.count;
    emit_declaration(g, block);
    emit_declaration(g, block);

    while (g->budget > 0)
        emit_statement(g, block);
    emit_exchange(g, block);
    for (uint32_t i = mark; i < g->scope.count; i++)
        g->scope.items[i]->was_read = false;
    close_scope(g, block, mark);
    emit_early_return(g, block);
}

struct program *program_generate(struct arena *arena, const struct generate_options *options,
                                 uint32_t seed)
{
    struct program *program = ARENA_NEW(arena, struct program, 1);
    *program = (struct program){.seed = seed, .subgroup_size = options->subgroup_size};
    struct prng prng = {seed};
    struct generator g = {.arena = arena, .prng = &prng, .program = program, .context.trips = 1};

    choose_taste(&g, options);
    choose_dispatch(&g);
    choose_producer(&g);
    add_globals(&g);
    add_main(&g);
    return program;
}
