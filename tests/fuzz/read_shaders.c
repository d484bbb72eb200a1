/* read_shaders.c: the library's three ways to get a shader: SPIR-V, a dump, and stored bytes. */
#include "gcnc/graphics.h"
#include "support/sha256.h"
#include "support/text.h"
#include "tests/fuzz/readers.h"
#include "tests/fuzz/settings.h"

/* Whatever a harness gets from the library is here, so that it is given back on every path. */
struct session {
    struct arena *arena;
    struct bytes input;
    gcnc_context *context;
    gcnc_options *options;
    gcnc_library *library;
    gcnc_shader *shaders[2], *reloaded;
};

static void run_session(struct arena *arena, struct bytes input, void (*work)(void *session))
{
    struct session s = {arena, input, gcnc_context_create(), .options = gcnc_options_create()};

    DIAG_ASSERT(arena->diag, s.context && s.options);
    gcnc_status status = diag_try(arena->diag, work, &s);
    gcnc_shader_destroy(s.shaders[0]);
    gcnc_shader_destroy(s.shaders[1]);
    gcnc_shader_destroy(s.reloaded);
    gcnc_library_destroy(s.library);
    gcnc_options_destroy(s.options);
    gcnc_context_destroy(s.context);
    if (status != GCNC_OK)
        diag_fail(arena->diag, status, "%s", arena->diag->message);
}

static void check(const struct session *s, gcnc_status status)
{
    if (status != GCNC_OK)
        diag_fail(s->arena->diag, status, "%s", gcnc_context_message(s->context));
}

/* For a call that may refuse, after which there is more to try. */
static bool succeeds(const struct session *s, gcnc_status status)
{
    if (status == GCNC_ERROR_INTERNAL || status == GCNC_ERROR_OUT_OF_MEMORY)
        check(s, status);
    return status == GCNC_OK;
}

/* ---- What a driver does with a shader ---- */

static void use_lists(const gcnc_shader *shader)
{
    for (size_t i = 0; gcnc_shader_user_sgpr_at(shader, i); i++)
        use_bytes(gcnc_shader_user_sgpr_at(shader, i), sizeof(gcnc_user_sgpr));
    for (size_t i = 0; gcnc_shader_binding_at(shader, i); i++)
        use_bytes(gcnc_shader_binding_at(shader, i), sizeof(gcnc_binding));
    for (size_t i = 0; gcnc_shader_register_at(shader, i); i++)
        use_string(gcnc_shader_register_at(shader, i)->name);
    for (size_t i = 0; gcnc_shader_argument_at(shader, i); i++)
        use_string(gcnc_shader_argument_at(shader, i)->name);
    for (size_t i = 0; gcnc_shader_printf_format_at(shader, i); i++)
        use_string(gcnc_shader_printf_format_at(shader, i));
}

static void use_lines(const gcnc_shader *shader)
{
    enum { MOST_BYTES = 4096 };
    uint64_t code_bytes = gcnc_shader_property(shader, GCNC_PROPERTY_CODE_BYTES);

    for (uint64_t offset = 0; offset <= code_bytes && offset < MOST_BYTES; offset += 4) {
        const char *file = NULL, *text = NULL;

        gcnc_shader_line(shader, offset, &file, &text);
        use_string(file ? file : "");
        use_string(text ? text : "");
    }
}

static void use_shader(const struct session *s, const gcnc_shader *shader)
{
    size_t bytes;
    const char *output = gcnc_shader_output(shader, &bytes);
    const void *linked;

    use_bytes(output, bytes + 1);
    if (gcnc_shader_output_kind(shader) == GCNC_OUTPUT_CODE)
        use_bytes(output + gcnc_shader_property(shader, GCNC_PROPERTY_DATA_OFFSET),
                  gcnc_shader_property(shader, GCNC_PROPERTY_DATA_BYTES));
    use_string(gcnc_shader_entry_point(shader));
    use_string(gcnc_shader_stage(shader));
    use_string(gcnc_shader_processor(shader));
    use_string(gcnc_shader_triple(shader));
    for (int property = 0; property <= GCNC_PROPERTY_NOPS; property++)
        gcnc_shader_property(shader, property);
    use_lists(shader);
    use_lines(shader);
    if (succeeds(s, gcnc_link_kernels(s->context, &shader, 1, &linked, &bytes)))
        use_bytes(linked, bytes);
}

static void use_pair(const gcnc_shader *vertex, const gcnc_shader *fragment)
{
    gcnc_register pair;

    for (size_t i = 0; gcnc_pair_register(vertex, fragment, i, &pair); i++)
        use_string(pair.name);
}

/* The library must take back whatever it stores. */
static void store_and_reload(struct session *s)
{
    const void *data;
    size_t bytes;

    check(s, gcnc_shader_serialize(s->context, s->shaders[0], &data, &bytes));
    if (gcnc_shader_deserialize(s->context, data, bytes, &s->reloaded) != GCNC_OK)
        check(s, GCNC_ERROR_INTERNAL);
}

/* ---- SPIR-V ---- */

size_t first_module_words(const uint32_t *words, size_t word_count)
{
    for (size_t at = 1; at < word_count; at++)
        if (words[at] == words[0])
            return at;
    return word_count;
}

/* A copy of just that size, so that a read past its end shows. */
static gcnc_source source_of(const struct session *s, const uint32_t *words, size_t word_count)
{
    return (gcnc_source){s->options, arena_copy(s->arena, words, word_count * sizeof *words),
                         word_count};
}

static void compile_entry_point(struct session *s, gcnc_source source)
{
    gcnc_may_need_libclc(source.words, source.word_count);
    gcnc_options_set_entry_point(s->options,
                                 gcnc_entry_point_at(source.words, source.word_count, 1));
    check(s, gcnc_compile(s->context, s->options, source.words, source.word_count, s->shaders));
}

static void compile_spirv(void *data)
{
    struct session *s = data;
    const uint32_t *words = (const uint32_t *)s->input.data;
    size_t count = s->input.size / sizeof *words, first = first_module_words(words, count);
    gcnc_source sources[] = {source_of(s, words, first),
                             source_of(s, words + first, count - first)};

    settings_apply(first > SETTINGS_WORD ? words[SETTINGS_WORD] : 0, s->options);
    if (gcnc_entry_point_at(sources[1].words, sources[1].word_count, 0)) {
        check(s, gcnc_compile_linked(s->context, sources, 2, s->shaders));
        use_pair(s->shaders[0], s->shaders[1]);
    } else {
        if (sources[1].word_count) {
            check(s, gcnc_library_create(s->context, "library", sources[1].words,
                                         sources[1].word_count, &s->library));
            gcnc_options_add_library(s->options, s->library);
        }
        compile_entry_point(s, sources[0]);
    }
    use_shader(s, s->shaders[0]);
}

void read_spirv(struct arena *arena, struct bytes input)
{
    run_session(arena, input, compile_spirv);
}

/* ---- IR and machine IR ---- */

/* Takes a flag that names passes from the first line. */
static void take_passes(const struct session *s, const char *name)
{
    const char *line = arena_string(s->arena, s->input.data, strcspn(s->input.data, "\n"));
    const char *found = strstr(line, name);

    if (found && found[strlen(name)] == '=') {
        const char *value = found + strlen(name) + 1;
        gcnc_options_set_debug(s->options, name,
                               arena_string(s->arena, value, strcspn(value, " ")));
    }
}

static void compile_dump(void *data)
{
    struct session *s = data;

    settings_apply(settings_in_text(s->input.data), s->options);
    take_passes(s, "start-after");
    take_passes(s, "passes");
    check(s, gcnc_compile_dump(s->context, s->options,
                               arena_copy(s->arena, s->input.data, s->input.size), s->input.size,
                               s->shaders));
    use_shader(s, s->shaders[0]);
}

void read_dump(struct arena *arena, struct bytes input)
{
    run_session(arena, input, compile_dump);
}

/* ---- Stored shaders ---- */

/* Pairs a vertex or fragment shader with one of the other stage, which has many varyings. */
static void use_with_partner(struct session *s)
{
    bool is_vertex = strcmp(gcnc_shader_stage(s->shaders[0]), "vertex") == 0;
    struct text dump = {.arena = s->arena};

    text_printf(&dump,
                "gcnc-mir 1\nform hardware\nstage %s\nvaryings 0xff00ff\nbuiltin_varyings "
                "0x7f\nb0:\ns_endpgm\n",
                is_vertex ? "fragment" : "vertex");
    DIAG_ASSERT(s->arena->diag, gcnc_compile_dump(s->context, NULL, dump.chars.items,
                                                  dump.chars.count, &s->shaders[1]) == GCNC_OK);
    use_pair(s->shaders[!is_vertex], s->shaders[is_vertex]);
}

/* The input lacks the hash, which a fuzzer would never guess. */
static void load_stored(void *data)
{
    struct session *s = data;
    uint8_t *stored = arena_alloc(s->arena, s->input.size + SHA256_BYTES);
    const char *listing;

    memcpy(stored, s->input.data, s->input.size);
    sha256_of(stored, s->input.size, stored + s->input.size);
    check(s, gcnc_shader_deserialize(s->context, stored, s->input.size + SHA256_BYTES, s->shaders));
    use_shader(s, s->shaders[0]);
    if (succeeds(s, gcnc_shader_disassemble(s->context, s->shaders[0], &listing)))
        use_string(listing);
    if (strcmp(gcnc_shader_stage(s->shaders[0]), "compute") != 0)
        use_with_partner(s);
    store_and_reload(s);
}

void read_stored(struct arena *arena, struct bytes input)
{
    run_session(arena, input, load_stored);
}
