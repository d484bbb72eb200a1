/* builder.h: writes a function from first instruction to last, simplifying as it goes.
 *
 * Each operation is evaluated if its operands are constant, rewritten by the rules in fold.rules,
 * and looked up among the values that the current block can see, so what comes back may be an
 * older value or a constant. Branches on constants become jumps, blocks that nothing reaches are
 * never begun, and a block that only the previous one jumps to continues it.
 *
 * Blocks must come in an order where each follows its predecessors, back edges aside, and the
 * blocks of a loop come together. Operand types are the caller's to get right. Emitting moves the
 * instruction array, so hold references across it, not pointers.
 */
#ifndef GCNC_IR_BUILDER_H
#define GCNC_IR_BUILDER_H

#include "ir/bounds.h"

/* A block that may not have been begun yet. */
typedef uint32_t ir_label;

/* A variable that the builder turns into SSA values and phis. */
typedef uint32_t ir_variable;

/* Where an edge goes. The tag is the caller's: it comes back with the edge, to pick phi operands.
 */
struct ir_target {
    ir_label label;
    uint32_t tag;
};

struct ir_edge {
    uint32_t from;
    uint32_t tag;
};

struct ir_label_state {
    VEC(struct ir_edge) edges; /* in the order of the block's predecessors */
    uint32_t block;            /* 0 until it is begun */
    bool stays_open;           /* any later block may lead to it */
};

struct ir_open_loop {
    ir_label label;
    uint32_t header;
};

struct ir_variables;

struct ir_builder;

/* May build an instruction from others instead, and then returns true. */
typedef bool ir_expander(struct ir_builder *b, struct ir_inst *inst, ir_ref *result);

struct ir_builder {
    ir_expander *expand; /* the caller's: sees each instruction that does not fold; or NULL */
    void *expander_state;
    struct ir_module *module;
    struct ir_function function;
    uint32_t block;      /* the current one, or the last */
    bool reachable;      /* whether there is a current block, and so may be instructions */
    bool exact;          /* the caller's: makes float operations IR_EXACT while it is set */
    bool keeps_branches; /* the caller's: a branch on a constant stays a branch */
    bool forwarded;      /* whether some phi has been replaced after it was handed out */
    bool continued;      /* whether the label just begun continued the previous block */
    uint8_t fold_depth;
    origin_id origin; /* the caller's: that of whatever is built */

    VEC(struct ir_bounds) bounds; /* of each instruction; `count` is not kept up */
    uint32_t scope;               /* the deepest block whose values the next may see */
    VEC(struct ir_label_state) labels;
    VEC(struct ir_open_loop) loops;
    struct {
        ir_ref *refs;
        uint32_t mask;
    } numbered;
    struct ir_variables *variables;
};

/* Begins a function and its first block. Working memory is the module's scratch arena. */
void ir_builder_init_in(struct ir_builder *b, struct ir_module *module, struct arena *arena,
                        const char *name, uint32_t expected_insts);

static inline void ir_builder_init(struct ir_builder *b, struct ir_module *module, const char *name,
                                   uint32_t expected_insts)
{
    ir_builder_init_in(b, module, ir_arena_for_copy(module, NULL), name, expected_insts);
}

/* Every block must be terminated and every loop ended. */
struct ir_function ir_builder_finish(struct ir_builder *b);

/* ---- Values ---- */

/* The bytes of a record before its operands, which say what it does, as one little-endian number.
 * What analyses have found is left out. */
static inline uint64_t ir_head(const struct ir_inst *inst)
{
    return inst->op | inst->type << 8 | inst->flags << 16 | (uint64_t)inst->mode << 24 |
           (uint64_t)inst->space << 32 | (uint64_t)inst->align_log2 << 40;
}

static inline uint64_t ir_plain_head(enum ir_op op, enum ir_type type)
{
    return op | type << 8;
}

ir_ref ir_emit_parts(struct ir_builder *b, uint64_t head, ir_ref x, ir_ref y, ir_ref z,
                     uint32_t imm);

/* The general form. Not for constants, phis, terminators or operations on lists. */
static inline ir_ref ir_emit(struct ir_builder *b, const struct ir_inst *inst)
{
    return ir_emit_parts(b, ir_head(inst), inst->arg[0], inst->arg[1], inst->arg[2], inst->imm);
}

ir_ref ir_emit_list(struct ir_builder *b, const struct ir_inst *inst, const ir_ref *args,
                    uint32_t count);

/* These need no current block. A constant has at most 64 bits. */
ir_ref ir_const(struct ir_builder *b, enum ir_type type, uint64_t bits);
ir_ref ir_float(struct ir_builder *b, enum ir_type type, double value);
ir_ref ir_undef(struct ir_builder *b, enum ir_type type);

/* For operations whose result type follows from ops.def. */
ir_ref ir_op3(struct ir_builder *b, enum ir_op op, ir_ref x, ir_ref y, ir_ref z);

static inline ir_ref ir_op2(struct ir_builder *b, enum ir_op op, ir_ref x, ir_ref y)
{
    return ir_op3(b, op, x, y, 0);
}

static inline ir_ref ir_op1(struct ir_builder *b, enum ir_op op, ir_ref x)
{
    return ir_op3(b, op, x, 0, 0);
}

ir_ref ir_convert(struct ir_builder *b, enum ir_op op, enum ir_type type, ir_ref x);
ir_ref ir_extract(struct ir_builder *b, enum ir_type type, ir_ref x, uint32_t index);
ir_ref ir_pack(struct ir_builder *b, const ir_ref *pieces, uint32_t count);

/* Extends or truncates an integer, or leaves it. */
ir_ref ir_resize(struct ir_builder *b, enum ir_type type, ir_ref x, bool is_signed);

/* An operation with an immediate and no operand: builtin, slot, param, fence and the like. */
ir_ref ir_leaf(struct ir_builder *b, enum ir_op op, enum ir_type type, uint32_t imm);

static inline ir_ref ir_i32(struct ir_builder *b, uint32_t bits)
{
    return ir_const(b, IR_I32, bits);
}

/* A constant, unless the launch chooses it. */
static inline ir_ref ir_workgroup_size(struct ir_builder *b, uint32_t axis)
{
    const struct shader_info *info = b->module->info;

    return info->max_workgroup_lanes ? ir_leaf(b, IR_BUILTIN, IR_I32, IR_WORKGROUP_SIZE_X + axis)
                                     : ir_i32(b, info->workgroup_size[axis]);
}

static inline const struct ir_inst *ir_peek(const struct ir_builder *b, ir_ref ref)
{
    return ir_at(&b->function, ref);
}

static inline enum ir_type ir_type_of(const struct ir_builder *b, ir_ref ref)
{
    return ir_peek(b, ref)->type;
}

/* Whether the current block may use a value. */
static inline bool ir_in_sight(const struct ir_builder *b, ir_ref ref)
{
    return ir_encloses(&b->function, ir_peek(b, ref)->block, b->block);
}

/* An operation of two operands, the second a constant. */
static inline ir_ref ir_op_imm(struct ir_builder *b, enum ir_op op, ir_ref x, uint64_t bits)
{
    return ir_op2(b, op, x,
                  ir_const(b, ir_ops[op].operands[1] == 'w' ? IR_I32 : ir_type_of(b, x), bits));
}

static inline ir_ref ir_pair(struct ir_builder *b, ir_ref low, ir_ref high)
{
    return ir_pack(b, (const ir_ref[]){low, high}, 2);
}

/* The lane's number within its wave. */
static inline ir_ref ir_lane(struct ir_builder *b)
{
    return ir_op1(b, IR_LANES_BELOW, ir_const(b, IR_I64, UINT64_MAX));
}

/* ---- Control flow. Each terminator leaves the builder unreachable until a block is begun. ---- */

ir_label ir_new_label(struct ir_builder *b);

/* A label may be a target after it was begun if it heads a loop not yet ended, or is open. */
void ir_jump(struct ir_builder *b, struct ir_target target);

/* If both have the same label, this is a jump to `if_true`. */
void ir_branch(struct ir_builder *b, ir_ref condition, struct ir_target if_true,
               struct ir_target if_false);
void ir_return(struct ir_builder *b, const ir_ref *values, uint32_t count);
void ir_unreachable(struct ir_builder *b);

/* These return false, and do nothing, if no edge leads to the label. An edge into a loop that is
 * not to its header is GCNC_ERROR_INVALID_INPUT. */
bool ir_begin_block(struct ir_builder *b, ir_label label);
bool ir_begin_loop(struct ir_builder *b, ir_label label, enum ir_loop_hint hint);

/* For a graph whose loops are not known: begins a block that later ones may lead to as well, so
 * that nothing before it is sure to dominate it. Its phis are open until the last block has ended.
 * No loop may be open, and no variable may be read that was written before it. */
void ir_begin_open_block(struct ir_builder *b, ir_label label, enum ir_loop_hint hint);

/* Ends the innermost loop, after its last terminator. With no back edge it was no loop at all. */
void ir_end_loop(struct ir_builder *b);

/* The edges to a label so far. */
static inline const struct ir_label_state *ir_label_at(const struct ir_builder *b, ir_label label)
{
    return &b->labels.items[label];
}

/* A phi of the block just begun by ir_begin_block, with a value for each of its label's edges. */
ir_ref ir_phi(struct ir_builder *b, const ir_ref *values, uint32_t count);

/* A phi of the header just begun by ir_begin_loop. It is closed after ir_end_loop, with a value
 * for each edge of the header's label, the back edges too. */
ir_ref ir_open_phi(struct ir_builder *b, enum ir_type type);
void ir_close_phi(struct ir_builder *b, ir_ref phi, const ir_ref *values);

/* ---- Variables. One that is read before any write is undef. ---- */

ir_variable ir_new_variable(struct ir_builder *b, enum ir_type type);
void ir_write_variable(struct ir_builder *b, ir_variable variable, ir_ref value);
ir_ref ir_read_variable(struct ir_builder *b, ir_variable variable);

#endif
