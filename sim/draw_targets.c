/* draw_targets.c: the depth test, and the way from exports to texels.
 *
 * Where DB_SHADER_CONTROL lets the hardware spare a pixel its shader, that is always done here.
 */
#include "sim/draw.h"
#include "sim/reals.h"

enum { Z_DEPTH, Z_STENCIL, Z_SAMPLE_MASK }; /* the channels of the Z export */

/* ---- Binding ---- */

static void bind(struct draw *draw, struct render_target *target, const uint32_t *words)
{
    if (!words)
        return;
    struct image image = image_from_words(draw->sim->target.processor->generation, words);
    draw_require(draw, image.type != IMAGE_NULL && !image_fault(&image),
                 "a target's descriptor is null or faulty");
    draw_support(draw, !image_is_multisampled(&image), "multisampled targets");

    struct level level = image_level(&image, image.first_level);
    uint64_t bytes = (level.size[2] - 1) * level.slice_bytes +
                     (level.size[1] - 1) * level.row_bytes +
                     (uint64_t)level.size[0] * format_bytes(&image.format);
    const struct region *memory = device_find(draw->sim, level.address);
    draw_require(draw, memory && !memory->read_only && region_holds(memory, level.address, bytes),
                 "a target is not within one writable mapping");
    draw_require(draw, level.size[0] >= draw->call.width && level.size[1] >= draw->call.height,
                 "a target is smaller than the area to draw in");
    *target = (struct render_target){memory, image.format, level, EXPORT_Z, .channels = 1};
    draw->layers = min_u32(draw->layers, level.size[2]);
}

static bool export_suits(enum export_format format, const struct texel_format *target)
{
    switch (format) {
    case EXPORT_UINT16_ABGR: return target->number == NUMBER_UINT;
    case EXPORT_SINT16_ABGR: return target->number == NUMBER_SINT;
    default: return !export_is_compressed(format) || !format_is_integer(target);
    }
}

/* The Nth colour export goes to the Nth target that has any channel in CB_SHADER_MASK. */
void draw_bind_targets(struct draw *draw)
{
    const gcnc_sim_draw_call *call = &draw->call;
    unsigned source = EXPORT_MRT0;

    draw->layers = UINT32_MAX;
    bind(draw, &draw->depth, call->depth_target);
    bind(draw, &draw->stencil, call->stencil_target);
    draw_require(draw, !format_is_integer(&draw->depth.format), "the depth target has integers");
    for (unsigned i = 0; i < GCNC_SIM_COLOUR_TARGETS; i++) {
        struct render_target *target = &draw->colours[i];
        unsigned exported = nibble(draw->registers.cb_shader_mask, i);
        bind(draw, target, call->colour_targets[i]);
        target->channels = target->memory ? exported & nibble(call->write_masks, i) : 0;
        target->source = source;
        source += exported != 0;

        enum export_format format = export_format_of(&draw->registers, target->source);
        draw_require(draw, !exported || format != EXPORT_ZERO,
                     "CB_SHADER_MASK has more targets than SPI_SHADER_COL_FORMAT");
        draw_require(draw, !target->channels || export_suits(format, &target->format),
                     "SPI_SHADER_COL_FORMAT does not suit the kind of number in a target");
    }
}

/* ---- Texels ---- */

static size_t offset_of(const struct render_target *target, struct pixel pixel)
{
    const struct level *level = &target->level;
    return level->address - target->memory->address + pixel.layer * level->slice_bytes +
           pixel.y * level->row_bytes + (size_t)pixel.x * format_bytes(&target->format);
}

static struct packed_texel load(const struct render_target *target, struct pixel pixel)
{
    struct packed_texel packed = {0};
    size_t offset = offset_of(target, pixel), bytes = format_bytes(&target->format);
    memcpy(packed.bytes, target->memory->data + offset, bytes);
    if (target->memory->poison)
        memcpy(packed.poison, target->memory->poison + offset, bytes);
    return packed;
}

static struct packed_texel pack(const struct render_target *target, struct texel texel)
{
    return texel_pack(&target->format, texel_deselect(&target->format, texel));
}

static void store(const struct render_target *target, struct pixel pixel, struct texel texel)
{
    struct packed_texel packed = pack(target, texel);
    size_t offset = offset_of(target, pixel), bytes = format_bytes(&target->format);

    if (target->channels != ALL_CHANNELS) {
        /* Packing poison shows where the channels that are kept have their bits. */
        struct packed_texel kept = pack(target, (struct texel){.poison = ~target->channels});
        struct packed_texel old = load(target, pixel);
        for (size_t i = 0; i < bytes; i++) {
            packed.bytes[i] ^= (packed.bytes[i] ^ old.bytes[i]) & kept.poison[i];
            packed.poison[i] ^= (packed.poison[i] ^ old.poison[i]) & kept.poison[i];
        }
    }
    memcpy(target->memory->data + offset, packed.bytes, bytes);
    if (target->memory->poison)
        memcpy(target->memory->poison + offset, packed.poison, bytes);
}

/* ---- Depth ---- */

static struct texel depth_texel(float z)
{
    return (struct texel){.channels = {float_to_bits(z)}};
}

/* The new depth is first rounded to the target's format. */
static bool passes_depth_test(const struct draw *draw, struct pixel pixel, float z)
{
    const struct render_target *target = &draw->depth;
    if (!target->memory)
        return true;
    struct packed_texel packed[] = {pack(target, depth_texel(z)), load(target, pixel)};
    float incoming = float_from_bits(texel_unpack(&target->format, &packed[0]).channels[0]);
    float stored = float_from_bits(texel_unpack(&target->format, &packed[1]).channels[0]);
    unsigned relation = incoming < stored ? LESS : incoming > stored ? GREATER : EQUAL;
    return draw->call.depth_compare_op & relation;
}

static bool writes_depth(const struct draw *draw)
{
    return draw->depth.memory && draw->call.flags & GCNC_SIM_DEPTH_WRITE;
}

static bool test_and_write_depth(const struct draw *draw, struct pixel pixel, float z)
{
    bool passes = passes_depth_test(draw, pixel, z);
    if (passes && writes_depth(draw))
        store(&draw->depth, pixel, depth_texel(z));
    return passes;
}

static bool writes_nothing(const struct draw *draw)
{
    for (unsigned i = 0; i < GCNC_SIM_COLOUR_TARGETS; i++) {
        if (draw->colours[i].channels)
            return false;
    }
    return !writes_depth(draw) && !draw->stencil.memory;
}

bool targets_admit(const struct draw *draw, struct pixel pixel, float z)
{
    uint32_t control = draw->registers.db_shader_control;
    bool may_test_early =
        !(control & Z_EXPORT_ENABLE) && (control & Z_ORDER_EARLY || !(control & EXEC_ON_HIER_FAIL));

    if (!(control & EXEC_ON_NOOP) && writes_nothing(draw))
        return false;
    if (control & DEPTH_BEFORE_SHADER)
        return test_and_write_depth(draw, pixel, z);
    return !may_test_early || passes_depth_test(draw, pixel, z);
}

/* ---- Exports ---- */

/* In the compressed format, stencil is the second channel still, and so is the mask the third. */
static uint32_t z_export(const struct draw *draw, unsigned channel, unsigned lane)
{
    static const char *const roles[] = {"depth", "stencil reference", "sample mask"};
    struct texel texel = stage_exported(&draw->pixel, EXPORT_Z, lane);
    if (texel.poison >> channel & 1)
        complain(draw->pixel.worker.waves[0], GCNC_SIM_POISON, (int)lane,
                 "the %s is poison, or was not exported", roles[channel]);
    return texel.channels[channel];
}

static struct texel colour_export(const struct draw *draw, unsigned source, unsigned lane)
{
    enum export_format format = export_format_of(&draw->registers, source);
    struct texel texel = stage_exported(&draw->pixel, source, lane);

    texel.poison |= format == EXPORT_32_R    ? 0xe
                    : format == EXPORT_32_GR ? 0xc
                    : format == EXPORT_32_AR ? 0x6
                                             : 0;
    for (unsigned i = 0; i < CHANNELS; i++) {
        uint32_t *word = &texel.channels[i];
        if (format == EXPORT_FP16_ABGR)
            *word = float_to_bits(half_to_float(*word));
        else if (format == EXPORT_UNORM16_ABGR)
            *word = float_to_bits((float)*word / UINT16_MAX);
        else if (format == EXPORT_SNORM16_ABGR)
            *word = float_to_bits(fmaxf((float)sign_extend(*word, 16) / INT16_MAX, -1));
        else if (format == EXPORT_SINT16_ABGR)
            *word = (uint32_t)sign_extend(*word, 16);
    }
    return texel;
}

void targets_write(const struct draw *draw, struct pixel pixel, float z, unsigned lane)
{
    uint32_t control = draw->registers.db_shader_control;

    if (control & MASK_EXPORT_ENABLE && !(z_export(draw, Z_SAMPLE_MASK, lane) & 1))
        return;
    if (!(control & DEPTH_BEFORE_SHADER)) {
        if (control & Z_EXPORT_ENABLE && draw->depth.memory)
            z = fminf(fmaxf(float_from_bits(z_export(draw, Z_DEPTH, lane)), 0), 1);
        if (!test_and_write_depth(draw, pixel, z))
            return;
    }
    if (control & STENCIL_TEST_VAL_EXPORT_ENABLE && draw->stencil.memory)
        store(&draw->stencil, pixel,
              (struct texel){.channels = {z_export(draw, Z_STENCIL, lane) & UINT8_MAX}});
    for (const struct render_target *target = draw->colours;
         target != draw->colours + GCNC_SIM_COLOUR_TARGETS; target++) {
        if (target->channels)
            store(target, pixel, colour_export(draw, target->source, lane));
    }
}
