/* kernel_ir.h: a kernel's IR on the interpreter, called as the simulator calls its code. */
#ifndef GCNC_TOOLS_RUN_KERNEL_IR_H
#define GCNC_TOOLS_RUN_KERNEL_IR_H

#include "gcnc/sim.h"
#include "tools/interp/interp.h"

/* Fills in a shader's dump, which is checked. The module has its arenas, info and wave size. */
void read_ir_dump(struct ir_module *module, const gcnc_shader *shader);

/* Adds to a dispatch the grid, the arguments, and after lower-abi all that user SGPRs point to. */
void prepare_kernel_dispatch(const struct ir_module *module, const gcnc_sim_kernel_call *call,
                             struct interp_dispatch *dispatch);

#endif
