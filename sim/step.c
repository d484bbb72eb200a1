/* step.c: fetch and decode instructions, once for each worker and dispatch.
 *
 * Whatever does not depend on a wave's state is worked out here: the values of constants, the
 * parts of registers that modifiers select, which registers are touched, and who executes it.
 */
#include "sim/draw.h"
#include "sim/reals.h"

#include <inttypes.h>

/* ---- Constants ---- */

/* Worked out from their values, apart from the compiler's table of their bits. */
static uint64_t inline_constant(const struct operand *operand)
{
    static const double reals[] = {0.5, -0.5, 1, -1, 2, -2, 4, -4, 0x1.45f306dc9c882p-3};
    if (operand->reg < ISA_REG_MINUS_ONE)
        return (uint64_t)operand->reg - ISA_REG_ZERO;
    if (operand->reg < ISA_REG_HALF)
        return (uint64_t)ISA_REG_MINUS_ONE - 1 - operand->reg;
    double real = reals[operand->reg - ISA_REG_HALF];
    return operand->dwords == 2            ? double_to_bits(real)
           : operand->type == ISA_TYPE_F16 ? half_from_real(real)
                                           : float_to_bits((float)real);
}

static uint64_t constant_value(const struct wave *wave, const struct operand *operand,
                               uint32_t literal)
{
    enum { SHARED_BASE = ISA_REG_SHARED_BASE, SHARED_LIMIT, PRIVATE_BASE, PRIVATE_LIMIT };
    unsigned code = operand->reg;
    if (isa_is_inline_constant(operand->reg))
        return inline_constant(operand);
    switch (code) {
    case SHARED_BASE: return SHARED_APERTURE;
    case SHARED_LIMIT: return SHARED_APERTURE | UINT32_MAX;
    case PRIVATE_BASE: return PRIVATE_APERTURE;
    case PRIVATE_LIMIT: return PRIVATE_APERTURE | UINT32_MAX;
    case ISA_REG_VCCZ:
    case ISA_REG_EXECZ:
    case ISA_REG_SCC: return 0; /* scalar_read knows these */
    case ISA_REG_LITERAL:
        return operand->type == ISA_TYPE_F64   ? (uint64_t)literal << 32
               : operand->type == ISA_TYPE_I64 ? (uint64_t)sign_extend(literal, 32)
                                               : literal;
    default:
        complain(wave, GCNC_SIM_UNSUPPORTED, NO_LANE,
                 "the simulator does not support operand code %u", code);
    }
}

/* ---- Modifiers ---- */

static bool is_16_bit(const struct operand *operand)
{
    return operand->type == ISA_TYPE_B16 || operand->type == ISA_TYPE_F16;
}

static uint8_t word_by_bit(unsigned mask, unsigned bit)
{
    return mask >> bit & 1 ? ISA_WORD_1 : ISA_WORD_0;
}

static void apply_sdwa(struct step *step)
{
    const struct isa_mods *mods = &step->inst.mods;
    for (unsigned i = 0; i < COUNT_OF(mods->sdwa.src_sel); i++) {
        if (mods->sdwa.src_sel[i] != ISA_DWORD)
            step->src[i].part[0] = mods->sdwa.src_sel[i];
        step->src[i].sign_extended = mods->sdwa.sext >> i & 1;
    }
    if (mods->sdwa.dst_sel != ISA_DWORD) {
        step->dst[0].part[0] = mods->sdwa.dst_sel;
        step->dst[0].unused = mods->sdwa.dst_unused;
    }
}

/* The 16-bit instructions that gfx9 gave op_sel keep the other half of their destination. */
static void apply_op_sel(struct step *step)
{
    enum { DESTINATION_BIT = 3 };
    unsigned op_sel = step->inst.mods.vop3.op_sel;
    for (unsigned i = 0; i < step->info->src_count; i++) {
        if (is_16_bit(&step->src[i]))
            step->src[i].part[0] = word_by_bit(op_sel, i);
    }
    if (is_16_bit(&step->dst[0])) {
        step->dst[0].part[0] = word_by_bit(op_sel, DESTINATION_BIT);
        step->dst[0].unused = UNUSED_PRESERVED;
    }
}

/* In v_mad_mix, op_sel_hi says which sources are halves. */
static void apply_mix(struct step *step)
{
    const struct isa_mods *mods = &step->inst.mods;
    for (unsigned i = 0; i < step->info->src_count; i++) {
        bool is_half = mods->vop3.op_sel_hi >> i & 1;
        step->src[i].type = is_half ? ISA_TYPE_F16 : ISA_TYPE_F32;
        step->src[i].part[0] = is_half ? word_by_bit(mods->vop3.op_sel, i) : ISA_DWORD;
    }
    if (step->dst[0].type == ISA_TYPE_F16) {
        bool is_high = step->inst.op == V_MAD_MIXHI_F16 || step->inst.op == V_FMA_MIXHI_F16;
        step->dst[0].part[0] = is_high ? ISA_WORD_1 : ISA_WORD_0;
        step->dst[0].unused = UNUSED_PRESERVED;
    }
}

static void unpack(struct operand *operand, uint8_t low_part, uint8_t high_part)
{
    operand->type = operand->type == ISA_TYPE_PACKED_F16 ? ISA_TYPE_F16 : ISA_TYPE_B16;
    operand->part[0] = low_part;
    operand->part[1] = high_part;
}

static void unpack_source(struct step *step, unsigned index)
{
    const struct isa_mods *mods = &step->inst.mods;
    struct operand *source = &step->src[index];
    bool has_selects = step->info->format == ISA_VOP3P;
    unpack(source, word_by_bit(has_selects ? mods->vop3.op_sel : 0, index),
           word_by_bit(has_selects ? mods->vop3.op_sel_hi : UINT8_MAX, index));
    source->negate[1] = source->absolute;
    source->absolute = false;
}

static void apply_pairs(struct step *step)
{
    for (unsigned i = 0; i < 2; i++) {
        unpack_source(step, i);
        step->src[i].is_pair = true;
    }
}

static void apply_packing(struct step *step)
{
    for (unsigned i = 0; i < 3 && step->src[i].dwords; i++)
        unpack_source(step, i);
    unpack(&step->dst[0], ISA_WORD_0, ISA_WORD_1);
    step->dst[0].unused = UNUSED_PRESERVED;
    step->is_packed = true;
}

static bool is_packed_type(const struct operand *operand)
{
    return operand->type == ISA_TYPE_PACKED_F16 || operand->type == ISA_TYPE_PACKED_B16;
}

static bool keeps_high_half(const struct target *target, enum isa_op op)
{
    bool is_mad = op == V_MAC_F16 || op == V_MADAK_F16 || op == V_MADMK_F16;
    return target_has(target, is_mad ? FEATURE_MAD_KEEPS_HIGH_HALF : FEATURE_KEEPS_HIGH_HALF);
}

static void apply_modifiers(const struct target *target, struct step *step)
{
    const struct isa_inst *inst = &step->inst;
    for (unsigned i = 0; i < step->info->src_count; i++) {
        step->src[i].negate[0] = inst->mods.neg >> i & 1;
        step->src[i].absolute = inst->mods.abs >> i & 1;
    }
    /* clang-format off */
    switch (inst->op) {
    case V_MAD_MIX_F32: case V_MAD_MIXLO_F16: case V_MAD_MIXHI_F16:
    case V_FMA_MIX_F32: case V_FMA_MIXLO_F16: case V_FMA_MIXHI_F16:
        apply_mix(step);
        return;
    case V_CVT_PKACCUM_U8_F32: case V_MAC_F32: case V_MAC_F16: case V_FMAC_F32: case V_FMAC_F16:
    case V_FMAC_LEGACY_F32: case V_PK_FMAC_F16: case V_DOT2C_F32_F16: case V_DOT4C_I32_I8:
        step->src[2] = step->dst[0];
        break;
    case V_DIV_FMAS_F32: case V_DIV_FMAS_F64:
        step->src[3] = (struct operand){ISA_REG_VCC, (uint8_t)(target->wave_size / 32),
                                        .is_mask = true};
        break;
    default: break;
    }
    /* clang-format on */
    if (inst->encoding == ISA_AS_SDWA)
        apply_sdwa(step);
    else if (is_packed_type(&step->src[0]))
        (is_packed_type(&step->dst[0]) ? apply_packing : apply_pairs)(step);
    else if (isa_flags(target, inst->op) & ISA_HAS_OP_SEL)
        apply_op_sel(step);
    else if (is_16_bit(&step->dst[0]) && keeps_high_half(target, inst->op))
        step->dst[0].unused = UNUSED_PRESERVED;
}

/* ---- Registers ---- */

static struct operand make_operand(uint16_t reg, unsigned dwords, struct isa_operand_info info)
{
    struct operand operand = {.reg = reg, .type = info.type, .is_mask = info.kind == ISA_KIND_MASK};
    operand.dwords = reg == ISA_REG_NONE ? 0 : (uint8_t)dwords;
    operand.part[0] = is_16_bit(&operand) ? ISA_WORD_0 : ISA_DWORD;
    return operand;
}

/* vcc, xnack_mask and flat_scratch are the last six SGPRs of a wave's allocation, from the top
 * down: code that names one of them has that many fewer numbered ones. */
static void check_sgprs(const struct wave *wave, unsigned first, unsigned count)
{
    struct worker *worker = wave->worker;
    if (first < ISA_REG_TTMP0 && target_has(wave_target(wave), FEATURE_FIXED_SGPRS))
        return;
    if (first < ISA_REG_FLAT_SCRATCH)
        worker->numbered_sgprs = max_u32(worker->numbered_sgprs, first + count);
    else if (first < ISA_REG_TTMP0)
        worker->extra_sgprs = max_u32(worker->extra_sgprs, ISA_REG_TTMP0 - (first & ~1u));
    else if (first < ISA_REG_M0)
        complain(wave, GCNC_SIM_OUT_OF_BOUNDS, NO_LANE, "only a trap handler has ttmp registers");
    if (worker->numbered_sgprs + worker->extra_sgprs > worker->launch->sgprs)
        complain(wave, GCNC_SIM_OUT_OF_BOUNDS, NO_LANE,
                 "the code uses %u SGPRs and %u more for vcc and its kin, but declares %u",
                 worker->numbered_sgprs, worker->extra_sgprs, worker->launch->sgprs);
}

static void add_registers(const struct wave *wave, struct reg_set *set, unsigned first,
                          unsigned count)
{
    uint32_t vgprs = wave->worker->launch->vgprs;
    if (!count || first == ISA_REG_NULL)
        return;
    if (first < SCALAR_REGISTERS)
        check_sgprs(wave, first, count);
    else if (first + count > ISA_REG_VGPR0 + vgprs)
        complain(wave, GCNC_SIM_OUT_OF_BOUNDS, NO_LANE, "v%u is beyond the %u declared VGPRs",
                 first + count - 1 - ISA_REG_VGPR0, vgprs);
    reg_set_add(set, first, count);
}

static void find_registers(const struct wave *wave, struct step *step)
{
    for (struct operand *source = step->src; source != step->src + ISA_MAX_SRCS; source++) {
        if (source->reg == ISA_REG_NULL)
            source->reg = ISA_REG_ZERO;
        if (operand_is_sgpr(source) || operand_is_vgpr(source))
            add_registers(wave, &step->reads, source->reg, source->dwords);
        else if (source->dwords)
            source->constant =
                constant_value(wave, source, step->inst.literal) & low_mask(32 * source->dwords);
        if (source->reg == ISA_REG_VCCZ)
            add_registers(wave, &step->reads, ISA_REG_VCC, wave_mask_dwords(wave));
    }
    for (struct operand *result = step->dst; result != step->dst + step->info->dst_count;
         result++) {
        add_registers(wave, &step->writes, result->reg, result->dwords);
        result->reg = result->reg == ISA_REG_NULL ? NULL_SINK : result->reg;
    }
    for (unsigned i = 1;
         step->inst.encoding == ISA_AS_NSA && i < step->inst.mods.image.address_dwords; i++)
        add_registers(wave, &step->reads, step_address_reg(step, i), 1);

    if (step->info->implicit & ISA_USES_VCC)
        add_registers(wave, &step->reads, ISA_REG_VCC, wave_mask_dwords(wave));
    if (step->info->implicit & ISA_DEFS_EXEC)
        reg_set_add(&step->writes, ISA_REG_EXEC, 2);
    if (step->info->format == ISA_SCRATCH &&
        wave_target(wave)->processor->flat_scratch != FLAT_SCRATCH_BY_SETREG)
        add_registers(wave, &step->reads, ISA_REG_FLAT_SCRATCH, 2);
    step->touches = step->reads;
    reg_set_unite(&step->touches, &step->writes);
}

/* ---- Steps ---- */

static void execute_unsupported(struct wave *wave, const struct step *step)
{
    (void)step;
    complain_unsupported(wave);
}

static const struct unit {
    void (*execute)(struct wave *wave, const struct step *step);
    uint8_t queues;
} units[ISA_FORMAT_COUNT] = {
    [ISA_SOP1] = {execute_scalar, 0},
    [ISA_SOP2] = {execute_scalar, 0},
    [ISA_SOPK] = {execute_scalar, 0},
    [ISA_SOPC] = {execute_scalar, 0},
    [ISA_SOPP] = {execute_control, 0},
    [ISA_SMEM] = {execute_smem, 1 << QUEUE_ANY_LGKM},
    [ISA_VOP1] = {execute_vector, 0},
    [ISA_VOP2] = {execute_vector, 0},
    [ISA_VOPC] = {execute_vector, 0},
    [ISA_VOP3] = {execute_vector, 0},
    [ISA_VOP3P] = {execute_vector, 0},
    [ISA_VINTRP] = {execute_interpolation, 0},
    [ISA_DS] = {execute_lds, 1 << QUEUE_LDS},
    [ISA_MUBUF] = {execute_buffer, 0},
    [ISA_MTBUF] = {execute_buffer, 0},
    [ISA_MIMG] = {execute_image, 0},
    [ISA_FLAT] = {execute_flat, 0},
    [ISA_GLOBAL] = {execute_flat, 0},
    [ISA_SCRATCH] = {execute_flat, 0},
    [ISA_EXP] = {execute_export, 1 << QUEUE_OTHER_EXPORTS},
};

static uint8_t vector_memory_queues(const struct launch *launch, const struct step *step)
{
    const struct target *target = &launch->target;
    bool is_flat = step->info->format == ISA_FLAT;
    bool is_sample = step->info->format == ISA_MIMG && step->src[2].dwords;
    enum queue queue = is_sample && !launch->orders_samples ? QUEUE_SAMPLES : QUEUE_VMEM;
    if (is_flat && target_has_quirk(target, QUIRK_UNORDERED_FLAT))
        return 1 << QUEUE_ANY_VM | 1 << QUEUE_ANY_LGKM;
    if (target_has(target, FEATURE_STORE_COUNTER) && !step->dst[0].dwords) {
        if (!(step->info->flags & ISA_STORES))
            return 0;
        queue = QUEUE_STORES;
    }
    return (uint8_t)(1 << queue | is_flat << QUEUE_LDS);
}

static void choose_unit(const struct launch *launch, struct step *step)
{
    step->execute = units[step->info->format].execute;
    step->queues = isa_is_vmem(step->info->format) ? vector_memory_queues(launch, step)
                                                   : units[step->info->format].queues;
    if (step->inst.mods.flags & (ISA_MOD_GDS | ISA_MOD_LDS | ISA_MOD_TFE))
        step->execute = execute_unsupported;
    if (step->info->immediate == ISA_IMMEDIATE_ATTRIBUTE)
        step->execute = execute_interpolation;
    if (step->info->format == ISA_EXP &&
        (unsigned)step->inst.mods.export_.target - EXPORT_POS0 < MAX_POSITIONS)
        step->queues = 1 << QUEUE_POSITIONS;
    switch (step->inst.op) {
    case V_READLANE_B32:
    case V_READFIRSTLANE_B32:
    case V_WRITELANE_B32:
    case V_SWAP_B32: step->execute = execute_lane_move; break;
    case DS_SWIZZLE_B32:
    case DS_PERMUTE_B32:
    case DS_BPERMUTE_B32: step->execute = execute_lds_permute; break;
    case V_PERMLANE16_B32:
    case V_PERMLANEX16_B32: step->execute = execute_row_permute; break;
    case V_MOVRELS_B32:
    case V_MOVRELD_B32:
    case V_MOVRELSD_B32: step->execute = execute_relative_move; break;
    case V_MQSAD_U32_U8: step->execute = execute_unsupported; break;
    case V_NOP: step->execute = execute_control; break;
    default: break;
    }
}

/* Fills in a step from its instruction. From here on, complaints name that step. */
static void describe(struct wave *wave, struct step *step)
{
    const struct target *target = wave_target(wave);
    const struct isa_inst *inst = &step->inst;
    const struct isa_op_info *info = step->info = &isa_ops[inst->op];
    step->quirks = target->processor->quirks;
    wave->step = step;
    for (unsigned i = 0; i < info->dst_count; i++)
        step->dst[i] = make_operand(inst->dst[i], isa_dst_dwords(target, inst, i), info->dst[i]);
    for (unsigned i = 0; i < info->src_count; i++)
        step->src[i] = make_operand(inst->src[i], isa_src_dwords(target, inst, i), info->src[i]);
    if (isa_is_valu(info->format))
        apply_modifiers(target, step);
    find_registers(wave, step);
    choose_unit(wave->worker->launch, step);
}

void step_rebuild(struct wave *wave, const struct step *original, const struct isa_inst *inst,
                  struct step *step)
{
    *step = (struct step){
        .pc = original->pc, .bytes = original->bytes, .inst = *inst, .form = original->form};
    describe(wave, step);
}

void step_set_address_dwords(struct wave *wave, struct step *step, unsigned dwords)
{
    step->inst.mods.image.address_dwords = (uint8_t)dwords;
    step->reads = (struct reg_set){{0}};
    describe(wave, step);
}

static void decode(struct wave *wave, struct step *step)
{
    const struct target *target = wave_target(wave);
    const struct region *code = device_find(wave->worker->launch->sim, step->pc);
    if (!code || step->pc % 4 || !region_holds(code, step->pc, 4))
        complain(wave, GCNC_SIM_BAD_ADDRESS, NO_LANE, "there is no code at 0x%" PRIx64, step->pc);

    uint32_t words[ISA_MAX_WORDS] = {0};
    size_t count = ISA_MAX_WORDS;
    while (!region_holds(code, step->pc, count * sizeof *words))
        count--;
    memcpy(words, code->data + (step->pc - code->address), count * sizeof *words);
    step->bytes = 4 * isa_decode(target, words, count, &step->inst);
    wave->step = step->bytes ? step : NULL;
    if (!step->bytes)
        complain(wave, GCNC_SIM_BAD_INSTRUCTION, NO_LANE, "0x%08x begins no instruction", words[0]);

    const char *fault = isa_check(target, &step->inst);
    if (fault)
        complain(wave, GCNC_SIM_BAD_INSTRUCTION, NO_LANE, "%s", fault);
    if ((step->inst.mods.flags & ISA_MOD_DLC) && (isa_ops[step->inst.op].flags & ISA_STORES))
        complain(wave, GCNC_SIM_BAD_INSTRUCTION, NO_LANE, "a store may not have dlc");
    if (!region_holds(code, step->pc, step->bytes + target->processor->prefetch_bytes))
        complain(wave, GCNC_SIM_BAD_ADDRESS, NO_LANE,
                 "the hardware fetches %u bytes ahead, and they are not mapped",
                 target->processor->prefetch_bytes);
    step->form = form_from_name(isa_ops[step->inst.op].name);
    if (isa_ops[step->inst.op].format == ISA_MIMG && isa_is_atomic(&isa_ops[step->inst.op]))
        step->form.bytes = (uint8_t)(4 * count_bits(step->inst.mods.image.dmask) >>
                                     (step->form.action == ATOMIC_COMPARE_SWAP));
    describe(wave, step);
}

struct step *step_fetch(struct wave *wave)
{
    struct step **bucket = &wave->worker->steps[wave->pc / 4 % STEP_BUCKETS];
    for (struct step *step = *bucket; step; step = step->same_hash) {
        if (step->pc == wave->pc)
            return step;
    }
    struct step *step = ARENA_ZEROED(&wave->worker->arena, struct step, 1);
    step->pc = wave->pc;
    decode(wave, step);
    step->same_hash = *bucket;
    return *bucket = step;
}
