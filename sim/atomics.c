/* atomics.c: what each atomic operation leaves in memory. */
#include "sim/bit_ops.h"
#include "sim/memory.h"

#include <float.h>
#include <math.h>

static double real_from(const struct wave *wave, uint64_t bits)
{
    if (wave->step->form.bytes == sizeof(double))
        return double_from_bits(bits);
    float value = float_from_bits((uint32_t)bits);
    bool keeps_denormals = wave->mode >> MODE_DENORMALS_32_SHIFT & 1;
    return keeps_denormals || !(fabsf(value) < FLT_MIN) ? value : copysignf(0, value);
}

static uint64_t apply_float(const struct wave *wave, uint64_t old, uint64_t data,
                            uint64_t comparand)
{
    double a = real_from(wave, old), b = real_from(wave, data);
    switch (wave->step->form.action) {
    case ATOMIC_ADD: return float_to_bits((float)real_from(wave, float_to_bits((float)(a + b))));
    case ATOMIC_MIN: return b < a || isnan(a) ? data : old;
    case ATOMIC_MAX: return b > a || isnan(a) ? data : old;
    default: return a == real_from(wave, comparand) ? data : old;
    }
}

static uint64_t apply_integer(struct form form, uint64_t old, uint64_t data, uint64_t second)
{
    bool data_is_less = (data ^ order_bias(form)) < (old ^ order_bias(form));
    switch (form.action) {
    case ATOMIC_COMPARE_SWAP: return old == second ? data : old;
    case ATOMIC_ADD: return old + data;
    case ATOMIC_SUB: return old - data;
    case ATOMIC_REVERSE_SUB: return data - old;
    case ATOMIC_MIN: return data_is_less ? data : old;
    case ATOMIC_MAX: return data_is_less ? old : data;
    case ATOMIC_AND: return old & data;
    case ATOMIC_OR: return old | data;
    case ATOMIC_XOR: return old ^ data;
    case ATOMIC_MASKED_OR: return (old & ~data) | second;
    case ATOMIC_INCREMENT: return old >= data ? 0 : old + 1;
    case ATOMIC_DECREMENT: return !old || old > data ? data : old - 1;
    default: return old >= data ? old - data : old + second;
    }
}

struct bits atomic_apply(const struct wave *wave, struct bits old, struct bits data,
                         struct bits second)
{
    struct form form = wave->step->form;
    if (form.action == ATOMIC_SWAP)
        return data;
    uint64_t value = form.flags & FORM_FLOAT
                         ? apply_float(wave, old.value, data.value, second.value)
                         : apply_integer(form, old.value, data.value, second.value);

    /* Code without atomics on bytes makes them of these, on words that it only partly wrote. */
    uint64_t poison = old.poison | data.poison | second.poison;
    switch (form.action) {
    case ATOMIC_AND: poison &= (old.value | old.poison) & (data.value | data.poison); break;
    case ATOMIC_OR: poison &= (~old.value | old.poison) & (~data.value | data.poison); break;
    case ATOMIC_MASKED_OR: poison = (old.poison & ~data.value) | data.poison | second.poison; break;
    case ATOMIC_XOR: break;
    default: poison = poison ? UINT64_MAX : 0;
    }
    return (struct bits){value, poison};
}
