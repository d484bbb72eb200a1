/* soft_parse.c: decimal text to the nearest float, through one long integer. */
#include "support/soft_float.h"

enum {
    /* No midpoint between two doubles has more than 768 significant digits. */
    MAX_DIGITS = 800,
    /* Every format overflows above 10^MAX_DECADE, and gives zero below its reciprocal. */
    MAX_DECADE = 330,
    BITS_PER_DECADE = 4, /* rounded up */
    KEPT_BITS = 64,
    MAX_WORDS = ((2 * MAX_DIGITS + MAX_DECADE) * BITS_PER_DECADE + KEPT_BITS) / 32 + 1,
    FAR_EXPONENT = 1 << 20,
};

/* The number is words * 10^exponent, and a little more if `inexact`. */
struct decimal {
    uint32_t words[MAX_WORDS]; /* lowest first */
    unsigned word_count;
    unsigned digit_count;
    int64_t exponent;
    bool inexact;
};

static void multiply_add(struct decimal *number, uint32_t factor, uint32_t addend)
{
    uint64_t carry = addend;
    for (unsigned i = 0; i < number->word_count; i++) {
        carry += (uint64_t)number->words[i] * factor;
        number->words[i] = (uint32_t)carry;
        carry >>= 32;
    }
    if (carry)
        number->words[number->word_count++] = (uint32_t)carry;
}

static void divide(struct decimal *number, uint32_t divisor)
{
    uint64_t remainder = 0;
    for (unsigned i = number->word_count; i--;) {
        remainder = remainder << 32 | number->words[i];
        number->words[i] = (uint32_t)(remainder / divisor);
        remainder %= divisor;
    }
    number->word_count -= !number->words[number->word_count - 1];
    number->inexact |= remainder != 0;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Returns whether the sign was a minus. */
static bool read_sign(const char **text)
{
    char sign = **text;
    *text += sign == '-' || sign == '+';
    return sign == '-';
}

static bool read_digits(const char **text, struct decimal *number, bool after_point)
{
    const char *start = *text;
    for (; is_digit(**text); ++*text) {
        if (number->digit_count < MAX_DIGITS) {
            multiply_add(number, 10, (uint32_t)(**text - '0'));
            number->digit_count += number->word_count != 0;
            number->exponent -= after_point;
        } else {
            number->inexact |= **text != '0';
            number->exponent += !after_point;
        }
    }
    return *text != start;
}

static bool read_decimal(const char *text, struct decimal *number)
{
    bool has_digits = read_digits(&text, number, false);
    if (*text == '.') {
        text++;
        has_digits |= read_digits(&text, number, true);
    }
    if (*text == 'e' || *text == 'E') {
        text++;
        bool negative = read_sign(&text);
        has_digits &= is_digit(*text);
        int64_t exponent = 0;
        for (; is_digit(*text); text++)
            if (exponent < INT64_MAX / 100)
                exponent = exponent * 10 + (*text - '0');
        number->exponent += negative ? -exponent : exponent;
    }
    return has_digits && !*text;
}

static uint64_t nearest_float(struct soft_format format, bool negative, struct decimal *number)
{
    int64_t decade = number->exponent + number->digit_count;
    if (!number->word_count || decade < -MAX_DECADE)
        return soft_make(format, negative, 0, 0);
    if (decade > MAX_DECADE)
        return soft_make(format, negative, 1, FAR_EXPONENT);

    /* Scale up first, so that more than KEPT_BITS bits outlast the divisions. */
    int divisions = number->exponent < 0 ? (int)-number->exponent : 0;
    int binary_exponent = 0;
    for (; binary_exponent > -KEPT_BITS - divisions * BITS_PER_DECADE; binary_exponent -= 4)
        multiply_add(number, 16, 0);
    for (int i = 0; i < number->exponent; i++)
        multiply_add(number, 10, 0);
    for (int i = 0; i < divisions; i++)
        divide(number, 10);
    for (; number->word_count > KEPT_BITS / 32; binary_exponent += 4)
        divide(number, 16);

    uint64_t significand = (uint64_t)number->words[1] << 32 | number->words[0] | number->inexact;
    return soft_make(format, negative, significand, binary_exponent);
}

bool soft_parse(struct soft_format format, const char *text, uint64_t *result)
{
    struct decimal number = {0};
    bool negative = read_sign(&text);

    if (!strcmp(text, "inf"))
        *result = soft_divide(format, soft_make(format, negative, 1, 0), 0);
    else if (!strcmp(text, "nan"))
        *result = soft_divide(format, 0, 0);
    else if (read_decimal(text, &number))
        *result = nearest_float(format, negative, &number);
    else
        return false;
    return true;
}
