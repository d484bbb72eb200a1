/* layout.c: where the parts of a type lie, in each of the three layouts. */
#include "frontend/reader.h"

/* An offset or a stride, which must be there, and must keep scalars aligned. */
static uint32_t decorated_distance(struct reader *r, const struct decorations *decorations,
                                   enum decoration which, const struct type *part)
{
    const char *name = which == DECOR_OFFSET         ? "Offset"
                       : which == DECOR_ARRAY_STRIDE ? "ArrayStride"
                                                     : "MatrixStride";
    CHECK(r, has_decoration(decorations, which), "a type in this storage class lacks its %s", name);
    uint32_t bytes = decorations->value[which];
    CHECK(r, !(bytes & (part->align_bytes - 1u)), "%s %u is not a multiple of %u", name, bytes,
          part->align_bytes);
    return bytes;
}

uint32_t spv_enter_member(struct reader *r, struct shape *shape, uint32_t index)
{
    const struct member *member = &shape->type->members[index];
    const struct decorations *decorations = &member->decorations;

    shape->type = member->type;
    if (shape->layout != LAYOUT_EXPLICIT)
        return shape->layout == LAYOUT_SCALARS ? member->first_scalar : member->offset_bytes;

    shape->flags |= access_flags(decorations);
    shape->may_be_written |= has_decoration(decorations, DECOR_ALIASED);
    if (has_decoration(decorations, DECOR_NON_WRITABLE) && !shape->may_be_written)
        shape->flags |= IR_INVARIANT;
    shape->row_major = has_decoration(decorations, DECOR_ROW_MAJOR);
    shape->matrix_stride = 0;
    if (has_decoration(decorations, DECOR_MATRIX_STRIDE))
        shape->matrix_stride = decorated_distance(r, decorations, DECOR_MATRIX_STRIDE, shape->type);
    return decorated_distance(r, decorations, DECOR_OFFSET, shape->type);
}

uint32_t spv_enter_element(struct reader *r, struct shape *shape)
{
    const struct type *whole = shape->type, *element = whole->element;

    shape->type = element;
    if (shape->layout != LAYOUT_EXPLICIT)
        return shape->layout == LAYOUT_SCALARS ? element->scalars : element->bytes;
    if (is_array(whole))
        return decorated_distance(r, whole->decorations, DECOR_ARRAY_STRIDE, element);
    if (whole->kind == TYPE_VECTOR)
        return shape->component_stride ? shape->component_stride : element->bytes;

    CHECK(r, shape->matrix_stride, "a matrix in this storage class lacks its MatrixStride");
    if (!shape->row_major)
        return shape->matrix_stride;
    shape->component_stride = shape->matrix_stride;
    return element->element->bytes;
}

uint32_t spv_pointer_stride(struct reader *r, const struct type *pointer, const struct shape *to)
{
    if (to->layout == LAYOUT_NATURAL)
        return to->type->bytes;
    return decorated_distance(r, pointer->decorations, DECOR_ARRAY_STRIDE, to->type);
}

/* The conformance suite subtracts pointers whose type has no ArrayStride. That is allowed here
 * where the pointee leaves no doubt about its size. */
uint32_t spv_difference_stride(struct reader *r, const struct type *pointer, const struct shape *to)
{
    const struct type *type = to->type;

    if (to->layout != LAYOUT_EXPLICIT || has_decoration(pointer->decorations, DECOR_ARRAY_STRIDE))
        return spv_pointer_stride(r, pointer, to);
    if (type->kind == TYPE_INT || type->kind == TYPE_FLOAT)
        return type->bytes;
    if (type->kind != TYPE_ARRAY)
        return spv_pointer_stride(r, pointer, to);

    uint64_t bytes = (uint64_t)type->length *
                     decorated_distance(r, type->decorations, DECOR_ARRAY_STRIDE, type->element);
    CHECK(r, bytes <= INT32_MAX, "the pointers are to arrays of more than 2 GiB");
    return (uint32_t)bytes;
}

static struct cell *add_scalar_cells(struct reader *r, struct cell *cell, const struct shape *shape,
                                     uint32_t offset)
{
    const struct type *type = shape->type;
    *cell++ = (struct cell){offset, type->scalar, shape->flags, false};
    if (type->scalars == 1 && !type->holds_descriptor)
        return cell;

    bool is_pointer = type->kind == TYPE_POINTER;
    CHECK(r, shape->layout != LAYOUT_EXPLICIT, "%s cannot be in a buffer",
          is_pointer ? "a logical pointer" : "an image or a sampler");
    offset += shape->layout == LAYOUT_SCALARS ? 1 : ir_type_bytes(type->scalar);
    if (!type->holds_descriptor)
        *cell++ = (struct cell){offset, type->scalar, shape->flags, false};
    else if (type->scalars == 2)
        *cell++ = (struct cell){offset, is_pointer ? IR_I32 : IR_I128, shape->flags, is_pointer};
    return cell;
}

/* Returns the cell after those that it added. Recurses to at most MAX_TYPE_DEPTH. */
static struct cell *add_cells(struct reader *r, struct cell *cell, const struct shape *shape,
                              uint64_t offset)
{
    const struct type *type = shape->type;

    spend(r, 1);
    CHECK_LIMIT(r, offset <= INT32_MAX, "a value spans over 2 GiB of memory");
    if (!type->scalars)
        return cell;
    if (!is_composite(type))
        return add_scalar_cells(r, cell, shape, (uint32_t)offset);

    for (uint32_t i = 0; i < type->length; i++) {
        struct shape part = *shape;
        uint64_t distance = type->kind == TYPE_STRUCT ? spv_enter_member(r, &part, i)
                                                      : (uint64_t)spv_enter_element(r, &part) * i;
        cell = add_cells(r, cell, &part, offset + distance);
    }
    return cell;
}

const struct cell *spv_cells(struct reader *r, const struct shape *shape)
{
    check_value_type(r, shape->type);
    struct cell *cells = ARENA_NEW(r->arena, struct cell, shape->type->scalars);
    add_cells(r, cells, shape, 0);
    return cells;
}

const struct cell *spv_value_cells(struct reader *r, const struct type *type)
{
    return spv_cells(r, &(struct shape){.type = type, .layout = LAYOUT_SCALARS});
}

static uint32_t furthest_member(struct reader *r, const struct type *type)
{
    uint32_t furthest = 0;
    spend(r, type->length);
    for (uint32_t i = 1; i < type->length; i++)
        if (type->members[i].decorations.value[DECOR_OFFSET] >=
            type->members[furthest].decorations.value[DECOR_OFFSET])
            furthest = i;
    return furthest;
}

uint32_t spv_extent(struct reader *r, struct shape shape)
{
    if (shape.layout == LAYOUT_NATURAL || shape.type->bytes == UNSIZED)
        return shape.type->bytes;

    uint64_t bytes = 0;
    while (is_composite(shape.type) && shape.type->length && bytes < UNSIZED) {
        uint64_t last = shape.type->length - 1;
        bytes += shape.type->kind == TYPE_STRUCT
                     ? spv_enter_member(r, &shape, furthest_member(r, shape.type))
                     : last * spv_enter_element(r, &shape);
    }
    bytes += shape.type->bytes;
    return bytes < UNSIZED ? (uint32_t)bytes : UNSIZED;
}
