/* verify_images.c: checks that an image instruction has the operands that its action takes. */
#include "ir/syntax.h"
#include "ir/verify_parts.h"

#define BIT(operand) (1U << IR_IMAGE_##operand)

/* The operands that an instruction must have, and the further ones that it may have. */
struct signature {
    uint32_t required, optional;
};

static uint32_t axis_bits(enum ir_image_shape shape, enum ir_image_operand first)
{
    return (uint32_t)low_mask(ir_shape_axes(shape)) << first;
}

static bool is_2d(enum ir_image_shape shape)
{
    return shape == IR_SHAPE_2D || shape == IR_SHAPE_2D_ARRAY;
}

static struct signature signature_of(const struct ir_image *image, uint32_t present)
{
    enum ir_image_shape shape = image->shape;
    bool is_cube = ir_shape_is_cube(shape) || shape == IR_SHAPE_FACES;
    uint32_t at = axis_bits(shape, IR_IMAGE_X) | (ir_shape_has_layers(shape) ? BIT(LAYER) : 0);
    uint32_t gradients = axis_bits(shape, IR_IMAGE_ACROSS) | axis_bits(shape, IR_IMAGE_DOWN);
    uint32_t lod = shape == IR_SHAPE_BUFFER ? 0 : BIT(LOD);
    struct signature filtered = {at | BIT(SAMPLER), BIT(REFERENCE) | (is_cube ? 0 : BIT(OFFSET))};

    switch (image->action) {
    case IR_IMAGE_TEXEL:
        if (is_2d(shape) && (present & BIT(SAMPLE_INDEX)))
            at |= BIT(SAMPLE_INDEX);
        return (struct signature){at | (image->op == IR_IMAGE_READ ? 0 : BIT(DATA)),
                                  image->op == IR_IMAGE_ATOMIC || at & BIT(SAMPLE_INDEX) ? 0 : lod};
    case IR_IMAGE_SAMPLE:
        filtered.required |= present & gradients ? gradients : 0;
        filtered.optional |= present & gradients ? BIT(MIN_LOD) : lod;
        return filtered;
    case IR_IMAGE_SAMPLE_QUAD: filtered.optional |= BIT(BIAS) | BIT(MIN_LOD); return filtered;
    case IR_IMAGE_LEVEL: return (struct signature){filtered.required, 0};
    case IR_IMAGE_GATHER: return filtered;
    default: return (struct signature){0, image->action == IR_IMAGE_SIZE ? lod : 0};
    }
}

static bool suits_shape(enum ir_image_action action, enum ir_image_shape shape)
{
    switch (action) {
    case IR_IMAGE_TEXEL: return shape < IR_SHAPE_CUBE;
    case IR_IMAGE_SAMPLE_QUAD:
    case IR_IMAGE_LEVEL:
    case IR_IMAGE_SAMPLE: return shape != IR_SHAPE_BUFFER;
    case IR_IMAGE_GATHER: return is_2d(shape) || shape >= IR_SHAPE_CUBE;
    case IR_IMAGE_SAMPLES: return is_2d(shape);
    default: return true;
    }
}

static bool suits_channels(const struct ir_image *image, uint32_t present)
{
    bool is_buffer = image->shape == IR_SHAPE_BUFFER;

    if ((present & BIT(REFERENCE)) || image->action == IR_IMAGE_SAMPLES ||
        (image->action == IR_IMAGE_SIZE && is_buffer))
        return image->channels == 1;
    if (image->action == IR_IMAGE_GATHER)
        return is_power_of_two(image->channels);
    if (image->op == IR_IMAGE_ATOMIC)
        return image->channels == 0x1 || image->channels == 0x3;
    return image->channels &&
           ((image->op == IR_IMAGE_READ && !is_buffer) || is_power_of_two(image->channels + 1U));
}

static void check_operands(const struct verifier *v, const struct ir_image *image, uint32_t present)
{
    struct signature signature = signature_of(image, present);
    uint32_t missing = (signature.required | BIT(DESCRIPTOR)) & ~present;
    uint32_t excess = present & ~(signature.required | signature.optional | BIT(DESCRIPTOR));

    VERIFY(v, !missing, "this needs the operand %s", ir_image_operand_names[lowest_bit(missing)]);
    VERIFY(v, !excess, "this takes no operand %s", ir_image_operand_names[lowest_bit(excess)]);
}

static void check_data(const struct verifier *v, const struct ir_image *image)
{
    unsigned values = image->mode == IR_COMBINE_COMPARE_EXCHANGE ? 2 : 1;
    unsigned bits = values * 32 * count_bits(image->channels);

    VERIFY(v, image->mode != IR_COMBINE_IMUL && image->mode != IR_COMBINE_FMUL,
           "no atomic multiplies");
    VERIFY(v, ir_type_bits(ir_at(v->function, image->operands[IR_IMAGE_DATA])->type) == bits,
           "the data must have %u bits", bits);
}

void verify_image(const struct verifier *v, struct ir_inst *inst)
{
    struct ir_args args = ir_args(v->function, inst);
    uint32_t present = ir_image_operands_present(inst);

    VERIFY(v, !(present >> IR_IMAGE_OPERAND_COUNT) && count_bits(present) == args.count,
           "`imm` must name each operand");
    struct ir_image image = ir_image_of(inst, args.items);
    VERIFY(v,
           image.shape < IR_SHAPE_COUNT &&
               image.action < (inst->op == IR_IMAGE_READ ? IR_IMAGE_ACTION_COUNT : 1),
           "`imm` is wrong");
    VERIFY(v, suits_shape(image.action, image.shape), "a %s image has no `%s`",
           ir_image_shape_names[image.shape], ir_image_action_names[image.action]);
    VERIFY(v, !ir_action_needs_quads(image.action) || v->module->info->stage == STAGE_FRAGMENT,
           "only a fragment shader has quads");
    check_operands(v, &image, present);
    VERIFY(v, suits_channels(&image, present), "the channels do not suit the instruction");
    VERIFY(v, inst->type == ir_image_result_type(&image), "the result does not suit the channels");
    if (inst->op != IR_IMAGE_READ)
        check_data(v, &image);
}
