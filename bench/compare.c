/* gcnc-bench: compile the same modules with gcnc and with ACO, and compare time and code. */
#include "bench/aco.h"
#include "bench/heap.h"
#include "bench/report.h"
#include "bench/subject.h"
#include "tools/common/compile_flags.h"
#include "tools/common/jobs.h"

#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEFAULT_REPEATS = 5 };

static const char help[] =
    "usage: gcnc-bench [options] FILE...\n"
    "\n"
    "Compiles SPIR-V modules with gcnc and with RADV's ACO, and compares them. A folder stands\n"
    "for the .spv files below it.\n"
    "\n"
    "  --pairs               in place of compute shaders, link each STEM.vert.spv to "
    "STEM.frag.spv\n"
    "  --repeats=N           time is the best of N compiles (default 5)\n"
    "  --table               print every shader's figures instead of the summary\n"
    "  --careful             leave out the modules that crash RADV, by trying each in a child "
    "first\n"
    "  --llvm                compare with RADV's LLVM back end in place of ACO\n"
    "  --aco-assembly        print ACO's code too\n"
    "  --alone               leave ACO out, and report gcnc's peak heap; in a table, its time too\n"
    "  --profile=N           leave ACO out, and only go through the set N times with gcnc\n"
    "\n";

struct bench {
    struct compile_flags flags;
    string_vec files;
    uint32_t repeats, profile_rounds;
    bool pairs, table, alone, show_assembly, careful, llvm;

    struct arena *arena;
    struct target target;
    gcnc_context *context;
    gcnc_options *options;
    gcnc_shader *shaders[MAX_STAGES];
    struct aco *aco;

    const char *path;
    struct subject current;
    VEC(struct subject) subjects; /* those that gcnc compiles */
    comparison_vec comparisons;
    footprint_vec footprints;
};

static void drop_shaders(struct bench *bench)
{
    for (size_t i = 0; i < MAX_STAGES; i++) {
        gcnc_shader_destroy(bench->shaders[i]);
        bench->shaders[i] = NULL;
    }
}

/* Replaces bench->shaders with fresh results, and returns the time that it took. */
static double compile(struct bench *bench, const struct subject *subject)
{
    drop_shaders(bench);
    if (bench->pairs)
        options_check(bench->arena->diag, bench->options,
                      gcnc_options_set_graphics(bench->options, &subject->state));

    double start = thread_microseconds();
    gcnc_status status = subject_compile(subject, bench->context, bench->options, bench->shaders);
    double microseconds = thread_microseconds() - start;

    if (status != GCNC_OK)
        diag_fail(bench->arena->diag, status, "%s", gcnc_context_message(bench->context));
    return microseconds;
}

static uint32_t property(const gcnc_shader *shader, gcnc_property which)
{
    return (uint32_t)gcnc_shader_property(shader, which);
}

static struct compiled_code code_of(struct arena *arena, const gcnc_shader *shader,
                                    double microseconds)
{
    size_t padded_bytes;
    const void *output = gcnc_shader_output(shader, &padded_bytes);

    return (struct compiled_code){arena_copy(arena, output, padded_bytes),
                                  property(shader, GCNC_PROPERTY_CODE_BYTES) / sizeof(uint32_t),
                                  property(shader, GCNC_PROPERTY_LDS_BYTES), microseconds};
}

static void compile_with_aco(const struct bench *bench, uint32_t repeats,
                             struct aco_result results[MAX_STAGES])
{
    const struct subject *subject = &bench->current;
    struct aco_input inputs[MAX_STAGES];

    for (uint32_t i = 0; i < subject->stage_count; i++)
        inputs[i] = (struct aco_input){subject->modules[i],
                                       gcnc_shader_entry_point(bench->shaders[i]), NULL};
    if (bench->pairs)
        aco_compile_pair(bench->aco, bench->arena, inputs, &subject->state, repeats, results);
    else
        results[0] = aco_compile(bench->aco, bench->arena, inputs, repeats);
}

static void compile_once_with_aco(void *data)
{
    struct aco_result results[MAX_STAGES];
    compile_with_aco(data, 1, results);
}

/* RADV crashes on some valid modules, so a child process goes first. */
static bool crashes_aco(struct bench *bench)
{
    int status = 0;
    pid_t child = fork();

    if (child == 0)
        _exit(diag_try(bench->arena->diag, compile_once_with_aco, bench) != GCNC_OK);
    return child > 0 && waitpid(child, &status, 0) == child && WIFSIGNALED(status);
}

static void compare_stage(struct bench *bench, uint32_t stage, double microseconds,
                          const struct aco_result *theirs)
{
    struct diag *diag = bench->arena->diag;
    const gcnc_shader *shader = bench->shaders[stage];
    const char *name = bench->current.names[stage];
    struct compiled_code ours = code_of(bench->arena, shader, microseconds);
    uint32_t lanes = property(shader, GCNC_PROPERTY_WORKGROUP_SIZE_X) *
                     property(shader, GCNC_PROPERTY_WORKGROUP_SIZE_Y) *
                     property(shader, GCNC_PROPERTY_WORKGROUP_SIZE_Z);

    if (bench->show_assembly)
        printf("; %s\n%s\n", name, theirs->assembly);
    VEC_PUSH(bench->arena, &bench->comparisons,
             (struct comparison){name, code_cost(diag, &bench->target, ours, lanes),
                                 code_cost(diag, &bench->target, theirs->code, lanes)});
}

static void compare(struct bench *bench, double microseconds)
{
    struct aco_result theirs[MAX_STAGES];

    if (!bench->pairs)
        spirv_validate(bench->arena, bench->current.modules[0]); /* RADV trusts its input */
    if (bench->careful && crashes_aco(bench))
        diag_fail(bench->arena->diag, GCNC_ERROR_UNSUPPORTED, "RADV crashes on it");
    compile_with_aco(bench, bench->repeats, theirs);
    for (uint32_t stage = 0; stage < bench->current.stage_count; stage++)
        compare_stage(bench, stage, microseconds, &theirs[stage]);
}

static void measure_current(struct bench *bench)
{
    struct footprint footprint = {
        bench->current.names[0], INFINITY,
        peak_heap_bytes(bench->arena->diag, bench->options, &bench->current)};

    for (uint32_t i = 0; i < bench->repeats; i++)
        footprint.microseconds = fmin(footprint.microseconds, compile(bench, &bench->current));
    if (bench->aco)
        compare(bench, footprint.microseconds);
    VEC_PUSH(bench->arena, &bench->footprints, footprint);
}

static void add_current(void *data)
{
    struct bench *bench = data;

    bench->current = subject_read(bench->arena, bench->path, bench->pairs);
    compile(bench, &bench->current);
    if (!bench->profile_rounds)
        measure_current(bench);
    VEC_PUSH(bench->arena, &bench->subjects, bench->current);
}

/* One shader follows another, as in a driver, so caches and branch predictors help less than they
 * do in the best of several compiles in a row. */
static void profile(struct bench *bench)
{
    double total = 0, logs = 0;

    for (uint32_t round = 0; round < bench->profile_rounds; round++) {
        VEC_EACH(struct subject, subject, &bench->subjects) {
            double microseconds = compile(bench, subject);
            total += microseconds;
            logs += log(microseconds);
        }
    }
    printf("%u shaders: %.2f ms for the set; geometric mean %.1f us\n", bench->subjects.count,
           total / bench->profile_rounds / 1e3,
           exp(logs / bench->profile_rounds / bench->subjects.count));
}

static void report(struct bench *bench)
{
    if (bench->profile_rounds) {
        profile(bench);
    } else if (bench->alone && bench->table) {
        report_footprints(&bench->footprints);
    } else if (bench->alone) {
        report_heap(&bench->footprints);
    } else if (bench->table) {
        report_table(&bench->comparisons);
    } else {
        printf("gcnc %s against %s (%s); best of %u in thread CPU time\n", gcnc_version(),
               bench->llvm ? "LLVM" : "ACO", aco_description(bench->aco), bench->repeats);
        report_summary(bench->arena, &bench->comparisons);
        report_heap(&bench->footprints);
    }
}

static void measure(void *data)
{
    struct bench *bench = data;
    const struct compile_flags *flags = &bench->flags;
    struct diag *diag = bench->arena->diag;

    bench->target =
        target_lookup(diag, flags->arch, flags->triple, flags->processor, flags->features);
    compile_flags_create_options(flags, diag, stderr, &bench->options);
    bench->context = gcnc_context_create();
    if (!bench->context)
        diag_fail(diag, GCNC_ERROR_OUT_OF_MEMORY, "out of memory");
    if (!bench->profile_rounds && !bench->alone)
        bench->aco =
            aco_open(bench->arena, &bench->target,
                     (struct aco_choices){flags->robustness != GCNC_ROBUSTNESS_NONE, bench->llvm});

    VEC_EACH(c_string, path, &bench->files) {
        bench->path = *path;
        if (diag_try(diag, add_current, bench) != GCNC_OK)
            file_report_error(stderr, *path, diag->message);
    }
    if (bench->subjects.count)
        report(bench);
    if (bench->subjects.count < bench->files.count)
        diag_fail(diag, GCNC_ERROR_INVALID_INPUT,
                  "%u of %u modules failed, and are not in the figures",
                  bench->files.count - bench->subjects.count, bench->files.count);
}

static enum exit_status run(struct args *args)
{
    struct bench bench = {COMPILE_FLAGS_DEFAULT, .repeats = DEFAULT_REPEATS, .arena = args->arena};
    struct diag *diag = args->arena->diag;
    string_vec paths = {0};

    while (*args->next) {
        if (args_take_help(args, help, compile_flags_help))
            return EXIT_DONE;
        if (!compile_flags_take(&bench.flags, args) &&
            !args_take_number(args, "repeats", 1, UINT32_MAX, &bench.repeats) &&
            !args_take_number(args, "profile", 1, UINT32_MAX, &bench.profile_rounds) &&
            !args_take_boolean(args, "pairs", &bench.pairs) &&
            !args_take_boolean(args, "careful", &bench.careful) &&
            !args_take_boolean(args, "llvm", &bench.llvm) &&
            !args_take_boolean(args, "table", &bench.table) &&
            !args_take_boolean(args, "alone", &bench.alone) &&
            !args_take_boolean(args, "aco-assembly", &bench.show_assembly))
            args_take_files(args, &paths);
    }
    if (!paths.count)
        args_usage_error(args, "no input files");
    if (compile_flags_have_switch(&bench.flags, "stop-after") && !bench.profile_rounds)
        args_usage_error(args, "-stop-after leaves no code to compare");
    compile_flags_check(&bench.flags, args);
    bench.files = paths_expand_folders(args->arena, &paths, ".spv");
    if (bench.pairs)
        bench.files = subject_pairs(args->arena, &bench.files);
    if (!bench.files.count)
        args_usage_error(args, "the inputs hold no %s", bench.pairs ? "pair" : "module");

    gcnc_status status = diag_try(diag, measure, &bench);
    if (bench.aco)
        aco_close(bench.aco);
    drop_shaders(&bench);
    gcnc_options_destroy(bench.options);
    gcnc_context_destroy(bench.context);
    if (status != GCNC_OK)
        diag_fail(diag, status, "%s", diag->message);
    return EXIT_DONE;
}

int main(int argc, char **argv)
{
    (void)argc;
    return args_main("gcnc-bench", argv, run);
}
