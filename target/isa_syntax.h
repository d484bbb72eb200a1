/* isa_syntax.h: LLVM's assembly syntax as data, which the printer and the assembler share. */
#ifndef GCNC_TARGET_ISA_SYNTAX_H
#define GCNC_TARGET_ISA_SYNTAX_H

#include "target/isa.h"

/* ---- Names ---- */

/* The name of a value; or with a `count`, of a run of values, by a number that starts at `first`:
 * "mrt" for mrt0 to mrt7. A list of them ends with a NULL name. */
struct isa_name {
    const char *name;
    uint16_t value;
    uint8_t count;
    uint8_t first;
};

/* The names in which generations differ. */
struct isa_dialect {
    const struct isa_name *registers; /* of one dword */
    const struct isa_name *register_pairs;
    const struct isa_name *export_targets;
    const struct isa_name *hwregs;
    const struct isa_name *messages;
    uint16_t first_ttmp;
};

const struct isa_dialect *isa_dialect_of(const struct target *target);

extern const struct isa_name isa_source_names[]; /* read-only, and of any size */
extern const struct isa_name isa_encoding_suffixes[];
extern const struct isa_name isa_omod_names[];
extern const struct isa_name isa_data_format_names[];
extern const struct isa_name isa_number_format_names[];
extern const struct isa_name isa_interp_parameter_names[];
extern const struct isa_name isa_gs_operation_names[];
extern const struct isa_name isa_gpr_idx_names[]; /* by the number of their bit */

/* NULL if the value has no name. */
const struct isa_name *isa_name_of(const struct isa_name *names, uint32_t value);

/* ---- Operands ---- */

enum isa_slot {
    ISA_SLOT_DST0,
    ISA_SLOT_DST1,
    ISA_SLOT_SRC0,
    ISA_SLOT_SRC1,
    ISA_SLOT_SRC2,
    ISA_SLOT_SRC3,
    ISA_SLOT_IMMEDIATE, /* as the instruction's enum isa_immediate says */
    ISA_SLOT_PARAMETER, /* of v_interp_mov_f32 */
    ISA_SLOT_COUNT
};

/* What is written between the mnemonic and the modifiers, in order. Returns how many. Of the
 * modifiers, only glc and lds have a say. */
unsigned isa_slots_of(const struct target *target, const struct isa_inst *inst,
                      uint8_t slots[ISA_SLOT_COUNT]);

/* Whether neg and abs are written as the lists neg_lo and neg_hi, and not around operands. */
static inline bool isa_is_packed(const struct isa_op_info *info)
{
    return info->format == ISA_VOP3P && info->src[0].type != ISA_TYPE_F16;
}

/* With no register for an offset, SMEM shows the immediate one in its place, and not as its first
 * modifier. */
static inline bool isa_offset_is_operand(const struct isa_inst *inst)
{
    return isa_ops[inst->op].format == ISA_SMEM && inst->src[1] == ISA_REG_NONE;
}

/* The whole value that an operand reads for a literal. */
uint64_t isa_literal_value(uint32_t literal, struct isa_operand_info operand);

/* ---- Modifiers ---- */

enum isa_notation {
    ISA_NOTATION_FLAG,    /* glc */
    ISA_NOTATION_DECIMAL, /* offset:16 */
    ISA_NOTATION_HEX,     /* dmask:0xf */
    ISA_NOTATION_NAMED,   /* dst_sel:WORD_1 */
    ISA_NOTATION_CHOICE,  /* mul:2, which is a name of its value */
    ISA_NOTATION_DPP,     /* the same, as in row_shl:1; or quad_perm:[0,1,2,3] */
    ISA_NOTATION_DPP8,    /* dpp8:[0,1,2,3,4,5,6,7] */
    ISA_NOTATION_LIST,    /* op_sel:[1,0], with a bit for each source */
    ISA_NOTATION_SWIZZLE, /* offset:swizzle(SWAP,1) */
    ISA_NOTATION_FORMAT,  /* format:[BUF_DATA_FORMAT_32,BUF_NUM_FORMAT_FLOAT] */
    ISA_NOTATION_UNIFIED, /* format:[BUF_FMT_32_FLOAT] */
};

/* A modifier is `width` bits, from `shift` up, of a member of struct isa_mods. */
struct isa_modifier {
    const char *name;
    enum isa_notation notation;
    uint8_t member_offset;
    uint8_t member_bytes;
    uint8_t shift;
    uint8_t width;
    uint8_t implied;   /* its value where it is not written */
    bool always_shown; /* even when it has that value */
    uint8_t lacking;   /* a bit for each enum isa_generation that does not have it */
    uint16_t needs;    /* enum isa_flag */
    const struct isa_name *names;
};

enum { ISA_MAX_MODIFIERS = 11 };

/* The modifiers that an instruction takes in its encoding, in their order. Returns how many. */
unsigned isa_modifiers_of(const struct target *target, const struct isa_inst *inst,
                          const struct isa_modifier *modifiers[ISA_MAX_MODIFIERS]);

int32_t isa_modifier_get(const struct isa_mods *mods, const struct isa_modifier *modifier);
void isa_modifier_set(struct isa_mods *mods, const struct isa_modifier *modifier, int32_t value);

/* Appends the name of a data and a number format together: BUF_FMT_32_FLOAT. */
void isa_print_unified_format(struct text *out, unsigned data_format, unsigned number_format);

/* The bits of a list, lowest first: one for each source, and in VOP3 one for the destination. */
uint32_t isa_list_bits(const struct isa_op_info *info);

/* ---- Fields of immediates ---- */

enum {
    ISA_DPP_QUAD_PERM_END = 0x100, /* below it, two bits for each lane of a quad */
    ISA_DPP_ROW_SHR = 0x110,       /* plus the distance */
    ISA_DPP_WAVE_SHR_1 = 0x138,
    ISA_DPP_ROW_MIRROR = 0x140,
    ISA_DPP_ROW_HALF_MIRROR = 0x141,
    ISA_DPP_ROW_BCAST_15 = 0x142,
    ISA_DPP_ROW_BCAST_31 = 0x143,
    ISA_DPP_ROW_SHARE = 0x150, /* plus the lane of its row that each reads */
    ISA_DPP_ROW_XMASK = 0x160, /* plus the bits in which that differs from its own */
    ISA_DPP8_LANE_BITS = 3,

    ISA_HWREG_MODE = 1,
    ISA_HWREG_FLAT_SCRATCH = 20, /* then its high half */
    ISA_HWREG_OFFSET_SHIFT = 6,
    ISA_HWREG_SIZE_SHIFT = 11, /* the field has one less than the size */

    ISA_MESSAGE_GS = 2,
    ISA_MESSAGE_GS_DONE = 3,
    ISA_MESSAGE_OPERATION_SHIFT = 4,
    ISA_MESSAGE_STREAM_SHIFT = 8,

    /* Without the quad bit, a lane reads the lane ((its own & and) | or) ^ xor. */
    ISA_SWIZZLE_QUAD = 0x8000,
    ISA_SWIZZLE_LANE_BITS = 5,
    ISA_SWIZZLE_LANE_MASK = 31,
    ISA_SWIZZLE_OR_SHIFT = 5,
    ISA_SWIZZLE_XOR_SHIFT = 10,

    ISA_IMPLIED_DATA_FORMAT = 1,
};

/* The permutation in which each lane of a quad reads the lane (its own ^ bits). */
static inline uint16_t isa_quad_xor(unsigned bits)
{
    return (uint16_t)(0xe4 ^ bits * 0x55);
}

#endif
