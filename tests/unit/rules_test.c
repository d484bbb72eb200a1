/* Every rule of fold.rules, held to the interpreter's arithmetic.
 *
 * gcnc-gen gives each rule's function, and its pattern as data. The pattern is built without
 * folding, in every choice of types that the verifier accepts, on random constants and on values
 * with random bounds. The rules are tried in order, as the builder does, and what the first one
 * makes of it must have the same value.
 */
#include "ir/fold_conditions.h"
#include "ir/syntax.h"
#include "tests/unit/harness.h"
#include "tests/unit/ir_fixture.h"
#include "tests/unit/rule_samples.h"

enum { MAX_PARTS = 32, ENOUGH_FIRINGS = 100, MAX_ATTEMPTS = 2000, SAMPLES = 12 };

struct part {
    enum { PART_OPERATION, PART_VALUE, PART_CONSTANT, PART_INTEGER, PART_FLOAT } kind;
    enum ir_op op;
    const char *name;
    uint64_t bits;
    double number;
    enum ir_type narrowest, widest; /* IR_VOID unless the pattern states a type */
};

struct tested_rule {
    const char *name;
    unsigned line;
    bool inexact, conditional;
    ir_ref (*apply)(struct ir_builder *b, const struct ir_inst *root);
    const struct part *pattern; /* each operation before its operands */
};

#include "tests/unit/fold.rules.inc"

struct trial {
    struct ir_fixture fixture;
    struct ir_builder b;
    struct prng prng;
    const struct tested_rule *table, *rule;
    size_t rule_count;
    enum ir_type types[MAX_PARTS]; /* for the places where ops.def leaves a choice */

    /* Of one instance of the pattern. */
    ir_ref built[MAX_PARTS];
    enum ir_type parameter_types[MAX_PARTS];
    unsigned part_count, choice_count, parameter_count;
    uint64_t last_constant;
    bool mistyped, has_exact;
};

/* ---- Instances ---- */

static ir_ref random_constant(struct trial *t, enum ir_type type)
{
    t->last_constant = sample_bits(&t->prng, type, t->last_constant);
    return ir_const(&t->b, type, t->last_constant);
}

/* Conditions ask about bounds, so some values have them. */
static ir_ref random_value(struct trial *t, enum ir_type type)
{
    if (prng_one_in(&t->prng, 8))
        return random_constant(t, type);

    t->parameter_types[t->parameter_count] = type;
    ir_ref value = ir_leaf(&t->b, IR_PARAM, type, t->parameter_count++);
    if (type == IR_I1 || !prng_one_in(&t->prng, t->rule->conditional ? 2 : 8))
        return value;
    enum ir_op bound = prng_one_in(&t->prng, 2) ? IR_AND : IR_UMIN;
    return ir_op2(&t->b, bound, value, random_constant(t, type));
}

static ir_ref build_part(struct trial *t, enum ir_type type);

static ir_ref build_operation(struct trial *t, enum ir_op op, enum ir_type type)
{
    const struct ir_op_info *info = &ir_ops[op];
    struct ir_inst inst = {.op = (uint8_t)op, .type = (uint8_t)type};
    enum ir_type own_type = info->result == 'T' ? type : t->types[t->choice_count++];

    for (unsigned i = 0; i < info->arg_count; i++) {
        enum ir_type stated = ir_letter_type(info->operands[i], own_type);
        inst.arg[i] = build_part(t, stated ? stated : own_type);
    }
    t->mistyped |= info->result != 'T' && !strpbrk(info->operands, "TFxf") && own_type != IR_I32;
    if (op == IR_EXTRACT && type < own_type)
        inst.imm = prng_below(&t->prng, ir_type_bits(own_type) / ir_type_bits(type));
    if (strpbrk(info->operands, "Ff") && prng_one_in(&t->prng, 8))
        inst.flags = IR_EXACT;
    t->has_exact |= inst.flags;
    if ((info->traits & IR_TRAIT_COMMUTES) && ir_peek(&t->b, inst.arg[1])->op != IR_CONST &&
        (ir_peek(&t->b, inst.arg[0])->op == IR_CONST || prng_one_in(&t->prng, 2))) {
        ir_ref first = inst.arg[0];
        inst.arg[0] = inst.arg[1];
        inst.arg[1] = first;
    }
    return ir_emit(&t->b, &inst);
}

static ir_ref build_named(struct trial *t, const struct part *part, enum ir_type type)
{
    for (const struct part *earlier = t->rule->pattern; earlier < part; earlier++)
        if (earlier->name && strcmp(earlier->name, part->name) == 0)
            return t->built[earlier - t->rule->pattern];
    return part->kind == PART_CONSTANT ? random_constant(t, type) : random_value(t, type);
}

/* With folding off, the builder does not see that an operation is written twice. */
static ir_ref earlier_twin(const struct trial *t, unsigned index)
{
    const struct ir_inst *inst = ir_peek(&t->b, t->built[index]);

    for (unsigned i = 1; i < index; i++) {
        const struct ir_inst *other = ir_peek(&t->b, t->built[i]);
        if (ir_head(other) == ir_head(inst) && other->imm == inst->imm &&
            memcmp(other->arg, inst->arg, sizeof inst->arg) == 0)
            return t->built[i];
    }
    return t->built[index];
}

static ir_ref build_part(struct trial *t, enum ir_type type)
{
    DIAG_ASSERT(&t->fixture.diag, t->part_count < MAX_PARTS);
    unsigned index = t->part_count++;
    const struct part *part = &t->rule->pattern[index];

    t->built[index] = 0;
    t->mistyped |= part->widest && (type < part->narrowest || type > part->widest);
    if (part->kind == PART_OPERATION)
        t->built[index] = build_operation(t, part->op, type);
    else if (part->name)
        t->built[index] = build_named(t, part, type);
    else if (part->kind == PART_FLOAT && type >= IR_I16)
        t->built[index] = ir_float(&t->b, type, part->number);
    else
        t->built[index] = ir_const(&t->b, type, part->bits);
    t->mistyped |= part->kind == PART_FLOAT && type < IR_I16;
    return t->built[index] = earlier_twin(t, index);
}

/* It is the second function, since the entry point takes no parameters. */
static ir_ref build_instance(struct trial *t)
{
    static const uint32_t modes[] = {FLOAT_MODE_ROUND_TO_ZERO_32, FLOAT_MODE_ROUND_TO_ZERO_16_64,
                                     FLOAT_MODE_DENORMALS_32, FLOAT_MODE_DENORMALS_16_64};

    arena_reset(&t->fixture.arena);
    arena_reset(&t->fixture.scratch);
    t->fixture.info.float_mode = 0;
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        t->fixture.info.float_mode |= prng_one_in(&t->prng, 2) ? modes[i] : 0;
    t->part_count = t->parameter_count = 0;
    t->choice_count = 1;
    t->mistyped = t->has_exact = false;
    ir_builder_init(&t->b, &t->fixture.module, "rule", MAX_PARTS);
    return build_part(t, t->types[0]);
}

/* Only the builder takes ieq and ine of i1, so the verifier sees xor in their place. */
static void verify_instance(void *data)
{
    struct trial *t = data;
    struct ir_module module = t->fixture.module;
    struct ir_function functions[2];
    struct ir_builder entry;

    ir_builder_init(&entry, &module, "main", 0);
    ir_return(&entry, NULL, 0);
    functions[0] = ir_builder_finish(&entry);
    ir_return(&t->b, NULL, 0);
    functions[1] = ir_builder_finish(&t->b);
    VEC_EACH(struct ir_inst, inst, &functions[1].insts)
        if ((inst->op == IR_IEQ || inst->op == IR_INE) && ir_type_of(&t->b, inst->arg[0]) == IR_I1)
            inst->op = IR_XOR;
    ir_note_op(&functions[1], IR_XOR);
    module.functions.items = functions;
    module.functions.count = COUNT_OF(functions);
    ir_verify(&module);
}

/* ---- Checks ---- */

static _Noreturn void fail(struct trial *t, const struct tested_rule *rule, const char *what)
{
    diag_fail(&t->fixture.diag, GCNC_ERROR_INTERNAL, "fold.rules:%u: %s, for %s: %s", rule->line,
              rule->name, ir_ops[rule->pattern->op].name, what);
}

static _Noreturn void fail_on_sample(struct trial *t, const struct tested_rule *rule,
                                     struct evaluation *e, uint64_t expected, uint64_t bits)
{
    struct text text = {.arena = &t->fixture.scratch};

    text_printf(&text, "gives %#llx, not %#llx, in float mode %#x, where", (unsigned long long)bits,
                (unsigned long long)expected, t->fixture.info.float_mode);
    for (unsigned i = 0; i < t->part_count; i++)
        if (t->rule->pattern[i].name)
            text_printf(&text, " %s:%s=%#llx", t->rule->pattern[i].name,
                        ir_type_names[ir_type_of(&t->b, t->built[i])],
                        (unsigned long long)evaluate_tree(e, t->built[i]));
    fail(t, rule, text_string(&text));
}

/* Returns whether any sample had a value that the rule must keep. */
static bool compare_values(struct trial *t, const struct tested_rule *rule, ir_ref root,
                           ir_ref result)
{
    struct ir_module module = t->fixture.module;
    const struct ir_inst *inst = ir_peek(&t->b, root);
    uint64_t parameters[MAX_PARTS], related = t->last_constant;
    bool compared = false;

    module.functions.items = &t->b.function;
    if (ir_type_of(&t->b, result) != inst->type)
        fail(t, rule, "changes the type");
    for (unsigned sample = 0; sample < SAMPLES; sample++) {
        for (unsigned i = 0; i < t->parameter_count; i++)
            related = parameters[i] =
                sample_bits(&t->prng, t->parameter_types[i],
                            prng_one_in(&t->prng, 2) ? related : t->last_constant);
        struct evaluation before = {.module = &module, .parameters = parameters}, after = before;
        uint64_t expected = evaluate_tree(&before, root), bits = evaluate_tree(&after, result);
        if (before.undefined || (rule->inexact && before.wild))
            continue;
        if (after.undefined || !(rule->inexact ? agrees_nearly(&before, inst, expected, bits)
                                               : agrees_exactly(inst, expected, bits)))
            fail_on_sample(t, rule, &after, expected, bits);
        compared = true;
    }
    return compared;
}

/* Returns the rule that was put to the test by a new instance, or NULL. */
static const struct tested_rule *try_instance(struct trial *t)
{
    ir_ref root = build_instance(t);
    struct ir_inst inst = *ir_peek(&t->b, root);

    for (const struct tested_rule *rule = t->table; rule < t->table + t->rule_count; rule++) {
        ir_ref result = rule->pattern->op == inst.op ? rule->apply(&t->b, &inst) : 0;
        if (!result)
            continue;
        if (rule == t->rule && rule->inexact && t->has_exact)
            fail(t, rule, "touches an exact operation");
        bool compared = compare_values(t, rule, root, result);
        if (diag_try(&t->fixture.diag, verify_instance, t) != GCNC_OK)
            fail(t, rule, t->fixture.diag.message);
        return compared ? rule : NULL;
    }
    return NULL;
}

static bool next_types(struct trial *t)
{
    for (unsigned i = 0; i < t->choice_count; i++) {
        if (++t->types[i] <= IR_I64)
            return true;
        t->types[i] = IR_I1;
    }
    return false;
}

static void test_rule(void *data)
{
    struct trial *t = data;
    bool fired = false;

    for (unsigned i = 0; i < MAX_PARTS; i++)
        t->types[i] = IR_I1;
    do {
        build_instance(t);
        if (t->mistyped || diag_try(&t->fixture.diag, verify_instance, t) != GCNC_OK)
            continue;
        unsigned firings = 0;
        for (unsigned i = 0; i < MAX_ATTEMPTS && firings < ENOUGH_FIRINGS; i++)
            firings += try_instance(t) == t->rule;
        fired |= firings;
    } while (next_types(t));
    if (!fired)
        fail(t, t->rule,
             t->rule->conditional ? "never fired: its condition is not met, or others come first"
                                  : "never fired: its types do not fit, or others come first");
}

/* Gives the complaint, or "". */
static const char *complaint_about(const struct tested_rule *table, size_t count, size_t index)
{
    static struct trial t;

    t = (struct trial){.prng = {index}, .table = table, .rule = &table[index], .rule_count = count};
    ir_fixture_init(&t.fixture);
    gcnc_status status = diag_try(&t.fixture.diag, test_rule, &t);
    ir_fixture_close(&t.fixture);
    return status == GCNC_OK ? "" : t.fixture.diag.message;
}

TEST(rules, all_fire_and_keep_their_values)
{
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        EXPECT_STREQ(complaint_about(rules, COUNT_OF(rules), i), "");
}

/* ---- The test itself ---- */

static ir_ref first_operand(struct ir_builder *b, const struct ir_inst *root)
{
    (void)b;
    return root->flags ? 0 : root->arg[0];
}

static ir_ref nothing(struct ir_builder *b, const struct ir_inst *root)
{
    (void)b, (void)root;
    return 0;
}

static const char *complaint_about_sum(double addend, bool inexact,
                                       ir_ref (*apply)(struct ir_builder *, const struct ir_inst *))
{
    const struct part pattern[] = {
        {PART_OPERATION, .op = IR_FADD}, {PART_VALUE, .name = "a"}, {PART_FLOAT, .number = addend}};
    return complaint_about(&(struct tested_rule){"sum", 1, inexact, true, apply, pattern}, 1, 0);
}

TEST(rules, wrong_ones_are_caught)
{
    EXPECT_STREQ(complaint_about_sum(0.0, true, first_operand), "");
    EXPECT_CONTAINS(complaint_about_sum(0.0, false, first_operand), "gives");
    EXPECT_CONTAINS(complaint_about_sum(0.001, true, first_operand), "gives");
    EXPECT_CONTAINS(complaint_about_sum(0.0, true, nothing), "never fired");
}
