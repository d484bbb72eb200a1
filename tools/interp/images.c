/* images.c: image instructions, before lower-images and after it, on the simulator's texture unit.
 *
 * Until they are lowered, cubes, layers and 1D images go by the formulas of Vulkan's specification.
 */
#include "ir/image.h"
#include "sim/texture.h"
#include "tools/interp/wave.h"

#include <math.h>

enum { LAYERS_PER_CUBE = 8 };

/* One lane's share of the current instruction. */
struct access {
    const struct wave *wave;
    uint64_t lane;
    struct ir_image image;
    struct texture texture;
    struct buffer buffer;
};

static const void *operand(const struct access *a, unsigned which)
{
    return frame_value(a->wave->frame, a->image.operands[which], a->lane);
}

/* 0 for an operand that is left out. */
static uint32_t integer(const struct access *a, unsigned which)
{
    return a->image.operands[which] ? (uint32_t) * (const uint64_t *)operand(a, which) : 0;
}

static float real(const struct access *a, unsigned which)
{
    return float_from_bits(integer(a, which));
}

static void read_texel(void *context, uint64_t address, unsigned bytes, struct packed_texel *texel)
{
    const struct access *a = context;
    memcpy(texel->bytes, wave_global_bytes(a->wave, a->lane, address, bytes), bytes);
}

static void check(const struct access *a, const char *what, const char *fault)
{
    if (fault)
        wave_fail(a->wave, a->lane, "the %s's descriptor %s", what, fault);
}

static void read_descriptors(struct access *a)
{
    bool is_buffer = a->image.shape == IR_SHAPE_BUFFER;
    const struct processor *processor = a->wave->group->dispatch->processor;
    enum isa_generation generation = processor->generation;
    uint32_t words[IMAGE_WORDS];

    memcpy(words, operand(a, IR_IMAGE_DESCRIPTOR),
           (is_buffer ? BUFFER_WORDS : IMAGE_WORDS) * sizeof *words);
    if (is_buffer) {
        a->buffer = buffer_from_words(generation, words);
        if (processor->quirks & QUIRK_TYPED_RANGE_IN_BYTES)
            a->buffer.records /= max_u32(a->buffer.stride, 1);
        check(a, "texel buffer", a->buffer.records ? format_fault(&a->buffer.format) : NULL);
        return;
    }
    a->texture =
        (struct texture){image_from_words(generation, words), .read = read_texel, .context = a};
    check(a, "image", image_fault(&a->texture.image));
    if (a->image.operands[IR_IMAGE_SAMPLER]) {
        memcpy(words, operand(a, IR_IMAGE_SAMPLER), SAMPLER_WORDS * sizeof *words);
        a->texture.sampler = sampler_from_words(words);
        check(a, "sampler", sampler_fault(&a->texture.sampler));
    }
}

/* ---- By integer coordinates ---- */

static const struct texel_format *format_of(const struct access *a)
{
    return a->image.shape == IR_SHAPE_BUFFER ? &a->buffer.format : &a->texture.image.format;
}

/* NULL outside the image. */
static uint8_t *find_texel(const struct access *a)
{
    const struct buffer *buffer = &a->buffer;
    uint32_t x = integer(a, IR_IMAGE_X);
    uint64_t address =
        ((uint64_t)buffer->address_high << 32 | buffer->address_low) + (uint64_t)x * buffer->stride;
    struct texel_place place = {
        {x, integer(a, IR_IMAGE_Y), integer(a, IR_IMAGE_Z) | integer(a, IR_IMAGE_LAYER)},
        integer(a, IR_IMAGE_LOD)};

    if (a->image.shape == IR_SHAPE_BUFFER ? x >= buffer->records
                                          : !texture_locate(&a->texture.image, place, &address))
        return NULL;
    return wave_global_bytes(a->wave, a->lane, address, format_bytes(format_of(a)));
}

static struct texel load(const struct access *a)
{
    const struct texel_format *format = format_of(a);
    const uint8_t *bytes = find_texel(a);
    struct packed_texel packed = {0};

    if (!bytes)
        return texel_select(format, (struct texel){0});
    memcpy(packed.bytes, bytes, format_bytes(format));
    return texel_select(format, texel_unpack(format, &packed));
}

static void store(const struct access *a)
{
    const struct texel_format *format = format_of(a);
    uint8_t *bytes = find_texel(a);
    struct texel texel = {0};

    memcpy(texel.channels, operand(a, IR_IMAGE_DATA),
           count_bits(a->image.channels) * sizeof *texel.channels);
    if (!bytes)
        return;
    struct packed_texel packed = texel_pack(format, texel_deselect(format, texel));
    memcpy(bytes, packed.bytes, format_bytes(format));
}

static void update(const struct access *a)
{
    uint32_t size = ir_type_bytes(current_inst(a->wave)->type);
    uint64_t *old = result_of(a->wave, a->lane);
    uint8_t *bytes = find_texel(a);

    *old = 0;
    if (!bytes)
        return;
    if (size != format_bytes(format_of(a)))
        wave_fail(a->wave, a->lane, "the format's texels are of another size");
    memcpy(old, bytes, size);
    uint64_t updated = wave_atomic_update(a->wave, *old, operand(a, IR_IMAGE_DATA), size);
    memcpy(bytes, &updated, size);
}

static struct texel measure(const struct access *a)
{
    if (a->image.shape == IR_SHAPE_BUFFER)
        return (struct texel){.channels = {a->buffer.records}};
    struct texel size = texture_size(&a->texture.image, integer(a, IR_IMAGE_LOD));
    if (a->image.shape == IR_SHAPE_1D_ARRAY)
        size.channels[1] = size.channels[2];
    if (a->image.shape == IR_SHAPE_CUBE_ARRAY)
        size.channels[2] /= CUBE_FACES;
    return size;
}

/* ---- Through a sampler ---- */

/* Ties go to z, and then to y. */
static unsigned face_of(const float v[AXES])
{
    float x = fabsf(v[0]), y = fabsf(v[1]), z = fabsf(v[2]);
    unsigned axis = z >= x && z >= y ? 2 : y >= x;
    return 2 * axis + (v[axis] < 0);
}

/* A vector along a face's s, its t, and the way out through it. */
static void along_face(unsigned face, const float v[AXES], double out[AXES])
{
    const double faces[CUBE_FACES][AXES] = {{-v[2], -v[1], v[0]}, {v[2], -v[1], -v[0]},
                                            {v[0], v[2], v[1]},   {v[0], -v[2], -v[1]},
                                            {v[0], -v[1], v[2]},  {-v[0], -v[1], -v[2]}};
    memcpy(out, faces[face], sizeof faces[face]);
}

/* Replaces a direction and its gradients by a place on a face and its own. Returns the face. */
static unsigned meet_cube(float at[AXES], float gradients[2][AXES])
{
    unsigned face = face_of(at);
    double p[AXES], d[AXES];

    along_face(face, at, p);
    for (unsigned i = 0; i < 2; i++) {
        at[i] = (float)(p[i] / p[2] / 2 + 1.5);
        along_face(face, gradients[i], d);
        for (unsigned axis = 0; axis < 2; axis++)
            gradients[i][axis] = (float)((p[2] * d[axis] - p[axis] * d[2]) / (p[2] * p[2]) / 2);
    }
    return face;
}

static struct sample_point aim(const struct access *a)
{
    enum ir_image_shape shape = a->image.shape;
    struct sample_point point = {.lod = real(a, IR_IMAGE_LOD),
                                 .min_lod = real(a, IR_IMAGE_MIN_LOD),
                                 .compares = a->image.operands[IR_IMAGE_REFERENCE],
                                 .reference = real(a, IR_IMAGE_REFERENCE)};
    float gradients[2][AXES], layer = nearbyintf(real(a, IR_IMAGE_LAYER));

    for (unsigned axis = 0; axis < AXES; axis++) {
        point.at[axis] = real(a, IR_IMAGE_X + axis);
        point.offset[axis] =
            (int32_t)sign_extend(integer(a, IR_IMAGE_OFFSET) >> 8 * axis, IR_IMAGE_OFFSET_BITS);
        gradients[0][axis] = real(a, IR_IMAGE_ACROSS + axis);
        gradients[1][axis] = real(a, IR_IMAGE_DOWN + axis);
    }
    if (ir_shape_axes(shape) == 1)
        point.at[1] = 0.5F;
    if (ir_shape_is_cube(shape))
        layer = layer * LAYERS_PER_CUBE + (float)meet_cube(point.at, gradients);
    if (shape != IR_SHAPE_3D)
        point.at[2] = layer;
    if (a->image.operands[IR_IMAGE_ACROSS])
        point.lod = texture_lod(&a->texture, gradients[0], gradients[1]);
    return point;
}

/* ---- Instructions ---- */

static struct texel read_all_channels(const struct access *a)
{
    if (a->image.action == IR_IMAGE_TEXEL)
        return load(a);
    if (a->image.action == IR_IMAGE_SIZE)
        return measure(a);
    struct sample_point point = aim(a);
    if (a->image.action == IR_IMAGE_SAMPLE)
        return texture_sample(&a->texture, &point);
    return texture_gather(&a->texture, &point, lowest_bit(a->image.channels));
}

static void read_channels(const struct access *a)
{
    unsigned channels = a->image.action == IR_IMAGE_GATHER ? ALL_CHANNELS : a->image.channels;
    struct texel texel = read_all_channels(a);
    uint32_t dwords[CHANNELS], count = 0;

    for (; channels; channels &= channels - 1)
        dwords[count++] = texel.poison >> lowest_bit(channels) & 1
                              ? (uint32_t)GARBAGE
                              : texel.channels[lowest_bit(channels)];
    memcpy(result_of(a->wave, a->lane), dwords, count * sizeof *dwords);
}

void wave_access_image(const struct wave *wave)
{
    struct ir_inst *inst = current_inst(wave);
    struct access a = {wave,
                       .image = ir_image_of(inst, ir_args(wave->frame->function, inst).items)};

    EACH_LANE(lane, wave->frame->active) {
        if (a.image.action == IR_IMAGE_SAMPLES || a.image.operands[IR_IMAGE_SAMPLE_INDEX])
            wave_fail(wave, lane, "the texture unit has no multisampled images");
        a.lane = lane;
        read_descriptors(&a);
        if (inst->op == IR_IMAGE_READ)
            read_channels(&a);
        else if (inst->op == IR_IMAGE_WRITE)
            store(&a);
        else
            update(&a);
    }
}

void wave_meet_cube(const struct wave *wave)
{
    enum ir_op op = current_inst(wave)->op;

    EACH_LANE(lane, wave->frame->active) {
        float v[AXES];
        for (unsigned axis = 0; axis < AXES; axis++)
            v[axis] = float_from_bits((uint32_t)*operand_of(wave, axis, lane));
        unsigned face = face_of(v);
        double p[AXES];
        along_face(face, v, p);
        double results[] = {face, p[0], p[1], 2 * v[face / 2]};
        *result_of(wave, lane) = float_to_bits((float)results[op - IR_CUBE_FACE]);
    }
}
