/* glsl.c: the functions of GLSL.std.450. */
#include "frontend/handlers.h"
#include "frontend/maths.h"
#include "frontend/recipe.h"
#include "frontend/stage.h"
#include "support/soft_float.h"

/* ---- Functions of each component ---- */

ir_ref spv_signed_abs(struct ir_builder *b, const ir_ref *x)
{
    return ir_op2(b, IR_SMAX, *x, negate_int(b, *x));
}

static ir_ref signed_sign(struct ir_builder *b, const ir_ref *x)
{
    return ir_op_imm(b, IR_SMIN, ir_op_imm(b, IR_SMAX, *x, UINT64_MAX), 1);
}

static ir_ref float_sign(struct ir_builder *b, const ir_ref *x)
{
    ir_ref unit = with_sign_of(b, float_like(b, *x, 1), *x);
    ir_ref zero = float_like(b, *x, 0);
    return choose(b, ir_op2(b, IR_FNE, *x, zero), unit, zero);
}

ir_ref spv_float_clamp(struct ir_builder *b, const ir_ref *x)
{
    return ir_op2(b, IR_FMIN, ir_op2(b, IR_FMAX, x[0], x[1]), x[2]);
}

ir_ref spv_unsigned_clamp(struct ir_builder *b, const ir_ref *x)
{
    return ir_op2(b, IR_UMIN, ir_op2(b, IR_UMAX, x[0], x[1]), x[2]);
}

ir_ref spv_signed_clamp(struct ir_builder *b, const ir_ref *x)
{
    return ir_op2(b, IR_SMIN, ir_op2(b, IR_SMAX, x[0], x[1]), x[2]);
}

/* Unlike x + a * (y - x), this gives y where a is 1. */
static ir_ref mix(struct ir_builder *b, const ir_ref *x)
{
    ir_ref first = multiply_floats(b, x[0], subtract_from(b, 1, x[2]));
    return add_floats(b, multiply_floats(b, x[1], x[2]), first);
}

ir_ref spv_step(struct ir_builder *b, const ir_ref *x)
{
    ir_ref below = ir_op2(b, IR_FLT, x[1], x[0]);
    return choose_int(b, below, 0, float_like(b, *x, 1));
}

ir_ref spv_smooth_step(struct ir_builder *b, const ir_ref *x)
{
    ir_ref span = subtract_floats(b, x[1], x[0]);
    ir_ref t = ir_op1(b, IR_FSAT, ir_op2(b, IR_FDIV, subtract_floats(b, x[2], x[0]), span));
    ir_ref square = multiply_floats(b, t, t);
    return multiply_floats(b, square, scale_and_add(b, t, -2, 3));
}

static ir_ref unsigned_msb(struct ir_builder *b, const ir_ref *x)
{
    ir_ref zeros = ir_op1(b, IR_CLZ, *x);
    ir_ref index = ir_op2(b, IR_ISUB, ir_i32(b, width_of(b, *x) - 1), zeros);
    return choose_int(b, ir_op_imm(b, IR_IEQ, *x, 0), UINT64_MAX, index);
}

/* The highest bit that differs from the sign. */
static ir_ref signed_msb(struct ir_builder *b, const ir_ref *x)
{
    ir_ref differing = ir_op2(b, IR_XOR, *x, ir_op_imm(b, IR_ASHR, *x, width_of(b, *x) - 1));
    return unsigned_msb(b, &differing);
}

/* ---- Functions with two results ---- */

/* Modf and Frexp store their second result; their Struct forms return both. */
static void split_float(struct reader *r)
{
    struct ir_builder *b = r->b;
    uint32_t number = literal(r, 1);
    bool is_modf = number == GLSLstd450Modf || number == GLSLstd450ModfStruct;
    bool stores = number == GLSLstd450Modf || number == GLSLstd450Frexp;
    struct value x = spv_numeric_operand(r, FIRST_EXTENDED_OPERAND, TYPE_FLOAT);
    uint32_t length = x.type->length;
    struct pointer output = {0};

    if (stores)
        output = spv_pointer_operand(r, FIRST_EXTENDED_OPERAND + 1);
    expect_result(r, stores || is_pair(r->inst.type));
    const struct type *second = stores ? output.to.type : part_type(r->inst.type, 1);
    expect_result(r, spv_same_type(stores ? r->inst.type : part_type(r->inst.type, 0), x.type));
    expect_result(r, is_modf ? spv_same_type(second, x.type)
                             : second->component == TYPE_INT && second->length == length);

    ir_ref *fractions = new_scalars(r, 2 * length), *wholes = fractions + length;
    for (uint32_t i = 0; i < length; i++) {
        if (is_modf) {
            wholes[i] = ir_op1(b, IR_FTRUNC, x.refs[i]);
            fractions[i] = subtract_floats(b, x.refs[i], wholes[i]);
        } else {
            wholes[i] = ir_resize(b, second->scalar, ir_op1(b, IR_FREXP_EXP, x.refs[i]), true);
            fractions[i] = ir_op1(b, IR_FREXP_MANT, x.refs[i]);
        }
    }
    r->inst.result->refs = fractions;
    if (stores)
        spv_store_value(r, &output, (struct value){second, wholes});
}

/* ---- Packing ---- */

enum encoding { ENCODING_SNORM, ENCODING_UNORM, ENCODING_HALF };

struct packing {
    enum encoding encoding;
    enum ir_type piece;
};

static struct packing packing_of(uint32_t number)
{
    switch (number) {
    case GLSLstd450PackSnorm4x8:
    case GLSLstd450UnpackSnorm4x8: return (struct packing){ENCODING_SNORM, IR_I8};
    case GLSLstd450PackUnorm4x8:
    case GLSLstd450UnpackUnorm4x8: return (struct packing){ENCODING_UNORM, IR_I8};
    case GLSLstd450PackSnorm2x16:
    case GLSLstd450UnpackSnorm2x16: return (struct packing){ENCODING_SNORM, IR_I16};
    case GLSLstd450PackUnorm2x16:
    case GLSLstd450UnpackUnorm2x16: return (struct packing){ENCODING_UNORM, IR_I16};
    default: return (struct packing){ENCODING_HALF, IR_I16};
    }
}

/* The piece that stands for 1. */
static double full_scale(struct packing packing)
{
    return (double)low_mask(ir_type_bits(packing.piece) - (packing.encoding == ENCODING_SNORM));
}

/* The host's own division would round as the caller has set it to. */
static double reciprocal(double x)
{
    const struct soft_format binary64 = {.bits = 64};
    return double_from_bits(soft_divide(binary64, soft_one(binary64), double_to_bits(x)));
}

static bool is_unpacked(const struct type *type, struct packing packing)
{
    return type->component == TYPE_FLOAT && type->scalar == IR_I32 &&
           type->length * ir_type_bytes(packing.piece) == DWORD_BYTES;
}

static ir_ref encode(struct ir_builder *b, struct packing packing, ir_ref x)
{
    if (packing.encoding == ENCODING_HALF)
        return ir_convert(b, IR_FTOF, packing.piece, x);
    x = packing.encoding == ENCODING_UNORM ? ir_op1(b, IR_FSAT, x)
                                           : op_float(b, IR_FMIN, op_float(b, IR_FMAX, x, -1), 1);
    x = ir_op1(b, IR_FROUND, op_float(b, IR_FMUL, x, full_scale(packing)));
    return ir_resize(b, packing.piece, ir_convert(b, IR_FTOS, IR_I32, x), false);
}

static ir_ref decode(struct ir_builder *b, struct packing packing, ir_ref piece)
{
    if (packing.encoding == ENCODING_HALF)
        return ir_convert(b, IR_FTOF, IR_I32, piece);
    bool is_signed = packing.encoding == ENCODING_SNORM;
    ir_ref x = ir_resize(b, IR_I32, piece, is_signed);
    x = ir_convert(b, is_signed ? IR_STOF : IR_UTOF, IR_I32, x);
    x = op_float(b, IR_FMUL, x, reciprocal(full_scale(packing)));
    return is_signed ? op_float(b, IR_FMAX, x, -1) : x;
}

static void pack(struct reader *r)
{
    struct packing packing = packing_of(literal(r, 1));
    struct value x = operand(r, FIRST_EXTENDED_OPERAND);
    CHECK(r, is_unpacked(x.type, packing), "the operand has the wrong type");

    r->b->exact = true; /* shaders pack and unpack just to round */
    ir_ref pieces[DWORD_BYTES] = {0};
    for (uint32_t i = 0; i < x.type->length; i++)
        pieces[i] = encode(r->b, packing, x.refs[i]);
    spv_reinterpret(r, pieces, x.type->length);
}

static void unpack(struct reader *r)
{
    struct packing packing = packing_of(literal(r, 1));
    ir_ref x = spv_scalar_operand(r, FIRST_EXTENDED_OPERAND, TYPE_INT);
    CHECK(r, ir_type_of(r->b, x) == IR_I32, "the operand has the wrong type");
    expect_result(r, is_unpacked(r->inst.type, packing));
    ir_ref *result = new_result(r);
    for (uint32_t i = 0; i < r->inst.type->length; i++)
        result[i] = decode(r->b, packing, ir_extract(r->b, packing.piece, x, i));
}

static void repack_double(struct reader *r)
{
    bool packs = literal(r, 1) == GLSLstd450PackDouble2x32;
    struct value x = spv_numeric_operand(r, FIRST_EXTENDED_OPERAND, packs ? TYPE_INT : TYPE_FLOAT);
    spv_reinterpret(r, x.refs, x.type->length);
}

/* ---- The set ---- */

/* It has a recipe or a handler, unless it is not supported. */
struct glsl_function {
    struct recipe recipe;
    handler *handle;
    bool exact; /* it is defined for NaN */
};

#define DIRECT(name, takes, ir) [GLSLstd450##name] = {.recipe = {takes, 'T', .op = IR_##ir}}
#define FORMULA(name, takes, how) [GLSLstd450##name] = {.recipe = {takes, 'T', .compute = how}}
#define HANDLER(name, how) [GLSLstd450##name] = {.handle = how}

static const struct glsl_function functions[GLSLstd450Count] = {
    DIRECT(Round, "F", FROUND),
    DIRECT(RoundEven, "F", FROUND),
    DIRECT(Trunc, "F", FTRUNC),
    DIRECT(Floor, "F", FFLOOR),
    DIRECT(Ceil, "F", FCEIL),
    DIRECT(Fract, "F", FFRACT),
    DIRECT(FAbs, "F", FABS),
    FORMULA(SAbs, "I", spv_signed_abs),
    FORMULA(FSign, "F", float_sign),
    FORMULA(SSign, "I", signed_sign),

    FORMULA(Radians, "H", spv_radians),
    FORMULA(Degrees, "H", spv_degrees),
    FORMULA(Sin, "H", spv_sin),
    FORMULA(Cos, "H", spv_cos),
    FORMULA(Tan, "W", spv_tan),
    FORMULA(Asin, "W", spv_asin),
    FORMULA(Acos, "W", spv_acos),
    FORMULA(Atan, "W", spv_atan),
    FORMULA(Atan2, "WW", spv_atan2),
    FORMULA(Sinh, "W", spv_sinh),
    FORMULA(Cosh, "W", spv_cosh),
    FORMULA(Tanh, "W", spv_tanh),
    FORMULA(Asinh, "W", spv_asinh),
    FORMULA(Acosh, "W", spv_acosh),
    FORMULA(Atanh, "W", spv_atanh),
    FORMULA(Pow, "HH", spv_pow),
    FORMULA(Exp, "H", spv_exp),
    FORMULA(Log, "H", spv_log),
    DIRECT(Exp2, "H", FEXP2),
    DIRECT(Log2, "H", FLOG2),
    DIRECT(Sqrt, "F", FSQRT),
    DIRECT(InverseSqrt, "F", FRSQ),

    DIRECT(FMin, "FF", FMIN),
    DIRECT(UMin, "II", UMIN),
    DIRECT(SMin, "II", SMIN),
    DIRECT(FMax, "FF", FMAX),
    DIRECT(UMax, "II", UMAX),
    DIRECT(SMax, "II", SMAX),
    FORMULA(FClamp, "FFF", spv_float_clamp),
    FORMULA(UClamp, "III", spv_unsigned_clamp),
    FORMULA(SClamp, "III", spv_signed_clamp),
    [GLSLstd450NMin] = {.recipe = {"FF", 'T', .op = IR_FMIN}, .exact = true},
    [GLSLstd450NMax] = {.recipe = {"FF", 'T', .op = IR_FMAX}, .exact = true},
    [GLSLstd450NClamp] = {.recipe = {"FFF", 'T', .compute = spv_float_clamp}, .exact = true},
    FORMULA(FMix, "FFF", mix),
    FORMULA(Step, "FF", spv_step),
    FORMULA(SmoothStep, "FFF", spv_smooth_step),
    DIRECT(Fma, "FFF", FMA),
    DIRECT(Ldexp, "Fs", LDEXP),
    [GLSLstd450FindILsb] = {.recipe = {"I", 's', .op = IR_CTZ}},
    [GLSLstd450FindSMsb] = {.recipe = {"I", 's', .compute = signed_msb}},
    [GLSLstd450FindUMsb] = {.recipe = {"I", 's', .compute = unsigned_msb}},

    HANDLER(Modf, split_float),
    HANDLER(ModfStruct, split_float),
    HANDLER(Frexp, split_float),
    HANDLER(FrexpStruct, split_float),
    HANDLER(PackSnorm4x8, pack),
    HANDLER(PackUnorm4x8, pack),
    HANDLER(PackSnorm2x16, pack),
    HANDLER(PackUnorm2x16, pack),
    HANDLER(PackHalf2x16, pack),
    HANDLER(PackDouble2x32, repack_double),
    HANDLER(UnpackSnorm4x8, unpack),
    HANDLER(UnpackUnorm4x8, unpack),
    HANDLER(UnpackSnorm2x16, unpack),
    HANDLER(UnpackUnorm2x16, unpack),
    HANDLER(UnpackHalf2x16, unpack),
    HANDLER(UnpackDouble2x32, repack_double),

    HANDLER(InterpolateAtCentroid, spv_interpolate_at),
    HANDLER(InterpolateAtSample, spv_interpolate_at),
    HANDLER(InterpolateAtOffset, spv_interpolate_at),

    HANDLER(Determinant, spv_determinant),
    HANDLER(MatrixInverse, spv_inverse),
    HANDLER(Length, spv_length),
    HANDLER(Distance, spv_distance),
    HANDLER(Cross, spv_cross),
    HANDLER(Normalize, spv_normalize),
    HANDLER(FaceForward, spv_face_forward),
    HANDLER(Reflect, spv_reflect),
    HANDLER(Refract, spv_refract),
};

void spv_glsl_instruction(struct reader *r)
{
    uint32_t number = literal(r, 1);
    const struct glsl_function *function = &functions[number < GLSLstd450Count ? number : 0];

    r->b->exact |= function->exact;
    if (function->handle)
        function->handle(r);
    else if (function->recipe.result)
        spv_follow_recipe(r, &function->recipe, FIRST_EXTENDED_OPERAND);
    else
        UNSUPPORTED(r, "unsupported GLSL.std.450 instruction %u", number);
}
