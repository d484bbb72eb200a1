/* modifiers.c: operations that an instruction does for free as it reads a source.
 *
 * These are negation and absolute value, a byte or half of a register (SDWA), either half for each
 * side of a packed instruction, the widening of a 16-bit float (mixed precision), and the value of
 * another lane (DPP).
 */
#include "isel/selector.h"

static unsigned float_bits(enum isa_operand_type type)
{
    return type == ISA_TYPE_F16 ? 16 : type == ISA_TYPE_F32 ? 32 : type == ISA_TYPE_F64 ? 64 : 0;
}

static void take_sign(const struct selector *s, struct source *source, unsigned bits)
{
    for (;;) {
        const struct ir_inst *inst = inst_at(s, source->ref);
        if ((inst->op != IR_FNEG && inst->op != IR_FABS) || ir_type_bits(inst->type) != bits)
            return;
        source->neg ^= inst->op == IR_FNEG && !source->abs;
        source->abs |= inst->op == IR_FABS;
        source->ref = inst->arg[0];
    }
}

/* ---- Fields ---- */

struct field {
    ir_ref whole; /* 0 if there is no field */
    uint32_t offset, bits;
    bool is_signed;
};

static struct field place_of_narrow(const struct selector *s, ir_ref narrow, bool is_signed)
{
    const struct ir_inst *inst = inst_at(s, narrow);
    struct field field = {narrow, 0, ir_type_bits(inst->type), is_signed};

    for (; inst->op == IR_EXTRACT && inst_at(s, inst->arg[0])->type <= IR_I32;
         inst = inst_at(s, field.whole)) {
        field.offset += inst->imm * ir_type_bits(inst->type);
        field.whole = inst->arg[0];
    }
    return field;
}

static struct field masked_field(const struct selector *s, ir_ref value, uint32_t mask)
{
    const struct ir_inst *inst = inst_at(s, value);
    struct field field = {value, 0, count_bits(mask), false};

    if (mask != UINT8_MAX && mask != UINT16_MAX)
        return (struct field){0};
    if (inst->op == IR_LSHR && inst_at(s, inst->arg[1])->op == IR_CONST) {
        uint32_t offset = inst_at(s, inst->arg[1])->bits.low;
        if (offset % field.bits == 0 && offset < 32)
            return (struct field){inst->arg[0], offset, field.bits, false};
    }
    return field;
}

static struct field field_of(const struct selector *s, ir_ref ref)
{
    const struct ir_inst *inst = inst_at(s, ref);

    if (inst->op == IR_EXTRACT && inst->type < IR_I32 && inst->imm)
        return place_of_narrow(s, ref, false);
    if (inst->op == IR_ZEXT || inst->op == IR_SEXT)
        return extends_by_loading(s, inst) ? (struct field){0}
                                           : place_of_narrow(s, inst->arg[0], inst->op == IR_SEXT);
    if (inst->type != IR_I32 || ir_ops[inst->op].arg_count < 2 ||
        ir_ops[inst->op].arg_count == IR_ARG_LIST || inst_at(s, inst->arg[1])->op != IR_CONST)
        return (struct field){0};

    uint32_t constant = inst_at(s, inst->arg[1])->bits.low;
    switch (inst->op) {
    case IR_AND: return masked_field(s, inst->arg[0], constant);
    case IR_LSHR:
    case IR_ASHR: return (struct field){inst->arg[0], constant, 32 - constant, inst->op == IR_ASHR};
    case IR_UBFE:
    case IR_SBFE: {
        const struct ir_inst *width = inst_at(s, inst->arg[2]);
        return (struct field){width->op == IR_CONST ? inst->arg[0] : 0, constant, width->bits.low,
                              inst->op == IR_SBFE};
    }
    default: return (struct field){0};
    }
}

/* A field that some later instruction needs in a register is read from there. */
static bool take_field(const struct selector *s, struct source *source, bool of_float)
{
    if (inst_at(s, source->ref)->bank != IR_BANK_VGPR || s->nodes[source->ref].needs)
        return false;
    struct field field = field_of(s, source->ref);
    if (!field.whole || (field.bits != 8 && field.bits != 16) || field.offset % field.bits ||
        field.offset >= 32 || (of_float && field.is_signed))
        return false;
    source->ref = field.whole;
    source->is_field = true;
    source->select =
        (uint8_t)((field.bits == 8 ? ISA_BYTE_0 : ISA_WORD_0) + field.offset / field.bits);
    source->sign_extends = field.is_signed;
    return true;
}

bool are_fields(const struct selector *s, ir_ref x, ir_ref y)
{
    return take_field(s, &(struct source){.ref = x}, false) &&
           take_field(s, &(struct source){.ref = y}, false);
}

bool allows_fields(const struct selector *s, const struct match *match)
{
    const struct isa_op_info *info = &isa_ops[match->op];

    return has_encoding(s, match->op, ISA_AS_SDWA) && info->dst_count == 1 &&
           info->src_count <= 2 && !match->reads_neighbour &&
           (match->modifier % MATCH_CLAMP == 0 || has_feature(s, FEATURE_SDWA_SCALARS));
}

static void take_fields(const struct selector *s, struct match *match)
{
    for (uint32_t i = 0; i < match->source_count; i++)
        match->reads_fields |=
            take_field(s, &match->sources[i], isa_is_float(isa_ops[match->op].src[i].type));

    struct source *first = match->sources;
    if (match->op == V_CVT_F32_U32 && first->is_field && first->select <= ISA_BYTE_3 &&
        !first->sign_extends) {
        static const uint16_t by_byte[] = {V_CVT_F32_UBYTE0, V_CVT_F32_UBYTE1, V_CVT_F32_UBYTE2,
                                           V_CVT_F32_UBYTE3};
        match->op = by_byte[first->select];
        match->reads_fields = first->is_field = false;
    }
}

struct source half_source(const struct selector *s, ir_ref half)
{
    struct field field = place_of_narrow(s, half, false);

    return (struct source){field.whole, .is_field = true,
                           .select = field.offset ? ISA_WORD_1 : ISA_WORD_0};
}

/* ---- Packed and mixed precision ---- */

static void take_halves(const struct selector *s, struct match *match, unsigned index)
{
    struct ir_inst *pack = inst_at(s, match->sources[index].ref);
    struct source halves[2];

    if (pack->op != IR_PACK)
        return;
    for (unsigned i = 0; i < 2; i++) {
        struct source signs = {.ref = ir_args(s->function, pack).items[i]};
        if (isa_ops[match->op].flags & ISA_HAS_INPUT_MODS)
            take_sign(s, &signs, 16);
        if (signs.abs || ir_is_literal(inst_at(s, signs.ref)))
            return;
        halves[i] = half_source(s, signs.ref);
        halves[i].neg = signs.neg;
    }
    if (halves[0].ref != halves[1].ref)
        return;
    /* The field that is `abs` elsewhere negates the high half here. */
    match->sources[index] =
        (struct source){halves[0].ref, .neg = halves[0].neg, .abs = halves[1].neg};
    match->op_sel |= (uint8_t)((halves[0].select == ISA_WORD_1) << index);
    match->op_sel_hi &= (uint8_t) ~((halves[1].select == ISA_WORD_0) << index);
}

/* The multiply-add that can widen its sources and do for this one, or ISA_OP_COUNT. Both kinds
 * flush denormals of 32 bits, and the unfused one also those of 16. */
static enum isa_op mixed_form(const struct selector *s, enum isa_op op)
{
    uint32_t mode = s->module->info->float_mode;

    if (has_op(s, V_FMA_MIX_F32) && !(mode & FLOAT_MODE_DENORMALS_32))
        return V_FMA_MIX_F32;
    return op == V_MAD_F32 && has_op(s, V_MAD_MIX_F32) && !(mode & FLOAT_MODE_DENORMALS_16_64)
               ? V_MAD_MIX_F32
               : ISA_OP_COUNT;
}

static void take_widenings(const struct selector *s, struct match *match)
{
    enum isa_op mixed = mixed_form(s, match->op);

    if (mixed == ISA_OP_COUNT)
        return;
    for (unsigned i = 0; i < match->source_count; i++)
        if (ir_is_literal(inst_at(s, match->sources[i].ref)))
            return;
    for (unsigned i = 0; i < match->source_count; i++) {
        struct source *source = &match->sources[i];
        const struct ir_inst *inst = inst_at(s, source->ref);
        if (inst->op != IR_FTOF || inst_at(s, inst->arg[0])->type != IR_I16 ||
            inst_at(s, inst->arg[0])->bank != IR_BANK_VGPR)
            continue;
        struct source half = half_source(s, inst->arg[0]);
        source->ref = half.ref;
        match->op = (uint16_t)mixed;
        match->op_sel |= (uint8_t)((half.select == ISA_WORD_1) << i);
        match->op_sel_hi |= (uint8_t)(1 << i);
    }
}

/* ---- Another lane ---- */

static bool is_vgpr(const struct selector *s, ir_ref ref)
{
    return inst_at(s, ref)->bank == IR_BANK_VGPR;
}

static bool take_neighbour(const struct selector *s, const struct ir_inst *root,
                           struct match *match)
{
    const struct isa_op_info *info = &isa_ops[match->op];

    if (!has_encoding(s, match->op, ISA_AS_DPP) || info->format == ISA_VOPC ||
        info->dst_count != 1 || info->src_count > 2 || match->modifier != MATCH_PLAIN)
        return false;
    for (unsigned i = 0; i < (info->swapped == ISA_OP_COUNT ? 1U : info->src_count); i++) {
        struct source own = match->sources[i];
        const struct ir_inst *shuffle = inst_at(s, own.ref);
        if (shuffle->op != IR_SHUFFLE || shuffle->block != root->block ||
            s->nodes[own.ref].uses != 1 || !is_vgpr(s, shuffle->arg[0]) ||
            (info->src_count == 2 && !is_vgpr(s, match->sources[!i].ref)) ||
            !find_dpp_control(s, shuffle, &match->dpp_control))
            continue;
        match->op = i ? info->swapped : match->op;
        match->sources[i] = match->sources[0];
        match->sources[0] = own;
        match->sources[0].ref = shuffle->arg[0];
        return match->reads_neighbour = true;
    }
    return false;
}

/* Of two scalars, the first is copied to a VGPR, and the copy may serve again. */
static void put_shared_scalar_first(const struct selector *s, struct match *match)
{
    struct source *sources = match->sources, first = sources[0];

    if (match->source_count < 2 || isa_ops[match->op].swapped == ISA_OP_COUNT ||
        inst_at(s, first.ref)->bank != IR_BANK_SGPR ||
        inst_at(s, sources[1].ref)->bank != IR_BANK_SGPR ||
        s->nodes[sources[1].ref].uses <= s->nodes[first.ref].uses)
        return;
    match->op = isa_ops[match->op].swapped;
    sources[0] = sources[1];
    sources[1] = first;
}

void take_modifiers(const struct selector *s, const struct ir_inst *root, struct match *match)
{
    const struct isa_op_info *info = &isa_ops[match->op];

    if (info->format == ISA_VOP3P) {
        for (unsigned i = 0; i < match->source_count && isa_is_two_halves(info->src[i].type); i++)
            take_halves(s, match, i);
        return;
    }
    for (unsigned i = 0; (info->flags & ISA_HAS_INPUT_MODS) && i < match->source_count; i++)
        take_sign(s, &match->sources[i], float_bits(info->src[i].type));
    put_shared_scalar_first(s, match);
    if (UNLIKELY(ir_may_have(s->function, IR_SHUFFLE)) && take_neighbour(s, root, match))
        return;
    if (allows_fields(s, match))
        take_fields(s, match);
    else if (match->op == V_MAD_F32 || match->op == V_FMA_F32)
        take_widenings(s, match);
}
