/* image.c: MIMG instructions: from registers to the texture unit's operands, and back.
 *
 * The address is a run of VGPRs. Of these, it has the ones that the mnemonic and the image call
 * for:
 *
 *     offsets, bias, reference, gradients across, gradients down, coordinates, level or least level
 *
 * A multisampled image has the number of the sample in place of the level.
 */
#include "sim/memory.h"
#include "sim/texture.h"

enum { OFFSET_BITS = 6, QUAD_LANES = 4, NO_ROW = -1 };

/* Where each part of an address starts, or NO_ROW. */
struct address_map {
    int offsets, bias, reference, gradients, level, min_lod;
    int coordinates[AXES]; /* by their place in the texture unit's operands */
    int length;
};

static int take_rows(struct address_map *map, unsigned count)
{
    map->length += (int)count;
    return count ? map->length - (int)count : NO_ROW;
}

/* Without dim, the descriptor and da tell what the address has. */
static bool names_slice(const struct step *step, const struct image *image, bool has_dim)
{
    enum isa_dim dim = step->inst.mods.image.dim;
    if (has_dim)
        return dim >= ISA_DIM_CUBE && dim != ISA_DIM_2D_MSAA;
    return step->inst.mods.flags & ISA_MOD_DA || image->type == IMAGE_CUBE;
}

static struct address_map map_address(const struct step *step, const struct image *image,
                                      bool has_dim)
{
    uint32_t flags = step->form.flags;
    unsigned axes = flags & FORM_SIZE ? 0 : image_axes(image);
    bool has_slice = names_slice(step, image, has_dim);
    struct address_map map = {0};

    map.offsets = take_rows(&map, !!(flags & FORM_OFFSETS));
    map.bias = take_rows(&map, !!(flags & FORM_BIAS));
    map.reference = take_rows(&map, !!(flags & FORM_REFERENCE));
    map.gradients = take_rows(&map, flags & FORM_GRADIENTS ? 2 * axes : 0);
    map.coordinates[0] = take_rows(&map, axes > 0);
    map.coordinates[1] = take_rows(&map, axes > 1);
    map.coordinates[2] = take_rows(&map, axes > 2 || (axes && has_slice && !(flags & FORM_LOD)));
    map.level = take_rows(&map, flags & (FORM_LEVEL | FORM_SIZE) || image_is_multisampled(image));
    map.min_lod = take_rows(&map, !!(flags & FORM_MIN_LOD));
    return map;
}

void image_size_address(struct wave *wave, struct step *step)
{
    struct image image =
        image_from_words(wave_generation(wave), wave->planes[VALUES].sgpr + step->src[1].reg);
    /* A null or faulty descriptor tells nothing, so only the least is taken to be read. */
    int length =
        image.type >= IMAGE_1D && wave_exec(wave) ? map_address(step, &image, false).length : 0;
    if (length != step->inst.mods.image.address_dwords)
        step_set_address_dwords(wave, step, (unsigned)length);
}

/* ---- One instruction ---- */

struct job {
    struct wave *wave;
    struct texture texture;
    struct address_map map;
    int lane;
};

static void read_for_lane(void *context, uint64_t address, unsigned bytes,
                          struct packed_texel *texel)
{
    const struct job *job = context;
    texel_read(job->wave, address, bytes, job->lane, texel);
}

static void require(const struct wave *wave, bool condition, const char *rule)
{
    if (!condition)
        complain(wave, GCNC_SIM_BAD_INSTRUCTION, NO_LANE, "%s", rule);
}

/* An array may stand for a single image, and the reverse. Only a sampler tells cubes from them. */
static bool dim_suits(const struct step *step, const struct image *image)
{
    const struct image declared = {.type = IMAGE_1D + step->inst.mods.image.dim};
    return step->form.flags & FORM_SIZE ||
           (image_axes(&declared) == image_axes(image) &&
            image_is_multisampled(&declared) == image_is_multisampled(image) &&
            (!step->src[2].dwords || (declared.type == IMAGE_CUBE) == (image->type == IMAGE_CUBE)));
}

static void read_descriptors(struct job *job)
{
    const struct wave *wave = job->wave;
    const struct step *step = wave->step;
    struct texture *texture = &job->texture;

    texture->image = image_from_words(
        wave_generation(wave), descriptor_words(wave, &step->src[1], "the image's descriptor"));
    descriptor_check(wave, "the image's descriptor", image_fault(&texture->image));
    require(wave, texture->image.type != IMAGE_3D || !(step->inst.mods.flags & ISA_MOD_DA),
            "da declares an array, but the image is 3D");
    require(wave,
            !image_is_multisampled(&texture->image) ||
                !(step->src[2].dwords || step->form.flags & FORM_LEVEL),
            "a multisampled image has no levels, and cannot be sampled");
    if (!step->src[2].dwords)
        return;
    texture->sampler = sampler_from_words(descriptor_words(wave, &step->src[2], "the sampler"));
    descriptor_check(wave, "the sampler", sampler_fault(&texture->sampler));
    texture->sampler.is_unnormalized |= (step->inst.mods.flags & ISA_MOD_UNORM) != 0;
}

static unsigned row_reg(const struct job *job, int row)
{
    return step_address_reg(job->wave->step, (unsigned)row);
}

static uint32_t word_at(const struct job *job, int row, int lane)
{
    return row == NO_ROW ? 0 : wave_row(job->wave, VALUES, row_reg(job, row))[lane];
}

static float real_at(const struct job *job, int row, int lane)
{
    return float_from_bits(word_at(job, row, lane));
}

/* ---- Loads, stores and atomics ---- */

static void locate_texels(const struct job *job, struct request *request)
{
    const int *rows = job->map.coordinates;
    memset(request->address, 0, sizeof request->address);
    EACH_LANE_OF(each, request->lanes) {
        int lane = (int)each;
        struct texel_place place = {
            {word_at(job, rows[0], lane), word_at(job, rows[1], lane), word_at(job, rows[2], lane)},
            word_at(job, job->map.level, lane)};
        if (!texture_locate(&job->texture.image, place, &request->address[lane]))
            request->out_of_range[0] |= lane_bit(each);
    }
    request->out_of_range[1] = request->out_of_range[0];
}

static void access_texels(const struct job *job, const struct step *step)
{
    struct wave *wave = job->wave;
    const struct texel_format *format = &job->texture.image.format;
    struct request request;
    request_start(wave, &request, 3);
    locate_texels(job, &request);

    require(wave, step->form.action == ACTION_LOAD || step->inst.mods.flags & ISA_MOD_UNORM,
            "a store or an atomic on an image needs unorm");
    if (!isa_is_atomic(step->info)) {
        texels_access(wave, &request, format, step->inst.mods.image.dmask);
        return;
    }
    if (format_bytes(format) != step->form.bytes)
        complain(wave, GCNC_SIM_BAD_ADDRESS, NO_LANE, "an atomic of %u bytes meets texels of %u",
                 step->form.bytes, format_bytes(format));
    memory_access(wave, &request);
}

/* ---- Samples, gathers and queries ---- */

/* A lane takes them from its quad, whether its neighbours are active or not. False if their
 * coordinates are poison. */
static bool find_gradients(const struct job *job, float across[AXES], float down[AXES])
{
    const struct image *image = &job->texture.image;
    unsigned axes = image->type == IMAGE_CUBE ? AXES : image_axes(image);
    int corner = job->lane & -QUAD_LANES;
    float places[3][AXES] = {0};

    for (unsigned axis = 0; axis < axes; axis++) {
        int row = job->map.coordinates[axis];
        if (row != NO_ROW &&
            wave_poisoned_lanes(job->wave, row_reg(job, row)) >> corner & low_mask(3))
            return false;
        for (int i = 0; i < 3; i++)
            places[i][axis] = real_at(job, row, corner + i);
    }
    texture_gradient(&job->texture, places[0], places[1], across);
    texture_gradient(&job->texture, places[0], places[2], down);
    return true;
}

/* False if the result would depend on poison. */
static bool find_lod(const struct job *job, float *lod)
{
    const struct address_map *map = &job->map;
    int axes = (int)image_axes(&job->texture.image), lane = job->lane;
    unsigned flags = job->wave->step->form.flags;
    float across[AXES] = {0}, down[AXES] = {0};

    *lod = real_at(job, map->level, lane);
    if (flags & (FORM_LEVEL | FORM_LEVEL_ZERO))
        return true;
    for (int axis = 0; map->gradients != NO_ROW && axis < axes; axis++) {
        across[axis] = real_at(job, map->gradients + axis, lane);
        down[axis] = real_at(job, map->gradients + axes + axis, lane);
    }
    if (map->gradients == NO_ROW && !find_gradients(job, across, down))
        return !(flags & FORM_LOD) && !texture_needs_lod(&job->texture);
    *lod = texture_lod(&job->texture, across, down) + real_at(job, map->bias, lane);
    return true;
}

static struct texel sample_lane(const struct job *job, const struct step *step)
{
    const struct address_map *map = &job->map;
    int lane = job->lane;
    if (step->form.flags & FORM_SIZE)
        return texture_size(&job->texture.image, word_at(job, map->level, lane));

    struct sample_point point = {.min_lod = real_at(job, map->min_lod, lane),
                                 .compares = map->reference != NO_ROW,
                                 .reference = real_at(job, map->reference, lane)};
    for (unsigned axis = 0; axis < AXES; axis++) {
        point.at[axis] = real_at(job, map->coordinates[axis], lane);
        point.offset[axis] =
            (int32_t)sign_extend(word_at(job, map->offsets, lane) >> 8 * axis, OFFSET_BITS);
    }
    if (!find_lod(job, &point.lod))
        return (struct texel){.poison = ALL_CHANNELS};
    if (step->form.flags & FORM_LOD)
        return texture_query_lod(&job->texture, point.lod);
    if (step->form.flags & FORM_GATHER)
        return texture_gather(&job->texture, &point, lowest_bit(step->inst.mods.image.dmask));
    return texture_sample(&job->texture, &point);
}

static void sample_texels(struct job *job, const struct step *step)
{
    struct texel texels[LANES];
    require(job->wave, !(step->form.flags & FORM_GATHER) || image_axes(&job->texture.image) == 2,
            "a gather needs a 2D image or a cube");
    EACH_LANE_OF(lane, wave_exec(job->wave)) {
        job->lane = (int)lane;
        texels[lane] = sample_lane(job, step);
    }
    texels_deliver(job->wave, &job->texture.image.format, texels,
                   step->form.flags & FORM_GATHER ? ALL_CHANNELS : step->inst.mods.image.dmask);
}

void execute_image(struct wave *wave, const struct step *step)
{
    struct job job = {wave, {.read = read_for_lane, .context = &job}, .lane = NO_LANE};
    if (!step->form.action || (step->inst.mods.flags & ISA_MOD_A16) || step->inst.mods.image.lwe)
        complain_unsupported(wave);
    require(wave, step->inst.mods.image.dmask, "dmask names no channel");
    if (!wave_exec(wave))
        return;
    read_descriptors(&job);
    if (job.texture.image.type == IMAGE_NULL) {
        memory_load_zeros(wave);
        return;
    }
    bool has_dim = target_has(wave_target(wave), FEATURE_IMAGE_DIM);
    require(wave, !has_dim || dim_suits(step, &job.texture.image), "dim does not suit the image");
    job.map = map_address(step, &job.texture.image, has_dim);
    for (int row = 0; row < job.map.length; row++)
        vgpr_defined(wave, row_reg(&job, row), "the address");
    if (step->src[2].dwords || step->form.flags & FORM_SIZE)
        sample_texels(&job, step);
    else
        access_texels(&job, step);
}
