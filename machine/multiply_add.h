/* multiply_add.h: the 32-bit encodings that stand in for a multiply-add of three sources. */
#ifndef GCNC_MACHINE_MULTIPLY_ADD_H
#define GCNC_MACHINE_MULTIPLY_ADD_H

#include "target/isa.h"

/* A processor may lack any of them. */
struct multiply_add {
    uint16_t op;
    uint16_t accumulating; /* adds to its destination */
    uint16_t literal_addend, literal_factor;
};

/* NULL for any other instruction. */
static inline const struct multiply_add *multiply_add_forms(unsigned op)
{
    static const struct multiply_add forms[] = {
        {V_MAD_F32, V_MAC_F32, V_MADAK_F32, V_MADMK_F32},
        {V_FMA_F32, V_FMAC_F32, V_FMAAK_F32, V_FMAMK_F32},
        {V_FMA_F16, V_FMAC_F16, V_FMAAK_F16, V_FMAMK_F16},
    };
    return op == V_MAD_F32   ? forms
           : op == V_FMA_F32 ? forms + 1
           : op == V_FMA_F16 ? forms + 2
                             : NULL;
}

#endif
