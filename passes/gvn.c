/* gvn.c: number the values in memory, as the builder numbers all others.
 *
 * Assumes:    IR_FORM_STRUCTURED and IR_FORM_INLINED.
 * Guarantees: a load is gone if an earlier load or store that it can see had the same address, and
 *             nothing between may have written there. A store is gone if the same block overwrites
 *             it before anything may read it. Coherent and volatile accesses stay.
 * Cost:       one walk in place, with a bounded look back at each repeated address.
 *
 * Every path between two blocks runs through those that lie between them in order, or round a loop.
 * So it is enough to look at the writes since, if a loop's header stands for all that are in it.
 */
#include "passes/alias.h"
#include "passes/passes.h"
#include "support/map.h"

enum { MAX_LOOK_BACK = 32 };

/* Memories that cannot overlap. */
enum memory { MEMORY_DEVICE, MEMORY_SHARED, MEMORY_PRIVATE, MEMORY_COUNT };

struct history {
    u32_vec writes; /* 0 for one that may be anywhere */
    ir_ref last_read;
    uint32_t *writing_blocks; /* by block: how many before it write */
};

struct known {
    ir_ref access;
    uint32_t writes_before; /* its own included */
};

struct numbering {
    struct ir_module *module;
    struct ir_function *function;
    struct history of[MEMORY_COUNT];
    struct map by_address; /* a hash of it, to an index into `known`, plus one */
    VEC(struct known) known;
    ir_ref *replacement; /* NULL until there is one */
};

static enum memory memory_of(const struct ir_inst *access)
{
    return access->space == IR_SPACE_SHARED    ? MEMORY_SHARED
           : access->space == IR_SPACE_PRIVATE ? MEMORY_PRIVATE
                                               : MEMORY_DEVICE;
}

static bool is_plain_access(const struct ir_inst *inst)
{
    return (inst->op == IR_LOAD || inst->op == IR_STORE) && inst->space != IR_SPACE_PUSH &&
           inst->space != IR_SPACE_FLAT &&
           !(inst->flags & (IR_VOLATILE | IR_COHERENT | IR_INVARIANT));
}

/* A bit for each memory. Fences, barriers and the like let others' writes in. */
static unsigned memories_written(const struct ir_inst *inst)
{
    /* A flat load counts too, so that no store seems dead across it. */
    if (inst->space == IR_SPACE_FLAT || inst->op == IR_COPY)
        return (1U << MEMORY_COUNT) - 1;
    if (!ir_has_effect(inst) || ir_is_terminator(inst->op))
        return 0;
    if (ir_has_trait(inst, IR_TRAIT_MEMORY))
        return 1U << memory_of(inst);
    return 1U << MEMORY_DEVICE | 1U << MEMORY_SHARED | (inst->op == IR_CALL) << MEMORY_PRIVATE;
}

/* Returns whether there is anything to compare. */
static bool survey(struct numbering *n)
{
    uint32_t count = n->function->blocks.count, accesses = 0;

    for (enum memory m = 0; m < MEMORY_COUNT; m++)
        n->of[m].writing_blocks = ARENA_ZEROED(n->module->scratch, uint32_t, count + 1);
    for (uint32_t index = 0; index < count; index++) {
        unsigned written = 0;
        IR_EACH_INST(n->function, ir_block_at(n->function, index), ref) {
            written |= memories_written(ir_at(n->function, ref));
            accesses += is_plain_access(ir_at(n->function, ref));
        }
        for (enum memory m = 0; m < MEMORY_COUNT; m++)
            n->of[m].writing_blocks[index + 1] =
                n->of[m].writing_blocks[index] + (written >> m & 1);
    }
    return accesses > 1;
}

static bool same_place(const struct ir_function *function, const struct ir_inst *x,
                       const struct ir_inst *y)
{
    return x->space == y->space && x->arg[0] == y->arg[0] && x->arg[1] == y->arg[1] &&
           x->imm == y->imm && ir_access_type(function, x) == ir_access_type(function, y);
}

static bool still_holds(const struct numbering *n, const struct known *known,
                        const struct ir_inst *load)
{
    const u32_vec *writes = &n->of[memory_of(load)].writes;
    const struct ir_inst *earlier = ir_at(n->function, known->access);

    /* A store that is out of range vanishes, and the load is then to give 0. */
    if (earlier->op == IR_STORE && load->space == IR_SPACE_BUFFER &&
        n->module->info->robust_buffer_access)
        return false;
    if (!ir_encloses(n->function, earlier->block, load->block) ||
        writes->count - known->writes_before > MAX_LOOK_BACK)
        return false;
    for (uint32_t i = known->writes_before; i < writes->count; i++)
        if (!writes->items[i] ||
            may_overlap(n->function, ir_at(n->function, writes->items[i]), load))
            return false;
    return true;
}

static void forward(struct numbering *n, ir_ref load, ir_ref from)
{
    const struct ir_inst *earlier = ir_at(n->function, from);

    if (!n->replacement)
        n->replacement = ARENA_ZEROED(n->module->scratch, ir_ref, n->function->insts.count);
    n->replacement[load] = earlier->op == IR_STORE ? earlier->arg[2] : from;
    ir_delete(n->function, ir_at(n->function, load));
}

static void visit_access(struct numbering *n, ir_ref ref)
{
    const struct ir_inst *inst = ir_at(n->function, ref);
    struct history *history = &n->of[memory_of(inst)];
    uint64_t key = map_key(inst->arg[1] << 10 ^ inst->arg[0], inst->imm);
    uint32_t found = map_get(&n->by_address, key);
    const struct known *known = found ? &n->known.items[found - 1] : NULL;
    struct ir_inst *earlier = known ? ir_at(n->function, known->access) : NULL;

    if (earlier && same_place(n->function, earlier, inst)) {
        if (inst->op == IR_LOAD && still_holds(n, known, inst)) {
            forward(n, ref, known->access);
            return;
        }
        /* It stays in the history, as a write to the same place. */
        if (inst->op == IR_STORE && earlier->op == IR_STORE && earlier->block == inst->block &&
            history->last_read < known->access) {
            history->writes.items[known->writes_before - 1] = ref;
            ir_delete(n->function, earlier);
        }
    }
    if (inst->op == IR_STORE)
        VEC_PUSH(n->module->scratch, &history->writes, ref);
    else
        history->last_read = ref;
    VEC_PUSH(n->module->scratch, &n->known, (struct known){ref, history->writes.count});
    map_set(n->module->scratch, &n->by_address, key, n->known.count);
}

static void replace_operands(const struct numbering *n, struct ir_inst *inst)
{
    struct ir_args args = ir_args(n->function, inst);

    for (uint32_t i = 0; i < args.count; i++)
        if (n->replacement[args.items[i]])
            args.items[i] = n->replacement[args.items[i]];
}

static void visit(struct numbering *n, ir_ref ref)
{
    struct ir_inst *inst = ir_at(n->function, ref);

    if (n->replacement)
        replace_operands(n, inst);
    if (ir_has_trait(inst, IR_TRAIT_PURE))
        return;
    if (is_plain_access(inst)) {
        visit_access(n, ref);
        return;
    }
    unsigned written = memories_written(inst);
    for (enum memory m = 0; m < MEMORY_COUNT; m++) {
        if (written >> m & 1)
            VEC_PUSH(n->module->scratch, &n->of[m].writes,
                     ir_has_trait(inst, IR_TRAIT_MEMORY) ? ref : 0);
        if ((written >> m & 1) || m == memory_of(inst))
            n->of[m].last_read = ref;
    }
}

void pass_gvn(struct ir_module *module, const struct target *target)
{
    struct numbering n = {.module = module, .function = ir_current(module)};

    (void)target;
    if (!survey(&n))
        return;
    for (uint32_t index = 0; index < n.function->blocks.count; index++) {
        const struct ir_block *block = ir_block_at(n.function, index);
        for (enum memory m = 0; block->loop_end && m < MEMORY_COUNT; m++)
            if (n.of[m].writing_blocks[block->loop_end] != n.of[m].writing_blocks[index])
                VEC_PUSH(module->scratch, &n.of[m].writes, 0);
        IR_EACH_INST(n.function, block, ref)
            visit(&n, ref);
    }
    if (!n.replacement)
        return;
    VEC_EACH(struct ir_block, block, &n.function->blocks)
        VEC_EACH(ir_ref, phi, &block->phis)
            replace_operands(&n, ir_at(n.function, *phi));
    module->form &= ~(uint32_t)(IR_FORM_DIVERGENCE | IR_FORM_BANKS);
}
