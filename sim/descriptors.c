/* descriptors.c: the fields of descriptors. A generation has a table for each kind, besides the
 * fields that all have in the same place.
 *
 * gfx9's are those of SQ_BUF_RSRC, SQ_IMG_RSRC and SQ_IMG_SAMP in resource_ai.h of AMD's ROCr.
 * The others' are those of the same registers in AMD's ISA manuals.
 */
#include "sim/descriptors.h"

#include "target/isa.h"

struct field {
    uint8_t member_offset;
    uint8_t word, high, low;
    uint8_t shift; /* within the member */
};

struct layout {
    const struct field *fields;
    size_t field_count;
};

#define BUFFER(member) offsetof(struct buffer, member)
#define IMAGE(member) offsetof(struct image, member)
#define SAMPLER(member) offsetof(struct sampler, member)

/* clang-format off */
static const struct field any_buffer[] = {
    {BUFFER(address_low),       0, 31,  0, 0},
    {BUFFER(address_high),      1, 15,  0, 0},
    {BUFFER(stride),            1, 29, 16, 0},
    {BUFFER(is_swizzled),       1, 31, 31, 0},
    {BUFFER(records),           2, 31,  0, 0},
    {BUFFER(format.selects[0]), 3,  2,  0, 0},
    {BUFFER(format.selects[1]), 3,  5,  3, 0},
    {BUFFER(format.selects[2]), 3,  8,  6, 0},
    {BUFFER(format.selects[3]), 3, 11,  9, 0},
    {BUFFER(index_stride),      3, 22, 21, 0},
    {BUFFER(adds_lane),         3, 23, 23, 0},
};

static const struct field gfx8_buffer[] = {
    {BUFFER(format.number),     3, 14, 12, 0},
    {BUFFER(format.data),       3, 18, 15, 0},
    {BUFFER(element_size),      3, 20, 19, 0},
};

static const struct field gfx9_buffer[] = {
    {BUFFER(format.number),     3, 14, 12, 0},
    {BUFFER(format.data),       3, 18, 15, 0},
};

static const struct field gfx10_buffer[] = {
    {BUFFER(format.data),       3, 18, 12, 0},
    {BUFFER(is_marked),         3, 24, 24, 0},
    {BUFFER(range_check),       3, 29, 28, 0},
};

static const struct field any_image[] = {
    {IMAGE(address_low),        0, 31,  0, 0},
    {IMAGE(address_high),       1,  7,  0, 0},
    {IMAGE(min_lod),            1, 19,  8, 0},
    {IMAGE(last_y),             2, 27, 14, 0},
    {IMAGE(format.selects[0]),  3,  2,  0, 0},
    {IMAGE(format.selects[1]),  3,  5,  3, 0},
    {IMAGE(format.selects[2]),  3,  8,  6, 0},
    {IMAGE(format.selects[3]),  3, 11,  9, 0},
    {IMAGE(first_level),        3, 15, 12, 0},
    {IMAGE(last_level),         3, 19, 16, 0},
    {IMAGE(tiling),             3, 24, 20, 0},
    {IMAGE(type),               3, 31, 28, 0},
    {IMAGE(is_compressed),      6, 21, 21, 0},
};

static const struct field gfx8_image[] = {
    {IMAGE(format.data),        1, 25, 20, 0},
    {IMAGE(format.number),      1, 29, 26, 0},
    {IMAGE(last_x),             2, 13,  0, 0},
    {IMAGE(last_image_slice),   4, 12,  0, 0},
    {IMAGE(last_in_pitch),      4, 26, 13, 0},
    {IMAGE(first_slice),        5, 12,  0, 0},
    {IMAGE(last_slice),         5, 25, 13, 0},
};

static const struct field gfx9_image[] = {
    {IMAGE(format.data),        1, 25, 20, 0},
    {IMAGE(format.number),      1, 29, 26, 0},
    {IMAGE(last_x),             2, 13,  0, 0},
    {IMAGE(last_slice),         4, 12,  0, 0},
    {IMAGE(last_in_pitch),      4, 28, 13, 0},
    {IMAGE(border_swizzle),     4, 31, 29, 0},
    {IMAGE(first_slice),        5, 12,  0, 0},
    {IMAGE(max_level),          5, 31, 28, 0},
};

static const struct field gfx10_image[] = {
    {IMAGE(format.data),        1, 28, 20, 0},
    {IMAGE(last_x),             1, 31, 30, 0},
    {IMAGE(last_x),             2, 11,  0, 2},
    {IMAGE(is_marked),          2, 31, 31, 0},
    {IMAGE(border_swizzle),     3, 27, 25, 0},
    {IMAGE(last_slice),         4, 12,  0, 0},
    {IMAGE(first_slice),        4, 28, 16, 0},
    {IMAGE(max_level),          5,  7,  4, 0},
};

static const struct field any_sampler[] = {
    {SAMPLER(wraps[0]),         0,  2,  0, 0},
    {SAMPLER(wraps[1]),         0,  5,  3, 0},
    {SAMPLER(wraps[2]),         0,  8,  6, 0},
    {SAMPLER(relations),        0, 14, 12, 0},
    {SAMPLER(is_unnormalized),  0, 15, 15, 0},
    {SAMPLER(truncates),        0, 27, 27, 0},
    {SAMPLER(has_cube_seams),   0, 28, 28, 0},
    {SAMPLER(reduction),        0, 30, 29, 0},
    {SAMPLER(min_lod),          1, 11,  0, 0},
    {SAMPLER(max_lod),          1, 23, 12, 0},
    {SAMPLER(lod_bias),         2, 13,  0, 0},
    {SAMPLER(mag_filter),       2, 21, 20, 0},
    {SAMPLER(min_filter),       2, 23, 22, 0},
    {SAMPLER(z_filter),         2, 25, 24, 0},
    {SAMPLER(mip_filter),       2, 27, 26, 0},
    {SAMPLER(border),           3, 31, 30, 0},
};
/* clang-format on */

#define LAYOUT(fields)           \
    {                            \
        fields, COUNT_OF(fields) \
    }

static const struct layout common_buffer = LAYOUT(any_buffer), common_image = LAYOUT(any_image),
                           common_sampler = LAYOUT(any_sampler);

/* How a linear image is arranged: see image_level. */
enum arrangement { SLICES_IN_LEVELS, LEVELS_OF_ONE_PITCH, SMALLEST_LEVEL_FIRST };

enum { GFX8_LINEAR_ALIGNED = 8, DWORD_ELEMENTS = 1 };

static const struct generation {
    struct layout buffer, image;
    bool has_unified_formats;
    uint8_t linear_tiling;
    enum arrangement arrangement;
} generations[ISA_GENERATION_COUNT] = {
    [ISA_GFX8] = {LAYOUT(gfx8_buffer), LAYOUT(gfx8_image), false, GFX8_LINEAR_ALIGNED,
                  SLICES_IN_LEVELS},
    [ISA_GFX9] = {LAYOUT(gfx9_buffer), LAYOUT(gfx9_image), false, 0, LEVELS_OF_ONE_PITCH},
    [ISA_GFX10] = {LAYOUT(gfx10_buffer), LAYOUT(gfx10_image), true, 0, SMALLEST_LEVEL_FIRST},
};

/* ---- Formats ---- */

/* Those that only images have: gfx10's number, and the earlier data and number formats. */
static const struct image_format {
    uint8_t unified, data, number;
} image_formats[] = {
    {128, DATA_8, NUMBER_SRGB},        {129, DATA_8_8, NUMBER_SRGB},
    {130, DATA_8_8_8_8, NUMBER_SRGB},  {132, DATA_5_9_9_9, NUMBER_FLOAT},
    {133, DATA_5_6_5, NUMBER_UNORM},   {134, DATA_1_5_5_5, NUMBER_UNORM},
    {135, DATA_5_5_5_1, NUMBER_UNORM}, {136, DATA_4_4_4_4, NUMBER_UNORM},
};

/* The one number takes the place of the data format. */
static void unify_format(struct texel_format *format)
{
    unsigned unified = isa_unified_format(format->data, format->number);
    for (size_t i = 0; i < COUNT_OF(image_formats); i++)
        if (image_formats[i].data == format->data && image_formats[i].number == format->number)
            unified = image_formats[i].unified;
    format->data = unified;
}

static void split_format(struct texel_format *format)
{
    enum { RESERVED_DATA_FORMAT = 15 };
    struct image_format found = {0};
    isa_split_format(format->data, &found.data, &found.number);
    for (size_t i = 0; !found.data && i < COUNT_OF(image_formats); i++)
        if (image_formats[i].unified == format->data)
            found = image_formats[i];
    format->data = format->data && !found.data ? RESERVED_DATA_FORMAT : found.data;
    format->number = found.number;
}

/* ---- Words ---- */

static uint32_t field_mask(const struct field *field)
{
    return (uint32_t)low_mask(field->high - field->low + 1u);
}

/* A member in two pieces has its low one first. */
static void from_words(const struct layout *layout, const uint32_t *words, void *descriptor)
{
    for (size_t i = 0; i < layout->field_count; i++) {
        const struct field *field = &layout->fields[i];
        uint32_t *member = (void *)((char *)descriptor + field->member_offset);
        uint32_t value = words[field->word] >> field->low & field_mask(field);
        *member = field->shift ? *member | value << field->shift : value;
    }
}

static void to_words(const struct layout *layout, const void *descriptor, uint32_t *words)
{
    for (size_t i = 0; i < layout->field_count; i++) {
        const struct field *field = &layout->fields[i];
        const uint32_t *member = (const void *)((const char *)descriptor + field->member_offset);
        words[field->word] |= (*member >> field->shift & field_mask(field)) << field->low;
    }
}

struct buffer buffer_from_words(enum isa_generation generation, const uint32_t *words)
{
    struct buffer buffer = {
        .range_check = RANGE_BY_STRIDE, .element_size = DWORD_ELEMENTS, .is_marked = true};
    from_words(&common_buffer, words, &buffer);
    from_words(&generations[generation].buffer, words, &buffer);
    if (generations[generation].has_unified_formats)
        split_format(&buffer.format);
    return buffer;
}

struct image image_from_words(enum isa_generation generation, const uint32_t *words)
{
    static const uint32_t null[IMAGE_WORDS];
    const struct generation *facts = &generations[generation];
    struct image image = {.is_marked = true, .generation = generation};
    from_words(&common_image, words, &image);
    from_words(&facts->image, words, &image);
    if (image.type == IMAGE_NULL && !memcmp(words, null, sizeof null))
        return (struct image){0};
    if (facts->has_unified_formats)
        split_format(&image.format);
    if (facts->arrangement == SLICES_IN_LEVELS)
        image.max_level = image.last_level;
    image.tiling ^= facts->linear_tiling;
    return image;
}

struct sampler sampler_from_words(const uint32_t *words)
{
    struct sampler sampler = {0};
    from_words(&common_sampler, words, &sampler);
    return sampler;
}

void buffer_to_words(enum isa_generation generation, struct buffer buffer, uint32_t *words)
{
    buffer.is_marked = true;
    if (generations[generation].has_unified_formats)
        unify_format(&buffer.format);
    memset(words, 0, BUFFER_WORDS * sizeof *words);
    to_words(&common_buffer, &buffer, words);
    to_words(&generations[generation].buffer, &buffer, words);
}

void image_to_words(struct image image, uint32_t *words)
{
    const struct generation *facts = &generations[image.generation];
    image.tiling ^= facts->linear_tiling;
    if (facts->has_unified_formats)
        unify_format(&image.format);
    memset(words, 0, IMAGE_WORDS * sizeof *words);
    to_words(&common_image, &image, words);
    to_words(&facts->image, &image, words);
}

void sampler_to_words(const struct sampler *sampler, uint32_t *words)
{
    memset(words, 0, SAMPLER_WORDS * sizeof *words);
    to_words(&common_sampler, sampler, words);
}

/* ---- Where texels are ----
 *
 * With linear tiling, rows are padded to 256 bytes, and each level has room for half the rows of
 * the one before, rounded up. On gfx9 the levels follow one another in each slice, all with the
 * pitch of the first. On gfx10 each has its own pitch, and the smallest comes first. On gfx8 each
 * level has all its slices together; there the padding of levels past the first is the simulator's.
 *
 * The hardware has no linear multisampled images. Here samples are like levels that do not shrink.
 */

enum { ADDRESS_UNIT_BYTES = 256, MAX_SAMPLES_LOG2 = 4 };

static enum arrangement arrangement_of(const struct image *image)
{
    return generations[image->generation].arrangement;
}

static uint32_t pitch_granule(const struct image *image)
{
    return ADDRESS_UNIT_BYTES >> lowest_bit(format_bytes(&image->format));
}

static unsigned halvings(const struct image *image, unsigned level)
{
    return image_is_multisampled(image) ? 0 : level;
}

static uint32_t padded_width(const struct image *image, unsigned level)
{
    return align_up((image->last_x >> halvings(image, level)) + 1, pitch_granule(image));
}

static uint32_t level_rows(const struct image *image, unsigned level)
{
    return (image->last_y >> halvings(image, level)) + 1;
}

static unsigned level_count(const struct image *image)
{
    return image_is_multisampled(image) ? 1u << image->max_level : image->max_level + 1;
}

/* gfx9 then has the rows of a slice in the field of the pitch. */
static bool pitch_counts_rows(const struct image *image)
{
    return image->max_level && !image_is_multisampled(image) &&
           arrangement_of(image) == LEVELS_OF_ONE_PITCH;
}

static uint64_t row_bytes(const struct image *image, unsigned level)
{
    enum arrangement arrangement = arrangement_of(image);
    uint64_t pitch = image->last_in_pitch + 1;
    if (pitch_counts_rows(image))
        pitch = padded_width(image, 0);
    else if (arrangement == SMALLEST_LEVEL_FIRST || halvings(image, level))
        pitch = padded_width(image, level);
    return pitch * format_bytes(&image->format);
}

/* Of one slice of some levels. */
static uint64_t levels_bytes(const struct image *image, unsigned first, unsigned end)
{
    uint64_t bytes = 0;
    for (unsigned level = first; level < end; level++)
        bytes += level_rows(image, level) * row_bytes(image, level);
    return bytes;
}

uint64_t image_bytes(const struct image *image)
{
    return levels_bytes(image, 0, level_count(image)) * (image->last_slice + 1);
}

uint32_t image_least_pitch(const struct image *image)
{
    uint32_t rows = 0;
    for (unsigned level = 0; pitch_counts_rows(image) && level < level_count(image); level++)
        rows += level_rows(image, level);
    return (rows ? rows : padded_width(image, 0)) - 1;
}

struct level image_level(const struct image *image, unsigned level)
{
    uint64_t before = levels_bytes(image, 0, level), own = levels_bytes(image, level, level + 1);
    uint64_t after = levels_bytes(image, level + 1, level_count(image));
    uint64_t slice_bytes = before + own + after;
    if (arrangement_of(image) == SLICES_IN_LEVELS) {
        before *= image->last_image_slice + 1;
        slice_bytes = own;
    } else if (arrangement_of(image) == SMALLEST_LEVEL_FIRST) {
        before = after;
    }
    uint64_t base = ((uint64_t)image->address_high << 32 | image->address_low) * ADDRESS_UNIT_BYTES;
    uint32_t slices = image->last_slice - image->first_slice + 1;
    return (struct level){
        .size = {max_u32((image->last_x + 1) >> halvings(image, level), 1),
                 max_u32((image->last_y + 1) >> halvings(image, level), 1),
                 image->type == IMAGE_3D ? max_u32(slices >> level, 1) : slices},
        .address = base + image->first_slice * slice_bytes + before,
        .row_bytes = row_bytes(image, level),
        .slice_bytes = slice_bytes,
    };
}

/* ---- Faults ---- */

const char *buffer_fault(const struct buffer *buffer)
{
    if (buffer->is_swizzled && buffer->element_size != DWORD_ELEMENTS)
        return "interleaves other elements than dwords" NOT_SIMULATED;
    return buffer->records && !buffer->is_marked ? "does not have RESOURCE_LEVEL set" : NULL;
}

static const char *shape_fault(const struct image *image)
{
    uint32_t least_pitch = image_least_pitch(image);
    if (image->first_level > image->last_level || image->last_level > image->max_level)
        return "has a range of levels that is empty, or beyond the image's";
    if (image->first_slice > image->last_slice || (image->type == IMAGE_3D && image->first_slice))
        return "has a wrong first slice";
    if (image_axes(image) == 1 && image->last_y)
        return "is of a 1D image with a height";
    if (image->type == IMAGE_CUBE && (image->last_x != image->last_y ||
                                      (image->last_slice - image->first_slice + 1) % CUBE_FACES))
        return "is of cubes that do not have six square faces";
    if (image_is_multisampled(image) &&
        (image->first_level || image->last_level != image->max_level ||
         image->max_level > MAX_SAMPLES_LOG2))
        return "has levels that are no number of samples";
    if (arrangement_of(image) == SMALLEST_LEVEL_FIRST)
        return NULL;
    if (pitch_counts_rows(image) ? image->last_in_pitch != least_pitch
                                 : image->last_in_pitch < least_pitch ||
                                       (image->last_in_pitch + 1) % pitch_granule(image))
        return "has a pitch that does not suit its size";
    return NULL;
}

const char *image_fault(const struct image *image)
{
    if (!memcmp(image, &(struct image){0}, sizeof *image))
        return NULL;
    if (image->type < IMAGE_1D)
        return "is not of an image";
    if (!image->is_marked)
        return "does not have RESOURCE_LEVEL set";
    if (image->tiling || image->is_compressed)
        return "is of a tiled or compressed image" NOT_SIMULATED;
    const char *fault = format_fault(&image->format);
    return fault ? fault : shape_fault(image);
}

const char *sampler_fault(const struct sampler *sampler)
{
    if (sampler->z_filter > FILTER_LINEAR || sampler->mip_filter > FILTER_LINEAR ||
        sampler->reduction > REDUCE_MAX)
        return "has a reserved filter";
    if (sampler->border == BORDER_FROM_TABLE)
        return "has a custom border colour" NOT_SIMULATED;
    return NULL;
}
