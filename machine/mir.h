/* mir.h: machine IR. docs/machine-ir.md describes it.
 *
 * Instructions are the hardware's, plus a few pseudo-instructions, on values that regalloc puts in
 * registers. There are two control-flow graphs over the same blocks. Lane edges are those of the
 * source program: VGPR values live along them. Wave edges are those that the program counter
 * takes, and exist from lower-exec on: SGPR values live along them.
 */
#ifndef GCNC_MACHINE_MIR_H
#define GCNC_MACHINE_MIR_H

#include "support/shader_info.h"
#include "target/isa.h"

enum mir_bank { MIR_SGPR, MIR_VGPR, MIR_BANK_COUNT };

/* The index of a value's class in mir_program.values. 0 is none. */
typedef uint32_t mir_value;

/* A value fills whole registers. One of 8 or 16 bits sits in the low bits, below anything at all;
 * instructions reach into registers by their operand selects. */
struct mir_class {
    uint8_t bank;
    uint8_t dwords; /* in SGPRs 1, 2, 4, 8 or 16, aligned to that or to 4 */
    bool is_mask;   /* a bit for each lane; those of inactive lanes mean nothing */
    /* The one exception to SSA: a mask that collects lanes from several paths. After its first
     * definition, instructions that read it through a tied operand define it again. */
    bool accumulates;
};

enum mir_operand_kind {
    MIR_NONE,     /* "off", or a place that the instruction does not use */
    MIR_VALUE,    /* `reg` is its register, once it is `fixed` or regalloc has run */
    MIR_REG,      /* a register that holds no value: exec, m0, or any after lower-copies */
    MIR_CONSTANT, /* `reg` is an inline constant or ISA_REG_LITERAL; `value` has the low 32 bits */
    MIR_UNDEF,    /* only as a source of p_phi, p_collect and p_copy */
    MIR_SCRATCH,  /* the scratch descriptor, until frame-lowering gives it registers */
    /* A VGPR that holds no value in any lane, so that all lanes may be written; `value` says which
     * of them. It too gets its register from frame-lowering. */
    MIR_WAVE_VGPR,
};

struct mir_operand {
    uint32_t value;
    uint16_t reg; /* enum isa_reg */
    uint8_t dwords;
    uint8_t kind : 3; /* enum mir_operand_kind */
    bool fixed : 1;   /* the value must be in `reg` at this instruction */
    bool tied : 1;    /* a use that must be in the register of the first definition */
    bool last : 1;    /* from liveness, and in no dump: the value is dead after this instruction */
};

enum mir_pseudo {
    /* The first instruction: defines, in fixed registers, the values that a wave starts with. */
    P_START = ISA_OP_COUNT,
    /* At the head of a block; a value or undef for each lane predecessor. A phi of SGPRs is, from
     * lower-exec on, only in a block whose wave predecessors are the same. After regalloc, each
     * operand is in the phi's register at the end of its predecessor. */
    P_PHI,
    /* Copies each use to the definition of the same index, all at once. A use may be a constant (of
     * two dwords: an inline one, or a zero-extended literal), and an SGPR may go to a VGPR.
     * regalloc moves a value by a copy that uses and defines it; both places then hold it. */
    P_COPY,
    P_COLLECT, /* defines a tuple from its uses, lowest first; they are as those of a copy */
    P_SPLIT,   /* the reverse; its definitions cover the tuple */
    /* Store the use to, and load the definition from, the spill slots from mods.offset up: one slot
     * a dword, numbered apart for each bank. The last use is a constant, the tag: a reload must
     * find what a spill with the same tag left. Only regalloc_check reads it. */
    P_SPILL,
    P_RELOAD,
    P_DATA_ADDRESS, /* defines two SGPRs; clobbers scc */
    /* Calls function mods.offset for the active lanes, and defines its results. The uses are for
     * the values of its p_start, after the return address. regalloc adds, as fixed uses, all values
     * that live across the call: frame-lowering keeps those, and any other register may change. */
    P_CALL,
    /* Terminators until lower-exec. Their targets are the block's lane successors. */
    P_JUMP,
    P_BRANCH_SCC,   /* to the first if scc is set */
    P_BRANCH_VCC,   /* to the first if its use, a mask with no inactive lane set, is not zero */
    P_BRANCH_LANES, /* each lane to the first if its bit of the mask is set */
    /* A callee's stays. Its uses are the return address and, until frame-lowering, the results. */
    P_RETURN,
    /* From relax-branches: a jump to block mods.offset through the two SGPRs that it defines. */
    P_LONG_JUMP,
    /* From frame-lowering: the jump of a p_call. Defines the return address, and a temporary. */
    P_LONG_CALL,
    MIR_OP_COUNT
};

enum mir_flag {
    /* One of the last instructions of a block, which hand the wave on to other lanes. What is to
     * be done for the block's own lanes goes before them. */
    MIR_TAIL = 1 << 0,
    MIR_INVARIANT = 1 << 1, /* a load that no store affects */
    MIR_ORDERED = 1 << 2,   /* stays in order with every access to memory */
    MIR_GLOBAL = 1 << 3,    /* a flat access that is sure to reach neither LDS nor scratch */
};

/* Operands are definitions, then uses, in the places that isa.h gives. Uses past the hardware's
 * sources name what it reads implicitly: the old destination (tied), or vcc (fixed). In
 * ISA_AS_NSA they are the parts of the address after the first. scc is no
 * value: it is set and read as isa_ops says, and never lives from one block to another.
 *
 * The target of a branch is block mods.offset. `encoding` is ISA_NATIVE only where the operands
 * are sure to allow it; shrink chooses the short encodings once registers are known.
 *
 * A fence is an s_waitcnt with MIR_ORDERED, which waitcnt weakens or drops where it can. */
struct mir_inst {
    uint16_t op; /* enum isa_op or enum mir_pseudo */
    uint8_t encoding;
    uint8_t flags;
    uint32_t def_count : 10;
    uint32_t use_count : 22;
    struct mir_operand *operands;
    struct isa_mods mods;
    origin_id origin;
    uint32_t mark; /* enum code_mark. It only informs people */
};

typedef VEC(struct mir_inst) mir_inst_vec;

/* One graph's edges at a block. */
struct mir_edges {
    u32_vec preds; /* ascending */
    uint32_t succ[2];
    uint32_t succ_count;
};

/* Lane edges are never critical, and go forward but for one from each loop's last block. Wave edges
 * follow from the code: a block has at most one branch, last, and falls through unless that is
 * unconditional or s_endpgm. A block that only switches lanes has no lane edges. lower-copies
 * drops the lane edges altogether. */
struct mir_block {
    mir_inst_vec insts;
    struct mir_edges lane, wave;
    uint32_t loop_depth;
};

/* How far a program has come. Each stage includes the earlier ones. */
enum mir_form {
    MIR_FORM_SELECTED,  /* from isel */
    MIR_FORM_EXEC,      /* from lower-exec: real branches, and wave edges */
    MIR_FORM_ALLOCATED, /* from regalloc: every value has a register */
    MIR_FORM_HARDWARE,  /* from lower-copies: no values, no lane edges, and of the pseudo-
                           instructions only those that emit expands */
};

struct mir_liveness;

struct mir_program {
    struct arena *arena;   /* lasts for the compile */
    struct arena *scratch; /* emptied after each pass */
    struct diag *diag;
    const struct target *target;
    struct shader_info *info;
    bool optimize;
    uint32_t register_cap[MIR_BANK_COUNT]; /* -max-sgprs and -max-vgprs, or 0 */

    enum mir_form form;
    uint8_t wave_vgprs;            /* how many MIR_WAVE_VGPRs there are */
    struct mir_liveness *liveness; /* see liveness.h */
    VEC(struct mir_block) blocks;
    VEC(struct mir_class) values;
    VEC(uint8_t) data; /* read-only; follows the code, aligned to 16 bytes */

    /* Where calls are kept, each function is a program, and the entry point's holds the others. A
     * callee's `info` is a copy, in which only the counts of spills are its own. */
    struct mir_program *entry; /* NULL in the entry point's */
    VEC(struct mir_program) callees;
    bool has_calls;
    bool is_from_text;
    uint32_t spare_sgprs; /* from frame-lowering, if there are callees: a pair that all may use */
};

/* ---- Functions. The entry point is number 0, and each calls only later ones. ---- */

/* Adds an empty function. It moves the earlier callees. */
struct mir_program *mir_add_callee(struct mir_program *entry);

static inline uint32_t mir_function_count(const struct mir_program *entry)
{
    return 1 + entry->callees.count;
}

static inline struct mir_program *mir_function_at(const struct mir_program *entry, uint32_t index)
{
    return index ? &entry->callees.items[index - 1] : (struct mir_program *)entry;
}

static inline uint32_t mir_function_index(const struct mir_program *program)
{
    return program->entry ? (uint32_t)(program - program->entry->callees.items) + 1 : 0;
}

/* A callee's p_start, until lower-copies. */
static inline const struct mir_inst *mir_start_of(const struct mir_program *callee)
{
    return callee->blocks.items[0].insts.items;
}

/* A callee's p_return, or NULL if it never returns. */
const struct mir_inst *mir_return_of(const struct mir_program *callee);

/* The VGPRs that its results take, until frame-lowering. */
uint32_t mir_result_dwords(const struct mir_program *program);

/* ---- Operands ---- */

mir_value mir_new_value(struct mir_program *program, struct mir_class class_);

static inline struct mir_class mir_class_of(const struct mir_program *program, mir_value value)
{
    return program->values.items[value];
}

static inline struct mir_operand mir_none(void)
{
    return (struct mir_operand){.kind = MIR_NONE, .reg = ISA_REG_NONE};
}

static inline struct mir_operand mir_operand_of(const struct mir_program *program, mir_value value)
{
    return (struct mir_operand){.kind = MIR_VALUE,
                                .value = value,
                                .reg = ISA_REG_NONE,
                                .dwords = mir_class_of(program, value).dwords};
}

static inline struct mir_operand mir_reg(unsigned reg, unsigned dwords)
{
    return (struct mir_operand){.kind = MIR_REG, .reg = (uint16_t)reg, .dwords = (uint8_t)dwords};
}

static inline enum mir_bank mir_bank_of_reg(unsigned reg)
{
    return reg >= ISA_REG_VGPR0 ? MIR_VGPR : MIR_SGPR;
}

/* A constant counts as scalar. */
static inline enum mir_bank mir_bank_of(const struct mir_program *program,
                                        const struct mir_operand *operand)
{
    if (operand->kind == MIR_VALUE)
        return mir_class_of(program, operand->value).bank;
    if (operand->kind == MIR_WAVE_VGPR)
        return MIR_VGPR;
    return operand->kind == MIR_REG ? mir_bank_of_reg(operand->reg) : MIR_SGPR;
}

static inline struct mir_operand mir_fixed(struct mir_operand value, unsigned reg)
{
    value.fixed = true;
    value.reg = (uint16_t)reg;
    return value;
}

static inline struct mir_operand mir_undef(unsigned dwords)
{
    return (struct mir_operand){.kind = MIR_UNDEF, .reg = ISA_REG_NONE, .dwords = (uint8_t)dwords};
}

static inline struct mir_operand mir_wave_vgpr(struct mir_program *program, uint32_t index)
{
    program->wave_vgprs = (uint8_t)max_u32(program->wave_vgprs, index + 1);
    return (struct mir_operand){
        .kind = MIR_WAVE_VGPR, .value = index, .reg = ISA_REG_NONE, .dwords = 1};
}

/* A constant of one dword, or of two if it is inline or fits 32 bits. */
struct mir_operand mir_constant(uint64_t bits, unsigned dwords);

static inline unsigned mir_mask_dwords(const struct mir_program *program)
{
    return program->target->wave_size / 32;
}

/* The scalar instruction of that name for lane masks: MASK_OP(program, AND) */
#define MASK_OP(program, name) (mir_mask_dwords(program) == 2 ? S_##name##_B64 : S_##name##_B32)

static inline struct mir_operand mir_exec(const struct mir_program *program)
{
    return mir_reg(ISA_REG_EXEC, mir_mask_dwords(program));
}

/* Where p_start has the lanes that a pixel wave came with: past the SGPRs that the hardware fills,
 * a scratch offset included. frame-lowering puts them there. */
static inline unsigned mir_live_lanes_reg(const struct mir_program *program)
{
    return ISA_REG_SGPR0 + align_up(shader_user_sgpr_count(program->info) + 2, 2);
}

/* ---- Instructions ---- */

/* An instruction whose operands are all MIR_NONE. */
struct mir_inst mir_new_inst(struct mir_program *program, unsigned op, uint32_t def_count,
                             uint32_t use_count);

/* An instruction with a copy of the given operands, of which the first `def_count` are defined. */
struct mir_inst mir_inst_of(struct mir_program *program, unsigned op, uint32_t def_count,
                            const struct mir_operand *operands, uint32_t operand_count);

/* MIR_INST(program, S_MOV_B32, 1, destination, source) */
#define MIR_INST(program, op, def_count, ...)                                      \
    mir_inst_of(program, op, def_count, (const struct mir_operand[]){__VA_ARGS__}, \
                sizeof((const struct mir_operand[]){__VA_ARGS__}) / sizeof(struct mir_operand))

static inline struct mir_operand *mir_defs(const struct mir_inst *inst)
{
    return inst->operands;
}

static inline struct mir_operand *mir_uses(const struct mir_inst *inst)
{
    return inst->operands + inst->def_count;
}

static inline uint32_t mir_operand_count(const struct mir_inst *inst)
{
    return (uint32_t)inst->def_count + inst->use_count;
}

static inline bool mir_is_pseudo(const struct mir_inst *inst)
{
    return inst->op >= ISA_OP_COUNT;
}

/* Whether its target is block mods.offset. */
static inline bool mir_is_branch(const struct mir_inst *inst)
{
    return mir_is_pseudo(inst) ? inst->op == P_LONG_JUMP : isa_ops[inst->op].flags & ISA_BRANCHES;
}

/* Whether the wave leaves the function with it, for good. */
static inline bool mir_is_exit(const struct mir_inst *inst)
{
    return inst->op == S_ENDPGM || inst->op == P_RETURN;
}

/* The conditional branch that is taken exactly when `op` is not. */
enum isa_op mir_opposite_branch(const struct mir_program *program, enum isa_op op);

/* The registers that it touches without naming them, as enum isa_implicit. */
unsigned mir_implicit(const struct mir_inst *inst);

/* The hardware's form of a real instruction whose operands have their registers. */
struct isa_inst mir_to_isa(const struct mir_inst *inst);

/* Gives each instruction that has no origin that of a neighbour, in all functions. */
void mir_fill_origins(struct mir_program *entry);

/* ---- Blocks ---- */

static inline struct mir_block *mir_block_at(const struct mir_program *program, uint32_t block)
{
    return &program->blocks.items[block];
}

/* The edges along which a bank's values live. */
static inline const struct mir_edges *mir_edges_of(const struct mir_block *block,
                                                   enum mir_bank bank)
{
    return bank == MIR_VGPR ? &block->lane : &block->wave;
}

/* Derives every block's wave edges from its code. A branch's target is succ[0]. */
void mir_link_wave_edges(struct mir_program *program);

/* Derives every block's lane predecessors from the lane successors. */
void mir_link_lane_edges(struct mir_program *program);

#endif
