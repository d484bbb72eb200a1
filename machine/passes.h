/* passes.h: the passes over machine IR. Each one's file opens with its contract. */
#ifndef GCNC_MACHINE_PASSES_H
#define GCNC_MACHINE_PASSES_H

#include "machine/mir.h"

void pass_lower_exec(struct mir_program *program);
void pass_schedule(struct mir_program *program);
void pass_frame_lowering(struct mir_program *entry);
void pass_simplify_branches(struct mir_program *program);
void pass_schedule_post(struct mir_program *program);
void pass_shrink(struct mir_program *program);
void pass_null_export(struct mir_program *program);
void pass_waitcnt(struct mir_program *program);
void pass_export_waits(struct mir_program *program);
void pass_clauses(struct mir_program *program);
void pass_hazards(struct mir_program *program);
void pass_relax_branches(struct mir_program *program);

#endif
