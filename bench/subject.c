#include "bench/subject.h"

#include "bench/interface.h"
#include "support/text.h"

#include <unistd.h>

static const char vertex_suffix[] = ".vert.spv", fragment_suffix[] = ".frag.spv";

/* NULL if the path is no vertex shader's. */
static const char *fragment_path(struct arena *arena, const char *path)
{
    size_t stem = strlen(path) - min_u32((uint32_t)strlen(path), sizeof vertex_suffix - 1);
    struct text other = {.arena = arena};

    if (strcmp(path + stem, vertex_suffix) != 0)
        return NULL;
    text_append(&other, path, stem);
    text_puts(&other, fragment_suffix);
    return text_string(&other);
}

string_vec subject_pairs(struct arena *arena, const string_vec *paths)
{
    string_vec pairs = {0};

    VEC_EACH(const c_string, path, paths) {
        const char *other = fragment_path(arena, *path);
        if (other && access(other, F_OK) == 0)
            VEC_PUSH(arena, &pairs, *path);
    }
    return pairs;
}

struct subject subject_read(struct arena *arena, const char *path, bool is_pair)
{
    struct subject subject = {.stage_count = is_pair ? 2 : 1};

    for (uint32_t stage = 0; stage < subject.stage_count; stage++) {
        path = stage ? fragment_path(arena, path) : path;
        /* The names of stages repeat from folder to folder. */
        subject.names[stage] = is_pair ? path_name_with_folder(path) : path_base_name(path);
        subject.modules[stage] = spirv_from_bytes(arena, file_read(arena, path));
        if (is_pair)
            spirv_validate(arena, subject.modules[stage]);
    }
    if (is_pair)
        subject.state = interface_state(arena, subject.modules[0], subject.modules[1]);
    return subject;
}

gcnc_status subject_compile(const struct subject *subject, gcnc_context *context,
                            const gcnc_options *options, gcnc_shader *shaders[MAX_STAGES])
{
    const struct spirv_module *modules = subject->modules;
    gcnc_source sources[] = {{options, modules[0].words, modules[0].word_count},
                             {options, modules[1].words, modules[1].word_count}};

    if (subject->stage_count == 1)
        return gcnc_compile(context, options, modules->words, modules->word_count, shaders);
    return gcnc_compile_linked(context, sources, COUNT_OF(sources), shaders);
}
