/* builder_blocks.c: the builder's blocks, loops and phis.
 *
 * The region tree grows with the function. The blocks still in sight form one path from the first
 * block to `scope`, and every block since an open one is its descendant. So the deepest of them
 * that is no later than a new block's first predecessor dominates that block, and is its parent.
 */
#include "ir/builder_parts.h"

static struct ir_block *block_at(const struct ir_builder *b, uint32_t block)
{
    return ir_block_at(&b->function, block);
}

ir_label ir_new_label(struct ir_builder *b)
{
    VEC_PUSH(b->module->scratch, &b->labels, (struct ir_label_state){0});
    return b->labels.count - 1;
}

/* Until the function is finished, a block's successors are labels. */
static void add_edge(struct ir_builder *b, struct ir_target target)
{
    struct ir_label_state *label = &b->labels.items[target.label];
    struct ir_block *from = block_at(b, b->block);

    from->succ[from->succ_count++] = target.label;
    VEC_PUSH(b->module->scratch, &label->edges, (struct ir_edge){b->block, target.tag});
    if (!label->block)
        return;
    if (block_at(b, label->block)->loop_end != IR_STILL_OPEN && !label->stays_open)
        diag_fail(b->module->diag, GCNC_ERROR_INVALID_INPUT,
                  "a branch goes back to a block that is not the header of a loop around it");
    VEC_PUSH(b->function.arena, &block_at(b, label->block)->preds, b->block);
}

static void terminate(struct ir_builder *b, struct ir_inst terminator)
{
    DIAG_ASSERT(b->module->diag, b->reachable);
    terminator.block = b->block;
    ir_ref last = ir_append(b, &terminator);
    block_at(b, b->block)->end = last + 1;
    b->reachable = false;
}

void ir_jump(struct ir_builder *b, struct ir_target target)
{
    terminate(b, (struct ir_inst){.op = IR_JUMP});
    add_edge(b, target);
}

void ir_branch(struct ir_builder *b, ir_ref condition, struct ir_target if_true,
               struct ir_target if_false)
{
    const struct ir_inst *test = ir_peek(b, ir_resolve(b, condition));

    if (if_true.label == if_false.label) {
        ir_jump(b, if_true);
    } else if (b->module->fold && ir_is_literal(test) && !b->keeps_branches) {
        ir_jump(b, test->bits.low ? if_true : if_false);
    } else {
        bool negated = b->module->fold && test->op == IR_NOT;
        terminate(b,
                  (struct ir_inst){.op = IR_BRANCH, .arg = {negated ? test->arg[0] : condition}});
        add_edge(b, negated ? if_false : if_true);
        add_edge(b, negated ? if_true : if_false);
    }
}

void ir_return(struct ir_builder *b, const ir_ref *values, uint32_t count)
{
    struct ir_inst inst = {.op = IR_RETURN};

    ir_set_list(b, &inst, values, count);
    terminate(b, inst);
}

void ir_unreachable(struct ir_builder *b)
{
    terminate(b, (struct ir_inst){.op = IR_UNREACHABLE});
}

/* Takes the values of every block after `last_kept` out of sight. */
static void leave_scopes(struct ir_builder *b, uint32_t last_kept)
{
    for (; b->scope > last_kept; b->scope = block_at(b, b->scope)->parent)
        block_at(b, b->scope)->scope_end = b->function.blocks.count;
}

static bool continue_last_block(struct ir_builder *b, const struct ir_label_state *label)
{
    struct ir_block *last = block_at(b, b->block);

    if (label->edges.count != 1 || label->edges.items[0].from != b->block ||
        last->succ_count != 1 || last->loop != ir_innermost_header(b))
        return false;
    ir_at(&b->function, last->end - 1)->op = IR_NOP;
    b->function.insts.count -= last->end == b->function.insts.count;
    last->succ_count = 0;
    return true;
}

static void add_block(struct ir_builder *b, struct ir_label_state *label)
{
    uint32_t first_pred = label->edges.items[0].from;

    if (first_pred < ir_innermost_header(b))
        diag_fail(b->module->diag, GCNC_ERROR_INVALID_INPUT,
                  "a branch enters a loop elsewhere than at its header");
    leave_scopes(b, first_pred);

    struct ir_block block = {.first = b->function.insts.count,
                             .loop = ir_innermost_header(b),
                             .parent = b->scope,
                             .scope_end = IR_STILL_OPEN};
    VEC_RESERVE(b->function.arena, &block.preds, label->edges.count);
    VEC_EACH(struct ir_edge, edge, &label->edges)
        block.preds.items[block.preds.count++] = edge->from;
    label->block = b->block = b->scope = b->function.blocks.count;
    VEC_PUSH(b->function.arena, &b->function.blocks, block);
}

static bool begin(struct ir_builder *b, ir_label name, bool may_continue)
{
    struct ir_label_state *label = &b->labels.items[name];

    DIAG_ASSERT(b->module->diag, !b->reachable && !label->block);
    if (!label->edges.count)
        return false;
    b->continued = may_continue && continue_last_block(b, label);
    if (!b->continued)
        add_block(b, label);
    b->reachable = true;
    return true;
}

bool ir_begin_block(struct ir_builder *b, ir_label label)
{
    return begin(b, label, true);
}

bool ir_begin_loop(struct ir_builder *b, ir_label label, enum ir_loop_hint hint)
{
    if (!begin(b, label, false))
        return false;
    if (b->loops.count == IR_MAX_LOOP_DEPTH)
        diag_fail(b->module->diag, GCNC_ERROR_LIMIT, "loops nest more than %d deep",
                  IR_MAX_LOOP_DEPTH);

    struct ir_block *header = block_at(b, b->block);
    header->loop = b->block;
    header->loop_end = IR_STILL_OPEN;
    header->loop_hint = (uint8_t)hint;
    VEC_PUSH(b->module->scratch, &b->loops, (struct ir_open_loop){label, b->block});
    return true;
}

void ir_begin_open_block(struct ir_builder *b, ir_label label, enum ir_loop_hint hint)
{
    DIAG_ASSERT(b->module->diag, !b->loops.count && ir_label_at(b, label)->edges.count);
    leave_scopes(b, 0);
    begin(b, label, false);
    b->labels.items[label].stays_open = true;
    block_at(b, b->block)->loop_hint = (uint8_t)hint;
}

void ir_end_loop(struct ir_builder *b)
{
    DIAG_ASSERT(b->module->diag, !b->reachable && b->loops.count);
    uint32_t index = VEC_POP(&b->loops).header;
    struct ir_block *header = block_at(b, index);

    if (VEC_LAST(&header->preds) >= index) {
        header->loop_end = b->function.blocks.count;
        leave_scopes(b, index - 1);
    } else {
        header->loop_end = header->loop_hint = 0;
        for (uint32_t block = index; block < b->function.blocks.count; block++)
            if (block_at(b, block)->loop == index)
                block_at(b, block)->loop = ir_innermost_header(b);
    }
    ir_close_variables(b);
}

ir_ref ir_resolve_chain(const struct ir_builder *b, ir_ref ref)
{
    ir_ref end = ref;

    while (end && ir_peek(b, end)->op == IR_NOP)
        end = ir_peek(b, end)->arg[0];
    for (ir_ref next; ref != end; ref = next) {
        next = ir_peek(b, ref)->arg[0];
        ir_at(&b->function, ref)->arg[0] = end;
    }
    return end;
}

/* The one value that a phi stands for, or 0. A value that the block cannot see keeps its phi. */
static ir_ref sole_value(struct ir_builder *b, uint32_t block, ir_ref phi, const ir_ref *values,
                         uint32_t count)
{
    ir_ref sole = 0, undef = 0;

    for (uint32_t i = 0; i < count; i++) {
        ir_ref value = ir_resolve(b, values[i]);
        if (ir_peek(b, value)->op == IR_UNDEF)
            undef = value;
        else if (sole && value != sole && value != phi)
            return 0;
        else if (value != phi)
            sole = value;
    }
    if (!sole)
        return undef;
    uint32_t home = ir_peek(b, sole)->block;
    return home != block && ir_encloses(&b->function, home, block) ? sole : 0;
}

static ir_ref add_phi(struct ir_builder *b, uint32_t block, struct ir_inst phi)
{
    phi.block = block;
    ir_ref ref = ir_append(b, &phi);
    VEC_PUSH(b->function.arena, &block_at(b, block)->phis, ref);
    return ref;
}

ir_ref ir_phi_in(struct ir_builder *b, uint32_t block, const ir_ref *values, uint32_t count)
{
    struct ir_inst phi = {.op = IR_PHI, .type = (uint8_t)ir_type_of(b, values[0])};
    ir_ref sole = sole_value(b, block, 0, values, count);

    if (sole)
        return sole;
    ir_set_list(b, &phi, values, count);
    return add_phi(b, block, phi);
}

ir_ref ir_phi(struct ir_builder *b, const ir_ref *values, uint32_t count)
{
    if (b->continued)
        return values[0];
    DIAG_ASSERT(b->module->diag, count == block_at(b, b->block)->preds.count);
    return ir_phi_in(b, b->block, values, count);
}

ir_ref ir_open_phi_in(struct ir_builder *b, uint32_t header, enum ir_type type)
{
    return add_phi(b, header, (struct ir_inst){.op = IR_PHI, .type = (uint8_t)type});
}

ir_ref ir_open_phi(struct ir_builder *b, enum ir_type type)
{
    return ir_open_phi_in(b, b->block, type);
}

void ir_close_phi(struct ir_builder *b, ir_ref phi, const ir_ref *values)
{
    struct ir_inst *inst = ir_at(&b->function, phi);
    uint32_t count = block_at(b, inst->block)->preds.count;
    ir_ref sole = sole_value(b, inst->block, phi, values, count);

    if (sole) {
        inst->op = IR_NOP;
        inst->arg[0] = sole;
        b->forwarded = true;
    } else {
        ir_set_list(b, inst, values, count);
    }
}

static void drop_forwarded_phis(struct ir_builder *b)
{
    VEC_EACH(struct ir_inst, inst, &b->function.insts) {
        struct ir_args args = ir_args(&b->function, inst);
        for (uint32_t i = 0; i < args.count; i++)
            args.items[i] = ir_resolve(b, args.items[i]);
    }
    VEC_EACH(struct ir_block, block, &b->function.blocks)
        ir_drop_deleted_phis(&b->function, block);
}

struct ir_function ir_builder_finish(struct ir_builder *b)
{
    DIAG_ASSERT(b->module->diag, !b->reachable && !b->loops.count);
    leave_scopes(b, 0);
    block_at(b, 0)->scope_end = b->function.blocks.count;
    VEC_EACH(struct ir_block, block, &b->function.blocks) {
        for (uint32_t i = 0; i < block->succ_count; i++) {
            block->succ[i] = ir_label_at(b, block->succ[i])->block;
            if (!block->succ[i])
                diag_fail(b->module->diag, GCNC_ERROR_INVALID_INPUT,
                          "a branch goes back to a block that is not a loop's header");
        }
    }
    if (b->forwarded)
        drop_forwarded_phis(b);
    return b->function;
}
