/* arithmetic.h: the operations of ops.def that take and give one lane's numbers. */
#ifndef GCNC_TOOLS_INTERP_ARITHMETIC_H
#define GCNC_TOOLS_INTERP_ARITHMETIC_H

#include "ir/ir.h"

/* Odd, large, and a NaN at no width: a NaN could vanish in a comparison or a minimum. */
#define GARBAGE UINT64_C(0xdbaddbaddbaddbad)

struct operation {
    enum ir_op op;
    unsigned width; /* of the first operand, in bits */
    unsigned result_width;
    uint32_t float_mode;
};

/* Operands are zero-extended. The result's bits above its width mean nothing. */
typedef uint64_t arithmetic(const struct operation *operation, const uint64_t x[IR_MAX_ARGS]);

arithmetic integer_arithmetic;

/* For every operation that takes or gives a float. */
arithmetic float_arithmetic;

static inline arithmetic *arithmetic_for(enum ir_op op)
{
    bool on_floats = op == IR_UTOF || op == IR_STOF || strpbrk(ir_ops[op].operands, "Ff");
    return on_floats ? float_arithmetic : integer_arithmetic;
}

/* The float of that width nearest to a number. */
uint64_t float_of(double number, unsigned width);

#endif
