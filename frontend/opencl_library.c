/* opencl_library.c: calls into libclc, a component at a time, and what it needs mended.
 *
 * It has no functions of halves, so those go by way of floats. tests/opencl/maths.py finds where it
 * misses the specification: in the signs of some zeros, on denormal floats, and in all of tgamma.
 */
#include "frontend/link.h"
#include "frontend/opencl.h"
#include "support/text.h"

#include <math.h>

/* ---- One call ---- */

struct call {
    const char *user; /* the function that the kernel has called */
    struct type real, integer, address;
    ir_ref second; /* the result that the last call gave through a pointer */
};

static struct type scalar_type(enum type_kind kind, enum ir_type scalar)
{
    return (struct type){.kind = kind,
                         .component = kind,
                         .scalar = scalar,
                         .align_bytes = (uint8_t)ir_type_bytes(scalar),
                         .length = 1,
                         .scalars = 1,
                         .bytes = ir_type_bytes(scalar)};
}

static bool is_output(char letter)
{
    return letter == 'f' || letter == 'j';
}

static const struct type *type_of_letter(const struct call *call, char letter)
{
    return letter == 'F' || letter == 'f' ? &call->real : &call->integer;
}

static struct function *find_function(struct reader *r, const struct call *call, const char *name,
                                      const char *parameters)
{
    struct member members[MAX_RECIPE_OPERANDS];
    struct type signature = {.element = &call->real, .members = members};
    struct text mangled = {.arena = r->arena};

    text_printf(&mangled, "_Z%zu%s", strlen(name), name);
    for (const char *letter = parameters; *letter; letter++) {
        const struct type *type = type_of_letter(call, *letter);
        text_puts(&mangled, is_output(*letter) ? "P" : "");
        text_puts(&mangled, type->kind == TYPE_INT ? "i" : type->scalar == IR_I64 ? "d" : "f");
        members[signature.length++].type = is_output(*letter) ? &call->address : type;
    }
    struct export export = spv_find_export(r, text_string(&mangled));
    if (!export.reader)
        UNSUPPORTED(r, "%s needs libclc's SPIR-V library: no library given exports %s", call->user,
                    text_string(&mangled));
    return spv_exported_function(r, export, &signature);
}

static ir_ref call_function(struct reader *r, struct call *call, const char *name,
                            const char *parameters, const ir_ref *x)
{
    ir_ref scalars[MAX_RECIPE_OPERANDS], result;
    u32_vec args = {.items = scalars};
    struct pointer output = {0};

    for (const char *letter = parameters; *letter; letter++) {
        if (is_output(*letter)) {
            output = spv_new_slot(r, type_of_letter(call, *letter), ADDRESS_BYTES);
            spv_address_of(r, &output, &scalars[args.count]);
            args.count += call->address.scalars;
        } else {
            scalars[args.count++] = *x++;
        }
    }
    spv_emit_call(r, find_function(r, call, name, parameters), &args, &call->real, &result);
    if (output.to.type)
        call->second = *spv_load_value(r, &output).refs;
    return result;
}

/* ---- The signs of zeros ---- */

static ir_ref unless_zero(struct ir_builder *b, ir_ref result, ir_ref signed_as)
{
    ir_ref zero = with_sign_of(b, float_like(b, result, 0), signed_as);
    return choose(b, op_float(b, IR_FEQ, result, 0), zero, result);
}

static ir_ref mend_zero(struct ir_builder *b, enum zero_sign sign, ir_ref result, ir_ref x)
{
    switch (sign) {
    case ZERO_OF_DOUBLE_AS_X: return width_of(b, x) == 64 ? unless_zero(b, result, x) : result;
    case ZERO_AS_X: return unless_zero(b, result, x);
    case ZERO_POSITIVE: return op_float(b, IR_FADD, result, 0);
    case ZERO_ALTERNATES: {
        ir_ref half_turn = ir_op1(b, IR_FFRACT, op_float(b, IR_FMUL, x, 0.5));
        ir_ref is_odd = op_float(b, IR_FEQ, half_turn, 0.5);
        return unless_zero(b, result, choose(b, is_odd, ir_op1(b, IR_FNEG, x), x));
    }
    default: return result;
    }
}

/* ---- tgamma, in doubles: Stirling's series, from 8 up ---- */

enum { LEAST_FOR_SERIES = 8 };

/* What is left of gamma(y) without y^(y - 1/2). */
static ir_ref stirling_factor(struct reader *r, struct call *call, ir_ref y)
{
    static const double terms[] = {43867. / 244188, -3617. / 122400, 1. / 156,
                                   -691. / 360360,  1. / 1188,       -1. / 1680,
                                   1. / 1260,       -1. / 360,       1. / 12};
    const double root_of_two_pi = 0x1.40d931ff62706p1;
    struct ir_builder *b = r->b;
    ir_ref inverse = ir_op1(b, IR_FRCP, y), square = multiply_floats(b, inverse, inverse);
    ir_ref sum = float_like(b, y, terms[0]);

    for (size_t i = 1; i < COUNT_OF(terms); i++)
        sum = ir_op3(b, IR_FMA, sum, square, float_like(b, y, terms[i]));
    sum = multiply_floats(b, sum, inverse);
    ir_ref series = op_float(b, IR_FMUL, call_function(r, call, "exp", "F", &sum), root_of_two_pi);
    ir_ref negated = ir_op1(b, IR_FNEG, y);
    return multiply_floats(b, series, call_function(r, call, "exp", "F", &negated));
}

/* gamma(a + 8) / gamma(a + 1). The sum a + 8 was rounded to y, which this makes up for. */
static ir_ref rising_product(struct ir_builder *b, ir_ref a, ir_ref y)
{
    const double mean_digamma = 2.4; /* from 8 to 16 */
    ir_ref excess = subtract_floats(b, op_float(b, IR_FADD, y, -LEAST_FOR_SERIES), a);
    ir_ref product = op_float(b, IR_FADD, a, 1);

    for (int i = 2; i < LEAST_FOR_SERIES; i++)
        product = multiply_floats(b, product, op_float(b, IR_FADD, a, i));
    return ir_op3(b, IR_FMA, product, op_float(b, IR_FMUL, excess, mean_digamma), product);
}

/* The power comes in two equal factors, and the second last, so that only a result overflows. */
static ir_ref gamma_of(struct reader *r, struct call *call, ir_ref x)
{
    const double far_out = 200, pi = 0x1.921fb54442d18p1;
    struct ir_builder *b = r->b;
    ir_ref one = float_like(b, x, 1), a = op_float(b, IR_FMIN, ir_op1(b, IR_FABS, x), far_out);
    ir_ref is_small = op_float(b, IR_FLT, a, LEAST_FOR_SERIES);
    ir_ref y = choose(b, is_small, op_float(b, IR_FADD, a, LEAST_FOR_SERIES), a);
    ir_ref power =
        call_function(r, call, "pow", "FF", (ir_ref[]){y, scale_and_add(b, y, 0.5, -0.25)});
    ir_ref rest = multiply_floats(b, power, stirling_factor(r, call, y));
    ir_ref product = choose(b, is_small, rising_product(b, a, y), one);

    ir_ref divisor = multiply_floats(b, product, choose(b, is_small, x, one));
    ir_ref positive = multiply_floats(b, ir_op2(b, IR_FDIV, rest, divisor), power);

    /* gamma(x) * gamma(1 - x) = pi / sin(pi * x) */
    ir_ref sine = call_function(r, call, "sinpi", "F", &x);
    divisor = multiply_floats(b, rest, choose(b, is_small, one, a));
    divisor = multiply_floats(b, divisor, sine);
    ir_ref negative = ir_op2(b, IR_FDIV, op_float(b, IR_FMUL, product, pi), power);
    negative = ir_op2(b, IR_FDIV, negative, divisor);
    ir_ref is_pole = op_float(b, IR_FEQ, sine, 0);
    negative = choose(b, is_pole, float_like(b, x, NAN), negative);
    return choose(b, op_float(b, IR_FULT, x, 0), negative, positive);
}

/* ---- The instruction ---- */

static ir_ref read_argument(struct reader *r, const struct type *wanted, uint32_t index,
                            uint32_t component)
{
    struct value given = spv_numeric_operand(r, FIRST_EXTENDED_OPERAND + index, wanted->kind);

    CHECK(r,
          given.type->length == r->inst.type->length &&
              given.type->scalar == (wanted->kind == TYPE_INT ? IR_I32 : r->inst.type->scalar),
          "%%%u has the wrong type", literal(r, FIRST_EXTENDED_OPERAND + index));
    return resize_float(r->b, wanted->scalar, given.refs[component]);
}

static ir_ref compute(struct reader *r, struct call *call, const struct libclc_function *function,
                      uint32_t component)
{
    const char *parameters = function->parameters;
    ir_ref x[MAX_RECIPE_OPERANDS] = {0};

    for (uint32_t i = 0; parameters[i] && !is_output(parameters[i]); i++)
        x[i] = read_argument(r, type_of_letter(call, parameters[i]), i, component);
    if (call->real.scalar == IR_I32 && function->own)
        return function->own(r->b, x);
    if (call->real.scalar == IR_I32 && function->own_two)
        return function->own_two(r->b, x, &call->second);
    if (extended_number(r) == OpenCLstd_Tgamma)
        return gamma_of(r, call, *x);
    return mend_zero(r->b, function->zero_sign,
                     call_function(r, call, function->name, parameters, x), *x);
}

void cl_call_libclc(struct reader *r, const struct libclc_function *function)
{
    const struct type *type = r->inst.type;
    uint32_t count = (uint32_t)strlen(function->parameters);
    char last = function->parameters[count - 1];
    bool in_doubles = type->scalar == IR_I64 || function->needs_doubles;
    struct call call = {
        .user = function->name,
        .real = scalar_type(TYPE_FLOAT, in_doubles ? IR_I64 : IR_I32),
        .integer = scalar_type(TYPE_INT, IR_I32),
        .address = {.kind = TYPE_POINTER,
                    .scalar = IR_I32,
                    .scalars = 2,
                    .storage = SpvStorageClassFunction},
    };

    expect_result(r, type->component == TYPE_FLOAT);
    expect_operands(r, FIRST_EXTENDED_OPERAND + count);
    ir_ref *results = new_result(r), *seconds = new_scalars(r, type->length);
    for (uint32_t i = 0; i < type->length; i++) {
        results[i] = resize_float(r->b, type->scalar, compute(r, &call, function, i));
        seconds[i] = last == 'f' ? resize_float(r->b, type->scalar, call.second) : call.second;
    }
    if (is_output(last))
        cl_store_output(r, seconds, type->length, last == 'f' ? type->scalar : IR_I32);
}
