/* api_test.c: the promises of include/gcnc/gcnc.h. */
#include "gcnc/gcnc.h"
#include "support/text.h"
#include "tests/unit/harness.h"
#include "tools/common/spirv.h"

/* "fill" stores a specialization constant in a buffer, and "idle" does nothing. */
static const char source[] =
    "OpCapability Shader\nOpMemoryModel Logical GLSL450\n"
    "OpEntryPoint GLCompute %fill \"fill\" %buffer\nOpEntryPoint GLCompute %idle \"idle\"\n"
    "OpExecutionMode %fill LocalSize 8 4 2\nOpExecutionMode %idle LocalSize 1 1 1\n"
    "OpDecorate %value SpecId 7\nOpDecorate %block Block\nOpMemberDecorate %block 0 Offset 0\n"
    "OpDecorate %buffer DescriptorSet 1\nOpDecorate %buffer Binding 2\n"
    "%void = OpTypeVoid\n%action = OpTypeFunction %void\n%uint = OpTypeInt 32 0\n"
    "%zero = OpConstant %uint 0\n%value = OpSpecConstant %uint 0x11111\n"
    "%block = OpTypeStruct %uint\n%to_block = OpTypePointer StorageBuffer %block\n"
    "%to_uint = OpTypePointer StorageBuffer %uint\n%buffer = OpVariable %to_block StorageBuffer\n"
    "%fill = OpFunction %void None %action\n%1 = OpLabel\n"
    "%2 = OpAccessChain %to_uint %buffer %zero\nOpStore %2 %value\nOpReturn\nOpFunctionEnd\n"
    "%idle = OpFunction %void None %action\n%3 = OpLabel\nOpReturn\nOpFunctionEnd\n";

struct client {
    struct diag diag;
    struct arena arena;
    struct spirv_module module;
    gcnc_context *context;
    gcnc_options *options;
    gcnc_shader *shader; /* the last one */
};

static void open_client(struct client *c, gcnc_output output)
{
    *c = (struct client){
        .arena.diag = &c->diag, .context = gcnc_context_create(), .options = gcnc_options_create()};
    c->module = spirv_assemble(&c->arena, (struct bytes){source, sizeof source - 1}, 1,
                               SPIRV_ENVIRONMENT_DEFAULT);
    EXPECT_EQ(gcnc_options_set_entry_point(c->options, "fill"), GCNC_OK);
    EXPECT_EQ(gcnc_options_set_output(c->options, output), GCNC_OK);
}

static void close_client(struct client *c)
{
    gcnc_shader_destroy(c->shader);
    gcnc_options_destroy(c->options);
    gcnc_context_destroy(c->context);
    arena_free(&c->arena);
}

static gcnc_status compile(struct client *c)
{
    gcnc_shader_destroy(c->shader);
    return gcnc_compile(c->context, c->options, c->module.words, c->module.word_count, &c->shader);
}

/* A copy of the output, or the message if the compile fails. */
static const char *compile_to_text(struct client *c)
{
    const char *text =
        compile(c) ? gcnc_context_message(c->context) : gcnc_shader_output(c->shader, NULL);
    return arena_string(&c->arena, text, strlen(text));
}

static void append_to_text(void *text, const char *chars, size_t length)
{
    text_printf(text, "%.*s", (int)length, chars);
}

static bool lists(const gcnc_name *(*name_at)(size_t), const char *name)
{
    for (size_t i = 0; name_at(i); i++)
        if (strcmp(name_at(i)->name, name) == 0)
            return name_at(i)->description[0];
    return false;
}

TEST(api, lists_what_the_build_offers)
{
    EXPECT(lists(gcnc_target_at, "amdgcn"));
    EXPECT(lists(gcnc_processor_at, "gfx900"));
    EXPECT(lists(gcnc_feature_at, "xnack"));
    EXPECT(lists(gcnc_pass_at, "waitcnt"));
    EXPECT(!lists(gcnc_pass_at, "nothing"));
    EXPECT(!gcnc_target_at(SIZE_MAX) && !gcnc_processor_at(SIZE_MAX) &&
           !gcnc_feature_at(SIZE_MAX) && !gcnc_pass_at(SIZE_MAX));
}

TEST(api, a_shader_outlives_its_context_options_and_module)
{
    struct client c;
    size_t bytes;

    open_client(&c, GCNC_OUTPUT_CODE);
    EXPECT_EQ(compile(&c), GCNC_OK);
    gcnc_shader *shader = c.shader;
    c.shader = NULL;
    close_client(&c);
    REQUIRE(shader);

    EXPECT_STREQ(gcnc_shader_entry_point(shader), "fill");
    EXPECT_STREQ(gcnc_shader_stage(shader), "compute");
    EXPECT_STREQ(gcnc_shader_processor(shader), "gfx900");
    EXPECT_EQ(gcnc_shader_property(shader, GCNC_PROPERTY_WORKGROUP_SIZE_X), 8);
    EXPECT_EQ(gcnc_shader_property(shader, GCNC_PROPERTY_WORKGROUP_SIZE_Y), 4);
    EXPECT_EQ(gcnc_shader_property(shader, GCNC_PROPERTY_WORKGROUP_SIZE_Z), 2);
    EXPECT_EQ(gcnc_shader_property(shader, GCNC_PROPERTY_WAVE_SIZE), 64);
    EXPECT_EQ(gcnc_shader_property(shader, (gcnc_property)1000), 0);

    const char *code = gcnc_shader_output(shader, &bytes);
    uint64_t end = gcnc_shader_property(shader, GCNC_PROPERTY_CODE_BYTES);
    EXPECT(end >= 4 && end <= bytes &&
           memcmp(code + end - 4, "\0\0\x81\xbf", 4) == 0); /* s_endpgm */

    const gcnc_binding *binding = gcnc_shader_binding_at(shader, 0);
    const gcnc_user_sgpr *sgpr = gcnc_shader_user_sgpr_at(shader, 0);
    EXPECT(binding && binding->set == 1 && binding->binding == 2 &&
           binding->type == GCNC_DESCRIPTOR_STORAGE_BUFFER);
    for (size_t i = 1; sgpr && sgpr->kind != GCNC_USER_SGPR_DESCRIPTOR_SET; i++)
        sgpr = gcnc_shader_user_sgpr_at(shader, i);
    EXPECT(sgpr && sgpr->index == 1 && sgpr->count == 1);
    EXPECT(!gcnc_shader_binding_at(shader, 1) && !gcnc_shader_user_sgpr_at(shader, 16));
    gcnc_shader_destroy(shader);
}

TEST(api, chooses_among_entry_points)
{
    struct client c;
    char name[] = "idle";

    open_client(&c, GCNC_OUTPUT_OBJECT);
    EXPECT_STREQ(gcnc_entry_point_at(c.module.words, c.module.word_count, 1), "idle");
    EXPECT(!gcnc_entry_point_at(c.module.words, c.module.word_count, 2));
    EXPECT(!gcnc_entry_point_at(NULL, 0, 0));
    /* With no options there is no choice, since neither is "main". */
    EXPECT(gcnc_compile(c.context, NULL, c.module.words, c.module.word_count, &c.shader));
    EXPECT_CONTAINS(gcnc_context_message(c.context), "entry point");

    gcnc_options_set_entry_point(c.options, name);
    name[0] = 'x';
    if (EXPECT_CONTAINS(compile_to_text(&c), "\177ELF"))
        EXPECT_STREQ(gcnc_shader_entry_point(c.shader), "idle");
    close_client(&c);
}

TEST(api, the_last_specialization_counts)
{
    struct client c;

    open_client(&c, GCNC_OUTPUT_ASSEMBLY);
    EXPECT_CONTAINS(compile_to_text(&c), " 0x11111");
    gcnc_options_specialize_text(c.options, 7, "0x22222");
    EXPECT_CONTAINS(compile_to_text(&c), " 0x22222");
    gcnc_options_specialize(c.options, 7, 0xff00033333);
    EXPECT_CONTAINS(compile_to_text(&c), " 0x33333");
    gcnc_options_specialize_text(c.options, 7, "many");
    EXPECT_CONTAINS(compile_to_text(&c), "many");
    EXPECT(!c.shader);
    close_client(&c);
}

#define EXPECT_REFUSED(options, call, part)       \
    EXPECT_EQ(call, GCNC_ERROR_INVALID_ARGUMENT); \
    EXPECT_CONTAINS(gcnc_options_message(options), part)

TEST(api, a_refused_setting_changes_nothing)
{
    struct client c;

    open_client(&c, GCNC_OUTPUT_ASSEMBLY);
    gcnc_options *o = c.options;
    const char *before = compile_to_text(&c);
    EXPECT_REFUSED(o, gcnc_options_set_target(o, NULL, NULL, "gfx1", NULL), "gfx1");
    EXPECT_REFUSED(o, gcnc_options_set_target(o, NULL, NULL, NULL, "+xnack,+wings"), "wings");
    EXPECT_REFUSED(o, gcnc_options_set_level(o, (gcnc_level)9), "level 9");
    EXPECT_REFUSED(o, gcnc_options_set_robustness(o, (gcnc_robustness)3), "robustness 3");
    EXPECT_REFUSED(o, gcnc_options_set_output(o, (gcnc_output)9), "output 9");
    EXPECT_REFUSED(o, gcnc_options_set_debug(o, NULL, NULL), "no switch");
    EXPECT_REFUSED(o, gcnc_options_set_debug(o, "verify-each", "yes"), "takes no value");
    EXPECT_REFUSED(o, gcnc_options_set_debug(o, "stop-after", NULL), "takes a value");
    EXPECT_REFUSED(o, gcnc_options_set_debug(o, "stop-after", "isel:2"), "no run 2");
    EXPECT_REFUSED(o, gcnc_options_set_debug(o, "stop-after", "isel,2"), "one pass");
    EXPECT_REFUSED(o, gcnc_options_set_debug(o, "max-vgprs", "0"), "from 1 up");
    EXPECT_REFUSED(o, gcnc_options_set_debug(o, "disable-pass", "sroa,isel"), "cannot be disabled");
    EXPECT_REFUSED(o, gcnc_options_set_debug(o, "passes", "dce,magic"), "no pass 'magic'");
    EXPECT_REFUSED(o, gcnc_options_set_debug(o, "print-after", "dce,magic"), "no pass 'magic'");

    struct text log = {.arena = &c.arena};
    gcnc_options_set_log(o, append_to_text, &log);
    gcnc_options_set_debug(o, "verify-each", NULL);
    EXPECT_STREQ(compile_to_text(&c), before);
    EXPECT_STREQ(text_string(&log), "");
    close_client(&c);
}

TEST(api, a_context_goes_on_after_a_failure)
{
    struct client c;
    gcnc_shader *failed;

    open_client(&c, GCNC_OUTPUT_ASSEMBLY);
    const char *before = compile_to_text(&c);
    for (size_t count = 0; count < c.module.word_count / 2; count++) {
        failed = c.shader;
        EXPECT(gcnc_compile(c.context, c.options, c.module.words, count, &failed) != GCNC_OK);
        EXPECT(!failed && gcnc_context_message(c.context)[0]);
    }
    EXPECT_EQ(gcnc_compile_dump(c.context, NULL, NULL, 0, &failed), GCNC_ERROR_INVALID_INPUT);
    EXPECT_STREQ(compile_to_text(&c), before);
    close_client(&c);
}

TEST(api, goes_on_from_a_logged_dump)
{
    struct client c;

    open_client(&c, GCNC_OUTPUT_ASSEMBLY);
    struct text log = {.arena = &c.arena};
    gcnc_options_set_log(c.options, append_to_text, &log);
    gcnc_options_set_debug(c.options, "print-after", "lower-exec");
    const char *straight = compile_to_text(&c);
    const char *dump = text_string(&log);
    EXPECT_CONTAINS(dump, "; *** after lower-exec ***\ngcnc-mir 1\n");

    gcnc_shader_destroy(c.shader);
    gcnc_options_set_debug(c.options, "start-after", "lower-exec");
    if (EXPECT_EQ(gcnc_compile_dump(c.context, c.options, dump, strlen(dump), &c.shader), GCNC_OK))
        EXPECT_STREQ(gcnc_shader_output(c.shader, NULL), straight);
    EXPECT_EQ(compile(&c), GCNC_ERROR_INVALID_ARGUMENT); /* SPIR-V has nothing to start after */
    close_client(&c);
}

TEST(api, stopping_early_yields_a_dump)
{
    struct client c;

    open_client(&c, GCNC_OUTPUT_OBJECT);
    gcnc_options_set_debug(c.options, "stop-after", "inline");
    if (EXPECT_CONTAINS(compile_to_text(&c), "gcnc-ir 1\n"))
        EXPECT_EQ(gcnc_shader_output_kind(c.shader), GCNC_OUTPUT_DUMP);
    close_client(&c);
}

TEST(api, takes_specialization_data_as_vulkan_gives_it)
{
    const uint32_t data[] = {0, 0xabcdef, 0x777};
    gcnc_specialization_entry entries[] = {{3, 8, 4}, {7, 4, 4}};
    struct client c;

    open_client(&c, GCNC_OUTPUT_ASSEMBLY);
    EXPECT_EQ(gcnc_options_set_specialization(c.options, entries, 2, data, sizeof data), GCNC_OK);
    EXPECT_CONTAINS(compile_to_text(&c), "0xabcdef");
    EXPECT_EQ(gcnc_options_set_specialization(c.options, entries, 2, data, sizeof data - 1),
              GCNC_ERROR_INVALID_ARGUMENT);
    EXPECT_CONTAINS(gcnc_options_message(c.options), "constant 3 lies past");
    EXPECT_CONTAINS(compile_to_text(&c), "0xabcdef");
    EXPECT_EQ(gcnc_options_set_specialization(c.options, entries, 1, data, sizeof data), GCNC_OK);
    EXPECT_CONTAINS(compile_to_text(&c), "0x11111");
    close_client(&c);
}

TEST(api, disassembles_code)
{
    struct client c;
    const char *text;

    open_client(&c, GCNC_OUTPUT_CODE);
    REQUIRE(compile(&c) == GCNC_OK);
    REQUIRE(gcnc_shader_disassemble(c.context, c.shader, &text) == GCNC_OK);
    EXPECT_CONTAINS(text, "0000: ");
    EXPECT_CONTAINS(text, ": buffer_store_dword ");
    EXPECT_CONTAINS(text, " ; bf810000\n");
    EXPECT_EQ(gcnc_options_set_output(c.options, GCNC_OUTPUT_OBJECT), GCNC_OK);
    REQUIRE(compile(&c) == GCNC_OK);
    EXPECT_EQ(gcnc_shader_disassemble(c.context, c.shader, &text), GCNC_ERROR_INVALID_ARGUMENT);
    close_client(&c);
}

/* Whether the key differs from all before it. */
static bool has_new_key(struct client *c, struct text *keys)
{
    uint8_t key[GCNC_CACHE_KEY_BYTES];
    bool is_new = true;

    gcnc_cache_key(c->options, c->module.words, c->module.word_count, key);
    for (size_t at = 0; at < keys->chars.count; at += sizeof key)
        is_new &= memcmp(keys->chars.items + at, key, sizeof key) != 0;
    text_append(keys, key, sizeof key);
    return is_new;
}

TEST(api, the_cache_key_follows_all_that_changes_the_result)
{
    uint32_t sampler[4] = {0};
    gcnc_layout_binding binding = {.count = 1, .immutable_samplers = sampler};
    gcnc_layout layout = {sizeof layout, &binding, 1, .binding_bytes = sizeof binding};
    uint32_t *const members[] = {&layout.address_high, &layout.push_constant_bytes,
                                 &sampler[3],          &binding.set,
                                 &binding.binding,     &binding.offset_bytes};
    struct client c;

    open_client(&c, GCNC_OUTPUT_CODE);
    struct text keys = {.arena = &c.arena};
    EXPECT(has_new_key(&c, &keys));
    EXPECT(!gcnc_options_set_debug(c.options, "verify-each", NULL) && !has_new_key(&c, &keys));
    EXPECT(!gcnc_options_set_level(c.options, GCNC_LEVEL_O1) && has_new_key(&c, &keys));
    EXPECT(!gcnc_options_set_robustness(c.options, GCNC_ROBUSTNESS_BUFFERS) &&
           has_new_key(&c, &keys));
    EXPECT(!gcnc_options_set_output(c.options, GCNC_OUTPUT_OBJECT) && has_new_key(&c, &keys));
    EXPECT(!gcnc_options_set_entry_point(c.options, "idle") && has_new_key(&c, &keys));
    EXPECT(!gcnc_options_set_subgroup_size(c.options, 64) && has_new_key(&c, &keys));
    EXPECT(!gcnc_options_set_target(c.options, NULL, NULL, NULL, "+xnack") &&
           has_new_key(&c, &keys));
    EXPECT(!gcnc_options_specialize(c.options, 7, 1) && has_new_key(&c, &keys));
    EXPECT(!gcnc_options_specialize(c.options, 7, 2) && has_new_key(&c, &keys));
    EXPECT(!gcnc_options_set_debug(c.options, "disable-pass", "gvn") && has_new_key(&c, &keys));
    EXPECT(!gcnc_options_set_layout(c.options, &layout) && has_new_key(&c, &keys));
    EXPECT(!gcnc_options_set_layout(c.options, &layout) && !has_new_key(&c, &keys));
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        *members[i] = 4;
        EXPECT(!gcnc_options_set_layout(c.options, &layout) && has_new_key(&c, &keys));
    }
    c.module.word_count--;
    EXPECT(has_new_key(&c, &keys));
    close_client(&c);
}
