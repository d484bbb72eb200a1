/* The corners of ops.def, as the constant evaluator sees them. */
#include "ir/evaluate.h"
#include "tests/unit/harness.h"

#define UNFOLDED UINT64_C(0xdeadbeefdeadbeef)
#define F(value) float_to_bits(value)

enum { NAN32 = 0x7fc00000 };

struct example {
    enum ir_op op;
    enum ir_type from, to;
    uint64_t args[IR_MAX_ARGS];
    uint64_t expected;
};

static void check(const struct example *examples, size_t count, uint32_t float_mode)
{
    for (const struct example *example = examples; count--; example++) {
        struct ir_inst inst = {.op = example->op, .type = example->to};
        struct ir_constant args[IR_MAX_ARGS];
        for (int i = 0; i < IR_MAX_ARGS; i++)
            args[i] = (struct ir_constant){example->from, example->args[i]};
        uint64_t result = UNFOLDED;
        ir_evaluate(&inst, args, float_mode, &result);
        test_equal(result, example->expected, ir_ops[example->op].name, TEST_HERE);
    }
}

TEST(evaluate, integers)
{
    static const struct example examples[] = {
        {IR_IADD, IR_I8, IR_I8, {200, 100}, 44},
        {IR_NOT, IR_I1, IR_I1, {1}, 0},
        {IR_UMULHI, IR_I64, IR_I64, {UINT64_MAX, UINT64_MAX}, UINT64_MAX - 1},
        {IR_SMULHI, IR_I64, IR_I64, {UINT64_MAX, 5}, UINT64_MAX},
        {IR_SMULHI, IR_I32, IR_I32, {0x80000000, 0x80000000}, 0x40000000},
        {IR_SDIV, IR_I64, IR_I64, {UINT64_C(1) << 63, UINT64_MAX}, UINT64_C(1) << 63},
        {IR_SREM, IR_I16, IR_I16, {0xfff9, 3}, 0xffff},
        {IR_UDIV, IR_I32, IR_I32, {1, 0}, UNFOLDED},
        {IR_SMIN, IR_I8, IR_I8, {0x80, 1}, 0x80},
        {IR_SHL, IR_I32, IR_I32, {1, 33}, 2},
        {IR_ASHR, IR_I32, IR_I32, {0x80000000, 31}, 0xffffffff},
        {IR_UBFE, IR_I32, IR_I32, {0xffffffff, 0, 32}, 0},
        {IR_UBFE, IR_I32, IR_I32, {0x80000000, 28, 8}, 8},
        {IR_SBFE, IR_I32, IR_I32, {0x80000000, 28, 8}, 0xfffffff8},
        {IR_BITREV, IR_I16, IR_I16, {3}, 0xc000},
        {IR_CLZ, IR_I64, IR_I32, {1}, 63},
        {IR_CTZ, IR_I64, IR_I32, {0}, 0xffffffff},
        {IR_SEXT, IR_I8, IR_I32, {0x80}, 0xffffff80},
        {IR_PACK, IR_I16, IR_I32, {1, 2}, 0x20001},
        {IR_EXTRACT, IR_I32, IR_I8, {0x1234}, 0x34},
        {IR_LANES_BELOW, IR_I64, IR_I32, {1}, UNFOLDED},
    };
    check(examples, COUNT_OF(examples), 0);
}

TEST(evaluate, floats)
{
    const struct example examples[] = {
        {IR_FNE, IR_I32, IR_I1, {NAN32, 0}, false},
        {IR_FULT, IR_I32, IR_I1, {NAN32, 0}, true},
        {IR_FLE, IR_I32, IR_I1, {0, F(-0.0F)}, true},
        {IR_FMIN, IR_I32, IR_I32, {NAN32, F(2)}, F(2)},
        {IR_FSAT, IR_I32, IR_I32, {NAN32}, 0},
        {IR_FFRACT, IR_I32, IR_I32, {F(-1e-20F)}, F(1) - 1},
        {IR_FREXP_MANT, IR_I32, IR_I32, {F(-6)}, F(-0.75F)},
        {IR_FREXP_EXP, IR_I32, IR_I32, {F(0.125F)}, 0xfffffffe},
        {IR_FRSQ, IR_I32, IR_I32, {F(16)}, F(0.25F)},
        {IR_FEXP2, IR_I32, IR_I32, {F(-3)}, F(0.125F)},
        {IR_FEXP2, IR_I32, IR_I32, {F(0.5F)}, UNFOLDED},
        {IR_FLOG2, IR_I32, IR_I32, {F(8)}, F(3)},
        {IR_FLOG2, IR_I32, IR_I32, {F(3)}, UNFOLDED},
        {IR_FTOS, IR_I32, IR_I8, {F(-1000)}, 0x80},
        {IR_FTOU, IR_I32, IR_I32, {F(1e20F)}, 0xffffffff},
        {IR_STOF, IR_I8, IR_I32, {0xfe}, F(-2)},
        {IR_FTOF, IR_I32, IR_I16, {F(1e6F)}, 0x7c00},
        {IR_FTOF_RTZ, IR_I32, IR_I16, {F(1e6F)}, 0x7bff},
        /* The mode below flushes 32-bit denormals only. */
        {IR_FADD, IR_I32, IR_I32, {1, 1}, 0},
        {IR_FADD, IR_I16, IR_I16, {1, 1}, 2},
        {IR_FNEG, IR_I32, IR_I32, {1}, 0x80000001},
    };
    check(examples, COUNT_OF(examples), FLOAT_MODE_DENORMALS_16_64);
    EXPECT_EQ(ir_float_bits(IR_I16, 0.1), 0x2e66);
}
