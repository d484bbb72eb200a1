/* memory.c: loads, stores, atomics and fences, with their address modes. */
#include "isel/selector.h"

enum {
    MAX_VECTOR_IMM = 4095,
    MAX_SHARED_IMM = 65535,
    MAX_SCALAR_IMM = (1 << 20) - 1,
    MAX_PAIR_ELEMENT = 255,
};

enum family { FAMILY_BUFFER, FAMILY_GLOBAL, FAMILY_FLAT, FAMILY_SHARED, FAMILY_COUNT };

/* By type, from i8 to i128. */
static const uint16_t loads[FAMILY_COUNT][6] = {
    {BUFFER_LOAD_UBYTE, BUFFER_LOAD_USHORT, BUFFER_LOAD_DWORD, BUFFER_LOAD_DWORDX2,
     BUFFER_LOAD_DWORDX3, BUFFER_LOAD_DWORDX4},
    {GLOBAL_LOAD_UBYTE, GLOBAL_LOAD_USHORT, GLOBAL_LOAD_DWORD, GLOBAL_LOAD_DWORDX2,
     GLOBAL_LOAD_DWORDX3, GLOBAL_LOAD_DWORDX4},
    {FLAT_LOAD_UBYTE, FLAT_LOAD_USHORT, FLAT_LOAD_DWORD, FLAT_LOAD_DWORDX2, FLAT_LOAD_DWORDX3,
     FLAT_LOAD_DWORDX4},
    {DS_READ_U8, DS_READ_U16, DS_READ_B32, DS_READ_B64, DS_READ_B96, DS_READ_B128},
};

static const uint16_t signed_loads[FAMILY_COUNT][2] = {
    {BUFFER_LOAD_SBYTE, BUFFER_LOAD_SSHORT},
    {GLOBAL_LOAD_SBYTE, GLOBAL_LOAD_SSHORT},
    {FLAT_LOAD_SBYTE, FLAT_LOAD_SSHORT},
    {DS_READ_I8, DS_READ_I16},
};

static const uint16_t stores[FAMILY_COUNT][6] = {
    {BUFFER_STORE_BYTE, BUFFER_STORE_SHORT, BUFFER_STORE_DWORD, BUFFER_STORE_DWORDX2,
     BUFFER_STORE_DWORDX3, BUFFER_STORE_DWORDX4},
    {GLOBAL_STORE_BYTE, GLOBAL_STORE_SHORT, GLOBAL_STORE_DWORD, GLOBAL_STORE_DWORDX2,
     GLOBAL_STORE_DWORDX3, GLOBAL_STORE_DWORDX4},
    {FLAT_STORE_BYTE, FLAT_STORE_SHORT, FLAT_STORE_DWORD, FLAT_STORE_DWORDX2, FLAT_STORE_DWORDX3,
     FLAT_STORE_DWORDX4},
    {DS_WRITE_B8, DS_WRITE_B16, DS_WRITE_B32, DS_WRITE_B64, DS_WRITE_B96, DS_WRITE_B128},
};

/* By the logarithm of the dwords. */
static const uint16_t scalar_loads[2][5] = {
    {S_BUFFER_LOAD_DWORD, S_BUFFER_LOAD_DWORDX2, S_BUFFER_LOAD_DWORDX4, S_BUFFER_LOAD_DWORDX8,
     S_BUFFER_LOAD_DWORDX16},
    {S_LOAD_DWORD, S_LOAD_DWORDX2, S_LOAD_DWORDX4, S_LOAD_DWORDX8, S_LOAD_DWORDX16},
};

/* Of 32 and of 64 bits: for each family, and then for LDS when the old value is not wanted. */
#define NO_OP ISA_OP_COUNT
#define DEVICE_ATOMICS(name)                               \
    {BUFFER_ATOMIC_##name, BUFFER_ATOMIC_##name##_X2},     \
        {GLOBAL_ATOMIC_##name, GLOBAL_ATOMIC_##name##_X2}, \
    {                                                      \
        FLAT_ATOMIC_##name, FLAT_ATOMIC_##name##_X2        \
    }
#define SHARED_ATOMICS(name, type)                            \
    {DS_##name##_RTN_##type##32, DS_##name##_RTN_##type##64}, \
    {                                                         \
        DS_##name##_##type##32, DS_##name##_##type##64        \
    }
#define NO_ATOMICS   \
    {NO_OP, NO_OP},  \
    {                \
        NO_OP, NO_OP \
    }

static const uint16_t atomics[IR_COMBINE_COUNT][FAMILY_COUNT + 1][2] = {
    [IR_COMBINE_IADD] = {DEVICE_ATOMICS(ADD), SHARED_ATOMICS(ADD, U)},
    [IR_COMBINE_ISUB] = {DEVICE_ATOMICS(SUB), SHARED_ATOMICS(SUB, U)},
    [IR_COMBINE_UMIN] = {DEVICE_ATOMICS(UMIN), SHARED_ATOMICS(MIN, U)},
    [IR_COMBINE_UMAX] = {DEVICE_ATOMICS(UMAX), SHARED_ATOMICS(MAX, U)},
    [IR_COMBINE_SMIN] = {DEVICE_ATOMICS(SMIN), SHARED_ATOMICS(MIN, I)},
    [IR_COMBINE_SMAX] = {DEVICE_ATOMICS(SMAX), SHARED_ATOMICS(MAX, I)},
    [IR_COMBINE_AND] = {DEVICE_ATOMICS(AND), SHARED_ATOMICS(AND, B)},
    [IR_COMBINE_OR] = {DEVICE_ATOMICS(OR), SHARED_ATOMICS(OR, B)},
    [IR_COMBINE_XOR] = {DEVICE_ATOMICS(XOR), SHARED_ATOMICS(XOR, B)},
    [IR_COMBINE_COMPARE_EXCHANGE] = {DEVICE_ATOMICS(CMPSWAP), SHARED_ATOMICS(CMPST, B)},
    [IR_COMBINE_EXCHANGE] = {DEVICE_ATOMICS(SWAP),
                             {DS_WRXCHG_RTN_B32, DS_WRXCHG_RTN_B64},
                             {DS_WRXCHG_RTN_B32, DS_WRXCHG_RTN_B64}},
    [IR_COMBINE_FADD] = {NO_ATOMICS, {NO_OP, NO_OP}, {DS_ADD_RTN_F32, NO_OP}, {DS_ADD_F32, NO_OP}},
    [IR_COMBINE_FMIN] = {NO_ATOMICS, {NO_OP, NO_OP}, SHARED_ATOMICS(MIN, F)},
    [IR_COMBINE_FMAX] = {NO_ATOMICS, {NO_OP, NO_OP}, SHARED_ATOMICS(MAX, F)},
    [IR_COMBINE_IMUL] = {NO_ATOMICS, {NO_OP, NO_OP}, NO_ATOMICS},
    [IR_COMBINE_FMUL] = {NO_ATOMICS, {NO_OP, NO_OP}, NO_ATOMICS},
};

/* Of a vector access. */
static enum family family_of(const struct selector *s, const struct ir_inst *access)
{
    if (access->space == IR_SPACE_SHARED)
        return FAMILY_SHARED;
    if (access->space == IR_SPACE_GLOBAL && has_op(s, GLOBAL_LOAD_DWORD))
        return FAMILY_GLOBAL;
    return ir_has_long_address(access) ? FAMILY_FLAT : FAMILY_BUFFER;
}

/* A wide LDS access must be aligned to its size, or else go as two halves. */
static bool is_shared_pair(const struct selector *s, const struct ir_inst *access)
{
    enum ir_type type = ir_access_type(s->function, access);

    return access->space == IR_SPACE_SHARED && access->op != IR_ATOMIC &&
           (type == IR_I64 || type == IR_I128) && 1U << access->align_log2 < ir_type_bytes(type);
}

/* Whether the instruction takes its data as two operands. */
static bool has_two_data(const struct selector *s, const struct ir_inst *access)
{
    return access->op == IR_ATOMIC
               ? access->space == IR_SPACE_SHARED && access->mode == IR_COMBINE_COMPARE_EXCHANGE
               : is_shared_pair(s, access);
}

/* A flat instruction has no scalar base. */
static bool has_vector_base(const struct selector *s, const struct ir_inst *access)
{
    return inst_at(s, access->arg[0])->bank == IR_BANK_VGPR || family_of(s, access) == FAMILY_FLAT;
}

/* A flat access may choose its memory by the address before the immediate is added, and that one
 * may lie outside the object. */
static uint32_t max_long_imm(const struct selector *s, const struct ir_inst *access)
{
    if (family_of(s, access) == FAMILY_FLAT)
        return 0;
    return (uint32_t)s->program->target->processor->global_offsets.most;
}

static bool has_offset(const struct selector *s, const struct ir_inst *access)
{
    const struct ir_inst *offset = inst_at(s, access->arg[1]);
    return offset->op != IR_CONST || offset->bits.low;
}

static bool adds_to_base(const struct selector *s, const struct ir_inst *access)
{
    if (!ir_has_long_address(access) || access->bank == IR_BANK_SGPR)
        return false;
    return access->imm > max_long_imm(s, access) ||
           (has_vector_base(s, access) && has_offset(s, access));
}

void cover_memory(struct selector *s, const struct ir_inst *inst)
{
    if (adds_to_base(s, inst))
        need_pieces(s, inst->arg[0], 1);
    else
        need(s, inst->arg[0], NEED_VALUE);
    need(s, inst->arg[1], NEED_VALUE);
    if (inst->op != IR_LOAD && (has_two_data(s, inst) || (inst->space == IR_SPACE_PRIVATE &&
                                                          inst_at(s, inst->arg[2])->type > IR_I32)))
        need_pieces(s, inst->arg[2], 1);
    else
        need(s, inst->arg[2], NEED_VALUE);
}

/* ---- Addresses ---- */

struct offset {
    struct mir_operand variable; /* or none */
    uint32_t imm;
};

/* Keeps in the immediate what fits under `max`, a mask, and adds the rest to the variable part. */
static struct offset offset_of(struct selector *s, const struct ir_inst *access, enum mir_bank bank,
                               uint32_t max, uint32_t extra)
{
    const struct ir_inst *base = inst_at(s, access->arg[0]);
    struct mir_operand variable = operand_of(s, access->arg[1]);
    uint32_t constant = access->imm + extra + (base->type == IR_I32 ? base->bits.low : 0);

    if (variable.kind == MIR_CONSTANT) {
        constant += variable.value;
        variable = constant > max ? mir_constant(constant & ~max, 1) : mir_none();
    } else if (constant > max) {
        variable = emit_op2(s, bank == MIR_VGPR ? vector_add_op(s) : S_ADD_I32,
                            mir_constant(constant & ~max, 1), variable);
    }
    return (struct offset){variable.kind == MIR_NONE ? variable : in_bank(s, variable, bank),
                           constant & max};
}

static struct mir_operand or_zero(struct selector *s, struct mir_operand variable)
{
    return variable.kind == MIR_NONE ? in_bank(s, mir_constant(0, 1), MIR_VGPR) : variable;
}

static struct mir_operand collect(struct selector *s, struct mir_operand low,
                                  struct mir_operand high)
{
    return mir_defs(EMIT(s, P_COLLECT, 1, new_temporary(s, MIR_VGPR, 2), low, high))[0];
}

/* ---- Instructions ---- */

static enum isa_op op_of(const struct selector *s, const struct ir_inst *access, enum ir_type type)
{
    const struct node *node = &s->nodes[ref_of(s, access)];
    enum family family = family_of(s, access);
    enum isa_op op = NO_OP;

    if (access->op == IR_ATOMIC && (type == IR_I32 || type == IR_I64))
        op = atomics[access->mode][family + (family == FAMILY_SHARED && !node->needs)]
                    [type == IR_I64];
    else if (access->op == IR_LOAD && node->sign_extends)
        op = signed_loads[family][type - IR_I8];
    else if (access->op != IR_ATOMIC && type >= IR_I8 && type <= IR_I128)
        op = (access->op == IR_LOAD ? loads : stores)[family][type - IR_I8];
    if (op == NO_OP)
        cannot_select(s, access);
    return op;
}

static uint16_t cache_policy(const struct selector *s, const struct ir_inst *access)
{
    /* On an atomic, glc asks for the old value. Stores go through the first cache anyway. */
    bool glc = access->op == IR_ATOMIC || access->op == IR_IMAGE_ATOMIC
                   ? s->nodes[ref_of(s, access)].needs != 0
                   : (access->flags & (IR_COHERENT | IR_VOLATILE)) != 0;
    bool dlc = glc && has_feature(s, FEATURE_GL1_CACHE) && !ir_has_trait(access, IR_TRAIT_EFFECT);

    return (glc ? ISA_MOD_GLC : 0) | (dlc ? ISA_MOD_DLC : 0) |
           (access->flags & IR_NONTEMPORAL ? ISA_MOD_SLC : 0);
}

struct mir_inst *emit_access(struct selector *s, const struct ir_inst *access, enum isa_op op,
                             struct mir_operand result, const struct mir_operand *uses,
                             uint32_t imm)
{
    const struct isa_op_info *info = &isa_ops[op];
    struct mir_inst *inst = begin_inst(s, op, info->dst_count, info->src_count);

    if (info->dst_count)
        mir_defs(inst)[0] = result;
    for (unsigned i = 0; i < info->src_count; i++)
        mir_uses(inst)[i] = uses[i];
    inst->mods.offset = (int32_t)imm;
    if (isa_is_vmem(info->format))
        inst->mods.flags = cache_policy(s, access);
    /* A flat access may be to LDS or not, and schedulers take those for apart. */
    if ((access->flags & IR_VOLATILE) || access->space == IR_SPACE_FLAT)
        inst->flags = MIR_ORDERED;
    else if (access->flags & IR_INVARIANT)
        inst->flags = MIR_INVARIANT;
    return inst;
}

static struct mir_operand result_of(struct selector *s, const struct ir_inst *access)
{
    ir_ref ref = ref_of(s, access);

    return access->op == IR_LOAD || s->nodes[ref].needs ? define(s, ref) : mir_none();
}

static struct mir_operand data_of(struct selector *s, const struct ir_inst *access)
{
    return access->op == IR_LOAD ? mir_none() : in_bank(s, operand_of(s, access->arg[2]), MIR_VGPR);
}

static struct mir_operand scalar_base(struct selector *s, const struct ir_inst *access)
{
    return in_bank(s, operand_of(s, access->arg[0]), MIR_SGPR);
}

static void emit_scalar_load(struct selector *s, const struct ir_inst *load)
{
    enum isa_op op =
        scalar_loads[load->space == IR_SPACE_GLOBAL][lowest_bit(dwords_of(s, load->type))];
    struct offset offset = offset_of(s, load, MIR_SGPR, MAX_SCALAR_IMM, 0);

    /* The hardware drops the low two bits of each part, though only their sum is aligned. */
    if (offset.variable.kind != MIR_NONE &&
        (offset.imm % 4 || (offset.imm && !has_feature(s, FEATURE_SMEM_TWO_OFFSETS))))
        offset = offset_of(s, load, MIR_SGPR, 0, 0);
    struct mir_operand uses[] = {scalar_base(s, load), offset.variable, mir_none()};
    emit_access(s, load, op, result_of(s, load), uses, offset.imm);
}

/* No part of an offset goes in soffset, since sources differ on whether that is range-checked. */
static void emit_through_descriptor(struct selector *s, const struct ir_inst *access,
                                    enum ir_type type, struct mir_operand result,
                                    struct mir_operand data, uint32_t extra)
{
    struct mir_operand scratch = {.kind = MIR_SCRATCH, .reg = ISA_REG_NONE, .dwords = 4};
    struct offset offset = offset_of(s, access, MIR_VGPR, MAX_VECTOR_IMM, extra);
    struct mir_operand uses[] = {
        offset.variable, access->space == IR_SPACE_PRIVATE ? scratch : scalar_base(s, access),
        mir_constant(0, 1), data};

    /* An address made from a number may be the only one, in code that never runs. */
    if (access->space == IR_SPACE_PRIVATE && !s->module->info->scratch_bytes)
        s->module->info->scratch_bytes = sizeof(uint32_t);
    struct mir_inst *inst =
        emit_access(s, access, op_of(s, access, type), result, uses, offset.imm);

    if (offset.variable.kind != MIR_NONE)
        inst->mods.flags |= ISA_MOD_OFFEN;
}

static void emit_buffer_access(struct selector *s, const struct ir_inst *access)
{
    struct mir_operand result = result_of(s, access);
    struct mir_operand data = access->op == IR_ATOMIC && result.kind != MIR_NONE
                                  ? tied_copy(s, operand_of(s, access->arg[2]))
                                  : data_of(s, access);

    emit_through_descriptor(s, access, ir_access_type(s->function, access), result, data, 0);
}

/* Scratch interleaves the lanes dword by dword. */
static void emit_wide_private_access(struct selector *s, const struct ir_inst *access)
{
    unsigned count = dwords_of(s, ir_access_type(s->function, access));
    struct mir_operand dwords[ISA_MAX_TUPLE_DWORDS];

    for (unsigned i = 0; i < count; i++)
        dwords[i] = access->op == IR_LOAD ? new_temporary(s, MIR_VGPR, 1) : mir_none();
    for (unsigned i = 0; i < count; i++) {
        struct mir_operand data = access->op == IR_LOAD
                                      ? mir_none()
                                      : in_bank(s, dword_of(s, access->arg[2], i), MIR_VGPR);
        emit_through_descriptor(s, access, IR_I32, dwords[i], data, 4 * i);
    }
    if (access->op == IR_LOAD)
        define_dwords(s, ref_of(s, access), dwords);
}

/* Adds an unsigned dword to an address, on the scalar unit if it can. */
static void advance(struct selector *s, struct mir_operand address[2], struct mir_operand bytes)
{
    struct mir_operand base[] = {address[0], address[1]}, added[] = {bytes, mir_constant(0, 1)};
    bool is_vector =
        is_in(s, base[0], MIR_VGPR) || is_in(s, base[1], MIR_VGPR) || is_in(s, bytes, MIR_VGPR);

    emit_add_64(s, is_vector ? MIR_VGPR : MIR_SGPR, false, base, added, address);
}

/* The base, with what the instruction has no other place for. These sums do not wrap. */
static struct mir_operand long_base(struct selector *s, const struct ir_inst *access)
{
    enum mir_bank bank = has_vector_base(s, access) ? MIR_VGPR : MIR_SGPR;
    uint32_t excess = access->imm & ~max_long_imm(s, access);

    if (!adds_to_base(s, access))
        return in_bank(s, operand_of(s, access->arg[0]), bank);
    struct mir_operand address[] = {dword_of(s, access->arg[0], 0), dword_of(s, access->arg[0], 1)};
    if (excess)
        advance(s, address, mir_constant(excess, 1));
    if (bank == MIR_VGPR && has_offset(s, access))
        advance(s, address, operand_of(s, access->arg[1]));
    return mir_defs(EMIT(s, P_COLLECT, 1, new_temporary(s, bank, 2), address[0], address[1]))[0];
}

static void emit_global_access(struct selector *s, const struct ir_inst *access)
{
    struct mir_operand uses[] = {mir_none(), mir_none(), data_of(s, access)};
    bool has_scalar_base = !has_vector_base(s, access);

    if (has_scalar_base)
        uses[0] = in_bank(s, operand_of(s, access->arg[1]), MIR_VGPR);
    uses[has_scalar_base] = long_base(s, access);
    struct mir_inst *inst =
        emit_access(s, access, op_of(s, access, ir_access_type(s->function, access)),
                    result_of(s, access), uses, access->imm & max_long_imm(s, access));
    if (access->space == IR_SPACE_GLOBAL && family_of(s, access) == FAMILY_FLAT)
        inst->flags |= MIR_GLOBAL;
}

static struct mir_operand half_of_data(struct selector *s, const struct ir_inst *access,
                                       unsigned half)
{
    ir_ref data = access->arg[2];

    if (inst_at(s, data)->type == IR_I64)
        return in_bank(s, dword_of(s, data, half), MIR_VGPR);
    struct mir_operand low = dword_of(s, data, 2 * half);
    return collect(s, low, dword_of(s, data, 2 * half + 1));
}

/* The two offsets of a pair count elements, in eight bits each. */
static struct offset pair_offset(struct selector *s, const struct ir_inst *access,
                                 uint32_t element_bytes)
{
    uint32_t constant = access->imm + inst_at(s, access->arg[0])->bits.low;
    uint32_t max = (MAX_PAIR_ELEMENT + 1) * element_bytes - 1;
    bool fits =
        constant % element_bytes == 0 && (constant & max) / element_bytes < MAX_PAIR_ELEMENT &&
        !(inst_at(s, access->arg[1])->op == IR_CONST && inst_at(s, access->arg[1])->bits.low);
    struct offset offset = offset_of(s, access, MIR_VGPR, fits ? max : 0, 0);

    offset.imm = offset.imm / element_bytes * 0x101 + 0x100;
    return offset;
}

static void emit_shared_access(struct selector *s, const struct ir_inst *access)
{
    enum ir_type type = ir_access_type(s->function, access);
    enum isa_op op = op_of(s, access, type);
    struct offset offset;

    if (is_shared_pair(s, access)) {
        static const uint16_t pairs[2][2] = {{DS_WRITE2_B32, DS_WRITE2_B64},
                                             {DS_READ2_B32, DS_READ2_B64}};
        op = pairs[access->op == IR_LOAD][type == IR_I128];
        offset = pair_offset(s, access, ir_type_bytes(type) / 2);
    } else {
        offset = offset_of(s, access, MIR_VGPR, MAX_SHARED_IMM, 0);
    }
    struct mir_operand uses[] = {or_zero(s, offset.variable), mir_none(), mir_none()};
    if (access->op != IR_LOAD && has_two_data(s, access)) {
        bool compares = access->op == IR_ATOMIC; /* and then takes the expected value first */
        uses[1 + compares] = half_of_data(s, access, 0);
        uses[2 - compares] = half_of_data(s, access, 1);
    } else {
        uses[1] = data_of(s, access);
    }
    emit_access(s, access, op, isa_ops[op].dst_count ? define(s, ref_of(s, access)) : mir_none(),
                uses, offset.imm);
}

void emit_memory(struct selector *s, const struct ir_inst *inst)
{
    if (inst->bank == IR_BANK_SGPR)
        emit_scalar_load(s, inst);
    else if (inst->space == IR_SPACE_SHARED)
        emit_shared_access(s, inst);
    else if (ir_has_long_address(inst))
        emit_global_access(s, inst);
    else if (inst->space == IR_SPACE_PRIVATE && ir_access_type(s->function, inst) > IR_I32)
        emit_wide_private_access(s, inst);
    else
        emit_buffer_access(s, inst);
}

/* ---- Fences ---- */

static void emit_ordered(struct selector *s, enum isa_op op, uint16_t immediate)
{
    struct mir_inst inst = mir_new_inst(s->program, op, 0, isa_ops[op].src_count);

    if (op == S_WAITCNT_VSCNT)
        mir_uses(&inst)[0] = mir_reg(ISA_REG_NULL, 1);
    inst.flags = MIR_ORDERED;
    inst.mods.offset = immediate;
    emit_inst(s, inst);
}

/* Drops what the vector caches hold, up to the one that all of the scope shares. */
static void emit_invalidation(struct selector *s, bool of_device)
{
    if (has_feature(s, FEATURE_GL1_CACHE)) {
        if (of_device)
            emit_ordered(s, BUFFER_GL1_INV, 0);
        if (of_device || !has_feature(s, FEATURE_CU_MODE))
            emit_ordered(s, BUFFER_GL0_INV, 0);
    } else if (of_device) {
        bool is_hsa = s->program->target->abi == ABI_AMDHSA;
        emit_ordered(s, is_hsa ? BUFFER_WBINVL1_VOL : BUFFER_WBINVL1, 0);
    }
}

/* A wave's own accesses stay in order. So a release waits for what other waves are to see, and an
 * acquire has work only if they may be behind another cache. */
void emit_fence(struct selector *s, const struct ir_inst *inst)
{
    const struct target *target = s->program->target;
    bool several_waves = shader_workgroup_lanes(s->program->info) > target->wave_size;
    bool device = (inst->imm & IR_FENCE_DEVICE) && (inst->imm & IR_FENCE_GLOBAL);
    bool workgroup = several_waves && (inst->imm & (IR_FENCE_WORKGROUP | IR_FENCE_DEVICE));
    struct isa_wait wait = isa_wait_none(target);

    if (inst->op == IR_BARRIER) {
        if (several_waves)
            emit_ordered(s, S_BARRIER, 0);
        return;
    }
    bool orders_memory = device || (workgroup && (inst->imm & IR_FENCE_GLOBAL));
    if (orders_memory)
        wait.vm = 0;
    if (workgroup && (inst->imm & IR_FENCE_SHARED))
        wait.lgkm = 0;
    emit_ordered(s, S_WAITCNT, isa_wait_pack(target, wait));
    if (orders_memory && has_feature(s, FEATURE_STORE_COUNTER))
        emit_ordered(s, S_WAITCNT_VSCNT, 0);
    if (orders_memory && (inst->imm & IR_FENCE_ACQUIRE))
        emit_invalidation(s, device);
}
