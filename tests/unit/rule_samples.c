#include "tests/unit/rule_samples.h"
#include "tools/interp/arithmetic.h"

#include <math.h>

enum { UNITS_ALLOWED = 4, KEEP_DENORMALS = FLOAT_MODE_DENORMALS_32 | FLOAT_MODE_DENORMALS_16_64 };

static unsigned fraction_bits(unsigned width)
{
    return width == 16 ? 10 : width == 32 ? 23 : 52;
}

static uint64_t sample_float(struct prng *prng, unsigned width)
{
    static const double edges[] = {0,   0.5,    1,      2,      3,        255,
                                   256, 0x1p31, 0x1p32, 0x1p63, INFINITY, NAN};
    uint64_t sign = (uint64_t)prng_below(prng, 2) << (width - 1);

    if (prng_one_in(prng, 2))
        return sign |
               float_of(ldexp(prng_below(prng, 1 << 24), -(int)prng_between(prng, 18, 28)), width);
    uint64_t edge = prng_one_in(prng, 8) ? UINT64_C(1) << fraction_bits(width)
                                         : float_of(PRNG_PICK(prng, edges), width);
    return sign | (prng_one_in(prng, 2) ? edge : edge + prng_below(prng, 3) - 1);
}

static uint64_t sample_any_width(struct prng *prng, unsigned width, uint64_t related)
{
    uint64_t power = UINT64_C(1) << prng_below(prng, width), nudge = prng_below(prng, 3);

    switch (prng_below(prng, 10)) {
    case 0: return nudge - 1;
    case 1: return prng_below(prng, 66);
    case 2: return prng_below(prng, width);
    case 3: return power + nudge - 1;
    case 4: return prng_one_in(prng, 2) ? 0 - power : (UINT64_C(1) << (width - 1)) + nudge - 1;
    case 5: return prng_one_in(prng, 4) ? width - related : related + nudge - 1;
    case 6: return prng_next(prng) & (power - 1);
    case 7: return prng_next(prng);
    default: return width < 16 ? prng_next(prng) : sample_float(prng, width);
    }
}

uint64_t sample_bits(struct prng *prng, enum ir_type type, uint64_t related)
{
    return sample_any_width(prng, ir_type_bits(type), related) & low_mask(ir_type_bits(type));
}

/* ---- Evaluation ---- */

static double number_of(uint64_t bits, enum ir_type type)
{
    struct operation widen = {IR_FTOF, ir_type_bits(type), 64, KEEP_DENORMALS};
    return double_from_bits(float_arithmetic(&widen, (const uint64_t[IR_MAX_ARGS]){bits}));
}

static bool reads_float(enum ir_op op, unsigned operand)
{
    return ir_ops[op].operands[operand] == 'F' || ir_ops[op].operands[operand] == 'f';
}

static bool gives_float(enum ir_op op)
{
    return (reads_float(op, 0) && ir_ops[op].result == 'T') || op == IR_UTOF || op == IR_STOF ||
           op == IR_FTOF || op == IR_FTOF_RTZ;
}

/* Rounding towards zero overflows to the largest number, so that counts too. */
static bool is_wild(uint64_t bits, enum ir_type type)
{
    unsigned width = ir_type_bits(type);
    uint64_t magnitude = bits & low_mask(width - 1);

    return magnitude >= float_of(INFINITY, width) - 1 ||
           (magnitude && !(magnitude >> fraction_bits(width)));
}

static void watch_floats(struct evaluation *e, const struct ir_inst *inst, const uint64_t *x,
                         uint64_t result)
{
    bool scales = inst->op == IR_FMUL || inst->op == IR_FMA || inst->op == IR_FDIV ||
                  inst->op == IR_FRCP || inst->op == IR_LDEXP || inst->op == IR_FEXP2 ||
                  inst->op == IR_FTOF || inst->op == IR_FTOF_RTZ;

    for (unsigned i = 0; i < ir_ops[inst->op].arg_count && reads_float(inst->op, i); i++) {
        enum ir_type type = ir_at(ir_entry(e->module), inst->arg[i])->type;
        e->wild |= is_wild(x[i], type);
        scales &= i == 2 || number_of(x[i], type) != 0;
        if (inst->op == IR_FADD || i == 2)
            e->largest_addend = fmax(e->largest_addend, fabs(number_of(x[i], type)));
    }
    if (gives_float(inst->op))
        e->wild |= is_wild(result, inst->type) || (scales && number_of(result, inst->type) == 0);
}

static uint64_t compute(struct evaluation *e, const struct ir_inst *inst, const uint64_t *x)
{
    if (inst->op == IR_CONST)
        return ir_const_bits(inst);

    struct operation operation = {inst->op,
                                  ir_type_bits(ir_at(ir_entry(e->module), inst->arg[0])->type),
                                  ir_type_bits(inst->type), e->module->info->float_mode};
    switch (inst->op) {
    case IR_PARAM: return e->parameters[inst->imm];
    case IR_SELECT: return x[0] ? x[1] : x[2];
    case IR_EXTRACT: return x[0] >> inst->imm * operation.result_width;
    case IR_READ_FIRST:
    case IR_TO_SCALAR: return x[0];
    default:
        if (inst->op < IR_IADD || inst->op > IR_FTOF_RTZ)
            diag_fail(e->module->diag, GCNC_ERROR_UNSUPPORTED, "the test cannot evaluate %s",
                      ir_ops[inst->op].name);
        e->undefined |= inst->op >= IR_UDIV && inst->op <= IR_SREM && !x[1];
        return arithmetic_for(inst->op)(&operation, x);
    }
}

uint64_t evaluate_tree(struct evaluation *e, ir_ref root)
{
    const struct ir_inst *inst = ir_at(ir_entry(e->module), root);
    uint64_t x[IR_MAX_ARGS] = {0};

    for (unsigned i = 0; i < ir_ops[inst->op].arg_count; i++)
        x[i] = evaluate_tree(e, inst->arg[i]);
    uint64_t result = compute(e, inst, x) & low_mask(ir_type_bits(inst->type));
    watch_floats(e, inst, x, result);
    return result;
}

/* Arithmetic gives any NaN that it likes. A change of sign does not. */
bool agrees_exactly(const struct ir_inst *root, uint64_t expected, uint64_t bits)
{
    return bits == expected ||
           (gives_float(root->op) && root->op != IR_FNEG && root->op != IR_FABS &&
            isnan(number_of(expected, root->type)) && isnan(number_of(bits, root->type)));
}

bool agrees_nearly(const struct evaluation *e, const struct ir_inst *root, uint64_t expected,
                   uint64_t bits)
{
    if (bits == expected || root->type < IR_I16 ||
        !(gives_float(root->op) || root->op == IR_SELECT))
        return bits == expected;

    double wanted = number_of(expected, root->type);
    double unit =
        ldexp(fmax(fabs(wanted), e->largest_addend), -(int)fraction_bits(ir_type_bits(root->type)));
    return fabs(number_of(bits, root->type) - wanted) <= UNITS_ALLOWED * unit;
}
