/* frame.h: what the files of frame-lowering share. */
#ifndef GCNC_MACHINE_FRAME_H
#define GCNC_MACHINE_FRAME_H

#include "machine/liveness.h"

/* One function's. Registers are counted from the first of their bank. */
struct frame {
    struct mir_program *program;
    const struct frame *all; /* by function */

    struct pressure used;     /* by its values */
    struct pressure clobbers; /* by a call of it, which may change all below these and vcc */
    struct pressure ceiling;  /* how far it may go to keep values out of a callee's way */

    /* VGPRs that belong to the whole wave, whichever lanes are active: first the MIR_WAVE_VGPRs,
     * then those whose lanes hold SGPRs. */
    uint32_t first_whole_vgpr, whole_vgprs;

    /* Its part of each lane's scratch, in this order. */
    uint32_t spill_offset_bytes;
    uint32_t call_offset_bytes;     /* VGPRs that are saved around a call */
    uint32_t prologue_offset_bytes; /* what its caller had in the whole-wave VGPRs */
    uint32_t end_bytes;

    struct mir_operand descriptor, far_offset;
    mir_inst_vec code;
    enum mir_flag flags; /* for new instructions */
};

static inline struct mir_inst *frame_add(struct frame *f, struct mir_inst inst)
{
    inst.flags |= (uint8_t)f->flags;
    VEC_PUSH(f->program->arena, &f->code, inst);
    return &VEC_LAST(&f->code);
}

/* ---- frame_lowering.c. `op` is P_SPILL or P_RELOAD. ---- */

void frame_move_sgpr(struct frame *f, enum mir_pseudo op, unsigned reg, uint32_t slot);
void frame_move_vgpr(struct frame *f, enum mir_pseudo op, unsigned reg, uint32_t offset_bytes);

/* ---- frame_calls.c ---- */

/* What keeping the values that live across a call takes. */
struct call_needs {
    struct pressure registers; /* one past the highest that they are moved to, or 0 */
    struct pressure slots;     /* lanes for SGPRs, and dwords of scratch for VGPRs */
};

struct call_needs frame_needs_of_call(const struct frame *f, const struct mir_inst *call);

void frame_lower_call(struct frame *f, const struct mir_inst *call);
void frame_add_prologue(struct frame *f);
void frame_lower_return(struct frame *f, const struct mir_inst *inst);

#endif
