/* legalize_scans.c: reductions and scans whose steps are more than one instruction. */
#include "ir/combine.h"
#include "passes/legalize.h"

/* One more than any lane's number: what highest_lane gives for none. */
enum { NO_LANE = 64 };

static ir_ref highest_lane(struct ir_builder *b, ir_ref lanes)
{
    ir_ref zeros = ir_op1(b, IR_CLZ, lanes);
    return ir_op2(b, IR_ISUB, ir_i32(b, NO_LANE - 1), zeros);
}

static ir_ref active_in_cluster(struct ir_builder *b, ir_ref lane, uint32_t cluster)
{
    ir_ref active = ir_op1(b, IR_BALLOT, ir_const(b, IR_I1, true));

    if (cluster == b->module->wave_size)
        return active;
    ir_ref first = ir_op_imm(b, IR_AND, lane, ~(cluster - 1));
    return ir_op2(b, IR_AND, active,
                  ir_op2(b, IR_SHL, ir_const(b, IR_I64, low_mask(cluster)), first));
}

static ir_ref unless_none(struct ir_builder *b, ir_ref lane, ir_ref value, ir_ref otherwise)
{
    return ir_op3(b, IR_SELECT, ir_op_imm(b, IR_ULT, lane, NO_LANE), value, otherwise);
}

/* The active lanes form a list, each pointing at the one below. Every step adds the value of the
 * lane pointed at, and doubles the pointer's reach. No inactive lane takes part. */
static ir_ref scan_by_shuffles(struct ir_builder *b, const struct ir_inst *inst)
{
    uint32_t cluster = inst->op == IR_REDUCE ? inst->imm : b->module->wave_size;
    ir_ref ones = ir_const(b, IR_I64, UINT64_MAX), lane = ir_op1(b, IR_LANES_BELOW, ones);
    ir_ref peers = active_in_cluster(b, lane, cluster);
    ir_ref below = ir_op2(b, IR_AND, peers, ir_op1(b, IR_NOT, ir_op2(b, IR_SHL, ones, lane)));
    ir_ref neighbour = highest_lane(b, below), link = neighbour, value = inst->arg[0];

    for (uint32_t reach = 1; reach < cluster; reach *= 2) {
        ir_ref other = ir_op2(b, IR_SHUFFLE, value, link);
        value = unless_none(b, link, ir_op2(b, ir_combine_op(inst->mode), other, value), value);
        link = unless_none(b, link, ir_op2(b, IR_SHUFFLE, link, link), link);
    }
    if (inst->op == IR_SCAN)
        return value;
    if (inst->op == IR_REDUCE)
        return ir_op2(b, IR_SHUFFLE, value, highest_lane(b, peers));
    ir_ref identity = ir_const(b, inst->type, ir_combine_identity(inst->mode, inst->type));
    return unless_none(b, neighbour, ir_op2(b, IR_SHUFFLE, value, neighbour), identity);
}

/* In the high byte of 16 bits, a byte keeps its order, its sums and its identities. A product needs
 * the low one. */
static ir_ref scan_bytes(struct ir_builder *b, const struct ir_inst *inst)
{
    bool high = inst->mode != IR_COMBINE_IMUL;
    struct ir_inst wide = *inst;

    wide.type = IR_I16;
    wide.arg[0] = ir_op_imm(b, IR_SHL, ir_resize(b, IR_I16, inst->arg[0], false), high ? 8 : 0);
    return ir_extract(b, IR_I8, ir_emit(b, &wide), high);
}

ir_ref expand_scan(struct ir_builder *b, const struct ir_inst *inst)
{
    if (inst->type == IR_I8)
        return scan_bytes(b, inst);
    if (inst->mode == IR_COMBINE_AND || inst->mode == IR_COMBINE_OR || inst->mode == IR_COMBINE_XOR)
        return expand_by_dwords(b, inst);
    return scan_by_shuffles(b, inst);
}
