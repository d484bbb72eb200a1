/* gcnc/image.h, and the corners of the texture unit that AmberScript cannot reach. tests/images has
 * the rest. */
#include "gcnc/image.h"
#include "sim/texture.h"
#include "tests/unit/harness.h"

#include <math.h>

/* Of VkFormat. */
enum { R8_UNORM = 9, RGB8_UNORM = 23, RGBA8_UNORM = 37, RGBA8_SRGB = 43, BGRA8_UNORM = 44 };
enum { R32_SFLOAT = 100, B10G11R11 = 122, E5B9G9R9 = 123 };

static gcnc_image plane(uint32_t format, uint32_t width, uint32_t height, uint32_t levels,
                        uint32_t layers)
{
    return (gcnc_image){sizeof(gcnc_image), GCNC_IMAGE_2D, format,
                        {width, height, 1}, levels,        .layers = layers};
}

static uint32_t pack(uint32_t format, float red, float green, float blue, float alpha)
{
    uint32_t texel = 0, colour[] = {float_to_bits(red), float_to_bits(green), float_to_bits(blue),
                                    float_to_bits(alpha)};
    EXPECT_EQ(gcnc_texel_pack(format, colour, &texel), GCNC_OK);
    return texel;
}

TEST(sim_image, packs_texels)
{
    EXPECT_EQ(pack(RGBA8_UNORM, 1, 0.2f, -3, NAN), 0x000033ff);
    EXPECT_EQ(pack(BGRA8_UNORM, 1, 0.2f, 0, 7), 0xffff3300);
    EXPECT_EQ(pack(RGBA8_SRGB, 0.5f, 0, 1, 0.2f), 0x33ff00bc);
    EXPECT_EQ(pack(B10G11R11, -1, 1, 1e9f, 0), 0x3dfu << 22 | 0x3c0 << 11);
    EXPECT_EQ(pack(E5B9G9R9, 1, 0.5f, 0, 0), 16u << 27 | 128 << 9 | 256);
    EXPECT_EQ(pack(E5B9G9R9, 0.9999f, 0, 0, 0), 16u << 27 | 256);
    EXPECT_EQ(gcnc_texel_pack(RGB8_UNORM, (uint32_t[4]){0}, NULL), GCNC_ERROR_UNSUPPORTED);
}

TEST(sim_image, every_format_keeps_what_it_unpacks)
{
    const gcnc_format *format;
    for (size_t i = 0; (format = gcnc_format_at(i)); i++) {
        uint8_t texel[MAX_TEXEL_BYTES], again[MAX_TEXEL_BYTES];
        uint32_t colour[4];
        for (size_t byte = 0; byte < sizeof texel; byte++)
            texel[byte] = (uint8_t)(0x31 + 5 * byte);
        EXPECT(gcnc_format_find(format->format) == format);
        EXPECT_EQ(gcnc_texel_unpack(format->format, texel, colour), GCNC_OK);
        EXPECT_EQ(gcnc_texel_pack(format->format, colour, again), GCNC_OK);
        if (memcmp(texel, again, format->texel_bytes) != 0)
            EXPECT_STREQ(format->name, "a format that keeps its texels");
    }
}

TEST(sim_image, lays_levels_out_within_each_slice)
{
    gcnc_image image = plane(RGBA8_UNORM, 65, 5, 3, 2);
    gcnc_image_layout layout = {.struct_bytes = sizeof layout};
    REQUIRE(gcnc_image_lay_out("gfx900", &image, 2, &layout) == GCNC_OK);
    EXPECT_EQ(layout.row_pitch_bytes, 512);
    EXPECT_EQ(layout.offset_bytes, (5 + 3) * 512);
    EXPECT_EQ(layout.slice_pitch_bytes, (5 + 3 + 2) * 512);
    EXPECT_EQ(layout.image_bytes, 2 * layout.slice_pitch_bytes);
    EXPECT(layout.size[0] == 16 && layout.size[1] == 1 && layout.size[2] == 1);
}

/* The expected words are put together by hand, apart from the simulator's tables. */
TEST(sim_image, describes_in_the_hardwares_fields)
{
    gcnc_image image = plane(BGRA8_UNORM, 100, 30, 1, 8);
    gcnc_image_view view = {sizeof view,      0xab1234567800, GCNC_IMAGE_2D_ARRAY,
                            .first_layer = 2, .layers = 3,    .swizzle = {0, 2, 6, 1}};
    gcnc_sampler sampler = {sizeof sampler,    1, 0, 1, {1, 3, 4}, -0.5f, 1, 1000, .compare_op = 3,
                            .border_colour = 5};
    uint32_t words[8];

    REQUIRE(gcnc_describe_image(NULL, &image, &view, words) == GCNC_OK);
    EXPECT(!memcmp(words,
                   (uint32_t[8]){0x12345678, 0xab | 10 << 20, 99 | 29 << 14,
                                 6 | 1 << 3 | 7 << 6 | 13u << 28, 4 | 127 << 13, 2},
                   sizeof words));
    REQUIRE(gcnc_describe_sampler(NULL, &sampler, words) == GCNC_OK);
    EXPECT(!memcmp(words,
                   (uint32_t[]){1 | 6 << 3 | 3 << 6 | 3 << 12, 0x100 | 0xf00 << 12,
                                0x3f80 | 1 << 20 | 2 << 26, 2u << 30},
                   16));
    REQUIRE(gcnc_describe_texel_buffer(NULL, R32_SFLOAT, 0x500000004, 42, words) == GCNC_OK);
    EXPECT(!memcmp(words, (uint32_t[]){4, 5 | 4 << 16, 10, 4 | 1 << 9 | 7 << 12 | 4 << 15}, 16));
}

static gcnc_status describe(gcnc_image image, gcnc_image_view view)
{
    view.struct_bytes = sizeof view;
    view.type = view.type ? view.type : GCNC_IMAGE_2D;
    return gcnc_describe_image(NULL, &image, &view, (uint32_t[8]){0});
}

TEST(sim_image, refuses_what_cannot_be)
{
    const gcnc_image good = plane(RGBA8_UNORM, 8, 4, 2, 6);
    const gcnc_image_view whole = {0};
    const gcnc_image_view bad_views[] = {
        {.address = 128},
        {.type = GCNC_IMAGE_3D},
        {.type = GCNC_IMAGE_CUBE},
        {.type = 7},
        {.format = R8_UNORM},
        {.first_level = 2},
        {.first_layer = 6},
        {.first_level = 1, .levels = 2},
        {.layers = 2},
        {.swizzle = {7}},
    };
    uint32_t words[4];

    EXPECT_EQ(describe(good, whole), GCNC_OK);
    for (size_t i = 0; i < COUNT_OF(bad_views); i++)
        EXPECT_EQ(describe(good, bad_views[i]), GCNC_ERROR_INVALID_ARGUMENT);
    EXPECT_EQ(describe(plane(RGBA8_UNORM, 8, 4, 5, 1), whole), GCNC_ERROR_INVALID_ARGUMENT);
    EXPECT_EQ(describe(plane(RGBA8_UNORM, 8, 0, 1, 1), whole), GCNC_ERROR_INVALID_ARGUMENT);
    EXPECT_EQ(describe(plane(RGBA8_UNORM, 16385, 1, 1, 1), whole), GCNC_ERROR_LIMIT);
    EXPECT_EQ(describe(plane(RGB8_UNORM, 8, 4, 1, 1), whole), GCNC_ERROR_UNSUPPORTED);
    EXPECT_EQ(gcnc_describe_texel_buffer(NULL, RGBA8_SRGB, 0, 4, words), GCNC_ERROR_UNSUPPORTED);
    EXPECT_EQ(gcnc_describe_texel_buffer("gfx1", R8_UNORM, 0, 4, words),
              GCNC_ERROR_INVALID_ARGUMENT);
    EXPECT_EQ(
        gcnc_describe_sampler(NULL, &(gcnc_sampler){sizeof(gcnc_sampler), .min_filter = 2}, words),
        GCNC_ERROR_INVALID_ARGUMENT);
}

/* ---- Filtering, in an image whose texels are their own addresses ---- */

static void read_address(void *context, uint64_t address, unsigned bytes,
                         struct packed_texel *texel)
{
    (void)context;
    memcpy(texel->bytes, &(float){(float)address}, bytes);
}

static float sample(gcnc_image_view view, uint32_t reduction, float s, float t, float slice)
{
    gcnc_image image = plane(R32_SFLOAT, 4, 4, 1, 12);
    gcnc_sampler sampler = {sizeof sampler, .mag_filter = 1, .reduction_mode = reduction};
    uint32_t words[IMAGE_WORDS + SAMPLER_WORDS];
    view.struct_bytes = sizeof view;
    EXPECT_EQ(gcnc_describe_image(NULL, &image, &view, words), GCNC_OK);
    EXPECT_EQ(gcnc_describe_sampler(NULL, &sampler, words + IMAGE_WORDS), GCNC_OK);
    struct texture texture = {image_from_words(ISA_GFX9, words),
                              sampler_from_words(words + IMAGE_WORDS), .read = read_address};
    struct sample_point point = {.at = {s, t, slice}};
    return float_from_bits(texture_sample(&texture, &point).channels[0]);
}

TEST(sim_image, samples_within_its_view)
{
    enum { ROW = 256, SLICE = 4 * ROW };
    const gcnc_image_view some = {.type = GCNC_IMAGE_2D_ARRAY, .first_layer = 2, .layers = 3};
    const gcnc_image_view cubes = {.type = GCNC_IMAGE_CUBE_ARRAY};

    EXPECT(sample(some, REDUCE_AVERAGE, 0.25f, 0.5f, 1.9f) == 3 * SLICE + 1.5 * ROW + 2);
    EXPECT(sample(some, REDUCE_MIN, 0.25f, 0.5f, -5) == 2 * SLICE + ROW);
    EXPECT(sample(some, REDUCE_MAX, 0.25f, 0.5f, 1e30f) == 4 * SLICE + 2 * ROW + 4);
    EXPECT(sample(some, REDUCE_MIN, NAN, INFINITY, NAN) == 2 * SLICE);

    /* At the top left of +X, it meets the top right of +Z and the bottom right of +Y. */
    EXPECT(sample(cubes, REDUCE_AVERAGE, 1, 1, 8) ==
           6 * SLICE + (4 * SLICE + 12 + 2 * SLICE + 3 * ROW + 12) / 3.0);
    EXPECT(sample(cubes, REDUCE_MAX, 1.125f, 1.125f, -8 + 5) == 5 * SLICE);
    EXPECT(sample(cubes, REDUCE_MAX, INFINITY, -INFINITY, NAN) < 12 * SLICE);
}
