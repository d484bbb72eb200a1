#include "ir/bounds.h"

static const struct ir_bounds unknown = {UINT32_MAX, UINT32_MAX};

static uint32_t bits_up_to(uint32_t max)
{
    return max ? (uint32_t)low_mask(highest_bit(max) + 1) : 0;
}

static unsigned low_zeros(struct ir_bounds bounds)
{
    return bounds.may_have ? lowest_bit(bounds.may_have) : 32;
}

/* A sum or product that may pass `limit` wraps, and keeps only its low zeros. */
static struct ir_bounds arithmetic(uint64_t max, unsigned zeros, uint32_t limit)
{
    return (struct ir_bounds){max > limit ? limit : (uint32_t)max, ~(uint32_t)low_mask(zeros)};
}

static struct ir_bounds at_most(uint32_t max)
{
    return (struct ir_bounds){max, UINT32_MAX};
}

static struct ir_bounds either(struct ir_bounds a, struct ir_bounds b)
{
    return (struct ir_bounds){max_u32(a.max, b.max), a.may_have | b.may_have};
}

/* The most that a counter is while a loop's header lets it go round, or UINT32_MAX. */
static uint32_t last_count(const struct ir_function *function, const struct ir_inst *phi)
{
    const struct ir_block *header = ir_block_at(function, phi->block);
    const struct ir_inst *test = ir_at(function, ir_terminator(function, phi->block)->arg[0]);

    if (header->succ_count != 2 || header->succ[1] < header->loop_end || test->op < IR_ULT ||
        test->op > IR_SLE || ir_at(function, test->arg[0]) != phi)
        return UINT32_MAX;
    const struct ir_inst *limit = ir_at(function, test->arg[1]);
    if (limit->op != IR_CONST || limit->bits.low > INT32_MAX)
        return UINT32_MAX;
    return limit->bits.low - (limit->bits.low && (test->op == IR_ULT || test->op == IR_SLT));
}

struct ir_bounds ir_bounds_of_counter(const struct ir_function *function, struct ir_inst *phi,
                                      struct ir_bounds start)
{
    struct ir_args args = ir_args(function, phi);

    if (phi->type != IR_I32 || args.count != 2)
        return unknown;
    const struct ir_inst *next = ir_at(function, args.items[1]);
    if (next->op != IR_IADD || ir_at(function, next->arg[0]) != phi ||
        ir_at(function, next->arg[1])->op != IR_CONST)
        return unknown;
    uint32_t step = ir_at(function, next->arg[1])->bits.low;
    uint64_t max = (uint64_t)last_count(function, phi) + step;
    max = max > start.max ? max : start.max;
    struct ir_bounds bounds =
        arithmetic(max > INT32_MAX ? UINT32_MAX : max,
                   low_zeros(either(start, (struct ir_bounds){step, step})), UINT32_MAX);
    bounds.may_have &= bits_up_to(bounds.max);
    return bounds;
}

static struct ir_bounds bounds_of_phi(const struct ir_function *function, struct ir_inst *phi,
                                      const struct ir_bounds *known)
{
    struct ir_bounds bounds = {0, 0};
    struct ir_args args = ir_args(function, phi);

    /* An open phi has no operands yet, and its block is no header until loops have been found. */
    if (!args.count || ir_block_at(function, phi->block)->loop_end)
        return unknown;
    for (uint32_t i = 0; i < args.count; i++)
        bounds = either(bounds, known[args.items[i]]);
    return bounds;
}

static struct ir_bounds bounds_of_shift(const struct ir_function *function,
                                        const struct ir_inst *inst, struct ir_bounds x,
                                        uint32_t limit)
{
    const struct ir_inst *count = ir_at(function, inst->arg[1]);

    if (inst->op == IR_ASHR && x.max > limit / 2)
        return unknown;
    if (count->op != IR_CONST)
        return inst->op == IR_SHL ? arithmetic(limit, low_zeros(x), limit) : at_most(x.max);

    unsigned by = count->bits.low & (ir_type_bits(inst->type) - 1);
    if (inst->op != IR_SHL)
        return (struct ir_bounds){x.max >> by, x.may_have >> by};
    return (struct ir_bounds){arithmetic((uint64_t)x.max << by, 0, limit).max, x.may_have << by};
}

static struct ir_bounds bounds_of_binary(const struct ir_function *function,
                                         const struct ir_inst *inst, const struct ir_bounds *known,
                                         uint32_t limit)
{
    struct ir_bounds x = known[inst->arg[0]], y = known[inst->arg[1]];
    bool by_constant = ir_at(function, inst->arg[1])->op == IR_CONST && y.max;

    switch (inst->op) {
    case IR_IADD:
        return arithmetic((uint64_t)x.max + y.max, min_u32(low_zeros(x), low_zeros(y)), limit);
    case IR_ISUB: return arithmetic(limit, min_u32(low_zeros(x), low_zeros(y)), limit);
    case IR_IMUL: return arithmetic((uint64_t)x.max * y.max, low_zeros(x) + low_zeros(y), limit);
    case IR_UMULHI: return at_most((uint32_t)((uint64_t)x.max * y.max >> ir_type_bits(inst->type)));
    case IR_UDIV: return by_constant ? at_most(x.max / y.max) : unknown;
    case IR_UREM: return by_constant ? at_most(min_u32(x.max, y.max - 1)) : unknown;
    case IR_UMIN: return (struct ir_bounds){min_u32(x.max, y.max), x.may_have | y.may_have};
    case IR_UMAX:
    case IR_SMIN:
    case IR_SMAX: return either(x, y);
    case IR_AND: return (struct ir_bounds){min_u32(x.max, y.max), x.may_have & y.may_have};
    case IR_OR:
    case IR_XOR:
        return (struct ir_bounds){arithmetic((uint64_t)x.max + y.max, 0, limit).max,
                                  x.may_have | y.may_have};
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return bounds_of_shift(function, inst, x, limit);
    default: return unknown;
    }
}

static struct ir_bounds bounds_by_op(const struct ir_module *module,
                                     const struct ir_function *function, struct ir_inst *inst,
                                     const struct ir_bounds *known, uint32_t limit)
{
    switch (inst->op) {
    case IR_PHI: return bounds_of_phi(function, inst, known);
    case IR_SELECT: return either(known[inst->arg[1]], known[inst->arg[2]]);
    case IR_ZEXT: return known[inst->arg[0]];
    case IR_EXTRACT: return inst->imm ? unknown : known[inst->arg[0]];
    case IR_UBFE: return at_most((uint32_t)low_mask(min_u32(known[inst->arg[2]].max, 31)));
    case IR_POPCOUNT:
    case IR_LANES_BELOW: return at_most(inst->op == IR_POPCOUNT ? 64 : module->wave_size - 1);
    case IR_TO_SCALAR:
    case IR_READ_FIRST: return known[inst->arg[0]];
    case IR_BUILTIN:
        if (inst->imm == IR_WAVE_ID)
            return at_most((shader_workgroup_lanes(module->info) - 1) / module->wave_size);
        if (inst->imm >= IR_WORKGROUP_SIZE_X && inst->imm <= IR_WORKGROUP_SIZE_Z)
            return at_most(module->info->workgroup_size[inst->imm - IR_WORKGROUP_SIZE_X]);
        if (inst->imm > IR_LOCAL_ID_Z)
            return unknown;
        return at_most(module->info->workgroup_size[inst->imm - IR_LOCAL_ID_X] - 1);
    case IR_VGPR_INPUT:
        if (module->info->stage != STAGE_COMPUTE)
            return unknown;
        return inst->imm < 3 ? at_most(module->info->workgroup_size[inst->imm] - 1) : unknown;
    default:
        return ir_ops[inst->op].arg_count == 2 ? bounds_of_binary(function, inst, known, limit)
                                               : unknown;
    }
}

struct ir_bounds ir_bounds_of_integer(const struct ir_module *module,
                                      const struct ir_function *function, struct ir_inst *inst,
                                      const struct ir_bounds *known)
{
    uint32_t limit = ir_bounds_of_type(inst->type).max;
    struct ir_bounds bounds = bounds_by_op(module, function, inst, known, limit);

    bounds.max = min_u32(bounds.max, limit);
    bounds.may_have &= bits_up_to(bounds.max);
    bounds.max = min_u32(bounds.max, bounds.may_have);
    return bounds;
}

const struct ir_bounds *ir_find_bounds(const struct ir_module *module,
                                       const struct ir_function *function)
{
    struct ir_bounds *known = ARENA_NEW(module->scratch, struct ir_bounds, function->insts.count);

    for (ir_ref ref = 0; ref < function->insts.count; ref++) {
        struct ir_inst *inst = ir_at(function, ref);
        known[ref] = ir_is_literal(inst) ? ir_bounds_of(module, function, inst, known) : unknown;
    }
    VEC_EACH(struct ir_block, block, &function->blocks) {
        VEC_EACH(ir_ref, ref, &block->phis) {
            struct ir_inst *phi = ir_at(function, *ref);
            known[*ref] =
                block->loop_end && phi->type == IR_I32 && (module->form & IR_FORM_STRUCTURED)
                    ? ir_bounds_of_counter(function, phi, known[ir_args(function, phi).items[0]])
                    : ir_bounds_of(module, function, phi, known);
        }
        IR_EACH_INST(function, block, ref)
            known[ref] = ir_bounds_of(module, function, ir_at(function, ref), known);
    }
    return known;
}
