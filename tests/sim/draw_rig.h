/* draw_rig.h: draw with a vertex and a pixel program on a fresh simulator.
 *
 * The picture has 16 x 16 pixels: two colour targets of four floats, which start as -1, and a depth
 * target, which starts as 0.5. Both stages get the address of `data` in s[0:1], and have 64 VGPRs.
 * Unless `registers` says otherwise, there is one position and one parameter; the pixel program
 * gets the perspective weights in v0 and v1 and has one smooth attribute; and MRT0 has 32 bits a
 * channel.
 */
#ifndef GCNC_TESTS_SIM_DRAW_RIG_H
#define GCNC_TESTS_SIM_DRAW_RIG_H

#include "gcnc/draw.h"
#include "tests/sim/rig_target.h"

#define DRAW_RIG_DATA_ADDRESS UINT64_C(0x500000000)

enum { DRAW_RIG_SIZE = 16, DRAW_RIG_TARGETS = 2, DRAW_RIG_REGISTERS = 24 };

enum {
    RSRC1_PS = 0xb028,
    RSRC2_PS = 0xb02c,
    RSRC1_VS = 0xb128,
    RSRC2_VS = 0xb12c,
    CB_SHADER_MASK = 0x2823c,
    SPI_PS_INPUT_CNTL_0 = 0x28644,
    SPI_VS_OUT_CONFIG = 0x286c4,
    SPI_PS_INPUT_ENA = 0x286cc,
    SPI_PS_INPUT_ADDR = 0x286d0,
    SPI_PS_IN_CONTROL = 0x286d8,
    SPI_BARYC_CNTL = 0x286e0,
    SPI_SHADER_POS_FORMAT = 0x2870c,
    SPI_SHADER_Z_FORMAT = 0x28710,
    SPI_SHADER_COL_FORMAT = 0x28714,
    DB_SHADER_CONTROL = 0x2880c,
    PA_CL_VS_OUT_CNTL = 0x2881c,
    VGT_PRIMITIVEID_EN = 0x28a84,
};

struct rig_memory {
    void *data;
    size_t bytes;
};

struct draw_rig {
    /* Settings. */
    struct rig_target target;
    struct rig_memory vertex_code, pixel_code, data;
    gcnc_sim_register registers[DRAW_RIG_REGISTERS]; /* up to the first at offset 0 */
    uint32_t topology, vertex_count, flags;
    bool tests_depth; /* with "less" */
    bool data_is_poison;
    void (*adjust)(gcnc_sim_draw_call *call);

    /* Results. */
    gcnc_status status;
    gcnc_sim_complaint complaint;
    char message[DIAG_MESSAGE_BYTES];
    float colours[DRAW_RIG_TARGETS][DRAW_RIG_SIZE][DRAW_RIG_SIZE][4];
    float depths[DRAW_RIG_SIZE][64]; /* rows are padded to 256 bytes */
    bool has_poison;                 /* in any colour */
};

void draw_rig_run(struct draw_rig *rig);

#endif
