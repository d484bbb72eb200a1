/* atomics.c: atomics and barriers. Their memory semantics become fences around them. */
#include "frontend/handlers.h"
#include "frontend/images.h"
#include "frontend/maths.h"

enum {
    FENCE_ORDERS = IR_FENCE_ACQUIRE | IR_FENCE_RELEASE,
    FENCE_SPACES = IR_FENCE_SHARED | IR_FENCE_GLOBAL,
};

enum { POINTER_OPERAND, SCOPE_OPERAND, SEMANTICS_OPERAND, VALUE_OPERAND };

/* A kernel may compute a scope or semantics as it runs. The strongest then serves for all. */
static uint32_t constant_or(struct reader *r, uint32_t index, uint32_t strongest)
{
    if (!r->is_kernel)
        return spv_constant_operand(r, index);
    const struct ir_inst *value = ir_peek(r->b, spv_count_operand(r, index));
    return value->op == IR_CONST ? value->bits.low : strongest;
}

/* The scope bit of enum ir_fence that a scope operand stands for; 0 for a subgroup or less. */
static uint32_t scope_fence(struct reader *r, uint32_t index)
{
    uint32_t scope = constant_or(r, index, SpvScopeDevice);
    switch (scope) {
    case SpvScopeCrossDevice:
    case SpvScopeDevice:
    case SpvScopeQueueFamily: return IR_FENCE_DEVICE;
    case SpvScopeWorkgroup: return IR_FENCE_WORKGROUP;
    case SpvScopeSubgroup:
    case SpvScopeInvocation: return 0;
    default: UNSUPPORTED(r, "unsupported scope %u", scope);
    }
}

uint8_t spv_scope_coherence(struct reader *r, uint32_t index)
{
    uint32_t scope = scope_fence(r, index);
    return scope == IR_FENCE_DEVICE || (scope && r->root->input->target.splits_workgroups)
               ? IR_COHERENT
               : 0;
}

/* The orders and spaces of enum ir_fence that a semantics operand asks for. */
static uint32_t semantics_fence(struct reader *r, uint32_t index)
{
    enum {
        BOTH = SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask,
        GLOBAL = SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsImageMemoryMask |
                 SpvMemorySemanticsCrossWorkgroupMemoryMask,
    };
    uint32_t semantics = constant_or(r, index, UINT32_MAX);
    return (semantics & (BOTH | SpvMemorySemanticsAcquireMask) ? IR_FENCE_ACQUIRE : 0) |
           (semantics & (BOTH | SpvMemorySemanticsReleaseMask) ? IR_FENCE_RELEASE : 0) |
           (semantics & SpvMemorySemanticsWorkgroupMemoryMask ? IR_FENCE_SHARED : 0) |
           (semantics & GLOBAL ? IR_FENCE_GLOBAL : 0);
}

/* Emits as much of a fence as lies within `orders`, if that orders anything. */
static void emit_fence(struct ir_builder *b, uint32_t fence, uint32_t orders)
{
    fence &= ~FENCE_ORDERS | orders;
    if (fence & FENCE_ORDERS && fence & FENCE_SPACES)
        ir_leaf(b, IR_FENCE, IR_VOID, fence);
}

/* ---- Barriers ---- */

/* From a scope operand and the semantics after it. Compilers older than the Vulkan memory model
 * may name no order, and mean both. */
static uint32_t barrier_fence(struct reader *r, uint32_t scope_index)
{
    uint32_t fence = semantics_fence(r, scope_index + 1);
    if (!r->vulkan_memory_model && !(fence & FENCE_ORDERS))
        fence |= FENCE_ORDERS;
    return fence | scope_fence(r, scope_index);
}

void spv_workgroup_barrier(struct ir_builder *b, uint32_t fence)
{
    emit_fence(b, fence, IR_FENCE_RELEASE);
    ir_leaf(b, IR_BARRIER, IR_VOID, 0);
    emit_fence(b, fence, IR_FENCE_ACQUIRE);
}

void spv_control_barrier(struct reader *r)
{
    uint32_t execution = scope_fence(r, 0), fence = barrier_fence(r, 1);
    CHECK(r, execution != IR_FENCE_DEVICE, "only a workgroup or a subgroup can wait together");
    if (execution != IR_FENCE_WORKGROUP) {
        emit_fence(r->b, fence, FENCE_ORDERS);
        return;
    }
    /* Those compilers also give GLSL's barrier() no semantics, though it orders shared memory. */
    if (!r->vulkan_memory_model && !(fence & FENCE_SPACES))
        fence = FENCE_ORDERS | IR_FENCE_SHARED | IR_FENCE_WORKGROUP;
    spv_workgroup_barrier(r->b, fence);
}

void spv_memory_barrier(struct reader *r)
{
    emit_fence(r->b, barrier_fence(r, 0), FENCE_ORDERS);
}

/* ---- Atomics ---- */

struct atomic {
    struct ir_inst access;
    const struct type *type;
    uint32_t fence;
    const struct ir_image *texel; /* or NULL */
};

static struct atomic read_atomic(struct reader *r, enum ir_op op)
{
    struct pointer pointer = spv_pointer_operand(r, POINTER_OPERAND);
    const struct type *type = pointer.to.type;
    if (r->is_kernel)
        spv_promise_alignment(&pointer, type->bytes);
    CHECK(r,
          pointer.kind == POINTER_TEXEL || (pointer.kind == POINTER_MEMORY && pointer.writable &&
                                            !is_private_storage(pointer.storage)),
          "atomics work only on storage buffers, images and shared memory");
    CHECK(r, type->kind == TYPE_INT || type->kind == TYPE_FLOAT, "the pointer is not to a number");
    if (type->bytes < DWORD_BYTES)
        UNSUPPORTED(r, "atomics of %u bits are not supported", ir_type_bits(type->scalar));
    if (op != IR_STORE && r->inst.opcode != SpvOpAtomicFlagTestAndSet)
        expect_result(r, spv_same_type(r->inst.type, type));

    uint32_t scope = scope_fence(r, SCOPE_OPERAND);
    struct cell cell = {.type = type->scalar, .flags = pointer.to.flags};
    if (op != IR_ATOMIC)
        cell.flags |= IR_COHERENT | IR_VOLATILE;
    else if (scope == IR_FENCE_DEVICE)
        cell.flags |= IR_COHERENT;

    /* The semantics always cover the atomic's own storage class. */
    uint32_t own_space = pointer.space == IR_SPACE_SHARED ? IR_FENCE_SHARED : IR_FENCE_GLOBAL;
    if (pointer.space == IR_SPACE_FLAT)
        own_space = FENCE_SPACES;
    uint32_t fence = scope | own_space | semantics_fence(r, SEMANTICS_OPERAND);
    return (struct atomic){spv_access(r, op, &pointer, &cell), type, fence,
                           pointer.kind == POINTER_TEXEL ? pointer.texel : NULL};
}

static ir_ref emit_atomic(struct reader *r, const struct atomic *atomic)
{
    emit_fence(r->b, atomic->fence, IR_FENCE_RELEASE);
    ir_ref old = ir_emit_access(r->b, atomic->texel, &atomic->access);
    emit_fence(r->b, atomic->fence, IR_FENCE_ACQUIRE);
    return old;
}

void spv_atomic_load(struct reader *r)
{
    struct atomic atomic = read_atomic(r, IR_LOAD);
    *new_result(r) = emit_atomic(r, &atomic);
}

void spv_atomic_store(struct reader *r)
{
    struct atomic atomic = read_atomic(r, IR_STORE);
    atomic.access.arg[2] = *spv_operand_of(r, VALUE_OPERAND, atomic.type);
    emit_atomic(r, &atomic);
}

static enum ir_combine atomic_combine(uint32_t opcode)
{
    switch (opcode) {
    case SpvOpAtomicExchange: return IR_COMBINE_EXCHANGE;
    case SpvOpAtomicCompareExchangeWeak:
    case SpvOpAtomicCompareExchange: return IR_COMBINE_COMPARE_EXCHANGE;
    case SpvOpAtomicIIncrement:
    case SpvOpAtomicIAdd: return IR_COMBINE_IADD;
    case SpvOpAtomicIDecrement:
    case SpvOpAtomicISub: return IR_COMBINE_ISUB;
    case SpvOpAtomicSMin: return IR_COMBINE_SMIN;
    case SpvOpAtomicUMin: return IR_COMBINE_UMIN;
    case SpvOpAtomicSMax: return IR_COMBINE_SMAX;
    case SpvOpAtomicUMax: return IR_COMBINE_UMAX;
    case SpvOpAtomicAnd: return IR_COMBINE_AND;
    case SpvOpAtomicOr: return IR_COMBINE_OR;
    case SpvOpAtomicXor: return IR_COMBINE_XOR;
    case SpvOpAtomicFAddEXT: return IR_COMBINE_FADD;
    case SpvOpAtomicFMinEXT: return IR_COMBINE_FMIN;
    default: return IR_COMBINE_FMAX;
    }
}

static ir_ref atomic_data(struct reader *r, const struct type *type)
{
    enum { NEW_OPERAND = VALUE_OPERAND + 1, EXPECTED_OPERAND }; /* after a second semantics */

    if (r->inst.opcode == SpvOpAtomicIIncrement || r->inst.opcode == SpvOpAtomicIDecrement)
        return ir_const(r->b, type->scalar, 1);
    if (atomic_combine(r->inst.opcode) != IR_COMBINE_COMPARE_EXCHANGE)
        return *spv_operand_of(r, VALUE_OPERAND, type);
    ir_ref replacement = *spv_operand_of(r, NEW_OPERAND, type);
    return ir_pair(r->b, replacement, *spv_operand_of(r, EXPECTED_OPERAND, type));
}

void spv_atomic(struct reader *r)
{
    struct atomic atomic = read_atomic(r, IR_ATOMIC);
    enum ir_combine mode = atomic_combine(r->inst.opcode);
    bool on_floats = mode >= IR_COMBINE_FADD && mode <= IR_COMBINE_FMAX;
    expect_result(r, mode == IR_COMBINE_EXCHANGE || on_floats == (atomic.type->kind == TYPE_FLOAT));

    atomic.access.mode = mode;
    atomic.access.arg[2] = atomic_data(r, atomic.type);
    *new_result(r) = emit_atomic(r, &atomic);
}

void spv_atomic_flag(struct reader *r)
{
    bool sets = r->inst.opcode == SpvOpAtomicFlagTestAndSet;
    struct atomic atomic = read_atomic(r, sets ? IR_ATOMIC : IR_STORE);

    expect_result(r, !sets || r->inst.type->kind == TYPE_BOOL);
    atomic.access.mode = sets ? IR_COMBINE_EXCHANGE : 0;
    atomic.access.arg[2] = ir_const(r->b, atomic.type->scalar, sets);
    ir_ref old = emit_atomic(r, &atomic);
    if (sets)
        *new_result(r) = ir_op_imm(r->b, IR_INE, old, 0);
}
