/* ggml_operations.c: ggml's Vulkan back end on the driver, against its CPU back end.
 *
 * usage: ggml_operations [--list | NAME...]
 *
 * The sizes are small enough for a simulator, yet such that each shader's main loop dominates.
 */
#include "tests/vulkan/clients/tensors.h"

#include <math.h>

/* Bounds on normalised_error. Products have the looser one: the CPU
 * quantises their second operand, and the shaders add in 16 bits. */
#define CLOSE 1e-7
#define HALF 1e-6
#define PRODUCT 5e-4

#define F32 GGML_TYPE_F32
#define F16 GGML_TYPE_F16
#define I32 GGML_TYPE_I32

typedef struct ggml_tensor *tensor;

struct operation {
    const char *name;
    tensor (*build)(struct ggml_context *context, const struct operation *operation);
    double tolerance;
    enum ggml_type type;
    int size[3];
    int variant;
};

#define BUILDER(name) static tensor name(struct ggml_context *c, const struct operation *op)

static tensor input(struct ggml_context *c, enum ggml_type type, int x, int y, int z, int w)
{
    return ggml_new_tensor_4d(c, type, x, y, z, w);
}

static tensor block(struct ggml_context *c, const struct operation *op)
{
    return input(c, op->type, op->size[0], op->size[1], op->size[2], 1);
}

/* Each row counts down from the one before's start plus 7, modulo `limit`. */
static tensor indices(struct ggml_context *c, int x, int y, int limit)
{
    return ggml_format_name(input(c, I32, x, y, 1, 1), "%d", limit);
}

/* ---- Products: the sizes are m, n and k. ---- */

BUILDER(product)
{
    return ggml_mul_mat(c, input(c, op->type, op->size[2], op->size[0], 1, 1),
                        input(c, F32, op->size[2], op->size[1], 1, 1));
}

/* k must not be a multiple of the tile. That variant of the shader takes indices from shared memory
 * that it never wrote, which the simulator does not forgive. */
BUILDER(experts)
{
    enum { EXPERTS = 4, CHOSEN = 2 };
    return ggml_mul_mat_id(c, input(c, op->type, op->size[2], op->size[0], EXPERTS, 1),
                           input(c, F32, op->size[2], CHOSEN, op->size[1], 1),
                           indices(c, CHOSEN, op->size[1], EXPERTS));
}

/* The sizes are those of a head, the queries and the keys. */
BUILDER(attention)
{
    enum { HEADS = 4, KEY_HEADS = 2 };
    int head = op->size[0], queries = op->size[1], keys = op->size[2];
    tensor result = ggml_flash_attn_ext(
        c, input(c, F32, head, queries, HEADS, 1), input(c, op->type, head, keys, KEY_HEADS, 1),
        input(c, op->type, head, keys, KEY_HEADS, 1), input(c, F16, keys, queries, 1, 1),
        1 / sqrtf((float)head), 0, 0);

    ggml_flash_attn_ext_set_prec(result, op->variant ? GGML_PREC_F32 : GGML_PREC_DEFAULT);
    return result;
}

/* ---- Pictures: the sizes are width, height and channels. ---- */

static tensor picture(struct ggml_context *c, const struct operation *op)
{
    return input(c, F32, op->size[0], op->size[1], op->size[2], 1);
}

BUILDER(convolve)
{
    tensor kernels = input(c, op->type, 3, 3, op->size[2], 32);
    return ggml_conv_2d_direct(c, kernels, picture(c, op), 1, 1, 1, 1, 1, 1);
}

BUILDER(convolve_depthwise)
{
    tensor kernels = input(c, F32, 5, 5, 1, op->size[2]);
    return ggml_conv_2d_dw_direct(c, kernels, picture(c, op), 1, 1, 2, 2, 1, 1);
}

BUILDER(convolve_transposed)
{
    tensor kernels = input(c, F32, 5, 8, op->size[1], 1);
    return ggml_conv_transpose_1d(c, kernels, picture(c, op), 2, 0, 1);
}

BUILDER(columns)
{
    tensor kernels = input(c, F16, 3, 3, op->size[2], 1);
    return ggml_im2col(c, kernels, picture(c, op), 1, 1, 1, 1, 1, 1, true, op->type);
}

/* ---- The rest ---- */

BUILDER(softmax)
{
    return ggml_soft_max_ext(c, block(c, op), input(c, F16, op->size[0], op->size[1], 1, 1), 0.5f,
                             8);
}

BUILDER(rope)
{
    return ggml_rope_ext(c, block(c, op), indices(c, op->size[2], 1, 64), NULL, op->size[0],
                         op->variant, 0, 10000, 1, 0, 1, 32, 1);
}

BUILDER(recurrence)
{
    int head = op->size[0], heads = op->size[1];
    return ggml_rwkv_wkv6(c, block(c, op), block(c, op), block(c, op),
                          input(c, F32, head, heads, 1, 1), block(c, op),
                          input(c, F32, head * head * heads, 1, 1, 1));
}

BUILDER(quantise)
{
    return ggml_cpy(c, input(c, F32, op->size[0], op->size[1], op->size[2], 1), block(c, op));
}

#define SIMPLE(name, function, ...)      \
    BUILDER(name)                        \
    {                                    \
        return function(c, __VA_ARGS__); \
    }

SIMPLE(unary, ggml_unary, block(c, op), op->variant)
SIMPLE(add, ggml_add, block(c, op), input(c, op->type, op->size[0], 1, 1, 1))
SIMPLE(multiply, ggml_mul, block(c, op), block(c, op))
SIMPLE(scale, ggml_scale, block(c, op), 1.5f)
SIMPLE(swiglu, ggml_swiglu_split, block(c, op), block(c, op))
SIMPLE(norm, ggml_norm, block(c, op), 1e-5f)
SIMPLE(rms_norm, ggml_rms_norm, block(c, op), 1e-5f)
SIMPLE(l2_norm, ggml_l2_norm, block(c, op), 1e-5f)
SIMPLE(group_norm, ggml_group_norm, block(c, op), 4, 1e-5f)
SIMPLE(sort, ggml_argsort, block(c, op), GGML_SORT_ORDER_ASC)
SIMPLE(argmax, ggml_argmax, block(c, op))
SIMPLE(sum_rows, ggml_sum_rows, block(c, op))
SIMPLE(cumsum, ggml_cumsum, block(c, op))
SIMPLE(get_rows, ggml_get_rows, block(c, op), indices(c, op->size[1], 1, op->size[1]))
SIMPLE(transpose, ggml_cont, ggml_transpose(c, block(c, op)))
SIMPLE(concat, ggml_concat, block(c, op), block(c, op), 1)
SIMPLE(pad, ggml_pad, block(c, op), 3, 2, 1, 0)
SIMPLE(pool, ggml_pool_2d, block(c, op), GGML_OP_POOL_MAX, 3, 3, 2, 2, 1, 1)
SIMPLE(upscale, ggml_upscale, block(c, op), 2, GGML_SCALE_MODE_BILINEAR)
SIMPLE(ssm_conv, ggml_ssm_conv, block(c, op), input(c, F32, 4, op->size[1], 1, 1))
SIMPLE(timesteps, ggml_timestep_embedding, block(c, op), 320, 10000)

#define MATRIX(name, type)                                                     \
    {                                                                          \
        "mul_mat_" name, product, PRODUCT, GGML_TYPE_##type, {128, 64, 512}, 0 \
    }
#define VECTOR(name, type)                                                        \
    {                                                                             \
        "mul_mat_vec_" name, product, PRODUCT, GGML_TYPE_##type, {32, 1, 4096}, 0 \
    }
#define UNARY(name, code)                                           \
    {                                                               \
        name, unary, CLOSE, F32, {512, 32, 1}, GGML_UNARY_OP_##code \
    }

static const struct operation operations[] = {
    MATRIX("f32", F32),
    MATRIX("f16", F16),
    MATRIX("q4_0", Q4_0),
    MATRIX("q8_0", Q8_0),
    MATRIX("q4_K", Q4_K),
    MATRIX("q6_K", Q6_K),
    MATRIX("iq4_nl", IQ4_NL),
    {"mul_mat_f32_ragged", product, PRODUCT, F32, {45, 29, 203}, 0},
    {"mul_mat_f16_small", product, PRODUCT, F16, {32, 32, 1024}, 0},
    VECTOR("f32", F32),
    VECTOR("f16", F16),
    VECTOR("q4_0", Q4_0),
    VECTOR("q5_1", Q5_1),
    VECTOR("q8_0", Q8_0),
    VECTOR("q2_K", Q2_K),
    VECTOR("q3_K", Q3_K),
    VECTOR("q4_K", Q4_K),
    VECTOR("q5_K", Q5_K),
    VECTOR("q6_K", Q6_K),
    VECTOR("iq4_xs", IQ4_XS),
    VECTOR("iq3_s", IQ3_S),
    VECTOR("mxfp4", MXFP4),
    {"mul_mat_vec_q4_K_by_4", product, PRODUCT, GGML_TYPE_Q4_K, {32, 4, 4096}, 0},
    {"mul_mat_id_f16", experts, PRODUCT, F16, {64, 32, 250}, 0},
    {"mul_mat_vec_id_q8_0", experts, PRODUCT, GGML_TYPE_Q8_0, {16, 1, 2048}, 0},
    {"flash_attn_f16", attention, PRODUCT, F16, {64, 16, 256}, 0},
    {"flash_attn_f16_precise", attention, PRODUCT, F16, {128, 8, 256}, 1},
    {"flash_attn_f16_decode", attention, PRODUCT, F16, {128, 1, 512}, 1},
    {"flash_attn_q8_0", attention, PRODUCT, GGML_TYPE_Q8_0, {64, 8, 256}, 1},
    {"conv_2d_f32", convolve, PRODUCT, F32, {16, 16, 32}, 0},
    {"conv_2d_f16", convolve, PRODUCT, F16, {16, 16, 32}, 0},
    {"conv_2d_dw", convolve_depthwise, CLOSE, F32, {24, 24, 8}, 0},
    {"conv_transpose_1d", convolve_transposed, CLOSE, F32, {200, 16, 1}, 0},
    {"im2col", columns, CLOSE, F16, {24, 24, 16}, 0},
    {"pool_2d", pool, CLOSE, F32, {48, 48, 8}, 0},
    {"upscale", upscale, CLOSE, F32, {24, 24, 8}, 0},
    {"soft_max", softmax, HALF, F32, {1024, 8, 4}, 0},
    {"soft_max_long", softmax, HALF, F32, {8192, 2, 2}, 0},
    {"rope", rope, CLOSE, F32, {128, 8, 16}, GGML_ROPE_TYPE_NORMAL},
    {"rope_neox_f16", rope, HALF, F16, {128, 8, 16}, GGML_ROPE_TYPE_NEOX},
    {"norm", norm, CLOSE, F32, {4096, 8, 1}, 0},
    {"rms_norm", rms_norm, CLOSE, F32, {4096, 8, 1}, 0},
    {"l2_norm", l2_norm, CLOSE, F32, {4096, 8, 1}, 0},
    {"group_norm", group_norm, CLOSE, F32, {32, 32, 32}, 0},
    {"argsort", sort, 0, F32, {512, 4, 1}, 0},
    {"argsort_long", sort, 0, F32, {2048, 1, 1}, 0},
    {"argmax", argmax, 0, F32, {4096, 8, 1}, 0},
    {"sum_rows", sum_rows, CLOSE, F32, {4096, 8, 1}, 0},
    {"cumsum", cumsum, CLOSE, F32, {2048, 8, 1}, 0},
    {"rwkv_wkv6", recurrence, CLOSE, F32, {64, 2, 16}, 0},
    {"ssm_conv", ssm_conv, CLOSE, F32, {35, 256, 1}, 0},
    {"get_rows_q4_0", get_rows, CLOSE, GGML_TYPE_Q4_0, {1024, 16, 1}, 0},
    {"cpy_q8_0", quantise, HALF, GGML_TYPE_Q8_0, {1024, 16, 1}, 0},
    {"cpy_f16", quantise, HALF, F16, {512, 32, 1}, 0},
    {"transpose", transpose, 0, F32, {100, 130, 1}, 0},
    {"concat", concat, 0, F32, {100, 30, 3}, 0},
    {"pad", pad, 0, F32, {100, 30, 3}, 0},
    {"add", add, CLOSE, F32, {512, 32, 1}, 0},
    {"mul_f16", multiply, HALF, F16, {512, 32, 1}, 0},
    {"scale", scale, CLOSE, F32, {512, 32, 1}, 0},
    {"swiglu", swiglu, CLOSE, F32, {512, 32, 1}, 0},
    {"timestep_embedding", timesteps, CLOSE, F32, {32, 1, 1}, 0},
    UNARY("silu", SILU),
    UNARY("tanh", TANH),
    UNARY("gelu_erf", GELU_ERF),
};

static void fill(tensor input)
{
    void *data = malloc(ggml_nbytes(input));

    if (input->type == I32) {
        int64_t limit = strtol(input->name, NULL, 10), width = input->ne[0];
        for (int64_t i = 0; i < ggml_nelements(input); i++)
            ((int32_t *)data)[i] = (int32_t)((i / width * 7 + width - i % width) % limit);
    } else {
        random_data(input, 0, 1, data);
    }
    ggml_backend_tensor_set(input, data, 0, ggml_nbytes(input));
    free(data);
}

static float *read_values(tensor result)
{
    int64_t count = ggml_nelements(result);
    void *data = malloc(ggml_nbytes(result));

    ggml_backend_tensor_get(result, data, 0, ggml_nbytes(result));
    if (result->type == F32)
        return data;
    float *values = malloc((size_t)count * sizeof *values);
    if (result->type == I32)
        for (int64_t i = 0; i < count; i++)
            values[i] = (float)((int32_t *)data)[i];
    else
        ggml_get_type_traits(result->type)->to_float(data, values, count);
    free(data);
    return values;
}

static bool measure(int node, tensor on_driver, tensor on_cpu, void *error)
{
    float *actual = read_values(on_driver), *expected = read_values(on_cpu);

    (void)node;
    *(double *)error = normalised_error(actual, expected, (size_t)ggml_nelements(on_cpu));
    free(actual);
    free(expected);
    return true;
}

static bool check(const struct operation *operation, ggml_backend_t driver, ggml_backend_t cpu)
{
    struct ggml_context *context = ggml_init((struct ggml_init_params){
        .mem_size = 32 * ggml_tensor_overhead() + ggml_graph_overhead(), .no_alloc = true});
    tensor result = operation->build(context, operation);
    struct ggml_cgraph *graph = ggml_new_graph(context);
    ggml_backend_buffer_t buffer = ggml_backend_alloc_ctx_tensors(context, driver);
    double error = NAN;

    ggml_build_forward_expand(graph, result);
    for (tensor at = ggml_get_first_tensor(context); at; at = ggml_get_next_tensor(context, at))
        if (at->op == GGML_OP_NONE)
            fill(at);
    if (ggml_backend_supports_op(driver, result))
        ggml_backend_compare_graph_backend(driver, cpu, graph, measure, &error,
                                           &(const struct ggml_tensor *){result}, 1);
    bool passes = error <= operation->tolerance;
    printf("%s %-24s error %.1e\n", passes ? "PASS" : "FAIL", operation->name, error);
    fflush(stdout);
    ggml_backend_buffer_free(buffer);
    ggml_free(context);
    return passes;
}

static bool is_chosen(const char *name, int count, char **arguments)
{
    for (int i = 1; i < count; i++)
        if (strcmp(arguments[i], name) == 0)
            return true;
    return count == 1;
}

int main(int count, char **arguments)
{
    const struct operation *end = operations + sizeof operations / sizeof *operations;
    int passed = 0, failed = 0;

    if (count == 2 && strcmp(arguments[1], "--list") == 0) {
        for (const struct operation *operation = operations; operation < end; operation++)
            puts(operation->name);
        return EXIT_SUCCESS;
    }
    ggml_log_set(log_only_errors, NULL);
    ggml_backend_t driver = ggml_backend_dev_init(find_driver(), NULL);
    ggml_backend_t cpu = ggml_backend_init_by_type(GGML_BACKEND_DEVICE_TYPE_CPU, NULL);

    for (const struct operation *operation = operations; operation < end; operation++)
        if (is_chosen(operation->name, count, arguments))
            ++*(check(operation, driver, cpu) ? &passed : &failed);
    if (count != 2)
        printf("%d passed, %d failed\n", passed, failed);
    ggml_backend_free(cpu);
    ggml_backend_free(driver);
    return failed || !passed;
}
