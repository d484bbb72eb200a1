#include "tools/common/libraries.h"

#include "tools/common/file.h"

#include <stdlib.h>
#include <unistd.h>

static const char *const libclc_places[] = {
    "/usr/lib/clc/spirv64-mesa3d-.spv",
    "/usr/lib64/clc/spirv64-mesa3d-.spv",
    "/usr/share/clc/spirv64-mesa3d-.spv",
    "/usr/local/share/clc/spirv64-mesa3d-.spv",
};

struct loaded {
    const char *path;
    gcnc_library *library;
    bool may_need_libclc;
};

/* It lasts until the process ends. */
static struct {
    struct diag diag;
    struct arena arena;
    VEC(struct loaded) all;
} cache = {.arena.diag = &cache.diag};

static void find_or_load(void *data)
{
    struct loaded *wanted = data;

    VEC_EACH(const struct loaded, known, &cache.all) {
        if (strcmp(known->path, wanted->path) == 0) {
            *wanted = *known;
            return;
        }
    }
    struct bytes file = file_read(&cache.arena, wanted->path);
    const uint32_t *words = (const uint32_t *)file.data;
    size_t word_count = file.size / sizeof *words;
    wanted->path = arena_string(&cache.arena, wanted->path, strlen(wanted->path));
    VEC_RESERVE(&cache.arena, &cache.all, 1);

    gcnc_context *context = gcnc_context_create();
    if (!context)
        diag_fail(&cache.diag, GCNC_ERROR_OUT_OF_MEMORY, "out of memory");
    char message[DIAG_MESSAGE_BYTES];
    gcnc_status status =
        gcnc_library_create(context, wanted->path, words, word_count, &wanted->library);
    snprintf(message, sizeof message, "%s", gcnc_context_message(context));
    gcnc_context_destroy(context);
    if (status != GCNC_OK)
        diag_fail(&cache.diag, status, "%s", message);
    wanted->may_need_libclc = gcnc_may_need_libclc(words, word_count);
    VEC_PUSH(&cache.arena, &cache.all, *wanted);
}

/* Returns whether the library may need libclc in its turn. */
static bool add(struct diag *diag, gcnc_options *options, const char *path)
{
    struct loaded wanted = {.path = path};
    gcnc_status status = diag_try(&cache.diag, find_or_load, &wanted);
    if (status != GCNC_OK)
        diag_fail(diag, status, "library %s: %s", path, cache.diag.message);
    options_check(diag, options, gcnc_options_add_library(options, wanted.library));
    return wanted.may_need_libclc;
}

static const char *find_libclc(void)
{
    const char *chosen = getenv("GCNC_LIBCLC");

    if (chosen)
        return *chosen ? chosen : NULL;
    for (size_t i = 0; i < COUNT_OF(libclc_places); i++)
        if (access(libclc_places[i], R_OK) == 0)
            return libclc_places[i];
    return NULL;
}

void libraries_add(const struct compile_flags *flags, struct arena *arena, gcnc_options *options,
                   const uint32_t *words, size_t word_count)
{
    bool wants_libclc = gcnc_may_need_libclc(words, word_count);

    for (uint32_t i = 0; i < flags->libraries.count; i++)
        wants_libclc |= add(arena->diag, options, flags->libraries.items[i]);
    const char *libclc = wants_libclc ? find_libclc() : NULL;
    if (libclc)
        add(arena->diag, options, libclc);
}
