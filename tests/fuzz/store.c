/* store.c: gcnc-fuzz-store, which makes seeds for the reader of stored shaders. */
#include "gcnc/gcnc.h"
#include "support/sha256.h"
#include "support/text.h"
#include "tests/fuzz/settings.h"
#include "tools/common/file.h"

static const char help[] =
    "usage: gcnc-fuzz-store FOLDER MODULE...\n"
    "Compiles seeds of SPIR-V by their own settings, and stores each shader without its hash.\n";

static void store(struct arena *arena, gcnc_context *context, const char *folder, const char *path)
{
    struct bytes file = file_read(arena, path);
    const uint32_t *words = (const uint32_t *)file.data;
    size_t word_count = file.size / sizeof *words, bytes;
    struct text name = {.arena = arena};
    gcnc_options *options = gcnc_options_create();
    gcnc_shader *shader;
    const void *stored;

    DIAG_ASSERT(arena->diag, options && word_count > SETTINGS_WORD);
    settings_apply(words[SETTINGS_WORD], options);
    gcnc_options_set_entry_point(options, gcnc_entry_point_at(words, word_count, 0));
    text_printf(&name, "%s/%s", folder, path_base_name(path));
    if (gcnc_compile(context, options, words, word_count, &shader) == GCNC_OK &&
        gcnc_shader_serialize(context, shader, &stored, &bytes) == GCNC_OK)
        file_write(arena, text_string(&name), stdout, (struct bytes){stored, bytes - SHA256_BYTES});
    gcnc_shader_destroy(shader);
    gcnc_options_destroy(options);
}

static enum exit_status run(struct args *args)
{
    string_vec paths = {0};

    while (*args->next) {
        if (args_take_help(args, help, ""))
            return EXIT_DONE;
        args_take_files(args, &paths);
    }
    gcnc_context *context = gcnc_context_create();
    DIAG_ASSERT(args->arena->diag, context);
    for (uint32_t i = 1; i < paths.count; i++)
        store(args->arena, context, paths.items[0], paths.items[i]);
    gcnc_context_destroy(context);
    return EXIT_DONE;
}

int main(int argc, char **argv)
{
    (void)argc;
    return args_main("gcnc-fuzz-store", argv, run);
}
