/* lower_images.c: give image instructions the operands that the texture unit takes.
 *
 * Assumes:    IR_FORM_STRUCTURED and IR_FORM_INLINED. Dead code keeps channels alive.
 * Guarantees: reads give only the channels that are used, and a level or an offset of 0 is left
 *             out. Cubes are faces. 1D images and layers are as the target's features ask.
 * Cost:       nothing without images; else two walks, and a rewrite if anything changes.
 */
#include "ir/image.h"
#include "ir/rewrite.h"
#include "passes/passes.h"
#include "target/descriptors.h"

enum { X, Y, Z };

enum { CUBE_FACES = 6, LAYERS_PER_CUBE = 8 };

struct lowering {
    const struct target *target;
    uint8_t *dwords_used; /* of each value: a bit for each of the first four */
};

static uint8_t *find_used_dwords(struct arena *scratch, const struct ir_function *function)
{
    uint8_t *used = ARENA_ZEROED(scratch, uint8_t, function->insts.count);

    VEC_EACH(struct ir_inst, inst, &function->insts) {
        struct ir_args args = ir_args(function, inst);
        bool takes_one = inst->op == IR_EXTRACT && inst->type == IR_I32;
        for (uint32_t i = 0; i < args.count; i++)
            used[args.items[i]] |= (takes_one ? 1U << inst->imm : ~0U) & IR_ALL_CHANNELS;
    }
    return used;
}

/* ---- Coordinates ---- */

static ir_ref multiply_add(struct ir_builder *b, ir_ref x, ir_ref y, ir_ref z)
{
    return ir_op3(b, IR_FMA, x, y, z);
}

static ir_ref negated_if(struct ir_builder *b, ir_ref condition, ir_ref x)
{
    return ir_op3(b, IR_SELECT, condition, ir_op1(b, IR_FNEG, x), x);
}

/* Where a direction meets a cube. */
struct hit {
    ir_ref face;
    ir_ref scale; /* 1 / (2 * |major coordinate|) */
    ir_ref across[2];
    ir_ref is_negative;
};

/* A change of direction is first read along the face's own axes, which are for faces 0 to 5
 *
 *     s:  -z  +z  +x  +x  +x  -x        t:  -y  -y  +z  -z  -y  -y
 *
 * A place on the face is then s * scale, which changes by (ds - 2 * s * scale * d|major|) * scale.
 */
static void project_gradient(struct ir_builder *b, const struct hit *hit, ir_ref *d)
{
    ir_ref on_x = ir_op2(b, IR_FLT, hit->face, ir_float(b, IR_I32, 2));
    ir_ref on_z = ir_op2(b, IR_FLE, ir_float(b, IR_I32, 4), hit->face);
    ir_ref not_on_y = ir_op2(b, IR_OR, on_x, on_z);
    ir_ref signed_x = negated_if(b, hit->is_negative, d[X]);
    ir_ref signed_y = negated_if(b, hit->is_negative, d[Y]);
    ir_ref signed_z = negated_if(b, hit->is_negative, d[Z]);
    ir_ref s_unless_on_x = ir_op3(b, IR_SELECT, on_z, signed_x, d[X]);
    ir_ref along[2];

    along[0] = ir_op3(b, IR_SELECT, on_x, ir_op1(b, IR_FNEG, signed_z), s_unless_on_x);
    along[1] = ir_op3(b, IR_SELECT, not_on_y, ir_op1(b, IR_FNEG, d[Y]), signed_z);
    ir_ref major =
        ir_op3(b, IR_SELECT, on_x, signed_x, ir_op3(b, IR_SELECT, on_z, signed_z, signed_y));
    ir_ref shrink = ir_op2(b, IR_FMUL, major, ir_float(b, IR_I32, -2));
    shrink = ir_op2(b, IR_FMUL, shrink, hit->scale);
    for (unsigned axis = X; axis <= Y; axis++)
        d[axis] =
            ir_op2(b, IR_FMUL, multiply_add(b, hit->across[axis], shrink, along[axis]), hit->scale);
    d[Z] = 0;
}

static void project_on_face(struct ir_builder *b, ir_ref *operands)
{
    ir_ref *at = &operands[IR_IMAGE_X], *layer = &operands[IR_IMAGE_LAYER];
    ir_ref major = ir_op3(b, IR_CUBE_MAJOR, at[X], at[Y], at[Z]);
    struct hit hit = {.scale = ir_op1(b, IR_FRCP, ir_op1(b, IR_FABS, major))};

    hit.face = ir_op3(b, IR_CUBE_FACE, at[X], at[Y], at[Z]);
    hit.across[X] = ir_op3(b, IR_CUBE_S, at[X], at[Y], at[Z]);
    hit.across[Y] = ir_op3(b, IR_CUBE_T, at[X], at[Y], at[Z]);
    if (operands[IR_IMAGE_ACROSS]) {
        hit.is_negative = ir_op2(b, IR_FLT, major, ir_float(b, IR_I32, 0));
        project_gradient(b, &hit, &operands[IR_IMAGE_ACROSS]);
        project_gradient(b, &hit, &operands[IR_IMAGE_DOWN]);
    }
    for (unsigned axis = X; axis <= Y; axis++)
        at[axis] = multiply_add(b, hit.across[axis], hit.scale, ir_float(b, IR_I32, 1.5));
    at[Z] = 0;
    *layer =
        *layer ? multiply_add(b, *layer, ir_float(b, IR_I32, LAYERS_PER_CUBE), hit.face) : hit.face;
}

/* The middle of the only row, so that a filter takes in no border. */
static void add_row(struct ir_builder *b, ir_ref *operands)
{
    operands[IR_IMAGE_Y] = ir_float(b, IR_I32, operands[IR_IMAGE_SAMPLER] ? 0.5 : 0);
    if (operands[IR_IMAGE_ACROSS])
        operands[IR_IMAGE_ACROSS + Y] = operands[IR_IMAGE_DOWN + Y] = ir_float(b, IR_I32, 0);
}

static void drop_if_zero(const struct ir_builder *b, ir_ref *operand)
{
    if (ir_peek(b, *operand)->op == IR_CONST && !ir_peek(b, *operand)->bits.low)
        *operand = 0;
}

static void lower_operands(struct ir_builder *b, const struct target *target,
                           struct ir_image *image)
{
    ir_ref *operands = image->operands;
    bool is_1d = image->shape == IR_SHAPE_1D || image->shape == IR_SHAPE_1D_ARRAY;

    drop_if_zero(b, &operands[IR_IMAGE_LOD]);
    drop_if_zero(b, &operands[IR_IMAGE_BIAS]);
    drop_if_zero(b, &operands[IR_IMAGE_OFFSET]);
    if (operands[IR_IMAGE_SAMPLER] && operands[IR_IMAGE_LAYER] &&
        (ir_shape_is_cube(image->shape) || target_has(target, FEATURE_FLOORED_LAYERS)))
        operands[IR_IMAGE_LAYER] = ir_op1(b, IR_FROUND, operands[IR_IMAGE_LAYER]);
    if (ir_shape_is_cube(image->shape)) {
        if (operands[IR_IMAGE_LAYER] && target_has_quirk(target, QUIRK_CLAMPS_CUBE_FACES))
            operands[IR_IMAGE_LAYER] = ir_op_imm(b, IR_FMAX, operands[IR_IMAGE_LAYER], 0);
        if (operands[IR_IMAGE_X])
            project_on_face(b, operands);
        image->shape = IR_SHAPE_FACES;
    } else if (is_1d && target_has(target, FEATURE_1D_AS_2D)) {
        if (operands[IR_IMAGE_X])
            add_row(b, operands);
        image->shape = image->shape == IR_SHAPE_1D ? IR_SHAPE_2D : IR_SHAPE_2D_ARRAY;
    }
}

/* ---- Results ---- */

/* Where the lowered instruction has a channel of the original. */
static unsigned lowered_channel(const struct ir_image *from, const struct ir_image *to,
                                unsigned channel)
{
    bool gains_row = from->shape == IR_SHAPE_1D_ARRAY && to->shape == IR_SHAPE_2D_ARRAY;
    return from->action == IR_IMAGE_SIZE && gains_row && channel == Y ? Z : channel;
}

/* Emits `to` for the dwords of `from` that are used, and gives all those of `from`. */
static ir_ref read_used_channels(struct ir_builder *b, const struct ir_image *from,
                                 struct ir_image *to, unsigned used)
{
    unsigned channels[IR_IMAGE_CHANNELS], count = 0;
    ir_ref dwords[IR_IMAGE_CHANNELS];

    for (unsigned left = from->channels; left; left &= left - 1)
        channels[count++] = lowered_channel(from, to, lowest_bit(left));
    used = used & low_mask(count) ? used : 1; /* a volatile read must still happen */
    to->channels = 0;
    for (unsigned i = 0; i < count; i++)
        to->channels |= (used >> i & 1) << channels[i];
    if (to->shape == IR_SHAPE_BUFFER)
        to->channels = (uint8_t)low_mask(highest_bit(to->channels) + 1);

    bool counts_cubes = from->action == IR_IMAGE_SIZE && from->shape == IR_SHAPE_CUBE_ARRAY;
    ir_ref read = ir_emit_image(b, to);
    if (to->channels == from->channels && !counts_cubes)
        return read;
    for (unsigned i = 0; i < count; i++) {
        unsigned index = count_bits(to->channels & low_mask(channels[i]));
        dwords[i] = used >> i & 1 ? ir_extract(b, IR_I32, read, index) : ir_undef(b, IR_I32);
        if (counts_cubes && channels[i] == Z && (used >> i & 1))
            dwords[i] = ir_op_imm(b, IR_UDIV, dwords[i], CUBE_FACES);
    }
    return ir_pack(b, dwords, count);
}

/* Of a texel buffer. A null descriptor has no stride. */
static ir_ref count_texels(struct ir_builder *b, const struct target *target, ir_ref descriptor)
{
    enum { STRIDE_DWORD = 1, RECORDS_DWORD = 2 };
    ir_ref records = ir_extract(b, IR_I32, descriptor, RECORDS_DWORD);

    if (!target_has_quirk(target, QUIRK_TYPED_RANGE_IN_BYTES))
        return records;
    ir_ref stride = ir_extract(b, IR_I32, descriptor, STRIDE_DWORD);
    stride = ir_op_imm(b, IR_LSHR, stride, BUFFER_STRIDE_SHIFT);
    stride = ir_op_imm(b, IR_AND, stride, low_mask(BUFFER_STRIDE_BITS));
    return ir_op2(b, IR_UDIV, records, ir_op_imm(b, IR_UMAX, stride, 1));
}

static ir_ref visit(struct ir_rewrite *r, ir_ref old, struct ir_inst *inst)
{
    const struct lowering *lowering = r->pass;

    if (!ir_has_trait(inst, IR_TRAIT_IMAGE))
        return ir_rewrite_keep(r, inst);

    struct ir_image from = ir_image_of(inst, r->list.items), to = from;
    if (from.action == IR_IMAGE_SIZE && from.shape == IR_SHAPE_BUFFER)
        return count_texels(r->b, lowering->target, from.operands[IR_IMAGE_DESCRIPTOR]);
    lower_operands(r->b, lowering->target, &to);
    if (inst->op != IR_IMAGE_READ || from.action == IR_IMAGE_GATHER)
        return ir_emit_image(r->b, &to);
    return read_used_channels(r->b, &from, &to, lowering->dwords_used[old]);
}

/* Most of a fragment shader's samples are such. */
static bool is_as_the_hardware_has_it(const struct lowering *lowering, const struct ir_inst *inst,
                                      ir_ref ref)
{
    const uint32_t plain =
        1 << IR_IMAGE_DESCRIPTOR | 1 << IR_IMAGE_SAMPLER | 1 << IR_IMAGE_X | 1 << IR_IMAGE_Y;
    struct ir_image image = ir_image_of(inst, NULL);

    return inst->op == IR_IMAGE_READ && image.shape == IR_SHAPE_2D &&
           ir_image_operands_present(inst) == plain &&
           lowering->dwords_used[ref] == low_mask(count_bits(image.channels));
}

void pass_lower_images(struct ir_module *module, const struct target *target)
{
    const struct ir_function *function = ir_current(module);

    if (!ir_may_have(function, IR_IMAGE_READ) && !ir_may_have(function, IR_IMAGE_WRITE) &&
        !ir_may_have(function, IR_IMAGE_ATOMIC))
        return;
    struct lowering lowering = {target, find_used_dwords(module->scratch, function)};
    for (ir_ref ref = 1; ref < function->insts.count; ref++) {
        const struct ir_inst *inst = ir_at(function, ref);
        if (ir_has_trait(inst, IR_TRAIT_IMAGE) &&
            !is_as_the_hardware_has_it(&lowering, inst, ref)) {
            ir_rewrite_current(module, visit, &lowering);
            return;
        }
    }
}
