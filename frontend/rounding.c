/* rounding.c: OpenCL's conversions, which may saturate and may round in any direction.
 *
 * The hardware rounds to nearest. To round otherwise, the result is converted back, and steps to
 * its neighbour if it lies on the wrong side.
 */
#include "frontend/handlers.h"
#include "frontend/kernel.h"
#include "frontend/maths.h"
#include "frontend/recipe.h"
#include "ir/narrow.h"

/* ---- To integers ---- */

static uint64_t greatest(enum ir_type type, bool is_signed)
{
    return low_mask(ir_type_bits(type) - is_signed);
}

/* The least float that is too large for the integers. */
static double limit_of(enum ir_type type, bool is_signed)
{
    return 2 * (double)(UINT64_C(1) << (ir_type_bits(type) - is_signed - 1));
}

static ir_ref saturate_integer(struct ir_builder *b, enum ir_type type, ir_ref x, bool from_signed,
                               bool to_signed)
{
    uint64_t most = greatest(type, to_signed);

    if (from_signed && (!to_signed || type < ir_type_of(b, x)))
        x = ir_op_imm(b, IR_SMAX, x, to_signed ? ~most : 0);
    if (most < greatest(ir_type_of(b, x), from_signed))
        x = ir_op_imm(b, from_signed ? IR_SMIN : IR_UMIN, x, most);
    return ir_resize(b, type, x, from_signed);
}

static ir_ref at_least_single(struct ir_builder *b, ir_ref x)
{
    return ir_type_of(b, x) == IR_I16 ? resize_float(b, IR_I32, x) : x;
}

/* The conversion to 32 bits saturates by itself. */
static ir_ref saturate_float(struct ir_builder *b, enum ir_op op, enum ir_type type, ir_ref x)
{
    bool is_signed = op == IR_FTOS;

    if (type <= IR_I32)
        return saturate_integer(b, type, ir_convert(b, op, IR_I32, x), is_signed, is_signed);
    x = at_least_single(b, x);
    double limit = limit_of(type, is_signed);
    ir_ref number = choose_int(b, ir_op2(b, IR_FUNE, x, x), 0, x);
    ir_ref result = ir_convert(b, op, type, op_float(b, IR_FMAX, number, is_signed ? -limit : 0));
    ir_ref too_large = ir_op2(b, IR_FLE, float_like(b, x, limit), x);
    return choose_int(b, too_large, greatest(type, is_signed), result);
}

static ir_ref round_to_whole(struct ir_builder *b, ir_ref x, uint32_t rounding)
{
    switch (rounding) {
    case SpvFPRoundingModeRTE: return ir_op1(b, IR_FROUND, x);
    case SpvFPRoundingModeRTP: return ir_op1(b, IR_FCEIL, x);
    case SpvFPRoundingModeRTN: return ir_op1(b, IR_FFLOOR, x);
    default: return x;
    }
}

/* ---- To floats ---- */

static bool is_directed(uint32_t rounding)
{
    return rounding != SpvFPRoundingModeRTE && rounding != ROUNDING_NOT_GIVEN;
}

/* `above` and `below` say where the nearest float lies from the exact value. */
static ir_ref redirect(struct ir_builder *b, ir_ref nearest, ir_ref above, ir_ref below,
                       uint32_t rounding)
{
    ir_ref negative = ir_op_imm(b, IR_SLT, nearest, 0);
    ir_ref inward = ir_op_imm(b, IR_ISUB, nearest, 1), outward = ir_op_imm(b, IR_IADD, nearest, 1);

    if (rounding == SpvFPRoundingModeRTZ)
        return choose(b, choose(b, negative, below, above), inward, nearest);
    if (rounding == SpvFPRoundingModeRTP)
        return choose(b, below, choose(b, negative, inward, outward), nearest);
    return choose(b, above, choose(b, negative, outward, inward), nearest);
}

static void check_rounding(struct reader *r, uint32_t rounding)
{
    CHECK(r, rounding <= ROUNDING_NOT_GIVEN, "%u is no rounding mode", rounding);
}

ir_ref spv_narrow_float(struct reader *r, enum ir_type type, ir_ref x, uint32_t rounding)
{
    struct ir_builder *b = r->b;
    ir_ref nearest = resize_float(b, type, x);

    check_rounding(r, rounding);
    if (type >= ir_type_of(b, x) || !is_directed(rounding))
        return nearest;
    ir_ref back = resize_float(b, ir_type_of(b, x), nearest), above = ir_op2(b, IR_FLT, x, back);
    return redirect(b, nearest, above, ir_op2(b, IR_FLT, back, x), rounding);
}

static ir_ref integer_to_float(struct ir_builder *b, enum ir_op op, enum ir_type type, ir_ref x,
                               uint32_t rounding)
{
    ir_ref nearest = ir_convert(b, op, type, x);
    bool is_signed = op == IR_STOF;

    if (!is_directed(rounding) || ir_type_of(b, x) < type)
        return nearest;
    enum ir_type whole = ir_type_of(b, x);
    enum ir_op less = is_signed ? IR_SLT : IR_ULT;
    double limit = limit_of(whole, is_signed);
    ir_ref wide = at_least_single(b, nearest);
    ir_ref back = saturate_float(b, is_signed ? IR_FTOS : IR_FTOU, whole, wide);
    ir_ref too_large = ir_op2(b, IR_FLE, float_like(b, wide, limit), wide);
    ir_ref too_small = op_float(b, IR_FLT, wide, -limit);
    ir_ref above = ir_op2(b, IR_OR, too_large, ir_op2(b, less, x, back));
    return redirect(b, nearest, above, ir_op2(b, IR_OR, too_small, ir_op2(b, less, back, x)),
                    rounding);
}

/* ---- Quotients and roots ---- */

/* A double has so many more bits than a float that rounding twice does no harm. */
static ir_ref rounded_quotient(struct ir_builder *b, const ir_ref *x)
{
    ir_ref dividend = resize_float(b, IR_I64, x[0]);
    return resize_float(b, IR_I32, ir_op2(b, IR_FDIV, dividend, resize_float(b, IR_I64, x[1])));
}

static ir_ref rounded_root(struct ir_builder *b, const ir_ref *x)
{
    return resize_float(b, IR_I32, ir_op1(b, IR_FSQRT, resize_float(b, IR_I64, *x)));
}

static bool must_round(const struct reader *r)
{
    return (r->root->input->kernel_maths & GCNC_KERNEL_ROUNDED_DIVIDE_SQRT) &&
           r->inst.type->scalar == IR_I32;
}

void spv_divide_in_kernel(struct reader *r)
{
    struct recipe recipe = {"FF", 'T', IR_FDIV, .compute = must_round(r) ? rounded_quotient : NULL};
    spv_follow_recipe(r, &recipe, 0);
}

void spv_root_in_kernel(struct reader *r)
{
    struct recipe recipe = {"F", 'T', IR_FSQRT, .compute = must_round(r) ? rounded_root : NULL};
    spv_follow_recipe(r, &recipe, FIRST_EXTENDED_OPERAND);
}

/* ---- Instructions ---- */

ir_ref spv_convert_in_kernel(struct reader *r, enum ir_op op, enum ir_type type, ir_ref x)
{
    struct ir_builder *b = r->b;
    const struct decorations *decorations = r->inst.result->decorations;
    bool saturates = has_decoration(decorations, DECOR_SATURATED);
    uint32_t rounding = has_decoration(decorations, DECOR_ROUNDING)
                            ? decorations->value[DECOR_ROUNDING]
                            : ROUNDING_NOT_GIVEN;

    check_rounding(r, rounding);
    switch (op) {
    case IR_FTOF: return spv_narrow_float(r, type, x, rounding);
    case IR_STOF:
    case IR_UTOF: return integer_to_float(b, op, type, x, rounding);
    case IR_FTOS:
    case IR_FTOU:
        x = round_to_whole(b, x, rounding);
        return saturates ? saturate_float(b, op, type, x) : ir_convert(b, op, type, x);
    default:
        if (saturates)
            return saturate_integer(b, type, x, op == IR_SEXT, op == IR_SEXT);
        if (ir_type_of(b, x) == IR_I64 && type < IR_I64)
            x = ir_low_dword(b, x);
        return ir_resize(b, type, x, op == IR_SEXT);
    }
}

void spv_change_signedness(struct reader *r)
{
    const struct type *type = r->inst.type;
    struct value x = spv_numeric_operand(r, 0, TYPE_INT);
    bool from_signed = r->inst.opcode == SpvOpSatConvertSToU;

    expect_result(r, type->component == TYPE_INT && type->length == x.type->length);
    ir_ref *result = new_result(r);
    for (uint32_t i = 0; i < type->length; i++)
        result[i] = saturate_integer(r->b, type->scalar, x.refs[i], from_signed, !from_signed);
}
