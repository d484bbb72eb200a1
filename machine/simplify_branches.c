/* simplify_branches.c: tidy control flow, now that it is known which edges needed no copies.
 *
 * Assumes:    MIR_FORM_HARDWARE, before waitcnt.
 * Guarantees: no empty or unreached block, no branch to a branch or to the next block, no skip over
 *             a few harmless instructions, and no write of exec that the next one overrides.
 * Cost:       a few sweeps over the blocks, looking only at their ends.
 */
#include "machine/passes.h"

/* A taken branch costs about as much as this many instructions with no active lane. */
enum { MAX_UNSKIPPED = 4 };

static struct mir_inst *branch_of(const struct mir_block *block)
{
    return block->insts.count && mir_is_branch(&VEC_LAST(&block->insts)) ? &VEC_LAST(&block->insts)
                                                                         : NULL;
}

static bool is_only(const struct mir_block *block, enum isa_op op)
{
    return block->insts.count == 1 && block->insts.items[0].op == op;
}

static bool falls_through(const struct mir_block *block)
{
    return !block->insts.count ||
           (VEC_LAST(&block->insts).op != S_BRANCH && !mir_is_exit(&VEC_LAST(&block->insts)));
}

/* ---- Blocks ---- */

static void thread_branches(struct mir_program *program)
{
    uint32_t count = program->blocks.count;
    uint32_t *leads_to = ARENA_NEW(program->scratch, uint32_t, count);

    for (uint32_t index = count; index--;) {
        const struct mir_block *block = mir_block_at(program, index);
        uint32_t next = is_only(block, S_BRANCH) ? (uint32_t)branch_of(block)->mods.offset
                                                 : index + !block->insts.count;
        leads_to[index] = next > index && next < count ? leads_to[next] : min_u32(next, count - 1);
    }
    VEC_EACH(struct mir_block, block, &program->blocks) {
        struct mir_inst *branch = branch_of(block);
        if (!branch)
            continue;
        branch->mods.offset = (int32_t)leads_to[branch->mods.offset];
        if (branch->op == S_BRANCH &&
            is_only(mir_block_at(program, (uint32_t)branch->mods.offset), S_ENDPGM))
            *branch = mir_block_at(program, (uint32_t)branch->mods.offset)->insts.items[0];
    }
}

enum reach { UNREACHED, FALLEN_INTO, BRANCHED_TO };

static uint8_t *find_reach(const struct mir_program *program)
{
    uint8_t *reach = ARENA_ZEROED(program->scratch, uint8_t, program->blocks.count + 1);
    u32_vec stack = {0};

    reach[0] = BRANCHED_TO;
    VEC_PUSH(program->scratch, &stack, 0);
    while (stack.count) {
        for (uint32_t index = VEC_POP(&stack);; reach[++index] = FALLEN_INTO) {
            const struct mir_block *block = mir_block_at(program, index);
            const struct mir_inst *branch = branch_of(block);
            if (branch && !reach[branch->mods.offset])
                VEC_PUSH(program->scratch, &stack, (uint32_t)branch->mods.offset);
            if (branch)
                reach[branch->mods.offset] = BRANCHED_TO;
            if (!falls_through(block) || index + 1 == program->blocks.count || reach[index + 1])
                break;
        }
    }
    return reach;
}

static void append_block(struct mir_program *program, struct mir_block *to,
                         const struct mir_block *from)
{
    if (!to->insts.count) {
        *to = *from;
        return;
    }
    for (uint32_t i = to->insts.count; i-- && (to->insts.items[i].flags & MIR_TAIL);)
        to->insts.items[i].flags &= (uint8_t)~MIR_TAIL;
    VEC_RESERVE(program->arena, &to->insts, from->insts.count);
    VEC_EACH(struct mir_inst, inst, &from->insts)
        to->insts.items[to->insts.count++] = *inst;
}

/* Drops the blocks that are not reached, and joins those that only follow each other. */
static void compact(struct mir_program *program)
{
    const uint8_t *reach = find_reach(program);
    uint32_t *renumbered = ARENA_NEW(program->scratch, uint32_t, program->blocks.count);
    struct mir_block *blocks = program->blocks.items;
    uint32_t last = 0;

    renumbered[0] = 0;
    for (uint32_t index = 1; index < program->blocks.count; index++) {
        if (!reach[index])
            continue;
        bool joins = reach[index] == FALLEN_INTO ? !branch_of(&blocks[last])
                                                 : last && !blocks[last].insts.count;
        if (joins)
            append_block(program, &blocks[last], &blocks[index]);
        else
            blocks[++last] = blocks[index];
        renumbered[index] = last;
    }
    program->blocks.count = last + 1;
    VEC_EACH(struct mir_block, block, &program->blocks)
        if (branch_of(block))
            branch_of(block)->mods.offset = (int32_t)renumbered[branch_of(block)->mods.offset];
}

/* ---- Branches ---- */

/* With no lane active, scalar loads might fault and a barrier would be counted twice. */
static bool may_run_empty(const struct mir_block *block)
{
    if (block->insts.count > MAX_UNSKIPPED)
        return false;
    VEC_EACH(struct mir_inst, inst, &block->insts)
        if (mir_is_pseudo(inst) || isa_ops[inst->op].format == ISA_SOPP ||
            isa_ops[inst->op].format == ISA_SMEM || (isa_ops[inst->op].flags & ISA_LOADS) ||
            inst->op == V_READLANE_B32 || inst->op == V_READFIRSTLANE_B32)
            return false;
    return true;
}

static void shorten_branches(struct mir_program *program)
{
    const uint8_t *reach = find_reach(program);

    for (uint32_t index = 0; index < program->blocks.count; index++) {
        struct mir_block *block = mir_block_at(program, index);
        struct mir_inst *branch = branch_of(block);
        if (!branch)
            continue;
        bool skips_one = branch->op != S_BRANCH && (uint32_t)branch->mods.offset == index + 2;
        if (skips_one && is_only(&block[1], S_BRANCH) && reach[index + 1] == FALLEN_INTO) {
            branch->op = (uint16_t)mir_opposite_branch(program, branch->op);
            branch->mods.offset = VEC_POP(&block[1].insts).mods.offset;
        } else if ((uint32_t)branch->mods.offset == index + 1 ||
                   (skips_one && branch->op == S_CBRANCH_EXECZ && may_run_empty(&block[1]))) {
            block->insts.count--;
        }
    }
}

/* ---- exec ---- */

static bool is_exec(const struct mir_operand *operand)
{
    return operand->kind == MIR_REG && operand->reg == ISA_REG_EXEC;
}

/* exec = t & ~exec, straight after t was saved, may as well have taken the other side at once. */
static bool merge_flip(const struct mir_program *program, struct mir_inst *save,
                       const struct mir_inst *flip)
{
    enum isa_op if_set = MASK_OP(program, AND_SAVEEXEC),
                if_clear = MASK_OP(program, ANDN1_SAVEEXEC);

    if ((save->op != if_set && save->op != if_clear) || !is_exec(mir_defs(flip)) ||
        mir_uses(flip)[0].reg != mir_defs(save)->reg || !is_exec(&mir_uses(flip)[1]) ||
        !isa_has(program->target, if_clear))
        return false;
    save->op = (uint16_t)(save->op == if_set ? if_clear : if_set);
    return true;
}

static bool only_sets_exec(const struct mir_program *program, const struct mir_inst *inst)
{
    return inst->def_count && is_exec(mir_defs(inst)) &&
           (inst->op == MASK_OP(program, MOV) || inst->op == MASK_OP(program, OR) ||
            inst->op == MASK_OP(program, AND) || inst->op == MASK_OP(program, ANDN2));
}

static bool overrides_exec(const struct mir_program *program, const struct mir_inst *inst)
{
    return inst->op == S_ENDPGM || (inst->op == MASK_OP(program, MOV) && is_exec(mir_defs(inst)) &&
                                    !is_exec(mir_uses(inst)));
}

static void tidy_exec(const struct mir_program *program, struct mir_block *block,
                      const struct mir_block *next)
{
    struct mir_inst *insts = block->insts.items;
    enum isa_op flip = MASK_OP(program, ANDN2);
    uint32_t kept = 0;

    for (uint32_t i = 0; i < block->insts.count; i++) {
        if (kept && UNLIKELY(insts[i].op == flip) &&
            merge_flip(program, &insts[kept - 1], &insts[i]))
            continue;
        while (kept && overrides_exec(program, &insts[i]) &&
               only_sets_exec(program, &insts[kept - 1]))
            kept--;
        insts[kept++] = insts[i];
    }
    while (kept && next && next->insts.count && overrides_exec(program, next->insts.items) &&
           only_sets_exec(program, &insts[kept - 1]))
        kept--;
    block->insts.count = kept;
}

void pass_simplify_branches(struct mir_program *program)
{
    /* The second round sees the blocks that the first has emptied and joined. */
    for (int round = 0; round < 2 && program->blocks.count > 1; round++) {
        thread_branches(program);
        compact(program);
        for (uint32_t index = 0; index < program->blocks.count; index++) {
            struct mir_block *block = mir_block_at(program, index);
            tidy_exec(program, block, index + 1 < program->blocks.count ? block + 1 : NULL);
        }
        shorten_branches(program);
    }
    compact(program);
    mir_link_wave_edges(program);
}
