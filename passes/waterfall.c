/* waterfall.c: loop over the descriptors that the lanes of a wave have.
 *
 * Assumes:    IR_FORM_ABI and IR_FORM_DIVERGENCE.
 * Guarantees: whatever the hardware reads from SGPRs only is uniform. What was legal stays so.
 * Cost:       a rewrite. regbank runs it on meeting such an operand, so other shaders pay nothing.
 *
 *     loop:  first = read_first(key)
 *            if (key == first) { result = access(descriptor for first); break; }
 *
 * Where the descriptor comes straight from a set, the key is its offset there, and the load moves
 * into the loop. Any other descriptor is its own key, dword by dword.
 */
#include "ir/rewrite.h"
#include "passes/passes.h"

enum { MAX_DESCRIPTORS = 2, MAX_DESCRIPTOR_DWORDS = 16 };

struct header {
    ir_ref matches; /* whether a lane has the first lane's keys */
    ir_ref last_key, last_first;
};

static bool must_loop_on(const struct ir_function *function, struct ir_inst *inst, uint32_t index)
{
    return ir_needs_scalar_operand(inst, index) &&
           ir_at(function, ir_args(function, inst).items[index])->divergent;
}

/* An image and its sampler mostly have one key. */
static ir_ref first_of(struct ir_builder *b, struct header *header, ir_ref key)
{
    if (key == header->last_key)
        return header->last_first;
    ir_ref first = ir_op1(b, IR_READ_FIRST, key), same = ir_op2(b, IR_IEQ, key, first);
    *header = (struct header){header->matches ? ir_op2(b, IR_AND, header->matches, same) : same,
                              key, first};
    return first;
}

static bool comes_from_set(const struct ir_function *function, const struct ir_inst *descriptor)
{
    return descriptor->op == IR_LOAD && (descriptor->flags & IR_INVARIANT) &&
           descriptor->space == IR_SPACE_GLOBAL && !ir_at(function, descriptor->arg[0])->divergent;
}

/* What stands for a descriptor in one turn of the loop: its offset in the set, or itself. */
static ir_ref choose(struct ir_rewrite *r, struct header *header, ir_ref old)
{
    const struct ir_inst *descriptor = ir_at(r->from, old);
    uint32_t count = ir_type_bits(descriptor->type) / 32;
    ir_ref dwords[MAX_DESCRIPTOR_DWORDS];

    if (comes_from_set(r->from, descriptor))
        return first_of(r->b, header, ir_rewritten(r, descriptor->arg[1]));
    for (uint32_t i = 0; i < count; i++)
        dwords[i] = first_of(r->b, header, ir_extract(r->b, IR_I32, ir_rewritten(r, old), i));
    return ir_pack(r->b, dwords, count);
}

static ir_ref chosen_descriptor(struct ir_rewrite *r, ir_ref old, ir_ref chosen)
{
    struct ir_inst load = *ir_at(r->from, old);

    if (!comes_from_set(r->from, &load))
        return chosen;
    load.bank = load.divergent = 0;
    load.arg[0] = ir_rewritten(r, load.arg[0]);
    load.arg[1] = chosen;
    return ir_emit(r->b, &load);
}

static ir_ref build_loop(struct ir_rewrite *r, struct ir_inst *old, struct ir_inst *inst)
{
    struct ir_builder *b = r->b;
    const ir_ref *descriptors = ir_args(r->from, old).items;
    ir_ref *operands = ir_has_trait(inst, IR_TRAIT_IMAGE) ? r->list.items : inst->arg;
    ir_label top = ir_new_label(b), body = ir_new_label(b), again = ir_new_label(b);
    ir_label done = ir_new_label(b);
    struct header header = {0};

    ir_jump(b, (struct ir_target){top, 0});
    ir_begin_loop(b, top, IR_LOOP_WATERFALL);
    for (uint32_t i = 0; i < MAX_DESCRIPTORS; i++)
        if (must_loop_on(r->from, old, i))
            operands[i] = choose(r, &header, descriptors[i]);
    ir_branch(b, header.matches, (struct ir_target){body, 0}, (struct ir_target){again, 0});

    /* It lies inside the loop, and so runs with the lanes of one turn. */
    ir_begin_block(b, body);
    for (uint32_t i = 0; i < MAX_DESCRIPTORS; i++)
        if (must_loop_on(r->from, old, i))
            operands[i] = chosen_descriptor(r, descriptors[i], operands[i]);
    ir_ref result = ir_rewrite_keep(r, inst);
    ir_jump(b, (struct ir_target){done, 0});

    ir_begin_block(b, again);
    ir_jump(b, (struct ir_target){top, 0});
    ir_end_loop(b);
    ir_begin_block(b, done);
    return inst->type == IR_VOID ? result : ir_phi(b, &result, 1);
}

/* For an image's descriptor that is selected, merged or passed. No vector load is so wide. */
static ir_ref load_in_halves(struct ir_builder *b, struct ir_inst *load)
{
    load->type = IR_I128;
    ir_ref low = ir_emit(b, load);
    load->imm += ir_type_bytes(IR_I128);
    return ir_pair(b, low, ir_emit(b, load));
}

static ir_ref visit(struct ir_rewrite *r, ir_ref old, struct ir_inst *inst)
{
    struct ir_inst *original = ir_at(r->from, old);

    if (must_loop_on(r->from, original, 0) || must_loop_on(r->from, original, 1))
        return build_loop(r, original, inst);
    if (original->divergent && inst->op == IR_LOAD && inst->type == IR_I256)
        return load_in_halves(r->b, inst);
    return ir_rewrite_keep(r, inst);
}

void pass_waterfall(struct ir_module *module, const struct target *target)
{
    uint32_t legal = module->form & IR_FORM_LEGAL;
    bool fold = module->fold;

    /* The algebraic rules might make what legalize would have to expand. */
    module->fold = false;
    ir_rewrite_current(module, visit, NULL);
    module->fold = fold;
    module->form |= legal;
    pass_dce(module, target);
    pass_uniformity(module, target);
}
