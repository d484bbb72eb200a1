/* patterns.c: covers values with the patterns of gcn.patterns, and emits what they chose. */
#include "ir/evaluate.h"
#include "isel/selector.h"
#include "machine/multiply_add.h"

typedef struct selector rule_context;
#define rule_inst inst_at

enum { ALL_HIGH_HALVES = 7 };

/* ---- What patterns may ask ---- */

static bool is_field_mask(uint64_t mask)
{
    return mask && mask < UINT32_MAX && is_power_of_two(mask + 1);
}

static bool fits_24(const struct selector *s, ir_ref value)
{
    return s->bounds[value].max < 1 << 24;
}

static bool fits_signed_24(const struct selector *s, ir_ref value)
{
    const struct ir_inst *inst = inst_at(s, value);

    if (inst->op == IR_CONST)
        return sign_extend(inst->bits.low, 24) == (int32_t)inst->bits.low;
    return inst->op == IR_SEXT || s->bounds[value].max < 1 << 23 ||
           (inst->op == IR_SBFE && s->bounds[inst->arg[2]].max <= 24);
}

/* Whether low <= high, as floats. */
static bool is_ordered_f32(uint64_t low, uint64_t high)
{
    uint64_t holds = 0;

    ir_evaluate(&(struct ir_inst){.op = IR_FLE, .type = IR_I1},
                (struct ir_constant[]){{IR_I32, low}, {IR_I32, high}}, 0, &holds);
    return holds;
}

/* Which piece the operand of an extension is of its whole. */
static uint32_t piece_of(const struct selector *s, const struct ir_inst *extension)
{
    return inst_at(s, extension->arg[0])->imm;
}

static bool has_mad(const struct selector *s)
{
    return target_has(s->program->target, FEATURE_MAD_F32) &&
           !(s->module->info->float_mode & FLOAT_MODE_DENORMALS_32);
}

/* An output modifier does nothing where denormals are kept, or in IEEE mode, which is off. */
static bool has_omod(const struct selector *s)
{
    return !(s->module->info->float_mode & FLOAT_MODE_DENORMALS_32);
}

/* Two shifts and an addition take half the time of a 32-bit multiply. */
static bool is_two_shifts(const struct selector *s, const struct ir_inst *product)
{
    const struct ir_inst *factor = inst_at(s, product->arg[1]);
    return s->program->optimize && has_op(s, V_LSHL_ADD_U32) && factor->op == IR_CONST &&
           count_bits(factor->bits.low) == 2;
}

/* Covering moves an operation to its user, which must not take it into a loop. */
static bool rule_may_cover(const struct selector *s, const struct ir_inst *root, ir_ref inner)
{
    uint32_t block = inst_at(s, inner)->block;

    return s->nodes[inner].uses == 1 &&
           (block == root->block ||
            ir_block_at(s->function, block)->loop == ir_block_at(s->function, root->block)->loop);
}

/* ---- Choosing ---- */

static bool is_literal(const struct selector *s, struct source source,
                       struct isa_operand_info read_as)
{
    const struct ir_inst *inst = inst_at(s, source.ref);

    if (source.ref && inst->op != IR_CONST)
        return false;
    return isa_inline_constant(source.ref ? ir_const_bits(inst) : source.bits, read_as) ==
           ISA_REG_LITERAL;
}

/* Whether a 64-bit vector encoding can read the sources as they are. */
static bool needs_no_copy(const struct selector *s, const struct match *match)
{
    const struct isa_op_info *info = &isa_ops[match->op];
    const struct multiply_add *forms = multiply_add_forms(match->op);
    bool takes_literal =
        has_feature(s, FEATURE_VOP3_LITERAL) || (forms && has_op(s, forms->literal_addend));
    uint32_t scalars = 0, literals = 0;

    for (uint32_t i = 0; i < match->source_count; i++) {
        struct source source = match->sources[i];
        enum ir_bank bank = inst_at(s, source.ref)->bank;
        bool repeated = (i > 0 && source.ref == match->sources[0].ref) ||
                        (i > 1 && source.ref == match->sources[1].ref);

        if (is_literal(s, source, info->src[i]) && literals++ == takes_literal)
            return false;
        scalars += is_literal(s, source, info->src[i]) ||
                   (bank != IR_BANK_NONE && bank != IR_BANK_VGPR && !repeated);
    }
    return scalars <= s->program->target->processor->constant_bus_slots;
}

/* Where a pattern writes what it proposes. rule_select then keeps that, or not. */
static struct match *rule_proposal(struct selector *s)
{
    VEC_RESERVE(s->module->scratch, &s->matches, 1);
    return &s->matches.items[s->matches.count];
}

/* Patterns name the logic of masks in 64 bits. */
static uint16_t for_wave_size(const struct selector *s, uint16_t op)
{
#define BOTH(name)                     \
    {                                  \
        S_##name##_B64, S_##name##_B32 \
    }
    static const uint16_t pairs[][2] = {BOTH(AND),  BOTH(OR),  BOTH(XOR),  BOTH(ANDN2), BOTH(ORN2),
                                        BOTH(NAND), BOTH(NOR), BOTH(XNOR), BOTH(NOT)};
#undef BOTH
    for (size_t i = 0; mir_mask_dwords(s->program) == 1 && i < COUNT_OF(pairs); i++)
        if (pairs[i][0] == op)
            return pairs[i][1];
    return op;
}

static bool rule_select(struct selector *s, const struct ir_inst *root)
{
    struct match *match = &s->matches.items[s->matches.count];
    const struct isa_op_info *info = &isa_ops[match->op];

    if ((match->covers_several && !s->program->optimize) || !has_op(s, match->op))
        return false;
    if (root->type == IR_I1 && isa_is_salu(info->format))
        match->op = for_wave_size(s, match->op);
    if (info->format == ISA_VOP3P)
        match->op_sel_hi = ALL_HIGH_HALVES;
    if (s->program->optimize && isa_is_valu(info->format))
        take_modifiers(s, root, match);
    if (match->covers_several && (info->format == ISA_VOP3 || match->source_count == 3) &&
        isa_is_valu(info->format) && !needs_no_copy(s, match))
        return false;

    for (uint32_t i = 0; i < match->source_count; i++)
        need(s, match->sources[i].ref, i < info->src_count ? NEED_VALUE : NEED_SCC);
    s->nodes[ref_of(s, root)].match = ++s->matches.count;
    return true;
}

#include "isel/gcn.patterns.inc"

bool match_pattern(struct selector *s, const struct ir_inst *inst)
{
    return apply_rules(s, inst);
}

/* ---- Emitting ---- */

/* An inline constant fills only the low half, so both sides must then read that. */
static struct mir_operand packed_constant(struct alu *alu, unsigned index, uint32_t bits)
{
    bool of_floats = isa_ops[alu->op].src[index].type == ISA_TYPE_PACKED_F16;
    struct isa_operand_info half = {ISA_KIND_ANY, of_floats ? ISA_TYPE_F16 : ISA_TYPE_B16, 1};
    uint16_t code = isa_inline_constant(bits & UINT16_MAX, half);

    if (bits >> 16 != (bits & UINT16_MAX))
        code = ISA_REG_LITERAL;
    if (code != ISA_REG_LITERAL) {
        alu->mods.vop3.op_sel_hi &= (uint8_t) ~(1 << index);
        bits = (uint32_t)isa_inline_value(code, isa_ops[alu->op].src[index]);
    }
    return (struct mir_operand){.kind = MIR_CONSTANT, .value = bits, .reg = code, .dwords = 1};
}

static void set_fields(struct alu *alu, const struct match *match)
{
    alu->reads_fields = true;
    for (unsigned i = 0; i < match->source_count; i++) {
        struct source source = match->sources[i];
        alu->mods.sdwa.src_sel[i] = source.is_field ? source.select : ISA_DWORD;
        alu->mods.sdwa.sext |= (uint8_t)(source.sign_extends << i);
    }
}

void fill_alu(struct selector *s, struct alu *alu, const struct match *match)
{
    const struct isa_op_info *info = &isa_ops[match->op];

    alu->op = match->op;
    alu->defs[1] = mir_none();
    alu->reads_fields = false;
    alu->mods = (struct isa_mods){.flags = match->modifier == MATCH_CLAMP ? ISA_MOD_CLAMP : 0,
                                  .omod = match->modifier % MATCH_CLAMP};
    /* Not in the initializer, which would leave the rest of the union unspecified. */
    alu->mods.vop3.op_sel = match->op_sel;
    alu->mods.vop3.op_sel_hi = match->op_sel_hi;
    for (unsigned i = 0; i < info->src_count; i++) {
        const struct source *source = &match->sources[i];
        if (!source->ref)
            alu->sources[i] = mir_constant(source->bits, 1);
        else if (UNLIKELY(isa_is_two_halves(info->src[i].type)) &&
                 ir_is_literal(inst_at(s, source->ref)))
            alu->sources[i] = packed_constant(alu, i, inst_at(s, source->ref)->bits.low);
        else
            alu->sources[i] = operand_as(s, source->ref, info->src[i]);
        if (UNLIKELY(source->neg || source->abs)) {
            alu->mods.neg |= (uint8_t)(source->neg << i);
            alu->mods.abs |= (uint8_t)(source->abs << i);
        }
    }
    for (unsigned i = info->src_count; i < 2; i++)
        alu->sources[i] = mir_none();
    if (match->reads_fields)
        set_fields(alu, match);
}

static bool is_scalar_compare(const struct match *match)
{
    return match && isa_ops[match->op].format == ISA_SOPC;
}

/* A comparison is made again for each user, so that scc never has to be kept. */
void set_scc(struct selector *s, ir_ref condition)
{
    const struct match *match = match_of(s, condition);
    unsigned dwords = mir_mask_dwords(s->program);
    struct alu alu;

    if (s->in_scc == condition)
        return;
    if (is_scalar_compare(match))
        fill_alu(s, &alu, match);
    else
        alu = (struct alu){dwords == 2 ? S_CMP_LG_U64 : S_CMP_LG_U32,
                           .sources = {operand_of(s, condition), mir_constant(0, dwords)}};
    emit_salu(s, &alu);
    s->in_scc = condition;
}

void keep_scc(struct selector *s, ir_ref condition)
{
    unsigned dwords = mir_mask_dwords(s->program);

    EMIT(s, MASK_OP(s->program, CSELECT), 1, define(s, condition), mir_constant(UINT64_MAX, dwords),
         mir_constant(0, dwords));
    s->in_scc = condition;
}

bool is_clean_mask(const struct selector *s, ir_ref mask, uint32_t block)
{
    const struct match *match = match_of(s, mask);

    return match && isa_ops[match->op].format == ISA_VOPC && inst_at(s, mask)->block == block;
}

void emit_match(struct selector *s, ir_ref ref)
{
    const struct match *match = match_of(s, ref);
    const struct isa_op_info *info = &isa_ops[match->op];

    if (is_scalar_compare(match)) {
        if (s->nodes[ref].needs & NEED_VALUE) {
            set_scc(s, ref);
            keep_scc(s, ref);
        }
        return;
    }
    struct alu alu;
    fill_alu(s, &alu, match);
    alu.defs[0] = define(s, ref);
    if (UNLIKELY(match->reads_neighbour)) {
        emit_with_neighbour(s, &alu, match->dpp_control);
        return;
    }
    if (isa_is_valu(info->format)) {
        emit_valu(s, &alu);
        return;
    }
    if (info->implicit & ISA_USES_SCC)
        set_scc(s, match->sources[info->src_count].ref);
    emit_salu(s, &alu);
    if (inst_at(s, ref)->bank == IR_BANK_SCC)
        s->in_scc = ref; /* logic sets scc if its result is not zero */
}
