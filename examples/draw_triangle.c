/* Compiles triangle.vert and triangle.frag, and does a driver's work to draw with them on the
 * simulator. It prints the picture, each pixel as the letter of its strongest colour.
 *
 *     gcnc -filetype=spv -o v.spv triangle.vert && gcnc -filetype=spv -o f.spv triangle.frag
 *     cc draw_triangle.c -lgcnc -lgcnc-sim && ./a.out v.spv f.spv
 */
#include <gcnc/draw.h>
#include <gcnc/graphics.h>
#include <gcnc/image.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 64, HEIGHT = 16, STAGES = 2, MAX_WORDS = 4096, MAX_REGISTERS = 64 };
enum { R8G8B8A8_UNORM = 37, R32G32_SFLOAT = 103, ALL_CHANNELS = 0xf }; /* as in Vulkan */
enum {
    CODE_ADDRESS = 0x10000,
    TABLE_ADDRESS = 0x30000,
    VERTEX_ADDRESS = 0x40000,
    FRAME_ADDRESS = 0x50000
};

#define CHECK(call, message) \
    ((call) != GCNC_OK ? (void)fprintf(stderr, "%s\n", message), exit(1) : (void)0)

static struct vertex {
    float position[2];
    uint8_t colour[4];
} vertices[] = {
    {{0, -1}, {255, 0, 0, 255}}, {{-1, 1}, {0, 255, 0, 255}}, {{1, 1}, {0, 0, 255, 255}}};

static size_t read_words(const char *path, uint32_t *words)
{
    FILE *file = fopen(path, "rb");
    CHECK(file ? GCNC_OK : GCNC_ERROR_INVALID_ARGUMENT, "cannot open a module");
    size_t count = fread(words, sizeof *words, MAX_WORDS, file);
    fclose(file);
    return count;
}

/* The formats of the vertices and of the target go into the code. */
static void compile(char **paths, gcnc_shader *shaders[STAGES])
{
    static uint32_t words[STAGES][MAX_WORDS];
    const gcnc_vertex_attribute attributes[] = {
        {0, 0, R32G32_SFLOAT, offsetof(struct vertex, position), .stride_bytes = sizeof *vertices},
        {1, 0, R8G8B8A8_UNORM, offsetof(struct vertex, colour), .stride_bytes = sizeof *vertices}};
    gcnc_graphics state = {sizeof state,
                           attributes,
                           2,
                           sizeof *attributes,
                           .targets = {{R8G8B8A8_UNORM, .write_mask = ALL_CHANNELS}},
                           .samples = 1,
                           .flags = GCNC_GRAPHICS_ATTRIBUTES | GCNC_GRAPHICS_TARGETS};
    gcnc_context *context = gcnc_context_create();
    gcnc_options *options = gcnc_options_create();
    gcnc_source sources[STAGES];

    CHECK(context && options ? GCNC_OK : GCNC_ERROR_OUT_OF_MEMORY, "out of memory");
    CHECK(gcnc_options_set_graphics(options, &state), gcnc_options_message(options));
    for (int i = 0; i < STAGES; i++)
        sources[i] = (gcnc_source){options, words[i], read_words(paths[i], words[i])};
    CHECK(gcnc_compile_linked(context, sources, STAGES, shaders), gcnc_context_message(context));
    gcnc_options_destroy(options);
    gcnc_context_destroy(context);
}

/* A shader says what it wants in which SGPR. The bases of vertices and instances stay 0. */
static gcnc_sim_stage load_stage(gcnc_sim *sim, const gcnc_shader *shader, uint64_t address,
                                 uint32_t *sgprs)
{
    size_t bytes;
    void *code = (void *)gcnc_shader_output(shader, &bytes);
    const gcnc_user_sgpr *user;

    CHECK(gcnc_sim_map(sim, address, code, bytes, GCNC_SIM_MAP_READ_ONLY), gcnc_sim_message(sim));
    for (size_t i = 0; (user = gcnc_shader_user_sgpr_at(shader, i)); i++)
        if (user->kind == GCNC_USER_SGPR_VERTEX_BUFFERS)
            sgprs[user->sgpr] = TABLE_ADDRESS;
    return (gcnc_sim_stage){sizeof(gcnc_sim_stage), address, .user_sgprs = sgprs};
}

/* Those of each shader, and then those that join the two. */
static size_t list_registers(gcnc_shader *shaders[STAGES], gcnc_sim_register *registers)
{
    const gcnc_register *own;
    gcnc_register shared;
    size_t count = 0;

    for (int stage = 0; stage < STAGES; stage++)
        for (size_t i = 0; (own = gcnc_shader_register_at(shaders[stage], i)); i++)
            registers[count++] = (gcnc_sim_register){own->offset_bytes, own->value};
    for (size_t i = 0; gcnc_pair_register(shaders[0], shaders[1], i, &shared); i++)
        registers[count++] = (gcnc_sim_register){shared.offset_bytes, shared.value};
    return count;
}

static void draw(gcnc_sim *sim, gcnc_shader *shaders[STAGES], uint8_t frame[HEIGHT][WIDTH][4])
{
    /* One vertex buffer's descriptor, which a 32-bit pointer reaches. */
    static uint32_t table[4] = {VERTEX_ADDRESS, sizeof *vertices << 16, 3, 0x27fac};
    uint64_t high = gcnc_shader_property(shaders[0], GCNC_PROPERTY_ADDRESS_HIGH) << 32;
    CHECK(gcnc_sim_map(sim, high | TABLE_ADDRESS, table, sizeof table, 0), gcnc_sim_message(sim));
    CHECK(gcnc_sim_map(sim, VERTEX_ADDRESS, vertices, sizeof vertices, 0), gcnc_sim_message(sim));

    /* Rows of 256 bytes need no padding. gcnc_image_lay_out tells of others. */
    gcnc_image image = {sizeof image,       GCNC_IMAGE_2D, R8G8B8A8_UNORM,
                        {WIDTH, HEIGHT, 1}, .levels = 1,   .layers = 1};
    gcnc_image_view view = {sizeof view, FRAME_ADDRESS, .type = GCNC_IMAGE_2D};
    uint32_t target[8], sgprs[STAGES][32] = {0};
    CHECK(gcnc_describe_image("gfx900", &image, &view, target), "cannot describe the target");
    CHECK(gcnc_sim_map(sim, FRAME_ADDRESS, frame, HEIGHT * sizeof *frame, 0),
          gcnc_sim_message(sim));

    gcnc_sim_stage vertex = load_stage(sim, shaders[0], CODE_ADDRESS, sgprs[0]);
    gcnc_sim_stage pixel = load_stage(sim, shaders[1], UINT64_C(2) * CODE_ADDRESS, sgprs[1]);
    gcnc_sim_register registers[MAX_REGISTERS];
    gcnc_sim_draw_call call = {.struct_bytes = sizeof call,
                               .vertex = &vertex,
                               .pixel = &pixel,
                               .registers = registers,
                               .register_count = list_registers(shaders, registers),
                               .topology = GCNC_SIM_TRIANGLES,
                               .vertex_count = 3,
                               .instance_count = 1,
                               .viewports = &(gcnc_sim_viewport){0, 0, WIDTH, HEIGHT, 0, 1},
                               .viewport_count = 1,
                               .width = WIDTH,
                               .height = HEIGHT,
                               .colour_targets = {target},
                               .write_masks = ALL_CHANNELS};
    CHECK(gcnc_sim_draw(sim, &call), gcnc_sim_message(sim));
}

static int letter_of(const uint8_t *pixel)
{
    int strongest = 0;
    for (int channel = 1; channel < 3; channel++)
        strongest = pixel[channel] > pixel[strongest] ? channel : strongest;
    return pixel[3] ? "RGB"[strongest] : '.';
}

int main(int argc, char **argv)
{
    static uint8_t frame[HEIGHT][WIDTH][4];
    gcnc_shader *shaders[STAGES];
    gcnc_sim *sim;

    CHECK(argc == 1 + STAGES ? GCNC_OK : GCNC_ERROR_INVALID_ARGUMENT,
          "usage: draw-triangle VERTEX.spv FRAGMENT.spv");
    compile(argv + 1, shaders);
    CHECK(gcnc_sim_create("gfx900", &sim), "out of memory");
    draw(sim, shaders, frame);
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++)
            putchar(letter_of(frame[y][x]));
        putchar('\n');
    }
    gcnc_sim_destroy(sim);
    for (int i = 0; i < STAGES; i++)
        gcnc_shader_destroy(shaders[i]);
    return 0;
}
