/* texture.c: fetching and filtering, after "Image Operations" in the Vulkan specification.
 *
 * As in the hardware, places within a texel and between levels have eight bits. Anisotropic filters
 * take one sample, as isotropic ones do.
 */
#include "sim/texture.h"

#include "sim/reals.h"

enum { FACES_IN_SLICE_NUMBER = 8, BORDER_TEXEL = -1 };

/* Far outside any image, and safe to convert to an integer. */
#define FAR_AWAY 0x1p40

/* ---- By integer coordinates ---- */

static uint64_t address_in(const struct image *image, const struct level *level, const int64_t *at)
{
    return level->address + (uint64_t)at[2] * level->slice_bytes +
           (uint64_t)at[1] * level->row_bytes + (uint64_t)at[0] * format_bytes(&image->format);
}

static bool has_level(const struct image *image, uint32_t level)
{
    return image->type != IMAGE_NULL && level < image_view_levels(image);
}

bool texture_locate(const struct image *image, struct texel_place place, uint64_t *address)
{
    if (!has_level(image, place.level))
        return false;
    struct level level = image_level(image, image->first_level + place.level);
    *address = address_in(image, &level, (int64_t[]){place.at[0], place.at[1], place.at[2]});
    return place.at[0] < level.size[0] && place.at[1] < level.size[1] &&
           place.at[2] < level.size[2];
}

static struct texel read_texel(const struct texture *texture, uint64_t address)
{
    struct packed_texel packed = {0};
    texture->read(texture->context, address, format_bytes(&texture->image.format), &packed);
    return texel_unpack(&texture->image.format, &packed);
}

struct texel texture_size(const struct image *image, uint32_t level)
{
    if (image->type == IMAGE_NULL)
        return (struct texel){0};
    struct texel size = {.channels[3] = image->last_level - image->first_level + 1};
    if (has_level(image, level)) {
        struct level found = image_level(image, image->first_level + level);
        memcpy(size.channels, found.size, sizeof found.size);
    }
    if (image_is_multisampled(image))
        size.poison = (image->type == IMAGE_2D_MSAA) << 2 | 1 << 3;
    if (image->type == IMAGE_1D_ARRAY)
        size.channels[1] = size.channels[2];
    if (image->type == IMAGE_1D || image->type == IMAGE_2D || image->type == IMAGE_1D_ARRAY)
        size.poison = image->type == IMAGE_1D ? 1 << 1 | 1 << 2 : 1 << 2;
    return size;
}

/* ---- Levels of detail ---- */

/* NaN gives `least`. */
static double clamp(double value, double least, double most)
{
    return fmin(fmax(value, least), most);
}

static double to_step(double value)
{
    return floor(value * FRACTION_STEPS + 0.5) / FRACTION_STEPS;
}

static double from_steps(int64_t steps)
{
    return (double)steps / FRACTION_STEPS;
}

float texture_lod(const struct texture *texture, const float across[AXES], const float down[AXES])
{
    const struct image *image = &texture->image;
    if (image->type == IMAGE_NULL)
        return 0;
    struct level first = image_level(image, image->first_level);
    double lengths[2] = {0};
    for (unsigned axis = 0; axis < image_axes(image); axis++) {
        double texels = texture->sampler.is_unnormalized ? 1 : first.size[axis];
        lengths[0] = hypot(lengths[0], across[axis] * texels);
        lengths[1] = hypot(lengths[1], down[axis] * texels);
    }
    return (float)log2(fmax(lengths[0], lengths[1]));
}

bool texture_needs_lod(const struct texture *texture)
{
    return image_view_levels(&texture->image) > 1 ||
           texture->sampler.mag_filter != texture->sampler.min_filter;
}

static double biased(const struct sampler *sampler, float lod)
{
    return to_step(lod) + from_steps(sign_extend(sampler->lod_bias, LOD_BIAS_BITS));
}

static double limited(const struct sampler *sampler, float lod, float min_lod)
{
    return clamp(biased(sampler, lod), fmax(from_steps(sampler->min_lod), to_step(min_lod)),
                 from_steps(sampler->max_lod));
}

/* Counts from the image's first level. It is whole unless two levels are to be blended. */
static double choose_level(const struct texture *texture, double lod, bool may_blend)
{
    const struct image *image = &texture->image;
    enum filter filter = texture->sampler.mip_filter;
    double level = image->first_level + (filter == FILTER_NONE ? 0 : lod);
    level = clamp(level, from_steps(image->min_lod), image->last_level);
    return filter == FILTER_LINEAR && may_blend ? level : floor(level + 0.5);
}

struct texel texture_query_lod(const struct texture *texture, float lod)
{
    double level = choose_level(texture, limited(&texture->sampler, lod, 0), true);
    return (struct texel){{float_to_bits((float)(level - texture->image.first_level)),
                           float_to_bits((float)biased(&texture->sampler, lod))},
                          .poison = 1 << 2 | 1 << 3};
}

/* ---- Single texels ---- */

/* One sample's view of one level. */
struct probe {
    const struct texture *texture;
    const struct sample_point *point;
    struct level level;
    bool is_seamless;
    int64_t first[AXES];   /* the lowest corner of the texels that it covers */
    double fraction[AXES]; /* the weight of the next texel on each axis */
};

static int64_t modulo(int64_t value, int64_t divisor)
{
    return (value % divisor + divisor) % divisor;
}

static int64_t mirror(int64_t index)
{
    return index < 0 ? -1 - index : index;
}

static int64_t wrap_index(enum wrap wrap, int64_t index, int64_t size)
{
    if (wrap == WRAP_REPEAT)
        return modulo(index, size);
    if (wrap == WRAP_MIRROR)
        return size - 1 - mirror(modulo(index, 2 * size) - size);
    if (wrap & WRAP_MIRROR)
        index = mirror(index);
    if (index >= 0 && index < size)
        return index;
    return wrap >= WRAP_HALF_BORDER ? BORDER_TEXEL : index < 0 ? 0 : size - 1;
}

static struct texel border_texel(const struct texture *texture)
{
    static const uint8_t alpha_by_swizzle[8] = {3, 1, 0, 0, 3, 2, 3, 3};
    struct texel texel = {0};
    for (unsigned i = 0; i < CHANNELS; i++) {
        bool is_alpha = i == alpha_by_swizzle[texture->image.border_swizzle];
        if (texture->sampler.border >= (is_alpha ? BORDER_BLACK : BORDER_WHITE))
            texel.channels[i] = format_one(&texture->image.format);
    }
    return texel;
}

/* Every channel gets the outcome for X. */
static struct texel compare(const struct probe *probe, struct texel texel)
{
    const struct texture *texture = probe->texture;
    double reference = probe->point->reference, depth = float_from_bits(texel.channels[0]);
    if (texture->image.format.number == NUMBER_UNORM)
        reference = clamp(reference, 0, 1);
    unsigned relation = reference < depth    ? LESS
                        : reference > depth  ? GREATER
                        : reference == depth ? EQUAL
                                             : LESS | GREATER;
    uint32_t outcome = float_to_bits((texture->sampler.relations & relation) == relation ? 1 : 0);
    return (struct texel){{outcome, outcome, outcome, outcome},
                          texel.poison & 1 ? ALL_CHANNELS : 0};
}

/* `at` is inside the level, or has a BORDER_TEXEL. */
static struct texel texel_at(const struct probe *probe, const int64_t at[AXES])
{
    const struct texture *texture = probe->texture;
    struct texel texel = at[0] < 0 || at[1] < 0 || at[2] < 0
                             ? border_texel(texture)
                             : read_texel(texture, address_in(&texture->image, &probe->level, at));
    return probe->point->compares ? compare(probe, texel) : texel;
}

/* ---- Blending ---- */

struct blend {
    enum reduction reduction;
    unsigned count;
    struct texel first;
    double channels[CHANNELS];
};

static void blend_in(struct blend *blend, struct texel texel, double weight)
{
    for (unsigned i = 0; i < CHANNELS; i++) {
        double value = float_from_bits(texel.channels[i]), *sum = &blend->channels[i];
        *sum = blend->reduction == REDUCE_AVERAGE ? *sum + value * weight
               : !blend->count                    ? value
               : blend->reduction == REDUCE_MIN   ? fmin(*sum, value)
                                                  : fmax(*sum, value);
    }
    if (!blend->count++)
        blend->first = texel;
    blend->first.poison |= texel.poison;
}

/* One texel keeps its bits. The hardware cannot blend integers. */
static struct texel blended(const struct texture *texture, const struct blend *blend)
{
    struct texel texel = blend->first;
    for (unsigned i = 0; blend->count > 1 && i < CHANNELS; i++)
        texel.channels[i] = float_to_bits((float)blend->channels[i]);
    if (blend->count > 1 && format_is_integer(&texture->image.format))
        texel.poison = ALL_CHANNELS;
    return texel;
}

/* ---- Cubes ---- */

/* `s` and `t` go from -1 to 1 across the face. */
static void cube_direction(int64_t face, double s, double t, double direction[AXES])
{
    const double directions[CUBE_FACES][AXES] = {{1, -t, -s}, {-1, -t, s}, {s, 1, t},
                                                 {s, -1, -t}, {s, -t, 1},  {-s, -t, -1}};
    memcpy(direction, directions[face], sizeof *directions);
}

static int64_t face_of(float slice)
{
    return (int64_t)clamp(fmod(slice, FACES_IN_SLICE_NUMBER), 0, CUBE_FACES - 1);
}

/* Moves a sample's place to the plane of another face, along its direction. */
static void move_to_face(float at[AXES], int64_t face)
{
    double direction[AXES], centre[AXES], right[AXES], below[AXES], depth = 0, s = 0, t = 0;

    cube_direction(face_of(at[2]), 2 * at[0] - 3, 2 * at[1] - 3, direction);
    cube_direction(face, 0, 0, centre);
    cube_direction(face, 1, 0, right);
    cube_direction(face, 0, 1, below);
    for (unsigned axis = 0; axis < AXES; axis++) {
        depth += direction[axis] * centre[axis];
        s += direction[axis] * (right[axis] - centre[axis]);
        t += direction[axis] * (below[axis] - centre[axis]);
    }
    at[0] = (float)(depth > 0 ? (s / depth + 3) / 2 : FAR_AWAY);
    at[1] = (float)(depth > 0 ? (t / depth + 3) / 2 : FAR_AWAY);
}

void texture_gradient(const struct texture *texture, const float from[AXES], const float to[AXES],
                      float gradient[AXES])
{
    memcpy(gradient, to, AXES * sizeof *to);
    if (texture->image.type == IMAGE_CUBE && face_of(from[2]) != face_of(to[2]))
        move_to_face(gradient, face_of(from[2]));
    for (unsigned axis = 0; axis < AXES; axis++)
        gradient[axis] -= from[axis];
}

/* For a texel just over one edge of its face: the neighbour's that the same direction hits. */
static struct texel texel_over_edge(const struct probe *probe, int64_t x, int64_t y, int64_t slice)
{
    double size = probe->level.size[0];
    double s = (2 * (double)x + 1) / size - 1, t = (2 * (double)y + 1) / size - 1;
    double direction[AXES];
    cube_direction(slice % CUBE_FACES, s, t, direction);
    struct cube_point hit = cube_point(direction[0], direction[1], direction[2]);
    return texel_at(probe, (int64_t[]){(int64_t)((hit.s / fabs(hit.twice_major) + 0.5) * size),
                                       (int64_t)((hit.t / fabs(hit.twice_major) + 0.5) * size),
                                       slice - slice % CUBE_FACES + (int64_t)hit.face});
}

/* Where three faces meet, the missing fourth texel is the mean of theirs. */
static struct texel cube_texel(const struct probe *probe, const int64_t at[AXES])
{
    int64_t size = probe->level.size[0];
    int64_t inside[] = {wrap_index(WRAP_EDGE, at[0], size), wrap_index(WRAP_EDGE, at[1], size),
                        at[2]};
    int64_t x = wrap_index(WRAP_EDGE, at[0] + 1, size + 2) - 1;
    int64_t y = wrap_index(WRAP_EDGE, at[1] + 1, size + 2) - 1;
    if (x == inside[0] && y == inside[1])
        return texel_at(probe, inside);
    if (x == inside[0] || y == inside[1])
        return texel_over_edge(probe, x, y, at[2]);
    if (format_is_integer(&probe->texture->image.format))
        return texel_at(probe, inside);

    struct blend corner = {.reduction = probe->texture->sampler.reduction};
    blend_in(&corner, texel_at(probe, inside), 1.0 / 3);
    blend_in(&corner, texel_over_edge(probe, x, inside[1], at[2]), 1.0 / 3);
    blend_in(&corner, texel_over_edge(probe, inside[0], y, at[2]), 1.0 / 3);
    return blended(probe->texture, &corner);
}

/* ---- Filtering ---- */

static int64_t choose_slice(const struct probe *probe)
{
    double number = floorf(probe->point->at[2]), slices = probe->level.size[2];
    if (probe->texture->image.type != IMAGE_CUBE)
        return (int64_t)clamp(number, 0, slices - 1);
    double layer = floor(number / FACES_IN_SLICE_NUMBER);
    return (int64_t)(clamp(layer, 0, slices / CUBE_FACES - 1) * CUBE_FACES +
                     clamp(number - layer * FACES_IN_SLICE_NUMBER, 0, CUBE_FACES - 1));
}

static void aim(struct probe *probe, unsigned axis, bool is_linear)
{
    const struct sampler *sampler = &probe->texture->sampler;
    double size = probe->level.size[axis], place = probe->point->at[axis];
    if (probe->texture->image.type == IMAGE_CUBE)
        place -= 1;
    place = isnan(place) ? 0 : place * (sampler->is_unnormalized ? 1 : size);
    place = clamp(place + probe->point->offset[axis], -FAR_AWAY, FAR_AWAY);
    if ((sampler->wraps[axis] & ~WRAP_MIRROR) == WRAP_HALF_BORDER)
        place = clamp(sampler->wraps[axis] & WRAP_MIRROR ? fabs(place) : place, 0,
                      is_linear ? size : size - 1);

    place = is_linear ? to_step(place - 0.5) : sampler->truncates ? place : to_step(place);
    probe->first[axis] = (int64_t)floor(place);
    probe->fraction[axis] = is_linear ? place - floor(place) : 0;
}

static struct probe probe_level(const struct texture *texture, const struct sample_point *point,
                                unsigned level, bool is_linear)
{
    const struct sampler *sampler = &texture->sampler;
    bool is_seamless = texture->image.type == IMAGE_CUBE && !sampler->has_cube_seams;
    struct probe probe = {texture, point, image_level(&texture->image, level),
                          .is_seamless = is_seamless};

    probe.first[2] = choose_slice(&probe);
    for (unsigned axis = 0; axis < image_axes(&texture->image); axis++) {
        aim(&probe, axis,
            axis == 2 && sampler->z_filter ? sampler->z_filter == FILTER_LINEAR : is_linear);
        if (is_seamless && !is_linear)
            probe.first[axis] = wrap_index(WRAP_EDGE, probe.first[axis], probe.level.size[axis]);
    }
    return probe;
}

/* `corner` has a bit for each axis on which it is the next texel. */
static struct texel corner_texel(const struct probe *probe, unsigned corner)
{
    int64_t at[AXES] = {probe->first[0], probe->first[1], probe->first[2]};
    for (unsigned axis = 0; axis < image_axes(&probe->texture->image); axis++) {
        at[axis] += corner >> axis & 1;
        if (!probe->is_seamless)
            at[axis] =
                wrap_index(probe->texture->sampler.wraps[axis], at[axis], probe->level.size[axis]);
    }
    return probe->is_seamless ? cube_texel(probe, at) : texel_at(probe, at);
}

static void blend_level(struct blend *blend, const struct probe *probe, double level_weight)
{
    for (unsigned corner = 0; corner < 1 << AXES; corner++) {
        double weight = level_weight;
        for (unsigned axis = 0; axis < AXES; axis++)
            weight *= corner >> axis & 1 ? probe->fraction[axis] : 1 - probe->fraction[axis];
        if (weight > 0)
            blend_in(blend, corner_texel(probe, corner), weight);
    }
}

struct texel texture_sample(const struct texture *texture, const struct sample_point *point)
{
    const struct sampler *sampler = &texture->sampler;
    if (texture->image.type == IMAGE_NULL)
        return (struct texel){0};
    double lod = limited(sampler, point->lod, point->min_lod);
    double level = choose_level(texture, lod, true), fraction = level - floor(level);
    bool is_linear = (lod > 0 ? sampler->min_filter : sampler->mag_filter) & XY_FILTER_LINEAR;

    struct blend blend = {.reduction = sampler->reduction};
    for (unsigned next = 0; next <= (fraction > 0); next++) {
        struct probe probe = probe_level(texture, point, (unsigned)level + next, is_linear);
        blend_level(&blend, &probe, next ? fraction : 1 - fraction);
    }
    return texel_select(&texture->image.format, blended(texture, &blend));
}

struct texel texture_gather(const struct texture *texture, const struct sample_point *point,
                            unsigned channel)
{
    static const uint8_t corners[CHANNELS] = {2, 3, 1, 0};
    struct texel gathered = {0};
    if (texture->image.type == IMAGE_NULL)
        return gathered;
    double lod = limited(&texture->sampler, point->lod, point->min_lod);
    struct probe probe =
        probe_level(texture, point, (unsigned)choose_level(texture, lod, false), true);

    for (unsigned i = 0; i < CHANNELS; i++) {
        struct texel texel = texel_select(&texture->image.format, corner_texel(&probe, corners[i]));
        gathered.channels[i] = texel.channels[channel];
        gathered.poison |= (texel.poison >> channel & 1) << i;
    }
    return gathered;
}
