/* opencl_memory.c: vload, vstore and their forms for halves. */
#include "frontend/opencl.h"

/* Where vector number `offset` starts, from the offset at `index` and the pointer after it. */
static struct pointer find_vector(struct reader *r, uint32_t index, const struct type *vector)
{
    uint32_t number = extended_number(r);
    ir_ref offset = spv_scalar_operand(r, index, TYPE_INT);
    struct pointer pointer = spv_address_operand(r, index + 1);
    const struct type *element = pointer.to.type;
    bool is_aligned = number >= OpenCLstd_Vloada_halfn;
    uint32_t stride = element->bytes * (vector->length + (is_aligned && vector->length == 3));

    CHECK(r, element->kind == TYPE_INT || element->kind == TYPE_FLOAT,
          "the pointer is not to a number");
    CHECK(r,
          element->kind == vector->component &&
              element->scalar == (number >= OpenCLstd_Vload_half ? IR_I16 : vector->scalar),
          "the pointer is to another type");
    spv_step_address(r, &pointer, offset, stride);
    spv_promise_alignment(&pointer, is_aligned ? stride : element->bytes);
    return pointer;
}

static struct cell cell_of(const struct pointer *pointer, uint32_t index)
{
    const struct type *element = pointer->to.type;
    return (struct cell){index * element->bytes, element->scalar, pointer->to.flags, false};
}

void cl_load_vector(struct reader *r)
{
    const struct type *type = r->inst.type;
    struct pointer pointer = find_vector(r, FIRST_EXTENDED_OPERAND, type);
    ir_ref *result = new_result(r);

    for (uint32_t i = 0; i < type->length; i++) {
        struct cell cell = cell_of(&pointer, i);
        result[i] = resize_float(r->b, type->scalar, spv_load_scalar(r, &pointer, &cell));
    }
}

void cl_store_vector(struct reader *r)
{
    enum { ROUNDING_OPERAND = FIRST_EXTENDED_OPERAND + 3 };
    struct value data = operand(r, FIRST_EXTENDED_OPERAND);
    struct pointer pointer = find_vector(r, FIRST_EXTENDED_OPERAND + 1, data.type);
    uint32_t rounding =
        r->inst.count > ROUNDING_OPERAND ? literal(r, ROUNDING_OPERAND) : ROUNDING_NOT_GIVEN;

    CHECK(r, pointer.writable, "the memory is read-only");
    for (uint32_t i = 0; i < data.type->length; i++) {
        struct cell cell = cell_of(&pointer, i);
        spv_store_scalar(r, &pointer, &cell,
                         spv_narrow_float(r, cell.type, data.refs[i], rounding));
    }
}

void cl_store_output(struct reader *r, const ir_ref *refs, uint32_t length, enum ir_type scalar)
{
    struct pointer output = spv_address_operand(r, r->inst.count - 1);
    const struct type *type = output.to.type;

    CHECK(r, type->component && type->scalar == scalar && type->length == length,
          "the pointer is to another type");
    spv_promise_alignment(&output, type->align_bytes);
    spv_store_value(r, &output, (struct value){type, refs});
}
