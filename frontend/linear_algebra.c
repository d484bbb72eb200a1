/* linear_algebra.c: products of vectors and matrices, and GLSL.std.450's geometry. */
#include "frontend/handlers.h"
#include "frontend/maths.h"
#include "frontend/products.h"
#include "frontend/recipe.h"

static bool holds_floats(const struct type *type)
{
    return type->component == TYPE_FLOAT || type->kind == TYPE_MATRIX;
}

static struct matrix dimensions(const struct type *type)
{
    uint32_t columns = type->kind == TYPE_MATRIX ? type->length : 1;
    return (struct matrix){NULL, type->scalars / columns, columns, type->scalars / columns, NULL};
}

/* Of an operand whose floats must be as wide as the result's. */
static struct matrix checked_matrix(struct reader *r, uint32_t index, struct value value)
{
    expect_result(r, holds_floats(r->inst.type));
    CHECK(r, holds_floats(value.type) && value.type->scalar == r->inst.type->scalar,
          "%%%u has the wrong type", literal(r, index));
    struct matrix matrix = dimensions(value.type);
    matrix.refs = value.refs;
    return matrix;
}

static struct matrix matrix_operand(struct reader *r, uint32_t index)
{
    return checked_matrix(r, index, operand(r, index));
}

/* The same, but a product that this block has put off stays so. */
static struct matrix factor_operand(struct reader *r, uint32_t index)
{
    const struct definition *def = find_definition(r, literal(r, index));

    if (!is_put_off(def) || def->block != r->block)
        return matrix_operand(r, index);
    struct matrix matrix = checked_matrix(r, index, (struct value){def->type, NULL});
    matrix.product = def->product;
    return matrix;
}

static struct matrix vector_as_row(struct matrix column)
{
    return (struct matrix){column.refs, column.columns, column.rows, column.columns, NULL};
}

static void expect_dimensions(struct reader *r, uint32_t rows, uint32_t columns)
{
    struct matrix result = dimensions(r->inst.type);
    expect_result(r, result.rows == rows && result.columns == columns);
}

static ir_ref *matrix_result(struct reader *r, uint32_t rows, uint32_t columns)
{
    expect_dimensions(r, rows, columns);
    return new_result(r);
}

static void scale(struct ir_builder *b, ir_ref *result, const ir_ref *x, uint32_t count, ir_ref by)
{
    for (uint32_t i = 0; i < count; i++)
        result[i] = multiply_floats(b, x[i], by);
}

/* ---- Products ---- */

void spv_times_scalar(struct reader *r)
{
    struct matrix x = matrix_operand(r, 0), factor = matrix_operand(r, 1);
    CHECK(r, factor.rows == 1, "%%%u is not a scalar", literal(r, 1));
    scale(r->b, matrix_result(r, x.rows, x.columns), x.refs, x.rows * x.columns, factor.refs[0]);
}

static void multiply(struct reader *r, struct matrix x, struct matrix y)
{
    CHECK(r, x.columns == y.rows, "the operands' sizes do not match");
    if (x.rows == 1)
        expect_dimensions(r, y.columns, 1);
    else
        expect_dimensions(r, x.rows, y.columns);
    if (r->inst.opcode != SpvOpMatrixTimesMatrix || !spv_put_off_product(r, x, y))
        spv_multiply(r, x, y, new_result(r));
}

static struct matrix vector_operand(struct reader *r, uint32_t index)
{
    struct matrix vector = matrix_operand(r, index);
    CHECK(r, vector.columns == 1, "%%%u is a matrix", literal(r, index));
    return vector;
}

void spv_product(struct reader *r)
{
    bool by_row = r->inst.opcode == SpvOpDot || r->inst.opcode == SpvOpVectorTimesMatrix;
    struct matrix x = by_row ? vector_as_row(vector_operand(r, 0)) : factor_operand(r, 0);
    multiply(r, x, factor_operand(r, 1));
}

void spv_outer_product(struct reader *r)
{
    struct matrix column = vector_operand(r, 0);
    multiply(r, column, vector_as_row(vector_operand(r, 1)));
}

void spv_transpose(struct reader *r)
{
    struct matrix x = matrix_operand(r, 0);
    ir_ref *result = matrix_result(r, x.columns, x.rows);
    for (uint32_t row = 0; row < x.rows; row++)
        for (uint32_t column = 0; column < x.columns; column++)
            *result++ = x.refs[column * x.rows + row];
}

/* ---- Determinants ---- */

/* The determinant of the rows and columns that two masks pick. It always expands along the first
 * of the columns, so that value numbering shares the smaller minors. If `fused`, products that
 * cancel lose less, but equal ones no longer cancel to zero. */
static ir_ref minor_of(struct ir_builder *b, const struct matrix *x, uint32_t rows,
                       uint32_t columns, bool fused)
{
    const ir_ref *column = x->refs + lowest_bit(columns) * x->rows;
    if (is_power_of_two(rows))
        return column[lowest_bit(rows)];

    ir_ref sum = 0;
    bool subtract = false;
    for (uint32_t left = rows; left; left &= left - 1, subtract = !subtract) {
        uint32_t row = lowest_bit(left);
        ir_ref rest = minor_of(b, x, rows & ~(1u << row), columns & (columns - 1), fused);
        ir_ref factor = subtract ? ir_op1(b, IR_FNEG, column[row]) : column[row];
        if (sum && fused) {
            sum = ir_op3(b, IR_FMA, factor, rest, sum);
        } else {
            ir_ref term = multiply_floats(b, factor, rest);
            sum = sum ? add_floats(b, sum, term) : term;
        }
    }
    return sum;
}

static struct matrix square_operand(struct reader *r)
{
    struct matrix x = matrix_operand(r, FIRST_EXTENDED_OPERAND);
    CHECK(r, x.rows == x.columns && x.rows > 1, "the operand is not a square matrix");
    return x;
}

void spv_determinant(struct reader *r)
{
    struct matrix x = square_operand(r);
    uint32_t all = (uint32_t)low_mask(x.rows);
    *matrix_result(r, 1, 1) = minor_of(r->b, &x, all, all, false);
}

void spv_inverse(struct reader *r)
{
    struct ir_builder *b = r->b;
    struct matrix x = square_operand(r);
    uint32_t all = (uint32_t)low_mask(x.rows);
    ir_ref *result = matrix_result(r, x.rows, x.columns);

    b->exact = true; /* or fma might round twice */
    ir_ref reciprocal = ir_op1(b, IR_FRCP, minor_of(b, &x, all, all, true));

    /* The cofactors, transposed. */
    for (uint32_t row = 0; row < x.rows; row++) {
        for (uint32_t column = 0; column < x.columns; column++) {
            ir_ref minor = minor_of(b, &x, all & ~(1u << row), all & ~(1u << column), true);
            ir_ref cofactor = (row + column) % 2 ? ir_op1(b, IR_FNEG, minor) : minor;
            *result++ = multiply_floats(b, cofactor, reciprocal);
        }
    }
}

/* ---- Geometry ---- */

/* Reads vectors of one length, and returns that. */
static uint32_t read_vectors(struct reader *r, const ir_ref **vectors, uint32_t count)
{
    uint32_t length = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct matrix vector = vector_operand(r, FIRST_EXTENDED_OPERAND + i);
        CHECK(r, !i || vector.rows == length, "the operands' sizes do not match");
        length = vector.rows;
        vectors[i] = vector.refs;
    }
    return length;
}

static ir_ref dot(struct ir_builder *b, const ir_ref *x, const ir_ref *y, uint32_t length)
{
    return dot_product(b, x, 1, y, length);
}

static ir_ref magnitude(struct ir_builder *b, const ir_ref *x, uint32_t length)
{
    return length == 1 ? ir_op1(b, IR_FABS, *x) : ir_op1(b, IR_FSQRT, dot(b, x, x, length));
}

void spv_length(struct reader *r)
{
    const ir_ref *x;
    uint32_t length = read_vectors(r, &x, 1);
    *matrix_result(r, 1, 1) = spv_flush(r, magnitude(r->b, x, length));
}

void spv_distance(struct reader *r)
{
    const ir_ref *x[2];
    uint32_t length = read_vectors(r, x, 2);
    ir_ref *difference = new_scalars(r, length);
    for (uint32_t i = 0; i < length; i++)
        difference[i] = subtract_floats(r->b, x[0][i], x[1][i]);
    *matrix_result(r, 1, 1) = magnitude(r->b, difference, length);
}

void spv_normalize(struct reader *r)
{
    const ir_ref *x;
    uint32_t length = read_vectors(r, &x, 1);
    ir_ref *result = matrix_result(r, length, 1);
    if (length == 1)
        *result = with_sign_of(r->b, float_like(r->b, *x, 1), *x);
    else
        scale(r->b, result, x, length, ir_op1(r->b, IR_FRSQ, dot(r->b, x, x, length)));
}

void spv_cross(struct reader *r)
{
    const ir_ref *x[2];
    CHECK(r, read_vectors(r, x, 2) == 3, "the operands must have three components");
    ir_ref *result = matrix_result(r, 3, 1);
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t next = (i + 1) % 3, last = (i + 2) % 3;
        ir_ref forward = multiply_floats(r->b, x[0][next], x[1][last]);
        result[i] = subtract_floats(r->b, forward, multiply_floats(r->b, x[0][last], x[1][next]));
    }
}

void spv_face_forward(struct reader *r)
{
    enum { NORMAL, INCIDENT, REFERENCE, COUNT };
    struct ir_builder *b = r->b;
    const ir_ref *x[COUNT];
    uint32_t length = read_vectors(r, x, COUNT);
    ir_ref *result = matrix_result(r, length, 1);

    ir_ref facing = op_float(b, IR_FLT, dot(b, x[REFERENCE], x[INCIDENT], length), 0);
    for (uint32_t i = 0; i < length; i++)
        result[i] = spv_flush(r, choose(b, facing, x[NORMAL][i], ir_op1(b, IR_FNEG, x[NORMAL][i])));
}

enum ray_operand { RAY, SURFACE_NORMAL, RAY_VECTORS };

void spv_reflect(struct reader *r)
{
    struct ir_builder *b = r->b;
    const ir_ref *x[RAY_VECTORS];
    uint32_t length = read_vectors(r, x, RAY_VECTORS);
    ir_ref *result = matrix_result(r, length, 1);

    ir_ref push = op_float(b, IR_FMUL, dot(b, x[SURFACE_NORMAL], x[RAY], length), -2);
    for (uint32_t i = 0; i < length; i++)
        result[i] = add_floats(b, multiply_floats(b, push, x[SURFACE_NORMAL][i]), x[RAY][i]);
}

void spv_refract(struct reader *r)
{
    struct ir_builder *b = r->b;
    const ir_ref *x[RAY_VECTORS];
    uint32_t length = read_vectors(r, x, RAY_VECTORS);
    ir_ref *result = matrix_result(r, length, 1);
    ir_ref eta = spv_scalar_operand(r, FIRST_EXTENDED_OPERAND + RAY_VECTORS, TYPE_FLOAT);
    eta = resize_float(b, r->inst.type->scalar, eta);

    ir_ref cosine = dot(b, x[SURFACE_NORMAL], x[RAY], length);
    ir_ref sine_squared = subtract_from(b, 1, multiply_floats(b, cosine, cosine));
    ir_ref k = subtract_from(b, 1, multiply_floats(b, multiply_floats(b, eta, eta), sine_squared));
    ir_ref reflected = op_float(b, IR_FLT, k, 0);
    ir_ref root = ir_op1(b, IR_FSQRT, k);
    ir_ref push = add_floats(b, multiply_floats(b, eta, cosine), root);
    for (uint32_t i = 0; i < length; i++) {
        ir_ref along = multiply_floats(b, eta, x[RAY][i]);
        ir_ref bent = subtract_floats(b, along, multiply_floats(b, push, x[SURFACE_NORMAL][i]));
        result[i] = choose_int(b, reflected, 0, bent);
    }
}
