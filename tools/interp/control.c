/* control.c: takes a wave through blocks and calls.
 *
 * The wave runs the earliest block that some lane waits at, with all the lanes that wait there.
 * Lanes that go back to a loop's header wait as if just past its last block, so an iteration ends
 * before the next begins. A call returns when all its lanes have.
 */
#include "tools/interp/wave.h"

#include <inttypes.h>

/* So that a wave which spins lets the one that it waits for go on. */
enum { STEPS_PER_TURN = 1 << 16 };

static void check_uniform(const struct wave *wave)
{
    const struct frame *frame = wave->frame;

    if (!(wave->group->module->form & IR_FORM_DIVERGENCE) || current_inst(wave)->divergent)
        return;

    ir_ref ref = current_inst(wave)->op == IR_BRANCH ? current_inst(wave)->arg[0] : frame->at;
    unsigned first = lowest_bit(frame->active);
    const uint64_t *expected = frame_value(frame, ref, first);
    EACH_LANE(lane, frame->active)
        if (memcmp(frame_value(frame, ref, lane), expected, value_bytes(frame, ref)) != 0)
            wave_fail(wave, lane,
                      "marked uniform, but is 0x%" PRIx64 " here and 0x%" PRIx64 " in lane %u",
                      *frame_value(frame, ref, lane), *expected, first);
}

/* ---- Edges ---- */

/* Of two loops that end together, the inner one repeats first. */
static uint64_t turn_of(const struct ir_function *function, uint32_t from, uint32_t to)
{
    uint32_t loop_end = ir_block_at(function, to)->loop_end;

    if (to <= from && from < loop_end)
        return ((uint64_t)loop_end << 32) - to;
    return (uint64_t)to << 32;
}

static void wait_at(struct frame *frame, struct waiting arrivals)
{
    for (uint32_t i = 0; i < frame->waiting_count; i++) {
        if (frame->waiting[i].turn == arrivals.turn) {
            frame->waiting[i].lanes |= arrivals.lanes;
            return;
        }
    }
    frame->waiting[frame->waiting_count++] = arrivals;
}

/* A phi may be another's operand, so all are read before any is written. */
static void set_phis(const struct wave *wave, uint32_t from, uint32_t to, uint64_t lanes)
{
    const struct frame *frame = wave->frame;
    const struct ir_block *block = ir_block_at(frame->function, to);
    struct workgroup *group = wave->group;
    uint32_t edge = ir_pred_index(block, from);

    VEC_RESERVE(group->module->scratch, &group->phi_words, block->phis.count * MAX_VALUE_WORDS);
    EACH_LANE(lane, lanes) {
        for (uint32_t i = 0; i < block->phis.count; i++) {
            ir_ref source =
                ir_args(frame->function, ir_at(frame->function, block->phis.items[i])).items[edge];
            memcpy(&group->phi_words.items[i * MAX_VALUE_WORDS], frame_value(frame, source, lane),
                   value_bytes(frame, source));
        }
        for (uint32_t i = 0; i < block->phis.count; i++)
            memcpy(frame_value(frame, block->phis.items[i], lane),
                   &group->phi_words.items[i * MAX_VALUE_WORDS],
                   value_bytes(frame, block->phis.items[i]));
    }
}

static void take_edge(const struct wave *wave, unsigned successor, uint64_t lanes)
{
    struct frame *frame = wave->frame;
    uint32_t from = current_inst(wave)->block;
    uint32_t to = ir_block_at(frame->function, from)->succ[successor];

    if (!lanes)
        return;
    set_phis(wave, from, to, lanes);
    wait_at(frame, (struct waiting){turn_of(frame->function, from, to), lanes, to});
    frame->active &= ~lanes;
}

static void branch(const struct wave *wave)
{
    uint64_t taken = 0;

    check_uniform(wave);
    EACH_LANE(lane, wave->frame->active)
        taken |= *operand_of(wave, 0, lane) << lane;
    take_edge(wave, 0, taken);
    take_edge(wave, 1, wave->frame->active);
}

static void enter_next_block(const struct wave *wave)
{
    struct frame *frame = wave->frame;
    struct waiting *next = frame->waiting;

    for (uint32_t i = 1; i < frame->waiting_count; i++)
        if (frame->waiting[i].turn < next->turn)
            next = &frame->waiting[i];

    const struct ir_block *block = ir_block_at(frame->function, next->block);
    frame->active = next->lanes;
    *next = frame->waiting[--frame->waiting_count];
    VEC_EACH(const uint32_t, phi, &block->phis) {
        frame->at = *phi;
        check_uniform(wave);
    }
    frame->at = block->first - 1;
}

/* ---- Calls ---- */

static void fill_literal(const struct frame *frame, ir_ref ref, uint64_t lane)
{
    const struct ir_inst *literal = ir_at(frame->function, ref);
    uint64_t *words = frame_value(frame, ref, lane);
    unsigned bits = ir_type_bits(literal->type);

    for (unsigned i = 0; i < type_words(literal->type); i++)
        words[i] =
            (literal->op == IR_CONST ? ir_const_bits(literal) : GARBAGE) & low_mask(bits - 64 * i);
}

static struct frame *new_frame(const struct workgroup *group, uint32_t function)
{
    struct arena *arena = group->module->scratch;
    struct frame *frame = ARENA_ZEROED(arena, struct frame, 1);

    frame->function = &group->module->functions.items[function];
    frame->layout = &group->layouts[function];
    frame->words = ARENA_ZEROED(arena, uint64_t, frame->layout->word_count);
    for (ir_ref ref = 0; ref < frame->function->insts.count; ref++)
        if (ir_is_literal(ir_at(frame->function, ref)))
            EACH_LANE(lane, low_mask(group->stride_lanes))
                fill_literal(frame, ref, lane);
    return frame;
}

static void call(struct wave *wave, uint32_t function, uint64_t lanes)
{
    if (!wave->frames[function])
        wave->frames[function] = new_frame(wave->group, function);
    wave->frames[function]->caller = wave->frame;
    wave->frame = wave->frames[function];
    wait_at(wave->frame, (struct waiting){.lanes = lanes});
}

/* Copies an operand of one frame's current instruction to a value of another frame. */
static void hand_over(const struct frame *from, uint32_t operand, const struct frame *to,
                      ir_ref ref, uint64_t lanes)
{
    ir_ref source = ir_args(from->function, ir_at(from->function, from->at)).items[operand];

    EACH_LANE(lane, lanes)
        memcpy(frame_value(to, ref, lane), frame_value(from, source, lane), value_bytes(to, ref));
}

static void return_values(struct frame *frame)
{
    const struct frame *caller = frame->caller;

    if (caller)
        for (ir_ref result = caller->at; (result = caller->layout->next_result[result]);)
            hand_over(frame, ir_at(caller->function, result)->imm, caller, result, frame->active);
    frame->active = 0;
}

/* ---- Instructions ---- */

static void execute(struct wave *wave)
{
    struct frame *frame = wave->frame;
    const struct ir_inst *inst = current_inst(wave);

    switch (inst->op) {
    case IR_JUMP: take_edge(wave, 0, frame->active); return;
    case IR_BRANCH: branch(wave); return;
    case IR_CALL: call(wave, inst->imm, frame->active); return;
    case IR_RETURN: return_values(frame); return;
    case IR_UNREACHABLE: wave_fail(wave, lowest_bit(frame->active), "was reached");
    case IR_BARRIER: wave->at_barrier = true; return;
    case IR_FENCE: return; /* every access is seen at once */
    case IR_PARAM: hand_over(frame->caller, inst->imm, frame, frame->at, frame->active); break;
    case IR_RESULT: break; /* it was set by the return */
    case IR_LOAD:
    case IR_STORE:
    case IR_ATOMIC: wave_access(wave); break;
    case IR_COPY: wave_copy(wave); break;
    case IR_PRINTF: wave_printf(wave); break;
    case IR_IMAGE_READ:
    case IR_IMAGE_WRITE:
    case IR_IMAGE_ATOMIC: wave_access_image(wave); break;
    case IR_CUBE_FACE:
    case IR_CUBE_S:
    case IR_CUBE_T:
    case IR_CUBE_MAJOR: wave_meet_cube(wave); break;
    default: wave_compute(wave);
    }
    if (inst->type != IR_VOID)
        check_uniform(wave);
}

static void step(struct wave *wave)
{
    struct frame *frame = wave->frame;

    do
        frame->at++;
    while (!ir_is_ordered(current_inst(wave)));
    if (!wave->group->steps_left)
        wave_fail(wave, lowest_bit(frame->active), "the step limit is reached");
    execute(wave);
    wave->group->steps_left--;
}

void wave_start(struct wave *wave, uint64_t lanes)
{
    call(wave, 0, lanes);
}

void wave_run(struct wave *wave)
{
    for (uint32_t steps = 0; wave->frame && !wave->at_barrier && steps < STEPS_PER_TURN; steps++) {
        if (wave->frame->active)
            step(wave);
        else if (wave->frame->waiting_count)
            enter_next_block(wave);
        else
            wave->frame = wave->frame->caller;
    }
}
