/* work_items.c: a kernel's built-ins, and the copies that a workgroup makes together.
 *
 * A grid has at most 2^32 work-items along an axis, so only its offset needs 64 bits.
 */
#include "frontend/handlers.h"
#include "frontend/kernel.h"
#include "frontend/maths.h"

enum { AXES = 3 };

/* ---- Built-ins ---- */

void spv_source(struct reader *r)
{
    enum { OPENCL_2 = 200000 };

    r->has_whole_workgroups =
        r->inst.count > 1 && literal(r, 0) == SpvSourceLanguageOpenCL_C && literal(r, 1) < OPENCL_2;
}

void spv_check_work_item(struct reader *r, uint32_t builtin, const struct type *type)
{
    uint32_t count = 1;
    enum ir_type scalar = IR_I64;

    switch (builtin) {
    case SpvBuiltInNumWorkgroups:
    case SpvBuiltInWorkgroupSize:
    case SpvBuiltInEnqueuedWorkgroupSize:
    case SpvBuiltInWorkgroupId:
    case SpvBuiltInLocalInvocationId:
    case SpvBuiltInGlobalInvocationId:
    case SpvBuiltInGlobalSize:
    case SpvBuiltInGlobalOffset: count = AXES; break;
    case SpvBuiltInLocalInvocationIndex:
    case SpvBuiltInGlobalLinearId: break;
    case SpvBuiltInWorkDim:
    case SpvBuiltInSubgroupSize:
    case SpvBuiltInSubgroupMaxSize:
    case SpvBuiltInNumSubgroups:
    case SpvBuiltInNumEnqueuedSubgroups:
    case SpvBuiltInSubgroupId:
    case SpvBuiltInSubgroupLocalInvocationId: scalar = IR_I32; break;
    default: UNSUPPORTED(r, "unsupported built-in %u in a kernel", builtin);
    }
    CHECK(r, type->component == TYPE_INT && type->scalar == scalar && type->length == count,
          "built-in %u must have %u components, of %u-bit integers", builtin, count,
          ir_type_bits(scalar));
}

static ir_ref leaf(struct ir_builder *b, enum ir_builtin first, uint32_t axis)
{
    return ir_leaf(b, IR_BUILTIN, IR_I32, first + axis);
}

static ir_ref widen(struct ir_builder *b, ir_ref x)
{
    return ir_convert(b, IR_ZEXT, IR_I64, x);
}

static ir_ref start_of_workgroup(struct ir_builder *b, uint32_t axis)
{
    ir_ref group = leaf(b, IR_WORKGROUP_ID_X, axis);
    return ir_op2(b, IR_IMUL, group, ir_workgroup_size(b, axis));
}

static ir_ref local_size(struct reader *r, uint32_t axis)
{
    struct ir_builder *b = r->b;
    ir_ref size = ir_workgroup_size(b, axis);

    if (r->root->has_whole_workgroups)
        return size;
    ir_ref start = start_of_workgroup(b, axis);
    return ir_op2(b, IR_UMIN, size, ir_op2(b, IR_ISUB, leaf(b, IR_GLOBAL_SIZE_X, axis), start));
}

static ir_ref local_index(struct reader *r)
{
    ir_ref index = leaf(r->b, IR_LOCAL_ID_X, AXES - 1);

    for (uint32_t axis = AXES - 1; axis--;) {
        index = ir_op2(r->b, IR_IMUL, index, local_size(r, axis));
        index = ir_op2(r->b, IR_IADD, index, leaf(r->b, IR_LOCAL_ID_X, axis));
    }
    return index;
}

static ir_ref workgroup_lanes(struct reader *r)
{
    ir_ref lanes = local_size(r, 0);

    for (uint32_t axis = 1; axis < AXES; axis++)
        lanes = ir_op2(r->b, IR_IMUL, lanes, local_size(r, axis));
    return lanes;
}

static ir_ref enqueued_lanes(struct ir_builder *b)
{
    ir_ref lanes = ir_workgroup_size(b, 0);

    for (uint32_t axis = 1; axis < AXES; axis++)
        lanes = ir_op2(b, IR_IMUL, lanes, ir_workgroup_size(b, axis));
    return lanes;
}

static ir_ref place_in_grid(struct ir_builder *b, uint32_t axis)
{
    ir_ref start = start_of_workgroup(b, axis);
    return widen(b, ir_op2(b, IR_IADD, start, leaf(b, IR_LOCAL_ID_X, axis)));
}

static ir_ref global_offset(struct ir_builder *b, uint32_t axis)
{
    ir_ref low = leaf(b, IR_GLOBAL_OFFSET_X, axis);
    return ir_pair(b, low, leaf(b, IR_GLOBAL_OFFSET_HIGH_X, axis));
}

/* The local id is added last: all else is uniform, and an address can take it as its offset. */
static ir_ref global_id(struct ir_builder *b, uint32_t axis)
{
    ir_ref start = widen(b, start_of_workgroup(b, axis));

    start = ir_op2(b, IR_IADD, start, global_offset(b, axis));
    return ir_op2(b, IR_IADD, start, widen(b, leaf(b, IR_LOCAL_ID_X, axis)));
}

static ir_ref global_index(struct ir_builder *b)
{
    ir_ref index = place_in_grid(b, AXES - 1);

    for (uint32_t axis = AXES - 1; axis--;) {
        index = ir_op2(b, IR_IMUL, index, widen(b, leaf(b, IR_GLOBAL_SIZE_X, axis)));
        index = ir_op2(b, IR_IADD, index, place_in_grid(b, axis));
    }
    return index;
}

static ir_ref wave_id(struct reader *r)
{
    struct ir_builder *b = r->b;
    ir_ref first = ir_op1(b, IR_READ_FIRST, local_index(r));
    return ir_op_imm(b, IR_UDIV, first, b->module->wave_size);
}

/* The last wave may be short. */
static ir_ref wave_lanes(struct reader *r)
{
    struct ir_builder *b = r->b;
    ir_ref before = ir_op_imm(b, IR_IMUL, wave_id(r), b->module->wave_size);
    ir_ref left = ir_op2(b, IR_ISUB, workgroup_lanes(r), before);
    return ir_op_imm(b, IR_UMIN, left, b->module->wave_size);
}

static ir_ref waves_for(struct ir_builder *b, ir_ref lanes)
{
    uint32_t wave_size = b->module->wave_size;
    return ir_op_imm(b, IR_UDIV, ir_op_imm(b, IR_IADD, lanes, wave_size - 1), wave_size);
}

ir_ref spv_work_item(struct reader *r, uint32_t builtin, uint32_t axis)
{
    struct ir_builder *b = r->b;
    uint32_t wave_size = r->module->wave_size;

    switch (builtin) {
    case SpvBuiltInNumWorkgroups: return widen(b, leaf(b, IR_WORKGROUP_COUNT_X, axis));
    case SpvBuiltInWorkgroupSize: return widen(b, local_size(r, axis));
    case SpvBuiltInEnqueuedWorkgroupSize: return widen(b, ir_workgroup_size(b, axis));
    case SpvBuiltInWorkgroupId: return widen(b, leaf(b, IR_WORKGROUP_ID_X, axis));
    case SpvBuiltInLocalInvocationId: return widen(b, leaf(b, IR_LOCAL_ID_X, axis));
    case SpvBuiltInGlobalInvocationId: return global_id(b, axis);
    case SpvBuiltInGlobalSize: return widen(b, leaf(b, IR_GLOBAL_SIZE_X, axis));
    case SpvBuiltInGlobalOffset: return global_offset(b, axis);
    case SpvBuiltInLocalInvocationIndex: return widen(b, local_index(r));
    case SpvBuiltInGlobalLinearId: return global_index(b);
    case SpvBuiltInWorkDim: return leaf(b, IR_WORK_DIMENSIONS, 0);
    case SpvBuiltInSubgroupSize: return wave_lanes(r);
    case SpvBuiltInSubgroupMaxSize: return ir_op_imm(b, IR_UMIN, enqueued_lanes(b), wave_size);
    case SpvBuiltInSubgroupId: return wave_id(r);
    case SpvBuiltInSubgroupLocalInvocationId: return ir_lane(b);
    case SpvBuiltInNumSubgroups: return waves_for(b, workgroup_lanes(r));
    default: return waves_for(b, enqueued_lanes(b));
    }
}

/* The translator turns get_global_size(n) into a bare index, and so loses the case of n > 2. */
ir_ref spv_beyond_last_axis(struct reader *r, uint32_t vector_id)
{
    const struct definition *load = definition_of(r, vector_id);

    if (load->opcode != SpvOpLoad)
        return 0;
    const struct pointer *from = definition_of(r, r->words[load->word + 1 + TYPED_RESULT])->pointer;
    if (!from || from->kind != POINTER_BUILTIN)
        return 0;
    return ir_const(r->b, IR_I64,
                    from->home == SpvBuiltInNumWorkgroups || from->home == SpvBuiltInGlobalSize ||
                        from->home == SpvBuiltInWorkgroupSize ||
                        from->home == SpvBuiltInEnqueuedWorkgroupSize);
}

/* ---- Asynchronous copies: each is done at once, and waiting is a barrier ---- */

static void copy_element(struct reader *r, struct pointer target, struct pointer source,
                         ir_ref index, ir_ref stride)
{
    struct ir_builder *b = r->b;
    bool gathers = target.space == IR_SPACE_SHARED;
    ir_ref strided = ir_op2(b, IR_IMUL, index, stride);
    const struct type *type = target.to.type;

    spv_step_address(r, &target, gathers ? index : strided, type->bytes);
    spv_step_address(r, &source, gathers ? strided : index, type->bytes);
    spv_promise_alignment(&target, type->align_bytes);
    spv_promise_alignment(&source, type->align_bytes);
    spv_store_value(r, &target, spv_load_value(r, &source));
}

static void expect_workgroup_scope(struct reader *r)
{
    if (!r->is_kernel || spv_constant_operand(r, 0) != SpvScopeWorkgroup)
        UNSUPPORTED(r, "unsupported scope: only a kernel's workgroup copies together");
}

void spv_async_copy(struct reader *r)
{
    enum { TARGET_OPERAND = 1, SOURCE_OPERAND, COUNT_OPERAND, STRIDE_OPERAND, EVENT_OPERAND };
    struct ir_builder *b = r->b;

    expect_workgroup_scope(r);
    struct pointer target = spv_address_operand(r, TARGET_OPERAND);
    struct pointer source = spv_address_operand(r, SOURCE_OPERAND);
    ir_ref count = spv_count_operand(r, COUNT_OPERAND); /* one side is in local memory */
    ir_ref stride = ir_resize(b, IR_I64, spv_scalar_operand(r, STRIDE_OPERAND, TYPE_INT), false);
    r->inst.result->refs = spv_operand_of(r, EVENT_OPERAND, r->inst.type);

    struct ir_target test = {ir_new_label(b), 0}, body = {ir_new_label(b), 0};
    struct ir_target done = {ir_new_label(b), 0};
    ir_variable next = ir_new_variable(b, IR_I32);
    ir_ref lanes = workgroup_lanes(r);
    ir_write_variable(b, next, local_index(r));
    ir_jump(b, test);

    ir_begin_loop(b, test.label, IR_LOOP_DONT_UNROLL);
    ir_ref index = ir_read_variable(b, next);
    ir_branch(b, ir_op2(b, IR_ULT, index, count), body, done);
    if (ir_begin_block(b, body.label)) {
        copy_element(r, target, source, widen(b, index), stride);
        ir_write_variable(b, next, ir_op2(b, IR_IADD, index, lanes));
        ir_jump(b, test);
    }
    ir_end_loop(b);
    ir_begin_block(b, done.label);
}

void spv_wait_events(struct reader *r)
{
    expect_workgroup_scope(r);
    spv_workgroup_barrier(r->b, IR_FENCE_ACQUIRE | IR_FENCE_RELEASE | IR_FENCE_SHARED |
                                    IR_FENCE_GLOBAL | IR_FENCE_WORKGROUP);
}
