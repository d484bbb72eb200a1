/* rule_samples.h: numbers to try a rule on, and what the interpreter's arithmetic makes of them. */
#ifndef GCNC_TESTS_UNIT_RULE_SAMPLES_H
#define GCNC_TESTS_UNIT_RULE_SAMPLES_H

#include "ir/ir.h"
#include "tests/common/prng.h"

/* An edge of the integers or floats of that type, a neighbour of `related`, or any bits. */
uint64_t sample_bits(struct prng *prng, enum ir_type type, uint64_t related);

/* One evaluation of a tree of operations, whose leaves are constants and parameters. */
struct evaluation {
    const struct ir_module *module;
    const uint64_t *parameters;
    bool undefined; /* it divided by zero */
    bool wild;      /* it met a NaN, an infinity or a denormal, or overflowed or underflowed */
    double largest_addend;
};

uint64_t evaluate_tree(struct evaluation *e, ir_ref root);

/* Whether `bits` may stand for the result of `root`, which `e` found to be `expected`. */
bool agrees_exactly(const struct ir_inst *root, uint64_t expected, uint64_t bits);
bool agrees_nearly(const struct evaluation *e, const struct ir_inst *root, uint64_t expected,
                   uint64_t bits);

#endif
