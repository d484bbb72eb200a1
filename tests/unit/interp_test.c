#include "ir/evaluate.h"
#include "tests/common/prng.h"
#include "tests/unit/harness.h"
#include "tests/unit/ir_fixture.h"
#include "tools/interp/arithmetic.h"

#include <inttypes.h>
#include <stdio.h>

/* ---- Arithmetic, against the constant folder, with which it shares nothing ---- */

/* Often near a power of two, as an integer or as a float. */
static uint64_t awkward_number(struct prng *prng, unsigned width)
{
    uint64_t bits = prng_next(prng);

    if (prng_one_in(prng, 2))
        bits &= ~low_mask(prng_below(prng, width + 1));
    if (prng_one_in(prng, 3))
        bits = (uint64_t)sign_extend(bits, prng_between(prng, 1, width));
    if (prng_one_in(prng, 3))
        bits ^= UINT64_C(1) << (width - prng_between(prng, 1, 2));
    return (bits + prng_below(prng, 3) - 1) & low_mask(width);
}

static bool takes_float(enum ir_op op)
{
    return strpbrk(ir_ops[op].operands, "Ff");
}

static bool gives_float(enum ir_op op)
{
    return op == IR_UTOF || op == IR_STOF || op == IR_FTOF || op == IR_FTOF_RTZ ||
           (takes_float(op) && ir_ops[op].result == 'T');
}

static enum ir_type type_for(struct prng *prng, char letter, enum ir_type own_type, bool is_float)
{
    if (letter == 'x')
        return prng_between(prng, is_float ? IR_I16 : IR_I8, IR_I64);
    return letter == 'w' ? IR_I32 : letter == 'b' ? IR_I1 : own_type;
}

/* Returns whether the folder had an answer. */
static bool compare_with_folder(struct prng *prng, enum ir_op op)
{
    const struct ir_op_info *info = &ir_ops[op];
    enum ir_type own = op == IR_FTOF_RTZ ? IR_I32 : type_for(prng, 'x', IR_VOID, takes_float(op));
    struct ir_inst inst = {.op = op, .flags = IR_EXACT};
    struct ir_constant args[IR_MAX_ARGS] = {0};
    uint64_t x[IR_MAX_ARGS] = {0}, folded;
    uint32_t mode = 0;

    inst.type = op == IR_FTOF_RTZ ? IR_I16 : type_for(prng, info->result, own, gives_float(op));
    for (unsigned field = 0; field < 4; field++)
        mode |= prng_below(prng, 2) * 3 << 2 * field;
    for (unsigned i = 0; i < info->arg_count; i++) {
        args[i].type = info->operands[i] == 'w' ? IR_I32 : own;
        args[i].bits = x[i] = awkward_number(prng, ir_type_bits(args[i].type));
    }
    if (!ir_evaluate(&inst, args, mode, &folded))
        return false;

    struct operation operation = {op, ir_type_bits(args[0].type), ir_type_bits(inst.type), mode};
    arithmetic *evaluate =
        takes_float(op) || gives_float(op) ? float_arithmetic : integer_arithmetic;
    uint64_t interpreted = evaluate(&operation, x) & low_mask(operation.result_width);
    if (interpreted != folded) {
        printf("%s i%u to i%u, mode 0x%x: 0x%" PRIx64 " 0x%" PRIx64 " 0x%" PRIx64 "\n", info->name,
               operation.width, operation.result_width, mode, x[0], x[1], x[2]);
        EXPECT_EQ(interpreted, folded);
    }
    return true;
}

TEST(interp, agrees_with_the_constant_folder)
{
    struct prng prng = {3};

    for (enum ir_op op = IR_IADD; op <= IR_FTOF_RTZ; op++) {
        unsigned compared = 0;
        if (op == IR_SELECT || (op >= IR_FDIV && op <= IR_FCOS))
            continue;
        for (int i = 0; i < 5000; i++)
            compared += compare_with_folder(&prng, op);
        EXPECT(compared > 1000);
    }
}

static uint64_t approximate(enum ir_op op, float a, float b)
{
    return float_arithmetic(&(struct operation){op, 32, 32, 0},
                            (const uint64_t[]){float_to_bits(a), float_to_bits(b), 0});
}

TEST(interp, rounds_the_approximate_operations_well)
{
    EXPECT_EQ(approximate(IR_FDIV, 1, 3), float_to_bits(0.333333343F));
    EXPECT_EQ(approximate(IR_FRCP, 10, 0), float_to_bits(0.1F));
    EXPECT_EQ(approximate(IR_FRSQ, 2, 0), float_to_bits(0.707106781F));
    EXPECT_EQ(approximate(IR_FSQRT, 3, 0), float_to_bits(1.732050808F));
    EXPECT_EQ(approximate(IR_FEXP2, 0.5F, 0), float_to_bits(1.414213562F));
    EXPECT_EQ(approximate(IR_FLOG2, 10, 0), float_to_bits(3.321928095F));
    EXPECT_EQ(approximate(IR_FSIN, 5.25F, 0), float_to_bits(1));
    EXPECT_EQ(approximate(IR_FCOS, -0.375F, 0), float_to_bits(-0.707106781F));
}

/* ---- Programs. Each gets `%id`, and a descriptor `%out` of `words`. ---- */

struct run {
    struct ir_fixture fixture;
    uint32_t words[OUT_WORDS];
    char message[DIAG_MESSAGE_BYTES];
};

static void dispatch(void *data)
{
    struct run *run = data;
    interpret_one_workgroup(&run->fixture.module, run->words);
}

static struct run interpret(const char *head, const char *body)
{
    struct run run = {0};
    char text[2048];

    snprintf(text, sizeof text,
             "gcnc-ir 1\n%s\nfunction @main\nentry:\n%%id = builtin local_id_x %s\n"
             "%%out = descriptor.i128 0, #0\n%s",
             head, strstr(head, "divergence") ? "divergent" : "", body);
    if (!ir_fixture_open(&run.fixture, text) ||
        diag_try(&run.fixture.diag, dispatch, &run) != GCNC_OK)
        memcpy(run.message, run.fixture.diag.message, sizeof run.message);
    ir_fixture_close(&run.fixture);
    return run;
}

#define LANES(count) "workgroup_size " #count "\nbinding 0:0 storage_buffer\n"
#define STORE_AND_RETURN(value) "%at = shl.i32 %id, 2\nstore buffer[%out, %at], " value "\nreturn\n"

#define EXPECT_WORDS(head, body, ...)                     \
    do {                                                  \
        static const uint32_t expected[] = {__VA_ARGS__}; \
        struct run run = interpret(head, body);           \
        EXPECT_STREQ(run.message, "");                    \
        for (size_t i = 0; i < COUNT_OF(expected); i++)   \
            EXPECT_EQ(run.words[i], expected[i]);         \
    } while (0)

static void expect_fault(const char *head, const char *body, const char *complaint)
{
    struct run run = interpret(head, body);
    EXPECT_CONTAINS(run.message, complaint);
}

TEST(interp, ends_an_iteration_before_the_next)
{
    /* Odd lanes go back early. Were they let go on, the others' second ballot would miss them. */
    EXPECT_WORDS(LANES(4),
                 "jump head\n"
                 "head: loop to late\n"
                 "%i = phi.i32 [entry: 0], [early: 1], [late: 1]\n"
                 "%here = ballot true\n"
                 "%done = ieq.i32 %i, 1\n"
                 "branch %done, end, early\n"
                 "early:\n"
                 "%bit = and.i32 %id, 1\n"
                 "%odd = ine.i32 %bit, 0\n"
                 "branch %odd, head, late\n"
                 "late:\n"
                 "jump head\n"
                 "end:\n"
                 "%low = extract.i32 %here, #0\n" STORE_AND_RETURN("%low"),
                 15, 15, 15, 15, 0);
}

TEST(interp, shows_a_break_only_the_lanes_of_its_iteration)
{
    EXPECT_WORDS(LANES(4),
                 "%pair = lshr.i32 %id, 1\n"
                 "jump head\n"
                 "head: loop to latch\n"
                 "%i = phi.i32 [entry: 0], [latch: %next]\n"
                 "%done = ieq.i32 %i, %pair\n"
                 "branch %done, leave, latch\n"
                 "leave:\n"
                 "%inside = reduce.i32 iadd %id, #64\n"
                 "jump end\n"
                 "latch:\n"
                 "%next = iadd.i32 %i, 1\n"
                 "jump head\n"
                 "end:\n"
                 "%after = reduce.i32 iadd 100, #64\n"
                 "%sum = iadd.i32 %inside, %after\n" STORE_AND_RETURN("%sum"),
                 401, 401, 405, 405);
}

TEST(interp, exchanges_phis_at_once)
{
    EXPECT_WORDS(LANES(3),
                 "jump head\n"
                 "head:\n"
                 "%a = phi.i32 [entry: 10], [head: %b]\n"
                 "%b = phi.i32 [entry: 20], [head: %a]\n"
                 "%i = phi.i32 [entry: 0], [head: %next]\n"
                 "%next = iadd.i32 %i, 1\n"
                 "%done = ieq.i32 %i, %id\n"
                 "branch %done, end, head\n"
                 "end:\n" STORE_AND_RETURN("%b"),
                 20, 10, 20);
}

TEST(interp, returns_each_lanes_own_results)
{
    EXPECT_WORDS(LANES(4),
                 "%first = call @clamp %id\n"
                 "%second = call @clamp i32 1\n"
                 "%a = result.i32 %first, #0\n"
                 "%b = result.i32 %second, #0\n"
                 "%sum = iadd.i32 %a, %b\n" STORE_AND_RETURN("%sum") //
                 "function @clamp\n"
                 "entry:\n"
                 "%x = param.i32 #0\n"
                 "%small = ult.i32 %x, 2\n"
                 "branch %small, keep, cut\n"
                 "keep:\nreturn %x\n"
                 "cut:\nreturn i32 50\n",
                 1, 2, 51, 51);
}

TEST(interp, works_across_lanes)
{
    EXPECT_WORDS(LANES(4), "%x = scan.i32 iadd %id\n" STORE_AND_RETURN("%x"), 0, 1, 3, 6);
    EXPECT_WORDS(LANES(3), "%x = scan_below.i32 smax %id\n" STORE_AND_RETURN("%x"), 1U << 31, 0, 1);
    EXPECT_WORDS(LANES(4), "%x = reduce.i32 umax %id, #2\n" STORE_AND_RETURN("%x"), 1, 1, 3, 3);
    EXPECT_WORDS(LANES(4), "%x = lanes_below 5\n" STORE_AND_RETURN("%x"), 0, 1, 1, 2);
    EXPECT_WORDS(LANES(4), "%o = xor.i32 %id, 3\n%x = shuffle.i32 %id, %o\n" STORE_AND_RETURN("%x"),
                 3, 2, 1, 0);
    EXPECT_WORDS(LANES(2), "%o = not.i32 %id\n%x = read_first.i32 %o\n" STORE_AND_RETURN("%x"), ~0U,
                 ~0U);
}

TEST(interp, holds_waves_at_a_barrier)
{
    EXPECT_WORDS(LANES(128) "lds_bytes 512",
                 "%mine = shl.i32 %id, 2\n"
                 "store shared[0, %mine], %id\n"
                 "barrier\n"
                 "%other = isub.i32 508, %mine\n"
                 "%x = load.i32 shared[0, %other]\n" STORE_AND_RETURN("%x"),
                 127, 126);
}

TEST(interp, does_atomics_a_lane_at_a_time)
{
    EXPECT_WORDS(LANES(70),
                 "atomic.i32 iadd buffer[%out, 0], i32 2\n"
                 "%next = iadd.i32 %id, 1\n"
                 "%pair = pack.i64 %next, %id\n"
                 "atomic.i32 compare_exchange buffer[%out, 4], %pair\n"
                 "return\n",
                 140, 70);
}

TEST(interp, reads_zero_past_a_buffer_and_data_in_any_width)
{
    EXPECT_WORDS(LANES(1) "data 0x44332211 0x88776655",
                 "%data = data\n"
                 "%pair = load.i64 global[%data, 0]\n"
                 "store buffer[%out, 508], %pair\n"
                 "%back = load.i96 buffer[%out, 500 + 4]\n"
                 "store buffer[%out, 0], %back\n"
                 "%byte = extract.i8 %pair, #6\n"
                 "store buffer[%out, 13], %byte align 1\n"
                 "return\n",
                 0, 0x44332211, 0, 0x7700);
}

TEST(interp, complains_of_bad_accesses)
{
    expect_fault(LANES(2) "lds_bytes 4", "%a = shl.i32 %id, 2\nload.i32 shared[0, %a]\nreturn\n",
                 "4 bytes at 4 lie outside the 4 that there are (workgroup 0,0,0, wave 0, lane 1)");
    expect_fault(LANES(1) "slot #0 bytes 8 align 4",
                 "%s = slot #0\nstore private[%s, 8], %id\nreturn\n", "lie outside the 8");
    expect_fault(LANES(1), "load.i32 global[0x2000, 0]\nreturn\n", "no memory at 0x2000");
    expect_fault(LANES(1), "load.i64 buffer[%out, 4] align 8\nreturn\n", "not so aligned");
    expect_fault(LANES(1) "data 0x00000000", "%d = data\nstore global[%d, 0], %id\nreturn\n",
                 "read-only");
}

TEST(interp, complains_of_what_must_not_happen)
{
    expect_fault(LANES(1), "unreachable\n", "@0 b0: unreachable: was reached");
    expect_fault(LANES(1), "jump spin\nspin:\njump spin\n", "the step limit is reached");
    expect_fault("form structured lcssa divergence\n" LANES(2), "%x = to_scalar.i32 %id\nreturn\n",
                 "%2 = to_scalar.i32 %0: marked uniform, but is 0x1 here and 0x0 in lane 0");
}
