/* alu_integer.c: the vector instructions on integers and bits, one line for each. */
#include "sim/alu.h"
#include "sim/bit_ops.h"

static inline int64_t i16(uint32_t x)
{
    return (int16_t)x;
}

static inline int64_t u16(uint32_t x)
{
    return (uint16_t)x;
}

static inline int64_t i24(uint32_t x)
{
    return (int32_t)(x << 8) >> 8;
}

static inline int64_t u24(uint32_t x)
{
    return x & 0xffffff;
}

static inline int64_t i32(uint32_t x)
{
    return (int32_t)x;
}

static inline int64_t u32(uint32_t x)
{
    return x;
}

static inline int64_t median(int64_t a, int64_t b, int64_t c)
{
    return max_i64(min_i64(a, b), min_i64(max_i64(a, b), c));
}

static inline uint32_t pack(int64_t low, int64_t high, unsigned bits)
{
    return (uint32_t)((uint64_t)high << bits | ((uint64_t)low & low_mask(bits)));
}

static inline uint32_t permute_bytes(uint64_t bytes, uint32_t selectors)
{
    enum { FIRST_SIGN = 8, ZERO = 12 };
    uint32_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        uint8_t selector = (uint8_t)(selectors >> shift);
        uint64_t byte = selector < FIRST_SIGN ? bytes >> 8 * selector
                        : selector < ZERO     ? -(bytes >> (16 * (selector - FIRST_SIGN) + 15) & 1)
                                              : -(uint64_t)(selector != ZERO);
        result |= (uint32_t)(uint8_t)byte << shift;
    }
    return result;
}

static inline uint32_t average_bytes(uint32_t a, uint32_t b, uint32_t round)
{
    uint32_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += 8)
        result |= ((a >> shift & 255) + (b >> shift & 255) + (round >> shift & 1)) / 2 << shift;
    return result;
}

/* The sum of absolute differences between fields. A masked one skips those that are 0 in `b`. */
static inline int64_t sad(uint32_t a, uint32_t b, unsigned bits, bool is_masked)
{
    int64_t sum = 0;
    for (unsigned shift = 0; shift < 32; shift += bits) {
        int64_t x = (int64_t)(a >> shift & low_mask(bits));
        int64_t y = (int64_t)(b >> shift & low_mask(bits));
        sum += is_masked && !y ? 0 : max_i64(x - y, y - x);
    }
    return sum;
}

static uint64_t quad_sad(uint64_t window, uint32_t reference, uint64_t sums, bool is_masked)
{
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; i++) {
        uint64_t sum = (uint64_t)sad((uint32_t)(window >> 8 * i), reference, 8, is_masked);
        result |= (uint64_t)(uint16_t)(sum + (sums >> 16 * i)) << 16 * i;
    }
    return result;
}

static inline int64_t dot(uint32_t a, uint32_t b, unsigned bits, bool is_signed)
{
    int64_t sum = 0;
    for (unsigned shift = 0; shift < 32; shift += bits) {
        uint64_t x = a >> shift & low_mask(bits), y = b >> shift & low_mask(bits);
        sum += is_signed ? sign_extend(x, bits) * sign_extend(y, bits) : (int64_t)(x * y);
    }
    return sum;
}

static inline uint32_t count_below(uint64_t mask, unsigned lane)
{
    return count_bits(mask & (lane_bit(lane) - 1));
}

static inline bool signed_sum_overflows(uint64_t a, uint64_t b)
{
    return (~(a ^ b) & (a ^ (a + b))) >> 63;
}

/* The sources, in the lane that a loop is at. */
#define A a[lane]
#define B b[lane]
#define C c[lane]
#define A64 join_dwords(A, in->high[0][lane])
#define B64 join_dwords(B, in->high[1][lane])
#define C64 join_dwords(C, in->high[2][lane])

#define LOOP(row, value) \
    EACH_LANE(lane)      \
    (row)[lane] = (uint32_t)(value)

#define GIVES(value)  \
    LOOP(low, value); \
    return true

#define GIVES_64(value)                  \
    LOOP(high, (uint64_t)(value) >> 32); \
    GIVES(value)

/* The clamp modifier makes these saturate to the range of a type. */
#define GIVES_CLAMPED(value, least, most)    \
    if (clamps) {                            \
        GIVES(saturate(value, least, most)); \
    }                                        \
    GIVES(value)

#define GIVES_U16(value) GIVES_CLAMPED(value, 0, UINT16_MAX)
#define GIVES_I16(value) GIVES_CLAMPED(value, INT16_MIN, INT16_MAX)
#define GIVES_U32(value) GIVES_CLAMPED(value, 0, UINT32_MAX)
#define GIVES_I32(value) GIVES_CLAMPED(value, INT32_MIN, INT32_MAX)

#define GIVES_CARRY(value)               \
    LOOP(flag, (uint64_t)(value) >> 32); \
    GIVES_U32(value)

#define ALU_ROWS                                                                                 \
    const uint32_t *restrict a = in->low[0], *restrict b = in->low[1], *restrict c = in->low[2]; \
    uint32_t *restrict low = out->result.low, *restrict high = out->result.high

/* clang-format off */
VECTORIZED static bool arithmetic(const struct alu_in *in, struct alu_out *restrict out)
{
    ALU_ROWS, *restrict flag = out->flag;
    bool clamps = in->step->inst.mods.flags & ISA_MOD_CLAMP;

    switch (in->step->inst.op) {
    case V_ADD_U32:        GIVES_U32(u32(A) + B);
    case V_SUB_U32:        GIVES_U32(u32(A) - B);
    case V_SUBREV_U32:     GIVES_U32(u32(B) - A);
    case V_ADD_I32:        GIVES_I32(i32(A) + i32(B));
    case V_SUB_I32:        GIVES_I32(i32(A) - i32(B));
    case V_ADD_CO_U32:
    case V_ADDC_CO_U32:    GIVES_CARRY(u32(A) + B + C);
    case V_SUB_CO_U32:
    case V_SUBB_CO_U32:    GIVES_CARRY(u32(A) - B - C);
    case V_SUBREV_CO_U32:
    case V_SUBBREV_CO_U32: GIVES_CARRY(u32(B) - A - C);
    case V_ADD3_U32:       GIVES(A + B + C);
    case V_XAD_U32:        GIVES((A ^ B) + C);
    case V_LSHL_ADD_U32:   GIVES((A << (B & 31)) + C);
    case V_ADD_LSHL_U32:   GIVES((A + B) << (C & 31));

    case V_MUL_LO_U32:     GIVES(A * B);
    case V_MUL_HI_U32:     GIVES((uint64_t)A * B >> 32);
    case V_MUL_HI_I32:     GIVES(i32(A) * i32(B) >> 32);
    case V_MUL_U32_U24:
    case V_MAD_U32_U24:    GIVES_U32(u24(A) * u24(B) + C);
    case V_MUL_I32_I24:
    case V_MAD_I32_I24:    GIVES_I32(i24(A) * i24(B) + i32(C));
    case V_MUL_HI_U32_U24: GIVES(u24(A) * u24(B) >> 32);
    case V_MUL_HI_I32_I24: GIVES(i24(A) * i24(B) >> 32);
    case V_MAD_U32_U16:    GIVES_U32(u16(A) * u16(B) + C);
    case V_MAD_I32_I16:    GIVES_I32(i16(A) * i16(B) + i32(C));
    case V_MAD_U64_U32:    LOOP(flag, (uint64_t)A * B + C64 < C64);
                           GIVES_64(clamps && flag[lane] ? UINT64_MAX : (uint64_t)A * B + C64);
    case V_MAD_I64_I32:    LOOP(flag, signed_sum_overflows((uint64_t)(i32(A) * i32(B)), C64));
                           GIVES_64(clamps && flag[lane] ? INT64_MAX + (C64 >> 63)
                                                         : (uint64_t)(i32(A) * i32(B)) + C64);

    case V_ADD_U16: case V_PK_ADD_U16:                        GIVES_U16(u16(A) + u16(B));
    case V_SUB_U16: case V_PK_SUB_U16:                        GIVES_U16(u16(A) - u16(B));
    case V_SUBREV_U16:                                        GIVES_U16(u16(B) - u16(A));
    case V_ADD_I16: case V_PK_ADD_I16:                        GIVES_I16(i16(A) + i16(B));
    case V_SUB_I16: case V_PK_SUB_I16:                        GIVES_I16(i16(A) - i16(B));
    case V_MUL_LO_U16: case V_PK_MUL_LO_U16:                  GIVES(A * B);
    case V_MAD_U16: case V_MAD_LEGACY_U16: case V_PK_MAD_U16: GIVES_U16(u16(A) * u16(B) + u16(C));
    case V_MAD_I16: case V_MAD_LEGACY_I16: case V_PK_MAD_I16: GIVES_I16(i16(A) * i16(B) + i16(C));

    case V_DOT2_I32_I16:    GIVES_I32(dot(A, B, 16, true) + i32(C));
    case V_DOT2_U32_U16:    GIVES_U32(dot(A, B, 16, false) + C);
    case V_DOT4C_I32_I8:
    case V_DOT4_I32_I8:     GIVES_I32(dot(A, B, 8, true) + i32(C));
    case V_DOT4_U32_U8:     GIVES_U32(dot(A, B, 8, false) + C);
    case V_DOT8_I32_I4:     GIVES_I32(dot(A, B, 4, true) + i32(C));
    case V_DOT8_U32_U4:     GIVES_U32(dot(A, B, 4, false) + C);

    case V_SAD_U8:          GIVES_U32(sad(A, B, 8, false) + C);
    case V_SAD_HI_U8:       GIVES_U32((sad(A, B, 8, false) << 16) + C);
    case V_SAD_U16:         GIVES_U32(sad(A, B, 16, false) + C);
    case V_SAD_U32:         GIVES_U32(sad(A, B, 32, false) + C);
    case V_MSAD_U8:         GIVES_U32(sad(A, B, 8, true) + C);
    case V_QSAD_PK_U16_U8:  GIVES_64(quad_sad(A64, B, C64, false));
    case V_MQSAD_PK_U16_U8: GIVES_64(quad_sad(A64, B, C64, true));
    case V_LERP_U8:         GIVES(average_bytes(A, B, C));
    default:                return false;
    }
}

VECTORIZED static bool bit_work(const struct alu_in *in, struct alu_out *restrict out)
{
    ALU_ROWS;

    switch (in->step->inst.op) {
    case V_MOV_B32:       GIVES(A);
    case V_CNDMASK_B32:   GIVES((B & -C) | (A & (C - 1)));
    case V_NOT_B32:       GIVES(~A);
    case V_AND_B32:       GIVES(A & B);
    case V_OR_B32:
    case V_OR3_B32:       GIVES(A | B | C);
    case V_XOR_B32:
    case V_XOR3_B32:      GIVES(A ^ B ^ C);
    case V_XNOR_B32:      GIVES(~(A ^ B));
    case V_AND_OR_B32:    GIVES((A & B) | C);
    case V_LSHL_OR_B32:   GIVES(A << (B & 31) | C);
    case V_BFI_B32:       GIVES((A & B) | (~A & C));
    case V_BFM_B32:       GIVES(((1u << (A & 31)) - 1) << (B & 31));
    case V_BFE_U32:       GIVES(A >> (B & 31) & ((1u << (C & 31)) - 1));
    case V_BFE_I32:       GIVES(signed_field(i32(A), B & 31, C & 31));
    case V_ALIGNBIT_B32:  GIVES(join_dwords(B, A) >> (C & 31));
    case V_ALIGNBYTE_B32: GIVES(join_dwords(B, A) >> 8 * (C & 3));
    case V_PERM_B32:      GIVES(permute_bytes(join_dwords(B, A), C));
    case V_PACK_B32_F16:  GIVES(pack(A, B, 16));

    case V_LSHLREV_B16: case V_PK_LSHLREV_B16: GIVES(B << (A & 15));
    case V_LSHRREV_B16: case V_PK_LSHRREV_B16: GIVES((B & 0xffff) >> (A & 15));
    case V_ASHRREV_I16: case V_PK_ASHRREV_I16: GIVES((int16_t)B >> (A & 15));
    case V_LSHLREV_B32:                        GIVES(B << (A & 31));
    case V_LSHRREV_B32:                        GIVES(B >> (A & 31));
    case V_ASHRREV_I32:                        GIVES((int32_t)B >> (A & 31));
    case V_LSHLREV_B64:                        GIVES_64(B64 << (A & 63));
    case V_LSHRREV_B64:                        GIVES_64(B64 >> (A & 63));
    case V_ASHRREV_I64:                        GIVES_64((int64_t)B64 >> (A & 63));

    case V_BFREV_B32:        GIVES(reverse_bits(A, 32));
    case V_FFBL_B32:         GIVES(first_one(A));
    case V_FFBH_U32:         GIVES(leading_zeros(A, 32));
    case V_FFBH_I32:         GIVES(leading_sign_bits(i32(A), 32));
    case V_BCNT_U32_B32:     GIVES(count_bits(A) + B);
    case V_MBCNT_LO_U32_B32: GIVES(count_below(A, lane) + B);
    case V_MBCNT_HI_U32_B32: GIVES(count_below((uint64_t)A << 32, lane) + B);
    default:                 return false;
    }
}

VECTORIZED static bool ordering(const struct alu_in *in, struct alu_out *restrict out)
{
    const uint32_t *restrict a = in->low[0], *restrict b = in->low[1], *restrict c = in->low[2];
    uint32_t *restrict low = out->result.low;

    switch (in->step->inst.op) {
    case V_MIN_U16: case V_PK_MIN_U16: GIVES(min_i64(u16(A), u16(B)));
    case V_MIN_I16: case V_PK_MIN_I16: GIVES(min_i64(i16(A), i16(B)));
    case V_MIN_U32:                    GIVES(min_u32(A, B));
    case V_MIN_I32:                    GIVES(min_i64(i32(A), i32(B)));
    case V_MAX_U16: case V_PK_MAX_U16: GIVES(max_i64(u16(A), u16(B)));
    case V_MAX_I16: case V_PK_MAX_I16: GIVES(max_i64(i16(A), i16(B)));
    case V_MAX_U32:                    GIVES(max_u32(A, B));
    case V_MAX_I32:                    GIVES(max_i64(i32(A), i32(B)));
    case V_MIN3_U16: case V_MIN3_U32:  GIVES(min_u32(min_u32(A, B), C));
    case V_MIN3_I16:                   GIVES(min_i64(min_i64(i16(A), i16(B)), i16(C)));
    case V_MIN3_I32:                   GIVES(min_i64(min_i64(i32(A), i32(B)), i32(C)));
    case V_MAX3_U16: case V_MAX3_U32:  GIVES(max_u32(max_u32(A, B), C));
    case V_MAX3_I16:                   GIVES(max_i64(max_i64(i16(A), i16(B)), i16(C)));
    case V_MAX3_I32:                   GIVES(max_i64(max_i64(i32(A), i32(B)), i32(C)));
    case V_MED3_U16: case V_MED3_U32:  GIVES(median(A, B, C));
    case V_MED3_I16:                   GIVES(median(i16(A), i16(B), i16(C)));
    case V_MED3_I32:                   GIVES(median(i32(A), i32(B), i32(C)));

    case V_CVT_PK_U16_U32: GIVES(pack(min_u32(A, UINT16_MAX), min_u32(B, UINT16_MAX), 16));
    case V_CVT_PK_I16_I32: GIVES(pack(saturate(i32(A), INT16_MIN, INT16_MAX),
                                      saturate(i32(B), INT16_MIN, INT16_MAX), 16));
    case V_SAT_PK_U8_I16:  GIVES(pack(saturate(i16(A), 0, UINT8_MAX),
                                      saturate(i16(A >> 16), 0, UINT8_MAX), 8));
    default:               return false;
    }
}
/* clang-format on */

VECTORIZED static void compare(const struct alu_in *in, uint32_t *restrict flag)
{
    const uint32_t *restrict a = in->low[0], *restrict b = in->low[1];
    struct form form = in->step->form;
    uint64_t bias = order_bias(form), used = low_mask(8u * form.bytes);
    LOOP(flag, relate((A64 & used) ^ bias, (B64 & used) ^ bias) & form.relations);
}

bool alu_integer(const struct alu_in *in, struct alu_out *out)
{
    if ((in->step->form.flags & (FORM_COMPARE | FORM_FLOAT)) == FORM_COMPARE) {
        compare(in, out->flag);
        return true;
    }
    return bit_work(in, out) || arithmetic(in, out) || ordering(in, out);
}
