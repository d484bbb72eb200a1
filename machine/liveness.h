/* liveness.h: which values are live where, and how many registers they take.
 *
 * VGPR values live along lane edges and SGPR values along wave edges. Each block has a list, so the
 * cost follows what is really live. Where far more is live than registers could hold, a list is
 * cut short, so the cost is never blocks times values.
 */
#ifndef GCNC_MACHINE_LIVENESS_H
#define GCNC_MACHINE_LIVENESS_H

#include "machine/mir.h"

/* Registers of each bank. */
struct pressure {
    uint32_t of[MIR_BANK_COUNT];
};

static inline struct pressure mir_higher_pressure(struct pressure a, struct pressure b)
{
    return (struct pressure){{max_u32(a.of[0], b.of[0]), max_u32(a.of[1], b.of[1])}};
}

struct block_liveness {
    u32_vec live_in[MIR_BANK_COUNT]; /* ascending; not the block's own phis */
    struct pressure peak;
    struct pressure *during; /* each instruction */
};

struct mir_liveness {
    struct block_liveness *blocks;
    bool *crosses_blocks; /* by value */
    /* By bank: its lists are cut short, and its peak is over the limit. */
    bool overflows[MIR_BANK_COUNT];
    /* By value: it is missing from some lists, and `last` says only that its block has no more use
     * for it. spill must keep it in memory. */
    bool *crowded_out;
    uint32_t *stamps; /* by value: `stamp` for those that a walk now holds live */
    uint32_t stamp;
};

/* Of a program in MIR_FORM_EXEC, whose operands it marks as `last`. The result is kept with the
 * program, for as long as no pass sets program->liveness to NULL. */
struct mir_liveness *mir_liveness_of(struct mir_program *program);

/* Marks a block's operands again, and finds its pressure, after its instructions were reordered. */
void mir_measure_block(struct mir_program *program, uint32_t index);

struct pressure mir_peak_pressure(struct mir_program *program);

/* The origin of the first instruction at which a bank has its peak. */
origin_id mir_origin_of_peak(struct mir_program *program, enum mir_bank bank);

/* Whether an instruction's results must stay clear of the registers that it reads. */
static inline bool mir_clobbers_early(const struct mir_program *program,
                                      const struct mir_inst *inst)
{
    if (mir_is_pseudo(inst))
        return false;
    uint32_t flags = isa_ops[inst->op].flags;
    /* With XNACK a load may be replayed, and must find its address again. */
    return (flags & ISA_EARLY_CLOBBER) || (target_has(program->target, FEATURE_XNACK) &&
                                           (flags & (ISA_LOADS | ISA_STORES)) == ISA_LOADS);
}

void mir_print_liveness(struct text *out, struct mir_program *program);

/* ---- budget.c ---- */

/* The registers that the program may use and keep the occupancy that its peak allows. */
struct pressure mir_register_budget(struct mir_program *program);

/* Those that it may use if so many waves are to be resident, or as many as its LDS allows. */
struct pressure mir_registers_for_waves(const struct mir_program *program, uint32_t waves);

/* The most registers that values may take: beyond, a workgroup could not launch. */
struct pressure mir_register_limit(const struct mir_program *program);

#endif
