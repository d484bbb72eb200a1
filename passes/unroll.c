/* unroll.c: write out the iterations of loops whose count is known.
 *
 * Assumes:    IR_FORM_STRUCTURED, IR_FORM_INLINED and IR_FORM_LCSSA.
 * Guarantees: such a loop is gone if the result is small, and small means more where the source
 *             asks for it or where it frees an array from memory. `dont_unroll` is obeyed.
 * Cost:       a look at each loop's exits, and a rewrite if one may go. The function grows by a
 *             bounded factor.
 *
 * The count is found by running the counter, as the copy reaches the loop, so it may depend on the
 * iteration of a loop around it. It is only ever a guess: the rewrite peels that many iterations
 * and keeps the loop for whatever still goes round, which is nothing if the exit tests fold.
 */
#include "ir/evaluate.h"
#include "ir/rewrite.h"
#include "passes/passes.h"

/* In instructions. */
enum {
    PLAIN_SIZE = 256,
    HINTED_SIZE = 3072,
    BARRIER_SIZE = 96, /* a barrier costs far more than going round */
    ARRAY_SIZE = 16384,
    GROWTH_ALLOWANCE = 1 << 16,
    GROWTH_FACTOR = 4,
};

enum { PLAIN_ITERATIONS = 32, MAX_EXITS = 4, MAX_DEPTH = 5, MAX_ARRAY_BYTES = 1024 };

struct loop {
    uint32_t size;      /* of an iteration, with the inner loops that are sure to go written out */
    bool indexes_array; /* by its own counter */
    bool has_barrier;
};

struct unroller {
    const struct ir_module *module;
    const struct ir_function *function;
    struct loop *loops; /* by header */
    bool *folds;        /* by value: it is likely to be a constant in each iteration */
    uint64_t room;      /* for more instructions */
};

/* ---- Counting ---- */

/* A trial run of a loop's counter. */
struct trial {
    const struct unroller *u;
    const struct ir_rewrite *r; /* NULL before the rewrite, when only constants are known */
    uint32_t header;
    ir_ref counter; /* the first phi of the header that the test asked for */
    uint64_t count;
};

static bool evaluate(struct trial *t, ir_ref ref, unsigned depth, uint64_t *value);

static bool evaluate_outer(struct trial *t, ir_ref ref, uint64_t *value)
{
    if (!t->r)
        return false;
    const struct ir_inst *now = ir_peek(t->r->b, t->r->map[ref]);
    *value = ir_const_bits(now);
    return now->op == IR_CONST;
}

static bool evaluate_counter(struct trial *t, ir_ref phi, uint64_t *value)
{
    ir_ref start = ir_args(t->u->function, ir_at(t->u->function, phi)).items[0];

    if (!t->counter && evaluate(t, start, 0, &t->count))
        t->counter = phi;
    *value = t->count;
    return phi == t->counter;
}

static bool evaluate(struct trial *t, ir_ref ref, unsigned depth, uint64_t *value)
{
    const struct ir_inst *inst = ir_at(t->u->function, ref);
    struct ir_constant args[IR_MAX_ARGS] = {0};
    bool known = true;

    if (ir_is_literal(inst)) {
        *value = ir_const_bits(inst);
        return inst->op == IR_CONST;
    }
    if (inst->block < t->header)
        return evaluate_outer(t, ref, value);
    if (inst->op == IR_PHI)
        return inst->block == t->header && evaluate_counter(t, ref, value);
    if (depth == MAX_DEPTH || !ir_has_trait(inst, IR_TRAIT_PURE) || inst->op == IR_PACK)
        return false;
    for (unsigned i = 0; i < ir_ops[inst->op].arg_count; i++) {
        args[i].type = ir_at(t->u->function, inst->arg[i])->type;
        if (!evaluate(t, inst->arg[i], depth + 1, &args[i].bits)) {
            known = false;
        } else if (inst->type == IR_I1 && inst->op == (args[i].bits ? IR_OR : IR_AND)) {
            *value = args[i].bits;
            return true;
        }
    }
    return known && ir_evaluate(inst, args, t->u->module->info->float_mode, value);
}

/* How often a branch stays in the loop before it leaves by `side`, or more than `most`. */
static uint32_t count_until_exit(struct trial *t, uint32_t block, unsigned side, uint32_t most)
{
    const struct ir_function *function = t->u->function;
    ir_ref test = ir_terminator(function, block)->arg[0];
    uint64_t taken;

    t->counter = 0;
    for (uint32_t count = 0; count <= most; count++) {
        /* Until the counter runs out, the other side of an `and` or `or` may be unknown. */
        bool known = evaluate(t, test, 0, &taken);
        if (known && taken != side)
            return count;
        if (!known && ir_at(function, test)->op != IR_AND && ir_at(function, test)->op != IR_OR)
            break;
        uint64_t next;
        if (!t->counter ||
            !evaluate(t, ir_args(function, ir_at(function, t->counter)).items[1], 0, &next))
            break;
        t->count = next;
    }
    return UINT32_MAX;
}

static bool leaves(const struct ir_function *function, uint32_t target, uint32_t loop_end)
{
    const struct ir_block *block = ir_block_at(function, target);
    return target >= loop_end || (block->succ_count == 1 && block->succ[0] >= loop_end);
}

static uint32_t size_limit(const struct unroller *u, uint32_t header)
{
    const struct loop *loop = &u->loops[header];
    enum ir_loop_hint hint = ir_block_at(u->function, header)->loop_hint;

    if (hint >= IR_LOOP_DONT_UNROLL)
        return 0;
    if (loop->indexes_array)
        return ARRAY_SIZE;
    if (loop->has_barrier)
        return BARRIER_SIZE;
    if (hint == IR_LOOP_UNROLL)
        return HINTED_SIZE;
    return min_u32(PLAIN_SIZE, PLAIN_ITERATIONS * loop->size);
}

/* How often the header runs, by the exits that every iteration passes; 0 if that is not known, or
 * there are over `most` iterations. */
static uint32_t count_entries_up_to(struct trial *t, uint32_t most)
{
    const struct ir_function *function = t->u->function;
    uint32_t end = ir_block_at(function, t->header)->loop_end, exits = 0;
    uint32_t least = UINT32_MAX;

    for (uint32_t index = end - 1; most && index >= t->header && exits < MAX_EXITS;
         index = ir_block_at(function, index)->parent) {
        const struct ir_block *block = ir_block_at(function, index);
        for (unsigned side = 0; block->succ_count == 2 && side < 2; side++) {
            if (leaves(function, block->succ[side], end)) {
                least = min_u32(least, count_until_exit(t, index, side, min_u32(most, least)));
                exits++;
            }
        }
    }
    return least + 1;
}

/* 0 if the loop is to stay. */
static uint32_t count_entries(struct trial *t)
{
    return count_entries_up_to(t, size_limit(t->u, t->header) / t->u->loops[t->header].size);
}

/* ---- Choosing ---- */

static void note_counters(struct unroller *u, ir_ref index, unsigned depth)
{
    struct ir_inst *inst = ir_at(u->function, index);

    if (inst->op == IR_PHI && ir_block_at(u->function, inst->block)->loop_end)
        u->loops[inst->block].indexes_array = true;
    if (depth > MAX_DEPTH || !ir_has_trait(inst, IR_TRAIT_PURE) || inst->op == IR_PACK)
        return;
    for (unsigned i = 0; i < ir_ops[inst->op].arg_count; i++)
        note_counters(u, inst->arg[i], depth + 1);
}

static bool is_counter(const struct ir_function *function, ir_ref phi)
{
    const ir_ref *values = ir_args(function, ir_at(function, phi)).items;

    if (!ir_block_at(function, ir_at(function, phi)->block)->loop_end)
        return false;
    const struct ir_inst *next = ir_at(function, values[1]);
    return ir_at(function, values[0])->op == IR_CONST && next->op >= IR_IADD &&
           next->op <= IR_ASHR && next->arg[0] == phi &&
           ir_at(function, next->arg[1])->op == IR_CONST;
}

static void find_folding_values(const struct unroller *u)
{
    for (ir_ref ref = 0; ref < u->function->insts.count; ref++) {
        struct ir_inst *inst = ir_at(u->function, ref);
        struct ir_args args = ir_args(u->function, inst);
        bool folds = inst->op == IR_CONST || (args.count && ir_has_trait(inst, IR_TRAIT_PURE));

        for (uint32_t i = 0; folds && i < args.count; i++)
            folds = u->folds[args.items[i]];
        u->folds[ref] = folds || (inst->op == IR_PHI && is_counter(u->function, ref));
    }
}

static uint32_t measure_block(struct unroller *u, const struct ir_block *block)
{
    uint32_t size = 0;

    IR_EACH_INST(u->function, block, ref) {
        const struct ir_inst *inst = ir_at(u->function, ref);
        const struct ir_inst *slot = ir_accessed_slot(u->function, inst);
        if (slot && u->module->slots.items[slot->imm].bytes <= MAX_ARRAY_BYTES)
            note_counters(u, inst->arg[1], 0);
        u->loops[block->loop].has_barrier |= inst->op == IR_BARRIER;
        size += !u->folds[ref] && !slot && ref + 1 < block->end;
    }
    return size;
}

/* Inner loops come first. Returns whether any may be unrolled. */
static bool measure_loops(struct unroller *u)
{
    bool any = false;

    find_folding_values(u);
    for (uint32_t index = u->function->blocks.count; --index;) {
        const struct ir_block *block = ir_block_at(u->function, index);
        struct loop *loop = &u->loops[block->loop];

        if (block->loop == IR_NO_LOOP)
            continue;
        loop->size =
            min_u32(loop->size + measure_block(u, block) + (block->loop_end != 0), IR_MAX_INSTS);
        if (!block->loop_end)
            continue;

        struct trial trial = {u, NULL, index, 0, 0};
        uint32_t entries = count_entries(&trial);
        struct loop *outer = &u->loops[block[-1].loop];
        any |= entries;
        outer->size =
            min_u32(outer->size + loop->size * (entries > 1 ? entries - 1 : 1), IR_MAX_INSTS);
        outer->has_barrier |= loop->has_barrier;
    }
    return any;
}

static uint32_t iterations_to_peel(struct ir_rewrite *r, uint32_t header)
{
    struct unroller *u = r->pass;
    uint32_t entries = count_entries(&(struct trial){u, r, header, 0, 0});
    const struct ir_block *block = ir_block_at(u->function, header);
    uint64_t added =
        (uint64_t)entries * (ir_block_at(u->function, block->loop_end - 1)->end - block->first);

    if (added > u->room)
        return 0;
    u->room -= added;
    return entries;
}

static struct unroller unroller_of(const struct ir_module *module)
{
    const struct ir_function *function = ir_current(module);
    uint32_t room = GROWTH_ALLOWANCE + GROWTH_FACTOR * function->insts.count;

    return (struct unroller){module, function,
                             ARENA_ZEROED(module->scratch, struct loop, function->blocks.count),
                             ARENA_ZEROED(module->scratch, bool, function->insts.count),
                             min_u32(room, (IR_MAX_INSTS - function->insts.count) / 2)};
}

/* ---- Remarks on the loops that are left ---- */

static bool ends_with_exit(const struct ir_function *function, uint32_t index, uint32_t loop_end)
{
    const struct ir_block *block = ir_block_at(function, index);
    return block->succ_count == 2 && (leaves(function, block->succ[0], loop_end) ||
                                      leaves(function, block->succ[1], loop_end));
}

/* As a do-while does: its body then runs at each entry, the last too. */
static bool tests_last(const struct ir_function *function, uint32_t header)
{
    uint32_t end = ir_block_at(function, header)->loop_end;
    const struct ir_block *latch = ir_block_at(function, end - 1);
    return latch->first + 1 == latch->end && end - 1 > header &&
           ends_with_exit(function, latch->parent, end);
}

static const char *kind_of_limit(const struct loop *loop, uint32_t limit, uint32_t entries)
{
    if (limit == ARRAY_SIZE)
        return ", for a loop that indexes an array";
    if (loop->has_barrier)
        return ", for a loop with a barrier";
    if (limit == HINTED_SIZE)
        return ", for a loop that asks to be unrolled";
    return entries - 1 <= HINTED_SIZE / loop->size ? "; an unroll attribute or pragma would do it"
                                                   : "";
}

static void say_why_rolled(const struct unroller *u, uint32_t header, struct text *why)
{
    enum { MOST_COUNTED = 1 << 14 };
    const struct loop *loop = &u->loops[header];
    uint32_t entries = count_entries_up_to(&(struct trial){u, NULL, header, 0, 0}, MOST_COUNTED);
    uint32_t limit = size_limit(u, header);

    if (!limit)
        text_puts(why, "the source forbids it, or it stands for a copy or a built-in function");
    else if (!entries)
        text_printf(why, "its count is not known when compiling, or is over %d", MOST_COUNTED);
    else if (entries - 1 <= limit / loop->size)
        text_puts(why, "unrolling has already grown the function as far as it may");
    else
        text_printf(why, "%u iterations of about %u instructions are over the limit of %u%s",
                    entries - !tests_last(u->function, header), loop->size, limit,
                    kind_of_limit(loop, limit, entries));
}

/* The earliest test that every iteration passes: that of `for` or `while`, if it has one. */
origin_id origin_of_loop(const struct ir_function *function, uint32_t header)
{
    uint32_t end = ir_block_at(function, header)->loop_end;
    origin_id place = 0;

    for (uint32_t index = end - 1; index >= header; index = ir_block_at(function, index)->parent) {
        origin_id test = ir_terminator(function, index)->origin;
        if (ends_with_exit(function, index, end) && test && (!place || test < place))
            place = test;
    }
    return place ? place : ir_terminator(function, header)->origin;
}

static void explain_loops(const struct ir_module *module)
{
    struct unroller u = unroller_of(module);

    measure_loops(&u);
    for (uint32_t index = 0; index < u.function->blocks.count; index++) {
        const struct ir_block *block = ir_block_at(u.function, index);
        struct text why = {.arena = module->arena};
        if (!block->loop_end)
            continue;
        text_puts(&why, "loop not unrolled: ");
        say_why_rolled(&u, index, &why);
        ir_remark(module, REMARK_LOOP, origin_of_loop(u.function, index), &why);
    }
}

/* ---- The pass ---- */

static void unroll(struct ir_module *module, struct unroller *u)
{
    struct ir_function *function = ir_current(module);
    struct ir_builder b;
    struct ir_rewrite r;

    ir_builder_init(&b, module, function->name,
                    function->insts.count +
                        min_u32(2 * u->loops[IR_NO_LOOP].size, (uint32_t)u->room));
    ir_rewrite_init(&r, &b, function);
    r.pass = u;
    r.peel = iterations_to_peel;
    ir_rewrite_blocks(&r, 0, function->blocks.count);
    ir_rewrite_finish(&r, function);
}

void pass_unroll(struct ir_module *module, const struct target *target)
{
    (void)target;
    if (!module->fold || !ir_has_loops(ir_current(module)))
        return;
    struct unroller u = unroller_of(module);
    if (measure_loops(&u))
        unroll(module, &u);
    if (UNLIKELY(module->remarks))
        explain_loops(module);
}
