/* verify_types.c: checks one instruction's operands, result and fields against ops.def. */
#include "ir/syntax.h"
#include "ir/verify_parts.h"

static bool is_number(enum ir_type type)
{
    return type >= IR_I8 && type <= IR_I64;
}

static bool is_float(enum ir_type type)
{
    return type >= IR_I16 && type <= IR_I64;
}

static const struct ir_inst *operand(const struct verifier *v, uint32_t index)
{
    return ir_at(v->function, ir_args(v->function, verify_current(v)).items[index]);
}

static enum ir_type operand_type(const struct verifier *v, uint32_t index)
{
    return operand(v, index)->type;
}

/* ---- What the letters of ops.def say ---- */

static void check_operands_exist(const struct verifier *v, struct ir_inst *inst)
{
    struct ir_args args = ir_args(v->function, inst);

    for (uint32_t i = 0; i < args.count; i++) {
        VERIFY(v, args.items[i] < v->function->insts.count && operand(v, i)->op != IR_NOP,
               "operand %u does not exist", i + 1);
        if (inst->op == IR_RESULT)
            VERIFY(v, operand(v, i)->op == IR_CALL && operand(v, i)->block == inst->block,
                   "a result must come from a call in its own block");
        else
            VERIFY(v, operand_type(v, i) != IR_VOID, "operand %u is not a value", i + 1);
    }
}

static bool may_be_own_type(enum ir_op op, enum ir_type type)
{
    switch (op) {
    case IR_SELECT:
    case IR_TO_SCALAR: return true;
    case IR_READ_FIRST:
    case IR_SHUFFLE: return type != IR_I1;
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_NOT: return type <= IR_I64;
    default: return is_number(type);
    }
}

static void check_letters(const struct verifier *v, struct ir_inst *inst)
{
    const struct ir_op_info *info = &ir_ops[inst->op];
    enum ir_type own_type =
        info->result == 'b' && info->arg_count ? operand_type(v, 0) : inst->type;

    VERIFY(v,
           info->result == 'x' || info->result == 'T'
               ? inst->type != IR_VOID
               : inst->type == ir_letter_type(info->result, own_type),
           "the result has the wrong type");
    if (strchr(info->operands, 'T'))
        VERIFY(v, may_be_own_type(inst->op, own_type), "%s does not take %s", info->name,
               ir_type_names[own_type]);
    for (uint32_t i = 0; i < ir_args(v->function, inst).count; i++) {
        char letter = ir_operand_letter(inst, i);
        enum ir_type wanted = ir_letter_type(letter, own_type), type = operand_type(v, i);

        VERIFY(v, wanted == IR_VOID || type == wanted, "operand %u must be %s, not %s", i + 1,
               ir_type_names[wanted], ir_type_names[type]);
        VERIFY(v, !ir_letter_is_float(letter) || is_float(type),
               "operand %u must be a float of 16, 32 or 64 bits", i + 1);
    }
}

static void check_unused_fields(const struct verifier *v, const struct ir_inst *inst)
{
    bool is_access = ir_has_trait(inst, IR_TRAIT_MEMORY);
    unsigned arg_count = ir_ops[inst->op].arg_count;

    for (unsigned i = arg_count == IR_ARG_LIST ? 2 : arg_count; i < IR_MAX_ARGS; i++)
        VERIFY(v, !inst->arg[i], "an unused operand must be zero");
    VERIFY(v, inst->mode < (ir_has_combine(inst->op) ? IR_COMBINE_COUNT : 1), "`mode` is wrong");
    VERIFY(v, inst->space < (is_access ? IR_SPACE_COUNT : 1), "`space` is wrong");
    VERIFY(v, inst->align_log2 < (is_access ? 32 : 1), "`align_log2` is wrong");
    VERIFY(v, !inst->imm || is_access || ir_has_trait(inst, IR_TRAIT_HAS_IMM | IR_TRAIT_IMAGE),
           "`imm` is wrong");
    VERIFY(v, !(inst->flags >> COUNT_OF(ir_flag_names)), "`flags` is wrong");
    VERIFY(v, !(inst->flags & IR_INVARIANT) || inst->op == IR_LOAD || inst->op == IR_IMAGE_READ,
           "only a load can be invariant");
}

/* ---- What its comments say ---- */

static bool is_conversion(enum ir_op op, enum ir_type from, enum ir_type to)
{
    switch (op) {
    case IR_ZEXT:
    case IR_SEXT: return is_number(from) && is_number(to) && from < to;
    case IR_UTOF:
    case IR_STOF: return is_number(from) && is_float(to);
    case IR_FTOF: return is_float(to) && from != to;
    case IR_FTOF_RTZ: return from == IR_I32 && to == IR_I16;
    default: return is_number(to);
    }
}

static void check_pack(const struct verifier *v, const struct ir_inst *inst)
{
    VERIFY(v, inst->list.count >= 2, "pack needs at least two pieces");

    enum ir_type piece = operand_type(v, 0);
    for (uint32_t i = 0; i < inst->list.count; i++)
        VERIFY(v, operand_type(v, i) == piece && piece != IR_I1,
               "the pieces must have one type, other than i1");
    VERIFY(v, (uint64_t)inst->list.count * ir_type_bits(piece) == ir_type_bits(inst->type),
           "the pieces must fill the result");
}

static void check_extract(const struct verifier *v, const struct ir_inst *inst)
{
    enum ir_type whole = operand_type(v, 0);

    VERIFY(v,
           inst->type != IR_I1 && inst->type < whole &&
               inst->imm < ir_type_bits(whole) / ir_type_bits(inst->type),
           "the operand has no such piece");
}

static void check_atomic(const struct verifier *v, const struct ir_inst *inst)
{
    unsigned values = inst->mode == IR_COMBINE_COMPARE_EXCHANGE ? 2 : 1;

    VERIFY(v, inst->space != IR_SPACE_PRIVATE, "private memory has no atomics");
    VERIFY(v, inst->mode != IR_COMBINE_IMUL && inst->mode != IR_COMBINE_FMUL,
           "no atomic multiplies");
    VERIFY(v, inst->type == IR_I32 || inst->type == IR_I64, "an atomic must be i32 or i64");
    VERIFY(v, ir_type_bits(operand_type(v, 2)) == values * ir_type_bits(inst->type),
           "the data must have %u bits", values * ir_type_bits(inst->type));
}

static void check_access(const struct verifier *v, const struct ir_inst *inst)
{
    VERIFY(v, (inst->op == IR_STORE ? operand_type(v, 2) : inst->type) != IR_I1,
           "memory cannot hold an i1");
    if (inst->space == IR_SPACE_PUSH)
        VERIFY(v, inst->op == IR_LOAD && operand(v, 0)->op == IR_CONST && !operand(v, 0)->bits.low,
               "push constants are only loaded, from base 0");
    if (inst->op == IR_ATOMIC)
        check_atomic(v, inst);
}

static void check_across_lanes(const struct verifier *v, const struct ir_inst *inst)
{
    bool on_floats = inst->mode == IR_COMBINE_FADD || inst->mode == IR_COMBINE_FMUL ||
                     inst->mode == IR_COMBINE_FMIN || inst->mode == IR_COMBINE_FMAX;

    VERIFY(v, inst->mode < IR_COMBINE_ISUB, "only an atomic can %s", ir_combine_names[inst->mode]);
    VERIFY(v, !on_floats || is_float(inst->type), "there is no float of that size");
    if (inst->op == IR_REDUCE)
        VERIFY(v, is_power_of_two(inst->imm) && inst->imm <= v->module->wave_size,
               "a cluster must be a power of two, up to the wave's size");
}

/* How many values `imm` may take, where it is an index. */
static uint64_t imm_limit(const struct ir_module *module, enum ir_op op)
{
    const struct shader_info *info = module->info;

    switch (op) {
    case IR_FENCE: return 1u << COUNT_OF(ir_fence_names);
    case IR_BUILTIN: return IR_BUILTIN_COUNT;
    case IR_DESCRIPTOR: return info->bindings.count;
    case IR_SLOT: return module->slots.count;
    case IR_DATA: return module->data.count;
    case IR_SGPR_INPUT:
        return shader_user_sgpr_count(info) + count_bits(info->system_sgprs) +
               (info->scratch_bytes != 0);
    case IR_VGPR_INPUT: return shader_input_vgprs(info);
    case IR_CALL: return module->functions.count;
    default: return UINT64_MAX;
    }
}

static void check_operation(const struct verifier *v, const struct ir_inst *inst)
{
    switch (inst->op) {
    case IR_PHI:
        VERIFY(v, v->block && inst->list.count == ir_block_at(v->function, v->block)->preds.count,
               "a phi needs predecessors, and an operand for each");
        break;
    case IR_POPCOUNT:
    case IR_CTZ:
    case IR_CLZ:
        VERIFY(v, is_number(operand_type(v, 0)), "the operand must have 8 to 64 bits");
        break;
    case IR_ZEXT:
    case IR_SEXT:
    case IR_UTOF:
    case IR_STOF:
    case IR_FTOU:
    case IR_FTOS:
    case IR_FTOF:
    case IR_FTOF_RTZ:
        VERIFY(v, is_conversion(inst->op, operand_type(v, 0), inst->type),
               "%s does not convert %s to %s", ir_ops[inst->op].name,
               ir_type_names[operand_type(v, 0)], ir_type_names[inst->type]);
        break;
    case IR_STAGE_VALUE:
    case IR_ATTRIBUTE:
    case IR_OUTPUT:
    case IR_INTERPOLATE:
    case IR_FLAT:
    case IR_FETCH:
    case IR_EXPORT:
    case IR_DEMOTE:
    case IR_IS_LIVE:
    case IR_QUAD_IS_NEEDED: verify_graphics(v, verify_current(v)); break;
    case IR_COPY: VERIFY(v, is_power_of_two(inst->imm), "an alignment is a power of two"); break;
    case IR_GENERIC:
        VERIFY(v,
               inst->imm < IR_SPACE_COUNT && inst->imm != IR_SPACE_BUFFER &&
                   inst->imm != IR_SPACE_PUSH,
               "no flat address is in that space");
        break;
    case IR_PRINTF:
        for (uint32_t i = 0; i < inst->list.count; i++)
            VERIFY(v, operand_type(v, i) == IR_I32, "each operand must be i32");
        break;
    case IR_PACK: check_pack(v, inst); break;
    case IR_EXTRACT: check_extract(v, inst); break;
    case IR_LOAD:
    case IR_STORE:
    case IR_ATOMIC: check_access(v, inst); break;
    case IR_IMAGE_READ:
    case IR_IMAGE_WRITE:
    case IR_IMAGE_ATOMIC: verify_image(v, verify_current(v)); break;
    case IR_PASSED_DESCRIPTOR:
    case IR_DESCRIPTOR:
        VERIFY(v, inst->type == IR_I128 || inst->type == IR_I256,
               "a descriptor must be i128 or i256");
        VERIFY(v,
               inst->type == IR_I128 || inst->op != IR_DESCRIPTOR ||
                   inst->imm >= v->module->info->bindings.count ||
                   !is_plain_buffer(v->module->info->bindings.items[inst->imm].type),
               "a buffer's descriptor must be i128");
        break;
    case IR_REDUCE:
    case IR_SCAN:
    case IR_SCAN_BELOW: check_across_lanes(v, inst); break;
    default: break;
    }
}

void verify_types(struct verifier *v)
{
    struct ir_inst *inst = verify_current(v);

    check_operands_exist(v, inst);
    check_unused_fields(v, inst);
    check_letters(v, inst);
    check_operation(v, inst);
    VERIFY(v, inst->imm < imm_limit(v->module, inst->op), "the shader has no such %s",
           inst->op == IR_CALL ? "function" : ir_ops[inst->op].name);
}
