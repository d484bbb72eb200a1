/* opencl.c: the OpenCL.std instruction set, a row for each function. */
#include "frontend/opencl.h"
#include "frontend/handlers.h"

struct opencl_function {
    struct recipe recipe;
    handler *handle;
    struct libclc_function libclc;
    bool is_native; /* as precise as the hardware is, with no care for denormals */
};

static void ignore(struct reader *r)
{
    (void)r;
}

#define ROW(id, ...) [OpenCLstd_##id] = {__VA_ARGS__}
#define DIRECT(id, takes, ir) ROW(id, .recipe = {takes, 'T', .op = IR_##ir})
#define FORMULA(id, takes, how) ROW(id, .recipe = {takes, 'T', .compute = how})
#define COUNT(id, takes, ...) ROW(id, .recipe = {takes, 's', __VA_ARGS__})
#define HANDLER(id, how) ROW(id, .handle = how)
#define LIBRARY(id, function, ...) ROW(id, .libclc = {function, .parameters = __VA_ARGS__})
#define NATIVE(id, takes, ...) ROW(id, .recipe = {takes, 'T', __VA_ARGS__}, .is_native = true)
#define SIGNED_AND_NOT(id, takes, how) \
    FORMULA(S##id, takes, cl_signed_##how), FORMULA(U##id, takes, cl_unsigned_##how)

static const struct opencl_function functions[] = {
    LIBRARY(Acos, "acos", "F", .own = cl_acos),
    LIBRARY(Acosh, "acosh", "F"),
    LIBRARY(Acospi, "acospi", "F", .own = cl_acospi),
    LIBRARY(Asin, "asin", "F", .own = cl_asin),
    LIBRARY(Asinh, "asinh", "F"),
    LIBRARY(Asinpi, "asinpi", "F", .own = cl_asinpi),
    LIBRARY(Atan, "atan", "F", .zero_sign = ZERO_OF_DOUBLE_AS_X, .own = cl_atan),
    LIBRARY(Atan2, "atan2", "FF", .own = cl_atan2),
    LIBRARY(Atanh, "atanh", "F"),
    LIBRARY(Atanpi, "atanpi", "F", .zero_sign = ZERO_OF_DOUBLE_AS_X, .own = cl_atanpi),
    LIBRARY(Atan2pi, "atan2pi", "FF", .zero_sign = ZERO_OF_DOUBLE_AS_X, .own = cl_atan2pi),
    LIBRARY(Cbrt, "cbrt", "F", .own = cl_cbrt),
    LIBRARY(Cos, "cos", "F", .own = cl_cos),
    LIBRARY(Cosh, "cosh", "F"),
    LIBRARY(Cospi, "cospi", "F", .zero_sign = ZERO_POSITIVE),
    LIBRARY(Erfc, "erfc", "F"),
    LIBRARY(Erf, "erf", "F", .zero_sign = ZERO_OF_DOUBLE_AS_X),
    LIBRARY(Expm1, "expm1", "F", .zero_sign = ZERO_OF_DOUBLE_AS_X),
    LIBRARY(Fmod, "fmod", "FF", .own = cl_fmod),
    LIBRARY(Lgamma, "lgamma", "F"),
    LIBRARY(Lgamma_r, "lgamma_r", "Fj"),
    LIBRARY(Log1p, "log1p", "F", .zero_sign = ZERO_OF_DOUBLE_AS_X),
    LIBRARY(Pow, "pow", "FF"),
    LIBRARY(Pown, "pown", "Fi"),
    LIBRARY(Powr, "powr", "FF"),
    LIBRARY(Remainder, "remainder", "FF", .own = cl_remainder),
    LIBRARY(Remquo, "remquo", "FFj", .own_two = cl_remquo),
    LIBRARY(Rootn, "rootn", "Fi", .needs_doubles = true),
    LIBRARY(Sin, "sin", "F", .zero_sign = ZERO_OF_DOUBLE_AS_X, .own = cl_sin),
    LIBRARY(Sincos, "sincos", "Ff", .zero_sign = ZERO_OF_DOUBLE_AS_X, .own_two = cl_sincos),
    LIBRARY(Sinh, "sinh", "F"),
    LIBRARY(Sinpi, "sinpi", "F", .zero_sign = ZERO_AS_X),
    LIBRARY(Tan, "tan", "F", .zero_sign = ZERO_OF_DOUBLE_AS_X, .own = cl_tan),
    LIBRARY(Tanh, "tanh", "F"),
    LIBRARY(Tanpi, "tanpi", "F", .zero_sign = ZERO_ALTERNATES),
    LIBRARY(Tgamma, "tgamma", "F", .needs_doubles = true),
    LIBRARY(Exp, "exp", "F", .own = cl_exp),
    LIBRARY(Exp2, "exp2", "F", .own = cl_exp2),
    LIBRARY(Exp10, "exp10", "F", .own = cl_exp10),
    LIBRARY(Log, "log", "F", .own = cl_log),
    LIBRARY(Log2, "log2", "F", .own = cl_log2),
    LIBRARY(Log10, "log10", "F", .own = cl_log10),

    DIRECT(Ceil, "F", FCEIL),
    DIRECT(Floor, "F", FFLOOR),
    DIRECT(Rint, "F", FROUND),
    DIRECT(Trunc, "F", FTRUNC),
    DIRECT(Fabs, "F", FABS),
    DIRECT(Fma, "FFF", FMA),
    DIRECT(Mad, "FFF", FMA),
    DIRECT(Fmax, "FF", FMAX),
    DIRECT(Fmin, "FF", FMIN),
    DIRECT(Ldexp, "Fs", LDEXP),
    HANDLER(Sqrt, spv_root_in_kernel),
    DIRECT(Rsqrt, "F", FRSQ),
    FORMULA(Copysign, "FF", cl_copysign),
    FORMULA(Fdim, "FF", cl_fdim),
    FORMULA(Hypot, "FF", cl_hypot),
    FORMULA(Logb, "F", cl_logb),
    FORMULA(Maxmag, "FF", cl_maxmag),
    FORMULA(Minmag, "FF", cl_minmag),
    FORMULA(Nextafter, "FF", cl_nextafter),
    FORMULA(Round, "F", cl_round),
    COUNT(Ilogb, "F", .compute = cl_ilogb),
    HANDLER(Nan, cl_nan),
    HANDLER(Fract, cl_split),
    HANDLER(Frexp, cl_split),
    HANDLER(Modf, cl_split),

    /* The hardware's sine is too coarse near its zeros for these. */
    LIBRARY(Half_cos, "cos", "F", .own = cl_cos),
    LIBRARY(Half_sin, "sin", "F", .own = cl_sin),
    LIBRARY(Half_tan, "tan", "F", .own = cl_tan),
    LIBRARY(Half_powr, "powr", "FF"),
    DIRECT(Half_divide, "WW", FDIV),
    DIRECT(Half_recip, "W", FRCP),
    DIRECT(Half_rsqrt, "W", FRSQ),
    DIRECT(Half_sqrt, "W", FSQRT),
    DIRECT(Half_exp2, "W", FEXP2),
    DIRECT(Half_log2, "W", FLOG2),
    FORMULA(Half_exp, "W", spv_exp),
    FORMULA(Half_exp10, "W", cl_native_exp10),
    FORMULA(Half_log, "W", spv_log),
    FORMULA(Half_log10, "W", cl_native_log10),

    NATIVE(Native_cos, "W", .compute = spv_cos),
    NATIVE(Native_sin, "W", .compute = spv_sin),
    NATIVE(Native_tan, "W", .compute = spv_tan),
    NATIVE(Native_powr, "WW", .compute = spv_pow),
    NATIVE(Native_divide, "FF", .op = IR_FDIV),
    NATIVE(Native_recip, "F", .op = IR_FRCP),
    NATIVE(Native_rsqrt, "F", .op = IR_FRSQ),
    NATIVE(Native_sqrt, "F", .op = IR_FSQRT),
    NATIVE(Native_exp2, "W", .op = IR_FEXP2),
    NATIVE(Native_log2, "W", .op = IR_FLOG2),
    NATIVE(Native_exp, "W", .compute = spv_exp),
    NATIVE(Native_exp10, "W", .compute = cl_native_exp10),
    NATIVE(Native_log, "W", .compute = spv_log),
    NATIVE(Native_log10, "W", .compute = cl_native_log10),

    FORMULA(SAbs, "I", spv_signed_abs),
    FORMULA(UAbs, "I", cl_same),
    SIGNED_AND_NOT(Abs_diff, "II", difference),
    SIGNED_AND_NOT(Add_sat, "II", add_sat),
    SIGNED_AND_NOT(Sub_sat, "II", sub_sat),
    SIGNED_AND_NOT(Hadd, "II", hadd),
    SIGNED_AND_NOT(Rhadd, "II", rhadd),
    SIGNED_AND_NOT(Mad_hi, "III", mad_hi),
    SIGNED_AND_NOT(Mad_sat, "III", mad_sat),
    SIGNED_AND_NOT(Mul24, "II", mul24),
    SIGNED_AND_NOT(Mad24, "III", mad24),
    FORMULA(SClamp, "III", spv_signed_clamp),
    FORMULA(UClamp, "III", spv_unsigned_clamp),
    DIRECT(SMax, "II", SMAX),
    DIRECT(UMax, "II", UMAX),
    DIRECT(SMin, "II", SMIN),
    DIRECT(UMin, "II", UMIN),
    DIRECT(SMul_hi, "II", SMULHI),
    DIRECT(UMul_hi, "II", UMULHI),
    FORMULA(Rotate, "Iu", cl_rotate),
    COUNT(Clz, "I", .compute = cl_clz),
    COUNT(Ctz, "I", .compute = cl_ctz),
    COUNT(Popcount, "I", .op = IR_POPCOUNT),
    HANDLER(U_Upsample, cl_upsample),
    HANDLER(S_Upsample, cl_upsample),

    FORMULA(FClamp, "FFF", spv_float_clamp),
    DIRECT(FMax_common, "FF", FMAX),
    DIRECT(FMin_common, "FF", FMIN),
    FORMULA(Degrees, "F", spv_degrees),
    FORMULA(Radians, "F", spv_radians),
    FORMULA(Mix, "FFF", cl_mix),
    FORMULA(Step, "FF", spv_step),
    FORMULA(Smoothstep, "FFF", spv_smooth_step),
    FORMULA(Sign, "F", cl_sign),

    HANDLER(Cross, cl_cross),
    HANDLER(Distance, cl_length),
    HANDLER(Length, cl_length),
    HANDLER(Normalize, cl_normalize),
    HANDLER(Fast_distance, cl_length),
    HANDLER(Fast_length, cl_length),
    HANDLER(Fast_normalize, cl_normalize),

    HANDLER(Bitselect, cl_select),
    HANDLER(Select, cl_select),
    HANDLER(Shuffle, cl_shuffle),
    HANDLER(Shuffle2, cl_shuffle),

    HANDLER(Vloadn, cl_load_vector),
    HANDLER(Vload_half, cl_load_vector),
    HANDLER(Vload_halfn, cl_load_vector),
    HANDLER(Vloada_halfn, cl_load_vector),
    HANDLER(Vstoren, cl_store_vector),
    HANDLER(Vstore_half, cl_store_vector),
    HANDLER(Vstore_half_r, cl_store_vector),
    HANDLER(Vstore_halfn, cl_store_vector),
    HANDLER(Vstore_halfn_r, cl_store_vector),
    HANDLER(Vstorea_halfn, cl_store_vector),
    HANDLER(Vstorea_halfn_r, cl_store_vector),
    HANDLER(Printf, spv_printf),
    HANDLER(Prefetch, ignore),
};

static const struct opencl_function *function_numbered(uint32_t number)
{
    static const struct opencl_function none;
    return number < COUNT_OF(functions) ? &functions[number] : &none;
}

static bool needs_library(const struct opencl_function *function, bool on_doubles)
{
    return function->libclc.name &&
           (on_doubles || !(function->libclc.own || function->libclc.own_two));
}

void spv_opencl_instruction(struct reader *r)
{
    const struct opencl_function *function = function_numbered(extended_number(r));

    r->b->exact = !function->is_native;
    if (function->handle)
        function->handle(r);
    else if (function->libclc.name)
        cl_call_libclc(r, &function->libclc);
    else if (function->recipe.result)
        spv_follow_recipe(r, &function->recipe, FIRST_EXTENDED_OPERAND);
    else
        UNSUPPORTED(r, "unsupported OpenCL.std instruction %u", extended_number(r));
}

bool frontend_may_need_libclc(const uint32_t *words, size_t word_count)
{
    enum { NUMBER_WORD = 4 };
    bool is_kernel = false, has_doubles = false;

    for (size_t word = SPIRV_HEADER_WORDS, length; word < word_count; word += length) {
        const uint32_t *inst = &words[word];
        uint32_t opcode = *inst & SpvOpCodeMask;
        length = *inst >> SpvWordCountShift;
        if (!length || length > word_count - word || (opcode == SpvOpEntryPoint && !is_kernel))
            return false;
        if (opcode == SpvOpCapability && length > 1) {
            is_kernel |= inst[1] == SpvCapabilityAddresses;
            has_doubles |= inst[1] == SpvCapabilityFloat64;
        }
        if (opcode == SpvOpExtInst && length > NUMBER_WORD &&
            needs_library(function_numbered(inst[NUMBER_WORD]), has_doubles))
            return true;
    }
    return false;
}
