/* fragment.c: derivatives, and the ways to discard a fragment.
 *
 * Every discard is a `demote`, after which the lane is a helper. A kill then sends it to the end
 * of the entry point, and so does a demote once its whole quad can go. From a callee it gets
 * there by returning, with a private flag set.
 *
 * Vulkan leaves a derivative undefined once a neighbour is killed, yet shaders often sample after
 * an alpha test. So where nobody can tell, a killed lane lingers as a helper. A second flag sends
 * it away before it comes to a loop, which it might never leave.
 */
#include "frontend/blocks.h"
#include "frontend/handlers.h"
#include "frontend/maths.h"
#include "frontend/stage.h"

void spv_derivative(struct reader *r)
{
    /* The opcodes go by across, down and width, for each of any, fine and coarse. */
    enum { DOWN = 1, WIDTH, KINDS, FINE = 1 };
    uint32_t kind = (r->inst.opcode - SpvOpDPdx) % KINDS;
    bool fine = (r->inst.opcode - SpvOpDPdx) / KINDS == FINE;
    struct ir_builder *b = r->b;

    require_fragment(r);
    expect_result(r, r->inst.type->component == TYPE_FLOAT);
    const ir_ref *x = spv_operand_of(r, 0, r->inst.type);
    ir_ref *result = new_result(r);
    for (uint32_t i = 0; i < r->inst.type->length; i++) {
        result[i] = ir_derivative(b, x[i], kind == DOWN, fine);
        if (kind != WIDTH)
            continue;
        ir_ref across = ir_op1(b, IR_FABS, result[i]);
        result[i] = add_floats(b, across, ir_op1(b, IR_FABS, ir_derivative(b, x[i], true, fine)));
    }
}

void spv_is_helper(struct reader *r)
{
    require_fragment(r);
    expect_result(r, r->inst.type->kind == TYPE_BOOL);
    *new_result(r) = ir_op1(r->b, IR_NOT, ir_leaf(r->b, IR_IS_LIVE, IR_I1, 0));
}

/* ---- Leaving ---- */

static bool ends_in_kill(const struct reader *r, const struct block *block)
{
    uint32_t opcode = opcode_at(r, block->terminator_word);
    return opcode == SpvOpKill || opcode == SpvOpTerminateInvocation;
}

/* A flag is the number of a slot, plus one. With no value to store, this loads it. */
static ir_ref access_flag(struct reader *r, uint32_t flag, ir_ref stored)
{
    ir_ref slot = ir_leaf(r->b, IR_SLOT, IR_I32, flag - 1);

    return ir_emit(r->b, &(struct ir_inst){.op = stored ? IR_STORE : IR_LOAD,
                                           .type = stored ? IR_VOID : IR_I32,
                                           .space = IR_SPACE_PRIVATE,
                                           .align_log2 = lowest_bit(DWORD_BYTES),
                                           .arg = {slot, r->zero, stored}});
}

static uint32_t new_flag(struct reader *r)
{
    VEC_PUSH(r->module->arena, &r->module->slots,
             (struct ir_slot){DWORD_BYTES, DWORD_BYTES, .is_global = true});
    access_flag(r, r->module->slots.count, r->zero);
    return r->module->slots.count;
}

static bool has_derivative_from(const struct reader *r, uint32_t word)
{
    for (; word < VEC_LAST(&r->functions).end_word; word = word_after(r, word)) {
        handler *handle = opcode_row(opcode_at(r, word))->handle;
        if (handle == spv_derivative || handle == spv_image_sample || handle == spv_image_lod)
            return true;
    }
    return false;
}

/* A kill may guard an index. Only in a buffer is one that goes astray sure to do no harm. */
static bool has_unchecked_index(const struct reader *r)
{
    VEC_EACH(const gcnc_binding, binding, &r->module->info->bindings)
        if (binding->count != 1)
            return true;
    for (const struct definition *def = r->definitions; def < r->definitions + r->definition_count;
         def++) {
        if (!(def->uses & USE_INDEXED) || def->opcode == SpvOpAccessChain)
            continue;
        uint32_t storage =
            def->opcode == SpvOpVariable ? spv_storage_of(r, def) : SpvStorageClassFunction;
        if (storage != SpvStorageClassUniform && storage != SpvStorageClassStorageBuffer)
            return true;
    }
    return false;
}

void spv_begin_discards(struct reader *r)
{
    bool loops = false, callee_loops = false, callee_kills = false;
    uint32_t first_kill = 0;

    for (uint32_t i = 0; i < r->blocks.count; i++) {
        const struct block *block = &r->blocks.items[i];
        bool in_callee = i - r->entry->first_block >= r->entry->block_count;
        bool is_loop = block->merge_word && opcode_at(r, block->merge_word) == SpvOpLoopMerge;
        loops |= is_loop;
        callee_loops |= in_callee && is_loop;
        callee_kills |= in_callee && ends_in_kill(r, block);
        first_kill = first_kill || !ends_in_kill(r, block) ? first_kill : block->word;
    }
    if (!first_kill)
        return;
    r->killed_lanes_must_stop |=
        !has_derivative_from(r, r->functions.count > 1 ? r->first_function_word : first_kill) ||
        has_unchecked_index(r);
    if (loops && !r->killed_lanes_must_stop)
        r->lingering_flag = new_flag(r);
    if (callee_kills || (callee_loops && r->lingering_flag))
        r->killed_flag = new_flag(r);
}

static void leave(struct reader *r)
{
    if (r->function != r->entry)
        access_flag(r, r->killed_flag, ir_i32(r->b, 1));
    if (r->return_type->kind == TYPE_VOID) {
        ir_jump(r->b, (struct ir_target){r->exit, 0});
        return;
    }
    const struct cell *cells = spv_value_cells(r, r->return_type);
    ir_ref *values = new_scalars(r, r->return_type->scalars);
    for (uint32_t i = 0; i < r->return_type->scalars; i++)
        values[i] = ir_undef(r->b, cells[i].type);
    ir_return(r->b, values, r->return_type->scalars);
}

/* The condition is never constant, so the block goes on. */
static void leave_if(struct reader *r, ir_ref condition)
{
    struct ir_target leaving = {ir_new_label(r->b), 0}, staying = {ir_new_label(r->b), 0};

    ir_branch(r->b, condition, leaving, staying);
    ir_begin_block(r->b, leaving.label);
    leave(r);
    ir_begin_block(r->b, staying.label);
}

static void leave_if_set(struct reader *r, uint32_t flag)
{
    leave_if(r, ir_op_imm(r->b, IR_INE, access_flag(r, flag, 0), 0));
    access_flag(r, flag, r->zero); /* it is 0 already, but now the next test can fold */
}

void spv_follow_callee(struct reader *r)
{
    leave_if_set(r, r->killed_flag);
    if (r->lingering_flag && r->b->loops.count)
        leave_if_set(r, r->lingering_flag);
}

void spv_stop_lingering(struct reader *r)
{
    u32_vec targets = {0};
    bool enters_loop = false;

    spv_find_successors(r, r->block, &targets);
    VEC_EACH(const uint32_t, operand, &targets)
        enters_loop |= spv_block_by_id(r, literal(r, *operand))->loop_blocks != 0;
    if (enters_loop && !r->b->loops.count && !r->has_undeclared_loops)
        leave_if_set(r, r->lingering_flag);
}

/* ---- Discarding ---- */

static void demote_if(struct ir_builder *b, ir_ref condition)
{
    ir_emit(b, &(struct ir_inst){.op = IR_DEMOTE, .arg = {condition}});
}

static ir_ref quad_is_dead(struct ir_builder *b)
{
    return ir_op1(b, IR_NOT, ir_leaf(b, IR_QUAD_IS_NEEDED, IR_I1, 0));
}

void spv_kill(struct reader *r)
{
    require_fragment(r);
    demote_if(r->b, ir_const(r->b, IR_I1, true));
    leave(r);
}

void spv_demote(struct reader *r)
{
    require_fragment(r);
    demote_if(r->b, ir_const(r->b, IR_I1, true));
    if (r->function == r->entry)
        leave_if(r, quad_is_dead(r->b));
}

static bool only_kills(struct reader *r, uint32_t label_operand)
{
    const struct block *block = spv_block_by_id(r, literal(r, label_operand));
    uint32_t word = word_after(r, block->word);

    while (opcode_row(opcode_at(r, word))->role == ROLE_NOTE)
        word = word_after(r, word);
    return word == block->terminator_word && ends_in_kill(r, block);
}

static void linger_if(struct reader *r, ir_ref killed, struct ir_target next)
{
    struct ir_builder *b = r->b;

    demote_if(b, killed);
    if (r->lingering_flag) {
        ir_ref before = access_flag(r, r->lingering_flag, 0);
        access_flag(r, r->lingering_flag, ir_op3(b, IR_SELECT, killed, ir_i32(b, 1), before));
    }
    if (r->function == r->entry)
        ir_branch(b, quad_is_dead(b), (struct ir_target){r->exit, 0}, next);
    else
        ir_jump(b, next);
}

bool spv_branch_to_kill(struct reader *r, ir_ref condition, const struct ir_target targets[2])
{
    struct ir_builder *b = r->b;
    bool if_false = only_kills(r, 2);

    if (if_false == only_kills(r, 1))
        return false;
    ir_ref killed = if_false ? ir_op1(b, IR_NOT, condition) : condition;
    bool is_constant = ir_peek(b, killed)->op == IR_CONST;
    if (is_constant && !ir_peek(b, killed)->bits.low)
        return false;
    if (!r->killed_lanes_must_stop && !r->has_undeclared_loops && !b->loops.count) {
        linger_if(r, killed, targets[!if_false]);
        return true;
    }
    if (is_constant || r->function != r->entry)
        return false;
    demote_if(b, killed);
    ir_branch(b, killed, (struct ir_target){r->exit, 0}, targets[!if_false]);
    return true;
}
