/* trace.h: what the waves of a dispatch execute and what each execution costs, for timing.h. */
#ifndef GCNC_SIM_TRACE_H
#define GCNC_SIM_TRACE_H

#include "sim/memory.h"

struct trace *trace_new(struct worker *worker);

/* When a workgroup has its waves. */
void trace_workgroup(struct worker *worker);

/* While an instruction executes, for each of its accesses. */
void trace_request(const struct wave *wave, const struct request *request);
void trace_scalar_buffer_load(const struct wave *wave, uint64_t address);

/* After it has executed. */
void trace_step(const struct wave *wave, struct step *step);

/* After the last workgroup: counts the cycles, and adds to the device's profile. */
void trace_finish(struct worker *worker);

#endif
