/* draw-code: draws with raw machine code on the rig of tests/sim/draw_rig.h, and prints for each
 * pixel its two colours and its depth.
 *
 * usage: draw-code VERTEX.bin PIXEL.bin DATA.bin TOPOLOGY VERTICES [OFFSET VALUE]...
 */
#include "tests/sim/draw_rig.h"

#include <stdio.h>
#include <stdlib.h>

enum { FILES = 3, MAX_FILE_BYTES = 1 << 16, FIRST_REGISTER = FILES + 3 };

static uint32_t number(const char *text)
{
    return (uint32_t)strtoul(text, NULL, 0);
}

int main(int argc, char **argv)
{
    static struct draw_rig rig = {.flags = GCNC_SIM_DEPTH_WRITE, .tests_depth = true};
    static char contents[FILES][MAX_FILE_BYTES];
    struct rig_memory *memories[FILES] = {&rig.vertex_code, &rig.pixel_code, &rig.data};

    if (argc < FIRST_REGISTER || argc > FIRST_REGISTER + 2 * DRAW_RIG_REGISTERS)
        return 2;
    for (int i = 0; i < FILES; i++) {
        FILE *file = fopen(argv[1 + i], "rb");
        if (!file)
            return 2;
        *memories[i] =
            (struct rig_memory){contents[i], fread(contents[i], 1, MAX_FILE_BYTES, file)};
        fclose(file);
    }
    rig.topology = number(argv[FILES + 1]);
    rig.vertex_count = number(argv[FILES + 2]);
    for (int i = FIRST_REGISTER; i + 1 < argc; i += 2)
        rig.registers[(i - FIRST_REGISTER) / 2] =
            (gcnc_sim_register){number(argv[i]), number(argv[i + 1])};

    draw_rig_run(&rig);
    if (rig.status != GCNC_OK || rig.has_poison) {
        fprintf(stderr, "%s\n", rig.has_poison ? "a colour is poison" : rig.message);
        return 1;
    }
    for (int i = 0; i < DRAW_RIG_SIZE * DRAW_RIG_SIZE; i++) {
        int x = i % DRAW_RIG_SIZE, y = i / DRAW_RIG_SIZE;
        for (int channel = 0; channel < 4 * DRAW_RIG_TARGETS; channel++)
            printf("%.9g ", rig.colours[channel / 4][y][x][channel % 4]);
        printf("%.9g\n", rig.depths[y][x]);
    }
    return 0;
}
