/* draw_pixels.c: gather quads into pixel waves, and give those their registers and attributes.
 *
 * A wave takes quads of as many primitives as fit. All four lanes of a quad get their inputs, but
 * only the covered ones start active.
 */
#include "sim/draw.h"
#include "sim/reals.h"

enum {
    NEW_PRIMITIVE_SHIFT = 15, /* of the primitive mask, which has no bit for the first quad */
    PARAMETER_OFFSET = 0x200, /* in LDS. It is not 0, so that code which clears m0 is caught. */
    ANCILLARY_LAYER_SHIFT = 16,
};

/* ---- Attributes ---- */

static struct texel constant_texel(float x, float y, float z, float w)
{
    return (struct texel){{float_to_bits(x), float_to_bits(y), float_to_bits(z), float_to_bits(w)},
                          0};
}

static uint32_t half_difference(uint32_t a, uint32_t b, unsigned shift)
{
    double difference = (double)half_to_float(a >> shift) - half_to_float(b >> shift);
    return (uint32_t)half_from_real(difference) << shift;
}

static struct texel difference(struct texel a, struct texel b, bool is_halves)
{
    for (unsigned i = 0; i < CHANNELS; i++) {
        uint32_t to = a.channels[i], from = b.channels[i];
        a.channels[i] = is_halves ? half_difference(to, from, 0) | half_difference(to, from, 16)
                                  : float_to_bits(float_from_bits(to) - float_from_bits(from));
    }
    a.poison |= b.poison;
    return a;
}

/* The hardware may rotate a triangle, and only FLAT_SHADE makes P0 the provoking vertex. So here it
 * is otherwise the second corner. */
static void set_up_attribute(const struct draw *draw, const struct primitive *primitive,
                             uint32_t control, struct texel *parameters)
{
    parameters[P10] = parameters[P20] = (struct texel){0};
    if (control & INPUT_PT_SPRITE_TEX && primitive->is_point) {
        parameters[P0] = constant_texel(0, 0, 0, 1);
        parameters[P10] = constant_texel(1, 0, 0, 0);
        parameters[P20] = constant_texel(0, 1, 0, 0);
        return;
    }
    if (control & INPUT_USE_DEFAULT) {
        float colour = (float)(control >> (INPUT_DEFAULT_VAL_SHIFT + 1) & 1);
        parameters[P0] =
            constant_texel(colour, colour, colour, (float)(control >> INPUT_DEFAULT_VAL_SHIFT & 1));
        return;
    }

    unsigned target = EXPORT_PARAM0 + (control & INPUT_OFFSET_MASK);
    struct texel at[CORNERS];
    for (unsigned i = 0; i < CORNERS; i++)
        at[i] = stage_exported(&draw->vertex, target, primitive->corners[i].lane);
    if (control & INPUT_FLAT_SHADE || primitive->is_point) {
        parameters[P0] = at[0];
        return;
    }
    parameters[P0] = at[1];
    parameters[P10] = difference(at[2], at[1], control & INPUT_FP16_INTERP_MODE);
    parameters[P20] = difference(at[0], at[1], control & INPUT_FP16_INTERP_MODE);
}

static const struct wave_primitive *set_up_primitive(struct draw *draw,
                                                     const struct primitive *primitive)
{
    struct pixel_batch *batch = &draw->batch;
    if (batch->quad_count &&
        batch->primitive_of[batch->quad_count - 1]->serial == primitive->serial)
        return batch->primitive_of[batch->quad_count - 1];

    struct wave_primitive *added = &batch->primitives[batch->primitive_count++];
    added->serial = primitive->serial;
    added->is_front = primitive->is_front;
    added->layer = primitive->layer;
    for (unsigned i = 0; i < attribute_count(&draw->registers); i++)
        set_up_attribute(draw, primitive, draw->registers.input_cntl[i], added->attributes[i]);
    return added;
}

/* ---- Registers ---- */

static struct pixel pixel_of(const struct quad *quad, unsigned index, uint32_t layer)
{
    return (struct pixel){quad->x + index % 2, quad->y + index / 2, layer};
}

/* With one sample, at the centre, the three places of each kind of weights are the same. */
static uint32_t input_value(const struct draw *draw, enum pixel_input input, unsigned part,
                            unsigned lane)
{
    const struct quad *quad = &draw->batch.quads[lane / QUAD_LANES];
    const struct wave_primitive *primitive = draw->batch.primitive_of[lane / QUAD_LANES];
    const struct fragment *fragment = &quad->fragments[lane % QUAD_LANES];
    struct pixel pixel = pixel_of(quad, lane % QUAD_LANES, primitive->layer);
    uint32_t control = draw->registers.baryc_cntl;
    float centre = control & POS_FLOAT_ULC ? 0 : 0.5f;

    switch (input) {
    case PERSP_SAMPLE:
    case PERSP_CENTER:
    case PERSP_CENTROID: return float_to_bits(fragment->perspective[part]);
    case PERSP_PULL_MODEL:
        return float_to_bits((part < 2 ? fragment->perspective[part] : 1) / fragment->w);
    case LINEAR_SAMPLE:
    case LINEAR_CENTER:
    case LINEAR_CENTROID: return float_to_bits(fragment->linear[part]);
    case POS_X_FLOAT: return float_to_bits((float)pixel.x + centre);
    case POS_Y_FLOAT: return float_to_bits((float)pixel.y + centre);
    case POS_Z_FLOAT: return float_to_bits(fragment->z);
    case POS_W_FLOAT: return float_to_bits(fragment->w);
    case FRONT_FACE:
        return control & FRONT_FACE_ALL_BITS ? primitive->is_front
                                             : float_to_bits(primitive->is_front ? 1 : -1);
    case ANCILLARY: return pixel.layer << ANCILLARY_LAYER_SHIFT;
    case SAMPLE_COVERAGE: return quad->covered >> lane % QUAD_LANES & 1;
    case POS_FIXED_PT: return pixel.x | pixel.y << 16;
    default: return 0;
    }
}

/* Where all pixels are wholly covered, as they are here, the hardware may leave out centroids that
 * equal the centres which it also loads. */
static uint32_t omitted_centroids(const struct draw_registers *registers)
{
    uint32_t centres = registers->input_ena & (1 << PERSP_CENTER | 1 << LINEAR_CENTER);
    return registers->in_control & BC_OPTIMIZE_DISABLE ? 0 : registers->input_ena & centres << 1;
}

static void preload_inputs(const struct draw *draw, struct wave *wave)
{
    const struct draw_registers *registers = &draw->registers;
    uint32_t loaded = registers->input_ena & ~omitted_centroids(registers), row[LANES] = {0};
    uint64_t lanes = low_mask(draw->batch.quad_count * QUAD_LANES);
    unsigned vgpr = 0;

    for (enum pixel_input input = 0; input < PIXEL_INPUT_COUNT; input++) {
        if (!(registers->input_addr >> input & 1))
            continue;
        for (unsigned part = 0; part < pixel_input_vgprs(input); part++, vgpr++) {
            if (!(loaded >> input & 1))
                continue;
            EACH_LANE_OF(lane, lanes)
                row[lane] = input_value(draw, input, part, (unsigned)lane);
            vgpr_write(wave, ISA_REG_VGPR0 + vgpr, row, NULL, lanes, UINT32_MAX);
        }
    }
}

static uint32_t primitive_mask(const struct draw *draw)
{
    const struct pixel_batch *batch = &draw->batch;
    uint32_t mask =
        PARAMETER_OFFSET | (omitted_centroids(&draw->registers) ? CENTROIDS_OMITTED : 0);
    for (unsigned i = 1; i < batch->quad_count; i++)
        mask |= (uint32_t)(batch->primitive_of[i] != batch->primitive_of[i - 1])
                << (NEW_PRIMITIVE_SHIFT + i);
    return mask;
}

/* ---- Waves ---- */

void draw_flush_quads(struct draw *draw)
{
    struct pixel_batch *batch = &draw->batch;
    if (!batch->quad_count)
        return;
    batch->primitive_mask = primitive_mask(draw);
    struct wave *wave = stage_start_wave(&draw->pixel, batch->covered, &batch->primitive_mask, 1);
    wave->barred_from_stores = ~batch->covered;
    preload_inputs(draw, wave);
    stage_run_wave(&draw->pixel);

    EACH_LANE_OF(each, batch->covered & draw->pixel.valid_lanes) {
        unsigned lane = (unsigned)each, index = lane % QUAD_LANES;
        const struct quad *quad = &batch->quads[lane / QUAD_LANES];
        targets_write(draw, pixel_of(quad, index, batch->primitive_of[lane / QUAD_LANES]->layer),
                      quad->fragments[index].z, lane);
    }
    batch->quad_count = batch->primitive_count = 0;
    batch->covered = 0;
}

static bool overlaps_batch(const struct pixel_batch *batch, const struct quad *quad)
{
    for (const struct quad *other = batch->quads; other != batch->quads + batch->quad_count;
         other++)
        if (other->x == quad->x && other->y == quad->y && other->covered & quad->covered)
            return true;
    return false;
}

void draw_quad(struct draw *draw, const struct primitive *primitive, struct quad *quad)
{
    struct pixel_batch *batch = &draw->batch;

    /* An early test must see the depths of all that came before. */
    if (draw->depth.memory && overlaps_batch(batch, quad))
        draw_flush_quads(draw);
    for (unsigned i = 0; i < QUAD_LANES; i++) {
        if (quad->covered >> i & 1 &&
            !targets_admit(draw, pixel_of(quad, i, primitive->layer), quad->fragments[i].z))
            quad->covered &= ~(1u << i);
    }
    if (!quad->covered)
        return;
    batch->primitive_of[batch->quad_count] = set_up_primitive(draw, primitive);
    batch->covered |= (uint64_t)quad->covered << batch->quad_count * QUAD_LANES;
    batch->quads[batch->quad_count++] = *quad;
    if (batch->quad_count == draw->sim->target.wave_size / QUAD_LANES)
        draw_flush_quads(draw);
}
