gcnc_component(machine budget.c clauses.c export_waits.c frame_calls.c frame_lowering.c hazards.c
  liveness.c lower_exec.c mir.c null_export.c origins.c parse.c print.c relax_branches.c schedule.c
  schedule_delay.c schedule_loads.c schedule_post.c shrink.c simplify_branches.c syntax.c usage.c
  verify.c verify_calls.c verify_inst.c verify_text.c waitcnt.c)
