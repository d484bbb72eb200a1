/* scheduler.h: what the files of the schedule pass share.
 *
 * A step gives some instructions of a block another place, and then the block is sorted once.
 */
#ifndef GCNC_MACHINE_SCHEDULER_H
#define GCNC_MACHINE_SCHEDULER_H

#include "machine/liveness.h"

/* The memories whose accesses keep their order with stores. */
enum memory_path { PATH_LDS, PATH_VECTOR, PATH_SCALAR, PATH_COUNT };

struct scheduler {
    struct mir_program *program;
    struct pressure budget;
    uint32_t *defined_at;   /* by value: counted through all steps so far, so never stale */
    uint32_t *last_used_at; /* likewise, once a step has seen its last use */

    /* The block at hand. */
    const struct mir_inst *insts;
    uint32_t count, first_position;
    uint32_t *place; /* of each instruction: the one that it is to go before, or itself */
    bool *scc_live;  /* before each instruction */
};

/* The instruction of this block that defines an operand, or `count`. */
static inline uint32_t definition_of(const struct scheduler *s, const struct mir_operand *use)
{
    uint32_t index =
        use->kind == MIR_VALUE ? s->defined_at[use->value] - s->first_position : s->count;
    return min_u32(index, s->count);
}

static inline bool is_load(const struct mir_inst *inst)
{
    return !mir_is_pseudo(inst) &&
           (isa_ops[inst->op].flags & (ISA_LOADS | ISA_STORES)) == ISA_LOADS;
}

static inline enum memory_path path_of(const struct mir_inst *inst)
{
    enum isa_format format = isa_ops[inst->op].format;
    return format == ISA_DS ? PATH_LDS : format == ISA_SMEM ? PATH_SCALAR : PATH_VECTOR;
}

static inline bool is_store(const struct mir_inst *inst)
{
    return !mir_is_pseudo(inst) && (isa_ops[inst->op].flags & ISA_STORES);
}

/* Whether it changes exec within a block, as a call may for a while. Nothing moves past that. */
bool switches_lanes(const struct mir_inst *inst);

/* Whether only its values, memory and what it does to scc tie an instruction to its place. */
bool is_movable(const struct scheduler *s, uint32_t index);

/* Each step returns whether it has moved anything. */
bool delay_until_used(const struct scheduler *s);
bool start_loads_early(const struct scheduler *s, struct pressure *during);

#endif
