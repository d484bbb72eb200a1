/* products.h: multiplying matrices and vectors. */
#ifndef GCNC_FRONTEND_PRODUCTS_H
#define GCNC_FRONTEND_PRODUCTS_H

#include "frontend/reader.h"

/* A matrix, or a vector as one column or row. Its scalars go column by column. */
struct matrix {
    const ir_ref *refs; /* NULL in a product that has been put off */
    uint32_t rows, columns;
    uint32_t column_step;    /* more than `rows` in a corner of a larger one */
    struct product *product; /* that it is known to be a corner of, or NULL */
};

/* In each of these the sizes must match. */
void spv_multiply(struct reader *r, struct matrix x, struct matrix y, ir_ref *result);

/* Makes x * y the result of the instruction in hand, without its scalars. False if it must not. */
bool spv_put_off_product(struct reader *r, struct matrix x, struct matrix y);

/* The scalars of such a result, as the block in hand may use them. */
const ir_ref *spv_work_out_product(struct reader *r, struct product *product);

static inline bool is_put_off(const struct definition *def)
{
    return def->opcode == SpvOpMatrixTimesMatrix && def->product;
}

#endif
