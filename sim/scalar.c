/* scalar.c: arithmetic and logic on the scalar unit. */
#include "sim/bit_ops.h"
#include "sim/poison.h"
#include "sim/wave.h"

/* All that an instruction may read. An instruction on exec has that as its second source. */
enum input { FIRST, SECOND, OLD_RESULT, OLD_SCC, INPUT_COUNT };

struct outcome {
    uint64_t result;
    bool scc;
    bool scc_says_nonzero; /* then `scc` is not filled in */
};

static struct outcome nonzero(uint64_t result)
{
    return (struct outcome){.result = result, .scc_says_nonzero = true};
}

static struct outcome with_scc(uint64_t result, bool scc)
{
    return (struct outcome){.result = result, .scc = scc};
}

static struct outcome plain(uint64_t result)
{
    return (struct outcome){.result = result};
}

static struct outcome with_carry(uint64_t sum)
{
    return with_scc(sum, sum > UINT32_MAX);
}

static struct outcome with_overflow(int64_t sum)
{
    return with_scc((uint64_t)sum, sum < INT32_MIN || sum > INT32_MAX);
}

/* A bit for each group of four that has any set, `spacing` bits apart and `width` bits wide. */
static uint64_t quads(uint64_t mask, unsigned spacing, unsigned width)
{
    uint64_t result = 0;
    for (unsigned quad = 0; quad < LANES / 4; quad++)
        result |= mask >> 4 * quad & 15 ? low_mask(width) << spacing * quad : 0;
    return result;
}

static uint64_t double_each_bit(uint64_t value)
{
    uint64_t result = 0;
    for (unsigned i = 0; i < 32; i++)
        result |= (value >> i & 1) * 3 << 2 * i;
    return result;
}

static uint64_t magnitude(uint64_t value)
{
    return (uint32_t)(value >> 31 & 1 ? -value : value);
}

static struct outcome compare(const struct step *step, uint64_t a, uint64_t b)
{
    struct form form = step->form;
    if (step->info->format == ISA_SOPK) {
        uint16_t immediate = (uint16_t)step->inst.mods.offset;
        b = form.flags & FORM_SIGNED ? (uint32_t)sign_extend(immediate, 16) : immediate;
    }
    return with_scc(0, relate(a ^ order_bias(form), b ^ order_bias(form)) & form.relations);
}

/* Returns false for an instruction that is not arithmetic. Bits beyond the destination's are
 * dropped later, so that one case serves 32 and 64 bits. */
static bool compute(const struct step *step, const uint64_t in[INPUT_COUNT], struct outcome *out)
{
    uint64_t a = in[FIRST], b = in[SECOND], old = in[OLD_RESULT], scc = in[OLD_SCC];
    unsigned bits = step->src[0].dwords == 2 ? 64 : 32, shift = b & (bits - 1);
    unsigned width = b >> 16 & 127;
    int64_t sa = sign_extend(a, bits), sb = sign_extend(b, 32);
    int64_t immediate = sign_extend((uint64_t)step->inst.mods.offset, 16);

#define BOTH(name)       \
    case S_##name##_B32: \
    case S_##name##_B64
#define GIVES(outcome) return *out = (outcome), true
    /* clang-format off */
    switch (step->inst.op) {
    case S_MOV_B32: case S_MOV_B64:         GIVES(plain(a));
    case S_MOVK_I32:                        GIVES(plain((uint64_t)immediate));
    case S_CMOV_B32: case S_CMOV_B64:       GIVES(plain(scc ? a : old));
    case S_CMOVK_I32:                       GIVES(plain(scc ? (uint64_t)immediate : old));
    case S_CSELECT_B32: case S_CSELECT_B64: GIVES(plain(scc ? a : b));

    case S_ADD_U32:       GIVES(with_carry(a + b));
    case S_ADDC_U32:      GIVES(with_carry(a + b + scc));
    case S_SUB_U32:       GIVES(with_carry(a - b));
    case S_SUBB_U32:      GIVES(with_carry(a - b - scc));
    case S_LSHL1_ADD_U32: GIVES(with_carry((a << 1) + b));
    case S_LSHL2_ADD_U32: GIVES(with_carry((a << 2) + b));
    case S_LSHL3_ADD_U32: GIVES(with_carry((a << 3) + b));
    case S_LSHL4_ADD_U32: GIVES(with_carry((a << 4) + b));
    case S_ADD_I32:       GIVES(with_overflow(sa + sb));
    case S_SUB_I32:       GIVES(with_overflow(sa - sb));
    case S_ADDK_I32:      GIVES(with_overflow(sign_extend(old, 32) + immediate));
    case S_MUL_I32:       GIVES(plain(a * b));
    case S_MULK_I32:      GIVES(plain(old * (uint64_t)immediate));
    case S_MUL_HI_U32:    GIVES(plain(a * b >> 32));
    case S_MUL_HI_I32:    GIVES(plain((uint64_t)(sa * sb) >> 32));
    case S_MIN_I32:       GIVES(with_scc(sa < sb ? a : b, sa < sb));
    case S_MIN_U32:       GIVES(with_scc(a < b ? a : b, a < b));
    case S_MAX_I32:       GIVES(with_scc(sa > sb ? a : b, sa > sb));
    case S_MAX_U32:       GIVES(with_scc(a > b ? a : b, a > b));
    case S_ABS_I32:       GIVES(nonzero(magnitude(a)));
    case S_ABSDIFF_I32:   GIVES(nonzero(magnitude(a - b)));

    case S_NOT_B32: case S_NOT_B64:         GIVES(nonzero(~a));
    BOTH(AND): BOTH(AND_SAVEEXEC):          GIVES(nonzero(a & b));
    BOTH(OR): BOTH(OR_SAVEEXEC):            GIVES(nonzero(a | b));
    BOTH(XOR): BOTH(XOR_SAVEEXEC):          GIVES(nonzero(a ^ b));
    BOTH(NAND): BOTH(NAND_SAVEEXEC):        GIVES(nonzero(~(a & b)));
    BOTH(NOR): BOTH(NOR_SAVEEXEC):          GIVES(nonzero(~(a | b)));
    BOTH(XNOR): BOTH(XNOR_SAVEEXEC):        GIVES(nonzero(~(a ^ b)));
    BOTH(ORN2): BOTH(ORN2_SAVEEXEC):        GIVES(nonzero(a | ~b));
    BOTH(ANDN2): BOTH(ANDN2_SAVEEXEC):
    BOTH(ANDN2_WREXEC):                     GIVES(nonzero(a & ~b));
    BOTH(ANDN1_SAVEEXEC):
    BOTH(ANDN1_WREXEC):                     GIVES(nonzero(~a & b));
    BOTH(ORN1_SAVEEXEC):                    GIVES(nonzero(~a | b));

    case S_LSHL_B32: case S_LSHL_B64:       GIVES(nonzero(a << shift));
    case S_LSHR_B32: case S_LSHR_B64:       GIVES(nonzero(a >> shift));
    case S_ASHR_I32: case S_ASHR_I64:       GIVES(nonzero((uint64_t)(sa >> shift)));
    case S_BFE_U32: case S_BFE_U64:         GIVES(nonzero(a >> shift & low_mask(width)));
    case S_BFE_I32: case S_BFE_I64:         GIVES(nonzero(signed_field(sa, shift, width)));
    case S_BFM_B32:                         GIVES(plain(low_mask(a & 31) << (b & 31)));
    case S_BFM_B64:                         GIVES(plain(low_mask(a & 63) << (b & 63)));
    case S_BITSET0_B32:                     GIVES(plain(old & ~lane_bit(a & 31)));
    case S_BITSET0_B64:                     GIVES(plain(old & ~lane_bit(a & 63)));
    case S_BITSET1_B32:                     GIVES(plain(old | lane_bit(a & 31)));
    case S_BITSET1_B64:                     GIVES(plain(old | lane_bit(a & 63)));
    case S_BITCMP0_B32: case S_BITCMP0_B64: GIVES(with_scc(0, ~a >> shift & 1));
    case S_BITCMP1_B32: case S_BITCMP1_B64: GIVES(with_scc(0, a >> shift & 1));
    case S_SEXT_I32_I8:                     GIVES(plain((uint64_t)sign_extend(a, 8)));
    case S_SEXT_I32_I16:                    GIVES(plain((uint64_t)sign_extend(a, 16)));
    case S_PACK_LL_B32_B16:                 GIVES(plain(b << 16 | (a & 0xffff)));
    case S_PACK_LH_B32_B16:                 GIVES(plain((b & 0xffff0000) | (a & 0xffff)));
    case S_PACK_HH_B32_B16:                 GIVES(plain((b & 0xffff0000) | a >> 16));

    case S_BREV_B32: case S_BREV_B64:           GIVES(plain(reverse_bits(a, bits)));
    case S_BCNT0_I32_B32: case S_BCNT0_I32_B64: GIVES(nonzero(bits - count_bits(a)));
    case S_BCNT1_I32_B32: case S_BCNT1_I32_B64: GIVES(nonzero(count_bits(a)));
    case S_FF0_I32_B32: case S_FF0_I32_B64:     GIVES(plain(first_one(~a & low_mask(bits))));
    case S_FF1_I32_B32: case S_FF1_I32_B64:     GIVES(plain(first_one(a)));
    case S_FLBIT_I32_B32: case S_FLBIT_I32_B64: GIVES(plain(leading_zeros(a, bits)));
    case S_FLBIT_I32: case S_FLBIT_I32_I64:     GIVES(plain(leading_sign_bits(sa, bits)));
    case S_WQM_B32: case S_WQM_B64:             GIVES(nonzero(quads(a, 4, 4)));
    case S_QUADMASK_B32: case S_QUADMASK_B64:   GIVES(nonzero(quads(a, 1, 1)));
    case S_BITREPLICATE_B64_B32:                GIVES(plain(double_each_bit(a)));
    default: break;
    }
    /* clang-format on */
    if (step->form.flags & FORM_COMPARE)
        GIVES(compare(step, a, b));
#undef BOTH
#undef GIVES
    return false;
}

/* Fills in the poison of the result and of scc. See poison.h. */
static void trace_poison(const struct step *step, const struct bits inputs[INPUT_COUNT],
                         struct bits *result, struct bits *scc)
{
    const struct poison_rule *rule = &poison_rules[step->inst.op];
    for (unsigned i = 0; i < INPUT_COUNT; i++) {
        if (poison_swamps(rule, i, inputs[i].poison)) {
            result->poison = UINT64_MAX;
            scc->poison = 1;
            return;
        }
    }
    uint64_t changed = 0;
    for (unsigned trial = 0; trial < 1u << INPUT_COUNT; trial++) {
        uint64_t in[INPUT_COUNT];
        for (unsigned i = 0; i < INPUT_COUNT; i++)
            in[i] = (inputs[i].value & ~inputs[i].poison) | (trial >> i & 1) * inputs[i].poison;
        struct outcome outcome = {0};
        compute(step, in, &outcome);
        changed |= outcome.result ^ result->value;
        scc->poison |= outcome.scc != scc->value;
    }
    result->poison = poison_spread(rule, changed);
}

static void read_inputs(const struct wave *wave, const struct step *step,
                        struct bits inputs[INPUT_COUNT])
{
    const struct isa_op_info *info = step->info;
    inputs[FIRST] = scalar_read(wave, &step->src[0]);
    inputs[SECOND] = info->implicit & ISA_DEFS_EXEC ? (struct bits){wave_exec(wave), 0}
                                                    : scalar_read(wave, &step->src[1]);
    inputs[OLD_RESULT] =
        info->flags & ISA_READS_DST ? scalar_read(wave, &step->dst[0]) : (struct bits){0};
    inputs[OLD_SCC] = info->implicit & ISA_USES_SCC
                          ? (struct bits){wave->planes[VALUES].scc, wave->planes[POISON].scc}
                          : (struct bits){0};
}

static bool copies_new_exec(enum isa_op op)
{
    return op == S_ANDN1_WREXEC_B32 || op == S_ANDN1_WREXEC_B64 || op == S_ANDN2_WREXEC_B32 ||
           op == S_ANDN2_WREXEC_B64;
}

void execute_scalar(struct wave *wave, const struct step *step)
{
    struct bits inputs[INPUT_COUNT];
    uint64_t values[INPUT_COUNT], any_poison = 0;
    read_inputs(wave, step, inputs);
    for (unsigned i = 0; i < INPUT_COUNT; i++) {
        values[i] = inputs[i].value;
        any_poison |= inputs[i].poison;
    }
    struct outcome outcome;
    if (!compute(step, values, &outcome)) {
        execute_control(wave, step);
        return;
    }

    struct bits result = {outcome.result, 0}, scc = {outcome.scc, 0};
    if (UNLIKELY(any_poison))
        trace_poison(step, inputs, &result, &scc);
    uint64_t used = low_mask(32 * step->dst[0].dwords);
    if (outcome.scc_says_nonzero)
        scc = bits_any((struct bits){result.value & used, result.poison & used});
    if (step->info->implicit & ISA_DEFS_SCC) {
        wave->planes[VALUES].scc = (uint32_t)scc.value;
        wave->planes[POISON].scc = (uint32_t)scc.poison;
    }

    bool sets_exec = step->info->implicit & ISA_DEFS_EXEC;
    bool saves_exec = sets_exec && !copies_new_exec(step->inst.op);
    scalar_write(wave, step->dst[0].reg, step->dst[0].dwords, saves_exec ? inputs[SECOND] : result);
    if (sets_exec)
        scalar_write(wave, ISA_REG_EXEC, step->dst[0].dwords, result);
}
