/* gcnc: the compiler's command line. It uses only the public API, and tools/report/. */
#include "tools/gcnc/output.h"
#include "tools/gcnc/unit.h"

#include <stdatomic.h>

struct driver {
    struct command command;
    struct pipeline pipeline;
    atomic_bool *failed; /* shared by the workers */
};

static void run_job(const struct job *job, void *data)
{
    struct driver *driver = data;
    struct command command = command_for_input(&driver->command, job->index);

    if (command.link ? !unit_run_linked(job, &driver->command, &driver->pipeline)
                     : !unit_run(job, &command, &driver->pipeline))
        *driver->failed = true;
}

static enum exit_status run(struct args *args)
{
    struct driver driver = {command_parse(args), .failed = jobs_shared(sizeof *driver.failed)};

    output_check_paths(args, &driver.command);
    if (driver.command.pipeline_file &&
        !pipeline_read(args->arena, driver.command.pipeline_file, &driver.pipeline))
        return EXIT_FAILED;

    string_vec paths = driver.command.inputs;
    paths.count = driver.command.link ? 1 : paths.count;
    jobs_run(args->arena, &paths, driver.command.workers, run_job, &driver);
    return *driver.failed ? EXIT_FAILED : EXIT_DONE;
}

int main(int argc, char **argv)
{
    (void)argc;
    return args_main("gcnc", argv, run);
}
