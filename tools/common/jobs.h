/* jobs.h: do the same work on each of many files, on several threads.
 *
 * What the jobs print comes out in the order of the files, however many threads there are.
 */
#ifndef GCNC_TOOLS_COMMON_JOBS_H
#define GCNC_TOOLS_COMMON_JOBS_H

#include "gcnc/gcnc.h"
#include "tools/common/args.h"

#include <stdio.h>

enum { JOBS_MAX_THREADS = 1024 };

struct job {
    const char *path;
    uint32_t index;
    FILE *out, *err;        /* in place of stdout and stderr */
    struct arena *arena;    /* emptied after the job */
    gcnc_context *compiler; /* the thread's own */
};

/* Catches its own failures, with diag_try on the arena's diag. */
typedef void job_function(const struct job *job, void *data);

/* `threads` of 0 means one for each processor. */
void jobs_run(struct arena *arena, const string_vec *paths, uint32_t threads, job_function *run,
              void *data);

/* The CPU time that the calling thread has used. */
double thread_microseconds(void);

#endif
