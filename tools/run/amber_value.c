#include "tools/run/amber_value.h"

#include "tools/common/args.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_ROWS = 4 };

enum {
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7c00,
    HALF_NAN = 0x7e00,
    HALF_FRACTION_BITS = 10,
    HALF_MIN_EXPONENT = -14,
    HALF_MAX_EXPONENT = 15,
};

static const struct {
    const char *name;
    enum amber_number_kind kind;
    uint32_t bytes;
} scalars[] = {
    {"uint8", AMBER_UNSIGNED, 1},  {"uint16", AMBER_UNSIGNED, 2}, {"uint32", AMBER_UNSIGNED, 4},
    {"uint64", AMBER_UNSIGNED, 8}, {"int8", AMBER_SIGNED, 1},     {"int16", AMBER_SIGNED, 2},
    {"int32", AMBER_SIGNED, 4},    {"int64", AMBER_SIGNED, 8},    {"float16", AMBER_FLOAT, 2},
    {"float", AMBER_FLOAT, 4},     {"double", AMBER_FLOAT, 8},
};

static const struct {
    const char *suffix;
    enum amber_number_kind kind;
    bool normalized;
} channel_kinds[] = {
    {"_UINT", AMBER_UNSIGNED, false},    {"_SINT", AMBER_SIGNED, false},
    {"_USCALED", AMBER_UNSIGNED, false}, {"_SSCALED", AMBER_SIGNED, false},
    {"_UNORM", AMBER_UNSIGNED, true},    {"_SNORM", AMBER_SIGNED, true},
    {"_SFLOAT", AMBER_FLOAT, false},     {"_SRGB", AMBER_UNSIGNED, true},
};

/* These consume from *text, if it matches. */
static bool take(const char **text, const char *prefix)
{
    bool matches = strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += matches ? strlen(prefix) : 0;
    return matches;
}

static bool take_dimension(const char **text, uint32_t *size)
{
    *size = (uint32_t)(**text - '0');
    if (*size < 2 || *size > MAX_ROWS)
        return false;
    ++*text;
    return true;
}

static bool take_scalar(const char **text, struct amber_type *type)
{
    for (size_t i = 0; i < COUNT_OF(scalars); i++) {
        if (take(text, scalars[i].name)) {
            type->kind = scalars[i].kind;
            type->component_bytes = scalars[i].bytes;
            return true;
        }
    }
    return false;
}

static bool parse_data_type(const char *name, bool std140, struct amber_type *type)
{
    bool is_matrix = take(&name, "mat");

    *type = (struct amber_type){.rows = 1, .columns = 1};
    if (is_matrix && !(take_dimension(&name, &type->columns) && take(&name, "x")))
        return false;
    if (is_matrix || take(&name, "vec")) {
        if (!take_dimension(&name, &type->rows) || !take(&name, "<") || !take_scalar(&name, type) ||
            !take(&name, ">"))
            return false;
    } else if (!take_scalar(&name, type)) {
        return false;
    }
    bool is_array = take(&name, "[]");

    type->column_stride_bytes = type->component_bytes * (type->rows == 3 ? MAX_ROWS : type->rows);
    if (std140 && (is_matrix || is_array))
        type->column_stride_bytes = align_up(type->column_stride_bytes, STD140_ALIGNMENT);
    return !*name;
}

/* A packed format is one unsigned word; the others have channels of one width. */
static bool parse_image_format(const char *name, struct amber_type *type)
{
    const char *packed = strstr(name, "_PACK");
    uint64_t bits = 0;

    *type = (struct amber_type){.kind = AMBER_UNSIGNED, .columns = 1};
    if (packed) {
        type->rows = parse_unsigned(packed + strlen("_PACK"), &bits);
    } else {
        while (type->rows < MAX_ROWS && *name && strchr("RGBADS", *name) &&
               isdigit((unsigned char)name[1])) {
            char *rest;
            uint64_t channel_bits = strtoul(name + 1, &rest, 10);
            if (bits && channel_bits != bits)
                return false;
            bits = channel_bits;
            type->channels[type->rows++] = *name;
            name = rest;
        }
        size_t i = 0;
        while (i < COUNT_OF(channel_kinds) && strcmp(name, channel_kinds[i].suffix) != 0)
            i++;
        if (i == COUNT_OF(channel_kinds))
            return false;
        type->kind = channel_kinds[i].kind;
        type->normalized = channel_kinds[i].normalized;
    }
    type->component_bytes = (uint32_t)(bits / 8);
    type->column_stride_bytes = type->rows * type->component_bytes;
    return type->rows && is_power_of_two(bits) && bits <= 64 &&
           bits >= (type->kind == AMBER_FLOAT ? 16 : 8);
}

bool amber_type_parse(const char *name, bool std140, struct amber_type *type)
{
    return parse_data_type(name, std140, type) || parse_image_format(name, type);
}

bool amber_types_equal(const struct amber_type *a, const struct amber_type *b)
{
    return a->members == b->members && a->kind == b->kind &&
           a->component_bytes == b->component_bytes && a->rows == b->rows &&
           a->columns == b->columns && a->column_stride_bytes == b->column_stride_bytes;
}

/* Rounds towards zero, as Amber does: published tolerances were tuned on such inputs. */
static uint64_t half_from_real(double value)
{
    uint64_t sign = signbit(value) ? HALF_SIGN : 0;
    double magnitude = fabs(value);

    if (isnan(value))
        return HALF_NAN;
    if (magnitude >= ldexp(1, HALF_MAX_EXPONENT + 1))
        return sign | HALF_INFINITY;
    int exponent = magnitude < ldexp(1, HALF_MIN_EXPONENT) ? HALF_MIN_EXPONENT : ilogb(magnitude);
    /* A normal number's leading one carries into the exponent field. */
    uint64_t significand = (uint64_t)ldexp(magnitude, HALF_FRACTION_BITS - exponent);
    return sign | (((uint64_t)(exponent - HALF_MIN_EXPONENT) << HALF_FRACTION_BITS) + significand);
}

static double half_to_real(uint64_t bits)
{
    int field = (int)((bits & HALF_INFINITY) >> HALF_FRACTION_BITS);
    double fraction = ldexp((double)(bits & low_mask(HALF_FRACTION_BITS)), -HALF_FRACTION_BITS);
    double magnitude = field ? ldexp(1 + fraction, HALF_MIN_EXPONENT + field - 1)
                             : ldexp(fraction, HALF_MIN_EXPONENT);

    if ((bits & HALF_INFINITY) == HALF_INFINITY)
        magnitude = fraction != 0 ? NAN : INFINITY;
    return bits & HALF_SIGN ? -magnitude : magnitude;
}

static union amber_number number_from_bits(const struct amber_type *type, uint64_t bits)
{
    unsigned width = 8 * type->component_bytes;

    if (type->kind == AMBER_UNSIGNED)
        return (union amber_number){.integer = bits & low_mask(width)};
    if (type->kind == AMBER_SIGNED)
        return (union amber_number){.integer = (uint64_t)sign_extend(bits, width)};
    return (union amber_number){.real = width == 16   ? half_to_real(bits)
                                        : width == 32 ? float_from_bits((uint32_t)bits)
                                                      : double_from_bits(bits)};
}

uint64_t amber_number_bits(const struct amber_type *type, union amber_number number)
{
    unsigned width = 8 * type->component_bytes;

    if (type->kind != AMBER_FLOAT)
        return number.integer & low_mask(width);
    return width == 16   ? half_from_real(number.real)
           : width == 32 ? float_to_bits((float)number.real)
                         : double_to_bits(number.real);
}

/* Published scripts write integers as "0.0" too. */
static bool parse_whole_number(const char *text, uint64_t *value)
{
    char digits[sizeof "18446744073709551615"] = "";
    size_t length = strcspn(text, ".");

    if (!text[length])
        return parse_unsigned(text, value);
    if (length >= sizeof digits || text[length + 1 + strspn(text + length + 1, "0")])
        return false;
    return parse_unsigned(memcpy(digits, text, length), value);
}

bool amber_number_parse(const struct amber_type *type, const char *text, union amber_number *number)
{
    unsigned width = 8 * type->component_bytes;

    if (type->kind == AMBER_FLOAT) {
        char *end;
        double real = strtod(text, &end);
        number->real = width == 64 ? real : (float)real;
        return end != text && !*end;
    }

    bool negative = take(&text, "-");
    uint64_t magnitude;
    if (!parse_whole_number(text, &magnitude) ||
        (!type->normalized && magnitude > (negative ? low_mask(width - 1) + 1 : low_mask(width))))
        return false;
    *number = number_from_bits(type, negative ? -magnitude : magnitude);
    return true;
}

union amber_number amber_number_load(const struct amber_type *type, const uint8_t *memory)
{
    uint64_t bits = 0;

    for (uint32_t i = 0; i < type->component_bytes; i++)
        bits |= (uint64_t)memory[i] << 8 * i;
    return number_from_bits(type, bits);
}

void amber_number_store(const struct amber_type *type, union amber_number number, uint8_t *memory)
{
    uint64_t bits = amber_number_bits(type, number);

    for (uint32_t i = 0; i < type->component_bytes; i++)
        memory[i] = (uint8_t)(bits >> 8 * i);
}

double amber_number_real(const struct amber_type *type, union amber_number number)
{
    return type->kind == AMBER_FLOAT    ? number.real
           : type->kind == AMBER_SIGNED ? (double)(int64_t)number.integer
                                        : (double)number.integer;
}

bool amber_number_is_less(const struct amber_type *type, union amber_number a, union amber_number b)
{
    return type->kind == AMBER_FLOAT    ? a.real < b.real
           : type->kind == AMBER_SIGNED ? (int64_t)a.integer < (int64_t)b.integer
                                        : a.integer < b.integer;
}

void amber_number_print(struct text *text, const struct amber_type *type, union amber_number number)
{
    if (type->kind == AMBER_FLOAT)
        text_printf(text, type->component_bytes == sizeof(double) ? "%.17g" : "%.9g", number.real);
    else if (type->kind == AMBER_SIGNED)
        text_printf(text, "%" PRId64, (int64_t)number.integer);
    else
        text_printf(text, "%" PRIu64, number.integer);
}
