/* amber_value.h: the types of AmberScript's buffers, and numbers in text and in memory. */
#ifndef GCNC_TOOLS_RUN_AMBER_VALUE_H
#define GCNC_TOOLS_RUN_AMBER_VALUE_H

#include "support/text.h"

enum { STD140_ALIGNMENT = 16 };

enum amber_number_kind { AMBER_UNSIGNED, AMBER_SIGNED, AMBER_FLOAT };

/* An element is `columns` vectors of `rows` components each. A structure is like one vector, but
 * each of its components has a type and a place of its own. */
struct amber_type {
    enum amber_number_kind kind;
    uint32_t component_bytes;
    uint32_t rows, columns;
    uint32_t column_stride_bytes;
    char channels[5];                   /* of an image format, in memory order, such as "BGRA" */
    bool normalized;                    /* UNORM or SNORM */
    const struct amber_member *members; /* NULL unless it is a structure */
};

struct amber_member {
    uint32_t offset_bytes;
    struct amber_type type;
};

/* `real` for floats. Integers are extended from their type's width by their type's sign. */
union amber_number {
    uint64_t integer;
    double real;
};

/* Knows "uint32", "vec3<float>", "mat2x4<double>[]" and image formats such as "R16G16_SINT". */
bool amber_type_parse(const char *name, bool std140, struct amber_type *type);

bool amber_types_equal(const struct amber_type *a, const struct amber_type *b);

static inline uint32_t amber_element_bytes(const struct amber_type *type)
{
    return type->columns * type->column_stride_bytes;
}

/* The components in `bytes` of whole elements. */
static inline size_t amber_component_count(const struct amber_type *type, size_t bytes)
{
    return bytes / type->column_stride_bytes * type->rows;
}

/* Where component `index` of a buffer starts, counting across elements and past padding. */
static inline size_t amber_component_offset(const struct amber_type *type, size_t index)
{
    size_t row = index % type->rows;
    return index / type->rows * type->column_stride_bytes +
           (type->members ? type->members[row].offset_bytes : row * type->component_bytes);
}

/* What the functions below need for that component. */
static inline const struct amber_type *amber_component_type(const struct amber_type *type,
                                                            size_t index)
{
    return type->members ? &type->members[index % type->rows].type : type;
}

/* An integer may be written by its signed or its unsigned value, but must fit the type. A
 * normalized channel only keeps its low bits, which published scripts rely on. */
bool amber_number_parse(const struct amber_type *type, const char *text,
                        union amber_number *number);

union amber_number amber_number_load(const struct amber_type *type, const uint8_t *memory);
void amber_number_store(const struct amber_type *type, union amber_number number, uint8_t *memory);
uint64_t amber_number_bits(const struct amber_type *type, union amber_number number);
double amber_number_real(const struct amber_type *type, union amber_number number);
bool amber_number_is_less(const struct amber_type *type, union amber_number a,
                          union amber_number b);

/* With all the digits that a float needs to be read back. */
void amber_number_print(struct text *text, const struct amber_type *type,
                        union amber_number number);

#endif
