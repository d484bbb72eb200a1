/* graphics.h: the immediates of the operations that only vertex and fragment shaders have. */
#ifndef GCNC_IR_GRAPHICS_H
#define GCNC_IR_GRAPHICS_H

#include "ir/builder.h"

/* What `stage_value` reads. */
enum ir_stage_value {
    /* These are the same in all lanes, and in the order of their kinds of user SGPR. */
    IR_BASE_VERTEX,
    IR_BASE_INSTANCE,
    IR_DRAW_INDEX,
    IR_VIEW_INDEX,
    IR_SAMPLE_COUNT,
    /* Of a vertex, in the order of their VGPRs. The first two lack their bases. */
    IR_VERTEX_ID,
    IR_INSTANCE_ID,
    IR_PRIMITIVE_ID,
    /* Of a pixel, as enum pixel_input has them. */
    IR_PIXEL_X,
    IR_PIXEL_Y,
    IR_PIXEL_Z,
    IR_PIXEL_W,
    IR_PIXEL_FACE,
    IR_PIXEL_ANCILLARY,
    IR_PIXEL_COVERAGE,
    /* The two weights for `interpolate`, of each ir_weights: with perspective, then without. */
    IR_PERSPECTIVE_WEIGHTS,
    IR_LINEAR_WEIGHTS = IR_PERSPECTIVE_WEIGHTS + 10,
    IR_STAGE_VALUE_COUNT = IR_LINEAR_WEIGHTS + 10
};

enum ir_weights {
    IR_AT_SAMPLE,
    IR_AT_CENTRE,
    IR_AT_CENTROID,
    IR_SLOPE_ACROSS, /* how those at the centre change from pixel to pixel */
    IR_SLOPE_DOWN,
    IR_WEIGHTS_COUNT
};

/* Of `fetch`: an offset in bytes, and a typed load's two formats. With no data format, the
 * descriptor's are used. */
enum { IR_FETCH_DATA_SHIFT = 12, IR_FETCH_NUMBER_SHIFT = 16, IR_FETCH_BITS = 19 };

/* Of `export`: an export_target, whether it is the last of its kind, and an export_format. */
enum { IR_EXPORT_DONE = EXPORT_TARGET_COUNT, IR_EXPORT_FORMAT_SHIFT = 8 };

static inline bool ir_is_of_stages(enum ir_op op)
{
    return op >= IR_STAGE_VALUE && op <= IR_QUAD_IS_NEEDED;
}

static inline ir_ref ir_stage_value(struct ir_builder *b, enum ir_stage_value value)
{
    return ir_leaf(b, IR_STAGE_VALUE, IR_I32, value);
}

static inline bool ir_is_user_value(enum ir_stage_value value)
{
    return value < IR_VERTEX_ID;
}

static inline bool ir_is_slope(enum ir_stage_value value)
{
    return value >= IR_PERSPECTIVE_WEIGHTS &&
           (value - IR_PERSPECTIVE_WEIGHTS) / 2 % IR_WEIGHTS_COUNT >= IR_SLOPE_ACROSS;
}

/* The lanes of a quad go across, then down. A coarse derivative is that of its first pixel. */
static inline ir_ref ir_derivative(struct ir_builder *b, ir_ref x, bool down, bool fine)
{
    uint32_t step = down ? 2 : 1;
    ir_ref from = ir_op_imm(b, IR_AND, ir_lane(b), ~(fine ? step : 3));
    ir_ref first = ir_op2(b, IR_SHUFFLE, x, from);
    ir_ref second = ir_op2(b, IR_SHUFFLE, x, ir_op_imm(b, IR_OR, from, step));

    return ir_op2(b, IR_FADD, second, ir_op1(b, IR_FNEG, first));
}

#endif
