/* compile.c: the calls that compile. */
#include "compiler/context.h"
#include "compiler/passes.h"
#include "compiler/shader.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "machine/text.h"
#include "machine/verify.h"
#include "support/lexer.h"

#include <stdio.h>

struct job {
    gcnc_context *context;
    struct compile compile;
    const char *dump; /* or NULL for SPIR-V */
    size_t dump_length;
    gcnc_shader *shader;
};

const char *gcnc_version(void)
{
    return GCNC_VERSION;
}

const gcnc_name *gcnc_target_at(size_t index)
{
    return target_at(index);
}

const gcnc_name *gcnc_processor_at(size_t index)
{
    return target_processor_at(index);
}

const gcnc_name *gcnc_feature_at(size_t index)
{
    return target_feature_at(index);
}

const char *gcnc_entry_point_at(const uint32_t *words, size_t word_count, size_t index)
{
    return frontend_entry_point_at(words, word_count, index);
}

static void set_up(struct compile *c, gcnc_context *context)
{
    const gcnc_options *options = c->options;

    c->target = options->target.processor ? options->target
                                          : target_lookup(&context->diag, NULL, NULL, NULL, NULL);
    if (options->subgroup_size && !target_set_wave_size(&c->target, options->subgroup_size))
        diag_fail(&context->diag, GCNC_ERROR_UNSUPPORTED,
                  "unsupported subgroup size %u: waves on %s have %u lanes", options->subgroup_size,
                  c->target.processor->id.name, c->target.wave_size);
    c->output_kind = options->output;
    c->input.entry_point = options->entry_point;
    c->input.graphics = &options->graphics;
    c->input.stage = c->input.stage ? c->input.stage : options->stage;
    c->input.specializations = options->specializations.items;
    c->input.keeps_lines = options->keeps_lines || options->debug.remarks;
    c->input.kernel_maths = options->kernel_maths;
    c->input.libraries = options->libraries.items;
    c->input.library_count = options->libraries.count;
    c->input.specialization_count = options->specializations.count;
    c->module = (struct ir_module){&context->arena,
                                   &context->scratch,
                                   &context->diag,
                                   &c->info,
                                   c->target.wave_size,
                                   .fold = !options->debug.no_fold,
                                   .keep_calls = options->keep_calls,
                                   .halves = context->ir_halves,
                                   .remarks = options->debug.remarks ? &c->remarks : NULL};
    c->program =
        (struct mir_program){&context->arena,
                             &context->scratch,
                             &context->diag,
                             &c->target,
                             &c->info,
                             .optimize = options->level != GCNC_LEVEL_O0,
                             .register_cap = {options->debug.max_sgprs, options->debug.max_vgprs}};
}

void settle_abi(struct compile *c)
{
    const struct target *given = &c->options->kernel_target;
    struct diag *diag = c->module.diag;

    if (c->target.abi == ABI_AMDHSA && c->info.stage != STAGE_COMPUTE)
        diag_fail(diag, GCNC_ERROR_UNSUPPORTED, "unsupported: a graphics stage for %s",
                  KERNEL_TRIPLE);
    if (c->target.abi == ABI_AMDHSA && shader_find_user_sgpr(&c->info, GCNC_USER_SGPR_SCRATCH))
        diag_fail(diag, GCNC_ERROR_INVALID_ARGUMENT, "the dump is for the mesa3d ABI");
    if (!c->info.is_kernel && !shader_find_user_sgpr(&c->info, GCNC_USER_SGPR_SCRATCH_DESCRIPTOR))
        return;
    c->target = given->processor ? *given : target_lookup(diag, NULL, KERNEL_TRIPLE, NULL, NULL);
    target_set_wave_size(&c->target, c->options->subgroup_size);
    if (c->target.abi != ABI_AMDHSA)
        diag_fail(diag, GCNC_ERROR_UNSUPPORTED, "unsupported: a kernel for %s; it needs %s",
                  target_triple(&c->target), KERNEL_TRIPLE);
}

static void read_dump(void *data)
{
    struct job *job = data;
    struct compile *c = &job->compile;
    struct lexer lexer;

    lexer_init(&lexer, c->module.scratch, job->dump, job->dump_length);
    if (token_is(&lexer.token, MIR_TEXT_MAGIC)) {
        mir_parse(&c->program, job->dump, job->dump_length);
        mir_verify_text(&c->program);
        c->target = *c->program.target;
        c->stage = HOLDS_MIR;
    } else {
        ir_parse(&c->module, job->dump, job->dump_length);
        ir_verify(&c->module);
        settle_abi(c);
        c->stage = HOLDS_IR;
    }
    c->info.keeps_lines |= c->input.keeps_lines;
}

static gcnc_shader *shader_of(const struct compile *c)
{
    return shader_new(c->module.arena, &c->target, &c->info, c->output_kind, c->output.chars.items,
                      c->output.chars.count, line_table_make(c->module.arena, &c->info));
}

static void compile(void *data)
{
    struct job *job = data;
    struct diag *diag = &job->context->diag;

    set_up(&job->compile, job->context);
    /* Where a verifier refuses text, it is the text that is at fault. */
    gcnc_status status = job->dump ? diag_try(diag, read_dump, job) : GCNC_OK;
    if (status != GCNC_OK)
        diag_fail(diag, status == GCNC_ERROR_INTERNAL ? GCNC_ERROR_INVALID_INPUT : status, "%s",
                  diag->message);
    run_passes(&job->compile);
    job->shader = shader_of(&job->compile);
}

static void prefix_message(struct diag *diag, const char *before, const char *name,
                           const char *after)
{
    char message[DIAG_MESSAGE_BYTES];
    int length =
        snprintf(message, sizeof message, "%s%s%s: %s", before, name, after, diag->message);

    if (length > 0)
        memcpy(diag->message, message, strlen(message) + 1);
}

static void name_the_pass(struct diag *diag, const struct compile *c, gcnc_status status)
{
    if (status == GCNC_ERROR_INTERNAL && c->current_pass)
        prefix_message(diag, "pass '", c->current_pass, "' failed");
}

static gcnc_status run_job(struct job *job, const gcnc_options *options, gcnc_shader **shader)
{
    gcnc_context *context = job->context;

    job->compile.options = options_or_defaults(options);
    gcnc_status status = context_run(context, compile, job);
    name_the_pass(&context->diag, &job->compile, status);
    *shader = job->shader;
    return status;
}

gcnc_status gcnc_compile(gcnc_context *context, const gcnc_options *options, const uint32_t *words,
                         size_t word_count, gcnc_shader **shader)
{
    struct job job = {.context = context,
                      .compile.input = {.words = words, .word_count = word_count}};
    return run_job(&job, options, shader);
}

gcnc_status gcnc_compile_dump(gcnc_context *context, const gcnc_options *options, const char *text,
                              size_t length, gcnc_shader **shader)
{
    struct job job = {
        .context = context, .dump = text ? text : "", .dump_length = text ? length : 0};
    return run_job(&job, options, shader);
}

/* ---- Two stages together ---- */

struct linked_job {
    gcnc_context *context;
    struct compile vertex, fragment;
    gcnc_shader **shaders;
};

static void compile_linked(void *data)
{
    struct linked_job *job = data;

    set_up(&job->vertex, job->context);
    set_up(&job->fragment, job->context);
    job->fragment.module.halves = NULL; /* the vertex shader waits in them meanwhile */
    job->vertex.fragment = &job->fragment;
    run_passes(&job->vertex);
    if (!job->fragment.link) /* the vertex shader stopped short of `link` */
        run_passes(&job->fragment);
    job->shaders[0] = shader_of(&job->vertex);
    job->shaders[1] = shader_of(&job->fragment);
}

static void name_the_stage(struct linked_job *job, gcnc_status status)
{
    bool in_fragment = job->fragment.current_pass && !job->fragment.output.chars.items;
    const struct compile *c = in_fragment ? &job->fragment : &job->vertex;

    name_the_pass(&job->context->diag, c, status);
    prefix_message(&job->context->diag, "", in_fragment ? "fragment" : "vertex", " shader");
}

static void refuse_count(void *diag)
{
    diag_fail(diag, GCNC_ERROR_INVALID_ARGUMENT,
              "only two stages can be linked: a vertex and a fragment shader");
}

static struct compile linked_compile(const gcnc_source *source, gcnc_stage stage)
{
    return (struct compile){.options = options_or_defaults(source->options),
                            .input = {.words = source->words,
                                      .word_count = source->word_count,
                                      .stage = stage,
                                      .is_linked = true}};
}

gcnc_status gcnc_compile_linked(gcnc_context *context, const gcnc_source *sources, size_t count,
                                gcnc_shader **shaders)
{
    for (size_t i = 0; i < count; i++)
        shaders[i] = NULL;
    if (count != 2)
        return context_run(context, refuse_count, &context->diag);

    struct linked_job job = {context, linked_compile(&sources[0], GCNC_STAGE_VERTEX),
                             linked_compile(&sources[1], GCNC_STAGE_FRAGMENT), shaders};
    gcnc_status status = context_run(context, compile_linked, &job);
    if (status != GCNC_OK) {
        gcnc_shader_destroy(shaders[0]);
        shaders[0] = NULL;
        name_the_stage(&job, status);
    }
    return status;
}
