/* pressure.h: an estimate of the registers that the IR will take, for passes that spend them. */
#ifndef GCNC_PASSES_PRESSURE_H
#define GCNC_PASSES_PRESSURE_H

#include "ir/ir.h"
#include "target/target.h"

enum register_kind { SCALAR_REGISTERS, VECTOR_REGISTERS, REGISTER_KINDS };

struct registers {
    int32_t of[REGISTER_KINDS];
};

/* As regbank is likely to choose. */
static inline enum register_kind register_kind_of(const struct ir_inst *inst)
{
    bool only_vector = (inst->op >= IR_FADD && inst->op <= IR_FCOS) ||
                       (inst->op >= IR_UTOF && inst->op <= IR_FTOF_RTZ) ||
                       (inst->op == IR_LOAD && !(inst->flags & IR_INVARIANT));

    return inst->type != IR_I1 && (inst->divergent || only_vector) ? VECTOR_REGISTERS
                                                                   : SCALAR_REGISTERS;
}

static inline int32_t register_count_of(const struct ir_inst *inst)
{
    return inst->type == IR_I1 ? 2 * inst->divergent
                               : (int32_t)div_round_up(ir_type_bits(inst->type), 32);
}

/* By loop header, in the scratch arena: the registers that are free throughout the loop, at the
 * occupancy that the whole function allows. It needs IR_FORM_DIVERGENCE. */
struct registers *find_room_in_loops(const struct ir_module *module, const struct target *target);

#endif
