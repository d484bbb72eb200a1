#include "tools/gcnc/output.h"

#include "support/text.h"

#include <unistd.h>

/* Products that have none go to standard output. */
static const char *const extensions[PRODUCT_DEPENDENCIES + 1] = {
    [PRODUCT_OBJECT] = ".o",
    [PRODUCT_ASSEMBLY] = ".s",
    [PRODUCT_CODE] = ".bin",
    [PRODUCT_SPIRV] = ".spv",
};

/* In the current folder: src/blur.comp gives blur.o. The stages of a pair mostly share a stem, so
 * sky.vert gives sky.vert.o. */
static const char *default_path(struct arena *arena, const char *input, const char *extension)
{
    struct text path = {.arena = arena};
    const char *name = path_base_name(input);

    if (!extension || path_is_standard_stream(input))
        return "-";
    const char *stem_end = path_extension(name);
    if (!strcmp(stem_end, ".vert") || !strcmp(stem_end, ".frag"))
        stem_end += strlen(stem_end);
    text_append(&path, name, (size_t)(stem_end - name));
    text_puts(&path, extension);
    return text_string(&path);
}

static const char *extension_of(enum product product, bool is_for_hsa)
{
    return product == PRODUCT_OBJECT && is_for_hsa ? ".hsaco" : extensions[product];
}

const char *output_path(struct arena *arena, const struct command *command, const char *input,
                        bool is_for_hsa)
{
    if (command->product == PRODUCT_DEPENDENCIES && command->dependency_file)
        return command->dependency_file;
    if (command->product == PRODUCT_NOTHING)
        return NULL;
    if (command->output)
        return strcmp(command->output, "/dev/null") == 0 ? NULL : command->output;
    return default_path(arena, input, extension_of(command->product, is_for_hsa));
}

static void check_spares_input(const struct args *args, const char *input, const char *output)
{
    if (output && path_same_file(input, output))
        args_usage_error(args, "the output %s would replace an input", output);
}

void output_check_paths(const struct args *args, const struct command *command)
{
    string_vec outputs = {0};

    VEC_EACH(c_string, input, &command->inputs) {
        const char *output = output_path(args->arena, command, *input, false);
        check_spares_input(args, *input, output_path(args->arena, command, *input, true));
        check_spares_input(args, *input, output);
        check_spares_input(args, *input, command->dependency_file);
        if (command->pipeline_file)
            check_spares_input(args, command->pipeline_file, output);
        VEC_EACH(c_string, library, &command->flags.libraries)
            check_spares_input(args, *library, output);
        if (output && !path_is_standard_stream(output))
            VEC_PUSH(args->arena, &outputs, output);
    }
    if (outputs.count < 2)
        return;
    if (command->output)
        args_usage_error(args, "-o cannot name one file for several inputs");
    paths_sort(outputs.items, outputs.count);
    for (uint32_t i = 1; i < outputs.count; i++)
        if (strcmp(outputs.items[i - 1], outputs.items[i]) == 0)
            args_usage_error(args, "two inputs would both be written to %s", outputs.items[i]);
}

static void append_make_word(struct text *rule, const char *path)
{
    for (; *path; path++) {
        if (*path == '$')
            text_putc(rule, '$');
        else if (strchr(" \t#:", *path))
            text_putc(rule, '\\');
        text_putc(rule, *path);
    }
}

static struct bytes make_rule(const struct job *job, const struct command *command,
                              const char *target, const string_vec *included)
{
    struct text rule = {.arena = job->arena};

    if (command->dependency_target)
        text_puts(&rule, command->dependency_target);
    else
        append_make_word(&rule, target);
    text_putc(&rule, ':');
    if (!path_is_standard_stream(job->path)) {
        text_putc(&rule, ' ');
        append_make_word(&rule, job->path);
    }
    VEC_EACH(c_string, path, included) {
        text_putc(&rule, ' ');
        append_make_word(&rule, *path);
    }
    text_putc(&rule, '\n');
    return (struct bytes){rule.chars.items, rule.chars.count};
}

static bool is_binary(enum product product)
{
    return product == PRODUCT_OBJECT || product == PRODUCT_CODE || product == PRODUCT_SPIRV;
}

void output_write(const struct job *job, const struct command *command, struct bytes content,
                  const struct input *input)
{
    const string_vec *included = &input->included;
    const char *path = output_path(job->arena, command, job->path, input->is_for_hsa);
    bool to_file = path && !path_is_standard_stream(path);
    const char *target =
        to_file && command->product != PRODUCT_DEPENDENCIES
            ? path
            : default_path(job->arena, job->path, extension_of(PRODUCT_OBJECT, input->is_for_hsa));

    if (path && !to_file && is_binary(command->product) && isatty(STDOUT_FILENO))
        diag_fail(job->arena->diag, GCNC_ERROR_INVALID_ARGUMENT,
                  "binary output would go to a terminal: use -o FILE, or -S for text");

    if (command->product == PRODUCT_DEPENDENCIES) {
        content = make_rule(job, command, target, included);
    } else if (command->write_dependencies) {
        struct text beside = {.arena = job->arena};
        text_printf(&beside, "%s.d", target);
        file_write(job->arena,
                   command->dependency_file ? command->dependency_file : text_string(&beside),
                   job->out, make_rule(job, command, target, included));
    }
    if (path)
        file_write(job->arena, path, job->out, content);
}
