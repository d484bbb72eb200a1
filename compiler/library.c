/* library.c: modules that are indexed once, for kernels to import from. */
#include "compiler/context.h"
#include "compiler/options.h"

struct gcnc_library {
    struct arena arena;
    const struct frontend_library *index;
};

struct creation {
    gcnc_context *context;
    const char *name;
    const uint32_t *words;
    size_t word_count;
    gcnc_library *library;
};

static void create(void *data)
{
    struct creation *c = data;
    struct arena arena = {.diag = &c->context->diag, .allocator = c->context->arena.allocator};

    c->library = allocator_take(&arena.allocator, sizeof *c->library);
    if (!c->library)
        diag_fail(arena.diag, GCNC_ERROR_OUT_OF_MEMORY, "out of memory");
    c->library->arena = arena;
    c->library->index =
        frontend_index_library(&c->library->arena, c->name ? c->name : "", c->words, c->word_count);
    c->library->arena.diag = NULL;
}

gcnc_status gcnc_library_create(gcnc_context *context, const char *name, const uint32_t *words,
                                size_t word_count, gcnc_library **library)
{
    struct creation creation = {context, name, words, word_count, NULL};
    gcnc_status status = context_run(context, create, &creation);

    if (status != GCNC_OK)
        gcnc_library_destroy(creation.library);
    *library = status == GCNC_OK ? creation.library : NULL;
    return status;
}

void gcnc_library_destroy(gcnc_library *library)
{
    if (!library)
        return;
    gcnc_allocator allocator = library->arena.allocator;
    arena_free(&library->arena);
    allocator_give_back(&allocator, library);
}

struct addition {
    gcnc_options *options;
    const gcnc_library *library;
};

static void add(void *data)
{
    const struct addition *a = data;

    if (!a->library)
        diag_fail(&a->options->diag, GCNC_ERROR_INVALID_ARGUMENT, "the library is NULL");
    VEC_PUSH(&a->options->arena, &a->options->libraries, a->library->index);
}

gcnc_status gcnc_options_add_library(gcnc_options *options, const gcnc_library *library)
{
    return diag_try(&options->diag, add, &(struct addition){options, library});
}

int gcnc_may_need_libclc(const uint32_t *words, size_t word_count)
{
    return frontend_may_need_libclc(words, word_count);
}
