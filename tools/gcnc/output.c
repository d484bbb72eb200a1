#include "tools/gcnc/output.h"

#include "support/text.h"
#include "tools/gcnc/language.h"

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
static const char *default_path(struct arena *arena, const struct command *command,
                                const char *input, const char *extension)
{
    struct text path = {.arena = arena};
    const char *name = path_base_name(input);
    bool names_stage = path_has_extension(name, ".vert") || path_has_extension(name, ".frag");

    if (!extension || path_is_standard_stream(input))
        return "-";
    text_printf(&path, "%s%s%s", names_stage ? name : path_without_extension(arena, name),
                command->stage_suffix ? command->stage_suffix : "", extension);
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
    return default_path(arena, command, input, extension_of(command->product, is_for_hsa));
}

static void check_spares_input(const struct args *args, const char *input, const char *output)
{
    if (output && path_same_file(input, output))
        args_usage_error(args, "the output %s would replace an input", output);
}

static void check_spares_inputs(const struct args *args, const struct command *command,
                                const char *input)
{
    const char *outputs[] = {output_path(args->arena, command, input, false),
                             output_path(args->arena, command, input, true),
                             command->dependency_file, command->report_file};

    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        check_spares_input(args, input, outputs[i]);
        if (command->pipeline_file)
            check_spares_input(args, command->pipeline_file, outputs[i]);
        VEC_EACH(c_string, library, &command->flags.libraries)
            check_spares_input(args, *library, outputs[i]);
        if (outputs[i] && command->report_file && outputs[i] != command->report_file &&
            (!strcmp(outputs[i], command->report_file) ||
             path_same_file(outputs[i], command->report_file)))
            args_usage_error(args, "the report and another output would both be written to %s",
                             outputs[i]);
    }
}

/* A name that two inputs would both be written to, or NULL. With `reads_inputs` it tells objects
 * from code objects; a pipe cannot be read ahead, and might give either. */
static const char *find_clash(struct arena *arena, const struct command *all, bool reads_inputs)
{
    string_vec outputs = {0};

    for (uint32_t i = 0; i < all->inputs.count; i++) {
        struct command command = command_for_input(all, i);
        const char *input = all->inputs.items[i];
        bool is_known = reads_inputs && path_is_regular_file(input);
        const char *output = output_path(arena, &command, input,
                                         is_known && input_is_for_hsa(arena, &command, input));

        if (!output || path_is_standard_stream(output))
            continue;
        VEC_PUSH(arena, &outputs, output);
        if (reads_inputs && !is_known)
            VEC_PUSH(arena, &outputs, output_path(arena, &command, input, true));
    }
    paths_sort(outputs.items, outputs.count);
    for (uint32_t i = 1; i < outputs.count; i++)
        if (strcmp(outputs.items[i - 1], outputs.items[i]) == 0)
            return outputs.items[i];
    return NULL;
}

void output_check_paths(const struct args *args, const struct command *command)
{
    for (uint32_t i = 0; i < command->inputs.count; i++) {
        struct command own = command_for_input(command, i);
        check_spares_inputs(args, &own, command->inputs.items[i]);
    }
    /* `--report *.comp` would take the first shader for its value. */
    if (command->report_file &&
        (!*command->report_file || path_looks_like_input(args->arena, command->report_file)))
        args_usage_error(args, "--report takes the name of the page to write, and not '%s'",
                         command->report_file);
    if (command->product != PRODUCT_DEPENDENCIES && command->output && command->dependency_file &&
        !path_is_standard_stream(command->output) &&
        strcmp(command->output, command->dependency_file) == 0)
        args_usage_error(args, "-o and -MF both name %s", command->output);

    const char *clash = find_clash(args->arena, command, false);
    if (clash && command->output)
        args_usage_error(args, "-o cannot name one file for several inputs");
    if (clash && command->product == PRODUCT_OBJECT)
        clash = find_clash(args->arena, command, true);
    if (clash)
        args_usage_error(args, "two inputs would both be written to %s", clash);
}

/* As make and Ninja both read it: backslashes are doubled only before an escaped space. */
static void append_make_word(struct text *rule, const char *path)
{
    if (strchr(path, '\n'))
        diag_fail(rule->arena->diag, GCNC_ERROR_INVALID_INPUT,
                  "a make rule cannot name a file that has a newline in its name");
    for (; *path; path++) {
        if (*path == '$')
            text_putc(rule, '$');
        else if (strchr(" \t#:", *path) || (*path == '\\' && path[strspn(path, "\\")] == ' '))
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

static void check_spares_included(const struct job *job, const string_vec *included,
                                  const char *output)
{
    VEC_EACH(c_string, path, included)
        if (output && !path_is_standard_stream(output) && path_same_file(*path, output))
            diag_fail(job->arena->diag, GCNC_ERROR_INVALID_ARGUMENT,
                      "the output %s would replace an input", output);
}

void output_write(const struct job *job, const struct command *command, struct bytes content,
                  const struct input *input)
{
    const string_vec *included = &input->included;
    const char *path = output_path(job->arena, command, job->path, input->is_for_hsa);
    bool to_file = path && !path_is_standard_stream(path);
    const char *target = to_file && command->product != PRODUCT_DEPENDENCIES
                             ? path
                             : default_path(job->arena, command, job->path,
                                            extension_of(PRODUCT_OBJECT, input->is_for_hsa));

    if (path && !to_file && is_binary(command->product) && isatty(STDOUT_FILENO))
        diag_fail(job->arena->diag, GCNC_ERROR_INVALID_ARGUMENT,
                  "binary output would go to a terminal: use -o FILE, or -S for text");

    check_spares_included(job, included, path);
    check_spares_included(job, included, command->dependency_file);
    check_spares_included(job, included, command->report_file);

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
