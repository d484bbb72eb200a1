#include "tools/common/opencl_c.h"

#include "support/text.h"
#include "tools/common/filter.h"

#include <stdlib.h>
#include <unistd.h>

enum { OLDEST_LLVM = 11, NEWEST_LLVM = 30 };

/* For SPIR-V, clang claims every extension that it knows, and programs test those macros. */
static const char lacking_extensions[] =
    "-cl-ext=-cl_amd_media_ops,-cl_amd_media_ops2,-cl_intel_subgroups,-cl_intel_subgroups_short,"
    "-cl_intel_device_side_avc_motion_estimation,-__opencl_c_pipes,-__opencl_c_device_enqueue,"
    "-__opencl_c_program_scope_global_variables";

/* For cl_ext_float_atomics, cl_khr_integer_dot_product and cl_khr_subgroup_rotate. */
static const char spirv_extensions[] =
    "--spirv-ext=+SPV_EXT_shader_atomic_float_add,+SPV_EXT_shader_atomic_float_min_max,"
    "+SPV_KHR_integer_dot_product,+SPV_KHR_subgroup_rotate";

/* ---- Finding the programs ---- */

static bool is_installed(struct arena *arena, const char *program)
{
    const char *folders = getenv("PATH");

    for (size_t length; folders && *folders; folders += length + (folders[length] == ':')) {
        struct text path = {.arena = arena};
        length = strcspn(folders, ":");
        text_printf(&path, "%.*s/%s", (int)length, folders, program);
        if (access(text_string(&path), X_OK) == 0)
            return true;
    }
    return false;
}

static const char *versioned(struct arena *arena, const char *program, unsigned version)
{
    struct text name = {.arena = arena};

    text_puts(&name, program);
    if (version >= OLDEST_LLVM)
        text_printf(&name, "-%u", version);
    return text_string(&name);
}

struct programs {
    const char *clang, *translator;
};

/* The translator reads only the bitcode of its own release, so they go in pairs: the newest with a
 * version in its names, or else the one without. */
static struct programs find_programs(struct arena *arena)
{
    const char *clang = getenv("GCNC_CLANG"), *translator = getenv("GCNC_LLVM_SPIRV");

    for (unsigned version = NEWEST_LLVM; version >= OLDEST_LLVM - 1; version--) {
        struct programs pair = {clang ? clang : versioned(arena, "clang", version),
                                translator ? translator : versioned(arena, "llvm-spirv", version)};
        if ((translator || is_installed(arena, pair.translator)) &&
            (clang || is_installed(arena, pair.clang)))
            return pair;
    }
    diag_fail(arena->diag, GCNC_ERROR_UNSUPPORTED,
              "OpenCL C needs clang and llvm-spirv of one version in PATH: install them (on Debian "
              "12, clang-15 and llvm-spirv-15), or set GCNC_CLANG and GCNC_LLVM_SPIRV");
}

/* ---- Running them ---- */

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool opencl_is_build_option(const char *option)
{
    return starts_with(option, "-D") || starts_with(option, "-I") || starts_with(option, "-cl-") ||
           !strcmp(option, "-w") || !strcmp(option, "-Werror");
}

/* clang would take a name that starts with - or @ for an option. */
static const char *as_operand(struct arena *arena, const char *path)
{
    struct text operand = {.arena = arena};

    text_printf(&operand, "%s%s", strchr("-@", *path) && path[1] ? "./" : "", path);
    return text_string(&operand);
}

/* The text, with a line before it that gives clang's messages the file's name. */
static struct bytes named_text(struct arena *arena, const struct opencl_source *source)
{
    struct text named = {.arena = arena};

    text_puts(&named, "#line 1 ");
    text_quote(&named, path_display_name(source->path));
    text_putc(&named, '\n');
    text_append(&named, source->text.data, source->text.size);
    return (struct bytes){named.chars.items, named.chars.count};
}

/* `action` ends with NULL. */
static struct bytes run_clang(struct arena *arena, const char *clang,
                              const struct opencl_source *source, const char *const *action)
{
    static const char *const common[] = {"-x",
                                         "cl",
                                         "-target",
                                         "spir64",
                                         "-cl-std=CL1.2",
                                         "-Xclang",
                                         "-finclude-default-header",
                                         "-Xclang",
                                         lacking_extensions,
                                         "-D__OPENCL_VERSION__=200",
                                         "-D__IMAGE_SUPPORT__=1",
                                         "-o",
                                         "-"};
    string_vec command = {0};

    VEC_PUSH(arena, &command, clang);
    for (size_t i = 0; i < COUNT_OF(common); i++)
        VEC_PUSH(arena, &command, common[i]);
    VEC_EACH(c_string, option, &source->options)
        VEC_PUSH(arena, &command, *option);
    for (; *action; action++)
        VEC_PUSH(arena, &command, *action);
    if (source->text.size) {
        VEC_PUSH(arena, &command, "-iquote");
        VEC_PUSH(arena, &command, as_operand(arena, path_beside(arena, source->path, ".")));
    }
    VEC_PUSH(arena, &command, source->text.size ? "-" : as_operand(arena, source->path));
    VEC_PUSH(arena, &command, NULL);
    return filter_with_messages(arena, command.items, named_text(arena, source), source->messages);
}

static bool is_cpp(const struct opencl_source *source)
{
    VEC_EACH(c_string, option, &source->options)
        if (starts_with(*option, "-cl-std=") && strstr(*option, "++"))
            return true;
    return false;
}

static struct bytes make_bitcode(struct arena *arena, const char *clang,
                                 const struct opencl_source *source, bool optimizes)
{
    static const char *const common[] = {"-c", "-emit-llvm", "-cl-kernel-arg-info",
                                         "-fno-vectorize", "-fno-slp-vectorize"};
    string_vec action = {0};

    for (size_t i = 0; i < COUNT_OF(common); i++)
        VEC_PUSH(arena, &action, common[i]);
    VEC_PUSH(arena, &action, optimizes ? "-O2" : "-O0");
    if (source->keeps_lines) {
        VEC_PUSH(arena, &action, "-gline-tables-only");
        VEC_PUSH(arena, &action, "-fdebug-compilation-dir=."); /* or names become absolute */
    }
    if (!optimizes && !is_cpp(source))
        VEC_PUSH(arena, &action, "-fgnu89-inline"); /* or an `inline` function has no body */
    if (optimizes != source->optimizes)
        VEC_PUSH(arena, &action, "-w"); /* the first try has given the warnings */
    VEC_PUSH(arena, &action, NULL);
    return run_clang(arena, clang, source, action.items);
}

struct translation {
    struct arena *arena;
    string_vec command;
    struct bytes bitcode, spirv;
};

static void translate(void *data)
{
    struct translation *t = data;

    t->spirv = filter_through(t->arena, t->command.items, t->bitcode);
}

static void add_flag(struct translation *t, const char *flag)
{
    VEC_LAST(&t->command) = flag;
    VEC_PUSH(t->arena, &t->command, NULL);
}

/* An old translator stops at an extension that it does not know, so they are named only on need. */
static bool translates(struct translation *t, struct bytes bitcode)
{
    struct diag *diag = t->arena->diag;

    t->bitcode = bitcode;
    if (diag_try(diag, translate, t) == GCNC_OK)
        return true;
    if (!strstr(diag->message, "RequiresExtension"))
        return false;
    add_flag(t, spirv_extensions);
    return diag_try(diag, translate, t) == GCNC_OK;
}

/* The translator refuses some of what LLVM's optimiser makes: then it gets the plain code. In that
 * it may trip over a variable that holds an image, unless it first makes values of variables. */
struct spirv_module opencl_compile(struct arena *arena, const struct opencl_source *source)
{
    struct programs programs = find_programs(arena);
    const char *const start[] = {programs.translator, "--spirv-max-version=1.3", "-o", "-", NULL};
    struct translation t = {.arena = arena};

    for (size_t i = 0; i < COUNT_OF(start); i++)
        VEC_PUSH(arena, &t.command, start[i]);
    if (source->optimizes && translates(&t, make_bitcode(arena, programs.clang, source, true)))
        return spirv_from_bytes(arena, t.spirv);
    if (translates(&t, make_bitcode(arena, programs.clang, source, false)))
        return spirv_from_bytes(arena, t.spirv);
    add_flag(&t, "--spirv-mem2reg");
    if (!translates(&t, t.bitcode))
        translate(&t); /* to fail with its message */
    return spirv_from_bytes(arena, t.spirv);
}

struct bytes opencl_preprocess(struct arena *arena, const struct opencl_source *source)
{
    return run_clang(arena, find_programs(arena).clang, source, (const char *const[]){"-E", NULL});
}

/* Reads a C string up to its closing quote, and leaves *at there. */
static const char *unescape(struct arena *arena, const char **at)
{
    struct text plain = {.arena = arena};

    while (**at && **at != '"') {
        char c = *(*at)++;
        if (c == '\\' && strspn(*at, "01234567") >= 3) {
            c = (char)strtol(arena_string(arena, *at, 3), NULL, 8);
            *at += 3;
        } else if (c == '\\' && **at) {
            c = *(*at)++;
            c = (char)(c == 't' ? '\t' : c == 'n' ? '\n' : c);
        }
        text_putc(&plain, c);
    }
    return text_string(&plain);
}

/* A marker is `# LINE "FILE" FLAGS`; the flag 1 alone says that a user's file is entered. */
string_vec opencl_included_files(struct arena *arena, struct bytes preprocessed)
{
    static const char start[] = "\n# 1 \"";
    string_vec files = {0};

    for (const char *at = preprocessed.data; (at = strstr(at, start));) {
        at += strlen(start);
        const char *path = unescape(arena, &at);
        if (*path != '<' && starts_with(at, "\" 1\n"))
            VEC_PUSH(arena, &files, path);
    }
    return files;
}
