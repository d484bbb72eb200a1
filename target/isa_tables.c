/* isa_tables.c: the generated instruction tables, and what their code is made of. */
#include "target/isa_layout.h"

static inline uint64_t move_bits(uint64_t value, unsigned from, unsigned width, unsigned to)
{
    return (value >> from & low_mask(width)) << to;
}

static inline uint16_t zero_if_absent(uint16_t reg)
{
    return reg == ISA_REG_NONE ? 0 : reg;
}

static inline uint16_t absent_if_ones(uint64_t field, unsigned width)
{
    return field == low_mask(width) ? ISA_REG_NONE : (uint16_t)field;
}

static inline uint16_t null_if_absent(uint16_t reg)
{
    return reg == ISA_REG_NONE ? ISA_REG_NULL : reg;
}

static inline uint16_t absent_if_null(uint64_t field)
{
    return field == ISA_REG_NULL ? ISA_REG_NONE : (uint16_t)field;
}

static inline unsigned pack_unified(const struct isa_inst *inst)
{
    return isa_unified_format(inst->mods.tbuffer.dfmt, inst->mods.tbuffer.nfmt);
}

static inline void unpack_unified(uint64_t field, struct isa_inst *inst)
{
    isa_split_format((unsigned)field, &inst->mods.tbuffer.dfmt, &inst->mods.tbuffer.nfmt);
}

#include "target/isa_tables.inc"
