/* generator.h: what the parts of the generator share.
 *
 * No call may have two arguments that draw random numbers: C leaves their order open, and a seed
 * must give the same program with every compiler.
 */
#ifndef GCNC_TESTS_RANDOM_GENERATOR_H
#define GCNC_TESTS_RANDOM_GENERATOR_H

#include "tests/common/prng.h"
#include "tests/random/program.h"

/* Where a break or a continue would lead. */
struct exit {
    bool exists;
    bool divergent; /* some lanes may take it without the others */
    unsigned level;
};

/* What holds at the statement that is being generated. */
struct context {
    unsigned level; /* enclosing constructs that lanes may part in; barriers need 0 */
    unsigned depth; /* enclosing constructs of all kinds */
    unsigned trips; /* how often it may run */
    struct exit on_break, on_continue;
    struct variable *counter;        /* of the innermost loop, or NULL */
    const struct function *function; /* NULL in main */
    bool published;                  /* exchanged variables are read-only, and open to all lanes */
    bool lanes_unknown;              /* a switch has left open which lanes run together */
};

struct generator {
    struct arena *arena;
    struct prng *prng;
    struct program *program;
    struct context context;
    variable_vec scope;
    uint32_t global_count; /* how much of the scope functions see */
    int budget;            /* statements left */

    /* The program's taste. */
    uint32_t uniform_percent, max_expr_depth;
    uint32_t disabled_statements;
    bool has_barriers, has_floats, has_vectors;

    struct variable *local_index, *group, *thread;
    struct variable *group_noise, *thread_noise; /* hashes of those two */
    struct variable *sum, *result; /* all values end in the sum, and it in the result buffer */
};

/* build.c: nodes. */

const struct expr *constant(struct generator *g, struct type type, uint64_t bits);
const struct expr *float_constant(struct generator *g, struct type type, double value);
struct expr *node(struct generator *g, enum op op, struct type type,
                  const struct expr *const *args);
const struct expr *unary(struct generator *g, enum op op, const struct expr *a);
const struct expr *binary(struct generator *g, enum op op, const struct expr *a,
                          const struct expr *b);
const struct expr *with_constant(struct generator *g, enum op op, const struct expr *a, uint64_t b);
const struct expr *load(struct generator *g, struct variable *variable, const struct expr *element,
                        const struct expr *component);
const struct expr *value_of(struct generator *g, struct variable *variable);

/* What variables of a float type stay within: any one operation on such values is exact. */
struct range variable_range(struct type type);
bool is_exact(const struct expr *expr);

/* Brings a float into a range, and leaves other types as they are. */
const struct expr *fit(struct generator *g, const struct expr *expr, struct range range);

/* Narrows the value first where the conversion would be undefined or inexact. */
const struct expr *convert(struct generator *g, const struct expr *expr, struct type type);

/* One uint that depends on all of a value. */
const struct expr *digest(struct generator *g, const struct expr *expr);

/* generate_expr.c: values. `uniform` asks for one that is the same in the whole workgroup. */

bool random_uniformity(struct generator *g);
struct type random_type(struct generator *g, unsigned kinds);
uint64_t random_bits(struct generator *g, struct type type);
const struct expr *random_expr(struct generator *g, struct type type, bool uniform, int depth);

/* Of the program's usual depth, and fit to be stored. */
const struct expr *random_value(struct generator *g, struct type type, bool uniform);

/* A uint below `limit`. */
const struct expr *random_below(struct generator *g, uint32_t limit, bool uniform, int depth);
const struct expr *random_subgroup_expr(struct generator *g, struct type type);

typedef bool variable_filter(const struct generator *g, const struct variable *variable);
bool is_readable(const struct generator *g, const struct variable *variable);
bool is_writable(const struct generator *g, const struct variable *variable);

/* NULL if none in scope passes the filter. */
struct variable *random_variable(struct generator *g, variable_filter *filter);

/* How many elements of an array this lane may touch here, and the index of one of them. */
uint32_t reach(const struct generator *g, const struct variable *variable);
const struct expr *index_within_reach(struct generator *g, const struct variable *variable,
                                      const struct expr *offset);

/* A variable, or an element or component of it: to read or to assign. */
const struct expr *random_place(struct generator *g, struct variable *variable, bool uniform,
                                int depth);

/* generate_data.c: statements that compute. Each appends to a block. */

struct variable *new_variable(struct generator *g, const char *prefix, struct type type);
struct variable *declare(struct generator *g, stmt_vec *block, const struct expr *value,
                         bool uniform);
void assign(struct generator *g, stmt_vec *block, const struct expr *target,
            const struct expr *value);
void add_to_sum(struct generator *g, stmt_vec *block, struct variable *variable);

void emit_declaration(struct generator *g, stmt_vec *block);
void emit_array(struct generator *g, stmt_vec *block);
void emit_assignment(struct generator *g, stmt_vec *block);
void emit_adjacent_accesses(struct generator *g, stmt_vec *block);
void emit_atomic(struct generator *g, stmt_vec *block);
void emit_subgroup(struct generator *g, stmt_vec *block);

/* generate_control.c: statements that hold others. */

void emit_statement(struct generator *g, stmt_vec *block);
void emit_exchange(struct generator *g, stmt_vec *block);
void emit_early_return(struct generator *g, stmt_vec *block);

/* Adds the variables that were declared since the scope had `mark` to the sum, and drops them. */
void close_scope(struct generator *g, stmt_vec *block, uint32_t mark);

#endif
