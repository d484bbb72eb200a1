/* alu_float.c: the vector instructions on floats, one line for each operation in all its formats.
 *
 * Sources are widened to double, with denormals flushed as the mode says; the result gets its
 * output modifiers, is rounded to the destination's format, and is flushed in turn.
 */
#include "sim/alu.h"
#include "sim/bit_ops.h"
#include "sim/reals.h"
#include "sim/wave.h"

#include <fenv.h>
#include <float.h>

enum { REAL_SOURCES = 3 };

struct real_rows {
    _Alignas(32) double sources[REAL_SOURCES][LANES];
    double result[LANES];
};

/* ---- Formats and modes ---- */

enum { KEEP_INPUT_DENORMALS = 1, KEEP_OUTPUT_DENORMALS = 2 };

/* Whether an instruction flushes denormals of a type in every mode. */
static bool always_flushes(enum isa_op op, enum isa_operand_type type)
{
    /* clang-format off */
    switch (op) {
    case V_MAD_F32: case V_MAC_F32: case V_MADAK_F32: case V_MADMK_F32: case V_MAD_LEGACY_F32:
    case V_MAD_F16: case V_MAC_F16: case V_MADAK_F16: case V_MADMK_F16: case V_MAD_LEGACY_F16:
        return true;
    case V_MAD_MIX_F32: case V_MAD_MIXLO_F16: case V_MAD_MIXHI_F16:
    case V_DOT2_F32_F16: case V_DOT2C_F32_F16:
        return type == ISA_TYPE_F32;
    default:
        return type == ISA_TYPE_F32 && isa_ops[op].cost == ISA_COST_VALU_QUARTER;
    }
    /* clang-format on */
}

static bool only_chooses(enum isa_op op)
{
    return op == V_MIN_F16 || op == V_MIN_F32 || op == V_MIN_F64 || op == V_MAX_F16 ||
           op == V_MAX_F32 || op == V_MAX_F64 || op == V_MIN3_F32 || op == V_MAX3_F32 ||
           op == V_MED3_F32;
}

static unsigned kept_denormals(const struct alu_in *in, enum isa_operand_type type)
{
    if (UNLIKELY(in->step->quirks & QUIRK_MIN_MAX_KEEP_DENORMALS) &&
        only_chooses(in->step->inst.op))
        return KEEP_INPUT_DENORMALS | KEEP_OUTPUT_DENORMALS;
    unsigned shift = type == ISA_TYPE_F32 ? MODE_DENORMALS_32_SHIFT : MODE_DENORMALS_16_64_SHIFT;
    return always_flushes(in->step->inst.op, type) ? 0 : in->mode >> shift & 3;
}

static inline uint32_t flush_f32(uint32_t bits)
{
    return bits & (bits & 0x7f800000 ? UINT32_MAX : 0x80000000);
}

static inline uint32_t flush_f16(uint32_t bits)
{
    return bits & (bits & 0x7c00 ? UINT32_MAX : 0x8000);
}

static inline double flush_f64(double value)
{
    return fabs(value) < DBL_MIN ? copysign(0, value) : value;
}

#define LOOP(row, value) \
    EACH_LANE(lane)      \
    (row)[lane] = (value)

VECTORIZED static void widen(const struct alu_in *in, unsigned source, double *restrict row)
{
    const uint32_t *restrict low = in->low[source], *restrict high = in->high[source];
    enum isa_operand_type type = in->step->src[source].type;
    bool keeps = kept_denormals(in, type) & KEEP_INPUT_DENORMALS;
    if (type == ISA_TYPE_F32 && keeps) {
        LOOP(row, float_from_bits(low[lane]));
    } else if (type == ISA_TYPE_F32) {
        LOOP(row, float_from_bits(flush_f32(low[lane])));
    } else if (type == ISA_TYPE_F16) {
        LOOP(row, half_to_float(low[lane] & (keeps ? UINT32_MAX : flush_f16(low[lane]))));
    } else if (type == ISA_TYPE_F64) {
        LOOP(row, double_from_bits(join_dwords(low[lane], high[lane])));
        if (!keeps)
            LOOP(row, flush_f64(row[lane]));
    }
}

static inline double clamp_to_unit(double value, bool nan_is_zero)
{
    return value > 1 ? 1 : value <= 0 || (nan_is_zero && isnan(value)) ? 0 : value;
}

VECTORIZED static void narrow(const struct alu_in *in, double *restrict row,
                              struct wide_row *restrict result)
{
    static const double factors[] = {1, 2, 4, 0.5};
    const struct isa_mods *mods = &in->step->inst.mods;
    enum isa_operand_type type = in->step->dst[0].type;
    bool keeps = kept_denormals(in, type) & KEEP_OUTPUT_DENORMALS;
    if (mods->omod && !keeps && !(in->mode & MODE_IEEE))
        LOOP(row, row[lane] == 0 ? 0 : row[lane] * factors[mods->omod]);
    if (mods->flags & ISA_MOD_CLAMP)
        LOOP(row, clamp_to_unit(row[lane], in->mode & MODE_DX10_CLAMP));

    uint32_t *low = result->low;
    if (type == ISA_TYPE_F32) {
        LOOP(low, float_to_bits((float)row[lane]));
        if (!keeps)
            LOOP(low, flush_f32(low[lane]));
    } else if (type == ISA_TYPE_F16) {
        LOOP(low, half_from_real(row[lane]));
        if (!keeps)
            LOOP(low, flush_f16(low[lane]));
    } else {
        if (!keeps)
            LOOP(row, flush_f64(row[lane]));
        LOOP(low, (uint32_t)double_to_bits(row[lane]));
        LOOP(result->high, (uint32_t)(double_to_bits(row[lane]) >> 32));
    }
}

/* ---- Operations ---- */

static inline double rounded_f32(double value)
{
    return float_from_bits(flush_f32(float_to_bits((float)value)));
}

static inline double rounded_f16(double value)
{
    return half_to_float(flush_f16(half_from_real(value)));
}

static inline double legacy_product(double a, double b)
{
    return a == 0 || b == 0 ? 0 : a * b;
}

static inline double fused_f32(double a, double b, double c)
{
    return fmaf((float)a, (float)b, (float)c);
}

static inline double high_product(uint32_t a, uint32_t b)
{
    return (double)half_to_float(a >> 16) * half_to_float(b >> 16);
}

/* Where the range is narrow, an angle beyond it counts as 0. */
static inline double angle(const struct alu_in *in, double turns)
{
    return in->step->quirks & QUIRK_NARROW_TRIG && isfinite(turns) && fabs(turns) > 256 ? 0 : turns;
}

/* A NaN loses to a number, and -0 is less than +0. */
static inline double minimum(double a, double b)
{
    return isnan(a) || b < a || (b == a && signbit(b)) ? b : a;
}

static inline double maximum(double a, double b)
{
    return -minimum(-a, -b);
}

static inline double median(double a, double b, double c)
{
    if (isnan(a) || isnan(b) || isnan(c))
        return minimum(minimum(a, b), c);
    return maximum(minimum(a, b), minimum(maximum(a, b), c));
}

static inline double nearest_even(double value)
{
    return isfinite(value) ? copysign(value - remainder(value, 1), value) : value;
}

/* Never 1, even where the difference would round to it. */
static inline double fraction(double value, const struct real_format *format)
{
    double most = 1 - ldexp(0.5, -format->fraction_bits), difference = value - floor(value);
    return difference > most ? most : difference;
}

static inline double mantissa(double value)
{
    int exponent;
    return frexp(value, &exponent);
}

static inline int32_t exponent_of(double value)
{
    return isfinite(value) && value != 0 ? ilogb(value) + 1 : 0;
}

static inline uint32_t to_integer(double value, int64_t least, int64_t most)
{
    return (uint32_t)(isnan(value) ? 0 : (int64_t)fmin(fmax(value, (double)least), (double)most));
}

static inline uint32_t to_unorm(double value)
{
    return to_integer(nearest_even(value * UINT16_MAX), 0, UINT16_MAX);
}

static inline uint32_t to_snorm(double value)
{
    return to_integer(nearest_even(value * INT16_MAX), -INT16_MAX, INT16_MAX) & UINT16_MAX;
}

static inline uint32_t insert_byte(double value, uint32_t index, uint32_t word)
{
    unsigned shift = 8 * (index & 3);
    return (word & ~(255u << shift)) | to_integer(nearest_even(value), 0, UINT8_MAX) << shift;
}

static inline uint32_t truncated_half(const struct alu_in *in, double value)
{
    uint32_t half = half_toward_zero(value);
    return kept_denormals(in, ISA_TYPE_F16) & KEEP_OUTPUT_DENORMALS ? half : flush_f16(half);
}

static inline uint32_t class_of(const struct alu_in *in, unsigned source, unsigned lane)
{
    return real_class(join_dwords(in->low[source][lane], in->high[source][lane]),
                      real_format(in->step->src[source].type));
}

/* In IEEE mode, the minimum or maximum of a signalling NaN is a NaN. */
static void propagate_signalling_nans(const struct alu_in *in, struct real_rows *rows)
{
    for (unsigned i = 0; in->mode & MODE_IEEE && i < in->step->info->src_count; i++) {
        EACH_LANE(lane) {
            if (isnan(rows->sources[i][lane]) && class_of(in, i, lane) == CLASS_SIGNALLING_NAN)
                rows->result[lane] = rows->sources[i][lane] + 0;
        }
    }
}

/* The sources in the lane that a loop is at: as numbers, and as bits. */
#define A rows->sources[0][lane]
#define B rows->sources[1][lane]
#define C rows->sources[2][lane]
#define BITS(source) in->low[source][lane]

#define GIVES(value)           \
    LOOP(rows->result, value); \
    return true
#define GIVES_ORDERED(value)             \
    LOOP(rows->result, value);           \
    propagate_signalling_nans(in, rows); \
    return true
#define GIVES_ESTIMATE(value) GIVES(either_neighbour(value, in->seed))
#define GIVES_BITS(value)         \
    LOOP(out->result.low, value); \
    return true

/* clang-format off */
VECTORIZED static bool compute_real(const struct alu_in *in, struct real_rows *restrict rows,
                                    uint32_t *restrict flag)
{
    const struct real_format *format = real_format(in->step->dst[0].type);

    switch (in->step->inst.op) {
    case V_ADD_F16: case V_ADD_F32: case V_ADD_F64: case V_PK_ADD_F16: GIVES(A + B);
    case V_SUB_F16: case V_SUB_F32:                                    GIVES(A - B);
    case V_SUBREV_F16: case V_SUBREV_F32:                              GIVES(B - A);
    case V_MUL_F16: case V_MUL_F32: case V_MUL_F64: case V_PK_MUL_F16: GIVES(A * B);
    case V_MUL_LEGACY_F32:                                             GIVES(legacy_product(A, B));

    case V_FMA_F16: case V_FMA_LEGACY_F16: case V_FMAC_F16: case V_FMAAK_F16: case V_FMAMK_F16:
    case V_PK_FMA_F16:
    case V_PK_FMAC_F16:                  GIVES(A * B + C);
    case V_FMA_F32: case V_FMAC_F32: case V_FMAAK_F32: case V_FMAMK_F32:
    case V_FMA_MIX_F32: case V_FMA_MIXLO_F16:
    case V_FMA_MIXHI_F16:                GIVES(fused_f32(A, B, C));
    case V_FMA_LEGACY_F32:
    case V_FMAC_LEGACY_F32:              GIVES(A == 0 || B == 0 ? 0 + C : fused_f32(A, B, C));
    case V_DOT2_F32_F16:
    case V_DOT2C_F32_F16:                GIVES(A * B + high_product(BITS(0), BITS(1)) + C);
    case V_FMA_F64:                      GIVES(fma(A, B, C));
    case V_MAD_F16: case V_MAC_F16: case V_MADAK_F16: case V_MADMK_F16:
    case V_MAD_LEGACY_F16:               GIVES(rounded_f16(A * B) + C);
    case V_MAD_F32: case V_MAC_F32: case V_MADAK_F32: case V_MADMK_F32:
    case V_MAD_MIX_F32:                  GIVES(rounded_f32(A * B) + C);
    case V_MAD_MIXLO_F16:
    case V_MAD_MIXHI_F16:                GIVES(rounded_f32(rounded_f32(A * B) + C));
    case V_MAD_LEGACY_F32:               GIVES(rounded_f32(legacy_product(A, B)) + C);

    case V_MIN_F16: case V_MIN_F32: case V_MIN_F64:
    case V_PK_MIN_F16:                GIVES_ORDERED(minimum(A, B));
    case V_MAX_F16: case V_MAX_F32: case V_MAX_F64:
    case V_PK_MAX_F16:                GIVES_ORDERED(maximum(A, B));
    case V_MIN3_F16: case V_MIN3_F32: GIVES_ORDERED(minimum(minimum(A, B), C));
    case V_MAX3_F16: case V_MAX3_F32: GIVES_ORDERED(maximum(maximum(A, B), C));
    case V_MED3_F16: case V_MED3_F32: GIVES(median(A, B, C));

    case V_TRUNC_F16: case V_TRUNC_F32: case V_TRUNC_F64:                GIVES(trunc(A));
    case V_FLOOR_F16: case V_FLOOR_F32: case V_FLOOR_F64:                GIVES(floor(A));
    case V_CEIL_F16: case V_CEIL_F32: case V_CEIL_F64:                   GIVES(ceil(A));
    case V_RNDNE_F16: case V_RNDNE_F32: case V_RNDNE_F64:                GIVES(nearest_even(A));
    case V_FRACT_F16: case V_FRACT_F32: case V_FRACT_F64:                GIVES(fraction(A, format));
    case V_FREXP_MANT_F16: case V_FREXP_MANT_F32: case V_FREXP_MANT_F64: GIVES(mantissa(A));
    case V_LDEXP_F16:                   GIVES(ldexp(A, (int16_t)BITS(1)));
    case V_LDEXP_F32: case V_LDEXP_F64: GIVES(ldexp(A, (int32_t)BITS(1)));

    case V_CVT_F16_F32: case V_CVT_F32_F16:
    case V_CVT_F32_F64: case V_CVT_F64_F32: GIVES(A);
    case V_CVT_F32_I32: case V_CVT_F64_I32: GIVES((int32_t)BITS(0));
    case V_CVT_F32_U32: case V_CVT_F64_U32: GIVES(BITS(0));
    case V_CVT_F16_I16:                     GIVES((int16_t)BITS(0));
    case V_CVT_F16_U16:                     GIVES((uint16_t)BITS(0));
    case V_CVT_F32_UBYTE0:                  GIVES((uint8_t)BITS(0));
    case V_CVT_F32_UBYTE1:                  GIVES((uint8_t)(BITS(0) >> 8));
    case V_CVT_F32_UBYTE2:                  GIVES((uint8_t)(BITS(0) >> 16));
    case V_CVT_F32_UBYTE3:                  GIVES((uint8_t)(BITS(0) >> 24));
    case V_CVT_OFF_F32_I4:                  GIVES((double)sign_extend(BITS(0), 4) / 16);

    case V_RCP_F16:                        GIVES(1 / A);
    case V_RSQ_F16:                        GIVES(1 / sqrt(A));
    case V_SQRT_F16:                       GIVES(sqrt(A));
    case V_EXP_F16:                        GIVES(exp2(A));
    case V_LOG_F16:                        GIVES(log2(A));
    case V_SIN_F16:                        GIVES(sine_of_turns(angle(in, A)));
    case V_COS_F16:                        GIVES(cosine_of_turns(angle(in, A)));
    case V_RCP_F32: case V_RCP_IFLAG_F32:  GIVES_ESTIMATE(1 / A);
    case V_RSQ_F32:                        GIVES_ESTIMATE(1 / sqrt(A));
    case V_SQRT_F32:                       GIVES_ESTIMATE(sqrt(A));
    case V_EXP_F32: case V_EXP_LEGACY_F32: GIVES_ESTIMATE(exp2(A));
    case V_LOG_F32: case V_LOG_LEGACY_F32: GIVES_ESTIMATE(log2(A));
    case V_SIN_F32:                        GIVES_ESTIMATE(sine_of_turns(angle(in, A)));
    case V_COS_F32:                        GIVES_ESTIMATE(cosine_of_turns(angle(in, A)));
    case V_RCP_F64:                        GIVES(rough(1 / A, in->seed));
    case V_RSQ_F64:                        GIVES(rough(1 / sqrt(A), in->seed));
    case V_SQRT_F64:                       GIVES(rough(sqrt(A), in->seed));

    case V_DIV_SCALE_F32: case V_DIV_SCALE_F64: GIVES(div_scale(format, A, B, C, &flag[lane]));
    case V_DIV_FMAS_F32: case V_DIV_FMAS_F64:   GIVES(div_fmas(format, A, B, C, BITS(3)));
    case V_DIV_FIXUP_F16: case V_DIV_FIXUP_LEGACY_F16:
    case V_DIV_FIXUP_F32: case V_DIV_FIXUP_F64: GIVES(div_fixup(format, A, B, C));
    case V_TRIG_PREOP_F64:                      GIVES(trig_preop(A, BITS(1)));

    case V_CUBEID_F32: GIVES(cube_point(A, B, C).face);
    case V_CUBESC_F32: GIVES(cube_point(A, B, C).s);
    case V_CUBETC_F32: GIVES(cube_point(A, B, C).t);
    case V_CUBEMA_F32: GIVES(cube_point(A, B, C).twice_major);
    default:           return false;
    }
}

static bool compute_bits(const struct alu_in *in, const struct real_rows *rows, struct alu_out *out)
{
    switch (in->step->inst.op) {
    case V_CVT_I32_F32: case V_CVT_I32_F64: GIVES_BITS(to_integer(A, INT32_MIN, INT32_MAX));
    case V_CVT_U32_F32: case V_CVT_U32_F64: GIVES_BITS(to_integer(A, 0, UINT32_MAX));
    case V_CVT_I16_F16:        GIVES_BITS(to_integer(A, INT16_MIN, INT16_MAX));
    case V_CVT_U16_F16:        GIVES_BITS(to_integer(A, 0, UINT16_MAX));
    case V_CVT_FLR_I32_F32:    GIVES_BITS(to_integer(floor(A), INT32_MIN, INT32_MAX));
    case V_CVT_RPI_I32_F32:    GIVES_BITS(to_integer(floor(A + 0.5), INT32_MIN, INT32_MAX));
    case V_CVT_NORM_I16_F16:   GIVES_BITS(to_snorm(A));
    case V_CVT_NORM_U16_F16:   GIVES_BITS(to_unorm(A));
    case V_CVT_PKNORM_I16_F16:
    case V_CVT_PKNORM_I16_F32: GIVES_BITS(to_snorm(A) | to_snorm(B) << 16);
    case V_CVT_PKNORM_U16_F16:
    case V_CVT_PKNORM_U16_F32: GIVES_BITS(to_unorm(A) | to_unorm(B) << 16);
    case V_CVT_PKRTZ_F16_F32:  GIVES_BITS(truncated_half(in, A) | truncated_half(in, B) << 16);
    case V_CVT_PKACCUM_U8_F32:
    case V_CVT_PK_U8_F32:      GIVES_BITS(insert_byte(A, BITS(1), BITS(2)));
    case V_FREXP_EXP_I16_F16: case V_FREXP_EXP_I32_F32:
    case V_FREXP_EXP_I32_F64:  GIVES_BITS((uint32_t)exponent_of(A));

    case V_CMP_CLASS_F16: case V_CMP_CLASS_F32: case V_CMP_CLASS_F64:
    case V_CMPX_CLASS_F16: case V_CMPX_CLASS_F32: case V_CMPX_CLASS_F64:
        LOOP(out->flag, class_of(in, 0, lane) & BITS(1));
        return true;
    default:
        return false;
    }
}
/* clang-format on */

VECTORIZED static void compare(const struct real_rows *rows, unsigned relations,
                               uint32_t *restrict flag)
{
    LOOP(flag, ((A < B) * LESS | (A == B) * EQUAL | (A > B) * GREATER |
                (unsigned)isunordered(A, B) * UNORDERED) &
                   relations);
}

/* Kept out of line, so that no arithmetic moves across a change of the rounding mode. */
__attribute__((noinline)) static bool compute(const struct alu_in *in, struct alu_out *out)
{
    struct real_rows rows;
    for (unsigned i = 0; i < REAL_SOURCES; i++)
        widen(in, i, rows.sources[i]);
    if (in->step->form.flags & FORM_COMPARE) {
        compare(&rows, in->step->form.relations, out->flag);
        return true;
    }
    if (!compute_real(in, &rows, out->flag))
        return compute_bits(in, &rows, out);
    narrow(in, rows.result, &out->result);
    return true;
}

bool alu_float(const struct alu_in *in, struct alu_out *out)
{
    static const int host_modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    bool is_f32 = in->step->dst[0].type == ISA_TYPE_F32;
    unsigned rounding = in->mode >> (is_f32 ? MODE_ROUND_32_SHIFT : MODE_ROUND_16_64_SHIFT) & 3;
    if (LIKELY(!rounding))
        return compute(in, out);
    fesetround(host_modes[rounding]);
    bool is_known = compute(in, out);
    fesetround(FE_TONEAREST);
    return is_known;
}
