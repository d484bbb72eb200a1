/* cfg.h: a function's blocks and edges, for the algorithms of support/graph.h. */
#ifndef GCNC_IR_CFG_H
#define GCNC_IR_CFG_H

#include "ir/ir.h"
#include "support/graph.h"

struct graph ir_cfg(struct arena *arena, const struct ir_function *function);

#endif
