/* allocator.h: what the files of the regalloc pass share. */
#ifndef GCNC_REGALLOC_ALLOCATOR_H
#define GCNC_REGALLOC_ALLOCATOR_H

#include "machine/liveness.h"

/* A set of registers, by their operand codes. */
struct reg_set {
    uint64_t words[ISA_REG_COUNT / 64 + 1]; /* one more, so that a run may be read past the end */
};

/* Where a value would best go. Values that phis connect form a web, and share one. */
struct affinity {
    mir_value web;    /* towards the web's representative */
    mir_value tuple;  /* the tuple that it is to be collected into, or 0 */
    uint16_t offset;  /* its place in that tuple */
    uint16_t hint;    /* of a representative: the web's register, or ISA_REG_NONE */
    uint32_t to_come; /* of a representative: members that are yet to be defined */
};

struct move {
    mir_value value;
    uint16_t from, to;
};

struct allocator {
    struct mir_program *program;
    const struct mir_liveness *live;
    struct pressure budget, peak;
    struct affinity *affinities; /* NULL at -O0 */

    uint16_t *home; /* by value: where it is now */
    mir_value owner[ISA_REG_COUNT];
    struct reg_set taken;
    struct reg_set wanted; /* free, but some value to come would best go there */

    VEC(struct move) moves; /* for one parallel copy, before the instruction at hand */
    mir_inst_vec code;      /* of the block at hand */
};

static inline unsigned first_reg_of(enum mir_bank bank)
{
    return bank == MIR_VGPR ? ISA_REG_VGPR0 : ISA_REG_SGPR0;
}

static inline unsigned alignment_of(struct mir_class class_)
{
    return class_.bank == MIR_SGPR ? min_u32(class_.dwords, 4) : 1;
}

static inline uint64_t reg_set_run(const struct reg_set *set, unsigned reg)
{
    return set->words[reg / 64] >> reg % 64 | set->words[reg / 64 + 1] << 1 << (63 - reg % 64);
}

static inline bool reg_set_any(const struct reg_set *set, unsigned reg, unsigned dwords)
{
    return (reg_set_run(set, reg) & low_mask(dwords)) != 0;
}

static inline void reg_set_add(struct reg_set *set, unsigned reg, unsigned dwords)
{
    uint64_t run = (UINT64_C(1) << dwords) - 1;

    set->words[reg / 64] |= run << reg % 64;
    if (UNLIKELY(reg % 64 + dwords > 64))
        set->words[reg / 64 + 1] |= run >> (64 - reg % 64);
}

static inline void reg_set_remove(struct reg_set *set, unsigned reg, unsigned dwords)
{
    uint64_t run = (UINT64_C(1) << dwords) - 1;

    set->words[reg / 64] &= ~(run << reg % 64);
    if (UNLIKELY(reg % 64 + dwords > 64))
        set->words[reg / 64 + 1] &= ~(run >> (64 - reg % 64));
}

static inline void occupy(struct allocator *a, mir_value value, unsigned reg)
{
    unsigned dwords = mir_class_of(a->program, value).dwords;

    a->home[value] = (uint16_t)reg;
    reg_set_add(&a->taken, reg, dwords);
    a->owner[reg] = value;
    while (UNLIKELY(--dwords))
        a->owner[reg + dwords] = value;
}

static inline void vacate(struct allocator *a, mir_value value)
{
    reg_set_remove(&a->taken, a->home[value], mir_class_of(a->program, value).dwords);
}

/* ---- placement.c: choosing registers ---- */

void find_affinities(struct allocator *a);

/* Whether a value of this class may go to `reg`, given the registers that are in the way. */
bool fits_at(const struct allocator *a, const struct reg_set *in_the_way, struct mir_class class_,
             unsigned reg);

/* The lowest gap below `limit`, or ISA_REG_NONE. */
unsigned lowest_gap(const struct reg_set *in_the_way, struct mir_class class_, uint32_t limit);

/* The best gap for a value: with its web or tuple, else at `suggested`, else the lowest. */
unsigned choose_register(struct allocator *a, const struct reg_set *in_the_way, mir_value value,
                         unsigned suggested);

/* Tell the affinities where a value was put, and that it has died. */
void note_placed(struct allocator *a, mir_value value, unsigned reg);
void note_phi_placed(struct allocator *a, mir_value value, unsigned reg);
void note_dead(struct allocator *a, mir_value value);

/* ---- splitting.c: moving live values, where no gap fits ---- */

/* Adds a move, or changes the target of the value's earlier one. Does not vacate or occupy. */
void add_move(struct allocator *a, mir_value value, unsigned to);
void flush_moves(struct allocator *a, mir_inst_vec *code, enum mir_flag flags);

/* Clears a gap for a value by moving a few others, and returns it, or ISA_REG_NONE. Those are moved
 * before the instruction, so they cannot go to `still_read`. What is in `pinned` stays. */
unsigned clear_gap(struct allocator *a, struct mir_class class_, const struct reg_set *still_read,
                   const struct reg_set *pinned);

/* Gives `regs` for values packed side by side, the widest first. */
void pack_values(const struct allocator *a, const u32_vec *values, enum mir_bank bank,
                 uint16_t *regs);

/* The last resort, which always works: packs a bank anew and places the instruction's results. */
void repack_for(struct allocator *a, struct mir_inst *inst, enum mir_bank bank);

#endif
