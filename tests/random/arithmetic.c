/* arithmetic.c: written from the GLSL specification, and apart from the compiler's folder. */
#include "tests/random/arithmetic.h"

#include <math.h>

static double float_result(enum op op, double a, double b, double c)
{
    switch (op) {
    case OP_ADD: return a + b;
    case OP_SUB: return a - b;
    case OP_MUL: return a * b;
    case OP_FMA: return a * b + c;
    case OP_NEGATE: return -a;
    case OP_ABS: return fabs(a);
    case OP_SIGN: return (a > 0) - (a < 0);
    case OP_STEP: return b >= a;
    case OP_SATURATE: return fmin(fmax(a, 0), 1);
    case OP_CLAMP: return fmin(fmax(a, b), c);
    case OP_WRAP: return (a * b - floor(a * b)) * c;
    case OP_FRACT: return a - floor(a);
    case OP_FLOOR: return floor(a);
    case OP_CEIL: return ceil(a);
    case OP_TRUNC: return trunc(a);
    default: return nearbyint(a);
    }
}

static bool is_less(struct type type, uint64_t a, uint64_t b)
{
    if (type.kind == FLOAT)
        return double_from_bits(a) < double_from_bits(b);
    return type.kind == SINT ? sign_extend(a, type.bits) < sign_extend(b, type.bits) : a < b;
}

/* The one place where floats round: `precise` forbids fusing the two steps. */
static uint32_t rounded_twice(const uint64_t *args)
{
    float operands[3];
    for (int i = 0; i < 3; i++)
        operands[i] = float_from_bits((args[i] & 0x83ffffff) | 0x3c000000);
    volatile float product = operands[0] * operands[1];
    return float_to_bits(product + operands[2]);
}

static uint64_t reversed(uint64_t word)
{
    uint64_t result = 0;
    for (int bit = 0; bit < 32; bit++)
        result = result << 1 | (word >> bit & 1);
    return result;
}

static uint64_t extracted(bool is_signed, uint64_t word, uint64_t offset, unsigned width)
{
    uint64_t field = word >> offset & low_mask(width);
    return is_signed && width ? (uint64_t)sign_extend(field, width) : field;
}

static uint64_t inserted(const uint64_t *args)
{
    uint64_t field = low_mask((unsigned)args[3]) << args[2];
    return (args[0] & ~field) | (args[1] << args[2] & field);
}

static uint64_t integer_result(enum op op, struct type type, const uint64_t *args)
{
    uint64_t a = args[0], b = args[1];
    int64_t signed_a = sign_extend(a, type.bits), signed_b = sign_extend(b, type.bits);
    bool negative = type.kind == SINT && signed_a < 0;

    switch (op) {
    case OP_ADD: return a + b;
    case OP_SUB: return a - b;
    case OP_MUL: return a * b;
    case OP_NEGATE: return -a;
    case OP_ABS: return negative ? -a : a;
    case OP_SIGN: return negative ? UINT64_MAX : a != 0;
    case OP_DIV: return type.kind == SINT ? (uint64_t)(signed_a / signed_b) : a / b;
    case OP_MOD: return a % b;
    case OP_BOOL_AND:
    case OP_AND: return a & b;
    case OP_BOOL_OR:
    case OP_OR: return a | b;
    case OP_BOOL_XOR:
    case OP_XOR: return a ^ b;
    case OP_BOOL_NOT:
    case OP_NOT: return ~a;
    case OP_SHL: return a << b;
    case OP_SHR: return negative ? ~(~(uint64_t)signed_a >> b) : a >> b;
    case OP_EXTRACT: return extracted(type.kind == SINT, a, b, (unsigned)args[2]);
    case OP_INSERT: return inserted(args);
    case OP_REVERSE: return reversed(a);
    case OP_BIT_COUNT: return count_bits(a);
    case OP_FIND_LSB: return a ? lowest_bit(a) : UINT64_MAX;
    case OP_FIND_MSB: a = negative ? ~a & UINT32_MAX : a; return a ? highest_bit(a) : UINT64_MAX;
    case OP_UMUL_HIGH: return a * b >> 32;
    case OP_SMUL_HIGH: return (uint64_t)(signed_a * signed_b) >> 32;
    case OP_ADD_CARRY: return a + b + (a + b > UINT32_MAX);
    case OP_SUB_BORROW: return a - b - (a < b);
    case OP_ROUNDED: return rounded_twice(args);
    case OP_EXCHANGE: return b;
    default: return a == b ? args[2] : a; /* OP_COMP_SWAP */
    }
}

uint64_t arithmetic(enum op op, struct type type, const uint64_t *args)
{
    uint64_t a = args[0], b = args[1];
    switch (op) {
    case OP_SELECT: return a ? b : args[2];
    case OP_MIX: return args[2] ? b : a;
    case OP_MIN: return is_less(type, a, b) ? a : b;
    case OP_MAX: return is_less(type, a, b) ? b : a;
    case OP_LT: return is_less(type, a, b);
    case OP_GT: return is_less(type, b, a);
    case OP_LE: return !is_less(type, b, a);
    case OP_GE: return !is_less(type, a, b);
    case OP_NE: return is_less(type, a, b) || is_less(type, b, a);
    case OP_BOOL_EQ:
    case OP_EQ: return !is_less(type, a, b) && !is_less(type, b, a);
    default: break;
    }
    if (type.kind != FLOAT)
        return integer_result(op, type, args);
    return double_to_bits(
        float_result(op, double_from_bits(a), double_from_bits(b), double_from_bits(args[2])));
}

uint64_t arithmetic_convert(struct type to, struct type from, uint64_t value)
{
    if (from.kind == FLOAT)
        return to.kind == FLOAT ? value : (uint64_t)(int64_t)double_from_bits(value);
    if (from.kind == SINT)
        value = (uint64_t)sign_extend(value, from.bits);
    return to.kind == FLOAT ? double_to_bits((double)(int64_t)value) : value;
}

uint64_t arithmetic_identity(enum op op, struct type type)
{
    uint64_t least = type.kind == SINT ? UINT64_C(1) << (type.bits - 1) : 0;
    switch (op) {
    case OP_MUL: return 1;
    case OP_AND: return low_mask(type.bits);
    case OP_MIN: return low_mask(type.bits) ^ least;
    case OP_MAX: return least;
    default: return 0;
    }
}
