/* integers.c: integer arithmetic at 1 to 64 bits. */
#include "tools/interp/arithmetic.h"

static uint64_t unsigned_high_half(uint64_t a, uint64_t b, unsigned width)
{
    if (width < 64)
        return a * b >> width;

    uint64_t a_low = (uint32_t)a, a_high = a >> 32, b_low = (uint32_t)b, b_high = b >> 32;
    uint64_t middle = a_high * b_low + (a_low * b_low >> 32);
    return a_high * b_high + (middle >> 32) + ((a_low * b_high + (uint32_t)middle) >> 32);
}

static uint64_t dot_of_bytes(uint64_t a, uint64_t b, bool is_signed)
{
    int64_t sum = 0;

    for (unsigned byte = 0; byte < 4; byte++, a >>= 8, b >>= 8)
        sum += is_signed ? sign_extend(a, 8) * sign_extend(b, 8) : (uint8_t)a * (uint8_t)b;
    return (uint64_t)sum;
}

static uint64_t shift_right_signed(int64_t value, unsigned count)
{
    return value < 0 ? ~(~(uint64_t)value >> count) : (uint64_t)value >> count;
}

static uint64_t reverse_bits(uint64_t value, unsigned width)
{
    uint64_t reversed = 0;

    for (unsigned bit = 0; bit < width; bit++)
        reversed = reversed << 1 | (value >> bit & 1);
    return reversed;
}

static uint64_t signed_field(int64_t value, unsigned offset, unsigned width)
{
    return width ? (uint64_t)sign_extend(shift_right_signed(value, offset), width) : 0;
}

uint64_t integer_arithmetic(const struct operation *operation, const uint64_t x[IR_MAX_ARGS])
{
    unsigned width = operation->width;
    uint64_t a = x[0], b = x[1];
    int64_t signed_a = sign_extend(a, width), signed_b = sign_extend(b, width);
    unsigned count = b & (width - 1);

    switch (operation->op) {
    case IR_IADD: return a + b;
    case IR_ISUB: return a - b;
    case IR_IMUL: return a * b;
    case IR_UMULHI: return unsigned_high_half(a, b, width);
    case IR_SMULHI:
        return unsigned_high_half(a, b, width) - (signed_a < 0 ? b : 0) - (signed_b < 0 ? a : 0);
    case IR_UDOT4:
    case IR_SDOT4: return dot_of_bytes(a, b, operation->op == IR_SDOT4);
    case IR_UMAD_WIDE: return a * b + x[2];
    case IR_SMAD_WIDE: return (uint64_t)((int64_t)(int32_t)a * (int32_t)b) + x[2];
    case IR_UDIV: return b ? a / b : GARBAGE;
    case IR_UREM: return b ? a % b : GARBAGE;
    case IR_SDIV: return !b ? GARBAGE : signed_b == -1 ? -a : (uint64_t)(signed_a / signed_b);
    case IR_SREM: return !b ? GARBAGE : signed_b == -1 ? 0 : (uint64_t)(signed_a % signed_b);
    case IR_UMIN: return a < b ? a : b;
    case IR_UMAX: return a > b ? a : b;
    case IR_SMIN: return signed_a < signed_b ? a : b;
    case IR_SMAX: return signed_a > signed_b ? a : b;
    case IR_AND: return a & b;
    case IR_OR: return a | b;
    case IR_XOR: return a ^ b;
    case IR_NOT: return ~a;
    case IR_SHL: return a << count;
    case IR_LSHR: return a >> count;
    case IR_ASHR: return shift_right_signed(signed_a, count);
    case IR_UBFE: return a >> count & low_mask(x[2] % 32);
    case IR_SBFE: return signed_field(signed_a, count, x[2] % 32);
    case IR_BITREV: return reverse_bits(a, width);
    case IR_POPCOUNT: return count_bits(a);
    case IR_CTZ: return a ? lowest_bit(a) : UINT32_MAX;
    case IR_CLZ: return a ? width - 1 - highest_bit(a) : UINT32_MAX;
    case IR_IEQ: return a == b;
    case IR_INE: return a != b;
    case IR_ULT: return a < b;
    case IR_ULE: return a <= b;
    case IR_SLT: return signed_a < signed_b;
    case IR_SLE: return signed_a <= signed_b;
    case IR_ZEXT: return a;
    case IR_SEXT: return (uint64_t)signed_a;
    default: return GARBAGE;
    }
}
