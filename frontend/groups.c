/* groups.c: OpenCL's sub_group_ and work_group_ functions, which all lanes of the group reach.
 *
 * Each is a reduction or a scan. For a workgroup, each wave leaves its own total in LDS, and then
 * combines those of the others.
 */
#include "frontend/handlers.h"
#include "frontend/kernel.h"
#include "frontend/maths.h"
#include "ir/combine.h"

enum { SCOPE_OPERAND, TOTAL_BYTES = 8 };

struct collective {
    bool spans_waves;
    uint8_t combine;
    uint32_t operation; /* a SpvGroupOperation */
};

static struct collective collective_of(struct reader *r, enum ir_combine combine)
{
    uint32_t scope = spv_constant_operand(r, SCOPE_OPERAND);

    if (!r->is_kernel)
        UNSUPPORTED(r, "unsupported instruction: only kernels have the Groups capability");
    CHECK(r, scope == SpvScopeWorkgroup || scope == SpvScopeSubgroup,
          "the scope must be Workgroup or Subgroup");
    return (struct collective){scope == SpvScopeWorkgroup, combine, SpvGroupOperationReduce};
}

static ir_ref in_wave(struct ir_builder *b, struct collective how, ir_ref x)
{
    static const uint8_t ops[] = {IR_REDUCE, IR_SCAN, IR_SCAN_BELOW};
    bool reduces = how.operation == SpvGroupOperationReduce;

    return ir_emit(b, &(struct ir_inst){ops[how.operation], ir_type_of(b, x), .mode = how.combine,
                                        .arg = {x}, .imm = reduces ? b->module->wave_size : 0});
}

static uint32_t most_waves(const struct reader *r)
{
    return div_round_up(shader_workgroup_lanes(r->module->info), r->module->wave_size);
}

/* All calls share one place for the totals. */
static struct ir_inst access_total(struct reader *r, enum ir_op op, ir_ref wave)
{
    struct reader *root = r->root;
    uint32_t bytes = most_waves(r) * TOTAL_BYTES;

    if (!root->wave_totals_end)
        root->wave_totals_end = spv_reserve_local(r, bytes, TOTAL_BYTES) + bytes;
    ir_ref base = ir_i32(r->b, root->wave_totals_end - bytes);
    return (struct ir_inst){.op = op,
                            .space = IR_SPACE_SHARED,
                            .align_log2 = lowest_bit(TOTAL_BYTES),
                            .arg = {base, ir_op_imm(r->b, IR_IMUL, wave, TOTAL_BYTES)}};
}

static void wait_for_waves(struct ir_builder *b)
{
    spv_workgroup_barrier(b, IR_FENCE_ACQUIRE | IR_FENCE_RELEASE | IR_FENCE_SHARED |
                                 IR_FENCE_WORKGROUP);
}

/* The combined totals of the first `count` waves. */
static ir_ref combine_totals(struct reader *r, enum ir_combine combine, ir_ref total, ir_ref count)
{
    struct ir_builder *b = r->b;
    enum ir_type type = ir_type_of(b, total);
    struct ir_inst store = access_total(r, IR_STORE, spv_work_item(r, SpvBuiltInSubgroupId, 0));
    ir_ref sum = ir_const(b, type, ir_combine_identity(combine, type));

    store.arg[2] = total;
    ir_emit(b, &store);
    wait_for_waves(b);
    for (uint32_t wave = 0; wave < most_waves(r); wave++) {
        struct ir_inst load = access_total(r, IR_LOAD, ir_i32(b, wave));
        load.type = type;
        ir_ref more = ir_op2(b, ir_combine_op(combine), sum, ir_emit(b, &load));
        sum = choose(b, ir_op_imm(b, IR_ULE, count, wave), sum, more);
    }
    wait_for_waves(b);
    return sum;
}

static ir_ref in_group(struct reader *r, struct collective how, ir_ref x)
{
    ir_ref own = in_wave(r->b, how, x);

    if (!how.spans_waves || most_waves(r) == 1)
        return own;
    if (how.operation == SpvGroupOperationReduce)
        return combine_totals(r, how.combine, own, spv_work_item(r, SpvBuiltInNumSubgroups, 0));
    how.operation = SpvGroupOperationReduce;
    ir_ref total = in_wave(r->b, how, x);
    ir_ref before =
        combine_totals(r, how.combine, total, spv_work_item(r, SpvBuiltInSubgroupId, 0));
    return ir_op2(r->b, ir_combine_op(how.combine), before, own);
}

/* ---- Instructions ---- */

void spv_group_vote(struct reader *r)
{
    struct collective how =
        collective_of(r, r->inst.opcode == SpvOpGroupAll ? IR_COMBINE_AND : IR_COMBINE_OR);
    ir_ref vote = bool_to_int(r->b, IR_I32, spv_scalar_operand(r, 1, TYPE_BOOL));

    expect_result(r, r->inst.type->kind == TYPE_BOOL);
    *new_result(r) = ir_op_imm(r->b, IR_INE, in_group(r, how, vote), 0);
}

static ir_ref has_local_id(struct reader *r, struct value id)
{
    ir_ref matches = ir_const(r->b, IR_I1, true);

    for (uint32_t axis = 0; axis < id.type->length; axis++) {
        ir_ref own = ir_leaf(r->b, IR_BUILTIN, IR_I32, IR_LOCAL_ID_X + axis);
        ir_ref same = ir_op2(r->b, IR_IEQ, own, ir_resize(r->b, IR_I32, id.refs[axis], false));
        matches = ir_op2(r->b, IR_AND, matches, same);
    }
    return matches;
}

void spv_group_broadcast(struct reader *r)
{
    enum { VALUE_OPERAND = 1, ID_OPERAND, AXES = 3 };
    struct ir_builder *b = r->b;
    struct collective how = collective_of(r, IR_COMBINE_OR);
    const struct type *type = r->inst.type;

    if (!how.spans_waves) {
        spv_read_lane(r);
        return;
    }
    expect_result(r, type->component == TYPE_INT || type->component == TYPE_FLOAT);
    const ir_ref *x = spv_operand_of(r, VALUE_OPERAND, type);
    struct value id = spv_numeric_operand(r, ID_OPERAND, TYPE_INT);
    CHECK(r, id.type->length <= AXES, "a local id has at most %d components", AXES);

    ir_ref sends = has_local_id(r, id), *result = new_result(r);
    for (uint32_t i = 0; i < type->length; i++)
        result[i] = in_group(r, how, choose(b, sends, x[i], int_like(b, x[i], 0)));
}

void spv_group_combine(struct reader *r)
{
    enum { OPERATION_OPERAND = 1, VALUE_OPERAND };
    static const uint8_t combines[] = {IR_COMBINE_IADD, IR_COMBINE_FADD, IR_COMBINE_FMIN,
                                       IR_COMBINE_UMIN, IR_COMBINE_SMIN, IR_COMBINE_FMAX,
                                       IR_COMBINE_UMAX, IR_COMBINE_SMAX};
    struct collective how = collective_of(r, combines[r->inst.opcode - SpvOpGroupIAdd]);
    const struct type *type = r->inst.type;

    how.operation = literal(r, OPERATION_OPERAND);
    CHECK(r, how.operation <= SpvGroupOperationExclusiveScan, "no such group operation");
    expect_result(r, type->component == (how.combine >= IR_COMBINE_FADD ? TYPE_FLOAT : TYPE_INT));
    const ir_ref *x = spv_operand_of(r, VALUE_OPERAND, type);
    ir_ref *result = new_result(r);
    for (uint32_t i = 0; i < type->length; i++)
        result[i] = in_group(r, how, x[i]);
}
