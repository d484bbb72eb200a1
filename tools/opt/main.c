/* gcnc-opt: run chosen passes on a dump of IR or machine IR, and print the result. */
#include "tools/common/compile_flags.h"
#include "tools/common/file.h"
#include "tools/common/jobs.h"

static const char help[] =
    "usage: gcnc-opt [options] [FILE]\n"
    "\n"
    "Reads IR or machine IR text, from standard input by default, and writes it after the passes.\n"
    "\n"
    "  -passes=A,B,...       the passes to run, in order (default none)\n"
    "  -o FILE               the output (default standard output)\n"
    "\n";

struct opt {
    struct compile_flags flags;
    const char *output;
    const struct job *job;
    gcnc_options *options;
    gcnc_shader *result;
    enum exit_status status;
};

static void transform(void *data)
{
    struct opt *opt = data;
    const struct job *job = opt->job;
    struct diag *diag = job->arena->diag;
    struct bytes input = file_as_text(job->arena, file_read(job->arena, job->path));
    struct bytes output;

    compile_flags_create_options(&opt->flags, diag, job->err, &opt->options);
    options_check(diag, opt->options, gcnc_options_set_output(opt->options, GCNC_OUTPUT_DUMP));
    gcnc_status status =
        gcnc_compile_dump(job->compiler, opt->options, input.data, input.size, &opt->result);
    if (status != GCNC_OK)
        diag_fail(diag, status, "%s", gcnc_context_message(job->compiler));
    output.data = gcnc_shader_output(opt->result, &output.size);
    file_write(job->arena, opt->output, job->out, output);
}

static void run_job(const struct job *job, void *data)
{
    struct opt *opt = data;

    opt->job = job;
    if (job_try(job, transform, opt) != GCNC_OK) {
        file_report_error(job->err, job->path, job->arena->diag->message);
        opt->status = EXIT_FAILED;
    }
    gcnc_shader_destroy(opt->result);
    gcnc_options_destroy(opt->options);
}

static enum exit_status run(struct args *args)
{
    struct opt opt = {.flags = COMPILE_FLAGS_DEFAULT, .output = "-"};
    const char *passes = "";
    string_vec files = {0};

    while (*args->next) {
        if (args_take_help(args, help, compile_flags_help))
            return EXIT_DONE;
        if (!compile_flags_take(&opt.flags, args) && !args_take_value(args, "passes", &passes) &&
            !args_take_value(args, "o", &opt.output))
            args_take_files(args, &files);
    }
    if (files.count > 1)
        args_usage_error(args, "expected one input file, not %u", files.count);
    if (!files.count)
        VEC_PUSH(args->arena, &files, "-");
    compile_flags_add_switch(&opt.flags, args->arena, "passes", passes);
    compile_flags_check(&opt.flags, args);
    jobs_run(args->arena, &files, 1, run_job, &opt);
    return opt.status;
}

int main(int argc, char **argv)
{
    (void)argc;
    return args_main("gcnc-opt", argv, run);
}
