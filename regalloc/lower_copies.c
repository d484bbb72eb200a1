/* lower_copies.c: turns values into registers, and parallel copies into moves.
 *
 * A copy, a collect and a split are all one thing: the dwords of the uses, in order, go at once to
 * the dwords of the definitions. A move is made when nothing still has to read its destination.
 * What is then left are cycles: those of VGPRs are swapped, and those of SGPRs are opened through a
 * spare register, which takes no more instructions than s_xor would and leaves scc alone.
 *
 * Assumes:    MIR_FORM_ALLOCATED, after frame-lowering; a pair of SGPRs is free above those in use.
 * Guarantees: MIR_FORM_HARDWARE.
 * Cost:       linear in the dwords copied.
 */
#include "machine/rewrite.h"
#include "machine/usage.h"
#include "machine/verify.h"
#include "regalloc/passes.h"

struct move {
    uint16_t from; /* a register, or ISA_REG_LITERAL for any constant */
    uint32_t bits;
};

struct copier {
    struct mir_program *program;
    struct mir_usage usage; /* zero until a cycle of SGPRs asks */
    struct mir_rewrite rewrite;
    uint8_t flags; /* of the copy, for its moves */

    /* By register. Between copies nothing is pending, and nothing has readers. */
    bool pending[ISA_REG_COUNT];
    uint16_t readers[ISA_REG_COUNT];
    struct move move_to[ISA_REG_COUNT]; /* where pending */

    u32_vec targets[MIR_BANK_COUNT];
    u32_vec ready;   /* destinations that nothing reads any more */
    u32_vec waiting; /* ready, but worth holding until the other half of their pair is too */
};

/* ---- Instructions ---- */

static void add_move(struct copier *copier, struct mir_inst inst)
{
    inst.flags = copier->flags;
    mir_rewrite_add(&copier->rewrite, inst);
}

static void add_unary(struct copier *copier, enum isa_op op, struct mir_operand to,
                      struct mir_operand from)
{
    add_move(copier, MIR_INST(copier->program, op, 1, to, from));
}

static uint32_t reverse_bits(uint32_t bits)
{
    bits = (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
    bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
    bits = (bits & 0x0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f);
    return __builtin_bswap32(bits);
}

/* Without a literal, if one instruction can do that. */
static void load_constant(struct copier *copier, struct mir_operand to, uint32_t bits)
{
    bool is_vector = to.reg >= ISA_REG_VGPR0;
    struct mir_operand constant = mir_constant(bits, 1);

    if (constant.reg == ISA_REG_LITERAL) {
        if (!is_vector && sign_extend(bits, 16) == (int32_t)bits) {
            struct mir_inst movk = MIR_INST(copier->program, S_MOVK_I32, 1, to);
            movk.mods.offset = (int32_t)bits;
            add_move(copier, movk);
            return;
        }
        struct mir_operand reversed = mir_constant(reverse_bits(bits), 1);
        if (reversed.reg != ISA_REG_LITERAL) {
            add_unary(copier, is_vector ? V_BFREV_B32 : S_BREV_B32, to, reversed);
            return;
        }
    }
    add_unary(copier, is_vector ? V_MOV_B32 : S_MOV_B32, to, constant);
}

static void move_registers(struct copier *copier, unsigned to, unsigned from, unsigned dwords)
{
    enum isa_op op = to >= ISA_REG_VGPR0 ? V_MOV_B32 : dwords == 2 ? S_MOV_B64 : S_MOV_B32;
    add_unary(copier, op, mir_reg(to, dwords), mir_reg(from, dwords));
}

static void swap_vgprs(struct copier *copier, struct mir_operand a, struct mir_operand b)
{
    struct mir_program *program = copier->program;

    if (isa_has(program->target, V_SWAP_B32)) {
        add_move(copier, MIR_INST(program, V_SWAP_B32, 2, a, b, b, a));
        return;
    }
    add_move(copier, MIR_INST(program, V_XOR_B32, 1, a, a, b));
    add_move(copier, MIR_INST(program, V_XOR_B32, 1, b, a, b));
    add_move(copier, MIR_INST(program, V_XOR_B32, 1, a, a, b));
}

/* ---- Ordering the moves ---- */

static uint64_t pair_bits(const struct copier *copier, unsigned low)
{
    return (uint64_t)copier->move_to[low + 1].bits << 32 | copier->move_to[low].bits;
}

/* Whether one s_mov_b64 can make a pending move and that of its neighbour. */
static bool has_partner(const struct copier *copier, unsigned to)
{
    if (to >= ISA_REG_VGPR0 || !copier->pending[to ^ 1])
        return false;

    unsigned low = to & ~1u;
    unsigned from_low = copier->move_to[low].from;
    unsigned from_high = copier->move_to[low + 1].from;
    if (from_low != ISA_REG_LITERAL || from_high != ISA_REG_LITERAL)
        return from_low % 2 == 0 && from_high == from_low + 1;
    uint64_t bits = pair_bits(copier, low);
    return bits <= INT32_MAX || mir_constant(bits, 2).reg != ISA_REG_LITERAL;
}

/* The pending move to `to` no longer needs its source. */
static void release_source(struct copier *copier, unsigned to)
{
    unsigned from = copier->move_to[to].from;
    bool same_bank = (from >= ISA_REG_VGPR0) == (to >= ISA_REG_VGPR0);

    if (!--copier->readers[from] && copier->pending[from] && same_bank)
        VEC_PUSH(copier->program->scratch, &copier->ready, from);
}

static void make_move(struct copier *copier, unsigned to, unsigned dwords)
{
    struct move move = copier->move_to[to];

    if (move.from != ISA_REG_LITERAL)
        move_registers(copier, to, move.from, dwords);
    else if (dwords == 2)
        add_unary(copier, S_MOV_B64, mir_reg(to, 2), mir_constant(pair_bits(copier, to), 2));
    else
        load_constant(copier, mir_reg(to, 1), move.bits);

    for (unsigned reg = to; reg < to + dwords; reg++) {
        copier->pending[reg] = false;
        release_source(copier, reg);
    }
}

static void make_ready_moves(struct copier *copier)
{
    for (uint32_t next = 0; next < copier->ready.count || copier->waiting.count;) {
        bool may_wait = next < copier->ready.count;
        unsigned to = may_wait ? copier->ready.items[next++] : VEC_POP(&copier->waiting);

        if (!copier->pending[to])
            continue;
        bool paired = has_partner(copier, to);
        if (paired && !copier->readers[to ^ 1])
            make_move(copier, to & ~1u, 2);
        else if (paired && may_wait)
            VEC_PUSH(copier->program->scratch, &copier->waiting, to);
        else
            make_move(copier, to, 1);
    }
    copier->ready.count = 0;
}

/* Each swap settles one register, and hands the old contents of `start` down the cycle. */
static void swap_cycle(struct copier *copier, unsigned start)
{
    for (unsigned to = start, from; copier->pending[to]; to = from) {
        from = copier->move_to[to].from;
        copier->pending[to] = false;
        copier->readers[from]--;
        if (from != start)
            swap_vgprs(copier, mir_reg(to, 1), mir_reg(from, 1));
    }
}

/* Counting late misses only registers of pseudo-instructions that have vanished. If what they hold
 * matters, something else reads it. */
static unsigned spare_sgprs(struct copier *copier, unsigned dwords)
{
    if (!copier->usage.sgprs)
        copier->usage = mir_usage_of(copier->program);
    return mir_spare_sgprs(copier->program, copier->usage, dwords).reg;
}

/* Sets the source of one move aside, so that the rest of its cycle can go ahead. */
static void open_cycle(struct copier *copier, unsigned to)
{
    unsigned dwords = has_partner(copier, to) ? 2 : 1;
    unsigned first = to & ~(dwords - 1);
    unsigned spare = spare_sgprs(copier, dwords);

    move_registers(copier, spare, copier->move_to[first].from, dwords);
    for (unsigned i = 0; i < dwords; i++) {
        release_source(copier, first + i);
        copier->move_to[first + i].from = (uint16_t)(spare + i);
        copier->readers[spare + i]++;
    }
    make_ready_moves(copier);
}

/* ---- Reading a copy ---- */

static uint32_t constant_dword(const struct mir_operand *constant, unsigned index)
{
    struct isa_operand_info read_as = {ISA_KIND_ANY, ISA_TYPE_BITS, 2};

    if (index == 0)
        return constant->value;
    if (constant->reg == ISA_REG_LITERAL)
        return 0;
    return (uint32_t)(isa_inline_value(constant->reg, read_as) >> 32);
}

static void note_move(struct copier *copier, unsigned to, const struct mir_operand *use,
                      unsigned index)
{
    struct move move = {(uint16_t)(use->reg + index), 0};

    if (use->kind == MIR_CONSTANT)
        move = (struct move){ISA_REG_LITERAL, constant_dword(use, index)};
    if (use->kind == MIR_UNDEF || move.from == to)
        return;
    copier->move_to[to] = move;
    copier->pending[to] = true;
    copier->readers[move.from]++;
    VEC_PUSH(copier->program->scratch, &copier->targets[to >= ISA_REG_VGPR0 ? MIR_VGPR : MIR_SGPR],
             to);
}

static void note_moves(struct copier *copier, const struct mir_inst *inst)
{
    const struct mir_operand *def = mir_defs(inst);
    unsigned filled = 0;

    for (uint32_t i = 0; i < inst->use_count; i++) {
        const struct mir_operand *use = &mir_uses(inst)[i];
        for (unsigned index = 0; index < use->dwords; index++) {
            if (filled == def->dwords) {
                def++;
                filled = 0;
            }
            note_move(copier, def->reg + filled++, use, index);
        }
    }
}

static void move_bank(struct copier *copier, enum mir_bank bank)
{
    u32_vec *targets = &copier->targets[bank];

    VEC_EACH(const uint32_t, to, targets)
        if (!copier->readers[*to])
            VEC_PUSH(copier->program->scratch, &copier->ready, *to);
    make_ready_moves(copier);

    VEC_EACH(const uint32_t, to, targets) {
        if (bank == MIR_VGPR)
            swap_cycle(copier, *to);
        else if (copier->pending[*to])
            open_cycle(copier, *to);
    }
    targets->count = 0;
}

static void lower_copy(struct copier *copier, const struct mir_inst *inst)
{
    copier->flags = inst->flags;
    note_moves(copier, inst);
    /* VGPRs may be copied from SGPRs, and never the other way. */
    move_bank(copier, MIR_VGPR);
    move_bank(copier, MIR_SGPR);
}

static void forget_values(const struct mir_program *program, const struct mir_inst *inst)
{
    static const char rule[] = "frame-lowering must come before lower-copies";

    MIR_ASSUME(program, inst->op != P_SPILL && inst->op != P_RELOAD && inst->op != P_CALL, rule);
    for (uint32_t i = 0, count = mir_operand_count(inst); i < count; i++) {
        struct mir_operand *operand = &inst->operands[i];
        MIR_ASSUME(program, operand->kind != MIR_SCRATCH && operand->kind != MIR_WAVE_VGPR, rule);
        if (operand->kind == MIR_VALUE || operand->kind == MIR_REG)
            *operand = mir_reg(operand->reg, operand->dwords);
    }
}

static void lower_block(struct copier *copier, struct mir_block *block)
{
    copier->rewrite = mir_rewrite_of(copier->program, block);
    for (const struct mir_inst *inst; (inst = mir_rewrite_next(&copier->rewrite));) {
        if (inst->op == P_COPY || inst->op == P_COLLECT || inst->op == P_SPLIT) {
            lower_copy(copier, inst);
        } else if (inst->op != P_START && inst->op != P_PHI) {
            forget_values(copier->program, inst);
            mir_rewrite_put(&copier->rewrite, inst);
        }
    }
    block->lane = (struct mir_edges){0};
}

void pass_lower_copies(struct mir_program *program)
{
    struct copier *copier = ARENA_ZEROED(program->scratch, struct copier, 1);

    copier->program = program;
    VEC_EACH(struct mir_block, block, &program->blocks)
        lower_block(copier, block);
    program->values.count = 0;
    program->form = MIR_FORM_HARDWARE;
}
