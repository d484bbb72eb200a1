/* fix_irreducible.c: give every cycle one entry.
 *
 * Assumes:    any control-flow graph, in which the loops that are declared have one entry.
 * Guarantees: a reducible graph. No block is copied: where a cycle has several entries, all edges
 *             to them go to a new header instead, with the entry's number, and it branches on that.
 * Cost:       a look at each block, if all loops are declared. Else a walk for each level of
 *             nesting, and a block for each edge that moves.
 *
 *     a -> x, b -> y, x <-> y     becomes     a, b, x, y -> header -> x, y
 *
 * The cycles are the strongly connected components, and then those that are left of each without
 * its entries. Every entry reaches the whole component, so what dominated a block still does. Only
 * the entries' phis have to move; one entry is taken at a time, so they share the header's.
 */
#include "ir/edit.h"
#include "passes/passes.h"
#include "support/graph.h"

/* Blocks among which cycles are still to be found: members[first] to just before members[end]. */
struct region {
    uint32_t first, end, depth;
};

struct finder {
    struct arena *scratch;
    struct ir_function *function;
    uint32_t count; /* of the blocks that were there at first; the new ones need no second look */
    uint32_t *members;
    uint32_t *set, last_set; /* by block: the region or component that it was last put in */
    uint32_t *node;          /* by block: its number in the graph of that region */
    VEC(struct region) regions;
};

/* ---- A new header ---- */

/* Moves an edge to a new block, which is to jump to the header. */
static void split_edge(struct ir_function *function, uint32_t from, uint32_t to)
{
    uint32_t middle = ir_add_block(function);
    struct ir_block *block = ir_block_at(function, from);

    block->succ[block->succ[0] != to] = middle;
    VEC_PUSH(function->arena, &ir_block_at(function, middle)->preds, from);
    ir_add_inst(function, (struct ir_inst){.op = IR_JUMP});
}

static ir_ref *operands_of(const struct ir_function *function, ir_ref phi)
{
    return ir_args(function, ir_at(function, phi)).items;
}

/* The entry's edges are the header's from `first_edge` on. Its phis are left with one operand. */
static void move_phis(const struct finder *f, const struct ir_block *entry, uint32_t first_edge,
                      u32_vec shared[IR_TYPE_COUNT])
{
    struct ir_function *function = f->function;
    uint32_t taken[IR_TYPE_COUNT] = {0};

    VEC_EACH(ir_ref, phi, &entry->phis) {
        enum ir_type type = ir_at(function, *phi)->type;
        if (taken[type] == shared[type].count)
            VEC_PUSH(f->scratch, &shared[type], ir_add_phi(function, type));
        ir_ref moved = shared[type].items[taken[type]++];
        memcpy(operands_of(function, moved) + first_edge, operands_of(function, *phi),
               entry->preds.count * sizeof(ir_ref));
        ir_fill_list(function, *phi, 1, moved);
    }
}

/* Ends the last block with a binary search among the entries from `first` to just before `end`. */
static void dispatch(struct ir_function *function, ir_ref selector, const uint32_t *entries,
                     uint32_t first, uint32_t end)
{
    uint32_t block = function->blocks.count - 1, bounds[] = {first, (first + end) / 2, end};
    struct ir_inst test = {
        .op = IR_ULT, .type = IR_I1, .arg = {selector, ir_add_i32(function, bounds[1])}};

    ir_add_inst(function, (struct ir_inst){.op = IR_BRANCH, .arg = {ir_add_inst(function, test)}});
    for (unsigned side = 0; side < 2; side++) {
        bool is_found = bounds[side] + 1 == bounds[side + 1];
        ir_add_edge(function, block, is_found ? entries[bounds[side]] : ir_add_block(function));
        if (!is_found)
            dispatch(function, selector, entries, bounds[side], bounds[side + 1]);
    }
}

static void merge_entries(const struct finder *f, const uint32_t *entries, uint32_t count)
{
    struct ir_function *function = f->function;
    uint32_t first_new = function->blocks.count;
    u32_vec shared[IR_TYPE_COUNT] = {0};

    for (uint32_t i = 0; i < count; i++) {
        u32_vec preds = ir_block_at(function, entries[i])->preds;
        VEC_EACH(uint32_t, pred, &preds)
            split_edge(function, *pred, entries[i]);
    }
    uint32_t header = ir_add_block(function);
    for (uint32_t middle = first_new; middle < header; middle++)
        ir_add_edge(function, middle, header);

    ir_ref selector = ir_add_phi(function, IR_I32);
    for (uint32_t i = 0, edge = 0; i < count; i++) {
        struct ir_block *entry = ir_block_at(function, entries[i]);
        ir_ref number = ir_add_i32(function, i);
        move_phis(f, entry, edge, shared);
        for (; entry->preds.count; entry->preds.count--)
            operands_of(function, selector)[edge++] = number;
    }
    dispatch(function, selector, entries, 0, count);
}

/* ---- Finding cycles ---- */

static bool is_in(const struct finder *f, uint32_t block, uint32_t set)
{
    return block < f->count && f->set[block] == set;
}

/* Node 0 leads to all others, which are the region's blocks. */
static struct graph graph_of(struct finder *f, const uint32_t *blocks, uint32_t count)
{
    struct graph_edge *edges = ARENA_NEW(f->scratch, struct graph_edge, 3 * count);
    uint32_t set = ++f->last_set, edge_count = 0;

    for (uint32_t i = 0; i < count; i++) {
        f->set[blocks[i]] = set;
        f->node[blocks[i]] = i + 1;
    }
    for (uint32_t i = 0; i < count; i++) {
        const struct ir_block *block = ir_block_at(f->function, blocks[i]);
        edges[edge_count++] = (struct graph_edge){0, i + 1};
        for (uint32_t side = 0; side < block->succ_count; side++)
            if (is_in(f, block->succ[side], set))
                edges[edge_count++] = (struct graph_edge){i + 1, f->node[block->succ[side]]};
    }
    return graph_from_edges(f->scratch, count + 1, edges, edge_count);
}

/* Puts the blocks of the region that lead to `root` in `members`, and returns where they end. Taken
 * in reverse postorder, these are the components (Kosaraju's method). */
static uint32_t collect_component(struct finder *f, uint32_t root, uint32_t first)
{
    uint32_t region = f->set[root], end = first;

    f->set[root] = ++f->last_set;
    f->members[end++] = root;
    for (uint32_t next = first; next < end; next++) {
        VEC_EACH(uint32_t, pred, &ir_block_at(f->function, f->members[next])->preds) {
            if (is_in(f, *pred, region)) {
                f->set[*pred] = f->last_set;
                f->members[end++] = *pred;
            }
        }
    }
    return end;
}

static bool is_entry(const struct finder *f, uint32_t block)
{
    VEC_EACH(uint32_t, pred, &ir_block_at(f->function, block)->preds)
        if (!is_in(f, *pred, f->set[block]))
            return true;
    return false;
}

static void fix_cycle(struct finder *f, struct region cycle)
{
    uint32_t inner = cycle.first;

    if (cycle.depth > IR_MAX_LOOP_DEPTH)
        diag_fail(f->scratch->diag, GCNC_ERROR_LIMIT, "loops nest more than %d deep",
                  IR_MAX_LOOP_DEPTH);
    for (uint32_t i = cycle.first; i < cycle.end; i++) {
        uint32_t block = f->members[i];
        if (is_entry(f, block)) {
            f->members[i] = f->members[inner];
            f->members[inner++] = block;
        }
    }
    if (inner - cycle.first > 1)
        merge_entries(f, f->members + cycle.first, inner - cycle.first);
    if (cycle.end - inner > 1)
        f->regions.items[f->regions.count++] = (struct region){inner, cycle.end, cycle.depth};
}

static void search(struct finder *f, struct region region)
{
    struct arena_mark mark = arena_mark(f->scratch);
    uint32_t count = region.end - region.first, first = region.first;
    const uint32_t *blocks = arena_copy(f->scratch, f->members + first, count * sizeof *blocks);
    struct graph graph = graph_of(f, blocks, count);
    uint32_t set = f->last_set;

    for (uint32_t rank = 1; rank <= count; rank++) {
        uint32_t root = blocks[graph.order[rank] - 1];
        if (!is_in(f, root, set))
            continue;
        uint32_t end = collect_component(f, root, first);
        if (end - first > 1)
            fix_cycle(f, (struct region){first, end, region.depth + 1});
        first = end;
    }
    arena_release(f->scratch, mark);
}

static void fix(struct arena *scratch, struct ir_function *function)
{
    uint32_t count = function->blocks.count;
    struct finder f = {scratch,
                       function,
                       count,
                       .members = ARENA_NEW(scratch, uint32_t, count),
                       .set = ARENA_NEW(scratch, uint32_t, count),
                       .node = ARENA_NEW(scratch, uint32_t, count)};

    for (uint32_t block = 0; block < count; block++)
        f.members[block] = block;
    VEC_RESERVE(scratch, &f.regions, count); /* now, as each search gives its memory back */
    for (search(&f, (struct region){0, count, 0}); f.regions.count;)
        search(&f, VEC_POP(&f.regions));

    /* A declared loop is a run of blocks, which the new ones are outside of. */
    for (uint32_t block = 0; function->blocks.count > count && block < count; block++)
        ir_block_at(function, block)->loop = ir_block_at(function, block)->loop_end = 0;
}

static bool declares_all_loops(const struct ir_function *function)
{
    for (uint32_t index = 1; index < function->blocks.count; index++) {
        const struct ir_block *block = ir_block_at(function, index);
        if (VEC_LAST(&block->preds) >= max_u32(index, block->loop_end))
            return false;
    }
    return true;
}

void pass_fix_irreducible(struct ir_module *module, const struct target *target)
{
    (void)target;
    VEC_EACH(struct ir_function, function, &module->functions) {
        if (declares_all_loops(function))
            continue;
        fix(module->scratch, function);
        module->form &= ~(uint32_t)IR_FORM_LCSSA;
    }
}
