/* Compiles scale.comp, and does a driver's work to run it on the simulator.
 *
 *     gcnc -filetype=spv scale.comp && cc run_kernel.c -lgcnc -lgcnc-sim && ./a.out <scale.spv
 */
#include <gcnc/gcnc.h>
#include <gcnc/sim.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 256, CODE_ADDRESS = 0x10000, SET_ADDRESS = 0x20000, DATA_ADDRESS = 0x30000 };

#define CHECK(call, message) \
    ((call) != GCNC_OK ? (void)fprintf(stderr, "%s\n", message), exit(1) : (void)0)

int main(void)
{
    static uint32_t words[4096];
    size_t word_count = fread(words, sizeof *words, sizeof words / sizeof *words, stdin), bytes;
    gcnc_context *context = gcnc_context_create();
    gcnc_options *options = gcnc_options_create();
    gcnc_shader *shader;
    gcnc_sim *sim;
    CHECK(context && options ? gcnc_sim_create("gfx900", &sim) : GCNC_ERROR_OUT_OF_MEMORY,
          "out of memory");

    /* One buffer at the start of set 0, and one dword of push constants. */
    gcnc_layout_binding binding = {.type = GCNC_DESCRIPTOR_STORAGE_BUFFER, .count = 1};
    gcnc_layout layout = {sizeof layout, &binding, 1, sizeof binding, .push_constant_bytes = 4};
    CHECK(gcnc_options_set_layout(options, &layout), gcnc_options_message(options));
    CHECK(gcnc_compile(context, options, words, word_count, &shader),
          gcnc_context_message(context));

    float values[COUNT];
    for (int i = 0; i < COUNT; i++)
        values[i] = (float)i;
    uint32_t set[4] = {DATA_ADDRESS, 0, sizeof values, 0x27fac}; /* a buffer descriptor */
    void *code = (void *)gcnc_shader_output(shader, &bytes);
    CHECK(gcnc_sim_map(sim, CODE_ADDRESS, code, bytes, GCNC_SIM_MAP_READ_ONLY),
          gcnc_sim_message(sim));
    CHECK(gcnc_sim_map(sim, SET_ADDRESS, set, sizeof set, 0), gcnc_sim_message(sim));
    CHECK(gcnc_sim_map(sim, DATA_ADDRESS, values, sizeof values, 0), gcnc_sim_message(sim));

    /* The shader says what it wants in which register. This one has no use for scratch. */
    uint32_t sgprs[16] = {0};
    const gcnc_user_sgpr *user;
    for (size_t i = 0; (user = gcnc_shader_user_sgpr_at(shader, i)); i++) {
        if (user->kind == GCNC_USER_SGPR_DESCRIPTOR_SET)
            sgprs[user->sgpr] = SET_ADDRESS;
        else if (user->kind == GCNC_USER_SGPR_PUSH_DWORD)
            sgprs[user->sgpr] = 0x40400000; /* 3.0f */
    }
    gcnc_sim_grid grid = {
        sizeof grid,
        CODE_ADDRESS,
        .rsrc1 = (uint32_t)gcnc_shader_property(shader, GCNC_PROPERTY_COMPUTE_PGM_RSRC1),
        .rsrc2 = (uint32_t)gcnc_shader_property(shader, GCNC_PROPERTY_COMPUTE_PGM_RSRC2),
        .user_sgprs = sgprs,
        .workgroup_size = {64, 1, 1},
        .workgroup_count = {COUNT / 64, 1, 1}};
    CHECK(gcnc_sim_dispatch(sim, &grid), gcnc_sim_message(sim));
    printf("%g %g ... %g\n", values[0], values[1], values[COUNT - 1]);

    gcnc_sim_destroy(sim);
    gcnc_shader_destroy(shader);
    gcnc_options_destroy(options);
    gcnc_context_destroy(context);
    return 0;
}
