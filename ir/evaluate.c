/* evaluate.c: what ops.def says of each pure operation, for constant operands. */
#include "ir/evaluate.h"

#include "support/soft_float.h"
#include "support/wide.h"

static const struct soft_format binary64 = {.bits = 64};

static uint64_t multiply_high(uint64_t a, uint64_t b, unsigned bits, bool is_signed)
{
    uint64_t high = bits == 64 ? wide_multiply(a, b).high : a * b >> bits;
    if (is_signed)
        high -= (a >> (bits - 1) ? b : 0) + (b >> (bits - 1) ? a : 0);
    return high;
}

static uint64_t shift_right_signed(uint64_t value, unsigned count, unsigned bits)
{
    return (uint64_t)sign_extend(value >> count, bits - count);
}

static uint64_t bit_field(const struct ir_constant *args, bool is_signed)
{
    unsigned offset = args[1].bits % 32, width = args[2].bits % 32;
    if (!is_signed || !width)
        return args[0].bits >> offset & low_mask(width);
    return (uint64_t)sign_extend(shift_right_signed(args[0].bits, offset, 32), width);
}

static uint64_t reverse_bits(uint64_t value, unsigned bits)
{
    uint64_t reversed = 0;
    for (; value; value &= value - 1)
        reversed |= UINT64_C(1) << (bits - 1 - lowest_bit(value));
    return reversed;
}

static uint64_t pack(const struct ir_constant *pieces, unsigned bits)
{
    unsigned piece_bits = ir_type_bits(pieces[0].type);
    uint64_t packed = 0;
    for (unsigned at = 0; at < bits; at += piece_bits)
        packed |= pieces++->bits << at;
    return packed;
}

static bool divide(enum ir_op op, uint64_t a, uint64_t b, unsigned bits, uint64_t *result)
{
    if (!b)
        return false;
    int64_t dividend = sign_extend(a, bits), divisor = sign_extend(b, bits);
    if (op == IR_UDIV || op == IR_UREM)
        *result = op == IR_UDIV ? a / b : a % b;
    else if (divisor == -1) /* which may overflow in C */
        *result = op == IR_SDIV ? -a : 0;
    else
        *result = (uint64_t)(op == IR_SDIV ? dividend / divisor : dividend % divisor);
    return true;
}

static struct soft_format float_format(enum ir_type type, uint32_t mode)
{
    unsigned bits = ir_type_bits(type);
    return (struct soft_format){.bits = (uint8_t)bits,
                                .toward_zero = float_mode_truncates(mode, bits),
                                .flush = float_mode_flushes(mode, bits)};
}

static uint64_t signed_to_float(struct soft_format format, int64_t value)
{
    return soft_make(format, value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value, 0);
}

static bool compare(enum ir_op op, enum soft_order order)
{
    switch (order) {
    case SOFT_LESS: return op != IR_FEQ && op != IR_FUEQ;
    case SOFT_EQUAL: return op == IR_FEQ || op == IR_FUEQ || op == IR_FLE || op == IR_FULE;
    case SOFT_GREATER: return op == IR_FNE || op == IR_FUNE;
    default: return op == IR_FUEQ || op == IR_FUNE || op == IR_FULT || op == IR_FULE;
    }
}

static uint64_t fraction(struct soft_format format, uint64_t a)
{
    uint64_t rest = soft_add(format, a, soft_round(format, a, SOFT_DOWN) ^ soft_sign_bit(format));
    return rest - (rest == soft_one(format));
}

/* Through doubles, so that narrower types lose nothing to the first rounding. */
static uint64_t reciprocal_root(struct soft_format format, uint64_t a)
{
    uint64_t root = soft_sqrt(binary64, soft_convert(binary64, format, a));
    return soft_convert(format, binary64, soft_divide(binary64, soft_one(binary64), root));
}

static bool exact_transcendental(enum ir_op op, struct soft_format format, uint64_t a,
                                 uint64_t *result)
{
    if (op == IR_FEXP2) {
        int32_t exponent = (int32_t)sign_extend(soft_to_integer(format, a, 32, true), 32);
        *result = soft_ldexp(format, soft_one(format), exponent);
        return soft_compare(format, a, soft_round(format, a, SOFT_DOWN)) == SOFT_EQUAL;
    }
    if (op == IR_FLOG2) {
        int32_t exponent;
        bool is_power = soft_frexp(format, a, &exponent) == soft_make(format, false, 1, -1);
        *result = signed_to_float(format, exponent - 1);
        return is_power;
    }
    *result = op == IR_FSIN ? a & soft_sign_bit(format) : soft_one(format);
    return soft_compare(format, a, 0) == SOFT_EQUAL;
}

/* The operations whose first operand is a float. */
static bool evaluate_float(const struct ir_inst *inst, const struct ir_constant *args,
                           uint32_t mode, uint64_t *result)
{
    struct soft_format format = float_format(args[0].type, mode);
    struct soft_format to = float_format(inst->type, mode);
    uint64_t a = args[0].bits, b = ir_ops[inst->op].arg_count > 1 ? args[1].bits : 0;
    int32_t exponent;

    switch (inst->op) {
    case IR_FEQ:
    case IR_FNE:
    case IR_FLT:
    case IR_FLE:
    case IR_FUEQ:
    case IR_FUNE:
    case IR_FULT:
    case IR_FULE: *result = compare(inst->op, soft_compare(format, a, b)); break;
    case IR_FNEG: *result = a ^ soft_sign_bit(format); break;
    case IR_FABS: *result = a & ~soft_sign_bit(format); break;
    case IR_FADD: *result = soft_add(format, a, b); break;
    case IR_FMUL: *result = soft_multiply(format, a, b); break;
    case IR_FMA: *result = soft_fma(format, a, b, args[2].bits); break;
    case IR_FMIN: *result = soft_min(format, a, b); break;
    case IR_FMAX: *result = soft_max(format, a, b); break;
    case IR_FSAT: *result = soft_min(format, soft_max(format, a, 0), soft_one(format)); break;
    case IR_FFLOOR: *result = soft_round(format, a, SOFT_DOWN); break;
    case IR_FCEIL: *result = soft_round(format, a, SOFT_UP); break;
    case IR_FTRUNC: *result = soft_round(format, a, SOFT_TOWARD_ZERO); break;
    case IR_FROUND: *result = soft_round(format, a, SOFT_NEAREST_EVEN); break;
    case IR_FFRACT: *result = fraction(format, a); break;
    case IR_LDEXP: *result = soft_ldexp(format, a, (int32_t)sign_extend(b, 32)); break;
    case IR_FREXP_MANT: *result = soft_frexp(format, a, &exponent); break;
    case IR_FREXP_EXP:
        soft_frexp(format, a, &exponent);
        *result = (uint32_t)exponent;
        break;
    case IR_FDIV: *result = soft_divide(format, a, b); break;
    case IR_FRCP: *result = soft_divide(format, soft_one(format), a); break;
    case IR_FRSQ: *result = reciprocal_root(format, a); break;
    case IR_FSQRT: *result = soft_sqrt(format, a); break;
    case IR_FEXP2:
    case IR_FLOG2:
    case IR_FSIN:
    case IR_FCOS: return exact_transcendental(inst->op, format, a, result);
    case IR_FTOU: *result = soft_to_integer(format, a, to.bits, false); break;
    case IR_FTOS: *result = soft_to_integer(format, a, to.bits, true); break;
    case IR_FTOF_RTZ: to.toward_zero = true; /* fall through */
    case IR_FTOF: *result = soft_convert(to, format, a); break;
    default: return false;
    }
    return true;
}

static uint64_t dot_product(uint64_t a, uint64_t b, bool is_signed)
{
    uint64_t sum = 0, sign = is_signed ? 0x80 : 0;

    for (unsigned at = 0; at < 32; at += 8)
        sum += (((a >> at & 0xff) ^ sign) - sign) * (((b >> at & 0xff) ^ sign) - sign);
    return sum;
}

/* May leave bits set above the result's type. */
static bool evaluate(const struct ir_inst *inst, const struct ir_constant *args, uint32_t mode,
                     uint64_t *result)
{
    unsigned bits = ir_type_bits(args[0].type);
    uint64_t a = args[0].bits;
    uint64_t b = ir_ops[inst->op].arg_count > 1 && inst->op != IR_PACK ? args[1].bits : 0;
    uint64_t sign = UINT64_C(1) << (bits - 1); /* flipping it turns signed order into unsigned */
    unsigned count = b & (bits - 1);

    switch (inst->op) {
    case IR_IADD: *result = a + b; break;
    case IR_ISUB: *result = a - b; break;
    case IR_IMUL: *result = a * b; break;
    case IR_UMULHI: *result = multiply_high(a, b, bits, false); break;
    case IR_SMULHI: *result = multiply_high(a, b, bits, true); break;
    case IR_UDOT4:
    case IR_SDOT4: *result = dot_product(a, b, inst->op == IR_SDOT4); break;
    case IR_UMAD_WIDE: *result = a * b + args[2].bits; break;
    case IR_SMAD_WIDE:
        *result = (uint64_t)(sign_extend(a, 32) * sign_extend(b, 32)) + args[2].bits;
        break;
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM: return divide(inst->op, a, b, bits, result);
    case IR_UMIN: *result = a < b ? a : b; break;
    case IR_UMAX: *result = a < b ? b : a; break;
    case IR_SMIN: *result = (a ^ sign) < (b ^ sign) ? a : b; break;
    case IR_SMAX: *result = (a ^ sign) < (b ^ sign) ? b : a; break;
    case IR_AND: *result = a & b; break;
    case IR_OR: *result = a | b; break;
    case IR_XOR: *result = a ^ b; break;
    case IR_NOT: *result = ~a; break;
    case IR_SHL: *result = a << count; break;
    case IR_LSHR: *result = a >> count; break;
    case IR_ASHR: *result = shift_right_signed(a, count, bits); break;
    case IR_UBFE: *result = bit_field(args, false); break;
    case IR_SBFE: *result = bit_field(args, true); break;
    case IR_BITREV: *result = reverse_bits(a, bits); break;
    case IR_POPCOUNT: *result = count_bits(a); break;
    case IR_CTZ: *result = a ? lowest_bit(a) : UINT32_MAX; break;
    case IR_CLZ: *result = a ? bits - 1 - highest_bit(a) : UINT32_MAX; break;
    case IR_IEQ: *result = a == b; break;
    case IR_INE: *result = a != b; break;
    case IR_ULT: *result = a < b; break;
    case IR_ULE: *result = a <= b; break;
    case IR_SLT: *result = (a ^ sign) < (b ^ sign); break;
    case IR_SLE: *result = (a ^ sign) <= (b ^ sign); break;
    case IR_SELECT: *result = a ? b : args[2].bits; break;
    case IR_ZEXT:
    case IR_TO_SCALAR: *result = a; break;
    case IR_SEXT: *result = (uint64_t)sign_extend(a, bits); break;
    case IR_PACK: *result = pack(args, ir_type_bits(inst->type)); break;
    case IR_EXTRACT: *result = a >> (inst->imm * ir_type_bits(inst->type) % 64); break;
    case IR_UTOF: *result = soft_make(float_format(inst->type, mode), false, a, 0); break;
    case IR_STOF:
        *result = signed_to_float(float_format(inst->type, mode), sign_extend(a, bits));
        break;
    default: return evaluate_float(inst, args, mode, result);
    }
    return true;
}

bool ir_evaluate(const struct ir_inst *inst, const struct ir_constant *args, uint32_t float_mode,
                 uint64_t *result)
{
    uint64_t bits;
    if (!ir_has_trait(inst, IR_TRAIT_PURE) || !ir_ops[inst->op].arg_count || inst->type > IR_I64 ||
        !evaluate(inst, args, float_mode, &bits))
        return false;
    *result = bits & low_mask(ir_type_bits(inst->type));
    return true;
}

uint64_t ir_float_bits(enum ir_type type, double value)
{
    struct soft_format format = {.bits = (uint8_t)ir_type_bits(type)};
    return soft_convert(format, binary64, double_to_bits(value));
}
