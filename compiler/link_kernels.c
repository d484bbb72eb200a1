/* link_kernels.c: several kernels in one code object. Their code is position-independent and holds
 * its own data, so it is only laid end to end. */
#include "compiler/context.h"
#include "compiler/shader.h"
#include "emit/kernel.h"

#include <stdlib.h>

struct linking {
    struct arena *arena;
    const gcnc_shader *const *kernels;
    size_t count;
    struct text output;
};

static void require(const struct linking *link, bool holds, const char *otherwise)
{
    if (!holds)
        diag_fail(link->arena->diag, GCNC_ERROR_INVALID_ARGUMENT, "cannot link: %s", otherwise);
}

static int compare_strings(const void *x, const void *y)
{
    return strcmp(*(const char *const *)x, *(const char *const *)y);
}

static void check_symbols(const struct linking *link)
{
    const char **names = ARENA_NEW(link->arena, const char *, 2 * link->count);

    for (size_t i = 0; i < link->count; i++) {
        names[2 * i] = streamer_plain_name(link->arena, link->kernels[i]->info.entry_point);
        names[2 * i + 1] = descriptor_symbol(link->arena, names[2 * i]);
    }
    qsort(names, 2 * link->count, sizeof *names, compare_strings);
    for (size_t i = 1; i < 2 * link->count; i++)
        if (strcmp(names[i - 1], names[i]) == 0)
            diag_fail(link->arena->diag, GCNC_ERROR_INVALID_ARGUMENT,
                      "cannot link: two kernels have the symbol %s", names[i]);
}

static void check_kernels(const struct linking *link)
{
    require(link, link->count && link->count <= INT32_MAX, "there are no kernels");
    const gcnc_shader *first = link->kernels[0];
    for (size_t i = 0; i < link->count; i++) {
        const gcnc_shader *kernel = link->kernels[i];
        require(link, kernel->target.abi == ABI_AMDHSA, "only the amdhsa ABI has code objects");
        require(link,
                kernel->target.processor == first->target.processor &&
                    kernel->target.features == first->target.features,
                "the kernels are for different targets");
        require(link,
                kernel->output_kind == first->output_kind &&
                    (kernel->output_kind == GCNC_OUTPUT_CODE ||
                     kernel->output_kind == GCNC_OUTPUT_ASSEMBLY),
                "all kernels must be raw code, or all assembly");
    }
    check_symbols(link);
}

static void add_code(struct streamer *out, const gcnc_shader *kernel)
{
    const struct shader_info *info = &kernel->info;

    streamer_align(out, STREAMER_CODE_ALIGNMENT);
    streamer_descriptor(out, info, out->code.chars.count);
    streamer_begin_symbol(out, info->entry_point, ELF_FUNCTION);
    streamer_bytes(out, kernel->output, info->code_bytes);
    streamer_end_symbol(out);
    if (info->data_bytes)
        streamer_function_data(out, streamer_new_labels(out, 1),
                               kernel->output + shader_data_offset(info), info->data_bytes);
    streamer_end_code(out);
}

/* Takes what lies between the header and the note. Each kernel numbers its labels from 0, so those
 * of the second get the prefix "1_", and so on. The user's text there is all in comments. */
static void add_assembly(const struct linking *link, struct text *out, size_t index)
{
    const char *text = strstr(link->kernels[index]->output, KERNEL_TEXT_START);
    const char *end = text ? strstr(text, KERNEL_NOTE_START) : NULL;

    require(link, end, "a kernel's assembly is damaged");
    if (!index)
        text += strlen(KERNEL_TEXT_START);
    else
        text_putc(out, '\n');
    for (bool in_comment = false; text < end; text++) {
        text_putc(out, *text);
        in_comment = *text == ';' || (in_comment && *text != '\n');
        if (index && !in_comment && strchr("\n -", *text) && strncmp(text + 1, ".L", 2) == 0) {
            text_printf(out, ".L%zu_", index);
            text += 2;
        }
    }
}

static void link_kernels(void *data)
{
    struct linking *link = data;

    check_kernels(link);
    bool is_text = link->kernels[0]->output_kind == GCNC_OUTPUT_ASSEMBLY;
    struct streamer out = streamer_new(link->arena, &link->kernels[0]->target,
                                       is_text ? GCNC_OUTPUT_ASSEMBLY : GCNC_OUTPUT_OBJECT);
    struct shader_info *infos = ARENA_NEW(link->arena, struct shader_info, link->count);

    for (size_t i = 0; i < link->count; i++) {
        infos[i] = link->kernels[i]->info;
        if (is_text)
            add_assembly(link, &out.assembly, i);
        else
            add_code(&out, link->kernels[i]);
    }
    streamer_kernel_metadata(&out, infos, (uint32_t)link->count);
    link->output = streamer_finish(&out);
    text_string(&link->output);
}

gcnc_status gcnc_link_kernels(gcnc_context *context, const gcnc_shader *const *kernels,
                              size_t count, const void **data, size_t *bytes)
{
    struct linking link = {&context->arena, kernels, count, {0}};
    gcnc_status status = context_run(context, link_kernels, &link);

    *data = status == GCNC_OK ? link.output.chars.items : NULL;
    *bytes = status == GCNC_OK ? link.output.chars.count : 0;
    return status;
}
