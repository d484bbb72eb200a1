gcnc_component(regalloc
  check.c lower_copies.c placement.c regalloc.c spill.c spill_slots.c splitting.c)
