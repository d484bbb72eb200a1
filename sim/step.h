/* step.h: an instruction, decoded once and made ready to execute many times. */
#ifndef GCNC_SIM_STEP_H
#define GCNC_SIM_STEP_H

#include "sim/lanes.h"
#include "target/isa.h"

struct wave;

enum { SCALAR_REGISTERS = ISA_REG_ZERO, VECTOR_REGISTERS = ISA_REG_COUNT - ISA_REG_VGPR0 };

/* A set of operand codes. */
struct reg_set {
    uint64_t words[ISA_REG_COUNT / 64];
};

static inline void reg_set_add(struct reg_set *set, unsigned first, unsigned count)
{
    for (unsigned reg = first; reg < first + count; reg++)
        set->words[reg / 64] |= UINT64_C(1) << reg % 64;
}

static inline bool reg_set_has(const struct reg_set *set, unsigned reg)
{
    return set->words[reg / 64] >> reg % 64 & 1;
}

static inline void reg_set_unite(struct reg_set *set, const struct reg_set *other)
{
    for (size_t i = 0; i < COUNT_OF(set->words); i++)
        set->words[i] |= other->words[i];
}

static inline bool reg_sets_meet(const struct reg_set *a, const struct reg_set *b)
{
    uint64_t common = 0;
    for (size_t i = 0; i < COUNT_OF(a->words); i++)
        common |= a->words[i] & b->words[i];
    return common != 0;
}

/* What becomes of the bits of a destination outside its selected part, as SDWA encodes it. */
enum unused_bits { UNUSED_ZEROED, UNUSED_SIGN_EXTENDED, UNUSED_PRESERVED };

/* An operand, with the modifiers of every encoding brought to one form. A packed instruction runs
 * once for each half; all others use only the first `part` and `negate`. */
struct operand {
    uint16_t reg;   /* enum isa_reg */
    uint8_t dwords; /* 0 if absent */
    uint8_t type;   /* enum isa_operand_type, never a packed one for a packed instruction */
    bool is_mask;
    bool is_pair;    /* of a dot product: both parts at once, in the halves of a dword */
    uint8_t part[2]; /* enum isa_sdwa_sel */
    bool negate[2];
    bool absolute;
    bool sign_extended;
    uint8_t unused; /* enum unused_bits */
    uint64_t constant;
};

static inline bool operand_is_vgpr(const struct operand *operand)
{
    return operand->dwords && operand->reg >= ISA_REG_VGPR0;
}

static inline bool operand_is_sgpr(const struct operand *operand)
{
    return operand->dwords && operand->reg < SCALAR_REGISTERS;
}

/* How two numbers can relate. A comparison is the set of those for which it holds. */
enum relation { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

enum memory_action {
    ACTION_NONE,
    ACTION_LOAD,
    ACTION_STORE,
    ATOMIC_SWAP,
    ATOMIC_COMPARE_SWAP,
    ATOMIC_ADD,
    ATOMIC_SUB,
    ATOMIC_REVERSE_SUB,
    ATOMIC_MIN,
    ATOMIC_MAX,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_MASKED_OR,
    ATOMIC_INCREMENT,
    ATOMIC_DECREMENT,
    ATOMIC_WRAP,
};

enum form_flag {
    FORM_SIGNED = 1 << 0,
    FORM_FLOAT = 1 << 1,
    FORM_COMPARE = 1 << 2,
    FORM_D16 = 1 << 3,  /* uses half of its data register */
    FORM_HIGH = 1 << 4, /* the high half */
    FORM_BUFFER = 1 << 5,
    FORM_TWO_ADDRESSES = 1 << 6,
    FORM_STRIDE_64 = 1 << 7,
    FORM_ADD_LANE = 1 << 8,
    FORM_FORMATTED = 1 << 9, /* `bytes` is then four for each channel */

    /* What an image instruction asks for, besides a texel. */
    FORM_GATHER = 1 << 10,
    FORM_SIZE = 1 << 11,
    FORM_LOD = 1 << 12,
    FORM_LEVEL_ZERO = 1 << 13,

    /* What its address has, besides coordinates. */
    FORM_OFFSETS = 1 << 14,
    FORM_BIAS = 1 << 15,
    FORM_REFERENCE = 1 << 16,
    FORM_GRADIENTS = 1 << 17,
    FORM_LEVEL = 1 << 18,
    FORM_MIN_LOD = 1 << 19,
};

/* Comparisons and memory instructions come in hundreds of regular forms. */
struct form {
    uint8_t action;    /* enum memory_action */
    uint8_t relations; /* enum relation */
    uint8_t bytes;     /* at each address, or of each number compared */
    uint32_t flags;    /* enum form_flag */
};

/* The form that a mnemonic spells out, or one of all zeros. */
struct form form_from_name(const char *name);

/* Operations complete in any order within the queues so named, and in order within the others. */
enum queue {
    QUEUE_VMEM,
    QUEUE_SAMPLES, /* where they are not in order with other loads */
    QUEUE_STORES,  /* where they have a counter of their own */
    QUEUE_LDS,
    QUEUE_ANY_VM,
    QUEUE_ANY_LGKM,
    QUEUE_POSITIONS,
    QUEUE_OTHER_EXPORTS,
    QUEUE_COUNT
};

struct step {
    uint64_t pc;
    uint32_t bytes;
    struct isa_inst inst;
    const struct isa_op_info *info;
    void (*execute)(struct wave *wave, const struct step *step);

    struct operand dst[ISA_MAX_DSTS];
    struct operand src[ISA_MAX_SRCS]; /* with the accumulator of v_mac and vcc of v_div_fmas */
    struct form form;
    bool is_packed;
    uint32_t quirks; /* the processor's */
    uint8_t queues;  /* a bit for each enum queue that it joins */
    struct reg_set reads, writes, touches;

    struct step *successors[2]; /* the steps that last came next: by falling through, by a jump */
    struct step *same_hash;
    uint32_t traced; /* one more than its place among the trace's operations, or 0 */
};

/* The step at the wave's pc. Complains if there is none, or it names undeclared registers. */
struct step *step_fetch(struct wave *wave);

/* Makes the step of an instruction whose registers were only now worked out. */
void step_rebuild(struct wave *wave, const struct step *original, const struct isa_inst *inst,
                  struct step *step);

/* The VGPR that holds one dword of an image instruction's address. */
static inline unsigned step_address_reg(const struct step *step, unsigned index)
{
    bool is_listed = index && step->inst.encoding == ISA_AS_NSA;
    return is_listed ? (unsigned)ISA_REG_VGPR0 + step->inst.addresses[index - 1]
                     : step->src[0].reg + index;
}

/* For an image instruction, whose bits do not say how long its address is. */
void step_set_address_dwords(struct wave *wave, struct step *step, unsigned dwords);

#endif
