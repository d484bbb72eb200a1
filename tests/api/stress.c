/* gcnc-stress: holds the library to its promises about threads and about running out of memory. */
#include "tools/common/glsl.h"

#include <pthread.h>
#include <stdlib.h>

static const char help[] =
    "usage: gcnc-stress [--threads=N] [--allocations] FILE...\n"
    "\n"
    "A FILE is SPIR-V, GLSL, or a folder of .spv files.\n"
    "  --threads=N     N threads compile every module, and must get the bytes that one thread got\n"
    "  --allocations   each allocation fails in turn, and must give an error and leak nothing\n";

enum { MAX_THREADS = 64 };

struct sample {
    const char *path;
    struct spirv_module module;
    gcnc_shader *shader; /* from one thread, with all the memory that it wanted */
};

typedef VEC(struct sample) sample_vec;

static bool is_same_shader(const gcnc_shader *a, const gcnc_shader *b)
{
    size_t a_bytes, b_bytes;
    const void *a_code = gcnc_shader_output(a, &a_bytes), *b_code = gcnc_shader_output(b, &b_bytes);

    for (size_t i = 0; gcnc_shader_register_at(a, i); i++)
        if (gcnc_shader_register_at(a, i)->value != gcnc_shader_register_at(b, i)->value)
            return false;
    return a_bytes == b_bytes && memcmp(a_code, b_code, a_bytes) == 0;
}

static gcnc_status compile(gcnc_context *context, const gcnc_options *options,
                           const struct sample *sample, gcnc_shader **shader)
{
    return gcnc_compile(context, options, sample->module.words, sample->module.word_count, shader);
}

/* ---- Threads. They share the options, the modules and the first shaders. ---- */

struct worker {
    pthread_t thread;
    const sample_vec *samples;
    const gcnc_options *options;
    uint32_t first; /* each starts elsewhere, so its context has another past */
    uint32_t differences;
};

static void *compile_all(void *data)
{
    struct worker *worker = data;
    gcnc_context *context = gcnc_context_create();

    for (uint32_t i = 0; i < worker->samples->count; i++) {
        const struct sample *sample =
            &worker->samples->items[(worker->first + i) % worker->samples->count];
        gcnc_shader *shader;
        if (compile(context, worker->options, sample, &shader) != GCNC_OK ||
            !is_same_shader(shader, sample->shader)) {
            fprintf(stderr, "%s: another thread got another result\n", sample->path);
            worker->differences++;
        }
        gcnc_shader_destroy(shader);
    }
    gcnc_context_destroy(context);
    return NULL;
}

static bool test_threads(const sample_vec *samples, uint32_t count)
{
    struct worker workers[MAX_THREADS];
    gcnc_options *options = gcnc_options_create();
    uint32_t differences = 0;

    for (uint32_t i = 0; i < count; i++) {
        workers[i] = (struct worker){
            .samples = samples, .options = options, .first = i * samples->count / count};
        if (pthread_create(&workers[i].thread, NULL, compile_all, &workers[i]))
            abort();
    }
    for (uint32_t i = 0; i < count; i++) {
        pthread_join(workers[i].thread, NULL);
        differences += workers[i].differences;
    }
    gcnc_options_destroy(options);
    printf("%u threads compiled %u modules each: %u differed\n", count, samples->count,
           differences);
    return !differences;
}

/* ---- Allocations ---- */

struct ledger {
    uint64_t requests, doomed, live;
};

static void *allocate(void *user, size_t bytes)
{
    struct ledger *ledger = user;

    if (++ledger->requests == ledger->doomed)
        return NULL;
    ledger->live++;
    return malloc(bytes);
}

static void release(void *user, void *memory)
{
    ((struct ledger *)user)->live--;
    free(memory);
}

/* The layout that the compiler chose for itself, so that the code is the same. */
static gcnc_status set_layout(gcnc_options *options, const gcnc_shader *model)
{
    enum { MAX_BINDINGS = 64, UNSIZED_COUNT = 1 };
    gcnc_layout_binding bindings[MAX_BINDINGS];
    gcnc_layout layout = {sizeof layout,
                          bindings,
                          0,
                          sizeof *bindings,
                          (uint32_t)gcnc_shader_property(model, GCNC_PROPERTY_PUSH_CONSTANT_BYTES),
                          .address_high =
                              (uint32_t)gcnc_shader_property(model, GCNC_PROPERTY_ADDRESS_HIGH)};

    for (const gcnc_binding *b; layout.binding_count < MAX_BINDINGS &&
                                (b = gcnc_shader_binding_at(model, layout.binding_count));)
        bindings[layout.binding_count++] = (gcnc_layout_binding){
            b->set,          b->binding,
            b->type,         b->count ? b->count : UNSIZED_COUNT,
            b->offset_bytes, .flags = b->count ? 0 : GCNC_BINDING_VARIABLE_COUNT};
    return gcnc_options_set_layout(options, &layout);
}

/* Makes each kind of call that allocates, as far as the first that fails. */
static gcnc_status use_library(gcnc_context *context, gcnc_options *options,
                               const struct sample *sample)
{
    gcnc_shader *shader = NULL, *loaded = NULL;
    const char *listing;
    const void *stored;
    size_t bytes;
    gcnc_status status = set_layout(options, sample->shader);

    if (status == GCNC_OK)
        status = gcnc_options_specialize_text(options, UINT32_MAX, "1");
    if (status == GCNC_OK)
        status = compile(context, options, sample, &shader);
    if (status == GCNC_OK)
        status = gcnc_shader_disassemble(context, shader, &listing);
    if (status == GCNC_OK)
        status = gcnc_shader_serialize(context, shader, &stored, &bytes);
    if (status == GCNC_OK)
        status = gcnc_shader_deserialize(context, stored, bytes, &loaded);
    if (status == GCNC_OK && !is_same_shader(loaded, sample->shader))
        status = GCNC_ERROR_INTERNAL;
    gcnc_shader_destroy(shader);
    gcnc_shader_destroy(loaded);
    return status;
}

/* What is wrong when the ledger's doomed allocation fails, or NULL. */
static const char *fault_of_run(const struct sample *sample, struct ledger *ledger)
{
    const gcnc_allocator allocator = {allocate, release, ledger};
    gcnc_context *context = gcnc_context_create_with(&allocator);
    gcnc_options *options = gcnc_options_create_with(&allocator);
    const char *fault = NULL;

    if (context && options) {
        gcnc_status status = use_library(context, options, sample);
        if (status != (ledger->requests >= ledger->doomed ? GCNC_ERROR_OUT_OF_MEMORY : GCNC_OK))
            fault = "the status is wrong";
        else if (status != GCNC_OK && use_library(context, options, sample) != GCNC_OK)
            fault = "the context does not recover";
    }
    gcnc_options_destroy(options);
    gcnc_context_destroy(context);
    return ledger->live ? "memory leaks" : fault;
}

static bool test_allocations(const sample_vec *samples)
{
    unsigned long long failed = 0;

    VEC_EACH(const struct sample, sample, samples) {
        for (unsigned long long doomed = 1;; doomed++, failed++) {
            struct ledger ledger = {.doomed = doomed};
            const char *fault = fault_of_run(sample, &ledger);
            if (fault) {
                fprintf(stderr, "%s: when allocation %llu fails, %s\n", sample->path, doomed,
                        fault);
                return false;
            }
            if (ledger.requests < doomed)
                break;
        }
    }
    printf("%llu allocations failed in turn over %u modules: no leak\n", failed, samples->count);
    return failed > 0;
}

/* ---- The program ---- */

static struct sample load(struct arena *arena, gcnc_context *context, const char *path)
{
    static const struct glsl_options glsl = {.environment = {3, 6}};
    struct glsl_source source = {path, file_read_referenced(arena, path), 1, .messages = stderr};
    struct sample sample = {path, .module = spirv_has_magic(source.text)
                                                ? spirv_from_bytes(arena, source.text)
                                                : glsl_compile(arena, &glsl, &source)};

    if (compile(context, NULL, &sample, &sample.shader) != GCNC_OK)
        diag_fail(arena->diag, GCNC_ERROR_INVALID_INPUT, "%s: %s", path,
                  gcnc_context_message(context));
    return sample;
}

static enum exit_status run(struct args *args)
{
    string_vec paths = {0};
    sample_vec samples = {0};
    uint32_t threads = 0;
    bool allocations = false;

    while (*args->next) {
        if (args_take_help(args, help, ""))
            return EXIT_DONE;
        if (!args_take_number(args, "threads", 1, MAX_THREADS, &threads) &&
            !args_take_boolean(args, "allocations", &allocations))
            args_take_files(args, &paths);
    }
    paths = paths_expand_folders(args->arena, &paths, ".spv");
    if (!paths.count || (!threads && !allocations))
        args_usage_error(args, "nothing to do");

    gcnc_context *context = gcnc_context_create();
    VEC_EACH(c_string, path, &paths)
        VEC_PUSH(args->arena, &samples, load(args->arena, context, *path));
    gcnc_context_destroy(context);

    bool passed = (!threads || test_threads(&samples, threads)) &&
                  (!allocations || test_allocations(&samples));
    VEC_EACH(struct sample, sample, &samples)
        gcnc_shader_destroy(sample->shader);
    return passed ? EXIT_DONE : EXIT_FAILED;
}

int main(int argc, char **argv)
{
    (void)argc;
    return args_main("gcnc-stress", argv, run);
}
