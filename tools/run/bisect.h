/* bisect.h: finds the pass after which a failing script goes wrong. */
#ifndef GCNC_TOOLS_RUN_BISECT_H
#define GCNC_TOOLS_RUN_BISECT_H

#include "tools/run/opencl.h"

/* What a file holds. */
struct subject {
    struct amber_script *script; /* NULL for an OpenCL test */
    struct opencl_test opencl;
};

struct outcome run_subject(const struct job *job, const struct subject *subject,
                           const struct run_settings *settings);

/* The script fails with these settings. Prints one line of findings to the job's output. */
void bisect(const struct job *job, const struct subject *subject,
            const struct run_settings *settings);

#endif
