/* images.c: the instructions that read, write, sample and query images. */
#include "frontend/images.h"
#include "frontend/handlers.h"
#include "frontend/kernel.h"
#include "frontend/maths.h"
#include "frontend/stage.h"

enum { IMAGE_OPERAND, COORDINATE_OPERAND, THIRD_OPERAND };

/* The image operands that an instruction may have. */
enum {
    OFFSET = SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask,
    FOUR_OFFSETS = SpvImageOperandsConstOffsetsMask | SpvImageOperandsOffsetsMask,
    LEVEL = SpvImageOperandsLodMask | SpvImageOperandsGradMask,
    SCOPED = SpvImageOperandsMakeTexelAvailableMask | SpvImageOperandsMakeTexelVisibleMask,
    /* The hardware extends a narrow integer as its format says, which must agree. */
    ON_ANY = SpvImageOperandsNonPrivateTexelMask | SpvImageOperandsVolatileTexelMask |
             SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask |
             SpvImageOperandsNontemporalMask,
    ON_TEXELS = SpvImageOperandsLodMask | OFFSET | SpvImageOperandsSampleMask | SCOPED,
    ON_SAMPLES = LEVEL | OFFSET | SpvImageOperandsMinLodMask,
    ON_QUAD_SAMPLES = SpvImageOperandsBiasMask | OFFSET | SpvImageOperandsMinLodMask,
    ON_GATHERS = OFFSET | FOUR_OFFSETS,
};

struct access {
    struct ir_image image;
    const struct type *type; /* of the image */
    uint32_t mask;           /* its image operands */
    const ir_ref *four_offsets;
};

/* ---- Operands ---- */

static struct access begin_access(struct reader *r, struct value handle,
                                  enum ir_image_action action)
{
    const struct type *type = handle.type;
    uint32_t id = literal(r, IMAGE_OPERAND);
    bool filters =
        action == IR_IMAGE_SAMPLE || action == IR_IMAGE_GATHER || ir_action_needs_quads(action);

    if (ir_action_needs_quads(action))
        require_fragment(r);
    CHECK(r, type->kind == TYPE_HANDLE && type->descriptor != GCNC_DESCRIPTOR_SAMPLER,
          "%%%u is not an image", id);
    if (type->image.shape == IR_SHAPE_COUNT)
        UNSUPPORTED(r, "unsupported Dim: %%%u is none of Vulkan's images", id);
    CHECK(r, !filters || (type->scalars == 2 && !type->image.is_multisampled),
          "%%%u cannot be sampled", id);

    struct ir_image image = {.op = IR_IMAGE_READ,
                             .flags = spv_image_flags(r, id, type),
                             .action = (uint8_t)action,
                             .shape = type->image.shape,
                             .operands = {handle.refs[0], filters ? handle.refs[1] : 0}};
    for (uint32_t i = 0; r->is_kernel && i <= filters; i++)
        image.operands[i] = spv_load_descriptor(
            r, i || image.shape == IR_SHAPE_BUFFER ? IR_I128 : IR_I256, image.operands[i]);
    if (action == IR_IMAGE_TEXEL && ir_shape_is_cube(image.shape))
        image.shape = IR_SHAPE_2D_ARRAY;
    return (struct access){.image = image, .type = type};
}

static ir_ref resize(struct ir_builder *b, enum ir_type to, const struct type *type, ir_ref x)
{
    return type->component == TYPE_FLOAT ? resize_float(b, to, x)
                                         : ir_resize(b, to, x, type->is_signed);
}

/* The first `count` components of an operand, in 32 bits each. */
static void read_numbers(struct reader *r, uint32_t index, enum type_kind kind, uint32_t count,
                         ir_ref *numbers)
{
    /* A kernel may sample at integer coordinates. */
    bool converts =
        r->is_kernel && kind == TYPE_FLOAT && operand(r, index).type->component == TYPE_INT;
    if (converts)
        kind = TYPE_INT;
    struct value value = spv_numeric_operand(r, index, kind);

    CHECK(r, value.type->length >= count, "%%%u has too few components", literal(r, index));
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = kind == TYPE_FLOAT ? resize_float(r->b, IR_I32, value.refs[i])
                                        : ir_resize(r->b, IR_I32, value.refs[i], true);
    for (uint32_t i = 0; converts && i < count; i++)
        numbers[i] = ir_convert(r->b, IR_STOF, IR_I32, numbers[i]);
}

static enum type_kind coordinate_kind(const struct ir_image *image)
{
    return image->operands[IR_IMAGE_SAMPLER] ? TYPE_FLOAT : TYPE_INT;
}

/* Returns the component after the axes, if it is asked for or is the layer. */
static ir_ref read_coordinates(struct reader *r, struct ir_image *image, bool has_divisor)
{
    unsigned axes = ir_shape_axes(image->shape);
    bool has_layer = ir_shape_has_layers(image->shape);
    ir_ref numbers[IR_IMAGE_AXES + 1] = {0};

    read_numbers(r, COORDINATE_OPERAND, coordinate_kind(image), axes + (has_layer || has_divisor),
                 numbers);
    memcpy(&image->operands[IR_IMAGE_X], numbers, axes * sizeof *numbers);
    image->operands[IR_IMAGE_LAYER] = has_layer ? numbers[axes] : 0;
    return numbers[axes];
}

static ir_ref pack_offset(struct ir_builder *b, const ir_ref *offsets, unsigned axes)
{
    uint32_t field = (uint32_t)low_mask(IR_IMAGE_OFFSET_BITS), constant = 0;
    ir_ref packed = 0;

    for (unsigned axis = 0; axis < axes; axis++) {
        ir_ref offset = ir_resize(b, IR_I32, offsets[axis], true);
        if (ir_peek(b, offset)->op == IR_CONST) {
            constant |= (ir_peek(b, offset)->bits.low & field) << 8 * axis;
            continue;
        }
        offset = ir_op_imm(b, IR_SHL, ir_op_imm(b, IR_AND, offset, field), 8 * axis);
        packed = packed ? ir_op2(b, IR_OR, packed, offset) : offset;
    }
    return packed ? ir_op_imm(b, IR_OR, packed, constant) : ir_i32(b, constant);
}

static void read_offset(struct reader *r, struct ir_image *image, uint32_t index)
{
    unsigned axes = ir_shape_axes(image->shape);
    ir_ref offsets[IR_IMAGE_AXES], *at = &image->operands[IR_IMAGE_X];

    read_numbers(r, index, TYPE_INT, axes, offsets);
    if (image->action != IR_IMAGE_TEXEL)
        image->operands[IR_IMAGE_OFFSET] = pack_offset(r->b, offsets, axes);
    for (unsigned axis = 0; image->action == IR_IMAGE_TEXEL && axis < axes; axis++)
        at[axis] = ir_op2(r->b, IR_IADD, at[axis], offsets[axis]);
}

static const ir_ref *read_four_offsets(struct reader *r, uint32_t index)
{
    struct value value = operand(r, index);
    const struct type *type = value.type;

    CHECK(r,
          type->kind == TYPE_ARRAY && type->length == 4 && type->element->component == TYPE_INT &&
              type->element->length == 2,
          "%%%u is not an array of four offsets", literal(r, index));
    return value.refs;
}

/* Returns the index after the operands that one bit of the mask brings. */
static uint32_t read_image_operand(struct reader *r, struct access *a, uint32_t bit, uint32_t index)
{
    struct ir_image *image = &a->image;
    ir_ref *operands = image->operands;

    switch (bit) {
    case SpvImageOperandsBiasMask:
        read_numbers(r, index, TYPE_FLOAT, 1, &operands[IR_IMAGE_BIAS]);
        break;
    case SpvImageOperandsLodMask:
        read_numbers(r, index, coordinate_kind(image), 1, &operands[IR_IMAGE_LOD]);
        break;
    case SpvImageOperandsGradMask:
        read_numbers(r, index++, TYPE_FLOAT, ir_shape_axes(image->shape),
                     &operands[IR_IMAGE_ACROSS]);
        read_numbers(r, index, TYPE_FLOAT, ir_shape_axes(image->shape), &operands[IR_IMAGE_DOWN]);
        break;
    case SpvImageOperandsConstOffsetMask:
    case SpvImageOperandsOffsetMask: read_offset(r, image, index); break;
    case SpvImageOperandsConstOffsetsMask:
    case SpvImageOperandsOffsetsMask: a->four_offsets = read_four_offsets(r, index); break;
    case SpvImageOperandsSampleMask:
        read_numbers(r, index, TYPE_INT, 1, &operands[IR_IMAGE_SAMPLE_INDEX]);
        break;
    case SpvImageOperandsMinLodMask:
        read_numbers(r, index, TYPE_FLOAT, 1, &operands[IR_IMAGE_MIN_LOD]);
        break;
    default: image->flags |= spv_scope_coherence(r, index);
    }
    return index + 1;
}

/* The mask at `index`, if the instruction goes on so far, and what follows it. */
static void read_image_operands(struct reader *r, struct access *a, uint32_t index,
                                uint32_t allowed)
{
    uint32_t mask = a->mask = index < r->inst.count ? literal(r, index++) : 0;

    if (ir_shape_is_cube(a->image.shape))
        allowed &= ~(uint32_t)(OFFSET | FOUR_OFFSETS);
    if (a->image.shape == IR_SHAPE_BUFFER || a->type->image.is_multisampled)
        allowed &= ~(uint32_t)LEVEL;
    CHECK(r, !(mask & ~(allowed | ON_ANY)), "image operands 0x%x do not suit it",
          mask & ~(allowed | ON_ANY));
    CHECK(r, !(mask & SpvImageOperandsSampleMask) == !a->type->image.is_multisampled,
          "a multisampled image needs a Sample operand, and no other takes one");
    for (uint32_t left = mask & ~(uint32_t)ON_ANY; left; left &= left - 1)
        index = read_image_operand(r, a, left & -left, index);

    a->image.flags |= (mask & SpvImageOperandsVolatileTexelMask ? IR_VOLATILE : 0) |
                      (mask & SpvImageOperandsNontemporalMask ? IR_NONTEMPORAL : 0);
    if (a->image.op != IR_IMAGE_READ || a->image.flags & (IR_COHERENT | IR_VOLATILE) ||
        (mask & SpvImageOperandsNonPrivateTexelMask && is_storage_handle(a->type)))
        a->image.flags &= ~IR_INVARIANT;
}

/* ---- Results ---- */

static bool is_numeric(const struct type *type)
{
    return (type->component == TYPE_INT || type->component == TYPE_FLOAT) &&
           type->length <= IR_IMAGE_CHANNELS;
}

/* The only format with 64 bits in a component has one component, which takes two channels. */
static bool is_wide_texel(const struct type *type)
{
    return type->component == TYPE_INT && type->scalar == IR_I64;
}

static void define_result(struct reader *r, ir_ref dwords)
{
    const struct type *type = r->inst.type;
    ir_ref *result = new_result(r);

    for (uint32_t i = 0; i < type->length; i++)
        result[i] = resize(r->b, type->scalar, type, ir_extract(r->b, IR_I32, dwords, i));
}

static void read_channels(struct reader *r, struct ir_image *image)
{
    expect_result(r, is_numeric(r->inst.type));
    image->channels = (uint8_t)low_mask(r->inst.type->length);
    define_result(r, ir_emit_image(r->b, image));
}

static void read_texel(struct reader *r, struct ir_image *image)
{
    enum { ALPHA = 3 };

    if (!is_wide_texel(r->inst.type)) {
        read_channels(r, image);
        return;
    }
    image->channels = (uint8_t)low_mask(2);
    ir_ref *result = new_result(r);
    for (uint32_t i = 0; i < r->inst.type->length; i++)
        result[i] = i ? ir_const(r->b, IR_I64, i == ALPHA) : ir_emit_image(r->b, image);
}

/* ---- Texels ---- */

/* The coordinates count from the pixel, and its own layer is read. */
static void read_attachment_coordinates(struct reader *r, struct ir_image *image)
{
    ir_ref *at = &image->operands[IR_IMAGE_X], place[3];

    require_fragment(r);
    read_numbers(r, COORDINATE_OPERAND, TYPE_INT, 2, at);
    spv_pixel_place(r, place);
    for (unsigned axis = 0; axis < 2; axis++)
        at[axis] = ir_op2(r->b, IR_IADD, place[axis], at[axis]);
    image->operands[IR_IMAGE_LAYER] = place[2];
}

void spv_image_read(struct reader *r)
{
    struct access a = begin_access(r, operand(r, IMAGE_OPERAND), IR_IMAGE_TEXEL);

    if (a.type->descriptor == GCNC_DESCRIPTOR_INPUT_ATTACHMENT)
        read_attachment_coordinates(r, &a.image);
    else
        read_coordinates(r, &a.image, false);
    read_image_operands(r, &a, THIRD_OPERAND, ON_TEXELS);
    read_texel(r, &a.image);
}

static struct access begin_writing(struct reader *r, struct value handle)
{
    struct access a = begin_access(r, handle, IR_IMAGE_TEXEL);

    CHECK(r, is_storage_handle(a.type), "%%%u is not a storage image", literal(r, IMAGE_OPERAND));
    a.image.op = IR_IMAGE_WRITE;
    read_coordinates(r, &a.image, false);
    return a;
}

void spv_image_write(struct reader *r)
{
    struct access a = begin_writing(r, operand(r, IMAGE_OPERAND));
    struct value texel = operand(r, THIRD_OPERAND);
    uint32_t count = min_u32(texel.type->length, a.type->image.components);
    ir_ref dwords[IR_IMAGE_CHANNELS], *data = &a.image.operands[IR_IMAGE_DATA];

    CHECK(r, is_numeric(texel.type), "%%%u is not a texel", literal(r, THIRD_OPERAND));
    read_image_operands(r, &a, THIRD_OPERAND + 1, ON_TEXELS);
    for (uint32_t i = 0; i < count && !is_wide_texel(texel.type); i++)
        dwords[i] = resize(r->b, IR_I32, texel.type, texel.refs[i]);
    *data = is_wide_texel(texel.type) ? texel.refs[0] : ir_pack(r->b, dwords, count);
    a.image.channels = (uint8_t)low_mask(width_of(r->b, *data) / 32);
    ir_emit_image(r->b, &a.image);
}

void spv_texel_pointer(struct reader *r)
{
    const struct type *type = r->inst.type;
    struct pointer to_image = spv_pointer_operand(r, IMAGE_OPERAND);
    struct access a = begin_writing(r, spv_load_value(r, &to_image));

    expect_result(r, type->kind == TYPE_POINTER && type->storage == SpvStorageClassImage);
    if (a.type->image.is_multisampled)
        read_numbers(r, THIRD_OPERAND, TYPE_INT, 1, &a.image.operands[IR_IMAGE_SAMPLE_INDEX]);

    struct pointer pointer = {.to = {type_by_id(r, type->pointee_id), .flags = a.image.flags},
                              .storage = type->storage,
                              .kind = POINTER_TEXEL,
                              .texel = arena_copy(r->arena, &a.image, sizeof a.image)};
    spv_define_pointer(r, &pointer);
}

/* ---- Through a sampler ---- */

static void project(struct reader *r, struct ir_image *image, ir_ref divisor)
{
    CHECK(r, !ir_shape_has_layers(image->shape) && !ir_shape_is_cube(image->shape),
          "an array or a cube has no projection");
    ir_ref scale = ir_op1(r->b, IR_FRCP, divisor);
    for (unsigned i = IR_IMAGE_REFERENCE; i <= IR_IMAGE_Z; i++)
        if (image->operands[i] && (i == IR_IMAGE_REFERENCE || i >= IR_IMAGE_X))
            image->operands[i] = multiply_floats(r->b, image->operands[i], scale);
}

void spv_image_sample(struct reader *r)
{
    /* The eight opcodes count through these three choices. */
    uint32_t variant = r->inst.opcode - SpvOpImageSampleImplicitLod;
    bool is_explicit = variant & 1, compares = variant & 2, projects = variant & 4;
    struct access a = begin_access(r, operand(r, IMAGE_OPERAND),
                                   is_explicit ? IR_IMAGE_SAMPLE : IR_IMAGE_SAMPLE_QUAD);
    ir_ref divisor = read_coordinates(r, &a.image, projects);

    if (compares)
        read_numbers(r, THIRD_OPERAND, TYPE_FLOAT, 1, &a.image.operands[IR_IMAGE_REFERENCE]);
    if (projects)
        project(r, &a.image, divisor);
    read_image_operands(r, &a, THIRD_OPERAND + compares,
                        is_explicit ? ON_SAMPLES : ON_QUAD_SAMPLES);
    CHECK(r, count_bits(a.mask & LEVEL) == is_explicit, "needs either Lod or Grad");
    CHECK(r, !a.image.operands[IR_IMAGE_MIN_LOD] || !(a.mask & SpvImageOperandsLodMask),
          "MinLod does not go with Lod");
    expect_result(r, !compares || r->inst.type->kind == TYPE_FLOAT);
    read_texel(r, &a.image);
}

/* Each offset names one texel, which is the last of the four that a gather with it gives. */
static ir_ref gather_apart(struct ir_builder *b, struct access *a)
{
    enum { COUNT = 4, AXES = 2 };
    ir_ref texels[COUNT];

    for (size_t i = 0; i < COUNT; i++) {
        a->image.operands[IR_IMAGE_OFFSET] = pack_offset(b, a->four_offsets + AXES * i, AXES);
        texels[i] = ir_extract(b, IR_I32, ir_emit_image(b, &a->image), COUNT - 1);
    }
    return ir_pack(b, texels, COUNT);
}

void spv_image_gather(struct reader *r)
{
    struct access a = begin_access(r, operand(r, IMAGE_OPERAND), IR_IMAGE_GATHER);
    uint32_t component = 0;

    CHECK(r, a.image.shape >= IR_SHAPE_2D && a.image.shape != IR_SHAPE_3D,
          "only 2D images and cubes can be gathered from");
    expect_result(r, is_numeric(r->inst.type) && r->inst.type->length == IR_IMAGE_CHANNELS);
    if (is_wide_texel(r->inst.type))
        UNSUPPORTED(r, "unsupported gather of 64-bit texels");
    if (r->inst.type->component == TYPE_INT && r->root->input->target.skews_integer_gathers)
        UNSUPPORTED(r, "unsupported gather from an integer image on this processor");
    read_coordinates(r, &a.image, false);
    if (r->inst.opcode == SpvOpImageDrefGather)
        read_numbers(r, THIRD_OPERAND, TYPE_FLOAT, 1, &a.image.operands[IR_IMAGE_REFERENCE]);
    else
        component = spv_constant_operand(r, THIRD_OPERAND);
    CHECK(r, component < IR_IMAGE_CHANNELS, "a texel has no component %u", component);
    a.image.channels = (uint8_t)(1U << component);
    read_image_operands(r, &a, THIRD_OPERAND + 1, ON_GATHERS);
    define_result(r, a.four_offsets ? gather_apart(r->b, &a) : ir_emit_image(r->b, &a.image));
}

/* ---- Queries ---- */

static struct access begin_query(struct reader *r, enum ir_image_action action, uint32_t components)
{
    struct access a = begin_access(r, operand(r, IMAGE_OPERAND), action);
    enum ir_image_shape shape = a.image.shape;

    if (!components)
        components = ir_shape_axes(shape) - ir_shape_is_cube(shape) + ir_shape_has_layers(shape);
    expect_result(r, r->inst.type->component == TYPE_INT && r->inst.type->length == components);
    a.image.flags = IR_INVARIANT;
    return a;
}

static void check_has_levels(struct reader *r, const struct access *a)
{
    CHECK(r, a->image.shape != IR_SHAPE_BUFFER && !a->type->image.is_multisampled,
          "%%%u has no levels", literal(r, IMAGE_OPERAND));
}

void spv_image_size(struct reader *r)
{
    struct access a = begin_query(r, IR_IMAGE_SIZE, 0);

    if (r->inst.opcode == SpvOpImageQuerySizeLod) {
        check_has_levels(r, &a);
        read_numbers(r, 1, TYPE_INT, 1, &a.image.operands[IR_IMAGE_LOD]);
    }
    read_channels(r, &a.image);
}

/* The layer plays no part, and the coordinate lacks it. */
void spv_image_lod(struct reader *r)
{
    struct access a = begin_access(r, operand(r, IMAGE_OPERAND), IR_IMAGE_LEVEL);

    expect_result(r, r->inst.type->component == TYPE_FLOAT && r->inst.type->length == 2);
    a.image.shape -= ir_shape_has_layers(a.image.shape);
    read_coordinates(r, &a.image, false);
    read_channels(r, &a.image);
}

void spv_image_levels(struct reader *r)
{
    struct access a = begin_query(r, IR_IMAGE_SIZE, 1);

    check_has_levels(r, &a);
    a.image.channels = 1 << IR_IMAGE_LEVELS_CHANNEL;
    define_result(r, ir_emit_image(r->b, &a.image));
}

void spv_image_samples(struct reader *r)
{
    struct access a = begin_query(r, IR_IMAGE_SAMPLES, 1);

    CHECK(r, a.type->image.is_multisampled, "%%%u is not multisampled", literal(r, IMAGE_OPERAND));
    read_channels(r, &a.image);
}
