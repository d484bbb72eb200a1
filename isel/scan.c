/* scan.c: reductions and scans, as chains of DPP instructions.
 *
 * Each step passes partial results through lanes that may not be active. Where every lane of the
 * wave is, the steps work on ordinary values. Elsewhere they run with all lanes switched on, in
 * VGPRs that belong to the whole wave, whose inactive lanes start with the identity.
 *
 * Where DPP cannot reach from one row into the next, a step first brings its operand across.
 */
#include "ir/combine.h"
#include "isel/selector.h"
#include "target/isa_syntax.h"

enum { ODD_ROWS = 0xa, UPPER_ROWS = 0xc, ROW_LANES = 16 };

/* The VGPRs of the whole wave. */
enum { RUNNING_VGPR, BROUGHT_VGPR };

struct chain {
    struct selector *s;
    enum isa_op op;
    struct mir_operand value; /* so far */
    struct mir_operand identity;
    struct mir_operand saved_exec; /* none where all lanes are active anyway */
};

static enum isa_op step_op(const struct selector *s, const struct ir_inst *inst)
{
    static const uint16_t ops[IR_COMBINE_COUNT][2] = {
        [IR_COMBINE_IADD] = {V_ADD_U32, V_ADD_U32}, [IR_COMBINE_IMUL] = {V_MUL_U32_U24},
        [IR_COMBINE_UMIN] = {V_MIN_U16, V_MIN_U32}, [IR_COMBINE_UMAX] = {V_MAX_U16, V_MAX_U32},
        [IR_COMBINE_SMIN] = {V_MIN_I16, V_MIN_I32}, [IR_COMBINE_SMAX] = {V_MAX_I16, V_MAX_I32},
        [IR_COMBINE_AND] = {V_AND_B32, V_AND_B32},  [IR_COMBINE_OR] = {V_OR_B32, V_OR_B32},
        [IR_COMBINE_XOR] = {V_XOR_B32, V_XOR_B32},  [IR_COMBINE_FADD] = {V_ADD_F16, V_ADD_F32},
        [IR_COMBINE_FMUL] = {V_MUL_F16, V_MUL_F32}, [IR_COMBINE_FMIN] = {V_MIN_F16, V_MIN_F32},
        [IR_COMBINE_FMAX] = {V_MAX_F16, V_MAX_F32},
    };
    return inst->mode == IR_COMBINE_IADD ? vector_add_op(s) : ops[inst->mode][inst->type == IR_I32];
}

static uint32_t wave_size(const struct chain *c)
{
    return c->s->program->target->wave_size;
}

static bool reaches_across_rows(const struct chain *c)
{
    return target_has(c->s->program->target, FEATURE_DPP_ACROSS_ROWS);
}

/* ---- Places ---- */

static bool in_whole_wave(const struct chain *c)
{
    return c->saved_exec.kind != MIR_NONE;
}

static void set_exec(const struct chain *c, struct mir_operand mask)
{
    EMIT(c->s, MASK_OP(c->s->program, MOV), 1, mir_exec(c->s->program), mask);
}

static struct mir_operand lanes(const struct chain *c, uint64_t bits)
{
    return mir_constant(bits, mir_mask_dwords(c->s->program));
}

static void enter_whole_wave(struct chain *c)
{
    struct mir_operand own = c->value;

    c->value = mir_wave_vgpr(c->s->program, RUNNING_VGPR);
    c->saved_exec = new_mask(c->s);
    EMIT(c->s, V_MOV_B32, 1, c->value, own);
    EMIT(c->s, MASK_OP(c->s->program, XOR_SAVEEXEC), 1, c->saved_exec, lanes(c, UINT64_MAX));
    EMIT(c->s, V_MOV_B32, 1, c->value, c->identity);
    set_exec(c, lanes(c, UINT64_MAX));
}

static struct mir_operand new_vgpr(const struct chain *c, uint32_t wave_vgpr)
{
    return in_whole_wave(c) ? mir_wave_vgpr(c->s->program, wave_vgpr)
                            : new_temporary(c->s, MIR_VGPR, 1);
}

static struct mir_operand tied(struct mir_operand operand)
{
    operand.tied = true;
    return operand;
}

/* ---- Bringing a value from other lanes ---- */

static struct mir_operand read_lane(const struct chain *c, uint32_t lane)
{
    return mir_defs(EMIT(c->s, V_READLANE_B32, 1, new_temporary(c->s, MIR_SGPR, 1), c->value,
                         mir_constant(lane, 1)))[0];
}

static struct mir_operand spread(const struct chain *c, struct mir_operand scalar)
{
    return mir_defs(EMIT(c->s, V_MOV_B32, 1, new_vgpr(c, BROUGHT_VGPR), scalar))[0];
}

/* The last lane of the other row in each pair of rows. */
static struct mir_operand from_other_row(const struct chain *c)
{
    struct mir_operand last = mir_constant(UINT32_MAX, 1);
    struct mir_operand brought = new_vgpr(c, BROUGHT_VGPR);
    struct mir_operand old = in_whole_wave(c) ? tied(brought) : tied_copy(c->s, mir_undef(1));

    return mir_defs(EMIT(c->s, V_PERMLANEX16_B32, 1, brought, c->value, last, last, old))[0];
}

/* ---- Steps ---- */

static struct mir_operand as_vop3(struct mir_inst *inst)
{
    inst->encoding = isa_ops[inst->op].format <= ISA_VOPC ? ISA_AS_VOP3 : ISA_NATIVE;
    return mir_defs(inst)[0];
}

static void combine(struct chain *c, struct mir_operand other)
{
    c->value = as_vop3(EMIT(c->s, c->op, 1, new_vgpr(c, RUNNING_VGPR), other, c->value));
}

/* With `keeps`, a lane in another row, or with no lane to read, keeps what it has. */
static void step(struct chain *c, struct mir_operand from, uint16_t control, uint8_t rows,
                 bool keeps)
{
    struct mir_operand operands[5] = {new_vgpr(c, RUNNING_VGPR)};
    uint32_t count = 1;

    if (isa_ops[c->op].dst_count == 2)
        operands[count++] = mir_fixed(new_mask(c->s), ISA_REG_VCC);
    operands[count++] = from;
    operands[count++] = c->value;
    operands[count] = tied(c->value);
    as_dpp(emit_with(c->s, c->op, isa_ops[c->op].dst_count, operands, count + keeps), control,
           rows);
    c->value = operands[0];
}

static bool has_dpp(const struct chain *c)
{
    return has_encoding(c->s, c->op, ISA_AS_DPP);
}

static void step_all_lanes(struct chain *c, uint16_t control)
{
    if (has_dpp(c)) {
        step(c, c->value, control, DPP_ALL_ROWS, false);
        return;
    }
    struct mir_inst *move = EMIT(c->s, V_MOV_B32, 1, new_vgpr(c, BROUGHT_VGPR), c->value);
    combine(c, mir_defs(as_dpp(move, control, DPP_ALL_ROWS))[0]);
}

static void step_some_lanes(struct chain *c, uint16_t control, uint8_t rows)
{
    if (has_dpp(c)) {
        step(c, c->value, control, rows, true);
        return;
    }
    struct mir_operand old = tied(spread(c, c->identity));
    struct mir_inst *move = EMIT(c->s, V_MOV_B32, 1, new_vgpr(c, BROUGHT_VGPR), c->value, old);
    combine(c, mir_defs(as_dpp(move, control, rows))[0]);
}

static void combine_in_rows(struct chain *c, struct mir_operand other, uint8_t rows)
{
    const uint16_t own_lane = isa_quad_xor(0);

    if (has_dpp(c)) {
        step(c, other, own_lane, rows, true);
        return;
    }
    struct mir_operand mask = new_mask(c->s), halves[2];
    for (unsigned i = 0; i < 2; i++)
        halves[i] = mir_constant(
            (rows >> 2 * i & 1 ? 0xffffU : 0) | (rows >> 2 * i & 2 ? 0xffff0000U : 0), 1);
    emit_with(c->s, P_COLLECT, 1, (struct mir_operand[]){mask, halves[0], halves[1]},
              1 + mask.dwords);
    combine(c, as_vop3(EMIT(c->s, V_CNDMASK_B32, 1, new_vgpr(c, BROUGHT_VGPR), c->identity, other,
                            mask)));
}

/* ---- Chains ---- */

/* Leaves the result of a cluster in all its lanes; that of the wave, perhaps only in the last. */
static void reduce(struct chain *c, uint32_t cluster)
{
    const uint16_t within_row[] = {isa_quad_xor(1), isa_quad_xor(2), ISA_DPP_ROW_HALF_MIRROR,
                                   ISA_DPP_ROW_MIRROR};

    for (uint32_t i = 0; i < COUNT_OF(within_row) && 1U << i < cluster; i++)
        step_all_lanes(c, within_row[i]);
    if (cluster <= ROW_LANES)
        return;
    if (!reaches_across_rows(c)) {
        combine(c, from_other_row(c));
        if (cluster > 2 * ROW_LANES)
            combine(c, read_lane(c, 0));
        return;
    }
    step_some_lanes(c, ISA_DPP_ROW_BCAST_15, ODD_ROWS);
    if (cluster > 2 * ROW_LANES) {
        step_some_lanes(c, ISA_DPP_ROW_BCAST_31, UPPER_ROWS);
        return;
    }
    struct mir_operand next = new_vgpr(c, RUNNING_VGPR);
    EMIT(c->s, DS_SWIZZLE_B32, 1, next, c->value, mir_none(), mir_none())->mods.offset =
        ISA_SWIZZLE_LANE_MASK << ISA_SWIZZLE_OR_SHIFT;
    c->value = next;
}

static void write_lane(struct chain *c, uint32_t lane, struct mir_operand scalar)
{
    c->value = mir_defs(EMIT(c->s, V_WRITELANE_B32, 1, new_vgpr(c, RUNNING_VGPR), scalar,
                             mir_constant(lane, 1), tied(c->value)))[0];
}

/* Each lane takes the value of the one below, and the first the identity. */
static void shift_up(struct chain *c)
{
    uint32_t seams = reaches_across_rows(c) ? 0 : wave_size(c) / ROW_LANES - 1;
    struct mir_operand carried[3];

    for (uint32_t i = 0; i < seams; i++)
        carried[i] = read_lane(c, (i + 1) * ROW_LANES - 1);
    struct mir_operand old = in_whole_wave(c) ? tied(c->value) : tied_copy(c->s, c->identity);
    struct mir_inst *move = EMIT(c->s, V_MOV_B32, 1, new_vgpr(c, RUNNING_VGPR), c->value, old);
    c->value =
        mir_defs(as_dpp(move, seams ? ISA_DPP_ROW_SHR + 1 : ISA_DPP_WAVE_SHR_1, DPP_ALL_ROWS))[0];
    for (uint32_t i = 0; i < seams; i++)
        write_lane(c, (i + 1) * ROW_LANES, carried[i]);
    if (in_whole_wave(c))
        write_lane(c, 0,
                   c->identity.reg == ISA_REG_LITERAL ? in_bank(c->s, c->identity, MIR_SGPR)
                                                      : c->identity);
}

static void scan(struct chain *c, bool below)
{
    if (below)
        shift_up(c);
    else if (!in_whole_wave(c))
        c->value = mir_operand_of(c->s->program, tied_copy(c->s, c->value).value);
    for (unsigned distance = 1; distance < ROW_LANES; distance *= 2)
        step_some_lanes(c, ISA_DPP_ROW_SHR + distance, DPP_ALL_ROWS);
    if (reaches_across_rows(c)) {
        step_some_lanes(c, ISA_DPP_ROW_BCAST_15, ODD_ROWS);
        step_some_lanes(c, ISA_DPP_ROW_BCAST_31, UPPER_ROWS);
        return;
    }
    combine_in_rows(c, from_other_row(c), ODD_ROWS);
    if (wave_size(c) > 2 * ROW_LANES)
        combine_in_rows(c, spread(c, read_lane(c, 2 * ROW_LANES - 1)), UPPER_ROWS);
}

void emit_scan(struct selector *s, const struct ir_inst *inst)
{
    ir_ref ref = ref_of(s, inst);
    struct chain c = {s, step_op(s, inst), operand_of(s, inst->arg[0]),
                      mir_constant(ir_combine_identity(inst->mode, inst->type), 1), mir_none()};

    if (!ir_combines_in_one_step(inst))
        cannot_select(s, inst);
    if (has_all_lanes(s, inst->block))
        c.value = in_bank(s, c.value, MIR_VGPR);
    else
        enter_whole_wave(&c);
    if (inst->op == IR_REDUCE)
        reduce(&c, inst->imm);
    else
        scan(&c, inst->op == IR_SCAN_BELOW);
    if (in_whole_wave(&c))
        set_exec(&c, c.saved_exec);

    if (inst->op == IR_REDUCE && inst->imm == wave_size(&c))
        define_as(s, ref, read_lane(&c, wave_size(&c) - 1));
    else if (in_whole_wave(&c))
        EMIT(s, V_MOV_B32, 1, define(s, ref), c.value);
    else
        define_as(s, ref, c.value);
}
