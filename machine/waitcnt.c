/* waitcnt.c: holds each use of a loaded register until the load lands.
 *
 * Every access to memory joins a queue and draws the next ticket. Where a queue completes in order,
 * an access is done once its counter is down to the number of those that joined behind it; what
 * other queues add to the same counter can only lengthen the wait. Elsewhere only zero will do.
 * Memory itself is tracked like one more register, which fences read.
 *
 * Assumes:    MIR_FORM_HARDWARE; the order of instructions is final.
 * Guarantees: on no path is a register read or overwritten while a load into it is outstanding,
 *             except by a later load of the same ordered queue; each fence waits for all earlier
 *             accesses of its counters that are not invariant, and for no others.
 * Cost:       one sweep; a block is visited again when a back edge adds to what is outstanding
 *             there. A block keeps only the list of that.
 */
#include "machine/passes.h"
#include "machine/rewrite.h"

enum counter { VM, LGKM, VS, COUNTER_COUNT };

enum queue { VM_ORDERED, VM_UNORDERED, LGKM_ORDERED, LGKM_UNORDERED, STORES, QUEUE_COUNT };

static const struct {
    enum counter counter;
    bool is_ordered;
} queues[QUEUE_COUNT] = {{VM, true}, {VM, false}, {LGKM, true}, {LGKM, false}, {VS, false}};

enum {
    MEMORY = ISA_REG_COUNT, /* the place that stands for all that fences order */
    SCALAR_READS,           /* and for what scalar loads read that may be written later */
    PLACE_COUNT,
    ORDERED_QUEUES = 1 << VM_ORDERED | 1 << LGKM_ORDERED,
    ALL_QUEUES = (1 << QUEUE_COUNT) - 1,
    LISTED = 1 << QUEUE_COUNT,
    NO_WAIT = UINT8_MAX,
};

struct wait {
    uint8_t count[COUNTER_COUNT];
};

static const struct wait no_wait = {{NO_WAIT, NO_WAIT, NO_WAIT}};

/* An access that may be outstanding when a block starts. */
struct access {
    uint16_t place;
    uint8_t queue;
    uint8_t count; /* the value of its counter that proves it done */
};

struct planned_wait {
    uint32_t before; /* the index of an instruction, or the number of them */
    struct wait wait;
};

struct block_state {
    VEC(struct access) incoming;
    VEC(struct planned_wait) waits;
    bool had_waits; /* the block came with s_waitcnt, which `waits` replaces */
};

struct tracker {
    struct mir_program *program;
    struct block_state *blocks;
    bool *is_due; /* by block: needs a visit */
    struct isa_wait limit;
    uint8_t max_count[COUNTER_COUNT];
    bool has_samplers;
    unsigned writing_in_order; /* the queues whose loads cannot overtake each other's writes */

    uint32_t issued[QUEUE_COUNT];    /* the last ticket drawn */
    uint32_t completed[QUEUE_COUNT]; /* this ticket and all before it are done */
    unsigned busy_queues;            /* a bit for each that has a ticket outstanding */
    u32_vec listed;                  /* every place with a bit in `marks` */
    uint8_t marks[PLACE_COUNT];      /* LISTED, and a bit for each queue where it has a ticket */
    uint32_t (*tickets)[QUEUE_COUNT];
};

/* ---- Queues ---- */

/* A bit for each queue that an instruction joins. Leaving out what neither returns nor stores
 * anything, such as a cache invalidation, is safe whether or not the hardware counts it. */
static unsigned queues_of(const struct tracker *tracker, const struct mir_inst *inst)
{
    if (mir_is_pseudo(inst))
        return 0;
    const struct isa_op_info *info = &isa_ops[inst->op];
    if (!info->dst_count && !(info->flags & (ISA_LOADS | ISA_STORES)))
        return 0;

    if (info->format == ISA_SMEM)
        return 1 << LGKM_UNORDERED;
    if (info->format == ISA_DS)
        return 1 << (inst->mods.flags & ISA_MOD_GDS ? LGKM_UNORDERED : LGKM_ORDERED);
    if (!isa_is_vmem(info->format))
        return 0;

    bool may_reach_lds = info->format == ISA_FLAT && !(inst->flags & MIR_GLOBAL);
    bool only_stores = !inst->def_count || mir_defs(inst)->kind == MIR_NONE;
    enum queue queue = only_stores && tracker->limit.vs ? STORES
                       : may_reach_lds                  ? VM_UNORDERED
                                                        : VM_ORDERED;
    return 1U << queue | (unsigned)may_reach_lds << LGKM_UNORDERED;
}

/* Scalar loads read only what nothing has written yet. */
static bool is_ordered_by_fences(const struct mir_inst *inst)
{
    const struct isa_op_info *info = &isa_ops[inst->op];

    if (info->flags & ISA_STORES)
        return true;
    return (info->flags & ISA_LOADS) && info->format != ISA_SMEM && !(inst->flags & MIR_INVARIANT);
}

/* The value of a queue's counter at which a place is ready, or NO_WAIT. */
static unsigned count_for(const struct tracker *tracker, unsigned place, enum queue queue)
{
    if (!(tracker->marks[place] >> queue & 1) ||
        tracker->tickets[place][queue] <= tracker->completed[queue])
        return NO_WAIT;
    if (!queues[queue].is_ordered)
        return 0;
    return min_u32(tracker->issued[queue] - tracker->tickets[place][queue],
                   tracker->max_count[queues[queue].counter]);
}

static void give_ticket(struct tracker *tracker, unsigned place, enum queue queue, uint32_t ticket)
{
    if (!tracker->marks[place])
        VEC_PUSH(tracker->program->scratch, &tracker->listed, place);
    tracker->busy_queues |= 1U << queue;
    tracker->marks[place] |= LISTED | 1 << queue;
    tracker->tickets[place][queue] = ticket;
}

static void issue(struct tracker *tracker, const struct mir_inst *inst, enum queue queue)
{
    uint32_t ticket = ++tracker->issued[queue];

    tracker->has_samplers |= isa_ops[inst->op].format == ISA_MIMG && mir_uses(inst)[2].dwords;
    for (uint32_t i = 0; i < inst->def_count; i++)
        for (unsigned dword = 0; dword < mir_defs(inst)[i].dwords; dword++)
            give_ticket(tracker, mir_defs(inst)[i].reg + dword, queue, ticket);
    if (is_ordered_by_fences(inst))
        give_ticket(tracker, MEMORY, queue, ticket);
    else if (queue == LGKM_UNORDERED && !(inst->flags & MIR_INVARIANT) &&
             tracker->program->info->is_kernel)
        give_ticket(tracker, SCALAR_READS, queue, ticket);
}

static void complete(struct tracker *tracker, struct wait wait)
{
    for (unsigned queue = 0; queue < QUEUE_COUNT; queue++) {
        unsigned count = wait.count[queues[queue].counter];
        bool tells = queues[queue].is_ordered ? count != NO_WAIT : count == 0;

        if (tells && count < tracker->issued[queue] - tracker->completed[queue])
            tracker->completed[queue] = tracker->issued[queue] - count;
        if (tracker->completed[queue] == tracker->issued[queue])
            tracker->busy_queues &= ~(1U << queue);
    }
    while (!tracker->busy_queues && tracker->listed.count)
        tracker->marks[VEC_POP(&tracker->listed)] = 0;
}

/* ---- What an instruction waits for ---- */

static void tighten(struct wait *wait, enum counter counter, unsigned count)
{
    wait->count[counter] = (uint8_t)min_u32(wait->count[counter], count);
}

static void await_place(struct tracker *tracker, struct wait *wait, unsigned place,
                        unsigned queue_mask)
{
    for (unsigned rest = tracker->marks[place] & queue_mask; rest; rest &= rest - 1) {
        enum queue queue = lowest_bit(rest);
        unsigned count = count_for(tracker, place, queue);

        if (count == NO_WAIT)
            tracker->marks[place] &= ~(1u << queue); /* spares the next use this look */
        tighten(wait, queues[queue].counter, count);
    }
}

static inline void await_operand(struct tracker *tracker, struct wait *wait,
                                 struct mir_operand operand, unsigned queue_mask)
{
    if (operand.kind != MIR_REG)
        return;
    for (unsigned place = operand.reg; place < operand.reg + (unsigned)operand.dwords; place++)
        if (UNLIKELY(tracker->marks[place] & queue_mask))
            await_place(tracker, wait, place, queue_mask);
}

static void await_operands(struct tracker *tracker, struct wait *wait, const struct mir_inst *inst,
                           unsigned own_queues)
{
    const struct isa_op_info *info = mir_is_pseudo(inst) ? NULL : &isa_ops[inst->op];
    /* Even flat loads that count down in order are not known to write in order. */
    bool waits_for_all = info && ((info->flags & ISA_READS_DST) || info->format == ISA_FLAT);
    unsigned overtaken =
        waits_for_all ? ALL_QUEUES : ALL_QUEUES & ~(own_queues & tracker->writing_in_order);

    for (uint32_t i = 0; i < inst->def_count; i++)
        await_operand(tracker, wait, mir_defs(inst)[i], overtaken);
    for (uint32_t i = 0; i < inst->use_count; i++)
        await_operand(tracker, wait, mir_uses(inst)[i], ALL_QUEUES);
    if (info && (info->implicit & ISA_USES_VCC))
        await_operand(tracker, wait, mir_reg(ISA_REG_VCC, mir_mask_dwords(tracker->program)),
                      ALL_QUEUES);
    if (UNLIKELY(tracker->marks[SCALAR_READS]) && info &&
        (inst->op == S_BARRIER || (isa_is_vmem(info->format) && (info->flags & ISA_STORES))))
        await_place(tracker, wait, SCALAR_READS, ALL_QUEUES);
    /* No function knows what another has left outstanding. */
    if (UNLIKELY(inst->op == P_LONG_CALL || inst->op == P_RETURN))
        VEC_EACH(const uint32_t, place, &tracker->listed)
            await_place(tracker, wait, *place, ALL_QUEUES);
}

/* A wait that the block came with: a plain one stands, and a fence asks for what it orders. */
static void await_given(struct tracker *tracker, struct wait *wait, const struct mir_inst *inst)
{
    if (inst->op == S_WAITCNT_VSCNT) {
        tighten(wait, VS, count_for(tracker, MEMORY, STORES));
        return;
    }
    struct isa_wait given = isa_wait_unpack(tracker->program->target, (uint16_t)inst->mods.offset);
    unsigned counts[COUNTER_COUNT] = {given.vm, given.lgkm, NO_WAIT};

    for (unsigned queue = 0; queue < QUEUE_COUNT; queue++) {
        enum counter counter = queues[queue].counter;
        if (counts[counter] <= tracker->max_count[counter])
            tighten(wait, counter,
                    inst->flags & MIR_ORDERED ? count_for(tracker, MEMORY, queue)
                                              : counts[counter]);
    }
}

/* A wait for exports is no business of this pass, and stays where it is. */
static bool is_replaced(const struct tracker *tracker, const struct mir_inst *inst)
{
    if (inst->op != S_WAITCNT)
        return inst->op == S_WAITCNT_VSCNT && (inst->flags & MIR_ORDERED);
    return (inst->flags & MIR_ORDERED) ||
           isa_wait_unpack(tracker->program->target, (uint16_t)inst->mods.offset).exp ==
               tracker->limit.exp;
}

/* ---- Blocks ---- */

static void plan_wait(struct tracker *tracker, struct block_state *state, uint32_t before,
                      struct wait wait)
{
    if (LIKELY((wait.count[VM] & wait.count[LGKM] & wait.count[VS]) == NO_WAIT))
        return;
    VEC_PUSH(tracker->program->scratch, &state->waits, (struct planned_wait){before, wait});
    complete(tracker, wait);
}

static void enter_block(struct tracker *tracker, const struct block_state *state)
{
    tracker->busy_queues = 0;
    while (tracker->listed.count)
        tracker->marks[VEC_POP(&tracker->listed)] = 0;
    for (unsigned queue = 0; queue < QUEUE_COUNT; queue++) {
        tracker->completed[queue] = 0;
        tracker->issued[queue] = NO_WAIT; /* above every count */
    }
    VEC_EACH(const struct access, access, &state->incoming)
        give_ticket(tracker, access->place, access->queue, NO_WAIT - access->count);
}

/* A scalar load that is left to a loop would have every iteration wait for all of LDS. */
static bool enters_loop(const struct mir_program *program, uint32_t index)
{
    const struct mir_block *block = mir_block_at(program, index);

    return block->wave.succ_count == 1 && block->wave.succ[0] == index + 1 &&
           VEC_LAST(&block[1].wave.preds) > index &&
           !(block->insts.count && mir_is_branch(&VEC_LAST(&block->insts)));
}

static void plan_block(struct tracker *tracker, uint32_t index)
{
    const mir_inst_vec *insts = &mir_block_at(tracker->program, index)->insts;
    struct block_state *state = &tracker->blocks[index];
    struct wait wait = no_wait;

    enter_block(tracker, state);
    state->waits.count = 0;
    for (uint32_t at = 0; at < insts->count; at++) {
        const struct mir_inst *inst = &insts->items[at];
        if (UNLIKELY(is_replaced(tracker, inst))) {
            await_given(tracker, &wait, inst);
            state->had_waits = true;
            continue;
        }
        unsigned joined = queues_of(tracker, inst);
        if (tracker->listed.count)
            await_operands(tracker, &wait, inst, joined);
        plan_wait(tracker, state, at, wait);
        wait = no_wait;
        for (; joined; joined &= joined - 1)
            issue(tracker, inst, lowest_bit(joined));
    }
    if (enters_loop(tracker->program, index) && (tracker->busy_queues & 1 << LGKM_UNORDERED))
        wait.count[LGKM] = 0;
    plan_wait(tracker, state, insts->count, wait);
}

/* Adds what is outstanding now to what a block starts with. Returns whether that grew. */
static bool pass_on(struct tracker *tracker, struct block_state *to)
{
    uint8_t known[PLACE_COUNT];
    bool grew = false;

    VEC_EACH(const uint32_t, place, &tracker->listed)
        known[*place] = 0;
    VEC_EACH(struct access, access, &to->incoming) {
        unsigned count = count_for(tracker, access->place, access->queue);
        if (count == NO_WAIT)
            continue;
        known[access->place] |= 1 << access->queue;
        grew |= count < access->count;
        access->count = (uint8_t)min_u32(access->count, count);
    }
    VEC_EACH(const uint32_t, place, &tracker->listed) {
        for (unsigned rest = tracker->marks[*place] & ALL_QUEUES & ~known[*place]; rest;
             rest &= rest - 1) {
            unsigned count = count_for(tracker, *place, lowest_bit(rest));
            if (count == NO_WAIT)
                continue;
            VEC_PUSH(tracker->program->scratch, &to->incoming,
                     (struct access){(uint16_t)*place, (uint8_t)lowest_bit(rest), (uint8_t)count});
            grew = true;
        }
    }
    return grew;
}

/* Always the first block that is due, so that a loop settles before what follows it is seen. */
static void plan_program(struct tracker *tracker)
{
    uint32_t count = tracker->program->blocks.count;
    uint32_t next = 0;

    for (const bool *due; (due = memchr(tracker->is_due + next, true, count - next));) {
        uint32_t index = (uint32_t)(due - tracker->is_due);
        const struct mir_edges *edges = &mir_block_at(tracker->program, index)->wave;

        tracker->is_due[index] = false;
        next = index + 1;
        plan_block(tracker, index);
        for (uint32_t i = 0; i < edges->succ_count; i++) {
            if (pass_on(tracker, &tracker->blocks[edges->succ[i]])) {
                tracker->is_due[edges->succ[i]] = true;
                next = min_u32(next, edges->succ[i]);
            }
        }
    }
}

static void add_wait(const struct tracker *tracker, struct mir_rewrite *rewrite, struct wait wait)
{
    struct mir_program *program = tracker->program;
    struct isa_wait counts = {wait.count[VM], tracker->limit.exp, wait.count[LGKM], 0};

    if ((counts.vm & counts.lgkm) != NO_WAIT) {
        struct mir_inst inst = mir_new_inst(program, S_WAITCNT, 0, 0);
        inst.mods.offset = isa_wait_pack(program->target, counts);
        mir_rewrite_add(rewrite, inst);
    }
    if (wait.count[VS] != NO_WAIT)
        mir_rewrite_add(rewrite, MIR_INST(program, S_WAITCNT_VSCNT, 0, mir_reg(ISA_REG_NULL, 1)));
}

static void insert_waits(const struct tracker *tracker, uint32_t index)
{
    const struct block_state *state = &tracker->blocks[index];
    struct mir_block *block = mir_block_at(tracker->program, index);
    struct mir_rewrite rewrite = mir_rewrite_of(tracker->program, block);

    if (!state->waits.count && !state->had_waits)
        return;
    for (uint32_t planned = 0;;) {
        if (planned < state->waits.count && state->waits.items[planned].before == rewrite.read)
            add_wait(tracker, &rewrite, state->waits.items[planned++].wait);
        const struct mir_inst *inst = mir_rewrite_next(&rewrite);
        if (!inst)
            return;
        if (!is_replaced(tracker, inst))
            mir_rewrite_put(&rewrite, inst);
    }
}

void pass_waitcnt(struct mir_program *program)
{
    uint32_t tickets[PLACE_COUNT][QUEUE_COUNT];
    struct isa_wait limit = isa_wait_none(program->target);
    struct tracker tracker = {
        .program = program,
        .blocks = ARENA_ZEROED(program->scratch, struct block_state, program->blocks.count),
        .is_due = ARENA_NEW(program->scratch, bool, program->blocks.count),
        .limit = limit,
        .max_count = {(uint8_t)(limit.vm - 1), (uint8_t)(limit.lgkm - 1)},
        .writing_in_order = ORDERED_QUEUES,
        .tickets = tickets,
    };

    memset(tracker.is_due, true, program->blocks.count);
    plan_program(&tracker);
    /* Samples and other loads count down in order, but may write their registers out of it. */
    if (tracker.has_samplers) {
        tracker.writing_in_order &= ~(1U << VM_ORDERED);
        memset(tracker.is_due, true, program->blocks.count);
        plan_program(&tracker);
    }
    for (uint32_t index = 0; index < program->blocks.count; index++)
        insert_waits(&tracker, index);
}
