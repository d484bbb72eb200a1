/* lower_exec.c: turn the branches of lanes into changes of exec and branches of the wave.
 *
 * Assumes:    MIR_FORM_SELECTED, with the blocks in the order that structurize gave them.
 * Guarantees: MIR_FORM_EXEC. Each block runs with exactly the lanes that have come to it. One that
 *             has none is skipped, unless it only makes copies. Phis of masks where lanes
 *             reconverge have become accumulators.
 * Cost:       a few sweeps over the blocks; their instructions are not read.
 *
 * The wave runs blocks in order. Lanes that are bound for a later block than the wave's next wait
 * there, and the wave never passes a block where lanes may be waiting: it stops to resume them.
 *
 *     if (c) A else B; J       s_and_saveexec t, c; skip if none; A
 *                              exec = t & ~exec;    skip if none; B
 *                              exec = t;                          J
 */
#include "machine/passes.h"
#include "machine/verify.h"
#include "support/heap.h"

#define NONE UINT32_MAX

/* Where the mask of a block with waiting lanes comes from. */
enum resume {
    RESUME_NEVER,
    RESUME_OTHER_SIDE, /* the lanes that its branch did not send the nearer way */
    RESUME_RESTORE,    /* all lanes of its parent, since they all come here */
    RESUME_COLLECT,    /* a mask that each edge adds its lanes to */
    RESUME_TO_END,     /* none, since the block only ends the program */
};

struct node {
    uint32_t parent; /* in the region tree, as in the IR */
    uint32_t loop, loop_end;
    uint32_t same_lanes; /* the first block that always has the same lanes as this one */
    uint32_t reach;      /* the furthest target of this block and its descendants so far */

    enum resume resume;
    u32_vec waiting_beyond; /* of a header: blocks after its loop where its lanes may wait */
    uint32_t waited_from;   /* the first header that has this block among those, or 0 */
    uint32_t next_on_entry; /* the next block with waiting lanes, as this one is resumed */
    uint32_t wave_target;   /* of a jump */
    uint32_t arrivals;      /* wave edges to where it is resumed */
    bool foreign_arrival;   /* some of them carry lanes that are bound for elsewhere */
    bool partial_arrival;   /* some lack lanes of the branch's nearer side */
    bool saves_exec;

    mir_value saved, collected;
    struct mir_operand condition;
    uint32_t entry, index; /* in the new order: where the wave goes to resume it, and itself */
};

struct lowering {
    struct mir_program *program;
    struct node *nodes;
    uint32_t count;
    uint8_t *known_masks; /* enum known_mask, by value; made when first needed */
};

static struct mir_block *block_at(const struct lowering *l, uint32_t index)
{
    return mir_block_at(l->program, index);
}

static const struct mir_inst *terminator(const struct lowering *l, uint32_t index)
{
    return &VEC_LAST(&block_at(l, index)->insts);
}

static uint32_t far_target(const struct lowering *l, uint32_t index)
{
    const struct mir_edges *edges = &block_at(l, index)->lane;
    return max_u32(edges->succ[0], edges->succ[1]);
}

/* ---- The region tree ---- */

static uint32_t leave_scopes(struct node *nodes, uint32_t scope, uint32_t last_kept)
{
    for (; scope > last_kept; scope = nodes[scope].parent)
        nodes[nodes[scope].parent].reach =
            max_u32(nodes[nodes[scope].parent].reach, nodes[scope].reach);
    return scope;
}

static void build_tree(struct lowering *l)
{
    uint32_t scope = 0, loop = 0;

    for (uint32_t index = 0; index < l->count; index++) {
        const struct mir_edges *edges = &block_at(l, index)->lane;
        struct node *node = &l->nodes[index];

        if (index) {
            node->parent = leave_scopes(l->nodes, scope, edges->preds.items[0]);
            node->loop_end = VEC_LAST(&edges->preds) >= index ? VEC_LAST(&edges->preds) + 1 : 0;
            bool gets_all_lanes = !node->loop_end && l->nodes[node->parent].reach <= index;
            node->same_lanes = gets_all_lanes ? l->nodes[node->parent].same_lanes : index;
        }
        node->loop = loop = node->loop_end ? index : loop;
        for (uint32_t i = 0; i < edges->succ_count; i++)
            node->reach = max_u32(node->reach, edges->succ[i]);
        scope = index;
        if (l->nodes[loop].loop_end == index + 1) {
            scope = leave_scopes(l->nodes, scope, loop - 1);
            loop = l->nodes[scope].loop;
        }
    }
}

/* ---- Where lanes wait ---- */

static enum resume way_to_resume(const struct lowering *l, uint32_t index)
{
    const struct node *node = &l->nodes[index];

    if (block_at(l, index)->insts.count == 1 && terminator(l, index)->op == P_RETURN &&
        !l->program->entry)
        return RESUME_TO_END;
    if (node->same_lanes != index)
        return RESUME_RESTORE;
    bool follows_branch =
        block_at(l, block_at(l, index)->lane.preds.items[0])->lane.succ_count == 2;
    return follows_branch ? RESUME_OTHER_SIDE : RESUME_COLLECT;
}

/* Lanes that leave a loop wait through all its later iterations, so from its header on. Returns
 * whether that is news, which may concern blocks that the sweep has passed. */
static bool wait_at(struct lowering *l, struct heap *waiting, uint32_t from, uint32_t to)
{
    uint32_t left = 0;

    l->nodes[to].resume = way_to_resume(l, to);
    heap_push(l->program->scratch, waiting, to);
    for (uint32_t loop = l->nodes[from].loop; loop && l->nodes[loop].loop_end <= to;
         loop = l->nodes[l->nodes[loop].parent].loop)
        left = loop;
    if (!left || (l->nodes[to].waited_from && l->nodes[to].waited_from <= left))
        return false;
    l->nodes[to].waited_from = left;
    VEC_PUSH(l->program->scratch, &l->nodes[left].waiting_beyond, to);
    return true;
}

static bool find_waiting_lanes(struct lowering *l)
{
    struct heap waiting = {0};
    bool changed = false;

    for (uint32_t index = 0; index < l->count; index++) {
        struct node *node = &l->nodes[index];
        uint32_t target = block_at(l, index)->lane.succ[0];

        node->next_on_entry = heap_least_above(&waiting, index);
        VEC_EACH(uint32_t, beyond, &node->waiting_beyond)
            heap_push(l->program->scratch, &waiting, *beyond);
        uint32_t next = heap_least_above(&waiting, index);
        if (terminator(l, index)->op == P_BRANCH_LANES)
            changed |= wait_at(l, &waiting, index, far_target(l, index));
        if (terminator(l, index)->op != P_JUMP)
            continue;
        node->wave_target = min_u32(target, next);
        if (target > next)
            changed |= wait_at(l, &waiting, index, target);
    }
    return changed;
}

/* ---- How the wave comes to them ---- */

/* Of the block after a branch of lanes: whether it is the whole arm, and harmless without lanes. */
static bool only_copies(const struct lowering *l, uint32_t index)
{
    VEC_EACH(struct mir_inst, inst, &block_at(l, index)->insts)
        if (inst->op != P_COPY)
            return inst->op == P_JUMP && far_target(l, index - 1) == index + 1 &&
                   l->nodes[index].wave_target == index + 1;
    return false;
}

static bool skips_when_empty(const struct node *node)
{
    return (node->resume == RESUME_OTHER_SIDE || node->resume == RESUME_COLLECT) &&
           node->next_on_entry != NONE;
}

static void note_arrivals(struct lowering *l, uint32_t index)
{
    struct node *node = &l->nodes[index];

    if (skips_when_empty(node)) {
        l->nodes[node->next_on_entry].arrivals++;
        l->nodes[node->next_on_entry].partial_arrival = true;
    }
    if (node->resume == RESUME_RESTORE || node->resume == RESUME_OTHER_SIDE)
        l->nodes[node->parent].saves_exec = true;
    if (terminator(l, index)->op == P_BRANCH_LANES && !only_copies(l, index + 1))
        l->nodes[far_target(l, index)].arrivals++;
    if (terminator(l, index)->op == P_JUMP) {
        struct node *target = &l->nodes[node->wave_target];
        target->arrivals++;
        target->foreign_arrival |= node->wave_target != block_at(l, index)->lane.succ[0];
        target->partial_arrival |= node->same_lanes != target->parent + 1;
    }
}

/* Resuming has a block of its own, unless the wave only ever falls into it. */
static uint32_t number_blocks(struct lowering *l)
{
    uint32_t count = 0;

    for (uint32_t index = 0; index < l->count; index++) {
        struct node *node = &l->nodes[index];
        bool has_code = node->resume != RESUME_NEVER && node->resume != RESUME_TO_END;
        bool falls_in = has_code && node->arrivals == 1 && terminator(l, index - 1)->op == P_JUMP &&
                        node[-1].wave_target == index;

        node->entry = count;
        count += has_code && !falls_in;
        node->index = count++;
    }
    return count;
}

/* ---- Code ---- */

static struct mir_operand new_mask(struct lowering *l, bool accumulates)
{
    struct mir_class class_ = {MIR_SGPR, (uint8_t)mir_mask_dwords(l->program), true, accumulates};
    return mir_operand_of(l->program, mir_new_value(l->program, class_));
}

static void append(struct lowering *l, struct mir_block *block, struct mir_inst inst,
                   enum mir_flag flags)
{
    inst.flags = (uint8_t)flags;
    VEC_PUSH(l->program->arena, &block->insts, inst);
}

static void append_branch(struct lowering *l, struct mir_block *block, enum isa_op op, uint32_t to)
{
    struct mir_inst branch = mir_new_inst(l->program, op, 0, 0);

    branch.mods.offset = (int32_t)l->nodes[to].entry;
    append(l, block, branch, MIR_TAIL);
}

static void clear_mask(struct lowering *l, uint32_t block, mir_value mask)
{
    struct mir_operand value = mir_operand_of(l->program, mask);
    append(l, block_at(l, block),
           MIR_INST(l->program, P_COPY, 1, value, mir_constant(0, value.dwords)), 0);
}

static void add_lanes(struct lowering *l, uint32_t block, mir_value mask, struct mir_operand lanes)
{
    struct mir_operand after = mir_operand_of(l->program, mask), before = after;

    before.tied = true;
    append(l, block_at(l, block),
           MIR_INST(l->program, MASK_OP(l->program, OR), 1, after, before, lanes), 0);
}

enum known_mask { MASK_UNKNOWN, MASK_NONE_SET, MASK_ALL_SET };

static void find_known_masks(struct lowering *l)
{
    l->known_masks = ARENA_ZEROED(l->program->scratch, uint8_t, l->program->values.count);
    VEC_EACH(struct mir_block, block, &l->program->blocks) {
        VEC_EACH(struct mir_inst, inst, &block->insts) {
            if (inst->op != P_COPY || inst->def_count != 1 || mir_uses(inst)->kind != MIR_CONSTANT)
                continue;
            uint16_t code = mir_uses(inst)->reg;
            l->known_masks[mir_defs(inst)->value] = code == ISA_REG_ZERO        ? MASK_NONE_SET
                                                    : code == ISA_REG_MINUS_ONE ? MASK_ALL_SET
                                                                                : MASK_UNKNOWN;
        }
    }
}

/* Each lane comes by once, so its bit need only be set, never cleared. */
static void accumulate_phi(struct lowering *l, uint32_t index, const struct mir_inst *phi)
{
    mir_value mask = mir_defs(phi)->value;

    MIR_ASSUME(l->program, mir_class_of(l->program, mask).is_mask,
               "where lanes reconverge, a phi of SGPRs must be a mask");
    if (!l->known_masks)
        find_known_masks(l);
    l->program->values.items[mask].accumulates = true;
    clear_mask(l, l->nodes[index].parent, mask);
    for (uint32_t i = 0; i < phi->use_count; i++) {
        struct mir_operand value = mir_uses(phi)[i], lanes = mir_exec(l->program);
        uint32_t pred = block_at(l, index)->lane.preds.items[i];

        if (value.kind == MIR_UNDEF || l->known_masks[value.value] == MASK_NONE_SET)
            continue;
        if (l->known_masks[value.value] != MASK_ALL_SET) {
            lanes = new_mask(l, false);
            append(l, block_at(l, pred),
                   MIR_INST(l->program, MASK_OP(l->program, AND), 1, lanes, value,
                            mir_exec(l->program)),
                   0);
        }
        add_lanes(l, pred, mask, lanes);
    }
}

/* What earlier blocks do for a block where lanes wait. Their terminators have been taken off. */
static void prepare_to_resume(struct lowering *l, uint32_t index)
{
    struct node *node = &l->nodes[index];
    struct mir_block *block = block_at(l, index);
    uint32_t kept = 0;

    VEC_EACH(struct mir_inst, inst, &block->insts) {
        if (inst->op == P_PHI && mir_class_of(l->program, mir_defs(inst)->value).bank == MIR_SGPR)
            accumulate_phi(l, index, inst);
        else
            block->insts.items[kept++] = *inst;
    }
    block->insts.count = kept;
    if (node->resume != RESUME_COLLECT)
        return;

    node->collected = new_mask(l, true).value;
    clear_mask(l, node->parent, node->collected);
    /* Lanes that come with the wave are still in exec, if no other lanes ever are. */
    VEC_EACH(uint32_t, pred, &block->lane.preds)
        if (node->foreign_arrival || l->nodes[*pred].wave_target != index)
            add_lanes(l, *pred, node->collected, mir_exec(l->program));
}

static struct mir_inst resuming_inst(struct lowering *l, uint32_t index)
{
    struct mir_program *program = l->program;
    const struct node *node = &l->nodes[index], *parent = &l->nodes[node->parent];
    struct mir_operand exec = mir_exec(program);

    if (node->resume == RESUME_COLLECT) {
        struct mir_operand collected = mir_operand_of(program, node->collected);
        return node->foreign_arrival
                   ? MIR_INST(program, MASK_OP(program, MOV), 1, exec, collected)
                   : MIR_INST(program, MASK_OP(program, OR), 1, exec, collected, exec);
    }
    struct mir_operand saved = mir_operand_of(program, parent->saved);
    if (node->resume == RESUME_RESTORE)
        return MIR_INST(program, MASK_OP(program, MOV), 1, exec, saved);
    if (!node->partial_arrival)
        return MIR_INST(program, MASK_OP(program, ANDN2), 1, exec, saved, exec);
    bool if_true = block_at(l, node->parent)->lane.succ[0] == index;
    return MIR_INST(program, if_true ? MASK_OP(program, AND) : MASK_OP(program, ANDN2), 1, exec,
                    saved, parent->condition);
}

static void resume(struct lowering *l, uint32_t index, struct mir_block *in)
{
    append(l, in, resuming_inst(l, index), MIR_TAIL);
    if (skips_when_empty(&l->nodes[index]))
        append_branch(l, in, S_CBRANCH_EXECZ, l->nodes[index].next_on_entry);
}

static void lower_scalar_branch(struct lowering *l, uint32_t index, const struct mir_inst *last)
{
    struct mir_block *block = block_at(l, index);
    bool far_if_true = block->lane.succ[0] > block->lane.succ[1];

    if (last->op == P_BRANCH_SCC) {
        append_branch(l, block, far_if_true ? S_CBRANCH_SCC1 : S_CBRANCH_SCC0,
                      far_target(l, index));
        return;
    }
    append_branch(l, block, far_if_true ? S_CBRANCH_VCCNZ : S_CBRANCH_VCCZ, far_target(l, index));
    struct mir_inst *branch = &VEC_LAST(&block->insts);
    branch->operands = last->operands;
    branch->use_count = 1;
    *mir_uses(branch) = mir_fixed(*mir_uses(branch), ISA_REG_VCC);
}

/* Saves exec, and leaves in it the lanes whose bit in the branch's condition is `bit`. */
static void keep_lanes(struct lowering *l, struct mir_block *block, struct mir_operand saved,
                       const struct mir_inst *branch, bool bit)
{
    struct mir_program *program = l->program;
    struct mir_operand exec = mir_exec(program);
    bool at_once = !bit && isa_has(program->target, S_ANDN1_SAVEEXEC_B64);
    enum isa_op op = at_once ? MASK_OP(program, ANDN1_SAVEEXEC) : MASK_OP(program, AND_SAVEEXEC);

    append(l, block, MIR_INST(program, op, 1, saved, mir_uses(branch)[0]), MIR_TAIL);
    VEC_LAST(&block->insts).mark = branch->mark;
    if (!bit && !at_once)
        append(l, block, MIR_INST(program, MASK_OP(program, ANDN2), 1, exec, saved, exec),
               MIR_TAIL);
}

static void lower_terminator(struct lowering *l, uint32_t index, const struct mir_inst *last,
                             bool skips)
{
    struct mir_program *program = l->program;
    struct mir_block *block = block_at(l, index);
    struct node *node = &l->nodes[index];
    struct mir_operand saved =
        node->saves_exec || last->op == P_BRANCH_LANES ? new_mask(l, false) : mir_none();

    node->saved = saved.value;
    if (last->op == P_BRANCH_LANES) {
        node->condition = mir_uses(last)[0];
        keep_lanes(l, block, saved, last, block->lane.succ[0] == index + 1);
        if (skips)
            append_branch(l, block, S_CBRANCH_EXECZ, far_target(l, index));
        return;
    }
    if (node->saves_exec)
        append(l, block, MIR_INST(program, MASK_OP(program, MOV), 1, saved, mir_exec(program)),
               MIR_TAIL);
    if (last->op == P_RETURN && program->entry)
        append(l, block, *last, 0);
    else if (last->op == P_RETURN)
        append(l, block, mir_new_inst(program, S_ENDPGM, 0, 0), MIR_TAIL);
    else if (last->op != P_JUMP)
        lower_scalar_branch(l, index, last);
    else if (node->wave_target != index + 1)
        append_branch(l, block, S_BRANCH, node->wave_target);
}

static void write_blocks(struct lowering *l, uint32_t new_count)
{
    struct mir_program *program = l->program;
    struct mir_block *blocks = ARENA_ZEROED(program->arena, struct mir_block, new_count);

    for (uint32_t index = 0; index < l->count; index++) {
        const struct node *node = &l->nodes[index];
        struct mir_block *block = &blocks[node->index];

        *block = *block_at(l, index);
        for (uint32_t i = 0; i < block->lane.succ_count; i++)
            block->lane.succ[i] = l->nodes[block->lane.succ[i]].index;
        VEC_EACH(uint32_t, pred, &block->lane.preds)
            *pred = l->nodes[*pred].index;
        if (node->entry != node->index)
            block[-1].loop_depth = block->loop_depth;
        if (node->resume != RESUME_NEVER && node->resume != RESUME_TO_END)
            resume(l, index, block - 1);
    }
    program->blocks.items = blocks;
    program->blocks.count = program->blocks.capacity = new_count;
}

void pass_lower_exec(struct mir_program *program)
{
    uint32_t count = program->blocks.count;
    struct lowering l = {program, ARENA_ZEROED(program->scratch, struct node, count), count, NULL};
    struct mir_inst *terminators = ARENA_NEW(program->scratch, struct mir_inst, count);
    bool *skips = ARENA_NEW(program->scratch, bool, count);

    build_tree(&l);
    while (find_waiting_lanes(&l))
        continue;
    for (uint32_t index = 0; index < count; index++) {
        note_arrivals(&l, index);
        skips[index] = terminator(&l, index)->op == P_BRANCH_LANES && !only_copies(&l, index + 1);
    }
    uint32_t new_count = number_blocks(&l);

    for (uint32_t index = 0; index < count; index++)
        terminators[index] = VEC_POP(&block_at(&l, index)->insts);
    for (uint32_t index = 0; index < count; index++)
        if (l.nodes[index].resume != RESUME_NEVER)
            prepare_to_resume(&l, index);
    for (uint32_t index = 0; index < count; index++) {
        const mir_inst_vec *insts = &block_at(&l, index)->insts;
        uint32_t first = insts->count;
        lower_terminator(&l, index, &terminators[index], skips[index]);
        while (UNLIKELY(program->info->keeps_lines) && first < insts->count)
            insts->items[first++].origin = terminators[index].origin;
    }
    write_blocks(&l, new_count);
    mir_link_wave_edges(program);
    program->form = MIR_FORM_EXEC;
}
