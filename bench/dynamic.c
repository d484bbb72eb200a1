/* gcnc-bench-dynamic: run gcnc's code and ACO's on the simulator, and compare what they execute. */
#include "bench/aco_shader.h"
#include "bench/agreement.h"
#include "bench/profile.h"

#include <math.h>

static const char help[] =
    "usage: gcnc-bench-dynamic [options] FILE...\n"
    "\n"
    "Runs AmberScripts on the simulator with gcnc's code and with ACO's, checks that the results\n"
    "agree, and compares executed instructions and estimated cycles. A folder stands for the "
    ".amber\n"
    "files below it.\n"
    "\n"
    "  --listings            print both listings, with each instruction's count and cycles\n"
    "  -j N                  run N scripts at a time; the default, 0, is one for each processor\n"
    "\n";

enum compiler { GCNC, ACO, COMPILER_COUNT };

static const char *const compiler_names[COMPILER_COUNT] = {"gcnc", "ACO"};

struct figures {
    double instructions, cycles;
    uint64_t waves_per_simd; /* of the last dispatch */
};

struct kernel {
    bool is_measured;
    struct figures by[COMPILER_COUNT];
    double disagreement;
};

struct bench {
    struct compile_flags flags;
    bool prints_listings;
    struct aco *plain_aco, *robust_aco;
    struct kernel *kernels; /* for each file */
};

/* One script with one compiler. A session knows only the settings, and finds the rest from them. */
struct trial {
    struct run_settings settings;
    const struct bench *bench;
    enum compiler compiler;
    struct figures *figures;
    const struct memory *memory; /* as the script leaves it */
};

/* ---- A device: the simulator, with either compiler ---- */

static struct trial *trial_of(const struct session *session)
{
    return (struct trial *)session->settings;
}

static void open_device(struct session *session)
{
    sim_device.open(session);
    gcnc_sim_set(sim_of(session), GCNC_SIM_ESTIMATE, true);
}

static void replace_with_aco(struct session *session, uint32_t index)
{
    const struct bench *bench = trial_of(session)->bench;
    const struct amber_pipeline *pipeline = &session->script->pipelines.items[index];
    gcnc_robustness robustness = session_robustness(session);

    if (robustness > GCNC_ROBUSTNESS_BUFFERS)
        diag_fail(session->diag, GCNC_ERROR_UNSUPPORTED, "robustBufferAccess2 is not compared");
    gcnc_shader *theirs = aco_shader(robustness ? bench->robust_aco : bench->plain_aco,
                                     session->arena, session_module(session, pipeline->stages),
                                     pipeline, session_compile(session, index));
    gcnc_shader_destroy(session->compiled[index][0]);
    session->compiled[index][0] = theirs;
}

static void dispatch(struct session *session, uint32_t pipeline, const uint32_t workgroups[3])
{
    struct trial *trial = trial_of(session);

    if (trial->compiler == ACO && !session->compiled[pipeline][0])
        replace_with_aco(session, pipeline);
    sim_device.dispatch(session, pipeline, workgroups);

    const gcnc_shader *shader = session->compiled[pipeline][0];
    trial->memory = session->memory;
    *trial->figures =
        (struct figures){(double)gcnc_sim_count(sim_of(session), GCNC_SIM_INSTRUCTIONS),
                         (double)gcnc_sim_count(sim_of(session), GCNC_SIM_ESTIMATED_CYCLES),
                         gcnc_shader_property(shader, GCNC_PROPERTY_WAVES_PER_SIMD)};
    if (trial->bench->prints_listings)
        profile_print(session, compiler_names[trial->compiler], shader);
}

/* ---- One script ---- */

struct work {
    const struct job *job;
    const struct bench *bench;
};

static const struct memory *run_trial(const struct work *work, struct amber_script *script,
                                      enum compiler compiler)
{
    const struct device device = {"bench", open_device, sim_device.meets, dispatch,
                                  .close = sim_device.close};
    struct trial trial = {{&device, work->bench->flags, .device_threads = 1},
                          work->bench,
                          compiler,
                          .figures = &work->bench->kernels[work->job->index].by[compiler]};
    struct outcome outcome = session_run(work->job, script, &trial.settings);

    if (outcome.verdict != VERDICT_PASSED || !trial.memory)
        diag_fail(work->job->arena->diag, GCNC_ERROR_INVALID_INPUT, "%s [with %s]",
                  outcome.verdict == VERDICT_PASSED ? "the script runs nothing" : outcome.reason,
                  compiler_names[compiler]);
    return trial.memory;
}

/* A recording may expect the very bits that one compiler's code gave. */
static void drop_expectations(struct amber_script *script)
{
    VEC_EACH(struct amber_command, command, &script->commands)
        if (command->kind == AMBER_EXPECT)
            *command = (struct amber_command){AMBER_COPY, command->line, .copy = {0, 0}};
}

static void measure(void *data)
{
    const struct work *work = data;
    struct arena *arena = work->job->arena;
    struct kernel *kernel = &work->bench->kernels[work->job->index];
    struct amber_script *script =
        amber_parse(arena, work->job->path, file_as_text(arena, file_read(arena, work->job->path)));
    bool writes = false;

    drop_expectations(script);
    const struct memory *ours = run_trial(work, script, GCNC),
                        *theirs = run_trial(work, script, ACO);
    for (uint32_t i = 0; i < script->buffers.count; i++) {
        const struct amber_buffer *buffer = &script->buffers.items[i];
        double error = disagreement(buffer, ours[i].bytes, theirs[i].bytes);
        if (!(error <= AGREEMENT_LIMIT))
            diag_fail(arena->diag, GCNC_ERROR_INVALID_INPUT,
                      "the results in '%s' disagree, by a squared error of %.1e", buffer->name,
                      error);
        kernel->disagreement = fmax(kernel->disagreement, error);
        writes |= memcmp(ours[i].bytes, buffer->initial, buffer->size_bytes) != 0;
    }
    if (!writes)
        diag_fail(arena->diag, GCNC_ERROR_INVALID_INPUT,
                  "it changes no buffer, so there is no result to compare");
    kernel->is_measured = true;
}

static void run_job(const struct job *job, void *data)
{
    if (job_try(job, measure, &(struct work){job, data}) != GCNC_OK)
        file_report_error(job->err, job->path, job->arena->diag->message);
}

/* ---- The report ---- */

static void print_figures(const char *name, const struct figures *by)
{
    printf("%-32s %9.0f %9.0f %6.3f  %9.0f %9.0f %6.3f", name, by[GCNC].instructions,
           by[ACO].instructions, by[GCNC].instructions / by[ACO].instructions, by[GCNC].cycles,
           by[ACO].cycles, by[GCNC].cycles / by[ACO].cycles);
}

/* Returns how many kernels were measured. */
static uint32_t report(struct arena *arena, const struct bench *bench, const string_vec *files)
{
    struct figures logs[COMPILER_COUNT] = {{0}};
    double worst_ratio = 0;
    const char *worst = NULL;
    uint32_t count = 0;

    printf("gcnc %s against ACO (%s)\n\n", gcnc_version(), aco_description(bench->plain_aco));
    printf("%32s %26s  %26s  %9s %8s\n", "", "executed instructions", "estimated cycles", "waves",
           "squared");
    printf("%-32s %9s %9s %6s  %9s %9s %6s  %4s %4s %8s\n", "kernel", "gcnc", "ACO", "ratio",
           "gcnc", "ACO", "ratio", "gcnc", "ACO", "error");
    for (uint32_t i = 0; i < files->count; i++) {
        const struct kernel *kernel = &bench->kernels[i];
        /* The recorder only numbers its files. */
        const char *name = path_without_extension(arena, path_name_with_folder(files->items[i]));
        if (!kernel->is_measured)
            continue;
        print_figures(name, kernel->by);
        printf("  %4u %4u %8.1g\n", (unsigned)kernel->by[GCNC].waves_per_simd,
               (unsigned)kernel->by[ACO].waves_per_simd, kernel->disagreement);
        for (enum compiler compiler = GCNC; compiler < COMPILER_COUNT; compiler++) {
            logs[compiler].instructions += log(kernel->by[compiler].instructions);
            logs[compiler].cycles += log(kernel->by[compiler].cycles);
        }
        if (kernel->by[GCNC].cycles / kernel->by[ACO].cycles > worst_ratio) {
            worst_ratio = kernel->by[GCNC].cycles / kernel->by[ACO].cycles;
            worst = name;
        }
        count++;
    }
    if (!count)
        return 0;
    for (struct figures *mean = logs; mean < logs + COMPILER_COUNT; mean++)
        *mean =
            (struct figures){exp(mean->instructions / count), .cycles = exp(mean->cycles / count)};
    putchar('\n');
    print_figures("geometric means", logs);
    printf("\n\nResults agree on %u kernels. The worst ratio of cycles is %.3f, for %s.\n", count,
           worst_ratio, worst);
    return count;
}

static enum exit_status run(struct args *args)
{
    struct bench bench = {.flags = COMPILE_FLAGS_DEFAULT};
    const struct compile_flags *flags = &bench.flags;
    string_vec paths = {0};
    uint32_t workers = 0;

    while (*args->next) {
        if (args_take_help(args, help, compile_flags_help))
            return EXIT_DONE;
        if (!compile_flags_take(&bench.flags, args) &&
            !args_take_boolean(args, "listings", &bench.prints_listings) &&
            !args_take_number(args, "j", 0, JOBS_MAX_WORKERS, &workers))
            args_take_files(args, &paths);
    }
    if (!paths.count)
        args_usage_error(args, "no input files");
    compile_flags_check(flags, args);

    string_vec files = paths_expand_folders(args->arena, &paths, ".amber");
    struct target target = target_lookup(args->arena->diag, flags->arch, flags->triple,
                                         flags->processor, flags->features);
    bench.kernels = jobs_shared(files.count * sizeof *bench.kernels);
    bench.plain_aco = aco_open(args->arena, &target, (struct aco_choices){.robust = false});
    bench.robust_aco = aco_open(args->arena, &target, (struct aco_choices){.robust = true});
    jobs_run(args->arena, &files, workers, run_job, &bench);

    uint32_t measured = report(args->arena, &bench, &files);
    aco_close(bench.plain_aco);
    aco_close(bench.robust_aco);
    if (measured < files.count)
        diag_fail(args->arena->diag, GCNC_ERROR_INVALID_INPUT,
                  "%u of %u scripts failed, and are not in the figures", files.count - measured,
                  files.count);
    return EXIT_DONE;
}

int main(int argc, char **argv)
{
    (void)argc;
    return args_main("gcnc-bench-dynamic", argv, run);
}
