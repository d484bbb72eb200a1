/* image.h: the operands and the immediate of image_read, image_write and image_atomic.
 *
 * Their list holds some of the operands below, in that order, and the immediate says which.
 * struct ir_image is the same instruction spread out, for code that looks inside or builds one.
 */
#ifndef GCNC_IR_IMAGE_H
#define GCNC_IR_IMAGE_H

#include "ir/builder.h"

enum ir_image_action {
    IR_IMAGE_TEXEL,       /* one texel, at integer coordinates; all that writes and atomics do */
    IR_IMAGE_SAMPLE,      /* filtered, at float coordinates */
    IR_IMAGE_GATHER,      /* one channel of the four texels that a filter would use, in level 0 */
    IR_IMAGE_SIZE,        /* a level's extents, then the layers or cubes; in w, how many levels */
    IR_IMAGE_SAMPLES,     /* how many each texel has */
    IR_IMAGE_SAMPLE_QUAD, /* as a sample, with gradients from the coordinates across the quad */
    IR_IMAGE_LEVEL,       /* the one that such a sample would read, and that before it is clamped */
    IR_IMAGE_ACTION_COUNT
};

/* Texels of cubes are reached as those of 2D arrays, with six layers for each cube. */
enum ir_image_shape {
    IR_SHAPE_BUFFER,
    IR_SHAPE_1D,
    IR_SHAPE_1D_ARRAY,
    IR_SHAPE_2D,
    IR_SHAPE_2D_ARRAY,
    IR_SHAPE_3D,
    IR_SHAPE_CUBE, /* x, y and z are a direction */
    IR_SHAPE_CUBE_ARRAY,
    /* Cubes after lower-images. x and y go from 1 to 2 across a face, and the layer is
     * 8 * cube + face. A size counts faces. */
    IR_SHAPE_FACES,
    IR_SHAPE_COUNT
};

enum {
    IR_IMAGE_AXES = 3,
    IR_IMAGE_CHANNELS = 4,
    IR_IMAGE_LEVELS_CHANNEL = 3,
    IR_ALL_CHANNELS = 0xf
};

/* From the offset on, each is an i32, in the hardware's order. From the bias on they are
 * floats if there is a sampler. */
enum ir_image_operand {
    IR_IMAGE_DESCRIPTOR, /* an i256, or an i128 for a buffer */
    IR_IMAGE_SAMPLER,    /* an i128 */
    IR_IMAGE_DATA,       /* a dword for each channel; in an atomic, as for `atomic` */
    IR_IMAGE_OFFSET,     /* in texels: a signed number of six bits in each axis's byte */
    IR_IMAGE_BIAS,       /* added to the level */
    IR_IMAGE_REFERENCE,  /* for a depth comparison */
    IR_IMAGE_ACROSS,     /* the two gradients, each with an operand for each axis */
    IR_IMAGE_DOWN = IR_IMAGE_ACROSS + IR_IMAGE_AXES,
    IR_IMAGE_X = IR_IMAGE_DOWN + IR_IMAGE_AXES,
    IR_IMAGE_Y,
    IR_IMAGE_Z,
    IR_IMAGE_LAYER, /* a float is rounded, ties to even */
    IR_IMAGE_SAMPLE_INDEX,
    IR_IMAGE_LOD, /* 0 if it is left out, and there are no gradients */
    IR_IMAGE_MIN_LOD,
    IR_IMAGE_OPERAND_COUNT
};

enum { IR_IMAGE_OFFSET_BITS = 6 };

/* The fields of the immediate. Below them is a bit for each operand that is present. */
enum { IR_IMAGE_CHANNELS_SHIFT = 20, IR_IMAGE_SHAPE_SHIFT = 24, IR_IMAGE_ACTION_SHIFT = 28 };

struct ir_image {
    uint8_t op, flags, mode; /* as in struct ir_inst */
    uint8_t action;          /* enum ir_image_action */
    uint8_t shape;           /* enum ir_image_shape */
    /* A bit for each of x, y, z and w. A read gives those that are set, side by side. A write, an
     * atomic, and any access to a texel of a buffer take the first few. */
    uint8_t channels;
    ir_ref operands[IR_IMAGE_OPERAND_COUNT]; /* 0 where there is none */
};

static inline uint32_t ir_image_operands_present(const struct ir_inst *inst)
{
    return inst->imm & (uint32_t)low_mask(IR_IMAGE_CHANNELS_SHIFT);
}

/* What the operand at an index in the list is; IR_IMAGE_OPERAND_COUNT if it is one too many. */
enum ir_image_operand ir_image_operand_at(const struct ir_inst *inst, uint32_t index);

/* `args` is the instruction's list, or NULL to leave the operands out. */
struct ir_image ir_image_of(const struct ir_inst *inst, const ir_ref *args);

enum ir_type ir_image_result_type(const struct ir_image *image);
ir_ref ir_emit_image(struct ir_builder *b, const struct ir_image *image);

/* Emits a load, a store or an atomic: on a texel in place of its own address, unless that is NULL.
 */
ir_ref ir_emit_access(struct ir_builder *b, const struct ir_image *texel,
                      const struct ir_inst *access);

/* How many of x, y and z a shape's coordinates have. */
unsigned ir_shape_axes(enum ir_image_shape shape);
bool ir_shape_has_layers(enum ir_image_shape shape);

static inline bool ir_action_needs_quads(enum ir_image_action action)
{
    return action == IR_IMAGE_SAMPLE_QUAD || action == IR_IMAGE_LEVEL;
}

static inline bool ir_shape_is_cube(enum ir_image_shape shape)
{
    return shape == IR_SHAPE_CUBE || shape == IR_SHAPE_CUBE_ARRAY;
}

#endif
