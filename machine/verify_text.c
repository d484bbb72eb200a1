/* verify_text.c: what machine passes take for granted of earlier ones, and text may not keep to.
 *
 * These rules are about the shape that gcnc itself gives to code, not about what the hardware
 * allows. Only a program that was read from text is held to them.
 */
#include "machine/verify.h"

/* Of those that the hardware fills. Any budget of registers has room for them. */
enum { MOST_STARTING_SGPRS = 24, MOST_STARTING_VGPRS = 24 };

static void check_each_inst(const struct mir_program *program,
                            void (*check)(const struct mir_place *at))
{
    for (struct mir_place at = {program, 0, NULL}; at.block < program->blocks.count; at.block++) {
        VEC_EACH(const struct mir_inst, inst, &mir_block_at(program, at.block)->insts) {
            at.inst = inst;
            check(&at);
        }
    }
}

static bool is_vgpr(const struct mir_program *program, const struct mir_operand *operand)
{
    return (operand->kind == MIR_VALUE || operand->kind == MIR_REG) &&
           mir_bank_of(program, operand) == MIR_VGPR;
}

/* ---- Any form ---- */

static void check_operands(const struct mir_place *at)
{
    const struct mir_inst *inst = at->inst;

    if (!mir_is_pseudo(inst))
        MIR_REQUIRE(at, inst->def_count >= isa_ops[inst->op].dst_count,
                    "a result that is not used must be written as off");
    for (uint32_t i = 0; i < mir_operand_count(inst); i++) {
        const struct mir_operand *operand = &inst->operands[i];
        unsigned reg = operand->reg;

        MIR_REQUIRE(at, operand->dwords <= ISA_MAX_TUPLE_DWORDS, "a tuple has at most %d dwords",
                    ISA_MAX_TUPLE_DWORDS);
        if (mir_is_pseudo(inst) && operand->kind != MIR_CONSTANT && reg != ISA_REG_NONE)
            MIR_REQUIRE(at,
                        reg < at->program->target->processor->addressable_sgprs ||
                            reg >= ISA_REG_VGPR0 || reg == ISA_REG_VCC || reg == ISA_REG_VCC_HI ||
                            (reg >= ISA_REG_M0 && reg != ISA_REG_NULL),
                        "a pseudo-instruction cannot name that register");
    }
}

/* ---- The frame ---- */

static void check_frame(const struct mir_place *at)
{
    const struct mir_program *program = at->program;
    const struct mir_inst *inst = at->inst;

    if (inst->op == P_SPILL || inst->op == P_RELOAD) {
        bool of_vgprs = is_vgpr(program, inst->operands);
        MIR_REQUIRE(at,
                    (uint32_t)inst->mods.offset + inst->operands->dwords <=
                        (of_vgprs ? program->info->spilled_vgprs : program->info->spilled_sgprs),
                    "the slot is past spilled_%cgprs", of_vgprs ? 'v' : 's');
    }
    for (uint32_t i = 0; i < inst->use_count; i++)
        MIR_REQUIRE(at, mir_uses(inst)[i].kind != MIR_SCRATCH || program->info->scratch_bytes,
                    "the scratch descriptor needs scratch_bytes");
}

/* ---- Before allocation ---- */

static void check_fixed(const struct mir_place *at, const struct mir_operand *operands,
                        uint32_t count)
{
    mir_value in_vcc = 0;

    for (const struct mir_operand *operand = operands; operand < operands + count; operand++) {
        if (!operand->fixed)
            continue;
        MIR_REQUIRE(at,
                    operand->kind == MIR_VALUE && operand->reg == ISA_REG_VCC &&
                        mir_class_of(at->program, operand->value).is_mask && !operand->tied &&
                        !mir_is_pseudo(at->inst) && (!in_vcc || in_vcc == operand->value),
                    "after p_start, only one mask of a real instruction can be fixed, in vcc");
        in_vcc = operand->value;
    }
}

static void check_start(const struct mir_place *at)
{
    const struct mir_program *program = at->program;
    uint32_t dwords[MIR_BANK_COUNT] = {0}, end[MIR_BANK_COUNT] = {0};

    for (const struct mir_operand *def = mir_defs(at->inst); def < mir_uses(at->inst); def++) {
        enum mir_bank bank = mir_bank_of(program, def);
        MIR_REQUIRE(at, def->kind == MIR_VALUE, "p_start defines values");
        dwords[bank] += def->dwords;
        end[bank] = max_u32(end[bank], def->reg % ISA_REG_VGPR0 + def->dwords);
    }
    MIR_REQUIRE(at,
                end[MIR_SGPR] <= max_u32(dwords[MIR_SGPR], MOST_STARTING_SGPRS) &&
                    end[MIR_VGPR] <= max_u32(dwords[MIR_VGPR], MOST_STARTING_VGPRS),
                "no wave or function starts with values that far apart");
}

static void check_unallocated(const struct mir_place *at)
{
    const struct mir_program *program = at->program;
    const struct mir_inst *inst = at->inst;
    uint32_t ties = 0;

    if (inst->op == P_START) {
        check_start(at);
        return;
    }
    MIR_REQUIRE(at, !mir_is_branch(inst) || (inst->flags & MIR_TAIL),
                "a branch is part of the tail");
    check_fixed(at, mir_defs(inst), inst->def_count);
    check_fixed(at, mir_uses(inst), inst->use_count);
    for (uint32_t i = 0; i < mir_operand_count(inst); i++) {
        const struct mir_operand *operand = &inst->operands[i], *def = mir_defs(inst);
        unsigned reg = operand->reg;

        MIR_REQUIRE(at, operand->kind != MIR_VALUE || operand->fixed || reg == ISA_REG_NONE,
                    "before regalloc, a value has a register only if it is fixed");
        MIR_REQUIRE(at, operand->kind != MIR_REG || (reg >= ISA_REG_M0 && reg < ISA_REG_VGPR0),
                    "before regalloc, that register is only for values");
        MIR_REQUIRE(at,
                    !operand->tied || (!ties++ && operand->kind == def->kind && !def->fixed &&
                                       operand->dwords >= def->dwords),
                    "one use can be tied, to a definition of its kind that it has room for");
        MIR_REQUIRE(at, !(inst->flags & MIR_TAIL) || !is_vgpr(program, operand),
                    "a tail has no VGPRs");
    }
}

/* regalloc takes the blocks in order, and follows the edges of each bank. */
static void check_reached(const struct mir_place *at)
{
    const struct mir_program *program = at->program;
    const struct mir_block *block = mir_block_at(program, at->block);
    bool has_lanes = block->lane.preds.count && block->lane.preds.items[0] < at->block;

    if (program->form == MIR_FORM_SELECTED) {
        MIR_REQUIRE(at, has_lanes, "no earlier block leads here");
        return;
    }
    MIR_REQUIRE(at, block->wave.preds.count && block->wave.preds.items[0] < at->block,
                "the wave comes here from no earlier block");
    if (has_lanes)
        return;
    MIR_REQUIRE(at, !block->lane.succ_count, "lanes leave a block that none comes to");
    VEC_EACH(const struct mir_inst, inst, &block->insts)
        for (uint32_t i = 0; i < mir_operand_count(inst); i++)
            MIR_REQUIRE(at, !is_vgpr(program, &inst->operands[i]),
                        "a block that no lane comes to has no VGPRs");
}

/* ---- The selected form, whose blocks are in the order of structurize ---- */

struct order {
    struct mir_place at;
    u32_vec loops;   /* the headers of those that are open */
    u32_vec scopes;  /* the block and its ancestors in the region tree */
    uint32_t *homes; /* by value: the block that defines it */
};

static uint32_t last_of_loop(const struct order *order, uint32_t header)
{
    return VEC_LAST(&mir_block_at(order->at.program, header)->lane.preds);
}

static void check_in_scope(const struct order *order, const struct mir_operand *use)
{
    if (use->kind != MIR_VALUE || is_vgpr(order->at.program, use))
        return;
    uint32_t home = order->homes[use->value], index = sorted_lower_bound(&order->scopes, home);
    MIR_REQUIRE(&order->at, index < order->scopes.count && order->scopes.items[index] == home,
                "the SGPRs of %%%u leave their region without a phi", use->value);
}

static void check_scopes(struct order *order, const struct mir_block *block)
{
    const struct mir_program *program = order->at.program;

    VEC_EACH(const struct mir_inst, inst, &block->insts) {
        for (uint32_t i = 0; inst->op != P_PHI && i < inst->use_count; i++)
            check_in_scope(order, &mir_uses(inst)[i]);
        for (const struct mir_operand *def = mir_defs(inst); def < mir_uses(inst); def++) {
            if (def->kind != MIR_VALUE)
                continue;
            MIR_REQUIRE(&order->at,
                        !mir_class_of(program, def->value).accumulates || inst->op != P_PHI,
                        "a phi cannot be an accumulator");
            order->homes[def->value] = min_u32(order->homes[def->value], order->at.block);
        }
    }
    if (block->lane.succ_count != 1)
        return;
    const struct mir_block *succ = mir_block_at(program, block->lane.succ[0]);
    uint32_t pred = sorted_lower_bound(&succ->lane.preds, order->at.block);
    VEC_EACH(const struct mir_inst, phi, &succ->insts)
        if (phi->op == P_PHI)
            check_in_scope(order, &mir_uses(phi)[pred]);
}

static void enter_block(struct order *order, const u32_vec *preds)
{
    struct arena *scratch = order->at.program->scratch;
    uint32_t index = order->at.block;

    if (index && order->loops.count)
        MIR_REQUIRE(&order->at,
                    preds->items[0] >= VEC_LAST(&order->loops) &&
                        VEC_LAST(preds) <= last_of_loop(order, VEC_LAST(&order->loops)),
                    "loops nest, and are entered only at their headers");
    if (index && VEC_LAST(preds) >= index) {
        MIR_REQUIRE(&order->at, preds->items[0] == index - 1,
                    "a loop is entered only from the block before it");
        VEC_PUSH(scratch, &order->loops, index);
    }
    while (index && VEC_LAST(&order->scopes) > preds->items[0])
        order->scopes.count--;
    VEC_PUSH(scratch, &order->scopes, index);
}

static void leave_block(struct order *order, const struct mir_edges *edges)
{
    uint32_t index = order->at.block;

    MIR_REQUIRE(&order->at, edges->succ_count || index + 1 == order->at.program->blocks.count,
                "only the last block returns");
    MIR_REQUIRE(&order->at,
                edges->succ_count < 2 || min_u32(edges->succ[0], edges->succ[1]) == index + 1,
                "the nearer target of a branch is the next block");
    if (!order->loops.count || last_of_loop(order, VEC_LAST(&order->loops)) != index)
        return;
    for (uint32_t header = VEC_POP(&order->loops); VEC_LAST(&order->scopes) >= header;)
        order->scopes.count--;
}

static void check_order(const struct mir_program *program)
{
    struct order order = {{program, 0, NULL},
                          .homes = ARENA_NEW(program->scratch, uint32_t, program->values.count)};

    memset(order.homes, 0xff, program->values.count * sizeof *order.homes);
    for (; order.at.block < program->blocks.count; order.at.block++) {
        const struct mir_block *block = mir_block_at(program, order.at.block);
        enter_block(&order, &block->lane.preds);
        check_scopes(&order, block);
        leave_block(&order, &block->lane);
    }
}

/* ---- Functions ---- */

static void check_phi_place(const struct mir_place *at)
{
    const struct mir_program *program = at->program;
    const u32_vec *preds = &mir_block_at(program, at->block)->lane.preds;

    MIR_REQUIRE(
        at, at->inst->op != P_PHI || mir_block_at(program, preds->items[0])->lane.succ_count == 1,
        "a branch cannot lead straight to a phi");
}

static void check_function(const struct mir_program *program)
{
    check_each_inst(program, check_operands);
    check_each_inst(program, check_frame);
    if (program->form >= MIR_FORM_ALLOCATED)
        return;
    check_each_inst(program, check_unallocated);
    check_each_inst(program, check_phi_place);
    for (struct mir_place at = {program, 1, NULL}; at.block < program->blocks.count; at.block++)
        check_reached(&at);
    if (program->form == MIR_FORM_SELECTED)
        check_order(program);
}

void mir_verify_text(const struct mir_program *program)
{
    struct arena_mark mark = arena_mark(program->scratch);

    mir_verify(program);
    for (uint32_t index = 0; index < mir_function_count(program); index++)
        check_function(mir_function_at(program, index));
    arena_release(program->scratch, mark);
}
