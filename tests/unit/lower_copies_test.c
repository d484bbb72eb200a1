/* Random parallel copies, lowered and then run on a model of the registers. */
#include "regalloc/passes.h"
#include "tests/common/prng.h"
#include "tests/unit/mir_fixture.h"

enum { COPIES = 5000, MAX_REGS = 24, SPARE_SGPRS = 3 /* a pair, aligned */ };

struct trial {
    struct prng prng;
    uint32_t regs; /* of each bank, that the copy may touch */
    uint32_t before[ISA_REG_COUNT], expected[ISA_REG_COUNT], actual[ISA_REG_COUNT];
    bool is_undefined[ISA_REG_COUNT];
    uint32_t moved_dwords;
    uint32_t seen[ISA_OP_COUNT];
};

static uint64_t read_operand(const uint32_t *regs, struct mir_operand operand)
{
    struct isa_operand_info read_as = {ISA_KIND_ANY, ISA_TYPE_BITS, operand.dwords};

    if (operand.kind != MIR_CONSTANT)
        return regs[operand.reg] | (operand.dwords > 1 ? (uint64_t)regs[operand.reg + 1] << 32 : 0);
    return operand.reg == ISA_REG_LITERAL ? operand.value : isa_inline_value(operand.reg, read_as);
}

static struct mir_operand random_register(struct trial *trial, bool is_vector, unsigned dwords)
{
    uint32_t number = prng_below(&trial->prng, trial->regs - dwords + 1);
    return mir_reg(is_vector ? ISA_REG_VGPR0 + number : number & ~(dwords - 1), dwords);
}

static struct mir_operand random_source(struct trial *trial, struct mir_operand def)
{
    static const uint32_t narrow[] = {0,      1,          UINT32_MAX, 0x7fff,    0xffff8000,
                                      0x8000, 0x80000000, 0x3ff00000, 0x3f800000};
    static const uint64_t wide[] = {0, UINT64_MAX, 0x3ff0000000000000, 0x12345, 0xfffffff0};
    struct prng *prng = &trial->prng;

    if (prng_one_in(prng, 20))
        return mir_undef(def.dwords);
    if (prng_one_in(prng, 8))
        return mir_constant(def.dwords == 1 ? PRNG_PICK(prng, narrow) : PRNG_PICK(prng, wide),
                            def.dwords);
    return random_register(trial, def.reg >= ISA_REG_VGPR0 && !prng_one_in(prng, 6), def.dwords);
}

static struct mir_inst random_copy(struct mir_program *program, struct trial *trial)
{
    struct mir_operand operands[4 * MAX_REGS];
    bool taken[ISA_REG_COUNT] = {false};
    uint32_t count = 0;

    for (uint32_t tries = 0; tries < 6 * trial->regs; tries++) {
        struct mir_operand def =
            random_register(trial, prng_one_in(&trial->prng, 2), prng_between(&trial->prng, 1, 2));
        if (taken[def.reg] || taken[def.reg + def.dwords - 1])
            continue;
        taken[def.reg] = taken[def.reg + def.dwords - 1] = true;
        operands[count++] = def;
    }
    for (uint32_t i = 0; i < count; i++) {
        struct mir_operand def = operands[i];
        struct mir_operand use = operands[count + i] = random_source(trial, def);
        uint64_t bits = use.kind == MIR_UNDEF ? 0 : read_operand(trial->before, use);

        for (unsigned dword = 0; dword < def.dwords; dword++) {
            trial->expected[def.reg + dword] = (uint32_t)(bits >> 32 * dword);
            trial->is_undefined[def.reg + dword] = use.kind == MIR_UNDEF;
            trial->moved_dwords += use.kind != MIR_UNDEF && use.reg != def.reg;
        }
    }
    return mir_inst_of(program, P_COPY, count, operands, 2 * count);
}

static uint32_t reversed(uint64_t bits)
{
    uint32_t result = 0;
    for (unsigned bit = 0; bit < 32; bit++)
        result = result << 1 | (bits >> bit & 1);
    return result;
}

static void run_move(struct trial *trial, const struct mir_inst *inst)
{
    struct mir_operand def = mir_defs(inst)[0];
    uint64_t bits = inst->op == S_MOVK_I32 ? (uint64_t)sign_extend((uint16_t)inst->mods.offset, 16)
                                           : read_operand(trial->actual, mir_uses(inst)[0]);

    trial->seen[inst->op]++;
    EXPECT(!(mir_implicit(inst) & ISA_DEFS_SCC));
    if (inst->op == V_SWAP_B32)
        trial->actual[mir_uses(inst)[0].reg] = trial->actual[def.reg];
    if (inst->op == S_BREV_B32 || inst->op == V_BFREV_B32)
        bits = reversed(bits);
    for (unsigned dword = 0; dword < def.dwords; dword++)
        trial->actual[def.reg + dword] = (uint32_t)(bits >> 32 * dword);
}

static void try_copy(struct mir_program *program, void *data)
{
    struct trial *trial = data;
    mir_inst_vec *insts = &mir_block_at(program, 0)->insts;

    trial->regs = 2 * prng_between(&trial->prng, 1, MAX_REGS / 2);
    trial->moved_dwords = 0;
    for (unsigned reg = 0; reg < ISA_REG_COUNT; reg++) {
        trial->before[reg] = trial->expected[reg] = trial->actual[reg] = 0xabc000 + reg;
        trial->is_undefined[reg] = reg >= trial->regs && reg < trial->regs + SPARE_SGPRS;
    }
    /* The last SGPR is in use, whatever the copy names. */
    insts->items[1].operands[0].reg = (uint16_t)(trial->regs - 1);
    insts->items[0] = random_copy(program, trial);

    mir_verify(program);
    pass_lower_copies(program);
    mir_verify(program);

    /* Only a cycle of SGPRs costs a move more, and it has at least two. */
    uint32_t moves = insts->count - 2;
    EXPECT(moves <= trial->moved_dwords + trial->moved_dwords / 2);
    for (uint32_t i = 0; i < moves; i++)
        run_move(trial, &insts->items[i]);
    for (unsigned reg = 0; reg < ISA_REG_COUNT; reg++)
        if (!trial->is_undefined[reg])
            DIAG_ASSERT(program->diag, trial->actual[reg] == trial->expected[reg]);
}

TEST(lower_copies, random_copies_move_all_at_once)
{
    static const enum isa_op moves[] = {S_MOV_B32, S_MOV_B64,   S_MOVK_I32, S_BREV_B32,
                                        V_MOV_B32, V_BFREV_B32, V_SWAP_B32};
    static struct trial trial = {.prng = {1}};

    for (unsigned copy = 0; copy < COPIES; copy++)
        REQUIRE(expect_with_mir(ALLOCATED "b0:\np_copy\ns_cmp_eq_u32 s0, 0\ns_endpgm\n", try_copy,
                                &trial));
    for (size_t i = 0; i < COUNT_OF(moves); i++)
        EXPECT(trial.seen[moves[i]]);
}
