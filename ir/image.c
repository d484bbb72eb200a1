#include "ir/image.h"

_Static_assert(1 << IR_IMAGE_SAMPLER == IR_IMAGE_HAS_SAMPLER, "ir.h knows this one bit");
_Static_assert((int)IR_IMAGE_OPERAND_COUNT <= IR_IMAGE_CHANNELS_SHIFT, "a bit for each operand");

enum ir_image_operand ir_image_operand_at(const struct ir_inst *inst, uint32_t index)
{
    uint32_t present = ir_image_operands_present(inst);

    for (; present && index; index--)
        present &= present - 1;
    return present ? min_u32(lowest_bit(present), IR_IMAGE_OPERAND_COUNT) : IR_IMAGE_OPERAND_COUNT;
}

struct ir_image ir_image_of(const struct ir_inst *inst, const ir_ref *args)
{
    struct ir_image image = {.op = inst->op,
                             .flags = inst->flags,
                             .mode = inst->mode,
                             .action = inst->imm >> IR_IMAGE_ACTION_SHIFT,
                             .shape = inst->imm >> IR_IMAGE_SHAPE_SHIFT & 0xf,
                             .channels = inst->imm >> IR_IMAGE_CHANNELS_SHIFT & IR_ALL_CHANNELS};

    for (uint32_t left = ir_image_operands_present(inst); args && left; left &= left - 1)
        image.operands[lowest_bit(left)] = *args++;
    return image;
}

enum ir_type ir_image_result_type(const struct ir_image *image)
{
    if (image->op == IR_IMAGE_WRITE)
        return IR_VOID;
    return image->action == IR_IMAGE_GATHER ? IR_I128
                                            : ir_type_of_bits(32 * count_bits(image->channels));
}

ir_ref ir_emit_image(struct ir_builder *b, const struct ir_image *image)
{
    ir_ref args[IR_IMAGE_OPERAND_COUNT];
    uint32_t count = 0;
    struct ir_inst inst = {.op = image->op,
                           .type = (uint8_t)ir_image_result_type(image),
                           .flags = image->flags,
                           .mode = image->mode,
                           .imm = (uint32_t)image->action << IR_IMAGE_ACTION_SHIFT |
                                  (uint32_t)image->shape << IR_IMAGE_SHAPE_SHIFT |
                                  (uint32_t)image->channels << IR_IMAGE_CHANNELS_SHIFT};

    for (unsigned i = 0; i < IR_IMAGE_OPERAND_COUNT; i++) {
        if (image->operands[i]) {
            args[count++] = image->operands[i];
            inst.imm |= 1U << i;
        }
    }
    return ir_emit_list(b, &inst, args, count);
}

ir_ref ir_emit_access(struct ir_builder *b, const struct ir_image *texel,
                      const struct ir_inst *access)
{
    if (!texel)
        return ir_emit(b, access);

    struct ir_image image = *texel;
    image.op = access->op == IR_LOAD    ? IR_IMAGE_READ
               : access->op == IR_STORE ? IR_IMAGE_WRITE
                                        : IR_IMAGE_ATOMIC;
    image.flags = access->flags;
    image.mode = access->mode;
    image.channels = (uint8_t)low_mask(ir_type_bits(ir_access_type(&b->function, access)) / 32);
    image.operands[IR_IMAGE_DATA] = access->arg[2];
    return ir_emit_image(b, &image);
}

unsigned ir_shape_axes(enum ir_image_shape shape)
{
    if (shape <= IR_SHAPE_1D_ARRAY)
        return 1;
    return shape == IR_SHAPE_3D || ir_shape_is_cube(shape) ? 3 : 2;
}

bool ir_shape_has_layers(enum ir_image_shape shape)
{
    return shape == IR_SHAPE_1D_ARRAY || shape == IR_SHAPE_2D_ARRAY ||
           shape == IR_SHAPE_CUBE_ARRAY || shape == IR_SHAPE_FACES;
}
