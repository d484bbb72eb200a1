/* cross_lane.c: operations that move values between lanes, or from lanes to the scalar unit. */
#include "isel/selector.h"
#include "target/isa_syntax.h"

/* Lanes wait for a block from its first predecessor on, or from the start of a loop they left. */
static void count_waiting(struct selector *s)
{
    const struct ir_function *function = s->function;

    s->waiting = ARENA_ZEROED(s->module->scratch, int32_t, function->blocks.count);
    for (uint32_t index = 0; index < function->blocks.count; index++) {
        const struct ir_block *block = ir_block_at(function, index);
        if (!block->reconverges)
            continue;
        uint32_t since = block->preds.items[0] + 1;
        VEC_EACH(uint32_t, pred, &block->preds)
            for (uint32_t loop = ir_block_at(function, *pred)->loop;
                 loop && ir_block_at(function, loop)->loop_end <= index;
                 loop = ir_block_at(function, loop - 1)->loop)
                since = min_u32(since, loop);
        s->waiting[min_u32(since, index)]++;
        s->waiting[index]--;
    }
    for (uint32_t index = 1; index < function->blocks.count; index++)
        s->waiting[index] += s->waiting[index - 1];
}

bool has_all_lanes(struct selector *s, uint32_t block)
{
    if (!s->waiting)
        count_waiting(s);
    return !s->waiting[block] && !s->program->entry &&
           !s->module->info->is_kernel && /* its last workgroup may be partial */
           shader_workgroup_lanes(s->module->info) % s->program->target->wave_size == 0;
}

static struct mir_operand first_lane(struct selector *s, struct mir_operand value)
{
    return is_in(s, value, MIR_VGPR) ? emit_op2(s, V_READFIRSTLANE_B32, value, mir_none()) : value;
}

static void emit_to_scalar(struct selector *s, const struct ir_inst *inst)
{
    struct mir_operand dwords[ISA_MAX_TUPLE_DWORDS];
    ir_ref ref = ref_of(s, inst);

    if (inst->type == IR_I1) {
        emit_op2(s, MASK_OP(s->program, AND), operand_of(s, inst->arg[0]), mir_exec(s->program));
        keep_scc(s, ref);
    } else if (inst->type <= IR_I32) {
        define_as(s, ref, first_lane(s, operand_of(s, inst->arg[0])));
    } else {
        for (unsigned i = 0; i < dwords_of(s, inst->type); i++)
            dwords[i] = first_lane(s, dword_of(s, inst->arg[0], i));
        define_dwords(s, ref, dwords);
    }
}

static void emit_ballot(struct selector *s, const struct ir_inst *inst)
{
    struct mir_operand mask = operand_of(s, inst->arg[0]);

    if (!is_clean_mask(s, inst->arg[0], inst->block))
        mask = emit_op2(s, MASK_OP(s->program, AND), mask, mir_exec(s->program));
    if (mask.dwords == 2)
        define_as(s, ref_of(s, inst), mask);
    else
        define_dwords(s, ref_of(s, inst), (struct mir_operand[]){mask, mir_constant(0, 1)});
}

static void emit_lanes_below(struct selector *s, const struct ir_inst *inst)
{
    struct mir_operand count =
        emit_op2(s, V_MBCNT_LO_U32_B32, dword_of(s, inst->arg[0], 0), mir_constant(0, 1));

    if (mir_mask_dwords(s->program) == 2)
        count = emit_op2(s, V_MBCNT_HI_U32_B32, dword_of(s, inst->arg[0], 1), count);
    define_as(s, ref_of(s, inst), count);
}

/* ---- Shuffles ---- */

/* A lane reads the lane (its own & keep) ^ flip. */
struct permutation {
    uint32_t keep, flip;
};

static bool find_permutation(const struct selector *s, ir_ref lane, struct permutation *found)
{
    enum { MAX_STEPS = 3 };
    struct permutation p = {s->program->target->wave_size - 1, 0};

    for (unsigned step = 0; s->program->optimize && step < MAX_STEPS; step++) {
        const struct ir_inst *inst = inst_at(s, lane);
        if (inst->op == IR_LANES_BELOW) {
            *found = p;
            const struct ir_inst *counted = inst_at(s, inst->arg[0]);
            /* No instruction but ds_bpermute crosses between the halves of a wave. */
            return counted->op == IR_CONST && ir_const_bits(counted) == UINT64_MAX &&
                   (p.keep | ISA_SWIZZLE_LANE_MASK) == s->program->target->wave_size - 1 &&
                   p.flip <= ISA_SWIZZLE_LANE_MASK;
        }
        if ((inst->op != IR_AND && inst->op != IR_OR && inst->op != IR_XOR) ||
            inst_at(s, inst->arg[1])->op != IR_CONST)
            break;
        uint32_t bits = inst_at(s, inst->arg[1])->bits.low;
        p.flip ^= inst->op == IR_AND ? 0 : bits & p.keep;
        p.keep &= inst->op == IR_AND ? bits : inst->op == IR_OR ? ~bits : UINT32_MAX;
        lane = inst->arg[0];
    }
    return false;
}

static bool dpp_control_of(const struct selector *s, struct permutation p, uint16_t *control)
{
    enum { QUAD = 3, HALF_ROW = 7, ROW = 15, ROTATE_BY_8 = 0x128 };
    uint32_t all = s->program->target->wave_size - 1;

    if ((p.keep | QUAD) == all && p.flip <= QUAD) {
        *control = (isa_quad_xor(0) & (p.keep & QUAD) * 0x55) ^ p.flip * 0x55;
        return true;
    }
    *control = p.flip == HALF_ROW ? ISA_DPP_ROW_HALF_MIRROR
               : p.flip == ROW    ? ISA_DPP_ROW_MIRROR
                                  : ROTATE_BY_8;
    return p.keep == all && (p.flip == HALF_ROW || p.flip == ROW || p.flip == 8);
}

bool find_dpp_control(const struct selector *s, const struct ir_inst *shuffle, uint16_t *control)
{
    struct permutation p;
    return find_permutation(s, shuffle->arg[1], &p) && dpp_control_of(s, p, control);
}

void cover_shuffle(struct selector *s, const struct ir_inst *inst)
{
    need(s, inst->arg[0], NEED_VALUE);
    if (!find_permutation(s, inst->arg[1], &(struct permutation){0}))
        need(s, inst->arg[1], NEED_VALUE);
}

static void emit_permutation(struct selector *s, struct mir_operand result,
                             struct mir_operand value, struct permutation p)
{
    uint16_t control;

    if (dpp_control_of(s, p, &control)) {
        emit_with_neighbour(s, &(struct alu){V_MOV_B32, {result}, .sources = {value}}, control);
    } else {
        EMIT(s, DS_SWIZZLE_B32, 1, result, value, mir_none(), mir_none())->mods.offset =
            (int32_t)((p.keep & ISA_SWIZZLE_LANE_MASK) | p.flip << ISA_SWIZZLE_XOR_SHIFT);
    }
}

static void emit_shuffle(struct selector *s, const struct ir_inst *inst)
{
    struct mir_operand value = operand_of(s, inst->arg[0]);
    struct permutation permutation;
    ir_ref ref = ref_of(s, inst);

    if (!is_in(s, value, MIR_VGPR)) {
        define_as(s, ref, value);
    } else if (find_permutation(s, inst->arg[1], &permutation)) {
        emit_permutation(s, define(s, ref), value, permutation);
    } else if (bank_of(inst) == MIR_SGPR) {
        struct mir_operand lane = operand_of(s, inst->arg[1]);
        if (lane.kind == MIR_CONSTANT)
            lane = mir_constant(lane.value % s->program->target->wave_size, 1);
        EMIT(s, V_READLANE_B32, 1, define(s, ref), value, lane);
    } else {
        struct mir_operand address =
            emit_op2(s, V_LSHLREV_B32, mir_constant(2, 1), operand_of(s, inst->arg[1]));
        EMIT(s, DS_BPERMUTE_B32, 1, define(s, ref), address, value, mir_none());
    }
}

void emit_cross_lane(struct selector *s, const struct ir_inst *inst)
{
    switch (inst->op) {
    case IR_TO_SCALAR:
    case IR_READ_FIRST: emit_to_scalar(s, inst); break;
    case IR_BALLOT: emit_ballot(s, inst); break;
    case IR_LANES_BELOW: emit_lanes_below(s, inst); break;
    case IR_SHUFFLE: emit_shuffle(s, inst); break;
    case IR_REDUCE:
    case IR_SCAN:
    case IR_SCAN_BELOW: emit_scan(s, inst); break;
    default: cannot_select(s, inst);
    }
}
