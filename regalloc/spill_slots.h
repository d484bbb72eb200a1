/* spill_slots.h: lets spilled values share memory. */
#ifndef GCNC_REGALLOC_SPILL_SLOTS_H
#define GCNC_REGALLOC_SPILL_SLOTS_H

#include "machine/mir.h"

/* A bank's spills and reloads name `count` slots, one for each value. This gives them places in
 * dwords instead, the same for slots that are never in use together. Returns the dwords taken. */
uint32_t assign_spill_slots(struct mir_program *program, enum mir_bank bank, uint32_t count);

#endif
