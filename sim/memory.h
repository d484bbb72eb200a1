/* memory.h: moving data between registers and memory, once an instruction's addresses are known. */
#ifndef GCNC_SIM_MEMORY_H
#define GCNC_SIM_MEMORY_H

#include "sim/texel.h"
#include "sim/wave.h"

enum { MAX_LANE_DWORDS = 4, DWORD_BYTES = 4 };

/* What some lanes of a vector memory instruction do, each at one address. */
struct request {
    _Alignas(32) uint64_t address[LANES];
    uint64_t lanes;
    bool in_lds;
    uint32_t pitch;   /* bytes from one dword to the next: 4, unless they are swizzled */
    uint16_t result;  /* the first register that a load or an atomic writes, or ISA_REG_NONE */
    uint16_t data[2]; /* those that a store or an atomic reads; the second, as the comparand */

    /* For each dword, the lanes in which it is outside its buffer, and in which it may be. */
    uint64_t out_of_range[MAX_LANE_DWORDS], doubtful[MAX_LANE_DWORDS];
};

/* A request for the wave's active lanes, with all but its addresses. `data` is the index of the
 * instruction's data source. */
void request_start(const struct wave *wave, struct request *request, unsigned data);

void memory_access(struct wave *wave, const struct request *request);

/* Makes poison of the bits of a VGPR that a load may or may not change. */
void memory_spoil(struct wave *wave, unsigned reg, uint64_t lanes, uint32_t field);

/* What an instruction does through a null descriptor. */
void memory_load_zeros(struct wave *wave);

/* Complains if a store or an atomic has any lanes that may be outside its buffer. */
void request_check_doubts(const struct wave *wave, uint64_t doubtful);

/* The region that holds some bytes. Complains if there is none, or a store may not go there. */
const struct region *memory_locate(struct wave *wave, bool in_lds, uint64_t address, unsigned bytes,
                                   int lane);

/* What an atomic leaves in memory. */
struct bits atomic_apply(const struct wave *wave, struct bits old, struct bits data,
                         struct bits second);

/* ---- addressing.c ---- */

/* Complains if any is poison. */
const uint32_t *descriptor_words(const struct wave *wave, const struct operand *operand,
                                 const char *role);

/* Complains of a descriptor's fault, unless that is NULL. */
void descriptor_check(const struct wave *wave, const char *role, const char *fault);

/* ---- formatted.c ---- */

/* Loads or stores one texel in each lane. `channels` has a bit for each that is in a register. */
void texels_access(struct wave *wave, const struct request *request,
                   const struct texel_format *format, unsigned channels);

void texel_read(struct wave *wave, uint64_t address, unsigned bytes, int lane,
                struct packed_texel *texel);

/* Writes some channels of the active lanes' texels to the instruction's destination. */
void texels_deliver(struct wave *wave, const struct texel_format *format,
                    const struct texel texels[LANES], unsigned channels);

/* ---- races.c ---- */

/* Checks an access against those that other waves have not waited for, and remembers it. */
void races_access(struct wave *wave, const struct request *request, unsigned bytes);
void races_reset(struct wave *wave);
void races_pass_barrier(struct worker *worker);

#endif
