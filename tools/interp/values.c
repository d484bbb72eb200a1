/* values.c: the instructions that give a value and touch no memory. */
#include "tools/interp/wave.h"

#include <math.h>

/* Fields of the system SGPR that describes the workgroup. The lowest is its number of waves. */
enum { INFO_WAVE_INDEX_SHIFT = 6, INFO_FIRST_WAVE_SHIFT = 31 };

static void set_result(const struct wave *wave, uint64_t lane, uint64_t bits)
{
    *result_of(wave, lane) = bits & low_mask(ir_type_bits(current_inst(wave)->type));
}

/* ---- Arithmetic ---- */

static void compute_numbers(const struct wave *wave)
{
    const struct ir_inst *inst = current_inst(wave);
    struct operation operation = {inst->op, operand_bits(wave, 0), ir_type_bits(inst->type),
                                  wave->group->module->info->float_mode};
    arithmetic *evaluate = arithmetic_for(inst->op);
    uint64_t x[IR_MAX_ARGS] = {0};

    EACH_LANE(lane, wave->frame->active) {
        for (unsigned i = 0; i < ir_ops[inst->op].arg_count; i++)
            x[i] = *operand_of(wave, i, lane);
        set_result(wave, lane, evaluate(&operation, x));
    }
}

static void compute_halves(const struct wave *wave)
{
    const struct ir_inst *inst = current_inst(wave);
    struct operation operation = {ir_op_of_halves(inst->op), 16, 16,
                                  wave->group->module->info->float_mode};

    EACH_LANE(lane, wave->frame->active) {
        uint64_t both = 0, x[IR_MAX_ARGS] = {0};
        for (unsigned shift = 0; shift < 32; shift += 16) {
            for (unsigned i = 0; i < ir_ops[inst->op].arg_count; i++)
                x[i] = *operand_of(wave, i, lane) >> shift & UINT16_MAX;
            both |= (arithmetic_for(operation.op)(&operation, x) & UINT16_MAX) << shift;
        }
        set_result(wave, lane, both);
    }
}

uint64_t wave_combine(const struct wave *wave, uint64_t a, uint64_t b)
{
    static const enum ir_op ops[] = {
        [IR_COMBINE_IADD] = IR_IADD, [IR_COMBINE_UMIN] = IR_UMIN, [IR_COMBINE_UMAX] = IR_UMAX,
        [IR_COMBINE_SMIN] = IR_SMIN, [IR_COMBINE_SMAX] = IR_SMAX, [IR_COMBINE_AND] = IR_AND,
        [IR_COMBINE_OR] = IR_OR,     [IR_COMBINE_XOR] = IR_XOR,   [IR_COMBINE_FADD] = IR_FADD,
        [IR_COMBINE_FMIN] = IR_FMIN, [IR_COMBINE_FMAX] = IR_FMAX, [IR_COMBINE_IMUL] = IR_IMUL,
        [IR_COMBINE_FMUL] = IR_FMUL, [IR_COMBINE_ISUB] = IR_ISUB,
    };
    const struct ir_inst *inst = current_inst(wave);
    unsigned width = ir_type_bits(inst->type);
    struct operation operation = {ops[inst->mode], width, width,
                                  wave->group->module->info->float_mode};

    return arithmetic_for(operation.op)(&operation, (const uint64_t[]){a, b, 0}) & low_mask(width);
}

/* ---- Across lanes ---- */

static uint64_t identity(const struct ir_inst *inst)
{
    unsigned width = ir_type_bits(inst->type);

    switch (inst->mode) {
    case IR_COMBINE_UMIN:
    case IR_COMBINE_AND: return UINT64_MAX;
    case IR_COMBINE_SMIN: return low_mask(width - 1);
    case IR_COMBINE_SMAX: return ~low_mask(width - 1);
    case IR_COMBINE_IMUL: return 1;
    case IR_COMBINE_FMIN: return float_of(INFINITY, width);
    case IR_COMBINE_FMAX: return float_of(-INFINITY, width);
    case IR_COMBINE_FMUL: return float_of(1, width);
    default: return 0;
    }
}

/* Over the active lanes among `lanes`. */
static uint64_t combine_lanes(const struct wave *wave, uint64_t lanes)
{
    lanes &= wave->frame->active;
    if (!lanes)
        return identity(current_inst(wave));

    uint64_t total = *operand_of(wave, 0, lowest_bit(lanes));
    EACH_LANE(lane, lanes & (lanes - 1))
        total = wave_combine(wave, total, *operand_of(wave, 0, lane));
    return total;
}

static uint64_t ballot(const struct wave *wave)
{
    uint64_t mask = 0;

    EACH_LANE(lane, wave->frame->active)
        mask |= *operand_of(wave, 0, lane) << lane;
    return mask;
}

/* Gives each cluster's lanes one value, so that it is worked out once. */
static void reduce(const struct wave *wave)
{
    const struct ir_inst *inst = current_inst(wave);
    unsigned size = inst->op == IR_BALLOT ? MAX_WAVE_LANES : inst->imm;

    for (unsigned first = 0; first < MAX_WAVE_LANES; first += size) {
        uint64_t cluster = low_mask(size) << first & wave->frame->active;
        uint64_t total = inst->op == IR_BALLOT ? ballot(wave) : combine_lanes(wave, cluster);
        EACH_LANE(lane, cluster)
            set_result(wave, lane, total);
    }
}

/* ---- The shader's surroundings ---- */

static uint32_t local_id(const struct wave *wave, uint64_t lane, unsigned axis)
{
    const struct ir_module *module = wave->group->module;
    uint32_t index = wave->index * module->wave_size + (uint32_t)lane;

    for (unsigned lower = 0; lower < axis; lower++)
        index /= wave->group->size[lower];
    return index % wave->group->size[axis];
}

static uint32_t kernel_builtin(const struct interp_dispatch *dispatch, enum ir_builtin which)
{
    if (which <= IR_WORKGROUP_SIZE_Z)
        return dispatch->workgroup_size[which - IR_WORKGROUP_SIZE_X];
    if (which <= IR_GLOBAL_SIZE_Z)
        return dispatch->global_size[which - IR_GLOBAL_SIZE_X];
    if (which == IR_WORK_DIMENSIONS)
        return dispatch->dimensions;
    if (which <= IR_GLOBAL_OFFSET_Z)
        return (uint32_t)dispatch->global_offset[which - IR_GLOBAL_OFFSET_X];
    if (which <= IR_GLOBAL_OFFSET_HIGH_Z)
        return (uint32_t)(dispatch->global_offset[which - IR_GLOBAL_OFFSET_HIGH_X] >> 32);
    if (which <= IR_PRINTF_BUFFER_HIGH)
        return (uint32_t)(dispatch->printf_buffer >> 32 * (which - IR_PRINTF_BUFFER));
    return which == IR_SHARED_APERTURE ? INTERP_SHARED_APERTURE : INTERP_PRIVATE_APERTURE;
}

static uint32_t builtin(const struct wave *wave, uint64_t lane, enum ir_builtin which)
{
    if (which >= IR_WORKGROUP_SIZE_X && which <= IR_PRIVATE_APERTURE)
        return kernel_builtin(wave->group->dispatch, which);
    if (which == IR_WAVE_ID)
        return wave->index;
    if (which >= IR_WORKGROUP_COUNT_X)
        return wave->group->dispatch->workgroup_count[which - IR_WORKGROUP_COUNT_X];
    if (which >= IR_WORKGROUP_ID_X)
        return wave->group->id[which - IR_WORKGROUP_ID_X];
    return local_id(wave, lane, which);
}

static uint32_t input_sgpr(const struct wave *wave, uint32_t sgpr)
{
    const struct ir_module *module = wave->group->module;
    uint32_t user_count = shader_user_sgpr_count(module->info), system = module->info->system_sgprs;

    if (sgpr < user_count)
        return wave->group->dispatch->user_sgprs[sgpr];
    for (; sgpr > user_count; sgpr--)
        system &= system - 1;
    if (!system)
        return 0; /* the wave's offset in scratch */
    if (system & ~(uint32_t)SYSTEM_SGPR_WORKGROUP_INFO)
        return wave->group->id[lowest_bit(system)];
    return div_round_up(shader_workgroup_lanes(module->info), module->wave_size) |
           wave->index << INFO_WAVE_INDEX_SHIFT | (uint32_t)!wave->index << INFO_FIRST_WAVE_SHIFT;
}

/* ---- One lane's value ---- */

static void set_bytes(const struct wave *wave, uint64_t lane, const void *bytes)
{
    if (current_inst(wave)->type == IR_I1)
        set_result(wave, lane, *(const uint64_t *)bytes);
    else
        memcpy(result_of(wave, lane), bytes, ir_type_bytes(current_inst(wave)->type));
}

static void pack(const struct wave *wave, uint64_t lane)
{
    struct ir_args pieces = ir_args(wave->frame->function, current_inst(wave));
    size_t piece_bytes = ir_type_bytes(current_inst(wave)->type) / pieces.count;

    for (uint32_t i = 0; i < pieces.count; i++)
        memcpy((char *)result_of(wave, lane) + i * piece_bytes,
               frame_value(wave->frame, pieces.items[i], lane), piece_bytes);
}

static void shuffle(const struct wave *wave, uint64_t lane, uint64_t source)
{
    if (source < MAX_WAVE_LANES && wave->frame->active >> source & 1)
        set_bytes(wave, lane, operand_of(wave, 0, source));
    else
        fill_with_garbage(result_of(wave, lane), ir_type_bytes(current_inst(wave)->type));
}

/* It may have been speculated, so an element that is not bound gives a descriptor of nothing. */
static void descriptor(const struct wave *wave, uint64_t lane, uint64_t binding, uint64_t element)
{
    const struct shader_info *info = wave->group->module->info;
    uint32_t bytes = ir_type_bytes(current_inst(wave)->type);

    if (binding >= info->bindings.count)
        wave_fail(wave, lane, "the shader has no such binding");
    const interp_descriptor_vec *bound = &wave->group->dispatch->descriptors[binding];
    bool is_last = info->bindings.items[binding].type == GCNC_DESCRIPTOR_COMBINED_IMAGE_SAMPLER &&
                   current_inst(wave)->type == IR_I128;
    memset(result_of(wave, lane), 0, bytes);
    if (element < bound->count)
        memcpy(result_of(wave, lane),
               (const char *)&bound->items[element] + (is_last ? sizeof *bound->items - bytes : 0),
               bytes);
}

/* Returns false for arithmetic. */
static bool compute_lane(const struct wave *wave, uint64_t lane)
{
    const struct ir_inst *inst = current_inst(wave);
    uint64_t below = low_mask((unsigned)lane);

    switch (inst->op) {
    case IR_SELECT:
        set_bytes(wave, lane, operand_of(wave, *operand_of(wave, 0, lane) ? 1 : 2, lane));
        break;
    case IR_TO_SCALAR: set_bytes(wave, lane, operand_of(wave, 0, lane)); break;
    case IR_PACK: pack(wave, lane); break;
    case IR_EXTRACT:
        set_bytes(wave, lane,
                  (char *)operand_of(wave, 0, lane) + inst->imm * ir_type_bytes(inst->type));
        break;
    case IR_BUILTIN: set_result(wave, lane, builtin(wave, lane, inst->imm)); break;
    case IR_DESCRIPTOR: descriptor(wave, lane, inst->imm, *operand_of(wave, 0, lane)); break;
    case IR_PASSED_DESCRIPTOR:
        descriptor(wave, lane, *operand_of(wave, 0, lane), *operand_of(wave, 1, lane));
        break;
    case IR_SLOT: set_result(wave, lane, wave->group->slot_addresses[inst->imm]); break;
    case IR_SGPR_INPUT: set_result(wave, lane, input_sgpr(wave, inst->imm)); break;
    case IR_VGPR_INPUT: set_result(wave, lane, local_id(wave, lane, inst->imm)); break;
    case IR_GENERIC: set_result(wave, lane, *operand_of(wave, 0, lane)); break;
    case IR_DATA: set_result(wave, lane, DATA_ADDRESS); break;
    case IR_LANES_BELOW:
        set_result(wave, lane, count_bits(*operand_of(wave, 0, lane) & below));
        break;
    case IR_READ_FIRST: shuffle(wave, lane, lowest_bit(wave->frame->active)); break;
    case IR_SHUFFLE: shuffle(wave, lane, *operand_of(wave, 1, lane)); break;
    case IR_SCAN: set_result(wave, lane, combine_lanes(wave, below << 1 | 1)); break;
    case IR_SCAN_BELOW: set_result(wave, lane, combine_lanes(wave, below)); break;
    default: return false;
    }
    return true;
}

void wave_compute(const struct wave *wave)
{
    enum ir_op op = current_inst(wave)->op;

    if (op == IR_BALLOT || op == IR_REDUCE) {
        reduce(wave);
        return;
    }
    if (ir_op_of_halves(op) != IR_NOP) {
        compute_halves(wave);
        return;
    }
    EACH_LANE(lane, wave->frame->active) {
        if (!compute_lane(wave, lane)) {
            compute_numbers(wave);
            return;
        }
    }
}
