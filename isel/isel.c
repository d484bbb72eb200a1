/* isel.c: choose machine instructions.
 *
 * Assumes:    IR_FORM_LEGAL and IR_FORM_BANKS.
 * Guarantees: MIR_FORM_SELECTED: operands within the hardware's limits, and a block on every edge
 *             that may need copies. Only what an effect depends on is selected.
 * Cost:       one walk backwards and one forwards.
 *
 * The first walk covers the values' DAG from its roots, each with the pattern that takes in most of
 * its operands, across blocks too. What a pattern takes in is not needed by itself, and is never
 * emitted unless another user asks for it. The second walk emits in the IR's order.
 */
#include "ir/text.h"
#include "isel/selector.h"
#include "machine/text.h"

struct layout {
    uint32_t block;   /* the machine block of an IR block */
    uint32_t edge[2]; /* those of its outgoing edges, or 0 where an edge needs none */
};

void cannot_select(const struct selector *s, const struct ir_inst *inst)
{
    struct text text = {.arena = s->module->scratch};

    ir_print_inst(&text, s->module, s->function, ir_number_values(text.arena, s->function),
                  ref_of(s, inst));
    diag_fail(s->module->diag, GCNC_ERROR_UNSUPPORTED, "%s has no instruction for %s",
              s->program->target->processor->id.name, text_string(&text));
}

/* ---- Covering ---- */

void need_pieces(struct selector *s, ir_ref ref, unsigned dwords)
{
    struct ir_inst *inst = inst_at(s, ref);
    struct node *node = &s->nodes[ref];

    if (is_pack_of_dwords(s, inst)) {
        for (uint32_t i = 0; i < inst->list.count; i++)
            need(s, ir_args(s->function, inst).items[i], NEED_VALUE);
        return;
    }
    node->piece_dwords =
        (uint8_t)(!node->piece_dwords || node->piece_dwords == dwords ? dwords : 1);
    need(s, ref, NEED_PIECES);
}

static void count_uses(struct selector *s)
{
    VEC_EACH(struct ir_inst, inst, &s->function->insts) {
        struct ir_args args = ir_args(s->function, inst);
        for (uint32_t i = 0; i < args.count; i++) {
            s->nodes[args.items[i]].uses++;
            if (inst->op == IR_PHI)
                need(s, args.items[i], NEED_VALUE);
        }
    }
}

static void cover(struct selector *s, ir_ref ref)
{
    struct ir_inst *inst = inst_at(s, ref);

    if (inst->op == IR_BRANCH)
        need(s, inst->arg[0],
             inst_at(s, inst->arg[0])->bank == IR_BANK_SCC ? NEED_SCC : NEED_VALUE);
    else if (ir_has_trait(inst, IR_TRAIT_MEMORY))
        cover_memory(s, inst);
    else if (!s->nodes[ref].match && !match_pattern(s, inst))
        cover_special(s, inst);
}

static bool is_selected(const struct selector *s, ir_ref ref)
{
    const struct ir_inst *inst = inst_at(s, ref);

    return ir_is_ordered(inst) && (s->nodes[ref].needs || ir_has_effect(inst));
}

/* ---- Blocks ---- */

/* Copies for the target's phis need a place that only this edge passes. So do those that regalloc
 * makes at any join, and at the end of a loop. */
static bool edge_needs_block(const struct ir_function *function, uint32_t from, uint32_t to)
{
    const struct ir_block *target = ir_block_at(function, to);

    return target->preds.count > 1 || target->phis.count || target->parent != from;
}

/* An edge's block comes right after the branch, that of the further target first. */
static struct layout *lay_out_blocks(const struct selector *s)
{
    struct layout *layouts =
        ARENA_ZEROED(s->module->scratch, struct layout, s->function->blocks.count);
    uint32_t count = 0;

    for (uint32_t index = 0; index < s->function->blocks.count; index++) {
        const struct ir_block *block = ir_block_at(s->function, index);
        layouts[index].block = count++;
        for (uint32_t i = 0; block->succ_count == 2 && i < 2; i++) {
            uint32_t side = i ^ (block->succ[1] > block->succ[0]);
            if (edge_needs_block(s->function, index, block->succ[side]))
                layouts[index].edge[side] = count++;
        }
    }
    s->program->blocks.items = ARENA_ZEROED(s->program->arena, struct mir_block, count);
    s->program->blocks.count = s->program->blocks.capacity = count;
    return layouts;
}

static void begin_block(struct selector *s, uint32_t index, uint32_t loop_depth,
                        uint32_t expected_insts)
{
    struct mir_block *block = mir_block_at(s->program, index);

    block->loop_depth = loop_depth;
    s->code = &block->insts;
    s->in_scc = 0;
    s->block_start = s->written;
    VEC_RESERVE(s->program->arena, s->code, expected_insts);
}

/* Phis are made before any code, since a predecessor fills in its own operand. */
static void make_phis(struct selector *s, const struct layout *layouts)
{
    for (uint32_t index = 0; index < s->function->blocks.count; index++) {
        const struct ir_block *block = ir_block_at(s->function, index);
        s->code = &mir_block_at(s->program, layouts[index].block)->insts;
        VEC_RESERVE(s->program->arena, s->code, block->phis.count + block->end - block->first + 2);
        VEC_EACH(ir_ref, phi, &block->phis)
            mir_defs(emit_inst(s, mir_new_inst(s->program, P_PHI, 1, block->preds.count)))[0] =
                define(s, *phi);
    }
}

static void feed_phis(struct selector *s, const struct layout *layouts, uint32_t from, uint32_t to)
{
    const struct ir_block *target = ir_block_at(s->function, to);
    uint32_t pred = target->phis.count ? ir_pred_index(target, from) : 0;

    for (uint32_t i = 0; i < target->phis.count; i++) {
        struct mir_operand *operands =
            mir_block_at(s->program, layouts[to].block)->insts.items[i].operands;
        struct mir_class class_ = mir_class_of(s->program, operands[0].value);
        ir_ref ref = ir_args(s->function, inst_at(s, target->phis.items[i])).items[pred];
        struct mir_operand value =
            inst_at(s, ref)->op == IR_UNDEF ? mir_undef(class_.dwords) : operand_of(s, ref);

        if (value.kind != MIR_UNDEF && !is_in(s, value, class_.bank)) {
            struct mir_operand copy = mir_operand_of(s->program, mir_new_value(s->program, class_));
            value = mir_defs(EMIT(s, P_COPY, 1, copy, value))[0];
        }
        operands[1 + pred] = value;
    }
}

static void emit_jump(struct selector *s, uint32_t from, uint32_t to)
{
    struct mir_edges *edges = &mir_block_at(s->program, from)->lane;

    edges->succ[edges->succ_count++] = to;
    begin_inst(s, P_JUMP, 0, 0);
}

static void emit_test(struct selector *s, const struct ir_inst *branch)
{
    ir_ref condition = branch->arg[0];

    if (inst_at(s, condition)->bank != IR_BANK_MASK) {
        set_scc(s, condition);
    } else if (branch->divergent) {
        bool is_waterfall = ir_block_at(s->function, branch->block)->loop_hint == IR_LOOP_WATERFALL;
        EMIT(s, P_BRANCH_LANES, 0, operand_of(s, condition))->mark =
            is_waterfall ? MARK_WATERFALL : MARK_DIVERGENT;
        return;
    } else if (is_clean_mask(s, condition, branch->block)) {
        EMIT(s, P_BRANCH_VCC, 0, operand_of(s, condition));
        return;
    } else {
        emit_op2(s, MASK_OP(s->program, AND), operand_of(s, condition), mir_exec(s->program));
    }
    emit_inst(s, mir_new_inst(s->program, P_BRANCH_SCC, 0, 0));
}

/* What phis need is best made before the branch, which mostly leaves the edge's block empty. Not so
 * on a scalar branch out of a loop, where it would be made in every iteration. */
static void emit_branch(struct selector *s, const struct layout *layouts, uint32_t index)
{
    const struct ir_block *block = ir_block_at(s->function, index);
    const struct ir_inst *branch = ir_terminator(s->function, index);
    struct mir_block *machine = mir_block_at(s->program, layouts[index].block);
    bool on_edge[2];

    for (uint32_t side = 0; side < 2; side++) {
        uint32_t to = block->succ[side], edge = layouts[index].edge[side];
        machine->lane.succ[machine->lane.succ_count++] = edge ? edge : layouts[to].block;
        on_edge[side] = !branch->divergent && ir_block_at(s->function, to)->loop != block->loop;
        if (!on_edge[side])
            feed_phis(s, layouts, index, to);
    }
    emit_test(s, branch);
    for (uint32_t side = 0; side < 2; side++) {
        if (!layouts[index].edge[side])
            continue;
        begin_block(s, layouts[index].edge[side], machine->loop_depth, 1);
        if (on_edge[side])
            feed_phis(s, layouts, index, block->succ[side]);
        emit_jump(s, layouts[index].edge[side], layouts[block->succ[side]].block);
    }
}

static void emit_terminator(struct selector *s, const struct layout *layouts, uint32_t index)
{
    const struct ir_block *block = ir_block_at(s->function, index);

    s->origin = ir_terminator(s->function, index)->origin;
    if (block->succ_count == 2) {
        emit_branch(s, layouts, index);
    } else if (block->succ_count == 1) {
        feed_phis(s, layouts, index, block->succ[0]);
        emit_jump(s, layouts[index].block, layouts[block->succ[0]].block);
    } else {
        emit_exports(s);
        emit_return(s, ir_terminator(s->function, index));
    }
}

/* ---- Values ---- */

/* Splits a value as soon as it is made, so that each piece has its own lifetime. */
static void split_if_needed(struct selector *s, ir_ref ref)
{
    struct node *node = &s->nodes[ref];

    if (!(node->needs & NEED_PIECES) || node->pieces)
        return;
    struct mir_class class_ = mir_class_of(s->program, node->value);
    struct mir_inst split =
        mir_new_inst(s->program, P_SPLIT, class_.dwords / node->piece_dwords, 1);
    for (uint32_t i = 0; i < split.def_count; i++)
        mir_defs(&split)[i] = new_temporary(s, class_.bank, node->piece_dwords);
    mir_uses(&split)[0] = mir_operand_of(s->program, node->value);
    node->pieces = mir_defs(&split)[0].value;
    emit_inst(s, split);
}

struct tracer {
    struct text *out; /* or NULL */
    const uint32_t *numbers;
};

static void trace(const struct selector *s, const struct tracer *tracer, ir_ref ref, uint32_t first)
{
    const struct node *node = &s->nodes[ref];

    ir_print_inst(tracer->out, s->module, s->function, tracer->numbers, ref);
    text_pad_to(tracer->out, 56);
    if (!is_selected(s, ref))
        text_puts(tracer->out, node->uses ? "; covered\n" : "; dead\n");
    else if (node->match)
        text_printf(tracer->out, "; pattern %s\n", s->matches.items[node->match - 1].name);
    else
        text_puts(tracer->out, "; no pattern\n");
    for (uint32_t i = first; i < s->code->count; i++) {
        text_puts(tracer->out, "    ");
        mir_print_inst(tracer->out, s->program, &s->code->items[i]);
        text_putc(tracer->out, '\n');
    }
}

static void emit_value(struct selector *s, ir_ref ref)
{
    struct ir_inst *inst = inst_at(s, ref);

    s->origin = inst->origin;
    if (s->nodes[ref].match)
        emit_match(s, ref);
    else if (ir_has_trait(inst, IR_TRAIT_MEMORY))
        emit_memory(s, inst);
    else
        emit_special(s, inst);
    split_if_needed(s, ref);
}

static void emit_blocks(struct selector *s, const struct layout *layouts,
                        const struct tracer *tracer)
{
    for (uint32_t index = 0; index < s->function->blocks.count; index++) {
        const struct ir_block *block = ir_block_at(s->function, index);
        uint32_t depth =
            index ? mir_block_at(s->program, layouts[block->parent].block)->loop_depth : 0;

        begin_block(s, layouts[index].block, depth + (block->loop_end != 0), 0);
        s->origin = 0;
        if (index == 0)
            emit_start(s);
        VEC_EACH(ir_ref, phi, &block->phis)
            split_if_needed(s, *phi);
        for (ir_ref ref = block->first; ref + 1 < block->end; ref++) {
            uint32_t first = s->code->count;
            if (is_selected(s, ref))
                emit_value(s, ref);
            if (UNLIKELY(tracer->out) && ir_is_ordered(inst_at(s, ref)))
                trace(s, tracer, ref, first);
        }
        emit_terminator(s, layouts, index);
    }
}

static void select_function(const struct ir_module *module, struct mir_program *program,
                            struct signature *signatures, struct text *trace_out)
{
    const struct ir_function *function = &module->functions.items[mir_function_index(program)];
    struct selector s = {
        .module = module, .function = function, .program = program, .signatures = signatures};
    struct tracer tracer = {trace_out,
                            trace_out ? ir_number_values(module->scratch, function) : NULL};

    s.bounds = ir_find_bounds(module, function);
    s.nodes = ARENA_ZEROED(module->scratch, struct node, function->insts.count);
    VEC_RESERVE(module->scratch, &s.matches, function->insts.count / 2);
    VEC_RESERVE(program->arena, &program->values, function->insts.count);
    count_uses(&s);
    for (ir_ref ref = function->insts.count; ref--;)
        if (is_selected(&s, ref))
            cover(&s, ref);

    const struct layout *layouts = lay_out_blocks(&s);
    make_phis(&s, layouts);
    emit_blocks(&s, layouts, &tracer);
    mir_link_lane_edges(program);
}

void pass_isel(const struct ir_module *module, struct mir_program *program, struct text *trace_out)
{
    uint32_t count = module->functions.count;
    struct signature *signatures = ARENA_ZEROED(module->scratch, struct signature, count);

    program->data.items = module->data.items;
    program->data.count = program->data.capacity = module->data.count;
    program->form = MIR_FORM_SELECTED;
    while (mir_function_count(program) < count)
        mir_add_callee(program);
    while (count--)
        select_function(module, mir_function_at(program, count), signatures, trace_out);
}
