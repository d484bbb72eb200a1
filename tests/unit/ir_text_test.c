/* What dump tests cannot reach: fields that no text shows, damage that no text can express, and
 * texts by the thousand. */
#include "tests/common/prng.h"
#include "tests/unit/harness.h"
#include "tests/unit/ir_fixture.h"

#include <inttypes.h>
#include <stdio.h>

static const char loop[] = "gcnc-ir 1\n"
                           "form structured lcssa divergence\n"
                           "workgroup_size 64\n"
                           "binding 0:0 storage_buffer\n"
                           "slot #0 bytes 16 align 4\n"
                           "data 0x01020304 0x05\n"
                           "function @0 \"main\"\n"
                           "b0:\n"
                           "%0 = builtin local_id_x divergent\n"
                           "%1 = descriptor.i128 0, #0\n"
                           "jump b1\n"
                           "b1: loop to b3 unroll\n"
                           "%2 = phi.i32 [b3: %5], [b0: 0] divergent\n"
                           "%3 = ult.i32 %2, %0 divergent\n"
                           "branch %3, b2, b4 divergent\n"
                           "b2:\n"
                           "%4 = call @1 %2, i64 7\n"
                           "%5 = result.i32 %4, #0 divergent\n"
                           "jump b3\n"
                           "b3:\n"
                           "jump b1\n"
                           "b4: reconverges\n"
                           "%6 = phi.i32 [b1: %2] divergent\n"
                           "%7 = fmul.i32 %6, 0.5 exact divergent\n"
                           "%8 = pack.i64 %7, i32 0 divergent\n"
                           "store buffer[%1, %0 + 4], %8 align 4\n"
                           "return\n"
                           "function @1 \"next\"\n"
                           "b0:\n"
                           "%0 = param.i32 #0 divergent\n"
                           "%1 = iadd.i32 %0, 1 divergent\n"
                           "return %1\n";

TEST(ir_parse, derives_loops_and_regions)
{
    static const uint32_t loops[] = {0, 1, 1, 1, 0}, parents[] = {0, 0, 1, 2, 0};
    static const uint32_t scope_ends[] = {5, 4, 4, 4, 5};
    struct ir_fixture f;

    REQUIRE(ir_fixture_open(&f, loop));
    for (uint32_t i = 0; i < COUNT_OF(loops); i++) {
        const struct ir_block *block = ir_block_at(ir_entry(&f.module), i);
        EXPECT_EQ(block->loop, loops[i]);
        EXPECT_EQ(block->parent, parents[i]);
        EXPECT_EQ(block->scope_end, scope_ends[i]);
    }
    ir_fixture_close(&f);
}

static struct ir_inst *find(struct ir_function *function, enum ir_op op)
{
    struct ir_inst *inst = function->insts.items;

    while (inst->op != op)
        inst++;
    return inst;
}

TEST(ir_parse, keeps_each_constant_once)
{
    struct ir_fixture f;

    REQUIRE(ir_fixture_open(&f, loop));
    struct ir_function *function = ir_entry(&f.module);
    EXPECT_EQ(ir_args(function, find(function, IR_PHI)).items[0],
              find(function, IR_DESCRIPTOR)->arg[0]);
    ir_fixture_close(&f);
}

TEST(ir_parse, takes_windows_line_ends_and_a_byte_order_mark)
{
    struct ir_fixture f;

    REQUIRE(ir_fixture_open(&f, "\xef\xbb\xbfgcnc-ir 1\r\n\r\nfunction @f ; x\r\nonly:\r\nreturn"));
    EXPECT_STREQ(ir_fixture_print(&f), "gcnc-ir 1\n\nfunction @0 \"f\"\nb0:\n    return\n");
    ir_fixture_close(&f);
}

static void expect_float_reads_back(unsigned width, uint64_t bits)
{
    struct ir_fixture first, second;
    char text[128];

    snprintf(text, sizeof text, "gcnc-ir 1\nfunction @f\nb:\nfneg.i%u 0x%" PRIx64 "\nreturn", width,
             bits);
    REQUIRE(ir_fixture_open(&first, text));
    REQUIRE(ir_fixture_open(&second, ir_fixture_print(&first)));
    EXPECT_EQ(ir_const_bits(find(ir_entry(&second.module), IR_CONST)), bits);
    ir_fixture_close(&first);
    ir_fixture_close(&second);
}

TEST(ir_print, keeps_every_bit_of_a_float)
{
    struct prng prng = {1};

    for (int i = 0; i < 1000; i++) {
        double number = (double)(int32_t)prng_next(&prng) / prng_between(&prng, 1, 1 << 30);
        expect_float_reads_back(16, prng_next(&prng) >> 48);
        expect_float_reads_back(32, prng_next(&prng) >> 32);
        expect_float_reads_back(32, float_to_bits((float)number));
        expect_float_reads_back(64, double_to_bits(number));
        expect_float_reads_back(64, double_to_bits(i / 1000.0));
    }
}

/* Overwrites a few characters with others from the same text, or with a digit. */
static void mutate(struct prng *prng, char *text)
{
    uint32_t length = prng_one_in(prng, 4) ? prng_between(prng, 2, 24) : 1;
    uint32_t room = sizeof loop - length, at = prng_below(prng, room);

    if (text[at] >= '0' && text[at] <= '9')
        text[at] = (char)('0' + prng_below(prng, 9));
    else
        memcpy(text + at, loop + prng_below(prng, room), length);
}

TEST(ir_parse, refuses_a_damaged_text_or_reads_back_what_it_prints)
{
    struct prng prng = {2};
    unsigned accepted = 0;

    for (int i = 0; i < 10000; i++) {
        struct ir_fixture first, second;
        char text[sizeof loop];

        memcpy(text, loop, sizeof loop);
        do
            mutate(&prng, text);
        while (prng_one_in(&prng, 3));
        if (ir_fixture_open(&first, text)) {
            const char *printed = ir_fixture_print(&first);
            REQUIRE(ir_fixture_open(&second, printed));
            EXPECT_STREQ(ir_fixture_print(&second), printed);
            ir_fixture_close(&second);
            accepted++;
        }
        ir_fixture_close(&first);
    }
    EXPECT(accepted > 100);
}

static void verify(void *module)
{
    ir_verify(module);
}

/* `damage` may use `function` and `blocks`. */
#define EXPECT_REJECTED(damage, complaint)                                    \
    do {                                                                      \
        struct ir_fixture f;                                                  \
        REQUIRE(ir_fixture_open(&f, loop));                                   \
        struct ir_function *function = ir_entry(&f.module);                   \
        struct ir_block *blocks = function->blocks.items;                     \
        (void)blocks, (damage);                                               \
        EXPECT_EQ(diag_try(&f.diag, verify, &f.module), GCNC_ERROR_INTERNAL); \
        EXPECT_CONTAINS(f.diag.message, complaint);                           \
        ir_fixture_close(&f);                                                 \
    } while (0)

TEST(ir_verify, rejects_damaged_instructions)
{
    EXPECT_REJECTED(find(function, IR_FMUL)->op = IR_OP_COUNT - 1, "one terminator");
    EXPECT_REJECTED(find(function, IR_FMUL)->type = IR_TYPE_COUNT, "no known operation or type");
    EXPECT_REJECTED(find(function, IR_FMUL)->op = IR_FADD, "ops_present lacks fadd");
    EXPECT_REJECTED(find(function, IR_FMUL)->op = IR_NOP,
                    "operand 1 does not exist, in @0 b4: %7 = pack.i64 %?, i32 0");
    EXPECT_REJECTED(find(function, IR_FMUL)->arg[1] = 1000, "operand 2 does not exist");
    EXPECT_REJECTED(find(function, IR_FMUL)->arg[2] = 1, "an unused operand must be zero");
    EXPECT_REJECTED(find(function, IR_FMUL)->imm = 1, "`imm` is wrong");
    EXPECT_REJECTED(find(function, IR_FMUL)->block = 2, "outside the range of its block");
    EXPECT_REJECTED(find(function, IR_ULT)->type = IR_I32, "the result has the wrong type");
    EXPECT_REJECTED(find(function, IR_STORE)->space = IR_SPACE_COUNT, "`space` is wrong");
    EXPECT_REJECTED(find(function, IR_CONST)->bits.high = 1, "must fit its type");
    EXPECT_REJECTED(find(function, IR_PACK)->list.count = 1000, "outside the function's lists");
    EXPECT_REJECTED(find(function, IR_PHI)->list.count = 1, "an operand for each");
    EXPECT_REJECTED(find(function, IR_CALL)->imm = 2, "no such function");
}

TEST(ir_verify, rejects_damaged_blocks)
{
    EXPECT_REJECTED(blocks[1].first--, "ranges of blocks must ascend");
    EXPECT_REJECTED(blocks[1].end--, "one terminator");
    EXPECT_REJECTED(blocks[1].phis.count = 0, "missing from its block's list");
    EXPECT_REJECTED(find(function, IR_PHI)->op = IR_NOP, "only its own phis");
    EXPECT_REJECTED(blocks[1].succ_count = 1, "number of successors");
    EXPECT_REJECTED(blocks[1].succ[1] = 5, "a successor does not exist");
    EXPECT_REJECTED(blocks[1].succ[1] = 2, "two different targets");
    EXPECT_REJECTED(blocks[1].preds.items[1] = 2, "the predecessors must be");
    EXPECT_REJECTED(blocks[2].loop = 0, "innermost loop");
    EXPECT_REJECTED(blocks[4].parent = 1, "must describe one tree");
    EXPECT_REJECTED((blocks[4].parent = 1, blocks[1].scope_end = 5), "in no loop");
    EXPECT_REJECTED((blocks[4].parent = 2, blocks[1].scope_end = blocks[2].scope_end = 5),
                    "parent must dominate");
}
