/* operands.c: the values of the IR as operands of machine instructions. */
#include "isel/selector.h"

/* A copy serves later instructions of its block, but is not kept in a register for long. */
enum { SGPR_REUSE_DISTANCE = 256, VGPR_REUSE_DISTANCE = 32 };

static struct mir_inst *add_inst(struct selector *s, unsigned op)
{
    if (op < ISA_OP_COUNT ? isa_ops[op].implicit & ISA_DEFS_SCC
                          : op == P_DATA_ADDRESS || op == P_CALL)
        s->in_scc = 0;
    if (UNLIKELY(op == P_CALL)) /* a copy is cheaper to make again than to save */
        s->block_start = s->written + 1;
    s->written++;
    return VEC_ADD(s->program->arena, s->code);
}

struct mir_inst *begin_inst(struct selector *s, unsigned op, uint32_t def_count, uint32_t use_count)
{
    struct mir_operand *operands =
        ARENA_NEW(s->program->arena, struct mir_operand, def_count + use_count);
    struct mir_inst *inst = add_inst(s, op);

    *inst = (struct mir_inst){.op = (uint16_t)op,
                              .def_count = def_count,
                              .use_count = use_count,
                              .operands = operands,
                              .origin = s->origin};
    return inst;
}

struct mir_inst *emit_inst(struct selector *s, struct mir_inst inst)
{
    struct mir_inst *added = add_inst(s, inst.op);

    *added = inst;
    added->origin = inst.origin ? inst.origin : s->origin;
    return added;
}

static struct mir_operand new_value(struct selector *s, struct mir_class class_)
{
    return mir_operand_of(s->program, mir_new_value(s->program, class_));
}

struct mir_operand new_temporary(struct selector *s, enum mir_bank bank, unsigned dwords)
{
    return new_value(s, (struct mir_class){.bank = (uint8_t)bank, .dwords = (uint8_t)dwords});
}

struct mir_operand new_mask(struct selector *s)
{
    return new_value(
        s, (struct mir_class){MIR_SGPR, (uint8_t)mir_mask_dwords(s->program), .is_mask = true});
}

struct mir_operand define(struct selector *s, ir_ref ref)
{
    const struct ir_inst *inst = inst_at(s, ref);
    struct mir_operand value = inst->type == IR_I1
                                   ? new_mask(s)
                                   : new_temporary(s, bank_of(inst), dwords_of(s, inst->type));

    s->nodes[ref].value = value.value;
    return value;
}

void define_as(struct selector *s, ir_ref ref, struct mir_operand operand)
{
    const struct ir_inst *inst = inst_at(s, ref);

    if (is_in(s, operand, bank_of(inst)) &&
        mir_class_of(s->program, operand.value).is_mask == (inst->type == IR_I1))
        s->nodes[ref].value = operand.value;
    else
        EMIT(s, P_COPY, 1, define(s, ref), operand);
}

void define_dwords(struct selector *s, ir_ref ref, const struct mir_operand *dwords)
{
    struct node *node = &s->nodes[ref];
    unsigned count = dwords_of(s, inst_at(s, ref)->type);
    bool consecutive = node->piece_dwords == 1;

    for (unsigned i = 0; i < count; i++)
        consecutive &=
            is_in(s, dwords[i], bank_of(inst_at(s, ref))) && dwords[i].value == dwords[0].value + i;
    if (consecutive)
        node->pieces = dwords[0].value;
    if (consecutive && !(node->needs & NEED_VALUE))
        return;

    struct mir_inst collect = mir_new_inst(s->program, P_COLLECT, 1, count);
    mir_defs(&collect)[0] = define(s, ref);
    memcpy(mir_uses(&collect), dwords, count * sizeof *dwords);
    emit_inst(s, collect);
}

/* Undef reads as zero. A narrow constant is sign-extended, which makes more of them inline. */
static uint64_t literal_bits(const struct ir_inst *literal)
{
    if (literal->type > IR_I64)
        return 0;
    return (uint64_t)sign_extend(ir_const_bits(literal), ir_type_bits(literal->type));
}

/* The record of the copy with this key. Its value is 0 if it is to be made anew. */
static struct recent_copy *recent_copy(struct selector *s, struct map *copies, uint64_t key,
                                       enum mir_bank bank)
{
    uint32_t index = map_get(copies, key);

    if (!index) {
        VEC_PUSH(s->module->scratch, &s->recent, (struct recent_copy){0});
        map_set(s->module->scratch, copies, key, index = s->recent.count);
    }
    struct recent_copy *copy = &s->recent.items[index - 1];
    if (copy->used_at <= s->block_start ||
        s->written - copy->used_at > (bank == MIR_SGPR ? SGPR_REUSE_DISTANCE : VGPR_REUSE_DISTANCE))
        copy->value = 0;
    return copy;
}

static struct mir_operand constant_tuple(struct selector *s, uint64_t bits, unsigned dwords)
{
    struct mir_inst collect = mir_new_inst(s->program, P_COLLECT, 1, dwords);

    mir_defs(&collect)[0] = new_temporary(s, dwords == 3 ? MIR_VGPR : MIR_SGPR, dwords);
    for (unsigned i = 0; i < dwords; i++)
        mir_uses(&collect)[i] = mir_constant(i < 2 ? bits >> 32 * i : 0, 1);
    return mir_defs(emit_inst(s, collect))[0];
}

/* A polynomial has many, each used once a call. So they are kept no longer than a VGPR's copy. */
static struct mir_operand constant_pair(struct selector *s, uint64_t bits)
{
    struct recent_copy *copy = recent_copy(s, &s->pairs, bits, MIR_VGPR);

    if (!copy->value)
        copy->value = constant_tuple(s, bits, 2).value;
    copy->used_at = s->written;
    return mir_operand_of(s->program, copy->value);
}

struct mir_operand operand_as(struct selector *s, ir_ref ref, struct isa_operand_info read_as)
{
    const struct ir_inst *inst = inst_at(s, ref);

    if (!ir_is_literal(inst)) {
        DIAG_ASSERT(s->program->diag, s->nodes[ref].value != 0);
        return mir_operand_of(s->program, s->nodes[ref].value);
    }
    unsigned dwords = dwords_of(s, inst->type);
    uint64_t bits = literal_bits(inst) & low_mask(isa_is_16_bit(read_as.type) ? 16 : 32 * dwords);
    uint16_t code = dwords > 2 ? ISA_REG_LITERAL : isa_inline_constant(bits, read_as);

    if (code == ISA_REG_LITERAL && dwords > 1)
        return dwords == 2 ? constant_pair(s, bits) : constant_tuple(s, bits, dwords);
    return (struct mir_operand){
        .kind = MIR_CONSTANT, .value = (uint32_t)bits, .reg = code, .dwords = (uint8_t)dwords};
}

struct mir_operand operand_of(struct selector *s, ir_ref ref)
{
    unsigned dwords = dwords_of(s, inst_at(s, ref)->type);

    return operand_as(s, ref,
                      (struct isa_operand_info){ISA_KIND_ANY, ISA_TYPE_BITS, (uint8_t)dwords});
}

struct mir_operand dword_of(struct selector *s, ir_ref ref, unsigned index)
{
    struct ir_inst *inst = inst_at(s, ref);

    if (ir_is_literal(inst))
        return mir_constant(index < 2 ? literal_bits(inst) >> 32 * index : 0, 1);
    if (is_pack_of_dwords(s, inst))
        return operand_of(s, ir_args(s->function, inst).items[index]);
    return mir_operand_of(s->program, s->nodes[ref].pieces + index);
}

struct mir_operand in_bank(struct selector *s, struct mir_operand operand, enum mir_bank bank)
{
    if (is_in(s, operand, bank))
        return operand;
    /* A 16-bit constant's inline code means something else to a copy. */
    if (operand.kind == MIR_CONSTANT && operand.dwords == 1)
        operand = mir_constant(operand.value, 1);

    uint64_t key = map_key((uint32_t)operand.reg << 16 | operand.dwords << 1 | bank, operand.value);
    struct recent_copy *copy = recent_copy(s, &s->copies, key, bank);
    if (!copy->value)
        copy->value =
            mir_defs(EMIT(s, P_COPY, 1, new_temporary(s, bank, operand.dwords), operand))->value;
    copy->used_at = s->written;
    return mir_operand_of(s->program, copy->value);
}

struct mir_operand tied_copy(struct selector *s, struct mir_operand operand)
{
    struct mir_operand copy = new_temporary(s, MIR_VGPR, operand.dwords);

    EMIT(s, P_COPY, 1, copy, operand);
    copy.tied = true;
    return copy;
}
