/* ir.h: the SSA IR. docs/ir.md describes it, and ops.def lists its operations.
 *
 * A function is two flat arrays, instructions and blocks, both in program order. Nothing is ever
 * inserted: a pass either edits records in place, or writes the function anew through the builder.
 */
#ifndef GCNC_IR_IR_H
#define GCNC_IR_IR_H

#include "support/shader_info.h"

/* An instruction, and the value that it defines, by index. 0 is none. */
typedef uint32_t ir_ref;

enum ir_op {
#define OP(id, name, operands, result, traits) IR_##id,
#include "ir/ops.def"
#undef OP
    IR_OP_COUNT
};

enum ir_trait {
    IR_TRAIT_PURE = 1 << 0,       /* a function of its operands: may be merged or speculated */
    IR_TRAIT_COMMUTES = 1 << 1,   /* in its first two operands */
    IR_TRAIT_EFFECT = 1 << 2,     /* stays though nothing uses it */
    IR_TRAIT_CONVERGENT = 1 << 3, /* depends on which lanes are active */
    IR_TRAIT_MEMORY = 1 << 4,     /* has a space, an alignment and an offset in `imm` */
    IR_TRAIT_HAS_IMM = 1 << 5,
    IR_TRAIT_IMAGE = 1 << 6, /* may touch any buffer or global memory, unless it is invariant */
};

enum { IR_MAX_ARGS = 3, IR_ARG_LIST = 0xff };

struct ir_op_info {
    const char *name;
    const char *operands;
    char result;
    uint8_t traits;
    uint8_t arg_count; /* or IR_ARG_LIST */
};

extern const struct ir_op_info ir_ops[IR_OP_COUNT];

/* A type is only a size. Operations say how the bits are read, so there are no casts. Arithmetic
 * stops at 64 bits; wider values are only packed, extracted, loaded, stored, selected and merged.
 */
enum ir_type {
    IR_VOID,
    IR_I1,
    IR_I8,
    IR_I16,
    IR_I32,
    IR_I64,
    IR_I96,
    IR_I128,
    IR_I256,
    IR_I512,
    IR_TYPE_COUNT
};

enum ir_flag {
    IR_EXACT = 1 << 0,       /* a float operation that may not be contracted or reassociated */
    IR_INVARIANT = 1 << 1,   /* a load from memory that does not change during the dispatch */
    IR_COHERENT = 1 << 2,    /* an access that other workgroups take part in */
    IR_VOLATILE = 1 << 3,    /* an access that is never removed, merged or reordered */
    IR_NONTEMPORAL = 1 << 4, /* a hint */
    IR_NONUNIFORM = 1 << 5,  /* a descriptor whose index may really differ between lanes */
    IR_RESTRICT = 1 << 6,    /* an access to a buffer that no other binding overlaps */
    IR_INTERIOR = 1 << 7,    /* a shared or private access whose base does not tell its variable */
};

/* What the base of an access is. */
enum ir_space {
    IR_SPACE_BUFFER,  /* an i128 buffer descriptor */
    IR_SPACE_GLOBAL,  /* an i64 address */
    IR_SPACE_SHARED,  /* the i32 LDS address of a variable */
    IR_SPACE_PRIVATE, /* an i32 that comes from `slot` */
    IR_SPACE_PUSH,    /* the i32 0; gone after lower-abi */
    IR_SPACE_FLAT,    /* an i64 address: global, or in the aperture of shared or private memory */
    IR_SPACE_COUNT
};

/* How an atomic, a reduction or a scan puts two values together. */
enum ir_combine {
    IR_COMBINE_IADD,
    IR_COMBINE_UMIN,
    IR_COMBINE_UMAX,
    IR_COMBINE_SMIN,
    IR_COMBINE_SMAX,
    IR_COMBINE_AND,
    IR_COMBINE_OR,
    IR_COMBINE_XOR,
    IR_COMBINE_FADD,
    IR_COMBINE_FMIN,
    IR_COMBINE_FMAX,
    IR_COMBINE_IMUL, /* these two not in atomics */
    IR_COMBINE_FMUL,
    IR_COMBINE_ISUB, /* these three only in atomics */
    IR_COMBINE_EXCHANGE,
    IR_COMBINE_COMPARE_EXCHANGE,
    IR_COMBINE_COUNT
};

enum ir_fence {
    IR_FENCE_ACQUIRE = 1 << 0,
    IR_FENCE_RELEASE = 1 << 1,
    IR_FENCE_SHARED = 1 << 2,    /* orders shared memory */
    IR_FENCE_GLOBAL = 1 << 3,    /* orders buffers, global memory and images */
    IR_FENCE_WORKGROUP = 1 << 4, /* with neither scope, it orders within the wave */
    IR_FENCE_DEVICE = 1 << 5,
};

enum ir_builtin {
    IR_LOCAL_ID_X,
    IR_LOCAL_ID_Y,
    IR_LOCAL_ID_Z,
    IR_WORKGROUP_ID_X,
    IR_WORKGROUP_ID_Y,
    IR_WORKGROUP_ID_Z,
    IR_WORKGROUP_COUNT_X,
    IR_WORKGROUP_COUNT_Y,
    IR_WORKGROUP_COUNT_Z,
    IR_WAVE_ID, /* within the workgroup */
    /* These need the amdhsa ABI. */
    IR_WORKGROUP_SIZE_X, /* as enqueued: the last workgroup may be smaller */
    IR_WORKGROUP_SIZE_Y,
    IR_WORKGROUP_SIZE_Z,
    IR_GLOBAL_SIZE_X,
    IR_GLOBAL_SIZE_Y,
    IR_GLOBAL_SIZE_Z,
    IR_WORK_DIMENSIONS,
    IR_GLOBAL_OFFSET_X,
    IR_GLOBAL_OFFSET_Y,
    IR_GLOBAL_OFFSET_Z,
    IR_GLOBAL_OFFSET_HIGH_X,
    IR_GLOBAL_OFFSET_HIGH_Y,
    IR_GLOBAL_OFFSET_HIGH_Z,
    IR_PRINTF_BUFFER,
    IR_PRINTF_BUFFER_HIGH,
    IR_SHARED_APERTURE, /* the high half of a flat address in LDS */
    IR_PRIVATE_APERTURE,
    IR_BUILTIN_COUNT
};

/* Where a value lives. Constants and undef have no bank: they fit anywhere. */
enum ir_bank {
    IR_BANK_NONE,
    IR_BANK_SGPR,
    IR_BANK_VGPR,
    IR_BANK_MASK, /* an i1 with a bit for each lane */
    IR_BANK_SCC,  /* an i1 that the scalar unit can branch on */
};

/* Fields that an operation does not use are zero, so records compare as bytes. */
struct ir_inst {
    uint8_t op;         /* enum ir_op */
    uint8_t type;       /* enum ir_type, of the result */
    uint8_t flags;      /* enum ir_flag */
    uint8_t mode;       /* enum ir_combine */
    uint8_t space;      /* enum ir_space */
    uint8_t align_log2; /* of the whole address */
    uint8_t bank;       /* enum ir_bank, from regbank */
    bool divergent;     /* from uniformity. Of a branch: that lanes may part there */
    /* Each member fills the union: an initializer would leave the rest unspecified. */
    union {
        ir_ref arg[IR_MAX_ARGS];
        struct {
            uint32_t first, count, zero;
        } list; /* in ir_function.lists */
        struct {
            uint32_t low, high, zero;
        } bits; /* of a constant, zero-extended */
    };
    uint32_t imm;
    uint32_t block;   /* 0 for constants and undef, which every block sees */
    origin_id origin; /* means nothing unless the instruction is ordered */
};

enum ir_loop_hint { IR_LOOP_PLAIN, IR_LOOP_UNROLL, IR_LOOP_DONT_UNROLL, IR_LOOP_WATERFALL };

enum { IR_NO_LOOP = 0 }; /* the first block is never a loop's header */

struct ir_block {
    ir_ref first, end; /* its instructions lie in [first, end), and the last is its terminator */
    u32_vec phis;
    u32_vec preds;    /* ascending, no block twice */
    uint32_t succ[2]; /* a branch goes to succ[0] if true */
    uint8_t succ_count;

    /* A loop is a run of blocks, from its header to just before the header's `loop_end`. It says
     * where lanes reconverge, so it may hold blocks that never lead back to the header. */
    uint8_t loop_hint;
    bool reconverges;  /* from uniformity: lanes may wait here while the wave runs other blocks */
    uint32_t loop;     /* the innermost loop's header: itself, for a header */
    uint32_t loop_end; /* 0 unless it is a header */

    /* The region tree. A block's parent dominates it and is in no loop that the block is outside
     * of; its descendants follow it, up to just before `scope_end`. */
    uint32_t parent;
    uint32_t scope_end;
};

struct ir_function {
    const char *name;
    bool dont_inline;
    struct arena *arena;       /* of its arrays and its blocks' lists */
    VEC(struct ir_inst) insts; /* item 0 is a nop */
    VEC(struct ir_block) blocks;
    u32_vec lists;
    uint64_t ops_present[(IR_OP_COUNT + 63) / 64]; /* a bit for each operation that may occur */
    bool is_swept;                                 /* nothing has changed since dce ran */
};

/* What is known to hold of a module. Each pass requires some of these, and may add one. */
enum ir_form {
    /* Edges go forward, but for one from each loop's last block, which only jumps, to its header.
     * A header's only other predecessor is the block before it, which only jumps. Loops nest, and
     * are entered at their headers. There is no `unreachable`, and at most one `return`, last. */
    IR_FORM_STRUCTURED = 1 << 0,
    /* A value is used only by its block's descendants in the region tree (a phi's operand: at the
     * end of its predecessor), so it leaves a loop only through a phi. */
    IR_FORM_LCSSA = 1 << 1,
    IR_FORM_INLINED = 1 << 2,    /* the calls left are real, each of a later function */
    IR_FORM_ABI = 1 << 3,        /* no builtin, descriptor, slot or push constant */
    IR_FORM_LEGAL = 1 << 4,      /* only what isel can select */
    IR_FORM_DIVERGENCE = 1 << 5, /* `divergent` and `reconverges` are set */
    IR_FORM_BANKS = 1 << 6,      /* `bank` is set, and every crossing to scalar is a to_scalar */
};

/* A variable in each lane's private memory. */
struct ir_slot {
    uint32_t bytes;
    uint32_t align_bytes;
    bool is_global;   /* several functions may name it, and it outlasts their calls */
    const char *name; /* the source's, for remarks; or NULL */
};

struct ir_module {
    struct arena *arena;   /* lasts for the compile */
    struct arena *scratch; /* emptied after each pass */
    struct diag *diag;
    struct shader_info *info;
    uint32_t wave_size;
    bool fold;        /* whether the builder simplifies and numbers values */
    bool in_pipeline; /* a pass may do the job of one that is sure to follow, in its own walk */
    gcnc_keep_calls keep_calls;
    uint32_t current;                  /* see ir_current */
    uint32_t form;                     /* enum ir_form */
    VEC(struct ir_function) functions; /* the entry point is first */
    VEC(struct ir_slot) slots;
    VEC(uint8_t) data; /* read-only, and aligned to 16 bytes */
    /* Two arenas for functions, or NULL to use `arena`. A rewrite of the only function empties the
     * one that it is not in, and writes there. */
    struct arena *halves;
    remark_vec *remarks; /* NULL unless they are wanted */
};

/* Limits. docs/limits.md lists them. */
enum { IR_MAX_INSTS = 1 << 20, IR_MAX_LOOP_DEPTH = 1024, IR_MAX_CALL_DEPTH = 64 };

/* What a real call passes in registers, each way. */
enum { IR_MAX_PASSED_DWORDS = 32 };

static inline unsigned ir_type_bits(enum ir_type type)
{
    static const uint16_t bits[IR_TYPE_COUNT] = {0, 1, 8, 16, 32, 64, 96, 128, 256, 512};
    return bits[type];
}

static inline unsigned ir_type_bytes(enum ir_type type)
{
    return ir_type_bits(type) / 8;
}

/* IR_VOID if no type has that size. */
enum ir_type ir_type_of_bits(unsigned bits);

static inline bool ir_has_trait(const struct ir_inst *inst, unsigned traits)
{
    return (ir_ops[inst->op].traits & traits) != 0;
}

/* An arena for a copy of `from`, which is to replace it; or for a new function, if that is NULL. */
struct arena *ir_arena_for_copy(struct ir_module *module, const struct ir_function *from);

static inline struct ir_function *ir_entry(const struct ir_module *module)
{
    return &module->functions.items[0];
}

/* The function that a pass is to work on. */
static inline struct ir_function *ir_current(const struct ir_module *module)
{
    return &module->functions.items[module->current];
}

static inline bool ir_may_stay_a_function(const struct ir_module *module,
                                          const struct ir_function *function)
{
    return function->dont_inline || module->keep_calls == GCNC_KEEP_ALL_CALLS;
}

static inline struct ir_inst *ir_at(const struct ir_function *function, ir_ref ref)
{
    return &function->insts.items[ref];
}

static inline struct ir_block *ir_block_at(const struct ir_function *function, uint32_t block)
{
    return &function->blocks.items[block];
}

static inline struct ir_inst *ir_terminator(const struct ir_function *function, uint32_t block)
{
    return ir_at(function, ir_block_at(function, block)->end - 1);
}

static inline bool ir_may_have(const struct ir_function *function, enum ir_op op)
{
    return function->ops_present[op / 64] >> op % 64 & 1;
}

static inline void ir_note_op(struct ir_function *function, enum ir_op op)
{
    function->ops_present[op / 64] |= UINT64_C(1) << op % 64;
}

/* Its operands may be dead from now on. */
static inline void ir_delete(struct ir_function *function, struct ir_inst *inst)
{
    *inst = (struct ir_inst){.op = IR_NOP};
    function->is_swept = false;
}

/* Whether an instruction has a place in its block's order. */
static inline bool ir_is_ordered(const struct ir_inst *inst)
{
    return inst->op > IR_PHI;
}

static inline bool ir_is_terminator(enum ir_op op)
{
    return op >= IR_JUMP;
}

/* Whether it must stay though nothing uses it. */
static inline bool ir_has_effect(const struct ir_inst *inst)
{
    return ir_has_trait(inst, IR_TRAIT_EFFECT) || (inst->flags & IR_VOLATILE);
}

/* Whether a load may give each lane something else from one address. */
static inline bool ir_may_be_private(const struct ir_inst *access)
{
    return access->space == IR_SPACE_PRIVATE || access->space == IR_SPACE_FLAT;
}

static inline bool ir_has_long_address(const struct ir_inst *access)
{
    return access->space == IR_SPACE_GLOBAL || access->space == IR_SPACE_FLAT;
}

/* The type of what a load, store or atomic reads or writes. */
static inline enum ir_type ir_access_type(const struct ir_function *function,
                                          const struct ir_inst *access)
{
    return access->op == IR_STORE ? ir_at(function, access->arg[2])->type : access->type;
}

enum { IR_IMAGE_HAS_SAMPLER = 1 << 1 }; /* in the immediate of an image instruction */

/* Whether the hardware reads an operand from SGPRs only, though the instruction is a vector one. */
static inline bool ir_needs_scalar_operand(const struct ir_inst *inst, uint32_t index)
{
    if (ir_has_trait(inst, IR_TRAIT_IMAGE))
        return index == 0 || (index == 1 && (inst->imm & IR_IMAGE_HAS_SAMPLER));
    return index == 0 && (inst->op == IR_FETCH ||
                          (ir_has_trait(inst, IR_TRAIT_MEMORY) && inst->space == IR_SPACE_BUFFER));
}

/* The `slot` that is the base of a load or store, or NULL. */
static inline const struct ir_inst *ir_accessed_slot(const struct ir_function *function,
                                                     const struct ir_inst *inst)
{
    if ((inst->op != IR_LOAD && inst->op != IR_STORE) || inst->space != IR_SPACE_PRIVATE)
        return NULL;
    return ir_at(function, inst->arg[0])->op == IR_SLOT ? ir_at(function, inst->arg[0]) : NULL;
}

/* What a packed operation does to each half; IR_NOP for any other. */
static inline enum ir_op ir_op_of_halves(enum ir_op op)
{
    static const uint8_t ops[] = {IR_IADD, IR_ISUB, IR_IMUL, IR_UMIN, IR_UMAX, IR_SMIN,
                                  IR_SMAX, IR_FADD, IR_FMUL, IR_FMIN, IR_FMAX, IR_FMA};
    return op >= IR_IADD2 && op <= IR_FMA2 ? ops[op - IR_IADD2] : IR_NOP;
}

/* A constant or undef. */
static inline bool ir_is_literal(const struct ir_inst *inst)
{
    return inst->op == IR_CONST || inst->op == IR_UNDEF;
}

static inline uint64_t ir_const_bits(const struct ir_inst *inst)
{
    return (uint64_t)inst->bits.high << 32 | inst->bits.low;
}

static inline bool ir_has_list(const struct ir_inst *inst)
{
    return ir_ops[inst->op].arg_count == IR_ARG_LIST;
}

/* Whether the three `arg` are all its operands. Those that it lacks are 0, which is a nop that has
 * no bank and does not diverge, so a hot loop may read all three and spare itself the counting. */
static inline bool ir_has_plain_args(const struct ir_inst *inst)
{
    return ir_is_ordered(inst) && !ir_has_list(inst);
}

struct ir_args {
    ir_ref *items;
    uint32_t count;
};

static inline struct ir_args ir_args(const struct ir_function *function, struct ir_inst *inst)
{
    uint32_t count = ir_ops[inst->op].arg_count;
    if (count == IR_ARG_LIST)
        return (struct ir_args){function->lists.items + inst->list.first, inst->list.count};
    return (struct ir_args){inst->arg, count};
}

/* Whether `block` is `ancestor`, or below it in the region tree. */
static inline bool ir_encloses(const struct ir_function *function, uint32_t ancestor,
                               uint32_t block)
{
    return ancestor <= block && block < ir_block_at(function, ancestor)->scope_end;
}

/* Where `pred` stands among a block's predecessors, and so among the operands of its phis. */
uint32_t ir_pred_index(const struct ir_block *block, uint32_t pred);

/* The message must be in the module's arena. */
void ir_remark(const struct ir_module *module, enum remark_kind kind, origin_id place,
               struct text *message);

bool ir_has_loops(const struct ir_function *function);

/* Whether a block has one predecessor, no phi, and nothing before a jump. */
bool ir_only_jumps(const struct ir_function *function, uint32_t block);

/* Takes the phis that have become nops off a block's list. */
void ir_drop_deleted_phis(const struct ir_function *function, struct ir_block *block);

/* Visits a block's ordered instructions by reference. */
#define IR_EACH_INST(function, block, ref)                       \
    for (ir_ref ref = (block)->first; ref < (block)->end; ref++) \
        if (ir_is_ordered(ir_at(function, ref)))

#endif
