/* report.h: --report, one page about what was compiled. The page's script, in page/, draws it from
 * JSON that is written here. */
#ifndef GCNC_TOOLS_REPORT_REPORT_H
#define GCNC_TOOLS_REPORT_REPORT_H

#include "gcnc/gcnc.h"
#include "support/text.h"
#include "tools/common/spirv.h"

struct report {
    struct text shaders; /* a JSON object for each, with commas between */
    size_t dump_bytes;
};

/* What is gathered of one shader while it is compiled. */
struct report_entry {
    struct report *report;
    const char *path;
    struct bytes source; /* for a module that names the input's lines but lacks its text */
    struct spirv_module module;
    struct text members, passes, pressure, last_dump;
};

/* Sets options up for a compile of the report's own, which logs nothing. */
void report_watch(struct report_entry *entry, gcnc_options *options);

/* After each such compile. `statistics` is a JSON object that is not yet closed. */
void report_add(struct report_entry *entry, const char *statistics);

struct bytes report_finish(struct report *report);

#endif
