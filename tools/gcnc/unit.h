/* unit.h: the work on one input file, whole and in steps. */
#ifndef GCNC_TOOLS_GCNC_UNIT_H
#define GCNC_TOOLS_GCNC_UNIT_H

#include "tools/gcnc/input.h"
#include "tools/gcnc/pipeline.h"
#include "tools/report/report.h"

struct unit {
    const struct job *job;
    const struct command *command;
    const struct pipeline *pipeline;
    struct input input;
    bool is_validated;
    struct text stats;
    gcnc_options *options;
    gcnc_shader *shader;
    VEC(gcnc_shader *) kernels;       /* of one code object */
    const gcnc_shader *linked_vertex; /* of a fragment shader under --link */
    struct report_entry reported;     /* has a report only while the compile is for that */
};

/* Does all that the command asks for. Returns false once it has reported an error. */
bool unit_run(const struct job *job, const struct command *command,
              const struct pipeline *pipeline);

/* The same for --link: one job does both of the command's inputs. */
bool unit_run_linked(const struct job *job, const struct command *command,
                     const struct pipeline *pipeline);

/* ---- The steps that the two share ---- */

void unit_load(struct unit *unit);

/* Compiles from here on are for a report, or with NULL for the output. They are separate, so that a
 * report changes neither the output nor compile_us. */
void unit_direct_to_report(struct unit *unit, struct report *report);

void unit_create_options(struct unit *unit);

/* The validator can take far longer than the compiler. So it comes second, and a module past a
 * limit is refused without it. Of other faults its account is preferred. */
void unit_validate(struct unit *unit, gcnc_status compiled);

/* Adds unit->shader to the report, or else to the statistics. */
void unit_describe_shader(struct unit *unit, double microseconds);

/* Writes the output, and prints the statistics. */
void unit_deliver(struct unit *unit, struct bytes product);
void unit_write_report(const struct unit *unit, struct report *report);

/* Gives back what the unit holds of the library's. */
void unit_release(struct unit *unit);

#endif
