/* digest: compiles modules in several ways, and prints a hash of each result. Two builds of the
 * library, or two hosts, agree if they print the same. It uses only the public API, and runs it on
 * a stack of 128 KiB, which is what musl gives a thread.
 *
 * usage: digest [--unusual] [--libclc=FILE] FILE...
 *
 * --unusual takes the environment's locale, rounds downward and flushes denormals. The deepest use
 * of the stack goes to standard error. */
#include <gcnc/gcnc.h>

#include <fenv.h>
#include <inttypes.h>
#include <locale.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

enum { STACK_BYTES = 128 << 10, GUARD_BYTES = 1 << 20, PAINT = 0xa5, FIRST_SPEC_ID = 1000 };

static const struct way {
    const char *name, *processor;
    gcnc_level level;
    gcnc_output output;
    bool inspects; /* runs the verifiers, and prints remarks and both kinds of IR */
} ways[] = {
    {"gfx900-O2", "gfx900", GCNC_LEVEL_O2, GCNC_OUTPUT_OBJECT, false},
    {"gfx803-O0", "gfx803", GCNC_LEVEL_O0, GCNC_OUTPUT_CODE, false},
    {"gfx1030-text", "gfx1030", GCNC_LEVEL_OS, GCNC_OUTPUT_ASSEMBLY, true},
};

/* Each is inexact, and the last is a denormal double. */
static const char *const spec_values[] = {"0.1", "-2.7e-3", "1e-310"};

struct module {
    const char *path;
    uint32_t *words;
    size_t word_count;
};

struct job {
    bool unusual;
    gcnc_context *context;
    gcnc_library *libclc;
    struct module module;
};

static _Noreturn void fail(const char *subject, const char *message)
{
    fprintf(stderr, "digest: %s: %s\n", subject, message);
    exit(1);
}

static struct module read_module(const char *path)
{
    FILE *file = fopen(path, "rb");
    long bytes = file && !fseek(file, 0, SEEK_END) ? ftell(file) : 0;
    if (bytes <= 0)
        fail(path, "cannot be read");

    struct module module = {path, malloc((size_t)bytes), (size_t)bytes / sizeof(uint32_t)};
    rewind(file);
    if (!module.words || !fread(module.words, (size_t)bytes, 1, file))
        fail(path, "cannot be read");
    fclose(file);
    return module;
}

/* A step of FNV-1a for each byte. */
static void add_to_hash(void *hash, const char *data, size_t bytes)
{
    uint64_t *sum = hash;
    for (size_t i = 0; i < bytes; i++)
        *sum = (*sum ^ (uint8_t)data[i]) * 0x100000001b3;
}

static bool inspect(gcnc_options *options)
{
    return !gcnc_options_set_debug(options, "verify-each", NULL) &&
           !gcnc_options_set_debug(options, "remarks", NULL) &&
           !gcnc_options_set_debug(options, "print-before", "isel") &&
           !gcnc_options_set_debug(options, "print-after", "isel");
}

static gcnc_options *make_options(const struct job *job, const struct way *way, const char *entry)
{
    gcnc_options *options = gcnc_options_create();
    if (!options || gcnc_options_set_target(options, NULL, NULL, way->processor, NULL) ||
        gcnc_options_set_level(options, way->level) ||
        gcnc_options_set_output(options, way->output) ||
        gcnc_options_set_entry_point(options, entry) || (way->inspects && !inspect(options)) ||
        (job->libclc && gcnc_options_add_library(options, job->libclc)))
        fail(way->name, "the options are refused");
    for (uint32_t i = 0; i < sizeof spec_values / sizeof *spec_values; i++)
        if (gcnc_options_specialize_text(options, FIRST_SPEC_ID + i, spec_values[i]))
            fail(way->name, gcnc_options_message(options));
    return options;
}

static void digest_entry(const struct job *job, const struct way *way, const char *entry)
{
    const struct module *module = &job->module;
    gcnc_options *options = make_options(job, way, entry);
    gcnc_shader *shader;
    const void *data;
    size_t bytes;
    uint64_t hash = 0xcbf29ce484222325;

    gcnc_options_set_log(options, add_to_hash, &hash);
    printf("%s %s %s ", module->path, entry, way->name);
    if (gcnc_compile(job->context, options, module->words, module->word_count, &shader) ||
        gcnc_shader_serialize(job->context, shader, &data, &bytes)) {
        printf("refused: %s\n", gcnc_context_message(job->context));
    } else {
        add_to_hash(&hash, data, bytes);
        printf("%016" PRIx64 "\n", hash);
    }
    gcnc_shader_destroy(shader);
    gcnc_options_destroy(options);
}

static void make_floats_unusual(void)
{
    if (fesetround(FE_DOWNWARD))
        fail("--unusual", "the rounding mode cannot be set");
#ifdef __SSE__
    enum { FLUSH_TO_ZERO = 0x8000, DENORMALS_ARE_ZERO = 0x40 };
    _mm_setcsr(_mm_getcsr() | FLUSH_TO_ZERO | DENORMALS_ARE_ZERO);
#endif
}

static void *digest_module(void *data)
{
    const struct job *job = data;
    const struct module *module = &job->module;
    const char *entry;

    if (job->unusual)
        make_floats_unusual();
    feclearexcept(FE_ALL_EXCEPT);
    for (size_t i = 0; (entry = gcnc_entry_point_at(module->words, module->word_count, i)); i++)
        for (size_t j = 0; j < sizeof ways / sizeof *ways; j++)
            digest_entry(job, &ways[j], entry);

    /* Where nothing was rounded, no rounding mode can matter. */
    if (fetestexcept(FE_ALL_EXCEPT))
        fail(module->path, "the library used the host's floats inexactly");
    return NULL;
}

/* Returns the bytes of stack that the job touched, with the thread's own. */
static size_t run_on_small_stack(struct job *job)
{
    uint8_t *guard =
        mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (guard == MAP_FAILED || mprotect(guard + GUARD_BYTES, STACK_BYTES, PROT_READ | PROT_WRITE))
        fail(job->module.path, "no memory for a stack");

    uint8_t *stack = memset(guard + GUARD_BYTES, PAINT, STACK_BYTES);
    pthread_attr_t attributes;
    pthread_t thread;
    if (pthread_attr_init(&attributes) || pthread_attr_setstack(&attributes, stack, STACK_BYTES) ||
        pthread_create(&thread, &attributes, digest_module, job) || pthread_join(thread, NULL))
        fail(job->module.path, "no thread");
    pthread_attr_destroy(&attributes);

    size_t untouched = 0;
    while (stack[untouched] == PAINT)
        untouched++;
    munmap(guard, GUARD_BYTES + STACK_BYTES);
    return STACK_BYTES - untouched;
}

static void take_locale(void)
{
    if (!setlocale(LC_ALL, "") || strcmp(localeconv()->decimal_point, ",") != 0)
        fail("--unusual", "the environment names no locale with a decimal comma");
}

static struct module load_libclc(struct job *job, const char *path)
{
    struct module module = read_module(path);
    if (gcnc_library_create(job->context, "libclc", module.words, module.word_count, &job->libclc))
        fail(path, gcnc_context_message(job->context));
    return module;
}

int main(int argc, char **argv)
{
    static const char libclc_flag[] = "--libclc=";
    struct job job = {.context = gcnc_context_create()};
    struct module libclc = {0};
    const char *deepest = "nothing";
    size_t most_bytes = 0;

    for (int i = 1; i < argc; i++) {
        if (!strcmp(argv[i], "--unusual")) {
            take_locale();
            job.unusual = true;
        } else if (!strncmp(argv[i], libclc_flag, strlen(libclc_flag)) && !job.libclc) {
            libclc = load_libclc(&job, argv[i] + strlen(libclc_flag));
        } else {
            job.module = read_module(argv[i]);
            size_t bytes = run_on_small_stack(&job);
            free(job.module.words);
            if (bytes > most_bytes) {
                most_bytes = bytes;
                deepest = argv[i];
            }
        }
    }
    fprintf(stderr, "%zu bytes of stack, for %s\n", most_bytes, deepest);
    gcnc_library_destroy(job.libclc);
    gcnc_context_destroy(job.context);
    free(libclc.words);
    return 0;
}
