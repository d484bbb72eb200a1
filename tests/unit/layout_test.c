/* layout_test.c: code compiled for a driver's layout finds what the driver put there. */
#include "gcnc/gcnc.h"
#include "gcnc/image.h"
#include "gcnc/sim.h"
#include "support/text.h"
#include "tests/unit/harness.h"
#include "tools/common/glsl.h"

/* Places in the driver's one mapping, in bytes. Set N is at SETS + N * SET_BYTES. */
enum {
    RESULT = 0,
    DATA = 0x100,
    PUSH = 0x400,
    TABLE = 0x500,
    GRID = 0x580,
    SETS = 0x1000,
    SET_BYTES = 0x200
};
enum { SET_COUNT = 32, MEMORY_BYTES = SETS + SET_COUNT * SET_BYTES, CODE_ADDRESS = 0x100000 };
enum { ADDRESS_HIGH = 0x1234, RESULT_BINDING = 9, RESULT_OFFSET = 0x1f0, R32_SFLOAT = 100 };

struct driver {
    struct diag diag;
    struct arena arena;
    gcnc_context *context;
    gcnc_options *options;
    gcnc_shader *shader;
    VEC(gcnc_layout_binding) bindings;
    uint32_t push_bytes, first_workgroup;
    uint32_t memory[MEMORY_BYTES / 4];
};

static uint32_t *at(struct driver *d, uint32_t offset_bytes)
{
    return &d->memory[offset_bytes / 4];
}

static void describe_buffer(struct driver *d, uint32_t place, uint32_t target, uint32_t bytes)
{
    const uint32_t words[] = {target, ADDRESS_HIGH, bytes, 0x27fac};
    memcpy(at(d, place), words, sizeof words);
}

#define BIND(d, ...) VEC_PUSH(&(d)->arena, &(d)->bindings, (gcnc_layout_binding){__VA_ARGS__})

/* Every shader has `result`, and dword N of the data is 100 + N. */
static void open_driver(struct driver *d)
{
    *d = (struct driver){
        .arena.diag = &d->diag, .context = gcnc_context_create(), .options = gcnc_options_create()};
    BIND(d, 0, RESULT_BINDING, GCNC_DESCRIPTOR_STORAGE_BUFFER, 1, .offset_bytes = RESULT_OFFSET);
    describe_buffer(d, SETS + RESULT_OFFSET, RESULT, DATA - RESULT);
    for (uint32_t i = 0; i < SET_COUNT; i++) {
        at(d, DATA)[i] = 100 + i;
        at(d, TABLE)[i] = SETS + i * SET_BYTES;
    }
    at(d, GRID)[0] = at(d, GRID)[1] = at(d, GRID)[2] = 1;
    EXPECT_EQ(gcnc_options_set_debug(d->options, "verify-each", NULL), GCNC_OK);
}

static void close_driver(struct driver *d)
{
    gcnc_shader_destroy(d->shader);
    gcnc_options_destroy(d->options);
    gcnc_context_destroy(d->context);
    arena_free(&d->arena);
}

static struct spirv_module translate(struct driver *d, const char *body)
{
    struct text text = {.arena = &d->arena};

    text_printf(&text,
                "#version 460\n#extension GL_EXT_nonuniform_qualifier : require\n"
                "#extension GL_EXT_samplerless_texture_functions : require\n"
                "layout(binding = %d) buffer Result { uint result[]; };\n%s",
                RESULT_BINDING, body);
    struct glsl_source source = {
        "test.comp", {text_string(&text), text.chars.count}, 1, .messages = stderr};
    return glsl_compile(&d->arena, &(struct glsl_options){.environment = SPIRV_ENVIRONMENT_DEFAULT},
                        &source);
}

/* The message, or "" if all went well. */
static const char *compile(struct driver *d, struct spirv_module module)
{
    gcnc_layout layout = {
        sizeof layout, d->bindings.items, d->bindings.count,           sizeof *d->bindings.items,
        d->push_bytes, ADDRESS_HIGH,      GCNC_LAYOUT_NULL_DESCRIPTORS};

    gcnc_shader_destroy(d->shader);
    d->shader = NULL;
    if (gcnc_options_set_layout(d->options, &layout) != GCNC_OK)
        return gcnc_options_message(d->options);
    return gcnc_compile(d->context, d->options, module.words, module.word_count, &d->shader)
               ? gcnc_context_message(d->context)
               : "";
}

static uint64_t user_value(struct driver *d, const gcnc_user_sgpr *user)
{
    switch (user->kind) {
    case GCNC_USER_SGPR_DESCRIPTOR_SET: return at(d, TABLE)[user->index];
    case GCNC_USER_SGPR_SET_TABLE: return TABLE;
    case GCNC_USER_SGPR_PUSH_CONSTANTS: return PUSH;
    case GCNC_USER_SGPR_PUSH_DWORD: return at(d, PUSH)[user->index];
    case GCNC_USER_SGPR_GRID_SIZE: return (uint64_t)ADDRESS_HIGH << 32 | GRID;
    default: return 0;
    }
}

/* The grid is set up from the shader's list of registers alone. */
static void dispatch(struct driver *d)
{
    enum { NUM_THREAD_X = 0xb81c, NUM_THREAD_Z = 0xb824, PGM_RSRC1 = 0xb848, PGM_RSRC2 = 0xb84c };
    uint32_t sgprs[16];
    gcnc_sim_grid grid = {sizeof grid, CODE_ADDRESS, .user_sgprs = sgprs,
                          .workgroup_count = {1, 1, 1}, .first_workgroup = {d->first_workgroup}};
    const gcnc_user_sgpr *user;
    const gcnc_register *reg;
    gcnc_sim *sim;
    size_t bytes;
    void *code = (void *)gcnc_shader_output(d->shader, &bytes);

    for (size_t i = 0; (user = gcnc_shader_user_sgpr_at(d->shader, i)); i++)
        memcpy(&sgprs[user->sgpr], &(uint64_t){user_value(d, user)}, user->count * sizeof *sgprs);
    for (size_t i = 0; (reg = gcnc_shader_register_at(d->shader, i)); i++) {
        if (reg->offset_bytes >= NUM_THREAD_X && reg->offset_bytes <= NUM_THREAD_Z)
            grid.workgroup_size[(reg->offset_bytes - NUM_THREAD_X) / 4] = reg->value;
        else if (reg->offset_bytes == PGM_RSRC1 || reg->offset_bytes == PGM_RSRC2)
            *(reg->offset_bytes == PGM_RSRC1 ? &grid.rsrc1 : &grid.rsrc2) = reg->value;
    }
    REQUIRE(gcnc_sim_create(NULL, &sim) == GCNC_OK);
    EXPECT_EQ(gcnc_sim_map(sim, CODE_ADDRESS, code, bytes, GCNC_SIM_MAP_READ_ONLY), GCNC_OK);
    EXPECT_EQ(gcnc_sim_map(sim, (uint64_t)ADDRESS_HIGH << 32, d->memory, MEMORY_BYTES, 0), GCNC_OK);
    if (gcnc_sim_dispatch(sim, &grid) != GCNC_OK)
        EXPECT_STREQ(gcnc_sim_message(sim), "");
    gcnc_sim_destroy(sim);
}

/* A dump from just after the front end needs no layout to give the same code. */
static void check_restart(struct driver *d, struct spirv_module module)
{
    struct driver dumper;
    gcnc_shader *again = NULL;
    size_t bytes, again_bytes;

    open_driver(&dumper);
    dumper.bindings = d->bindings;
    dumper.push_bytes = d->push_bytes;
    EXPECT_EQ(gcnc_options_set_debug(dumper.options, "stop-after", "frontend"), GCNC_OK);
    if (EXPECT_STREQ(compile(&dumper, module), "")) {
        const char *dump = gcnc_shader_output(dumper.shader, &bytes);
        if (EXPECT_EQ(gcnc_compile_dump(d->context, NULL, dump, bytes, &again), GCNC_OK)) {
            const void *code = gcnc_shader_output(d->shader, &bytes),
                       *again_code = gcnc_shader_output(again, &again_bytes);
            EXPECT(bytes == again_bytes && memcmp(code, again_code, bytes) == 0);
        }
    }
    gcnc_shader_destroy(again);
    close_driver(&dumper);
}

/* Runs a shader at -O0 and -O2. `expected` is the start of its result, as text. */
static void expect_result(struct driver *d, const char *body, const char *expected)
{
    struct spirv_module module = translate(d, body);

    for (gcnc_level level = GCNC_LEVEL_O0; level <= GCNC_LEVEL_O2; level += 2) {
        struct text result = {.arena = &d->arena};
        EXPECT_EQ(gcnc_options_set_level(d->options, level), GCNC_OK);
        REQUIRE(EXPECT_STREQ(compile(d, module), ""));
        memset(at(d, RESULT), UINT8_MAX, DATA - RESULT);
        dispatch(d);
        for (const uint32_t *value = at(d, RESULT); *value != UINT32_MAX; value++)
            text_printf(&result, result.chars.count ? " %u" : "%u", *value);
        EXPECT_STREQ(text_string(&result), expected);
    }
    check_restart(d, module);
}

static bool wants(const struct driver *d, gcnc_user_sgpr_kind kind, uint32_t index)
{
    const gcnc_user_sgpr *user;

    for (size_t i = 0; d->shader && (user = gcnc_shader_user_sgpr_at(d->shader, i)); i++)
        if (user->kind == kind && user->index == index)
            return true;
    return false;
}

TEST(layout, buffers_of_every_kind)
{
    struct driver d;

    open_driver(&d);
    d.push_bytes = 8;
    at(&d, PUSH)[1] = 2;
    BIND(&d, 3, 5, GCNC_DESCRIPTOR_STORAGE_BUFFER, 3, 0x24, .stride_bytes = 40);
    describe_buffer(&d, SETS + 3 * SET_BYTES + 0x24 + 2 * 40, DATA + 4, 4);
    BIND(&d, 1, 0, GCNC_DESCRIPTOR_UNIFORM_BUFFER_DYNAMIC, 3, .offset_bytes = 16);
    describe_buffer(&d, PUSH + 16 + 2 * 16, DATA + 16, 16);
    BIND(&d, 1, 1, GCNC_DESCRIPTOR_STORAGE_BUFFER_DYNAMIC, 1, .offset_bytes = 64);
    describe_buffer(&d, PUSH + 64, DATA + 8, 12);
    BIND(&d, 2, 7, GCNC_DESCRIPTOR_INLINE_UNIFORM_BLOCK, 64, .offset_bytes = 0x30);
    memcpy(at(&d, SETS + 2 * SET_BYTES + 0x30), at(&d, DATA), 64);
    expect_result(
        &d,
        "layout(local_size_x = 2) in;\n"
        "layout(push_constant) uniform Push { uint unread, two, past_the_range; };\n"
        "layout(set = 3, binding = 5) buffer A { uint x; } strided[3];\n"
        "layout(set = 1, binding = 0) uniform B { uint x; } dynamic[3];\n"
        "layout(set = 1, binding = 1) buffer C { uint counted[]; };\n"
        "layout(set = 2, binding = 7) uniform D { uvec4 inlined[4]; };\n"
        "layout(set = 9, binding = 9) buffer E { uint not_in_the_layout; };\n"
        "void main() {\n"
        "  result[0] = strided[two].x; result[1] = dynamic[two].x; result[2] = counted.length();\n"
        "  result[3] = inlined[3].w; result[4 + gl_LocalInvocationIndex] = "
        "inlined[gl_LocalInvocationIndex].y;\n"
        "}",
        "101 104 3 115 101 105");
    EXPECT(!wants(&d, GCNC_USER_SGPR_DESCRIPTOR_SET, 1));
    close_driver(&d);
}

TEST(layout, more_sets_than_user_sgprs)
{
    struct driver d;

    open_driver(&d);
    struct text body = {.arena = &d.arena}, sum = {.arena = &d.arena};
    for (uint32_t set = 1; set < SET_COUNT; set++) {
        BIND(&d, set, 0, GCNC_DESCRIPTOR_STORAGE_BUFFER, 1, .offset_bytes = 4 * set);
        describe_buffer(&d, SETS + set * SET_BYTES + 4 * set, DATA + 4 * set, 4);
        text_printf(&body, "layout(set = %u, binding = 0) buffer B%u { uint x%u; };\n", set, set,
                    set);
        text_printf(&sum, " + %u * x%u", set, set);
    }
    text_printf(&body, "void main() { result[0] = 0%s; }", text_string(&sum));
    expect_result(&d, text_string(&body), "60016"); /* the sum of n * (100 + n) */
    EXPECT(wants(&d, GCNC_USER_SGPR_SET_TABLE, SET_COUNT - 1));
    close_driver(&d);
}

/* The set ends where the mapping does, so reading ahead of need would fault. */
TEST(layout, a_variable_count_is_not_read_ahead)
{
    struct driver d;

    open_driver(&d);
    BIND(&d, SET_COUNT - 1, 0, GCNC_DESCRIPTOR_STORAGE_BUFFER, 8, SET_BYTES - 16,
         .flags = GCNC_BINDING_VARIABLE_COUNT);
    describe_buffer(&d, MEMORY_BYTES - 16, DATA, 4);
    expect_result(&d,
                  "layout(set = 31, binding = 0) readonly buffer B { uint x; } some[16];\n"
                  "void main() { uint sum = 0; for (uint i = 0; i < some[0].x; i++) sum += i > 200 "
                  "? some[5].x : 1;\n"
                  "  result[0] = sum; }",
                  "100");
    close_driver(&d);
}

/* Outside the image of texels 7 and 9, the first sampler repeats and the second clamps. */
static void set_up_sampling(struct driver *d, uint32_t image_place, uint32_t samplers[2][4])
{
    enum { TEXELS = 0x200, CLAMP_TO_EDGE = 2 };
    gcnc_image image = {sizeof image, GCNC_IMAGE_2D, R32_SFLOAT, {2, 1, 1}, 1, .layers = 1};
    gcnc_image_view view = {sizeof view, (uint64_t)ADDRESS_HIGH << 32 | TEXELS,
                            .type = GCNC_IMAGE_2D};

    memcpy(at(d, TEXELS), (const float[]){7, 9}, 2 * sizeof(float));
    EXPECT_EQ(gcnc_describe_image(NULL, &image, &view, at(d, image_place)), GCNC_OK);
    for (uint32_t i = 0; i < 2; i++) {
        gcnc_sampler sampler = {sizeof sampler, .address_modes = {i * CLAMP_TO_EDGE}};
        EXPECT_EQ(gcnc_describe_sampler(NULL, &sampler, samplers[i]), GCNC_OK);
    }
}

TEST(layout, samplers_where_radv_keeps_them_and_immutable_ones)
{
    uint32_t samplers[2][4], equal[2][4];
    struct driver d;

    open_driver(&d);
    set_up_sampling(&d, SETS + 96, samplers);
    memcpy(at(&d, SETS + 96 + 64), samplers[1], sizeof samplers[1]);
    BIND(&d, 0, 0, GCNC_DESCRIPTOR_COMBINED_IMAGE_SAMPLER, 2, 0, 96, .sampler_offset_bytes = 64);
    BIND(&d, 1, 0, GCNC_DESCRIPTOR_SAMPLER, 2, .immutable_samplers = *samplers);
    memcpy(equal[0], samplers[1], sizeof *equal);
    memcpy(equal[1], samplers[1], sizeof *equal);
    BIND(&d, 2, 0, GCNC_DESCRIPTOR_SAMPLER, 2, .immutable_samplers = *equal);
    BIND(&d, 3, 0, GCNC_DESCRIPTOR_SAMPLER, 2, .immutable_samplers = *samplers);
    memcpy(at(&d, SETS + 3 * SET_BYTES), samplers, sizeof samplers);
    expect_result(&d,
                  "layout(binding = 0) uniform sampler2D combined[2];\n"
                  "layout(binding = 0) uniform texture2D image[2];\n"
                  "layout(set = 1, binding = 0) uniform sampler different[2];\n"
                  "layout(set = 2, binding = 0) uniform sampler same[2];\n"
                  "layout(set = 3, binding = 0) uniform sampler indexed[2];\n"
                  "#define SAMPLE(from) uint(textureLod(from, vec2(1.25, 0.5), 0).x)\n"
                  "void main() {\n"
                  "  result[0] = SAMPLE(combined[1]);\n"
                  "  result[1] = SAMPLE(sampler2D(image[1], different[0]));\n"
                  "  result[2] = SAMPLE(sampler2D(image[1], different[1]));\n"
                  "  result[3] = SAMPLE(sampler2D(image[1], same[gl_NumWorkGroups.x]));\n"
                  "  result[4] = SAMPLE(sampler2D(image[1], indexed[gl_NumWorkGroups.x]));\n"
                  "}",
                  "9 7 9 9 9");
    EXPECT(!wants(&d, GCNC_USER_SGPR_DESCRIPTOR_SET, 1) &&
           !wants(&d, GCNC_USER_SGPR_DESCRIPTOR_SET, 2));
    close_driver(&d);
}

TEST(layout, null_descriptors_read_as_zero)
{
    struct driver d;

    open_driver(&d);
    BIND(&d, 1, 0, GCNC_DESCRIPTOR_STORAGE_BUFFER, .count = 1);
    BIND(&d, 1, 1, GCNC_DESCRIPTOR_SAMPLED_IMAGE, .count = 1);
    BIND(&d, 1, 2, GCNC_DESCRIPTOR_SAMPLED_IMAGE, .count = 1);
    BIND(&d, 1, 3, GCNC_DESCRIPTOR_UNIFORM_TEXEL_BUFFER, .count = 1);
    expect_result(
        &d,
        "layout(set = 1, binding = 0) buffer B { uint head, tail[]; };\n"
        "layout(set = 1, binding = 1) uniform utexture2D image;\n"
        "layout(set = 1, binding = 2) uniform texture2DMS multisampled;\n"
        "layout(set = 1, binding = 3) uniform utextureBuffer texels;\n"
        "void main() {\n"
        "  result[0] = head; tail[1] = 5; result[1] = tail.length();\n"
        "  result[2] = texelFetch(image, ivec2(0), 0).x; result[3] = textureSize(image, 0).y;\n"
        "  result[4] = textureQueryLevels(image); result[5] = textureSamples(multisampled);\n"
        "  result[6] = texelFetch(texels, 0).x; result[7] = textureSize(texels);\n"
        "}",
        "0 0 0 0 0 0 0 0");
    close_driver(&d);
}

TEST(layout, any_code_takes_a_dispatch_base)
{
    struct driver d;

    open_driver(&d);
    d.first_workgroup = 5;
    expect_result(
        &d,
        "void main() { result[0] = gl_GlobalInvocationID.x; result[1] = gl_NumWorkGroups.x;\n"
        "  result[2] = uint(gl_WorkGroupID.x >= gl_NumWorkGroups.x); }",
        "5 1 1");
    close_driver(&d);
}

TEST(layout, must_have_what_the_shader_uses)
{
    static const struct {
        gcnc_layout_binding binding;
        const char *message;
    } cases[] = {
        {{1, 3, GCNC_DESCRIPTOR_UNIFORM_BUFFER, .count = 2},
         "lacks binding 2 of set 1, which the shader uses as uniform_buffer"},
        {{1, 2, GCNC_DESCRIPTOR_UNIFORM_BUFFER, .count = 0}, "lacks binding 2 of set 1"},
        {{1, 2, GCNC_DESCRIPTOR_STORAGE_BUFFER, .count = 2},
         "is storage_buffer in the layout, but uniform_buffer in the shader"},
        {{1, 2, GCNC_DESCRIPTOR_UNIFORM_BUFFER, .count = 1}, "a count of 1 in the layout, but 2"},
        {{1, 2, GCNC_DESCRIPTOR_INLINE_UNIFORM_BLOCK, .count = 16}, "but an array in the shader"},
        {{1, 2, 11, .count = 2}, "binding 2 of set 1 has an unknown type"},
        {{32, 2, GCNC_DESCRIPTOR_SAMPLER, .count = 2}, "is past the last set"},
        {{1, 2, GCNC_DESCRIPTOR_SAMPLED_IMAGE, 2, .stride_bytes = 16}, "a stride below"},
        {{1, 2, GCNC_DESCRIPTOR_SAMPLER, .count = 1 << 27}, "reaches past 2 GiB"},
        {{0, RESULT_BINDING, GCNC_DESCRIPTOR_SAMPLER, .count = 1},
         "binding 9 of set 0 is given twice"},
    };
    struct driver d;

    open_driver(&d);
    struct spirv_module module =
        translate(&d, "layout(push_constant) uniform Push { uint unread, index; };\n"
                      "layout(set = 1, binding = 2) uniform B { uint x; } pair[2];\n"
                      "void main() { result[0] = pair[index].x; }");
    BIND(&d, 1, 2, GCNC_DESCRIPTOR_UNIFORM_BUFFER, .count = 2);
    d.push_bytes = 4;
    EXPECT_CONTAINS(compile(&d, module), "push constants at offset 4, but the layout has 4 bytes");
    d.push_bytes = 8;
    EXPECT_STREQ(compile(&d, module), "");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        VEC_LAST(&d.bindings) = cases[i].binding;
        EXPECT_CONTAINS(compile(&d, module), cases[i].message);
    }
    EXPECT_EQ(gcnc_options_set_layout(d.options, &(gcnc_layout){0}), GCNC_ERROR_INVALID_ARGUMENT);
    close_driver(&d);
}

TEST(layout, constant_data_ends_the_code)
{
    struct driver d;
    size_t bytes;

    open_driver(&d);
    expect_result(&d,
                  "const uint primes[12] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37};\n"
                  "void main() { result[0] = primes[gl_NumWorkGroups.x * 10]; }",
                  "31");
    if (d.shader) {
        const uint32_t *words = gcnc_shader_output(d.shader, &bytes);
        uint64_t offset = gcnc_shader_property(d.shader, GCNC_PROPERTY_DATA_OFFSET);
        EXPECT_EQ(gcnc_shader_property(d.shader, GCNC_PROPERTY_DATA_BYTES), 48);
        EXPECT(offset + 48 == bytes && words[offset / 4 + 4] == 11);
    }
    close_driver(&d);
}
