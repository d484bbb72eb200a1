/* main.c: gcnc-mutate, which checks that damaged modules are compiled or refused, never worse. */
#include "tests/mutate/mutations.h"
#include "tests/mutate/states.h"
#include "tools/common/compile_flags.h"
#include "tools/common/libraries.h"
#include "tools/run/amber.h"

static const char help[] =
    "usage: gcnc-mutate [options] FILE...\n"
    "Compiles mutants of SPIR-V modules (.spv), or of the shaders of scripts (.amber), without\n"
    "validation. Fails at an internal error. A mutant depends only on its number and the files.\n"
    "Vertex and fragment shaders get a random state, and half are linked to the other stage.\n"
    "\n"
    "  --first=N   the number of the first mutant (default 0)\n"
    "  --count=N   how many (default 10000)\n"
    "  --importer=FILE   the mutants are libraries, and this module is compiled with each\n"
    "  -v          print each number before it is compiled, to find a crash or a hang\n"
    "  -o FILE     write each mutant to FILE before it is compiled\n";

struct original {
    struct spirv_module module;
    gcnc_stage stage;
};

struct campaign {
    struct compile_flags flags;
    uint32_t first, count;
    bool verbose;
    const char *output, *importer_path;
    struct spirv_module importer;
    VEC(struct original) originals;

    struct arena *arena;
    gcnc_options *options;
    gcnc_context *context;
    gcnc_stage last_stage; /* of the last module that compiled, if it is one of graphics */
    uint32_t compiled, refused, failed;
};

static void add_module(struct campaign *campaign, struct spirv_module module)
{
    VEC_PUSH(campaign->arena, &campaign->originals, (struct original){module, GCNC_STAGE_ANY});
}

/* GLSL comes twice: glslang keeps every value in a variable, and the optimiser makes phis. */
static void add_shader(struct campaign *campaign, const struct amber_script *script,
                       struct amber_shader *shader)
{
    static const char *const optimize[] = {"-O"};
    struct arena *arena = campaign->arena;
    struct glsl_source *source = &shader->source;

    if (shader->language == AMBER_SPIRV_ASSEMBLY) {
        add_module(campaign,
                   spirv_assemble(arena, source->text, source->first_line, shader->environment));
    } else if (shader->language == AMBER_GLSL) {
        struct glsl_options options = {.stage = shader->stage == GCNC_STAGE_VERTEX     ? "vertex"
                                                : shader->stage == GCNC_STAGE_FRAGMENT ? "fragment"
                                                                                       : NULL,
                                       .environment = shader->environment,
                                       .virtual_files = script->virtual_files,
                                       .no_warnings = true};
        source->messages = stderr;
        struct spirv_module plain = glsl_compile(arena, &options, source);
        add_module(campaign, plain);
        add_module(campaign, spirv_optimize(arena, plain, optimize, 1));
    }
}

static void add_file(struct campaign *campaign, const char *path)
{
    struct arena *arena = campaign->arena;
    struct bytes file = file_read_referenced(arena, path);

    if (spirv_has_magic(file)) {
        add_module(campaign, spirv_from_bytes(arena, file));
        return;
    }
    struct amber_script *script = amber_parse(arena, path, file);
    VEC_EACH(struct amber_shader, shader, &script->shaders)
        add_shader(campaign, script, shader);
}

static void renew_options(struct campaign *campaign, struct spirv_module module)
{
    gcnc_options_destroy(campaign->options);
    campaign->options = NULL;
    compile_flags_create_options(&campaign->flags, campaign->arena->diag, stderr,
                                 &campaign->options);
    libraries_add(&campaign->flags, campaign->arena, campaign->options, module.words,
                  module.word_count);
}

static gcnc_stage graphics_stage_of(const gcnc_shader *shader)
{
    if (strcmp(gcnc_shader_stage(shader), "vertex") == 0)
        return GCNC_STAGE_VERTEX;
    return strcmp(gcnc_shader_stage(shader), "fragment") ? GCNC_STAGE_ANY : GCNC_STAGE_FRAGMENT;
}

/* `turn` chooses among several kernels. */
static gcnc_status compile_kernel_or_shader(struct campaign *campaign, struct spirv_module module,
                                            uint32_t turn)
{
    gcnc_shader *shader;
    uint32_t count = 0;

    while (spirv_is_kernel(module) && gcnc_entry_point_at(module.words, module.word_count, count))
        count++;
    gcnc_options_set_entry_point(
        campaign->options,
        count ? gcnc_entry_point_at(module.words, module.word_count, turn % count) : NULL);
    gcnc_status status = gcnc_compile(campaign->context, campaign->options, module.words,
                                      module.word_count, &shader);
    if (status == GCNC_OK)
        campaign->last_stage = graphics_stage_of(shader);
    gcnc_shader_destroy(shader);
    return status;
}

static gcnc_status compile(struct campaign *campaign, struct spirv_module module, uint32_t turn)
{
    gcnc_library *library;

    if (!campaign->importer_path)
        return compile_kernel_or_shader(campaign, module, turn);
    gcnc_status status =
        gcnc_library_create(campaign->context, "mutant", module.words, module.word_count, &library);
    if (status == GCNC_OK)
        status = gcnc_options_add_library(campaign->options, library);
    if (status == GCNC_OK)
        status = compile_kernel_or_shader(campaign, campaign->importer, turn);
    gcnc_library_destroy(library);
    return status;
}

/* Mutants of a module that is refused anyway would show little. */
static void check_original(struct campaign *campaign, uint32_t index)
{
    struct original *original = &campaign->originals.items[index];

    renew_options(campaign, original->module);
    if (compile(campaign, original->module, 0) != GCNC_OK)
        diag_fail(campaign->arena->diag, GCNC_ERROR_INVALID_INPUT,
                  "module %u does not compile unchanged: %s", index,
                  gcnc_context_message(campaign->context));
    original->stage = campaign->last_stage;
}

/* A vertex shader goes with the next fragment shader, and that with the last vertex shader. */
static const struct original *partner_of(const struct campaign *campaign, uint32_t index)
{
    const struct original *all = campaign->originals.items;
    gcnc_stage own = all[index].stage;

    for (uint32_t i = index; i < campaign->originals.count; i += own == GCNC_STAGE_VERTEX ? 1 : -1U)
        if (all[i].stage && all[i].stage != own)
            return &all[i];
    return NULL;
}

static gcnc_status compile_mutant(struct campaign *campaign, struct prng *prng, uint32_t index,
                                  struct spirv_module mutant)
{
    gcnc_stage stage = campaign->originals.items[index].stage;

    renew_options(campaign, mutant);
    if (!stage)
        return compile(campaign, mutant, (uint32_t)prng_next(prng));
    set_random_state(campaign->options, prng);
    const struct original *partner = partner_of(campaign, index);
    if (!partner || prng_one_in(prng, 2))
        return compile(campaign, mutant, 0);

    gcnc_source sources[2];
    gcnc_shader *shaders[2];
    sources[stage == GCNC_STAGE_FRAGMENT] =
        (gcnc_source){campaign->options, mutant.words, mutant.word_count};
    sources[stage == GCNC_STAGE_VERTEX] =
        (gcnc_source){campaign->options, partner->module.words, partner->module.word_count};
    gcnc_status status = gcnc_compile_linked(campaign->context, sources, 2, shaders);
    gcnc_shader_destroy(shaders[0]);
    gcnc_shader_destroy(shaders[1]);
    return status;
}

static void try_mutant(struct campaign *campaign, uint32_t number)
{
    struct prng prng = {number};
    uint32_t index = number % campaign->originals.count;
    struct spirv_module mutant =
        mutate(campaign->arena, &prng, campaign->originals.items[index].module);

    if (campaign->verbose)
        fprintf(stderr, "mutant %u\n", number);
    if (campaign->output) {
        struct bytes bytes = {(const char *)mutant.words, mutant.word_count * sizeof(uint32_t)};
        file_write(campaign->arena, campaign->output, stdout, bytes);
    }

    gcnc_entry_point_at(mutant.words, mutant.word_count, 1);
    gcnc_status status = compile_mutant(campaign, &prng, index, mutant);
    if (status == GCNC_OK) {
        campaign->compiled++;
    } else if (status != GCNC_ERROR_INTERNAL && status != GCNC_ERROR_OUT_OF_MEMORY) {
        campaign->refused++;
    } else {
        campaign->failed++;
        printf("mutant %u: %s\n", number, gcnc_context_message(campaign->context));
    }
}

static void try_mutants(void *data)
{
    struct campaign *campaign = data;
    struct diag *diag = campaign->arena->diag;

    if (campaign->importer_path)
        campaign->importer = spirv_from_bytes(
            campaign->arena, file_read_referenced(campaign->arena, campaign->importer_path));
    campaign->context = gcnc_context_create();
    if (!campaign->context)
        diag_fail(diag, GCNC_ERROR_OUT_OF_MEMORY, "out of memory");

    for (uint32_t i = 0; i < campaign->originals.count; i++)
        check_original(campaign, i);
    for (uint32_t i = 0; i < campaign->count; i++) {
        struct arena_mark mark = arena_mark(campaign->arena);
        try_mutant(campaign, campaign->first + i);
        arena_release(campaign->arena, mark);
    }
}

static enum exit_status run(struct args *args)
{
    struct campaign campaign = {
        .flags = COMPILE_FLAGS_DEFAULT, .count = 10000, .arena = args->arena};
    struct diag *diag = args->arena->diag;
    string_vec files = {0};

    while (*args->next) {
        if (args_take_help(args, help, compile_flags_help))
            return EXIT_DONE;
        if (!args_take_number(args, "first", 0, UINT32_MAX, &campaign.first) &&
            !args_take_number(args, "count", 1, UINT32_MAX, &campaign.count) &&
            !compile_flags_take(&campaign.flags, args) &&
            !args_take_boolean(args, "v", &campaign.verbose) &&
            !args_take_value(args, "importer", &campaign.importer_path) &&
            !args_take_value(args, "o", &campaign.output))
            args_take_files(args, &files);
    }
    compile_flags_check(&campaign.flags, args);
    VEC_EACH(const c_string, path, &files)
        add_file(&campaign, *path);
    if (!campaign.originals.count)
        args_usage_error(args, "no shader to mutate");

    gcnc_status status = diag_try(diag, try_mutants, &campaign);
    gcnc_context_destroy(campaign.context);
    gcnc_options_destroy(campaign.options);
    if (status != GCNC_OK)
        diag_fail(diag, status, "%s", diag->message);

    printf("%u compiled, %u refused, %u failed\n", campaign.compiled, campaign.refused,
           campaign.failed);
    return campaign.failed ? EXIT_FAILED : EXIT_DONE;
}

int main(int argc, char **argv)
{
    (void)argc;
    return args_main("gcnc-mutate", argv, run);
}
