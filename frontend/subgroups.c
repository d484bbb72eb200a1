/* subgroups.c: operations across the lanes of a wave, which is what a subgroup is. */
#include "frontend/handlers.h"
#include "frontend/maths.h"
#include "frontend/pointers.h"

enum { BALLOT_DWORDS = 4, QUAD_LANES = 4 };

/* Returns the index of the first operand after the scope. The older extensions have none. */
static uint32_t skip_scope(struct reader *r)
{
    if (r->inst.opcode >= CORE_OPCODE_COUNT && r->inst.opcode != SpvOpGroupNonUniformRotateKHR)
        return 0;
    CHECK(r, spv_constant_operand(r, 0) == SpvScopeSubgroup, "the scope must be Subgroup");
    return 1;
}

static struct value number_operand(struct reader *r, uint32_t index)
{
    struct value x = operand(r, index);
    CHECK(r, x.type->component, "%%%u is not a scalar or a vector", literal(r, index));
    return x;
}

static void give_boolean(struct reader *r, ir_ref value)
{
    expect_result(r, r->inst.type->kind == TYPE_BOOL);
    *new_result(r) = value;
}

/* Applies an operation across lanes to x. A boolean crosses as an integer. */
static ir_ref cross_lanes(struct ir_builder *b, struct ir_inst inst, ir_ref x)
{
    bool is_boolean = ir_type_of(b, x) == IR_I1;
    inst.arg[0] = is_boolean ? bool_to_int(b, IR_I32, x) : x;
    inst.type = ir_type_of(b, inst.arg[0]);
    ir_ref value = ir_emit(b, &inst);
    return is_boolean ? ir_op_imm(b, IR_INE, value, 0) : value;
}

static void cross_with_each(struct reader *r, struct ir_inst inst, struct value x)
{
    expect_result(r, spv_same_type(r->inst.type, x.type));
    ir_ref *result = new_result(r);
    for (uint32_t i = 0; i < x.type->length; i++)
        result[i] = cross_lanes(r->b, inst, x.refs[i]);
}

/* ---- Votes and ballots ---- */

static ir_ref ballot(struct ir_builder *b, ir_ref condition)
{
    return ir_op1(b, IR_BALLOT, condition);
}

static ir_ref in_all_lanes(struct ir_builder *b, ir_ref condition)
{
    return ir_op_imm(b, IR_IEQ, ballot(b, ir_op1(b, IR_NOT, condition)), 0);
}

void spv_elect(struct reader *r)
{
    struct ir_builder *b = r->b;
    skip_scope(r);
    ir_ref active = ballot(b, ir_const(b, IR_I1, true));
    give_boolean(r, ir_op_imm(b, IR_IEQ, ir_op1(b, IR_LANES_BELOW, active), 0));
}

static ir_ref equals_first_lane(struct ir_builder *b, struct value x)
{
    ir_ref all = 0;
    for (uint32_t i = 0; i < x.type->length; i++) {
        ir_ref own = x.type->component == TYPE_BOOL ? bool_to_int(b, IR_I32, x.refs[i]) : x.refs[i];
        ir_ref first = ir_op1(b, IR_READ_FIRST, own);
        ir_ref equal = ir_op2(b, x.type->component == TYPE_FLOAT ? IR_FEQ : IR_IEQ, own, first);
        all = all ? ir_op2(b, IR_AND, all, equal) : equal;
    }
    return all;
}

void spv_vote(struct reader *r)
{
    struct ir_builder *b = r->b;
    uint32_t first = skip_scope(r);

    switch (r->inst.opcode) {
    case SpvOpGroupNonUniformAny:
    case SpvOpSubgroupAnyKHR:
        give_boolean(r,
                     ir_op_imm(b, IR_INE, ballot(b, spv_scalar_operand(r, first, TYPE_BOOL)), 0));
        break;
    case SpvOpGroupNonUniformAll:
    case SpvOpSubgroupAllKHR:
        give_boolean(r, in_all_lanes(b, spv_scalar_operand(r, first, TYPE_BOOL)));
        break;
    default: give_boolean(r, in_all_lanes(b, equals_first_lane(b, number_operand(r, first))));
    }
}

static bool is_ballot(const struct type *type)
{
    return type->component == TYPE_INT && type->scalar == IR_I32 && type->length == BALLOT_DWORDS;
}

void spv_ballot(struct reader *r)
{
    ir_ref mask = ballot(r->b, spv_scalar_operand(r, skip_scope(r), TYPE_BOOL));
    expect_result(r, is_ballot(r->inst.type));
    ir_ref *result = new_result(r);
    for (uint32_t i = 0; i < BALLOT_DWORDS; i++)
        result[i] =
            i < r->module->wave_size / 32 ? ir_extract(r->b, IR_I32, mask, i) : ir_i32(r->b, 0);
}

/* The bits of a ballot that stand for lanes, as an i64. */
static ir_ref mask_operand(struct reader *r, uint32_t index)
{
    struct value x = operand(r, index);
    CHECK(r, is_ballot(x.type), "%%%u is not a vector of four 32-bit integers", literal(r, index));
    if (r->module->wave_size == 32)
        return ir_resize(r->b, IR_I64, x.refs[0], false);
    return ir_pair(r->b, x.refs[0], x.refs[1]);
}

/* As 0 or 1. */
static ir_ref bit_at(struct ir_builder *b, ir_ref mask, ir_ref lane)
{
    return ir_op_imm(b, IR_AND, ir_resize(b, IR_I32, ir_op2(b, IR_LSHR, mask, lane), false), 1);
}

static ir_ref count_ballot(struct reader *r)
{
    struct ir_builder *b = r->b;
    uint32_t operation = literal(r, 1);
    ir_ref mask = mask_operand(r, 2);

    CHECK(r, operation <= SpvGroupOperationExclusiveScan, "no such group operation");
    if (operation == SpvGroupOperationReduce)
        return ir_op1(b, IR_POPCOUNT, mask);
    if (operation == SpvGroupOperationExclusiveScan)
        return ir_op1(b, IR_LANES_BELOW, mask);

    /* Shifted down by one, the lane's own bit is below it; the lowest bit is counted apart. */
    ir_ref rest = ir_op1(b, IR_LANES_BELOW, ir_op_imm(b, IR_LSHR, mask, 1));
    return ir_op2(b, IR_IADD, rest, ir_op_imm(b, IR_AND, ir_resize(b, IR_I32, mask, false), 1));
}

void spv_query_ballot(struct reader *r)
{
    struct ir_builder *b = r->b;
    uint32_t opcode = r->inst.opcode, first = skip_scope(r);
    ir_ref number;

    if (opcode == SpvOpGroupNonUniformBallotBitCount) {
        number = count_ballot(r);
    } else if (opcode == SpvOpGroupNonUniformBallotFindLSB) {
        number = ir_op1(b, IR_CTZ, mask_operand(r, first));
    } else if (opcode == SpvOpGroupNonUniformBallotFindMSB) {
        ir_ref zeros = ir_op1(b, IR_CLZ, mask_operand(r, first));
        number = ir_op2(b, IR_ISUB, ir_i32(b, ir_type_bits(IR_I64) - 1), zeros);
    } else {
        bool own = opcode == SpvOpGroupNonUniformInverseBallot;
        ir_ref lane = own ? ir_lane(b) : spv_count_operand(r, first + 1);
        give_boolean(r, ir_op_imm(b, IR_INE, bit_at(b, mask_operand(r, first), lane), 0));
        return;
    }
    expect_result(r, r->inst.type->kind == TYPE_INT);
    *new_result(r) = ir_resize(b, r->inst.type->scalar, number, false);
}

/* ---- Reading other lanes ---- */

static uint32_t cluster_operand(struct reader *r, uint32_t index)
{
    uint32_t lanes = spv_constant_operand(r, index);
    CHECK(r, is_power_of_two(lanes), "a cluster size of %u is no power of two", lanes);
    return min_u32(lanes, r->module->wave_size);
}

/* Lane `place`, modulo the cluster's size, of the cluster that this lane is in. */
static ir_ref lane_in_cluster(struct reader *r, ir_ref place, uint32_t lanes)
{
    place = ir_op_imm(r->b, IR_AND, place, lanes - 1);
    if (lanes == r->module->wave_size)
        return place;
    return ir_op2(r->b, IR_OR, ir_op_imm(r->b, IR_AND, ir_lane(r->b), ~(lanes - 1)), place);
}

/* Which lane the instruction in hand reads, given its operand at `index`. */
static ir_ref source_lane(struct reader *r, uint32_t index)
{
    struct ir_builder *b = r->b;
    ir_ref x = spv_count_operand(r, index);

    switch (r->inst.opcode) {
    case SpvOpGroupNonUniformShuffle: return x;
    case SpvOpGroupNonUniformShuffleXor: return ir_op2(b, IR_XOR, ir_lane(b), x);
    case SpvOpGroupNonUniformShuffleUp: return ir_op2(b, IR_ISUB, ir_lane(b), x);
    case SpvOpGroupNonUniformShuffleDown: return ir_op2(b, IR_IADD, ir_lane(b), x);
    case SpvOpGroupNonUniformQuadBroadcast: return lane_in_cluster(r, x, QUAD_LANES);
    case SpvOpGroupNonUniformQuadSwap:
        /* Horizontal, vertical and diagonal flip bit 0, bit 1 and both. */
        return ir_op_imm(b, IR_XOR, ir_lane(b), (spv_constant_operand(r, index) + 1) % QUAD_LANES);
    case SpvOpGroupNonUniformRotateKHR: {
        bool clustered = index + 1 < r->inst.count;
        uint32_t lanes = clustered ? cluster_operand(r, index + 1) : r->module->wave_size;
        return lane_in_cluster(r, ir_op2(b, IR_IADD, ir_lane(b), x), lanes);
    }
    default:
        /* A broadcast promises that all lanes name the same one. */
        return ir_is_literal(ir_peek(b, x)) ? x : ir_op1(b, IR_READ_FIRST, x);
    }
}

void spv_read_lane(struct reader *r)
{
    uint32_t first = skip_scope(r);
    struct value x = number_operand(r, first);
    struct ir_inst inst = {.op = IR_READ_FIRST};

    if (r->inst.opcode != SpvOpGroupNonUniformBroadcastFirst &&
        r->inst.opcode != SpvOpSubgroupFirstInvocationKHR)
        inst = (struct ir_inst){.op = IR_SHUFFLE, .arg = {0, source_lane(r, first + 1)}};
    cross_with_each(r, inst, x);
}

/* ---- Reductions and scans ---- */

void spv_combine_lanes(struct reader *r)
{
    enum { OPERATION_OPERAND = 1, VALUE_OPERAND, CLUSTER_OPERAND };
#define ROW(name, kind, mode) \
    [SpvOpGroupNonUniform##name - SpvOpGroupNonUniformIAdd] = { TYPE_##kind, IR_COMBINE_##mode }
    static const struct combination {
        uint8_t kind, mode;
    } combinations[] = {
        ROW(IAdd, INT, IADD),       ROW(IMul, INT, IMUL),     ROW(SMin, INT, SMIN),
        ROW(UMin, INT, UMIN),       ROW(SMax, INT, SMAX),     ROW(UMax, INT, UMAX),
        ROW(BitwiseAnd, INT, AND),  ROW(BitwiseOr, INT, OR),  ROW(BitwiseXor, INT, XOR),
        ROW(LogicalAnd, BOOL, AND), ROW(LogicalOr, BOOL, OR), ROW(LogicalXor, BOOL, XOR),
        ROW(FAdd, FLOAT, FADD),     ROW(FMul, FLOAT, FMUL),   ROW(FMin, FLOAT, FMIN),
        ROW(FMax, FLOAT, FMAX),
    };
#undef ROW
    struct combination how = combinations[r->inst.opcode - SpvOpGroupNonUniformIAdd];
    struct ir_inst inst = {.op = IR_REDUCE, .mode = how.mode};

    skip_scope(r);
    switch (literal(r, OPERATION_OPERAND)) {
    case SpvGroupOperationReduce: inst.imm = r->module->wave_size; break;
    case SpvGroupOperationClusteredReduce: inst.imm = cluster_operand(r, CLUSTER_OPERAND); break;
    case SpvGroupOperationInclusiveScan: inst.op = IR_SCAN; break;
    case SpvGroupOperationExclusiveScan: inst.op = IR_SCAN_BELOW; break;
    default: UNSUPPORTED(r, "unsupported group operation %u", literal(r, OPERATION_OPERAND));
    }
    cross_with_each(r, inst, spv_numeric_operand(r, VALUE_OPERAND, how.kind));
}
