/* expand_atomics.c: make the atomics that the hardware lacks out of compare-exchange loops.
 *
 * Assumes:    IR_FORM_STRUCTURED and IR_FORM_INLINED.
 * Guarantees: every atomic has an instruction. IR_FORM_LCSSA is kept.
 * Cost:       one walk if there are atomics, and a rewrite if one is to be expanded.
 *
 *     guess = load
 *     loop: seen = compare_exchange(guess + data, expecting guess)
 *           if seen != guess: guess = seen, and again
 *
 * The comparison is of bits, so a NaN ends the loop too. Some lane succeeds in each round. Out of a
 * buffer's range every exchange gives zero, so the second round is the last.
 */
#include "ir/combine.h"
#include "ir/image.h"
#include "ir/rewrite.h"
#include "passes/passes.h"

/* Only LDS has float atomics, and it adds only in 32 bits. */
static bool lacks_instruction(const struct ir_inst *inst)
{
    if ((inst->op != IR_ATOMIC && inst->op != IR_IMAGE_ATOMIC) || inst->mode < IR_COMBINE_FADD ||
        inst->mode > IR_COMBINE_FMAX)
        return false;
    return inst->space != IR_SPACE_SHARED ||
           (inst->mode == IR_COMBINE_FADD && inst->type != IR_I32);
}

static ir_ref first_guess(struct ir_builder *b, const struct ir_image *texel, struct ir_inst access)
{
    access.op = IR_LOAD;
    access.flags |= IR_COHERENT | IR_VOLATILE;
    access.mode = 0;
    access.arg[2] = 0;
    return ir_emit_access(b, texel, &access);
}

static ir_ref try_update(struct ir_builder *b, const struct ir_image *texel, struct ir_inst atomic,
                         ir_ref guess)
{
    struct ir_inst update = {.op = ir_combine_op(atomic.mode),
                             .type = atomic.type,
                             .flags = IR_EXACT,
                             .arg = {guess, atomic.arg[2]}};

    atomic.mode = IR_COMBINE_COMPARE_EXCHANGE;
    atomic.arg[2] = ir_pair(b, ir_emit(b, &update), guess);
    return ir_emit_access(b, texel, &atomic);
}

static ir_ref expand_to_loop(struct ir_builder *b, const struct ir_image *texel,
                             const struct ir_inst *atomic)
{
    struct ir_target header = {.label = ir_new_label(b)};
    struct ir_target again = {.label = ir_new_label(b)};
    struct ir_target done = {.label = ir_new_label(b)};
    ir_variable old = ir_new_variable(b, atomic->type);

    ir_write_variable(b, old, first_guess(b, texel, *atomic));
    ir_jump(b, header);
    ir_begin_loop(b, header.label, IR_LOOP_DONT_UNROLL);
    ir_ref guess = ir_read_variable(b, old), seen = try_update(b, texel, *atomic, guess);
    ir_write_variable(b, old, seen);
    ir_branch(b, ir_op2(b, IR_IEQ, seen, guess), done, again);
    ir_begin_block(b, again.label);
    ir_jump(b, header);
    ir_end_loop(b);
    ir_begin_block(b, done.label);
    return ir_read_variable(b, old);
}

static ir_ref visit(struct ir_rewrite *r, ir_ref old, struct ir_inst *inst)
{
    (void)old;
    if (!lacks_instruction(inst))
        return ir_rewrite_keep(r, inst);
    if (inst->op == IR_ATOMIC)
        return expand_to_loop(r->b, NULL, inst);

    struct ir_image texel = ir_image_of(inst, r->list.items);
    inst->arg[2] = texel.operands[IR_IMAGE_DATA];
    return expand_to_loop(r->b, &texel, inst);
}

void pass_expand_atomics(struct ir_module *module, const struct target *target)
{
    const struct ir_function *function = ir_current(module);

    (void)target;
    if (!ir_may_have(function, IR_ATOMIC) && !ir_may_have(function, IR_IMAGE_ATOMIC))
        return;
    VEC_EACH(struct ir_inst, inst, &function->insts) {
        if (lacks_instruction(inst)) {
            ir_rewrite_current(module, visit, NULL);
            return;
        }
    }
}
