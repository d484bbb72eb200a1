/* selector.h: what the files of isel share. */
#ifndef GCNC_ISEL_SELECTOR_H
#define GCNC_ISEL_SELECTOR_H

#include "ir/bounds.h"
#include "isel/isel.h"
#include "support/map.h"

/* What an instruction reads: a value of the IR, or where `ref` is 0 a constant. */
struct source {
    ir_ref ref;
    uint32_t bits;
    bool neg, abs;
    bool is_field, sign_extends;
    uint8_t select; /* of a field: enum isa_sdwa_sel */
};

/* The three scales are the values of the omod field. */
enum match_modifier { MATCH_PLAIN, MATCH_MUL2, MATCH_MUL4, MATCH_DIV2, MATCH_CLAMP };

/* A pattern that covers a value. If the instruction reads scc, its last source is the condition. */
struct match {
    const char *name;
    uint16_t op;
    uint8_t modifier;
    bool covers_several, reads_fields;
    uint8_t op_sel, op_sel_hi;
    bool reads_neighbour; /* the first source, by `dpp_control` */
    uint16_t dpp_control;
    uint8_t source_count;
    struct source sources[3];
};

/* The forms in which a value's users want it. */
enum need {
    NEED_VALUE = 1 << 0,
    NEED_PIECES = 1 << 1,
    NEED_SCC = 1 << 2,
};

struct node {
    uint32_t uses;
    uint32_t match; /* an index into `matches`, plus one */
    mir_value value;
    mir_value pieces; /* the first of consecutive values */
    uint8_t needs;
    uint8_t piece_dwords;
    bool sign_extends; /* a narrow load */
};

enum { MAX_INPUT_REGISTERS = 32 };

/* What a function reads, with all that it calls, as a bit for each; and what it returns. */
struct signature {
    uint32_t parameters;
    uint32_t inputs[MIR_BANK_COUNT];
    uint8_t parameter_dwords[IR_MAX_PASSED_DWORDS];
    uint8_t result_dwords[IR_MAX_PASSED_DWORDS];
    uint32_t result_count;
};

struct recent_copy {
    mir_value value;
    uint32_t used_at;
};

struct selector {
    const struct ir_module *module;
    const struct ir_function *function;
    struct mir_program *program;
    const struct ir_bounds *bounds;
    struct node *nodes;
    VEC(struct match) matches;
    int32_t *waiting; /* by block, made when first needed: at how many later ones lanes may wait */

    /* Where code is being written. */
    mir_inst_vec *code;
    origin_id origin;
    ir_ref in_scc;    /* the condition that scc is known to hold, or 0 */
    uint32_t written; /* instructions so far, in all blocks */
    uint32_t block_start;
    /* From constants and SGPRs that have been copied, to indices into `recent`. */
    struct map copies, pairs;
    VEC(struct recent_copy) recent;

    struct signature *signatures; /* by function */
    mir_value inputs[MIR_BANK_COUNT][MAX_INPUT_REGISTERS];
    mir_value parameters[IR_MAX_PASSED_DWORDS];
    mir_value return_address; /* 0 in the entry point */

    mir_value live_lanes; /* 0 unless the wave may have helper lanes */
    mir_inst_vec exports; /* made ready, and yet to be emitted */
};

static inline bool has_op(const struct selector *s, enum isa_op op)
{
    return isa_has(s->program->target, op);
}

static inline bool has_encoding(const struct selector *s, enum isa_op op, enum isa_encoding as)
{
    return isa_has_encoding(s->program->target, op, as);
}

static inline bool has_feature(const struct selector *s, enum target_feature feature)
{
    return target_has(s->program->target, feature);
}

/* Some processors have only the addition that also writes a carry. */
static inline enum isa_op vector_add_op(const struct selector *s)
{
    return has_op(s, V_ADD_U32) ? V_ADD_U32 : V_ADD_CO_U32;
}

static inline struct ir_inst *inst_at(const struct selector *s, ir_ref ref)
{
    return ir_at(s->function, ref);
}

static inline ir_ref ref_of(const struct selector *s, const struct ir_inst *inst)
{
    return (ir_ref)(inst - s->function->insts.items);
}

static inline unsigned dwords_of(const struct selector *s, enum ir_type type)
{
    return type == IR_I1 ? mir_mask_dwords(s->program) : div_round_up(ir_type_bits(type), 32);
}

static inline enum mir_bank bank_of(const struct ir_inst *inst)
{
    return inst->bank == IR_BANK_VGPR ? MIR_VGPR : MIR_SGPR;
}

/* The dwords of such a value are its operands: it need not be put together and split again. */
static inline bool is_pack_of_dwords(const struct selector *s, const struct ir_inst *inst)
{
    return inst->op == IR_PACK && inst->list.count == dwords_of(s, inst->type);
}

static inline void need(struct selector *s, ir_ref ref, enum need form)
{
    s->nodes[ref].needs |= (uint8_t)form;
}

/* ---- isel.c ---- */

void need_pieces(struct selector *s, ir_ref ref, unsigned dwords);
_Noreturn void cannot_select(const struct selector *s, const struct ir_inst *inst);

static inline const struct match *match_of(const struct selector *s, ir_ref ref)
{
    return s->nodes[ref].match ? &s->matches.items[s->nodes[ref].match - 1] : NULL;
}

/* A narrow load extends its value by itself: with zeros, or if nothing else minds, by its sign. */
static inline bool extends_by_loading(const struct selector *s, const struct ir_inst *extension)
{
    ir_ref narrow = extension->arg[0];
    return inst_at(s, narrow)->op == IR_LOAD &&
           (extension->op == IR_ZEXT || s->nodes[narrow].uses == 1);
}

/* ---- modifiers.c ---- */

/* Lets a match's sources reach past what their instruction can do to them as it reads. */
void take_modifiers(const struct selector *s, const struct ir_inst *root, struct match *match);

/* Whether SDWA would read both values in place. Then a multiply-add, which cannot, is no gain. */
bool are_fields(const struct selector *s, ir_ref x, ir_ref y);

/* Whether the instruction can read and write parts of registers. */
bool allows_fields(const struct selector *s, const struct match *match);

/* The register that a 16-bit value is in, and which half. */
struct source half_source(const struct selector *s, ir_ref half);

/* ---- patterns.c ---- */

/* Finds the best pattern for an instruction and notes what it needs. False if there is none. */
bool match_pattern(struct selector *s, const struct ir_inst *inst);
void emit_match(struct selector *s, ir_ref ref);

/* Defines a scalar condition that scc holds as a mask: all ones, or zero. */
void keep_scc(struct selector *s, ir_ref condition);

/* Makes scc hold a scalar condition, which must have been needed so. */
void set_scc(struct selector *s, ir_ref condition);

/* Whether a mask is sure to have no inactive lane set, in that block. */
bool is_clean_mask(const struct selector *s, ir_ref mask, uint32_t block);

/* ---- operands.c ---- */

/* Adds an instruction, whose operands are for the caller to fill in. */
struct mir_inst *begin_inst(struct selector *s, unsigned op, uint32_t def_count,
                            uint32_t use_count);

struct mir_inst *emit_inst(struct selector *s, struct mir_inst inst);

static inline struct mir_inst *emit_with(struct selector *s, unsigned op, uint32_t def_count,
                                         const struct mir_operand *operands, uint32_t count)
{
    struct mir_inst *inst = begin_inst(s, op, def_count, count - def_count);

    for (uint32_t i = 0; i < count; i++)
        inst->operands[i] = operands[i];
    return inst;
}

#define EMIT(s, op, def_count, ...)                                        \
    emit_with(s, op, def_count, (const struct mir_operand[]){__VA_ARGS__}, \
              sizeof((const struct mir_operand[]){__VA_ARGS__}) / sizeof(struct mir_operand))

struct mir_operand new_temporary(struct selector *s, enum mir_bank bank, unsigned dwords);
struct mir_operand new_mask(struct selector *s);

/* Makes the value of an IR instruction, for a machine instruction to define. */
struct mir_operand define(struct selector *s, ir_ref ref);

/* Lets an IR value be an operand that exists already, or a copy where that will not do. */
void define_as(struct selector *s, ir_ref ref, struct mir_operand operand);

/* Lets a value be made of dwords, which are put together only if some user wants the whole. */
void define_dwords(struct selector *s, ir_ref ref, const struct mir_operand *dwords);

/* A value or a constant, as an operand of that type reads it. */
struct mir_operand operand_as(struct selector *s, ir_ref ref, struct isa_operand_info read_as);
struct mir_operand operand_of(struct selector *s, ir_ref ref);

/* One dword of a wide value, whose pieces must have been needed. */
struct mir_operand dword_of(struct selector *s, ir_ref ref, unsigned index);

/* The operand itself if it is a value in that bank, else a copy, perhaps a recent one. */
struct mir_operand in_bank(struct selector *s, struct mir_operand operand, enum mir_bank bank);

/* A copy that nothing else uses, for an instruction that overwrites it. */
struct mir_operand tied_copy(struct selector *s, struct mir_operand operand);

static inline bool is_in(const struct selector *s, struct mir_operand operand, enum mir_bank bank)
{
    return operand.kind == MIR_VALUE && mir_class_of(s->program, operand.value).bank == bank;
}

/* ---- alu.c. These add the copies that the hardware's limits on operands call for. ---- */

struct alu {
    enum isa_op op;
    struct mir_operand defs[ISA_MAX_DSTS]; /* a carry that is left out is made up */
    struct mir_operand sources[3];
    struct isa_mods mods;
    bool reads_fields; /* as mods.sdwa says */
};

void fill_alu(struct selector *s, struct alu *alu, const struct match *match);

void emit_valu(struct selector *s, struct alu *alu);
void emit_salu(struct selector *s, struct alu *alu);

/* Reads the first source from another lane. All its sources are VGPRs. */
void emit_with_neighbour(struct selector *s, const struct alu *alu, uint16_t control);

/* Writes the result above the 16-bit value `low`, which must have no later use. */
void emit_into_high_half(struct selector *s, struct alu *alu, struct mir_operand low);

/* For an instruction without modifiers. Returns a new value of the instruction's result. */
struct mir_operand emit_op2(struct selector *s, enum isa_op op, struct mir_operand x,
                            struct mir_operand y);

/* The low half of one SGPR, below a half of another: `high_stays` says that it is the high one. */
struct mir_operand emit_scalar_pair(struct selector *s, struct mir_operand low,
                                    struct mir_operand high, bool high_stays);

/* x + y, or x - y, of two dwords each, in either bank. */
void emit_add_64(struct selector *s, enum mir_bank bank, bool subtract,
                 const struct mir_operand x[2], const struct mir_operand y[2],
                 struct mir_operand sum[2]);

/* ---- The other files: what no pattern describes. `cover` notes what `emit` will need. ---- */

void cover_memory(struct selector *s, const struct ir_inst *inst);
void emit_memory(struct selector *s, const struct ir_inst *inst);
void emit_fence(struct selector *s, const struct ir_inst *inst);

/* The instruction for any access, with the cache policy and the order that its flags ask for. */
struct mir_inst *emit_access(struct selector *s, const struct ir_inst *access, enum isa_op op,
                             struct mir_operand result, const struct mir_operand *uses,
                             uint32_t imm);

void cover_image(struct selector *s, struct ir_inst *inst);
void emit_image(struct selector *s, struct ir_inst *inst);

/* Also for a return, a parameter, a result and a register that the wave starts with. */
void cover_call(struct selector *s, struct ir_inst *inst);
void emit_start(struct selector *s);
void emit_call(struct selector *s, struct ir_inst *inst);
void emit_result(struct selector *s, const struct ir_inst *inst);
void emit_return(struct selector *s, struct ir_inst *inst);

/* For p_start to define. */
struct mir_operand define_live_lanes(struct selector *s);
void emit_graphics(struct selector *s, struct ir_inst *inst);
void emit_exports(struct selector *s);

void cover_special(struct selector *s, struct ir_inst *inst);
void emit_special(struct selector *s, struct ir_inst *inst);

void cover_halves(struct selector *s, struct ir_inst *pack);
void emit_halves(struct selector *s, struct ir_inst *pack);

/* Whether DPP can do a shuffle, and with which control. */
bool find_dpp_control(const struct selector *s, const struct ir_inst *shuffle, uint16_t *control);

void cover_shuffle(struct selector *s, const struct ir_inst *inst);
void emit_cross_lane(struct selector *s, const struct ir_inst *inst);
void emit_scan(struct selector *s, const struct ir_inst *inst);

/* Whether every lane of the wave is active in a block. */
bool has_all_lanes(struct selector *s, uint32_t block);

enum { DPP_ALL_ROWS = 0xf };

/* Makes an instruction read its first source from another lane. */
static inline struct mir_inst *as_dpp(struct mir_inst *inst, uint16_t control, uint8_t rows)
{
    inst->encoding = ISA_AS_DPP;
    inst->mods.dpp.ctrl = control;
    inst->mods.dpp.row_mask = rows;
    inst->mods.dpp.bank_mask = 0xf;
    return inst;
}

#endif
