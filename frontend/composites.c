/* composites.c: building, taking apart and choosing values. It mostly only moves references. */
#include "frontend/handlers.h"
#include "frontend/kernel.h"
#include "frontend/maths.h"

static ir_ref *append(ir_ref *to, const ir_ref *refs, uint32_t count)
{
    memcpy(to, refs, count * sizeof *refs);
    return to + count;
}

static bool same_components(const struct type *a, const struct type *b)
{
    return a->component && a->component == b->component && a->scalar == b->scalar;
}

/* A vector may be made of scalars and shorter vectors. */
static void construct_vector(struct reader *r)
{
    ir_ref *next = new_result(r);
    uint32_t left = r->inst.type->length;
    for (uint32_t i = 0; i < r->inst.count; i++) {
        struct value part = operand(r, i);
        CHECK(r, same_components(part.type, r->inst.type), "%%%u has the wrong type",
              literal(r, i));
        CHECK(r, part.type->length <= left, "too many components");
        next = append(next, part.refs, part.type->length);
        left -= part.type->length;
    }
    CHECK(r, !left, "too few components");
}

static void construct_from_parts(struct reader *r, bool replicated)
{
    const struct type *type = r->inst.type;
    expect_result(r, is_composite(type));
    expect_operands(r, replicated ? 1 : type->length);
    spend(r, type->length);

    ir_ref *next = new_result(r);
    for (uint32_t i = 0; i < type->length; i++) {
        const struct type *part = part_type(type, i);
        next = append(next, spv_operand_of(r, replicated ? 0 : i, part), part->scalars);
    }
}

void spv_construct(struct reader *r)
{
    if (r->inst.type->kind == TYPE_VECTOR)
        construct_vector(r);
    else
        construct_from_parts(r, false);
}

void spv_replicate(struct reader *r)
{
    construct_from_parts(r, true);
}

/* Narrows a type by the literal indices from `first` on, and returns the part's first scalar. */
static uint32_t find_part(struct reader *r, const struct type **type, uint32_t first)
{
    uint32_t scalar = 0;
    for (uint32_t i = first; i < r->inst.count; i++) {
        const struct type *whole = *type;
        uint32_t index = literal(r, i);
        CHECK(r, is_composite(whole) && index < whole->length, "index %u is out of range", index);
        *type = part_type(whole, index);
        scalar += whole->kind == TYPE_STRUCT ? whole->members[index].first_scalar
                                             : index * (*type)->scalars;
    }
    return scalar;
}

void spv_extract(struct reader *r)
{
    struct value value = operand(r, 0);
    uint32_t first = find_part(r, &value.type, 1);
    expect_result(r, spv_same_type(r->inst.type, value.type));
    r->inst.result->refs = value.refs + first;
}

void spv_insert(struct reader *r)
{
    const struct type *part = r->inst.type;
    ir_ref *result = new_result(r);
    append(result, spv_operand_of(r, 1, part), part->scalars);
    result += find_part(r, &part, 2);
    append(result, spv_operand_of(r, 0, part), part->scalars);
}

static struct value vector_operand(struct reader *r, uint32_t index)
{
    struct value vector = operand(r, index);
    CHECK(r, vector.type->kind == TYPE_VECTOR && same_components(vector.type, r->inst.type),
          "%%%u is not a vector of the result's components", literal(r, index));
    return vector;
}

void spv_shuffle_vectors(struct reader *r)
{
    const uint32_t undefined = UINT32_MAX;
    struct value first = vector_operand(r, 0), second = vector_operand(r, 1);
    uint32_t split = first.type->length;
    expect_operands(r, 2 + r->inst.type->length);

    ir_ref *result = new_result(r);
    for (uint32_t i = 0; i < r->inst.type->length; i++) {
        uint32_t index = literal(r, 2 + i);
        if (index == undefined) {
            result[i] = ir_undef(r->b, r->inst.type->scalar);
            continue;
        }
        CHECK(r, index < split + second.type->length, "index %u is out of range", index);
        result[i] = index < split ? first.refs[index] : second.refs[index - split];
    }
}

void spv_extract_dynamic(struct reader *r)
{
    struct value vector = vector_operand(r, 0);
    ir_ref index = spv_count_operand(r, 1), value = vector.refs[0];
    ir_ref beyond = r->is_kernel ? spv_beyond_last_axis(r, literal(r, 0)) : 0;
    expect_result(r, r->inst.type->length == 1);
    if (beyond)
        value = beyond;
    for (uint32_t i = !beyond; i < vector.type->length; i++)
        value = choose(r->b, ir_op_imm(r->b, IR_IEQ, index, i), vector.refs[i], value);
    *new_result(r) = value;
}

void spv_insert_dynamic(struct reader *r)
{
    const struct type *type = r->inst.type;
    expect_result(r, type->kind == TYPE_VECTOR);
    const ir_ref *vector = spv_operand_of(r, 0, type);
    ir_ref value = *spv_operand_of(r, 1, type->element);
    ir_ref index = spv_count_operand(r, 2);

    ir_ref *result = new_result(r);
    for (uint32_t i = 0; i < type->length; i++)
        result[i] = choose(r->b, ir_op_imm(r->b, IR_IEQ, index, i), value, vector[i]);
}

void spv_select(struct reader *r)
{
    const struct type *type = r->inst.type;
    struct value condition = spv_numeric_operand(r, 0, TYPE_BOOL);
    const ir_ref *if_true = spv_operand_of(r, 1, type), *if_false = spv_operand_of(r, 2, type);
    bool by_component = condition.type->kind == TYPE_VECTOR;
    expect_result(r, !by_component ||
                         (type->kind == TYPE_VECTOR && type->length == condition.type->length));

    ir_ref *result = new_result(r);
    for (uint32_t i = 0; i < type->scalars; i++)
        result[i] = choose(r->b, condition.refs[by_component ? i : 0], if_true[i], if_false[i]);
}

void spv_copy(struct reader *r)
{
    if (r->inst.type->kind != TYPE_POINTER) {
        r->inst.result->refs = spv_operand_of(r, 0, r->inst.type);
        return;
    }
    struct pointer pointer = spv_pointer_operand(r, 0);
    expect_result(r, spv_same_type(r->inst.type, spv_declared_type(r, literal(r, 0))));
    spv_define_pointer(r, &pointer);
}

void spv_copy_logical(struct reader *r)
{
    struct value value = operand(r, 0);
    const struct cell *cells = spv_value_cells(r, r->inst.type);
    expect_result(r, value.type->scalars == r->inst.type->scalars);
    for (uint32_t i = 0; i < value.type->scalars; i++)
        expect_result(r, cells[i].type == ir_type_of(r->b, value.refs[i]));
    r->inst.result->refs = value.refs;
}
