/* isa.h: hardware instructions as data.
 *
 * One table describes every instruction; the generator turns it into `enum isa_op` and `isa_ops`.
 * An op is the same operation on every processor, whatever its mnemonic and opcode there.
 * The encoder, decoder, printer, assembler, simulator and compiler all meet in `struct isa_inst`.
 *
 * Operands are destinations, then sources, each in the order of the assembly syntax, and the same
 * in every encoding of an instruction: the `vcc` of v_cmp, v_cndmask and v_addc is always there.
 * Memory instructions keep fixed places, with ISA_REG_NONE for "off" or an unused one:
 *
 *   SMEM          dst sdata   src sbase, soffset, sdata
 *   MUBUF, MTBUF  dst vdata   src vaddr, srsrc, soffset, vdata
 *   MIMG          dst vdata   src vaddr, srsrc, ssamp, vdata
 *   FLAT, GLOBAL  dst vdst    src vaddr, saddr, vdata
 *   DS            dst vdst    src addr, data0, data1
 *
 * A load has no data source and a store no destination. An atomic has both, and its destination
 * is ISA_REG_NONE without glc. An instruction that also reads its destination without naming it
 * again (v_mac_f32, v_writelane_b32, s_addk_i32, a d16 load) has ISA_READS_DST.
 */
#ifndef GCNC_TARGET_ISA_H
#define GCNC_TARGET_ISA_H

#include "support/inst_class.h"
#include "support/text.h"
#include "target/isa_ops.h" /* enum isa_op { V_ADD_F32, S_MOV_B32, ..., ISA_OP_COUNT } */
#include "target/target.h"

/* Operand codes, as in the nine-bit source field of a vector instruction. */
enum isa_reg {
    ISA_REG_SGPR0 = 0,
    ISA_REG_FLAT_SCRATCH = 102, /* this and the next, unless the numbered SGPRs reach this far */
    ISA_REG_XNACK_MASK = 104,
    ISA_REG_VCC = 106,
    ISA_REG_VCC_HI = 107,
    ISA_REG_TTMP0 = 108,
    ISA_REG_M0 = 124,
    ISA_REG_NULL = 125, /* reads as 0 and drops what is written, as one dword or two */
    ISA_REG_EXEC = 126,
    ISA_REG_EXEC_HI = 127,
    ISA_REG_ZERO = 128, /* the first inline constant */
    ISA_REG_MINUS_ONE = 193,
    ISA_REG_MINUS_16 = 208,
    ISA_REG_SHARED_BASE = 235, /* then its limit, and the base and limit of private memory */
    ISA_REG_HALF = 240,        /* then -0.5, and 1, 2 and 4 with both signs */
    ISA_REG_INV_2PI = 248,
    ISA_REG_VCCZ = 251,
    ISA_REG_EXECZ = 252,
    ISA_REG_SCC = 253,
    ISA_REG_LITERAL = 255,
    ISA_REG_VGPR0 = 256,
    ISA_REG_COUNT = 512,
    ISA_REG_NONE = 0xffff,
};

enum isa_format {
    ISA_SOP1,
    ISA_SOP2,
    ISA_SOPK,
    ISA_SOPC,
    ISA_SOPP,
    ISA_SMEM,
    ISA_VOP1,
    ISA_VOP2,
    ISA_VOPC,
    ISA_VOP3,
    ISA_VOP3P,
    ISA_VINTRP,
    ISA_DS,
    ISA_MUBUF,
    ISA_MTBUF,
    ISA_MIMG,
    ISA_FLAT,
    ISA_GLOBAL,
    ISA_SCRATCH,
    ISA_EXP,
    ISA_FORMAT_COUNT
};

/* A VOP1, VOP2 or VOPC instruction has several encodings, and on some processors only VOP3. An
 * image instruction may have its addresses in any registers. All others are ISA_NATIVE. */
enum isa_encoding {
    ISA_NATIVE,
    ISA_AS_VOP3,
    ISA_AS_SDWA,
    ISA_AS_DPP,
    ISA_AS_DPP8,
    ISA_AS_NSA,
    ISA_ENCODING_COUNT
};

/* What an operand may be, in the instruction's most permissive encoding. */
enum isa_operand_kind {
    ISA_KIND_NONE,   /* a place that this instruction does not use */
    ISA_KIND_SGPR,   /* a scalar register */
    ISA_KIND_SCALAR, /* a scalar register or a constant */
    ISA_KIND_VGPR,
    ISA_KIND_ANY,     /* any register or a constant */
    ISA_KIND_MASK,    /* a lane mask: vcc in the short encodings, any SGPRs in VOP3 */
    ISA_KIND_LITERAL, /* always ISA_REG_LITERAL: the K of v_madak_f32 */
};

/* How an operand is read, which decides its inline constants and whether it takes neg and abs. */
enum isa_operand_type {
    ISA_TYPE_BITS, /* 32 bits or more, by its size */
    ISA_TYPE_I64,  /* a literal is sign-extended */
    ISA_TYPE_B16,
    ISA_TYPE_F16,
    ISA_TYPE_F32,
    ISA_TYPE_F64,
    ISA_TYPE_PACKED_B16,
    ISA_TYPE_PACKED_F16,
};

struct isa_operand_info {
    uint8_t kind;   /* enum isa_operand_kind */
    uint8_t type;   /* enum isa_operand_type */
    uint8_t dwords; /* 0 where modifiers decide: see isa_src_dwords. A mask's is for wave64. */
};

/* Registers that an instruction touches without naming them. */
enum isa_implicit {
    ISA_USES_SCC = 1 << 0,
    ISA_DEFS_SCC = 1 << 1,
    ISA_USES_EXEC = 1 << 2, /* all that work lane by lane, too */
    ISA_DEFS_EXEC = 1 << 3,
    ISA_USES_VCC = 1 << 4,
    ISA_USES_M0 = 1 << 5,
    ISA_DEFS_M0 = 1 << 6,
};

enum isa_flag {
    ISA_LOADS = 1 << 0, /* an atomic both loads and stores */
    ISA_STORES = 1 << 1,
    ISA_BRANCHES = 1 << 2, /* mods.offset is a distance in dwords */
    ISA_READS_DST = 1 << 3,
    ISA_HAS_CLAMP = 1 << 4,
    ISA_HAS_OMOD = 1 << 5,
    ISA_HAS_OP_SEL = 1 << 6,
    ISA_HAS_INPUT_MODS = 1 << 7, /* neg and abs, on its float sources */
    ISA_EARLY_CLOBBER = 1 << 8,  /* the destination may not overlap a source */
    ISA_HAS_LDS = 1 << 9,        /* it can load into LDS instead of a register */
    ISA_HAS_D16 = 1 << 10,
};

/* What the syntax shows besides operands and modifiers. All but the last two are in mods.offset. */
enum isa_immediate {
    ISA_IMMEDIATE_NONE,
    ISA_IMMEDIATE_SIGNED, /* the decoder sign-extends this one and the next */
    ISA_IMMEDIATE_DISTANCE,
    ISA_IMMEDIATE_UNSIGNED,
    ISA_IMMEDIATE_NUMBER,
    ISA_IMMEDIATE_WAITCNT,
    ISA_IMMEDIATE_HWREG,
    ISA_IMMEDIATE_SENDMSG,
    ISA_IMMEDIATE_GPR_IDX,
    ISA_IMMEDIATE_OFFSET_PAIR,
    ISA_IMMEDIATE_SWIZZLE,
    ISA_IMMEDIATE_ATTRIBUTE, /* v_interp_mov_f32 also has p10, p20 or p0 in mods.offset */
    ISA_IMMEDIATE_EXPORT_TARGET,
};

enum isa_cost {
    ISA_COST_SALU,
    ISA_COST_BRANCH,
    ISA_COST_VALU,         /* full rate */
    ISA_COST_VALU_QUARTER, /* transcendentals and 32-bit multiplies */
    ISA_COST_VALU_DOUBLE,
    ISA_COST_SMEM,
    ISA_COST_LDS,
    ISA_COST_VMEM,
    ISA_COST_EXPORT,
};

enum { ISA_MAX_TUPLE_DWORDS = 16 };
enum { ISA_MAX_DSTS = 2, ISA_MAX_SRCS = 4, ISA_MAX_WORDS = 5, ISA_MAX_ADDRESSES = 13 };

struct isa_op_info {
    const char *name; /* the op's own; isa_mnemonic gives a processor's */
    uint8_t format;   /* enum isa_format */
    uint8_t cost;     /* enum isa_cost */
    uint8_t dst_count;
    uint8_t src_count;
    struct isa_operand_info dst[ISA_MAX_DSTS];
    struct isa_operand_info src[ISA_MAX_SRCS];
    uint16_t implicit; /* enum isa_implicit */
    uint16_t flags;    /* enum isa_flag: those that it has on every processor; see isa_flags */
    /* The instruction that gives the same with the first two sources exchanged: itself if they
     * commute, v_subrev for v_sub, gt for lt. ISA_OP_COUNT if there is none. */
    uint16_t swapped;
    uint8_t immediate; /* enum isa_immediate */
};

extern const struct isa_op_info isa_ops[ISA_OP_COUNT];

static inline enum inst_class isa_class_of(enum isa_op op)
{
    static const uint8_t by_cost[] = {CLASS_SALU, CLASS_BRANCH, CLASS_VALU, CLASS_VALU,  CLASS_VALU,
                                      CLASS_SMEM, CLASS_LDS,    CLASS_VMEM, CLASS_EXPORT};

    switch (op) {
    case S_WAITCNT:
    case S_WAITCNT_VSCNT:
    case S_BARRIER: return CLASS_WAIT;
    case S_NOP: return CLASS_NOP;
    default: return by_cost[isa_ops[op].cost];
    }
}

/* The op with this name, which need not be terminated, or ISA_OP_COUNT. */
enum isa_op isa_find_op(const char *name, size_t length);

/* ---- What a processor makes of the ops ---- */

/* All that an op is in one instruction set besides its opcode. Many ops share one. */
struct isa_shape {
    uint16_t flags;                     /* enum isa_flag */
    uint8_t layout[ISA_ENCODING_COUNT]; /* ISA_LAYOUT_COUNT for an encoding that it lacks */
};

extern const struct isa_shape isa_shapes[];

struct isa_set {
    const struct isa_rename *renames;      /* ends with a NULL mnemonic */
    const struct isa_layout_info *layouts; /* by enum isa_layout; one that it lacks has no words */
    uint32_t layout_count;
    uint16_t opcodes[ISA_OP_COUNT];
    uint8_t shapes[ISA_OP_COUNT]; /* 0 for an op that it lacks */
};

static inline bool isa_has(const struct target *target, enum isa_op op)
{
    return target->isa->shapes[op] != 0;
}

static inline bool isa_has_encoding(const struct target *target, enum isa_op op,
                                    enum isa_encoding encoding)
{
    return isa_shapes[target->isa->shapes[op]].layout[encoding] != ISA_LAYOUT_COUNT;
}

/* As enum isa_flag. Processors differ only in the modifiers that an op takes. */
static inline unsigned isa_flags(const struct target *target, enum isa_op op)
{
    return isa_shapes[target->isa->shapes[op]].flags;
}

const char *isa_mnemonic(const struct target *target, enum isa_op op);

/* As isa_find_op, by the processor's mnemonics. It may lack the op. */
enum isa_op isa_find_mnemonic(const struct target *target, const char *name, size_t length);

/* ---- Instructions ---- */

enum isa_mod {
    ISA_MOD_CLAMP = 1 << 0,
    ISA_MOD_GLC = 1 << 1,
    ISA_MOD_SLC = 1 << 2,
    ISA_MOD_OFFEN = 1 << 3,
    ISA_MOD_IDXEN = 1 << 4,
    ISA_MOD_GDS = 1 << 5,
    ISA_MOD_LDS = 1 << 6,
    ISA_MOD_TFE = 1 << 7,
    ISA_MOD_DLC = 1 << 8,
    ISA_MOD_UNORM = 1 << 9,
    ISA_MOD_DA = 1 << 10,
    ISA_MOD_A16 = 1 << 11,
    ISA_MOD_D16 = 1 << 12,
    ISA_MOD_DONE = 1 << 13,
    ISA_MOD_COMPR = 1 << 14,
    ISA_MOD_VM = 1 << 15,
};

enum isa_sdwa_sel {
    ISA_BYTE_0,
    ISA_BYTE_1,
    ISA_BYTE_2,
    ISA_BYTE_3,
    ISA_WORD_0,
    ISA_WORD_1,
    ISA_DWORD
};

/* Of an image, where FEATURE_IMAGE_DIM. */
enum isa_dim {
    ISA_DIM_1D,
    ISA_DIM_2D,
    ISA_DIM_3D,
    ISA_DIM_CUBE,
    ISA_DIM_1D_ARRAY,
    ISA_DIM_2D_ARRAY,
    ISA_DIM_2D_MSAA,
    ISA_DIM_2D_MSAA_ARRAY
};

/* All of an instruction besides its operands. Per-source masks have bit i for src[i]. */
struct isa_mods {
    /* A memory offset in bytes (offset0 | offset1 << 8 for a two-address DS instruction), or the
     * 16-bit immediate of SOPK and SOPP. */
    int32_t offset;
    uint16_t flags; /* enum isa_mod */
    uint8_t neg;    /* neg_lo in VOP3P */
    uint8_t abs;    /* neg_hi in VOP3P */
    uint8_t omod;
    union {
        struct {
            uint8_t op_sel, op_sel_hi;
        } vop3;
        struct {
            uint8_t dst_sel, dst_unused, src_sel[2], sext;
        } sdwa;
        struct {
            uint16_t ctrl;
            uint8_t row_mask, bank_mask, bound_ctrl, fetch_inactive;
        } dpp;
        struct {
            uint8_t lanes[3]; /* three bits for each of eight lanes, lowest first */
            uint8_t fetch_inactive;
        } dpp8;
        struct {
            uint8_t dmask;
            /* In all registers. Not encoded. With a dim it is what isa_image_address_dwords gives,
             * and without one, 0 stands for the least that the table allows. */
            uint8_t address_dwords;
            uint8_t dim; /* enum isa_dim */
            uint8_t lwe;
        } image;
        struct {
            uint8_t dfmt, nfmt;
        } tbuffer;
        struct {
            uint8_t attribute, channel, high;
        } interp;
        struct {
            uint8_t target;
        } export_;
    };
};

struct isa_inst {
    uint16_t op;                /* enum isa_op */
    uint8_t encoding;           /* enum isa_encoding */
    uint16_t dst[ISA_MAX_DSTS]; /* enum isa_reg: the first register of each operand */
    uint16_t src[ISA_MAX_SRCS];
    union {
        uint32_t literal;
        uint8_t addresses[ISA_MAX_ADDRESSES - 1]; /* in ISA_AS_NSA, the VGPRs after src[0] */
    };
    struct isa_mods mods;
};

static inline bool isa_is_salu(enum isa_format format)
{
    return format <= ISA_SOPP;
}
static inline bool isa_is_valu(enum isa_format format)
{
    return format >= ISA_VOP1 && format <= ISA_VINTRP;
}
static inline bool isa_is_vmem(enum isa_format format)
{
    return format >= ISA_MUBUF && format <= ISA_SCRATCH;
}

static inline bool isa_is_inline_constant(uint16_t reg)
{
    return (reg >= ISA_REG_ZERO && reg <= ISA_REG_MINUS_16) ||
           (reg >= ISA_REG_HALF && reg <= ISA_REG_INV_2PI);
}
static inline bool isa_is_float(enum isa_operand_type type)
{
    return (type >= ISA_TYPE_F16 && type <= ISA_TYPE_F64) || type == ISA_TYPE_PACKED_F16;
}
static inline bool isa_is_16_bit(enum isa_operand_type type)
{
    return type == ISA_TYPE_B16 || type == ISA_TYPE_F16;
}
static inline bool isa_is_two_halves(enum isa_operand_type type)
{
    return type == ISA_TYPE_PACKED_B16 || type == ISA_TYPE_PACKED_F16;
}
static inline bool isa_is_atomic(const struct isa_op_info *info)
{
    return (info->flags & ISA_LOADS) && (info->flags & ISA_STORES);
}

/* The size of an operand, modifiers considered. 0 for an absent one. */
unsigned isa_dst_dwords(const struct target *target, const struct isa_inst *inst, unsigned index);
unsigned isa_src_dwords(const struct target *target, const struct isa_inst *inst, unsigned index);

/* The size of the address that an image instruction's dim and a16 call for. */
unsigned isa_image_address_dwords(const struct isa_inst *inst);

/* A data format and a number format as the one number of FEATURE_UNIFIED_FORMATS, or 0 if they have
 * none. The reverse gives the data format 0 for a number that is no such pair. */
unsigned isa_unified_format(unsigned data_format, unsigned number_format);
void isa_split_format(unsigned unified, uint8_t *data_format, uint8_t *number_format);

/* The inline constant with which an operand reads `bits`, or ISA_REG_LITERAL if there is none. */
uint16_t isa_inline_constant(uint64_t bits, struct isa_operand_info operand);

/* The bits that an operand reads for an inline constant. */
uint64_t isa_inline_value(uint16_t reg, struct isa_operand_info operand);

/* Whether a literal follows the instruction, and its whole size. */
bool isa_has_literal(const struct isa_inst *inst);
unsigned isa_inst_words(const struct target *target, const struct isa_inst *inst);

/* Counts for s_waitcnt. A count at its maximum does not wait. `vs` is not among its fields: it is
 * the immediate of s_waitcnt_vscnt. */
static inline struct isa_wait isa_wait_none(const struct target *target)
{
    return target->processor->max_counts;
}

uint16_t isa_wait_pack(const struct target *target, struct isa_wait wait);
struct isa_wait isa_wait_unpack(const struct target *target, uint16_t immediate);

/* Why the hardware cannot run an instruction (operand kinds, alignment, constant bus, literals,
 * ranges of offsets), or NULL if it can. */
const char *isa_check(const struct target *target, const struct isa_inst *inst);

/* Returns the number of words read, or 0 if they are no instruction. */
unsigned isa_decode(const struct target *target, const uint32_t *words, size_t word_count,
                    struct isa_inst *inst);

/* Appends one instruction in LLVM's syntax, without a newline. A branch goes to `label`, or where
 * that is NULL shows its distance. In any other instruction, `label` stands for the literal. */
void isa_print(struct text *out, const struct target *target, const struct isa_inst *inst,
               const char *label);

#endif
