/* builtins.c: the built-in inputs of a compute shader. */
#include "frontend/kernel.h"
#include "frontend/maths.h"

static bool is_lane_mask(uint32_t builtin)
{
    return builtin >= SpvBuiltInSubgroupEqMask && builtin <= SpvBuiltInSubgroupLtMask;
}

static uint32_t component_count(struct reader *r, uint32_t builtin)
{
    if (is_lane_mask(builtin))
        return 4;
    switch (builtin) {
    case SpvBuiltInNumWorkgroups:
    case SpvBuiltInWorkgroupSize:
    case SpvBuiltInWorkgroupId:
    case SpvBuiltInLocalInvocationId:
    case SpvBuiltInGlobalInvocationId: return 3;
    case SpvBuiltInLocalInvocationIndex:
    case SpvBuiltInSubgroupSize:
    case SpvBuiltInNumSubgroups:
    case SpvBuiltInSubgroupId:
    case SpvBuiltInSubgroupLocalInvocationId:
    case SpvBuiltInDeviceIndex: return 1;
    default: UNSUPPORTED(r, "unsupported built-in %u", builtin);
    }
}

void spv_check_builtin(struct reader *r, uint32_t builtin, const struct type *type)
{
    if (r->is_kernel && !is_lane_mask(builtin)) {
        spv_check_work_item(r, builtin, type);
        return;
    }
    uint32_t count = component_count(r, builtin);
    CHECK(r, type->component == TYPE_INT && type->scalar == IR_I32 && type->length == count,
          "built-in %u must have %u components, of 32-bit integers", builtin, count);
}

static ir_ref read_builtin(struct reader *r, enum ir_builtin first, uint32_t axis)
{
    return ir_leaf(r->b, IR_BUILTIN, IR_I32, first + axis);
}

/* Adds the local id along an axis to `outer`, which counts in whole extents of that axis. */
static ir_ref add_local_id(struct reader *r, ir_ref outer, uint32_t axis)
{
    uint32_t size = r->module->info->workgroup_size[axis];
    if (size == 1)
        return outer ? outer : ir_i32(r->b, 0);
    ir_ref id = read_builtin(r, IR_LOCAL_ID_X, axis);
    return outer ? ir_op2(r->b, IR_IADD, ir_op_imm(r->b, IR_IMUL, outer, size), id) : id;
}

static ir_ref local_index(struct reader *r)
{
    ir_ref index = 0;
    for (uint32_t axis = 3; axis--;)
        if (r->module->info->workgroup_size[axis] > 1)
            index = add_local_id(r, index, axis);
    return index ? index : ir_i32(r->b, 0);
}

static ir_ref lane_mask(struct reader *r, uint32_t builtin, uint32_t dword)
{
    struct ir_builder *b = r->b;
    if (dword >= r->module->wave_size / 32)
        return ir_i32(b, 0);

    /* Each mask is a pattern shifted to the lane, or the complement of one. */
    bool from_next = builtin == SpvBuiltInSubgroupGtMask || builtin == SpvBuiltInSubgroupLeMask;
    uint64_t pattern = builtin == SpvBuiltInSubgroupEqMask ? 1 : UINT64_MAX << from_next;
    ir_ref lane = ir_lane(b);
    ir_ref mask = ir_op2(b, IR_SHL, ir_const(b, IR_I64, pattern), lane);
    mask = ir_extract(b, IR_I32, mask, dword);
    bool below = builtin == SpvBuiltInSubgroupLeMask || builtin == SpvBuiltInSubgroupLtMask;
    return below ? ir_op1(b, IR_NOT, mask) : mask;
}

ir_ref spv_builtin(struct reader *r, uint32_t builtin, uint32_t component)
{
    const struct shader_info *info = r->module->info;
    uint32_t waves = div_round_up(shader_workgroup_lanes(info), r->module->wave_size);

    if (r->is_kernel && !is_lane_mask(builtin))
        return spv_work_item(r, builtin, component);
    switch (builtin) {
    case SpvBuiltInNumWorkgroups: return read_builtin(r, IR_WORKGROUP_COUNT_X, component);
    case SpvBuiltInWorkgroupSize: return ir_i32(r->b, info->workgroup_size[component]);
    case SpvBuiltInWorkgroupId: return read_builtin(r, IR_WORKGROUP_ID_X, component);
    case SpvBuiltInLocalInvocationId: return add_local_id(r, 0, component);
    case SpvBuiltInGlobalInvocationId:
        return add_local_id(r, read_builtin(r, IR_WORKGROUP_ID_X, component), component);
    case SpvBuiltInLocalInvocationIndex: return local_index(r);
    case SpvBuiltInSubgroupSize: return ir_i32(r->b, r->module->wave_size);
    case SpvBuiltInNumSubgroups: return ir_i32(r->b, waves);
    case SpvBuiltInSubgroupId: return waves > 1 ? read_builtin(r, IR_WAVE_ID, 0) : ir_i32(r->b, 0);
    case SpvBuiltInSubgroupLocalInvocationId: return ir_lane(r->b);
    case SpvBuiltInDeviceIndex: return ir_i32(r->b, 0);
    default: return lane_mask(r, builtin, component);
    }
}
