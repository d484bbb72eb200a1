/* convert.c: conversions, which keep a number, and bit casts, which keep its bits. */
#include "frontend/handlers.h"
#include "frontend/kernel.h"
#include "frontend/maths.h"
#include "frontend/recipe.h"

struct conversion {
    uint8_t from, to; /* enum type_kind */
    uint8_t op;
};

static struct conversion conversion_of(uint32_t opcode)
{
    switch (opcode) {
    case SpvOpConvertFToU: return (struct conversion){TYPE_FLOAT, TYPE_INT, IR_FTOU};
    case SpvOpConvertFToS: return (struct conversion){TYPE_FLOAT, TYPE_INT, IR_FTOS};
    case SpvOpConvertSToF: return (struct conversion){TYPE_INT, TYPE_FLOAT, IR_STOF};
    case SpvOpConvertUToF: return (struct conversion){TYPE_INT, TYPE_FLOAT, IR_UTOF};
    case SpvOpUConvert: return (struct conversion){TYPE_INT, TYPE_INT, IR_ZEXT};
    case SpvOpSConvert: return (struct conversion){TYPE_INT, TYPE_INT, IR_SEXT};
    case SpvOpConvertPtrToU: return (struct conversion){TYPE_POINTER, TYPE_INT, IR_ZEXT};
    case SpvOpConvertUToPtr: return (struct conversion){TYPE_INT, TYPE_POINTER, IR_ZEXT};
    default: return (struct conversion){TYPE_FLOAT, TYPE_FLOAT, IR_FTOF};
    }
}

/* What a type's scalars are, or TYPE_VOID if they cannot be converted. */
static enum type_kind number_kind(const struct type *type)
{
    if (is_physical_pointer(type))
        return TYPE_POINTER;
    return type->component == TYPE_BOOL ? TYPE_VOID : type->component;
}

/* A step to a neighbouring float, made on its bits, may land on a denormal. */
static ir_ref after_step(struct ir_builder *b, ir_ref x)
{
    bool flushes = float_mode_flushes(b->module->info->float_mode, width_of(b, x));
    return flushes ? op_float(b, IR_FMUL, x, 1) : x;
}

static ir_ref size_in(struct ir_builder *b, enum ir_type type, ir_ref x)
{
    return ir_op1(b, IR_FABS, ir_convert(b, IR_FTOF, type, x));
}

/* Rounds as the mode says, and steps back if that went away from zero. */
static ir_ref narrow_towards_zero(struct ir_builder *b, enum ir_type type, ir_ref x)
{
    b->exact = true;
    if (type == IR_I16 && ir_type_of(b, x) == IR_I32)
        return ir_convert(b, IR_FTOF_RTZ, type, x);
    ir_ref rounded = ir_convert(b, IR_FTOF, type, x), size = size_in(b, ir_type_of(b, x), rounded);
    ir_ref grew = ir_op2(b, IR_FLT, ir_op1(b, IR_FABS, x), size);
    return after_step(b, choose(b, grew, ir_op_imm(b, IR_ISUB, rounded, 1), rounded));
}

/* Where the mode truncates, this steps on if x lies past the middle of the gap. */
ir_ref spv_narrow_to_nearest(struct ir_builder *b, enum ir_type type, ir_ref x)
{
    b->exact = true;
    ir_ref rounded = ir_convert(b, IR_FTOF, type, x);
    if (!truncates(b, rounded))
        return rounded;

    enum ir_type wide = ir_type_of(b, x);
    ir_ref next = ir_op_imm(b, IR_IADD, rounded, 1), size = ir_op1(b, IR_FABS, x);
    /* For rounding, infinity stands at the power of two after the greatest number. */
    ir_ref above = op_float(b, IR_FMIN, size_in(b, wide, next), type == IR_I16 ? 0x1p16 : 0x1p128);
    ir_ref middle = op_float(b, IR_FMUL, add_floats(b, size_in(b, wide, rounded), above), 0.5);
    ir_ref odd = ir_op_imm(b, IR_INE, ir_op_imm(b, IR_AND, rounded, 1), 0);
    ir_ref odd_tie = ir_op2(b, IR_AND, ir_op2(b, IR_FEQ, middle, size), odd);
    ir_ref steps = ir_op2(b, IR_OR, ir_op2(b, IR_FLT, middle, size), odd_tie);
    return after_step(b, choose(b, steps, next, rounded));
}

static ir_ref convert_float(struct reader *r, enum ir_type type, ir_ref x)
{
    const struct decorations *decorations = r->inst.result->decorations;
    if (type >= ir_type_of(r->b, x) || !has_decoration(decorations, DECOR_ROUNDING))
        return resize_float(r->b, type, x);

    uint32_t rounding = decorations->value[DECOR_ROUNDING];
    if (rounding == SpvFPRoundingModeRTZ)
        return narrow_towards_zero(r->b, type, x);
    if (rounding != SpvFPRoundingModeRTE)
        UNSUPPORTED(r, "unsupported FPRoundingMode %u: Vulkan has only RTE and RTZ", rounding);
    return spv_narrow_to_nearest(r->b, type, x);
}

void spv_convert(struct reader *r)
{
    struct conversion conversion = conversion_of(r->inst.opcode);
    if (r->is_kernel && (conversion.from == TYPE_POINTER || conversion.to == TYPE_POINTER)) {
        spv_convert_address(r);
        return;
    }
    const struct type *type = r->inst.type;
    struct value x = operand(r, 0);
    CHECK(r, number_kind(x.type) == conversion.from, "%%%u has the wrong type", literal(r, 0));
    expect_result(r, number_kind(type) == conversion.to && type->length == x.type->length);

    ir_ref *result = new_result(r);
    for (uint32_t i = 0; i < type->length; i++) {
        if (r->is_kernel)
            result[i] = spv_convert_in_kernel(r, conversion.op, type->scalar, x.refs[i]);
        else if (conversion.op == IR_FTOF)
            result[i] = convert_float(r, type->scalar, x.refs[i]);
        else if (conversion.op == IR_ZEXT || conversion.op == IR_SEXT)
            result[i] = ir_resize(r->b, type->scalar, x.refs[i], conversion.op == IR_SEXT);
        else
            result[i] = ir_convert(r->b, conversion.op, type->scalar, x.refs[i]);
    }
}

void spv_reinterpret(struct reader *r, const ir_ref *refs, uint32_t count)
{
    const struct type *type = r->inst.type;
    expect_result(r, number_kind(type) && ir_type_bits(type->scalar) * type->length ==
                                              width_of(r->b, refs[0]) * count);

    ir_ref *result = new_result(r);
    uint32_t joined = count / type->length, split = type->length / count;
    for (uint32_t i = 0; i < type->length; i++) {
        if (joined > 1)
            result[i] = ir_pack(r->b, refs + i * joined, joined);
        else if (split > 1)
            result[i] = ir_extract(r->b, type->scalar, refs[i / split], i % split);
        else
            result[i] = refs[i];
    }
}

/* SPIR-V forbids these casts, but LLVM's optimiser makes them and its translator lets them by. */
static void cast_booleans(struct reader *r, struct value x)
{
    struct ir_builder *b = r->b;
    const struct type *to = r->inst.type;
    const struct type *flags = to->component == TYPE_BOOL ? to : x.type;
    const struct type *mask = flags == to ? x.type : to;

    expect_result(r, mask->kind == TYPE_INT && ir_type_bits(mask->scalar) == flags->length);
    ir_ref *result = new_result(r), bits = ir_i32(b, 0);
    for (uint32_t i = 0; i < flags->length; i++) {
        if (flags == to)
            result[i] = ir_op_imm(b, IR_INE, ir_op_imm(b, IR_AND, *x.refs, 1U << i), 0);
        else
            bits = ir_op2(b, IR_OR, bits, choose_int(b, x.refs[i], 1U << i, ir_i32(b, 0)));
    }
    if (mask == to)
        *result = ir_resize(b, to->scalar, bits, false);
}

void spv_bitcast(struct reader *r)
{
    if (r->is_kernel &&
        (r->inst.type->kind == TYPE_POINTER || spv_declared_type(r, literal(r, 0))->is_address)) {
        spv_convert_address(r);
        return;
    }
    struct value x = operand(r, 0);
    if (r->is_kernel && (x.type->component == TYPE_BOOL || r->inst.type->component == TYPE_BOOL)) {
        cast_booleans(r, x);
        return;
    }
    CHECK(r, number_kind(x.type), "%%%u has the wrong type", literal(r, 0));
    spv_reinterpret(r, x.refs, x.type->length);
}
