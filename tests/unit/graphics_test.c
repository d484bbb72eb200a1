/* graphics_test.c: the API for vertex and fragment shaders: state, keys, registers and storage. */
#include "gcnc/graphics.h"
#include "tests/unit/harness.h"
#include "tools/common/glsl.h"

#include <stdlib.h>

enum { R8G8B8A8_UNORM = 37, R8G8B8A8_SRGB = 43, R32_SFLOAT = 100, R32G32_SFLOAT = 103, D32 = 126 };

static const char vertex_text[] =
    "#version 450\n"
    "layout(location = 0) in vec4 position;\n"
    "layout(location = 1) out float unread;\n"
    "layout(location = 2) out float plain;\n"
    "layout(location = 4) out int number;\n"
    "void main() {\n"
    "  gl_Position = position; gl_PointSize = gl_ClipDistance[1] = 1;\n"
    "  unread = position.x; plain = position.y; number = gl_InstanceIndex;\n"
    "}\n";

static const char fragment_text[] =
    "#version 450\n"
    "layout(location = 2) in float plain;\n"
    "layout(location = 4) flat in int number;\n"
    "layout(location = 1) out vec4 colour;\n"
    "void main() {\n"
    "  if (plain < 0) discard;\n"
    "  colour = vec4(number, gl_PointCoord, 1); gl_FragDepth = plain;\n"
    "}\n";

struct pair {
    struct diag diag;
    struct arena arena;
    gcnc_context *context;
    gcnc_options *options;
    gcnc_vertex_attribute attribute;
    gcnc_graphics state;
    gcnc_source sources[2];
    gcnc_shader *shaders[2];
};

static gcnc_source translate(struct pair *p, const char *stage, const char *text)
{
    struct glsl_source source = {stage, {text, strlen(text)}, 1, .messages = stderr};
    struct glsl_options options = {.stage = stage, .environment = SPIRV_ENVIRONMENT_DEFAULT};
    struct spirv_module module = glsl_compile(&p->arena, &options, &source);

    return (gcnc_source){p->options, module.words, module.word_count};
}

static void reset_state(struct pair *p)
{
    p->attribute = (gcnc_vertex_attribute){
        .format = R32G32_SFLOAT, .stride_bytes = 8, .per_instance = 1, .divisor = 1};
    p->state = (gcnc_graphics){sizeof p->state,
                               &p->attribute,
                               1,
                               sizeof p->attribute,
                               .targets[1] = {R32_SFLOAT, 0xf, 0},
                               .samples = 1,
                               .flags = GCNC_GRAPHICS_ATTRIBUTES | GCNC_GRAPHICS_TARGETS};
    EXPECT_EQ(gcnc_options_set_graphics(p->options, &p->state), GCNC_OK);
}

static void open_pair(struct pair *p)
{
    *p = (struct pair){
        .arena.diag = &p->diag, .context = gcnc_context_create(), .options = gcnc_options_create()};
    p->sources[0] = translate(p, "vertex", vertex_text);
    p->sources[1] = translate(p, "fragment", fragment_text);
    reset_state(p);
}

static void close_pair(struct pair *p)
{
    gcnc_shader_destroy(p->shaders[0]);
    gcnc_shader_destroy(p->shaders[1]);
    gcnc_options_destroy(p->options);
    gcnc_context_destroy(p->context);
    arena_free(&p->arena);
}

/* UINT64_MAX if neither shader has it, nor both together. */
static uint64_t register_named(const struct pair *p, const char *name)
{
    const gcnc_register *own;
    gcnc_register shared;

    for (size_t stage = 0; stage < 2; stage++)
        for (size_t i = 0; (own = gcnc_shader_register_at(p->shaders[stage], i)); i++)
            if (strcmp(own->name, name) == 0)
                return own->value;
    for (size_t i = 0; gcnc_pair_register(p->shaders[0], p->shaders[1], i, &shared); i++)
        if (strcmp(shared.name, name) == 0)
            return shared.value;
    return UINT64_MAX;
}

static void expect_linked_registers(const struct pair *p)
{
    EXPECT_EQ(register_named(p, "SPI_VS_OUT_CONFIG"), 1 << 1);
    EXPECT_EQ(register_named(p, "SPI_SHADER_POS_FORMAT"), 0x444);
    EXPECT_EQ(register_named(p, "PA_CL_VS_OUT_CNTL"), 0x1610303);
    EXPECT_EQ(register_named(p, "VGT_PRIMITIVEID_EN"), 0);
    EXPECT_EQ(register_named(p, "SPI_PS_INPUT_ENA"), 0x2);
    EXPECT_EQ(register_named(p, "SPI_PS_IN_CONTROL"), 2);
    EXPECT_EQ(register_named(p, "SPI_SHADER_Z_FORMAT"), 1);
    EXPECT_EQ(register_named(p, "SPI_SHADER_COL_FORMAT"), 0x11); /* the gap is filled */
    EXPECT_EQ(register_named(p, "DB_SHADER_CONTROL"), 0x51);
    EXPECT_EQ(register_named(p, "SPI_PS_INPUT_CNTL_0"), 0);
    EXPECT_EQ(register_named(p, "SPI_PS_INPUT_CNTL_1"), 0x401);
}

TEST(graphics, linked_shaders_keep_their_registers_when_stored)
{
    struct pair p;

    open_pair(&p);
    REQUIRE(gcnc_compile_linked(p.context, p.sources, 2, p.shaders) == GCNC_OK);
    expect_linked_registers(&p);
    for (size_t i = 0; i < 2; i++) {
        const void *data;
        size_t bytes;
        REQUIRE(gcnc_shader_serialize(p.context, p.shaders[i], &data, &bytes) == GCNC_OK);
        gcnc_shader_destroy(p.shaders[i]);
        REQUIRE(gcnc_shader_deserialize(p.context, data, bytes, &p.shaders[i]) == GCNC_OK);
    }
    EXPECT_STREQ(gcnc_shader_stage(p.shaders[0]), "vertex");
    EXPECT_STREQ(gcnc_shader_stage(p.shaders[1]), "fragment");
    expect_linked_registers(&p);
    close_pair(&p);
}

TEST(graphics, shaders_compiled_alone_meet_by_location)
{
    struct pair p;
    gcnc_register unused;

    open_pair(&p);
    for (size_t i = 0; i < 2; i++)
        REQUIRE(gcnc_compile(p.context, NULL, p.sources[i].words, p.sources[i].word_count,
                             &p.shaders[i]) == GCNC_OK);
    EXPECT_EQ(register_named(&p, "SPI_SHADER_COL_FORMAT"), 0x91);
    EXPECT_EQ(register_named(&p, "SPI_PS_INPUT_CNTL_0"), 1);
    EXPECT_EQ(register_named(&p, "SPI_PS_INPUT_CNTL_1"), 0x402);
    EXPECT_EQ(register_named(&p, "SPI_PS_INPUT_CNTL_2"), 0x20020);
    EXPECT_EQ(register_named(&p, "SPI_PS_INPUT_CNTL_3"), UINT64_MAX);
    EXPECT(!gcnc_pair_register(p.shaders[1], p.shaders[0], 0, &unused));
    close_pair(&p);
}

TEST(graphics, all_state_is_in_the_key)
{
    struct pair p;
    const struct {
        uint32_t *member, change;
    } changes[] = {
        {&p.attribute.location, 1},
        {&p.attribute.binding, 1},
        {&p.attribute.format, 1},
        {&p.attribute.offset_bytes, 4},
        {&p.attribute.stride_bytes, 4},
        {&p.attribute.per_instance, 1},
        {&p.attribute.divisor, 2},
        {&p.state.targets[1].format, R32_SFLOAT ^ R8G8B8A8_UNORM},
        {&p.state.targets[1].write_mask, 1},
        {&p.state.targets[1].flags, GCNC_COLOUR_BLENDS},
        {&p.state.samples, 1 ^ 4},
        {&p.state.flags, GCNC_GRAPHICS_ATTRIBUTES},
        {&p.state.flags, GCNC_GRAPHICS_TARGETS},
        {&p.state.flags, GCNC_GRAPHICS_SAMPLE_SHADING},
        {&p.state.flags, GCNC_GRAPHICS_ALPHA_TO_COVERAGE},
        {&p.state.flags, GCNC_GRAPHICS_DUAL_SOURCE},
        {&p.state.flags, GCNC_GRAPHICS_MULTIVIEW},
        {&p.state.flags, GCNC_GRAPHICS_PRIMITIVE_ID},
    };
    uint8_t first[GCNC_CACHE_KEY_BYTES], key[GCNC_CACHE_KEY_BYTES];

    open_pair(&p);
    gcnc_cache_key_linked(p.sources, 2, first);
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        *changes[i].member ^= changes[i].change;
        EXPECT_EQ(gcnc_options_set_graphics(p.options, &p.state), GCNC_OK);
        gcnc_cache_key_linked(p.sources, 2, key);
        EXPECT(memcmp(key, first, sizeof key) != 0);
        reset_state(&p);
    }
    gcnc_cache_key_linked(p.sources, 2, key);
    EXPECT(memcmp(key, first, sizeof key) == 0);
    gcnc_cache_key(p.options, p.sources[0].words, p.sources[0].word_count, key);
    EXPECT(memcmp(key, first, sizeof key) != 0);
    close_pair(&p);
}

TEST(graphics, a_state_that_makes_no_sense_is_refused)
{
    struct pair p;
    const struct {
        uint32_t *member, value;
        const char *message;
    } cases[] = {
        {&p.attribute.location, 32, "past the last location"},
        {&p.attribute.binding, 32, "past the last binding"},
        {&p.attribute.format, R8G8B8A8_SRGB, "a format that cannot be fetched"},
        {&p.attribute.offset_bytes, 2048, "an offset above 2047"},
        {&p.attribute.stride_bytes, 6, "not aligned"},
        {&p.attribute.per_instance, 2, "unknown input rate"},
        {&p.state.targets[7].format, D32, "target 7 has format 126, which cannot be drawn to"},
        {&p.state.targets[0].write_mask, 16, "write mask"},
        {&p.state.samples, 3, "cannot have 3 samples"},
        {&p.state.flags, 1U << 31, "unknown flag"},
    };

    open_pair(&p);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        *cases[i].member = cases[i].value;
        EXPECT_EQ(gcnc_options_set_graphics(p.options, &p.state), GCNC_ERROR_INVALID_ARGUMENT);
        EXPECT_CONTAINS(gcnc_options_message(p.options), cases[i].message);
        reset_state(&p);
    }
    EXPECT_EQ(gcnc_options_set_graphics(p.options, &(gcnc_graphics){0}),
              GCNC_ERROR_INVALID_ARGUMENT);
    EXPECT_EQ(gcnc_options_set_stage(p.options, 8), GCNC_ERROR_INVALID_ARGUMENT);
    close_pair(&p);
}

TEST(graphics, a_failure_names_the_stage)
{
    struct pair p;

    open_pair(&p);
    for (size_t i = 0; i < 2; i++) {
        gcnc_source same[] = {p.sources[i], p.sources[i]};
        EXPECT_EQ(gcnc_compile_linked(p.context, same, 2, p.shaders), GCNC_ERROR_INVALID_INPUT);
        EXPECT_CONTAINS(gcnc_context_message(p.context),
                        i ? "vertex shader: no entry" : "fragment shader: no entry");
        EXPECT(!p.shaders[0] && !p.shaders[1]);
    }
    EXPECT_EQ(gcnc_compile_linked(p.context, p.sources, 1, p.shaders), GCNC_ERROR_INVALID_ARGUMENT);
    close_pair(&p);
}

struct ledger {
    uint32_t left, live;
};

static void *allocate(void *user, size_t bytes)
{
    struct ledger *ledger = user;

    if (!ledger->left)
        return NULL;
    ledger->left--;
    ledger->live++;
    return malloc(bytes);
}

static void release(void *user, void *memory)
{
    ((struct ledger *)user)->live--;
    free(memory);
}

TEST(graphics, linking_without_memory_leaks_none)
{
    gcnc_status status = GCNC_ERROR_OUT_OF_MEMORY;
    struct pair p;

    open_pair(&p);
    for (uint32_t allowed = 1; status == GCNC_ERROR_OUT_OF_MEMORY; allowed++) {
        struct ledger ledger = {allowed, 0};
        gcnc_context *context =
            gcnc_context_create_with(&(gcnc_allocator){allocate, release, &ledger});
        gcnc_shader *shaders[2];
        status = gcnc_compile_linked(context, p.sources, 2, shaders);
        gcnc_shader_destroy(shaders[0]);
        gcnc_shader_destroy(shaders[1]);
        gcnc_context_destroy(context);
        EXPECT_EQ(ledger.live, 0);
    }
    EXPECT_EQ(status, GCNC_OK);
    close_pair(&p);
}
