#include "ir/rewrite.h"
#include "support/graph.h"

static struct arena *scratch_of(const struct ir_rewrite *r)
{
    return r->b->module->scratch;
}

/* The tag of an edge that carries nothing, since it stands for `unreachable`. */
#define CARRIES_UNDEF UINT32_MAX

void ir_rewrite_init(struct ir_rewrite *r, struct ir_builder *b, const struct ir_function *from)
{
    *r = (struct ir_rewrite){.b = b, .from = from, .exit = ir_new_label(b)};
    r->map = ARENA_ZEROED(scratch_of(r), ir_ref, from->insts.count);
    r->labels = ARENA_NEW(scratch_of(r), ir_label, from->blocks.count);
    VEC_RESERVE(scratch_of(r), &r->carried, 1);
    for (uint32_t block = 0; block < from->blocks.count; block++)
        r->labels[block] = ir_new_label(b);
}

void ir_rewrite_start(struct ir_rewrite *r, struct ir_builder *b, struct ir_module *module,
                      const struct ir_function *from)
{
    ir_builder_init_in(b, module, ir_arena_for_copy(module, from), from->name,
                       from->insts.count + from->insts.count / 4);
    b->function.dont_inline = from->dont_inline;
    ir_rewrite_init(r, b, from);
}

void ir_rewrite_finish(struct ir_rewrite *r, struct ir_function *function)
{
    const ir_ref *results = ir_rewrite_begin_exit(r);

    if (results)
        ir_return(r->b, results, r->result_count);
    *function = ir_builder_finish(r->b);
    r->b->module->form &= ~(uint32_t)(IR_FORM_LEGAL | IR_FORM_DIVERGENCE | IR_FORM_BANKS);
}

void ir_rewrite_current(struct ir_module *module, ir_visitor *visit, void *pass)
{
    struct ir_function *function = ir_current(module);
    struct ir_builder b;
    struct ir_rewrite r;

    ir_rewrite_start(&r, &b, module, function);
    r.visit = visit;
    r.pass = pass;
    ir_rewrite_blocks(&r, 0, function->blocks.count);
    ir_rewrite_finish(&r, function);
}

/* Anything else that has no new value was defined where control never comes, or is a call that
 * never returns. */
ir_ref ir_rewrite_literal(struct ir_rewrite *r, ir_ref old)
{
    const struct ir_inst *inst = ir_at(r->from, old);

    if (inst->op != IR_CONST)
        return inst->type == IR_VOID ? 0 : ir_undef(r->b, inst->type);
    return r->map[old] = ir_const(r->b, inst->type, ir_const_bits(inst));
}

static void define(struct ir_rewrite *r, ir_ref old, ir_ref value)
{
    r->map[old] = value;
    if (UNLIKELY(r->defined))
        r->defined(r, old);
}

static void rewrite_list(struct ir_rewrite *r, struct ir_inst *inst, u32_vec *out)
{
    struct ir_args args = ir_args(r->from, inst);

    for (uint32_t i = 0; i < args.count; i++)
        VEC_PUSH(scratch_of(r), out, ir_rewritten(r, args.items[i]));
}

static ALWAYS_INLINE ir_ref rewritten_or_none(struct ir_rewrite *r, ir_ref old)
{
    return old ? ir_rewritten(r, old) : 0;
}

/* What has no origin, as in a library's function, keeps that of the code before it. */
static inline void take_origin(const struct ir_rewrite *r, const struct ir_inst *from)
{
    if (UNLIKELY(from->origin))
        r->b->origin = from->origin;
}

static ir_ref rewrite_inst(struct ir_rewrite *r, ir_ref old, struct ir_inst *from)
{
    bool has_list = ir_has_list(from), visits = r->wanted ? r->wanted[old] : r->visit != NULL;
    ir_ref x = 0, y = 0, z = 0;

    take_origin(r, from);
    if (UNLIKELY(has_list)) {
        r->list.count = 0;
        rewrite_list(r, from, &r->list);
    } else {
        x = rewritten_or_none(r, from->arg[0]);
        y = rewritten_or_none(r, from->arg[1]);
        z = rewritten_or_none(r, from->arg[2]);
        if (!visits)
            return ir_emit_parts(r->b, ir_head(from), x, y, z, from->imm);
    }
    struct ir_inst inst = {from->op,    from->type,       from->flags,      from->mode,
                           from->space, from->align_log2, .arg = {x, y, z}, .imm = from->imm};
    return visits ? r->visit(r, old, &inst) : ir_rewrite_keep(r, &inst);
}

void ir_rewrite_body(struct ir_rewrite *r, uint32_t index)
{
    const struct ir_block *block = ir_block_at(r->from, index);

    for (ir_ref old = block->first; old + 1 < block->end && r->b->reachable; old++)
        if (ir_is_ordered(ir_at(r->from, old)))
            define(r, old, rewrite_inst(r, old, ir_at(r->from, old)));
}

/* ---- Edges ---- */

static struct ir_target edge_between(struct ir_rewrite *r, uint32_t from, uint32_t to)
{
    const struct ir_block *target = ir_block_at(r->from, to);
    struct ir_target edge = {r->labels[to], r->carried.count};
    uint32_t index = target->phis.count ? ir_pred_index(target, from) : 0;

    VEC_EACH(ir_ref, phi, &target->phis) {
        ir_ref operand = ir_args(r->from, ir_at(r->from, *phi)).items[index];
        VEC_PUSH(scratch_of(r), &r->carried,
                 UNLIKELY(r->carry) ? r->carry(r, *phi, index) : ir_rewritten(r, operand));
    }
    return edge;
}

/* The edge that one from `from` to `to` may be replaced by, if `to` only passes control on. */
static struct graph_edge past_empty_block(const struct ir_rewrite *r, uint32_t from, uint32_t to)
{
    if (r->b->module->fold && ir_only_jumps(r->from, to))
        return (struct graph_edge){to, ir_block_at(r->from, to)->succ[0]};
    return (struct graph_edge){from, to};
}

static void rewrite_branch(struct ir_rewrite *r, uint32_t index)
{
    const struct ir_block *block = ir_block_at(r->from, index);
    struct graph_edge if_true = past_empty_block(r, index, block->succ[0]);
    struct graph_edge if_false = past_empty_block(r, index, block->succ[1]);

    /* Phis tell two ways to one block apart by their predecessors, so one way keeps its own. */
    if (if_true.to == if_false.to && ir_block_at(r->from, if_true.to)->phis.count) {
        if (if_true.from != index)
            if_true = (struct graph_edge){index, block->succ[0]};
        else
            if_false = (struct graph_edge){index, block->succ[1]};
    }
    ir_ref condition = ir_rewritten(r, ir_terminator(r->from, index)->arg[0]);
    struct ir_target true_target = edge_between(r, if_true.from, if_true.to);
    struct ir_target false_target = edge_between(r, if_false.from, if_false.to);

    /* Along either edge the condition is known, as in the phi of `a && b`. */
    for (uint32_t i = true_target.tag; r->b->module->fold && i < r->carried.count; i++)
        if (r->carried.items[i] == condition)
            r->carried.items[i] = ir_const(r->b, IR_I1, i < false_target.tag);
    ir_branch(r->b, condition, true_target, false_target);
}

void ir_rewrite_terminator(struct ir_rewrite *r, uint32_t block)
{
    struct ir_inst *last = ir_terminator(r->from, block);
    struct ir_target exit = {r->exit, r->carried.count};

    if (!r->b->reachable)
        return;
    take_origin(r, last);
    switch (last->op) {
    case IR_JUMP:
        ir_jump(r->b, edge_between(r, block, ir_block_at(r->from, block)->succ[0]));
        break;
    case IR_BRANCH: rewrite_branch(r, block); break;
    case IR_RETURN:
        rewrite_list(r, last, &r->carried);
        r->result_count = last->list.count;
        ir_jump(r->b, exit);
        break;
    default: ir_jump(r->b, (struct ir_target){r->exit, CARRIES_UNDEF}); break;
    }
}

void ir_rewrite_return(struct ir_rewrite *r, const ir_ref *values, uint32_t count)
{
    struct ir_target exit = {r->exit, r->carried.count};

    for (uint32_t i = 0; i < count; i++)
        VEC_PUSH(scratch_of(r), &r->carried, values[i]);
    r->result_count = count;
    ir_jump(r->b, exit);
}

uint32_t ir_rewrite_contents(struct ir_rewrite *r, uint32_t block)
{
    ir_rewrite_body(r, block);
    ir_rewrite_terminator(r, block);
    return block + 1;
}

/* ---- Blocks ---- */

/* What each edge to a label carries for phi `index`. */
static const ir_ref *gather(struct ir_rewrite *r, ir_label label, uint32_t index)
{
    const struct ir_label_state *state = ir_label_at(r->b, label);
    enum ir_type type = IR_VOID;

    r->gathered.count = 0;
    VEC_EACH(struct ir_edge, edge, &state->edges) {
        ir_ref value = edge->tag == CARRIES_UNDEF ? 0 : r->carried.items[edge->tag + index];
        type = value ? ir_type_of(r->b, value) : type;
        VEC_PUSH(scratch_of(r), &r->gathered, value);
    }
    VEC_EACH(ir_ref, value, &r->gathered)
        if (!*value)
            *value = ir_undef(r->b, type);
    return r->gathered.items;
}

/* Begins a label, and leaves the values of its phis at the end of `carried`, from *tag on. */
static bool merge(struct ir_rewrite *r, ir_label label, uint32_t phi_count, uint32_t *tag)
{
    if (!ir_begin_block(r->b, label))
        return false;
    *tag = r->carried.count;
    for (uint32_t i = 0; i < phi_count; i++) {
        const ir_ref *values = gather(r, label, i);
        VEC_PUSH(scratch_of(r), &r->carried, ir_phi(r->b, values, r->gathered.count));
    }
    return true;
}

static void define_phis(struct ir_rewrite *r, const struct ir_block *block, uint32_t tag)
{
    for (uint32_t i = 0; i < block->phis.count; i++)
        define(r, block->phis.items[i], r->carried.items[tag + i]);
}

bool ir_rewrite_begin_block(struct ir_rewrite *r, uint32_t index)
{
    const struct ir_block *block = ir_block_at(r->from, index);
    uint32_t tag;

    if (index == 0)
        return true;
    if (!merge(r, r->labels[index], block->phis.count, &tag))
        return false;
    define_phis(r, block, tag);
    return true;
}

bool ir_rewrite_begin_loop(struct ir_rewrite *r, uint32_t header, struct ir_rewrite_loop *loop)
{
    const struct ir_block *block = ir_block_at(r->from, header);
    uint32_t tag;

    if (!merge(r, r->labels[header], block->phis.count, &tag))
        return false;
    *loop = (struct ir_rewrite_loop){header, ir_new_label(r->b), r->carried.count};
    ir_jump(r->b, (struct ir_target){loop->label, tag});
    ir_begin_loop(r->b, loop->label, block->loop_hint);
    for (uint32_t i = 0; i < block->phis.count; i++) {
        struct ir_inst *old = ir_at(r->from, block->phis.items[i]);
        ir_ref phi = ir_open_phi(r->b, old->type);
        struct ir_bounds *bounds = r->b->bounds.items;
        if (old->type == IR_I32 && (r->b->module->form & IR_FORM_STRUCTURED))
            bounds[phi] = ir_bounds_of_counter(r->from, old, bounds[r->carried.items[tag + i]]);
        VEC_PUSH(scratch_of(r), &r->carried, phi);
    }
    define_phis(r, block, loop->phis);
    r->labels[header] = ir_new_label(r->b);
    return true;
}

void ir_rewrite_end_loop(struct ir_rewrite *r, const struct ir_rewrite_loop *loop)
{
    uint32_t phi_count = ir_block_at(r->from, loop->header)->phis.count;
    uint32_t tag;

    if (merge(r, r->labels[loop->header], phi_count, &tag))
        ir_jump(r->b, (struct ir_target){loop->label, tag});
    ir_end_loop(r->b);
    for (uint32_t i = 0; i < phi_count; i++)
        ir_close_phi(r->b, r->carried.items[loop->phis + i], gather(r, loop->label, i));
}

const ir_ref *ir_rewrite_begin_exit(struct ir_rewrite *r)
{
    uint32_t tag;

    return merge(r, r->exit, r->result_count, &tag) ? r->carried.items + tag : NULL;
}

/* A loop that is being copied, as itself or as one peeled iteration. */
struct open_loop {
    struct ir_rewrite_loop loop;
    bool peeled;
    uint32_t peels_left;
};

static bool begin_iteration(struct ir_rewrite *r, struct open_loop *open)
{
    uint32_t header = open->loop.header;

    open->peeled = open->peels_left != 0;
    if (!open->peeled)
        return ir_rewrite_begin_loop(r, header, &open->loop);
    if (!ir_rewrite_begin_block(r, header))
        return false;
    open->peels_left--;
    r->labels[header] = ir_new_label(r->b);
    return true;
}

/* Returns whether it has begun the header again. */
static bool end_iteration(struct ir_rewrite *r, struct open_loop *open)
{
    uint32_t header = open->loop.header, end = ir_block_at(r->from, header)->loop_end;

    if (!open->peeled) {
        ir_rewrite_end_loop(r, &open->loop);
        return false;
    }
    for (uint32_t block = header + 1; block < end; block++)
        r->labels[block] = ir_new_label(r->b);
    return begin_iteration(r, open);
}

void ir_rewrite_blocks(struct ir_rewrite *r, uint32_t first, uint32_t end)
{
    VEC(struct open_loop) loops = {0};
    bool begun = false;

    for (uint32_t index = first; index < end;) {
        const struct ir_block *block = ir_block_at(r->from, index);

        if (!begun && !block->loop_end) {
            begun = ir_rewrite_begin_block(r, index);
        } else if (!begun && ir_label_at(r->b, r->labels[index])->edges.count) {
            struct open_loop open = {.loop.header = index,
                                     .peels_left = r->peel ? r->peel(r, index) : 0};
            begun = begin_iteration(r, &open);
            VEC_PUSH(scratch_of(r), &loops, open);
        }
        if (begun)
            index = r->contents ? r->contents(r, index) : ir_rewrite_contents(r, index);
        else
            index = max_u32(index + 1, block->loop_end);
        begun = false;
        while (!begun && loops.count &&
               ir_block_at(r->from, VEC_LAST(&loops).loop.header)->loop_end == index) {
            begun = end_iteration(r, &VEC_LAST(&loops));
            if (begun)
                index = VEC_LAST(&loops).loop.header;
            else
                loops.count--;
        }
    }
}
