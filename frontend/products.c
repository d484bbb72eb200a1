/* products.c: multiplying matrices and vectors, in the cheaper order.
 *
 * Shaders write `projection * view * model * position`, which as it stands is 144 products of
 * numbers, and from the right 48. So a product of matrices is put off until its scalars are wanted,
 * and a vector goes through its factors one by one. The last few that were worked out are still
 * known by their scalars, after they have been in a variable or been cut to a corner.
 */
#include "frontend/products.h"
#include "frontend/maths.h"

enum {
    REMEMBERED = 4,
    MAX_FACTORS = 6,     /* which bounds the recursion */
    MAX_REGROUPINGS = 3, /* with more vectors than that, the product itself is cheaper */
};

struct product {
    struct matrix left, right;
    uint32_t factors, regroupings;
    const struct block *block; /* where it was last worked out, or NULL */
    const ir_ref *refs;
};

struct products {
    struct product *items[REMEMBERED];
    uint32_t count; /* ever added */
};

static bool may_regroup(const struct reader *r)
{
    return !r->b->exact && r->module->fold;
}

/* ---- In the order given ---- */

static void multiply_plainly(struct reader *r, struct matrix x, struct matrix y, ir_ref *result)
{
    x.refs = x.refs ? x.refs : spv_work_out_product(r, x.product);
    y.refs = y.refs ? y.refs : spv_work_out_product(r, y.product);
    for (uint32_t column = 0; column < y.columns; column++)
        for (uint32_t row = 0; row < x.rows; row++)
            *result++ = dot_product(r->b, x.refs + row, x.column_step,
                                    y.refs + column * y.column_step, y.rows);
}

const ir_ref *spv_work_out_product(struct reader *r, struct product *product)
{
    if (product->block == r->block)
        return product->refs;

    ir_ref *refs = new_scalars(r, product->left.rows * product->right.columns);
    bool user_is_exact = r->b->exact;
    r->b->exact = false;
    multiply_plainly(r, product->left, product->right, refs);
    r->b->exact = user_is_exact;

    if (!r->products)
        r->products = ARENA_ZEROED(r->arena, struct products, 1);
    r->products->items[r->products->count++ % REMEMBERED] = product;
    product->block = r->block;
    return product->refs = refs;
}

/* ---- Knowing a product ---- */

static bool is_corner_of(struct matrix part, const struct product *whole)
{
    if (part.rows > whole->left.rows || part.columns > whole->right.columns)
        return false;
    for (uint32_t column = 0; column < part.columns; column++)
        if (memcmp(part.refs + column * part.column_step, whole->refs + column * whole->left.rows,
                   part.rows * sizeof *part.refs) != 0)
            return false;
    return true;
}

/* Outside its own block, the factors of a product may be out of sight, or the user in a loop. */
static struct matrix recognised(const struct reader *r, struct matrix x)
{
    for (uint32_t i = 0; r->products && i < REMEMBERED && !x.product; i++) {
        struct product *product = r->products->items[i];
        if (product && product->block == r->block && is_corner_of(x, product))
            x.product = product;
    }
    return x;
}

static bool is_constant(const struct ir_builder *b, struct matrix x)
{
    for (uint32_t i = 0; x.refs && i < x.rows * x.columns; i++)
        if (ir_peek(b, x.refs[i])->op != IR_CONST)
            return false;
    return x.refs;
}

static uint32_t factors_of(struct matrix x)
{
    return x.product ? x.product->factors : 1;
}

bool spv_put_off_product(struct reader *r, struct matrix x, struct matrix y)
{
    struct product product = {.left = recognised(r, x), .right = recognised(r, y)};

    product.factors = factors_of(product.left) + factors_of(product.right);
    if (r->inst.result->opcode != SpvOpMatrixTimesMatrix || !may_regroup(r) ||
        product.factors > MAX_FACTORS || x.rows == 1 || y.rows == 1 || y.columns == 1 ||
        (is_constant(r->b, x) && is_constant(r->b, y)))
        return false;
    r->inst.result->product = arena_copy(r->arena, &product, sizeof product);
    return true;
}

/* ---- Factor by factor ---- */

/* One of x and y is a vector. */
static void multiply_vector(struct reader *r, struct matrix x, struct matrix y, ir_ref *result)
{
    bool is_row = x.rows == 1;
    struct matrix matrix = is_row ? y : x;
    ir_ref between[MAX_MATRIX_SIDE];

    if (!matrix.product || matrix.product->regroupings++ >= MAX_REGROUPINGS) {
        multiply_plainly(r, x, y, result);
        return;
    }
    struct matrix left = matrix.product->left, right = matrix.product->right;
    left.rows = matrix.rows;
    right.columns = matrix.columns;
    if (is_row) {
        multiply_vector(r, x, left, between);
        multiply_vector(r, (struct matrix){between, 1, left.columns, 1, NULL}, right, result);
    } else {
        multiply_vector(r, right, y, between);
        multiply_vector(r, left, (struct matrix){between, right.rows, 1, right.rows, NULL}, result);
    }
}

void spv_multiply(struct reader *r, struct matrix x, struct matrix y, ir_ref *result)
{
    if (may_regroup(r) && (x.rows == 1) != (y.columns == 1))
        multiply_vector(r, recognised(r, x), recognised(r, y), result);
    else
        multiply_plainly(r, x, y, result);
}
