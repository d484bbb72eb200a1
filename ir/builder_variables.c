/* builder_variables.c: variables to SSA values, on demand.
 *
 * A read looks back through the predecessors, and remembers what it finds at the end of each block
 * (after Braun and others, "Simple and Efficient Construction of Static Single Assignment Form").
 * The region tree lets it leap over all the ifs and loops that came after the last write. A value
 * that comes out of a loop gets a phi there, so the result is in LCSSA form.
 */
#include "ir/builder_parts.h"
#include "support/map.h"

/* Variables times blocks can be far more than the instructions of either. */
enum { MAX_REMEMBERED_VALUES = 1 << 20 };

struct variable {
    enum ir_type type;
    uint32_t last_block;    /* where it was last written */
    ir_ref last_value;      /* 0 if it never was */
    u32_vec earlier_blocks; /* where else it was written, ascending */
};

/* A block's way up the region tree. Leaps span 2^k - 1 levels, as the digits of a skew binary
 * number do, so any ancestor is a logarithmic number of leaps and steps away (Myers, "An
 * Applicative Random-Access Stack"). */
struct ascent {
    uint32_t depth;
    uint32_t leap;
};

struct open_phi {
    ir_variable variable;
    ir_ref phi;
};

typedef VEC(struct open_phi) open_phi_vec;

struct ir_variables {
    VEC(struct variable) all;
    struct map after_block;       /* (variable, block) to value */
    VEC(open_phi_vec) open_loops; /* the phis that wait for a loop's end, by its depth */
    open_phi_vec closable;        /* phis of loops that have ended */
    VEC(struct ascent) ascents;   /* by block, as far as they have been needed */
    u32_vec stack, operands;
};

ir_variable ir_new_variable(struct ir_builder *b, enum ir_type type)
{
    struct arena *scratch = b->module->scratch;

    if (!b->variables)
        b->variables = ARENA_ZEROED(scratch, struct ir_variables, 1);
    VEC_PUSH(scratch, &b->variables->all, (struct variable){.type = type});
    return b->variables->all.count - 1;
}

static void remember(struct ir_builder *b, ir_variable variable, uint32_t block, ir_ref value)
{
    map_set(b->module->scratch, &b->variables->after_block, map_key(variable, block), value);
}

static ir_ref recall(const struct ir_builder *b, ir_variable variable, uint32_t block)
{
    const struct variable *state = &b->variables->all.items[variable];

    if (state->last_value && state->last_block == block)
        return state->last_value;
    return map_get(&b->variables->after_block, map_key(variable, block));
}

void ir_write_variable(struct ir_builder *b, ir_variable variable, ir_ref value)
{
    struct variable *state = &b->variables->all.items[variable];

    if (state->last_value && state->last_block != b->block) {
        remember(b, variable, state->last_block, state->last_value);
        VEC_PUSH(b->module->scratch, &state->earlier_blocks, state->last_block);
    }
    state->last_block = b->block;
    state->last_value = value;
}

static open_phi_vec *waiting_at_depth(struct ir_builder *b, uint32_t depth)
{
    while (b->variables->open_loops.count <= depth)
        VEC_PUSH(b->module->scratch, &b->variables->open_loops, (open_phi_vec){0});
    return &b->variables->open_loops.items[depth];
}

static uint32_t depth_of_open_loop(const struct ir_builder *b, uint32_t header)
{
    uint32_t depth = 0;

    for (uint32_t step = 1U << highest_bit(b->loops.count); step; step /= 2)
        if (depth + step < b->loops.count && b->loops.items[depth + step].header <= header)
            depth += step;
    return depth;
}

static ir_ref open_phi(struct ir_builder *b, ir_variable variable, uint32_t header)
{
    open_phi_vec *list = &b->variables->closable;
    ir_ref phi = ir_open_phi_in(b, header, b->variables->all.items[variable].type);

    if (ir_block_at(&b->function, header)->loop_end == IR_STILL_OPEN)
        list = waiting_at_depth(b, depth_of_open_loop(b, header));
    VEC_PUSH(b->module->scratch, list, (struct open_phi){variable, phi});
    return phi;
}

/* The value after a block if that is known; if not, the block goes on the stack. */
static ir_ref recall_or_ask(struct ir_builder *b, ir_variable variable, uint32_t block)
{
    ir_ref value = recall(b, variable, block);

    if (!value)
        VEC_PUSH(b->module->scratch, &b->variables->stack, block);
    return value;
}

/* The last block before `end` that writes the variable, or 0. */
static uint32_t last_write_before(const struct variable *state, uint32_t end)
{
    if (state->last_block < end)
        return state->last_block;
    uint32_t count = sorted_lower_bound(&state->earlier_blocks, end);
    return count ? state->earlier_blocks.items[count - 1] : 0;
}

static const struct ascent *ascents_up_to(struct ir_builder *b, uint32_t last)
{
    struct ir_variables *v = b->variables;

    if (!v->ascents.count)
        VEC_PUSH(b->module->scratch, &v->ascents, (struct ascent){0, 0});
    while (v->ascents.count <= last) {
        uint32_t parent = ir_block_at(&b->function, v->ascents.count)->parent;
        struct ascent first = v->ascents.items[parent], second = v->ascents.items[first.leap];
        bool joins =
            first.depth - second.depth == second.depth - v->ascents.items[second.leap].depth;
        VEC_PUSH(b->module->scratch, &v->ascents,
                 (struct ascent){first.depth + 1, joins ? second.leap : parent});
    }
    return v->ascents.items;
}

/* Of a block and its ancestors, the earliest that is not before `floor`. */
static uint32_t highest_ancestor(struct ir_builder *b, uint32_t index, uint32_t floor)
{
    if (!floor || index == floor)
        return floor;

    const struct ascent *ascents = ascents_up_to(b, index);
    for (uint32_t parent; (parent = ir_block_at(&b->function, index)->parent) >= floor;)
        index = ascents[index].leap >= floor ? ascents[index].leap : parent;
    return index;
}

/* The components of a vector are read one after another, and are often the same. */
static ir_ref merge(struct ir_builder *b, uint32_t index, const u32_vec *values)
{
    const u32_vec *phis = &ir_block_at(&b->function, index)->phis;

    if (phis->count && b->module->fold) {
        struct ir_args last = ir_args(&b->function, ir_at(&b->function, VEC_LAST(phis)));
        if (last.count == values->count &&
            memcmp(last.items, values->items, last.count * sizeof *last.items) == 0)
            return VEC_LAST(phis);
    }
    return ir_phi_in(b, index, values->items, values->count);
}

/* The value at the start of a block, or 0 if that has to wait for blocks now on the stack. */
static ir_ref value_on_entry(struct ir_builder *b, ir_variable variable, uint32_t index)
{
    const struct variable *state = &b->variables->all.items[variable];
    const struct ir_block *block = ir_block_at(&b->function, index);
    u32_vec *operands = &b->variables->operands;
    bool complete = true;

    if (index == 0)
        return ir_undef(b, state->type);
    uint32_t written = last_write_before(state, max_u32(index, block->loop_end));
    if (block->loop_end != IR_STILL_OPEN && written <= block->parent) {
        uint32_t floor = max_u32(written, ir_block_at(&b->function, block->parent)->loop);
        return recall_or_ask(b, variable, highest_ancestor(b, block->parent, floor));
    }
    if (block->loop_end)
        return open_phi(b, variable, index);

    operands->count = 0;
    VEC_EACH(uint32_t, pred, &block->preds) {
        ir_ref value = recall_or_ask(b, variable, *pred);
        complete &= value != 0;
        VEC_PUSH(b->module->scratch, operands, value);
    }
    return complete ? merge(b, index, operands) : 0;
}

static ir_ref look_up(struct ir_builder *b, ir_variable variable, uint32_t block)
{
    u32_vec *stack = &b->variables->stack;
    ir_ref value = recall_or_ask(b, variable, block);

    while (stack->count) {
        if (UNLIKELY(b->variables->after_block.count >= MAX_REMEMBERED_VALUES))
            diag_fail(b->module->diag, GCNC_ERROR_LIMIT,
                      "a function's variables have over %d values at the ends of blocks",
                      MAX_REMEMBERED_VALUES);
        uint32_t top = VEC_LAST(stack);
        value = recall(b, variable, top);
        if (!value)
            value = value_on_entry(b, variable, top);
        if (value) {
            remember(b, variable, top, value);
            stack->count--;
        }
    }
    return value;
}

/* Finding one phi's operands may open more, in loops that ended earlier. */
static void close_phis(struct ir_builder *b)
{
    while (b->variables->closable.count) {
        struct open_phi open = VEC_POP(&b->variables->closable);
        u32_vec preds = ir_block_at(&b->function, ir_peek(b, open.phi)->block)->preds;
        ir_ref *values = ARENA_NEW(b->module->scratch, ir_ref, preds.count);

        for (uint32_t i = 0; i < preds.count; i++)
            values[i] = look_up(b, open.variable, preds.items[i]);
        ir_close_phi(b, open.phi, values);
    }
}

void ir_close_variables(struct ir_builder *b)
{
    if (!b->variables)
        return;
    open_phi_vec *waiting = waiting_at_depth(b, b->loops.count);
    while (waiting->count)
        VEC_PUSH(b->module->scratch, &b->variables->closable, VEC_POP(waiting));
    close_phis(b);
}

ir_ref ir_read_variable(struct ir_builder *b, ir_variable variable)
{
    /* Nothing can have changed it since the last write or the last loop header, whichever is later.
     * If that block is in sight, the search starts there. */
    uint32_t latest = max_u32(b->variables->all.items[variable].last_block, ir_innermost_header(b));
    bool in_sight = ir_block_at(&b->function, latest)->scope_end == IR_STILL_OPEN;
    ir_ref value = look_up(b, variable, in_sight ? latest : b->block);

    close_phis(b);
    return ir_resolve(b, value);
}
