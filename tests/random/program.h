/* program.h: a random compute shader as a tree, and the three things that are done with one.
 *
 * Expressions have no effects. Calls, atomics and subgroup operations each take a statement, so
 * that neither the order of evaluation nor a short circuit can matter.
 */
#ifndef GCNC_TESTS_RANDOM_PROGRAM_H
#define GCNC_TESTS_RANDOM_PROGRAM_H

#include "support/text.h"

enum { MAX_COMPONENTS = 4, MAX_OPERANDS = 4, MAX_LANES = 320 };

enum feature {
    FEATURE_INT8,
    FEATURE_INT16,
    FEATURE_INT64,
    FEATURE_FLOAT16,
    FEATURE_FLOAT64,
    FEATURE_SUBGROUPS,
    FEATURE_COUNT
};

/* The kinds of type, and with the rest, which results an operation can give. */
enum kind {
    BOOL = 1 << 0,
    UINT = 1 << 1,
    SINT = 1 << 2,
    FLOAT = 1 << 3,
    INTEGERS = UINT | SINT,
    NUMBERS = INTEGERS | FLOAT,
    WORD = 1 << 4,   /* only of 32 bits */
    SCALAR = 1 << 5, /* only of one component */
    ACROSS = 1 << 6, /* reads other lanes */
};

/* A component is held in a uint64_t: an integer zero-extended, a float of any width as a double. */
struct type {
    uint8_t kind, bits, components;
};

#define TYPE_BOOL ((struct type){BOOL, 1, 1})
#define TYPE_UINT ((struct type){UINT, 32, 1})
#define TYPE_SINT ((struct type){SINT, 32, 1})

enum op {
#define OP(id, weight, results, operands, text, vector_text) OP_##id,
#include "tests/random/operations.def"
#undef OP
    OP_COUNT
};

struct operation {
    unsigned weight, results;
    const char *operands, *text, *vector_text;
};

extern const struct operation operations[OP_COUNT];

enum storage {
    STORAGE_PRIVATE, /* locals, parameters and globals: each lane has its own */
    STORAGE_BUILTIN,
    STORAGE_PUSH,
    STORAGE_UNIFORM,
    STORAGE_BUFFER,
    STORAGE_SHARED,
};

/* The discipline that keeps a variable free of races. */
enum access {
    ACCESS_READ,
    ACCESS_FREE,  /* private */
    ACCESS_OWNED, /* each lane reads and writes a slice of its own */
    ACCESS_TALLY, /* all lanes apply one commutative atomic, and ignore what it returns */
};

enum builtin {
    LOCAL_INDEX,
    LOCAL_ID,
    GLOBAL_ID,
    WORKGROUP_ID,
    WORKGROUP_COUNT,
    SUBGROUP_LANE,
    SUBGROUP_ID,
    BUILTIN_COUNT
};

enum direction { PASS_IN, PASS_OUT, PASS_INOUT };

struct variable {
    const char *name;
    struct type type;
    uint32_t length; /* 0 unless it is an array */
    enum storage storage;
    enum access access;
    enum builtin builtin;
    enum direction direction; /* of a parameter */
    bool exchanged;           /* between two barriers, the whole workgroup may read it */
    const uint64_t *initial;  /* of what the script binds */
    uint64_t *cells;          /* the evaluator's; in the end, the expected contents */

    /* For the generator. */
    uint32_t slice;
    enum op tally;
    bool uniform;   /* only ever given uniform values, and only at its `level` */
    unsigned level; /* of divergence, where it was declared */
    bool was_read;
};

typedef struct variable *variable_ref;
typedef VEC(variable_ref) variable_vec;

/* A float is at most 2^magnitude in size, and a multiple of 2^-fraction. */
struct range {
    int magnitude, fraction;
};

struct expr {
    enum op op;
    enum op combine; /* of a reduction or a scan */
    struct type type;
    const struct expr *arg[MAX_OPERANDS];
    struct variable *variable;
    uint64_t constant[MAX_COMPONENTS]; /* or the components that a swizzle selects */
    struct range range;
};

typedef const struct expr *expr_ref;
typedef VEC(expr_ref) expr_vec;

enum stmt_kind {
    STMT_DECLARE, /* variable = args, one for each element */
    STMT_ASSIGN,  /* target = value */
    STMT_ATOMIC,  /* [variable =] combine(target, args) */
    STMT_CALL,    /* variable = function(args) */
    STMT_IF,      /* if (value) body else other */
    STMT_FOR,     /* for (; value; other) body */
    STMT_WHILE,   /* while (value) body */
    STMT_DO,      /* do body while (value) */
    STMT_SWITCH,  /* switch (value) body, which is all cases */
    STMT_CASE,    /* case value: body, or the default if there is no value */
    STMT_BREAK,
    STMT_CONTINUE,
    STMT_RETURN, /* return [value] */
    STMT_BARRIER,
};

typedef VEC(struct stmt) stmt_vec;

struct stmt {
    enum stmt_kind kind;
    enum op combine;
    struct variable *variable; /* which the statement declares */
    const struct expr *target, *value;
    expr_vec args;
    const struct function *function;
    const char *attribute; /* a hint such as "unroll" */
    stmt_vec body, other;
};

struct function {
    const char *name;
    struct type result;
    variable_vec parameters;
    stmt_vec body;

    /* For the generator: what a further call costs, and where one is allowed. */
    int size;
    unsigned max_trips;
    bool needs_known_lanes;
};

typedef const struct function *function_ref;

struct program {
    uint32_t seed;
    unsigned features; /* a bit for each enum feature */
    uint32_t local_size[3], group_count[3];
    uint32_t lanes, groups; /* their products */
    uint32_t subgroup_size;
    uint32_t vulkan_minor;
    const char *optimizer_flags; /* for spirv-opt, or NULL */
    variable_vec variables;      /* all of them */
    stmt_vec globals;
    VEC(function_ref) functions; /* callees first */
    stmt_vec main;
};

struct generate_options {
    unsigned features; /* each program takes some of these */
    uint32_t max_size; /* in statements, roughly */
    uint32_t subgroup_size;
};

struct program *program_generate(struct arena *arena, const struct generate_options *options,
                                 uint32_t seed);

/* Runs the whole dispatch, and leaves the buffers' contents in their cells. */
void program_evaluate(struct arena *arena, const struct program *program);

void program_print_glsl(struct text *out, const struct program *program);

/* A whole AmberScript test, of a program that has been evaluated. */
void program_print_script(struct text *out, const struct program *program);

static inline bool program_has(const struct program *program, enum feature feature)
{
    return program->features >> feature & 1;
}

static inline struct type with_components(struct type type, unsigned components)
{
    return (struct type){type.kind, type.bits, (uint8_t)components};
}

static inline uint32_t variable_cell_count(const struct variable *variable)
{
    return max_u32(variable->length, 1) * variable->type.components;
}

static inline bool variable_has_binding(const struct variable *variable)
{
    return variable->storage == STORAGE_UNIFORM || variable->storage == STORAGE_BUFFER;
}

#endif
