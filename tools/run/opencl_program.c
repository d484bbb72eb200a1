/* opencl_program.c: where the kernels of an OpenCL test come from: source, SPIR-V or a code object.
 */
#include "support/text.h"
#include "target/elf.h"
#include "tools/common/opencl_c.h"
#include "tools/run/opencl.h"

/* The value of -D or -I may be a word of its own. */
static void add_build_options(struct arena *arena, const struct opencl_test *test,
                              string_vec *options)
{
    for (uint32_t i = 0; i < test->build_options.count; i++) {
        struct text option = {.arena = arena};
        const char *word = test->build_options.items[i];
        if (!opencl_is_build_option(word))
            diag_fail(arena->diag, GCNC_ERROR_INVALID_INPUT, "'%.40s' is not a build option", word);
        text_puts(&option, word);
        if ((!strcmp(word, "-D") || !strcmp(word, "-I")) && ++i < test->build_options.count)
            text_puts(&option, test->build_options.items[i]);
        VEC_PUSH(arena, options, text_string(&option));
    }
}

static struct spirv_module compile_source(const struct job *job, const struct opencl_test *test,
                                          const struct compile_flags *flags)
{
    struct arena *arena = job->arena;
    struct opencl_source source = {
        test->source_file ? path_beside(arena, job->path, test->source_file) : job->path,
        {"", 0},
        .optimizes = flags->level != GCNC_LEVEL_O0,
        .keeps_lines = compile_flags_need_lines(flags),
        .messages = job->err};
    struct text folder = {.arena = arena};

    text_printf(&folder, "-I%s", path_beside(arena, job->path, "."));
    VEC_PUSH(arena, &source.options, text_string(&folder));
    VEC_PUSH(arena, &source.options, "-w");
    if (test->needs_opencl_2)
        VEC_PUSH(arena, &source.options, "-cl-std=CL2.0");
    add_build_options(arena, test, &source.options);
    return opencl_compile(arena, &source);
}

void opencl_find_program(const struct job *job, struct opencl_test *test, const char *path,
                         const struct run_settings *settings)
{
    if (!path) {
        test->module = compile_source(job, test, &settings->flags);
        return;
    }
    struct bytes file = file_read_referenced(job->arena, path);
    if (elf_has_magic(file.data, file.size))
        test->code_object = file;
    else if (spirv_has_magic(file))
        test->module = spirv_from_bytes(job->arena, file);
    else
        diag_fail(job->arena->diag, GCNC_ERROR_INVALID_INPUT,
                  "--program: %s is neither SPIR-V nor a code object", path);
}
