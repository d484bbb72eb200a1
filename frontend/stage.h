/* stage.h: what only vertex and fragment shaders have. */
#ifndef GCNC_FRONTEND_STAGE_H
#define GCNC_FRONTEND_STAGE_H

#include "frontend/pointers.h"
#include "ir/graphics.h"

#define NO_BUILTIN UINT32_MAX

/* One scalar of an Input or Output variable. */
struct io_scalar {
    uint32_t builtin;
    uint32_t port;      /* of a built-in: which of its scalars this is */
    uint32_t decorated; /* a bit for each enum decoration, of all that it is part of */
    uint32_t member;    /* of the variable, if that is a structure */
    const struct type *type;
};

/* Where in a pixel a varying is read. */
struct io_place {
    enum ir_weights at;
    ir_ref offset[2]; /* from there, or 0 */
};

static inline bool io_has(const struct io_scalar *scalar, enum decoration which)
{
    return scalar->decorated >> which & 1;
}

static inline bool is_graphics(const struct reader *r)
{
    return r->module->info->stage != STAGE_COMPUTE;
}

static inline void require_fragment(struct reader *r)
{
    if (r->module->info->stage != STAGE_FRAGMENT)
        UNSUPPORTED(r, "not supported in a %s shader", is_graphics(r) ? "vertex" : "compute");
}

/* ---- stage_interface.c ---- */

/* The scalars of the variable in hand, which holds that type. */
const struct io_scalar *spv_io_scalars(struct reader *r, const struct type *type);

/* At the start of the entry point: places the inputs and outputs that it uses. */
void spv_begin_stage(struct reader *r);

/* At its end: hands the outputs on. */
void spv_end_stage(struct reader *r);

/* ---- stage_inputs.c ---- */

/* Fails unless the stage has such an input. */
void spv_check_input(struct reader *r, const struct io_scalar *scalar);

ir_ref spv_read_input(struct reader *r, const struct pointer *pointer, uint32_t index);

/* The pixel's x and y as integers, and its layer. */
void spv_pixel_place(struct reader *r, ir_ref place[3]);

/* The three InterpolateAt instructions of GLSL.std.450. */
handler spv_interpolate_at;

/* ---- fragment.c ---- */

void spv_begin_discards(struct reader *r);

/* After a call: leaves too if the callee has ended the invocation. */
void spv_follow_callee(struct reader *r);

/* Before the terminator of the block in hand: lets no killed lane into a loop. */
void spv_stop_lingering(struct reader *r);

/* Translates a conditional branch with a kill on one side. False for any other. */
bool spv_branch_to_kill(struct reader *r, ir_ref condition, const struct ir_target targets[2]);

#endif
