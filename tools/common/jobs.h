/* jobs.h: do the same work on each of many files, several at a time.
 *
 * Several files are shared out among worker processes, so that a crash costs only its own file.
 * What the jobs print comes out in the order of the files, and a terminal shows the progress.
 */
#ifndef GCNC_TOOLS_COMMON_JOBS_H
#define GCNC_TOOLS_COMMON_JOBS_H

#include "gcnc/gcnc.h"
#include "tools/common/args.h"

#include <stdio.h>

enum { JOBS_MAX_WORKERS = 1024 };

struct job {
    const char *path;
    uint32_t index;
    FILE *out, *err;        /* in place of stdout and stderr */
    struct arena *arena;    /* emptied after the job */
    gcnc_context *compiler; /* the worker's own */
    const char *crash;      /* for job_try */
};

/* Does its work under job_try, and leaves its results only in memory from jobs_shared. */
typedef void job_function(const struct job *job, void *data);

/* diag_try on the job's diag. A job whose worker has crashed is called again, and then this fails
 * at once, so that the crash is reported and counted like any other failure. */
gcnc_status job_try(const struct job *job, void (*work)(void *data), void *data);

/* Zeroed memory that the workers share. It lasts as long as the program. */
void *jobs_shared(size_t bytes);

/* `workers` of 0 means one for each processor. If gcnc's own code has crashed in one, this does
 * not return: it finishes the other files, and ends the program as that worker ended. */
void jobs_run(struct arena *arena, const string_vec *paths, uint32_t workers, job_function *run,
              void *data);

/* The CPU time that the calling thread has used. */
double thread_microseconds(void);

#endif
