/* llama_logits.c: llama.cpp with every layer on the driver, against itself on the CPU.
 *
 * usage: llama_logits FILE FILE     where it may write two tiny models with random weights
 *
 * The driver runs a quantised model. The CPU runs its twin, which has the same values as floats:
 * given the first, the CPU would round activations to 8 bits, and be the less exact of the two.
 */
#include "tests/vulkan/clients/tensors.h"

#include <gguf.h>
#include <llama.h>

enum { LAYERS = 2, WIDTH = 256, HIDDEN = 512, HEADS = 4, KEY_HEADS = 2, VOCABULARY = 320 };
enum { PROMPT_TOKENS = 24, LATER_TOKENS = 4, TOKENS = PROMPT_TOKENS + LATER_TOKENS };
enum { KEY_WIDTH = WIDTH / HEADS * KEY_HEADS, CONTEXT_TOKENS = 256 };

/* Of normalised_error, for each token. The shaders add some products in 16 bits. */
#define TOLERANCE 5e-4

static const struct weight {
    const char *name; /* with a place for the layer's number, if it is in one */
    enum ggml_type type;
    int columns, rows;
} weights[] = {
    {"token_embd.weight", GGML_TYPE_F16, WIDTH, VOCABULARY},
    {"output_norm.weight", GGML_TYPE_F32, WIDTH, 1},
    {"output.weight", GGML_TYPE_Q6_K, WIDTH, VOCABULARY},
    {"blk.%d.attn_norm.weight", GGML_TYPE_F32, WIDTH, 1},
    {"blk.%d.attn_q.weight", GGML_TYPE_Q4_K, WIDTH, WIDTH},
    {"blk.%d.attn_k.weight", GGML_TYPE_F16, WIDTH, KEY_WIDTH},
    {"blk.%d.attn_v.weight", GGML_TYPE_Q8_0, WIDTH, KEY_WIDTH},
    {"blk.%d.attn_output.weight", GGML_TYPE_F32, WIDTH, WIDTH},
    {"blk.%d.ffn_norm.weight", GGML_TYPE_F32, WIDTH, 1},
    {"blk.%d.ffn_gate.weight", GGML_TYPE_Q4_0, WIDTH, HIDDEN},
    {"blk.%d.ffn_up.weight", GGML_TYPE_Q5_K, WIDTH, HIDDEN},
    {"blk.%d.ffn_down.weight", GGML_TYPE_Q6_K, HIDDEN, WIDTH},
};

static void add_weight(struct gguf_context *file, struct gguf_context *twin_file,
                       struct ggml_context *context, const struct weight *weight, int layer)
{
    struct ggml_tensor *tensor =
        ggml_new_tensor_2d(context, weight->type, weight->columns, weight->rows);

    random_data(tensor, weight->rows == 1, 0.1f, tensor->data);
    gguf_add_tensor(file, ggml_format_name(tensor, weight->name, layer));
    if (weight->type != GGML_TYPE_F32) {
        const void *data = tensor->data;
        tensor = ggml_new_tensor_2d(context, GGML_TYPE_F32, weight->columns, weight->rows);
        ggml_get_type_traits(weight->type)->to_float(data, tensor->data, ggml_nelements(tensor));
    }
    gguf_add_tensor(twin_file, ggml_format_name(tensor, weight->name, layer));
}

static bool write_models(const char *path, const char *twin_path)
{
    struct ggml_context *context = ggml_init((struct ggml_init_params){.mem_size = 16 << 20});
    struct gguf_context *file = gguf_init_empty(), *twin = gguf_init_empty();

    gguf_set_val_str(file, "general.architecture", "llama");
    gguf_set_val_str(file, "tokenizer.ggml.model", "none");
    gguf_set_val_u32(file, "llama.vocab_size", VOCABULARY);
    gguf_set_val_u32(file, "llama.context_length", CONTEXT_TOKENS);
    gguf_set_val_u32(file, "llama.block_count", LAYERS);
    gguf_set_val_u32(file, "llama.embedding_length", WIDTH);
    gguf_set_val_u32(file, "llama.feed_forward_length", HIDDEN);
    gguf_set_val_u32(file, "llama.attention.head_count", HEADS);
    gguf_set_val_u32(file, "llama.attention.head_count_kv", KEY_HEADS);
    gguf_set_val_f32(file, "llama.attention.layer_norm_rms_epsilon", 1e-5f);
    gguf_set_kv(twin, file);
    for (size_t i = 0; i < sizeof weights / sizeof *weights; i++)
        for (int layer = 0; layer < (strchr(weights[i].name, '%') ? LAYERS : 1); layer++)
            add_weight(file, twin, context, &weights[i], layer);

    bool is_written =
        gguf_write_to_file(file, path, false) && gguf_write_to_file(twin, twin_path, false);
    gguf_free(twin);
    gguf_free(file);
    ggml_free(context);
    return is_written;
}

struct outcome {
    float logits[TOKENS][VOCABULARY];
    int products_on_driver, products_elsewhere;
};

static bool watch_node(struct ggml_tensor *node, bool is_asking, void *data)
{
    struct outcome *outcome = data;

    if (is_asking && (node->op == GGML_OP_MUL_MAT || node->op == GGML_OP_FLASH_ATTN_EXT)) {
        bool is_on_driver = !strcmp(ggml_backend_buffer_name(node->buffer), DRIVER_BACKEND);
        ++*(is_on_driver ? &outcome->products_on_driver : &outcome->products_elsewhere);
    }
    return !is_asking;
}

static bool decode(struct llama_context *context, int first, int count, struct outcome *outcome)
{
    struct llama_batch batch = llama_batch_init(count, 0, 1);

    for (; batch.n_tokens < count; batch.n_tokens++) {
        int i = batch.n_tokens;
        batch.pos[i] = first + i;
        batch.token[i] = batch.pos[i] * 37 % VOCABULARY;
        batch.n_seq_id[i] = 1;
        batch.seq_id[i][0] = 0;
        batch.logits[i] = true;
    }
    bool is_done = llama_decode(context, batch) == 0;
    for (int i = 0; is_done && i < count; i++)
        memcpy(outcome->logits[first + i], llama_get_logits_ith(context, i),
               sizeof *outcome->logits);
    llama_batch_free(batch);
    return is_done;
}

/* A prompt at once, and then a token at a time. With no device, it runs on the CPU. */
static bool evaluate(const char *path, ggml_backend_dev_t device, bool has_flash_attention,
                     struct outcome *outcome)
{
    struct llama_model_params loading = llama_model_default_params();
    struct llama_context_params running = llama_context_default_params();

    loading.devices = (ggml_backend_dev_t[]){device, NULL};
    loading.n_gpu_layers = device ? LAYERS + 1 : 0;
    running.n_ctx = CONTEXT_TOKENS;
    running.n_threads = running.n_threads_batch = 1;
    running.flash_attn_type =
        has_flash_attention ? LLAMA_FLASH_ATTN_TYPE_ENABLED : LLAMA_FLASH_ATTN_TYPE_DISABLED;
    running.cb_eval = watch_node;
    running.cb_eval_user_data = outcome;

    struct llama_model *model = llama_model_load_from_file(path, loading);
    struct llama_context *context = model ? llama_init_from_model(model, running) : NULL;
    bool is_done = context && decode(context, 0, PROMPT_TOKENS, outcome);

    for (int token = PROMPT_TOKENS; is_done && token < TOKENS; token++)
        is_done = decode(context, token, 1, outcome);
    llama_free(context);
    llama_model_free(model);
    return is_done;
}

static bool check(const char *path, const char *twin_path, bool has_flash_attention)
{
    struct outcome actual = {0}, expected = {0};
    bool passes = evaluate(twin_path, NULL, has_flash_attention, &expected) &&
                  evaluate(path, find_driver(), has_flash_attention, &actual) &&
                  actual.products_on_driver && !actual.products_elsewhere &&
                  !expected.products_on_driver;
    double worst = 0;

    for (int token = 0; token < TOKENS; token++) {
        double error = normalised_error(actual.logits[token], expected.logits[token], VOCABULARY);
        passes &= error < TOLERANCE;
        worst = error > worst ? error : worst;
    }
    printf("%s logits %s flash attention: worst error %.1e; %d of %d products on the driver\n",
           passes ? "PASS" : "FAIL", has_flash_attention ? "with" : "without", worst,
           actual.products_on_driver, actual.products_on_driver + actual.products_elsewhere);
    return passes;
}

int main(int count, char **arguments)
{
    if (count != 3) {
        fputs("usage: llama_logits FILE FILE\n", stderr);
        return 2;
    }
    llama_log_set(log_only_errors, NULL);
    llama_backend_init();
    if (!write_models(arguments[1], arguments[2]))
        return EXIT_FAILURE;
    bool without = check(arguments[1], arguments[2], false),
         with = check(arguments[1], arguments[2], true);
    return !without || !with;
}
