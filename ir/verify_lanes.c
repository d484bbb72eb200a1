/* verify_lanes.c: checks what a function claims about its lanes: divergence, and banks.
 *
 * It demands only what correct code needs. An analysis may always call more things divergent.
 */
#include "ir/graphics.h"
#include "ir/verify_parts.h"

static const struct ir_inst *operand(const struct verifier *v, const struct ir_inst *inst,
                                     uint32_t index)
{
    return ir_at(v->function, inst->arg[index]);
}

/* ---- Divergent values ---- */

static bool is_source_of_divergence(const struct ir_inst *inst)
{
    switch (inst->op) {
    case IR_BUILTIN: return inst->imm <= IR_LOCAL_ID_Z;
    case IR_LOAD: return ir_may_be_private(inst);
    case IR_STAGE_VALUE: return !ir_is_user_value(inst->imm);
    case IR_PARAM:
    case IR_RESULT:
    case IR_ATTRIBUTE:
    case IR_INTERPOLATE:
    case IR_FLAT:
    case IR_IS_LIVE:
    case IR_QUAD_IS_NEEDED:
    case IR_VGPR_INPUT:
    case IR_LANES_BELOW:
    case IR_SCAN:
    case IR_SCAN_BELOW:
    case IR_IMAGE_ATOMIC:
    case IR_ATOMIC: return true;
    default: return false;
    }
}

static bool is_uniform_regardless(const struct verifier *v, const struct ir_inst *inst)
{
    switch (inst->op) {
    case IR_REDUCE: return inst->imm == v->module->wave_size;
    case IR_SHUFFLE: return !operand(v, inst, 1)->divergent;
    case IR_DESCRIPTOR: return !(inst->flags & IR_NONUNIFORM);
    case IR_BALLOT:
    case IR_READ_FIRST:
    case IR_TO_SCALAR: return true;
    default: return false;
    }
}

static void check_uniform_claim(struct verifier *v)
{
    struct ir_inst *inst = verify_current(v);
    struct ir_args args = ir_args(v->function, inst);

    if (inst->divergent || (inst->type == IR_VOID && inst->op != IR_BRANCH) ||
        is_uniform_regardless(v, inst))
        return;
    VERIFY(v, !is_source_of_divergence(inst), "divergence: this value differs between lanes");
    VERIFY(v, inst->op != IR_PHI || !ir_block_at(v->function, v->block)->reconverges,
           "divergence: a phi where lanes reconverge must be divergent");
    for (uint32_t i = 0; i < args.count; i++)
        VERIFY(v, !ir_at(v->function, args.items[i])->divergent,
               "divergence: operand %u is divergent, so this must be", i + 1);
}

/* ---- Reconvergence ----
 *
 * Lanes that take an edge must wait at its target if the wave has other blocks to run first: when
 * it is the later target of a divergent branch, or when it passes over a block where lanes wait.
 * Taking targets in order, the second depends only on targets already seen.
 */

static bool parts_lanes(const struct verifier *v, uint32_t from, uint32_t to)
{
    const struct ir_block *block = ir_block_at(v->function, from);

    return block->succ_count == 2 && ir_terminator(v->function, from)->divergent &&
           to == max_u32(block->succ[0], block->succ[1]);
}

/* The earliest block that may run while lanes wait at the end of an edge. If they left loops, that
 * is the outermost header, in a later iteration. */
static uint32_t first_block_run_meanwhile(const struct verifier *v, uint32_t from, uint32_t to)
{
    uint32_t first = from;

    for (uint32_t loop = ir_block_at(v->function, from)->loop;
         loop != IR_NO_LOOP && ir_block_at(v->function, loop)->loop_end <= to;
         loop = v->outer_loop[loop])
        first = loop;
    return first;
}

static void check_reconvergence(struct verifier *v)
{
    uint32_t count = v->function->blocks.count;
    uint32_t *waiting_at = ARENA_ZEROED(v->module->scratch, uint32_t, count); /* while it runs */
    u32_vec none_waiting = {0};

    for (uint32_t to = 0; to < count; to++) {
        const struct ir_block *block = verify_enter(v, to);
        uint32_t first = to;

        VEC_EACH(const uint32_t, from, &block->preds) {
            if (*from >= to || !(waiting_at[*from] || parts_lanes(v, *from, to)))
                continue;
            VERIFY(v, block->reconverges || waiting_at[*from],
                   "divergence: the later target of b%u's divergent branch must reconverge", *from);
            VERIFY(v, block->reconverges,
                   "divergence: the edge from b%u passes lanes waiting at b%u, so must reconverge",
                   *from, waiting_at[*from]);
            first = min_u32(first, first_block_run_meanwhile(v, *from, to));
        }
        while (none_waiting.count && VEC_LAST(&none_waiting) >= first)
            waiting_at[VEC_POP(&none_waiting)] = to;
        VEC_PUSH(v->module->scratch, &none_waiting, to);
    }
}

void verify_divergence(struct verifier *v)
{
    verify_each_inst(v, check_uniform_claim);
    check_reconvergence(v);
}

/* ---- Banks ---- */

static bool is_scalar(const struct ir_inst *inst)
{
    return inst->bank == IR_BANK_SGPR || inst->bank == IR_BANK_SCC;
}

static bool crosses_to_scalar(enum ir_op op)
{
    return op == IR_TO_SCALAR || op == IR_BALLOT || op == IR_READ_FIRST || op == IR_SHUFFLE ||
           op == IR_REDUCE;
}

static void check_bank(struct verifier *v)
{
    struct ir_inst *inst = verify_current(v);
    struct ir_args args = ir_args(v->function, inst);

    if (inst->op == IR_BRANCH && inst->divergent)
        VERIFY(v, !is_scalar(operand(v, inst, 0)), "banks: a divergent branch must test a mask");
    if (inst->type == IR_VOID)
        return;
    if (inst->type == IR_I1)
        VERIFY(v, inst->bank == IR_BANK_MASK || inst->bank == IR_BANK_SCC,
               "banks: an i1 must be in mask or scc");
    else
        VERIFY(v, inst->bank == IR_BANK_SGPR || inst->bank == IR_BANK_VGPR,
               "banks: a number must be in sgpr or vgpr");
    if (!is_scalar(inst))
        return;
    VERIFY(v, !inst->divergent, "banks: a divergent value cannot be scalar");
    for (uint32_t i = 0; i < args.count; i++) {
        const struct ir_inst *source = ir_at(v->function, args.items[i]);
        VERIFY(v, is_scalar(source) || ir_is_literal(source) || crosses_to_scalar(inst->op),
               "banks: operand %u of a scalar value must be scalar", i + 1);
    }
}

void verify_banks(struct verifier *v)
{
    verify_each_inst(v, check_bank);
}
