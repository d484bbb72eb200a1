/* recipe.c: checks an instruction against its recipe, and applies that to each component. */
#include "frontend/recipe.h"
#include "frontend/maths.h"

static const ir_ref *read_ingredient(struct reader *r, char letter, uint32_t index,
                                     const struct type **lead)
{
    bool takes_floats = letter == 'F' || letter == 'H' || letter == 'W';
    enum type_kind kind = takes_floats ? TYPE_FLOAT : letter == 'B' ? TYPE_BOOL : TYPE_INT;
    struct value value = spv_numeric_operand(r, index, kind);
    const struct type *type = value.type;

    if (!*lead)
        *lead = type;
    bool any_width = letter >= 'a';
    CHECK(r,
          type->length == (letter == 'c' ? 1 : (*lead)->length) &&
              (any_width || type->scalar == (*lead)->scalar),
          "%%%u has the wrong type", literal(r, index));
    CHECK(r, type->scalar != IR_I64 || (letter != 'H' && letter != 'W'),
          "this function does not take 64-bit floats");
    return value.refs;
}

static ir_ref saturate_to_i32(struct ir_builder *b, ir_ref x)
{
    if (ir_type_of(b, x) == IR_I64)
        x = ir_op_imm(b, IR_SMIN, ir_op_imm(b, IR_SMAX, x, (uint64_t)INT32_MIN), INT32_MAX);
    return ir_resize(b, IR_I32, x, true);
}

static ir_ref prepare(struct ir_builder *b, char letter, const ir_ref *refs, uint32_t component)
{
    switch (letter) {
    case 'W': return resize_float(b, IR_I32, refs[component]);
    case 's': return saturate_to_i32(b, refs[component]);
    case 'u': return ir_resize(b, IR_I32, refs[component], false);
    case 'c': return ir_resize(b, IR_I32, refs[0], false);
    default: return refs[component];
    }
}

ir_ref spv_flush(struct reader *r, ir_ref x)
{
    return r->flushed_widths & width_of(r->b, x) ? op_float(r->b, IR_FMUL, x, 1) : x;
}

void spv_follow_recipe(struct reader *r, const struct recipe *recipe, uint32_t first)
{
    struct ir_builder *b = r->b;
    const struct type *type = r->inst.type, *lead = NULL;
    const ir_ref *operands[MAX_RECIPE_OPERANDS];
    uint32_t count = 0;

    do
        operands[count] = read_ingredient(r, recipe->operands[count], first + count, &lead);
    while (recipe->operands[++count]);
    expect_operands(r, first + count);
    expect_result(r, recipe->result == 'T'
                         ? spv_same_type(type, lead)
                         : type->component == (recipe->result == 'b' ? TYPE_BOOL : TYPE_INT) &&
                               type->length == lead->length);

    ir_ref *result = new_result(r);
    for (uint32_t i = 0; i < type->length; i++) {
        ir_ref x[MAX_RECIPE_OPERANDS] = {0};
        for (uint32_t k = 0; k < count; k++)
            x[k] = prepare(b, recipe->operands[k], operands[k], i);
        result[i] = recipe->compute
                        ? recipe->compute(b, x)
                        : ir_op3(b, recipe->op, x[recipe->swapped], x[!recipe->swapped], x[2]);
        if (recipe->result == 's')
            result[i] = ir_resize(b, type->scalar, result[i], true);
        else if (recipe->operands[0] == 'W')
            result[i] = resize_float(b, type->scalar, result[i]);
        else if (recipe->op == IR_FNEG || recipe->op == IR_FABS)
            result[i] = spv_flush(r, result[i]);
    }
}
