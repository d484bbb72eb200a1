/* serialize_test.c: stored shaders, and the hash that guards them. */
#include "gcnc/gcnc.h"
#include "support/sha256.h"
#include "tests/unit/harness.h"

#include <stdio.h>

/* examples/scale.comp with its lines in version 1 of the format, which must load for ever. */
enum { VERSION_1_BYTES = 443 };
static const uint32_t version_1[] = {
    0x636e6367, 0x72646873, 0x1,        0x0,        0xf8,       0x3c,       0x4b,       0x5,
    0xe4,       0x1,        0x636e6367, 0x0,        0x1,        0xc,        0x2c0040,   0x88,
    0x0,        0x40,       0x1,        0x1,        0xc0,       0x0,        0x4,        0xffff8000,
    0x1,        0x1,        0x0,        0xc,        0x2,        0x0,        0x0,        0xb,
    0x3c,       0x0,        0x2,        0x3,        0x2,        0x1,        0x0,        0x0,
    0x1,        0x2,        0x0,        0x1,        0x3,        0x0,        0x0,        0x7,
    0x1,        0x0,        0x10,       0x0,        0x0,        0x0,        0x0,        0x0,
    0x2,        0x1,        0x0,        0x2,        0x1,        0x3,        0x0,        0x3,
    0x1,        0x39786667, 0x3030,     0x6e69616d, 0x0,        0xbe800002, 0xb0018000, 0xc00a0200,
    0x0,        0x8e008604, 0xd1fe0000, 0x20a0000,  0xbf8cc07f, 0xe0501000, 0x80020100, 0xbf8c0f70,
    0xa020203,  0xe0701000, 0x80020100, 0xbf810000, 0x1,        0x0,        0xb,        0x1,
    0xc,        0x61637300, 0x632e656c, 0x706d6f,   0x756c6176, 0x675b7365, 0x6c475f6c, 0x6c61626f,
    0x6f766e49, 0x69746163, 0x44496e6f, 0x205d782e, 0x66203d2a, 0x6f746361, 0xb6003b72, 0x308bd37b,
    0xa1ffde00, 0x8954544,  0xfa82799,  0x88094eb,  0x6ed4a2a,  0x9652e436, 0xbcaf7,
};

static gcnc_status load(gcnc_context *context, const void *data, size_t bytes)
{
    gcnc_shader *shader;
    gcnc_status status = gcnc_shader_deserialize(context, data, bytes, &shader);

    EXPECT_EQ(!shader, status != GCNC_OK);
    gcnc_shader_destroy(shader);
    return status;
}

TEST(serialize, version_1_loads_and_is_written_again)
{
    gcnc_context *context = gcnc_context_create();
    gcnc_shader *shader;
    const char *listing, *file, *text;
    const void *data;
    size_t bytes;

    REQUIRE(gcnc_shader_deserialize(context, version_1, VERSION_1_BYTES, &shader) == GCNC_OK);
    EXPECT_STREQ(gcnc_shader_entry_point(shader), "main");
    EXPECT_STREQ(gcnc_shader_processor(shader), "gfx900");
    EXPECT_EQ(gcnc_shader_property(shader, GCNC_PROPERTY_WORKGROUP_SIZE_X), 64);
    EXPECT_EQ(gcnc_shader_property(shader, GCNC_PROPERTY_PUSH_CONSTANT_BYTES), 4);
    EXPECT_EQ(gcnc_shader_binding_at(shader, 0)->type, GCNC_DESCRIPTOR_STORAGE_BUFFER);
    EXPECT_EQ(gcnc_shader_user_sgpr_at(shader, 2)->kind, GCNC_USER_SGPR_PUSH_DWORD);
    EXPECT_EQ(gcnc_shader_property(shader, GCNC_PROPERTY_VMEM), 2);
    EXPECT_EQ(gcnc_shader_line(shader, 0x20, &file, &text), 11);
    EXPECT_STREQ(file, "scale.comp");
    EXPECT_STREQ(text, "values[gl_GlobalInvocationID.x] *= factor;");
    EXPECT_EQ(gcnc_shader_line(shader, 0x1000, &file, &text), 0);
    EXPECT(!file && !text);
    REQUIRE(gcnc_shader_disassemble(context, shader, &listing) == GCNC_OK);
    EXPECT_CONTAINS(listing, "v_mul_f32");
    REQUIRE(gcnc_shader_serialize(context, shader, &data, &bytes) == GCNC_OK);
    EXPECT(bytes == VERSION_1_BYTES && memcmp(data, version_1, bytes) == 0);
    gcnc_shader_destroy(shader);
    gcnc_context_destroy(context);
}

TEST(serialize, any_damage_is_refused)
{
    enum { VERSION_BYTE = 8 };
    gcnc_context *context = gcnc_context_create();
    uint8_t room[VERSION_1_BYTES + 2] = {0}, *unaligned = room + 1;

    memcpy(unaligned, version_1, VERSION_1_BYTES);
    for (size_t bytes = 0; bytes <= VERSION_1_BYTES + 1; bytes++)
        EXPECT_EQ(load(context, unaligned, bytes),
                  bytes == VERSION_1_BYTES ? GCNC_OK : GCNC_ERROR_INVALID_INPUT);
    for (size_t bit = 0; bit < 8 * VERSION_1_BYTES; bit++) {
        bool in_version = bit / 32 == VERSION_BYTE / 4;
        unaligned[bit / 8] ^= (uint8_t)(1 << bit % 8);
        EXPECT_EQ(load(context, unaligned, VERSION_1_BYTES),
                  in_version ? GCNC_ERROR_UNSUPPORTED : GCNC_ERROR_INVALID_INPUT);
        unaligned[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    gcnc_context_destroy(context);
}

TEST(serialize, a_line_table_cannot_point_outside_itself)
{
    enum { LINE_BYTES_WORD = 6, FILE_OF_FIRST_ROW = 12, HASHED = VERSION_1_BYTES - SHA256_BYTES };
    const size_t table = HASHED - version_1[LINE_BYTES_WORD];
    const size_t places[] = {table, table + FILE_OF_FIRST_ROW, HASHED - 1};
    gcnc_context *context = gcnc_context_create();

    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        uint8_t forged[VERSION_1_BYTES];
        memcpy(forged, version_1, HASHED);
        forged[places[i]] = UINT8_MAX;
        sha256_of(forged, HASHED, forged + HASHED);
        EXPECT_EQ(load(context, forged, sizeof forged), GCNC_ERROR_INVALID_INPUT);
        EXPECT_CONTAINS(gcnc_context_message(context), "line table");
    }
    gcnc_context_destroy(context);
}

/* The examples of FIPS 180: no block, one, and two. */
TEST(serialize, the_hash_is_sha256)
{
    static const char *const examples[][2] = {
        {"", "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},
        {"abc", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"},
        {"abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq",
         "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1"},
    };

    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        uint8_t digest[SHA256_BYTES];
        char text[2 * SHA256_BYTES + 1];
        sha256_of(examples[i][0], strlen(examples[i][0]), digest);
        for (size_t byte = 0; byte < SHA256_BYTES; byte++)
            snprintf(text + 2 * byte, 3, "%02x", digest[byte]);
        EXPECT_STREQ(text, examples[i][1]);
    }
}
