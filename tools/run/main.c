/* gcnc-run: run tests that carry their expected values, and count how they fare. */
#include "tools/run/bisect.h"
#include "tools/run/opencl.h"
#include "tools/run/session.h"

#include <stdatomic.h>

static const char help[] =
    "usage: gcnc-run [options] FILE...\n"
    "\n"
    "Runs AmberScript tests, and checks their expected values. A folder stands for the\n"
    ".amber files below it. Exit status: 0 if none failed, 1 if any did, 2 for bad usage.\n"
    "\n"
    "  --device=DEVICE       sim: gcnc's code on the simulator (the default)\n"
    "                        ir: its IR on the interpreter, as it is at -stop-after\n"
    "                        vulkan: the system's Vulkan driver, with its own compiler\n"
    "  --also=FLAGS          run each script again with these flags added, as in\n"
    "                        --also=-O0 --also='-max-vgprs=16 --seed=7'; all runs must pass\n"
    "  --bisect              for a script that fails, name the pass after which it goes wrong\n"
    "  --count               print how many instructions an OpenCL test has executed\n"
    "  --dump=BUFFER         print a buffer's values when its script has run; for an OpenCL\n"
    "                        test, BUFFER is the number of an argument\n"
    "  --png=FILE            save the picture that a script drew last; FOLDER/ names each after\n"
    "                        its script\n"
    "  --profile             print executions, active lanes, time and stalls by source line\n"
    "  --program=FILE        for one of piglit's OpenCL tests (.cl or .program_test): take the\n"
    "                        kernels from this SPIR-V module or code object, not from its source\n"
    "  --seed=N              how the simulator interleaves waves and rounds approximations\n"
    "  --speed               print the simulator's speed for each dispatch, run on one thread\n"
    "  --stages=MODE         compile vertex and fragment shaders linked (the default), separate,\n"
    "                        or stateless: separate, and without the formats of their data\n"
    "  --step-limit=N        stop a workgroup after N instructions\n"
    "  -j N                  N scripts at a time, or one on N threads; 0 is one for each "
    "processor\n"
    "  -v                    name the files that pass, too\n"
    "\n";

static const struct device *const devices[] = {
    &sim_device,
    &ir_device,
#ifdef GCNC_HAVE_VULKAN
    &vulkan_device,
#endif
};

/* One way to run every file. */
struct variant {
    const char *added_flags; /* NULL for the first */
    struct run_settings settings;
};

struct runner {
    VEC(struct variant) variants;
    const char *program; /* for an OpenCL test */
    bool verbose, bisects;
    atomic_uint *counts; /* by verdict, and shared by the workers */
};

/* ---- One file ---- */

struct test {
    const struct job *job;
    const struct runner *runner;
    struct outcome outcome;
};

static void run_variants(void *data)
{
    struct test *test = data;
    const struct job *job = test->job;
    struct bytes text = file_as_text(job->arena, file_read(job->arena, job->path));
    struct subject subject = {0};

    if (opencl_is_test(job->path)) {
        subject.opencl = opencl_parse(job->arena, text.data);
        opencl_find_program(job, &subject.opencl, test->runner->program,
                            &test->runner->variants.items[0].settings);
    } else {
        subject.script = amber_parse(job->arena, job->path, text);
    }
    VEC_EACH(const struct variant, variant, &test->runner->variants) {
        struct outcome outcome = run_subject(job, &subject, &variant->settings);
        if (outcome.verdict == VERDICT_FAILED && test->runner->bisects &&
            !subject.opencl.code_object.data)
            bisect(job, &subject, &variant->settings);
        if (outcome.verdict == VERDICT_FAILED && variant->added_flags)
            diag_fail(job->arena->diag, GCNC_ERROR_INVALID_INPUT, "%s [with %s]", outcome.reason,
                      variant->added_flags);
        if (outcome.verdict != VERDICT_PASSED)
            test->outcome = outcome;
        if (outcome.verdict == VERDICT_FAILED)
            return;
    }
}

static void run_job(const struct job *job, void *data)
{
    struct runner *runner = data;
    struct test test = {job, runner, {.verdict = VERDICT_PASSED}};
    struct outcome *outcome = &test.outcome;

    if (job_try(job, run_variants, &test) != GCNC_OK) {
        outcome->verdict = VERDICT_FAILED;
        memcpy(outcome->reason, job->arena->diag->message, sizeof outcome->reason);
    }
    runner->counts[outcome->verdict]++;

    if (outcome->verdict == VERDICT_FAILED) {
        file_report_error(job->err, job->path, outcome->reason);
        fprintf(job->out, "FAIL %s\n", job->path);
    } else if (outcome->verdict == VERDICT_SKIPPED) {
        fprintf(job->out, "SKIP %s: %s\n", job->path, outcome->reason);
    } else if (runner->verbose) {
        fprintf(job->out, "PASS %s\n", job->path);
    }
}

/* ---- The command line ---- */

static const struct device *choose_device(const struct args *args, const char *name)
{
    const char *names[COUNT_OF(devices)];

    for (size_t i = 0; i < COUNT_OF(devices); i++)
        names[i] = devices[i]->name;
    return devices[args_choose(args, "device", name, names, COUNT_OF(names))];
}

static bool take_setting(struct args *args, struct run_settings *settings)
{
    static const char *const modes[] = {"linked", "separate", "stateless"};
    const char *device, *mode;

    if (args_take_value(args, "device", &device)) {
        settings->device = choose_device(args, device);
        return true;
    }
    if (args_take_value(args, "stages", &mode)) {
        settings->stage_mode = args_choose(args, "stages", mode, modes, COUNT_OF(modes));
        return true;
    }
    return compile_flags_take(&settings->flags, args) ||
           args_take_value(args, "dump", &settings->dumped_buffer) ||
           args_take_boolean(args, "count", &settings->show_count) ||
           args_take_value(args, "png", &settings->picture_path) ||
           args_take_boolean(args, "profile", &settings->show_profile) ||
           args_take_boolean(args, "speed", &settings->show_speed) ||
           args_take_number(args, "seed", 0, UINT32_MAX, &settings->seed) ||
           args_take_number(args, "step-limit", 1, UINT32_MAX, &settings->step_limit);
}

static char **split_words(struct arena *arena, const char *text)
{
    VEC(char *) words = {0};

    for (size_t length; *(text += strspn(text, " ")); text += length) {
        length = strcspn(text, " ");
        VEC_PUSH(arena, &words, arena_string(arena, text, length));
    }
    VEC_PUSH(arena, &words, NULL);
    return words.items;
}

static struct variant make_variant(const struct args *outer, struct run_settings settings,
                                   const char *added_flags)
{
    struct args args = {outer->program, split_words(outer->arena, added_flags ? added_flags : ""),
                        .arena = outer->arena};

    while (*args.next)
        if (!take_setting(&args, &settings))
            args_usage_error(&args, "--also cannot take '%s'", *args.next);
    compile_flags_check(&settings.flags, &args);
    if (settings.show_profile && settings.device != &sim_device)
        args_usage_error(&args, "--profile needs --device=sim");
    settings.flags.keeps_lines |= settings.show_profile;
    settings.is_quiet = added_flags != NULL;
    return (struct variant){added_flags, settings};
}

static void check_picture_path(const struct args *args, const char *path, const string_vec *files)
{
    if (!path || !*path_base_name(path))
        return;
    if (files->count != 1)
        args_usage_error(args, "with several scripts, --png takes a folder, as in --png=pictures/");
    if (path_same_file(path, files->items[0]))
        args_usage_error(args, "--png would replace the script");
}

static enum exit_status run(struct args *args)
{
    struct run_settings settings = {.device = &sim_device, .flags = COMPILE_FLAGS_DEFAULT};
    struct runner runner = {.counts = jobs_shared(VERDICT_COUNT * sizeof *runner.counts)};
    string_vec paths = {0}, additions = {0};
    uint32_t threads = 1;

    VEC_PUSH(args->arena, &additions, NULL);
    while (*args->next) {
        if (args_take_help(args, help, compile_flags_help))
            return EXIT_DONE;
        if (!args_take_boolean(args, "v", &runner.verbose) && !take_setting(args, &settings) &&
            !args_take_boolean(args, "bisect", &runner.bisects) &&
            !args_take_list(args, "also", &additions) &&
            !args_take_value(args, "program", &runner.program) &&
            !args_take_number(args, "j", 0, JOBS_MAX_WORKERS, &threads))
            args_take_files(args, &paths);
    }
    if (!paths.count)
        args_usage_error(args, "no input files");

    string_vec files = paths_expand_folders(args->arena, &paths, ".amber");
    settings.device_threads = files.count == 1 && !settings.show_speed ? threads : 1;
    VEC_EACH(c_string, added_flags, &additions)
        VEC_PUSH(args->arena, &runner.variants, make_variant(args, settings, *added_flags));
    VEC_EACH(const struct variant, variant, &runner.variants)
        if (runner.bisects && (variant->settings.device != &sim_device ||
                               compile_flags_have_switch(&variant->settings.flags, "stop-after")))
            args_usage_error(args, "--bisect chooses --device and -stop-after itself");
    VEC_EACH(const struct variant, variant, &runner.variants)
        check_picture_path(args, variant->settings.picture_path, &files);

    jobs_run(args->arena, &files, threads, run_job, &runner);
    printf("%u passed, %u failed, %u skipped\n", runner.counts[VERDICT_PASSED],
           runner.counts[VERDICT_FAILED], runner.counts[VERDICT_SKIPPED]);
    return runner.counts[VERDICT_FAILED] ? EXIT_FAILED : EXIT_DONE;
}

int main(int argc, char **argv)
{
    (void)argc;
    return args_main("gcnc-run", argv, run);
}
