/* lower_abi_hsa.c: the part of lower-abi for the amdhsa ABI (docs/opencl.md).
 *
 * All that a kernel knows comes from three blocks of constant memory: its arguments, the dispatch
 * packet and the queue. What it reads at fixed places is loaded at the start, up to a budget.
 */
#include "passes/lower_abi.h"
#include "target/hsa.h"

enum { PRELOAD_DWORDS = 64, WORKGROUP_SIZE_BITS = 11 };

static ir_ref user_pointer(struct ir_builder *b, gcnc_user_sgpr_kind kind)
{
    const gcnc_user_sgpr *user = shader_find_user_sgpr(b->module->info, kind);

    if (!user)
        diag_fail(b->module->diag, GCNC_ERROR_INVALID_INPUT,
                  "the kernel reads arguments, but declares none");
    ir_ref low = abi_sgpr(b, user->sgpr);
    return ir_pair(b, low, abi_sgpr(b, user->sgpr + 1));
}

static ir_ref load_dword(struct ir_builder *b, gcnc_user_sgpr_kind block, size_t offset)
{
    ir_ref pointer = user_pointer(b, block);
    return abi_load_constant(b, IR_I32, pointer, ir_i32(b, 0), (uint32_t)offset);
}

/* ---- Arguments ---- */

static ir_ref lower_argument(struct ir_builder *b, struct ir_inst *load)
{
    uint32_t offset;

    if (!abi_is_fixed_push_load(&b->function, load, &offset)) {
        load->space = IR_SPACE_GLOBAL;
        load->arg[0] = user_pointer(b, GCNC_USER_SGPR_ARGUMENTS);
        return ir_emit(b, load);
    }
    ir_ref low = load_dword(b, GCNC_USER_SGPR_ARGUMENTS, offset / 4 * 4);
    if (load->type == IR_I64)
        return ir_pair(b, low, load_dword(b, GCNC_USER_SGPR_ARGUMENTS, offset + 4));
    return ir_extract(b, load->type, low, offset % 4 / ir_type_bytes(load->type));
}

static uint32_t offset_of_part(const gcnc_binding *binding, const struct ir_inst *descriptor)
{
    return binding->offset_bytes +
           (descriptor->type == IR_I128 ? binding->sampler_offset_bytes : 0);
}

static uint32_t dwords_of_part(const gcnc_binding *binding)
{
    return is_plain_buffer(binding->type) ? 3 : 2;
}

/* A buffer comes as an address and a size, and all else as the address of its descriptor. */
static ir_ref lower_descriptor(struct ir_builder *b, const struct target *target,
                               const struct ir_inst *descriptor)
{
    const gcnc_binding *binding = &b->module->info->bindings.items[descriptor->imm];
    ir_ref offset = abi_offset_of_element(b, binding, descriptor, descriptor->arg[0]);
    ir_ref arguments = user_pointer(b, GCNC_USER_SGPR_ARGUMENTS), words[4];
    uint32_t imm = offset_of_part(binding, descriptor);

    if (ir_peek(b, offset)->op == IR_CONST) {
        imm += ir_peek(b, offset)->bits.low;
        offset = ir_i32(b, 0);
    }
    for (uint32_t i = 0; i < dwords_of_part(binding); i++)
        words[i] = abi_load_constant(b, IR_I32, arguments, offset, imm + 4 * i);
    if (!is_plain_buffer(binding->type)) {
        ir_ref pointer = ir_pack(b, words, 2);
        return abi_load_constant(b, descriptor->type, pointer, ir_i32(b, 0), 0);
    }
    words[1] = ir_op_imm(b, IR_AND, words[1], BUFFER_ADDRESS_HIGH_MASK);
    words[3] = ir_i32(b, raw_buffer_word3(target));
    return ir_pack(b, words, COUNT_OF(words));
}

static ir_ref hidden_argument(struct ir_builder *b, gcnc_argument_kind kind, uint32_t half)
{
    uint32_t offset = shader_find_argument(b->module->info, kind)->offset_bytes;
    return load_dword(b, GCNC_USER_SGPR_ARGUMENTS, offset + 4 * half);
}

/* ---- Built-ins ---- */

/* The narrowest field that holds a value tells later passes its bound. */
static ir_ref packet_field(struct ir_builder *b, size_t offset, unsigned bits)
{
    ir_ref dword = load_dword(b, GCNC_USER_SGPR_DISPATCH_PACKET, offset / 4 * 4);
    return ir_op_imm(b, IR_AND, ir_op_imm(b, IR_LSHR, dword, offset % 4 * 8), low_mask(bits));
}

static ir_ref workgroup_size(struct ir_builder *b, uint32_t axis)
{
    if (!b->module->info->max_workgroup_lanes)
        return ir_workgroup_size(b, axis);
    return packet_field(b,
                        offsetof(struct dispatch_packet, workgroup_size) + axis * sizeof(uint16_t),
                        WORKGROUP_SIZE_BITS);
}

static ir_ref global_size(struct ir_builder *b, uint32_t axis)
{
    return load_dword(b, GCNC_USER_SGPR_DISPATCH_PACKET,
                      offsetof(struct dispatch_packet, grid_size) + axis * sizeof(uint32_t));
}

static ir_ref workgroup_count(struct ir_builder *b, uint32_t axis)
{
    ir_ref last = ir_op_imm(b, IR_ISUB, global_size(b, axis), 1);
    return ir_op_imm(b, IR_IADD, ir_op2(b, IR_UDIV, last, workgroup_size(b, axis)), 1);
}

static ir_ref lower_builtin(struct ir_builder *b, enum ir_builtin builtin)
{
    if (builtin <= IR_WORKGROUP_ID_Z)
        return abi_system_register(b, builtin);
    if (builtin <= IR_WORKGROUP_COUNT_Z)
        return workgroup_count(b, builtin - IR_WORKGROUP_COUNT_X);
    if (builtin <= IR_WORKGROUP_SIZE_Z)
        return workgroup_size(b, builtin - IR_WORKGROUP_SIZE_X);
    if (builtin <= IR_GLOBAL_SIZE_Z)
        return global_size(b, builtin - IR_GLOBAL_SIZE_X);
    if (builtin == IR_WORK_DIMENSIONS)
        return packet_field(b, offsetof(struct dispatch_packet, dimensions), 2);
    if (builtin <= IR_GLOBAL_OFFSET_HIGH_Z) {
        uint32_t index = builtin - IR_GLOBAL_OFFSET_X;
        return hidden_argument(b, GCNC_ARGUMENT_GLOBAL_OFFSET_X + index % 3, index / 3);
    }
    if (builtin <= IR_PRINTF_BUFFER_HIGH)
        return hidden_argument(b, GCNC_ARGUMENT_PRINTF_BUFFER, builtin - IR_PRINTF_BUFFER);
    if (builtin > IR_PRIVATE_APERTURE)
        diag_fail(b->module->diag, GCNC_ERROR_INVALID_INPUT, "a kernel has no such built-in");
    return load_dword(b, GCNC_USER_SGPR_QUEUE,
                      builtin == IR_SHARED_APERTURE
                          ? offsetof(struct queue_block, shared_aperture_high)
                          : offsetof(struct queue_block, private_aperture_high));
}

ir_ref lower_for_kernel(struct ir_builder *b, const struct target *target, struct ir_inst *inst)
{
    switch (inst->op) {
    case IR_BUILTIN: return lower_builtin(b, inst->imm);
    case IR_DESCRIPTOR: return lower_descriptor(b, target, inst);
    case IR_LOAD: return inst->space == IR_SPACE_PUSH ? lower_argument(b, inst) : 0;
    default: return 0;
    }
}

/* ---- The start ---- */

/* A bit for each of the first dwords of the arguments that an instruction is known to read. */
static uint64_t dwords_read(const struct shader_info *info, const struct ir_function *function,
                            const struct ir_inst *inst)
{
    uint32_t offset;

    if (inst->op == IR_LOAD && inst->space == IR_SPACE_PUSH &&
        abi_is_fixed_push_load(function, inst, &offset))
        return low_mask(div_round_up(ir_type_bytes(inst->type), 4)) << offset / 4;
    if (inst->op != IR_DESCRIPTOR || ir_at(function, inst->arg[0])->op != IR_CONST)
        return 0;

    const gcnc_binding *binding = &info->bindings.items[inst->imm];
    uint32_t element = ir_at(function, inst->arg[0])->bits.low;
    offset = offset_of_part(binding, inst) + element * binding->stride_bytes;
    return element < binding->count && offset / 4 < PRELOAD_DWORDS
               ? low_mask(dwords_of_part(binding)) << offset / 4
               : 0;
}

void preload_for_kernel(struct ir_builder *b, const struct ir_function *function, uint64_t builtins)
{
    uint64_t dwords = 0;

    VEC_EACH(const struct ir_inst, inst, &function->insts)
        dwords |= dwords_read(b->module->info, function, inst);
    for (uint32_t count = 0; dwords && count < PRELOAD_BUDGET_DWORDS; dwords &= dwords - 1, count++)
        load_dword(b, GCNC_USER_SGPR_ARGUMENTS, 4 * (size_t)lowest_bit(dwords));
    builtins &= ~low_mask(IR_WORKGROUP_COUNT_X) & ~(UINT64_C(1) << IR_WAVE_ID);
    for (; builtins; builtins &= builtins - 1)
        lower_builtin(b, lowest_bit(builtins));
}
